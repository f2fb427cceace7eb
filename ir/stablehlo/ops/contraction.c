/* dot_general and its older relatives. */
#include "ir/stablehlo/ops/math.h"

static tp_value product(const tp_importer *m, const tp_hlo_contraction *c, tp_value x, tp_value y) {
    if (!x.id || !leaf_is(m, x, TP_HALF_KINDS))
        return tp_build_shaped(m->a, c->op, &c->shape, TP_ARGS(x, y), c->attrs);
    return tp_build(m->a.b, c->op, tp_shaped(m->ctx, tp_basic(m->ctx, TP_FLOAT32), &c->shape),
                    TP_ARGS(x, y), (tp_aux){.attrs = tp_module_attrs(m->a.fn->module, &c->attrs)});
}

tp_hlo_value tp_hlo_contract(const tp_importer *m, const tp_hlo_contraction *c, tp_hlo_value x,
                             tp_hlo_value y) {
    if (!x.im.id)
        return TP_HLO_MAP(part, y, product(m, c, x.re, part));
    tp_hlo_value result = TP_HLO_MAP(part, x, product(m, c, part, y.re));
    if (!y.im.id)
        return result;
    return tp_hlo_complex(sub(m, result.re, product(m, c, x.im, y.im)),
                          add(m, result.im, product(m, c, x.re, y.im)));
}

/* One operand at one place of the summed dimension, spread over the result, where its free
 * dimensions start at `first`. */
static tp_value term_of(const tp_importer *m, const tp_hlo_contraction *c, tp_value x, int side,
                        int64_t place, int64_t first) {
    tp_ints batch = c->attrs.lists[side];
    int64_t summed = c->attrs.lists[2 + side].at[0];
    tp_dims shape = tp_hlo_shape(m, x),
            rest = tp_dims_outside(shape.rank, tp_dim_set(batch) | UINT64_C(1) << summed);
    tp_dims order = tp_dims_join(
        tp_dims_join(tp_dims_join((tp_dims){}, batch), tp_dims_list(&rest)), (tp_ints){&summed, 1});
    tp_dims own = tp_dims_range(first, first + rest.rank);
    tp_dims dims = tp_dims_join(tp_dims_range(0, (int64_t)batch.count), tp_dims_list(&own));
    x = tp_hlo_unstack(m, tp_build_transpose(m->a, x, tp_dims_list(&order)), place);
    return tp_build_broadcast(m->a, x, &c->shape, tp_dims_list(&dims));
}

/* The length of a complex Dot's sum if it is so short that writing it out, as one fused pass, beats
 * four real Dots and their temporaries; else zero. */
static int64_t short_sum(const tp_hlo_contraction *c, const tp_dims shapes[2]) {
    enum { LONGEST = 4 };
    const tp_ints *lists = c->attrs.lists;
    if (lists[2].count != 1 || lists[3].count != 1 || lists[0].count != lists[1].count ||
        (tp_dim_set(lists[0]) & tp_dim_set(lists[2])) ||
        (tp_dim_set(lists[1]) & tp_dim_set(lists[3])))
        return 0;
    tp_dims batch[] = {tp_dims_pick(&shapes[0], lists[0]), tp_dims_pick(&shapes[1], lists[1])};
    int64_t length = shapes[0].at[lists[2].at[0]];
    return length <= LONGEST && length == shapes[1].at[lists[3].at[0]] &&
                   tp_dims_equal(&batch[0], &batch[1])
               ? length
               : 0;
}

