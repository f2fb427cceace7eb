/* What the parts of `tupelo fuzz types` share. */
#ifndef TP_CMD_TYPES_FUZZER_H
#define TP_CMD_TYPES_FUZZER_H

#include <tupelo/generate.h>

#include "peer.h"
#include "session.h"

typedef struct tp_type_group {
    const tp_type *types[TP_CASE_TYPES];
} tp_type_group;

/* fuzz_shrink.c */

/* The index of the first of `count` groups that fails, or `count`. */
typedef size_t tp_find_failure(void *state, const tp_type_group *groups, size_t count);

/* Simplifies the first `width` types of a failing group for as long as it goes on failing. Each
 * step tries all its candidates in one call, since asking a peer is slow. */
void tp_shrink_group(tp_context *ctx, tp_type_generator *generator, tp_type_group *group,
                     size_t width, tp_find_failure *find_failure, void *state);

/* fuzz_plant.c */

typedef struct tp_planted_bug {
    const char *description;
    tp_type_operations operations;
} tp_planted_bug;

/* Ends with a zeroed one. */
extern const tp_planted_bug tp_planted_bugs[];

#endif
