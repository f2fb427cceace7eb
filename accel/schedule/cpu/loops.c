/* The loop schedule of one kernel: the vector variable, the unroll-and-jam variable, the operands
 * to pack, and the order of the other loops.
 *
 * There is no separate GEMM. A contraction is a reduction in which one operand is invariant in the
 * vector variable and the other in the jammed one, so a register tile of accumulators needs few
 * loads. Any reduction of that form gets the same register tile. */
#include "accel/schedule/cpu/loops.h"
#include "accel/schedule/body/body.h"
#include "accel/schedule/uses.h"

#include <math.h>
#include <stdlib.h>

/* Costs are in vector instructions. */
enum {
    MAX_INTERLEAVED_STORES = 8, /* each stored vector needs a shuffle for every row */
    MAX_PACKING_BYTES = 2 << 20,
    MAX_STREAMED_PACKING_BYTES = 64 << 20,
    SHARED_LOADS = 4,              /* a register tile uses each load about this many times */
    MIN_PREDICATED_BODY_COST = 24, /* past this, a masked loop is better than an epilogue */
    MAX_UNROLLED_BODY_COST = 100,
    MAX_INTERLEAVED_BODY_COST = 300, /* past this, two copies of the body spill */
    MIN_INTERLEAVED_TRIP_COUNT = 16,
    ACCUMULATOR_CHAIN_COUNT = 8, /* a latency of 4 cycles on 2 ports */
    MIN_VECTOR_BYTES = 16,
    MAX_SHORT_ROW_VECTORS = 16, /* up to here the horizontal reduction dominates a row */

    MAX_TILE_VECTORS = 4, /* of a register tile: along the vector variable, and across it */
    MAX_TILE_ROWS = 12,
    MIN_SHARING_TRIP_COUNT = 4,
    MIN_STEP_CYCLES = 5, /* of one step of a register tile: the latency of a multiply-add */

    /* Strides that are multiples of so many cache lines use only a few sets of the L1 cache. */
    CONFLICTING_STRIDE_LINES = 16,
    PADDED_STRIDE_LINES = 8,
    /* A strided panel is packed if it is used this many times: with set conflicts, and without. */
    MIN_CONFLICTING_PANEL_USES = 16,
    MIN_PANEL_USES = 64,
};

static constexpr double INFEASIBLE_COST = 1e9;
static constexpr double LOAD_TIE_BREAK =
    0.1; /* of two tiles that are as fast, prefer fewer loads */
static constexpr double LOOP_OVERHEAD_CYCLES = 0.2; /* and fewer iterations */
static constexpr double EPILOGUE_PENALTY = 1.04;    /* each distinct tile shape is more code */

static double estimate_value_cost(tp_plan *plan, tp_value value) {
    const tp_body_info *info = tp_get_body_info(plan, value);
    return !info->vars || info->access ? 0 : tp_estimate_op_cost(tp_op_of(plan->bodies, value));
}

static double estimate_combiner_cost(const tp_output *output) {
    const tp_combiner *combiner = &output->combiner;
    return combiner->ops ? output->count : combiner->func ? combiner->func->node_count / 2.0 : 0;
}

/* Whether only a contraction's mask, which is tested once for all terms, depends on just `vars`. */
static bool is_outside_terms(const tp_kernel *kernel, uint64_t vars) {
    return kernel->outputs.at[0].is_needed.id && !(vars & kernel->reduced);
}

static double estimate_arithmetic_cost(tp_plan *plan, const tp_kernel *kernel) {
    double cost = 0;
    TP_EACH(value, kernel->values)
        if (!is_outside_terms(kernel, tp_get_body_info(plan, *value)->vars))
            cost += estimate_value_cost(plan, *value);
    TP_EACH(output, kernel->outputs)
        cost += estimate_combiner_cost(output);
    return cost;
}

static uint32_t count_accumulators(const tp_kernel *kernel) {
    uint32_t count = 0;
    TP_EACH(output, kernel->outputs)
        count += output->start_values ? output->count : 0;
    return count;
}