tp_hlo_value tp_hlo_dot(const tp_importer *m, tp_hlo_value x, tp_hlo_value y,
                        const tp_dims lists[4]) {
    tp_dims shapes[] = {tp_hlo_shape(m, x.re), tp_hlo_shape(m, y.re)};
    tp_hlo_contraction c = {.op = TP_OP_DOT, .shape = tp_dims_pick(shapes, tp_dims_list(lists))};
    for (int i = 0; i < 4; i++)
        c.attrs.lists[i] = tp_dims_list(&lists[i]);
    for (int side = 0; side < 2; side++) {
        tp_dims rest = tp_dims_outside(shapes[side].rank, tp_dim_set(c.attrs.lists[side]) |
                                                              tp_dim_set(c.attrs.lists[2 + side]));
        TP_HLO_REQUIRE(m, c.shape.rank + rest.rank <= TP_MAX_RANK,
                       "the result has too many dimensions");
        rest = tp_dims_pick(&shapes[side], tp_dims_list(&rest));
        c.shape = tp_dims_join(c.shape, tp_dims_list(&rest));
    }
    int64_t length = x.im.id && y.im.id ? short_sum(&c, shapes) : 0;
    tp_hlo_value sum = length ? x : tp_hlo_contract(m, &c, x, y);
    for (int64_t k = 0; k < length; k++) {
        tp_hlo_value left = TP_HLO_MAP(part, x, term_of(m, &c, part, 0, k, lists[0].rank));
        tp_hlo_value right = TP_HLO_MAP(part, y, term_of(m, &c, part, 1, k, shapes[0].rank - 1));
        sum = k ? tp_hlo_add(m, sum, tp_hlo_mul(m, left, right)) : tp_hlo_mul(m, left, right);
    }
    return sum;
}

/* The type is the result's, but at least as precise as the
 * operands and float32, and an integer for bools. Operands of one 16-bit float type keep it, unless
 * the result needs float64. */
tp_hlo_value tp_hlo_factor(const tp_importer *m, uint32_t index) {
    const tp_type *leaf = tp_hlo_part_type(m, tp_hlo_declared(m, 0)->leaf);
    tp_kind kind = tp_kind_of(leaf) == TP_BOOL  ? TP_INT64
                   : tp_is(leaf, TP_HALF_KINDS) ? TP_FLOAT32
                                                : tp_kind_of(leaf);
    for (uint32_t i = 0; i < m->in_count && i < 2; i++) {
        tp_value x = tp_hlo_tensor(m, i).re;
        if (leaf_is(m, x, TP_FLOAT_KINDS) && kind != TP_FLOAT64)
            kind = leaf_bits(m, x) == 64 ? TP_FLOAT64 : TP_FLOAT32;
    }
    tp_value first = m->in->re;
    if (kind == TP_FLOAT32 && m->in_count > 1 && leaf_is(m, first, TP_HALF_KINDS) &&
        leaf_kind(m, first) == leaf_kind(m, m->in[1].re))
        return m->in[index];
    return TP_HLO_MAP(part, m->in[index], converted(m, part, kind));
}

static void deliver(const tp_importer *m, tp_hlo_value result) {
    m->out[0] = tp_hlo_convert(m, result, tp_hlo_declared(m, 0)->leaf);
}

static void read_dot_lists(const tp_importer *m, tp_dims lists[4]) {
    static const char *const names[] = {"lhs_batching_dims|lhs_batching_dimensions",
                                        "rhs_batching_dims|rhs_batching_dimensions",
                                        "lhs_contracting_dims|lhs_contracting_dimensions",
                                        "rhs_contracting_dims|rhs_contracting_dimensions"};
    for (int i = 0; i < 4; i++)
        lists[i] = tp_hlo_dims(m, names[i], tp_hlo_shape(m, m->in[i % 2].re).rank);
}

static const tp_hlo_format *read_precision_type(const tp_importer *m, const char *name) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, name);
    TP_HLO_REQUIRE(m, attr && attr->text, "its algorithm has no %s", name);
    const tp_hlo_format *format = tp_hlo_find_format(attr->text, strlen(attr->text));
    if (!format || !format->exponent_bits)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "%s = %s is not supported", name, attr->text);
    return format;
}

enum { MAX_COMPONENT_COUNT = 3 };

/* Splits an operand into `*_component_count` terms of the type `*_precision_type`, largest first,
 * and returns their count. */
