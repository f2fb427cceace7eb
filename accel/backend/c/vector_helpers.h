/* Vector types, and the operations on them that C's vector extensions have no operator for. */
#ifndef TP_ACCEL_VECTOR_HELPERS_H
#define TP_ACCEL_VECTOR_HELPERS_H

#include "accel/backend/c/writer.h"

typedef struct tp_c_shape {
    char letter; /* f, u or i */
    int size;    /* of a lane, in bytes */
    int lanes;
} tp_c_shape;

static inline tp_c_shape tp_c_shape_as(tp_c_shape shape, char letter) {
    return (tp_c_shape){letter, shape.size, shape.lanes};
}

/* Each defines what it names, once. `tp_f32x16_at` is `tp_f32x16` at any address. */
const char *tp_c_lane_type(tp_c_writer *w, tp_c_shape shape);
const char *tp_c_shape_type(tp_c_writer *w, tp_c_shape shape);

/* A function for Sqrt, Min, Max, Fma, MulAdd or a rounding op on floats; NULL for another op. */
const char *tp_c_float_helper(tp_c_writer *w, tp_op op, tp_c_shape shape);
const char *tp_c_dot_helper(tp_c_writer *w, tp_op op, tp_c_shape shape);
const char *tp_c_stream_helper(tp_c_writer *w, tp_c_shape floats);
const char *tp_c_fence_helper(tp_c_writer *w);
const char *tp_c_permute_helper(tp_c_writer *w, tp_c_shape shape);

/* Converts float16 to float32, or the reverse. */
const char *tp_c_float16_helper(tp_c_writer *w, tp_c_shape from, tp_c_shape to);

/* f(x, y) on floats: `x < y ? x : y` for Min and `x > y ? x : y` for Max, in one instruction. */
const char *tp_c_pick_helper(tp_c_writer *w, tp_op op, tp_c_shape shape);

/* f(address, mask, known) and f(address, value, mask, known) on unsigned lanes. `known` is the mask
 * as bits if it is a constant, and else 0. */
const char *tp_c_masked_helper(tp_c_writer *w, bool stores, tp_c_shape shape);

/* f(x): integers to wider or narrower ones, extended by the signedness of `from`. */
const char *tp_c_resize_helper(tp_c_writer *w, tp_c_shape from, tp_c_shape to);

/* f(mask, yes, no) in the shape of the mask, f(mask), and f(address, offsets) on unsigned lanes. */
const char *tp_c_blend_helper(tp_c_writer *w, tp_c_shape mask);
const char *tp_c_any_helper(tp_c_writer *w, tp_c_shape mask);
const char *tp_c_gather_helper(tp_c_writer *w, tp_c_shape shape, tp_c_shape offsets);

#endif
