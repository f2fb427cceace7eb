/* The checked forms of reading and editing a body. */
#include <tupelo/walk.h>

#include "ssa/core/custom_op.h"
#include "ssa/core/edit.h"
#include "ssa/core/typing.h"

int tp_op_get_arity(tp_op op) {
    return (uint32_t)op < TP_OP_COUNT ? tp_ops[op].arity : 0;
}

const char *tp_op_name(tp_op op) {
    return (uint32_t)op < TP_OP_COUNT ? tp_ops[op].text : NULL;
}

bool tp_op_takes_mem(tp_op op) {
    return tp_op_name(op) && tp_op_is(op, TP_READS | TP_WRITES);
}

bool tp_op_gives_mem(tp_op op) {
    return tp_op_name(op) && tp_op_is(op, TP_WRITES);
}

size_t tp_func_value_limit(const tp_func *fn) {
    return fn->node_count;
}

size_t tp_func_block_limit(const tp_func *fn) {
    return fn->block_count;
}

static bool is_block(const tp_func *fn, tp_block block) {
    return block.id < fn->block_count && !tp_block_of(fn, block)->removed;
}

static bool is_value(const tp_func *fn, tp_value value) {
    return value.id < fn->node_count && tp_node_of(fn, value)->block.id;
}

tp_block tp_block_next(const tp_func *fn, tp_block block) {
    while (block.id < fn->block_count)
        if (++block.id, is_block(fn, block))
            return block;
    return TP_NO_BLOCK;
}

tp_block_info tp_block_get(const tp_func *fn, tp_block block) {
    if (!is_block(fn, block))
        return (tp_block_info){};
    const tp_block_data *data = tp_block_of(fn, block);
    tp_block_info info = {data->kind, data->control,    data->first,       data->last,
                          {{}},       data->succ_count, data->preds.count, data->pos};
    for (uint32_t i = 0; i < data->succ_count && i < TP_LENGTH(info.successors); i++)
        info.successors[i] = data->succs[i].block;
    return info;
}

tp_block tp_block_get_successor(const tp_func *fn, tp_block block, size_t index) {
    return index < tp_block_get(fn, block).successor_count
               ? tp_block_of(fn, block)->succs[index].block
               : TP_NO_BLOCK;
}

tp_block tp_block_predecessor(const tp_func *fn, tp_block block, size_t index) {
    return index < tp_block_get(fn, block).predecessor_count
               ? tp_block_of(fn, block)->preds.at[index].block
               : TP_NO_BLOCK;
}

tp_value_info tp_value_get(const tp_func *fn, tp_value value) {
    if (!is_value(fn, value))
        return (tp_value_info){};
    const tp_node *node = tp_node_of(fn, value);
    return (tp_value_info){tp_get_public_op(node),
                           node->type,
                           tp_get_public_aux(node),
                           node->args,
                           node->arg_count,
                           node->block,
                           node->previous,
                           node->next,
                           node->pos};
}

static tp_status misuse(const tp_func *fn, char letter, uint32_t id, const char *fault) {
    return tp_error(fn->ctx, TP_ERR_USAGE, TP_NO_POS, "in %s: %c%u %s", fn->name, letter, id,
                    fault);
}

/* Fills in the type, and encodes a custom op. */
static tp_status check(const tp_func *fn, tp_node *node, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!is_value(fn, node->args[i]))
            return misuse(fn, 'v', node->args[i].id, "is no value");
    node->arg_count = (uint32_t)count;
    const char *fault = tp_encode_op(fn->ctx, node) ?: tp_node_fault(fn, node);
    if (!fault)
        return TP_OK;
    TP_TEXT(text, &fn->ctx->heap);
    tp_describe_operands(&text, fn, node);
    return tp_error(fn->ctx, TP_ERR_USAGE, node->pos, "in %s: %s: %s", fn->name, text.at, fault);
}

tp_value tp_value_insert(tp_func *fn, tp_block block, tp_value before, tp_op op,
                         const tp_type *type, const tp_value *args, size_t count, tp_aux aux) {
    TP_GUARD(fn->ctx, TP_NO_VALUE);
    tp_value_info next = tp_value_get(fn, before);
    tp_node node = {.type = type, .aux = aux, .args = (tp_value *)args, .op = op, .pos = next.pos};
    if (!is_block(fn, block) || (before.id && next.block.id != block.id)) {
        misuse(fn, 'b', block.id, "is no block, or does not hold the value to insert before");
        return TP_NO_VALUE;
    }
    if (check(fn, &node, count) != TP_OK)
        return TP_NO_VALUE;
    tp_value value = tp_node_add(fn, node.op, node.type, args, count, node.aux, node.pos);
    tp_node_link(fn, value, block, before.id ? next.previous : tp_block_of(fn, block)->last);
    return value;
}

tp_status tp_value_reset(tp_func *fn, tp_value value, tp_op op, const tp_value *args, size_t count,
                         tp_aux aux) {
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    if (!is_value(fn, value))
        return misuse(fn, 'v', value.id, "is no value");
    tp_node old = *tp_node_of(fn, value);
    tp_node node = {
        .type = old.type, .aux = aux, .args = (tp_value *)args, .op = op, .pos = old.pos};
    TP_TRY(check(fn, &node, count));
    tp_node_reset(fn, value, node.op, args, count, node.aux);
    tp_edit_index_args(fn->editor, value);
    /* Phis stay first in their block. */
    if (old.op == TP_OP_PHI && op != TP_OP_PHI && tp_op_of(fn, old.next) == TP_OP_PHI) {
        tp_value last = old.next;
        while (tp_op_of(fn, tp_node_of(fn, last)->next) == TP_OP_PHI)
            last = tp_node_of(fn, last)->next;
        tp_node_unlink(fn, value);
        tp_node_link(fn, value, old.block, last);
    }
    return TP_OK;
}

tp_status tp_value_remove(tp_func *fn, tp_value value) {
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    if (!is_value(fn, value))
        return misuse(fn, 'v', value.id, "is no value");
    tp_use use = tp_find_use(fn, value);
    if (use.block.id)
        return tp_error(fn->ctx, TP_ERR_USAGE, tp_node_of(fn, value)->pos,
                        "in %s: v%u is still used by %c%u", fn->name, value.id,
                        use.user.id ? 'v' : 'b', use.user.id ?: use.block.id);
    tp_node_unlink(fn, value);
    return TP_OK;
}

tp_status tp_block_set_control(tp_func *fn, tp_block block, tp_value control) {
    TP_GUARD(fn->ctx, TP_ERR_MEMORY);
    tp_value old = tp_block_get(fn, block).control;
    if (!old.id || !is_value(fn, control) || !tp_same(tp_type_of(fn, old), tp_type_of(fn, control)))
        return misuse(fn, 'b', block.id, "has no control of that value's type");
    tp_block_of(fn, block)->control = control;
    tp_edit_index_control(fn->editor, block);
    return TP_OK;
}

tp_status tp_block_keep_successor(tp_func *fn, tp_block block, size_t index) {
    if (index >= tp_block_get(fn, block).successor_count ||
        !tp_block_is_branch(tp_block_of(fn, block)))
        return misuse(fn, 'b', block.id, "is no branch with such a successor");
    tp_block_keep_succ(fn, block, index);
    return TP_OK;
}

tp_block tp_block_split_edge(tp_func *fn, tp_block block, size_t index) {
    TP_GUARD(fn->ctx, TP_NO_BLOCK);
    if (index < tp_block_get(fn, block).successor_count)
        return tp_edge_split(fn, block, index);
    misuse(fn, 'b', block.id, "has no such successor");
    return TP_NO_BLOCK;
}
