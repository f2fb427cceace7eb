/* 64-bit integer values as polynomials in the values that are not sums or products. The arithmetic
 * wraps, so equal polynomials have equal bits. */
#ifndef TP_VECTORIZE_POLYNOMIAL_H
#define TP_VECTORIZE_POLYNOMIAL_H

#include "ssa/core/builder.h"

enum { TP_MAX_MONOMIAL_COUNT = 12, TP_MAX_DEGREE = 3 };

typedef struct tp_monomial {
    uint64_t coefficient;            /* not 0 */
    tp_value factors[TP_MAX_DEGREE]; /* by descending id, so the absent ones are last */
} tp_monomial;

typedef struct tp_polynomial {
    tp_monomial terms[TP_MAX_MONOMIAL_COUNT];
    uint32_t term_count;
    bool has_overflowed; /* it had too many terms or factors, and means nothing */
} tp_polynomial;

void tp_add_to_polynomial(tp_polynomial *sum, const tp_func *fn, tp_value value, int64_t scale);
tp_polynomial tp_expand_difference(const tp_func *fn, tp_value x, tp_value y);
bool tp_get_polynomial_constant(const tp_polynomial *polynomial, int64_t *constant);

/* `map` takes a factor's id to the value that stands for it, or is NULL. */
tp_value tp_emit_polynomial(tp_builder *b, const tp_type *type, const tp_polynomial *polynomial,
                            const tp_value *map);

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TP_EACH_FACTOR(factor, polynomial)                              \
    for (const tp_monomial *term_ = (polynomial).terms;                 \
         term_ < (polynomial).terms + (polynomial).term_count; term_++) \
        for (const tp_value *factor = term_->factors;                   \
             factor < term_->factors + TP_MAX_DEGREE && factor->id; factor++)
// NOLINTEND(bugprone-macro-parentheses)

#endif
