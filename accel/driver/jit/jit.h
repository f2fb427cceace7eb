/* The inside of a JIT.
 *
 * Each request for a function that has no code compiles a batch: a module of its own, with copies
 * of what that function reaches and no earlier batch has exported. A batch refers to everything
 * outside it by constant address, so every back end, and the interpreter, compiles it as any other
 * module. */
#ifndef TP_DRIVER_JIT_H
#define TP_DRIVER_JIT_H

#include <tupelo/jit.h>

#include "accel/target/code_object.h"
#include "ssa/run/interp.h"

typedef struct tp_jit_batch {
    tp_module *module;
    tp_func *entry;
    tp_code_object code; /* of an interpreted batch, only `functions` */
    tp_interp *interp;
    struct tp_jit_batch *older;
} tp_jit_batch;

typedef struct tp_jit_function {
    char *address;                   /* its FuncAddr, or NULL if it has no code */
    char *direct_address;            /* for callers that are generated code */
    const tp_jit_batch *entry_batch; /* that has it as its entry, or NULL */
} tp_jit_function;

typedef struct tp_jit_root {
    const void *start;
    size_t size;
} tp_jit_root;

struct tp_jit {
    tp_instance instance; /* first, so that a tp_rt_call converts to this */
    tp_finalizer finalizer;
    tp_context *ctx;
    tp_module *module;
    tp_module empty_module; /* the instance's: it has no globals of its own */
    tp_compile_options options;
    tp_arena arena;

    tp_map functions;          /* by name: a tp_jit_function */
    tp_map globals;            /* by name: its address */
    TP_VEC(void *) blocks;     /* of the context's heap: globals and workspaces */
    TP_VEC(tp_jit_root) roots; /* the globals that hold pointers */
    size_t global_bytes;
    tp_jit_batch *newest;
    int64_t shared_bytes, scratch_bytes; /* that the workspace has */
    size_t stack_reserve;                /* the most that a batch needs below the stack limit */
};

/* batch.c: compiles a batch for a function of the JIT's module, and returns its record. Needs a
 * guard. */
tp_status tp_jit_compile(tp_jit *jit, const tp_func *fn, tp_jit_function **out);

#endif
