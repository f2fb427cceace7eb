/* The IR as the library itself sees it.
 *
 * Values and blocks are rows of their function's arrays, so a pointer to one dies with the next one
 * added; argument lists move only when a builder finishes. Row 0 of each is a harmless blank. A
 * block's values are in execution order, phis first. Only tp_builder_edit keeps use lists: to
 * replace a value, make it a Copy. */
#ifndef TP_SSA_IR_H
#define TP_SSA_IR_H

#include "ssa/core/op.h"
#include "ssa/core/parts.h"
#include "ssa/core/rules.h"

typedef struct tp_node {
    const tp_type *type;
    tp_aux aux;
    tp_value
        *args; /* in a row, the first two can be read whatever the count: see tp_get_arg_pair */
    uint32_t arg_count;
    tp_op op;
    tp_block block; /* none once removed */
    tp_pos pos;
    tp_value previous, next;
} tp_node;

/* One end of an edge: the block at the other end, and the edge's place in that block's list. */
typedef struct tp_edge {
    tp_block block;
    uint32_t index;
} tp_edge;

typedef struct tp_block_data {
    tp_block_kind kind;
    bool removed;
    bool is_unlikely; /* a hint that it seldom runs */
    tp_value control;
    tp_pos pos;
    tp_value first, last;
    uint32_t succ_count;
    tp_edge *succs;        /* with capacity for at least two */
    TP_VEC(tp_edge) preds; /* a phi has one argument for each */
} tp_block_data;

enum {
    /* Its arrays are vectors, and it holds only the ops of lowered code. */
    TP_FUNC_KERNEL = 1 << 0,
    /* It reaches its arguments and results by address, and returns only mem. */
    TP_FUNC_BUFFERS = 1 << 1,
    /* Only other functions use it, so it goes when none does. */
    TP_FUNC_PRIVATE = 1 << 2,
    TP_FUNC_NO_INLINE = 1 << 3,
    TP_FUNC_ALWAYS_INLINE = 1 << 4,
    /* Its C function takes the tp_rt_call first, through which it may allocate and fail. */
    TP_FUNC_TAKES_CALL = 1 << 5,
    /* A call whose results it returns at once reuses its frame; see tp_find_tail_call. */
    TP_FUNC_TAIL_CALLS = 1 << 6,
};

typedef struct tp_value_name {
    tp_value value;
    const char *name;
} tp_value_name;

typedef TP_VEC(tp_value_name) tp_value_names;

struct tp_func {
    tp_context *ctx;
    tp_module *module;
    const char *name;
    uint32_t index; /* in the module */
    uint32_t flags;
    uint32_t settled_passes; /* in a run of passes: a bit for each that would change nothing */
    tp_pos pos;
    tp_signature signature;
    const tp_type *call_type; /* results(T..., mem) */
    void (*native)(void);     /* the C function that one without a body stands for */

    /* Of a TP_FUNC_BUFFERS function: its workspace is `shared_bytes`, then `scratch_bytes` for each
     * thread, and starts at a multiple of TP_BUFFER_ALIGN, as each part does. */
    int64_t shared_bytes, scratch_bytes;

    struct tp_builder *editor; /* from tp_builder_edit, while it is open */

    tp_arena arena;       /* argument and predecessor lists */
    struct tp_slab *slab; /* that holds what of the body has not grown since it was packed */
    tp_node *nodes;
    tp_block_data *blocks;
    uint32_t node_count, node_capacity;
    uint32_t block_count, block_capacity; /* no blocks: no body */
    tp_value_names value_names;           /* see names.h */
};

struct tp_global {
    tp_module *module;
    const char *name;
    uint32_t index; /* in the module */
    bool read_only;
    const tp_type *type;
    const tp_blob *data; /* its first bytes, or NULL */
    TP_VEC(tp_reloc) relocs;
};

/* The rows of the last body that was packed, for the next to grow in. */
typedef struct tp_spare_rows {
    tp_node *nodes;
    tp_block_data *blocks;
    uint32_t node_capacity, block_capacity;
} tp_spare_rows;

typedef struct tp_pos_range {
    tp_pos first;
    size_t length;
} tp_pos_range;

struct tp_module {
    tp_context *ctx;
    tp_arena arena;
    TP_VEC(tp_func *) funcs;
    TP_VEC(tp_global *) globals;
    tp_map names, global_names, attrs, blobs, value_names;
    TP_VEC(tp_pos_range) parsed_ranges; /* of the IR text that it has read */
    tp_map annotated_lines;             /* from a position in those to a tp_location */
    TP_VEC(void *) adopted;             /* the bytes of large blobs */
    struct tp_slab *slab;
    tp_spare_rows spare;
    uint64_t rule_counts[TP_RULE_COUNT];
};

