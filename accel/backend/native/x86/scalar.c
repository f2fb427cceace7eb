/* Any elementwise op on scalars: conversions, and calls for what has no inline sequence. The last
 * resort is the evaluator that the interpreter uses, so every op on every kind is covered. */
#include <math.h>

#include "accel/backend/native/x86/select.h"

typedef struct library_function {
    const char *name;
    void (*address)(void);
} library_function;

#define LIBM(name)                              \
    {                                           \
        {#name "f", (void (*)(void))name##f}, { \
            #name, (void (*)(void))(name)       \
        }                                       \
    }
static const library_function math_library[TP_OP_COUNT][2] = {
    [TP_OP_MOD] = LIBM(fmod),    [TP_OP_FLOOR] = LIBM(floor),     [TP_OP_CEIL] = LIBM(ceil),
    [TP_OP_TRUNC] = LIBM(trunc), [TP_OP_ROUND_EVEN] = LIBM(rint), [TP_OP_FMA] = LIBM(fma),
    [TP_OP_EXP] = LIBM(exp),     [TP_OP_EXPM1] = LIBM(expm1),     [TP_OP_LOG] = LIBM(log),
    [TP_OP_LOG1P] = LIBM(log1p), [TP_OP_POW] = LIBM(pow),         [TP_OP_CBRT] = LIBM(cbrt),
    [TP_OP_SIN] = LIBM(sin),     [TP_OP_COS] = LIBM(cos),         [TP_OP_TAN] = LIBM(tan),
    [TP_OP_ATAN2] = LIBM(atan2), [TP_OP_TANH] = LIBM(tanh),       [TP_OP_ERF] = LIBM(erf),
    [TP_OP_ERFC] = LIBM(erfc),
};

tp_vreg tp_x86_scalar_constant(tp_selector *s, tp_kind kind, uint64_t bits) {
    return tp_kind_is_real(kind) ? tp_x86_data(s, TP_CLASS_VECTOR, &bits, sizeof bits)
                                 : tp_x86_integer(s, (int64_t)bits);
}

static tp_vreg bitcast(tp_selector *s, tp_kind to, tp_kind from, tp_vreg x) {
    bool is_wide = tp_kind_bits(to) == 64;
    if (tp_kind_is_real(to) != tp_kind_is_real(from))
        return tp_x86_unary(s, (tp_kind_is_real(to) ? TP_X86_MOVD : TP_X86_MOVD_OUT) + is_wide, 16,
                            x);
    if (to == TP_BOOL)
        return tp_x86_boolean(s, tp_x86_compare(s, TP_OP_NEQ, from, x, tp_x86_integer(s, 0)));
    return tp_kind_is_signed(to) == tp_kind_is_signed(from) ? x : tp_x86_normalize(s, to, x);
}

static tp_vreg call_evaluator(tp_selector *s, tp_op op, tp_kind to, tp_kind from,
                              const tp_vreg args[3]) {
    tp_vreg words[6] = {tp_x86_integer(s, op), tp_x86_integer(s, to), tp_x86_integer(s, from)};
    tp_kind bits_kind =
        tp_kind_is_real(from) ? tp_kind_get_integer(tp_kind_get_size(from), false) : from;
    for (int i = 0; i < 3; i++)
        words[3 + i] =
            i < tp_ops[op].arity
                ? tp_x86_extend(s, bits_kind,
                                bits_kind == from ? args[i] : bitcast(s, bits_kind, from, args[i]))
                : tp_x86_integer(s, 0);
    tp_vreg result = tp_x86_call_words(s, TP_X86_IMPORT(s, tp_eval), words, TP_LENGTH(words));
    return tp_kind_is_real(to) ? bitcast(s, to, TP_UINT64, result) : result;
}

static tp_vreg call_math_library(tp_selector *s, tp_op op, tp_kind kind, const tp_vreg args[3]) {
    const library_function *function = &math_library[op][kind == TP_FLOAT64];
    tp_leaves operands = {}, results = {};
    for (int i = 0; i < tp_ops[op].arity; i++)
        tp_x86_push_leaf(s, &operands, kind, args[i]);
    tp_x86_push_leaf(s, &results, kind, 0);
    tp_x86_call(s, tp_x86_import(s, function->address, function->name), operands, results);
    return results.at[0].vreg;
}

/* The instruction gives the least int64 for what does not fit. Saturating is left to the evaluator.
 */
static tp_vreg convert_to_integer(tp_selector *s, tp_kind to, tp_kind from, tp_vreg x) {
    tp_vreg whole = tp_x86_unary(s, TP_X86_CVTTSS2SI + (from == TP_FLOAT64), 16, x);
    tp_x86_condition overflows = TP_CC_O;
    if (to == TP_INT64) {
        tp_x86_with_immediate(s, TP_X86_CMP_IMM, 8, whole, 1);
    } else if (to == TP_UINT64) {
        overflows = tp_x86_compare(s, TP_OP_LESS, TP_INT64, whole, tp_x86_integer(s, 0));
    } else {
        tp_vreg wrapped = tp_x86_extend(s, to, tp_x86_normalize(s, to, whole));
        overflows = tp_x86_compare(s, TP_OP_NEQ, TP_INT64, whole, wrapped);
    }
    tp_x86_diamond diamond = tp_x86_begin_unlikely(s, overflows, TP_CLASS_GENERAL);
    tp_x86_begin_likely(s, diamond, call_evaluator(s, TP_OP_CONVERT, to, from, (tp_vreg[3]){x}));
    return tp_x86_end_diamond(s, diamond, whole);
}

