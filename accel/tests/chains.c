#include "accel/tests/chains.h"

#include <math.h>

#include "ssa/array/build.h"
#include "ssa/core/eval.h"

enum { PARAMS = 3, MOST_VALUES = 512, MOST_RESULTS = 128, MOST_RANK = 4, MOST_ELEMENTS = 150000 };

typedef struct maker {
    uint64_t state;
    tp_context *ctx;
    tp_arrays a;
    tp_value values[MOST_VALUES];
    int count;
} maker;

static int64_t below(maker *m, int64_t bound) {
    uint64_t z = m->state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return (int64_t)((z ^ z >> 31) % (uint64_t)bound);
}

#define ONE_OF(m, type, ...) \
    ((type[]){__VA_ARGS__})[below(m, sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

static const tp_type *any_leaf(maker *m) {
    return tp_basic(m->ctx,
                    ONE_OF(m, tp_kind, TP_FLOAT32, TP_FLOAT32, TP_FLOAT32, TP_FLOAT32, TP_INT32,
                           TP_INT32, TP_FLOAT64, TP_INT8, TP_UINT8, TP_INT16, TP_UINT16, TP_UINT32,
                           TP_INT64, TP_UINT64, TP_FLOAT16, TP_BFLOAT16, TP_BOOL));
}

static int64_t any_length(maker *m) {
    return ONE_OF(m, int64_t, 1, 2, 3, 3, 4, 5, 7, 8, 9, 15, 16, 17, 31, 33, 48, 65);
}

static tp_dims any_shape(maker *m) {
    tp_dims shape = {};
    for (int64_t rank = 1 + below(m, 3); rank--;)
        tp_dims_push(&shape, any_length(m));
    if (!below(m, 12))
        shape.at[below(m, shape.rank)] *= 1 + MOST_ELEMENTS / 2 / tp_dims_product(&shape);
    while (tp_dims_product(&shape) > MOST_ELEMENTS)
        shape.at[0] /= 2;
    return shape;
}

static tp_dims any_order(maker *m, uint32_t rank) {
    tp_dims order = tp_dims_range(0, rank);
    for (uint32_t d = 1; d < rank; d++) {
        int64_t other = below(m, d + 1);
        order.at[d] = order.at[other];
        order.at[other] = d;
    }
    return order;
}

static tp_dims any_dims(maker *m, uint32_t rank) {
    return tp_dims_outside(rank, (uint64_t)below(m, (1 << rank) - 1));
}

/* A shape that fits in another, which is not empty. */
static tp_dims any_window(maker *m, tp_dims shape, int64_t longest) {
    for (uint32_t d = 0; d < shape.rank; d++)
        shape.at[d] = below(m, 2) && shape.at[d] <= longest
                          ? shape.at[d]
                          : 1 + below(m, shape.at[d] < longest ? shape.at[d] : longest);
    return shape;
}

static tp_value as_leaf(maker *m, tp_value x, const tp_type *leaf) {
    return tp_build_convert(m->a.b, tp_with_leaf(m->ctx, tp_type_of(m->a.fn, x), leaf), x);
}

/* An earlier value of this shape, or one cut or repeated to fit. */
static tp_value operand(maker *m, const tp_type *leaf, tp_dims shape) {
    int64_t count = tp_dims_product(&shape), way = below(m, 8);
    if (way == 0)
        return tp_build_int(m->a.b, tp_shaped(m->ctx, leaf, &shape), below(m, 6) - 1);
    if (way == 1 && shape.rank)
        return as_leaf(
            m, tp_build_iota(m->a, tp_basic(m->ctx, TP_INT32), &shape, below(m, shape.rank)), leaf);
    if (way == 2 && shape.rank) {
        tp_dims dims = tp_dims_outside(shape.rank, 1 + (uint64_t)below(m, (1 << shape.rank) - 1));
        return tp_build_broadcast(m->a, operand(m, leaf, tp_dims_pick(&shape, tp_dims_list(&dims))),
                                  &shape, tp_dims_list(&dims));
    }
    tp_value x = m->values[below(m, m->count)];
    for (int tries = 0; tries < 6 && tp_count_of(tp_type_of(m->a.fn, x)) != count; tries++)
        x = m->values[m->count - 1 - below(m, m->count < 6 ? m->count : 6)];
    int64_t own = tp_count_of(tp_type_of(m->a.fn, x)), copies = (count + own - 1) / own;
    x = tp_build_broadcast(m->a, tp_build_reshape(m->a, x, &(tp_dims){1, {own}}),
                           &(tp_dims){2, {copies, own}}, (tp_ints){(int64_t[]){1}, 1});
    x = tp_build_range(m->a, tp_build_reshape(m->a, x, &(tp_dims){1, {copies * own}}), 0, 0, count);
    return as_leaf(m, tp_build_reshape(m->a, x, &shape), leaf);
}

static tp_value operand_like(maker *m, tp_value x) {
    return operand(m, tp_value_leaf(m->a, x), tp_value_shape(m->a, x));
}

static tp_op any_binary(maker *m, const tp_type *leaf) {
    if (tp_kind_of(leaf) == TP_BOOL)
        return ONE_OF(m, tp_op, TP_OP_AND, TP_OP_OR, TP_OP_XOR, TP_OP_EQ);
    if (tp_is(leaf, TP_INTEGER_KINDS) && !below(m, 2))
        return ONE_OF(m, tp_op, TP_OP_AND, TP_OP_OR, TP_OP_XOR, TP_OP_SHL, TP_OP_SHR,
                      TP_OP_ROTATE_LEFT, TP_OP_MOD);
    return ONE_OF(m, tp_op, TP_OP_ADD, TP_OP_ADD, TP_OP_SUB, TP_OP_MUL, TP_OP_DIV, TP_OP_MIN,
                  TP_OP_MAX);
}

static tp_value elementwise(maker *m, tp_value x) {
    const tp_type *leaf = tp_value_leaf(m->a, x);
    tp_builder *b = m->a.b;
    int64_t way = below(m, 7);
    if (way == 0)
        return as_leaf(m, x, any_leaf(m));
    if (way == 1 && tp_is(leaf, TP_FLOAT_KINDS))
        return tp_build_unary(b,
                              ONE_OF(m, tp_op, TP_OP_NEG, TP_OP_ABS, TP_OP_FLOOR, TP_OP_CEIL,
                                     TP_OP_TRUNC, TP_OP_ROUND_EVEN, TP_OP_SQRT),
                              x);
    if (way == 1 && tp_is(leaf, TP_INTEGER_KINDS))
        return tp_build_unary(b,
                              ONE_OF(m, tp_op, TP_OP_NEG, TP_OP_ABS, TP_OP_NOT, TP_OP_POP_COUNT,
                                     TP_OP_CLZ, TP_OP_CTZ),
                              x);
    tp_value y = operand_like(m, x);
    if (way != 2 || tp_kind_of(leaf) == TP_BOOL)
        return tp_build_binary(b, any_binary(m, leaf), x, y);
    tp_value condition =
        tp_build_binary(b, ONE_OF(m, tp_op, TP_OP_LESS, TP_OP_LEQ, TP_OP_NEQ), x, y);
    return tp_build_ternary(b, TP_OP_COND_SELECT, condition, x, operand_like(m, x));
}

static tp_value reshape(maker *m, tp_value x) {
    int64_t left = tp_count_of(tp_type_of(m->a.fn, x));
    tp_dims shape = {};
    for (int tries = 0; tries < 8 && shape.rank < 2; tries++) {
        int64_t length = any_length(m);
        if (left % length == 0) {
            tp_dims_push(&shape, length);
            left /= length;
        }
    }
    tp_dims_push(&shape, left);
    tp_dims order = any_order(m, shape.rank);
    shape = tp_dims_pick(&shape, tp_dims_list(&order));
    return tp_build_reshape(m->a, x, &shape);
}

static tp_value broadcast(maker *m, tp_value x) {
    tp_dims own = tp_value_shape(m->a, x), shape = tp_dims_filled(own.rank + 1, 1 + below(m, 9));
    tp_dims dims = any_order(m, shape.rank);
    dims.rank--;
    for (uint32_t d = 0; d < own.rank; d++)
        shape.at[dims.at[d]] = own.at[d];
    return tp_build_broadcast(m->a, x, &shape, tp_dims_list(&dims));
}

static tp_value rearrange(maker *m, tp_value x) {
    uint32_t rank = tp_value_shape(m->a, x).rank;
    bool transposes = below(m, 3);
    tp_dims dims = transposes ? any_order(m, rank) : any_dims(m, rank);
    return (transposes ? tp_build_transpose : tp_build_reverse)(m->a, x, tp_dims_list(&dims));
}

static tp_value section(maker *m, tp_value x) {
    tp_dims own = tp_value_shape(m->a, x), shape = any_window(m, own, INT64_MAX), start = own,
            step = own;
    for (uint32_t d = 0; d < own.rank; d++) {
        start.at[d] = below(m, own.at[d] - shape.at[d] + 1);
        step.at[d] = ONE_OF(m, int64_t, 1, 1, 1, 2, 3);
        shape.at[d] = (shape.at[d] + step.at[d] - 1) / step.at[d];
    }
    return tp_build_section(m->a, x, &shape, &start, &step);
}

static tp_value pad(maker *m, tp_value x) {
    tp_dims shape = tp_value_shape(m->a, x), low = shape, gap = shape;
    for (uint32_t d = 0; d < shape.rank; d++) {
        low.at[d] = ONE_OF(m, int64_t, 0, 0, 1, 3, -1, -2);
        gap.at[d] = ONE_OF(m, int64_t, 0, 0, 0, 0, 1, 2);
        shape.at[d] += (shape.at[d] - 1) * gap.at[d] + below(m, 4);
    }
    tp_value padding = operand(m, tp_value_leaf(m->a, x), (tp_dims){});
    return tp_build_shaped(m->a, TP_OP_PAD, &shape, TP_ARGS(x, padding),
                           (tp_attrs){.lists = {tp_dims_list(&low), tp_dims_list(&gap)}});
}

static tp_value concat(maker *m, tp_value x) {
    tp_dims shape = tp_value_shape(m->a, x);
    int64_t dim = below(m, shape.rank), count = 2 + below(m, 2);
    tp_value pieces[3];
    for (int64_t i = 0; i < count; i++) {
        shape.at[dim] = 1 + below(m, shape.at[dim]);
        pieces[i] = operand(m, tp_value_leaf(m->a, x), shape);
    }
    pieces[below(m, count)] = x;
    return tp_build_concat(m->a, pieces, (size_t)count, dim);
}

static tp_value indices(maker *m, tp_dims shape) {
    return operand(
        m, tp_basic(m->ctx, ONE_OF(m, tp_kind, TP_INT32, TP_INT32, TP_INT8, TP_UINT32, TP_INT64)),
        shape);
}

static tp_value dynamic(maker *m, tp_value x) {
    tp_dims shape = tp_value_shape(m->a, x), window = any_window(m, shape, INT64_MAX);
    tp_value args[MOST_RANK + 2] = {x};
    bool updates = below(m, 2);
    if (updates)
        args[1] = operand(m, tp_value_leaf(m->a, x), window);
    for (uint32_t d = 0; d < shape.rank; d++)
        args[1 + updates + d] = indices(m, (tp_dims){});
    return tp_build_shaped(m->a, updates ? TP_OP_DYNAMIC_UPDATE : TP_OP_DYNAMIC_SECTION,
                           updates ? &shape : &window, args, 1 + updates + shape.rank,
                           (tp_attrs){});
}

/* Small whole numbers, whose sums are exact in any order. */
static tp_value summable(maker *m, tp_value x) {
    const tp_type *leaf = tp_value_leaf(m->a, x);
    if (tp_is(leaf, TP_INTEGER_KINDS))
        return x;
    x = as_leaf(m, x, tp_basic(m->ctx, TP_INT32));
    x = tp_build_binary(m->a.b, TP_OP_AND, x, tp_build_int(m->a.b, tp_type_of(m->a.fn, x), 7));
    return as_leaf(m, x, tp_kind_of(leaf) == TP_FLOAT64 ? leaf : tp_basic(m->ctx, TP_FLOAT32));
}

/* The op of two elements, or the second for Copy. */
static tp_func *combiner(maker *m, const tp_type *leaf, tp_op op) {
    const tp_type *result = op == TP_OP_LESS ? tp_basic(m->ctx, TP_BOOL) : leaf;
    tp_func *fn = tp_func_new_private(m->a.fn->module, "combine",
                                      (tp_signature){(tp_param[]){{.type = leaf}, {.type = leaf}},
                                                     2, &(tp_param){.type = result}, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value y = tp_build_arg(b, 1);
    tp_build_return(b,
                    TP_ARGS(op == TP_OP_COPY ? y : tp_build_binary(b, op, tp_build_arg(b, 0), y)));
    tp_builder_finish(b);
    return fn;
}

/* Chooses how to combine the elements of *x, and readies them for it. */
static tp_op any_combining(maker *m, tp_value *x) {
    if (tp_kind_of(tp_value_leaf(m->a, *x)) == TP_BOOL)
        return ONE_OF(m, tp_op, TP_OP_AND, TP_OP_OR, TP_OP_XOR);
    tp_op op = ONE_OF(m, tp_op, TP_OP_ADD, TP_OP_ADD, TP_OP_MIN, TP_OP_MAX);
    *x = op == TP_OP_ADD ? summable(m, *x) : *x;
    return op;
}

static tp_value fold(maker *m, tp_value x) {
    tp_op how = any_combining(m, &x), op = ONE_OF(m, tp_op, TP_OP_REDUCE, TP_OP_REDUCE,
                                                  TP_OP_REDUCE, TP_OP_SCAN, TP_OP_REDUCE_WINDOW);
    const tp_type *leaf = tp_value_leaf(m->a, x);
    tp_dims shape = tp_value_shape(m->a, x), lists[3] = {any_dims(m, shape.rank)};
    if (op == TP_OP_REDUCE) {
        tp_dims kept = tp_dims_outside(shape.rank, tp_dim_set(tp_dims_list(lists)));
        shape = tp_dims_pick(&shape, tp_dims_list(&kept));
    } else if (op == TP_OP_SCAN) {
        lists[0] = tp_dims_filled(1, below(m, shape.rank));
    } else {
        lists[0] = lists[1] = lists[2] = any_window(m, shape, 3);
        for (uint32_t d = 0; d < shape.rank; d++) {
            lists[1].at[d] = 1 + below(m, 3);
            lists[2].at[d] = 1 + (shape.at[d] > 5 && !below(m, 4));
            shape.at[d] =
                tp_window_count(shape.at[d], lists[0].at[d], lists[1].at[d], lists[2].at[d]);
        }
    }
    tp_value initial = tp_build_int(m->a.b, leaf, op == TP_OP_SCAN ? 0 : below(m, 3));
    tp_attrs attrs = {combiner(m, leaf, how),
                      {tp_dims_list(&lists[0]), tp_dims_list(&lists[1]), tp_dims_list(&lists[2])}};
    return tp_build_shaped(m->a, op, &shape, TP_ARGS(x, initial), attrs);
}

static tp_value gather_or_scatter(maker *m, tp_value x) {
    tp_dims shape = tp_value_shape(m->a, x), window = any_window(m, shape, 40),
            indexed = any_order(m, shape.rank);
    tp_dims outer = tp_dims_filled(1, any_length(m)), batch = {}, paired = {};
    if (indexed.rank > 1 && !below(m, 3)) {
        tp_dims_push(&batch, indexed.at[--indexed.rank]);
        tp_dims_push(&paired, 0);
        outer.at[0] = shape.at[batch.at[0]];
        window.at[batch.at[0]] = 1;
    }
    indexed.rank = 1 + (uint32_t)below(m, indexed.rank);
    window.at[indexed.at[0]] = below(m, 3) ? 1 : window.at[indexed.at[0]];
    tp_dims whole = tp_dims_join(outer, tp_dims_list(&window));
    tp_dims_push(&outer, indexed.rank);
    tp_value at = indices(m, outer);
    tp_attrs attrs = {
        .lists = {tp_dims_list(&indexed), tp_dims_list(&batch), tp_dims_list(&paired)}};
    if (below(m, 2))
        return tp_build_shaped(m->a, TP_OP_GATHER, &whole, TP_ARGS(x, at), attrs);
    tp_op how = below(m, 3) ? any_combining(m, &x) : TP_OP_COPY;
    tp_value updates = operand(m, tp_value_leaf(m->a, x), whole);
    attrs.func = combiner(m, tp_value_leaf(m->a, x), how);
    return tp_build_shaped(m->a, TP_OP_SCATTER, &shape,
                           TP_ARGS(x, at, how == TP_OP_ADD ? summable(m, updates) : updates),
                           attrs);
}

/* The last dimension is summed, and the first may be a batch. */
static tp_value dot(maker *m, tp_value x) {
    x = summable(m, x);
    tp_dims shape = tp_value_shape(m->a, x), other = {2, {shape.at[shape.rank - 1], any_length(m)}};
    int64_t last = shape.rank - 1, batched = last && below(m, 2);
    other.at[1] = other.at[0] > 1000 ? 2 : other.at[1];
    if (batched)
        tp_dims_push(&other, shape.at[0]);
    shape.at[last] = other.at[1];
    tp_dims order = any_order(m, other.rank), places = other;
    for (uint32_t d = 0; d < order.rank; d++)
        places.at[order.at[d]] = d;
    if (tp_dims_product(&shape) > MOST_ELEMENTS)
        return x;
    tp_value y =
        summable(m, operand(m, tp_value_leaf(m->a, x), tp_dims_pick(&other, tp_dims_list(&order))));
    tp_attrs attrs = {.lists = {{(int64_t[]){0}, (size_t)batched},
                                {&places.at[2], (size_t)batched},
                                {&last, 1},
                                {places.at, 1}}};
    return tp_build_shaped(m->a, TP_OP_DOT, &shape, TP_ARGS(x, y), attrs);
}

static tp_value conv(maker *m, tp_value x) {
    tp_dims own = tp_value_shape(m->a, x);
    int64_t length = own.at[0], features = tp_dims_product(&own) / length,
            groups = features % 3 ? 1 : 3;
    int64_t taps = 1 + below(m, length < 4 ? length : 4), step = 1 + below(m, 2),
            spread = 1 + (length > 8 && !below(m, 4));
    tp_dims shape = {4,
                     {1, tp_window_count(length, taps, step, spread), groups,
                      features > 500 || length > 500 ? 2 : any_length(m)}};
    x = tp_build_reshape(m->a, summable(m, x),
                         &(tp_dims){4, {1, length, groups, features / groups}});
    tp_value y = summable(m, operand(m, tp_value_leaf(m->a, x),
                                     (tp_dims){4, {taps, features / groups, groups, shape.at[3]}}));
    return tp_build_shaped(m->a, TP_OP_CONV, &shape, TP_ARGS(x, y),
                           (tp_attrs){.lists = {{&step, 1}, {&spread, 1}}});
}

static tp_value sort(maker *m, tp_value x) {
    x = summable(m, x);
    const tp_type *leaf = tp_value_leaf(m->a, x);
    tp_dims shape = tp_value_shape(m->a, x);
    if (below(m, 2))
        return tp_build_shaped(m->a, TP_OP_SORT, &shape, &x, 1,
                               (tp_attrs){.func = combiner(m, leaf, TP_OP_LESS)});
    int64_t *k = &shape.at[shape.rank - 1];
    *k = 1 + below(m, *k < 40 ? *k : 40);
    const tp_type *types[] = {tp_shaped(m->ctx, leaf, &shape),
                              tp_shaped(m->ctx, tp_basic(m->ctx, TP_INT32), &shape)};
    tp_value both =
        tp_build(m->a.b, TP_OP_TOP_K, tp_type_results(m->ctx, types, 2), &x, 1, TP_NO_AUX);
    return tp_build_select(m->a.b, both, (size_t)below(m, 2));
}

/* Adds along `axis` of `terms`, and perhaps along other dimensions. */
static tp_value add_along(maker *m, tp_op op, tp_value terms, int64_t axis) {
    const tp_type *leaf = tp_value_leaf(m->a, terms);
    tp_dims shape = tp_value_shape(m->a, terms), ones = tp_dims_filled(shape.rank, 1);
    uint64_t others = op == TP_OP_SCAN ? 0 : (uint64_t)below(m, 1 << shape.rank);
    tp_dims kept = tp_dims_outside(shape.rank, others | 1u << axis), window = ones;
    tp_dims summed = tp_dims_outside(shape.rank, tp_dim_set(tp_dims_list(&kept)));
    tp_dims result =
        op == TP_OP_REDUCE || op == TP_OP_DOT ? tp_dims_pick(&shape, tp_dims_list(&kept)) : shape;
    if (op == TP_OP_DOT) {
        tp_dims other = tp_dims_pick(&shape, tp_dims_list(&summed));
        tp_dims contracted = tp_dims_range(0, other.rank);
        tp_dims_push(&other, ONE_OF(m, int64_t, 1, 2, 5, 17));
        tp_dims_push(&result, other.at[other.rank - 1]);
        tp_value weights = as_leaf(
            m, tp_build_iota(m->a, tp_basic(m->ctx, TP_INT32), &other, other.rank - 1), leaf);
        return tp_build_shaped(
            m->a, op, &result, TP_ARGS(terms, weights),
            (tp_attrs){.lists = {{}, {}, tp_dims_list(&summed), tp_dims_list(&contracted)}});
    }
    tp_attrs attrs = {combiner(m, leaf, TP_OP_ADD), {tp_dims_list(&summed)}};
    if (op == TP_OP_REDUCE_WINDOW) {
        result.at[axis] = 1 + below(m, 3);
        window.at[axis] = shape.at[axis] - result.at[axis] + 1;
        attrs.lists[0] = tp_dims_list(&window);
        attrs.lists[1] = attrs.lists[2] = tp_dims_list(&ones);
    }
    return tp_build_shaped(m->a, op, &result, TP_ARGS(terms, tp_build_int(m->a.b, leaf, 0)), attrs);
}

/* Whether each of some long float32 sums of tenths is near the exact one, which integers give. A
 * sum that drifts is false on that device only. */
static tp_value check_long_sum(maker *m) {
    tp_builder *b = m->a.b;
    const tp_type *integer = tp_basic(m->ctx, TP_INT32), *real = tp_basic(m->ctx, TP_FLOAT32);
    tp_dims shape = {};
    for (int64_t rank = 1 + below(m, 3); rank--;)
        tp_dims_push(&shape, ONE_OF(m, int64_t, 1, 2, 3, 3, 5, 8, 17));
    int64_t axis = below(m, shape.rank);
    shape.at[axis] *= (MOST_ELEMENTS - below(m, MOST_ELEMENTS / 2)) / tp_dims_product(&shape);
    tp_dims order = any_order(m, shape.rank), stored = shape;
    for (uint32_t d = 0; d < shape.rank; d++)
        stored.at[order.at[d]] = shape.at[d];
    tp_value counts = tp_build_transpose(m->a, operand(m, integer, stored), tp_dims_list(&order));
    tp_value one = tp_build_int(b, tp_type_of(m->a.fn, counts), 1);
    counts = tp_build_binary(b, TP_OP_ADD, tp_build_binary(b, TP_OP_AND, counts, one), one);
    tp_value terms = as_leaf(m, counts, real);
    terms =
        tp_build_binary(b, TP_OP_MUL, terms, tp_build_float(b, tp_type_of(m->a.fn, terms), 0.1));

    tp_op op =
        ONE_OF(m, tp_op, TP_OP_REDUCE, TP_OP_REDUCE, TP_OP_SCAN, TP_OP_DOT, TP_OP_REDUCE_WINDOW);
    uint64_t state = m->state;
    tp_value exact = as_leaf(m, add_along(m, op, counts, axis), real);
    m->state = state;
    tp_value sum = add_along(m, op, terms, axis);
    const tp_type *type = tp_type_of(m->a.fn, sum);
    exact = tp_build_binary(b, TP_OP_MUL, exact, tp_build_float(b, type, 0.1));
    tp_value error = tp_build_unary(b, TP_OP_ABS, tp_build_binary(b, TP_OP_SUB, sum, exact));
    /* A contraction adds up to 2,048 terms in each lane before it starts to use blocks. */
    tp_value bound =
        tp_build_float(b, type, op == TP_OP_DOT ? 4 * TP_MAX_DOT_ERROR : TP_MAX_SUM_ERROR);
    return tp_build_binary(b, TP_OP_LEQ, error, tp_build_binary(b, TP_OP_MUL, exact, bound));
}

typedef tp_value link_maker(maker *m, tp_value x);

static tp_value next_link(maker *m, tp_value x) {
    tp_dims shape = tp_value_shape(m->a, x);
    if (!shape.rank) {
        shape = any_shape(m);
        return elementwise(m, tp_build_splat(m->a, x, &shape));
    }
    if (shape.rank > MOST_RANK || tp_dims_product(&shape) > MOST_ELEMENTS)
        return fold(m, reshape(m, x));
    link_maker *make = below(m, 3) ? ONE_OF(m, link_maker *, reshape, broadcast, rearrange,
                                            rearrange, section, section, pad, concat, dynamic, fold,
                                            fold, fold, gather_or_scatter, dot, conv, sort)
                                   : elementwise;
    return make(m, x);
}

/* A new value for a donated argument, from the latest chain and from elsewhere in the argument. */
static tp_value replacement(maker *m, tp_value old) {
    tp_dims dims = any_dims(m, tp_value_shape(m->a, old).rank);
    tp_value own = below(m, 2) ? tp_build_reverse(m->a, old, tp_dims_list(&dims)) : old;
    tp_value other = operand_like(m, old);
    return tp_build_binary(m->a.b,
                           tp_kind_of(tp_value_leaf(m->a, old)) == TP_BOOL ? TP_OP_XOR : TP_OP_SUB,
                           own, other);
}

tp_func *tp_random_chains(tp_module *module, uint64_t seed, int chains, bool folds) {
    TP_GUARD(module->ctx, NULL);
    maker m = {.state = seed << 32, .ctx = module->ctx};
    tp_param params[PARAMS] = {}, results[MOST_RESULTS] = {};
    tp_value returned[MOST_RESULTS];
    tp_dims shape = any_shape(&m);
    for (int i = 0; i < PARAMS; i++) {
        shape = below(&m, 2) ? shape : any_shape(&m);
        params[i].type = tp_shaped(m.ctx, any_leaf(&m), &shape);
    }
    tp_signature signature = {params, PARAMS, results, 0};
    m.a.fn = tp_func_new(module, "main", signature);
    m.a.b = tp_builder_new(m.a.fn);
    tp_builder_set_folding(m.a.b, folds);
    for (; m.count < PARAMS; m.count++)
        m.values[m.count] = tp_build_arg(m.a.b, (size_t)m.count);
    for (; chains--; signature.result_count++) {
        tp_value x = m.values[below(&m, below(&m, 2) ? PARAMS : m.count)];
        for (int64_t links = 2 + below(&m, 4); links-- && x.id; m.count++)
            x = m.values[m.count] = next_link(&m, x);
        if (!below(&m, 10))
            x = check_long_sum(&m);
        if (!chains && seed % 2 && signature.result_count) {
            x = replacement(&m, m.values[0]);
            params[0].donated_to = (uint32_t)signature.result_count + 1;
        }
        returned[signature.result_count] = x;
        results[signature.result_count].type = tp_type_of(m.a.fn, x);
    }
    tp_func_set_signature(m.a.fn, signature);
    tp_build_return(m.a.b, returned, signature.result_count);
    return tp_builder_finish(m.a.b) == TP_OK ? m.a.fn : NULL;
}

void tp_random_elements(const tp_type *type, void *bytes, uint64_t seed) {
    maker m = {.state = ~seed << 32};
    const tp_type *leaf = tp_leaf_of(type);
    bool extremes = !below(&m, 3);
    for (int64_t i = 0; i < tp_count_of(type); i++) {
        double number = extremes && !below(&m, 40)
                            ? ONE_OF(&m, double, NAN, INFINITY, -INFINITY, -0.0, 3e9, -1e-40)
                            : (double)below(&m, 400) / 10 - 8;
        tp_word_store(tp_kind_of(leaf), (char *)bytes + i * tp_size_of(leaf),
                      tp_kind_of(leaf) == TP_BOOL
                          ? (uint64_t)below(&m, 2)
                          : tp_eval_convert(tp_kind_of(leaf), TP_FLOAT64, tp_f64_bits(number)));
    }
}
