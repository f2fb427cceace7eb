
/* What both kinds of GPU need, before the scalar routines. */
#define TP_ON_GPU
#define TP_ALIGNED __attribute__((aligned(16)))
#define TP_MUL_ADD(fused, x, y, z) fused(x, y, z)
#define __builtin_expect(condition, likely) (condition)
#define __builtin_islessgreater(x, y) ((x) < (y) || (x) > (y))
typedef TP_GLOBAL char *tp_ptr;

/* Tensors of several types share one allocation. */
typedef tp_u8 __attribute__((may_alias)) tp_uchar;
typedef tp_u16 __attribute__((may_alias)) tp_ushort;
typedef tp_u32 __attribute__((may_alias)) tp_uint;
typedef tp_u64 __attribute__((may_alias)) tp_ulong;
typedef float __attribute__((may_alias)) tp_float;
typedef double __attribute__((may_alias)) tp_double;

