/* Escape analysis. An allocation that does not outlive its function becomes a stack slot.
 *
 * Marks spread backwards from the uses that let a pointer out, to all that it may have been made
 * from. Callees come first, so a call lets out only what its function does. A pointer that is
 * stored escapes, wherever to; promoting slots first removes most such stores. */
#include "ssa/core/calls.h"
#include "ssa/core/routine.h"
#include "ssa/pass/pass.h"

enum { LARGEST_SLOT = 64 << 10, LARGEST_RECURSIVE_SLOT = 256, MOST_SLOT_BYTES = 1 << 20 };

/* An allocation of a variable size takes a slot when it is at most this large, as short strings
 * are. */
enum { SMALL_BUFFER_BYTES = 64 };

/* MERGED: it reaches a phi, so in a loop one round's object could meet the next's. */
enum { ESCAPES = 1, MERGED = 2 };

typedef struct flow {
    tp_func *fn;
    const uint64_t *kept; /* by function: a bit for each parameter that does not escape */
    tp_arena *arena;
    uint8_t *marks;
    TP_VEC(tp_value) work;
    tp_module_pass *pass;
    tp_value *causes; /* by value, for remarks: the user through which it escapes; or NULL */
} flow;

/* Padding and numbers could hide an address only after a Bitcast, which lets it out. */
static bool may_point(const tp_type *type) {
    return !tp_is(tp_leaf_of(type), TP_SCALAR_KINDS) && !tp_is_mem(type);
}

static void mark(flow *f, tp_value value, uint8_t marks, tp_value cause) {
    if (marks & ~f->marks[value.id] && may_point(tp_type_of(f->fn, value))) {
        if (f->causes && marks & ~f->marks[value.id] & ESCAPES)
            f->causes[value.id] = cause;
        f->marks[value.id] |= marks;
        TP_PUSH(f->arena, &f->work, value);
    }
}

/* Whether the result may hold the addresses that the arguments do, and they go nowhere else. */
static bool passes_on(const tp_node *node) {
    return tp_op_is(node->op, TP_MAKES | TP_SELECTS) || node->op == TP_OP_PHI ||
           node->op == TP_OP_COPY || node->op == TP_OP_OFF_PTR || node->op == TP_OP_PTR_INDEX ||
           node->op == TP_OP_COND_SELECT ||
           (node->op == TP_OP_BITCAST && tp_is(node->type, TP_ADDRESS_KINDS));
}

static bool lets_out(const flow *f, const tp_node *node, uint32_t index) {
    switch (node->op) {
    case TP_OP_STORE: return index == 1;
    case TP_OP_LOAD:
    case TP_OP_MOVE:
    case TP_OP_CLEAR:
    case TP_OP_NIL_CHECK:
    case TP_OP_EQ:
    case TP_OP_NEQ: return false;
    case TP_OP_CALL:
    case TP_OP_TRY_CALL: return index >= 64 || !(f->kept[node->aux.func->index] >> index & 1);
    default: return !passes_on(node);
    }
}

static void spread(flow *f) {
    const tp_func *fn = f->fn;
    TP_EACH_BLOCK(block, fn)
        if (tp_block_of(fn, block)->kind == TP_BLOCK_RET)
            mark(f, tp_block_of(fn, block)->control, ESCAPES, TP_NO_VALUE);
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        if (node->op == TP_OP_PHI)
            mark(f, value, MERGED, value);
        for (uint32_t i = 0; i < node->arg_count; i++)
            if (may_point(tp_type_of(fn, node->args[i])) && lets_out(f, node, i))
                mark(f, node->args[i], ESCAPES, value);
    }
    while (f->work.count) {
        tp_value value = f->work.at[--f->work.count];
        const tp_node *node = tp_node_of(fn, value);
        for (uint32_t i = 0; i < node->arg_count && passes_on(node); i++)
            mark(f, node->args[i], f->marks[value.id],
                 f->causes ? f->causes[value.id] : TP_NO_VALUE);
    }
}

/* By rank: whether a block lies between the ends of an edge that goes back, as each on a cycle
 * does. */
static const int32_t *find_cycles(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena) {
    int32_t *spans = TP_NEW(arena, int32_t, (size_t)cfg->count + 2);
    for (uint32_t i = 0; i < cfg->count; i++) {
        TP_EACH(pred, tp_block_of(fn, cfg->order[i])->preds) {
            if (cfg->rank[pred->block.id] > i) {
                spans[i + 1]++;
                spans[cfg->rank[pred->block.id] + 1]--;
            }
        }
        spans[i + 1] += spans[i];
    }
    return spans;
}

