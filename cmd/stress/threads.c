/* Contexts on many threads, for ThreadSanitizer. Each reads, compiles and runs programs of all
 * three kinds, on both devices. They share a universe and race on the code cache. */
#include <pthread.h>
#include <stdio.h>

#include <tupelo/data.h>
#include <tupelo/launch.h>
#include <tupelo/load.h>

enum { THREADS = 6, ROUNDS = 4, MOST_BUFFERS = 8 };

static const struct program {
    const char *path, *entry;
} programs[] = {
    {"testdata/examples/stats.go", "main.Summary"},
    {"testdata/examples/extrema.mlir", "main"},
    {"testdata/kernels/siblings.mlir", "main"},
    {"testdata/stablehlo/linear_algebra_small.mlir", "main"},
    {"testdata/ssa/host.ssa", "swap"},
};

static bool make_zeros(tp_context *ctx, const tp_param *params, size_t count, void **buffers) {
    tp_data *data;
    size_t made = 0;
    while (made < count && made < MOST_BUFFERS && !tp_data_new(ctx, params[made].type, &data))
        buffers[made++] = tp_data_bytes(data);
    return made == count;
}

static bool runs(tp_context *ctx, const struct program *p, tp_device_kind device) {
    tp_module *module = tp_module_new(ctx);
    tp_compile_options options = {.device = device, .threads = 3, .timeout_seconds = 600};
    tp_executable *executable;
    if (tp_load(module, &p->path, 1, &(tp_load_options){.entry = p->entry}) ||
        tp_compile(tp_module_find(module, p->entry), &options, &executable))
        return false;
    tp_signature signature = tp_executable_signature(executable);
    void *args[MOST_BUFFERS], *results[MOST_BUFFERS];
    return make_zeros(ctx, signature.params, signature.param_count, args) &&
           make_zeros(ctx, signature.results, signature.result_count, results) &&
           !tp_launch(executable, (const void *const *)args, results) &&
           !tp_launch(executable, (const void *const *)args, results);
}

/* Gives NULL after a failure. */
static void *work(void *universe) {
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < sizeof programs / sizeof *programs; i++) {
            tp_context *ctx = tp_context_new(&(tp_context_options){.universe = universe});
            if (!runs(ctx, &programs[i], round == 1 ? TP_DEVICE_INTERP : TP_DEVICE_CPU)) {
                fprintf(stderr, "%s fails: %s", programs[i].path, tp_diagnostics_text(ctx));
                return NULL;
            }
            tp_context_free(ctx);
        }
    }
    return universe;
}

int main(void) {
    tp_universe *universe;
    pthread_t threads[THREADS];
    if (tp_universe_new(NULL, NULL, &universe))
        return 1;
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, work, universe))
            return 1;
    int finished = 0;
    for (int i = 0; i < THREADS; i++) {
        void *outcome;
        finished += !pthread_join(threads[i], &outcome) && outcome;
    }
    tp_universe_free(universe);
    printf("%d of %d threads ran every program\n", finished, THREADS);
    return finished != THREADS;
}
