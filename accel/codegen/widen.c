/* Widens a scalar body. A value becomes a vector if it depends on the vector variable, and is
 * computed once for each unroll index that differs in a variable that it depends on. */
#include "accel/codegen/nest.h"

static int64_t compute_lane_offset(const tp_nest *nest, int var, uint32_t lane) {
    if (nest->register_tile.vector_var != TP_NO_VAR)
        return lane;
    /* A register holds its tensor in row-major order, and repeats the last element after it. */
    int64_t sum = tp_min(lane, nest->register_tile.active - 1);
    for (int inner = (int)nest->kernel->var_count - 1; inner > var; inner--)
        sum /= nest->kernel->extents[inner];
    return sum % nest->kernel->extents[var];
}

static void add_scalar(tp_nest *nest, tp_vector_index *sum, tp_value value, int64_t scale) {
    const tp_node *node = tp_node_of(nest->vb->fn, value);
    if (node->op == TP_OP_CONST)
        sum->constant += scale * node->aux.number;
    else
        sum->base = tp_add_i64(nest->vb, sum->base, tp_scale_i64(nest->vb, value, scale));
}

static void add_var(tp_nest *nest, tp_vector_index *sum, int var, int64_t scale,
                    tp_unroll_index unroll_index) {
    const tp_register_tile *register_tile = &nest->register_tile;
    add_scalar(nest, sum, nest->frame->origins[var], scale);
    add_scalar(nest, sum, nest->counters[var], scale);
    if (var == register_tile->jam_var)
        sum->constant += scale * unroll_index.row;
    if (var == register_tile->vector_var)
        sum->constant += scale * unroll_index.vector * register_tile->lanes;
    for (uint32_t lane = 0; register_tile->vector_vars >> var & 1 && lane < register_tile->lanes;
         lane++)
        sum->lanes[lane] += scale * compute_lane_offset(nest, var, lane);
}

static void add_value(tp_nest *nest, tp_vector_index *sum, tp_value value, int64_t scale) {
    tp_vector_builder *vb = nest->vb;
    if (tp_count_lanes(vb, value) == 1) {
        add_scalar(nest, sum, tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), value),
                   scale);
        return;
    }
    value = tp_lower_immediate(vb, TP_OP_MUL, tp_lower_cast(vb, TP_OP_CONVERT, sum->type, value),
                               scale);
    sum->varying = sum->varying.id ? tp_lower_binary(vb, TP_OP_ADD, value, sum->varying) : value;
}

static void add_quotient(tp_nest *nest, tp_vector_index *sum, const tp_atom *atom, int64_t scale,
                         tp_unroll_index unroll_index) {
    const tp_register_tile *register_tile = &nest->register_tile;
    tp_vector_index dividend = {
        .type = tp_get_integer_type(nest->vb, atom->dividend->high <= INT32_MAX ? 4 : 8, false)};
    tp_vector_index_add(nest, &dividend, atom->dividend, 1, unroll_index);
    if (!dividend.base.id && !dividend.varying.id) {
        for (uint32_t lane = 0; lane < register_tile->lanes; lane++)
            sum->lanes[lane] +=
                scale * ((dividend.constant + dividend.lanes[lane]) / atom->divisor);
        return;
    }
    int var = register_tile->vector_var;
    if (var != TP_NO_VAR && nest->kernel->dispatch->tiles[var] % register_tile->lanes == 0 &&
        !dividend.varying.id && tp_quotient_is_uniform(atom, var, register_tile->lanes))
        for (uint32_t lane = 1; lane < register_tile->lanes; lane++)
            dividend.lanes[lane] = dividend.lanes[0];
    tp_value quotient = tp_lower_immediate(nest->vb, TP_OP_DIV,
                                           tp_build_index_value(nest, &dividend), atom->divisor);
    add_value(nest, sum, quotient, scale);
}

