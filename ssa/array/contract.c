/* The meaning of Dot and Conv. Products are added in order, floats with one rounding each and in
 * blocks; a device may choose another order. */
#include <math.h>

#include "ssa/array/combiner.h"
#include "ssa/array/eval.h"

typedef union wide {
    float single;
    double real;
    uint64_t bits;
} wide;

/* The elements, widened, with the dimensions in the given order. */
static const wide *widened(const tp_evaluation *e, const tp_array_view *array, tp_dims order) {
    tp_dims shape = tp_dims_pick(&array->shape, tp_dims_list(&order));
    tp_dims strides = tp_dims_pick(&array->strides, tp_dims_list(&order)), index = {};
    wide *elements = tp_arena_take(e->scratch, (size_t)array->count, sizeof *elements);
    for (int64_t i = 0; i < array->count; i++, tp_index_next(&index, &shape))
        elements[i].bits = tp_element_get(array, tp_index_offset(&index, &strides));
    for (int64_t i = 0; i < array->count && !tp_callee_of(e->node); i++)
        elements[i].bits = tp_eval_convert(e->results->kind, array->kind, elements[i].bits);
    return elements;
}

/* A row of results in progress. A float's `block` is flushed into its `total` at intervals. */
typedef struct row_sums {
    const tp_evaluation *e;
    tp_status status; /* of the op's function, if it has one */
    tp_kind kind;
    int64_t length, term_count;
    wide *blocks;
    tp_sum_total *totals;
} row_sums;

static row_sums allocate_row_sums(const tp_evaluation *e, int64_t length) {
    return (row_sums){e,
                      TP_OK,
                      e->results->kind,
                      length,
                      .blocks = TP_NEW(e->scratch, wide, (size_t)length),
                      .totals = TP_NEW(e->scratch, tp_sum_total, (size_t)length)};
}

static bool has_float_sums(const row_sums *sums) {
    return sums->kind == TP_FLOAT32 || sums->kind == TP_FLOAT64;
}

static void flush_blocks(row_sums *sums) {
    for (int64_t j = 0; has_float_sums(sums) && j < sums->length; j++) {
        sums->totals[j] += tp_float_value(sums->kind, sums->blocks[j].bits);
        sums->blocks[j].bits = 0;
    }
}

/* Adds left[0..k) times the k rows of `right`, which are `stride` apart. */
static void accumulate(row_sums *sums, const wide *left, int64_t k, const wide *right,
                       int64_t stride) {
    wide *blocks = sums->blocks;
    const tp_func *product = tp_callee_of(sums->e->node);
    const tp_array_operands *operands = sums->e->operands;
    int64_t n = sums->length;
    for (int64_t i = 0; i < k; i++, right += stride) {
        wide factor = left[i];
        if (product)
            for (int64_t j = 0; j < n && sums->status == TP_OK; j++)
                sums->status = operands->apply(
                    operands->apply_state, product,
                    (uint64_t[]){factor.bits, right[j].bits, blocks[j].bits}, &blocks[j].bits);
        else if (sums->kind == TP_FLOAT32)
            for (int64_t j = 0; j < n; j++)
                blocks[j].single = fmaf(factor.single, right[j].single, blocks[j].single);
        else if (sums->kind == TP_FLOAT64)
            for (int64_t j = 0; j < n; j++)
                blocks[j].real = fma(factor.real, right[j].real, blocks[j].real);
        else
            for (int64_t j = 0; j < n; j++)
                blocks[j].bits += factor.bits * right[j].bits;
        if (++sums->term_count % TP_DOT_BLOCK_LENGTH == 0)
            flush_blocks(sums);
    }
}

/* Also clears the sums. */
static void put_row(const tp_array_view *out, int64_t row, row_sums *sums) {
    bool has_totals = has_float_sums(sums) && sums->term_count >= TP_DOT_BLOCK_LENGTH;
    if (has_totals)
        flush_blocks(sums);
    for (int64_t j = 0; j < sums->length; j++) {
        tp_element_set(out, row * sums->length + j,
                       has_totals ? tp_float_bits(sums->kind, (double)sums->totals[j])
                                  : sums->blocks[j].bits);
        sums->blocks[j].bits = 0;
        sums->totals[j] = 0;
    }
    sums->term_count = 0;
}

static int64_t extent(const tp_array_view *array, tp_ints dims) {
    tp_dims lengths = tp_dims_pick(&array->shape, dims);
    return tp_dims_product(&lengths);
}

tp_status tp_eval_dot(const tp_evaluation *e) {
    const tp_ints *lists = e->lists;
    tp_dims batch[2], rest[2];
    for (int side = 0; side < 2; side++) {
        batch[side] = tp_dims_join((tp_dims){}, lists[side]);
        rest[side] = tp_dims_outside(e->args[side].shape.rank,
                                     tp_dim_set(lists[side]) | tp_dim_set(lists[2 + side]));
    }
    tp_ints rows = tp_dims_list(&rest[0]), columns = tp_dims_list(&rest[1]);
    const wide *left =
        widened(e, &e->args[0], tp_dims_join(tp_dims_join(batch[0], rows), lists[2]));
    const wide *right =
        widened(e, &e->args[1], tp_dims_join(tp_dims_join(batch[1], lists[3]), columns));
    int64_t m = extent(&e->args[0], rows), k = extent(&e->args[0], lists[2]);
    int64_t n = extent(&e->args[1], columns);
    row_sums sums = allocate_row_sums(e, n);
    for (int64_t row = 0; row < e->results->count / n; row++) {
        accumulate(&sums, left + row * k, k, right + row / m * k * n, n);
        put_row(e->results, row, &sums);
    }
    return sums.status;
}

tp_status tp_eval_conv(const tp_evaluation *e) {
    const tp_array_view *in = &e->args[0], *filters = &e->args[1], *out = e->results;
    uint32_t spatial = in->shape.rank - 3;
    const wide *input = widened(e, in, tp_dims_range(0, in->shape.rank));
    const wide *weights = widened(e, filters, tp_dims_range(0, in->shape.rank));
    int64_t features = in->shape.at[spatial + 2], groups = in->shape.at[spatial + 1];
    int64_t n = out->shape.at[spatial + 2], row = 0;
    row_sums sums = allocate_row_sums(e, n);
    tp_dims places = out->shape, place = {}, taps = filters->shape, tap = {};
    places.rank--;
    taps.rank = spatial;
    do {
        int64_t group = place.at[spatial + 1];
        for (bool more = features; more; more = tp_index_next(&tap, &taps)) {
            int64_t at = place.at[0] * in->strides.at[0] + group * features;
            for (uint32_t d = 0; d < spatial; d++)
                at += (place.at[d + 1] * e->lists[0].at[d] + tap.at[d] * e->lists[1].at[d]) *
                      in->strides.at[d + 1];
            accumulate(&sums, input + at, features,
                       weights + tp_index_offset(&tap, &filters->strides) + group * n, groups * n);
        }
        put_row(out, row++, &sums);
    } while (tp_index_next(&place, &places));
    return sums.status;
}
