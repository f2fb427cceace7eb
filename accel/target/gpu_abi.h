/* The GPU calling convention and limits, shared by scheduling, the back end and the drivers. */
#ifndef TP_TARGET_GPU_ABI_H
#define TP_TARGET_GPU_ABI_H

#include "ssa/core/ir.h"

enum {
    TP_BLOCK_THREADS = 256,
    TP_WARP_THREADS = 32,
    TP_GPU_VECTOR_BYTES = 16,   /* the widest load, and the alignment of every operand */
    TP_GPU_BUFFER_ALIGN = 256,  /* within a workspace */
    TP_GPU_MAX_OPERANDS = 120,  /* OpenCL promises 1 KiB of arguments */
    TP_SHARED_BYTES = 30 << 10, /* and 32 KiB of shared memory, of which shuffles use some */
};

/* A kernel is f(block_id, thread_id, shared memory, addresses..., scalars...), where a scalar is a
 * 64-bit word. Its function's `shared_bytes` is the size of the shared memory. */
enum { TP_BLOCK_ID_PARAM, TP_THREAD_ID_PARAM, TP_SHARED_PARAM, TP_KERNEL_FIXED_PARAM_COUNT };

/* Any other function of a GPU is inlined where it is called. */
static inline bool tp_is_kernel_entry(const tp_func *fn) {
    return fn->flags & TP_FUNC_KERNEL && fn->flags & TP_FUNC_NO_INLINE;
}

/* C = A B for each of a batch, with C dense and row-major. Strides count elements. */
typedef struct tp_gemm_call {
    tp_kind operand_kind, result_kind;
    int32_t batch, m, n, k;
    struct tp_gemm_operand {
        bool is_transposed; /* it is column-major */
        int32_t stride;     /* the leading dimension */
        int64_t batch_stride;
    } operands[2];
} tp_gemm_call;

#endif
