/* The garbage collector's roots other than the stacks: globals, and the entry's arguments. */
#ifndef TP_SSA_ROOTS_H
#define TP_SSA_ROOTS_H

#include "ssa/core/ir.h"

typedef struct tp_root {
    enum {
        TP_ROOT_GLOBALS,  /* `size` bytes at `offset` in the globals */
        TP_ROOT_ARGUMENT, /* `size` bytes at the start of an argument */
        TP_ROOT_POINTER,  /* what the pointer at `offset` in an argument points to */
        TP_ROOT_SLICE,    /* the elements, of `size` bytes each, of the slice there */
        TP_ROOT_UNKNOWN,  /* too many pointers and slices to list */
    } kind;
    size_t argument_index;
    int64_t offset, size;
    bool is_indirect; /* as tp_rt_mark_argument takes it */
} tp_root;

typedef void tp_root_visitor(void *state, const tp_root *root);

/* Visits the roots of a call of `entry`. It allocates nothing. */
void tp_visit_roots(const tp_func *entry, tp_root_visitor *visit, void *state);

/* The bytes that a global takes among the others. Even an empty one has an address of its own. */
static inline int64_t tp_global_get_stride(const tp_global *global) {
    return tp_size_of(global->type) ? (tp_size_of(global->type) + 7) & -8 : 8;
}

#endif
