/* Block order and dominators, by the Semi-NCA algorithm of Georgiadis, without recursion. */
#include "ssa/core/cfg.h"

/* A block in the depth-first search, by its preorder number, which starts at 1. */
typedef struct vertex {
    tp_block block;
    uint32_t parent, semi, idom;
    uint32_t ancestor, least; /* a compressed path, and the least semidominator on it */
    uint32_t jump, depth;     /* a skew-binary jump up the dominator tree, and the depth there */
    uint32_t succs_left;
} vertex;

static void search(const tp_func *fn, tp_cfg *cfg, vertex *vertices, uint32_t *number) {
    uint32_t count = 1, finished = fn->block_count;
    number[TP_ENTRY.id] = 1;
    vertices[1] =
        (vertex){.block = TP_ENTRY, .jump = 1, .succs_left = tp_block_of(fn, TP_ENTRY)->succ_count};
    for (uint32_t at = 1; at;) {
        vertex *top = &vertices[at];
        if (!top->succs_left) {
            cfg->order[--finished] = top->block;
            at = top->parent;
            continue;
        }
        tp_block next = tp_block_of(fn, top->block)->succs[--top->succs_left].block;
        if (number[next.id])
            continue;
        vertices[++count] =
            (vertex){.block = next, .parent = at, .succs_left = tp_block_of(fn, next)->succ_count};
        at = number[next.id] = count;
    }
    cfg->order += finished;
    cfg->count = count;
    for (uint32_t i = 0; i < count; i++)
        cfg->rank[cfg->order[i].id] = i + 1;
}

/* The least semidominator among the ancestors of `v` that are numbered after `done`. */
static uint32_t least_semi(vertex *vertices, uint32_t *stack, uint32_t v, uint32_t done) {
    uint32_t depth = 0;
    for (; vertices[v].ancestor > done; v = vertices[v].ancestor)
        stack[depth++] = v;
    while (depth) {
        vertex *below = &vertices[stack[--depth]];
        if (vertices[v].least < below->least)
            below->least = vertices[v].least;
        below->ancestor = vertices[v].ancestor;
        v = stack[depth];
    }
    return vertices[v].least;
}

static void find_idoms(const tp_func *fn, tp_cfg *cfg, vertex *vertices, const uint32_t *number,
                       uint32_t *stack) {
    for (uint32_t w = cfg->count; w > 1; w--) {
        uint32_t semi = vertices[w].parent;
        TP_EACH(pred, tp_block_of(fn, vertices[w].block)->preds) {
            uint32_t v = number[pred->block.id];
            if (v > w)
                v = least_semi(vertices, stack, v, w);
            if (v && v < semi)
                semi = v;
        }
        vertices[w].semi = vertices[w].least = semi;
        vertices[w].ancestor = vertices[w].parent;
    }
    for (uint32_t w = 2; w <= cfg->count; w++) {
        uint32_t idom = vertices[w].parent, semi = vertices[w].semi;
        while (idom > semi)
            idom = vertices[idom].jump > semi ? vertices[idom].jump : vertices[idom].idom;
        const vertex *above = &vertices[idom], *far = &vertices[above->jump];
        vertices[w].idom = idom;
        vertices[w].depth = above->depth + 1;
        vertices[w].jump =
            above->depth - far->depth == far->depth - vertices[far->jump].depth ? far->jump : idom;
        cfg->idom[vertices[w].block.id] = above->block;
    }
}

static void lay_out_tree(tp_cfg *cfg, uint32_t *next_place) {
    for (uint32_t i = cfg->count; i--;) {
        uint32_t id = cfg->order[i].id;
        cfg->size[cfg->idom[id].id] += ++cfg->size[id];
    }
    cfg->size[0] = next_place[0] = 0;
    for (uint32_t i = 0; i < cfg->count; i++) {
        uint32_t id = cfg->order[i].id, *next = &next_place[cfg->idom[id].id];
        cfg->place[id] = *next;
        cfg->tree[*next] = cfg->order[i];
        next_place[id] = *next + 1;
        *next += cfg->size[id];
    }
}

tp_cfg *tp_cfg_new(const tp_func *fn, tp_arena *arena) {
    size_t n = fn->block_count;
    tp_cfg *cfg = TP_NEW(arena, tp_cfg, 1);
    cfg->order = TP_NEW(arena, tp_block, 3 * n);
    cfg->idom = cfg->order + n;
    cfg->tree = cfg->idom + n;
    cfg->rank = TP_NEW(arena, uint32_t, 3 * n);
    cfg->place = cfg->rank + n;
    cfg->size = cfg->place + n;

    TP_SCRATCH(scratch, arena->heap);
    vertex *vertices = tp_arena_take(&scratch, n, sizeof *vertices);
    uint32_t *number = TP_NEW(&scratch, uint32_t, 2 * n), *spare = number + n;
    search(fn, cfg, vertices, number);
    find_idoms(fn, cfg, vertices, number, spare);
    lay_out_tree(cfg, spare);
    return cfg;
}

void tp_block_remove(tp_func *fn, tp_block block) {
    tp_block_data *data = tp_block_of(fn, block);
    while (data->succ_count)
        tp_edge_remove(fn, block, data->succ_count - 1);
    TP_EACH_VALUE(value, fn, block)
        tp_node_unlink(fn, value);
    data->removed = true;
    data->control = TP_NO_VALUE;
}

/* `ranks` is by block, and 0 for one that cannot be reached. */
static bool remove_unranked(tp_func *fn, const uint32_t *ranks) {
    bool any = false;
    TP_EACH_BLOCK(block, fn) {
        if (!ranks[block.id]) {
            tp_block_remove(fn, block);
            any = true;
        }
    }
    return any;
}

bool tp_remove_unreachable(tp_func *fn, const tp_cfg *cfg) {
    return remove_unranked(fn, cfg->rank);
}

bool tp_find_and_remove_unreachable(tp_func *fn, tp_arena *scratch) {
    uint32_t *is_reached = TP_NEW(scratch, uint32_t, 2 * (size_t)fn->block_count + 1);
    uint32_t *queue = is_reached + fn->block_count, count = 1;
    is_reached[queue[0] = TP_ENTRY.id] = true;
    for (uint32_t next = 0; next < count; next++) {
        const tp_block_data *data = &fn->blocks[queue[next]];
        for (uint32_t i = 0; i < data->succ_count; i++) {
            uint32_t id = queue[count] = data->succs[i].block.id;
            count += !is_reached[id];
            is_reached[id] = true;
        }
    }
    return remove_unranked(fn, is_reached);
}
