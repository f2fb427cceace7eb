/* The way into the array folder: empty arrays, small constants, and the ops that apply functions.
 *
 * After it no array op but Routine has an empty result or argument, except the Broadcast of zero
 * that stands for every empty array. */
#include "ssa/array/fold.h"

#include "ssa/array/eval.h"

/* A larger constant is worth computing where it is used rather than storing. */
enum { LARGEST_FOLDED = 64, MOST_FOLDED_ARGS = 64 };

static bool is_empty(tp_arrays a, tp_value value) {
    return !tp_count_of(tp_type_of(a.fn, value));
}

static bool is_constant_splat(const tp_func *fn, const tp_node *node) {
    return node->op == TP_OP_BROADCAST && tp_source_node(fn, node->args[0]).op == TP_OP_CONST;
}

static bool is_constant(const tp_func *fn, tp_value value) {
    tp_node node = tp_source_node(fn, value);
    bool computed = node.op == TP_OP_IOTA || is_constant_splat(fn, &node);
    return node.op == TP_OP_CONST || node.op == TP_OP_CONST_DATA ||
           (computed && tp_count_of(node.type) <= LARGEST_FOLDED);
}

static const void *evaluate(const tp_func *fn, const tp_node *node, tp_arena *scratch) {
    if (node->op == TP_OP_CONST_DATA)
        return node->aux.blob->bytes;
    void *bytes = tp_arena_alloc(scratch, (size_t)tp_size_of(node->type), 1);
    if (node->op == TP_OP_CONST) {
        tp_word_store(tp_word_kind(node->type), bytes, node->aux.bits);
        return bytes;
    }
    const void *args[MOST_FOLDED_ARGS];
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = evaluate(fn, tp_node_of(fn, tp_skip_copies(fn, node->args[i])), scratch);
    tp_array_eval(fn, node,
                  &(tp_array_operands){.args = args, .results = &bytes, .heap = &fn->ctx->heap});
    return bytes;
}

const void *tp_constant_bytes(const tp_func *fn, tp_value value, tp_arena *scratch) {
    value = tp_skip_copies(fn, value);
    return is_constant(fn, value) ? evaluate(fn, tp_node_of(fn, value), scratch) : NULL;
}

static tp_value fold_constants(tp_arrays a, const tp_node *node) {
    const tp_func *applied = tp_callee_of(node);
    if (!tp_is(tp_leaf_of(node->type), TP_SCALAR_KINDS) ||
        tp_count_of(node->type) > LARGEST_FOLDED || node->arg_count > MOST_FOLDED_ARGS ||
        (applied && !tp_combiner_op(applied)) || is_constant_splat(a.fn, node) ||
        (node->op == TP_OP_IOTA && !(a.fn->flags & TP_FUNC_KERNEL)))
        return TP_NO_VALUE;
    bool reads_all = applied || node->op == TP_OP_DOT || node->op == TP_OP_CONV;
    for (uint32_t i = 0; i < node->arg_count; i++)
        if (!is_constant(a.fn, node->args[i]) ||
            (reads_all && tp_count_of(tp_type_of(a.fn, node->args[i])) > LARGEST_FOLDED))
            return TP_NO_VALUE;
    TP_SCRATCH(scratch, &a.fn->ctx->heap);
    return tp_build_data(a, node->type, evaluate(a.fn, node, &scratch));
}

/* Each result of an op whose first argument is empty, or whose results are. */
static tp_value fold_empty(tp_arrays a, const tp_node *node) {
    uint32_t n = tp_result_count(node->type);
    bool has_initial = node->op == TP_OP_REDUCE && tp_count_of(tp_result_type(node->type, 0));
    TP_SCRATCH(scratch, &a.fn->ctx->heap);
    tp_value *results = TP_NEW(&scratch, tp_value, n);
    for (uint32_t i = 0; i < n; i++) {
        const tp_type *type = tp_result_type(node->type, i);
        tp_dims shape = tp_shape_of(type);
        tp_value element = has_initial ? node->args[n + i] : tp_build_int(a.b, tp_leaf_of(type), 0);
        results[i] = tp_build_splat(a, element, &shape);
    }
    return n == 1 ? results[0]
                  : tp_build(a.b, TP_OP_MAKE_RESULT, node->type, results, n, TP_NO_AUX);
}

/* One window that replaces, at a constant place:  Scatter(x, [i, j], u) -> DynamicUpdate(x, u, i,
 * j) */
