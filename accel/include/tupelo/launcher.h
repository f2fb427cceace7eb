/* Launches with constants, variables and symbolic shapes.
 *
 * A launcher belongs to a context, so one thread uses it at a time. Resources belong to none:
 * launchers on any threads may share them, and then behave as if they ran one after another. */
#ifndef TUPELO_LAUNCHER_H
#define TUPELO_LAUNCHER_H

#include <tupelo/launch.h>

/* A variable that stays on the device between launches: a number, a bool, or an array of them. It
 * moves to the device of each launch that uses it, unless it is there already. */
typedef struct tp_resource tp_resource;

/* `initial` is copied; NULL gives zeros. The memory comes from the context's allocator. The caller
 * owns *out, which may outlive the context and must be freed. */
TP_API tp_status tp_resource_new(tp_context *ctx, const tp_type *type, const void *initial,
                                 tp_resource **out);

/* No launch may be using it. NULL is ignored. */
TP_API void tp_resource_free(tp_resource *resource);

/* Each copies the whole value, between launches. Any thread may call them. Only a GPU can make
 * them fail. */
TP_API tp_status tp_resource_read(tp_resource *resource, void *to);
TP_API tp_status tp_resource_write(tp_resource *resource, const void *from);

typedef enum tp_operand_kind {
    TP_OPERAND_ARGUMENT, /* points to a value that is read */
    TP_OPERAND_CONSTANT, /* points to a value without pointers, which is compiled in */
    TP_OPERAND_RESOURCE, /* is a tp_resource */
} tp_operand_kind;

typedef struct tp_operand {
    tp_operand_kind kind;
    /* Of a resource: 1 + the index of the result that becomes its value, or 0 if it is only read.
     */
    uint32_t updated_by;
} tp_operand;

typedef struct tp_launcher_options {
    tp_compile_options compile; /* the timeout limits the wait for resources, and then the run */
    const tp_operand *operands; /* for the first parameters; the rest are arguments */
    size_t operand_count;
    size_t most_executables; /* past it the least recently used is freed; 0: 16 */
} tp_launcher_options;

typedef struct tp_launcher tp_launcher;

/* The function and `options`, which may be NULL, are copied. Nothing is compiled yet. On TP_OK *out
 * belongs to the caller and the context. */
TP_API tp_status tp_launcher_new(tp_func *fn, const tp_launcher_options *options,
                                 tp_launcher **out);

/* Adds the function for operands of these shapes to an empty module. tp_stablehlo_instantiate is
 * one, whose state is a tp_stablehlo. */
typedef tp_status tp_instantiate(void *state, tp_module *module, const tp_ints *shapes,
                                 size_t count, tp_func **out);

/* For a function with symbolic dimensions. `state` must outlive the launcher. */
TP_API tp_status tp_launcher_new_symbolic(tp_context *ctx, tp_instantiate *instantiate, void *state,
                                          const tp_launcher_options *options, tp_launcher **out);

/* NULL is ignored. */
TP_API void tp_launcher_free(tp_launcher *launcher);

/* Gives a symbolic launcher the shape of each operand, for the calls that follow. */
TP_API tp_status tp_launcher_set_shapes(tp_launcher *launcher, const tp_ints *shapes, size_t count);

/* Partitions the function as tp_partition does, before it is first compiled; the arrays are copied.
 * operands[i * device_count + d] is then device d's shard of parameter i, and results are laid out
 * alike. A constant is replicated, and a resource is one tp_resource for each shard. */
TP_API tp_status tp_launcher_set_partition(tp_launcher *launcher, uint32_t device_count,
                                           const int32_t *param_dims, size_t param_count,
                                           const int32_t *result_dims, size_t result_count);

/* Compiles for these constants and the current shapes, unless that was done before. *out, if not
 * NULL, gets the signature, which lasts until the launcher's next call. */
TP_API tp_status tp_launcher_prepare(tp_launcher *launcher, const void *const operands[],
                                     tp_signature *out);

/* Prepares and launches. `results` is as for tp_launch, but the places of results that update
 * resources are ignored. On TP_OK every update has happened, and otherwise none has. One resource
 * may be several operands, as long as at most one of them updates it. */
TP_API tp_status tp_launcher_run(tp_launcher *launcher, const void *const operands[],
                                 void *const results[]);

/* Stops the launch in progress with TP_ERR_CANCELLED; or the next one, if there is none or it has
 * passed its commit point. Loops are only interrupted with `cancellable` or a timeout. Any thread
 * may call it. */
TP_API void tp_launcher_cancel(tp_launcher *launcher);

typedef struct tp_launcher_counts {
    uint64_t compiled;
    uint64_t in_place; /* updates that were written over the old value */
    uint64_t swapped;  /* updates that were written to a second buffer */
} tp_launcher_counts;

TP_API tp_launcher_counts tp_launcher_count(const tp_launcher *launcher);

#endif
