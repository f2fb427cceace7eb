/* Exponentials, logarithms, error functions and remainders, and the choice of an op's expansion. */
#include "accel/codegen/vector/math.h"

static const tp_math_format single_format = {
    .fraction_bits = 23,
    .bias = 127,
    .exp_zero = -104,
    .exp_infinite = 89,
    .erf_one = 4,
    .erfc_zero = 10.3,
    .erfc_k = 2,
    .max_reduced_angle = 0x1p12,
    .ln2 = {0x1.62e4p-1, 0x1.7f7d1cf79abcap-20},
    .half_pi = {0x1.922p+0, -0x1.2aep-18, -0x1.deap-31, 0x1.18469898cc517p-44},
};

static const tp_math_format double_format = {
    .fraction_bits = 52,
    .bias = 1023,
    .exp_zero = -746,
    .exp_infinite = 710,
    .erf_one = 6,
    .erfc_zero = 27.4,
    .erfc_k = 4,
    .max_reduced_angle = 0x1p20,
    .ln2 = {0x1.62e42fefa4p-1, -0x1.8432a1b0e2634p-43},
    .half_pi = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69, 0x1.b839a252049c1p-104},
};

/* (e^r - 1 - r) / r^2, for |r| <= ln(2)/2 */
static const double exp_single[] = {0.499999981, 0.16666543, 0.0416672065, 0.00836659674,
                                    0.00138821861};
static const double exp_double[] = {0.5,
                                    0.16666666666666677,
                                    0.041666666666666505,
                                    0.0083333333333215891,
                                    0.001388888888896329,
                                    0.00019841269886247787,
                                    2.4801587171112874e-05,
                                    2.7557244067957205e-06,
                                    2.7557403539286097e-07,
                                    2.5109093004077699e-08,
                                    2.087514967849629e-09};

/* (2 atanh(s)/s - 2) / z, in z = s^2, for |s| <= 3 - 2 sqrt(2) */
static const double log_single[] = {0.666667766, 0.399775182, 0.298722827};
static const double log_double[] = {0.66666666666667351, 0.39999999999413388, 0.28571428742646277,
                                    0.22222198548316457, 0.18183565564594714, 0.15314019736390658,
                                    0.14796252628801596};

/* erf(x)/x - 1, in x^2, for |x| <= 1 */
static const double erf_near_single[] = {0.128379166,   -0.376126271,    0.112836,     -0.026854437,
                                         0.00518952061, -0.000802071004, 7.8886812e-05};
static const double erf_near_double[] = {
    0.12837916709551259,     -0.37612638903183748,    0.11283791670954885,
    -0.026866170645077833,   0.0052239776248280472,   -0.00085483269814041476,
    0.00012055331132197392,  -1.4925595754452823e-05, 1.6461008200976415e-06,
    -1.6350393364264554e-07, 1.4660309983191852e-08,  -1.137488509931645e-09,
    5.9605687534016158e-11};

/* log(erfc(1 + t)), weighted by erfc */
static const double erf_far_single[] = {-1.84960552,   -2.63896682,   -0.843118281,  -0.0415009322,
                                        0.00989134452, -0.0018265252, 0.000185676201};
static const double erf_far_double[] = {
    -1.8496055099332482,     -2.6389675142347757,     -0.84310725635941874,
    -0.041561098024970537,   0.010033825178118662,    -0.0019779012103700762,
    0.00023731641577370705,  2.6296372335406681e-05,  -2.7199049707591069e-05,
    9.671471836846598e-06,   -2.1320256007242083e-06, 2.0486897702495934e-07,
    5.7983880417564935e-08,  -3.3381593221195838e-08, 8.5164296474125712e-09,
    -1.3187307460504565e-09, 1.1929128679457834e-10,  -4.863607747426915e-12};

/* erfc(x) e^(x^2) (1 + 2x) - 1, in (x - k)/(x + k), for x >= 0; these interpolate at Chebyshev
 * nodes */
static const double erfc_single[] = {0.276978392,    -0.0927639144,   -0.166031351,  0.164053538,
                                     -0.0542051172,  -0.00804677546,  0.00863755773, 0.00127791164,
                                     -0.00125057867, -0.000367562037, 2.43036321e-05};
