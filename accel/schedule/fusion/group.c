/* Fusion groups: kernels that cannot be one loop nest, but share their outer loops.
 *
 * A softmax needs each row's maximum before its sum, and its sum before its quotients. Its three
 * kernels still run a few rows at a time, so the input is read from memory once, intermediates stay
 * in the cache, and the threads synchronize once instead of three times. */
#include "accel/schedule/cpu/streams.h"
#include "accel/schedule/fusion/fusion.h"

enum {
    MAX_KERNEL_COUNT = 32,
    /* A contraction's rhs is read again for each tile of rows, so it must stay in the L2 cache. A
       larger one is tiled into panels of columns instead. */
    MAX_RESIDENT_PANEL_BYTES = 256 << 10,
    MIN_TILE_COUNT = 8,
    MIN_SPLIT_REDUCTION_LENGTH = 256,
    /* Reading a rhs again for each tile of rows moves less data than storing the intermediate, if
     * its shorter side is at most this. */
    MAX_STREAMED_PANEL_SIDE = 256,
    MIN_STREAMED_ROW_COUNT = 128,
};

/* The right operand of a Dot or Conv: it varies with the result's last variable. */
static uint32_t count_required_loops(const tp_kernel *kernel) {
    uint32_t free = kernel->var_count - (uint32_t)__builtin_popcountll(kernel->reduced);
    if (!tp_is_contraction(kernel) || free < 2)
        return 0;
    TP_EACH(read, kernel->reads) {
        uint64_t vars = (*read)->vars, last = tp_var_bit((int)free - 1);
        double bytes = tp_count_iterations(kernel, vars & (kernel->reduced | last)) *
                       (double)tp_size_of((*read)->tensor->element_type);
        if (vars & last && !(vars & last >> 1) && bytes > MAX_RESIDENT_PANEL_BYTES)
            return free;
    }
    return 0;
}

/* A transposing kernel needs tiles of two variables, which a fusion group seldom shares. */
static uint64_t find_transposed_vars(const tp_kernel *kernel) {
    int last = (int)kernel->var_count - 1;
    uint64_t vars = 0;
    TP_EACH(read, kernel->reads)
        for (int var = 0; var < last && !kernel->reduced; var++)
            if (tp_index_get_coefficient((*read)->flat, var) == 1 &&
                tp_index_get_coefficient((*read)->flat, last) > TP_MAX_SHUFFLED_VECTORS)
                vars |= tp_var_bit(var);
    return vars;
}

/* How many leading variables a kernel can have tiled: none serial, and all reduced or none. */
static uint32_t count_tileable_loops(const tp_kernel *kernel) {
    bool is_reduced = kernel->reduced & 1;
    uint32_t depth = 0;
    while (depth < kernel->var_count &&
           !((kernel->serial | kernel->unrolled | find_transposed_vars(kernel)) >> depth & 1) &&
           (kernel->reduced >> depth & 1) == is_reduced)
        depth++;
    bool wide = tp_count_iterations(kernel, ~kernel->reduced) > 1;
    if (is_reduced && wide &&
        tp_count_iterations(kernel, tp_get_leading_vars(depth)) < MIN_SPLIT_REDUCTION_LENGTH)
        return 0;
    return kernel->outputs.at[0].kind == TP_OUTPUT_UPDATE ||
                   (tp_is_contraction(kernel) && tp_find_streamed_rows(kernel, &(int){})) ||
                   (tp_prefers_split_k(kernel) && count_required_loops(kernel))
               ? 0
               : depth;
}

uint32_t tp_count_common_loops(const tp_dispatch *early, const tp_dispatch *late, uint32_t limit) {
    const tp_kernel *a = early->kernels.at[0], *b = late->kernels.at[0];
    uint32_t depth = 0;
    while (depth < limit && a->extents[depth] == b->extents[depth])
        depth++;
    for (uint32_t i = 0; i < late->kernels.count && depth; i++) {
        TP_EACH(read, late->kernels.at[i]->reads) {
            const tp_tensor *tensor = (*read)->tensor;
            if (!tensor->producer || tensor->producer->dispatch != early)
                continue;
            const tp_output *output;
            const tp_access *written = tp_find_writing_access(tensor, &output);
            while (!tp_stays_in_tile(*read, written, depth))
                depth--;
        }
    }
    return depth;
}

