/* What the array rewrites share. */
#ifndef TP_TRANSFORM_ARRAY_HELPERS_H
#define TP_TRANSFORM_ARRAY_HELPERS_H

#include "accel/target/arithmetic.h"
#include "ssa/array/attributes.h"
#include "ssa/array/build.h"
#include "ssa/array/combiner.h"

/* An array or a scalar like `x`, with a number in every element. */
tp_value tp_build_filled_like(tp_arrays a, tp_value x, int64_t number);

/* `x op number` */
tp_value tp_build_with_immediate(tp_arrays a, tp_op op, tp_value x, int64_t number);
tp_value tp_build_array_cast(tp_arrays a, tp_op op, const tp_type *element_type, tp_value x);

/* `length` elements along a dimension, of which the first `low` and any past `x` are
 * `padding_value`. */
tp_value tp_pad_dimension(tp_arrays a, tp_value x, int64_t dim, int64_t low, int64_t length,
                          tp_value padding_value);

/* Splits a dimension into pieces of `length`, of which the last is filled up. */
tp_value tp_split_into_chunks(tp_arrays a, tp_value x, int64_t dim, int64_t length,
                              tp_value padding_value);

/* The inverse, for a dimension that was `length` long. */
tp_value tp_join_chunks(tp_arrays a, tp_value x, int64_t dim, int64_t length);

/* If `x` is a Transpose, or conversions of one, returns the array whose transpose by *order equals
 * `x`. Otherwise none. */
tp_value tp_hoist_transpose(tp_arrays a, tp_value x, tp_ints *order);

/* A function of scalars, of at most four parameters and results. */
tp_arrays tp_begin_scalar_function(tp_arrays outer, const tp_type *const *params,
                                   size_t param_count, const tp_type *const *results,
                                   size_t result_count);
tp_func *tp_end_scalar_function(tp_arrays a, const tp_value *results, size_t count);

/* An op of two arrays with a result like each: a Sort or a Scan. */
void tp_build_pair(tp_arrays a, tp_op op, const tp_value *args, size_t count, tp_attrs attrs,
                   tp_value results[2]);

/* Sorts keys and their indices by key, and then by index. */
void tp_sort_with_indices(tp_arrays a, bool descends, tp_value keys_and_indices[2]);

#endif
