/* A parsed StableHLO module. Names are resolved; shapes may still be symbolic, and the elements of
 * constants are still text. */
#ifndef TP_HLO_TREE_H
#define TP_HLO_TREE_H

#include <tupelo/stablehlo.h>

#include "ir/stablehlo/syntax/format.h"
#include "ssa/core/eval.h"
#include "ssa/core/shape.h"

enum {
    TP_HLO_MAX_RANK = TP_MAX_RANK - 4, /* expansions add a few dimensions */
    TP_HLO_MAX_DEPTH = 100,            /* of regions, calls, attributes and tuples */
    TP_HLO_SYMBOLIC = -1,
};

#define TP_HLO_MAX_BYTES (INT64_C(1) << 50) /* of a tensor */

/* A tensor, or a tuple. A token is a tuple of nothing. */
typedef struct tp_hlo_type {
    const tp_type *leaf; /* NULL for a tuple */
    uint32_t count;      /* of dimensions or members */
    const int64_t *dims;
    const struct tp_hlo_type *members;
    const tp_hlo_emulation *emulation; /* if `leaf` only holds the element type */
} tp_hlo_type;

typedef TP_VEC(tp_hlo_type) tp_hlo_types;

static inline bool tp_hlo_is_quantized(const tp_hlo_type *type) {
    return type->emulation && type->emulation->scale_count;
}

typedef enum tp_hlo_attr_kind {
    TP_HLO_OPAQUE,
    TP_HLO_INTEGER, /* true and false too */
    TP_HLO_FLOAT,
    TP_HLO_TEXT, /* a string, a keyword or a symbol */
    TP_HLO_LIST,
    TP_HLO_DICTIONARY,
    TP_HLO_DENSE,
    TP_HLO_RESOURCE,
    TP_HLO_SIGNATURE,
    TP_HLO_BYTES, /* a resource that lies in bytecode */
} tp_hlo_attr_kind;

typedef struct tp_hlo_attr {
    tp_hlo_attr_kind kind;
    const char *name;     /* in a dictionary */
    const char *at, *end; /* in the source; of dense<...>, what is between the brackets */
    const char *text;     /* also a resource's key */
    int64_t integer;
    TP_VEC(struct tp_hlo_attr) items;
    const tp_hlo_type *type; /* of elements; of a signature, the tuple (parameters, results) */
} tp_hlo_attr;

/* Values are numbered within their function, in the order in which they are defined. */
typedef struct tp_hlo_region {
    uint32_t first_param, param_count;
    TP_VEC(struct tp_hlo_op *) ops; /* the last one returns */
} tp_hlo_region;

typedef struct tp_hlo_op {
    const struct tp_hlo_rule *rule;
    const char *at;
    TP_VEC(uint32_t) operands;
    uint32_t first_inner; /* the values that its regions define start here */
    uint32_t first_result, result_count;
    tp_hlo_attr attrs;
    TP_VEC(tp_hlo_region) regions;
} tp_hlo_op;

typedef struct tp_hlo_func {
    const tp_stablehlo *program;
    const char *name, *at;
    bool is_public;
    tp_hlo_region body;  /* has no ops in a declaration */
    tp_hlo_types values; /* as declared; the parameters come first */
    tp_hlo_types results;
    tp_hlo_attr param_attrs, result_attrs; /* lists of dictionaries */
} tp_hlo_func;

struct tp_stablehlo {
    tp_context *ctx;
    tp_arena arena;
    const tp_source *source;
    TP_VEC(tp_hlo_func *) funcs;
    tp_map func_names, resources, rules;
    bool has_several_devices; /* by its numbers of partitions and replicas, or by a mesh */
};

/* Reading and importing stop at the first error, with a jump to the function that began the work.
 */
typedef struct tp_hlo_exit {
    tp_context *ctx;
    jmp_buf landing;
} tp_hlo_exit;

[[noreturn]] void tp_hlo_stop(tp_hlo_exit *exit, tp_status status, tp_pos pos, const char *format,
                              ...) __attribute__((format(printf, 4, 5)));

/* attribute.c: an entry of a dictionary, or of the dimension numbers or configuration in it.
 * `names` are separated by `|`, as the pretty and the generic form often differ. NULL if absent. */
const tp_hlo_attr *tp_hlo_find_attr(const tp_hlo_attr *dictionary, const char *names);

/* type.c */
const char *tp_hlo_element_name(const tp_type *leaf); /* NULL if it has none */
const char *tp_hlo_get_stored_element_name(const tp_hlo_type *type);
const char *tp_hlo_type_text(tp_arena *arena, const tp_hlo_type *type);

/* Whether two types can be the same once their symbolic dimensions are known. */
bool tp_hlo_types_agree(const tp_hlo_type *a, const tp_hlo_type *b);
bool tp_hlo_is_symbolic(const tp_hlo_type *type);

/* dense.c: whether a constant is given as bytes, and not as numbers. */
bool tp_hlo_is_raw_constant(const tp_hlo_attr *constant);

/* The elements of a constant, as a block of the heap. *count is 1 if they are all alike.
 */
void *tp_hlo_decode(tp_hlo_exit *exit, const tp_stablehlo *program, const tp_hlo_attr *constant,
                    int64_t *count);

#endif
