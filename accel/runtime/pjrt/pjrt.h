/* The `pjrt` device: another PJRT plugin compiles and runs each launch.
 *
 * PJRT's buffers are typed and opaque, and tp_gpu's memory is untyped and has addresses. So an
 * allocation here is host memory, whose pages stay untouched while a PJRT buffer holds its
 * contents. A result stays in its buffer until the host reads it, and an argument is uploaded once.
 */
#ifndef TP_RUNTIME_PJRT_H
#define TP_RUNTIME_PJRT_H

#include <pthread.h>

#include <tupelo/pjrt_api.h>

#include "accel/runtime/gpu/driver.h"

typedef struct tp_pjrt_allocation {
    char *host;
    size_t size;
    tp_pjrt_buffer *buffer; /* NULL if only `host` has the contents */
    tp_pjrt_type type;      /* of `buffer`, as its shape is */
    uint32_t rank;
    int64_t dims[TP_MAX_RANK];
    bool is_host_stale;
} tp_pjrt_allocation;

/* The state of a tp_gpu. Its lock is held between push_context and pop_context. */
typedef struct tp_pjrt_state {
    const tp_pjrt_api *api;
    tp_pjrt_client *client;
    tp_gpu *client_owner; /* the device that created `client`, if another did */
    tp_pjrt_device *device;
    int device_id;
    uint32_t device_count;
    pthread_mutex_t lock;
    void *allocations;      /* a tsearch tree, by address range */
    tp_pjrt_event *pending; /* of the last launch */
    char error[1024];       /* the message of the last failure */
} tp_pjrt_state;

static inline tp_pjrt_state *tp_pjrt_get_state(const tp_gpu *gpu) {
    return (tp_pjrt_state *)gpu->state;
}

/* Declares the arguments of a function of the API. */
#define TP_PJRT_ARGS(name, ...)                                   \
    (tp_pjrt_##name##_args) {                                     \
        .struct_size = sizeof(tp_pjrt_##name##_args), __VA_ARGS__ \
    }

/* client.c. Returns 0 for NULL; otherwise keeps the error's message, destroys it, and returns its
 * code. */
int tp_pjrt_take_error(tp_pjrt_state *state, tp_pjrt_error *error);

/* The minor version of the newest StableHLO that the plugin reads, or 0 if it does not say. */
int64_t tp_pjrt_query_stablehlo_version(tp_pjrt_state *state);

/* Waits for an event, which may be NULL, and destroys it. */
int tp_pjrt_await(tp_pjrt_state *state, tp_pjrt_event *event);

/* memory.c. Each returns an error code or 0. */
int tp_pjrt_allocate(tp_gpu *gpu, size_t size, void **out);
void tp_pjrt_free(tp_gpu *gpu, void *address);
int tp_pjrt_copy(tp_gpu *gpu, void *destination, const void *source, size_t size);
void tp_pjrt_destroy_buffer(tp_pjrt_state *state, tp_pjrt_buffer *buffer);

/* A buffer with the value at `address`. The caller destroys it if *is_temporary. */
int tp_pjrt_get_buffer(tp_pjrt_state *state, const void *address, const tp_type *type,
                       tp_pjrt_buffer **out, bool *is_temporary);

/* Takes over a buffer as the value at `address`. */
int tp_pjrt_set_buffer(tp_pjrt_state *state, void *address, const tp_type *type,
                       tp_pjrt_buffer *buffer);

/* program.c: a function that the plugin has compiled. */
typedef struct tp_pjrt_function {
    tp_pjrt_executable *executable;
    tp_signature signature;
} tp_pjrt_function;

/* The functions of one executable. A zeroed one is none. */
typedef struct tp_pjrt_module {
    tp_gpu *gpu;
    TP_VEC(tp_pjrt_function) functions;
    bool is_whole; /* the only function is the entry, and there is no host code */
} tp_pjrt_module;

/* Compiles StableHLO text, and appends it to the module's functions. Needs a guard. */
tp_status tp_pjrt_module_add(tp_context *ctx, tp_pjrt_module *module, tp_arena *arena,
                             const char *text, tp_signature signature);
void tp_pjrt_module_unload(tp_pjrt_module *module);

/* The tp_entry_code of a whole module. */
struct tp_rt_call;
void tp_pjrt_run_entry(struct tp_rt_call *call, const void *const args[], void *const results[]);

/* What host code calls to run function `index`. `operands` are its arguments, then its results. */
void *tp_pjrt_run_function(struct tp_rt_call *call, int64_t index, void *const operands[]);

#endif
