/* Creating kernels. */
#ifndef TP_SCHEDULE_CREATE_KERNELS_H
#define TP_SCHEDULE_CREATE_KERNELS_H

#include "accel/schedule/plan.h"

/* Creates a kernel and a dispatch for each materialized value, in program order. */
void tp_create_kernels(tp_plan *plan);

/* Gives each task its own row of an output's results. Returns the dispatch that reduces the rows.
 */
tp_dispatch *tp_split_reduction(tp_plan *plan, tp_kernel *kernel, tp_output *output);

#endif
