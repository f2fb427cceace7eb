/* Unrolling short loops of elementwise array ops, so that their rounds fuse into one kernel.
 *
 * The rounds are built before the loop, and the header then runs once, with their outcome. */
#include "ssa/analysis/induction.h"
#include "ssa/pass/pass.h"

enum { MOST_ROUNDS = 8, MOST_VALUES = 4096, DEEPEST_NEST = 3 };

typedef struct unrolling {
    tp_block header, body; /* which may be the same */
    uint32_t entry;        /* the index of the edge into the loop */
    uint32_t stay;         /* the index of the successor that goes round */
    uint32_t trip_count;
} unrolling;

/* How many values a block adds to a round, or more than MOST_VALUES if it rules unrolling out. */
static uint32_t block_cost(const tp_func *fn, tp_block block, bool *has_arrays) {
    uint32_t cost = 0;
    TP_EACH_VALUE(value, fn, block) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_PHI || node->op == TP_OP_POLL)
            continue;
        bool is_heavy =
            tp_op_is(node->op, TP_ARRAY_OP) && !tp_is_view(node->op) && node->op != TP_OP_CONCAT;
        if (is_heavy || !tp_op_is(node->op, TP_PURE))
            return MOST_VALUES + 1;
        *has_arrays |= tp_is_array_work(fn, node);
        cost++;
    }
    return cost;
}

static tp_value mapped(const tp_value *map, tp_value value) {
    return map[value.id].id ? map[value.id] : value;
}

static void copy_block(tp_builder *b, tp_block block, tp_value *map) {
    TP_EACH_VALUE(value, b->fn, block) {
        tp_node node = *tp_node_of(b->fn, value);
        if (node.op == TP_OP_PHI)
            continue;
        tp_value *args = TP_COPY(&b->arena, node.args, node.arg_count);
        for (uint32_t i = 0; i < node.arg_count; i++)
            args[i] = mapped(map, args[i]);
        b->pos = node.pos;
        map[value.id] = node.op == TP_OP_POLL
                            ? args[0]
                            : tp_emit(b, node.op, node.type, args, node.arg_count, node.aux);
    }
}

/* `map` covers the values that there were before any loop of this sweep was unrolled. */
static void unroll(tp_pass *p, const unrolling *u, uint32_t rounds, tp_value *map) {
    tp_func *fn = p->fn;
    TP_EDITOR(b, fn);
    tp_edge into = tp_block_of(fn, u->header)->preds.at[u->entry];
    tp_edit_at_end(&b, tp_edge_split(fn, into.block, into.index));
    while (rounds--) {
        TP_EACH_PHI(phi, fn, u->header)
            map[phi.id] = tp_arg_of(fn, phi, u->entry);
        copy_block(&b, u->header, map);
        if (u->body.id != u->header.id)
            copy_block(&b, u->body, map);
        TP_EACH_PHI(phi, fn, u->header)
            tp_node_of(fn, phi)->args[u->entry] = mapped(map, tp_arg_of(fn, phi, !u->entry));
    }
    TP_EACH_VALUE(value, fn, u->header)
        map[value.id] = TP_NO_VALUE;
    tp_block_keep_succ(fn, u->header, !u->stay);
    tp_pass_reshaped(p);
}

static bool sweep(tp_pass *p) {
    tp_func *fn = p->fn;
    const tp_loop_nest *nest = tp_pass_loops(p);
    tp_value *map = TP_NEW(&p->scratch, tp_value, fn->node_count);
    TP_VEC(unrolling) chosen = {};
    TP_EACH(each, nest->loops) {
        const tp_loop *loop = *each;
        const tp_block_data *header = tp_block_of(fn, loop->header);
        unrolling u = {loop->header, nest->blocks[loop->first + loop->block_count - 1], 0, 0, 0};
        if (loop->block_count > 2 || header->kind != TP_BLOCK_IF || header->preds.count != 2 ||
            (loop->block_count == 2 && tp_block_of(fn, u.body)->kind != TP_BLOCK_PLAIN))
            continue;
        u.entry = header->preds.at[0].block.id == u.body.id;
        u.stay = header->succs[1].block.id == u.body.id;
        bool has_arrays = false;
        uint64_t cost = block_cost(fn, u.header, &has_arrays);
        if (loop->block_count == 2)
            cost += block_cost(fn, u.body, &has_arrays);
        u.trip_count = has_arrays && cost <= MOST_VALUES
                           ? tp_evaluate_trip_count(fn, nest, loop, MOST_ROUNDS)
                           : UINT32_MAX;
        if (u.trip_count <= MOST_ROUNDS && u.trip_count * cost <= MOST_VALUES)
            TP_PUSH(&p->scratch, &chosen, u);
    }
    TP_EACH(u, chosen)
        unroll(p, u, u->trip_count, map);
    return chosen.count;
}

void tp_pass_unroll(tp_pass *p) {
    bool has_arrays = false;
    TP_EACH_NODE(value, p->fn)
        has_arrays |= tp_is_array_work(p->fn, tp_node_of(p->fn, value));
    for (int depth = 0; has_arrays && depth < DEEPEST_NEST && sweep(p); depth++) {
        tp_pass_rewrite(p);
        tp_pass_deadcode(p);
        tp_pass_fuse(p);
    }
}
