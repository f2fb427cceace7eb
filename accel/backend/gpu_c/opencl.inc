/* What OpenCL C needs in order to read the C that tupelo writes. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define TP_RT_INLINE static inline __attribute__((always_inline))
#define TP_GLOBAL __global
#define TP_LOCAL __local
#define TP_PRIVATE __private
#define TP_SHARED __local
#define TP_KERNEL __kernel __attribute__((reqd_work_group_size(TP_BLOCK_THREADS, 1, 1)))
#define TP_BLOCK_ID get_group_id(0)
#define TP_THREAD_ID get_local_id(0)
#define TP_MATH(name, single) name
#define _Bool bool
typedef char tp_i8;
typedef short tp_i16;
typedef int tp_i32;
typedef long tp_i64;
typedef uchar tp_u8;
typedef ushort tp_u16;
typedef uint tp_u32;
typedef ulong tp_u64;
typedef __local tp_u32 tp_rt_call; /* a word for each work-item of the work-group */
#define tp_f32_bits(x) as_uint((float)(x))
#define tp_f32_from_bits(x) as_float((tp_u32)(x))
#define tp_f64_bits(x) as_ulong((double)(x))
#define tp_f64_from_bits(x) as_double((tp_u64)(x))
#define __builtin_popcount(x) popcount((tp_u32)(x))
#define __builtin_popcountll(x) popcount((tp_u64)(x))
#define __builtin_clz(x) clz((tp_u32)(x))
#define __builtin_clzll(x) clz((tp_u64)(x))
#define __builtin_ctz(x) __builtin_popcount(~(x) & ((x) - 1))
#define __builtin_ctzll(x) __builtin_popcountll(~(x) & ((x) - 1))

/* Every work-item calls these. After the first, each group of `threads_per_tile` work-items sees its writes. */
TP_RT_INLINE void tp_barrier(tp_rt_call *words, tp_u32 threads_per_tile) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

/* The word of the work-item whose index differs in the one bit `distance`. */
TP_RT_INLINE tp_u32 tp_shuffle_xor(tp_rt_call *words, tp_u32 word, tp_u32 distance) {
    barrier(CLK_LOCAL_MEM_FENCE);
    words[get_local_id(0)] = word;
    barrier(CLK_LOCAL_MEM_FENCE);
    return words[get_local_id(0) ^ distance];
}
