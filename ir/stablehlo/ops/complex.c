/* Complex arithmetic, on real and imaginary arrays. The branch cuts and the inverse functions
 * follow Kahan, "Branch Cuts for Complex Elementary Functions" (1987). */
#include <float.h>

#include "ir/stablehlo/ops/math.h"

typedef tp_hlo_value number;

static number by_part(const tp_importer *m, tp_op op, number x, number y) {
    return tp_hlo_complex(tp_build_binary(m->a.b, op, x.re, y.re),
                          x.im.id ? tp_build_binary(m->a.b, op, x.im, y.im) : TP_NO_VALUE);
}

number tp_hlo_add(const tp_importer *m, number x, number y) {
    return by_part(m, TP_OP_ADD, x, y);
}

number tp_hlo_sub(const tp_importer *m, number x, number y) {
    return by_part(m, TP_OP_SUB, x, y);
}

number tp_hlo_mul(const tp_importer *m, number x, number y) {
    if (!y.im.id)
        return TP_HLO_MAP(part, x, mul(m, part, y.re));
    return tp_hlo_complex(sub(m, mul(m, x.re, y.re), mul(m, x.im, y.im)),
                          add(m, mul(m, x.re, y.im), mul(m, x.im, y.re)));
}

number tp_hlo_choose(const tp_importer *m, tp_value condition, number x, number y) {
    return tp_hlo_complex(choose(m, condition, x.re, y.re),
                          x.im.id ? choose(m, condition, x.im, y.im) : TP_NO_VALUE);
}

number tp_hlo_conj(const tp_importer *m, number x) {
    return x.im.id ? tp_hlo_complex(x.re, negated(m, x.im)) : x;
}

static number times_i(const tp_importer *m, number z) {
    return tp_hlo_complex(negated(m, z.im), z.re);
}

static number over_i(const tp_importer *m, number z) {
    return tp_hlo_complex(z.im, negated(m, z.re));
}

static tp_value build_max_norm(const tp_importer *m, number z) {
    return maximum(m, magnitude(m, z.re), magnitude(m, z.im));
}

/* Where a sum of the parts of `z`, or its absolute value, may overflow. */
static tp_value is_near_overflow(const tp_importer *m, number z) {
    return greater_k(m, build_max_norm(m, z), (leaf_bits(m, z.re) == 64 ? DBL_MAX : FLT_MAX) / 4);
}

static number scale_where(const tp_importer *m, tp_value condition, number z, double factor) {
    return tp_hlo_mul(m, z, tp_hlo_of(k_if(m, condition, factor, constant(m, z.re, 1))));
}

/* Smith's method, which divides by the larger part first so that no product overflows. A zero
 * divisor gives infinities and an infinite one zeros, as in C. */
number tp_hlo_div(const tp_importer *m, number x, number y) {
    if (!y.im.id)
        return TP_HLO_MAP(part, x, divide(m, part, y.re));
    tp_value is_huge = either(m, is_near_overflow(m, x), is_near_overflow(m, y));
    x = scale_where(m, is_huge, x, 0.5);
    y = scale_where(m, is_huge, y, 0.5);
    tp_value turn = less(m, magnitude(m, y.re), magnitude(m, y.im));
    x = tp_hlo_choose(m, turn, over_i(m, x), x);
    y = tp_hlo_choose(m, turn, over_i(m, y), y);
    tp_value plain = either(m, equal_k(m, y.im, 0), equal_k(m, magnitude(m, y.re), INFINITY));
    tp_value ratio = divide(m, y.im, y.re);
    number top = tp_hlo_add(m, x, tp_hlo_mul(m, over_i(m, x), tp_hlo_of(ratio)));
    tp_value bottom = choose(m, plain, y.re, add(m, y.re, mul(m, y.im, ratio)));
    return tp_hlo_div(m, tp_hlo_choose(m, plain, x, top), tp_hlo_of(bottom));
}

tp_value tp_hlo_less(const tp_importer *m, number x, number y, bool or_equal) {
    if (!x.im.id)
        return (or_equal ? at_most : less)(m, x.re, y.re);
    tp_value by_im = (or_equal ? at_most : less)(m, x.im, y.im);
    return either(m, less(m, x.re, y.re), both(m, equal(m, x.re, y.re), by_im));
}

