/* Handing launches to a PJRT plugin. Each is written as StableHLO; one that cannot be, because it
 * calls C or may panic, stays on the host. */
#include <tupelo/builder.h>
#include <tupelo/lower.h>
#include <tupelo/stablehlo.h>

#include "accel/driver/compile.h"
#include "accel/transform/cluster/cluster.h"

/* Sets *is_added unless `fn` cannot be written as StableHLO. */
static tp_status try_add_function(tp_executable *executable, const tp_func *fn,
                                  const tp_compile_options *options, bool *is_added) {
    tp_context *ctx = fn->ctx;
    uint32_t report_count = ctx->reports.count;
    char *text = tp_stablehlo_write(fn, NULL);
    enum { FMA_VERSION = 24 };
    tp_pjrt_state *plugin = tp_pjrt_get_state(executable->pjrt_module.gpu);
    if (text && strstr(text, "\"stablehlo.fma\"") &&
        tp_pjrt_query_stablehlo_version(plugin) < FMA_VERSION) {
        tp_release(ctx, text);
        text = NULL;
        tp_error(ctx, TP_ERR_UNSUPPORTED, fn->pos, "Fma needs a plugin that reads StableHLO 1.%d",
                 FMA_VERSION);
    }
    *is_added = text;
    if (!text && tp_status_since(ctx, report_count) == TP_ERR_UNSUPPORTED) {
        const tp_report *report = &ctx->reports.at[report_count];
        if (options->explain)
            options->explain(
                options->explain_state, report->pos,
                tp_arena_format(&executable->arena, "not offloaded: %s", report->message));
        ctx->reports.count = report_count;
        return TP_OK;
    }
    tp_signature signature = fn->signature;
    signature.params = TP_COPY(&executable->arena, signature.params, signature.param_count);
    signature.results = TP_COPY(&executable->arena, signature.results, signature.result_count);
    tp_status status = text ? tp_pjrt_module_add(ctx, &executable->pjrt_module, &executable->arena,
                                                 text, signature)
                            : tp_status_since(ctx, report_count);
    tp_release(ctx, text);
    return status;
}

static tp_func *declare_runner(tp_module *module) {
    static const char name[] = "tp_pjrt_run_function";
    tp_func *runner = tp_module_find(module, name);
    if (runner)
        return runner;
    tp_param params[] = {{.type = tp_basic(module->ctx, TP_INT64)},
                         {.type = tp_basic(module->ctx, TP_UNSAFE_POINTER)}};
    runner = tp_func_new(module, name, (tp_signature){params, 2, params + 1, 1});
    runner->flags = TP_FUNC_TAKES_CALL | TP_FUNC_PRIVATE;
    runner->native = (void (*)(void))tp_pjrt_run_function;
    return runner;
}

/* The function of a Routine that passes the addresses of its operands to function `index`. */
static tp_func *build_stub(tp_func *fn, int64_t index, tp_arena *scratch) {
    tp_context *ctx = fn->ctx;
    tp_signature signature = fn->signature;
    size_t count = signature.param_count + signature.result_count;
    const tp_type *address = tp_basic(ctx, TP_UNSAFE_POINTER), *int64 = tp_basic(ctx, TP_INT64);
    tp_param *params = TP_NEW(scratch, tp_param, count);
    for (size_t i = 0; i < count; i++)
        params[i].type = tp_type_pointer(ctx, (i < signature.param_count
                                                   ? signature.params[i]
                                                   : signature.results[i - signature.param_count])
                                                  .type);
    tp_func *stub = tp_func_new_private(fn->module, "offload",
                                        (tp_signature){.params = params, .param_count = count});
    tp_builder *b = tp_builder_new(stub);
    tp_value table = tp_build_local(b, tp_type_array(ctx, address, (int64_t)count));
    for (size_t i = 0; i < count; i++)
        tp_build_store(b, tp_build_elem_addr(b, table, tp_build_int(b, int64, (int64_t)i)),
                       tp_build_bitcast(b, address, tp_build_arg(b, i)));
    tp_build_call(b, declare_runner(fn->module),
                  TP_ARGS(tp_build_int(b, int64, index), tp_build_bitcast(b, address, table)));
    tp_build_return(b, NULL, 0);
    tp_builder_finish(b);
    return stub;
}

static tp_status replace_body(tp_func *fn, int64_t index) {
    TP_SCRATCH(scratch, &fn->ctx->heap);
    tp_signature signature = fn->signature;
    size_t count = signature.result_count;
    tp_aux stub = {.func = build_stub(fn, index, &scratch)};
    tp_func_drop_body(fn);
    tp_builder *b = tp_builder_new(fn);
    tp_value *args = TP_NEW(&scratch, tp_value, signature.param_count),
             *results = TP_NEW(&scratch, tp_value, count);
    const tp_type **types = TP_NEW(&scratch, const tp_type *, count);
    for (size_t i = 0; i < signature.param_count; i++)
        args[i] = tp_build_arg(b, i);
    for (size_t i = 0; i < count; i++)
        types[i] = signature.results[i].type;
    tp_value routine =
        tp_build(b, TP_OP_ROUTINE, count == 1 ? *types : tp_type_results(fn->ctx, types, count),
                 args, signature.param_count, stub);
    for (size_t i = 0; i < count; i++)
        results[i] = count == 1 ? routine : tp_build_select(b, routine, i);
    tp_build_return(b, results, count);
    return tp_builder_finish(b);
}

tp_status tp_offload_launches(tp_executable *executable, const tp_compile_options *options) {
    tp_func *entry = executable->entry;
    tp_pjrt_module *module = &executable->pjrt_module;
    module->gpu = tp_gpu_retain(options->gpu);
    if (!module->gpu)
        TP_TRY(tp_gpu_open(
            entry->ctx,
            &(tp_gpu_options){TP_DEVICE_PJRT, options->device_index, .plugin = options->plugin},
            &module->gpu));
    if (tp_runs_on_device(entry))
        TP_TRY(try_add_function(executable, entry, options, &module->is_whole));
    if (module->is_whole) {
        executable->code.entry = tp_pjrt_run_entry;
        return TP_OK;
    }
    TP_TRY(tp_form_launches(entry, &(tp_lower_options){.cancellable = options->cancellable}));
    TP_SCRATCH(scratch, &entry->ctx->heap);
    const bool *is_launched = tp_find_launched(entry->module, &scratch);
    for (uint32_t i = 0, count = entry->module->funcs.count; i < count; i++) {
        tp_func *fn = entry->module->funcs.at[i];
        bool is_added = false;
        if (is_launched[i] && fn->signature.result_count)
            TP_TRY(try_add_function(executable, fn, options, &is_added));
        if (is_added)
            TP_TRY(replace_body(fn, module->functions.count - 1));
    }
    return TP_OK;
}
