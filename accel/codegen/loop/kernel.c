/* The loop over vectors of iterations, and the recurrences' state in it. */
#include "accel/codegen/loop/kernel.h"

#include "ssa/pass/pass.h"

typedef struct kernel_builder {
    tp_vector_builder *vb;
    const tp_loop_plan *plan;
    tp_widener widener;
    tp_value *initial;
    tp_variable *state;
    tp_variable *wide_accumulators; /* by recurrence: int32 lanes, for a count that is kept in
                                       narrower ones */
} kernel_builder;

/* An iteration changes a narrow count by at most 2, so an int8 holds that of this many vectors. */
enum { VECTORS_PER_FLUSH = 32 };

tp_value tp_build_slot_address(tp_vector_builder *vb, const tp_loop_plan *plan, tp_value slots,
                               tp_value task_number, uint32_t slot, const tp_type *type) {
    tp_value row = tp_build_element_address(
        vb, slots, tp_scale_i64(vb, task_number, tp_get_slot_count(plan)), 0);
    return tp_build(vb->b, TP_OP_OFF_PTR, tp_type_pointer(vb->ctx, type), &row, 1,
                    (tp_aux){.number = (int64_t)slot * TP_SLOT_BYTES});
}

/* Whether a select group takes `b` over `a`. An iteration of -1 means that nothing was selected. */
static tp_value build_prefers_later(tp_vector_builder *vb, const tp_loop_plan *plan, uint32_t group,
                                    const tp_value *a, const tp_value *b) {
    const tp_select_group *selection = &plan->select_groups.at[group];
    tp_value a_iteration = a[plan->recurrences.count + group],
             b_iteration = b[plan->recurrences.count + group];
    const tp_type *uint32 = tp_basic(vb->ctx, TP_UINT32);
    tp_value by_order =
        selection->keeps_first
            ? tp_lower_binary(vb, TP_OP_LESS, tp_lower_cast(vb, TP_OP_CONVERT, uint32, b_iteration),
                              tp_lower_cast(vb, TP_OP_CONVERT, uint32, a_iteration))
            : tp_lower_binary(vb, TP_OP_LESS, a_iteration, b_iteration);
    if (selection->key < 0)
        return by_order;
    tp_value x = a[selection->key], y = b[selection->key];
    return tp_lower_binary(
        vb, TP_OP_OR,
        tp_lower_binary(vb, TP_OP_LESS, selection->is_minimum ? y : x,
                        selection->is_minimum ? x : y),
        tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_EQ, x, y), by_order));
}

void tp_combine_states(tp_vector_builder *vb, const tp_loop_plan *plan, tp_value *accumulated,
                       const tp_value *later) {
    uint32_t count = plan->recurrences.count;
    tp_value *wins = TP_NEW(plan->arena, tp_value, plan->select_groups.count);
    for (uint32_t group = 0; group < plan->select_groups.count; group++)
        wins[group] = build_prefers_later(vb, plan, group, accumulated, later);
    for (uint32_t i = 0; i < count + plan->select_groups.count; i++) {
        const tp_recurrence *recurrence = i < count ? &plan->recurrences.at[i] : NULL;
        if (!recurrence || recurrence->kind == TP_RECURRENCE_SELECT)
            accumulated[i] =
                tp_lower_select(vb, wins[recurrence ? recurrence->select_group : i - count],
                                later[i], accumulated[i]);
        else
            accumulated[i] = recurrence->kind == TP_RECURRENCE_REDUCTION
                                 ? tp_lower_binary(vb, recurrence->op, accumulated[i], later[i])
                                 : later[i];
    }
}

/* The identity of a reduction. For an idempotent op, its initial value serves. */
static tp_value build_identity(kernel_builder *k, uint32_t i) {
    tp_op op = k->plan->recurrences.at[i].op;
    bool is_narrow_count = k->plan->evolutions[k->plan->recurrences.at[i].phi.id].is_narrow_count;
    const tp_type *type =
        is_narrow_count ? k->plan->count_type : tp_type_of(k->vb->fn, k->initial[i]);
    if (op == TP_OP_ADD && tp_is(type, TP_FLOAT_KINDS))
        return tp_build_float(k->vb->b, type, -0.0);
    return op == TP_OP_ADD || op == TP_OP_XOR || op == TP_OP_MUL
               ? tp_build_int(k->vb->b, type, op == TP_OP_MUL)
               : k->initial[i];
}

