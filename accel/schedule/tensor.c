/* A tensor for each result of each value. */
#include "accel/schedule/plan.h"

enum { MAX_INLINE_COST = 3000 };

tp_tensor *tp_tensor_new(tp_plan *plan, const tp_type *element_type, const int64_t *dims,
                         uint32_t rank) {
    tp_tensor *tensor = TP_NEW(plan->arena, tp_tensor, 1);
    *tensor = (tp_tensor){.id = plan->tensors.count,
                          .element_type = element_type,
                          .rank = rank,
                          .dims = TP_COPY(plan->arena, dims, rank),
                          .count = 1};
    for (uint32_t d = 0; d < rank; d++)
        tensor->count = (int64_t)((uint64_t)tensor->count * (uint64_t)dims[d]);
    TP_PUSH(plan->arena, &plan->tensors, tensor);
    return tensor;
}

static tp_tensor *create_tensor_of_type(tp_plan *plan, const tp_type *type) {
    int64_t dims[TP_MAX_DIMS];
    uint32_t rank = tp_dims_of(type, dims);
    tp_kind kind = tp_kind_of(tp_leaf_of(type));
    if (tp_is(tp_leaf_of(type), TP_COMPLEX_KINDS)) {
        kind = kind == TP_COMPLEX64 ? TP_FLOAT32 : TP_FLOAT64;
        dims[rank++] = 2;
    }
    return tp_tensor_new(plan, tp_basic(plan->ctx, kind), dims, rank);
}

static void add_results(tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    if (tp_kind_of(node->type) == TP_MEM || node->op == TP_OP_MAKE_RESULT)
        return;
    if (node->op == TP_OP_SELECT_N) {
        plan->value_tensors[value.id] = plan->value_tensors[node->args[0].id] + node->aux.number;
        return;
    }
    uint32_t count = tp_result_count(node->type);
    plan->value_tensors[value.id] = TP_NEW(plan->arena, tp_tensor *, count);
    for (uint32_t i = 0; i < count; i++) {
        tp_tensor *tensor = create_tensor_of_type(plan, tp_result_type(node->type, i));
        tensor->value = value;
        tensor->member = i;
        tensor->block = node->block;
        plan->value_tensors[value.id][i] = tensor;
    }
}

/* Register values are computed inline, and compile time is superlinear in a function's size. In a
 * very long function small arrays get kernels too, which are called and often deduplicated. */
static int64_t choose_register_lanes(const tp_plan *plan) {
    double cost = 0;
    TP_EACH(tensor, plan->tensors)
        if ((*tensor)->count <= TP_MAX_REGISTER_LANES)
            cost += tp_estimate_op_cost(tp_op_of(plan->fn, (*tensor)->value));
    return cost > MAX_INLINE_COST ? 1 : TP_MAX_REGISTER_LANES;
}

void tp_create_tensors(tp_plan *plan) {
    const tp_func *fn = plan->fn;
    plan->value_tensors = TP_NEW(plan->arena, tp_tensor **, fn->node_count);
    TP_EACH(block, plan->order)
        TP_EACH_VALUE(value, fn, *block)
            add_results(plan, value);
    plan->register_lanes = choose_register_lanes(plan);
    plan->results = TP_NEW(plan->arena, tp_tensor *, fn->signature.result_count);
    for (size_t i = 0; i < fn->signature.result_count; i++) {
        plan->results[i] = create_tensor_of_type(plan, fn->signature.results[i].type);
        plan->results[i]->storage = TP_STORAGE_MEMORY;
    }
}

bool tp_fits_register(const tp_plan *plan, const tp_tensor *tensor) {
    return tensor->is_uniform || (tensor->count <= plan->register_lanes &&
                                  tp_tensor_count_bytes(tensor) <= plan->target->vector_bytes);
}

tp_tensor *tp_get_reshape_source(const tp_plan *plan, const tp_tensor *tensor) {
    const tp_node *node = tp_node_of(plan->fn, tensor->value);
    if (node->op != TP_OP_RESHAPE && node->op != TP_OP_BITCAST && node->op != TP_OP_BROADCAST)
        return NULL;
    tp_tensor *source = tp_get_operand_tensor(plan, node, 0);
    if (source->count != tensor->count || source->element_type != tensor->element_type)
        return NULL;
    if (node->op == TP_OP_BROADCAST) {
        tp_ints dims = tp_get_dimensions(node);
        for (size_t i = 1; i < dims.count; i++)
            if (dims.at[i] < dims.at[i - 1])
                return NULL;
    }
    return source;
}

tp_tensor *tp_get_base_tensor(const tp_plan *plan, tp_tensor *tensor) {
    while (tensor->storage == TP_STORAGE_INLINE && tensor->count)
        tensor = tp_get_reshape_source(plan, tensor);
    return tensor;
}
