/* Moves samples between a tile's buffer and memory, where the parts of a complex number are
 * adjacent. */
#include "accel/codegen/fft/tile.h"

static tp_value offset_address(const tp_fft_tile *t, tp_value address, int64_t count) {
    return tp_build_element_address(t->vb, address, TP_NO_VALUE, count);
}

static tp_value index_address(const tp_fft_tile *t, tp_value address, tp_value index,
                              int64_t step) {
    return tp_build_element_address(t->vb, address, tp_scale_i64(t->vb, index, step), 0);
}

/* The first `count` lanes; the others are unspecified. */
static tp_value load_prefix(const tp_fft_tile *t, tp_value address, int64_t offset, int64_t count) {
    const tp_type *type = tp_get_vector_type(t->vb, t->element_type, t->lanes);
    if (count <= 0)
        return tp_build_zero(t->vb->b, type);
    if (count >= t->lanes)
        return tp_build_load(t->vb->b, type, offset_address(t, address, offset));
    tp_value mask = tp_build_lane_mask(t->vb, tp_get_all_lanes_mask((uint32_t)count), t->lanes);
    return tp_load_masked(t->vb, type, offset_address(t, address, offset), mask);
}

static void store_prefix(const tp_fft_tile *t, tp_value address, int64_t offset, int64_t count,
                         tp_value vector) {
    if (count <= 0)
        return;
    address = offset_address(t, address, offset);
    vector = tp_splat_lanes(t->vb, vector, t->lanes);
    if (count >= t->lanes) {
        tp_build_store(t->vb->b, address, vector);
        return;
    }
    tp_value mask = tp_build_lane_mask(t->vb, tp_get_all_lanes_mask((uint32_t)count), t->lanes);
    tp_store_masked(t->vb, address, vector, mask);
}

/* Prefetches for an access of `count` floats to the source, or the target. */
static void prefetch(const tp_fft_tile *t, bool is_target, tp_value address, int64_t offset,
                     int64_t count) {
    int64_t distance = t->stage->prefetch_distances[is_target], size = tp_size_of(t->element_type);
    for (int64_t byte = 0; distance && byte < count * size;
         byte += t->vb->lowering->target->cache_line_bytes)
        tp_build(t->vb->b, TP_OP_PREFETCH, NULL,
                 TP_ARGS(address, tp_build_i64(t->vb, distance + offset * size + byte)), TP_NO_AUX);
}

tp_value tp_locate_point(const tp_fft_tile *t, tp_value points, tp_value index, int64_t step) {
    return index_address(t, points, index, step * 2 * t->lanes);
}

tp_complex_value tp_load_point(const tp_fft_tile *t, tp_value points, int64_t index) {
    tp_value re = load_prefix(t, points, 2 * index * t->lanes, t->lanes);
    return (tp_complex_value){re, load_prefix(t, points, (2 * index + 1) * t->lanes, t->lanes)};
}

void tp_store_point(const tp_fft_tile *t, tp_value address, tp_complex_value point) {
    store_prefix(t, address, 0, t->lanes, point.re);
    store_prefix(t, address, t->lanes, t->lanes, point.im);
}

tp_value tp_locate_sample(const tp_fft_tile *t, tp_value index) {
    if (t->block_stride > t->block_length)
        index = tp_add_i64(t->vb, index, tp_divide_i64(t->vb, index, t->block_length, NULL));
    return tp_locate_point(t, t->buffer, index, 1);
}

tp_value tp_locate_in_buffer(const tp_fft_tile *t, tp_value positions, tp_value index,
                             int64_t constant_index) {
    tp_vector_builder *vb = t->vb;
    if (!positions.id)
        return tp_locate_sample(t, tp_build_i64_op(vb, TP_OP_ADD, index, constant_index));
    tp_value entry = tp_build_element_address(vb, positions, index, constant_index);
    return index_address(t, t->buffer, tp_build_load(vb->b, tp_basic(vb->ctx, TP_INT64), entry), 1);
}

/* Separating the parts within each 16 bytes takes one shuffle for each vector. The first half of
 * such a block then comes from the first vector in memory, and the rest from the second. */
uint32_t tp_get_lane_signal(const tp_fft_tile *t, uint32_t lane) {
    uint32_t half = (uint32_t)tp_min(16 / tp_size_of(t->element_type), t->lanes) / 2;
    return lane / half % 2 * t->lanes / 2 + lane / (2 * half) * half + lane % half;
}

static int64_t get_sample_index(const tp_fft_tile *t, uint32_t lane, bool is_reversed) {
    return is_reversed ? t->lanes - 1 - tp_get_lane_signal(t, lane) : tp_get_lane_signal(t, lane);
}

tp_complex_value tp_load_fft_samples(const tp_fft_tile *t, tp_value address, bool is_reversed) {
    int64_t count = 2 * (int64_t)t->signal_count;
    tp_value low = load_prefix(t, address, 0, count);
    tp_value high = load_prefix(t, address, t->lanes, count - t->lanes), parts[2];
    for (int part = 0; part < 2; part++) {
        int64_t lane_indices[TP_MAX_LANES];
        for (uint32_t lane = 0; lane < t->lanes; lane++)
            lane_indices[lane] = 2 * get_sample_index(t, lane, is_reversed) + part;
        parts[part] = tp_build_shuffle(t->vb, low, high, lane_indices, t->lanes);
    }
    return (tp_complex_value){parts[0], parts[1]};
}

