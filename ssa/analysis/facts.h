/* What is known of integers and bools at a place: a range for each, and which are below which.
 *
 * The caller walks the dominator tree in preorder and each block in order, telling what it passes.
 * A number is what its type makes of its bits, so signed and unsigned ones compare as they should.
 */
#ifndef TP_SSA_FACTS_H
#define TP_SSA_FACTS_H

#include "ssa/core/cfg.h"

typedef struct tp_range {
    __int128_t low, high;
} tp_range;

typedef struct tp_facts {
    const tp_func *fn;
    const tp_cfg *cfg;
    tp_arena *arena;
    tp_block current;
    uint32_t value_count;
    uint32_t *latest; /* by value: 1 + an index into `list`, or 0 */
    TP_VEC(struct tp_fact) list;
} tp_facts;

/* Values that are added later are unknown. */
tp_facts tp_facts_new(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena);

/* Learns from the branch that leads to a block, if only one does. */
void tp_facts_enter(tp_facts *f, tp_block block);

/* Learns from a definition, or from a check that has passed. */
void tp_facts_pass(tp_facts *f, tp_value value);

/* Of an integer or a bool, at the current position. */
tp_range tp_facts_get_range(tp_facts *f, tp_value value);

/* 1 if a bool is known to be true, 0 if false, and otherwise -1. */
int tp_facts_decide(tp_facts *f, tp_value condition);

bool tp_facts_prove_bounds(tp_facts *f, const tp_node *check);

#endif
