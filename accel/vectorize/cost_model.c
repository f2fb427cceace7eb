/* The lane count, the interleave count and the estimated speedup of a loop. Costs are in simple
 * instructions. */
#include <stdlib.h>

#include "accel/target/arithmetic.h"
#include "accel/target/cost_model.h"
#include "accel/vectorize/analysis.h"

enum {
    /* Computing the trip count, calling the kernel and reducing its lanes. */
    KERNEL_CALL_COST = 40,
    ALIAS_CHECK_COST = 8,      /* two ranges, two comparisons and a branch */
    SELECT_GROUP_COST = 30,    /* a reduction of keys and iteration numbers across lanes */
    VECTOR_CHECK_COST = 3,     /* a comparison, a test of the mask and a branch */
    SHUFFLED_LOAD_COST = 2,    /* for each vector that a strided load spans: a load and a shuffle */
    CONSECUTIVE_LOAD_COST = 5, /* a test of the indexes, and a load */
    GATHER_COST_PER_LANE = 2,
    /* No instruction gathers elements under 4 bytes; and in a divergent loop, the lanes that have
     * left it are redirected and loaded too. */
    SLOW_GATHER_COST_PER_LANE = 4,
    CONSTANT_DIVISION_COST = 4, /* a multiplication and shifts */
    FLOAT_QUOTIENT_COST =
        20, /* for each vector of float64s: range tests, conversions, a division */
    SCATTER_COST_PER_LANE = 3,
    ORDERED_REDUCTION_COST_PER_LANE = 2, /* an extract and the op */
    SCAN_COST = 8,                       /* a shuffle and an add for each of about four levels */
    /* The instructions that fit in the latency of a float add. An ordered reduction takes this long
     * for each iteration, vectorized or not. */
    FLOAT_ADD_LATENCY = 10,

    MAX_INTERLEAVE_COUNT = 4,
    /* A longer body has dependence chains that out-of-order execution does not overlap. */
    MIN_INTERLEAVED_BODY_COST = 25,
    MAX_INTERLEAVED_BODY_COST = 300, /* of all copies; beyond it the decoder is the bottleneck */
    /* Without inner loops the epilogue is scalar, and more lanes would leave it too much. */
    MAX_INTERLEAVED_LANE_COUNT = 32,
    /* Where lanes walk rows, the loads are the bottleneck, and a masked lane costs as much as any.
     */
    MAX_GATHERED_LANE_COUNT = 8,
    MAX_CARRIED_VECTOR_COUNT = 12, /* leaves a quarter of 16 registers for temporaries */
    MIN_VECTOR_TRIP_COUNT = 2,     /* a loop known to be shorter does not repay the call */
};

/* The estimates are rough, so a smaller predicted gain does not justify the second copy of the
 * loop.
 */
static const double MIN_SPEEDUP = 1.5;
static const double BRANCH_PROBABILITY = 0.5;

double tp_estimate_call_cost(const tp_loop_plan *plan) {
    return KERNEL_CALL_COST + ALIAS_CHECK_COST * plan->alias_checks.count +
           SELECT_GROUP_COST * plan->select_groups.count;
}

static void add_input(tp_loop_plan *plan, tp_map *seen, tp_value value) {
    if (value.id && tp_is(tp_type_of(plan->fn, value), TP_WORD_KINDS) &&
        tp_is_loop_invariant(plan, value) && tp_op_of(plan->fn, value) != TP_OP_CONST &&
        !tp_map_entry_for(seen, plan->arena, &value, sizeof value)->number++)
        TP_PUSH(plan->arena, &plan->inputs, value);
}

