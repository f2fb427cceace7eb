/* Statements. Where branches go is left to flow.c. */
#include "ir/go/check/check.h"

static void check_statement(go_checker *c, go_node *node);

static void check_list(go_checker *c, go_node *list) {
    GO_EACH(node, list)
        check_statement(c, node);
}

static void check_scoped(go_checker *c, go_node *list) {
    uint32_t scope = tp_go_open_scope(c);
    check_list(c, list);
    tp_go_close_scope(c, scope);
}

/* Checks what is assigned to, and returns its type; NULL for the blank name. */
static go_type *check_target(go_checker *c, go_node *node) {
    go_node *inner = go_unparen(node);
    go_object *variable = inner->kind == N_NAME ? tp_go_find(c, inner->name) : NULL;
    if (inner->kind == N_NAME && inner->name == c->go->blank)
        return NULL;
    bool used = variable && variable->used, valid = tp_go_value(c, node);
    if (variable && variable->kind == O_VAR)
        variable->used = used;
    if (valid && node->mode != M_VARIABLE && node->mode != M_MAP_INDEX)
        valid = tp_go_reject(c, node, "cannot assign to %X", node);
    if (valid)
        tp_go_note_write(c, node, false);
    return node->type;
}

static void check_assignment(go_checker *c, go_node *node) {
    uint32_t count = go_count(node->x), i = 0;
    go_type **types = TP_NEW(c->go->nodes, go_type *, count);
    GO_EACH(target, node->x)
        types[i++] = check_target(c, target);
    tp_go_initialise(c, types, count, node->y, node, "assignment");
}

/* A name that is declared here has the flag F_DECLARES. */
static void check_definition(go_checker *c, go_node *node) {
    uint32_t count = go_count(node->x), i = 0;
    go_type **types = TP_NEW(c->go->nodes, go_type *, count);
    bool any_new = false;
    GO_EACH(name, node->x) {
        go_object *old = name->kind == N_NAME ? name->name->local : NULL;
        if (name->kind != N_NAME) {
            any_new = !tp_go_reject(c, name, "%E on the left of := is not a name", name);
        } else if (old && old->slot >= c->place.scope) {
            types[i] = check_target(c, name);
        } else if (name->name != c->go->blank) {
            name->flags |= F_DECLARES;
            any_new = true;
        }
        for (const go_node *before = node->x; name->kind == N_NAME && before != name;
             before = before->next)
            if (types[i] && before->name == name->name)
                tp_go_error(c, name->start, "%N is repeated on the left of :=", name->name);
        i++;
    }
    tp_go_initialise(c, types, count, node->y, node, "assignment");
    if (!any_new)
        tp_go_error(c, node->at, "no new variables on the left of :=");
    GO_EACH(name, node->x) {
        if (name->flags & F_DECLARES) {
            go_give(name, M_VARIABLE, *types);
            tp_go_declare(c, name->object = tp_go_new_local(c, name, *types));
        }
        types++;
    }
}

static void check_update(go_checker *c, go_node *node) {
    go_node *x = node->x;
    bool valid = tp_go_value(c, x);
    if (node->y ? !tp_go_value(c, node->y) || !valid : !valid)
        return;
    if (x->mode != M_VARIABLE && x->mode != M_MAP_INDEX)
        tp_go_reject(c, x, "cannot assign to %X", x);
    else if (!node->y && !tp_go_all(c, x->type, IS_NUMBER))
        tp_go_reject(c, x, "cannot increment or decrement %X", x);
    else if (!node->y || tp_go_binary(c, node, x, node->y))
        tp_go_note_write(c, x, false);
}

/* Whether the value of a checked call or receive may be dropped. */
static bool may_stand_alone(go_node *node) {
    node = go_unparen(node);
    if (node->kind != N_CALL)
        return node->kind == N_UNARY && node->op == T_ARROW;
    return node->x->mode == M_BUILTIN
               ? tp_go_builtin_is_statement((go_builtin)node->x->object->index)
               : node->x->mode != M_TYPE;
}

static void check_send(go_checker *c, go_node *node) {
    bool valid = tp_go_value(c, node->x);
    go_type *channel = tp_go_core(c, node->x->type);
    if (!tp_go_operand(c, node->y) || !valid)
        return;
    if (channel->kind != TP_CHAN || channel->split == TP_RECEIVE)
        tp_go_reject(c, node->x, "cannot send to %X", node->x);
    else
        tp_go_assign(c, node->y, go_elem(channel), "send");
}

