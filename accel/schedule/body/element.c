/* Producer fusion: builds one element of an array value as a scalar expression. A view only changes
 * the index at which its operand is read. */
#include "accel/schedule/body/body.h"
#include "accel/schedule/reduction.h"

/* A requested element. Where the predicate is false, `indices` may be out of bounds. */
typedef struct element_request {
    tp_plan *plan;
    tp_index_table *index_table;
    tp_tensor *tensor;
    const tp_node *node;
    const tp_index *const *indices;
    tp_value predicate;
} element_request;

static tp_value build_operand(const element_request *r, size_t operand,
                              const tp_index *const *indices) {
    return tp_build_element(r->plan, tp_get_operand_tensor(r->plan, r->node, operand), indices,
                            r->predicate);
}

static tp_value build_select(const element_request *r, tp_value condition, tp_value yes,
                             tp_value no) {
    return condition.id ? tp_build_ternary(r->plan->builder, TP_OP_COND_SELECT, condition, yes, no)
                        : yes;
}

/* An operand's element, where it is needed only if `inside` holds too. */
static tp_value build_predicated_operand(const element_request *r, size_t operand,
                                         const tp_index *const *indices, tp_value inside) {
    element_request narrowed = *r;
    if (inside.id)
        narrowed.predicate = tp_body_and(r->plan, r->predicate, inside);
    return build_operand(&narrowed, operand, indices);
}

static tp_value build_reshape(const element_request *r) {
    const tp_tensor *source = tp_get_operand_tensor(r->plan, r->node, 0);
    const tp_index *indices[TP_MAX_DIMS];
    const tp_index *flat =
        tp_index_flatten(r->index_table, r->indices, r->tensor->dims, r->tensor->rank);
    tp_index_unflatten(r->index_table, flat, source->dims, source->rank, indices);
    return build_operand(r, 0, indices);
}

static tp_value build_view(const element_request *r) {
    const tp_tensor *source = tp_get_operand_tensor(r->plan, r->node, 0);
    tp_ints dims = tp_get_dimensions(r->node);
    tp_strided_slice slice = tp_get_strided_slice(r->node);
    const tp_index *indices[TP_MAX_DIMS];
    for (uint32_t d = 0; d < source->rank; d++) {
        switch (r->node->op) {
        case TP_OP_BROADCAST:
            indices[d] = source->dims[d] == 1 ? tp_index_constant(r->index_table, 0)
                                              : r->indices[dims.at[d]];
            break;
        case TP_OP_TRANSPOSE: indices[dims.at[d]] = r->indices[d]; break;
        case TP_OP_SECTION:
            indices[d] = tp_index_affine(r->index_table, r->indices[d],
                                         r->tensor->dims[d] > 1 ? slice.strides.at[d] : 0,
                                         slice.starts.at[d]);
            break;
        default: indices[d] = r->indices[d];
        }
    }
    for (size_t i = 0; r->node->op == TP_OP_REVERSE && i < dims.count; i++) {
        int64_t d = dims.at[i];
        indices[d] = tp_index_affine(r->index_table, indices[d], -1, source->dims[d] - 1);
    }
    return build_operand(r, 0, indices);
}

/* Where loops of their own run over operands of one length and within them, no load is predicated.
 * Returns none otherwise. */
static tp_value build_stacked(const element_request *r) {
    int64_t dim = r->node->aux.number, length = r->tensor->dims[dim] / r->node->arg_count;
    for (uint32_t i = 0; i < r->node->arg_count; i++)
        if (tp_get_operand_tensor(r->plan, r->node, i)->dims[dim] != length)
            return TP_NO_VALUE;
    const tp_index *indices[TP_MAX_DIMS];
    memcpy(indices, r->indices, r->tensor->rank * sizeof *indices);
    const tp_index *selector =
        tp_index_divide(r->index_table, r->indices[dim], length, &indices[dim]);
    if (selector->non_affine_vars || !selector->count || !indices[dim]->count)
        return TP_NO_VALUE;
    tp_value result = build_operand(r, 0, indices);
    for (uint32_t i = 1; i < r->node->arg_count; i++) {
        tp_value is_selected = TP_NO_VALUE;
        if (tp_body_restrict(r->plan, &is_selected,
                             tp_index_affine(r->index_table, selector, 1, -(int64_t)i), 1))
            result = build_select(r, is_selected, build_operand(r, i, indices), result);
    }
    return result;
}

