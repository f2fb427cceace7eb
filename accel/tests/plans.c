/* Each program in testdata/kernels gives the interpreter's results at every vector width, compiled
 * and with its lowered code interpreted. Its CHECK directives match its remarks for 64 bytes. */
#include <criterion/criterion.h>
#include <glob.h>

#include "accel/tests/compare.h"
#include "ssa/core/ir.h"

static void check_programs(uint32_t vector_bytes) {
    glob_t found;
    cr_assert_eq(glob("testdata/kernels/*", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_func *reference = tp_load_for_test(ctx, found.gl_pathv[i], "main"),
                *fn = tp_load_for_test(ctx, found.gl_pathv[i], "main");
        tp_text explanation = {.heap = &ctx->heap};
        tp_lower_for_test(fn, vector_bytes, &explanation);
        if (vector_bytes == 64)
            tp_expect_plan(ctx, found.gl_pathv[i], explanation.at);
        if (vector_bytes == 32)
            tp_expect_same_results(reference, fn, TP_DEVICE_INTERP, i, true);
        tp_expect_same_results(reference, fn, TP_DEVICE_CPU, i + vector_bytes / 16,
                               vector_bytes != 16);
        tp_context_free(ctx);
    }
    globfree(&found);
}

Test(plans, vectors_of_16_bytes) {
    check_programs(16);
}

Test(plans, vectors_of_32_bytes) {
    check_programs(32);
}

Test(plans, vectors_of_64_bytes) {
    check_programs(64);
}

static void *counting_resize(void *calls, void *block, size_t old_size, size_t new_size) {
    (void)old_size;
    ++*(size_t *)calls;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

Test(plans, a_launch_allocates_nothing) {
    size_t calls = 0;
    tp_context *ctx = tp_context_new(&(tp_context_options){.allocator = {counting_resize, &calls}});
    tp_func *fn = tp_load_for_test(ctx, "testdata/kernels/row_fusion.mlir", "main");
    tp_executable *executable;
    cr_assert_eq(tp_compile(fn, NULL, &executable), TP_OK);
    void *input = calloc(1, (size_t)tp_size_of(fn->signature.params[0].type)), *results[2];
    for (int i = 0; i < 2; i++)
        results[i] = malloc((size_t)tp_size_of(fn->signature.results[i].type));
    size_t before = calls;
    cr_assert_eq(tp_launch(executable, (const void *[]){input}, results), TP_OK);
    cr_expect_eq(calls, before);
    free(input), free(results[0]), free(results[1]);
    tp_context_free(ctx);
}

Test(plans, sums_over_rows_need_linear_memory) {
    tp_context *ctx = tp_context_new(NULL);
    const char *path = "testdata/large/row_sums.mlir";
    tp_func *reference = tp_load_for_test(ctx, path, "main"),
            *fn = tp_load_for_test(ctx, path, "main");
    tp_text explanation = {.heap = &ctx->heap};
    tp_lower_for_test(fn, 64, &explanation);
    const char *workspace = strstr(explanation.at, "workspace=");
    cr_assert_not_null(workspace);
    cr_expect_lt(strtoll(workspace + strlen("workspace="), NULL, 10), 1100 * 3900 * 8, "%s",
                 workspace);
    tp_expect_same_results(reference, fn, TP_DEVICE_CPU, 1, false);
    tp_context_free(ctx);
}

static void check_plan(tp_context *ctx, const char *path) {
    tp_text explanation = {.heap = &ctx->heap};
    tp_lower_for_test(tp_load_for_test(ctx, path, "main"), 64, &explanation);
    tp_expect_plan(ctx, path, explanation.at);
}

Test(plans, results_that_fit_stay_in_the_cache) {
    tp_context *ctx = tp_context_new(NULL);
    check_plan(ctx, "testdata/large/cached_result.mlir");
    tp_context_free(ctx);
}

/* Streaming stores fault on an unaligned address. */
Test(plans, large_results_may_have_any_alignment) {
    enum { ROW_COUNT = 6400, COLUMN_COUNT = 1024 };
    tp_context *ctx = tp_context_new(NULL);
    const char *path = "testdata/large/streamed_result.mlir";
    check_plan(ctx, path);
    int32_t indices[ROW_COUNT],
        *buffer = aligned_alloc(64, sizeof *buffer * (ROW_COUNT + 1) * COLUMN_COUNT);
    for (int32_t i = 0; i < ROW_COUNT; i++)
        indices[i] = i;
    const tp_backend_kind backends[] = {TP_BACKEND_DEFAULT, TP_BACKEND_C};
    for (size_t i = 0; i < 2 * TP_LENGTH(backends); i++) {
        tp_executable *executable;
        cr_assert_eq(tp_compile(tp_load_for_test(ctx, path, "main"),
                                &(tp_compile_options){.backend = backends[i / 2]}, &executable),
                     TP_OK);
        int32_t *result = buffer + i % 2, mismatch_count = 0;
        memset(result, 0, sizeof *result * ROW_COUNT * COLUMN_COUNT);
        cr_assert_eq(tp_launch(executable, (const void *[]){indices, indices}, (void *[]){result}),
                     TP_OK);
        for (int32_t k = 0; k < ROW_COUNT * COLUMN_COUNT; k++)
            mismatch_count += result[k] != k / COLUMN_COUNT * (k % COLUMN_COUNT) + 1;
        cr_expect_eq(mismatch_count, 0);
        tp_executable_free(executable);
    }
    free(buffer);
    tp_context_free(ctx);
}
