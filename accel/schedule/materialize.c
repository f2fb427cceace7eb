/* Decides which values are materialized and which are inlined into their users.
 *
 * A value is materialized if it must be, or if recomputing it at each use costs more than one store
 * and the loads. Users are decided first; each passes its operands the ways in which it evaluates
 * them, with an element count for each. A value that is materialized only because siblings share it
 * is forwarded in registers once those siblings are fused. */
#include "accel/schedule/materialize.h"
#include "accel/schedule/gpu/gemm.h"
#include "accel/schedule/reduction.h"

enum {
    MEMORY_COST = 2,
    GPU_MEMORY_COST = 32,
    MAX_UNROLLED_REDUCTION = 4, /* reductions up to this length are fully unrolled */
    MAX_UNROLLED_WINDOW = 9,    /* windows too, since their loops would be shorter still */
    MAX_INLINED_CONCAT = 4,     /* each element of a fused Concat tests every operand */
    MAX_FUSION_DEPTH = 256,
    MAX_USE_PATTERNS = 12,
    OTHER_BLOCK_WEIGHT = 8, /* another block is likely a loop */
    MIN_ELEMENTS_PER_EARLY_READ = 8,
    MIN_VECTORIZED_UPDATES = 64,
    MAX_SCALAR_OPERAND_COST = 6,
};

/* Two uses with one key ask for the same elements in the same kernel, so they share the work. */
typedef struct use_pattern {
    uint64_t key;
    double elements;
} use_pattern;

typedef struct fusion_info {
    double cost;          /* of one element, with all of its operands inlined */
    int64_t source_bytes; /* of the largest stored tensor that it then reads */
    uint32_t depth;
    bool contiguous; /* materialized, or a reshape of a materialized tensor */
    /* Indices in program order, from 1: of its update in place, or 0; and of the last kernel that
     * it could be inlined into. */
    uint32_t position, update_position, last_read_position;
    const char *reason;
    TP_VEC(use_pattern) uses;
} fusion_info;

typedef struct materializer {
    tp_plan *plan;
    fusion_info *infos;
    double memory_cost;
} materializer;

static bool is_view(tp_op op) {
    return op == TP_OP_BROADCAST || op == TP_OP_RESHAPE || op == TP_OP_TRANSPOSE ||
           op == TP_OP_REVERSE || op == TP_OP_SECTION || op == TP_OP_DYNAMIC_SECTION;
}

static bool is_input(tp_op op) {
    return op == TP_OP_ARG || op == TP_OP_PHI || op == TP_OP_CONST_DATA;
}

static bool is_update(tp_op op) {
    return op == TP_OP_DYNAMIC_UPDATE || op == TP_OP_SCATTER;
}

static tp_tensor *get_update_tensor(const tp_plan *plan, const tp_node *node) {
    return tp_get_operand_tensor(plan, node,
                                 node->op == TP_OP_SCATTER ? tp_result_count(node->type) + 1 : 1);
}

/* A Scatter has one window for each position in its paired dimensions, or several. */
static bool windows_can_overlap(const tp_plan *plan, const tp_node *node) {
    if (node->op != TP_OP_SCATTER)
        return false;
    const tp_tensor *index_tensor = tp_get_operand_tensor(plan, node, tp_result_count(node->type));
    int64_t windows = 1;
    for (uint32_t d = 0; d + 1 < index_tensor->rank; d++)
        windows *= index_tensor->dims[d];
    tp_ints paired = tp_get_indexing_dimensions(node).indices_batching;
    for (size_t k = 0; k < paired.count; k++)
        windows /= index_tensor->dims[paired.at[k]];
    return windows > 1;
}

static const tp_tensor *skip_reshapes(const tp_plan *plan, const tp_tensor *tensor) {
    while (tp_get_reshape_source(plan, tensor))
        tensor = tp_get_reshape_source(plan, tensor);
    return tensor;
}

static bool update_is_pointwise(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *base = tp_get_operand_tensor(plan, node, 0),
                    *update = get_update_tensor(plan, node);
    if (!update->count)
        return true;
    if (windows_can_overlap(plan, node))
        return false;
    tp_op source = tp_op_of(plan->fn, skip_reshapes(plan, base)->value);
    bool could_be_in_place = is_input(source) || is_update(source) || tp_is_reduction(source);
    return tp_fits_register(plan, base) || !could_be_in_place || 2 * update->count > base->count;
}

