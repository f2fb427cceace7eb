/* Compiling StableHLO with a plugin, and running it. */
#include "accel/runtime/instance.h"

enum { MAX_OPTION_BYTES = 64 };

/* XLA's CompileOptionsProto, in the protocol buffer wire format: one replica of one partition, on
 * one device. Returns its size. */
static size_t write_compile_options(int device_id, char bytes[static MAX_OPTION_BYTES]) {
    enum { VARINT, DELIMITED = 2, ID_BYTES = 4 }; /* a varint may be padded to a fixed size */
    char options[] = {3 << 3 | DELIMITED, 13 + ID_BYTES, /* executable_build_options */
                      4 << 3 | VARINT,    1,             /*   num_replicas */
                      5 << 3 | VARINT,    1,             /*   num_partitions */
                      9 << 3 | DELIMITED, 7 + ID_BYTES,  /*   device_assignment */
                      1 << 3 | VARINT,    1,             /*     replica_count */
                      2 << 3 | VARINT,    1,             /*     computation_count */
                      3 << 3 | DELIMITED, 1 + ID_BYTES,  /*     computation_devices */
                      1 << 3 | VARINT};                  /*       replica_device_ids */
    memcpy(bytes, options, sizeof options);
    for (int i = 0; i < ID_BYTES; i++)
        bytes[sizeof options + i] = (char)((device_id >> 7 * i & 0x7F) | (i + 1 < ID_BYTES) << 7);

    /* By default, XLA's maximum and minimum on a CPU drop a NaN. */
    static const char flag[] = "xla_cpu_enable_fast_min_max";
    enum { FLAG_BYTES = sizeof flag - 1 };
    const char key[] = {7 << 3 | DELIMITED, 6 + FLAG_BYTES, /* env_option_overrides */
                        1 << 3 | DELIMITED, FLAG_BYTES};    /*   key */
    const char value[] = {2 << 3 | DELIMITED, 2,            /*   value */
                          2 << 3 | VARINT, 0};              /*     bool_field */
    char *end = mempcpy(bytes + sizeof options + ID_BYTES, key, sizeof key);
    end = mempcpy(mempcpy(end, flag, FLAG_BYTES), value, sizeof value);
    return (size_t)(end - bytes);
}

tp_status tp_pjrt_module_add(tp_context *ctx, tp_pjrt_module *module, tp_arena *arena,
                             const char *text, tp_signature signature) {
    tp_gpu *gpu = module->gpu;
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    TP_RESERVE(arena, &module->functions, module->functions.count + 1);
    char options[MAX_OPTION_BYTES];
    tp_pjrt_program program = {sizeof program, NULL, text, strlen(text), "mlir", strlen("mlir")};
    auto args = TP_PJRT_ARGS(
        Client_Compile, .client = state->client, .program = &program, .compile_options = options,
        .compile_options_size = write_compile_options(state->device_id, options));
    TP_TRY(tp_gpu_check(
        ctx, gpu, "compile a launch",
        TP_WITH_GPU_CONTEXT(gpu, tp_pjrt_take_error(state, state->api->Client_Compile(&args)))));
    TP_PUSH(arena, &module->functions, {args.executable, signature});
    return TP_OK;
}

void tp_pjrt_module_unload(tp_pjrt_module *module) {
    tp_gpu *gpu = module->gpu;
    TP_EACH(function, module->functions) {
        tp_pjrt_state *state = tp_pjrt_get_state(gpu);
        auto args = TP_PJRT_ARGS(LoadedExecutable_Destroy, .executable = function->executable);
        TP_WITH_GPU_CONTEXT(gpu,
                            tp_pjrt_take_error(state, state->api->LoadedExecutable_Destroy(&args)));
    }
    tp_gpu_close(gpu);
    *module = (tp_pjrt_module){};
}

typedef struct launch {
    const tp_pjrt_function *function;
    const void *const *args;
    void *const *results;
    tp_pjrt_buffer **inputs, **outputs;
    bool *is_temporary;
    int64_t *kept_indices; /* of the arguments that the plugin must not overwrite */
    size_t kept_count;
} launch;

