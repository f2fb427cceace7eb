/* The rules for elementwise ops. They hold for arrays too, where a constant is a broadcast one.
 * `kind` is that of the first argument. */
#include "ssa/fold/rule.h"

static tp_value emit_unary(tp_builder *b, tp_op op, tp_value x) {
    return tp_emit(b, op, tp_type_of(b->fn, x), &x, 1, TP_NO_AUX);
}

/* These three give a value of the node's type. */
static tp_value emit_binary(tp_builder *b, const tp_node *node, tp_op op, tp_value x, tp_value y) {
    return tp_emit(b, op, node->type, TP_ARGS(x, y), TP_NO_AUX);
}

static tp_value emit_with_const(tp_builder *b, const tp_node *node, tp_op op, tp_value x,
                                uint64_t bits) {
    return emit_binary(b, node, op, x, tp_emit_const(b, tp_type_of(b->fn, x), bits));
}

static tp_value emit_const(tp_builder *b, const tp_node *node, uint64_t bits) {
    return tp_emit_const(b, node->type, bits);
}

static bool is_signed(tp_kind kind) {
    return tp_kind_in(kind, TP_SIGNED_KINDS);
}

static bool is_power_of_two(uint64_t bits) {
    return bits && !(bits & (bits - 1));
}

static tp_value fold_shift(tp_builder *b, const tp_node *node, tp_kind kind) {
    uint64_t width = tp_kind_bits(kind);
    RULE(IDENTITY, SAME(X, INT(0)), x);
    RULE_IF(ABSORB, SHL(X, C), c >= width, emit_const(b, node, 0));
    RULE_IF(ABSORB, SHR(X, C), c >= width && !is_signed(kind), emit_const(b, node, 0));
    RULE_IF(SHIFT_SHIFT, SAME(SAME(X, C), D), c < width && d < width,
            emit_with_const(b, node, node->op, x, c + d));
    return TP_NO_VALUE;
}

static tp_value fold_division(tp_builder *b, const tp_node *node, tp_kind kind) {
    RULE(IDENTITY, DIV(X, INT(1)), x);
    RULE(ABSORB, MOD(X, INT(1)), emit_const(b, node, 0));
    if (is_signed(kind)) {
        RULE(NEGATE, DIV(X, INT(-1)), emit_unary(b, TP_OP_NEG, x));
        RULE(ABSORB, MOD(X, INT(-1)), emit_const(b, node, 0));
    } else {
        RULE_IF(UNSIGNED_DIVIDE, DIV(X, C), is_power_of_two(c),
                emit_with_const(b, node, TP_OP_SHR, x, __builtin_ctzll(c)));
        RULE_IF(UNSIGNED_DIVIDE, MOD(X, C), is_power_of_two(c),
                emit_with_const(b, node, TP_OP_AND, x, c - 1));
    }
    return TP_NO_VALUE;
}

static tp_value fold_equality(tp_builder *b, const tp_node *node, tp_kind kind) {
    RULE_IF(COMPARE_BOOL, SAME(X, C), kind == TP_BOOL && tp_same(node->type, tp_type_of(b->fn, x)),
            (node->op == TP_OP_EQ) == c ? x : emit_unary(b, TP_OP_NOT, x));
    RULE(COMPARE_SHIFTED, SAME(ADD(X, C), D), emit_with_const(b, node, node->op, x, d - c));
    return TP_NO_VALUE;
}

/* For the ops that are associative and commute. Where nothing absorbs, that is the identity too. */
static tp_value fold_monoid(tp_builder *b, const tp_node *node, tp_kind kind, uint64_t identity,
                            uint64_t absorbing) {
    RULE_IF(IDENTITY, SAME(X, C), c == identity, x);
    RULE_IF(ABSORB, SAME(X, C), c == absorbing, node->args[1]);
    RULE(REASSOCIATE, SAME(SAME(X, C), D),
         emit_with_const(b, node, node->op, x, tp_eval_integer(node->op, kind, c, d)));
    return TP_NO_VALUE;
}

