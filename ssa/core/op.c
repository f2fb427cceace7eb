#include "ssa/core/op.h"

#include "ssa/core/parts.h"

enum {
    PURE = TP_PURE,
    PINNED = TP_PINNED,
    READS = TP_READS,
    WRITES = TP_WRITES,
    CONSTANT = TP_CONSTANT,
    COMMUTES = TP_COMMUTES,
    COSTLY = TP_COSTLY,
    ELEMENTWISE = TP_PURE | TP_ELEMENTWISE,
    MATH = ELEMENTWISE | TP_COSTLY | TP_MATH,
    ARRAY = TP_PURE | TP_ARRAY_OP,
    COMPARES = ELEMENTWISE | TP_COMPARES,
    MAKES = TP_PURE | TP_MAKES,
    SELECTS = TP_PURE | TP_SELECTS,
    PAIR = TP_PURE | TP_PAIR,
    ATOMIC = TP_ATOMIC,
    CHECKS = TP_WRITES | TP_CHECKS,
};

#define KINDS_ANY UINT64_MAX
#define KINDS_BOOL TP_KIND_BIT(TP_BOOL)
#define KINDS_INTEGER TP_INTEGER_KINDS
#define KINDS_FLOAT TP_FLOAT_KINDS
#define KINDS_NUMBER TP_NUMBER_KINDS
#define KINDS_SCALAR TP_SCALAR_KINDS
#define KINDS_BITWISE (KINDS_INTEGER | KINDS_BOOL)
#define KINDS_POINTER TP_POINTER_KINDS
#define KINDS_ADDRESS TP_ADDRESS_KINDS
#define KINDS_UNSIGNED TP_UNSIGNED_KINDS
#define KINDS_UINT32 TP_KIND_BIT(TP_UINT32)
#define KINDS_EQUABLE TP_WORD_KINDS

const tp_op_info tp_ops[TP_OP_COUNT] = {
#define TP_OP(name, text, arity, aux, typing, kinds, flags, lists) \
    {text, lists, KINDS_##kinds, flags, arity, TP_AUX_##aux},
#include <tupelo/ops.def>
#undef TP_OP
};

size_t tp_bare_name_length(const char *at) {
    return strspn(at, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$");
}
