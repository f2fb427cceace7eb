/* The scalar ops that are not worth inlining, and the entry that takes any op. */
#include "ssa/core/eval.h"

#include <math.h>

/* Halves compute in float32. */
#define LIBM(name, ...) (kind == TP_FLOAT64 ? name(__VA_ARGS__) : name##f(__VA_ARGS__))

static double mul_add(tp_kind kind, double a, double b, double c) {
#ifdef __x86_64__
    if (!__builtin_cpu_supports("fma"))
        return kind == TP_FLOAT64 ? a * b + c : (float)a * (float)b + (float)c;
#endif
    return LIBM(fma, a, b, c);
}

static double math(tp_op op, tp_kind kind, double a, double b, double c) {
    // NOLINTBEGIN(performance-type-promotion-in-math-fn)
    switch (op) {
    case TP_OP_MOD: return fmod(a, b);
    case TP_OP_FLOOR: return floor(a);
    case TP_OP_CEIL: return ceil(a);
    case TP_OP_TRUNC: return trunc(a);
    case TP_OP_ROUND_EVEN: return nearbyint(a);
    case TP_OP_SQRT: return sqrt(a);
    case TP_OP_FMA: return LIBM(fma, a, b, c);
    case TP_OP_MUL_ADD: return mul_add(kind, a, b, c);
    case TP_OP_EXP: return LIBM(exp, a);
    case TP_OP_EXPM1: return LIBM(expm1, a);
    case TP_OP_LOG: return LIBM(log, a);
    case TP_OP_LOG1P: return LIBM(log1p, a);
    case TP_OP_POW: return LIBM(pow, a, b);
    case TP_OP_CBRT: return LIBM(cbrt, a);
    case TP_OP_SIN: return LIBM(sin, a);
    case TP_OP_COS: return LIBM(cos, a);
    case TP_OP_TAN: return LIBM(tan, a);
    case TP_OP_ATAN2: return LIBM(atan2, a, b);
    case TP_OP_TANH: return LIBM(tanh, a);
    case TP_OP_ERF: return LIBM(erf, a);
    case TP_OP_ERFC: return LIBM(erfc, a);
    default: return 0;
    }
    // NOLINTEND(performance-type-promotion-in-math-fn)
}

uint64_t tp_eval_math(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z) {
    return tp_float_bits(kind, math(op, kind, tp_float_value(kind, x), tp_float_value(kind, y),
                                    tp_float_value(kind, z)));
}

uint64_t tp_eval_convert(tp_kind to, tp_kind from, uint64_t x) {
    if (to == from)
        return x;
    if (tp_kind_in(from, TP_FLOAT_KINDS)) {
        double value = tp_float_value(from, x);
        if (tp_kind_in(to, TP_FLOAT_KINDS))
            return tp_float_bits(to, value);
        return to == TP_BOOL                     ? value != 0
               : tp_kind_in(to, TP_SIGNED_KINDS) ? (uint64_t)tp_saturate_i(value, tp_kind_bits(to))
                                                 : tp_saturate_u(value, tp_kind_bits(to));
    }
    bool is_signed = tp_kind_in(from, TP_SIGNED_KINDS);
    if (to == TP_FLOAT64)
        return tp_f64_bits(is_signed ? (double)(int64_t)x : (double)x);
    if (tp_kind_in(to, TP_FLOAT_KINDS))
        return tp_float_bits(to, is_signed ? tp_f64_odd_i((int64_t)x) : tp_f64_odd_u(x));
    return to == TP_BOOL ? x != 0 : tp_wrap(to, x);
}

uint64_t tp_eval(tp_op op, tp_kind to, tp_kind kind, uint64_t x, uint64_t y, uint64_t z) {
    switch (op) {
    case TP_OP_COND_SELECT: return x ? y : z;
    case TP_OP_CONVERT: return tp_eval_convert(to, kind, x);
    case TP_OP_DOT2_I16: return tp_dot2_i16((tp_u32)x, (tp_u32)y, (tp_u32)z);
    case TP_OP_DOT4_U8I8: return tp_dot4_u8i8((tp_u32)x, (tp_u32)y, (tp_u32)z);
    case TP_OP_DOT2_BF16: return tp_dot2_bf16((tp_u32)x, (tp_u32)y, (tp_u32)z);
    case TP_OP_BITCAST: return to == TP_BOOL ? x != 0 : tp_wrap(to, x);
    default:
        return tp_kind_in(kind, TP_FLOAT_KINDS) ? tp_eval_float(op, kind, x, y, z)
                                                : tp_eval_integer(op, kind, x, y);
    }
}

static bool overflows(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t *wrapped) {
    bool is_signed = tp_kind_in(kind, TP_SIGNED_KINDS);
    __uint128_t a = is_signed ? (__uint128_t)(int64_t)x : x;
    __uint128_t b = is_signed ? (__uint128_t)(int64_t)y : y;
    __uint128_t exact = op == TP_OP_ADD_OVERFLOW ? a + b : op == TP_OP_SUB_OVERFLOW ? a - b : a * b;
    *wrapped = tp_wrap(kind, (uint64_t)exact);
    return exact != (is_signed ? (__uint128_t)(int64_t)*wrapped : *wrapped);
}

void tp_eval_pair(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z, uint64_t results[2]) {
    int bits = tp_kind_bits(kind);
    tp_u64 first, second;
    switch (op) {
    case TP_OP_MUL_WIDE:
        first = tp_mul_wide(x, y, bits, tp_kind_in(kind, TP_SIGNED_KINDS), &second);
        break;
    case TP_OP_ADD_CARRY: first = tp_add_carry(x, y, z, bits, &second); break;
    case TP_OP_SUB_BORROW: first = tp_sub_borrow(x, y, z, bits, &second); break;
    case TP_OP_DIV_WIDE: first = tp_div_wide(x, y, z, bits, &second); break;
    default: second = overflows(op, kind, x, y, &first); break;
    }
    results[0] = tp_wrap(kind, first);
    results[1] = tp_wrap(kind, second);
}
