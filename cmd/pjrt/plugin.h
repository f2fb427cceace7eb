/* The PJRT plugin: tupelo as a JAX platform. It uses only the library's public headers.
 *
 * A launch on the CPU runs on the caller's thread, so its results are ready when it returns. Any
 * function may be called from any thread. */
#ifndef TP_PJRT_PLUGIN_H
#define TP_PJRT_PLUGIN_H

#include <pthread.h>
#include <stdatomic.h>

#include <tupelo/pjrt_api.h>
#include <tupelo/runtime.h>
#include <tupelo/stablehlo.h>

/* The function `Name` of the API is tp_pjrt_Name, and takes `args`. */
#define TP_PJRT_DEFINE(name) \
    tp_pjrt_error *tp_pjrt_##name([[maybe_unused]] tp_pjrt_##name##_args *args)

/* Defines a function that only assigns fields of `args`. */
#define TP_PJRT_GETTER(name, ...) \
    TP_PJRT_DEFINE(name) {        \
        __VA_ARGS__;              \
        return NULL;              \
    }

#define TP_PJRT(name, ...) TP_PJRT_DEFINE(name);
#define TP_PJRT_VOID(name, ...) void tp_pjrt_##name(tp_pjrt_##name##_args *args);
#define TP_PJRT_OTHER(name)
#include <tupelo/pjrt_api.def>
#undef TP_PJRT
#undef TP_PJRT_VOID
#undef TP_PJRT_OTHER

/* Returns from the caller if there is an error. */
#define TP_PJRT_TRY(...)                       \
    do {                                       \
        tp_pjrt_error *error_ = (__VA_ARGS__); \
        if (error_)                            \
            return error_;                     \
    } while (0)

/* Sets a string field of `args` and its size. */
#define TP_PJRT_SET_TEXT(field, text) \
    (args->field = (text), args->field##_size = strlen(args->field))

enum { TP_PJRT_MAX_DEVICES = 17, TP_PJRT_MEMORY_KINDS = 3, TP_PJRT_MAX_NAME = 48 };

/* A device has one memory under three names. */
struct tp_pjrt_memory {
    tp_pjrt_device *device;
    int kind;
    char name[TP_PJRT_MAX_NAME];
};

struct tp_pjrt_device {
    tp_pjrt_client *client;
    int id;
    tp_gpu *gpu; /* NULL for the CPU */
    tp_pjrt_memory memories[TP_PJRT_MEMORY_KINDS];
    char name[TP_PJRT_MAX_NAME];
};

/* What one call at a time needs: a context for diagnostics, and a workspace. */
typedef struct tp_pjrt_worker {
    struct tp_pjrt_worker *next;
    tp_context *ctx;
    tp_execution *execution;
} tp_pjrt_worker;

/* Runs the Python callback that `config` names. Returns NULL, or a message that lasts until the
 * thread's next callback. */
typedef const char *tp_pjrt_host_callback(const tp_custom_buffer *buffers, int32_t operand_count,
                                          int32_t result_count, const char *config);

struct tp_pjrt_client {
    atomic_size_t references; /* the caller's, and one for each buffer and executable */
    tp_universe *universe;
    tp_device_kind gpu_kind;
    tp_pjrt_host_callback *host_callback;
    int device_count;
    tp_pjrt_device device_storage[TP_PJRT_MAX_DEVICES], *devices[TP_PJRT_MAX_DEVICES];
    tp_pjrt_memory *memories[TP_PJRT_MAX_DEVICES * TP_PJRT_MEMORY_KINDS];
    pthread_mutex_t mutex;
    tp_pjrt_worker *idle_workers;
};

struct tp_pjrt_buffer {
    tp_pjrt_memory *memory;
    tp_pjrt_type type;
    const tp_type *stored_type;
    bool is_view; /* of the caller's memory, which is never overwritten */
    pthread_mutex_t mutex;
    tp_buffer *data;   /* NULL once it is deleted and no longer held */
    size_t hold_count; /* external references, and calls that are reading it */
    bool is_deleted;
    size_t rank;
    int64_t dims[];
};

/* A parameter or result of an executable. A token is no parameter or result of tupelo's own. */
typedef struct tp_pjrt_slot {
    tp_pjrt_type type;
    int memory_kind;
} tp_pjrt_slot;

struct tp_pjrt_executable {
    atomic_size_t references;
    atomic_bool is_deleted;
    tp_pjrt_device *device;
    pthread_mutex_t mutex; /* for `ctx` */
    tp_context *ctx;
    tp_executable *executable;
    size_t param_count, result_count;
    tp_pjrt_slot *slots; /* the parameters, then the results */

    /* The results, as the API lists them. */
    tp_pjrt_type *result_types;
    int64_t *result_dims;
    size_t *result_ranks, *memory_kind_sizes;
    const char **memory_kinds;
};

/* error.c */
tp_pjrt_error *tp_pjrt_fail(tp_pjrt_code code, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));
tp_pjrt_error *tp_pjrt_fail_allocation(void) __attribute__((returns_nonnull));

