/* Tensors that may be complex, and tuples of them. */
#include "ir/stablehlo/import.h"

const tp_type *tp_hlo_leaf(const tp_importer *m, tp_hlo_value x) {
    const tp_type *leaf = tp_value_leaf(m->a, x.re);
    return x.im.id ? tp_basic(m->ctx, tp_size_of(leaf) == 4 ? TP_COMPLEX64 : TP_COMPLEX128) : leaf;
}

const tp_type *tp_hlo_part_type(const tp_importer *m, const tp_type *leaf) {
    if (!tp_is(leaf, TP_COMPLEX_KINDS))
        return leaf;
    return tp_basic(m->ctx, tp_size_of(leaf) == 8 ? TP_FLOAT32 : TP_FLOAT64);
}

tp_hlo_type tp_hlo_type_of(const tp_importer *m, tp_hlo_value x) {
    if (x.re.id) {
        tp_dims shape = tp_value_shape(m->a, x.re);
        return (tp_hlo_type){tp_hlo_leaf(m, x), shape.rank,
                             .dims = TP_COPY(m->arena, shape.at, shape.rank)};
    }
    tp_hlo_type *members = TP_NEW(m->arena, tp_hlo_type, x.count);
    for (uint32_t i = 0; i < x.count; i++)
        members[i] = tp_hlo_type_of(m, x.members[i]);
    return (tp_hlo_type){.count = x.count, .members = members};
}

const char *tp_hlo_describe(const tp_importer *m, tp_hlo_value x) {
    tp_hlo_type type = tp_hlo_type_of(m, x);
    return tp_hlo_type_text(m->arena, &type);
}

bool tp_hlo_same_type(const tp_importer *m, tp_hlo_value x, tp_hlo_value y) {
    tp_hlo_type first = tp_hlo_type_of(m, x), second = tp_hlo_type_of(m, y);
    return tp_hlo_types_agree(&first, &second);
}

void tp_hlo_flatten(const tp_importer *m, tp_hlo_values values, tp_hlo_parts *parts) {
    for (uint32_t i = 0; i < values.count; i++) {
        tp_hlo_value x = values.at[i];
        if (x.re.id)
            TP_PUSH(m->arena, parts, x.re);
        if (x.im.id)
            TP_PUSH(m->arena, parts, x.im);
        tp_hlo_flatten(m, (tp_hlo_values){x.members, x.count}, parts);
    }
}

static const tp_hlo_value *rebuild(const tp_importer *m, const tp_hlo_value *like, uint32_t count,
                                   const tp_value *parts, size_t step, size_t *used) {
    tp_hlo_value *values = TP_COPY(m->arena, like, count);
    for (tp_hlo_value *x = values; x < values + count; x++) {
        if (x->re.id)
            x->re = parts[step * (*used)++];
        if (x->im.id)
            x->im = parts[step * (*used)++];
        x->members = rebuild(m, x->members, x->count, parts, step, used);
    }
    return values;
}

tp_hlo_values tp_hlo_unflatten(const tp_importer *m, tp_hlo_values like, const tp_value *parts,
                               size_t step) {
    tp_hlo_check(m);
    return (tp_hlo_values){rebuild(m, like.at, like.count, parts, step, &(size_t){}), like.count};
}

tp_value tp_hlo_stack(const tp_importer *m, const tp_value *arrays, size_t count) {
    tp_dims shape = tp_hlo_shape(m, arrays[0]);
    tp_dims_push(&shape, 1);
    tp_value *columns = TP_NEW(m->arena, tp_value, count);
    for (size_t i = 0; i < count; i++)
        columns[i] = tp_build_reshape(m->a, arrays[i], &shape);
    return tp_build_concat(m->a, columns, count, shape.rank - 1);
}

tp_value tp_hlo_unstack(const tp_importer *m, tp_value stacked, int64_t index) {
    tp_dims shape = tp_hlo_shape(m, stacked);
    return tp_build_reshape(m->a, tp_build_range(m->a, stacked, --shape.rank, index, 1), &shape);
}

tp_hlo_value tp_hlo_split(const tp_importer *m, tp_value stored) {
    const tp_type *leaf = tp_value_leaf(m->a, stored);
    if (!tp_is(leaf, TP_COMPLEX_KINDS))
        return tp_hlo_of(stored);
    tp_dims shape = tp_hlo_shape(m, stored);
    tp_dims_push(&shape, 2);
    tp_value pairs =
        tp_build_bitcast(m->a.b, tp_shaped(m->ctx, tp_hlo_part_type(m, leaf), &shape), stored);
    return tp_hlo_complex(tp_hlo_unstack(m, pairs, 0), tp_hlo_unstack(m, pairs, 1));
}

