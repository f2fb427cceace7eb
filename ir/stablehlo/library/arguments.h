/* A notation for the arguments of LAPACK routines.
 *
 * Every size and option must be checked before a call, since LAPACK answers a bad one by printing
 * or exiting. Work arrays get the documented least size, and room for blocked algorithms beside it.
 */
#ifndef TP_HLO_ARGUMENTS_H
#define TP_HLO_ARGUMENTS_H

#include "ir/stablehlo/library/linalg.h"

enum { BLOCK = 64 };

typedef tp_hlo_argument argument;

#define CALL(m, a, name, args) tp_hlo_lapack(m, a, name, args, TP_LENGTH(args))

#define RESULTS(m, ...)                                                  \
    tp_hlo_set_results(m, (tp_hlo_values){(tp_hlo_value[]){__VA_ARGS__}, \
                                          TP_LENGTH(((tp_hlo_value[]){__VA_ARGS__}))})

static inline argument number(int64_t value) {
    return (argument){TP_HLO_NUMBER, .number = value};
}

static inline argument in_out(tp_hlo_value x) {
    return (argument){TP_HLO_IN_OUT, .x = x};
}

static inline argument vector(const tp_type *leaf, int64_t length) {
    return (argument){TP_HLO_OUT, .leaf = leaf, .shape = {1, {length}}};
}

static inline argument matrix(const tp_type *leaf, int64_t rows, int64_t columns) {
    return (argument){TP_HLO_OUT, .leaf = leaf, .shape = {2, {rows, columns}}};
}

static inline argument work(const tp_type *leaf, int64_t count) {
    return (argument){TP_HLO_WORK, count + 1, .leaf = leaf};
}

static inline argument only_if(bool condition, argument arg) {
    return condition ? arg : (argument){.role = TP_HLO_ABSENT};
}

static inline const tp_type *int32(const tp_importer *m) {
    return tp_basic(m->ctx, TP_INT32);
}

static inline argument info(const tp_importer *m) {
    return (argument){TP_HLO_OUT, .leaf = int32(m)};
}

static inline int64_t shorter(const tp_hlo_matrices *a) {
    return a->rows < a->columns ? a->rows : a->columns;
}

static inline tp_hlo_matrices matrices(const tp_importer *m, uint32_t operand, bool square) {
    tp_hlo_matrices a = {.x = tp_hlo_widen_half(m, tp_hlo_tensor(m, operand))};
    a.leaf = tp_hlo_leaf(m, a.x);
    a.batch = tp_hlo_shape(m, a.x.re);
    TP_HLO_REQUIRE(m, a.batch.rank >= 2 && leaf_is(m, a.x.re, TP_FLOAT_KINDS),
                   "operand %u must be matrices of floats", operand);
    a.columns = a.batch.at[--a.batch.rank];
    a.rows = a.batch.at[--a.batch.rank];
    TP_HLO_REQUIRE(m, !square || a.rows == a.columns, "operand %u must be square", operand);
    if (a.rows > 1 << 28 || a.columns > 1 << 28)
        tp_hlo_fail(m, TP_ERR_LIMIT, "the matrices are too large");
    return a;
}

/* An option of the call, which must be one of these letters. */
static inline char letter(const tp_importer *m, const char *name, const char *letters) {
    int64_t code = tp_hlo_int(m, name);
    TP_HLO_REQUIRE(m, code >= 'A' && code <= 'Z' && strchr(letters, (int)code),
                   "%s must be the code of one of the letters %s", name, letters);
    return (char)code;
}

static inline tp_value per_element(const tp_importer *m, const tp_hlo_matrices *a,
                                   tp_value per_matrix) {
    tp_dims shape = tp_hlo_shape(m, a->x.re), outer = tp_dims_range(0, a->batch.rank);
    return tp_build_broadcast(m->a, per_matrix, &shape, tp_dims_list(&outer));
}

/* Where the elements lie beyond the lower or the upper triangle. */
static inline tp_value outside_triangle(const tp_importer *m, const tp_hlo_matrices *a,
                                        bool lower) {
    tp_dims shape = tp_hlo_shape(m, a->x.re);
    return less(m, tp_build_iota(m->a, int32(m), &shape, a->batch.rank + !lower),
                tp_build_iota(m->a, int32(m), &shape, a->batch.rank + lower));
}

/* The length of an operand that must be a vector for each matrix of `a`. */
static inline int64_t vector_length(const tp_importer *m, const tp_hlo_matrices *a,
                                    uint32_t operand, const tp_type *leaf) {
    tp_dims shape = tp_hlo_shape(m, m->in[operand].re);
    int64_t length = shape.rank ? shape.at[--shape.rank] : -1;
    TP_HLO_REQUIRE(m,
                   tp_hlo_leaf(m, m->in[operand]) == leaf && tp_dims_equal(&shape, &a->batch) &&
                       length >= 0,
                   "operand %u does not match the matrices", operand);
    return length;
}

#endif