static bool can_vectorize(const tp_kernel *kernel, int var) {
    if (kernel->unrolled >> var & 1)
        return false;
    TP_EACH(output, kernel->outputs) {
        bool reassociates =
            output->kind == TP_OUTPUT_SCAN && output->combiner.kind == TP_COMBINE_SIMPLE;
        bool is_scattered = output->kind == TP_OUTPUT_UPDATE &&
                            (output->targets->flat->non_affine_vars >> var & 1 ||
                             tp_index_get_coefficient(output->targets->flat, var) != 1);
        if (output->kind == TP_OUTPUT_ROWS || is_scattered || output->combiner.has_control_flow ||
            (kernel->serial >> var & 1 && !reassociates))
            return false;
    }
    return true;
}

static uint32_t choose_lane_count(tp_plan *plan, const tp_kernel *kernel, int var) {
    int64_t widest = 1;
    TP_EACH(value, kernel->values) {
        const tp_type *type = tp_type_of(plan->bodies, *value);
        uint64_t vars = tp_get_body_info(plan, *value)->vars;
        if (vars >> var & 1 && !is_outside_terms(kernel, vars))
            widest = tp_max(widest, tp_is(type, TP_HALF_KINDS) ? 4 : tp_size_of(type));
    }
    TP_EACH(output, kernel->outputs) {
        for (uint32_t i = 0; i < output->count; i++) {
            const tp_type *element_type = output->targets[i].tensor->element_type;
            widest =
                tp_max(widest, tp_is(element_type, TP_HALF_KINDS) ? 4 : tp_size_of(element_type));
        }
    }
    int64_t requested = tp_round_up_to_power_of_two(tp_get_trip_count(kernel, var, false));
    return (uint32_t)tp_min(plan->target->vector_bytes / widest,
                            tp_max(requested, MIN_VECTOR_BYTES / widest));
}

static int find_contiguous_var(const tp_kernel *kernel, const tp_access *access) {
    for (uint64_t vars = access->vars & tp_get_loop_vars(kernel); vars; vars &= vars - 1)
        if (tp_index_get_coefficient(access->flat, __builtin_ctzll(vars)) == 1)
            return __builtin_ctzll(vars);
    return TP_NO_VAR;
}

/* The short innermost variable of an elementwise kernel that is vectorized along the one before. It
 * is fully jammed, and its vectors are interleaved for contiguous stores. */
static int find_interleaved_var(const tp_kernel *kernel, int var) {
    int last = (int)kernel->var_count - 1;
    uint64_t looped = tp_get_loop_vars(kernel);
    if (var == TP_NO_VAR || var == last || looped >> var != (1 | tp_var_bit(last - var)) ||
        kernel->reduced || kernel->dispatch->tiles[last] ||
        kernel->outputs.at[0].kind != TP_OUTPUT_STORE)
        return TP_NO_VAR;
    int64_t count = tp_get_trip_count(kernel, last, false);
    bool adjacent = tp_index_get_coefficient(kernel->outputs.at[0].targets->flat, var) == count;
    return adjacent && count <= MAX_INTERLEAVED_STORES ? last : TP_NO_VAR;
}

static double estimate_direct_cost(tp_plan *plan, const tp_kernel *kernel, const tp_access *access,
                                   int var, uint32_t lanes) {
    int64_t step;
    if (var == TP_NO_VAR)
        return 1;
    if (!tp_index_get_lane_stride(access->flat, var, lanes, &step))
        return TP_GATHER_COST * lanes;
    int64_t distance = step < 0 ? -step : step;
    if (step == 0 || step == 1)
        return 1;
    if (step == -1 && access->tensor->producer != kernel)
        return 1 + TP_SHUFFLE_COST;
    bool is_masked = tp_get_body_info(plan, access->predicate)->vars &
                     ~tp_var_bit(find_interleaved_var(kernel, var));
    bool is_stored = access->tensor->producer == kernel;
    bool shuffles = is_stored ? find_interleaved_var(kernel, var) != TP_NO_VAR
                              : distance <= TP_MAX_SHUFFLED_VECTORS && !is_masked;
    double cost = (double)distance * TP_SHUFFLE_COST + 1;
    double one_by_one = (is_stored ? TP_SCATTER_COST : TP_STRIDED_LOAD_COST) * lanes;
    return shuffles && cost < one_by_one ? cost : one_by_one;
}

