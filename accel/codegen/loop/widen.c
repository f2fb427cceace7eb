/* If-conversion of one vector of iterations. Each block runs for all lanes under a mask of those
 * that reach it, and a phi becomes a select on the masks of its edges. An inner loop stays a loop,
 * which if it is divergent runs until its last lane has left. */
#include "accel/codegen/loop/widen.h"

/* See limit_speculation. This many iterations take a few microseconds. */
enum { INITIAL_SPECULATION_LIMIT = 1024 };

/* A loop that is being widened. The masks of its blocks are relative to its header. */
typedef struct region {
    const tp_loop *loop;
    tp_value active;       /* the lanes that are in it */
    bool is_unconditional; /* those are all that are iterations */
    bool is_divergent;
    tp_block after;
    TP_VEC(tp_value) live_outs;
    tp_variable *live_out_values; /* by live-out: what each lane left with */
    TP_VEC(uint32_t) exits;       /* indexes into `edge_masks` */
    tp_variable *exit_masks;      /* by exit: the lanes that took it */
} region;

static tp_value get_first_lane(tp_widener *widener, tp_value value) {
    const tp_node *node = tp_node_of(widener->plan->fn, value);
    return node->op == TP_OP_CONST
               ? tp_build(widener->vb->b, TP_OP_CONST, node->type, NULL, 0, node->aux)
               : widener->tables.values[value.id];
}

tp_value tp_get_widened(tp_widener *widener, tp_value value) {
    tp_vector_builder *vb = widener->vb;
    tp_value first = get_first_lane(widener, value);
    if (!widener->tables.steps[value.id])
        return first;
    tp_value lanes =
        tp_build_lane_indices(vb, tp_get_element_type(vb, first), widener->plan->lane_count, 0);
    return tp_lower_binary(
        vb, TP_OP_ADD, first,
        tp_lower_immediate(vb, TP_OP_MUL, lanes, widener->tables.steps[value.id]));
}

/* Returns `value` as a user with this evolution takes it: in all lanes, or in the first. */
static tp_value get_operand(tp_widener *widener, tp_evolution evolution, tp_value value) {
    return evolution.is_varying ? tp_get_widened(widener, value) : get_first_lane(widener, value);
}

static void set_value(tp_widener *widener, tp_value value, tp_value widened) {
    widener->tables.values[value.id] = widened;
    widener->tables.steps[value.id] = widener->plan->evolutions[value.id].step;
}

static tp_value get_edge_mask(const tp_widener *widener, tp_edge pred) {
    return widener->tables.edge_masks[2 * pred.block.id + pred.index];
}

static tp_value widen_phi(tp_widener *widener, tp_value phi) {
    const tp_node *node = tp_node_of(widener->plan->fn, phi);
    const tp_edge *preds = tp_block_of(widener->plan->fn, node->block)->preds.at;
    tp_value selected = TP_NO_VALUE;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        tp_value arg = get_operand(widener, widener->plan->evolutions[phi.id], node->args[i]),
                 mask = get_edge_mask(widener, preds[i]);
        selected = i && mask.id ? tp_lower_select(widener->vb, mask, arg, selected) : arg;
    }
    return selected;
}

static tp_value widen_op(tp_widener *widener, tp_value value) {
    const tp_node *node = tp_node_of(widener->plan->fn, value);
    tp_evolution evolution = widener->plan->evolutions[value.id];
    bool is_address = !tp_is(node->type, TP_SCALAR_KINDS);
    if (is_address && evolution.is_varying)
        return TP_NO_VALUE;
    tp_value args[3];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = get_operand(widener, evolution, node->args[i]);
    if (evolution.is_varying && !tp_target_is_gpu(widener->vb->lowering->target) &&
        tp_divides_as_floats(widener->plan, node))
        return tp_widen_division(widener, node->op, args[0], args[1]);
    const tp_type *type = evolution.is_narrow_count ? widener->plan->count_type : node->type;
    for (uint32_t i = node->op == TP_OP_COND_SELECT;
         evolution.is_narrow_count && i < node->arg_count; i++)
        args[i] = tp_lower_cast(widener->vb, TP_OP_CONVERT, type, args[i]);
    return evolution.is_varying
               ? tp_lower_elementwise(widener->vb, node->op, type, args, node->arg_count)
               : tp_build(widener->vb->b, node->op, node->type, args, node->arg_count, node->aux);
}

