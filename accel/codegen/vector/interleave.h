/* Interleaving the lanes of several vectors, for a contiguous store in place of strided ones. */
#ifndef TP_CODEGEN_VECTOR_INTERLEAVE_H
#define TP_CODEGEN_VECTOR_INTERLEAVE_H

#include "accel/codegen/vector/builder.h"

/* Elements [first, first + lanes) of the sequence that takes a lane from each of `rows` in turn. */
static inline tp_value tp_interleave_rows(tp_vector_builder *vb, const tp_value *rows,
                                          uint32_t row_count, uint32_t first, uint32_t lanes) {
    tp_value zipped = tp_splat_lanes(vb, rows[0], lanes);
    for (uint32_t row = 1; row < row_count; row++) {
        int64_t lane_indices[TP_MAX_LANES];
        for (uint32_t lane = 0; lane < lanes; lane++) {
            uint32_t source = (first + lane) / row_count;
            lane_indices[lane] = (first + lane) % row_count == row ? lanes + source
                                 : row == 1                        ? source
                                                                   : lane;
        }
        zipped =
            tp_build_shuffle(vb, zipped, tp_splat_lanes(vb, rows[row], lanes), lane_indices, lanes);
    }
    return zipped;
}

#endif
