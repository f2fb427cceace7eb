/* reduce, reduce_window, select_and_scatter and map. */
#include "ir/stablehlo/ops/math.h"

const tp_hlo_op *tp_hlo_only_op(const tp_hlo_region *region) {
    if (region->ops.count != 2)
        return NULL;
    const tp_hlo_op *op = region->ops.at[0], *last = region->ops.at[1];
    bool applies = op->operands.count == 2 && op->operands.at[0] == region->first_param &&
                   op->operands.at[1] == region->first_param + 1 && last->operands.count == 1 &&
                   last->operands.at[0] == op->first_result;
    return applies ? op : NULL;
}

tp_func *tp_hlo_adder(const tp_importer *m, tp_hlo_values array, tp_hlo_parts *args) {
    tp_hlo_values sides[2];
    tp_hlo_closure *c = tp_hlo_open_combiner(m, array, false, sides);
    tp_hlo_value sum = tp_hlo_add(&c->m, *sides[0].at, *sides[1].at);
    return tp_hlo_close_combiner(c, (tp_hlo_values){&sum, 1}, args);
}

/* A Reduce, ReduceWindow or Scan, but for its operands and function. */
typedef struct folding {
    tp_op op;
    tp_dims shape, lists[3];
    bool adds, swapped; /* the function adds, or is the op's body with its two sides swapped */
} folding;

static tp_hlo_values build_fold(const tp_importer *m, const folding *f, tp_hlo_values arrays,
                                tp_hlo_values initial) {
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, arrays, &args);
    size_t count = args.count;
    tp_hlo_flatten(m, initial, &args);
    tp_attrs attrs = {.func = f->adds ? tp_hlo_adder(m, arrays, &args)
                                      : tp_hlo_body_combiner(m, 0, arrays, f->swapped, &args)};
    for (size_t i = 0; i < TP_LENGTH(f->lists); i++)
        attrs.lists[i] = tp_dims_list(&f->lists[i]);
    return tp_hlo_unflatten(m, arrays,
                            tp_hlo_build_applying(m, f->op, count, &f->shape, args, attrs), 1);
}

/* Halves are summed as float32. */
static tp_value sum_part(const tp_importer *m, const folding *f, tp_value x, tp_value initial) {
    tp_hlo_value wide = tp_hlo_widen_half(m, tp_hlo_of(x));
    tp_hlo_value start = tp_hlo_widen_half(m, tp_hlo_of(initial));
    tp_hlo_values sum = build_fold(m, f, (tp_hlo_values){&wide, 1}, (tp_hlo_values){&start, 1});
    return converted(m, sum.at->re, leaf_kind(m, x));
}

static void fold(const tp_importer *m, folding f, tp_hlo_values arrays, tp_hlo_values initial) {
    const tp_hlo_op *only = arrays.count == 1 ? tp_hlo_only_op(tp_hlo_body(m, 0)) : NULL;
    f.adds = only && only->rule->op == TP_OP_ADD && leaf_is(m, arrays.at->re, TP_FLOAT_KINDS);
    if (!f.adds) {
        tp_hlo_set_results(m, build_fold(m, &f, arrays, initial));
        return;
    }
    tp_hlo_run_body(m, 0, tp_hlo_concatenated(m, initial, initial)); /* only to check its types */
    m->out[0] = tp_hlo_of(sum_part(m, &f, arrays.at->re, initial.at->re));
    if (arrays.at->im.id)
        m->out->im = sum_part(m, &f, arrays.at->im, initial.at->im);
}

static folding reduction_over(const tp_importer *m, tp_value x, const tp_dims *dims) {
    tp_dims shape = tp_hlo_shape(m, x);
    uint64_t set = tp_dim_set(tp_dims_list(dims));
    tp_dims kept = tp_dims_outside(shape.rank, set);
    return (folding){TP_OP_REDUCE, tp_dims_pick(&shape, tp_dims_list(&kept)),
                     .lists = {tp_dims_outside(shape.rank, ~set)}};
}

tp_value tp_hlo_sum(const tp_importer *m, tp_value x, const tp_dims *dims) {
    folding f = reduction_over(m, x, dims);
    f.adds = true;
    return sum_part(m, &f, x, tp_build_int(m->a.b, tp_value_leaf(m->a, x), 0));
}

