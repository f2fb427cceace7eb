/* Creates a kernel for each materialized value, and a dispatch for each kernel, in program order.
 */
#include "accel/schedule/create_kernels.h"
#include "accel/schedule/body/body.h"
#include "accel/schedule/cpu/masks.h"
#include "accel/schedule/materialize.h"
#include "accel/schedule/reduction.h"
#include "accel/schedule/uses.h"

static tp_kernel *create_kernel(tp_plan *plan) {
    tp_kernel *kernel = TP_NEW(plan->arena, tp_kernel, 1);
    kernel->schedule.jam = kernel->schedule.unroll = 1;
    return kernel;
}

/* A dimension of length 1 gets no loop. */
static const tp_index *add_var(tp_plan *plan, tp_kernel *kernel, int64_t extent, bool reduced) {
    if (extent == 1)
        return tp_index_constant(&plan->index_table, 0);
    int var = (int)kernel->var_count++;
    kernel->extents[var] = extent;
    kernel->reduced |= reduced ? tp_var_bit(var) : 0;
    return tp_index_var(&plan->index_table, var, extent);
}

static void add_vars(tp_plan *plan, tp_kernel *kernel, const int64_t *dims, uint32_t rank,
                     const tp_index **indices) {
    for (uint32_t d = 0; d < rank; d++)
        indices[d] = add_var(plan, kernel, dims[d], false);
}

static void add_output(tp_plan *plan, tp_kernel *kernel, tp_output output,
                       tp_tensor *const *targets, const tp_index *const *indices,
                       tp_value predicate) {
    output.targets = TP_NEW(plan->arena, tp_access, output.count);
    for (uint32_t i = 0; i < output.count; i++) {
        output.targets[i] = tp_make_access(plan, targets[i], indices, predicate);
        targets[i]->producer = kernel;
    }
    TP_PUSH(plan->arena, &kernel->outputs, output);
}

static tp_dispatch *create_dispatch(tp_plan *plan, tp_kernel *kernel, tp_block block) {
    tp_dispatch *dispatch = kernel->dispatch = TP_NEW(plan->arena, tp_dispatch, 1);
    dispatch->block = block;
    dispatch->depth = kernel->var_count;
    TP_PUSH(plan->arena, &dispatch->kernels, kernel);
    tp_collect_kernel_uses(plan, kernel);
    return dispatch;
}

static tp_dispatch *append_kernel(tp_plan *plan, tp_kernel *kernel, tp_value value) {
    tp_dispatch *dispatch = create_dispatch(plan, kernel, tp_node_of(plan->fn, value)->block);
    tp_append_dispatch(plan, dispatch);
    return dispatch;
}

static tp_output make_output(tp_plan *plan, tp_output_kind kind, tp_value origin, tp_value input) {
    return (tp_output){kind, origin, 1, 1, .inputs = TP_COPY(plan->arena, &input, 1)};
}

/* The loops of an elementwise kernel; each covers a factor of one dimension. */
typedef struct loop_factors {
    uint32_t count;
    struct {
        uint32_t dim;
        int64_t extent;
    } at[TP_MAX_DIMS];
} loop_factors;

static tp_kernel *create_map_kernel(tp_plan *plan, tp_tensor *tensor, const loop_factors *loops) {
    tp_kernel *kernel = create_kernel(plan);
    const tp_index *indices[TP_MAX_DIMS];
    for (uint32_t d = 0; d < tensor->rank; d++)
        indices[d] = tp_index_constant(&plan->index_table, 0);
    for (uint32_t i = 0; i < loops->count; i++) {
        int64_t extent = loops->at[i].extent;
        const tp_index **index = &indices[loops->at[i].dim];
        *index =
            tp_index_add(&plan->index_table, add_var(plan, kernel, extent, false), *index, extent);
    }
    tp_value element = tp_compute_element(plan, tensor, indices, TP_NO_VALUE);
    add_output(plan, kernel, make_output(plan, TP_OUTPUT_STORE, tensor->value, element), &tensor,
               indices, TP_NO_VALUE);
    tp_collect_kernel_uses(plan, kernel);
    return kernel;
}

