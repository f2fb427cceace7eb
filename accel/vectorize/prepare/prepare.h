/* Rewrites of scalar code that make its loops vectorizable. Each returns true if it changed the
 * function, which must then be cleaned up. */
#ifndef TP_VECTORIZE_PREPARE_H
#define TP_VECTORIZE_PREPARE_H

#include "ssa/pass/pass.h"

/* prepare.c: runs those below to a fixed point. */
tp_status tp_prepare_loops(tp_func *fn);

/* inline.c */
bool tp_inline_calls_in_loops(tp_pass *p);

/* unroll.c: the values that it adds are taken from `budget`. */
bool tp_unroll_short_loops(tp_pass *p, int64_t *budget);

/* aggregates.c: if it changes the function, it sets `status`. */
bool tp_split_aggregate_accesses(tp_pass *p, tp_status *status);

/* subslices.c */
bool tp_simplify_subslices(tp_pass *p);

/* The pointer from which OffPtr and PtrIndex derive an address. */
static inline tp_value tp_find_root_pointer(const tp_func *fn, tp_value address) {
    while (tp_op_of(fn, address) == TP_OP_OFF_PTR || tp_op_of(fn, address) == TP_OP_PTR_INDEX)
        address = tp_operand(fn, address, 0);
    return address;
}

static inline bool tp_is_plain_write(tp_op op) {
    return op == TP_OP_STORE || op == TP_OP_MOVE || op == TP_OP_CLEAR;
}

#endif
