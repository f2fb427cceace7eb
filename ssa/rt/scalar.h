/* The scalar arithmetic that is more than a C operator. The evaluator includes this file and
 * emitted C embeds it, so it includes nothing. */
#ifndef TP_RT_SCALAR_H
#define TP_RT_SCALAR_H

/* A GPU's prelude has its own of these. */
#ifndef TP_ON_GPU
typedef __INT8_TYPE__ tp_i8;
typedef __INT16_TYPE__ tp_i16;
typedef __INT32_TYPE__ tp_i32;
typedef __INT64_TYPE__ tp_i64;
typedef __UINT8_TYPE__ tp_u8;
typedef __UINT16_TYPE__ tp_u16;
typedef __UINT32_TYPE__ tp_u32;
typedef __UINT64_TYPE__ tp_u64;

#define TP_RT_INLINE static inline __attribute__((always_inline, unused))

#define TP_RT_PUN(name, to, from)              \
    TP_RT_INLINE to name(from x) {             \
        to same;                               \
        __builtin_memcpy(&same, &x, sizeof x); \
        return same;                           \
    }
TP_RT_PUN(tp_f32_bits, tp_u32, float)
TP_RT_PUN(tp_f64_bits, tp_u64, double)
TP_RT_PUN(tp_f32_from_bits, float, tp_u32)
TP_RT_PUN(tp_f64_from_bits, double, tp_u64)
#endif

TP_RT_INLINE float tp_bf16_widen(tp_u16 x) {
    return tp_f32_from_bits((tp_u32)x << 16);
}

