/* Calls a loop's kernel directly, on threads or on a GPU, by the loop's length, and then combines
 * the tasks' states into the initial values of the scalar epilogue. */
#include "accel/codegen/loop/preheader.h"
#include "accel/codegen/profile/profile.h"

/* Costs are in vector instructions. */
enum {
    MAX_TASK_COUNT = 32, /* enough to balance threads, and few enough to combine serially */
    MIN_PARALLEL_COST =
        24000, /* about 10 microseconds, several times the cost of waking a thread */
    MIN_TASK_COST = 6000,
    MIN_GPU_COST = 100000, /* less is done before its operands could be copied there */
};

typedef struct kernel_call {
    tp_preheader *preheader;
    tp_func *kernel;
    TP_VEC(tp_value) args;
    tp_value inner_trip_count;
} kernel_call;

/* How many vectors of iterations have that cost, times the inner loops' trip count. */
static int64_t count_scaled_vectors(const tp_loop_plan *plan, double cost) {
    return (int64_t)(cost * TP_ASSUMED_TRIP_COUNT / plan->vector_cost);
}

static tp_value build_vector_count(const kernel_call *call, double cost) {
    tp_vector_builder *vb = call->preheader->vb;
    return tp_lower_binary(vb, TP_OP_DIV,
                           tp_build_i64(vb, count_scaled_vectors(call->preheader->plan, cost)),
                           call->inner_trip_count);
}

/* Two vectors are added, so that a loop that is not cheaper has work for more than one task. It
 * runs before every call, so it multiplies where build_vector_count divides. */
static tp_value build_is_cheaper_than(const kernel_call *call, double cost) {
    tp_vector_builder *vb = call->preheader->vb;
    const tp_loop_plan *plan = call->preheader->plan;
    tp_value trip_count =
        tp_build_i64_op(vb, TP_OP_SUB, call->preheader->trip_count, 2 * (int64_t)plan->lane_count);
    return tp_build_i64_op(vb, TP_OP_LESS,
                           tp_lower_binary(vb, TP_OP_MUL, trip_count, call->inner_trip_count),
                           count_scaled_vectors(plan, cost) * plan->lane_count);
}

/* Sets the task size among the arguments, and returns the number of tasks. */
static tp_value partition_iterations(kernel_call *call, int64_t max_task_count,
                                     tp_value min_vector_count) {
    tp_vector_builder *vb = call->preheader->vb;
    tp_value trip_count = call->preheader->trip_count;
    uint32_t lane_count = call->preheader->plan->lane_count;
    tp_value vector_count = tp_build_i64_op(
        vb, TP_OP_ADD, tp_divide_i64(vb, trip_count, max_task_count * lane_count, NULL), 1);
    tp_value task_size = call->args.at[TP_LOOP_PARAM_TASK_SIZE] = tp_scale_i64(
        vb, tp_lower_binary(vb, TP_OP_MAX, vector_count, min_vector_count), lane_count);
    return tp_lower_binary(vb, TP_OP_DIV,
                           tp_add_i64(vb, trip_count, tp_build_i64_op(vb, TP_OP_SUB, task_size, 1)),
                           task_size);
}

/* Parallel takes the number of tasks in place of the first three arguments. */
static tp_value build_parallel_call(kernel_call *call) {
    tp_value task_count =
        partition_iterations(call, MAX_TASK_COUNT, build_vector_count(call, MIN_TASK_COST));
    uint32_t arg_count = call->args.count - TP_LOOP_PARAM_SCRATCH;
    tp_value *args =
        TP_COPY(call->preheader->plan->arena, call->args.at + TP_LOOP_PARAM_SCRATCH, arg_count);
    args[0] = task_count;
    tp_build(call->preheader->vb->b, TP_OP_PARALLEL, NULL, args, arg_count,
             (tp_aux){.func = call->kernel});
    return task_count;
}

/* Returns the number of tasks, which depends on the trip counts and never on the threads. */
static tp_value build_kernel_call(tp_preheader *preheader, tp_func *kernel, tp_value slots) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    kernel_call call = {preheader, .kernel = kernel};
    tp_value fixed_args[TP_LOOP_KERNEL_FIXED_PARAM_COUNT] = {
        tp_build_i64(vb, 0),
        tp_build_i64(vb, 1),
        tp_build_zero(vb->b, tp_basic(vb->ctx, TP_UNSAFE_POINTER)),
        preheader->trip_count,
        preheader->trip_count,
        slots};
    for (size_t i = 0; i < TP_LENGTH(fixed_args); i++)
        TP_PUSH(plan->arena, &call.args, fixed_args[i]);
    TP_EACH(input, plan->inputs)
        TP_PUSH(plan->arena, &call.args, preheader->first_values[input->id]);
    TP_EACH(recurrence, plan->recurrences)
        TP_PUSH(plan->arena, &call.args, preheader->first_values[recurrence->phi.id]);
    if (!tp_is_parallel_loop(plan)) {
        tp_build_call(vb->b, kernel, call.args.at, call.args.count);
        return tp_build_i64(vb, 1);
    }

    call.inner_trip_count = tp_build_inner_trip_count(preheader);
    tp_variable task_count = tp_declare_variable(vb, tp_build_i64(vb, 1));
    tp_value is_serial = build_is_cheaper_than(&call, MIN_PARALLEL_COST);
    if (preheader->is_ordered.id)
        is_serial = tp_lower_binary(vb, TP_OP_OR, is_serial, preheader->is_ordered);
    tp_block parallel = tp_begin_if(vb, is_serial);
    tp_build_call(vb->b, kernel, call.args.at, call.args.count);
    tp_block done = tp_begin_else(vb, parallel);
    tp_block on_gpu = tp_begin_if(vb, plan->runs_on_gpu ? build_is_cheaper_than(&call, MIN_GPU_COST)
                                                        : TP_NO_VALUE);
    tp_build_set(vb->b, task_count, build_parallel_call(&call));
    if (plan->runs_on_gpu) {
        tp_block launched = tp_begin_else(vb, on_gpu);
        tp_value count = partition_iterations(&call, TP_GPU_LOOP_TASK_COUNT, tp_build_i64(vb, 1));
        tp_build_gpu_loop_launch(preheader, call.args.at, call.args.count, count);
        tp_build_set(vb->b, task_count, count);
        tp_end_if(vb, launched);
    }
    tp_end_if(vb, done);
    return tp_build_get(vb->b, task_count);
}

