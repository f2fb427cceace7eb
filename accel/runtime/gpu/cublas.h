/* A cuBLAS handle. Every function is called while the GPU's context is current. */
#ifndef TP_RUNTIME_GPU_CUBLAS_H
#define TP_RUNTIME_GPU_CUBLAS_H

#include "accel/runtime/gpu/driver.h"

typedef struct tp_blas tp_blas;

/* Needs a guard. Whatever it returns, give *out to tp_blas_stop. */
tp_status tp_blas_start(tp_context *ctx, const tp_gpu *gpu, tp_arena *arena, tp_blas **out);
tp_status tp_blas_multiply(tp_context *ctx, tp_blas *blas, const tp_gemm_call *gemm,
                           const uint64_t addresses[3]);
void tp_blas_stop(tp_blas *blas);

#endif
