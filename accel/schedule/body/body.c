/* The leaves of scalar bodies: loads, indices as integers, and predicates.
 *
 * A body is straight-line SSA whose arguments stand for loads and index forms. It does not depend
 * on storage or tiling, which are decided later. */
#include "accel/schedule/body/body.h"

tp_body_info *tp_get_body_info(tp_plan *plan, tp_value value) {
    uint32_t known = plan->body_infos.count;
    TP_EXTEND(plan->arena, &plan->body_infos, plan->bodies->node_count);
    for (uint32_t id = known; id < plan->body_infos.count; id++) {
        const tp_node *node = &plan->bodies->nodes[id];
        for (uint32_t i = 0; i < node->arg_count; i++)
            plan->body_infos.at[id].vars |= plan->body_infos.at[node->args[i].id].vars;
    }
    return &plan->body_infos.at[value.id];
}

static tp_value create_input(tp_plan *plan, const tp_type *type, tp_body_info info) {
    tp_func *bodies = plan->bodies;
    tp_aux number = {.number = bodies->node_count};
    tp_value input = tp_node_add(bodies, TP_OP_ARG, type, NULL, 0, number, TP_NO_POS);
    tp_node_link(bodies, input, TP_ENTRY, tp_block_of(bodies, TP_ENTRY)->last);
    *tp_get_body_info(plan, input) = info;
    return input;
}

tp_value tp_body_index(tp_plan *plan, const tp_type *type, const tp_index *index) {
    if (!index->count)
        return tp_build_int(plan->builder, type, index->constant);
    const void *key[] = {type, index};
    tp_map_entry *entry = tp_map_entry_for(&plan->inputs, plan->arena, key, sizeof key);
    if (!entry->number)
        entry->number = create_input(plan, type, (tp_body_info){index->vars, .index = index}).id;
    return (tp_value){(uint32_t)entry->number};
}

tp_access tp_make_access(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                         tp_value predicate) {
    tp_access access = {.tensor = tensor, .indices = TP_COPY(plan->arena, indices, tensor->rank)};
    /* Where the predicate holds, the index of a dimension of length 1 is 0. */
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->dims[d] == 1)
            access.indices[d] = tp_index_constant(&plan->index_table, 0);
    access.flat = tp_index_flatten(&plan->index_table, access.indices, tensor->dims, tensor->rank);
    access.predicate = predicate;
    access.vars = access.flat->vars | tp_get_body_info(plan, predicate)->vars;
    return access;
}

static bool is_always_in_bounds(const tp_tensor *tensor, const tp_index *const *indices) {
    for (uint32_t d = 0; d < tensor->rank; d++)
        if (tensor->dims[d] > 1 && (indices[d]->low < 0 || indices[d]->high >= tensor->dims[d]))
            return false;
    return true;
}

static tp_value build_constant_element(tp_plan *plan, const tp_tensor *tensor, int64_t flat_index) {
    const tp_blob *blob = tp_node_of(plan->fn, tensor->value)->aux.blob;
    size_t size = (size_t)tp_size_of(tensor->element_type);
    uint64_t bits = 0;
    memcpy(&bits, (const char *)blob->bytes + flat_index * size, size);
    if (tp_is(tensor->element_type, TP_FLOAT_KINDS))
        return tp_build(plan->builder, TP_OP_CONST, tensor->element_type, NULL, 0, (tp_aux){bits});
    return tp_build_int(plan->builder, tensor->element_type, (int64_t)bits);
}

tp_value tp_body_load(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                      tp_value predicate) {
    tp_access access = tp_make_access(
        plan, tensor, indices, is_always_in_bounds(tensor, indices) ? TP_NO_VALUE : predicate);
    if (access.flat->high < 0 || access.flat->low >= tensor->count)
        return tp_build_zero(plan->builder, tensor->element_type);
    if (!access.flat->count && tp_op_of(plan->fn, tensor->value) == TP_OP_CONST_DATA)
        return build_constant_element(plan, tensor, access.flat->constant);
    uintptr_t key[] = {(uintptr_t)tensor, (uintptr_t)access.flat, access.predicate.id};
    tp_map_entry *entry = tp_map_entry_for(&plan->inputs, plan->arena, key, sizeof key);
    if (!entry->number) {
        tp_body_info info = {access.vars, .access = TP_COPY(plan->arena, &access, 1)};
        entry->number = create_input(plan, tensor->element_type, info).id;
    }
    return (tp_value){(uint32_t)entry->number};
}

/* Small enough that sums and products of two cannot overflow. */
static bool is_32_bit_form(const tp_index *index) {
    if (index->low < INT32_MIN || index->high > INT32_MAX)
        return false;
    for (size_t i = 0; i < index->count; i++)
        if (index->terms[i].scale < INT32_MIN || index->terms[i].scale > INT32_MAX)
            return false;
    return index->constant >= INT32_MIN && index->constant <= INT32_MAX;
}

