/* Values of any storable type. A small aggregate is a tree of registers, so making one and reading
 * a part emit nothing. A large one is bytes in the frame. */
#include "accel/backend/native/x86/select.h"

enum { MAX_LEAF_COUNT = 10, MAX_SPLIT_ARRAY_LENGTH = 4 };

/* As tp_part_type, but makes no type. */
static const tp_type *get_part_type(const tp_selector *s, const tp_type *type, int64_t index) {
    tp_kind kind = tp_kind_of(type);
    return kind == TP_SLICE || kind == TP_STRING ? tp_basic(s->unit->ctx, TP_INT64)
                                                 : tp_part_type(s->unit->ctx, type, index);
}

/* Stops counting beyond MAX_LEAF_COUNT. */
static int count_leaves(const tp_selector *s, const tp_type *type) {
    if (!tp_size_of(type) || tp_is(type, TP_WORD_KINDS))
        return tp_size_of(type) != 0;
    if (tp_size_of(type) > 8 * MAX_LEAF_COUNT ||
        (tp_is_array(type) && (s->has_vectors || tp_length_of(type) > MAX_SPLIT_ARRAY_LENGTH)))
        return MAX_LEAF_COUNT + 1;
    int count = 0;
    for (int64_t i = 0; i < tp_part_count(type) && count <= MAX_LEAF_COUNT; i++)
        count += count_leaves(s, get_part_type(s, type, i));
    return count;
}

tp_representation tp_x86_get_representation(const tp_selector *s, const tp_type *type) {
    if (tp_is(type, TP_WORD_KINDS) || (s->has_vectors && tp_lanes_of(type, TP_SCALAR_KINDS)))
        return TP_AS_REGISTER;
    int count = count_leaves(s, type);
    return !count ? TP_AS_NOTHING : count <= MAX_LEAF_COUNT ? TP_AS_PARTS : TP_AS_MEMORY;
}

tp_handle tp_x86_reserve_parts(tp_selector *s, size_t count) {
    tp_handle first = s->parts.count ? s->parts.count : 1;
    TP_EXTEND(s->m->arena, &s->parts, first + count);
    return first;
}

void tp_x86_flatten(tp_selector *s, const tp_type *type, tp_handle handle, tp_leaves *leaves) {
    switch (tp_x86_get_representation(s, type)) {
    case TP_AS_NOTHING: break;
    case TP_AS_REGISTER:
        TP_PUSH(s->m->arena, leaves, (tp_leaf){handle, tp_type_get_shape(type)});
        break;
    case TP_AS_MEMORY: tp_x86_push_leaf(s, leaves, TP_UINT64, handle); break;
    case TP_AS_PARTS:
        for (int64_t i = 0; i < tp_part_count(type); i++)
            tp_x86_flatten(s, get_part_type(s, type, i), handle ? s->parts.at[handle + i] : 0,
                           leaves);
        break;
    }
}

tp_handle tp_x86_unflatten(tp_selector *s, const tp_type *type, const tp_leaf **cursor) {
    tp_representation representation = tp_x86_get_representation(s, type);
    if (representation != TP_AS_PARTS)
        return representation == TP_AS_NOTHING ? 0 : (*cursor)++->vreg;
    tp_handle whole = tp_x86_reserve_parts(s, (size_t)tp_part_count(type));
    for (int64_t i = 0; i < tp_part_count(type); i++) {
        tp_handle part = tp_x86_unflatten(s, get_part_type(s, type, i), cursor);
        s->parts.at[whole + i] = part;
    }
    return whole;
}

/* Visits the leaves of a type that is held in registers, with their offsets. */
typedef struct leaf_visitor {
    tp_vreg (*visit)(tp_selector *s, const struct leaf_visitor *visitor, tp_x86_shape shape,
                     int64_t offset, tp_vreg leaf);
    tp_x86_address address;
    const uint8_t *bytes;
} leaf_visitor;

