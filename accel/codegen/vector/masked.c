/* Loads and stores of some of a vector's lanes.
 *
 * AVX-512 masks any access for free. AVX2 has no masks for lanes under 4 bytes, and on AMD's
 * processors its masked store takes tens of cycles; narrower machines have no masks at all. There,
 * a known run of lanes is moved as two plain halves that overlap, and a mask that is only known at
 * run time is first tested for being whole, as all but the last of a loop are. */
#include "accel/codegen/vector/builder.h"

typedef struct run {
    int64_t first, second; /* where its halves start */
    uint32_t half;
} run;

bool tp_get_constant_mask(const tp_vector_builder *vb, tp_value mask, uint64_t *live) {
    const tp_node *node = tp_node_of(vb->fn, mask);
    uint32_t lanes = tp_count_lanes(vb, mask);
    if (node->op == TP_OP_BROADCAST)
        node = tp_node_of(vb->fn, node->args[0]);
    *live = node->op == TP_OP_CONST && node->aux.bits ? tp_get_all_lanes_mask(lanes) : 0;
    for (uint32_t lane = 0; node->op == TP_OP_CONST_DATA && lane < lanes; lane++)
        *live |= (uint64_t)((const bool *)node->aux.blob->bytes)[lane] << lane;
    return node->op == TP_OP_CONST || node->op == TP_OP_CONST_DATA || node->op == TP_OP_ZERO;
}

static bool find_run(uint64_t live, run *found) {
    if (!live)
        return false;
    int64_t first = __builtin_ctzll(live), count = __builtin_popcountll(live);
    int64_t half = tp_round_up_to_power_of_two(count + 1) / 2;
    *found = (run){first, first + count - half, (uint32_t)half};
    return live >> first == tp_get_all_lanes_mask((uint32_t)count);
}

static tp_value has_gaps(tp_vector_builder *vb, tp_value mask) {
    return tp_build_unary(vb->b, TP_OP_ANY_LANE, tp_lower_unary(vb, TP_OP_NOT, mask));
}

static tp_value load_halves(tp_vector_builder *vb, const tp_type *type, tp_value address, run r) {
    const tp_type *half = tp_get_vector_type(vb, tp_leaf_of(type), r.half);
    tp_value low =
        tp_build_load(vb->b, half, tp_build_element_address(vb, address, TP_NO_VALUE, r.first));
    uint32_t lanes = (uint32_t)tp_count_of(type);
    if (r.half == 1)
        return tp_splat_lanes(vb, low, lanes);
    tp_value high =
        r.second == r.first
            ? low
            : tp_build_load(vb->b, half,
                            tp_build_element_address(vb, address, TP_NO_VALUE, r.second));
    int64_t lane_indices[TP_MAX_LANES];
    for (int64_t lane = 0; lane < lanes; lane++)
        lane_indices[lane] = lane >= r.first + r.half && lane < r.second + r.half
                                 ? r.half + lane - r.second
                                 : (lane - r.first) & (r.half - 1);
    return tp_build_shuffle(vb, low, high, lane_indices, lanes);
}

bool tp_has_masked_load(const tp_vector_builder *vb, const tp_type *type) {
    const tp_target *target = vb->lowering->target;
    return target->has_predication ||
           (target->has_masked_moves && tp_size_of(tp_leaf_of(type)) >= 4);
}

tp_value tp_load_masked(tp_vector_builder *vb, const tp_type *type, tp_value address,
                        tp_value mask) {
    uint64_t live;
    run r;
    bool is_known = tp_get_constant_mask(vb, mask, &live);
    if (is_known && live == tp_get_all_lanes_mask(tp_count_lanes(vb, mask)))
        return tp_build_load(vb->b, type, address);
    if (tp_has_masked_load(vb, type))
        return tp_build(vb->b, TP_OP_LOAD_MASKED, type, TP_ARGS(address, mask), TP_NO_AUX);
    if (is_known)
        return find_run(live, &r)
                   ? load_halves(vb, type, address, r)
                   : tp_build(vb->b, TP_OP_LOAD_MASKED, type, TP_ARGS(address, mask), TP_NO_AUX);
    tp_variable loaded = tp_builder_new_variable(vb->b, type);
    tp_block otherwise = tp_begin_if(vb, has_gaps(vb, mask));
    tp_build_set(vb->b, loaded,
                 tp_build(vb->b, TP_OP_LOAD_MASKED, type, TP_ARGS(address, mask), TP_NO_AUX));
    tp_block after = tp_begin_else(vb, otherwise);
    tp_build_set(vb->b, loaded, tp_build_load(vb->b, type, address));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, loaded);
}

static void store_half(tp_vector_builder *vb, tp_value address, tp_value value, int64_t first,
                       uint32_t half) {
    tp_build_store(vb->b, tp_build_element_address(vb, address, TP_NO_VALUE, first),
                   tp_build_strided_shuffle(vb, value, value, first, 1, half));
}

void tp_store_masked(tp_vector_builder *vb, tp_value address, tp_value value, tp_value mask) {
    uint64_t live;
    run r;
    bool is_free = vb->lowering->target->has_predication,
         is_known = tp_get_constant_mask(vb, mask, &live);
    if (!is_free && is_known && find_run(live, &r)) {
        store_half(vb, address, value, r.first, r.half);
        if (r.second != r.first)
            store_half(vb, address, value, r.second, r.half);
        return;
    }
    tp_block otherwise = tp_begin_if(vb, is_free || is_known ? TP_NO_VALUE : has_gaps(vb, mask));
    tp_build(vb->b, TP_OP_STORE_MASKED, NULL, TP_ARGS(address, value, mask), TP_NO_AUX);
    if (!otherwise.id)
        return;
    tp_block after = tp_begin_else(vb, otherwise);
    tp_build_store(vb->b, address, value);
    tp_end_if(vb, after);
}
