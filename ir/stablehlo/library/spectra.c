/* JAX's LAPACK calls for eigenvalues, singular values and the Schur form. */
#include "ir/stablehlo/library/arguments.h"

static tp_hlo_value zero_matrices(const tp_importer *m, const tp_hlo_matrices *a, int64_t rows,
                                  int64_t columns) {
    tp_dims shape = tp_dims_join(a->batch, (tp_ints){(int64_t[]){rows, columns}, 2});
    tp_value zeros =
        tp_build_int(m->a.b, tp_shaped(m->ctx, tp_value_leaf(m->a, a->x.re), &shape), 0);
    return tp_hlo_convert(m, tp_hlo_of(zeros), a->leaf);
}

/* The iterative routines may not end on an infinity or a NaN. Puts zeros in the place of such
 * matrices, and gives which they were. */
static tp_value set_aside_nonfinite(const tp_importer *m, tp_hlo_matrices *a) {
    tp_dims dims = tp_dims_range(a->batch.rank, a->batch.rank + 2);
    tp_hlo_value zeros = tp_hlo_sub(m, a->x, a->x);
    tp_value bad =
        is_nan(m, tp_hlo_sum(m, zeros.im.id ? add(m, zeros.re, zeros.im) : zeros.re, &dims));
    tp_value everywhere = per_element(m, a, bad);
    a->x = TP_HLO_MAP(part, a->x, k_if(m, everywhere, 0, part));
    return bad;
}

static tp_hlo_value final_info(const tp_importer *m, tp_value bad, argument reported) {
    return tp_hlo_of(k_if(m, bad, -4, reported.x.re));
}

static void import_syevd(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    const tp_type *real = tp_hlo_part_type(m, a.leaf);
    bool lower = letter(m, "uplo", "LU") == 'L', is_complex = a.x.im.id;
    tp_value unread = outside_triangle(m, &a, lower);
    a.x = TP_HLO_MAP(part, a.x, k_if(m, unread, 0, part));
    tp_value bad = set_aside_nonfinite(m, &a);
    int64_t n = a.rows, room = 2 * n * n + (BLOCK + 6) * n + 1, integers = 5 * n + 3;
    argument args[] = {number(letter(m, "mode", "NV")),
                       number(lower ? 'L' : 'U'),
                       number(n),
                       in_out(a.x),
                       number(n),
                       vector(real, n),
                       work(a.leaf, room),
                       number(room),
                       only_if(is_complex, work(real, room)),
                       only_if(is_complex, number(room)),
                       work(int32(m), integers),
                       number(integers),
                       info(m)};
    CALL(m, &a, is_complex ? "heevd" : "syevd", args);
    RESULTS(m, args[3].x, args[5].x, final_info(m, bad, args[12]));
}

/* With no vectors asked for, they have their full shape and are zero. */
static void import_gesdd(const tp_importer *m) {
    bool by_qr = strstr(m->rule->name, "gesvd");
    tp_hlo_matrices a = matrices(m, 0, false);
    const tp_type *real = tp_hlo_part_type(m, a.leaf);
    tp_value bad = set_aside_nonfinite(m, &a);
    char mode = letter(m, "mode", "ASN");
    int64_t k = shorter(&a), longer = a.rows + a.columns - k;
    const tp_hlo_type *u = tp_hlo_declared(m, 2), *vt = tp_hlo_declared(m, 3);
    bool thin = mode == 'S' || (mode == 'N' && u->count >= 2 && vt->count >= 2 &&
                                u->dims[u->count - 1] == vt->dims[vt->count - 2]);
    int64_t left = thin ? k : a.rows, right = thin ? k : a.columns;
    int64_t room = (mode == 'N' ? 1 : 4) * k * k + 10 * k + 3 * BLOCK * (k + longer);
    int64_t real_room = 7 * k + (mode == 'N' ? 0 : 5 * k * k + 2 * longer * k);
    argument args[] = {number(mode),
                       only_if(by_qr, number(mode)),
                       number(a.rows),
                       number(a.columns),
                       in_out(a.x),
                       number(a.rows),
                       vector(real, k),
                       mode == 'N' ? work(a.leaf, 0) : matrix(a.leaf, a.rows, left),
                       number(a.rows),
                       mode == 'N' ? work(a.leaf, 0) : matrix(a.leaf, right, a.columns),
                       number(right),
                       work(a.leaf, room),
                       number(room),
                       only_if(a.x.im.id, work(real, real_room)),
                       only_if(!by_qr, work(int32(m), 8 * k)),
                       info(m)};
    CALL(m, &a, by_qr ? "gesvd" : "gesdd", args);
    if (mode == 'N') {
        args[7].x = zero_matrices(m, &a, a.rows, left);
        args[9].x = zero_matrices(m, &a, right, a.columns);
    }
    RESULTS(m, args[4].x, args[6].x, args[7].x, args[9].x, final_info(m, bad, args[15]));
}

