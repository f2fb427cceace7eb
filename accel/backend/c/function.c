/* A function's body: labels and jumps for its blocks, and assignments for its phis. */
#include "accel/backend/c/vector.h"
#include "accel/backend/gpu_c/gpu.h"

static bool is_held(const tp_func *fn, tp_value phi) {
    return !tp_is_mem(tp_type_of(fn, phi));
}

/* Whether a phi's argument may be, or lie in, a phi that the same edge assigns. */
static bool must_wait(const tp_c_writer *w, tp_value phi, uint32_t index) {
    const tp_func *fn = w->fn;
    tp_value arg = tp_arg_of(fn, phi, index);
    const tp_node *node = tp_node_of(fn, arg);
    tp_block block = tp_node_of(fn, phi)->block;
    if (node->op == TP_OP_PHI)
        return node->block.id == block.id && arg.id != phi.id;
    bool may_share = tp_op_is(node->op, TP_SELECTS) || node->op == TP_OP_COPY ||
                     node->op == TP_OP_BITCAST || node->op == TP_OP_COND_SELECT;
    return may_share && !tp_c_is_word(node->type) && !tp_c_is_vector(fn, node->type) &&
           tp_dominates(w->cfg, block, node->block);
}

static void declare(tp_c_writer *w, tp_value phi, const char *name) {
    const tp_type *type = tp_type_of(w->fn, phi);
    if (tp_c_is_word(type))
        tp_c_line(w, "%s %s;", tp_c_word_type(type), name);
    else if (tp_c_is_vector(w->fn, type))
        (w->options.dialect ? tp_c_gpu_declare : tp_c_vector_declare)(w, phi, name);
    else
        tp_c_declare_storage(w, name, tp_size_of(type));
}

/* From a value, or if that is none from the variable in which the phi's next value waits. */
static void assign(tp_c_writer *w, tp_value phi, const char *name, tp_value from) {
    const tp_type *type = tp_type_of(w->fn, phi);
    const char *source = from.id ? tp_c_value(w, from) : TP_C(w, "v%u_next", phi.id);
    if (tp_c_is_word(type))
        tp_c_line(w, "%s = %s;", name, source);
    else if (!tp_c_is_vector(w->fn, type))
        tp_c_put(w, type, name, source);
    else if (w->options.dialect)
        tp_c_gpu_assign(w, phi, name, from);
    else if (from.id)
        tp_c_vector_assign(w, phi, name, from);
    else
        tp_c_vector_move(w, phi, name, source);
}

static void declare_phis(tp_c_writer *w, tp_block block) {
    const tp_block_data *data = tp_block_of(w->fn, block);
    TP_EACH_PHI(phi, w->fn, block) {
        if (!is_held(w->fn, phi))
            continue;
        declare(w, phi, tp_c_value(w, phi));
        uint32_t i = 0;
        while (i < data->preds.count &&
               !(tp_is_reachable(w->cfg, data->preds.at[i].block) && must_wait(w, phi, i)))
            i++;
        if (i < data->preds.count)
            declare(w, phi, TP_C(w, "v%u_next", phi.id));
    }
}

static bool polls_on(const tp_c_writer *w, tp_block from, tp_block to) {
    return w->options.polls && !(w->fn->flags & TP_FUNC_KERNEL) && tp_goes_back(w->cfg, from, to);
}

static void write_edge(tp_c_writer *w, tp_block from, tp_edge edge, bool may_fall) {
    const tp_func *fn = w->fn;
    TP_EACH_PHI(phi, fn, edge.block)
        if (is_held(fn, phi) && must_wait(w, phi, edge.index))
            assign(w, phi, TP_C(w, "v%u_next", phi.id), tp_arg_of(fn, phi, edge.index));
    TP_EACH_PHI(phi, fn, edge.block) {
        tp_value arg = tp_arg_of(fn, phi, edge.index);
        if (is_held(fn, phi) && arg.id != phi.id)
            assign(w, phi, tp_c_value(w, phi), must_wait(w, phi, edge.index) ? TP_NO_VALUE : arg);
    }
    if (polls_on(w, from, edge.block))
        tp_c_fail_if(w, "tp_rt_is_cancelled(call)", TP_PANIC_CANCELLED, "0", "0",
                     tp_block_of(fn, from)->pos);
    if (!may_fall)
        tp_c_line(w, "goto b%u;", edge.block.id);
}

static bool comes_next(const tp_c_writer *w, tp_block from, tp_block to) {
    return w->cfg->rank[to.id] == w->cfg->rank[from.id] + 1;
}

/* The index of the successor that the end of a block may fall into. */
static uint32_t last_edge(const tp_c_writer *w, tp_block block) {
    const tp_block_data *data = tp_block_of(w->fn, block);
    if (data->kind == TP_BLOCK_JUMP_TABLE)
        return data->succ_count - 1;
    return data->kind == TP_BLOCK_IF && !comes_next(w, block, data->succs[0].block);
}

static bool needs_label(const tp_c_writer *w, tp_block block) {
    TP_EACH(pred, tp_block_of(w->fn, block)->preds)
        if (tp_is_reachable(w->cfg, pred->block) &&
            !(comes_next(w, pred->block, block) && last_edge(w, pred->block) == pred->index))
            return true;
    return false;
}

