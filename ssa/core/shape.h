/* Shapes, and walking over their indices. */
#ifndef TP_SSA_SHAPE_H
#define TP_SSA_SHAPE_H

#include "ssa/core/ir.h"

/* A short list with a number for each dimension: lengths, strides, an index or an order. */
typedef struct tp_dims {
    uint32_t rank;
    int64_t at[TP_MAX_RANK];
} tp_dims;

static inline tp_dims tp_shape_of(const tp_type *type) {
    tp_dims shape = {};
    shape.rank = tp_dims_of(type, shape.at);
    return shape;
}

static inline void tp_dims_push(tp_dims *dims, int64_t number) {
    dims->at[dims->rank++] = number;
}

static inline tp_ints tp_dims_list(const tp_dims *dims) {
    return (tp_ints){dims->at, dims->rank};
}

static inline bool tp_dims_equal(const tp_dims *a, const tp_dims *b) {
    return a->rank == b->rank && !memcmp(a->at, b->at, a->rank * sizeof *a->at);
}

static inline const tp_type *tp_shaped(tp_context *ctx, const tp_type *leaf, const tp_dims *shape) {
    return tp_type_tensor(ctx, leaf, shape->at, shape->rank);
}

/* `rank` times the same number. */
tp_dims tp_dims_filled(uint32_t rank, int64_t number);

/* first, first + 1, ..., end - 1. */
tp_dims tp_dims_range(int64_t first, int64_t end);

/* dims[which[0]], dims[which[1]], ... */
tp_dims tp_dims_pick(const tp_dims *dims, tp_ints which);

/* The numbers below `rank` that are not in a set, ascending. */
tp_dims tp_dims_outside(uint32_t rank, uint64_t set);

/* `a` then `b`, which together have at most TP_MAX_RANK numbers. */
tp_dims tp_dims_join(tp_dims a, tp_ints b);

/* These wrap only if the shape has no elements. */
int64_t tp_dims_product(const tp_dims *shape);
tp_dims tp_row_major_strides(const tp_dims *shape);

/* The bit set of a list of dimensions. */
uint64_t tp_dim_set(tp_ints list);

/* Whether a list holds distinct numbers from 0 to below `rank`. */
bool tp_are_dims(tp_ints list, uint32_t rank);
bool tp_ascends(tp_ints list);

/* How many windows fit in a length, or -1 if the attributes are not positive or overflow. */
int64_t tp_window_count(int64_t length, int64_t window, int64_t step, int64_t spread);

/* Steps an index in row-major order; false once it wraps around to zero. */
static inline bool tp_index_next(tp_dims *index, const tp_dims *shape) {
    for (uint32_t d = shape->rank; d--; index->at[d] = 0)
        if (++index->at[d] < shape->at[d])
            return true;
    return false;
}

static inline int64_t tp_index_offset(const tp_dims *index, const tp_dims *strides) {
    int64_t offset = 0;
    for (uint32_t d = 0; d < strides->rank; d++)
        offset += index->at[d] * strides->at[d];
    return offset;
}

/* Copies the elements of `shape` between two layouts; strides count elements of `size` bytes. */
void tp_copy_strided(void *to, const tp_dims *to_strides, const void *from,
                     const tp_dims *from_strides, const tp_dims *shape, size_t size);

static inline uint32_t tp_result_count(const tp_type *type) {
    return tp_kind_of(type) == TP_RESULTS ? tp_arity_of(type) : 1;
}

static inline const tp_type *tp_result_type(const tp_type *type, size_t index) {
    return tp_kind_of(type) == TP_RESULTS ? tp_member_of(type, index) : type;
}

#endif
