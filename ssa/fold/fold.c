/* The folder's entry, and its rules for values made of parts. */
#include "ssa/fold/fold.h"

#include "ssa/array/array.h"
#include "ssa/fold/rule.h"
#include "ssa/fold/user.h"

enum { LARGEST_COPIED_CONSTANT = 256 };

tp_value tp_emit_bytes(tp_builder *b, const tp_type *type, const void *bytes) {
    if (tp_is(type, TP_SCALAR_KINDS))
        return tp_emit_const(b, type, tp_word_load(tp_word_kind(type), bytes));
    if (tp_ptrdata_of(type) || tp_size_of(type) > LARGEST_COPIED_CONSTANT)
        return TP_NO_VALUE;
    tp_aux data = {.blob = tp_module_blob(b->fn->module, bytes, tp_size_of(type))};
    return tp_emit(b, TP_OP_CONST_DATA, type, NULL, 0, data);
}

static tp_value fold_select(tp_builder *b, const tp_node *node) {
    int64_t index = tp_part_read_by(node);
    tp_node whole = *tp_node_of(b->fn, node->args[0]);
    RULE_IF(SELECT_MAKE, SAME(X), tp_op_is(whole.op, TP_MAKES), tp_operand(b->fn, x, index));
    RULE(SELECT_CONST, SAME(ZERO), tp_emit_zero(b, node->type));
    RULE(BITCAST_PARTS, SAME(BITCAST(X)),
         tp_emit_bitcast(b, node->type, tp_emit_select(b, x, index)));
    RULE(SELECT_CONST, OP(TP_OP_STRING_LEN, OP(TP_OP_CONST_DATA)),
         tp_emit_const(b, node->type, whole.aux.blob->size));
    RULE(SELECT_CONST, OP(TP_OP_STRING_PTR, OP(TP_OP_CONST_DATA)),
         tp_emit(b, TP_OP_DATA_ADDR, node->type, NULL, 0, whole.aux));
    RULE(SELECT_CONST, SAME(OP(TP_OP_CONST_DATA)),
         tp_emit_bytes(b, node->type,
                       (const char *)whole.aux.blob->bytes + tp_part_offset(whole.type, index)));
    return TP_NO_VALUE;
}

static tp_value fold_make(tp_builder *b, const tp_node *node) {
    if (node->op == TP_OP_MAKE_RESULT || !node->arg_count)
        return TP_NO_VALUE;
    tp_value whole = TP_NO_VALUE;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const tp_node *part = tp_node_of(b->fn, node->args[i]);
        if (!tp_op_is(part->op, TP_SELECTS) || tp_part_read_by(part) != i)
            return TP_NO_VALUE;
        tp_value from = tp_operand(b->fn, node->args[i], 0);
        if (i && from.id != whole.id)
            return TP_NO_VALUE;
        whole = from;
    }
    return tp_same(tp_type_of(b->fn, whole), node->type) ? TP_FIRE(REMAKE, whole) : TP_NO_VALUE;
}

static tp_value fold_pair(tp_builder *b, const tp_node *node) {
    uint64_t args[3] = {}, results[2];
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!tp_const_bits(b->fn, node->args[i], &args[i]))
            return TP_NO_VALUE;
    tp_eval_pair(node->op, tp_word_kind(tp_member_of(node->type, 0)), args[0], args[1], args[2],
                 results);
    tp_value parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = tp_emit_const(b, tp_member_of(node->type, i), results[i]);
    return TP_FIRE(CONSTANTS, tp_emit(b, TP_OP_MAKE_TUPLE, node->type, parts, 2, TP_NO_AUX));
}

static bool is_on_number_arrays(const tp_func *fn, const tp_node *node) {
    const tp_type *first = tp_type_of(fn, node->args[0]);
    return tp_is_array(node->type) && tp_is(tp_leaf_of(node->type), TP_SCALAR_KINDS) &&
           tp_is_array(first) && tp_is(tp_leaf_of(first), TP_SCALAR_KINDS);
}

static inline tp_value fold_by_op(tp_builder *b, tp_node *node) {
    tp_op op = node->op;
    if (tp_op_is(op, TP_ELEMENTWISE)) {
        tp_value simpler =
            node->arg_count != 2 || tp_may_fold_binary(b->fn, op, node->args[0], node->args[1])
                ? tp_fold_arithmetic(b, node)
                : TP_NO_VALUE;
        return simpler.id || !is_on_number_arrays(b->fn, node) ? simpler
                                                               : tp_array_fold(b, b->fn, node);
    }
    if (tp_op_is(op, TP_MAKES))
        return fold_make(b, node);
    if (tp_op_is(op, TP_SELECTS))
        return fold_select(b, node);
    if (tp_op_is(op, TP_ARRAY_OP) || op == TP_OP_SHUFFLE || op == TP_OP_LANE ||
        op == TP_OP_ANY_LANE)
        return tp_array_fold(b, b->fn, node);
    if (tp_op_is(op, TP_PAIR))
        return fold_pair(b, node);
    if (op == TP_OP_ZERO && tp_is(node->type, TP_SCALAR_KINDS))
        return tp_emit_const(b, node->type, 0);
    if (op == TP_OP_CONST_DATA && tp_is(node->type, TP_SCALAR_KINDS))
        return tp_emit_bytes(b, node->type, node->aux.blob->bytes);
    if (tp_is_custom_row(op))
        return tp_fold_custom_op(b, node);
    return node->arg_count ? tp_fold_memory(b, node) : TP_NO_VALUE;
}

tp_value tp_fold(tp_builder *b, tp_node *node) {
    tp_value simpler = fold_by_op(b, node);
    return simpler.id || !b->user_rules ? simpler : tp_apply_user_rules(b, node);
}
