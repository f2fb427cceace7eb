/* Builder helpers for the array rewrites. */
#include "accel/transform/array/helpers.h"

#include "ssa/array/fold.h"
#include "ssa/core/builder.h"

tp_value tp_build_filled_like(tp_arrays a, tp_value x, int64_t number) {
    return tp_emit_const(a.b, tp_type_of(a.fn, x), (uint64_t)number);
}

tp_value tp_build_with_immediate(tp_arrays a, tp_op op, tp_value x, int64_t number) {
    return tp_build_binary(a.b, op, x, tp_build_filled_like(a, x, number));
}

tp_value tp_build_array_cast(tp_arrays a, tp_op op, const tp_type *element_type, tp_value x) {
    tp_dims shape = tp_value_shape(a, x);
    return tp_build(a.b, op, tp_shaped(a.fn->ctx, element_type, &shape), &x, 1, TP_NO_AUX);
}

tp_value tp_pad_dimension(tp_arrays a, tp_value x, int64_t dim, int64_t low, int64_t length,
                          tp_value padding_value) {
    tp_dims shape = tp_value_shape(a, x), lows = tp_dims_filled(shape.rank, 0), gaps = lows;
    shape.at[dim] = length;
    lows.at[dim] = low;
    return tp_build_shaped(
        a, TP_OP_PAD, &shape, TP_ARGS(x, padding_value),
        tp_make_padding_attrs((tp_padding){tp_dims_list(&lows), tp_dims_list(&gaps)}));
}

tp_value tp_split_into_chunks(tp_arrays a, tp_value x, int64_t dim, int64_t length,
                              tp_value padding_value) {
    tp_dims shape = tp_value_shape(a, x);
    int64_t count = tp_ceil_divide(shape.at[dim], length);
    memmove(shape.at + dim + 1, shape.at + dim, (shape.rank++ - dim) * sizeof *shape.at);
    shape.at[dim] = count;
    shape.at[dim + 1] = length;
    return tp_build_reshape(a, tp_pad_dimension(a, x, dim, 0, count * length, padding_value),
                            &shape);
}

tp_value tp_join_chunks(tp_arrays a, tp_value x, int64_t dim, int64_t length) {
    tp_dims shape = tp_value_shape(a, x);
    shape.at[dim + 1] *= shape.at[dim];
    memmove(shape.at + dim, shape.at + dim + 1, (--shape.rank - dim) * sizeof *shape.at);
    return tp_build_range(a, tp_build_reshape(a, x, &shape), dim, 0, length);
}

tp_value tp_hoist_transpose(tp_arrays a, tp_value x, tp_ints *order) {
    enum { MAX_CONVERSION_COUNT = 4 };
    const tp_type *element_types[MAX_CONVERSION_COUNT];
    size_t count = 0;
    tp_node node = tp_source_node(a.fn, x);
    for (; node.op == TP_OP_CONVERT && count < MAX_CONVERSION_COUNT;
         node = tp_source_node(a.fn, node.args[0]))
        element_types[count++] = tp_leaf_of(node.type);
    if (node.op != TP_OP_TRANSPOSE)
        return TP_NO_VALUE;
    *order = tp_get_dimensions(&node);
    for (x = node.args[0]; count;)
        x = tp_build_array_cast(a, TP_OP_CONVERT, element_types[--count], x);
    return x;
}

tp_arrays tp_begin_scalar_function(tp_arrays outer, const tp_type *const *params,
                                   size_t param_count, const tp_type *const *results,
                                   size_t result_count) {
    tp_param param_list[4] = {}, returned[4] = {};
    for (size_t i = 0; i < param_count; i++)
        param_list[i].type = params[i];
    for (size_t i = 0; i < result_count; i++)
        returned[i].type = results[i];
    tp_func *fn =
        tp_func_new_private(outer.fn->module, "combine",
                            (tp_signature){param_list, param_count, returned, result_count});
    return (tp_arrays){tp_builder_new(fn), fn};
}

tp_func *tp_end_scalar_function(tp_arrays a, const tp_value *results, size_t count) {
    tp_build_return(a.b, results, count);
    tp_builder_finish(a.b);
    return a.fn;
}

void tp_build_pair(tp_arrays a, tp_op op, const tp_value *args, size_t count, tp_attrs attrs,
                   tp_value results[2]) {
    const tp_type *types[] = {tp_type_of(a.fn, args[0]), tp_type_of(a.fn, args[1])};
    tp_value results_tuple = tp_build(a.b, op, tp_type_results(a.fn->ctx, types, 2), args, count,
                                      (tp_aux){.attrs = tp_module_attrs(a.fn->module, &attrs)});
    for (size_t i = 0; i < 2; i++)
        results[i] = tp_build_select(a.b, results_tuple, i);
}

void tp_sort_with_indices(tp_arrays a, bool descends, tp_value keys_and_indices[2]) {
    const tp_type *key = tp_value_leaf(a, keys_and_indices[0]),
                  *index_type = tp_value_leaf(a, keys_and_indices[1]),
                  *bool_type = tp_basic(a.fn->ctx, TP_BOOL);
    tp_arrays f = tp_begin_scalar_function(a, (const tp_type *[]){key, key, index_type, index_type},
                                           4, &bool_type, 1);
    tp_value x = tp_build_arg(f.b, descends), y = tp_build_arg(f.b, !descends);
    tp_value is_earlier =
        tp_build_binary(f.b, TP_OP_LESS, tp_build_arg(f.b, 2), tp_build_arg(f.b, 3));
    tp_value comes_first = tp_build_binary(
        f.b, TP_OP_OR, tp_build_binary(f.b, TP_OP_LESS, x, y),
        tp_build_binary(f.b, TP_OP_AND, tp_build_binary(f.b, TP_OP_EQ, x, y), is_earlier));
    tp_build_pair(a, TP_OP_SORT, keys_and_indices, 2,
                  (tp_attrs){.func = tp_end_scalar_function(f, &comes_first, 1)}, keys_and_indices);
}
