/* Encodes a type's pointer data and mask as the pointer map of ssa/rt/call.h. */
#include "ssa/core/builder.h"
#include "ssa/rt/routines.h"

enum { WORD_BYTES = 8 };

tp_value tp_build_pointer_map(tp_builder *b, const tp_type *type) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    tp_context *ctx = b->fn->ctx;
    const tp_type *map_type = tp_basic(ctx, TP_UINT64);
    tp_layout layout;
    if (!type || tp_type_layout(ctx, type, &layout) != TP_OK)
        return tp_builder_missing(b);
    if (!layout.ptrdata)
        return tp_build_int(b, map_type, 0);
    /* Programs run only where words have 8 bytes. */
    if (tp_size_of(tp_basic(ctx, TP_UINTPTR)) != WORD_BYTES)
        return tp_build_int(b, map_type, (int64_t)TP_RT_ALL_POINTERS);

    type = tp_leaf_of(type);
    uint64_t words = tp_size_of(type) / WORD_BYTES,
             pointer_words = tp_ptrdata_of(type) / WORD_BYTES;
    if (words <= TP_RT_MAX_INLINE_MAP_WORDS) {
        uint64_t mask;
        tp_type_pointer_mask(ctx, type, (uint8_t *)&mask, sizeof mask);
        return tp_build_int(b, map_type, (int64_t)(TP_RT_INLINE_MAP | UINT64_C(1) << words | mask));
    }
    TP_SCRATCH(scratch, &ctx->heap);
    size_t length = 2 + (pointer_words + 63) / 64;
    uint64_t *map = TP_NEW(&scratch, uint64_t, length);
    map[0] = words;
    map[1] = pointer_words;
    tp_type_pointer_mask(ctx, type, (uint8_t *)(map + 2), (length - 2) * sizeof *map);
    tp_aux bytes = {.blob = tp_module_blob(b->fn->module, map, length * sizeof *map)};
    return tp_build_bitcast(
        b, map_type,
        tp_build(b, TP_OP_DATA_ADDR, tp_basic(ctx, TP_UNSAFE_POINTER), NULL, 0, bytes));
}
