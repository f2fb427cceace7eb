/* Complete unrolling of loops with a small constant trip count. The indexes of a local array then
 * become constants, so that its elements can be values, and an enclosing loop has a straight body.
 *
 * Each iteration is peeled in turn, and the header then runs once and exits. Only the header may
 * exit, so only its values are used after the loop. */
#include "accel/vectorize/loop_plan.h"
#include "accel/vectorize/prepare/prepare.h"

enum { MAX_TRIP_COUNT = 16, MAX_UNROLLED_SIZE = 1200 };

typedef struct unroller {
    tp_func *fn;
    const tp_loop_nest *nest;
    tp_value *values; /* by original value: its copy in the iteration being peeled, or none */
    tp_block *blocks;
} unroller;

/* Returns the number of the loop's values, or 0 if unrolling is illegal or gains nothing. */
static int64_t measure_loop(tp_pass *p, const tp_loop *loop) {
    const tp_func *fn = p->fn;
    int64_t size = 1;
    bool is_useful = loop->outer && tp_find_counter(fn, p->cfg, p->nest, loop->outer).step;
    for (uint32_t i = 0; i < loop->block_count && size <= MAX_UNROLLED_SIZE; i++) {
        tp_block block = p->nest->blocks[loop->first + i];
        const tp_block_data *data = tp_block_of(fn, block);
        for (uint32_t s = 0; s < data->succ_count; s++)
            if (i && !tp_loop_holds(p->nest, loop, data->succs[s].block))
                return 0;
        TP_EACH_VALUE(value, fn, block) {
            const tp_node *node = tp_node_of(fn, value);
            if (tp_is_array_work(fn, node) || node->op == TP_OP_LOCAL ||
                (tp_op_is(node->op, TP_WRITES) && !tp_is_plain_write(node->op) &&
                 !tp_is_check(node->op)))
                return 0;
            is_useful |= node->op == TP_OP_PTR_INDEX &&
                         tp_op_of(fn, tp_find_root_pointer(fn, value)) == TP_OP_LOCAL;
            size += node->op != TP_OP_PHI;
        }
    }
    return is_useful ? size : 0;
}

static tp_value get_copy(const unroller *u, const tp_loop *loop, tp_value value) {
    return value.id && tp_loop_holds(u->nest, loop, tp_node_of(u->fn, value)->block)
               ? u->values[value.id]
               : value;
}

/* The header's phis stand for their values on the entry edge. */
static void copy_values(unroller *u, const tp_loop *loop, uint32_t entry) {
    tp_func *fn = u->fn;
    uint32_t first_copy = fn->node_count;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        tp_block block = u->nest->blocks[loop->first + i];
        u->blocks[block.id] = tp_block_add(fn);
        TP_EACH_VALUE(value, fn, block) {
            tp_node node = *tp_node_of(fn, value);
            if (!i && node.op == TP_OP_PHI) {
                u->values[value.id] = node.args[entry];
                continue;
            }
            u->values[value.id] =
                tp_node_add(fn, node.op, node.type, node.args, node.arg_count, node.aux, node.pos);
            tp_node_move(fn, u->values[value.id], u->blocks[block.id]);
        }
    }
    for (uint32_t id = first_copy; id < fn->node_count; id++)
        for (uint32_t i = 0; i < fn->nodes[id].arg_count; i++)
            fn->nodes[id].args[i] = get_copy(u, loop, fn->nodes[id].args[i]);
}

/* The header's copy keeps only its successor `stay`, and the back edge's copy enters the loop. */
static void copy_edges(unroller *u, const tp_loop *loop, uint32_t entry, uint32_t stay) {
    tp_func *fn = u->fn;
    tp_block header_copy = u->blocks[loop->header.id];
    tp_edge into = tp_block_of(fn, loop->header)->preds.at[entry];
    tp_block_of(fn, into.block)->succs[into.index] = (tp_edge){header_copy, 0};
    TP_PUSH(&fn->arena, &tp_block_of(fn, header_copy)->preds, into);
    for (uint32_t i = 0; i < loop->block_count; i++) {
        tp_block block = u->nest->blocks[loop->first + i], copy = u->blocks[block.id];
        const tp_block_data *old = tp_block_of(fn, block);
        tp_block_data *data = tp_block_of(fn, copy);
        data->kind = i ? old->kind : TP_BLOCK_PLAIN;
        data->control = i ? get_copy(u, loop, old->control) : TP_NO_VALUE;
        data->pos = old->pos;
        data->is_unlikely = old->is_unlikely;
        tp_block_reserve_succs(fn, copy, old->succ_count);
        data->succ_count = i ? old->succ_count : 1;
        for (uint32_t s = 0; s < data->succ_count; s++) {
            tp_edge to = old->succs[i ? s : stay];
            bool is_back_edge = to.block.id == loop->header.id;
            data->succs[s] = is_back_edge ? (tp_edge){loop->header, entry}
                                          : (tp_edge){u->blocks[to.block.id], to.index};
            if (is_back_edge)
                tp_block_of(fn, loop->header)->preds.at[entry] = (tp_edge){copy, s};
        }
        for (uint32_t k = 0; i && k < old->preds.count; k++) {
            tp_edge from = old->preds.at[k];
            TP_PUSH(&fn->arena, &data->preds,
                    {u->blocks[from.block.id], from.block.id == loop->header.id ? 0 : from.index});
        }
    }
}

static void unroll_loop(unroller *u, const tp_loop *loop, uint32_t trip_count) {
    tp_func *fn = u->fn;
    uint32_t entry = (uint32_t)tp_loop_entry(fn, u->nest, loop);
    uint32_t stay = tp_loop_holds(u->nest, loop, tp_block_of(fn, loop->header)->succs[1].block);
    while (trip_count--) {
        copy_values(u, loop, entry);
        copy_edges(u, loop, entry, stay);
        TP_EACH_PHI(phi, fn, loop->header)
            tp_node_of(fn, phi)->args[entry] = get_copy(u, loop, tp_arg_of(fn, phi, !entry));
    }
    tp_block_keep_succ(fn, loop->header, !stay);
}

bool tp_unroll_short_loops(tp_pass *p, int64_t *budget) {
    tp_func *fn = p->fn;
    const tp_loop_nest *nest = tp_pass_loops(p);
    bool *has_unrolled_inner_loop = TP_NEW(&p->scratch, bool, fn->block_count);
    unroller u = {.fn = fn, .nest = nest};
    uint32_t node_count = fn->node_count, block_count = fn->block_count;
    TP_EACH(each, nest->loops) {
        const tp_loop *loop = *each;
        bool has_changed = has_unrolled_inner_loop[loop->header.id];
        uint32_t trip_count =
            has_changed ? UINT32_MAX : tp_evaluate_trip_count(fn, nest, loop, MAX_TRIP_COUNT);
        int64_t size = trip_count <= MAX_TRIP_COUNT ? trip_count * measure_loop(p, loop) : 0;
        if (size && size <= MAX_UNROLLED_SIZE && size <= *budget) {
            u.values = u.values ? u.values : TP_NEW(&p->scratch, tp_value, node_count);
            u.blocks = u.blocks ? u.blocks : TP_NEW(&p->scratch, tp_block, block_count);
            unroll_loop(&u, loop, trip_count);
            *budget -= size;
            has_changed = true;
        }
        if (loop->outer)
            has_unrolled_inner_loop[loop->outer->header.id] |= has_changed;
    }
    if (u.values) {
        tp_pass_reshaped(p);
        tp_pass_cfg(p);
    }
    return u.values;
}
