/* Remarks for `dump --explain`. */
#ifndef TP_SCHEDULE_EXPLAIN_H
#define TP_SCHEDULE_EXPLAIN_H

#include "accel/schedule/plan.h"

void tp_explain_plan(tp_plan *plan);

#endif