/* The cost of each vector that is read, with packing amortized over its uses. */
static double estimate_packed_cost(const tp_kernel *kernel, const tp_access *access, int var,
                                   uint32_t lanes) {
    if (var == TP_NO_VAR || access->predicate.id || access->flat->non_affine_vars ||
        !(access->vars >> var & 1) || access->tensor->storage != TP_STORAGE_MEMORY)
        return INFEASIBLE_COST;
    /* Before tiling, assume that a tile will fit the cache. */
    if (kernel->dispatch->tasks &&
        tp_count_tile_bytes(kernel, access) >
            (kernel->dispatch->streams_panels ? MAX_STREAMED_PACKING_BYTES : MAX_PACKING_BYTES))
        return INFEASIBLE_COST;
    int contiguous = find_contiguous_var(kernel, access);
    bool transposes = contiguous != TP_NO_VAR &&
                      tp_get_trip_count(kernel, contiguous, false) >= TP_MIN_TRANSPOSE_SIDE;
    double copy = contiguous == var ? 2
                  : transposes      ? (__builtin_ctz(lanes) + 1) * TP_SHUFFLE_COST
                                    : TP_STRIDED_LOAD_COST * lanes + 1;
    return 1 + copy / tp_count_iterations(kernel, ~access->vars);
}

/* A register tile uses each load for several accumulators. */
static double estimate_read_cost(tp_plan *plan, const tp_kernel *kernel, const tp_access *read,
                                 int var, uint32_t lanes) {
    double direct = estimate_direct_cost(plan, kernel, read, var, lanes),
           packed = estimate_packed_cost(kernel, read, var, lanes);
    bool tiled = tp_is_contraction(kernel) && var != TP_NO_VAR && !(kernel->reduced >> var & 1) &&
                 tp_count_iterations(kernel, ~read->vars) >= SHARED_LOADS;
    return !read->vars || is_outside_terms(kernel, read->vars)
               ? 0
               : (direct < packed ? direct : packed) / (tiled ? SHARED_LOADS : 1);
}

/* A factor that is the same in all lanes is decoded in scalar code, and then moved to a vector. */
static double estimate_scalar_decoding_cost(tp_plan *plan, const tp_kernel *kernel, int var) {
    double cost = 0;
    TP_EACH(value, kernel->values) {
        uint64_t vars = tp_get_body_info(plan, *value)->vars;
        if (vars & kernel->reduced & ~kernel->unrolled && !(vars & tp_var_bit(var)))
            cost += TP_SHUFFLE_COST * estimate_value_cost(plan, *value);
    }
    return tp_is_contraction(kernel) ? cost : 0;
}

static double estimate_vectorized_cost(tp_plan *plan, const tp_kernel *kernel, int var) {
    uint32_t lanes = var == TP_NO_VAR ? 1 : choose_lane_count(plan, kernel, var);
    int64_t length = var == TP_NO_VAR ? 1 : tp_get_trip_count(kernel, var, false);
    double vectors =
        tp_count_tile_iterations(kernel, ~tp_var_bit(var)) * (double)tp_ceil_divide(length, lanes);
    double results = tp_count_tile_iterations(kernel, ~kernel->reduced);
    double per_vector = estimate_arithmetic_cost(plan, kernel) + (var == TP_NO_VAR), per_result = 0;
    bool across = kernel->reduced & tp_var_bit(var);

    per_vector += estimate_scalar_decoding_cost(plan, kernel, var);
    TP_EACH(read, kernel->reads)
        per_vector += estimate_read_cost(plan, kernel, *read, var, lanes);
    TP_EACH(output, kernel->outputs) {
        double store =
            output->count * estimate_direct_cost(plan, kernel, output->targets, var, lanes);
        double horizontal_cost = __builtin_ctz(lanes) *
                                 (estimate_combiner_cost(output) + output->count * TP_SHUFFLE_COST);
        if (output->kind != TP_OUTPUT_REDUCE)
            per_vector += (output->is_unread ? 0 : 2 * store) +
                          (across && output->start_values ? horizontal_cost : 0);
        else
            per_result +=
                across ? horizontal_cost / 2 + TP_HORIZONTAL_REDUCE_LATENCY : store / lanes;
    }
    return vectors * per_vector + results * per_result;
}

