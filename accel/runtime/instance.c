#include "accel/runtime/instance.h"

enum {
    MAX_BORROWED_STACK_BYTES = 256 << 10, /* a program that may need more gets a stack of its own */
    HOST_STACK_BYTES = 1 << 20, /* left below the limit, for bound functions and signal handlers */
    PAGE_BYTES = 4096,
};

static void run_parallel_loop(tp_rt_call *call, tp_rt_task *task, const void *shared,
                              tp_i64 task_count) {
    tp_pool_run(&((tp_program_instance *)call)->running->job, task, shared, task_count);
}

/* One mapping holds both: the first grows down from its middle, and the second up. */
static tp_status map_stacks(tp_program_instance *instance) {
    const tp_executable *executable = instance->executable;
    const tp_code_object *code = &executable->code;
    bool is_reentrant = executable->policy == TP_INSTANCE_SINGLE && executable->calls_host;
    size_t recursion = code->checks_stack || is_reentrant ? executable->options.stack_limit : 0;
    size_t reserve = code->stack_bytes + HOST_STACK_BYTES;
    bool switches = code->checks_stack || code->stack_bytes > MAX_BORROWED_STACK_BYTES;
    size_t first = switches ? (reserve + recursion + PAGE_BYTES - 1) & -(size_t)PAGE_BYTES : 0;
    size_t second = code->frame_bytes ? code->frame_bytes + recursion : 0;
    if (!first && !second)
        return TP_OK;
    tp_instance *state = &instance->state;
    TP_TRY(tp_instance_map_stack(state, first + second));
    state->call.frames = state->stack + first;
    state->call.frames_end = state->call.frames + second;
    if (switches) {
        instance->stack_top = state->call.frames;
        state->call.stack_limit = state->stack + reserve;
    }
    return TP_OK;
}

tp_status tp_program_instance_check_reentry(tp_program_instance *instance) {
    const tp_rt_call *call = &instance->state.call;
    const char *name = instance->executable->entry->name, *frame = __builtin_frame_address(0);
    if (instance->executable->gpu_module.gpu)
        return tp_error(instance->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "%s has writable globals and uses a GPU, so its callback cannot launch it",
                        name);
    if (instance->stack_top && (frame < call->stack_limit || frame > instance->stack_top))
        return tp_error(instance->ctx, TP_ERR_LIMIT, TP_NO_POS,
                        "%s is re-entered past its stack_limit, or from another stack", name);
    return TP_OK;
}

/* A read-only alias of a module, whose allocations and diagnostics go to another context. */
static tp_module *alias_module(const tp_module *module, tp_context *ctx) {
    tp_module *alias = TP_COPY(&ctx->arena, module, 1);
    alias->ctx = ctx;
    return alias;
}

static tp_status start_instance(tp_executable *executable, tp_context *ctx, bool reserves_workspace,
                                tp_program_instance **out) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_program_instance *instance = *out = TP_NEW(&ctx->arena, tp_program_instance, 1);
    instance->executable = executable;
    instance->ctx = ctx;
    instance->is_busy = true;
    const tp_code_object *code = &executable->code;
    const tp_compile_options *options = &executable->options;
    tp_instance_start(&instance->state, alias_module(executable->entry->module, ctx),
                      options->memory_limit);
    instance->operand_ranges =
        tp_list_operand_ranges(executable->entry->signature, executable->entry->name, &ctx->arena);
    TP_TRY(tp_execution_new(ctx, &instance->default_execution));
    if (reserves_workspace)
        TP_TRY(tp_execution_reserve(instance->default_execution, executable));
    if (executable->gpu_module.gpu)
        TP_TRY(tp_gpu_instance_start(&instance->gpu, &executable->gpu_module, ctx));
    if (!code->entry)
        return tp_interp_new(&instance->state, &ctx->arena, options->stack_limit,
                             options->cancellable, &instance->interp);
    tp_instance_relocate(&instance->state, code->functions);
    instance->state.call.table = code->table;
    if (executable->thread_count > 1)
        instance->state.call.parallel = run_parallel_loop;
    return map_stacks(instance);
}

static void append_instance(tp_executable *executable, tp_program_instance *instance) {
    tp_program_instance **link = &executable->instances, *next = NULL;
    while (!__atomic_compare_exchange_n(link, &next, instance, false, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE)) {
        link = &next->next;
        next = NULL;
    }
}

tp_status tp_program_instance_add(tp_executable *executable, tp_context *ctx,
                                  bool reserves_workspace, tp_program_instance **out) {
    tp_context *own_ctx = tp_context_new(
        &(tp_context_options){executable->ctx->universe, executable->ctx->heap.allocator});
    *out = NULL;
    tp_status status =
        own_ctx ? start_instance(executable, own_ctx, reserves_workspace, out) : TP_ERR_MEMORY;
    if (status != TP_OK) {
        tp_forward_diagnostics(executable, own_ctx, ctx);
        if (*out)
            tp_program_instance_free(*out);
        else
            tp_context_free(own_ctx);
        return status;
    }
    if (executable->policy == TP_INSTANCE_SINGLE)
        pthread_mutex_lock(&executable->single_instance_lock);
    else if (executable->policy == TP_INSTANCE_PER_THREAD && executable->instances)
        (*out)->owner_thread = (uintptr_t)pthread_self();
    append_instance(executable, *out);
    return TP_OK;
}

void tp_program_instance_free(tp_program_instance *instance) {
    tp_gpu_instance_release(&instance->gpu);
    tp_instance_release(&instance->state);
    tp_context_free(instance->ctx);
}

tp_program_instance *tp_program_instance_acquire_stateful(tp_executable *executable) {
    if (executable->policy == TP_INSTANCE_SINGLE) {
        pthread_mutex_lock(&executable->single_instance_lock);
        tp_program_instance *instance = executable->instances;
        instance->depth += __atomic_load_n(&instance->is_busy, __ATOMIC_RELAXED);
        __atomic_store_n(&instance->is_busy, true, __ATOMIC_RELAXED);
        return instance;
    }
    uintptr_t self = (uintptr_t)pthread_self();
    TP_EACH_INSTANCE(instance, executable) {
        uintptr_t owner = __atomic_load_n(&instance->owner_thread, __ATOMIC_RELAXED);
        bool is_own =
            owner == self ||
            (!owner && __atomic_compare_exchange_n(&instance->owner_thread, &owner, self, false,
                                                   __ATOMIC_RELAXED, __ATOMIC_RELAXED));
        if (is_own && tp_program_instance_try_acquire(instance))
            return instance;
    }
    return NULL;
}

/* A NULL `source` is one that could not be allocated. */
void tp_forward_diagnostics(const tp_executable *executable, tp_context *source,
                            tp_context *destination) {
    tp_context *module_ctx = executable->module_ctx;
    tp_lock_process();
    {
        TP_UNGUARDED(&destination->heap);
        for (size_t i = 0; source && i < source->reports.count; i++) {
            tp_report report = source->reports.at[i];
            if (report.pos.id && destination != module_ctx) {
                tp_location where = tp_pos_locate(module_ctx, report.pos);
                report.pos = where.file
                                 ? tp_pos_new(destination, where.file, where.line, where.column)
                                 : TP_NO_POS;
            }
            tp_error(destination, report.status, report.pos, "%s", report.message);
        }
        destination->out_of_memory |= !source || source->out_of_memory;
    }
    tp_unlock_process();
    if (source)
        tp_diagnostics_clear(source);
}