static bool is_gathered(const tp_kernel *kernel, const tp_access *read) {
    int64_t step;
    return !tp_index_get_lane_stride(read->flat, (int)kernel->var_count - 1, TP_MAX_REGISTER_LANES,
                                     &step) ||
           step > 1;
}

/* A reshape that merges transposed dimensions divides the loop variables. If that would prevent a
 * vector load, the loop is split into the quotient and the remainder. */
static bool split_divided_loop(const tp_kernel *kernel, loop_factors *loops) {
    TP_EACH(read, kernel->reads) {
        const tp_index *flat = (*read)->flat;
        for (size_t i = 0; i < flat->count && loops->count < TP_MAX_DIMS; i++) {
            const tp_atom *atom = flat->terms[i].atom;
            if (atom->kind != TP_ATOM_QUOTIENT || !is_gathered(kernel, *read))
                continue;
            int var = __builtin_ctzll(atom->vars);
            if (!tp_index_is_var(atom->dividend, var) || kernel->extents[var] % atom->divisor)
                continue;
            memmove(loops->at + var + 1, loops->at + var,
                    (loops->count++ - var) * sizeof *loops->at);
            loops->at[var].extent /= atom->divisor;
            loops->at[var + 1].extent = atom->divisor;
            return true;
        }
    }
    return false;
}

static void add_pointwise(tp_plan *plan, tp_tensor *tensor) {
    loop_factors loops = {};
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->dims[d] > 1)
            loops.at[loops.count++] = (typeof(*loops.at)){d, tensor->dims[d]};
    tp_kernel *kernel;
    do
        kernel = create_map_kernel(plan, tensor, &loops);
    while (!plan->is_gpu && tensor->storage == TP_STORAGE_MEMORY &&
           split_divided_loop(kernel, &loops));
    append_kernel(plan, kernel, tensor->value)->in_registers =
        tensor->storage == TP_STORAGE_REGISTER;
}

/* The short loops over the fields of a packed operand: those that its largest read is invariant in.
 */
static uint64_t find_unrolled_vars(const tp_kernel *kernel) {
    uint64_t read_vars = 0, vars = 0;
    TP_EACH(read, kernel->reads)
        if (tp_count_iterations(kernel, (*read)->vars) > tp_count_iterations(kernel, read_vars))
            read_vars = (*read)->vars;
    for (uint64_t rest = kernel->reduced & ~read_vars; rest; rest &= rest - 1)
        if (tp_count_iterations(kernel, vars | (rest & -rest)) <= TP_MAX_UNROLLED_EXTENT)
            vars |= rest & -rest;
    return kernel->reduced & read_vars ? vars : 0;
}

static tp_tensor *create_temporary(tp_plan *plan, const tp_tensor *model, const int64_t *dims,
                                   uint32_t rank) {
    tp_tensor *temporary = tp_tensor_new(plan, model->element_type, dims, rank);
    temporary->storage = TP_STORAGE_MEMORY;
    temporary->block = model->block;
    return temporary;
}

static void add_value(tp_plan *plan, tp_value value);

/* Creates the kernels that a later value of `block` needs, ahead of their turn. */
static void add_value_early(tp_plan *plan, tp_value value, tp_block block) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (node->block.id != block.id || node->op == TP_OP_PHI)
        return;
    for (uint32_t i = 0; i < node->arg_count; i++)
        add_value_early(plan, node->args[i], block);
    add_value(plan, value);
}

