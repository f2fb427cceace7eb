/* Array ops as StableHLO. */
#include <inttypes.h>

#include "ir/stablehlo/write/writer.h"
#include "ssa/core/fft_shape.h"

#define ATTRS(w, ...) tp_arena_format((w)->arena, __VA_ARGS__)

static tp_ints list(const tp_hlo_writer *w, int index) {
    return w->node->aux.attrs->lists[index];
}

static const char *numbers(const tp_hlo_writer *w, int index) {
    return tp_hlo_list_text(w, list(w, index));
}

static const char *array(const tp_hlo_writer *w, int index) {
    return tp_hlo_array_text(w, list(w, index));
}

static const char *array_of(const tp_hlo_writer *w, tp_dims dims) {
    return tp_hlo_array_text(w, tp_dims_list(&dims));
}

static const char *range_of(const tp_hlo_writer *w, int64_t first, int64_t end) {
    tp_dims range = tp_dims_range(first, end);
    return tp_hlo_list_text(w, tp_dims_list(&range));
}

static tp_term plain(const tp_hlo_writer *w, const char *op, tp_terms args, const char *attrs) {
    return tp_hlo_write_op(w, op, w->node->type, args, attrs);
}

static tp_term reshaped(const tp_hlo_writer *w, tp_term x, tp_dims shape) {
    return tp_hlo_write_op(w, "reshape", tp_shaped(w->ctx, tp_leaf_of(x.type), &shape), TP_TERMS(x),
                           NULL);
}

tp_term tp_hlo_write_slice(const tp_hlo_writer *w, tp_term x, const tp_type *type, tp_ints start,
                           tp_ints step) {
    tp_dims limit = tp_shape_of(type);
    for (uint32_t d = 0; d < limit.rank; d++)
        limit.at[d] = start.at[d] + (limit.at[d] ? (limit.at[d] - 1) * step.at[d] + 1 : 0);
    return tp_hlo_write_op(w, "slice", type, TP_TERMS(x),
                           ATTRS(w, "start_indices = %s, limit_indices = %s, strides = %s",
                                 tp_hlo_array_text(w, start), array_of(w, limit),
                                 tp_hlo_array_text(w, step)));
}

static tp_term write_pad(const tp_hlo_writer *w, tp_terms args) {
    tp_dims own = tp_shape_of(args.at->type), high = tp_shape_of(w->node->type);
    for (uint32_t d = 0; d < own.rank; d++)
        high.at[d] -=
            list(w, 0).at[d] + own.at[d] + (own.at[d] ? own.at[d] - 1 : 0) * list(w, 1).at[d];
    return plain(w, "pad", args,
                 ATTRS(w, "edge_padding_low = %s, edge_padding_high = %s, interior_padding = %s",
                       array(w, 0), array_of(w, high), array(w, 1)));
}

/* StableHLO wants all starts of one type. */
static tp_terms with_like_starts(const tp_hlo_writer *w, tp_terms args, size_t arrays) {
    tp_term *terms = TP_COPY(w->arena, args.at, args.count);
    bool alike = true;
    for (size_t i = arrays; i < args.count; i++)
        alike &= tp_same(args.at[i].type, args.at[arrays].type);
    for (size_t i = arrays; i < args.count && !alike; i++) {
        if (tp_word_kind(terms[i].type) == TP_UINT64)
            terms[i] = tp_hlo_write_op(
                w, "minimum", terms[i].type,
                TP_TERMS(terms[i], tp_hlo_write_bits(w, terms[i].type, INT64_MAX)), NULL);
        terms[i] =
            tp_hlo_write_op(w, "convert", tp_basic(w->ctx, TP_INT64), TP_TERMS(terms[i]), NULL);
    }
    return (tp_terms){terms, args.count};
}

/* [B..., W...] without the batch dimensions of W, which StableHLO leaves out. */
static tp_dims without_batch(const tp_hlo_writer *w, const tp_type *windows, uint32_t outer) {
    tp_dims shape = tp_shape_of(windows),
            kept = tp_dims_outside(shape.rank, tp_dim_set(list(w, 1)) << outer);
    return tp_dims_pick(&shape, tp_dims_list(&kept));
}

