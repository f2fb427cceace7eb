/* Chooses the strategy of each GPU dispatch, and adds the dispatches that finish split reductions.
 */
#include "accel/schedule/create_kernels.h"
#include "accel/schedule/fusion/fusion.h"
#include "accel/schedule/gpu/gemm.h"
#include "accel/schedule/gpu/gpu.h"
#include "accel/schedule/gpu/thread_mapping.h"

enum {
    /* The tile-local storage of a fusion group: in a thread's private memory, or in little enough
       shared memory that several blocks fit a multiprocessor. */
    MAX_PRIVATE_BYTES = 512,
    MAX_SHARED_BYTES = 24 << 10,
};

static int64_t count_row_bytes(const tp_dispatch *dispatch, const tp_tensor *tensor) {
    int64_t bytes = tp_tensor_count_bytes(tensor) / dispatch->tile_count;
    return tp_round_up(bytes, TP_GPU_VECTOR_BYTES);
}

static void keep_rows_on_chip(const tp_dispatch *dispatch) {
    int64_t capacity = dispatch->threads_per_tile == 1
                           ? MAX_PRIVATE_BYTES
                           : MAX_SHARED_BYTES / (TP_BLOCK_THREADS / dispatch->threads_per_tile);
    tp_find_tile_locals(dispatch);
    TP_EACH(kernel, dispatch->kernels) {
        TP_EACH(output, (*kernel)->outputs) {
            for (uint32_t i = 0; i < output->count; i++) {
                tp_tensor *tensor = output->targets[i].tensor;
                tensor->is_tile_local &=
                    !output->is_unread && count_row_bytes(dispatch, tensor) <= capacity;
                capacity -= tensor->is_tile_local ? count_row_bytes(dispatch, tensor) : 0;
            }
        }
    }
}

static void choose_strategy(tp_plan *plan, tp_dispatch *dispatch) {
    tp_op op = tp_op_of(plan->fn, dispatch->kernels.at[0]->outputs.at->origin);
    if (tp_is_row_op(op)) {
        dispatch->gpu_strategy = op == TP_OP_SORT  ? TP_GPU_SORT
                                 : op == TP_OP_FFT ? TP_GPU_FFT
                                                   : TP_GPU_HOST_CALL;
        dispatch->kernels.at[0]->schedule = tp_make_scalar_schedule();
    } else if (plan->single_block_threads) {
        tp_map_rows_to_threads(plan, dispatch, 0);
    } else if (dispatch->kernels.count > 1) {
        tp_map_rows_to_threads(plan, dispatch, dispatch->depth);
        keep_rows_on_chip(dispatch);
    } else if (tp_plan_gemm(plan, dispatch)) {
        dispatch->kernels.at[0]->schedule = tp_make_scalar_schedule();
    } else {
        tp_map_results_to_threads(plan, dispatch, true);
    }
}

/* The sums of one kernel have the same loops, so one launch finishes them all. */
static tp_dispatch *create_final_reductions(tp_plan *plan, tp_kernel *kernel) {
    tp_dispatch *all = NULL;
    TP_EACH(output, kernel->outputs) {
        if (output->kind != TP_OUTPUT_REDUCE)
            continue;
        tp_dispatch *own = tp_split_reduction(plan, kernel, output);
        if (all)
            tp_fuse_into(plan, all->kernels.at[0], own->kernels.at[0]);
        all = own->kernels.at[0]->dispatch = all ? all : own;
    }
    tp_map_results_to_threads(plan, all, false);
    return all;
}

void tp_schedule_gpu_dispatch(tp_plan *plan, tp_dispatch *dispatch) {
    choose_strategy(plan, dispatch);
    if (dispatch->tasks > 1)
        tp_append_dispatch(plan, create_final_reductions(plan, dispatch->kernels.at[0]));
}