void tp_store_fft_samples(const tp_fft_tile *t, tp_value address, bool is_reversed,
                          tp_complex_value point) {
    int64_t lane_indices[2 * TP_MAX_LANES];
    for (uint32_t lane = 0; lane < t->lanes; lane++)
        for (uint32_t part = 0; part < 2; part++)
            lane_indices[2 * get_sample_index(t, lane, is_reversed) + part] =
                part * t->lanes + lane;
    for (int64_t offset = 0; offset <= t->lanes; offset += t->lanes)
        store_prefix(t, address, offset, 2 * (int64_t)t->signal_count - offset,
                     tp_build_shuffle(t->vb, point.re, point.im, lane_indices + offset, t->lanes));
}

tp_complex_value tp_load_fft_columns(const tp_fft_tile *t, tp_value first, tp_value index,
                                     int64_t step) {
    int64_t stride = 2 * t->stage->remaining * t->stage->inner;
    tp_value address =
        index_address(t, index_address(t, t->source, first, stride), index, step * stride);
    prefetch(t, false, address, 0, 2 * (int64_t)t->signal_count);
    return tp_load_fft_samples(t, address, false);
}

void tp_store_fft_columns(const tp_fft_tile *t, tp_value first, tp_value index, int64_t step,
                          tp_complex_value point) {
    int64_t stride = 2 * t->stage->inner;
    tp_value address =
        index_address(t, index_address(t, t->target, first, stride), index, step * stride);
    prefetch(t, true, address, 0, 2 * (int64_t)t->signal_count);
    tp_store_fft_samples(t, address, false, point);
}

/* Rows of `length` floats, of which `part_count` make a point. */
typedef struct row_layout {
    int64_t length;
    uint32_t part_count;
    tp_value positions;
} row_layout;

static row_layout get_row_layout(const tp_fft_stage *stage, bool is_spectrum, tp_value positions) {
    if (stage->is_real && !is_spectrum)
        return (row_layout){stage->length, stage->length % 2 ? 1 : 2, positions};
    return (row_layout){2 * (stage->is_real ? stage->length / 2 + 1 : stage->length), 2, positions};
}

/* The points lie in one block of the buffer, since a padded block has a multiple of `lanes`. */
static void load_row_block(const tp_fft_tile *t, row_layout rows, tp_value first, uint32_t count) {
    tp_value vectors[TP_MAX_LANES], address = index_address(t, t->source, first, rows.part_count);
    for (uint32_t lane = 0; lane < t->lanes; lane++) {
        uint32_t signal = tp_get_lane_signal(t, lane);
        prefetch(t, false, address, signal * rows.length, signal < t->signal_count ? count : 0);
        vectors[lane] =
            load_prefix(t, address, signal * rows.length, signal < t->signal_count ? count : 0);
    }
    tp_transpose_vectors(t->vb, vectors, t->lanes);
    tp_value points = tp_locate_sample(t, first);
    for (uint32_t i = 0; i < count; i += rows.part_count) {
        tp_value im =
            rows.part_count == 2 ? vectors[i + 1] : tp_build_float(t->vb->b, t->element_type, 0);
        tp_store_point(t, offset_address(t, points, i / rows.part_count * 2 * t->lanes),
                       (tp_complex_value){vectors[i], im});
    }
}

static void store_row_block(const tp_fft_tile *t, row_layout rows, tp_value first, uint32_t count) {
    tp_value vectors[TP_MAX_LANES], address = index_address(t, t->target, first, rows.part_count);
    for (uint32_t i = 0; i < count; i++) {
        tp_value point =
            rows.positions.id
                ? tp_locate_in_buffer(t, rows.positions, first, i / rows.part_count)
                : offset_address(t, tp_locate_sample(t, first), i / rows.part_count * 2 * t->lanes);
        vectors[i] = load_prefix(t, point, i % rows.part_count * t->lanes, t->lanes);
    }
    for (uint32_t i = count; i < t->lanes; i++)
        vectors[i] = vectors[i - count];
    tp_transpose_vectors(t->vb, vectors, t->lanes);
    for (uint32_t lane = 0; lane < t->lanes; lane++) {
        uint32_t signal = tp_get_lane_signal(t, lane);
        prefetch(t, true, address, signal * rows.length, signal < t->signal_count ? count : 0);
        store_prefix(t, address, signal * rows.length, signal < t->signal_count ? count : 0,
                     vectors[lane]);
    }
}

/* Takes the first point of a square block, and how many floats of each row the block has. */
typedef void block_mover(const tp_fft_tile *t, row_layout rows, tp_value first, uint32_t count);

static void move_row_blocks(const tp_fft_tile *t, row_layout rows, block_mover *move) {
    uint32_t rest = (uint32_t)(rows.length % t->lanes);
    tp_value end = tp_build_i64(t->vb, (rows.length - rest) / rows.part_count);
    if (rows.length >= t->lanes) {
        tp_counted_loop each = tp_begin_for_range(t->vb, end, t->lanes / rows.part_count);
        move(t, rows, each.index, t->lanes);
        tp_end_loop(t->vb, each);
    }
    if (rest)
        move(t, rows, end, rest);
}

void tp_load_fft_rows(const tp_fft_tile *t) {
    move_row_blocks(t, get_row_layout(t->stage, t->stage->is_inverse, TP_NO_VALUE), load_row_block);
}

void tp_store_fft_rows(const tp_fft_tile *t, tp_value positions) {
    move_row_blocks(t, get_row_layout(t->stage, !t->stage->is_inverse, positions), store_row_block);
}
