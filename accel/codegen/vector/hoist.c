/* Hoists invariant broadcasts, index arithmetic and gathers out of a kernel's inner loops.
 *
 * Outer-loop vectorization makes such gathers from scalar loads such as `b.X`, which stay in the
 * loop because they might fault if it does not run. So where the loop's first test fails, a hoisted
 * gather reads a stack slot instead. */
#include "accel/codegen/vector/builder.h"

#include "ssa/core/cfg.h"

enum {
    MAX_OPERAND_DEPTH = 6,
    MAX_HOISTED_INDICES = 3, /* each holds a general register through the loop */
};

typedef struct hoister {
    tp_func *fn;
    const tp_loop_nest *nest;
    const tp_loop *loop;
    uint32_t entry_index;
    tp_block preheader;
} hoister;

/* With `allows_phis`, whether the value can be computed for the first iteration. */
static bool is_computable_before(const hoister *h, tp_value value, bool allows_phis, int depth) {
    const tp_node *node = tp_node_of(h->fn, value);
    if (!tp_loop_holds(h->nest, h->loop, node->block))
        return true;
    if (node->op == TP_OP_PHI)
        return allows_phis && node->block.id == h->loop->header.id;
    if (!tp_op_is(node->op, TP_PURE) || tp_is_mem(node->type) || depth == MAX_OPERAND_DEPTH)
        return false;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!is_computable_before(h, node->args[i], allows_phis, depth + 1))
            return false;
    return true;
}

static tp_value append_value(const hoister *h, tp_op op, const tp_type *type, const tp_value *args,
                             size_t count, tp_aux aux) {
    tp_value value = tp_node_add(h->fn, op, type, args, count, aux, h->fn->pos);
    tp_node_move(h->fn, value, h->preheader);
    return value;
}

static tp_value compute_before(const hoister *h, tp_value value) {
    tp_node node = *tp_node_of(h->fn, value);
    if (!tp_loop_holds(h->nest, h->loop, node.block))
        return value;
    if (node.op == TP_OP_PHI)
        return node.args[h->entry_index];
    tp_value *args = tp_args_new(h->fn, node.args, node.arg_count);
    for (uint32_t i = 0; i < node.arg_count; i++)
        args[i] = compute_before(h, args[i]);
    return append_value(h, node.op, node.type, args, node.arg_count, node.aux);
}

/* `runs` says whether the loop is entered. */
static void hoist_gather(const hoister *h, tp_value gather, tp_value runs) {
    tp_func *fn = h->fn;
    tp_node node = *tp_node_of(fn, gather);
    tp_value base = compute_before(h, node.args[0]), offsets = compute_before(h, node.args[1]);
    const tp_type *pointer = tp_type_of(fn, base), *offset_type = tp_type_of(fn, offsets);
    tp_value slot = tp_node_add(fn, TP_OP_LOCAL, pointer, NULL, 0, TP_NO_AUX, node.pos);
    tp_node_link(fn, slot, TP_ENTRY, TP_NO_VALUE);
    base = append_value(h, TP_OP_COND_SELECT, pointer, TP_ARGS(runs, base, slot), TP_NO_AUX);
    tp_aux scalar = {.attrs = tp_module_attrs(fn->module, &(tp_attrs){})};
    tp_value factor = append_value(h, TP_OP_CONVERT, tp_leaf_of(offset_type), &runs, 1, TP_NO_AUX);
    factor = append_value(h, TP_OP_BROADCAST, offset_type, &factor, 1, scalar);
    offsets = append_value(h, TP_OP_MUL, offset_type, TP_ARGS(offsets, factor), TP_NO_AUX);
    tp_value hoisted =
        append_value(h, node.op, node.type, TP_ARGS(base, offsets, node.args[2]), TP_NO_AUX);
    tp_node_reset(fn, gather, TP_OP_COPY, &hoisted, 1, TP_NO_AUX);
}

static bool hoist_gathers(const hoister *h) {
    tp_func *fn = h->fn;
    tp_block_data header = *tp_block_of(fn, h->loop->header);
    if (header.kind != TP_BLOCK_IF || tp_block_of(fn, h->preheader)->kind != TP_BLOCK_PLAIN ||
        !is_computable_before(h, header.control, true, 0))
        return false;
    bool continues_if_false = !tp_loop_holds(h->nest, h->loop, header.succs[0].block);
    tp_block body = header.succs[continues_if_false].block;
    if (body.id == h->loop->header.id ||
        tp_loop_holds(h->nest, h->loop, header.succs[!continues_if_false].block))
        return false;
    tp_value runs = TP_NO_VALUE;
    TP_EACH_VALUE(value, fn, body) {
        const tp_node *node = tp_node_of(fn, value);
        bool is_invariant = node->op == TP_OP_LOAD_LANES;
        for (uint32_t i = 0; is_invariant && i < node->arg_count; i++)
            is_invariant = is_computable_before(h, node->args[i], false, 0);
        if (!is_invariant)
            continue;
        if (!runs.id) {
            runs = compute_before(h, header.control);
            if (continues_if_false)
                runs = append_value(h, TP_OP_NOT, tp_type_of(fn, runs), &runs, 1, TP_NO_AUX);
        }
        hoist_gather(h, value, runs);
    }
    return runs.id;
}

/* Constants are left to the back end, which can rematerialize them. */
static bool has_invariant_operands(const hoister *h, const tp_node *node) {
    bool is_constant = true;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const tp_node *operand = tp_node_of(h->fn, node->args[i]);
        if (tp_loop_holds(h->nest, h->loop, operand->block))
            return false;
        is_constant &= tp_op_is(operand->op, TP_CONSTANT);
    }
    return !is_constant;
}

static bool is_index_arithmetic(const tp_node *node) {
    return !tp_rank_of(node->type) && tp_is(node->type, TP_INTEGER_KINDS) &&
           (node->op == TP_OP_MUL || node->op == TP_OP_SHL || node->op == TP_OP_ADD);
}

static void hoist_pure_values(const hoister *h, uint32_t max_broadcast_count) {
    uint32_t broadcast_count = 0, index_count = 0;
    for (uint32_t i = 0; i < h->loop->block_count; i++) {
        TP_EACH_VALUE(value, h->fn, h->nest->blocks[h->loop->first + i]) {
            const tp_node *node = tp_node_of(h->fn, value);
            bool is_broadcast = node->op == TP_OP_BROADCAST;
            if ((is_broadcast || is_index_arithmetic(node)) && has_invariant_operands(h, node) &&
                (is_broadcast ? broadcast_count++ < max_broadcast_count
                              : index_count++ < MAX_HOISTED_INDICES))
                tp_node_move(h->fn, value, h->preheader);
        }
    }
}

bool tp_hoist_loop_invariants(tp_func *fn, const tp_target *target) {
    TP_SCRATCH(arena, &fn->ctx->heap);
    const tp_loop_nest *nest = tp_loop_nest_new(fn, tp_cfg_new(fn, &arena), &arena);
    bool has_changed = false;
    TP_EACH(loop, nest->loops) {
        int64_t entry = (*loop)->is_innermost ? tp_loop_entry(fn, nest, *loop) : -1;
        if (entry < 0)
            continue;
        hoister h = {fn, nest, *loop, (uint32_t)entry,
                     tp_block_of(fn, (*loop)->header)->preds.at[entry].block};
        has_changed |= hoist_gathers(&h);
        hoist_pure_values(&h, target->vector_register_count / 4);
    }
    return has_changed;
}
