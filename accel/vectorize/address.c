/* Addresses as a base pointer and scaled indexes. */
#include "accel/vectorize/loop_plan.h"

/* Of the ops between an index and the counter. */
enum { MAX_CLAMP_DEPTH = 5 };

/* Takes the base's offsets, and then one index. Returns false if it has none. */
static bool take_index(const tp_func *fn, tp_indexed_address *parts) {
    for (; tp_op_of(fn, parts->base) == TP_OP_OFF_PTR; parts->base = tp_arg_of(fn, parts->base, 0))
        parts->offset = (int64_t)((uint64_t)parts->offset + tp_node_of(fn, parts->base)->aux.bits);
    const tp_node *node = tp_node_of(fn, parts->base);
    if (node->op != TP_OP_PTR_INDEX || parts->index_count == TP_MAX_INDEX_COUNT)
        return false;
    parts->indexes[parts->index_count++] =
        (struct tp_scaled_index){node->args[1], tp_size_of(tp_elem_of(node->type))};
    parts->base = node->args[0];
    return true;
}

tp_indexed_address tp_decompose_address(const tp_func *fn, tp_value address) {
    tp_indexed_address parts = {.base = address};
    take_index(fn, &parts);
    return parts;
}

tp_indexed_address tp_decompose_to_uniform_base(const tp_loop_plan *plan, tp_value address) {
    tp_indexed_address parts = {.base = address};
    tp_block user = tp_node_of(plan->fn, address)->block;
    while (!tp_is_uniform(tp_get_evolution(plan, parts.base, user)) && take_index(plan->fn, &parts))
        continue;
    return parts;
}

tp_indexed_address tp_decompose_to_invariant_base(const tp_loop_plan *plan, tp_value address) {
    tp_indexed_address parts = {.base = address};
    while (!tp_is_loop_invariant(plan, parts.base) && take_index(plan->fn, &parts))
        continue;
    return parts;
}

bool tp_find_address_distance(const tp_loop_plan *plan, tp_value from, tp_value to,
                              int64_t *bytes) {
    tp_indexed_address ends[] = {{.base = from}, {.base = to}};
    tp_polynomial distance = {};
    for (int end = 0; end < 2; end++) {
        while (take_index(plan->fn, &ends[end]))
            continue;
        for (uint32_t i = 0; i < ends[end].index_count; i++)
            tp_add_to_polynomial(&distance, plan->fn, ends[end].indexes[i].value,
                                 (end ? 1 : -1) * ends[end].indexes[i].element_size);
    }
    if (ends[0].base.id != ends[1].base.id || !tp_get_polynomial_constant(&distance, bytes))
        return false;
    *bytes = (int64_t)((uint64_t)*bytes + (uint64_t)ends[1].offset - (uint64_t)ends[0].offset);
    return true;
}

/* Whether a value is, or chooses, one that grows by 1 in each iteration. */
static bool usually_counts(const tp_loop_plan *plan, tp_value value, tp_block user, int depth) {
    tp_evolution evolution = tp_get_evolution(plan, value, user);
    const tp_node *node = tp_node_of(plan->fn, value);
    if (!evolution.is_varying || depth == MAX_CLAMP_DEPTH)
        return evolution.step == 1;
    bool is_join =
        node->op == TP_OP_PHI && plan->nest->loop_of[node->block.id]->header.id != node->block.id;
    bool chooses =
        is_join || node->op == TP_OP_COND_SELECT || node->op == TP_OP_MIN || node->op == TP_OP_MAX;
    bool shifts = node->op == TP_OP_ADD || node->op == TP_OP_SUB || node->op == TP_OP_MOD;
    bool counts = false;
    for (uint32_t i = node->op == TP_OP_COND_SELECT; (chooses || shifts) && i < node->arg_count;
         i++) {
        if (tp_is_uniform(tp_get_evolution(plan, node->args[i], node->block)))
            continue;
        if ((shifts && i && (counts || node->op != TP_OP_ADD)) ||
            !usually_counts(plan, node->args[i], node->block, depth + 1))
            return false;
        counts = true;
    }
    return counts;
}

bool tp_is_likely_consecutive(const tp_loop_plan *plan, const tp_node *load) {
    tp_indexed_address parts = tp_decompose_to_uniform_base(plan, load->args[0]);
    uint32_t counting_count = 0;
    for (uint32_t i = 0; i < parts.index_count; i++) {
        tp_value index = parts.indexes[i].value;
        if (tp_is_uniform(tp_get_evolution(plan, index, load->block)))
            continue;
        if (parts.indexes[i].element_size != tp_size_of(load->type) ||
            !usually_counts(plan, index, load->block, 0))
            return false;
        counting_count++;
    }
    return counting_count == 1;
}
