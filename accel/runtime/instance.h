/* An instance of an executable: its globals, heap and stacks, and its memory on a GPU. One thread
 * at a time runs it, and a callback of that thread may re-enter it.
 *
 * Each instance allocates from, and reports to, a private context, so instances share no mutable
 * state with each other or with the executable's context. */
#ifndef TP_RUNTIME_INSTANCE_H
#define TP_RUNTIME_INSTANCE_H

#include "accel/runtime/executable.h"
#include "accel/runtime/execution.h"
#include "accel/runtime/operands.h"
#include "ssa/run/interp.h"

typedef struct tp_program_instance {
    tp_instance state; /* first, so that a tp_rt_call converts to this */
    tp_executable *executable;
    tp_context *ctx;
    tp_interp *interp; /* NULL if the executable has machine code */
    char *stack_top;   /* NULL if the code runs on the caller's stack */
    tp_operand_ranges operand_ranges;
    tp_gpu_instance gpu;

    tp_execution *running;           /* the innermost */
    tp_execution *default_execution; /* for tp_launch; its `nested` serves a re-entrant launch */
    bool is_busy;                    /* atomic */
    uintptr_t owner_thread; /* atomic; under TP_INSTANCE_PER_THREAD, from the first launch */
    uint32_t depth;         /* under TP_INSTANCE_SINGLE, the acquisitions beyond the first */
    struct tp_program_instance *next;
} tp_program_instance;

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_INSTANCE(instance, executable)                            \
    for (tp_program_instance *instance =                                  \
             __atomic_load_n(&(executable)->instances, __ATOMIC_ACQUIRE); \
         instance; instance = __atomic_load_n(&instance->next, __ATOMIC_ACQUIRE))
// NOLINTEND(bugprone-macro-parentheses)

/* Appends a busy instance to the executable's list. Diagnostics go to `ctx`. Any thread may call
 * this. */
tp_status tp_program_instance_add(tp_executable *executable, tp_context *ctx,
                                  bool reserves_workspace, tp_program_instance **out);
void tp_program_instance_free(tp_program_instance *instance);

/* Returns an idle instance, now busy, or NULL if one has to be added. For the policies other than
 * TP_INSTANCE_ANY_IDLE. */
tp_program_instance *tp_program_instance_acquire_stateful(tp_executable *executable);

static inline bool tp_program_instance_try_acquire(tp_program_instance *instance) {
    return !__atomic_load_n(&instance->is_busy, __ATOMIC_RELAXED) &&
           !__atomic_exchange_n(&instance->is_busy, true, __ATOMIC_ACQUIRE);
}

static inline tp_program_instance *tp_program_instance_acquire(tp_executable *executable) {
    if (executable->policy != TP_INSTANCE_ANY_IDLE)
        return tp_program_instance_acquire_stateful(executable);
    TP_EACH_INSTANCE(instance, executable)
    if (tp_program_instance_try_acquire(instance))
        return instance;
    return NULL;
}

static inline void tp_program_instance_release(tp_program_instance *instance) {
    tp_executable *executable = instance->executable;
    if (instance->depth)
        instance->depth--;
    else
        __atomic_store_n(&instance->is_busy, false, __ATOMIC_RELEASE);
    if (executable->policy == TP_INSTANCE_SINGLE)
        pthread_mutex_unlock(&executable->single_instance_lock);
}

/* Fails with TP_ERR_LIMIT if the stacks of a running instance are too full for another launch. */
tp_status tp_program_instance_check_reentry(tp_program_instance *instance);

/* Moves the diagnostics of `source`, whose positions are the executable's, to `destination`. Calls
 * on different threads may have the same destination. */
void tp_forward_diagnostics(const tp_executable *executable, tp_context *source,
                            tp_context *destination);

#endif
