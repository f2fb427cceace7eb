/* CHLO's functions, as branch-free formulas over the ops that the SSA has. */
#include "ir/stablehlo/ops/math.h"

tp_value tp_hlo_polynomial(const tp_importer *m, tp_value x, const double *coefficients,
                           size_t count) {
    tp_value sum = constant(m, x, coefficients[0]);
    for (size_t i = 1; i < count; i++)
        sum = mul_add(m, sum, x, constant(m, x, coefficients[i]));
    return sum;
}

static tp_value one_minus_square(const tp_importer *m, tp_value x) {
    return mul(m, k_minus(m, 1, x), add_k(m, x, 1));
}

static tp_value arc_sine(const tp_importer *m, const tp_value *x) {
    return angle(m, *x, root(m, one_minus_square(m, *x)));
}

static tp_value arc_cosine(const tp_importer *m, const tp_value *x) {
    return angle(m, root(m, one_minus_square(m, *x)), *x);
}

static tp_value arc_tangent(const tp_importer *m, const tp_value *x) {
    return angle_k(m, *x, 1);
}

/* log1p(`small`), or where x is so large that the two are alike, log(2x), with one logarithm. */
static tp_value area(const tp_importer *m, tp_value x, tp_value small) {
    tp_value is_large = greater_k(m, x, 0x1p60);
    tp_value logarithm = log1p_of(m, choose(m, is_large, x, small));
    return choose(m, is_large, add_k(m, logarithm, M_LN2), logarithm);
}

tp_value tp_hlo_asinh(const tp_importer *m, const tp_value *x) {
    tp_value a = magnitude(m, *x), a2 = squared(m, a);
    tp_value small = add(m, a, divide(m, a2, add_k(m, root(m, add_k(m, a2, 1)), 1)));
    return with_sign(m, area(m, a, small), *x);
}

static tp_value area_cosine(const tp_importer *m, const tp_value *x) {
    tp_value t = sub_k(m, *x, 1);
    return area(m, *x, mul_add(m, root(m, t), root(m, add_k(m, *x, 1)), t));
}

static tp_value area_tangent(const tp_importer *m, const tp_value *x) {
    tp_value a = magnitude(m, *x);
    return with_sign(m, mul_k(m, log1p_of(m, divide(m, mul_k(m, a, 2), k_minus(m, 1, a))), 0.5),
                     *x);
}

/* Gives e^|x| - 1; but where *large is set, e^|x| / 2 is the answer, and *half_exp is that. */
static tp_value growth(const tp_importer *m, tp_value x, tp_value *large, tp_value *half_exp) {
    tp_value a = magnitude(m, x);
    *large = greater_k(m, a, 80);
    tp_value e = expm1_of(m, choose(m, *large, mul_k(m, a, 0.5), a));
    *half_exp = mul(m, mul_k(m, e, 0.5), e);
    return e;
}

tp_value tp_hlo_sinh(const tp_importer *m, const tp_value *x) {
    tp_value large, half_exp, e = growth(m, *x, &large, &half_exp);
    tp_value usual = mul_k(m, add(m, e, divide(m, e, add_k(m, e, 1))), 0.5);
    return with_sign(m, choose(m, large, half_exp, usual), *x);
}

tp_value tp_hlo_cosh(const tp_importer *m, const tp_value *x) {
    tp_value large, half_exp, e = add_k(m, growth(m, *x, &large, &half_exp), 1);
    return choose(m, large, half_exp, mul_add(m, e, constant(m, e, 0.5), k_over(m, 0.5, e)));
}

/* Giles, "Approximating the erfinv function" (2010): good to float32 while w is below 17. */
static tp_value erf_inv_over_x(const tp_importer *m, tp_value w) {
    static const double central[] = {2.81022636e-08,  3.43273939e-07, -3.5233877e-06,
                                     -4.39150654e-06, 0.00021858087,  -0.00125372503,
                                     -0.00417768164,  0.246640727,    1.50140941};
    static const double tail[] = {-0.000200214257, 0.000100950558, 0.00134934322,
                                  -0.00367342844,  0.00573950773,  -0.0076224613,
                                  0.00943887047,   1.00167406,     2.83297682};
    return choose(m, less_k(m, w, 5),
                  tp_hlo_polynomial(m, sub_k(m, w, 2.5), central, TP_LENGTH(central)),
                  tp_hlo_polynomial(m, sub_k(m, root(m, w), 3), tail, TP_LENGTH(tail)));
}

