/* Inferring type arguments, by the specification's sections "Type inference" and "Type
 * unification". */
#include "ir/go/check/check.h"

typedef enum strictness {
    LOOSE,    /* at every level, a name may stand for its underlying type */
    ASSIGNED, /* loose here, and exact in the parts */
    EXACT,
} strictness;

typedef struct solver {
    go_checker *c;
    go_type **params, **args;
    uint32_t *leader; /* parameters that must be equal share their leader's argument */
    uint32_t count, depth;
} solver;

static bool unify(solver *s, go_type *x, go_type *y, strictness how);

/* Where the argument for `type` goes, if it is a parameter being solved for. */
static go_type **slot_of(const solver *s, const go_type *type) {
    for (uint32_t i = 0; type->kind == K_PARAM && i < s->count; i++)
        if (s->params[i] == type)
            return &s->args[s->leader[i]];
    return NULL;
}

static bool join(solver *s, go_type **x, go_type **y, strictness how) {
    if (x != y && *x && *y)
        return unify(s, *x, *y, how);
    *x = *x ? *x : *y;
    for (uint32_t i = 0; i < s->count; i++)
        if (s->leader[i] == y - s->args)
            s->leader[i] = (uint32_t)(x - s->args);
    return true;
}

static bool bind(solver *s, go_type **slot, go_type *y, strictness how) {
    go_type *x = *slot;
    if (!x)
        return (*slot = y) != NULL;
    if (!unify(s, x, y, how))
        return false;
    bool x_named = x->kind == K_NAMED, y_named = y->kind == K_NAMED;
    if (go_is_interface(s->c, x) != go_is_interface(s->c, y))
        return false;
    if (go_is_interface(s->c, x) &&
        (x_named && y_named ? !go_same(x, y)
                            : go_under(s->c, x)->split != go_under(s->c, y)->split))
        return false;
    /* Of two that match loosely, a name or a channel's direction is kept, whichever came first. */
    if (how != EXACT && !x_named &&
        (y_named || (y->kind == TP_CHAN && y->split != TP_SEND_RECEIVE)))
        *slot = y;
    return true;
}

static bool has_methods(solver *s, go_type *type, const go_type *interface) {
    for (uint32_t i = 0; i < interface->split; i++) {
        const go_selection *found = tp_go_method_of(s->c, type, interface->labels[i]);
        if (!found || !unify(s, interface->parts[i], found->type, EXACT))
            return false;
    }
    return true;
}

static bool unify_structure(solver *s, go_type *x, go_type *y, strictness how) {
    if (x->kind != y->kind || x->count != y->count || x->length != y->length ||
        x->object != y->object || (x->flags ^ y->flags) & G_VARIADIC ||
        (x->split != y->split && (x->kind != TP_CHAN || how == EXACT)) ||
        (x->labels && x->count && memcmp(x->labels, y->labels, x->count * sizeof *x->labels) != 0))
        return false;
    how = x->kind == TP_INTERFACE || (how == ASSIGNED && x->kind != K_NAMED) ? EXACT : how;
    for (uint32_t i = 0; i < x->count; i++)
        if (!unify(s, x->parts[i], y->parts[i], how))
            return false;
    return true;
}

static bool unify_distinct(solver *s, go_type *x, go_type *y, strictness how) {
    go_checker *c = s->c;
    if (x->kind == K_NAMED || (slot_of(s, y) && !slot_of(s, x))) {
        go_type *other = x;
        x = y, y = other;
    }
    if (slot_of(s, x))
        return slot_of(s, y) ? join(s, slot_of(s, x), slot_of(s, y), how)
                             : bind(s, slot_of(s, x), y, how);
    if (how != EXACT && y->kind == K_NAMED && x->kind < K_NAMED && x->kind != TP_INTERFACE)
        y = go_under(c, y);
    if (how != EXACT && (go_is_interface(c, x) || go_is_interface(c, y))) {
        bool x_asks = go_is_interface(c, x) &&
                      (!go_is_interface(c, y) || go_under(c, x)->split <= go_under(c, y)->split);
        return x_asks ? has_methods(s, y, go_under(c, x)) : has_methods(s, x, go_under(c, y));
    }
    if (x->kind != K_PARAM && y->kind != K_PARAM)
        return unify_structure(s, x, y, how);
    /* A parameter of the enclosing function matches through its core type. */
    go_type *core = tp_go_core(c, x->kind == K_PARAM ? x : y);
    return core != c->invalid && unify(s, core, x->kind == K_PARAM ? y : x, ASSIGNED);
}

