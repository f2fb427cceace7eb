/* The names of the rewrite rules. A module counts how often each fires. */
#ifndef TP_SSA_RULES_H
#define TP_SSA_RULES_H

typedef enum tp_rule {
#define TP_RULE(name, sketch) TP_RULE_##name,
#include "ssa/core/rules.def"
#undef TP_RULE
    TP_RULE_COUNT
} tp_rule;

#endif
