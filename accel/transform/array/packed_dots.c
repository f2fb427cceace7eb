/* Contractions of narrow numbers on dot-product instructions.
 *
 * Each operand becomes an array of 32-bit words, whose fields are elements of one contracted
 * dimension, and the contraction gets a function that multiplies two words. Field i of word k is
 * element k + i * word_count, so forming words needs no shuffle in any layout. The words are
 * ordinary values: they fuse with the operand's producer, are shared by its users, and leave loops.
 */
#include "accel/target/cost_model.h"
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/fold.h"
#include "ssa/core/builder.h"
#include "ssa/core/eval.h"

enum {
    MIN_PRODUCT_COUNT = 1 << 15,
    MAX_RANGE_DEPTH = 8,
    BYTE_BIAS = 128,
};

typedef struct integer_range {
    int64_t low, high;
} integer_range;

/* One contraction, and how its operands are packed. */
typedef struct packed_contraction {
    tp_arrays a;
    const tp_node *node;
    int64_t dims[2]; /* the packed dimension of each operand */
    int64_t term_count;
    tp_op op;
    int field_count;
    int unsigned_side; /* of Dot4U8I8 */
    bool is_biased;    /* that side's bytes are signed, and BYTE_BIAS is added to them */
} packed_contraction;

/* Any range within 32 bits, or a wider one if nothing is known. */
static integer_range find_range(tp_arrays a, tp_value x, int depth) {
    tp_node node = tp_source_node(a.fn, x);
    tp_kind kind = tp_word_kind(tp_leaf_of(node.type));
    integer_range whole = {INT32_MIN - INT64_C(1), INT32_MAX + INT64_C(1)};
    if (tp_kind_in(kind, TP_FLOAT_KINDS))
        return whole;
    if (tp_kind_bits(kind) < 32)
        whole =
            (integer_range){(int64_t)tp_get_kind_minimum(kind), (int64_t)tp_get_kind_maximum(kind)};
    if (node.op == TP_OP_CONST && node.aux.number >= INT32_MIN && node.aux.number <= INT32_MAX)
        return (integer_range){node.aux.number, node.aux.number};
    bool is_unary = node.op == TP_OP_CONVERT || node.op == TP_OP_BROADCAST ||
                    node.op == TP_OP_RESHAPE || node.op == TP_OP_TRANSPOSE ||
                    node.op == TP_OP_REVERSE || node.op == TP_OP_SECTION;
    bool is_binary = node.op == TP_OP_ADD || node.op == TP_OP_SUB || node.op == TP_OP_PAD;
    if (depth == MAX_RANGE_DEPTH || (!is_unary && !is_binary))
        return whole;
    integer_range range = find_range(a, node.args[0], depth + 1),
                  other = is_binary ? find_range(a, node.args[1], depth + 1) : range;
    if (tp_min(range.low, other.low) < INT32_MIN || tp_max(range.high, other.high) > INT32_MAX)
        return whole;
    if (node.op == TP_OP_ADD)
        range = (integer_range){range.low + other.low, range.high + other.high};
    else if (node.op == TP_OP_SUB)
        range = (integer_range){range.low - other.high, range.high - other.low};
    else
        range = (integer_range){tp_min(range.low, other.low), tp_max(range.high, other.high)};
    bool wraps =
        range.low < (tp_kind_in(kind, TP_SIGNED_KINDS) ? whole.low : 0) || range.high > whole.high;
    return wraps ? whole : range;
}

static bool is_within(integer_range range, int64_t low, int64_t high) {
    return range.low >= low && range.high <= high;
}

static bool choose_integer_op(packed_contraction *c, const tp_target *target) {
    integer_range ranges[2];
    bool is_signed[2], is_unsigned[2];
    double max_sum = (double)c->term_count;
    for (int side = 0; side < 2; side++) {
        ranges[side] = find_range(c->a, c->node->args[side], 0);
        if (!is_within(ranges[side], INT16_MIN, INT16_MAX))
            return false;
        is_signed[side] = is_within(ranges[side], INT8_MIN, INT8_MAX);
        is_unsigned[side] = is_within(ranges[side], 0, UINT8_MAX);
        max_sum *= (double)tp_max(-ranges[side].low, ranges[side].high);
    }
    /* A sum wraps at 32 bits, which only a result of at most that width may do. */
    if (tp_size_of(tp_leaf_of(c->node->type)) > 4 && max_sum > INT32_MAX)
        return false;
    c->unsigned_side = is_signed[0] && !is_unsigned[0] && is_unsigned[1];
    bool has_bytes = target->has_int8_dot && is_signed[!c->unsigned_side] &&
                     (is_signed[c->unsigned_side] || is_unsigned[c->unsigned_side]);
    c->is_biased = has_bytes && !is_unsigned[c->unsigned_side];
    c->op = has_bytes ? TP_OP_DOT4_U8I8 : TP_OP_DOT2_I16;
    c->field_count = has_bytes ? 4 : 2;
    return target->has_int16_dot;
}

