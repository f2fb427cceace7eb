/* Switches on values and on types, select, and the operations on channels. The last are calls of
 * functions that the run time declares and does not define. */
#include "ir/go/build/build.h"

typedef struct clauses {
    tp_block *bodies;
    tp_block leave, otherwise;
    TP_VEC(go_case) cases;
} clauses;

static clauses open_clauses(go_builder *g, const go_node *node) {
    clauses all = {TP_NEW(g->arena, tp_block, go_count(node->body) + 1), .leave = new_block(g)};
    tp_block *body = all.bodies;
    all.otherwise = all.leave;
    GO_EACH(clause, node->body) {
        *body = new_block(g);
        all.otherwise = clause->flags & F_DEFAULT ? *body : all.otherwise;
        for (go_node *item = clause->list; item && node->kind != N_SELECT; item = item->next)
            TP_PUSH(g->arena, &all.cases, {item, *body, (uint32_t)(body - all.bodies)});
        body++;
    }
    TP_PUSH(g->arena, &g->targets, {node, .leave = all.leave});
    return all;
}

static void go_to_if(go_builder *g, tp_value condition, tp_block target) {
    tp_block next = new_block(g);
    tp_build_branch(g->b, condition, target, next);
    enter(g, next);
}

static void test_case(go_builder *g, go_node *tag, go_operand subject, go_node *value,
                      tp_block body) {
    if (!tag) {
        tp_block next = new_block(g);
        if (under(g, type_of(g, value))->kind == TP_BOOL)
            tp_goir_branch(g, value, body, next);
        else
            tp_build_branch(g->b, tp_goir_binary(g, T_EQ, subject, evaluate(g, value)), body, next);
        resume(g, next);
    } else if (tag->mode == M_CONST && value->mode == M_CONST && go_same(tag->type, value->type) &&
               tag->type->kind != K_PARAM) {
        if (tp_go_holds(&g->c->arithmetic, T_EQ, tag->value, value->value))
            jump(g, body);
    } else {
        go_operand other = evaluate(g, value);
        set_pos(g, value->start);
        go_to_if(g, tp_goir_binary(g, T_EQ, subject, other), body);
    }
}

void tp_goir_switch(go_builder *g, go_node *node) {
    tp_goir_statements(g, node->init);
    if (!is_reached(g))
        return;
    go_operand subject = node->x ? evaluate(g, node->x)
                                 : (go_operand){number(g, TP_BOOL, true), g->c->basic[TP_BOOL]};
    clauses all = open_clauses(g, node);
    for (size_t i = 0, count; i < all.cases.count && is_reached(g); i += count ? count : 1) {
        go_case *next = &all.cases.at[i];
        if (!(count = tp_goir_dispatch(g, subject, false, next, all.cases.count - i)))
            test_case(g, node->x, subject, next->node, next->body);
    }
    jump(g, all.otherwise);
    tp_block *body = all.bodies, outer_next = g->next_case;
    for (go_node *clause = node->body; clause; clause = clause->next, body++) {
        g->next_case = body[1];
        if (resume(g, *body))
            tp_goir_statements(g, clause->body);
        jump(g, all.leave);
    }
    g->next_case = outer_next;
    resume(g, all.leave);
}

void tp_goir_type_switch(go_builder *g, go_node *node) {
    tp_goir_statements(g, node->init);
    if (!is_reached(g))
        return;
    go_operand subject = evaluate(g, node->x);
    tp_value any = tp_goir_build_temporary_any(g, subject),
             *tables = TP_NEW(g->arena, tp_value, go_count(node->body));
    clauses all = open_clauses(g, node);
    for (size_t i = 0, count; i < all.cases.count; i += count ? count : 1) {
        go_case *next = &all.cases.at[i];
        if ((count = tp_goir_dispatch(g, (go_operand){any, g->c->any}, true, next,
                                      all.cases.count - i)))
            continue;
        go_to_if(g,
                 next->node->mode == M_TYPE
                     ? tp_goir_holds(g, any, type_of(g, next->node), &tables[next->clause_index])
                     : is_nil(g, part(g, any, 0)),
                 next->body);
    }
    jump(g, all.otherwise);
    uint32_t i = 0;
    for (go_node *clause = node->body; clause; clause = clause->next, i++) {
        if (!resume(g, all.bodies[i]))
            continue;
        bool narrows = go_count(clause->list) == 1 && clause->list->mode == M_TYPE;
        if (narrows)
            tp_goir_add_flow(g->p, subject.type, type_of(g, clause->list));
        if (node->y)
            tp_goir_declare(g, clause->object,
                            narrows ? tp_goir_held(g, any, type_of(g, clause->list), tables[i])
                                    : subject.value);
        tp_goir_statements(g, clause->body);
        jump(g, all.leave);
    }
    resume(g, all.leave);
}

