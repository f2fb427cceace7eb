/* Statements: assignments, declarations, conditions, and everything that leaves a block. */
#include "ir/go/build/build.h"

static void declare_from(go_builder *g, go_object *variable, go_node *value) {
    go_type *type = concrete(g, variable->type);
    if (!tp_goir_lives_in_memory(lowered(g, type))) {
        tp_goir_declare(g, variable, tp_goir_value_as(g, value, type));
        return;
    }
    tp_goir_declare(g, variable, TP_NO_VALUE);
    tp_goir_initialise(g, tp_goir_variable(g, variable), value);
}

static bool declares(const go_node *target) {
    return target->flags & F_DECLARES;
}

static go_location *locate_targets(go_builder *g, go_node *targets) {
    go_location *places = TP_NEW(g->arena, go_location, go_count(targets)), *place = places;
    for (go_node *target = targets; target; target = target->next, place++) {
        *place = declares(target) ? (go_location){.kind = AT_BLANK} : tp_goir_locate(g, target);
        /* An earlier assignment of the statement may change the key's bytes. */
        if (place->has_borrowed_key)
            place->key = RUNTIME(g, "CloneString", place->key);
        place->has_borrowed_key = false;
    }
    return places;
}

static void store_all(go_builder *g, go_node *targets, const go_location *place,
                      const go_operand *value) {
    for (go_node *target = targets; target; target = target->next, place++, value++) {
        if (declares(target))
            tp_goir_declare(g, target->object,
                            tp_goir_coerce(g, *value, concrete(g, target->object->type)));
        else if (place->kind != AT_BLANK)
            tp_goir_store(g, *place, tp_goir_coerce(g, *value, place->type));
    }
}

void tp_goir_assign(go_builder *g, go_node *targets, const go_operand *values) {
    GO_EACH(target, targets)
        tp_goir_hoist(g, target);
    store_all(g, targets, locate_targets(g, targets), values);
}

static void assignment(go_builder *g, go_node *targets, go_node *values) {
    GO_EACH(target, targets)
        tp_goir_hoist(g, target);
    GO_EACH(value, values)
        tp_goir_hoist(g, value);
    if (targets->next) {
        go_location *places = locate_targets(g, targets);
        store_all(g, targets, places, tp_goir_operands(g, values).at);
    } else if (declares(targets)) {
        declare_from(g, targets->object, values);
    } else {
        go_location from = tp_goir_locate(g, values);
        if (from.kind != AT_ADDRESS || !tp_goir_lives_in_memory(lowered(g, from.type)))
            from = at_value(from.type, tp_goir_load(g, from));
        else
            from = at_address(from.type, tp_goir_address(g, from));
        tp_goir_copy(g, tp_goir_locate(g, targets), from);
    }
}

static void declaration(go_builder *g, go_node *node) {
    GO_EACH(name, node->list) {
        name->flags |= F_DECLARES;
        if (!node->y)
            tp_goir_declare(g, name->object, TP_NO_VALUE);
    }
    if (node->y)
        assignment(g, node->list, node->y);
}

static void update(go_builder *g, go_node *node) {
    tp_goir_hoist(g, node->x);
    tp_goir_hoist(g, node->y);
    go_location at = tp_goir_locate(g, node->x);
    go_operand y =
        node->y
            ? operand(g, node->y)
            : (go_operand){tp_goir_constant(g, tp_go_int(&g->c->arithmetic, 1), at.type), at.type};
    /* An operation that may panic must not have made the entry first. */
    bool may_panic =
        node->op == T_DIV || node->op == T_REM || node->op == T_SHL || node->op == T_SHR;
    if (at.kind == AT_ADDRESS || (at.kind == AT_MAP && !may_panic))
        at = at_address(at.type, tp_goir_address(g, at));
    go_operand x = {tp_goir_load(g, at), at.type};
    set_pos(g, node->at);
    tp_goir_store(g, at, tp_goir_binary(g, node->op, x, y));
}

static void return_values(go_builder *g, go_node *node) {
    const go_func *home = g->func->home;
    go_type *type = concrete(g, home->type);
    GO_EACH(value, node->list)
        tp_goir_hoist(g, value);
    go_operands given = tp_goir_operands(g, node->list);
    tp_value *results = TP_NEW(g->arena, tp_value, given.count);
    for (uint32_t i = 0; i < given.count; i++)
        results[i] = tp_goir_coerce(g, given.at[i], type->parts[type->split + i]);
    set_pos(g, node->start);
    /* Results need only be stored if something may yet look at them. */
    bool seen = home != g->func || home->defers;
    for (uint32_t i = 0; i < given.count; i++) {
        go_object *result = home->variables[type->split + i];
        if (seen || result->captured || result->addressed)
            tp_goir_store(g, tp_goir_variable(g, result), results[i]);
    }
    if (seen || !given.count)
        tp_goir_leave(g, node);
    else
        tp_build_return(g->b, results, given.count);
}

