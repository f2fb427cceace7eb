/* Contractions beside a mask. */
#ifndef TP_SCHEDULE_CPU_MASKS_H
#define TP_SCHEDULE_CPU_MASKS_H

#include "accel/schedule/plan.h"

/* By value: its one user, or the value itself if it has several. */
tp_value *tp_find_sole_users(const tp_plan *plan);

/* An array of bools, as many as the Dot has results and not computed from it, such that a result is
 * used only where that equals *is_needed_if. None if there is none, or testing it would not pay. */
tp_value tp_find_result_mask(const tp_plan *plan, const tp_value *sole_users, tp_value dot,
                             int64_t term_count, bool *is_needed_if);

/* Whether the rows of a Dot's left operand are likely to start or end with many zeros. */
bool tp_may_have_zero_terms(const tp_plan *plan, tp_value dot, int64_t term_count);

#endif
