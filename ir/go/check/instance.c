/* Instantiating generic types and functions. */
#include "ir/go/check/check.h"

/* `from` is used in the argument for `to`; it grows there unless it is the whole argument. */
typedef struct go_flow {
    go_type *from, *to;
    uint32_t pos;
    bool grows;
} go_flow;

static void note_flows(go_checker *c, go_flow flow, go_type *type, uint64_t visit) {
    if (type->kind == K_PARAM && (type != flow.to || flow.grows)) {
        flow.from = type;
        TP_PUSH(&c->go->arena, &c->flows, flow);
    }
    if (!(type->flags & G_GENERIC) || type->stamp == visit)
        return;
    go_check_depth(c->go, flow.pos);
    type->stamp = visit;
    flow.grows = true;
    for (uint32_t i = 0; i < type->count; i++)
        note_flows(c, flow, type->parts[i], visit);
}

/* Records that `generic` is instantiated, and has its constraints checked. */
static void note_instance(go_checker *c, const go_object *generic, go_type **args, uint32_t pos) {
    if (c->place.file->package->origin != GO_USER && !c->place.file->package->checked)
        return;
    if (c->accepts_shapes && !c->place.declaration)
        return;
    tp_go_later(c, (go_task){LATER_SATISFIES, pos, .generic = generic,
                             .args = TP_COPY(&c->go->arena, args, generic->param_count)});
    for (uint32_t i = generic->implicit_count;
         generic->file->package == c->place.file->package && i < generic->param_count; i++)
        note_flows(c, (go_flow){.to = generic->params[i], .pos = pos}, args[i], ++c->stamps);
}

/* Instantiation ends unless a parameter grows around a cycle. Longest paths find one: without it,
 * they settle within as many rounds as there are edges. A parameter's `length` is its distance. */
void tp_go_check_expansion(go_checker *c) {
    const go_flow *grown = NULL;
    for (uint32_t round = 0; round <= c->flows.count && (!round || grown); round++) {
        grown = NULL;
        TP_EACH(flow, c->flows) {
            if (flow->from->length + flow->grows > flow->to->length) {
                flow->to->length = flow->from->length + flow->grows;
                grown = grown && !flow->grows ? grown : flow;
            }
        }
    }
    c->flows.count = 0;
    if (grown)
        tp_go_error(c, grown->pos, "instantiation cycle: %T would grow without end", grown->to);
}

go_node *tp_go_generic_name(go_node *node) {
    while (node->kind == N_PAREN || node->kind == N_INDEX)
        node = node->x;
    return node;
}

static bool finish_function(go_checker *c, go_node *node, go_type *const *args) {
    go_node *name = tp_go_generic_name(node);
    go_object *generic = name->object;
    name->type_arguments = TP_COPY(c->go->nodes, args, generic->param_count);
    note_instance(c, generic, name->type_arguments, node->start);
    go_type *type = tp_go_apply(c, generic, args, generic->type);
    for (; node != name; node = node->x)
        go_give(node, M_VALUE, type);
    return go_give(name, M_VALUE, type);
}

void tp_go_instantiate(go_checker *c, go_node *index) {
    go_node *name = tp_go_generic_name(index);
    go_object *generic = name->object;
    uint32_t given = generic->implicit_count + go_count(index->list), at = 0;
    bool is_type = generic->kind == O_TYPE, valid = true;
    if (given > generic->param_count || (is_type && given < generic->param_count) ||
        index->x != name) {
        tp_go_reject(c, index, "%E takes %d type arguments, not %d", name,
                     generic->param_count - generic->implicit_count, go_count(index->list));
        return;
    }
    go_type **args = TP_NEW(c->go->nodes, go_type *, generic->param_count);
    for (; at < generic->implicit_count; at++)
        args[at] = generic->params[at];
    GO_EACH(arg, index->list)
        valid &= (args[at++] = tp_go_value_type(c, arg)) != c->invalid;
    if (!valid) {
        go_give(index, M_INVALID, c->invalid);
    } else if (is_type) {
        note_instance(c, generic, args, index->start);
        go_give(index, M_TYPE, tp_go_apply(c, generic, args, generic->type));
    } else if (given == generic->param_count) {
        finish_function(c, index, args);
    } else {
        name->type_arguments = args;
        go_give(index, M_GENERIC_FUNC, generic->type);
    }
}

