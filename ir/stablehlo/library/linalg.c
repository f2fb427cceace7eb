/* cholesky, triangular_solve, and JAX's LAPACK calls that factor and solve. */
#include <float.h>

#include "ir/stablehlo/library/arguments.h"

static bool is_small(const tp_hlo_matrices *a) {
    return shorter(a) > 0 && a->rows <= TP_HLO_LARGEST_UNROLLED &&
           a->columns <= TP_HLO_LARGEST_UNROLLED;
}

/* The reference LAPACK reports a pivot that is NaN. OpenBLAS goes on, and leaves zeros under it. */
static tp_value has_nan_pivot(const tp_importer *m, const tp_hlo_matrices *a, tp_value factor) {
    tp_dims flat = a->batch, last = tp_dims_filled(1, a->batch.rank);
    tp_dims_push(&flat, a->rows * a->rows);
    tp_dims diagonal = flat, start = tp_dims_filled(flat.rank, 0),
            step = tp_dims_filled(flat.rank, 1);
    diagonal.at[a->batch.rank] = a->rows;
    step.at[a->batch.rank] = a->rows + 1;
    tp_value pivots =
        tp_build_section(m->a, tp_build_reshape(m->a, factor, &flat), &diagonal, &start, &step);
    return is_nan(m, tp_hlo_sum(m, pivots, &last));
}

static void potrf(const tp_importer *m, const tp_hlo_matrices *a, bool lower,
                  tp_hlo_value results[2]) {
    if (is_small(a)) {
        tp_hlo_unrolled_potrf(m, a, lower, results);
        return;
    }
    argument args[] = {number(lower ? 'L' : 'U'), number(a->rows), in_out(a->x), number(a->rows),
                       info(m)};
    CALL(m, a, "potrf", args);
    results[0] = args[2].x;
    tp_value stored = tp_hlo_swap_last(m, args[2].x).re; /* so that reshaping copies nothing */
    results[1] = tp_hlo_of(k_if(m, has_nan_pivot(m, a, stored), (double)a->rows, args[4].x.re));
}

static void import_potrf(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    potrf(m, &a, letter(m, "uplo", "LU") == 'L', m->out);
}

/* The other triangle is zero, and a matrix that is not positive definite gives NaN. */
static void import_cholesky(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    bool lower = tp_hlo_int_or(m, "lower", 0);
    tp_hlo_value results[2];
    potrf(m, &a, lower, results);
    tp_value outside = outside_triangle(m, &a, lower);
    tp_value failed = per_element(m, &a, unequal_k(m, results[1].re, 0));
    m->out[0] = tp_hlo_convert(
        m, TP_HLO_MAP(part, results[0], k_if(m, outside, 0, k_if(m, failed, NAN, part))),
        tp_hlo_leaf(m, *m->in));
}

/* op(a) x = b, or x op(a) = b; `transpose` is LAPACK's N, T or C. */
static void solve(const tp_importer *m, bool left, bool lower, char transpose, bool unit) {
    tp_hlo_matrices a = matrices(m, 0, true), b = matrices(m, 1, false);
    TP_HLO_REQUIRE(m,
                   a.leaf == b.leaf && tp_dims_equal(&a.batch, &b.batch) &&
                       a.rows == (left ? b.rows : b.columns),
                   "the two operands do not match");
    if (is_small(&a)) {
        bool flipped = (transpose != 'N') == left;
        a.x = transpose == 'C' ? tp_hlo_conj(m, a.x) : a.x;
        a.x = flipped ? tp_hlo_swap_last(m, a.x) : a.x;
        b.x = tp_hlo_unrolled_trsm(m, &a, left ? b.x : tp_hlo_swap_last(m, b.x), lower != flipped,
                                   unit);
        b.x = left ? b.x : tp_hlo_swap_last(m, b.x);
    } else {
        argument args[] = {number(left ? 'L' : 'R'),
                           number(lower ? 'L' : 'U'),
                           number(transpose),
                           number(unit ? 'U' : 'N'),
                           number(b.rows),
                           number(b.columns),
                           {.role = TP_HLO_ONE},
                           {TP_HLO_IN, .x = a.x},
                           number(a.rows),
                           in_out(b.x),
                           number(b.rows)};
        CALL(m, &a, "trsm", args);
        b.x = args[9].x;
    }
    m->out[0] = tp_hlo_convert(m, b.x, tp_hlo_leaf(m, m->in[1]));
}

static void import_triangular_solve(const tp_importer *m) {
    static const char *const ways[] = {"NO_TRANSPOSE", "TRANSPOSE", "ADJOINT", NULL};
    solve(m, tp_hlo_int(m, "left_side"), tp_hlo_int(m, "lower"),
          "NTC"[tp_hlo_keyword(m, "transpose_a", ways, -1)], tp_hlo_int(m, "unit_diagonal"));
}

