/* Tidying control flow. Blocks are taken from the last to the first, so that a nest of branches
 * that decide nothing goes in one run. */
#include "ssa/pass/pass.h"

static bool has_phis(const tp_func *fn, tp_block block) {
    return tp_op_of(fn, tp_block_of(fn, block)->first) == TP_OP_PHI;
}

static bool is_empty_jump(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    return data->kind == TP_BLOCK_PLAIN && !data->first.id && block.id != TP_ENTRY.id &&
           data->succs[0].block.id != block.id;
}

/* Where an edge leads, past an empty block that only it enters. */
static tp_edge past_empty(const tp_func *fn, tp_edge edge) {
    const tp_block_data *data = tp_block_of(fn, edge.block);
    return is_empty_jump(fn, edge.block) && data->preds.count == 1 ? data->succs[0] : edge;
}

/*   If -> (x) (y) -> z   with the same values for z's phis   becomes   Plain -> (x) -> z   */
static void drop_idle_branch(tp_pass *p, tp_block block) {
    tp_func *fn = p->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    tp_edge left = past_empty(fn, data->succs[0]), right = past_empty(fn, data->succs[1]);
    if (left.block.id != right.block.id)
        return;
    TP_EACH_PHI(phi, fn, left.block)
        if (tp_operand(fn, phi, left.index).id != tp_operand(fn, phi, right.index).id)
            return;
    tp_block dropped = data->succs[1].block;
    tp_block_keep_succ(fn, block, 0);
    if (dropped.id != right.block.id)
        tp_block_remove(fn, dropped);
    tp_pass_reshaped(p);
}

/* An empty block stays where it holds the values that a branch gives to phis. */
static void bypass(tp_pass *p, tp_block block) {
    tp_func *fn = p->fn;
    tp_block_data *data = tp_block_of(fn, block);
    tp_block target = data->succs[0].block;
    if (has_phis(fn, target))
        return;
    while (data->preds.count)
        tp_edge_redirect(fn, data->preds.at[0].block, data->preds.at[0].index, target);
    tp_block_remove(fn, block);
    tp_pass_reshaped(p);
}

/* Appends to a block the successor that only it leads to. */
static bool absorb_successor(tp_pass *p, tp_block block) {
    tp_func *fn = p->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    tp_block next = data->succs[0].block;
    if (data->kind != TP_BLOCK_PLAIN || tp_block_of(fn, next)->preds.count != 1 ||
        next.id == block.id)
        return false;
    TP_EACH_VALUE(value, fn, next) {
        if (tp_op_of(fn, value) == TP_OP_PHI)
            tp_node_forward(fn, value, tp_arg_of(fn, value, 0));
        else
            tp_node_move(fn, value, block);
    }
    tp_edge_remove(fn, block, 0);
    tp_block_move_end(fn, next, block);
    tp_block_remove(fn, next);
    tp_pass_reshaped(p);
    return true;
}

void tp_pass_fuse(tp_pass *p) {
    tp_func *fn = p->fn;
    const tp_cfg *cfg = tp_pass_cfg(p);
    for (uint32_t i = cfg->count; i--;) {
        tp_block block = cfg->order[i];
        const tp_block_data *data = tp_block_of(fn, block);
        if (data->removed)
            continue;
        if (data->kind == TP_BLOCK_IF)
            drop_idle_branch(p, block);
        while (data->kind == TP_BLOCK_PLAIN && is_empty_jump(fn, data->succs[0].block) &&
               absorb_successor(p, block))
            continue;
        if (is_empty_jump(fn, block) && data->preds.count <= 2)
            bypass(p, block);
    }
    /* Forwards, so that each value of a long chain moves once. */
    for (uint32_t i = 0; i < cfg->count; i++)
        while (!tp_block_of(fn, cfg->order[i])->removed && absorb_successor(p, cfg->order[i]))
            continue;
    if (p->changed && !tp_remove_trivial_phis(fn))
        tp_pass_settle(p);
}
