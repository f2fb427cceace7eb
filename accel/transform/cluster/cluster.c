/* Finds the clusters of array ops.
 *
 * A function that a device can run is one cluster, with its loops. In any other, each block's array
 * ops join a cluster until host code uses one of their values, and the Launch replaces its last
 * member. Every operand is computed by then and every user comes later, so no cycle can form; and
 * since the members are pure, the reordering is not observable. */
#include "accel/transform/cluster/cluster.h"

#include <tupelo/lower.h>

#include "ssa/array/array.h"
#include "ssa/pass/pass.h"

/* Complex numbers only pass through; their arithmetic is done on their parts. */
static bool is_device_type(tp_op op, const tp_type *type) {
    bool moves = op == TP_OP_ARG || op == TP_OP_PHI || op == TP_OP_CONST_DATA || op == TP_OP_ZERO ||
                 op == TP_OP_BITCAST || op == TP_OP_RESHAPE || op == TP_OP_ROUTINE ||
                 op == TP_OP_SELECT_N;
    for (uint32_t i = 0; i < tp_result_count(type); i++) {
        const tp_type *member = tp_result_type(type, i);
        if (tp_rank_of(member) > TP_MAX_RANK ||
            !tp_is(tp_leaf_of(member), TP_SCALAR_KINDS | (moves ? TP_COMPLEX_KINDS : 0)))
            return false;
    }
    return true;
}

bool tp_value_runs_on_device(const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    if (node->op == TP_OP_SELECT_N)
        return tp_op_is(tp_op_of(fn, node->args[0]), TP_ARRAY_OP) &&
               tp_value_runs_on_device(fn, node->args[0]);
    bool is_leaf = node->op == TP_OP_ARG || node->op == TP_OP_PHI || node->op == TP_OP_CONST ||
                   node->op == TP_OP_CONST_DATA || node->op == TP_OP_ZERO;
    if (!is_leaf && !tp_op_is(node->op, TP_ARRAY_OP | TP_ELEMENTWISE))
        return false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!is_device_type(node->op, tp_type_of(fn, node->args[i])))
            return false;
    return is_device_type(node->op, node->type);
}

static bool is_ordering_op(const tp_node *node) {
    return node->op == TP_OP_INIT_MEM || node->op == TP_OP_POLL || node->op == TP_OP_MAKE_RESULT ||
           (node->op == TP_OP_PHI && tp_kind_of(node->type) == TP_MEM);
}

bool tp_runs_on_device(const tp_func *fn) {
    TP_EACH_BLOCK(block, fn) {
        tp_block_kind kind = tp_block_of(fn, block)->kind;
        if (kind != TP_BLOCK_PLAIN && kind != TP_BLOCK_IF && kind != TP_BLOCK_RET)
            return false;
        TP_EACH_VALUE(value, fn, block)
            if (!is_ordering_op(tp_node_of(fn, value)) && !tp_value_runs_on_device(fn, value))
                return false;
    }
    return tp_has_body(fn);
}

static bool has_value(const tp_func *fn, bool (*test)(const tp_func *, const tp_node *)) {
    TP_EACH_BLOCK(block, fn)
        TP_EACH_VALUE(value, fn, block)
            if (test(fn, tp_node_of(fn, value)))
                return true;
    return false;
}

static bool has_array(const tp_func *fn, const tp_node *node) {
    (void)fn;
    return tp_is_array(node->type);
}

/* A call that remains after optimization may be recursive, unless it calls C. */
static bool may_fail(const tp_func *fn, const tp_node *node) {
    (void)fn;
    if (node->op == TP_OP_CALL)
        return tp_has_body(node->aux.func) || node->aux.func->flags & TP_FUNC_TAKES_CALL;
    return tp_op_is(node->op, TP_WRITES) && node->op != TP_OP_STORE && node->op != TP_OP_MOVE &&
           node->op != TP_OP_CLEAR && node->op != TP_OP_POLL && node->op != TP_OP_LAUNCH;
}

bool tp_module_may_fail(const tp_module *module) {
    TP_EACH(fn, module->funcs)
        if (has_value(*fn, may_fail))
            return true;
    return false;
}

typedef struct finder {
    const tp_func *fn;
    tp_arena *arena;
    tp_clusters clusters;
    tp_cluster *open;
} finder;