/* Older versions of JAX pass a factor as a third operand. */
static void import_trsm(const tp_importer *m) {
    solve(m, letter(m, "side", "LR") == 'L', letter(m, "uplo", "LU") == 'L',
          letter(m, "trans_x", "NTC"), letter(m, "diag", "NU") == 'U');
    tp_dims shape = tp_hlo_shape(m, m->out->re);
    if (m->in_count > 2)
        m->out[0] =
            tp_hlo_mul(m, m->out[0],
                       TP_HLO_MAP(part, tp_hlo_tensor(m, 2), tp_build_splat(m->a, part, &shape)));
}

static void import_getrf(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, false);
    if (is_small(&a)) {
        tp_hlo_unrolled_getrf(m, &a, m->out);
        return;
    }
    argument args[] = {number(a.rows),
                       number(a.columns),
                       in_out(a.x),
                       number(a.rows),
                       vector(int32(m), shorter(&a)),
                       info(m)};
    CALL(m, &a, "getrf", args);
    RESULTS(m, args[2].x, args[4].x, args[5].x);
}

/* The three diagonals are equally long, and the lower one starts with a spare element. */
static tp_hlo_matrices read_tridiagonal_system(const tp_importer *m) {
    tp_hlo_matrices b = matrices(m, 3, false);
    for (uint32_t i = 0; i < 3; i++)
        TP_HLO_REQUIRE(m, vector_length(m, &b, i, b.leaf) == b.rows,
                       "a diagonal has the wrong length");
    return b;
}

static void import_gtsv(const tp_importer *m) {
    tp_hlo_matrices b = read_tridiagonal_system(m);
    tp_hlo_value lower = TP_HLO_MAP(part, m->in[0], tp_hlo_shift(m, part, -1));
    argument args[] = {number(b.rows),   number(b.columns), in_out(lower),  in_out(m->in[1]),
                       in_out(m->in[2]), in_out(b.x),       number(b.rows), info(m)};
    CALL(m, &b, "gtsv", args);
    lower = TP_HLO_MAP(part, args[2].x, tp_hlo_shift(m, part, 1));
    RESULTS(m, lower, args[3].x, args[4].x, args[5].x, args[7].x);
}

/* Replaces each pivot whose reciprocal could overflow by a rounding error of the matrix's size. */
static tp_hlo_value perturb_pivots(const tp_importer *m, tp_hlo_value pivots, tp_hlo_value upper) {
    bool is_double = leaf_bits(m, pivots.re) == 64;
    double epsilon = is_double ? DBL_EPSILON : FLT_EPSILON;
    double threshold = (is_double ? DBL_MIN : FLT_MIN) / epsilon;
    tp_dims shape = tp_hlo_shape(m, pivots.re), batch = tp_dims_range(0, shape.rank - 1),
            last = tp_dims_filled(1, batch.rank);
    tp_value size = pivots.im.id ? tp_hlo_cabs(m, &pivots).re : magnitude(m, pivots.re);
    tp_value norm = tp_hlo_sum(m, add(m, size, magnitude(m, upper.re)), &last);
    tp_value error =
        maximum_k(m, mul_k(m, norm, epsilon / (double)shape.at[batch.rank]), threshold);
    error = with_sign(m, tp_build_broadcast(m->a, error, &shape, tp_dims_list(&batch)), pivots.re);
    pivots.re = choose(m, less_k(m, size, threshold), error, pivots.re);
    return pivots;
}

/* As gtsv, for inverse iteration: a singular matrix gives a large finite solution. */
static void import_perturbed_solve(const tp_importer *m) {
    tp_hlo_matrices b = read_tridiagonal_system(m);
    argument factor[] = {number(b.rows),
                         in_out(TP_HLO_MAP(part, m->in[0], tp_hlo_shift(m, part, -1))),
                         in_out(m->in[1]),
                         in_out(m->in[2]),
                         vector(b.leaf, b.rows),
                         vector(int32(m), b.rows),
                         info(m)};
    CALL(m, &b, "gttrf", factor);
    argument args[] = {number('N'),
                       number(b.rows),
                       number(b.columns),
                       {TP_HLO_IN, .x = factor[1].x},
                       {TP_HLO_IN, .x = perturb_pivots(m, factor[2].x, factor[3].x)},
                       {TP_HLO_IN, .x = factor[3].x},
                       {TP_HLO_IN, .x = factor[4].x},
                       {TP_HLO_IN, .x = factor[5].x},
                       in_out(b.x),
                       number(b.rows),
                       info(m)};
    CALL(m, &b, "gttrs", args);
    m->out[0] = args[8].x;
}

const tp_hlo_rule tp_hlo_linalg_rules[] = {
    {"stablehlo.cholesky", import_cholesky, 1, .results = 1},
    {"stablehlo.triangular_solve", import_triangular_solve, 2, .results = 1},
    {"@lapack_?potrf_ffi", import_potrf, 1, .results = 2},
    {"@lapack_?trsm_ffi", import_trsm, TP_HLO_ANY, .results = 1},
    {"@lapack_?getrf_ffi", import_getrf, 1, .results = 3},
    {"@lapack_?gtsv_ffi", import_gtsv, 4, .results = 5},
    {"@tridiagonal_solve_perturbed_ffi", import_perturbed_solve, 4, .results = 1},
    {},
};
