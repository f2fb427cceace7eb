/* Short forms for building array ops. Each works out the result's type, from attributes that the
 * caller has checked, and passes the zero handle on as the builder does. */
#ifndef TP_SSA_ARRAY_BUILD_H
#define TP_SSA_ARRAY_BUILD_H

#include "ssa/array/array.h"
#include "ssa/core/fft_shape.h"
#include "ssa/core/shape.h"

/* A builder, and the function that it builds. */
typedef struct tp_arrays {
    tp_builder *b;
    tp_func *fn;
} tp_arrays;

static inline tp_dims tp_value_shape(tp_arrays a, tp_value x) {
    return tp_shape_of(tp_type_of(a.fn, x));
}

static inline const tp_type *tp_value_leaf(tp_arrays a, tp_value x) {
    return tp_leaf_of(tp_type_of(a.fn, x));
}

/* An op with attributes, whose one result has the first argument's leaf. */
tp_value tp_build_shaped(tp_arrays a, tp_op op, const tp_dims *shape, const tp_value *args,
                         size_t count, tp_attrs attrs);

/* The canonical form of a constant: a Const, a Broadcast of one, or ConstData. */
tp_value tp_build_data(tp_arrays a, const tp_type *type, const void *bytes);

/* The elements of a constant that is stored or small, or NULL. */
const void *tp_constant_bytes(const tp_func *fn, tp_value value, tp_arena *scratch);

/* The scalar in every element of `x`, or none. */
tp_value tp_splat_of(const tp_func *fn, tp_value x);

tp_value tp_build_splat(tp_arrays a, tp_value scalar, const tp_dims *shape);
tp_value tp_build_iota(tp_arrays a, const tp_type *leaf, const tp_dims *shape, int64_t dim);
tp_value tp_build_broadcast(tp_arrays a, tp_value x, const tp_dims *shape, tp_ints dims);
tp_value tp_build_reshape(tp_arrays a, tp_value x, const tp_dims *shape);
tp_value tp_build_transpose(tp_arrays a, tp_value x, tp_ints order);
tp_value tp_build_reverse(tp_arrays a, tp_value x, tp_ints dims);
tp_value tp_build_section(tp_arrays a, tp_value x, const tp_dims *shape, const tp_dims *start,
                          const tp_dims *step);
tp_value tp_build_concat(tp_arrays a, const tp_value *pieces, size_t count, int64_t dim);

/* `length` elements from `start` along one dimension, and all of the others. */
tp_value tp_build_range(tp_arrays a, tp_value x, int64_t dim, int64_t start, int64_t length);

/* Reshapes `x` to the operand of that transform, and applies it. */
tp_value tp_build_fft(tp_arrays a, tp_value x, tp_fft_dimensions fft);

#endif
