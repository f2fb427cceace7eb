/* Partitioning a function over devices.
 *
 * Each value is replicated, sharded along a dimension, or partial: a reduction across the shards,
 * of which each device has its own partial result. The function is split into stages wherever a
 * device needs the others' results. Within a stage the devices run in parallel, and a later stage
 * takes all partial results as arguments and combines them in order, so every device gets the same
 * bits. */
#ifndef TP_ACCEL_PARTITION_H
#define TP_ACCEL_PARTITION_H

#include <tupelo/partition.h>

#include "ssa/array/attributes.h"
#include "ssa/array/build.h"
#include "ssa/array/combiner.h"

typedef struct tp_value_sharding {
    int32_t dim; /* or TP_REPLICATED, as a partial value is once it is combined */
    bool is_partial;
    uint32_t stage;    /* that computes it, or its partial results */
    int32_t *arg_dims; /* how it takes each of its arguments */
} tp_value_sharding;

typedef struct tp_sharding_plan {
    tp_func *fn; /* optimised, and of one block */
    tp_arena *arena;
    const tp_partition_options *options;
    tp_value_sharding *shardings; /* by value */
    uint32_t *result_stages;
    uint32_t stage_count;
} tp_sharding_plan;

/* propagate.c */
tp_status tp_propagate_sharding(tp_sharding_plan *plan);

/* The op at whose identity partial results start; TP_OP_INVALID if they start at the initial value.
 */
tp_op tp_get_partial_op(const tp_node *node);

/* shard.c */
int64_t tp_get_shard_start(int64_t length, uint32_t devices, uint32_t device);

/* stage.c */

/* Where an argument or a result of a stage is stored. */
typedef struct tp_stage_operand {
    enum { TP_STAGE_ARGUMENT, TP_STAGE_RESULT, TP_STAGE_BUFFER } kind;
    size_t index; /* among the launch's shards */
    void *buffer;
} tp_stage_operand;

/* What one device does in one stage. */
typedef struct tp_stage {
    tp_func *fn;
    TP_VEC(tp_stage_operand) inputs, outputs;
} tp_stage;

/* By stage and then by device. The links, and the buffers between stages, are in `kept`. */
tp_stage *tp_build_stages(const tp_sharding_plan *plan, tp_arena *kept);

#endif
