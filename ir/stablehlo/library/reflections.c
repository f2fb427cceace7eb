/* JAX's LAPACK calls that work by Householder reflections: QR, and the Hessenberg and tridiagonal
 * forms. */
#include "ir/stablehlo/library/arguments.h"

static void import_geqrf(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, false);
    int64_t room = BLOCK * a.columns;
    argument args[] = {number(a.rows),
                       number(a.columns),
                       in_out(a.x),
                       number(a.rows),
                       vector(a.leaf, shorter(&a)),
                       work(a.leaf, room),
                       number(room),
                       info(m)};
    CALL(m, &a, "geqrf", args);
    RESULTS(m, args[2].x, args[4].x);
}

static void import_orgqr(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, false);
    int64_t count = vector_length(m, &a, 1, a.leaf), room = BLOCK * a.columns;
    TP_HLO_REQUIRE(m, count <= a.columns && a.columns <= a.rows, "the two operands do not match");
    argument args[] = {number(a.rows),     number(a.columns), number(count),
                       in_out(a.x),        number(a.rows),    {TP_HLO_IN, .x = m->in[1]},
                       work(a.leaf, room), number(room),      info(m)};
    CALL(m, &a, a.x.im.id ? "ungqr" : "orgqr", args);
    m->out[0] = args[3].x;
}

static void import_geqp3(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, false);
    TP_HLO_REQUIRE(m, vector_length(m, &a, 1, int32(m)) == a.columns,
                   "it needs a pivot for each column");
    int64_t room = (BLOCK + 2) * (a.columns + 1);
    argument args[] = {number(a.rows),
                       number(a.columns),
                       in_out(a.x),
                       number(a.rows),
                       in_out(m->in[1]),
                       vector(a.leaf, shorter(&a)),
                       work(a.leaf, room),
                       number(room),
                       only_if(a.x.im.id, work(tp_hlo_part_type(m, a.leaf), 2 * a.columns)),
                       info(m)};
    CALL(m, &a, "geqp3", args);
    RESULTS(m, args[2].x, args[4].x, args[5].x);
}

/* The routine changes the reflections while it works, so it gets a copy. */
static void import_ormqr(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, false), c = matrices(m, 2, false);
    bool left = tp_hlo_int(m, "left");
    int64_t count = vector_length(m, &a, 1, a.leaf),
            room = BLOCK * (c.rows + c.columns + 2 * BLOCK);
    TP_HLO_REQUIRE(m,
                   a.leaf == c.leaf && tp_dims_equal(&a.batch, &c.batch) && count <= shorter(&a) &&
                       a.rows == (left ? c.rows : c.columns),
                   "the operands do not match");
    argument args[] = {number(left ? 'L' : 'R'),
                       number(!tp_hlo_int(m, "transpose") ? 'N'
                              : a.x.im.id                 ? 'C'
                                                          : 'T'),
                       number(c.rows),
                       number(c.columns),
                       number(count),
                       in_out(a.x),
                       number(a.rows),
                       {TP_HLO_IN, .x = m->in[1]},
                       in_out(c.x),
                       number(c.rows),
                       work(a.leaf, room),
                       number(room),
                       info(m)};
    if (count)
        CALL(m, &a, a.x.im.id ? "unmqr" : "ormqr", args);
    m->out[0] = args[8].x;
}

static void import_gehrd(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    int64_t n = a.rows, low = tp_hlo_int(m, "low"), high = tp_hlo_int(m, "high"),
            room = BLOCK * (n + 2 * BLOCK);
    TP_HLO_REQUIRE(m, !n || (low >= 1 && low <= high && high <= n),
                   "low and high are out of range");
    argument args[] = {number(n),          number(low),  number(high),
                       in_out(a.x),        number(n),    vector(a.leaf, n - (n > 0)),
                       work(a.leaf, room), number(room), info(m)};
    CALL(m, &a, "gehrd", args);
    RESULTS(m, args[3].x, args[5].x, args[8].x);
}

static void import_sytrd(const tp_importer *m) {
    tp_hlo_matrices a = matrices(m, 0, true);
    const tp_type *real = tp_hlo_part_type(m, a.leaf);
    int64_t n = a.rows, room = BLOCK * n;
    argument args[] = {number(letter(m, "uplo", "LU")),
                       number(n),
                       in_out(a.x),
                       number(n),
                       vector(real, n),
                       vector(real, n - (n > 0)),
                       vector(a.leaf, n - (n > 0)),
                       work(a.leaf, room),
                       number(room),
                       info(m)};
    CALL(m, &a, a.x.im.id ? "hetrd" : "sytrd", args);
    RESULTS(m, args[2].x, args[4].x, args[5].x, args[6].x, args[9].x);
}

const tp_hlo_rule tp_hlo_reflection_rules[] = {
    {"@lapack_?geqrf_ffi", import_geqrf, 1, .results = 2},
    {"@lapack_?orgqr_ffi", import_orgqr, 2, .results = 1},
    {"@lapack_?ungqr_ffi", import_orgqr, 2, .results = 1},
    {"@lapack_?geqp3_ffi", import_geqp3, 2, .results = 3},
    {"@lapack_?ormqr_ffi", import_ormqr, 3, .results = 1},
    {"@lapack_?unmqr_ffi", import_ormqr, 3, .results = 1},
    {"@lapack_?gehrd_ffi", import_gehrd, 1, .results = 3},
    {"@lapack_?sytrd_ffi", import_sytrd, 1, .results = 5},
    {"@lapack_?hetrd_ffi", import_sytrd, 1, .results = 5},
    {},
};
