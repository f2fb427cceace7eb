/* Private functions for regions. The outer values that a region uses are passed to its function. */
#include "ir/stablehlo/import.h"

tp_importer tp_hlo_begin_func(const tp_importer *m, tp_func *fn) {
    tp_hlo_check(m);
    tp_hlo_session *session = m->session;
    TP_RESERVE(m->arena, &session->builders, session->builders.count + 1);
    fn->pos = tp_hlo_pos(m);
    tp_importer inner = *m;
    inner.a = (tp_arrays){tp_builder_new(fn), fn};
    tp_hlo_check(m);
    TP_PUSH(m->arena, &session->builders, inner.a.b);
    tp_builder_set_pos(inner.a.b, fn->pos);
    return inner;
}

void tp_hlo_end_func(const tp_importer *m) {
    tp_hlo_check(m);
    m->session->builders.count--;
    tp_builder_finish(m->a.b);
    tp_hlo_check(m);
}

tp_block tp_hlo_branch_on(const tp_importer *m, tp_value condition) {
    tp_builder *b = m->a.b;
    tp_block then = tp_builder_new_block(b), otherwise = tp_builder_new_block(b);
    tp_build_branch(b, condition, then, otherwise);
    tp_builder_seal(b, then);
    tp_builder_seal(b, otherwise);
    tp_builder_enter(b, then);
    return otherwise;
}

tp_hlo_values tp_hlo_concatenated(const tp_importer *m, tp_hlo_values a, tp_hlo_values b) {
    tp_hlo_value *both = TP_NEW(m->arena, tp_hlo_value, a.count + b.count);
    for (uint32_t i = 0; i < a.count + b.count; i++)
        both[i] = i < a.count ? a.at[i] : b.at[i - a.count];
    return (tp_hlo_values){both, a.count + b.count};
}

static void find_captures(tp_hlo_closure *c, const tp_hlo_op *op, tp_map *seen) {
    tp_arena *arena = c->outer->arena;
    TP_EACH(region, op->regions)
        TP_EACH(inner, region->ops) {
            TP_EACH(number, (*inner)->operands)
                if (*number < c->outer->op->first_inner &&
                    !tp_map_entry_for(seen, arena, number, sizeof *number)->number++)
                    TP_PUSH(arena, &c->captured, *number);
            find_captures(c, *inner, seen);
        }
}

/* Whether a value can be built again in another function at no cost. */
static bool is_portable(const tp_func *fn, tp_value x) {
    const tp_node *node = tp_node_of(fn, x);
    return node->op == TP_OP_BROADCAST ? is_portable(fn, node->args[0])
                                       : tp_op_is(node->op, TP_CONSTANT) || node->op == TP_OP_IOTA;
}

static tp_value build_again(const tp_func *from, tp_builder *b, tp_value x) {
    const tp_node *node = tp_node_of(from, x);
    tp_value arg = node->arg_count ? build_again(from, b, node->args[0]) : TP_NO_VALUE;
    return tp_build(b, node->op, node->type, &arg, node->arg_count, node->aux);
}

tp_hlo_closure *tp_hlo_open(const tp_importer *m, const char *stem, const tp_type *const *types,
                            size_t count, tp_hlo_values passed) {
    tp_hlo_check(m);
    tp_hlo_closure *c = TP_NEW(m->arena, tp_hlo_closure, 1);
    c->outer = m;
    find_captures(c, m->op, &(tp_map){});
    tp_hlo_value *hidden = TP_NEW(m->arena, tp_hlo_value, c->captured.count);
    for (uint32_t i = 0; i < c->captured.count; i++)
        hidden[i] = m->values[c->captured.at[i]];
    c->hidden = hidden;
    tp_hlo_values seen = tp_hlo_concatenated(m, passed, (tp_hlo_values){hidden, c->captured.count});
    tp_hlo_parts parts = {};
    tp_hlo_flatten(m, seen, &parts);
    TP_EACH(part, parts)
        if (!is_portable(m->a.fn, *part))
            TP_PUSH(m->arena, &c->trailing, *part);

    size_t total = count + c->trailing.count;
    tp_param *params = TP_NEW(m->arena, tp_param, total);
    for (size_t i = 0; i < total; i++)
        params[i].type = i < count ? types[i] : tp_type_of(m->a.fn, c->trailing.at[i - count]);
    tp_signature signature = {.params = params, .param_count = total};
    c->m = tp_hlo_begin_func(m, tp_func_new_private(m->session->module, stem, signature));
    tp_value *args = TP_NEW(m->arena, tp_value, count + 1);
    for (size_t i = 0; i < count; i++)
        args[i] = tp_build_arg(c->m.a.b, i);
    c->params = args;
    TP_EACH(part, parts)
        *part = is_portable(m->a.fn, *part) ? build_again(m->a.fn, c->m.a.b, *part)
                                            : tp_build_arg(c->m.a.b, count++);
    seen = tp_hlo_unflatten(m, seen, parts.at, 1);
    c->passed = (tp_hlo_values){seen.at, passed.count};
    for (uint32_t i = 0; i < c->captured.count; i++)
        m->values[c->captured.at[i]] = seen.at[passed.count + i];
    return c;
}