static tp_value fold_integer_by_const(tp_builder *b, const tp_node *node, tp_kind kind) {
    uint64_t ones = tp_wrap(kind, UINT64_MAX), minimum = tp_get_kind_minimum(kind),
             maximum = tp_get_kind_maximum(kind);
    switch (node->op) {
    case TP_OP_ADD: return fold_monoid(b, node, kind, 0, 0);
    case TP_OP_SUB: RULE(SUB_CONST, SUB(X, C), emit_with_const(b, node, TP_OP_ADD, x, -c)); break;
    case TP_OP_MUL:
        RULE_IF(NEGATE, MUL(X, C), c == ones, emit_unary(b, TP_OP_NEG, x));
        return fold_monoid(b, node, kind, 1, 0);
    case TP_OP_AND: return fold_monoid(b, node, kind, ones, 0);
    case TP_OP_OR: return fold_monoid(b, node, kind, 0, ones);
    case TP_OP_XOR:
        RULE_IF(NEGATE, XOR(X, C), c == ones, emit_unary(b, TP_OP_NOT, x));
        return fold_monoid(b, node, kind, 0, 0);
    case TP_OP_MIN: return fold_monoid(b, node, kind, maximum, minimum);
    case TP_OP_MAX: return fold_monoid(b, node, kind, minimum, maximum);
    case TP_OP_DIV:
    case TP_OP_MOD: return fold_division(b, node, kind);
    case TP_OP_SHL:
    case TP_OP_SHR: return fold_shift(b, node, kind);
    case TP_OP_ROTATE_LEFT: RULE_IF(IDENTITY, SAME(X, C), c % tp_kind_bits(kind) == 0, x); break;
    case TP_OP_EQ:
    case TP_OP_NEQ: return fold_equality(b, node, kind);
    case TP_OP_LESS: RULE_IF(COMPARE_EDGE, LESS(X, C), c == minimum, emit_const(b, node, 0)); break;
    case TP_OP_LEQ: RULE_IF(COMPARE_EDGE, LEQ(X, C), c == maximum, emit_const(b, node, 1)); break;
    default: break;
    }
    return TP_NO_VALUE;
}

static tp_value fold_const_by_integer(tp_builder *b, const tp_node *node, tp_kind kind) {
    RULE(NEGATE, SUB(INT(0), X), emit_unary(b, TP_OP_NEG, x));
    RULE(ABSORB, SHL(INT(0), X), node->args[0]);
    RULE(ABSORB, SHR(INT(0), X), node->args[0]);
    RULE_IF(COMPARE_EDGE, LEQ(C, X), c == tp_get_kind_minimum(kind), emit_const(b, node, 1));
    RULE_IF(COMPARE_EDGE, LESS(C, X), c == tp_get_kind_maximum(kind), emit_const(b, node, 0));
    return TP_NO_VALUE;
}

static tp_value fold_with_itself(tp_builder *b, const tp_node *node) {
    switch (node->op) {
    case TP_OP_AND:
    case TP_OP_OR:
    case TP_OP_MIN:
    case TP_OP_MAX: RULE(SELF, SAME(X, X), x); break;
    case TP_OP_SUB:
    case TP_OP_XOR:
    case TP_OP_NEQ:
    case TP_OP_LESS: RULE(SELF, SAME(X, X), emit_const(b, node, 0)); break;
    case TP_OP_EQ:
    case TP_OP_LEQ: RULE(SELF, SAME(X, X), emit_const(b, node, 1)); break;
    default: break;
    }
    return TP_NO_VALUE;
}

/* For Add, Or and Xor, which agree where no bit is set in both arguments. */
static tp_value fold_rotation(tp_builder *b, const tp_node *node, tp_kind kind) {
    RULE_IF(ROTATE, EITHER(SAME(SHL(X, C), SHR(X, D))),
            !is_signed(kind) && c < 64 && d < 64 && (int)(c + d) == tp_kind_bits(kind),
            emit_with_const(b, node, TP_OP_ROTATE_LEFT, x, c));
    return TP_NO_VALUE;
}

