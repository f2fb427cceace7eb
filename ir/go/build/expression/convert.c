/* Conversions, and values in interfaces.
 *
 * The collector tolerates numbers among pointers, so a number or bool that fits is kept in an
 * interface's data word itself, as a pointer is. Anything else is copied to the heap. */
#include "ir/go/build/build.h"

static bool is_direct(go_builder *g, const tp_type *type) {
    return tp_is(type, TP_WORD_KINDS) && tp_size_of(type) <= g->p->go->arch->word_size;
}

static const tp_type *bits_type(go_builder *g, const tp_type *type) {
    int64_t size = tp_size_of(type);
    return basic(g, size == 1   ? TP_UINT8
                    : size == 2 ? TP_UINT16
                    : size == 4 ? TP_UINT32
                                : TP_UINT64);
}

tp_value tp_goir_zero_extend(go_builder *g, tp_value value, tp_kind kind) {
    const tp_type *type = ssa_type(g, value);
    return resize(g, tp_kind_of(type) == TP_BOOL ? value : retype(g, value, bits_type(g, type)),
                  basic(g, kind));
}

static tp_value box(go_builder *g, tp_value value, const tp_type *type) {
    if (tp_is(type, TP_ADDRESS_KINDS))
        return untyped_pointer(g, value);
    if (is_direct(g, type))
        return untyped_pointer(g, tp_goir_zero_extend(g, value, TP_UINTPTR));
    tp_value copy = new_value(g, type);
    tp_build_store(g->b, copy, value);
    return untyped_pointer(g, copy);
}

tp_value tp_goir_unbox(go_builder *g, tp_value data, go_type *wanted) {
    const tp_type *type = lowered(g, wanted);
    if (!is_direct(g, type))
        return tp_build_load(g->b, type, data);
    if (tp_is(type, TP_ADDRESS_KINDS))
        return retype(g, data, type);
    return retype(g,
                  resize(g, retype(g, data, basic(g, TP_UINTPTR)),
                         tp_kind_of(type) == TP_BOOL ? type : bits_type(g, type)),
                  type);
}

static tp_value find_table(go_builder *g, tp_value dynamic_type, go_type *interface) {
    tp_goir_descriptor(g->p, interface, GO_NAMED)->sought = true;
    return RUNTIME(g, "findTable", dynamic_type, descriptor(g, interface, GO_NAMED));
}

tp_value tp_goir_coerce(go_builder *g, go_operand x, go_type *to) {
    if (go_same(x.type, to))
        return x.value;
    go_type *source = under(g, x.type), *target = under(g, to);
    const tp_type *type = lowered(g, to), *word = basic(g, TP_UNSAFE_POINTER);
    if (target->kind != TP_INTERFACE || go_same(source, target))
        return retype(g, x.value, type);
    if (source->kind != TP_INTERFACE)
        return MAKE(g, type, global_address(g, tp_goir_itab(g->p, x.type, to), word),
                    box(g, x.value, lowered(g, x.type)));
    tp_goir_add_flow(g->p, x.type, to);
    tp_value table = part(g, x.value, 0);
    table = source->split ? untyped_pointer(g, RUNTIME(g, "typeOfTable", table)) : table;
    return MAKE(g, type, target->split ? find_table(g, table, to) : table, part(g, x.value, 1));
}

tp_value tp_goir_build_temporary_any(go_builder *g, go_operand x) {
    uint32_t flow_count = g->p->flows.count;
    tp_value any = tp_goir_coerce(g, x, g->c->any);
    g->p->flows.count = flow_count;
    return any;
}

tp_value tp_goir_holds(go_builder *g, tp_value any, go_type *type, tp_value *table) {
    *table = part(g, any, 0);
    if (under(g, type)->kind != TP_INTERFACE)
        return op2(g, TP_OP_EQ, *table, descriptor(g, type, GO_NAMED));
    if (under(g, type)->split)
        *table = find_table(g, *table, type);
    return op1(g, TP_OP_NOT, is_nil(g, *table));
}

tp_value tp_goir_held(go_builder *g, tp_value any, go_type *type, tp_value table) {
    tp_value data = part(g, any, 1);
    return under(g, type)->kind == TP_INTERFACE ? MAKE(g, lowered(g, type), table, data)
                                                : tp_goir_unbox(g, data, type);
}

tp_value tp_goir_assertion(go_builder *g, go_node *node) {
    go_operand x = operand(g, node->x);
    go_type *type = type_of(g, node);
    set_pos(g, node->at);
    tp_goir_add_flow(g->p, x.type, type);
    tp_value any = tp_goir_build_temporary_any(g, x), table,
             holds = tp_goir_holds(g, any, type, &table);
    if (node->flags & F_COMMA_OK) {
        tp_variable value = variable_of(g, zero(g, lowered(g, type)));
        tp_block done = begin_if(g, holds);
        tp_build_set(g->b, value, tp_goir_held(g, any, type, table));
        end_if(g, done);
        return pair(g, tp_build_get(g->b, value), holds);
    }
    tp_block passed = begin_if(g, op1(g, TP_OP_NOT, holds));
    tp_goir_descriptor(g->p, type, GO_NAMED)->required = true;
    tp_goir_raise(g, GO_RUNTIME_ERROR,
                  RUNTIME(g, "describeAssertion", descriptor(g, x.type, GO_NAMED), part(g, any, 0),
                          descriptor(g, type, GO_NAMED)));
    enter(g, passed);
    return tp_goir_held(g, any, type, table);
}

