/* Transforms of a few points in registers, and their tables. A butterfly is derived from the
 * factors of its radix. */
#include "accel/codegen/fft/fft.h"

#include <math.h>

enum {
    MIN_SUM_BLOCK_LENGTH = 4,
    MAX_JAMMED_RESULTS = 2, /* of a large prime, which share each load of a point */
};

static tp_value multiply_add(tp_vector_builder *vb, tp_value x, tp_value y, tp_value sum) {
    return sum.id ? tp_lower_ternary(vb, TP_OP_MUL_ADD, x, y, sum)
                  : tp_lower_binary(vb, TP_OP_MUL, x, y);
}

static tp_complex_value combine(tp_vector_builder *vb, tp_op add_or_sub, tp_complex_value x,
                                tp_complex_value y) {
    tp_value re = tp_lower_binary(vb, add_or_sub, x.re, y.re);
    return (tp_complex_value){re, tp_lower_binary(vb, add_or_sub, x.im, y.im)};
}

tp_complex_value tp_multiply_complex(tp_vector_builder *vb, tp_complex_value x,
                                     tp_complex_value y) {
    uint32_t lanes = tp_count_lanes(vb, x.re);
    y.re = tp_splat_lanes(vb, y.re, lanes);
    y.im = tp_splat_lanes(vb, y.im, lanes);
    tp_value re = tp_lower_binary(vb, TP_OP_MUL, x.re, y.re);
    tp_value im = tp_lower_binary(vb, TP_OP_MUL, x.im, y.re);
    re = multiply_add(vb, tp_lower_unary(vb, TP_OP_NEG, x.im), y.im, re);
    return (tp_complex_value){re, multiply_add(vb, x.re, y.im, im)};
}

/* sum + factor * x, for a real factor. The parts of `sum` may be none. */
static tp_complex_value add_scaled(tp_vector_builder *vb, tp_complex_value sum, tp_complex_value x,
                                   tp_value factor) {
    sum.re = multiply_add(vb, x.re, factor, sum.re);
    return (tp_complex_value){sum.re, multiply_add(vb, x.im, factor, sum.im)};
}

tp_complex_value tp_scale_complex(tp_vector_builder *vb, tp_complex_value x, double scale) {
    return scale == 1
               ? x
               : add_scaled(vb, (tp_complex_value){}, x, tp_build_float_like(vb, x.re, scale));
}

static tp_complex_value build_unit_root(tp_vector_builder *vb, tp_value like, int64_t k,
                                        int64_t n) {
    tp_complex root = tp_compute_unit_root(k, n);
    tp_value re = tp_build_float_like(vb, like, root.re);
    return (tp_complex_value){re, tp_build_float_like(vb, like, root.im)};
}

static tp_complex_value rotate(tp_vector_builder *vb, tp_complex_value x, int64_t k, int64_t n) {
    if (4 * k == n)
        return (tp_complex_value){x.im, tp_lower_unary(vb, TP_OP_NEG, x.re)};
    return k ? tp_multiply_complex(vb, x, build_unit_root(vb, x.re, k, n)) : x;
}

/* x + i y, and x - i y. */
static void add_rotated(tp_vector_builder *vb, tp_complex_value x, tp_complex_value y,
                        tp_complex_value *sum, tp_complex_value *difference) {
    sum->re = tp_lower_binary(vb, TP_OP_SUB, x.re, y.im);
    sum->im = tp_lower_binary(vb, TP_OP_ADD, x.im, y.re);
    difference->re = tp_lower_binary(vb, TP_OP_ADD, x.re, y.im);
    difference->im = tp_lower_binary(vb, TP_OP_SUB, x.im, y.re);
}

/* (x, y) becomes (x + y, x - y). */
static void transform_pair(tp_vector_builder *vb, tp_complex_value *x, tp_complex_value *y) {
    tp_complex_value sum = combine(vb, TP_OP_ADD, *x, *y);
    *y = combine(vb, TP_OP_SUB, *x, *y);
    *x = sum;
}

/* An odd transform pairs point j with point n - j. Their sums meet only cosines, and their
 * differences only sines. Returns result 0. */
static tp_complex_value pair_mirrored_points(tp_vector_builder *vb, tp_complex_value *x,
                                             int64_t n) {
    tp_complex_value total = x[0];
    for (int64_t j = 1; 2 * j < n; j++) {
        transform_pair(vb, &x[j], &x[n - j]);
        total = combine(vb, TP_OP_ADD, total, x[j]);
    }
    return total;
}

