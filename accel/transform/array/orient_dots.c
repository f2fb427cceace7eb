/* Chooses which operand of a Dot is on the left. (A B)^T = B^T A^T and a Dot takes its operands in
 * any layout, but the left one's free dimensions become its outer loops. */
#include "accel/target/cost_model.h"
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/core/builder.h"

enum {
    MIN_CHAINED_ELEMENTS = 1 << 16,
    MIN_ELEMENTS_PER_OTHER = 4,
    MAX_SEARCH_STEPS = 64,
    MIN_VECTORIZED_COLUMNS = 16,
    MAX_SHORT_COLUMN_LENGTH = 128,
};

static tp_attrs make_swapped_attrs(const tp_node *dot) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    return tp_make_dot_attrs((tp_dot_dimensions){{dims.batching[1], dims.batching[0]},
                                                 {dims.contracting[1], dims.contracting[0]}});
}

/* A Dot with the element type of `like`. */
static tp_value build_dot(tp_arrays a, const tp_node *like, const tp_dims *shape,
                          const tp_value operands[2], tp_attrs attrs) {
    return tp_build(a.b, TP_OP_DOT, tp_shaped(a.fn->ctx, tp_leaf_of(like->type), shape), operands,
                    2, (tp_aux){.attrs = tp_module_attrs(a.fn->module, &attrs)});
}

/* The transpose that moves the free dimensions of operand `side` behind the other's. */
static tp_dims make_swapping_order(const tp_func *fn, const tp_node *dot, int side) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    tp_dims order = tp_dims_range(0, tp_rank_of(dot->type));
    size_t batch = dims.batching[0].count, free = order.rank - batch;
    size_t moved = tp_rank_of(tp_type_of(fn, dot->args[side])) - batch - dims.contracting[0].count;
    for (size_t d = 0; d < free; d++)
        order.at[batch + d] = (int64_t)(batch + (d + moved) % free);
    return order;
}

/* Which part of a Dot's result a dimension belongs to: an operand's side, or the batch. */
enum { BATCH_GROUP = 2 };

typedef struct dot_layout {
    tp_dims groups[3];    /* the result's dimensions, by group, in the order of the transpose */
    int64_t starts[3];    /* of each group in the Dot's own result */
    int first_side;       /* whose free dimensions come first after the transpose */
    bool permutes_groups; /* some group's own dimensions change their order */
} dot_layout;

/* Returns false unless the transpose keeps each group together and the batch first. Dimensions of
 * length 1 may go anywhere. */
static bool find_layout(const tp_func *fn, const tp_node *dot, tp_ints order, dot_layout *layout) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    tp_dims shape = tp_shape_of(dot->type);
    int64_t batch = (int64_t)dims.batching[0].count;
    int64_t left_end =
        tp_rank_of(tp_type_of(fn, dot->args[0])) - (int64_t)dims.contracting[0].count;
    *layout = (dot_layout){.starts = {batch, left_end, 0}, .first_side = -1};
    int64_t last_dims[3] = {};
    int current = BATCH_GROUP;
    for (size_t i = 0; i < order.count; i++) {
        int64_t d = order.at[i];
        int group = d < batch ? BATCH_GROUP : d >= left_end;
        layout->groups[group].at[layout->groups[group].rank++] = d - layout->starts[group];
        if (shape.at[d] == 1)
            continue;
        if (group != current && (group == BATCH_GROUP || group == layout->first_side))
            return false;
        if (current == BATCH_GROUP && group != BATCH_GROUP)
            layout->first_side = group;
        current = group;
        layout->permutes_groups |= d < last_dims[group];
        last_dims[group] = d;
    }
    return layout->first_side >= 0;
}

/* A view of an operand whose free dimensions are in the order `permutation`. */
static tp_value permute_free_dimensions(tp_arrays a, const tp_node *dot, int side,
                                        const tp_dims *permutation) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    uint32_t rank = tp_value_shape(a, dot->args[side]).rank;
    tp_dims order = tp_dims_range(0, rank),
            free = tp_dims_outside(rank, tp_dim_set(dims.batching[side]) |
                                             tp_dim_set(dims.contracting[side]));
    for (uint32_t i = 0; i < free.rank; i++)
        order.at[free.at[i]] = free.at[permutation->at[i]];
    return tp_build_transpose(a, dot->args[side], tp_dims_list(&order));
}

/* Gradients and einsums are full of transposed products. Swapping the operands is free; permuting
 * within one is better only if it is smaller than the result. */
