/* The public builder: its life, its blocks, and the checks on what it is given. */
#include "ssa/core/builder.h"

#include "ssa/core/calls.h"
#include "ssa/core/custom_op.h"
#include "ssa/core/edit.h"
#include "ssa/core/typing.h"

tp_value tp_builder_misuse(tp_builder *b, const char *format, ...) {
    TP_TEXT(text, b->arena.heap);
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    tp_status status =
        tp_error(b->fn->ctx, TP_ERR_USAGE, b->pos, "in %s: %s", b->fn->name, text.at);
    if (b->status == TP_OK)
        b->status = status;
    return TP_NO_VALUE;
}

tp_value tp_builder_missing(tp_builder *b) {
    if (b->status == TP_OK)
        b->status = tp_context_status(b->fn->ctx);
    return b->status == TP_OK ? tp_builder_misuse(b, "a value, type, block or function is missing")
                              : TP_NO_VALUE;
}

static inline bool accepts(tp_builder *b, tp_value *value) {
    if (!value->id)
        return tp_builder_missing(b).id;
    if (value->id < b->fn->node_count)
        tp_shorten(b->fn, value);
    if (value->id >= b->fn->node_count || !tp_node_of(b->fn, *value)->block.id)
        return tp_builder_misuse(b, "there is no value v%u", value->id).id;
    if (!tp_dominates_current(b, tp_node_of(b->fn, *value)->block))
        b->doubts_dominance = true;
    return true;
}

bool tp_builder_accepts(tp_builder *b, tp_value *value) {
    return accepts(b, value);
}

bool tp_builder_is_outside_rule(tp_builder *b) {
    return !b->is_in_user_rule ||
           tp_builder_misuse(b, "a rewrite rule or a fold function may build only pure values").id;
}

static void track_blocks(tp_builder *b) {
    if (!b->edit)
        TP_EXTEND(&b->arena, &b->blocks, b->fn->block_count);
}

tp_builder *tp_builder_new(tp_func *fn) {
    if (!fn)
        return NULL;
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, NULL);
    if (tp_has_body(fn) || fn->native) {
        tp_error(ctx, TP_ERR_USAGE, fn->pos, "%s already has a body", fn->name);
        return NULL;
    }
    tp_builder *b = tp_heap_alloc(&ctx->heap, 1, sizeof *b);
    *b = (tp_builder){.fn = fn,
                      .current = TP_ENTRY,
                      .pos = fn->pos,
                      .folds = true,
                      .numbers = true,
                      .arena.heap = &ctx->heap};
    tp_func_start_body(fn);
    TP_RESERVE(&b->arena, &b->blocks, 32);
    track_blocks(b);
    b->blocks.at[TP_ENTRY.id] = (tp_block_state){.jump = TP_ENTRY, .placed = true, .sealed = true};
    TP_EXTEND(&b->arena, &b->args, fn->signature.param_count);
    TP_PUSH(&b->arena, &b->variables, tp_basic(ctx, TP_MEM));
    b->init_mem = b->last_constant =
        tp_node_add(fn, TP_OP_INIT_MEM, tp_basic(ctx, TP_MEM), NULL, 0, TP_NO_AUX, TP_NO_POS);
    tp_node_link(fn, b->init_mem, TP_ENTRY, TP_NO_VALUE);
    return b;
}

/* A block that nothing leads to may be left open. */
static void complete(tp_builder *b) {
    TP_BUILDER_GUARD(b);
    if (b->edit) {
        tp_edit_finish(b);
        return;
    }
    tp_func *fn = b->fn;
    track_blocks(b);
    bool any_open = false;
    TP_EACH_BLOCK(block, fn) {
        tp_variables_seal(b, block);
        any_open |= tp_block_of(fn, block)->kind == TP_BLOCK_OPEN;
        any_open |= block.id != TP_ENTRY.id && !tp_block_of(fn, block)->preds.count;
    }
    if (any_open || b->doubts_dominance)
        tp_remove_unreachable(fn, tp_cfg_new(fn, &b->arena));
    TP_EACH_BLOCK(block, fn)
        if (tp_block_of(fn, block)->kind == TP_BLOCK_OPEN && b->status == TP_OK)
            tp_builder_misuse(b, "b%u was never ended", block.id);
    if (!tp_remove_trivial_phis(fn) && b->has_copies)
        tp_func_skip_copies(fn);
    if (b->doubts_dominance && b->status == TP_OK)
        tp_builder_settle_dominance(b);
    if (b->status == TP_OK)
        tp_func_pack(fn);
}

