/* The builder that edits a finished body: its insertion point, and changes to blocks and edges. */
#include "ssa/core/edit.h"

#include <tupelo/pass.h>

bool tp_builder_is_editing(tp_builder *b) {
    return b->edit ? tp_builder_is_outside_rule(b)
                   : tp_builder_misuse(b, "expected a builder from tp_builder_edit").id;
}

bool tp_builder_has_value(tp_builder *b, tp_value value) {
    if (!value.id)
        return tp_builder_missing(b).id;
    return tp_value_get(b->fn, value).block.id ||
           tp_builder_misuse(b, "there is no value v%u", value.id).id;
}

bool tp_builder_has_same_type(tp_builder *b, tp_value found, tp_value expected) {
    tp_func *fn = b->fn;
    return tp_builder_has_value(b, found) &&
           (tp_same(tp_type_of(fn, found), tp_type_of(fn, expected)) ||
            tp_builder_misuse(b, "v%u has type %s, expected %s as for v%u", found.id,
                              tp_type_string(fn->ctx, tp_type_of(fn, found)),
                              tp_type_string(fn->ctx, tp_type_of(fn, expected)), expected.id)
                .id);
}

static bool is_result_selection(const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    return node->arg_count == 1 && tp_op_is(node->op, TP_SELECTS) &&
           (tp_kind_of(tp_type_of(fn, node->args[0])) == TP_RESULTS ||
            tp_kind_of(tp_type_of(fn, node->args[0])) == TP_TUPLE);
}

/* Keeps each value of several results next to its selections, since no phi may merge it. */
static void gather_selections(tp_func *fn) {
    tp_func_skip_copies(fn);
    TP_EACH_NODE(value, fn) {
        if (tp_op_of(fn, value) == TP_OP_COPY) {
            tp_node_unlink(fn, value);
        } else if (is_result_selection(fn, value)) {
            tp_value whole = tp_arg_of(fn, value, 0);
            tp_node_unlink(fn, value);
            tp_node_link(fn, value, tp_node_of(fn, whole)->block, whole);
        }
    }
}

tp_builder *tp_builder_edit(tp_func *fn) {
    if (!fn)
        return NULL;
    TP_GUARD(fn->ctx, NULL);
    if (!tp_has_body(fn) || fn->editor) {
        tp_error(fn->ctx, TP_ERR_USAGE, fn->pos, "%s %s", fn->name,
                 fn->editor ? "is already being edited" : "has no body to edit");
        return NULL;
    }
    gather_selections(fn);
    tp_builder *b = tp_heap_alloc(&fn->ctx->heap, 1, sizeof *b);
    *b = (tp_builder){.fn = fn, .pos = fn->pos, .arena.heap = &fn->ctx->heap};
    b->edit = TP_NEW(&b->arena, tp_edit_state, 1);
    TP_EXTEND(&b->arena, &b->args, fn->signature.param_count);
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_INIT_MEM)
            b->init_mem = value;
        else if (node->op == TP_OP_ARG)
            b->args.at[node->aux.bits] = value;
    }
    if (!b->init_mem.id) {
        b->init_mem = tp_node_add(fn, TP_OP_INIT_MEM, tp_basic(fn->ctx, TP_MEM), NULL, 0, TP_NO_AUX,
                                  TP_NO_POS);
        tp_node_link(fn, b->init_mem, TP_ENTRY, TP_NO_VALUE);
    }
    fn->editor = b;
    tp_builder_insert_at_end(b, TP_ENTRY);
    return b;
}

void tp_edit_finish(tp_builder *b) {
    tp_func *fn = b->fn;
    tp_remove_unreachable(fn, tp_cfg_new(fn, &b->arena));
    TP_EACH_BLOCK(block, fn)
        if (tp_block_of(fn, block)->kind == TP_BLOCK_OPEN && b->status == TP_OK)
            tp_builder_misuse(b, "b%u was never ended", block.id);
    if (b->status != TP_OK)
        return;
    tp_repair_ssa(b);
    tp_remove_trivial_phis(fn);
    b->status = tp_func_verify(fn);
}

