/* The lifetime of an executable. */
#include "accel/runtime/executable.h"

#include "accel/runtime/instance.h"
#include "ssa/pass/pass.h"

static void finalize_executable(tp_finalizer *finalizer) {
    tp_executable_free((tp_executable *)((char *)finalizer - offsetof(tp_executable, finalizer)));
}

tp_executable *tp_executable_new(tp_context *ctx) {
    tp_executable *executable = tp_heap_alloc(&ctx->heap, 1, sizeof *executable);
    executable->ctx = executable->module_ctx = ctx;
    executable->arena.heap = &ctx->heap;
    executable->single_instance_lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    tp_finalizer_add(ctx, &executable->finalizer, finalize_executable);
    return executable;
}

static bool has_pointer_operand(tp_signature signature) {
    bool has_pointer = false;
    for (size_t i = 0; i < signature.param_count; i++)
        has_pointer |= tp_ptrdata_of(signature.params[i].type) != 0;
    for (size_t i = 0; i < signature.result_count; i++)
        has_pointer |= tp_ptrdata_of(signature.results[i].type) != 0;
    return has_pointer;
}

static tp_instance_policy choose_policy(const tp_func *entry) {
    TP_EACH(global, entry->module->globals)
        if (!(*global)->read_only)
            return TP_INSTANCE_SINGLE;
    if (has_pointer_operand(entry->signature))
        TP_EACH(fn, entry->module->funcs)
            if ((*fn)->flags & TP_FUNC_TAKES_CALL || tp_has_op(*fn, TP_OP_ALLOC))
                return TP_INSTANCE_PER_THREAD;
    return TP_INSTANCE_ANY_IDLE;
}

/* Saturates, so that an absurd size fails to allocate. */
static int64_t max_aligned(int64_t aligned, int64_t size) {
    size = size < INT64_MAX / 2 ? (size + TP_BUFFER_ALIGN - 1) & -TP_BUFFER_ALIGN : INT64_MAX / 2;
    return size > aligned ? size : aligned;
}

tp_status tp_executable_finish(tp_executable *executable, bool reserves_workspace) {
    tp_module *module = executable->entry->module;
    executable->policy = choose_policy(executable->source_entry);
    executable->thread_count = executable->code.is_parallel ? executable->options.threads : 1;
    if (executable->thread_count > 1)
        tp_pool_retain();
    TP_EACH(fn, module->funcs) {
        executable->shared_bytes = max_aligned(executable->shared_bytes, (*fn)->shared_bytes);
        executable->scratch_bytes = max_aligned(executable->scratch_bytes, (*fn)->scratch_bytes);
        executable->calls_host |= (*fn)->native != NULL;
        /* Machine code needs only the signatures and the bytes of constants. */
        if (executable->code.entry)
            tp_func_drop_body(*fn);
    }
    tp_watchdog_init(&executable->watchdog, executable->options.timeout_seconds);
    tp_program_instance *instance;
    TP_TRY(
        tp_program_instance_add(executable, executable->module_ctx, reserves_workspace, &instance));
    tp_program_instance_release(instance);
    return TP_OK;
}

void tp_executable_free(tp_executable *executable) {
    if (!executable)
        return;
    tp_finalizer_remove(executable->ctx, &executable->finalizer);
    tp_watchdog_stop(&executable->watchdog);
    for (tp_program_instance *instance; (instance = executable->instances);) {
        executable->instances = instance->next;
        tp_program_instance_free(instance);
    }
    if (executable->thread_count > 1)
        tp_pool_release();
    tp_gpu_module_unload(&executable->gpu_module);
    tp_pjrt_module_unload(&executable->pjrt_module);
    if (executable->code.unload)
        executable->code.unload(&executable->code);
    if (executable->entry && executable->entry != executable->source_entry)
        tp_module_free(executable->entry->module);
    if (executable->source_entry)
        tp_module_free(executable->source_entry->module);
    tp_arena_clear(&executable->arena);
    if (executable->module_ctx != executable->ctx)
        tp_context_free(executable->module_ctx);
    pthread_mutex_destroy(&executable->single_instance_lock);
    tp_heap_free(&executable->ctx->heap, executable);
}

tp_signature tp_executable_signature(const tp_executable *executable) {
    return executable->entry->signature;
}

tp_gpu *tp_executable_gpu(const tp_executable *executable) {
    if (executable->pjrt_module.is_whole)
        return executable->pjrt_module.gpu;
    return executable->entry->flags & TP_FUNC_BUFFERS ? executable->gpu_module.gpu : NULL;
}

void tp_executable_cancel(tp_executable *executable) {
    bool is_running = false;
    TP_EACH_INSTANCE(instance, executable) {
        if (!__atomic_load_n(&instance->is_busy, __ATOMIC_RELAXED))
            continue;
        is_running = true;
        __atomic_store_n(&instance->state.call.deadline, -1, __ATOMIC_RELAXED);
    }
    if (!is_running)
        __atomic_store_n(&executable->has_pending_cancellation, true, __ATOMIC_RELAXED);
}
