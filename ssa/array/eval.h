/* What the files of the array evaluator share. */
#ifndef TP_SSA_ARRAY_EVAL_H
#define TP_SSA_ARRAY_EVAL_H

#include "ssa/array/array.h"
#include "ssa/array/fourier.h"
#include "ssa/core/eval.h"
#include "ssa/core/shape.h"

/* The total of a blocked sum: wider than any element, with the alignment that an arena gives. */
typedef long double tp_sum_total __attribute__((aligned(8)));

/* An argument or a result. */
typedef struct tp_array_view {
    char *bytes;
    tp_kind kind;
    size_t size; /* of an element */
    int64_t count;
    tp_dims shape, strides;
} tp_array_view;

/* One op whose first result is not empty. */
typedef struct tp_evaluation {
    const tp_node *node;
    const tp_ints *lists;
    const tp_array_operands *operands;
    const tp_array_view *args, *results;
    uint32_t result_count;
    tp_arena *scratch;
} tp_evaluation;

static inline char *tp_element_at(const tp_array_view *buffer, int64_t index) {
    return buffer->bytes + index * (int64_t)buffer->size;
}

static inline uint64_t tp_element_get(const tp_array_view *buffer, int64_t index) {
    return tp_word_load(buffer->kind, tp_element_at(buffer, index));
}

static inline void tp_element_set(const tp_array_view *buffer, int64_t index, uint64_t bits) {
    tp_word_store(buffer->kind, tp_element_at(buffer, index), bits);
}

/* An integer as the start of a window; unsigned ones past INT64_MAX give that. */
static inline int64_t tp_start_from_bits(tp_kind kind, uint64_t bits) {
    return TP_KIND_BIT(kind) & TP_UNSIGNED_KINDS && bits > INT64_MAX ? INT64_MAX : (int64_t)bits;
}

static inline int64_t tp_clamp_start(int64_t start, int64_t window, int64_t length) {
    return start < 0 ? 0 : start > length - window ? length - window : start;
}

/* The windows of a Gather or Scatter, one after another. */
typedef struct tp_windows {
    tp_dims outer, index; /* B, and the place in it */
    tp_dims shape;        /* W */
    int64_t number;
} tp_windows;

/* move.c: the ops that only move elements. */
void tp_eval_move(const tp_evaluation *e);
tp_windows tp_windows_of(const tp_array_view *indices, const tp_array_view *windows);

/* Sets *offset to where the current window starts, clamped. Returns whether it fitted as it was. */
bool tp_window_start(const tp_evaluation *e, const tp_array_view *indices,
                     const tp_windows *windows, int64_t *offset);

/* apply.c: the ops that apply a function, and TopK. */
tp_status tp_eval_apply(const tp_evaluation *e);

/* contract.c */
tp_status tp_eval_dot(const tp_evaluation *e);
tp_status tp_eval_conv(const tp_evaluation *e);

/* fourier.c */
void tp_eval_fft(const tp_evaluation *e, tp_fft_dimensions fft);

#endif
