/* Each value has a list of facts, the latest first. A fact holds in the blocks that its own
 * dominates, and in preorder one that has stopped holding never holds again, so it is dropped when
 * next seen. */
#include "ssa/analysis/facts.h"

#include "ssa/analysis/induction.h"
#include "ssa/fold/fold.h"

enum { DEEPEST_PROOF = 4, MOST_FACTS_TRIED = 6 };

typedef __int128_t number;

/* The arena aligns to 8 bytes only. */
typedef struct __attribute__((packed, aligned(8))) tp_fact {
    number low, high;
    uint64_t floor; /* its bits are at least this, as an unsigned number */
    tp_value above; /* it is at most this one less `gap`; or none */
    uint8_t gap;
    bool is_unsigned; /* `above` holds only of the bits, as a BoundsCheck compares them */
    tp_block block;
    uint32_t next;
} fact;

static bool is_tracked(const tp_type *type) {
    return tp_is(type, TP_INTEGER_KINDS | TP_KIND_BIT(TP_BOOL));
}

static number number_of(const tp_type *type, uint64_t bits) {
    return tp_is(type, TP_SIGNED_KINDS) ? (number)(int64_t)bits : (number)bits;
}

static tp_range whole_range(const tp_type *type) {
    tp_kind kind = tp_word_kind(type);
    return (tp_range){number_of(type, tp_get_kind_minimum(kind)), tp_get_kind_maximum(kind)};
}

static bool fits(tp_range r, const tp_type *type) {
    return r.low >= whole_range(type).low && r.high <= whole_range(type).high;
}

static number least(number a, number b) {
    return a < b ? a : b;
}

static number greatest(number a, number b) {
    return a > b ? a : b;
}

static const fact *latest(tp_facts *f, tp_value value) {
    if (value.id >= f->value_count)
        return NULL;
    uint32_t *at = &f->latest[value.id];
    while (*at && !tp_dominates(f->cfg, f->list.at[*at - 1].block, f->current))
        *at = f->list.at[*at - 1].next;
    return *at ? &f->list.at[*at - 1] : NULL;
}

static tp_range range_of(tp_facts *f, tp_value value) {
    const tp_node *node = tp_node_of(f->fn, value);
    if (node->op == TP_OP_CONST)
        return (tp_range){number_of(node->type, node->aux.bits),
                          number_of(node->type, node->aux.bits)};
    const fact *known = latest(f, value);
    return known ? (tp_range){known->low, known->high} : whole_range(node->type);
}

/* A contradiction means that the place is never reached; the range is then left as it was. */
static void add(tp_facts *f, tp_value value, tp_range r, fact more) {
    if (value.id >= f->value_count)
        return;
    tp_range old = range_of(f, value);
    const fact *known = latest(f, value);
    r = (tp_range){greatest(r.low, old.low), least(r.high, old.high)};
    r = r.low <= r.high ? r : old;
    uint64_t floor = known ? known->floor : 0;
    if (r.low == old.low && r.high == old.high && !more.above.id && more.floor <= floor)
        return;
    more.low = r.low;
    more.high = r.high;
    more.floor = more.floor > floor ? more.floor : floor;
    more.block = f->current;
    more.next = f->latest[value.id];
    TP_PUSH(f->arena, &f->list, more);
    f->latest[value.id] = f->list.count;
}

static const number endless = (number)1 << 100;

static void narrow(tp_facts *f, tp_value value, number low, number high) {
    add(f, value, (tp_range){low, high}, (fact){});
}

/* Learns that x + gap <= y. */
static void order(tp_facts *f, tp_value x, tp_value y, int gap) {
    tp_value above = tp_op_of(f->fn, y) == TP_OP_CONST ? TP_NO_VALUE : y;
    if (tp_op_of(f->fn, x) != TP_OP_CONST)
        add(f, x, (tp_range){-endless, range_of(f, y).high - gap},
            (fact){.above = above, .gap = gap});
    if (above.id)
        narrow(f, y, range_of(f, x).low + gap, endless);
}

