/* What operations cost, for the scheduler and the loop vectorizer alike. The unit is one simple
 * vector instruction. */
#ifndef TP_TARGET_COST_MODEL_H
#define TP_TARGET_COST_MODEL_H

#include "ssa/core/op.h"

enum {
    TP_MAX_LANES = 64,
    /* A strided access that spans more vectors than this is a gather, not loads and shuffles. */
    TP_MAX_SHUFFLED_VECTORS = 9,
    TP_MAX_UNROLLED_EXTENT = 8, /* of a loop over the fields of packed weights */
    /* An operand with more uses of each element is worth a pass that decodes or packs it. */
    TP_MAX_STREAM_USES = 16,
    TP_MAX_CACHED_BYTES = 2 << 20, /* a larger array comes from memory each time that it is read */
    TP_MIN_STREAM_ELEMENTS = 1 << 15,
};

/* Whether a contraction had better decode an operand as it reads it. */
static inline bool tp_is_streamed_operand(int64_t element_count, double product_count) {
    return element_count >= TP_MIN_STREAM_ELEMENTS &&
           product_count <= TP_MAX_STREAM_USES * (double)element_count;
}

static constexpr double TP_INSTRUCTIONS_PER_CYCLE = 3; /* sustained, loads included */
static constexpr double TP_MATH_COST = 20;             /* range reduction and a polynomial */
static constexpr double TP_DIVISION_COST = 8;          /* also a square root */
static constexpr double TP_SHUFFLE_COST = 2;           /* few ports execute shuffles */
/* For each lane of an access that is made lane by lane. */
static constexpr double TP_STRIDED_LOAD_COST = 2;
static constexpr double TP_GATHER_COST = 3;
static constexpr double TP_SCATTER_COST = 5;
static constexpr double TP_HORIZONTAL_REDUCE_LATENCY = 8; /* that other work does not hide */

static inline double tp_estimate_op_cost(tp_op op) {
    return tp_op_is(op, TP_MATH) ? TP_MATH_COST : tp_op_is(op, TP_COSTLY) ? TP_DIVISION_COST : 1;
}

#endif