static number plus_k(const tp_importer *m, number z, double k) {
    return tp_hlo_complex(add_k(m, z.re, k), z.im);
}

static number reciprocal(const tp_importer *m, number z) {
    return tp_hlo_div(m, tp_hlo_complex(constant(m, z.re, 1), constant(m, z.re, 0)), z);
}

/* x * y, but zero wherever y is, even if x is infinite. */
static tp_value scaled(const tp_importer *m, tp_value x, tp_value y) {
    return choose(m, equal_k(m, y, 0), y, mul(m, x, y));
}

static tp_value length_of(const tp_importer *m, number z) {
    tp_value x = magnitude(m, z.re), y = magnitude(m, z.im), length;
    if (leaf_kind(m, x) == TP_FLOAT32) {
        tp_value a = converted(m, x, TP_FLOAT64), b = converted(m, y, TP_FLOAT64);
        length = converted(m, root(m, mul_add(m, a, a, squared(m, b))), TP_FLOAT32);
    } else {
        tp_value large = maximum(m, x, y), ratio = divide(m, minimum(m, x, y), large);
        length = mul(m, large, root(m, mul_add(m, ratio, ratio, constant(m, x, 1))));
        length = k_if(m, equal_k(m, large, 0), 0, length);
    }
    return k_if(m, either(m, equal_k(m, x, INFINITY), equal_k(m, y, INFINITY)), INFINITY, length);
}

static number apply(const tp_importer *m, tp_hlo_function *f, number z) {
    return f(m, &z);
}

/* f(iz)/i */
static number rotated(const tp_importer *m, tp_hlo_function *f, number z) {
    return over_i(m, apply(m, f, times_i(m, z)));
}

number tp_hlo_cadd(const tp_importer *m, const number *z) {
    return tp_hlo_add(m, z[0], z[1]);
}

number tp_hlo_csub(const tp_importer *m, const number *z) {
    return tp_hlo_sub(m, z[0], z[1]);
}

number tp_hlo_cmul(const tp_importer *m, const number *z) {
    return tp_hlo_mul(m, z[0], z[1]);
}

/* If *z has an infinite part, makes that 1 and any other 0, with their signs. Returns where. */
static tp_value normalize_infinity(const tp_importer *m, number *z) {
    number flags = TP_HLO_MAP(part, *z, equal_k(m, magnitude(m, part), INFINITY));
    tp_value is_infinite = either(m, flags.re, flags.im);
    number unit = TP_HLO_MAP(
        part, *z,
        with_sign(m, converted(m, part_index ? flags.im : flags.re, leaf_kind(m, part)), part));
    *z = tp_hlo_choose(m, is_infinite, unit, *z);
    return is_infinite;
}

/* As in Annex G of the C standard, an infinity over a finite number is an infinity and the reverse
 * is zero, even if a part of the infinity is NaN. */
number tp_hlo_cdiv(const tp_importer *m, const number *z) {
    number x = z[0], y = z[1], quotient = tp_hlo_div(m, x, y);
    tp_value has_infinite_dividend = normalize_infinity(m, &x);
    tp_value has_infinite_divisor = normalize_infinity(m, &y);
    tp_value is_recovered = both(m, is_nan(m, quotient.re), is_nan(m, quotient.im));
    is_recovered = both(m, is_recovered, differing(m, has_infinite_dividend, has_infinite_divisor));
    tp_value scale = k_if(m, has_infinite_dividend, INFINITY, constant(m, x.re, 0));
    number direction = tp_hlo_mul(m, x, tp_hlo_conj(m, y));
    return tp_hlo_choose(m, is_recovered, tp_hlo_mul(m, direction, tp_hlo_of(scale)), quotient);
}

number tp_hlo_cneg(const tp_importer *m, const number *z) {
    return TP_HLO_MAP(part, *z, negated(m, part));
}

number tp_hlo_cconj(const tp_importer *m, const number *z) {
    return tp_hlo_conj(m, *z);
}

number tp_hlo_cmin(const tp_importer *m, const number *z) {
    return tp_hlo_choose(m, tp_hlo_less(m, z[0], z[1], false), z[0], z[1]);
}

number tp_hlo_cmax(const tp_importer *m, const number *z) {
    return tp_hlo_choose(m, tp_hlo_less(m, z[1], z[0], false), z[0], z[1]);
}