static int upload_arguments(tp_pjrt_state *state, launch *l) {
    tp_signature signature = l->function->signature;
    int error = 0;
    for (size_t i = 0; i < signature.param_count && !error; i++) {
        tp_param param = signature.params[i];
        error =
            tp_pjrt_get_buffer(state, l->args[i], param.type, &l->inputs[i], &l->is_temporary[i]);
        if (!l->is_temporary[i] &&
            !(param.donated_to && l->results[param.donated_to - 1] == l->args[i]))
            l->kept_indices[l->kept_count++] = (int64_t)i;
    }
    return error;
}

static int execute(tp_gpu *gpu, const launch *l) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    tp_pjrt_event *done = NULL;
    tp_pjrt_execute_options options = {.struct_size = sizeof options,
                                       .non_donatable_input_indices = l->kept_indices,
                                       .num_non_donatable_input_indices = l->kept_count};
    auto args = TP_PJRT_ARGS(LoadedExecutable_Execute, .executable = l->function->executable,
                             .options = &options,
                             .argument_lists = (tp_pjrt_buffer *const *const *)&l->inputs,
                             .num_devices = 1, .num_args = l->function->signature.param_count,
                             .output_lists = &l->outputs, .device_complete_events = &done);
    int error = tp_pjrt_take_error(state, state->api->LoadedExecutable_Execute(&args));
    if (error)
        return error;
    /* This launch is queued behind the previous one before that is waited for. */
    error = gpu->driver->synchronize(gpu);
    state->pending = done;
    for (size_t i = 0; i < l->function->signature.result_count; i++)
        error = tp_pjrt_set_buffer(state, l->results[i], l->function->signature.results[i].type,
                                   l->outputs[i])
                    ?: error;
    return error;
}

static int run_launch(tp_gpu *gpu, launch *l) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    int error = upload_arguments(state, l) ?: execute(gpu, l);
    for (size_t i = 0; i < l->function->signature.param_count; i++)
        if (l->is_temporary[i])
            tp_pjrt_destroy_buffer(state, l->inputs[i]);
    return error;
}

static tp_status run_function(tp_context *ctx, tp_gpu *gpu, const tp_pjrt_function *function,
                              const void *const args[], void *const results[]) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    size_t count = function->signature.param_count;
    launch l = {function,
                args,
                results,
                TP_NEW(&scratch, tp_pjrt_buffer *, count),
                TP_NEW(&scratch, tp_pjrt_buffer *, function->signature.result_count),
                TP_NEW(&scratch, bool, count),
                TP_NEW(&scratch, int64_t, count),
                0};
    return tp_gpu_check(ctx, gpu, "run a launch", TP_WITH_GPU_CONTEXT(gpu, run_launch(gpu, &l)));
}

/* A failure has its diagnostic already, so the panic only unwinds the host code. */
static void run_or_raise(tp_rt_call *call, int64_t index, const void *const args[],
                         void *const results[]) {
    tp_program_instance *instance = (tp_program_instance *)call;
    const tp_pjrt_module *module = &instance->executable->pjrt_module;
    instance->gpu.status =
        run_function(instance->ctx, module->gpu, &module->functions.at[index], args, results);
    if (instance->gpu.status != TP_OK)
        tp_rt_raise(call, TP_PANIC_CANCELLED, 0, 0, 0);
}

void tp_pjrt_run_entry(tp_rt_call *call, const void *const args[], void *const results[]) {
    run_or_raise(call, 0, args, results);
}

void *tp_pjrt_run_function(tp_rt_call *call, int64_t index, void *const operands[]) {
    const tp_pjrt_module *module = &((tp_program_instance *)call)->executable->pjrt_module;
    run_or_raise(call, index, (const void *const *)operands,
                 operands + module->functions.at[index].signature.param_count);
    return NULL;
}
