/* Choosing a back end and a target. */
#include "accel/backend/backend.h"

#include <stdlib.h>

#include "accel/backend/native/native.h"

static const char *get_setting(const char *variable) {
    const char *text = secure_getenv(variable);
    return text && *text ? text : NULL;
}

tp_status tp_backend_resolve_options(tp_context *ctx, tp_compile_options *options) {
    const char *backend = options->backend ? NULL : get_setting("TUPELO_BACKEND");
    if (backend && strcmp(backend, "native") != 0 && strcmp(backend, "c") != 0)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "TUPELO_BACKEND is \"%s\", expected native or c", backend);
    if (backend)
        options->backend = *backend == 'c' ? TP_BACKEND_C : TP_BACKEND_NATIVE;
    if ((unsigned)options->backend > TP_BACKEND_C)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no back end %d",
                        (int)options->backend);
    options->debug_info |= get_setting("TUPELO_DEBUG_INFO") != NULL;
    options->perf_map |= get_setting("TUPELO_PERF_MAP") != NULL;
    options->verify_code |= get_setting("TUPELO_VERIFY_CODE") != NULL;

    const char *name = options->target ?: get_setting("TUPELO_TARGET");
    const tp_target *target = name ? tp_target_find(name) : tp_target_get_host();
    if (!target || tp_target_is_gpu(target))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "there is no CPU target %s", name);
    options->target = target->name;
    if (!options->backend)
        options->backend = tp_native_supports(target) ? TP_BACKEND_NATIVE : TP_BACKEND_C;
    return TP_OK;
}

tp_status tp_backend_compile(const tp_backend_request *request, tp_code_object *code) {
    if (!tp_target_runs_on_host(request->target))
        return tp_error(request->entry->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "this processor (%s) cannot run code for the target %s",
                        tp_target_get_host()->name, request->target->name);
    return (request->options->backend == TP_BACKEND_C ? tp_c_backend_compile
                                                      : tp_native_backend_compile)(request, code);
}
