/* Lowering for any target. */
#ifndef TP_DRIVER_LOWER_H
#define TP_DRIVER_LOWER_H

#include <tupelo/lower.h>

#include "accel/target/gpu_program.h"
#include "accel/target/target.h"

/* As tp_lower. For a GPU target `gpu->kernels` is an empty module; otherwise `gpu` is NULL. */
tp_status tp_lower_for_target(tp_func *entry, const tp_lower_options *options,
                              const tp_target *target, tp_gpu_program *gpu);

#endif
