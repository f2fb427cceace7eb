/* Building the scalar bodies of kernels. A `predicate` is none, or a bool that says where the value
 * is used; elsewhere its indices may be out of bounds. */
#ifndef TP_SCHEDULE_BODY_BODY_H
#define TP_SCHEDULE_BODY_BODY_H

#include "accel/schedule/plan.h"

/* body.c */

tp_body_info *tp_get_body_info(tp_plan *plan, tp_value value);

/* An access to a materialized tensor, and its load. */
tp_access tp_make_access(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                         tp_value predicate);
tp_value tp_body_load(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                      tp_value predicate);
tp_value tp_body_index(tp_plan *plan, const tp_type *type, const tp_index *index);

/* Builds an op on scalars, as an index expression if it can be one. */
tp_value tp_body_op(tp_plan *plan, tp_op op, const tp_type *type, const tp_value *args,
                    size_t count);

/* Adds 0 <= `index` < `extent` to *predicate. Returns false if that never holds. */
bool tp_body_restrict(tp_plan *plan, tp_value *predicate, const tp_index *index, int64_t extent);

/* An integer of the body, clamped to [0, high]. If `fits` is not NULL, adds the condition that it
 * is in that range to *fits, and the index is 0 where it is not. */
const tp_index *tp_body_clamp(tp_plan *plan, tp_value value, int64_t high, tp_value *fits);

tp_value tp_body_and(tp_plan *plan, tp_value predicate, tp_value condition);

/* element.c */

/* An element of a tensor: a load if it is materialized, and otherwise its inlined computation. */
tp_value tp_build_element(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                          tp_value predicate);

/* An element of a pointwise value, computed from its operands. */
tp_value tp_compute_element(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                            tp_value predicate);

/* Where the window of a DynamicSection, DynamicUpdate, Gather or Scatter starts. `batch` selects an
 * index vector. Adds the condition that a Scatter's window is in bounds to *fits. */
void tp_build_window_start(tp_plan *plan, const tp_node *node, const int64_t *window,
                           const tp_index *const *batch, tp_value predicate, const tp_index **start,
                           tp_value *fits);

/* A reduction's output, except its targets, at one point of its space. `start_values` are the op's
 * initial values, and the combiner is ORDERED or DOT. */
tp_output tp_build_reduction_at(tp_plan *plan, tp_value value, const tp_index *const *point,
                                tp_value predicate);

/* The combiner of an op with a function, whose trailing arguments start at `first_captured`. */
tp_combiner tp_make_combiner(tp_plan *plan, const tp_node *node, uint32_t first_captured);

/* combiner.c */

/* Finds how freely a reduction over `reduced` may be reassociated, and sets its start values. */
void tp_classify_combiner(tp_plan *plan, tp_output *output, uint64_t reduced);

/* Combines `inputs` into `accumulators`, in the bodies. */
void tp_body_combine(tp_plan *plan, const tp_combiner *combiner, uint32_t count,
                     tp_value *accumulators, const tp_value *inputs);

#endif