/* The sums from which results k and n - k of an odd transform follow. */
typedef struct paired_sums {
    int64_t k;
    tp_value roots; /* row k of the twiddle table; none if `k` is constant */
    tp_complex_value cosines, sines;
} paired_sums;

/* Adding in blocks keeps the rounding error of a large prime near that of a small one. */
static void sum_paired_points(tp_vector_builder *vb, const tp_complex_value *x, int64_t n,
                              paired_sums *sums, uint32_t count) {
    int64_t block_length = tp_max(MIN_SUM_BLOCK_LENGTH, (int64_t)sqrt((double)n / 2));
    for (int64_t first = 1; 2 * first < n; first += block_length) {
        tp_complex_value cosines[MAX_JAMMED_RESULTS] = {}, sines[MAX_JAMMED_RESULTS] = {};
        for (uint32_t i = 0; i < count && first == 1; i++)
            cosines[i] = x[0];
        for (int64_t j = first; j < first + block_length && 2 * j < n; j++) {
            for (uint32_t i = 0; i < count; i++) {
                tp_complex_value root = sums[i].roots.id
                                            ? tp_load_complex(vb, sums[i].roots, TP_NO_VALUE, j)
                                            : build_unit_root(vb, x->re, j * sums[i].k, n);
                cosines[i] = add_scaled(vb, cosines[i], x[j], root.re);
                sines[i] = add_scaled(vb, sines[i], x[n - j], root.im);
            }
        }
        for (uint32_t i = 0; i < count; i++) {
            sums[i].cosines =
                first == 1 ? cosines[i] : combine(vb, TP_OP_ADD, sums[i].cosines, cosines[i]);
            sums[i].sines = first == 1 ? sines[i] : combine(vb, TP_OP_ADD, sums[i].sines, sines[i]);
        }
    }
}

/* Transforms `x` in place, for an n of 1, 2, 4 or any odd number. */
static void transform_points(tp_vector_builder *vb, tp_complex_value *x, int64_t n) {
    if (n == 2) {
        transform_pair(vb, &x[0], &x[1]);
    } else if (n == 4) {
        transform_pair(vb, &x[0], &x[2]);
        transform_pair(vb, &x[1], &x[3]);
        tp_complex_value even = x[2];
        x[2] = x[1];
        transform_pair(vb, &x[0], &x[2]);
        add_rotated(vb, even, x[3], &x[3], &x[1]);
    } else {
        tp_complex_value results[TP_MAX_FFT_PRIME] = {pair_mirrored_points(vb, x, n)};
        for (int64_t k = 1; 2 * k < n; k++) {
            paired_sums sums = {.k = k};
            sum_paired_points(vb, x, n, &sums, 1);
            add_rotated(vb, sums.cosines, sums.sines, &results[k], &results[n - k]);
        }
        memcpy(x, results, (size_t)n * sizeof *x);
    }
}

/* Unrolled, a large prime would take code quadratic in its size. */
static void build_prime_loop(tp_vector_builder *vb, int64_t n, const tp_butterfly_ports *ports) {
    tp_complex_value x[TP_MAX_FFT_PRIME] = {ports->load(ports->state, 0)}, own, mirrored;
    for (int64_t j = 1; j < n; j++)
        x[j] = ports->load(ports->state, j);
    ports->store(ports->state, tp_build_i64(vb, 0), pair_mirrored_points(vb, x, n));
    const tp_type *element_type = tp_get_element_type(vb, x->re);
    int64_t side = n / 2 + 1;
    tp_value table = tp_build_table_address(
        vb, element_type, tp_create_twiddle_table(vb, element_type, side, side, n));
    uint32_t count = vb->lowering->target->vector_register_count > 16 ? MAX_JAMMED_RESULTS : 1;
    tp_value one = tp_build_i64(vb, 1), end = tp_build_i64(vb, side), indices[MAX_JAMMED_RESULTS];
    tp_counted_loop k = tp_begin_for(vb, one, end, tp_build_i64(vb, count));
    paired_sums sums[MAX_JAMMED_RESULTS] = {};
    for (uint32_t i = 0; i < count; i++) {
        indices[i] =
            tp_build_i64_op(vb, TP_OP_MIN, tp_build_i64_op(vb, TP_OP_ADD, k.index, i), side - 1);
        sums[i].roots =
            tp_build_element_address(vb, table, tp_scale_i64(vb, indices[i], 2 * side), 0);
    }
    sum_paired_points(vb, x, n, sums, count);
    for (uint32_t i = 0; i < count; i++) {
        add_rotated(vb, sums[i].cosines, sums[i].sines, &own, &mirrored);
        ports->store(ports->state, indices[i], own);
        ports->store(ports->state, tp_lower_binary(vb, TP_OP_SUB, tp_build_i64(vb, n), indices[i]),
                     mirrored);
    }
    tp_end_loop(vb, k);
}

