/* Buffer assignment, in this order: liveness, coalescing, offsets. */
#ifndef TP_SCHEDULE_STORAGE_STORAGE_H
#define TP_SCHEDULE_STORAGE_STORAGE_H

#include "accel/schedule/plan.h"

void tp_compute_liveness(tp_plan *plan);

/* Whether two tensors in memory cannot share an allocation. */
bool tp_tensors_interfere(const tp_plan *plan, const tp_tensor *a, const tp_tensor *b);

static inline bool tp_set_has(const uint64_t *set, const tp_tensor *tensor) {
    return set[tensor->id / 64] >> tensor->id % 64 & 1;
}

void tp_coalesce_allocations(tp_plan *plan);
tp_status tp_assign_offsets(tp_plan *plan);

#endif
