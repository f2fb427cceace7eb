/* The typing rules of the array ops. What passes here can be evaluated and lowered without reading
 * outside an array, and without overflow in its index arithmetic. */
#include "ssa/core/fft_shape.h"
#include "ssa/core/shape.h"
#include "ssa/core/typing.h"

typedef struct checker {
    const tp_func *fn;
    const tp_node *node;
    const tp_ints *lists;
    uint32_t results;
    tp_dims in, out; /* of the first argument and the first result */
} checker;

#define REQUIRE(condition, fault) \
    do {                          \
        if (!(condition))         \
            return fault;         \
    } while (0)

/* Steps, gaps and offsets stay below this, alone and times a length. */
#define LARGEST_EXTENT (INT64_C(1) << 56)

static const char wrong_shape[] = "the result's shape does not follow from the arguments";
static const char wrong_leaf[] = "the element types differ";
static const char wrong_count[] = "the number of arguments is wrong";
static const char wrong_dims[] = "a dimension is out of range or repeated";
static const char wrong_lists[] = "an attribute has the wrong number of items";
static const char wrong_extent[] = "a size, step or offset is out of range";

static const tp_type *arg_type(const checker *c, size_t index) {
    return tp_type_of(c->fn, c->node->args[index]);
}

static const tp_type *result_leaf(const checker *c, size_t index) {
    return tp_leaf_of(tp_result_type(c->node->type, index));
}

static bool has_shape(const tp_type *type, const tp_dims *shape) {
    tp_dims own = tp_shape_of(type);
    return tp_dims_equal(&own, shape);
}

static bool is_tensor(const tp_type *type) {
    return tp_is(tp_leaf_of(type), TP_SCALAR_KINDS) && tp_rank_of(type) <= TP_MAX_RANK;
}

static bool spans(int64_t length, int64_t step) {
    return step >= 1 && step < LARGEST_EXTENT && length <= LARGEST_EXTENT / step;
}

static bool fits_in(const tp_dims *window, const tp_dims *shape) {
    for (uint32_t d = 0; d < shape->rank; d++)
        if (window->at[d] > shape->at[d])
            return false;
    return window->rank == shape->rank;
}

static const char *check_broadcast(const checker *c) {
    tp_ints dims = c->lists[0];
    REQUIRE(dims.count == c->in.rank, wrong_lists);
    REQUIRE(tp_are_dims(dims, c->out.rank), wrong_dims);
    for (uint32_t d = 0; d < c->in.rank; d++)
        REQUIRE(c->in.at[d] == 1 || c->in.at[d] == c->out.at[dims.at[d]], wrong_shape);
    return NULL;
}

static const char *check_transpose(const checker *c) {
    REQUIRE(c->lists[0].count == c->in.rank, wrong_lists);
    REQUIRE(tp_are_dims(c->lists[0], c->in.rank), wrong_dims);
    tp_dims shape = tp_dims_pick(&c->in, c->lists[0]);
    return tp_dims_equal(&shape, &c->out) ? NULL : wrong_shape;
}

static const char *check_section(const checker *c) {
    tp_ints start = c->lists[0], step = c->lists[1];
    REQUIRE(start.count == c->in.rank && step.count == c->in.rank, wrong_lists);
    REQUIRE(c->out.rank == c->in.rank, wrong_shape);
    for (uint32_t d = 0; d < c->in.rank; d++) {
        int64_t length = c->out.at[d];
        REQUIRE(start.at[d] >= 0 && start.at[d] <= c->in.at[d] && spans(length, step.at[d]),
                wrong_extent);
        REQUIRE((length - 1) * step.at[d] < c->in.at[d] - start.at[d],
                "the section reaches past the array");
    }
    return NULL;
}

static const char *check_concat(const checker *c) {
    int64_t dim = c->node->aux.number;
    REQUIRE(dim >= 0 && dim < c->out.rank, wrong_dims);
    int64_t left = c->out.at[dim];
    for (uint32_t i = 0; i < c->node->arg_count; i++) {
        tp_dims piece = tp_shape_of(arg_type(c, i));
        REQUIRE(tp_same(tp_leaf_of(arg_type(c, i)), result_leaf(c, 0)), wrong_leaf);
        REQUIRE(piece.at[dim] <= left, wrong_shape);
        left -= piece.at[dim];
        piece.at[dim] = c->out.at[dim];
        REQUIRE(tp_dims_equal(&piece, &c->out), wrong_shape);
    }
    return left ? wrong_shape : NULL;
}

