/* From a function to an executable, or to source text. */
#include "accel/driver/compile.h"

#include <tupelo/pass.h>

#include "accel/backend/backend.h"
#include "accel/backend/c/emit.h"
#include "accel/backend/gpu_c/compile.h"
#include "accel/backend/native/native.h"
#include "accel/codegen/profile/profile.h"
#include "accel/driver/lower.h"
#include "accel/runtime/pool.h"
#include "ssa/core/clone.h"
#include "ssa/pass/pass.h"
#include "ssa/run/instance.h"

static constexpr size_t DEFAULT_MEMORY_LIMIT = (size_t)4 << 30;
static constexpr size_t DEFAULT_STACK_LIMIT = 256 << 20;
static constexpr size_t MAX_STACK_LIMIT = (size_t)1 << 40;

static bool is_gpu_device(tp_device_kind device) {
    return device == TP_DEVICE_CUDA || device == TP_DEVICE_OPENCL;
}

tp_status tp_resolve_compile_options(tp_context *ctx, const tp_compile_options *requested,
                                     tp_compile_options *options) {
    *options = requested ? *requested : (tp_compile_options){};
    if ((unsigned)options->device > TP_DEVICE_PJRT)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no device %d",
                        (int)options->device);
    if (options->gpu && options->device != options->gpu->driver->kind)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "options.gpu is a device of %s, but options.device is not",
                        options->gpu->driver->name);
    if (options->simulate && options->device != TP_DEVICE_CUDA)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "only a CUDA device can be simulated");
    if (tp_size_of(tp_basic(ctx, TP_UINTPTR)) != sizeof(void *))
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "cannot run a program whose types are those of a 32-bit architecture");
    if (options->threads > TP_MAX_THREAD_COUNT || options->stack_limit > MAX_STACK_LIMIT)
        return tp_error(ctx, TP_ERR_LIMIT, TP_NO_POS,
                        "a program may have at most %d threads and 1 TiB of stack",
                        TP_MAX_THREAD_COUNT);
    if (options->profile && options->profile->ctx != ctx)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "options.profile is of another context");
    if (options->profile && options->profile->is_timed && options->device != TP_DEVICE_CPU)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS, "only the CPU device can time kernels");
    options->no_cache |= options->profile && options->profile->is_timed;
    options->threads = options->threads ?: tp_count_processors();
    options->memory_limit = options->memory_limit ?: DEFAULT_MEMORY_LIMIT;
    options->stack_limit = options->stack_limit ?: DEFAULT_STACK_LIMIT;
    options->cancellable |= options->timeout_seconds > 0;
    if (!is_gpu_device(options->device))
        return tp_backend_resolve_options(ctx, options);
    const tp_target *target = options->target ? tp_target_find(options->target) : NULL;
    if (options->target && (!target || target->device != options->device))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no %s target %s",
                        options->device == TP_DEVICE_CUDA ? "CUDA" : "OpenCL", options->target);
    options->target = target ? target->name : NULL;
    return TP_OK;
}

/* Copies `entry` into a new module. The caller frees the module of *out, even after a failure. */
static tp_status clone_into_new_module(const tp_func *entry, bool copies_blobs, tp_func **out) {
    tp_module *module = tp_module_new(entry->ctx);
    *out = tp_func_clone(entry, module, copies_blobs);
    if (!*out)
        tp_module_free(module);
    return *out ? TP_OK : TP_ERR_USAGE;
}

static tp_status verify_and_optimize(tp_module *module, const tp_compile_options *options) {
    TP_TRY(tp_module_verify(module));
    if (!options->no_optimize)
        TP_TRY(tp_optimize(module,
                           &(tp_optimize_options){.user_passes = options->user_passes,
                                                  .user_pass_count = options->user_pass_count}));
    TP_TRY(tp_remove_custom_ops(module, options->device == TP_DEVICE_INTERP ? TP_PREFER_EVALUATION
                                                                            : TP_PREFER_EXPANSION));
    TP_EACH(fn, module->funcs)
        if (!tp_has_body(*fn) && !(*fn)->native)
            return tp_error(module->ctx, TP_ERR_UNSUPPORTED, (*fn)->pos,
                            "%s is needed, but has no body and is not bound to a C function",
                            (*fn)->name);
    return tp_check_variables_fit(module, options->memory_limit);
}

