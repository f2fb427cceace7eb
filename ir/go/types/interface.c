/* Interfaces as sets of types: making them, and who is in them. */
#include <stdlib.h>

#include "ir/go/check/check.h"

typedef struct member {
    go_label label;
    go_type *type;
} member;

typedef TP_VEC(member) members;

typedef struct type_set {
    tp_arena *arena;
    members methods, terms;
    unsigned flags;
} type_set;

static member member_of(const go_type *interface, uint32_t index) {
    return (member){interface->labels[index], interface->parts[index]};
}

static bool covers(go_checker *c, member wide, member narrow) {
    return wide.label.marked ? go_same(wide.type, go_under(c, narrow.type))
                             : !narrow.label.marked && go_same(wide.type, narrow.type);
}

static void add_term(go_checker *c, type_set *set, members *terms, member term) {
    uint32_t kept = 0;
    TP_EACH(old, *terms)
        if (covers(c, *old, term))
            return;
    TP_EACH(old, *terms)
        if (!covers(c, term, *old))
            terms->at[kept++] = *old;
    terms->count = kept;
    TP_PUSH(set->arena, terms, term);
}

static void restrict_to(go_checker *c, type_set *set, members terms) {
    members both = {};
    TP_EACH(old, set->terms)
        TP_EACH(term, terms)
            if (covers(c, *old, *term) || covers(c, *term, *old))
                add_term(c, set, &both, old->label.marked ? *term : *old);
    set->terms = set->flags & G_RESTRICTED ? both : terms;
    set->flags |= G_RESTRICTED;
}

static int order_methods(const void *x, const void *y) {
    const go_label *a = x, *b = y;
    int order = strcmp(a->name->text, b->name->text);
    return order || a->package == b->package ? order : strcmp(a->package->path, b->package->path);
}

static go_type *make(go_checker *c, type_set *set) {
    uint32_t methods = set->methods.count, count = methods + set->terms.count;
    if (methods)
        qsort(set->methods.at, methods, sizeof(member), order_methods);
    go_type **parts = TP_NEW(set->arena, go_type *, count);
    go_label *labels = TP_NEW(set->arena, go_label, count);
    for (uint32_t i = 0; i < count; i++) {
        member at = i < methods ? set->methods.at[i] : set->terms.at[i - methods];
        parts[i] = at.type, labels[i] = at.label;
    }
    return tp_go_intern(c, &(go_type){TP_INTERFACE, (uint16_t)set->flags, .count = count,
                                      .split = methods, .parts = parts, .labels = labels});
}

static void add_method(go_checker *c, type_set *set, tp_map *seen, member method, bool explicit,
                       uint32_t pos) {
    tp_map_entry *entry = tp_map_entry_for(seen, set->arena, &method.label, sizeof method.label);
    if (!entry->pointer)
        TP_PUSH(set->arena, &set->methods, method);
    else if (explicit || !go_same(entry->pointer, method.type))
        tp_go_error(c, pos, "duplicate method %N", method.label.name);
    entry->pointer = method.type;
}

/* Where embedded interfaces spell one method differently, with byte and uint8, Go's compiler takes
 * it from the first in this order. */
static int order_embedded(const void *x, const void *y) {
    const go_type *a = ((const member *)x)->type, *b = ((const member *)y)->type;
    if ((a->kind == K_NAMED) != (b->kind == K_NAMED))
        return a->kind == K_NAMED ? 1 : -1;
    int order = 0;
    if (a->kind == K_NAMED && !(order = b->object->name->exported - a->object->name->exported))
        order = strcmp(a->object->name->text, b->object->name->text);
    return order ? order
                 : (int)(((const member *)x)->label.marked - ((const member *)y)->label.marked);
}

