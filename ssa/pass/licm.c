/* Loop-invariant motion. Each value moves once, to before the outermost loop that it is the same
 * in.
 *
 * Ops are total, so any may run early; a costly one moves only if every round would run it. Array
 * ops that fuse for nothing stay with their users, and are copied out for a user that moves. */
#include "ssa/pass/pass.h"

enum { MOST_LOOPS_LEFT = 32, LONGEST_COPIED_CHAIN = 24 };

typedef struct placement {
    tp_block home;  /* where it would be had it moved; none if it is where it can be */
    uint32_t chain; /* how deep a copy of it goes */
    bool generated; /* an array that is made from scalars and positions alone */
    tp_value copy;  /* at its home */
} placement;

typedef struct mover {
    tp_pass *p;
    tp_func *fn;
    const tp_cfg *cfg;
    const tp_loop_nest *nest;
    placement *placements;
} mover;

/* Gives each loop that a branch enters a block of its own before it. */
static void add_preheaders(tp_pass *p) {
    tp_func *fn = p->fn;
    const tp_loop_nest *nest = tp_pass_loops(p);
    TP_EACH(loop, nest->loops) {
        int64_t entry = tp_loop_entry(fn, nest, *loop);
        if (entry < 0)
            continue;
        tp_edge edge = tp_block_of(fn, (*loop)->header)->preds.at[entry];
        if (tp_block_is_branch(tp_block_of(fn, edge.block))) {
            tp_edge_split(fn, edge.block, edge.index);
            tp_pass_reshaped(p);
        }
    }
}

static bool runs_every_round(const mover *m, const tp_loop *loop, tp_block block) {
    TP_EACH(pred, tp_block_of(m->fn, loop->header)->preds)
        if (tp_loop_holds(m->nest, loop, pred->block) && !tp_dominates(m->cfg, block, pred->block))
            return false;
    return true;
}

static tp_block home_of(const mover *m, tp_value value) {
    tp_block home = m->placements[value.id].home;
    return home.id ? home : tp_node_of(m->fn, value)->block;
}

static bool may_leave(const mover *m, const tp_node *node, const tp_loop *loop, tp_block from) {
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (tp_loop_holds(m->nest, loop, home_of(m, node->args[i])))
            return false;
    tp_block before = m->cfg->idom[loop->header.id];
    if (m->nest->loop_of[before.id] != loop->outer)
        return false;
    /* A load may fault, so it must be one that entering the loop is sure to reach. */
    if (tp_op_is(node->op, TP_READS))
        return from.id == loop->header.id && tp_block_of(m->fn, before)->kind == TP_BLOCK_PLAIN;
    bool is_costly = tp_op_is(node->op, TP_COSTLY) || tp_is_array_work(m->fn, node);
    return !is_costly || runs_every_round(m, loop, from);
}

static tp_block target_of(const mover *m, const tp_node *node) {
    tp_block target = node->block;
    const tp_loop *loop = m->nest->loop_of[target.id];
    for (int left = 0; loop && left < MOST_LOOPS_LEFT && may_leave(m, node, loop, target); left++) {
        target = m->cfg->idom[loop->header.id];
        loop = loop->outer;
    }
    return target;
}

/* The value itself if it has moved or never was inside; otherwise a copy at its home. */
static tp_value outside(mover *m, tp_value value) {
    placement *place = &m->placements[value.id];
    if (place->home.id && !place->copy.id) {
        tp_node node = *tp_node_of(m->fn, value);
        place->copy =
            tp_node_add(m->fn, node.op, node.type, node.args, node.arg_count, node.aux, node.pos);
        for (uint32_t i = 0; i < node.arg_count; i++) {
            tp_value arg = outside(m, node.args[i]);
            tp_node_of(m->fn, place->copy)->args[i] = arg;
        }
        tp_node_move(m->fn, place->copy, place->home);
    }
    return place->home.id ? place->copy : value;
}

/* Whether an array op costs less to repeat inside a kernel than to read from memory. */
static bool is_free(mover *m, const tp_node *node, placement *place) {
    if (!tp_is_array_work(m->fn, node) || !tp_is_array(node->type))
        return false;
    place->generated = tp_is_view(node->op) ||
                       (tp_op_is(node->op, TP_ELEMENTWISE) && !tp_op_is(node->op, TP_COSTLY));
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const placement *arg = &m->placements[node->args[i].id];
        place->generated &= arg->generated || !tp_is_array(tp_type_of(m->fn, node->args[i]));
        if (arg->home.id && arg->chain >= place->chain)
            place->chain = arg->chain + 1;
    }
    return (tp_is_view(node->op) || place->generated) && place->chain < LONGEST_COPIED_CHAIN;
}

static void consider(mover *m, tp_value value) {
    tp_node node = *tp_node_of(m->fn, value);
    if (!tp_op_is(node.op, TP_PURE | TP_READS) || node.op == TP_OP_MAKE_RESULT ||
        tp_is_mem(node.type))
        return;
    bool stays = is_free(m, &node, &m->placements[value.id]);
    tp_block target = target_of(m, &node);
    if (target.id == node.block.id)
        return;
    if (stays) {
        m->placements[value.id].home = target;
        return;
    }
    for (uint32_t i = 0; i < node.arg_count; i++)
        node.args[i] = outside(m, node.args[i]);
    tp_node_move(m->fn, value, target);
    m->p->changed = true;
}

void tp_pass_licm(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!tp_pass_loops(p)->loops.count)
        return;
    add_preheaders(p);
    mover m = {p, fn, tp_pass_cfg(p), tp_pass_loops(p),
               TP_NEW(&p->scratch, placement, fn->node_count)};
    for (uint32_t i = 0; i < m.cfg->count; i++)
        TP_EACH_VALUE(value, fn, m.cfg->order[i])
            consider(&m, value);
}
