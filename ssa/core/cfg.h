/* The shape of a function's control flow: an order of its blocks, dominators and loops. It is
 * right until an edge or a block is added or removed. Tables are indexed by block id. */
#ifndef TP_SSA_CFG_H
#define TP_SSA_CFG_H

#include "ssa/core/ir.h"

typedef struct tp_cfg {
    uint32_t count;  /* of the blocks that can be reached */
    tp_block *order; /* reverse postorder, a first successor before a second where it can be */
    uint32_t *rank;  /* 1 + the place in `order`; 0 if unreachable */
    tp_block *idom;  /* none for the entry */
    /* The dominator tree in preorder, with children in `order`. A block's subtree is the `size`
     * blocks from `tree[place]` on. */
    tp_block *tree;
    uint32_t *place, *size;
} tp_cfg;

tp_cfg *tp_cfg_new(const tp_func *fn, tp_arena *arena);

static inline bool tp_is_reachable(const tp_cfg *cfg, tp_block block) {
    return cfg->rank[block.id];
}

/* A block dominates itself. Only meaningful for a reachable `below`. */
static inline bool tp_dominates(const tp_cfg *cfg, tp_block above, tp_block below) {
    return cfg->place[below.id] - cfg->place[above.id] < cfg->size[above.id];
}

static inline tp_block tp_common_dominator(const tp_cfg *cfg, tp_block a, tp_block b) {
    while (!tp_dominates(cfg, a, b))
        a = cfg->idom[a.id];
    return a;
}

/* Whether an edge closes a cycle, of a natural loop or not. */
static inline bool tp_goes_back(const tp_cfg *cfg, tp_block from, tp_block to) {
    return cfg->rank[to.id] <= cfg->rank[from.id];
}

/* Removes a block, its values and the edges that leave it. */
void tp_block_remove(tp_func *fn, tp_block block);

/* Says whether there were any. The cfg stays right. */
bool tp_remove_unreachable(tp_func *fn, const tp_cfg *cfg);

/* The same, where there is no cfg, and quicker than making one. */
bool tp_find_and_remove_unreachable(tp_func *fn, tp_arena *scratch);

/* A natural loop. A cycle with several entries is none, and belongs to the loop around it. */
typedef struct tp_loop {
    tp_block header;
    struct tp_loop *outer; /* or NULL */
    uint32_t depth;        /* 1 for an outermost loop */
    /* Its blocks, with those of inner loops, are `block_count` of the nest's from `first` on. */
    uint32_t first, block_count;
    bool is_innermost;
} tp_loop;

typedef struct tp_loop_nest {
    TP_VEC(tp_loop *) loops; /* inner ones before outer ones */
    tp_loop **loop_of;       /* the innermost that holds a block, or NULL */
    tp_block *blocks;        /* every loop is a run of these, with dominators first */
    uint32_t *place;         /* of a block in `blocks` */
    uint32_t block_count;    /* of the function; a block added since is in no loop */
} tp_loop_nest;

tp_loop_nest *tp_loop_nest_new(const tp_func *fn, const tp_cfg *cfg, tp_arena *arena);

static inline bool tp_loop_holds(const tp_loop_nest *nest, const tp_loop *loop, tp_block block) {
    return block.id < nest->block_count && nest->place[block.id] - loop->first < loop->block_count;
}

/* The index among the header's predecessors of the only edge into a loop, or -1. */
int64_t tp_loop_entry(const tp_func *fn, const tp_loop_nest *nest, const tp_loop *loop);

#endif
