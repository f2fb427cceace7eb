/* Errors: a code and a message. */
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

struct tp_pjrt_error {
    tp_pjrt_code code;
    char *message;
};

static const tp_pjrt_error out_of_memory = {TP_PJRT_RESOURCE_EXHAUSTED, "out of memory"};

tp_pjrt_error *tp_pjrt_fail_allocation(void) {
    return (tp_pjrt_error *)&out_of_memory;
}

tp_pjrt_error *tp_pjrt_fail(tp_pjrt_code code, const char *format, ...) {
    tp_pjrt_error *error = malloc(sizeof *error);
    va_list args;
    va_start(args, format);
    int length = error ? vasprintf(&error->message, format, args) : -1;
    va_end(args);
    if (length < 0) {
        free(error);
        return tp_pjrt_fail_allocation();
    }
    error->code = code;
    return error;
}

tp_pjrt_error *tp_pjrt_convert_status(tp_context *ctx, tp_status status) {
    if (status == TP_OK)
        return NULL;
    tp_pjrt_code code = status == TP_ERR_INPUT || status == TP_ERR_USAGE ? TP_PJRT_INVALID_ARGUMENT
                        : status == TP_ERR_LIMIT || status == TP_ERR_MEMORY
                            ? TP_PJRT_RESOURCE_EXHAUSTED
                        : status == TP_ERR_UNSUPPORTED ? TP_PJRT_UNIMPLEMENTED
                        : status == TP_ERR_CANCELLED   ? TP_PJRT_CANCELLED
                                                       : TP_PJRT_INTERNAL;
    bool has_text = ctx && tp_diagnostic_count(ctx);
    tp_pjrt_error *error =
        tp_pjrt_fail(code, "%s", has_text ? tp_diagnostics_text(ctx) : tp_status_text(status));
    if (ctx)
        tp_diagnostics_clear(ctx);
    return error;
}

void tp_pjrt_Error_Destroy(tp_pjrt_Error_Destroy_args *args) {
    if (!args->error || args->error == &out_of_memory)
        return;
    free(args->error->message);
    free(args->error);
}

void tp_pjrt_Error_Message(tp_pjrt_Error_Message_args *args) {
    TP_PJRT_SET_TEXT(message, args->error->message);
}

TP_PJRT_DEFINE(Error_GetCode) {
    args->code = args->error->code;
    return NULL;
}

TP_PJRT_DEFINE(Error_ForEachPayload) {
    return NULL;
}