enum { TP_BUFFER_ALIGN = 64 };

/* The buffer in a block that has TP_BUFFER_ALIGN bytes to spare. */
static inline char *tp_buffer_in(void *block) {
    return (char *)block + (-(uintptr_t)block & (TP_BUFFER_ALIGN - 1));
}

/* The most parameters of each sort that a bound C function may have. */
enum { TP_NATIVE_WORDS = 24, TP_NATIVE_FLOATS = 8 };

#define TP_NO_VALUE ((tp_value){})
#define TP_NO_BLOCK ((tp_block){})
#define TP_NO_AUX ((tp_aux){})
#define TP_ENTRY ((tp_block){1})

/* Expands to the two arguments `const tp_value *, size_t`. */
#define TP_ARGS(...) (tp_value[]){__VA_ARGS__}, sizeof((tp_value[]){__VA_ARGS__}) / sizeof(tp_value)

static inline tp_node *tp_node_of(const tp_func *fn, tp_value value) {
    return &fn->nodes[value.id];
}

static inline tp_block_data *tp_block_of(const tp_func *fn, tp_block block) {
    return &fn->blocks[block.id];
}

static inline const tp_type *tp_type_of(const tp_func *fn, tp_value value) {
    return fn->nodes[value.id].type;
}

static inline tp_op tp_op_of(const tp_func *fn, tp_value value) {
    return fn->nodes[value.id].op;
}

static inline tp_value tp_arg_of(const tp_func *fn, tp_value value, size_t index) {
    return fn->nodes[value.id].args[index];
}

typedef struct tp_arg_pair {
    uint32_t first, second;
} tp_arg_pair;

/* The ids of a row's first two arguments, and 0 for those that it lacks. A loop over so few would
 * mispredict its end. */
static inline tp_arg_pair tp_get_arg_pair(const tp_node *row) {
    return (tp_arg_pair){row->args[0].id & -(uint32_t)(row->arg_count > 0),
                         row->args[1].id & -(uint32_t)(row->arg_count > 1)};
}

static inline tp_value tp_skip_copies(const tp_func *fn, tp_value value) {
    while (tp_op_of(fn, value) == TP_OP_COPY)
        value = tp_arg_of(fn, value, 0);
    return value;
}

static inline bool tp_has_body(const tp_func *fn) {
    return fn->block_count;
}

/* The function that a value calls or applies, or NULL. */
static inline tp_func *tp_callee_of(const tp_node *node) {
    tp_aux_kind kind = tp_ops[node->op].aux;
    return kind == TP_AUX_FUNC    ? node->aux.func
           : kind == TP_AUX_ATTRS ? node->aux.attrs->func
                                  : NULL;
}

/* Which part a TP_SELECTS value reads. */
static inline int64_t tp_part_read_by(const tp_node *node) {
    switch (node->op) {
    case TP_OP_SELECT1:
    case TP_OP_SLICE_LEN:
    case TP_OP_STRING_LEN:
    case TP_OP_I_DATA:
    case TP_OP_COMPLEX_IMAG: return 1;
    case TP_OP_SLICE_CAP: return 2;
    default: return node->aux.number;
    }
}

/* The mem that a TP_READS or TP_WRITES value takes. */
static inline tp_value tp_mem_arg(const tp_node *node) {
    return node->args[node->arg_count - 1];
}

/* The block by whose end, or in which, an argument must have been computed. */
static inline tp_block tp_use_block(const tp_func *fn, const tp_node *node, uint32_t index) {
    return node->op == TP_OP_PHI ? tp_block_of(fn, node->block)->preds.at[index].block
                                 : node->block;
}

/* The index of the successor that an If or JumpTable block takes if its control has these bits. */
static inline uint32_t tp_block_get_taken_succ(const tp_block_data *data, uint64_t control_bits) {
    if (data->kind == TP_BLOCK_IF)
        return !control_bits;
    return control_bits < data->succ_count ? (uint32_t)control_bits : data->succ_count - 1;
}

static inline bool tp_block_is_branch(const tp_block_data *data) {
    return data->kind == TP_BLOCK_IF || data->kind == TP_BLOCK_JUMP_TABLE;
}

