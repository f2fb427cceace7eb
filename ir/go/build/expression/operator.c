/* Go's operators, with the checks that the ops leave out. */
#include "ir/go/build/build.h"

tp_value tp_goir_unary(go_builder *g, go_token op, tp_value x) {
    if (op == T_ADD || !x.id)
        return x;
    if (op == T_SUB && tp_is(ssa_type(g, x), TP_COMPLEX_KINDS))
        return MAKE(g, ssa_type(g, x), op1(g, TP_OP_NEG, part(g, x, 0)),
                    op1(g, TP_OP_NEG, part(g, x, 1)));
    return op1(g, op == T_SUB ? TP_OP_NEG : TP_OP_NOT, x);
}

static tp_value shift(go_builder *g, go_token op, tp_value x, tp_value count) {
    const tp_type *type = ssa_type(g, x), *count_type = ssa_type(g, count);
    if (tp_is(count_type, TP_SIGNED_KINDS))
        check_that(g, op2(g, TP_OP_LEQ, number_like(g, count, 0), count), TP_PANIC_SHIFT);
    if (tp_size_of(count_type) > tp_size_of(type))
        count = op2(g, TP_OP_MIN, count, number_like(g, count, 8 * tp_size_of(type)));
    return op2(g, op == T_SHL ? TP_OP_SHL : TP_OP_SHR, x, resize(g, count, type));
}

/* As in Go's compiler, products and quotients of complex64 are worked out in float64. */
static tp_value complex_arithmetic(go_builder *g, go_token op, tp_value x, tp_value y) {
    const tp_type *type = ssa_type(g, x), *half = tp_part_type(g->ctx, type, 0);
    const tp_type *work = op == T_ADD || op == T_SUB ? half : basic(g, TP_FLOAT64);
    tp_value a = resize(g, part(g, x, 0), work), b = resize(g, part(g, x, 1), work);
    tp_value c = resize(g, part(g, y, 0), work), d = resize(g, part(g, y, 1), work), real,
             imaginary;
    if (op == T_MUL) {
        tp_value ac = op2(g, TP_OP_MUL, a, c), bd = op2(g, TP_OP_MUL, b, d),
                 ad = op2(g, TP_OP_MUL, a, d), bc = op2(g, TP_OP_MUL, b, c);
        real = op2(g, TP_OP_SUB, ac, bd), imaginary = op2(g, TP_OP_ADD, ad, bc);
    } else if (op == T_DIV) {
        tp_value quotient = RUNTIME(g, "divideComplex", a, b, c, d);
        real = part(g, quotient, 0), imaginary = part(g, quotient, 1);
    } else {
        real = op2(g, op == T_ADD ? TP_OP_ADD : TP_OP_SUB, a, c),
        imaginary = op2(g, op == T_ADD ? TP_OP_ADD : TP_OP_SUB, b, d);
    }
    return MAKE(g, type, resize(g, real, half), resize(g, imaginary, half));
}

static tp_value equal(go_builder *g, go_type *type, tp_value x, tp_value y);

/* Fields are compared in order, and none after one that differs, since comparing may panic. */
static tp_value equal_fields(go_builder *g, go_type *type, tp_value x, tp_value y) {
    tp_variable same = variable_of(g, number(g, TP_BOOL, true));
    for (uint32_t i = 0; i < type->count; i++) {
        if (type->labels[i].name == g->p->go->blank)
            continue;
        bool cheap = tp_is(lowered(g, type->parts[i]), TP_WORD_KINDS);
        tp_value so_far = tp_build_get(g->b, same);
        tp_block done = cheap ? TP_NO_BLOCK : begin_if(g, so_far);
        tp_value field = equal(g, type->parts[i], part(g, x, i), part(g, y, i));
        tp_build_set(g->b, same, cheap ? op2(g, TP_OP_AND, so_far, field) : field);
        if (!cheap)
            end_if(g, done);
    }
    return tp_build_get(g->b, same);
}

static bool is_empty_string(go_builder *g, tp_value value) {
    return tp_op_of(g->job->fn, value) == TP_OP_ZERO;
}

