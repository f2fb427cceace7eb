/* Stable sorts of one row: a radix sort for long rows of integer keys, and otherwise a branch-free
 * merge sort with the comparator inlined.
 *
 * Runs alternate between the results and a temporary set of rows. Each merge of two equal runs
 * works from both ends at once: the two chains of dependent loads overlap, and neither can overrun
 * its input. */
#include "accel/codegen/nest.h"

enum {
    MAX_DIGIT_BITS = 11,
    MIN_KEYS_PER_BUCKET = 4,
    MERGE_PASSES_PER_RADIX_PASS = 2, /* in cost */
};

typedef struct sorter {
    tp_nest *nest;
    tp_vector_builder *vb;
    const tp_output *output;
    uint32_t count;
    tp_value *from, *to;
    int digit_bits; /* of a radix sort, or 0 */
    bool descends;
} sorter;

static tp_value load_element(sorter *s, uint32_t row, tp_value index) {
    const tp_type *element_type = tp_elem_of(tp_type_of(s->vb->fn, s->from[row]));
    return tp_build_load(s->vb->b, element_type,
                         tp_build_element_address(s->vb, s->from[row], index, 0));
}

tp_value tp_build_comparator(tp_nest *nest, const tp_output *output, const tp_value *a,
                             const tp_value *b) {
    const tp_combiner *comparator = &output->combiner;
    uint32_t operand_count = 2 * output->input_count;
    tp_value *args = TP_NEW(nest->vb->lowering->arena, tp_value,
                            operand_count + comparator->captured_count),
             before;
    for (uint32_t i = 0; i < operand_count; i++)
        args[i] = (i % 2 ? b : a)[i / 2];
    for (uint32_t i = 0; i < comparator->captured_count; i++)
        args[operand_count + i] = tp_widen(nest, comparator->captured[i], (tp_unroll_index){});
    tp_lower_function(nest->vb, comparator->func, args, &before);
    return before;
}

static tp_value compare_elements(sorter *s, tp_value a, tp_value b) {
    tp_value *elements = TP_NEW(s->vb->lowering->arena, tp_value, 2 * s->count);
    for (uint32_t i = 0; i < 2 * s->count; i++)
        elements[i] = load_element(s, i % s->count, i < s->count ? a : b);
    return tp_build_comparator(s->nest, s->output, elements, elements + s->count);
}

/* Moves the element at `right` to `destination` if `takes_right`, else that at `left`, and
 * advances. */
static void move_element(sorter *s, tp_variable left, tp_variable right, tp_value takes_right,
                         tp_value destination, int64_t step) {
    tp_vector_builder *vb = s->vb;
    tp_value i = tp_build_get(vb->b, left), j = tp_build_get(vb->b, right);
    tp_value taken = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64), takes_right);
    tp_value gap = tp_lower_binary(vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_SUB, j, i),
                                   tp_lower_unary(vb, TP_OP_NEG, taken));
    for (uint32_t row = 0; row < s->count; row++)
        tp_build_store(vb->b, tp_build_element_address(vb, s->to[row], destination, 0),
                       load_element(s, row, tp_add_i64(vb, i, gap)));
    taken = tp_scale_i64(vb, taken, step);
    tp_build_set(vb->b, right, tp_add_i64(vb, j, taken));
    tp_build_set(vb->b, left,
                 tp_lower_binary(vb, TP_OP_SUB, tp_build_i64_op(vb, TP_OP_ADD, i, step), taken));
}

/* Returns whether the two ends met. They may not if the comparator is no total order, as with NaNs.
 */
static tp_value merge_from_both_ends(sorter *s, tp_value first, tp_value middle, tp_value end) {
    tp_vector_builder *vb = s->vb;
    tp_value last = tp_build_i64_op(vb, TP_OP_SUB, end, 1);
    tp_variable left = tp_declare_variable(vb, first), right = tp_declare_variable(vb, middle);
    tp_variable left_end = tp_declare_variable(vb, tp_build_i64_op(vb, TP_OP_SUB, middle, 1)),
                right_end = tp_declare_variable(vb, last);
    tp_counted_loop loop = tp_begin_for_range(vb, tp_lower_binary(vb, TP_OP_SUB, end, middle), 1);
    tp_value front = compare_elements(s, tp_build_get(vb->b, right), tp_build_get(vb->b, left));
    tp_value back =
        compare_elements(s, tp_build_get(vb->b, right_end), tp_build_get(vb->b, left_end));
    move_element(s, left, right, front, tp_add_i64(vb, first, loop.index), 1);
    move_element(s, left_end, right_end, tp_lower_unary(vb, TP_OP_NOT, back),
                 tp_lower_binary(vb, TP_OP_SUB, last, loop.index), -1);
    tp_end_loop(vb, loop);
    return tp_lower_binary(vb, TP_OP_EQ, tp_build_get(vb->b, left),
                           tp_build_i64_op(vb, TP_OP_ADD, tp_build_get(vb->b, left_end), 1));
}

