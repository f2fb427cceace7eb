/* Accesses to subslices, such as the row `a[i*n : (i+1)*n]`, become accesses at a polynomial index.
 *
 * - A length such as `(i+1)*n - i*n` is replaced by what is left after cancelling, here `n`.
 * - Go keeps the pointer of an empty subslice inside the array: it adds
 *   `CondSelect(length | capacity == 0, 0, low)`. Where the length cannot be 0, that is `low`.
 * - The pointer of a slice that a loop consumes, by `s = s[c:]`, is computed from its length. */
#include "accel/vectorize/loop_plan.h"
#include "accel/vectorize/prepare/prepare.h"
#include "ssa/analysis/facts.h"
#include "ssa/analysis/induction.h"

/* Of the PtrIndex and OffPtr ops in an address. */
enum { MAX_ADDRESS_DEPTH = 6 };

/* The depth of the innermost loop that defines a value, or 0. */
static uint32_t get_loop_depth(const tp_pass *p, tp_value value) {
    const tp_loop *loop = p->nest->loop_of[tp_node_of(p->fn, value)->block.id];
    return loop ? loop->depth : 0;
}

/* Rebuilds a difference if it then no longer depends on its loop. */
static void cancel_terms(tp_pass *p, tp_builder *b, tp_value difference) {
    const tp_type *type = tp_type_of(p->fn, difference);
    uint32_t depth = get_loop_depth(p, difference);
    if (!depth || !tp_is(type, TP_INTEGER_KINDS) || tp_size_of(type) != 8)
        return;
    tp_polynomial terms = {};
    tp_add_to_polynomial(&terms, p->fn, difference, 1);
    bool is_invariant = !terms.has_overflowed;
    TP_EACH_FACTOR(factor, terms)
    is_invariant &= get_loop_depth(p, *factor) < depth;
    if (!is_invariant)
        return;
    tp_edit_before(b, difference);
    tp_pass_replace(p, difference, tp_emit_polynomial(b, type, &terms, NULL));
}

/* The x of `CondSelect(x == 0, ...)`, or none. */
static tp_value match_zero_test(const tp_func *fn, tp_value select) {
    if (tp_op_of(fn, select) != TP_OP_COND_SELECT)
        return TP_NO_VALUE;
    const tp_node *test = tp_node_of(fn, tp_arg_of(fn, select, 0));
    uint64_t bits;
    bool matches = test->op == TP_OP_EQ && tp_is(tp_type_of(fn, test->args[0]), TP_INTEGER_KINDS) &&
                   tp_const_bits(fn, test->args[1], &bits) && !bits;
    return matches ? test->args[0] : TP_NO_VALUE;
}

static tp_value simplify_index(tp_facts *facts, tp_value index) {
    tp_value tested = match_zero_test(facts->fn, index);
    if (!tested.id)
        return index;
    const tp_node *node = tp_node_of(facts->fn, tested);
    bool is_nonzero = tp_facts_get_range(facts, tested).low > 0;
    for (uint32_t i = 0; node->op == TP_OP_OR && i < 2; i++)
        is_nonzero |= tp_facts_get_range(facts, node->args[i]).low > 0;
    return is_nonzero ? tp_arg_of(facts->fn, index, 2) : index;
}

/* The phi of `header` that falls by `step` to become `next`, or one with no step. */
static tp_induction_variable find_falling_phi(const tp_pass *p, tp_block header, uint32_t back_edge,
                                              tp_value next, uint64_t step) {
    TP_EACH_PHI(phi, p->fn, header) {
        if (tp_arg_of(p->fn, phi, back_edge).id != next.id ||
            tp_size_of(tp_type_of(p->fn, phi)) != 8)
            continue;
        tp_induction_variable variable = tp_analyze_induction_variable(p->fn, p->cfg, phi);
        if ((uint64_t)variable.step == -step)
            return variable;
    }
    return (tp_induction_variable){};
}

/* `pointer` advances by c unless the next length and capacity are 0. If the facts, which are those
 * of the back edge, show that the length never is 0 there, only the last advance can have been
 * skipped. */