static void collect_inputs(tp_loop_plan *plan) {
    tp_map seen = {};
    TP_EACH(block, plan->blocks) {
        TP_EACH_VALUE(value, plan->fn, *block) {
            const tp_node *node = tp_node_of(plan->fn, value);
            bool is_hoisted = tp_is_check(node->op) ? tp_is_hoisted_check(plan, value)
                                                    : tp_is_loop_invariant(plan, value);
            for (uint32_t i = 0; i < node->arg_count && !is_hoisted; i++)
                if (node->op != TP_OP_PHI || block->id != plan->loop->header.id ||
                    i == tp_get_back_edge(plan, plan->loop))
                    add_input(plan, &seen, node->args[i]);
        }
        add_input(plan, &seen, tp_block_of(plan->fn, *block)->control);
    }
}

static const tp_type *get_data_type(const tp_func *fn, const tp_node *node) {
    return node->op == TP_OP_STORE ? tp_type_of(fn, node->args[1]) : node->type;
}

/* As many as fill a vector with the widest varying value. An indexed update has a vector of
 * addresses, and a select group one of iteration numbers. */
static void choose_lane_count(tp_loop_plan *plan) {
    int64_t max_size = plan->indexed_update.id     ? sizeof(void *)
                       : plan->select_groups.count ? sizeof(int32_t)
                                                   : 1;
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(plan->fn, value);
        const tp_type *type = get_data_type(plan->fn, node);
        int64_t size = tp_is(type, TP_HALF_KINDS) ? (int64_t)sizeof(float) : tp_size_of(type);
        if (tp_is(type, TP_SCALAR_KINDS) && !plan->evolutions[value.id].is_narrow_count &&
            !plan->evolutions[value.id].is_unused &&
            (node->op == TP_OP_STORE || plan->evolutions[value.id].is_varying) && size > max_size)
            max_size = size;
    }
    TP_EACH_IN_LOOP(value, plan)
        plan->evolutions[value.id].is_narrow_count &= max_size <= 4;
    plan->count_type = tp_basic(plan->fn->ctx, max_size == 1   ? TP_INT8
                                               : max_size == 2 ? TP_INT16
                                                               : TP_INT32);
    plan->lane_count = plan->target->vector_bytes / (uint32_t)max_size;
}

static double estimate_access_cost(const tp_loop_plan *plan, const tp_node *node) {
    tp_evolution address = tp_get_evolution(plan, node->args[0], node->block);
    int64_t stride = address.step / tp_size_of(get_data_type(plan->fn, node));
    if (!address.is_varying && (stride == 0 || stride == 1))
        return 1;
    if (!address.is_varying && stride == -1)
        return SHUFFLED_LOAD_COST;
    if (node->op == TP_OP_STORE && tp_find_access(plan, node)->interleaved_leader)
        return (double)stride;
    if (node->op == TP_OP_LOAD && address.is_varying && tp_is_likely_consecutive(plan, node))
        return CONSECUTIVE_LOAD_COST;
    if (node->op == TP_OP_STORE)
        return SCATTER_COST_PER_LANE * plan->lane_count;
    bool is_shuffled = !address.is_varying && llabs(stride) <= TP_MAX_SHUFFLED_VECTORS &&
                       tp_runs_every_iteration(plan, plan->loop, node->block);
    if (is_shuffled)
        return SHUFFLED_LOAD_COST * (double)llabs(stride);
    const tp_loop *loop = plan->nest->loop_of[node->block.id];
    bool is_slow =
        tp_size_of(node->type) < 4 || (loop != plan->loop && tp_is_divergent_loop(plan, loop));
    return (is_slow ? SLOW_GATHER_COST_PER_LANE : GATHER_COST_PER_LANE) * plan->lane_count;
}

static bool is_integer_division(const tp_node *node) {
    return (node->op == TP_OP_DIV || node->op == TP_OP_MOD) && tp_is(node->type, TP_INTEGER_KINDS);
}

bool tp_divides_as_floats(const tp_loop_plan *plan, const tp_node *node) {
    if (!is_integer_division(node))
        return false;
    const tp_node *divisor = tp_node_of(plan->fn, node->args[1]);
    return divisor->op != TP_OP_CONST ||
           (tp_size_of(node->type) != 2 && tp_size_of(node->type) != 4 &&
            __builtin_popcountll(divisor->aux.bits) != 1);
}

