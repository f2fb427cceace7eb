/* The code before a vectorized loop: its trip count, the run-time checks, and the kernel's call. */
#ifndef TP_CODEGEN_LOOP_PREHEADER_H
#define TP_CODEGEN_LOOP_PREHEADER_H

#include "accel/codegen/loop/kernel.h"
#include "accel/transform/cluster/rebuild.h"

typedef struct tp_preheader {
    tp_vector_builder *vb;
    const tp_loop_plan *plan;
    const tp_widening_tables *tables;
    tp_value *first_values; /* by scalar value: in the first iteration, if it is precomputable */
    tp_value trip_count;    /* an int64 in [1, 2^31), once the header has been passed */
    tp_value is_ordered;    /* a bool: the vectors depend on each other; or none */
    tp_block scalar_loop;   /* where a failed check goes */
} tp_preheader;

/* The bytes [low, high) that an access may touch in the whole loop, and its first address, as
 * uint64s.
 */
typedef struct tp_access_range {
    tp_value start, low, high;
} tp_access_range;

/* preheader.c: replaces `phi_args`, which the entry edge passes to the header's phis. */
void tp_build_loop_preheader(tp_lowering *lowering, const tp_loop_plan *plan,
                             const tp_widening_tables *tables, tp_rebuilder *rebuilder,
                             tp_value *phi_args);

/* runtime_checks.c */

/* Also computes `first_values` and `trip_count`. */
void tp_build_runtime_checks(tp_preheader *preheader);
tp_access_range tp_build_access_range(tp_preheader *preheader, const tp_memory_access *access);

/* An affine value after `iteration_count` iterations. */
tp_value tp_build_advanced(tp_vector_builder *vb, tp_value first, int64_t step,
                           tp_value iteration_count);

/* index_range.c */

/* Two int64s, both included. */
typedef struct tp_index_range {
    tp_value low, high;
} tp_index_range;

/* The range of an index for which tp_has_computable_range holds. It is valid where `*is_valid`
 * holds.
 */
tp_index_range tp_build_index_range(const tp_preheader *preheader, tp_value value,
                                    tp_value *is_valid);

/* The greatest trip count of an innermost loop in one outer iteration, in [1, INT32_MAX]. Without
 * inner loops it is TP_ASSUMED_TRIP_COUNT, by which the cost model has scaled. */
tp_value tp_build_inner_trip_count(const tp_preheader *preheader);

/* gpu.c */

enum { TP_GPU_LOOP_TASK_COUNT = 1 << 15 };

/* `args` are those of the kernel. */
void tp_build_gpu_loop_launch(tp_preheader *preheader, const tp_value *args, uint32_t arg_count,
                              tp_value task_count);

#endif
