/* The errors of the math functions that kernels write out, against the C library's long double. */
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>

#include <tupelo/builder.h>
#include <tupelo/launch.h>

#include "ssa/core/eval.h"
#include "ssa/core/ir.h"

enum { SAMPLES = 200003 };

static const struct function {
    tp_op op;
    double most_ulps;
    long double (*unary)(long double), (*binary)(long double, long double);
} functions[] = {
    {TP_OP_EXP, 1.1, .unary = expl},      {TP_OP_EXPM1, 2, .unary = expm1l},
    {TP_OP_LOG, 1.5, .unary = logl},      {TP_OP_LOG1P, 2, .unary = log1pl},
    {TP_OP_TANH, 3, .unary = tanhl},      {TP_OP_ERF, 1.5, .unary = erfl},
    {TP_OP_SIN, 2.5, .unary = sinl},      {TP_OP_COS, 2.5, .unary = cosl},
    {TP_OP_TAN, 3.5, .unary = tanl},      {TP_OP_ERFC, 5, .unary = erfcl},
    {TP_OP_CBRT, 0.9, .unary = cbrtl},    {TP_OP_POW, 0.9, .binary = powl},
    {TP_OP_ATAN2, 1.7, .binary = atan2l}, {TP_OP_MOD, 0, .binary = fmodl},
};

enum { FUNCTIONS = TP_LENGTH(functions) };

static const double special[] = {0,    -0.0, 1,     -1,   INFINITY, -INFINITY,     NAN,
                                 M_PI, 88.7, 709.7, -103, -745,     0.5,           -0.5,
                                 2,    -2,   3,     -3,   0x1p-149, 0x1.fffffep127};

enum { SPECIAL_PAIR_COUNT = TP_LENGTH(special) * TP_LENGTH(special) };

/* The special values, then any bits at all in turn with numbers of everyday sizes. */
static uint64_t sample(tp_kind kind, uint64_t i) {
    uint64_t random = tp_hash_bytes(&i, sizeof i);
    if (i < SPECIAL_PAIR_COUNT)
        return tp_float_bits(kind, special[i % TP_LENGTH(special)]);
    if (i % 2)
        return kind == TP_FLOAT32 ? random >> 32 : random;
    return tp_float_bits(kind, ldexp((double)(int64_t)random, -63 - 3 + (int)(i / 2 % 16)));
}

/* Each special value with each. Then in turn: an independent number, one near the first argument,
 * an integer, and an exponent that takes the power anywhere in the range. */
static uint64_t sample_second_argument(tp_kind kind, uint64_t i) {
    if (i < SPECIAL_PAIR_COUNT)
        return tp_float_bits(kind, special[i / TP_LENGTH(special)]);
    double x = tp_float_value(kind, sample(kind, i));
    double fraction = ldexp((double)(int64_t)tp_hash_bytes(&(uint64_t){~i}, sizeof i), -63);
    switch (i / 32 % 4) {
    case 0: return sample(kind, i + 2 * SAMPLES);
    case 1: return tp_float_bits(kind, 3 * x * fraction);
    case 2: return tp_float_bits(kind, round(12 * fraction));
    default: return tp_float_bits(kind, (kind == TP_FLOAT32 ? 105 : 750) * fraction / log(fabs(x)));
    }
}

static double ulps(tp_kind kind, double got, long double exact) {
    bool single = kind == TP_FLOAT32;
    double rounded = single ? (float)exact : (double)exact;
    if (isnan(rounded) || isinf(rounded) || exact == 0)
        return (isnan(rounded) ? isnan(got) : got == rounded && !signbit(got) == !signbit(rounded))
                   ? 0
                   : INFINITY;
    int exponent = (int)fmax(ilogbl(exact), single ? FLT_MIN_EXP - 1 : DBL_MIN_EXP - 1);
    return isnan(got) ? INFINITY
                      : (double)ldexpl(fabsl(got - exact), (single ? 23 : 52) - exponent);
}

static void measure(tp_kind kind, const char *target) {
    tp_context *ctx = tp_context_new(NULL);
    tp_param params[FUNCTIONS];
    for (size_t f = 0; f < FUNCTIONS; f++)
        params[f] = (tp_param){.type = tp_type_array(ctx, tp_type_basic(ctx, kind), SAMPLES)};
    tp_func *fn =
        tp_func_new(tp_module_new(ctx), "main", (tp_signature){params, 2, params, FUNCTIONS});
    tp_builder *b = tp_builder_new(fn);
    tp_value values[FUNCTIONS];
    size_t size = kind == TP_FLOAT32 ? 4 : 8;
    char *input = malloc((FUNCTIONS + 2) * SAMPLES * size);
    void *results[FUNCTIONS];
    for (size_t f = 0; f < FUNCTIONS; f++) {
        tp_value args[] = {tp_build_arg(b, 0), tp_build_arg(b, 1)};
        values[f] = tp_build(b, functions[f].op, NULL, args, functions[f].unary ? 1 : 2, TP_NO_AUX);
        results[f] = input + (f + 2) * SAMPLES * size;
    }
    tp_build_return(b, values, FUNCTIONS);
    for (size_t i = 0; i < SAMPLES; i++) {
        memcpy(input + i * size, &(uint64_t){sample(kind, i)}, size);
        memcpy(input + (SAMPLES + i) * size, &(uint64_t){sample_second_argument(kind, i)}, size);
    }
    tp_executable *executable;
    cr_assert(tp_builder_finish(b) == TP_OK &&
                  tp_compile(fn, &(tp_compile_options){.target = target}, &executable) == TP_OK &&
                  tp_launch(executable, (const void *[]){input, input + SAMPLES * size}, results) ==
                      TP_OK,
              "%s", tp_diagnostics_text(ctx));

    for (size_t f = 0; f < FUNCTIONS; f++) {
        double worst = 0, worst_x = 0, worst_y = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            double x = tp_float_value(kind, sample(kind, i));
            double got = tp_float_value(kind, tp_word_load(kind, (char *)results[f] + i * size));
            double y = tp_float_value(kind, tp_word_load(kind, input + (SAMPLES + i) * size));
            double error = ulps(
                kind, got, functions[f].unary ? functions[f].unary(x) : functions[f].binary(x, y));
            worst_x = error > worst ? x : worst_x;
            worst_y = error > worst ? y : worst_y;
            worst = fmax(worst, error);
        }
        cr_expect(worst <= functions[f].most_ulps,
                  "%s of %zu bytes is %.2f ulps off at %a, %a (target %s)",
                  tp_ops[functions[f].op].text, size, worst, worst_x, worst_y, target ?: "default");
    }
    free(input);
    tp_context_free(ctx);
}

Test(math, float32) {
    measure(TP_FLOAT32, NULL);
}

Test(math, float64) {
    measure(TP_FLOAT64, NULL);
}

#ifdef __x86_64__
Test(math, without_fma) {
    measure(TP_FLOAT32, "x86-64");
    measure(TP_FLOAT64, "x86-64");
}
#endif