void tp_vector_index_add(tp_nest *nest, tp_vector_index *sum, const tp_index *index, int64_t scale,
                         tp_unroll_index unroll_index) {
    sum->constant += scale * index->constant;
    for (size_t i = 0; i < index->count; i++) {
        const tp_atom *atom = index->terms[i].atom;
        int64_t factor = scale * index->terms[i].scale;
        if (atom->kind == TP_ATOM_VAR)
            add_var(nest, sum, atom->var, factor, unroll_index);
        else if (atom->kind == TP_ATOM_QUOTIENT)
            add_quotient(nest, sum, atom, factor, unroll_index);
        else
            add_value(nest, sum, tp_widen(nest, atom->symbol, unroll_index), factor);
    }
}

tp_value tp_build_index_value(tp_nest *nest, const tp_vector_index *sum) {
    tp_vector_builder *vb = nest->vb;
    const tp_type *type = sum->type;
    int64_t constants[TP_MAX_LANES];
    uint32_t lanes = 1;
    for (uint32_t lane = 0; lane < nest->register_tile.lanes; lane++) {
        constants[lane] = sum->constant + sum->lanes[lane];
        lanes = constants[lane] != constants[0] ? nest->register_tile.lanes : lanes;
    }
    tp_value total = tp_build_vector_constant(vb, type, constants, lanes);
    if (sum->base.id)
        total = tp_lower_binary(vb, TP_OP_ADD, tp_lower_cast(vb, TP_OP_CONVERT, type, sum->base),
                                total);
    if (sum->varying.id)
        total = tp_lower_binary(vb, TP_OP_ADD, sum->varying, total);
    return total;
}

static tp_value build_widened(tp_nest *nest, tp_value value, tp_unroll_index unroll_index) {
    const tp_plan *plan = nest->frame->plan;
    const tp_body_info *info = tp_read_body_info(plan, value);
    const tp_node *node = tp_node_of(plan->bodies, value);
    if (info->access) {
        tp_value own = tp_find_forwarded_value(nest->kernel, info->access);
        return own.id ? tp_widen(nest, own, unroll_index)
                      : tp_load_access(nest, info->access, unroll_index);
    }
    if (info->index) {
        tp_vector_index sum = {.type = node->type};
        tp_vector_index_add(nest, &sum, info->index, 1, unroll_index);
        return tp_build_index_value(nest, &sum);
    }
    if (!node->arg_count)
        return tp_build(nest->vb->b, node->op, node->type, NULL, 0, node->aux);
    tp_value args[3];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = tp_widen(nest, node->args[i], unroll_index);
    return tp_lower_elementwise(nest->vb, node->op, node->type, args, node->arg_count);
}

static size_t count_body_copies(const tp_nest *nest) {
    return (size_t)nest->kernel->schedule.jam * nest->kernel->schedule.unroll;
}

tp_value tp_widen(tp_nest *nest, tp_value value, tp_unroll_index unroll_index) {
    if (!value.id)
        return value;
    const tp_body_info *info = tp_read_body_info(nest->frame->plan, value);
    if (!(info->vars & tp_var_bit(nest->register_tile.jam_var)))
        unroll_index.row = 0;
    if (!(info->vars & nest->register_tile.vector_vars))
        unroll_index.vector = 0;
    uint32_t slot = nest->frame->state->value_slots[value.id];
    tp_value *known =
        &nest->widened[slot * count_body_copies(nest) +
                       unroll_index.row * nest->kernel->schedule.unroll + unroll_index.vector];
    if (!known->id)
        *known = build_widened(nest, value, unroll_index);
    return *known;
}

void tp_widen_all(tp_nest *nest, uint64_t unbound) {
    TP_EACH(value, nest->kernel->values)
        if (!(tp_read_body_info(nest->frame->plan, *value)->vars & unbound))
            TP_EACH_UNROLL_INDEX(unroll_index, nest->register_tile.jam, nest->register_tile.unroll)
                tp_widen(nest, *value, unroll_index);
}

void tp_invalidate_widened(tp_nest *nest, uint64_t vars) {
    size_t copy_count = count_body_copies(nest);
    for (uint32_t slot = 0; slot < nest->kernel->values.count; slot++)
        if (tp_read_body_info(nest->frame->plan, nest->kernel->values.at[slot])->vars & vars)
            memset(nest->widened + slot * copy_count, 0, copy_count * sizeof(tp_value));
}
