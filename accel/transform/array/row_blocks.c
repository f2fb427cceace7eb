/* Computes the products that sum over the rows of a large intermediate in a loop over blocks of
 * rows.
 *
 * The gradient of attention is the usual case. Its sums over all queries cannot join a fusion group
 * that is tiled by query, so the scores would be stored whole, and kept from the forward pass. The
 * loop recomputes them from their small operands instead, one block at a time. What is left of the
 * original values has only row-wise users, and fuses. Memory is then linear in the length. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/core/builder.h"

enum {
    MIN_LARGE_BYTES = 32 << 20, /* below this, storing costs less than recomputing */
    MIN_EXPANSION = 4,          /* of a large product over its operands */
    BLOCK_ROW_COUNT = 256,
    MIN_BLOCK_COUNT = 4,
    MAX_CHAIN_DEPTH = 64,
    WHOLE = -1,   /* an operand that has no row dimension */
    INVALID = -2, /* the rows do not map to one dimension of the operand */
};

typedef enum value_class : uint8_t {
    UNCLASSIFIED,
    INPUT,     /* the loop reads it */
    GENERATED, /* from constants and indices alone */
    DERIVED,   /* large, or computed from large values by anything but a product */
} value_class;

/* A Dot of a large operand, which the loop computes. */
typedef struct loop_result {
    tp_value dot;
    int dims[2];    /* the row dimension of each operand */
    int result_dim; /* WHOLE if the rows are summed */
} loop_result;

typedef struct row_loop {
    tp_func *fn;
    tp_arena *arena;
    tp_block block;
    int64_t large_count, row_count;
    value_class *classes;
    uint8_t *row_dims; /* by value: 1 + its row dimension, if the loop recomputes it */
    TP_VEC(tp_value) recomputed, inputs;
    TP_VEC(loop_result) results;
    uint32_t *indices;         /* by value: its index in `recomputed` */
    uint32_t min_shared_index; /* among the large values that the result being tried found there */
    tp_value *block_values;    /* by value, while a block is built */
} row_loop;

static bool is_large(const row_loop *loop, tp_value value) {
    return tp_count_of(tp_type_of(loop->fn, value)) >= loop->large_count;
}

static value_class classify(row_loop *loop, tp_value value, int depth) {
    const tp_node *node = tp_node_of(loop->fn, value);
    if (loop->classes[value.id] || depth == MAX_CHAIN_DEPTH)
        return loop->classes[value.id] ?: INPUT;
    value_class class = node->op == TP_OP_IOTA || node->op == TP_OP_CONST ? GENERATED : INPUT;
    if (node->op == TP_OP_DOT) {
        int64_t operand_count = tp_max(tp_count_of(tp_type_of(loop->fn, node->args[0])),
                                       tp_count_of(tp_type_of(loop->fn, node->args[1])));
        class = is_large(loop, value) && operand_count <= loop->large_count / MIN_EXPANSION
                    ? DERIVED
                    : INPUT;
    } else if (tp_is(tp_leaf_of(node->type), TP_SCALAR_KINDS) &&
               (tp_op_is(node->op, TP_ELEMENTWISE) || node->op == TP_OP_BROADCAST ||
                node->op == TP_OP_RESHAPE || node->op == TP_OP_TRANSPOSE ||
                node->op == TP_OP_REDUCE)) {
        class = is_large(loop, value) ? DERIVED : GENERATED;
        for (uint32_t i = 0; i < node->arg_count; i++) {
            value_class operand = classify(loop, node->args[i], depth + 1);
            class = class == DERIVED || operand == DERIVED ? DERIVED
                    : operand == INPUT                     ? INPUT
                                                           : class;
        }
    }
    return loop->classes[value.id] = class;
}

static int find_position(tp_ints list, int64_t number) {
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i] == number)
            return (int)i;
    return WHOLE;
}

static tp_dims get_free_dimensions(const tp_func *fn, const tp_node *dot, int side) {
    tp_dot_dimensions dims = tp_get_dot_dimensions(dot);
    return tp_dims_outside(tp_rank_of(tp_type_of(fn, dot->args[side])),
                           tp_dim_set(dims.batching[side]) | tp_dim_set(dims.contracting[side]));
}