go_type *tp_go_interface(go_checker *c, go_type *const *parts, const go_label *labels,
                         uint32_t count, uint32_t pos) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    type_set set = {.arena = &scratch};
    tp_map seen = {};
    members embedded = {};
    for (uint32_t i = 0; i < count; i++) {
        if (labels[i].name)
            add_method(c, &set, &seen, (member){labels[i], parts[i]}, true, pos);
        else
            TP_PUSH(&scratch, &embedded, {{.marked = i}, parts[i]});
    }
    if (embedded.count)
        qsort(embedded.at, embedded.count, sizeof(member), order_embedded);
    TP_EACH(element, embedded) {
        go_type *type = element->type, *inner = type->kind == K_PARAM ? type : go_under(c, type);
        members terms = {};
        if (inner->kind == TP_INVALID)
            return c->invalid;
        if (inner->kind != TP_INTERFACE)
            TP_PUSH(&scratch, &terms, {.type = type});
        for (uint32_t i = 0; inner->kind == TP_INTERFACE && i < inner->count; i++) {
            if (i < inner->split)
                add_method(c, &set, &seen, member_of(inner, i), false, pos);
            else
                TP_PUSH(&scratch, &terms, member_of(inner, i));
        }
        if (inner->kind != TP_INTERFACE || inner->flags & G_RESTRICTED)
            restrict_to(c, &set, terms);
        set.flags |= inner->flags & G_COMPARABLE;
    }
    return make(c, &set);
}

go_type *tp_go_union(go_checker *c, go_type *const *parts, const go_label *labels, uint32_t count) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    type_set set = {.arena = &scratch, .flags = G_RESTRICTED};
    for (uint32_t i = 0; i < count; i++) {
        go_type *inner = go_under(c, parts[i]);
        if (inner->kind != TP_INTERFACE) {
            add_term(c, &set, &set.terms, (member){labels[i], parts[i]});
            continue;
        }
        if (!(inner->flags & G_RESTRICTED))
            return c->any->canonical;
        for (uint32_t j = inner->split; j < inner->count; j++)
            add_term(c, &set, &set.terms, member_of(inner, j));
    }
    return make(c, &set);
}

static bool admits(go_checker *c, const go_type *interface, member term) {
    for (uint32_t i = interface->split; i < interface->count; i++)
        if (covers(c, member_of(interface, i), term))
            return true;
    return false;
}

static bool within_terms(go_checker *c, go_type *type, const go_type *interface) {
    go_type *own = go_under(c, type);
    if (own->kind != TP_INTERFACE)
        return admits(c, interface, (member){.type = type});
    for (uint32_t i = own->split; i < own->count; i++)
        if (!admits(c, interface, member_of(own, i)))
            return false;
    return own->flags & G_RESTRICTED;
}

static const char *explain_method(go_checker *c, go_type *type, go_label label, go_type *wanted) {
    const go_selection *found = tp_go_lookup(c, type, label);
    if (found->kind != S_METHOD)
        return tp_go_format(c, "missing method %N", label.name);
    if (go_same(found->type, wanted))
        return tp_go_format(c, "method %N has a pointer receiver", label.name);
    return tp_go_format(c, "method %N is %T, not %T", label.name, found->type, wanted);
}

bool tp_go_implements(go_checker *c, go_type *type, go_type *interface, bool satisfy,
                      const char **why) {
    go_type *wanted = go_under(c, interface), *own = go_under(c, type);
    const go_type *base = own->kind == TP_POINTER ? go_under(c, go_elem(own)) : own;
    if ((base->flags | wanted->flags) & G_INVALID || own == wanted ||
        (own->flags & G_RESTRICTED && own->count == own->split))
        return true;
    for (uint32_t i = 0; i < wanted->split; i++) {
        const go_selection *found = tp_go_method_of(c, type, wanted->labels[i]);
        if (found && (go_same(found->type, wanted->parts[i]) || found->type->flags & G_INVALID))
            continue;
        if (why)
            *why = explain_method(c, type, wanted->labels[i], wanted->parts[i]);
        return false;
    }
    const char *fault = NULL;
    if (wanted->flags & G_COMPARABLE &&
        tp_go_complete(c, type) & (satisfy ? G_INCOMPARABLE : G_INCOMPARABLE | G_MAY_PANIC))
        fault = "it is not comparable";
    else if (wanted->flags & G_RESTRICTED && !within_terms(c, type, wanted))
        fault = "it is not among the permitted types";
    if (why)
        *why = fault;
    return !fault;
}