/* The batch dimensions must ascend. */
static const char *index_numbers(const tp_hlo_writer *w, const char *const names[4], uint32_t outer,
                                 uint32_t rank) {
    tp_dims batch = tp_dims_outside(TP_MAX_RANK, ~tp_dim_set(list(w, 1))), paired = batch;
    for (uint32_t i = 0; i < batch.rank; i++)
        for (uint32_t k = 0; k < batch.rank; k++)
            paired.at[i] = list(w, 1).at[k] == batch.at[i] ? list(w, 2).at[k] : paired.at[i];
    return ATTRS(w, "%s = [%s], %s = [%s], %s = [%s], %s = [%s], index_vector_dim = %u", names[0],
                 range_of(w, outer, rank), names[1], tp_hlo_list_text(w, tp_dims_list(&batch)),
                 names[2], tp_hlo_list_text(w, tp_dims_list(&paired)), names[3], numbers(w, 0),
                 outer);
}

static tp_term write_gather(const tp_hlo_writer *w, tp_terms args) {
    static const char *const names[] = {"offset_dims", "operand_batching_dims",
                                        "start_indices_batching_dims", "start_index_map"};
    uint32_t outer = tp_rank_of(args.at[1].type) - 1;
    tp_dims whole = tp_shape_of(w->node->type), shape = without_batch(w, w->node->type, outer);
    const char *attrs =
        ATTRS(w, "dimension_numbers = #stablehlo.gather<%s>, slice_sizes = %s",
              index_numbers(w, names, outer, shape.rank),
              tp_hlo_array_text(w, (tp_ints){whole.at + outer, whole.rank - outer}));
    return reshaped(w,
                    tp_hlo_write_op(w, "gather",
                                    tp_shaped(w->ctx, tp_leaf_of(w->node->type), &shape), args,
                                    attrs),
                    whole);
}

static tp_term write_conv(const tp_hlo_writer *w, tp_terms args) {
    tp_dims input = tp_shape_of(args.at[0].type), filters = tp_shape_of(args.at[1].type);
    tp_dims whole = tp_shape_of(w->node->type), result = whole,
            *merged[] = {&input, &filters, &result};
    for (size_t i = 0; i < TP_LENGTH(merged); i++) {
        uint32_t last = --merged[i]->rank;
        merged[i]->at[last - 1] *= merged[i]->at[last];
    }
    const char *spatial = whole.rank > 3 ? ATTRS(w, "%s, ", range_of(w, 0, whole.rank - 3)) : "";
    const char *attrs = ATTRS(
        w,
        "dimension_numbers = #stablehlo.conv<[b, %sf]x[%si, o]->[b, %sf]>, window_strides = %s, "
        "rhs_dilation = %s, feature_group_count = %" PRId64 " : i64, batch_group_count = 1 : i64",
        spatial, spatial, spatial, array(w, 0), array(w, 1), whole.at[whole.rank - 2]);
    tp_term x = reshaped(w, args.at[0], input), y = reshaped(w, args.at[1], filters);
    return reshaped(w,
                    tp_hlo_write_op(w, "convolution",
                                    tp_shaped(w->ctx, tp_leaf_of(w->node->type), &result),
                                    TP_TERMS(x, y), attrs),
                    whole);
}

/* The function is written as the op's region, which sees the trailing arguments from outside. */
static tp_terms write_applying(const tp_hlo_writer *w, const char *op, tp_terms args,
                               size_t operands, const char *attrs) {
    const tp_func *fn = w->node->aux.attrs->func;
    size_t count = fn->signature.param_count, own = count - (args.count - operands);
    tp_term *params = TP_NEW(w->arena, tp_term, count);
    for (size_t i = 0; i < count; i++)
        params[i] = i < own
                        ? *tp_hlo_fresh_like(w, TP_TERMS({.type = fn->signature.params[i].type})).at
                        : args.at[operands + i - own];
    args.count = operands;
    tp_terms results = tp_hlo_start_op(w, op, tp_hlo_results_like(w, w->node->type), args, attrs);
    tp_hlo_start_region(w, true, (tp_terms){params, own});
    tp_hlo_end_region(w, true, tp_hlo_write_body(w->out, fn, (tp_terms){params, count}));
    tp_hlo_end_op(w, args, results);
    return results;
}

