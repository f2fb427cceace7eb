/* A tiled GEMM. For each chunk of K, the block stages both operands in shared memory, computing
 * their fused producers, and each thread then updates a register tile of accumulators. The next
 * chunk is loaded meanwhile, into the other half of a double buffer. */
#include "accel/codegen/gpu/gpu.h"

enum { LANES = 4, MAX_PREFETCH_COUNT = 8, MAX_THREAD_TILE = 8 };

typedef struct gemm_builder {
    tp_gpu_kernel_builder *g;
    tp_vector_builder *vb;
    tp_nest nest;
    const tp_gemm *gemm;
    const tp_output *output;
    const tp_type *element_type;
    tp_value origins[2];        /* of the block's tile; uint32s, as all indices here are */
    tp_value thread_indices[2]; /* of the thread, along each side */
    tp_value end;               /* of the task's range of K */
    tp_variable prefetched[2][MAX_PREFETCH_COUNT],
        accumulators[MAX_THREAD_TILE][MAX_THREAD_TILE / LANES];
} gemm_builder;

static void set_counters(gemm_builder *m, uint64_t vars, tp_value position) {
    tp_invalidate_widened(&m->nest, vars);
    for (int var = (int)m->nest.kernel->var_count; var--;) {
        if (!(vars >> var & 1))
            continue;
        bool is_outermost = var == __builtin_ctzll(vars);
        m->nest.counters[var] = tp_convert_to_i64(
            m->vb, is_outermost
                       ? position
                       : tp_delinearize_index(m->vb, &position, m->nest.kernel->extents[var]));
    }
}

static int64_t get_row_pitch(const gemm_builder *m, int side) {
    return m->gemm->tile[side] + TP_GEMM_PADDING;
}

static int64_t count_prefetched(const gemm_builder *m, int side) {
    return tp_ceil_divide(m->gemm->tile[side] * TP_GEMM_TILE_K, TP_BLOCK_THREADS);
}

/* The elements of a chunk that a thread loads. Adjacent threads load adjacent elements. */
static tp_value locate_prefetched(gemm_builder *m, int side, int64_t number, tp_value *step) {
    int64_t tile = m->gemm->tile[side];
    bool is_k_contiguous = m->gemm->is_k_contiguous[side];
    tp_value rest = m->g->thread_id;
    int64_t fast = is_k_contiguous ? TP_GEMM_TILE_K : tile,
            slow = is_k_contiguous ? tile : TP_GEMM_TILE_K;
    tp_value low = tp_delinearize_index(m->vb, &rest, fast);
    tp_value high = tp_lower_immediate(m->vb, TP_OP_ADD, tp_delinearize_index(m->vb, &rest, slow),
                                       number * (TP_BLOCK_THREADS / fast));
    *step = is_k_contiguous ? low : high;
    return is_k_contiguous ? high : low;
}

/* Past the end of M or N, the last element is repeated and never stored. Past K, zeros are loaded.
 */
static tp_value load_operand_element(gemm_builder *m, int side, int64_t number, tp_value chunk) {
    tp_vector_builder *vb = m->vb;
    const tp_gemm *gemm = m->gemm;
    tp_value step, across = tp_lower_binary(vb, TP_OP_ADD, m->origins[side],
                                            locate_prefetched(m, side, number, &step));
    step = tp_lower_binary(vb, TP_OP_ADD, chunk, step);
    bool has_tail = gemm->k % TP_GEMM_TILE_K;
    set_counters(m, gemm->free_vars[side],
                 gemm->extents[side] % gemm->tile[side]
                     ? tp_lower_immediate(vb, TP_OP_MIN, across, gemm->extents[side] - 1)
                     : across);
    set_counters(m, m->nest.kernel->reduced,
                 has_tail ? tp_lower_immediate(vb, TP_OP_MIN, step, gemm->k - 1) : step);
    tp_value term = tp_widen(&m->nest, m->output->inputs[side], (tp_unroll_index){});
    return has_tail ? tp_lower_select(vb, tp_lower_immediate(vb, TP_OP_LESS, step, gemm->k), term,
                                      tp_build_zero(vb->b, m->element_type))
                    : term;
}

