/* Maps a kernel's iterations to GPU threads.
 *
 * A tile goes to a group of threads, over which one loop is distributed cyclically. If that is a
 * reduction loop, they then combine their accumulators in a fixed order. Adjacent threads access
 * adjacent elements, several at a time where alignment allows a vector load. */
#include "accel/schedule/gpu/thread_mapping.h"
#include "accel/schedule/uses.h"

enum {
    SATURATING_THREAD_COUNT = 1 << 17, /* about as many as fill a device */
    SPLIT_THREAD_COUNT = 1 << 20,      /* a few times that, so that the last wave is a small part */
    MAX_TASK_COUNT = 4096,
    MAX_LANE_COUNT = 4,
    ELEMENTS_PER_THREAD = 16,
    LINE_BYTES = 128,
    SECTOR_BYTES = 32,
    MAX_JAM = 8,
    SHORT_TRIP_COUNT = 4,
    MAX_JAMMED_COLUMNS = 16,
    SHUFFLE_REDUCE_COST = 24, /* of a reduction across a thread group, in iterations */
};

static int find_min_stride_var(const tp_kernel *kernel, const tp_access *access) {
    int contiguous = TP_NO_VAR;
    int64_t nearest = INT64_MAX;
    for (int var = 0; var < (int)kernel->var_count; var++) {
        int64_t step = __builtin_llabs(tp_index_get_coefficient(access->flat, var));
        if (step && step <= nearest && kernel->extents[var] > 1) {
            nearest = step;
            contiguous = var;
        }
    }
    return contiguous;
}

static const tp_access *find_largest_read(const tp_kernel *kernel) {
    const tp_access *largest = NULL;
    TP_EACH(read, kernel->reads)
        if (!largest ||
            tp_count_iterations(kernel, (*read)->vars) > tp_count_iterations(kernel, largest->vars))
            largest = *read;
    return largest;
}

int tp_find_contiguous_var(const tp_kernel *kernel) {
    const tp_access *largest = find_largest_read(kernel);
    return largest ? find_min_stride_var(kernel, largest) : TP_NO_VAR;
}

/* Collapses contiguous loops, and returns the remaining variables. */
static uint64_t collapse_loops(tp_plan *plan, tp_kernel *kernel, uint32_t first) {
    uint64_t collapsed = 0;
    for (uint32_t var = first; var + 1 < kernel->var_count; var++)
        collapsed |= tp_can_collapse(plan, kernel, (int)var) ? tp_var_bit((int)var) : 0;
    for (uint64_t rest = collapsed; rest; rest &= rest - 1) {
        int var = __builtin_ctzll(rest);
        kernel->extents[var + 1] *= kernel->extents[var];
        kernel->extents[var] = 1;
    }
    kernel->schedule = tp_make_scalar_schedule();
    return tp_get_leading_vars(kernel->var_count) & ~tp_get_leading_vars(first) & ~collapsed;
}

static int get_last_var(uint64_t vars) {
    return vars ? 63 - __builtin_clzll(vars) : TP_NO_VAR;
}

static int find_longest_var(const tp_kernel *kernel, uint64_t vars) {
    int longest = get_last_var(vars);
    for (; vars; vars &= vars - 1)
        if (kernel->extents[__builtin_ctzll(vars)] > kernel->extents[longest])
            longest = __builtin_ctzll(vars);
    return longest;
}

/* A variable whose loop was merged into another stays at 0. */
static bool is_aligned_run(const tp_kernel *kernel, const tp_index *flat, int var, int64_t lanes) {
    int64_t step;
    bool aligned = tp_index_get_lane_stride(flat, var, lanes, &step) && step == 1 &&
                   flat->constant % lanes == 0;
    for (size_t i = 0; i < flat->count; i++) {
        const tp_atom *atom = flat->terms[i].atom;
        aligned &=
            flat->terms[i].scale % lanes == 0 ||
            (atom->kind == TP_ATOM_VAR && (atom->var == var || kernel->extents[atom->var] == 1));
    }
    return aligned;
}

