/* The kernel of a vectorized loop:
 *
 *     f(first task, end task, scratch, iterations per task, iterations, slots, inputs..., initial
 *       values of the recurrences...)
 *
 * Each task writes a row of slots: the iteration at which it stopped, and then its state. The state
 * is each recurrence's value, and then the iteration that each select group chose. */
#ifndef TP_CODEGEN_LOOP_KERNEL_H
#define TP_CODEGEN_LOOP_KERNEL_H

#include "accel/codegen/loop/widen.h"

enum {
    TP_LOOP_PARAM_FIRST_TASK,
    TP_LOOP_PARAM_END_TASK,
    TP_LOOP_PARAM_SCRATCH,
    TP_LOOP_PARAM_TASK_SIZE,
    TP_LOOP_PARAM_TRIP_COUNT,
    TP_LOOP_PARAM_SLOTS,
};
static_assert(TP_LOOP_PARAM_SLOTS + 1 == TP_LOOP_KERNEL_FIXED_PARAM_COUNT);

enum { TP_SLOT_BYTES = 8 };

static inline uint32_t tp_get_slot_count(const tp_loop_plan *plan) {
    return 1 + plan->recurrences.count + plan->select_groups.count;
}

tp_func *tp_build_loop_kernel(tp_lowering *lowering, const tp_loop_plan *plan,
                              const tp_widening_tables *tables);
tp_value tp_build_slot_address(tp_vector_builder *vb, const tp_loop_plan *plan, tp_value slots,
                               tp_value task, uint32_t slot, const tp_type *type);

/* Combines the state `later` into the state `accumulated`. */
void tp_combine_states(tp_vector_builder *vb, const tp_loop_plan *plan, tp_value *accumulated,
                       const tp_value *later);

#endif