/* Sets the packed dimensions, and returns whether each word would be used often enough. */
static bool choose_dimensions(packed_contraction *c) {
    tp_dims left = tp_value_shape(c->a, c->node->args[0]),
            right = tp_value_shape(c->a, c->node->args[1]);
    if (c->node->op == TP_OP_CONV) {
        c->dims[0] = left.rank - 1;
        c->dims[1] = right.rank - 3;
        right.rank -= 2;
        c->term_count = tp_dims_product(&right);
    } else {
        tp_dot_dimensions dims = tp_get_dot_dimensions(c->node);
        const tp_ints *contracting = dims.contracting;
        c->term_count = 1;
        for (size_t i = 0; i < contracting->count; i++) {
            c->term_count *= left.at[contracting->at[i]];
            if (!i || left.at[contracting->at[i]] >= left.at[c->dims[0]])
                for (int side = 0; side < 2; side++)
                    c->dims[side] = contracting[side].at[i];
        }
    }
    double product_count = (double)tp_count_of(c->node->type) * (double)c->term_count;
    int64_t larger_count = tp_max(tp_count_of(tp_type_of(c->a.fn, c->node->args[0])),
                                  tp_count_of(tp_type_of(c->a.fn, c->node->args[1])));
    return c->term_count > 1 && left.at[c->dims[0]] > 2 && product_count >= MIN_PRODUCT_COUNT &&
           product_count > TP_MAX_STREAM_USES * (double)larger_count;
}

static const tp_type *get_word_type(tp_arrays a) {
    return tp_basic(a.fn->ctx, TP_UINT32);
}

/* Constant weights are packed here, once. `bytes` holds an array of the type `type`. */
static tp_value pack_constant(const packed_contraction *c, const tp_type *type, const char *bytes,
                              int64_t dim) {
    tp_dims shape = tp_shape_of(type);
    tp_kind kind = tp_word_kind(tp_leaf_of(type));
    int64_t length = shape.at[dim], inner = tp_row_major_strides(&shape).at[dim];
    int64_t word_count = shape.at[dim] = tp_ceil_divide(length, c->field_count);
    int64_t size = tp_size_of(tp_leaf_of(type)), width = 32 / c->field_count;
    TP_SCRATCH(scratch, &c->a.fn->ctx->heap);
    uint32_t *words = TP_NEW(&scratch, uint32_t, (size_t)tp_dims_product(&shape));
    for (int64_t row = 0; row < tp_count_of(type) / inner; row++) {
        uint32_t *to = words + (row / length * word_count + row % length % word_count) * inner;
        int64_t shift = row % length / word_count * width;
        for (int64_t i = 0; i < inner; i++, bytes += size)
            to[i] |= ((uint32_t)tp_word_load(kind, bytes) & ((1u << width) - 1)) << shift;
    }
    return tp_build_data(c->a, tp_shaped(c->a.fn->ctx, get_word_type(c->a), &shape), words);
}

static tp_value pack_operand(const packed_contraction *c, tp_value x, int64_t dim) {
    tp_arrays a = c->a;
    tp_node node = tp_source_node(a.fn, x);
    /* Every integer keeps its value, so the conversion changes no field. */
    while (node.op == TP_OP_CONVERT && tp_is(tp_leaf_of(node.type), TP_INTEGER_KINDS) &&
           tp_is(tp_value_leaf(a, node.args[0]), TP_INTEGER_KINDS) &&
           tp_size_of(tp_leaf_of(node.type)) > tp_size_of(tp_value_leaf(a, node.args[0])) &&
           tp_size_of(tp_leaf_of(node.type)) >= 4 / c->field_count)
        node = tp_source_node(a.fn, x = node.args[0]);
    if (node.op == TP_OP_CONST_DATA)
        return pack_constant(c, node.type, node.aux.blob->bytes, dim);
    tp_ints order;
    tp_value source = tp_hoist_transpose(a, x, &order);
    if (source.id)
        return tp_build_transpose(a, pack_operand(c, source, order.at[dim]), order);

    if (tp_is(tp_value_leaf(a, x), TP_HALF_KINDS))
        x = tp_build_array_cast(a, TP_OP_BITCAST, tp_basic(a.fn->ctx, TP_UINT16), x);
    int64_t word_count = tp_ceil_divide(tp_value_shape(a, x).at[dim], c->field_count);
    int64_t width = 32 / c->field_count;
    x = tp_pad_dimension(a, x, dim, 0, word_count * c->field_count,
                         tp_build_int(a.b, tp_value_leaf(a, x), 0));
    tp_value word = TP_NO_VALUE;
    for (int i = 0; i < c->field_count; i++) {
        tp_value field = tp_build_range(a, x, dim, i * word_count, word_count);
        field = tp_build_array_cast(a, TP_OP_CONVERT,
                                    tp_basic(a.fn->ctx, width == 8 ? TP_UINT8 : TP_UINT16), field);
        field = tp_build_array_cast(a, TP_OP_CONVERT, get_word_type(a), field);
        field = tp_build_with_immediate(a, TP_OP_SHL, field, i * width);
        word = i ? tp_build_binary(a.b, TP_OP_OR, word, field) : field;
    }
    return word;
}