tp_status tp_builder_finish(tp_builder *b) {
    if (!b)
        return TP_ERR_USAGE;
    if (b->status == TP_OK)
        complete(b);
    tp_status status = b->status;
    if (status != TP_OK && !b->edit)
        tp_func_drop_body(b->fn);
    b->fn->editor = NULL;
    tp_builder_release(b);
    tp_heap_free(&b->fn->ctx->heap, b);
    return status;
}

void tp_builder_abandon(tp_builder *b) {
    if (b)
        b->status = TP_ERR_USAGE;
    tp_builder_finish(b);
}

void tp_builder_set_pos(tp_builder *b, tp_pos pos) {
    if (b)
        b->pos = pos;
}

void tp_builder_set_folding(tp_builder *b, bool on) {
    if (b)
        b->folds = on, b->numbers = on && !b->edit;
}

tp_block tp_builder_block(const tp_builder *b) {
    return b ? b->current : TP_NO_BLOCK;
}

const tp_type *tp_builder_type_of(const tp_builder *b, tp_value value) {
    return b && value.id && value.id < b->fn->node_count ? tp_type_of(b->fn, value) : NULL;
}

tp_block tp_builder_new_block(tp_builder *b) {
    TP_BUILDER_GUARD(b, TP_NO_BLOCK);
    if (!tp_builder_is_outside_rule(b))
        return TP_NO_BLOCK;
    tp_block block = tp_block_add(b->fn);
    track_blocks(b);
    return block;
}

bool tp_builder_has_block(tp_builder *b, tp_block block) {
    if (!block.id)
        return tp_builder_missing(b).id;
    if (!tp_builder_is_outside_rule(b))
        return false;
    return (block.id < b->fn->block_count && !tp_block_of(b->fn, block)->removed) ||
           tp_builder_misuse(b, "there is no block b%u", block.id).id;
}

void tp_builder_seal(tp_builder *b, tp_block block) {
    TP_BUILDER_GUARD(b);
    if (tp_builder_has_block(b, block) && !b->edit)
        tp_variables_seal(b, block);
}

void tp_builder_enter(tp_builder *b, tp_block block) {
    TP_BUILDER_GUARD(b);
    if (!tp_builder_has_block(b, block))
        return;
    if (tp_block_of(b->fn, block)->kind != TP_BLOCK_OPEN) {
        tp_builder_misuse(b, "b%u has been ended, and cannot be entered again", block.id);
        return;
    }
    tp_edit_at_end(b, block);
    if (b->edit)
        return;
    if (!b->blocks.at[block.id].placed)
        tp_builder_place(b, block);
    tp_builder_note_dominators(b);
    tp_variables_enter(b, block);
}

/* An editor passes a mem from which nothing can be deduced, and tp_repair_ssa corrects it. */
static inline tp_value get_mem(tp_builder *b) {
    return b->edit ? b->init_mem : tp_variable_read(b, TP_MEM_VARIABLE);
}

/* After a mistake, which may have cost a block its end, this is not reported. */
static inline bool is_in_block(tp_builder *b) {
    if (!b->current.id && b->status == TP_OK)
        tp_builder_misuse(b, "b%u has been ended: enter another block first", b->ended.id);
    return b->current.id && tp_builder_is_outside_rule(b);
}

