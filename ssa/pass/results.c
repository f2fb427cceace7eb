/* Dropping the results that no caller reads, from the private functions that are only called. */
#include "ssa/core/calls.h"
#include "ssa/pass/pass.h"

/* By function: NULL if it keeps all; else for each member, first whether it is read, and then its
 * new index plus one. */
typedef uint32_t *plan;

static bool may_change(const tp_func *fn, const tp_call_node *uses) {
    for (size_t i = 0; i < fn->signature.param_count; i++)
        if (fn->signature.params[i].donated_to)
            return false;
    return fn->flags & TP_FUNC_PRIVATE && !(fn->flags & (TP_FUNC_BUFFERS | TP_FUNC_TAIL_CALLS)) &&
           tp_has_body(fn) && fn->signature.result_count && !uses->has_address && !uses->is_applied;
}

static plan *plan_behind(plan *plans, const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    return node->op == TP_OP_CALL && plans[node->aux.func->index] ? &plans[node->aux.func->index]
                                                                  : NULL;
}

static void find_reads(plan *plans, const tp_func *fn) {
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        bool may_read = node->op == TP_OP_SELECT_N || node->op == TP_OP_COPY;
        plan *read = may_read ? plan_behind(plans, fn, node->args[0]) : NULL;
        if (read && node->op == TP_OP_SELECT_N)
            (*read)[node->aux.bits] = 1;
        else if (read)
            *read = NULL;
    }
}

/* Gives the function its new results. False if it keeps all. */
static bool narrow(tp_module_pass *m, tp_func *fn, plan places) {
    size_t count = fn->signature.result_count, kept = 0;
    tp_param *results = TP_NEW(&m->scratch, tp_param, count);
    for (size_t i = 0; i < count; i++) {
        if (places[i]) {
            results[kept] = fn->signature.results[i];
            places[i] = ++kept;
        }
    }
    places[count] = kept + 1;
    if (kept == count)
        return false;
    tp_func_set_results(fn, results, kept);
    TP_EACH_BLOCK(block, fn) {
        tp_block_data *data = tp_block_of(fn, block);
        if (data->kind != TP_BLOCK_RET)
            continue;
        tp_node old = *tp_node_of(fn, data->control);
        data->control = tp_node_add(fn, old.op, fn->call_type, NULL, kept + 1, TP_NO_AUX, old.pos);
        tp_node_move(fn, data->control, block);
        for (size_t i = 0; i <= count; i++)
            if (places[i])
                tp_node_of(fn, data->control)->args[places[i] - 1] = old.args[i];
    }
    tp_module_pass_touch(m, fn);
    return true;
}

static void update_calls(tp_module_pass *m, plan *plans, tp_func *fn) {
    TP_EACH_NODE(value, fn) {
        tp_node *node = tp_node_of(fn, value);
        plan *read = node->op == TP_OP_SELECT_N ? plan_behind(plans, fn, node->args[0]) : NULL;
        if (read) {
            node->aux.bits = (*read)[node->aux.bits] - 1;
        } else if (plan_behind(plans, fn, value)) {
            node->type = node->aux.func->call_type;
            tp_module_pass_touch(m, fn);
        }
    }
}

void tp_pass_results(tp_module_pass *p) {
    tp_module *module = p->module;
    tp_call_graph graph = tp_call_graph_new(module, &p->scratch);
    plan *plans = TP_NEW(&p->scratch, plan, graph.count);
    bool any = false;
    TP_EACH(fn, module->funcs) {
        if (may_change(*fn, &graph.nodes[(*fn)->index])) {
            plans[(*fn)->index] = TP_NEW(&p->scratch, uint32_t, (*fn)->signature.result_count + 1);
            any = true;
        }
    }
    for (uint32_t i = 0; any && i < graph.count; i++)
        find_reads(plans, module->funcs.at[i]);
    for (uint32_t i = 0; i < graph.count; i++)
        if (plans[i] && !narrow(p, module->funcs.at[i], plans[i]))
            plans[i] = NULL;
    for (uint32_t i = 0; p->changed && i < graph.count; i++)
        update_calls(p, plans, module->funcs.at[i]);
}
