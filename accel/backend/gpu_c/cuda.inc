/* What CUDA C++ needs in order to read the C that tupelo writes. */
#pragma nv_diag_suppress 177, 550 /* what is never used */
#define TP_RT_INLINE static __device__ __forceinline__
#define TP_GLOBAL
#define TP_LOCAL
#define TP_PRIVATE
#define TP_SHARED __shared__
#define TP_KERNEL extern "C" __global__ __launch_bounds__(TP_BLOCK_THREADS)
#define TP_BLOCK_ID blockIdx.x
#define TP_THREAD_ID threadIdx.x
#define TP_MATH(name, single) single
#define _Bool bool
typedef signed char tp_i8;
typedef short tp_i16;
typedef int tp_i32;
typedef long long tp_i64;
typedef unsigned char tp_u8;
typedef unsigned short tp_u16;
typedef unsigned tp_u32;
typedef unsigned long long tp_u64;
typedef tp_u32 tp_rt_call; /* a word for each thread of the block */
#define tp_f32_bits __float_as_uint
#define tp_f32_from_bits __uint_as_float
#define tp_f64_bits(x) ((tp_u64)__double_as_longlong(x))
#define tp_f64_from_bits(x) __longlong_as_double((tp_i64)(x))
#define __builtin_popcount __popc
#define __builtin_popcountll __popcll
#define __builtin_clz __clz
#define __builtin_clzll __clzll
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)

#if __CUDA_ARCH__ >= 800
/* These give NaN for a NaN, and put -0 below +0. */
#define TP_HAS_F32_ORDER
#define TP_F32_ORDER(name)                                                 \
    TP_RT_INLINE float tp_f32_##name(float x, float y) {                   \
        asm(#name ".NaN.f32 %0, %1, %2;" : "=f"(x) : "f"(x), "f"(y));      \
        return x;                                                          \
    }
TP_F32_ORDER(min)
TP_F32_ORDER(max)
#endif

/* Every thread of the block calls these. After the first, each group of `threads_per_tile` threads sees its writes. */
TP_RT_INLINE void tp_barrier(tp_rt_call *words, tp_u32 threads_per_tile) {
    if (threads_per_tile <= 32)
        __syncwarp();
    else
        __syncthreads();
}

/* The word of the thread whose index differs in the one bit `distance`. */
TP_RT_INLINE tp_u32 tp_shuffle_xor(tp_rt_call *words, tp_u32 word, tp_u32 distance) {
    if (distance < 32)
        return __shfl_xor_sync(0xffffffffu, word, (int)distance);
    __syncthreads();
    words[threadIdx.x] = word;
    __syncthreads();
    return words[threadIdx.x ^ distance];
}
