/* The parts of aggregates, tuples and results, and the shapes of arrays. */
#include "ssa/core/ir.h"

static const struct {
    tp_op make;
    tp_op selects[3]; /* only the first, if that takes an index */
} part_ops[TP_KIND_COUNT] = {
    [TP_TUPLE] = {TP_OP_MAKE_TUPLE, {TP_OP_SELECT0, TP_OP_SELECT1}},
    [TP_RESULTS] = {TP_OP_MAKE_RESULT, {TP_OP_SELECT_N}},
    [TP_STRUCT] = {TP_OP_STRUCT_MAKE, {TP_OP_STRUCT_SELECT}},
    [TP_ARRAY] = {TP_OP_ARRAY_MAKE, {TP_OP_ARRAY_SELECT}},
    [TP_SLICE] = {TP_OP_SLICE_MAKE, {TP_OP_SLICE_PTR, TP_OP_SLICE_LEN, TP_OP_SLICE_CAP}},
    [TP_STRING] = {TP_OP_STRING_MAKE, {TP_OP_STRING_PTR, TP_OP_STRING_LEN}},
    [TP_INTERFACE] = {TP_OP_I_MAKE, {TP_OP_I_TAB, TP_OP_I_DATA}},
    [TP_COMPLEX64] = {TP_OP_COMPLEX_MAKE, {TP_OP_COMPLEX_REAL, TP_OP_COMPLEX_IMAG}},
    [TP_COMPLEX128] = {TP_OP_COMPLEX_MAKE, {TP_OP_COMPLEX_REAL, TP_OP_COMPLEX_IMAG}},
};

tp_op tp_make_op(const tp_type *type) {
    return part_ops[tp_kind_of(type)].make;
}

tp_op tp_select_op(const tp_type *type, int64_t index) {
    if (index < 0 || index >= tp_part_count(type))
        return TP_OP_INVALID;
    const tp_op *selects = part_ops[tp_kind_of(type)].selects;
    return selects[selects[1] == TP_OP_INVALID ? 0 : index];
}

int64_t tp_part_count(const tp_type *type) {
    switch (tp_kind_of(type)) {
    case TP_TUPLE:
    case TP_RESULTS:
    case TP_STRUCT: return tp_arity_of(type);
    case TP_ARRAY: return tp_length_of(type);
    default: return tp_make_op(type) == TP_OP_INVALID ? 0 : tp_ops[tp_make_op(type)].arity;
    }
}

const tp_type *tp_part_type(tp_context *ctx, const tp_type *type, int64_t index) {
    switch (tp_kind_of(type)) {
    case TP_ARRAY: return tp_elem_of(type);
    case TP_SLICE: return index ? tp_basic(ctx, TP_INT) : tp_type_pointer(ctx, tp_elem_of(type));
    case TP_STRING:
        return index ? tp_basic(ctx, TP_INT) : tp_type_pointer(ctx, tp_basic(ctx, TP_UINT8));
    case TP_INTERFACE: return tp_basic(ctx, TP_UNSAFE_POINTER);
    case TP_COMPLEX64: return tp_basic(ctx, TP_FLOAT32);
    case TP_COMPLEX128: return tp_basic(ctx, TP_FLOAT64);
    default: return tp_member_of(type, index);
    }
}

int64_t tp_part_offset(const tp_type *type, int64_t index) {
    if (tp_kind_of(type) == TP_STRUCT)
        return tp_offset_of(type, index);
    return tp_size_of(type) / tp_part_count(type) * index;
}

const tp_type *tp_with_leaf(tp_context *ctx, const tp_type *shape, const tp_type *leaf) {
    if (!tp_is_array(shape))
        return leaf;
    int64_t dims[TP_MAX_RANK];
    return tp_type_tensor(ctx, leaf, dims, tp_dims_of(shape, dims));
}

bool tp_same_shape(const tp_type *a, const tp_type *b) {
    for (; tp_is_array(a) && tp_is_array(b); a = tp_elem_of(a), b = tp_elem_of(b))
        if (tp_length_of(a) != tp_length_of(b))
            return false;
    return !tp_is_array(a) && !tp_is_array(b);
}
