/* Scheduling for a GPU. The host runs the control flow and the scalars that depend on no data, and
 * launches a kernel for each dispatch. A function whose loops have too little work for that becomes
 * one single-block kernel. */
#ifndef TP_SCHEDULE_GPU_GPU_H
#define TP_SCHEDULE_GPU_GPU_H

#include "accel/schedule/plan.h"
#include "accel/target/gpu_abi.h"

/* control.c: sets `single_block_threads`, and decides which values are registers. */
void tp_plan_gpu_control(tp_plan *plan);

/* fusion_group.c */
void tp_form_gpu_fusion_groups(tp_plan *plan);

/* strategy.c: as tp_tile_dispatch. */
void tp_schedule_gpu_dispatch(tp_plan *plan, tp_dispatch *dispatch);

#endif
