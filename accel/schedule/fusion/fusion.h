/* Merging dispatches: sibling fusion, and fusion groups. */
#ifndef TP_SCHEDULE_FUSION_FUSION_H
#define TP_SCHEDULE_FUSION_FUSION_H

#include "accel/schedule/plan.h"

typedef struct tp_fusion_strategy {
    /* Returns NULL if two dispatches should merge, and otherwise the reason. */
    const char *(*check)(tp_plan *plan, const tp_dispatch *early, const tp_dispatch *late);
    void (*merge)(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late);
} tp_fusion_strategy;

/* reorder.c */

/* Merges each dispatch into the earlier ones that the strategy and the dependences allow. */
void tp_merge_dispatches(tp_plan *plan, const tp_fusion_strategy *strategy);

/* Moves the readers of a tensor before its update, so that the update can be in place. */
void tp_order_updates(tp_plan *plan);

/* Whether `late` uses a result of `early`, or both stream through one operand. */
bool tp_dispatch_feeds(const tp_dispatch *early, const tp_dispatch *late);
bool tp_dispatches_share_operand(const tp_dispatch *a, const tp_dispatch *b);

/* sibling.c */

void tp_fuse_sibling_kernels(tp_plan *plan);

/* Gives `early` the outputs of a kernel with the same loops. */
void tp_fuse_into(tp_plan *plan, tp_kernel *early, const tp_kernel *late);

/* group.c */

/* For a CPU. */
void tp_form_fusion_groups(tp_plan *plan);

/* How many outer loops, up to `limit`, two dispatches could share. */
uint32_t tp_count_common_loops(const tp_dispatch *early, const tp_dispatch *late, uint32_t limit);
void tp_join_dispatches(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late, uint32_t depth);

#endif
