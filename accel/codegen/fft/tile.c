/* The function that transforms a tile of an Fft stage on a CPU, and its call. */
#include "accel/codegen/fft/tile.h"

#include <math.h>

/* Addresses this far apart fall into the same set of the L1 cache. */
enum { CACHE_WAY_BYTES = 4096 };

/* The factors between two stages, in the order in which the tiles from `first_signal` on load them.
 */
static tp_value build_stage_twiddles(const tp_fft_tile *t, int64_t first_signal,
                                     int64_t tile_count) {
    const tp_fft_stage *stage = t->stage;
    int64_t lanes = t->lanes;
    size_t size = (size_t)(tile_count * stage->length * 2 * lanes * tp_size_of(t->element_type));
    void *table = tp_heap_alloc(&t->vb->ctx->heap, size, 1);
    for (int64_t i = 0; i < tile_count * stage->length; i++) {
        int64_t k = i % stage->length, first = first_signal + i / stage->length * lanes;
        for (uint32_t lane = 0; lane < lanes; lane++) {
            tp_complex root = tp_compute_unit_root((first + tp_get_lane_signal(t, lane)) * k,
                                                   stage->length * stage->remaining);
            tp_set_table_element(t->element_type, table, 2 * i * lanes + lane, root.re);
            tp_set_table_element(t->element_type, table, (2 * i + 1) * lanes + lane, root.im);
        }
    }
    return tp_build_table_address(t->vb, t->element_type,
                                  tp_module_adopt_blob(t->vb->fn->module, table, size));
}

static void build_tile(const tp_fft_tile *t) {
    const tp_fft_stage *stage = t->stage;
    if (!t->reads_columns)
        tp_load_fft_rows(t);
    if (stage->is_real && stage->is_inverse)
        tp_convert_buffered_spectrum(t, TP_NO_VALUE);
    tp_build_fft_passes(t);
    if (t->writes_columns)
        return;
    tp_value positions = tp_build_spectrum_positions(t);
    if (stage->is_real && !stage->is_inverse)
        tp_convert_buffered_spectrum(t, positions);
    tp_store_fft_rows(t, positions);
}

/* A function of (source, target, buffer, tile index) for the whole tiles, or for the last one. */
static tp_func *build_tile_function(tp_vector_builder *caller, const tp_fft_stage *stage,
                                    bool is_partial) {
    const tp_type *pointer = tp_type_pointer(caller->ctx, stage->element_type);
    tp_param params[] = {{pointer, "source", 0},
                         {pointer, "target", 0},
                         {pointer, "buffer", 0},
                         {tp_basic(caller->ctx, TP_INT64), "tile", 0}};
    tp_vector_builder vb =
        tp_begin_kernel_function(caller->lowering, "fft", params, TP_LENGTH(params));
    int64_t total = tp_count_lane_signals(stage), rest = total % stage->lanes;
    int64_t signal_count = is_partial ? rest : stage->lanes;
    int64_t lanes = tp_round_up_to_power_of_two(tp_max(signal_count, 2));
    tp_fft_tile t = {&vb,
                     stage,
                     stage->element_type,
                     (uint32_t)lanes,
                     (uint32_t)signal_count,
                     .reads_columns = stage->remaining * stage->inner > 1,
                     .writes_columns = stage->inner > 1};
    t.source = tp_build_arg(vb.b, 0);
    t.target = tp_build_arg(vb.b, 1);
    t.buffer = tp_build_arg(vb.b, 2);
    if (stage->only_converts) {
        tp_convert_row_spectrum(&t, tp_build_arg(vb.b, 3));
        return tp_end_kernel_function(&vb);
    }
    t.block_length = stage->radix_count ? tp_count_fft_buffer_points(stage) / stage->radices[0] : 1;
    int64_t block_bytes = t.block_length * 2 * lanes * tp_size_of(stage->element_type);
    t.block_stride = t.block_length + (block_bytes % CACHE_WAY_BYTES == 0);
    if (stage->remaining > 1 && is_partial)
        t.stage_twiddles = build_stage_twiddles(&t, total - rest, 1);
    else if (stage->remaining > 1)
        t.stage_twiddles = tp_locate_point(&t, build_stage_twiddles(&t, 0, total / lanes),
                                           tp_build_arg(vb.b, 3), stage->length);
    build_tile(&t);
    return tp_end_kernel_function(&vb);
}

/* Equal stages share their code and their tables. */
static tp_func *get_tile_function(tp_vector_builder *vb, const tp_fft_stage *stage,
                                  bool is_partial) {
    int64_t key[] = {-1 - is_partial,
                     tp_size_of(stage->element_type),
                     stage->length,
                     stage->remaining,
                     stage->inner,
                     stage->is_inverse + 2 * stage->is_real + 4 * stage->only_converts,
                     stage->lanes,
                     is_partial ? tp_count_lane_signals(stage) : 0,
                     llround(1 / stage->scale),
                     stage->prefetch_distances[0],
                     stage->prefetch_distances[1]};
    tp_lowering *lowering = vb->lowering;
    tp_func *fn = tp_map_get(&lowering->function_cache, key, sizeof key);
    if (!fn) {
        fn = build_tile_function(vb, stage, is_partial);
        tp_map_entry_for(&lowering->function_cache, lowering->arena, key, sizeof key)->pointer = fn;
    }
    return fn;
}

void tp_generate_fft_tile(tp_vector_builder *vb, const tp_fft_stage *stage, tp_value source,
                          tp_value target, tp_value buffer, tp_value tile_index) {
    int64_t total = tp_count_lane_signals(stage), whole_count = total / stage->lanes;
    bool has_partial = !stage->only_converts && total % stage->lanes;
    tp_value args[] = {source, target, buffer, tile_index};
    tp_block after = TP_NO_BLOCK;
    if (whole_count && has_partial)
        after = tp_begin_if(vb, tp_build_i64_op(vb, TP_OP_LESS, tile_index, whole_count));
    if (whole_count)
        tp_build_call(vb->b, get_tile_function(vb, stage, false), args, TP_LENGTH(args));
    if (whole_count && has_partial)
        after = tp_begin_else(vb, after);
    if (has_partial)
        tp_build_call(vb->b, get_tile_function(vb, stage, true), args, TP_LENGTH(args));
    tp_end_if(vb, after);
}
