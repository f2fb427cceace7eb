/* The way into the array evaluator, and the ops that compute each element by itself. */
#include "ssa/array/eval.h"

static tp_array_view buffer_of(const tp_type *type, const void *bytes) {
    const tp_type *leaf = tp_leaf_of(type);
    tp_array_view buffer = {.bytes = (char *)bytes,
                            .kind = tp_word_kind(leaf),
                            .size = (size_t)tp_size_of(leaf),
                            .count = tp_count_of(type),
                            .shape = tp_shape_of(type)};
    buffer.strides = tp_row_major_strides(&buffer.shape);
    return buffer;
}

/* Lowered code runs through here once a vector, so it makes no tp_array_view. */
static void eval_elementwise(const tp_func *fn, const tp_node *node,
                             const tp_array_operands *operands) {
    const tp_type *leaf = tp_leaf_of(node->type), *leaves[3];
    for (uint32_t k = 0; k < node->arg_count; k++)
        leaves[k] = tp_leaf_of(tp_type_of(fn, node->args[k]));
    for (int64_t i = 0; i < tp_count_of(node->type); i++) {
        uint64_t bits[3] = {};
        for (uint32_t k = 0; k < node->arg_count; k++)
            bits[k] = tp_word_load(tp_word_kind(leaves[k]),
                                   (const char *)operands->args[k] + i * tp_size_of(leaves[k]));
        tp_word_store(tp_word_kind(leaf), (char *)operands->results[0] + i * tp_size_of(leaf),
                      tp_eval(node->op, tp_word_kind(leaf), tp_word_kind(leaves[0]), bits[0],
                              bits[1], bits[2]));
    }
}

static void eval_lanes(const tp_func *fn, const tp_node *node, const tp_array_operands *operands) {
    const tp_type *vector = tp_type_of(fn, node->args[0]);
    int64_t width = tp_count_of(vector), size = tp_size_of(tp_leaf_of(vector));
    char *result = operands->results[0];
    if (node->op == TP_OP_ANY_LANE) {
        *result = memchr(operands->args[0], 1, (size_t)width) != NULL;
        return;
    }
    if (node->op == TP_OP_PERMUTE) {
        for (int64_t i = 0; i < width; i++) {
            uint64_t lane = tp_word_load(TP_UINT32, (const char *)operands->args[1] + 4 * i);
            memcpy(result + 4 * i, (const char *)operands->args[0] + 4 * (lane % width), 4);
        }
        return;
    }
    tp_ints lanes =
        node->op == TP_OP_LANE ? (tp_ints){&node->aux.number, 1} : node->aux.attrs->lists[0];
    for (size_t i = 0; i < lanes.count; i++, result += size) {
        bool second = lanes.at[i] >= width;
        const char *source = operands->args[second];
        memcpy(result, source + (lanes.at[i] - second * width) * size, (size_t)size);
    }
}

static void eval_iota(const tp_evaluation *e) {
    const tp_array_view *out = e->results;
    int64_t dim = e->node->aux.number;
    for (int64_t i = 0; i < out->count; i++) {
        uint64_t place = (uint64_t)(i / out->strides.at[dim] % out->shape.at[dim]);
        tp_element_set(out, i, tp_eval_convert(out->kind, TP_INT64, place));
    }
}

static tp_status eval_routine(const tp_node *node, const tp_array_operands *operands) {
    TP_SCRATCH(scratch, operands->heap);
    size_t count = node->aux.func->signature.param_count;
    uint64_t *addresses = TP_NEW(&scratch, uint64_t, count);
    for (size_t i = 0; i < count; i++)
        addresses[i] = (uintptr_t)(i < node->arg_count ? operands->args[i]
                                                       : operands->results[i - node->arg_count]);
    return operands->apply(operands->apply_state, node->aux.func, addresses, NULL);
}

static tp_status eval_array_op(const tp_func *fn, const tp_node *node,
                               const tp_array_operands *operands) {
    TP_SCRATCH(scratch, operands->heap);
    uint32_t result_count = tp_result_count(node->type);
    tp_array_view *args = tp_arena_take(&scratch, node->arg_count + result_count, sizeof *args);
    tp_array_view *results = args + node->arg_count;
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = buffer_of(tp_type_of(fn, node->args[i]), operands->args[i]);
    for (uint32_t i = 0; i < result_count; i++)
        results[i] = buffer_of(tp_result_type(node->type, i), operands->results[i]);
    tp_evaluation e = {
        .node = node,
        .lists = tp_ops[node->op].aux == TP_AUX_ATTRS ? node->aux.attrs->lists : NULL,
        .operands = operands,
        .args = args,
        .results = results,
        .result_count = result_count,
        .scratch = &scratch,
    };
    if (node->op == TP_OP_DOT || node->op == TP_OP_CONV)
        return (node->op == TP_OP_DOT ? tp_eval_dot : tp_eval_conv)(&e);
    if (tp_callee_of(node) || node->op == TP_OP_TOP_K)
        return tp_eval_apply(&e);
    if (node->op == TP_OP_FFT)
        tp_eval_fft(&e, tp_get_fft_dimensions(fn, node));
    else
        (node->op == TP_OP_IOTA ? eval_iota : tp_eval_move)(&e);
    return TP_OK;
}

tp_status tp_array_eval(const tp_func *fn, const tp_node *node, const tp_array_operands *operands) {
    if (node->op == TP_OP_ROUTINE)
        return eval_routine(node, operands);
    if (!tp_count_of(tp_result_type(node->type, 0)))
        return TP_OK;
    if (node->op == TP_OP_BITCAST || node->op == TP_OP_RESHAPE)
        memcpy(operands->results[0], operands->args[0], (size_t)tp_size_of(node->type));
    else if (tp_op_is(node->op, TP_ELEMENTWISE))
        eval_elementwise(fn, node, operands);
    else if (tp_op_is(node->op, TP_ARRAY_OP))
        return eval_array_op(fn, node, operands);
    else
        eval_lanes(fn, node, operands);
    return TP_OK;
}
