/* The gamma function's family, in float64. Each shifts its argument up by a recurrence until an
 * asymptotic series converges, and reflects a negative one. */
#include "ir/stablehlo/ops/math.h"

enum { SHIFT = 10, TERMS = 8 };

/* B2, B4, ... */
static const double bernoulli[TERMS] = {1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                                        5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};

/* The sum over k of B2k / (2k) / z^(2k-2), each term also over 2k - 1 if `stirling`. */
static tp_value bernoulli_series(const tp_importer *m, tp_value inverse, bool stirling) {
    double coefficients[TERMS];
    for (int k = 1; k <= TERMS; k++)
        coefficients[TERMS - k] = bernoulli[k - 1] / (2 * k) / (stirling ? 2 * k - 1 : 1);
    return tp_hlo_polynomial(m, squared(m, inverse), coefficients, TERMS);
}

/* pi times the distance to the nearest integer, with its sign. */
static tp_value reduced_angle(const tp_importer *m, tp_value x) {
    return mul_k(m, sub(m, x, tp_build_unary(m->a.b, TP_OP_ROUND_EVEN, x)), M_PI);
}

static tp_value is_whole(const tp_importer *m, tp_value x) {
    return equal(m, x, floor_of(m, x));
}

static tp_value is_pole(const tp_importer *m, tp_value x) {
    return both(m, at_most_k(m, x, 0), is_whole(m, x));
}

tp_value tp_hlo_lgamma(const tp_importer *m, const tp_value *x) {
    tp_value negative = less_k(m, *x, 0), y = choose(m, negative, k_minus(m, 1, *x), *x);
    tp_value is_large = at_least_k(m, y, SHIFT), product = y;
    for (int k = 1; k < SHIFT; k++)
        product = mul(m, product, add_k(m, y, k));
    tp_value z = choose(m, is_large, y, add_k(m, y, SHIFT)), inverse = k_over(m, 1, z);
    tp_value small_terms = mul_add(m, inverse, bernoulli_series(m, inverse, true),
                                   constant(m, z, 0.5 * log(2 * M_PI) - 0.5));
    tp_value result = mul_add(m, sub_k(m, z, 0.5), sub_k(m, log_of(m, z), 1), small_terms);
    result = sub(m, result, log_of(m, k_if(m, is_large, 1, product)));
    result = k_if(m, either(m, equal_k(m, y, 1), equal_k(m, y, 2)), 0, result);
    tp_value sine = magnitude(m, sin_of(m, reduced_angle(m, *x)));
    result = choose(m, negative, sub(m, k_minus(m, log(M_PI), log_of(m, sine)), result), result);
    return k_if(m, equal_k(m, magnitude(m, *x), INFINITY), INFINITY, result);
}

tp_value tp_hlo_digamma(const tp_importer *m, const tp_value *x) {
    tp_value negative = less_k(m, *x, 0), y = choose(m, negative, k_minus(m, 1, *x), *x);
    tp_value z = add_k(m, y, SHIFT), inverse = k_over(m, 1, z);
    tp_value excess = mul(
        m, inverse, mul_add(m, inverse, bernoulli_series(m, inverse, false), constant(m, z, 0.5)));
    for (int k = SHIFT; k--;)
        excess = add(m, excess, k_over(m, 1, add_k(m, y, k)));
    tp_value result = sub(m, log_of(m, z), excess);
    tp_value reflected = sub(m, result, k_over(m, M_PI, tan_of(m, reduced_angle(m, *x))));
    return k_if(m, is_pole(m, *x), NAN, choose(m, negative, reflected, result));
}

/* Hurwitz's zeta(s, q), by Euler and Maclaurin's formula. */
tp_value tp_hlo_zeta(const tp_importer *m, const tp_value *x) {
    tp_value s = x[0], q = x[1], minus_s = negated(m, s), z = add_k(m, q, SHIFT);
    tp_value inverse = k_over(m, 1, z), inverse2 = squared(m, inverse), series = constant(m, s, 0);
    for (int k = TERMS; k >= 1; k--) {
        tp_value rising = mul(m, add_k(m, s, 2 * k - 1), add_k(m, s, 2 * k));
        series = mul_add(m, mul(m, rising, inverse2), series, constant(m, s, bernoulli[k - 1]));
        series = mul_k(m, series, 1.0 / (2 * k * (2 * k - 1)));
    }
    tp_value tail =
        add(m, divide(m, z, sub_k(m, s, 1)), add_k(m, mul(m, mul(m, s, inverse), series), 0.5));
    tp_value last = power(m, z, minus_s);
    tp_value sum = k_if(m, equal_k(m, last, 0), 0, mul(m, last, tail));
    for (int k = SHIFT; k--;)
        sum = add(m, sum, power(m, add_k(m, q, k), minus_s));
    tp_value at_pole = k_if(m, is_whole(m, mul_k(m, s, 0.5)), INFINITY, constant(m, s, NAN));
    sum = choose(m, is_pole(m, q), at_pole, sum);
    return k_if(m, equal_k(m, s, 1), INFINITY, k_if(m, less_k(m, s, 1), NAN, sum));
}

/* (-1)^(n+1) n! zeta(n + 1, x) */
tp_value tp_hlo_polygamma(const tp_importer *m, const tp_value *x) {
    tp_value n = x[0], next = add_k(m, n, 1);
    tp_value result =
        mul(m, exp_of(m, tp_hlo_lgamma(m, &next)), tp_hlo_zeta(m, (tp_value[]){next, x[1]}));
    result = choose(m, is_whole(m, mul_k(m, n, 0.5)), negated(m, result), result);
    result = choose(m, equal_k(m, n, 0), tp_hlo_digamma(m, &x[1]), result);
    return k_if(m, either(m, less_k(m, n, 0), inverted(m, is_whole(m, n))), NAN, result);
}
