/* Factorizations of very small matrices, as straight-line code on their elements. Each element is
 * an array over the batch, so a batch is worked on side by side. */
#include "ir/stablehlo/library/linalg.h"

enum { MOST = TP_HLO_LARGEST_UNROLLED };

typedef struct elements {
    tp_hlo_value at[MOST][MOST];
    int64_t rows, columns;
} elements;

tp_hlo_value tp_hlo_swap_last(const tp_importer *m, tp_hlo_value x) {
    uint32_t rank = tp_hlo_shape(m, x.re).rank;
    return tp_hlo_transpose(m, x, tp_hlo_order_with_last(rank, rank - 2));
}

static tp_hlo_value column_of(const tp_importer *m, tp_hlo_value x, int64_t index) {
    return TP_HLO_MAP(part, x, tp_hlo_unstack(m, part, index));
}

static tp_hlo_value stacked(const tp_importer *m, const tp_hlo_value *items, int64_t count) {
    tp_value parts[2][MOST];
    for (int64_t i = 0; i < count; i++) {
        parts[0][i] = items[i].re;
        parts[1][i] = items[i].im;
    }
    return TP_HLO_MAP(part, *items,
                      ((void)part, tp_hlo_stack(m, parts[part_index], (size_t)count)));
}

static elements *take_apart(const tp_importer *m, tp_hlo_value x, int64_t rows, int64_t columns) {
    elements *e = TP_NEW(m->arena, elements, 1);
    e->rows = rows;
    e->columns = columns;
    for (int64_t i = 0; i < rows; i++)
        for (int64_t j = 0; j < columns; j++)
            e->at[i][j] = column_of(m, column_of(m, x, j), i);
    return e;
}

static tp_hlo_value put_together(const tp_importer *m, const elements *e) {
    tp_hlo_value rows[MOST];
    for (int64_t i = 0; i < e->rows; i++)
        rows[i] = stacked(m, e->at[i], e->columns);
    return tp_hlo_swap_last(m, stacked(m, rows, e->rows));
}

static tp_value no_failure(const tp_importer *m, const tp_hlo_matrices *a) {
    return tp_build_int(m->a.b, tp_shaped(m->ctx, tp_basic(m->ctx, TP_INT32), &a->batch), 0);
}

/* LAPACK's `info` is the first step that failed, from 1. */
static tp_value note_failure(const tp_importer *m, tp_value info, tp_value failed, int64_t step) {
    return k_if(m, both(m, failed, equal_k(m, info, 0)), (double)step + 1, info);
}

static void subtract_product(const tp_importer *m, tp_hlo_value *from, tp_hlo_value x,
                             tp_hlo_value y) {
    *from = x.im.id ? tp_hlo_sub(m, *from, tp_hlo_mul(m, x, y))
                    : tp_hlo_of(mul_add(m, negated(m, x.re), y.re, from->re));
}

/* The upper factor of a matrix is the transpose of the lower factor of its transpose. */
void tp_hlo_unrolled_potrf(const tp_importer *m, const tp_hlo_matrices *a, bool lower,
                           tp_hlo_value results[2]) {
    elements *e = take_apart(m, lower ? a->x : tp_hlo_swap_last(m, a->x), a->rows, a->rows);
    tp_value info = no_failure(m, a);
    for (int64_t j = 0; j < e->rows; j++) {
        for (int64_t i = j; i < e->rows; i++)
            for (int64_t k = 0; k < j; k++)
                subtract_product(m, &e->at[i][j], e->at[i][k], tp_hlo_conj(m, e->at[j][k]));
        info = note_failure(m, info, inverted(m, greater_k(m, e->at[j][j].re, 0)), j);
        tp_hlo_value diagonal = tp_hlo_of(root(m, e->at[j][j].re));
        e->at[j][j] = tp_hlo_convert(m, diagonal, a->leaf);
        for (int64_t i = j + 1; i < e->rows; i++)
            e->at[i][j] = tp_hlo_div(m, e->at[i][j], diagonal);
    }
    results[0] = lower ? put_together(m, e) : tp_hlo_swap_last(m, put_together(m, e));
    results[1] = tp_hlo_of(info);
}