static tp_terms write_scatter(const tp_hlo_writer *w, tp_terms args, size_t n) {
    static const char *const names[] = {"update_window_dims", "input_batching_dims",
                                        "scatter_indices_batching_dims",
                                        "scatter_dims_to_operand_dims"};
    uint32_t outer = tp_rank_of(args.at[n].type) - 1;
    tp_dims shape = without_batch(w, args.at[n + 1].type, outer);
    tp_term *terms = TP_COPY(w->arena, args.at, args.count);
    for (size_t i = n + 1; i <= 2 * n; i++)
        terms[i] = reshaped(w, terms[i], shape);
    return write_applying(w, "scatter", (tp_terms){terms, args.count}, 2 * n + 1,
                          ATTRS(w, "scatter_dimension_numbers = #stablehlo.scatter<%s>",
                                index_numbers(w, names, outer, shape.rank)));
}

/* Each prefix is a window, filled up with the initial values. */
static tp_terms write_scan(const tp_hlo_writer *w, tp_terms args, size_t n) {
    if (!tp_keeps_initial_values(w->fn, w->node))
        tp_hlo_cannot_write(w, "a Scan whose initial value is not a constant identity");
    tp_dims shape = tp_shape_of(args.at->type), window = tp_dims_filled(shape.rank, 1);
    int64_t dim = list(w, 0).at[0];
    window.at[dim] = shape.at[dim];
    const char *padding = "";
    for (uint32_t d = 0; d < shape.rank; d++)
        padding = ATTRS(w, "%s%s[%" PRId64 ", 0]", padding, d ? ", " : "", window.at[d] - 1);
    return write_applying(w, "reduce_window", args, 2 * n,
                          ATTRS(w,
                                "window_dimensions = %s, padding = dense<[%s]> : tensor<%ux2xi64>",
                                array_of(w, window), padding, shape.rank));
}

static tp_terms write_top_k(const tp_hlo_writer *w, tp_terms args) {
    tp_dims shape = tp_shape_of(tp_member_of(w->node->type, 0));
    tp_terms results = tp_hlo_start_op(w, "chlo.top_k", tp_hlo_results_like(w, w->node->type), args,
                                       ATTRS(w, "k = %" PRId64 " : i64", shape.at[shape.rank - 1]));
    tp_hlo_end_op(w, args, results);
    return results;
}

static tp_term swap_last_dimensions(const tp_hlo_writer *w, tp_term x) {
    tp_dims shape = tp_shape_of(x.type);
    shape = (tp_dims){3, {shape.at[0], shape.at[2], shape.at[1]}};
    return tp_hlo_write_op(w, "transpose", tp_shaped(w->ctx, tp_leaf_of(x.type), &shape),
                           TP_TERMS(x), "permutation = array<i64: 0, 2, 1>");
}

/* StableHLO transforms the last dimension, here of [outer, inner, length]. */
static tp_term write_fft(const tp_hlo_writer *w, tp_term x) {
    tp_fft_dimensions fft = tp_get_fft_dimensions(w->fn, w->node);
    const tp_type *real = tp_leaf_of(x.type),
                  *pair = tp_basic(w->ctx, tp_size_of(real) == 4 ? TP_COMPLEX64 : TP_COMPLEX128);
    tp_dims from = tp_shape_of(x.type), to = tp_shape_of(w->node->type);
    if (from.rank-- == 2)
        x = reshaped(w, x, (tp_dims){3, {fft.outer, 1, fft.length}});
    else
        x = swap_last_dimensions(w, tp_hlo_write_complex(w, x, tp_shaped(w->ctx, pair, &from)));
    tp_dims shape = {3, {fft.outer, fft.inner, to.at[1]}};
    x = tp_hlo_write_op(
        w, "fft", tp_shaped(w->ctx, to.rank == 2 ? real : pair, &shape), TP_TERMS(x),
        ATTRS(w, "fft_type = #stablehlo<fft_type %s%sFFT>, fft_length = array<i64: %" PRId64 ">",
              fft.is_inverse ? "I" : "", fft.is_real ? "R" : "", fft.length));
    return to.rank == 2 ? reshaped(w, x, to)
                        : tp_hlo_write_pairs(w, swap_last_dimensions(w, x), w->node->type);
}

