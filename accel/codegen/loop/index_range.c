/* The range of an index over the whole nest, by interval arithmetic at run time.
 * Every intermediate range must fit 32 bits, so that no sum or product wraps. */
#include "accel/codegen/loop/preheader.h"

static tp_index_range build_counter_range(const tp_preheader *preheader, tp_loop_counter counter) {
    tp_vector_builder *vb = preheader->vb;
    const tp_type *int64 = tp_basic(vb->ctx, TP_INT64);
    tp_value low =
        tp_lower_cast(vb, TP_OP_CONVERT, int64, preheader->first_values[counter.initial.id]);
    tp_value high = tp_build_i64_op(
        vb, TP_OP_SUB,
        tp_lower_cast(vb, TP_OP_CONVERT, int64, preheader->first_values[counter.limit.id]),
        counter.offset + !counter.is_inclusive);
    tp_value excess =
        tp_build_i64_op(vb, TP_OP_MOD, tp_lower_binary(vb, TP_OP_SUB, high, low), counter.step);
    return (tp_index_range){low, counter.step == 1 ? high
                                                   : tp_lower_binary(vb, TP_OP_SUB, high, excess)};
}

static tp_index_range build_hull(tp_vector_builder *vb, tp_index_range a, tp_index_range b) {
    return (tp_index_range){tp_lower_binary(vb, TP_OP_MIN, a.low, b.low),
                            tp_lower_binary(vb, TP_OP_MAX, a.high, b.high)};
}

static tp_index_range build_interval(tp_vector_builder *vb, tp_value a, tp_value b) {
    return build_hull(vb, (tp_index_range){a, a}, (tp_index_range){b, b});
}

static tp_index_range build_interval_op(tp_vector_builder *vb, tp_op op, tp_index_range a,
                                        tp_index_range b) {
    if (op == TP_OP_MUL)
        return build_hull(vb,
                          build_interval(vb, tp_lower_binary(vb, op, a.low, b.low),
                                         tp_lower_binary(vb, op, a.low, b.high)),
                          build_interval(vb, tp_lower_binary(vb, op, a.high, b.low),
                                         tp_lower_binary(vb, op, a.high, b.high)));
    if (op == TP_OP_COND_SELECT)
        return build_hull(vb, a, b);
    bool subtracts = op == TP_OP_SUB;
    return (tp_index_range){tp_lower_binary(vb, op, a.low, subtracts ? b.high : b.low),
                            tp_lower_binary(vb, op, a.high, subtracts ? b.low : b.high)};
}

/* Its upper half is 0 if x fits an int32. */
static tp_value build_biased(tp_vector_builder *vb, tp_value x) {
    return tp_build_i64_op(vb, TP_OP_SUB, x, INT32_MIN);
}

/* `*bits` is the OR of the biased ends of all ranges so far. */
static tp_index_range build_range(const tp_preheader *preheader, tp_value value, tp_value *bits) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    tp_evolution evolution = tp_get_evolution(plan, value, node->block);
    tp_index_range range;
    if (evolution.is_precomputable) {
        tp_value first = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64),
                                       preheader->first_values[value.id]);
        tp_value distance = tp_scale_i64(
            vb, tp_build_i64_op(vb, TP_OP_SUB, preheader->trip_count, 1), evolution.step);
        range = build_interval(vb, first, tp_add_i64(vb, first, distance));
    } else if (node->op == TP_OP_PHI) {
        range = build_counter_range(
            preheader, tp_find_rectangular_counter(plan, plan->nest->loop_of[node->block.id]));
    } else {
        const tp_value *operands = node->args + (node->op == TP_OP_COND_SELECT);
        tp_index_range left = build_range(preheader, operands[0], bits);
        range = build_interval_op(vb, node->op, left, build_range(preheader, operands[1], bits));
    }
    *bits = tp_lower_binary(
        vb, TP_OP_OR, *bits,
        tp_lower_binary(vb, TP_OP_OR, build_biased(vb, range.low), build_biased(vb, range.high)));
    return range;
}

tp_index_range tp_build_index_range(const tp_preheader *preheader, tp_value value,
                                    tp_value *is_valid) {
    tp_vector_builder *vb = preheader->vb;
    tp_value bits = tp_build_i64(vb, 0);
    tp_index_range range = build_range(preheader, value, &bits);
    *is_valid = tp_build_i64_op(vb, TP_OP_EQ, tp_build_i64_op(vb, TP_OP_SHR, bits, 32), 0);
    return range;
}

tp_value tp_build_inner_trip_count(const tp_preheader *preheader) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    tp_value max_count = tp_build_i64(vb, plan->has_inner_loops ? 1 : TP_ASSUMED_TRIP_COUNT);
    TP_EACH(block, plan->blocks) {
        const tp_loop *loop = plan->nest->loop_of[block->id];
        if (loop == plan->loop || loop->header.id != block->id || !loop->is_innermost)
            continue;
        tp_value product = tp_build_i64(vb, 1);
        for (; loop != plan->loop; loop = loop->outer) {
            tp_value count = tp_build_i64(vb, TP_ASSUMED_TRIP_COUNT);
            tp_loop_counter counter = tp_find_rectangular_counter(plan, loop);
            if (counter.step) {
                tp_index_range range = build_counter_range(preheader, counter);
                count = tp_lower_binary(vb, TP_OP_SUB, range.high, range.low);
                count = tp_build_i64_op(vb, TP_OP_ADD,
                                        tp_build_i64_op(vb, TP_OP_DIV, count, counter.step), 1);
            }
            count =
                tp_build_i64_op(vb, TP_OP_MAX, tp_build_i64_op(vb, TP_OP_MIN, count, INT32_MAX), 1);
            product = tp_build_i64_op(vb, TP_OP_MIN, tp_lower_binary(vb, TP_OP_MUL, product, count),
                                      INT32_MAX);
        }
        max_count = tp_lower_binary(vb, TP_OP_MAX, max_count, product);
    }
    return max_count;
}