/* Whether a value is another plus a constant, with no wrapping. */
static bool is_shifted(tp_facts *f, tp_value value, tp_value *base, number *shift) {
    uint64_t bits;
    const tp_type *type = tp_type_of(f->fn, value);
    if (tp_op_of(f->fn, value) != TP_OP_ADD ||
        !tp_const_bits(f->fn, tp_operand(f->fn, value, 1), &bits))
        return false;
    *base = tp_operand(f->fn, value, 0);
    int spare = 64 - 8 * (int)tp_size_of(type);
    *shift = (int64_t)(bits << spare) >> spare;
    tp_range r = range_of(f, *base);
    return fits((tp_range){r.low + *shift, r.high + *shift}, type);
}

/* Whether x + gap <= y. */
static bool proves(tp_facts *f, tp_value x, tp_value y, number gap, int depth) {
    if (range_of(f, x).high + gap <= range_of(f, y).low || (x.id == y.id && gap <= 0))
        return true;
    tp_value base;
    number shift;
    if (!depth--)
        return false;
    if (is_shifted(f, x, &base, &shift) && proves(f, base, y, gap + shift, depth))
        return true;
    if (is_shifted(f, y, &base, &shift) && proves(f, x, base, gap - shift, depth))
        return true;
    const fact *known = latest(f, x);
    for (int tried = 0; known && tried < MOST_FACTS_TRIED; tried++) {
        if (known->above.id && !known->is_unsigned &&
            proves(f, known->above, y, gap - known->gap, depth))
            return true;
        known = known->next ? &f->list.at[known->next - 1] : NULL;
    }
    return false;
}

static void learn_different(tp_facts *f, tp_value x, tp_value y) {
    tp_range a = range_of(f, x), b = range_of(f, y);
    if (b.low == b.high)
        add(f, x, (tp_range){a.low + (a.low == b.low), a.high - (a.high == b.low)},
            (fact){.floor = !b.low});
}

static void learn(tp_facts *f, tp_value condition, bool holds, int depth) {
    const tp_func *fn = f->fn;
    const tp_node *node = tp_node_of(fn, condition);
    narrow(f, condition, holds, holds);
    if (!depth || !tp_op_is(node->op, TP_ELEMENTWISE) || !is_tracked(tp_type_of(fn, node->args[0])))
        return;
    tp_value x = tp_operand(fn, condition, 0), y = tp_operand(fn, condition, node->arg_count - 1);
    if (node->op == TP_OP_LESS || node->op == TP_OP_LEQ) {
        order(f, holds ? x : y, holds ? y : x, (node->op == TP_OP_LESS) == holds);
    } else if (node->op == (holds ? TP_OP_EQ : TP_OP_NEQ)) {
        order(f, x, y, 0);
        order(f, y, x, 0);
    } else if (node->op == (holds ? TP_OP_NEQ : TP_OP_EQ)) {
        learn_different(f, x, y);
        learn_different(f, y, x);
    } else if (node->op == (holds ? TP_OP_AND : TP_OP_OR)) {
        learn(f, x, holds, depth - 1);
        learn(f, y, holds, depth - 1);
    } else if (node->op == TP_OP_NOT) {
        learn(f, x, !holds, depth - 1);
    }
}

tp_facts tp_facts_new(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena) {
    return (tp_facts){.fn = fn,
                      .cfg = cfg,
                      .arena = arena,
                      .value_count = fn->node_count,
                      .latest = TP_NEW(arena, uint32_t, fn->node_count)};
}

void tp_facts_enter(tp_facts *f, tp_block block) {
    const tp_block_data *data = tp_block_of(f->fn, block);
    f->current = block;
    if (data->preds.count != 1)
        return;
    const tp_block_data *pred = tp_block_of(f->fn, data->preds.at[0].block);
    if (pred->kind == TP_BLOCK_IF)
        learn(f, tp_skip_copies(f->fn, pred->control), !data->preds.at[0].index, DEEPEST_PROOF);
}

/* Whether the loop's test keeps an induction variable from wrapping. */
static bool cannot_wrap(tp_facts *f, const tp_induction_variable *variable) {
    if (!variable->limit.id)
        return false;
    tp_range limit = range_of(f, variable->limit);
    int gap = !variable->is_inclusive;
    number furthest = (variable->step > 0 ? limit.high - gap : limit.low + gap) + variable->step;
    return fits((tp_range){furthest, furthest}, tp_type_of(f->fn, variable->phi));
}

