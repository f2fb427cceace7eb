/* Splits the dimensions of a Dot along the structure of an operand that is decoded as it is read.
 *
 * Packed weights are unpacked into a short dimension, and scales are repeated along groups, before
 * a reshape merges those dimensions. A loop over the merged one would divide its counter. With a
 * loop for each factor, every load is affine, and the short loops can be unrolled. */
#include "accel/target/cost_model.h"
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/fold.h"

enum { MAX_SEARCH_STEPS = 64 };

/* A set of boundaries in an array. Each is the count of elements from one repeat to the next. */
static void add_boundary(tp_dims *boundaries, int64_t stride) {
    for (uint32_t i = 0; i < boundaries->rank; i++)
        if (boundaries->at[i] == stride)
            return;
    if (boundaries->rank < TP_MAX_RANK && stride > 1)
        tp_dims_push(boundaries, stride);
}

static void find_boundaries(tp_arrays a, tp_value x, tp_dims *boundaries, int *budget);

static void find_transposed_boundaries(tp_arrays a, const tp_node *node, tp_dims *boundaries,
                                       int *budget) {
    tp_dims inner = {}, shape = tp_shape_of(node->type), strides = tp_row_major_strides(&shape);
    tp_dims source = tp_value_shape(a, node->args[0]),
            source_strides = tp_row_major_strides(&source);
    find_boundaries(a, node->args[0], &inner, budget);
    for (uint32_t d = 0; d < shape.rank; d++) {
        int64_t from = source_strides.at[tp_get_dimensions(node).at[d]];
        add_boundary(boundaries, strides.at[d]);
        for (uint32_t i = 0; i < inner.rank; i++)
            if (inner.at[i] % from == 0 && inner.at[i] / from < shape.at[d])
                add_boundary(boundaries, inner.at[i] / from * strides.at[d]);
    }
}

static void find_boundaries(tp_arrays a, tp_value x, tp_dims *boundaries, int *budget) {
    tp_node node = tp_source_node(a.fn, x);
    tp_dims shape = tp_shape_of(node.type), strides = tp_row_major_strides(&shape);
    if (--*budget < 0)
        return;
    if (node.op == TP_OP_CONCAT) {
        int64_t stride = strides.at[node.aux.number], length = shape.at[node.aux.number];
        add_boundary(boundaries, stride * length);
        add_boundary(boundaries, stride * tp_value_shape(a, node.args[0]).at[node.aux.number]);
    } else if (node.op == TP_OP_BROADCAST) {
        tp_dims source = tp_value_shape(a, node.args[0]), lengths = tp_dims_filled(shape.rank, 1);
        for (uint32_t d = 0; d < source.rank; d++)
            lengths.at[tp_get_dimensions(&node).at[d]] = source.at[d];
        for (uint32_t d = 1, outer = 0; d < shape.rank; outer = shape.at[d] > 1 ? d : outer, d++)
            if (shape.at[d] > 1 && (lengths.at[d] == 1) != (lengths.at[outer] == 1))
                add_boundary(boundaries, strides.at[outer]);
    } else if (node.op == TP_OP_TRANSPOSE) {
        find_transposed_boundaries(a, &node, boundaries, budget);
    } else if (node.op == TP_OP_GATHER) {
        if (tp_count_of(tp_type_of(a.fn, node.args[1])) == tp_count_of(node.type))
            find_boundaries(a, node.args[1], boundaries, budget);
    } else if (node.op == TP_OP_RESHAPE || tp_op_is(node.op, TP_ELEMENTWISE)) {
        for (uint32_t i = 0; i < node.arg_count; i++)
            find_boundaries(a, node.args[i], boundaries, budget);
    }
}

/* The factors of a dimension, outermost first. */
static tp_dims split_dimension(const tp_dims *boundaries, int64_t stride, int64_t length) {
    tp_dims factors = {};
    while (length > 1 || !factors.rank) {
        int64_t inner = 1;
        for (uint32_t i = 0; i < boundaries->rank && factors.rank + 1 < TP_MAX_RANK; i++) {
            int64_t candidate = boundaries->at[i] % stride ? 0 : boundaries->at[i] / stride;
            if (candidate > inner && candidate < length && length % candidate == 0)
                inner = candidate;
        }
        tp_dims_push(&factors, length / inner);
        length = inner;
    }
    return factors;
}

/* An operand with its dimensions split. */
typedef struct factored_operand {
    tp_dims shape;
    int64_t firsts[TP_MAX_RANK + 1]; /* by old dimension: the first of its new ones */
} factored_operand;

static bool append_factors(factored_operand *operand, uint32_t dim, tp_dims factors) {
    if (operand->shape.rank + factors.rank > TP_MAX_RANK)
        return false;
    operand->shape = tp_dims_join(operand->shape, tp_dims_list(&factors));
    operand->firsts[dim + 1] = operand->shape.rank;
    return true;
}

static tp_dims map_dimensions(const factored_operand *operand, tp_ints dims) {
    tp_dims mapped = {};
    for (size_t i = 0; i < dims.count; i++)
        for (int64_t d = operand->firsts[dims.at[i]]; d < operand->firsts[dims.at[i] + 1]; d++)
            tp_dims_push(&mapped, d);
    return mapped;
}

