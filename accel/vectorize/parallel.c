/* Whether a vectorized loop can be split over threads, and whether it can run on a GPU. */
#include "accel/target/gpu_abi.h"
#include "accel/vectorize/analysis.h"

tp_value tp_find_serializing_value(const tp_loop_plan *plan) {
    TP_EACH(recurrence, plan->recurrences)
        if (tp_needs_two_passes(recurrence) || recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION)
            return recurrence->next;
    return plan->early_exit.id ? plan->early_exit : plan->indexed_update;
}

int tp_find_base_input(const tp_loop_plan *plan, const tp_memory_access *access) {
    tp_value address = access->address;
    while (!tp_is_loop_invariant(plan, address) &&
           (tp_op_of(plan->fn, address) == TP_OP_PTR_INDEX ||
            tp_op_of(plan->fn, address) == TP_OP_OFF_PTR))
        address = tp_arg_of(plan->fn, address, 0);
    for (uint32_t i = 0; i < plan->inputs.count; i++)
        if (plan->inputs.at[i].id == address.id)
            return (int)i;
    return -1;
}

/* Its whole address range is copied to the device, so all of that must exist. A conditional affine
 * access may be outside its array in the iterations that skip it. */
static bool has_readable_range(const tp_loop_plan *plan, const tp_memory_access *access) {
    tp_block block = tp_node_of(plan->fn, access->value)->block;
    bool is_affine = tp_get_evolution(plan, access->address, block).is_precomputable;
    TP_EACH(other, plan->accesses)
        if (is_affine && other->address.id == access->address.id &&
            tp_runs_every_iteration(plan, plan->loop, tp_node_of(plan->fn, other->value)->block))
            return true;
    return access->is_extent_readable;
}

/* Device pointers differ from the host's, so their values must not be observed. */
static bool uses_pointer_as_data(const tp_func *fn, const tp_node *node) {
    bool takes_address = node->op == TP_OP_PTR_INDEX || node->op == TP_OP_OFF_PTR ||
                         node->op == TP_OP_LOAD || node->op == TP_OP_STORE ||
                         node->op == TP_OP_NIL_CHECK;
    for (uint32_t i = takes_address; i < node->arg_count; i++)
        if (tp_is(tp_type_of(fn, node->args[i]), TP_ADDRESS_KINDS))
            return true;
    return false;
}

static tp_rejection find_gpu_rejection(const tp_loop_plan *plan) {
    if (!tp_is_parallel_loop(plan))
        return (tp_rejection){"%s makes it serial", {tp_find_serializing_value(plan)}};
    if (plan->inputs.count + plan->recurrences.count + TP_LOOP_KERNEL_FIXED_PARAM_COUNT >
        TP_GPU_MAX_OPERANDS)
        return (tp_rejection){"the loop over %s has too many operands", {plan->counter.phi}};
    TP_EACH(access, plan->accesses)
        if (tp_is_kernel_access(plan, access) &&
            (tp_find_base_input(plan, access) < 0 || !has_readable_range(plan, access)))
            return (tp_rejection){"the address range of %s is unknown", {access->value}};
    TP_EACH_IN_LOOP(value, plan)
        if (uses_pointer_as_data(plan->fn, tp_node_of(plan->fn, value)) &&
            !tp_is_loop_invariant(plan, value))
            return (tp_rejection){"%s computes with a pointer", {value}};
    return (tp_rejection){};
}

void tp_check_gpu_legality(tp_loop_plan *plan) {
    plan->gpu_rejection = find_gpu_rejection(plan);
    plan->runs_on_gpu = !plan->gpu_rejection.format;
}