number tp_hlo_cabs(const tp_importer *m, const number *z) {
    return tp_hlo_of(length_of(m, *z));
}

number tp_hlo_csquare(const tp_importer *m, const number *z) {
    return tp_hlo_complex(k_if(m, equal(m, magnitude(m, z->re), magnitude(m, z->im)), 0,
                               mul(m, sub(m, z->re, z->im), add(m, z->re, z->im))),
                          mul_k(m, mul(m, z->re, z->im), 2));
}

number tp_hlo_csign(const tp_importer *m, const number *z) {
    number w = scale_where(m, is_near_overflow(m, *z), *z, 0.25);
    tp_value length = length_of(m, w);
    return TP_HLO_MAP(part, w, k_if(m, equal_k(m, length, 0), 0, divide(m, part, length)));
}

number tp_hlo_csqrt(const tp_importer *m, const number *z) {
    tp_value y = magnitude(m, z->im), infinite = equal_k(m, y, INFINITY);
    tp_value is_huge = is_near_overflow(m, *z);
    number w = scale_where(m, is_huge, *z, 0.25);
    tp_value large = root(m, mul_k(m, add(m, magnitude(m, w.re), length_of(m, w)), 0.5));
    large = choose(m, is_huge, mul_k(m, large, 2), large);
    tp_value small = k_if(m, equal_k(m, large, 0), 0, divide(m, mul_k(m, y, 0.5), large));
    tp_value left = less_k(m, z->re, 0);
    return tp_hlo_complex(
        k_if(m, infinite, INFINITY, choose(m, left, small, large)),
        with_sign(m, k_if(m, infinite, INFINITY, choose(m, left, large, small)), z->im));
}

number tp_hlo_crsqrt(const tp_importer *m, const number *z) {
    return reciprocal(m, tp_hlo_csqrt(m, z));
}

/* In two halves where e^x alone would overflow. */
number tp_hlo_cexp(const tp_importer *m, const number *z) {
    tp_value halved = greater_k(m, z->re, leaf_bits(m, z->re) == 32 ? 88 : 709);
    tp_value size = exp_of(m, choose(m, halved, mul_k(m, z->re, 0.5), z->re));
    tp_value rest = k_if(m, inverted(m, halved), 1, size);
    number unit = tp_hlo_complex(cos_of(m, z->im), sin_of(m, z->im));
    return TP_HLO_MAP(part, unit, scaled(m, rest, scaled(m, size, part)));
}

number tp_hlo_cexp2(const tp_importer *m, const number *z) {
    return apply(m, tp_hlo_cexp, TP_HLO_MAP(part, *z, mul_k(m, part, M_LN2)));
}

/* e^x cos y - 1 = expm1(x) cos y - 2 sin^2(y/2) */
number tp_hlo_cexpm1(const tp_importer *m, const number *z) {
    tp_value versine = mul_k(m, squared(m, sin_of(m, mul_k(m, z->im, 0.5))), 2);
    tp_value re = sub(m, mul(m, expm1_of(m, z->re), cos_of(m, z->im)), versine);
    number exponential = tp_hlo_cexp(m, z);
    return tp_hlo_complex(choose(m, greater_k(m, z->re, 700), exponential.re, re), exponential.im);
}

/* The logarithm of `z`, given |z|^2 - 1 without cancellation for use near the unit circle. */
static number logarithm(const tp_importer *m, number z, tp_value excess) {
    tp_value near = less_k(m, magnitude(m, excess), 0.5), is_huge = is_near_overflow(m, z);
    tp_value far = log_of(m, length_of(m, scale_where(m, is_huge, z, 0.25)));
    return tp_hlo_complex(choose(m, near, mul_k(m, log1p_of(m, excess), 0.5),
                                 choose(m, is_huge, add_k(m, far, 2 * M_LN2), far)),
                          angle(m, z.im, z.re));
}

number tp_hlo_clog(const tp_importer *m, const number *z) {
    tp_value x = magnitude(m, z->re), y = magnitude(m, z->im);
    tp_value large = maximum(m, x, y), small = minimum(m, x, y);
    return logarithm(m, *z, mul_add(m, sub_k(m, large, 1), add_k(m, large, 1), squared(m, small)));
}

number tp_hlo_clog2(const tp_importer *m, const number *z) {
    return TP_HLO_MAP(part, tp_hlo_clog(m, z), mul_k(m, part, M_LOG2E));
}

