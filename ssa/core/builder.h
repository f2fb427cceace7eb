/* The inside of a builder, and building without checks, as the folder and the passes do. */
#ifndef TP_SSA_BUILDER_H
#define TP_SSA_BUILDER_H

#include <tupelo/builder.h>

#include "ssa/core/cfg.h"

/* Variable 0 is mem. The first few have their values in each block; the rest are in a hash table.
 */
enum { TP_NEAR_VARIABLES = 16 };

typedef struct tp_block_state {
    /* The dominator tree as far as it is known, with skew-binary jumps to far ancestors. */
    tp_block idom, jump;
    uint32_t depth;
    tp_block dominates;    /* the last block that it was found to dominate */
    uint32_t waiting_phis; /* 1 + an index into the builder's `waiting`, or 0 */
    bool placed, sealed;
    tp_value variables[TP_NEAR_VARIABLES];
} tp_block_state;

enum { TP_LISTED_USERS = 3, TP_RECENT_CONST_COUNT = 64, TP_MAX_FOLD_DEPTH = 48 };

/* The first users of a value. */
typedef struct tp_user_row {
    tp_value users[TP_LISTED_USERS];
    uint32_t tags; /* a byte of each one's hash, and in the top byte their number */
} tp_user_row;

typedef struct tp_numbered {
    uint32_t hash;
    tp_value value;
} tp_numbered;

struct tp_builder {
    tp_func *fn;
    tp_block current; /* none once it has been ended */
    tp_value before;  /* new values go before this one, or last if it is none */
    tp_pos pos;
    tp_status status; /* of the first mistake */
    bool folds;
    bool numbers;         /* off: only constants are shared */
    bool is_in_user_rule; /* only pure values may be built */
    uint32_t fold_depth;
    struct tp_user_rules *user_rules; /* or NULL */
    tp_arena arena;

    tp_user_row *users; /* by value */
    size_t user_capacity;
    tp_numbered *table;
    uint32_t table_count, table_capacity;
    tp_value recent_consts[TP_RECENT_CONST_COUNT]; /* a direct-mapped cache in front of `table` */

    /* Of a builder that edits a finished body: its dominators, if it numbers values. */
    const tp_cfg *cfg;
    struct tp_edit_state *edit; /* if it is from tp_builder_edit */

    /* Of a builder that makes a new one. */
    TP_VEC(tp_block_state) blocks;
    TP_VEC(tp_value) args;
    tp_value init_mem, last_constant;
    tp_block ended;
    bool has_copies;       /* a phi that may have users has been forwarded */
    bool doubts_dominance; /* a use has to be checked against the final dominator tree */
    bool misjudged;        /* a late edge changed the tree that values were numbered by */

    TP_VEC(const tp_type *) variables;
    TP_VEC(const char *) variable_names; /* up to the last variable that has one */
    struct tp_far_variable *far;
    size_t far_count, far_capacity;
    TP_VEC(struct tp_waiting_phi) waiting;
    TP_VEC(struct tp_lookup) lookups;
    uint32_t filled_phi_count; /* of those that have been given their arguments */
    TP_VEC(tp_value) found;
};

/* Opens each public function of the builder that allocates. */
#define TP_BUILDER_GUARD(b, ...)                     \
    if (!(b) || (b)->status == TP_ERR_MEMORY)        \
        return __VA_ARGS__;                          \
    TP_ON_HEAP_FAILURE(&(b)->fn->ctx->heap, false) { \
        (b)->fn->ctx->out_of_memory = true;          \
        (b)->status = TP_ERR_MEMORY;                 \
        return __VA_ARGS__;                          \
    }                                                \
    (void)0

/* builder.c */

