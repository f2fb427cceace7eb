/* A parallel, deterministic scatter with overlapping windows; atomic additions would give different
 * bits on each run.
 *
 * Sorting the updates by target puts those that collide in one segment. A segmented scan reduces
 * them within each chunk, and the last update of a segment scatters its result; no two of those
 * collide. A segment's results from earlier chunks are a much shorter sorted list of updates, for
 * another round. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/array.h"

enum { CHUNK_LENGTH = 32, MIN_WINDOW_COUNT = 64 };

typedef struct scatterer {
    tp_arrays a;
    tp_func *combiner;
    tp_op op;
    tp_ints indexed;
    tp_dims shape;       /* of the target */
    int64_t dropped_key; /* the key of a window that is dropped; it sorts last */
} scatterer;

static tp_value select_or_constant(tp_arrays a, tp_value condition, tp_value yes, int64_t no) {
    return tp_build_ternary(a.b, TP_OP_COND_SELECT, condition, yes,
                            tp_build_filled_like(a, yes, no));
}

/* Each window's start as one number. `indices` is [windows, indexed dimensions]. */
static tp_value linearize_indices(const scatterer *s, tp_value indices) {
    tp_arrays a = s->a;
    tp_dims list = {1, {tp_value_shape(a, indices).at[0]}};
    const tp_type *wide = tp_basic(a.fn->ctx, TP_UINT64);
    tp_value key = TP_NO_VALUE, fits = TP_NO_VALUE;
    for (size_t k = 0; k < s->indexed.count; k++) {
        int64_t length = s->shape.at[s->indexed.at[k]];
        tp_value index = tp_build_array_cast(
            a, TP_OP_CONVERT, wide,
            tp_build_reshape(a, tp_build_range(a, indices, 1, (int64_t)k, 1), &list));
        tp_value inside = tp_build_with_immediate(a, TP_OP_LESS, index, length);
        key = k ? tp_build_binary(a.b, TP_OP_ADD,
                                  tp_build_with_immediate(a, TP_OP_MUL, key, length), index)
                : index;
        fits = k ? tp_build_binary(a.b, TP_OP_AND, fits, inside) : inside;
    }
    return tp_build_array_cast(
        a, TP_OP_CONVERT, tp_basic(a.fn->ctx, s->dropped_key <= INT32_MAX ? TP_INT32 : TP_INT64),
        select_or_constant(a, fits, key, s->dropped_key));
}

static tp_value delinearize_keys(const scatterer *s, tp_value keys) {
    tp_arrays a = s->a;
    tp_value columns[TP_MAX_RANK];
    keys = tp_build_reshape(a, keys, &(tp_dims){2, {tp_value_shape(a, keys).at[0], 1}});
    for (size_t k = s->indexed.count - 1; k; k--) {
        int64_t length = s->shape.at[s->indexed.at[k]];
        columns[k] = tp_build_with_immediate(a, TP_OP_MOD, keys, length);
        keys = tp_build_with_immediate(a, TP_OP_DIV, keys, length);
    }
    columns[0] = keys;
    return tp_build_concat(a, columns, s->indexed.count, 1);
}

/* Whether each key differs from the one at `offset` from it, or there is none. */
static tp_value compare_with_neighbor(tp_arrays a, tp_value keys, int64_t offset) {
    tp_value none = tp_build_int(a.b, tp_value_leaf(a, keys), -1);
    tp_value others = tp_pad_dimension(a, keys, 0, -offset, tp_value_shape(a, keys).at[0], none);
    return tp_build_binary(a.b, TP_OP_NEQ, keys, others);
}

/* f(_, accumulator, starts a segment, update) */
static tp_func *build_segmented_combiner(const scatterer *s, const tp_type *element_type) {
    const tp_type *flag = tp_basic(s->a.fn->ctx, TP_BOOL),
                  *types[] = {flag, element_type, flag, element_type};
    tp_arrays f = tp_begin_scalar_function(s->a, types, 4, types, 2);
    tp_value starts = tp_build_arg(f.b, 2), update = tp_build_arg(f.b, 3);
    tp_value joined = tp_build_binary(f.b, s->op, tp_build_arg(f.b, 1), update);
    return tp_end_scalar_function(
        f, TP_ARGS(starts, tp_build_ternary(f.b, TP_OP_COND_SELECT, starts, update, joined)));
}

