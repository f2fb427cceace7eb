/* StableHLO: its text, its portable bytecode, and the file that jax.export serializes. */
#ifndef TUPELO_STABLEHLO_H
#define TUPELO_STABLEHLO_H

#include <tupelo/load.h>

/* The newest version of the specification that is read. */
#define TP_STABLEHLO_VERSION "1.28.0"
#define TP_STABLEHLO_MINOR_VERSION 28

/* A parsed module, which may have symbolic dimensions. It belongs to the caller and the context. */
typedef struct tp_stablehlo tp_stablehlo;

/* Each takes any of the three forms. On failure *out is NULL and the reason is in the diagnostics.
 * Messages call the text `name`. */
TP_API tp_status tp_stablehlo_read(tp_context *ctx, const char *path, tp_stablehlo **out);
TP_API tp_status tp_stablehlo_parse(tp_context *ctx, const char *name, const char *text,
                                    size_t length, tp_stablehlo **out);

/* NULL is ignored. What was imported from it lives on. */
TP_API void tp_stablehlo_free(tp_stablehlo *program);

/* A parameter or result as the module declares it. */
typedef struct tp_stablehlo_value {
    const char *element_type; /* as in "f32" or "f8E5M2"; or "token", or "tuple" */
    tp_ints shape;            /* a symbolic dimension is -1 */
    const char *memory_kind;  /* its mhlo.memory_kind, or NULL */
} tp_stablehlo_value;

typedef struct tp_stablehlo_signature {
    const tp_stablehlo_value *params;
    size_t param_count;
    const tp_stablehlo_value *results;
    size_t result_count;
} tp_stablehlo_signature;

/* Of the function `entry`, or main if that is NULL. It lasts as long as the program. */
TP_API tp_status tp_stablehlo_get_signature(tp_stablehlo *program, const char *entry,
                                            tp_stablehlo_signature *out);

/* Adds the function `options->entry`, or main, to a module, with the shapes that the options give.
 * `options` may be NULL. Tuples become several parameters or results, and tokens none. */
TP_API tp_status tp_stablehlo_import(const tp_stablehlo *program, tp_module *module,
                                     const tp_load_options *options, tp_func **out);

/* What tp_load does with .mlir files: imports the entry, and each public function whose parameters
 * have fixed shapes. */
TP_API tp_status tp_stablehlo_load(tp_module *module, const char *const *paths, size_t count,
                                   const tp_load_options *options);

/* Imports main of the tp_stablehlo `program` for arguments of these shapes. It is the callback that
 * tp_launcher_new_symbolic takes. */
TP_API tp_status tp_stablehlo_instantiate(void *program, tp_module *module, const tp_ints *shapes,
                                          size_t count, tp_func **out);

typedef struct tp_stablehlo_write_options {
    uint32_t partitions; /* above 1: add sharding annotations for so many devices */
} tp_stablehlo_write_options;

/* A function of arrays and scalars, with what it calls, as a module in which it is main. Give the
 * text to tp_release. NULL on failure, which is TP_ERR_UNSUPPORTED for a function that uses memory,
 * may panic or calls C. `options` may be NULL. */
TP_API char *tp_stablehlo_write(const tp_func *fn, const tp_stablehlo_write_options *options);

/* An operand or a result of a custom call. It is dense, and row-major in `dims`, which are in the
 * order that the op's layouts ask for. */
typedef struct tp_custom_buffer {
    void *data;
    const int64_t *dims;
    int32_t rank;
    int32_t kind; /* the tp_kind of an element */
} tp_custom_buffer;

/* A target of stablehlo.custom_call. `buffers` holds the operands, which must not be changed, then
 * the results, which must all be written; tokens are left out. A result that the op aliases to an
 * operand is one buffer with it, and starts with its elements. `config` is the text of the op's
 * backend_config. Returning anything but zero fails the launch with TP_ERR_PANIC. Calls that have
 * side effects run in program order; any other may be left out if its results are unused. `state`
 * must outlive the executable. */
typedef struct tp_custom_call {
    const char *name;
    int32_t (*run)(void *state, const tp_custom_buffer *buffers, int32_t operand_count,
                   int32_t result_count, const char *config);
    void *state;
} tp_custom_call;

/* A target of this name gets the Python callbacks that return nothing, as jax.debug.print's does. A
 * Python callback with no target fails the launch if it is reached. */
#define TP_DEBUG_PRINT_TARGET "tupelo.debug_print"

#endif
