/* The interface of a CPU back end: from a lowered module to machine code in executable memory. */
#ifndef TP_BACKEND_BACKEND_H
#define TP_BACKEND_BACKEND_H

#include "accel/backend/precompiled.h"
#include "accel/target/code_object.h"
#include "accel/target/target.h"
#include "ssa/run/instance.h"

typedef struct tp_backend_request {
    const tp_func *entry; /* each function of its module has a body or is bound */
    const tp_target *target;
    const tp_compile_options *options; /* with defaults resolved */
    tp_precompiled_code *precompiled;  /* may be NULL */
    tp_arena *arena;                   /* outlives the code object, as the module's blobs do */
    uint32_t processor_count;          /* available for compiling */
    /* Of a JIT, else NULL: the code is for this instance only, and C may call it at any time. */
    tp_instance *instance;
} tp_backend_request;

/* Needs a guard. Whatever it returns, the caller calls `code->unload` if that is set. */
typedef tp_status tp_backend(const tp_backend_request *request, tp_code_object *code);

tp_backend tp_c_backend_compile, tp_native_backend_compile;

/* Sets the options' `backend` and `target`, and what else the environment may ask for. */
tp_status tp_backend_resolve_options(tp_context *ctx, tp_compile_options *options);

/* Calls the back end that the request's options name. */
tp_backend tp_backend_compile;

#endif
