/* What the op table says about each op. */
#ifndef TP_SSA_OP_H
#define TP_SSA_OP_H

#include <tupelo/ssa.h>

typedef enum tp_aux_kind {
    TP_AUX_NONE,
    TP_AUX_NUMBER,
    TP_AUX_BITS,
    TP_AUX_FUNC,
    TP_AUX_ATTRS,
    TP_AUX_BLOB,
    TP_AUX_GLOBAL,
} tp_aux_kind;

enum {
    TP_PURE = 1 << 0,     /* depends only on its arguments, so it may move, merge or go */
    TP_PINNED = 1 << 1,   /* has no effect, but belongs where it is and equals no other value */
    TP_READS = 1 << 2,    /* takes mem last */
    TP_WRITES = 1 << 3,   /* takes mem last, and gives mem or results that end in it */
    TP_CONSTANT = 1 << 4, /* lives in the entry block */
    TP_COMMUTES = 1 << 5,
    TP_ELEMENTWISE = 1 << 6,
    TP_COSTLY = 1 << 7,   /* worth storing rather than computing twice */
    TP_MATH = 1 << 8,     /* not rounded alike everywhere */
    TP_ARRAY_OP = 1 << 9, /* defined in ssa/array */
    TP_MAKES = 1 << 10,   /* puts a value together from its parts */
    TP_SELECTS = 1 << 11, /* reads one part */
    TP_PAIR = 1 << 12,    /* arithmetic with two results */
    TP_CHECKS = 1 << 13,  /* takes and gives mem, but changes no memory */
    TP_COMPARES = 1 << 14,
    TP_ATOMIC = 1 << 15,
};

typedef struct tp_op_info {
    const char *text;
    const char *list_names; /* separated by spaces */
    uint64_t kinds;
    uint32_t flags;
    int8_t arity; /* with mem; -1 for any */
    uint8_t aux;  /* a tp_aux_kind */
} tp_op_info;

extern const tp_op_info tp_ops[TP_OP_COUNT];

/* The length of the name without quotes that starts here, or zero. */
size_t tp_bare_name_length(const char *at);

static inline bool tp_op_is(tp_op op, uint32_t flags) {
    return tp_ops[op].flags & flags;
}

static inline bool tp_op_is_packed_dot(tp_op op) {
    return op == TP_OP_DOT2_I16 || op == TP_OP_DOT4_U8I8 || op == TP_OP_DOT2_BF16;
}

#endif