/* As wide as the other lanes, so that masks need no conversion. */
static const tp_type *get_iteration_type(const kernel_builder *k) {
    int64_t size =
        k->vb->lowering->target->vector_bytes * k->plan->interleave_count / k->plan->lane_count;
    return tp_get_integer_type(k->vb, tp_min(size, sizeof(int64_t)), true);
}

static void init_state(kernel_builder *k) {
    const tp_loop_plan *plan = k->plan;
    for (uint32_t i = 0; i < plan->recurrences.count; i++) {
        const tp_recurrence *recurrence = &plan->recurrences.at[i];
        bool is_scalar = recurrence->kind == TP_RECURRENCE_INDUCTION ||
                         recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION;
        tp_value first =
            recurrence->kind == TP_RECURRENCE_REDUCTION ? build_identity(k, i) : k->initial[i];
        k->state[i] = tp_declare_variable(
            k->vb, is_scalar ? first : tp_splat_lanes(k->vb, first, plan->lane_count));
        const tp_type *wide =
            tp_get_vector_type(k->vb, tp_basic(k->vb->ctx, TP_INT32), plan->lane_count);
        if (plan->evolutions[recurrence->phi.id].is_narrow_count &&
            tp_size_of(plan->count_type) < 4)
            k->wide_accumulators[i] = tp_declare_variable(k->vb, tp_build_zero(k->vb->b, wide));
    }
    for (uint32_t group = 0; group < plan->select_groups.count; group++)
        k->state[plan->recurrences.count + group] = tp_declare_variable(
            k->vb,
            tp_build_int(k->vb->b,
                         tp_get_vector_type(k->vb, get_iteration_type(k), plan->lane_count), -1));
}

static tp_value widen_next(kernel_builder *k, const tp_recurrence *recurrence) {
    return tp_splat_lanes(k->vb, tp_get_widened(&k->widener, recurrence->next),
                          k->plan->lane_count);
}

/* Sets the header's phis. Returns true if some have placeholder values for a first pass. */
static bool enter_iteration(kernel_builder *k, tp_value index) {
    tp_vector_builder *vb = k->vb;
    bool has_placeholders = false;
    for (uint32_t i = 0; i < k->plan->recurrences.count; i++) {
        const tp_recurrence *recurrence = &k->plan->recurrences.at[i];
        tp_value *phi = &k->widener.tables.values[recurrence->phi.id];
        int64_t step = k->widener.tables.steps[recurrence->phi.id] =
            k->plan->evolutions[recurrence->phi.id].step;
        if (recurrence->kind == TP_RECURRENCE_INDUCTION)
            *phi = tp_lower_binary(vb, TP_OP_ADD, k->initial[i],
                                   tp_lower_cast(vb, TP_OP_CONVERT,
                                                 tp_get_element_type(vb, k->initial[i]),
                                                 tp_scale_i64(vb, index, step)));
        else if (recurrence->kind == TP_RECURRENCE_SCAN ||
                 recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION)
            *phi = build_identity(k, i);
        else
            *phi = tp_build_get(vb->b, k->state[i]);
        has_placeholders |=
            recurrence->kind == TP_RECURRENCE_SCAN || recurrence->kind == TP_RECURRENCE_FIRST_ORDER;
    }
    return has_placeholders;
}

