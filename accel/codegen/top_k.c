/* The k largest of one row. Vectors are compared with the smallest element kept so far, and few
 * pass: about k ln(n/k) of a shuffled row. Those go into a sorted list in registers or, for a large
 * k, into a heap. Both hold indices, and compare integer keys that are ordered as the values are.
 */
#include "accel/codegen/nest.h"

enum { MAX_LIST_VECTORS = 8 };

typedef struct selector {
    tp_vector_builder *vb;
    tp_value row, positions;
    int64_t length, k;
    const tp_type *element_type, *key_type, *position_type;
    uint32_t lanes, vectors; /* no vectors: a heap */
    tp_variable threshold;   /* in every lane */
    tp_variable keys[MAX_LIST_VECTORS], indices[MAX_LIST_VECTORS];
} selector;

static tp_value build_key(selector *s, tp_value x) {
    tp_vector_builder *vb = s->vb;
    int64_t size = tp_size_of(s->element_type), sign = INT64_MIN >> (64 - 8 * size);
    tp_value bits = tp_lower_cast(vb, TP_OP_BITCAST, tp_get_integer_type(vb, size, true), x);
    bits = tp_lower_cast(vb, TP_OP_CONVERT, s->key_type, bits);
    if (tp_is(s->element_type, TP_UNSIGNED_KINDS))
        return tp_lower_immediate(vb, TP_OP_XOR, bits, sign);
    if (!tp_is(s->element_type, TP_FLOAT_KINDS))
        return bits;
    return tp_lower_binary(vb, TP_OP_XOR, bits,
                           tp_lower_immediate(vb, TP_OP_AND,
                                              tp_lower_immediate(vb, TP_OP_SHR, bits, 8 * size - 1),
                                              ~sign));
}

static tp_value load_element(selector *s, tp_value position) {
    return tp_build_load(s->vb->b, s->element_type,
                         tp_build_element_address(s->vb, s->row, position, 0));
}

static tp_value load_position(selector *s, tp_value slot) {
    tp_value position = tp_build_load(s->vb->b, s->position_type,
                                      tp_build_element_address(s->vb, s->positions, slot, 0));
    return tp_lower_cast(s->vb, TP_OP_CONVERT, tp_basic(s->vb->ctx, TP_INT64), position);
}

static void store_position(selector *s, tp_value slot, tp_value position) {
    tp_build_store(s->vb->b, tp_build_element_address(s->vb, s->positions, slot, 0),
                   tp_lower_cast(s->vb, TP_OP_CONVERT, s->position_type, position));
}

/* Entries that are at least the new key stay; the rest shift by one lane. */
static void insert_in_list(selector *s, tp_value key, tp_value position) {
    tp_vector_builder *vb = s->vb;
    uint32_t lanes = s->lanes;
    position = tp_lower_cast(vb, TP_OP_CONVERT, s->key_type, position);
    tp_value added[] = {tp_splat_lanes(vb, key, lanes), tp_splat_lanes(vb, position, lanes)},
             above[] = {added[0], added[1]};
    for (uint32_t v = 0; v < s->vectors; v++) {
        tp_variable held[] = {s->keys[v], s->indices[v]};
        tp_value old[] = {tp_build_get(vb->b, held[0]), tp_build_get(vb->b, held[1])};
        tp_value filled = tp_lower_binary(
            vb, TP_OP_LESS, tp_build_lane_indices(vb, s->key_type, lanes, (int64_t)v * lanes),
            position);
        tp_value stays =
            tp_lower_binary(vb, TP_OP_AND, filled, tp_lower_binary(vb, TP_OP_LEQ, key, old[0]));
        for (int i = 0; i < 2; i++) {
            tp_value offered = tp_lower_select(vb, stays, added[i], old[i]);
            tp_value moved = tp_build_strided_shuffle(vb, above[i], offered, lanes - 1, 1, lanes);
            tp_build_set(vb->b, held[i], tp_lower_select(vb, stays, old[i], moved));
            above[i] = offered;
        }
    }
    tp_value last = tp_build_get(vb->b, s->keys[s->vectors - 1]);
    tp_build_set(vb->b, s->threshold,
                 tp_build_strided_shuffle(vb, last, last, (s->k - 1) % lanes, 0, lanes));
}

static tp_value build_ranks_below(selector *s, tp_value a, tp_value b) {
    tp_vector_builder *vb = s->vb;
    tp_value x = build_key(s, load_element(s, a)), y = build_key(s, load_element(s, b));
    return tp_lower_binary(vb, TP_OP_OR, tp_lower_binary(vb, TP_OP_LESS, x, y),
                           tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_EQ, x, y),
                                           tp_lower_binary(vb, TP_OP_LESS, b, a)));
}

