/* Removing the nil checks that an earlier check, or a comparison with nil, dominates. */
#include "ssa/pass/pass.h"

/* The pointer that the only edge into a block has found not to be nil, or none. */
static tp_value proven_on_entry(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    if (data->preds.count != 1 || tp_block_of(fn, data->preds.at[0].block)->kind != TP_BLOCK_IF)
        return TP_NO_VALUE;
    const tp_node *test = tp_node_of(fn, tp_block_of(fn, data->preds.at[0].block)->control);
    if (test->op != (data->preds.at[0].index ? TP_OP_EQ : TP_OP_NEQ))
        return TP_NO_VALUE;
    return tp_op_of(fn, test->args[1]) == TP_OP_ZERO   ? test->args[0]
           : tp_op_of(fn, test->args[0]) == TP_OP_ZERO ? test->args[1]
                                                       : TP_NO_VALUE;
}

/* Notes that a pointer is not nil from here on, and says whether that was known. `since` has the
 * block from which each is; in preorder, one that does not dominate this block will dominate no
 * more. */
static bool note(const tp_func *fn, const tp_cfg *cfg, tp_block *since, tp_value pointer,
                 tp_block block) {
    tp_address address = tp_address_of(fn, pointer);
    tp_block *known = &since[address.offset ? pointer.id : address.base.id];
    if (known->id && tp_dominates(cfg, *known, block))
        return true;
    *known = block;
    return false;
}

void tp_pass_nilcheck(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!tp_has_op(fn, TP_OP_NIL_CHECK))
        return;
    const tp_cfg *cfg = tp_pass_cfg(p);
    tp_block *since = TP_NEW(&p->scratch, tp_block, fn->node_count);
    for (uint32_t i = 0; i < cfg->count; i++) {
        tp_block block = cfg->tree[i];
        note(fn, cfg, since, proven_on_entry(fn, block), block);
        TP_EACH_VALUE(value, fn, block)
            if (tp_op_of(fn, value) == TP_OP_NIL_CHECK &&
                note(fn, cfg, since, tp_arg_of(fn, value, 0), block))
                tp_pass_replace(p, value, tp_arg_of(fn, value, 1));
    }
    tp_pass_settle(p);
}
