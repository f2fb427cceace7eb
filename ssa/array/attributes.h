/* The attributes of array ops by name. tp_attrs stores them by position, in the order of ops.def.
 */
#ifndef TP_SSA_ARRAY_ATTRIBUTES_H
#define TP_SSA_ARRAY_ATTRIBUTES_H

#include "ssa/core/ir.h"

typedef struct tp_dot_dimensions {
    tp_ints batching[2], contracting[2]; /* of the lhs and of the rhs */
} tp_dot_dimensions;

/* Of a Gather or a Scatter. */
typedef struct tp_indexing_dimensions {
    tp_ints start_index_map, operand_batching, indices_batching;
    bool has_unique_indices; /* of a Scatter: no two windows overlap */
} tp_indexing_dimensions;

/* Of a ReduceWindow or a Conv; a Conv's `sizes` is empty, as its filters have them. */
typedef struct tp_window {
    tp_ints sizes, strides, dilations;
} tp_window;

typedef struct tp_padding {
    tp_ints edge_low, interior;
} tp_padding;

typedef struct tp_strided_slice {
    tp_ints starts, strides;
} tp_strided_slice;

/* The one list of a Broadcast, Transpose, Reverse, Reduce, Scan or Shuffle. */
static inline tp_ints tp_get_dimensions(const tp_node *node) {
    return node->aux.attrs->lists[0];
}

static inline tp_dot_dimensions tp_get_dot_dimensions(const tp_node *node) {
    const tp_ints *lists = node->aux.attrs->lists;
    return (tp_dot_dimensions){{lists[0], lists[1]}, {lists[2], lists[3]}};
}

static inline tp_indexing_dimensions tp_get_indexing_dimensions(const tp_node *node) {
    const tp_ints *lists = node->aux.attrs->lists;
    return (tp_indexing_dimensions){lists[0], lists[1], lists[2], lists[3].count > 0};
}

static inline tp_window tp_get_window(const tp_node *node) {
    const tp_ints *lists = node->aux.attrs->lists;
    return node->op == TP_OP_CONV ? (tp_window){.strides = lists[0], .dilations = lists[1]}
                                  : (tp_window){lists[0], lists[1], lists[2]};
}

static inline tp_padding tp_get_padding(const tp_node *node) {
    return (tp_padding){node->aux.attrs->lists[0], node->aux.attrs->lists[1]};
}

static inline tp_strided_slice tp_get_strided_slice(const tp_node *node) {
    return (tp_strided_slice){node->aux.attrs->lists[0], node->aux.attrs->lists[1]};
}

/* `combiner` is NULL for the ops that apply no function. */
static inline tp_attrs tp_make_dimension_attrs(tp_func *combiner, tp_ints dimensions) {
    return (tp_attrs){combiner, {dimensions}};
}

static inline tp_attrs tp_make_dot_attrs(tp_dot_dimensions dims) {
    return (tp_attrs){
        .lists = {dims.batching[0], dims.batching[1], dims.contracting[0], dims.contracting[1]}};
}

static inline tp_attrs tp_make_indexing_attrs(tp_func *combiner, tp_indexing_dimensions dims) {
    static const int64_t one = 1;
    return (tp_attrs){combiner,
                      {dims.start_index_map,
                       dims.operand_batching,
                       dims.indices_batching,
                       {&one, dims.has_unique_indices}}};
}

static inline tp_attrs tp_make_padding_attrs(tp_padding padding) {
    return (tp_attrs){.lists = {padding.edge_low, padding.interior}};
}

#endif
