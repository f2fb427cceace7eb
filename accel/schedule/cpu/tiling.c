/* Tiles a fusion group to fit the cache, and groups its tiles into tasks.
 *
 * Tiling depends only on shapes, never on the thread count, so sums are associated the same way on
 * every run. */
#include "accel/schedule/cpu/tiling.h"
#include "accel/schedule/cpu/loops.h"
#include "accel/schedule/cpu/streams.h"
#include "accel/schedule/create_kernels.h"

enum {
    MIN_PARALLEL_CYCLES = 6000, /* less work finishes before another thread wakes */
    MIN_TASK_CYCLES = 3000,
    TARGET_TASK_COUNT = 64,
    MAX_TASK_CYCLES = 1 << 20, /* past this there are more tasks than TARGET_TASK_COUNT */
    MIN_TILE_COUNT = 8,
    PANEL_ROWS = 96,
    STREAMED_PANEL_ROWS = 24, /* that share each read of a streamed rhs */
    MAX_PANEL_COLUMNS = 512,
    K_BLOCK_LENGTH = 512,
    TRANSPOSED_TILE = 128,
    MIN_PARTIAL_LENGTH = 32, /* elements that a task reduces into each of its partial results */
    MIN_TILE_REDUCTION_LENGTH = 16, /* likewise for a tile, between loading and storing them */
    STREAM_TASK_BYTES = 256 << 10,
    STREAM_BYTES_PER_PARTIAL = 256, /* that a task reads for each of its partial results */
    PACKING_BYTES_PER_CYCLE = 16,
    WORK_PER_PACKING = 32, /* the ratio of a task's work to its initial packing */
};

/* What a tile touches may slightly exceed the L1 cache, since its kernels run one after another. */
static double get_tile_bytes(const tp_plan *plan) {
    return 1.5 * (double)plan->target->l1_bytes;
}

/* A packed panel shares the L2 cache with the other operand and the results. */
static double get_panel_bytes(const tp_plan *plan) {
    return (double)plan->target->l2_bytes / 4;
}

static double schedule_kernels(tp_plan *plan, tp_dispatch *dispatch) {
    double cycles = 0;
    TP_EACH(kernel, dispatch->kernels) {
        tp_schedule_kernel(plan, *kernel);
        cycles += (*kernel)->schedule.cycles;
    }
    return cycles;
}

static tp_kernel *find_heaviest_kernel(const tp_dispatch *dispatch) {
    tp_kernel *heaviest = dispatch->kernels.at[0];
    TP_EACH(kernel, dispatch->kernels)
        if ((*kernel)->schedule.cycles > heaviest->schedule.cycles)
            heaviest = *kernel;
    return heaviest;
}

static void add_axis(tp_dispatch *dispatch, int var, int64_t tile) {
    dispatch->axes[dispatch->axis_count++] = var;
    dispatch->tiles[var] = tp_min(tile, tp_get_tiled_extent(dispatch, var));
}

static void drop_whole_axes(tp_dispatch *dispatch) {
    uint32_t kept = 0;
    for (uint32_t a = 0; a < dispatch->axis_count; a++) {
        int var = dispatch->axes[a];
        if (tp_count_tiles_along(dispatch, var) > 1)
            dispatch->axes[kept++] = var;
        else
            dispatch->tiles[var] = 0;
    }
    dispatch->axis_count = kept;
}

/* A multiple of `alignment`, at most `requested`, that avoids a short last tile if a nearby one
 * does. */
static int64_t choose_tile_size(int64_t extent, int64_t alignment, int64_t requested) {
    int64_t max_multiple = tp_max(requested / alignment, 1);
    for (int64_t tile = tp_round_up_to_power_of_two(max_multiple + 1) / 2; 2 * tile > max_multiple;
         tile /= 2)
        if (extent % (tile * alignment) == 0)
            return tile * alignment;
    for (int64_t tile = max_multiple; 2 * tile > max_multiple && max_multiple - tile < 64; tile--)
        if (extent % (tile * alignment) == 0)
            return tile * alignment;
    return tp_max(tp_round_up_to_power_of_two(max_multiple + 1) / 2, max_multiple / 16 * 16) *
           alignment;
}

/* The variable along which the transposed operands of an elementwise kernel are contiguous. */
static uint64_t find_transposed_vars(const tp_kernel *kernel) {
    uint64_t vars = 0;
    TP_EACH(packing, kernel->schedule.packings)
        vars |= tp_var_bit(packing->contiguous_var);
    return kernel->reduced ? 0 : vars & ~tp_var_bit(kernel->schedule.vector_var);
}

