/* Contractions on a GPU. A large product of plain matrices is a library call. In any other, a block
 * computes one tile of the result, and stages a few steps of K at a time in shared memory. */
#include "accel/schedule/gpu/gemm.h"
#include "accel/schedule/body/body.h"
#include "accel/schedule/reduction.h"

enum {
    MIN_LIBRARY_WORK = 1 << 24,
    MIN_TILE_SIDE = 16,
    MAX_TILE_SIDE = 128,
    MIN_TILE_AREA = 16 * TP_BLOCK_THREADS,
    MAX_TILE_BYTES = 256 * TP_BLOCK_THREADS, /* what the threads' registers hold */
    SATURATING_BLOCK_COUNT = 256,
    MIN_K_PER_TASK = 128,
};

static bool is_library_candidate(const tp_plan *plan, tp_value dot) {
    const tp_tensor *result = tp_get_tensor(plan, dot);
    return !plan->single_block_threads && tp_op_of(plan->fn, dot) == TP_OP_DOT &&
           !tp_callee_of(tp_node_of(plan->fn, dot)) &&
           tp_is(result->element_type, TP_FLOAT_KINDS) &&
           (double)result->count * (double)tp_get_reduction_space(plan, dot).length >=
               MIN_LIBRARY_WORK &&
           plan->target->has_blas;
}

static tp_tensor *skip_op(const tp_plan *plan, tp_tensor *tensor, tp_op op) {
    const tp_node *node = tp_node_of(plan->fn, tensor->value);
    return node->op == op ? tp_get_operand_tensor(plan, node, 0) : tensor;
}

/* The library converts 16-bit floats itself, and accepts a transposed matrix. */
tp_tensor *tp_find_library_operand(const tp_plan *plan, tp_value dot, int side) {
    if (!is_library_candidate(plan, dot))
        return NULL;
    tp_tensor *operands[2], *narrow[2];
    for (int i = 0; i < 2; i++) {
        operands[i] = tp_get_operand_tensor(plan, tp_node_of(plan->fn, dot), i);
        narrow[i] = skip_op(plan, operands[i], TP_OP_CONVERT);
        /* A product with a vector is bound by memory, and gains more by fusing. */
        tp_dot_dimensions dims = tp_get_dot_dimensions(tp_node_of(plan->fn, dot));
        if (operands[i]->rank == dims.batching[i].count + dims.contracting[i].count)
            return NULL;
    }
    bool has_halves = narrow[0]->element_type == narrow[1]->element_type &&
                      tp_is(narrow[0]->element_type, TP_HALF_KINDS);
    return skip_op(plan, has_halves ? narrow[side] : operands[side], TP_OP_TRANSPOSE);
}

/* The one stride of some variables taken as a single loop, or -1 if they have none. */
static int64_t get_common_stride(const tp_kernel *kernel, const tp_index *flat, uint64_t vars) {
    int64_t stride = 0, next = 0;
    for (int var = (int)kernel->var_count, seen = 0; var--;) {
        if (!(vars >> var & 1))
            continue;
        int64_t scale = tp_index_get_coefficient(flat, var);
        if (seen++ && scale != next)
            return -1;
        stride = seen == 1 ? scale : stride;
        next = scale * kernel->extents[var];
    }
    return stride;
}

static const tp_access *find_affine_load(tp_plan *plan, tp_value input) {
    const tp_node *node = tp_node_of(plan->bodies, input);
    if (node->op == TP_OP_CONVERT && tp_kind_of(node->type) == TP_FLOAT32 &&
        tp_is(tp_type_of(plan->bodies, node->args[0]), TP_HALF_KINDS))
        input = node->args[0];
    const tp_access *access = tp_get_body_info(plan, input)->access;
    for (size_t i = 0; access && i < access->flat->count; i++)
        if (access->flat->terms[i].atom->kind != TP_ATOM_VAR)
            return NULL;
    return access && !access->predicate.id ? access : NULL;
}

static bool describe_operand(tp_plan *plan, const tp_kernel *kernel, tp_gemm *gemm, int side) {
    const tp_access *access = gemm->operands[side] =
        find_affine_load(plan, kernel->outputs.at->inputs[side]);
    if (!access)
        return false;
    int64_t free_stride = get_common_stride(kernel, access->flat, gemm->free_vars[side]),
            k_stride = get_common_stride(kernel, access->flat, kernel->reduced),
            batch = get_common_stride(kernel, access->flat, gemm->batch_vars);
    bool is_k_contiguous = k_stride == 1;
    int64_t stride = is_k_contiguous ? free_stride : k_stride;
    gemm->call.operands[side] =
        (struct tp_gemm_operand){is_k_contiguous == side, (int32_t)stride, batch};
    return (is_k_contiguous || free_stride == 1) &&
           stride >= (is_k_contiguous ? gemm->k : gemm->extents[side]) && stride <= INT32_MAX &&
           batch >= 0;
}