/* A radix is a matrix of `height` by `width` points, which is transformed along its columns and
 * then its rows. If the two are coprime, permuting the points replaces the twiddle factors in
 * between (Good and Thomas). */
void tp_build_butterfly(tp_vector_builder *vb, int64_t radix, const tp_butterfly_ports *ports) {
    if (radix > TP_MAX_UNROLLED_RADIX && !tp_target_is_gpu(vb->lowering->target)) {
        build_prime_loop(vb, radix, ports);
        return;
    }
    int64_t height = radix % 4 == 0   ? 4
                     : radix % 2 == 0 ? 2
                     : radix % 3 == 0 ? 3
                                      : radix,
            width = radix / height;
    bool is_coprime = height == 3 ? width % 3 : width % 2;
    tp_complex_value matrix[TP_MAX_FFT_PRIME], line[TP_MAX_FFT_PRIME];
    for (int64_t column = 0; column < width; column++) {
        for (int64_t row = 0; row < height; row++)
            line[row] = ports->load(ports->state,
                                    (row * width + column * (is_coprime ? height : 1)) % radix);
        transform_points(vb, line, height);
        for (int64_t row = 0; row < height; row++)
            matrix[row * width + column] =
                rotate(vb, line[row], is_coprime ? 0 : row * column, radix);
    }
    for (int64_t row = 0; row < height; row++) {
        transform_points(vb, matrix + row * width, width);
        for (int64_t k = row; k < radix; k += height)
            ports->store(ports->state, tp_build_i64(vb, k),
                         matrix[row * width + (is_coprime ? k % width : k / height)]);
    }
}

const tp_blob *tp_create_twiddle_table(tp_vector_builder *vb, const tp_type *element_type,
                                       int64_t row_count, int64_t column_count, int64_t order) {
    int64_t count = row_count * column_count;
    TP_SCRATCH(scratch, &vb->ctx->heap);
    tp_complex *roots = TP_NEW(&scratch, tp_complex, count);
    for (int64_t i = 0; i < count; i++)
        roots[i] = tp_compute_unit_root(i / column_count * (i % column_count), order);
    return tp_create_complex_table(vb->fn->module, element_type, roots, count, 1);
}

tp_value tp_build_table_address(tp_vector_builder *vb, const tp_type *element_type,
                                const tp_blob *table) {
    return tp_build(vb->b, TP_OP_DATA_ADDR, tp_type_pointer(vb->ctx, element_type), NULL, 0,
                    (tp_aux){.blob = table});
}

tp_value tp_build_complex_table(tp_vector_builder *vb, const tp_type *element_type,
                                const tp_complex *numbers, int64_t count, double scale) {
    return tp_build_table_address(
        vb, element_type,
        tp_create_complex_table(vb->fn->module, element_type, numbers, count, scale));
}

tp_complex_value tp_load_complex(tp_vector_builder *vb, tp_value pairs, tp_value index,
                                 int64_t constant_index) {
    const tp_type *element_type = tp_elem_of(tp_type_of(vb->fn, pairs));
    tp_value parts[2];
    for (int i = 0; i < 2; i++)
        parts[i] = tp_build_load(vb->b, element_type,
                                 tp_build_element_address(vb, pairs, tp_scale_i64(vb, index, 2),
                                                          2 * constant_index + i));
    return (tp_complex_value){parts[0], parts[1]};
}

void tp_store_complex(tp_vector_builder *vb, tp_value pairs, tp_value index, int64_t constant_index,
                      tp_complex_value x) {
    for (int i = 0; i < 2; i++)
        tp_build_store(
            vb->b,
            tp_build_element_address(vb, pairs, tp_scale_i64(vb, index, 2), 2 * constant_index + i),
            i ? x.im : x.re);
}