static int64_t split_operand(const tp_importer *m, uint32_t index, tp_kind accumulator,
                             tp_value components[MAX_COMPONENT_COUNT]) {
    const tp_hlo_format *format =
        read_precision_type(m, index ? "rhs_precision_type" : "lhs_precision_type");
    int64_t count = tp_hlo_int(m, index ? "rhs_component_count" : "lhs_component_count");
    int64_t product_count = tp_hlo_int(m, "num_primitive_operations");
    if (count == 1 && product_count > 1)
        count = product_count <= 4 ? 2 : 3;
    tp_value rest = tp_hlo_widen_half(m, tp_hlo_tensor(m, index)).re;
    if (count < 1 || count > MAX_COMPONENT_COUNT || m->in[index].im.id)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "an algorithm needs real operands of 1 to %d components",
                    MAX_COMPONENT_COUNT);
    rest = leaf_is(m, rest, TP_FLOAT_KINDS) ? rest : converted(m, rest, accumulator);
    for (int64_t i = 0; i < count; i++) {
        tp_value rounded = tp_hlo_round_to_format(m, rest, format);
        components[i] = converted(m, rounded, accumulator);
        rest = k_if(m, equal_k(m, magnitude(m, rounded), INFINITY), 0, sub(m, rest, rounded));
    }
    return count;
}

/* The sum of the num_primitive_operations most significant products of components. An operand of
 * one component that takes part in several products, as in bf16_3x, is split as finely as needed.
 */
static tp_hlo_value build_dot_algorithm(const tp_importer *m, const tp_dims lists[4]) {
    const tp_hlo_format *accumulation = read_precision_type(m, "accumulation_type");
    tp_kind kind = accumulation->bits == 64 ? TP_FLOAT64 : TP_FLOAT32;
    tp_value lhs[MAX_COMPONENT_COUNT], rhs[MAX_COMPONENT_COUNT],
        terms[MAX_COMPONENT_COUNT * MAX_COMPONENT_COUNT];
    int64_t lhs_count = split_operand(m, 0, kind, lhs), rhs_count = split_operand(m, 1, kind, rhs);
    int64_t product_count = tp_hlo_int(m, "num_primitive_operations"), count = 0;
    if (product_count < 1 || product_count > lhs_count * rhs_count)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "num_primitive_operations must be from 1 to %d",
                    (int)(lhs_count * rhs_count));
    for (int64_t order = 0; count < product_count; order++)
        for (int64_t i = 0; i <= order && count < product_count; i++)
            if (i < lhs_count && order - i < rhs_count)
                terms[count++] =
                    tp_hlo_dot(m, tp_hlo_of(lhs[i]), tp_hlo_of(rhs[order - i]), lists).re;
    tp_value correction = constant(m, terms[0], 0);
    while (--count)
        correction = add(m, correction, terms[count]);
    /* An infinite operand makes the small products NaN. */
    tp_value sum = product_count == 1
                       ? terms[0]
                       : add(m, terms[0], k_if(m, is_nan(m, correction), 0, correction));
    return tp_hlo_of(tp_hlo_round_to_format(m, sum, accumulation));
}

static void import_dot_general(const tp_importer *m) {
    if (m->in_count > 2 || tp_hlo_attr_of(m, "block_scaling_config|sparsity_config"))
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "block scaling and sparsity are not supported");
    TP_HLO_REQUIRE(m, m->in_count == 2, "the number of operands is %u, but must be 2", m->in_count);
    tp_dims lists[4];
    read_dot_lists(m, lists);
    deliver(m, tp_hlo_attr_of(m, "lhs_precision_type")
                   ? build_dot_algorithm(m, lists)
                   : tp_hlo_dot(m, tp_hlo_factor(m, 0), tp_hlo_factor(m, 1), lists));
}

/* A copy of `x` for each group, along a new last dimension, zeroed outside the group's own run of
 * the dimension `ragged`. */