/* The smallest tile that holds the vectors and register tiles of the group's main kernels. */
static int64_t compute_tile_alignment(const tp_dispatch *dispatch, int var) {
    int64_t alignment = 1;
    double significant_cycles = find_heaviest_kernel(dispatch)->schedule.cycles / 4;
    TP_EACH(kernel, dispatch->kernels) {
        const tp_schedule *schedule = &(*kernel)->schedule;
        if (schedule->cycles < significant_cycles)
            continue;
        if (var == schedule->vector_var)
            alignment = tp_max(alignment, (int64_t)schedule->lanes * schedule->unroll);
        if ((*kernel)->reduced >> var & 1 &&
            !((*kernel)->reduced & tp_var_bit(schedule->vector_var)))
            alignment =
                tp_max(alignment,
                       tp_ceil_divide(MIN_TILE_REDUCTION_LENGTH,
                                      (int64_t)tp_count_iterations(
                                          *kernel, (*kernel)->reduced &
                                                       ~tp_get_leading_vars((uint32_t)var + 1))));
        if (var == schedule->jam_var)
            alignment = tp_max(alignment, dispatch->streams_panels && tp_find_panel_access(*kernel)
                                              ? tp_round_up(STREAMED_PANEL_ROWS, schedule->jam)
                                              : schedule->jam);
        if (find_transposed_vars(*kernel) >> var & 1)
            alignment = tp_max(alignment, TRANSPOSED_TILE);
    }
    return alignment;
}

static double count_new_bytes(tp_plan *plan, const tp_kernel *kernel, const tp_access *access,
                              int var) {
    if (!(access->vars >> var & 1) || access->tensor->visit == plan->visit_epoch)
        return 0;
    access->tensor->visit = plan->visit_epoch;
    return tp_count_tile_bytes(kernel, access);
}

static double estimate_footprint(tp_plan *plan, const tp_dispatch *dispatch, int var) {
    double bytes = 1;
    plan->visit_epoch++;
    TP_EACH(kernel, dispatch->kernels) {
        uint64_t collapsed = (*kernel)->schedule.collapsed;
        (*kernel)->schedule.collapsed = 0;
        TP_EACH(read, (*kernel)->reads)
            bytes += count_new_bytes(plan, *kernel, *read, var);
        TP_EACH(output, (*kernel)->outputs)
            for (uint32_t i = 0; i < output->count && !output->is_unread; i++)
                bytes += count_new_bytes(plan, *kernel, &output->targets[i], var);
        (*kernel)->schedule.collapsed = collapsed;
    }
    return bytes;
}

/* A single reduction is tiled along its reduction variables or along its results, but not both. */
static uint64_t find_tileable_vars(const tp_dispatch *dispatch) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    uint64_t vars = tp_get_leading_vars(dispatch->depth) & ~(kernel->serial | kernel->unrolled);
    if (dispatch->kernels.count > 1 || !(vars & kernel->reduced))
        return vars;
    double results = tp_count_iterations(kernel, ~kernel->reduced),
           length = tp_count_iterations(kernel, kernel->reduced);
    const tp_schedule *schedule = &kernel->schedule;
    double blocks = results / (schedule->jam * (kernel->reduced & tp_var_bit(schedule->vector_var)
                                                    ? 1
                                                    : schedule->lanes * schedule->unroll));
    bool is_long = length >= MIN_TILE_COUNT * MIN_PARTIAL_LENGTH;
    bool tiles_reduction = (kernel->reduced & 1 && (is_long || blocks < MIN_TILE_COUNT)) ||
                           (tp_find_panel_access(kernel) && tp_prefers_split_k(kernel));
    return vars & (tiles_reduction || (is_long && blocks < 4) ? kernel->reduced : ~kernel->reduced);
}

