/* The objects behind a launch: executions, device buffers, events, and saved executables.
 *
 * An executable is immutable, so any number of threads may run it at once, each with an execution
 * of its own. Buffers and events belong to no context, and any thread may use them. */
#ifndef TUPELO_RUNTIME_H
#define TUPELO_RUNTIME_H

#include <tupelo/gpu.h>

/* Reference-counted memory for a number, a bool or an array of them, on the host or on a GPU. */
typedef struct tp_buffer tp_buffer;

/* Allocates an uninitialised buffer on `gpu`, or with NULL from the context's allocator. The caller
 * owns one reference to *out, which may outlive the context. */
TP_API tp_status tp_buffer_new(tp_context *ctx, tp_gpu *gpu, const tp_type *type, tp_buffer **out);

/* The same, for existing memory, which is not copied. If not NULL, `release` is called with `state`
 * when the last reference goes; it is not called if this fails. */
TP_API tp_status tp_buffer_wrap(tp_context *ctx, tp_gpu *gpu, const tp_type *type, void *data,
                                void (*release)(void *state), void *state, tp_buffer **out);

/* Add and drop a reference. NULL is ignored. Freeing GPU memory waits for the enqueued work. */
TP_API tp_buffer *tp_buffer_retain(tp_buffer *buffer);
TP_API void tp_buffer_release(tp_buffer *buffer);

/* The address is the host's if the GPU is NULL, and otherwise the device's. */
TP_API void *tp_buffer_get_data(const tp_buffer *buffer);
TP_API size_t tp_buffer_get_size(const tp_buffer *buffer);
TP_API tp_gpu *tp_buffer_get_gpu(const tp_buffer *buffer);
TP_API tp_kind tp_buffer_get_element_kind(const tp_buffer *buffer);
TP_API tp_ints tp_buffer_get_shape(const tp_buffer *buffer);

/* Copy the whole buffer to and from host memory, after the enqueued work, and wait for that. `ctx`
 * only receives diagnostics, and may be NULL. */
TP_API tp_status tp_buffer_read(tp_context *ctx, const tp_buffer *buffer, void *destination);
TP_API tp_status tp_buffer_write(tp_context *ctx, tp_buffer *buffer, const void *source);

/* The completion of enqueued work. NULL is an event that has completed. */
typedef struct tp_event tp_event;

/* An event for all that has been enqueued on `gpu` so far. The caller owns *out. */
TP_API tp_status tp_event_record(tp_context *ctx, tp_gpu *gpu, tp_event **out);

/* Does not block. Also true if the work has failed, which tp_event_wait then reports. */
TP_API bool tp_event_is_complete(const tp_event *event);

/* `ctx` only receives diagnostics, and may be NULL. */
TP_API tp_status tp_event_wait(tp_context *ctx, const tp_event *event);
TP_API void tp_event_free(tp_event *event);

/* The workspace, diagnostics and cancellation of one call at a time. It can run any executable, and
 * its workspace grows to the largest that it has needed. */
typedef struct tp_execution tp_execution;

/* `ctx` receives the diagnostics of its runs, and need not be an executable's. On TP_OK *out
 * belongs to the caller and the context. */
TP_API tp_status tp_execution_new(tp_context *ctx, tp_execution **out);

/* NULL is ignored. */
TP_API void tp_execution_free(tp_execution *execution);

/* As tp_launch. */
TP_API tp_status tp_execution_run(tp_execution *execution, tp_executable *executable,
                                  const void *const args[], void *const results[]);

/* The same with buffers, each on the host or on tp_executable_gpu's device. If `done` is NULL it
 * waits for the results. Otherwise it may return once the work is enqueued, and on TP_OK the caller
 * owns the event *done. */
TP_API tp_status tp_execution_enqueue(tp_execution *execution, tp_executable *executable,
                                      tp_buffer *const args[], tp_buffer *const results[],
                                      tp_event **done);

/* Stops the run in progress with TP_ERR_CANCELLED when it next polls. If there is none, or it ends
 * first, the next run fails so before it starts. Any thread may call this. */
TP_API void tp_execution_cancel(tp_execution *execution);

/* Serializes an executable: its optimised SSA, the options that affect its code, and the output of
 * any external compiler. Give *bytes to tp_release. */
TP_API tp_status tp_executable_save(const tp_executable *executable, void **bytes, size_t *size);

typedef void (*tp_c_function)(void);

typedef struct tp_executable_load_options {
    /* `device`, `reassociate`, `cancellable` and `no_optimize` come from the saved bytes. */
    tp_compile_options compile;
    /* Returns the address for a function that was bound with tp_func_bind, or NULL. */
    tp_c_function (*find_function)(void *state, const char *name);
    void *state;
} tp_executable_load_options;

/* Needs no compiler on a machine like the one that saved it; on another, or in a later release, it
 * is compiled again. The bytes hold machine code, so load only what you would run. They are not
 * kept. `options` may be NULL. *out is as for tp_compile. */
TP_API tp_status tp_executable_load(tp_context *ctx, const void *bytes, size_t size,
                                    const tp_executable_load_options *options, tp_executable **out);

#endif
