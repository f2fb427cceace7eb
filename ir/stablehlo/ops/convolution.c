/* convolution: its layouts, groups and padding become views around the SSA's one Conv. */
#include "ir/stablehlo/ops/math.h"

/* The text's dimensions in the order: the first letter, the spatial ones, the second letter. */
static tp_dims layout(const tp_importer *m, const char *operand, uint32_t rank) {
    const char *name = tp_arena_format(m->arena, "%s_layout", operand);
    tp_dims order = tp_hlo_dims(m, name, rank);
    if (!tp_hlo_attr_of(m, name)) { /* VHLO and the raw form have an attribute for each role */
        bool is_kernel = !strcmp(operand, "kernel");
        int64_t ends[2];
        for (int i = 0; i < 2; i++)
            ends[i] =
                tp_hlo_int(m, tp_arena_format(m->arena, "%s_%s_dimension", operand,
                                              is_kernel ? (i ? "output_feature" : "input_feature")
                                                        : (i ? "feature" : "batch")));
        tp_dims spatial =
            tp_hlo_dims(m, tp_arena_format(m->arena, "%s_spatial_dimensions", operand), rank);
        order = tp_dims_join(tp_dims_filled(1, ends[0]), tp_dims_list(&spatial));
        tp_dims_push(&order, ends[1]);
        order.rank *= tp_are_dims(tp_dims_list(&order), rank);
    }
    TP_HLO_REQUIRE(m, rank >= 2 && order.rank == rank,
                   "the dimension numbers do not match the operands");
    return order;
}

/* One dimension as two, the first of length `groups`. */
static tp_hlo_value grouped(const tp_importer *m, tp_hlo_value x, uint32_t dim, int64_t groups) {
    tp_dims shape = tp_hlo_shape(m, x.re);
    TP_HLO_REQUIRE(m, shape.at[dim] % groups == 0, "a dimension does not divide into its groups");
    memmove(shape.at + dim + 1, shape.at + dim, (shape.rank++ - dim) * sizeof *shape.at);
    shape.at[dim] = groups;
    shape.at[dim + 1] /= groups;
    return tp_hlo_reshape(m, x, shape);
}

static tp_dims between_zeros(const tp_dims *spatial) {
    tp_dims all = tp_dims_join(tp_dims_filled(1, 0), tp_dims_list(spatial));
    tp_dims_push(&all, 0);
    return all;
}

/* [N, S..., G, I], padded. */
static tp_hlo_value conv_input(const tp_importer *m, const tp_hlo_window *w, int64_t feature_groups,
                               int64_t batch_groups) {
    uint32_t rank = w->step.rank + 2;
    tp_hlo_value x = tp_hlo_transpose(m, tp_hlo_factor(m, 0), layout(m, "input", rank));
    tp_dims low = between_zeros(&w->low), high = between_zeros(&w->high),
            gap = between_zeros(&w->gap);
    tp_value zero = tp_build_int(m->a.b, tp_value_leaf(m->a, x.re), 0);
    x = TP_HLO_MAP(part, x, tp_hlo_pad(m, part, zero, &low, &high, &gap));
    if (batch_groups == 1)
        return grouped(m, x, rank - 1, feature_groups);
    tp_dims order = tp_dims_join(tp_dims_range(1, rank), (tp_ints){(int64_t[]){0, rank}, 2});
    return tp_hlo_transpose(m, grouped(m, x, 0, batch_groups), order);
}

/* [K..., I, G, O] */
static tp_hlo_value conv_filters(const tp_importer *m, uint32_t spatial, int64_t groups) {
    tp_dims given = layout(m, "kernel", spatial + 2), reversed = {};
    tp_dims order =
        tp_dims_join(tp_dims_range(1, spatial + 1), (tp_ints){(int64_t[]){0, spatial + 1}, 2});
    tp_dims flags = tp_hlo_sizes(m, "reverse|window_reversal", spatial, 0);
    for (uint32_t d = 0; d < spatial; d++)
        if (flags.at[d])
            tp_dims_push(&reversed, d);
    tp_hlo_value y =
        tp_hlo_transpose(m, tp_hlo_factor(m, 1), tp_dims_pick(&given, tp_dims_list(&order)));
    return grouped(m, TP_HLO_MAP(part, y, tp_build_reverse(m->a, part, tp_dims_list(&reversed))),
                   spatial + 1, groups);
}

