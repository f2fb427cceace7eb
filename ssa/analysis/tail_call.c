/* Which calls reuse their caller's frame. The rule is the same for every way of running a program.
 */
#include "ssa/core/calls.h"

typedef struct register_counts {
    uint32_t words, floats;
} register_counts;

static bool add_register(register_counts *counts, const tp_type *type) {
    ++*(tp_is(type, TP_FLOAT_KINDS & ~TP_HALF_KINDS) ? &counts->floats : &counts->words);
    return tp_is(type, TP_WORD_KINDS) && counts->words <= TP_MAX_TAIL_CALL_WORDS &&
           counts->floats <= TP_MAX_TAIL_CALL_FLOATS;
}

bool tp_fits_tail_call(const tp_func *fn, const tp_node *call) {
    register_counts args = {}, results = {};
    for (uint32_t i = call->op == TP_OP_CALL_INDIRECT; i + 1 < call->arg_count; i++)
        if (!add_register(&args, tp_type_of(fn, call->args[i])))
            return false;
    for (uint32_t i = 0; i + 1 < tp_arity_of(call->type); i++)
        if (!add_register(&results, tp_member_of(call->type, i)))
            return false;
    return true;
}

tp_value tp_find_tail_call(const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    if (!(fn->flags & TP_FUNC_TAIL_CALLS) || data->kind != TP_BLOCK_RET)
        return TP_NO_VALUE;
    const tp_node *returned = tp_node_of(fn, data->control);
    tp_value call = TP_NO_VALUE;
    for (uint32_t i = 0; i < returned->arg_count; i++) {
        const tp_node *part = tp_node_of(fn, returned->args[i]);
        if (part->op != TP_OP_SELECT_N || part->aux.number != i ||
            (i && part->args[0].id != call.id))
            return TP_NO_VALUE;
        call = part->args[0];
    }
    const tp_node *node = tp_node_of(fn, call);
    bool is_plain =
        node->op == TP_OP_CALL_INDIRECT || (node->op == TP_OP_CALL && tp_has_body(node->aux.func) &&
                                            !(node->aux.func->flags & TP_FUNC_BUFFERS));
    return is_plain && node->block.id == block.id && tp_same(node->type, returned->type) &&
                   tp_fits_tail_call(fn, node)
               ? call
               : TP_NO_VALUE;
}
