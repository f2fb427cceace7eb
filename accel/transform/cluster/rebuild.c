#include "accel/transform/cluster/rebuild.h"

#include "ssa/core/names.h"

typedef struct walk {
    tp_rebuilder *r;
    tp_variable *phis;
    tp_value *passed;
    tp_block *blocks;
    uint32_t *edge_counts;
} walk;

static void rebuild_value(walk *w, tp_value value) {
    tp_rebuilder *r = w->r;
    const tp_node *node = tp_node_of(r->old, value);
    if (r->take_value && r->take_value(r, value))
        return;
    if (node->op == TP_OP_ARG)
        r->made[value.id] = tp_build_arg(r->b, (size_t)node->aux.number);
    else if (node->op == TP_OP_PHI && !tp_is_mem(node->type))
        r->made[value.id] = tp_build_get(r->b, w->phis[value.id]);
    else if (node->op != TP_OP_MAKE_RESULT &&
             (!tp_is_mem(node->type) || tp_op_is(node->op, TP_WRITES)))
        r->made[value.id] = tp_rebuild(r->b, r->old, value, r->made);
}

static void rebuild_edge(walk *w, tp_block from, tp_edge edge) {
    tp_rebuilder *r = w->r;
    TP_EACH_PHI(phi, r->old, edge.block)
        w->passed[phi.id] = r->made[tp_arg_of(r->old, phi, edge.index).id];
    if (r->take_edge)
        r->take_edge(r, from, edge, w->passed);
    TP_EACH_PHI(phi, r->old, edge.block) {
        if (tp_is_mem(tp_type_of(r->old, phi)))
            continue;
        if (!w->phis[phi.id].id)
            w->phis[phi.id] = tp_builder_new_variable(r->b, tp_type_of(r->old, phi));
        tp_build_set(r->b, w->phis[phi.id], w->passed[phi.id]);
    }
    tp_build_jump(r->b, w->blocks[edge.block.id]);
    if (++w->edge_counts[edge.block.id] == tp_block_of(r->old, edge.block)->preds.count)
        tp_builder_seal(r->b, w->blocks[edge.block.id]);
}

static void rebuild_terminator(walk *w, tp_block block) {
    tp_rebuilder *r = w->r;
    const tp_block_data *data = tp_block_of(r->old, block);
    tp_builder_set_pos(r->b, data->pos);
    if (data->kind == TP_BLOCK_PLAIN) {
        rebuild_edge(w, block, data->succs[0]);
    } else if (tp_block_is_branch(data)) {
        tp_block *successors = TP_NEW(r->arena, tp_block, data->succ_count);
        for (uint32_t i = 0; i < data->succ_count; i++)
            successors[i] = tp_builder_new_block(r->b);
        if (data->kind == TP_BLOCK_IF)
            tp_build_branch(r->b, r->made[data->control.id], successors[0], successors[1]);
        else
            tp_build_jump_table(r->b, r->made[data->control.id], successors, data->succ_count);
        for (uint32_t i = 0; i < data->succ_count; i++) {
            tp_builder_seal(r->b, successors[i]);
            tp_builder_enter(r->b, successors[i]);
            rebuild_edge(w, block, data->succs[i]);
        }
    } else if (data->kind == TP_BLOCK_RET) {
        size_t count = tp_node_of(r->old, data->control)->arg_count - 1;
        tp_value *results = TP_NEW(r->arena, tp_value, count);
        for (size_t i = 0; i < count; i++)
            results[i] = r->made[tp_arg_of(r->old, data->control, i).id];
        tp_build_return(r->b, results, count);
    }
}

tp_status tp_rebuild_function(tp_rebuilder *r) {
    TP_SCRATCH(arena, &r->fn->ctx->heap);
    tp_func *old = tp_func_duplicate(r->fn, r->fn->name);
    tp_func_drop_body(r->fn);
    r->old = old;
    r->b = tp_builder_new(r->fn);
    r->arena = &arena;
    r->made = TP_NEW(&arena, tp_value, old->node_count);
    walk w = {r, TP_NEW(&arena, tp_variable, old->node_count),
              TP_NEW(&arena, tp_value, old->node_count), TP_NEW(&arena, tp_block, old->block_count),
              TP_NEW(&arena, uint32_t, old->block_count)};
    const tp_cfg *cfg = tp_cfg_new(old, &arena);
    for (uint32_t i = 1; i < cfg->count; i++)
        w.blocks[cfg->order[i].id] = tp_builder_new_block(r->b);
    for (uint32_t i = 0; i < cfg->count; i++) {
        if (i)
            tp_builder_enter(r->b, w.blocks[cfg->order[i].id]);
        TP_EACH_VALUE(value, old, cfg->order[i])
            rebuild_value(&w, value);
        rebuild_terminator(&w, cfg->order[i]);
    }
    tp_copy_value_names(r->fn, old, r->made);
    tp_func_delete(old);
    r->old = NULL;
    r->arena = NULL;
    return tp_builder_finish(r->b);
}