static void check_return(go_checker *c, go_node *node) {
    const go_func *home = c->place.func->home;
    uint32_t count = go_result_count(home->type);
    go_object **results = home->variables + home->type->split;
    if (node->list || !home->named_results)
        tp_go_initialise(c, TP_COPY(c->go->nodes, home->type->parts + home->type->split, count),
                         count, node->list, node, "return statement");
    for (uint32_t i = 0; i < count; i++) {
        if (!node->list && results[i]->name->local && results[i]->name->local != results[i])
            tp_go_error(c, node->start, "the result %N is not in scope at this return",
                        results[i]->name);
        tp_go_capture(c, c->place.func, results[i]);
    }
}

static void check_defer(go_checker *c, go_node *node) {
    if (node->kind == N_DEFER && node->x->x->kind == N_FUNC_LIT)
        node->x->x->body->flags |= F_DEFERRED;
    if (tp_go_any(c, node->x, NULL) && !may_stand_alone(node->x))
        tp_go_error(c, node->x->start, "%s discards the result of %E",
                    node->kind == N_GO ? "go" : "defer", node->x);
    go_func *func = c->place.func, *home = func->home;
    if (node->kind == N_DEFER && !home->defers) {
        c->place.func = home;
        home->defers = tp_go_new_local(c, NULL, c->basic[TP_UNSAFE_POINTER]);
        home->defers->assigned = true;
        c->place.func = func;
    }
    if (node->kind == N_DEFER)
        tp_go_capture(c, func, home->defers);
}

static void check_condition(go_checker *c, go_node *node) {
    if (node && tp_go_value(c, node) && tp_go_assign(c, node, NULL, "condition") &&
        !tp_go_all(c, node->type, IS_BOOL))
        tp_go_reject(c, node, "the condition %X is not a bool", node);
}

static void check_defaults(go_checker *c, const go_node *node) {
    bool seen = false;
    GO_EACH(clause, node->body) {
        if (seen && clause->flags & F_DEFAULT)
            tp_go_error(c, clause->start, "more than one default");
        seen |= clause->flags & F_DEFAULT;
    }
}

static void check_switch(go_checker *c, go_node *node) {
    go_node *tag = node->x;
    if (tag && tp_go_value(c, tag) && tp_go_assign(c, tag, NULL, "switch") &&
        tp_go_complete(c, tag->type) & G_INCOMPARABLE && !tp_go_all(c, tag->type, HAS_NIL))
        tp_go_reject(c, tag, "cannot switch on %X", tag);
    tp_map seen = {};
    GO_EACH(clause, node->body) {
        GO_EACH(value, clause->list) {
            go_node subject = tag ? *tag : (go_node){.mode = M_VALUE, .type = c->basic[TP_BOOL]};
            go_node comparison = {N_BINARY, T_EQ, .start = value->start, .end = value->end};
            if (tp_go_value(c, value) && subject.mode &&
                tp_go_binary(c, &comparison, value, &subject) && value->mode == M_CONST &&
                value->value->kind != C_BOOL)
                tp_go_note_constant(c, &seen, value, "a switch");
        }
        check_scoped(c, clause->body);
    }
}

/* Returns the case's type; that of nil is untyped. */
static go_type *check_type_case(go_checker *c, go_node *node, const go_node *subject,
                                tp_map *seen) {
    const go_object *object =
        go_unparen(node)->kind == N_NAME ? tp_go_find(c, go_unparen(node)->name) : NULL;
    bool is_nil = object && object->kind == O_NIL;
    go_type *type = is_nil && tp_go_value(c, node) ? node->type : tp_go_value_type(c, node);
    const char *why;
    if (tp_map_entry_for(seen, c->go->nodes, &type->canonical, sizeof type)->number++)
        tp_go_error(c, node->start, "duplicate case %T in a type switch", type);
    if (!is_nil && subject->mode && go_under(c, type)->kind != TP_INTERFACE &&
        !tp_go_implements(c, type, subject->type, false, &why))
        tp_go_error(c, node->start, "impossible case: %T does not implement %T (%s)", type,
                    subject->type, why);
    return type;
}