static bool describe_call(tp_plan *plan, const tp_kernel *kernel, tp_gemm *gemm) {
    const tp_access *target = kernel->outputs.at->targets;
    if (!describe_operand(plan, kernel, gemm, 0) || !describe_operand(plan, kernel, gemm, 1))
        return false;
    gemm->call.operand_kind = tp_kind_of(gemm->operands[0]->tensor->element_type);
    gemm->call.result_kind = tp_kind_of(target->tensor->element_type);
    gemm->call.batch = (int32_t)gemm->batch;
    gemm->call.m = (int32_t)gemm->extents[0];
    gemm->call.n = (int32_t)gemm->extents[1];
    gemm->call.k = (int32_t)gemm->k;
    return gemm->operands[0]->tensor->element_type == gemm->operands[1]->tensor->element_type &&
           get_common_stride(kernel, target->flat, gemm->free_vars[1]) == 1 &&
           get_common_stride(kernel, target->flat, gemm->free_vars[0]) == gemm->extents[1];
}

static int64_t count_blocks(const tp_gemm *gemm) {
    return gemm->batch * tp_ceil_divide(gemm->extents[0], gemm->tile[0]) *
           tp_ceil_divide(gemm->extents[1], gemm->tile[1]);
}

static void choose_tiles(tp_dispatch *dispatch, tp_gemm *gemm, int64_t size) {
    int64_t *tile = gemm->tile;
    /* A long, thin tile of wide elements would not fit the shared memory. */
    int64_t min_side = size > 4 ? 2 * MIN_TILE_SIDE : MIN_TILE_SIDE;
    for (int side = 0; side < 2; side++)
        tile[side] = tp_max(tp_min(tp_round_up_to_power_of_two(gemm->extents[side]), MAX_TILE_SIDE),
                            min_side);
    while (tile[0] * tile[1] < MIN_TILE_AREA)
        tile[gemm->extents[1] * tile[0] > gemm->extents[0] * tile[1]] *= 2;
    while (tile[0] * tile[1] > MIN_TILE_AREA && (count_blocks(gemm) < SATURATING_BLOCK_COUNT ||
                                                 tile[0] * tile[1] * size > MAX_TILE_BYTES))
        tile[tile[1] >= tile[0]] /= 2;
    int64_t area = tile[0] * tile[1];
    gemm->thread_tile[0] = area > MIN_TILE_AREA ? 8 : 4;
    gemm->thread_tile[1] = area / TP_BLOCK_THREADS / gemm->thread_tile[0];

    dispatch->tiles_per_task = count_blocks(gemm);
    int64_t tasks = tp_max(
        tp_min(SATURATING_BLOCK_COUNT / dispatch->tiles_per_task, gemm->k / MIN_K_PER_TASK), 1);
    gemm->k_per_task = tp_round_up(tp_ceil_divide(gemm->k, tasks), TP_GEMM_TILE_K);
    dispatch->tasks = tp_ceil_divide(gemm->k, gemm->k_per_task);
    dispatch->tile_count = dispatch->tasks * dispatch->tiles_per_task;
    dispatch->scratch.size = 2 * TP_GEMM_TILE_K * (tile[0] + tile[1] + 2 * TP_GEMM_PADDING) * size;
}

static bool is_k_contiguous(const tp_kernel *kernel, uint64_t own_vars) {
    int innermost = 63 - __builtin_clzll(kernel->reduced);
    TP_EACH(read, kernel->reads)
        if ((*read)->vars & own_vars && tp_index_get_coefficient((*read)->flat, innermost) == 1)
            return true;
    return false;
}

bool tp_plan_gemm(tp_plan *plan, tp_dispatch *dispatch) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    const tp_output *output = kernel->outputs.at;
    if (!tp_is_contraction(kernel) || !kernel->reduced)
        return false;
    tp_gemm gemm = {.batch_vars = tp_get_leading_vars(kernel->var_count) & ~kernel->reduced};
    for (int side = 0; side < 2; side++) {
        gemm.free_vars[side] = tp_get_body_info(plan, output->inputs[side])->vars &
                               ~kernel->reduced &
                               ~tp_get_body_info(plan, output->inputs[!side])->vars;
        gemm.batch_vars &= ~gemm.free_vars[side];
        gemm.extents[side] = (int64_t)tp_count_iterations(kernel, gemm.free_vars[side]);
        gemm.is_k_contiguous[side] = is_k_contiguous(kernel, gemm.free_vars[side]);
    }
    gemm.batch = (int64_t)tp_count_iterations(kernel, gemm.batch_vars);
    double k = tp_count_iterations(kernel, kernel->reduced);
    int64_t min_extent = tp_min(gemm.extents[0], gemm.extents[1]);
    if (output->combiner.product || k > INT32_MAX ||
        tp_max(tp_max(gemm.extents[0], gemm.extents[1]), gemm.batch) > INT32_MAX / 2)
        return false;
    gemm.k = (int64_t)k;
    dispatch->tasks = 1;
    int64_t size = tp_size_of(output->targets->tensor->element_type);
    if (min_extent > 1 && is_library_candidate(plan, output->origin) &&
        describe_call(plan, kernel, &gemm))
        dispatch->gpu_strategy = TP_GPU_LIBRARY_CALL;
    else if (min_extent >= MIN_TILE_SIDE && gemm.extents[0] * gemm.extents[1] >= MIN_TILE_AREA / 4)
        dispatch->gpu_strategy = TP_GPU_GEMM;
    else
        return false;
    if (dispatch->gpu_strategy == TP_GPU_GEMM)
        choose_tiles(dispatch, &gemm, size);
    dispatch->gemm = TP_COPY(plan->arena, &gemm, 1);
    return true;
}
