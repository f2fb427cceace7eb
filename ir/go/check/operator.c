/* Unary and binary operators, and the folding of constant ones. */
#include "ir/go/check/check.h"

/* A typed constant must fit its type, and an untyped integer 512 bits. */
static bool give_folded(go_checker *c, go_node *node, go_type *type, const go_const *value) {
    if (!value || (go_untyped(type) && go_is(type, IS_INTEGER) && !tp_go_fits(value, 513, true)))
        return tp_go_reject(c, node, "constant overflow in %E", node);
    const go_const *held = go_untyped(type) ? value : tp_go_represent(c, value, go_under(c, type));
    return held ? go_give_const(node, type, held)
                : tp_go_reject(c, node, "the constant %E overflows %T", node, type);
}

static const go_const *fold_unary(go_checker *c, go_token op, const go_node *x) {
    go_arithmetic *a = &c->arithmetic;
    const go_type *basic = go_under(c, x->type);
    if (op == T_NOT)
        return tp_go_bool(!x->value->small);
    if (op != T_XOR)
        return tp_go_fold(a, op, tp_go_int(a, 0), x->value, false);
    const go_const *ones = tp_go_int(a, -1);
    if (go_is(basic, TP_UNSIGNED_KINDS))
        ones = tp_go_fold(
            a, T_ADD,
            tp_go_shift(a, T_SHL, tp_go_int(a, 1), 8 * (uint64_t)tp_size_of(basic->lowered)), ones,
            true);
    return tp_go_fold(a, T_XOR, x->value, ones, true);
}

bool tp_go_unary(go_checker *c, go_node *node) {
    go_node *x = node->x;
    if (!tp_go_any(c, x, NULL))
        return false;
    if (node->op == T_MUL && (x->mode == M_TYPE || x->mode == M_GENERIC_TYPE)) {
        if (x->mode == M_GENERIC_TYPE)
            return tp_go_reject(c, node, "cannot use the generic type %E without instantiation", x);
        if (x->type->kind != K_PARAM &&
            (!x->type->underlying || x->type->underlying->flags & (G_RESTRICTED | G_COMPARABLE)))
            tp_go_later(c, (go_task){LATER_VALUE_TYPE, x->start, .type = x->type});
        return go_give(node, M_TYPE, tp_go_wrap(c, TP_POINTER, x->type, 0));
    }
    if (!tp_go_require_value(c, x))
        return false;
    go_type *core = tp_go_core(c, x->type);
    switch (node->op) {
    case T_MUL:
        if (core->kind != TP_POINTER)
            return tp_go_reject(c, node, "cannot indirect %X", x);
        return go_give(node, M_VARIABLE, go_elem(core));
    case T_AND:
        if (x->mode != M_VARIABLE && go_unparen(x)->kind != N_COMPOSITE)
            return tp_go_reject(c, node, "cannot take the address of %X", x);
        tp_go_note_write(c, x, true);
        return go_give(node, M_VALUE, tp_go_wrap(c, TP_POINTER, x->type, 0));
    case T_ARROW:
        if (core->kind != TP_CHAN || core->split == TP_SEND)
            return tp_go_reject(c, node, "cannot receive from %X", x);
        c->place.has_call = true;
        return go_give(node, M_COMMA_OK, go_elem(core));
    case T_TILDE: return tp_go_reject(c, node, "cannot use ~ outside an interface or a constraint");
    default:
        if (!tp_go_all(c, x->type,
                       node->op == T_NOT   ? IS_BOOL
                       : node->op == T_XOR ? IS_INTEGER
                                           : IS_NUMBER))
            return tp_go_reject(c, node, "operator %s is not defined on %X",
                                tp_go_token_text[node->op], x);
        return x->mode == M_CONST ? give_folded(c, node, x->type, fold_unary(c, node->op, x))
                                  : go_give(node, M_VALUE, x->type);
    }
}

static bool check_shift(go_checker *c, go_node *node, go_node *x, go_node *y) {
    bool whole = x->mode == M_CONST && go_untyped(x->type) && tp_go_is_integer(x->value);
    if (!whole && !tp_go_all(c, x->type, IS_INTEGER))
        return tp_go_reject(c, node, "the shifted operand %X must be an integer", x);
    if (y->mode == M_CONST && tp_go_is_integer(y->value) && tp_go_sign(y->value) < 0)
        return tp_go_reject(c, y, "negative shift count %X", y);
    if (y->mode == M_CONST && go_is(go_under(c, y->type), IS_FLOAT | IS_COMPLEX))
        y->type = c->basic[K_UNTYPED_COMPLEX];
    if (go_untyped(y->type) ? !tp_go_settle(c, y, c->basic[TP_UINT])
                            : !tp_go_all(c, y->type, IS_INTEGER))
        return tp_go_reject(c, y, "the shift count %X must be an integer that fits a uint", y);
    /* An untyped constant shifted by a variable takes the type that the whole shift is given. */
    if (x->mode != M_CONST || y->mode != M_CONST)
        return go_give(node, M_VALUE, x->type);
    if (tp_go_bits(y->value) > 1074)
        return tp_go_reject(c, y, "invalid shift count %X", y);
    go_type *type = tp_go_all(c, x->type, IS_INTEGER) ? x->type : c->basic[K_UNTYPED_INT];
    return give_folded(c, node, type,
                       tp_go_shift(&c->arithmetic, node->op, x->value, tp_go_bits(y->value)));
}

