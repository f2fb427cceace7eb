/* Blocked summation. Each addition to a float accumulator loses up to half an ulp of the sum so
 * far, so a long chain drifts and finally stops growing. One reduction loop is therefore
 * strip-mined, and after each block the accumulators are flushed into totals. Where the blocks are
 * many, the rounding error of that addition starts the next block (Kahan's compensation). */
#include "accel/codegen/nest.h"

#include <math.h>

/* A contraction's flush spills its whole register tile, so it pays only for longer chains. */
enum { MIN_SUM_BLOCK_COUNT = 2, MIN_DOT_BLOCK_COUNT = 8 };

void tp_plan_sum_blocks(tp_nest *nest) {
    const tp_kernel *kernel = nest->kernel;
    const tp_schedule *schedule = &kernel->schedule;
    bool is_dot = tp_is_contraction(kernel);
    double block_length = is_dot ? TP_DOT_BLOCK_LENGTH : TP_SUM_BLOCK_LENGTH, chain_length = 1;
    tp_sum_blocks blocks = {.var = TP_NO_VAR};
    for (uint32_t level = schedule->depth;
         level-- && kernel->reduced >> schedule->order[level] & 1;) {
        int var = schedule->order[level];
        int64_t step = tp_get_loop_step(schedule, var) *
                       (tp_is_distributed(kernel, var) ? kernel->dispatch->threads_per_tile : 1);
        double step_count = (double)tp_ceil_divide(tp_get_trip_count(kernel, var, false), step);
        if (blocks.var == TP_NO_VAR && !(kernel->unrolled >> var & 1) &&
            chain_length * step_count > block_length)
            blocks = (tp_sum_blocks){var, .step_count = (int64_t)(block_length / chain_length)};
        chain_length *= step_count;
    }
    blocks.is_compensated = chain_length > block_length * TP_SUM_BLOCK_LENGTH;
    if (tp_has_float_sum(kernel) &&
        chain_length > block_length * (is_dot ? MIN_DOT_BLOCK_COUNT : MIN_SUM_BLOCK_COUNT))
        nest->sum_blocks = blocks;
}

void tp_flush_accumulator(tp_nest *nest, tp_accumulator accumulator) {
    tp_vector_builder *vb = nest->vb;
    tp_value block = tp_build_get(vb->b, accumulator.value);
    tp_value before = tp_build_get(vb->b, accumulator.total);
    tp_value after = tp_lower_binary(vb, TP_OP_ADD, before, block);
    tp_value next = tp_build_float_like(vb, block, -0.0);
    if (nest->sum_blocks.is_compensated) {
        tp_value error =
            tp_lower_binary(vb, TP_OP_SUB, block, tp_lower_binary(vb, TP_OP_SUB, after, before));
        tp_value is_finite = tp_lower_binary(vb, TP_OP_LESS, tp_lower_unary(vb, TP_OP_ABS, error),
                                             tp_build_float_like(vb, block, INFINITY));
        next = tp_lower_select(vb, is_finite, error, next);
    }
    tp_build_set(vb->b, accumulator.total, after);
    tp_build_set(vb->b, accumulator.value, tp_splat_lanes(vb, next, tp_count_lanes(vb, block)));
}

tp_value tp_add_flushed_total(tp_nest *nest, tp_accumulator accumulator, tp_value partial) {
    if (!accumulator.total.id)
        return partial;
    return tp_lower_binary(nest->vb, TP_OP_ADD, tp_build_get(nest->vb->b, accumulator.total),
                           partial);
}