static void rewrite_consumed_pointer(tp_pass *p, tp_facts *facts, tp_builder *b, tp_value pointer,
                                     uint32_t back_edge) {
    tp_func *fn = p->fn;
    tp_node phi = *tp_node_of(fn, pointer), next = *tp_node_of(fn, phi.args[back_edge]);
    tp_value tested = next.op == TP_OP_PTR_INDEX && next.args[0].id == pointer.id
                          ? match_zero_test(fn, next.args[1])
                          : TP_NO_VALUE;
    uint64_t skipped, step;
    if (!tested.id || !tp_const_bits(fn, tp_arg_of(fn, next.args[1], 1), &skipped) || skipped ||
        !tp_const_bits(fn, tp_arg_of(fn, next.args[1], 2), &step) || step - 1 >= TP_MAX_STEP ||
        !tp_is_int64(tp_type_of(fn, tested)) ||
        !tp_same(tp_type_of(fn, tested), tp_type_of(fn, next.args[1])))
        return;
    bool is_pair = tp_op_of(fn, tested) == TP_OP_OR;
    tp_induction_variable sizes[2], *length = NULL;
    for (uint32_t i = 0; i < 2; i++) {
        sizes[i] = find_falling_phi(p, phi.block, back_edge,
                                    is_pair ? tp_arg_of(fn, tested, i) : tested, step);
        if (!sizes[i].step)
            return;
        length = tp_facts_get_range(facts, sizes[i].phi).low > 0 && (!length || sizes[i].limit.id)
                     ? &sizes[i]
                     : length;
    }
    if (!length)
        return;
    tp_value first = pointer;
    while (tp_op_of(fn, first) == TP_OP_PHI)
        first = tp_node_of(fn, first)->next;
    if (!first.id)
        return;
    tp_edit_before(b, first);
    const tp_type *type = tp_type_of(fn, tested);
    tp_value zero = tp_emit_const(b, type, 0);
    tp_value offset = tp_emit(b, TP_OP_SUB, type, TP_ARGS(length->initial, length->phi), TP_NO_AUX);
    tp_value previous =
        tp_emit(b, TP_OP_SUB, type, TP_ARGS(offset, tp_emit_const(b, type, step)), TP_NO_AUX);
    previous = tp_emit(b, TP_OP_MAX, type, TP_ARGS(previous, zero), TP_NO_AUX);
    tp_value either = tp_emit(b, TP_OP_OR, type, TP_ARGS(sizes[0].phi, sizes[1].phi), TP_NO_AUX);
    tp_value is_empty =
        tp_emit(b, TP_OP_EQ, tp_basic(fn->ctx, TP_BOOL), TP_ARGS(either, zero), TP_NO_AUX);
    offset = tp_emit(b, TP_OP_COND_SELECT, type, TP_ARGS(is_empty, previous, offset), TP_NO_AUX);
    tp_pass_replace(
        p, pointer,
        tp_emit(b, TP_OP_PTR_INDEX, phi.type, TP_ARGS(phi.args[!back_edge], offset), TP_NO_AUX));
}

static void rewrite_consumed_pointers(tp_pass *p, tp_facts *facts, tp_builder *b, tp_block latch) {
    const tp_loop *loop = p->nest->loop_of[latch.id];
    if (!loop || tp_block_of(p->fn, loop->header)->preds.count != 2)
        return;
    for (uint32_t edge = 0; edge < 2; edge++)
        if (tp_block_of(p->fn, loop->header)->preds.at[edge].block.id == latch.id)
            TP_EACH_PHI(phi, p->fn, loop->header)
                if (tp_is(tp_type_of(p->fn, phi), TP_POINTER_KINDS))
                    rewrite_consumed_pointer(p, facts, b, phi, edge);
}

static tp_value simplify_address(tp_facts *facts, tp_builder *b, tp_value address, int depth) {
    tp_node node = *tp_node_of(b->fn, address);
    if ((node.op != TP_OP_PTR_INDEX && node.op != TP_OP_OFF_PTR) || depth == MAX_ADDRESS_DEPTH)
        return address;
    tp_value index = node.op == TP_OP_PTR_INDEX ? node.args[1] : TP_NO_VALUE;
    tp_value args[] = {simplify_address(facts, b, node.args[0], depth + 1),
                       index.id ? simplify_index(facts, index) : index};
    bool is_same = args[0].id == node.args[0].id && args[1].id == index.id;
    return is_same ? address : tp_emit(b, node.op, node.type, args, node.arg_count, node.aux);
}

static bool has_selected_index(const tp_pass *p) {
    TP_EACH_NODE(value, p->fn)
        if (tp_op_of(p->fn, value) == TP_OP_PTR_INDEX && get_loop_depth(p, value) &&
            tp_op_of(p->fn, tp_arg_of(p->fn, value, 1)) == TP_OP_COND_SELECT)
            return true;
    return false;
}

static void simplify_accesses(tp_pass *p, tp_builder *b) {
    tp_func *fn = p->fn;
    tp_facts facts = tp_facts_new(fn, p->cfg, &p->scratch);
    for (uint32_t i = 0; i < p->cfg->count; i++) {
        tp_facts_enter(&facts, p->cfg->tree[i]);
        TP_EACH_VALUE(value, fn, p->cfg->tree[i]) {
            tp_facts_pass(&facts, value);
            tp_op op = tp_op_of(fn, value);
            if ((op != TP_OP_LOAD && op != TP_OP_STORE) || !get_loop_depth(p, value))
                continue;
            tp_edit_before(b, value);
            tp_value address = simplify_address(&facts, b, tp_arg_of(fn, value, 0), 0);
            p->changed |= address.id != tp_arg_of(fn, value, 0).id;
            tp_node_of(fn, value)->args[0] = address;
        }
        if (p->changed)
            continue;
        rewrite_consumed_pointers(p, &facts, b, p->cfg->tree[i]);
        if (p->changed)
            return; /* arguments may now be copies */
    }
}

/* The facts are about the lengths as they were checked, so addresses come first. */
bool tp_simplify_subslices(tp_pass *p) {
    tp_func *fn = p->fn;
    tp_pass_loops(p);
    TP_EDITOR(b, fn);
    p->changed = false;
    if (has_selected_index(p))
        simplify_accesses(p, &b);
    tp_pass_settle(p);
    for (tp_value value = {fn->node_count}; --value.id;)
        if (tp_node_of(fn, value)->block.id && tp_op_of(fn, value) == TP_OP_SUB)
            cancel_terms(p, &b, value);
    return p->changed;
}
