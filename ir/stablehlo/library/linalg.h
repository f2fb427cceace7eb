/* Dense linear algebra on batches of matrices, whose last two dimensions are rows and columns. */
#ifndef TP_HLO_LINALG_H
#define TP_HLO_LINALG_H

#include "ir/stablehlo/ops/math.h"

typedef struct tp_hlo_matrices {
    tp_hlo_value x;
    const tp_type *leaf; /* float32, float64 or complex */
    tp_dims batch;
    int64_t rows, columns;
} tp_hlo_matrices;

/* lapack.c */

typedef enum tp_hlo_role {
    TP_HLO_NUMBER, /* an integer or a letter */
    TP_HLO_IN,
    TP_HLO_IN_OUT,
    TP_HLO_OUT,
    TP_HLO_WORK, /* so many elements */
    TP_HLO_ONE,  /* the scalar 1 */
    TP_HLO_ABSENT,
} tp_hlo_role;

/* An argument of a LAPACK routine, for each of a batch. Matrices are row-major here. */
typedef struct tp_hlo_argument {
    tp_hlo_role role;
    int64_t number;
    tp_hlo_value x;      /* what goes in, and afterwards what came out */
    const tp_type *leaf; /* of what only comes out */
    tp_dims shape;       /* the same, without the batch */
} tp_hlo_argument;

/* Calls the routine of this name, less its first letter, once for each matrix of `a`. */
void tp_hlo_lapack(const tp_importer *m, const tp_hlo_matrices *a, const char *name,
                   tp_hlo_argument *args, size_t count);

/* unrolled.c: up to this order, straight-line code costs less than a call. Each gives what the
 * LAPACK routine of its name does. */
enum { TP_HLO_LARGEST_UNROLLED = 8 };

tp_hlo_value tp_hlo_swap_last(const tp_importer *m, tp_hlo_value x);
void tp_hlo_unrolled_potrf(const tp_importer *m, const tp_hlo_matrices *a, bool lower,
                           tp_hlo_value results[2]);
void tp_hlo_unrolled_getrf(const tp_importer *m, const tp_hlo_matrices *a, tp_hlo_value results[3]);

/* Solves a x = b. */
tp_hlo_value tp_hlo_unrolled_trsm(const tp_importer *m, const tp_hlo_matrices *a, tp_hlo_value b,
                                  bool lower, bool unit);

#endif