static void merge_from_front(sorter *s, tp_value first, tp_value middle, tp_value end) {
    tp_vector_builder *vb = s->vb;
    tp_variable left = tp_declare_variable(vb, first), right = tp_declare_variable(vb, middle);
    tp_counted_loop loop = tp_begin_for(vb, first, end, tp_build_i64(vb, 1));
    tp_value i = tp_build_get(vb->b, left), j = tp_build_get(vb->b, right);
    tp_value last = tp_build_i64_op(vb, TP_OP_SUB, end, 1);
    tp_value less = compare_elements(s, tp_lower_binary(vb, TP_OP_MIN, j, last),
                                     tp_lower_binary(vb, TP_OP_MIN, i, last));
    tp_value takes_right = tp_lower_binary(
        vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_LESS, j, end),
        tp_lower_binary(vb, TP_OP_OR, less, tp_lower_binary(vb, TP_OP_LEQ, middle, i)));
    move_element(s, left, right, takes_right, loop.index, 1);
    tp_end_loop(vb, loop);
}

static void merge_runs(sorter *s, tp_value width, int64_t length) {
    tp_vector_builder *vb = s->vb;
    tp_value pair = tp_scale_i64(vb, width, 2);
    tp_counted_loop loop = tp_begin_for(vb, tp_build_i64(vb, 0), tp_build_i64(vb, length), pair);
    tp_value middle = tp_build_i64_op(vb, TP_OP_MIN, tp_add_i64(vb, loop.index, width), length);
    tp_value end = tp_build_i64_op(vb, TP_OP_MIN, tp_add_i64(vb, loop.index, pair), length);
    tp_variable merged = tp_builder_new_variable(vb->b, tp_basic(vb->ctx, TP_BOOL));
    tp_build_set(vb->b, merged, tp_build_zero(vb->b, tp_basic(vb->ctx, TP_BOOL)));
    tp_block after = tp_begin_if(
        vb, tp_lower_binary(vb, TP_OP_EQ, tp_lower_binary(vb, TP_OP_SUB, end, middle), width));
    tp_build_set(vb->b, merged, merge_from_both_ends(s, loop.index, middle, end));
    tp_end_if(vb, after);
    after = tp_begin_if(vb, tp_lower_unary(vb, TP_OP_NOT, tp_build_get(vb->b, merged)));
    merge_from_front(s, loop.index, middle, end);
    tp_end_if(vb, after);
    tp_end_loop(vb, loop);
}

/* The address of the counter for a key's digit. */
static tp_value locate_bucket(sorter *s, tp_value buckets, tp_value index, tp_value shift) {
    tp_vector_builder *vb = s->vb;
    tp_value key = load_element(s, 0, index);
    const tp_type *type = tp_get_element_type(vb, key);
    uint64_t flipped = tp_is(type, TP_SIGNED_KINDS) ? UINT64_C(1) << (8 * tp_size_of(type) - 1) : 0;
    key = tp_lower_cast(vb, TP_OP_CONVERT, tp_get_integer_type(vb, tp_size_of(type), false), key);
    key = tp_lower_immediate(vb, TP_OP_XOR, key, (int64_t)(s->descends ? ~flipped : flipped));
    key = tp_lower_binary(
        vb, TP_OP_SHR, tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT64), key), shift);
    return tp_build_element_address(
        vb, buckets,
        tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64),
                      tp_lower_immediate(vb, TP_OP_AND, key, (1 << s->digit_bits) - 1)),
        0);
}

/* Returns the count before. */
static tp_value increment_bucket(tp_vector_builder *vb, tp_value bucket) {
    tp_value count = tp_build_load(vb->b, tp_basic(vb->ctx, TP_INT64), bucket);
    tp_build_store(vb->b, bucket, tp_build_i64_op(vb, TP_OP_ADD, count, 1));
    return count;
}

