/* Recognising the functions that array ops apply. */
#include "ssa/array/combiner.h"

#include "ssa/array/array.h"
#include "ssa/core/builder.h"
#include "ssa/core/eval.h"

static bool is_param(const tp_func *fn, tp_value value, int64_t index) {
    const tp_node *node = tp_node_of(fn, tp_skip_copies(fn, value));
    return node->op == TP_OP_ARG && node->aux.number == index;
}

tp_op tp_combiner_op(const tp_func *fn) {
    if (!tp_has_body(fn) || fn->signature.param_count != 2 || fn->signature.result_count != 1 ||
        tp_block_of(fn, TP_ENTRY)->kind != TP_BLOCK_RET)
        return TP_OP_INVALID;
    const tp_node *returned =
        tp_node_of(fn, tp_skip_copies(fn, tp_block_of(fn, TP_ENTRY)->control));
    if (returned->op != TP_OP_MAKE_RESULT)
        return TP_OP_INVALID;
    tp_value result = tp_skip_copies(fn, returned->args[0]);
    if (is_param(fn, result, 1))
        return TP_OP_COPY;
    const tp_node *node = tp_node_of(fn, result);
    if (!tp_op_is(node->op, TP_ELEMENTWISE) || node->arg_count != 2)
        return TP_OP_INVALID;
    bool swapped = tp_op_is(node->op, TP_COMMUTES) && is_param(fn, node->args[0], 1);
    bool applies = is_param(fn, node->args[0], swapped) && is_param(fn, node->args[1], !swapped);
    return applies ? node->op : TP_OP_INVALID;
}

bool tp_keeps_initial_values(const tp_func *outer, const tp_node *fold) {
    TP_SCRATCH(scratch, &outer->ctx->heap);
    size_t n = tp_result_count(fold->type);
    const tp_func *fn = fold->aux.attrs->func;
    uint64_t *bits = TP_NEW(&scratch, uint64_t, fn->node_count);
    for (size_t i = n; i < fold->arg_count; i++)
        if (tp_op_of(outer, fold->args[i]) != TP_OP_CONST)
            return false;
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        uint64_t x[3] = {};
        if (node->op == TP_OP_ARG) {
            size_t index = (size_t)node->aux.number;
            bits[value.id] = tp_node_of(outer, fold->args[index < n ? n + index : index])->aux.bits;
        } else if (node->op == TP_OP_CONST) {
            bits[value.id] = node->aux.bits;
        } else if (tp_op_is(node->op, TP_ELEMENTWISE)) {
            for (uint32_t i = 0; i < node->arg_count; i++)
                x[i] = bits[node->args[i].id];
            bits[value.id] = tp_eval(node->op, tp_word_kind(node->type),
                                     tp_word_kind(tp_type_of(fn, node->args[0])), x[0], x[1], x[2]);
        } else if (node->op == TP_OP_MAKE_RESULT) {
            size_t same = 0;
            while (same < n &&
                   bits[node->args[same].id] == tp_node_of(outer, fold->args[n + same])->aux.bits)
                same++;
            return same == n;
        } else if (node->op != TP_OP_INIT_MEM) {
            break;
        }
    }
    return false;
}

bool tp_op_is_idempotent(tp_op op) {
    return op == TP_OP_MIN || op == TP_OP_MAX || op == TP_OP_AND || op == TP_OP_OR;
}

bool tp_op_is_reassociable(tp_op op) {
    return op == TP_OP_ADD || op == TP_OP_MUL || op == TP_OP_XOR || tp_op_is_idempotent(op);
}

tp_value tp_build_identity(tp_builder *b, tp_op op, const tp_type *type) {
    if (op == TP_OP_MIN || op == TP_OP_MAX) { /* the conversion saturates */
        double infinity = op == TP_OP_MIN ? __builtin_inf() : -__builtin_inf();
        return tp_emit_const(
            b, type,
            tp_eval_convert(tp_kind_of(type), TP_FLOAT64, tp_float_bits(TP_FLOAT64, infinity)));
    }
    if (op == TP_OP_ADD && tp_is(type, TP_FLOAT_KINDS))
        return tp_build_float(b, type, -0.0);
    return tp_build_int(b, type,
                        op == TP_OP_AND ? (tp_kind_of(type) == TP_BOOL ? 1 : -1) : op == TP_OP_MUL);
}

static const tp_value *get_returned_values(const tp_func *fn) {
    return tp_node_of(fn, tp_block_of(fn, TP_ENTRY)->control)->args;
}

bool tp_function_has_control_flow(const tp_func *fn) {
    if (!tp_has_body(fn) || tp_block_of(fn, TP_ENTRY)->kind != TP_BLOCK_RET)
        return true;
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_INIT_MEM || node->op == TP_OP_MAKE_RESULT)
            continue;
        bool element_type = node->op == TP_OP_ARG || node->op == TP_OP_CONST;
        if (!tp_is(node->type, TP_SCALAR_KINDS) ||
            !(element_type || tp_op_is(node->op, TP_ELEMENTWISE)))
            return true;
    }
    return false;
}

void tp_apply_function(tp_arena *arena, const tp_func *fn, const tp_value *args, tp_value *results,
                       tp_op_builder *build, void *state) {
    tp_value *values = TP_NEW(arena, tp_value, fn->node_count);
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_ARG) {
            values[value.id] = args[node->aux.number];
        } else if (tp_is(node->type, TP_SCALAR_KINDS)) {
            tp_value operands[3];
            for (uint32_t i = 0; i < node->arg_count; i++)
                operands[i] = values[node->args[i].id];
            values[value.id] = build(state, node, operands);
        }
    }
    for (size_t i = 0; i < fn->signature.result_count; i++)
        results[i] = values[get_returned_values(fn)[i].id];
}

/* Whether x and y are the accumulator and the element of result `index`, in either order. */
static bool are_own_params(const tp_func *fn, uint32_t index, tp_value x, tp_value y) {
    int64_t element = (int64_t)fn->signature.result_count + index;
    return (is_param(fn, x, index) && is_param(fn, y, element)) ||
           (is_param(fn, y, index) && is_param(fn, x, element));
}

tp_op tp_find_reassociable_op(const tp_func *fn, uint32_t index) {
    const tp_node *node = tp_node_of(fn, get_returned_values(fn)[index]);
    return tp_op_is_reassociable(node->op) &&
                   are_own_params(fn, index, node->args[0], node->args[1])
               ? node->op
               : TP_OP_INVALID;
}

bool tp_combiner_only_selects(const tp_func *fn) {
    for (uint32_t i = 0; i < fn->signature.result_count; i++) {
        const tp_node *node = tp_node_of(fn, get_returned_values(fn)[i]);
        if (node->op != TP_OP_COND_SELECT || !are_own_params(fn, i, node->args[1], node->args[2]))
            return false;
    }
    return true;
}
