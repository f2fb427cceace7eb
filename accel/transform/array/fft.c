/* Rewrites the transforms that have no kernel, or no fast one, as other transforms and elementwise
 * ops: a large prime factor, or an odd real length, without a batch; and very few columns. */
#include "accel/transform/array/helpers.h"
#include "accel/transform/array/rewrite.h"

#include "ssa/array/fourier.h"

enum {
    MAX_BATCHED_PRIME = 1 << 16,      /* bounds a thread's buffer */
    MAX_GPU_PRIME = 31,               /* a thread holds a whole butterfly in registers */
    MAX_BATCHED_ODD_LENGTH = 1 << 17, /* bounds a thread's buffer */
    MAX_SCALAR_ODD_LENGTH = 256,      /* a longer signal is worth vectorizing by itself */
};

typedef struct expander {
    tp_arrays a;
    const tp_target *target;
    tp_fft_tables *tables;
    const tp_type *element_type;
} expander;

typedef struct complex_array {
    tp_value re, im;
} complex_array;

static tp_value build_transform(const expander *e, tp_value x, tp_fft_dimensions fft);

static complex_array split_parts(const expander *e, tp_value x) {
    return (complex_array){tp_build_range(e->a, x, 3, 0, 1), tp_build_range(e->a, x, 3, 1, 1)};
}

static tp_value join_parts(const expander *e, complex_array x) {
    return tp_build_concat(e->a, TP_ARGS(x.re, x.im), 3);
}

static tp_value reshape(const expander *e, tp_value x, tp_dims shape) {
    return tp_build_reshape(e->a, x, &shape);
}

static tp_value reverse_samples(const expander *e, tp_value x) {
    return tp_build_reverse(e->a, x, (tp_ints){(int64_t[]){1}, 1});
}

static tp_value pad_samples(const expander *e, tp_value x, int64_t low, int64_t length) {
    return tp_pad_dimension(e->a, x, 1, low, length, tp_build_float(e->a.b, e->element_type, 0));
}

/* The real parts of the factors, and then for each its imaginary part times (-1, 1). */
static const tp_blob *create_table(const expander *e, const tp_complex *factors, int64_t count,
                                   double scale, bool conjugates) {
    size_t size = (size_t)(3 * count * tp_size_of(e->element_type));
    void *table = tp_heap_alloc(&e->a.fn->ctx->heap, size, 1);
    for (int64_t i = 0; i < count; i++) {
        double im = factors[i].im * (conjugates ? -scale : scale);
        tp_set_table_element(e->element_type, table, i, factors[i].re * scale);
        tp_set_table_element(e->element_type, table, count + i, -im);
        tp_set_table_element(e->element_type, table, 2 * count + i, im);
    }
    return tp_module_adopt_blob(e->a.fn->module, table, size);
}

/* Multiplies each signal by a table of as many factors. The parts stay interleaved, so that this is
 * one loop nest. */
static tp_value multiply_by_table(const expander *e, tp_value x, const tp_blob *table) {
    tp_builder *b = e->a.b;
    tp_dims shape = tp_value_shape(e->a, x);
    const tp_type *type = tp_shaped(e->a.fn->ctx, e->element_type, &(tp_dims){2, {3, shape.at[1]}});
    tp_value data = tp_build(b, TP_OP_CONST_DATA, type, NULL, 0, (tp_aux){.blob = table});
    tp_value re = reshape(e, tp_build_range(e->a, data, 0, 0, 1), (tp_dims){1, {shape.at[1]}});
    re = tp_build_broadcast(e->a, re, &shape, (tp_ints){(int64_t[]){1}, 1});
    tp_value im = tp_build_range(e->a, data, 0, 1, 2);
    im = tp_build_broadcast(e->a, im, &shape, (tp_ints){(int64_t[]){3, 1}, 2});
    tp_value exchanged = tp_build_reverse(e->a, x, (tp_ints){(int64_t[]){3}, 1});
    return tp_build_ternary(b, TP_OP_MUL_ADD, x, re, tp_build_binary(b, TP_OP_MUL, exchanged, im));
}

/* The chirp and the filter that transforms of one length and direction share; NULL at first. */
static const tp_blob **find_tables(const expander *e, tp_fft_dimensions fft) {
    int64_t key[] = {fft.is_inverse, fft.length, tp_size_of(e->element_type)};
    tp_map_entry *entry = tp_map_entry_for(&e->tables->map, e->tables->arena, key, sizeof key);
    if (!entry->pointer)
        entry->pointer = TP_NEW(e->tables->arena, const tp_blob *, 2);
    return entry->pointer;
}

