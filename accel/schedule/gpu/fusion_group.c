/* Fusion groups on a GPU: one thread group takes a row through several kernels, so that a softmax
 * or a layer norm is one launch that reads the row from memory once. */
#include "accel/schedule/fusion/fusion.h"
#include "accel/schedule/gpu/gpu.h"
#include "accel/schedule/gpu/thread_mapping.h"

enum {
    MIN_ROW_COUNT = 256,             /* to fill a device; */
    MAX_LAUNCH_BOUND_WORK = 1 << 16, /* unless saving a launch matters more */
    MAX_ROW_LENGTH = 1 << 17,
    MAX_SCAN_LENGTH = 64, /* one thread runs it, and so all of its fusion group */
    MIN_SCAN_COUNT = 1 << 12,
};

static uint32_t count_tileable_loops(const tp_dispatch *dispatch) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    tp_output_kind kind = kernel->outputs.at[0].kind;
    if (dispatch->kernels.count > 1)
        return dispatch->depth;
    if (kind == TP_OUTPUT_UPDATE || kind == TP_OUTPUT_ROWS || tp_is_contraction(kernel))
        return 0;
    int contiguous = kernel->reduced ? tp_find_contiguous_var(kernel) : TP_NO_VAR;
    return (uint32_t)__builtin_ctzll(kernel->reduced | tp_var_bit(contiguous) |
                                     tp_var_bit((int)kernel->var_count));
}

static bool has_fusable_rows(const tp_kernel *kernel, uint32_t depth) {
    double rows = tp_count_iterations(kernel, tp_get_leading_vars(depth)),
           row = tp_count_iterations(kernel, ~tp_get_leading_vars(depth));
    if (kernel->serial)
        return row <= MAX_SCAN_LENGTH && rows >= MIN_SCAN_COUNT;
    return row <= MAX_ROW_LENGTH && (rows >= MIN_ROW_COUNT || rows * row <= MAX_LAUNCH_BOUND_WORK);
}

static uint32_t compute_group_depth(const tp_dispatch *early, const tp_dispatch *late) {
    return tp_count_common_loops(
        early, late, (uint32_t)tp_min(count_tileable_loops(early), count_tileable_loops(late)));
}

static const char *check_group(tp_plan *, const tp_dispatch *early, const tp_dispatch *late) {
    uint32_t depth = compute_group_depth(early, late), operand_count = 0;
    if (!depth)
        return "they have no outer loop that can be tiled together";
    bool has_reduction = false;
    for (int side = 0; side < 2; side++) {
        TP_EACH(kernel, (side ? late : early)->kernels) {
            if (!has_fusable_rows(*kernel, depth))
                return "their rows are too few or too long for one thread group each";
            has_reduction |= (*kernel)->reduced != 0;
            operand_count += (*kernel)->reads.count;
            TP_EACH(output, (*kernel)->outputs)
                operand_count += output->count;
        }
    }
    if (!has_reduction)
        return "neither reduces a row";
    if (operand_count > TP_GPU_MAX_OPERANDS)
        return "the kernel would have too many operands";
    return tp_dispatch_feeds(early, late) || tp_dispatches_share_operand(early, late)
               ? NULL
               : "they share no data";
}

static void merge_group(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late) {
    tp_join_dispatches(plan, early, late, compute_group_depth(early, late));
}

void tp_form_gpu_fusion_groups(tp_plan *plan) {
    if (!plan->single_block_threads)
        tp_merge_dispatches(plan, &(tp_fusion_strategy){check_group, merge_group});
}
