/* tupelo bench: how long a program takes to compile, and to launch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/gpu.h>

#include "dump.h"
#include "peak.h"

enum { MOST_BATCHES = 400 };

static const double shortest_batch = 1e-3, warm_up = 0.05, budget = 0.4;

typedef struct timing {
    double per_call[MOST_BATCHES];
    size_t batches;
    int64_t calls;
    /* If the program has a profile: its totals for the fastest batch, which is least disturbed. */
    tp_kernel_report *report;
    int64_t fastest_call_count;
    double fastest_seconds; /* of one call */
} timing;

static int time_batch(const tp_program *p, int64_t calls, double *seconds) {
    tp_gpu *gpu = tp_executable_gpu(p->executable);
    double start = tp_seconds_now();
    for (int64_t i = 0; i < calls; i++)
        TP_STEP(tp_program_status(
            p, (gpu ? tp_enqueue : tp_launch)(p->executable, p->args, p->results)));
    TP_STEP(gpu ? tp_program_status(p, tp_gpu_wait(p->ctx, gpu)) : TP_EXIT_DONE);
    *seconds = tp_seconds_now() - start;
    return TP_EXIT_DONE;
}

static int keep_fastest_profile(const tp_program *p, timing *t, int64_t calls, double seconds) {
    if (!p->profile || (t->fastest_call_count && seconds / (double)calls >= t->fastest_seconds))
        return TP_EXIT_DONE;
    t->fastest_call_count = calls;
    t->fastest_seconds = seconds / (double)calls;
    free(t->report->rows);
    return tp_read_kernels(t->report, p->ctx, p->profile) ? TP_EXIT_DONE : tp_fail("out of memory");
}

/* Batches of the warm-up count only if there is no time for others. */
static int measure(const tp_program *p, timing *t) {
    double start = tp_seconds_now(), elapsed = 0, seconds = 0;
    for (int64_t calls = 1;
         t->batches < MOST_BATCHES && (!t->batches || elapsed + seconds < budget);) {
        bool is_warm = elapsed > warm_up;
        TP_STEP(time_batch(p, calls, &seconds));
        elapsed = tp_seconds_now() - start;
        if (seconds < shortest_batch) {
            calls += calls / 2 + 1;
        } else if (is_warm || elapsed + seconds >= budget) {
            t->per_call[t->batches++] = seconds / (double)calls;
            t->calls += calls;
            TP_STEP(keep_fastest_profile(p, t, calls, seconds));
        }
        tp_profile_reset(p->profile);
    }
    return TP_EXIT_DONE;
}

static size_t size_of(const tp_program *p, const tp_type *type) {
    tp_layout layout = {};
    tp_type_layout(p->ctx, type, &layout);
    return (size_t)layout.size;
}

/* On a GPU the operands lie in its memory, as a program that launches often would keep them. */
static int measure_on_gpu(tp_program *p, tp_gpu *gpu, timing *t) {
    tp_signature signature = p->signature;
    size_t count = signature.param_count + signature.result_count;
    void **buffers = calloc(count + 1, sizeof *buffers);
    tp_status status = buffers ? TP_OK : TP_ERR_MEMORY;
    memset(p->results, 0, signature.result_count * sizeof *p->results);
    for (size_t i = 0; i < signature.param_count && status == TP_OK; i++) {
        tp_param param = signature.params[i];
        size_t size = size_of(p, param.type);
        status = tp_gpu_alloc(p->ctx, gpu, size, &buffers[i])
                     ?: tp_gpu_copy(p->ctx, gpu, buffers[i], p->args[i], size);
        p->args[i] = buffers[i];
        if (param.donated_to)
            p->results[param.donated_to - 1] = buffers[i];
    }
    for (size_t i = 0; i < signature.result_count && status == TP_OK; i++) {
        void **own = &buffers[signature.param_count + i];
        if (p->results[i])
            continue;
        status = tp_gpu_alloc(p->ctx, gpu, size_of(p, signature.results[i].type), own);
        p->results[i] = *own;
    }
    int outcome = status == TP_OK ? measure(p, t) : tp_program_status(p, status);
    while (buffers && count)
        tp_gpu_free(gpu, buffers[--count]);
    free(buffers);
    return outcome;
}

