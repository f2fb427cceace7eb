/* Contractions on a GPU. */
#ifndef TP_SCHEDULE_GPU_GEMM_H
#define TP_SCHEDULE_GPU_GEMM_H

#include "accel/schedule/plan.h"
#include "accel/target/gpu_abi.h"

/* A contraction as a batch of M x N x K products. Index 0 is the lhs and M, and 1 the rhs and N. */
typedef struct tp_gemm {
    uint64_t batch_vars, free_vars[2];
    int64_t batch, extents[2], k;
    int64_t tile[2], thread_tile[2]; /* of a block, and of one of its threads */
    int64_t k_per_task;
    bool is_k_contiguous[2];
    tp_gemm_call call; /* for the library */
    const tp_access *operands[2];
} tp_gemm;

/* A block stages this much of K in shared memory at a time, in rows padded against bank conflicts.
 */
enum { TP_GEMM_TILE_K = 8, TP_GEMM_PADDING = 4 };

/* The operand that must be materialized for the library to compute a Dot, or NULL. */
tp_tensor *tp_find_library_operand(const tp_plan *plan, tp_value dot, int side);

/* Returns false if the dispatch is no contraction, or too thin for tiles. */
bool tp_plan_gemm(tp_plan *plan, tp_dispatch *dispatch);

#endif
