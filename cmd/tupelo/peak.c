#include "peak.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "command.h"

#ifdef __x86_64__
#include <immintrin.h>
#elifdef __aarch64__
#include <arm_neon.h>
#endif

enum { CHAIN_COUNT = 12, MAX_VECTOR_SIZE = 64, HUGE_PAGE_SIZE = 2 << 20 };
enum { STEPS_PER_TRIAL = 1 << 20, BYTES_PER_TRIAL = 1 << 27 };

typedef struct worker {
    const char *data; /* NULL for arithmetic */
    size_t size, pass_count;
    double start_time, end_time, work;
    volatile float sink;
    pthread_t thread;
} worker;

/* Defines a function that runs one trial, and returns its operations or bytes. */
#define DEFINE_TRIAL(name, width, multiply_add)                                             \
    static double name(worker *w) {                                                         \
        typedef float vector __attribute__((vector_size(width)));                           \
        const vector *data = (const vector *)w->data;                                       \
        vector chains[CHAIN_COUNT], step = w->sink + (vector){};                            \
        for (int c = 0; c < CHAIN_COUNT; c++)                                               \
            chains[c] = step + (float)c;                                                    \
        for (size_t pass = 0; pass < w->pass_count && !data; pass++) {                      \
            _Pragma("GCC unroll 12") for (int c = 0; c < CHAIN_COUNT; c++) chains[c] =      \
                multiply_add(chains[c], step, step);                                        \
        }                                                                                   \
        for (size_t pass = 0; pass < w->pass_count && data; pass++) {                       \
            for (size_t i = 0; i < w->size / (width); i += CHAIN_COUNT) {                   \
                _Pragma("GCC unroll 12") for (int c = 0; c < CHAIN_COUNT; c++) chains[c] += \
                    data[i + c];                                                            \
            }                                                                               \
        }                                                                                   \
        for (int c = 0; c < CHAIN_COUNT; c++)                                               \
            for (size_t lane = 0; lane < (width) / sizeof(float); lane++)                   \
                w->sink += chains[c][lane];                                                 \
        w->sink = 0.5f;                                                                     \
        size_t work = data ? w->size : 2 * CHAIN_COUNT * (width) / sizeof(float);           \
        return (double)work * (double)w->pass_count;                                        \
    }

#ifdef __aarch64__
#define MULTIPLY_ADD(x, y, z) vfmaq_f32(x, y, z)
#else
#define MULTIPLY_ADD(x, y, z) ((x) * (y) + (z))
#endif
DEFINE_TRIAL(run_baseline_trial, 16, MULTIPLY_ADD)

#ifdef __x86_64__
__attribute__((target("avx2,fma"))) DEFINE_TRIAL(run_avx2_trial, 32, _mm256_fmadd_ps)
    __attribute__((target("avx512f"))) DEFINE_TRIAL(run_avx512_trial, 64, _mm512_fmadd_ps)
#endif

        static double run_trial(worker *w) {
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f"))
        return run_avx512_trial(w);
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return run_avx2_trial(w);
#endif
    return run_baseline_trial(w);
}

static void *run_worker(void *state) {
    worker *w = state;
    w->start_time = tp_seconds_now();
    w->work = run_trial(w);
    w->end_time = tp_seconds_now();
    return NULL;
}

/* Runs copies of `model` at once, each on its own part of the data. Returns their joint rate. */
static double measure_rate(worker model, worker *workers, size_t thread_count) {
    size_t started_count = 0;
    for (; started_count < thread_count; started_count++) {
        worker *w = &workers[started_count];
        *w = model;
        w->data = model.data ? model.data + started_count * model.size : NULL;
        if (pthread_create(&w->thread, NULL, run_worker, w))
            break;
    }
    double work = 0, start_time = INFINITY, end_time = 0;
    for (const worker *w = workers; w < workers + started_count; w++) {
        pthread_join(w->thread, NULL);
        work += w->work;
        start_time = fmin(start_time, w->start_time);
        end_time = fmax(end_time, w->end_time);
    }
    return started_count == thread_count ? work / (end_time - start_time) : 0;
}

static double measure_best_rate(worker model, size_t thread_count, int trial_count) {
    worker *workers = calloc(thread_count, sizeof *workers);
    double best_rate = 0;
    /* Where another process has a processor, one thread alone may do better than all. */
    for (int trial = 0; workers && trial <= trial_count; trial++)
        best_rate = fmax(best_rate, measure_rate(model, workers, trial ? thread_count : 1));
    free(workers);
    return best_rate;
}

size_t tp_count_allowed_processors(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : CPU_COUNT(&allowed);
}

double tp_measure_peak_operations(size_t thread_count, int trial_count) {
    return measure_best_rate((worker){.pass_count = STEPS_PER_TRIAL, .sink = 0.5f}, thread_count,
                             trial_count);
}

double tp_measure_peak_bandwidth(size_t thread_count, int trial_count, size_t size) {
    constexpr size_t row_size = (size_t)CHAIN_COUNT * MAX_VECTOR_SIZE;
    size_t part_size = (size / thread_count / row_size + 1) * row_size;
    size_t total_size = (part_size * thread_count / HUGE_PAGE_SIZE + 1) * HUGE_PAGE_SIZE;
    char *data = aligned_alloc(HUGE_PAGE_SIZE, total_size);
    if (!data)
        return 0;
    madvise(data, total_size, MADV_HUGEPAGE);
    memset(data, 0x3c, total_size);
    double rate = measure_best_rate(
        (worker){data, part_size, BYTES_PER_TRIAL / thread_count / part_size + 1, .sink = 0.5f},
        thread_count, trial_count);
    free(data);
    return rate;
}