static bool unify(solver *s, go_type *x, go_type *y, strictness how) {
    if (go_same(x, y))
        return true;
    if (s->depth > 50)
        return false;
    s->depth++;
    bool unified = unify_distinct(s, x, y, how);
    s->depth--;
    return unified;
}

static uint32_t count_unknown(const solver *s) {
    uint32_t unknown = 0;
    for (uint32_t i = 0; i < s->count; i++)
        unknown += !s->args[s->leader[i]];
    return unknown;
}

static bool mentions_unknown(const solver *s, const go_type *type) {
    for (uint32_t i = 0; type->flags & G_GENERIC && i < type->count; i++)
        if (mentions_unknown(s, type->parts[i]))
            return true;
    return slot_of(s, type);
}

static bool use_constraint(solver *s, go_type *param, const go_node *at) {
    go_checker *c = s->c;
    go_type *constraint = go_under(c, param), *core = tp_go_core(c, param),
            *known = *slot_of(s, param);
    if (constraint->kind != TP_INTERFACE)
        return false;
    if (constraint->count == constraint->split + 1 &&
        !constraint->labels[constraint->split].marked) {
        core = constraint->parts[constraint->split];
        if (!known)
            *slot_of(s, param) = core;
    }
    if (!known || ((core == c->invalid || unify(s, known, core, LOOSE)) &&
                   (mentions_unknown(s, known) || has_methods(s, known, constraint))))
        return true;
    tp_go_error(c, at->start, "%T does not satisfy %T", known, param->bound);
    return false;
}

static bool use_untyped(solver *s, const go_equation *equations, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        go_type **slot = slot_of(s, equations[i].param), *arg = equations[i].arg;
        if (!slot || !go_untyped(arg) || arg->kind == K_NIL || (*slot && !go_untyped(*slot)))
            continue;
        if (*slot && *slot != arg && !(go_is(*slot, IS_NUMBER) && go_is(arg, IS_NUMBER))) {
            tp_go_error(s->c, equations[i].source->start,
                        "mismatched types %T and %T (cannot infer %T)", *slot, arg,
                        equations[i].param);
            return false;
        }
        *slot = *slot && (*slot)->kind > arg->kind ? *slot : arg;
    }
    return true;
}

/* Arguments may be in terms of other parameters; without a cycle, `count` rounds remove those. */
static bool expand(solver *s, const go_node *at) {
    for (uint32_t i = 0; i < s->count; i++)
        s->args[i] = s->args[s->leader[i]] ? tp_go_default(s->c, s->args[s->leader[i]]) : NULL;
    for (uint32_t i = 0; i < s->count; i++) {
        go_substitution known = tp_go_substitution(s->c, s->params, s->args, s->count);
        for (uint32_t round = 0; s->args[i] && round < s->count && round < 16; round++)
            s->args[i] = tp_go_substitute(s->c, &known, s->args[i]);
    }
    for (uint32_t i = 0; i < s->count; i++) {
        if (!s->args[i] || mentions_unknown(s, s->args[i])) {
            tp_go_error(s->c, at->start, "in %E, cannot infer %T", at, s->params[i]);
            return false;
        }
    }
    return true;
}

bool tp_go_infer(go_checker *c, go_type **params, go_type **args, uint32_t count,
                 const go_equation *equations, uint32_t equation_count, const go_node *at) {
    solver s = {c, params, args, TP_NEW(c->go->nodes, uint32_t, count), count, 0};
    go_substitution given =
        tp_go_substitution(c, params, TP_COPY(c->go->nodes, args, count), count);
    for (uint32_t i = 0; i < count; i++)
        s.leader[i] = i;
    for (const go_equation *e = equations; e < equations + equation_count; e++) {
        if (e->arg->flags & G_INVALID)
            return false;
        go_type *param = tp_go_substitute(c, &given, e->param);
        if (!go_untyped(e->arg) && (mentions_unknown(&s, param) || mentions_unknown(&s, e->arg)) &&
            !unify(&s, param, e->arg, ASSIGNED)) {
            go_substitution so_far = tp_go_substitution(c, params, args, count);
            tp_go_error(c, e->source->start, "type %T of %E does not match %T", e->arg, e->source,
                        tp_go_substitute(c, &so_far, param));
            return false;
        }
    }
    for (uint32_t before = count + 1, unknown; (unknown = count_unknown(&s)) < before;
         before = unknown)
        for (uint32_t i = 0; i < count; i++)
            if (!use_constraint(&s, params[i], at))
                return false;
    return use_untyped(&s, equations, equation_count) && expand(&s, at);
}
