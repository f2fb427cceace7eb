/* The butterfly passes of a tile. They decimate in frequency, in place, and so leave the spectrum
 * in digit-reversed order. They run depth first, so all but the first few stay in the L1 cache.
 *
 * For Bluestein's convolution each innermost block is multiplied by the filter, and the passes are
 * then undone on the way back up, by decimation in time. That restores the natural order. */
#include "accel/codegen/fft/tile.h"

/* The butterflies of one radix on one block. */
typedef struct pass {
    const tp_fft_tile *t;
    const tp_chirp *chirp; /* or NULL */
    uint32_t level;
    int64_t length; /* of the block */
    tp_value block; /* the address of its first point */
    /* The block yields the frequencies first_frequency + k * frequency_step. */
    tp_value first_frequency;
    int64_t frequency_step;

    int64_t stride;             /* between the points of a butterfly */
    tp_value index, points;     /* of the current butterfly */
    tp_value twiddles, factors; /* its rows of the twiddle table and of the filter, if any */
} pass;

/* Sample `first` + `index` * `step` of the signals, which is at `address` unless it is in the
 * source.
 */
static tp_complex_value load_input(const tp_fft_tile *t, tp_value address, tp_value first,
                                   tp_value index, int64_t step) {
    return tp_exchange_parts_if(t->stage->is_inverse,
                                t->reads_columns ? tp_load_fft_columns(t, first, index, step)
                                                 : tp_load_point(t, address, 0));
}

/* Likewise for a term of the spectrum. */
static void store_output(const tp_fft_tile *t, tp_value address, tp_value first, tp_value index,
                         int64_t step, tp_complex_value point) {
    if (t->stage_twiddles.id) {
        tp_value twiddle =
            tp_locate_point(t, tp_locate_point(t, t->stage_twiddles, first, 1), index, step);
        point = tp_multiply_complex(t->vb, point, tp_load_point(t, twiddle, 0));
    }
    point = tp_exchange_parts_if(t->stage->is_inverse, point);
    if (t->writes_columns)
        tp_store_fft_columns(t, first, index, step, point);
    else
        tp_store_point(t, address, point);
}

static tp_complex_value apply_twiddle(const pass *p, tp_value index, tp_complex_value point) {
    tp_vector_builder *vb = p->t->vb;
    const tp_node *node = tp_node_of(vb->fn, index);
    if (!p->twiddles.id || (node->op == TP_OP_CONST && !node->aux.number))
        return point;
    return tp_multiply_complex(vb, point, tp_load_complex(vb, p->twiddles, index, 0));
}

static tp_complex_value load_forward(void *state, int64_t index) {
    const pass *p = state;
    if (p->level || p->chirp)
        return tp_load_point(p->t, p->points, index * p->stride);
    tp_value digit = tp_build_i64(p->t->vb, index);
    return load_input(p->t, tp_locate_point(p->t, p->points, digit, p->stride), p->index, digit,
                      p->t->block_length);
}

static void store_forward(void *state, tp_value index, tp_complex_value point) {
    const pass *p = state;
    const tp_fft_tile *t = p->t;
    tp_value address = tp_locate_point(t, p->points, index, p->stride);
    if (p->twiddles.id) {
        tp_store_point(t, address, apply_twiddle(p, index, point));
    } else if (p->chirp) {
        tp_value offset = tp_scale_i64(t->vb, index, p->frequency_step);
        point = tp_multiply_complex(t->vb, point, tp_load_complex(t->vb, p->factors, offset, 0));
        tp_store_point(t, address, tp_exchange_parts_if(true, point));
    } else {
        store_output(t, address, p->first_frequency, index, p->frequency_step,
                     tp_scale_complex(t->vb, point, t->stage->scale));
    }
}

static tp_complex_value load_backward(void *state, int64_t index) {
    const pass *p = state;
    return apply_twiddle(p, tp_build_i64(p->t->vb, index),
                         tp_load_point(p->t, p->points, index * p->stride));
}

static void store_backward(void *state, tp_value index, tp_complex_value point) {
    const pass *p = state;
    tp_store_point(p->t, tp_locate_point(p->t, p->points, index, p->stride), point);
}

/* `ports` has no state yet. */
static void build_butterfly_loop(pass p, tp_value twiddle_table, tp_butterfly_ports ports) {
    tp_vector_builder *vb = p.t->vb;
    int64_t radix = p.t->stage->radices[p.level];
    tp_counted_loop each = tp_begin_for_range(vb, tp_build_i64(vb, p.length / radix), 1);
    p.index = each.index;
    p.points = tp_locate_point(p.t, p.block, each.index, 1);
    if (twiddle_table.id)
        p.twiddles =
            tp_build_element_address(vb, twiddle_table, tp_scale_i64(vb, each.index, 2 * radix), 0);
    ports.state = &p;
    tp_build_butterfly(vb, radix, &ports);
    tp_end_loop(vb, each);
}

