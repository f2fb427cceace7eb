/* Finds the work that a mask spares a contraction, as a causal mask does in attention.
 *
 * Both tests are made at run time, for each register tile, so the mask may be any array. Neither
 * changes a result. */
#include "accel/schedule/cpu/masks.h"

enum { MAX_SEARCH_STEPS = 64, MIN_SKIPPED_TERMS = 32, MIN_TRIMMED_TERMS = 128 };

static bool keeps_positions(tp_op op) {
    return tp_op_is(op, TP_ELEMENTWISE) || op == TP_OP_RESHAPE;
}

/* Whether `value` is computed from a Dot in `block`, or too much else to tell. */
static bool may_depend_on_dot(const tp_func *fn, tp_value value, tp_block block, int *budget) {
    const tp_node *node = tp_node_of(fn, value);
    if (node->block.id != block.id || node->op == TP_OP_PHI)
        return false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (--*budget < 0 || may_depend_on_dot(fn, node->args[i], block, budget))
            return true;
    return node->op == TP_OP_DOT;
}

static bool is_masking(const tp_func *fn, const tp_node *node) {
    return node->op == TP_OP_COND_SELECT &&
           !may_depend_on_dot(fn, node->args[0], node->block, &(int){MAX_SEARCH_STEPS});
}

tp_value *tp_find_sole_users(const tp_plan *plan) {
    const tp_func *fn = plan->fn;
    tp_value *users = TP_NEW(plan->arena, tp_value, fn->node_count);
    TP_EACH(block, plan->order) {
        tp_value control = tp_block_of(fn, *block)->control;
        users[control.id] = control;
        TP_EACH_VALUE(value, fn, *block) {
            const tp_node *node = tp_node_of(fn, value);
            for (uint32_t i = 0; i < node->arg_count; i++)
                users[node->args[i].id] = users[node->args[i].id].id ? node->args[i] : value;
        }
    }
    return users;
}

tp_value tp_find_result_mask(const tp_plan *plan, const tp_value *sole_users, tp_value dot,
                             int64_t term_count, bool *is_needed_if) {
    const tp_func *fn = plan->fn;
    for (tp_value value = dot; term_count >= MIN_SKIPPED_TERMS;) {
        tp_value user = sole_users[value.id];
        const tp_node *node = tp_node_of(fn, user);
        if (user.id == value.id || !keeps_positions(node->op) ||
            node->block.id != tp_node_of(fn, dot)->block.id)
            break;
        if (is_masking(fn, node) &&
            tp_get_tensor(plan, node->args[0])->count == tp_get_tensor(plan, dot)->count) {
            *is_needed_if = node->args[1].id == value.id;
            return node->args[0];
        }
        value = user;
    }
    return TP_NO_VALUE;
}

static bool derives_from_mask(const tp_func *fn, tp_value value, int *budget) {
    const tp_node *node = tp_node_of(fn, value);
    if (is_masking(fn, node))
        return true;
    if (!keeps_positions(node->op) && node->op != TP_OP_SECTION && node->op != TP_OP_PAD)
        return false;
    for (uint32_t i = 0; i < node->arg_count && --*budget > 0; i++)
        if (derives_from_mask(fn, node->args[i], budget))
            return true;
    return false;
}

bool tp_may_have_zero_terms(const tp_plan *plan, tp_value dot, int64_t term_count) {
    const tp_tensor *result = tp_get_tensor(plan, dot),
                    *right = tp_get_tensor(plan, tp_arg_of(plan->fn, dot, 1));
    /* The test of the right operand must be cheap beside the product. */
    return term_count >= MIN_TRIMMED_TERMS && tp_is(result->element_type, TP_FLOAT_KINDS) &&
           (double)result->count * (double)term_count >= MIN_TRIMMED_TERMS * (double)right->count &&
           derives_from_mask(plan->fn, tp_arg_of(plan->fn, dot, 0), &(int){MAX_SEARCH_STEPS});
}