static void make_slot(tp_builder *b, tp_value value, int64_t size) {
    tp_context *ctx = b->fn->ctx;
    tp_node alloc = *tp_node_of(b->fn, value);
    const tp_type *type = tp_member_of(alloc.type, 0), *slot_type = type;
    if (!tp_elem_of(type) || tp_size_of(tp_elem_of(type)) != size)
        slot_type = tp_type_pointer(ctx, tp_type_array(ctx, tp_basic(ctx, TP_UINT8), size));
    tp_edit_before(b, value);
    tp_value slot =
        tp_emit_bitcast(b, type, tp_emit(b, TP_OP_LOCAL, slot_type, NULL, 0, TP_NO_AUX));
    tp_value mem = tp_emit(b, TP_OP_CLEAR, tp_basic(ctx, TP_MEM),
                           TP_ARGS(slot, alloc.args[0], tp_mem_arg(&alloc)), TP_NO_AUX);
    tp_node_reset(b->fn, value, TP_OP_MAKE_RESULT, TP_ARGS(slot, mem), TP_NO_AUX);
}

static tp_value add_phi(tp_func *fn, tp_block block, tp_value first, tp_value second) {
    tp_value phi = tp_node_add(fn, TP_OP_PHI, tp_type_of(fn, first), TP_ARGS(first, second),
                               TP_NO_AUX, TP_NO_POS);
    tp_node_link(fn, phi, block, TP_NO_VALUE);
    return phi;
}

/*   Alloc size   becomes   size <= SMALL_BUFFER_BYTES ? slot : Alloc size   */
static void add_small_buffer(tp_func *fn, tp_value value) {
    tp_node alloc = *tp_node_of(fn, value);
    const tp_type *size_type = tp_type_of(fn, alloc.args[0]),
                  *uint64 = tp_basic(fn->ctx, TP_UINT64);
    TP_EDITOR(b, fn);
    tp_edit_before(&b, value);
    tp_value capacity = tp_emit_const(&b, size_type, SMALL_BUFFER_BYTES);
    tp_value operands[] = {tp_emit_bitcast(&b, uint64, alloc.args[0]),
                           tp_emit_const(&b, uint64, SMALL_BUFFER_BYTES)};
    tp_value fits = tp_emit(&b, TP_OP_LEQ, tp_basic(fn->ctx, TP_BOOL), operands, 2, TP_NO_AUX);
    tp_block join = tp_block_split(fn, value);
    tp_node_unlink(fn, value);
    tp_block_of(fn, alloc.block)->kind = TP_BLOCK_IF;
    tp_block_of(fn, alloc.block)->control = fits;
    tp_value pointers[2], mems[2];
    for (int is_large = 0; is_large < 2; is_large++) {
        tp_block arm = tp_block_add(fn);
        tp_edge_add(fn, alloc.block, arm);
        tp_block_jump(fn, arm, join);
        tp_value copy = tp_node_add(fn, TP_OP_ALLOC, alloc.type, alloc.args, alloc.arg_count,
                                    TP_NO_AUX, alloc.pos);
        tp_node_move(fn, copy, arm);
        if (!is_large) {
            tp_node_of(fn, copy)->args[0] = capacity;
            make_slot(&b, copy, SMALL_BUFFER_BYTES);
        }
        tp_edit_at_end(&b, arm);
        pointers[is_large] = tp_emit_select(&b, copy, 0);
        mems[is_large] = tp_emit_select(&b, copy, 1);
    }
    tp_node_link(fn, value, join, TP_NO_VALUE);
    tp_value results[] = {add_phi(fn, join, pointers[0], pointers[1]),
                          add_phi(fn, join, mems[0], mems[1])};
    tp_node_reset(fn, value, TP_OP_MAKE_RESULT, results, 2, TP_NO_AUX);
}

/* Only for pointer-free memory, as a stale slot would keep garbage alive. The allocation that
 * remains reaches a phi, and so is not split again. */
static bool add_small_buffers(const flow *f) {
    tp_func *fn = f->fn;
    bool changed = false;
    for (tp_value value = {fn->node_count}; --value.id;) {
        const tp_node *node = tp_node_of(fn, value);
        uint64_t bits;
        if (node->op != TP_OP_ALLOC || !node->block.id || f->marks[value.id] ||
            node->arg_count != 3 || tp_const_bits(fn, node->args[0], &bits) ||
            !tp_const_bits(fn, node->args[1], &bits) || bits)
            continue;
        add_small_buffer(fn, value);
        changed = true;
    }
    return changed;
}

