/* Propagates sharding from the parameters through each op. A replicated argument is sliced wherever
 * an op needs it sharded; a sharded one is never gathered, except as a result. */
#include "accel/transform/sharding/sharding.h"

/* One op, and the first of its arguments that is split. */
typedef struct propagation {
    const tp_func *fn;
    const tp_node *node;
    tp_value_sharding *sharding;
    uint32_t arg;
    int32_t dim;
    tp_dims from, to;
} propagation;

static const char crosses_shards[] = "it works across the dimension that is split";

static int32_t find_index(tp_ints list, int64_t number) {
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i] == number)
            return (int32_t)i;
    return -1;
}

/* A dimension's index after those of a set are removed. */
static int32_t renumber_without(uint64_t set, int32_t dim) {
    return dim - __builtin_popcountll(set & ((UINT64_C(1) << dim) - 1));
}

/* The result and every array argument are split alike. */
static const char *shard_like_operand(const propagation *s) {
    for (uint32_t i = 0; i < s->node->arg_count; i++) {
        tp_dims shape = tp_shape_of(tp_type_of(s->fn, s->node->args[i]));
        if (shape.rank && shape.at[s->dim] != s->to.at[s->dim])
            return crosses_shards;
        s->sharding->arg_dims[i] = shape.rank ? s->dim : TP_REPLICATED;
    }
    s->sharding->dim = s->dim;
    return s->dim < (int32_t)s->to.rank ? NULL : crosses_shards;
}

static const char *propagate_reshape(const propagation *s) {
    tp_dims before = s->from;
    before.rank = (uint32_t)s->dim;
    int64_t outer = 1;
    for (uint32_t d = 0; d < s->to.rank; outer *= s->to.at[d++])
        if (outer == tp_dims_product(&before) && s->to.at[d] == s->from.at[s->dim]) {
            s->sharding->dim = (int32_t)d;
            return NULL;
        }
    return "it merges or divides the dimension that is split";
}

tp_op tp_get_partial_op(const tp_node *node) {
    tp_op op = node->op == TP_OP_DOT ? TP_OP_ADD : tp_combiner_op(node->aux.attrs->func);
    return tp_op_is_reassociable(op) && !tp_op_is_idempotent(op) ? op : TP_OP_INVALID;
}

static const char *propagate_reduce(const propagation *s) {
    const tp_func *applied = s->node->aux.attrs->func;
    int32_t index = find_index(tp_get_dimensions(s->node), s->dim);
    for (uint32_t i = 0; i < tp_result_count(s->node->type); i++)
        s->sharding->arg_dims[i] = s->dim;
    s->sharding->is_partial = index >= 0;
    s->sharding->dim = index >= 0
                           ? TP_REPLICATED
                           : renumber_without(tp_dim_set(tp_get_dimensions(s->node)), s->dim);
    bool reassociates =
        tp_op_is_reassociable(tp_combiner_op(applied)) ||
        (!index && !tp_function_has_control_flow(applied) && tp_combiner_only_selects(applied) &&
         tp_keeps_initial_values(s->fn, s->node));
    return index < 0 || reassociates ? NULL
                                     : "its function cannot be applied to the devices' shares";
}

static const char *propagate_dot(const propagation *s) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(s->node);
    uint32_t side = s->arg;
    int32_t batch = find_index(dims.batching[side], s->dim),
            contracting = find_index(dims.contracting[side], s->dim);
    s->sharding->is_partial = contracting >= 0;
    s->sharding->dim = batch;
    if (batch >= 0 || contracting >= 0) {
        s->sharding->arg_dims[!side] =
            (int32_t)(batch >= 0 ? dims.batching[!side].at[batch]
                                 : dims.contracting[!side].at[contracting]);
        return NULL;
    }
    size_t first = side
                       ? tp_rank_of(tp_type_of(s->fn, s->node->args[0])) - dims.contracting[0].count
                       : dims.batching[0].count;
    s->sharding->dim = (int32_t)first + renumber_without(tp_dim_set(dims.batching[side]) |
                                                             tp_dim_set(dims.contracting[side]),
                                                         s->dim);
    return NULL;
}

/* Gather and Scatter are split with their indices, and with an array's dimension that is paired. */
static const char *propagate_indexing(const propagation *s) {
    tp_indexing_dimensions dims = tp_get_indexing_dimensions(s->node);
    uint32_t n = tp_result_count(s->node->type), indices = s->node->op == TP_OP_GATHER ? 1 : n;
    int32_t pair = s->arg < indices ? find_index(dims.operand_batching, s->dim)
                                    : find_index(dims.indices_batching, s->dim);
    int32_t outer = s->arg >= indices ? s->dim
                    : pair < 0        ? INT32_MAX
                                      : (int32_t)dims.indices_batching.at[pair];
    if (outer >= (int32_t)tp_rank_of(tp_type_of(s->fn, s->node->args[indices])) - 1)
        return "its indices may lead to another device's piece";
    int32_t inner = pair < 0 ? TP_REPLICATED : (int32_t)dims.operand_batching.at[pair];
    for (uint32_t i = 0; i <= indices + (s->node->op == TP_OP_SCATTER ? n : 0); i++)
        s->sharding->arg_dims[i] = i < indices ? inner : outer;
    s->sharding->dim = s->node->op == TP_OP_GATHER ? outer : inner;
    s->sharding->is_partial = s->node->op == TP_OP_SCATTER && pair < 0;
    return !s->sharding->is_partial ||
                   tp_op_is_reassociable(tp_combiner_op(s->node->aux.attrs->func))
               ? NULL
               : "its updates must be made in order";
}