static double estimate_row_op_cost(tp_plan *plan, const tp_kernel *kernel) {
    const tp_output *output = kernel->outputs.at;
    if (output->fft_stage)
        return tp_count_tile_iterations(kernel, UINT64_MAX) *
               tp_estimate_fft_tile_cost(output->fft_stage);
    const tp_tensor *source =
        output->input_count ? output->sources[0].tensor : output->targets[0].tensor;
    double length = (double)source->count;
    for (uint32_t var = 0; var < kernel->var_count; var++)
        length /= (double)kernel->extents[var];
    double per_element = tp_op_of(plan->fn, output->origin) == TP_OP_SORT ? 200 : 2;
    return tp_count_tile_iterations(kernel, UINT64_MAX) * length * per_element;
}

static void choose_vector_var(tp_plan *plan, tp_kernel *kernel, uint64_t candidates) {
    tp_schedule *schedule = &kernel->schedule;
    bool rows = kernel->outputs.at[0].kind == TP_OUTPUT_ROWS;
    double min_cost = rows ? estimate_row_op_cost(plan, kernel)
                           : estimate_vectorized_cost(plan, kernel, TP_NO_VAR);
    for (uint64_t vars = tp_get_loop_vars(kernel) & candidates; vars; vars &= vars - 1) {
        int var = __builtin_ctzll(vars);
        double cost = can_vectorize(kernel, var) ? estimate_vectorized_cost(plan, kernel, var)
                                                 : 2 * min_cost + 1;
        if (cost <= min_cost) {
            min_cost = cost;
            schedule->vector_var = var;
            schedule->lanes = choose_lane_count(plan, kernel, var);
        }
    }
    schedule->cycles = min_cost / TP_INSTRUCTIONS_PER_CYCLE;
}

/* The innermost variable across which a vector load is shared, or else just the innermost. */
static int choose_jam_var(const tp_kernel *kernel) {
    uint64_t vars =
        tp_get_loop_vars(kernel) & ~kernel->reduced & ~tp_var_bit(kernel->schedule.vector_var);
    int innermost = TP_NO_VAR, sharing = TP_NO_VAR;
    for (; vars; vars &= vars - 1) {
        innermost = __builtin_ctzll(vars);
        if (tp_find_shared_read(kernel, innermost) &&
            (sharing == TP_NO_VAR ||
             tp_get_trip_count(kernel, innermost, false) >= MIN_SHARING_TRIP_COUNT))
            sharing = innermost;
    }
    return sharing != TP_NO_VAR ? sharing : innermost;
}

/* Cycles for one step of a register tile: bound by arithmetic, loads or latency. Vector loads come
 * from the L2 cache, and each distinct tile shape adds code. */
static double estimate_tile_cycles(int64_t rows, int64_t vectors) {
    double arithmetic = (double)(rows * vectors) / 2, loads = (double)(rows + 2 * vectors) / 2;
    double busiest = arithmetic > loads ? arithmetic : loads;
    return !rows || !vectors ? 0
                             : (busiest > MIN_STEP_CYCLES ? busiest : MIN_STEP_CYCLES) +
                                   LOAD_TIE_BREAK * loads + LOOP_OVERHEAD_CYCLES;
}

static void choose_register_tile(tp_plan *plan, tp_kernel *kernel, int64_t max_copy_count) {
    tp_schedule *schedule = &kernel->schedule;
    int64_t registers = plan->target->vector_register_count,
            accumulators = count_accumulators(kernel);
    int64_t rows = tp_get_trip_count(kernel, schedule->jam_var, false);
    int64_t vectors =
        tp_ceil_divide(tp_get_trip_count(kernel, schedule->vector_var, false), schedule->lanes);
    double min_cost = 1e300;
    for (int64_t v = 1; v <= tp_min(vectors, MAX_TILE_VECTORS); v++) {
        for (int64_t u = 1; u <= tp_min(rows, MAX_TILE_ROWS); u++) {
            if (u * v > max_copy_count || u * v * accumulators + v + 2 > registers)
                break;
            int64_t whole_rows = rows / u, whole_vectors = vectors / v;
            double cycles = (double)(whole_rows * whole_vectors) * estimate_tile_cycles(u, v) +
                            (double)whole_rows * estimate_tile_cycles(u, vectors % v) +
                            (double)whole_vectors * estimate_tile_cycles(rows % u, v) +
                            estimate_tile_cycles(rows % u, vectors % v);
            cycles *= (rows % u ? EPILOGUE_PENALTY : 1) * (vectors % v ? EPILOGUE_PENALTY : 1);
            if (cycles < min_cost) {
                min_cost = cycles;
                schedule->jam = (uint32_t)u;
                schedule->unroll = (uint32_t)v;
            }
        }
    }
}

