#include "accel/schedule/reduction.h"

bool tp_is_reduction(tp_op op) {
    return op == TP_OP_REDUCE || op == TP_OP_REDUCE_WINDOW || op == TP_OP_SCAN || op == TP_OP_DOT ||
           op == TP_OP_CONV;
}

static bool contains_dim(tp_ints list, int64_t dim) {
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i] == dim)
            return true;
    return false;
}

static void add_loop(tp_reduction_space *space, int64_t extent, bool reduced) {
    space->extents[space->rank] = extent;
    space->is_reduced[space->rank++] = reduced;
    if (reduced)
        space->length = tp_min(space->length * tp_min(extent, INT32_MAX), INT32_MAX);
}

tp_reduction_space tp_get_reduction_space(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *result = tp_get_tensor(plan, value),
                    *first = tp_get_operand_tensor(plan, node, 0);
    tp_reduction_space space = {.length = 1};
    if (node->op == TP_OP_REDUCE || node->op == TP_OP_SCAN) {
        for (uint32_t d = 0; d < first->rank; d++)
            add_loop(&space, first->dims[d], contains_dim(tp_get_dimensions(node), d));
        return space;
    }
    for (uint32_t d = 0; d < result->rank; d++)
        add_loop(&space, result->dims[d], false);
    if (node->op == TP_OP_DOT) {
        tp_ints contracting = tp_get_dot_dimensions(node).contracting[0];
        for (size_t i = 0; i < contracting.count; i++)
            add_loop(&space, first->dims[contracting.at[i]], true);
        return space;
    }
    /* A Conv reduces over its window, and then over the input features. */
    tp_window window = tp_get_window(node);
    tp_ints sizes = node->op == TP_OP_CONV ? (tp_ints){tp_get_operand_tensor(plan, node, 1)->dims,
                                                       window.strides.count + 1}
                                           : window.sizes;
    for (size_t i = 0; i < sizes.count; i++)
        add_loop(&space, sizes.at[i], true);
    return space;
}

static const tp_index *index_window(tp_plan *plan, tp_window window, size_t dim,
                                    const tp_index *position, const tp_index *offset) {
    return tp_index_add(&plan->index_table,
                        tp_index_affine(&plan->index_table, position, window.strides.at[dim], 0),
                        offset, window.dilations.at[dim]);
}

/* The loops are the batch, the lhs's free dimensions, the rhs's, and the contracting ones. */
static void index_dot_operands(tp_plan *plan, tp_value value, const tp_index *const *point,
                               const tp_index *indices[2][TP_MAX_DIMS]) {
    const tp_node *node = tp_node_of(plan->fn, value);
    tp_dot_dimensions dims = tp_get_dot_dimensions(node);
    const tp_index *const *free = point + dims.batching[0].count;
    const tp_index *const *reduced = point + tp_get_tensor(plan, value)->rank;
    for (int side = 0; side < 2; side++) {
        tp_ints batching = dims.batching[side], contracting = dims.contracting[side];
        for (size_t i = 0; i < batching.count; i++)
            indices[side][batching.at[i]] = point[i];
        for (size_t i = 0; i < contracting.count; i++)
            indices[side][contracting.at[i]] = reduced[i];
        for (uint32_t d = 0; d < tp_get_operand_tensor(plan, node, side)->rank; d++)
            if (!contains_dim(batching, d) && !contains_dim(contracting, d))
                indices[side][d] = *free++;
    }
}

/* The loops are N, T..., G, O, K..., I. */
static void index_conv_operands(tp_plan *plan, tp_window window, const tp_index *const *point,
                                const tp_index *indices[2][TP_MAX_DIMS]) {
    size_t spatial = window.strides.count;
    const tp_index *const *taps = point + spatial + 3;
    indices[0][0] = point[0];
    for (size_t s = 0; s < spatial; s++) {
        indices[0][1 + s] = index_window(plan, window, s, point[1 + s], taps[s]);
        indices[1][s] = taps[s];
    }
    indices[0][spatial + 1] = indices[1][spatial + 1] = point[spatial + 1];
    indices[0][spatial + 2] = indices[1][spatial] = taps[spatial];
    indices[1][spatial + 2] = point[spatial + 2];
}

void tp_index_reduction_operands(tp_plan *plan, tp_value value, const tp_index *const *point,
                                 const tp_index *indices[2][TP_MAX_DIMS]) {
    const tp_node *node = tp_node_of(plan->fn, value);
    uint32_t rank = tp_get_operand_tensor(plan, node, 0)->rank;
    if (node->op == TP_OP_DOT)
        index_dot_operands(plan, value, point, indices);
    else if (node->op == TP_OP_CONV)
        index_conv_operands(plan, tp_get_window(node), point, indices);
    else
        for (uint32_t d = 0; d < rank; d++)
            indices[0][d] =
                node->op == TP_OP_REDUCE_WINDOW
                    ? index_window(plan, tp_get_window(node), d, point[d], point[rank + d])
                    : point[d];
}