/* Returns the value made of what the visits return. `value` may be 0. */
static tp_handle visit_leaves(tp_selector *s, const leaf_visitor *visitor, const tp_type *type,
                              int64_t offset, tp_handle value) {
    tp_representation representation = tp_x86_get_representation(s, type);
    if (representation != TP_AS_PARTS)
        return representation == TP_AS_NOTHING
                   ? 0
                   : visitor->visit(s, visitor, tp_type_get_shape(type), offset, value);
    tp_handle whole = value ? value : tp_x86_reserve_parts(s, (size_t)tp_part_count(type));
    for (int64_t i = 0; i < tp_part_count(type); i++) {
        tp_handle part = visit_leaves(s, visitor, get_part_type(s, type, i),
                                      offset + tp_part_offset(type, i), s->parts.at[whole + i]);
        s->parts.at[whole + i] = part;
    }
    return whole;
}

static tp_vreg load_leaf(tp_selector *s, const leaf_visitor *visitor, tp_x86_shape shape,
                         int64_t offset, tp_vreg) {
    return tp_x86_load(s, shape, tp_address_offset(visitor->address, offset));
}

static tp_vreg store_leaf(tp_selector *s, const leaf_visitor *visitor, tp_x86_shape shape,
                          int64_t offset, tp_vreg leaf) {
    tp_x86_store(s, shape, tp_address_offset(visitor->address, offset), leaf);
    return leaf;
}

static tp_vreg read_leaf(tp_selector *s, const leaf_visitor *visitor, tp_x86_shape shape,
                         int64_t offset, tp_vreg) {
    uint8_t bytes[64] = {};
    if (visitor->bytes)
        memcpy(bytes, visitor->bytes + offset, tp_shape_get_size(shape));
    if (shape.lanes == 1)
        return tp_x86_scalar_constant(
            s, shape.kind,
            tp_word_load(tp_kind_is_real(shape.kind) ? TP_UINT64 : shape.kind, bytes));
    if (shape.kind != TP_BOOL)
        return tp_x86_data(s, TP_CLASS_VECTOR, bytes, tp_shape_get_register_size(shape));
    uint64_t bits = 0;
    for (unsigned lane = 0; lane < shape.lanes; lane++)
        bits |= (uint64_t)(bytes[lane] != 0) << lane;
    return tp_x86_mask_constant(s, bits, shape.lanes);
}

tp_handle tp_x86_load_value(tp_selector *s, const tp_type *type, tp_vreg pointer,
                            bool is_constant) {
    if (!tp_x86_is_in_memory(s, type))
        return visit_leaves(
            s, &(leaf_visitor){load_leaf, .address = tp_x86_get_address(s, pointer)}, type, 0, 0);
    if (is_constant)
        return pointer;
    tp_vreg copy = tp_x86_allocate_local(s, tp_size_of(type));
    tp_x86_copy_memory(s, copy, pointer, tp_x86_integer(s, tp_size_of(type)));
    return copy;
}

void tp_x86_store_value(tp_selector *s, const tp_type *type, tp_vreg pointer, tp_handle value) {
    if (tp_x86_is_in_memory(s, type))
        tp_x86_copy_memory(s, pointer, value, tp_x86_integer(s, tp_size_of(type)));
    else
        visit_leaves(s, &(leaf_visitor){store_leaf, .address = tp_x86_get_address(s, pointer)},
                     type, 0, value);
}

tp_handle tp_x86_make_zero(tp_selector *s, const tp_type *type) {
    if (!tp_x86_is_in_memory(s, type))
        return visit_leaves(s, &(leaf_visitor){.visit = read_leaf}, type, 0, 0);
    tp_vreg bytes = tp_x86_allocate_local(s, tp_size_of(type));
    tp_x86_clear_memory(s, bytes, tp_x86_integer(s, tp_size_of(type)));
    return bytes;
}

