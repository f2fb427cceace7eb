/* Running a partitioned program, for the launcher. */
#ifndef TP_DRIVER_PARTITIONED_H
#define TP_DRIVER_PARTITIONED_H

#include <tupelo/partition.h>

#include "accel/runtime/execution.h"

/* One parameter and one result for each shard, in the order of tp_partitioned_launch. */
tp_signature tp_partitioned_get_signature(const tp_partitioned *program);

/* As tp_partitioned_launch, and stops between stages once `execution` is cancelled. */
tp_status tp_partitioned_run(tp_partitioned *program, tp_execution *execution,
                             const void *const args[], void *const results[]);

#endif
