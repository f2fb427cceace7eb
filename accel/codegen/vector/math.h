/* Math functions, written out in ops that every lane can do at once.
 *
 * Each reduces its argument to a short interval and evaluates a polynomial there. The coefficients,
 * lowest power first, are minimax or Chebyshev fits of the function named above each.
 * accel/tests/math.c measures the errors. A scalar takes the same steps as a lane, so an element's
 * value does not depend on how its loop was scheduled. */
#ifndef TP_CODEGEN_VECTOR_MATH_H
#define TP_CODEGEN_VECTOR_MATH_H

#include <math.h>

#include "accel/codegen/vector/builder.h"

typedef struct tp_math_format {
    int fraction_bits, bias;
    double exp_zero, exp_infinite; /* past these, e^x rounds to 0 or overflows */
    double erf_one;                /* past this, erf rounds to 1 */
    double erfc_zero, erfc_k;      /* past the first, erfc rounds to 0 */
    double max_reduced_angle;      /* its multiples of the parts of pi/2 are exact */
    /* Sums whose parts end in enough zero bits to be multiplied exactly without an FMA. */
    double ln2[2], half_pi[4];
} tp_math_format;

typedef struct tp_math_builder {
    tp_vector_builder *vb;
    const tp_math_format *f;
    const tp_type *real, *bits;
} tp_math_builder;

