/* Mapping a dispatch's iterations to GPU threads. */
#ifndef TP_SCHEDULE_GPU_THREAD_MAPPING_H
#define TP_SCHEDULE_GPU_THREAD_MAPPING_H

#include "accel/schedule/plan.h"
#include "accel/target/gpu_abi.h"

/* The variable along which the largest operand has the smallest stride, or TP_NO_VAR. */
int tp_find_contiguous_var(const tp_kernel *kernel);

/* For a dispatch of one kernel. With `may_split`, a long reduction may become several tasks. */
void tp_map_results_to_threads(tp_plan *plan, tp_dispatch *dispatch, bool may_split);

/* For a fusion group: one thread group runs all kernels for each value of the first `depth`
 * variables. */
void tp_map_rows_to_threads(tp_plan *plan, tp_dispatch *dispatch, uint32_t depth);

#endif
