/* Generates a kernel's loops over one tile. Each value is hoisted to the outermost possible loop.
 *
 * A vectorized or unrolled loop is followed by an epilogue. Its trip count is a constant: one for
 * full tiles and one for the last. */
#include "accel/codegen/nest.h"

static void generate_level(tp_nest *nest, uint32_t level);

tp_value tp_build_trip_count(tp_nest *nest, int var) {
    const tp_kernel *kernel = nest->kernel;
    int64_t inner = 1;
    for (; var && kernel->schedule.collapsed >> (var - 1) & 1; var--)
        inner *= kernel->extents[var];
    tp_value count = tp_get_tile_size(kernel, var) ? nest->frame->counts[var]
                                                   : tp_build_i64(nest->vb, kernel->extents[var]);
    return tp_scale_i64(nest->vb, count, inner);
}

static uint64_t get_inner_vars(const tp_schedule *schedule, uint32_t level) {
    uint64_t vars = 0;
    for (; level < schedule->depth; level++)
        vars |= tp_var_bit(schedule->order[level]);
    return vars;
}

/* The body of the loop at `level`, for `span` iterations from `counter` on. */
static void generate_iterations(tp_nest *nest, uint32_t level, tp_value counter, int64_t span) {
    const tp_schedule *schedule = &nest->kernel->schedule;
    int var = schedule->order[level];
    tp_register_tile outer = nest->register_tile, *register_tile = &nest->register_tile;
    if (var == register_tile->jam_var)
        register_tile->jam = (uint32_t)span;
    if (var == register_tile->vector_var) {
        register_tile->unroll = (uint32_t)tp_ceil_divide(span, register_tile->lanes);
        register_tile->active = (uint32_t)span - (register_tile->unroll - 1) * register_tile->lanes;
    }
    nest->counters[var] = counter;
    uint64_t inner_vars = get_inner_vars(schedule, level + 1), unrolled = nest->kernel->unrolled;
    if (inner_vars & ~unrolled)
        tp_widen_all(nest, inner_vars);
    generate_level(nest, level + 1);
    if (!(inner_vars & ~unrolled) && !(unrolled >> var & 1))
        tp_generate_prefetches(nest);
    tp_invalidate_widened(nest, tp_var_bit(var));
    nest->counters[var] = TP_NO_VALUE;
    nest->register_tile = outer;
}

/* A loop over `var`, inside a loop over blocks if it is the one that a blocked sum strip-mines. */
typedef struct blocked_loop {
    tp_counted_loop steps, blocks;
    bool is_blocked;
} blocked_loop;

static blocked_loop begin_loop(tp_nest *nest, int var, tp_value end, int64_t step) {
    tp_vector_builder *vb = nest->vb;
    int64_t span = var == nest->sum_blocks.var ? step * nest->sum_blocks.step_count : 0;
    tp_value first = tp_build_i64(vb, 0);
    tp_trim_zero_terms(nest, var, &first, &end);
    if (!span)
        return (blocked_loop){.steps = tp_begin_for(vb, first, end, tp_build_i64(vb, step))};
    tp_counted_loop blocks = tp_begin_for(vb, first, end, tp_build_i64(vb, span));
    tp_value block_end =
        tp_lower_binary(vb, TP_OP_MIN, tp_build_i64_op(vb, TP_OP_ADD, blocks.index, span), end);
    return (blocked_loop){tp_begin_for(vb, blocks.index, block_end, tp_build_i64(vb, step)), blocks,
                          true};
}

static void end_loop(tp_nest *nest, blocked_loop loop) {
    tp_end_loop(nest->vb, loop.steps);
    if (loop.is_blocked) {
        tp_flush_accumulators(nest);
        tp_end_loop(nest->vb, loop.blocks);
    }
}

static void generate_masked_loop(tp_nest *nest, uint32_t level, tp_value count) {
    tp_vector_builder *vb = nest->vb;
    uint32_t lanes = nest->register_tile.lanes;
    blocked_loop loop = begin_loop(nest, nest->kernel->schedule.order[level], count, lanes);
    nest->register_tile.mask =
        tp_build_prefix_mask(vb, tp_lower_binary(vb, TP_OP_SUB, count, loop.steps.index), lanes,
                             nest->kernel->schedule.interleave_count);
    generate_iterations(nest, level, loop.steps.index, lanes);
    nest->register_tile.mask = TP_NO_VALUE;
    end_loop(nest, loop);
}

