/* Fork-join goroutines, which run to completion at their go statement. That is one of Go's
 * schedules if the task never waits for another goroutine, and it ends whenever Go's would if the
 * parent waits for the task. This file recognizes the statements of that pattern:
 *
 *     var wg sync.WaitGroup
 *     limit := make(chan T, n)                    optional: a counting semaphore
 *     for ... {
 *         wg.Add(1)
 *         limit <- v
 *         go func(...) {                          or wg.Go(func() { ... })
 *             defer func() { wg.Done(); <-limit }()
 *             ...
 *         }(...)
 *     }
 *     wg.Wait()                                   or deferred before the tasks start
 *
 * The two variables have no other use. Each task returns the semaphore's token before the next is
 * taken, so only a capacity of 0 can block. program/task.c checks what the tasks call. */
#include "ir/go/build/build.h"

typedef bool node_predicate(const go_node *node, const void *argument);

/* Counts the matching nodes in the evaluated part of a subtree. */
static uint32_t count_matches(go_builder *g, const go_node *node, bool enters_literals,
                              node_predicate *matches, const void *argument) {
    go_check_depth(g->p->go, node->start);
    uint32_t count = matches(node, argument);
    const go_node *children[4] = {};
    switch (node->mode == M_TYPE || node->mode == M_CONST ? N_LITERAL : node->kind) {
    case N_NAME:
    case N_LITERAL:
    case N_BRANCH:
    case N_CONST_DECL:
    case N_TYPE_DECL: break;
    case N_SELECTOR:
    case N_PART:
    case N_LABELED: children[0] = node->x; break;
    case N_COMPOSITE: children[0] = node->list; break;
    case N_VAR_DECL: children[0] = node->y; break;
    case N_FUNC_LIT: children[0] = enters_literals ? node->body : NULL; break;
    default:
        memcpy(children, (const go_node *[]){node->x, node->y, node->list, node->body},
               sizeof children);
    }
    for (size_t i = 0; i < TP_LENGTH(children); i++)
        for (const go_node *child = children[i]; child; child = child->next)
            count += count_matches(g, child, enters_literals, matches, argument);
    return count;
}

static bool is_use_of(const go_node *node, const void *variable) {
    return node->kind == N_NAME && node->object == variable;
}

static bool is_standard(const go_object *object, const char *path, const char *name) {
    return object && object->global && object->file &&
           object->file->package->origin == GO_STANDARD &&
           !strcmp(object->file->package->path, path) && !strcmp(object->name->text, name);
}

static bool is_wait_group(const go_object *variable) {
    return variable->kind == O_VAR && variable->type &&
           is_standard(variable->type->canonical->object, "sync", "WaitGroup");
}

/* The WaitGroup variable on which a statement of `kind` calls the method `name`, or NULL. */
static const go_object *match_method_call(const go_node *statement, go_node_kind kind,
                                          const char *name) {
    if (statement->kind != kind || statement->x->kind != N_CALL)
        return NULL;
    const go_node *callee = statement->x->x;
    bool matches = callee->kind == N_SELECTOR && callee->selection && callee->x->kind == N_NAME &&
                   !strcmp(callee->y->name->text, name) && is_wait_group(callee->x->object);
    return matches ? callee->x->object : NULL;
}

/* The channel variable from which a statement receives and discards a value, or NULL. */
static const go_object *match_receive(const go_node *statement) {
    const go_node *x = statement->kind == N_EXPRESSION ? statement->x : NULL;
    return x && x->kind == N_UNARY && x->op == T_ARROW && x->x->kind == N_NAME ? x->x->object
                                                                               : NULL;
}

/* The function literal that a go statement or WaitGroup.Go starts, or NULL. */
static go_node *get_task(const go_node *statement) {
    go_node *task = statement->kind == N_GO                            ? statement->x->x
                    : match_method_call(statement, N_EXPRESSION, "Go") ? statement->x->list
                                                                       : NULL;
    return task && task->kind == N_FUNC_LIT ? task : NULL;
}