/* N operands from `first` on, with the results' element types. */
static tp_hlo_value *promoted(const tp_importer *m, uint32_t first) {
    tp_hlo_value *values = TP_NEW(m->arena, tp_hlo_value, m->out_count);
    for (uint32_t i = 0; i < m->out_count; i++)
        values[i] = tp_hlo_promoted(m, first + i, i);
    return values;
}

static void import_reduce(const tp_importer *m) {
    uint32_t n = m->out_count;
    TP_HLO_REQUIRE(m, n && m->in_count == 2 * n, "it needs N arrays and N initial values");
    tp_dims dims = tp_hlo_required_dims(m, "dimensions", tp_hlo_shape(m, m->in->re).rank);
    fold(m, reduction_over(m, m->in->re, &dims), (tp_hlo_values){promoted(m, 0), n},
         (tp_hlo_values){promoted(m, n), n});
}

void tp_hlo_set_padding(const tp_importer *m, tp_hlo_window *w, tp_ints pairs) {
    w->low = w->high = tp_dims_filled(w->step.rank, 0);
    TP_HLO_REQUIRE(m, !pairs.count || pairs.count == 2 * w->step.rank,
                   "the padding needs two numbers for each of %u dimensions", w->step.rank);
    for (size_t i = 0; i < pairs.count; i++)
        (i % 2 ? &w->high : &w->low)->at[i / 2] =
            tp_hlo_sizes_from(m, "the padding", (tp_ints){pairs.at + i, 1}, 1).at[0];
    for (uint32_t d = 0; d < w->gap.rank; d++)
        w->gap.at[d]--;
}

tp_dims tp_hlo_count_windows(const tp_importer *m, const tp_hlo_window *w, const int64_t *lengths) {
    tp_dims counts = w->size;
    for (uint32_t d = 0; d < counts.rank; d++) {
        counts.at[d] = tp_window_count(lengths[d], w->size.at[d], w->step.at[d], w->spread.at[d]);
        TP_HLO_REQUIRE(m, counts.at[d] >= 0,
                       "window sizes, strides and dilations must be positive");
    }
    return counts;
}

/* The dynamic form has the five lists as its last operands. */
static tp_hlo_window read_window(const tp_importer *m, bool dynamic) {
    static const char *const names[] = {"window_dimensions", "window_strides", "base_dilations",
                                        "window_dilations"};
    uint32_t rank = tp_hlo_shape(m, m->in->re).rank, first = 2 * m->out_count;
    tp_hlo_window w;
    tp_dims *lists[] = {&w.size, &w.step, &w.gap, &w.spread};
    for (uint32_t i = 0; i < TP_LENGTH(lists); i++)
        *lists[i] = dynamic ? tp_hlo_sizes_from(m, names[i],
                                                tp_hlo_known_ints(m, m->in[first + i].re), rank)
                            : tp_hlo_sizes(m, names[i], rank, lists[i] == &w.size ? -1 : 1);
    tp_hlo_set_padding(m, &w,
                       dynamic ? tp_hlo_known_ints(m, m->in[first + 4].re)
                               : tp_hlo_ints(m, tp_hlo_attr_of(m, "padding")));
    return w;
}

/* The one dimension along which each window is a whole prefix, or a whole suffix; or -1. */
static int64_t cumulative_dim(const tp_hlo_window *w, const tp_dims *shape) {
    int64_t found = -1;
    for (uint32_t d = 0; d < shape->rank; d++) {
        int64_t size = w->size.at[d], low = w->low.at[d], high = w->high.at[d];
        if (w->step.at[d] != 1 || w->gap.at[d] || w->spread.at[d] != 1 || (low && high) ||
            low + high != size - 1 || (size != 1 && (size < shape->at[d] || found >= 0)))
            return -1;
        found = size == 1 ? found : d;
    }
    return found;
}

/* Padding repeats the initial values, where a Scan takes them once. That is the same if combining
 * them with themselves changes nothing, which folding shows. */
static bool repeats_harmlessly(const tp_importer *m, tp_hlo_values initial) {
    tp_hlo_parts before = {}, after = {};
    tp_hlo_flatten(m, initial, &before);
    TP_EACH(part, before)
        if (tp_op_of(m->a.fn, *part) != TP_OP_CONST)
            return false;
    tp_hlo_flatten(m, tp_hlo_run_body(m, 0, tp_hlo_concatenated(m, initial, initial)), &after);
    return before.count == after.count &&
           !memcmp(before.at, after.at, before.count * sizeof *after.at);
}

