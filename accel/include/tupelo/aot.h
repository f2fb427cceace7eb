/* Compiling ahead of time, to C that needs nothing of tupelo's. */
#ifndef TUPELO_AOT_H
#define TUPELO_AOT_H

#include <tupelo/ssa.h>

typedef struct tp_aot_options {
    const char *name;      /* of the files, and the start of every name in the header */
    uint32_t vector_bytes; /* what to plan for: 16, 32 or 64; 0: the widest of this processor */
    bool reassociate;      /* as in tp_compile_options */
    bool go_wrapper;       /* also write NAME.go */
    size_t heap_bytes;     /* that the workspace holds for a program that allocates; 0: 64 MiB */
    /* NULL, or a CPU target of tp_target_get_name to plan for instead. Only then does the code use
     * dot-product extensions, which a C compiler must emulate unless its options enable them. */
    const char *target;
} tp_aot_options;

/* Checks the name, and that the files could be written in `directory`, which exists. */
TP_API tp_status tp_aot_check(tp_context *ctx, const tp_aot_options *options,
                              const char *directory);

/* Writes NAME.h and NAME.c for `entry` and what it reaches, and NAME.c.bin if it has large
 * constants. Its module stays as it was. A failure leaves no new file. */
TP_API tp_status tp_aot_write(tp_func *entry, const tp_aot_options *options, const char *directory);

/* Writes entries[i], which share a context, as tp_aot_write does under the name NAME_i, and a
 * NAME.h that selects among them by the arguments' shapes. */
TP_API tp_status tp_aot_write_variants(tp_func *const *entries, size_t count,
                                       const tp_aot_options *options, const char *directory);

#endif
