/* Copying values and functions, within a module or into another of the same context. */
#ifndef TP_SSA_CLONE_H
#define TP_SSA_CLONE_H

#include "ssa/core/builder.h"

/* A private copy of a function in its own module, named after `stem`. Values and blocks keep their
 * ids, and it calls what the original calls. */
tp_func *tp_func_duplicate(const tp_func *fn, const char *stem);

/* Copies a function, with the functions and globals that it reaches, into a module where their
 * names are free. All but the function itself become private. Bytes are shared with the old module
 * unless `own_bytes`. NULL on failure. */
tp_func *tp_func_clone(const tp_func *fn, tp_module *into, bool own_bytes);

/* Says which functions and globals exist elsewhere. Their copies are only declared. */
typedef struct tp_clone_boundary {
    bool (*has_function)(void *state, const tp_func *fn);
    bool (*has_global)(void *state, const tp_global *global);
    void *state;
} tp_clone_boundary;

/* As tp_func_clone, with bytes of its own. A function that an op applies or launches is copied
 * whole all the same. */
tp_func *tp_func_clone_within(const tp_func *fn, tp_module *into, tp_clone_boundary boundary);

/* Builds a value of `from` again, as tp_build does; `map` gives the new value for each of its
 * arguments, by id, and the builder supplies mem. `from` is of the builder's module, and the value
 * is no Phi, Arg or InitMem. */
tp_value tp_rebuild(tp_builder *b, const tp_func *from, tp_value value, const tp_value *map);

#endif
