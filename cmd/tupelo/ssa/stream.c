/* Random counted loops over slices, which may overlap or be too short, with stores, reductions,
 * gathers, inner loops and early exits. A checksum of all the memory shows what they did. */
#include "stream.h"

enum { CELLS = TP_STREAM_NEST_LENGTH + 64, LONGEST = 127 };

tp_gen_loop tp_gen_open_loop(tp_generator *g, tp_value limit, int64_t offset) {
    tp_builder *b = g->b;
    tp_gen_loop loop = {
        tp_builder_new_variable(b, g->word), tp_builder_new_block(b), tp_builder_new_block(b), {}};
    tp_block body = tp_builder_new_block(b);
    tp_build_set(b, loop.counter, tp_build_zero(b, g->word));
    tp_build_jump(b, loop.header);
    tp_builder_enter(b, loop.header);
    loop.index = tp_build_get(b, loop.counter);
    tp_value tested = offset ? tp_gen_immediate(g, TP_OP_ADD, loop.index, offset) : loop.index;
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, tested, limit), body, loop.after);
    tp_builder_enter(b, body);
    return loop;
}

tp_value tp_gen_immediate(tp_generator *g, tp_op op, tp_value x, int64_t number) {
    return tp_build_binary(g->b, op, x, tp_build_int(g->b, tp_builder_type_of(g->b, x), number));
}

void tp_gen_close_loop(tp_generator *g, tp_gen_loop loop, int64_t step) {
    tp_build_set(g->b, loop.counter, tp_gen_immediate(g, TP_OP_ADD, loop.index, step));
    tp_build_jump(g->b, loop.header);
    tp_builder_enter(g->b, loop.after);
}

tp_value tp_gen_element(tp_generator *g, tp_value slice, tp_value index, tp_value length) {
    tp_build(g->b, TP_OP_BOUNDS_CHECK, NULL, (tp_value[]){index, length}, 2,
             (tp_aux){.number = TP_PANIC_INDEX});
    return tp_build_binary(g->b, TP_OP_PTR_INDEX, slice, index);
}

tp_value tp_gen_input(tp_generator *g) {
    int64_t offset = 8 * (int64_t)tp_gen_below(g, TP_FUZZ_INPUTS);
    return tp_build_load(g->b, g->word, tp_gen_offset(g, g->pointer, g->inputs, offset));
}

/* `slice[k]` if k is below a limit that has nothing to do with the slice's length. k is
 * `index` plus an offset that the compiler cannot see through. */
static tp_value build_guarded_gather(tp_generator *g, tp_value slice, tp_value index,
                                     tp_value length, const tp_type *type) {
    static const int64_t limits[] = {INT64_MAX, INT64_MAX / 2, INT64_C(1) << 61, 1 << 20, 40};
    tp_builder *b = g->b;
    tp_value k =
        tp_build_binary(b, TP_OP_XOR, index, tp_gen_immediate(g, TP_OP_AND, tp_gen_input(g), 1));
    tp_value limit = tp_gen_immediate(
        g, TP_OP_OR, tp_gen_immediate(g, TP_OP_AND, tp_gen_input(g), 1), TP_GEN_PICK(g, limits));
    tp_variable loaded = tp_builder_new_variable(b, type);
    tp_build_set(b, loaded, tp_build_zero(b, type));
    tp_block then = tp_builder_new_block(b), join = tp_builder_new_block(b);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, k, limit), then, join);
    tp_builder_enter(b, then);
    tp_build_set(b, loaded, tp_build_load(b, NULL, tp_gen_element(g, slice, k, length)));
    tp_build_jump(b, join);
    tp_builder_enter(b, join);
    return tp_build_get(b, loaded);
}

/* An inner loop that counts down from `last - index`, and so would not end in the iterations after
 * `last`; then an exit or a panic in iteration `last`. Returns what the inner loop computed. */