/* From an estimate to float64, by Halley's method; erfc keeps the digits in the tail. */
static tp_value refine_erf_inv(const tp_importer *m, tp_value a, tp_value w, tp_value y) {
    tp_value rest = k_minus(m, 1, a), t = negated(m, log_of(m, rest));
    tp_value asymptotic =
        root(m, sub(m, t, mul_k(m, log_of(m, mul_k(m, sub_k(m, t, 1), M_PI)), 0.5)));
    y = choose(m, greater_k(m, w, 16), asymptotic, y);
    for (int step = 0; step < 2; step++) {
        tp_value error =
            choose(m, less_k(m, a, 0.5), sub(m, tp_build_unary(m->a.b, TP_OP_ERF, y), a),
                   sub(m, rest, tp_build_unary(m->a.b, TP_OP_ERFC, y)));
        tp_value slope = mul_k(m, exp_of(m, negated(m, squared(m, y))), M_2_SQRTPI);
        y = sub(m, y, divide(m, error, mul_add(m, y, error, slope)));
    }
    return y;
}

static tp_value erf_inv(const tp_importer *m, const tp_value *x) {
    tp_value a = magnitude(m, *x), w = negated(m, log_of(m, one_minus_square(m, a)));
    tp_value at_end = equal_k(m, a, 1), ratio = erf_inv_over_x(m, w);
    if (leaf_kind(m, a) == TP_FLOAT32)
        return mul(m, k_if(m, at_end, INFINITY, ratio), *x);
    return with_sign(m, k_if(m, at_end, INFINITY, refine_erf_inv(m, a, w, mul(m, ratio, a))), *x);
}

/* e^-|x| I1(x): its power series up to the bound, and its asymptotic series beyond. */
static tp_value bessel_i1e(const tp_importer *m, const tp_value *x) {
    enum { BOUND = 20, NEAR_TERMS = 40, FAR_TERMS = 26 };
    double near[NEAR_TERMS], far[FAR_TERMS];
    near[NEAR_TERMS - 1] = 0.5;
    far[FAR_TERMS - 1] = 1 / sqrt(2 * M_PI);
    for (int k = 1; k < NEAR_TERMS; k++)
        near[NEAR_TERMS - 1 - k] = near[NEAR_TERMS - k] / (4.0 * k * (k + 1));
    for (int k = 1; k < FAR_TERMS; k++)
        far[FAR_TERMS - 1 - k] =
            far[FAR_TERMS - k] * ((2.0 * k - 1) * (2.0 * k - 1) - 4) / (8.0 * k);
    tp_value a = magnitude(m, *x);
    tp_value small = mul(m, mul(m, a, exp_of(m, negated(m, a))),
                         tp_hlo_polynomial(m, squared(m, a), near, NEAR_TERMS));
    tp_value large = divide(m, tp_hlo_polynomial(m, k_over(m, 1, a), far, FAR_TERMS), root(m, a));
    return with_sign(m, choose(m, less_k(m, a, BOUND), small, large), *x);
}

static tp_value next_after(const tp_importer *m, const tp_value *x) {
    tp_value bits = as_integer(m, x[0], true), from_zero = equal_k(m, x[0], 0);
    tp_value outwards = equal(m, less(m, x[0], x[1]), greater_k(m, x[0], 0));
    tp_value stepped = choose(m, outwards, add_k(m, bits, 1), sub_k(m, bits, 1));
    tp_value next = bits_as(m, k_if(m, from_zero, 1, stepped), leaf_kind(m, *x));
    next = choose(m, from_zero, with_sign(m, next, x[1]), next);
    return k_if(m, either(m, is_nan(m, x[0]), is_nan(m, x[1])), NAN,
                choose(m, equal(m, x[0], x[1]), x[1], next));
}

/* The high half of the full product. */
static tp_value multiply_high(const tp_importer *m, const tp_value *x) {
    int bits = leaf_bits(m, *x);
    if (bits < 64) {
        tp_kind wide = integer_kind(2 * bits, leaf_is(m, *x, TP_SIGNED_KINDS));
        tp_value product = mul(m, converted(m, x[0], wide), converted(m, x[1], wide));
        return converted(m, shift_right_k(m, product, bits), leaf_kind(m, *x));
    }
    tp_value low[2], high[2];
    for (int i = 0; i < 2; i++) {
        low[i] = both_k(m, x[i], UINT32_MAX);
        high[i] = shift_right_k(m, x[i], 32);
    }
    tp_value carry = both_k(m, shift_right_k(m, mul(m, low[0], low[1]), 32), UINT32_MAX);
    tp_value first = add(m, mul(m, high[0], low[1]), carry);
    tp_value second = add(m, mul(m, low[0], high[1]), both_k(m, first, UINT32_MAX));
    return add(m, add(m, mul(m, high[0], high[1]), shift_right_k(m, first, 32)),
               shift_right_k(m, second, 32));
}

