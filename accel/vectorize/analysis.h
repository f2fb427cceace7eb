/* The analyses that fill a tp_loop_plan, in the order in which they run. Each that returns false
 * has recorded a rejection. */
#ifndef TP_VECTORIZE_ANALYSIS_H
#define TP_VECTORIZE_ANALYSIS_H

#include "accel/vectorize/loop_plan.h"

/* legality.c: the counter, the blocks and the control flow between them. */
bool tp_check_loop_shape(tp_loop_plan *plan);

/* evolution.c */
void tp_analyze_evolutions(tp_loop_plan *plan);

/* legality.c: whether every op has a vector form. */
bool tp_check_loop_values(tp_loop_plan *plan);

/* recurrence.c */
bool tp_classify_recurrences(tp_loop_plan *plan);

/* dependence.c: the accesses, their bounds and the alias checks. */
bool tp_analyze_dependences(tp_loop_plan *plan);
struct tp_index_facts *tp_index_facts_new(tp_arena *arena);

/* speculation.c: whether lanes past an early exit can make the loop's loads. */
bool tp_check_speculation(tp_loop_plan *plan);

/* cost_model.c: the lane count and the kernel's inputs. */
bool tp_check_profitability(tp_loop_plan *plan);

/* parallel.c: sets `runs_on_gpu` or `gpu_rejection`. */
void tp_check_gpu_legality(tp_loop_plan *plan);

/* Records the first reason for not vectorizing, and returns false. */
#define TP_REJECT(plan, format, ...) tp_reject_loop(plan, (tp_rejection){format, {__VA_ARGS__}})

static inline bool tp_reject_loop(tp_loop_plan *plan, tp_rejection rejection) {
    if (!plan->rejection.format)
        plan->rejection = rejection;
    return false;
}

/* Returns true if `user` is an allowed use. */
typedef bool tp_use_predicate(const void *state, tp_value user);

/* legality.c: whether `used` has a use in the loop, as a control or an argument, that is not
 * allowed.
 */
bool tp_has_disallowed_use(const tp_loop_plan *plan, tp_value used, tp_use_predicate *is_allowed,
                           const void *state);

/* The same, where the allowed users are `first` and `second`. */
bool tp_has_use_besides(const tp_loop_plan *plan, tp_value used, tp_value first, tp_value second);

#endif
