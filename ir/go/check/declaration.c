/* Resolving declarations of constants, variables, types and functions. */
#include "ir/go/check/check.h"

static go_node *nth(go_node *list, uint32_t index) {
    for (; list && index; index--)
        list = list->next;
    return list;
}

static void bind_param(go_checker *c, const go_node *name, go_type *param) {
    go_object *binding = tp_go_new_object(c, O_TYPE, name, c->go->nodes);
    binding->resolved = true;
    binding->type = param;
    tp_go_declare(c, binding);
}

static go_node *params_of(const go_object *generic) {
    const go_node *node = generic->declaration;
    return node->kind == N_TYPE_DECL ? node->list : node->x->type_params;
}

static void make_params(go_checker *c, go_object *generic) {
    const go_object *outer = generic->global ? NULL : c->place.declaration;
    uint32_t implicit = outer ? outer->param_count : 0,
             count = implicit + go_count(params_of(generic));
    if (count > UINT16_MAX)
        tp_go_too_deep(c->go, generic->pos);
    generic->implicit_count = (uint16_t)implicit;
    generic->param_count = (uint16_t)count;
    generic->params = TP_NEW(&c->go->arena, go_type *, count);
    for (uint32_t i = 0; i < implicit; i++)
        generic->params[i] = outer->params[i];
    GO_EACH(field, params_of(generic)) {
        go_object *param = tp_go_new_object(c, O_TYPE, field->y, &c->go->arena);
        param->link = generic;
        generic->params[implicit++] = tp_go_new_param(c, param);
    }
}

static void bind_params(go_checker *c, const go_object *generic) {
    go_type **param = generic->params + generic->implicit_count;
    GO_EACH(field, params_of(generic))
        bind_param(c, field->y, *param++);
}

static void read_bounds(go_checker *c, go_object *generic) {
    go_type **param = generic->params + generic->implicit_count, *bound = NULL;
    const go_node *shared = NULL;
    generic->bounds_known = true;
    GO_EACH(field, params_of(generic)) {
        if (field->x != shared)
            bound = tp_go_constraint(c, field->x);
        if (bound->kind == K_PARAM) {
            tp_go_error(c, field->x->start, "cannot use a type parameter as a constraint");
            bound = c->invalid;
        }
        shared = field->x;
        (*param++)->bound = bound;
    }
}

void tp_go_resolve_bounds(go_checker *c, go_object *generic) {
    if (generic->bounds_known || !generic->global)
        return;
    go_place place = tp_go_move_to(c, generic->file, generic);
    bind_params(c, generic);
    read_bounds(c, generic);
    tp_go_move_back(c, place);
}

static go_type *read_underlying(go_checker *c, const go_object *named) {
    go_node *node = named->declaration->x;
    go_type *type = tp_go_any_type(c, node);
    if (type->kind != K_PARAM)
        return go_under(c, type);
    tp_go_error(c, node->start,
                "cannot use a type parameter as the right side of a type declaration");
    return c->invalid;
}

go_type *tp_go_declared_underlying(go_checker *c, go_object *named) {
    if (!named->global)
        return read_underlying(c, named);
    go_place place = tp_go_move_to(c, named->file, named);
    bind_params(c, named);
    go_type *underlying = read_underlying(c, named);
    tp_go_move_back(c, place);
    return underlying;
}

static void resolve_type(go_checker *c, go_object *object) {
    go_node *node = object->declaration;
    make_params(c, object);
    if (!(node->flags & F_ALIAS)) {
        object->type = tp_go_instance(c, object, object->params);
        object->resolved = true;
        tp_go_later(c, (go_task){LATER_VALID, object->pos, .type = object->type});
        if (object->global)
            return;
    }
    uint32_t scope = tp_go_open_scope(c);
    bind_params(c, object);
    /* What a local declaration says can be read only now, while its scope lasts. */
    if (!object->global)
        read_bounds(c, object);
    if (node->flags & F_ALIAS)
        object->type = tp_go_any_type(c, node->x);
    else
        go_under(c, object->type);
    if (node->list && object->type->kind == K_PARAM && object->type->object->link == object)
        tp_go_error(c, node->x->start, "cannot use a type parameter of an alias as its right side");
    tp_go_close_scope(c, scope);
}