static tp_value build_concat(const element_request *r) {
    int64_t dim = r->node->aux.number, start = 0;
    const tp_index *indices[TP_MAX_DIMS];
    memcpy(indices, r->indices, r->tensor->rank * sizeof *indices);
    tp_value result = build_stacked(r);
    if (result.id)
        return result;
    for (uint32_t i = 0; i < r->node->arg_count; i++) {
        int64_t length = tp_get_operand_tensor(r->plan, r->node, i)->dims[dim];
        tp_value inside = TP_NO_VALUE;
        indices[dim] = tp_index_affine(r->index_table, r->indices[dim], 1, -start);
        start += length;
        if (!tp_body_restrict(r->plan, &inside, indices[dim], length))
            continue;
        tp_value operand = build_predicated_operand(r, i, indices, inside);
        result = result.id ? build_select(r, inside, operand, result) : operand;
    }
    return result.id ? result : tp_build_zero(r->plan->builder, r->tensor->element_type);
}

static tp_value build_pad(const element_request *r) {
    const tp_tensor *source = tp_get_operand_tensor(r->plan, r->node, 0);
    tp_padding amounts = tp_get_padding(r->node);
    const tp_index *indices[TP_MAX_DIMS], *between;
    tp_value inside = TP_NO_VALUE, padding = build_operand(r, 1, NULL);
    for (uint32_t d = 0; d < source->rank; d++) {
        indices[d] = tp_index_affine(r->index_table, r->indices[d], 1, -amounts.edge_low.at[d]);
        indices[d] =
            tp_index_divide(r->index_table, indices[d],
                            source->dims[d] > 1 ? amounts.interior.at[d] + 1 : 1, &between);
        if (!tp_body_restrict(r->plan, &inside, between, 1) ||
            !tp_body_restrict(r->plan, &inside, indices[d], source->dims[d]))
            return padding;
    }
    return build_select(r, inside, build_predicated_operand(r, 0, indices, inside), padding);
}

void tp_build_window_start(tp_plan *plan, const tp_node *node, const int64_t *window,
                           const tp_index *const *batch, tp_value predicate, const tp_index **start,
                           tp_value *fits) {
    const tp_tensor *array = tp_get_operand_tensor(plan, node, 0);
    if (node->op == TP_OP_DYNAMIC_SECTION || node->op == TP_OP_DYNAMIC_UPDATE) {
        for (uint32_t d = 0; d < array->rank; d++) {
            tp_tensor *start_tensor =
                tp_get_operand_tensor(plan, node, node->arg_count - array->rank + d);
            start[d] = tp_body_clamp(plan, tp_build_element(plan, start_tensor, NULL, TP_NO_VALUE),
                                     array->dims[d] - window[d], NULL);
        }
        return;
    }
    tp_indexing_dimensions dims = tp_get_indexing_dimensions(node);
    bool scatters = node->op == TP_OP_SCATTER;
    tp_tensor *index_tensor =
        tp_get_operand_tensor(plan, node, scatters ? tp_result_count(node->type) : 1);
    const tp_index *indices[TP_MAX_DIMS];
    memcpy(indices, batch, (index_tensor->rank - 1) * sizeof *indices);
    for (uint32_t d = 0; d < array->rank; d++)
        start[d] = tp_index_constant(&plan->index_table, 0);
    for (size_t k = 0; k < dims.start_index_map.count; k++) {
        int64_t d = dims.start_index_map.at[k];
        indices[index_tensor->rank - 1] = tp_index_constant(&plan->index_table, (int64_t)k);
        start[d] = tp_body_clamp(plan, tp_build_element(plan, index_tensor, indices, predicate),
                                 array->dims[d] - window[d], scatters ? fits : NULL);
    }
    for (size_t k = 0; k < dims.operand_batching.count; k++)
        start[dims.operand_batching.at[k]] = batch[dims.indices_batching.at[k]];
}

static tp_value build_gather(const element_request *r) {
    uint32_t rank = tp_get_operand_tensor(r->plan, r->node, 0)->rank,
             batch_rank = r->tensor->rank - rank;
    const tp_index *indices[TP_MAX_DIMS];
    tp_build_window_start(r->plan, r->node, r->tensor->dims + batch_rank, r->indices, r->predicate,
                          indices, NULL);
    for (uint32_t d = 0; d < rank; d++)
        indices[d] = tp_index_add(r->index_table, indices[d], r->indices[batch_rank + d], 1);
    return build_operand(r, 0, indices);
}

