/* The start of emitted C, after the files of ssa/rt. The library itself does not include this. */

/* Every operation rounds by itself, whatever the compiler's defaults. */
#ifdef __clang__
#pragma STDC FP_CONTRACT OFF
#elif !defined(TP_CONTRACTION_IS_OFF)
/* gcc 12 can base a loop's address on 0, and then drop its function as one that never returns. */
#pragma GCC optimize("fp-contract=off", "no-delete-null-pointer-checks")
#endif
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wunused-variable"
/* Vectors are passed only between functions of this file. */
#pragma GCC diagnostic ignored "-Wpsabi"

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define TP_MUL_ADD(fused, x, y, z) fused(x, y, z)
#else
#define TP_MUL_ADD(fused, x, y, z) ((x) * (y) + (z))
#endif

#define TP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define TP_HIDDEN __attribute__((visibility("hidden")))

/* A word at any address, which may be any other word too. */
#define TP_LOOSE __attribute__((may_alias, aligned(1)))
typedef tp_u8 TP_LOOSE tp_at_u8;
typedef tp_u16 TP_LOOSE tp_at_u16;
typedef tp_u32 TP_LOOSE tp_at_u32;
typedef tp_u64 TP_LOOSE tp_at_u64;
typedef float TP_LOOSE tp_at_f32;
typedef double TP_LOOSE tp_at_f64;
typedef char *tp_ptr;
typedef tp_ptr TP_LOOSE tp_at_ptr;

/* The address of an element, from a base that may itself lie outside the array. */
#define TP_ELEMENT(base, index, size) ((tp_u64)(base) + (tp_u64)(index) * (size))

/* GCC 12 miscompiles a copy of constant words that repeat and then are zero: it repeats them to the
 * end of the vector. So it is not shown what constants hold. */
static inline __attribute__((unused)) tp_ptr tp_constant_at(const char *bytes) {
#if __GNUC__ == 12 && defined(__AVX2__)
    __asm__("" : "+r"(bytes));
#endif
    return (tp_ptr)bytes;
}

static __attribute__((cold, noinline, unused)) void tp_raise(tp_rt_call *call, tp_u64 kind,
                                                             tp_u64 x, tp_u64 y, tp_u64 position) {
    tp_rt_raise(call, (tp_i64)kind, (tp_i64)x, (tp_i64)y, (tp_i64)position);
}
