/* Sinks whole-array ops into the small updates that they wrap, so that a step of a loop costs what
 * it touches:
 *
 *     x + update(zeros, w, i)         ->    update(x, x[i] + w, i)
 *     c ? update(x, w, i) : x         ->    update(x, c ? w : x[i], i) */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

enum {
    MIN_ELEMENTS_PER_UPDATED = 4, /* a denser update is better fused with the whole-array op */
    MAX_SEARCH_STEPS = 64,
};

static tp_value get_operand(const tp_func *fn, tp_value x, size_t index) {
    return tp_skip_copies(fn, tp_arg_of(fn, x, index));
}

/* The operand of a reshape or of a small update of one array; otherwise none. */
static tp_value find_updated_base(const tp_func *fn, tp_value x) {
    const tp_node *node = tp_node_of(fn, x);
    if (node->op == TP_OP_RESHAPE)
        return get_operand(fn, x, 0);
    bool is_scatter = node->op == TP_OP_SCATTER && tp_result_count(node->type) == 1;
    if (node->op != TP_OP_DYNAMIC_UPDATE && !is_scatter)
        return TP_NO_VALUE;
    const tp_type *indices = tp_type_of(fn, node->args[1]);
    if (is_scatter && (!tp_count_of(indices) || !tp_is(tp_leaf_of(indices), TP_SIGNED_KINDS)))
        return TP_NO_VALUE;
    int64_t updated_count = tp_count_of(tp_type_of(fn, node->args[is_scatter ? 2 : 1]));
    return updated_count && updated_count <= tp_count_of(node->type) / MIN_ELEMENTS_PER_UPDATED
               ? get_operand(fn, x, 0)
               : TP_NO_VALUE;
}

static bool is_zero_splat(const tp_func *fn, tp_value x) {
    const tp_node *scalar = tp_node_of(fn, tp_splat_of(fn, x));
    return scalar->op == TP_OP_CONST && !scalar->aux.number;
}

/* Whether `x` is zeros with small updates that add to them. */
static bool is_sparse_addend(const tp_func *fn, tp_value x) {
    for (int step = 0; x.id && step < MAX_SEARCH_STEPS; step++) {
        if (is_zero_splat(fn, x))
            return step > 0;
        const tp_node *node = tp_node_of(fn, x);
        x = find_updated_base(fn, x);
        if (x.id && node->op == TP_OP_DYNAMIC_UPDATE)
            return is_zero_splat(fn, x);
        if (node->op == TP_OP_SCATTER && tp_combiner_op(tp_callee_of(node)) != TP_OP_ADD)
            return false;
    }
    return false;
}

typedef struct zero_search {
    const tp_func *fn;
    tp_value assumed[MAX_SEARCH_STEPS]; /* the phis that are being examined */
    int assumed_count, step_count;
} zero_search;

/* Adding +0 changes only -0, and a sum is -0 only if both of its terms are. */
static bool lacks_negative_zero(zero_search *search, tp_value x) {
    const tp_func *fn = search->fn;
    const tp_node *node = tp_node_of(fn, x);
    if (++search->step_count > MAX_SEARCH_STEPS)
        return false;
    switch (node->op) {
    case TP_OP_ADD:
        return lacks_negative_zero(search, node->args[0]) ||
               lacks_negative_zero(search, node->args[1]);
    case TP_OP_DYNAMIC_UPDATE:
        return lacks_negative_zero(search, node->args[0]) &&
               lacks_negative_zero(search, node->args[1]);
    case TP_OP_SCATTER:
        return tp_combiner_op(tp_callee_of(node)) == TP_OP_ADD &&
               lacks_negative_zero(search, node->args[0]);
    case TP_OP_COPY:
    case TP_OP_RESHAPE:
    case TP_OP_DYNAMIC_SECTION: return lacks_negative_zero(search, node->args[0]);
    case TP_OP_PHI: break;
    default: return is_zero_splat(fn, x);
    }
    for (int i = 0; i < search->assumed_count; i++)
        if (search->assumed[i].id == x.id)
            return true;
    search->assumed[search->assumed_count++] = x;
    bool holds = true;
    for (uint32_t i = 0; holds && i < node->arg_count; i++)
        holds = lacks_negative_zero(search, node->args[i]);
    search->assumed_count--;
    return holds;
}

/* A copy of an update's arguments, with another base. Building moves the original's. */
static tp_node rebase_update(tp_arrays a, tp_value update, tp_value base, tp_arena *arena) {
    tp_node node = *tp_node_of(a.fn, update);
    node.args = TP_COPY(arena, node.args, node.arg_count);
    node.args[0] = base;
    return node;
}

