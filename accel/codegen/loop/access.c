/* The checks, loads and stores of one vector of iterations. */
#include "accel/codegen/loop/widen.h"

#include <tupelo/panic.h>

#include "accel/codegen/vector/interleave.h"

tp_value tp_build_mask_and(tp_vector_builder *vb, tp_value a, tp_value b) {
    return !a.id ? b : !b.id ? a : tp_lower_binary(vb, TP_OP_AND, a, b);
}

tp_value tp_build_any_lane(tp_vector_builder *vb, tp_value mask) {
    return !mask.id || tp_count_lanes(vb, mask) == 1 ? mask
                                                     : tp_build_unary(vb->b, TP_OP_ANY_LANE, mask);
}

void tp_build_stop_if(tp_widener *widener, tp_value condition) {
    tp_builder *b = widener->vb->b;
    tp_block rest = tp_builder_new_block(b);
    tp_build_branch(b, tp_build_any_lane(widener->vb, condition), widener->stop_block, rest);
    tp_builder_seal(b, rest);
    tp_builder_enter(b, rest);
}

tp_value tp_build_check_condition(tp_vector_builder *vb, const tp_node *check,
                                  const tp_value *args) {
    if (check->op == TP_OP_CHECK)
        return args[0];
    if (check->op == TP_OP_NIL_CHECK)
        return tp_build_binary(vb->b, TP_OP_NEQ, args[0],
                               tp_build_zero(vb->b, tp_type_of(vb->fn, args[0])));
    const tp_type *unsigned_type =
        tp_get_integer_type(vb, tp_size_of(tp_get_element_type(vb, args[0])), false);
    bool is_index = (check->aux.number & ~TP_PANIC_UNSIGNED) == TP_PANIC_INDEX;
    return tp_lower_binary(vb, is_index ? TP_OP_LESS : TP_OP_LEQ,
                           tp_lower_cast(vb, TP_OP_CONVERT, unsigned_type, args[0]),
                           tp_lower_cast(vb, TP_OP_CONVERT, unsigned_type, args[1]));
}

/* Indexes compare as unsigned. Below a limit that is not negative, the sequence cannot have
 * wrapped.
 */
tp_value tp_build_range_check(tp_vector_builder *vb, const tp_node *check, tp_value first,
                              tp_value last, tp_value limit) {
    tp_value signed_limit = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), limit);
    tp_value passes = tp_lower_binary(vb, TP_OP_LEQ, tp_build_i64(vb, 0), signed_limit);
    passes = tp_build_mask_and(vb, passes,
                               tp_build_check_condition(vb, check, (tp_value[]){first, limit}));
    return tp_build_mask_and(vb, passes,
                             tp_build_check_condition(vb, check, (tp_value[]){last, limit}));
}

void tp_widen_check(tp_widener *widener, const tp_node *check, tp_value mask,
                    bool is_unconditional) {
    tp_vector_builder *vb = widener->vb;
    tp_value checked = check->args[0], holds;
    tp_value args[] = {widener->tables.values[checked.id],
                       check->op == TP_OP_BOUNDS_CHECK ? tp_get_widened(widener, check->args[1])
                                                       : TP_NO_VALUE};
    int64_t stride = widener->tables.steps[checked.id];
    if (check->op == TP_OP_NIL_CHECK) {
        holds = tp_build_check_condition(vb, check, args);
    } else if (stride && is_unconditional && tp_size_of(tp_get_element_type(vb, args[0])) == 8 &&
               tp_count_lanes(vb, args[1]) == 1) {
        tp_value distance = tp_lower_cast(vb, TP_OP_CONVERT, tp_get_element_type(vb, args[0]),
                                          tp_scale_i64(vb, widener->last_lane, stride));
        holds = tp_build_range_check(vb, check, args[0],
                                     tp_lower_binary(vb, TP_OP_ADD, args[0], distance), args[1]);
    } else {
        args[0] = tp_get_widened(widener, checked);
        holds = tp_build_check_condition(vb, check, args);
    }
    tp_value fails = tp_lower_unary(vb, TP_OP_NOT, holds);
    tp_build_stop_if(widener, is_unconditional && tp_count_lanes(vb, fails) == 1
                                  ? fails
                                  : tp_build_mask_and(vb, mask, fails));
}

