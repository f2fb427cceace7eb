/* For statements and range clauses. */
#include "ir/go/build/build.h"

typedef struct loop {
    tp_block head, again, leave;
} loop;

static loop open_loop(go_builder *g, const go_node *node) {
    loop made = {new_block(g), new_block(g), new_block(g)};
    TP_PUSH(g->arena, &g->targets, {node, made.leave, made.again});
    jump(g, made.head);
    tp_builder_enter(g->b, made.head);
    return made;
}

static void continue_if(go_builder *g, const loop *l, tp_value condition) {
    tp_block body = new_block(g);
    tp_build_branch(g->b, condition, body, l->leave);
    enter(g, body);
}

/* Returns whether the end of the body can be reached; if so, goes on there. */
static bool build_body(go_builder *g, const loop *l, go_node *node) {
    tp_goir_statements(g, node->body);
    jump(g, l->again);
    set_pos(g, node->start);
    return resume(g, l->again);
}

static void close_loop(go_builder *g, const loop *l) {
    jump(g, l->head);
    tp_builder_seal(g->b, l->head);
    resume(g, l->leave);
}

static void renew_variables(go_builder *g, const go_node *node) {
    if (node->init && node->init->kind == N_ASSIGN && g->job->object->file->language >= 22)
        GO_EACH(name, node->init->x)
            if (name->flags & F_DECLARES)
                tp_goir_renew(g, name->object);
}

void tp_goir_for(go_builder *g, go_node *node) {
    tp_goir_statements(g, node->init);
    if (!is_reached(g))
        return;
    renew_variables(g, node);
    loop l = open_loop(g, node);
    if (node->x) {
        tp_block body = new_block(g);
        tp_goir_branch(g, node->x, body, l.leave);
        resume(g, body);
    }
    if (build_body(g, &l, node)) {
        renew_variables(g, node);
        tp_goir_statements(g, node->y);
    }
    close_loop(g, &l);
}

/* Before Go 1.22, all iterations share their variables. */
static bool shares_variables(go_builder *g, const go_node *node) {
    return node->op == T_DEFINE && !node->func && g->job->object->file->language < 22;
}

static void bind(go_builder *g, go_node *node, go_operand key, go_operand value) {
    const go_operand *next = (go_operand[]){key, value};
    if (!shares_variables(g, node)) {
        tp_goir_assign(g, node->list, next);
        return;
    }
    for (go_node *name = node->list; name; name = name->next, next++)
        if (name->flags & F_DECLARES)
            tp_goir_store(g, tp_goir_variable(g, name->object), next->value);
}

static bool wants_value(go_builder *g, const go_node *node) {
    return node->list && node->list->next && !is_blank(g, node->list->next);
}

/* Counts up to `count`, with the elements at `items` if there are any. */
static void range_counted(go_builder *g, go_node *node, go_operand count, go_location items) {
    tp_variable counter = variable_of(g, number_like(g, count.value, 0));
    loop l = open_loop(g, node);
    go_operand index = {tp_build_get(g->b, counter), count.type}, element = {.type = items.type};
    continue_if(g, &l, op2(g, TP_OP_LESS, index.value, count.value));
    if (wants_value(g, node)) {
        items.value = op2(g, TP_OP_PTR_INDEX, items.value, index.value);
        element.value = tp_goir_load(g, items);
    }
    bind(g, node, index, element);
    if (build_body(g, &l, node))
        tp_build_set(g->b, counter, op2(g, TP_OP_ADD, index.value, number_like(g, index.value, 1)));
    close_loop(g, &l);
}

static void range_array(go_builder *g, go_node *node, go_type *type) {
    go_type *array = type->kind == TP_POINTER ? under(g, go_elem(type)) : type;
    go_location items = {.type = go_elem(array)};
    if (wants_value(g, node) && type->kind == TP_POINTER) {
        items = tp_goir_follow(g, tp_goir_locate(g, node->x));
    } else if (wants_value(g, node)) {
        items = at_address(type, tp_build_local(g->b, lowered(g, type)));
        tp_goir_copy(g, items, tp_goir_locate(g, node->x));
    } else if (node->flags & F_CALLS) {
        tp_goir_load(g, tp_goir_locate(g, node->x));
    }
    items.type = go_elem(array);
    if (items.value.id)
        items.value = offset_pointer(g, items.value, 0, lowered(g, items.type));
    range_counted(g, node, (go_operand){number(g, TP_INT, array->length), g->c->basic[TP_INT]},
                  items);
}

static void range_string(go_builder *g, go_node *node, tp_value text) {
    tp_variable next = variable_of(g, number(g, TP_INT, 0));
    loop l = open_loop(g, node);
    tp_value index = tp_build_get(g->b, next);
    continue_if(g, &l, op2(g, TP_OP_LESS, index, part(g, text, 1)));
    tp_value byte = tp_build_load(g->b, NULL, op2(g, TP_OP_PTR_INDEX, part(g, text, 0), index));
    tp_variable rune = variable_of(g, resize(g, byte, basic(g, TP_INT32)));
    tp_build_set(g->b, next, op2(g, TP_OP_ADD, index, number(g, TP_INT, 1)));
    tp_block decoded = begin_if(g, op2(g, TP_OP_LEQ, number_like(g, byte, 0x80), byte));
    tp_value both = RUNTIME(g, "decodeRune", text, index);
    tp_build_set(g->b, rune, retype(g, part(g, both, 0), basic(g, TP_INT32)));
    tp_build_set(g->b, next, part(g, both, 1));
    end_if(g, decoded);
    bind(g, node, (go_operand){index, g->c->basic[TP_INT]},
         (go_operand){tp_build_get(g->b, rune), g->c->rune});
    build_body(g, &l, node);
    close_loop(g, &l);
}

