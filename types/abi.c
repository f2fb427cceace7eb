/* Go's internal calling convention, ABIInternal. */
#include "types/store.h"

/* Assigns parameters or results, and returns the end of those on the stack. */
static inline int64_t assign(const tp_arch *arch, const tp_type *const *types, size_t count,
                             tp_abi_place *places, int64_t stack, int64_t *spill) {
    size_t ints = 0, floats = 0;
    for (size_t i = 0; i < count; i++) {
        const tp_type *type = types[i];
        if (type->size && ints + type->int_registers <= arch->int_register_count &&
            floats + type->float_registers <= arch->float_register_count) {
            int64_t offset = spill ? tp_round_up(*spill, type->align) : -1;
            places[i] = (tp_abi_place){type,
                                       offset,
                                       (uint8_t)ints,
                                       type->int_registers,
                                       (uint8_t)floats,
                                       type->float_registers};
            ints += type->int_registers;
            floats += type->float_registers;
            if (spill)
                *spill = offset + type->size;
        } else {
            stack = tp_round_up(stack, type->align);
            places[i] = (tp_abi_place){.type = type, .offset = stack - arch->frame_start};
            stack += type->size;
        }
    }
    return tp_round_up(stack, arch->word_size);
}

static inline tp_status assign_func(tp_context *ctx, const tp_arch *arch, const tp_type *func,
                                    tp_abi_place *places, tp_abi_frame *frame) {
    if (!func || func->kind != TP_FUNC)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "not a func type");
    size_t params = tp_param_count_of(func), count = func->member_count;
    for (size_t i = 0; i < count; i++)
        if (!tp_has_storage(func->members[i]))
            return tp_type_layout(ctx, func->members[i], &(tp_layout){});

    /* The compiler aligns offsets from the stack pointer, not from the argument area. */
    int64_t spill = 0;
    int64_t stack = assign(arch, func->members, params, places, arch->frame_start, &spill);
    if (count > params)
        stack = assign(arch, func->members + params, count - params, places + params, stack, NULL);
    stack -= arch->frame_start;
    for (size_t i = 0; i < params; i++)
        places[i].offset += places[i].int_count | places[i].float_count ? stack : 0;
    spill = tp_round_up(spill, arch->word_size);
    *frame = (tp_abi_frame){stack + spill, spill};
    return TP_OK;
}

tp_status tp_abi_assign(tp_context *ctx, const tp_type *func, tp_abi_place *places,
                        tp_abi_frame *frame) {
    return assign_func(ctx, ctx->universe->arch, func, places, frame);
}

tp_status tp_abi_assign_for_release(tp_context *ctx, int release, const tp_type *func,
                                    tp_abi_place *places, tp_abi_frame *frame) {
    tp_arch arch = tp_arch_for_release(ctx->universe->arch, release);
    return assign_func(ctx, &arch, func, places, frame);
}

typedef struct splitter {
    tp_context *ctx;
    tp_abi_piece *next;
    const char *const *int_names, *const *float_names;
    tp_text *path;
} splitter;

static void split_scalar(splitter *s, const tp_type *type, int64_t offset) {
    static const char *const parts[TP_KIND_COUNT][3] = {
        [TP_STRING] = {".ptr", ".len"},       [TP_SLICE] = {".ptr", ".len", ".cap"},
        [TP_INTERFACE] = {".type", ".data"},  [TP_COMPLEX64] = {".real", ".imag"},
        [TP_COMPLEX128] = {".real", ".imag"},
    };
    int count = type->int_registers + type->float_registers;
    for (int i = 0; i < count; i++) {
        const char *part = count > 1 ? parts[type->kind][i] : "";
        if (type->kind == TP_INTERFACE && type->member_count && !i)
            part = ".itab";
        *s->next++ = (tp_abi_piece){
            .register_name = type->float_registers ? *s->float_names++ : *s->int_names++,
            .path =
                tp_arena_format(&s->ctx->arena, "%.*s%s", (int)s->path->length, s->path->at, part),
            .offset = offset + i * type->size / count,
            .size = type->size / count,
            .is_float = type->float_registers > 0,
            .is_pointer = tp_ptrdata_of(type) && i == (type->kind == TP_INTERFACE)};
    }
}

static void split(splitter *s, const tp_type *type, int64_t offset) {
    size_t path_length = s->path->length;
    if (!type->size)
        return;
    if (type->kind == TP_ARRAY) {
        tp_text_add(s->path, "[0]");
        split(s, type->elem, offset);
    } else if (type->kind == TP_STRUCT) {
        for (size_t i = 0; i < type->member_count; i++) {
            s->path->length = path_length;
            tp_text_format(s->path, ".%s", tp_labels_of(type)[i]->name.at);
            split(s, type->members[i], offset + tp_offset_of(type, i));
        }
    } else {
        split_scalar(s, type, offset);
    }
    s->path->length = path_length;
}

tp_status tp_abi_pieces(tp_context *ctx, const tp_abi_place *place, tp_abi_piece *pieces) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    const tp_arch *arch = ctx->universe->arch;
    if (!place->int_count && !place->float_count)
        return TP_OK;
    if (place->int_count != place->type->int_registers ||
        place->float_count != place->type->float_registers ||
        (size_t)place->first_int + place->int_count > arch->int_register_count ||
        (size_t)place->first_float + place->float_count > arch->float_register_count)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "the place is not one of this universe");
    TP_TEXT(path, &ctx->heap);
    tp_text_add(&path, "");
    split(&(splitter){ctx, pieces, arch->int_registers + place->first_int,
                      arch->float_registers + place->first_float, &path},
          place->type, 0);
    return TP_OK;
}
