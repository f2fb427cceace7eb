/* What a fork-join task may call; see statement/fork_join.c. It runs while every other goroutine is
 * suspended, so it must not wait for one, on a lock or by polling an atomic. Nor may it print,
 * since the order of its output would depend on the schedule. */
#include "ir/go/build/build.h"
#include "ssa/core/calls.h"
#include "ssa/core/routine.h"

void tp_goir_add_task(go_program *p, tp_func *code, uint32_t pos) {
    TP_PUSH(p->arena, &p->tasks, {code, p->origin ? p->origin : pos});
}

typedef struct task_search {
    go_program *p;
    tp_arena *arena;
    tp_call_graph graph;
    bool *is_visited; /* by function */
    TP_VEC(const tp_func *) worklist;
} task_search;

static void visit_function(task_search *search, const tp_func *fn) {
    if (!search->is_visited[fn->index])
        TP_PUSH(search->arena, &search->worklist, fn);
    search->is_visited[fn->index] = true;
}

static bool have_same_layout(const tp_type *a, const tp_type *b) {
    return tp_size_of(a) == tp_size_of(b) && tp_ptrdata_of(a) == tp_ptrdata_of(b);
}

/* An indirect call may reach each function whose address is taken and whose signature fits. */
static void visit_indirect_callees(task_search *search, const tp_func *caller,
                                   const tp_node *call) {
    TP_EACH(each, search->p->module->funcs) {
        tp_signature signature = (*each)->signature;
        bool fits = search->graph.nodes[(*each)->index].has_address &&
                    signature.param_count + 2 == call->arg_count &&
                    signature.result_count + 1 == tp_arity_of(call->type);
        for (size_t i = 0; fits && i < signature.param_count; i++)
            fits =
                have_same_layout(signature.params[i].type, tp_type_of(caller, call->args[1 + i]));
        for (size_t i = 0; fits && i < signature.result_count; i++)
            fits = have_same_layout(signature.results[i].type, tp_member_of(call->type, i));
        if (fits)
            visit_function(search, *each);
    }
}

/* The run time's indirect calls are of deferred functions, which are visited where their address is
 * taken, and of the methods that describe a panic that ends the program. */
static void visit_callees(task_search *search, const tp_func *fn, bool is_in_runtime) {
    TP_EACH(callee, search->graph.nodes[fn->index].callees)
        visit_function(search, *callee);
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_FUNC_ADDR)
            visit_function(search, node->aux.func);
        else if (node->op == TP_OP_CALL_INDIRECT && !is_in_runtime)
            visit_indirect_callees(search, fn, node);
    }
}

static bool is_synchronization_package(const go_package *package) {
    static const char *const paths[] = {"sync", "sync/atomic", "internal/sync",
                                        "internal/runtime/atomic"};
    for (size_t i = 0; package->origin == GO_STANDARD && i < TP_LENGTH(paths); i++)
        if (!strcmp(package->path, paths[i]))
            return true;
    return false;
}

static bool is_nonblocking(const tp_func *fn) {
    return !strcmp(fn->name, "sync.(*WaitGroup).Done") || !strcmp(fn->name, "sync.(*Pool).Get") ||
           !strcmp(fn->name, "sync.(*Pool).Put");
}

/* Functions that an earlier task reached need no second visit. */
static void check_task(task_search *search, go_task_start task) {
    go_program *p = search->p;
    p->origin = task.pos;
    visit_function(search, task.code);
    while (search->worklist.count) {
        const tp_func *fn = search->worklist.at[--search->worklist.count];
        const go_package *package = tp_go_table_get(&p->known, fn, p);
        if (package && is_synchronization_package(package)) {
            if (!is_nonblocking(fn))
                tp_goir_refuse(p, task.pos, "goroutines that synchronize are", fn->name);
        } else if (tp_routine_named(fn->name) == TP_ROUTINE_WRITE) {
            tp_goir_refuse(p, task.pos, "goroutines that print are", NULL);
        } else if (tp_has_body(fn)) {
            visit_callees(search, fn, package == p->runtime);
        }
    }
}

void tp_goir_check_tasks(go_program *p) {
    if (!p->tasks.count || !p->must_run || p->cannot_run)
        return;
    TP_SCRATCH(scratch, &p->ctx->heap);
    task_search search = {p, &scratch, tp_call_graph_new(p->module, &scratch),
                          .is_visited = TP_NEW(&scratch, bool, p->module->funcs.count)};
    TP_EACH(task, p->tasks)
        check_task(&search, *task);
}
