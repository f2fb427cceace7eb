/* The nest of natural loops, found from the inside out. */
#include "ssa/core/cfg.h"

/* The header of the outermost loop found so far that holds a block, or the block itself. */
static tp_block outermost(tp_block *merged, tp_block block) {
    while (merged[block.id].id) {
        tp_block next = merged[block.id];
        if (merged[next.id].id)
            merged[block.id] = merged[next.id];
        block = next;
    }
    return block;
}

static void find_loops(const tp_func *fn, const tp_cfg *cfg, tp_loop_nest *nest, tp_arena *arena) {
    TP_SCRATCH(scratch, arena->heap);
    tp_block *merged = TP_NEW(&scratch, tp_block, fn->block_count);
    TP_VEC(tp_block) work = {};
    for (uint32_t i = cfg->count; i--;) {
        tp_block header = cfg->order[i];
        TP_EACH(pred, tp_block_of(fn, header)->preds)
            if (tp_is_reachable(cfg, pred->block) && tp_dominates(cfg, header, pred->block))
                TP_PUSH(&scratch, &work, pred->block);
        if (!work.count)
            continue;
        tp_loop *loop = nest->loop_of[header.id] = TP_NEW(arena, tp_loop, 1);
        *loop = (tp_loop){.header = header, .block_count = 1, .is_innermost = true};
        TP_PUSH(arena, &nest->loops, loop);
        while (work.count) {
            tp_block block = outermost(merged, work.at[--work.count]);
            if (block.id == header.id)
                continue;
            merged[block.id] = header;
            tp_loop *inner = nest->loop_of[block.id];
            if (inner) {
                inner->outer = loop;
                loop->is_innermost = false;
            } else {
                nest->loop_of[block.id] = loop;
            }
            loop->block_count += inner ? inner->block_count : 1;
            TP_EACH(pred, tp_block_of(fn, block)->preds)
                if (tp_is_reachable(cfg, pred->block))
                    TP_PUSH(&scratch, &work, pred->block);
        }
    }
}

tp_loop_nest *tp_loop_nest_new(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena) {
    tp_loop_nest *nest = TP_NEW(arena, tp_loop_nest, 1);
    nest->loop_of = TP_NEW(arena, tp_loop *, fn->block_count);
    nest->blocks = TP_NEW(arena, tp_block, cfg->count);
    nest->place = TP_NEW(arena, uint32_t, fn->block_count);
    nest->block_count = fn->block_count;
    find_loops(fn, cfg, nest, arena);

    /* The next free place in each loop's run, by its header; at 0, outside all loops. */
    TP_SCRATCH(scratch, arena->heap);
    uint32_t *next = TP_NEW(&scratch, uint32_t, fn->block_count);
    for (uint32_t i = 0; i < cfg->count; i++) {
        tp_block block = cfg->order[i];
        tp_loop *loop = nest->loop_of[block.id];
        if (loop && loop->header.id == block.id) {
            uint32_t *around = &next[loop->outer ? loop->outer->header.id : 0];
            loop->depth = loop->outer ? loop->outer->depth + 1 : 1;
            loop->first = next[block.id] = *around;
            *around += loop->block_count;
        }
        nest->place[block.id] = next[loop ? loop->header.id : 0]++;
        nest->blocks[nest->place[block.id]] = block;
    }
    return nest;
}

int64_t tp_loop_entry(const tp_func *fn, const tp_loop_nest *nest, const tp_loop *loop) {
    const tp_block_data *header = tp_block_of(fn, loop->header);
    int64_t entry = -1;
    for (uint32_t i = 0; i < header->preds.count; i++) {
        if (tp_loop_holds(nest, loop, header->preds.at[i].block))
            continue;
        if (entry >= 0)
            return -1;
        entry = i;
    }
    return entry;
}