/* Outer loops first, until a tile is small enough and there are enough of them. */
static void tile_outer_loops(tp_plan *plan, tp_dispatch *dispatch, uint64_t vars, double cycles) {
    /* A transpose needs long rows on both sides, or the prefetcher does not help. */
    const tp_kernel *heaviest = find_heaviest_kernel(dispatch);
    double capacity = tp_prefers_split_k(heaviest) || find_transposed_vars(heaviest)
                          ? 2 * get_panel_bytes(plan)
                          : get_tile_bytes(plan);
    for (; vars; vars &= vars - 1) {
        int var = __builtin_ctzll(vars);
        int64_t alignment = compute_tile_alignment(dispatch, var),
                outer = tp_count_tiles(dispatch, 0);
        add_axis(dispatch, var, alignment);
        double bytes = estimate_footprint(plan, dispatch, var);
        bool last = !(vars & (vars - 1));
        if (!last &&
            (bytes > 2 * get_tile_bytes(plan) || tp_count_tiles(dispatch, 0) < MIN_TILE_COUNT))
            continue;
        int64_t extent = tp_get_tiled_extent(dispatch, var),
                requested = (int64_t)(capacity / bytes) * alignment;
        int64_t min_tile_count = tp_min(MIN_TILE_COUNT, (int64_t)(cycles / MIN_TASK_CYCLES));
        requested = tp_min(requested, extent / tp_ceil_divide(min_tile_count, outer));
        /* A scatter walks all of its indices again for each tile. */
        if (dispatch->kernels.at[0]->serial & tp_get_leading_vars((uint32_t)var))
            requested = extent / tp_ceil_divide(2, outer);
        dispatch->tiles[var] = tp_min(choose_tile_size(extent, alignment, requested), extent);
        return;
    }
}

/* K blocking costs about 10%, in packing and in reloaded accumulators. It is profitable if the
 * narrowest panel exceeds the cache, or if a narrow one would fetch a line of the other operand for
 * each term. */
static bool should_block_k(const tp_plan *plan, const tp_kernel *kernel, double narrowest) {
    const tp_schedule *schedule = &kernel->schedule;
    bool is_transposed = false;
    TP_EACH(read, kernel->reads)
        is_transposed |= tp_index_get_coefficient((*read)->flat, schedule->jam_var) == 1;
    return kernel->extents[schedule->jam_var] >= PANEL_ROWS / 2 &&
           narrowest > (is_transposed ? get_panel_bytes(plan) / 4 : 2 * get_panel_bytes(plan));
}

/* The panel's variables are outermost, so that one packed copy serves every row. */
static void tile_gemm(const tp_plan *plan, tp_dispatch *dispatch, tp_kernel *kernel,
                      uint64_t vars) {
    const tp_schedule *schedule = &kernel->schedule;
    const tp_access *panel = tp_find_panel_access(kernel);
    int n_var = schedule->vector_var, m_var = schedule->jam_var;
    int64_t width = (int64_t)schedule->lanes * schedule->unroll;
    double column = tp_count_iterations(kernel, panel->vars & kernel->reduced) *
                    (double)tp_size_of(panel->tensor->element_type);
    int64_t requested = tp_min((int64_t)(get_panel_bytes(plan) / column), MAX_PANEL_COLUMNS),
            max_row_count = PANEL_ROWS;
    if (should_block_k(plan, kernel, column * (double)width)) {
        kernel->max_chunk_length = K_BLOCK_LENGTH;
        max_row_count *= 2;
        requested = (int64_t)get_panel_bytes(plan) /
                    (K_BLOCK_LENGTH * tp_size_of(panel->tensor->element_type));
    }
    for (int outside = 1; outside >= 0; outside--) {
        for (uint64_t rest = vars & (outside ? panel->vars : ~panel->vars); rest;
             rest &= rest - 1) {
            int var = __builtin_ctzll(rest);
            int64_t extent = tp_get_tiled_extent(dispatch, var);
            int64_t rows =
                tp_min(max_row_count, extent * tp_count_tiles(dispatch, 0) / MIN_TILE_COUNT);
            add_axis(dispatch, var,
                     var == n_var   ? choose_tile_size(extent, width, requested)
                     : var == m_var ? tp_max(rows / schedule->jam, 1) * schedule->jam
                                    : 1);
        }
    }
}

static void count_tasks(tp_dispatch *dispatch, double tile_cycles) {
    int64_t tiles = dispatch->tile_count = tp_count_tiles(dispatch, 0);
    double even = (double)tiles / TARGET_TASK_COUNT, longest = MAX_TASK_CYCLES / tile_cycles;
    int64_t tile_count = (int64_t)(even < longest ? even : longest);
    tile_count = tp_max(tp_max(tile_count, (int64_t)(MIN_TASK_CYCLES / tile_cycles)), 1);
    /* A task adds up its tiles' results one after another. */
    const tp_kernel *first = dispatch->kernels.at[0];
    if (dispatch->axis_count && first->reduced >> dispatch->axes[0] & 1 && tp_has_float_sum(first))
        tile_count = tp_min(tile_count, 2 * TP_SUM_BLOCK_LENGTH);
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(packing, (*kernel)->schedule.packings) {
            int64_t reuse_count = tp_count_reusing_tiles(*kernel, packing);
            double min_tile_count =
                WORK_PER_PACKING * (double)packing->size / PACKING_BYTES_PER_CYCLE / tile_cycles;
            int64_t parts = tp_max((int64_t)((double)reuse_count / (min_tile_count + 1)), 1);
            tile_count = tp_max(tile_count, tp_ceil_divide(reuse_count, parts));
        }
        if (dispatch->axis_count && (*kernel)->reduced >> dispatch->axes[0] & 1) {
            double length = tp_count_iterations(*kernel, (*kernel)->reduced);
            double reuse = tp_is_contraction(*kernel) ? (*kernel)->schedule.jam : 1;
            tile_count =
                tp_max(tile_count, (int64_t)(MIN_PARTIAL_LENGTH * reuse * (double)tiles / length));
        }
    }
    dispatch->tiles_per_task = tp_min(tile_count, tp_ceil_divide(tiles, 2));
    dispatch->tasks = tp_ceil_divide(tiles, dispatch->tiles_per_task);
}