static tp_value build_demand(tp_plan *plan, tp_value dot, const tp_index *const *point,
                             int64_t term_count) {
    bool is_needed_if;
    tp_value mask = tp_find_result_mask(plan, plan->sole_users, dot, term_count, &is_needed_if);
    if (!mask.id)
        return mask;
    const tp_tensor *result = tp_get_tensor(plan, dot);
    tp_tensor *bools = tp_get_tensor(plan, mask);
    add_value_early(plan, mask, result->block);
    const tp_index *indices[TP_MAX_DIMS];
    tp_index_unflatten(&plan->index_table,
                       tp_index_flatten(&plan->index_table, point, result->dims, result->rank),
                       bools->dims, bools->rank, indices);
    tp_value element = tp_build_element(plan, bools, indices, TP_NO_VALUE);
    return is_needed_if ? element : tp_build_unary(plan->builder, TP_OP_NOT, element);
}

/* Adds a kernel that sums 0 times each right factor, and returns whether that is 0. */
static tp_value build_finite_test(tp_plan *plan, tp_output output) {
    tp_tensor *right = tp_get_operand_tensor(plan, tp_node_of(plan->fn, output.origin), 1);
    tp_tensor *sum = create_temporary(plan, tp_get_tensor(plan, output.origin), NULL, 0);
    tp_kernel *kernel = create_kernel(plan);
    const tp_index *point[TP_MAX_DIMS];
    for (uint32_t d = 0; d < right->rank; d++)
        point[d] = add_var(plan, kernel, right->dims[d], true);
    tp_value factors[] = {tp_build_zero(plan->builder, right->element_type),
                          tp_build_element(plan, right, point, TP_NO_VALUE)};
    output.inputs = TP_COPY(plan->arena, factors, 2);
    add_output(plan, kernel, output, &sum, point, TP_NO_VALUE);
    append_kernel(plan, kernel, output.origin);
    return tp_build_binary(plan->builder, TP_OP_EQ, tp_body_load(plan, sum, point, TP_NO_VALUE),
                           output.start_values[0]);
}

static void add_reduction(tp_plan *plan, tp_value value) {
    tp_kernel *kernel = create_kernel(plan);
    tp_reduction_space space = tp_get_reduction_space(plan, value);
    bool scans = tp_op_of(plan->fn, value) == TP_OP_SCAN;
    const tp_index *point[2 * TP_MAX_RANK], *indices[2 * TP_MAX_RANK];
    for (uint32_t d = 0, kept = 0; d < space.rank; d++) {
        point[d] = add_var(plan, kernel, space.extents[d], space.is_reduced[d]);
        if (scans || !space.is_reduced[d])
            indices[kept++] = point[d];
    }
    tp_output output = tp_build_reduction_at(plan, value, point, TP_NO_VALUE);
    tp_classify_combiner(plan, &output, kernel->reduced);
    if (scans || output.combiner.kind == TP_COMBINE_ORDERED)
        kernel->serial = kernel->reduced;
    bool is_cpu_dot = tp_op_of(plan->fn, value) == TP_OP_DOT && !plan->is_gpu;
    if (is_cpu_dot && tp_may_have_zero_terms(plan, value, space.length))
        output.can_skip_zeros = build_finite_test(plan, output);
    if (is_cpu_dot)
        output.is_needed = build_demand(plan, value, point, space.length);
    add_output(plan, kernel, output, plan->value_tensors[value.id], indices, TP_NO_VALUE);
    append_kernel(plan, kernel, value);
    if (is_cpu_dot)
        kernel->unrolled = find_unrolled_vars(kernel);
}

/* Two iterations write different elements if some dimension of the target is indexed by this
 * variable alone. */
static uint64_t find_colliding_vars(const tp_kernel *kernel, const tp_access *target) {
    uint64_t vars = tp_get_leading_vars(kernel->var_count);
    for (uint32_t d = 0; d < target->tensor->rank; d++)
        if (!target->indices[d]->non_affine_vars &&
            __builtin_popcountll(target->indices[d]->vars) == 1)
            vars &= ~target->indices[d]->vars;
    return vars;
}