/* A DynamicUpdate, or a Scatter of which at most one window can reach each element. */
static tp_value build_update(const element_request *r) {
    tp_plan *plan = r->plan;
    bool scatters = r->node->op == TP_OP_SCATTER;
    uint32_t count = tp_result_count(r->node->type), first_update = count + scatters;
    const tp_tensor *update = tp_get_operand_tensor(plan, r->node, first_update);
    tp_value kept = build_operand(r, r->tensor->member, r->indices), inside = TP_NO_VALUE;
    if (!update->count)
        return kept;

    uint32_t batch_rank = update->rank - r->tensor->rank;
    const tp_index *indices[TP_MAX_DIMS], **within = indices + batch_rank;
    for (uint32_t d = 0; d < batch_rank; d++)
        indices[d] = tp_index_constant(r->index_table, 0);
    for (size_t k = 0; scatters && k < tp_get_indexing_dimensions(r->node).operand_batching.count;
         k++)
        indices[tp_get_indexing_dimensions(r->node).indices_batching.at[k]] =
            r->indices[tp_get_indexing_dimensions(r->node).operand_batching.at[k]];
    tp_build_window_start(plan, r->node, update->dims + batch_rank, indices, r->predicate, within,
                          &inside);
    for (uint32_t d = 0; d < r->tensor->rank; d++) {
        within[d] = tp_index_add(r->index_table, r->indices[d], within[d], -1);
        if (!tp_body_restrict(plan, &inside, within[d], update->dims[batch_rank + d]))
            return kept;
        if (update->dims[batch_rank + d] == 1)
            within[d] = tp_index_constant(r->index_table, 0);
    }
    if (!scatters)
        return build_select(r, inside, build_predicated_operand(r, 1, indices, inside), kept);

    tp_value *accumulators = TP_NEW(plan->arena, tp_value, 2 * count),
             *inputs = accumulators + count;
    for (uint32_t i = 0; i < count; i++) {
        accumulators[i] = build_operand(r, i, r->indices);
        inputs[i] = build_predicated_operand(r, first_update + i, indices, inside);
    }
    tp_combiner combiner = tp_make_combiner(plan, r->node, first_update + count);
    tp_body_combine(plan, &combiner, count, accumulators, inputs);
    return build_select(r, inside, accumulators[r->tensor->member], kept);
}

/* A short reduction, fully unrolled. */
static tp_value build_unrolled_reduction(const element_request *r) {
    tp_reduction_space space = tp_get_reduction_space(r->plan, r->tensor->value);
    if (!space.length) {
        bool contracts = r->node->op == TP_OP_DOT || r->node->op == TP_OP_CONV;
        return contracts
                   ? tp_build_zero(r->plan->builder, r->tensor->element_type)
                   : build_operand(r, tp_result_count(r->node->type) + r->tensor->member, NULL);
    }
    tp_value *accumulators = NULL;
    for (int64_t step = 0; step < space.length; step++) {
        const tp_index *point[2 * TP_MAX_RANK];
        int64_t rest = step;
        for (uint32_t d = space.rank, kept = r->tensor->rank; d--;) {
            point[d] = space.is_reduced[d]
                           ? tp_index_constant(r->index_table, rest % space.extents[d])
                           : r->indices[--kept];
            rest /= space.is_reduced[d] ? space.extents[d] : 1;
        }
        tp_output output = tp_build_reduction_at(r->plan, r->tensor->value, point, r->predicate);
        accumulators = accumulators ? accumulators : output.start_values;
        tp_body_combine(r->plan, &output.combiner, output.count, accumulators, output.inputs);
    }
    return accumulators[r->tensor->member];
}

static tp_value build_iota(const element_request *r) {
    const tp_index *index = r->indices[r->node->aux.number];
    bool narrow = index->low >= INT32_MIN && index->high <= INT32_MAX;
    tp_value index_value =
        tp_body_index(r->plan, tp_basic(r->plan->ctx, narrow ? TP_INT32 : TP_INT64), index);
    return tp_body_op(r->plan, TP_OP_CONVERT, r->tensor->element_type, &index_value, 1);
}

static tp_value build_elementwise(const element_request *r) {
    tp_value args[3];
    for (uint32_t i = 0; i < r->node->arg_count; i++)
        args[i] = build_operand(r, i, r->indices);
    return tp_body_op(r->plan, r->node->op, r->tensor->element_type, args, r->node->arg_count);
}

