/* Loop versioning: the checks that must pass for the kernel to run. Their arithmetic must not wrap,
 * whatever values the program has. */
#include <stdlib.h>

#include "accel/codegen/loop/preheader.h"

/* Select groups number iterations in int32 lanes, which run up to two vectors past the count. */
enum { MAX_TRIP_COUNT = INT32_MAX - 2 * TP_MAX_LANES };

static void require(tp_preheader *preheader, tp_value condition) {
    tp_builder *b = preheader->vb->b;
    tp_block next = tp_builder_new_block(b);
    tp_build_branch(b, condition, next, preheader->scalar_loop);
    tp_builder_seal(b, next);
    tp_builder_enter(b, next);
}

/* Of a number or a pointer. */
static tp_value convert_to(tp_vector_builder *vb, tp_kind kind, tp_value value) {
    if (!tp_is(tp_type_of(vb->fn, value), TP_SCALAR_KINDS))
        value = tp_build_bitcast(vb->b, tp_basic(vb->ctx, TP_UINTPTR), value);
    return tp_build_convert(vb->b, tp_basic(vb->ctx, kind), value);
}

tp_value tp_build_advanced(tp_vector_builder *vb, tp_value first, int64_t step,
                           tp_value iteration_count) {
    tp_value distance = tp_scale_i64(vb, iteration_count, step);
    return tp_lower_binary(
        vb, TP_OP_ADD, first,
        tp_lower_cast(vb, TP_OP_CONVERT, tp_get_element_type(vb, first), distance));
}

static int64_t get_step(const tp_loop_plan *plan, tp_value value) {
    return tp_is_loop_invariant(plan, value) ? 0 : plan->evolutions[value.id].step;
}

static tp_value build_last_value(tp_preheader *preheader, tp_value first, int64_t step) {
    tp_vector_builder *vb = preheader->vb;
    return step ? tp_build_advanced(vb, first, step,
                                    tp_build_i64_op(vb, TP_OP_SUB, preheader->trip_count, 1))
                : first;
}

/* Fewer iterations would not repay the call. With inner loops, the last vector is masked. */
static int64_t get_min_trip_count(const tp_loop_plan *plan) {
    if (plan->has_inner_loops)
        return plan->lane_count / plan->interleave_count / 2 + 1;
    double scalar_cost = plan->speedup * plan->vector_cost / plan->lane_count;
    return tp_round_up((int64_t)(tp_estimate_call_cost(plan) / scalar_cost) + 1, plan->lane_count);
}

/* Rounding down keeps the counter from passing its limit; the epilogue does what is left. */
static void build_trip_count(tp_preheader *preheader) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_counter *counter = &preheader->plan->counter;
    tp_value first = tp_lower_immediate(vb, TP_OP_ADD, preheader->first_values[counter->phi.id],
                                        counter->offset),
             limit = preheader->first_values[counter->limit.id];
    tp_value low = counter->step > 0 ? first : limit, high = counter->step > 0 ? limit : first;
    tp_value span = tp_lower_binary(vb, TP_OP_SUB, convert_to(vb, TP_UINT64, high),
                                    convert_to(vb, TP_UINT64, low));
    tp_value count = tp_lower_immediate(
        vb, TP_OP_DIV, span, llabs(counter->step - get_step(preheader->plan, counter->limit)));
    preheader->trip_count =
        convert_to(vb, TP_INT64, tp_lower_immediate(vb, TP_OP_MIN, count, MAX_TRIP_COUNT));
    tp_value is_long =
        tp_lower_binary(vb, TP_OP_LEQ, tp_build_i64(vb, get_min_trip_count(preheader->plan)),
                        preheader->trip_count);
    require(preheader,
            tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_LESS, low, high), is_long));
}

static tp_index_range build_valid_range(tp_preheader *preheader, tp_value index) {
    tp_value is_valid;
    tp_index_range range = tp_build_index_range(preheader, index, &is_valid);
    require(preheader, is_valid);
    return range;
}

/* The limit is the index plus an invariant margin, so with neither negative nothing wraps. */
static void build_margin_check(tp_preheader *preheader, const tp_node *check) {
    tp_vector_builder *vb = preheader->vb;
    tp_polynomial terms = tp_expand_difference(preheader->plan->fn, check->args[1], check->args[0]);
    tp_value margin = tp_emit_polynomial(vb->b, tp_basic(vb->ctx, TP_INT64), &terms,
                                         preheader->first_values),
             zero = tp_build_i64(vb, 0);
    tp_value lowest =
        tp_lower_binary(vb, TP_OP_MIN, margin, build_valid_range(preheader, check->args[0]).low);
    require(preheader,
            tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_LEQ, zero, lowest),
                            tp_build_check_condition(vb, check, (tp_value[]){zero, margin})));
}

