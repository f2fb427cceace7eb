/* Running an executable: acquire an instance, bind an execution to it, and call the entry. */
#include "accel/runtime/buffer.h"
#include "accel/runtime/instance.h"

static __attribute__((noinline)) tp_status interpret_entry(tp_program_instance *instance,
                                                           const void *const args[],
                                                           void *const results[]) {
    TP_GUARD_HERE(instance->ctx, TP_ERR_MEMORY);
    tp_interp_run(instance->interp, instance->executable->entry, args, results);
    return TP_OK;
}

/* A re-entrant call is on the instance's stack already. */
static inline tp_status call_entry(tp_program_instance *instance, const void *const args[],
                                   void *const results[]) {
    tp_rt_call *call = &instance->state.call;
    tp_entry_code *entry = instance->executable->code.entry;
    tp_status status = TP_OK;
    uint64_t float_mode = tp_get_float_mode();
    if (float_mode)
        tp_set_float_mode(0);
    if (!entry)
        status = interpret_entry(instance, args, results);
    else if (instance->stack_top && !instance->depth)
        tp_call_on_stack(call, args, results, (void (*)(void))entry, instance->stack_top);
    else
        entry(call, args, results);
    if (float_mode)
        tp_set_float_mode(float_mode);
    if (!call->panic)
        return status;
    if (instance->gpu.status == TP_OK)
        return tp_instance_report(&instance->state);
    call->panic = 0;
    return instance->gpu.status;
}

static __attribute__((noinline)) tp_status call_entry_on_gpu(tp_program_instance *instance,
                                                             const tp_launch_request *request) {
    const tp_operand_ranges *ranges = &instance->operand_ranges;
    size_t param_count = instance->executable->entry->signature.param_count;
    tp_gpu_instance *gpu = &instance->gpu;
    for (const tp_operand_range *range = ranges->data; range < ranges->data + ranges->count;
         range++) {
        size_t index = range->index + (range->is_result ? param_count : 0);
        bool is_resident =
            request->is_resident ? request->is_resident[index] : request->is_on_device;
        if (is_resident && range->start % TP_GPU_VECTOR_BYTES)
            return tp_error(instance->ctx, TP_ERR_USAGE, TP_NO_POS,
                            "the address of %s %u of %s is not a multiple of %d",
                            tp_get_operand_role(range->is_result), range->index,
                            ranges->function_name, TP_GPU_VECTOR_BYTES);
        if (tp_executable_gpu(instance->executable))
            gpu->operands[index].is_resident = is_resident;
    }
    TP_TRY(tp_gpu_instance_begin(gpu));
    tp_status status = call_entry(instance, request->args, request->results);
    return tp_gpu_instance_end(gpu, status, !request->is_asynchronous);
}

static inline void bind_execution(tp_program_instance *instance, tp_execution *execution) {
    const tp_executable *executable = instance->executable;
    tp_rt_call *call = &instance->state.call;
    instance->running = execution;
    call->workspace = tp_buffer_in(execution->workspace_block);
    call->scratch = execution->job.scratch = call->workspace + executable->shared_bytes;
    execution->job.call = call;
    execution->job.scratch_bytes = executable->scratch_bytes;
    execution->job.thread_count = executable->thread_count;
}

static void locate_fields(void **addresses, const void *record, const tp_param *fields,
                          size_t count) {
    uintptr_t offset = 0;
    for (size_t i = 0; i < count; i++) {
        offset += -offset & (tp_align_of(fields[i].type) - 1);
        addresses[i] = record ? (char *)record + offset : NULL;
        offset += tp_size_of(fields[i].type);
    }
}

/* `execution` has been reserved for the executable. */
static inline tp_status run_instance(tp_program_instance *instance, tp_execution *execution,
                                     const tp_launch_request *request) {
    tp_executable *executable = instance->executable;
    const void *const *args = request->args;
    void *const *results = request->results;
    if (request->are_structs) {
        tp_signature signature = executable->entry->signature;
        void **result_addresses = execution->addresses + signature.param_count;
        locate_fields(execution->addresses, args, signature.params, signature.param_count);
        locate_fields(result_addresses, results, signature.results, signature.result_count);
        args = (const void *const *)execution->addresses;
        results = result_addresses;
    }
    TP_TRY(tp_check_operands(instance->ctx, &instance->operand_ranges, args, results));
    tp_rt_call *call = &instance->state.call;
    if (__atomic_load_n(&executable->has_pending_cancellation, __ATOMIC_RELAXED) &&
        __atomic_exchange_n(&executable->has_pending_cancellation, false, __ATOMIC_RELAXED))
        __atomic_store_n(&call->deadline, -1, __ATOMIC_RELAXED);
    if (executable->watchdog.timeout)
        TP_TRY(tp_watchdog_arm(executable, call, instance->ctx));
    tp_outer_call outer_call;
    bool is_nested = instance->depth;
    if (is_nested)
        tp_instance_begin_nested_call(&instance->state, executable->entry, args, &outer_call);
    else
        tp_instance_begin_call(&instance->state, executable->entry, args, instance->stack_top);
    tp_execution *outer = instance->running;
    bind_execution(instance, execution);
    tp_status status;
    if (executable->gpu_module.gpu) {
        tp_launch_request located = *request;
        located.args = args;
        located.results = results;
        status = call_entry_on_gpu(instance, &located);
    } else {
        status = call_entry(instance, args, results);
    }
    instance->running = outer;
    if (is_nested) {
        bind_execution(instance, outer);
        tp_instance_end_nested_call(&instance->state);
    }
    return status;
}

