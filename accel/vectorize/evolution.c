/* Scalar evolution and uniformity of a loop's values, by iteration to a fixed point. */
#include "accel/vectorize/analysis.h"

static const tp_evolution varying = {.is_known = true, .is_varying = true};

static bool is_small_step(int64_t step) {
    return step > -TP_MAX_STEP && step < TP_MAX_STEP;
}

static bool is_divergent_branch(const tp_loop_plan *plan, tp_block block) {
    const tp_block_data *data = tp_block_of(plan->fn, block);
    return data->kind == TP_BLOCK_IF && tp_get_evolution(plan, data->control, block).is_varying;
}

bool tp_is_divergent_loop(const tp_loop_plan *plan, const tp_loop *loop) {
    for (uint32_t i = 0; i < loop->block_count; i++) {
        tp_block block = plan->nest->blocks[loop->first + i];
        const tp_block_data *data = tp_block_of(plan->fn, block);
        for (uint32_t s = 0; s < data->succ_count; s++) {
            tp_block to = data->succs[s].block;
            if (!tp_loop_holds(plan->nest, loop, to) && tp_loop_holds(plan->nest, plan->loop, to) &&
                (!tp_runs_every_iteration(plan, loop, block) || is_divergent_branch(plan, block)))
                return true;
        }
    }
    return false;
}

/* A value that is live out of a divergent loop varies, as each lane keeps the one that it left
 * with.
 */
tp_evolution tp_get_evolution(const tp_loop_plan *plan, tp_value value, tp_block user) {
    if (!tp_is_defined_in(plan, plan->loop, value))
        return (tp_evolution){.is_known = true, .is_precomputable = true};
    const tp_loop *loop = plan->nest->loop_of[tp_node_of(plan->fn, value)->block.id];
    for (; !tp_loop_holds(plan->nest, loop, user); loop = loop->outer)
        if (tp_is_divergent_loop(plan, loop))
            return varying;
    return plan->evolutions[value.id];
}

/* Whether lanes may reach a block by different edges. */
static bool is_divergent_join(const tp_loop_plan *plan, tp_block block) {
    const tp_loop *own = plan->nest->loop_of[block.id];
    tp_block fork = plan->cfg->idom[block.id];
    while (!tp_runs_every_iteration(plan, own, fork))
        fork = plan->cfg->idom[fork.id];
    TP_EACH(between, plan->blocks) {
        uint32_t rank = plan->cfg->rank[between->id];
        const tp_loop *loop = plan->nest->loop_of[between->id];
        if (rank >= plan->cfg->rank[fork.id] && rank < plan->cfg->rank[block.id] &&
            (loop == own ? is_divergent_branch(plan, *between)
                         : loop->header.id == between->id && tp_is_divergent_loop(plan, loop)))
            return true;
    }
    return false;
}

static tp_evolution analyze_phi(const tp_loop_plan *plan, tp_value phi) {
    const tp_node *node = tp_node_of(plan->fn, phi);
    if (node->block.id == plan->loop->header.id) {
        int64_t step = tp_analyze_induction_variable(plan->fn, plan->cfg, phi).step;
        return step && is_small_step(step)
                   ? (tp_evolution){.is_known = true, .is_precomputable = true, .step = step}
                   : varying;
    }
    if (plan->nest->loop_of[node->block.id]->header.id != node->block.id &&
        is_divergent_join(plan, node->block))
        return varying;
    tp_evolution joined = {};
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_evolution arg = tp_get_evolution(plan, node->args[i], node->block);
        if (arg.is_varying || (arg.is_known && joined.is_known && arg.step != joined.step))
            return varying;
        if (arg.is_known)
            joined = (tp_evolution){.is_known = true, .step = arg.step};
    }
    return joined;
}

/* Computes the step of an op from its arguments' steps, or returns false if it is not affine.
 * Integers wrap alike in every lane, so only widening needs care; the counter cannot wrap. */