static void resolve_const(go_checker *c, go_object *object) {
    go_node *node = object->declaration, *value = nth(node->y, object->index);
    const go_const *outer = c->place.iota;
    c->place.iota = tp_go_int(&c->arithmetic, node->iota);
    go_type *type = node->x ? tp_go_any_type(c, node->x) : NULL;
    object->type = c->invalid;
    if (!object->index && go_count(node->y) > go_count(node->list))
        tp_go_error(c, object->pos, "extra expression in a const declaration");
    if (!value)
        tp_go_error(c, object->pos, "missing expression for the constant %N", object->name);
    else if (type && (type->kind == K_PARAM || !go_is(go_under(c, type), IS_CONSTANT)))
        tp_go_error(c, node->x->start, "invalid constant type %T", type);
    else if (tp_go_value(c, value) && value->mode != M_CONST)
        tp_go_reject(c, value, "%X is not constant", value);
    else if (value->mode && (!type || tp_go_assign(c, value, type, "constant declaration")))
        object->type = value->type, object->value = value->value;
    c->place.iota = outer;
}

/* Checks the values of a `var`; the types that it gives are those of all its names. */
static go_type **initialise_all(go_checker *c, go_node *node, go_type *declared) {
    uint32_t count = go_count(node->list);
    go_type **types = TP_NEW(c->go->nodes, go_type *, count);
    for (uint32_t i = 0; i < count; i++)
        types[i] = declared;
    if (node->y)
        tp_go_initialise(c, types, count, node->y, node, "variable declaration");
    return types;
}

static void report_unused(go_checker *c, uint32_t first, size_t reports_before) {
    bool clean = c->go->ctx->reports.count == reports_before;
    for (uint32_t i = first; clean && i < c->unused.count; i++)
        if (!(c->unused.at[i]->type->flags & G_INVALID))
            tp_go_error(c, c->unused.at[i]->pos, "declared and not used: %N",
                        c->unused.at[i]->name);
    c->unused.count = first;
}

static void initialise_global(go_checker *c, go_object *variable) {
    go_node *node = variable->declaration;
    uint32_t unused = c->unused.count;
    size_t reports = c->go->ctx->reports.count;
    variable->checked = true;
    if (go_count(node->y) == go_count(node->list)) {
        go_node *value = nth(node->y, variable->index);
        go_type *type = variable->type;
        bool valid =
            tp_go_operand(c, value) && tp_go_assign(c, value, type, "variable declaration");
        variable->type = type ? type : valid ? value->type : c->invalid;
    } else if (node->y) {
        GO_EACH(name, node->list)
            name->object->checked = true, name->object->resolving = !name->object->resolved;
        go_type **types = initialise_all(c, node, variable->type);
        GO_EACH(name, node->list) {
            name->object->type = *types++;
            name->object->uses = variable->uses;
            name->object->resolved = true;
        }
    }
    report_unused(c, unused, reports);
}

void tp_go_check_initialiser(go_checker *c, go_object *variable) {
    go_resolve(c, variable);
    if (variable->checked)
        return;
    go_place place = tp_go_move_to(c, variable->file, variable);
    initialise_global(c, variable);
    tp_go_move_back(c, place);
}

/* The receiver's type parameters are other names for those of its type. */
static go_type *bind_receiver(go_checker *c, go_object *method) {
    go_node *node = go_unparen(method->declaration->list->x);
    bool pointer = node->kind == N_UNARY && node->op == T_MUL;
    go_node *index = pointer ? go_unparen(node->x) : node;
    if (index->kind != N_INDEX)
        return tp_go_value_type(c, node);
    if (!tp_go_any(c, index->x, NULL))
        return c->invalid;
    go_object *base = index->x->object;
    if (index->x->mode != M_GENERIC_TYPE || base->declaration->flags & F_ALIAS ||
        base->param_count != go_count(index->list)) {
        tp_go_error(c, index->start, "%E is not a generic type with %d parameters", index->x,
                    go_count(index->list));
        base = NULL;
    }
    method->params = base ? base->params : NULL;
    method->param_count = base ? base->param_count : 0;
    uint32_t i = 0;
    GO_EACH(name, index->list) {
        if (name->kind == N_NAME)
            bind_param(c, name, base ? base->params[i++] : c->invalid);
        else
            tp_go_error(c, name->start, "a receiver's type parameter must be a name");
    }
    return !base ? c->invalid : pointer ? tp_go_wrap(c, TP_POINTER, base->type, 0) : base->type;
}