/* After the first pass, in which a scan's phi was 0, its next value is what each lane adds. */
static void replace_placeholders(kernel_builder *k) {
    tp_vector_builder *vb = k->vb;
    uint32_t lane_count = k->plan->lane_count;
    tp_value *phi_values = TP_NEW(k->plan->arena, tp_value, k->plan->recurrences.count);
    for (uint32_t i = 0; i < k->plan->recurrences.count; i++) {
        const tp_recurrence *recurrence = &k->plan->recurrences.at[i];
        tp_value before = tp_build_get(vb->b, k->state[i]);
        if (recurrence->kind == TP_RECURRENCE_FIRST_ORDER)
            phi_values[i] = tp_build_strided_shuffle(vb, before, widen_next(k, recurrence),
                                                     lane_count - 1, 1, lane_count);
        if (recurrence->kind != TP_RECURRENCE_SCAN)
            continue;
        tp_value added = widen_next(k, recurrence),
                 sums = tp_scan_lanes(vb, TP_OP_ADD, added, build_identity(k, i));
        phi_values[i] =
            tp_lower_binary(vb, TP_OP_ADD, before, tp_lower_binary(vb, TP_OP_SUB, sums, added));
        tp_build_set(vb->b, k->state[i],
                     tp_lower_binary(
                         vb, TP_OP_ADD, before,
                         tp_build_strided_shuffle(vb, sums, sums, lane_count - 1, 0, lane_count)));
    }
    for (uint32_t i = 0; i < k->plan->recurrences.count; i++)
        if (phi_values[i].id)
            k->widener.tables.values[k->plan->recurrences.at[i].phi.id] = phi_values[i];
}

static tp_value select_by_mask(kernel_builder *k, tp_value yes, tp_value no) {
    return k->widener.mask.id ? tp_lower_select(k->vb, k->widener.mask, yes, no) : yes;
}

/* No lane has exited, so the vector's stores and recurrences take effect. */
static void commit_vector(kernel_builder *k, tp_value index) {
    tp_vector_builder *vb = k->vb;
    const tp_loop_plan *plan = k->plan;
    TP_EACH(store, k->widener.stores)
        tp_build_deferred_store(&k->widener, store);
    for (uint32_t i = 0; i < plan->recurrences.count; i++) {
        const tp_recurrence *recurrence = &plan->recurrences.at[i];
        if (recurrence->kind == TP_RECURRENCE_INDUCTION || recurrence->kind == TP_RECURRENCE_SCAN)
            continue;
        tp_value state = tp_build_get(vb->b, k->state[i]);
        tp_value next = select_by_mask(
            k, widen_next(k, recurrence),
            recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION ? build_identity(k, i) : state);
        for (uint32_t lane = 0;
             recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION && lane < plan->lane_count; lane++)
            state = tp_lower_binary(vb, recurrence->op, state,
                                    tp_build_strided_shuffle(vb, next, next, lane, 0, 1));
        tp_build_set(vb->b, k->state[i],
                     recurrence->kind == TP_RECURRENCE_ORDERED_REDUCTION ? state : next);
    }
    const tp_type *narrow = get_iteration_type(k);
    tp_value iterations =
        tp_lower_binary(vb, TP_OP_ADD, tp_lower_cast(vb, TP_OP_CONVERT, narrow, index),
                        tp_build_lane_indices(vb, narrow, plan->lane_count, 0));
    for (uint32_t group = 0; group < plan->select_groups.count; group++) {
        tp_variable at = k->state[plan->recurrences.count + group];
        tp_value is_selected =
            tp_build_mask_and(vb, k->widener.mask,
                              tp_get_widened(&k->widener, plan->select_groups.at[group].condition));
        tp_build_set(vb->b, at,
                     tp_lower_select(vb, is_selected, iterations, tp_build_get(vb->b, at)));
    }
}

/* Adds narrow counts to their wide accumulators, if `condition` holds. */
static void flush_narrow_counts(kernel_builder *k, tp_value condition) {
    tp_vector_builder *vb = k->vb;
    tp_block after = TP_NO_BLOCK;
    for (uint32_t i = 0; i < k->plan->recurrences.count; i++) {
        if (!k->wide_accumulators[i].id)
            continue;
        after = after.id ? after : tp_begin_if(vb, condition);
        tp_value narrow = tp_build_get(vb->b, k->state[i]),
                 accumulator = tp_build_get(vb->b, k->wide_accumulators[i]);
        tp_build_set(vb->b, k->wide_accumulators[i],
                     tp_lower_binary(vb, TP_OP_ADD, accumulator,
                                     tp_lower_cast(vb, TP_OP_CONVERT,
                                                   tp_get_element_type(vb, accumulator), narrow)));
        tp_build_set(vb->b, k->state[i], tp_build_zero(vb->b, tp_type_of(vb->fn, narrow)));
    }
    tp_end_if(vb, after);
}

