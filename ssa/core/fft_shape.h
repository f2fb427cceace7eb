/* The dimensions of an Fft op. */
#ifndef TP_SSA_CORE_FFT_SHAPE_H
#define TP_SSA_CORE_FFT_SHAPE_H

#include "ssa/core/ir.h"
#include "ssa/core/shape.h"

/* Of a front end's transform. The op allows the longer ones of its convolution. */
enum { TP_MAX_FFT_LENGTH = 1 << 26 };

/* An Fft transforms outer * inner signals. `length` counts the samples of one, even if only half of
 * its spectrum is stored. */
typedef struct tp_fft_dimensions {
    int64_t outer, length, inner;
    bool is_inverse, is_real;
} tp_fft_dimensions;

static inline tp_fft_dimensions tp_get_fft_dimensions(const tp_func *fn, const tp_node *node) {
    bool is_inverse = node->aux.number;
    tp_dims signals = tp_shape_of(is_inverse ? node->type : tp_type_of(fn, node->args[0]));
    bool is_real = signals.rank == 2;
    return (tp_fft_dimensions){signals.at[0], signals.at[1], is_real ? 1 : signals.at[2],
                               is_inverse, is_real};
}

/* The shape of the Fft's signals, or of their spectra. */
static inline tp_dims tp_get_fft_shape(tp_fft_dimensions fft, bool is_spectrum) {
    if (fft.is_real && !is_spectrum)
        return (tp_dims){2, {fft.outer, fft.length}};
    return (tp_dims){4, {fft.outer, fft.is_real ? fft.length / 2 + 1 : fft.length, fft.inner, 2}};
}

#endif