/* Returns the number of iterations that the kernel completed. */
static tp_value combine_task_states(tp_preheader *preheader, tp_value slots, tp_value task_count,
                                    const tp_variable *state) {
    tp_vector_builder *vb = preheader->vb;
    const tp_loop_plan *plan = preheader->plan;
    uint32_t state_count = tp_get_slot_count(plan) - 1;
    tp_value *accumulated = TP_NEW(plan->arena, tp_value, state_count),
             *later = TP_NEW(plan->arena, tp_value, state_count);
    tp_counted_loop tasks = tp_begin_for_range(vb, task_count, 1);
    for (uint32_t i = 0; i < state_count; i++) {
        accumulated[i] = tp_build_get(vb->b, state[i]);
        const tp_type *type = tp_type_of(vb->fn, accumulated[i]);
        later[i] = tp_build_load(vb->b, type,
                                 tp_build_slot_address(vb, plan, slots, tasks.index, 1 + i, type));
    }
    tp_combine_states(vb, plan, accumulated, later);
    for (uint32_t i = 0; i < state_count; i++)
        tp_build_set(vb->b, state[i], accumulated[i]);
    tp_end_loop(vb, tasks);

    const tp_type *int64 = tp_basic(vb->ctx, TP_INT64);
    tp_value last_task = tp_build_i64_op(vb, TP_OP_SUB, task_count, 1);
    tp_value completed_count =
        tp_build_load(vb->b, int64, tp_build_slot_address(vb, plan, slots, last_task, 0, int64));
    for (uint32_t i = 0; i < plan->recurrences.count; i++) {
        tp_value phi = plan->recurrences.at[i].phi;
        if (plan->recurrences.at[i].kind == TP_RECURRENCE_INDUCTION)
            tp_build_set(vb->b, state[i],
                         tp_build_advanced(vb, preheader->first_values[phi.id],
                                           plan->evolutions[phi.id].step, completed_count));
    }
    return completed_count;
}

static tp_value build_slots(tp_vector_builder *vb, const tp_loop_plan *plan) {
    const tp_type *int64 = tp_basic(vb->ctx, TP_INT64);
    int64_t max_task_count = plan->runs_on_gpu           ? TP_GPU_LOOP_TASK_COUNT
                             : tp_is_parallel_loop(plan) ? MAX_TASK_COUNT
                                                         : 1;
    const tp_type *array = tp_type_array(vb->ctx, int64, max_task_count * tp_get_slot_count(plan));
    return tp_offset_pointer(vb, tp_build_local(vb->b, array), int64, 0);
}

void tp_build_loop_preheader(tp_lowering *lowering, const tp_loop_plan *plan,
                             const tp_widening_tables *tables, tp_rebuilder *rebuilder,
                             tp_value *phi_args) {
    tp_func *kernel = tp_build_loop_kernel(lowering, plan, tables);
    tp_vector_builder writer = {lowering, rebuilder->fn->ctx, rebuilder->fn, rebuilder->b},
                      *vb = &writer;
    /* The loop's own values are rebuilt later, so until then their entries in `made` are free. */
    tp_preheader preheader = {vb, plan, tables, rebuilder->made,
                              .scalar_loop = tp_builder_new_block(vb->b)};
    uint32_t recurrence_count = plan->recurrences.count;
    tp_variable *state = TP_NEW(plan->arena, tp_variable, tp_get_slot_count(plan));
    for (uint32_t i = 0; i < recurrence_count; i++) {
        tp_value phi = plan->recurrences.at[i].phi;
        state[i] = tp_declare_variable(vb, preheader.first_values[phi.id] = phi_args[phi.id]);
    }
    for (uint32_t group = 0; group < plan->select_groups.count; group++)
        state[recurrence_count + group] =
            tp_declare_variable(vb, tp_build_int(vb->b, tp_basic(vb->ctx, TP_INT32), -1));

    tp_build_runtime_checks(&preheader);
    tp_value slots = build_slots(vb, plan);
    tp_value start = tp_build_timer_start(vb->b, plan->options->profile);
    tp_value completed_count =
        combine_task_states(&preheader, slots, build_kernel_call(&preheader, kernel, slots), state);
    tp_build_timer_stop(vb->b, tp_record_loop(plan), start, completed_count);
    tp_end_if(vb, preheader.scalar_loop);
    for (uint32_t i = 0; i < recurrence_count; i++)
        phi_args[plan->recurrences.at[i].phi.id] = tp_build_get(vb->b, state[i]);
}
