/* Turning a branch that only chooses between cheap values into selections.
 *
 *       If c
 *      /    \           a, b
 *    (a)    (b)   =>    CondSelect c a b
 *      \    /
 *     Phi a b
 */
#include "ssa/pass/pass.h"

enum { MOST_SPECULATED = 2, MOST_SELECTIONS = 3 };

/* Where an edge of a branch leads, past a block whose values could all run anyway. */
static tp_edge past_arm(const tp_func *fn, tp_edge edge) {
    const tp_block_data *data = tp_block_of(fn, edge.block);
    if (data->kind != TP_BLOCK_PLAIN || data->preds.count != 1)
        return edge;
    uint32_t count = 0;
    TP_EACH_VALUE(value, fn, edge.block) {
        const tp_node *node = tp_node_of(fn, value);
        if (!tp_op_is(node->op, TP_ELEMENTWISE) || tp_op_is(node->op, TP_COSTLY) ||
            !tp_is(node->type, TP_WORD_KINDS) || ++count > MOST_SPECULATED)
            return edge;
    }
    return data->succs[0];
}

static bool can_select(const tp_func *fn, const tp_edge ends[2]) {
    uint32_t count = 0;
    TP_EACH_PHI(phi, fn, ends[0].block)
        if (tp_operand(fn, phi, ends[0].index).id != tp_operand(fn, phi, ends[1].index).id &&
            (!tp_is(tp_type_of(fn, phi), TP_WORD_KINDS) || ++count > MOST_SELECTIONS))
            return false;
    return count;
}

static void flatten(tp_pass *p, tp_builder *b, tp_block block, const tp_edge ends[2]) {
    tp_func *fn = p->fn;
    const tp_block_data *data = tp_block_of(fn, block);
    tp_block join = ends[0].block, arms[] = {data->succs[0].block, data->succs[1].block};
    for (int i = 0; i < 2; i++)
        if (arms[i].id != join.id)
            TP_EACH_VALUE(value, fn, arms[i])
                tp_node_move(fn, value, block);
    tp_edit_at_end(b, block);
    b->pos = data->pos;
    TP_EACH_PHI(phi, fn, join) {
        tp_value *args = tp_node_of(fn, phi)->args;
        if (tp_skip_copies(fn, args[ends[0].index]).id !=
            tp_skip_copies(fn, args[ends[1].index]).id)
            args[ends[0].index] = tp_emit(
                b, TP_OP_COND_SELECT, tp_type_of(fn, phi),
                TP_ARGS(data->control, args[ends[0].index], args[ends[1].index]), TP_NO_AUX);
    }
    tp_block_keep_succ(fn, block, 0);
    if (arms[1].id != join.id)
        tp_block_remove(fn, arms[1]);
    tp_pass_reshaped(p);
}

void tp_pass_phiopt(tp_pass *p) {
    tp_func *fn = p->fn;
    if (fn->flags & TP_FUNC_KERNEL)
        return;
    const tp_cfg *cfg = tp_pass_cfg(p);
    TP_EDITOR(b, fn);
    for (uint32_t i = cfg->count; i--;) {
        const tp_block_data *data = tp_block_of(fn, cfg->order[i]);
        if (data->removed || data->kind != TP_BLOCK_IF)
            continue;
        tp_edge ends[] = {past_arm(fn, data->succs[0]), past_arm(fn, data->succs[1])};
        if (ends[0].block.id == ends[1].block.id && can_select(fn, ends))
            flatten(p, &b, cfg->order[i], ends);
    }
    if (p->changed)
        tp_pass_fuse(p);
}