/* Distributes a loop cyclically over a tile's threads. A constant trip count can be unrolled, with
 * all of its loads in flight at once. */
static void generate_thread_strided_loop(tp_nest *nest, uint32_t level, tp_value end,
                                         int64_t step) {
    tp_vector_builder *vb = nest->vb;
    int64_t round = step * nest->kernel->dispatch->threads_per_tile;
    tp_value first = tp_scale_i64(vb, nest->frame->thread_rank, step);
    tp_value whole = tp_scale_i64(vb, tp_divide_i64(vb, end, round, NULL), round);
    tp_block after = tp_begin_if(vb, nest->frame->in_bounds);
    blocked_loop loop = begin_loop(nest, nest->kernel->schedule.order[level], whole, round);
    generate_iterations(nest, level, tp_add_i64(vb, first, loop.steps.index), step);
    end_loop(nest, loop);
    if (whole.id != end.id) {
        first = tp_add_i64(vb, first, whole);
        tp_block done = tp_begin_if(vb, tp_lower_binary(vb, TP_OP_LESS, first, end));
        generate_iterations(nest, level, first, step);
        tp_end_if(vb, done);
    }
    tp_end_if(vb, after);
}

static void generate_loop(tp_nest *nest, uint32_t level) {
    tp_vector_builder *vb = nest->vb;
    const tp_schedule *schedule = &nest->kernel->schedule;
    int var = schedule->order[level];
    int64_t step = tp_get_loop_step(schedule, var);
    int64_t whole = tp_get_trip_count(nest->kernel, var, false);
    int64_t remainders[] = {whole % step, tp_get_trip_count(nest->kernel, var, true) % step};
    tp_value count = tp_build_trip_count(nest, var), rest = tp_build_i64(vb, remainders[0]);
    bool is_distributed = tp_is_distributed(nest->kernel, var);
    if (var == schedule->vector_var && schedule->is_predicated &&
        (remainders[0] || remainders[1])) {
        generate_masked_loop(nest, level, count);
        return;
    }
    if (remainders[0] != remainders[1])
        tp_divide_i64(vb, count, step, &rest);
    tp_value end = tp_lower_binary(vb, TP_OP_SUB, count, rest);
    if (is_distributed) {
        generate_thread_strided_loop(nest, level, end, step);
    } else if (whole >= step) {
        blocked_loop loop = begin_loop(nest, var, end, step);
        generate_iterations(nest, level, loop.steps.index, step);
        end_loop(nest, loop);
    }
    for (int i = 0; i < (remainders[0] == remainders[1] ? 1 : 2); i++) {
        if (!remainders[i])
            continue;
        tp_value is_left = tp_build_i64_op(vb, TP_OP_EQ, rest, remainders[i]);
        tp_block after = tp_begin_if(
            vb, is_distributed ? tp_lower_binary(vb, TP_OP_AND, is_left, nest->frame->is_leader)
                               : is_left);
        generate_iterations(nest, level, end, remainders[i]);
        tp_end_if(vb, after);
    }
}

static void generate_level(tp_nest *nest, uint32_t level) {
    const tp_schedule *schedule = &nest->kernel->schedule;
    uint64_t reduced = nest->kernel->reduced;
    bool owns_accumulators = !(get_inner_vars(schedule, level) & ~reduced) &&
                             !(level && reduced & tp_var_bit(schedule->order[level - 1]));
    if (owns_accumulators)
        tp_init_accumulators(nest);
    tp_block skipped =
        tp_begin_if(nest->vb, owns_accumulators ? tp_build_tile_demand(nest) : TP_NO_VALUE);
    if (level < schedule->depth && nest->kernel->unrolled >> schedule->order[level] & 1)
        for (int64_t i = 0; i < nest->kernel->extents[schedule->order[level]]; i++)
            generate_iterations(nest, level, tp_build_i64(nest->vb, i), 1);
    else if (level < schedule->depth)
        generate_loop(nest, level);
    else
        tp_generate_outputs(nest);
    tp_end_if(nest->vb, skipped);
    if (owns_accumulators)
        tp_finish_accumulators(nest);
}