static void check_type_switch(go_checker *c, go_node *node) {
    go_node *subject = node->x, *name = node->y;
    if (tp_go_value(c, subject) && !go_is_interface(c, subject->type))
        tp_go_reject(c, subject, "%X is not an interface", subject);
    if (name && name->name == c->go->blank)
        tp_go_error(c, name->start, "no new variable on the left of :=");
    tp_map seen = {};
    bool used = false;
    GO_EACH(clause, node->body) {
        go_type *type = subject->type;
        GO_EACH(each, clause->list) {
            go_type *matched = check_type_case(c, each, subject, &seen);
            type = !clause->list->next && !go_untyped(matched) ? matched : type;
        }
        uint32_t scope = tp_go_open_scope(c);
        if (name)
            tp_go_declare(c, clause->object = tp_go_new_local(c, name, type));
        check_list(c, clause->body);
        if (name)
            used |= clause->object->used, clause->object->used = true;
        tp_go_close_scope(c, scope);
    }
    if (name && !used && name->name != c->go->blank)
        TP_PUSH(&c->go->arena, &c->unused, tp_go_new_local(c, name, subject->type));
}

static void check_select(go_checker *c, go_node *node) {
    GO_EACH(clause, node->body) {
        go_node *step = clause->list;
        go_node *receive = !step                                      ? NULL
                           : step->kind == N_EXPRESSION               ? step->x
                           : step->kind == N_ASSIGN && !step->y->next ? step->y
                                                                      : NULL;
        if (step && step->kind != N_SEND &&
            (!receive || go_unparen(receive)->kind != N_UNARY ||
             go_unparen(receive)->op != T_ARROW))
            tp_go_error(c, step->start, "a case of a select must send or receive");
        uint32_t scope = tp_go_open_scope(c);
        check_list(c, step);
        check_list(c, clause->body);
        tp_go_close_scope(c, scope);
    }
}

/* The type of the callback, if `func` is an iterator. */
static go_type *yield_of(go_checker *c, const go_type *func) {
    go_type *yield =
        func->count == 1 && func->split == 1 ? tp_go_core(c, func->parts[0]) : c->invalid;
    bool fits = yield->kind == TP_FUNC && yield->split <= 2 && go_result_count(yield) == 1 &&
                go_same(yield->parts[yield->split], c->basic[TP_BOOL]);
    return fits ? yield : NULL;
}

/* Sets the types of what each iteration gives, and returns how many there are, or -1. */
static int range_types(go_checker *c, go_type *type, go_type **types) {
    go_type *core = tp_go_core(c, type), *yield;
    if (core->kind == TP_POINTER && tp_go_core(c, go_elem(core))->kind == TP_ARRAY)
        core = tp_go_core(c, go_elem(core));
    types[0] = c->basic[TP_INT];
    if (go_is(core, IS_INTEGER))
        return types[0] = type, 1;
    switch (core->kind) {
    case K_UNTYPED_STRING:
    case TP_STRING: return types[1] = c->rune, 2;
    case TP_MAP: types[0] = go_key(core); [[fallthrough]];
    case TP_ARRAY:
    case TP_SLICE: return types[1] = go_elem(core), 2;
    case TP_CHAN: return types[0] = go_elem(core), core->split == TP_SEND ? -1 : 1;
    case TP_FUNC:
        if (!(yield = yield_of(c, core)))
            return -1;
        memcpy(types, yield->parts, yield->split * sizeof *types);
        return (int)yield->split;
    default: return -1;
    }
}

static go_func *open_function(go_checker *c, go_type *type, go_node *body) {
    go_func *func = TP_NEW(c->go->nodes, go_func, 1);
    *func = (go_func){.outer = c->place.func,
                      .home = func,
                      .body = body,
                      .type = type,
                      .is_deferred = body->flags & F_DEFERRED};
    return c->place.func = func;
}

static void open_loop_body(go_checker *c, go_node *loop, go_type *yield) {
    go_object *state = tp_go_new_local(c, NULL, c->basic[TP_INT]);
    state->assigned = true;
    go_func *func = loop->func = open_function(c, yield, loop->body);
    func->home = func->outer->home;
    func->loop_state = state;
    tp_go_capture(c, func, state);
}

static void check_range_variable(go_checker *c, go_node *loop, go_node *variable, go_type *type) {
    go_type *target = loop->op == T_DEFINE ? NULL : check_target(c, variable);
    if (go_untyped(type)) {
        if (tp_go_assign(c, loop->x, target, "range clause") &&
            !tp_go_all(c, loop->x->type, IS_INTEGER))
            tp_go_reject(c, loop->x, "cannot range over %X", loop->x);
        type = loop->x->type;
    }
    if (loop->op != T_DEFINE) {
        if (target && !tp_go_assignable(c, type, target, NULL))
            tp_go_error(c, variable->start, "cannot assign %T to %X in a range clause", type,
                        variable);
    } else if (variable->kind != N_NAME) {
        tp_go_error(c, variable->start, "%E on the left of := is not a name", variable);
    } else if (variable->name != c->go->blank) {
        variable->flags |= F_DECLARES;
        go_give(variable, M_VARIABLE, type);
        tp_go_declare(c, variable->object = tp_go_new_local(c, variable, type));
        variable->object->assigned = c->place.file->language < 22;
    }
}