static bool compute_step(const tp_loop_plan *plan, const tp_node *node, const int64_t *arg_steps,
                         int64_t *step) {
    const tp_func *fn = plan->fn;
    if (!tp_is(node->type, TP_INTEGER_KINDS | TP_POINTER_KINDS))
        return false;
    const tp_node *last_arg = tp_node_of(fn, node->args[node->arg_count - 1]);
    bool is_counter = node->args[node->arg_count - 1].id == plan->counter.phi.id;
    *step = arg_steps[0];
    switch (node->op) {
    case TP_OP_OFF_PTR: return true;
    case TP_OP_ADD: *step += arg_steps[1]; return true;
    case TP_OP_SUB: *step -= arg_steps[1]; return true;
    case TP_OP_NEG: *step = -*step; return true;
    case TP_OP_MUL:
        return last_arg->op == TP_OP_CONST && !ckd_mul(step, *step, last_arg->aux.number);
    case TP_OP_SHL:
        return last_arg->op == TP_OP_CONST && last_arg->aux.bits < 63 &&
               !ckd_mul(step, *step, INT64_C(1) << last_arg->aux.bits);
    case TP_OP_CONVERT: return is_counter || tp_size_of(node->type) <= tp_size_of(last_arg->type);
    case TP_OP_PTR_INDEX:
        return (!arg_steps[1] || is_counter || tp_size_of(last_arg->type) == 8) &&
               !ckd_mul(step, arg_steps[1], tp_size_of(tp_elem_of(node->type))) &&
               !ckd_add(step, *step, arg_steps[0]);
    default: return false;
    }
}

/* `is_reached` says that the first iteration executes the value, unless a hoisted check fails. */
static tp_evolution analyze_value(const tp_loop_plan *plan, tp_value value, bool is_reached) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (node->op == TP_OP_PHI)
        return analyze_phi(plan, value);
    bool is_load = node->op == TP_OP_LOAD, has_affine_arg = false;
    tp_evolution result = {.is_known = true,
                           .is_precomputable = is_load ? is_reached : tp_op_is(node->op, TP_PURE)};
    int64_t arg_steps[2] = {};
    for (uint32_t i = 0; i < node->arg_count - is_load; i++) {
        tp_evolution arg = tp_get_evolution(plan, node->args[i], node->block);
        if (arg.is_varying)
            return varying;
        result.is_precomputable &= arg.is_precomputable;
        has_affine_arg |= arg.step != 0;
        arg_steps[i != 0] = arg.step;
    }
    bool is_affine =
        !has_affine_arg || (!is_load && compute_step(plan, node, arg_steps, &result.step) &&
                            is_small_step(result.step));
    return is_affine ? result : varying;
}

/* Returns true if an evolution changed. */
static bool update_evolutions(tp_loop_plan *plan) {
    bool changed = false, may_have_exited = false;
    TP_EACH(block, plan->blocks) {
        const tp_block_data *data = tp_block_of(plan->fn, *block);
        TP_EACH_VALUE(value, plan->fn, *block) {
            const tp_node *node = tp_node_of(plan->fn, value);
            tp_evolution *evolution = &plan->evolutions[value.id];
            may_have_exited |= tp_is_check(node->op) && !tp_is_hoisted_check(plan, value);
            if (tp_is_mem(node->type) || evolution->is_varying)
                continue;
            tp_evolution old = *evolution;
            *evolution = analyze_value(
                plan, value, !may_have_exited && tp_runs_every_iteration(plan, plan->loop, *block));
            changed |= old.is_known != evolution->is_known || evolution->is_varying ||
                       old.is_precomputable != evolution->is_precomputable;
        }
        for (uint32_t s = 0; s < data->succ_count && block->id != plan->loop->header.id; s++)
            may_have_exited |= !tp_loop_holds(plan->nest, plan->loop, data->succs[s].block);
    }
    return changed;
}

void tp_analyze_evolutions(tp_loop_plan *plan) {
    TP_EACH_IN_LOOP(value, plan)
        plan->evolutions[value.id] = (tp_evolution){};
    while (update_evolutions(plan))
        continue;
}