static tp_value build_countdown(tp_generator *g, tp_gen_loop outer) {
    tp_builder *b = g->b;
    tp_value last = tp_gen_immediate(g, TP_OP_AND, tp_gen_input(g), 63);
    tp_variable remaining = tp_builder_new_variable(b, g->word),
                hash = tp_builder_new_variable(b, g->word);
    tp_build_set(b, remaining, tp_build_binary(b, TP_OP_SUB, last, outer.index));
    tp_build_set(b, hash, outer.index);
    tp_block header = tp_builder_new_block(b), body = tp_builder_new_block(b),
             done = tp_builder_new_block(b), rest = tp_builder_new_block(b);
    tp_build_jump(b, header);
    tp_builder_enter(b, header);
    tp_build_branch(b, tp_gen_immediate(g, TP_OP_NEQ, tp_build_get(b, remaining), 0), body, done);
    tp_builder_enter(b, body);
    tp_value mixed =
        tp_build_binary(b, TP_OP_XOR, tp_build_get(b, hash), tp_build_get(b, remaining));
    tp_build_set(b, hash,
                 tp_gen_immediate(g, TP_OP_ADD, tp_gen_immediate(g, TP_OP_SHL, mixed, 1), 1));
    tp_build_set(b, remaining, tp_gen_immediate(g, TP_OP_SUB, tp_build_get(b, remaining), 1));
    tp_build_jump(b, header);
    tp_builder_enter(b, done);
    tp_value goes_on = tp_build_binary(b, TP_OP_NEQ, outer.index, last);
    if (tp_gen_below(g, 3)) {
        tp_build_branch(b, goes_on, rest, outer.after);
    } else {
        tp_build(b, TP_OP_CHECK, NULL, &goes_on, 1, (tp_aux){.number = TP_PANIC_DIVIDE});
        tp_build_jump(b, rest);
    }
    tp_builder_enter(b, rest);
    return tp_gen_immediate(g, TP_OP_AND, tp_build_get(b, hash), 63);
}

/* Where the second slice is accessed: forwards, backwards, strided, or at a computed index. */
static tp_value build_index(tp_generator *g, tp_value index, tp_value length) {
    switch (tp_gen_below(g, 12)) {
    case 0:
        return tp_build_binary(g->b, TP_OP_SUB, tp_gen_immediate(g, TP_OP_SUB, length, 1), index);
    case 1: return tp_gen_immediate(g, TP_OP_MUL, index, 2);
    case 2: return tp_gen_immediate(g, TP_OP_AND, tp_gen_immediate(g, TP_OP_MUL, index, 5), 7);
    default: return index;
    }
}

static void stream_body(tp_generator *g, tp_gen_loop loop, const tp_value slices[2],
                        tp_value length, tp_variable total, tp_variable place) {
    static const tp_op ops[] = {TP_OP_ADD, TP_OP_SUB, TP_OP_MUL, TP_OP_MIN, TP_OP_MAX};
    static const tp_op folds[] = {TP_OP_ADD, TP_OP_MIN, TP_OP_MAX};
    tp_builder *b = g->b;
    const tp_type *type = tp_builder_type_of(b, tp_build_get(b, total));
    tp_value x = tp_gen_below(g, 4)
                     ? tp_build_load(b, NULL, tp_gen_element(g, slices[0], loop.index, length))
                     : build_guarded_gather(g, slices[0], loop.index, length, type);
    if (!tp_gen_below(g, 5))
        x = tp_build_binary(b, TP_OP_ADD, x, tp_build_convert(b, type, build_countdown(g, loop)));
    /* A long body makes vectors profitable even with a gather. */
    for (uint32_t count = tp_gen_below(g, 2) ? 12 : 0; count--;)
        x = tp_build_binary(b, TP_OP_SUB, tp_gen_immediate(g, TP_OP_MAX, x, count),
                            tp_gen_immediate(g, TP_OP_MIN, x, 9));
    tp_value at = tp_gen_element(g, slices[1], build_index(g, loop.index, length), length);
    tp_value y = tp_gen_below(g, 3) ? tp_build_load(b, NULL, at)
                                    : tp_build_convert(b, tp_builder_type_of(b, x), loop.index);
    tp_value z = tp_build_binary(b, TP_GEN_PICK(g, ops), x, y), so_far = tp_build_get(b, total);
    uint32_t choice = tp_gen_below(g, 6);
    tp_block then = tp_builder_new_block(b), join = tp_builder_new_block(b);
    if (choice < 2)
        tp_build_jump(b, then);
    else
        tp_build_branch(b,
                        choice == 2 ? tp_gen_immediate(g, TP_OP_EQ, x, 5)
                                    : tp_build_binary(b, TP_OP_LESS, z, choice == 3 ? so_far : x),
                        then, join);
    tp_builder_enter(b, then);
    if (tp_gen_below(g, 2))
        tp_build_store(b, at, tp_gen_without_nan(g, z));
    if (tp_gen_below(g, 3))
        tp_build_set(b, total,
                     choice == 3 ? z : tp_build_binary(b, TP_GEN_PICK(g, folds), so_far, z));
    if (tp_gen_below(g, 2))
        tp_build_set(b, place, loop.index);
    tp_build_jump(b, choice == 2 ? loop.after : join);
    tp_builder_enter(b, join);
}

