/* Sorting, and the largest k. The approximate form is given the exact answer. */
#include "ir/stablehlo/ops/math.h"

/* The first N operands, sorted by the op's body along their last dimension after `order`. */
static tp_hlo_values sorted(const tp_importer *m, const tp_dims *order) {
    uint32_t n = m->out_count;
    tp_hlo_value *arrays = TP_NEW(m->arena, tp_hlo_value, n),
                 *pairs = TP_NEW(m->arena, tp_hlo_value, 2 * n);
    for (uint32_t i = 0; i < n; i++)
        arrays[i] = tp_hlo_transpose(m, tp_hlo_tensor(m, i), *order);
    tp_hlo_values all = {arrays, n}, sides[2];
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, all, &args);
    size_t count = args.count;
    tp_dims shape = tp_hlo_shape(m, arrays->re);
    tp_hlo_closure *c = tp_hlo_open_combiner(m, all, true, sides);
    for (uint32_t i = 0; i < 2 * n; i++)
        pairs[i] = sides[i % 2].at[i / 2];
    tp_hlo_values before = tp_hlo_run_body(&c->m, 0, (tp_hlo_values){pairs, 2 * n});
    tp_attrs attrs = {.func = tp_hlo_close_combiner(c, before, &args)};
    return tp_hlo_unflatten(m, all,
                            tp_hlo_build_applying(m, TP_OP_SORT, count, &shape, args, attrs), 1);
}

static tp_dims order_for(const tp_importer *m, int64_t dim) {
    TP_HLO_REQUIRE(m, m->out_count, "it has no results");
    uint32_t rank = tp_hlo_shape(m, tp_hlo_tensor(m, 0).re).rank;
    return tp_hlo_order_with_last(rank, tp_hlo_dim(m, dim, rank));
}

static void import_sort(const tp_importer *m) {
    TP_HLO_REQUIRE(m, m->in_count == m->out_count, "it needs a result for each operand");
    tp_dims order = order_for(m, tp_hlo_int_or(m, "dimension", -1));
    tp_hlo_values results = sorted(m, &order);
    for (uint32_t i = 0; i < results.count; i++)
        m->out[i] = tp_hlo_transpose(m, results.at[i], tp_hlo_inverse_order(&order));
}

static const tp_value *top_k(const tp_importer *m, tp_value x, int64_t k) {
    tp_dims shape = tp_hlo_shape(m, x);
    int64_t *length = &shape.at[tp_hlo_dim(m, -1, shape.rank)];
    TP_HLO_REQUIRE(m, k >= 0 && k <= *length, "k is %lld, but there are %lld elements",
                   (long long)k, (long long)*length);
    *length = k;
    const tp_type *types[] = {tp_shaped(m->ctx, tp_value_leaf(m->a, x), &shape),
                              tp_shaped(m->ctx, tp_basic(m->ctx, TP_INT32), &shape)};
    tp_value both_results =
        tp_build(m->a.b, TP_OP_TOP_K, tp_type_results(m->ctx, types, 2), &x, 1, TP_NO_AUX);
    return tp_hlo_results_of(m, both_results, 2);
}

static void import_top_k(const tp_importer *m) {
    tp_value x = tp_hlo_real(m, 0);
    tp_kind kind = leaf_kind(m, x);
    int64_t k = m->in_count == 2 ? tp_hlo_known_int(m, m->in[1].re) : tp_hlo_int(m, "k");
    if (!tp_hlo_int_or(m, "largest", 1))
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "it cannot take the smallest");
    const tp_value *results = top_k(m, kind == TP_BOOL ? converted(m, x, TP_UINT8) : x, k);
    m->out[0] = tp_hlo_of(converted(m, results[0], kind));
    m->out[1] = tp_hlo_of(results[1]);
}

/* The elements of `x` at `places` along its last dimension. */
static tp_value take_along_last(const tp_importer *m, tp_value x, tp_value places) {
    tp_dims shape = tp_hlo_shape(m, places), ones = tp_dims_filled(shape.rank, 1);
    int64_t last = shape.rank - 1;
    tp_dims whole = tp_dims_join(shape, tp_dims_list(&ones)), batch = tp_dims_range(0, last);
    tp_attrs attrs = {.lists = {{&last, 1}, tp_dims_list(&batch), tp_dims_list(&batch)}};
    tp_value taken =
        tp_build_shaped(m->a, TP_OP_GATHER, &whole, TP_ARGS(x, tp_hlo_stack(m, &places, 1)), attrs);
    return tp_build_reshape(m->a, taken, &shape);
}

/* N arrays, N initial values, and in the dynamic form k. Comparing the first array's floats with GT
 * or LT needs no full sort. */
static void import_approximate_top_k(const tp_importer *m) {
    uint32_t n = m->out_count;
    int64_t dim = tp_hlo_int(m, "reduction_dim");
    tp_dims order = order_for(m, dim);
    int64_t last = order.rank - 1, k = tp_hlo_declared(m, 0)->count == order.rank
                                           ? tp_hlo_declared(m, 0)->dims[order.at[last]]
                                           : -1;
    if (k < 0)
        k = m->in_count > 2 * n ? tp_hlo_known_int(m, m->in[2 * n].re) : tp_hlo_int(m, "top_k");
    const tp_hlo_op *only = tp_hlo_only_op(tp_hlo_body(m, 0));
    const tp_hlo_attr *direction =
        only ? tp_hlo_find_attr(&only->attrs, "0|comparison_direction") : NULL;
    const char *word = direction && direction->text ? direction->text : "";
    tp_value keys = tp_hlo_transpose(m, m->in[0], order).re, places = TP_NO_VALUE;
    tp_hlo_values all = {};
    if ((!strcmp(word, "GT") || !strcmp(word, "LT")) && leaf_is(m, keys, TP_FLOAT_KINDS) &&
        2 * order.rank <= TP_MAX_RANK)
        places = top_k(m, *word == 'G' ? keys : negated(m, keys), k)[1];
    else
        all = sorted(m, &order);
    for (uint32_t i = 0; i < n; i++) {
        tp_hlo_value x = places.id ? tp_hlo_transpose(m, tp_hlo_tensor(m, i), order) : all.at[i];
        x = TP_HLO_MAP(part, x,
                       places.id ? take_along_last(m, part, places)
                                 : tp_build_range(m->a, part, last, 0, k));
        m->out[i] = tp_hlo_transpose(m, x, tp_hlo_inverse_order(&order));
    }
}

enum { ANY = TP_HLO_ANY };

const tp_hlo_rule tp_hlo_sort_rules[] = {
    {"stablehlo.sort", import_sort, ANY, ANY, .regions = 1},
    {"chlo.top_k", import_top_k, 1, .results = 2},
    {"@mhlo.topk", import_top_k, 1, .results = 2},
    {"@stablehlo.dynamic_top_k", import_top_k, 2, .results = 2},
    {"@ApproxTopK", import_approximate_top_k, ANY, .results = ANY},
    {"@stablehlo.dynamic_approx_top_k", import_approximate_top_k, ANY, .results = ANY},
    {"chlo.scan", .refusal = "have the exporter turn it into a while loop"},
    {},
};
