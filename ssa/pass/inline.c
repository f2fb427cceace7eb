/* Inlining, from the leaves of the call graph up. A function is tidied before its callers weigh it.
 */
#include "ssa/core/calls.h"
#include "ssa/core/names.h"
#include "ssa/pass/pass.h"

/* In values that cost something at run time. */
enum {
    SMALL_CALLEE = 32,
    SMALL_RECURSION = 16,
    LARGEST_SOLE_CALLEE = 600,
    LARGEST_CALLER = 4000, /* past this only what must be is inlined: C compilers slow down */
    MOST_VALUES = 1 << 23,
    LARGEST_SLOTS = 4096, /* in bytes; more would stay in the caller's frame for all of its run */
};

typedef struct weight {
    uint32_t cost;
    int64_t slot_bytes;
    bool has_arrays, has_calls;
} weight;

static weight weigh(const tp_func *fn) {
    weight w = {};
    bool holds_arrays = false, has_memory = false;
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        w.cost += !tp_op_is(node->op, TP_CONSTANT | TP_PINNED | TP_MAKES | TP_SELECTS) &&
                  node->op != TP_OP_OFF_PTR;
        w.has_arrays |= tp_is_array_work(fn, node);
        w.has_calls |= node->op == TP_OP_CALL;
        holds_arrays |= tp_is_array(node->type);
        has_memory |= node->op == TP_OP_LOAD || node->op == TP_OP_STORE;
        if (node->op == TP_OP_LOCAL && w.slot_bytes <= LARGEST_SLOTS)
            w.slot_bytes += tp_size_of(tp_elem_of(node->type));
    }
    w.has_arrays |= holds_arrays && !has_memory;
    return w;
}

typedef struct inliner {
    tp_call_graph graph;
    weight *weights;
} inliner;

static bool should_inline(const inliner *in, const tp_func *fn, const tp_func *callee) {
    const tp_call_node *uses = &in->graph.nodes[callee->index];
    const weight *w = &in->weights[callee->index];
    if (!tp_has_body(callee) || uses->is_recursive ||
        callee->flags & (TP_FUNC_NO_INLINE | TP_FUNC_BUFFERS | TP_FUNC_TAIL_CALLS))
        return false;
    /* The callee's last call may become a tail call, and must not be given one of its slots. */
    if (fn->flags & TP_FUNC_TAIL_CALLS && w->slot_bytes)
        return false;
    if ((callee->flags | fn->flags) & TP_FUNC_KERNEL)
        return callee->flags & fn->flags & TP_FUNC_KERNEL && callee->flags & TP_FUNC_ALWAYS_INLINE;
    if (callee->flags & TP_FUNC_ALWAYS_INLINE || w->has_arrays)
        return true;
    if (w->slot_bytes > LARGEST_SLOTS || in->weights[fn->index].cost > LARGEST_CALLER)
        return w->cost <= 2 && !w->slot_bytes;
    bool is_sole = callee->flags & TP_FUNC_PRIVATE && uses->call_count == 1 && !uses->has_address &&
                   !uses->is_applied;
    return w->cost <= (is_sole ? LARGEST_SOLE_CALLEE : SMALL_CALLEE);
}

/* Copies the callee's values, with their old arguments. Its entry block's go before the call. */
static void copy_values(tp_func *fn, tp_value call, const tp_block *blocks, tp_value *values) {
    tp_node site = *tp_node_of(fn, call);
    const tp_func *callee = site.aux.func;
    TP_EACH_BLOCK(block, callee) {
        TP_EACH_VALUE(old, callee, block) {
            const tp_node *node = tp_node_of(callee, old);
            if (node->op == TP_OP_ARG || node->op == TP_OP_INIT_MEM) {
                values[old.id] =
                    node->op == TP_OP_ARG ? site.args[node->aux.bits] : tp_mem_arg(&site);
                continue;
            }
            tp_value copy = values[old.id] =
                tp_node_add(fn, node->op, node->type, node->args, node->arg_count, node->aux,
                            node->pos.id ? node->pos : site.pos);
            if (tp_op_is(node->op, TP_CONSTANT) || node->op == TP_OP_LOCAL)
                tp_node_link(fn, copy, TP_ENTRY, TP_NO_VALUE);
            else if (block.id == TP_ENTRY.id)
                tp_node_link(fn, copy, site.block, tp_node_of(fn, call)->previous);
            else
                tp_node_move(fn, copy, blocks[block.id]);
        }
    }
}

/* Gives the copied blocks their endings and edges. Returns jump to `after`. */
static void copy_flow(tp_func *fn, const tp_func *callee, const tp_block *blocks,
                      const tp_value *values, tp_block after) {
    TP_EACH_BLOCK(block, callee) {
        const tp_block_data *old = tp_block_of(callee, block);
        tp_block_data *data = tp_block_of(fn, blocks[block.id]);
        TP_EACH(pred, old->preds)
            TP_PUSH(&fn->arena, &data->preds, {blocks[pred->block.id], pred->index});
        data->pos = old->pos;
        data->is_unlikely |= old->is_unlikely;
        if (old->kind == TP_BLOCK_RET) {
            tp_block_jump(fn, blocks[block.id], after);
            continue;
        }
        data->kind = old->kind;
        data->control = values[old->control.id];
        tp_block_reserve_succs(fn, blocks[block.id], old->succ_count);
        data->succ_count = old->succ_count;
        for (uint32_t i = 0; i < old->succ_count; i++)
            data->succs[i] = (tp_edge){blocks[old->succs[i].block.id], old->succs[i].index};
    }
}