static tp_value fold_integers(tp_builder *b, const tp_node *node, tp_kind kind) {
    if (node->args[0].id == node->args[1].id)
        return fold_with_itself(b, node);
    switch (node->op) {
    case TP_OP_ADD:
        RULE(CANCEL, EITHER(ADD(SUB(X, Y), Y)), x);
        RULE(ADD_NEG, EITHER(ADD(X, NEG(Y))), emit_binary(b, node, TP_OP_SUB, x, y));
        return fold_rotation(b, node, kind);
    case TP_OP_SUB:
        RULE(CANCEL, SUB(Y, EITHER(ADD(X, Y))), emit_unary(b, TP_OP_NEG, x));
        RULE(CANCEL, SUB(Y, SUB(Y, X)), x);
        RULE(CANCEL, SUB(EITHER(ADD(X, Y)), Y), x);
        RULE(ADD_NEG, SUB(X, NEG(Y)), emit_binary(b, node, TP_OP_ADD, x, y));
        return TP_NO_VALUE;
    case TP_OP_XOR:
        RULE(CANCEL, EITHER(XOR(EITHER(XOR(X, Y)), Y)), x);
        return fold_rotation(b, node, kind);
    case TP_OP_AND:
        RULE(LATTICE, EITHER(AND(TP_MATCH_BIND(2, EITHER(AND(X, Y))), Y)), z);
        RULE(LATTICE, EITHER(AND(EITHER(OR(X, Y)), Y)), y);
        RULE(LATTICE, EITHER(AND(NOT(X), X)), emit_const(b, node, 0));
        return TP_NO_VALUE;
    case TP_OP_OR:
        RULE(LATTICE, EITHER(OR(TP_MATCH_BIND(2, EITHER(OR(X, Y))), Y)), z);
        RULE(LATTICE, EITHER(OR(EITHER(AND(X, Y)), Y)), y);
        RULE(LATTICE, EITHER(OR(NOT(X), X)), emit_const(b, node, UINT64_MAX));
        return fold_rotation(b, node, kind);
    default: return TP_NO_VALUE;
    }
}

static uint64_t get_reciprocal(tp_kind kind, uint64_t bits) {
    return tp_float_bits(kind, 1 / tp_float_value(kind, bits));
}

/* Whether a float is a power of two, whose reciprocal its kind also holds. */
static bool has_exact_reciprocal(tp_kind kind, uint64_t bits) {
    double value = tp_float_value(kind, bits);
    return !(tp_f64_bits(value) << 12) && value != 0 && __builtin_isfinite(value) &&
           tp_float_value(kind, get_reciprocal(kind, bits)) * value == 1;
}

static tp_value fold_float_by_const(tp_builder *b, const tp_node *node, tp_kind kind) {
    RULE_IF(FLOAT_IDENTITY, MUL(X, C), tp_float_value(kind, c) == 1, x);
    RULE_IF(FLOAT_IDENTITY, DIV(X, C), tp_float_value(kind, c) == 1, x);
    RULE_IF(FLOAT_IDENTITY, ADD(X, C), c == tp_float_bits(kind, -0.0), x);
    RULE_IF(FLOAT_IDENTITY, SUB(X, C), c == 0, x);
    RULE_IF(FLOAT_DIVIDE, DIV(X, C), has_exact_reciprocal(kind, c),
            emit_with_const(b, node, TP_OP_MUL, x, get_reciprocal(kind, c)));
    return TP_NO_VALUE;
}