static double estimate_scalar_cost(const tp_loop_plan *plan, const tp_node *node) {
    return is_integer_division(node) && tp_op_of(plan->fn, node->args[1]) == TP_OP_CONST
               ? CONSTANT_DIVISION_COST
               : tp_estimate_op_cost(node->op);
}

/* Whether the target computes an op one lane at a time. */
static bool is_scalarized(const tp_loop_plan *plan, const tp_node *node) {
    tp_op op = node->op;
    if (op == TP_OP_CONVERT) {
        const tp_type *from = tp_type_of(plan->fn, node->args[0]);
        bool is_to_float = tp_is(node->type, TP_FLOAT_KINDS);
        return !plan->target->has_int64_conversion && is_to_float != tp_is(from, TP_FLOAT_KINDS) &&
               tp_size_of(is_to_float ? from : node->type) == 8;
    }
    if (op == TP_OP_MOD)
        return tp_is(node->type, TP_FLOAT_KINDS) && !tp_target_has_fma(plan->target);
    return op == TP_OP_POP_COUNT || op == TP_OP_CLZ || op == TP_OP_CTZ;
}

static double estimate_vector_cost(const tp_loop_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (plan->evolutions[value.id].is_deferred || plan->evolutions[value.id].is_unused)
        return 0;
    if (node->op == TP_OP_LOAD || node->op == TP_OP_STORE)
        return estimate_access_cost(plan, node);
    if (tp_is_check(node->op))
        return tp_is_hoisted_check(plan, value) ? 0 : VECTOR_CHECK_COST;
    if (tp_divides_as_floats(plan, node) && plan->evolutions[value.id].is_varying)
        return FLOAT_QUOTIENT_COST *
               (double)tp_ceil_divide(8 * plan->lane_count, plan->target->vector_bytes);
    if (is_scalarized(plan, node) && plan->evolutions[value.id].is_varying)
        return (tp_estimate_op_cost(node->op) + 1) * plan->lane_count;
    return tp_estimate_op_cost(node->op);
}

/* Sets `vector_cost`, and returns the cost of one scalar iteration. */
static double estimate_body_costs(tp_loop_plan *plan) {
    double scalar_cost = 0;
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(plan->fn, value);
        if (node->op == TP_OP_PHI || node->op == TP_OP_PTR_INDEX || node->op == TP_OP_OFF_PTR ||
            (!tp_is_mem(node->type) && tp_is_loop_invariant(plan, value)))
            continue;
        const tp_loop *loop = plan->nest->loop_of[node->block.id];
        double frequency = loop == plan->loop ? 1 : TP_ASSUMED_TRIP_COUNT;
        scalar_cost += frequency * estimate_scalar_cost(plan, node) *
                       (tp_runs_every_iteration(plan, loop, node->block) ? 1 : BRANCH_PROBABILITY);
        plan->vector_cost += frequency * estimate_vector_cost(plan, value);
    }
    TP_EACH(recurrence, plan->recurrences) {
        if (recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION)
            plan->vector_cost += ORDERED_REDUCTION_COST_PER_LANE * plan->lane_count;
        if (recurrence->kind == TP_RECURRENCE_SCAN)
            plan->vector_cost += SCAN_COST;
    }
    return scalar_cost;
}

static bool is_too_short(const tp_loop_plan *plan, uint32_t lane_count) {
    return tp_evaluate_trip_count(plan->fn, plan->nest, plan->loop,
                                  MIN_VECTOR_TRIP_COUNT * lane_count - 1) != UINT32_MAX;
}

static tp_value find_recurrence(const tp_loop_plan *plan, unsigned kind) {
    TP_EACH(recurrence, plan->recurrences)
        if (recurrence->kind == kind)
            return recurrence->next;
    return TP_NO_VALUE;
}

/* Interleaved vectors form independent dependence chains, which hides latency. They cost registers
 * for every loop-carried value, and lengthen the epilogue. */
