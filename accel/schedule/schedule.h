/* Scheduling a function of array values as loops over buffers.
 *
 *     materialize     which values are stored, and which are inlined into their users
 *     create_kernels  for each stored value: an iteration space, a scalar body, and outputs
 *     fusion/         sibling kernels become one; kernels with common outer loops, a fusion group
 *     cpu/, gpu/      tiles and tasks for each dispatch; vectors and register tiles for each kernel
 *     storage/        which tensors share an allocation, and its offset */
#ifndef TP_SCHEDULE_SCHEDULE_H
#define TP_SCHEDULE_SCHEDULE_H

#include "accel/schedule/plan.h"

/* Fills a plan whose fields up to `target` are set, for a function that tp_runs_on_device accepts.
 * The bodies are built in `scratch`. */
tp_status tp_build_plan(tp_plan *plan, tp_module *scratch);

#endif
