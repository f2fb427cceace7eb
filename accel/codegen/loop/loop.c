#include "accel/codegen/loop/loop.h"

#include "accel/codegen/loop/preheader.h"
#include "accel/vectorize/prepare/prepare.h"
#include "accel/vectorize/select.h"

typedef struct loop_vectorizer {
    tp_lowering *lowering;
    tp_loop_selection selection;
    tp_widening_tables tables;
} loop_vectorizer;

/* All plans share one table of evolutions, so a loop is analyzed again when its turn comes. */
static void visit_edge(tp_rebuilder *rebuilder, tp_block from, tp_edge to, tp_value *phi_args) {
    loop_vectorizer *vectorizer = rebuilder->state;
    const tp_loop_plan *plan = vectorizer->selection.plans[to.block.id];
    if (plan && !plan->rejection.format && !tp_loop_holds(plan->nest, plan->loop, from))
        tp_build_loop_preheader(vectorizer->lowering,
                                tp_plan_loop(&vectorizer->selection, rebuilder->old, plan->loop),
                                &vectorizer->tables, rebuilder, phi_args);
}

/* Its loops are then epilogues, which must not be vectorized again. */
static bool calls_kernel(const tp_func *fn) {
    TP_EACH_NODE(value, fn)
        if (tp_op_of(fn, value) == TP_OP_CALL &&
            tp_node_of(fn, value)->aux.func->flags & TP_FUNC_KERNEL)
            return true;
    return false;
}

tp_status tp_vectorize_loops(tp_lowering *lowering, tp_func *fn, const tp_lower_options *options) {
    static const tp_pass_id cleanup_passes[] = {TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_fuse};
    if (!tp_has_body(fn) || fn->block_count <= 2 || calls_kernel(fn))
        return TP_OK;
    tp_func_run_passes(fn, cleanup_passes, TP_LENGTH(cleanup_passes));
    TP_TRY(tp_prepare_loops(fn));
    TP_SCRATCH(arena, &fn->ctx->heap);
    loop_vectorizer vectorizer = {lowering,
                                  .selection = tp_select_loops(fn, options, lowering->target,
                                                               lowering->device->module, &arena)};
    if (!vectorizer.selection.has_vectorized_loop)
        return TP_OK;
    vectorizer.tables = (tp_widening_tables){TP_NEW(&arena, tp_value, fn->node_count),
                                             TP_NEW(&arena, int64_t, fn->node_count),
                                             TP_NEW(&arena, tp_value, 2 * (size_t)fn->block_count)};
    TP_TRY(tp_rebuild_function(
        &(tp_rebuilder){.fn = fn, .take_edge = visit_edge, .state = &vectorizer}));
    /* Much of an inner loop's run-time checks is invariant in the loops around it. */
    static const tp_pass_id final_passes[] = {TP_PASS_phielim, TP_PASS_deadcode, TP_PASS_fuse,
                                              TP_PASS_licm,    TP_PASS_cse,      TP_PASS_deadcode,
                                              TP_PASS_fuse};
    tp_func_run_passes(fn, final_passes, TP_LENGTH(final_passes));
    return TP_OK;
}