/* Lanes that are not contiguous and aligned are loaded one by one, each from four times the cache
 * lines. That is profitable for a few operands, but never for a store. */
static bool should_vectorize(const tp_kernel *kernel, int var, int64_t lanes) {
    int balance = 0, jammed = kernel->schedule.jam_var;
    TP_EACH(output, kernel->outputs) {
        const tp_access *target = output->targets;
        if (output->combiner.has_control_flow ||
            tp_size_of(target->tensor->element_type) * lanes > TP_GPU_VECTOR_BYTES)
            return false;
        if (target->vars >> var & 1 && output->kind != TP_OUTPUT_REDUCE) {
            if (!is_aligned_run(kernel, target->flat, var, lanes))
                return false;
            balance++;
        }
    }
    TP_EACH(read, kernel->reads) {
        if (!((*read)->flat->vars >> var & 1) || (*read)->flat->non_affine_vars >> var & 1 ||
            (jammed != TP_NO_VAR && kernel->schedule.transposes &&
             find_min_stride_var(kernel, *read) == jammed))
            continue;
        if (tp_size_of((*read)->tensor->element_type) * lanes > TP_GPU_VECTOR_BYTES)
            return false;
        balance += is_aligned_run(kernel, (*read)->flat, var, lanes) ? 1 : -1;
    }
    return balance >= 0;
}

/* Only a kernel's one loop may end in part of a vector. */
static void choose_lanes(tp_kernel *kernel, int var, int64_t max_lanes, bool allows_tail) {
    const tp_output *output = kernel->outputs.at;
    bool scans = output->kind == TP_OUTPUT_SCAN && output->combiner.ops;
    if (var == TP_NO_VAR || (kernel->serial >> var & 1 && !scans))
        return;
    for (int64_t lanes = tp_min(tp_round_down_to_power_of_two(max_lanes), MAX_LANE_COUNT);
         lanes > 1; lanes /= 2) {
        if ((allows_tail || kernel->extents[var] % lanes == 0) && kernel->extents[var] >= lanes &&
            should_vectorize(kernel, var, lanes)) {
            kernel->schedule.vector_var = var;
            kernel->schedule.lanes = (uint32_t)lanes;
            return;
        }
    }
}

static void set_jam(tp_kernel *kernel, int var, int64_t count) {
    kernel->schedule.jam_var = var;
    kernel->schedule.jam = (uint32_t)tp_min(count, kernel->extents[var]);
}

/* A few reductions that share their operands are jammed. */
static void jam_few_results(tp_kernel *kernel, uint64_t vars) {
    int last = get_last_var(vars & ~kernel->reduced);
    if (last != TP_NO_VAR && vars & kernel->reduced & ~kernel->serial &&
        kernel->extents[last] <=
            (tp_is_contraction(kernel) ? MAX_JAMMED_COLUMNS : SHORT_TRIP_COUNT))
        set_jam(kernel, last, kernel->extents[last]);
}

/* A thread group covers whole cache lines, and each thread has enough loads to hide their latency.
 */
static int64_t choose_group_size(int64_t extent, int64_t lanes) {
    int64_t line =
        tp_min(LINE_BYTES / TP_GPU_VECTOR_BYTES, tp_round_down_to_power_of_two(extent / lanes));
    return tp_min(tp_max(line, tp_round_up_to_power_of_two(extent / ELEMENTS_PER_THREAD)),
                  TP_BLOCK_THREADS);
}

static int64_t get_thread_tile(const tp_schedule *schedule, int var) {
    return var == schedule->jam_var      ? schedule->jam
           : var == schedule->vector_var ? schedule->lanes
                                         : 1;
}