/* What LAPACK pivots by. */
static tp_value size_of(const tp_importer *m, tp_hlo_value x) {
    return x.im.id ? add(m, magnitude(m, x.re), magnitude(m, x.im)) : magnitude(m, x.re);
}

/* Swaps row j with the first one below that is largest in column j, and gives its number from 1. */
static tp_value pivot(const tp_importer *m, elements *e, int64_t j, tp_value zero) {
    tp_value best = size_of(m, e->at[j][j]), chosen = add_k(m, zero, (double)j + 1);
    for (int64_t i = j + 1; i < e->rows; i++) {
        tp_value size = size_of(m, e->at[i][j]), better = greater(m, size, best);
        best = choose(m, better, size, best);
        chosen = k_if(m, better, (double)i + 1, chosen);
    }
    for (int64_t k = 0; k < e->columns; k++) {
        tp_hlo_value top = e->at[j][k];
        for (int64_t i = j + 1; i < e->rows; i++) {
            tp_value is_chosen = equal_k(m, chosen, (double)i + 1);
            e->at[j][k] = tp_hlo_choose(m, is_chosen, e->at[i][k], e->at[j][k]);
            e->at[i][k] = tp_hlo_choose(m, is_chosen, top, e->at[i][k]);
        }
    }
    return chosen;
}

void tp_hlo_unrolled_getrf(const tp_importer *m, const tp_hlo_matrices *a,
                           tp_hlo_value results[3]) {
    elements *e = take_apart(m, a->x, a->rows, a->columns);
    int64_t steps = e->rows < e->columns ? e->rows : e->columns;
    tp_value info = no_failure(m, a), pivots[MOST];
    for (int64_t j = 0; j < steps; j++) {
        pivots[j] = pivot(m, e, j, no_failure(m, a));
        tp_value singular = equal_k(m, size_of(m, e->at[j][j]), 0);
        info = note_failure(m, info, singular, j);
        for (int64_t i = j + 1; i < e->rows; i++) {
            e->at[i][j] =
                tp_hlo_choose(m, singular, e->at[i][j], tp_hlo_div(m, e->at[i][j], e->at[j][j]));
            for (int64_t k = j + 1; k < e->columns; k++)
                subtract_product(m, &e->at[i][k], e->at[i][j], e->at[j][k]);
        }
    }
    results[0] = put_together(m, e);
    results[1] = tp_hlo_of(tp_hlo_stack(m, pivots, (size_t)steps));
    results[2] = tp_hlo_of(info);
}

/* Each row of the solution is one array. As in BLAS, the diagonal is inverted once. */
tp_hlo_value tp_hlo_unrolled_trsm(const tp_importer *m, const tp_hlo_matrices *a, tp_hlo_value b,
                                  bool lower, bool unit) {
    elements *e = take_apart(m, a->x, a->rows, a->rows);
    tp_hlo_value rows[MOST];
    tp_dims outer = tp_dims_range(0, a->batch.rank);
    b = tp_hlo_swap_last(m, b);
    for (int64_t step = 0; step < e->rows; step++) {
        int64_t i = lower ? step : e->rows - 1 - step;
        rows[i] = column_of(m, b, i);
        tp_dims shape = tp_hlo_shape(m, rows[i].re);
        for (int64_t done = 0; done < step + !unit; done++) {
            int64_t k = lower ? done : e->rows - 1 - done;
            tp_hlo_value one =
                tp_hlo_convert(m, tp_hlo_of(constant(m, e->at[i][k].re, 1)), a->leaf);
            tp_hlo_value factor =
                TP_HLO_MAP(part, k == i ? tp_hlo_div(m, one, e->at[i][k]) : e->at[i][k],
                           tp_build_broadcast(m->a, part, &shape, tp_dims_list(&outer)));
            if (k == i)
                rows[i] = tp_hlo_mul(m, rows[i], factor);
            else
                subtract_product(m, &rows[i], factor, rows[k]);
        }
    }
    return tp_hlo_swap_last(m, stacked(m, rows, e->rows));
}
