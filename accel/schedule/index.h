/* Index arithmetic: linear forms over the loop variables of a kernel, with known ranges.
 *
 * A reshape divides. A remainder is represented as x - k*(x/k), so that it cancels against the
 * quotient when the two are linearized in the same order. Forms are interned, so equal forms have
 * equal pointers. */
#ifndef TP_ACCEL_INDEX_H
#define TP_ACCEL_INDEX_H

#include "ssa/core/ir.h"

/* Sets of loop variables are bit masks. The last variable is the index of the running task. */
enum { TP_MAX_VARS = 64, TP_TASK_VAR = TP_MAX_VARS - 1, TP_NO_VAR = -1 };

static inline uint64_t tp_var_bit(int var) {
    return var == TP_NO_VAR ? 0 : UINT64_C(1) << var;
}

typedef struct tp_index tp_index;

typedef struct tp_atom {
    enum { TP_ATOM_VAR, TP_ATOM_QUOTIENT, TP_ATOM_SYMBOL } kind;
    int var;
    const tp_index *dividend; /* never negative */
    int64_t divisor;
    tp_value symbol; /* an integer that the kernel's body computes */
    uint32_t id;
    int64_t low, high;
    uint64_t vars;
} tp_atom;

typedef struct tp_index_term {
    const tp_atom *atom;
    int64_t scale;
} tp_index_term;

struct tp_index {
    int64_t low, high;
    uint64_t vars;
    uint64_t non_affine_vars; /* those of `vars` that occur in a quotient or a symbol */
    int64_t constant;
    size_t count;
    tp_index_term terms[];
};

typedef struct tp_index_table {
    tp_arena *arena;
    tp_map atoms, forms;
} tp_index_table;

const tp_index *tp_index_constant(tp_index_table *table, int64_t constant);

/* A variable that runs over [0, extent). */
const tp_index *tp_index_var(tp_index_table *table, int var, int64_t extent);

/* A value of the body that lies in [0, high] and depends on `vars`. */
const tp_index *tp_index_symbol(tp_index_table *table, tp_value symbol, int64_t high,
                                uint64_t vars);

/* a + scale*b, and scale*a + constant. The caller knows that these do not overflow. */
const tp_index *tp_index_add(tp_index_table *table, const tp_index *a, const tp_index *b,
                             int64_t scale);
const tp_index *tp_index_affine(tp_index_table *table, const tp_index *a, int64_t scale,
                                int64_t constant);

/* Divides by a positive number, rounding down. */
const tp_index *tp_index_divide(tp_index_table *table, const tp_index *a, int64_t divisor,
                                const tp_index **remainder);

/* Row-major linearization of `indices`, and its inverse. */
const tp_index *tp_index_flatten(tp_index_table *table, const tp_index *const *indices,
                                 const int64_t *dims, uint32_t rank);
void tp_index_unflatten(tp_index_table *table, const tp_index *flat, const int64_t *dims,
                        uint32_t rank, const tp_index **indices);

/* The coefficient of a variable outside any quotient or symbol. */
int64_t tp_index_get_coefficient(const tp_index *index, int var);

static inline bool tp_index_is_var(const tp_index *index, int var) {
    return index->count == 1 && !index->constant && tp_index_get_coefficient(index, var) == 1;
}

/* Whether the index moves by a fixed *step from lane to lane, when `var` runs over `lanes` values
 * from a multiple of `lanes`. */
bool tp_index_get_lane_stride(const tp_index *index, int var, int64_t lanes, int64_t *step);

/* Whether a quotient is the same in all of those lanes. */
bool tp_quotient_is_uniform(const tp_atom *quotient, int var, int64_t lanes);

#endif
