/* What the back ends share: patterns of ops that a processor does in one instruction, and tests on
 * calls. */
#ifndef TP_BACKEND_IDIOMS_H
#define TP_BACKEND_IDIOMS_H

#include "ssa/core/ir.h"

/* For a CondSelect that is `|x| < 2^63 ? int64(x) : the least int64`, Go's conversion of a float64,
 * returns x. Otherwise returns none. */
tp_value tp_match_truncation(const tp_func *fn, const tp_node *node);

/* For a CondSelect that is `x < y ? x : y` returns Min, and for `y < x ? x : y` Max. Otherwise
 * returns TP_OP_INVALID. */
tp_op tp_match_pick(const tp_func *fn, const tp_node *node);

/* Reports that a back end cannot compile a value. */
tp_status tp_reject_value(const tp_func *fn, tp_value value, const char *reason);

#endif
