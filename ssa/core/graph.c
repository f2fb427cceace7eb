/* Adding, linking and removing values, blocks and edges. */
#include "ssa/core/ir.h"

tp_block tp_block_add(tp_func *fn) {
    if (fn->block_count == fn->block_capacity)
        fn->blocks = tp_rows_grow(fn, fn->blocks, &fn->block_capacity, sizeof *fn->blocks);
    fn->blocks[fn->block_count] = (tp_block_data){.succs = TP_NEW(&fn->arena, tp_edge, 2)};
    return (tp_block){fn->block_count++};
}

void tp_block_reserve_succs(tp_func *fn, tp_block block, size_t count) {
    if (count > 2)
        tp_block_of(fn, block)->succs = TP_NEW(&fn->arena, tp_edge, count);
}

void tp_edge_add(tp_func *fn, tp_block from, tp_block to) {
    tp_block_data *source = tp_block_of(fn, from), *target = tp_block_of(fn, to);
    TP_PUSH(&fn->arena, &target->preds, {from, source->succ_count});
    source->succs[source->succ_count++] = (tp_edge){to, target->preds.count - 1};
}

static void remove_pred(tp_func *fn, tp_edge edge) {
    tp_block_data *target = tp_block_of(fn, edge.block);
    tp_edge moved = target->preds.at[--target->preds.count];
    target->preds.at[edge.index] = moved;
    tp_block_of(fn, moved.block)->succs[moved.index].index = edge.index;
    TP_EACH_PHI(phi, fn, edge.block) {
        tp_node *node = tp_node_of(fn, phi);
        node->args[edge.index] = node->args[--node->arg_count];
    }
}

void tp_edge_remove(tp_func *fn, tp_block from, uint32_t succ_index) {
    tp_block_data *source = tp_block_of(fn, from);
    remove_pred(fn, source->succs[succ_index]);
    if (succ_index != --source->succ_count) {
        tp_edge moved = source->succs[succ_index] = source->succs[source->succ_count];
        tp_block_of(fn, moved.block)->preds.at[moved.index].index = succ_index;
    }
}

void tp_edge_redirect(tp_func *fn, tp_block from, uint32_t succ_index, tp_block to) {
    tp_block_data *source = tp_block_of(fn, from), *target = tp_block_of(fn, to);
    remove_pred(fn, source->succs[succ_index]);
    TP_PUSH(&fn->arena, &target->preds, {from, succ_index});
    source->succs[succ_index] = (tp_edge){to, target->preds.count - 1};
}

void tp_block_move_end(tp_func *fn, tp_block from, tp_block to) {
    tp_block_data *source = tp_block_of(fn, from), *target = tp_block_of(fn, to);
    target->kind = source->kind;
    target->control = source->control;
    target->pos = source->pos;
    target->succ_count = source->succ_count;
    tp_edge *moved = source->succs;
    source->succs = target->succs;
    target->succs = moved;
    for (uint32_t i = 0; i < target->succ_count; i++)
        tp_block_of(fn, moved[i].block)->preds.at[moved[i].index].block = to;
    source->kind = TP_BLOCK_OPEN;
    source->control = TP_NO_VALUE;
    source->succ_count = 0;
}

tp_block tp_block_split(tp_func *fn, tp_value last) {
    tp_block head = tp_node_of(fn, last)->block, tail = tp_block_add(fn);
    for (tp_value moved; (moved = tp_node_of(fn, last)->next).id;)
        tp_node_move(fn, moved, tail);
    tp_block_move_end(fn, head, tail);
    return tail;
}

tp_block tp_edge_split(tp_func *fn, tp_block from, uint32_t succ_index) {
    tp_block middle = tp_block_add(fn);
    tp_block_data *data = tp_block_of(fn, middle);
    tp_edge *edge = &tp_block_of(fn, from)->succs[succ_index];
    data->kind = TP_BLOCK_PLAIN;
    data->succs[data->succ_count++] = *edge;
    TP_PUSH(&fn->arena, &data->preds, {from, succ_index});
    tp_block_of(fn, edge->block)->preds.at[edge->index] = (tp_edge){middle, 0};
    *edge = (tp_edge){middle, 0};
    return middle;
}

void tp_block_jump(tp_func *fn, tp_block from, tp_block to) {
    tp_block_of(fn, from)->kind = TP_BLOCK_PLAIN;
    tp_edge_add(fn, from, to);
}

void tp_block_keep_succ(tp_func *fn, tp_block block, uint32_t succ_index) {
    /* Descending, so that the only edge that moves is the one that is kept. */
    for (uint32_t i = tp_block_of(fn, block)->succ_count; i--;)
        if (i != succ_index)
            tp_edge_remove(fn, block, i);
    tp_block_of(fn, block)->kind = TP_BLOCK_PLAIN;
    tp_block_of(fn, block)->control = TP_NO_VALUE;
}

void tp_node_reset(tp_func *fn, tp_value value, tp_op op, const tp_value *args, size_t count,
                   tp_aux aux) {
    tp_node *node = tp_node_of(fn, value);
    if (args && count <= node->arg_count)
        memmove(node->args, args, count * sizeof *args);
    else
        node->args = tp_args_new(fn, args, count);
    node->op = op;
    node->aux = aux;
    node->arg_count = (uint32_t)count;
}

void tp_node_forward(tp_func *fn, tp_value value, tp_value to) {
    tp_node_reset(fn, value, TP_OP_COPY, &to, 1, TP_NO_AUX);
    tp_node_unlink(fn, value);
}

void tp_shorten_chain(const tp_func *fn, tp_value *use) {
    tp_value source = tp_skip_copies(fn, *use);
    while (use->id != source.id) {
        tp_value *next = tp_node_of(fn, *use)->args;
        *use = source;
        use = next;
    }
}

void tp_func_skip_copies(tp_func *fn) {
    const tp_node *nodes = fn->nodes;
    for (const tp_node *node = nodes + 1; node < nodes + fn->node_count; node++) {
        tp_arg_pair args = tp_get_arg_pair(node);
        bool may_use_copy = (nodes[args.first].op == TP_OP_COPY) |
                            (nodes[args.second].op == TP_OP_COPY) | (node->arg_count > 2);
        for (uint32_t i = 0; may_use_copy && node->block.id && i < node->arg_count; i++)
            tp_shorten(fn, &node->args[i]);
    }
    TP_EACH_BLOCK(block, fn)
        tp_shorten(fn, &tp_block_of(fn, block)->control);
}
