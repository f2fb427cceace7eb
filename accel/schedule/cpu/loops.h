/* Scheduling one kernel's loops for a CPU. */
#ifndef TP_SCHEDULE_CPU_LOOPS_H
#define TP_SCHEDULE_CPU_LOOPS_H

#include "accel/schedule/plan.h"

/* Chooses the schedule for the current tiles of the kernel's dispatch. */
void tp_schedule_kernel(tp_plan *plan, tp_kernel *kernel);

#endif
