/* Moves clusters into functions of their own.
 *
 *     v3 = Exp v1                    v9 = Launch <results(T, T, mem)> {f.cluster} v1 v2 mem
 *     v4 = Add v3 v2          ->     v3 = SelectN [0] v9
 *     v5 = Mul v4 v4                 v5 = SelectN [1] v9
 *     ... uses of v3 and v5 */
#include "accel/transform/cluster/cluster.h"

#include "accel/transform/cluster/rebuild.h"

typedef TP_VEC(tp_value) values;

static const char *make_cluster_name(const tp_func *fn, tp_arena *arena) {
    return tp_arena_format(arena, "%s.cluster", fn->name);
}

static tp_value build_launch(tp_builder *b, tp_func *launched, const tp_value *args) {
    return tp_build(b, TP_OP_LAUNCH, NULL, args, launched->signature.param_count,
                    (tp_aux){.func = launched});
}

tp_status tp_outline_body(tp_func *fn) {
    TP_SCRATCH(arena, &fn->ctx->heap);
    tp_func *launched = tp_func_duplicate(fn, make_cluster_name(fn, &arena));
    tp_func_drop_body(fn);
    tp_builder *b = tp_builder_new(fn);
    tp_builder_set_pos(b, fn->pos);
    tp_value *args = TP_NEW(&arena, tp_value, fn->signature.param_count);
    tp_value *results = TP_NEW(&arena, tp_value, fn->signature.result_count);
    for (size_t i = 0; i < fn->signature.param_count; i++)
        args[i] = tp_build_arg(b, i);
    tp_value tuple = build_launch(b, launched, args);
    for (size_t i = 0; i < fn->signature.result_count; i++)
        results[i] = tp_build_select(b, tuple, i);
    tp_build_return(b, results, fn->signature.result_count);
    return tp_builder_finish(b);
}

typedef struct outliner {
    const tp_func *old;
    tp_arena *arena;
    tp_clusters clusters;
    const bool *is_live_out; /* by value: it is used outside its cluster */
    tp_value *inner;         /* by value: its copy in the current cluster */
} outliner;

tp_clusters tp_make_single_cluster(const tp_func *fn, tp_cluster *members, tp_arena *arena) {
    tp_clusters clusters = TP_NEW(arena, tp_cluster *, fn->node_count);
    TP_EACH(member, *members)
        clusters[member->id] = members;
    return clusters;
}

bool *tp_find_live_outs(const tp_func *fn, tp_clusters clusters, tp_arena *arena) {
    bool *is_live_out = TP_NEW(arena, bool, fn->node_count);
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            for (uint32_t i = 0; i < node->arg_count; i++)
                is_live_out[node->args[i].id] |= clusters[node->args[i].id] != clusters[value.id];
        }
        is_live_out[tp_block_of(fn, block)->control.id] = true;
    }
    return is_live_out;
}

static tp_param *make_params(const outliner *o, values list) {
    tp_param *params = TP_NEW(o->arena, tp_param, list.count);
    for (uint32_t i = 0; i < list.count; i++)
        params[i].type = tp_type_of(o->old, list.at[i]);
    return params;
}

/* What the cluster takes from outside, each once. */
static values list_operands(outliner *o, const tp_cluster *cluster) {
    values operands = {};
    tp_map seen = {};
    TP_EACH(member, *cluster) {
        const tp_node *node = tp_node_of(o->old, *member);
        for (uint32_t i = 0; i < node->arg_count; i++) {
            tp_value arg = node->args[i];
            if (o->clusters[arg.id] != cluster &&
                !tp_map_entry_for(&seen, o->arena, &arg, sizeof arg)->number++)
                TP_PUSH(o->arena, &operands, arg);
        }
    }
    return operands;
}

static void outline_cluster(tp_rebuilder *r, outliner *o, const tp_cluster *cluster) {
    values operands = list_operands(o, cluster), inputs = {}, outputs = {};
    TP_EACH(operand, operands)
        if (!tp_op_is(tp_op_of(o->old, *operand), TP_CONSTANT))
            TP_PUSH(o->arena, &inputs, *operand);
    TP_EACH(member, *cluster)
        if (o->is_live_out[member->id])
            TP_PUSH(o->arena, &outputs, *member);
    tp_signature signature = {make_params(o, inputs), inputs.count, make_params(o, outputs),
                              outputs.count};
    tp_func *launched =
        tp_func_new_private(r->fn->module, make_cluster_name(r->fn, o->arena), signature);

    tp_builder *b = tp_builder_new(launched);
    tp_value *args = TP_NEW(o->arena, tp_value, inputs.count),
             *results = TP_NEW(o->arena, tp_value, outputs.count);
    uint32_t count = 0;
    TP_EACH(operand, operands) {
        bool is_constant = tp_op_is(tp_op_of(o->old, *operand), TP_CONSTANT);
        o->inner[operand->id] =
            is_constant ? tp_rebuild(b, o->old, *operand, o->inner) : tp_build_arg(b, count);
        if (!is_constant)
            args[count++] = r->made[operand->id];
    }
    TP_EACH(member, *cluster)
        o->inner[member->id] = tp_rebuild(b, o->old, *member, o->inner);
    for (uint32_t i = 0; i < outputs.count; i++)
        results[i] = o->inner[outputs.at[i].id];
    tp_build_return(b, results, outputs.count);
    tp_builder_finish(b);

    tp_value tuple = build_launch(r->b, launched, args);
    for (uint32_t i = 0; i < outputs.count; i++)
        r->made[outputs.at[i].id] = tp_build_select(r->b, tuple, i);
}

static bool take_value(tp_rebuilder *r, tp_value value) {
    outliner *o = r->state;
    const tp_cluster *cluster = o->clusters[value.id];
    o->old = r->old;
    if (cluster && cluster->at[cluster->count - 1].id == value.id)
        outline_cluster(r, o, cluster);
    return cluster;
}

tp_status tp_outline_clusters(tp_func *fn, tp_clusters clusters, const bool *is_live_out) {
    TP_SCRATCH(arena, &fn->ctx->heap);
    outliner o = {fn, &arena, clusters, is_live_out, TP_NEW(&arena, tp_value, fn->node_count)};
    return tp_rebuild_function(&(tp_rebuilder){.fn = fn, .take_value = take_value, .state = &o});
}