/* A counting sort by one digit, the least significant in pass 0. */
static void distribute_by_digit(sorter *s, tp_value pass, int64_t length) {
    tp_vector_builder *vb = s->vb;
    const tp_type *int64 = tp_basic(vb->ctx, TP_INT64),
                  *table = tp_type_array(vb->ctx, int64, 1 << s->digit_bits);
    tp_value buckets = tp_offset_pointer(
        vb, tp_build(vb->b, TP_OP_LOCAL, tp_type_pointer(vb->ctx, table), NULL, 0, TP_NO_AUX),
        int64, 0);
    tp_value shift =
        tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT64),
                      tp_build_i64_op(vb, TP_OP_AND, tp_scale_i64(vb, pass, s->digit_bits), 63));
    tp_build(vb->b, TP_OP_CLEAR, NULL, TP_ARGS(buckets, tp_build_i64(vb, tp_size_of(table))),
             TP_NO_AUX);
    tp_counted_loop loop = tp_begin_for_range(vb, tp_build_i64(vb, length), 1);
    increment_bucket(vb, locate_bucket(s, buckets, loop.index, shift));
    tp_end_loop(vb, loop);

    tp_variable total = tp_declare_variable(vb, tp_build_i64(vb, 0));
    loop = tp_begin_for_range(vb, tp_build_i64(vb, tp_length_of(table)), 1);
    tp_value bucket = tp_build_element_address(vb, buckets, loop.index, 0),
             start = tp_build_get(vb->b, total);
    tp_build_set(vb->b, total, tp_add_i64(vb, start, tp_build_load(vb->b, int64, bucket)));
    tp_build_store(vb->b, bucket, start);
    tp_end_loop(vb, loop);

    loop = tp_begin_for_range(vb, tp_build_i64(vb, length), 1);
    tp_value destination = increment_bucket(vb, locate_bucket(s, buckets, loop.index, shift));
    for (uint32_t row = 0; row < s->count; row++)
        tp_build_store(vb->b, tp_build_element_address(vb, s->to[row], destination, 0),
                       load_element(s, row, loop.index));
    tp_end_loop(vb, loop);
}

/* Returns the number of passes, and sets `digit_bits` if a radix sort is possible and faster. */
static int64_t choose_algorithm(sorter *s, int64_t length) {
    int64_t merge_passes =
        tp_max(__builtin_ctzll((uint64_t)tp_round_up_to_power_of_two(length)), 1);
    const tp_func *comparator = s->output->combiner.func;
    if (s->output->combiner.has_control_flow || s->nest->frame->plan->is_gpu)
        return merge_passes;
    const tp_node *test = tp_node_of(
        comparator, tp_arg_of(comparator, tp_block_of(comparator, TP_ENTRY)->control, 0));
    if (test->op != TP_OP_LESS)
        return merge_passes;
    const tp_node *left = tp_node_of(comparator, test->args[0]),
                  *right = tp_node_of(comparator, test->args[1]);
    if (left->op != TP_OP_ARG || right->op != TP_OP_ARG ||
        left->aux.number + right->aux.number != 1 || !tp_is(left->type, TP_INTEGER_KINDS))
        return merge_passes;
    int64_t key_bits = 8 * tp_size_of(left->type);
    int64_t radix_passes = tp_ceil_divide(
        key_bits,
        tp_max(tp_min(merge_passes - __builtin_ctz(MIN_KEYS_PER_BUCKET), MAX_DIGIT_BITS), 1));
    if (radix_passes * MERGE_PASSES_PER_RADIX_PASS > merge_passes)
        return merge_passes;
    s->digit_bits = (int)tp_ceil_divide(key_bits, radix_passes);
    s->descends = left->aux.number;
    return radix_passes;
}

void tp_generate_sort(tp_nest *nest, const tp_output *output, const tp_value *rows,
                      int64_t length) {
    tp_vector_builder *vb = nest->vb;
    uint32_t count = output->input_count;
    tp_arena *arena = vb->lowering->arena;
    sorter s = {nest,
                vb,
                output,
                count,
                .from = TP_NEW(arena, tp_value, count),
                .to = TP_NEW(arena, tp_value, count)};
    int64_t passes = choose_algorithm(&s, length);

    /* For each row: where this pass reads, where it writes, and where the next will. */
    tp_variable *row_pointers = TP_NEW(arena, tp_variable, 3 * count);
    for (uint32_t i = 0; i < count; i++) {
        row_pointers[3 * i] = tp_declare_variable(vb, rows[i]);
        row_pointers[3 * i + 1] = tp_declare_variable(vb, rows[(2 - passes % 2) * count + i]);
        row_pointers[3 * i + 2] = tp_declare_variable(vb, rows[(1 + passes % 2) * count + i]);
    }
    tp_counted_loop pass = tp_begin_for_range(vb, tp_build_i64(vb, passes), 1);
    for (uint32_t i = 0; i < count; i++) {
        s.from[i] = tp_build_get(vb->b, row_pointers[3 * i]);
        s.to[i] = tp_build_get(vb->b, row_pointers[3 * i + 1]);
        tp_build_set(vb->b, row_pointers[3 * i], s.to[i]);
        tp_build_set(vb->b, row_pointers[3 * i + 1], tp_build_get(vb->b, row_pointers[3 * i + 2]));
        tp_build_set(vb->b, row_pointers[3 * i + 2], s.to[i]);
    }
    if (s.digit_bits)
        distribute_by_digit(&s, pass.index, length);
    else
        merge_runs(&s, tp_lower_binary(vb, TP_OP_SHL, tp_build_i64(vb, 1), pass.index), length);
    tp_end_loop(vb, pass);
}