/* The unknowns of all the generic functions in one call. */
typedef struct problem {
    go_checker *c;
    TP_VEC(go_type *) params, args;
    TP_VEC(go_equation) equations;
} problem;

static bool is_being_solved(const problem *p, const go_object *generic) {
    TP_EACH(param, p->params)
        if (*param == generic->params[0])
            return true;
    return generic == p->c->place.declaration;
}

/* Adds a function's parameters, and returns its type. A function that calls itself, or appears
 * twice, needs parameters that are distinct from its own. */
static go_type *add_unknowns(problem *p, go_node *function) {
    go_checker *c = p->c;
    const go_node *name = tp_go_generic_name(function);
    go_object *generic = name->object;
    go_type **params = generic->params;
    if (is_being_solved(p, generic)) {
        params = TP_NEW(c->go->nodes, go_type *, generic->param_count);
        for (uint32_t i = 0; i < generic->param_count; i++)
            params[i] = tp_go_new_param(c, generic->params[i]->object);
        for (uint32_t i = 0; i < generic->param_count; i++)
            params[i]->bound = tp_go_apply(c, generic, params, go_under(c, generic->params[i]));
    }
    for (uint32_t i = 0; i < generic->param_count; i++) {
        TP_PUSH(c->go->nodes, &p->params, params[i]);
        TP_PUSH(c->go->nodes, &p->args, name->type_arguments ? name->type_arguments[i] : NULL);
    }
    return tp_go_apply(c, generic, params, generic->type);
}

static bool solve(problem *p, const go_node *at) {
    return tp_go_infer(p->c, p->params.at, p->args.at, p->params.count, p->equations.at,
                       p->equations.count, at);
}

/* Instantiates a function that add_unknowns took, and moves past its arguments. */
static void finish_next(go_checker *c, go_node *function, go_type ***args) {
    if (function->mode != M_GENERIC_FUNC)
        return;
    finish_function(c, function, *args);
    *args += tp_go_generic_name(function)->object->param_count;
}

bool tp_go_infer_call(go_checker *c, go_node *call, go_node **args, uint32_t count) {
    problem p = {.c = c};
    go_type *func =
        call->x->mode == M_GENERIC_FUNC ? add_unknowns(&p, call->x) : tp_go_core(c, call->x->type);
    for (uint32_t i = 0; i < count; i++) {
        bool packed = func->flags & G_VARIADIC && !(call->flags & F_SPREAD) && i + 1 >= func->split;
        go_equation equation = {packed ? go_elem(func->parts[func->split - 1]) : func->parts[i],
                                args[i]->type, args[i]};
        if (args[i]->mode == M_GENERIC_FUNC)
            equation.arg = add_unknowns(&p, args[i]);
        TP_PUSH(c->go->nodes, &p.equations, equation);
    }
    if (!solve(&p, call))
        return false;
    go_type **found = p.args.at;
    finish_next(c, call->x, &found);
    for (uint32_t i = 0; i < count; i++)
        finish_next(c, args[i], &found);
    return true;
}

bool tp_go_infer_assigned(go_checker *c, go_node *function, go_type *target) {
    if (target && target->flags & G_INVALID)
        return go_give(function, M_INVALID, c->invalid);
    problem p = {.c = c};
    go_type *type = add_unknowns(&p, function);
    if (target && tp_go_core(c, target)->kind == TP_FUNC)
        TP_PUSH(c->go->nodes, &p.equations, {tp_go_core(c, target), type, function});
    else if (!tp_go_generic_name(function)->type_arguments)
        return tp_go_reject(c, function, "cannot use the generic function %E without instantiation",
                            function);
    return solve(&p, function) ? finish_function(c, function, p.args.at)
                               : go_give(function, M_INVALID, c->invalid);
}
