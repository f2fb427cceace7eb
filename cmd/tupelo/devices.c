/* tupelo devices: tries each device on a trivial function, so the answer is what a run would meet.
 */
#include <stdio.h>

#include <tupelo/builder.h>
#include <tupelo/gpu.h>

#include "program.h"

static tp_func *negation(tp_context *ctx) {
    tp_param param = {.type = tp_type_array(ctx, tp_type_basic(ctx, TP_FLOAT32), 4)};
    tp_func *fn = tp_func_new(tp_module_new(ctx), "probe", (tp_signature){&param, 1, &param, 1});
    tp_builder *b = fn ? tp_builder_new(fn) : NULL;
    if (!b)
        return NULL;
    tp_value result = tp_build_unary(b, TP_OP_NEG, tp_build_arg(b, 0));
    tp_build_return(b, &result, 1);
    return tp_builder_finish(b) == TP_OK ? fn : NULL;
}

static void probe(tp_context *ctx, tp_func *fn, tp_device_kind device) {
    tp_executable *executable;
    float in[4] = {}, out[4];
    tp_status status =
        tp_compile(fn, &(tp_compile_options){.device = device, .no_cache = true}, &executable);
    if (status == TP_OK)
        status = tp_launch(executable, (const void *[]){in}, (void *[]){out});
    printf("%-8s%s%s\n", tp_device_names[device], status == TP_OK ? "available" : "unavailable: ",
           status == TP_OK            ? ""
           : tp_diagnostic_count(ctx) ? tp_diagnostic_at(ctx, 0).message
                                      : tp_status_text(status));
    tp_gpu *gpu;
    for (tp_gpu_options each = {.kind = device}; tp_gpu_open(ctx, &each, &gpu) == TP_OK;
         each.index++) {
        printf("%8s%u: %s\n", "", each.index, tp_gpu_name(gpu));
        tp_gpu_close(gpu);
    }
    tp_diagnostics_clear(ctx);
}

static int list_devices(const tp_invocation *call) {
    if (call->word_count)
        return tp_usage_error(call, "devices takes no arguments");
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = ctx ? negation(ctx) : NULL;
    for (int device = 0; fn && tp_device_names[device]; device++)
        probe(ctx, fn, (tp_device_kind)device);
    tp_context_free(ctx);
    return fn ? TP_EXIT_DONE : tp_fail("out of memory");
}

const tp_command tp_devices_command = {
    .name = "devices",
    .arguments = "",
    .summary = "List the devices, and why any is unavailable.",
    .examples = "tupelo devices\n",
    .run = list_devices,
};