/* The op saturates; amd64's instruction gives the most negative integer for all that do not fit. */
static tp_value truncate(go_builder *g, tp_value x, tp_kind kind) {
    int bits = kind == TP_INT32 ? 31 : 63;
    tp_value fits = op2(g, TP_OP_LESS, op1(g, TP_OP_ABS, x),
                        tp_build_float(g->b, ssa_type(g, x), (double)(UINT64_C(1) << bits)));
    return choose(g, fits, resize(g, x, basic(g, kind)),
                  number(g, kind, (int64_t)(UINT64_MAX << bits)));
}

static tp_value float_to_integer(go_builder *g, tp_value x, const tp_type *type) {
    bool is_unsigned = tp_is(type, TP_UNSIGNED_KINDS);
    if (!is_unsigned || tp_size_of(type) < 8)
        return resize(g, truncate(g, x, tp_size_of(type) + is_unsigned <= 4 ? TP_INT32 : TP_INT64),
                      type);
    tp_value half = tp_build_float(g->b, ssa_type(g, x), 0x1p63);
    tp_value high = op2(g, TP_OP_OR, truncate(g, op2(g, TP_OP_SUB, x, half), TP_INT64),
                        number(g, TP_INT64, INT64_MIN));
    return resize(g, choose(g, op2(g, TP_OP_LESS, x, half), truncate(g, x, TP_INT64), high), type);
}

static tp_value slice_to_array(go_builder *g, tp_value slice, go_type *to) {
    go_type *target = under(g, to),
            *array = target->kind == TP_POINTER ? under(g, go_elem(target)) : target;
    tp_goir_check_bounds(g, TP_PANIC_SLICE_CONVERT, number(g, TP_INT, array->length),
                         part(g, slice, 1));
    if (array != target)
        return retype(g, part(g, slice, 0), lowered(g, to));
    return array->length ? tp_build_load(g->b, lowered(g, to), part(g, slice, 0))
                         : zero(g, lowered(g, to));
}

go_operand tp_goir_flatten_array(go_builder *g, go_operand x) {
    enum { MAX_FIELD_COUNT = 8 }; /* as many as tp_goir_lives_in_memory allows */
    const go_type *array = under(g, x.type);
    if (array->kind != TP_ARRAY || !array->length || array->length > MAX_FIELD_COUNT ||
        !tp_is(lowered(g, go_elem(array)), TP_WORD_KINDS | KIND(TP_STRING)))
        return x;
    go_type *fields[MAX_FIELD_COUNT];
    go_label labels[MAX_FIELD_COUNT];
    for (int64_t i = 0; i < array->length; i++) {
        fields[i] = go_elem(array);
        labels[i] = (go_label){.name = go_name_of(g->p->go, (char[]){(char)('A' + i), '\0'})};
    }
    go_type *type = tp_go_intern(g->c, &(go_type){TP_STRUCT, .count = (uint32_t)array->length,
                                                  .parts = fields, .labels = labels});
    tp_value address = tp_goir_spill(g, x.value);
    return (go_operand){
        tp_build_load(g->b, lowered(g, type), offset_pointer(g, address, 0, lowered(g, type))),
        type};
}

tp_value tp_goir_convert(go_builder *g, go_operand x, go_type *to) {
    go_type *source = under(g, x.type), *target = under(g, to);
    const tp_type *type = lowered(g, to);
    if (target->kind == TP_INTERFACE || go_same(source, target))
        return tp_goir_coerce(g, x, to);
    if (go_is(source, IS_INTEGER | IS_FLOAT) && go_is(target, IS_INTEGER | IS_FLOAT))
        return go_is(source, IS_FLOAT) && go_is(target, IS_INTEGER)
                   ? float_to_integer(g, x.value, type)
                   : resize(g, x.value, type);
    if (go_is(target, IS_COMPLEX)) {
        const tp_type *half = tp_part_type(g->ctx, type, 0);
        return MAKE(g, type, resize(g, part(g, x.value, 0), half),
                    resize(g, part(g, x.value, 1), half));
    }
    if (target->kind == TP_STRING && source->kind != TP_SLICE)
        return retype(g, RUNTIME(g, "stringOfRune", resize(g, x.value, basic(g, TP_INT64))), type);
    if (target->kind == TP_STRING)
        return retype(
            g,
            RUNTIME(g,
                    under(g, go_elem(source))->kind == TP_UINT8 ? "stringOfBytes" : "stringOfRunes",
                    x.value),
            type);
    if (source->kind == TP_STRING)
        return retype(
            g,
            RUNTIME(g,
                    under(g, go_elem(target))->kind == TP_UINT8 ? "bytesOfString" : "runesOfString",
                    x.value),
            type);
    return source->kind == TP_SLICE && target->kind != TP_SLICE ? slice_to_array(g, x.value, to)
                                                                : retype(g, x.value, type);
}
