/* Compiling a function for a device, and running it. */
#ifndef TUPELO_LAUNCH_H
#define TUPELO_LAUNCH_H

#include <tupelo/pass.h>

typedef struct tp_executable tp_executable;
typedef struct tp_gpu tp_gpu; /* see <tupelo/gpu.h> */

typedef enum tp_device_kind {
    TP_DEVICE_CPU,
    TP_DEVICE_INTERP,
    TP_DEVICE_OPENCL,
    TP_DEVICE_CUDA,
    TP_DEVICE_PJRT, /* a device of another PJRT plugin, such as a TPU */
} tp_device_kind;

/* How TP_DEVICE_CPU makes machine code. */
typedef enum tp_backend_kind {
    TP_BACKEND_DEFAULT, /* $TUPELO_BACKEND, else native if it supports the target, else C */
    TP_BACKEND_NATIVE,  /* in process */
    TP_BACKEND_C,       /* by the C compiler */
} tp_backend_kind;

typedef struct tp_compile_options {
    tp_device_kind device;
    uint32_t threads;      /* 0: one for each processor that the process may use */
    bool reassociate;      /* let the float reductions of ordinary loops be reordered */
    bool no_cache;         /* neither read nor write compiled code on disk */
    const char *cache_dir; /* NULL: $TUPELO_CACHE_DIR, else tupelo in the user's cache directory */
    bool no_optimize;      /* run the program as it is, with none of the passes */
    /* Lets tp_executable_cancel stop any loop or recursion, and not only those with a Poll. */
    bool cancellable;
    double timeout_seconds; /* if above 0, a launch that takes longer is cancelled */
    size_t memory_limit;    /* on the bytes that the program allocates; 0: 4 GiB */
    size_t stack_limit;     /* on the bytes of stack that its recursion takes; 0: 256 MiB */
    tp_gpu *gpu;            /* an open one of the kind `device`; NULL: the first of that kind */
    /* As in tp_lower_options. */
    void (*explain)(void *state, tp_pos pos, const char *line);
    void *explain_state;
    const char *plugin; /* as in tp_gpu_options */
    tp_backend_kind backend;
    /* A name from tp_target_get_name. NULL: $TUPELO_TARGET, else this processor's. On a GPU it
     * applies only to tp_emit_c, since tp_compile asks the device. */
    const char *target;
    /* For the native back end. Setting the environment variable has the same effect. */
    bool debug_info;       /* TUPELO_DEBUG_INFO: gives gdb names, source lines and unwind tables */
    bool perf_map;         /* TUPELO_PERF_MAP: appends the functions' names to /tmp/perf-PID.map */
    bool verify_code;      /* TUPELO_VERIFY_CODE: checks each function's register allocation */
    uint32_t device_index; /* unless `gpu` is given: as `index` in tp_gpu_options */
    bool simulate;         /* likewise */
    /* As in tp_optimize_options. They must last as long as anything compiles with these options. */
    const tp_user_pass *user_passes;
    size_t user_pass_count;
    struct tp_profile *profile; /* as in tp_lower_options */
} tp_compile_options;

/* Optimises, lowers and compiles `entry` and what it reaches, leaving its module as it was.
 * `options` may be NULL. On TP_OK *out belongs to the caller and the context, and outlives the
 * module; otherwise it is NULL and the reason is in the diagnostics. */
TP_API tp_status tp_compile(tp_func *entry, const tp_compile_options *options, tp_executable **out);

/* NULL is ignored. */
TP_API void tp_executable_free(tp_executable *executable);

/* The entry's parameters and results; they last as long as the executable. */
TP_API tp_signature tp_executable_signature(const tp_executable *executable);

/* Runs the entry. args[i] points to argument i and results[i] to storage for result i, each laid
 * out as its type says and aligned as its leaf. Arguments are only read, except that a result may
 * be given the very buffer of the parameter that is donated to it, and is then updated in place.
 * Any other overlap with a result is TP_ERR_USAGE. Allocates nothing unless the program itself
 * does; what results point to then lasts until the next launch. A failed check or a panic gives
 * TP_ERR_PANIC, with a diagnostic at its source position. For a GPU the buffers are the host's too,
 * and the first launch allocates their copies; tp_enqueue takes the device's. Any number of
 * threads, and the program's own callbacks, may launch one executable at once; see
 * <tupelo/runtime.h>. */
TP_API tp_status tp_launch(tp_executable *executable, const void *const args[],
                           void *const results[]);

/* As tp_launch, for a caller that has all arguments in one struct and all results in another, laid
 * out as C and Go lay out fields of those types. Either may be NULL if it is empty. */
TP_API tp_status tp_call(tp_executable *executable, const void *args, void *results);

/* Makes the launches in progress, or else the next one, stop with TP_ERR_CANCELLED when they
 * next poll. Any thread, and a signal handler, may call this. */
TP_API void tp_executable_cancel(tp_executable *executable);

/* The C that tp_compile would compile, as one file; for a GPU, its kernels in CUDA or OpenCL C.
 * Give *out to tp_release. */
TP_API tp_status tp_emit_c(tp_func *entry, const tp_compile_options *options, char **out);

/* The native back end's code, as machine IR after register allocation, as assembly text (which
 * needs the Zydis library) or as a relocatable ELF object. Give *out to tp_release. */
TP_API tp_status tp_emit_machine_ir(tp_func *entry, const tp_compile_options *options, char **out);
TP_API tp_status tp_emit_assembly(tp_func *entry, const tp_compile_options *options, char **out);
TP_API tp_status tp_emit_object(tp_func *entry, const tp_compile_options *options, char **out,
                                size_t *size);

#endif
