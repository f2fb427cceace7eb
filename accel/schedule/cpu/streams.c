/* Operands that come from memory, and are read about once.
 *
 * A register tile reads a few bytes from each of many rows, an order that hardware prefetchers do
 * not follow. If a kernel's tile of such an operand is one dense block, the kernel prefetches that
 * block in address order instead, as fast as it consumes it. */
#include "accel/schedule/cpu/streams.h"

enum {
    /* Past this total, a function's inputs evict each other between launches, however small. */
    MAX_CACHED_INPUT_BYTES = 8 << 20,
    MAX_CACHED_RESULT_BYTES = 8 << 20,
    MAX_CACHED_TOTAL_BYTES = 24 << 20, /* of the inputs and one kernel's results */
    MIN_COLD_INPUT_BYTES = 32 << 10,
    MAX_WINDOW_BYTES = 256 << 10,
    MAX_PREFETCHED_USES = 128, /* with more, the arithmetic hides the latency */
    PREFETCHED_ROW_COUNT = 8,
    LATENCY_BYTES = 4096, /* that a core consumes while a line arrives from memory */
};

static bool is_input(const tp_plan *plan, const tp_tensor *tensor) {
    tp_op op = tp_op_of(plan->fn, tensor->value);
    return (op == TP_OP_ARG || op == TP_OP_CONST_DATA) &&
           tp_tensor_count_bytes(tensor) >= MIN_COLD_INPUT_BYTES;
}

static double count_input_bytes(const tp_plan *plan) {
    double bytes = 0;
    TP_EACH(tensor, plan->tensors)
        bytes += is_input(plan, *tensor) ? (double)tp_tensor_count_bytes(*tensor) : 0;
    return bytes;
}

void tp_find_cold_tensors(tp_plan *plan) {
    double input_bytes = count_input_bytes(plan);
    TP_EACH(tensor, plan->tensors)
        (*tensor)->is_cold = tp_tensor_count_bytes(*tensor) > TP_MAX_CACHED_BYTES ||
                             (input_bytes > MAX_CACHED_INPUT_BYTES && is_input(plan, *tensor));
}

/* The variable of `vars` with the largest stride. */
static int find_outermost_var(const tp_access *access, uint64_t vars) {
    int outermost = TP_NO_VAR;
    for (vars &= access->vars; vars; vars &= vars - 1)
        if (outermost == TP_NO_VAR ||
            tp_index_get_coefficient(access->flat, __builtin_ctzll(vars)) >
                tp_index_get_coefficient(access->flat, outermost))
            outermost = __builtin_ctzll(vars);
    return outermost;
}

const tp_access *tp_find_streamed_rows(const tp_kernel *kernel, int *row_var) {
    TP_EACH(read, kernel->reads) {
        const tp_access *access = *read;
        double use_count = tp_count_iterations(kernel, ~(access->vars | kernel->unrolled));
        if (!access->tensor->is_cold || use_count > TP_MAX_STREAM_USES || kernel->serial)
            continue;
        *row_var = find_outermost_var(access, ~kernel->unrolled);
        for (uint64_t vars = access->vars & ~kernel->reduced; vars; vars &= vars - 1)
            if (kernel->reduced & tp_var_bit(*row_var) &&
                tp_index_get_coefficient(access->flat, __builtin_ctzll(vars)) == 1)
                return access;
    }
    return NULL;
}

/* Whether the loops over one tile read every element of one range of addresses, once. */
static bool sweeps_dense_block(const tp_kernel *kernel, const tp_access *access) {
    const tp_schedule *schedule = &kernel->schedule;
    uint64_t loops = tp_get_loop_vars(kernel) & ~kernel->unrolled;
    if (access->predicate.id || access->flat->non_affine_vars & (loops | schedule->collapsed))
        return false;
    for (uint64_t vars = loops & ~access->vars; vars; vars &= vars - 1) {
        int var = __builtin_ctzll(vars);
        if (tp_get_trip_count(kernel, var, false) > tp_get_loop_step(schedule, var) &&
            !tp_is_contraction(kernel))
            return false;
    }
    double span = 1;
    for (uint64_t vars = loops & access->vars; vars; vars &= vars - 1) {
        int var = __builtin_ctzll(vars);
        int64_t stride = tp_index_get_coefficient(access->flat, var);
        if (stride <= 0)
            return false;
        span += (double)stride * (double)(tp_get_trip_count(kernel, var, false) - 1);
    }
    return span == tp_count_tile_iterations(kernel, access->vars & loops);
}

