/* Running an executable: holding its arguments, donating those that it may overwrite, and calling
 * back into Python. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

typedef struct launch {
    const tp_pjrt_LoadedExecutable_Execute_args *args;
    tp_pjrt_executable *e;
    tp_pjrt_worker *worker;
    tp_signature signature;
    tp_buffer **params, **results; /* without the tokens; the launch owns the results */
    size_t held_count;             /* of the arguments */
    const char *callback_error;
} launch;

/* A custom call's state is compiled into its code, which may be saved. So the innermost launch of
 * the calling thread is found here instead. */
static thread_local launch *current_launch;

static int32_t call_python(void *, const tp_custom_buffer *buffers, int32_t operand_count,
                           int32_t result_count, const char *config) {
    launch *l = current_launch;
    tp_pjrt_host_callback *callback = l ? l->e->device->client->host_callback : NULL;
    return !callback ||
           (l->callback_error = callback(buffers, operand_count, result_count, config));
}

const tp_custom_call tp_pjrt_python_call = {"xla_ffi_python_cpu_callback", call_python, NULL};

static tp_pjrt_error *hold_arguments(launch *l) {
    for (size_t i = 0, next = 0; i < l->e->param_count; i++) {
        tp_pjrt_buffer *buffer = l->args->argument_lists[0][i];
        TP_PJRT_TRY(tp_pjrt_hold_buffer(buffer));
        l->held_count++;
        tp_pjrt_type type = l->e->slots[i].type;
        if (type == TP_PJRT_TOKEN)
            continue;
        if (buffer->type != type || buffer->stored_type != l->signature.params[next].type)
            return tp_pjrt_fail(
                TP_PJRT_INVALID_ARGUMENT,
                "argument %zu does not have the type and shape of its parameter, %s", i,
                tp_type_string(l->worker->ctx, l->signature.params[next].type) ?: "");
        if (buffer->memory->device != l->e->device)
            return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                                "argument %zu is on %s, but the executable is for %s", i,
                                buffer->memory->device->name, l->e->device->name);
        l->params[next++] = buffer->data;
    }
    return NULL;
}

static bool is_donatable(const tp_pjrt_execute_options *options, size_t index) {
    for (size_t i = 0; options && i < options->num_non_donatable_input_indices; i++)
        if (options->non_donatable_input_indices[i] == (int64_t)index)
            return false;
    return true;
}

static tp_pjrt_error *allocate_results(launch *l) {
    for (size_t i = 0, next = 0; i < l->e->param_count; i++) {
        tp_pjrt_buffer *buffer = l->args->argument_lists[0][i];
        uint32_t donated_to =
            l->e->slots[i].type == TP_PJRT_TOKEN ? 0 : l->signature.params[next++].donated_to;
        if (donated_to && is_donatable(l->args->options, i) && tp_pjrt_donate_buffer(buffer))
            l->results[donated_to - 1] = tp_buffer_retain(buffer->data);
    }
    tp_context *ctx = l->worker->ctx;
    for (size_t i = 0; i < l->signature.result_count; i++)
        if (!l->results[i])
            TP_PJRT_TRY(tp_pjrt_convert_status(ctx, tp_buffer_new(ctx, l->e->device->gpu,
                                                                  l->signature.results[i].type,
                                                                  &l->results[i])));
    return NULL;
}

static tp_pjrt_error *enqueue(launch *l) {
    launch *outer = current_launch;
    tp_event *done = NULL;
    current_launch = l;
    tp_status status =
        tp_execution_enqueue(l->worker->execution, l->e->executable, l->params, l->results, &done);
    current_launch = outer;
    tp_event_free(done);
    if (!l->callback_error)
        return tp_pjrt_convert_status(l->worker->ctx, status);
    tp_diagnostics_clear(l->worker->ctx);
    return tp_pjrt_fail(TP_PJRT_INTERNAL, "error calling callback: %s", l->callback_error);
}

static tp_pjrt_error *publish_results(launch *l) {
    tp_pjrt_buffer **outputs = l->e->result_count ? l->args->output_lists[0] : NULL;
    tp_pjrt_error *error = NULL;
    for (size_t i = 0, next = 0; i < l->e->result_count; i++) {
        tp_pjrt_slot slot = l->e->slots[l->e->param_count + i];
        tp_buffer *data = slot.type == TP_PJRT_TOKEN ? NULL : l->results[next++];
        outputs[i] = tp_pjrt_new_buffer(&l->e->device->memories[slot.memory_kind], slot.type,
                                        data ? tp_buffer_get_shape(data) : (tp_ints){});
        if (!outputs[i]) {
            error = tp_pjrt_fail_allocation();
        } else if (data) {
            outputs[i]->data = tp_buffer_retain(data);
            outputs[i]->stored_type = l->signature.results[next - 1].type;
        }
    }
    if (!error && l->args->device_complete_events)
        error = tp_pjrt_record_event(l->e->device, l->args->device_complete_events);
    for (size_t i = 0; error && i < l->e->result_count; i++)
        tp_pjrt_free_buffer(outputs[i]);
    return error;
}

static tp_pjrt_error *run_launch(launch *l) {
    l->params =
        calloc(l->signature.param_count + l->signature.result_count + 1, sizeof(tp_buffer *));
    if (!l->params)
        return tp_pjrt_fail_allocation();
    l->results = l->params + l->signature.param_count;
    tp_pjrt_error *error = hold_arguments(l) ?: allocate_results(l) ?: enqueue(l) ?: publish_results(l);
    while (l->held_count)
        tp_pjrt_unhold_buffer(l->args->argument_lists[0][--l->held_count]);
    for (size_t i = 0; i < l->signature.result_count; i++)
        tp_buffer_release(l->results[i]);
    free(l->params);
    return error;
}

TP_PJRT_DEFINE(LoadedExecutable_Execute) {
    tp_pjrt_executable *e = args->executable;
    if (e->is_deleted)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "the executable has been deleted");
    if (args->num_devices != 1 || (args->execute_device && args->execute_device != e->device))
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "the executable runs only on %s",
                            e->device->name);
    if (args->num_args != e->param_count)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                            "the executable takes %zu arguments, but is given %zu", e->param_count,
                            args->num_args);
    tp_pjrt_client *client = e->device->client;
    launch l = {args, e, tp_pjrt_acquire_worker(client),
                .signature = tp_executable_signature(e->executable)};
    return l.worker ? tp_pjrt_release_worker(client, l.worker, run_launch(&l))
                    : tp_pjrt_fail_allocation();
}
