/* Making a launch of chosen values, and finding which launch gives a result. */
#ifndef TUPELO_OUTLINE_H
#define TUPELO_OUTLINE_H

#include <tupelo/ssa.h>

typedef struct tp_outline_options {
    /* Values from before the cluster's end, which the launch gives back as its last results. */
    const tp_value *passed_through;
    size_t passed_through_count;
    /* The launch gives only the first of the cluster's values that is used outside it. The others
     * are computed outside as well. */
    bool first_result_only;
} tp_outline_options;

/* Moves pure values of one block into a new function, *out, and puts a Launch of it in their place.
 * Its results are the values that are used elsewhere, each once and in the block's order; constants
 * are copied into it. A set that would make a cycle, or that an effect in its midst depends on, is
 * TP_ERR_USAGE, and then nothing has changed. Otherwise the handles of `fn` are all new. `options`
 * may be NULL. */
TP_API tp_status tp_outline(tp_func *fn, const tp_value *values, size_t count,
                            const tp_outline_options *options, tp_func **out);

typedef enum tp_origin_kind {
    TP_FROM_HOST, /* ordinary code computes it, or it depends on the way taken */
    TP_FROM_LAUNCH,
    TP_FROM_ARGUMENT,
    TP_FROM_CONSTANT,
} tp_origin_kind;

typedef struct tp_origin {
    tp_origin_kind kind;
    tp_value launch;   /* the Launch, */
    tp_func *launched; /* and its function */
    size_t index;      /* in the launch's results, or among the parameters */
} tp_origin;

/* Where a result comes from, between tp_form_launches or tp_outline and tp_lower. */
TP_API tp_origin tp_result_origin(const tp_func *fn, size_t result);

/* The index of the result with this name, or the number of results if there is none. */
TP_API size_t tp_result_named(tp_signature signature, const char *name);

#endif
