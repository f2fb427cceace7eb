/* Which functions use which. Tables are indexed by a function's index in its module. */
#ifndef TP_SSA_CALLS_H
#define TP_SSA_CALLS_H

#include <tupelo/builder.h>

#include "ssa/core/ir.h"

typedef struct tp_call_node {
    TP_VEC(tp_func *) callees; /* one for each value that calls or applies a function */
    uint32_t call_count;       /* of the Call values that name it */
    bool has_address;          /* by FuncAddr, in code or in a global */
    bool is_applied;           /* by any other op */
    bool is_recursive;         /* it is on a cycle of callees */
} tp_call_node;

typedef struct tp_call_graph {
    tp_call_node *nodes;
    tp_func **order; /* callees before callers, except on a cycle */
    uint32_t count;
} tp_call_graph;

tp_call_graph tp_call_graph_new(const tp_module *module, tp_arena *arena);

/* Frees the private functions that no other function or global needs. Says whether there were any.
 */
bool tp_remove_unused_funcs(tp_module *module);

/* tail_call.c */

/* Whether the arguments and the results of a Call or CallIndirect are within a tail call's limits.
 */
bool tp_fits_tail_call(const tp_func *fn, const tp_node *call);

/* The call whose results a block returns, if it is to reuse the frame; otherwise none. */
tp_value tp_find_tail_call(const tp_func *fn, tp_block block);

#endif