static go_target *find_target(go_builder *g, const go_node *node) {
    for (uint32_t i = g->targets.count; i--;)
        if (g->targets.at[i].node == node)
            return &g->targets.at[i];
    return NULL;
}

static tp_block label_block(go_builder *g, const go_node *label) {
    if (!find_target(g, label))
        TP_PUSH(g->arena, &g->targets, {label, .again = new_block(g)});
    return find_target(g, label)->again;
}

/* Does a branch, or a return whose results have been stored. */
void tp_goir_leave(go_builder *g, const go_node *statement) {
    for (uint32_t i = 0; i < g->func->exits.count; i++) {
        if (g->func->exits.at[i] == statement) {
            tp_goir_leave_loop_body(g, i + 1);
            return;
        }
    }
    if (statement->kind == N_RETURN)
        tp_goir_return(g);
    else if (statement->op == T_FALLTHROUGH)
        jump(g, g->next_case);
    else if (statement->op == T_GOTO)
        jump(g, label_block(g, statement->target));
    else
        jump(g, statement->op == T_BREAK ? find_target(g, statement->target)->leave
                                         : find_target(g, statement->target)->again);
}

static void conditional(go_builder *g, go_node *node) {
    tp_goir_statements(g, node->init);
    if (!is_reached(g))
        return;
    tp_block yes = new_block(g), no = new_block(g), done = node->y ? new_block(g) : no;
    tp_goir_branch(g, node->x, yes, no);
    if (resume(g, yes))
        tp_goir_statements(g, node->body);
    jump(g, done);
    if (node->y && resume(g, no))
        tp_goir_statements(g, node->y);
    jump(g, done);
    resume(g, done);
}

static void statement(go_builder *g, go_node *node) {
    go_check_depth(g->p->go, node->start);
    set_pos(g, node->start);
    tp_goir_set_origin(g, node);
    tp_goir_find_fork_join(g, node);
    if (node->flags & F_FORK_JOIN && node->kind != N_TYPE_DECL) {
        tp_goir_build_fork_join(g, node);
        return;
    }
    switch (node->kind) {
    case N_BLOCK: tp_goir_statements(g, node->list); break;
    case N_EXPRESSION: tp_goir_hoist(g, node->x); break;
    case N_SEND: tp_goir_send(g, node); break;
    case N_ASSIGN: assignment(g, node->x, node->y); break;
    case N_VAR_DECL: declaration(g, node); break;
    case N_UPDATE: update(g, node); break;
    case N_GO:
    case N_DEFER: tp_goir_delay(g, node); break;
    case N_RETURN: return_values(g, node); break;
    case N_BRANCH: tp_goir_leave(g, node); break;
    case N_IF: conditional(g, node); break;
    case N_FOR:
    case N_RANGE: {
        bool repeats = g->may_repeat;
        g->may_repeat = true;
        (node->kind == N_FOR ? tp_goir_for : tp_goir_range)(g, node);
        g->may_repeat = repeats;
        break;
    }
    case N_SWITCH: tp_goir_switch(g, node); break;
    case N_TYPE_SWITCH: tp_goir_type_switch(g, node); break;
    case N_SELECT: tp_goir_select(g, node); break;
    case N_LABELED:
        if (node->flags & F_JUMPED_TO) {
            g->may_repeat = true;
            jump(g, label_block(g, node));
            tp_builder_enter(g->b, label_block(g, node));
        }
        tp_goir_statements(g, node->x);
        break;
    default: break;
    }
}

static bool is_jumped_to(const go_node *node) {
    while (node && node->kind == N_LABELED && !(node->flags & F_JUMPED_TO))
        node = node->x;
    return node && node->kind == N_LABELED;
}

/* Code that nothing reaches is not built, so what it would call is not needed. That is not known of
 * code before a label, since a later goto may lead there and use its variables. */
void tp_goir_statements(go_builder *g, go_node *list) {
    const go_node *last_label = NULL;
    GO_EACH(node, list)
        last_label = is_jumped_to(node) ? node : last_label;
    GO_EACH(node, list) {
        if (!is_reached(g) && !last_label)
            return;
        if (!is_reached(g) && !is_jumped_to(node))
            enter(g, new_block(g));
        statement(g, node);
        last_label = node == last_label ? NULL : last_label;
    }
}