/* The dimension of an operand that is dimension `dim` of the result. */
static int map_to_operand(const tp_func *fn, const tp_node *node, uint32_t index, int dim) {
    tp_dims shape = tp_shape_of(node->type),
            source = tp_shape_of(tp_type_of(fn, node->args[index]));
    if (!source.rank)
        return WHOLE;
    switch (node->op) {
    case TP_OP_BROADCAST: {
        int own = find_position(tp_get_dimensions(node), dim);
        return own != WHOLE && source.at[own] == 1 ? WHOLE : own;
    }
    case TP_OP_TRANSPOSE: return (int)tp_get_dimensions(node).at[dim];
    case TP_OP_REDUCE:
        return (int)tp_dims_outside(source.rank, tp_dim_set(tp_get_dimensions(node))).at[dim];
    case TP_OP_RESHAPE:
        for (uint32_t d = 0; d < source.rank; d++)
            if (source.at[d] == shape.at[dim] &&
                tp_row_major_strides(&source).at[d] == tp_row_major_strides(&shape).at[dim])
                return (int)d;
        return INVALID;
    case TP_OP_DOT: {
        tp_ints batching = tp_get_dot_dimensions(node).batching[index];
        tp_dims free = get_free_dimensions(fn, node, (int)index);
        int64_t position = dim - (index ? shape.rank - free.rank : (int64_t)batching.count);
        return (size_t)dim < batching.count            ? (int)batching.at[dim]
               : position >= 0 && position < free.rank ? (int)free.at[position]
                                                       : WHOLE;
    }
    default: return source.rank == shape.rank ? dim : INVALID;
    }
}

static void roll_back(row_loop *loop, uint32_t recomputed_count, uint32_t input_count) {
    while (loop->recomputed.count > recomputed_count)
        loop->row_dims[loop->recomputed.at[--loop->recomputed.count].id] = 0;
    loop->inputs.count = input_count;
}

/* Records what the loop needs for a block of `value`. False if it would read a large value. */
static bool require_rows(row_loop *loop, tp_value value, int dim, int depth) {
    const tp_node *node = tp_node_of(loop->fn, value);
    uint32_t recomputed_count = loop->recomputed.count, input_count = loop->inputs.count;
    if (dim >= 0 && loop->row_dims[value.id] == dim + 1) {
        if (is_large(loop, value) && node->op != TP_OP_BROADCAST)
            loop->min_shared_index =
                (uint32_t)tp_min(loop->min_shared_index, loop->indices[value.id]);
        return true;
    }
    bool can_recompute = dim >= 0 && !loop->row_dims[value.id] && depth < MAX_CHAIN_DEPTH &&
                         classify(loop, value, 0) != INPUT;
    for (uint32_t i = 0; can_recompute && i < node->arg_count; i++) {
        int own = map_to_operand(loop->fn, node, i, dim);
        can_recompute = own != INVALID && require_rows(loop, node->args[i], own, depth + 1);
    }
    if (can_recompute) {
        loop->row_dims[value.id] = (uint8_t)(dim + 1);
        loop->indices[value.id] = loop->recomputed.count;
        TP_PUSH(loop->arena, &loop->recomputed, value);
        return true;
    }
    roll_back(loop, recomputed_count, input_count);
    TP_PUSH(loop->arena, &loop->inputs, value);
    return !is_large(loop, value) || node->op == TP_OP_ARG;
}

/* By value: whether it is one of the loop's results, or needs one. */
static bool *find_dependents(const row_loop *loop) {
    bool *depends = TP_NEW(loop->arena, bool, loop->fn->node_count);
    TP_EACH(result, loop->results)
        depends[result->dot.id] = true;
    TP_EACH_VALUE(value, loop->fn, loop->block) {
        const tp_node *node = tp_node_of(loop->fn, value);
        for (uint32_t i = 0; i < node->arg_count && node->op != TP_OP_PHI; i++)
            depends[value.id] |= depends[node->args[i].id];
    }
    return depends;
}

static bool recomputes_op(const row_loop *loop, tp_op op) {
    TP_EACH(value, loop->recomputed)
        if (tp_op_of(loop->fn, *value) == op)
            return true;
    return false;
}

/* The first result must sum over rows that a reduction keeps apart, or a fusion group would do.
 * Each other must share a large value with it. */
static bool try_result(row_loop *loop, tp_value dot, int side, int dim) {
    const tp_node *node = tp_node_of(loop->fn, dot);
    tp_dot_dimensions dims = tp_get_dot_dimensions(node);
    tp_dims free = get_free_dimensions(loop->fn, node, side);
    int term = find_position(dims.contracting[side], dim),
        position = find_position(tp_dims_list(&free), dim);
    bool is_first = !loop->results.count;
    if (term == WHOLE && (is_first || position == WHOLE))
        return false;
    loop_result result = {dot, .result_dim = WHOLE};
    result.dims[side] = dim;
    result.dims[!side] = term == WHOLE ? WHOLE : (int)dims.contracting[!side].at[term];
    if (term == WHOLE)
        result.result_dim =
            position + (int)(side ? tp_rank_of(node->type) - free.rank : dims.batching[0].count);

    uint32_t recomputed_count = loop->recomputed.count, input_count = loop->inputs.count;
    loop->min_shared_index = UINT32_MAX;
    TP_PUSH(loop->arena, &loop->results, result);
    bool is_valid = require_rows(loop, node->args[0], result.dims[0], 0) &&
                    require_rows(loop, node->args[1], result.dims[1], 0) &&
                    (is_first ? recomputes_op(loop, TP_OP_REDUCE) && recomputes_op(loop, TP_OP_DOT)
                              : loop->min_shared_index < recomputed_count);
    const bool *depends = is_valid ? find_dependents(loop) : NULL;
    for (uint32_t i = 0; is_valid && i < loop->inputs.count; i++)
        is_valid = !depends[loop->inputs.at[i].id];
    if (!is_valid) {
        loop->results.count--;
        roll_back(loop, recomputed_count, input_count);
    }
    return is_valid;
}

