/* Host values and their memory. */
#include "ssa/data/data.h"

void *tp_data_room(tp_data *data, int64_t count, int64_t size) {
    tp_heap *heap = &data->ctx->heap;
    ptrdiff_t bytes;
    if (ckd_mul(&bytes, count, size))
        tp_heap_fail(heap);
    TP_RESERVE(&data->arena, &data->blocks, data->blocks.count + 1);
    char *block = tp_heap_alloc(heap, (size_t)bytes + TP_BUFFER_ALIGN, 1);
    data->blocks.at[data->blocks.count++] = block;
    TP_POISON(block, (size_t)bytes + TP_BUFFER_ALIGN);
    TP_UNPOISON(tp_buffer_in(block), (size_t)bytes);
    return tp_buffer_in(block);
}

tp_data *tp_data_empty(tp_context *ctx, const tp_type *type) {
    tp_data *data = tp_heap_alloc(&ctx->heap, 1, sizeof *data);
    *data = (tp_data){.ctx = ctx, .type = type, .arena.heap = &ctx->heap};
    return data;
}

tp_status tp_data_deliver(tp_data *data, tp_status status, tp_data **out) {
    if (status == TP_OK)
        *out = data;
    else
        tp_data_free(data);
    return status;
}

tp_status tp_data_new(tp_context *ctx, const tp_type *type, tp_data **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_layout layout;
    TP_TRY(tp_type_layout(ctx, type, &layout));
    tp_data *data = tp_data_empty(ctx, type);
    data->bytes = tp_data_room(data, layout.size, 1);
    *out = data;
    return TP_OK;
}

void tp_data_free(tp_data *data) {
    if (!data)
        return;
    TP_EACH(block, data->blocks)
        tp_heap_free(&data->ctx->heap, *block);
    tp_arena_clear(&data->arena);
    tp_heap_free(&data->ctx->heap, data);
}

const tp_type *tp_data_type(const tp_data *data) {
    return data->type;
}

void *tp_data_bytes(const tp_data *data) {
    return data->bytes;
}
