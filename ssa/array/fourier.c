/* Fourier transforms in double precision: the meaning of the Fft op, and the tables of its kernels.
 */
#include "ssa/array/fourier.h"
#include "ssa/array/eval.h"

#include <math.h>

tp_complex tp_compute_unit_root(int64_t k, int64_t n) {
    k %= n;
    int64_t quadrant = (8 * k + n) / (2 * n);
    double angle = M_PI_2 * (double)(4 * k - quadrant * n) / (double)n;
    double c = cos(angle), s = sin(angle);
    return (tp_complex[]){{c, -s}, {-s, -c}, {-c, s}, {s, c}}[quadrant % 4];
}

const tp_blob *tp_create_complex_table(tp_module *module, const tp_type *element_type,
                                       const tp_complex *numbers, int64_t count, double scale) {
    size_t size = (size_t)(2 * count * tp_size_of(element_type));
    void *table = tp_heap_alloc(&module->ctx->heap, size, 1);
    for (int64_t i = 0; i < count; i++) {
        tp_set_table_element(element_type, table, 2 * i, numbers[i].re * scale);
        tp_set_table_element(element_type, table, 2 * i + 1, numbers[i].im * scale);
    }
    return tp_module_adopt_blob(module, table, size);
}

int64_t tp_find_largest_prime_factor(int64_t n) {
    for (int64_t p = 2; p * p <= n;)
        if (n % p)
            p++;
        else
            n /= p;
    return n;
}

