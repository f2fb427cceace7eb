/* Packing: copies a tile of an operand into the scratch, in the order in which its kernel reads it.
 * A transpose is nothing but this. */
#include "accel/codegen/nest.h"

enum { PREFETCHED_ROW_COUNT = 24 };

/* The packed copy stays valid while only axes in which the operand is invariant advance. */
static tp_value is_stale(tp_nest *nest, const tp_packing *packing) {
    tp_vector_builder *vb = nest->vb;
    int64_t reuse_count = tp_count_reusing_tiles(nest->kernel, packing);
    if (reuse_count == 1)
        return TP_NO_VALUE;
    tp_value within;
    tp_divide_i64(vb, nest->frame->tile, reuse_count, &within);
    return tp_lower_binary(
        vb, TP_OP_OR, tp_build_i64_op(vb, TP_OP_EQ, within, 0),
        tp_lower_binary(vb, TP_OP_EQ, nest->frame->tile, nest->frame->first_tile));
}

/* Prefetches `distance` bytes ahead, unless that is 0. */
static void copy_row(tp_nest *nest, int var, tp_value to, tp_value from, int64_t step,
                     int64_t distance) {
    tp_vector_builder *vb = nest->vb;
    uint32_t lanes = step == 1 ? nest->register_tile.lanes : 1;
    const tp_type *type = tp_get_vector_type(vb, tp_elem_of(tp_type_of(vb->fn, to)), lanes);
    tp_value count = tp_build_trip_count(nest, var);
    bool has_tail = tp_get_trip_count(nest->kernel, var, false) % lanes ||
                    tp_get_trip_count(nest->kernel, var, true) % lanes;
    tp_counted_loop loop = tp_begin_for_range(vb, count, lanes);
    tp_value source = tp_build_element_address(vb, from, tp_scale_i64(vb, loop.index, step), 0),
             loaded;
    if (has_tail) {
        tp_value mask =
            tp_build_prefix_mask(vb, tp_lower_binary(vb, TP_OP_SUB, count, loop.index), lanes, 1);
        loaded = tp_load_masked(vb, type, source, mask);
    } else {
        loaded = tp_build_load(vb->b, type, source);
    }
    tp_build_store(vb->b, tp_build_element_address(vb, to, loop.index, 0), loaded);
    if (distance && step == 1)
        tp_build(vb->b, TP_OP_PREFETCH, NULL, TP_ARGS(source, tp_build_i64(vb, distance)),
                 TP_NO_AUX);
    tp_end_loop(vb, loop);
}

/* The operand's stride along a variable; a tile is narrower than its tensor. */
static int64_t get_source_stride(tp_nest *nest, const tp_access *access, int var) {
    int64_t dims[TP_MAX_DIMS];
    tp_get_stored_dims(access->tensor, dims);
    return tp_index_get_coefficient(tp_index_flatten(&nest->frame->state->index_table,
                                                     access->indices, dims, access->tensor->rank),
                                    var);
}

void tp_generate_packing(tp_nest *nest, const tp_packing *packing) {
    tp_vector_builder *vb = nest->vb;
    const tp_kernel *kernel = nest->kernel;
    int across = packing->packed_var, contiguous = packing->contiguous_var;
    int64_t min_side = contiguous == TP_NO_VAR || contiguous == across
                           ? 0
                           : tp_min(tp_get_trip_count(kernel, contiguous, false),
                                    tp_get_trip_count(kernel, across, false));
    bool transposes = min_side >= TP_MIN_TRANSPOSE_SIDE;

    tp_block after = tp_begin_if(vb, is_stale(nest, packing));
    tp_value to = tp_build_packing_address(nest, packing),
             from = tp_build_access_address(nest, packing->access);
    tp_counted_loop loops[TP_MAX_VARS];
    uint32_t depth = 0;
    int64_t row_bytes = 0;
    for (int var = 0; var < (int)kernel->var_count; var++) {
        if (!packing->strides[var] || var == across || (transposes && var == contiguous))
            continue;
        row_bytes = get_source_stride(nest, packing->access, var) *
                    tp_size_of(packing->access->tensor->element_type);
        tp_value index =
            (loops[depth++] = tp_begin_for_range(vb, tp_build_trip_count(nest, var), 1)).index;
        to = tp_build_element_address(vb, to, tp_scale_i64(vb, index, packing->strides[var]), 0);
        from = tp_build_element_address(
            vb, from, tp_scale_i64(vb, index, get_source_stride(nest, packing->access, var)), 0);
    }
    int64_t step = get_source_stride(nest, packing->access, across);
    if (transposes)
        tp_build_transposed_copy(vb, to, packing->strides[contiguous], from, step,
                                 tp_build_trip_count(nest, across),
                                 tp_build_trip_count(nest, contiguous), min_side);
    else
        copy_row(nest, across, to, from, step,
                 packing->access->tensor->is_cold ? PREFETCHED_ROW_COUNT * row_bytes : 0);
    while (depth)
        tp_end_loop(vb, loops[--depth]);
    tp_end_if(vb, after);
}