static tp_value equal(go_builder *g, go_type *type, tp_value x, tp_value y) {
    y = tp_goir_flatten_array(g, (go_operand){y, type}).value;
    go_operand left = tp_goir_flatten_array(g, (go_operand){x, type});
    x = left.value, type = left.type;
    go_type *inner = under(g, type);
    if (tp_goir_lives_in_memory(lowered(g, type)))
        return RUNTIME(g, "Equal", descriptor(g, type, GO_HASHED), tp_goir_spill(g, x),
                       tp_goir_spill(g, y));
    switch (inner->kind) {
    case TP_STRING:
        if (is_empty_string(g, x) || is_empty_string(g, y))
            return op2(g, TP_OP_EQ, part(g, x, 1), part(g, y, 1));
        return RUNTIME(g, "equalStrings", x, y);
    case TP_INTERFACE:
        return RUNTIME(g, "equalInterfaces", tp_goir_build_temporary_any(g, (go_operand){x, type}),
                       tp_goir_build_temporary_any(g, (go_operand){y, type}));
    case TP_STRUCT: return equal_fields(g, inner, x, y);
    case TP_COMPLEX64:
    case TP_COMPLEX128:
        return op2(g, TP_OP_AND, op2(g, TP_OP_EQ, part(g, x, 0), part(g, y, 0)),
                   op2(g, TP_OP_EQ, part(g, x, 1), part(g, y, 1)));
    /* The only such comparison is with nil, in a switch. */
    case TP_SLICE: return op2(g, TP_OP_EQ, part(g, x, 0), part(g, y, 0));
    default: return op2(g, TP_OP_EQ, x, y);
    }
}

static tp_value compare(go_builder *g, go_token op, go_operand x, go_operand y) {
    go_type *type = x.type;
    if (!go_same(x.type, y.type)) {
        bool boxes =
            under(g, x.type)->kind == TP_INTERFACE || under(g, y.type)->kind == TP_INTERFACE;
        type = boxes ? g->c->any : x.type;
        x.value = boxes ? tp_goir_build_temporary_any(g, x) : tp_goir_coerce(g, x, type);
        y.value = boxes ? tp_goir_build_temporary_any(g, y) : tp_goir_coerce(g, y, type);
    }
    if (op == T_EQ || op == T_NE) {
        tp_value same = equal(g, type, x.value, y.value);
        return op == T_EQ ? same : op1(g, TP_OP_NOT, same);
    }
    if (under(g, type)->kind == TP_STRING) {
        x.value = RUNTIME(g, "CompareStrings", x.value, y.value);
        y.value = number(g, TP_INT, 0);
    }
    tp_op less = op == T_LT || op == T_GT ? TP_OP_LESS : TP_OP_LEQ;
    return op == T_LT || op == T_LE ? op2(g, less, x.value, y.value)
                                    : op2(g, less, y.value, x.value);
}

tp_value tp_goir_binary(go_builder *g, go_token op, go_operand x, go_operand y) {
    static const tp_op ops[T_COUNT] = {
        [T_ADD] = TP_OP_ADD, [T_SUB] = TP_OP_SUB, [T_OR] = TP_OP_OR,
        [T_XOR] = TP_OP_XOR, [T_MUL] = TP_OP_MUL, [T_DIV] = TP_OP_DIV,
        [T_REM] = TP_OP_MOD, [T_AND] = TP_OP_AND, [T_AND_NOT] = TP_OP_AND};
    if (!x.value.id || !y.value.id)
        return TP_NO_VALUE;
    if (op >= T_EQ && op <= T_GE)
        return compare(g, op, x, y);
    if (op == T_SHL || op == T_SHR)
        return shift(g, op, x.value, y.value);
    const tp_type *type = lowered(g, x.type);
    if (tp_kind_of(type) == TP_STRING)
        return retype(g, RUNTIME(g, "appendString", x.value, y.value), type);
    if (tp_is(type, TP_COMPLEX_KINDS))
        return complex_arithmetic(g, op, x.value, y.value);
    if ((op == T_DIV || op == T_REM) && tp_is(type, TP_INTEGER_KINDS))
        check_that(g, op2(g, TP_OP_NEQ, y.value, number_like(g, y.value, 0)), TP_PANIC_DIVIDE);
    return op2(g, ops[op], x.value, op == T_AND_NOT ? op1(g, TP_OP_NOT, y.value) : y.value);
}
