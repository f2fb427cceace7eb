/* Random loops in the shapes that Go source gives: rows and windows of slices, small local arrays,
 * clamped indexes, interleaved stores, divisions, and stores in inner loops. */
#include "stream.h"

/* With these, indexes stay below TP_STREAM_NEST_LENGTH. */
enum { MAX_SCALE = 4, INDEX_BIAS = 3 };

typedef struct nest {
    tp_generator *g;
    const tp_value *slices;
    tp_value length, index; /* of both slices; of the outer loop */
    tp_value count;         /* the outer loop's limit */
    const tp_type *type;
    tp_variable x; /* what the statements of an iteration compute */
    int64_t step;  /* of the outer loop */
    int64_t scale; /* of its index in most addresses */
} nest;

static tp_value build_word(nest *n, int64_t number) {
    return tp_build_int(n->g->b, n->g->word, number);
}

static tp_value build_small_input(nest *n, int64_t mask) {
    return tp_gen_immediate(n->g, TP_OP_AND, tp_gen_input(n->g), mask);
}

static tp_value build_address(nest *n, uint32_t slice, tp_value index) {
    return tp_gen_element(n->g, n->slices[slice], index, n->length);
}

static tp_value build_affine_index(nest *n, int64_t offset) {
    tp_value scaled = tp_gen_immediate(n->g, TP_OP_MUL, n->index, n->scale);
    return tp_gen_immediate(n->g, TP_OP_ADD, scaled,
                            offset + (n->scale < 0 ? TP_STREAM_NEST_LENGTH - 12 : INDEX_BIAS));
}

static void accumulate(nest *n, tp_value value) {
    static const tp_op ops[] = {TP_OP_ADD, TP_OP_ADD, TP_OP_SUB, TP_OP_MIN, TP_OP_MAX};
    tp_builder *b = n->g->b;
    tp_op op = TP_GEN_PICK(n->g, ops);
    tp_build_set(b, n->x, tp_build_binary(b, op, tp_build_get(b, n->x), value));
}

static void accumulate_load(nest *n, tp_value address) {
    accumulate(n, tp_build_load(n->g->b, n->type, address));
}

/* Continues where `left < right`, and returns the join block. */
static tp_block begin_if_less(nest *n, tp_value left, tp_value right) {
    tp_builder *b = n->g->b;
    tp_block then = tp_builder_new_block(b), join = tp_builder_new_block(b);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, left, right), then, join);
    tp_builder_enter(b, then);
    return join;
}

static void end_if(nest *n, tp_block join) {
    tp_build_jump(n->g->b, join);
    tp_builder_enter(n->g->b, join);
}

static void store_sometimes(nest *n, tp_value address) {
    tp_builder *b = n->g->b;
    tp_value x = tp_build_get(b, n->x);
    tp_block join = tp_gen_below(n->g, 3) ? (tp_block){}
                                          : begin_if_less(n, x, tp_build_load(b, n->type, address));
    tp_build_store(b, address, x);
    if (join.id)
        end_if(n, join);
}

static void build_affine_access(nest *n) {
    uint32_t slice = tp_gen_below(n->g, 2);
    tp_value index = build_affine_index(n, (int64_t)tp_gen_below(n->g, 5) - 2);
    tp_value address = build_address(n, slice, index);
    (slice && tp_gen_below(n->g, 2) ? store_sometimes : accumulate_load)(n, address);
}

/* They usually fill the stride, in any order. */
static void build_interleaved_stores(nest *n) {
    int64_t stride = n->scale < 0 ? 1 : n->scale * n->step, first = tp_gen_below(n->g, stride);
    for (int64_t i = !tp_gen_below(n->g, 6); i < stride + !tp_gen_below(n->g, 12); i++) {
        accumulate(n, tp_build_convert(n->g->b, n->type, build_word(n, i + 1)));
        tp_value address = build_address(n, 1, build_affine_index(n, (first + i) % stride));
        tp_build_store(n->g->b, address, tp_build_get(n->g->b, n->x));
    }
}