static void set_insertion_point(tp_builder *b, tp_block block, tp_value before) {
    const tp_func *fn = b->fn;
    while (before.id &&
           (tp_op_of(fn, before) == TP_OP_PHI || is_result_selection(fn, before) ||
            tp_op_is(tp_op_of(fn, before), TP_CONSTANT | TP_PINNED) || before.id == b->init_mem.id))
        before = tp_node_of(fn, before)->next;
    const tp_block_data *data = tp_block_of(fn, block);
    if (!before.id && (data->kind == TP_BLOCK_RET || data->kind == TP_BLOCK_EXIT) &&
        tp_node_of(fn, data->control)->block.id == block.id)
        before = data->control;
    b->current = block;
    b->before = before;
}

void tp_builder_insert_before(tp_builder *b, tp_value value) {
    TP_BUILDER_GUARD(b);
    if (!tp_builder_is_editing(b) || !tp_builder_has_value(b, value))
        return;
    b->pos = tp_node_of(b->fn, value)->pos;
    set_insertion_point(b, tp_node_of(b->fn, value)->block, value);
}

void tp_builder_insert_at_end(tp_builder *b, tp_block block) {
    TP_BUILDER_GUARD(b);
    if (tp_builder_is_editing(b) && tp_builder_has_block(b, block))
        set_insertion_point(b, block, TP_NO_VALUE);
}

tp_block tp_builder_split_block(tp_builder *b) {
    TP_BUILDER_GUARD(b, TP_NO_BLOCK);
    if (!tp_builder_is_editing(b) || !tp_builder_has_block(b, b->current))
        return TP_NO_BLOCK;
    tp_func *fn = b->fn;
    tp_block tail = tp_block_add(fn);
    for (tp_value value = b->before, next; value.id; value = next) {
        next = tp_node_of(fn, value)->next;
        if (b->current.id != TP_ENTRY.id || !tp_op_is(tp_op_of(fn, value), TP_CONSTANT | TP_PINNED))
            tp_node_move(fn, value, tail);
    }
    tp_block_move_end(fn, b->current, tail);
    tp_edit_index_control(b, tail);
    b->before = TP_NO_VALUE;
    return tail;
}

tp_value tp_edit_get_zero(tp_builder *b, const tp_type *type) {
    return tp_is_mem(type) ? b->init_mem : tp_emit_zero(b, type);
}

static void append_phi_arg(tp_builder *b, tp_value phi, tp_value arg) {
    tp_node *node = tp_node_of(b->fn, phi);
    tp_value *args = tp_args_new(b->fn, NULL, node->arg_count + 1);
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = node->args[i];
    args[node->arg_count++] = arg;
    node->args = args;
    tp_edit_index_args(b, phi);
}

void tp_edit_add_edge(tp_builder *b, tp_block target) {
    tp_edge_add(b->fn, b->current, target);
    TP_EACH_PHI(phi, b->fn, target)
        append_phi_arg(b, phi, tp_edit_get_zero(b, tp_type_of(b->fn, phi)));
}

static void add_definition(tp_builder *b, tp_value value, tp_value definition) {
    TP_EXTEND(&b->arena, &b->edit->value_origins, b->fn->node_count);
    uint32_t *origins = b->edit->value_origins.at;
    origins[definition.id] = origins[value.id] = origins[value.id] ?: value.id;
}

void tp_builder_redefine(tp_builder *b, tp_value value, tp_value definition) {
    TP_BUILDER_GUARD(b);
    if (!tp_builder_is_editing(b) || !tp_builder_has_value(b, value) ||
        !tp_builder_has_same_type(b, definition, value) || !tp_builder_has_block(b, b->current))
        return;
    if (tp_op_is(tp_op_of(b->fn, value), TP_CONSTANT)) {
        tp_builder_misuse(b, "v%u is a shared constant, and takes no other definition", value.id);
        return;
    }
    tp_value copy =
        tp_node_add(b->fn, TP_OP_COPY, tp_type_of(b->fn, value), &definition, 1, TP_NO_AUX, b->pos);
    tp_node_link(b->fn, copy, b->current,
                 b->before.id ? tp_node_of(b->fn, b->before)->previous
                              : tp_block_of(b->fn, b->current)->last);
    add_definition(b, value, copy);
}