tp_value tp_absorb_transpose(tp_arrays a, const tp_node *transpose, const tp_node *dot) {
    dot_layout layout;
    if (!find_layout(a.fn, dot, tp_get_dimensions(transpose), &layout))
        return TP_NO_VALUE;
    bool grows = tp_count_of(dot->type) > tp_count_of(tp_type_of(a.fn, dot->args[0])) &&
                 tp_count_of(dot->type) > tp_count_of(tp_type_of(a.fn, dot->args[1]));
    if (layout.permutes_groups ? !grows : !layout.first_side)
        return TP_NO_VALUE;
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot), permuted;
    tp_dims own_shape = tp_shape_of(dot->type), shape = {}, batching[2];
    tp_value operands[2];
    const int groups[] = {BATCH_GROUP, layout.first_side, !layout.first_side};
    for (size_t g = 0; g < TP_LENGTH(groups); g++)
        for (uint32_t i = 0; i < layout.groups[groups[g]].rank; i++)
            shape.at[shape.rank++] =
                own_shape.at[layout.starts[groups[g]] + layout.groups[groups[g]].at[i]];
    for (int i = 0; i < 2; i++) {
        int side = groups[1 + i];
        tp_dims own_batching = tp_dims_join((tp_dims){}, dims.batching[side]);
        batching[i] = tp_dims_pick(&own_batching, tp_dims_list(&layout.groups[BATCH_GROUP]));
        permuted.batching[i] = tp_dims_list(&batching[i]);
        permuted.contracting[i] = dims.contracting[side];
        operands[i] = permute_free_dimensions(a, dot, side, &layout.groups[side]);
    }
    tp_dims transposed_shape = tp_shape_of(transpose->type);
    return tp_build_reshape(a, build_dot(a, dot, &shape, operands, tp_make_dot_attrs(permuted)),
                            &transposed_shape);
}

/* Whether elementwise ops and views compute `x` from a Dot of the same size. */
static bool derives_from_dot(const tp_func *fn, tp_value x, int *budget) {
    const tp_node *node = tp_node_of(fn, x);
    if (node->op == TP_OP_DOT)
        return true;
    if (!tp_op_is(node->op, TP_ELEMENTWISE) && node->op != TP_OP_COPY &&
        node->op != TP_OP_RESHAPE && node->op != TP_OP_TRANSPOSE)
        return false;
    for (uint32_t i = 0; i < node->arg_count && --*budget > 0; i++)
        if (derives_from_dot(fn, node->args[i], budget))
            return true;
    return false;
}

/* In a chain of products with a large intermediate, as in attention, that goes on the left. Both
 * products then loop over its rows, and can be fused so that it is never stored whole. */
tp_value tp_orient_chained_dot(tp_arrays a, const tp_node *dot, tp_rewrite_scope) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    const tp_type *right = tp_type_of(a.fn, dot->args[1]);
    int64_t other_count =
        tp_max(tp_count_of(tp_type_of(a.fn, dot->args[0])), tp_count_of(dot->type));
    if (tp_count_of(right) < MIN_CHAINED_ELEMENTS ||
        tp_count_of(right) / MIN_ELEMENTS_PER_OTHER < other_count ||
        dims.contracting[1].count != 1 || dims.contracting[1].at[0] != tp_rank_of(right) - 1 ||
        !derives_from_dot(a.fn, dot->args[1], &(int){MAX_SEARCH_STEPS}))
        return TP_NO_VALUE;
    tp_dims shape = tp_shape_of(dot->type), there = make_swapping_order(a.fn, dot, 0),
            back = make_swapping_order(a.fn, dot, 1);
    shape = tp_dims_pick(&shape, tp_dims_list(&there));
    tp_value swapped = build_dot(a, dot, &shape, (tp_value[]){dot->args[1], dot->args[0]},
                                 make_swapped_attrs(dot));
    return tp_build_transpose(a, swapped, tp_dims_list(&back));
}

/* A loop would transpose weights that are stored by column in each iteration, since their columns
 * are too short to be vectorized, or are used for several rows. This does it once, before the loop.
 */
tp_value tp_transpose_invariant_operand(tp_arrays a, const tp_node *dot, tp_rewrite_scope scope) {
    const tp_loop_nest *nest = scope.nest;
    const tp_loop *loop = nest->loop_of[dot->block.id];
    tp_value weights = tp_skip_copies(a.fn, dot->args[1]);
    tp_node node = *tp_node_of(a.fn, weights);
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    if (!loop || tp_rank_of(node.type) != 2 || dims.batching[1].count ||
        dims.contracting[1].count != 1)
        return TP_NO_VALUE;
    int64_t dim = dims.contracting[1].at[0];
    if (node.op == TP_OP_TRANSPOSE) {
        dim = tp_get_dimensions(&node).at[dim];
        node = *tp_node_of(a.fn, weights = tp_skip_copies(a.fn, node.args[0]));
    }
    tp_dims shape = tp_shape_of(node.type);
    int64_t row_count = tp_count_of(dot->type) / shape.at[0];
    if (dim == 1 && !tp_loop_holds(nest, loop, node.block) &&
        shape.at[0] >= MIN_VECTORIZED_COLUMNS && tp_size_of(node.type) <= TP_MAX_CACHED_BYTES &&
        (row_count > 1 || shape.at[1] <= MAX_SHORT_COLUMN_LENGTH)) {
        TP_EDITOR(editor, a.fn);
        tp_edit_at_end(&editor, node.block);
        editor.pos = dot->pos;
        weights = tp_build_transpose((tp_arrays){&editor, a.fn}, weights,
                                     (tp_ints){(int64_t[]){1, 0}, 2});
        dim = 0;
    }
    if (weights.id == tp_skip_copies(a.fn, dot->args[1]).id)
        return TP_NO_VALUE;
    dims.contracting[1] = (tp_ints){&dim, 1};
    shape = tp_shape_of(dot->type);
    return build_dot(a, dot, &shape, (tp_value[]){dot->args[0], weights}, tp_make_dot_attrs(dims));
}
