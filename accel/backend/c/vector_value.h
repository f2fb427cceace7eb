/* Vector values as C expressions, shared by the files that spell vector ops.
 *
 * Integer and half lanes are unsigned. A vector of bools is a mask: signed lanes that are 0 or -1,
 * as wide as those of the comparison that made it, and converted where they meet others. Constants
 * and repeated bools have no variable and no width; they are spelled at each use. */
#ifndef TP_ACCEL_VECTOR_VALUE_H
#define TP_ACCEL_VECTOR_VALUE_H

#include "accel/backend/c/vector.h"
#include "accel/backend/c/vector_helpers.h"

static inline bool tp_c_is_mask(const tp_type *type) {
    return tp_kind_of(tp_leaf_of(type)) == TP_BOOL;
}

/* As it is in memory: a bool is a byte. */
tp_c_shape tp_c_stored_shape(const tp_type *type);

/* As it is in a variable. */
tp_c_shape tp_c_held_shape(const tp_c_writer *w, tp_value value);

/* A vector as an expression that binds tightly. A mask comes with lanes of `mask_size` bytes. */
const char *tp_c_vector(tp_c_writer *w, tp_value value, int mask_size);

/* Converts each lane of an expression, by steps that compilers have instructions for. */
const char *tp_c_convert_lanes(tp_c_writer *w, const char *x, tp_c_shape from, tp_c_shape to);

/* The bits of a constant's lane. */
bool tp_c_constant_lane(const tp_func *fn, tp_value value, int lane, uint64_t *bits);

/* vector_arithmetic.c: the expression for an elementwise op, in the value's held shape. */
const char *tp_c_vector_arithmetic(tp_c_writer *w, tp_value value);

#endif
