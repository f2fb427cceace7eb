/* Tracing a function's results to its launches. */
#include <tupelo/outline.h>

#include "ssa/core/ir.h"

/* What every return gives as a result, or none. */
static tp_value find_returned_value(const tp_func *fn, size_t result) {
    tp_value found = TP_NO_VALUE;
    TP_EACH_BLOCK(block, fn) {
        const tp_block_data *data = tp_block_of(fn, block);
        if (data->kind != TP_BLOCK_RET || fn->flags & TP_FUNC_BUFFERS)
            continue;
        tp_value own = tp_skip_copies(fn, tp_arg_of(fn, data->control, result));
        if (found.id && found.id != own.id)
            return TP_NO_VALUE;
        found = own;
    }
    return found;
}

static bool is_constant(const tp_func *fn, tp_value value) {
    while (tp_op_of(fn, value) == TP_OP_BROADCAST)
        value = tp_arg_of(fn, value, 0);
    return tp_op_is(tp_op_of(fn, value), TP_CONSTANT);
}

/* The trace passes through a launch that only forwards a value. */
tp_origin tp_result_origin(const tp_func *fn, size_t result) {
    tp_value value =
        fn && result < fn->signature.result_count ? find_returned_value(fn, result) : TP_NO_VALUE;
    while (value.id && !is_constant(fn, value)) {
        const tp_node *node = tp_node_of(fn, value);
        size_t index = (size_t)node->aux.number;
        if (node->op == TP_OP_ARG)
            return (tp_origin){TP_FROM_ARGUMENT, .index = index};
        if (node->op != TP_OP_SELECT_N || tp_op_of(fn, node->args[0]) != TP_OP_LAUNCH)
            return (tp_origin){};
        const tp_node *launch = tp_node_of(fn, node->args[0]);
        const tp_func *launched = launch->aux.func;
        tp_value inner = find_returned_value(launched, index);
        if (inner.id && is_constant(launched, inner))
            break;
        if (!inner.id || tp_op_of(launched, inner) != TP_OP_ARG)
            return (tp_origin){TP_FROM_LAUNCH, node->args[0], launch->aux.func, index};
        value = launch->args[tp_node_of(launched, inner)->aux.number];
    }
    return (tp_origin){.kind = value.id ? TP_FROM_CONSTANT : TP_FROM_HOST};
}

size_t tp_result_named(tp_signature signature, const char *name) {
    size_t index = 0;
    while (index < signature.result_count &&
           !(signature.results[index].name && !strcmp(signature.results[index].name, name)))
        index++;
    return index;
}