/* Those need a constant lane count. */
static bool has_shuffled_reads(const tp_kernel *kernel) {
    TP_EACH(read, kernel->reads) {
        int64_t step = tp_index_get_coefficient((*read)->flat, kernel->schedule.vector_var);
        if (llabs(step) > 1 && llabs(step) <= TP_MAX_SHUFFLED_VECTORS)
            return true;
    }
    return false;
}

/* Without predication, only lanes of 4 or 8 bytes can be masked. */
static bool has_masks(const tp_plan *plan, const tp_kernel *kernel) {
    return plan->target->has_predication ||
           kernel->schedule.lanes / kernel->schedule.interleave_count * 4 <=
               plan->target->vector_bytes;
}

/* Whether the lanes may fill two vectors at no cost to any access. */
static bool can_interleave(tp_plan *plan, const tp_kernel *kernel) {
    int var = kernel->schedule.vector_var;
    uint32_t lanes = kernel->schedule.lanes;
    int64_t step;
    TP_EACH(read, kernel->reads)
        if (estimate_direct_cost(plan, kernel, *read, var, lanes) <= 1 &&
            !tp_index_get_lane_stride((*read)->flat, var, 2 * lanes, &step))
            return false;
    TP_EACH(output, kernel->outputs)
        if (output->kind != TP_OUTPUT_STORE && output->kind != TP_OUTPUT_REDUCE)
            return false;
    return 2 * lanes <= TP_MAX_LANES && !has_shuffled_reads(kernel) && !tp_is_contraction(kernel) &&
           find_interleaved_var(kernel, var) == TP_NO_VAR;
}

/* The longest chain of dependent vector instructions in the body. */
static double estimate_chain_length(tp_plan *plan, const tp_kernel *kernel) {
    double longest = 0;
    TP_EACH(value, kernel->values) {
        const tp_node *node = tp_node_of(plan->bodies, *value);
        tp_body_info *info = tp_get_body_info(plan, *value);
        info->chain_length = 0;
        if (!(info->vars >> kernel->schedule.vector_var & 1))
            continue;
        for (uint32_t i = 0; i < node->arg_count; i++)
            info->chain_length =
                fmax(info->chain_length, tp_get_body_info(plan, node->args[i])->chain_length);
        if (info->access && info->access->tensor->producer == kernel)
            info->chain_length =
                tp_get_body_info(plan, tp_find_forwarded_value(kernel, info->access))->chain_length;
        longest = fmax(longest, info->chain_length += estimate_value_cost(plan, *value));
    }
    return longest;
}

/* A long dependency chain, such as a math function, fills the scheduler window before the next
 * iteration is decoded. Twice the lanes give two interleaved chains. */
static void choose_interleave_count(tp_plan *plan, tp_kernel *kernel, double body) {
    tp_schedule *schedule = &kernel->schedule;
    int64_t vectors =
        tp_ceil_divide(tp_get_trip_count(kernel, schedule->vector_var, false), schedule->lanes);
    bool is_profitable =
        vectors == 2 || (vectors >= MIN_INTERLEAVED_TRIP_COUNT && !count_accumulators(kernel));
    if (is_profitable && body < MAX_INTERLEAVED_BODY_COST &&
        estimate_chain_length(plan, kernel) >= TP_MATH_COST && can_interleave(plan, kernel)) {
        schedule->interleave_count = 2;
        schedule->lanes *= 2;
    }
}