/* With one input feature a group and few taps, a convolution is a stencil: a sum of shifted views,
 * which fuses with its neighbours and needs no tiles. */
static bool is_stencil(const tp_hlo_window *w, const tp_dims *input, const tp_dims *filters) {
    enum { MOST_TAPS = 9 };
    uint32_t spatial = w->size.rank;
    return input->at[spatial + 2] == 1 && filters->at[spatial] == 1 &&
           tp_dims_product(&w->size) <= MOST_TAPS &&
           filters->at[spatial + 1] == input->at[spatial + 1];
}

static tp_hlo_value stencil(const tp_importer *m, const tp_hlo_window *w, const tp_dims *shape,
                            tp_hlo_value x, tp_hlo_value y) {
    uint32_t spatial = w->size.rank;
    tp_dims view = *shape, all = tp_dims_range(0, shape->rank),
            features = tp_dims_range(spatial + 1, spatial + 3);
    tp_dims start = tp_dims_filled(view.rank, 0), step = tp_dims_filled(view.rank, 1), tap = {};
    tp_dims weights = tp_dims_pick(shape, tp_dims_list(&features));
    view.at[spatial + 2] = 1;
    y = tp_hlo_reshape(
        m, y, tp_dims_join(tp_dims_filled(1, tp_dims_product(&w->size)), tp_dims_list(&weights)));
    tp_hlo_value sum = {};
    int64_t done = 0;
    do {
        for (uint32_t d = 0; d < spatial; d++) {
            start.at[d + 1] = tap.at[d] * w->spread.at[d];
            step.at[d + 1] = w->step.at[d];
        }
        tp_hlo_value shifted =
            TP_HLO_MAP(part, x,
                       tp_build_broadcast(m->a, tp_build_section(m->a, part, &view, &start, &step),
                                          shape, tp_dims_list(&all)));
        tp_hlo_value weight =
            tp_hlo_reshape(m, TP_HLO_MAP(part, y, tp_build_range(m->a, part, 0, done, 1)), weights);
        weight = TP_HLO_MAP(part, weight,
                            tp_build_broadcast(m->a, part, shape, tp_dims_list(&features)));
        tp_hlo_value term =
            shifted.im.id ? tp_hlo_mul(m, shifted, weight) : tp_hlo_mul(m, weight, shifted);
        if (!done++) /* a sum starts at +0, so it is never -0 */
            sum = TP_HLO_MAP(part, term, integer(m, part, 0));
        sum = tp_hlo_add(m, sum, term);
    } while (tp_index_next(&tap, &w->size));
    return sum;
}

static tp_dims count_outputs(const tp_importer *m, tp_hlo_window *w, tp_hlo_value x,
                             tp_hlo_value y) {
    w->size = tp_hlo_shape(m, y.re);
    w->size.rank = w->step.rank;
    return tp_hlo_count_windows(m, w, tp_hlo_shape(m, x.re).at + 1);
}

/* [N, S..., G, O], from a padded input. */
static tp_hlo_value convolve(const tp_importer *m, tp_hlo_window w, tp_hlo_value x,
                             tp_hlo_value y) {
    tp_dims input = tp_hlo_shape(m, x.re), filters = tp_hlo_shape(m, y.re);
    tp_hlo_contraction c = {
        TP_OP_CONV, input, {.lists = {tp_dims_list(&w.step), tp_dims_list(&w.spread)}}};
    c.shape.at[input.rank - 1] = filters.at[filters.rank - 1];
    memcpy(c.shape.at + 1, count_outputs(m, &w, x, y).at, w.step.rank * sizeof(int64_t));
    tp_hlo_value result =
        tp_dims_product(&c.shape) && is_stencil(&w, &input, &filters)
            ? stencil(m, &w, &c.shape, tp_hlo_widen_half(m, x), tp_hlo_widen_half(m, y))
            : tp_hlo_contract(m, &c, x, y);
    tp_hlo_check(m);
    return result;
}

/* A transposed convolution without the zeros that dilate its input by g. The output at
 * low + q * g - e, for a phase e in [0, g), is the sum over j of filter[j * g + e] * input[q + j]:
 * an ordinary convolution with g times the output features. These are by spatial dimension. */