/* Returns the tile count. Adjacent thread groups differ in the last axis. */
static int64_t add_axes(tp_dispatch *dispatch, uint64_t vars) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    int64_t tiles = 1;
    for (; vars; vars &= vars - 1) {
        int var = dispatch->axes[dispatch->axis_count++] = __builtin_ctzll(vars);
        dispatch->tiles[var] = get_thread_tile(&kernel->schedule, var);
        tiles *= tp_ceil_divide(kernel->extents[var], dispatch->tiles[var]);
    }
    return tiles;
}

/* A transpose loads a sector of each row of its operand, and transposes that block in registers. */
static void map_elementwise(tp_dispatch *dispatch, tp_kernel *kernel, uint64_t vars,
                            bool has_one_loop) {
    int across = get_last_var(vars);
    const tp_access *largest = find_largest_read(kernel);
    int down = largest ? find_min_stride_var(kernel, largest) : TP_NO_VAR;
    kernel->schedule.transposes =
        down != across && vars & tp_var_bit(down) && !kernel->serial &&
        tp_index_get_coefficient(largest->flat, down) == 1 &&
        tp_index_get_coefficient(largest->flat, across) > SHORT_TRIP_COUNT;
    if (kernel->schedule.transposes)
        set_jam(kernel, down,
                tp_min(SECTOR_BYTES / tp_size_of(largest->tensor->element_type), MAX_JAM));
    double count = tp_count_iterations(kernel, vars);
    choose_lanes(kernel, across,
                 kernel->serial && count < SATURATING_THREAD_COUNT ? 1 : MAX_LANE_COUNT,
                 has_one_loop);
    int outer = get_last_var(vars & ~tp_var_bit(across));
    if (kernel->schedule.lanes == 1 && kernel->schedule.jam == 1 && outer != TP_NO_VAR &&
        count >= SPLIT_THREAD_COUNT && !kernel->serial)
        set_jam(kernel, outer, MAX_LANE_COUNT);
    dispatch->tiles_per_task = add_axes(dispatch, vars);
}

/* The reduction runs along the contiguous dimension, so a group's threads are adjacent. */
static void map_row_reduction(tp_dispatch *dispatch, tp_kernel *kernel, uint64_t results,
                              int reduced_var, bool has_one_loop) {
    int64_t extent = kernel->extents[reduced_var];
    kernel->schedule.thread_var = reduced_var;
    choose_lanes(kernel, reduced_var, MAX_LANE_COUNT, has_one_loop);
    int64_t lanes = kernel->schedule.lanes, group_size = choose_group_size(extent, lanes);
    dispatch->tiles_per_task = add_axes(dispatch, results);
    while (group_size < TP_BLOCK_THREADS &&
           group_size * dispatch->tiles_per_task < SATURATING_THREAD_COUNT &&
           2 * group_size * lanes <= extent)
        group_size *= 2;
    dispatch->threads_per_tile = (uint32_t)group_size;
}

/* The results are contiguous, so adjacent threads take adjacent results and a group is strided. */
static void map_column_reduction(tp_dispatch *dispatch, tp_kernel *kernel, uint64_t results,
                                 int across, int reduced_var, bool may_split) {
    bool saturates =
        tp_count_iterations(kernel, results) >= SATURATING_THREAD_COUNT * MAX_LANE_COUNT;
    choose_lanes(kernel, across,
                 saturates || (may_split && reduced_var != TP_NO_VAR) ? MAX_LANE_COUNT : 1, false);
    int64_t tiles = add_axes(dispatch, results & ~tp_var_bit(across));
    tiles = dispatch->tiles_per_task = tiles * add_axes(dispatch, tp_var_bit(across));
    if (reduced_var == TP_NO_VAR || tiles >= SATURATING_THREAD_COUNT)
        return;
    int64_t adjacent_tile_count =
        tp_min(tp_round_down_to_power_of_two(tiles), may_split ? TP_WARP_THREADS : MAX_JAM);
    dispatch->threads_per_tile = (uint32_t)tp_min(
        TP_BLOCK_THREADS / adjacent_tile_count,
        tp_round_down_to_power_of_two(kernel->extents[reduced_var] / SHORT_TRIP_COUNT));
    dispatch->is_strided = true;
    kernel->schedule.thread_var = reduced_var;
}

