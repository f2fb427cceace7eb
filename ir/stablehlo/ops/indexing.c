/* gather and scatter. Their dimension numbers only say how the indices and the windows are laid
 * out, so each is the SSA's op between transposes and reshapes. */
#include "ir/stablehlo/ops/math.h"

/* The attributes' names, which differ between the two. */
typedef struct vocabulary {
    const char *window, *dropped, *indexed, *batch, *paired;
} vocabulary;

typedef struct indexing {
    tp_value indices; /* [B..., n] */
    tp_dims outer;    /* B */
    tp_dims indexed, batch, paired;
    tp_dims kept;  /* the dimensions of the array that a window has in the text */
    tp_dims order; /* from the text's layout of the windows to [B..., kept...] */
} indexing;

static tp_attrs attrs_of(const indexing *x) {
    return (tp_attrs){
        .lists = {tp_dims_list(&x->indexed), tp_dims_list(&x->batch), tp_dims_list(&x->paired)}};
}

/* `vector` is the dimension along which one window's indices lie. */
static void set_indices(const tp_importer *m, indexing *x, tp_value indices, int64_t vector,
                        uint32_t rank) {
    tp_dims shape = tp_hlo_shape(m, indices);
    TP_HLO_REQUIRE(m, vector >= 0 && vector <= shape.rank, "index_vector_dim is out of range");
    if (vector == shape.rank)
        tp_dims_push(&shape, 1);
    tp_dims order = tp_hlo_order_with_last(shape.rank, vector);
    x->indices =
        tp_build_transpose(m->a, tp_build_reshape(m->a, indices, &shape), tp_dims_list(&order));
    x->outer = tp_hlo_shape(m, x->indices);
    if (--x->outer.rank + rank > TP_MAX_RANK)
        tp_hlo_fail(m, TP_ERR_LIMIT, "the array and the indices have more than %d dimensions",
                    TP_MAX_RANK);
}

static indexing read_indexing(const tp_importer *m, const vocabulary *names, tp_value indices,
                              uint32_t rank) {
    indexing x = {.indexed = tp_hlo_dims(m, names->indexed, rank),
                  .batch = tp_hlo_dims(m, names->batch, rank),
                  .paired = tp_hlo_dims(m, names->paired, tp_hlo_shape(m, indices).rank)};
    int64_t vector = tp_hlo_int_or(m, "index_vector_dim", 0);
    set_indices(m, &x, indices, vector, rank);
    for (uint32_t k = 0; k < x.paired.rank; k++)
        x.paired.at[k] -= x.paired.at[k] > vector;

    tp_dims dropped = tp_hlo_dims(m, names->dropped, rank);
    x.kept = tp_dims_outside(rank, tp_dim_set(tp_dims_list(&dropped)) |
                                       tp_dim_set(tp_dims_list(&x.batch)));
    uint32_t total = x.outer.rank + x.kept.rank;
    tp_dims window = tp_hlo_dims(m, names->window, total);
    TP_HLO_REQUIRE(m, window.rank == x.kept.rank && tp_ascends(tp_dims_list(&window)),
                   "%s must be %u ascending dimensions", names->window, x.kept.rank);
    x.order = tp_dims_join(tp_dims_outside(total, tp_dim_set(tp_dims_list(&window))),
                           tp_dims_list(&window));
    return x;
}

static tp_value gather_windows(const tp_importer *m, const indexing *x, const tp_dims *window) {
    tp_value array = m->in->re, result;
    tp_dims whole = tp_dims_join(x->outer, tp_dims_list(window));
    tp_dims seen = tp_dims_pick(window, tp_dims_list(&x->kept));
    seen = tp_dims_join(x->outer, tp_dims_list(&seen));
    if (tp_dims_product(&whole)) {
        result =
            tp_build_shaped(m->a, TP_OP_GATHER, &whole, TP_ARGS(array, x->indices), attrs_of(x));
        result = tp_build_reshape(m->a, result, &seen);
    } else {
        result = tp_build_splat(m->a, tp_build_int(m->a.b, tp_value_leaf(m->a, array), 0), &seen);
    }
    return tp_hlo_transpose(m, tp_hlo_of(result), tp_hlo_inverse_order(&x->order)).re;
}

static tp_value gather(const tp_importer *m) {
    static const vocabulary names = {"offset_dims", "collapsed_slice_dims", "start_index_map",
                                     "operand_batching_dims", "start_indices_batching_dims"};
    uint32_t rank = tp_hlo_shape(m, m->in->re).rank;
    indexing x = read_indexing(m, &names, m->in[1].re, rank);
    tp_dims window = m->in_count == 2 ? tp_hlo_sizes(m, "slice_sizes", rank, -1)
                                      : tp_hlo_sizes_from(m, "slice_sizes",
                                                          tp_hlo_known_ints(m, m->in[2].re), rank);
    return gather_windows(m, &x, &window);
}

