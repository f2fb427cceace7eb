/* Recording kernels in a tp_profile, and building the calls that time them. */
#ifndef TP_CODEGEN_PROFILE_H
#define TP_CODEGEN_PROFILE_H

#include <stdatomic.h>

#include <tupelo/profile.h>

#include "accel/schedule/plan.h"
#include "accel/vectorize/loop_plan.h"

typedef struct tp_kernel_record {
    tp_kernel_profile kernel;
    size_t index;
    atomic_uint_least64_t run_count, iteration_count, nanoseconds;
} tp_kernel_record;

struct tp_profile {
    tp_context *ctx;
    tp_arena arena;
    bool is_timed;
    TP_VEC(tp_kernel_record *) records;
};

/* describe.c */

/* Records the fusion groups of a plan that has a profile. Returns a map from a dispatch's address
 * to its record. */
tp_map tp_record_fusion_groups(const tp_plan *plan, tp_arena *arena);

/* NULL if the plan has no profile. */
tp_kernel_record *tp_record_loop(const tp_loop_plan *plan);

/* profile.c */

/* Builds a read of the clock, and returns it; or none unless `profile` is timed. It may be NULL. */
tp_value tp_build_timer_start(tp_builder *b, const tp_profile *profile);

/* Builds the update of a record, unless `start` is none. `iteration_count` is an int64. */
void tp_build_timer_stop(tp_builder *b, tp_kernel_record *record, tp_value start,
                         tp_value iteration_count);

#endif
