/* StableHLO's element types.
 *
 * The SSA has no 4-bit integers, 8-bit floats or quantized types. The importer emulates them: such
 * a tensor is held in a wider type, and rounded to its own after each op. */
#ifndef TP_HLO_FORMAT_H
#define TP_HLO_FORMAT_H

#include <tupelo/types.h>

/* Which bit patterns of a float format are not finite numbers. */
typedef enum tp_hlo_nonfinite {
    TP_HLO_IEEE,           /* the largest exponent has the infinities and the NaNs */
    TP_HLO_NAN_ALL_ONES,   /* "FN": no infinity; exponent and mantissa all ones is NaN */
    TP_HLO_NAN_MINUS_ZERO, /* "FNUZ": no infinity; the pattern of -0 is NaN */
    TP_HLO_ALL_FINITE,
} tp_hlo_nonfinite;

typedef struct tp_hlo_format {
    const char *name;
    tp_kind kind; /* of the type that holds a value */
    int bits;
    int exponent_bits, mantissa_bits, bias; /* zero unless it is a float */
    tp_hlo_nonfinite nonfinite;
} tp_hlo_format;

/* NULL if `name` is not an element type. */
const tp_hlo_format *tp_hlo_find_format(const char *name, size_t length);

/* An element type that is narrower than the type that holds it. If `scale_count` is not zero it is
 * quantized: a stored integer q in [min, max] stands for (q - zero_point) * scale. */
typedef struct tp_hlo_emulation {
    const tp_hlo_format *storage;
    uint32_t scale_count;
    const double *scales, *zero_points;
    int64_t dim; /* along which the scales vary, or -1 */
    int64_t min, max;
} tp_hlo_emulation;

#endif