static void choose_interleave_count(tp_loop_plan *plan) {
    uint32_t carried_count = plan->select_groups.count;
    bool has_row_gather = false;
    bool is_lanewise = !plan->indexed_update.id && !find_recurrence(plan, TP_RECURRENCE_SCAN).id &&
                       !find_recurrence(plan, TP_RECURRENCE_ORDERED_REDUCTION).id;
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(plan->fn, value);
        carried_count += node->op == TP_OP_PHI && plan->evolutions[value.id].is_varying &&
                         !tp_is_mem(node->type) &&
                         plan->nest->loop_of[node->block.id]->header.id == node->block.id;
        if (node->op == TP_OP_LOAD || node->op == TP_OP_STORE)
            is_lanewise &= estimate_access_cost(plan, node) <= 1 || plan->has_inner_loops;
        has_row_gather |= node->op == TP_OP_LOAD &&
                          plan->nest->loop_of[node->block.id] != plan->loop &&
                          plan->evolutions[node->args[0].id].is_varying &&
                          !tp_is_divergent_loop(plan, plan->nest->loop_of[node->block.id]);
    }
    double body_cost = plan->vector_cost / (plan->has_inner_loops ? TP_ASSUMED_TRIP_COUNT : 1);
    bool is_latency_bound =
        carried_count || plan->early_exit.id || body_cost >= MIN_INTERLEAVED_BODY_COST;
    uint32_t count = is_lanewise && is_latency_bound ? MAX_INTERLEAVE_COUNT : 1;
    uint32_t max_lane_count = has_row_gather          ? MAX_GATHERED_LANE_COUNT
                              : plan->has_inner_loops ? TP_MAX_LANES
                                                      : MAX_INTERLEAVED_LANE_COUNT;
    while (count > 1 && (count * carried_count > MAX_CARRIED_VECTOR_COUNT ||
                         count * body_cost > MAX_INTERLEAVED_BODY_COST ||
                         count * plan->lane_count > max_lane_count ||
                         is_too_short(plan, count * plan->lane_count)))
        count /= 2;
    plan->interleave_count = count;
    plan->lane_count *= count;
    plan->vector_cost *= count;
}

static tp_value find_costliest_value(const tp_loop_plan *plan) {
    tp_value costliest = plan->counter.phi;
    double max_cost = 0;
    TP_EACH_IN_LOOP(value, plan) {
        double cost = tp_is_loop_invariant(plan, value) || tp_op_of(plan->fn, value) == TP_OP_PHI
                          ? 0
                          : estimate_vector_cost(plan, value);
        if (cost > max_cost)
            costliest = value, max_cost = cost;
    }
    return costliest;
}

bool tp_check_profitability(tp_loop_plan *plan) {
    choose_lane_count(plan);
    if (is_too_short(plan, plan->lane_count))
        return TP_REJECT(plan, "the trip count of %s is below two vectors", plan->counter.phi);
    double scalar_cost = estimate_body_costs(plan);
    double cost_per_lane = plan->vector_cost / plan->lane_count;
    tp_value ordered_reduction = find_recurrence(plan, TP_RECURRENCE_ORDERED_REDUCTION);
    double min_cost = ordered_reduction.id ? FLOAT_ADD_LATENCY : 0;
    plan->speedup = (scalar_cost > min_cost ? scalar_cost : min_cost) /
                    (cost_per_lane > min_cost ? cost_per_lane : min_cost);
    if (plan->speedup < MIN_SPEEDUP && ordered_reduction.id)
        return TP_REJECT(plan,
                         "the float reduction %s must keep its order; --reassociate allows "
                         "reordering it",
                         ordered_reduction);
    if (plan->speedup < MIN_SPEEDUP)
        return TP_REJECT(plan, "not profitable; %s costs the most", find_costliest_value(plan));
    choose_interleave_count(plan);
    collect_inputs(plan);
    return true;
}
