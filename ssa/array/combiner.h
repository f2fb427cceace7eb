/* The scalar functions that array ops apply, and the algebra of reductions. */
#ifndef TP_SSA_ARRAY_COMBINER_H
#define TP_SSA_ARRAY_COMBINER_H

#include <tupelo/builder.h>

#include "ssa/core/ir.h"

/* A long float sum adds this many terms to one accumulator, and then moves that into a total, so
 * its error does not grow with its length. A contraction has more accumulators, and longer blocks.
 */
enum { TP_SUM_BLOCK_LENGTH = 32, TP_DOT_BLOCK_LENGTH = 256 };

/* Whether `op` is associative and commutative, up to the rounding of floats. */
bool tp_op_is_reassociable(tp_op op);

/* Whether `x op x` is x. */
bool tp_op_is_idempotent(tp_op op);

/* The constant that a reassociable op ignores. For a sum of floats that is -0. */
tp_value tp_build_identity(tp_builder *b, tp_op op, const tp_type *type);

/* False if the function is one block of elementwise ops on scalars. The rest take only those. */
bool tp_function_has_control_flow(const tp_func *fn);

/* Of f(accumulators..., elements...): the reassociable op that computes result `index` from its own
 * accumulator and element, or TP_OP_INVALID. */
tp_op tp_find_reassociable_op(const tp_func *fn, uint32_t index);

/* Whether each result is a CondSelect between its own accumulator and element, as in argmax. */
bool tp_combiner_only_selects(const tp_func *fn);

typedef tp_value tp_op_builder(void *state, const tp_node *node, const tp_value *args);

/* Inlines the function on `args`, building each op with `build`. */
void tp_apply_function(tp_arena *arena, const tp_func *fn, const tp_value *args, tp_value *results,
                       tp_op_builder *build, void *state);

#endif