static tp_complex multiply(tp_complex a, tp_complex b) {
    return (tp_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

static tp_complex conjugate(tp_complex a) {
    return (tp_complex){a.re, -a.im};
}

static tp_complex *compute_unit_roots(tp_arena *arena, int64_t n) {
    tp_complex *roots = tp_arena_take(arena, (size_t)n, sizeof *roots);
    for (int64_t k = 0; k < n; k++)
        roots[k] = 2 * k <= n ? tp_compute_unit_root(k, n) : conjugate(roots[n - k]);
    return roots;
}

/* Decimation in time, for an n without large prime factors. The samples are `stride` apart in
 * `from`, and so are the n-th roots of unity in `roots`. */
static void transform_smooth(tp_complex *to, const tp_complex *from, const tp_complex *roots,
                             int64_t n, int64_t stride) {
    if (n == 1) {
        *to = *from;
        return;
    }
    int64_t radix = 2;
    while (n % radix)
        radix++;
    int64_t m = n / radix;
    for (int64_t a = 0; a < radix; a++)
        transform_smooth(to + a * m, from + a * stride, roots, m, stride * radix);
    tp_complex terms[TP_MAX_FFT_PRIME];
    for (int64_t j = 0; j < m; j++) {
        for (int64_t a = 0; a < radix; a++)
            terms[a] = a ? multiply(to[j + a * m], roots[a * j * stride]) : to[j];
        for (int64_t k = 0; k < radix; k++) {
            tp_complex sum = terms[0];
            for (int64_t a = 1, power = k; a < radix; a++) {
                tp_complex term = multiply(terms[a], roots[power * m * stride]);
                sum = (tp_complex){sum.re + term.re, sum.im + term.im};
                power += power + k < radix ? k : k - radix;
            }
            to[j + k * m] = sum;
        }
    }
}

int64_t tp_choose_convolution_length(int64_t n) {
    int64_t unit = 1;
    while (10 * unit < 2 * n - 1)
        unit *= 2;
    return (2 * n - 2) / unit * unit + unit;
}

tp_chirp tp_compute_chirp(tp_arena *arena, int64_t n) {
    int64_t length = tp_choose_convolution_length(n);
    tp_chirp chirp = {TP_NEW(arena, tp_complex, n), length, TP_NEW(arena, tp_complex, length)};
    TP_SCRATCH(scratch, arena->heap);
    tp_complex *taps = TP_NEW(&scratch, tp_complex, length);
    for (int64_t j = 0; j < n; j++) {
        chirp.factors[j] = tp_compute_unit_root(j * j, 2 * n);
        taps[j] = taps[(length - j) % length] = conjugate(chirp.factors[j]);
    }
    transform_smooth(chirp.filter, taps, compute_unit_roots(&scratch, length), length, 1);
    return chirp;
}

/* The tables and buffers of forward transforms of one length. */
typedef struct transformer {
    int64_t length;
    tp_chirp chirp; /* empty unless the length has a large prime factor */
    const tp_complex *roots;
    tp_complex *signal, *spectrum;
} transformer;

static transformer create_transformer(tp_arena *arena, int64_t length) {
    transformer t = {.length = length};
    if (tp_find_largest_prime_factor(length) > TP_MAX_FFT_PRIME)
        t.chirp = tp_compute_chirp(arena, length);
    int64_t capacity = t.chirp.length ?: length;
    t.roots = compute_unit_roots(arena, capacity);
    t.signal = TP_NEW(arena, tp_complex, capacity);
    t.spectrum = TP_NEW(arena, tp_complex, capacity);
    return t;
}

static void transform_signal(const transformer *t) {
    int64_t n = t->length, m = t->chirp.length;
    for (int64_t j = 0; j < m; j++)
        t->signal[j] = j < n ? multiply(t->signal[j], t->chirp.factors[j]) : (tp_complex){};
    transform_smooth(t->spectrum, t->signal, t->roots, m ?: n, 1);
    if (!m)
        return;
    for (int64_t k = 0; k < m; k++)
        t->signal[k] = conjugate(multiply(t->spectrum[k], t->chirp.filter[k]));
    transform_smooth(t->spectrum, t->signal, t->roots, m, 1);
    for (int64_t k = 0; k < n; k++) {
        tp_complex sum = multiply(conjugate(t->spectrum[k]), t->chirp.factors[k]);
        t->spectrum[k] = (tp_complex){sum.re / (double)m, sum.im / (double)m};
    }
}

static tp_complex load_sample(const tp_array_view *array, int64_t offset) {
    double re = tp_float_value(array->kind, tp_element_get(array, offset));
    return (tp_complex){re, array->shape.rank == 2
                                ? 0
                                : tp_float_value(array->kind, tp_element_get(array, offset + 1))};
}

static void store_sample(const tp_array_view *array, int64_t offset, tp_complex sample) {
    tp_element_set(array, offset, tp_float_bits(array->kind, sample.re));
    if (array->shape.rank > 2)
        tp_element_set(array, offset + 1, tp_float_bits(array->kind, sample.im));
}

/* The inverse is the forward transform between two conjugations. */
void tp_eval_fft(const tp_evaluation *e, tp_fft_dimensions fft) {
    const tp_array_view *source = e->args, *target = e->results;
    transformer t = create_transformer(e->scratch, fft.length);
    int64_t n = fft.length;
    for (int64_t i = 0; i < fft.outer * fft.inner; i++) {
        int64_t row = i / fft.inner, column = 2 * (i % fft.inner);
        for (int64_t j = 0; j < n; j++) {
            bool is_mirrored = j >= source->shape.at[1];
            tp_complex x =
                load_sample(source, row * source->strides.at[0] + column +
                                        (is_mirrored ? n - j : j) * source->strides.at[1]);
            x.im = fft.is_real && (!j || 2 * j == n) ? 0 : x.im;
            t.signal[j] = fft.is_inverse && !is_mirrored ? conjugate(x) : x;
        }
        transform_signal(&t);
        for (int64_t k = 0; k < target->shape.at[1]; k++) {
            tp_complex x = t.spectrum[k];
            store_sample(target, row * target->strides.at[0] + column + k * target->strides.at[1],
                         fft.is_inverse ? (tp_complex){x.re / (double)n, -x.im / (double)n} : x);
        }
    }
}