tp_value tp_compute_element(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                            tp_value predicate) {
    element_request r = {plan,    &plan->index_table, tensor, tp_node_of(plan->fn, tensor->value),
                         indices, predicate};
    switch (r.node->op) {
    case TP_OP_CONST:
        return tp_build(plan->builder, TP_OP_CONST, tensor->element_type, NULL, 0, r.node->aux);
    case TP_OP_ZERO: return tp_build_zero(plan->builder, tensor->element_type);
    case TP_OP_IOTA: return build_iota(&r);
    case TP_OP_RESHAPE: return build_reshape(&r);
    case TP_OP_BROADCAST:
    case TP_OP_TRANSPOSE:
    case TP_OP_REVERSE:
    case TP_OP_SECTION: return build_view(&r);
    case TP_OP_CONCAT: return build_concat(&r);
    case TP_OP_PAD: return build_pad(&r);
    case TP_OP_DYNAMIC_SECTION:
    case TP_OP_GATHER: return build_gather(&r);
    case TP_OP_DYNAMIC_UPDATE:
    case TP_OP_SCATTER: return build_update(&r);
    default:
        return tp_is_reduction(r.node->op) ? build_unrolled_reduction(&r) : build_elementwise(&r);
    }
}

tp_value tp_build_element(tp_plan *plan, tp_tensor *tensor, const tp_index *const *indices,
                          tp_value predicate) {
    if (!tensor->count)
        return tp_build_zero(plan->builder, tensor->element_type);
    if (tensor->storage != TP_STORAGE_INLINE)
        return tp_body_load(plan, tensor, indices, predicate);
    uintptr_t key[TP_MAX_DIMS + 2] = {tensor->id, predicate.id};
    for (uint32_t d = 0; d < tensor->rank; d++)
        key[d + 2] = (uintptr_t)indices[d];
    tp_map_entry *entry =
        tp_map_entry_for(&plan->elements, plan->arena, key, (tensor->rank + 2) * sizeof *key);
    if (!entry->number)
        entry->number = tp_compute_element(plan, tensor, indices, predicate).id;
    return (tp_value){(uint32_t)entry->number};
}

tp_combiner tp_make_combiner(tp_plan *plan, const tp_node *node, uint32_t first_captured) {
    tp_combiner combiner = {.func = node->aux.attrs->func,
                            .captured_count = node->arg_count - first_captured,
                            .has_control_flow =
                                tp_function_has_control_flow(node->aux.attrs->func)};
    combiner.captured = TP_NEW(plan->arena, tp_value, combiner.captured_count);
    for (uint32_t i = 0; i < combiner.captured_count; i++)
        combiner.captured[i] = tp_build_element(
            plan, tp_get_operand_tensor(plan, node, first_captured + i), NULL, TP_NO_VALUE);
    return combiner;
}

tp_output tp_build_reduction_at(tp_plan *plan, tp_value value, const tp_index *const *point,
                                tp_value predicate) {
    static const tp_op add = TP_OP_ADD;
    const tp_node *node = tp_node_of(plan->fn, value);
    bool is_contraction = node->op == TP_OP_DOT || node->op == TP_OP_CONV;
    const tp_index *indices[2][TP_MAX_DIMS];
    tp_index_reduction_operands(plan, value, point, indices);
    uint32_t count = tp_result_count(node->type), input_count = is_contraction ? 2 : count;
    tp_output output = {.kind = node->op == TP_OP_SCAN ? TP_OUTPUT_SCAN : TP_OUTPUT_REDUCE,
                        .origin = value,
                        .count = count,
                        .input_count = input_count,
                        .inputs = TP_NEW(plan->arena, tp_value, input_count),
                        .start_values = TP_NEW(plan->arena, tp_value, count),
                        .combiner = is_contraction ? (tp_combiner){TP_COMBINE_DOT, .ops = &add}
                                                   : tp_make_combiner(plan, node, 2 * count)};
    if (is_contraction && tp_callee_of(node)) {
        output.combiner.product = tp_callee_of(node);
        output.combiner.has_control_flow = tp_function_has_control_flow(tp_callee_of(node));
    }
    for (uint32_t i = 0; i < input_count; i++)
        output.inputs[i] = tp_build_element(plan, tp_get_operand_tensor(plan, node, i),
                                            indices[is_contraction ? i : 0], predicate);
    for (uint32_t i = 0; i < count; i++)
        output.start_values[i] =
            is_contraction ? tp_build_zero(plan->builder, tp_get_tensor(plan, value)->element_type)
                           : tp_build_element(plan, tp_get_operand_tensor(plan, node, count + i),
                                              NULL, TP_NO_VALUE);
    return output;
}
