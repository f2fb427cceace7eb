/* What every implementation of the Fft op shares: tables in double precision.
 */
#ifndef TP_SSA_ARRAY_FOURIER_H
#define TP_SSA_ARRAY_FOURIER_H

#include "ssa/core/fft_shape.h"

/* A larger prime factor has no butterfly; its transform becomes a convolution. */
enum { TP_MAX_FFT_PRIME = 109 };

typedef struct tp_complex {
    double re, im;
} tp_complex;

/* e^(-2 pi i k/n), for k >= 0. It is exact on the axes. */
tp_complex tp_compute_unit_root(int64_t k, int64_t n);

int64_t tp_find_largest_prime_factor(int64_t n);

/* Bluestein's algorithm: with the chirp c[j] = e^(-pi i j^2/n), the transform of x is
 * c * convolution(c * x, conj c). */
typedef struct tp_chirp {
    tp_complex *factors; /* the n values of c */
    int64_t length;      /* of the circular convolution; its prime factors are small */
    tp_complex *filter;  /* the spectrum of conj c, wrapped to `length` */
} tp_chirp;

int64_t tp_choose_convolution_length(int64_t n);
tp_chirp tp_compute_chirp(tp_arena *arena, int64_t n);

/* Rounds `value` into element `index` of a table of float32 or float64. */
static inline void tp_set_table_element(const tp_type *element_type, void *table, int64_t index,
                                        double value) {
    if (tp_size_of(element_type) == sizeof(float))
        ((float *)table)[index] = (float)value;
    else
        ((double *)table)[index] = value;
}

/* The numbers times `scale`, as pairs of float32 or float64. */
const tp_blob *tp_create_complex_table(tp_module *module, const tp_type *element_type,
                                       const tp_complex *numbers, int64_t count, double scale);

#endif