static const tp_index *get_32_bit_form(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->bodies, value);
    const tp_index *index = tp_get_body_info(plan, value)->index;
    if (node->op == TP_OP_CONST && tp_is(node->type, TP_INTEGER_KINDS))
        index = tp_index_constant(&plan->index_table, node->aux.number);
    if (!index || !is_32_bit_form(index) ||
        (index->low < 0 && tp_is(node->type, TP_UNSIGNED_KINDS)))
        return NULL;
    return index;
}

static bool fits_type(const tp_index *index, const tp_type *type) {
    bool is_signed = tp_is(type, TP_SIGNED_KINDS);
    int64_t bits = 8 * tp_size_of(type) - is_signed;
    int64_t high = bits >= 63 ? INT64_MAX : (INT64_C(1) << bits) - 1;
    return index->high <= high && index->low >= (is_signed ? -high - 1 : 0);
}

static const tp_index *combine_forms(tp_plan *plan, tp_op op, const tp_index *a,
                                     const tp_index *b) {
    tp_index_table *all = &plan->index_table;
    switch (op) {
    case TP_OP_CONVERT: return a;
    case TP_OP_ADD: return b ? tp_index_add(all, a, b, 1) : NULL;
    case TP_OP_SUB: return b ? tp_index_add(all, a, b, -1) : NULL;
    case TP_OP_MUL:
        if (!b || (a->count && b->count))
            return NULL;
        return tp_index_affine(all, a->count ? a : b, (a->count ? b : a)->constant, 0);
    case TP_OP_SHR:
        if (!b || b->low < 0 || a->low < 0 || a->high >> tp_min(b->low, 63))
            return NULL;
        return tp_index_constant(all, 0);
    default: return NULL;
    }
}

tp_value tp_body_op(tp_plan *plan, tp_op op, const tp_type *type, const tp_value *args,
                    size_t count) {
    const tp_index *first = tp_is(type, TP_INTEGER_KINDS) ? get_32_bit_form(plan, args[0]) : NULL;
    if (first) {
        const tp_index *second = count > 1 ? get_32_bit_form(plan, args[1]) : NULL;
        const tp_index *result = combine_forms(plan, op, first, second);
        if (result && fits_type(result, type))
            return tp_body_index(plan, type, result);
    }
    return tp_build(plan->builder, op, type, args, count, TP_NO_AUX);
}

tp_value tp_body_and(tp_plan *plan, tp_value predicate, tp_value condition) {
    return predicate.id ? tp_build_binary(plan->builder, TP_OP_AND, predicate, condition)
                        : condition;
}

/* The narrower the integers, the more lanes a vector has. */
static const tp_type *choose_index_type(const tp_plan *plan, int64_t low, int64_t high) {
    return tp_basic(plan->ctx, low >= INT32_MIN && high <= INT32_MAX ? TP_INT32 : TP_INT64);
}

bool tp_body_restrict(tp_plan *plan, tp_value *predicate, const tp_index *index, int64_t extent) {
    if (index->high < 0 || index->low >= extent || !extent)
        return false;
    tp_builder *b = plan->builder;
    const tp_type *type = choose_index_type(plan, index->low, index->high);
    if (index->low < 0)
        *predicate = tp_body_and(plan, *predicate,
                                 tp_build_binary(b, TP_OP_LESS, tp_build_int(b, type, -1),
                                                 tp_body_index(plan, type, index)));
    if (index->high >= extent)
        *predicate = tp_body_and(plan, *predicate,
                                 tp_build_binary(b, TP_OP_LESS, tp_body_index(plan, type, index),
                                                 tp_build_int(b, type, extent)));
    return true;
}

const tp_index *tp_body_clamp(tp_plan *plan, tp_value value, int64_t high, tp_value *fits) {
    const tp_index *known = get_32_bit_form(plan, value);
    if (known && known->low >= 0 && known->high <= high)
        return known;
    tp_builder *b = plan->builder;
    const tp_type *narrow = choose_index_type(plan, 0, high),
                  *type = tp_type_of(plan->bodies, value);
    if (tp_size_of(type) < tp_size_of(narrow))
        value = tp_build_convert(b, type = narrow, value);
    tp_value zero = tp_build_int(b, type, 0), clamped;
    if (fits) {
        const tp_type *unsigned_type =
            tp_basic(plan->ctx, tp_size_of(type) == 8 ? TP_UINT64 : TP_UINT32);
        tp_value inside = tp_build_binary(b, TP_OP_LEQ, tp_build_convert(b, unsigned_type, value),
                                          tp_build_int(b, unsigned_type, high));
        *fits = tp_body_and(plan, *fits, inside);
        clamped = tp_build_ternary(b, TP_OP_COND_SELECT, inside, value, zero);
    } else {
        clamped = tp_build_binary(b, TP_OP_MIN, tp_build_binary(b, TP_OP_MAX, value, zero),
                                  tp_build_int(b, type, high));
    }
    clamped = tp_build_convert(b, narrow, clamped);
    if (tp_op_of(plan->bodies, clamped) == TP_OP_CONST)
        return tp_index_constant(&plan->index_table, tp_node_of(plan->bodies, clamped)->aux.number);
    return tp_index_symbol(&plan->index_table, clamped, high,
                           tp_get_body_info(plan, clamped)->vars);
}
