/* What each kernel of a program reads, writes and computes, and how long it takes. */
#ifndef TUPELO_PROFILE_H
#define TUPELO_PROFILE_H

#include <tupelo/context.h>

typedef struct tp_profile tp_profile;

/* Give it to one compilation, as `profile` in tp_compile_options or tp_lower_options. If
 * `is_timed`, which needs the CPU device, the code reads the clock around each kernel and is not
 * cached. NULL on failure. Freeing the context frees this too. */
TP_API tp_profile *tp_profile_new(tp_context *ctx, bool is_timed);

/* Code that was timed with it must not be launched afterwards. NULL is ignored. */
TP_API void tp_profile_free(tp_profile *profile);

/* A fusion group of an array program, whose loop nests run together tile by tile, or the vector
 * kernel of a scalar loop. Its lists last as long as the profile. */
typedef struct tp_kernel_profile {
    const char *function; /* that runs it; NULL past the last kernel */
    const char *ops;      /* the names of the ops in it, such as "Dot Add Tanh" */
    const char *results;  /* their types; "" for a scalar loop */
    size_t loop_nest_count;
    const tp_pos *positions; /* one on each of its source lines, in order */
    size_t position_count;
    const size_t *producers; /* the indexes of the kernels whose results it reads */
    size_t producer_count;

    /* Of one run, or one iteration of a scalar loop; zeros if that has inner loops. An element that
     * is read twice counts once, and one that stays in its tile not at all. A multiply-add is two
     * operations, and a math function one. */
    double bytes_read, bytes_written, operation_count;
    size_t operand_size; /* in bytes, of the widest type that it computes on */
    bool is_scalar_loop;

    /* Totals over all launches so far. */
    uint64_t run_count, iteration_count; /* these are equal, except for a scalar loop */
    double seconds;
} tp_kernel_profile;

TP_API tp_kernel_profile tp_profile_get_kernel(const tp_profile *profile, size_t index);

/* Sets the totals to zero, as after a warm-up. */
TP_API void tp_profile_reset(tp_profile *profile);

#endif