static void build_hoisted_check(tp_preheader *preheader, const tp_node *check) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    tp_value args[] = {preheader->first_values[check->args[0].id],
                       preheader->first_values[check->args[1].id]};
    if (check->op == TP_OP_BOUNDS_CHECK && !tp_is_loop_invariant(plan, check->args[1])) {
        if (!tp_is_loop_invariant(plan, check->args[0])) {
            build_margin_check(preheader, check);
            return;
        }
        tp_value limit = build_valid_range(preheader, check->args[1]).low;
        require(preheader, tp_build_range_check(vb, check, args[0], args[0], limit));
    } else if (!tp_get_evolution(plan, check->args[0], check->block).is_precomputable) {
        tp_index_range range = build_valid_range(preheader, check->args[0]);
        require(preheader, tp_build_range_check(vb, check, range.low, range.high, args[1]));
    } else if (check->op == TP_OP_BOUNDS_CHECK && get_step(plan, check->args[0])) {
        tp_value last = build_last_value(preheader, args[0], get_step(plan, check->args[0]));
        require(preheader, tp_build_range_check(vb, check, args[0], last, args[1]));
    } else {
        require(preheader, tp_build_check_condition(vb, check, args));
    }
}

/* In program order, so that an invariant load follows the checks that make it safe. */
static void build_first_iteration(tp_preheader *preheader) {
    const tp_loop_plan *plan = preheader->plan;
    TP_EACH(block, plan->blocks) {
        TP_EACH_VALUE(value, plan->fn, *block) {
            const tp_node *node = tp_node_of(plan->fn, value);
            if (tp_is_check(node->op) && tp_is_hoisted_check(plan, value))
                build_hoisted_check(preheader, node);
            else if (node->op != TP_OP_PHI && plan->evolutions[value.id].is_precomputable)
                preheader->first_values[value.id] =
                    tp_rebuild(preheader->vb->b, plan->fn, value, preheader->first_values);
        }
        if (block->id == plan->loop->header.id)
            build_trip_count(preheader);
    }
}

/* The smallest of an access's limits. A negative one would not bound the index from below. */
static tp_value build_element_count(tp_preheader *preheader, const tp_memory_access *access) {
    tp_vector_builder *vb = preheader->vb;
    tp_value count = tp_build_i64(vb, access->constant_limit);
    TP_EACH(each, access->limits) {
        tp_value limit = preheader->first_values[each->id];
        const tp_type *signed_type =
            tp_get_integer_type(vb, tp_size_of(tp_get_element_type(vb, limit)), true);
        limit = convert_to(vb, TP_INT64, tp_lower_cast(vb, TP_OP_CONVERT, signed_type, limit));
        require(preheader, tp_lower_binary(vb, TP_OP_LEQ, tp_build_i64(vb, 0), limit));
        count = tp_lower_binary(vb, TP_OP_MIN, count, limit);
    }
    return count;
}

tp_access_range tp_build_access_range(tp_preheader *preheader, const tp_memory_access *access) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    tp_access_range range;
    if (access->is_bounded) {
        range.start = range.low =
            convert_to(vb, TP_UINT64, preheader->first_values[access->base.id]);
        int64_t element_size = tp_size_of(tp_elem_of(tp_type_of(plan->fn, access->base)));
        range.high =
            tp_build_advanced(vb, range.low, element_size, build_element_count(preheader, access));
    } else if (access->has_index_ranges) {
        tp_indexed_address parts = tp_decompose_to_invariant_base(plan, access->address);
        range.start = range.low = tp_lower_immediate(
            vb, TP_OP_ADD, convert_to(vb, TP_UINT64, preheader->first_values[parts.base.id]),
            parts.offset);
        range.high = tp_lower_immediate(vb, TP_OP_ADD, range.low, access->size);
        for (uint32_t i = 0; i < parts.index_count; i++) {
            tp_index_range indexes = build_valid_range(preheader, parts.indexes[i].value);
            range.low =
                tp_build_advanced(vb, range.low, parts.indexes[i].element_size, indexes.low);
            range.high =
                tp_build_advanced(vb, range.high, parts.indexes[i].element_size, indexes.high);
        }
    } else {
        int64_t step = get_step(plan, access->address);
        range.start = convert_to(vb, TP_UINT64, preheader->first_values[access->address.id]);
        tp_value last = build_last_value(preheader, range.start, step);
        range.low = step < 0 ? last : range.start;
        range.high = tp_lower_immediate(vb, TP_OP_ADD, step < 0 ? range.start : last, access->size);
    }
    /* Only a conditional access can have an address near the end of the address space. */
    if (!tp_runs_every_iteration(plan, plan->loop, tp_node_of(plan->fn, access->value)->block) ||
        plan->early_exit.id)
        require(preheader, tp_lower_binary(vb, TP_OP_LEQ, range.low, range.high));
    return range;
}

