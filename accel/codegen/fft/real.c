/* An even number of real samples is transformed as half as many complex ones. This converts between
 * the spectrum Z of those and the half spectrum X of the real signal. */
#include "accel/codegen/fft/tile.h"

/* Factor k is (1 - i e^(-2 pi i k/n)) / 2, or for the inverse its conjugate. */
const tp_blob *tp_create_conversion_table(tp_vector_builder *vb, const tp_fft_stage *stage) {
    int64_t count = stage->length / 4 + 1;
    TP_SCRATCH(scratch, &vb->ctx->heap);
    tp_complex *factors = TP_NEW(&scratch, tp_complex, count);
    for (int64_t k = 0; k < count; k++) {
        tp_complex root = tp_compute_unit_root(k, stage->length);
        factors[k] = (tp_complex){(1 + root.im) / 2, (stage->is_inverse ? root.re : -root.re) / 2};
    }
    return tp_create_complex_table(vb->fn->module, stage->element_type, factors, count, 1);
}

/* With p = factor * (a - conj b), the terms become p + conj b and conj(a - p). The factor is small,
 * which keeps the rounding error so. */
void tp_convert_mirrored_terms(tp_vector_builder *vb, tp_complex_value factor,
                               tp_complex_value terms[2]) {
    tp_complex_value a = terms[0], b = terms[1], p;
    p.re = tp_lower_binary(vb, TP_OP_SUB, a.re, b.re);
    p.im = tp_lower_binary(vb, TP_OP_ADD, a.im, b.im);
    p = tp_multiply_complex(vb, p, factor);
    terms[0].re = tp_lower_binary(vb, TP_OP_ADD, p.re, b.re);
    terms[0].im = tp_lower_binary(vb, TP_OP_SUB, p.im, b.im);
    terms[1].re = tp_lower_binary(vb, TP_OP_SUB, a.re, p.re);
    terms[1].im = tp_lower_binary(vb, TP_OP_SUB, p.im, a.im);
}

/* X[0] and X[n/2] are real. They are the sum and the difference of the parts of Z[0]. */
static void convert_end_terms(tp_vector_builder *vb, bool is_inverse, tp_complex_value terms[2]) {
    tp_value a = terms[0].re, b = is_inverse ? terms[1].re : terms[0].im;
    tp_value sum = tp_lower_binary(vb, TP_OP_ADD, a, b), zero = tp_build_float_like(vb, a, 0);
    tp_value difference = tp_lower_binary(vb, TP_OP_SUB, a, b);
    terms[0] = is_inverse ? tp_scale_complex(vb, (tp_complex_value){sum, difference}, 0.5)
                          : (tp_complex_value){sum, zero};
    terms[1] = (tp_complex_value){difference, zero};
}

void tp_convert_row_ends(tp_vector_builder *vb, const tp_fft_stage *stage, tp_value source,
                         tp_value target) {
    int64_t last = stage->length / 2;
    tp_complex_value terms[2] = {tp_load_complex(vb, source, TP_NO_VALUE, 0)};
    if (stage->is_inverse)
        terms[1] = tp_load_complex(vb, source, TP_NO_VALUE, last);
    convert_end_terms(vb, stage->is_inverse, terms);
    tp_store_complex(vb, target, TP_NO_VALUE, 0, terms[0]);
    if (!stage->is_inverse)
        tp_store_complex(vb, target, TP_NO_VALUE, last, terms[1]);
}

/* Of an odd length, whose passes transform all the samples. */
static void mirror_half_spectrum(const tp_fft_tile *t) {
    tp_vector_builder *vb = t->vb;
    tp_complex_value term = tp_load_point(t, t->buffer, 0);
    tp_store_point(t, t->buffer, (tp_complex_value){term.re, tp_build_float_like(vb, term.re, 0)});
    tp_value one = tp_build_i64(vb, 1), length = tp_build_i64(vb, t->stage->length);
    tp_counted_loop k = tp_begin_for(vb, one, tp_build_i64(vb, t->stage->length / 2 + 1), one);
    term = tp_load_point(t, tp_locate_sample(t, k.index), 0);
    term.im = tp_lower_unary(vb, TP_OP_NEG, term.im);
    tp_store_point(t, tp_locate_sample(t, tp_lower_binary(vb, TP_OP_SUB, length, k.index)), term);
    tp_end_loop(vb, k);
}