static void range_map(go_builder *g, go_node *node, go_type *type, tp_value map) {
    tp_value iterator = tp_goir_spill(g, RUNTIME(g, "StartIterator", map));
    loop l = open_loop(g, node);
    tp_value entry = RUNTIME(g, "AdvanceIterator", iterator);
    continue_if(g, &l, op1(g, TP_OP_NOT, is_nil(g, part(g, entry, 0))));
    go_operand key = {tp_goir_load(g, at_address(go_key(type), part(g, entry, 0))), go_key(type)},
               value = {.type = go_elem(type)};
    if (wants_value(g, node))
        value.value = tp_goir_load(g, at_address(value.type, part(g, entry, 1)));
    bind(g, node, key, value);
    build_body(g, &l, node);
    close_loop(g, &l);
}

static void range_channel(go_builder *g, go_node *node, go_operand channel) {
    loop l = open_loop(g, node);
    tp_value received = tp_goir_receive(g, channel);
    continue_if(g, &l, part(g, received, 1));
    bind(g, node, (go_operand){part(g, received, 0), go_elem(under(g, channel.type))},
         (go_operand){});
    build_body(g, &l, node);
    close_loop(g, &l);
}

static void fail_in_state(go_builder *g, tp_value condition, tp_value state) {
    tp_block passed = begin_if(g, condition);
    tp_goir_raise(g, GO_RUNTIME_ERROR, RUNTIME(g, "describeLoop", state));
    enter(g, passed);
}

/* The body is a closure. To leave for somewhere else it says which exit it took and returns false,
 * and that statement is done again here. */
static void range_function(go_builder *g, go_node *node, go_operand iterator) {
    go_func *body = node->func;
    tp_goir_declare(g, body->loop_state, TP_NO_VALUE);
    go_call call = {.closure = iterator.value, .signature = under(g, iterator.type)};
    TP_PUSH(g->arena, &call.args,
            retype(g, tp_goir_closure(g, body, node, &(tp_func *){}),
                   lowered(g, call.signature->parts[0])));
    tp_goir_invoke(g, call);
    go_location at = tp_goir_variable(g, body->loop_state);
    tp_value state = tp_goir_load(g, at);
    fail_in_state(g, op2(g, TP_OP_EQ, state, number(g, TP_INT, LOOP_RUNNING)),
                  number(g, TP_INT, LOOP_READY));
    tp_goir_store(g, at, number(g, TP_INT, LOOP_OVER));
    for (uint32_t i = 0; i < body->exits.count; i++) {
        tp_block other = begin_if(g, op2(g, TP_OP_EQ, state, number(g, TP_INT, i + 1)));
        tp_goir_leave(g, body->exits.at[i]);
        enter(g, other);
    }
}

void tp_goir_leave_loop_body(go_builder *g, int64_t state) {
    tp_goir_store(g, tp_goir_variable(g, g->func->loop_state), number(g, TP_INT, state));
    tp_build_return(g->b, TP_ARGS(number(g, TP_BOOL, state == LOOP_READY)));
}

void tp_goir_loop_body(go_builder *g) {
    go_node *node = g->job->loop;
    go_type *yield = concrete(g, g->func->type);
    go_location at = tp_goir_variable(g, g->func->loop_state);
    tp_value state = tp_goir_load(g, at);
    fail_in_state(g, op2(g, TP_OP_NEQ, state, number(g, TP_INT, LOOP_READY)), state);
    tp_goir_store(g, at, number(g, TP_INT, LOOP_RUNNING));
    go_operand given[2] = {};
    for (uint32_t i = 0; i < yield->split; i++)
        given[i] = (go_operand){tp_build_arg(g->b, i + 1), yield->parts[i]};
    bind(g, node, given[0], given[1]);
    loop l = {.again = new_block(g), .leave = new_block(g)};
    TP_PUSH(g->arena, &g->targets, {node, l.leave, l.again});
    if (build_body(g, &l, node))
        tp_goir_leave_loop_body(g, LOOP_READY);
    if (resume(g, l.leave))
        tp_goir_leave_loop_body(g, LOOP_STOPPED);
}

void tp_goir_range(go_builder *g, go_node *node) {
    go_type *type = under(g, type_of(g, node->x));
    tp_goir_hoist(g, node->x);
    for (go_node *name = node->list; name && shares_variables(g, node); name = name->next)
        if (name->flags & F_DECLARES)
            tp_goir_declare(g, name->object, TP_NO_VALUE);
    if (type->kind == TP_ARRAY || type->kind == TP_POINTER) {
        range_array(g, node, type);
        return;
    }
    go_operand x = operand(g, node->x);
    set_pos(g, node->start);
    switch (type->kind) {
    case TP_STRING: range_string(g, node, x.value); break;
    case TP_MAP: range_map(g, node, type, x.value); break;
    case TP_CHAN: range_channel(g, node, x); break;
    case TP_FUNC: range_function(g, node, x); break;
    case TP_SLICE:
        lowered(g, go_elem(type));
        range_counted(g, node, (go_operand){part(g, x.value, 1), g->c->basic[TP_INT]},
                      at_address(go_elem(type), part(g, x.value, 0)));
        break;
    default: range_counted(g, node, x, (go_location){});
    }
}