static void reverse_all(const tp_importer *m, tp_hlo_value *values, int64_t dim) {
    for (uint32_t i = 0; i < m->out_count; i++)
        values[i] = TP_HLO_MAP(part, values[i], tp_build_reverse(m->a, part, (tp_ints){&dim, 1}));
}

static tp_hlo_value padded(const tp_importer *m, const tp_hlo_window *w, tp_hlo_value x,
                           tp_hlo_value padding) {
    return TP_HLO_MAP(
        part, x,
        tp_hlo_pad(m, part, part_index ? padding.im : padding.re, &w->low, &w->high, &w->gap));
}

static folding over_windows(const tp_importer *m, const tp_hlo_window *w, tp_value x) {
    return (folding){TP_OP_REDUCE_WINDOW, tp_hlo_count_windows(m, w, tp_hlo_shape(m, x).at),
                     .lists = {w->size, w->step, w->spread}};
}

static void import_reduce_window(const tp_importer *m) {
    uint32_t n = m->out_count;
    bool dynamic = !m->op->regions.count;
    TP_HLO_REQUIRE(m, n && m->in_count == 2 * n + 5 * dynamic,
                   "it needs N arrays and N initial values");
    tp_hlo_window w = read_window(m, dynamic);
    tp_hlo_value *arrays = promoted(m, 0);
    tp_hlo_values initial = {promoted(m, n), n};
    tp_dims shape = tp_hlo_shape(m, arrays->re);
    int64_t dim = cumulative_dim(&w, &shape);
    if (dim < 0 || !repeats_harmlessly(m, initial)) {
        for (uint32_t i = 0; i < n; i++)
            arrays[i] = padded(m, &w, arrays[i], initial.at[i]);
        fold(m, over_windows(m, &w, arrays->re), (tp_hlo_values){arrays, n}, initial);
        return;
    }
    folding scan = {TP_OP_SCAN, shape, {tp_dims_filled(1, dim)}, .swapped = w.high.at[dim]};
    if (scan.swapped)
        reverse_all(m, arrays, dim);
    fold(m, scan, (tp_hlo_values){arrays, n}, initial);
    if (scan.swapped)
        reverse_all(m, m->out, dim);
}

/* Of two pairs (element, place), keeps the one that the op selects. Padding has the place -1. */
static tp_func *selector(const tp_importer *m, tp_hlo_values pair, tp_hlo_parts *args) {
    tp_hlo_values sides[2];
    tp_hlo_closure *c = tp_hlo_open_combiner(m, pair, false, sides);
    const tp_hlo_value *a = sides[0].at, *b = sides[1].at;
    m = &c->m;
    tp_hlo_values selected = tp_hlo_run_body(m, 0, (tp_hlo_values){(tp_hlo_value[]){*a, *b}, 2});
    TP_HLO_REQUIRE(m, selected.count == 1, "its first region must give one tensor<i1>");
    tp_value keep =
        either(m, less_k(m, b[1].re, 0), both(m, at_least_k(m, a[1].re, 0), selected.at->re));
    tp_hlo_value kept[] = {tp_hlo_choose(m, keep, a[0], b[0]), tp_hlo_choose(m, keep, a[1], b[1])};
    return tp_hlo_close_combiner(c, (tp_hlo_values){kept, 2}, args);
}