/* Everything but the outermost launch with a default execution that is reserved already. */
static __attribute__((noinline)) tp_status prepare_and_run(tp_program_instance *instance,
                                                           tp_execution *execution,
                                                           const tp_launch_request *request) {
    if (instance->depth)
        TP_TRY(tp_program_instance_check_reentry(instance));
    if (!execution) {
        execution = instance->default_execution;
        for (uint32_t i = 0; i < instance->depth; i++, execution = execution->nested)
            if (!execution->nested)
                TP_TRY(tp_execution_new(instance->ctx, &execution->nested));
    }
    TP_TRY(tp_execution_reserve(execution, instance->executable));
    execution->is_running = true;
    tp_execution_set_running_call(execution, &instance->state.call);
    tp_status status = run_instance(instance, execution, request);
    tp_execution_set_running_call(execution, NULL);
    execution->is_running = false;
    if (status == TP_ERR_CANCELLED)
        __atomic_store_n(&execution->is_cancelled, false, __ATOMIC_RELAXED);
    return status;
}

static inline tp_status run_executable(tp_executable *executable, tp_execution *execution,
                                       const tp_launch_request *request) {
    if (!executable)
        return TP_ERR_USAGE;
    tp_context *ctx = execution ? execution->ctx : executable->ctx;
    tp_program_instance *instance = tp_program_instance_acquire(executable);
    if (!instance)
        TP_TRY(tp_program_instance_add(executable, ctx, !execution, &instance));
    tp_status status = execution || instance->depth || !instance->default_execution->is_resident
                           ? prepare_and_run(instance, execution, request)
                           : run_instance(instance, instance->default_execution, request);
    if (!instance->depth)
        __atomic_store_n(&instance->state.call.deadline, 0, __ATOMIC_RELAXED);
    if (status != TP_OK)
        tp_forward_diagnostics(executable, instance->ctx, ctx);
    tp_program_instance_release(instance);
    return status;
}

static tp_status check_idle(const tp_execution *execution) {
    if (!execution)
        return TP_ERR_USAGE;
    return execution->is_running
               ? tp_error(execution->ctx, TP_ERR_USAGE, TP_NO_POS,
                          "the execution is running; a callback needs an execution of its own")
               : TP_OK;
}

tp_status tp_run_executable(tp_executable *executable, tp_execution *execution,
                            const tp_launch_request *request) {
    if (execution && tp_execution_is_cancelled(execution))
        return tp_execution_report_cancellation(execution);
    return run_executable(executable, execution, request);
}

__attribute__((flatten)) tp_status tp_launch(tp_executable *executable, const void *const args[],
                                             void *const results[]) {
    return run_executable(executable, NULL, &(tp_launch_request){.args = args, .results = results});
}

tp_status tp_call(tp_executable *executable, const void *args, void *results) {
    return tp_run_executable(
        executable, NULL,
        &(tp_launch_request){.args = args, .results = results, .are_structs = true});
}

tp_status tp_enqueue(tp_executable *executable, const void *const args[], void *const results[]) {
    if (executable && !tp_executable_gpu(executable))
        return tp_error(executable->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "%s does not run wholly on a GPU, so it takes the host's buffers",
                        executable->entry->name);
    return tp_run_executable(
        executable, NULL,
        &(tp_launch_request){args, results, .is_on_device = true, .is_asynchronous = true});
}

tp_status tp_execution_run(tp_execution *execution, tp_executable *executable,
                           const void *const args[], void *const results[]) {
    TP_TRY(check_idle(execution));
    return tp_run_executable(executable, execution,
                             &(tp_launch_request){.args = args, .results = results});
}

static tp_status bind_buffers(tp_execution *execution, const tp_executable *executable,
                              tp_buffer *const buffers[], bool are_results) {
    tp_signature signature = executable->entry->signature;
    size_t count = are_results ? signature.result_count : signature.param_count;
    size_t first = are_results ? signature.param_count : 0;
    for (size_t i = 0; i < count; i++) {
        const tp_type *type = (are_results ? signature.results : signature.params)[i].type;
        const tp_buffer *buffer = buffers ? buffers[i] : NULL;
        const char *role = tp_get_operand_role(are_results), *name = executable->entry->name;
        if (!buffer || !tp_buffer_has_type(buffer, type))
            return tp_error(execution->ctx, TP_ERR_USAGE, TP_NO_POS,
                            "%s %zu of %s is not a buffer of type %s", role, i, name,
                            tp_type_string(execution->ctx, type));
        if (buffer->gpu && !tp_buffer_is_on(buffer, tp_executable_gpu(executable)))
            return tp_error(execution->ctx, TP_ERR_USAGE, TP_NO_POS,
                            "%s %zu of %s is on %s, which is not the executable's device", role, i,
                            name, tp_gpu_name(buffer->gpu));
        execution->addresses[first + i] = buffer->data;
        execution->is_resident[first + i] = buffer->gpu;
    }
    return TP_OK;
}

tp_status tp_execution_enqueue(tp_execution *execution, tp_executable *executable,
                               tp_buffer *const args[], tp_buffer *const results[],
                               tp_event **done) {
    if (done)
        *done = NULL;
    TP_TRY(executable ? check_idle(execution) : TP_ERR_USAGE);
    TP_TRY(tp_execution_reserve(execution, executable));
    TP_TRY(bind_buffers(execution, executable, args, false));
    TP_TRY(bind_buffers(execution, executable, results, true));
    tp_gpu *gpu = tp_executable_gpu(executable);
    tp_launch_request request = {(const void *const *)execution->addresses,
                                 execution->addresses + executable->entry->signature.param_count,
                                 execution->is_resident, .is_asynchronous = gpu && done};
    TP_TRY(tp_run_executable(executable, execution, &request));
    return request.is_asynchronous ? tp_event_record(execution->ctx, gpu, done) : TP_OK;
}
