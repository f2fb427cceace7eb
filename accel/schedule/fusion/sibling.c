/* Sibling fusion: kernels over the same loops become one kernel with several outputs. They share
 * loads and common subexpressions, and forward results in registers. */
#include "accel/schedule/body/body.h"
#include "accel/schedule/fusion/fusion.h"
#include "accel/schedule/uses.h"

/* Past this size registers spill anyway, and compile time grows. */
enum { MAX_BODY_VALUE_COUNT = 600, MAX_OUTPUT_COUNT = 24 };

static bool accepts_siblings(const tp_kernel *kernel) {
    const tp_output *output = kernel->outputs.at;
    return !kernel->serial && !tp_is_contraction(kernel) &&
           (output->kind == TP_OUTPUT_STORE || output->kind == TP_OUTPUT_REDUCE);
}

static bool have_same_loops(const tp_kernel *a, const tp_kernel *b) {
    return a->var_count == b->var_count &&
           !memcmp(a->extents, b->extents, a->var_count * sizeof *a->extents) &&
           (!a->reduced || !b->reduced || a->reduced == b->reduced);
}

static bool reads_same_elements(const tp_kernel *early, const tp_kernel *late) {
    TP_EACH(read, late->reads) {
        if ((*read)->tensor->producer != early)
            continue;
        const tp_output *output;
        const tp_access *written = tp_find_writing_access((*read)->tensor, &output);
        if (output->kind != TP_OUTPUT_STORE || (*read)->flat != written->flat)
            return false;
    }
    return true;
}

static bool share_work(tp_plan *plan, const tp_kernel *a, const tp_kernel *b) {
    plan->visit_epoch++;
    TP_EACH(value, a->values)
        tp_get_body_info(plan, *value)->visit = plan->visit_epoch;
    TP_EACH(value, b->values)
        if (tp_get_body_info(plan, *value)->visit == plan->visit_epoch &&
            tp_get_body_info(plan, *value)->vars)
            return true;
    return false;
}

void tp_fuse_into(tp_plan *plan, tp_kernel *early, const tp_kernel *late) {
    TP_EACH(output, late->outputs) {
        TP_PUSH(plan->arena, &early->outputs, *output);
        for (uint32_t i = 0; i < output->count; i++)
            output->targets[i].tensor->producer = early;
    }
    early->reduced |= late->reduced;
    tp_collect_kernel_uses(plan, early);
}

/* On a GPU, a per-row value gains more from the fusion group of its rows than from a reduction over
 * all rows. */
static bool would_prevent_row_fusion(const tp_kernel *rows, const tp_kernel *reduction) {
    if (rows->reduced || !(reduction->reduced & 1))
        return false;
    TP_EACH(output, rows->outputs)
        TP_EACH(reader, output->targets->tensor->readers)
            if ((*reader)->var_count > rows->var_count)
                return true;
    return false;
}

static const char *check_siblings(tp_plan *plan, const tp_dispatch *early_dispatch,
                                  const tp_dispatch *late_dispatch) {
    const tp_kernel *early = early_dispatch->kernels.at[0], *late = late_dispatch->kernels.at[0];
    if (!have_same_loops(early, late))
        return "their iteration spaces differ";
    if (!accepts_siblings(early) || !accepts_siblings(late))
        return "one of them is a contraction, a scan, an update or a row operation";
    if (plan->is_gpu &&
        (would_prevent_row_fusion(early, late) || would_prevent_row_fusion(late, early)))
        return "that would prevent the fusion of their rows";
    if (early->values.count + late->values.count > MAX_BODY_VALUE_COUNT ||
        early->outputs.count + late->outputs.count > MAX_OUTPUT_COUNT)
        return "the fused body would be too large";
    if (!reads_same_elements(early, late))
        return "it is read at other indices than it is written";
    return tp_dispatch_feeds(early_dispatch, late_dispatch) || share_work(plan, early, late) ||
                   tp_dispatches_share_operand(early_dispatch, late_dispatch)
               ? NULL
               : "they share no data";
}

static void merge_siblings(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late) {
    tp_fuse_into(plan, early->kernels.at[0], late->kernels.at[0]);
}

void tp_fuse_sibling_kernels(tp_plan *plan) {
    tp_merge_dispatches(plan, &(tp_fusion_strategy){check_siblings, merge_siblings});
}
