/* The simulator as a GPU driver. All work is complete when its call returns. */
#include "accel/runtime/gpu/simulator/simulator.h"

#include <stdio.h>
#include <stdlib.h>

#include "ssa/core/eval.h"

static tp_simulator *get_simulator(const tp_gpu *gpu) {
    return (tp_simulator *)gpu->state;
}

static tp_status open_simulator(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *) {
    tp_simulator *simulator = get_simulator(gpu);
    simulator->lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    simulator->ctx = tp_context_new(&(tp_context_options){.allocator = ctx->heap.allocator});
    if (!simulator->ctx)
        tp_heap_fail(&ctx->heap);
    gpu->context = simulator;
    gpu->target = *tp_target_get_for_gpu(TP_DEVICE_CUDA, 0);
    snprintf(gpu->name, sizeof gpu->name, "simulated %s", gpu->target.name);
    return TP_OK;
}

static void close_simulator(tp_gpu *gpu) {
    tp_context_free(get_simulator(gpu)->ctx);
}

static const char *describe_error(const tp_gpu *gpu, int) {
    return get_simulator(gpu)->error;
}

static int push_context(tp_gpu *gpu) {
    return pthread_mutex_lock(&get_simulator(gpu)->lock);
}

static void pop_context(tp_gpu *gpu) {
    pthread_mutex_unlock(&get_simulator(gpu)->lock);
}

static int allocate_memory(tp_gpu *gpu, size_t size, void **out) {
    return tp_simulator_allocate(get_simulator(gpu), size, out);
}

static void free_memory(tp_gpu *gpu, void *address) {
    tp_simulator_free(get_simulator(gpu), address);
}

static int copy_memory(tp_gpu *gpu, void *destination, const void *source, size_t size) {
    tp_simulator *simulator = get_simulator(gpu);
    const uint64_t addresses[] = {(uintptr_t)destination, (uintptr_t)source};
    for (size_t i = 0; i < TP_LENGTH(addresses); i++)
        if (tp_simulator_find_memory(simulator, addresses[i], 1) &&
            !tp_simulator_find_memory(simulator, addresses[i], size))
            return tp_simulator_fail(simulator, "a copy of %zu bytes is out of bounds", size);
    memmove(destination, source, size);
    return 0;
}

static int synchronize(tp_gpu *) {
    return 0;
}

static int record_event(tp_gpu *gpu, void **event) {
    *event = gpu;
    return 0;
}

static bool is_event_complete(tp_gpu *, void *) {
    return true;
}

static int wait_for_event(tp_gpu *, void *) {
    return 0;
}

static void release_handle(tp_gpu *, void *) {}

static tp_status load_module(tp_context *, tp_gpu *, const tp_gpu_program *program, void **module) {
    *module = program->kernels;
    return TP_OK;
}

static int find_kernel(tp_gpu *, void *module, const char *name, void **kernel) {
    *kernel = ((tp_module *)module)->funcs.at[strtoul(name + strlen("kernel"), NULL, 10)];
    return 0;
}

static int launch_kernel(tp_gpu *gpu, const tp_gpu_kernel *kernel, uint64_t *operands,
                         int64_t block_count) {
    tp_simulator *simulator = get_simulator(gpu);
    TP_GUARD_HERE(simulator->ctx, tp_simulator_fail(simulator, "out of memory"));
    return tp_simulator_run_grid(simulator, kernel->handle, operands, block_count);
}

/* The element of a GEMM operand at `row` and `column`, or NULL if that is out of bounds. */
static void *locate_element(tp_simulator *simulator, uint64_t base, tp_kind kind,
                            struct tp_gemm_operand layout, int64_t batch, int64_t row,
                            int64_t column) {
    size_t size = (size_t)tp_kind_bits(kind) / 8;
    int64_t index =
        batch * layout.batch_stride +
        (layout.is_transposed ? column * layout.stride + row : row * layout.stride + column);
    uint64_t address = base + (uint64_t)index * size;
    return tp_simulator_find_memory(simulator, address, size) ? (void *)(uintptr_t)address : NULL;
}

static int multiply_matrices(tp_gpu *gpu, const tp_gemm_call *gemm, const uint64_t addresses[3]) {
    tp_simulator *simulator = get_simulator(gpu);
    tp_kind kind = gemm->operand_kind;
    struct tp_gemm_operand dense = {false, gemm->n, (int64_t)gemm->m * gemm->n};
    for (int64_t i = 0; i < gemm->batch * dense.batch_stride; i++) {
        int64_t batch = i / dense.batch_stride, row = i / gemm->n % gemm->m, column = i % gemm->n;
        void *result =
            locate_element(simulator, addresses[2], gemm->result_kind, dense, batch, row, column);
        double sum = 0;
        for (int64_t k = 0; k < gemm->k; k++) {
            const void *a =
                locate_element(simulator, addresses[0], kind, gemm->operands[0], batch, row, k);
            const void *b =
                locate_element(simulator, addresses[1], kind, gemm->operands[1], batch, k, column);
            if (!a || !b || !result)
                return tp_simulator_fail(simulator, "a matrix is out of bounds");
            sum += tp_float_value(kind, tp_word_load(kind, a)) *
                   tp_float_value(kind, tp_word_load(kind, b));
        }
        tp_word_store(gemm->result_kind, result, tp_float_bits(gemm->result_kind, sum));
    }
    return 0;
}

const tp_gpu_driver tp_simulator_driver = {
    .kind = TP_DEVICE_CUDA,
    .name = "the CUDA simulator",
    .state_size = sizeof(tp_simulator),
    .interprets_kernels = true,
    .open = open_simulator,
    .close = close_simulator,
    .describe_error = describe_error,
    .push_context = push_context,
    .pop_context = pop_context,
    .allocate = allocate_memory,
    .free = free_memory,
    .copy = copy_memory,
    .synchronize = synchronize,
    .record_event = record_event,
    .is_event_complete = is_event_complete,
    .wait_for_event = wait_for_event,
    .release_event = release_handle,
    .load_module = load_module,
    .unload_module = release_handle,
    .find_kernel = find_kernel,
    .release_kernel = release_handle,
    .launch_kernel = launch_kernel,
    .multiply_matrices = multiply_matrices,
};
