/* Scalar integer division. By a constant it is a multiplication, after Granlund and Montgomery,
 * "Division by invariant integers using multiplication" (1994). */
#include "accel/backend/native/x86/select.h"

void tp_x86_widening(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg high, tp_vreg low,
                     tp_vreg y, tp_vreg results[2]) {
    uint8_t location = high ? TP_RCX : TP_RDX;
    tp_fixed_operand uses[] = {{low, TP_RAX}, {y, location}, {high, TP_RDX}};
    tp_fixed_operand defs[] = {{results[0] = tp_x86_add_general(s), TP_RAX},
                               {results[1] = tp_x86_add_general(s), TP_RDX}};
    tp_x86_add_fixed(s, form, size, 0, (tp_constraints){uses, defs, high ? 3 : 2, .def_count = 2})
        ->registers[TP_RIGHT] = location;
}

static int get_log2_ceiling(uint64_t x) {
    return 64 - __builtin_clzll(x - 1);
}

uint64_t tp_get_division_multiplier(uint64_t divisor, int bits) {
    __uint128_t excess = ((__uint128_t)1 << get_log2_ceiling(divisor)) - divisor;
    return (uint64_t)((excess << bits) / divisor) + 1;
}

static tp_vreg multiply_high(tp_selector *s, tp_x86_form form, tp_vreg x, uint64_t multiplier) {
    tp_vreg halves[2];
    tp_x86_widening(s, form, 8, 0, tp_x86_integer(s, (int64_t)multiplier), x, halves);
    return halves[1];
}

static tp_vreg shift(tp_selector *s, tp_x86_form form, tp_vreg x, int count) {
    return count ? tp_x86_with_immediate(s, form, 8, x, count) : x;
}

/* `x` has been extended from so many bits. */
static tp_vreg divide_unsigned(tp_selector *s, tp_vreg x, uint64_t divisor, int bits) {
    if (__builtin_popcountll(divisor) == 1)
        return shift(s, TP_X86_SHR_IMM, x, __builtin_ctzll(divisor));
    if (bits <= 32)
        return multiply_high(s, TP_X86_MUL_WIDE, x, UINT64_MAX / divisor + 1);
    int log = get_log2_ceiling(divisor);
    __uint128_t power = (__uint128_t)1 << (63 + log);
    uint64_t multiplier = (uint64_t)(power / divisor) + 1;
    if ((__uint128_t)multiplier * divisor - power <= (__uint128_t)1 << (log - 1))
        return shift(s, TP_X86_SHR_IMM, multiply_high(s, TP_X86_MUL_WIDE, x, multiplier), log - 1);
    tp_vreg high = multiply_high(s, TP_X86_MUL_WIDE, x, tp_get_division_multiplier(divisor, 64));
    tp_vreg half = shift(s, TP_X86_SHR_IMM, tp_x86_arithmetic(s, TP_X86_SUB, 8, x, high), 1);
    return shift(s, TP_X86_SHR_IMM, tp_x86_arithmetic(s, TP_X86_ADD, 8, half, high), log - 1);
}

static tp_vreg divide_signed(tp_selector *s, tp_vreg x, uint64_t magnitude, int bits) {
    if (magnitude == 1)
        return x;
    int log = get_log2_ceiling(magnitude);
    tp_vreg sign = shift(s, TP_X86_SAR_IMM, x, 63), floor;
    if (__builtin_popcountll(magnitude) == 1) {
        tp_vreg bias = shift(s, TP_X86_SHR_IMM, sign, 64 - log);
        return shift(s, TP_X86_SAR_IMM, tp_x86_arithmetic(s, TP_X86_ADD, 8, x, bias), log);
    }
    uint64_t multiplier =
        (uint64_t)(((__uint128_t)1 << ((bits <= 32 ? 31 : 63) + log)) / magnitude) + 1;
    if (bits <= 32) {
        tp_vreg product = tp_x86_multiply(s, 8, x, tp_x86_integer(s, (int64_t)multiplier));
        floor = shift(s, TP_X86_SAR_IMM, product, 31 + log);
    } else {
        tp_vreg high = multiply_high(s, TP_X86_IMUL_WIDE, x, multiplier);
        floor = shift(s, TP_X86_SAR_IMM, tp_x86_arithmetic(s, TP_X86_ADD, 8, high, x), log - 1);
    }
    return tp_x86_arithmetic(s, TP_X86_SUB, 8, floor, sign);
}

static tp_vreg divide_by_constant(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x,
                                  uint64_t divisor) {
    unsigned size = tp_kind_get_operation_size(kind);
    bool is_signed = tp_kind_is_signed(kind), is_negative = is_signed && (int64_t)divisor < 0;
    uint64_t magnitude = is_negative ? -divisor : divisor;
    if (op == TP_OP_MOD && !is_signed && __builtin_popcountll(divisor) == 1)
        return tp_x86_arithmetic(s, TP_X86_AND, size, x, tp_x86_integer(s, (int64_t)divisor - 1));
    tp_vreg quotient = (is_signed ? divide_signed : divide_unsigned)(s, tp_x86_extend(s, kind, x),
                                                                     magnitude, tp_kind_bits(kind));
    if (op == TP_OP_DIV)
        return is_negative ? tp_x86_unary(s, TP_X86_NEG, size, quotient) : quotient;
    tp_vreg product = tp_x86_multiply(s, size, quotient, tp_x86_integer(s, (int64_t)magnitude));
    return tp_x86_arithmetic(s, TP_X86_SUB, size, x, product);
}

tp_vreg tp_x86_select_division(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y) {
    int64_t constant;
    if (tp_x86_is_integer(s, y, &constant) && tp_wrap(kind, (uint64_t)constant))
        return divide_by_constant(s, op, kind, x, tp_wrap(kind, (uint64_t)constant));
    unsigned size = tp_kind_get_operation_size(kind);
    bool is_signed = tp_kind_is_signed(kind);
    tp_vreg one = tp_x86_integer(s, 1), zero = tp_x86_integer(s, 0), results[2];
    tp_kind bits_kind = tp_kind_get_integer(size, false);
    tp_x86_condition would_fault =
        is_signed ? tp_x86_compare(s, TP_OP_LEQ, bits_kind,
                                   tp_x86_arithmetic(s, TP_X86_ADD, size, y, one), one)
                  : tp_x86_compare(s, TP_OP_EQ, bits_kind, y, zero);

    /* y is 0 or -1: the quotient is -x | ~y, and the remainder x & ~y. */
    tp_x86_diamond diamond = tp_x86_begin_unlikely(s, would_fault, TP_CLASS_GENERAL);
    tp_vreg inverse = tp_x86_unary(s, TP_X86_NOT, size, y);
    tp_x86_begin_likely(
        s, diamond,
        op == TP_OP_DIV
            ? tp_x86_arithmetic(s, TP_X86_OR, size, tp_x86_unary(s, TP_X86_NEG, size, x), inverse)
            : tp_x86_arithmetic(s, TP_X86_AND, size, x, inverse));

    tp_vreg high =
        is_signed ? tp_x86_with_immediate(s, TP_X86_SAR_IMM, size, x, 8 * size - 1) : zero;
    tp_x86_widening(s, is_signed ? TP_X86_IDIV : TP_X86_DIV, size, high, x, y, results);
    return tp_x86_end_diamond(s, diamond, results[op == TP_OP_MOD]);
}