/* Terms k and n/2 - k; k is none for the ends. */
static void convert_buffered_terms(const tp_fft_tile *t, tp_value positions, tp_value k) {
    tp_vector_builder *vb = t->vb;
    tp_value half = tp_build_i64(vb, t->stage->length / 2), addresses[2];
    tp_complex_value terms[2];
    for (int i = 0; i < 2; i++) {
        tp_value index = !i ? k : k.id ? tp_lower_binary(vb, TP_OP_SUB, half, k) : half;
        addresses[i] = tp_locate_in_buffer(t, positions, index, 0);
        terms[i] = tp_load_point(t, addresses[i], 0);
    }
    if (k.id) {
        tp_value factors =
            tp_build_table_address(vb, t->element_type, tp_create_conversion_table(vb, t->stage));
        tp_convert_mirrored_terms(vb, tp_load_complex(vb, factors, k, 0), terms);
    } else {
        convert_end_terms(vb, t->stage->is_inverse, terms);
    }
    for (int i = 0; i < 2; i++)
        tp_store_point(t, addresses[i], terms[i]);
}

void tp_convert_buffered_spectrum(const tp_fft_tile *t, tp_value positions) {
    tp_vector_builder *vb = t->vb;
    if (t->stage->length % 2) {
        if (t->stage->is_inverse)
            mirror_half_spectrum(t);
        return;
    }
    convert_buffered_terms(t, positions, TP_NO_VALUE);
    tp_value one = tp_build_i64(vb, 1);
    tp_counted_loop k = tp_begin_for(vb, one, tp_build_i64(vb, t->stage->length / 4 + 1), one);
    convert_buffered_terms(t, positions, k.index);
    tp_end_loop(vb, k);
}

/* The lanes are along k. The last tile takes what is left over, and its last vector overlaps the
 * one before. */
void tp_convert_row_spectrum(const tp_fft_tile *tile, tp_value tile_index) {
    tp_vector_builder *vb = tile->vb;
    const tp_fft_stage *stage = tile->stage;
    int64_t count = stage->length / 4;
    tp_value first = tp_scale_i64(vb, tile_index, TP_FFT_CONVERSION_TILE);
    tp_value source = tp_build_element_address(vb, tile->source, tp_scale_i64(vb, first, -2), 0);
    tp_value target = tp_build_element_address(vb, tile->target, tp_scale_i64(vb, first, -2), 0);
    tp_block after = tp_begin_if(vb, tp_build_i64_op(vb, TP_OP_EQ, tile_index, 0));
    tp_convert_row_ends(vb, stage, source, target);
    tp_end_if(vb, after);

    tp_value factors =
        tp_build_table_address(vb, tile->element_type, tp_create_conversion_table(vb, stage));
    tp_value is_last = tp_build_i64_op(vb, TP_OP_EQ, tile_index, tp_count_fft_tiles(stage) - 1);
    tp_value end = tp_build_i64_op(vb, TP_OP_ADD, first, TP_FFT_CONVERSION_TILE);
    end = tp_lower_select(vb, is_last, tp_build_i64(vb, count), end);
    tp_counted_loop each = tp_begin_for(vb, first, end, tp_build_i64(vb, tile->lanes));
    tp_value k = tp_build_i64_op(vb, TP_OP_MIN, each.index, count - tile->lanes);
    tp_value offsets[] = {tp_scale_i64(vb, k, 2), tp_scale_i64(vb, k, -2)};
    int64_t starts[] = {2, stage->length - 2 * (int64_t)tile->lanes};
    tp_complex_value terms[2];
    for (int i = 0; i < 2; i++)
        terms[i] = tp_load_fft_samples(
            tile, tp_build_element_address(vb, source, offsets[i], starts[i]), i);
    tp_convert_mirrored_terms(
        vb, tp_load_fft_samples(tile, tp_build_element_address(vb, factors, offsets[0], 2), false),
        terms);
    for (int i = 0; i < 2; i++)
        tp_store_fft_samples(tile, tp_build_element_address(vb, target, offsets[i], starts[i]), i,
                             terms[i]);
    tp_end_loop(vb, each);
}
