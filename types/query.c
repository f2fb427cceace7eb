/* The public accessors. Unlike the inline ones, they take any type and any index. */
#include "types/type.h"

tp_kind tp_type_kind(const tp_type *type) {
    return type ? tp_kind_of(type) : TP_INVALID;
}

const tp_type *tp_type_elem(const tp_type *type) {
    return tp_elem_of(type);
}

const tp_type *tp_type_key(const tp_type *type) {
    return type->kind == TP_MAP ? tp_key_of(type) : NULL;
}

tp_direction tp_type_direction(const tp_type *type) {
    return (tp_direction)(type->kind == TP_CHAN ? type->detail : 0);
}

int64_t tp_type_length(const tp_type *type) {
    return tp_length_of(type);
}

size_t tp_type_rank(const tp_type *type) {
    return tp_rank_of(type);
}

const tp_type *tp_type_leaf(const tp_type *type) {
    return tp_leaf_of(type);
}

int64_t tp_type_count(const tp_type *type) {
    return tp_count_of(type);
}

size_t tp_type_member_count(const tp_type *type) {
    return tp_arity_of(type);
}

const tp_type *tp_type_member(const tp_type *type, size_t index) {
    return index < tp_arity_of(type) ? tp_member_of(type, index) : NULL;
}

size_t tp_type_param_count(const tp_type *func) {
    return func->kind == TP_FUNC ? tp_param_count_of(func) : 0;
}

bool tp_type_variadic(const tp_type *func) {
    return func->flags & TP_VARIADIC;
}

size_t tp_type_method_count(const tp_type *type) {
    return type->kind == TP_INTERFACE ? tp_arity_of(type)
           : tp_named_of(type)        ? tp_named_of(type)->method_count
                                      : 0;
}

tp_method tp_type_method(const tp_type *type, size_t index) {
    if (index >= tp_type_method_count(type))
        return (tp_method){};
    if (type->kind != TP_INTERFACE)
        return tp_named_of(type)->methods[index];
    const tp_label *label = tp_labels_of(type)[index];
    return (tp_method){label->name.at, tp_member_of(type, index), label->package->path.at, false};
}

static bool has_field(const tp_type *type, size_t index) {
    return type->kind == TP_STRUCT && index < tp_arity_of(type);
}

tp_field tp_type_field(const tp_type *type, size_t index) {
    if (!has_field(type, index))
        return (tp_field){};
    const tp_label *label = tp_labels_of(type)[index];
    return (tp_field){label->name.at,          tp_member_of(type, index),
                      label->package->path.at, label->tag.length ? label->tag.at : NULL,
                      label->tag.length,       label->embedded};
}

int64_t tp_type_offset(const tp_type *type, size_t index) {
    return has_field(type, index) && tp_has_storage(type) ? tp_offset_of(type, index) : -1;
}

bool tp_type_identical(const tp_type *a, const tp_type *b) {
    return a == b || (a && b && tp_same(a, b));
}

uint32_t tp_type_hash(const tp_type *type) {
    return type->hash;
}

bool tp_type_comparable(const tp_type *type) {
    return tp_has_storage(type) && !(type->flags & TP_INCOMPARABLE);
}

bool tp_type_not_in_heap(const tp_type *type) {
    return type->flags & TP_NOT_IN_HEAP;
}