/* The body of `defer func() {...}()`, if it only calls Done and receives. */
static go_node *match_deferred_releases(const go_node *statement) {
    if (statement->kind != N_DEFER || statement->x->x->kind != N_FUNC_LIT || statement->x->list)
        return NULL;
    go_node *body = statement->x->x->body->list;
    GO_EACH(each, body)
        if (!match_receive(each) && !match_method_call(each, N_EXPRESSION, "Done"))
            return NULL;
    return body;
}

/* The statement of a task's leading defers that releases `variable`, or NULL. It runs exactly once,
 * after all of the task's work. */
static go_node *find_deferred_release(const go_node *task, const go_object *variable) {
    GO_EACH(statement, task->body->list) {
        const go_object *group = match_method_call(statement, N_DEFER, "Done");
        go_node *releases = match_deferred_releases(statement);
        if (group == variable || (!group && !releases))
            return group ? statement : NULL;
        GO_EACH(each, releases)
            if (match_receive(each) == variable ||
                match_method_call(each, N_EXPRESSION, "Done") == variable)
                return each;
    }
    return NULL;
}

static bool ends_with_done(const go_node *task, const go_object *group) {
    const go_node *last = task->body->list;
    while (last && last->next)
        last = last->next;
    return find_deferred_release(task, group) ||
           (last && match_method_call(last, N_EXPRESSION, "Done") == group);
}

/* The statements that use one variable as the pattern allows. */
typedef struct pattern {
    go_builder *g;
    const go_object *variable;
    uint32_t use_count;
    go_nodes statements; /* those that tp_goir_build_fork_join builds */
    bool has_added;      /* WaitGroup.Add precedes, since the last Wait */
    bool skips_wait;
} pattern;

/* Whether a statement leaves the function, or jumps out of the statement `outer`. */
static bool is_exit_from(const go_node *node, const void *outer) {
    return node->kind == N_RETURN ||
           (node->kind == N_BRANCH && node->op != T_FALLTHROUGH &&
            (node->op == T_GOTO || node->target->start < ((const go_node *)outer)->start));
}

/* The lists of statements in a statement. */
static void get_nested_lists(const go_node *statement, go_node *lists[static 2]) {
    bool has_body = statement->kind >= N_IF && statement->kind <= N_CASE;
    lists[0] = statement->kind == N_BLOCK     ? statement->list
               : statement->kind == N_LABELED ? statement->x
               : has_body                     ? statement->body
                                              : NULL;
    lists[1] = statement->kind == N_IF ? statement->y : NULL;
}

/* Returns true if a task that the statements start may be unjoined at their end. */
static bool match_group_uses(pattern *m, go_node *list, bool is_wait_deferred) {
    bool has_unjoined_task = false, may_exit = false;
    GO_EACH(statement, list) {
        go_check_depth(m->g->p->go, statement->start);
        const go_node *task = get_task(statement);
        if (match_method_call(statement, N_EXPRESSION, "Wait") == m->variable) {
            m->skips_wait |= may_exit;
            has_unjoined_task = may_exit = m->has_added = false;
        } else if (match_method_call(statement, N_DEFER, "Wait") == m->variable) {
            is_wait_deferred = true;
        } else if (match_method_call(statement, N_EXPRESSION, "Add") == m->variable) {
            m->has_added = true;
        } else if (task &&
                   (statement->kind == N_GO
                        ? m->has_added && ends_with_done(task, m->variable)
                        : match_method_call(statement, N_EXPRESSION, "Go") == m->variable)) {
            TP_PUSH(m->g->arena, &m->statements, statement);
            has_unjoined_task |= !is_wait_deferred;
        } else {
            go_node *nested[2];
            get_nested_lists(statement, nested);
            for (size_t i = 0; i < TP_LENGTH(nested); i++)
                has_unjoined_task |= match_group_uses(m, nested[i], is_wait_deferred);
            may_exit |=
                has_unjoined_task && count_matches(m->g, statement, false, is_exit_from, statement);
            continue;
        }
        m->use_count++;
    }
    return has_unjoined_task;
}