/* The side of a Dot whose operand is much larger than its result and its other operand, or -1. */
static int find_large_side(const tp_func *fn, const tp_node *node) {
    for (int side = 0; side < 2 && node->op == TP_OP_DOT && !tp_callee_of(node); side++) {
        int64_t count = tp_count_of(tp_type_of(fn, node->args[side]));
        if (count >= MIN_LARGE_BYTES / tp_size_of(tp_leaf_of(node->type)) &&
            count / MIN_EXPANSION >=
                tp_max(tp_count_of(node->type), tp_count_of(tp_type_of(fn, node->args[!side]))))
            return side;
    }
    return -1;
}

static bool try_dot(row_loop *loop, tp_value dot) {
    const tp_node *node = tp_node_of(loop->fn, dot);
    int side = find_large_side(loop->fn, node);
    tp_dims shape = side < 0 ? (tp_dims){} : tp_shape_of(tp_type_of(loop->fn, node->args[side]));
    for (uint32_t d = 0; d < shape.rank; d++) {
        if (!loop->results.count)
            loop->row_count = shape.at[d];
        if (shape.at[d] == loop->row_count && shape.at[d] >= MIN_BLOCK_COUNT * BLOCK_ROW_COUNT &&
            try_result(loop, dot, side, (int)d))
            return true;
    }
    return false;
}

/* The rows that one block covers. */
typedef struct row_range {
    tp_arrays a;
    tp_value start; /* an int32 */
    int64_t length;
} row_range;

static const tp_type *get_block_type(row_range rows, const tp_type *type, int dim) {
    tp_dims shape = tp_shape_of(type);
    if (dim != WHOLE)
        shape.at[dim] = rows.length;
    return tp_shaped(rows.a.fn->ctx, tp_leaf_of(type), &shape);
}

/* A DynamicSection of `array`, or with an `update` a DynamicUpdate. */
static tp_value access_rows(row_range rows, tp_value array, tp_value update, int dim) {
    const tp_type *type = tp_type_of(rows.a.fn, array);
    tp_value args[TP_MAX_RANK + 2] = {array, update};
    uint32_t count = update.id ? 2 : 1;
    for (int d = 0; d < (int)tp_rank_of(type); d++)
        args[count++] = d == dim ? rows.start : tp_build_filled_like(rows.a, rows.start, 0);
    return tp_build(rows.a.b, update.id ? TP_OP_DYNAMIC_UPDATE : TP_OP_DYNAMIC_SECTION,
                    update.id ? type : get_block_type(rows, type, dim), args, count, TP_NO_AUX);
}

static tp_value build_rows(row_loop *loop, row_range rows, tp_value value, int dim) {
    if (dim == WHOLE)
        return value;
    tp_node node = *tp_node_of(loop->fn, value);
    if (loop->row_dims[value.id] != dim + 1 || node.op == TP_OP_IOTA)
        return access_rows(rows, value, TP_NO_VALUE, dim);
    if (loop->block_values[value.id].id)
        return loop->block_values[value.id];
    tp_value *args = TP_NEW(loop->arena, tp_value, node.arg_count);
    for (uint32_t i = 0; i < node.arg_count; i++)
        args[i] = build_rows(loop, rows, node.args[i], map_to_operand(loop->fn, &node, i, dim));
    return loop->block_values[value.id] =
               tp_build(rows.a.b, node.op, get_block_type(rows, node.type, dim), args,
                        node.arg_count, node.aux);
}

