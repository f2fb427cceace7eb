/* Scalar types, literals and arithmetic in C. Nothing is left to what C leaves undefined. */
#include "accel/backend/c/writer.h"

static bool is_float(tp_kind kind) {
    return tp_kind_in(kind, TP_FLOAT_KINDS);
}

static bool is_half(tp_kind kind) {
    return tp_kind_in(kind, TP_HALF_KINDS);
}

static bool is_signed(tp_kind kind) {
    return tp_kind_in(kind, TP_SIGNED_KINDS);
}

const char *tp_c_kind_type(tp_kind kind) {
    switch (tp_kind_bits(kind)) {
    case 1: return "_Bool";
    case 8: return "tp_u8";
    case 16: return "tp_u16";
    case 32: return is_float(kind) ? "float" : "tp_u32";
    default: return is_float(kind) ? "double" : "tp_u64";
    }
}

const char *tp_c_word_type(const tp_type *type) {
    return tp_is(type, TP_ADDRESS_KINDS) ? "tp_ptr" : tp_c_kind_type(tp_word_kind(type));
}

const char *tp_c_literal(tp_c_writer *w, tp_kind kind, uint64_t bits) {
    int width = tp_kind_bits(kind);
    if (!is_float(kind) || is_half(kind)) {
        const char *suffix = width == 64
                                 ? (w->options.dialect ? w->options.dialect->long_suffix : "ull")
                             : width == 32 ? "u"
                                           : "";
        if (width >= 32 && is_signed(kind) && (int64_t)bits < 0)
            return TP_C(w, "(-%llu%s)", (unsigned long long)-bits, suffix);
        return TP_C(w, "%llu%s", (unsigned long long)(bits & UINT64_MAX >> (64 - width)), suffix);
    }
    double value = tp_float_value(kind, bits);
    if (!__builtin_isfinite(value))
        return TP_C(w, "tp_f%d_from_bits(0x%llxu)", width, (unsigned long long)bits);
    return TP_C(w, __builtin_signbit(value) ? "(%a%s)" : "%a%s", value, width == 32 ? "f" : "");
}

const char *tp_c_signed(tp_c_writer *w, tp_kind kind, const char *x) {
    return is_signed(kind) ? TP_C(w, "(tp_i%d)%s", tp_kind_bits(kind), x) : x;
}

static const char *const operators[TP_OP_COUNT] = {
    [TP_OP_ADD] = "+",  [TP_OP_SUB] = "-",  [TP_OP_MUL] = "*",  [TP_OP_DIV] = "/",
    [TP_OP_AND] = "&",  [TP_OP_OR] = "|",   [TP_OP_XOR] = "^",  [TP_OP_EQ] = "==",
    [TP_OP_NEQ] = "!=", [TP_OP_LESS] = "<", [TP_OP_LEQ] = "<=",
};

static const char *const math_functions[TP_OP_COUNT] = {
    [TP_OP_MOD] = "fmod",        [TP_OP_ABS] = "fabs",    [TP_OP_COPYSIGN] = "copysign",
    [TP_OP_FLOOR] = "floor",     [TP_OP_CEIL] = "ceil",   [TP_OP_TRUNC] = "trunc",
    [TP_OP_ROUND_EVEN] = "rint", [TP_OP_SQRT] = "sqrt",   [TP_OP_FMA] = "fma",
    [TP_OP_EXP] = "exp",         [TP_OP_EXPM1] = "expm1", [TP_OP_LOG] = "log",
    [TP_OP_LOG1P] = "log1p",     [TP_OP_POW] = "pow",     [TP_OP_CBRT] = "cbrt",
    [TP_OP_SIN] = "sin",         [TP_OP_COS] = "cos",     [TP_OP_TAN] = "tan",
    [TP_OP_ATAN2] = "atan2",     [TP_OP_TANH] = "tanh",   [TP_OP_ERF] = "erf",
    [TP_OP_ERFC] = "erfc",
};

const char *tp_c_math_function(tp_op op) {
    return math_functions[op];
}

