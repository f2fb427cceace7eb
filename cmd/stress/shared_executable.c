/* Eight threads launch the same executables, for ThreadSanitizer and as a plain test. Every result
 * is checked, and some launches fail, so that diagnostics are written concurrently too. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include <tupelo/load.h>
#include <tupelo/runtime.h>

enum { THREAD_COUNT = 8, ROUND_COUNT = 12, SIDE = 512 };

typedef struct programs {
    tp_universe *universe;
    tp_executable *row_sums, *divide, *allocate, *accumulate;
} programs;

typedef struct worker {
    const programs *shared;
    pthread_t thread;
    int index, error_count;
    int32_t input[SIDE][SIDE], output[SIDE][SIDE];
} worker;

/* output[i][j] = input[i][j] + the sum of row j. */
static bool check_row_sums(worker *self, tp_execution *execution, int seed) {
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            self->input[i][j] = seed + i;
    const void *args[] = {self->input};
    void *results[] = {self->output};
    bool is_right = !(execution ? tp_execution_run(execution, self->shared->row_sums, args, results)
                                : tp_launch(self->shared->row_sums, args, results));
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            is_right &= self->output[i][j] == seed + i + SIDE * (seed + j);
    return is_right;
}

static void *run_worker(void *state) {
    worker *self = state;
    const programs *shared = self->shared;
    tp_context *ctx = tp_context_new(&(tp_context_options){.universe = shared->universe});
    tp_execution *execution = NULL;
    self->error_count += self->index % 2 && tp_execution_new(ctx, &execution);
    for (int round = 0; round < ROUND_COUNT; round++) {
        int64_t *block = NULL, total;
        self->error_count += tp_call(shared->allocate, &(int64_t){8}, &block) || (*block)++;
        self->error_count += !check_row_sums(self, execution, 100 * self->index + round);
        self->error_count +=
            tp_call(shared->divide, (int32_t[]){7, 0}, (double[2]){}) != TP_ERR_PANIC;
        self->error_count += tp_call(shared->accumulate, &(int64_t){1}, &total) != TP_OK;
        self->error_count += !block || *block != 1; /* no other thread's launch has freed it */
    }
    tp_context_free(ctx);
    return NULL;
}

static int64_t return_zero(int64_t) {
    return 0;
}

static tp_executable *compile(tp_context *ctx, const char *path, const char *entry,
                              tp_device_kind device) {
    tp_module *module = tp_module_new(ctx);
    tp_executable *executable = NULL;
    if (tp_load(module, &path, 1, &(tp_load_options){.entry = entry}))
        return NULL;
    if (tp_module_find(module, "callback"))
        tp_func_bind(tp_module_find(module, "callback"), (tp_c_function)return_zero);
    tp_compile(tp_module_find(module, entry),
               &(tp_compile_options){.device = device, .threads = 3, .timeout_seconds = 600},
               &executable);
    return executable;
}

/* Returns the number of errors. */
static int run_threads(tp_device_kind device) {
    static worker workers[THREAD_COUNT];
    tp_context *ctx = tp_context_new(NULL);
    programs shared = {tp_context_universe(ctx),
                       compile(ctx, "testdata/runtime/row_sums.mlir", "main", device),
                       compile(ctx, "testdata/ssa/host.ssa", "divide", device),
                       compile(ctx, "testdata/ssa/host.ssa", "allocate", device),
                       compile(ctx, "testdata/runtime/reentry.ssa", "accumulate", device)};
    if (tp_context_status(ctx)) {
        fputs(tp_diagnostics_text(ctx), stderr);
        exit(1);
    }
    for (int i = 0; i < THREAD_COUNT; i++) {
        workers[i].shared = &shared;
        workers[i].index = i;
        workers[i].error_count = 0;
        if (pthread_create(&workers[i].thread, NULL, run_worker, &workers[i]))
            exit(1);
    }
    int error_count = 0;
    for (int i = 0; i < THREAD_COUNT; i++)
        error_count += pthread_join(workers[i].thread, NULL) + workers[i].error_count;
    int64_t total = 0;
    error_count += tp_diagnostic_count(ctx) != THREAD_COUNT * ROUND_COUNT;
    error_count +=
        tp_call(shared.accumulate, &(int64_t){0}, &total) || total != THREAD_COUNT * ROUND_COUNT;
    tp_context_free(ctx);
    return error_count;
}

int main(void) {
    int error_count = run_threads(TP_DEVICE_CPU) + run_threads(TP_DEVICE_INTERP);
    printf("%d threads shared each executable, with %d errors\n", THREAD_COUNT, error_count);
    return error_count != 0;
}
