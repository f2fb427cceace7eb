/* Checking a device against the interpreter. */
#ifndef TP_TESTS_COMPARE_H
#define TP_TESTS_COMPARE_H

#include <tupelo/launch.h>

#include "types/base/text.h"

/* Loads a file into a module of its own. */
tp_func *tp_load_for_test(tp_context *ctx, const char *path, const char *entry);

/* Optimises and lowers a function for vectors of this size, and verifies what comes out. If
 * `explanation` is given, it gets the remarks, each after its source line's number. */
void tp_lower_for_test(tp_func *fn, uint32_t vector_bytes, tp_text *explanation);

/* The first element that differs, or -1. All NaNs are alike. */
int64_t tp_first_difference(const tp_type *type, const char *actual, const char *expected);

/* Runs `reference` in the interpreter and `fn` on a device, on the same random arguments, and
 * expects the same bits. With `donate`, results take the buffers of the arguments given to them. */
void tp_expect_same_results(tp_func *reference, tp_func *fn, tp_device_kind device, uint64_t seed,
                            bool donate);

/* Likewise, with the options given. */
void tp_expect_same_results_with(tp_func *reference, tp_func *fn, tp_compile_options options,
                                 uint64_t seed, bool donate);

/* CUDA where there is such a device, else OpenCL, for which `make setup` installs PoCL. */
tp_device_kind tp_gpu_for_test(void);

/* The remarks for a GPU. They last as long as the context. */
char *tp_gpu_plan_for_test(tp_func *fn, tp_device_kind device);

/* Checks an explanation against the CHECK directives of a file. */
void tp_expect_plan(tp_context *ctx, const char *path, const char *explanation);

#endif
