/* Random chains of array ops at awkward shapes. */
#ifndef TP_TESTS_CHAINS_H
#define TP_TESTS_CHAINS_H

#include <tupelo/ssa.h>

/* Bounds on the relative error of float32 sums of any length. Sequential addition of 0.1 is off by
 * 1e-4 after 10,000 terms, and by 1e-2 after a million. */
static constexpr double TP_MAX_SUM_ERROR = 4e-6;
static constexpr double TP_MAX_DOT_ERROR = 1e-5;

/* A function of several chains, which share arguments and branch off each other. With an odd seed
 * the last one updates the first argument in place. The seed alone decides it. Every device must
 * give the same bits for it, but for those of a NaN: floats are made whole before they are summed,
 * or else only a bound on the sum's error is returned, and math functions are left out. */
tp_func *tp_random_chains(tp_module *module, uint64_t seed, int chains, bool fold);

/* Fills an argument with small numbers, and now and then an extreme one. */
void tp_random_elements(const tp_type *type, void *bytes, uint64_t seed);

#endif
