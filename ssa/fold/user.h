/* Folding by the user's code. */
#ifndef TP_SSA_FOLD_USER_H
#define TP_SSA_FOLD_USER_H

#include "ssa/fold/match.h"

typedef struct tp_user_rules {
    TP_VEC(tp_rewrite_rule) rules; /* with prepared patterns */
    uint32_t nested_firing_count;  /* since the last value of the function was visited */
} tp_user_rules;

/* Checks a pattern, and copies it with its commutative ops marked. Returns its fault, or NULL. */
const char *tp_prepare_pattern(const tp_context *ctx, const tp_pattern *pattern, size_t length,
                               tp_pattern prepared[static TP_MAX_PATTERN_LENGTH]);

/* Each is as tp_fold. */
tp_value tp_fold_custom_op(tp_builder *b, tp_node *node);
tp_value tp_apply_user_rules(tp_builder *b, const tp_node *node);

#endif
