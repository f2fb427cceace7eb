/* Tiling a dispatch for a CPU. */
#ifndef TP_SCHEDULE_CPU_TILING_H
#define TP_SCHEDULE_CPU_TILING_H

#include "accel/schedule/plan.h"

/* Tiles a dispatch and schedules its kernels. Appends the dispatches that finish split reductions.
 */
void tp_tile_dispatch(tp_plan *plan, tp_dispatch *dispatch);

#endif
