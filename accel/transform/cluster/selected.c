/* Outlining a cluster that the caller has chosen. */
#include <tupelo/outline.h>

#include "accel/transform/cluster/cluster.h"
#include "ssa/pass/pass.h"

typedef struct selection {
    tp_func *fn;
    tp_arena *arena;
    tp_block block;
    bool *is_member, *is_deferred; /* by value; a deferred one uses a member, but is none */
    tp_cluster members, deferred;
} selection;

static tp_status reject(const selection *c, tp_value value, const char *error) {
    bool exists = value.id < c->fn->node_count;
    return tp_error(c->fn->ctx, TP_ERR_USAGE, exists ? tp_node_of(c->fn, value)->pos : TP_NO_POS,
                    "cannot outline from %s: v%u %s", c->fn->name, value.id, error);
}

static bool is_in_body(const tp_func *fn, tp_value value) {
    return value.id < fn->node_count && tp_node_of(fn, value)->block.id;
}

static bool uses_any(const tp_node *node, const bool *set) {
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (set[node->args[i].id])
            return true;
    return false;
}

/* An op's several results cannot leave together, so their selections join it. */
static tp_status mark_members(selection *c, const tp_value *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (!is_in_body(c->fn, values[i]))
            return reject(c, values[i], "is not one of its values");
        const tp_node *node = tp_node_of(c->fn, values[i]);
        if (!tp_op_is(node->op, TP_PURE) || !tp_value_runs_on_device(c->fn, values[i]))
            return reject(c, values[i], "has an effect or a type that no device can handle");
        if (tp_op_is(node->op, TP_CONSTANT))
            continue;
        if (c->block.id && c->block.id != node->block.id)
            return reject(c, values[i], "is in another block than the rest");
        c->block = node->block;
        c->is_member[values[i].id] = true;
    }
    TP_EACH_BLOCK(block, c->fn)
        TP_EACH_VALUE(value, c->fn, block) {
            if (tp_op_of(c->fn, value) != TP_OP_SELECT_N)
                continue;
            bool of_member = c->is_member[tp_arg_of(c->fn, value, 0).id];
            if (of_member ? block.id != c->block.id : c->is_member[value.id])
                return reject(c, value, "cannot be parted from the op whose result it reads");
            c->is_member[value.id] = of_member;
        }
    return c->block.id
               ? TP_OK
               : tp_error(c->fn->ctx, TP_ERR_USAGE, c->fn->pos,
                          "cannot outline from %s: the cluster has no work in it", c->fn->name);
}

/* A user of a member that precedes the last member must be movable past the launch. */
static tp_status order_members(selection *c) {
    uint32_t deferred = 0;
    TP_EACH_VALUE(value, c->fn, c->block) {
        const tp_node *node = tp_node_of(c->fn, value);
        if (c->is_member[value.id]) {
            if (uses_any(node, c->is_deferred))
                return reject(c, value,
                              "needs a value outside the cluster that needs the cluster: a cycle");
            TP_PUSH(c->arena, &c->members, value);
            deferred = c->deferred.count;
        } else if (node->op != TP_OP_PHI &&
                   (uses_any(node, c->is_member) || uses_any(node, c->is_deferred))) {
            c->is_deferred[value.id] = true;
            TP_PUSH(c->arena, &c->deferred, value);
        }
    }
    c->deferred.count = deferred;
    TP_EACH(value, c->deferred)
        if (!tp_op_is(tp_op_of(c->fn, *value), TP_PURE))
            return reject(c, *value, "touches memory and needs the cluster before its end");
    return TP_OK;
}

