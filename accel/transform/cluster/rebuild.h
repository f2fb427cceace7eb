/* Building a function's body anew, with changes. Something with an effect can then go anywhere,
 * since the builder threads mem through it and places the phis that this takes. */
#ifndef TP_ACCEL_REBUILD_H
#define TP_ACCEL_REBUILD_H

#include "ssa/core/clone.h"

typedef struct tp_rebuilder tp_rebuilder;

struct tp_rebuilder {
    const tp_func *old; /* a copy of the body as it was, with the same ids */
    tp_func *fn;
    tp_builder *b;
    tp_arena *arena;
    tp_value *made; /* by old value */

    /* Both may be NULL. The first says whether it has taken care of a value. The second may replace
     * what an edge gives to the phis of its block, which are in `passed` by old phi. */
    bool (*take_value)(tp_rebuilder *self, tp_value value);
    void (*take_edge)(tp_rebuilder *self, tp_block from, tp_edge to, tp_value *passed);
    void *state;
};

/* The caller sets the hooks, their state and `fn`. */
tp_status tp_rebuild_function(tp_rebuilder *r);

#endif
