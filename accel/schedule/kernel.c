/* Queries on kernels and dispatches. */
#include "accel/schedule/kernel.h"

/* Split-K pays when the results are too few to keep the threads busy, and K is long enough that the
 * partial results are small beside the operands. */
enum { MIN_SPLIT_K = 4096, MAX_SPLIT_K_RESULTS = 1 << 15, MIN_K_SQUARED_PER_RESULT = 256 };

int64_t tp_get_trip_count(const tp_kernel *kernel, int var, bool last_tile) {
    int64_t count = 1;
    do {
        int64_t extent = kernel->extents[var], tile = tp_get_tile_size(kernel, var);
        count *= !tile ? extent : last_tile && extent % tile ? extent % tile : tile;
    } while (var-- && kernel->schedule.collapsed >> var & 1);
    return count;
}

uint64_t tp_get_loop_vars(const tp_kernel *kernel) {
    uint64_t vars = tp_get_leading_vars(kernel->var_count) & ~kernel->schedule.collapsed;
    for (uint64_t rest = vars; rest; rest &= rest - 1)
        if (tp_get_trip_count(kernel, __builtin_ctzll(rest), false) == 1)
            vars &= ~(rest & -rest);
    return vars;
}

double tp_count_tile_iterations(const tp_kernel *kernel, uint64_t vars) {
    double count = 1;
    for (vars &= tp_get_loop_vars(kernel); vars; vars &= vars - 1)
        count *= (double)tp_get_trip_count(kernel, __builtin_ctzll(vars), false);
    return count;
}

double tp_count_tile_bytes(const tp_kernel *kernel, const tp_access *access) {
    double count = tp_count_tile_iterations(kernel, access->vars),
           whole = (double)access->tensor->count;
    const tp_fft_stage *stage = kernel->outputs.at[0].fft_stage;
    if (stage)
        count *= (double)(2 * tp_count_fft_tile_samples(stage));
    else if (kernel->outputs.at[0].kind == TP_OUTPUT_ROWS)
        count *= (double)access->tensor->dims[access->tensor->rank - 1];
    return (count < whole ? count : whole) * (double)tp_size_of(access->tensor->element_type);
}

const tp_access *tp_find_shared_read(const tp_kernel *kernel, int var) {
    TP_EACH(read, kernel->reads)
        if ((*read)->vars & tp_var_bit(kernel->schedule.vector_var) &&
            !((*read)->vars >> var & 1) && (*read)->vars & kernel->reduced)
            return *read;
    return NULL;
}

const tp_access *tp_find_panel_access(const tp_kernel *kernel) {
    const tp_schedule *schedule = &kernel->schedule;
    if (schedule->jam_var == TP_NO_VAR || kernel->reduced & tp_var_bit(schedule->vector_var))
        return NULL;
    return tp_find_shared_read(kernel, schedule->jam_var);
}

static void append_vars(tp_schedule *schedule, uint64_t vars) {
    for (; vars; vars &= vars - 1)
        schedule->order[schedule->depth++] = __builtin_ctzll(vars);
}

/* A contraction's terms follow its panel through memory, whatever order its op lists them in. */
static void append_reduced_vars(tp_kernel *kernel, uint64_t vars) {
    const tp_access *panel = tp_is_contraction(kernel) ? tp_find_panel_access(kernel) : NULL;
    while (vars) {
        int outermost = __builtin_ctzll(vars);
        for (uint64_t rest = panel ? vars : 0; rest; rest &= rest - 1)
            if (tp_index_get_coefficient(panel->flat, __builtin_ctzll(rest)) >
                tp_index_get_coefficient(panel->flat, outermost))
                outermost = __builtin_ctzll(rest);
        append_vars(&kernel->schedule, tp_var_bit(outermost));
        vars &= ~tp_var_bit(outermost);
    }
}

void tp_order_loops(tp_kernel *kernel) {
    tp_schedule *schedule = &kernel->schedule;
    uint64_t vars = tp_get_loop_vars(kernel), reduced = vars & kernel->reduced;
    uint64_t vector = tp_var_bit(schedule->vector_var), jammed = tp_var_bit(schedule->jam_var);
    bool panel_stays = tp_find_panel_access(kernel);
    append_vars(schedule, vars & ~(reduced | vector | jammed));
    append_vars(schedule, panel_stays ? vector : jammed);
    append_vars(schedule, panel_stays ? jammed : vector & ~reduced);
    append_reduced_vars(kernel, reduced & ~vector & ~kernel->unrolled);
    append_vars(schedule, reduced & vector);
    append_vars(schedule, kernel->unrolled);
}