static void add_update(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    bool scatters = node->op == TP_OP_SCATTER;
    uint32_t count = tp_result_count(node->type), first_update = count + scatters;
    const tp_tensor *update = tp_get_operand_tensor(plan, node, first_update);
    uint32_t rank = tp_get_tensor(plan, value)->rank, batch_rank = update->rank - rank;

    tp_kernel *kernel = create_kernel(plan);
    const tp_index *point[TP_MAX_DIMS], *indices[TP_MAX_DIMS];
    tp_value fits = TP_NO_VALUE;
    add_vars(plan, kernel, update->dims, update->rank, point);
    tp_build_window_start(plan, node, update->dims + batch_rank, point, TP_NO_VALUE, indices,
                          &fits);
    for (uint32_t d = 0; d < rank; d++)
        indices[d] = tp_index_add(&plan->index_table, indices[d], point[batch_rank + d], 1);

    tp_output output = {TP_OUTPUT_UPDATE,
                        value,
                        count,
                        count,
                        .inputs = TP_NEW(plan->arena, tp_value, count),
                        .bases = TP_NEW(plan->arena, tp_tensor *, count)};
    for (uint32_t i = 0; i < count; i++) {
        output.inputs[i] = tp_build_element(
            plan, tp_get_operand_tensor(plan, node, first_update + i), point, TP_NO_VALUE);
        output.bases[i] = tp_get_base_tensor(plan, tp_get_operand_tensor(plan, node, i));
    }
    if (scatters)
        output.combiner = tp_make_combiner(plan, node, first_update + count);
    add_output(plan, kernel, output, plan->value_tensors[value.id], indices, fits);
    if (!scatters || !tp_get_indexing_dimensions(node).has_unique_indices)
        kernel->serial = find_colliding_vars(kernel, kernel->outputs.at[0].targets);
    append_kernel(plan, kernel, value);
}

/* A chain of updates, one for each operand, which coalescing makes in place. */
static void add_concat(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    tp_tensor *whole = tp_get_tensor(plan, value), *previous = NULL;
    int64_t dim = node->aux.number, start = 0;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_tensor *operand = tp_get_operand_tensor(plan, node, i);
        if (!operand->count)
            continue;
        tp_kernel *kernel = create_kernel(plan);
        const tp_index *indices[TP_MAX_DIMS];
        add_vars(plan, kernel, operand->dims, operand->rank, indices);
        tp_output output = make_output(plan, TP_OUTPUT_UPDATE, value,
                                       tp_build_element(plan, operand, indices, TP_NO_VALUE));
        output.bases = TP_COPY(plan->arena, &previous, 1);
        indices[dim] = tp_index_affine(&plan->index_table, indices[dim], 1, start);
        start += operand->dims[dim];
        previous = start == whole->dims[dim]
                       ? whole
                       : create_temporary(plan, whole, whole->dims, whole->rank);
        add_output(plan, kernel, output, &previous, indices, TP_NO_VALUE);
        append_kernel(plan, kernel, value);
    }
}

/* `rows` indexes the first dimensions; the rest of the tensor is one row. */
static tp_access access_row(tp_plan *plan, tp_tensor *tensor, const tp_index *const *rows,
                            uint32_t row_rank) {
    const tp_index *indices[TP_MAX_DIMS];
    for (uint32_t d = 0; d < tensor->rank; d++)
        indices[d] = d < row_rank ? rows[d] : tp_index_constant(&plan->index_table, 0);
    tp_tensor *base = tp_get_base_tensor(plan, tensor);
    if (base != tensor)
        tp_index_unflatten(
            &plan->index_table,
            tp_index_flatten(&plan->index_table, indices, tensor->dims, tensor->rank), base->dims,
            base->rank, indices);
    return tp_make_access(plan, base, indices, TP_NO_VALUE);
}

/* A merge sort needs a second set of targets after its results. A GPU sorts in place, and needs
 * each element's original index instead. */