static tp_status check_extra_result(const selection *c, tp_value value, const tp_cfg *cfg) {
    if (!is_in_body(c->fn, value) || c->is_member[value.id] || c->is_deferred[value.id] ||
        !tp_is(tp_leaf_of(tp_type_of(c->fn, value)), TP_SCALAR_KINDS))
        return reject(c, value, "is not an array or number from outside the cluster");
    tp_value earlier = c->members.at[c->members.count - 1];
    while (earlier.id && earlier.id != value.id)
        earlier = tp_node_of(c->fn, earlier)->previous;
    tp_block block = tp_node_of(c->fn, value)->block;
    bool in_time = block.id == c->block.id ? earlier.id : tp_dominates(cfg, block, c->block);
    return in_time ? TP_OK : reject(c, value, "is not computed by the cluster's end");
}

/* Gives the values outside the cluster their own copies of all members but the first that they use.
 */
static void keep_first_result(selection *c, tp_value last) {
    tp_func *fn = c->fn;
    uint32_t known = fn->node_count;
    tp_value *copies = TP_NEW(c->arena, tp_value, known);
    const bool *is_live_out =
        tp_find_live_outs(fn, tp_make_single_cluster(fn, &c->members, c->arena), c->arena);
    bool has_first = false;
    TP_EACH(member, c->members) {
        if (!has_first && (has_first = is_live_out[member->id]))
            continue;
        tp_node node = *tp_node_of(fn, *member);
        copies[member->id] =
            tp_node_add(fn, node.op, node.type, node.args, node.arg_count, node.aux, node.pos);
        tp_node_link(fn, copies[member->id], c->block, last);
        last = copies[member->id];
    }
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            tp_node *node = tp_node_of(fn, value);
            for (uint32_t i = 0;
                 i < node->arg_count && !(value.id < known && c->is_member[value.id]); i++)
                node->args[i] =
                    copies[node->args[i].id].id ? copies[node->args[i].id] : node->args[i];
        }
        tp_value *control = &tp_block_of(fn, block)->control;
        *control = copies[control->id].id ? copies[control->id] : *control;
    }
}

tp_status tp_outline(tp_func *fn, const tp_value *values, size_t count,
                     const tp_outline_options *options, tp_func **out) {
    *out = NULL;
    if (!fn)
        return TP_ERR_USAGE;
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    TP_SCRATCH(arena, &fn->ctx->heap);
    tp_outline_options chosen = options ? *options : (tp_outline_options){};
    selection c = {fn, &arena, .is_member = TP_NEW(&arena, bool, fn->node_count),
                   .is_deferred = TP_NEW(&arena, bool, fn->node_count)};
    TP_TRY(mark_members(&c, values, count));
    TP_TRY(order_members(&c));
    const tp_cfg *cfg = tp_cfg_new(fn, &arena);
    for (size_t i = 0; i < chosen.passed_through_count; i++)
        TP_TRY(check_extra_result(&c, chosen.passed_through[i], cfg));

    tp_value last = c.members.at[c.members.count - 1];
    for (uint32_t i = c.deferred.count; i--;) {
        tp_node_unlink(fn, c.deferred.at[i]);
        tp_node_link(fn, c.deferred.at[i], c.block, last);
    }
    if (chosen.first_result_only)
        keep_first_result(&c, last);
    uint32_t own = c.members.count;
    for (size_t i = 0; i < chosen.passed_through_count; i++) {
        tp_value passed = chosen.passed_through[i];
        tp_value copy =
            tp_node_add(fn, TP_OP_COPY, tp_type_of(fn, passed), &passed, 1, TP_NO_AUX, TP_NO_POS);
        tp_node_link(fn, copy, c.block, c.members.at[c.members.count - 1]);
        TP_PUSH(&arena, &c.members, copy);
    }
    tp_clusters clusters = tp_make_single_cluster(fn, &c.members, &arena);
    bool *is_live_out = tp_find_live_outs(fn, clusters, &arena);
    for (uint32_t i = own; i < c.members.count; i++)
        is_live_out[c.members.at[i].id] = true;
    TP_TRY(tp_outline_clusters(fn, clusters, is_live_out));
    *out = fn->module->funcs.at[fn->module->funcs.count - 1];
    return TP_OK;
}