static void widen_value(tp_widener *widener, const region *scope, tp_value value,
                        tp_value block_mask) {
    const tp_loop_plan *plan = widener->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    tp_value mask = tp_build_mask_and(widener->vb, scope->active, block_mask);
    bool is_unconditional = scope->is_unconditional && !block_mask.id;
    tp_builder_set_pos(widener->vb->b, node->pos);
    if (tp_is_check(node->op) && !tp_is_hoisted_check(plan, value)) {
        widener->tables.values[node->args[0].id] = get_first_lane(widener, node->args[0]);
        tp_widen_check(widener, node, mask, is_unconditional);
    } else if (node->op == TP_OP_STORE) {
        tp_defer_store(widener, node, mask);
    } else if (tp_is_mem(node->type) || tp_is_loop_invariant(plan, value) ||
               plan->evolutions[value.id].is_deferred || plan->evolutions[value.id].is_unused) {
        return;
    } else if (node->op == TP_OP_LOAD) {
        set_value(widener, value, tp_widen_load(widener, node, mask, is_unconditional));
    } else if (node->op != TP_OP_PHI) {
        set_value(widener, value, widen_op(widener, value));
    } else if (node->block.id != scope->loop->header.id) {
        set_value(widener, value, widen_phi(widener, value));
    }
}

static bool is_varying_live_out(const tp_widener *widener, const region *scope, tp_value live_out) {
    return tp_get_evolution(widener->plan, live_out, scope->loop->outer->header).is_varying;
}

static tp_value widen_live_out(tp_widener *widener, const region *scope, tp_value live_out) {
    return is_varying_live_out(widener, scope, live_out)
               ? tp_splat_lanes(widener->vb, tp_get_widened(widener, live_out),
                                widener->plan->lane_count)
               : widener->tables.values[live_out.id];
}

static void leave_inner_loop(tp_widener *widener, region *scope, tp_block from, uint32_t edge,
                             tp_value condition) {
    tp_vector_builder *vb = widener->vb;
    bool is_uniform = !scope->is_divergent || (condition.id && tp_count_lanes(vb, condition) == 1);
    tp_value leaving = !scope->is_divergent ? TP_NO_VALUE
                       : is_uniform         ? scope->active
                                            : tp_build_mask_and(vb, scope->active, condition);
    tp_block out = tp_builder_new_block(vb->b),
             stay = is_uniform ? tp_builder_new_block(vb->b) : out;
    if (!is_uniform) {
        tp_build_jump(vb->b, out);
    } else {
        tp_build_branch(vb->b, condition, out, stay);
        tp_builder_seal(vb->b, stay);
    }
    tp_builder_seal(vb->b, out);
    tp_builder_enter(vb->b, out);
    for (uint32_t i = 0; i < scope->live_outs.count; i++) {
        if (!tp_dominates(widener->plan->cfg,
                          tp_node_of(widener->plan->fn, scope->live_outs.at[i])->block, from))
            continue;
        tp_value now = widen_live_out(widener, scope, scope->live_outs.at[i]);
        tp_build_set(vb->b, scope->live_out_values[i],
                     leaving.id ? tp_lower_select(vb, leaving, now,
                                                  tp_build_get(vb->b, scope->live_out_values[i]))
                                : now);
    }
    uint32_t exit = 0;
    while (scope->exits.at[exit] != edge)
        exit++;
    tp_build_set(vb->b, scope->exit_masks[exit],
                 leaving.id ? tp_lower_binary(vb, TP_OP_OR, leaving,
                                              tp_build_get(vb->b, scope->exit_masks[exit]))
                            : tp_build_int(vb->b, tp_basic(vb->ctx, TP_BOOL), 1));
    if (!is_uniform) {
        scope->active =
            tp_build_mask_and(vb, scope->active, tp_lower_unary(vb, TP_OP_NOT, leaving));
    } else {
        tp_build_jump(vb->b, scope->after);
        tp_builder_enter(vb->b, stay);
    }
}

