/* What the fuzzers behind `tupelo fuzz` share. */
#ifndef TP_CMD_FUZZ_H
#define TP_CMD_FUZZ_H

#include "command.h"

/* Case i has the seed `seed + i`, so `--seed S --cases 1` repeats any one. */
typedef struct tp_fuzz_plan {
    uint64_t seed, done, most;
    double deadline;
} tp_fuzz_plan;

/* How many cases to run next, at most `wanted`, or zero when it is time to stop. Adds them to
 * `done`. */
size_t tp_fuzz_next(tp_fuzz_plan *plan, size_t wanted);

/* Each gives the exit status. */
int tp_fuzz_types(const tp_invocation *call, tp_fuzz_plan *plan);
int tp_fuzz_ssa(const tp_invocation *call, tp_fuzz_plan *plan);

#endif