static int64_t get_tile_alignment(const tp_dispatch *dispatch, int var) {
    const tp_schedule *schedule = &dispatch->kernels.at[0]->schedule;
    return get_thread_tile(schedule, var) *
           (var == schedule->thread_var ? dispatch->threads_per_tile : 1);
}

/* The reduced variable goes first among the axes, so a task is a run of tiles. */
static void split_reduction(tp_dispatch *dispatch, const tp_kernel *kernel, uint64_t free) {
    int var = get_last_var(free);
    for (int other = var; other--;)
        if (free >> other & 1 && kernel->extents[other] / get_tile_alignment(dispatch, other) >=
                                     kernel->extents[var] / get_tile_alignment(dispatch, var))
            var = other;
    int64_t thread_count = dispatch->tiles_per_task * dispatch->threads_per_tile;
    double each = tp_count_iterations(kernel, kernel->reduced) / dispatch->threads_per_tile;
    int64_t requested =
        tp_min(tp_min((int64_t)(each / ELEMENTS_PER_THREAD), SPLIT_THREAD_COUNT / thread_count),
               MAX_TASK_COUNT);
    if (thread_count >= SATURATING_THREAD_COUNT || requested < SHORT_TRIP_COUNT)
        return;
    int64_t tile = tp_round_up(tp_ceil_divide(kernel->extents[var], requested),
                               get_tile_alignment(dispatch, var));
    if (tile >= kernel->extents[var])
        return;
    dispatch->tiles[var] = tile;
    dispatch->tasks = tp_ceil_divide(kernel->extents[var], tile);
    memmove(dispatch->axes + 1, dispatch->axes, dispatch->axis_count++ * sizeof *dispatch->axes);
    dispatch->axes[0] = var;
}

static void map_reduction(tp_dispatch *dispatch, tp_kernel *kernel, uint64_t vars, bool may_split) {
    uint64_t results = vars & ~kernel->reduced, free = vars & kernel->reduced & ~kernel->serial;
    jam_few_results(kernel, vars);
    int contiguous = tp_find_contiguous_var(kernel);
    if (contiguous == TP_NO_VAR || contiguous == kernel->schedule.jam_var)
        contiguous = get_last_var(free ? free : vars);
    if (free >> contiguous & 1) {
        map_row_reduction(dispatch, kernel, results, contiguous, vars == tp_var_bit(contiguous));
    } else if (results >> contiguous & 1) {
        map_column_reduction(dispatch, kernel, results, contiguous, find_longest_var(kernel, free),
                             may_split);
    } else {
        choose_lanes(kernel, contiguous, MAX_LANE_COUNT, false);
        dispatch->tiles_per_task = add_axes(dispatch, results);
    }
    if (may_split && free)
        split_reduction(dispatch, kernel, free);
}

static void finish_mapping(tp_dispatch *dispatch) {
    dispatch->tile_count = dispatch->tasks * dispatch->tiles_per_task;
    TP_EACH(kernel, dispatch->kernels) {
        if (dispatch->threads_per_tile == 1)
            (*kernel)->schedule.thread_var = TP_NO_VAR;
        tp_order_loops(*kernel);
    }
}

void tp_map_results_to_threads(tp_plan *plan, tp_dispatch *dispatch, bool may_split) {
    tp_kernel *kernel = dispatch->kernels.at[0];
    uint64_t vars = collapse_loops(plan, kernel, 0);
    dispatch->tasks = dispatch->threads_per_tile = 1;
    if (kernel->reduced)
        map_reduction(dispatch, kernel, vars, may_split);
    else
        map_elementwise(dispatch, kernel, vars & ~kernel->serial, !(vars & (vars - 1)));
    finish_mapping(dispatch);
}