static tp_value fold_scatter(tp_arrays a, const tp_node *node) {
    uint32_t n = tp_result_count(node->type);
    if (is_empty(a, node->args[n + 1]))
        return n == 1 ? node->args[0]
                      : tp_build(a.b, TP_OP_MAKE_RESULT, node->type, node->args, n, TP_NO_AUX);
    tp_ints indexed = node->aux.attrs->lists[0];
    const tp_type *indices = tp_type_of(a.fn, node->args[n]);
    tp_dims outer = tp_shape_of(indices), shape = tp_shape_of(tp_result_type(node->type, 0));
    outer.rank--;
    if (tp_combiner_op(node->aux.attrs->func) != TP_OP_COPY || tp_dims_product(&outer) != 1)
        return TP_NO_VALUE;
    TP_SCRATCH(scratch, &a.fn->ctx->heap);
    const char *bytes = tp_constant_bytes(a.fn, node->args[1], &scratch);
    if (!bytes)
        return TP_NO_VALUE;

    tp_dims updates = tp_value_shape(a, node->args[2]), start = tp_dims_filled(shape.rank, 0);
    tp_dims window = tp_dims_join((tp_dims){}, (tp_ints){updates.at + outer.rank, shape.rank});
    const tp_type *leaf = tp_leaf_of(indices);
    for (size_t k = 0; k < indexed.count; k++, bytes += tp_size_of(leaf)) {
        int64_t d = indexed.at[k];
        start.at[d] =
            tp_start_from_bits(tp_word_kind(leaf), tp_word_load(tp_word_kind(leaf), bytes));
        if (start.at[d] != tp_clamp_start(start.at[d], window.at[d], shape.at[d]))
            return node->args[0];
    }
    tp_value args[TP_MAX_RANK + 2] = {node->args[0], tp_build_reshape(a, node->args[2], &window)};
    for (uint32_t d = 0; d < shape.rank; d++)
        args[2 + d] = tp_build_int(a.b, tp_basic(a.fn->ctx, TP_INT64), start.at[d]);
    return tp_build(a.b, TP_OP_DYNAMIC_UPDATE, node->type, args, 2 + shape.rank, TP_NO_AUX);
}

/* One window needs no table of indices:  Gather(x, [i, j]) -> DynamicSection(x, i, j) */
static tp_value fold_gather(tp_arrays a, const tp_node *node) {
    tp_ints indexed = node->aux.attrs->lists[0];
    tp_dims outer = tp_value_shape(a, node->args[1]), shape = tp_shape_of(node->type);
    uint32_t rank = shape.rank - --outer.rank;
    bool same_everywhere = !indexed.count && !node->aux.attrs->lists[1].count;
    if (tp_dims_product(&outer) != 1 && !same_everywhere)
        return TP_NO_VALUE;
    tp_value args[TP_MAX_RANK + 1] = {node->args[0]};
    for (uint32_t d = 0; d < rank; d++)
        args[1 + d] = tp_build_int(a.b, tp_basic(a.fn->ctx, TP_INT64), 0);
    for (size_t k = 0; k < indexed.count; k++)
        args[1 + indexed.at[k]] = tp_build_reshape(
            a, tp_build_range(a, node->args[1], outer.rank, (int64_t)k, 1), &(tp_dims){});
    tp_dims dims = tp_dims_range(outer.rank, shape.rank);
    tp_dims window = tp_dims_pick(&shape, tp_dims_list(&dims));
    tp_value one = tp_build_shaped(a, TP_OP_DYNAMIC_SECTION, &window, args, 1 + rank, (tp_attrs){});
    return tp_build_broadcast(a, one, &shape, tp_dims_list(&dims));
}

tp_value tp_array_fold(tp_builder *b, tp_func *fn, const tp_node *node) {
    if (node->op == TP_OP_ROUTINE)
        return TP_NO_VALUE;
    tp_arrays a = {b, fn};
    const tp_type *first = tp_result_type(node->type, 0);
    if (!tp_count_of(first) && tp_is(tp_leaf_of(first), TP_SCALAR_KINDS)) {
        bool canonical = is_constant_splat(fn, node) && !tp_source_node(fn, node->args[0]).aux.bits;
        return canonical ? TP_NO_VALUE : fold_empty(a, node);
    }
    tp_value folded = fold_constants(a, node);
    if (folded.id)
        return folded;
    switch (node->op) {
    case TP_OP_REDUCE:
    case TP_OP_DOT:
    case TP_OP_CONV: return is_empty(a, node->args[0]) ? fold_empty(a, node) : TP_NO_VALUE;
    case TP_OP_SCATTER: return fold_scatter(a, node);
    case TP_OP_GATHER: return fold_gather(a, node);
    default:
        return tp_op_is(node->op, TP_ELEMENTWISE) ? tp_fold_elementwise(a, node)
                                                  : tp_fold_view(a, node);
    }
}
