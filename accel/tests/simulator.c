/* The CUDA schedules run in the simulator, and the simulator finds what it is meant to. */
#include <criterion/criterion.h>
#include <glob.h>

#include <tupelo/text.h>

#include "accel/runtime/gpu/driver.h"
#include "accel/tests/chains.h"
#include "accel/tests/compare.h"

static const tp_compile_options simulated = {TP_DEVICE_CUDA, .simulate = true};

static void check_programs(const char *pattern, const char *entry) {
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_func *fn = tp_load_for_test(ctx, found.gl_pathv[i], entry);
        tp_expect_same_results_with(fn, fn, simulated, i, true);
        tp_context_free(ctx);
    }
    globfree(&found);
}

Test(simulator, gpu_programs) {
    check_programs("testdata/gpu/*.mlir", "main");
    check_programs("testdata/regressions/*.ssa", "main");
}

Test(simulator, vectorized_loops) {
    check_programs("testdata/loops/loops.go", "Run");
}

Test(simulator, random_programs) {
    for (uint64_t seed = 200; seed < 230; seed++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_expect_same_results_with(tp_random_chains(tp_module_new(ctx), seed, 3, false),
                                    tp_random_chains(tp_module_new(ctx), seed, 3, true), simulated,
                                    seed, true);
        tp_context_free(ctx);
    }
}

/* Each thread stores to its element of `x`, runs `middle`, and loads the element `distance` away.
 */
static void expect_outcome(const char *middle, int distance, int64_t block_count, size_t size,
                           const char *expected) {
    tp_context *ctx = tp_context_new(NULL);
    tp_text text = {.heap = &ctx->heap};
    tp_text_format(&text,
                   "func tp_barrier(_ uint32)\n"
                   "func kernel(block uint32, thread uint32, shared *uint8, x *uint32) {\nb1:\n"
                   "m = InitMem\nt = Arg <uint32> [1]\nx = Arg <*uint32> [3]\n"
                   "warp = Const <uint32> [32]\nall = Const <uint32> [256]\n"
                   "i = Convert <int64> t\np = PtrIndex <*uint32> x i\ns = Store <mem> p t m\n%s\n"
                   "d = Const <int64> [%d]\nj = Xor <int64> i d\nq = PtrIndex <*uint32> x j\n"
                   "y = Load <uint32> q n\nr = MakeResult n\nRet r\n}\n",
                   middle, distance);
    tp_module *module = tp_module_new(ctx);
    cr_assert_eq(tp_module_parse(module, "kernel", text.at, text.length), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    tp_gpu *gpu;
    void *memory;
    cr_assert_eq(tp_gpu_open(ctx, &(tp_gpu_options){TP_DEVICE_CUDA, .simulate = true}, &gpu),
                 TP_OK);
    cr_assert_eq(tp_gpu_alloc(ctx, gpu, size, &memory), TP_OK);
    int error = gpu->driver->launch_kernel(
        gpu, &(tp_gpu_kernel){.handle = tp_module_find(module, "kernel")},
        (uint64_t[]){(uintptr_t)memory}, block_count);
    const char *actual = error ? gpu->driver->describe_error(gpu, error) : "no error";
    cr_expect(strstr(actual, expected), "expected `%s`, found `%s`", expected, actual);
    tp_gpu_close(gpu);
    tp_context_free(ctx);
}

#define BARRIER(scope) "c = Call <results(mem)> {tp_barrier} " scope " s\nn = SelectN <mem> [0] c"

Test(simulator, finds_races) {
    expect_outcome("n = Copy <mem> s", 0, 1, 1024, "no error");
    expect_outcome("n = Copy <mem> s", 1, 1, 1024,
                   "it writes what thread 0 of the same block reads");
    expect_outcome("n = Copy <mem> s", 0, 2, 1024, "of another block writes");
    expect_outcome(BARRIER("warp"), 31, 1, 1024, "no error");
    expect_outcome(BARRIER("warp"), 32, 1, 1024,
                   "it reads what thread 32 of the same block writes");
    expect_outcome(BARRIER("all"), 255, 1, 1024, "no error");
}

Test(simulator, finds_divergent_barriers) {
    expect_outcome("low = Less <bool> t warp\nIf low -> b2 b3\nb2: <- b1\n"
                   "c = Call <results(mem)> {tp_barrier} all s\no = SelectN <mem> [0] c\n"
                   "Plain -> b3\nb3: <- b1 b2\nn = Phi <mem> s o",
                   0, 1, 1024, "divergent barrier: thread 32");
}

Test(simulator, finds_accesses_out_of_bounds) {
    expect_outcome(BARRIER("all"), 0, 1, 1023, "thread 255");
    expect_outcome(BARRIER("all"), 256, 1, 1024, "load of 4 bytes is out of bounds");
}
