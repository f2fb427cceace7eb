#include "accel/backend/idioms.h"

#include "ssa/core/eval.h"
#include "ssa/fold/fold.h"

tp_value tp_match_truncation(const tp_func *fn, const tp_node *node) {
    uint64_t least, limit;
    if (!tp_is(node->type, TP_SIGNED_KINDS) || !tp_const_bits(fn, node->args[2], &least) ||
        least != (uint64_t)INT64_MIN || tp_op_of(fn, node->args[0]) != TP_OP_LESS ||
        tp_op_of(fn, node->args[1]) != TP_OP_CONVERT)
        return TP_NO_VALUE;
    tp_value x = tp_arg_of(fn, node->args[1], 0), size = tp_arg_of(fn, node->args[0], 0);
    bool matches = tp_kind_of(tp_type_of(fn, x)) == TP_FLOAT64 && tp_op_of(fn, size) == TP_OP_ABS &&
                   tp_arg_of(fn, size, 0).id == x.id &&
                   tp_const_bits(fn, tp_arg_of(fn, node->args[0], 1), &limit) &&
                   limit == tp_f64_bits(0x1p63);
    return matches ? x : TP_NO_VALUE;
}

tp_op tp_match_pick(const tp_func *fn, const tp_node *node) {
    const tp_node *test = tp_node_of(fn, node->args[0]);
    for (int side = 0; side < 2 && test->op == TP_OP_LESS; side++)
        if (test->args[side].id == node->args[1].id && test->args[!side].id == node->args[2].id)
            return side ? TP_OP_MAX : TP_OP_MIN;
    return TP_OP_INVALID;
}

tp_status tp_reject_value(const tp_func *fn, tp_value value, const char *reason) {
    const tp_node *node = tp_node_of(fn, value);
    return tp_error(fn->ctx, TP_ERR_UNSUPPORTED, node->pos,
                    "in %s: cannot compile v%u = %s <%s>: %s", fn->name, value.id,
                    tp_ops[node->op].text, tp_type_string(fn->ctx, node->type), reason);
}