static tp_hlo_value per_group(const tp_importer *m, tp_hlo_value x, int64_t ragged,
                              tp_value sizes) {
    const tp_type *int64 = tp_basic(m->ctx, TP_INT64);
    tp_dims shape = tp_hlo_shape(m, x.re), own = tp_dims_range(0, shape.rank);
    tp_dims square = tp_dims_filled(2, tp_hlo_shape(m, sizes).at[0]), first = tp_dims_filled(1, 0);
    tp_ints last = {(int64_t[]){shape.rank}, 1};
    tp_dims_push(&shape, square.at[0]);
    tp_value earlier =
        less(m, tp_build_iota(m->a, int64, &square, 0), tp_build_iota(m->a, int64, &square, 1));
    tp_value spread = tp_build_broadcast(m->a, sizes, &square, tp_dims_list(&first));
    tp_value starts = tp_hlo_sum(m, k_if(m, inverted(m, earlier), 0, spread), &first);
    tp_value place = sub(m, tp_build_iota(m->a, int64, &shape, ragged),
                         tp_build_broadcast(m->a, starts, &shape, last));
    tp_value outside = either(m, less_k(m, place, 0),
                              at_least(m, place, tp_build_broadcast(m->a, sizes, &shape, last)));
    return TP_HLO_MAP(
        part, x, k_if(m, outside, 0, tp_build_broadcast(m->a, part, &shape, tp_dims_list(&own))));
}

/* A ragged free dimension takes each group's own right side, a ragged summed one gives a result for
 * each group, and a ragged batch dimension changes nothing. */
static void import_ragged_dot(const tp_importer *m) {
    tp_dims lists[4];
    read_dot_lists(m, lists);
    tp_hlo_value x = tp_hlo_factor(m, 0), y = tp_hlo_factor(m, 1);
    uint32_t rank = tp_hlo_shape(m, x.re).rank;
    tp_dims ragged = tp_hlo_dims(m, "lhs_ragged_dimensions", rank);
    tp_dims groups = tp_hlo_dims(m, "rhs_group_dimensions", tp_hlo_shape(m, y.re).rank);
    uint64_t set = tp_dim_set(tp_dims_list(&ragged));
    TP_HLO_REQUIRE(m, ragged.rank == 1 && groups.rank <= 1, "it needs one ragged dimension");
    if (set & tp_dim_set(tp_dims_list(&lists[0]))) {
        deliver(m, tp_hlo_dot(m, x, y, lists));
        return;
    }
    if (tp_hlo_shape(m, tp_hlo_real(m, 2)).rank != 1)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "the groups' sizes must be one list");
    x = per_group(m, x, ragged.at[0], converted(m, m->in[2].re, TP_INT64));
    if (groups.rank) {
        tp_dims_push(&lists[2], rank);
        tp_dims_push(&lists[3], groups.at[0]);
    }
    x = tp_hlo_dot(m, x, y, lists);
    if (!groups.rank) {
        int64_t group = rank - lists[2].rank;
        tp_dims others = tp_dims_outside(tp_hlo_shape(m, x.re).rank, UINT64_C(1) << group);
        x = tp_hlo_transpose(m, x, tp_dims_join(tp_dims_filled(1, group), tp_dims_list(&others)));
    }
    deliver(m, x);
}

static void import_dot(const tp_importer *m) {
    int64_t last = tp_hlo_dim(m, -1, tp_hlo_shape(m, m->in->re).rank);
    tp_dims lists[4] = {[2] = tp_dims_filled(1, last), [3] = tp_dims_filled(1, 0)};
    deliver(m, tp_hlo_dot(m, tp_hlo_factor(m, 0), tp_hlo_factor(m, 1), lists));
}