/* Records a mistake of the caller's, and gives the zero handle. */
tp_value tp_builder_misuse(tp_builder *b, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Notes a missing value or type: silently, if an earlier diagnostic accounts for it. */
tp_value tp_builder_missing(tp_builder *b);

/* Whether a handle may be used in the current block. Points it past copies. */
bool tp_builder_accepts(tp_builder *b, tp_value *value);

/* Each reports a misuse if it returns false. */
bool tp_builder_is_outside_rule(tp_builder *b);
bool tp_builder_has_block(tp_builder *b, tp_block block);

/* emit.c */

/* Declares a builder that adds values to a finished body, where tp_edit_before or tp_edit_at_end
 * says. It has no variables, so mem is passed as any other argument of tp_emit. */
#define TP_EDITOR(name, fn_)                                         \
    __attribute__((cleanup(tp_builder_release))) tp_builder name = { \
        .fn = (fn_), .folds = true, .arena.heap = &(fn_)->ctx->heap}

void tp_builder_release(tp_builder *b);

static inline void tp_edit_before(tp_builder *b, tp_value value) {
    b->current = tp_node_of(b->fn, value)->block;
    b->pos = tp_node_of(b->fn, value)->pos;
    b->before = value;
}

static inline void tp_edit_at_end(tp_builder *b, tp_block block) {
    b->current = block;
    b->before = TP_NO_VALUE;
}

/* Folds, numbers and adds a well-typed node that is not one of the function's rows. Its arguments
 * are past copies, and may be reordered. */
tp_value tp_emit_node(tp_builder *b, tp_node *node);

tp_value tp_emit(tp_builder *b, tp_op op, const tp_type *type, const tp_value *args, size_t count,
                 tp_aux aux);

static inline tp_value *tp_get_recent_const_entry(tp_builder *b, const tp_type *type,
                                                  uint64_t bits) {
    return &b->recent_consts[(bits + 19 * (uint64_t)tp_kind_of(type)) % TP_RECENT_CONST_COUNT];
}

/* A Const of the entry block that may be shared, or none. It allocates nothing. */
static inline tp_value tp_find_recent_const(tp_builder *b, const tp_type *type, uint64_t bits) {
    tp_value value = *tp_get_recent_const_entry(b, type, bits);
    const tp_node *node = tp_node_of(b->fn, value);
    return node->type == type && node->aux.bits == bits && node->op == TP_OP_CONST &&
                   node->block.id == TP_ENTRY.id && b->folds
               ? value
               : TP_NO_VALUE;
}

/* The bits are cut to the leaf's width. An array has them in every element. */
tp_value tp_emit_const(tp_builder *b, const tp_type *type, uint64_t bits);
tp_value tp_emit_zero(tp_builder *b, const tp_type *type);
tp_value tp_emit_select(tp_builder *b, tp_value whole, int64_t index);
tp_value tp_emit_bitcast(tp_builder *b, const tp_type *type, tp_value x);
tp_value tp_emit_offset(tp_builder *b, const tp_type *type, tp_value pointer, int64_t bytes);

/* An earlier value equal to this one of the current block; or none, and it is remembered. */
tp_value tp_number_value(tp_builder *b, tp_value value);

/* dominance.c */

/* Hangs a block in the dominator tree, under what dominates the predecessors that it has so far. */
void tp_builder_place(tp_builder *b, tp_block block);
void tp_builder_note_edge(tp_builder *b, tp_block from, tp_block to);

/* Notes the nearest dominators of the current block, so that most uses need no climb. */
void tp_builder_note_dominators(tp_builder *b);
bool tp_builder_climb(tp_builder *b, tp_block block);

static inline bool tp_dominates_current(tp_builder *b, tp_block block) {
    if (!b->blocks.count)
        return block.id == b->current.id || block.id == TP_ENTRY.id ||
               (b->cfg && tp_dominates(b->cfg, block, b->current));
    return b->blocks.at[block.id].dominates.id == b->current.id || tp_builder_climb(b, block);
}

static inline bool tp_is_available(tp_builder *b, tp_value value) {
    tp_block block = tp_node_of(b->fn, value)->block;
    return block.id && tp_dominates_current(b, block);
}

/* Checks each use against the final tree, and moves up what was shared on a wrong guess. */
void tp_builder_settle_dominance(tp_builder *b);

/* variable.c */

#define TP_MEM_VARIABLE ((tp_variable){})

/* Names the values that it is given from now on, and its phis. `name` is the module's. */
void tp_variable_set_name(tp_builder *b, tp_variable variable, const char *name);

void tp_variable_write(tp_builder *b, tp_variable variable, tp_value value);
tp_value tp_variable_read(tp_builder *b, tp_variable variable);
void tp_variables_enter(tp_builder *b, tp_block block);
void tp_variables_seal(tp_builder *b, tp_block block);

/* phi.c: forwards the phis that merge only one value, and says whether there were any. If so,
 * arguments are past copies afterwards. */
bool tp_remove_trivial_phis(tp_func *fn);

/* ssa/fold: a simpler value for a node as tp_emit_node takes it, or none. */
tp_value tp_fold(tp_builder *b, tp_node *node);

#endif