/* An inactive lane reads the address of an active one, so at least one must be active. */
static tp_value build_gather(tp_vector_builder *vb, const tp_type *type, tp_value start,
                             tp_value offsets, tp_value mask) {
    uint32_t lane_count = tp_count_lanes(vb, offsets);
    if (mask.id) {
        tp_value active_offset = tp_lower_select(vb, mask, offsets, tp_build_i64(vb, INT64_MIN));
        for (uint32_t half = lane_count / 2; half; half /= 2)
            active_offset = tp_lower_binary(
                vb, TP_OP_MAX,
                tp_build_strided_shuffle(vb, active_offset, active_offset, 0, 1, half),
                tp_build_strided_shuffle(vb, active_offset, active_offset, half, 1, half));
        offsets = tp_lower_select(vb, mask, offsets, active_offset);
    }
    return tp_build(vb->b, TP_OP_LOAD_LANES, tp_get_vector_type(vb, type, lane_count),
                    TP_ARGS(start, offsets), TP_NO_AUX);
}

/* A varying address as a uniform pointer to `type`, and each lane's offset from it in elements. */
static tp_value build_lane_offsets(tp_widener *widener, tp_value address, const tp_type *type,
                                   tp_value *start) {
    tp_vector_builder *vb = widener->vb;
    tp_indexed_address parts = tp_decompose_to_uniform_base(widener->plan, address);
    *start = tp_offset_pointer(vb, widener->tables.values[parts.base.id], type, parts.offset);
    tp_value offsets = TP_NO_VALUE;
    for (uint32_t i = 0; i < parts.index_count; i++) {
        tp_value term =
            tp_lower_immediate(vb, TP_OP_MUL,
                               tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64),
                                             tp_get_widened(widener, parts.indexes[i].value)),
                               parts.indexes[i].element_size / tp_size_of(type));
        if (tp_count_lanes(vb, term) == 1)
            *start = tp_build_element_address(vb, *start, term, 0);
        else
            offsets = offsets.id ? tp_lower_binary(vb, TP_OP_ADD, offsets, term) : term;
    }
    return tp_splat_lanes(vb, offsets.id ? offsets : tp_build_i64(vb, 0),
                          widener->plan->lane_count);
}

/* Gathers only if the offsets turn out not to be consecutive. */
static tp_value build_likely_consecutive_load(tp_vector_builder *vb, const tp_type *type,
                                              tp_value start, tp_value offsets, tp_value mask) {
    uint32_t lane_count = tp_count_lanes(vb, offsets);
    tp_value first = tp_build_strided_shuffle(vb, offsets, offsets, 0, 0, 1);
    tp_value consecutive =
        tp_lower_binary(vb, TP_OP_ADD, first,
                        tp_build_lane_indices(vb, tp_basic(vb->ctx, TP_INT64), lane_count, 0));
    tp_variable loaded = tp_builder_new_variable(vb->b, tp_get_vector_type(vb, type, lane_count));
    tp_block otherwise = tp_begin_if(
        vb, tp_build_any_lane(vb, tp_lower_binary(vb, TP_OP_NEQ, offsets, consecutive)));
    tp_build_set(vb->b, loaded, build_gather(vb, type, start, offsets, mask));
    tp_block after = tp_begin_else(vb, otherwise);
    tp_build_set(vb->b, loaded,
                 tp_splat_lanes(vb,
                                tp_load_strided(vb, tp_build_element_address(vb, start, first, 0),
                                                1, lane_count, mask),
                                lane_count));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, loaded);
}

static tp_value build_nonempty_load(tp_widener *widener, const tp_node *load, tp_value mask) {
    tp_vector_builder *vb = widener->vb;
    const tp_type *type = load->type, *int64 = tp_basic(vb->ctx, TP_INT64);
    tp_value address = load->args[0];
    int64_t size = tp_size_of(type), stride = widener->tables.steps[address.id] / size;
    uint32_t lane_count = widener->plan->lane_count;
    if (widener->tables.values[address.id].id && !stride)
        return tp_build_load(vb->b, type, widener->tables.values[address.id]);
    if (widener->tables.values[address.id].id)
        return build_gather(
            vb, type, tp_offset_pointer(vb, widener->tables.values[address.id], type, 0),
            tp_lower_immediate(vb, TP_OP_MUL, tp_build_lane_indices(vb, int64, lane_count, 0),
                               stride),
            mask);
    tp_value start, offsets = build_lane_offsets(widener, address, type, &start);
    return tp_is_likely_consecutive(widener->plan, load)
               ? build_likely_consecutive_load(vb, type, start, offsets, mask)
               : build_gather(vb, type, start, offsets, mask);
}

