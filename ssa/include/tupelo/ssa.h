/* Modules, functions, blocks and values: making, walking and editing them.
 *
 * A module belongs to a context and owns its functions; a function owns its blocks and values.
 * One thread at a time may use a context. A call that fails leaves a diagnostic there. */
#ifndef TUPELO_SSA_H
#define TUPELO_SSA_H

#include <tupelo/panic.h>
#include <tupelo/types.h>

typedef struct tp_module tp_module;
typedef struct tp_func tp_func;
typedef struct tp_global tp_global;

/* Handles within one function. Zero is none. */
typedef struct tp_value {
    uint32_t id;
} tp_value;

typedef struct tp_block {
    uint32_t id;
} tp_block;

typedef enum tp_op {
#define TP_OP(name, ...) TP_OP_##name,
#include <tupelo/ops.def>
#undef TP_OP
    TP_OP_COUNT,
    TP_OP_LIMIT = 4096 /* the ops of <tupelo/custom_op.h> are from TP_OP_COUNT up to this */
} tp_op;

typedef enum tp_block_kind {
    TP_BLOCK_OPEN,  /* not ended yet */
    TP_BLOCK_PLAIN, /* goes to its one successor */
    TP_BLOCK_IF,    /* to the first successor if its control is true, else to the second */
    TP_BLOCK_RET,   /* its control is the MakeResult of the results and mem */
    TP_BLOCK_EXIT,  /* its control is the mem of an op that never returns */
    /* To the successor whose index is its control, an unsigned integer, or to the last successor if
     * there is no such index. A block may be a successor any number of times. */
    TP_BLOCK_JUMP_TABLE,
} tp_block_kind;

typedef struct tp_ints {
    const int64_t *at;
    size_t count;
} tp_ints;

enum { TP_MAX_LISTS = 4, TP_MAX_RANK = 32 };

/* The attributes of an array op; ops.def names the lists. */
typedef struct tp_attrs {
    tp_func *func;
    tp_ints lists[TP_MAX_LISTS];
} tp_attrs;

typedef struct tp_blob {
    const void *bytes;
    size_t size;
} tp_blob;

/* What a value holds beside its arguments. Equal contents have equal `bits`. */
typedef union tp_aux {
    uint64_t bits;
    int64_t number;
    tp_func *func;
    tp_global *global;
    const tp_attrs *attrs; /* from tp_module_attrs */
    const tp_blob *blob;   /* from tp_module_blob */
} tp_aux;

/* NULL when memory runs out. Freeing the context frees its modules too. */
TP_API tp_module *tp_module_new(tp_context *ctx);
TP_API void tp_module_free(tp_module *module);
TP_API tp_context *tp_module_context(const tp_module *module);

/* The module's own copy of attributes or bytes; equal ones share it. NULL on failure. */
TP_API const tp_attrs *tp_module_attrs(tp_module *module, const tp_attrs *attrs);
TP_API const tp_blob *tp_module_blob(tp_module *module, const void *bytes, size_t size);

/* Functions come in the order in which they were added. */
TP_API size_t tp_module_func_count(const tp_module *module);
TP_API tp_func *tp_module_func_at(const tp_module *module, size_t index);
TP_API tp_func *tp_module_find(const tp_module *module, const char *name);

/* A parameter or a result. */
typedef struct tp_param {
    const tp_type *type;
    const char *name; /* may be NULL */
    /* Of a parameter: 1 + the index of the result that a caller may let overwrite it, or 0. */
    uint32_t donated_to;
} tp_param;

typedef struct tp_signature {
    const tp_param *params;
    size_t param_count;
    const tp_param *results;
    size_t result_count;
} tp_signature;

/* Adds a function without a body; a builder gives it one. The name must be new to the module. The
 * name and signature are copied. NULL on failure. */
TP_API tp_func *tp_func_new(tp_module *module, const char *name, tp_signature signature);

TP_API tp_module *tp_func_module(const tp_func *fn);
TP_API const char *tp_func_name(const tp_func *fn);
TP_API tp_signature tp_func_signature(const tp_func *fn);

typedef enum tp_inlining { TP_INLINE_AUTO, TP_INLINE_NEVER, TP_INLINE_ALWAYS } tp_inlining;

TP_API void tp_func_set_inlining(tp_func *fn, tp_inlining inlining);

/* Says that only the module's other functions use this one. tp_optimize may then change its
 * results, and frees it when none does. */
TP_API void tp_func_make_private(tp_func *fn);

/* Makes a function without a body stand for a C function. That may take up to 24 integers, bools
 * and pointers and 8 float32s and float64s, and return one such value or nothing. */
TP_API tp_status tp_func_bind(tp_func *fn, void (*address)(void));

/* Adds a variable that starts as zeros. Each executable has its own copy. The name must be new
 * among the module's globals. NULL on failure. */
TP_API tp_global *tp_global_new(tp_module *module, const char *name, const tp_type *type,
                                bool read_only);

/* Gives a global its first bytes, which are copied. */
TP_API tp_status tp_global_set_data(tp_global *global, const void *bytes, size_t size);

/* A word of a global that starts as an address. */
typedef struct tp_reloc {
    int64_t offset;
    tp_op op; /* TP_OP_GLOBAL_ADDR, TP_OP_FUNC_ADDR or TP_OP_DATA_ADDR */
    tp_aux target;
    int64_t addend;
} tp_reloc;

TP_API tp_status tp_global_add_reloc(tp_global *global, tp_reloc reloc);

#endif
