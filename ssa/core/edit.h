/* The state of a builder that tp_builder_edit opened. */
#ifndef TP_SSA_EDIT_H
#define TP_SSA_EDIT_H

#include <tupelo/edit.h>

#include "ssa/core/builder.h"

typedef struct tp_user_list {
    TP_VEC(tp_use) users; /* may hold duplicates, and former users */
    uint32_t visit;       /* the query that last visited this value as a user */
} tp_user_list;

typedef struct tp_edit_state {
    /* By id: what a value or block is a copy of, or 0. They may be shorter than the function. */
    TP_VEC(uint32_t) value_origins, block_origins;

    tp_value last_mem; /* of the last effect that was built */

    TP_VEC(tp_user_list) user_lists; /* by value; later values are not yet indexed */
    TP_VEC(uint32_t) block_visits;
    TP_VEC(tp_use) uses; /* the result of the last query */
    uint32_t query_count;
} tp_edit_state;

/* edit.c */

/* Each reports a misuse if it returns false. */
bool tp_builder_is_editing(tp_builder *b);
bool tp_builder_has_value(tp_builder *b, tp_value value);
bool tp_builder_has_same_type(tp_builder *b, tp_value found, tp_value expected);

/* Adds an edge from the current block, and gives the phis of `target` an argument. */
void tp_edit_add_edge(tp_builder *b, tp_block target);

/* The zero of a type, or a mem that tp_repair_ssa will replace. */
tp_value tp_edit_get_zero(tp_builder *b, const tp_type *type);

void tp_edit_finish(tp_builder *b);

/* uses.c. `b` may be NULL for the first two, which keep the index current. */

void tp_edit_index_args(tp_builder *b, tp_value user);
void tp_edit_index_control(tp_builder *b, tp_block block);

/* One use of a value, or one with no block. It scans the function unless a builder is editing it.
 */
tp_use tp_find_use(const tp_func *fn, tp_value value);

/* repair.c: points each use of mem, or of a value with several definitions, at the definition that
 * reaches it. Every block is reachable. */
void tp_repair_ssa(tp_builder *b);

#endif