static tp_func *build_word_product(const packed_contraction *c, const tp_type *sum_type) {
    const tp_type *word = get_word_type(c->a);
    tp_arrays f =
        tp_begin_scalar_function(c->a, (const tp_type *[]){word, word, sum_type}, 3, &sum_type, 1);
    tp_value sum = tp_build_ternary(
        f.b, c->op, tp_build_arg(f.b, c->unsigned_side), tp_build_arg(f.b, !c->unsigned_side),
        tp_build_array_cast(f, TP_OP_BITCAST, word, tp_build_arg(f.b, 2)));
    sum = tp_build_array_cast(f, TP_OP_BITCAST, sum_type, sum);
    return tp_end_scalar_function(f, &sum, 1);
}

/* What the bias of the left operand adds to each result: the contraction of the bias alone, which
 * is the same along that operand's free dimensions. */
static tp_value contract_bias(const packed_contraction *c, const tp_value words[2], tp_aux attrs,
                              int64_t bias) {
    tp_arrays a = c->a;
    tp_dims left = tp_value_shape(a, words[0]), whole = tp_shape_of(c->node->type), shape = whole;
    if (c->node->op == TP_OP_CONV) {
        tp_dims filters = tp_value_shape(a, words[1]);
        left.at[0] = shape.at[0] = 1;
        for (uint32_t d = 0; d + 3 < left.rank; d++) {
            left.at[d + 1] = (filters.at[d] - 1) * tp_get_window(c->node).dilations.at[d] + 1;
            shape.at[d + 1] = 1;
        }
    } else {
        tp_dot_dimensions dims = tp_get_dot_dimensions(c->node);
        tp_dims free = tp_dims_outside(left.rank, tp_dim_set(dims.batching[0]) |
                                                      tp_dim_set(dims.contracting[0]));
        for (uint32_t i = 0; i < free.rank; i++)
            left.at[free.at[i]] = shape.at[dims.batching[0].count + i] = 1;
    }
    tp_value biases = tp_build_splat(a, tp_build_int(a.b, get_word_type(a), bias), &left);
    tp_value sums =
        tp_build(a.b, c->node->op, tp_shaped(a.fn->ctx, tp_basic(a.fn->ctx, TP_INT32), &shape),
                 TP_ARGS(biases, words[1]), attrs);
    tp_dims all = tp_dims_range(0, whole.rank);
    return tp_build_broadcast(a, sums, &whole, tp_dims_list(&all));
}

/* Before the loops in which the operand is invariant. */
static tp_value pack_outside_loops(packed_contraction c, const tp_loop_nest *nest, int side) {
    tp_value operand = tp_skip_copies(c.a.fn, c.node->args[side]);
    tp_block block = tp_node_of(c.a.fn, operand)->block;
    const tp_loop *loop = nest->loop_of[c.node->block.id];
    TP_EDITOR(editor, c.a.fn);
    if (loop && !tp_loop_holds(nest, loop, block)) {
        tp_edit_at_end(&editor, block);
        editor.pos = c.node->pos;
        c.a.b = &editor;
    }
    return pack_operand(&c, operand, c.dims[side]);
}

tp_value tp_pack_contraction(tp_arrays a, const tp_node *node, tp_rewrite_scope scope) {
    packed_contraction c = {a, node, .op = TP_OP_DOT2_BF16, .field_count = 2};
    const tp_type *element_type = tp_value_leaf(a, node->args[0]);
    bool is_integer = tp_is(element_type, TP_INTEGER_KINDS);
    if (!choose_dimensions(&c) ||
        !(is_integer ? choose_integer_op(&c, scope.target)
                     : tp_kind_of(element_type) == TP_BFLOAT16 && scope.target->has_bfloat16_dot))
        return TP_NO_VALUE;
    const int64_t bias = BYTE_BIAS * INT64_C(0x01010101);
    tp_value words[] = {pack_outside_loops(c, scope.nest, 0), pack_outside_loops(c, scope.nest, 1)};
    if (c.is_biased)
        words[0] = tp_build_with_immediate(a, TP_OP_XOR, words[0], bias);
    const tp_type *sum_type = tp_basic(a.fn->ctx, is_integer ? TP_INT32 : TP_FLOAT32);
    tp_attrs attrs = *node->aux.attrs;
    attrs.func = build_word_product(&c, sum_type);
    tp_aux aux = {.attrs = tp_module_attrs(a.fn->module, &attrs)};
    tp_dims shape = tp_shape_of(node->type);
    tp_value sums = tp_build(a.b, node->op, tp_shaped(a.fn->ctx, sum_type, &shape), words, 2, aux);
    if (c.is_biased)
        sums = tp_build_binary(a.b, TP_OP_SUB, sums, contract_bias(&c, words, aux, bias));
    return tp_build_array_cast(a, TP_OP_CONVERT, tp_leaf_of(node->type), sums);
}