static bool make_slots(const flow *f, bool is_recursive) {
    tp_func *fn = f->fn;
    const tp_cfg *cfg = NULL;
    const int32_t *cycles = NULL;
    uint64_t total = 0, size;
    bool any = false;
    TP_EDITOR(b, fn);
    TP_EACH_NODE(value, fn) {
        if (tp_op_of(fn, value) != TP_OP_ALLOC || f->marks[value.id] & ESCAPES ||
            !tp_const_bits(fn, tp_arg_of(fn, value, 0), &size) ||
            size > (is_recursive ? LARGEST_RECURSIVE_SLOT : LARGEST_SLOT) ||
            total > MOST_SLOT_BYTES)
            continue;
        if (f->marks[value.id] & MERGED && !cfg)
            cycles = find_cycles(fn, cfg = tp_cfg_new(fn, f->arena), f->arena);
        if (f->marks[value.id] & MERGED && cycles[cfg->rank[tp_node_of(fn, value)->block.id]])
            continue;
        tp_remark(f->pass, tp_node_of(fn, value)->pos,
                  "an allocation of %llu bytes does not escape from %s", (unsigned long long)size,
                  fn->name);
        make_slot(&b, value, (int64_t)size);
        total += size;
        any = true;
    }
    return any;
}

static void remark_on_allocation(const flow *f, tp_value value) {
    const tp_func *fn = f->fn;
    const tp_node *cause = tp_node_of(fn, f->causes[value.id]);
    tp_pos pos = tp_node_of(fn, value)->pos;
    if (!(f->marks[value.id] & ESCAPES))
        tp_remark(f->pass, pos,
                  "an allocation in %s stays in the heap: its size is variable or large, or it "
                  "outlives an iteration",
                  fn->name);
    else if (!cause->block.id)
        tp_remark(f->pass, pos, "an allocation escapes from %s: it is returned", fn->name);
    else
        tp_remark(f->pass, pos, "an allocation escapes from %s: it is %s%s at line %u", fn->name,
                  cause->op == TP_OP_STORE ? "stored" : "passed to ",
                  cause->op == TP_OP_STORE ? ""
                  : tp_callee_of(cause)    ? tp_callee_of(cause)->name
                                           : tp_ops[cause->op].text,
                  tp_pos_locate(fn->ctx, cause->pos).line);
}

static uint64_t analyse(tp_module_pass *m, tp_func *fn, const uint64_t *kept, bool is_recursive,
                        bool only_remarks) {
    enum { MOST_ROUNDS = 3 };
    static const tp_pass_id tidying[] = {TP_PASS_rewrite, TP_PASS_promote, TP_PASS_deadcode};
    TP_SCRATCH(scratch, &fn->ctx->heap);
    flow f = {.fn = fn,
              .kept = kept,
              .arena = &scratch,
              .pass = m,
              .causes = only_remarks ? TP_NEW(&scratch, tp_value, fn->node_count) : NULL};
    for (int round = 0;; round++) {
        f.marks = TP_NEW(&scratch, uint8_t, fn->node_count);
        spread(&f);
        /* A tail call would free a slot that it is given. */
        if (only_remarks || round == MOST_ROUNDS || fn->flags & TP_FUNC_TAIL_CALLS ||
            (!make_slots(&f, is_recursive) && !add_small_buffers(&f)))
            break;
        tp_module_pass_touch(m, fn);
        tp_func_run_passes(fn, tidying, TP_LENGTH(tidying));
    }
    for (tp_value value = {1}; only_remarks && value.id < fn->node_count; value.id++)
        if (tp_node_of(fn, value)->block.id && tp_op_of(fn, value) == TP_OP_ALLOC)
            remark_on_allocation(&f, value);
    uint64_t params = UINT64_MAX;
    TP_EACH_VALUE(value, fn, TP_ENTRY)
        if (tp_op_of(fn, value) == TP_OP_ARG && tp_node_of(fn, value)->aux.bits < 64 &&
            f.marks[value.id] & ESCAPES)
            params &= ~(UINT64_C(1) << tp_node_of(fn, value)->aux.bits);
    return fn->flags & TP_FUNC_BUFFERS ? 0 : params;
}

static void analyse_module(tp_module_pass *p, bool only_remarks) {
    tp_module *module = p->module;
    uint32_t first = 0;
    while (first < module->funcs.count && !tp_has_op(module->funcs.at[first], TP_OP_ALLOC))
        first++;
    if (first == module->funcs.count)
        return;
    tp_call_graph graph = tp_call_graph_new(module, &p->scratch);
    uint64_t *kept = TP_NEW(&p->scratch, uint64_t, graph.count);
    for (uint32_t i = 0; i < graph.count; i++) {
        tp_func *fn = graph.order[i];
        tp_routine_id routine = fn->native ? tp_routine_named(fn->name) : TP_ROUTINE_COUNT;
        kept[fn->index] =
            tp_has_body(fn)
                ? analyse(p, fn, kept, graph.nodes[fn->index].is_recursive, only_remarks)
            : routine < TP_ROUTINE_COUNT ? UINT64_MAX
                                         : 0;
    }
}

void tp_pass_escape(tp_module_pass *p) {
    analyse_module(p, false);
}

void tp_remark_on_allocations(tp_module_pass *m) {
    analyse_module(m, true);
}