static void choose_unrolling(tp_plan *plan, tp_kernel *kernel) {
    tp_schedule *schedule = &kernel->schedule;
    int var = schedule->vector_var;
    if (var == TP_NO_VAR)
        return;
    double body = estimate_arithmetic_cost(plan, kernel) + kernel->reads.count + 1;
    int interleaved = find_interleaved_var(kernel, var);
    choose_interleave_count(plan, kernel, body);
    /* Decoding an operand takes fewer instructions than its body has, and is shared by the rows. */
    int64_t copies =
                tp_is_contraction(kernel)
                    ? MAX_TILE_ROWS * MAX_TILE_VECTORS
                    : tp_max((int64_t)(MAX_UNROLLED_BODY_COST / body / schedule->interleave_count),
                             1),
            accumulators = count_accumulators(kernel);
    int64_t vectors = tp_ceil_divide(tp_get_trip_count(kernel, var, false), schedule->lanes);
    schedule->is_predicated = body > MIN_PREDICATED_BODY_COST && vectors > 1 &&
                              !has_shuffled_reads(kernel) && has_masks(plan, kernel);
    if (interleaved != TP_NO_VAR) {
        schedule->jam_var = interleaved;
        schedule->jam = (uint32_t)tp_get_trip_count(kernel, interleaved, false);
        schedule->stores_interleaved = true;
        schedule->is_predicated = false;
        return;
    }
    if (!accumulators) {
        schedule->unroll =
            !schedule->is_predicated && vectors <= MAX_TILE_VECTORS ? (uint32_t)vectors : 1;
        return;
    }

    int other = schedule->jam_var = choose_jam_var(kernel);
    int64_t rows = other == TP_NO_VAR ? 1 : tp_get_trip_count(kernel, other, false);
    int64_t chains = tp_min(tp_max(ACCUMULATOR_CHAIN_COUNT / accumulators, 2), copies);
    if (tp_find_panel_access(kernel)) {
        choose_register_tile(plan, kernel, copies);
    } else if (!(kernel->reduced >> var & 1)) {
        schedule->unroll =
            (uint32_t)(vectors <= chains ? vectors : tp_round_down_to_power_of_two(chains));
        schedule->jam = tp_round_down_to_power_of_two(tp_min(chains / schedule->unroll, rows));
    } else if (kernel->outputs.at[0].kind != TP_OUTPUT_SCAN) {
        /* Rows that are reduced together share the shuffles of the horizontal reduction. */
        bool short_rows = tp_count_tile_iterations(kernel, kernel->reduced) <=
                          (double)MAX_SHORT_ROW_VECTORS * schedule->lanes;
        int64_t max_jam = tp_min(short_rows ? ACCUMULATOR_CHAIN_COUNT : ACCUMULATOR_CHAIN_COUNT / 2,
                                 schedule->lanes / schedule->interleave_count);
        max_jam = tp_min(max_jam, short_rows ? tp_max(copies, 2) : chains);
        schedule->jam = rows <= max_jam ? (uint32_t)rows : tp_round_down_to_power_of_two(max_jam);
        /* Each chain is more code, and has to be merged in the end. */
        int64_t vector_count =
            (int64_t)(tp_count_tile_iterations(kernel, kernel->reduced) / schedule->lanes);
        /* The vectors of a group of quantized weights share its scale. */
        if (tp_is_contraction(kernel) && vectors <= MAX_TILE_VECTORS && vector_count > vectors)
            schedule->unroll = (uint32_t)vectors;
        else if (!short_rows || rows == 1)
            schedule->unroll = tp_round_down_to_power_of_two(
                tp_min(chains / schedule->jam,
                       tp_min(vectors / 2, vector_count / ACCUMULATOR_CHAIN_COUNT)));
    }
    schedule->is_predicated &= schedule->unroll == 1;
    if (schedule->jam == 1)
        schedule->jam_var = TP_NO_VAR;
}

/* Whether a stride causes cache set conflicts. */
static bool has_cache_conflicts(const tp_plan *plan, const tp_access *access, int var) {
    int64_t bytes =
        tp_index_get_coefficient(access->flat, var) * tp_size_of(access->tensor->element_type);
    return bytes % (CONFLICTING_STRIDE_LINES * plan->target->cache_line_bytes) == 0;
}