static void widen_edges(tp_widener *widener, region *scope, tp_block block, tp_value block_mask) {
    const tp_loop_plan *plan = widener->plan;
    const tp_block_data *data = tp_block_of(plan->fn, block);
    bool is_counted = block.id == plan->loop->header.id;
    for (uint32_t s = 0; s < data->succ_count; s++) {
        tp_value edge_mask = data->kind == TP_BLOCK_IF && !is_counted
                                 ? tp_get_widened(widener, data->control)
                                 : TP_NO_VALUE;
        edge_mask = widener->tables.edge_masks[2 * block.id + s] = tp_build_mask_and(
            widener->vb, block_mask,
            s && edge_mask.id ? tp_lower_unary(widener->vb, TP_OP_NOT, edge_mask) : edge_mask);
        if (is_counted || tp_loop_holds(plan->nest, scope->loop, data->succs[s].block))
            continue;
        if (tp_loop_holds(plan->nest, plan->loop, data->succs[s].block))
            leave_inner_loop(widener, scope, block, 2 * block.id + s, edge_mask);
        else
            tp_build_stop_if(widener, tp_build_mask_and(widener->vb, scope->active, edge_mask));
    }
}

static tp_value build_block_mask(tp_widener *widener, const region *scope, tp_block block) {
    const tp_loop_plan *plan = widener->plan;
    if (tp_dominates(plan->cfg, block, tp_get_latch(plan, scope->loop)))
        return TP_NO_VALUE;
    tp_value mask = TP_NO_VALUE;
    TP_EACH(pred, tp_block_of(plan->fn, block)->preds) {
        if (tp_goes_back(plan->cfg, pred->block, block))
            continue;
        if (!get_edge_mask(widener, *pred).id)
            return TP_NO_VALUE;
        mask = mask.id ? tp_lower_binary(widener->vb, TP_OP_OR, mask, get_edge_mask(widener, *pred))
                       : get_edge_mask(widener, *pred);
    }
    return mask;
}

static void widen_inner_loop(tp_widener *widener, const region *outer, const tp_loop *loop,
                             tp_value block_mask);

static void widen_region(tp_widener *widener, region *scope) {
    TP_EACH(block, widener->plan->blocks) {
        const tp_loop *own = widener->plan->nest->loop_of[block->id];
        if (own == scope->loop) {
            tp_value block_mask = build_block_mask(widener, scope, *block);
            TP_EACH_VALUE(value, widener->plan->fn, *block)
                widen_value(widener, scope, value, block_mask);
            widen_edges(widener, scope, *block, block_mask);
        } else if (own->outer == scope->loop && own->header.id == block->id) {
            widen_inner_loop(widener, scope, own, build_block_mask(widener, scope, *block));
        }
    }
}

static void add_live_out(tp_widener *widener, region *scope, tp_value used) {
    if (!used.id || !tp_is_defined_in(widener->plan, scope->loop, used) ||
        tp_is_mem(tp_type_of(widener->plan->fn, used)) || tp_is_loop_invariant(widener->plan, used))
        return;
    TP_EACH(known, scope->live_outs)
        if (known->id == used.id)
            return;
    TP_PUSH(widener->plan->arena, &scope->live_outs, used);
}