static tp_term write_single(const tp_hlo_writer *w, tp_terms args) {
    const tp_node *node = w->node;
    if ((node->op == TP_OP_DOT || node->op == TP_OP_CONV) && tp_callee_of(node))
        tp_hlo_cannot_write(w, "a contraction with a function");
    switch (node->op) {
    case TP_OP_IOTA:
        return plain(w, "iota", args,
                     ATTRS(w, "iota_dimension = %" PRId64 " : i64", node->aux.number));
    case TP_OP_BROADCAST:
        return plain(w, "broadcast_in_dim", args,
                     ATTRS(w, "broadcast_dimensions = %s", array(w, 0)));
    case TP_OP_RESHAPE: return plain(w, "reshape", args, NULL);
    case TP_OP_TRANSPOSE:
        return plain(w, "transpose", args, ATTRS(w, "permutation = %s", array(w, 0)));
    case TP_OP_REVERSE: return plain(w, "reverse", args, ATTRS(w, "dimensions = %s", array(w, 0)));
    case TP_OP_SECTION: return tp_hlo_write_slice(w, *args.at, node->type, list(w, 0), list(w, 1));
    case TP_OP_CONCAT:
        return plain(w, "concatenate", args,
                     ATTRS(w, "dimension = %" PRId64 " : i64", node->aux.number));
    case TP_OP_PAD: return write_pad(w, args);
    case TP_OP_DYNAMIC_SECTION:
        return plain(w, "dynamic_slice", with_like_starts(w, args, 1),
                     ATTRS(w, "slice_sizes = %s", array_of(w, tp_shape_of(node->type))));
    case TP_OP_DYNAMIC_UPDATE:
        return plain(w, "dynamic_update_slice", with_like_starts(w, args, 2), NULL);
    case TP_OP_GATHER: return write_gather(w, args);
    case TP_OP_FFT: return write_fft(w, *args.at);
    case TP_OP_CONV: return write_conv(w, args);
    case TP_OP_DOT:
        return plain(
            w, "dot_general", args,
            ATTRS(
                w,
                "dot_dimension_numbers = #stablehlo.dot<lhs_batching_dimensions = [%s], "
                "rhs_batching_dimensions = [%s], "
                "lhs_contracting_dimensions = [%s], rhs_contracting_dimensions = [%s]>, "
                "precision_config = [#stablehlo<precision HIGHEST>, #stablehlo<precision HIGHEST>]",
                numbers(w, 0), numbers(w, 1), numbers(w, 2), numbers(w, 3)));
    default: tp_hlo_cannot_write(w, "a call of a C routine");
    }
}

tp_terms tp_hlo_write_array_op(const tp_hlo_writer *w, tp_terms args) {
    size_t n = tp_result_count(w->node->type);
    switch (w->node->op) {
    case TP_OP_SCATTER: return write_scatter(w, args, n);
    case TP_OP_SCAN: return write_scan(w, args, n);
    case TP_OP_TOP_K: return write_top_k(w, args);
    case TP_OP_REDUCE:
        return write_applying(w, "reduce", args, 2 * n, ATTRS(w, "dimensions = %s", array(w, 0)));
    case TP_OP_REDUCE_WINDOW:
        return write_applying(
            w, "reduce_window", args, 2 * n,
            ATTRS(w, "window_dimensions = %s, window_strides = %s, window_dilations = %s",
                  array(w, 0), array(w, 1), array(w, 2)));
    case TP_OP_SORT:
        return write_applying(
            w, "sort", args, n,
            ATTRS(w, "dimension = %u : i64, is_stable = true", tp_rank_of(args.at->type) - 1));
    default: {
        tp_term result = write_single(w, args);
        return (tp_terms){TP_COPY(w->arena, &result, 1), 1};
    }
    }
}
