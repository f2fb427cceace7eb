/* A type's representation, and unchecked inline accessors for the rest of the library. Other
 * folders use the accessors and never the fields. */
#ifndef TP_TYPES_TYPE_H
#define TP_TYPES_TYPE_H

#include <tupelo/named.h>

#include "types/base/context.h"

enum {
    TP_NAMED = 1 << 0,     /* a tp_named; so are the basic types, as in Go's compiler */
    TP_DECLARED = 1 << 1,  /* made by tp_type_declare */
    TP_UNDEFINED = 1 << 2, /* declared, and not yet defined */
    TP_UNSIZED = 1 << 3,   /* it is, or holds by value, an undefined or broken type */
    TP_BROKEN = 1 << 4,    /* found invalid when a part of it was defined */
    TP_NO_STORAGE = 1 << 5,
    TP_NOT_IN_HEAP = 1 << 6,
    TP_INCOMPARABLE = 1 << 7,
    TP_VARIADIC = 1 << 8,
};

/* What follows this header depends on the kind. A map's key is next to its element. The members of
 * a func, tuple, results, struct or interface come next; the last two go on with their labels, and
 * a struct then with its offsets, but only in the canonical twin. */
struct tp_type {
    const tp_type *canonical; /* the same type without byte, rune and any */
    uint32_t hash;
    uint8_t kind;
    uint8_t align;
    uint8_t int_registers, float_registers; /* UINT8_MAX if it cannot go in registers */
    uint64_t flags : 12;
    uint64_t depth : 12;
    uint64_t member_count : 20;
    uint64_t detail : 20; /* a func's parameters, an array's rank, a channel's direction */
    int64_t size;
    union {
        const tp_type *elem;
        const tp_type *const *members;
    };
};

typedef struct tp_array_type {
    tp_type type;
    int64_t length, count;
    const tp_type *leaf;
} tp_array_type;

typedef struct tp_string {
    const char *at; /* followed by a zero byte */
    size_t length;
} tp_string;

struct tp_package {
    tp_string path, name;
    tp_string prefix; /* the path as symbol names spell it */
    uint32_t hash;
    uint32_t edition;
    uint32_t claims;
    bool local, is_shape;
};

struct tp_label {
    tp_string name, tag, quoted_tag;
    const tp_package *package;
    struct tp_label *bare; /* the same name, not embedded and without a tag */
    uint64_t last_seen;    /* finds repeated names; written under the universe's lock */
    uint32_t hash;
    bool exported, embedded, blank;
};

/* The label of an identifier. Needs a guard. */
const tp_label *tp_label_for(tp_context *ctx, const tp_package *package, tp_string name,
                             tp_string tag, bool embedded);

/* The pseudo-package of the compiler's shapes, the types that generic code is compiled for. A
 * shape's name is the text of a type, and not an identifier. */
#define TP_SHAPE_PACKAGE "go.shape"

/* Once defined, its header repeats that of its underlying type. */
typedef struct tp_named {
    tp_array_type as;
    const tp_type *underlying;
    const tp_package *package;
    tp_string name;     /* with its arguments and its scope: Box[int]·2 */
    size_t base_length; /* of Box */
    size_t scope_start; /* of ·2; the name's length if there is none */
    uint32_t argument_count, name_depth, method_count;
    const tp_type *const *arguments;
    const tp_method *methods;
} tp_named;

/* Sets of kinds, as masks. */
#define TP_KIND_BIT(kind) (UINT64_C(1) << (kind))
#define TP_SIGNED_KINDS                                                     \
    (TP_KIND_BIT(TP_INT8) | TP_KIND_BIT(TP_INT16) | TP_KIND_BIT(TP_INT32) | \
     TP_KIND_BIT(TP_INT64) | TP_KIND_BIT(TP_INT))
#define TP_UNSIGNED_KINDS                                                      \
    (TP_KIND_BIT(TP_UINT8) | TP_KIND_BIT(TP_UINT16) | TP_KIND_BIT(TP_UINT32) | \
     TP_KIND_BIT(TP_UINT64) | TP_KIND_BIT(TP_UINT) | TP_KIND_BIT(TP_UINTPTR))
