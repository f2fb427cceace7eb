/* What the benchmarks of the SSA library share. */
#ifndef TP_BENCH_SHAPES_H
#define TP_BENCH_SHAPES_H

#include <stdint.h>
#include <time.h>

/* Of this thread, which a busy machine disturbs less than the clock on the wall. */
static inline double cpu_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static inline uint32_t random_below(uint64_t *state, uint32_t count) {
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(*state >> 33) % count;
}

#endif
