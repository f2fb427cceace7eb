/* Underlying types, and the specification's relations between types. */
#include "ir/go/check/check.h"

static go_type *resolve_named(go_checker *c, go_type *type) {
    go_object *object = type->object;
    if (type == object->type)
        return tp_go_declared_underlying(c, object);
    return tp_go_apply(c, object, type->parts, go_under(c, object->type));
}

static go_type *resolve_param(go_checker *c, go_type *type) {
    if (!type->bound)
        tp_go_resolve_bounds(c, type->object->link);
    /* A constraint that is needed while it is being read says nothing yet. */
    if (!type->bound)
        return NULL;
    if (go_is_interface(c, type->bound))
        return go_under(c, type->bound);
    return tp_go_interface(c, &type->bound, &(go_label){}, 1, type->object->pos);
}

go_type *tp_go_resolve_underlying(go_checker *c, go_type *type) {
    go_check_depth(c->go, type->object->pos);
    if (type->flags & G_RESOLVING) {
        if (type->kind == K_PARAM)
            return c->any->canonical;
        tp_go_error(c, type->object->pos, "invalid recursive type: %N refers to itself",
                    type->object->name);
        return type->underlying = c->invalid;
    }
    type->flags |= G_RESOLVING;
    go_type *found = type->kind == K_PARAM ? resolve_param(c, type) : resolve_named(c, type);
    type->flags &= (uint16_t)~G_RESOLVING;
    if (!type->underlying)
        type->underlying = found;
    return found ? type->underlying : c->any->canonical;
}

go_terms tp_go_terms(go_checker *c, go_type *const *type) {
    if ((*type)->kind != K_PARAM)
        return (go_terms){type, 1};
    go_type *constraint = go_under(c, *type);
    if (constraint->kind != TP_INTERFACE)
        return (go_terms){&c->invalid, 1};
    return (go_terms){constraint->parts + constraint->split, constraint->count - constraint->split};
}

bool tp_go_all(go_checker *c, go_type *type, uint64_t kinds) {
    go_terms terms = tp_go_terms(c, &type);
    for (uint32_t i = 0; i < terms.count; i++)
        if (!go_is(go_under(c, terms.at[i]), kinds))
            return false;
    return terms.count;
}

go_type *tp_go_core(go_checker *c, go_type *type) {
    if (type->kind != K_PARAM)
        return go_under(c, type);
    go_terms terms = tp_go_terms(c, &type);
    go_type *core = terms.count ? go_under(c, terms.at[0]) : c->invalid;
    for (uint32_t i = 1; i < terms.count; i++) {
        go_type *next = go_under(c, terms.at[i]);
        bool channels =
            core->kind == TP_CHAN && next->kind == TP_CHAN && go_same(go_elem(core), go_elem(next));
        if (!go_same(core, next) && !(channels && core->split & next->split))
            return c->invalid;
        core = channels && core->split == TP_SEND_RECEIVE ? next : core;
    }
    return core;
}

enum { FOUND = G_INCOMPARABLE | G_MAY_PANIC };

static unsigned complete_parts(go_checker *c, go_type *const *parts, uint32_t count) {
    unsigned found = 0;
    for (uint32_t i = 0; i < count; i++)
        found |= tp_go_complete(c, parts[i]);
    return found;
}

static unsigned complete_param(go_checker *c, go_type *type) {
    go_terms terms = tp_go_terms(c, &type);
    if (go_under(c, type)->flags & G_COMPARABLE)
        return 0;
    /* A term may hold the type that has this parameter without that type holding itself. */
    for (uint32_t i = 0; i < terms.count; i++)
        if (!(terms.at[i]->flags & G_COMPLETING) && tp_go_complete(c, terms.at[i]))
            return G_INCOMPARABLE;
    return terms.count ? 0 : G_INCOMPARABLE;
}

unsigned tp_go_complete(go_checker *c, go_type *type) {
    if (type->flags & G_COMPLETE)
        return type->flags & FOUND;
    if (type->flags & G_COMPLETING && type->kind == K_NAMED) {
        tp_go_error(c, type->object->pos, "invalid recursive type: %N contains itself",
                    type->object->name);
        type->underlying = type->object->type->underlying = c->invalid;
    }
    if (type->flags & G_COMPLETING && type->kind >= K_NAMED)
        return 0;
    go_check_depth(c->go, type->object ? type->object->pos : 0);
    type->flags |= G_COMPLETING;
    unsigned found = 0;
    switch (type->kind) {
    case K_NAMED: found = tp_go_complete(c, go_under(c, type)); break;
    case K_PARAM: found = complete_param(c, type); break;
    case TP_ARRAY:
    case TP_STRUCT: found = complete_parts(c, type->parts, type->count); break;
    case TP_INTERFACE: found = G_MAY_PANIC; break;
    case TP_SLICE:
    case TP_MAP:
    case TP_FUNC:
    case K_NIL: found = G_INCOMPARABLE; break;
    default: break;
    }
    type->flags = (uint16_t)((type->flags & ~(unsigned)G_COMPLETING) | G_COMPLETE | found);
    return found;
}