static const char *half_name(tp_kind kind) {
    return kind == TP_FLOAT16 ? "f16" : "bf16";
}

/* A float of any kind as a C float or double. */
static const char *widened(tp_c_writer *w, tp_kind kind, const char *x) {
    return is_half(kind) ? TP_C(w, "tp_%s_widen(%s)", half_name(kind), x) : x;
}

static bool is_literal(const char *expression) {
    return !strncmp(expression, "0x", 2) || !strncmp(expression, "(-0x", 4);
}

static const char *float_op(tp_c_writer *w, tp_op op, int bits, const char *const args[]) {
    const char *suffix = bits == 32 ? "f" : "";
    const char *multiply = w->options.dialect ? w->options.dialect->multiply[bits == 64] : NULL;
    if (op == TP_OP_MUL && multiply)
        return TP_C(w, "%s(%s, %s)", multiply, args[0], args[1]);
    /* See TP_OPAQUE in ssa/rt/scalar.h. A comparison with a literal or with itself is safe. */
    if (tp_op_is(op, TP_COMPARES) && !w->options.dialect && !is_literal(args[0]) &&
        !is_literal(args[1]) && strcmp(args[0], args[1]) != 0)
        return TP_C(w, "TP_OPAQUE(%s) %s %s", args[0], operators[op], args[1]);
    if (operators[op])
        return TP_C(w, "%s %s %s", args[0], operators[op], args[1]);
    if (op == TP_OP_NEG)
        return TP_C(w, "-%s", args[0]);
    if (op == TP_OP_MIN || op == TP_OP_MAX)
        return TP_C(w, "tp_f%d_%s(%s, %s)", bits, op == TP_OP_MIN ? "min" : "max", args[0],
                    args[1]);
    const char *list = args[0];
    for (int i = 1; i < tp_ops[op].arity; i++)
        list = TP_C(w, "%s, %s", list, args[i]);
    if (op == TP_OP_MUL_ADD)
        return TP_C(w, "TP_MUL_ADD(__builtin_fma%s, %s)", suffix, list);
    return TP_C(w, "__builtin_%s%s(%s)", math_functions[op], suffix, list);
}

static const char *half_op(tp_c_writer *w, tp_op op, tp_kind to, tp_kind kind,
                           const char *const args[]) {
    if (op == TP_OP_NEG || op == TP_OP_ABS)
        return TP_C(w, op == TP_OP_NEG ? "(tp_u16)(%s ^ 0x8000)" : "(tp_u16)(%s & 0x7fff)",
                    args[0]);
    if (op == TP_OP_COPYSIGN)
        return TP_C(w, "(tp_u16)((%s & 0x7fff) | (%s & 0x8000))", args[0], args[1]);
    const char *wide[3] = {"", "", ""};
    for (int i = 0; i < tp_ops[op].arity; i++)
        wide[i] = widened(w, kind, args[i]);
    const char *result = float_op(w, op, 32, wide);
    return to == TP_BOOL ? result : TP_C(w, "tp_%s_round(%s)", half_name(kind), result);
}

