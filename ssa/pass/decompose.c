/* Splitting aggregates. A phi, selection, load or store of one becomes one for each part, and the
 * new ones are split in turn; the rewrite rules then take the parts straight from where they were
 * made. Arrays stay whole, since they may be tensors or be indexed. */
#include "ssa/pass/pass.h"

enum { MOST_PARTS = 8, LARGEST_SPLIT = 128 };

static bool is_splittable(const tp_type *type) {
    return !tp_is(type, TP_WORD_KINDS) && tp_is_storable(type) && !tp_is_array(type) &&
           tp_part_count(type) <= MOST_PARTS && tp_size_of(type) <= LARGEST_SPLIT;
}

static tp_value split_phi(tp_builder *b, const tp_node *phi, int64_t index, const tp_type *type) {
    tp_func *fn = b->fn;
    tp_value part = tp_node_add(fn, TP_OP_PHI, type, NULL, phi->arg_count, TP_NO_AUX, phi->pos);
    tp_node_link(fn, part, phi->block, TP_NO_VALUE);
    for (uint32_t i = 0; i < phi->arg_count; i++) {
        tp_edit_at_end(b, tp_use_block(fn, phi, i));
        tp_value arg = tp_emit_select(b, phi->args[i], index);
        tp_node_of(fn, part)->args[i] = arg;
    }
    return part;
}

static tp_value part_pointer(tp_builder *b, tp_value pointer, const tp_type *whole, int64_t index) {
    const tp_type *type = tp_type_pointer(b->fn->ctx, tp_part_type(b->fn->ctx, whole, index));
    return tp_emit_offset(b, type, pointer, tp_part_offset(whole, index));
}

static tp_value split_store(tp_builder *b, const tp_node *store) {
    const tp_type *type = tp_type_of(b->fn, store->args[1]);
    tp_value mem = store->args[2];
    for (int64_t i = 0; i < tp_part_count(type); i++) {
        tp_value pointer = part_pointer(b, store->args[0], type, i);
        tp_value part = tp_emit_select(b, store->args[1], i);
        mem = tp_emit(b, TP_OP_STORE, store->type, TP_ARGS(pointer, part, mem), TP_NO_AUX);
    }
    return mem;
}

static tp_value split(tp_builder *b, tp_value value, const tp_node *node) {
    tp_func *fn = b->fn;
    tp_value parts[MOST_PARTS];
    int64_t count = tp_part_count(node->type);
    for (int64_t i = 0; i < count; i++) {
        const tp_type *type = tp_part_type(fn->ctx, node->type, i);
        if (node->op == TP_OP_PHI) {
            parts[i] = split_phi(b, node, i, type);
        } else if (node->op == TP_OP_LOAD) {
            tp_value pointer = part_pointer(b, node->args[0], node->type, i);
            parts[i] = tp_emit(b, TP_OP_LOAD, type, TP_ARGS(pointer, node->args[1]), TP_NO_AUX);
        } else {
            tp_value x = tp_emit_select(b, node->args[1], i),
                     y = tp_emit_select(b, node->args[2], i);
            parts[i] = tp_emit(b, TP_OP_COND_SELECT, type, TP_ARGS(node->args[0], x, y), TP_NO_AUX);
        }
    }
    if (node->op == TP_OP_PHI) {
        b->current = node->block;
        for (b->before = value; tp_op_of(fn, b->before) == TP_OP_PHI;)
            b->before = tp_node_of(fn, b->before)->next;
    }
    return tp_emit(b, tp_make_op(node->type), node->type, parts, count, TP_NO_AUX);
}

void tp_pass_decompose(tp_pass *p) {
    tp_func *fn = p->fn;
    tp_pass_cfg(p);
    TP_EDITOR(b, fn);
    TP_EACH_NODE(value, fn) {
        tp_node node = *tp_node_of(fn, value);
        bool stores = node.op == TP_OP_STORE;
        if ((!stores && node.op != TP_OP_PHI && node.op != TP_OP_LOAD &&
             node.op != TP_OP_COND_SELECT) ||
            !is_splittable(stores ? tp_type_of(fn, node.args[1]) : node.type))
            continue;
        tp_edit_before(&b, value);
        tp_pass_replace(p, value, stores ? split_store(&b, &node) : split(&b, value, &node));
    }
    if (p->changed)
        tp_pass_rewrite(p);
}
