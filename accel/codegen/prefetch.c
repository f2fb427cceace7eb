/* Software prefetching. Each stream has a cursor: a byte offset from the start of its tile, which
 * the innermost body advances by its share of the tile. */
#include "accel/codegen/nest.h"

/* One line of a page further ahead is prefetched too, so that its translation is in the TLB. */
enum { PAGE_BYTES = 4096, TRANSLATED_PAGE_COUNT = 8 };

void tp_init_prefetches(tp_nest *nest) {
    const tp_schedule *schedule = &nest->kernel->schedule;
    nest->prefetch_cursors =
        TP_NEW(nest->frame->state->arena, tp_prefetch_cursor, schedule->prefetches.count);
    for (uint32_t i = 0; i < schedule->prefetches.count; i++)
        nest->prefetch_cursors[i] = (tp_prefetch_cursor){
            tp_build_access_address(nest, schedule->prefetches.at[i].access),
            tp_declare_variable(nest->vb,
                                tp_build_i64(nest->vb, schedule->prefetches.at[i].distance))};
}

static int64_t count_consumed_bytes(const tp_nest *nest, const tp_access *access) {
    const tp_kernel *kernel = nest->kernel;
    const tp_register_tile *tile = &nest->register_tile;
    int64_t bytes = ((tile->unroll - 1) * tile->lanes + tile->active) * tile->jam *
                    tp_size_of(access->tensor->element_type);
    return tp_ceil_divide(
        bytes, (int64_t)tp_count_tile_iterations(kernel, ~(access->vars | kernel->unrolled)));
}

void tp_generate_prefetches(tp_nest *nest) {
    tp_vector_builder *vb = nest->vb;
    const tp_schedule *schedule = &nest->kernel->schedule;
    int64_t line_bytes = nest->frame->plan->target->cache_line_bytes;
    for (uint32_t i = 0; i < schedule->prefetches.count; i++) {
        tp_prefetch_cursor cursor = nest->prefetch_cursors[i];
        tp_prefetch prefetch = schedule->prefetches.at[i];
        tp_value offset = tp_build_get(vb->b, cursor.offset);
        int64_t bytes = count_consumed_bytes(nest, prefetch.access);
        if (prefetch.follows_access) {
            cursor.start = tp_build_access_address(nest, prefetch.access);
            offset = tp_build_i64(vb, prefetch.distance);
        }
        for (int64_t line = 0; line < bytes; line += line_bytes)
            tp_build(vb->b, TP_OP_PREFETCH, NULL,
                     TP_ARGS(cursor.start, tp_build_i64_op(vb, TP_OP_ADD, offset, line)),
                     TP_NO_AUX);
        if (!prefetch.follows_access && bytes > line_bytes)
            tp_build(vb->b, TP_OP_PREFETCH, NULL,
                     TP_ARGS(cursor.start,
                             tp_build_i64_op(vb, TP_OP_ADD,
                                             tp_build_i64_op(vb, TP_OP_AND, offset, -PAGE_BYTES),
                                             TRANSLATED_PAGE_COUNT * PAGE_BYTES)),
                     TP_NO_AUX);
        tp_build_set(vb->b, cursor.offset, tp_build_i64_op(vb, TP_OP_ADD, offset, bytes));
    }
}