/* Updates `totals`, which has a value for each result. */
static void build_block(row_loop *loop, row_range rows, tp_value *totals) {
    TP_EACH(value, loop->recomputed)
        loop->block_values[value->id] = TP_NO_VALUE;
    for (uint32_t i = 0; i < loop->results.count; i++) {
        loop_result result = loop->results.at[i];
        tp_node dot = *tp_node_of(loop->fn, result.dot);
        rows.a.b->pos = dot.pos;
        tp_value args[2];
        for (int side = 0; side < 2; side++)
            args[side] = build_rows(loop, rows, dot.args[side], result.dims[side]);
        tp_value part =
            tp_build(rows.a.b, TP_OP_DOT, get_block_type(rows, dot.type, result.result_dim), args,
                     2, dot.aux);
        totals[i] = result.result_dim == WHOLE
                        ? tp_build_binary(rows.a.b, TP_OP_ADD, totals[i], part)
                        : access_rows(rows, totals[i], part, result.result_dim);
    }
}

static tp_value add_phi(tp_func *fn, tp_block header, tp_value initial) {
    tp_value phi = tp_node_add(fn, TP_OP_PHI, tp_type_of(fn, initial), TP_ARGS(initial, initial),
                               TP_NO_AUX, fn->pos);
    tp_node_link(fn, phi, header, TP_NO_VALUE);
    return phi;
}

/* The values that need a result move behind the loop, to a new block. */
static void build_loop(row_loop *loop) {
    tp_func *fn = loop->fn;
    const bool *depends = find_dependents(loop);
    loop->block_values = TP_NEW(loop->arena, tp_value, fn->node_count);
    tp_block header = tp_block_add(fn), body = tp_block_add(fn), exit = tp_block_add(fn);
    TP_EACH_VALUE(value, fn, loop->block)
        if (depends[value.id])
            tp_node_move(fn, value, exit);
    tp_block_move_end(fn, loop->block, exit);

    TP_EDITOR(editor, fn);
    tp_arrays a = {&editor, fn};
    tp_edit_at_end(&editor, loop->block);
    uint32_t count = loop->results.count;
    tp_value *phis = TP_NEW(loop->arena, tp_value, count);
    for (uint32_t i = 0; i < count; i++)
        phis[i] = add_phi(fn, header, tp_build_filled_like(a, loop->results.at[i].dot, 0));
    tp_value start = add_phi(fn, header, tp_build_int(a.b, tp_basic(fn->ctx, TP_INT32), 0));
    int64_t remainder = loop->row_count % BLOCK_ROW_COUNT;
    tp_block_jump(fn, loop->block, header);

    tp_edit_at_end(&editor, header);
    tp_value is_inside = tp_build_with_immediate(a, TP_OP_LESS, start, loop->row_count - remainder);
    tp_block_of(fn, header)->kind = TP_BLOCK_IF;
    tp_block_of(fn, header)->control = is_inside;
    tp_edge_add(fn, header, body);
    tp_edge_add(fn, header, exit);

    tp_edit_at_end(&editor, body);
    tp_value *totals = TP_COPY(loop->arena, phis, count);
    build_block(loop, (row_range){a, start, BLOCK_ROW_COUNT}, totals);
    tp_value next = tp_build_with_immediate(a, TP_OP_ADD, start, BLOCK_ROW_COUNT);
    tp_node_of(fn, start)->args[1] = next;
    for (uint32_t i = 0; i < count; i++)
        tp_node_of(fn, phis[i])->args[1] = totals[i];
    tp_block_jump(fn, body, header);

    tp_edit_before(&editor, tp_block_of(fn, exit)->first);
    if (remainder)
        build_block(loop, (row_range){a, start, remainder}, phis);
    for (uint32_t i = 0; i < count; i++)
        tp_node_reset(fn, loop->results.at[i].dot, TP_OP_COPY, &phis[i], 1, TP_NO_AUX);
}

static bool loop_over_rows(tp_func *fn, tp_value dot) {
    const tp_node *node = tp_node_of(fn, dot);
    int side = find_large_side(fn, node);
    if (side < 0)
        return false;
    TP_SCRATCH(arena, &fn->ctx->heap);
    row_loop loop = {fn,
                     &arena,
                     node->block,
                     tp_count_of(tp_type_of(fn, node->args[side])),
                     .classes = TP_NEW(&arena, value_class, fn->node_count),
                     .indices = TP_NEW(&arena, uint32_t, fn->node_count),
                     .row_dims = TP_NEW(&arena, uint8_t, fn->node_count)};
    if (!try_dot(&loop, dot) || loop.row_count > INT32_MAX / 2)
        return false;
    TP_EACH_VALUE(other, fn, loop.block)
        if (other.id != dot.id)
            try_dot(&loop, other);
    build_loop(&loop);
    return true;
}

void tp_form_row_loops(tp_func *fn) {
    for (tp_value value = {1}, end = {fn->node_count}; value.id < end.id; value.id++)
        if (tp_node_of(fn, value)->block.id && loop_over_rows(fn, value))
            fn->settled_passes = 0;
}
