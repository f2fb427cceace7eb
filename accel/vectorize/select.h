/* Choosing the loops of a function to vectorize. */
#ifndef TP_VECTORIZE_SELECT_H
#define TP_VECTORIZE_SELECT_H

#include "accel/vectorize/loop_plan.h"

typedef struct tp_loop_selection {
    tp_loop_plan common;  /* the fields that all loops share */
    tp_loop_plan **plans; /* by header */
    bool has_vectorized_loop;
} tp_loop_selection;

/* Selects the most profitable loop of each nest, and emits a remark for each loop. */
tp_loop_selection tp_select_loops(const tp_func *fn, const tp_lower_options *options,
                                  const tp_target *target, bool has_gpu, tp_arena *arena);

/* Analyzes a loop of `fn`, which may be a copy of the function that was given to tp_select_loops.
 * This overwrites the evolutions of the plans made before. */
tp_loop_plan *tp_plan_loop(const tp_loop_selection *selection, const tp_func *fn,
                           const tp_loop *loop);

/* remarks.c */
void tp_emit_loop_remark(const tp_loop_plan *plan);

#endif