static void add_rows(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *first = tp_get_tensor(plan, value);
    bool sorts = node->op == TP_OP_SORT;
    uint32_t results = tp_result_count(node->type);
    uint32_t row_rank = node->op == TP_OP_ROUTINE ? 0 : first->rank - 1;
    tp_kernel *kernel = create_kernel(plan);
    const tp_index *rows[TP_MAX_DIMS];
    add_vars(plan, kernel, first->dims, row_rank, rows);

    tp_output output = {TP_OUTPUT_ROWS, value,
                        results + (!sorts         ? 0
                                   : plan->is_gpu ? 1
                                                  : results),
                        .input_count = sorts ? results : node->arg_count};
    if (sorts)
        output.combiner = tp_make_combiner(plan, node, results);
    output.sources = TP_NEW(plan->arena, tp_access, output.input_count);
    for (uint32_t i = 0; i < output.input_count; i++)
        output.sources[i] = access_row(plan, tp_get_operand_tensor(plan, node, i), rows, row_rank);
    output.targets = TP_NEW(plan->arena, tp_access, output.count);
    for (uint32_t i = 0; i < output.count; i++) {
        tp_tensor *target = plan->value_tensors[value.id][i % results];
        if (i >= results)
            target = create_temporary(plan, target, target->dims, target->rank);
        if (i >= results && plan->is_gpu)
            target->element_type =
                tp_basic(plan->ctx, target->count <= INT32_MAX ? TP_INT32 : TP_INT64);
        target->producer = kernel;
        output.targets[i] = access_row(plan, target, rows, row_rank);
    }
    TP_PUSH(plan->arena, &kernel->outputs, output);
    append_kernel(plan, kernel, value);
}

/* The first sample of a tile: `offset` counts rows if `row` is NULL, and else complex samples
 * within that row. */
static tp_access access_fft_tile(tp_plan *plan, tp_tensor *tensor, const tp_index *row,
                                 const tp_index *offset) {
    const tp_index *zero = tp_index_constant(&plan->index_table, 0),
                   *indices[] = {row ?: offset, zero, zero};
    if (row && tensor->rank == 2)
        indices[1] = tp_index_affine(&plan->index_table, offset, 2, 0);
    else if (row)
        indices[tensor->dims[2] > 1 ? 2 : 1] = offset;
    return access_row(plan, tensor, indices, TP_LENGTH(indices));
}

/* On a CPU the loops are over the rows, unless the lanes are, and over the tiles. */
static void add_fft_stage(tp_plan *plan, tp_value value, const tp_fft_stage *stage,
                          tp_tensor *source, tp_tensor *target) {
    tp_kernel *kernel = create_kernel(plan);
    bool has_row_loop = stage->only_converts || stage->remaining * stage->inner > 1;
    const tp_index *row =
        has_row_loop && !plan->is_gpu ? add_var(plan, kernel, stage->outer, false) : NULL;
    const tp_index *tile =
        add_var(plan, kernel, plan->is_gpu ? 1 : tp_count_fft_tiles(stage), false);
    int64_t steps[2];
    steps[0] = stage->only_converts ? TP_FFT_CONVERSION_TILE : stage->lanes;
    steps[1] = stage->remaining > 1 ? steps[0] * stage->length : steps[0];
    tp_access *accesses = TP_NEW(plan->arena, tp_access, 2);
    for (int i = 0; i < 2; i++)
        accesses[i] = access_fft_tile(plan, i ? target : source, row,
                                      tp_index_affine(&plan->index_table, tile, steps[i], 0));
    target->producer = kernel;
    tp_output output = {
        TP_OUTPUT_ROWS,     value,           1, 1, .targets = accesses + 1, .sources = accesses,
        .fft_stage = stage, .fft_tile = tile};
    TP_PUSH(plan->arena, &kernel->outputs, output);
    append_kernel(plan, kernel, value);
}