static void build_clamped_load(nest *n) {
    tp_builder *b = n->g->b;
    tp_value index =
        tp_gen_immediate(n->g, TP_OP_ADD, n->index, (int64_t)tp_gen_below(n->g, 5) - 2);
    tp_value is_negative = tp_gen_immediate(n->g, TP_OP_LESS, index, 0);
    index = tp_gen_below(n->g, 2)
                ? tp_gen_immediate(n->g, TP_OP_MAX, index, 0)
                : tp_build_ternary(b, TP_OP_COND_SELECT, is_negative, n->count, index);
    if (tp_gen_below(n->g, 2))
        index = tp_build_binary(b, TP_OP_MIN, index, build_small_input(n, 63));
    accumulate_load(n, build_address(n, 0, index));
}

/* Of operands of any magnitude, by a constant or by what may be 0 or negative. */
static void build_division(nest *n) {
    static const int64_t divisors[] = {3, 7, 10, 16, 127, -5};
    tp_generator *g = n->g;
    const tp_type *type = tp_gen_below(g, 2) ? g->word : tp_gen_integer_type(g);
    tp_value factor = tp_gen_immediate(g, TP_OP_SHR, tp_gen_input(g), tp_gen_below(g, 64));
    tp_value dividend =
        tp_build_convert(g->b, type, tp_build_binary(g->b, TP_OP_MUL, n->index, factor));
    int64_t number = TP_GEN_PICK(g, divisors);
    tp_value divisor = tp_gen_below(g, 2) ? build_word(n, number)
                                          : tp_gen_immediate(g, TP_OP_ADD, n->index, number);
    tp_op op = tp_gen_below(g, 2) ? TP_OP_DIV : TP_OP_MOD;
    tp_value result = tp_build_binary(g->b, op, dividend, tp_build_convert(g->b, type, divisor));
    accumulate(n, tp_build_convert(g->b, n->type, tp_gen_immediate(g, TP_OP_AND, result, 63)));
}

/* `slice[low:high]` as the Go front end builds it. Returns its pointer. */
static tp_value build_subslice(nest *n, tp_value low, tp_value high, tp_value *length) {
    tp_builder *b = n->g->b;
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, (tp_value[]){high, n->length}, 2,
             (tp_aux){.number = TP_PANIC_SLICE_CAP});
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, (tp_value[]){low, high}, 2,
             (tp_aux){.number = TP_PANIC_SLICE_ORDER});
    *length = tp_build_binary(b, TP_OP_SUB, high, low);
    tp_value capacity = tp_build_binary(b, TP_OP_SUB, n->length, low);
    tp_value is_empty =
        tp_gen_immediate(n->g, TP_OP_EQ, tp_build_binary(b, TP_OP_OR, *length, capacity), 0);
    tp_value offset = tp_build_ternary(b, TP_OP_COND_SELECT, is_empty, build_word(n, 0), low);
    return tp_build_binary(b, TP_OP_PTR_INDEX, n->slices[!tp_gen_below(n->g, 8)], offset);
}

/* A loop over a row or a window, whose width may be 0 or, seldom, negative. */
static void build_row_loop(nest *n) {
    tp_generator *g = n->g;
    tp_value width = tp_gen_immediate(g, TP_OP_SUB, build_small_input(n, 3), !tp_gen_below(g, 4)),
             length;
    tp_value low = n->index, high = tp_build_binary(g->b, TP_OP_ADD, low, width);
    if (tp_gen_below(g, 2)) {
        low = tp_build_binary(g->b, TP_OP_MUL, n->index, width);
        high = tp_build_binary(g->b, TP_OP_MUL, tp_gen_immediate(g, TP_OP_ADD, n->index, 1), width);
    }
    tp_value row = build_subslice(n, low, high, &length);
    int64_t offset = !tp_gen_below(g, 3), step = 1 + !tp_gen_below(g, 3);
    tp_gen_loop loop = tp_gen_open_loop(g, length, offset);
    accumulate_load(
        n, tp_gen_element(g, row, tp_gen_immediate(g, TP_OP_ADD, loop.index, offset), length));
    if (tp_gen_below(g, 2)) {
        tp_value address = build_address(n, 1, build_affine_index(n, 0));
        if (tp_gen_below(g, 2))
            accumulate_load(n, address);
        store_sometimes(n, address);
    }
    tp_gen_close_loop(g, loop, step);
}

static void build_move(nest *n, tp_value to, tp_value from, tp_value count) {
    tp_value size = tp_gen_immediate(n->g, TP_OP_MUL, count, tp_gen_size_of(n->g, n->type));
    tp_build(n->g->b, TP_OP_MOVE, NULL, (tp_value[]){to, from, size}, 3, (tp_aux){});
}

