/* Classifying the phis of a loop's header, and checking that lanes can compute them independently.
 */
#include "accel/vectorize/analysis.h"

/* Each takes vector registers, and a parameter and a result slot of the kernel. */
enum { MAX_RECURRENCE_COUNT = 64 };

/* The values of one iteration that depend on a phi, by data or by control. */
typedef struct forward_slice {
    tp_loop_plan *plan;
    tp_map members;
    tp_value phi;
} forward_slice;

static bool is_in_slice(const forward_slice *slice, tp_value value) {
    return tp_map_find(&slice->members, &value, sizeof value);
}

static forward_slice compute_forward_slice(tp_loop_plan *plan, tp_value phi) {
    forward_slice slice = {plan, {}, phi};
    tp_map_entry_for(&slice.members, plan->arena, &phi, sizeof phi);
    for (size_t old_count = 0; old_count != slice.members.count;) {
        old_count = slice.members.count;
        bool is_after_dependent_branch = false;
        TP_EACH(block, plan->blocks) {
            TP_EACH_VALUE(value, plan->fn, *block) {
                const tp_node *node = tp_node_of(plan->fn, value);
                bool is_phi = node->op == TP_OP_PHI, depends = is_phi && is_after_dependent_branch;
                if (tp_is_mem(node->type) || (is_phi && block->id == plan->loop->header.id))
                    continue;
                for (uint32_t i = 0; i < node->arg_count; i++)
                    depends |= is_in_slice(&slice, node->args[i]);
                if (depends)
                    tp_map_entry_for(&slice.members, plan->arena, &value, sizeof value);
            }
            is_after_dependent_branch |=
                is_in_slice(&slice, tp_block_of(plan->fn, *block)->control);
        }
    }
    return slice;
}

static bool controls_a_branch(const forward_slice *slice) {
    TP_EACH(block, slice->plan->blocks)
        if (is_in_slice(slice, tp_block_of(slice->plan->fn, *block)->control))
            return true;
    return false;
}

/* The values between a phi and its next value: uses of one associative op, and selects and phis. */
typedef struct reduction_chain {
    const forward_slice *slice;
    tp_map members;
    tp_op op;
    uint32_t op_count;
    bool is_in_inner_loop, has_large_operand;
} reduction_chain;

static bool is_in_chain(const void *state, tp_value value) {
    const reduction_chain *chain = state;
    return value.id == chain->slice->phi.id || tp_map_find(&chain->members, &value, sizeof value);
}

static bool is_associative(tp_op op) {
    return op == TP_OP_ADD || op == TP_OP_MUL || op == TP_OP_MIN || op == TP_OP_MAX ||
           op == TP_OP_AND || op == TP_OP_OR || op == TP_OP_XOR;
}

/* Walks back from `value` to the phi. Returns false if a value on the way does not fit the chain.
 */
static bool extend_chain(reduction_chain *chain, tp_value value) {
    const forward_slice *slice = chain->slice;
    const tp_loop_plan *plan = slice->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    if (is_in_chain(chain, value))
        return true;
    if (!is_in_slice(slice, value))
        return false;
    tp_map_entry_for(&chain->members, plan->arena, &value, sizeof value);
    chain->is_in_inner_loop |= plan->nest->loop_of[node->block.id] != plan->loop;
    if (node->op == TP_OP_PHI || node->op == TP_OP_COND_SELECT) {
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (node->op == TP_OP_COND_SELECT && !i ? is_in_slice(slice, node->args[0])
                                                    : !extend_chain(chain, node->args[i]))
                return false;
        return true;
    }
    tp_op op = node->op == TP_OP_SUB ? TP_OP_ADD : node->op;
    if (!is_associative(op) || (chain->op_count++ && op != chain->op))
        return false;
    chain->op = op;
    int side = node->op != TP_OP_SUB && is_in_slice(slice, node->args[1]);
    const tp_node *operand = tp_node_of(plan->fn, node->args[1 - side]);
    chain->has_large_operand |= operand->op != TP_OP_CONST || operand->aux.bits + 1 > 2;
    return !is_in_slice(slice, node->args[1 - side]) && extend_chain(chain, node->args[side]);
}