/* The bytes within which the loops read out of address order. */
static int64_t compute_window_bytes(const tp_kernel *kernel, const tp_access *access) {
    const tp_schedule *schedule = &kernel->schedule;
    uint64_t vars = tp_get_loop_vars(kernel) & access->vars;
    for (uint32_t level = 0; level < schedule->depth && vars; level++) {
        int var = schedule->order[level], outermost = find_outermost_var(access, vars);
        int64_t step = tp_get_loop_step(schedule, var);
        if (var == outermost && step == 1) {
            vars &= ~tp_var_bit(var);
            continue;
        }
        if (var != outermost && tp_get_trip_count(kernel, var, false) <= step)
            continue;
        return (var == outermost ? step : tp_get_trip_count(kernel, outermost, false)) *
               tp_index_get_coefficient(access->flat, outermost) *
               tp_size_of(access->tensor->element_type);
    }
    return 0;
}

static uint32_t count_readers(const tp_dispatch *dispatch, const tp_tensor *tensor) {
    uint32_t count = 0;
    TP_EACH(reader, tensor->readers)
        count += (*reader)->dispatch == dispatch;
    return count;
}

/* Of a fusion group's kernels that read a tensor, the longest overlaps most of its latency. */
static bool is_longest_reader(const tp_kernel *kernel, const tp_tensor *tensor) {
    TP_EACH(reader, tensor->readers)
        if ((*reader)->dispatch == kernel->dispatch && *reader != kernel &&
            (*reader)->schedule.cycles > kernel->schedule.cycles)
            return false;
    return true;
}

static void plan_kernel_prefetches(tp_plan *plan, tp_kernel *kernel) {
    tp_schedule *schedule = &kernel->schedule;
    TP_EACH(read, kernel->reads) {
        const tp_access *access = *read;
        bool is_packed = false,
             is_produced_here =
                 access->tensor->producer && access->tensor->producer->dispatch == kernel->dispatch;
        TP_EACH(packing, schedule->packings)
            is_packed |= packing->access == access;
        if (!access->tensor->is_cold || is_produced_here || is_packed ||
            !(access->vars & tp_var_bit(schedule->vector_var)) || schedule->chunk ||
            tp_count_iterations(kernel, ~(access->vars | kernel->unrolled)) > MAX_PREFETCHED_USES ||
            !is_longest_reader(kernel, access->tensor) || !sweeps_dense_block(kernel, access))
            continue;
        /* Another kernel may read all of the next tile before this one runs again. */
        int64_t window = count_readers(kernel->dispatch, access->tensor) > 1
                             ? (int64_t)tp_count_tile_bytes(kernel, access)
                             : compute_window_bytes(kernel, access);
        if (window <= MAX_WINDOW_BYTES)
            TP_PUSH(plan->arena, &schedule->prefetches,
                    ((tp_prefetch){access, window + LATENCY_BYTES, false}));
    }
}

/* The tile of a transpose stores short pieces of many rows. */
static void plan_store_prefetches(tp_plan *plan, tp_kernel *kernel) {
    tp_schedule *schedule = &kernel->schedule;
    if (kernel->reduced || schedule->depth < 2 || schedule->vector_var == TP_NO_VAR ||
        !kernel->dispatch->tiles[schedule->vector_var])
        return;
    TP_EACH(output, kernel->outputs) {
        const tp_access *target = output->targets;
        int64_t stride =
            tp_index_get_coefficient(target->flat, schedule->order[schedule->depth - 2]);
        if (output->kind == TP_OUTPUT_STORE && !output->is_unread && target->tensor->is_cold &&
            schedule->packings.count &&
            tp_index_get_coefficient(target->flat, schedule->vector_var) == 1)
            TP_PUSH(plan->arena, &schedule->prefetches,
                    ((tp_prefetch){target,
                                   PREFETCHED_ROW_COUNT * stride *
                                       tp_size_of(target->tensor->element_type),
                                   true}));
    }
}