static const double erfc_double[] = {
    0.2329951186255525,      -0.13962111684056286,    0.015379652102621042,
    0.068097054254734141,    -0.10103906603637069,    0.093732834996888933,
    -0.066330365811081954,   0.037167515561271472,    -0.016197734064610132,
    0.0050319697636528474,   -0.00075777330274426227, -0.00019925553039734192,
    0.000150622079740619,    -2.4403163176592525e-05, -1.1224365307564075e-05,
    5.718043609773559e-06,   3.0071444837511043e-07,  -8.3561472192893471e-07,
    6.318100986366053e-08,   1.1588542956541465e-07,  -7.7832961150222941e-09,
    -1.3911553945327149e-08, -1.8947876100626396e-09};

/* e^x = 2^n * (1 + what this gives). */
static tp_value build_exp_fraction(const tp_math_builder *m, tp_value x, int offset,
                                   tp_value *exponent) {
    tp_value r = reduce(m, x, m->f->ln2, 2, offset, exponent);
    return mul_add(m, mul(m, r, r), EVALUATE(m, exp, r), r);
}

/* Lanes that are sure to give 0 are kept from underflowing, which some processors do slowly. */
static tp_value clamp_exp_argument(const tp_math_builder *m, tp_value x, tp_value *vanishes) {
    *vanishes = build_less(m, x, m->f->exp_zero);
    return tp_lower_select(m->vb, *vanishes, build_constant(m, 0),
                           clamp_above(m, x, m->f->exp_infinite));
}

/* 2^n as two factors, so that subnormal results and overflow need no cases of their own.
 * `exponent_sum` is n plus twice the bias. */
static void split_power_of_two(const tp_math_builder *m, tp_value exponent_sum, tp_value vanishes,
                               tp_value factors[2]) {
    tp_value half = tp_lower_immediate(m->vb, TP_OP_SHR, exponent_sum, 1);
    factors[0] = build_power_of_two(m, half);
    tp_value rest = build_power_of_two(m, sub(m, exponent_sum, half));
    factors[1] = tp_lower_select(m->vb, vanishes, build_constant(m, 0), rest);
}

static tp_value build_exp(const tp_math_builder *m, tp_value x) {
    tp_value vanishes, exponent_sum, factors[2];
    x = clamp_exp_argument(m, x, &vanishes);
    tp_value fraction = build_exp_fraction(m, x, 2 * m->f->bias, &exponent_sum);
    split_power_of_two(m, exponent_sum, vanishes, factors);
    return mul(m, mul_add(m, fraction, factors[0], factors[0]), factors[1]);
}

/* What the roundings of the reduced argument r and of 1 + r lose is added back before the last. */
tp_value tp_build_precise_exp(const tp_math_builder *m, tp_value x, tp_value tail) {
    tp_value vanishes, exponent_sum, factors[2], one = build_constant(m, 1);
    x = clamp_exp_argument(m, x, &vanishes);
    tp_value n = round_quotient(m, x, m->f->ln2, 2 * m->f->bias, &exponent_sum);
    x = mul_add(m, n, build_constant(m, -m->f->ln2[0]), x);
    tp_value r = add_exactly(m, x, mul_add(m, n, build_constant(m, -m->f->ln2[1]), tail), &tail),
             lost;
    tp_value sum = add_exactly(m, one, r, &lost), square = mul(m, r, r);
    tail = mul_add(m, tail, sum, lost);
    sum = add(m, sum, mul_add(m, square, EVALUATE(m, exp, r), tail));
    split_power_of_two(m, exponent_sum, vanishes, factors);
    return mul(m, mul(m, sum, factors[0]), factors[1]);
}

/* scale * (e^x - 1), for a scale of 2^shift and an x for which scale * e^x is a normal number. */
static tp_value build_scaled_expm1(const tp_math_builder *m, tp_value x, int shift) {
    tp_value exponent, fraction = build_exp_fraction(m, x, m->f->bias + shift, &exponent);
    tp_value power = build_power_of_two(m, exponent);
    return mul_add(m, fraction, power, sub(m, power, build_constant(m, ldexp(1, shift))));
}

static tp_value build_expm1(const tp_math_builder *m, tp_value x) {
    double lowest = -m->f->fraction_bits;
    tp_value held = tp_lower_select(m->vb, build_less(m, x, lowest), build_constant(m, lowest),
                                    clamp_above(m, x, m->f->exp_infinite));
    return select_if_not_tiny(m, x, mul(m, build_scaled_expm1(m, held, -1), build_constant(m, 2)));
}

