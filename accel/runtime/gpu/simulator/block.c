/* Runs the blocks of a grid, and the barriers and shuffles between their threads. */
#include "accel/runtime/gpu/simulator/simulator.h"

static uint64_t get_call_operand(const tp_simulated_frame *thread, size_t index) {
    return *tp_get_word_slot(thread, tp_arg_of(thread->fn, thread->next, index));
}

/* Puts the thread and the op in front of the error. */
static int locate_error(tp_simulator *simulator, const tp_simulated_frame *thread) {
    return tp_simulator_fail(simulator, "%s, block %u, thread %u, at v%u: %s", thread->fn->name,
                             simulator->block_id, simulator->thread_id, thread->next.id,
                             simulator->error);
}

/* Every thread must be at the same call, with the same last operand. */
static int check_convergence(tp_simulator *simulator, const tp_simulated_frame *threads) {
    for (uint32_t t = 1; t < TP_BLOCK_THREADS; t++) {
        size_t last =
            threads->has_returned ? 0 : tp_node_of(threads->fn, threads->next)->arg_count - 2;
        if (threads[t].next.id == threads->next.id &&
            (threads->has_returned ||
             get_call_operand(&threads[t], last) == get_call_operand(threads, last)))
            continue;
        simulator->thread_id = threads->has_returned ? t : 0;
        tp_simulator_fail(simulator, "divergent barrier: thread %u does not reach it",
                          threads->has_returned ? 0 : t);
        return locate_error(simulator, &threads[simulator->thread_id]);
    }
    return 0;
}

/* As in backend/gpu_c/cuda.inc: only a barrier or a shuffle across warps synchronizes the block,
 * and a shuffle within a warp orders no memory. */
static void synchronize_threads(tp_simulator *simulator, tp_simulated_frame *threads) {
    const tp_node *call = tp_node_of(threads->fn, threads->next);
    bool is_shuffle = call->aux.func->signature.result_count;
    uint64_t operand = get_call_operand(threads, is_shuffle);
    for (uint32_t t = 0; is_shuffle && t < TP_BLOCK_THREADS; t++)
        *tp_get_word_slot(&threads[t], threads[t].next) =
            get_call_operand(&threads[(t ^ operand) % TP_BLOCK_THREADS], 0);
    for (uint32_t t = 0; t < TP_BLOCK_THREADS; t++)
        threads[t].next = call->next;
    simulator->interval++;
    if (operand + is_shuffle > TP_WARP_THREADS)
        simulator->block_barrier = simulator->interval;
    else if (!is_shuffle)
        simulator->warp_barrier = simulator->interval;
}

static int run_block(tp_simulator *simulator, tp_simulated_frame *threads) {
    for (;;) {
        for (simulator->thread_id = 0; simulator->thread_id < TP_BLOCK_THREADS;
             simulator->thread_id++)
            if (tp_simulator_run_thread(simulator, &threads[simulator->thread_id]))
                return locate_error(simulator, &threads[simulator->thread_id]);
        if (check_convergence(simulator, threads))
            return 1;
        if (threads->has_returned)
            return 0;
        synchronize_threads(simulator, threads);
    }
}

int tp_simulator_run_grid(tp_simulator *simulator, const tp_func *kernel, const uint64_t *operands,
                          int64_t block_count) {
    TP_SCRATCH(arena, &simulator->ctx->heap);
    size_t param_count = kernel->signature.param_count;
    const struct tp_frame_layout *layout = tp_lay_out_frame(kernel, &arena);
    tp_simulated_frame *threads = TP_NEW(&arena, tp_simulated_frame, TP_BLOCK_THREADS);
    uint64_t *all_args = TP_NEW(&arena, uint64_t, TP_BLOCK_THREADS *param_count);
    for (uint32_t t = 0; t < TP_BLOCK_THREADS; t++)
        threads[t] = tp_allocate_frame(kernel, layout, &arena);
    void *shared;
    if (tp_simulator_allocate(simulator, (size_t)kernel->shared_bytes, &shared))
        return 1;
    simulator->launch_start = ++simulator->interval;
    int error = 0;
    for (simulator->block_id = 0; !error && simulator->block_id < block_count;
         simulator->block_id++) {
        simulator->block_start = ++simulator->interval;
        tp_simulator_reset_memory(simulator, shared);
        for (uint32_t t = 0; t < TP_BLOCK_THREADS; t++) {
            uint64_t *args = all_args + t * param_count;
            args[TP_BLOCK_ID_PARAM] = simulator->block_id;
            args[TP_THREAD_ID_PARAM] = t;
            args[TP_SHARED_PARAM] = (uintptr_t)shared;
            memcpy(args + TP_KERNEL_FIXED_PARAM_COUNT, operands,
                   (param_count - TP_KERNEL_FIXED_PARAM_COUNT) * sizeof *args);
            tp_start_frame(&threads[t], args);
        }
        error = run_block(simulator, threads);
    }
    tp_simulator_free(simulator, shared);
    return error;
}