static int by_value(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* Compiles the program again with timers, so that they do not disturb the other figures. */
static int profile_kernels(tp_program *p, tp_kernel_report *report) {
    tp_executable_free(p->executable);
    if (!(p->profile = tp_profile_new(p->ctx, true)))
        return tp_fail("out of memory");
    TP_STEP(tp_program_compile(p));
    timing t = {.report = report};
    TP_STEP(measure(p, &t));
    tp_compile_options options;
    TP_STEP(tp_read_compile_options(p->call, &options));
    size_t thread_count = tp_count_allowed_processors();
    if (options.threads && options.threads < thread_count)
        thread_count = options.threads;
    return tp_time_kernels(report, (double)t.fastest_call_count, t.fastest_seconds, thread_count)
               ? TP_EXIT_DONE
               : tp_fail("cannot get the memory or the threads to measure this machine's peaks");
}

static int bench_program(tp_program *p, const tp_invocation *call, tp_kernel_report *report) {
    bool profiles = tp_option_given(call, "--profile"), is_json = tp_option_given(call, "--json");
    const char *page_path = tp_option_text(call, "-o", NULL);
    if (page_path && !profiles)
        return tp_usage_error(call, "-o writes the page of --profile, which is not given");
    p->names_values = page_path;
    double start = tp_seconds_now();
    TP_STEP(tp_program_load(p, call, true));
    double compile = tp_seconds_now() - start;
    TP_STEP(tp_program_bind(p));
    start = tp_seconds_now();
    TP_STEP(tp_program_compile(p));
    compile += tp_seconds_now() - start;

    timing t = {};
    tp_gpu *gpu = tp_executable_gpu(p->executable);
    TP_STEP(gpu ? measure_on_gpu(p, gpu, &t) : measure(p, &t));
    qsort(t.per_call, t.batches, sizeof *t.per_call, by_value);
    double median = (t.per_call[t.batches / 2] + t.per_call[(t.batches - 1) / 2]) / 2;
    TP_STEP(profiles ? profile_kernels(p, report) : TP_EXIT_DONE);
    printf(is_json
               ? "{\"compile_ms\": %.3f, \"run_us\": %.4f, \"best_us\": %.4f, \"calls\": %lld"
               : "compile  %.1f ms\nrun      %.3f us (median)\nbest     %.3f us\ncalls    %lld\n",
           1e3 * compile, 1e6 * median, 1e6 * t.per_call[0], (long long)t.calls);
    if (profiles)
        (is_json ? tp_print_kernels_as_json : tp_print_kernel_table)(report);
    fputs(is_json ? "}\n" : "", stdout);
    return page_path ? tp_write_profile_page(p, report, page_path) : TP_EXIT_DONE;
}

static int bench(const tp_invocation *call) {
    tp_program program = {};
    tp_kernel_report report = {};
    int status = bench_program(&program, call, &report);
    free(report.rows);
    return tp_program_end(&program, status);
}

static const tp_option options[] = {
    {"--json", NULL, "print one object with compile_ms, run_us and best_us"},
    {"--profile", NULL,
     "also give each kernel's time, source lines and share of the machine's peak"},
    {"-o", "FILE",
     "with --profile: write the HTML dump, with those figures in its graph of kernels"},
    {},
};

const tp_command tp_bench_command = {
    .name = "bench",
    .arguments = "FILE... [ARG...]",
    .summary = "Time compiling a function, and launching it.",
    .examples = "tupelo bench model.mlir weights.npy batch.npy\n"
                "tupelo bench model.mlir weights.npy batch.npy --profile -o model.html\n"
                "tupelo bench kernel.go --func Dot x.npy y.npy --threads 1 --no-cache --json\n",
    .options = {options, tp_program_options, tp_device_options},
    .run = bench,
};
