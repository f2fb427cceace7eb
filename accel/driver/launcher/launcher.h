/* The inside of a launcher. */
#ifndef TP_DRIVER_LAUNCHER_H
#define TP_DRIVER_LAUNCHER_H

#include "accel/driver/partitioned.h"
#include "accel/runtime/resource.h"
#include "ssa/core/ir.h"

/* How a launch uses one resource, however many operands it is. */
typedef struct tp_resource_lock {
    tp_resource *resource;
    uint32_t updated_by;
    bool is_also_read, is_swapped;
} tp_resource_lock;

/* The code for one set of shapes and constants. */
typedef struct tp_specialization {
    const char *name;
    tp_executable *executable; /* or else: */
    tp_partitioned *partitioned;
    tp_gpu *gpu; /* where its resources must be */
    tp_signature signature;
    bool may_stop; /* it can fail or be interrupted, so its commit point is at its end */
    tp_ints shapes;
    tp_blob *constants; /* by parameter; `bytes` is NULL for the others */

    /* Storage for a launch. */
    const void **args;
    void **results;
    bool *is_resident;
    tp_resource_lock *locks;

    tp_arena arena;
    struct tp_specialization *older;
} tp_specialization;

struct tp_launcher {
    tp_context *ctx;
    tp_finalizer finalizer;
    tp_launcher_options options;
    tp_partition_options partition; /* `devices` is 0 if it is not partitioned */
    size_t partitioned_param_count, partitioned_result_count;
    tp_arena arena;
    tp_module *module;
    tp_func *fn; /* or else: */
    tp_instantiate *instantiate;
    void *state;
    TP_VEC(int64_t) shapes; /* each as its rank and its lengths */
    tp_specialization *newest;
    tp_launcher_counts counts;
    tp_execution *execution;
    bool is_running;
};

/* Each parameter is this many consecutive operands. */
static inline uint32_t tp_launcher_count_shards(const tp_launcher *launcher) {
    return launcher->partition.devices ?: 1;
}

static inline tp_operand tp_launcher_get_param(const tp_launcher *launcher, size_t param_index) {
    return param_index < launcher->options.operand_count ? launcher->options.operands[param_index]
                                                         : (tp_operand){};
}

/* Its `updated_by` counts the shards of results. */
static inline tp_operand tp_launcher_get_operand(const tp_launcher *launcher, size_t index) {
    uint32_t shard_count = tp_launcher_count_shards(launcher);
    tp_operand operand = tp_launcher_get_param(launcher, index / shard_count);
    if (operand.updated_by)
        operand.updated_by = 1 + (operand.updated_by - 1) * shard_count + index % shard_count;
    return operand;
}

/* Makes its finalizer run before those of all that it owns. */
void tp_launcher_renew_finalizer(tp_launcher *launcher);

/* specialization.c. The one that is found or compiled becomes the launcher's newest. */
tp_status tp_select_specialization(tp_launcher *launcher, const void *const operands[]);
void tp_specialization_free(tp_specialization *specialization);

#endif
