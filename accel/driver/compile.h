/* Compiling an executable, for the driver's other entry points. */
#ifndef TP_DRIVER_COMPILE_H
#define TP_DRIVER_COMPILE_H

#include "accel/backend/precompiled.h"
#include "accel/runtime/executable.h"

typedef struct tp_compile_request {
    const tp_func *entry;              /* in the executable's `module_ctx` */
    const tp_compile_options *options; /* may be NULL */
    tp_precompiled_code *precompiled;  /* may be NULL */
    bool reserves_workspace;           /* for tp_launch; other callers bring an execution */
} tp_compile_request;

/* Fills an empty executable. Diagnostics go to its `module_ctx`. The caller frees it on failure. */
tp_status tp_compile_into(tp_executable *executable, const tp_compile_request *request);

/* Checks the options, which may be NULL, and fills in their defaults. */
tp_status tp_resolve_compile_options(tp_context *ctx, const tp_compile_options *requested,
                                     tp_compile_options *options);

/* Takes the entry's module, in place, to where a back end or the interpreter starts. */
tp_status tp_prepare_for_cpu(tp_func *entry, const tp_compile_options *options);

/* As tp_compile. */
tp_status tp_compile_executable(const tp_compile_request *request, tp_executable **out);

/* offload.c: has a PJRT plugin compile the executable's entry, or else each launch in it. */
tp_status tp_offload_launches(tp_executable *executable, const tp_compile_options *options);

#endif