TP_RT_INLINE tp_u16 tp_bf16_round(float x) {
    tp_u32 bits = tp_f32_bits(x);
    return (tp_u16)(x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#ifndef TP_ON_GPU
/* The dot-product ops of ops.def. */
TP_RT_INLINE tp_u32 tp_dot2_i16(tp_u32 a, tp_u32 b, tp_u32 sum) {
    return sum + (tp_u32)((tp_i16)a * (tp_i16)b) + (tp_u32)((tp_i16)(a >> 16) * (tp_i16)(b >> 16));
}

TP_RT_INLINE tp_u32 tp_dot4_u8i8(tp_u32 a, tp_u32 b, tp_u32 sum) {
    for (int shift = 0; shift < 32; shift += 8)
        sum += (tp_u32)((tp_u8)(a >> shift) * (tp_i8)(b >> shift));
    return sum;
}

TP_RT_INLINE float tp_f32_flush(tp_u32 bits) {
    return tp_f32_from_bits(bits & 0x7f800000 ? bits : bits & 0x80000000);
}

TP_RT_INLINE tp_u32 tp_dot2_bf16(tp_u32 a, tp_u32 b, tp_u32 sum) {
    for (int shift = 16; shift >= 0; shift -= 16)
        sum = tp_f32_bits(__builtin_fmaf(tp_f32_flush(a >> shift << 16),
                                         tp_f32_flush(b >> shift << 16), tp_f32_flush(sum)));
    return tp_f32_bits(tp_f32_flush(sum));
}
#endif

TP_RT_INLINE float tp_f16_widen(tp_u16 x) {
    tp_u32 magnitude = x & 0x7fffu;
    tp_u32 bits = magnitude >= 0x7c00  ? magnitude << 13 | 0x7f800000
                  : magnitude >= 0x400 ? (magnitude << 13) + (112u << 23)
                                       : tp_f32_bits((float)magnitude * 0x1p-24f);
    return tp_f32_from_bits(bits | (x & 0x8000u) << 16);
}

TP_RT_INLINE tp_u16 tp_f16_round(float x) {
    tp_u32 bits = tp_f32_bits(x), magnitude = bits & 0x7fffffff, narrow;
    if (magnitude > 0x7f800000)
        narrow = 0x7e00 | (magnitude >> 13 & 0x1ff);
    else if (magnitude >= 0x47800000)
        narrow = 0x7c00;
    else if (magnitude >= 0x38800000)
        narrow = (magnitude - (112u << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
    else /* The last place of a sum with 0.5 is that of a subnormal half. */
        narrow = tp_f32_bits(tp_f32_from_bits(magnitude) + 0.5f) - 0x3f000000;
    return (tp_u16)(narrow | (bits >> 16 & 0x8000));
}

/* These round to odd, after which rounding again to a half is as good as rounding once. */
TP_RT_INLINE float tp_f32_odd(double x) {
    float near = (float)x;
    if ((double)near == x || x != x)
        return near;
    return tp_f32_from_bits((tp_f32_bits(near) - (__builtin_fabs(near) > __builtin_fabs(x))) | 1);
}

TP_RT_INLINE double tp_f64_odd_u(tp_u64 x) {
    return (double)(x >> 53 ? (x | ((x & 0x7ff) + 0x7ff)) >> 11 << 11 : x);
}

TP_RT_INLINE double tp_f64_odd_i(tp_i64 x) {
    return x < 0 ? -tp_f64_odd_u(-(tp_u64)x) : tp_f64_odd_u((tp_u64)x);
}

/* GCC 13 and later give x the range of y wherever `x < y || x > y` is false, though y may be a NaN,
 * and they build that test out of any two comparisons of the same operands. An operand that has
 * been through this is a new value to the optimiser, so no two comparisons share it. */
#if __GNUC__ >= 13 && !defined __clang__ && !defined TP_ON_GPU
#ifdef __x86_64__
#define TP_RT_FLOAT_OPERAND "+x"
#elif defined __aarch64__
#define TP_RT_FLOAT_OPERAND "+w"
#else
#define TP_RT_FLOAT_OPERAND "+m"
#endif
#define TP_OPAQUE(x)                               \
    __extension__({                                \
        __typeof__(x) opaque = (x);                \
        __asm__("" : TP_RT_FLOAT_OPERAND(opaque)); \
        opaque;                                    \
    })
#else
#define TP_OPAQUE(x) (x)
#endif

/* Equal arguments differ at most in the sign of a zero. */
#define TP_RT_ORDER(name, type, bits, before, merge)                                         \
    TP_RT_INLINE type tp_##bits##_##name(type x, type y) {                                   \
        if (__builtin_expect(__builtin_islessgreater(TP_OPAQUE(x), TP_OPAQUE(y)), 1))        \
            return x before y ? x : y;                                                       \
        return x == y ? tp_##bits##_from_bits(tp_##bits##_bits(x) merge tp_##bits##_bits(y)) \
                      : x + y;                                                               \
    }
#ifndef TP_HAS_F32_ORDER
TP_RT_ORDER(min, float, f32, <, |)
TP_RT_ORDER(max, float, f32, >, &)
#endif
TP_RT_ORDER(min, double, f64, <, |)
TP_RT_ORDER(max, double, f64, >, &)

/* To an integer of so many bits. */
TP_RT_INLINE tp_i64 tp_saturate_i(double x, int bits) {
    tp_u64 limit = (tp_u64)1 << (bits - 1);
    if (__builtin_expect(__builtin_fabs(x) < (double)limit, 1))
        return (tp_i64)x;
    return x != x ? 0 : (tp_i64)(x < 0 ? -limit : limit - 1);
}

/* The least integer if x does not fit. */
TP_RT_INLINE tp_i64 tp_truncate(double x) {
#if defined __AVX__ && defined __x86_64__ && !defined TP_ON_GPU
    tp_i64 whole;
    __asm__("vcvttsd2si %1, %0" : "=r"(whole) : "x"(x));
    return whole;
#else
    return x < 0x1p63 ? tp_saturate_i(x, 64) : tp_saturate_i(-0x1p63, 64);
#endif
}

TP_RT_INLINE tp_u64 tp_saturate_u(double x, int bits) {
    if (!(x > 0))
        return 0;
    return x < 2 * (double)((tp_u64)1 << (bits - 1)) ? (tp_u64)x : ~(tp_u64)0 >> (64 - bits);
}

#define TP_RT_DIVISION(bits)                                                \
    TP_RT_INLINE tp_u##bits tp_div_u##bits(tp_u##bits x, tp_u##bits y) {    \
        return y ? x / y : ~(tp_u##bits)0;                                  \
    }                                                                       \
    TP_RT_INLINE tp_u##bits tp_mod_u##bits(tp_u##bits x, tp_u##bits y) {    \
        return y ? x % y : x;                                               \
    }                                                                       \
    TP_RT_INLINE tp_i##bits tp_div_i##bits(tp_i##bits x, tp_i##bits y) {    \
        return !y ? -1 : y == -1 ? (tp_i##bits)(0 - (tp_u##bits)x) : x / y; \
    }                                                                       \
    TP_RT_INLINE tp_i##bits tp_mod_i##bits(tp_i##bits x, tp_i##bits y) {    \
        return !y ? x : y == -1 ? 0 : x % y;                                \
    }
TP_RT_DIVISION(32)
TP_RT_DIVISION(64)

#ifndef TP_ON_GPU
/* The ops with two results, on integers of so many bits that have been extended to 64. Each returns
 * the first result and writes the second; the caller cuts both to size. */
TP_RT_INLINE tp_u64 tp_mul_wide(tp_u64 x, tp_u64 y, int bits, int is_signed, tp_u64 *low) {
    __uint128_t product =
        is_signed ? (__uint128_t)((__int128_t)(tp_i64)x * (tp_i64)y) : (__uint128_t)x * y;
    *low = (tp_u64)product;
    return (tp_u64)(product >> bits);
}

TP_RT_INLINE tp_u64 tp_add_carry(tp_u64 x, tp_u64 y, tp_u64 in, int bits, tp_u64 *out) {
    tp_u64 sum, carry = __builtin_add_overflow(x, y, &sum);
    carry |= __builtin_add_overflow(sum, in & 1, &sum);
    *out = bits < 64 ? sum >> bits : carry;
    return sum;
}

TP_RT_INLINE tp_u64 tp_sub_borrow(tp_u64 x, tp_u64 y, tp_u64 in, int bits, tp_u64 *out) {
    tp_u64 difference, borrow = __builtin_sub_overflow(x, y, &difference);
    borrow |= __builtin_sub_overflow(difference, in & 1, &difference);
    *out = bits < 64 ? difference >> bits & 1 : borrow;
    return difference;
}

TP_RT_INLINE tp_u64 tp_div_wide(tp_u64 high, tp_u64 low, tp_u64 y, int bits, tp_u64 *remainder) {
    if (high >= y)
        return *remainder = ~(tp_u64)0;
    tp_u64 quotient = (tp_u64)(((__uint128_t)high << bits | low) / y);
    *remainder = low - quotient * y;
    return quotient;
}
#endif

#endif