static void build_passes(pass p) {
    const tp_fft_tile *t = p.t;
    tp_vector_builder *vb = t->vb;
    int64_t radix = t->stage->radices[p.level], count = p.length / radix;
    p.stride = p.level ? count : t->block_stride;
    tp_value twiddles = TP_NO_VALUE;
    if (count > 1) {
        const tp_blob *table = tp_create_twiddle_table(vb, t->element_type, count, radix, p.length);
        twiddles = tp_build_table_address(vb, t->element_type, table);
    } else if (p.chirp) {
        /* The inverse transform of the convolution is not scaled, so the filter is. */
        tp_value filter =
            tp_build_complex_table(vb, t->element_type, p.chirp->filter, p.chirp->length,
                                   t->stage->scale / (double)p.chirp->length);
        p.factors = tp_build_element_address(vb, filter, tp_scale_i64(vb, p.first_frequency, 2), 0);
    }
    build_butterfly_loop(p, twiddles, (tp_butterfly_ports){NULL, load_forward, store_forward});
    if (count > 1) {
        tp_counted_loop each = tp_begin_for_range(vb, tp_build_i64(vb, radix), 1);
        pass next = {t, p.chirp, p.level + 1, count, .frequency_step = p.frequency_step * radix};
        next.block = tp_locate_point(t, p.block, each.index, p.stride);
        next.first_frequency =
            tp_add_i64(vb, p.first_frequency, tp_scale_i64(vb, each.index, p.frequency_step));
        build_passes(next);
        tp_end_loop(vb, each);
    }
    if (p.chirp)
        build_butterfly_loop(p, twiddles,
                             (tp_butterfly_ports){NULL, load_backward, store_backward});
}

static void build_convolution(pass root) {
    const tp_fft_tile *t = root.t;
    tp_vector_builder *vb = t->vb;
    int64_t count = tp_count_fft_points(t->stage);
    TP_SCRATCH(scratch, &vb->ctx->heap);
    tp_chirp chirp = tp_compute_chirp(&scratch, count);
    tp_value factors = tp_build_complex_table(vb, t->element_type, chirp.factors, count, 1);
    tp_value end = tp_build_i64(vb, count), zero = tp_build_float(vb->b, t->element_type, 0);

    tp_counted_loop each = tp_begin_for_range(vb, end, 1);
    tp_value address = tp_locate_sample(t, each.index);
    tp_complex_value point = load_input(t, address, TP_NO_VALUE, each.index, 1);
    tp_store_point(t, address,
                   tp_multiply_complex(vb, point, tp_load_complex(vb, factors, each.index, 0)));
    tp_end_loop(vb, each);

    tp_value padded_end = tp_build_i64(vb, chirp.length);
    each = tp_begin_for(vb, end, padded_end, tp_build_i64(vb, 1));
    tp_store_point(t, tp_locate_sample(t, each.index), (tp_complex_value){zero, zero});
    tp_end_loop(vb, each);

    root.chirp = &chirp;
    build_passes(root);

    each = tp_begin_for_range(vb, end, 1);
    address = tp_locate_sample(t, each.index);
    point = tp_exchange_parts_if(true, tp_load_point(t, address, 0));
    store_output(t, address, TP_NO_VALUE, each.index, 1,
                 tp_multiply_complex(vb, point, tp_load_complex(vb, factors, each.index, 0)));
    tp_end_loop(vb, each);
}

void tp_build_fft_passes(const tp_fft_tile *t) {
    pass root = {t, .length = tp_count_fft_buffer_points(t->stage), .block = t->buffer,
                 .frequency_step = 1};
    if (t->stage->convolution_length)
        build_convolution(root);
    else if (t->stage->radix_count)
        build_passes(root);
}

/* The table has one more entry, for the last term of a half spectrum. */
tp_value tp_build_spectrum_positions(const tp_fft_tile *t) {
    const tp_fft_stage *stage = t->stage;
    if (stage->convolution_length || stage->radix_count < 2)
        return TP_NO_VALUE;
    int64_t count = tp_count_fft_points(stage);
    size_t size = (size_t)(count + 1) * sizeof(int64_t);
    int64_t *offsets = tp_heap_alloc(&t->vb->ctx->heap, size, 1);
    for (int64_t k = 0; k < count; k++) {
        int64_t digits = k, length = count;
        for (uint32_t level = 0; level < stage->radix_count; level++) {
            length /= stage->radices[level];
            offsets[k] +=
                digits % stage->radices[level] * (level ? length : t->block_stride) * 2 * t->lanes;
            digits /= stage->radices[level];
        }
    }
    offsets[count] = stage->radices[0] * t->block_stride * 2 * t->lanes;
    return tp_build_table_address(t->vb, tp_basic(t->vb->ctx, TP_INT64),
                                  tp_module_adopt_blob(t->vb->fn->module, offsets, size));
}