static void prefetch_operands(gemm_builder *m, tp_value chunk) {
    for (int side = 0; side < 2; side++)
        for (int64_t i = 0; i < count_prefetched(m, side); i++)
            tp_build_set(m->vb->b, m->prefetched[side][i], load_operand_element(m, side, i, chunk));
    tp_invalidate_widened(&m->nest,
                          m->gemm->free_vars[0] | m->gemm->free_vars[1] | m->nest.kernel->reduced);
}

static tp_value build_shared_address(gemm_builder *m, tp_value half, int side, tp_value step,
                                     tp_value across) {
    tp_vector_builder *vb = m->vb;
    tp_value index = tp_lower_binary(
        vb, TP_OP_ADD, tp_lower_immediate(vb, TP_OP_MUL, step, get_row_pitch(m, side)), across);
    return tp_build_element_address(vb, half, index, side * TP_GEMM_TILE_K * get_row_pitch(m, 0));
}

static void store_prefetched(gemm_builder *m, tp_value half) {
    for (int side = 0; side < 2; side++) {
        for (int64_t i = 0; i < count_prefetched(m, side); i++) {
            tp_value step, across = locate_prefetched(m, side, i, &step);
            tp_build_store(m->vb->b, build_shared_address(m, half, side, step, across),
                           tp_build_get(m->vb->b, m->prefetched[side][i]));
        }
    }
}

/* A thread's rows or columns are interleaved with the others', which avoids bank conflicts. */
static tp_value locate_vector(gemm_builder *m, int side, int64_t number) {
    return tp_lower_immediate(m->vb, TP_OP_ADD,
                              tp_lower_immediate(m->vb, TP_OP_MUL, m->thread_indices[side], LANES),
                              number * LANES * (m->gemm->tile[side] / m->gemm->thread_tile[side]));
}

static void multiply_tiles(gemm_builder *m, tp_value half) {
    tp_vector_builder *vb = m->vb;
    const int64_t *thread_tile = m->gemm->thread_tile;
    for (int step = 0; step < TP_GEMM_TILE_K; step++) {
        tp_value runs[2][MAX_THREAD_TILE / LANES],
            at = tp_build_int(vb->b, tp_get_element_type(vb, m->end), step);
        for (int side = 0; side < 2; side++)
            for (int64_t i = 0; i < thread_tile[side] / LANES; i++)
                runs[side][i] = tp_build_load(
                    vb->b, tp_get_vector_type(vb, m->element_type, LANES),
                    build_shared_address(m, half, side, at, locate_vector(m, side, i)));
        TP_EACH_UNROLL_INDEX(unroll_index, thread_tile[0], thread_tile[1] / LANES) {
            tp_value rows = runs[0][unroll_index.row / LANES];
            tp_value factors[] = {
                tp_build_strided_shuffle(vb, rows, rows, unroll_index.row % LANES, 0, 1),
                runs[1][unroll_index.vector]};
            tp_variable total = m->accumulators[unroll_index.row][unroll_index.vector];
            tp_build_set(vb->b, total,
                         tp_build_multiply_add(vb, NULL, tp_build_get(vb->b, total), factors));
        }
    }
}

static void generate_k_loop(gemm_builder *m, tp_value first) {
    tp_vector_builder *vb = m->vb;
    tp_value memory = tp_offset_pointer(vb, m->g->shared, m->element_type, 0);
    prefetch_operands(m, first);
    tp_variable position = tp_declare_variable(vb, first);
    tp_counted_loop loop = tp_begin_while(vb);
    tp_value chunk = tp_build_get(vb->b, position),
             next = tp_lower_immediate(vb, TP_OP_ADD, chunk, TP_GEMM_TILE_K);
    tp_build_loop_test(vb, &loop, tp_lower_binary(vb, TP_OP_LESS, chunk, m->end));
    tp_value half = tp_build_element_address(
        vb, memory,
        tp_lower_immediate(vb, TP_OP_MUL, tp_lower_immediate(vb, TP_OP_AND, chunk, TP_GEMM_TILE_K),
                           get_row_pitch(m, 0) + get_row_pitch(m, 1)),
        0);
    store_prefetched(m, half);
    tp_build_barrier(vb, TP_BLOCK_THREADS);
    prefetch_operands(
        m, tp_lower_select(vb, tp_lower_binary(vb, TP_OP_LESS, next, m->end), next, chunk));
    multiply_tiles(m, half);
    tp_build_set(vb->b, position, next);
    tp_end_loop(vb, loop);
}

