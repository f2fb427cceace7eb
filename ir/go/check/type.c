/* Type expressions. Nothing here asks what a name's underlying type is, unless it is embedded in an
 * interface, so types may refer to each other in any order. */
#include "ir/go/check/check.h"

go_type *tp_go_any_type(go_checker *c, go_node *node) {
    if (!tp_go_any(c, node, NULL))
        return c->invalid;
    if (node->mode == M_GENERIC_TYPE)
        tp_go_reject(c, node, "cannot use the generic type %E without instantiation", node);
    else if (node->mode != M_TYPE)
        tp_go_reject(c, node, "%E is not a type", node);
    return node->type;
}

go_type *tp_go_value_type(go_checker *c, go_node *node) {
    go_type *type = tp_go_any_type(c, node);
    const go_type *known = type->underlying;
    if (type->kind != K_PARAM && (!known || known->flags & (G_RESTRICTED | G_COMPARABLE)))
        tp_go_later(c, (go_task){LATER_VALUE_TYPE, node->start, .type = type});
    return type;
}

/* The parts of a type that is being read. */
typedef struct draft {
    go_checker *c;
    tp_arena *arena;
    TP_VEC(go_type *) parts;
    TP_VEC(go_label) labels;
} draft;

static void add(draft *d, go_type *type, go_label label) {
    TP_PUSH(d->arena, &d->parts, type);
    TP_PUSH(d->arena, &d->labels, label);
}

static bool overlaps(go_checker *c, const draft *d, go_type *type, bool tilde) {
    for (uint32_t i = 0; i < d->parts.count; i++) {
        go_type *other = d->parts.at[i];
        if (tilde || d->labels.at[i].marked ? go_same(go_under(c, other), go_under(c, type))
                                            : go_same(other, type))
            return true;
    }
    return false;
}

static bool add_terms(draft *d, go_node *node) {
    go_checker *c = d->c;
    go_check_depth(c->go, node->start);
    if (node->kind == N_BINARY && node->op == T_OR) {
        bool left = add_terms(d, node->x);
        return add_terms(d, node->y) && left;
    }
    bool tilde = node->kind == N_UNARY && node->op == T_TILDE;
    go_type *type = tp_go_any_type(c, tilde ? node->x : node), *inner = go_under(c, type);
    const char *fault =
        type->kind == K_PARAM ? "a term cannot be a type parameter, as %T is"
        : tilde && (type->kind == K_NAMED || inner->kind == TP_INTERFACE)
            ? "invalid use of ~ with %T"
        : inner->kind == TP_INTERFACE
            ? inner->split || inner->flags & G_COMPARABLE ? "cannot use %T in a union" : NULL
        : overlaps(c, d, type, tilde) ? "%T overlaps another term"
                                      : NULL;
    if (fault)
        tp_go_error(c, node->start, fault, type);
    add(d, type, (go_label){.marked = tilde});
    return !fault && inner != c->invalid;
}

go_type *tp_go_constraint(go_checker *c, go_node *node) {
    if (node->kind != N_BINARY && (node->kind != N_UNARY || node->op != T_TILDE))
        return tp_go_any_type(c, node);
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    draft d = {.c = c, .arena = &scratch};
    return add_terms(&d, node) ? tp_go_union(c, d.parts.at, d.labels.at, d.parts.count)
                               : c->invalid;
}

/* Reports a name that an earlier field or parameter of the lists has. */
static void check_unique(draft *d, tp_map *seen, const go_node *name, const char *format) {
    if (name->name != d->c->go->blank &&
        tp_map_entry_for(seen, d->arena, &name->name, sizeof name->name)->number++)
        tp_go_error(d->c, name->start, format, name->name);
}

static go_node *embedded_name(go_node *node) {
    while (node->kind == N_UNARY || node->kind == N_INDEX)
        node = node->x;
    return node->kind == N_SELECTOR ? node->y : node;
}