/* A real matrix's conjugate pair of eigenvectors comes as two columns: the real and imaginary parts
 * of the first, whose eigenvalue has a positive imaginary part. */
static tp_hlo_value unpack_vectors(const tp_importer *m, tp_value columns, tp_value imaginary) {
    tp_dims shape = tp_hlo_shape(m, columns);
    tp_dims dims = tp_dims_outside(shape.rank, UINT64_C(1) << (shape.rank - 2));
    tp_value previous = tp_hlo_shift(m, columns, 1), next = tp_hlo_shift(m, columns, -1);
    imaginary = tp_build_broadcast(m->a, imaginary, &shape, tp_dims_list(&dims));
    tp_value second = less_k(m, imaginary, 0);
    return tp_hlo_complex(
        choose(m, second, previous, columns),
        k_if(m, equal_k(m, imaginary, 0), 0, choose(m, second, negated(m, columns), next)));
}

static void import_geev(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    tp_value bad = set_aside_nonfinite(m, &a);
    bool is_real = !a.x.im.id;
    int64_t n = a.rows, room = (2 * BLOCK + 4) * n;
    argument args[] = {number(letter(m, "compute_left", "NV")),
                       number(letter(m, "compute_right", "NV")),
                       number(n),
                       in_out(a.x),
                       number(n),
                       vector(a.leaf, n),
                       only_if(is_real, vector(a.leaf, n)),
                       matrix(a.leaf, n, n),
                       number(n),
                       matrix(a.leaf, n, n),
                       number(n),
                       work(a.leaf, room),
                       number(room),
                       only_if(!is_real, work(tp_hlo_part_type(m, a.leaf), 2 * n)),
                       info(m)};
    CALL(m, &a, "geev", args);
    for (int i = 7; is_real && i <= 9; i += 2)
        args[i].x = unpack_vectors(m, args[i].x.re, args[6].x.re);
    tp_hlo_value results[] = {args[5].x, args[5 + is_real].x, args[7].x, args[9].x,
                              final_info(m, bad, args[14])};
    tp_hlo_set_results(m, (tp_hlo_values){results + !is_real, 4 + is_real});
}

static void import_gees(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    tp_value bad = set_aside_nonfinite(m, &a);
    bool is_real = !a.x.im.id;
    int64_t n = a.rows, room = (2 * BLOCK + 3) * n;
    argument unused = work(int32(m), 0); /* for what only sorting needs */
    argument args[] = {number(letter(m, "mode", "NV")),
                       number(letter(m, "sort", "N")),
                       unused,
                       number(n),
                       in_out(a.x),
                       number(n),
                       info(m),
                       vector(a.leaf, n),
                       only_if(is_real, vector(a.leaf, n)),
                       matrix(a.leaf, n, n),
                       number(n),
                       work(a.leaf, room),
                       number(room),
                       only_if(!is_real, work(tp_hlo_part_type(m, a.leaf), n)),
                       unused,
                       info(m)};
    CALL(m, &a, "gees", args);
    if (is_real)
        RESULTS(m, args[4].x, args[9].x, args[7].x, args[8].x, args[6].x,
                final_info(m, bad, args[15]));
    else
        RESULTS(m, args[4].x, args[9].x, args[7].x, args[6].x, final_info(m, bad, args[15]));
}

const tp_hlo_rule tp_hlo_spectral_rules[] = {
    {"@lapack_?syevd_ffi", import_syevd, 1, .results = 3},
    {"@lapack_?heevd_ffi", import_syevd, 1, .results = 3},
    {"@lapack_?gesdd_ffi", import_gesdd, 1, .results = 5},
    {"@lapack_?geev_ffi", import_geev, 1, .results = TP_HLO_ANY},
    {"@lapack_?gesvd_ffi", import_gesdd, 1, .results = 5},
    {"@lapack_?gees_ffi", import_gees, 1, .results = TP_HLO_ANY},
    {},
};