/* Visits the values that are in a block, by id, with those added on the way. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_NODE(value, fn)                                         \
    for (tp_value value = {1}; value.id < (fn)->node_count; value.id++) \
        if (tp_node_of(fn, value)->block.id)

/* Visits the blocks that are not removed, by id, with those added on the way. */
#define TP_EACH_BLOCK(block, fn)                                              \
    for (tp_block block = TP_ENTRY; block.id < (fn)->block_count; block.id++) \
        if (!tp_block_of(fn, block)->removed)

/* The value being visited may be removed or moved. */
#define TP_EACH_VALUE(value, fn, block)                                \
    for (tp_value value = tp_block_of(fn, block)->first, value##_next; \
         value##_next = tp_node_of(fn, value)->next, value.id; value = value##_next)

#define TP_EACH_PHI(value, fn, block)                                                  \
    for (tp_value value = tp_block_of(fn, block)->first, value##_next;                 \
         value##_next = tp_node_of(fn, value)->next, tp_op_of(fn, value) == TP_OP_PHI; \
         value = value##_next)
// NOLINTEND(bugprone-macro-parentheses)

/* module.c */

/* As tp_func_new, for a private function named `stem`, or `stem.N` if that is taken. */
tp_func *tp_func_new_private(tp_module *module, const char *stem, tp_signature signature);

/* The caller brings the function's returns and calls into line. */
void tp_func_set_results(tp_func *fn, const tp_param *results, size_t count);

/* The type of the MakeResult that a Ret block has. */
const tp_type *tp_return_type(const tp_func *fn);

/* For a front end that learns a function's results while building it: before the first return, and
 * while nothing calls it. The parameters' types must stay. A failure leaves a diagnostic. */
void tp_func_set_signature(tp_func *fn, tp_signature signature);

/* Frees a function that nothing refers to. Later functions move down by one index. */
void tp_func_delete(tp_func *fn);

/* A blob that takes over a block of the context's heap instead of copying it. */
const tp_blob *tp_module_adopt_blob(tp_module *module, void *bytes, size_t size);

/* Frees the functions whose entries, by index, are false; nothing that stays refers to them. */
void tp_module_keep_funcs(tp_module *module, const bool *keep);

/* global.c */

/* Whether a function, or a CallIndirect, has a signature that tp_func_bind allows. Only then can C
 * call it through its address, or be called by it. */
bool tp_func_has_c_signature(const tp_func *fn);
bool tp_is_c_call(const tp_func *fn, const tp_node *call);

/* storage.c */

/* Gives a function an empty entry block. */
void tp_func_start_body(tp_func *fn);
void tp_func_drop_body(tp_func *fn);

/* Moves a finished body to where it takes less room, lists and all. */
void tp_func_pack(tp_func *fn);

/* Gives a function without a body a packed copy of another's. */
void tp_func_pack_from(tp_func *fn, const tp_func *from);

/* Asks for all of a small body at once, which is far quicker than missing the cache along its
 * lists. */
void tp_func_prefetch(const tp_func *fn);

void *tp_rows_grow(tp_func *fn, void *rows, uint32_t *capacity, size_t size);
void tp_module_free_storage(tp_module *module);

/* graph.c: editing, with no checks. */

tp_block tp_block_add(tp_func *fn);

/* Gives a block that has no successors capacity for `count` of them. */
void tp_block_reserve_succs(tp_func *fn, tp_block block, size_t count);

/* The caller gives the phis of `to` an argument for the new edge. */
void tp_edge_add(tp_func *fn, tp_block from, tp_block to);

/* Removes an edge and the phi arguments for it. The last edge of each list takes its place. */
void tp_edge_remove(tp_func *fn, tp_block from, uint32_t succ_index);

/* Makes an edge lead to another block, whose phis the caller then gives an argument. */
void tp_edge_redirect(tp_func *fn, tp_block from, uint32_t succ_index, tp_block to);

/* Gives `to`, which is open, the ending and the successors of `from`, which becomes open. */
void tp_block_move_end(tp_func *fn, tp_block from, tp_block to);

/* Moves what follows `last` in its block, and the block's ending, to a new block. */
tp_block tp_block_split(tp_func *fn, tp_value last);

/* Puts an empty block on an edge. */
tp_block tp_edge_split(tp_func *fn, tp_block from, uint32_t succ_index);

/* Ends an open block with a jump. */
void tp_block_jump(tp_func *fn, tp_block from, tp_block to);

/* Turns an If or JumpTable block into a jump to one of its successors. */
void tp_block_keep_succ(tp_func *fn, tp_block block, uint32_t succ_index);

static inline tp_value *tp_args_new(tp_func *fn, const tp_value *args, size_t count) {
    tp_value *copy = tp_arena_take(&fn->arena, count > 2 ? count : 2, sizeof *copy);
    if (args && count == 2)
        return copy[0] = args[0], copy[1] = args[1], copy;
    copy[0] = copy[1] = TP_NO_VALUE;
    for (size_t i = 0; i < count; i++)
        copy[i] = args ? args[i] : TP_NO_VALUE;
    return copy;
}

/* Whether tp_node_add of two arguments would allocate nothing from the heap. */
static inline bool tp_has_capacity_for_binary(const tp_func *fn) {
    return fn->node_count < fn->node_capacity &&
           fn->arena.left > 2 * sizeof(tp_value) + TP_RED_ZONE;
}

/* A value in no block yet. NULL `args` leaves the arguments zero. */
static inline tp_value tp_node_add(tp_func *fn, tp_op op, const tp_type *type, const tp_value *args,
                                   size_t count, tp_aux aux, tp_pos pos) {
    tp_value *kept = tp_args_new(fn, args, count);
    if (fn->node_count == fn->node_capacity)
        fn->nodes = tp_rows_grow(fn, fn->nodes, &fn->node_capacity, sizeof *fn->nodes);
    /* Every field is named, or a compiler may first clear the row with a slow string instruction.
     */
    fn->nodes[fn->node_count] =
        (tp_node){type, aux, kept, (uint32_t)count, op, TP_NO_BLOCK, pos, TP_NO_VALUE, TP_NO_VALUE};
    return (tp_value){fn->node_count++};
}

/* Links a value into a block after `previous`, or first if that is none. */
static inline void tp_node_link(tp_func *fn, tp_value value, tp_block block, tp_value previous) {
    tp_block_data *data = tp_block_of(fn, block);
    tp_value *before = previous.id ? &tp_node_of(fn, previous)->next : &data->first;
    tp_node *node = tp_node_of(fn, value);
    node->block = block;
    node->previous = previous;
    node->next = *before;
    *before = value;
    *(node->next.id ? &tp_node_of(fn, node->next)->previous : &data->last) = value;
}

/* Links a value that is in no block at the end of one. */
static inline void tp_node_append(tp_func *fn, tp_value value, tp_block block) {
    tp_block_data *data = tp_block_of(fn, block);
    tp_node *node = tp_node_of(fn, value);
    tp_value last = data->last;
    node->block = block;
    node->previous = last;
    node->next = TP_NO_VALUE;
    *(last.id ? &tp_node_of(fn, last)->next : &data->first) = value;
    data->last = value;
}

static inline void tp_node_unlink(tp_func *fn, tp_value value) {
    tp_node *node = tp_node_of(fn, value);
    if (!node->block.id)
        return;
    tp_block_data *data = tp_block_of(fn, node->block);
    *(node->previous.id ? &tp_node_of(fn, node->previous)->next : &data->first) = node->next;
    *(node->next.id ? &tp_node_of(fn, node->next)->previous : &data->last) = node->previous;
    node->block = TP_NO_BLOCK;
}

/* Moves a value to the end of a block. */
static inline void tp_node_move(tp_func *fn, tp_value value, tp_block block) {
    tp_node_unlink(fn, value);
    tp_node_append(fn, value, block);
}

/* Turns a value into another op of the same type, in place. */
void tp_node_reset(tp_func *fn, tp_value value, tp_op op, const tp_value *args, size_t count,
                   tp_aux aux);

/* Makes a value a Copy of another and takes it out of its block. Until tp_func_skip_copies has
 * run, read arguments through tp_skip_copies. */
void tp_node_forward(tp_func *fn, tp_value value, tp_value to);

/* Points a use past copies, and those on the way too, so that a long chain is walked once. */
void tp_shorten_chain(const tp_func *fn, tp_value *use);

static inline tp_value tp_shorten(const tp_func *fn, tp_value *use) {
    if (__builtin_expect(tp_op_of(fn, *use) == TP_OP_COPY, 0))
        tp_shorten_chain(fn, use);
    return *use;
}

/* Points every argument and control past copies. */
void tp_func_skip_copies(tp_func *fn);

/* Writes the lengths of nested arrays, at most TP_MAX_RANK of them, and returns the rank. */
static inline uint32_t tp_dims_of(const tp_type *type, int64_t *dims) {
    uint32_t rank = 0;
    for (; tp_kind_of(type) == TP_ARRAY && rank < TP_MAX_RANK; type = tp_elem_of(type))
        dims[rank++] = tp_length_of(type);
    return rank;
}

#endif