/* Returns a pointer to the first element of a zeroed array. */
static tp_value build_zeroed_array(nest *n, const tp_type *type) {
    tp_value array = tp_build_local(n->g->b, type);
    tp_build_binary(n->g->b, TP_OP_CLEAR, array, build_word(n, tp_gen_size_of(n->g, type)));
    return tp_gen_offset(n->g, tp_type_pointer(n->g->ctx, n->type), array, 0);
}

/* Copies a window into an array, makes a pass of a bubble sort, and sums a copy of the array. */
static void build_local_array(nest *n) {
    tp_generator *g = n->g;
    tp_builder *b = g->b;
    int64_t size = 2 + tp_gen_below(g, 4);
    const tp_type *type = tp_type_array(g->ctx, n->type, size);
    tp_value array = build_zeroed_array(n, type), copy = build_zeroed_array(n, type), length;
    tp_value count = build_word(n, size),
             width = tp_gen_below(g, 2) ? count : build_small_input(n, 7);
    tp_value window =
        build_subslice(n, n->index, tp_build_binary(b, TP_OP_ADD, n->index, width), &length);
    build_move(n, array, window, tp_build_binary(b, TP_OP_MIN, length, count));

    tp_gen_loop loop = tp_gen_open_loop(g, count, 1);
    tp_value left = tp_gen_element(g, array, loop.index, count);
    tp_value right = tp_gen_element(g, array, tp_gen_immediate(g, TP_OP_ADD, loop.index, 1), count);
    tp_value x = tp_build_load(b, n->type, left), y = tp_build_load(b, n->type, right);
    tp_block join = begin_if_less(n, y, x);
    tp_build_store(b, left, y);
    tp_build_store(b, right, x);
    end_if(n, join);
    tp_gen_close_loop(g, loop, 1);

    const tp_type *whole = tp_type_pointer(g->ctx, type);
    if (tp_gen_below(g, 2))
        build_move(n, copy, array, build_word(n, size - tp_gen_below(g, 2)));
    else
        tp_build_store(b, tp_gen_offset(g, whole, copy, 0),
                       tp_build_load(b, type, tp_gen_offset(g, whole, array, 0)));
    loop = tp_gen_open_loop(g, count, 0);
    accumulate_load(n, tp_gen_element(g, copy, loop.index, count));
    tp_gen_close_loop(g, loop, 1);
}

void tp_gen_nest(tp_generator *g, const tp_value slices[2], tp_variable total) {
    static void (*const statements[])(nest *) = {
        build_affine_access, build_affine_access, build_interleaved_stores,
        build_clamped_load,  build_row_loop,      build_local_array,
        build_division};
    static const int64_t steps[] = {1, 1, 1, 2, 3}, scales[] = {1, 1, 1, -1, 2, MAX_SCALE};
    tp_builder *b = g->b;
    nest n = {g, slices, .type = tp_builder_type_of(b, tp_build_get(b, total))};
    n.x = tp_builder_new_variable(b, n.type);
    n.step = TP_GEN_PICK(g, steps);
    n.scale = n.step > 1 ? 1 : TP_GEN_PICK(g, scales);
    n.length =
        tp_gen_below(g, 8) ? build_word(&n, TP_STREAM_NEST_LENGTH) : build_small_input(&n, 255);
    n.count = tp_gen_immediate(
        g, TP_OP_MUL, tp_gen_immediate(g, TP_OP_ADD, build_small_input(&n, 63), 12), n.step);
    tp_gen_loop loop = tp_gen_open_loop(g, n.count, tp_gen_below(g, n.step + 1));
    n.index = loop.index;
    tp_build_set(b, n.x, tp_build_convert(b, n.type, n.index));
    for (uint32_t count = 1 + tp_gen_below(g, 3); count--;)
        TP_GEN_PICK(g, statements)(&n);
    if (tp_gen_below(g, 2))
        store_sometimes(&n, build_address(&n, 1, build_affine_index(&n, 0)));
    tp_op op = tp_gen_is_float(n.type) || tp_gen_below(g, 2) ? TP_OP_MAX : TP_OP_ADD;
    tp_build_set(b, total, tp_build_binary(b, op, tp_build_get(b, total), tp_build_get(b, n.x)));
    tp_gen_close_loop(g, loop, n.step);
}