/* Gives [chunks, CHUNK, window...]. */
static tp_value scan_segments(const scatterer *s, tp_value keys, tp_value updates) {
    static const int64_t dims[] = {0, 1};
    tp_arrays a = s->a;
    const tp_type *element_type = tp_value_leaf(a, updates);
    tp_value no = tp_build_zero(a.b, tp_basic(a.fn->ctx, TP_BOOL)),
             zero = tp_build_zero(a.b, element_type);
    tp_value starts =
        tp_split_into_chunks(a, compare_with_neighbor(a, keys, -1), 0, CHUNK_LENGTH, no);
    tp_dims chunk_shape = tp_value_shape(a, starts);
    tp_value chunk_index = tp_build_iota(a, tp_basic(a.fn->ctx, TP_INT32), &chunk_shape, 1);
    starts = tp_build_binary(a.b, TP_OP_OR, starts,
                             tp_build_with_immediate(a, TP_OP_EQ, chunk_index, 0));
    updates = tp_split_into_chunks(a, updates, 0, CHUNK_LENGTH, zero);
    tp_dims shape = tp_value_shape(a, updates);
    tp_value results[2];
    tp_build_pair(
        a, TP_OP_SCAN,
        TP_ARGS(tp_build_broadcast(a, starts, &shape, (tp_ints){dims, 2}), updates, no, zero),
        tp_make_dimension_attrs(build_segmented_combiner(s, element_type), (tp_ints){dims + 1, 1}),
        results);
    return results[1];
}

static tp_value take_chunk_ends(tp_arrays a, tp_value chunks) {
    return tp_join_chunks(a, tp_build_range(a, chunks, 1, CHUNK_LENGTH - 1, 1), 0,
                          tp_value_shape(a, chunks).at[0]);
}

static tp_value scatter_sorted(const scatterer *s, tp_value base, tp_value keys, tp_value updates) {
    tp_arrays a = s->a;
    int64_t count = tp_value_shape(a, keys).at[0];
    tp_value ends = compare_with_neighbor(a, keys, 1);
    if (s->op != TP_OP_COPY) {
        tp_value sums = scan_segments(s, keys, updates);
        updates = tp_join_chunks(a, sums, 0, count);
        if (count > CHUNK_LENGTH) {
            tp_value open =
                select_or_constant(a, tp_build_unary(a.b, TP_OP_NOT, ends), keys, s->dropped_key);
            tp_value dropped = tp_build_int(a.b, tp_value_leaf(a, keys), s->dropped_key);
            base = scatter_sorted(
                s, base,
                take_chunk_ends(a, tp_split_into_chunks(a, open, 0, CHUNK_LENGTH, dropped)),
                take_chunk_ends(a, sums));
        }
    }
    tp_value indices = delinearize_keys(s, select_or_constant(a, ends, keys, s->dropped_key));
    return tp_build_shaped(
        a, TP_OP_SCATTER, &s->shape, TP_ARGS(base, indices, updates),
        tp_make_indexing_attrs(s->combiner,
                               (tp_indexing_dimensions){s->indexed, .has_unique_indices = true}));
}

tp_value tp_scatter_by_sorting(tp_arrays a, const tp_node *scatter) {
    tp_indexing_dimensions dims = tp_get_indexing_dimensions(scatter);
    if (scatter->arg_count != 3 || dims.operand_batching.count || !dims.start_index_map.count)
        return TP_NO_VALUE;
    tp_func *combiner = scatter->aux.attrs->func;
    scatterer s = {
        a, combiner, tp_combiner_op(combiner), dims.start_index_map, tp_shape_of(scatter->type), 1};
    tp_value base = scatter->args[0], indices = scatter->args[1], updates = scatter->args[2];
    tp_dims update_shape = tp_value_shape(a, updates);
    int64_t count = tp_count_of(tp_type_of(a.fn, indices)) / (int64_t)s.indexed.count;
    bool reassociates =
        tp_op_is_reassociable(s.op) && !tp_is(tp_leaf_of(scatter->type), TP_HALF_KINDS);
    if (!(reassociates || s.op == TP_OP_COPY) || count < MIN_WINDOW_COUNT || count > INT32_MAX ||
        !tp_dims_product(&update_shape) || s.shape.rank + 2 > TP_MAX_RANK)
        return TP_NO_VALUE;
    tp_ints window = {update_shape.at + update_shape.rank - s.shape.rank, s.shape.rank};
    /* Longer windows could overlap in part. */
    for (size_t k = 0; k < s.indexed.count; k++) {
        if (window.at[s.indexed.at[k]] != 1)
            return TP_NO_VALUE;
        s.dropped_key *= s.shape.at[s.indexed.at[k]];
    }

    tp_dims list = {1, {count}}, column = {2, {count, 1}}, windows = tp_dims_join(list, window),
            gathered = tp_dims_join(column, window);
    indices = tp_build_reshape(a, indices, &(tp_dims){2, {count, (int64_t)s.indexed.count}});
    tp_value sorted[] = {linearize_indices(&s, indices),
                         tp_build_iota(a, tp_basic(a.fn->ctx, TP_INT32), &list, 0)};
    tp_sort_with_indices(a, false, sorted);
    updates = tp_build_shaped(
        a, TP_OP_GATHER, &gathered,
        TP_ARGS(tp_build_reshape(a, updates, &windows), tp_build_reshape(a, sorted[1], &column)),
        tp_make_indexing_attrs(
            NULL, (tp_indexing_dimensions){.start_index_map = {(const int64_t[]){0}, 1}}));
    return scatter_sorted(&s, base, sorted[0], tp_build_reshape(a, updates, &windows));
}