/* A tile is a few whole rows: few enough that the prefetched ones stay in the L1 cache, and enough
 * to repay the update of the partial results. There are 2^n tasks, which most thread counts divide.
 */
static void tile_streamed_rows(tp_plan *plan, tp_dispatch *dispatch, const tp_access *access,
                               int var) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    int64_t size = tp_size_of(access->tensor->element_type), extent = kernel->extents[var];
    int64_t bytes = (int64_t)tp_count_iterations(kernel, access->vars) * size;
    int64_t use_count = (int64_t)tp_count_iterations(kernel, ~(access->vars | kernel->unrolled));
    int64_t row_count = (int64_t)tp_count_iterations(kernel, access->vars & kernel->reduced);
    int64_t min_row_count = tp_min(tp_max(4 / size, 2) * use_count, MIN_TILE_REDUCTION_LENGTH);
    add_axis(dispatch, var,
             choose_tile_size(extent, tp_ceil_divide(min_row_count, row_count / extent),
                              plan->target->l1_bytes / 4 / (bytes / extent)));
    drop_whole_axes(dispatch);
    dispatch->tasks = 1;
    schedule_kernels(plan, dispatch);
    int64_t task_count = tp_min(bytes / STREAM_TASK_BYTES,
                                row_count * size / (use_count * STREAM_BYTES_PER_PARTIAL));
    dispatch->tile_count = tp_count_tiles(dispatch, 0);
    dispatch->tiles_per_task = tp_min(
        tp_ceil_divide(dispatch->tile_count, tp_round_up_to_power_of_two(tp_max(task_count, 2))),
        TP_DOT_BLOCK_LENGTH);
    dispatch->tasks = tp_ceil_divide(dispatch->tile_count, dispatch->tiles_per_task);
}

static void choose_tiles(tp_plan *plan, tp_dispatch *dispatch) {
    double cycles = schedule_kernels(plan, dispatch);
    uint64_t vars = cycles < MIN_PARALLEL_CYCLES ? 0 : find_tileable_vars(dispatch);
    tp_kernel *heaviest = find_heaviest_kernel(dispatch);
    int row_var;
    const tp_access *streamed = tp_find_streamed_rows(heaviest, &row_var);
    if (streamed && tp_is_contraction(heaviest) && dispatch->kernels.count == 1 &&
        cycles >= MIN_PARALLEL_CYCLES) {
        tile_streamed_rows(plan, dispatch, streamed, row_var);
        return;
    }
    uint64_t tiled =
        tp_var_bit(heaviest->schedule.vector_var) | tp_var_bit(heaviest->schedule.jam_var);
    if ((dispatch->min_depth || dispatch->kernels.count == 1) && tp_find_panel_access(heaviest) &&
        !(tiled & ~vars))
        tile_gemm(plan, dispatch, heaviest, vars);
    else
        tile_outer_loops(plan, dispatch, vars, cycles);
    drop_whole_axes(dispatch);
    dispatch->tasks = 1;
    count_tasks(dispatch, schedule_kernels(plan, dispatch) + 1);
}

void tp_tile_dispatch(tp_plan *plan, tp_dispatch *dispatch) {
    choose_tiles(plan, dispatch);
    tp_plan_prefetches(plan, dispatch);
    if (!dispatch->axis_count)
        return;
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(output, (*kernel)->outputs) {
            if (output->kind != TP_OUTPUT_REDUCE || !((*kernel)->reduced >> dispatch->axes[0] & 1))
                continue;
            tp_dispatch *finish = tp_split_reduction(plan, *kernel, output);
            count_tasks(finish, schedule_kernels(plan, finish) + 1);
            tp_append_dispatch(plan, finish);
        }
    }
    tp_find_tile_locals(dispatch);
}