static void end_block(tp_builder *b, tp_block_kind kind, tp_value control, const tp_block *targets,
                      size_t count) {
    if (tp_block_of(b->fn, b->current)->kind != TP_BLOCK_OPEN) {
        tp_builder_misuse(b, "b%u has an ending: split it first", b->current.id);
        return;
    }
    tp_block_reserve_succs(b->fn, b->current, count);
    for (size_t i = 0; i < count; i++) {
        if (!tp_builder_has_block(b, targets[i]))
            continue;
        if (b->edit && targets[i].id != TP_ENTRY.id) {
            tp_edit_add_edge(b, targets[i]);
            continue;
        }
        if (b->edit || b->blocks.at[targets[i].id].sealed) {
            tp_builder_misuse(b, "b%u is sealed, and takes no more predecessors", targets[i].id);
            continue;
        }
        tp_builder_note_edge(b, b->current, targets[i]);
        tp_edge_add(b->fn, b->current, targets[i]);
    }
    tp_block_data *data = tp_block_of(b->fn, b->current);
    data->kind = kind;
    data->control = control;
    data->pos = b->pos;
    if (b->edit)
        tp_edit_index_control(b, b->current);
    b->ended = b->current;
    b->current = TP_NO_BLOCK;
}

void tp_build_jump(tp_builder *b, tp_block target) {
    TP_BUILDER_GUARD(b);
    if (is_in_block(b))
        end_block(b, TP_BLOCK_PLAIN, TP_NO_VALUE, &target, 1);
}

void tp_build_branch(tp_builder *b, tp_value condition, tp_block then, tp_block otherwise) {
    TP_BUILDER_GUARD(b);
    if (!is_in_block(b))
        return;
    if (accepts(b, &condition) && tp_kind_of(tp_type_of(b->fn, condition)) != TP_BOOL)
        tp_builder_misuse(b, "a branch needs a bool, not a value of type %s",
                          tp_type_string(b->fn->ctx, tp_type_of(b->fn, condition)));
    end_block(b, TP_BLOCK_IF, condition, (tp_block[]){then, otherwise}, 2);
}

void tp_build_jump_table(tp_builder *b, tp_value index, const tp_block *targets, size_t count) {
    TP_BUILDER_GUARD(b);
    if (!is_in_block(b))
        return;
    if (!count || count > TP_MAX_JUMP_TABLE_SIZE) {
        tp_builder_misuse(b, "a jump table has %zu targets, expected 1 to %d", count,
                          TP_MAX_JUMP_TABLE_SIZE);
        return;
    }
    if (accepts(b, &index) && !tp_is(tp_type_of(b->fn, index), TP_UNSIGNED_KINDS))
        tp_builder_misuse(b, "a jump table's index has type %s, expected an unsigned integer",
                          tp_type_string(b->fn->ctx, tp_type_of(b->fn, index)));
    end_block(b, TP_BLOCK_JUMP_TABLE, index, targets, count);
}

void tp_build_return(tp_builder *b, const tp_value *results, size_t count) {
    TP_BUILDER_GUARD(b);
    if (!is_in_block(b))
        return;
    const tp_type *type = tp_return_type(b->fn);
    tp_value made = TP_NO_VALUE;
    if (count + 1 == tp_arity_of(type)) {
        tp_value *parts = TP_NEW(&b->arena, tp_value, count + 1);
        for (size_t i = 0; i < count; i++)
            parts[i] = results[i];
        parts[count] = get_mem(b);
        made = tp_build(b, TP_OP_MAKE_RESULT, type, parts, count + 1, TP_NO_AUX);
    } else {
        tp_builder_misuse(b, "%zu values are returned, but it has %u results", count,
                          tp_arity_of(type) - 1);
    }
    end_block(b, TP_BLOCK_RET, made, NULL, 0);
}

void tp_build_tail_call(tp_builder *b, tp_value call) {
    TP_BUILDER_GUARD(b);
    if (!is_in_block(b) || !accepts(b, &call))
        return;
    tp_func *fn = b->fn;
    tp_node node = *tp_node_of(fn, call);
    const tp_node *mem = tp_node_of(fn, b->edit ? b->edit->last_mem : get_mem(b));
    if ((node.op != TP_OP_CALL && node.op != TP_OP_CALL_INDIRECT) ||
        node.block.id != b->current.id || mem->op != TP_OP_SELECT_N || mem->args[0].id != call.id) {
        tp_builder_misuse(b, "v%u is not a call, or not the last effect of this block", call.id);
    } else if (!tp_fits_tail_call(fn, &node)) {
        tp_builder_misuse(b,
                          "a tail call passes and returns at most %d integers and pointers and %d "
                          "floats, and no other type",
                          TP_MAX_TAIL_CALL_WORDS, TP_MAX_TAIL_CALL_FLOATS);
    } else {
        size_t count = tp_arity_of(node.type) - 1;
        tp_value results[TP_MAX_TAIL_CALL_WORDS + TP_MAX_TAIL_CALL_FLOATS];
        for (size_t i = 0; i < count; i++)
            results[i] = tp_build_select(b, call, i);
        fn->flags |= TP_FUNC_TAIL_CALLS;
        tp_build_return(b, results, count);
    }
}