static go_type *read_struct(draft *d, go_node *node) {
    go_checker *c = d->c;
    tp_map seen = {};
    const go_node *shared = NULL;
    go_type *type = NULL;
    GO_EACH(field, node->list) {
        if (field->x != shared)
            type = tp_go_value_type(c, field->x);
        shared = field->x;
        const go_node *name = field->y ? field->y : embedded_name(field->x);
        go_label label = go_label_in(c->place.file->package, name->name);
        tp_string tag =
            field->tag ? tp_go_literal(&c->arithmetic, field->tag)->string : (tp_string){};
        label.tag = tag.length ? tp_go_name(c->go, tag.at, tag.length) : NULL;
        label.marked = !field->y;
        size_t reports = c->go->ctx->reports.count;
        if (c->place.file->package->origin == GO_USER)
            check_unique(d, &seen, name, "duplicate field %N");
        if (label.marked)
            tp_go_later(c, (go_task){LATER_EMBEDDED, field->start, .type = type});
        if (c->go->ctx->reports.count == reports)
            add(d, type, label);
    }
    return tp_go_intern(c, &(go_type){TP_STRUCT, .count = d->parts.count, .parts = d->parts.at,
                                      .labels = d->labels.at ? d->labels.at : &(go_label){}});
}

static go_type *read_interface(draft *d, go_node *node) {
    go_checker *c = d->c;
    GO_EACH(field, node->list) {
        go_type *type = field->y ? tp_go_type_literal(c, field->x) : tp_go_constraint(c, field->x);
        if (field->y && field->y->name == c->go->blank)
            tp_go_error(c, field->start, "a method must have a name other than _");
        else if (type->kind == K_PARAM)
            tp_go_error(c, field->start, "cannot embed a type parameter");
        else
            add(d, type,
                field->y ? go_label_in(c->place.file->package, field->y->name) : (go_label){});
    }
    return tp_go_interface(c, d->parts.at, d->labels.at, d->parts.count, node->start);
}

/* Returns whether the list ends in `...T`. */
static bool add_parameters(draft *d, tp_map *seen, go_node *list, bool may_spread) {
    go_checker *c = d->c;
    const go_node *shared = NULL;
    go_type *type = NULL;
    bool variadic = false;
    GO_EACH(field, list) {
        variadic = field->x->kind == N_ELLIPSIS && may_spread && !field->next && field->x != shared;
        if (field->x != shared)
            type = tp_go_value_type(c, variadic ? field->x->x : field->x);
        shared = field->x;
        if (field->y && c->place.file->package->origin == GO_USER)
            check_unique(d, seen, field->y, "%N redeclared in this block");
        TP_PUSH(d->arena, &d->parts, variadic ? tp_go_wrap(c, TP_SLICE, type, 0) : type);
    }
    return variadic;
}

static go_type *read_signature(draft *d, go_node *node) {
    tp_map seen = {};
    bool variadic = add_parameters(d, &seen, node->list, true);
    uint32_t params = d->parts.count;
    add_parameters(d, &seen, node->y, false);
    return tp_go_intern(d->c,
                        &(go_type){TP_FUNC, variadic ? G_VARIADIC : 0, .count = d->parts.count,
                                   .split = params, .parts = d->parts.at});
}

static go_type *read_array(go_checker *c, go_node *node) {
    go_node *size = node->y;
    int64_t length = -1;
    if (size->kind == N_ELLIPSIS)
        tp_go_error(c, node->start, "invalid use of [...] outside a composite literal");
    else if (tp_go_value(c, size) && size->mode != M_CONST)
        tp_go_reject(c, size, "the array length %X must be constant", size);
    else if (size->mode)
        length = tp_go_index(c, size, -1);
    go_type *elem = tp_go_value_type(c, node->x);
    if (length < 0)
        return c->invalid;
    go_type *array = tp_go_wrap(c, TP_ARRAY, elem, length);
    if (length > 1 << 10)
        tp_go_later(c, (go_task){LATER_SIZE, node->start, .type = array});
    return array;
}

go_type *tp_go_type_literal(go_checker *c, go_node *node) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    draft d = {.c = c, .arena = &scratch};
    go_type *parts[2];
    switch (node->kind) {
    case N_STRUCT_TYPE: return read_struct(&d, node);
    case N_IFACE_TYPE: return read_interface(&d, node);
    case N_FUNC_TYPE: return read_signature(&d, node);
    case N_ARRAY_TYPE:
        return node->y ? read_array(c, node)
                       : tp_go_wrap(c, TP_SLICE, tp_go_value_type(c, node->x), 0);
    case N_MAP_TYPE:
        parts[1] = tp_go_value_type(c, node->y);
        parts[0] = tp_go_value_type(c, node->x);
        tp_go_later(c, (go_task){LATER_KEY, node->y->start, .type = parts[1]});
        return tp_go_intern(c, &(go_type){TP_MAP, .count = 2, .parts = parts});
    default:
        parts[0] = tp_go_value_type(c, node->x);
        return tp_go_intern(c, &(go_type){TP_CHAN, .count = 1, .split = node->op, .parts = parts});
    }
}