/* `gpu` is used only for a GPU target, and the caller then frees its `kernels`. */
static tp_status lower_entry(tp_func *entry, const tp_compile_options *options,
                             const tp_target *target, tp_gpu_program *gpu) {
    tp_lower_options lowering = {.reassociate = options->reassociate,
                                 .cancellable = options->cancellable,
                                 .explain = options->explain,
                                 .explain_state = options->explain_state,
                                 .profile = options->profile};
    TP_TRY(tp_form_launches(entry, &lowering));
    gpu->kernels = tp_target_is_gpu(target) ? tp_module_new(entry->ctx) : NULL;
    return tp_lower_for_target(entry, &lowering, target, gpu->kernels ? gpu : NULL);
}

tp_status tp_prepare_for_cpu(tp_func *entry, const tp_compile_options *options) {
    TP_TRY(verify_and_optimize(entry->module, options));
    return options->device == TP_DEVICE_INTERP
               ? TP_OK
               : lower_entry(entry, options, tp_target_find(options->target), &(tp_gpu_program){});
}

/* Replaces the executable's lowered module by a new one. */
static tp_status lower_executable(tp_executable *executable, const tp_compile_options *options,
                                  const tp_target *target) {
    tp_gpu_program *program = &executable->gpu_module.program;
    tp_module_free(program->kernels);
    *program = (tp_gpu_program){.arena = &executable->arena};
    if (executable->entry)
        tp_module_free(executable->entry->module);
    executable->entry = NULL;
    TP_TRY(clone_into_new_module(executable->source_entry, false, &executable->entry));
    return lower_entry(executable->entry, options, target, program);
}

static tp_status compile_kernels(tp_executable *executable, const tp_compile_options *options,
                                 tp_precompiled_code *precompiled) {
    tp_context *ctx = executable->module_ctx;
    tp_gpu_module *module = &executable->gpu_module;
    module->gpu = tp_gpu_retain(options->gpu);
    if (!module->gpu)
        TP_TRY(tp_gpu_open(ctx,
                           &(tp_gpu_options){.kind = options->device,
                                             .index = options->device_index,
                                             .simulate = options->simulate},
                           &module->gpu));
    tp_target target = module->gpu->target;
    TP_TRY(lower_executable(executable, options, &target));
    /* Loading the libraries is slow, so only a program that would call them tries. */
    if (module->program.gemm_calls.count && !tp_gpu_can_start_libraries(ctx, module->gpu)) {
        target.has_blas = false;
        TP_TRY(lower_executable(executable, options, &target));
    }
    tp_gpu_bind_functions(executable->entry->module);
    tp_gpu_describe_kernels(&module->program);
    if (!module->gpu->driver->interprets_kernels) {
        TP_TRY(tp_gpu_compile(&module->program, &target, module->gpu->driver_version, options,
                              precompiled));
        tp_module_free(module->program.kernels);
        module->program.kernels = NULL;
    }
    return tp_gpu_module_load(ctx, module);
}

tp_status tp_compile_into(tp_executable *executable, const tp_compile_request *request) {
    tp_context *ctx = executable->module_ctx;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    tp_compile_options options;
    TP_TRY(tp_resolve_compile_options(ctx, request->options, &options));
    executable->options = options;
    executable->options.cache_dir = executable->options.plugin = executable->options.explain_state =
        NULL;
    executable->options.explain = NULL;
    executable->options.profile = NULL;
    TP_TRY(clone_into_new_module(request->entry, true, &executable->source_entry));
    TP_TRY(verify_and_optimize(executable->source_entry->module, &options));

    const tp_target *host =
        is_gpu_device(options.device) ? tp_target_get_host() : tp_target_find(options.target);
    if (options.device == TP_DEVICE_INTERP) {
        executable->entry = executable->source_entry;
    } else if (options.device == TP_DEVICE_PJRT) {
        TP_TRY(clone_into_new_module(executable->source_entry, false, &executable->entry));
        TP_TRY(tp_offload_launches(executable, &options));
        if (!executable->pjrt_module.is_whole)
            TP_TRY(lower_entry(executable->entry, &options, host, &executable->gpu_module.program));
    } else if (is_gpu_device(options.device)) {
        TP_TRY(compile_kernels(executable, &options, request->precompiled));
    } else {
        TP_TRY(lower_executable(executable, &options, host));
    }
    /* Host code that only drives a GPU is interpreted, which is fast enough for that. */
    if (options.device != TP_DEVICE_INTERP && !tp_executable_gpu(executable))
        TP_TRY(tp_backend_compile(&(tp_backend_request){executable->entry, host, &options,
                                                        request->precompiled, &executable->arena,
                                                        tp_count_processors(), NULL},
                                  &executable->code));
    return tp_executable_finish(executable, request->reserves_workspace);
}

