/* From the checker's types to the library's. A named type is defined at once where its size is
 * needed, and otherwise only declared and put on a list, so that a declaration can take the size of
 * a type that points back at it. */
#include "ir/go/check/check.h"

static const tp_type *lower(go_checker *c, go_type *type, bool sized);

static const tp_package *lower_package(go_checker *c, go_package *package) {
    if (package && !package->lowered)
        package->lowered = (package->origin == GO_STANDARD ? tp_package_get : tp_package_new)(
            c->go->ctx, package->path, package->name->text);
    return package ? package->lowered : NULL;
}

static const tp_type *combine(go_checker *c, const go_type *type, const tp_type **parts,
                              tp_arena *scratch) {
    tp_context *ctx = c->go->ctx;
    const go_object *object = type->object;
    switch (type->kind) {
    case TP_POINTER: return tp_type_pointer(ctx, parts[0]);
    case TP_SLICE: return tp_type_slice(ctx, parts[0]);
    case TP_ARRAY: return tp_type_array(ctx, parts[0], type->length);
    case TP_MAP: return tp_type_map(ctx, parts[1], parts[0]);
    case TP_CHAN: return tp_type_chan(ctx, parts[0], (tp_direction)type->split);
    case TP_FUNC:
        return tp_type_func(ctx, parts, type->split, parts + type->split, go_result_count(type),
                            type->flags & G_VARIADIC);
    case K_NAMED:
        return tp_type_declare(
            ctx, lower_package(c, object->file->package),
            object->global ? object->name->text
                           : tp_arena_format(scratch, "%s·%u", object->name->text, object->index),
            parts, type->count);
    default: break;
    }
    uint32_t count = type->kind == TP_STRUCT ? type->count : type->split;
    const tp_label **labels = TP_NEW(scratch, const tp_label *, count);
    for (uint32_t i = 0; i < count; i++) {
        go_label at = type->labels[i];
        labels[i] =
            tp_label_get(ctx, lower_package(c, at.package), at.name->text,
                         at.tag ? at.tag->text : NULL, at.tag ? at.tag->length : 0, at.marked);
    }
    return (type->kind == TP_STRUCT ? tp_type_struct_of : tp_type_interface_of)(ctx, labels, parts,
                                                                                count);
}

static bool define(go_checker *c, go_type *named) {
    if (named->flags & G_DEFINED)
        return true;
    named->flags |= G_DEFINED;
    const tp_type *underlying = lower(c, go_under(c, named), true);
    bool defined = underlying && tp_type_define(c->go->ctx, named->lowered, underlying) == TP_OK;
    named->flags &= defined ? UINT16_MAX : (uint16_t)~G_DEFINED;
    return defined;
}

static const tp_type *lower(go_checker *c, go_type *type, bool sized) {
    if (type->lowered && (!sized || tp_has_storage(type->lowered)))
        return type->lowered;
    if (type->kind == TP_INVALID || type->kind == K_PARAM)
        return NULL;
    go_check_depth(c->go, 0);
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    uint32_t count = type->kind == TP_INTERFACE ? type->split : type->count;
    const tp_type *few[8],
        **parts = count <= TP_LENGTH(few) ? few : TP_NEW(&scratch, const tp_type *, count);
    for (uint32_t i = 0; i < count; i++)
        if (!(parts[i] = lower(c, type->parts[i],
                               sized && (type->kind == TP_ARRAY || type->kind == TP_STRUCT))))
            return NULL;
    if (!type->lowered && (type->lowered = combine(c, type, parts, &scratch)) &&
        type->kind == K_NAMED) {
        *tp_go_table_at(c->go, &c->origins, type->lowered, NULL) = type;
        TP_PUSH(&c->go->arena, &c->undefined, type);
    }
    return type->lowered && sized && type->kind == K_NAMED && !define(c, type) ? NULL
                                                                               : type->lowered;
}

static void place_reports(tp_context *ctx, size_t first, uint32_t pos) {
    for (size_t i = first; i < ctx->reports.count; i++)
        if (!ctx->reports.at[i].pos.id)
            ctx->reports.at[i].pos.id = pos;
}

const tp_type *tp_go_lower(go_checker *c, go_type *type, uint32_t pos) {
    if (type->lowered && tp_has_storage(type->lowered))
        return type->lowered;
    tp_context *ctx = c->go->ctx;
    size_t reports = ctx->reports.count;
    tp_go_complete(c, type);
    const tp_type *lowered = lower(c, type, true);
    place_reports(ctx, reports, pos);
    return lowered && tp_has_storage(lowered) ? lowered : NULL;
}

bool tp_go_lower_pending(go_checker *c) {
    size_t reports = c->go->ctx->reports.count;
    /* Newest first: a generic type that grows without end then soon meets the limit on depth. One
     * that fails for cgo stays declared, which is enough for pointers to it. */
    while (c->undefined.count) {
        go_type *named = c->undefined.at[--c->undefined.count];
        if (!(named->flags & G_DEFINED))
            tp_go_lower(c, named, named->object->pos);
        if (c->go->ctx->reports.count > reports)
            c->undefined.count = 0;
    }
    return c->go->ctx->reports.count == reports;
}
