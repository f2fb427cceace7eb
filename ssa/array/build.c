/* Short forms for building array ops. */
#include "ssa/array/build.h"

#include "ssa/core/eval.h"

static const tp_type *reshaped(tp_arrays a, tp_value x, const tp_dims *shape) {
    return tp_shaped(a.fn->ctx, tp_value_leaf(a, x), shape);
}

tp_value tp_build_shaped(tp_arrays a, tp_op op, const tp_dims *shape, const tp_value *args,
                         size_t count, tp_attrs attrs) {
    const tp_type *type = args[0].id ? reshaped(a, args[0], shape) : NULL;
    tp_aux aux = {};
    if (tp_ops[op].aux == TP_AUX_ATTRS)
        aux.attrs = tp_module_attrs(a.fn->module, &attrs);
    return type ? tp_build(a.b, op, type, args, count, aux) : TP_NO_VALUE;
}

tp_value tp_build_data(tp_arrays a, const tp_type *type, const void *bytes) {
    const tp_type *leaf = tp_leaf_of(type);
    size_t size = (size_t)tp_size_of(type), step = (size_t)tp_size_of(leaf);
    if (size && memcmp(bytes, (const char *)bytes + step, size - step) != 0) {
        tp_aux aux = {.blob = tp_module_blob(a.fn->module, bytes, size)};
        return tp_build(a.b, TP_OP_CONST_DATA, type, NULL, 0, aux);
    }
    tp_aux aux = {.bits = size ? tp_word_load(tp_word_kind(leaf), bytes) : 0};
    tp_dims shape = tp_shape_of(type);
    return tp_build_splat(a, tp_build(a.b, TP_OP_CONST, leaf, NULL, 0, aux), &shape);
}

tp_value tp_splat_of(const tp_func *fn, tp_value x) {
    x = tp_skip_copies(fn, x);
    if (tp_op_of(fn, x) == TP_OP_BROADCAST)
        x = tp_skip_copies(fn, tp_arg_of(fn, x, 0));
    return tp_rank_of(tp_type_of(fn, x)) ? TP_NO_VALUE : x;
}

tp_value tp_build_splat(tp_arrays a, tp_value scalar, const tp_dims *shape) {
    return shape->rank ? tp_build_broadcast(a, scalar, shape, (tp_ints){}) : scalar;
}

tp_value tp_build_iota(tp_arrays a, const tp_type *leaf, const tp_dims *shape, int64_t dim) {
    const tp_type *type = tp_shaped(a.fn->ctx, leaf, shape);
    return type ? tp_build(a.b, TP_OP_IOTA, type, NULL, 0, (tp_aux){.number = dim}) : TP_NO_VALUE;
}

tp_value tp_build_broadcast(tp_arrays a, tp_value x, const tp_dims *shape, tp_ints dims) {
    return tp_build_shaped(a, TP_OP_BROADCAST, shape, &x, 1, (tp_attrs){.lists = {dims}});
}

tp_value tp_build_reshape(tp_arrays a, tp_value x, const tp_dims *shape) {
    return tp_build_shaped(a, TP_OP_RESHAPE, shape, &x, 1, (tp_attrs){});
}

tp_value tp_build_transpose(tp_arrays a, tp_value x, tp_ints order) {
    tp_dims before = tp_value_shape(a, x), shape = tp_dims_pick(&before, order);
    return tp_build_shaped(a, TP_OP_TRANSPOSE, &shape, &x, 1, (tp_attrs){.lists = {order}});
}

tp_value tp_build_reverse(tp_arrays a, tp_value x, tp_ints dims) {
    tp_dims shape = tp_value_shape(a, x);
    return tp_build_shaped(a, TP_OP_REVERSE, &shape, &x, 1, (tp_attrs){.lists = {dims}});
}

tp_value tp_build_section(tp_arrays a, tp_value x, const tp_dims *shape, const tp_dims *start,
                          const tp_dims *step) {
    tp_attrs attrs = {.lists = {tp_dims_list(start), tp_dims_list(step)}};
    return tp_build_shaped(a, TP_OP_SECTION, shape, &x, 1, attrs);
}

tp_value tp_build_range(tp_arrays a, tp_value x, int64_t dim, int64_t start, int64_t length) {
    tp_dims shape = tp_value_shape(a, x);
    tp_dims starts = tp_dims_filled(shape.rank, 0), steps = tp_dims_filled(shape.rank, 1);
    shape.at[dim] = length;
    starts.at[dim] = start;
    return tp_build_section(a, x, &shape, &starts, &steps);
}

tp_value tp_build_concat(tp_arrays a, const tp_value *pieces, size_t count, int64_t dim) {
    tp_dims shape = tp_value_shape(a, pieces[0]);
    for (size_t i = 1; i < count; i++)
        if (ckd_add(&shape.at[dim], shape.at[dim], tp_value_shape(a, pieces[i]).at[dim]))
            shape.at[dim] = INT64_MAX; /* which no type has */
    const tp_type *type = pieces[0].id ? reshaped(a, pieces[0], &shape) : NULL;
    return type ? tp_build(a.b, TP_OP_CONCAT, type, pieces, count, (tp_aux){.number = dim})
                : TP_NO_VALUE;
}

tp_value tp_build_fft(tp_arrays a, tp_value x, tp_fft_dimensions fft) {
    tp_dims from = tp_get_fft_shape(fft, fft.is_inverse),
            to = tp_get_fft_shape(fft, !fft.is_inverse);
    x = tp_build_reshape(a, x, &from);
    const tp_type *type = x.id ? tp_shaped(a.fn->ctx, tp_value_leaf(a, x), &to) : NULL;
    return type ? tp_build(a.b, TP_OP_FFT, type, &x, 1, (tp_aux){.number = fft.is_inverse})
                : TP_NO_VALUE;
}
