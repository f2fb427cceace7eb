#include "accel/tests/compare.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

#include <tupelo/gpu.h>
#include <tupelo/load.h>
#include <tupelo/lower.h>
#include <tupelo/pass.h>

#include "accel/backend/native/native.h"
#include "accel/tests/chains.h"
#include "accel/tests/file_check.h"
#include "ssa/core/eval.h"
#include "ssa/core/ir.h"

tp_func *tp_load_for_test(tp_context *ctx, const char *path, const char *entry) {
    tp_module *module = tp_module_new(ctx);
    cr_assert_eq(tp_load(module, &path, 1, &(tp_load_options){.entry = entry}), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    return tp_module_find(module, entry);
}

tp_device_kind tp_gpu_for_test(void) {
    tp_context *ctx = tp_context_new(NULL);
    tp_gpu *gpu;
    tp_status status = tp_gpu_open(ctx, &(tp_gpu_options){.kind = TP_DEVICE_CUDA}, &gpu);
    tp_gpu_close(gpu);
    tp_context_free(ctx);
    return status == TP_OK ? TP_DEVICE_CUDA : TP_DEVICE_OPENCL;
}

typedef struct listener {
    tp_context *ctx;
    tp_text *text;
} listener;

static void add_line(void *state, tp_pos pos, const char *line) {
    const listener *l = state;
    tp_text_format(l->text, "%s%u: %s\n", l->text->length ? "" : "\n",
                   tp_pos_locate(l->ctx, pos).line, line);
}

void tp_lower_for_test(tp_func *fn, uint32_t vector_bytes, tp_text *explanation) {
    tp_lower_options options = {.vector_bytes = vector_bytes,
                                .verify = true,
                                .explain = explanation ? add_line : NULL,
                                .explain_state = &(listener){fn->ctx, explanation}};
    cr_assert(tp_optimize(fn->module, NULL) == TP_OK && tp_form_launches(fn, &options) == TP_OK &&
                  tp_module_verify(fn->module) == TP_OK && tp_lower(fn, &options) == TP_OK,
              "%s", tp_diagnostics_text(fn->ctx));
}

void tp_expect_plan(tp_context *ctx, const char *path, const char *explanation) {
    char *text;
    size_t length;
    cr_assert_eq(tp_read_file(ctx, path, SIZE_MAX, &text, &length), TP_OK);
    cr_expect(tp_check_output(path, 1, text, explanation), "%s has no CHECK directive", path);
}

char *tp_gpu_plan_for_test(tp_func *fn, tp_device_kind device) {
    tp_text explanation = {.heap = &fn->ctx->heap};
    tp_compile_options options = {device, .explain = add_line,
                                  .explain_state = &(listener){fn->ctx, &explanation}};
    char *source;
    cr_assert_eq(tp_emit_c(fn, &options, &source), TP_OK, "%s", tp_diagnostics_text(fn->ctx));
    return explanation.at;
}

/* Each buffer is a block of exactly its size, so that AddressSanitizer sees the interpreter stray.
 */
static void **buffers_for(tp_context *ctx, const tp_param *params, size_t count, uint64_t seed) {
    void **buffers = TP_NEW(&ctx->arena, void *, count);
    for (size_t i = 0; i < count; i++) {
        buffers[i] = tp_heap_alloc(&ctx->heap, 1, (size_t)tp_size_of(params[i].type));
        tp_random_elements(params[i].type, buffers[i], seed * 8 + i);
    }
    return buffers;
}

static void **run(tp_func *fn, tp_compile_options options, uint64_t seed, bool donate) {
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, NULL);
    tp_signature signature = fn->signature;
    void **args = buffers_for(ctx, signature.params, signature.param_count, seed);
    void **results =
        buffers_for(ctx, signature.results, signature.result_count, seed + 1 + options.device);
    for (size_t i = 0; donate && i < signature.param_count; i++)
        if (signature.params[i].donated_to)
            results[signature.params[i].donated_to - 1] = args[i];
    tp_executable *executable;
    options.no_cache = true;
    options.threads = 1 + seed % 3;
    bool ran = tp_compile(fn, &options, &executable) == TP_OK &&
               tp_launch(executable, (const void *const *)args, results) == TP_OK;
    tp_executable_free(executable);
    return ran ? results : NULL;
}

int64_t tp_first_difference(const tp_type *type, const char *actual, const char *expected) {
    const tp_type *leaf = tp_leaf_of(type);
    tp_kind kind = tp_kind_of(leaf);
    int64_t size = tp_size_of(leaf);
    for (int64_t i = 0; i < tp_count_of(type); i++, actual += size, expected += size)
        if (memcmp(actual, expected, (size_t)size) != 0 &&
            !(tp_is(leaf, TP_FLOAT_KINDS) &&
              isnan(tp_float_value(kind, tp_word_load(kind, actual))) &&
              isnan(tp_float_value(kind, tp_word_load(kind, expected)))))
            return i;
    return -1;
}

static void expect_results(void **expected, tp_func *fn, tp_compile_options options, uint64_t seed,
                           bool donate) {
    void **actual = run(fn, options, seed, donate);
    cr_expect(expected && actual, "seed %" PRIu64 ": %s", seed, tp_diagnostics_text(fn->ctx));
    for (size_t i = 0; expected && actual && i < fn->signature.result_count; i++) {
        int64_t at = tp_first_difference(fn->signature.results[i].type, actual[i], expected[i]);
        cr_expect(at < 0,
                  "%s, seed %" PRIu64 ": result %zu differs at element %" PRId64 " (target %s)",
                  tp_pos_locate(fn->ctx, fn->pos).file ?: fn->name, seed, i, at,
                  options.target ?: "default");
    }
}

/* On the CPU that is the C back end, and the native one for each target that runs here. */
void tp_expect_same_results(tp_func *reference, tp_func *fn, tp_device_kind device, uint64_t seed,
                            bool donate) {
    tp_expect_same_results_with(reference, fn, (tp_compile_options){.device = device}, seed,
                                donate);
}

void tp_expect_same_results_with(tp_func *reference, tp_func *fn, tp_compile_options options,
                                 uint64_t seed, bool donate) {
    void **expected = run(reference, (tp_compile_options){.device = TP_DEVICE_INTERP}, seed, false);
    options.backend = TP_BACKEND_C;
    expect_results(expected, fn, options, seed, donate);
    for (size_t i = 0; options.device == TP_DEVICE_CPU && tp_target_get_name(i); i++) {
        const tp_target *target = tp_target_find(tp_target_get_name(i));
        if (tp_native_supports(target) && tp_target_runs_on_host(target))
            expect_results(
                expected, fn,
                (tp_compile_options){.backend = TP_BACKEND_NATIVE, .target = target->name}, seed,
                donate);
    }
}
