/* Def-use analysis of kernels. */
#ifndef TP_SCHEDULE_USES_H
#define TP_SCHEDULE_USES_H

#include "accel/schedule/plan.h"

/* Sets a kernel's `values` and `reads`. */
void tp_collect_kernel_uses(tp_plan *plan, tp_kernel *kernel);

/* Sets each tensor's readers and updaters, and removes dead kernels and stores. */
void tp_collect_readers(tp_plan *plan);

/* Whether the loops of `outer` and of the next variable can be collapsed into one. */
bool tp_can_collapse(tp_plan *plan, const tp_kernel *kernel, int outer);

#endif
