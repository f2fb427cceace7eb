/* An execution: the workspace, parallel job and cancellation of one call at a time. */
#ifndef TP_RUNTIME_EXECUTION_H
#define TP_RUNTIME_EXECUTION_H

#include <tupelo/runtime.h>

#include "accel/runtime/pool.h"
#include "accel/runtime/process.h"
#include "types/base/context.h"

struct tp_execution {
    tp_context *ctx;
    tp_finalizer finalizer;
    bool is_running;

    /* Each array is a block of the context's heap, and only grows. */
    void *workspace_block;
    size_t workspace_capacity;
    void **addresses;  /* of the arguments and then the results, if the caller has no such array */
    bool *is_resident; /* likewise: whether an address is a GPU's */
    size_t operand_capacity;
    tp_parallel_job job;
    size_t range_capacity;

    pthread_mutex_t cancellation_lock; /* guards `running_call` */
    tp_rt_call *running_call;
    bool is_cancelled; /* atomic; set until a run has failed for it */

    tp_execution *nested; /* of an instance's default execution: that of a re-entrant launch */
};

/* Grows the execution so that running `executable` allocates nothing. */
tp_status tp_execution_reserve(tp_execution *execution, const tp_executable *executable);

static inline bool tp_execution_is_cancelled(const tp_execution *execution) {
    return __atomic_load_n(&execution->is_cancelled, __ATOMIC_RELAXED);
}

/* Clears the request, and reports TP_ERR_CANCELLED to the execution's context. */
tp_status tp_execution_report_cancellation(tp_execution *execution);

/* Makes `call`, which may be NULL, the one that tp_execution_cancel stops. */
void tp_execution_set_running_call(tp_execution *execution, tp_rt_call *call);

/* launch.c */

/* Where the operands of a launch are. */
typedef struct tp_launch_request {
    const void *const *args;
    void *const *results;
    const bool *is_resident; /* by operand, for a GPU; NULL: all are as `is_on_device` says */
    bool is_on_device;
    bool is_asynchronous;
    bool are_structs; /* `args` and `results` point to the operands themselves, as for tp_call */
} tp_launch_request;

/* What every public way to launch calls. A NULL `execution` is one of the executable's own, which
 * reports to the executable's context. */
tp_status tp_run_executable(tp_executable *executable, tp_execution *execution,
                            const tp_launch_request *request);

#endif
