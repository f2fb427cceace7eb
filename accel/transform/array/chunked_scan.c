/* Rewrites a long scan as many short ones: reduce each chunk, scan those results, and start each
 * chunk from the result of the chunks before it. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/array.h"

enum { CHUNK_LENGTH = 32, SATURATING_ROW_COUNT = 1 << 15 };

typedef struct scanner {
    tp_arrays a;
    tp_func *combiner;
    tp_op op;
    tp_value identity;
    int64_t dim;
} scanner;

static tp_value build_reduction(const scanner *s, tp_op op, const tp_dims *shape, tp_value x,
                                int64_t dim) {
    return tp_build_shaped(s->a, op, shape, TP_ARGS(x, s->identity),
                           tp_make_dimension_attrs(s->combiner, (tp_ints){&dim, 1}));
}

static bool is_long(const tp_dims *shape, int64_t dim) {
    return shape->at[dim] > 2 * CHUNK_LENGTH &&
           tp_dims_product(shape) / shape->at[dim] < SATURATING_ROW_COUNT;
}

static tp_value build_chunked_scan(const scanner *s, tp_value x, tp_value initial) {
    tp_arrays a = s->a;
    int64_t length = tp_value_shape(a, x).at[s->dim], within = s->dim + 1;
    tp_value chunks = tp_split_into_chunks(a, x, s->dim, CHUNK_LENGTH, s->identity);
    tp_dims shape = tp_value_shape(a, chunks),
            outer = tp_dims_outside(shape.rank, UINT64_C(1) << within),
            each = tp_dims_pick(&shape, tp_dims_list(&outer));
    tp_value before = tp_pad_dimension(a, build_reduction(s, TP_OP_REDUCE, &each, chunks, within),
                                       s->dim, 1, each.at[s->dim], initial);
    before = is_long(&each, s->dim) ? build_chunked_scan(s, before, s->identity)
                                    : build_reduction(s, TP_OP_SCAN, &each, before, s->dim);
    tp_value is_first = tp_build_with_immediate(
        a, TP_OP_EQ, tp_build_iota(a, tp_basic(a.fn->ctx, TP_INT32), &shape, within), 0);
    tp_value continued = tp_build_binary(
        a.b, s->op, tp_build_broadcast(a, before, &shape, tp_dims_list(&outer)), chunks);
    chunks = tp_build_ternary(a.b, TP_OP_COND_SELECT, is_first, continued, chunks);
    return tp_join_chunks(a, build_reduction(s, TP_OP_SCAN, &shape, chunks, within), s->dim,
                          length);
}

tp_value tp_scan_in_chunks(tp_arrays a, const tp_node *scan) {
    if (scan->arg_count != 2)
        return TP_NO_VALUE;
    tp_value x = scan->args[0], initial = scan->args[1];
    tp_func *combiner = scan->aux.attrs->func;
    scanner s = {a, combiner, tp_combiner_op(combiner), initial, tp_get_dimensions(scan).at[0]};
    tp_dims shape = tp_shape_of(scan->type);
    const tp_type *element_type = tp_leaf_of(scan->type);
    if (!tp_op_is_reassociable(s.op) || !is_long(&shape, s.dim) || shape.rank == TP_MAX_RANK ||
        tp_is(element_type, TP_HALF_KINDS))
        return TP_NO_VALUE;
    if (!tp_op_is_idempotent(s.op))
        s.identity = tp_build_identity(a.b, s.op, element_type);
    return build_chunked_scan(&s, x, initial);
}
