/* Compiling and launching, as a host program sees them. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <tupelo/launch.h>
#include <tupelo/text.h>

#define EACH_DEVICE(options, ...)                                                        \
    for (tp_compile_options options = {__VA_ARGS__}; options.device <= TP_DEVICE_INTERP; \
         options.device++) // NOLINT

static tp_context *ctx;
static tp_module *module;

static void start(void) {
    ctx = tp_context_new(NULL);
    module = tp_module_new(ctx);
    cr_assert_eq(tp_module_read(module, "testdata/ssa/host.ssa"), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
}

static void stop(void) {
    tp_context_free(ctx);
}

/* The same timeout as the other suites: Criterion leaks when a later test has an earlier deadline.
 */
TestSuite(launch, .init = start, .fini = stop, .timeout = 120);

static tp_executable *compile(const char *name, tp_compile_options options) {
    tp_executable *executable;
    cr_assert_eq(tp_compile(tp_module_find(module, name), &options, &executable), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    return executable;
}

static void expect_failure(tp_status got, tp_status expected, const char *piece) {
    cr_expect_eq(got, expected);
    cr_expect(strstr(tp_diagnostics_text(ctx), piece), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

static void expect_division(tp_executable *executable) {
    struct {
        int32_t quotient;
        bool is_exact;
        double ratio;
    } results;
    cr_assert_eq(tp_call(executable, (int32_t[]){7, 2}, &results), TP_OK);
    cr_expect(results.quotient == 3 && !results.is_exact && results.ratio == 3.5);
    tp_executable_free(executable);
}

Test(launch, gives_results_as_a_struct_and_a_panic_as_a_status) {
    EACH_DEVICE(options, 0) {
        tp_executable *executable = compile("divide", options);
        expect_failure(tp_call(executable, (int32_t[]){7, 0}, (double[2]){}), TP_ERR_PANIC,
                       "host.ssa:10:5: panic: runtime error: integer divide by zero");
        expect_division(executable);
    }
}

static float mixed(int8_t a, double b, int64_t c, int64_t d, int64_t e, int64_t f, float g,
                   int64_t h, int16_t i) {
    return (float)(a + b + (double)(c + d + e + f + h) + g + 1000 * i);
}

Test(launch, calls_the_hosts_functions) {
    tp_executable *executable;
    expect_failure(tp_compile(tp_module_find(module, "calls_out"), NULL, &executable),
                   TP_ERR_UNSUPPORTED, "mixed is needed");
    expect_failure(tp_func_bind(tp_module_find(module, "divide"), (void (*)(void))mixed),
                   TP_ERR_USAGE, "has a body");
    cr_assert_eq(tp_func_bind(tp_module_find(module, "mixed"), (void (*)(void))mixed), TP_OK);
    EACH_DEVICE(options, 0) {
        float result;
        cr_assert_eq(tp_call(compile("calls_out", options), &(int64_t){-3}, &result), TP_OK);
        cr_expect_eq(result, -3024);
    }
}

Test(launch, stops_an_endless_loop) {
    EACH_DEVICE(options, .timeout_seconds = 0.02) {
        tp_executable *executable = compile("spin", options);
        for (int round = 0; round < 2; round++)
            expect_failure(tp_launch(executable, NULL, NULL), TP_ERR_CANCELLED, "out of time");
    }
    EACH_DEVICE(options, .cancellable = true) {
        tp_executable *executable = compile("spin", options);
        tp_executable_cancel(executable);
        expect_failure(tp_launch(executable, NULL, NULL), TP_ERR_CANCELLED, "cancelled");
    }
}

Test(launch, holds_variables_to_the_memory_limit) {
    const char text[] = "global big <[2097152]uint8>\n"
                        "func in_global() (_ *uint8) {\nb:\nm = InitMem\n"
                        "p = GlobalAddr <*uint8> {big}\nr = MakeResult p m\nRet r\n}\n"
                        "func in_frame(i int) (_ uint8) {\nb:\nm = InitMem\ni = Arg <int> [0]\n"
                        "a = Local <*[2097152]uint8>\np = Bitcast <*uint8> a\nq = PtrIndex p i\n"
                        "x = Load <uint8> q m\nr = MakeResult x m\nRet r\n}";
    cr_assert_eq(tp_module_parse(module, "big", text, strlen(text)), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    tp_executable *executable;
    EACH_DEVICE(options, .memory_limit = 1 << 20) {
        expect_failure(tp_compile(tp_module_find(module, "in_global"), &options, &executable),
                       TP_ERR_LIMIT, "with big, the globals take more");
        expect_failure(tp_compile(tp_module_find(module, "in_frame"), &options, &executable),
                       TP_ERR_LIMIT, "the variables of in_frame take more");
    }
}

Test(launch, limits_the_heap_and_takes_it_back) {
    EACH_DEVICE(options, .memory_limit = 1 << 20) {
        tp_executable *executable = compile("allocate", options);
        int64_t *block;
        for (int round = 0; round < 20; round++) {
            cr_assert_eq(tp_call(executable, &(int64_t){round % 4 ? 64 : 600000}, &block), TP_OK);
            cr_expect_eq(block[1]++, 0);
        }
        expect_failure(tp_call(executable, &(int64_t){1 << 21}, &block), TP_ERR_MEMORY,
                       "at most 1048576 bytes");
        expect_failure(tp_call(executable, &(int64_t){-1}, &block), TP_ERR_MEMORY, "out of memory");
    }
}

Test(launch, allows_only_donated_overlap) {
    EACH_DEVICE(options, 0) {
        tp_executable *executable = compile("swap", options);
        int64_t cells[] = {1, 2, 3, 4, 0, 0};
        const void *args[] = {cells, cells + 2};
        expect_failure(tp_launch(executable, args, (void *[]){cells + 1, cells + 4}), TP_ERR_USAGE,
                       "overlaps");
        expect_failure(tp_launch(executable, args, (void *[]){cells + 4, cells + 4}), TP_ERR_USAGE,
                       "overlaps");
        expect_failure(
            tp_launch(executable, (const void *[]){cells, cells}, (void *[]){cells, cells + 4}),
            TP_ERR_USAGE, "overlaps");
        expect_failure(tp_launch(executable, args, NULL), TP_ERR_USAGE, "has no buffer");
        cr_assert_eq(tp_launch(executable, args, (void *[]){cells, cells + 4}), TP_OK);
        cr_expect_arr_eq(cells, ((int64_t[]){3, 4, 3, 4, 1, 2}), sizeof cells);
    }
}

static bool counts_each_once(tp_executable *executable, int64_t tasks) {
    int64_t counts[1001] = {}, wrong = 0;
    if (tp_launch(executable, (const void *[]){&tasks, &(void *){counts}}, NULL) != TP_OK)
        return false;
    for (int64_t i = 0; i < 1001; i++)
        wrong += counts[i] != (i < tasks);
    return !wrong;
}

Test(launch, covers_each_task_once_and_survives_fork) {
    EACH_DEVICE(options, .threads = 3) {
        tp_executable *executable = compile("count", options);
        for (int64_t tasks = -1; tasks <= 1000; tasks += 1 + tasks * (tasks > 4))
            cr_expect(counts_each_once(executable, tasks), "%d tasks", (int)tasks);
        pid_t child = fork();
        if (!child)
            _exit(!counts_each_once(executable, 999));
        int status = 1;
        waitpid(child, &status, 0);
        cr_expect_eq(status, 0);
    }
}

Test(launch, says_what_is_wrong_with_the_compiler) {
    tp_executable *executable;
    tp_func *entry = tp_module_find(module, "divide");
    setenv("TUPELO_BACKEND", "c", 1);
    setenv("TUPELO_CC", "no-such-compiler", 1);
    expect_failure(tp_compile(entry, NULL, &executable), TP_ERR_SYSTEM,
                   "cannot find the C compiler \"no-such-compiler\"");
    setenv("TUPELO_CC", "cc --no-such-option", 1);
    expect_failure(tp_compile(entry, NULL, &executable), TP_ERR_SYSTEM, "--no-such-option");
}