tp_status tp_compile_executable(const tp_compile_request *request, tp_executable **out) {
    *out = NULL;
    if (!request->entry)
        return TP_ERR_USAGE;
    TP_GUARD(request->entry->ctx, TP_ERR_MEMORY);
    tp_executable *executable = tp_executable_new(request->entry->ctx);
    tp_status status = tp_compile_into(executable, request);
    if (status == TP_OK)
        *out = executable;
    else
        tp_executable_free(executable);
    return status;
}

tp_status tp_compile(tp_func *entry, const tp_compile_options *options, tp_executable **out) {
    return tp_compile_executable(&(tp_compile_request){entry, options, .reserves_workspace = true},
                                 out);
}

/* Writes a lowered program in one format. */
typedef tp_status program_writer(const tp_func *entry, const tp_compile_options *options,
                                 tp_gpu_program *gpu, tp_text *out);

static const tp_target *get_emitted_target(const tp_compile_options *options) {
    if (options->target)
        return tp_target_find(options->target);
    return options->gpu ? &options->gpu->target : tp_target_get_for_gpu(options->device, 0);
}

static tp_status write_source(const tp_func *entry, const tp_compile_options *options,
                              tp_gpu_program *gpu, tp_text *out) {
    const char *source;
    tp_c_program program;
    if (gpu->kernels)
        TP_TRY(tp_gpu_emit_source(gpu, get_emitted_target(options), gpu->arena, &source));
    else
        TP_TRY(tp_c_write(entry, (tp_c_options){.most_units = 1, .polls = options->cancellable},
                          gpu->arena, &program));
    tp_text_add(out, gpu->kernels ? source : program.units.at[0]);
    return TP_OK;
}

static tp_status compile_unit(const tp_func *entry, const tp_compile_options *options,
                              tp_arena *arena, tp_text *machine_text, tp_native_unit **unit) {
    tp_native_options native = {
        get_emitted_target(options), options->cancellable,    true,
        options->verify_code,        .records_origins = true, .machine_text = machine_text};
    return tp_native_compile(entry, native, arena, unit);
}

static tp_status write_assembly(const tp_func *entry, const tp_compile_options *options,
                                tp_gpu_program *gpu, tp_text *out) {
    tp_native_unit *unit;
    TP_TRY(compile_unit(entry, options, gpu->arena, NULL, &unit));
    return tp_native_write_listing(unit, out);
}

static tp_status write_machine_ir(const tp_func *entry, const tp_compile_options *options,
                                  tp_gpu_program *gpu, tp_text *out) {
    return compile_unit(entry, options, gpu->arena, out, &(tp_native_unit *){});
}

static tp_status write_object(const tp_func *entry, const tp_compile_options *options,
                              tp_gpu_program *gpu, tp_text *out) {
    tp_native_unit *unit;
    TP_TRY(compile_unit(entry, options, gpu->arena, NULL, &unit));
    tp_blob file = tp_native_write_object(unit);
    tp_text_bytes(out, file.bytes, file.size);
    return TP_OK;
}

static tp_status emit_program(tp_func *entry, const tp_compile_options *options,
                              program_writer *write, char **out, size_t *size) {
    *out = NULL;
    if (!entry)
        return TP_ERR_USAGE;
    tp_context *ctx = entry->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    TP_TEXT(text, &ctx->heap);
    tp_compile_options resolved;
    TP_TRY(tp_resolve_compile_options(ctx, options, &resolved));
    TP_TRY(clone_into_new_module(entry, false, &entry));
    tp_gpu_program gpu = {.arena = &scratch};
    tp_status status = verify_and_optimize(entry->module, &resolved);
    status = status ?: lower_entry(entry, &resolved, get_emitted_target(&resolved), &gpu);
    status = status ?: write(entry, &resolved, &gpu, &text);
    tp_module_free(gpu.kernels);
    tp_module_free(entry->module);
    TP_TRY(status);
    *size = text.length;
    *out = tp_text_take(&text);
    return TP_OK;
}

tp_status tp_emit_c(tp_func *entry, const tp_compile_options *options, char **out) {
    return emit_program(entry, options, write_source, out, &(size_t){});
}

tp_status tp_emit_assembly(tp_func *entry, const tp_compile_options *options, char **out) {
    return emit_program(entry, options, write_assembly, out, &(size_t){});
}

tp_status tp_emit_machine_ir(tp_func *entry, const tp_compile_options *options, char **out) {
    return emit_program(entry, options, write_machine_ir, out, &(size_t){});
}

tp_status tp_emit_object(tp_func *entry, const tp_compile_options *options, char **out,
                         size_t *size) {
    return emit_program(entry, options, write_object, out, size);
}
