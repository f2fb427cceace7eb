/* The GPU's schedules and its memory, on whichever device there is. */
#include <criterion/criterion.h>
#include <dlfcn.h>

#include "accel/runtime/gpu/driver.h"
#include "accel/tests/compare.h"

static void check_program(const char *path, bool has_plan) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = tp_load_for_test(ctx, path, "main");
    tp_device_kind device = tp_gpu_for_test();
    if (has_plan)
        tp_expect_plan(ctx, path, tp_gpu_plan_for_test(fn, TP_DEVICE_CUDA));
    tp_expect_same_results(fn, fn, device, 1, true);
    tp_context_free(ctx);
}

/* A test for each, so that they run side by side. */
#define OWN(name)                                           \
    Test(gpu, name) {                                       \
        check_program("testdata/gpu/" #name ".mlir", true); \
    }
#define SHARED(name)                                             \
    Test(gpu, name) {                                            \
        check_program("testdata/kernels/" #name ".mlir", false); \
    }

// clang-format off
OWN(rows) OWN(sums) OWN(transpose) OWN(product) OWN(library) OWN(sort) OWN(top_k) OWN(scan)
OWN(scatter) OWN(recurrence) OWN(long_steps)
SHARED(swapped_phis) SHARED(row_update) SHARED(small_state) SHARED(histogram)

enum { LENGTH = 999, BYTES = LENGTH * sizeof(int32_t) };
// clang-format on

static tp_gpu *open_gpu(tp_context *ctx, void *stream) {
    tp_gpu *gpu;
    cr_assert_eq(tp_gpu_open(ctx, &(tp_gpu_options){tp_gpu_for_test(), .stream = stream}, &gpu),
                 TP_OK, "%s", tp_diagnostics_text(ctx));
    return gpu;
}

/* A stream that the second GPU does not own. */
static void *stream_beside(tp_gpu *first) {
    void *stream = first->stream;
    if (first->driver->kind == TP_DEVICE_CUDA) {
        int (*create)(void **, unsigned) =
            dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuStreamCreate");
        cr_assert_eq(TP_WITH_GPU_CONTEXT(first, create(&stream, 1)), 0);
    }
    return stream;
}

Test(gpu, data_stays_on_the_callers_stream) {
    tp_context *ctx = tp_context_new(NULL);
    tp_gpu *owner = open_gpu(ctx, NULL), *gpu = open_gpu(ctx, stream_beside(owner));
    tp_executable *step;
    cr_assert_eq(tp_compile(tp_load_for_test(ctx, "testdata/gpu/step.mlir", "main"),
                            &(tp_compile_options){gpu->driver->kind, .gpu = gpu}, &step),
                 TP_OK);
    cr_expect_eq(tp_executable_gpu(step), gpu);
    int32_t values[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        values[i] = i + 3;
    void *at[3];
    for (size_t i = 0; i < TP_LENGTH(at); i++)
        cr_assert(!tp_gpu_alloc(ctx, owner, BYTES, &at[i]) &&
                  !tp_gpu_copy(ctx, gpu, at[i], values, BYTES));
    for (int i = 0; i < 10; i++)
        cr_assert_eq(tp_enqueue(step, (const void *[]){at[i % 2], at[2]}, &at[1 - i % 2]), TP_OK,
                     "%s", tp_diagnostics_text(ctx));
    cr_assert_eq(tp_gpu_copy(ctx, gpu, values, at[0], BYTES), TP_OK);
    for (int i = 0; i < LENGTH; i++)
        cr_assert_eq(values[i], i + 3 - 30);
    cr_expect_eq(tp_enqueue(step, (const void *[]){at[0], (char *)at[2] + 4}, &at[1]),
                 TP_ERR_USAGE);
    for (size_t i = 0; i < TP_LENGTH(at); i++)
        tp_gpu_free(gpu, at[i]);
    tp_context_free(ctx);
    tp_gpu_close(gpu);
    tp_gpu_close(owner);
}

static void expect_refusal(tp_context *ctx, tp_status status, const char *words) {
    cr_expect_eq(status, TP_ERR_DEVICE);
    cr_expect(strstr(tp_diagnostics_text(ctx), words), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

Test(gpu, what_is_missing_leaves_the_context_usable) {
    tp_context *ctx = tp_context_new(NULL);
    tp_gpu *gpu = open_gpu(ctx, NULL), *none;
    void *address;
    expect_refusal(ctx, tp_gpu_alloc(ctx, gpu, (size_t)1 << 46, &address), "out of memory");
    expect_refusal(ctx, tp_gpu_open(ctx, &(tp_gpu_options){TP_DEVICE_CUDA, .index = 99}, &none),
                   "CUDA");
    expect_refusal(ctx, tp_gpu_open(ctx, &(tp_gpu_options){TP_DEVICE_OPENCL, .index = 99}, &none),
                   "OpenCL");
    tp_func *fn = tp_load_for_test(ctx, "testdata/gpu/transpose.mlir", "main");
    tp_expect_same_results(fn, fn, gpu->driver->kind, 1, false);
    tp_gpu_close(gpu);
    tp_context_free(ctx);
}
