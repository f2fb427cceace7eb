/* Making the checker's types, and substituting for their parameters. */
#include "ir/go/check/check.h"

enum { IDENTITY = G_VARIADIC | G_RESTRICTED | G_COMPARABLE };

static uint64_t mix(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    return hash ^ hash >> 32;
}

static bool is_like(const go_type *a, const go_type *b) {
    return a->kind == b->kind && a->count == b->count && a->split == b->split &&
           a->length == b->length && a->object == b->object &&
           !((a->flags ^ b->flags) & IDENTITY) &&
           (!a->count ||
            (!memcmp(a->parts, b->parts, a->count * sizeof *a->parts) &&
             (!a->labels || !memcmp(a->labels, b->labels, a->count * sizeof *a->labels))));
}

static void insert(go_checker *c, go_type *type) {
    size_t at = type->hash;
    while (c->types[at & (c->type_capacity - 1)])
        at++;
    c->types[at & (c->type_capacity - 1)] = type;
}

static void grow(go_checker *c) {
    go_type **old = c->types;
    size_t old_capacity = c->type_capacity, capacity = old ? 2 * old_capacity : 256;
    c->types = tp_heap_alloc(&c->go->ctx->heap, capacity, sizeof *old);
    c->type_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++)
        if (old[i])
            insert(c, old[i]);
    tp_heap_free(&c->go->ctx->heap, old);
}

go_type *tp_go_intern(go_checker *c, const go_type *like) {
    uint64_t hash = mix(like->kind + ((uint64_t)like->split << 8),
                        (uint64_t)like->length + (uintptr_t)like->object);
    unsigned inherited = 0;
    bool canonical = true;
    for (uint32_t i = 0; i < like->count; i++) {
        hash = mix(hash, (uintptr_t)like->parts[i]);
        if (like->labels)
            hash = mix(hash, (uintptr_t)like->labels[i].name + 3 * (uintptr_t)like->labels[i].tag);
        inherited |= like->parts[i]->flags;
        canonical &= like->parts[i]->canonical == like->parts[i];
    }
    if (2 * c->type_count + 4 >= c->type_capacity)
        grow(c);
    go_type *type;
    for (size_t at = (uint32_t)hash; (type = c->types[at & (c->type_capacity - 1)]); at++)
        if (type->hash == (uint32_t)hash && is_like(type, like))
            return type;

    if (like->kind == K_NAMED && like->count)
        tp_go_count_instance(c->go, like->object->pos);
    tp_arena *arena = &c->go->arena;
    type = TP_NEW(arena, go_type, 1);
    *type = (go_type){
        .kind = like->kind,
        .flags = (uint16_t)((like->flags & IDENTITY) | (inherited & (G_GENERIC | G_INVALID))),
        .hash = (uint32_t)hash,
        .count = like->count,
        .split = like->split,
        .length = like->length,
        .parts = TP_COPY(arena, like->parts, like->count),
        .labels = like->labels ? TP_COPY(arena, like->labels, like->count) : NULL,
        .object = like->object,
        .canonical = type,
        .underlying = like->kind == K_NAMED ? NULL : type};
    if (!canonical) {
        go_type twin = *type;
        twin.parts = TP_COPY(arena, like->parts, like->count);
        for (uint32_t i = 0; i < twin.count; i++)
            twin.parts[i] = twin.parts[i]->canonical;
        type->canonical = tp_go_intern(c, &twin);
    }
    insert(c, type);
    c->type_count++;
    return type;
}

go_type *tp_go_wrap(go_checker *c, unsigned kind, go_type *elem, int64_t length) {
    return tp_go_intern(c, &(go_type){(uint8_t)kind, .count = 1, .length = length, .parts = &elem});
}

go_type *tp_go_tuple(go_checker *c, go_type **parts, uint32_t count) {
    return tp_go_intern(c, &(go_type){TP_TUPLE, .count = count, .parts = parts});
}

go_type *tp_go_with_receiver(go_checker *c, go_type *receiver, go_type *method) {
    if (method->kind != TP_FUNC)
        return c->invalid;
    go_type like = *method;
    like.parts = TP_NEW(c->go->nodes, go_type *, ++like.count);
    like.parts[0] = receiver;
    memcpy(like.parts + 1, method->parts, method->count * sizeof *like.parts);
    like.split++;
    return tp_go_intern(c, &like);
}

go_type *tp_go_instance(go_checker *c, go_object *generic, go_type **args) {
    for (uint32_t i = 0; i < generic->param_count; i++)
        args[i] = args[i]->canonical;
    return tp_go_intern(
        c, &(go_type){K_NAMED, .count = generic->param_count, .parts = args, .object = generic});
}

go_type *tp_go_new_param(go_checker *c, go_object *object) {
    go_type *type = TP_NEW(&c->go->arena, go_type, 1);
    *type = (go_type){K_PARAM, G_GENERIC, .object = object, .canonical = type};
    return type;
}

go_substitution tp_go_substitution(go_checker *c, go_type *const *params, go_type *const *args,
                                   uint32_t count) {
    return (go_substitution){params, args, count, ++c->stamps};
}

go_type *tp_go_substitute(go_checker *c, const go_substitution *s, go_type *type) {
    if (!(type->flags & G_GENERIC))
        return type;
    if (type->kind == K_PARAM) {
        for (uint32_t i = 0; i < s->count; i++)
            if (s->params[i] == type && s->args[i])
                return s->args[i];
        return type;
    }
    if (type->stamp == s->stamp)
        return type->substituted;
    go_check_depth(c->go, 0);
    go_type like = *type, *few[8];
    like.parts =
        type->count <= TP_LENGTH(few) ? few : TP_NEW(&c->go->arena, go_type *, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        like.parts[i] = tp_go_substitute(c, s, type->parts[i]);
    go_type *result = type->kind == K_NAMED ? tp_go_instance(c, type->object, like.parts)
                                            : tp_go_intern(c, &like);
    type->stamp = s->stamp;
    return type->substituted = result;
}

go_type *tp_go_apply(go_checker *c, const go_object *generic, go_type *const *args, go_type *type) {
    go_substitution s = tp_go_substitution(c, generic->params, args, generic->param_count);
    return tp_go_substitute(c, &s, type);
}
