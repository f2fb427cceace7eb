/* Skips the terms of a register tile that a mask makes unnecessary. */
#include "accel/codegen/nest.h"

static tp_value build_either(tp_vector_builder *vb, tp_value condition, tp_value other) {
    return condition.id ? tp_lower_binary(vb, TP_OP_OR, condition, other) : other;
}

static tp_value build_any_lane(tp_vector_builder *vb, tp_value mask) {
    return tp_count_lanes(vb, mask) == 1 ? mask : tp_build_unary(vb->b, TP_OP_ANY_LANE, mask);
}

tp_value tp_build_tile_demand(tp_nest *nest) {
    tp_value is_needed = nest->kernel->outputs.at->is_needed, any = TP_NO_VALUE;
    if (!is_needed.id)
        return any;
    TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, nest->register_tile.unroll)
        any = build_either(nest->vb, any, tp_widen(nest, is_needed, unroll_index));
    return build_any_lane(nest->vb, any);
}

/* Whether, in every row of the tile, a vector of left factors from `first` on is zero. */
static tp_value build_zero_test(tp_nest *nest, const tp_access *access, int var, tp_value first,
                                uint32_t lanes) {
    tp_register_tile tile = nest->register_tile;
    nest->register_tile =
        (tp_register_tile){var, tile.jam_var, tp_var_bit(var), lanes, 1, tile.jam, lanes, {}};
    nest->counters[var] = first;
    tp_value any = TP_NO_VALUE;
    TP_EACH_UNROLL_INDEX(unroll_index, tile.jam, 1)
        any = build_either(
            nest->vb, any,
            tp_lower_immediate(nest->vb, TP_OP_NEQ, tp_load_access(nest, access, unroll_index), 0));
    nest->counters[var] = TP_NO_VALUE;
    nest->register_tile = tile;
    return tp_lower_unary(nest->vb, TP_OP_NOT, build_any_lane(nest->vb, any));
}

void tp_trim_zero_terms(tp_nest *nest, int var, tp_value *first, tp_value *end) {
    tp_vector_builder *vb = nest->vb;
    const tp_kernel *kernel = nest->kernel;
    const tp_output *output = kernel->outputs.at;
    if (!output->can_skip_zeros.id || kernel->reduced != tp_var_bit(var) ||
        var == kernel->schedule.vector_var)
        return;
    const tp_access *access = tp_read_body_info(nest->frame->plan, output->inputs[0])->access;
    if (!access || access->predicate.id || access->flat->non_affine_vars ||
        access->vars & nest->register_tile.vector_vars ||
        tp_index_get_coefficient(access->flat, var) != 1)
        return;
    uint32_t lanes =
        vb->lowering->target->vector_bytes / (uint32_t)tp_size_of(access->tensor->element_type);
    tp_variable bounds[] = {tp_declare_variable(vb, *first), tp_declare_variable(vb, *end)};
    tp_block after = tp_begin_if(vb, tp_widen(nest, output->can_skip_zeros, (tp_unroll_index){}));
    for (int side = 1; side >= 0; side--) {
        tp_counted_loop loop = tp_begin_while(vb);
        tp_value low = tp_build_get(vb->b, bounds[0]), high = tp_build_get(vb->b, bounds[1]);
        tp_value next =
            tp_build_i64_op(vb, TP_OP_ADD, side ? high : low, side ? -(int64_t)lanes : lanes);
        tp_variable is_zero =
            tp_declare_variable(vb, tp_build_zero(vb->b, tp_basic(vb->ctx, TP_BOOL)));
        tp_block tested =
            tp_begin_if(vb, tp_lower_binary(vb, TP_OP_LEQ, side ? low : next, side ? next : high));
        tp_build_set(vb->b, is_zero, build_zero_test(nest, access, var, side ? next : low, lanes));
        tp_end_if(vb, tested);
        tp_build_loop_test(vb, &loop, tp_build_get(vb->b, is_zero));
        tp_build_set(vb->b, bounds[side], next);
        tp_end_loop(vb, loop);
    }
    tp_end_if(vb, after);
    *first = tp_build_get(vb->b, bounds[0]);
    *end = tp_build_get(vb->b, bounds[1]);
}