static tp_value build_load(tp_widener *widener, const tp_node *load, tp_value mask,
                           bool is_unconditional) {
    tp_vector_builder *vb = widener->vb;
    tp_value address = widener->tables.values[load->args[0].id];
    int64_t stride = widener->tables.steps[load->args[0].id] / tp_size_of(load->type);
    if (address.id && (stride == 1 || (stride && is_unconditional)))
        return tp_load_strided(vb, tp_offset_pointer(vb, address, load->type, 0), stride,
                               widener->plan->lane_count, mask);
    if (is_unconditional)
        return build_nonempty_load(widener, load, mask);
    uint32_t lane_count = address.id && !stride ? 1 : widener->plan->lane_count;
    tp_variable loaded = tp_declare_variable(
        vb, tp_build_zero(vb->b, tp_get_vector_type(vb, load->type, lane_count)));
    tp_block after = tp_begin_if(vb, tp_build_any_lane(vb, mask));
    tp_build_set(vb->b, loaded, build_nonempty_load(widener, load, mask));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, loaded);
}

tp_value tp_widen_load(tp_widener *widener, const tp_node *load, tp_value mask,
                       bool is_unconditional) {
    tp_vector_builder *vb = widener->vb;
    tp_value loaded = build_load(widener, load, mask, is_unconditional);
    uint32_t number = tp_find_access(widener->plan, load)->promoted_number;
    if (!number)
        return loaded;
    tp_promoted_address promoted = widener->promoted[number - 1];
    return tp_lower_select(
        vb, tp_build_get(vb->b, promoted.is_stored),
        tp_lower_cast(vb, TP_OP_BITCAST, load->type, tp_build_get(vb->b, promoted.value)), loaded);
}

static tp_value build_pointer_bits(tp_vector_builder *vb, tp_value pointer) {
    return tp_build_bitcast(vb->b, tp_basic(vb->ctx, TP_UINTPTR), pointer);
}

static bool is_load_first_operand(const tp_widener *widener, const tp_node *op) {
    return tp_is_defined_in(widener->plan, widener->plan->loop, op->args[0]) &&
           widener->plan->evolutions[op->args[0].id].is_deferred;
}

/* An inactive lane updates a dummy stack slot, which avoids a branch. */
static tp_deferred_store defer_update(tp_widener *widener, const tp_node *store, tp_value mask) {
    tp_vector_builder *vb = widener->vb;
    const tp_func *fn = widener->plan->fn;
    const tp_node *op = tp_node_of(fn, store->args[1]);
    tp_value start, offsets = build_lane_offsets(widener, store->args[0], op->type, &start);
    tp_value addresses = tp_lower_binary(
        vb, TP_OP_ADD, build_pointer_bits(vb, start),
        tp_lower_immediate(vb, TP_OP_MUL,
                           tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINTPTR), offsets),
                           tp_size_of(op->type)));
    if (mask.id) {
        tp_value dummy =
            tp_build(vb->b, TP_OP_LOCAL, tp_type_pointer(vb->ctx, op->type), NULL, 0, TP_NO_AUX);
        tp_build_store(vb->b, dummy, tp_build_zero(vb->b, op->type));
        addresses = tp_lower_select(vb, mask, addresses, build_pointer_bits(vb, dummy));
    }
    tp_value operand = tp_get_widened(widener, op->args[is_load_first_operand(widener, op)]);
    return (tp_deferred_store){tp_splat_lanes(vb, addresses, widener->plan->lane_count),
                               tp_splat_lanes(vb, operand, widener->plan->lane_count),
                               .update = op};
}

static void defer_affine_store(tp_widener *widener, const tp_memory_access *access, tp_value value,
                               tp_value mask) {
    const tp_type *type = tp_get_element_type(widener->vb, value);
    TP_PUSH(widener->plan->arena, &widener->stores,
            {tp_offset_pointer(widener->vb, widener->tables.values[access->address.id], type, 0),
             value, mask, widener->tables.steps[access->address.id] / tp_size_of(type), NULL,
             access});
}

void tp_defer_store(tp_widener *widener, const tp_node *store, tp_value mask) {
    tp_vector_builder *vb = widener->vb;
    uint32_t lane_count = widener->plan->lane_count;
    const tp_memory_access *access = tp_find_access(widener->plan, store);
    if (widener->plan->evolutions[access->address.id].is_varying) {
        TP_PUSH(widener->plan->arena, &widener->stores, defer_update(widener, store, mask));
        return;
    }
    tp_value value = tp_splat_lanes(vb, tp_get_widened(widener, store->args[1]), lane_count);
    if (!access->promoted_number) {
        defer_affine_store(widener, access, value, mask);
        return;
    }
    tp_promoted_address promoted = widener->promoted[access->promoted_number - 1];
    tp_value old_value = tp_build_get(vb->b, promoted.value);
    value = tp_lower_cast(vb, TP_OP_BITCAST, tp_get_element_type(vb, old_value), value);
    tp_build_set(vb->b, promoted.value,
                 mask.id ? tp_lower_select(vb, mask, value, old_value) : value);
    tp_build_set(vb->b, promoted.is_stored,
                 mask.id
                     ? tp_lower_binary(vb, TP_OP_OR, mask, tp_build_get(vb->b, promoted.is_stored))
                     : tp_build_lane_mask(vb, UINT64_MAX, lane_count));
}