void tp_hlo_return(tp_hlo_closure *c, tp_hlo_values results) {
    const tp_importer *m = &c->m;
    tp_hlo_check(m);
    tp_hlo_parts parts = {};
    tp_hlo_flatten(m, results, &parts);
    if (!c->has_returned) {
        tp_signature signature = m->a.fn->signature;
        tp_param *own = TP_NEW(m->arena, tp_param, parts.count);
        for (uint32_t i = 0; i < parts.count; i++)
            own[i].type = tp_type_of(m->a.fn, parts.at[i]);
        signature.results = own;
        signature.result_count = parts.count;
        tp_func_set_signature(m->a.fn, signature);
        c->has_returned = true;
    }
    tp_build_return(m->a.b, parts.at, parts.count);
}

tp_func *tp_hlo_close(tp_hlo_closure *c) {
    tp_hlo_end_func(&c->m);
    for (uint32_t i = 0; i < c->captured.count; i++)
        c->outer->values[c->captured.at[i]] = c->hidden[i];
    return c->m.a.fn;
}

tp_hlo_closure *tp_hlo_open_combiner(const tp_importer *m, tp_hlo_values arrays, bool alternate,
                                     tp_hlo_values sides[2]) {
    tp_hlo_parts parts = {};
    tp_hlo_flatten(m, arrays, &parts);
    size_t n = parts.count;
    const tp_type **types = TP_NEW(m->arena, const tp_type *, 2 * n);
    for (size_t i = 0; i < 2 * n; i++)
        types[i] = tp_value_leaf(m->a, parts.at[alternate ? i / 2 : i % n]);
    tp_hlo_closure *c =
        tp_hlo_open(m, alternate ? "compare" : "combine", types, 2 * n, (tp_hlo_values){});
    TP_EACH(passed, c->trailing)
        if (tp_rank_of(tp_type_of(m->a.fn, *passed)))
            tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "its region uses a whole array from outside");
    for (size_t side = 0; side < 2; side++)
        sides[side] =
            tp_hlo_unflatten(m, arrays, c->params + side * (alternate ? 1 : n), alternate ? 2 : 1);
    return c;
}

/* Equal reductions can only be merged if they name the same function. */
static tp_func *shared(const tp_importer *m, tp_func *fn) {
    if (tp_block_of(fn, TP_ENTRY)->kind != TP_BLOCK_RET)
        return fn;
    TP_TEXT(key, &m->ctx->heap);
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_text_bytes(&key, &fn->signature.params[i].type, sizeof(tp_type *));
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const tp_node *node = tp_node_of(fn, value);
        uint64_t head[] = {value.id, node->op, (uintptr_t)node->type, node->aux.bits,
                           node->arg_count};
        tp_text_bytes(&key, head, sizeof head);
        tp_text_bytes(&key, node->args, node->arg_count * sizeof *node->args);
    }
    tp_map_entry *entry = tp_map_entry_for(&m->session->shared_funcs, m->arena, key.at, key.length);
    if (entry->pointer)
        tp_func_delete(fn);
    else
        entry->pointer = fn;
    return entry->pointer;
}

tp_func *tp_hlo_close_combiner(tp_hlo_closure *c, tp_hlo_values results, tp_hlo_parts *args) {
    tp_hlo_return(c, results);
    TP_EACH(passed, c->trailing)
        TP_PUSH(c->m.arena, args, *passed);
    return shared(c->outer, tp_hlo_close(c));
}

tp_func *tp_hlo_body_combiner(const tp_importer *m, uint32_t index, tp_hlo_values arrays,
                              bool swapped, tp_hlo_parts *args) {
    tp_hlo_values sides[2];
    tp_hlo_closure *c = tp_hlo_open_combiner(m, arrays, false, sides);
    tp_hlo_values results =
        tp_hlo_run_body(&c->m, index, tp_hlo_concatenated(m, sides[swapped], sides[!swapped]));
    return tp_hlo_close_combiner(c, results, args);
}