/* Narrow integers are computed in 32 bits, and the caller cuts the result. */
static const char *integer_op(tp_c_writer *w, tp_op op, tp_kind kind, const char *const args[]) {
    int bits = tp_kind_bits(kind), wide = bits == 64 ? 64 : 32;
    const char *x = args[0], *y = tp_ops[op].arity > 1 ? args[1] : "", *ll = bits == 64 ? "ll" : "";
    const char *up = bits < 32 ? "(tp_u32)" : "";
    switch (op) {
    case TP_OP_DOT2_I16: return TP_C(w, "tp_dot2_i16(%s, %s, %s)", x, y, args[2]);
    case TP_OP_DOT4_U8I8: return TP_C(w, "tp_dot4_u8i8(%s, %s, %s)", x, y, args[2]);
    case TP_OP_DOT2_BF16: return TP_C(w, "tp_dot2_bf16(%s, %s, %s)", x, y, args[2]);
    case TP_OP_DIV:
    case TP_OP_MOD:
        return TP_C(w, "(tp_u%d)tp_%s_%c%d(%s, %s)", wide, op == TP_OP_DIV ? "div" : "mod",
                    is_signed(kind) ? 'i' : 'u', wide, tp_c_signed(w, kind, x),
                    tp_c_signed(w, kind, y));
    case TP_OP_NEG: return TP_C(w, "-%s", x);
    case TP_OP_NOT: return TP_C(w, kind == TP_BOOL ? "!%s" : "~%s", x);
    case TP_OP_ABS:
        return is_signed(kind) ? TP_C(w, "%s < 0 ? -%s : %s", tp_c_signed(w, kind, x), x, x) : x;
    case TP_OP_MIN:
    case TP_OP_MAX:
        return TP_C(w, "%s %s %s ? %s : %s", tp_c_signed(w, kind, x), op == TP_OP_MIN ? "<" : ">",
                    tp_c_signed(w, kind, y), x, y);
    case TP_OP_LESS:
    case TP_OP_LEQ:
        return TP_C(w, "%s %s %s", tp_c_signed(w, kind, x), operators[op], tp_c_signed(w, kind, y));
    case TP_OP_SHL:
    case TP_OP_SHR:
        if (op == TP_OP_SHR && is_signed(kind))
            return TP_C(w, "(tp_u%d)(%s >> (%s < %d ? %s & %d : %d))", wide,
                        tp_c_signed(w, kind, x), y, bits, y, bits - 1, bits - 1);
        return TP_C(w, "%s < %d ? %s%s %s (%s & %d) : 0", y, bits, up, x,
                    op == TP_OP_SHL ? "<<" : ">>", y, bits - 1);
    case TP_OP_ROTATE_LEFT:
        return TP_C(w, "%s%s << (%s & %d) | %s >> (-%s & %d)", up, x, y, bits - 1, x, y, bits - 1);
    case TP_OP_POP_COUNT: return TP_C(w, "__builtin_popcount%s(%s)", ll, x);
    case TP_OP_CLZ:
        return TP_C(w, "%s ? __builtin_clz%s(%s) - %d : %d", x, ll, x, wide - bits, bits);
    case TP_OP_CTZ: return TP_C(w, "%s ? __builtin_ctz%s(%s) : %d", x, ll, x, bits);
    default: return TP_C(w, "%s%s %s %s", op == TP_OP_MUL ? up : "", x, operators[op], y);
    }
}

static const char *convert(tp_c_writer *w, tp_kind to, tp_kind from, const char *x) {
    if (to == from)
        return x;
    x = is_float(from) ? widened(w, from, x) : tp_c_signed(w, from, x);
    if (to == TP_BOOL)
        return TP_C(w, "%s != 0", x);
    if (is_half(to)) {
        if (!is_float(from) && tp_kind_bits(from) == 64)
            x = TP_C(w, "tp_f64_odd_%c(%s)", is_signed(from) ? 'i' : 'u', x);
        bool is_exact = from == TP_FLOAT32 || tp_kind_bits(from) <= 16;
        return TP_C(w, is_exact ? "tp_%s_round(%s)" : "tp_%s_round(tp_f32_odd(%s))", half_name(to),
                    x);
    }
    if (is_float(from) && !is_float(to))
        x = TP_C(w, "tp_saturate_%c(%s, %d)", is_signed(to) ? 'i' : 'u', x, tp_kind_bits(to));
    return TP_C(w, "(%s)%s", tp_c_kind_type(to), x);
}

static const char *bitcast(tp_c_writer *w, const tp_type *to, const tp_type *from, const char *x) {
    const uint64_t c_floats = TP_FLOAT_KINDS & ~TP_HALF_KINDS;
    int bits = 8 * (int)tp_size_of(to);
    if (tp_is(from, c_floats))
        x = TP_C(w, "tp_f%d_bits(%s)", bits, x);
    if (tp_is(to, c_floats))
        return TP_C(w, "tp_f%d_from_bits((tp_u%d)%s)", bits, bits, x);
    return TP_C(w, "(%s)%s", tp_c_word_type(to), x);
}