static const char *check_pad(const checker *c) {
    tp_ints low = c->lists[0], gap = c->lists[1];
    REQUIRE(low.count == c->in.rank && gap.count == c->in.rank, wrong_lists);
    REQUIRE(c->out.rank == c->in.rank, wrong_shape);
    REQUIRE(tp_same(arg_type(c, 1), result_leaf(c, 0)), "the padding is not one element");
    for (uint32_t d = 0; d < c->in.rank; d++)
        REQUIRE(low.at[d] > -LARGEST_EXTENT && low.at[d] < LARGEST_EXTENT &&
                    gap.at[d] < LARGEST_EXTENT && spans(c->in.at[d], gap.at[d] + 1),
                wrong_extent);
    return NULL;
}

static const char *check_dynamic(const checker *c, uint32_t arrays) {
    REQUIRE(c->node->arg_count == arrays + c->in.rank, wrong_count);
    for (uint32_t i = arrays; i < c->node->arg_count; i++)
        REQUIRE(tp_is(arg_type(c, i), TP_INTEGER_KINDS), "a start is not an integer");
    const tp_type *window = arrays == 1 ? c->node->type : arg_type(c, 1);
    tp_dims shape = tp_shape_of(window);
    REQUIRE(tp_same(tp_leaf_of(window), result_leaf(c, 0)), wrong_leaf);
    REQUIRE(arrays == 1 || tp_dims_equal(&c->in, &c->out), wrong_shape);
    return fits_in(&shape, &c->in) ? NULL : "the window does not fit in the array";
}

/* What Gather and Scatter share. `windows` has the shape [B..., W...]. */
static const char *check_windows(const checker *c, const tp_type *indices, const tp_dims *windows) {
    tp_ints indexed = c->lists[0], batch = c->lists[1], paired = c->lists[2];
    tp_dims outer = tp_shape_of(indices);
    REQUIRE(outer.rank && tp_is(tp_leaf_of(indices), TP_INTEGER_KINDS),
            "the indices are not an array of integers");
    REQUIRE((size_t)outer.at[--outer.rank] == indexed.count && batch.count == paired.count,
            wrong_lists);
    REQUIRE(tp_are_dims(indexed, c->in.rank) && tp_are_dims(batch, c->in.rank) &&
                tp_are_dims(paired, outer.rank) && !(tp_dim_set(indexed) & tp_dim_set(batch)),
            wrong_dims);
    REQUIRE(windows->rank == outer.rank + c->in.rank &&
                !memcmp(windows->at, outer.at, outer.rank * sizeof *outer.at),
            "the windows do not match the indices");
    tp_dims window = tp_dims_join((tp_dims){}, (tp_ints){windows->at + outer.rank, c->in.rank});
    for (size_t k = 0; k < batch.count; k++)
        REQUIRE(window.at[batch.at[k]] == 1 && c->in.at[batch.at[k]] == outer.at[paired.at[k]],
                "a batch dimension does not match its pair");
    REQUIRE(!tp_dims_product(windows) || fits_in(&window, &c->in),
            "the window does not fit in the array");
    return NULL;
}

/* The first N arguments have one shape and the results' leaves, and the results have one shape.
 * The function takes two of each element, then the arguments from `trailing` on. */
static const char *check_applied(const checker *c, uint32_t trailing) {
    const tp_func *applied = c->node->aux.attrs->func;
    uint32_t n = c->results;
    bool compares = c->node->op == TP_OP_SORT;
    REQUIRE(c->node->arg_count >= trailing, wrong_count);
    tp_signature signature = applied->signature;
    REQUIRE(signature.param_count == 2 * n + c->node->arg_count - trailing &&
                signature.result_count == (compares ? 1 : n),
            "the function has the wrong number of parameters or results");
    for (uint32_t i = 0; i < n; i++) {
        const tp_type *leaf = result_leaf(c, i);
        REQUIRE(has_shape(arg_type(c, i), &c->in), "the arrays differ in shape");
        REQUIRE(has_shape(tp_result_type(c->node->type, i), &c->out), wrong_shape);
        REQUIRE(tp_same(tp_leaf_of(arg_type(c, i)), leaf), wrong_leaf);
        REQUIRE(tp_same(signature.params[compares ? 2 * i : i].type, leaf) &&
                    tp_same(signature.params[compares ? 2 * i + 1 : n + i].type, leaf) &&
                    (compares ? tp_kind_of(signature.results[0].type) == TP_BOOL
                              : tp_same(signature.results[i].type, leaf)),
                "the function's types are not those of the elements");
    }
    for (uint32_t i = trailing; i < c->node->arg_count; i++)
        REQUIRE(!tp_rank_of(arg_type(c, i)) &&
                    tp_same(arg_type(c, i), signature.params[2 * n + i - trailing].type),
                "a trailing argument is not the scalar that the function takes");
    return NULL;
}

