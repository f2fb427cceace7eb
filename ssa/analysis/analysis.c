/* The public analyses, and liveness: each value is followed back from its uses to its definition.
 */
#include <tupelo/analysis.h>

#include "ssa/core/cfg.h"

typedef TP_VEC(tp_value) value_list;

struct tp_analysis {
    tp_arena arena;
    uint32_t block_count;
    const tp_cfg *cfg;
    const tp_loop_nest *nest;
    value_list *live_in, *live_out; /* by block, or NULL */
};

/* A block that needs a value, at its end or before. */
typedef struct use {
    tp_block block;
    bool at_end;
    struct use *next;
} use;

static void add_use(use **uses, tp_arena *arena, tp_value value, tp_block block, bool at_end) {
    use added = {block, at_end, uses[value.id]};
    uses[value.id] = TP_COPY(arena, &added, 1);
}

static use **find_uses(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena) {
    use **uses = TP_NEW(arena, use *, fn->node_count);
    for (uint32_t i = 0; i < cfg->count; i++) {
        TP_EACH_VALUE(value, fn, cfg->order[i]) {
            const tp_node *node = tp_node_of(fn, value);
            for (uint32_t k = 0; k < node->arg_count; k++)
                add_use(uses, arena, node->args[k], tp_use_block(fn, node, k),
                        node->op == TP_OP_PHI);
        }
        add_use(uses, arena, tp_block_of(fn, cfg->order[i])->control, cfg->order[i], false);
    }
    return uses;
}

/* Values come in order, so one that a list has is its last. */
static bool add_live(tp_analysis *a, value_list *list, tp_value value) {
    if (list->count && list->at[list->count - 1].id == value.id)
        return false;
    TP_PUSH(&a->arena, list, value);
    return true;
}

static void find_liveness(tp_analysis *a, const tp_func *fn) {
    TP_SCRATCH(scratch, a->arena.heap);
    use **uses = find_uses(fn, a->cfg, &scratch);
    a->live_in = TP_NEW(&a->arena, value_list, fn->block_count);
    a->live_out = TP_NEW(&a->arena, value_list, fn->block_count);
    TP_VEC(use) work = {};
    TP_EACH_NODE(value, fn) {
        for (const use *u = uses[value.id]; u; u = u->next)
            TP_PUSH(&scratch, &work, *u);
        while (work.count) {
            use u = work.at[--work.count];
            if (!tp_is_reachable(a->cfg, u.block))
                continue;
            if (u.at_end)
                add_live(a, &a->live_out[u.block.id], value);
            if (u.block.id != tp_node_of(fn, value)->block.id &&
                add_live(a, &a->live_in[u.block.id], value))
                TP_EACH(pred, tp_block_of(fn, u.block)->preds)
                    TP_PUSH(&scratch, &work, {pred->block, true, NULL});
        }
    }
}

tp_analysis *tp_analysis_new(const tp_func *fn, bool with_liveness) {
    if (!fn)
        return NULL;
    TP_GUARD(fn->ctx, NULL);
    if (!tp_has_body(fn)) {
        tp_error(fn->ctx, TP_ERR_USAGE, fn->pos, "%s has no body to analyse", fn->name);
        return NULL;
    }
    tp_analysis *a = tp_heap_alloc(&fn->ctx->heap, 1, sizeof *a);
    a->arena.heap = &fn->ctx->heap;
    a->block_count = fn->block_count;
    a->cfg = tp_cfg_new(fn, &a->arena);
    a->nest = tp_loop_nest_new(fn, a->cfg, &a->arena);
    if (with_liveness)
        find_liveness(a, fn);
    return a;
}

void tp_analysis_free(tp_analysis *analysis) {
    if (!analysis)
        return;
    tp_arena_clear(&analysis->arena);
    tp_heap_free(analysis->arena.heap, analysis);
}

static bool is_known(const tp_analysis *a, tp_block block) {
    return block.id < a->block_count && tp_is_reachable(a->cfg, block);
}

tp_blocks tp_analysis_order(const tp_analysis *analysis) {
    return (tp_blocks){analysis->cfg->order, analysis->cfg->count};
}

tp_block tp_analysis_dominator(const tp_analysis *analysis, tp_block block) {
    return is_known(analysis, block) ? analysis->cfg->idom[block.id] : TP_NO_BLOCK;
}

bool tp_analysis_dominates(const tp_analysis *analysis, tp_block above, tp_block below) {
    return is_known(analysis, above) && is_known(analysis, below) &&
           tp_dominates(analysis->cfg, above, below);
}

tp_loop_info tp_analysis_loop(const tp_analysis *analysis, tp_block block) {
    const tp_loop *loop = is_known(analysis, block) ? analysis->nest->loop_of[block.id] : NULL;
    if (!loop)
        return (tp_loop_info){};
    return (tp_loop_info){loop->header,
                          loop->outer ? loop->outer->header : TP_NO_BLOCK,
                          loop->depth,
                          {analysis->nest->blocks + loop->first, loop->block_count}};
}

static tp_values list_of(const tp_analysis *a, const value_list *lists, tp_block block) {
    return lists && is_known(a, block) ? (tp_values){lists[block.id].at, lists[block.id].count}
                                       : (tp_values){};
}

tp_values tp_analysis_live_in(const tp_analysis *analysis, tp_block block) {
    return list_of(analysis, analysis->live_in, block);
}

tp_values tp_analysis_live_out(const tp_analysis *analysis, tp_block block) {
    return list_of(analysis, analysis->live_out, block);
}