/* The elements that a DynamicUpdate overwrites. */
static tp_value build_overwritten_window(tp_arrays a, const tp_node *update) {
    tp_value args[TP_MAX_RANK + 1] = {update->args[0]};
    memcpy(args + 1, update->args + 2, (update->arg_count - 2) * sizeof *args);
    return tp_build(a.b, TP_OP_DYNAMIC_SECTION, tp_type_of(a.fn, update->args[1]), args,
                    update->arg_count - 1, TP_NO_AUX);
}

static tp_value reshape_like(tp_arrays a, tp_value x, tp_value like) {
    tp_dims shape = tp_value_shape(a, like);
    return tp_build_reshape(a, x, &shape);
}

static tp_value build_sparse_sum(tp_arrays a, tp_value x, tp_value addend, tp_arena *arena) {
    if (is_zero_splat(a.fn, addend))
        return reshape_like(a, x, addend);
    tp_value base = build_sparse_sum(a, x, get_operand(a.fn, addend, 0), arena);
    tp_node node = rebase_update(a, addend, base, arena);
    if (node.op == TP_OP_DYNAMIC_UPDATE)
        node.args[1] =
            tp_build_binary(a.b, TP_OP_ADD, build_overwritten_window(a, &node), node.args[1]);
    return tp_build(a.b, node.op, node.type, node.args, node.arg_count, node.aux);
}

static tp_value sink_addition(tp_arrays a, tp_value sum, tp_arena *arena) {
    for (size_t side = 0; side < 2; side++) {
        tp_value x = get_operand(a.fn, sum, side), addend = get_operand(a.fn, sum, 1 - side);
        if (is_sparse_addend(a.fn, addend) && (tp_is(tp_value_leaf(a, x), TP_INTEGER_KINDS) ||
                                               lacks_negative_zero(&(zero_search){.fn = a.fn}, x)))
            return build_sparse_sum(a, x, addend, arena);
    }
    return TP_NO_VALUE;
}

static tp_value find_common_base(const tp_func *fn, tp_value x, tp_value y) {
    for (int i = 0; x.id && i < MAX_SEARCH_STEPS; i++, x = find_updated_base(fn, x)) {
        tp_value other = y;
        for (int j = 0; other.id && j < MAX_SEARCH_STEPS; j++, other = find_updated_base(fn, other))
            if (other.id == x.id)
                return x;
    }
    return TP_NO_VALUE;
}

/* Applies the updates from `common` to `updated` to `x` instead, if the scalar `condition` holds.
 */
static tp_value build_conditional_updates(tp_arrays a, tp_value x, tp_value condition,
                                          tp_value common, tp_value updated, tp_arena *arena) {
    if (updated.id == common.id)
        return reshape_like(a, x, common);
    tp_value base =
        build_conditional_updates(a, x, condition, common, get_operand(a.fn, updated, 0), arena);
    tp_node node = rebase_update(a, updated, base, arena);
    if (node.op != TP_OP_RESHAPE) {
        /* A Scatter drops the windows that start at -1. */
        tp_value otherwise = node.op == TP_OP_SCATTER ? tp_build_filled_like(a, node.args[1], -1)
                                                      : build_overwritten_window(a, &node);
        tp_dims shape = tp_value_shape(a, otherwise);
        node.args[1] = tp_build_ternary(
            a.b, TP_OP_COND_SELECT, tp_build_splat(a, condition, &shape), node.args[1], otherwise);
    }
    return tp_build(a.b, node.op, node.type, node.args, node.arg_count, node.aux);
}

static tp_value sink_selection(tp_arrays a, tp_value selection, tp_arena *arena) {
    tp_value condition = tp_splat_of(a.fn, get_operand(a.fn, selection, 0));
    tp_value if_true = get_operand(a.fn, selection, 1), if_false = get_operand(a.fn, selection, 2);
    tp_value common = condition.id ? find_common_base(a.fn, if_true, if_false) : TP_NO_VALUE;
    if (!common.id)
        return TP_NO_VALUE;
    tp_value x = build_conditional_updates(a, common, condition, common, if_true, arena);
    return build_conditional_updates(a, x, tp_build_unary(a.b, TP_OP_NOT, condition), common,
                                     if_false, arena);
}

tp_value tp_sink_into_updates(tp_arrays a, tp_value value, tp_arena *arena) {
    const tp_node *node = tp_node_of(a.fn, value);
    if (tp_kind_of(node->type) != TP_ARRAY)
        return TP_NO_VALUE;
    return node->op == TP_OP_ADD           ? sink_addition(a, value, arena)
           : node->op == TP_OP_COND_SELECT ? sink_selection(a, value, arena)
                                           : TP_NO_VALUE;
}