/* Sifts an index down from slot `top` of a min-heap of `size`. */
static void sift_down(selector *s, tp_value top, tp_value position, tp_value size) {
    tp_vector_builder *vb = s->vb;
    tp_variable hole = tp_declare_variable(vb, top);
    tp_value last = tp_build_i64_op(vb, TP_OP_SUB, size, 1);
    tp_counted_loop loop = tp_begin_while(vb);
    tp_value slot = tp_build_get(vb->b, hole),
             first = tp_build_i64_op(vb, TP_OP_ADD, tp_scale_i64(vb, slot, 2), 1);
    tp_value left = tp_lower_binary(vb, TP_OP_MIN, first, last),
             right = tp_lower_binary(vb, TP_OP_MIN, tp_build_i64_op(vb, TP_OP_ADD, first, 1), last);
    tp_value child = tp_lower_select(
        vb, build_ranks_below(s, load_position(s, right), load_position(s, left)), right, left);
    tp_value lowest = load_position(s, child);
    tp_build_loop_test(vb, &loop,
                       tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_LESS, first, size),
                                       build_ranks_below(s, lowest, position)));
    store_position(s, slot, lowest);
    tp_build_set(vb->b, hole, child);
    tp_end_loop(vb, loop);
    store_position(s, slot, position);
}

static void update_threshold(selector *s) {
    tp_value key = build_key(s, load_element(s, load_position(s, tp_build_i64(s->vb, 0))));
    tp_build_set(s->vb->b, s->threshold, tp_splat_lanes(s->vb, key, s->lanes));
}

static void start_heap(selector *s) {
    tp_vector_builder *vb = s->vb;
    tp_value k = tp_build_i64(vb, s->k);
    tp_counted_loop loop = tp_begin_for_range(vb, k, 1);
    tp_value slot = tp_lower_binary(vb, TP_OP_SUB, tp_build_i64(vb, s->k - 1), loop.index);
    store_position(s, slot, slot);
    sift_down(s, slot, slot, k);
    tp_end_loop(vb, loop);
    update_threshold(s);
}

static void sort_heap(selector *s) {
    tp_vector_builder *vb = s->vb;
    tp_counted_loop loop = tp_begin_for_range(vb, tp_build_i64(vb, s->k - 1), 1);
    tp_value size = tp_lower_binary(vb, TP_OP_SUB, tp_build_i64(vb, s->k - 1), loop.index),
             moved = load_position(s, size);
    store_position(s, size, load_position(s, tp_build_i64(vb, 0)));
    sift_down(s, tp_build_i64(vb, 0), moved, size);
    tp_end_loop(vb, loop);
}

static tp_value exceeds_threshold(selector *s, tp_value key) {
    tp_value threshold = tp_build_get(s->vb->b, s->threshold);
    if (tp_count_lanes(s->vb, key) < tp_count_lanes(s->vb, threshold))
        threshold = tp_build_strided_shuffle(s->vb, threshold, threshold, 0, 0, 1);
    return tp_lower_binary(s->vb, TP_OP_LESS, threshold, key);
}

static void insert_candidate(selector *s, tp_value position) {
    tp_vector_builder *vb = s->vb;
    tp_value key = build_key(s, load_element(s, position));
    if (s->vectors) {
        insert_in_list(s, key, position);
        return;
    }
    tp_block after = tp_begin_if(vb, exceeds_threshold(s, key));
    sift_down(s, tp_build_i64(vb, 0), position, tp_build_i64(vb, s->k));
    update_threshold(s);
    tp_end_if(vb, after);
}

static tp_value pack_mask_bits(selector *s, tp_value mask) {
    tp_vector_builder *vb = s->vb;
    tp_value powers = tp_lower_binary(vb, TP_OP_SHL, tp_build_int(vb->b, s->key_type, 1),
                                      tp_build_lane_indices(vb, s->key_type, s->lanes, 0));
    tp_value bits = tp_lower_select(vb, mask, powers, tp_build_zero(vb->b, s->key_type));
    for (uint32_t half = s->lanes / 2; half; half /= 2)
        bits = tp_lower_binary(vb, TP_OP_OR, tp_build_strided_shuffle(vb, bits, bits, 0, 1, half),
                               tp_build_strided_shuffle(vb, bits, bits, half, 1, half));
    return tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), bits);
}