static tp_vreg convert_to_float(tp_selector *s, tp_kind to, tp_kind from, tp_vreg x) {
    bool is_double = to == TP_FLOAT64;
    tp_vreg zero = tp_x86_scalar_constant(s, to, 0);
    if (tp_kind_bits(from) < 32 || from == TP_INT32)
        return tp_x86_binary(s, TP_X86_CVTSI2SS + is_double, 16, zero, x);
    if (from != TP_UINT64)
        return tp_x86_binary(s, TP_X86_CVTSI2SS_64 + is_double, 16, zero,
                             tp_x86_extend(s, from, x));
    if (tp_x86_has(s, TP_X86_CVTUSI2SS_64))
        return tp_x86_binary(s, TP_X86_CVTUSI2SS_64 + is_double, 16, zero, x);
    /* Halving with a sticky last bit keeps the rounding. */
    tp_vreg half =
        tp_x86_arithmetic(s, TP_X86_OR, 8, tp_x86_with_immediate(s, TP_X86_SHR_IMM, 8, x, 1),
                          tp_x86_with_immediate(s, TP_X86_AND_IMM, 8, x, 1));
    tp_vreg origin = tp_x86_integer(s, 0);
    tp_vreg fitting = tp_x86_choose(s, tp_x86_compare(s, TP_OP_LESS, TP_INT64, x, origin), half, x);
    tp_vreg result = convert_to_float(s, to, TP_INT64, fitting);
    tp_vreg twice = tp_x86_binary(s, TP_X86_ADDSS + is_double, 16, result, result);
    return tp_x86_choose(s, tp_x86_compare(s, TP_OP_LESS, TP_INT64, x, origin), twice, result);
}

static tp_vreg convert(tp_selector *s, tp_kind to, tp_kind from, tp_vreg x) {
    if (to == from)
        return x;
    if (tp_kind_in(to, TP_HALF_KINDS) || tp_kind_in(from, TP_HALF_KINDS))
        return 0;
    if (to == TP_BOOL)
        return tp_x86_boolean(
            s, tp_x86_compare(s, TP_OP_NEQ, from, x, tp_x86_scalar_constant(s, from, 0)));
    if (tp_kind_is_real(from))
        return tp_kind_is_real(to)
                   ? tp_x86_binary(s, TP_X86_CVTSS2SD + (from == TP_FLOAT64), 16, x, x)
                   : convert_to_integer(s, to, from, x);
    if (tp_kind_is_real(to))
        return convert_to_float(s, to, from, x);
    if (tp_kind_bits(to) == 64)
        return tp_x86_extend(s, from, x);
    bool keeps_value = tp_kind_bits(to) > tp_kind_bits(from) &&
                       (tp_kind_is_signed(to) || !tp_kind_is_signed(from));
    return keeps_value ? x : tp_x86_normalize(s, to, x);
}

/* These three leave a NaN's payload as it is. */
static tp_vreg select_half(tp_selector *s, tp_op op, tp_vreg x, tp_vreg y) {
    enum { SIGN = 0x8000 };
    if (op == TP_OP_NEG)
        return tp_x86_with_immediate(s, TP_X86_XOR_IMM, 4, x, SIGN);
    if (op != TP_OP_ABS && op != TP_OP_COPYSIGN)
        return 0;
    tp_vreg magnitude = tp_x86_with_immediate(s, TP_X86_AND_IMM, 4, x, SIGN - 1);
    return op == TP_OP_ABS ? magnitude
                           : tp_x86_binary(s, TP_X86_OR, 4, magnitude,
                                           tp_x86_with_immediate(s, TP_X86_AND_IMM, 4, y, SIGN));
}

static tp_vreg select_inline(tp_selector *s, tp_op op, tp_kind to, tp_kind from,
                             const tp_vreg args[3]) {
    if (op == TP_OP_COND_SELECT)
        return tp_x86_choose(s, tp_x86_test(s, args[0]), args[1], args[2]);
    if (op == TP_OP_CONVERT)
        return convert(s, to, from, args[0]);
    if (op == TP_OP_BITCAST)
        return to == from ? args[0] : bitcast(s, to, from, args[0]);
    if (tp_kind_in(from, TP_HALF_KINDS))
        return select_half(s, op, args[0], args[1]);
    if (tp_op_is(op, TP_COMPARES))
        return tp_x86_boolean(s, tp_x86_compare(s, op, from, args[0], args[1]));
    if (tp_op_is_packed_dot(op))
        return 0;
    if (!tp_kind_is_real(from))
        return tp_x86_select_integer(s, op, from, args[0], args[1]);
    return tp_x86_select_float(s, op, (tp_x86_shape){from, 1}, args)
               ?: call_math_library(s, op, from, args);
}

tp_vreg tp_x86_select_scalar(tp_selector *s, tp_op op, tp_kind to, tp_kind from,
                             const tp_vreg args[3]) {
    return select_inline(s, op, to, from, args) ?: call_evaluator(s, op, to, from, args);
}