static bool should_pack(tp_plan *plan, const tp_kernel *kernel, const tp_access *access) {
    int var = kernel->schedule.vector_var;
    uint32_t lanes = kernel->schedule.lanes;
    double packed = estimate_packed_cost(kernel, access, var, lanes);
    if (packed < estimate_direct_cost(plan, kernel, access, var, lanes))
        return true;
    if (access != tp_find_panel_access(kernel) || packed > 2 ||
        !(kernel->dispatch->tiles[var] || kernel->dispatch->streams_panels))
        return false;
    /* The panel has a large row stride. */
    int inner = kernel->schedule.order[kernel->schedule.depth - 1];
    return tp_count_iterations(kernel, ~access->vars) >=
           (has_cache_conflicts(plan, access, inner) ? MIN_CONFLICTING_PANEL_USES : MIN_PANEL_USES);
}

static void add_packing(tp_plan *plan, tp_kernel *kernel, const tp_access *access, int var) {
    tp_schedule *schedule = &kernel->schedule;
    int64_t size = tp_size_of(access->tensor->element_type);
    int64_t span = tp_round_up(tp_get_trip_count(kernel, var, false), schedule->lanes);
    /* Rows a power of two apart fall into the same few sets of the cache. */
    if (span * size % (PADDED_STRIDE_LINES * plan->target->cache_line_bytes) == 0)
        span += plan->target->cache_line_bytes / size;
    tp_packing packing = {
        .access = access, .packed_var = var, .contiguous_var = find_contiguous_var(kernel, access)};
    packing.strides[var] = 1;
    for (uint32_t level = schedule->depth; level--;) {
        int other = schedule->order[level];
        if (other != var && access->vars >> other & 1) {
            packing.strides[other] = span;
            span *= tp_get_trip_count(kernel, other, false);
        }
    }
    packing.size = span * size;
    TP_PUSH(plan->arena, &schedule->packings, packing);
}

/* Splits the outermost reduction loop. The target holds the sum between chunks. */
static void choose_chunk(tp_kernel *kernel) {
    if (!kernel->max_chunk_length || kernel->unrolled)
        return;
    int var = kernel->schedule.chunk_var = __builtin_ctzll(kernel->reduced);
    int64_t extent = kernel->extents[var];
    int64_t chunks = tp_min(
        (int64_t)tp_count_iterations(kernel, kernel->reduced) / kernel->max_chunk_length, extent);
    kernel->schedule.chunk = chunks > 1 ? tp_ceil_divide(extent, chunks) : 0;
}

/* The operand that is broadcast across the lanes, if each term of a sum is in a different cache
 * line. */
static bool should_pack_rows(const tp_plan *plan, const tp_kernel *kernel,
                             const tp_access *access) {
    const tp_schedule *schedule = &kernel->schedule;
    return tp_find_panel_access(kernel) && kernel->dispatch->tasks &&
           !(access->vars >> schedule->vector_var & 1) &&
           tp_index_get_coefficient(access->flat, schedule->jam_var) == 1 &&
           has_cache_conflicts(plan, access, schedule->order[schedule->depth - 1]) &&
           tp_get_trip_count(kernel, schedule->vector_var, false) >=
               4 * schedule->lanes * schedule->unroll &&
           estimate_packed_cost(kernel, access, schedule->jam_var, schedule->lanes) < 2;
}

void tp_schedule_kernel(tp_plan *plan, tp_kernel *kernel) {
    tp_schedule *schedule = &kernel->schedule;
    /* A fusion group's tiles were sized for its contractions, so those keep their vector variable.
     */
    uint64_t kept =
        kernel->dispatch->tasks && tp_is_contraction(kernel) ? tp_var_bit(schedule->vector_var) : 0;
    *schedule = tp_make_scalar_schedule();
    choose_chunk(kernel);
    for (int var = 0; var + 1 < (int)kernel->var_count; var++)
        schedule->collapsed |= tp_can_collapse(plan, kernel, var) ? tp_var_bit(var) : 0;
    choose_vector_var(plan, kernel, kept & tp_get_loop_vars(kernel) ? kept : UINT64_MAX);
    choose_unrolling(plan, kernel);
    tp_order_loops(kernel);
    TP_EACH(read, kernel->reads)
        if (should_pack(plan, kernel, *read))
            add_packing(plan, kernel, *read, schedule->vector_var);
        else if (should_pack_rows(plan, kernel, *read))
            add_packing(plan, kernel, *read, schedule->jam_var);
}