static bool reduction_is_pointwise(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *result = tp_get_tensor(plan, value);
    int64_t length = tp_get_reduction_space(plan, value).length;
    if (node->op == TP_OP_SCAN)
        return false;
    if (node->op == TP_OP_REDUCE_WINDOW)
        return length <= MAX_UNROLLED_WINDOW;
    bool contracts = node->op == TP_OP_DOT || node->op == TP_OP_CONV;
    return length <= MAX_UNROLLED_REDUCTION ||
           (contracts && length <= MAX_UNROLLED_WINDOW && tp_fits_register(plan, result));
}

bool tp_is_pointwise(const tp_plan *plan, tp_value value) {
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *result = tp_get_tensor(plan, value);
    const tp_func *applied = tp_callee_of(node);
    if (is_input(node->op) || tp_is_row_op(node->op))
        return false;
    if (applied && tp_function_has_control_flow(applied))
        return !tp_get_operand_tensor(plan, node, 0)->count ||
               (is_update(node->op) && !get_update_tensor(plan, node)->count);
    if (tp_is_reduction(node->op))
        return reduction_is_pointwise(plan, value);
    if (is_update(node->op))
        return update_is_pointwise(plan, value);
    return node->op != TP_OP_CONCAT || node->arg_count <= MAX_INLINED_CONCAT ||
           tp_fits_register(plan, result);
}

static bool is_planned(const tp_plan *plan, tp_value value) {
    if (!plan->value_tensors[value.id] || tp_op_of(plan->fn, value) == TP_OP_SELECT_N)
        return false;
    for (uint32_t i = 0; i < tp_result_count(tp_type_of(plan->fn, value)); i++)
        if (plan->value_tensors[value.id][i]->count)
            return true;
    return false;
}

static fusion_info *get_fusion_info(const materializer *m, const tp_tensor *tensor) {
    return &m->infos[tensor->value.id];
}

static const char *find_forcing_reason(const materializer *m, tp_value value) {
    const tp_plan *plan = m->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    if (is_input(node->op))
        return "it is an input";
    if (!tp_is_pointwise(plan, value))
        return "it has its own loop nest";
    if (m->infos[value.id].depth > MAX_FUSION_DEPTH)
        return "its expression is too deep";
    bool free = is_view(node->op) || node->arg_count == 0;
    if (!free && tp_fits_register(plan, tp_get_tensor(plan, value)))
        return "it fits a register";
    return NULL;
}

static bool merges_dims(const tp_tensor *from, const tp_tensor *to) {
    int64_t from_span = 1, to_span = 1;
    for (uint32_t d = from->rank, e = to->rank; d--;) {
        from_span *= from->dims[d];
        while (to_span < from_span)
            to_span *= to->dims[--e];
        if (to_span != from_span)
            return true;
    }
    return false;
}

static double estimate_operand_cost(const materializer *m, const tp_tensor *operand) {
    const fusion_info *source = get_fusion_info(m, operand);
    return !source->reason ? source->cost : operand->count > 1 ? m->memory_cost : 0;
}