/* The letters of one term of "ab,bc->ac". */
static char *read_term(const tp_importer *m, const char **at, const char *end, uint32_t rank) {
    size_t length = strcspn(*at, ",-");
    char *term = tp_arena_string(m->arena, *at, length);
    TP_HLO_REQUIRE(m, !strncmp(*at + length, end, strlen(end)), "the configuration is malformed");
    for (size_t i = 0; i < length; i++)
        if (strchr(term + i + 1, term[i]))
            tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "a term repeats a letter, or has an ellipsis");
    TP_HLO_REQUIRE(m, length == rank, "the term '%s' does not have %u letters", term, rank);
    *at += length + strlen(end);
    return term;
}

/* Sums over the letters that are in neither of two other terms, and drops them from `term`. */
static tp_hlo_value sum_unused(const tp_importer *m, tp_hlo_value x, char *term, const char *other,
                               const char *result) {
    tp_dims dims = {};
    char *kept = term;
    for (int64_t d = 0; term[d]; d++)
        if (strchr(other, term[d]) || strchr(result, term[d]))
            *kept++ = term[d];
        else
            tp_dims_push(&dims, d);
    *kept = '\0';
    return dims.rank ? TP_HLO_MAP(part, x, tp_hlo_sum(m, part, &dims)) : x;
}

/* Contracts two terms, and writes the letters of the product. */
static tp_hlo_value einsum_product(const tp_importer *m, const tp_hlo_value *x, char *const *terms,
                                   const char *result, char *letters) {
    tp_dims lists[4] = {};
    for (int64_t d = 0; terms[0][d]; d++) {
        const char *partner = strchr(terms[1], terms[0][d]);
        bool summed = !strchr(result, terms[0][d]);
        if (!partner)
            continue;
        tp_dims_push(&lists[2 * summed], d);
        tp_dims_push(&lists[2 * summed + 1], partner - terms[1]);
        if (!summed)
            *letters++ = *partner;
    }
    for (int side = 0; side < 2; side++)
        for (const char *letter = terms[side]; *letter; letter++)
            if (!strchr(terms[!side], *letter))
                *letters++ = *letter;
    return tp_hlo_dot(m, x[0], x[1], lists);
}

static void import_einsum(const tp_importer *m) {
    const tp_hlo_attr *config = tp_hlo_attr_of(m, "config|einsum_config");
    TP_HLO_REQUIRE(m, config && config->text, "it needs the attribute einsum_config");
    const char *at = config->text;
    char *terms[2] = {NULL, TP_NEW(m->arena, char, 1)},
         *letters = TP_NEW(m->arena, char, 2 * TP_MAX_RANK);
    for (uint32_t i = 0; i < m->in_count; i++)
        terms[i] =
            read_term(m, &at, i + 1 < m->in_count ? "," : "->", tp_hlo_shape(m, m->in[i].re).rank);
    const char *result = read_term(m, &at, "", tp_hlo_declared(m, 0)->count);
    tp_hlo_value x[2] = {};
    for (uint32_t i = 0; i < m->in_count; i++)
        x[i] =
            sum_unused(m, tp_hlo_widen_half(m, tp_hlo_factor(m, i)), terms[i], terms[!i], result);
    if (m->in_count == 2)
        x[0] = einsum_product(m, x, terms, result, letters);
    else
        letters = terms[0];
    tp_dims order = {};
    for (; *result; result++) {
        TP_HLO_REQUIRE(m, strchr(letters, *result), "no operand has the letter '%c'", *result);
        tp_dims_push(&order, strchr(letters, *result) - letters);
    }
    deliver(m, tp_hlo_transpose(m, x[0], order));
}

const tp_hlo_rule tp_hlo_contraction_rules[] = {
    {"stablehlo.dot_general", import_dot_general, TP_HLO_ANY, .results = 1},
    {"stablehlo.dot", import_dot, 2, .results = 1},
    {"stablehlo.einsum", import_einsum, 2, .results = 1},
    {"stablehlo.unary_einsum", import_einsum, 1, .results = 1},
    {"chlo.ragged_dot", import_ragged_dot, 3, .results = 1},
    {},
};