#define TP_INTEGER_KINDS (TP_SIGNED_KINDS | TP_UNSIGNED_KINDS)
#define TP_HALF_KINDS (TP_KIND_BIT(TP_FLOAT16) | TP_KIND_BIT(TP_BFLOAT16))
#define TP_FLOAT_KINDS (TP_HALF_KINDS | TP_KIND_BIT(TP_FLOAT32) | TP_KIND_BIT(TP_FLOAT64))
#define TP_COMPLEX_KINDS (TP_KIND_BIT(TP_COMPLEX64) | TP_KIND_BIT(TP_COMPLEX128))
#define TP_NUMBER_KINDS (TP_INTEGER_KINDS | TP_FLOAT_KINDS)
#define TP_SCALAR_KINDS (TP_NUMBER_KINDS | TP_KIND_BIT(TP_BOOL))

static inline bool tp_is(const tp_type *type, uint64_t kinds) {
    return kinds >> type->kind & 1;
}

#define TP_ELEM_KINDS                                                          \
    (TP_KIND_BIT(TP_POINTER) | TP_KIND_BIT(TP_SLICE) | TP_KIND_BIT(TP_ARRAY) | \
     TP_KIND_BIT(TP_CHAN) | TP_KIND_BIT(TP_MAP))

static inline const tp_type *tp_basic(const tp_context *ctx, tp_kind kind) {
    return ctx->basic_types[kind];
}

static inline tp_kind tp_kind_of(const tp_type *type) {
    return (tp_kind)type->kind;
}

/* One pointer for all identical types: the key to use in a table. */
static inline const tp_type *tp_canonical_of(const tp_type *type) {
    return type->canonical;
}

static inline uint32_t tp_hash_of(const tp_type *type) {
    return type->hash;
}

static inline bool tp_same(const tp_type *a, const tp_type *b) {
    return a->canonical == b->canonical;
}

/* NULL unless the type is named or basic. */
static inline const tp_named *tp_named_of(const tp_type *type) {
    return type->flags & TP_NAMED ? (const tp_named *)type : NULL;
}

static inline const tp_type *tp_underlying_of(const tp_type *type) {
    return type->flags & TP_NAMED ? ((const tp_named *)type)->underlying : type;
}

static inline bool tp_has_storage(const tp_type *type) {
    return !(type->flags & (TP_NO_STORAGE | TP_UNSIZED));
}

/* Zero for a type without storage. */
static inline int64_t tp_size_of(const tp_type *type) {
    return type->size;
}

static inline int64_t tp_align_of(const tp_type *type) {
    return type->align;
}

int64_t tp_ptrdata_of(const tp_type *type);

static inline const tp_type *tp_elem_of(const tp_type *type) {
    return tp_is(type, TP_ELEM_KINDS) ? type->elem : NULL;
}

static inline const tp_type *tp_key_of(const tp_type *map) {
    return *(const tp_type *const *)(tp_underlying_of(map) + 1);
}

static inline int64_t tp_length_of(const tp_type *array) {
    return array->kind == TP_ARRAY ? ((const tp_array_type *)array)->length : 0;
}

static inline uint32_t tp_rank_of(const tp_type *type) {
    return type->kind == TP_ARRAY ? type->detail : 0;
}

static inline const tp_type *tp_leaf_of(const tp_type *type) {
    return type->kind == TP_ARRAY ? ((const tp_array_type *)type)->leaf : type;
}

static inline int64_t tp_count_of(const tp_type *type) {
    return type->kind == TP_ARRAY ? ((const tp_array_type *)type)->count : 1;
}

static inline uint32_t tp_arity_of(const tp_type *type) {
    return type->member_count;
}

static inline const tp_type *tp_member_of(const tp_type *type, size_t index) {
    return type->members[index];
}

static inline uint32_t tp_param_count_of(const tp_type *func) {
    return func->detail;
}

/* Of a struct or an interface. */
static inline const tp_label *const *tp_labels_of(const tp_type *type) {
    return (const tp_label *const *)(tp_underlying_of(type)->canonical + 1) + type->member_count;
}

/* The first field's offset is always zero, so its slot holds the struct's pointer data. */
static inline int64_t *tp_offsets_of(const tp_type *record) {
    return (int64_t *)(tp_labels_of(record) + record->member_count);
}

static inline int64_t tp_offset_of(const tp_type *record, size_t index) {
    return index ? tp_offsets_of(record)[index] : 0;
}

#endif