/* The positions in `dims` of its short dimensions and then the others, or the reverse. */
static tp_dims partition_by_length(const tp_dims *shape, const tp_dims *dims, bool is_short_first) {
    tp_dims positions = {};
    for (int pass = 0; pass < 2; pass++)
        for (uint32_t i = 0; i < dims->rank; i++)
            if ((shape->at[dims->at[i]] <= TP_MAX_UNROLLED_EXTENT) == (is_short_first != pass))
                tp_dims_push(&positions, i);
    return positions;
}

static bool factor_operands(tp_arrays a, const tp_node *dot, int side,
                            factored_operand operands[2]) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    tp_dims shape = tp_value_shape(a, dot->args[side]), strides = tp_row_major_strides(&shape),
            other = tp_value_shape(a, dot->args[!side]), boundaries = {}, factors[TP_MAX_RANK];
    find_boundaries(a, dot->args[side], &boundaries, &(int){MAX_SEARCH_STEPS});
    bool fits = true;
    for (uint32_t d = 0; d < shape.rank; d++) {
        bool is_batch = tp_dim_set(dims.batching[side]) >> d & 1;
        factors[d] =
            split_dimension(is_batch ? &(tp_dims){} : &boundaries, strides.at[d], shape.at[d]);
        fits &= append_factors(&operands[side], d, factors[d]);
    }
    for (uint32_t d = 0; d < other.rank; d++) {
        tp_dims own = tp_dims_filled(1, other.at[d]);
        for (size_t i = 0; i < dims.contracting[0].count; i++)
            own = dims.contracting[!side].at[i] == d ? factors[dims.contracting[side].at[i]] : own;
        fits &= append_factors(&operands[!side], d, own);
    }
    uint32_t added = operands[side].shape.rank - shape.rank;
    return fits && added && tp_rank_of(dot->type) + added <= TP_MAX_RANK;
}

tp_value tp_factor_dot(tp_arrays a, const tp_node *dot, tp_rewrite_scope) {
    int64_t counts[] = {tp_count_of(tp_type_of(a.fn, dot->args[0])),
                        tp_count_of(tp_type_of(a.fn, dot->args[1]))};
    int side = counts[1] >= counts[0];
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    tp_dims left = tp_value_shape(a, dot->args[0]),
            terms = tp_dims_pick(&left, dims.contracting[0]);
    factored_operand operands[2] = {};
    if (!tp_is_streamed_operand(counts[side],
                                (double)tp_count_of(dot->type) * (double)tp_dims_product(&terms)) ||
        !factor_operands(a, dot, side, operands))
        return TP_NO_VALUE;

    /* A short contracted factor is unrolled innermost. A short free one is jammed, so it goes
     * outside the dimension that is vectorized. */
    tp_dims batching[2], contracting[2], free[2];
    tp_value args[2];
    for (int i = 0; i < 2; i++) {
        batching[i] = map_dimensions(&operands[i], dims.batching[i]);
        contracting[i] = map_dimensions(&operands[i], dims.contracting[i]);
        free[i] =
            tp_dims_outside(operands[i].shape.rank, tp_dim_set(tp_dims_list(&batching[i])) |
                                                        tp_dim_set(tp_dims_list(&contracting[i])));
        args[i] = tp_build_reshape(a, dot->args[i], &operands[i].shape);
    }
    tp_dims term_order = partition_by_length(&operands[side].shape, &contracting[side], false);
    tp_dims free_order = partition_by_length(&operands[side].shape, &free[side], true);
    tp_dims order = tp_dims_range(0, operands[side].shape.rank);
    for (uint32_t i = 0; i < free_order.rank; i++)
        order.at[free[side].at[i]] = free[side].at[free_order.at[i]];
    args[side] = tp_build_transpose(a, args[side], tp_dims_list(&order));

    tp_dims shape = tp_dims_pick(&operands[0].shape, tp_dims_list(&batching[0]));
    tp_dot_dimensions factored;
    uint32_t first_free = shape.rank + (side ? free[0].rank : 0);
    for (int i = 0; i < 2; i++) {
        tp_dims own = tp_value_shape(a, args[i]),
                lengths = tp_dims_pick(&own, tp_dims_list(&free[i]));
        shape = tp_dims_join(shape, tp_dims_list(&lengths));
        contracting[i] = tp_dims_pick(&contracting[i], tp_dims_list(&term_order));
        factored.batching[i] = tp_dims_list(&batching[i]);
        factored.contracting[i] = tp_dims_list(&contracting[i]);
    }
    tp_value result = tp_build_shaped(a, TP_OP_DOT, &shape, args, 2, tp_make_dot_attrs(factored));
    order = tp_dims_range(0, shape.rank);
    for (uint32_t i = 0; i < free_order.rank; i++)
        order.at[first_free + free_order.at[i]] = first_free + i;
    shape = tp_shape_of(dot->type);
    return tp_build_reshape(a, tp_build_transpose(a, result, tp_dims_list(&order)), &shape);
}