/* The inverse takes the conjugates of the tables, and has its scale in the filter. */
static tp_value convolve_with_chirp(const expander *e, tp_value x, tp_fft_dimensions fft) {
    const tp_blob **tables = find_tables(e, fft);
    if (!tables[0]) {
        TP_SCRATCH(scratch, &e->a.fn->ctx->heap);
        tp_chirp chirp = tp_compute_chirp(&scratch, fft.length);
        double scale = fft.is_inverse ? 1 / (double)fft.length : 1;
        tables[0] = create_table(e, chirp.factors, fft.length, 1, fft.is_inverse);
        tables[1] = create_table(e, chirp.filter, chirp.length, scale, fft.is_inverse);
    }
    tp_fft_dimensions padded = {fft.outer, tp_choose_convolution_length(fft.length),
                                .inner = fft.inner};
    x = pad_samples(e, multiply_by_table(e, x, tables[0]), 0, padded.length);
    x = multiply_by_table(e, build_transform(e, x, padded), tables[1]);
    padded.is_inverse = true;
    x = tp_build_range(e->a, build_transform(e, x, padded), 1, 0, fft.length);
    return multiply_by_table(e, x, tables[0]);
}

static tp_value transform_real_as_complex(const expander *e, tp_value x, tp_fft_dimensions fft) {
    tp_fft_dimensions whole = {fft.outer, fft.length, 1, .is_inverse = fft.is_inverse};
    int64_t term_count = fft.length / 2 + 1, mirrored_count = fft.length - term_count;
    if (!fft.is_inverse) {
        x = reshape(e, x, (tp_dims){4, {fft.outer, fft.length, 1, 1}});
        x = join_parts(e, (complex_array){x, tp_build_filled_like(e->a, x, 0)});
        return tp_build_range(e->a, build_transform(e, x, whole), 1, 0, term_count);
    }
    complex_array z = split_parts(e, x),
                  paired = split_parts(e, tp_build_range(e->a, x, 1, 1, mirrored_count));
    z.re = tp_build_concat(e->a, TP_ARGS(z.re, reverse_samples(e, paired.re)), 1);
    z.im = pad_samples(e, paired.im, 1, term_count);
    paired.im = tp_build_unary(e->a.b, TP_OP_NEG, reverse_samples(e, paired.im));
    z.im = tp_build_concat(e->a, TP_ARGS(z.im, paired.im), 1);
    x = build_transform(e, join_parts(e, z), whole);
    return reshape(e, split_parts(e, x).re, tp_get_fft_shape(fft, false));
}

/* Too few columns to fill a vector become rows. */
static tp_value transform_as_rows(const expander *e, tp_value x, tp_fft_dimensions fft) {
    static const int64_t order[] = {0, 2, 1, 3};
    tp_fft_dimensions rows = {fft.outer * fft.inner, fft.length, 1, .is_inverse = fft.is_inverse};
    x = reshape(e, tp_build_transpose(e->a, x, (tp_ints){order, 4}), tp_get_fft_shape(rows, false));
    x = reshape(e, build_transform(e, x, rows),
                (tp_dims){4, {fft.outer, fft.inner, fft.length, 2}});
    return tp_build_transpose(e->a, x, (tp_ints){order, 4});
}

/* A CPU kernel convolves only with a signal in each lane, so it needs about as many signals. The
 * other factors of the length provide some. */
static bool needs_array_convolution(const expander *e, tp_fft_dimensions fft, int64_t lanes) {
    int64_t prime = tp_find_largest_prime_factor(fft.length);
    if (tp_target_is_gpu(e->target))
        return prime > MAX_GPU_PRIME;
    int64_t signal_count = fft.inner > 1 ? fft.inner : tp_max(fft.outer, fft.length / prime);
    return prime > TP_MAX_FFT_PRIME && (4 * signal_count <= lanes || prime > MAX_BATCHED_PRIME);
}

/* An odd length cannot be split into stages. */
static bool has_real_kernel(const expander *e, tp_fft_dimensions fft, int64_t lanes) {
    bool is_gpu = tp_target_is_gpu(e->target);
    if (fft.length % 2)
        return !is_gpu && fft.length <= (4 * fft.outer > lanes ? MAX_BATCHED_ODD_LENGTH
                                                               : MAX_SCALAR_ODD_LENGTH);
    fft.length /= 2;
    return !(is_gpu && fft.length == 1) && !needs_array_convolution(e, fft, lanes);
}

/* Returns none if the transform has a kernel as it is. */
static tp_value expand_transform(const expander *e, tp_value x, tp_fft_dimensions fft) {
    bool is_gpu = tp_target_is_gpu(e->target);
    int64_t lanes = e->target->vector_bytes / tp_size_of(e->element_type);
    if (fft.is_real)
        return has_real_kernel(e, fft, lanes) ? TP_NO_VALUE : transform_real_as_complex(e, x, fft);
    if (fft.length == 1)
        return x;
    if (!is_gpu && fft.inner > 1 && 4 * fft.inner <= lanes)
        return transform_as_rows(e, x, fft);
    return needs_array_convolution(e, fft, lanes) ? convolve_with_chirp(e, x, fft) : TP_NO_VALUE;
}

static tp_value build_transform(const expander *e, tp_value x, tp_fft_dimensions fft) {
    tp_value expanded = x.id ? expand_transform(e, x, fft) : x;
    return expanded.id ? expanded : tp_build_fft(e->a, x, fft);
}

tp_value tp_expand_fft(tp_arrays a, const tp_node *fft, const tp_target *target,
                       tp_fft_tables *tables) {
    expander e = {a, target, tables, tp_leaf_of(fft->type)};
    return expand_transform(&e, fft->args[0], tp_get_fft_dimensions(a.fn, fft));
}
