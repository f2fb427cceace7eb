/* What each scalar op computes, for the folder and the interpreter alike.
 *
 * A scalar is 64 bits in the form of a Const: an integer extended by its own signedness, a bool as
 * 0 or 1, a float's bits, or an address. Kinds are those of tp_word_kind. The inline functions
 * shrink to a few instructions where the op and the kind are constants. */
#ifndef TP_SSA_EVAL_H
#define TP_SSA_EVAL_H

#include "ssa/core/parts.h"
#include "ssa/rt/scalar.h"

/* The fixed-width kind that a number, bool or address computes as. */
static inline tp_kind tp_word_kind(const tp_type *type) {
    if (tp_kind_of(type) == TP_INT)
        return tp_size_of(type) == 8 ? TP_INT64 : TP_INT32;
    if (tp_is(type, TP_KIND_BIT(TP_UINT) | TP_KIND_BIT(TP_UINTPTR) | TP_ADDRESS_KINDS))
        return tp_size_of(type) == 8 ? TP_UINT64 : TP_UINT32;
    return tp_kind_of(type);
}

TP_RT_INLINE bool tp_kind_in(tp_kind kind, uint64_t kinds) {
    return kinds >> kind & 1;
}

/* A bool has one. */
TP_RT_INLINE int tp_kind_bits(tp_kind kind) {
    static const uint8_t narrower_by[TP_KIND_COUNT] = {
        [TP_BOOL] = 63,   [TP_INT8] = 56,    [TP_UINT8] = 56,    [TP_INT16] = 48,
        [TP_UINT16] = 48, [TP_FLOAT16] = 48, [TP_BFLOAT16] = 48, [TP_INT32] = 32,
        [TP_UINT32] = 32, [TP_FLOAT32] = 32};
    return 64 - narrower_by[kind];
}

/* Cuts bits to the width of a kind, and extends them again. */
TP_RT_INLINE uint64_t tp_wrap(tp_kind kind, uint64_t x) {
    int spare = 64 - tp_kind_bits(kind);
    return tp_kind_in(kind, TP_SIGNED_KINDS) ? (uint64_t)((int64_t)(x << spare) >> spare)
                                             : x << spare >> spare;
}

/* The ends of an integer kind's range. */
TP_RT_INLINE uint64_t tp_get_kind_minimum(tp_kind kind) {
    return tp_kind_in(kind, TP_SIGNED_KINDS) ? UINT64_MAX << (tp_kind_bits(kind) - 1) : 0;
}

TP_RT_INLINE uint64_t tp_get_kind_maximum(tp_kind kind) {
    return tp_wrap(kind, ~tp_get_kind_minimum(kind));
}

/* On integers and bools. */
TP_RT_INLINE uint64_t tp_eval_integer(tp_op op, tp_kind kind, uint64_t x, uint64_t y) {
    bool is_signed = tp_kind_in(kind, TP_SIGNED_KINDS);
    uint64_t bits = tp_kind_bits(kind), mask = UINT64_MAX >> (64 - bits);
    bool less = is_signed ? (int64_t)x < (int64_t)y : x < y;
    switch (op) {
    case TP_OP_ADD: return tp_wrap(kind, x + y);
    case TP_OP_SUB: return tp_wrap(kind, x - y);
    case TP_OP_MUL: return tp_wrap(kind, x * y);
    case TP_OP_DIV: return tp_wrap(kind, is_signed ? (uint64_t)tp_div_i64(x, y) : tp_div_u64(x, y));
    case TP_OP_MOD: return is_signed ? (uint64_t)tp_mod_i64(x, y) : tp_mod_u64(x, y);
    case TP_OP_NEG: return tp_wrap(kind, -x);
    case TP_OP_ABS: return is_signed && (int64_t)x < 0 ? tp_wrap(kind, -x) : x;
    case TP_OP_MIN: return less ? x : y;
    case TP_OP_MAX: return less ? y : x;
    case TP_OP_AND: return x & y;
    case TP_OP_OR: return x | y;
    case TP_OP_XOR: return x ^ y;
    case TP_OP_NOT: return tp_wrap(kind, ~x);
    case TP_OP_SHL: return y < bits ? tp_wrap(kind, x << y) : 0;
    case TP_OP_SHR:
        return is_signed ? (uint64_t)((int64_t)x >> (y < 63 ? y : 63)) : y < bits ? x >> y : 0;
    case TP_OP_ROTATE_LEFT:
        return tp_wrap(kind, x << (y & (bits - 1)) | (x & mask) >> (-y & (bits - 1)));
    case TP_OP_POP_COUNT: return __builtin_popcountll(x & mask);
    case TP_OP_CLZ: return x ? __builtin_clzll(x & mask) - (64 - bits) : bits;
    case TP_OP_CTZ: return x ? (uint64_t)__builtin_ctzll(x) : bits;
    case TP_OP_EQ: return x == y;
    case TP_OP_NEQ: return x != y;
    case TP_OP_LESS: return less;
    case TP_OP_LEQ: return less || x == y;
    default: return 0;
    }
}