static void filter_row(selector *s, int64_t first) {
    tp_vector_builder *vb = s->vb;
    const tp_type *type = tp_get_vector_type(vb, s->element_type, s->lanes);
    tp_value end = tp_build_i64(vb, s->length);
    tp_counted_loop loop =
        tp_begin_for(vb, tp_build_i64(vb, first), end, tp_build_i64(vb, s->lanes));
    tp_value address = tp_build_element_address(vb, s->row, loop.index, 0);
    tp_value inside =
        (s->length - first) % s->lanes
            ? tp_build_prefix_mask(vb, tp_lower_binary(vb, TP_OP_SUB, end, loop.index), s->lanes, 1)
            : tp_build_lane_mask(vb, UINT64_MAX, s->lanes);
    tp_value hits = exceeds_threshold(s, build_key(s, tp_load_masked(vb, type, address, inside)));
    /* Each of the first k goes in whatever its key. */
    tp_value is_early = tp_build_i64_op(vb, TP_OP_LESS, loop.index, s->k);
    tp_block after = tp_begin_if(
        vb, tp_lower_binary(vb, TP_OP_OR, is_early, tp_build_unary(vb->b, TP_OP_ANY_LANE, hits)));
    hits = tp_lower_binary(vb, TP_OP_AND, inside, tp_lower_binary(vb, TP_OP_OR, hits, is_early));
    tp_variable pending = tp_declare_variable(vb, pack_mask_bits(s, hits));
    tp_counted_loop each = tp_begin_while(vb);
    tp_value bits = tp_build_get(vb->b, pending);
    tp_build_loop_test(vb, &each, tp_build_i64_op(vb, TP_OP_NEQ, bits, 0));
    insert_candidate(s, tp_add_i64(vb, loop.index, tp_lower_unary(vb, TP_OP_CTZ, bits)));
    tp_build_set(vb->b, pending,
                 tp_lower_binary(vb, TP_OP_AND, bits, tp_build_i64_op(vb, TP_OP_SUB, bits, 1)));
    tp_end_loop(vb, each);
    tp_end_if(vb, after);
    tp_end_loop(vb, loop);
}

static void store_list(selector *s) {
    tp_vector_builder *vb = s->vb;
    for (uint32_t v = 0; v < s->vectors; v++) {
        int64_t first = (int64_t)v * s->lanes;
        tp_value indices =
            tp_lower_cast(vb, TP_OP_CONVERT, s->position_type, tp_build_get(vb->b, s->indices[v]));
        tp_value mask = tp_build_lane_mask(
            vb, tp_get_all_lanes_mask((uint32_t)tp_min(s->k - first, s->lanes)), s->lanes);
        tp_store_masked(vb, tp_build_element_address(vb, s->positions, TP_NO_VALUE, first), indices,
                        mask);
    }
}

void tp_generate_top_k(tp_vector_builder *vb, const tp_value *rows, int64_t length, int64_t k) {
    selector s = {vb,     rows[0], rows[2],
                  length, k,       .element_type = tp_elem_of(tp_type_of(vb->fn, rows[0]))};
    s.key_type = tp_get_integer_type(vb, tp_max(tp_size_of(s.element_type), 4), true);
    s.position_type = tp_basic(vb->ctx, TP_INT32);
    s.lanes = vb->lowering->target->vector_bytes / (uint32_t)tp_size_of(s.key_type);
    s.vectors = k <= (int64_t)MAX_LIST_VECTORS * s.lanes ? (uint32_t)tp_ceil_divide(k, s.lanes) : 0;
    s.threshold =
        tp_declare_variable(vb, tp_build_zero(vb->b, tp_get_vector_type(vb, s.key_type, s.lanes)));
    for (uint32_t v = 0; v < s.vectors; v++) {
        tp_value blank = tp_build_zero(vb->b, tp_get_vector_type(vb, s.key_type, s.lanes));
        s.keys[v] = tp_declare_variable(vb, blank);
        s.indices[v] = tp_declare_variable(vb, blank);
    }
    if (!s.vectors)
        start_heap(&s);
    filter_row(&s, s.vectors ? 0 : k);
    (s.vectors ? store_list : sort_heap)(&s);

    tp_counted_loop loop = tp_begin_for_range(vb, tp_build_i64(vb, k), 1);
    tp_build_store(vb->b, tp_build_element_address(vb, rows[1], loop.index, 0),
                   load_element(&s, load_position(&s, loop.index)));
    tp_end_loop(vb, loop);
}