static tp_value build_tanh(const tp_math_builder *m, tp_value x) {
    tp_value magnitude =
        clamp_above(m, tp_lower_unary(m->vb, TP_OP_ABS, x), m->f->fraction_bits / 2.0);
    tp_value grown = build_scaled_expm1(m, add(m, magnitude, magnitude), 0);
    return tp_lower_binary(
        m->vb, TP_OP_COPYSIGN,
        tp_lower_binary(m->vb, TP_OP_DIV, grown, add(m, grown, build_constant(m, 2))), x);
}

tp_value tp_split_exponent(const tp_math_builder *m, tp_value x, tp_value *n) {
    tp_vector_builder *vb = m->vb;
    int fraction_bits = m->f->fraction_bits;
    tp_value subnormal = build_less(m, x, ldexp(1, 1 - m->f->bias));
    tp_value normal =
        tp_lower_select(vb, subnormal, mul(m, x, build_constant(m, ldexp(1, fraction_bits))), x);
    tp_value root = bitcast_to_bits(m, build_constant(m, M_SQRT1_2)), one = build_constant(m, 1);
    tp_value shifted = add(m, bitcast_to_bits(m, normal), sub(m, bitcast_to_bits(m, one), root));
    tp_value fraction =
        tp_lower_immediate(vb, TP_OP_AND, shifted, (INT64_C(1) << fraction_bits) - 1);
    tp_value f = sub(m, bitcast_to_real(m, add(m, fraction, root)), one);

    /* The exponent becomes a float by being put in the low bits of a large one. */
    double large = ldexp(1, fraction_bits), bias = large + m->f->bias;
    *n = bitcast_to_real(
        m, tp_lower_binary(vb, TP_OP_OR, tp_lower_immediate(vb, TP_OP_SHR, shifted, fraction_bits),
                           bitcast_to_bits(m, build_constant(m, large))));
    *n = sub(m, *n,
             tp_lower_select(vb, subnormal, build_constant(m, bias + fraction_bits),
                             build_constant(m, bias)));
    return f;
}

/* log(1 + f) = 2 atanh(f/(2 + f)). `extra`, if any, is a small term to add. */
static tp_value build_log(const tp_math_builder *m, tp_value x, tp_value extra) {
    tp_vector_builder *vb = m->vb;
    tp_value n, f = tp_split_exponent(m, x, &n);
    tp_value s = tp_lower_binary(vb, TP_OP_DIV, f, add(m, f, build_constant(m, 2))),
             z = mul(m, s, s);
    tp_value small = mul(m, n, build_constant(m, m->f->ln2[1]));
    small = mul_add(m, s, mul_add(m, z, EVALUATE(m, log, z), tp_lower_unary(vb, TP_OP_NEG, f)),
                    extra.id ? add(m, small, extra) : small);
    tp_value result = mul_add(m, n, build_constant(m, m->f->ln2[0]), add(m, f, small));

    result = tp_lower_select(vb, build_less(m, x, INFINITY), result, x);
    result = tp_lower_select(vb, tp_lower_binary(vb, TP_OP_EQ, x, build_constant(m, 0)),
                             build_constant(m, -INFINITY), result);
    return tp_lower_select(vb, build_less(m, x, 0), build_constant(m, NAN), result);
}

static tp_value build_log1p(const tp_math_builder *m, tp_value x) {
    tp_value one = build_constant(m, 1), sum = add(m, x, one), lost = sub(m, x, sub(m, sum, one));
    return select_if_not_tiny(m, x,
                              build_log(m, sum, tp_lower_binary(m->vb, TP_OP_DIV, lost, sum)));
}

static tp_value build_erf(const tp_math_builder *m, tp_value x) {
    tp_vector_builder *vb = m->vb;
    tp_value magnitude = clamp_above(m, tp_lower_unary(vb, TP_OP_ABS, x), m->f->erf_one),
             one = build_constant(m, 1), exponent;
    tp_value near =
        mul_add(m, magnitude, EVALUATE(m, erf_near, mul(m, magnitude, magnitude)), magnitude);
    tp_value fraction =
        build_exp_fraction(m, EVALUATE(m, erf_far, sub(m, magnitude, one)), m->f->bias, &exponent);
    tp_value power = build_power_of_two(m, exponent),
             far = sub(m, one, mul_add(m, fraction, power, power));
    return tp_lower_binary(vb, TP_OP_COPYSIGN,
                           tp_lower_select(vb, build_less(m, magnitude, 1), near, far), x);
}