/* Takes the indices along `dim`, separately for each place in the first `batch_dims` dimensions. */
static tp_value index_select(const tp_importer *m) {
    tp_dims window = tp_hlo_shape(m, m->in->re);
    int64_t dim = tp_hlo_dim(m, tp_hlo_int(m, "dim"), window.rank),
            batch = tp_hlo_int(m, "batch_dims");
    uint32_t outer = tp_hlo_shape(m, m->in[1].re).rank;
    TP_HLO_REQUIRE(m, batch >= 0 && batch <= dim && batch <= outer, "batch_dims is out of range");
    indexing x = {.indexed = tp_dims_filled(1, dim)};
    set_indices(m, &x, m->in[1].re, outer, window.rank);
    x.batch = x.paired = x.order = tp_dims_range(0, batch);
    for (int64_t b = batch; b < outer; b++)
        tp_dims_push(&x.order, b + dim - batch);
    for (int64_t d = 0; d < window.rank; d++)
        if (d < batch || d == dim) {
            window.at[d] = 1;
        } else {
            tp_dims_push(&x.kept, d);
            tp_dims_push(&x.order, d < dim ? d : d - 1 + outer - batch);
        }
    return gather_windows(m, &x, &window);
}

/* An update as [B..., W...]. */
static tp_hlo_value canonical_update(const tp_importer *m, const indexing *x, tp_hlo_value update,
                                     uint32_t rank) {
    TP_HLO_REQUIRE(m, tp_hlo_shape(m, update.re).rank == x->order.rank,
                   "the updates must have %u dimensions", x->order.rank);
    update = tp_hlo_transpose(m, update, x->order);
    tp_dims seen = tp_hlo_shape(m, update.re), whole = seen, ones = tp_dims_filled(rank, 1);
    whole.rank = x->outer.rank;
    whole = tp_dims_join(whole, tp_dims_list(&ones));
    for (uint32_t k = 0; k < x->kept.rank; k++)
        whole.at[x->outer.rank + x->kept.at[k]] = seen.at[x->outer.rank + k];
    return tp_hlo_reshape(m, update, whole);
}

static void import_scatter(const tp_importer *m) {
    static const vocabulary names = {"update_window_dims", "inserted_window_dims",
                                     "scatter_dims_to_operand_dims", "input_batching_dims",
                                     "scatter_indices_batching_dims"};
    uint32_t n = m->out_count;
    TP_HLO_REQUIRE(m, n && m->in_count == 2 * n + 1, "it needs N arrays, indices and N updates");
    tp_dims shape = tp_hlo_shape(m, m->in->re);
    indexing x = read_indexing(m, &names, tp_hlo_real(m, n), shape.rank);
    tp_hlo_value *operands = TP_NEW(m->arena, tp_hlo_value, m->in_count);
    operands[n] = tp_hlo_of(x.indices);
    for (uint32_t i = 0; i < n; i++) {
        operands[i] = tp_hlo_promoted(m, i, i);
        operands[n + 1 + i] = canonical_update(m, &x, tp_hlo_promoted(m, n + 1 + i, i), shape.rank);
    }
    tp_hlo_values arrays = {operands, n};
    if (!tp_dims_product(&shape)) {
        tp_hlo_set_results(m, arrays);
        return;
    }
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, (tp_hlo_values){operands, m->in_count}, &args);
    size_t count = args.count / 2;
    tp_attrs attrs = attrs_of(&x);
    attrs.func = tp_hlo_body_combiner(m, 0, arrays, false, &args);
    const tp_value *results = tp_hlo_build_applying(m, TP_OP_SCATTER, count, &shape, args, attrs);
    tp_hlo_set_results(m, tp_hlo_unflatten(m, arrays, results, 1));
}

const tp_hlo_rule tp_hlo_indexing_rules[] = {
    {"stablehlo.gather", tp_hlo_by_parts, 2, 1, .part = gather},
    {"stablehlo.dynamic_gather", tp_hlo_by_parts, 3, 1, .part = gather},
    {"stablehlo.torch_index_select", tp_hlo_by_parts, 2, 1, .part = index_select},
    {"stablehlo.scatter", import_scatter, TP_HLO_ANY, TP_HLO_ANY, .regions = 1},
    {},
};