/* Returns the iteration at which it stopped. A body with inner loops is costly enough that its last
 * vector is masked instead of being left to the epilogue.
 */
static tp_value build_vector_loop(kernel_builder *k, tp_value first, tp_value end) {
    tp_vector_builder *vb = k->vb;
    tp_widener *widener = &k->widener;
    int64_t lane_count = k->plan->lane_count;
    tp_variable done = tp_declare_variable(vb, first);
    tp_init_speculation_limit(widener);
    tp_counted_loop loop = tp_begin_while(vb);
    tp_value index = tp_build_get(vb->b, done),
             remaining_count = tp_lower_binary(vb, TP_OP_SUB, end, index);
    bool is_masked = k->plan->has_inner_loops;
    tp_build_loop_test(vb, &loop,
                       tp_lower_binary(vb, TP_OP_LEQ, tp_build_i64(vb, is_masked ? 1 : lane_count),
                                       remaining_count));
    tp_value count = is_masked ? tp_build_i64_op(vb, TP_OP_MIN, remaining_count, lane_count)
                               : tp_build_i64(vb, lane_count);
    widener->stop_block = loop.exit;
    widener->mask = is_masked ? tp_build_prefix_mask(vb, remaining_count, k->plan->lane_count,
                                                     k->plan->interleave_count)
                              : TP_NO_VALUE;
    widener->last_lane = tp_build_i64_op(vb, TP_OP_SUB, count, 1);
    if (enter_iteration(k, index)) {
        tp_widen_iteration(widener);
        replace_placeholders(k);
    }
    tp_widen_iteration(widener);
    commit_vector(k, index);
    tp_raise_speculation_limit(widener);
    flush_narrow_counts(k, tp_build_i64_op(vb, TP_OP_EQ,
                                           tp_build_i64_op(vb, TP_OP_AND, index,
                                                           (VECTORS_PER_FLUSH - 1) * lane_count),
                                           0));
    tp_build_set(vb->b, done, tp_add_i64(vb, index, count));
    tp_end_loop(vb, loop);
    flush_narrow_counts(k, TP_NO_VALUE);
    return tp_build_get(vb->b, done);
}

static void store_slots(kernel_builder *k, tp_value slots, tp_value number, tp_value done) {
    tp_vector_builder *vb = k->vb;
    const tp_loop_plan *plan = k->plan;
    uint32_t count = tp_get_slot_count(plan) - 1;
    tp_value *low = TP_NEW(plan->arena, tp_value, count),
             *high = TP_NEW(plan->arena, tp_value, count);
    for (uint32_t i = 0; i < count; i++)
        low[i] =
            tp_build_get(vb->b, k->wide_accumulators[i].id ? k->wide_accumulators[i] : k->state[i]);
    for (uint32_t half = plan->lane_count / 2; half; half /= 2) {
        for (uint32_t i = 0; i < count; i++) {
            high[i] = low[i];
            if (tp_count_lanes(vb, low[i]) == 1)
                continue;
            const tp_type *type = i < plan->recurrences.count
                                      ? tp_get_element_type(vb, k->initial[i])
                                      : tp_basic(vb->ctx, TP_INT32);
            high[i] = tp_lower_cast(vb, TP_OP_CONVERT, type,
                                    tp_build_strided_shuffle(vb, low[i], low[i], half, 1, half));
            low[i] = tp_lower_cast(vb, TP_OP_CONVERT, type,
                                   tp_build_strided_shuffle(vb, low[i], low[i], 0, 1, half));
        }
        tp_combine_states(vb, plan, low, high);
    }
    for (uint32_t slot = 0; slot <= count; slot++) {
        tp_value value = slot ? low[slot - 1] : done;
        tp_build_store(
            vb->b, tp_build_slot_address(vb, plan, slots, number, slot, tp_type_of(vb->fn, value)),
            value);
    }
}