static const tp_memory_access *find_promoted_store(const tp_loop_plan *plan, uint32_t number) {
    const tp_memory_access *access = plan->accesses.at;
    while (!access->is_store || access->promoted_number != number)
        access++;
    return access;
}

void tp_begin_promoted_addresses(tp_widener *widener) {
    tp_vector_builder *vb = widener->vb;
    const tp_loop_plan *plan = widener->plan;
    widener->promoted = TP_NEW(plan->arena, tp_promoted_address, plan->promoted_count);
    for (uint32_t i = 0; i < plan->promoted_count; i++) {
        tp_value stored = tp_arg_of(plan->fn, find_promoted_store(plan, i + 1)->value, 1);
        const tp_type *type =
            tp_get_vector_type(vb, tp_type_of(plan->fn, stored), plan->lane_count);
        widener->promoted[i].value = tp_declare_variable(vb, tp_build_zero(vb->b, type));
        widener->promoted[i].is_stored =
            tp_declare_variable(vb, tp_build_lane_mask(vb, 0, plan->lane_count));
    }
}

void tp_end_promoted_addresses(tp_widener *widener) {
    tp_builder *b = widener->vb->b;
    for (uint32_t i = 0; i < widener->plan->promoted_count; i++)
        defer_affine_store(widener, find_promoted_store(widener->plan, i + 1),
                           tp_build_get(b, widener->promoted[i].value),
                           tp_build_get(b, widener->promoted[i].is_stored));
}

static void build_interleaved_store(tp_widener *widener, const tp_deferred_store *leader) {
    tp_vector_builder *vb = widener->vb;
    uint32_t count = (uint32_t)leader->stride, lane_count = widener->plan->lane_count;
    tp_value *rows = TP_NEW(widener->plan->arena, tp_value, count);
    TP_EACH(store, widener->stores)
        if (store->access && store->access->interleaved_leader == leader->access)
            rows[store->access->interleaved_index] = tp_lower_cast(
                vb, TP_OP_BITCAST, tp_get_element_type(vb, leader->value), store->value);
    for (uint32_t first = 0; first < count * lane_count; first += lane_count)
        tp_store_strided(vb, tp_build_element_address(vb, leader->address, TP_NO_VALUE, first), 1,
                         tp_interleave_rows(vb, rows, count, first, lane_count), TP_NO_VALUE);
}

static tp_value reverse_lanes(tp_vector_builder *vb, tp_value value) {
    uint32_t lane_count = value.id ? tp_count_lanes(vb, value) : 1;
    return lane_count == 1
               ? value
               : tp_build_strided_shuffle(vb, value, value, lane_count - 1, -1, lane_count);
}

void tp_build_deferred_store(tp_widener *widener, const tp_deferred_store *store) {
    tp_vector_builder *vb = widener->vb;
    const tp_node *op = store->update;
    if (!op && store->access->interleaved_leader) {
        if (store->access->interleaved_leader == store->access)
            build_interleaved_store(widener, store);
    } else if (!op && store->stride == -1) {
        tp_store_strided(vb,
                         tp_build_element_address(vb, store->address, TP_NO_VALUE,
                                                  1 - (int64_t)widener->plan->lane_count),
                         1, reverse_lanes(vb, store->value), reverse_lanes(vb, store->mask));
    } else if (!op) {
        tp_store_strided(vb, store->address, store->stride, store->value, store->mask);
    }
    for (uint32_t lane = 0; op && lane < widener->plan->lane_count; lane++) {
        tp_value address = tp_build_strided_shuffle(vb, store->address, store->address, lane, 0, 1),
                 args[2];
        address = tp_build_bitcast(vb->b, tp_type_pointer(vb->ctx, op->type), address);
        args[!is_load_first_operand(widener, op)] = tp_build_load(vb->b, op->type, address);
        args[is_load_first_operand(widener, op)] =
            tp_build_strided_shuffle(vb, store->value, store->value, lane, 0, 1);
        tp_build_store(vb->b, address, tp_lower_elementwise(vb, op->op, op->type, args, 2));
    }
}
