/* The Fft op: the interpreter against the definition, and every other device against that. */
#include <criterion/criterion.h>
#include <float.h>
#include <math.h>

#include <tupelo/builder.h>
#include <tupelo/lower.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "accel/backend/native/native.h"
#include "accel/tests/compare.h"
#include "ssa/array/build.h"
#include "ssa/core/eval.h"

enum { SAMPLED_TERM_COUNT = 24 };

/* Of any term, in machine epsilons times the root mean square of all the terms. */
static constexpr double MAX_ERROR = 16;

/* Together they take each path of the planner, whole and partial tiles, and each butterfly. Each
 * is (outer, length, inner). */
static const int64_t complex_cases[][3] = {
    {3, 1, 2},    {1, 2, 1},    {37, 12, 1},  {19, 105, 1}, {2, 143, 21}, {5, 64, 2},
    {1, 512, 17}, {18, 109, 1}, {1, 1000, 1}, {9, 1024, 1}, {17, 131, 1}, {1, 113, 18},
    {2, 211, 1},  {1, 2159, 1}, {1, 629, 1},  {1, 8192, 1}, {1, 90, 16}};
static const int64_t real_cases[][3] = {{2, 1, 1},    {3, 2, 1},    {17, 4, 1},  {20, 30, 1},
                                        {18, 45, 1},  {16, 512, 1}, {9, 262, 1}, {10, 127, 1},
                                        {2, 4500, 1}, {1, 1215, 1}, {1, 1018, 1}};

typedef struct transform {
    tp_context *ctx;
    tp_fft_dimensions fft;
    tp_kind kind;
    tp_func *fn;
    int64_t source_count, target_count;
    char *source;
} transform;

static double get_element(const transform *t, const char *array, int64_t index) {
    return tp_float_value(t->kind,
                          tp_word_load(t->kind, array + index * tp_kind_bits(t->kind) / 8));
}

static transform create_transform(tp_fft_dimensions fft, tp_kind kind) {
    transform t = {tp_context_new(NULL), fft, .kind = kind};
    tp_dims from = tp_get_fft_shape(fft, fft.is_inverse),
            to = tp_get_fft_shape(fft, !fft.is_inverse);
    const tp_type *real = tp_basic(t.ctx, kind);
    tp_param param = {.type = tp_shaped(t.ctx, real, &from)},
             result = {.type = tp_shaped(t.ctx, real, &to)};
    t.fn = tp_func_new(tp_module_new(t.ctx), "main", (tp_signature){&param, 1, &result, 1});
    tp_builder *b = tp_builder_new(t.fn);
    tp_value spectrum =
        tp_build(b, TP_OP_FFT, result.type, TP_ARGS(tp_build_arg(b, 0)), (tp_aux){fft.is_inverse});
    tp_build_return(b, &spectrum, 1);
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(t.ctx));
    t.source_count = tp_dims_product(&from);
    t.target_count = tp_dims_product(&to);
    t.source = malloc((size_t)tp_size_of(param.type));
    for (int64_t i = 0; i < t.source_count; i++) {
        double number = ldexp((double)(int64_t)tp_hash_bytes(&i, sizeof i), -63);
        /* The inverse must ignore the imaginary parts of the terms that are real. */
        int64_t index = i % (t.source_count / fft.outer);
        if (fft.is_real && fft.is_inverse && index % 2 && (index - 1) % fft.length == 0)
            number = NAN;
        tp_word_store(kind, t.source + i * tp_size_of(real), tp_float_bits(kind, number));
    }
    return t;
}

static char *run_transform(const transform *t, tp_func *fn, tp_compile_options options) {
    char *target = malloc((size_t)tp_size_of(fn->signature.results->type));
    tp_executable *executable;
    options.no_cache = true;
    cr_assert(tp_compile(fn, &options, &executable) == TP_OK &&
                  tp_launch(executable, (const void *[]){t->source}, (void *[]){target}) == TP_OK,
              "%s", tp_diagnostics_text(t->ctx));
    tp_executable_free(executable);
    return target;
}

/* Element `index` of the result, by the definition. */
static double sum_term(const transform *t, int64_t index) {
    tp_fft_dimensions fft = t->fft;
    int64_t n = fft.length, row_length = t->target_count / fft.outer;
    int64_t first = index / row_length * (t->source_count / fft.outer), k = index % row_length;
    bool is_imaginary = false;
    if (!fft.is_real || !fft.is_inverse) {
        is_imaginary = k % 2;
        first += k / 2 % fft.inner * 2;
        k /= 2 * fft.inner;
    }
    long double sum = 0;
    for (int64_t j = 0; j < n; j++) {
        long double angle = (fft.is_inverse ? 2 : -2) * M_PIl * (long double)(j * k % n) / n, re,
                    im = 0;
        if (fft.is_real && !fft.is_inverse) {
            re = get_element(t, t->source, first + j);
        } else {
            bool is_mirrored = fft.is_real && 2 * j > n;
            int64_t offset = first + (is_mirrored ? n - j : j) * 2 * fft.inner;
            re = get_element(t, t->source, offset);
            if (!fft.is_real || 2 * j % n)
                im = (is_mirrored ? -1 : 1) * get_element(t, t->source, offset + 1);
        }
        sum += is_imaginary ? re * sinl(angle) + im * cosl(angle)
                            : re * cosl(angle) - im * sinl(angle);
    }
    return (double)(fft.is_inverse ? sum / n : sum);
}