static uint32_t *get_block_origin(tp_builder *b, tp_block block) {
    TP_EXTEND(&b->arena, &b->edit->block_origins, b->fn->block_count);
    uint32_t *origin = &b->edit->block_origins.at[block.id];
    *origin = *origin ?: block.id;
    return origin;
}

tp_block tp_builder_clone_block(tp_builder *b, tp_block block) {
    TP_BUILDER_GUARD(b, TP_NO_BLOCK);
    if (!tp_builder_is_editing(b) || !tp_builder_has_block(b, block))
        return TP_NO_BLOCK;
    if (block.id == TP_ENTRY.id) {
        tp_builder_misuse(b, "the entry block cannot be cloned");
        return TP_NO_BLOCK;
    }
    tp_func *fn = b->fn;
    tp_block clone = tp_block_add(fn);
    uint32_t origin = *get_block_origin(b, block);
    *get_block_origin(b, clone) = origin;
    TP_EACH_VALUE(value, fn, block) {
        tp_node node = *tp_node_of(fn, value);
        tp_value copy = tp_node_add(fn, node.op, node.type, node.args,
                                    node.op == TP_OP_PHI ? 0 : node.arg_count, node.aux, node.pos);
        tp_node_move(fn, copy, clone);
        add_definition(b, value, copy);
        if (tp_block_of(fn, block)->control.id == value.id)
            tp_block_of(fn, clone)->control = copy;
    }
    tp_block_data original = *tp_block_of(fn, block), *data = tp_block_of(fn, clone);
    data->kind = original.kind;
    data->is_unlikely = original.is_unlikely;
    data->control = data->control.id ? data->control : original.control;
    data->pos = original.pos;
    tp_edit_index_control(b, clone);
    tp_block_reserve_succs(fn, clone, original.succ_count);
    for (const tp_edge *edge = original.succs; edge < original.succs + original.succ_count;
         edge++) {
        tp_edge_add(fn, clone, edge->block);
        TP_EACH_PHI(phi, fn, edge->block)
            append_phi_arg(b, phi, tp_arg_of(fn, phi, edge->index));
    }
    return clone;
}

void tp_builder_retarget(tp_builder *b, tp_block block, size_t successor_index, tp_block target,
                         const tp_value *phi_args, size_t phi_arg_count) {
    TP_BUILDER_GUARD(b);
    if (!tp_builder_is_editing(b) || !tp_builder_has_block(b, block) ||
        !tp_builder_has_block(b, target))
        return;
    tp_func *fn = b->fn;
    if (successor_index >= tp_block_of(fn, block)->succ_count || target.id == TP_ENTRY.id) {
        tp_builder_misuse(b, "successor %zu of b%u does not exist, or cannot become b%u",
                          successor_index, block.id, target.id);
        return;
    }
    tp_edge old = tp_block_of(fn, block)->succs[successor_index];
    uint32_t origin = *get_block_origin(b, old.block);
    TP_VEC(tp_value) kept = {};
    if (!phi_args && origin == *get_block_origin(b, target)) {
        TP_EACH_PHI(phi, fn, old.block)
            if (!tp_is_mem(tp_type_of(fn, phi)))
                TP_PUSH(&b->arena, &kept, tp_arg_of(fn, phi, old.index));
        phi_args = kept.at;
        phi_arg_count = kept.count;
    }
    size_t index = 0;
    TP_EACH_PHI(phi, fn, target)
        if (!tp_is_mem(tp_type_of(fn, phi)) && index++ < phi_arg_count && phi_args &&
            !tp_builder_has_same_type(b, phi_args[index - 1], phi))
            return;
    if (index != (phi_args ? phi_arg_count : 0)) {
        tp_builder_misuse(b, "%zu phi arguments were given for b%u, expected %zu",
                          phi_args ? phi_arg_count : 0, target.id, index);
        return;
    }
    tp_edge_redirect(fn, block, (uint32_t)successor_index, target);
    TP_EACH_PHI(phi, fn, target)
        append_phi_arg(b, phi, tp_is_mem(tp_type_of(fn, phi)) ? b->init_mem : *phi_args++);
}