void tp_builder_set_unlikely(tp_builder *b, tp_block block) {
    TP_BUILDER_GUARD(b);
    if (tp_builder_has_block(b, block))
        tp_block_of(b->fn, block)->is_unlikely = true;
}

void tp_build_panic(tp_builder *b, tp_value kind, tp_value x, tp_value y, tp_value position) {
    tp_build(b, TP_OP_PANIC, NULL, TP_ARGS(kind, x, y, position), TP_NO_AUX);
}

static __attribute__((cold)) tp_value report_fault(tp_builder *b, const tp_node *node,
                                                   const char *fault) {
    TP_TEXT(text, b->arena.heap);
    tp_describe_operands(&text, b->fn, node);
    return tp_builder_misuse(b, "%s: %s", text.at, fault);
}

/* Makes the mem of a value that writes the current one. A check that folded away gives the old. */
static void follow_mem(tp_builder *b, tp_value value) {
    const tp_type *type = tp_type_of(b->fn, value);
    tp_value mem = tp_is_mem(type) ? value : tp_emit_select(b, value, tp_arity_of(type) - 1);
    if (b->edit)
        b->edit->last_mem = mem;
    else
        tp_variable_write(b, TP_MEM_VARIABLE, mem);
}

/* Apart from tp_build, since a function that sets a guard is optimised less well. */
static __attribute__((noinline)) tp_value build(tp_builder *b, tp_node *node,
                                                const tp_value *args) {
    const char *fault = (uint32_t)node->op < TP_OP_COUNT ? NULL : tp_encode_op(b->fn->ctx, node);
    if (fault)
        return tp_builder_misuse(b, "%s", fault);
    tp_op op = node->op;
    uint32_t count = node->arg_count;
    if (!tp_op_is(op, TP_PURE) && !tp_builder_is_outside_rule(b))
        return TP_NO_VALUE;
    if (op == TP_OP_PHI || op == TP_OP_INIT_MEM)
        return tp_builder_misuse(b, "%s cannot be built; the builder places phis and mem",
                                 tp_ops[op].text);
    if (!b->current.id && !tp_op_is(op, TP_CONSTANT | TP_PINNED) && !is_in_block(b))
        return TP_NO_VALUE;

    tp_value few[8];
    node->args = count < TP_LENGTH(few) ? few : TP_NEW(&b->arena, tp_value, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        node->args[i] = args[i];
        if (!accepts(b, &node->args[i]))
            return TP_NO_VALUE;
    }
    if (tp_op_is(op, TP_READS | TP_WRITES))
        node->args[node->arg_count++] = get_mem(b);
    fault = tp_node_fault(b->fn, node);
    if (fault)
        return report_fault(b, node, fault);
    if (op == TP_OP_COPY)
        return node->args[0];
    if (op == TP_OP_ARG) {
        tp_value *arg = &b->args.at[node->aux.bits];
        return arg->id ? *arg : (*arg = tp_emit_node(b, node));
    }

    tp_value value = tp_emit_node(b, node);
    if (op == TP_OP_PANIC)
        end_block(b, TP_BLOCK_EXIT, value, NULL, 0);
    else if (tp_op_is(op, TP_WRITES))
        follow_mem(b, value);
    return value;
}

tp_value tp_build(tp_builder *b, tp_op op, const tp_type *type, const tp_value *args, size_t count,
                  tp_aux aux) {
    TP_BUILDER_GUARD(b, TP_NO_VALUE);
    if (count >= UINT32_MAX)
        return tp_builder_misuse(b, "too many arguments");
    tp_node node = {
        .type = type, .aux = aux, .arg_count = (uint32_t)count, .op = op, .pos = b->pos};
    return build(b, &node, args);
}