int64_t tp_get_tiled_extent(const tp_dispatch *dispatch, int var) {
    return dispatch->kernels.at[0]->extents[var];
}

int64_t tp_count_tiles_along(const tp_dispatch *dispatch, int var) {
    return tp_ceil_divide(tp_get_tiled_extent(dispatch, var), dispatch->tiles[var]);
}

int64_t tp_count_tiles(const tp_dispatch *dispatch, uint32_t first_axis) {
    int64_t count = 1;
    for (uint32_t a = first_axis; a < dispatch->axis_count; a++)
        count *= tp_count_tiles_along(dispatch, dispatch->axes[a]);
    return count;
}

int64_t tp_count_reusing_tiles(const tp_kernel *kernel, const tp_packing *packing) {
    if (kernel->schedule.chunk)
        return 1;
    const tp_dispatch *dispatch = kernel->dispatch;
    uint32_t axis = dispatch->axis_count;
    while (axis && !(packing->access->vars >> dispatch->axes[axis - 1] & 1))
        axis--;
    return tp_count_tiles(dispatch, axis);
}

bool tp_prefers_split_k(const tp_kernel *kernel) {
    double results = tp_count_iterations(kernel, ~kernel->reduced),
           length = tp_count_iterations(kernel, kernel->reduced);
    return tp_is_contraction(kernel) && results <= MAX_SPLIT_K_RESULTS && length >= MIN_SPLIT_K &&
           length * length >= MIN_K_SQUARED_PER_RESULT * results;
}

void tp_find_tile_locals(const tp_dispatch *dispatch) {
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(output, (*kernel)->outputs) {
            for (uint32_t i = 0; i < output->count && output->kind != TP_OUTPUT_UPDATE; i++) {
                tp_tensor *tensor = output->targets[i].tensor;
                tensor->is_tile_local = tensor->storage == TP_STORAGE_MEMORY && !tensor->escapes;
                TP_EACH(reader, tensor->readers)
                    tensor->is_tile_local &= (*reader)->dispatch == dispatch;
            }
        }
    }
}

const tp_access *tp_find_writing_access(const tp_tensor *tensor, const tp_output **output) {
    TP_EACH(candidate, tensor->producer->outputs) {
        *output = candidate;
        for (uint32_t i = 0; i < candidate->count; i++)
            if (candidate->targets[i].tensor == tensor)
                return &candidate->targets[i];
    }
    unreachable();
}

tp_value tp_find_forwarded_value(const tp_kernel *kernel, const tp_access *access) {
    if (access->tensor->producer != kernel)
        return TP_NO_VALUE;
    const tp_output *output;
    tp_find_writing_access(access->tensor, &output);
    return output->inputs[0];
}

void tp_get_stored_dims(const tp_tensor *tensor, int64_t *dims) {
    const tp_output *output;
    const tp_access *written =
        tensor->is_tile_local ? tp_find_writing_access(tensor, &output) : NULL;
    for (uint32_t d = 0; d < tensor->rank; d++) {
        uint64_t vars = written ? written->indices[d]->vars : 0;
        int64_t tile = vars ? tensor->producer->dispatch->tiles[__builtin_ctzll(vars)] : 0;
        dims[d] = tile ? tile : tensor->dims[d];
    }
}

bool tp_stays_in_tile(const tp_access *read, const tp_access *written, uint32_t depth) {
    if (read->tensor->rank != written->tensor->rank)
        return !depth;
    uint64_t aligned = 0;
    for (uint32_t d = 0; d < read->tensor->rank; d++) {
        const tp_index *at = written->indices[d];
        if (read->tensor->dims[d] != written->tensor->dims[d])
            return !depth;
        if (read->indices[d] == at && at->vars && tp_index_is_var(at, __builtin_ctzll(at->vars)))
            aligned |= at->vars;
    }
    return !(tp_get_leading_vars(depth) & ~aligned);
}

bool tp_has_float_sum(const tp_kernel *kernel) {
    TP_EACH(output, kernel->outputs)
        for (uint32_t i = 0; i < output->count; i++)
            if (tp_is_float_sum(output, i))
                return true;
    return false;
}
