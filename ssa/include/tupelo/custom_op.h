/* Ops of one's own.
 *
 * tp_define_op gives a tp_op that builders, <tupelo/walk.h>, patterns and the text form take as
 * they take the built-in ones. The pass `expandops` replaces it with its expansion. One that has
 * none becomes a call of `evaluate` when it is compiled for the CPU or the interpreter. */
#ifndef TUPELO_CUSTOM_OP_H
#define TUPELO_CUSTOM_OP_H

#include <tupelo/builder.h>

/* An op without these flags is pure and total: it may be shared, moved, speculated and removed. */
enum {
    TP_CUSTOM_READS = 1 << 0,       /* takes mem */
    TP_CUSTOM_WRITES = 1 << 1,      /* takes mem and gives it; an op that may panic needs this */
    TP_CUSTOM_COMMUTATIVE = 1 << 2, /* in its first two arguments */
    TP_CUSTOM_IMMEDIATE = 1 << 3,   /* its aux is a `number` that fits 48 bits */
};

enum { TP_MAX_CUSTOM_RESULTS = 16 };

/* One use of an op. It is valid until the callback returns. Its lists leave out mem. */
typedef struct tp_op_instance {
    void *state; /* of the definition */
    tp_context *ctx;
    const tp_func *fn; /* that has `args`; NULL for `evaluate` */
    int64_t immediate;
    const tp_value *args;
    const tp_type *const *arg_types;
    size_t arg_count;
    const tp_type *const *result_types;
} tp_op_instance;

/* A value has the type of the op's one result, or else results(T...), which tp_build_select reads.
 * With TP_CUSTOM_WRITES it has results(T..., mem), or mem if there are no results. */
typedef struct tp_op_definition {
    const char *name; /* letters, digits, `_`, `.` and `$`; new to the context */
    int arity;        /* without mem; -1 for any */
    size_t result_count;
    uint32_t flags;

    /* Sets each of `result_types` and returns NULL, or returns why the arguments are ill typed. On
     * entry they are NULL, or those of the type that the builder or the text gave. If this is NULL,
     * all arguments and results have one type. */
    const char *(*infer_types)(const tp_op_instance *op, const tp_type **result_types);

    /* Optional. Sets each of `results` to something simpler and returns true, or builds nothing and
     * returns false. It may build only pure values. It is not called for an op that writes. */
    bool (*fold)(const tp_op_instance *op, tp_builder *b, tp_value *results);

    /* Optional if there is `expand`. Computes the results, which start as zeros. Operands are laid
     * out as their types say. It folds a pure op on constants, and is what the interpreter runs
     * under `no_optimize`. Launches may call it on any thread, and it must not use `op->ctx`. */
    void (*evaluate)(const tp_op_instance *op, const void *const args[], void *const results[]);

    /* Optional if there is `evaluate`. Builds the op from others, and sets each of `results`. It
     * may use blocks, variables and other custom ops, and leaves its last block open. */
    void (*expand)(const tp_op_instance *op, tp_builder *b, tp_value *results);

    void *state;
} tp_op_definition;

/* Defines an op for all modules of a context. The definition is copied. Returns TP_OP_INVALID after
 * a diagnostic. */
TP_API tp_op tp_define_op(tp_context *ctx, const tp_op_definition *definition);

/* The op that has this name in text, built in or defined; or TP_OP_INVALID. */
TP_API tp_op tp_find_op(const tp_context *ctx, const char *name);

/* NULL unless tp_define_op gave `op`. It lasts as long as the context. */
TP_API const tp_op_definition *tp_get_op_definition(const tp_context *ctx, tp_op op);

#endif
