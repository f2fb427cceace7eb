/* Removing copies, needless phis, unreachable blocks and the values that no effect depends on. */
#include "ssa/pass/pass.h"

void tp_pass_phielim(tp_pass *p) {
    tp_func *fn = p->fn;
    tp_pass_remove_unreachable(p);
    TP_EACH_NODE(value, fn)
        if (tp_op_of(fn, value) == TP_OP_COPY)
            tp_pass_replace(p, value, tp_arg_of(fn, value, 0));
    tp_pass_settle(p);
    p->changed |= tp_remove_trivial_phis(fn);
}

void tp_pass_fold_branch(tp_pass *p, tp_block block) {
    const tp_block_data *data = tp_block_of(p->fn, block);
    uint64_t taken;
    if (tp_block_is_branch(data) &&
        tp_const_bits(p->fn, tp_skip_copies(p->fn, data->control), &taken)) {
        tp_block_keep_succ(p->fn, block, tp_block_get_taken_succ(data, taken));
        tp_pass_reshaped(p);
    }
}

/* A sweep from the last value to the first meets most values after their users, and reads memory in
 * order. Those that it has passed when they turn out to be needed, as a loop's are, go in a queue,
 * which lets the processor work on several at once. */
typedef struct marker {
    bool *live;
    uint32_t *queue;
    size_t count;
} marker;

static inline void mark(marker *m, uint32_t id, uint32_t sweep_position) {
    m->queue[m->count] = id;
    m->count += !m->live[id] & (id > sweep_position);
    m->live[id] = true;
}

static inline void mark_args(marker *m, const tp_node *node, uint32_t sweep_position) {
    tp_arg_pair args = tp_get_arg_pair(node);
    mark(m, args.first, sweep_position);
    mark(m, args.second, sweep_position);
    for (uint32_t i = 2; i < node->arg_count; i++)
        mark(m, node->args[i].id, sweep_position);
}

void tp_pass_deadcode(tp_pass *p) {
    tp_func *fn = p->fn;
    TP_EACH_BLOCK(block, fn)
        tp_pass_fold_branch(p, block);
    tp_pass_remove_unreachable(p);
    if (p->changed)
        tp_remove_trivial_phis(fn);

    const tp_node *nodes = fn->nodes;
    uint32_t node_count = fn->node_count;
    marker m = {TP_NEW(&p->scratch, bool, node_count),
                tp_arena_take(&p->scratch, (size_t)node_count + 1, sizeof *m.queue), 0};
    TP_EACH_BLOCK(block, fn)
        m.live[tp_block_of(fn, block)->control.id] = true;
    for (uint32_t id = node_count; --id;) {
        /* Effects are roots by themselves, since a loop may have no way out. */
        if (!m.live[id] && !(tp_op_is(nodes[id].op, TP_WRITES) && nodes[id].block.id))
            continue;
        m.live[id] = true;
        mark_args(&m, &nodes[id], id);
        for (size_t next = 0; next < m.count; next++)
            mark_args(&m, &nodes[m.queue[next]], id);
        m.count = 0;
    }
    size_t dead_count = 0;
    for (uint32_t id = 1; id < node_count; id++) {
        m.queue[dead_count] = id;
        dead_count += !m.live[id] & (nodes[id].block.id != 0);
    }
    p->changed |= dead_count != 0;
    while (dead_count)
        tp_node_unlink(fn, (tp_value){m.queue[--dead_count]});
}
