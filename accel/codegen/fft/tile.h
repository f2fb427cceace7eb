/* One tile of an Fft stage on a CPU. Each lane has a signal, so the butterflies need no shuffle and
 * their twiddle factors are scalars. The tile works in a buffer of points, each a vector of real
 * parts and then one of imaginary parts. */
#ifndef TP_CODEGEN_FFT_TILE_H
#define TP_CODEGEN_FFT_TILE_H

#include "accel/codegen/fft/fft.h"

typedef struct tp_fft_tile {
    tp_vector_builder *vb;
    const tp_fft_stage *stage;
    const tp_type *element_type;
    uint32_t lanes, signal_count;
    int64_t block_length, block_stride; /* of the blocks that the first pass leaves, in points */
    /* Whether the signals are adjacent in memory, as opposed to their samples. */
    bool reads_columns, writes_columns;
    tp_value source, target, buffer;
    tp_value stage_twiddles; /* a point for each frequency, or none in the last stage */
} tp_fft_tile;

/* layout.c */

/* The signal in a lane. The order is that of the cheapest shuffles. */
uint32_t tp_get_lane_signal(const tp_fft_tile *t, uint32_t lane);

/* The address of point `index` * `step` from `points`. */
tp_value tp_locate_point(const tp_fft_tile *t, tp_value points, tp_value index, int64_t step);
tp_complex_value tp_load_point(const tp_fft_tile *t, tp_value points, int64_t index);
void tp_store_point(const tp_fft_tile *t, tp_value address, tp_complex_value point);

/* Where point `index` is in the buffer, while the points are in their natural order. */
tp_value tp_locate_sample(const tp_fft_tile *t, tp_value index);

/* Where point `index` + `constant_index` is. `positions` is a table of offsets by index, or none
 * for the natural order. */
tp_value tp_locate_in_buffer(const tp_fft_tile *t, tp_value positions, tp_value index,
                             int64_t constant_index);

/* A sample for each signal, from adjacent ones in memory, which may be in the reverse order. */
tp_complex_value tp_load_fft_samples(const tp_fft_tile *t, tp_value address, bool is_reversed);
void tp_store_fft_samples(const tp_fft_tile *t, tp_value address, bool is_reversed,
                          tp_complex_value point);

/* Sample `first` + `index` * `step` of each signal of the source or target. */
tp_complex_value tp_load_fft_columns(const tp_fft_tile *t, tp_value first, tp_value index,
                                     int64_t step);
void tp_store_fft_columns(const tp_fft_tile *t, tp_value first, tp_value index, int64_t step,
                          tp_complex_value point);

/* Transposes the source's rows into the buffer, or the buffer into the target's. */
void tp_load_fft_rows(const tp_fft_tile *t);
void tp_store_fft_rows(const tp_fft_tile *t, tp_value positions);

/* passes.c */

/* Transforms the complex signals. They come from the source if that has columns and otherwise from
 * the buffer, and go likewise to the target or the buffer. */
void tp_build_fft_passes(const tp_fft_tile *t);

/* The `positions` of the spectrum that the passes leave in the buffer. */
tp_value tp_build_spectrum_positions(const tp_fft_tile *t);

/* real.c */

/* Converts in place between the half spectrum of real signals and what the passes transform. */
void tp_convert_buffered_spectrum(const tp_fft_tile *t, tp_value positions);

/* The whole of a tile of a stage that only converts. */
void tp_convert_row_spectrum(const tp_fft_tile *tile, tp_value tile_index);

#endif
