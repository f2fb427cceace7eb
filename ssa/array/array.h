/* Arrays as values: the simplifications and meaning of the ops flagged ARRAY, and of
 * elementwise ops on arrays.
 *
 * An op that "gives N results" has the type of its one result when N is 1, and results(T...),
 * without mem, otherwise. A scalar is an array of rank 0. */
#ifndef TP_SSA_ARRAY_H
#define TP_SSA_ARRAY_H

#include <tupelo/builder.h>

#include "ssa/core/shape.h"

/* A simpler value for a well-typed node, or none. The node is an ARRAY op or an elementwise op on
 * arrays, and is not one of fn's own rows, which move. New values are made with tp_build. */
tp_value tp_array_fold(tp_builder *b, tp_func *fn, const tp_node *node);

/* The one op that a function applies to its two parameters, in order unless the op commutes;
 * TP_OP_COPY if it returns the second of them; otherwise TP_OP_INVALID. */
tp_op tp_combiner_op(const tp_func *fn);

/* Whether the initial values of a Reduce or Scan are constants that its function, given them twice,
 * gives back. Folding them in more than once then changes nothing. */
bool tp_keeps_initial_values(const tp_func *outer, const tp_node *fold);

/* Runs a function of scalars. They are held as the bits of a Const. */
typedef tp_status tp_apply_func(void *state, const tp_func *fn, const uint64_t *args,
                                uint64_t *results);

typedef struct tp_array_operands {
    const void *const *args; /* each laid out as its type says, scalars too */
    void *const *results;    /* room for each result, overlapping nothing */
    tp_apply_func *apply;    /* may be NULL if the op has no function */
    void *apply_state;
    tp_heap *heap; /* for temporaries */
} tp_array_operands;

/* Computes a well-typed ARRAY op, or an elementwise op on arrays. Fails only if `apply` does.
 * Needs a guard on the heap. */
tp_status tp_array_eval(const tp_func *fn, const tp_node *node, const tp_array_operands *operands);

#endif
