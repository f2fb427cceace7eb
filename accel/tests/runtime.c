/* Re-entry, the shared pool, executions, buffers, and saved executables. */
#include <fenv.h>
#include <glob.h>
#include <stdio.h>

#include <tupelo/launcher.h>
#include <tupelo/load.h>
#include <tupelo/partition.h>
#include <tupelo/runtime.h>

#include "accel/runtime/process.h"
#include "accel/tests/compare.h"
#include "types/base/context.h"
#include "types/tests/failing.h"

enum { SIDE = 512 };

static tp_context *ctx;
static int32_t input[SIDE][SIDE], output[SIDE][SIDE];

static void create_context(void) {
    ctx = tp_context_new(NULL);
    for (int i = 0; i < SIDE * SIDE; i++)
        input[i / SIDE][i % SIDE] = i / SIDE;
}

static void free_context(void) {
    tp_context_free(ctx);
}

TestSuite(runtime, .init = create_context, .fini = free_context, .timeout = 120);

#define ASSERT_OK(call) cr_assert_eq(call, TP_OK, "%s", tp_diagnostics_text(ctx))

static void expect_error(tp_context *reported_to, tp_status actual, tp_status expected,
                         const char *message) {
    cr_expect_eq(actual, expected);
    cr_expect(strstr(tp_diagnostics_text(reported_to), message), "%s",
              tp_diagnostics_text(reported_to));
    tp_diagnostics_clear(reported_to);
}

static tp_executable *reentered;

/* Launches the executable that called it, with n - 1. A failure returns -1. */
static int64_t reenter(int64_t n) {
    int64_t result = 0;
    return n && tp_call(reentered, &(int64_t){n - 1}, &result) ? -1 : result;
}

static tp_executable *compile(const char *path, const char *entry, tp_compile_options options) {
    tp_func *fn = tp_load_for_test(ctx, path, entry);
    if (tp_module_find(tp_func_module(fn), "callback"))
        tp_func_bind(tp_module_find(tp_func_module(fn), "callback"), (tp_c_function)reenter);
    tp_executable *executable;
    ASSERT_OK(tp_compile(fn, &options, &executable));
    return executable;
}

static tp_executable *compile_row_sums(tp_compile_options options) {
    return compile("testdata/runtime/row_sums.mlir", "main", options);
}

static void expect_row_sums(void) {
    int wrong_count = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
        wrong_count += output[i / SIDE][i % SIDE] != i / SIDE + SIDE * (i % SIDE);
    cr_expect_eq(wrong_count, 0);
    memset(output, 0, sizeof output);
}

Test(runtime, a_callback_launches_its_own_executable) {
    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        int64_t result;
        reentered = compile("testdata/runtime/reentry.ssa", "add_callback",
                            (tp_compile_options){.device = device});
        ASSERT_OK(tp_call(reentered, &(int64_t){20}, &result));
        cr_expect_eq(result, 210);
        reentered = compile("testdata/runtime/reentry.ssa", "accumulate",
                            (tp_compile_options){.device = device});
        for (int round = 1; round <= 2; round++) {
            ASSERT_OK(tp_call(reentered, &(int64_t){20}, &result));
            cr_expect_eq(result, 210 * round);
        }
    }
}

