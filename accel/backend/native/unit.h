/* A compilation unit: the machine code of a module's functions, their constant pool, and what is
 * needed to link, load, unwind and list them. */
#ifndef TP_NATIVE_UNIT_H
#define TP_NATIVE_UNIT_H

#include "accel/backend/native/machine.h"
#include "accel/backend/native/native.h"

/* A function whose address is taken is preceded by so many bytes, which FuncAddr points to. They
 * jump to its C entry if it needs one, and otherwise do nothing. */
enum { TP_POINTER_PREFIX_SIZE = 8 };

typedef enum tp_symbol_kind : uint8_t {
    TP_SYMBOL_FUNCTION,
    TP_SYMBOL_LAUNCH_ENTRY, /* a tp_entry_code */
    TP_SYMBOL_C_ENTRY,      /* sets the context register for a caller in C */
    TP_SYMBOL_TASK,         /* a tp_rt_task */
} tp_symbol_kind;

/* Symbol i is for the function with index i. Those of the other kinds follow. */
typedef struct tp_symbol {
    const tp_func *fn;
    tp_symbol_kind kind;
    bool has_address;
    bool can_fail, checks_stack, uses_context, needs_stack_bounds, is_parallel, has_buffers;
    uint32_t task; /* of a function: its TP_SYMBOL_TASK, or 0 */
    uint32_t offset, size;
    uint32_t first_cfi, cfi_size; /* DWARF call frame instructions */
} tp_symbol;

/* A 32-bit field of the code that is relative to the end of its instruction. */
typedef struct tp_relocation {
    uint32_t offset, instruction_end;
    int32_t target; /* a displacement from `memory` */
    tp_memory_kind memory;
} tp_relocation;

/* A word of the pool that holds an address outside the unit. */
typedef struct tp_import {
    uint32_t offset;
    const char *name;    /* of a function or a global, */
    const tp_blob *blob; /* or else the data */
} tp_import;

typedef struct tp_line {
    uint32_t offset;
    tp_pos pos;
} tp_line;

/* What the code from `offset` on is for. */
typedef struct tp_code_origin {
    uint32_t offset;
    tp_origin origin;
    const char *edit; /* from tp_describe_edit, or NULL */
} tp_code_origin;

typedef TP_VEC(uint8_t) tp_bytes;

struct tp_native_unit {
    tp_context *ctx;
    tp_arena *arena;
    const tp_module *module;
    tp_native_options options;
    unsigned level; /* TP_X86_SSE2 and up */
    const int64_t *global_offsets;
    bool has_callbacks; /* C may call a function of the unit */
    tp_status status;

    TP_VEC(tp_symbol) symbols;
    uint32_t entry_symbol;
    tp_bytes code, pool, cfi;
    tp_map pool_offsets, import_offsets;
    uint32_t code_size_offset; /* 1 + the offset of a word in the pool that holds it, or 0 */
    TP_VEC(tp_relocation) relocations;
    TP_VEC(tp_import) imports;
    TP_VEC(uint32_t) code_addresses; /* the words of the pool that hold an offset in the code */
    TP_VEC(tp_line) lines;
    TP_VEC(tp_code_origin) origins;
    size_t stack_bytes, frame_bytes; /* as in tp_code_object */
};

/* The pool follows the code at a multiple of this, and the code starts at one. */
enum { TP_POOL_ALIGN = 64 };

static inline size_t tp_unit_get_pool_start(const tp_native_unit *unit) {
    return (unit->code.count + TP_POOL_ALIGN - 1) & -(size_t)TP_POOL_ALIGN;
}

/* unit.c. The first three return an offset in the pool. */

/* Zeroed bytes, aligned to a power of two. */
uint32_t tp_unit_reserve_pool(tp_native_unit *unit, size_t size, size_t align);

/* Equal constants share their bytes, which are aligned to their size, up to TP_POOL_ALIGN. */
uint32_t tp_unit_add_constant(tp_native_unit *unit, const void *bytes, size_t size);

uint32_t tp_unit_add_import(tp_native_unit *unit, const void *address, const char *name,
                            const tp_blob *blob);

uint32_t tp_unit_add_symbol(tp_native_unit *unit, const tp_func *fn, tp_symbol_kind kind);

/* The name that debuggers, profilers and listings show. */
const char *tp_unit_get_symbol_name(const tp_native_unit *unit, const tp_symbol *symbol);

/* Resolves the references within the unit, once all code has been emitted. */
void tp_unit_link(tp_native_unit *unit);

/* runtime.c: what generated code calls. */

/* A launch in progress on this thread. Its entry keeps the record in its frame. */
typedef struct tp_activation {
    struct tp_activation *outer;
    const void *code;
    tp_rt_call *call;
} tp_activation;

void tp_native_push_activation(tp_activation *activation, const void *code, tp_rt_call *call);
void tp_native_pop_activation(const tp_activation *activation);

/* The innermost call of `code` on this thread, or NULL. */
tp_rt_call *tp_native_find_call(const void *code);

/* tp_rt_alloc. */
void *tp_native_allocate(tp_rt_call *call, uint64_t size, uint64_t pointer_map);

/* Returned in two registers. */
typedef struct tp_word_pair {
    uint64_t first, second;
} tp_word_pair;

tp_word_pair tp_native_eval_pair(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z);

#endif
