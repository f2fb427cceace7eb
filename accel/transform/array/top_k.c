/* The k largest of each row, in one pass over it and a few short sorts.
 *
 * Cut a row into chunks, and take each chunk's maximum. The k largest elements lie in the k chunks
 * with the largest maxima, and finding those is the same problem on a shorter row. Equal elements
 * go by position, and so do equal chunks. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

enum { CHUNK_LENGTH = 8 };

/* Signed integers in the order of the values. */
static tp_value build_order_keys(tp_arrays a, tp_value x) {
    static const tp_kind kinds[] = {TP_INT8, TP_INT16, TP_INT32, TP_INT64};
    const tp_type *element_type = tp_value_leaf(a, x);
    int64_t size = tp_size_of(element_type), sign = INT64_MIN >> (64 - 8 * size);
    tp_value bits = tp_build_array_cast(
        a, TP_OP_BITCAST, tp_basic(a.fn->ctx, kinds[__builtin_ctzll((uint64_t)size)]), x);
    if (!tp_is(element_type, TP_FLOAT_KINDS))
        return tp_is(element_type, TP_UNSIGNED_KINDS)
                   ? tp_build_with_immediate(a, TP_OP_XOR, bits, sign)
                   : bits;
    tp_value flipped = tp_build_with_immediate(
        a, TP_OP_AND, tp_build_with_immediate(a, TP_OP_SHR, bits, 8 * size - 1), ~sign);
    return tp_build_binary(a.b, TP_OP_XOR, bits, flipped);
}

/* x[row, indices[row, i]] */
static tp_value gather_columns(tp_arrays a, tp_value x, tp_value indices) {
    static const int64_t rows = 0, columns = 1;
    tp_dims shape = tp_value_shape(a, indices), each = shape;
    tp_dims_push(&each, 1);
    tp_value index_vectors = tp_build_reshape(a, indices, &each);
    tp_dims_push(&each, 1);
    tp_attrs by_row = tp_make_indexing_attrs(
        NULL, (tp_indexing_dimensions){{&columns, 1}, {&rows, 1}, {&rows, 1}, false});
    return tp_build_reshape(
        a, tp_build_shaped(a, TP_OP_GATHER, &each, TP_ARGS(x, index_vectors), by_row), &shape);
}

static tp_func *build_max_function(tp_arrays a, const tp_type *element_type) {
    tp_arrays f = tp_begin_scalar_function(a, (const tp_type *[]){element_type, element_type}, 2,
                                           &element_type, 1);
    tp_value larger = tp_build_binary(f.b, TP_OP_MAX, tp_build_arg(f.b, 0), tp_build_arg(f.b, 1));
    return tp_end_scalar_function(f, &larger, 1);
}

static tp_value find_largest_indices(tp_arrays a, tp_value keys, int64_t k) {
    const tp_type *element_type = tp_value_leaf(a, keys),
                  *index_type = tp_basic(a.fn->ctx, TP_INT32);
    tp_dims shape = tp_value_shape(a, keys);
    int64_t rows = shape.at[0], length = shape.at[1];
    tp_value candidates[] = {keys, tp_build_iota(a, index_type, &shape, 1)};
    if (length > 2 * k * CHUNK_LENGTH) {
        static const int64_t dims[] = {0, 1, 2};
        tp_value min_key =
            tp_build_int(a.b, element_type, INT64_MIN >> (64 - 8 * tp_size_of(element_type)));
        tp_dims chunks = {2, {rows, tp_ceil_divide(length, CHUNK_LENGTH)}},
                chosen = {3, {rows, k, CHUNK_LENGTH}};
        tp_value maxima = tp_build_shaped(
            a, TP_OP_REDUCE, &chunks,
            TP_ARGS(tp_split_into_chunks(a, keys, 1, CHUNK_LENGTH, min_key), min_key),
            tp_make_dimension_attrs(build_max_function(a, element_type), (tp_ints){dims + 2, 1}));
        tp_value starts =
            tp_build_with_immediate(a, TP_OP_MUL, find_largest_indices(a, maxima, k), CHUNK_LENGTH);
        tp_value indices =
            tp_build_binary(a.b, TP_OP_ADD, tp_build_iota(a, index_type, &chosen, 2),
                            tp_build_broadcast(a, starts, &chosen, (tp_ints){dims, 2}));
        candidates[1] = tp_join_chunks(a, indices, 1, k * CHUNK_LENGTH);
        candidates[0] =
            gather_columns(a, tp_pad_dimension(a, keys, 1, 0, chunks.at[1] * CHUNK_LENGTH, min_key),
                           candidates[1]);
    }
    tp_sort_with_indices(a, true, candidates);
    return tp_build_range(a, candidates[1], 1, 0, k);
}

void tp_top_k_by_sorting(tp_arrays a, const tp_node *top_k, tp_value results[2]) {
    tp_dims input_shape = tp_value_shape(a, top_k->args[0]),
            result_shape = tp_shape_of(tp_member_of(top_k->type, 0));
    int64_t length = input_shape.at[input_shape.rank - 1];
    tp_value x = tp_build_reshape(a, top_k->args[0],
                                  &(tp_dims){2, {tp_dims_product(&input_shape) / length, length}});
    tp_value indices =
        find_largest_indices(a, build_order_keys(a, x), result_shape.at[result_shape.rank - 1]);
    results[0] = tp_build_reshape(a, gather_columns(a, x, indices), &result_shape);
    results[1] = tp_build_reshape(a, indices, &result_shape);
}
