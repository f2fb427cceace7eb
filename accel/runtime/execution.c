/* The lifetime, memory and cancellation of an execution. */
#include "accel/runtime/execution.h"

#include "accel/runtime/executable.h"

static void finalize_execution(tp_finalizer *finalizer) {
    tp_execution_free((tp_execution *)((char *)finalizer - offsetof(tp_execution, finalizer)));
}

tp_status tp_execution_new(tp_context *ctx, tp_execution **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_execution *execution = *out = tp_heap_alloc(&ctx->heap, 1, sizeof *execution);
    *execution = (tp_execution){.ctx = ctx, .cancellation_lock = PTHREAD_MUTEX_INITIALIZER};
    tp_finalizer_add(ctx, &execution->finalizer, finalize_execution);
    return TP_OK;
}

void tp_execution_free(tp_execution *execution) {
    if (!execution)
        return;
    tp_heap *heap = &execution->ctx->heap;
    tp_finalizer_remove(execution->ctx, &execution->finalizer);
    pthread_mutex_destroy(&execution->cancellation_lock);
    tp_heap_free(heap, execution->workspace_block);
    tp_heap_free(heap, execution->addresses);
    tp_heap_free(heap, execution->job.ranges);
    tp_heap_free(heap, execution);
}

/* Replaces a block by a larger one. The contents are not kept, so no page is touched. */
static bool grow_block(tp_heap *heap, void *block_address, size_t *capacity, size_t count,
                       size_t element_size) {
    if (count <= *capacity)
        return true;
    void *block;
    memcpy(&block, block_address, sizeof block);
    tp_heap_free(heap, block);
    block = tp_heap_try_resize(heap, NULL, count, element_size);
    memcpy(block_address, &block, sizeof block);
    *capacity = block ? count : 0;
    return block;
}

tp_status tp_execution_reserve(tp_execution *execution, const tp_executable *executable) {
    tp_heap *heap = &execution->ctx->heap;
    tp_signature signature = executable->entry->signature;
    size_t size;
    if (ckd_mul(&size, executable->scratch_bytes, executable->thread_count) ||
        ckd_add(&size, size, executable->shared_bytes + TP_BUFFER_ALIGN))
        size = SIZE_MAX;
    if (!grow_block(heap, &execution->workspace_block, &execution->workspace_capacity, size, 1) ||
        !grow_block(heap, &execution->job.ranges, &execution->range_capacity,
                    executable->thread_count, sizeof(tp_task_range)) ||
        !grow_block(heap, &execution->addresses, &execution->operand_capacity,
                    signature.param_count + signature.result_count + 1,
                    sizeof(void *) + sizeof(bool)))
        return tp_error(execution->ctx, TP_ERR_MEMORY, TP_NO_POS,
                        "out of memory: %s needs a workspace of %zu bytes", executable->entry->name,
                        size);
    execution->is_resident = (bool *)(execution->addresses + execution->operand_capacity);
    return TP_OK;
}

tp_status tp_execution_report_cancellation(tp_execution *execution) {
    __atomic_store_n(&execution->is_cancelled, false, __ATOMIC_RELAXED);
    return tp_error(execution->ctx, TP_ERR_CANCELLED, TP_NO_POS,
                    "the launch was cancelled or ran out of time");
}

/* Needs the cancellation lock. */
static void propagate_cancellation(const tp_execution *execution) {
    if (execution->running_call && tp_execution_is_cancelled(execution))
        __atomic_store_n(&execution->running_call->deadline, -1, __ATOMIC_RELAXED);
}

void tp_execution_set_running_call(tp_execution *execution, tp_rt_call *call) {
    pthread_mutex_lock(&execution->cancellation_lock);
    execution->running_call = call;
    propagate_cancellation(execution);
    pthread_mutex_unlock(&execution->cancellation_lock);
}

void tp_execution_cancel(tp_execution *execution) {
    pthread_mutex_lock(&execution->cancellation_lock);
    __atomic_store_n(&execution->is_cancelled, true, __ATOMIC_RELAXED);
    propagate_cancellation(execution);
    pthread_mutex_unlock(&execution->cancellation_lock);
}