/* The rounding of x^2 would be magnified by e^(-x^2), so what it loses is put back. */
static tp_value build_erfc(const tp_math_builder *m, tp_value x) {
    tp_vector_builder *vb = m->vb;
    tp_value magnitude = clamp_above(m, tp_lower_unary(vb, TP_OP_ABS, x), m->f->erfc_zero),
             k = build_constant(m, m->f->erfc_k);
    tp_value q = tp_lower_binary(vb, TP_OP_DIV, sub(m, magnitude, k), add(m, magnitude, k));
    tp_value high = keep_high_half(m, magnitude);
    tp_value square = mul(m, magnitude, magnitude);
    tp_value gained = mul_add(m, sub(m, high, magnitude), add(m, high, magnitude),
                              sub(m, square, mul(m, high, high)));
    tp_value p = EVALUATE(m, erfc, q);
    p = add(m, mul_add(m, p, gained, gained), p);
    tp_value tail =
        tp_lower_binary(vb, TP_OP_DIV, add(m, p, build_constant(m, 1)),
                        mul_add(m, magnitude, build_constant(m, 2), build_constant(m, 1)));
    tail = mul(m, tail, build_exp(m, tp_lower_unary(vb, TP_OP_NEG, square)));
    return tp_lower_select(vb, build_less(m, x, 0), sub(m, build_constant(m, 2), tail), tail);
}

tp_value tp_call_library_where(const tp_math_builder *m, tp_value condition, tp_op op,
                               const tp_value *args, tp_value result) {
    tp_vector_builder *vb = m->vb;
    uint32_t lanes = tp_count_lanes(vb, condition), count = (uint32_t)tp_ops[op].arity;
    tp_variable merged = tp_declare_variable(vb, result);
    tp_block after =
        tp_begin_if(vb, lanes == 1 ? condition : tp_build_unary(vb->b, TP_OP_ANY_LANE, condition));
    tp_value operands[2];
    for (uint32_t i = 0; i < count; i++)
        operands[i] = tp_splat_lanes(vb, args[i], lanes);
    tp_value exact = tp_build(vb->b, op, NULL, operands, count, TP_NO_AUX);
    tp_build_set(vb->b, merged, tp_lower_select(vb, condition, exact, result));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, merged);
}

/* The rounded quotient is right or one too large, and either way one Fma gives an exact remainder.
 */
static tp_value build_remainder(const tp_math_builder *m, const tp_value *args) {
    tp_vector_builder *vb = m->vb;
    tp_value x = build_abs(m, args[0]), y = build_abs(m, args[1]);
    tp_value quotient = tp_lower_unary(vb, TP_OP_FLOOR, divide(m, x, y));
    tp_value rest = tp_lower_ternary(vb, TP_OP_FMA, negate(m, quotient), y, x);
    tp_value is_negative = build_less(m, rest, 0);
    rest = tp_lower_select(vb, is_negative, add(m, rest, y), rest);
    tp_value is_inexact =
        tp_lower_binary(vb, TP_OP_LESS, build_constant(m, ldexp(1, m->f->fraction_bits)), quotient);
    is_inexact = tp_lower_binary(vb, TP_OP_OR, is_inexact, build_equal(m, y, INFINITY));
    return tp_call_library_where(m, is_inexact, TP_OP_MOD, args, copy_sign(m, rest, args[0]));
}

tp_value tp_expand_math(tp_vector_builder *vb, tp_op op, const tp_value *args) {
    tp_value x = args[0];
    const tp_type *real = tp_get_element_type(vb, x);
    tp_math_builder m = {vb, tp_size_of(real) == 4 ? &single_format : &double_format, real,
                         tp_get_integer_type(vb, tp_size_of(real), false)};
    switch (op) {
    case TP_OP_EXP: return build_exp(&m, x);
    case TP_OP_EXPM1: return build_expm1(&m, x);
    case TP_OP_TANH: return build_tanh(&m, x);
    case TP_OP_LOG: return build_log(&m, x, TP_NO_VALUE);
    case TP_OP_LOG1P: return build_log1p(&m, x);
    case TP_OP_ERF: return build_erf(&m, x);
    case TP_OP_ERFC: return build_erfc(&m, x);
    case TP_OP_POW: return tp_build_pow(&m, x, args[1]);
    case TP_OP_CBRT: return tp_build_cbrt(&m, x);
    case TP_OP_ATAN2: return tp_build_atan2(&m, x, args[1]);
    case TP_OP_MOD: return build_remainder(&m, args);
    default: return tp_build_circular_function(&m, op, x);
    }
}