tp_handle tp_x86_make_constant(tp_selector *s, const tp_type *type, const tp_blob *blob) {
    if (tp_kind_of(type) == TP_STRING) {
        tp_vreg data = tp_x86_blob_address(s, blob),
                length = tp_x86_integer(s, (int64_t)blob->size);
        tp_handle string = tp_x86_reserve_parts(s, 2);
        s->parts.at[string] = data;
        s->parts.at[string + 1] = length;
        return string;
    }
    return tp_x86_is_in_memory(s, type)
               ? tp_x86_blob_address(s, blob)
               : visit_leaves(s, &(leaf_visitor){read_leaf, .bytes = blob->bytes}, type, 0, 0);
}

tp_handle tp_x86_make_aggregate(tp_selector *s, const tp_node *node) {
    const tp_type *type = node->type;
    if (tp_is(type, TP_MULTIPLE_KINDS) || !tp_x86_is_in_memory(s, type)) {
        tp_handle whole = tp_x86_reserve_parts(s, node->arg_count);
        for (uint32_t i = 0; i < node->arg_count; i++)
            s->parts.at[whole + i] = tp_x86_arg(s, node, i);
        return whole;
    }
    tp_vreg bytes = tp_x86_allocate_local(s, tp_size_of(type));
    for (uint32_t i = 0; i < node->arg_count; i++)
        tp_x86_store_value(s, get_part_type(s, type, i),
                           tp_x86_add_offset(s, bytes, tp_part_offset(type, i)),
                           tp_x86_arg(s, node, i));
    return bytes;
}

tp_handle tp_x86_select_part(tp_selector *s, const tp_node *node) {
    const tp_type *type = tp_type_of(s->fn, node->args[0]);
    tp_handle whole = tp_x86_arg(s, node, 0);
    int64_t index = tp_part_read_by(node);
    if (!tp_size_of(node->type))
        return 0;
    if (tp_is(type, TP_MULTIPLE_KINDS) || !tp_x86_is_in_memory(s, type))
        return s->parts.at[whole + index];
    return tp_x86_load_value(s, node->type,
                             tp_x86_add_offset(s, whole, tp_part_offset(type, index)), true);
}

tp_handle tp_x86_bitcast_aggregate(tp_selector *s, const tp_type *to, const tp_type *from,
                                   tp_handle value) {
    if (tp_x86_get_representation(s, to) != TP_AS_PARTS ||
        tp_x86_get_representation(s, from) != TP_AS_PARTS) {
        if (tp_x86_is_in_memory(s, from))
            return tp_x86_load_value(s, to, value, true);
        tp_vreg bytes = tp_x86_allocate_local(s, tp_size_of(from));
        tp_x86_store_value(s, from, bytes, value);
        return tp_x86_load_value(s, to, bytes, true);
    }
    tp_leaves sources = {}, results = {};
    tp_x86_flatten(s, from, value, &sources);
    tp_x86_flatten(s, to, 0, &results);
    for (uint32_t i = 0; i < results.count; i++)
        results.at[i].vreg =
            tp_x86_select_scalar(s, TP_OP_BITCAST, results.at[i].shape.kind,
                                 sources.at[i].shape.kind, (tp_vreg[3]){sources.at[i].vreg});
    const tp_leaf *cursor = results.at;
    return tp_x86_unflatten(s, to, &cursor);
}

tp_handle tp_x86_choose_aggregate(tp_selector *s, const tp_type *type, tp_vreg condition,
                                  tp_handle x, tp_handle y) {
    tp_leaves chosen = {}, others = {};
    tp_x86_flatten(s, type, x, &chosen);
    tp_x86_flatten(s, type, y, &others);
    tp_x86_condition holds = tp_x86_test(s, condition);
    for (uint32_t i = 0; i < chosen.count; i++)
        chosen.at[i].vreg = tp_x86_choose(s, holds, chosen.at[i].vreg, others.at[i].vreg);
    const tp_leaf *cursor = chosen.at;
    return tp_x86_unflatten(s, type, &cursor);
}