const char *tp_c_scalar_op(tp_c_writer *w, tp_op op, const tp_type *to, const tp_type *from,
                           const char *const args[]) {
    tp_kind kind = tp_word_kind(from), result = tp_word_kind(to);
    if (op == TP_OP_COND_SELECT)
        return TP_C(w, "%s ? %s : %s", args[0], args[1], args[2]);
    if (op == TP_OP_CONVERT)
        return convert(w, result, kind, args[0]);
    if (op == TP_OP_BITCAST)
        return bitcast(w, to, from, args[0]);
    if (is_float(kind))
        return is_half(kind) ? half_op(w, op, result, kind, args)
                             : float_op(w, op, tp_kind_bits(kind), args);
    const char *wide = integer_op(w, op, kind, args);
    return result != TP_BOOL && tp_kind_bits(kind) < 32
               ? TP_C(w, "(%s)(%s)", tp_c_kind_type(kind), wide)
               : wide;
}

void tp_c_pair_op(tp_c_writer *w, const char *name, const tp_node *node) {
    static const char *const routines[TP_OP_COUNT] = {
        [TP_OP_ADD_OVERFLOW] = "add",    [TP_OP_SUB_OVERFLOW] = "sub",
        [TP_OP_MUL_OVERFLOW] = "mul",    [TP_OP_MUL_WIDE] = "mul_wide",
        [TP_OP_ADD_CARRY] = "add_carry", [TP_OP_SUB_BORROW] = "sub_borrow",
        [TP_OP_DIV_WIDE] = "div_wide"};
    tp_kind kind = tp_word_kind(tp_member_of(node->type, 0));
    int bits = tp_kind_bits(kind);
    const char *type = tp_c_kind_type(kind), *routine = routines[node->op];
    const char *x = tp_c_signed(w, kind, tp_c_arg(w, node, 0));
    const char *y = tp_c_signed(w, kind, tp_c_arg(w, node, 1));
    if (tp_kind_of(tp_member_of(node->type, 1)) == TP_BOOL) {
        tp_c_line(w, "tp_%c%d %s_out;", is_signed(kind) ? 'i' : 'u', bits, name);
        tp_c_line(w, "_Bool %s_1 = __builtin_%s_overflow(%s, %s, &%s_out);", name, routine, x, y,
                  name);
        tp_c_line(w, "%s %s_0 = (%s)%s_out;", type, name, type, name);
        return;
    }
    const char *rest = node->op == TP_OP_MUL_WIDE ? TP_C(w, "%d, %d", bits, is_signed(kind))
                                                  : TP_C(w, "%s, %d", tp_c_arg(w, node, 2), bits);
    tp_c_line(w, "tp_u64 %s_out;", name);
    tp_c_line(w, "%s %s_0 = (%s)tp_%s(%s, %s, %s, &%s_out);", type, name, type, routine, x, y, rest,
              name);
    tp_c_line(w, "%s %s_1 = (%s)%s_out;", type, name, type, name);
}

static const char *word_at(tp_c_writer *w, const tp_type *type, const char *address) {
    if (tp_is(type, TP_ADDRESS_KINDS))
        return TP_C(w, "*(tp_at_ptr *)%s", address);
    return TP_C(w, "*(tp_at_%c%d *)%s", tp_is(type, TP_FLOAT_KINDS & ~TP_HALF_KINDS) ? 'f' : 'u',
                8 * (int)tp_size_of(type), address);
}

const char *tp_c_load(tp_c_writer *w, const tp_type *type, const char *address) {
    const char *word = word_at(w, type, address);
    return tp_kind_of(type) == TP_BOOL ? TP_C(w, "(%s != 0)", word) : word;
}

void tp_c_store(tp_c_writer *w, const tp_type *type, const char *address, const char *value) {
    tp_c_line(w, "%s = %s;", word_at(w, type, address), value);
}
