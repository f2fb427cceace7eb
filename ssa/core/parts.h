/* Types as the SSA sorts them: words, which fit a register, and values made of parts. */
#ifndef TP_SSA_PARTS_H
#define TP_SSA_PARTS_H

#include <tupelo/ssa.h>

#include "types/type.h"

#define TP_POINTER_KINDS (TP_KIND_BIT(TP_POINTER) | TP_KIND_BIT(TP_UNSAFE_POINTER))
#define TP_ADDRESS_KINDS \
    (TP_POINTER_KINDS | TP_KIND_BIT(TP_FUNC) | TP_KIND_BIT(TP_MAP) | TP_KIND_BIT(TP_CHAN))
#define TP_WORD_KINDS (TP_SCALAR_KINDS | TP_ADDRESS_KINDS)
#define TP_MULTIPLE_KINDS (TP_KIND_BIT(TP_TUPLE) | TP_KIND_BIT(TP_RESULTS))

static inline bool tp_is_mem(const tp_type *type) {
    return tp_kind_of(type) == TP_MEM;
}

static inline bool tp_is_array(const tp_type *type) {
    return tp_kind_of(type) == TP_ARRAY;
}

static inline bool tp_is_storable(const tp_type *type) {
    return tp_kind_of(type) < TP_MEM && tp_has_storage(type);
}

/* Zero unless the type is a vector whose leaf has one of the kinds. It may be NULL. */
static inline int64_t tp_lanes_of(const tp_type *type, uint64_t kinds) {
    if (!type || tp_rank_of(type) != 1 || !tp_is(tp_leaf_of(type), kinds))
        return 0;
    int64_t lanes = tp_length_of(type);
    return lanes >= 2 && lanes <= 64 && !(lanes & (lanes - 1)) ? lanes : 0;
}

/* The op that makes a value of this type from its parts, or TP_OP_INVALID. */
tp_op tp_make_op(const tp_type *type);

/* The op that reads a part; it takes the index as its aux if it has one. */
tp_op tp_select_op(const tp_type *type, int64_t index);

int64_t tp_part_count(const tp_type *type);
const tp_type *tp_part_type(tp_context *ctx, const tp_type *type, int64_t index);

/* In bytes, of a storable type. */
int64_t tp_part_offset(const tp_type *type, int64_t index);

/* The type with the shape of `shape` and another leaf. */
const tp_type *tp_with_leaf(tp_context *ctx, const tp_type *shape, const tp_type *leaf);

bool tp_same_shape(const tp_type *a, const tp_type *b);

#endif
