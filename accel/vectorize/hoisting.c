/* Which checks can be made once, before the loop. A loop whose checks all are cannot stop early,
 * and so can be split over threads. */
#include "accel/vectorize/loop_plan.h"

/* Of an index expression. Each level doubles the code that computes its range. */
enum { MAX_INDEX_DEPTH = 6 };

static bool has_computable_range(const tp_loop_plan *plan, tp_value value, tp_block user,
                                 bool may_be_loose, int depth) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (!tp_is_int64(node->type) || depth > MAX_INDEX_DEPTH)
        return false;
    if (tp_get_evolution(plan, value, user).is_precomputable)
        return true;
    if (node->op == TP_OP_PHI) {
        const tp_loop *loop = plan->nest->loop_of[node->block.id];
        return loop != plan->loop && tp_find_rectangular_counter(plan, loop).phi.id == value.id &&
               user.id != loop->header.id && tp_loop_holds(plan->nest, loop, user);
    }
    bool is_selection = may_be_loose && node->op == TP_OP_COND_SELECT;
    return (node->op == TP_OP_ADD || node->op == TP_OP_SUB || node->op == TP_OP_MUL ||
            node->op == TP_OP_MIN || node->op == TP_OP_MAX || is_selection) &&
           has_computable_range(plan, node->args[is_selection], user, may_be_loose, depth + 1) &&
           has_computable_range(plan, node->args[is_selection + 1], user, may_be_loose, depth + 1);
}

bool tp_has_computable_range(const tp_loop_plan *plan, tp_value value, tp_block user,
                             bool may_be_loose) {
    return has_computable_range(plan, value, user, may_be_loose, 0);
}

/* Whether a bounds check's limit exceeds its index by an invariant, as the ends of a row do. */
static bool has_invariant_margin(const tp_loop_plan *plan, const tp_node *check) {
    if (!tp_has_computable_range(plan, check->args[0], check->block, false))
        return false;
    tp_polynomial margin = tp_expand_difference(plan->fn, check->args[1], check->args[0]);
    bool is_invariant = !margin.has_overflowed;
    TP_EACH_FACTOR(factor, margin)
    is_invariant &= tp_is_loop_invariant(plan, *factor);
    return is_invariant;
}

static bool is_unconditional(const tp_loop_plan *plan, tp_block block) {
    for (const tp_loop *loop = plan->nest->loop_of[block.id];; loop = loop->outer) {
        if (!tp_dominates(plan->cfg, block, tp_get_latch(plan, loop)))
            return false;
        if (loop == plan->loop)
            return true;
        block = loop->header;
    }
}

/* Hoisting a conditional check is safe, but it may well fail for iterations that skip it, and the
 * kernel would then never run. A nil check of an element's address is the exception. */
bool tp_is_hoisted_check(const tp_loop_plan *plan, tp_value check) {
    const tp_node *node = tp_node_of(plan->fn, check);
    tp_evolution checked = tp_get_evolution(plan, node->args[0], node->block);
    if (node->op != TP_OP_BOUNDS_CHECK)
        return checked.is_precomputable && (is_unconditional(plan, node->block) ||
                                            (node->op == TP_OP_NIL_CHECK && checked.step));
    if (!is_unconditional(plan, node->block))
        return false;
    bool has_invariant_limit = tp_is_loop_invariant(plan, node->args[1]);
    if (has_invariant_limit && checked.is_precomputable && !checked.step)
        return true;
    /* The header runs once more, and a narrow index may wrap between its first and last value. */
    if (node->block.id == plan->loop->header.id)
        return false;
    if (!has_invariant_limit)
        return tp_is_loop_invariant(plan, node->args[0])
                   ? tp_has_computable_range(plan, node->args[1], node->block, false)
                   : has_invariant_margin(plan, node);
    return checked.is_precomputable
               ? tp_size_of(tp_type_of(plan->fn, node->args[0])) == 8
               : tp_has_computable_range(plan, node->args[0], node->block, false);
}