/* Two affine accesses with one stride are also disjoint if each lies in the other's gaps. Returns
 * none if they cannot. */
static tp_value build_interleaving_test(tp_preheader *preheader, const tp_alias_check *check,
                                        tp_value a, tp_value b) {
    tp_vector_builder *vb = preheader->vb;
    int64_t stride = llabs(get_step(preheader->plan, check->store->address)),
            size = check->store->size;
    if (check->other->is_bounded || check->other->has_index_ranges || check->other->size != size ||
        stride < 2 * size || llabs(get_step(preheader->plan, check->other->address)) != stride)
        return TP_NO_VALUE;
    tp_value distance = tp_lower_binary(vb, TP_OP_SUB, tp_lower_binary(vb, TP_OP_MAX, a, b),
                                        tp_lower_binary(vb, TP_OP_MIN, a, b));
    tp_value gap = tp_lower_immediate(vb, TP_OP_SUB,
                                      tp_lower_immediate(vb, TP_OP_MOD, distance, stride), size);
    return tp_lower_immediate(vb, TP_OP_LEQ, gap, stride - 2 * size);
}

/* Whether a load is ahead of the store, and so reads old values, or is behind it by a whole vector,
 * and so reads those of earlier vectors. */
static tp_value build_distance_test(tp_preheader *preheader, const tp_alias_check *check,
                                    tp_value store, tp_value load) {
    tp_vector_builder *vb = preheader->vb;
    int64_t step = get_step(preheader->plan, check->store->address);
    int64_t vector_span = llabs(step) * preheader->plan->lane_count;
    tp_value lead =
        tp_lower_binary(vb, TP_OP_SUB, step > 0 ? load : store, step > 0 ? store : load);
    tp_value is_near =
        tp_lower_immediate(vb, TP_OP_LESS, tp_lower_immediate(vb, TP_OP_ADD, lead, vector_span - 1),
                           vector_span - 1 + check->store->size);
    return tp_lower_unary(vb, TP_OP_NOT, is_near);
}

static void build_alias_check(tp_preheader *preheader, const tp_alias_check *check) {
    tp_vector_builder *vb = preheader->vb;
    tp_access_range a = tp_build_access_range(preheader, check->store),
                    b = tp_build_access_range(preheader, check->other);
    tp_value is_safe = tp_lower_binary(vb, TP_OP_OR, tp_lower_binary(vb, TP_OP_LEQ, a.high, b.low),
                                       tp_lower_binary(vb, TP_OP_LEQ, b.high, a.low));
    tp_value are_interleaved = build_interleaving_test(preheader, check, a.start, b.start);
    if (are_interleaved.id)
        is_safe = tp_lower_binary(vb, TP_OP_OR, is_safe, are_interleaved);
    if (check->may_coincide)
        is_safe =
            tp_lower_binary(vb, TP_OP_OR, is_safe, tp_lower_binary(vb, TP_OP_EQ, a.start, b.start));
    if (check->may_depend) {
        tp_value overlaps = tp_lower_unary(vb, TP_OP_NOT, is_safe);
        preheader->is_ordered = preheader->is_ordered.id
                                    ? tp_lower_binary(vb, TP_OP_OR, preheader->is_ordered, overlaps)
                                    : overlaps;
        is_safe = tp_lower_binary(vb, TP_OP_OR, is_safe,
                                  build_distance_test(preheader, check, a.start, b.start));
    }
    require(preheader, is_safe);
}

void tp_build_runtime_checks(tp_preheader *preheader) {
    build_first_iteration(preheader);
    TP_EACH(check, preheader->plan->alias_checks)
        build_alias_check(preheader, check);
}