typedef struct phases {
    tp_dims count;   /* g, or 1 where the dimension is not split */
    tp_dims start;   /* of the outputs among the interleaved phases */
    tp_dims outputs; /* how many there are */
} phases;

static int64_t divide_up(int64_t x, int64_t y) {
    return x / y + (x % y > 0);
}

/* Replaces the window's padding by that of the undilated input, and returns whether any changed. */
static bool plan_phases(const tp_importer *m, tp_hlo_window *w, tp_hlo_value y, phases *split) {
    enum { MAX_SPATIAL_RANK = 3 }; /* each split dimension can double the convolutions */
    uint32_t spatial = w->step.rank;
    tp_dims input = tp_hlo_shape(m, m->in->re), order = layout(m, "input", spatial + 2);
    split->count = split->start = tp_dims_filled(spatial, 1);
    if (spatial > MAX_SPATIAL_RANK || !tp_dims_product(&input) ||
        !tp_count_of(tp_type_of(m->a.fn, y.re)) || !tp_dims_product(&split->outputs))
        return false;
    for (uint32_t d = 0; d < spatial; d++) {
        int64_t g = w->gap.at[d] + 1, low = w->low.at[d], outputs = split->outputs.at[d];
        if (g == 1 || g > outputs || w->step.at[d] != 1 || w->spread.at[d] != 1 ||
            low < -INT32_MAX || low > INT32_MAX)
            continue;
        int64_t first = divide_up(-low, g), last = divide_up(outputs - 1 - low, g);
        split->count.at[d] = g;
        split->start.at[d] = g - 1 - low - first * g;
        w->gap.at[d] = 0;
        w->low.at[d] = -first;
        w->high.at[d] = last + divide_up(w->size.at[d], g) - input.at[order.at[d + 1]];
    }
    return tp_dims_product(&split->count) > 1;
}

static tp_hlo_value select_range(const tp_importer *m, tp_hlo_value x, int64_t dim, int64_t start,
                                 int64_t length) {
    return TP_HLO_MAP(part, x, tp_build_range(m->a, part, dim, start, length));
}

static tp_hlo_value move_dimension(const tp_importer *m, tp_hlo_value x, int64_t from, int64_t to) {
    tp_dims order = tp_dims_range(0, tp_hlo_shape(m, x.re).rank);
    for (int64_t d = from, step = from < to ? 1 : -1; d != to; d += step)
        order.at[d] = d + step;
    order.at[to] = from;
    return tp_hlo_transpose(m, x, order);
}

/* Dimensions `dim` and the next as one. */
static tp_hlo_value merge_dimensions(const tp_importer *m, tp_hlo_value x, uint32_t dim) {
    tp_dims shape = tp_hlo_shape(m, x.re);
    shape.at[dim + 1] *= shape.at[dim];
    memmove(shape.at + dim, shape.at + dim + 1, (--shape.rank - dim) * sizeof *shape.at);
    return tp_hlo_reshape(m, x, shape);
}

/* Of the filters' dimension `d`, the `tap_count` taps of each phase in [first, end), with the
 * phases in descending order as the outer part of the output features. */
static tp_hlo_value select_phases(const tp_importer *m, tp_hlo_value y, uint32_t d, int64_t g,
                                  int64_t first, int64_t end, int64_t tap_count) {
    tp_dims shape = tp_hlo_shape(m, y.re), none = tp_dims_filled(shape.rank, 0), high = none;
    if (end == first + 1) {
        tp_dims step = tp_dims_filled(shape.rank, 1);
        shape.at[d] = tap_count;
        none.at[d] = first;
        step.at[d] = g;
        return TP_HLO_MAP(part, y, tp_build_section(m->a, part, &shape, &none, &step));
    }
    high.at[d] = tap_count * g - shape.at[d];
    tp_value zero = tp_build_int(m->a.b, tp_value_leaf(m->a, y.re), 0);
    y = grouped(m, TP_HLO_MAP(part, y, tp_hlo_pad(m, part, zero, &none, &high, &none)), d,
                tap_count);
    y = TP_HLO_MAP(part, select_range(m, y, d + 1, first, end - first),
                   tp_build_reverse(m->a, part, (tp_ints){(int64_t[]){d + 1}, 1}));
    return merge_dimensions(m, move_dimension(m, y, d + 1, shape.rank - 1), shape.rank - 1);
}