static bool match_reduction(tp_loop_plan *plan, const forward_slice *slice,
                            tp_recurrence *recurrence) {
    reduction_chain chain = {.slice = slice};
    if (!extend_chain(&chain, recurrence->next) || !chain.op_count || controls_a_branch(slice))
        return false;
    bool is_scan = false;
    TP_EACH_IN_LOOP(value, plan)
        is_scan |=
            is_in_chain(&chain, value) && tp_has_disallowed_use(plan, value, is_in_chain, &chain);
    const tp_type *type = tp_type_of(plan->fn, recurrence->phi);
    bool is_float = tp_is(type, TP_FLOAT_KINDS);
    bool is_ordered =
        is_float && (chain.op == TP_OP_ADD || chain.op == TP_OP_MUL) && !plan->options->reassociate;
    recurrence->op = chain.op;
    recurrence->kind = is_scan      ? TP_RECURRENCE_SCAN
                       : is_ordered ? TP_RECURRENCE_ORDERED_REDUCTION
                                    : TP_RECURRENCE_REDUCTION;
    /* With at least two lanes and fewer than 2^31 iterations, no lane's count passes 2^31. */
    bool is_narrow_count = !is_scan && !is_float && chain.op == TP_OP_ADD &&
                           !chain.has_large_operand && chain.op_count <= 2 &&
                           !plan->has_inner_loops && tp_size_of(type) == 8;
    TP_EACH_IN_LOOP(value, plan)
        plan->evolutions[value.id].is_narrow_count |= is_narrow_count && is_in_chain(&chain, value);
    if (is_scan)
        return chain.op == TP_OP_ADD && !is_float;
    return !is_ordered || (chain.op_count == 1 && !chain.is_in_inner_loop) ||
           TP_REJECT(plan,
                     "the float reduction %s rounds more than once in an iteration; "
                     "--reassociate allows reordering it",
                     recurrence->next);
}

static bool is_select_recurrence(const void *state, tp_value user) {
    const tp_loop_plan *plan = state;
    const tp_node *node = tp_node_of(plan->fn, user);
    if (node->op != TP_OP_COND_SELECT)
        return false;
    const tp_node *kept = tp_node_of(plan->fn, node->args[2]);
    return kept->op == TP_OP_PHI && kept->block.id == plan->loop->header.id &&
           kept->args[tp_get_back_edge(plan, plan->loop)].id == user.id &&
           node->args[1].id != node->args[0].id;
}

/* next = CondSelect(condition, candidate, phi), where the condition may compare those two. */
static bool match_select(tp_loop_plan *plan, const forward_slice *slice,
                         tp_recurrence *recurrence) {
    const tp_node *select = tp_node_of(plan->fn, recurrence->next);
    if (select->op != TP_OP_COND_SELECT || select->args[2].id != recurrence->phi.id ||
        is_in_slice(slice, select->args[1]) ||
        tp_has_use_besides(plan, recurrence->next, recurrence->phi, TP_NO_VALUE) ||
        tp_has_use_besides(plan, recurrence->phi, recurrence->next, select->args[0]))
        return false;
    tp_value condition = select->args[0], candidate = select->args[1];
    const tp_node *test = tp_node_of(plan->fn, condition);
    bool is_key = is_in_slice(slice, condition);
    bool is_minimum = is_key && test->args[0].id == candidate.id;
    if (is_key && ((test->op != TP_OP_LESS && test->op != TP_OP_LEQ) ||
                   test->args[is_minimum].id != recurrence->phi.id ||
                   test->args[!is_minimum].id != candidate.id ||
                   tp_has_disallowed_use(plan, condition, is_select_recurrence, plan)))
        return false;

    uint32_t group = 0;
    while (group < plan->select_groups.count &&
           plan->select_groups.at[group].condition.id != condition.id)
        group++;
    if (group == plan->select_groups.count)
        TP_PUSH(plan->arena, &plan->select_groups, {condition, -1, false, false});
    if (is_key)
        plan->select_groups.at[group] =
            (tp_select_group){condition, (int)(recurrence - plan->recurrences.at), is_minimum,
                              test->op == TP_OP_LESS};
    recurrence->kind = TP_RECURRENCE_SELECT;
    recurrence->select_group = group;
    return true;
}