static bool uses_open_cluster(const finder *f, const tp_node *node) {
    for (uint32_t i = 0; i < node->arg_count && f->open; i++)
        if (f->clusters[node->args[i].id] == f->open)
            return true;
    return false;
}

static void assign_cluster(finder *f, tp_value value) {
    const tp_node *node = tp_node_of(f->fn, value);
    bool depends = uses_open_cluster(f, node);
    if ((depends || tp_is_array_work(f->fn, node)) && tp_value_runs_on_device(f->fn, value)) {
        f->open = f->open ? f->open : TP_NEW(f->arena, tp_cluster, 1);
        f->clusters[value.id] = f->open;
        TP_PUSH(f->arena, f->open, value);
    } else if (depends) {
        f->open = NULL;
    }
}

/* No `results` can leave a cluster, so its members are read at once. */
static void gather_selections(tp_func *fn) {
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            if (tp_op_of(fn, value) != TP_OP_SELECT_N || !tp_value_runs_on_device(fn, value))
                continue;
            tp_value whole = tp_arg_of(fn, value, 0);
            tp_node_unlink(fn, value);
            tp_node_link(fn, value, tp_node_of(fn, whole)->block, whole);
        }
    }
}

static tp_clusters find_clusters(tp_func *fn, tp_arena *arena) {
    gather_selections(fn);
    finder f = {fn, arena, TP_NEW(arena, tp_cluster *, fn->node_count), NULL};
    TP_EACH_BLOCK(block, fn) {
        f.open = NULL;
        TP_EACH_VALUE(value, fn, block)
            assign_cluster(&f, value);
    }
    return f.clusters;
}

static tp_status outline_found_clusters(tp_func *fn, tp_arena *arena) {
    tp_clusters clusters = find_clusters(fn, arena);
    return tp_outline_clusters(fn, clusters, tp_find_live_outs(fn, clusters, arena));
}

bool *tp_find_launched(const tp_module *module, tp_arena *arena) {
    bool *launched = TP_NEW(arena, bool, module->funcs.count);
    TP_EACH(fn, module->funcs)
        TP_EACH_BLOCK(block, *fn)
            TP_EACH_VALUE(value, *fn, block)
                if (tp_op_of(*fn, value) == TP_OP_LAUNCH)
                    launched[tp_node_of(*fn, value)->aux.func->index] = true;
    return launched;
}

bool *tp_find_applied(const tp_module *module, tp_arena *arena) {
    bool *applied = TP_NEW(arena, bool, module->funcs.count);
    for (bool grew = true; grew;) {
        grew = false;
        TP_EACH(fn, module->funcs) {
            TP_EACH_BLOCK(block, *fn) {
                TP_EACH_VALUE(value, *fn, block) {
                    const tp_node *node = tp_node_of(*fn, value);
                    const tp_func *callee = tp_callee_of(node);
                    bool on_device = applied[(*fn)->index] || (*fn)->flags & TP_FUNC_KERNEL ||
                                     tp_op_is(node->op, TP_ARRAY_OP);
                    if (callee && on_device && !applied[callee->index])
                        grew = applied[callee->index] = true;
                }
            }
        }
    }
    return applied;
}

tp_status tp_form_launches(tp_func *entry, const tp_lower_options *options) {
    (void)options;
    tp_context *ctx = entry->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(arena, &ctx->heap);
    tp_module *module = entry->module;
    const bool *launched = tp_find_launched(module, &arena);
    const bool *applied = tp_find_applied(module, &arena);
    for (uint32_t i = 0, count = module->funcs.count; i < count; i++) {
        tp_func *fn = module->funcs.at[i];
        if (launched[i] || fn->flags & TP_FUNC_KERNEL)
            continue;
        bool has_work = has_value(fn, tp_is_array_work);
        if (has_work && applied[i])
            return tp_error(ctx, TP_ERR_UNSUPPORTED, fn->pos,
                            "%s is applied to elements, but has array ops of its own", fn->name);
        if ((has_work || (fn == entry && has_value(fn, has_array))) && tp_runs_on_device(fn))
            TP_TRY(tp_outline_body(fn));
        else if (has_work)
            TP_TRY(outline_found_clusters(fn, &arena));
    }
    return TP_OK;
}
