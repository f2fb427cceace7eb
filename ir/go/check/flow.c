/* Labels, the targets of branches, and whether a function can fall off its end. */
#include "ir/go/check/check.h"

/* A list of statements, and the statement of it that is being walked. */
typedef struct frame {
    const struct frame *outer;
    go_node *owner; /* the loop, switch or select whose body this is, or NULL */
    const go_node *owner_label;
    go_node *list, *current;
    bool may_fall_through;
} frame;

typedef struct label_place {
    go_node *label;
    const go_node *list;
    const go_node *declaration; /* the last of a variable before it in that list, or NULL */
} label_place;

typedef struct walker {
    go_checker *c;
    tp_arena *scratch;
    tp_map places; /* by name, of the lists that have been entered */
    go_nodes labels;
} walker;

static void walk_list(walker *w, frame here);

static go_node *unlabel(go_node *node) {
    while (node->kind == N_LABELED && node->x)
        node = node->x;
    return node;
}

static bool declares_variable(go_node *node) {
    node = unlabel(node);
    return node->kind == N_VAR_DECL || (node->kind == N_ASSIGN && node->op == T_DEFINE);
}

static void add_label(walker *w, label_place place) {
    const go_name *name = place.label->y->name;
    tp_map_entry *entry = tp_map_entry_for(&w->places, w->scratch, &name, sizeof name);
    const label_place *other = entry->pointer;
    if (other)
        tp_go_error(w->c, (other->label->start > place.label->start ? other : &place)->label->start,
                    "label %N is already defined", name);
    else
        entry->pointer = TP_COPY(w->scratch, &place, 1);
    TP_PUSH(w->scratch, &w->labels, place.label);
}

static void add_labels(walker *w, go_node *list) {
    const go_node *declaration = NULL;
    GO_EACH(statement, list) {
        for (go_node *label = statement; label && label->kind == N_LABELED; label = label->x)
            if (label->y->name != w->c->go->blank)
                add_label(w, (label_place){label, list, declaration});
        declaration = declares_variable(statement) ? statement : declaration;
    }
}

static go_node *goto_target(walker *w, const frame *f, const go_node *branch) {
    const go_name *name = branch->y->name;
    const label_place *place = tp_map_get(&w->places, &name, sizeof name);
    if (!place || place->list != f->list)
        return NULL;
    if (place->declaration && place->declaration->start > branch->start)
        tp_go_error(w->c, branch->start, "goto %N jumps over a variable's declaration", name);
    return place->label;
}

static go_node *loop_target(const frame *f, const go_node *branch) {
    bool is_loop = f->owner && (f->owner->kind == N_FOR || f->owner->kind == N_RANGE);
    if (branch->op == T_CONTINUE && !is_loop)
        return NULL;
    if (!branch->y)
        return f->owner;
    if (!f->owner_label || f->owner_label->y->name != branch->y->name ||
        !strcmp(branch->y->name->text, "_"))
        return NULL;
    ((go_node *)f->owner_label)->flags |= F_BROKEN;
    return f->owner;
}

/* Follows a branch or a return outwards, telling each loop over a function that it leaves. */
static void leave(walker *w, const frame *f, go_node *node) {
    for (; f; f = f->outer) {
        if (node->kind == N_BRANCH &&
            (node->target = node->op == T_GOTO ? goto_target(w, f, node) : loop_target(f, node))) {
            node->target->flags |= node->op == T_GOTO    ? F_BROKEN | F_JUMPED_TO
                                   : node->op == T_BREAK ? F_BROKEN
                                                         : 0;
            return;
        }
        if (f->owner && f->owner->kind == N_RANGE && f->owner->func)
            TP_PUSH(w->c->go->nodes, &f->owner->func->exits, node);
    }
    if (node->kind == N_BRANCH && node->y)
        tp_go_error(w->c, node->start, "%s %N: no such label can be reached from here",
                    tp_go_token_text[node->op], node->y->name);
    else if (node->kind == N_BRANCH)
        tp_go_error(w->c, node->start, "%s is not in a loop%s", tp_go_token_text[node->op],
                    node->op == T_BREAK ? ", switch or select" : "");
}

static void walk(walker *w, const frame *f, go_node *node, const go_node *label) {
    go_check_depth(w->c->go, node->start);
    switch (node->kind) {
    case N_LABELED:
        if (node->x)
            walk(w, f, node->x, node);
        break;
    case N_BRANCH:
        if (node->op != T_FALLTHROUGH)
            leave(w, f, node);
        else if (!f->may_fall_through || f->current->next)
            tp_go_error(w->c, node->start,
                        "fallthrough must end a case of a switch, and not the last");
        break;
    case N_RETURN: leave(w, f, node); break;
    case N_BLOCK: walk_list(w, (frame){f, .list = node->list}); break;
    case N_IF:
        walk(w, f, node->body, NULL);
        if (node->y)
            walk(w, f, node->y, NULL);
        break;
    case N_FOR:
    case N_RANGE: walk_list(w, (frame){f, node, label, .list = node->body->list}); break;
    case N_SWITCH ... N_SELECT:
        GO_EACH(clause, node->body)
            walk_list(w, (frame){f, node, label, clause->body,
                                 .may_fall_through = node->kind == N_SWITCH && clause->next});
        break;
    default: break;
    }
}

static void walk_list(walker *w, frame here) {
    add_labels(w, here.list);
    for (here.current = here.list; here.current; here.current = here.current->next)
        walk(w, &here, here.current, NULL);
}

static bool terminates(go_node *list) {
    while (list && list->next)
        list = list->next;
    go_node *node = list ? unlabel(list) : NULL, *call;
    bool has_default = false;
    switch (node ? node->kind : N_BAD) {
    case N_RETURN: return true;
    case N_BRANCH: return node->op == T_GOTO || node->op == T_FALLTHROUGH;
    case N_BLOCK: return terminates(node->list);
    case N_IF: return terminates(node->body) && terminates(node->y);
    case N_FOR: return !node->x && !(node->flags & F_BROKEN);
    case N_EXPRESSION:
        call = go_unparen(node->x);
        return call->kind == N_CALL && call->x->mode == M_BUILTIN &&
               call->x->object->index == B_PANIC;
    case N_SWITCH ... N_SELECT:
        GO_EACH(clause, node->body) {
            if (!terminates(clause->body))
                return false;
            has_default |= clause->flags & F_DEFAULT;
        }
        return !(node->flags & F_BROKEN) && (has_default || node->kind == N_SELECT);
    default: return false;
    }
}

void tp_go_check_flow(go_checker *c, go_func *func) {
    TP_SCRATCH(scratch, &c->go->ctx->heap);
    walker w = {.c = c, .scratch = &scratch};
    size_t reports = c->go->ctx->reports.count;
    walk_list(&w, (frame){.list = func->body->list});
    if (c->go->ctx->reports.count > reports)
        return;
    TP_EACH(label, w.labels)
        if (!((*label)->flags & F_BROKEN))
            tp_go_error(c, (*label)->start, "label %N is defined and not used", (*label)->y->name);
    if (go_result_count(func->type) && !terminates(func->body))
        tp_go_error(c, func->body->end - 1, "missing return");
}