tp_value tp_hlo_join(const tp_importer *m, tp_hlo_value x) {
    if (!x.im.id)
        return x.re;
    tp_dims shape = tp_hlo_shape(m, x.re);
    return tp_build_bitcast(m->a.b, tp_shaped(m->ctx, tp_hlo_leaf(m, x), &shape),
                            tp_hlo_stack(m, TP_ARGS(x.re, x.im)));
}

tp_hlo_value tp_hlo_convert(const tp_importer *m, tp_hlo_value x, const tp_type *leaf) {
    tp_dims shape = tp_hlo_shape(m, x.re);
    const tp_type *type = tp_shaped(m->ctx, tp_hlo_part_type(m, leaf), &shape);
    tp_hlo_check(m);
    if (!tp_is(leaf, TP_COMPLEX_KINDS))
        x.im = TP_NO_VALUE;
    else if (!x.im.id)
        x.im = tp_build_int(m->a.b, type, 0);
    return TP_HLO_MAP(
        part, x, tp_type_of(m->a.fn, part) == type ? part : tp_build_convert(m->a.b, type, part));
}

tp_hlo_value tp_hlo_reshape(const tp_importer *m, tp_hlo_value x, tp_dims shape) {
    return TP_HLO_MAP(part, x, tp_build_reshape(m->a, part, &shape));
}

tp_hlo_value tp_hlo_transpose(const tp_importer *m, tp_hlo_value x, tp_dims order) {
    return TP_HLO_MAP(part, x, tp_build_transpose(m->a, part, tp_dims_list(&order)));
}

tp_dims tp_hlo_order_with_last(uint32_t rank, int64_t dim) {
    return tp_dims_join(tp_dims_outside(rank, UINT64_C(1) << dim), (tp_ints){&dim, 1});
}

tp_dims tp_hlo_inverse_order(const tp_dims *order) {
    tp_dims inverse = *order;
    for (uint32_t d = 0; d < order->rank; d++)
        inverse.at[order->at[d]] = d;
    return inverse;
}

tp_value tp_hlo_pad(const tp_importer *m, tp_value x, tp_value padding, const tp_dims *low,
                    const tp_dims *high, const tp_dims *gap) {
    tp_dims shape = tp_hlo_shape(m, x);
    for (uint32_t d = 0; d < shape.rank; d++) {
        int64_t *length = &shape.at[d], gaps;
        TP_HLO_REQUIRE(m,
                       gap->at[d] >= 0 && !ckd_mul(&gaps, *length - (*length > 0), gap->at[d]) &&
                           !ckd_add(length, *length, gaps) &&
                           !ckd_add(length, *length, low->at[d] + high->at[d]),
                       "the padding or dilation of dimension %u is out of range", d);
        *length = *length < 0 ? 0 : *length;
    }
    tp_attrs attrs = {.lists = {tp_dims_list(low), tp_dims_list(gap)}};
    return tp_build_shaped(m->a, TP_OP_PAD, &shape, TP_ARGS(x, padding), attrs);
}

tp_value tp_hlo_shift(const tp_importer *m, tp_value x, int64_t places) {
    tp_dims none = tp_dims_filled(tp_hlo_shape(m, x).rank, 0), low = none, high = none;
    low.at[none.rank - 1] = places;
    high.at[none.rank - 1] = -places;
    return tp_hlo_pad(m, x, tp_build_int(m->a.b, tp_value_leaf(m->a, x), 0), &low, &high, &none);
}

const tp_value *tp_hlo_results_of(const tp_importer *m, tp_value built, size_t count) {
    tp_hlo_check(m);
    tp_value *results = TP_NEW(m->arena, tp_value, count);
    bool several = tp_kind_of(tp_type_of(m->a.fn, built)) == TP_RESULTS;
    for (size_t i = 0; i < count; i++)
        results[i] = several ? tp_build_select(m->a.b, built, i) : built;
    return results;
}

const tp_value *tp_hlo_build_applying(const tp_importer *m, tp_op op, size_t count,
                                      const tp_dims *shape, tp_hlo_parts args, tp_attrs attrs) {
    const tp_type **types = TP_NEW(m->arena, const tp_type *, count);
    for (size_t i = 0; i < count; i++)
        types[i] = tp_shaped(m->ctx, tp_value_leaf(m->a, args.at[i]), shape);
    const tp_type *type = count == 1 ? types[0] : tp_type_results(m->ctx, types, count);
    tp_hlo_check(m);
    tp_aux aux = {.attrs = tp_module_attrs(m->session->module, &attrs)};
    return tp_hlo_results_of(m, tp_build(m->a.b, op, type, args.at, args.count, aux), count);
}
