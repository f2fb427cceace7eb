/* Reading programs from files. */
#ifndef TUPELO_LOAD_H
#define TUPELO_LOAD_H

#include <tupelo/ssa.h>

typedef struct tp_dimension {
    const char *name;
    int64_t length;
} tp_dimension;

struct tp_archive;
struct tp_custom_call;
struct tp_go_options;
struct tp_go_times;

typedef struct tp_load_options {
    /* The function that will be run, if that is known. Front ends may leave out what it does not
     * reach. NULL loads every function that can be called from outside. */
    const char *entry;

    /* For a StableHLO entry with symbolic dimensions: the shape of each argument, or else the
     * length of each named dimension. */
    const tp_ints *arg_shapes;
    size_t arg_shape_count;
    const tp_dimension *dimensions;
    size_t dimension_count;

    /* Targets of stablehlo.custom_call; see stablehlo.h. */
    const struct tp_custom_call *custom_calls;
    size_t custom_call_count;

    /* For Go; see go.h. Unless the module is only to be inspected, what cannot run is refused. */
    bool inspect;
    const struct tp_go_options *go;
    struct tp_go_times *go_times; /* if not NULL, building adds its time here */

    /* If not NULL, a parameter that has an entry here takes its shape from it, and `arg_shapes` are
     * those of the other parameters. See archive.h. */
    const struct tp_archive *archive;

    bool names_values; /* for Go: values get the names of their variables, for dumps */
} tp_load_options;

/* Whether tp_load knows the kind of file from its name (.go, .mlir, .mlirbc or .ssa), or from its
 * contents (MLIR bytecode, or a serialized JAX export). */
TP_API bool tp_is_program_path(const char *path);

/* Reads files into one module. A function that one file declares without a body may be defined by
 * another. `options` may be NULL. After a failure the module is only fit to be freed. */
TP_API tp_status tp_load(tp_module *module, const char *const *paths, size_t count,
                         const tp_load_options *options);

#endif
