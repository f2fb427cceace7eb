/* Fourier transforms: one Fft op for each transformed dimension. */
#include "ir/stablehlo/ops/math.h"

#include "ssa/core/fft_shape.h"

enum { FFT, IFFT, RFFT, IRFFT };

/* Transforms `dim` of `x`, whose logical shape is *shape, and updates that. A complex `x` has a
 * last dimension of 2 besides. `length` counts the samples of a signal. */
static tp_value transform_dimension(const tp_importer *m, tp_value x, tp_dims *shape, int64_t dim,
                                    int kind, int64_t length) {
    tp_dims leading = *shape;
    leading.rank = (uint32_t)dim;
    int64_t outer = tp_dims_product(&leading);
    tp_fft_dimensions fft = {outer, length, tp_dims_product(shape) / outer / shape->at[dim],
                             .is_inverse = kind == IFFT || kind == IRFFT, .is_real = kind >= RFFT};
    x = tp_build_fft(m->a, x, fft);
    tp_hlo_check(m);
    shape->at[dim] = kind == RFFT ? length / 2 + 1 : length;
    return x;
}

static tp_hlo_value transform(const tp_importer *m, tp_hlo_value operand, int kind,
                              tp_ints lengths) {
    tp_dims shape = tp_hlo_shape(m, operand.re);
    int64_t first = shape.rank - (int64_t)lengths.count, last = shape.rank - 1;
    tp_value x = operand.re;
    if (kind == RFFT)
        x = transform_dimension(m, x, &shape, last, RFFT, shape.at[last]);
    else
        x = tp_hlo_stack(m, TP_ARGS(x, operand.im.id ? operand.im : constant(m, x, 0)));
    for (int64_t d = last - (kind >= RFFT); d >= first; d--)
        x = transform_dimension(m, x, &shape, d, kind == IFFT || kind == IRFFT ? IFFT : FFT,
                                shape.at[d]);
    if (kind == IRFFT) {
        x = transform_dimension(m, x, &shape, last, IRFFT, lengths.at[last - first]);
        return tp_hlo_of(tp_build_reshape(m->a, x, &shape));
    }
    tp_dims_push(&shape, 2);
    x = tp_build_reshape(m->a, x, &shape);
    return tp_hlo_complex(tp_hlo_unstack(m, x, 0), tp_hlo_unstack(m, x, 1));
}

static void import_fft(const tp_importer *m) {
    static const char *const kinds[] = {"FFT", "IFFT", "RFFT", "IRFFT", NULL};
    int kind = tp_hlo_keyword(m, "type|fft_type", kinds, -1);
    tp_hlo_value x = tp_hlo_tensor(m, 0);
    tp_ints lengths = tp_hlo_ints(m, tp_hlo_attr_of(m, "length|fft_length"));
    tp_dims shape = tp_hlo_shape(m, x.re), result = shape;
    TP_HLO_REQUIRE(m, lengths.count && lengths.count <= shape.rank,
                   "fft_length does not match the operand");
    TP_HLO_REQUIRE(m,
                   leaf_is(m, x.re, TP_FLOAT_KINDS & ~TP_HALF_KINDS) && (kind != RFFT || !x.im.id),
                   "the operand has the wrong element type");
    int64_t first = shape.rank - (int64_t)lengths.count, last = shape.rank - 1;
    for (int64_t d = first; d <= last; d++) {
        int64_t n = lengths.at[d - first], half = n ? n / 2 + 1 : 0;
        TP_HLO_REQUIRE(m, n >= 0 && shape.at[d] == (d == last && kind == IRFFT ? half : n),
                       "fft_length does not match the operand");
        if (n > TP_MAX_FFT_LENGTH)
            tp_hlo_fail(m, TP_ERR_LIMIT, "a transform may be at most %d long", TP_MAX_FFT_LENGTH);
        result.at[d] = d == last && kind == RFFT ? half : n;
    }
    const tp_type *leaf = tp_hlo_declared(m, 0)->leaf;
    if (!tp_dims_product(&shape)) {
        m->out[0] =
            tp_hlo_convert(m,
                           tp_hlo_of(tp_build_int(
                               m->a.b, tp_shaped(m->ctx, tp_value_leaf(m->a, x.re), &result), 0)),
                           leaf);
        return;
    }
    m->out[0] = transform(m, x, kind, lengths);
}

const tp_hlo_rule tp_hlo_fft_rules[] = {
    {"stablehlo.fft", import_fft, 1, .results = 1},
    {},
};
