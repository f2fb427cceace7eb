/* Generates a kernel's outputs: stores, reductions, scans, updates and row ops.
 *
 * Within an iteration every load precedes every store, so a result may overwrite an operand. */
#include "accel/codegen/fft/fft.h"
#include "accel/codegen/gpu/gpu.h"

static tp_value *allocate_values(const tp_nest *nest, size_t count) {
    return TP_NEW(nest->frame->state->arena, tp_value, count);
}

static tp_value *widen_each(tp_nest *nest, const tp_value *scalars, uint32_t count,
                            tp_unroll_index unroll_index) {
    tp_value *wide = allocate_values(nest, count);
    for (uint32_t i = 0; i < count; i++)
        wide[i] = tp_widen(nest, scalars[i], unroll_index);
    return wide;
}

static bool reduces_across_lanes(const tp_nest *nest) {
    return nest->kernel->reduced & tp_var_bit(nest->kernel->schedule.vector_var);
}

static tp_accumulator *locate_accumulators(const tp_nest *nest, const tp_output *output,
                                           tp_unroll_index unroll_index) {
    uint32_t index = unroll_index.row * nest->kernel->schedule.unroll + unroll_index.vector;
    return nest->accumulators[output - nest->kernel->outputs.at] + (size_t)index * output->count;
}

static tp_value *get_accumulators(tp_nest *nest, const tp_output *output,
                                  tp_unroll_index unroll_index) {
    tp_value *accumulators = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++)
        accumulators[i] =
            tp_build_get(nest->vb->b, locate_accumulators(nest, output, unroll_index)[i].value);
    return accumulators;
}

/* f(earlier..., later...) */
static tp_value *combine(tp_nest *nest, const tp_output *output, const tp_value *earlier,
                         const tp_value *later) {
    const tp_combiner *combiner = &output->combiner;
    uint32_t count = output->count;
    tp_value *results = allocate_values(nest, count),
             *args = allocate_values(nest, 2 * count + combiner->captured_count);
    if (combiner->ops) {
        for (uint32_t i = 0; i < count; i++)
            results[i] = tp_lower_binary(nest->vb, combiner->ops[i], earlier[i], later[i]);
        return results;
    }
    memcpy(args, earlier, count * sizeof *args);
    memcpy(args + count, later, count * sizeof *args);
    for (uint32_t i = 0; i < combiner->captured_count; i++)
        args[2 * count + i] = tp_widen(nest, combiner->captured[i], (tp_unroll_index){});
    tp_lower_function(nest->vb, combiner->func, args, results);
    return results;
}

/* Combines two accumulators whose elements were interleaved. */
static tp_value *merge(tp_nest *nest, const tp_output *output, const tp_value *a,
                       const tp_value *b) {
    if (output->combiner.kind != TP_COMBINE_INDEXED)
        return combine(nest, output, a, b);
    uint32_t position = output->combiner.index_result;
    tp_value swapped = tp_lower_binary(nest->vb, TP_OP_LESS, b[position], a[position]);
    tp_value *earlier = allocate_values(nest, output->count),
             *later = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        earlier[i] = tp_lower_select(nest->vb, swapped, b[i], a[i]);
        later[i] = tp_lower_select(nest->vb, swapped, a[i], b[i]);
    }
    return combine(nest, output, earlier, later);
}

static tp_value *load_targets(tp_nest *nest, const tp_output *output,
                              tp_unroll_index unroll_index) {
    tp_value *loaded = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++)
        loaded[i] = tp_load_access(nest, &output->targets[i], unroll_index);
    return loaded;
}

static void store_targets(tp_nest *nest, const tp_output *output, tp_unroll_index unroll_index,
                          const tp_value *results) {
    for (uint32_t i = 0; i < output->count; i++) {
        const tp_tensor *target = output->targets[i].tensor;
        if (output->kind != TP_OUTPUT_SCAN || target->readers.count || target->escapes)
            tp_store_access(nest, &output->targets[i], unroll_index, results[i]);
    }
}

/* The accumulators of the task's earlier tiles, or of the reduction's earlier chunks. */
static tp_value *load_carried_accumulators(tp_nest *nest, const tp_output *output,
                                           tp_unroll_index unroll_index) {
    tp_value *accumulators = widen_each(nest, output->start_values, output->count, unroll_index);
    tp_value is_first = output->is_partial ? nest->frame->is_first_tile : nest->is_first_chunk;
    if (!is_first.id)
        return accumulators;
    const tp_value *stored = load_targets(nest, output, unroll_index);
    for (uint32_t i = 0; i < output->count; i++)
        accumulators[i] = tp_lower_select(nest->vb, is_first, accumulators[i], stored[i]);
    return accumulators;
}

