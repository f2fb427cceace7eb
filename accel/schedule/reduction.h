/* Reduce, ReduceWindow, Scan, Dot and Conv differ only in which elements they combine at each point
 * of their iteration space. These are their indexing maps; the rest of scheduling treats them
 * alike. */
#ifndef TP_SCHEDULE_REDUCTION_H
#define TP_SCHEDULE_REDUCTION_H

#include "accel/schedule/plan.h"

/* The result's dimensions and the reduced ones, in the order of the operands. */
typedef struct tp_reduction_space {
    uint32_t rank;
    int64_t extents[2 * TP_MAX_RANK];
    bool is_reduced[2 * TP_MAX_RANK];
    int64_t length; /* the elements combined into each result, at most INT32_MAX */
} tp_reduction_space;

bool tp_is_reduction(tp_op op);
tp_reduction_space tp_get_reduction_space(const tp_plan *plan, tp_value value);

/* Sets the indices of the operands at `point`: the lhs and rhs of a Dot or Conv, and otherwise
 * `indices[0]`, which all inputs share. */
void tp_index_reduction_operands(tp_plan *plan, tp_value value, const tp_index *const *point,
                                 const tp_index *indices[2][TP_MAX_DIMS]);

#endif