static bool classify_recurrence(tp_loop_plan *plan, tp_recurrence *recurrence,
                                const forward_slice *slice) {
    if (plan->evolutions[recurrence->phi.id].is_precomputable)
        return true;
    if (!is_in_slice(slice, recurrence->next)) {
        recurrence->kind = TP_RECURRENCE_FIRST_ORDER;
        return true;
    }
    return match_reduction(plan, slice, recurrence) ||
           (!plan->rejection.format && match_select(plan, slice, recurrence)) ||
           TP_REJECT(plan, "%s is loop-carried, and is not a reduction", recurrence->next);
}

/* The first pass makes no checks and has placeholder values for the recurrence, so it must be able
 * to make every load regardless. */
static bool check_two_pass_recurrence(tp_loop_plan *plan, const forward_slice *slice) {
    if (plan->has_inner_loops)
        return TP_REJECT(plan, "%s is carried across an inner loop", slice->phi);
    if (plan->early_exit.id)
        return TP_REJECT(plan, "%s is carried across the early exit %s", slice->phi,
                         plan->early_exit);
    bool controls_branch = controls_a_branch(slice);
    TP_EACH_IN_LOOP(value, plan)
        if (tp_op_of(plan->fn, value) == TP_OP_LOAD &&
            (is_in_slice(slice, value) ||
             (controls_branch && !tp_runs_every_iteration(plan, plan->loop, *value_block))))
            return TP_REJECT(plan, "%s depends on the loop-carried value %s", value, slice->phi);
    return true;
}

static bool check_independence(tp_loop_plan *plan, const tp_recurrence *recurrence,
                               const forward_slice *slice) {
    TP_EACH(other, plan->recurrences) {
        bool is_same_group = recurrence->kind == TP_RECURRENCE_SELECT &&
                             other->kind == TP_RECURRENCE_SELECT &&
                             recurrence->select_group == other->select_group;
        if (other != recurrence && !is_same_group && is_in_slice(slice, other->next) &&
            (!tp_needs_two_passes(recurrence) || tp_needs_two_passes(other)))
            return TP_REJECT(plan, "the recurrence %s depends on the recurrence %s", other->next,
                             recurrence->next);
    }
    return !tp_needs_two_passes(recurrence) || check_two_pass_recurrence(plan, slice);
}

bool tp_classify_recurrences(tp_loop_plan *plan) {
    uint32_t back_edge = tp_get_back_edge(plan, plan->loop);
    TP_EACH_PHI(phi, plan->fn, plan->loop->header) {
        if (plan->recurrences.count == MAX_RECURRENCE_COUNT)
            return TP_REJECT(plan, "with %s it has too many loop-carried values", phi);
        if (!tp_is_mem(tp_type_of(plan->fn, phi)))
            TP_PUSH(plan->arena, &plan->recurrences,
                    {.phi = phi, .next = tp_arg_of(plan->fn, phi, back_edge)});
    }
    tp_recurrence *recurrences = plan->recurrences.at;
    forward_slice *slices = TP_NEW(plan->arena, forward_slice, plan->recurrences.count);
    for (uint32_t i = 0; i < plan->recurrences.count; i++) {
        slices[i] = compute_forward_slice(plan, recurrences[i].phi);
        if (!classify_recurrence(plan, &recurrences[i], &slices[i]))
            return false;
    }
    for (uint32_t i = 0; i < plan->recurrences.count; i++)
        if (recurrences[i].kind != TP_RECURRENCE_INDUCTION &&
            !check_independence(plan, &recurrences[i], &slices[i]))
            return false;
    return true;
}