static void estimate_cost(materializer *m, tp_value value) {
    const tp_plan *plan = m->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    const tp_tensor *result = tp_get_tensor(plan, value);
    fusion_info *info = &m->infos[value.id];
    info->depth = 0;
    info->source_bytes = 0;
    info->cost = is_view(node->op) || !node->arg_count ? 0 : tp_estimate_op_cost(node->op);
    for (uint32_t i = 0; i < node->arg_count && node->op != TP_OP_PHI; i++) {
        const tp_tensor *operand = tp_get_operand_tensor(plan, node, i);
        const fusion_info *source = get_fusion_info(m, operand);
        double cost = estimate_operand_cost(m, operand);
        /* The indices of a gather or an update are few, and stay in the cache. */
        if (plan->is_gpu && !is_view(node->op) &&
            operand->count < result->count / MAX_UNROLLED_REDUCTION)
            cost = cost < MEMORY_COST ? cost : MEMORY_COST;
        if (!i || node->args[i].id != node->args[i - 1].id)
            info->cost += cost;
        info->source_bytes =
            tp_max(info->source_bytes,
                   source->reason ? tp_tensor_count_bytes(operand) : source->source_bytes);
        if (!source->reason && source->depth >= info->depth)
            info->depth = source->depth + 1;
    }
    if (tp_is_reduction(node->op))
        info->cost *= (double)tp_get_reduction_space(plan, value).length;

    const tp_tensor *reshaped = tp_get_reshape_source(plan, result);
    if (reshaped) {
        info->contiguous = get_fusion_info(m, reshaped)->contiguous;
        info->cost = estimate_operand_cost(m, reshaped);
        if (!info->contiguous && merges_dims(reshaped, result))
            info->cost += MEMORY_COST;
    } else if (node->op == TP_OP_BROADCAST) {
        /* A broadcast operand is cached, or is materialized because it is broadcast. */
        info->cost = info->cost < 0.5 ? info->cost : 0.5;
    }
    info->cost = info->cost < 1e6 ? info->cost : 1e6;
    info->reason = info->reason ? info->reason : find_forcing_reason(m, value);
    info->contiguous |= info->reason != NULL;
}

static void require_storage(materializer *m, tp_tensor *tensor, const char *reason) {
    if (!tensor->count)
        return;
    while (!get_fusion_info(m, tensor)->reason && get_fusion_info(m, tensor)->contiguous)
        tensor = tp_get_reshape_source(m->plan, tensor);
    if (!get_fusion_info(m, tensor)->reason)
        get_fusion_info(m, tensor)->reason = reason;
}

/* Stops at tensors that are certain to be materialized. Returns true if `budget` is exhausted. */
static bool may_read(const materializer *m, const tp_tensor *from, const tp_tensor *needle,
                     int *budget) {
    if (from == needle || --*budget < 0)
        return true;
    const tp_node *node = tp_node_of(m->plan->fn, from->value);
    for (uint32_t i = 0; i < node->arg_count && from->count && !get_fusion_info(m, from)->reason;
         i++)
        if (may_read(m, tp_get_operand_tensor(m->plan, node, i), needle, budget))
            return true;
    return false;
}

/* Users come first. */
static void record_reads(materializer *m, tp_value value) {
    const tp_node *node = tp_node_of(m->plan->fn, value);
    const fusion_info *info = &m->infos[value.id];
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const tp_tensor *operand = tp_get_operand_tensor(m->plan, node, i);
        uint32_t position = info->reason ? info->position : info->last_read_position;
        uint32_t *last = &get_fusion_info(m, operand)->last_read_position;
        *last = operand->block.id != node->block.id || node->op == TP_OP_PHI
                    ? UINT32_MAX
                    : (uint32_t)tp_max(*last, position);
    }
}

/* Inlined into a later user, a small read would keep the array's old contents live, and force a
 * copy of all of it. */
static void require_early_read(materializer *m, tp_value value) {
    const tp_node *node = tp_node_of(m->plan->fn, value);
    if (node->op != TP_OP_SECTION && node->op != TP_OP_DYNAMIC_SECTION && node->op != TP_OP_GATHER)
        return;
    const tp_tensor *source = skip_reshapes(m->plan, tp_get_operand_tensor(m->plan, node, 0));
    fusion_info *info = &m->infos[value.id];
    uint32_t update_position = get_fusion_info(m, source)->update_position;
    if (!info->reason && update_position && update_position <= info->last_read_position &&
        tp_get_tensor(m->plan, value)->count <= source->count / MIN_ELEMENTS_PER_EARLY_READ)
        info->reason = "it reads an array that is then updated in place";
}

/* Windows of one element are updated in scalar code, so costly operands get a vector loop. */
static void require_scalar_scatter_operands(materializer *m, const tp_node *node) {
    uint32_t count = tp_result_count(node->type);
    int64_t update_count = get_update_tensor(m->plan, node)->count;
    if (update_count < MIN_VECTORIZED_UPDATES ||
        update_count > tp_get_operand_tensor(m->plan, node, count)->count)
        return;
    for (uint32_t i = count; i <= 2 * count; i++) {
        tp_tensor *operand = tp_get_operand_tensor(m->plan, node, i);
        if (get_fusion_info(m, operand)->cost > MAX_SCALAR_OPERAND_COST)
            require_storage(m, operand, "a scatter would compute it one element at a time");
    }
}