/* The polynomial with the coefficients NAME_single or NAME_double, as the format is. */
#define EVALUATE(m, name, x)                                                              \
    (tp_size_of((m)->real) == 4 ? evaluate(m, name##_single, TP_LENGTH(name##_single), x) \
                                : evaluate(m, name##_double, TP_LENGTH(name##_double), x))

static inline tp_value build_constant(const tp_math_builder *m, double value) {
    return tp_build_float(m->vb->b, m->real, value);
}

static inline tp_value add(const tp_math_builder *m, tp_value x, tp_value y) {
    return tp_lower_binary(m->vb, TP_OP_ADD, x, y);
}

static inline tp_value sub(const tp_math_builder *m, tp_value x, tp_value y) {
    return tp_lower_binary(m->vb, TP_OP_SUB, x, y);
}

static inline tp_value mul(const tp_math_builder *m, tp_value x, tp_value y) {
    return tp_lower_binary(m->vb, TP_OP_MUL, x, y);
}

static inline tp_value mul_add(const tp_math_builder *m, tp_value x, tp_value y, tp_value z) {
    return tp_lower_ternary(m->vb, TP_OP_MUL_ADD, x, y, z);
}

static inline tp_value divide(const tp_math_builder *m, tp_value x, tp_value y) {
    return tp_lower_binary(m->vb, TP_OP_DIV, x, y);
}

static inline tp_value negate(const tp_math_builder *m, tp_value x) {
    return tp_lower_unary(m->vb, TP_OP_NEG, x);
}

static inline tp_value build_abs(const tp_math_builder *m, tp_value x) {
    return tp_lower_unary(m->vb, TP_OP_ABS, x);
}

static inline tp_value copy_sign(const tp_math_builder *m, tp_value magnitude, tp_value sign) {
    return tp_lower_binary(m->vb, TP_OP_COPYSIGN, magnitude, sign);
}

static inline tp_value build_equal(const tp_math_builder *m, tp_value x, double number) {
    return tp_lower_binary(m->vb, TP_OP_EQ, x, build_constant(m, number));
}

static inline tp_value build_less(const tp_math_builder *m, tp_value x, double limit) {
    return tp_lower_binary(m->vb, TP_OP_LESS, x, build_constant(m, limit));
}

/* A NaN stays. */
static inline tp_value clamp_above(const tp_math_builder *m, tp_value x, double limit) {
    return tp_lower_select(m->vb, tp_lower_binary(m->vb, TP_OP_LESS, build_constant(m, limit), x),
                           build_constant(m, limit), x);
}

static inline tp_value bitcast_to_bits(const tp_math_builder *m, tp_value x) {
    return tp_lower_cast(m->vb, TP_OP_BITCAST, m->bits, x);
}

static inline tp_value bitcast_to_real(const tp_math_builder *m, tp_value bits) {
    return tp_lower_cast(m->vb, TP_OP_BITCAST, m->real, bits);
}

/* The power of two whose biased exponent is in the low bits. */
static inline tp_value build_power_of_two(const tp_math_builder *m, tp_value exponent) {
    return bitcast_to_real(m, tp_lower_immediate(m->vb, TP_OP_SHL, exponent, m->f->fraction_bits));
}

static inline tp_value evaluate(const tp_math_builder *m, const double *terms, size_t count,
                                tp_value x) {
    tp_value sum = build_constant(m, terms[count - 1]);
    for (size_t i = count - 1; i--;)
        sum = mul_add(m, sum, x, build_constant(m, terms[i]));
    return sum;
}

/* The integer n nearest to x/period, as a float. Adding a number so large that its ulp is 1 rounds
 * it, and leaves n + offset in the low bits of *count. */
static inline tp_value round_quotient(const tp_math_builder *m, tp_value x, const double *period,
                                      int offset, tp_value *count) {
    tp_value rounder = build_constant(m, ldexp(1.5, m->f->fraction_bits) + offset);
    tp_value shifted = mul_add(m, x, build_constant(m, 1 / (period[0] + period[1])), rounder);
    *count = bitcast_to_bits(m, shifted);
    return sub(m, shifted, rounder);
}

/* x - n * period for that n, where the period is a sum of `parts` numbers. */
static inline tp_value reduce(const tp_math_builder *m, tp_value x, const double *period,
                              size_t parts, int offset, tp_value *count) {
    tp_value n = round_quotient(m, x, period, offset, count);
    for (size_t i = 0; i < parts; i++)
        x = mul_add(m, n, build_constant(m, -period[i]), x);
    return x;
}

/* x + y, and in *error what its rounding loses. It needs |x| >= |y|, or x = 0. */
static inline tp_value add_exactly(const tp_math_builder *m, tp_value x, tp_value y,
                                   tp_value *error) {
    tp_value sum = add(m, x, y);
    *error = add(m, sub(m, x, sum), y);
    return sum;
}

/* Clears so many low bits that the product of two such numbers is exact. */
static inline tp_value keep_high_half(const tp_math_builder *m, tp_value x) {
    return bitcast_to_real(m, tp_lower_immediate(m->vb, TP_OP_AND, bitcast_to_bits(m, x),
                                                 -(INT64_C(1) << (m->f->fraction_bits / 2 + 1))));
}

/* So close to 0 that f(x) rounds to x, for a function of slope 1 there. */
static inline tp_value select_if_not_tiny(const tp_math_builder *m, tp_value x, tp_value result) {
    tp_value magnitude = tp_lower_unary(m->vb, TP_OP_ABS, x);
    return tp_lower_select(m->vb, build_less(m, magnitude, ldexp(1, -m->f->fraction_bits - 2)), x,
                           result);
}

/* math.c */

/* Returns the f for which x = 2^n * (1 + f), with 1 + f between sqrt(1/2) and sqrt(2), and sets *n,
 * which is a float. `x` must be positive and finite. */
tp_value tp_split_exponent(const tp_math_builder *m, tp_value x, tp_value *n);

/* e^(x + tail), to less than an ulp, for a small `tail`. */
tp_value tp_build_precise_exp(const tp_math_builder *m, tp_value x, tp_value tail);

/* The C library computes the lanes where `condition` holds, and the others keep `result`. */
tp_value tp_call_library_where(const tp_math_builder *m, tp_value condition, tp_op op,
                               const tp_value *args, tp_value result);

/* math_angle.c */

/* Sin, Cos or Tan. */
tp_value tp_build_circular_function(const tp_math_builder *m, tp_op op, tp_value x);
tp_value tp_build_atan2(const tp_math_builder *m, tp_value y, tp_value x);

/* math_power.c */

tp_value tp_build_pow(const tp_math_builder *m, tp_value x, tp_value y);
tp_value tp_build_cbrt(const tp_math_builder *m, tp_value x);

#endif
