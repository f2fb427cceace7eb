/* The plan of an Fft: its stages, each of which is a kernel, and their radices. */
#ifndef TP_SCHEDULE_FFT_H
#define TP_SCHEDULE_FFT_H

#include "accel/target/arithmetic.h"
#include "accel/target/target.h"
#include "ssa/array/fourier.h"

enum {
    TP_MAX_FFT_FACTORS = 28,
    TP_MAX_UNROLLED_RADIX = 16,
    TP_FFT_CONVERSION_TILE = 512, /* pairs of terms */
};

/* One step of Stockham's algorithm on complex samples:
 *
 *     target[o, j, k, i] = scale * w^(j k) * (the transform of source[o, :, j, i])[k]
 *
 * where k < length, j < remaining, i < inner, and w is the root of unity of order
 * length * remaining. On a CPU a tile is `lanes` signals, one in each lane. */
typedef struct tp_fft_stage {
    const tp_type *element_type;
    int64_t outer, length, remaining, inner;
    double scale;
    bool is_inverse;
    /* The stage is a whole real transform. It packs an even length as half as many complex samples,
     * and its radices multiply to that. */
    bool is_real;
    /* It only converts between the half spectrum and that of the packed samples, which other stages
     * transform. Its lanes are along the spectrum. */
    bool only_converts;
    /* If not 0, the transform is Bluestein's convolution, and the radices multiply to this. */
    int64_t convolution_length;
    /* In bytes: each access to the source, or the target, prefetches so far ahead. 0 for none. */
    int64_t prefetch_distances[2];
    uint32_t lanes, radix_count;
    int64_t radices[TP_MAX_FFT_FACTORS];
} tp_fft_stage;

/* The lanes run along the last of o, j and i that is longer than 1. */
static inline int64_t tp_count_lane_signals(const tp_fft_stage *stage) {
    if (stage->only_converts)
        return stage->length / 4;
    return stage->inner > 1 ? stage->inner : stage->remaining > 1 ? stage->remaining : stage->outer;
}

/* The tiles along that dimension. */
static inline int64_t tp_count_fft_tiles(const tp_fft_stage *stage) {
    int64_t count = tp_count_lane_signals(stage);
    return stage->only_converts ? tp_max(count / TP_FFT_CONVERSION_TILE, 1)
                                : tp_ceil_divide(count, stage->lanes);
}

/* The complex samples of one signal, as its butterflies see it. */
static inline int64_t tp_count_fft_points(const tp_fft_stage *stage) {
    return stage->is_real && stage->length % 2 == 0 ? stage->length / 2 : stage->length;
}

static inline int64_t tp_count_fft_tile_samples(const tp_fft_stage *stage) {
    return tp_count_fft_points(stage) * (stage->only_converts ? 1 : stage->lanes) /
           (stage->only_converts ? tp_count_fft_tiles(stage) : 1);
}

static inline int64_t tp_count_fft_buffer_points(const tp_fft_stage *stage) {
    return stage->convolution_length ?: tp_count_fft_points(stage);
}

/* Returns the number of stages. For a GPU the length must have only small prime factors, and that
 * of a real transform must be even and above 2. */
uint32_t tp_plan_fft_stages(const tp_target *target, const tp_type *element_type,
                            tp_fft_dimensions fft, tp_fft_stage stages[TP_MAX_FFT_FACTORS]);

/* The vector instructions of one tile. */
double tp_estimate_fft_tile_cost(const tp_fft_stage *stage);

/* A tile's buffer has a gap after each block of the first pass, and a last point of its own. */
static inline int64_t tp_count_fft_buffer_bytes(const tp_fft_stage *stage) {
    return stage->only_converts ? 0
                                : (tp_count_fft_buffer_points(stage) + stage->radices[0] + 1) * 2 *
                                      stage->lanes * tp_size_of(stage->element_type);
}

#endif