/* Splits the spatial dimensions from `d` on. Phases with one tap fewer get a convolution of their
 * own, since a zero tap would turn an infinite input into NaN. */
static tp_hlo_value convolve_by_phase(const tp_importer *m, const tp_hlo_window *w,
                                      const phases *split, tp_hlo_value x, tp_hlo_value y,
                                      uint32_t d) {
    if (d == w->step.rank)
        return convolve(m, *w, x, y);
    int64_t g = split->count.at[d];
    if (g == 1)
        return convolve_by_phase(m, w, split, x, y, d + 1);
    uint32_t features = w->step.rank + 2;
    int64_t tap_count = divide_up(w->size.at[d], g), full = w->size.at[d] - (tap_count - 1) * g;
    tp_hlo_value result =
        convolve_by_phase(m, w, split, x, select_phases(m, y, d, g, 0, full, tap_count), d + 1);
    result = grouped(m, result, features, full);
    if (full < g && tap_count == 1) {
        tp_dims none = tp_dims_filled(features + 2, 0), low = none;
        low.at[features] = g - full;
        tp_value zero = tp_build_int(m->a.b, tp_value_leaf(m->a, result.re), 0);
        result = TP_HLO_MAP(part, result, tp_hlo_pad(m, part, zero, &low, &none, &none));
    } else if (full < g) {
        x = select_range(m, x, d + 1, 0, tp_hlo_shape(m, x.re).at[d + 1] - 1);
        tp_hlo_value rest = convolve_by_phase(
            m, w, split, x, select_phases(m, y, d, g, full, g, tap_count - 1), d + 1);
        result = TP_HLO_MAP(
            part, grouped(m, rest, features, g - full),
            tp_build_concat(m->a, TP_ARGS(part, part_index ? result.im : result.re), features));
    }
    result = merge_dimensions(m, move_dimension(m, result, features, d + 2), d + 1);
    return select_range(m, result, d + 1, split->start.at[d], split->outputs.at[d]);
}

static void import_convolution(const tp_importer *m) {
    uint32_t rank = tp_hlo_shape(m, m->in->re).rank;
    tp_dims output = layout(m, "output", rank);
    uint32_t spatial = rank - 2;
    int64_t feature_groups = tp_hlo_int_or(m, "feature_group_count", 1);
    int64_t batch_groups = tp_hlo_int_or(m, "batch_group_count", 1);
    TP_HLO_REQUIRE(
        m, feature_groups > 0 && batch_groups > 0 && (feature_groups == 1 || batch_groups == 1),
        "one group count must be 1 and the other positive");
    tp_hlo_window w = {.step = tp_hlo_sizes(m, "stride|window_strides", spatial, 1),
                       .gap = tp_hlo_sizes(m, "lhs_dilate|lhs_dilation", spatial, 1),
                       .spread = tp_hlo_sizes(m, "rhs_dilate|rhs_dilation", spatial, 1)};
    tp_hlo_set_padding(m, &w,
                       m->in_count == 3 ? tp_hlo_known_ints(m, m->in[2].re)
                                        : tp_hlo_ints(m, tp_hlo_attr_of(m, "pad|padding")));
    tp_hlo_value x = conv_input(m, &w, feature_groups, batch_groups);
    tp_hlo_value y = conv_filters(m, spatial, feature_groups * batch_groups);
    phases split = {.outputs = count_outputs(m, &w, x, y)};
    if (plan_phases(m, &w, y, &split))
        x = conv_input(m, &w, feature_groups, batch_groups);
    tp_hlo_value result = merge_dimensions(m, convolve_by_phase(m, &w, &split, x, y, 0), rank - 1);
    result = tp_hlo_transpose(m, result, tp_hlo_inverse_order(&output));
    m->out[0] = tp_hlo_convert(m, result, tp_hlo_declared(m, 0)->leaf);
}

const tp_hlo_rule tp_hlo_convolution_rules[] = {
    {"stablehlo.convolution", import_convolution, 2, .results = 1},
    {"stablehlo.dynamic_conv", import_convolution, 3, .results = 1},
    {},
};