static void match_semaphore_uses(pattern *m, go_node *list) {
    GO_EACH(statement, list) {
        go_check_depth(m->g->p->go, statement->start);
        go_node *nested[2];
        get_nested_lists(statement, nested);
        for (size_t i = 0; i < TP_LENGTH(nested); i++)
            match_semaphore_uses(m, nested[i]);
        if (statement->kind != N_SEND || !is_use_of(statement->x, m->variable))
            continue;
        const go_node *fork = statement->next;
        if (fork && match_method_call(fork, N_EXPRESSION, "Add") && fork->x->list->mode == M_CONST)
            fork = fork->next;
        const go_node *task = fork ? get_task(fork) : NULL;
        go_node *release = task ? find_deferred_release(task, m->variable) : NULL;
        if (release) {
            TP_PUSH(m->g->arena, &m->statements, statement);
            TP_PUSH(m->g->arena, &m->statements, release);
            m->use_count += 2;
        }
    }
}

/* The variable that a statement declares, if it is the only one. */
static const go_object *get_declared_variable(const go_node *statement) {
    const go_node *name = statement->kind == N_VAR_DECL ? statement->list
                          : statement->kind == N_ASSIGN && statement->x->flags & F_DECLARES
                              ? statement->x
                              : NULL;
    return name && !name->next ? name->object : NULL;
}

static bool is_make_channel(go_builder *g, const go_node *value) {
    return value && value->kind == N_CALL && value->x->mode == M_BUILTIN &&
           value->x->object->index == B_MAKE && under(g, type_of(g, value))->kind == TP_CHAN;
}

void tp_goir_find_fork_join(go_builder *g, go_node *declaration) {
    pattern m = {g, .variable = get_declared_variable(declaration)};
    const go_node *value = m.variable ? declaration->y : NULL;
    if (is_make_channel(g, value) && value->list->next) {
        match_semaphore_uses(&m, declaration->next);
        TP_PUSH(g->arena, &m.statements, declaration);
    } else if (!m.variable || !is_wait_group(m.variable) || (value && value->kind != N_COMPOSITE) ||
               match_group_uses(&m, declaration->next, false) || m.skips_wait) {
        return;
    }
    uint32_t use_count = 0;
    for (const go_node *rest = declaration->next; m.use_count && rest; rest = rest->next)
        use_count += count_matches(g, rest, true, is_use_of, m.variable);
    if (use_count && use_count == m.use_count)
        TP_EACH(statement, m.statements)
            (*statement)->flags |= F_FORK_JOIN;
}

/* runtime.NumCPU() or runtime.GOMAXPROCS(0), of which it matters only that they are positive. */
static bool is_processor_count(const go_node *node) {
    if (node->kind != N_CALL || node->x->kind != N_SELECTOR || node->x->selection)
        return false;
    return is_standard(node->x->object, "runtime", "NumCPU") ||
           (is_standard(node->x->object, "runtime", "GOMAXPROCS") && node->list->mode == M_CONST &&
            !tp_go_bits(node->list->value));
}

/* The channel is only nil, if it has no capacity, or not. */
static void declare_semaphore(go_builder *g, go_node *declaration) {
    go_type *type = type_of(g, declaration->y);
    go_node *capacity = declaration->y->list->next;
    tp_value count = is_processor_count(capacity)
                         ? number(g, TP_INT, 1)
                         : resize(g, evaluate(g, capacity).value, basic(g, TP_INT));
    int64_t size = tp_size_of(lowered(g, go_elem(under(g, type))));
    go_object *variable = (go_object *)get_declared_variable(declaration);
    tp_goir_declare(g, variable,
                    retype(g, RUNTIME(g, "makeSemaphore", number(g, TP_INT, size), count),
                           lowered(g, concrete(g, variable->type))));
}

void tp_goir_build_fork_join(go_builder *g, go_node *statement) {
    go_node *task = get_task(statement);
    if (statement->kind == N_GO) {
        tp_goir_delay(g, statement);
    } else if (task) {
        tp_func *code;
        RUNTIME(g, "runTaskFunc", tp_goir_closure(g, task->func, NULL, &code));
        tp_goir_add_task(g->p, code, statement->start);
    } else if (statement->kind == N_SEND) {
        evaluate(g, statement->y);
        RUNTIME(g, "acquireSemaphore", evaluate(g, statement->x).value);
    } else if (statement->kind != N_EXPRESSION) {
        declare_semaphore(g, statement);
    }
}
