/* One launch over resources: lock them, run, commit.
 *
 * Resources are locked in the order of their addresses, so launches cannot deadlock, and held to
 * the end, so they take effect one after another. Code that cannot stop has its commit point before
 * it starts, and updates in place. Other code writes to back buffers, which are swapped in once it
 * has succeeded. */
#include <time.h>

#include "accel/driver/launcher/launcher.h"

enum { NANOSECONDS_PER_SECOND = 1'000'000'000, WAIT_SLICE_NANOSECONDS = 1'000'000 };

static tp_status report_operand_error(const tp_launcher *launcher, size_t index,
                                      const char *error) {
    return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS, "operand %zu of %s %s", index,
                    launcher->newest->name, error);
}

static const char wrong_resource[] = "is not a resource of its parameter's type";

/* Lists each resource once, sorted by address. */
static tp_status list_locks(const tp_launcher *launcher, const void *const operands[],
                            size_t *count) {
    tp_resource_lock *locks = launcher->newest->locks;
    for (size_t i = 0; i < launcher->options.operand_count * tp_launcher_count_shards(launcher);
         i++) {
        tp_operand operand = tp_launcher_get_operand(launcher, i);
        if (operand.kind != TP_OPERAND_RESOURCE)
            continue;
        tp_resource *resource = operands ? (tp_resource *)operands[i] : NULL;
        if (!resource)
            return report_operand_error(launcher, i, wrong_resource);
        size_t index = *count;
        while (index && (uintptr_t)locks[index - 1].resource >= (uintptr_t)resource)
            index--;
        tp_resource_lock *lock = &locks[index];
        if (index == *count || lock->resource != resource) {
            memmove(lock + 1, lock, ((*count)++ - index) * sizeof *lock);
            *lock = (tp_resource_lock){.resource = resource};
        }
        if (lock->updated_by && operand.updated_by)
            return report_operand_error(launcher, i,
                                        "updates a resource that another operand updates too");
        lock->updated_by |= operand.updated_by;
        lock->is_also_read |= !operand.updated_by;
    }
    return TP_OK;
}

/* Waits in slices, to notice a cancellation. Returns false if it has not got the lock. */
static bool wait_for_lock(const tp_launcher *launcher, pthread_rwlock_t *rwlock, bool writes,
                          double *waited_seconds) {
    if (!(writes ? pthread_rwlock_trywrlock : pthread_rwlock_tryrdlock)(rwlock))
        return true;
    for (double timeout = launcher->options.compile.timeout_seconds;
         !tp_execution_is_cancelled(launcher->execution) &&
         !(timeout > 0 && *waited_seconds >= timeout);) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += WAIT_SLICE_NANOSECONDS;
        until.tv_sec += until.tv_nsec / NANOSECONDS_PER_SECOND;
        until.tv_nsec %= NANOSECONDS_PER_SECOND;
        if (!(writes ? pthread_rwlock_timedwrlock : pthread_rwlock_timedrdlock)(rwlock, &until))
            return true;
        *waited_seconds += (double)WAIT_SLICE_NANOSECONDS / NANOSECONDS_PER_SECOND;
    }
    return false;
}

/* A resource that has to move is locked for writing, even if it is only read. */
static bool acquire_lock(const tp_launcher *launcher, const tp_resource_lock *lock,
                         double *waited_seconds) {
    pthread_rwlock_t *rwlock = &lock->resource->lock;
    if (!wait_for_lock(launcher, rwlock, lock->updated_by, waited_seconds))
        return false;
    if (lock->updated_by || tp_buffer_is_on(lock->resource->value, launcher->newest->gpu))
        return true;
    pthread_rwlock_unlock(rwlock);
    return wait_for_lock(launcher, rwlock, true, waited_seconds);
}

/* An operand that reads the resource as well must go on seeing its old value. */
static tp_status bind_operands(const tp_launcher *launcher, const void *const operands[],
                               void *const results[], size_t lock_count) {
    const tp_specialization *code = launcher->newest;
    for (size_t i = 0; i < code->signature.param_count; i++) {
        code->args[i] = operands ? operands[i] : NULL;
        if (tp_launcher_get_operand(launcher, i).kind != TP_OPERAND_RESOURCE)
            continue;
        tp_resource *resource = (tp_resource *)code->args[i];
        if (!tp_buffer_has_type(resource->value, code->signature.params[i].type))
            return report_operand_error(launcher, i, wrong_resource);
        TP_TRY(tp_resource_move(launcher->ctx, resource, code->gpu));
        code->args[i] = resource->value->data;
    }
    for (size_t i = 0; i < code->signature.result_count; i++)
        code->results[i] = results ? results[i] : NULL;
    for (tp_resource_lock *lock = code->locks; lock < code->locks + lock_count; lock++) {
        tp_resource *resource = lock->resource;
        lock->is_swapped = lock->updated_by && (code->may_stop || lock->is_also_read);
        if (lock->is_swapped)
            TP_TRY(tp_resource_add_back_buffer(launcher->ctx, resource));
        if (lock->updated_by)
            code->results[lock->updated_by - 1] =
                (lock->is_swapped ? resource->back_buffer : resource->value)->data;
    }
    return TP_OK;
}

static tp_status run_specialization(const tp_launcher *launcher) {
    const tp_specialization *code = launcher->newest;
    tp_execution *execution = launcher->execution;
    TP_TRY(code->partitioned
               ? tp_partitioned_run(code->partitioned, execution, code->args, code->results)
               : tp_run_executable(code->executable, execution,
                                   &(tp_launch_request){code->args, code->results,
                                                        .is_resident = code->is_resident}));
    return code->may_stop && tp_execution_is_cancelled(execution)
               ? tp_execution_report_cancellation(execution)
               : TP_OK;
}

static void commit_update(tp_launcher *launcher, const tp_resource_lock *lock) {
    tp_resource *resource = lock->resource;
    launcher->counts.in_place += lock->updated_by && !lock->is_swapped;
    launcher->counts.swapped += lock->is_swapped;
    if (lock->is_swapped) {
        tp_buffer *previous = resource->value;
        resource->value = resource->back_buffer;
        resource->back_buffer = previous;
    }
}

tp_status tp_launcher_run(tp_launcher *launcher, const void *const operands[],
                          void *const results[]) {
    size_t count = 0, held_count = 0;
    TP_TRY(tp_launcher_prepare(launcher, operands, NULL));
    TP_TRY(list_locks(launcher, operands, &count));
    const tp_resource_lock *locks = launcher->newest->locks;
    for (double waited_seconds = 0;
         held_count < count && acquire_lock(launcher, &locks[held_count], &waited_seconds);)
        held_count++;
    launcher->is_running = true;
    tp_status status = held_count < count ? tp_execution_report_cancellation(launcher->execution)
                                          : bind_operands(launcher, operands, results, count);
    if (status == TP_OK)
        status = run_specialization(launcher);
    launcher->is_running = false;
    while (held_count--) {
        if (status == TP_OK)
            commit_update(launcher, &locks[held_count]);
        pthread_rwlock_unlock(&locks[held_count].resource->lock);
    }
    return status;
}

void tp_launcher_cancel(tp_launcher *launcher) {
    tp_execution_cancel(launcher->execution);
}