static void require_operands(materializer *m, tp_value value) {
    const tp_plan *plan = m->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    if (node->op == TP_OP_PHI || tp_is_row_op(node->op)) {
        const char *reason = node->op == TP_OP_PHI ? "it is an operand of a phi"
                                                   : "it is an operand of a custom call";
        for (uint32_t i = 0; i < node->arg_count; i++)
            require_storage(m, tp_get_operand_tensor(plan, node, i), reason);
    } else if (node->op == TP_OP_DOT && plan->is_gpu) {
        for (int side = 0; side < 2; side++)
            if (tp_find_library_operand(plan, value, side))
                require_storage(m, tp_find_library_operand(plan, value, side),
                                "it is an operand of cuBLAS");
    } else if (node->op == TP_OP_DOT && !plan->is_gpu) {
        tp_tensor *weights = tp_get_operand_tensor(plan, node, 1);
        tp_ints contracting = tp_get_dot_dimensions(node).contracting[1];
        if (tp_op_of(plan->fn, weights->value) == TP_OP_TRANSPOSE &&
            weights->block.id != node->block.id && tp_dim_set(contracting) == 1 &&
            tp_tensor_count_bytes(weights) <= TP_MAX_CACHED_BYTES)
            require_storage(m, weights, "it is transposed once, before a loop");
    } else if (node->op == TP_OP_SCAN && !plan->is_gpu) {
        tp_tensor *operand = tp_get_operand_tensor(plan, node, 0);
        if (get_fusion_info(m, operand)->cost >= 2 * TP_MATH_COST)
            require_storage(m, operand, "a scan would compute it one vector at a time");
    } else if (is_update(node->op) && !tp_is_pointwise(plan, value)) {
        uint32_t bases = tp_result_count(node->type);
        if (node->op == TP_OP_SCATTER && !plan->is_gpu)
            require_scalar_scatter_operands(m, node);
        for (uint32_t i = 0; i < bases; i++) {
            require_storage(m, tp_get_operand_tensor(plan, node, i), "it is updated in place");
            fusion_info *base =
                get_fusion_info(m, skip_reshapes(plan, tp_get_operand_tensor(plan, node, i)));
            base->update_position = base->update_position ?: m->infos[value.id].position;
            for (uint32_t j = bases; j < node->arg_count; j++) {
                int budget = MAX_FUSION_DEPTH;
                tp_tensor *operand = tp_get_operand_tensor(plan, node, j);
                if (may_read(m, operand, tp_get_operand_tensor(plan, node, i), &budget) &&
                    !get_fusion_info(m, operand)->reason)
                    get_fusion_info(m, operand)->reason = "it reads the array that it updates";
            }
        }
    }
}

static void require_control(materializer *m, tp_block block) {
    const tp_block_data *data = tp_block_of(m->plan->fn, block);
    const tp_node *control = tp_node_of(m->plan->fn, data->control);
    if (data->kind == TP_BLOCK_IF)
        require_storage(m, tp_get_tensor(m->plan, data->control), "it is a branch condition");
    for (uint32_t i = 0; data->kind == TP_BLOCK_RET && i + 1 < control->arg_count; i++)
        require_storage(m, tp_get_operand_tensor(m->plan, control, i), "it is returned");
}

static void add_use(materializer *m, fusion_info *to, use_pattern added) {
    TP_EACH(known, to->uses)
        if (known->key == added.key)
            return;
    if (to->uses.count < MAX_USE_PATTERNS)
        TP_PUSH(m->plan->arena, &to->uses, added);
    else
        to->uses.at[0].elements += added.elements;
}

static uint64_t derive_key(uint64_t key, uint64_t step) {
    uint64_t pair[] = {key, step};
    return tp_hash_bytes(pair, sizeof pair);
}

