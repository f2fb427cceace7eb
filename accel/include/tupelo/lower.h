/* The steps from an optimised function to kernels. tp_compile takes them all; they are public for
 * tools that show or run the stages in between. */
#ifndef TUPELO_LOWER_H
#define TUPELO_LOWER_H

#include <tupelo/ssa.h>

typedef struct tp_lower_options {
    uint32_t vector_bytes; /* 16, 32 or 64; 0: the widest that this processor has */
    bool reassociate;      /* as in tp_compile_options */
    bool cancellable;      /* likewise */
    /* If not NULL, called with a line for each fusion, each refusal to fuse and each copy. */
    void (*explain)(void *state, tp_pos pos, const char *line);
    void *explain_state;
    /* If not NULL, a name from tp_target_get_name, which overrides `vector_bytes`. */
    const char *target;
    /* For a GPU target: an empty module, which receives the kernels. The entry's module then holds
     * the host code, which enqueues them. */
    tp_module *kernels;
    /* These are as in tp_optimize_options, for the phases of tp_lower. */
    const char *stop_after;
    bool verify;
    tp_status (*observe)(void *state, const char *phase, bool changed, double seconds);
    void *observe_state;
    struct tp_profile *profile; /* if not NULL, receives the kernels; see <tupelo/profile.h> */
} tp_lower_options;

/* The phases of tp_lower, in order; NULL past the last. */
TP_API const char *tp_lower_get_phase_name(size_t index);

/* The names of the targets, such as "x86-64-v3" and "sm_90"; NULL past the last. */
TP_API const char *tp_target_get_name(size_t index);

/* Outlines the clusters of array ops in `entry` and what it reaches, and puts a Launch in the place
 * of each. `options` may be NULL. */
TP_API tp_status tp_form_launches(tp_func *entry, const tp_lower_options *options);

/* Turns each launched function into fused, vectorised loops over planned buffers, and gives the
 * counted loops of ordinary code a kernel that runs ahead of them. `entry` keeps its signature and
 * meaning. `options` may be NULL. */
TP_API tp_status tp_lower(tp_func *entry, const tp_lower_options *options);

#endif