/* Otherwise they start afresh, and the carried ones are combined with them at the end. */
static bool continues_carried_accumulators(const tp_nest *nest, const tp_output *output) {
    return !reduces_across_lanes(nest) && !output->combiner.ops;
}

static void init_output_accumulators(tp_nest *nest, const tp_output *output,
                                     tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    uint32_t lanes = nest->register_tile.lanes;
    tp_value *first = continues_carried_accumulators(nest, output)
                          ? load_carried_accumulators(nest, output, unroll_index)
                          : widen_each(nest, output->start_values, output->count, unroll_index);
    for (uint32_t i = 0; i < output->count; i++) {
        if (output->kind == TP_OUTPUT_SCAN && output->init_values && output->init_values[i].id)
            first[i] = tp_widen(nest, output->init_values[i], unroll_index);
        tp_accumulator *accumulator = &locate_accumulators(nest, output, unroll_index)[i];
        accumulator->value = tp_declare_variable(vb, tp_splat_lanes(vb, first[i], lanes));
        if (nest->sum_blocks.step_count && tp_is_float_sum(output, i))
            accumulator->total = tp_declare_variable(
                vb, tp_splat_lanes(vb, tp_build_float_like(vb, first[i], -0.0), lanes));
    }
}

void tp_init_accumulators(tp_nest *nest) {
    TP_EACH(output, nest->kernel->outputs)
        TP_EACH_UNROLL_INDEX(unroll_index, output->start_values ? nest->register_tile.jam : 0,
                             nest->register_tile.unroll)
            init_output_accumulators(nest, output, unroll_index);
}

void tp_flush_accumulators(tp_nest *nest) {
    TP_EACH(output, nest->kernel->outputs)
        TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, nest->register_tile.unroll)
            for (uint32_t i = 0; i < output->count; i++)
                if (tp_is_float_sum(output, i))
                    tp_flush_accumulator(nest, locate_accumulators(nest, output, unroll_index)[i]);
}

static tp_value *add_flushed_totals(tp_nest *nest, const tp_output *output,
                                    tp_unroll_index unroll_index, tp_value *partials) {
    const tp_accumulator *accumulators = locate_accumulators(nest, output, unroll_index);
    for (uint32_t i = 0; i < output->count; i++)
        partials[i] = tp_add_flushed_total(nest, accumulators[i], partials[i]);
    return partials;
}

static tp_value *get_final_accumulators(tp_nest *nest, const tp_output *output,
                                        tp_unroll_index unroll_index) {
    return add_flushed_totals(nest, output, unroll_index,
                              get_accumulators(nest, output, unroll_index));
}

tp_value tp_build_multiply_add(tp_vector_builder *vb, const tp_func *product, tp_value total,
                               const tp_value *factors) {
    if (product) {
        tp_lower_function(vb, product, (tp_value[]){factors[0], factors[1], total}, &total);
        return total;
    }
    if (tp_is(tp_get_element_type(vb, total), TP_FLOAT_KINDS))
        return tp_lower_ternary(vb, TP_OP_MUL_ADD, factors[0], factors[1], total);
    return tp_lower_binary(vb, TP_OP_ADD, total,
                           tp_lower_binary(vb, TP_OP_MUL, factors[0], factors[1]));
}

static tp_value *accumulate(tp_nest *nest, const tp_output *output, tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    const tp_value *inputs = widen_each(nest, output->inputs, output->input_count, unroll_index);
    const tp_value *before = get_accumulators(nest, output, unroll_index);
    tp_value *after = allocate_values(nest, 1);
    if (output->combiner.kind == TP_COMBINE_DOT)
        *after = tp_build_multiply_add(vb, output->combiner.product, *before, inputs);
    else
        after = combine(nest, output, before, inputs);
    tp_value mask =
        reduces_across_lanes(nest) ? tp_build_active_mask(nest, unroll_index) : TP_NO_VALUE;
    for (uint32_t i = 0; i < output->count; i++) {
        after[i] =
            tp_splat_lanes(vb, mask.id ? tp_lower_select(vb, mask, after[i], before[i]) : after[i],
                           nest->register_tile.lanes);
        tp_build_set(vb->b, locate_accumulators(nest, output, unroll_index)[i].value, after[i]);
    }
    return after;
}

/* The accumulator is updated from the last lane, which keeps shuffles off the loop-carried chain.
 */