/* Finds the place that each window selects, and scatters the source there. */
static void import_select_and_scatter(const tp_importer *m) {
    tp_hlo_value operand = tp_hlo_tensor(m, 0), source = *promoted(m, 1), initial = *promoted(m, 2);
    tp_hlo_window w = read_window(m, false);
    tp_dims shape = tp_hlo_shape(m, operand.re), flat = tp_dims_filled(1, tp_dims_product(&shape));
    const tp_type *index = tp_basic(m->ctx, flat.at[0] > INT32_MAX ? TP_INT64 : TP_INT32);
    tp_value places = tp_build_reshape(m->a, tp_build_iota(m->a, index, &flat, 0), &shape);
    tp_hlo_value none[] = {
        TP_HLO_MAP(part, operand, tp_build_int(m->a.b, tp_value_leaf(m->a, part), 0)),
        tp_hlo_of(tp_build_int(m->a.b, index, -1))};
    tp_hlo_value pair[] = {padded(m, &w, operand, none[0]),
                           padded(m, &w, tp_hlo_of(places), none[1])};
    folding f = over_windows(m, &w, pair->re);
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, (tp_hlo_values){pair, 2}, &args);
    size_t count = args.count;
    tp_hlo_flatten(m, (tp_hlo_values){none, 2}, &args);
    tp_attrs attrs = {selector(m, (tp_hlo_values){pair, 2}, &args),
                      {tp_dims_list(&w.size), tp_dims_list(&w.step), tp_dims_list(&w.spread)}};
    places = tp_hlo_build_applying(m, f.op, count, &f.shape, args, attrs)[count - 1];

    tp_hlo_value scattered[] = {TP_HLO_MAP(part, initial, tp_build_splat(m->a, part, &flat)),
                                tp_hlo_of(tp_hlo_stack(m, &places, 1)),
                                TP_HLO_MAP(part, source, tp_hlo_stack(m, &part, 1))};
    tp_hlo_values result = {scattered, 1};
    args.count = 0;
    tp_hlo_flatten(m, (tp_hlo_values){scattered, 3}, &args);
    count = args.count / 2;
    attrs = (tp_attrs){tp_hlo_body_combiner(m, 1, result, false, &args), {{(int64_t[]){0}, 1}}};
    if (flat.at[0])
        result = tp_hlo_unflatten(
            m, result, tp_hlo_build_applying(m, TP_OP_SCATTER, count, &flat, args, attrs), 1);
    m->out[0] = tp_hlo_reshape(m, *result.at, shape);
}

/* The region is imported for scalars, and each of its ops is then built again on whole arrays. */
static void import_map(const tp_importer *m) {
    tp_dims shape = tp_hlo_shape(m, tp_hlo_tensor(m, 0).re);
    tp_hlo_parts args = {};
    tp_hlo_flatten(m, tp_hlo_operands(m), &args);
    const tp_type **leaves = TP_NEW(m->arena, const tp_type *, args.count);
    for (uint32_t i = 0; i < args.count; i++)
        leaves[i] = tp_value_leaf(m->a, args.at[i]);
    tp_hlo_closure *c = tp_hlo_open(m, "map", leaves, args.count, (tp_hlo_values){});
    tp_hlo_values results =
        tp_hlo_run_body(&c->m, 0, tp_hlo_unflatten(m, tp_hlo_operands(m), c->params, 1));
    tp_hlo_return(c, results);
    TP_EACH(passed, c->trailing)
        TP_PUSH(m->arena, &args, tp_build_splat(m->a, *passed, &shape));
    tp_func *fn = tp_hlo_close(c);

    tp_value *wide = TP_NEW(m->arena, tp_value, fn->node_count), operands[3];
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_ARG) {
            wide[value.id] = args.at[node->aux.number];
        } else if (node->op == TP_OP_CONST) {
            wide[value.id] = tp_build_splat(
                m->a, tp_build(m->a.b, node->op, node->type, NULL, 0, node->aux), &shape);
        } else if (tp_op_is(node->op, TP_ELEMENTWISE) && !tp_rank_of(node->type)) {
            for (uint32_t i = 0; i < node->arg_count; i++)
                operands[i] = wide[node->args[i].id];
            wide[value.id] = tp_build(m->a.b, node->op, tp_shaped(m->ctx, node->type, &shape),
                                      operands, node->arg_count, node->aux);
        } else if (node->op != TP_OP_INIT_MEM && node->op != TP_OP_MAKE_RESULT) {
            tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "its region may hold only elementwise ops");
        }
    }
    TP_HLO_REQUIRE(m, results.count == 1 && results.at->re.id, "its region must give one tensor");
    m->out[0] = TP_HLO_MAP(part, *results.at, wide[part.id]);
    tp_func_delete(fn);
}

enum { ANY = TP_HLO_ANY };

const tp_hlo_rule tp_hlo_reduction_rules[] = {
    {"stablehlo.reduce", import_reduce, ANY, ANY, .regions = 1, .form = TP_HLO_REDUCE},
    {"stablehlo.reduce_window", import_reduce_window, ANY, ANY, .regions = 1},
    {"@stablehlo.dynamic_reduce_window", import_reduce_window, ANY, .results = ANY},
    {"stablehlo.select_and_scatter", import_select_and_scatter, 3, 1, .regions = 2},
    {"stablehlo.map", import_map, ANY, 1, .regions = 1},
    {},
};