static void expect_near(const transform *t, int64_t index, double actual, double expected) {
    double size = pow((double)t->fft.length, t->fft.is_inverse ? -0.5 : 0.5) / sqrt(3);
    double bound = MAX_ERROR * size * (t->kind == TP_FLOAT32 ? FLT_EPSILON : DBL_EPSILON);
    if (!(fabs(actual - expected) <= bound))
        cr_assert_fail(
            "[%ld, %ld, %ld], inverse=%d real=%d bits=%d: element %ld is %.17g, not %.17g",
            t->fft.outer, t->fft.length, t->fft.inner, t->fft.is_inverse, t->fft.is_real,
            tp_kind_bits(t->kind), index, actual, expected);
}

static void check_definition(const transform *t, tp_compile_options options) {
    char *actual = run_transform(t, t->fn, options);
    for (int64_t i = 0; i < SAMPLED_TERM_COUNT; i++) {
        int64_t index = (int64_t)(tp_hash_bytes(&i, sizeof i) % (uint64_t)t->target_count);
        expect_near(t, index, get_element(t, actual, index), sum_term(t, index));
    }
    free(actual);
}

static void compare_with_interpreter(const transform *t, tp_func *fn, tp_compile_options options) {
    char *expected = run_transform(t, t->fn, (tp_compile_options){.device = TP_DEVICE_INTERP});
    char *actual = run_transform(t, fn, options);
    for (int64_t i = 0; i < t->target_count; i++)
        expect_near(t, i, get_element(t, actual, i), get_element(t, expected, i));
    free(expected);
    free(actual);
}

static void check_device(const transform *t, tp_compile_options options) {
    compare_with_interpreter(t, t->fn, options);
}

static void check_written(const transform *t, tp_compile_options options) {
    const char *text = tp_stablehlo_write(t->fn, NULL);
    tp_stablehlo *program;
    tp_func *fn;
    cr_assert(text &&
                  tp_stablehlo_parse(t->ctx, "written", text, strlen(text), &program) == TP_OK &&
                  tp_stablehlo_import(program, tp_module_new(t->ctx), NULL, &fn) == TP_OK,
              "%s", tp_diagnostics_text(t->ctx));
    compare_with_interpreter(t, fn, options);
}

typedef void checker(const transform *t, tp_compile_options options);

/* Each case has two directions and two types. Checks every `step`-th of all those. */
static void check_cases(checker *check, tp_compile_options options, size_t step) {
    size_t count = TP_LENGTH(complex_cases);
    for (size_t i = 0; i < 4 * (count + TP_LENGTH(real_cases)); i += step) {
        const int64_t *dims = i / 4 < count ? complex_cases[i / 4] : real_cases[i / 4 - count];
        tp_fft_dimensions fft = {dims[0], dims[1], dims[2], i % 2, i / 4 >= count};
        transform t = create_transform(fft, i % 4 < 2 ? TP_FLOAT32 : TP_FLOAT64);
        check(&t, options);
        free(t.source);
        tp_context_free(t.ctx);
    }
}

Test(fft, interpreter_follows_the_definition) {
    check_cases(check_definition, (tp_compile_options){.device = TP_DEVICE_INTERP}, 1);
}

Test(fft, cpu_targets) {
    for (size_t i = 0; tp_target_get_name(i); i++) {
        const tp_target *target = tp_target_find(tp_target_get_name(i));
        if (tp_native_supports(target) && tp_target_runs_on_host(target) && !target->has_int8_dot)
            check_cases(check_device, (tp_compile_options){.target = target->name}, 1);
    }
}

Test(fft, arrays_that_exceed_the_cache) {
    const tp_fft_dimensions cases[] = {{1, 520, .inner = 260}, {700, 400, 1, .is_real = true}};
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        transform t = create_transform(cases[i], TP_FLOAT64);
        check_device(&t, (tp_compile_options){});
        free(t.source);
        tp_context_free(t.ctx);
    }
}

Test(fft, c_back_end) {
    check_cases(check_device, (tp_compile_options){.backend = TP_BACKEND_C}, 13);
}

Test(fft, cuda_simulator) {
    check_cases(check_device, (tp_compile_options){TP_DEVICE_CUDA, .simulate = true}, 3);
}

Test(fft, gpu) {
    check_cases(check_device, (tp_compile_options){.device = tp_gpu_for_test()}, 79);
}

Test(fft, written_as_stablehlo) {
    check_cases(check_written, (tp_compile_options){}, 3);
}

Test(fft, ill_typed_transforms_are_rejected) {
    static const char *const cases[][3] = {
        {"[2][8]int32", "<[2][5][1][2]int32> [0]", "Fft"},
        {"[2][8]float16", "<[2][5][1][2]float16> [0]", "not float32 or float64"},
        {"[2][8]float32", "<[2][5][1][2]float32> [2]", "0 (forward) or 1 (inverse)"},
        {"[2][8]float32", "<[2][8][1][2]float32> [0]", "shape"},
        {"[2][5][1][2]float32", "<[2][8]float32> [0]", "shape"},
        {"[8]float32", "<[8]float32> [0]", "shape"},
        {"[2][0]float32", "<[2][1][1][2]float32> [0]", "out of range"}};
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_text text = {.heap = &ctx->heap};
        tp_text_format(&text,
                       "func main(x %s) {\nb1:\nm = InitMem\nx = Arg [0]\ny = Fft %s x\n"
                       "r = MakeResult m\nRet r\n}\n",
                       cases[i][0], cases[i][1]);
        cr_expect_neq(tp_module_parse(tp_module_new(ctx), "case", text.at, text.length), TP_OK);
        cr_expect(strstr(tp_diagnostics_text(ctx), cases[i][2]), "%s", tp_diagnostics_text(ctx));
        tp_context_free(ctx);
    }
}