static tp_value *scan_across_lanes(tp_nest *nest, const tp_output *output,
                                   tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    uint32_t lanes = nest->register_tile.lanes;
    tp_value *running = widen_each(nest, output->inputs, output->count, unroll_index);
    for (uint32_t i = 0; i < output->count; i++)
        running[i] =
            tp_scan_lanes(vb, output->combiner.ops[i], tp_splat_lanes(vb, running[i], lanes),
                          tp_widen(nest, output->start_values[i], unroll_index));
    tp_value *last = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++)
        last[i] = tp_build_strided_shuffle(vb, running[i], running[i], lanes - 1, 0, lanes);
    const tp_value *before = get_accumulators(nest, output, unroll_index),
                   *after = combine(nest, output, before, last);
    for (uint32_t i = 0; i < output->count; i++)
        tp_build_set(vb->b, locate_accumulators(nest, output, unroll_index)[i].value, after[i]);
    return combine(nest, output, before, running);
}

static void generate_row_op(tp_nest *nest, const tp_output *output) {
    const tp_plan *plan = nest->frame->plan;
    const tp_node *node = tp_node_of(plan->fn, output->origin);
    tp_vector_builder *vb = nest->vb;
    tp_value *rows = allocate_values(nest, output->input_count + output->count);
    for (uint32_t i = 0; i < output->input_count + output->count; i++) {
        rows[i] = tp_build_access_address(nest, i < output->input_count
                                                    ? &output->sources[i]
                                                    : &output->targets[i - output->input_count]);
        if (node->op == TP_OP_ROUTINE)
            rows[i] = tp_build(vb->b, TP_OP_OFF_PTR, node->aux.func->signature.params[i].type,
                               &rows[i], 1, TP_NO_AUX);
    }
    if (node->op == TP_OP_ROUTINE) {
        tp_build_call(vb->b, node->aux.func, rows, output->input_count + output->count);
        return;
    }
    if (output->fft_stage) {
        tp_vector_index tile = {.type = tp_basic(vb->ctx, TP_INT64)};
        tp_vector_index_add(nest, &tile, output->fft_tile, 1, (tp_unroll_index){});
        tp_value buffer = tp_offset_pointer(
            vb, nest->frame->scratch, output->fft_stage->element_type, nest->kernel->buffer_offset);
        tp_generate_fft_tile(vb, output->fft_stage, rows[0], rows[1], buffer,
                             tp_build_index_value(nest, &tile));
        return;
    }
    const tp_tensor *source = tp_get_operand_tensor(plan, node, 0),
                    *result = output->targets[0].tensor;
    if (node->op == TP_OP_SORT)
        tp_generate_sort(nest, output, rows, source->dims[source->rank - 1]);
    else
        tp_generate_top_k(vb, rows, source->dims[source->rank - 1], result->dims[result->rank - 1]);
}

static void generate_store(tp_nest *nest, const tp_output *output, tp_unroll_index unroll_index) {
    if (!nest->kernel->schedule.stores_interleaved) {
        tp_store_access(nest, output->targets, unroll_index,
                        tp_widen(nest, output->inputs[0], unroll_index));
    } else if (!unroll_index.row) {
        tp_value *rows = allocate_values(nest, nest->register_tile.jam);
        TP_EACH_UNROLL_INDEX(each, nest->register_tile.jam, 1)
            rows[each.row] = tp_widen(nest, output->inputs[0], each);
        tp_store_interleaved(nest, output->targets, rows);
    }
}

/* A window that is in or out of bounds in all lanes alike takes one branch. */
static void generate_update(tp_nest *nest, tp_output output, tp_unroll_index unroll_index) {
    tp_value *updates = widen_each(nest, output.inputs, output.count, unroll_index);
    tp_value fits = tp_widen(nest, output.targets->predicate, unroll_index);
    tp_block after = TP_NO_BLOCK;
    if (fits.id && tp_count_lanes(nest->vb, fits) == 1) {
        after = tp_begin_if(nest->vb, fits);
        output.targets = TP_COPY(nest->frame->state->arena, output.targets, output.count);
        for (uint32_t i = 0; i < output.count; i++)
            output.targets[i].predicate = TP_NO_VALUE;
    }
    if (output.combiner.func)
        updates = combine(nest, &output, load_targets(nest, &output, unroll_index), updates);
    store_targets(nest, &output, unroll_index, updates);
    tp_end_if(nest->vb, after);
}

