/* Adding values without checks: each is folded, then looked up among those that dominate it. */
#include "ssa/fold/number.h"

void tp_builder_release(tp_builder *b) {
    tp_heap_free(b->arena.heap, b->table);
    tp_heap_free(b->arena.heap, b->users);
    tp_heap_free(b->arena.heap, b->far);
    tp_arena_clear(&b->arena);
}

TP_RT_INLINE tp_value add(tp_builder *b, const tp_node *node) {
    tp_func *fn = b->fn;
    bool is_constant = tp_op_is(node->op, TP_CONSTANT);
    tp_value value =
        tp_node_add(fn, node->op, node->type, node->args, node->arg_count, node->aux, b->pos);
    if (is_constant || node->op == TP_OP_LOCAL || node->op == TP_OP_ARG) {
        tp_node_link(fn, value, TP_ENTRY, b->last_constant);
        if (b->last_constant.id)
            b->last_constant = value;
    } else if (b->before.id) {
        tp_node_link(fn, value, b->current, tp_node_of(fn, b->before)->previous);
    } else {
        tp_node_append(fn, value, b->current);
    }
    return value;
}

TP_RT_INLINE tp_value find_or_add(tp_builder *b, const tp_node *node) {
    tp_value *entry = tp_find_number_entry(b, node);
    if (!tp_is_available(b, *entry))
        *entry = add(b, node);
    return *entry;
}

tp_value tp_emit_node(tp_builder *b, tp_node *node) {
    if (b->folds && node->op != TP_OP_CONST && b->fold_depth < TP_MAX_FOLD_DEPTH) {
        b->fold_depth++;
        tp_value simpler = tp_fold(b, node);
        b->fold_depth--;
        if (simpler.id)
            return simpler;
    }
    return tp_is_shared_op(b, node->op) ? find_or_add(b, node) : add(b, node);
}

/* For an elementwise op on two words, which are available. */
static __attribute__((noinline)) tp_value emit_binary(tp_builder *b, tp_op op, const tp_type *type,
                                                      tp_value x, tp_value y, bool may_fold) {
    tp_node node = {.type = type, .args = (tp_value[]){x, y}, .arg_count = 2, .op = op};
    tp_value simpler = may_fold ? tp_fold_arithmetic(b, &node) : TP_NO_VALUE;
    return simpler.id ? simpler : find_or_add(b, &node);
}

/* Apart from its callers and callee, since a function that sets a guard is optimised less well. */
static __attribute__((noinline)) tp_value emit_binary_guarded(tp_builder *b, tp_op op,
                                                              const tp_type *type, tp_value x,
                                                              tp_value y, bool may_fold) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    return emit_binary(b, op, type, x, y, may_fold);
}

static __attribute__((cold, noinline)) tp_value build_checked_binary(tp_builder *b, tp_op op,
                                                                     tp_value x, tp_value y) {
    return tp_build(b, op, NULL, TP_ARGS(x, y), TP_NO_AUX);
}

/* Arithmetic on two words of a new body is most of what is built. It needs few of tp_build's
 * checks, and mostly neither folds nor allocates. */
tp_value tp_build_binary(tp_builder *b, tp_op op, tp_value x, tp_value y) {
    if (!b || b->status != TP_OK || !b->numbers || !b->blocks.count || !b->current.id ||
        (uint32_t)op >= TP_OP_COUNT || x.id >= b->fn->node_count || y.id >= b->fn->node_count)
        return build_checked_binary(b, op, x, y);
    tp_func *fn = b->fn;
    const tp_node *left = tp_node_of(fn, x), *right = tp_node_of(fn, y);
    const tp_op_info *info = &tp_ops[op];
    if (!(info->flags & TP_ELEMENTWISE) || info->arity != 2 || left->type != right->type ||
        !tp_is(left->type, info->kinds) || !tp_is_available(b, x) || !tp_is_available(b, y))
        return build_checked_binary(b, op, x, y);
    const tp_type *type = info->flags & TP_COMPARES ? tp_basic(fn->ctx, TP_BOOL) : left->type;
    bool may_fold = tp_may_fold_binary(fn, op, x, y);
    tp_value *entry = !may_fold && tp_has_capacity_for_binary(fn)
                          ? tp_try_add_number_entry(b, op, TP_NO_AUX, x.id, y.id)
                          : NULL;
    if (__builtin_expect_with_probability(!entry, false, 0.7))
        return emit_binary_guarded(b, op, type, x, y, may_fold);
    tp_value value = *entry = tp_node_add(fn, op, type, TP_ARGS(x, y), TP_NO_AUX, b->pos);
    tp_node_append(fn, value, b->current);
    return value;
}

tp_value tp_emit(tp_builder *b, tp_op op, const tp_type *type, const tp_value *args, size_t count,
                 tp_aux aux) {
    tp_value few[8];
    tp_node node = {
        .type = type, .aux = aux, .arg_count = (uint32_t)count, .op = op, .pos = b->pos};
    node.args = count <= TP_LENGTH(few) ? few : TP_NEW(&b->arena, tp_value, count);
    for (size_t i = 0; i < count; i++)
        node.args[i] = tp_skip_copies(b->fn, args[i]);
    return tp_emit_node(b, &node);
}

tp_value tp_emit_const(tp_builder *b, const tp_type *type, uint64_t bits) {
    const tp_type *leaf = tp_leaf_of(type);
    bits = tp_wrap(tp_word_kind(leaf), bits);
    tp_value scalar = tp_find_recent_const(b, leaf, bits);
    if (!scalar.id) {
        tp_node node = {.type = leaf, .aux.bits = bits, .op = TP_OP_CONST};
        scalar = tp_is_shared_op(b, TP_OP_CONST) ? find_or_add(b, &node) : add(b, &node);
        *tp_get_recent_const_entry(b, leaf, bits) = scalar;
    }
    if (!tp_is_array(type))
        return scalar;
    tp_aux no_dims = {.attrs = tp_module_attrs(b->fn->module, &(tp_attrs){})};
    return tp_emit(b, TP_OP_BROADCAST, type, &scalar, 1, no_dims);
}

tp_value tp_emit_zero(tp_builder *b, const tp_type *type) {
    return tp_is(type, TP_SCALAR_KINDS) ? tp_emit_const(b, type, 0)
                                        : tp_emit(b, TP_OP_ZERO, type, NULL, 0, TP_NO_AUX);
}

tp_value tp_emit_select(tp_builder *b, tp_value whole, int64_t index) {
    const tp_type *type = tp_type_of(b->fn, whole);
    tp_op op = tp_select_op(type, index);
    tp_aux aux = {.number = tp_ops[op].aux == TP_AUX_NUMBER ? index : 0};
    return tp_emit(b, op, tp_part_type(b->fn->ctx, type, index), &whole, 1, aux);
}

tp_value tp_emit_bitcast(tp_builder *b, const tp_type *type, tp_value x) {
    return tp_same(type, tp_type_of(b->fn, x)) ? x
                                               : tp_emit(b, TP_OP_BITCAST, type, &x, 1, TP_NO_AUX);
}

tp_value tp_emit_offset(tp_builder *b, const tp_type *type, tp_value pointer, int64_t bytes) {
    return tp_emit(b, TP_OP_OFF_PTR, type, &pointer, 1, (tp_aux){.number = bytes});
}