bool tp_go_match_operands(go_checker *c, go_node *node, go_node *x, go_node *y) {
    bool x_takes = go_untyped(x->type) && (!go_untyped(y->type) || y->type->kind > x->type->kind);
    go_node *taker = x_takes ? x : y, *giver = x_takes ? y : x;
    if (!go_untyped(taker->type) || tp_go_settle(c, taker, giver->type))
        return true;
    if (taker->mode == M_CONST && go_is(taker->type, IS_NUMBER) &&
        tp_go_all(c, giver->type, IS_NUMBER))
        return tp_go_reject(c, node, "%X is truncated or overflows as %T", taker, giver->type);
    return tp_go_reject(c, node, "invalid operation: %E (mismatched types %T and %T)", node,
                        x->type, y->type);
}

static bool check_comparison(go_checker *c, go_node *node, go_node *x, go_node *y) {
    bool with_nil = x->type->kind == K_NIL || y->type->kind == K_NIL;
    if (x->type->kind == K_NIL && y->type->kind == K_NIL)
        return tp_go_reject(c, node, "invalid operation: nil cannot be compared with nil");
    if (!tp_go_match_operands(c, node, x, y))
        return false;
    if (!tp_go_assignable(c, x->type, y->type, NULL) &&
        !tp_go_assignable(c, y->type, x->type, NULL))
        return tp_go_reject(c, node, "invalid operation: %E (mismatched types %T and %T)", node,
                            x->type, y->type);
    for (go_node *operand = x; operand; operand = operand == x && x != y ? y : NULL)
        if (node->op > T_NE ? !tp_go_all(c, operand->type, IS_ORDERED)
                            : !with_nil && tp_go_complete(c, operand->type) & G_INCOMPARABLE)
            return tp_go_reject(c, node, "invalid operation: %E (operator %s is not defined on %T)",
                                node, tp_go_token_text[node->op], operand->type);
    if (x->mode == M_CONST && y->mode == M_CONST && go_same(x->type, y->type))
        return go_give_const(node, c->basic[K_UNTYPED_BOOL],
                             tp_go_bool(tp_go_holds(&c->arithmetic, node->op, x->value, y->value)));
    return tp_go_assign(c, x, NULL, "comparison") && tp_go_assign(c, y, NULL, "comparison") &&
           go_give(node, M_VALUE, c->basic[K_UNTYPED_BOOL]);
}

bool tp_go_binary(go_checker *c, go_node *node, go_node *x, go_node *y) {
    go_token op = node->op;
    if (op == T_SHL || op == T_SHR)
        return check_shift(c, node, x, y);
    if (op >= T_EQ && op <= T_GE)
        return check_comparison(c, node, x, y);
    if (!tp_go_match_operands(c, node, x, y))
        return false;
    if (!go_same(x->type, y->type))
        return tp_go_reject(c, node, "invalid operation: %E (mismatched types %T and %T)", node,
                            x->type, y->type);
    uint64_t kinds = op == T_AND_AND || op == T_OR_OR            ? IS_BOOL
                     : op == T_ADD                               ? IS_NUMBER | IS_STRING
                     : op == T_SUB || op == T_MUL || op == T_DIV ? IS_NUMBER
                                                                 : IS_INTEGER;
    if (!tp_go_all(c, x->type, kinds))
        return tp_go_reject(c, node, "operator %s is not defined on %X", tp_go_token_text[op], x);
    bool integer = tp_go_all(c, x->type, IS_INTEGER);
    if ((op == T_DIV || op == T_REM) && y->mode == M_CONST && (integer || x->mode == M_CONST) &&
        !tp_go_sign(y->value))
        return tp_go_reject(c, node, "invalid operation: division by zero");
    if (x->mode == M_CONST && y->mode == M_CONST && x->type->kind != K_PARAM)
        return give_folded(c, node, x->type,
                           tp_go_fold(&c->arithmetic, op, x->value, y->value, integer));
    return go_give(node, M_VALUE, x->type);
}
