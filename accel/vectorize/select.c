/* Of each loop nest, the loop with the highest estimated speedup is vectorized. */
#include "accel/vectorize/select.h"

#include "accel/vectorize/analysis.h"

/* An outer loop must beat its inner loops by this factor, since their trip counts are assumed. */
static const double MIN_OUTER_LOOP_ADVANTAGE = 1.3;

tp_loop_plan *tp_plan_loop(const tp_loop_selection *selection, const tp_func *fn,
                           const tp_loop *loop) {
    tp_loop_plan *plan = TP_COPY(selection->common.arena, &selection->common, 1);
    plan->fn = fn;
    plan->loop = loop;
    if (!tp_check_loop_shape(plan))
        return plan;
    tp_analyze_evolutions(plan);
    if (tp_check_loop_values(plan) && tp_classify_recurrences(plan) &&
        tp_analyze_dependences(plan) && tp_check_speculation(plan) &&
        tp_check_profitability(plan) && plan->has_gpu)
        tp_check_gpu_legality(plan);
    return plan;
}

/* As an inner loop, it pays for its kernel's call in every iteration of the outer one. */
static double estimate_speedup_as_inner_loop(const tp_loop_plan *plan) {
    double cost = plan->vector_cost / plan->lane_count * TP_ASSUMED_TRIP_COUNT;
    return plan->speedup * cost / (cost + tp_estimate_call_cost(plan));
}

static void plan_inner_loops_first(tp_loop_selection *selection) {
    const tp_func *fn = selection->common.fn;
    double *best_inner_speedups = TP_NEW(selection->common.arena, double, fn->block_count);
    TP_EACH(each, selection->common.nest->loops) {
        const tp_loop *loop = *each;
        tp_loop_plan *plan = selection->plans[loop->header.id] = tp_plan_loop(selection, fn, loop);
        double best = best_inner_speedups[loop->header.id];
        if (plan->speedup < MIN_OUTER_LOOP_ADVANTAGE * best)
            TP_REJECT(plan, "an inner loop is more profitable than the one over %s",
                      plan->counter.phi);
        if (!plan->rejection.format)
            best = estimate_speedup_as_inner_loop(plan);
        if (loop->outer && best > best_inner_speedups[loop->outer->header.id])
            best_inner_speedups[loop->outer->header.id] = best;
    }
}

tp_loop_selection tp_select_loops(const tp_func *fn, const tp_lower_options *options,
                                  const tp_target *target, bool has_gpu, tp_arena *arena) {
    const tp_cfg *cfg = tp_cfg_new(fn, arena);
    const tp_loop_nest *nest = tp_loop_nest_new(fn, cfg, arena);
    tp_loop_selection selection = {{fn, cfg, nest, options, target, arena, has_gpu,
                                    TP_NEW(arena, tp_evolution, fn->node_count),
                                    .index_facts = tp_index_facts_new(arena)},
                                   .plans = TP_NEW(arena, tp_loop_plan *, fn->block_count)};
    plan_inner_loops_first(&selection);
    for (uint32_t i = nest->loops.count; i--;) {
        tp_loop_plan *plan = selection.plans[nest->loops.at[i]->header.id];
        /* A profitable inner loop is still vectorized by itself, for the outer one's epilogue. */
        for (const tp_loop *loop = plan->loop->outer; loop; loop = loop->outer) {
            const tp_loop_plan *outer = selection.plans[loop->header.id];
            if (!outer->rejection.format &&
                (plan->rejection.format || plan->speedup < outer->speedup))
                plan->rejection = (tp_rejection){"the enclosing loop over %s is vectorized",
                                                 {outer->counter.phi}};
        }
        selection.has_vectorized_loop |= !plan->rejection.format;
        if (options->explain)
            tp_emit_loop_remark(plan);
    }
    return selection;
}