go_type *tp_go_default(go_checker *c, go_type *type) {
    switch (type->kind) {
    case K_UNTYPED_BOOL: return c->basic[TP_BOOL];
    case K_UNTYPED_STRING: return c->basic[TP_STRING];
    case K_UNTYPED_INT: return c->basic[TP_INT];
    case K_UNTYPED_RUNE: return c->rune;
    case K_UNTYPED_FLOAT: return c->basic[TP_FLOAT64];
    case K_UNTYPED_COMPLEX: return c->basic[TP_COMPLEX128];
    default: return type;
    }
}

static bool has_name(const go_type *type) {
    return go_is(type, KIND(K_NAMED) | KIND(K_PARAM) | IS_CONSTANT | KIND(TP_UNSAFE_POINTER));
}

static bool for_all_terms(go_checker *c, go_type *from, go_type *to,
                          bool (*holds)(go_checker *, go_type *, go_type *)) {
    go_terms sources = tp_go_terms(c, &from), targets = tp_go_terms(c, &to);
    for (uint32_t i = 0; i < sources.count; i++)
        for (uint32_t j = 0; j < targets.count; j++)
            if (!holds(c, sources.at[i], targets.at[j]))
                return false;
    return sources.count && targets.count;
}

static bool assignable(go_checker *c, go_type *from, go_type *to) {
    return tp_go_assignable(c, from, to, NULL);
}

bool tp_go_assignable(go_checker *c, go_type *from, go_type *to, const char **why) {
    if (go_same(from, to))
        return true;
    go_type *source = go_under(c, from), *target = go_under(c, to);
    if ((from->flags | to->flags) & G_INVALID || source == c->invalid || target == c->invalid)
        return true;
    if (target->kind == TP_INTERFACE && to->kind != K_PARAM)
        return tp_go_implements(c, from, to, false, why);
    if (has_name(from) && has_name(to))
        return false;
    if (from->kind == K_PARAM || to->kind == K_PARAM)
        return for_all_terms(c, from, to, assignable);
    return go_same(source, target) ||
           (source->kind == TP_CHAN && source->split == TP_SEND_RECEIVE &&
            target->kind == TP_CHAN && go_same(go_elem(source), go_elem(target)));
}

static bool same_but_for_tags(go_checker *c, const go_type *a, const go_type *b) {
    if (go_same(a, b))
        return true;
    go_check_depth(c->go, 0);
    if (a->kind != b->kind || a->kind >= K_NAMED || a->count != b->count || a->split != b->split ||
        a->length != b->length || (a->flags ^ b->flags) & G_VARIADIC)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if ((a->labels && (!go_same_label(&a->labels[i], &b->labels[i]) ||
                           a->labels[i].marked != b->labels[i].marked)) ||
            !same_but_for_tags(c, a->parts[i], b->parts[i]))
            return false;
    return true;
}

static bool is_text_slice(go_checker *c, const go_type *type) {
    return type->kind == TP_SLICE &&
           go_is(go_under(c, go_elem(type)), KIND(TP_UINT8) | KIND(TP_INT32));
}

static bool both_ways(const go_type *a, const go_type *b, uint64_t one, uint64_t other) {
    return (go_is(a, one) && go_is(b, other)) || (go_is(a, other) && go_is(b, one));
}

bool tp_go_convertible(go_checker *c, go_type *from, go_type *to) {
    if (assignable(c, from, to))
        return true;
    if (from->kind == K_PARAM || to->kind == K_PARAM)
        return for_all_terms(c, from, to, tp_go_convertible);
    go_type *source = go_under(c, from), *target = go_under(c, to);
    if (same_but_for_tags(c, source, target))
        return true;
    if (from->kind == TP_POINTER && to->kind == TP_POINTER)
        return go_elem(from)->kind != K_PARAM && go_elem(to)->kind != K_PARAM &&
               same_but_for_tags(c, go_under(c, go_elem(from)), go_under(c, go_elem(to)));
    go_type *array = target->kind == TP_POINTER ? go_under(c, go_elem(target)) : target;
    return both_ways(source, target, IS_INTEGER | IS_FLOAT, IS_INTEGER | IS_FLOAT) ||
           both_ways(source, target, IS_COMPLEX, IS_COMPLEX) ||
           both_ways(source, target, KIND(TP_UNSAFE_POINTER),
                     KIND(TP_POINTER) | KIND(TP_UINTPTR)) ||
           (go_is(target, IS_STRING) && (go_is(source, IS_INTEGER) || is_text_slice(c, source))) ||
           (go_is(source, IS_STRING) && is_text_slice(c, target)) ||
           (source->kind == TP_SLICE && array->kind == TP_ARRAY &&
            go_same(go_elem(source), go_elem(array)));
}