/* The loop whose distribution leaves each thread the least work. */
static int choose_thread_var(const tp_kernel *kernel, uint64_t vars, int64_t group_size) {
    int best = TP_NO_VAR;
    double min_cost = 0, results = tp_count_iterations(kernel, vars & ~kernel->reduced);
    for (uint64_t rest = vars & ~kernel->serial; rest; rest &= rest - 1) {
        int var = __builtin_ctzll(rest);
        double cost = tp_count_iterations(kernel, vars & ~tp_var_bit(var)) *
                          (double)tp_ceil_divide(kernel->extents[var], group_size) +
                      (kernel->reduced >> var & 1 ? results * SHUFFLE_REDUCE_COST : 0);
        if (best == TP_NO_VAR || cost <= min_cost) {
            best = var;
            min_cost = cost;
        }
    }
    return best;
}

/* If rows are many and short, one thread takes a whole row. */
static uint32_t choose_row_group_size(const tp_dispatch *dispatch, uint32_t depth) {
    uint64_t outer = tp_get_leading_vars(depth);
    int64_t group_size = 1;
    double widest = 0;
    TP_EACH(each, dispatch->kernels) {
        const tp_kernel *kernel = *each;
        int longest = find_longest_var(kernel, tp_get_leading_vars(kernel->var_count) & ~outer);
        if (kernel->serial)
            return 1;
        if (longest != TP_NO_VAR)
            group_size =
                tp_max(group_size, choose_group_size(kernel->extents[longest], MAX_LANE_COUNT));
        TP_EACH(read, kernel->reads)
            if ((*read)->vars & outer)
                widest =
                    __builtin_fmax(widest, tp_count_iterations(kernel, (*read)->vars & ~outer) *
                                               (double)tp_size_of((*read)->tensor->element_type));
    }
    bool saturates = tp_count_iterations(dispatch->kernels.at[0], outer) >= SATURATING_THREAD_COUNT;
    return saturates && widest <= LINE_BYTES && group_size <= LINE_BYTES / TP_GPU_VECTOR_BYTES
               ? 1
               : (uint32_t)group_size;
}

void tp_map_rows_to_threads(tp_plan *plan, tp_dispatch *dispatch, uint32_t depth) {
    uint64_t *inner = TP_NEW(plan->arena, uint64_t, dispatch->kernels.count);
    TP_EACH(kernel, dispatch->kernels)
        inner[(*kernel)->index_in_dispatch] = collapse_loops(plan, *kernel, depth);
    dispatch->threads_per_tile = plan->single_block_threads
                                     ? plan->single_block_threads
                                     : choose_row_group_size(dispatch, depth);
    TP_EACH(each, dispatch->kernels) {
        tp_kernel *kernel = *each;
        jam_few_results(kernel, inner[kernel->index_in_dispatch]);
        uint64_t vars = inner[kernel->index_in_dispatch] & ~tp_var_bit(kernel->schedule.jam_var);
        int thread_var = kernel->schedule.thread_var =
            choose_thread_var(kernel, vars, dispatch->threads_per_tile);
        int contiguous = kernel->reduced ? tp_find_contiguous_var(kernel) : get_last_var(vars);
        contiguous = vars & tp_var_bit(contiguous) ? contiguous : get_last_var(vars);
        choose_lanes(kernel, contiguous,
                     contiguous == thread_var && thread_var != TP_NO_VAR
                         ? kernel->extents[contiguous] / dispatch->threads_per_tile
                         : MAX_LANE_COUNT,
                     false);
    }
    dispatch->tasks = 1;
    dispatch->tiles_per_task = add_axes(dispatch, tp_get_leading_vars(depth));
    finish_mapping(dispatch);
}
