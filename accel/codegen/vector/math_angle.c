/* The circular functions, and atan2. */
#include "accel/codegen/vector/math.h"

/* (sin(r)/r - 1) / z, in z = r^2, for |r| <= pi/4 */
static const double sin_single[] = {-0.166666548, 0.00833217241, -0.000195165323};
static const double sin_double[] = {-0.16666666666666632,    0.0083333333333222952,
                                    -0.00019841269829712593, 2.7557313658317579e-06,
                                    -2.50507527494327e-08,   1.5896478153071262e-10};

/* (cos(r) - 1) / z, likewise */
static const double cos_single[] = {-0.499999997, 0.041666623, -0.00138867539, 2.43895191e-05};
static const double cos_double[] = {-0.5,
                                    0.041666666666666484,
                                    -0.0013888888888863632,
                                    2.4801587284864574e-05,
                                    -2.7557313301149927e-07,
                                    2.087560373339044e-09,
                                    -1.135427433602681e-11};

/* (tan(r)/r - 1) / z, likewise */
static const double tan_single[] = {0.33333334,   0.133332302,   0.0539946242, 0.0216198728,
                                    0.0099665446, 0.00117829986, 0.00384730429};
static const double tan_double[] = {
    0.33333333333333331,    0.13333333333332995,     0.053968253968661659,
    0.021869488516799439,   0.0088632360098261226,   0.0035921208933150546,
    0.0014559035141199599,  0.00058957094738784643,  0.00024124581146815736,
    8.9928105384177469e-05, 5.5705132251992421e-05,  -1.1178698604230568e-05,
    3.6667839838271254e-05, -1.8397236604839586e-05, 8.5030581943857097e-06};

/* (atan(t)/t - 1) / z, in z = t^2, for |t| <= 1/2 */
static const double atan_single[] = {-0.333333329, 0.199998752,   -0.142798011,
                                     0.110068807,  -0.0823550576, 0.0422568596};
static const double atan_double[] = {
    -0.33333333333333326,  0.19999999999991599,  -0.14285714284106285,  0.11111110990139533,
    -0.090909043703113479, 0.076921984512579408, -0.066650528567940126, 0.058664967492257074,
    -0.051575162255529723, 0.042835787055734223, -0.028953521232526251, 0.011152908092096216};

static tp_value build_is_even(const tp_math_builder *m, tp_value quadrant) {
    return tp_lower_immediate(m->vb, TP_OP_EQ, tp_lower_immediate(m->vb, TP_OP_AND, quadrant, 1),
                              0);
}

/* These take the angle as r + quadrant * pi/2. */
static tp_value build_sine(const tp_math_builder *m, tp_value r, tp_value quadrant) {
    tp_vector_builder *vb = m->vb;
    tp_value z = mul(m, r, r), cube = mul(m, r, z);
    tp_value sine = mul_add(m, cube, EVALUATE(m, sin, z), r);
    tp_value cosine = mul_add(m, z, EVALUATE(m, cos, z), build_constant(m, 1));
    tp_value wave = tp_lower_select(vb, build_is_even(m, quadrant), sine, cosine);
    tp_value sign = tp_lower_immediate(
        vb, TP_OP_SHL, tp_lower_immediate(vb, TP_OP_AND, quadrant, 2), 8 * tp_size_of(m->real) - 2);
    return bitcast_to_real(m, tp_lower_binary(vb, TP_OP_XOR, bitcast_to_bits(m, wave), sign));
}

static tp_value build_tangent(const tp_math_builder *m, tp_value r, tp_value quadrant) {
    tp_value z = mul(m, r, r), cube = mul(m, r, z);
    tp_value tangent = mul_add(m, cube, EVALUATE(m, tan, z), r);
    tp_value cotangent = divide(m, build_constant(m, -1), tangent);
    return tp_lower_select(m->vb, build_is_even(m, quadrant), tangent, cotangent);
}

/* Longer angles need many more bits of pi, which the C library has. */
tp_value tp_build_circular_function(const tp_math_builder *m, tp_op op, tp_value x) {
    tp_value quadrant, r = reduce(m, x, m->f->half_pi, 4, op == TP_OP_COS, &quadrant);
    tp_value result = (op == TP_OP_TAN ? build_tangent : build_sine)(m, r, quadrant);
    result = op == TP_OP_COS ? result : select_if_not_tiny(m, x, result);
    tp_value is_long = tp_lower_binary(m->vb, TP_OP_LESS,
                                       build_constant(m, m->f->max_reduced_angle), build_abs(m, x));
    return tp_call_library_where(m, is_long, op, &x, result);
}

/* atan(low/high), for 0 <= low <= high, is atan(t) plus pi/4 where *is_shifted. Returns that t. */
static tp_value reduce_slope(const tp_math_builder *m, tp_value low, tp_value high,
                             tp_value *is_shifted) {
    tp_vector_builder *vb = m->vb;
    *is_shifted = tp_lower_binary(vb, TP_OP_LESS, high, add(m, low, low));
    *is_shifted = tp_lower_binary(vb, TP_OP_OR, *is_shifted, build_equal(m, low, INFINITY));
    /* Halving keeps the sum finite, and is exact for large numbers. */
    tp_value is_small = build_less(m, high, 1);
    tp_value scale = tp_lower_select(vb, is_small, build_constant(m, 1), build_constant(m, 0.5));
    tp_value scaled = mul(m, high, scale), difference = mul_add(m, low, scale, negate(m, scaled));
    tp_value numerator = tp_lower_select(vb, *is_shifted, difference, low);
    tp_value denominator = tp_lower_select(vb, *is_shifted, mul_add(m, low, scale, scaled), high);
    tp_value t = divide(m, numerator, denominator);
    return tp_lower_select(vb, tp_lower_binary(vb, TP_OP_EQ, low, high), build_constant(m, 0), t);
}

/* The result is n * pi/2 + atan(t), for a multiple n of 1/2. Each reflection negates t. */
tp_value tp_build_atan2(const tp_math_builder *m, tp_value y, tp_value x) {
    tp_vector_builder *vb = m->vb;
    tp_value width = build_abs(m, x), height = build_abs(m, y), is_shifted;
    tp_value is_steep = tp_lower_binary(vb, TP_OP_LESS, width, height);
    tp_value low = tp_lower_select(vb, is_steep, width, height);
    tp_value t = reduce_slope(m, low, tp_lower_select(vb, is_steep, height, width), &is_shifted);
    tp_value one = build_constant(m, 1), direction = copy_sign(m, one, x);
    tp_value n = tp_lower_select(vb, is_steep, build_constant(m, 0), one);
    n = tp_lower_select(vb, is_shifted, build_constant(m, 0.5), n);
    n = mul_add(m, negate(m, n), direction, one);
    t = mul(m, tp_lower_select(vb, is_steep, negate(m, t), t), direction);
    const double *half_pi = m->f->half_pi;
    tp_value z = mul(m, t, t), cube = mul(m, t, z);
    tp_value tail = mul(m, n, build_constant(m, half_pi[1] + half_pi[2] + half_pi[3]));
    t = add(m, t, mul_add(m, cube, EVALUATE(m, atan, z), tail));
    return copy_sign(m, mul_add(m, n, build_constant(m, half_pi[0]), t), y);
}