static tp_nest begin_nest(tp_codegen_frame *frame, const tp_kernel *kernel,
                          tp_register_tile register_tile) {
    const tp_plan *plan = frame->plan;
    size_t copy_count = (size_t)register_tile.jam * register_tile.unroll;
    tp_nest nest = {
        frame,
        frame->vb,
        kernel,
        register_tile,
        .widened = TP_NEW(frame->state->arena, tp_value, copy_count * kernel->values.count),
        .accumulators = TP_NEW(frame->state->arena, tp_accumulator *, kernel->outputs.count)};
    for (uint32_t slot = 0; slot < kernel->values.count; slot++)
        frame->state->value_slots[kernel->values.at[slot].id] = slot;
    for (uint32_t i = 0; i < kernel->outputs.count; i++)
        nest.accumulators[i] =
            TP_NEW(frame->state->arena, tp_accumulator, copy_count * kernel->outputs.at[i].count);
    tp_builder_set_pos(frame->vb->b, tp_node_of(plan->fn, kernel->outputs.at[0].origin)->pos);
    return nest;
}

tp_nest tp_begin_scalar_nest(tp_codegen_frame *frame, const tp_kernel *kernel) {
    tp_nest nest =
        begin_nest(frame, kernel, (tp_register_tile){TP_NO_VAR, TP_NO_VAR, 0, 1, 1, 1, 1, {}});
    tp_widen_all(&nest, tp_get_leading_vars(kernel->var_count));
    return nest;
}

static tp_counted_loop begin_chunk_loop(tp_nest *nest) {
    tp_vector_builder *vb = nest->vb;
    int var = nest->kernel->schedule.chunk_var;
    int64_t chunk = nest->kernel->schedule.chunk, extent = nest->kernel->extents[var];
    tp_counted_loop loop = tp_begin_for_range(vb, tp_build_i64(vb, extent), chunk);
    tp_set_tile_bounds(nest->frame, var, loop.index, chunk, extent);
    nest->is_first_chunk = tp_build_i64_op(vb, TP_OP_EQ, loop.index, 0);
    return loop;
}

void tp_generate_kernel(tp_codegen_frame *frame, const tp_kernel *kernel) {
    const tp_schedule *s = &kernel->schedule;
    tp_nest nest = begin_nest(frame, kernel,
                              (tp_register_tile){s->vector_var,
                                                 s->jam_var,
                                                 tp_var_bit(s->vector_var),
                                                 s->lanes,
                                                 s->unroll,
                                                 s->jam,
                                                 s->lanes,
                                                 {}});
    tp_plan_sum_blocks(&nest);
    tp_widen_all(&nest, get_inner_vars(s, 0));
    tp_counted_loop chunks = s->chunk ? begin_chunk_loop(&nest) : (tp_counted_loop){};
    TP_EACH(packing, s->packings)
        tp_generate_packing(&nest, packing);
    nest.reads_packings = true;
    tp_init_prefetches(&nest);
    generate_level(&nest, 0);
    tp_end_loop(frame->vb, chunks);
    if (s->chunk)
        frame->origins[s->chunk_var] = TP_NO_VALUE;
}

tp_value tp_generate_register_kernel(tp_codegen_frame *frame, const tp_kernel *kernel) {
    const tp_output *output = kernel->outputs.at;
    const tp_tensor *target = output->targets[0].tensor;
    uint32_t lanes = tp_count_register_lanes(target);
    tp_nest nest = begin_nest(frame, kernel,
                              (tp_register_tile){TP_NO_VAR,
                                                 TP_NO_VAR,
                                                 tp_get_leading_vars(kernel->var_count),
                                                 lanes,
                                                 1,
                                                 1,
                                                 (uint32_t)target->count,
                                                 {}});
    return tp_splat_lanes(frame->vb, tp_widen(&nest, output->inputs[0], (tp_unroll_index){}),
                          lanes);
}