static void check_range(go_checker *c, go_node *node) {
    go_node *x = node->x;
    go_type *types[2];
    bool has_call = c->place.has_call;
    c->place.has_call = false;
    int count = tp_go_value(c, x) ? range_types(c, x->type, types) : -1, i = 0;
    node->flags |= c->place.has_call ? F_CALLS : 0;
    c->place.has_call |= has_call;
    if (count < 0)
        tp_go_reject(c, x, "cannot range over %X", x);
    else if ((int)go_count(node->list) > count)
        tp_go_error(c, node->list->start, "a range over %X permits %d iteration variables", x,
                    count);
    go_func *outer = c->place.func;
    if (count >= 0 && tp_go_core(c, x->type)->kind == TP_FUNC)
        open_loop_body(c, node, yield_of(c, tp_go_core(c, x->type)));
    uint32_t declared = c->locals.count;
    GO_EACH(variable, node->list) {
        check_range_variable(c, node, variable, i < count ? types[i] : c->invalid);
        i++;
    }
    if (node->op == T_DEFINE && c->locals.count == declared)
        tp_go_error(c, node->at, "no new variables on the left of :=");
    tp_go_assign(c, x, NULL, "range clause");
    check_statement(c, node->body);
    c->place.func = outer;
}

static void check_compound(go_checker *c, go_node *node) {
    if (node->kind == N_RANGE) {
        check_range(c, node);
        return;
    }
    check_list(c, node->init);
    if (node->kind == N_IF || node->kind == N_FOR) {
        check_condition(c, node->x);
        check_statement(c, node->body);
        check_list(c, node->y);
        return;
    }
    check_defaults(c, node);
    (node->kind == N_SWITCH   ? check_switch
     : node->kind == N_SELECT ? check_select
                              : check_type_switch)(c, node);
}

static void check_statement(go_checker *c, go_node *node) {
    go_check_depth(c->go, node->start);
    switch (node->kind) {
    case N_BLOCK: check_scoped(c, node->list); break;
    case N_EXPRESSION:
        if (tp_go_any(c, node->x, NULL) && !may_stand_alone(node->x))
            tp_go_reject(c, node->x, "%X is not used", node->x);
        break;
    case N_SEND: check_send(c, node); break;
    case N_ASSIGN: (node->op == T_DEFINE ? check_definition : check_assignment)(c, node); break;
    case N_UPDATE: check_update(c, node); break;
    case N_GO:
    case N_DEFER: check_defer(c, node); break;
    case N_RETURN: check_return(c, node); break;
    case N_BRANCH: break;
    case N_LABELED: check_list(c, node->x); break;
    case N_IF ... N_SELECT: {
        uint32_t scope = tp_go_open_scope(c);
        check_compound(c, node);
        tp_go_close_scope(c, scope);
        break;
    }
    default: tp_go_local_declaration(c, node);
    }
}

static go_object *declare_parameter(go_checker *c, const go_node *field, go_type *type) {
    go_object *variable = tp_go_new_local(c, field->y, type);
    variable->used = true;
    tp_go_declare(c, variable);
    return variable;
}

go_func *tp_go_check_body(go_checker *c, go_node *receiver, go_type *receiver_type,
                          go_node *signature, go_type *type, go_node *body) {
    go_func *func = open_function(c, type, body);
    func->variables = TP_NEW(c->go->nodes, go_object *, type->count);
    func->named_results = signature->y && signature->y->y;
    if (receiver)
        func->receiver = declare_parameter(c, receiver, receiver_type);
    uint32_t i = 0;
    for (const go_node *field = signature->list; i < type->count; field = field->next, i++) {
        field = i == type->split ? signature->y : field;
        func->variables[i] = declare_parameter(c, field, type->parts[i]);
        func->variables[i]->assigned = i >= type->split;
    }
    check_list(c, body->list);
    tp_go_check_flow(c, func);
    c->place.func = func->outer;
    return func;
}