/* Evaluates a send's channel, and a copy of its value. */
static void prepare_send(go_builder *g, go_node *node, tp_value *channel, tp_value *address) {
    tp_goir_hoist(g, node->x);
    tp_goir_hoist(g, node->y);
    go_operand to = operand(g, node->x);
    *channel = to.value;
    *address = tp_goir_spill(g, tp_goir_value_as(g, node->y, go_elem(under(g, to.type))));
}

void tp_goir_send(go_builder *g, go_node *node) {
    tp_value channel, address;
    prepare_send(g, node, &channel, &address);
    tp_goir_refuse(g->p, node->start, "channels are", NULL);
    RUNTIME(g, "send", channel, address);
}

tp_value tp_goir_receive(go_builder *g, go_operand channel) {
    const tp_type *elem = lowered(g, go_elem(under(g, channel.type)));
    tp_goir_refuse(g->p, g->pos, "channels are", NULL);
    tp_value address = zeroed_local(g, elem), open = RUNTIME(g, "receive", channel.value, address);
    return pair(g, tp_build_load(g->b, elem, address), open);
}

static go_node *receive_of(go_node *step) {
    return go_unparen(step->kind == N_ASSIGN ? step->y : step->x);
}

void tp_goir_select(go_builder *g, go_node *node) {
    tp_goir_refuse(g->p, node->start, "select is", NULL);
    uint32_t count = go_count(node->body), i = 0;
    go_type *row = tp_goir_runtime_member(g->p, "selectCase")->type;
    tp_value rows = zeroed_local(g, lowered(g, tp_go_wrap(g->c, TP_ARRAY, row, count))),
             *values = TP_NEW(g->arena, tp_value, count);
    for (go_node *clause = node->body; clause; clause = clause->next, i++) {
        go_node *step = clause->list;
        tp_value channel;
        if (!step)
            continue;
        if (step->kind == N_SEND) {
            prepare_send(g, step, &channel, &values[i]);
        } else {
            channel = evaluate(g, receive_of(step)->x).value;
            values[i] = zeroed_local(g, lowered(g, type_of(g, receive_of(step))));
        }
        tp_value made =
            MAKE(g, lowered(g, row), untyped_pointer(g, channel), untyped_pointer(g, values[i]),
                 number(g, TP_INT, step->kind == N_SEND ? TP_SEND : TP_RECEIVE));
        tp_build_store(
            g->b, offset_pointer(g, rows, i * tp_size_of(lowered(g, row)), lowered(g, row)), made);
    }
    tp_value chosen = RUNTIME(g, "selectAmong", rows, number(g, TP_INT, count));
    clauses all = open_clauses(g, node);
    for (i = 0; i + 1 < count; i++)
        go_to_if(g, op2(g, TP_OP_EQ, part(g, chosen, 0), number(g, TP_INT, i)), all.bodies[i]);
    jump(g, count ? all.bodies[count - 1] : all.leave);
    i = 0;
    for (go_node *clause = node->body; clause; clause = clause->next, i++) {
        enter(g, all.bodies[i]);
        if (clause->list && clause->list->kind == N_ASSIGN)
            tp_goir_assign(g, clause->list->x,
                           (go_operand[]){{tp_build_load(g->b, NULL, values[i]),
                                           type_of(g, receive_of(clause->list))},
                                          {part(g, chosen, 1), g->c->basic[TP_BOOL]}});
        tp_goir_statements(g, clause->body);
        jump(g, all.leave);
    }
    resume(g, all.leave);
}