static tp_value square(const tp_importer *m, const tp_value *x) {
    return squared(m, *x);
}

static tp_value is_inf(const tp_importer *m, const tp_value *x) {
    return equal_k(m, magnitude(m, *x), INFINITY);
}

static tp_value is_pos_inf(const tp_importer *m, const tp_value *x) {
    return equal_k(m, *x, INFINITY);
}

static tp_value is_neg_inf(const tp_importer *m, const tp_value *x) {
    return equal_k(m, *x, -INFINITY);
}

#define FLOATS TP_FLOAT_KINDS

// clang-format off
const tp_hlo_rule tp_hlo_special_rules[] = {
    TP_HLO_DIRECT("chlo.conj", 1, TP_NUMBER_KINDS, COPY, tp_hlo_cconj, 0),
    TP_HLO_DIRECT("chlo.erf",  1, FLOATS,          ERF,  NULL,         0),
    TP_HLO_DIRECT("chlo.erfc", 1, FLOATS,          ERFC, NULL,         0),
    TP_HLO_DIRECT("chlo.tan",  1, FLOATS,          TAN,  tp_hlo_ctan,  64),

    TP_HLO_EXPANDED("chlo.acos",       1, FLOATS,           arc_cosine,       32, tp_hlo_cacos),
    TP_HLO_EXPANDED("chlo.acosh",      1, FLOATS,           area_cosine,      32, tp_hlo_cacosh),
    TP_HLO_EXPANDED("chlo.asin",       1, FLOATS,           arc_sine,         32, tp_hlo_casin),
    TP_HLO_EXPANDED("chlo.asinh",      1, FLOATS,           tp_hlo_asinh,     32, tp_hlo_casinh),
    TP_HLO_EXPANDED("chlo.atan",       1, FLOATS,           arc_tangent,      32, tp_hlo_catan),
    TP_HLO_EXPANDED("chlo.atanh",      1, FLOATS,           area_tangent,     32, tp_hlo_catanh),
    TP_HLO_EXPANDED("chlo.cosh",       1, FLOATS,           tp_hlo_cosh,      32, tp_hlo_ccosh),
    TP_HLO_EXPANDED("chlo.sinh",       1, FLOATS,           tp_hlo_sinh,      32, tp_hlo_csinh),
    TP_HLO_EXPANDED("chlo.square",     1, TP_NUMBER_KINDS,  square,           0,  tp_hlo_csquare),
    TP_HLO_EXPANDED("chlo.erf_inv",    1, FLOATS,           erf_inv,   32, NULL),
    TP_HLO_EXPANDED("chlo.bessel_i1e", 1, FLOATS,           bessel_i1e,       64, NULL),
    TP_HLO_EXPANDED("chlo.lgamma",     1, FLOATS,           tp_hlo_lgamma,    64, NULL),
    TP_HLO_EXPANDED("chlo.digamma",    1, FLOATS,           tp_hlo_digamma,   64, NULL),
    TP_HLO_EXPANDED("@cpu_lgamma_ffi", 1, FLOATS,           tp_hlo_lgamma,    64, NULL),
    TP_HLO_EXPANDED("@cpu_digamma_ffi", 1, FLOATS,          tp_hlo_digamma,   64, NULL),
    TP_HLO_EXPANDED("chlo.polygamma",  2, FLOATS,           tp_hlo_polygamma, 64, NULL),
    TP_HLO_EXPANDED("chlo.zeta",       2, FLOATS,           tp_hlo_zeta,      64, NULL),
    TP_HLO_EXPANDED("chlo.next_after", 2, FLOATS,           next_after,       0,  NULL),
    TP_HLO_EXPANDED("chlo.mulhi",      2, TP_INTEGER_KINDS, multiply_high,    0,  NULL),
    TP_HLO_EXPANDED("chlo.is_inf",     1, FLOATS,           is_inf,           0,  NULL),
    TP_HLO_EXPANDED("chlo.is_pos_inf", 1, FLOATS,           is_pos_inf,       0,  NULL),
    TP_HLO_EXPANDED("chlo.is_neg_inf", 1, FLOATS,           is_neg_inf,       0,  NULL),
    {},
};
// clang-format on