/* Weights that are decoded before a loop would come from memory in their wider type each time. */
static bool is_cheaper_to_decode(const materializer *m, const tp_tensor *tensor) {
    const fusion_info *info = get_fusion_info(m, tensor);
    return !m->plan->is_gpu && info->cost < TP_MATH_COST &&
           info->source_bytes > TP_MAX_CACHED_BYTES &&
           info->source_bytes < tp_tensor_count_bytes(tensor);
}

static void propagate_use(materializer *m, tp_value value, use_pattern info) {
    const tp_plan *plan = m->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    if (!tp_op_is(node->op, TP_ELEMENTWISE))
        info.key = derive_key(info.key, value.id);
    if (tp_is_reduction(node->op) && node->op != TP_OP_SCAN)
        info.elements *= (double)tp_get_reduction_space(plan, value).length;
    bool piecewise = !tp_is_reduction(node->op) && !tp_is_pointwise(plan, value);
    for (uint32_t i = 0; i < node->arg_count; i++) {
        const tp_tensor *operand = tp_get_operand_tensor(plan, node, i);
        use_pattern passed = info;
        if (piecewise)
            passed.elements =
                (double)(is_update(node->op) ? get_update_tensor(plan, node) : operand)->count;
        /* A register tile shares each element of a streamed operand among its uses. */
        if (node->op == TP_OP_DOT &&
            (plan->is_gpu ? tp_find_library_operand(plan, value, (int)i) != NULL
                          : tp_is_streamed_operand(operand->count, info.elements)))
            passed.elements = (double)operand->count;
        if (operand->block.id != node->block.id && !is_cheaper_to_decode(m, operand))
            passed.elements *= OTHER_BLOCK_WEIGHT;
        add_use(m, get_fusion_info(m, operand), passed);
    }
}

static void decide_storage(materializer *m, tp_value value) {
    tp_plan *plan = m->plan;
    const tp_node *node = tp_node_of(plan->fn, value);
    fusion_info *info = &m->infos[value.id];
    double count = (double)tp_get_tensor(plan, value)->count, repeats = 0;
    TP_EACH(used, info->uses)
        repeats += used->elements / count;
    /* A view defers the decision to its operand, unless the view itself is expensive. */
    bool defers_to_operand =
        is_view(node->op) &&
        info->cost <= estimate_operand_cost(m, tp_get_operand_tensor(plan, node, 0));
    if (!info->reason && !defers_to_operand && info->cost > MEMORY_COST &&
        info->cost * (repeats - 1) > m->memory_cost * (repeats + 1))
        info->reason = "recomputing it costs more than storing it";

    for (uint32_t i = 0; info->reason && i < tp_result_count(node->type); i++) {
        tp_tensor *result = plan->value_tensors[value.id][i];
        result->reason = info->reason;
        if (result->count)
            result->storage =
                tp_fits_register(plan, result) ? TP_STORAGE_REGISTER : TP_STORAGE_MEMORY;
    }
    if (node->op == TP_OP_PHI)
        return;
    if (info->reason)
        propagate_use(m, value, (use_pattern){derive_key(0, value.id), count});
    else
        TP_EACH(used, info->uses)
            propagate_use(m, value, *used);
}

void tp_decide_materialization(tp_plan *plan) {
    materializer m = {plan, TP_NEW(plan->arena, fusion_info, plan->fn->node_count),
                      plan->is_gpu && !plan->single_block_threads ? GPU_MEMORY_COST : MEMORY_COST};
    TP_VEC(tp_value) values = {};
    TP_EACH(block, plan->order)
        TP_EACH_VALUE(value, plan->fn, *block)
            if (is_planned(plan, value))
                TP_PUSH(plan->arena, &values, value);
    for (uint32_t i = 0; i < values.count; i++) {
        m.infos[values.at[i].id].position = i + 1;
        estimate_cost(&m, values.at[i]);
    }
    TP_EACH(value, values)
        require_operands(&m, *value);
    TP_EACH(block, plan->order)
        require_control(&m, *block);
    for (uint32_t i = values.count; i--;)
        record_reads(&m, values.at[i]);
    TP_EACH(value, values)
        require_early_read(&m, *value);
    /* A value that must be materialized costs its users only a load. */
    TP_EACH(value, values)
        estimate_cost(&m, *value);
    for (uint32_t i = values.count; i--;)
        decide_storage(&m, values.at[i]);
}