tp_value tp_gen_stream(tp_generator *g) {
    tp_builder *b = g->b;
    const tp_type *type = tp_gen_type(g) == g->boolean ? g->word : g->types[0];
    if (tp_gen_below(g, 3) == 0)
        type = tp_type_basic(g->ctx, tp_gen_below(g, 2) ? TP_FLOAT32 : TP_FLOAT64);
    const tp_type *row = tp_type_array(g->ctx, type, 2 * CELLS);
    tp_value all = tp_build_int(b, g->word, 2 * CELLS), seed = tp_gen_input(g), slices[2];
    tp_value cells = tp_build_bitcast(b, tp_type_pointer(g->ctx, type), tp_build_new(b, row));
    tp_gen_loop loop = tp_gen_open_loop(g, all, 0);
    tp_value mixed = tp_gen_immediate(g, TP_OP_MUL, tp_build_binary(b, TP_OP_ADD, loop.index, seed),
                                      0x2545f4914f6cdd1d);
    tp_build_store(b, tp_gen_element(g, cells, loop.index, all),
                   tp_build_convert(b, type, tp_gen_immediate(g, TP_OP_SHR, mixed, 57)));
    tp_gen_close_loop(g, loop, 1);

    for (int i = 0; i < 2; i++) {
        tp_value start = tp_gen_immediate(g, TP_OP_AND, tp_gen_input(g), 63);
        slices[i] = tp_gen_element(
            g, cells, tp_gen_immediate(g, TP_OP_ADD, start, i && tp_gen_below(g, 2) ? CELLS : 0),
            all);
    }
    tp_value length = tp_gen_immediate(
        g, TP_OP_AND, tp_gen_immediate(g, TP_OP_MUL, tp_gen_input(g), 37), LONGEST);
    tp_variable total = tp_builder_new_variable(b, type),
                place = tp_builder_new_variable(b, g->word);
    if (tp_gen_below(g, 2)) {
        tp_gen_nest(g, slices, total);
    } else {
        loop = tp_gen_open_loop(
            g,
            tp_gen_below(g, 8) ? length : tp_gen_immediate(g, TP_OP_AND, tp_gen_input(g), LONGEST),
            0);
        stream_body(g, loop, slices, length, total, place);
        tp_gen_close_loop(g, loop, 1);
    }

    tp_value sum = tp_build_convert(b, g->word, tp_build_get(b, total));
    tp_build_set(b, place, tp_build_binary(b, TP_OP_XOR, sum, tp_build_get(b, place)));
    loop = tp_gen_open_loop(g, all, 0);
    tp_value cell = tp_build_convert(
        b, g->word, tp_build_load(b, NULL, tp_gen_element(g, cells, loop.index, all)));
    tp_build_set(b, place,
                 tp_build_binary(b, TP_OP_ADD,
                                 tp_gen_immediate(g, TP_OP_MUL, tp_build_get(b, place), 31), cell));
    tp_gen_close_loop(g, loop, 1);
    return tp_build_get(b, place);
}
