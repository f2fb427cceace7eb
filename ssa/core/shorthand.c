/* The short forms of tp_build. */
#include "ssa/core/builder.h"
#include "ssa/core/eval.h"

/* Gives the zero handle for a call that lacks something. */
static tp_value lacking(tp_builder *b) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    return tp_builder_missing(b);
}

tp_value tp_build_unary(tp_builder *b, tp_op op, tp_value x) {
    return tp_build(b, op, NULL, &x, 1, TP_NO_AUX);
}

tp_value tp_build_ternary(tp_builder *b, tp_op op, tp_value x, tp_value y, tp_value z) {
    return tp_build(b, op, NULL, TP_ARGS(x, y, z), TP_NO_AUX);
}

tp_value tp_build_convert(tp_builder *b, const tp_type *type, tp_value x) {
    return type ? tp_build(b, TP_OP_CONVERT, type, &x, 1, TP_NO_AUX) : lacking(b);
}

tp_value tp_build_bitcast(tp_builder *b, const tp_type *type, tp_value x) {
    return type ? tp_build(b, TP_OP_BITCAST, type, &x, 1, TP_NO_AUX) : lacking(b);
}

tp_value tp_build_load(tp_builder *b, const tp_type *type, tp_value pointer) {
    return tp_build(b, TP_OP_LOAD, type, &pointer, 1, TP_NO_AUX);
}

void tp_build_store(tp_builder *b, tp_value pointer, tp_value value) {
    tp_build(b, TP_OP_STORE, NULL, TP_ARGS(pointer, value), TP_NO_AUX);
}

tp_value tp_build_arg(tp_builder *b, size_t index) {
    return tp_build(b, TP_OP_ARG, NULL, NULL, 0, (tp_aux){.bits = index});
}

static tp_value build_number(tp_builder *b, const tp_type *type, tp_kind from, uint64_t bits) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    if (!type)
        return tp_builder_missing(b);
    const tp_type *leaf = tp_leaf_of(type);
    if (!tp_is(leaf, TP_SCALAR_KINDS))
        return tp_builder_misuse(b, "a number cannot have type %s",
                                 tp_type_string(b->fn->ctx, type));
    tp_value scalar = tp_emit_const(b, leaf, tp_eval_convert(tp_word_kind(leaf), from, bits));
    if (!tp_is_array(type))
        return scalar;
    tp_aux no_dims = {.attrs = tp_module_attrs(b->fn->module, &(tp_attrs){})};
    return tp_build(b, TP_OP_BROADCAST, type, &scalar, 1, no_dims);
}

tp_value tp_build_int(tp_builder *b, const tp_type *type, int64_t number) {
    tp_value known = b && type && tp_is(type, TP_INTEGER_KINDS)
                         ? tp_find_recent_const(b, type, (uint64_t)number)
                         : TP_NO_VALUE;
    return known.id ? known : build_number(b, type, TP_INT64, (uint64_t)number);
}

tp_value tp_build_float(tp_builder *b, const tp_type *type, double number) {
    return build_number(b, type, TP_FLOAT64, tp_f64_bits(number));
}

tp_value tp_build_zero(tp_builder *b, const tp_type *type) {
    if (!type || tp_is(tp_leaf_of(type), TP_SCALAR_KINDS))
        return tp_build_int(b, type, 0);
    return tp_build(b, TP_OP_ZERO, type, NULL, 0, TP_NO_AUX);
}

tp_value tp_build_call(tp_builder *b, tp_func *callee, const tp_value *args, size_t count) {
    return callee ? tp_build(b, TP_OP_CALL, NULL, args, count, (tp_aux){.func = callee})
                  : lacking(b);
}

tp_value tp_build_call_indirect(tp_builder *b, tp_value address, const tp_value *args, size_t count,
                                const tp_type *const *result_types, size_t result_count) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    tp_value *operands = TP_NEW(&b->arena, tp_value, count + 1);
    const tp_type **members = TP_NEW(&b->arena, const tp_type *, result_count + 1);
    operands[0] = address;
    for (size_t i = 0; i < count; i++)
        operands[i + 1] = args[i];
    for (size_t i = 0; i <= result_count; i++)
        members[i] = i < result_count ? result_types[i] : tp_basic(b->fn->ctx, TP_MEM);
    const tp_type *type = tp_type_results(b->fn->ctx, members, result_count + 1);
    return type ? tp_build(b, TP_OP_CALL_INDIRECT, type, operands, count + 1, TP_NO_AUX)
                : tp_builder_missing(b);
}

tp_value tp_build_func_addr(tp_builder *b, tp_func *fn) {
    return fn ? tp_build(b, TP_OP_FUNC_ADDR, NULL, NULL, 0, (tp_aux){.func = fn}) : lacking(b);
}

tp_value tp_build_global_addr(tp_builder *b, tp_global *global) {
    return global ? tp_build(b, TP_OP_GLOBAL_ADDR, NULL, NULL, 0, (tp_aux){.global = global})
                  : lacking(b);
}