static tp_value fold_addresses(tp_builder *b, const tp_node *node) {
    tp_address x = tp_address_of(b->fn, node->args[0]), y = tp_address_of(b->fn, node->args[1]);
    const tp_node *left = tp_node_of(b->fn, x.base), *right = tp_node_of(b->fn, y.base);
    bool wants_equal = node->op == TP_OP_EQ;
    bool globals = left->op == TP_OP_GLOBAL_ADDR && right->op == TP_OP_GLOBAL_ADDR;
    if (x.base.id == y.base.id || (left->op == TP_OP_ZERO && right->op == TP_OP_ZERO) ||
        (globals && left->aux.bits == right->aux.bits))
        return TP_FIRE(SAME_ADDRESS,
                       tp_emit_const(b, node->type, (x.offset == y.offset) == wants_equal));
    if (x.offset || y.offset)
        return TP_NO_VALUE;
    if (globals)
        return TP_FIRE(SAME_ADDRESS, tp_emit_const(b, node->type, !wants_equal));
    if ((left->op == TP_OP_ZERO && tp_is_object(b->fn, y.base)) ||
        (right->op == TP_OP_ZERO && tp_is_object(b->fn, x.base)))
        return TP_FIRE(ADDRESS_NOT_NIL, tp_emit_const(b, node->type, !wants_equal));
    return TP_NO_VALUE;
}

static bool is_float(const tp_builder *b, tp_value value) {
    return tp_is(tp_leaf_of(tp_type_of(b->fn, value)), TP_FLOAT_KINDS);
}

static tp_value fold_unary(tp_builder *b, const tp_node *node) {
    RULE(TWICE, NEG(NEG(X)), x);
    RULE(TWICE, NOT(NOT(X)), x);
    RULE(NOT_COMPARE, NOT(EQ(X, Y)), emit_binary(b, node, TP_OP_NEQ, x, y));
    RULE(NOT_COMPARE, NOT(NEQ(X, Y)), emit_binary(b, node, TP_OP_EQ, x, y));
    RULE_IF(NOT_COMPARE, NOT(LESS(X, Y)), !is_float(b, x), emit_binary(b, node, TP_OP_LEQ, y, x));
    RULE_IF(NOT_COMPARE, NOT(LEQ(X, Y)), !is_float(b, x), emit_binary(b, node, TP_OP_LESS, y, x));
    return TP_NO_VALUE;
}

static tp_value fold_cond_select(tp_builder *b, const tp_node *node) {
    RULE(CHOOSE, COND_SELECT(C, X, Y), c ? x : y);
    RULE(CHOOSE, COND_SELECT(Z, X, X), x);
    RULE(CHOOSE_NOT, COND_SELECT(NOT(Z), X, Y),
         tp_emit(b, TP_OP_COND_SELECT, node->type, ((tp_value[]){z, y, x}), 3, TP_NO_AUX));
    if (!tp_same(node->type, tp_type_of(b->fn, node->args[0])))
        return TP_NO_VALUE;
    RULE(CHOOSE_BOOL, COND_SELECT(X, INT(1), Y), emit_binary(b, node, TP_OP_OR, x, y));
    RULE(CHOOSE_BOOL, COND_SELECT(X, INT(0), Y),
         emit_binary(b, node, TP_OP_AND, emit_unary(b, TP_OP_NOT, x), y));
    RULE(CHOOSE_BOOL, COND_SELECT(X, Y, INT(0)), emit_binary(b, node, TP_OP_AND, x, y));
    RULE(CHOOSE_BOOL, COND_SELECT(X, Y, INT(1)),
         emit_binary(b, node, TP_OP_OR, emit_unary(b, TP_OP_NOT, x), y));
    return TP_NO_VALUE;
}

/* Whether converting through `middle` gives what converting directly does. */
static bool is_detour(tp_kind from, tp_kind middle, tp_kind to) {
    static const int significand_bits[TP_KIND_COUNT] = {
        [TP_BFLOAT16] = 8, [TP_FLOAT16] = 11, [TP_FLOAT32] = 24, [TP_FLOAT64] = 53};
    int from_bits = tp_kind_bits(from), middle_bits = tp_kind_bits(middle);
    if (from == TP_BOOL)
        return true;
    if (tp_kind_in(from, TP_FLOAT_KINDS))
        return tp_kind_in(middle, TP_FLOAT_KINDS) && middle_bits > from_bits;
    if (!tp_kind_in(middle, TP_INTEGER_KINDS))
        return tp_kind_in(to, TP_FLOAT_KINDS) && from_bits <= significand_bits[middle];
    if (tp_kind_in(to, TP_INTEGER_KINDS) && tp_kind_bits(to) <= middle_bits)
        return true;
    return from == middle || (middle_bits > from_bits && (tp_kind_in(middle, TP_SIGNED_KINDS) ||
                                                          !tp_kind_in(from, TP_SIGNED_KINDS)));
}

