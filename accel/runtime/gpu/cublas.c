/* Large matrix products, by cuBLAS. Its default mode never rounds float32 factors to TF32, and
 * gives the same bits on every run with one library, device and stream. */
#include "accel/runtime/gpu/cublas.h"

#include <stdio.h>

#include "accel/target/library.h"

/* From cublas_api.h and library_types.h. */
enum { COMPUTE_32F = 68, COMPUTE_64F = 70, DEFAULT_ALGORITHM = -1 };
static const int data_types[] = {
    [TP_FLOAT32] = 0, [TP_FLOAT64] = 1, [TP_FLOAT16] = 2, [TP_BFLOAT16] = 14};

struct tp_blas {
    int (*create)(void **handle);
    int (*destroy)(void *handle);
    int (*set_stream)(void *handle, void *stream);
    const char *(*status_text)(int status);
    int (*multiply)(void *handle, int transposes_a, int transposes_b, int m, int n, int k,
                    const void *alpha, uint64_t a, int a_type, int a_stride, long long a_batch,
                    uint64_t b, int b_type, int b_stride, long long b_batch, const void *beta,
                    uint64_t c, int c_type, int c_stride, long long c_batch, int batch,
                    int compute_type, int algorithm);
    void *handle;
};

static const char symbols[] = "cublasCreate_v2 cublasDestroy_v2 cublasSetStream_v2 "
                              "cublasGetStatusString cublasGemmStridedBatchedEx";

static bool bind_cublas(tp_blas *blas, const tp_gpu *gpu) {
    const int *version =
        tp_get_cuda_major_versions(gpu->driver_version, gpu->target.compute_capability);
    for (; *version; version++) {
        char file_name[32];
        snprintf(file_name, sizeof file_name, "libcublas.so.%d", *version);
        if (!tp_bind_library(file_name, symbols, blas))
            return true;
    }
    return false;
}

static tp_status check(tp_context *ctx, const tp_blas *blas, const char *action, int error) {
    return error ? tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "cuBLAS could not %s: %s", action,
                            blas->status_text(error))
                 : TP_OK;
}

tp_status tp_blas_start(tp_context *ctx, const tp_gpu *gpu, tp_arena *arena, tp_blas **out) {
    tp_blas *blas = *out = TP_NEW(arena, tp_blas, 1);
    if (!bind_cublas(blas, gpu))
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "cuBLAS is not installed");
    return check(ctx, blas, "start",
                 blas->create(&blas->handle) ?: blas->set_stream(blas->handle, gpu->stream));
}

/* cuBLAS is column-major, so it is asked for C^T = B^T A^T. */
tp_status tp_blas_multiply(tp_context *ctx, tp_blas *blas, const tp_gemm_call *gemm,
                           const uint64_t addresses[3]) {
    static const float singles[] = {1, 0};
    static const double doubles[] = {1, 0};
    bool is_double = gemm->result_kind == TP_FLOAT64;
    const struct tp_gemm_operand *a = &gemm->operands[0], *b = &gemm->operands[1];
    int type = data_types[gemm->operand_kind];
    int error =
        blas->multiply(blas->handle, b->is_transposed, a->is_transposed, gemm->n, gemm->m, gemm->k,
                       is_double ? (const void *)doubles : singles, addresses[1], type, b->stride,
                       b->batch_stride, addresses[0], type, a->stride, a->batch_stride,
                       is_double ? (const void *)&doubles[1] : &singles[1], addresses[2],
                       data_types[gemm->result_kind], gemm->n, (long long)gemm->m * gemm->n,
                       gemm->batch, is_double ? COMPUTE_64F : COMPUTE_32F, DEFAULT_ALGORITHM);
    return check(ctx, blas, "multiply", error);
}

void tp_blas_stop(tp_blas *blas) {
    if (blas && blas->handle)
        blas->destroy(blas->handle);
}