static void declare_live_outs(tp_widener *widener, region *scope) {
    const tp_loop_plan *plan = widener->plan;
    tp_vector_builder *vb = widener->vb;
    TP_EACH(block, plan->blocks) {
        const tp_block_data *data = tp_block_of(plan->fn, *block);
        if (tp_loop_holds(plan->nest, scope->loop, *block)) {
            for (uint32_t s = 0; s < data->succ_count; s++)
                if (!tp_loop_holds(plan->nest, scope->loop, data->succs[s].block) &&
                    tp_loop_holds(plan->nest, plan->loop, data->succs[s].block))
                    TP_PUSH(plan->arena, &scope->exits, 2 * block->id + s);
            continue;
        }
        add_live_out(widener, scope, data->control);
        TP_EACH_VALUE(value, plan->fn, *block)
            for (uint32_t i = 0; !plan->evolutions[value.id].is_unused &&
                                 i < tp_node_of(plan->fn, value)->arg_count;
                 i++)
                add_live_out(widener, scope, tp_arg_of(plan->fn, value, i));
    }
    scope->live_out_values = TP_NEW(plan->arena, tp_variable, scope->live_outs.count);
    scope->exit_masks = TP_NEW(plan->arena, tp_variable, scope->exits.count);
    for (uint32_t i = 0; i < scope->live_outs.count; i++) {
        tp_value live_out = scope->live_outs.at[i];
        uint32_t lanes = is_varying_live_out(widener, scope, live_out) ? plan->lane_count : 1;
        scope->live_out_values[i] = tp_declare_variable(
            vb,
            tp_build_zero(vb->b, tp_get_vector_type(vb, tp_type_of(plan->fn, live_out), lanes)));
    }
    for (uint32_t i = 0; i < scope->exits.count; i++)
        scope->exit_masks[i] = tp_declare_variable(
            vb, tp_build_lane_mask(vb, 0, scope->is_divergent ? plan->lane_count : 1));
}

/* The arguments of the header's phis for an edge, in their order. */
static tp_value *widen_phi_args(tp_widener *widener, const tp_loop *loop, uint32_t edge,
                                uint32_t *count) {
    TP_VEC(tp_value) phi_args = {};
    TP_EACH_PHI(phi, widener->plan->fn, loop->header) {
        if (tp_is_mem(tp_type_of(widener->plan->fn, phi)))
            continue;
        tp_evolution evolution = widener->plan->evolutions[phi.id];
        tp_value arg = get_operand(widener, evolution, tp_arg_of(widener->plan->fn, phi, edge));
        TP_PUSH(widener->plan->arena, &phi_args,
                evolution.is_varying ? tp_splat_lanes(widener->vb, arg, widener->plan->lane_count)
                                     : arg);
    }
    *count = phi_args.count;
    return phi_args.at;
}

void tp_init_speculation_limit(tp_widener *widener) {
    if (!widener->plan->early_exit.id || !widener->plan->has_inner_loops)
        return;
    widener->speculation_count = tp_declare_variable(widener->vb, tp_build_i64(widener->vb, 0));
    widener->speculation_limit =
        tp_declare_variable(widener->vb, tp_build_i64(widener->vb, INITIAL_SPECULATION_LIMIT));
}

void tp_raise_speculation_limit(tp_widener *widener) {
    tp_vector_builder *vb = widener->vb;
    if (!widener->speculation_limit.id)
        return;
    tp_build_set(vb->b, widener->speculation_limit,
                 tp_add_i64(vb, tp_build_get(vb->b, widener->speculation_limit),
                            tp_build_get(vb->b, widener->speculation_count)));
    tp_build_set(vb->b, widener->speculation_count, tp_build_i64(vb, 0));
}

/* Any lane but the first may lie past an early exit, and its inner loop may then never end. So the
 * iterations without the first lane are limited to a constant plus those known to be the program's:
 * those with the first lane, and those of completed vectors. Past that the scalar loop takes over.
 */
static void limit_speculation(tp_widener *widener, tp_value active) {
    tp_vector_builder *vb = widener->vb;
    tp_value has_first_lane = tp_build_any_lane(
        vb, tp_build_mask_and(vb, active, tp_build_lane_mask(vb, 1, widener->plan->lane_count)));
    tp_value increment =
        tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), has_first_lane);
    tp_value limit = tp_add_i64(vb, tp_build_get(vb->b, widener->speculation_limit), increment);
    tp_value count = tp_add_i64(vb, tp_build_get(vb->b, widener->speculation_count),
                                tp_build_i64_op(vb, TP_OP_XOR, increment, 1));
    tp_build_set(vb->b, widener->speculation_limit, limit);
    tp_build_set(vb->b, widener->speculation_count, count);
    tp_build_stop_if(widener, tp_lower_binary(vb, TP_OP_LESS, limit, count));
}