static tp_block begin_bounds_check(gemm_builder *m, int side, int64_t run, int64_t lane) {
    tp_vector_builder *vb = m->vb;
    tp_value at = tp_lower_immediate(
        vb, TP_OP_ADD,
        tp_lower_binary(vb, TP_OP_ADD, m->origins[side], locate_vector(m, side, run)), lane);
    set_counters(m, m->gemm->free_vars[side], at);
    return tp_begin_if(vb, m->gemm->extents[side] % m->gemm->tile[side]
                               ? tp_lower_immediate(vb, TP_OP_LESS, at, m->gemm->extents[side])
                               : TP_NO_VALUE);
}

static void store_results(gemm_builder *m) {
    tp_vector_builder *vb = m->vb;
    int last = 63 - __builtin_clzll(m->gemm->free_vars[1]);
    const tp_access *target = m->output->targets;
    uint32_t lanes =
        m->nest.kernel->extents[last] % LANES || tp_index_get_coefficient(target->flat, last) != 1
            ? 1
            : LANES;
    m->nest.register_tile =
        (tp_register_tile){last, TP_NO_VAR, tp_var_bit(last), lanes, 1, 1, lanes, {}};
    for (int64_t row = 0; row < m->gemm->thread_tile[0]; row++) {
        tp_block next_row = begin_bounds_check(m, 0, row / LANES, row % LANES);
        for (int64_t column = 0; column < m->gemm->thread_tile[1]; column += lanes) {
            tp_block next = begin_bounds_check(m, 1, column / LANES, column % LANES);
            tp_value accumulators = tp_build_get(vb->b, m->accumulators[row][column / LANES]);
            tp_store_access(
                &m->nest, target, (tp_unroll_index){},
                tp_build_strided_shuffle(vb, accumulators, accumulators, column % LANES, 1, lanes));
            tp_end_if(vb, next);
        }
        tp_end_if(vb, next_row);
    }
}

void tp_generate_gpu_gemm(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors) {
    tp_gpu_kernel_builder g;
    if (!tp_begin_dispatch_kernel(&g, host, tensors, TP_NO_VALUE))
        return;
    tp_vector_builder *vb = &g.vb;
    const tp_kernel *kernel = dispatch->kernels.at[0];
    const tp_gemm *gemm = dispatch->gemm;
    gemm_builder m = {&g,
                      vb,
                      tp_begin_scalar_nest(&g.frame, kernel),
                      gemm,
                      kernel->outputs.at,
                      .element_type = kernel->outputs.at->targets->tensor->element_type};
    tp_value rest = g.block_id, thread_id = g.thread_id;
    for (int side = 2; side--;) {
        m.origins[side] = tp_lower_immediate(
            vb, TP_OP_MUL,
            tp_delinearize_index(vb, &rest, tp_ceil_divide(gemm->extents[side], gemm->tile[side])),
            gemm->tile[side]);
        m.thread_indices[side] =
            tp_delinearize_index(vb, &thread_id, gemm->tile[side] / gemm->thread_tile[side]);
        for (int64_t i = 0; i < count_prefetched(&m, side); i++)
            m.prefetched[side][i] = tp_builder_new_variable(vb->b, m.element_type);
    }
    set_counters(&m, gemm->batch_vars, tp_delinearize_index(vb, &rest, gemm->batch));
    tp_widen_all(&m.nest, tp_get_leading_vars(kernel->var_count) & ~gemm->batch_vars);
    g.frame.origins[TP_TASK_VAR] = tp_convert_to_i64(vb, rest);
    tp_value first =
        tp_lower_immediate(vb, TP_OP_MUL, rest, dispatch->tasks > 1 ? gemm->k_per_task : 0);
    m.end = tp_lower_immediate(vb, TP_OP_MIN,
                               tp_lower_immediate(vb, TP_OP_ADD, first, gemm->k_per_task), gemm->k);
    TP_EACH_UNROLL_INDEX(unroll_index, gemm->thread_tile[0], gemm->thread_tile[1] / LANES)
        m.accumulators[unroll_index.row][unroll_index.vector] = tp_declare_variable(
            vb, tp_splat_lanes(vb, tp_build_zero(vb->b, m.element_type), LANES));
    generate_k_loop(&m, first);
    store_results(&m);
    tp_end_gpu_kernel(&g, dispatch->scratch.size);
    tp_build_kernel_launch(&g, dispatch->tile_count);
}