static const char *check_scatter(const checker *c) {
    uint32_t n = c->results;
    const char *fault = check_applied(c, 2 * n + 1);
    REQUIRE(!fault, fault);
    REQUIRE(tp_dims_equal(&c->in, &c->out), wrong_shape);
    tp_dims windows = tp_shape_of(arg_type(c, n + 1));
    for (uint32_t i = 0; i < n; i++) {
        REQUIRE(has_shape(arg_type(c, n + 1 + i), &windows), "the updates differ in shape");
        REQUIRE(tp_same(tp_leaf_of(arg_type(c, n + 1 + i)), result_leaf(c, i)), wrong_leaf);
    }
    return check_windows(c, arg_type(c, n), &windows);
}

/* Reduce, ReduceWindow and Scan. */
static const char *check_fold(const checker *c) {
    const char *fault = check_applied(c, 2 * c->results);
    REQUIRE(!fault, fault);
    for (uint32_t i = 0; i < c->results; i++)
        REQUIRE(tp_same(arg_type(c, c->results + i), result_leaf(c, i)),
                "an initial value is not one element");
    tp_dims shape = c->in;
    if (c->node->op == TP_OP_REDUCE_WINDOW) {
        for (int i = 0; i < 3; i++)
            REQUIRE(c->lists[i].count == shape.rank, wrong_lists);
        for (uint32_t d = 0; d < shape.rank; d++) {
            int64_t window = c->lists[0].at[d], step = c->lists[1].at[d];
            int64_t spread = c->lists[2].at[d];
            REQUIRE(window >= 1 && spans(window, spread) && spans(1, step), wrong_extent);
            shape.at[d] = tp_window_count(shape.at[d], window, step, spread);
        }
    } else {
        REQUIRE(tp_are_dims(c->lists[0], shape.rank) && tp_ascends(c->lists[0]), wrong_dims);
        REQUIRE(c->node->op == TP_OP_REDUCE || c->lists[0].count == 1, wrong_lists);
    }
    if (c->node->op == TP_OP_REDUCE) {
        tp_dims kept = tp_dims_outside(shape.rank, tp_dim_set(c->lists[0]));
        shape = tp_dims_pick(&shape, tp_dims_list(&kept));
    }
    return tp_dims_equal(&shape, &c->out) ? NULL : wrong_shape;
}

static const char *check_contraction_leaves(const checker *c) {
    const tp_type *operand = tp_leaf_of(arg_type(c, 0)), *sum = result_leaf(c, 0);
    REQUIRE(tp_same(tp_leaf_of(arg_type(c, 1)), operand), wrong_leaf);
    REQUIRE(tp_is(sum, TP_NUMBER_KINDS & ~TP_HALF_KINDS),
            "the result's elements are not integers, float32 or float64");
    const tp_func *applied = c->node->aux.attrs->func;
    if (!applied) {
        bool widens = tp_is(operand, TP_HALF_KINDS) && tp_kind_of(sum) == TP_FLOAT32;
        return widens || tp_same(operand, sum) ? NULL : wrong_leaf;
    }
    tp_signature signature = applied->signature;
    REQUIRE(signature.param_count == 3 && signature.result_count == 1,
            "the function has the wrong number of parameters or results");
    REQUIRE(tp_same(signature.params[0].type, operand) &&
                tp_same(signature.params[1].type, operand) &&
                tp_same(signature.params[2].type, sum) && tp_same(signature.results->type, sum),
            "the function's types are not those of the elements");
    return NULL;
}

