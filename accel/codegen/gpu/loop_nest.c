/* Generates a GPU dispatch whose tiles go to thread groups. */
#include "accel/codegen/gpu/gpu.h"

void tp_generate_thread_group_kernel(tp_codegen_frame *frame, const tp_kernel *kernel) {
    bool is_distributed = kernel->schedule.thread_var != TP_NO_VAR;
    tp_block after = tp_begin_if(frame->vb, is_distributed ? TP_NO_VALUE : frame->is_leader);
    tp_generate_kernel(frame, kernel);
    tp_end_if(frame->vb, after);
}

/* Groups past the last tile repeat it, since all threads of a block must reach its barriers, and
 * store nothing. Returns the group's index in its block. */
static tp_value assign_tile(tp_gpu_kernel_builder *g, const tp_dispatch *dispatch) {
    tp_vector_builder *vb = &g->vb;
    tp_codegen_frame *frame = &g->frame;
    int64_t tiles_per_block = TP_BLOCK_THREADS / dispatch->threads_per_tile;
    tp_value high = g->thread_id,
             low = tp_delinearize_index(
                 vb, &high, dispatch->is_strided ? tiles_per_block : dispatch->threads_per_tile);
    tp_value tile_in_block = dispatch->is_strided ? low : high;
    /* Dividing 32 bits is several times quicker. */
    const tp_type *type =
        tp_basic(vb->ctx, dispatch->tile_count <= INT32_MAX ? TP_UINT32 : TP_UINT64);
    tp_value tile = tp_lower_binary(
        vb, TP_OP_ADD,
        tp_lower_immediate(vb, TP_OP_MUL, tp_lower_cast(vb, TP_OP_CONVERT, type, g->block_id),
                           tiles_per_block),
        tp_lower_cast(vb, TP_OP_CONVERT, type, tile_in_block));
    if (dispatch->tile_count % tiles_per_block)
        frame->is_leader = frame->in_bounds =
            tp_lower_immediate(vb, TP_OP_LESS, tile, dispatch->tile_count);
    if (dispatch->threads_per_tile > 1) {
        frame->thread_rank = tp_convert_to_i64(vb, dispatch->is_strided ? high : low);
        tp_value is_first = tp_build_i64_op(vb, TP_OP_EQ, frame->thread_rank, 0);
        frame->is_leader = frame->in_bounds.id
                               ? tp_lower_binary(vb, TP_OP_AND, frame->in_bounds, is_first)
                               : is_first;
        tile = frame->in_bounds.id
                   ? tp_lower_immediate(vb, TP_OP_MIN, tile, dispatch->tile_count - 1)
                   : tile;
    }
    frame->tile = tp_convert_to_i64(vb, tile);
    return tp_convert_to_i64(vb, tile_in_block);
}

static tp_value build_scratch_address(tp_gpu_kernel_builder *g, const tp_dispatch *dispatch,
                                      tp_value tile_in_block) {
    tp_vector_builder *vb = &g->vb;
    if (dispatch->threads_per_tile > 1)
        return tp_build_element_address(vb, g->shared,
                                        tp_scale_i64(vb, tile_in_block, dispatch->scratch.size), 0);
    const tp_type *array_type =
        tp_type_array(vb->ctx, tp_basic(vb->ctx, TP_UINT8), dispatch->scratch.size);
    return tp_build(vb->b, TP_OP_LOCAL, tp_type_pointer(vb->ctx, array_type), NULL, 0, TP_NO_AUX);
}

void tp_generate_gpu_loop_nest(tp_codegen_frame *host, const tp_dispatch *dispatch,
                               tp_tensors tensors) {
    tp_gpu_kernel_builder g;
    if (!tp_begin_dispatch_kernel(&g, host, tensors, TP_NO_VALUE))
        return;
    tp_codegen_frame *frame = &g.frame;
    int64_t tiles_per_block = TP_BLOCK_THREADS / dispatch->threads_per_tile;
    tp_value tile_in_block = assign_tile(&g, dispatch);
    frame->scratch =
        dispatch->scratch.size ? build_scratch_address(&g, dispatch, tile_in_block) : TP_NO_VALUE;
    TP_EACH(tensor, tensors)
        if ((*tensor)->is_tile_local)
            frame->addresses[(*tensor)->id] = tp_build_tensor_address(frame, *tensor);
    tp_locate_tile(frame, dispatch);
    TP_EACH(kernel, dispatch->kernels) {
        if ((*kernel)->index_in_dispatch)
            tp_build_barrier(&g.vb, dispatch->threads_per_tile);
        tp_generate_thread_group_kernel(frame, *kernel);
    }
    tp_end_gpu_kernel(&g, dispatch->threads_per_tile > 1 ? tiles_per_block * dispatch->scratch.size
                                                         : 0);
    tp_build_kernel_launch(&g, tp_ceil_divide(dispatch->tile_count, tiles_per_block));
}
