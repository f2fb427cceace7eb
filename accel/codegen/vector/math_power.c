/* Powers and cube roots. Their error is under an ulp, so a result that is representable is exact.
 */
#include "accel/codegen/vector/math.h"

/* (2 atanh(s) - 2s - 2s^3/3) / s^5, in z = s^2, for |s| <= 3 - 2 sqrt(2) */
static const double log_tail_single[] = {0.399999999, 0.285715318, 0.222047657, 0.191203576};
static const double log_tail_double[] = {
    0.40000000000000002, 0.28571428571429364, 0.22222222221656232, 0.18181818335314404,
    0.15384594970895457, 0.13334804238225345, 0.11706248540922386, 0.11723051028097753};

/* cbrt(1 + f), for 1 + f between sqrt(1/2) and sqrt(2), to over a third of the precision */
static const double cbrt_single[] = {1.00005571, 0.333820342, -0.11527069, 0.0558112247};
static const double cbrt_double[] = {0.999999843,   0.333334664,  -0.111080843, 0.0616084004,
                                     -0.0419625834, 0.0330510337, -0.0192671734};

/* x * y, and in *error what its rounding loses. Without an FMA that takes the products of the
 * halves (Dekker). */
static tp_value multiply_exactly(const tp_math_builder *m, tp_value x, tp_value y,
                                 tp_value *error) {
    tp_value product = mul(m, x, y);
    *error = negate(m, product);
    if (tp_target_has_fma(m->vb->lowering->target)) {
        *error = tp_lower_ternary(m->vb, TP_OP_FMA, x, y, *error);
        return product;
    }
    tp_value halves[2][2];
    for (int i = 0; i < 2; i++) {
        halves[i][0] = keep_high_half(m, i ? y : x);
        halves[i][1] = sub(m, i ? y : x, halves[i][0]);
    }
    for (int i = 0; i < 4; i++)
        *error = mul_add(m, halves[0][i / 2], halves[1][i % 2], *error);
    return product;
}

/* s = f/(2 + f), and in *error what it lacks. */
static tp_value build_atanh_argument(const tp_math_builder *m, tp_value f, tp_value *error) {
    tp_value sum_error, sum = add_exactly(m, build_constant(m, 2), f, &sum_error);
    tp_value reciprocal = divide(m, build_constant(m, 1), sum), s = mul(m, f, reciprocal);
    tp_value residual = sub(m, f, multiply_exactly(m, s, sum, error));
    residual = sub(m, residual, mul_add(m, s, sum_error, *error));
    *error = mul(m, residual, reciprocal);
    return s;
}

/* log(x) = n ln(2) + 2s + s^3 k, as the result plus *tail. A power magnifies its error by up to the
 * largest exponent, so all but the last terms of k are computed in two words. */
static tp_value build_precise_log(const tp_math_builder *m, tp_value x, tp_value *tail) {
    tp_value n, s_error, z_error, cube_error, k_error, error;
    tp_value s = build_atanh_argument(m, tp_split_exponent(m, x, &n), &s_error);
    tp_value z = multiply_exactly(m, s, s, &z_error), cube = multiply_exactly(m, z, s, &cube_error);
    cube_error = mul_add(m, z_error, s, cube_error);
    double two_thirds = tp_size_of(m->real) == 4 ? (float)(2.0 / 3) : 2.0 / 3;
    tp_value k = add_exactly(m, build_constant(m, two_thirds), mul(m, z, EVALUATE(m, log_tail, z)),
                             &k_error);
    k_error = add(m, k_error, build_constant(m, fma(-3, two_thirds, 2) / 3));
    tp_value sum = multiply_exactly(m, cube, k, tail);
    *tail = mul_add(m, cube_error, k, mul_add(m, cube, k_error, *tail));
    /* The derivative of 2 atanh(s) is 2 (1 + z + z^2 + ...). */
    s_error = add(m, s_error, s_error);
    *tail = add(m, mul_add(m, s_error, mul_add(m, z, z, z), *tail), s_error);
    sum = add_exactly(m, add(m, s, s), sum, &error);
    *tail = add(m, *tail, error);
    sum = add_exactly(m, mul(m, n, build_constant(m, m->f->ln2[0])), sum, &error);
    *tail = mul_add(m, n, build_constant(m, m->f->ln2[1]), add(m, *tail, error));
    return sum;
}

