/* Operands that are streamed from memory. */
#ifndef TP_SCHEDULE_CPU_STREAMS_H
#define TP_SCHEDULE_CPU_STREAMS_H

#include "accel/schedule/plan.h"

/* Sets each tensor's `is_cold`. */
void tp_find_cold_tensors(tp_plan *plan);

/* The cold operand whose rows a kernel reduces to one, as a vector times a matrix does; or NULL.
 * Tiles must follow *row_var: a tile of columns would fetch a few bytes from each of many pages. */
const tp_access *tp_find_streamed_rows(const tp_kernel *kernel, int *row_var);

/* Sets `bypasses_cache`, once allocations are known. */
void tp_find_streamed_results(tp_plan *plan);

/* For a dispatch that is tiled. */
void tp_plan_prefetches(tp_plan *plan, const tp_dispatch *dispatch);

#endif