static const tp_type *get_scalar_type(const tp_builder *b, tp_value value) {
    return tp_leaf_of(tp_type_of(b->fn, value));
}

static tp_value fold_cast(tp_builder *b, const tp_node *node) {
    const tp_type *type = node->type, *operand_type = tp_type_of(b->fn, node->args[0]);
    const tp_type *to = tp_leaf_of(type), *middle = tp_leaf_of(operand_type);
    RULE_IF(SAME_TYPE, SAME(X), tp_same(operand_type, type), x);
    RULE_IF(OFFSET, BITCAST(X),
            tp_is(type, TP_POINTER_KINDS) && tp_is(operand_type, TP_POINTER_KINDS),
            tp_emit_offset(b, type, x, 0));
    RULE(CONSTANTS, BITCAST(ZERO), tp_emit_zero(b, type));
    RULE_IF(CONSTANTS, BITCAST(C), !c && tp_is(type, TP_ADDRESS_KINDS), tp_emit_zero(b, type));
    RULE_IF(BITCAST_TWICE, BITCAST(BITCAST(X)),
            tp_is(get_scalar_type(b, x), TP_WORD_KINDS) && tp_is(to, TP_WORD_KINDS) &&
                tp_is(middle, TP_WORD_KINDS & ~TP_KIND_BIT(TP_BOOL)),
            tp_emit_bitcast(b, type, x));
    RULE_IF(CONVERT_TWICE, CONVERT(CONVERT(X)),
            is_detour(tp_word_kind(get_scalar_type(b, x)), tp_word_kind(middle), tp_word_kind(to)),
            tp_emit(b, TP_OP_CONVERT, type, &x, 1, TP_NO_AUX));
    return TP_NO_VALUE;
}

tp_value tp_fold_arithmetic(tp_builder *b, tp_node *node) {
    const tp_func *fn = b->fn;
    tp_op op = node->op;
    if (op == TP_OP_COND_SELECT)
        return fold_cond_select(b, node);

    uint64_t bits[3] = {};
    uint32_t constants = 0; /* a bit for each argument */
    for (uint32_t i = 0; i < node->arg_count; i++)
        constants |= (uint32_t)tp_const_bits(fn, node->args[i], &bits[i]) << i;
    const tp_type *leaf = tp_leaf_of(tp_type_of(fn, node->args[0])), *to = tp_leaf_of(node->type);
    tp_kind kind = tp_word_kind(leaf);
    if (constants + 1 == 1u << node->arg_count && tp_is(to, TP_SCALAR_KINDS))
        return TP_FIRE(CONSTANTS, tp_emit_const(b, node->type,
                                                tp_eval(op, tp_word_kind(to), kind, bits[0],
                                                        bits[1], bits[2])));
    if (node->arg_count == 1)
        return op == TP_OP_CONVERT || op == TP_OP_BITCAST ? fold_cast(b, node)
                                                          : fold_unary(b, node);
    if (node->arg_count != 2)
        return TP_NO_VALUE;

    if (constants == 1 && tp_op_is(op, TP_COMMUTES)) {
        tp_value first = node->args[0];
        node->args[0] = node->args[1];
        node->args[1] = first;
        constants = 2;
    }
    if (tp_is(leaf, TP_FLOAT_KINDS))
        return constants == 2 ? fold_float_by_const(b, node, kind) : TP_NO_VALUE;
    if (tp_is(leaf, TP_ADDRESS_KINDS))
        return tp_is_array(node->type) ? TP_NO_VALUE : fold_addresses(b, node);
    return constants == 2   ? fold_integer_by_const(b, node, kind)
           : constants == 1 ? fold_const_by_integer(b, node, kind)
                            : fold_integers(b, node, kind);
}