static void generate_output(tp_nest *nest, const tp_output *output, tp_unroll_index unroll_index) {
    switch (output->kind) {
    case TP_OUTPUT_STORE:
        if (!output->is_unread)
            generate_store(nest, output, unroll_index);
        break;
    case TP_OUTPUT_REDUCE: accumulate(nest, output, unroll_index); break;
    case TP_OUTPUT_SCAN: {
        tp_value *partials = (reduces_across_lanes(nest) ? scan_across_lanes
                                                         : accumulate)(nest, output, unroll_index);
        store_targets(nest, output, unroll_index,
                      add_flushed_totals(nest, output, unroll_index, partials));
        break;
    }
    case TP_OUTPUT_UPDATE: generate_update(nest, *output, unroll_index); break;
    case TP_OUTPUT_ROWS: generate_row_op(nest, output); break;
    }
}

void tp_generate_outputs(tp_nest *nest) {
    /* A register tile leaves too few registers for all its operands, so they are loaded on demand.
     */
    if (!tp_is_contraction(nest->kernel))
        tp_widen_all(nest, 0);
    TP_EACH(output, nest->kernel->outputs)
        TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, nest->register_tile.unroll)
            generate_output(nest, output, unroll_index);
}

static void store_results(tp_nest *nest, const tp_output *output, tp_unroll_index unroll_index,
                          tp_value *accumulators) {
    if (!continues_carried_accumulators(nest, output) &&
        (output->is_partial ? nest->frame->is_first_tile : nest->is_first_chunk).id)
        accumulators = merge(nest, output, load_carried_accumulators(nest, output, unroll_index),
                             accumulators);
    for (uint32_t i = 0; output->init_values && i < output->count; i++)
        if (output->init_values[i].id)
            accumulators[i] = tp_lower_binary(nest->vb, output->combiner.ops[i],
                                              tp_widen(nest, output->init_values[i], unroll_index),
                                              accumulators[i]);
    store_targets(nest, output, unroll_index, accumulators);
}

/* Merges neighbouring groups of `unit` lanes. Of each `block` lanes of the result, the first half
 * comes from that block of `a`, and the second from that of `b`. */
static tp_value *merge_pairs(tp_nest *nest, const tp_output *output, const tp_value *a,
                             const tp_value *b, uint32_t unit, uint32_t block) {
    uint32_t lanes = tp_count_lanes(nest->vb, *a);
    tp_value *sides[] = {allocate_values(nest, output->count),
                         allocate_values(nest, output->count)};
    for (uint32_t side = 0; side < 2; side++) {
        int64_t lane_indices[TP_MAX_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint32_t within = (lane % block / unit * 2 + side) * unit + lane % unit;
            lane_indices[lane] = within / block * lanes + lane / block * block + within % block;
        }
        for (uint32_t i = 0; i < output->count; i++)
            sides[side][i] = tp_build_shuffle(nest->vb, a[i], b[i], lane_indices, lanes);
    }
    return merge(nest, output, sides[0], sides[1]);
}

static tp_value *merge_halves(tp_nest *nest, const tp_output *output, const tp_value *whole) {
    uint32_t half = tp_count_lanes(nest->vb, *whole) / 2;
    tp_value *low = allocate_values(nest, output->count),
             *high = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        low[i] = tp_build_strided_shuffle(nest->vb, whole[i], whole[i], 0, 1, half);
        high[i] = tp_build_strided_shuffle(nest->vb, whole[i], whole[i], half, 1, half);
    }
    return merge(nest, output, low, high);
}

/* Reduces the lanes of all jammed rows together, into one vector with a lane for each row. */
static void finish_across_lanes(tp_nest *nest, const tp_output *output) {
    tp_register_tile register_tile = nest->register_tile;
    tp_value *rows[TP_MAX_LANES];
    for (uint32_t row = 0; row < register_tile.jam; row++) {
        tp_value *vectors[TP_MAX_LANES] = {};
        for (uint32_t v = 0; v < register_tile.unroll; v++)
            vectors[v] = get_final_accumulators(nest, output, (tp_unroll_index){row, v});
        for (uint32_t count = register_tile.unroll; count > 1; count = (count + 1) / 2)
            for (uint32_t v = 0; v < count / 2; v++)
                vectors[v] = merge(nest, output, vectors[v], vectors[(count + 1) / 2 + v]);
        rows[row] = vectors[0];
    }
    /* Shuffles are cheapest within 16 bytes, so lanes are merged there first. */
    uint32_t block = 16 / (uint32_t)tp_size_of(output->targets[0].tensor->element_type),
             width = register_tile.lanes;
    uint32_t narrowest =
        (uint32_t)tp_max(register_tile.lanes / nest->kernel->schedule.interleave_count, 2);
    for (narrowest = register_tile.jam == 1 ? 2 : narrowest; width > narrowest && width > block;
         width /= 2)
        for (uint32_t row = 0; row < register_tile.jam; row++)
            rows[row] = merge_halves(nest, output, rows[row]);
    block = (uint32_t)tp_min(block, width);
    for (uint32_t count = register_tile.jam, done = 1; done < width;
         done *= 2, count = (count + 1) / 2)
        for (uint32_t row = 0; row < count; row += 2)
            rows[row / 2] =
                merge_pairs(nest, output, rows[row], rows[row + 1 < count ? row + 1 : row],
                            done < block ? 1 : block, done < block ? block : width);

    uint32_t lanes = (uint32_t)tp_round_up_to_power_of_two(register_tile.jam);
    tp_value *accumulators = rows[0];
    for (uint32_t i = 0; i < output->count; i++)
        accumulators[i] =
            tp_build_strided_shuffle(nest->vb, accumulators[i], accumulators[i], 0, 1, lanes);
    nest->register_tile = (tp_register_tile){
        register_tile.jam_var, TP_NO_VAR, tp_var_bit(register_tile.jam_var), lanes, 1, 1,
        register_tile.jam,     {}};
    store_results(nest, output, (tp_unroll_index){}, accumulators);
    nest->register_tile = register_tile;
}

