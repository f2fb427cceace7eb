/* The dominator tree of a body that is still being built.
 *
 * A block is placed when it is first entered, as if its predecessors so far were all. That is
 * right for a loop header. A later edge that proves it wrong is noticed, and at the end the pure
 * values that were shared on the guess move up to where they do dominate their uses; ops are
 * total, so that is always safe. Loads are not affected: an unsealed block has a mem of its own. */
#include "ssa/core/builder.h"

static tp_block_state *state(tp_builder *b, tp_block block) {
    return &b->blocks.at[block.id];
}

static tp_block ancestor_at(tp_builder *b, tp_block block, uint32_t depth) {
    for (const tp_block_state *at; (at = state(b, block))->depth > depth;)
        block = state(b, at->jump)->depth >= depth ? at->jump : at->idom;
    return block;
}

static tp_block common_ancestor(tp_builder *b, tp_block x, tp_block y) {
    x = ancestor_at(b, x, state(b, y)->depth);
    y = ancestor_at(b, y, state(b, x)->depth);
    while (x.id != y.id) {
        bool far = state(b, x)->jump.id != state(b, y)->jump.id;
        x = far ? state(b, x)->jump : state(b, x)->idom;
        y = far ? state(b, y)->jump : state(b, y)->idom;
    }
    return x;
}

void tp_builder_place(tp_builder *b, tp_block block) {
    tp_block idom = TP_NO_BLOCK;
    TP_EACH(pred, tp_block_of(b->fn, block)->preds)
        idom = idom.id ? common_ancestor(b, idom, pred->block) : pred->block;
    if (!idom.id)
        idom = TP_ENTRY;
    const tp_block_state *parent = state(b, idom), *far = state(b, parent->jump);
    tp_block_state *placed = state(b, block);
    placed->placed = true;
    placed->idom = idom;
    placed->depth = parent->depth + 1;
    placed->jump =
        parent->depth - far->depth == far->depth - state(b, far->jump)->depth ? far->jump : idom;
}

void tp_builder_note_edge(tp_builder *b, tp_block from, tp_block to) {
    tp_block idom = state(b, to)->idom;
    if (state(b, to)->placed && ancestor_at(b, from, state(b, idom)->depth).id != idom.id)
        b->misjudged = b->doubts_dominance = true;
}

void tp_builder_note_dominators(tp_builder *b) {
    enum { NOTED_DOMINATOR_COUNT = 8 };
    state(b, TP_ENTRY)->dominates = b->current;
    tp_block block = b->current;
    for (int i = 0; i < NOTED_DOMINATOR_COUNT; i++) {
        state(b, block)->dominates = b->current;
        block = state(b, block)->idom;
    }
}

bool tp_builder_climb(tp_builder *b, tp_block block) {
    if (block.id != b->current.id && block.id != TP_ENTRY.id &&
        ancestor_at(b, b->current, state(b, block)->depth).id != block.id)
        return false;
    state(b, block)->dominates = b->current;
    return true;
}

/* Makes a value available at the end of `block`, with its arguments before it. */
static bool lift(tp_builder *b, const tp_cfg *cfg, tp_value used, tp_block block) {
    tp_func *fn = b->fn;
    b->found.count = 0;
    TP_PUSH(&b->arena, &b->found, used);
    while (b->found.count) {
        tp_value value = b->found.at[b->found.count - 1];
        const tp_node *node = tp_node_of(fn, value);
        if (tp_dominates(cfg, node->block, block)) {
            b->found.count--;
            continue;
        }
        if (!b->misjudged || !tp_op_is(node->op, TP_PURE))
            return false;
        uint32_t waiting = b->found.count;
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (!tp_dominates(cfg, tp_node_of(fn, node->args[i])->block, block))
                TP_PUSH(&b->arena, &b->found, node->args[i]);
        if (b->found.count > waiting)
            continue;
        tp_block target = tp_is_reachable(cfg, node->block)
                              ? tp_common_dominator(cfg, node->block, block)
                              : block;
        tp_node_move(fn, value, target);
    }
    return true;
}

static void settle_use(tp_builder *b, const tp_cfg *cfg, tp_value used, tp_block block,
                       tp_pos pos) {
    tp_block home = tp_node_of(b->fn, used)->block;
    if (!used.id || !tp_is_reachable(cfg, block) || tp_dominates(cfg, home, block) ||
        b->status != TP_OK)
        return;
    tp_block above = tp_is_reachable(cfg, home) ? tp_common_dominator(cfg, home, block) : block;
    if (above.id == block.id)
        above = cfg->idom[block.id];
    b->pos = pos;
    if (!above.id || !lift(b, cfg, used, above))
        tp_builder_misuse(b, "v%u is used in b%u, but is not defined on every path to it", used.id,
                          block.id);
}

void tp_builder_settle_dominance(tp_builder *b) {
    tp_func *fn = b->fn;
    const tp_cfg *cfg = tp_cfg_new(fn, &b->arena);
    for (uint32_t id = 1; id < fn->node_count; id++) {
        const tp_node *node = &fn->nodes[id];
        for (uint32_t i = 0; node->block.id && i < node->arg_count; i++)
            settle_use(b, cfg, node->args[i], tp_use_block(fn, node, i), node->pos);
    }
    TP_EACH_BLOCK(block, fn)
        settle_use(b, cfg, tp_block_of(fn, block)->control, block, tp_block_of(fn, block)->pos);
}