static void check_receiver(go_checker *c, const go_object *method, go_type *receiver) {
    go_type *base = receiver->kind == TP_POINTER ? go_elem(receiver) : receiver;
    uint32_t pos = method->declaration->list->x->start;
    if (base->kind != K_NAMED || !base->object->file ||
        base->object->file->package != method->file->package || base != base->object->type)
        tp_go_error(c, pos, "cannot define methods on %T, which this package does not declare",
                    base);
    else
        tp_go_later(c, (go_task){LATER_VALID, pos, .type = base, .generic = method});
}

static void resolve_func(go_checker *c, go_object *object) {
    go_node *node = object->declaration;
    if (!node->x)
        node->x = tp_go_parse_signature(c->go, object->file, node);
    if (node->list) {
        check_receiver(c, object, node->list->type = bind_receiver(c, object));
    } else {
        make_params(c, object);
        bind_params(c, object);
    }
    object->type = tp_go_type_literal(c, node->x);
    const char *name = object->name->text;
    bool special =
        !node->list && (!strcmp(name, "init") ||
                        (!strcmp(name, "main") && object->name == object->file->package->name));
    if (special && (object->type->count || object->param_count))
        tp_go_error(c, object->pos, "func %s must have no parameters and no results", name);
    if (!node->body &&
        (special || (object->param_count && object->file->package->origin == GO_USER)))
        tp_go_error(c, object->pos, "func %s must have a body", name);
}

void tp_go_resolve_slowly(go_checker *c, go_object *object) {
    go_check_depth(c->go, object->pos);
    if (object->resolving) {
        tp_go_error(c, object->pos, "invalid cycle in the declaration of %N", object->name);
        return;
    }
    object->resolving = true;
    go_place place = tp_go_move_to(c, object->file, object);
    if (object->kind == O_CONST)
        resolve_const(c, object);
    else if (object->kind == O_TYPE)
        resolve_type(c, object);
    else if (object->kind == O_FUNC)
        resolve_func(c, object);
    else if (object->declaration->x)
        object->type = tp_go_value_type(c, object->declaration->x);
    else
        initialise_global(c, object);
    tp_go_move_back(c, place);
    object->resolved = true;
}

void tp_go_local_declaration(go_checker *c, go_node *node) {
    if (node->kind == N_TYPE_DECL) {
        go_object *object = tp_go_new_object(c, O_TYPE, node->y, &c->go->arena);
        object->declaration = node;
        object->resolving = true;
        object->index = ++c->local_type_count;
        tp_go_declare(c, object);
        resolve_type(c, object);
        object->resolved = true;
        return;
    }
    bool variables = node->kind == N_VAR_DECL;
    go_type **types =
        variables ? initialise_all(c, node, node->x ? tp_go_value_type(c, node->x) : NULL) : NULL;
    uint32_t index = 0;
    GO_EACH(name, node->list) {
        if (variables) {
            name->object = tp_go_new_local(c, name, types[index++]);
            continue;
        }
        name->object = tp_go_new_object(c, O_CONST, name, c->go->nodes);
        name->object->declaration = node;
        name->object->index = index++;
        name->object->resolved = true;
        resolve_const(c, name->object);
    }
    GO_EACH(name, node->list)
        tp_go_declare(c, name->object);
}

go_func *tp_go_check_function(go_checker *c, go_object *function, tp_arena *arena) {
    go_type *type = go_resolve(c, function);
    go_node *node = function->declaration, *body = node->body;
    if (function->func || !body || type->kind != TP_FUNC)
        return function->func;
    size_t reports = c->go->ctx->reports.count;
    uint32_t unused = c->unused.count;
    go_place place = tp_go_move_to(c, function->file, function);
    /* Syntax that outlives `arena` must not point into it, and instances need a generic body. */
    bool lasting = !(node->flags & F_UNREAD) || function->param_count;
    c->go->nodes = arena = lasting ? &c->go->arena : arena;
    bool parsed = true;
    if (node->flags & F_UNREAD)
        body = tp_go_parse_unread(c->go, function->file, node, &parsed);
    if (node->list)
        bind_receiver(c, function);
    else
        bind_params(c, function);
    go_func *func = parsed ? tp_go_check_body(c, node->list, node->list ? node->list->type : NULL,
                                              node->x, type, body)
                           : NULL;
    tp_go_move_back(c, place);
    report_unused(c, unused, reports);
    tp_go_run_tasks(c);
    function->checked = true;
    function->func = arena == &c->go->arena ? func : NULL;
    return func;
}
