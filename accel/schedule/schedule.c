/* The order of the scheduling passes. */
#include "accel/schedule/schedule.h"
#include "accel/schedule/body/body.h"
#include "accel/schedule/cpu/streams.h"
#include "accel/schedule/cpu/tiling.h"
#include "accel/schedule/create_kernels.h"
#include "accel/schedule/explain.h"
#include "accel/schedule/fusion/fusion.h"
#include "accel/schedule/gpu/gpu.h"
#include "accel/schedule/materialize.h"
#include "accel/schedule/storage/storage.h"
#include "accel/schedule/uses.h"

#include "ssa/core/cfg.h"

static void schedule_dispatches(tp_plan *plan) {
    TP_EACH(id, plan->order) {
        tp_block_plan *block = &plan->blocks[id->id];
        typeof(block->dispatches) unscheduled = block->dispatches;
        memset(&block->dispatches, 0, sizeof block->dispatches);
        TP_EACH(dispatch, unscheduled) {
            tp_append_dispatch(plan, *dispatch);
            if (!(*dispatch)->in_registers)
                (plan->is_gpu ? tp_schedule_gpu_dispatch : tp_tile_dispatch)(plan, *dispatch);
        }
    }
}

tp_status tp_build_plan(tp_plan *plan, tp_module *scratch) {
    plan->is_gpu = tp_target_is_gpu(plan->target);
    tp_cfg *cfg = tp_cfg_new(plan->fn, plan->arena);
    plan->order.at = cfg->order;
    plan->order.count = cfg->count;
    plan->blocks = TP_NEW(plan->arena, tp_block_plan, plan->fn->block_count);
    plan->index_table.arena = plan->arena;
    plan->bodies = tp_func_new(scratch, "bodies", (tp_signature){});
    plan->builder = tp_builder_new(plan->bodies);

    size_t diagnostics = tp_diagnostic_count(plan->ctx);
    tp_create_tensors(plan);
    if (plan->is_gpu)
        tp_plan_gpu_control(plan);
    tp_decide_materialization(plan);
    if (!plan->is_gpu)
        tp_find_cold_tensors(plan);
    tp_create_kernels(plan);
    tp_collect_readers(plan);
    tp_order_updates(plan);
    tp_fuse_sibling_kernels(plan);
    tp_collect_readers(plan);
    (plan->is_gpu ? tp_form_gpu_fusion_groups : tp_form_fusion_groups)(plan);
    schedule_dispatches(plan);
    tp_build_return(plan->builder, NULL, 0);
    tp_get_body_info(plan, TP_NO_VALUE); /* completes `body_infos` */
    tp_builder_finish(plan->builder);
    TP_TRY(tp_status_since(plan->ctx, diagnostics));

    tp_compute_liveness(plan);
    tp_coalesce_allocations(plan);
    TP_TRY(tp_assign_offsets(plan));
    tp_find_streamed_results(plan);
    tp_explain_plan(plan);
    return TP_OK;
}