/* Writes every edge but the last, which follows the statement. */
static void write_switch(tp_c_writer *w, tp_block block) {
    const tp_block_data *data = tp_block_of(w->fn, block);
    tp_c_open(w, "switch ((tp_u64)%s)", tp_c_value(w, data->control));
    for (uint32_t i = 0; i + 1 < data->succ_count; i++) {
        tp_c_line(w, "case %u:", i);
        write_edge(w, block, data->succs[i], false);
    }
    tp_c_line(w, "default: break;");
    tp_c_close(w);
}

static void write_block(tp_c_writer *w, tp_block block) {
    const tp_block_data *data = tp_block_of(w->fn, block);
    if (needs_label(w, block))
        tp_text_format(&w->out, "b%u:;\n", block.id);
    TP_EACH_VALUE(value, w->fn, block)
        if (tp_op_of(w->fn, value) != TP_OP_PHI)
            tp_c_write_value(w, value);
    uint32_t last = last_edge(w, block);
    if (data->kind == TP_BLOCK_IF) {
        const char *condition = TP_C(w, "%s%s", last ? "" : "!", tp_c_value(w, data->control));
        bool is_unlikely = tp_block_of(w->fn, data->succs[!last].block)->is_unlikely;
        if (is_unlikely != tp_block_of(w->fn, data->succs[last].block)->is_unlikely &&
            !w->options.dialect)
            condition = TP_C(w, "__builtin_expect(%s, %d)", condition, !is_unlikely);
        tp_c_open(w, "if (%s)", condition);
        write_edge(w, block, data->succs[!last], false);
        tp_c_close(w);
    }
    if (data->kind == TP_BLOCK_JUMP_TABLE)
        write_switch(w, block);
    if (data->succ_count) {
        write_edge(w, block, data->succs[last], comes_next(w, block, data->succs[last].block));
    } else if (data->kind == TP_BLOCK_RET) {
        tp_c_write_return(w, data->control);
    } else {
        w->fails = true;
        tp_c_line(w, "goto fail;");
    }
}

static bool *find_masked_addresses(const tp_func *fn, tp_arena *arena) {
    bool *is_masked = TP_NEW(arena, bool, fn->node_count);
    TP_EACH_NODE(access, fn) {
        tp_op op = tp_op_of(fn, access);
        if (op != TP_OP_LOAD_MASKED && op != TP_OP_STORE_MASKED && op != TP_OP_LOAD_LANES &&
            op != TP_OP_STORE_LANES)
            continue;
        for (tp_value address = tp_arg_of(fn, access, 0); !is_masked[address.id];) {
            is_masked[address.id] = true;
            op = tp_op_of(fn, address);
            if (op == TP_OP_OFF_PTR || op == TP_OP_PTR_INDEX || op == TP_OP_BITCAST)
                address = tp_arg_of(fn, address, 0);
        }
    }
    return is_masked;
}

static void write_blocks(tp_c_writer *w) {
    w->names = TP_NEW(w->scratch, const char *, w->fn->node_count);
    w->out.length = w->support.length = 0;
    w->local_bytes = w->frame_bytes = 0;
    w->vector_state = NULL;
    if (w->options.dialect)
        w->vector_state = tp_c_compute_trailing_zeros(w);
    else if (w->fn->flags & TP_FUNC_KERNEL)
        tp_c_vector_prepare(w);
    for (uint32_t i = 0; i < w->cfg->count; i++)
        declare_phis(w, w->cfg->order[i]);
    for (uint32_t i = 0; i < w->cfg->count; i++)
        write_block(w, w->cfg->order[i]);
}

static void write_opening(tp_c_writer *w) {
    const tp_func *fn = w->fn;
    if (w->uses_globals)
        tp_c_line(w, "tp_ptr globals = call->globals;");
    if (w->has_frame) {
        tp_c_line(w, "tp_ptr frame = call->frames;");
        tp_c_fail_if(w, TP_C(w, "call->frames_end - frame < %lld", (long long)w->frame_bytes),
                     TP_PANIC_STACK, "0", "0", fn->pos);
        tp_c_line(w, "call->frames += %lld;", (long long)w->frame_bytes);
    }
    if (!w->funcs[fn->index].checks_stack)
        return;
    tp_c_fail_if(w, "(tp_u64)__builtin_frame_address(0) < (tp_u64)call->stack_limit",
                 TP_PANIC_STACK, "0", "0", fn->pos);
    if (w->options.polls)
        tp_c_fail_if(w, "tp_rt_is_cancelled(call)", TP_PANIC_CANCELLED, "0", "0", fn->pos);
}

void tp_c_write_body(tp_c_writer *w) {
    w->indent = 1;
    w->cfg = tp_cfg_new(w->fn, w->scratch);
    w->is_masked_address = find_masked_addresses(w->fn, w->scratch);
    write_blocks(w);
    /* Its returns turn out to have a frame to give back. */
    if (w->frame_bytes) {
        w->has_frame = true;
        write_blocks(w);
    }
    const char *blocks = tp_arena_string(w->scratch, w->out.at, w->out.length);
    w->out.length = 0;
    write_opening(w);
    tp_text_add(&w->out, blocks);
    if (w->fails) {
        tp_text_add(&w->out, "fail:\n");
        tp_c_write_return(w, TP_NO_VALUE);
    }
}