static size_t count_threads(void) {
    glob_t found;
    cr_assert_eq(glob("/proc/self/task/*", 0, NULL, &found), 0);
    size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

Test(runtime, executables_share_one_pool) {
    size_t initial_count = count_threads();
    for (int i = 0; i < 10; i++) {
        ASSERT_OK(tp_call(compile_row_sums((tp_compile_options){.threads = 3}), input, output));
        expect_row_sums();
    }
    cr_expect_eq(count_threads(), initial_count + 2);
}

Test(runtime, launches_ignore_the_callers_float_mode) {
    enum { COUNT = 1 << 20 };
    static float values[COUNT];
    const char *text =
        "package main\nfunc Add(xs []float32) { for i := range xs { xs[i] += 1e-10 } }";
    char directory[] = "/tmp/tupelo-test-XXXXXX", path[64];
    snprintf(path, sizeof path, "%s/add.go", mkdtemp(directory));
    ASSERT_OK(tp_write_file(ctx, path, text, strlen(text)));
    tp_executable *add = compile(path, "main.Add", (tp_compile_options){.threads = 3});
    cr_assert(!unlink(path) && !rmdir(directory));
    for (int i = 0; i < COUNT; i++)
        values[i] = 1;
    fesetround(FE_UPWARD);
    for (int round = 0; round < 20; round++)
        ASSERT_OK(tp_call(add, (uintptr_t[]){(uintptr_t)values, COUNT, COUNT}, NULL));
    cr_expect_neq(tp_get_float_mode(), 0);
    fesetround(FE_TONEAREST);
    int wrong_count = 0;
    for (int i = 0; i < COUNT; i++)
        wrong_count += values[i] != 1;
    cr_expect_eq(wrong_count, 0);
}

Test(runtime, the_smallest_cgroup_quota_counts) {
    const char *mount = "testdata/runtime/cgroup";
    cr_expect_eq(tp_read_cgroup_quota(mount, "/"), UINT32_MAX);
    cr_expect_eq(tp_read_cgroup_quota(mount, "/limited/unlimited"), 3);
    cr_expect_eq(tp_read_cgroup_quota(mount, "/limited/missing"), 3);
    cr_expect_eq(tp_read_cgroup_quota(mount, "/limited/version1"), 2);
}

Test(runtime, an_execution_reports_to_its_own_context) {
    tp_context *other = tp_context_new(NULL);
    tp_execution *execution;
    ASSERT_OK(tp_execution_new(other, &execution));
    tp_executable *divide = compile("testdata/ssa/host.ssa", "divide", (tp_compile_options){});
    double results[3];
    expect_error(other,
                 tp_execution_run(execution, divide, (const void *[]){&(int32_t){7}, &(int32_t){0}},
                                  (void *[]){results, results + 1, results + 2}),
                 TP_ERR_PANIC, "host.ssa:");
    cr_expect_eq(tp_diagnostic_count(ctx), 0);

    tp_executable *row_sums = compile_row_sums((tp_compile_options){});
    const void *args[] = {input};
    tp_execution_cancel(execution);
    expect_error(other, tp_execution_run(execution, row_sums, args, (void *[]){output}),
                 TP_ERR_CANCELLED, "cancelled");
    ASSERT_OK(tp_execution_run(execution, row_sums, args, (void *[]){output}));
    expect_row_sums();
    tp_context_free(other);
}

static void count_release(void *count) {
    ++*(int *)count;
}

Test(runtime, buffers_on_the_host_and_on_a_gpu_mix) {
    tp_executable *row_sums = compile_row_sums((tp_compile_options){.device = tp_gpu_for_test()});
    const tp_type *type = tp_executable_signature(row_sums).params[0].type;
    tp_execution *execution;
    tp_buffer *wrapped, *on_device, *scalar;
    tp_event *done;
    int release_count = 0;
    ASSERT_OK(tp_execution_new(ctx, &execution));
    ASSERT_OK(tp_buffer_wrap(ctx, NULL, type, input, count_release, &release_count, &wrapped));
    ASSERT_OK(tp_buffer_new(ctx, tp_executable_gpu(row_sums), type, &on_device));
    ASSERT_OK(tp_execution_enqueue(execution, row_sums, &wrapped, &on_device, &done));
    ASSERT_OK(tp_event_wait(ctx, done));
    cr_expect(done && tp_event_is_complete(done));
    tp_event_free(done);
    ASSERT_OK(tp_buffer_read(ctx, on_device, output));
    expect_row_sums();

    ASSERT_OK(tp_buffer_new(ctx, NULL, tp_type_basic(ctx, TP_INT32), &scalar));
    expect_error(ctx, tp_execution_enqueue(execution, row_sums, &scalar, &on_device, NULL),
                 TP_ERR_USAGE, "argument 0 of main is not a buffer of type [512][512]int32");
    expect_error(ctx,
                 tp_execution_enqueue(execution, compile_row_sums((tp_compile_options){}), &wrapped,
                                      &on_device, NULL),
                 TP_ERR_USAGE, "not the executable's device");
    tp_buffer_release(tp_buffer_retain(wrapped));
    cr_expect_eq(release_count, 0);
    tp_buffer_release(wrapped);
    cr_expect_eq(release_count, 1);
    tp_buffer_release(on_device);
    tp_buffer_release(scalar);
}

static tp_c_function find_callback(void *, const char *name) {
    return strcmp(name, "callback") ? NULL : (tp_c_function)reenter;
}

/* The executable as another context loads it where there is no compiler and no cache. */
static tp_executable *save_and_load(tp_executable *executable, tp_context *other) {
    void *bytes;
    size_t size;
    unsetenv("TUPELO_CC");
    ASSERT_OK(tp_executable_save(executable, &bytes, &size));
    setenv("TUPELO_CC", "/nonexistent", 1);
    tp_executable_load_options options = {.compile.no_cache = true, .find_function = find_callback};
    cr_assert_eq(tp_executable_load(other, bytes, size, &options, &executable), TP_OK, "%s",
                 tp_diagnostics_text(other));
    unsetenv("TUPELO_CC");
    tp_release(ctx, bytes);
    return executable;
}

Test(runtime, a_saved_executable_loads_without_a_compiler) {
    tp_device_kind devices[] = {TP_DEVICE_CPU, TP_DEVICE_INTERP, tp_gpu_for_test()};
    for (size_t i = 0; i < sizeof devices / sizeof *devices; i++) {
        tp_context *other = tp_context_new(NULL);
        tp_compile_options options = {.device = devices[i]};
        ASSERT_OK(tp_call(save_and_load(compile_row_sums(options), other), input, output));
        expect_row_sums();
        tp_executable *divide =
            save_and_load(compile("testdata/ssa/host.ssa", "divide", options), other);
        expect_error(other, tp_call(divide, (int32_t[]){7, 0}, (double[2]){}), TP_ERR_PANIC,
                     "testdata/ssa/host.ssa:");
        int64_t result;
        reentered =
            save_and_load(compile("testdata/runtime/reentry.ssa", "add_callback", options), other);
        ASSERT_OK(tp_call(reentered, &(int64_t){4}, &result));
        cr_expect_eq(result, 10);
        tp_context_free(other);
    }
}

Test(runtime, a_damaged_executable_is_refused) {
    char *bytes;
    size_t size;
    tp_executable *executable =
        compile("testdata/runtime/reentry.ssa", "add_callback", (tp_compile_options){});
    ASSERT_OK(tp_executable_save(executable, (void **)&bytes, &size));
    expect_error(ctx, tp_executable_load(ctx, bytes, size, NULL, &executable), TP_ERR_UNSUPPORTED,
                 "callback is needed");
    expect_error(ctx, tp_executable_load(ctx, bytes, size - 1, NULL, &executable), TP_ERR_INPUT,
                 "truncated or corrupt");
    expect_error(ctx, tp_executable_load(ctx, bytes + 1, size - 1, NULL, &executable), TP_ERR_INPUT,
                 "not a saved executable");
    bytes[size / 2] ^= 1;
    expect_error(ctx, tp_executable_load(ctx, bytes, size, NULL, &executable), TP_ERR_INPUT,
                 "truncated or corrupt");
}

static tp_status save_load_and_run(tp_context *own_ctx, const void *) {
    tp_module *module = tp_module_new(own_ctx);
    tp_executable *executable;
    tp_execution *execution;
    void *bytes;
    size_t size;
    TP_TRY(module ? tp_load(module, (const char *[]){"testdata/runtime/row_sums.mlir"}, 1, NULL)
                  : TP_ERR_MEMORY);
    TP_TRY(tp_compile(tp_module_find(module, "main"), NULL, &executable));
    TP_TRY(tp_executable_save(executable, &bytes, &size));
    TP_TRY(tp_executable_load(own_ctx, bytes, size, NULL, &executable));
    TP_TRY(tp_execution_new(own_ctx, &execution));
    return tp_execution_run(execution, executable, (const void *[]){input}, (void *[]){output});
}

Test(runtime, any_allocation_of_saving_and_loading_can_fail) {
    tp_fail_each_allocation("save and load", save_load_and_run, NULL, 100);
}

Test(runtime, a_partitioned_launcher_updates_resources_and_is_cancelled) {
    enum { DEVICE_COUNT = 2, SHARD_LENGTH = 500 };
    tp_func *step = tp_load_for_test(ctx, "testdata/runtime/step.mlir", "main");
    const tp_type *shard_type = tp_type_array(ctx, tp_type_basic(ctx, TP_INT32), SHARD_LENGTH);
    tp_operand operands[] = {{TP_OPERAND_RESOURCE, .updated_by = 1}, {.kind = TP_OPERAND_CONSTANT}};
    tp_launcher *launcher;
    tp_resource *shards[DEVICE_COUNT];
    ASSERT_OK(tp_launcher_new(
        step, &(tp_launcher_options){.operands = operands, .operand_count = 2}, &launcher));
    ASSERT_OK(tp_launcher_set_partition(launcher, DEVICE_COUNT, (int32_t[]){0, TP_REPLICATED}, 2,
                                        (int32_t[]){0, TP_REPLICATED}, 2));
    for (int d = 0; d < DEVICE_COUNT; d++)
        ASSERT_OK(tp_resource_new(ctx, shard_type, input[d], &shards[d]));
    int32_t increment = 5, sums[DEVICE_COUNT], values[SHARD_LENGTH];
    const void *args[] = {shards[0], shards[1], &increment, &increment};
    void *results[] = {NULL, NULL, &sums[0], &sums[1]};
    ASSERT_OK(tp_launcher_run(launcher, args, results));
    tp_launcher_cancel(launcher);
    expect_error(ctx, tp_launcher_run(launcher, args, results), TP_ERR_CANCELLED, "cancelled");
    ASSERT_OK(tp_launcher_run(launcher, args, results));
    for (int d = 0; d < DEVICE_COUNT; d++) {
        ASSERT_OK(tp_resource_read(shards[d], values));
        cr_expect(values[SHARD_LENGTH - 1] == d + 10 && sums[d] == SHARD_LENGTH * (10 + 11));
        tp_resource_free(shards[d]);
    }
}
