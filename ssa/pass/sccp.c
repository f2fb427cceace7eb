/* Sparse conditional constant propagation, after Wegman and Zadeck.
 *
 * A block is evaluated when an edge first reaches it, and by then its values' arguments have been.
 * Only what is constant so far can change, so only such a value keeps a list of its users. */
#include "ssa/pass/pass.h"

typedef enum level { UNSEEN, CONSTANT, VARYING } level;

typedef struct cell {
    uint64_t bits;
    level level;
    uint32_t users; /* 1 + an index into the solver's, or 0 */
} cell;

/* A value, or if that is none the branch of a block. */
typedef struct user {
    tp_value value;
    tp_block block;
    uint32_t next;
} user;

typedef struct solver {
    const tp_func *fn;
    tp_arena *arena;
    cell *cells;
    uint8_t *marks; /* by block: the flags below */
    TP_VEC(user) users;
    TP_VEC(tp_edge) edges;
    TP_VEC(tp_value) fallen;
    uint32_t constants; /* that are not Const values */
} solver;

enum { FOLLOWED_ONE = 1, FOLLOWED_ALL = 2, REACHED = 4 };

static inline void watch(solver *s, tp_value used, tp_value value, tp_block block) {
    cell *c = &s->cells[used.id];
    if (c->level == CONSTANT && tp_op_of(s->fn, used) != TP_OP_CONST) {
        TP_PUSH(s->arena, &s->users, {value, block, c->users});
        c->users = s->users.count;
    }
}

static inline void meet(solver *s, tp_value value, level new_level, uint64_t bits) {
    cell *c = &s->cells[value.id];
    if (c->level == UNSEEN) {
        *c = (cell){bits, new_level, 0};
        s->constants += new_level == CONSTANT;
    } else if (c->level == CONSTANT && (new_level == VARYING || bits != c->bits)) {
        c->level = VARYING;
        s->constants--;
        TP_PUSH(s->arena, &s->fallen, value);
    }
}

static inline void evaluate(solver *s, tp_value value, const tp_node *node) {
    uint64_t bits[3] = {};
    uint32_t known = 0;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        bits[i] = s->cells[node->args[i].id].bits;
        known |= (uint32_t)(s->cells[node->args[i].id].level == CONSTANT) << i;
    }
    if (known + 1 == 1u << node->arg_count) {
        tp_kind kind = tp_word_kind(tp_type_of(s->fn, node->args[0]));
        meet(s, value, CONSTANT,
             tp_eval(node->op, tp_word_kind(node->type), kind, bits[0], bits[1], bits[2]));
    } else if (node->op == TP_OP_COND_SELECT && known & 1) {
        const cell *chosen = &s->cells[node->args[bits[0] ? 1 : 2].id];
        meet(s, value, chosen->level, chosen->bits);
    } else {
        bool has_zero = (known & 1 && !bits[0]) || (known & 2 && !bits[1]);
        bool absorbs = has_zero && (node->op == TP_OP_AND ||
                                    (node->op == TP_OP_MUL && tp_is(node->type, TP_INTEGER_KINDS)));
        meet(s, value, absorbs ? CONSTANT : VARYING, 0);
    }
}

static void follow_branch(solver *s, tp_block block) {
    const tp_block_data *data = tp_block_of(s->fn, block);
    const cell *control = &s->cells[data->control.id];
    uint8_t mark = control->level == CONSTANT ? FOLLOWED_ONE : FOLLOWED_ALL;
    if (s->marks[block.id] & mark)
        return;
    s->marks[block.id] |= mark;
    for (uint32_t i = 0; i < data->succ_count; i++)
        if (mark == FOLLOWED_ALL || i == tp_block_get_taken_succ(data, control->bits))
            TP_PUSH(s->arena, &s->edges, data->succs[i]);
}

/* Whether two arguments could give a constant. It has no branches, since none could be predicted.
 */
static inline bool may_decide(const cell *x, const cell *y) {
    bool knows_x = x->level == CONSTANT, knows_y = y->level == CONSTANT;
    return (knows_x & knows_y) | (knows_x & !x->bits) | (knows_y & !y->bits);
}

static void enter(solver *s, tp_edge edge) {
    const tp_func *fn = s->fn;
    TP_EACH_PHI(phi, fn, edge.block) {
        tp_value arg = tp_arg_of(fn, phi, edge.index);
        meet(s, phi, s->cells[arg.id].level, s->cells[arg.id].bits);
        if (s->cells[phi.id].level == CONSTANT)
            watch(s, arg, phi, TP_NO_BLOCK);
    }
    if (s->marks[edge.block.id] & REACHED)
        return;
    s->marks[edge.block.id] |= REACHED;
    TP_EACH_VALUE(value, fn, edge.block) {
        const tp_node *node = tp_node_of(fn, value);
        cell *c = &s->cells[value.id];
        if (node->arg_count == 2 && node->op != TP_OP_PHI &&
            !(may_decide(&s->cells[node->args[0].id], &s->cells[node->args[1].id]))) {
            c->level = VARYING;
        } else if (tp_op_is(node->op, TP_ELEMENTWISE) && tp_is(node->type, TP_SCALAR_KINDS)) {
            evaluate(s, value, node);
            for (uint32_t i = 0; c->level == CONSTANT && i < node->arg_count; i++)
                watch(s, node->args[i], value, TP_NO_BLOCK);
        } else if (node->op != TP_OP_PHI) {
            *c = (cell){node->aux.bits, node->op == TP_OP_CONST ? CONSTANT : VARYING, 0};
        }
    }
    watch(s, tp_block_of(fn, edge.block)->control, TP_NO_VALUE, edge.block);
    follow_branch(s, edge.block);
}

static void solve(solver *s) {
    enter(s, (tp_edge){TP_ENTRY, 0});
    while (s->fallen.count || s->edges.count) {
        if (!s->fallen.count) {
            enter(s, s->edges.at[--s->edges.count]);
            continue;
        }
        for (uint32_t at = s->cells[s->fallen.at[--s->fallen.count].id].users; at;) {
            user u = s->users.at[at - 1];
            at = u.next;
            if (u.block.id)
                follow_branch(s, u.block);
            else if (tp_op_of(s->fn, u.value) == TP_OP_PHI)
                meet(s, u.value, VARYING, 0);
            else
                evaluate(s, u.value, tp_node_of(s->fn, u.value));
        }
    }
}

void tp_pass_sccp(tp_pass *p) {
    tp_func *fn = p->fn;
    uint32_t count = fn->node_count;
    solver s = {.fn = fn,
                .arena = &p->scratch,
                .cells = TP_NEW(&p->scratch, cell, count),
                .marks = TP_NEW(&p->scratch, uint8_t, fn->block_count)};
    solve(&s);
    if (s.constants) {
        TP_EDITOR(b, fn);
        /* The constants that the function starts with come before any use, and can be shared. */
        TP_EACH_VALUE(value, fn, TP_ENTRY) {
            if (tp_node_of(fn, value)->arg_count)
                break;
            tp_number_value(&b, value);
        }
        for (tp_value value = {1}; value.id < count; value.id++)
            if (s.cells[value.id].level == CONSTANT && tp_op_of(fn, value) != TP_OP_CONST)
                tp_pass_replace(p, value,
                                tp_emit_const(&b, tp_type_of(fn, value), s.cells[value.id].bits));
    }
    TP_EACH_BLOCK(block, fn)
        if (s.marks[block.id])
            tp_pass_fold_branch(p, block);
    if (p->changed) {
        tp_pass_remove_unreachable(p);
        if (!tp_remove_trivial_phis(fn))
            tp_pass_settle(p);
    }
}
