/* An executable: code, constants and limits, all immutable once it is compiled, and the instances
 * that run it. */
#ifndef TP_RUNTIME_EXECUTABLE_H
#define TP_RUNTIME_EXECUTABLE_H

#include "accel/runtime/gpu/module.h"
#include "accel/runtime/pjrt/pjrt.h"
#include "accel/runtime/watchdog.h"
#include "accel/target/code_object.h"

/* Which instance a launch gets. */
typedef enum tp_instance_policy {
    TP_INSTANCE_ANY_IDLE,   /* the program has no state */
    TP_INSTANCE_PER_THREAD, /* the caller may hold pointers into the heap of its previous launch */
    TP_INSTANCE_SINGLE,     /* the program has writable globals, so launches take turns */
} tp_instance_policy;

struct tp_executable {
    tp_context *ctx; /* the owner */
    tp_finalizer finalizer;
    /* Holds the modules and their source positions: `ctx`, or a loaded executable's own context. */
    tp_context *module_ctx;
    tp_arena arena;
    tp_compile_options options; /* with defaults resolved, and without its pointers */

    tp_func *source_entry; /* optimised, in a module of its own; what tp_executable_save writes */
    tp_func *entry;        /* lowered */
    tp_code_object code;   /* none if the module is interpreted */
    tp_gpu_module gpu_module;
    tp_pjrt_module pjrt_module;

    /* Set by tp_executable_finish. */
    tp_instance_policy policy;
    uint32_t thread_count;
    int64_t shared_bytes, scratch_bytes; /* of a workspace: in all, and for each thread */
    bool calls_host;                     /* and so may be re-entered */

    struct tp_program_instance *instances; /* atomic, as each link is; only appended to */
    pthread_mutex_t single_instance_lock;  /* recursive */
    bool has_pending_cancellation;         /* atomic */
    tp_watchdog watchdog;
};

/* An empty executable that `ctx` owns. Needs a guard. */
tp_executable *tp_executable_new(tp_context *ctx);

/* Derives the runtime's fields from `entry`, `code` and `options`, and creates the first instance.
 * With `reserves_workspace`, tp_launch then allocates nothing. */
tp_status tp_executable_finish(tp_executable *executable, bool reserves_workspace);

#endif