/* Why the op cannot be split so, or NULL. */
static const char *propagate_op(const propagation *s) {
    const tp_node *node = s->node;
    int32_t dim = s->sharding->arg_dims[s->arg] = s->dim;
    switch (node->op) {
    case TP_OP_BROADCAST:
        s->sharding->dim = (int32_t)tp_get_dimensions(node).at[dim];
        return s->to.at[s->sharding->dim] == s->from.at[dim] ? NULL : crosses_shards;
    case TP_OP_TRANSPOSE: s->sharding->dim = find_index(tp_get_dimensions(node), dim); return NULL;
    case TP_OP_RESHAPE: return propagate_reshape(s);
    case TP_OP_REDUCE: return propagate_reduce(s);
    case TP_OP_DOT: return propagate_dot(s);
    case TP_OP_GATHER:
    case TP_OP_SCATTER: return propagate_indexing(s);
    case TP_OP_CONV:
        s->sharding->dim = 0;
        return s->arg || dim ? "only its batch can be split" : NULL;
    case TP_OP_REVERSE:
    case TP_OP_SCAN:
        return find_index(tp_get_dimensions(node), dim) >= 0 ? crosses_shards
                                                             : shard_like_operand(s);
    case TP_OP_PAD:
        return tp_get_padding(node).edge_low.at[dim] || tp_get_padding(node).interior.at[dim]
                   ? crosses_shards
                   : shard_like_operand(s);
    case TP_OP_SORT:
    case TP_OP_TOP_K:
        return dim == (int32_t)s->from.rank - 1 ? crosses_shards : shard_like_operand(s);
    case TP_OP_FFT: return dim % 2 ? crosses_shards : shard_like_operand(s);
    case TP_OP_ROUTINE: return "a C routine takes its arguments whole";
    default: return shard_like_operand(s);
    }
}

static uint32_t get_ready_stage(const tp_value_sharding *sharding) {
    return sharding->stage + sharding->is_partial;
}

static const char *propagate_value(tp_sharding_plan *plan, tp_value value) {
    const tp_func *fn = plan->fn;
    const tp_node *node = tp_node_of(fn, value);
    tp_value_sharding *sharding = &plan->shardings[value.id];
    *sharding = (tp_value_sharding){
        .dim = node->op == TP_OP_ARG ? plan->options->param_dims[node->aux.number] : TP_REPLICATED,
        .arg_dims = TP_NEW(plan->arena, int32_t, node->arg_count)};
    propagation s = {fn, node, sharding, .dim = TP_REPLICATED};
    for (uint32_t i = node->arg_count; i--;) {
        const tp_value_sharding *arg = &plan->shardings[node->args[i].id];
        sharding->arg_dims[i] = TP_REPLICATED;
        sharding->stage =
            get_ready_stage(arg) > sharding->stage ? get_ready_stage(arg) : sharding->stage;
        if (arg->dim != TP_REPLICATED) {
            s.arg = i;
            s.dim = arg->dim;
        }
    }
    if (node->op == TP_OP_SELECT_N)
        sharding->dim = sharding->arg_dims[0] = s.dim;
    if (s.dim == TP_REPLICATED || node->op == TP_OP_SELECT_N)
        return NULL;
    s.from = tp_shape_of(tp_type_of(fn, node->args[s.arg]));
    s.to = tp_shape_of(tp_result_type(node->type, 0));
    const char *error = propagate_op(&s);
    for (uint32_t i = 0; !error && i < node->arg_count; i++) {
        int32_t own = plan->shardings[node->args[i].id].dim;
        if (own != TP_REPLICATED && own != sharding->arg_dims[i])
            return "its arguments are split along dimensions that do not go together";
    }
    return error;
}

tp_status tp_propagate_sharding(tp_sharding_plan *plan) {
    const tp_func *fn = plan->fn;
    plan->shardings = TP_NEW(plan->arena, tp_value_sharding, fn->node_count);
    tp_value returned = tp_block_of(fn, TP_ENTRY)->control;
    TP_EACH_VALUE(value, fn, TP_ENTRY) {
        const char *error = value.id == returned.id ? NULL : propagate_value(plan, value);
        if (error)
            return tp_error(fn->ctx, TP_ERR_UNSUPPORTED, tp_node_of(fn, value)->pos,
                            "%s cannot be partitioned at this %s: %s", fn->name,
                            tp_ops[tp_op_of(fn, value)].text, error);
    }
    plan->result_stages = TP_NEW(plan->arena, uint32_t, fn->signature.result_count);
    for (size_t i = 0; i < fn->signature.result_count; i++) {
        const tp_value_sharding *sharding = &plan->shardings[tp_arg_of(fn, returned, i).id];
        uint32_t stage =
            get_ready_stage(sharding) +
            (sharding->dim != TP_REPLICATED && sharding->dim != plan->options->result_dims[i]);
        plan->result_stages[i] = stage;
        plan->stage_count = stage < plan->stage_count ? plan->stage_count : stage + 1;
    }
    return TP_OK;
}
