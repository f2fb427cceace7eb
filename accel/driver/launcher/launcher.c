/* The lifetime of a launcher. */
#include "accel/driver/launcher/launcher.h"

#include "accel/runtime/gpu/driver.h"
#include "ssa/core/clone.h"

enum { DEFAULT_MAX_EXECUTABLES = 16 };

static void finalize_launcher(tp_finalizer *finalizer) {
    tp_launcher_free((tp_launcher *)((char *)finalizer - offsetof(tp_launcher, finalizer)));
}

void tp_launcher_renew_finalizer(tp_launcher *launcher) {
    tp_finalizer_remove(launcher->ctx, &launcher->finalizer);
    tp_finalizer_add(launcher->ctx, &launcher->finalizer, finalize_launcher);
}

/* Needs a guard. */
static tp_launcher *create_launcher(tp_context *ctx, const tp_launcher_options *requested) {
    tp_launcher *launcher = tp_heap_alloc(&ctx->heap, 1, sizeof *launcher);
    *launcher = (tp_launcher){.ctx = ctx, .arena.heap = &ctx->heap};
    tp_execution_new(ctx, &launcher->execution);
    tp_finalizer_add(ctx, &launcher->finalizer, finalize_launcher);
    tp_launcher_options options = requested ? *requested : (tp_launcher_options){};
    const char *directory = options.compile.cache_dir;
    options.compile.cache_dir =
        directory ? tp_arena_string(&launcher->arena, directory, strlen(directory)) : NULL;
    options.operands = TP_COPY(&launcher->arena, options.operands, options.operand_count);
    options.most_executables = options.most_executables ?: DEFAULT_MAX_EXECUTABLES;
    tp_gpu_retain(options.compile.gpu);
    launcher->options = options;
    return launcher;
}

tp_status tp_launcher_new(tp_func *fn, const tp_launcher_options *options, tp_launcher **out) {
    *out = NULL;
    if (!fn)
        return TP_ERR_USAGE;
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    tp_launcher *launcher = create_launcher(fn->ctx, options);
    launcher->module = tp_module_new(fn->ctx);
    launcher->fn = tp_func_clone(fn, launcher->module, true);
    if (!launcher->fn) {
        tp_launcher_free(launcher);
        return tp_context_status(fn->ctx);
    }
    *out = launcher;
    return TP_OK;
}

tp_status tp_launcher_new_symbolic(tp_context *ctx, tp_instantiate *instantiate, void *state,
                                   const tp_launcher_options *options, tp_launcher **out) {
    *out = NULL;
    if (!instantiate)
        return TP_ERR_USAGE;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    *out = create_launcher(ctx, options);
    (*out)->instantiate = instantiate;
    (*out)->state = state;
    return TP_OK;
}

void tp_launcher_free(tp_launcher *launcher) {
    if (!launcher)
        return;
    tp_finalizer_remove(launcher->ctx, &launcher->finalizer);
    for (tp_specialization *specialization; (specialization = launcher->newest);) {
        launcher->newest = specialization->older;
        tp_specialization_free(specialization);
    }
    tp_gpu_close(launcher->options.compile.gpu);
    tp_execution_free(launcher->execution);
    tp_module_free(launcher->module);
    tp_arena_clear(&launcher->arena);
    tp_heap_free(&launcher->ctx->heap, launcher);
}

tp_status tp_launcher_set_shapes(tp_launcher *launcher, const tp_ints *shapes, size_t count) {
    if (!launcher)
        return TP_ERR_USAGE;
    TP_GUARD(launcher->ctx, TP_ERR_MEMORY);
    if (launcher->fn)
        return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS, "the shapes of %s are fixed",
                        launcher->fn->name);
    size_t number_count = count;
    for (size_t i = 0; i < count; i++)
        number_count += shapes[i].count;
    TP_RESERVE(&launcher->arena, &launcher->shapes, number_count);
    launcher->shapes.count = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k <= shapes[i].count; k++)
            launcher->shapes.at[launcher->shapes.count++] =
                k ? shapes[i].at[k - 1] : (int64_t)shapes[i].count;
    return TP_OK;
}

tp_status tp_launcher_set_partition(tp_launcher *launcher, uint32_t device_count,
                                    const int32_t *param_dims, size_t param_count,
                                    const int32_t *result_dims, size_t result_count) {
    if (!launcher)
        return TP_ERR_USAGE;
    TP_GUARD(launcher->ctx, TP_ERR_MEMORY);
    if (launcher->newest || !device_count)
        return tp_error(
            launcher->ctx, TP_ERR_USAGE, TP_NO_POS,
            "a partition needs at least one device, and a launcher that has not compiled");
    launcher->partition =
        (tp_partition_options){.devices = device_count,
                               .param_dims = TP_COPY(&launcher->arena, param_dims, param_count),
                               .result_dims = TP_COPY(&launcher->arena, result_dims, result_count)};
    launcher->partitioned_param_count = param_count;
    launcher->partitioned_result_count = result_count;
    return TP_OK;
}

tp_status tp_launcher_prepare(tp_launcher *launcher, const void *const operands[],
                              tp_signature *out) {
    if (!launcher)
        return TP_ERR_USAGE;
    if (launcher->is_running)
        return tp_error(launcher->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "a launcher is used while it is running");
    TP_TRY(tp_select_specialization(launcher, operands));
    if (out)
        *out = launcher->newest->signature;
    return TP_OK;
}

tp_launcher_counts tp_launcher_count(const tp_launcher *launcher) {
    return launcher->counts;
}