static const char *check_dot(const checker *c) {
    tp_dims shapes[2] = {c->in, tp_shape_of(arg_type(c, 1))}, batch[2], sum[2], rest[2];
    for (int side = 0; side < 2; side++) {
        tp_ints batched = c->lists[side], summed = c->lists[2 + side];
        const tp_dims *shape = &shapes[side];
        REQUIRE(tp_are_dims(batched, shape->rank) && tp_are_dims(summed, shape->rank) &&
                    !(tp_dim_set(batched) & tp_dim_set(summed)),
                wrong_dims);
        tp_dims others = tp_dims_outside(shape->rank, tp_dim_set(batched) | tp_dim_set(summed));
        batch[side] = tp_dims_pick(shape, batched);
        sum[side] = tp_dims_pick(shape, summed);
        rest[side] = tp_dims_pick(shape, tp_dims_list(&others));
    }
    REQUIRE(tp_dims_equal(&batch[0], &batch[1]) && tp_dims_equal(&sum[0], &sum[1]),
            "the two sides differ in a batch or summed dimension");
    REQUIRE(batch[0].rank + rest[0].rank + rest[1].rank == c->out.rank, wrong_shape);
    tp_dims shape =
        tp_dims_join(tp_dims_join(batch[0], tp_dims_list(&rest[0])), tp_dims_list(&rest[1]));
    return tp_dims_equal(&shape, &c->out) ? check_contraction_leaves(c) : wrong_shape;
}

static const char *check_conv(const checker *c) {
    tp_dims filters = tp_shape_of(arg_type(c, 1)), shape = c->in;
    REQUIRE(shape.rank >= 3 && filters.rank == shape.rank, "the arrays' ranks do not match");
    uint32_t n = shape.rank - 3;
    REQUIRE(c->lists[0].count == n && c->lists[1].count == n, wrong_lists);
    REQUIRE(filters.at[n] == shape.at[n + 2] && filters.at[n + 1] == shape.at[n + 1],
            "the filters do not match the input's features or groups");
    for (uint32_t d = 0; d < n; d++) {
        int64_t step = c->lists[0].at[d], spread = c->lists[1].at[d];
        REQUIRE(filters.at[d] >= 1 && spans(filters.at[d], spread) && spans(1, step), wrong_extent);
        shape.at[d + 1] = tp_window_count(shape.at[d + 1], filters.at[d], step, spread);
    }
    shape.at[n + 2] = filters.at[n + 2];
    return tp_dims_equal(&shape, &c->out) ? check_contraction_leaves(c) : wrong_shape;
}

static const char *check_top_k(const checker *c) {
    REQUIRE(c->results == 2 && tp_kind_of(result_leaf(c, 1)) == TP_INT32,
            "the results are not values and int32 indices");
    REQUIRE(tp_is(result_leaf(c, 0), TP_NUMBER_KINDS), "the elements are not numbers");
    REQUIRE(c->in.rank && fits_in(&c->out, &c->in) &&
                !memcmp(c->in.at, c->out.at, (c->in.rank - 1) * sizeof *c->in.at) &&
                has_shape(tp_result_type(c->node->type, 1), &c->out),
            wrong_shape);
    return c->in.at[c->in.rank - 1] <= INT32_MAX ? NULL : wrong_extent;
}

static const char *check_fft(const checker *c) {
    REQUIRE(tp_is(result_leaf(c, 0), TP_FLOAT_KINDS & ~TP_HALF_KINDS),
            "the elements are not float32 or float64");
    REQUIRE((uint64_t)c->node->aux.number <= 1, "the aux must be 0 (forward) or 1 (inverse)");
    REQUIRE(c->in.rank >= 2 && c->out.rank >= 2, wrong_shape);
    tp_fft_dimensions fft = tp_get_fft_dimensions(c->fn, c->node);
    REQUIRE(fft.length >= 1 && fft.length <= 4 * TP_MAX_FFT_LENGTH, wrong_extent);
    tp_dims in = tp_get_fft_shape(fft, fft.is_inverse),
            out = tp_get_fft_shape(fft, !fft.is_inverse);
    return tp_dims_equal(&in, &c->in) && tp_dims_equal(&out, &c->out) ? NULL : wrong_shape;
}