static tp_vector_builder open_kernel(tp_lowering *lowering, const tp_loop_plan *plan) {
    tp_context *ctx = plan->fn->ctx;
    const tp_type *number = tp_basic(ctx, TP_INT64);
    const tp_param fixed_params[TP_LOOP_KERNEL_FIXED_PARAM_COUNT] = {
        {number, "first", 0},
        {number, "end", 0},
        {tp_basic(ctx, TP_UNSAFE_POINTER), "scratch", 0},
        {number, "share", 0},
        {number, "iterations", 0},
        {tp_type_pointer(ctx, number), "slots", 0}};
    TP_VEC(tp_param) params = {};
    for (int i = 0; i < TP_LOOP_KERNEL_FIXED_PARAM_COUNT; i++)
        TP_PUSH(plan->arena, &params, fixed_params[i]);
    TP_EACH(input, plan->inputs)
        TP_PUSH(plan->arena, &params, {.type = tp_type_of(plan->fn, *input)});
    TP_EACH(recurrence, plan->recurrences)
        TP_PUSH(plan->arena, &params, {.type = tp_type_of(plan->fn, recurrence->phi)});
    return tp_begin_kernel_function(lowering, "loop", params.at, params.count);
}

static void clear_tables(const tp_loop_plan *plan, const tp_widening_tables *tables) {
    TP_EACH(input, plan->inputs)
        tables->values[input->id] = TP_NO_VALUE;
    TP_EACH_IN_LOOP(value, plan) {
        const tp_node *node = tp_node_of(plan->fn, value);
        tables->values[value.id] = TP_NO_VALUE;
        tables->steps[value.id] = 0;
        if (tp_is_check(node->op))
            tables->values[node->args[0].id] = TP_NO_VALUE;
    }
}

tp_func *tp_build_loop_kernel(tp_lowering *lowering, const tp_loop_plan *plan,
                              const tp_widening_tables *tables) {
    tp_vector_builder writer = open_kernel(lowering, plan), *vb = &writer;
    kernel_builder k = {vb,
                        plan,
                        {vb, plan, .tables = *tables},
                        TP_NEW(plan->arena, tp_value, plan->recurrences.count),
                        TP_NEW(plan->arena, tp_variable, tp_get_slot_count(plan)),
                        TP_NEW(plan->arena, tp_variable, tp_get_slot_count(plan))};
    for (uint32_t i = 0; i < plan->inputs.count; i++)
        k.widener.tables.values[plan->inputs.at[i].id] =
            tp_build_arg(vb->b, TP_LOOP_KERNEL_FIXED_PARAM_COUNT + i);
    for (uint32_t i = 0; i < plan->recurrences.count; i++)
        k.initial[i] =
            tp_build_arg(vb->b, TP_LOOP_KERNEL_FIXED_PARAM_COUNT + plan->inputs.count + i);

    tp_counted_loop tasks =
        tp_begin_for(vb, tp_build_arg(vb->b, TP_LOOP_PARAM_FIRST_TASK),
                     tp_build_arg(vb->b, TP_LOOP_PARAM_END_TASK), tp_build_i64(vb, 1));
    tp_value task_size = tp_build_arg(vb->b, TP_LOOP_PARAM_TASK_SIZE),
             first = tp_lower_binary(vb, TP_OP_MUL, tasks.index, task_size);
    init_state(&k);
    tp_value done =
        build_vector_loop(&k, first,
                          tp_lower_binary(vb, TP_OP_MIN, tp_add_i64(vb, first, task_size),
                                          tp_build_arg(vb->b, TP_LOOP_PARAM_TRIP_COUNT)));
    store_slots(&k, tp_build_arg(vb->b, TP_LOOP_PARAM_SLOTS), tasks.index, done);
    tp_end_loop(vb, tasks);
    clear_tables(plan, tables);
    tp_func *kernel = tp_end_kernel_function(vb);
    /* The offsets of a gather are often invariant in its inner loop. */
    static const tp_pass_id passes[] = {TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_licm};
    if (plan->has_inner_loops && kernel && tp_has_body(kernel))
        tp_func_run_passes(kernel, passes, TP_LENGTH(passes));
    return kernel;
}
