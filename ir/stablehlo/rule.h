/* What tupelo knows about each StableHLO op. A file of ops/ lists its rules beside their code. */
#ifndef TP_HLO_RULE_H
#define TP_HLO_RULE_H

#include "ir/stablehlo/syntax/tree.h"

typedef struct tp_importer tp_importer;

/* A real tensor is `re`, a complex one `re` and `im`, and a tuple or token neither. */
typedef struct tp_hlo_value {
    tp_value re, im;
    uint32_t count;
    const struct tp_hlo_value *members;
} tp_hlo_value;

/* The pretty forms that have a grammar of their own. */
typedef enum tp_hlo_form {
    TP_HLO_PLAIN,
    TP_HLO_RETURN,
    TP_HLO_WHILE,
    TP_HLO_REDUCE,
    TP_HLO_BARRIER,
    TP_HLO_ELEMENT,
    /* Of MLIR's own dialects. The text gives the result's type, or the form implies it. */
    TP_HLO_UPSTREAM,
    TP_HLO_UPSTREAM_BOOL,
    TP_HLO_UPSTREAM_INDEX,
    TP_HLO_UPSTREAM_ELEMENT,
    TP_HLO_UPSTREAM_WITNESS,
} tp_hlo_form;

enum { TP_HLO_ANY = -1 };

typedef struct tp_hlo_rule {
    const char *name;                     /* that of a custom call's target starts with @ */
    void (*import)(const tp_importer *m); /* sets the results */
    int8_t operands, results, regions;
    tp_hlo_form form;
    const char *refusal;    /* why the op is not supported */
    const char *equivalent; /* of an op of another dialect: the StableHLO op that it is */
    bool forwards_values;   /* its results need no rounding to an emulated element type */

    /* With tp_hlo_by_parts: the result, which for complex operands is asked for twice. */
    tp_value (*part)(const tp_importer *m);

    /* With tp_hlo_elementwise: the kinds that real operands may have, and the op that it is or
     * else its expansion. Floats narrower than `least_bits` are widened first. */
    uint64_t kinds;
    tp_op op;
    tp_value (*real)(const tp_importer *m, const tp_value *x);
    tp_hlo_value (*on_complex)(const tp_importer *m, const tp_hlo_value *z);
    uint8_t least_bits, least_complex_bits;
} tp_hlo_rule;

void tp_hlo_index_rules(tp_stablehlo *program);

/* Each ends with a rule that has no name. */
extern const tp_hlo_rule tp_hlo_arithmetic_rules[], tp_hlo_collective_rules[],
    tp_hlo_contraction_rules[], tp_hlo_control_rules[], tp_hlo_conversion_rules[],
    tp_hlo_convolution_rules[], tp_hlo_custom_rules[], tp_hlo_fft_rules[], tp_hlo_indexing_rules[],
    tp_hlo_linalg_rules[], tp_hlo_movement_rules[], tp_hlo_norm_rules[], tp_hlo_random_rules[],
    tp_hlo_reduction_rules[], tp_hlo_reflection_rules[], tp_hlo_shape_rules[], tp_hlo_sort_rules[],
    tp_hlo_sparse_rules[], tp_hlo_spectral_rules[], tp_hlo_special_rules[];

/* NULL if there is none. */
const tp_hlo_rule *tp_hlo_find_rule(const tp_stablehlo *program, const char *name);

/* Stops for an op that does not exist or is refused. */
const tp_hlo_rule *tp_hlo_rule_named(tp_hlo_exit *exit, const tp_stablehlo *program, const char *at,
                                     const char *name);

#endif