void tp_join_dispatches(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late,
                        uint32_t depth) {
    early->depth = depth;
    TP_EACH(kernel, late->kernels) {
        (*kernel)->dispatch = early;
        (*kernel)->index_in_dispatch = early->kernels.count;
        TP_PUSH(plan->arena, &early->kernels, *kernel);
    }
}

static uint32_t get_tileable_depth(const tp_dispatch *dispatch) {
    return dispatch->kernels.count > 1 ? dispatch->depth
                                       : count_tileable_loops(dispatch->kernels.at[0]);
}

static uint32_t compute_group_depth(const tp_dispatch *early, const tp_dispatch *late) {
    return tp_count_common_loops(
        early, late, (uint32_t)tp_min(get_tileable_depth(early), get_tileable_depth(late)));
}

/* Whether each contraction that needs more than `depth` tiled loops has a thin rhs, and lacks only
 * the loop over its columns. */
static bool has_thin_panels(const tp_dispatch *dispatch, uint32_t depth) {
    TP_EACH(each, dispatch->kernels) {
        const tp_kernel *kernel = *each;
        uint32_t required = count_required_loops(kernel);
        if (required <= depth)
            continue;
        double rows = tp_count_iterations(kernel, tp_get_leading_vars(depth));
        if (required > depth + 1 || rows < MIN_STREAMED_ROW_COUNT ||
            (kernel->extents[depth] > MAX_STREAMED_PANEL_SIDE &&
             tp_count_iterations(kernel, kernel->reduced) > MAX_STREAMED_PANEL_SIDE))
            return false;
    }
    return true;
}

/* Whether `late` reads a result of `early` that is too large for the cache, such as the scores of
 * attention. Fusing along rows only is then better than storing it. */
static bool has_large_intermediate(const tp_plan *plan, const tp_dispatch *early,
                                   const tp_dispatch *late) {
    TP_EACH(kernel, late->kernels)
        TP_EACH(read, (*kernel)->reads)
            if ((*read)->tensor->producer && (*read)->tensor->producer->dispatch == early &&
                tp_tensor_count_bytes((*read)->tensor) > 2 * plan->target->l2_bytes)
                return true;
    return false;
}

/* Whether the group's contractions can run on tiles of only `depth` loops. */
static bool can_tile_contractions(const tp_plan *plan, const tp_dispatch *early,
                                  const tp_dispatch *late, uint32_t depth) {
    bool has_all_loops = depth >= tp_max(early->min_depth, late->min_depth);
    if (has_all_loops && !early->streams_panels && !late->streams_panels)
        return true;
    return has_thin_panels(early, depth) && has_thin_panels(late, depth) &&
           (has_all_loops || has_large_intermediate(plan, early, late));
}

static const char *check_group(tp_plan *plan, const tp_dispatch *early, const tp_dispatch *late) {
    uint32_t depth = compute_group_depth(early, late);
    uint32_t min_depth = (uint32_t)tp_max(early->min_depth, late->min_depth);
    if (!depth)
        return "they have no outer loop that can be tiled together";
    if (!can_tile_contractions(plan, early, late, depth))
        return "a contraction needs tiles along more loops than they share";
    if (tp_count_iterations(early->kernels.at[0], tp_get_leading_vars(depth)) < MIN_TILE_COUNT)
        return "their common loops are too short to split into tasks";
    if (early->kernels.count + late->kernels.count > MAX_KERNEL_COUNT)
        return "the fusion group would be too large";
    return tp_dispatch_feeds(early, late) ||
                   (!min_depth && tp_dispatches_share_operand(early, late))
               ? NULL
               : "they share no data";
}

static void merge_group(tp_plan *plan, tp_dispatch *early, const tp_dispatch *late) {
    uint32_t depth = compute_group_depth(early, late);
    early->min_depth = (uint32_t)tp_max(early->min_depth, late->min_depth);
    early->streams_panels |= late->streams_panels || depth < early->min_depth;
    if (early->streams_panels)
        early->min_depth = 0;
    tp_join_dispatches(plan, early, late, depth);
}

void tp_form_fusion_groups(tp_plan *plan) {
    TP_EACH_DISPATCH(dispatch, plan)
        (*dispatch)->min_depth = count_required_loops((*dispatch)->kernels.at[0]);
    tp_merge_dispatches(plan, &(tp_fusion_strategy){check_group, merge_group});
}
