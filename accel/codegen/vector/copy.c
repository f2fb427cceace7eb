/* Copies: plain ones, on threads when they are long, and transposing ones. */
#include "accel/codegen/vector/builder.h"

enum { COPY_TASK_BYTES = 128 << 10, MAX_BLOCK_SIDE = 16 };

static void build_move(tp_vector_builder *vb, tp_value to, tp_value from, tp_value bytes) {
    tp_build(vb->b, TP_OP_MOVE, NULL, TP_ARGS(to, from, bytes), TP_NO_AUX);
}

static tp_func *build_copy_task(tp_vector_builder *caller, const tp_type *bytes_pointer) {
    const tp_type *number = tp_basic(caller->ctx, TP_INT64);
    tp_param params[] = {{number, "first", 0},
                         {number, "end", 0},
                         {tp_basic(caller->ctx, TP_UNSAFE_POINTER), "scratch", 0},
                         {bytes_pointer, "to", 0},
                         {bytes_pointer, "from", 0},
                         {number, "bytes", 0}};
    tp_vector_builder vb =
        tp_begin_kernel_function(caller->lowering, "copy", params, TP_LENGTH(params));
    tp_value first = tp_scale_i64(&vb, tp_build_arg(vb.b, 0), COPY_TASK_BYTES);
    tp_value end =
        tp_lower_binary(&vb, TP_OP_MIN, tp_scale_i64(&vb, tp_build_arg(vb.b, 1), COPY_TASK_BYTES),
                        tp_build_arg(vb.b, 5));
    tp_value to = tp_build_element_address(&vb, tp_build_arg(vb.b, 3), first, 0);
    tp_value from = tp_build_element_address(&vb, tp_build_arg(vb.b, 4), first, 0);
    build_move(&vb, to, from, tp_lower_binary(&vb, TP_OP_SUB, end, first));
    return tp_end_kernel_function(&vb);
}

void tp_build_copy(tp_vector_builder *vb, tp_value to, tp_value from, int64_t bytes) {
    if (bytes < 4 * COPY_TASK_BYTES) {
        build_move(vb, to, from, tp_build_i64(vb, bytes));
        return;
    }
    const tp_type *pointer = tp_type_pointer(vb->ctx, tp_basic(vb->ctx, TP_UINT8));
    tp_value args[] = {tp_build_i64(vb, tp_ceil_divide(bytes, COPY_TASK_BYTES)),
                       tp_build(vb->b, TP_OP_OFF_PTR, pointer, &to, 1, TP_NO_AUX),
                       tp_build(vb->b, TP_OP_OFF_PTR, pointer, &from, 1, TP_NO_AUX),
                       tp_build_i64(vb, bytes)};
    tp_build(vb->b, TP_OP_PARALLEL, NULL, args, TP_LENGTH(args),
             (tp_aux){.func = build_copy_task(vb, pointer)});
}

typedef struct matrix {
    tp_value start, stride;
} matrix;

static tp_value build_cell_address(tp_vector_builder *vb, matrix m, tp_value row, tp_value column) {
    return tp_build_element_address(
        vb, m.start, tp_add_i64(vb, tp_lower_binary(vb, TP_OP_MUL, row, m.stride), column), 0);
}

/* Zips the two halves of each group of `block / unit` rows, `unit` lanes at a time, within each
 * `block` lanes. As many rounds as it takes to halve a group to one row transpose its units. */
static void zip_rows(tp_vector_builder *vb, tp_value *rows, uint32_t side, uint32_t unit,
                     uint32_t block) {
    tp_value zipped[MAX_BLOCK_SIDE];
    for (uint32_t i = 0; i < side; i++) {
        uint32_t row_index = i % block / unit, source = i - row_index * unit + row_index / 2 * unit;
        int64_t lane_indices[MAX_BLOCK_SIDE];
        for (uint32_t lane = 0; lane < side; lane++) {
            uint32_t to = lane % block / unit;
            lane_indices[lane] =
                to % 2 * side + lane - to * unit + row_index % 2 * block / 2 + to / 2 * unit;
        }
        zipped[i] =
            tp_build_shuffle(vb, rows[source], rows[source + block / 2], lane_indices, side);
    }
    memcpy(rows, zipped, side * sizeof *rows);
}

