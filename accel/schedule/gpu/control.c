/* Decides whether the host or the device runs a function's control flow, and so which values are
 * registers.
 *
 * The host pays a few microseconds for each launch, and far more to read a value back. So a loop of
 * small dispatches becomes a single-block kernel with a barrier after each; and the smallest runs
 * in one thread, with its arrays in registers. */
#include "accel/schedule/gpu/gpu.h"
#include "accel/schedule/reduction.h"

#include "ssa/core/cfg.h"

enum {
    MAX_THREAD_WORK = 128, /* the maximum for one op of a loop */
    MAX_BLOCK_WORK = 32 << 10,
    MAX_THREAD_WORK_OUTSIDE_LOOPS = 256 << 10,
    MAX_BLOCK_WORK_OUTSIDE_LOOPS = 4 << 20,
    FILLS_PER_OP = 16,
};

static double estimate_work(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    double count = (double)tp_get_tensor(plan, value)->count;
    switch (node->op) {
    case TP_OP_ARG:
    case TP_OP_PHI:
    case TP_OP_CONST_DATA:
    case TP_OP_RESHAPE:
    case TP_OP_SELECT_N: return 0;
    case TP_OP_ZERO:
    case TP_OP_BROADCAST: return count / FILLS_PER_OP;
    case TP_OP_DYNAMIC_UPDATE: return (double)tp_get_operand_tensor(plan, node, 1)->count;
    case TP_OP_SCATTER:
        return (double)tp_get_operand_tensor(plan, node, tp_result_count(node->type) + 1)->count;
    case TP_OP_SCAN: return count;
    default:
        return tp_is_row_op(node->op) ? __builtin_inf()
               : tp_is_reduction(node->op)
                   ? count * (double)tp_get_reduction_space(plan, value).length
                   : count;
    }
}

/* Nothing can interrupt a kernel, so a launch that may be cancelled keeps its loops on the host. */
static uint32_t choose_single_block_threads(const tp_plan *plan) {
    const tp_func *fn = plan->fn;
    const tp_loop_nest *nest = tp_loop_nest_new(fn, tp_cfg_new(fn, plan->arena), plan->arena);
    if (!nest->loops.count || plan->options.cancellable ||
        fn->signature.param_count + fn->signature.result_count >= TP_GPU_MAX_OPERANDS)
        return 0;
    double max_work[2] = {}; /* outside loops, and inside */
    TP_EACH(block, plan->order) {
        double *own = &max_work[nest->loop_of[block->id] != NULL];
        TP_EACH_VALUE(value, fn, *block)
            *own = __builtin_fmax(*own,
                                  plan->value_tensors[value.id] ? estimate_work(plan, value) : 0);
    }
    return max_work[1] <= MAX_THREAD_WORK && max_work[0] <= MAX_THREAD_WORK_OUTSIDE_LOOPS ? 1
           : max_work[1] <= MAX_BLOCK_WORK && max_work[0] <= MAX_BLOCK_WORK_OUTSIDE_LOOPS
               ? TP_BLOCK_THREADS
               : 0;
}

/* Returns whether that changed anything. */
static bool clear_uniform(tp_tensor *tensor) {
    bool was = tensor->is_uniform;
    tensor->is_uniform = false;
    return was;
}

static bool propagate_divergence(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    bool changed = false, is_row_op = tp_is_row_op(node->op);
    bool needs_memory =
        is_row_op || node->op == TP_OP_ARG || node->op == TP_OP_CONST_DATA || tp_callee_of(node);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_tensor *operand = tp_get_operand_tensor(plan, node, i);
        needs_memory |= !operand->is_uniform;
        for (; is_row_op && operand; operand = tp_get_reshape_source(plan, operand))
            changed |= clear_uniform(operand);
    }
    for (uint32_t i = 0; needs_memory && i < tp_result_count(node->type); i++)
        changed |= clear_uniform(plan->value_tensors[value.id][i]);
    return changed;
}

/* The scalars that depend on no data, such as the counters of loops. */
static void find_uniform_values(tp_plan *plan) {
    TP_EACH(tensor, plan->tensors)
        (*tensor)->is_uniform = (*tensor)->count == 1;
    for (bool changed = true; changed;) {
        changed = false;
        TP_EACH(block, plan->order)
            TP_EACH_VALUE(value, plan->fn, *block)
                if (plan->value_tensors[value.id] && tp_op_of(plan->fn, value) != TP_OP_SELECT_N)
                    changed |= propagate_divergence(plan, value);
    }
}

void tp_plan_gpu_control(tp_plan *plan) {
    plan->single_block_threads = choose_single_block_threads(plan);
    if (plan->single_block_threads == 1)
        return;
    plan->register_lanes = 0;
    find_uniform_values(plan);
}