/* A float of any kind as a double, and back with one rounding. */
TP_RT_INLINE double tp_float_value(tp_kind kind, uint64_t x) {
    switch (kind) {
    case TP_FLOAT16: return tp_f16_widen((uint16_t)x);
    case TP_BFLOAT16: return tp_bf16_widen((uint16_t)x);
    case TP_FLOAT32: return tp_f32_from_bits((uint32_t)x);
    default: return tp_f64_from_bits(x);
    }
}

TP_RT_INLINE uint64_t tp_float_bits(tp_kind kind, double x) {
    switch (kind) {
    case TP_FLOAT16: return tp_f16_round(tp_f32_odd(x));
    case TP_BFLOAT16: return tp_bf16_round(tp_f32_odd(x));
    case TP_FLOAT32: return tp_f32_bits((float)x);
    default: return tp_f64_bits(x);
    }
}

/* The float ops that round nothing or round correctly, and so give the same through a double. The
 * others go to tp_eval_math. */
uint64_t tp_eval_math(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z);

TP_RT_INLINE uint64_t tp_eval_float(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z) {
    double a = tp_float_value(kind, x), b = tp_float_value(kind, y);
    uint64_t sign = UINT64_C(1) << (tp_kind_bits(kind) - 1);
    switch (op) {
    case TP_OP_ADD: return tp_float_bits(kind, a + b);
    case TP_OP_SUB: return tp_float_bits(kind, a - b);
    case TP_OP_MUL: return tp_float_bits(kind, a * b);
    case TP_OP_DIV: return tp_float_bits(kind, a / b);
    case TP_OP_NEG: return x ^ sign;
    case TP_OP_ABS: return x & ~sign;
    case TP_OP_COPYSIGN: return (x & ~sign) | (y & sign);
    case TP_OP_MIN: return tp_float_bits(kind, tp_f64_min(a, b));
    case TP_OP_MAX: return tp_float_bits(kind, tp_f64_max(a, b));
    case TP_OP_EQ: return a == b;
    case TP_OP_NEQ: return a != b;
    case TP_OP_LESS: return a < b;
    case TP_OP_LEQ: return a <= b;
    default: return tp_eval_math(op, kind, x, y, z);
    }
}

uint64_t tp_eval_convert(tp_kind to, tp_kind from, uint64_t x);

/* Any elementwise op. `kind` is that of the first argument, and `to` that of the result. */
uint64_t tp_eval(tp_op op, tp_kind to, tp_kind kind, uint64_t x, uint64_t y, uint64_t z);

/* A TP_PAIR op. */
void tp_eval_pair(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z, uint64_t results[2]);

/* A scalar in memory, which need not be aligned. Any byte but zero is a true bool. */
TP_RT_INLINE uint64_t tp_word_load(tp_kind kind, const void *at) {
    uint64_t x = 0;
    switch (tp_kind_bits(kind)) {
    case 1: return *(const uint8_t *)at != 0;
    case 8: memcpy(&x, at, 1); break;
    case 16: memcpy(&x, at, 2); break;
    case 32: memcpy(&x, at, 4); break;
    default: memcpy(&x, at, 8); break;
    }
    return tp_wrap(kind, x);
}

TP_RT_INLINE void tp_word_store(tp_kind kind, void *at, uint64_t x) {
    switch (tp_kind_bits(kind)) {
    case 1:
    case 8: memcpy(at, &x, 1); break;
    case 16: memcpy(at, &x, 2); break;
    case 32: memcpy(at, &x, 4); break;
    default: memcpy(at, &x, 8); break;
    }
}

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a word's low bytes come first");

#endif