tp_value tp_build_ptr_index(tp_builder *b, tp_value pointer, tp_value index) {
    return tp_build_binary(b, TP_OP_PTR_INDEX, pointer, index);
}

void tp_build_check(tp_builder *b, tp_value condition, tp_panic_kind kind) {
    tp_build(b, TP_OP_CHECK, NULL, &condition, 1, (tp_aux){.number = kind});
}

void tp_build_nil_check(tp_builder *b, tp_value pointer) {
    tp_build_unary(b, TP_OP_NIL_CHECK, pointer);
}

void tp_build_bounds_check(tp_builder *b, tp_value index, tp_value length) {
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, TP_ARGS(index, length),
             (tp_aux){.number = TP_PANIC_INDEX});
}

tp_value tp_build_make(tp_builder *b, const tp_type *type, const tp_value *parts, size_t count) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    if (!type)
        return tp_builder_missing(b);
    if (tp_make_op(type) == TP_OP_INVALID)
        return tp_builder_misuse(b, "type %s has no parts", tp_type_string(b->fn->ctx, type));
    return tp_build(b, tp_make_op(type), type, parts, count, TP_NO_AUX);
}

tp_value tp_build_select(tp_builder *b, tp_value whole, size_t index) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    const tp_type *type = tp_builder_type_of(b, whole);
    if (!type)
        return tp_builder_missing(b);
    tp_op op = tp_select_op(type, (int64_t)index);
    if (op == TP_OP_INVALID)
        return tp_builder_misuse(b, "a value of type %s has no part %zu",
                                 tp_type_string(b->fn->ctx, type), index);
    tp_aux aux = {.bits = tp_ops[op].aux == TP_AUX_NUMBER ? index : 0};
    return tp_build(b, op, NULL, &whole, 1, aux);
}

tp_value tp_build_local(tp_builder *b, const tp_type *type) {
    const tp_type *pointer = b ? tp_type_pointer(b->fn->ctx, type) : NULL;
    return pointer ? tp_build(b, TP_OP_LOCAL, pointer, NULL, 0, TP_NO_AUX) : lacking(b);
}

tp_value tp_build_new(tp_builder *b, const tp_type *type) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    tp_context *ctx = b->fn->ctx;
    const tp_type *members[] = {tp_type_pointer(ctx, type), tp_basic(ctx, TP_MEM)};
    if (!members[0])
        return tp_builder_missing(b);
    tp_value size = tp_build_int(b, tp_basic(ctx, TP_INT64), tp_size_of(type));
    return tp_build_select(b,
                           tp_build(b, TP_OP_ALLOC, tp_type_results(ctx, members, 2),
                                    TP_ARGS(size, tp_build_pointer_map(b, type)), TP_NO_AUX),
                           0);
}

tp_value tp_build_string(tp_builder *b, const char *bytes, size_t length) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    tp_aux data = {.blob = tp_module_blob(b->fn->module, bytes, length)};
    return tp_build(b, TP_OP_CONST_DATA, tp_basic(b->fn->ctx, TP_STRING), NULL, 0, data);
}

/* What a pointer points to, if it has the kind; otherwise NULL, and that is reported. */
static const tp_type *pointee(tp_builder *b, tp_value pointer, tp_kind kind, const char *wanted) {
    const tp_type *type = tp_builder_type_of(b, pointer);
    if (type && tp_kind_of(type) == TP_POINTER && tp_kind_of(tp_elem_of(type)) == kind)
        return tp_elem_of(type);
    if (type)
        tp_builder_misuse(b, "%s is not a pointer to %s", tp_type_string(b->fn->ctx, type), wanted);
    else
        tp_builder_missing(b);
    return NULL;
}

static tp_value part_addr(tp_builder *b, tp_value pointer, const tp_type *part, int64_t offset) {
    return tp_build(b, TP_OP_OFF_PTR, tp_type_pointer(b->fn->ctx, part), &pointer, 1,
                    (tp_aux){.number = offset});
}

tp_value tp_build_field_addr(tp_builder *b, tp_value pointer, size_t field) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    const tp_type *type = pointee(b, pointer, TP_STRUCT, "a struct");
    if (!type)
        return TP_NO_VALUE;
    if (field >= tp_arity_of(type))
        return tp_builder_misuse(b, "%s has no field %zu", tp_type_string(b->fn->ctx, type), field);
    return part_addr(b, pointer, tp_member_of(type, field), tp_part_offset(type, (int64_t)field));
}

tp_value tp_build_elem_addr(tp_builder *b, tp_value pointer, tp_value index) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    const tp_type *type = pointee(b, pointer, TP_ARRAY, "an array");
    if (!type)
        return TP_NO_VALUE;
    return tp_build_binary(b, TP_OP_PTR_INDEX, part_addr(b, pointer, tp_elem_of(type), 0), index);
}