number tp_hlo_clog1p(const tp_importer *m, const number *z) {
    return logarithm(m, plus_k(m, *z, 1), mul_add(m, z->re, add_k(m, z->re, 2), squared(m, z->im)));
}

/* z^0 is 1, and 0^w is 0 for a positive real part. */
number tp_hlo_cpow(const tp_importer *m, const number *z) {
    number result = apply(m, tp_hlo_cexp, tp_hlo_mul(m, z[1], tp_hlo_clog(m, z)));
    tp_value vanishes = both(m, equal_k(m, length_of(m, z[0]), 0), greater_k(m, z[1].re, 0));
    tp_value is_one = both(m, equal_k(m, z[1].re, 0), equal_k(m, z[1].im, 0));
    return tp_hlo_complex(k_if(m, is_one, 1, k_if(m, vanishes, 0, result.re)),
                          k_if(m, either(m, is_one, vanishes), 0, result.im));
}

number tp_hlo_ccbrt(const tp_importer *m, const number *z) {
    tp_value third = divide_k(m, angle(m, z->im, z->re), 3);
    tp_value is_huge = is_near_overflow(m, *z);
    tp_value length = length_of(m, scale_where(m, is_huge, *z, 0.125));
    number w = tp_hlo_mul(m, tp_hlo_complex(cos_of(m, third), sin_of(m, third)),
                          tp_hlo_of(tp_build_unary(m->a.b, TP_OP_CBRT, length)));
    return scale_where(m, is_huge, w, 2);
}

number tp_hlo_clogistic(const tp_importer *m, const number *z) {
    return reciprocal(m, plus_k(m, apply(m, tp_hlo_cexp, tp_hlo_cneg(m, z)), 1));
}

/* (a cos y, b sin y), where a and b are sinh x and cosh x in the order that `is_sinh` gives. Where
 * those are e^|x| / 2, the exponential is applied in two halves, as it may overflow by itself. */
static number build_hyperbolic(const tp_importer *m, number z, bool is_sinh) {
    tp_value size = magnitude(m, z.re), is_large = greater_k(m, size, 80);
    tp_value second_half = k_if(m, inverted(m, is_large), 1, exp_of(m, mul_k(m, size, 0.5)));
    tp_value first_half = mul_k(m, second_half, 0.5);
    tp_value odd = choose(m, is_large, with_sign(m, first_half, z.re), tp_hlo_sinh(m, &z.re));
    tp_value even = choose(m, is_large, first_half, tp_hlo_cosh(m, &z.re));
    number w = tp_hlo_complex(mul(m, is_sinh ? odd : even, cos_of(m, z.im)),
                              scaled(m, is_sinh ? even : odd, sin_of(m, z.im)));
    return TP_HLO_MAP(part, w, scaled(m, second_half, part));
}

number tp_hlo_csinh(const tp_importer *m, const number *z) {
    return build_hyperbolic(m, *z, true);
}

number tp_hlo_ccosh(const tp_importer *m, const number *z) {
    return build_hyperbolic(m, *z, false);
}

/* Past the bound, the result is 1 or -1 to far less than a rounding. */
number tp_hlo_ctanh(const tp_importer *m, const number *z) {
    tp_value x = minimum_k(m, maximum_k(m, z->re, -300), 300), one = constant(m, x, 1);
    tp_value t = tan_of(m, z->im), s = tp_hlo_sinh(m, &x), bs = mul(m, mul_add(m, t, t, one), s);
    number w = tp_hlo_div(m, tp_hlo_complex(mul(m, bs, tp_hlo_cosh(m, &x)), t),
                          tp_hlo_of(mul_add(m, bs, s, one)));
    number limit = tp_hlo_complex(with_sign(m, one, x), with_sign(m, constant(m, x, 0), t));
    return tp_hlo_choose(m, equal_k(m, magnitude(m, z->re), INFINITY), limit, w);
}

number tp_hlo_csin(const tp_importer *m, const number *z) {
    return rotated(m, tp_hlo_csinh, *z);
}

number tp_hlo_ccos(const tp_importer *m, const number *z) {
    return apply(m, tp_hlo_ccosh, times_i(m, *z));
}

number tp_hlo_ctan(const tp_importer *m, const number *z) {
    return rotated(m, tp_hlo_ctanh, *z);
}