/* NULL for TP_OK. Otherwise takes the context's diagnostics, if `ctx` is not NULL. */
tp_pjrt_error *tp_pjrt_convert_status(tp_context *ctx, tp_status status);

/* event.c: an event for all that has been enqueued on the device. */
tp_pjrt_error *tp_pjrt_record_event(tp_pjrt_device *device, tp_pjrt_event **out);
tp_pjrt_event *tp_pjrt_get_ready_event(void);

/* client.c */
extern const char *const tp_pjrt_memory_kinds[TP_PJRT_MEMORY_KINDS];
tp_pjrt_client *tp_pjrt_retain_client(tp_pjrt_client *client);
void tp_pjrt_release_client(tp_pjrt_client *client);
tp_context *tp_pjrt_new_context(tp_pjrt_client *client);

/* NULL if memory runs out. Releasing passes `error` on. */
tp_pjrt_worker *tp_pjrt_acquire_worker(tp_pjrt_client *client);
tp_pjrt_error *tp_pjrt_release_worker(tp_pjrt_client *client, tp_pjrt_worker *worker,
                                      tp_pjrt_error *error);

/* buffer.c */

/* The type of StableHLO's that has this name, or TP_PJRT_INVALID. */
tp_pjrt_type tp_pjrt_find_type(const char *name);

/* The first makes a buffer without data, as a token is, or returns NULL. */
tp_pjrt_buffer *tp_pjrt_new_buffer(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape);
tp_pjrt_error *tp_pjrt_allocate_buffer(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape,
                                       tp_pjrt_buffer **out);
void tp_pjrt_free_buffer(tp_pjrt_buffer *buffer);

/* Fails unless `layout` is row-major or NULL. */
tp_pjrt_error *tp_pjrt_check_layout(const tp_pjrt_layout *layout);

/* While it is held, a buffer's `data` is neither freed nor donated. Fails if it was deleted. */
tp_pjrt_error *tp_pjrt_hold_buffer(tp_pjrt_buffer *buffer);
void tp_pjrt_unhold_buffer(tp_pjrt_buffer *buffer);

/* Deletes a buffer that only the caller holds, so that its data may be overwritten. Returns false,
 * and does nothing, if it is a view or is held elsewhere too. */
bool tp_pjrt_donate_buffer(tp_pjrt_buffer *buffer);

/* options.c: the one device that a serialized CompileOptionsProto assigns. */
tp_pjrt_error *tp_pjrt_read_device(tp_pjrt_client *client, const char *options, size_t size,
                                   tp_pjrt_device **out);

/* execute.c: the custom call that reaches the client's `host_callback`. */
extern const tp_custom_call tp_pjrt_python_call;

#endif
