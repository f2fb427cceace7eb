/* Induction variables and trip counts.
 *
 *     header:  phi = Phi initial next        a basic induction variable
 *              If (phi < limit) -> body ...  its bound, if every iteration passes this test
 *     latch:   next = Add phi step
 */
#ifndef TP_SSA_INDUCTION_H
#define TP_SSA_INDUCTION_H

#include "ssa/core/cfg.h"

typedef struct tp_induction_variable {
    tp_value phi, initial;
    int64_t step; /* sign-extended, whatever the type; 0 if the phi is no induction variable */

    /* None, or else the loop continues only while phi < limit for a positive step, or phi > limit
     * for a negative one. The limit need not be loop-invariant. */
    tp_value limit;
    bool is_inclusive;  /* the comparison is <= or >= */
    uint32_t body_succ; /* the index of the header's successor that continues the loop */
} tp_induction_variable;

/* `phi` may be any value. */
tp_induction_variable tp_analyze_induction_variable(const tp_func *fn, const tp_cfg *cfg,
                                                    tp_value phi);

/* The induction variable that the header's test bounds, if the test's other edge leaves the loop.
 * Its step is 0 if there is none. */
tp_induction_variable tp_find_loop_counter(const tp_func *fn, const tp_cfg *cfg,
                                           const tp_loop_nest *nest, const tp_loop *loop);

/* How often the header's test continues the loop, by evaluating it. The test must be a function of
 * one phi, which starts as a constant and depends only on itself. Returns UINT32_MAX if it is not,
 * or if the count exceeds `max_count`. */
uint32_t tp_evaluate_trip_count(const tp_func *fn, const tp_loop_nest *nest, const tp_loop *loop,
                                uint32_t max_count);

#endif