void tp_plan_prefetches(tp_plan *plan, const tp_dispatch *dispatch) {
    TP_EACH(kernel, dispatch->kernels)
        plan_kernel_prefetches(plan, *kernel);
    if (dispatch->kernels.count == 1)
        plan_store_prefetches(plan, dispatch->kernels.at[0]);
}

/* A result that nothing here reads, that does not overwrite an argument, and whose rows are whole
 * cache lines. */
static bool can_bypass_cache(const tp_plan *plan, const tp_kernel *kernel,
                             const tp_output *output) {
    const tp_tensor *tensor = output->targets->tensor;
    if (output->kind != TP_OUTPUT_STORE || tensor->readers.count || !tensor->allocation ||
        tensor->allocation->space != TP_IN_RESULT || !tp_is(tensor->element_type, TP_NUMBER_KINDS))
        return false;
    for (size_t i = 0; i < plan->fn->signature.param_count; i++)
        if (plan->fn->signature.params[i].donated_to == tensor->allocation->index + 1)
            return false;
    for (uint64_t vars = tp_get_leading_vars(kernel->var_count) & ~kernel->schedule.collapsed; vars;
         vars &= vars - 1)
        if (__builtin_ctzll(vars) != kernel->schedule.vector_var &&
            tp_index_get_coefficient(output->targets->flat, __builtin_ctzll(vars)) *
                tp_size_of(tensor->element_type) % plan->target->cache_line_bytes)
            return false;
    return !tensor->updaters.count;
}

/* The lines that a kernel stores to can be fetched during a longer one before it. */
static void prefetch_group_store(tp_plan *plan, const tp_kernel *kernel, const tp_output *output) {
    const tp_tensor *tensor = output->targets->tensor;
    if (plan->is_gpu || output->kind != TP_OUTPUT_STORE || output->is_unread || !tensor->is_cold ||
        tensor->is_tile_local || tensor->bypasses_cache ||
        !sweeps_dense_block(kernel, output->targets))
        return;
    tp_kernel *longest = NULL;
    for (uint32_t i = 0; i < kernel->index_in_dispatch; i++) {
        tp_kernel *other = kernel->dispatch->kernels.at[i];
        if (other->var_count == kernel->var_count &&
            !memcmp(other->extents, kernel->extents, sizeof kernel->extents) &&
            other->schedule.cycles > (longest ?: kernel)->schedule.cycles)
            longest = other;
    }
    if (longest)
        TP_PUSH(plan->arena, &longest->schedule.prefetches,
                ((tp_prefetch){output->targets, 0, false}));
}

/* An ordinary store first reads its cache line from memory. */
void tp_find_streamed_results(tp_plan *plan) {
    double input_bytes = count_input_bytes(plan);
    TP_EACH_DISPATCH(dispatch, plan) {
        TP_EACH(kernel, (*dispatch)->kernels) {
            int64_t bytes = 0;
            TP_EACH(output, (*kernel)->outputs)
                bytes += can_bypass_cache(plan, *kernel, output)
                             ? tp_tensor_count_bytes(output->targets->tensor)
                             : 0;
            bool exceeds_cache = bytes > MAX_CACHED_RESULT_BYTES &&
                                 input_bytes + (double)bytes > MAX_CACHED_TOTAL_BYTES;
            TP_EACH(output, (*kernel)->outputs)
                output->targets->tensor->bypasses_cache = plan->target->x86_level &&
                                                          exceeds_cache &&
                                                          can_bypass_cache(plan, *kernel, output);
            TP_EACH(output, (*kernel)->outputs)
                prefetch_group_store(plan, *kernel, output);
        }
    }
}