/* sqrt(1 + z), or sqrt(1 - z). */
static number root_beside_one(const tp_importer *m, const number *z, bool minus) {
    return apply(m, tp_hlo_csqrt, plus_k(m, minus ? tp_hlo_cneg(m, z) : *z, 1));
}

/* Where squares of the parts would overflow, and 1 is nothing beside them. */
static tp_value is_far_from_origin(const tp_importer *m, number z) {
    return greater_k(m, build_max_norm(m, z), 0x1p500);
}

/* Far from the origin, the result is atan2(x, |y|) + i log(2 |z|), with the sign of y. */
number tp_hlo_casin(const tp_importer *m, const number *z) {
    number a = root_beside_one(m, z, true), b = root_beside_one(m, z, false);
    tp_value is_far = is_far_from_origin(m, *z), sine = tp_hlo_mul(m, tp_hlo_conj(m, a), b).im;
    tp_value cosine = choose(m, is_far, magnitude(m, z->im), tp_hlo_mul(m, a, b).re);
    tp_value half_length = length_of(m, TP_HLO_MAP(part, *z, mul_k(m, part, 0.5)));
    sine = choose(m, is_far, with_sign(m, half_length, z->im), sine);
    tp_value correction = k_if(m, inverted(m, is_far), 0, constant(m, sine, M_LN2));
    return tp_hlo_complex(angle(m, z->re, cosine),
                          add(m, tp_hlo_asinh(m, &sine), with_sign(m, correction, sine)));
}

number tp_hlo_cacos(const tp_importer *m, const number *z) {
    tp_value half = angle(m, root_beside_one(m, z, true).re, root_beside_one(m, z, false).re);
    tp_value re = choose(m, is_far_from_origin(m, *z), angle(m, magnitude(m, z->im), z->re),
                         mul_k(m, half, 2));
    return tp_hlo_complex(re, negated(m, tp_hlo_casin(m, z).im));
}

number tp_hlo_cacosh(const tp_importer *m, const number *z) {
    number w = tp_hlo_cacos(m, z);
    return tp_hlo_complex(magnitude(m, w.im), with_sign(m, w.re, z->im));
}

number tp_hlo_casinh(const tp_importer *m, const number *z) {
    return rotated(m, tp_hlo_casin, *z);
}

/* Where squares would overflow, the result is 1/z + i pi/2; beside the poles, where they would
 * underflow, the real part is log(2 / |y|) / 2. */
number tp_hlo_catanh(const tp_importer *m, const number *z) {
    tp_value x = magnitude(m, z->re), y = magnitude(m, z->im);
    tp_value below = k_minus(m, 1, x), y2 = squared(m, y);
    tp_value re = log1p_of(m, divide(m, mul_k(m, x, 4), mul_add(m, below, below, y2)));
    re = choose(m, both(m, equal_k(m, below, 0), less_k(m, y, 0x1p-500)),
                mul_k(m, k_minus(m, M_LN2, log_of(m, y)), 2), re);
    tp_value im = angle(m, mul_k(m, y, 2), sub(m, mul(m, below, add_k(m, x, 1)), y2));
    tp_value is_large = is_far_from_origin(m, *z);
    re = choose(m, is_large, reciprocal(m, tp_hlo_complex(x, y)).re, mul_k(m, re, 0.25));
    im = k_if(m, is_large, M_PI_2, mul_k(m, im, 0.5));
    return tp_hlo_complex(with_sign(m, re, z->re), with_sign(m, im, z->im));
}

number tp_hlo_catan(const tp_importer *m, const number *z) {
    return rotated(m, tp_hlo_catanh, *z);
}

/* -i log((x + iy) / sqrt(x^2 + y^2)), which a common real factor does not change. */
number tp_hlo_catan2(const tp_importer *m, const number *z) {
    number norm = tp_hlo_of(maximum(m, build_max_norm(m, z[0]), build_max_norm(m, z[1])));
    number y = tp_hlo_div(m, z[0], norm), x = tp_hlo_div(m, z[1], norm);
    number size =
        apply(m, tp_hlo_csqrt, tp_hlo_add(m, tp_hlo_csquare(m, &y), tp_hlo_csquare(m, &x)));
    number unit = tp_hlo_div(m, tp_hlo_add(m, x, times_i(m, y)), size);
    return over_i(m, tp_hlo_clog(m, &unit));
}
