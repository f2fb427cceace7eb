/* A notation for expansions: each function builds elementwise ops. The operands of one call have
 * one type, and `_k` marks a constant as the last. */
#ifndef TP_HLO_MATH_H
#define TP_HLO_MATH_H

#include <math.h>

#include "ir/stablehlo/import.h"

/* Constants of the type of `like`. */
static inline tp_value constant(const tp_importer *m, tp_value like, double number) {
    return like.id ? tp_build_float(m->a.b, tp_type_of(m->a.fn, like), number) : like;
}

static inline tp_value integer(const tp_importer *m, tp_value like, uint64_t number) {
    return like.id ? tp_build_int(m->a.b, tp_type_of(m->a.fn, like), (int64_t)number) : like;
}

#define TP_HLO_UNARY(name, op)                                      \
    static inline tp_value name(const tp_importer *m, tp_value x) { \
        return tp_build_unary(m->a.b, TP_OP_##op, x);               \
    }

#define TP_HLO_BINARY(name, op, first, second)                                    \
    static inline tp_value name(const tp_importer *m, tp_value x, tp_value y) {   \
        return tp_build_binary(m->a.b, TP_OP_##op, first, second);                \
    }                                                                             \
    static inline tp_value name##_k(const tp_importer *m, tp_value x, double y) { \
        return name(m, x, constant(m, x, y));                                     \
    }

TP_HLO_UNARY(negated, NEG)
TP_HLO_UNARY(magnitude, ABS)
TP_HLO_UNARY(inverted, NOT)
TP_HLO_UNARY(floor_of, FLOOR)
TP_HLO_UNARY(root, SQRT)
TP_HLO_UNARY(exp_of, EXP)
TP_HLO_UNARY(expm1_of, EXPM1)
TP_HLO_UNARY(log_of, LOG)
TP_HLO_UNARY(log1p_of, LOG1P)
TP_HLO_UNARY(sin_of, SIN)
TP_HLO_UNARY(cos_of, COS)
TP_HLO_UNARY(tan_of, TAN)
TP_HLO_BINARY(add, ADD, x, y)
TP_HLO_BINARY(sub, SUB, x, y)
TP_HLO_BINARY(mul, MUL, x, y)
TP_HLO_BINARY(divide, DIV, x, y)
TP_HLO_BINARY(minimum, MIN, x, y)
TP_HLO_BINARY(maximum, MAX, x, y)
TP_HLO_BINARY(both, AND, x, y)
TP_HLO_BINARY(either, OR, x, y)
TP_HLO_BINARY(differing, XOR, x, y)
TP_HLO_BINARY(shift_left, SHL, x, y)
TP_HLO_BINARY(shift_right, SHR, x, y)
TP_HLO_BINARY(rotate_left, ROTATE_LEFT, x, y)
TP_HLO_BINARY(equal, EQ, x, y)
TP_HLO_BINARY(unequal, NEQ, x, y)
TP_HLO_BINARY(less, LESS, x, y)
TP_HLO_BINARY(at_most, LEQ, x, y)
TP_HLO_BINARY(greater, LESS, y, x)
TP_HLO_BINARY(at_least, LEQ, y, x)
TP_HLO_BINARY(with_sign, COPYSIGN, x, y)
TP_HLO_BINARY(angle, ATAN2, x, y)
TP_HLO_BINARY(power, POW, x, y)

static inline tp_value choose(const tp_importer *m, tp_value condition, tp_value x, tp_value y) {
    return tp_build_ternary(m->a.b, TP_OP_COND_SELECT, condition, x, y);
}

/* The constant if the condition holds, else `y`. */
static inline tp_value k_if(const tp_importer *m, tp_value condition, double x, tp_value y) {
    return choose(m, condition, constant(m, y, x), y);
}

static inline tp_value mul_add(const tp_importer *m, tp_value x, tp_value y, tp_value z) {
    return tp_build_ternary(m->a.b, TP_OP_MUL_ADD, x, y, z);
}

static inline tp_value squared(const tp_importer *m, tp_value x) {
    return mul(m, x, x);
}

static inline tp_value k_minus(const tp_importer *m, double k, tp_value x) {
    return sub(m, constant(m, x, k), x);
}

static inline tp_value k_over(const tp_importer *m, double k, tp_value x) {
    return divide(m, constant(m, x, k), x);
}

static inline tp_value is_nan(const tp_importer *m, tp_value x) {
    return unequal(m, x, x);
}

static inline tp_kind leaf_kind(const tp_importer *m, tp_value x) {
    return tp_kind_of(tp_value_leaf(m->a, x));
}

static inline bool leaf_is(const tp_importer *m, tp_value x, uint64_t kinds) {
    return tp_is(tp_value_leaf(m->a, x), kinds);
}

static inline int leaf_bits(const tp_importer *m, tp_value x) {
    return tp_kind_bits(leaf_kind(m, x));
}

static inline tp_kind integer_kind(int bits, bool is_signed) {
    tp_kind kind = bits == 8 ? TP_INT8 : bits == 16 ? TP_INT16 : bits == 32 ? TP_INT32 : TP_INT64;
    return is_signed ? kind : (tp_kind)(kind + TP_UINT8 - TP_INT8);
}

static inline tp_value converted(const tp_importer *m, tp_value x, tp_kind kind) {
    return tp_hlo_convert(m, tp_hlo_of(x), tp_basic(m->ctx, kind)).re;
}

/* The same bits as a kind of the same width. */
static inline tp_value bits_as(const tp_importer *m, tp_value x, tp_kind kind) {
    tp_dims shape = tp_hlo_shape(m, x);
    return leaf_kind(m, x) == kind
               ? x
               : tp_build_bitcast(m->a.b, tp_shaped(m->ctx, tp_basic(m->ctx, kind), &shape), x);
}

static inline tp_value as_integer(const tp_importer *m, tp_value x, bool is_signed) {
    return bits_as(m, x, integer_kind(leaf_bits(m, x), is_signed));
}

/* arithmetic.c */
void tp_hlo_elementwise(const tp_importer *m);

/* Halves as float32, and anything else as it is. */
tp_hlo_value tp_hlo_widen_half(const tp_importer *m, tp_hlo_value x);

/* emulation.c. The first two round float32 or float64 to nearest even, and keep the type. */
tp_value tp_hlo_round_mantissa(const tp_importer *m, tp_value x, int dropped_bits);
tp_value tp_hlo_round_to_format(const tp_importer *m, tp_value x, const tp_hlo_format *format);

/* Sign-extends or zero-extends the low `bits` bits of each element. */
tp_value tp_hlo_extend_integer(const tp_importer *m, tp_value x, int bits, bool is_signed);

/* conversion.c: bitcast_convert. */
tp_hlo_value tp_hlo_bitcast(const tp_importer *m, tp_hlo_value x, const tp_type *leaf);

/* special.c */
tp_value tp_hlo_sinh(const tp_importer *m, const tp_value *x);
tp_value tp_hlo_cosh(const tp_importer *m, const tp_value *x);
tp_value tp_hlo_asinh(const tp_importer *m, const tp_value *x);

/* The highest power's coefficient comes first. */
tp_value tp_hlo_polynomial(const tp_importer *m, tp_value x, const double *coefficients,
                           size_t count);

/* gamma.c, on float64. */
tp_value tp_hlo_lgamma(const tp_importer *m, const tp_value *x);
tp_value tp_hlo_digamma(const tp_importer *m, const tp_value *x);
tp_value tp_hlo_zeta(const tp_importer *m, const tp_value *x);
tp_value tp_hlo_polygamma(const tp_importer *m, const tp_value *x);

/* complex.c. These take real tensors too, and the last two a real `y` with a complex `x`. */
tp_hlo_value tp_hlo_conj(const tp_importer *m, tp_hlo_value x);
tp_hlo_value tp_hlo_choose(const tp_importer *m, tp_value condition, tp_hlo_value x,
                           tp_hlo_value y);
tp_hlo_value tp_hlo_add(const tp_importer *m, tp_hlo_value x, tp_hlo_value y);
tp_hlo_value tp_hlo_sub(const tp_importer *m, tp_hlo_value x, tp_hlo_value y);
tp_hlo_value tp_hlo_mul(const tp_importer *m, tp_hlo_value x, tp_hlo_value y);
tp_hlo_value tp_hlo_div(const tp_importer *m, tp_hlo_value x, tp_hlo_value y);

/* By real part, then by imaginary part. */
tp_value tp_hlo_less(const tp_importer *m, tp_hlo_value x, tp_hlo_value y, bool or_equal);

/* Functions of the complex operands z[0] and z[1]. */
typedef tp_hlo_value tp_hlo_function(const tp_importer *m, const tp_hlo_value *z);
tp_hlo_function tp_hlo_cabs, tp_hlo_cacos, tp_hlo_cacosh, tp_hlo_cadd, tp_hlo_casin, tp_hlo_casinh,
    tp_hlo_catan, tp_hlo_catan2, tp_hlo_catanh, tp_hlo_ccbrt, tp_hlo_cconj, tp_hlo_ccos,
    tp_hlo_ccosh, tp_hlo_cdiv, tp_hlo_cexp, tp_hlo_cexp2, tp_hlo_cexpm1, tp_hlo_clog, tp_hlo_clog2,
    tp_hlo_clog1p, tp_hlo_clogistic, tp_hlo_cmax, tp_hlo_cmin, tp_hlo_cmul, tp_hlo_cneg,
    tp_hlo_cpow, tp_hlo_crsqrt, tp_hlo_csign, tp_hlo_csin, tp_hlo_csinh, tp_hlo_csqrt,
    tp_hlo_csquare, tp_hlo_csub, tp_hlo_ctan, tp_hlo_ctanh;

/* Rows of a rule table. `bits` is the narrowest float that the formula is good for. */
#define TP_HLO_DIRECT(name, arity, kinds_, op_, complex_, complex_bits) \
    {name,                                                              \
     tp_hlo_elementwise,                                                \
     arity,                                                             \
     1,                                                                 \
     .kinds = (kinds_),                                                 \
     .op = TP_OP_##op_,                                                 \
     .on_complex = (complex_),                                          \
     .least_complex_bits = (complex_bits)}
#define TP_HLO_EXPANDED(name, arity, kinds_, real_, bits, complex_) \
    {name,                                                          \
     tp_hlo_elementwise,                                            \
     arity,                                                         \
     1,                                                             \
     .kinds = (kinds_),                                             \
     .real = (real_),                                               \
     .least_bits = (bits),                                          \
     .on_complex = (complex_),                                      \
     .least_complex_bits = 64}

/* contraction.c */

/* A Dot or Conv, but for its operands. */
typedef struct tp_hlo_contraction {
    tp_op op;
    tp_dims shape;
    tp_attrs attrs;
} tp_hlo_contraction;

tp_hlo_value tp_hlo_contract(const tp_importer *m, const tp_hlo_contraction *c, tp_hlo_value x,
                             tp_hlo_value y);

/* An operand of a contraction, in the type in which its sums are kept. */
tp_hlo_value tp_hlo_factor(const tp_importer *m, uint32_t index);

/* A Dot with these four lists, of tensors of one element type. */
tp_hlo_value tp_hlo_dot(const tp_importer *m, tp_hlo_value x, tp_hlo_value y,
                        const tp_dims lists[4]);

/* reduction.c: the sum over ascending dimensions. */
tp_value tp_hlo_sum(const tp_importer *m, tp_value x, const tp_dims *dims);

/* The function that adds two elements of one array. */
tp_func *tp_hlo_adder(const tp_importer *m, tp_hlo_values array, tp_hlo_parts *args);

/* How windows go over an array. `gap` is read as a dilation, and tp_hlo_set_padding takes 1 off. */
typedef struct tp_hlo_window {
    tp_dims size, step, spread;
    tp_dims low, high, gap;
} tp_hlo_window;

void tp_hlo_set_padding(const tp_importer *m, tp_hlo_window *w, tp_ints pairs);
tp_dims tp_hlo_count_windows(const tp_importer *m, const tp_hlo_window *w, const int64_t *lengths);

/* The one binary op that a region applies to its parameters, or NULL. */
const tp_hlo_op *tp_hlo_only_op(const tp_hlo_region *region);

#endif
