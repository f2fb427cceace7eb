/* What the passes share.
 *
 * A pass takes a valid function and leaves one, in which no argument is a removed Copy. */
#ifndef TP_SSA_PASS_H
#define TP_SSA_PASS_H

#include <tupelo/pass.h>

#include "ssa/fold/fold.h"

/* One function, while passes run over it. */
typedef struct tp_pass {
    tp_func *fn;
    tp_arena scratch; /* cleared after each pass */
    bool changed;     /* by the running pass */

    tp_arena analyses;
    tp_cfg *cfg;
    tp_loop_nest *nest;
} tp_pass;

void tp_pass_release(tp_pass *p);

#define TP_PASS_STATE(name, fn_)                               \
    __attribute__((cleanup(tp_pass_release))) tp_pass name = { \
        .fn = (fn_), .scratch.heap = &(fn_)->ctx->heap, .analyses.heap = &(fn_)->ctx->heap}

/* Kept from pass to pass. Making the cfg removes the blocks that cannot be reached. */
const tp_cfg *tp_pass_cfg(tp_pass *p);
const tp_loop_nest *tp_pass_loops(tp_pass *p);

/* For a pass that needs no more of the cfg than that. */
static inline void tp_pass_remove_unreachable(tp_pass *p) {
    if (!p->cfg)
        p->changed |= tp_find_and_remove_unreachable(p->fn, &p->scratch);
}

/* To be called after blocks or edges have changed. The old analyses stay readable in this pass. */
static inline void tp_pass_reshaped(tp_pass *p) {
    p->changed = true;
    p->cfg = NULL;
    p->nest = NULL;
}

/* Replaces a value. The pass ends with tp_pass_settle, which brings every use up to date. */
static inline void tp_pass_replace(tp_pass *p, tp_value value, tp_value with) {
    tp_node_forward(p->fn, value, with);
    p->changed = true;
}

static inline void tp_pass_settle(tp_pass *p) {
    if (p->changed)
        tp_func_skip_copies(p->fn);
}

/* Whether any value has an op, which lets a pass with nothing to do leave at once. */
static inline bool tp_has_op(const tp_func *fn, tp_op op) {
    for (uint32_t id = 1; id < fn->node_count; id++)
        if (fn->nodes[id].op == op && fn->nodes[id].block.id)
            return true;
    return false;
}

/* Puts the callee's body in the place of a Call. Arguments are then to be taken past copies. */
void tp_inline_call(tp_func *fn, tp_value call);

/* Turns a branch on a constant into a jump. */
void tp_pass_fold_branch(tp_pass *p, tp_block block);

/* Whether a value computes on whole arrays, and not on vectors. */
static inline bool tp_is_array_work(const tp_func *fn, const tp_node *node) {
    return !(fn->flags & TP_FUNC_KERNEL) &&
           (tp_op_is(node->op, TP_ARRAY_OP) ||
            (tp_op_is(node->op, TP_ELEMENTWISE) && tp_is_array(node->type)));
}

/* The array ops that only rearrange or count, and so cost nothing once fused. */
static inline bool tp_is_view(tp_op op) {
    return op == TP_OP_IOTA || op == TP_OP_BROADCAST || op == TP_OP_RESHAPE ||
           op == TP_OP_TRANSPOSE || op == TP_OP_REVERSE || op == TP_OP_SECTION ||
           op == TP_OP_DYNAMIC_SECTION || op == TP_OP_PAD;
}

/* A whole module, while a pass runs over it. */
typedef struct tp_module_pass {
    tp_module *module;
    tp_arena scratch;
    bool changed;
    tp_status status;
    const tp_optimize_options *options; /* or NULL */
} tp_module_pass;

/* Calls the `remark` of the options, if there is one. */
void tp_remark(const tp_module_pass *m, tp_pos pos, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Remarks on each allocation that is in the heap. It changes nothing. */
void tp_remark_on_allocations(tp_module_pass *m);

/* Notes that a function has changed. */
static inline void tp_module_pass_touch(tp_module_pass *m, tp_func *fn) {
    m->changed = true;
    fn->settled_passes = 0;
}

#define TP_PASS_OVER_FUNC tp_pass
#define TP_PASS_OVER_MODULE tp_module_pass
#define TP_PASS(name, over, summary) void tp_pass_##name(TP_PASS_OVER_##over *p);
#include "ssa/pass/passes.def"
#undef TP_PASS

typedef enum tp_pass_id {
#define TP_PASS(name, over, summary) TP_PASS_##name,
#include "ssa/pass/passes.def"
#undef TP_PASS
    TP_PASS_COUNT
} tp_pass_id;

typedef enum tp_expansion_mode {
    TP_ONLY_EXPANSION, /* an op without one stays */
    TP_REQUIRE_EXPANSION,
    TP_PREFER_EXPANSION,
    TP_PREFER_EVALUATION,
} tp_expansion_mode;

/* Replaces each custom op with its expansion or with a call of its `evaluate`. Needs a guard. */
tp_status tp_remove_custom_ops(tp_module *module, tp_expansion_mode mode);

/* Runs function passes in order, for the library's own use. Needs a guard. */
void tp_func_run_passes(tp_func *fn, const tp_pass_id *ids, size_t count);

/* The usual pipeline, and what its order must keep to. */
typedef struct tp_pass_order {
    tp_pass_id first, then; /* some run of `then` follows the first run of `first` */
    const char *reason;
} tp_pass_order;

extern const tp_pass_id tp_pipeline[];
extern const tp_pass_order tp_pass_orders[];
extern const size_t tp_pipeline_length, tp_pass_order_count;

#endif