/* An induction variable that cannot wrap stays on one side of its initial value. */
static void learn_phi(tp_facts *f, tp_value phi) {
    const tp_func *fn = f->fn;
    const tp_node *node = tp_node_of(fn, phi);
    tp_induction_variable variable = tp_analyze_induction_variable(fn, f->cfg, phi);
    if (variable.step > 0 && cannot_wrap(f, &variable))
        narrow(f, phi, range_of(f, variable.initial).low, endless);
    else if (variable.step < 0 && cannot_wrap(f, &variable))
        order(f, phi, variable.initial, 0);
    tp_range all = {endless, -endless};
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_value arg = tp_operand(fn, phi, i);
        tp_range r = tp_op_of(fn, arg) == TP_OP_CONST ? range_of(f, arg) : whole_range(node->type);
        all = (tp_range){least(all.low, r.low), greatest(all.high, r.high)};
    }
    narrow(f, phi, all.low, all.high);
}

static tp_range product(tp_range a, tp_range b) {
    const number large = (number)1 << 62;
    if (a.low < 0 || b.low < 0 || a.high > large || b.high > large)
        return (tp_range){-endless, endless};
    return (tp_range){a.low * b.low, a.high * b.high};
}

/* The range that a value would have if it could not wrap. Learns what it is below on the way. */
static tp_range learn_binary(tp_facts *f, tp_value value, tp_value x, tp_value y) {
    tp_range a = range_of(f, x), b = range_of(f, y), any = {-endless, endless};
    tp_op op = tp_op_of(f->fn, value);
    tp_value base;
    number shift;
    switch (op) {
    case TP_OP_ADD:
        return is_shifted(f, value, &base, &shift) ? (tp_range){a.low + shift, a.high + shift}
                                                   : (tp_range){a.low + b.low, a.high + b.high};
    case TP_OP_SUB:
        if (b.low < 0 || !proves(f, y, x, 0, 2))
            return (tp_range){a.low - b.high, a.high - b.low};
        order(f, value, x, b.low > 0);
        return (tp_range){0, greatest(a.high - b.low, 0)};
    case TP_OP_MUL: return product(a, b);
    case TP_OP_SHL:
        return b.low >= 0 && b.high < 62 ? product(a, (tp_range){1ll << b.low, 1ll << b.high})
                                         : any;
    case TP_OP_SHR:
    case TP_OP_DIV:
        if (a.low < 0 || b.low < (op == TP_OP_DIV))
            return any;
        order(f, value, x, 0);
        return (tp_range){0, op == TP_OP_DIV ? a.high / b.low : a.high >> least(b.low, 64)};
    case TP_OP_MOD:
        if (b.low > 0)
            order(f, value, y, 1);
        return a.low >= 0  ? (tp_range){0, a.high}
               : b.low > 0 ? (tp_range){1 - b.high, b.high - 1}
                           : any;
    case TP_OP_AND:
    case TP_OP_MIN:
        if (op == TP_OP_MIN || a.low >= 0)
            order(f, value, x, 0);
        if (op == TP_OP_MIN || b.low >= 0)
            order(f, value, y, 0);
        return op == TP_OP_MIN            ? (tp_range){least(a.low, b.low), least(a.high, b.high)}
               : a.low >= 0 || b.low >= 0 ? (tp_range){0, a.low >= 0 ? a.high : b.high}
                                          : any;
    case TP_OP_MAX: return (tp_range){greatest(a.low, b.low), greatest(a.high, b.high)};
    case TP_OP_OR:
    case TP_OP_XOR: return a.low >= 0 && b.low >= 0 ? (tp_range){0, a.high + b.high} : any;
    default: return any;
    }
}