/* Turns the call into a MakeResult of phis, at the start of `after`. */
static void merge_returns(tp_func *fn, tp_value call, const tp_value *values, tp_block after) {
    tp_node site = *tp_node_of(fn, call);
    const tp_func *callee = site.aux.func;
    tp_node_unlink(fn, call);
    tp_node_link(fn, call, after, TP_NO_VALUE);
    tp_node_reset(fn, call, TP_OP_MAKE_RESULT, NULL, tp_arity_of(site.type), TP_NO_AUX);
    for (uint32_t i = 0; i < tp_arity_of(site.type); i++) {
        tp_value phi = tp_node_add(fn, TP_OP_PHI, tp_member_of(site.type, i), NULL,
                                   tp_block_of(fn, after)->preds.count, TP_NO_AUX, site.pos);
        tp_node_link(fn, phi, after, TP_NO_VALUE);
        tp_node_of(fn, call)->args[i] = phi;
        tp_value *arg = tp_node_of(fn, phi)->args;
        TP_EACH_BLOCK(block, callee)
            if (tp_block_of(callee, block)->kind == TP_BLOCK_RET)
                *arg++ = values[tp_arg_of(callee, tp_block_of(callee, block)->control, i).id];
    }
}

void tp_inline_call(tp_func *fn, tp_value call) {
    TP_SCRATCH(scratch, &fn->ctx->heap);
    const tp_func *callee = tp_node_of(fn, call)->aux.func;
    tp_block *blocks = TP_NEW(&scratch, tp_block, callee->block_count);
    tp_value *values = TP_NEW(&scratch, tp_value, callee->node_count);
    TP_EACH_BLOCK(block, callee)
        blocks[block.id] = block.id == TP_ENTRY.id ? tp_node_of(fn, call)->block : tp_block_add(fn);
    uint32_t first_copy = fn->node_count;
    copy_values(fn, call, blocks, values);
    for (uint32_t id = first_copy; id < fn->node_count; id++)
        for (uint32_t i = 0; i < fn->nodes[id].arg_count; i++)
            fn->nodes[id].args[i] = values[fn->nodes[id].args[i].id];
    tp_copy_value_names(fn, callee, values);

    const tp_block_data *entry = tp_block_of(callee, TP_ENTRY);
    if (entry->kind == TP_BLOCK_RET) {
        tp_node_forward(fn, call, values[entry->control.id]);
        return;
    }
    tp_block after = tp_block_split(fn, call);
    copy_flow(fn, callee, blocks, values, after);
    merge_returns(fn, call, values, after);
}

static void clean_up(tp_module_pass *m, inliner *in, tp_func *fn) {
    static const tp_pass_id passes[] = {TP_PASS_rewrite, TP_PASS_deadcode, TP_PASS_fuse};
    tp_module_pass_touch(m, fn);
    tp_func_run_passes(fn, passes, TP_LENGTH(passes));
    tp_func_skip_copies(fn);
    in->weights[fn->index] = weigh(fn);
}

static void inline_into(tp_module_pass *m, inliner *in, tp_func *fn) {
    weight *own = &in->weights[fn->index];
    *own = weigh(fn);
    bool any = false;
    /* Backwards, so that splitting a block at each of its calls moves each value once. */
    for (tp_block block = {fn->block_count}; own->has_calls && --block.id;) {
        for (tp_value value = tp_block_of(fn, block)->last, earlier; value.id; value = earlier) {
            const tp_node *node = tp_node_of(fn, value);
            earlier = node->previous;
            if (node->op != TP_OP_CALL || !should_inline(in, fn, node->aux.func))
                continue;
            if ((uint64_t)fn->node_count + node->aux.func->node_count > MOST_VALUES) {
                m->status = tp_error(fn->ctx, TP_ERR_LIMIT, node->pos,
                                     "with its calls inlined, %s would have more than %d values",
                                     fn->name, MOST_VALUES);
                own->has_calls = false;
                break;
            }
            own->cost += in->weights[node->aux.func->index].cost;
            tp_remark(m, node->pos, "%s is inlined into %s", node->aux.func->name, fn->name);
            tp_inline_call(fn, value);
            any = true;
        }
    }
    if (any)
        clean_up(m, in, fn);
}

/* Inlines a small function into itself once, which removes the calls that end a recursion. */
static void unroll_recursion(tp_module_pass *m, inliner *in, tp_func *fn) {
    weight *own = &in->weights[fn->index];
    if (!in->graph.nodes[fn->index].is_recursive || own->cost > SMALL_RECURSION ||
        own->slot_bytes || own->has_arrays || fn->flags & ~TP_FUNC_PRIVATE)
        return;
    TP_VEC(tp_value) calls = {};
    TP_EACH_NODE(value, fn)
        if (tp_op_of(fn, value) == TP_OP_CALL && tp_node_of(fn, value)->aux.func == fn)
            TP_PUSH(&m->scratch, &calls, value);
    if (calls.count < 2)
        return;
    tp_func *snapshot = tp_func_new_private(fn->module, fn->name, fn->signature);
    tp_func_pack_from(snapshot, fn);
    TP_EACH(call, calls) {
        tp_node_of(fn, *call)->aux.func = snapshot;
        tp_inline_call(fn, *call);
    }
    tp_func_delete(snapshot);
    clean_up(m, in, fn);
}

void tp_pass_inline(tp_module_pass *p) {
    inliner in = {tp_call_graph_new(p->module, &p->scratch),
                  TP_NEW(&p->scratch, weight, p->module->funcs.count)};
    for (uint32_t i = 0; i < in.graph.count && p->status == TP_OK; i++)
        if (tp_has_body(in.graph.order[i])) {
            inline_into(p, &in, in.graph.order[i]);
            unroll_recursion(p, &in, in.graph.order[i]);
        }
    p->changed |= tp_remove_unused_funcs(p->module);
}
