/* The uses of values, indexed on demand. Edits only add to the index, and queries prune it. */
#include "ssa/core/edit.h"

static void add_user(tp_builder *b, tp_value value, tp_use user) {
    TP_PUSH(&b->arena, &b->edit->user_lists.at[value.id].users, user);
}

/* Returns the id of the first value that it indexed. */
static uint32_t index_new_values(tp_builder *b) {
    const tp_func *fn = b->fn;
    uint32_t first = b->edit->user_lists.count;
    TP_EXTEND(&b->arena, &b->edit->user_lists, fn->node_count);
    TP_EXTEND(&b->arena, &b->edit->block_visits, fn->block_count);
    for (tp_value user = {first}; user.id < fn->node_count; user.id++)
        for (uint32_t i = 0; i < tp_node_of(fn, user)->arg_count; i++)
            add_user(b, tp_arg_of(fn, user, i), (tp_use){.user = user});
    if (!first)
        TP_EACH_BLOCK(block, fn)
            add_user(b, tp_block_of(fn, block)->control, (tp_use){.block = block});
    return first;
}

void tp_edit_index_args(tp_builder *b, tp_value user) {
    if (b && b->edit->user_lists.count && user.id < index_new_values(b))
        for (uint32_t i = 0; i < tp_node_of(b->fn, user)->arg_count; i++)
            add_user(b, tp_arg_of(b->fn, user, i), (tp_use){.user = user});
}

void tp_edit_index_control(tp_builder *b, tp_block block) {
    if (!b || !b->edit->user_lists.count)
        return;
    index_new_values(b);
    add_user(b, tp_block_of(b->fn, block)->control, (tp_use){.block = block});
}

static void collect_uses_by(tp_builder *b, tp_value value, tp_use user) {
    tp_edit_state *edit = b->edit;
    uint32_t *visit = user.user.id ? &edit->user_lists.at[user.user.id].visit
                                   : &edit->block_visits.at[user.block.id];
    if (*visit == edit->query_count)
        return;
    *visit = edit->query_count;
    const tp_node *node = tp_node_of(b->fn, user.user);
    if (!user.user.id && tp_block_of(b->fn, user.block)->control.id == value.id)
        TP_PUSH(&b->arena, &edit->uses, user);
    for (uint32_t i = 0; node->block.id && i < node->arg_count; i++)
        if (node->args[i].id == value.id)
            TP_PUSH(&b->arena, &edit->uses, {node->block, user.user, i});
}

static tp_use_list collect_uses(tp_builder *b, tp_value value) {
    tp_edit_state *edit = b->edit;
    index_new_values(b);
    edit->query_count++;
    edit->uses.count = 0;
    tp_user_list *list = &edit->user_lists.at[value.id];
    size_t kept_count = 0;
    TP_EACH(user, list->users) {
        size_t use_count = edit->uses.count;
        collect_uses_by(b, value, *user);
        if (edit->uses.count > use_count)
            list->users.at[kept_count++] = *user;
    }
    list->users.count = kept_count;
    return (tp_use_list){edit->uses.at, edit->uses.count};
}

tp_use_list tp_builder_get_uses(tp_builder *b, tp_value value) {
    TP_BUILDER_GUARD(b, (tp_use_list){});
    return tp_builder_is_editing(b) && tp_builder_has_value(b, value) ? collect_uses(b, value)
                                                                      : (tp_use_list){};
}

void tp_builder_replace_uses(tp_builder *b, tp_value value, tp_value replacement) {
    TP_BUILDER_GUARD(b);
    if (!tp_builder_is_editing(b) || !tp_builder_has_value(b, value) ||
        !tp_builder_has_same_type(b, replacement, value))
        return;
    tp_use_list uses = collect_uses(b, value);
    for (const tp_use *use = uses.at; use != uses.at + uses.count; use++) {
        if (use->user.id == replacement.id)
            continue;
        *(use->user.id ? &tp_node_of(b->fn, use->user)->args[use->index]
                       : &tp_block_of(b->fn, use->block)->control) = replacement;
        add_user(b, replacement, *use);
    }
}

tp_use tp_find_use(const tp_func *fn, tp_value value) {
    if (fn->editor) {
        tp_use_list uses = collect_uses(fn->editor, value);
        for (size_t i = 0; i < uses.count; i++)
            if (uses.at[i].user.id != value.id)
                return uses.at[i];
        return (tp_use){};
    }
    TP_EACH_NODE(user, fn)
        for (uint32_t i = 0; i < tp_node_of(fn, user)->arg_count; i++)
            if (tp_arg_of(fn, user, i).id == value.id && user.id != value.id)
                return (tp_use){tp_node_of(fn, user)->block, user, i};
    TP_EACH_BLOCK(block, fn)
        if (tp_block_of(fn, block)->control.id == value.id)
            return (tp_use){.block = block};
    return (tp_use){};
}