/* Shuffles are cheapest within 16 bytes, so those are transposed first, and then moved whole. */
void tp_transpose_vectors(tp_vector_builder *vb, tp_value *rows, uint32_t side) {
    uint32_t block = (uint32_t)tp_min(16 / tp_size_of(tp_get_element_type(vb, *rows)), side);
    for (uint32_t done = 1; done < side; done *= 2)
        zip_rows(vb, rows, side, done < block ? 1 : block, done < block ? block : side);
}

static void transpose_block(tp_vector_builder *vb, matrix to, matrix from, uint32_t side) {
    const tp_type *element_type = tp_elem_of(tp_type_of(vb->fn, from.start));
    tp_value rows[MAX_BLOCK_SIDE];
    tp_value next_block = tp_scale_i64(vb, from.stride, side * tp_size_of(element_type));
    for (uint32_t i = 0; i < side; i++) {
        rows[i] = tp_build_load(vb->b, tp_get_vector_type(vb, element_type, side), from.start);
        if (side > 1)
            tp_build(vb->b, TP_OP_PREFETCH, NULL, TP_ARGS(from.start, next_block), TP_NO_AUX);
        from.start = tp_build_element_address(vb, from.start, from.stride, 0);
    }
    tp_transpose_vectors(vb, rows, side);
    for (uint32_t i = 0; i < side; i++) {
        tp_build_store(vb->b, to.start, rows[i]);
        to.start = tp_build_element_address(vb, to.start, to.stride, 0);
    }
}

/* The last block of each direction overlaps the one before, so there are no ragged edges. */
static void transpose_blocks(tp_vector_builder *vb, matrix to, matrix from, tp_value rows,
                             tp_value columns, uint32_t side) {
    tp_counted_loop down = tp_begin_for_range(vb, rows, side);
    tp_value row =
        tp_lower_binary(vb, TP_OP_MIN, down.index, tp_build_i64_op(vb, TP_OP_SUB, rows, side));
    tp_counted_loop across = tp_begin_for_range(vb, columns, side);
    tp_value column =
        tp_lower_binary(vb, TP_OP_MIN, across.index, tp_build_i64_op(vb, TP_OP_SUB, columns, side));
    transpose_block(vb, (matrix){build_cell_address(vb, to, column, row), to.stride},
                    (matrix){build_cell_address(vb, from, row, column), from.stride}, side);
    tp_end_loop(vb, across);
    tp_end_loop(vb, down);
}

static tp_func *build_transpose_function(tp_vector_builder *caller, const tp_type *pointer,
                                         uint32_t side) {
    const tp_type *number = tp_basic(caller->ctx, TP_INT64);
    tp_param params[] = {{pointer, "to", 0},   {number, "to_stride", 0},
                         {pointer, "from", 0}, {number, "from_stride", 0},
                         {number, "rows", 0},  {number, "columns", 0}};
    tp_vector_builder vb =
        tp_begin_kernel_function(caller->lowering, "transpose", params, TP_LENGTH(params));
    matrix to = {tp_build_arg(vb.b, 0), tp_build_arg(vb.b, 1)};
    matrix from = {tp_build_arg(vb.b, 2), tp_build_arg(vb.b, 3)};
    tp_value rows = tp_build_arg(vb.b, 4), columns = tp_build_arg(vb.b, 5);
    tp_value narrow =
        tp_build_i64_op(&vb, TP_OP_LESS, tp_lower_binary(&vb, TP_OP_MIN, rows, columns), side);
    for (int blocks = 0; blocks < 2; blocks++) {
        tp_block after = tp_begin_if(&vb, blocks ? tp_lower_unary(&vb, TP_OP_NOT, narrow) : narrow);
        transpose_blocks(&vb, to, from, rows, columns, blocks ? side : 1);
        tp_end_if(&vb, after);
    }
    return tp_end_kernel_function(&vb);
}

void tp_build_transposed_copy(tp_vector_builder *vb, tp_value to, int64_t to_stride, tp_value from,
                              int64_t from_stride, tp_value rows, tp_value columns,
                              int64_t min_side) {
    const tp_type *pointer = tp_type_of(vb->fn, to);
    int64_t side = tp_min(vb->lowering->target->vector_bytes / tp_size_of(tp_elem_of(pointer)),
                          MAX_BLOCK_SIDE);
    while (side > min_side)
        side /= 2;
    tp_build_call(vb->b, build_transpose_function(vb, pointer, (uint32_t)side),
                  TP_ARGS(to, tp_build_i64(vb, to_stride), from, tp_build_i64(vb, from_stride),
                          rows, columns));
}