static void learn_definition(tp_facts *f, tp_value value, const tp_node *node) {
    const tp_func *fn = f->fn;
    tp_value x = tp_operand(fn, value, 0);
    tp_range r = {-endless, endless};
    if (!is_tracked(tp_type_of(fn, x)))
        return;
    if (node->op == TP_OP_CONVERT) {
        r = range_of(f, x);
    } else if (node->op == TP_OP_POP_COUNT || node->op == TP_OP_CLZ || node->op == TP_OP_CTZ) {
        r = (tp_range){0, 8 * tp_size_of(node->type)};
    } else if (node->op == TP_OP_COND_SELECT) {
        tp_range a = range_of(f, tp_operand(fn, value, 1)),
                 b = range_of(f, tp_operand(fn, value, 2));
        r = (tp_range){least(a.low, b.low), greatest(a.high, b.high)};
    } else if (node->arg_count == 2) {
        r = learn_binary(f, value, x, tp_operand(fn, value, 1));
    }
    if (fits(r, node->type))
        narrow(f, value, r.low, r.high);
}

static void learn_bounds(tp_facts *f, tp_value index, tp_value limit, int gap) {
    tp_range any = {-endless, endless};
    if (range_of(f, limit).low >= 0 &&
        range_of(f, limit).high <= whole_range(tp_type_of(f->fn, index)).high) {
        narrow(f, index, 0, endless);
        order(f, index, limit, gap);
        return;
    }
    add(f, index, any, (fact){.above = limit, .gap = gap, .is_unsigned = true});
    if (range_of(f, index).low >= 0)
        add(f, limit, any, (fact){.floor = (uint64_t)(range_of(f, index).low + gap)});
}

void tp_facts_pass(tp_facts *f, tp_value value) {
    const tp_func *fn = f->fn;
    const tp_node *node = tp_node_of(fn, value);
    if (node->op == TP_OP_BOUNDS_CHECK)
        learn_bounds(f, tp_operand(fn, value, 0), tp_operand(fn, value, 1),
                     node->aux.number == TP_PANIC_INDEX);
    else if (node->op == TP_OP_CHECK)
        learn(f, tp_operand(fn, value, 0), true, DEEPEST_PROOF);
    else if (node->op == TP_OP_PHI && tp_is(node->type, TP_INTEGER_KINDS))
        learn_phi(f, value);
    else if (tp_op_is(node->op, TP_ELEMENTWISE) && tp_is(node->type, TP_INTEGER_KINDS))
        learn_definition(f, value, node);
}

tp_range tp_facts_get_range(tp_facts *f, tp_value value) {
    return range_of(f, value);
}

int tp_facts_decide(tp_facts *f, tp_value condition) {
    const tp_func *fn = f->fn;
    tp_range known = range_of(f, condition);
    tp_op op = tp_op_of(fn, condition);
    if (known.low == known.high)
        return (int)known.low;
    bool orders = op == TP_OP_LESS || op == TP_OP_LEQ;
    if ((!orders && op != TP_OP_EQ && op != TP_OP_NEQ) ||
        !is_tracked(tp_type_of(fn, tp_arg_of(fn, condition, 0))))
        return -1;
    tp_value x = tp_operand(fn, condition, 0), y = tp_operand(fn, condition, 1);
    if (proves(f, x, y, op != TP_OP_LEQ, DEEPEST_PROOF))
        return op != TP_OP_EQ;
    return proves(f, y, x, op != TP_OP_LESS, DEEPEST_PROOF) ? op == TP_OP_NEQ : -1;
}

bool tp_facts_prove_bounds(tp_facts *f, const tp_node *check) {
    tp_value index = tp_skip_copies(f->fn, check->args[0]),
             limit = tp_skip_copies(f->fn, check->args[1]);
    int gap = check->aux.number == TP_PANIC_INDEX;
    const fact *known = latest(f, index);
    for (int tried = 0; known && tried < MOST_FACTS_TRIED; tried++) {
        if (known->is_unsigned && known->above.id == limit.id && known->gap >= gap)
            return true;
        known = known->next ? &f->list.at[known->next - 1] : NULL;
    }
    tp_range r = range_of(f, index);
    if (r.low < 0)
        return false;
    if (r.high > whole_range(tp_type_of(f->fn, limit)).high || limit.id >= f->value_count)
        return proves(f, index, limit, gap, DEEPEST_PROOF);
    /* A negative limit is past any such index, so the proof may suppose that it is not. */
    known = latest(f, limit);
    uint32_t before = f->latest[limit.id];
    narrow(f, limit, known ? known->floor : 0, endless);
    bool holds = proves(f, index, limit, gap, DEEPEST_PROOF);
    f->latest[limit.id] = before;
    return holds;
}