static void widen_inner_loop(tp_widener *widener, const region *outer, const tp_loop *loop,
                             tp_value block_mask) {
    const tp_loop_plan *plan = widener->plan;
    tp_vector_builder *vb = widener->vb;
    region scope = {loop, tp_build_mask_and(vb, outer->active, block_mask),
                    .is_divergent = tp_is_divergent_loop(plan, loop)};
    scope.is_unconditional = outer->is_unconditional && !block_mask.id && !scope.is_divergent;
    declare_live_outs(widener, &scope);
    uint32_t back = tp_get_back_edge(plan, loop), count;
    const tp_value *phi_args = widen_phi_args(widener, loop, 1 - back, &count);
    tp_variable *phis = TP_NEW(plan->arena, tp_variable, count), active = {};
    for (uint32_t i = 0; i < count; i++)
        phis[i] = tp_declare_variable(vb, phi_args[i]);
    if (scope.is_divergent)
        active = tp_declare_variable(
            vb, scope.active.id ? tp_splat_lanes(vb, scope.active, plan->lane_count)
                                : tp_build_lane_mask(vb, UINT64_MAX, plan->lane_count));

    tp_block skipped = tp_begin_if(vb, outer->is_unconditional && !block_mask.id
                                           ? TP_NO_VALUE
                                           : tp_build_any_lane(vb, scope.active));
    tp_counted_loop iteration = tp_begin_while(vb);
    scope.after = iteration.exit = tp_builder_new_block(vb->b);
    count = 0;
    TP_EACH_PHI(phi, plan->fn, loop->header)
        if (!tp_is_mem(tp_type_of(plan->fn, phi)))
            set_value(widener, phi, tp_build_get(vb->b, phis[count++]));
    scope.active = scope.is_divergent ? tp_build_get(vb->b, active) : scope.active;
    if (widener->speculation_limit.id && !scope.is_unconditional)
        limit_speculation(widener, scope.active);
    widen_region(widener, &scope);
    phi_args = widen_phi_args(widener, loop, back, &count);
    for (uint32_t i = 0; i < count; i++)
        tp_build_set(vb->b, phis[i], phi_args[i]);
    if (scope.is_divergent) {
        tp_build_set(vb->b, active, scope.active);
        tp_block again = tp_builder_new_block(vb->b);
        tp_build_branch(vb->b, tp_build_any_lane(vb, scope.active), again, scope.after);
        tp_builder_seal(vb->b, again);
        tp_builder_enter(vb->b, again);
    }
    tp_end_loop(vb, iteration);
    tp_end_if(vb, skipped);

    for (uint32_t i = 0; i < scope.live_outs.count; i++) {
        widener->tables.values[scope.live_outs.at[i].id] =
            tp_build_get(vb->b, scope.live_out_values[i]);
        widener->tables.steps[scope.live_outs.at[i].id] *=
            !is_varying_live_out(widener, &scope, scope.live_outs.at[i]);
    }
    for (uint32_t i = 0; i < scope.exits.count; i++)
        widener->tables.edge_masks[scope.exits.at[i]] = tp_build_mask_and(
            vb, block_mask,
            scope.exits.count > 1 ? tp_build_get(vb->b, scope.exit_masks[i]) : TP_NO_VALUE);
}

void tp_widen_iteration(tp_widener *widener) {
    widener->stores.count = 0;
    tp_begin_promoted_addresses(widener);
    widen_region(
        widener,
        &(region){.loop = widener->plan->loop, .active = widener->mask, .is_unconditional = true});
    tp_end_promoted_addresses(widener);
}
