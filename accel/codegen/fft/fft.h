/* Generating the stages of an Fft. */
#ifndef TP_CODEGEN_FFT_H
#define TP_CODEGEN_FFT_H

#include "accel/codegen/vector/builder.h"
#include "accel/schedule/fft.h"

/* The parts are scalars, or vectors with a signal in each lane. */
typedef struct tp_complex_value {
    tp_value re, im;
} tp_complex_value;

/* butterfly.c */

tp_complex_value tp_multiply_complex(tp_vector_builder *vb, tp_complex_value x, tp_complex_value y);
tp_complex_value tp_scale_complex(tp_vector_builder *vb, tp_complex_value x, double scale);

/* The forward transform between two exchanges of the parts is the inverse. */
static inline tp_complex_value tp_exchange_parts_if(bool condition, tp_complex_value x) {
    return condition ? (tp_complex_value){x.im, x.re} : x;
}

/* Where a butterfly's points come from and go. All are loaded before any is stored. The index of a
 * stored point is an int64, which is constant except in the loop of a large prime. */
typedef struct tp_butterfly_ports {
    void *state;
    tp_complex_value (*load)(void *state, int64_t index);
    void (*store)(void *state, tp_value index, tp_complex_value point);
} tp_butterfly_ports;

/* The forward transform of `radix` points. */
void tp_build_butterfly(tp_vector_builder *vb, int64_t radix, const tp_butterfly_ports *ports);

/* Entry [j, k] is the root of unity of `order` to the power j * k, as two floats. */
const tp_blob *tp_create_twiddle_table(tp_vector_builder *vb, const tp_type *element_type,
                                       int64_t row_count, int64_t column_count, int64_t order);
tp_value tp_build_table_address(tp_vector_builder *vb, const tp_type *element_type,
                                const tp_blob *table);

/* The address of a table of `numbers` times `scale`, as pairs of floats. */
tp_value tp_build_complex_table(tp_vector_builder *vb, const tp_type *element_type,
                                const tp_complex *numbers, int64_t count, double scale);

/* Entry `index` + `constant_index` of an array of pairs of floats. */
tp_complex_value tp_load_complex(tp_vector_builder *vb, tp_value pairs, tp_value index,
                                 int64_t constant_index);
void tp_store_complex(tp_vector_builder *vb, tp_value pairs, tp_value index, int64_t constant_index,
                      tp_complex_value x);

/* real.c: the conversion of a real stage of even length n. */

/* The factors of the terms 0 to n/4. */
const tp_blob *tp_create_conversion_table(tp_vector_builder *vb, const tp_fft_stage *stage);

/* Converts the terms k and n/2 - k, for 0 < k <= n/4. */
void tp_convert_mirrored_terms(tp_vector_builder *vb, tp_complex_value factor,
                               tp_complex_value terms[2]);

/* Converts the terms 0 and n/2 of one row. */
void tp_convert_row_ends(tp_vector_builder *vb, const tp_fft_stage *stage, tp_value source,
                         tp_value target);

/* tile.c: transforms tile number `tile_index` of a CPU stage. `source` and `target` point to its
 * first signal, and `buffer` to tp_count_fft_buffer_bytes of scratch. */
void tp_generate_fft_tile(tp_vector_builder *vb, const tp_fft_stage *stage, tp_value source,
                          tp_value target, tp_value buffer, tp_value tile_index);

#endif