static const char *check_routine(const checker *c) {
    tp_signature signature = c->node->aux.func->signature;
    uint32_t args = c->node->arg_count;
    REQUIRE(signature.param_count == args + c->results && !signature.result_count,
            "the function has the wrong number of parameters or results");
    for (uint32_t i = 0; i < signature.param_count; i++) {
        const tp_type *pointer = signature.params[i].type;
        REQUIRE(tp_kind_of(pointer) == TP_POINTER &&
                    tp_same(tp_elem_of(pointer),
                            i < args ? arg_type(c, i) : tp_result_type(c->node->type, i - args)),
                "a parameter of the function does not point to its array");
    }
    return NULL;
}

static bool applies_function(tp_op op) {
    return op == TP_OP_SCATTER || op == TP_OP_REDUCE || op == TP_OP_REDUCE_WINDOW ||
           op == TP_OP_SCAN || op == TP_OP_SORT || op == TP_OP_ROUTINE;
}

/* What holds for every op. */
static const char *check_operands(const checker *c) {
    const tp_node *node = c->node;
    bool several = tp_kind_of(node->type) == TP_RESULTS;
    REQUIRE(!several || (c->results > 1 && (applies_function(node->op) || node->op == TP_OP_TOP_K)),
            "the number of results is wrong");
    for (uint32_t i = 0; i < c->results; i++)
        REQUIRE(is_tensor(tp_result_type(node->type, i)),
                "a result is not an array of numbers or bools");
    for (uint32_t i = 0; i < node->arg_count; i++)
        REQUIRE(is_tensor(arg_type(c, i)), "an argument is not an array of numbers or bools");
    if (node->op == TP_OP_DOT || node->op == TP_OP_CONV)
        return NULL;
    REQUIRE(applies_function(node->op) == (tp_callee_of(node) != NULL),
            "a function is missing, or given to an op that takes none");
    if (node->op == TP_OP_IOTA || node->op == TP_OP_ROUTINE)
        return NULL;
    REQUIRE(node->arg_count, wrong_count);
    return tp_same(tp_leaf_of(arg_type(c, 0)), result_leaf(c, 0)) ? NULL : wrong_leaf;
}

const char *tp_array_check(const tp_func *fn, const tp_node *node) {
    checker c = {.fn = fn, .node = node, .results = tp_result_count(node->type)};
    const char *fault = check_operands(&c);
    REQUIRE(!fault, fault);
    c.lists = tp_ops[node->op].aux == TP_AUX_ATTRS ? node->aux.attrs->lists : NULL;
    c.out = tp_shape_of(tp_result_type(node->type, 0));
    if (node->arg_count)
        c.in = tp_shape_of(arg_type(&c, 0));

    switch (node->op) {
    case TP_OP_IOTA:
        REQUIRE(tp_is(result_leaf(&c, 0), TP_NUMBER_KINDS), "the elements are not numbers");
        return node->aux.number >= 0 && node->aux.number < c.out.rank ? NULL : wrong_dims;
    case TP_OP_BROADCAST: return check_broadcast(&c);
    case TP_OP_RESHAPE:
        return tp_count_of(node->type) == tp_count_of(arg_type(&c, 0)) ? NULL : wrong_shape;
    case TP_OP_TRANSPOSE: return check_transpose(&c);
    case TP_OP_REVERSE:
        REQUIRE(tp_are_dims(c.lists[0], c.in.rank), wrong_dims);
        return tp_dims_equal(&c.in, &c.out) ? NULL : wrong_shape;
    case TP_OP_SECTION: return check_section(&c);
    case TP_OP_CONCAT: return check_concat(&c);
    case TP_OP_PAD: return check_pad(&c);
    case TP_OP_DYNAMIC_SECTION: return check_dynamic(&c, 1);
    case TP_OP_DYNAMIC_UPDATE: return check_dynamic(&c, 2);
    case TP_OP_GATHER: return check_windows(&c, arg_type(&c, 1), &c.out);
    case TP_OP_SCATTER: return check_scatter(&c);
    case TP_OP_REDUCE:
    case TP_OP_REDUCE_WINDOW:
    case TP_OP_SCAN: return check_fold(&c);
    case TP_OP_DOT: return check_dot(&c);
    case TP_OP_CONV: return check_conv(&c);
    case TP_OP_SORT:
        REQUIRE(c.in.rank && tp_dims_equal(&c.in, &c.out), wrong_shape);
        return check_applied(&c, c.results);
    case TP_OP_TOP_K: return check_top_k(&c);
    case TP_OP_FFT: return check_fft(&c);
    case TP_OP_ROUTINE: return check_routine(&c);
    default: return "it is not an array op";
    }
}
