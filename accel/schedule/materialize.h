/* Deciding which values are stored. */
#ifndef TP_SCHEDULE_MATERIALIZE_H
#define TP_SCHEDULE_MATERIALIZE_H

#include "accel/schedule/plan.h"

void tp_decide_materialization(tp_plan *plan);

/* Whether each element of a value's results can be computed alone, without a loop. */
bool tp_is_pointwise(const tp_plan *plan, tp_value value);

#endif