static void add_fft(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    tp_tensor *source = tp_get_operand_tensor(plan, node, 0), *result = tp_get_tensor(plan, value);
    tp_fft_dimensions fft = tp_get_fft_dimensions(plan->fn, node);
    const tp_tensor *signals = fft.is_inverse ? result : source;
    tp_fft_stage stages[TP_MAX_FFT_FACTORS];
    uint32_t count = tp_plan_fft_stages(plan->target, result->element_type, fft, stages);
    for (uint32_t i = 0; i < count; i++) {
        tp_tensor *target =
            i + 1 < count ? create_temporary(plan, result, signals->dims, signals->rank) : result;
        add_fft_stage(plan, value, TP_COPY(plan->arena, &stages[i], 1), source, target);
        source = target;
    }
}

static void add_value(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    plan->blocks[node->block.id].polls |= node->op == TP_OP_POLL;
    if (!plan->value_tensors[value.id] || tp_get_tensor(plan, value)->producer ||
        tp_get_tensor(plan, value)->storage == TP_STORAGE_INLINE || node->op == TP_OP_SELECT_N ||
        node->op == TP_OP_ARG || node->op == TP_OP_PHI || node->op == TP_OP_CONST_DATA)
        return;
    if (tp_is_pointwise(plan, value))
        for (uint32_t i = 0; i < tp_result_count(node->type); i++)
            add_pointwise(plan, plan->value_tensors[value.id][i]);
    else if (tp_is_reduction(node->op))
        add_reduction(plan, value);
    else if (node->op == TP_OP_FFT)
        add_fft(plan, value);
    else if (tp_is_row_op(node->op))
        add_rows(plan, value);
    else if (node->op == TP_OP_CONCAT)
        add_concat(plan, value);
    else
        add_update(plan, value);
}

void tp_create_kernels(tp_plan *plan) {
    plan->sole_users = tp_find_sole_users(plan);
    TP_EACH(block, plan->order)
        TP_EACH_VALUE(value, plan->fn, *block)
            add_value(plan, value);
}

tp_dispatch *tp_split_reduction(tp_plan *plan, tp_kernel *kernel, tp_output *output) {
    const tp_tensor *shape = output->targets[0].tensor;
    int64_t tasks = kernel->dispatch->tasks, dims[TP_MAX_DIMS] = {tasks};
    memcpy(dims + 1, shape->dims, shape->rank * sizeof *dims);
    const tp_index *written[TP_MAX_DIMS] = {tp_index_var(&plan->index_table, TP_TASK_VAR, tasks)};
    memcpy(written + 1, output->targets[0].indices, shape->rank * sizeof *written);

    tp_kernel *final_kernel = create_kernel(plan);
    const tp_index *read[TP_MAX_DIMS] = {add_var(plan, final_kernel, tasks, true)};
    add_vars(plan, final_kernel, shape->dims, shape->rank, read + 1);
    tp_output final_output = *output;
    final_output.is_needed = final_output.can_skip_zeros = TP_NO_VALUE;
    final_output.input_count = final_output.count;
    final_output.inputs = TP_NEW(plan->arena, tp_value, final_output.count);
    if (final_output.combiner.kind == TP_COMBINE_DOT)
        final_output.combiner = (tp_combiner){TP_COMBINE_SIMPLE, .ops = output->combiner.ops};

    tp_tensor **results = TP_NEW(plan->arena, tp_tensor *, output->count);
    for (uint32_t i = 0; i < output->count; i++) {
        results[i] = output->targets[i].tensor;
        tp_tensor *rows = create_temporary(plan, results[i], dims, results[i]->rank + 1);
        rows->producer = kernel;
        TP_PUSH(plan->arena, &rows->readers, final_kernel);
        output->targets[i] = tp_make_access(plan, rows, written, TP_NO_VALUE);
        final_output.inputs[i] = tp_body_load(plan, rows, read, TP_NO_VALUE);
    }
    output->is_partial = true;
    output->init_values = NULL;
    add_output(plan, final_kernel, final_output, results, read + 1, TP_NO_VALUE);
    return create_dispatch(plan, final_kernel, kernel->dispatch->block);
}
