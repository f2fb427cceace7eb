/* The error of a float32 sum does not grow with its length, along any axis, on any device. */
#include <criterion/criterion.h>
#include <math.h>

#include <tupelo/builder.h>

#include "accel/tests/chains.h"
#include "accel/tests/compare.h"
#include "ssa/array/attributes.h"
#include "ssa/array/build.h"

typedef struct sum_case {
    tp_op op;
    int64_t dims[2], axis;
} sum_case;

static tp_func *build_adder(tp_module *module, const tp_type *number) {
    tp_param params[] = {{.type = number}, {.type = number}};
    tp_func *fn = tp_func_new(module, "add", (tp_signature){params, 2, params, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value sum = tp_build_binary(b, TP_OP_ADD, tp_build_arg(b, 0), tp_build_arg(b, 1));
    tp_build_return(b, &sum, 1);
    cr_assert_eq(tp_builder_finish(b), TP_OK);
    return fn;
}

/* A Dot contracts the axis with the second argument, a vector. */
static tp_func *build_sum(tp_context *ctx, sum_case c) {
    tp_module *module = tp_module_new(ctx);
    const tp_type *number = tp_type_basic(ctx, TP_FLOAT32);
    tp_param params[] = {
        {.type = tp_type_array(ctx, tp_type_array(ctx, number, c.dims[1]), c.dims[0])},
        {.type = tp_type_array(ctx, number, c.dims[c.axis])}};
    tp_param result = {.type = c.op == TP_OP_SCAN ? params[0].type
                                                  : tp_type_array(ctx, number, c.dims[1 - c.axis])};
    tp_ints axis = {&c.axis, 1};
    tp_attrs attrs = c.op == TP_OP_DOT ? (tp_attrs){NULL, {{}, {}, axis, {(int64_t[]){0}, 1}}}
                                       : tp_make_dimension_attrs(build_adder(module, number), axis);
    tp_func *fn = tp_func_new(module, "sum", (tp_signature){params, 2, &result, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value args[] = {tp_build_arg(b, 0),
                       c.op == TP_OP_DOT ? tp_build_arg(b, 1) : tp_build_zero(b, number)};
    tp_value sum =
        tp_build(b, c.op, result.type, args, 2, (tp_aux){.attrs = tp_module_attrs(module, &attrs)});
    tp_build_return(b, &sum, 1);
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
    return fn;
}

static float *allocate_filled(int64_t count, float value) {
    float *values = malloc((size_t)count * sizeof *values);
    for (int64_t i = 0; i < count; i++)
        values[i] = value;
    return values;
}

static void check_sum(sum_case c, tp_device_kind device) {
    tp_context *ctx = tp_context_new(NULL);
    tp_executable *executable;
    cr_assert_eq(
        tp_compile(build_sum(ctx, c), &(tp_compile_options){.device = device}, &executable), TP_OK,
        "%s", tp_diagnostics_text(ctx));
    int64_t count = c.dims[0] * c.dims[1], length = c.dims[c.axis];
    int64_t result_count = c.op == TP_OP_SCAN ? count : count / length;
    float *ones = allocate_filled(length, 1), *sums = allocate_filled(result_count, 0);
    /* 3e36 overflows, and neither that nor an infinite term may turn into NaN. */
    const float terms[] = {0.1f, 3e36f, -INFINITY};
    for (size_t t = 0; t < TP_LENGTH(terms); t++) {
        float *values = allocate_filled(count, terms[t]);
        cr_assert_eq(tp_launch(executable, (const void *[]){values, ones}, (void *[]){sums}),
                     TP_OK);
        int64_t wrong_count = 0;
        for (int64_t i = 0; i < result_count; i++) {
            int64_t term_count =
                c.op == TP_OP_SCAN ? 1 + (c.axis ? i % c.dims[1] : i / c.dims[1]) : length;
            float expected = (float)((double)terms[t] * (double)term_count);
            wrong_count += isinf(expected)
                               ? sums[i] != expected
                               : !(fabs(sums[i] / (double)expected - 1) <
                                   (c.op == TP_OP_DOT ? TP_MAX_DOT_ERROR : TP_MAX_SUM_ERROR));
        }
        cr_expect_eq(wrong_count, 0,
                     "%s of %g along axis %d of [%ld, %ld] on device %d: last is %.9g",
                     tp_ops[c.op].text, terms[t], (int)c.axis, c.dims[0], c.dims[1], device,
                     sums[result_count - 1]);
        free(values);
    }
    free(ones);
    free(sums);
    tp_context_free(ctx);
}

static void check_sums(tp_device_kind device, int64_t length) {
    const tp_op ops[] = {TP_OP_REDUCE, TP_OP_SCAN, TP_OP_DOT};
    const int64_t widths[] = {1, 3, 70};
    for (size_t o = 0; o < TP_LENGTH(ops); o++) {
        for (size_t w = 0; w < TP_LENGTH(widths); w++) {
            check_sum((sum_case){ops[o], {length / widths[w], widths[w]}, 0}, device);
            check_sum((sum_case){ops[o], {widths[w], length / widths[w]}, 1}, device);
        }
    }
}

Test(long_sums, cpu) {
    check_sums(TP_DEVICE_CPU, 100'003);
    check_sums(TP_DEVICE_CPU, 5'000'011);
}

Test(long_sums, interpreter) {
    check_sums(TP_DEVICE_INTERP, 100'003);
}

Test(long_sums, gpu) {
    check_sums(tp_gpu_for_test(), 1'000'003);
}