/* A butterfly reduction. It is a loop because OpenCL compilers for CPUs are slow on each barrier.
 */
static tp_value *reduce_across_threads(tp_nest *nest, const tp_output *output,
                                       tp_unroll_index unroll_index, tp_value *accumulators) {
    tp_vector_builder *vb = nest->vb;
    const tp_dispatch *dispatch = nest->kernel->dispatch;
    tp_accumulator *variables = locate_accumulators(nest, output, unroll_index);
    tp_value *others = allocate_values(nest, output->count);
    for (uint32_t i = 0; i < output->count; i++)
        variables[i].value = tp_declare_variable(vb, accumulators[i]);
    tp_counted_loop rounds =
        tp_begin_for_range(vb, tp_build_i64(vb, __builtin_ctz(dispatch->threads_per_tile)), 1);
    tp_value nearest =
        tp_build_i64(vb, dispatch->is_strided ? TP_BLOCK_THREADS / dispatch->threads_per_tile : 1);
    accumulators = get_accumulators(nest, output, unroll_index);
    for (uint32_t i = 0; i < output->count; i++)
        others[i] = tp_build_shuffle_xor(vb, accumulators[i],
                                         tp_lower_binary(vb, TP_OP_SHL, nearest, rounds.index));
    accumulators = merge(nest, output, accumulators, others);
    for (uint32_t i = 0; i < output->count; i++)
        tp_build_set(vb->b, variables[i].value, accumulators[i]);
    tp_end_loop(vb, rounds);
    return get_accumulators(nest, output, unroll_index);
}

/* On a GPU: reduces across a thread's lanes, and then across its group. */
static void finish_across_threads(tp_nest *nest, const tp_output *output,
                                  tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    tp_value *accumulators = get_final_accumulators(nest, output, unroll_index),
             *others = allocate_values(nest, output->count);
    for (uint32_t half = reduces_across_lanes(nest) ? nest->register_tile.lanes / 2 : 0; half;
         half /= 2) {
        for (uint32_t i = 0; i < output->count; i++) {
            others[i] =
                tp_build_strided_shuffle(vb, accumulators[i], accumulators[i], half, 1, half);
            accumulators[i] =
                tp_build_strided_shuffle(vb, accumulators[i], accumulators[i], 0, 1, half);
        }
        accumulators = merge(nest, output, accumulators, others);
    }
    bool is_distributed = nest->kernel->reduced & tp_var_bit(nest->kernel->schedule.thread_var);
    if (is_distributed)
        accumulators = reduce_across_threads(nest, output, unroll_index, accumulators);
    tp_block after = tp_begin_if(vb, is_distributed ? nest->frame->is_leader : TP_NO_VALUE);
    store_results(nest, output, unroll_index, accumulators);
    tp_end_if(vb, after);
}

void tp_finish_accumulators(tp_nest *nest) {
    TP_EACH(output, nest->kernel->outputs) {
        if (output->kind != TP_OUTPUT_REDUCE)
            continue;
        if (nest->frame->plan->is_gpu)
            TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, 1)
                finish_across_threads(nest, output, unroll_index);
        else if (reduces_across_lanes(nest))
            finish_across_lanes(nest, output);
        else
            TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, nest->register_tile.unroll)
                store_results(nest, output, unroll_index,
                              get_final_accumulators(nest, output, unroll_index));
    }
}