static tp_value build_is_integer(const tp_math_builder *m, tp_value x) {
    return tp_lower_binary(m->vb, TP_OP_EQ, tp_lower_unary(m->vb, TP_OP_FLOOR, x), x);
}

/* Gives |x|^y the sign, or the NaN, of a negative x; and 1 where C has it. */
static tp_value apply_pow_special_cases(const tp_math_builder *m, tp_value x, tp_value y,
                                        tp_value power) {
    tp_vector_builder *vb = m->vb;
    tp_value is_one = build_equal(m, build_abs(m, x), 1);
    is_one = tp_lower_binary(vb, TP_OP_OR, is_one, build_equal(m, y, 0));
    power = tp_lower_select(vb, is_one, build_constant(m, 1), power);
    tp_value is_even = build_is_integer(m, mul(m, y, build_constant(m, 0.5)));
    tp_value odd_power = tp_lower_select(vb, is_even, power, copy_sign(m, power, x));
    tp_value is_undefined = tp_lower_binary(vb, TP_OP_LESS, build_constant(m, -INFINITY), x);
    is_undefined = tp_lower_binary(vb, TP_OP_AND, is_undefined, build_less(m, x, 0));
    power = tp_lower_select(vb, is_undefined, build_constant(m, NAN), power);
    return tp_lower_select(vb, build_is_integer(m, y), odd_power, power);
}

tp_value tp_build_pow(const tp_math_builder *m, tp_value x, tp_value y) {
    tp_vector_builder *vb = m->vb;
    tp_value magnitude = build_abs(m, x), tail, error;
    tp_value logarithm = build_precise_log(m, magnitude, &tail);
    logarithm = tp_lower_select(vb, build_less(m, magnitude, INFINITY), logarithm, magnitude);
    logarithm = tp_lower_select(vb, build_equal(m, x, 0), build_constant(m, -INFINITY), logarithm);
    tp_value exponent = multiply_exactly(m, y, logarithm, &error);
    tail = mul_add(m, y, tail, error);
    /* Where the power is sure to overflow or vanish, the tail may be large or NaN. */
    tp_value is_moderate = build_less(m, build_abs(m, exponent), -m->f->exp_zero);
    tail = tp_lower_select(vb, is_moderate, tail, build_constant(m, 0));
    return apply_pow_special_cases(m, x, y, tp_build_precise_exp(m, exponent, tail));
}

/* An estimate t, short enough that its square is exact, and one step of Halley's method. */
tp_value tp_build_cbrt(const tp_math_builder *m, tp_value x) {
    tp_value magnitude = build_abs(m, x), n, f = tp_split_exponent(m, magnitude, &n), exponent;
    tp_value rest = reduce(m, n, (double[]){3, 0}, 1, m->f->bias, &exponent);
    /* 2^(rest/3), for a rest of -1, 0 or 1. */
    double up = 1.2599210498948732, down = 1 / up;
    tp_value t = evaluate(m, (double[]){1, (up - down) / 2, (up + down) / 2 - 1}, 3, rest);
    t = keep_high_half(m, mul(m, t, EVALUATE(m, cbrt, f)));
    t = mul(m, t, build_power_of_two(m, exponent));
    tp_value quotient = divide(m, magnitude, mul(m, t, t)), excess = sub(m, quotient, t);
    t = mul_add(m, t, divide(m, excess, mul_add(m, t, build_constant(m, 2), quotient)), t);
    tp_value root =
        tp_lower_select(m->vb, build_less(m, magnitude, INFINITY), copy_sign(m, t, x), x);
    return tp_lower_select(m->vb, build_equal(m, x, 0), x, root);
}
