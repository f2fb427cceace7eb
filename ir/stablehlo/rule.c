/* Finding an op's rule, and the ops that are refused. */
#include "ir/stablehlo/rule.h"

static const char transfer[] = "it exchanges data with the host";

static const tp_hlo_rule refused_rules[] = {
    {"stablehlo.infeed", .refusal = transfer},
    {"stablehlo.outfeed", .refusal = transfer},
    {"stablehlo.recv", .refusal = transfer},
    {"stablehlo.send", .refusal = transfer},
    {},
};

void tp_hlo_index_rules(tp_stablehlo *program) {
    static const tp_hlo_rule *const tables[] = {
        tp_hlo_arithmetic_rules, tp_hlo_collective_rules, tp_hlo_contraction_rules,
        tp_hlo_control_rules,    tp_hlo_conversion_rules, tp_hlo_convolution_rules,
        tp_hlo_custom_rules,     tp_hlo_fft_rules,        tp_hlo_indexing_rules,
        tp_hlo_linalg_rules,     tp_hlo_movement_rules,   tp_hlo_norm_rules,
        tp_hlo_random_rules,     tp_hlo_reduction_rules,  tp_hlo_reflection_rules,
        tp_hlo_shape_rules,      tp_hlo_sort_rules,       tp_hlo_sparse_rules,
        tp_hlo_spectral_rules,   tp_hlo_special_rules,    refused_rules};
    for (size_t i = 0; i < TP_LENGTH(tables); i++)
        for (const tp_hlo_rule *rule = tables[i]; rule->name; rule++)
            tp_map_entry_for(&program->rules, &program->arena, rule->name, strlen(rule->name))
                ->pointer = (void *)rule;
}

const tp_hlo_rule *tp_hlo_find_rule(const tp_stablehlo *program, const char *name) {
    return tp_map_get(&program->rules, name, strlen(name));
}

static const char *get_rejection_reason(const char *name) {
    static const char *const dialects[] = {"stablehlo.", "chlo.", "vhlo."};
    for (size_t i = 0; i < TP_LENGTH(dialects); i++)
        if (!strncmp(name, dialects[i], strlen(dialects[i])))
            return "it is misspelled, or newer than StableHLO " TP_STABLEHLO_VERSION
                   ", which this version of tupelo reads";
    return "it is not of the StableHLO or CHLO dialect";
}

const tp_hlo_rule *tp_hlo_rule_named(tp_hlo_exit *exit, const tp_stablehlo *program, const char *at,
                                     const char *name) {
    const tp_hlo_rule *rule = *name == '@' ? NULL : tp_hlo_find_rule(program, name);
    tp_pos pos = tp_source_pos(program->source, at);
    if (!rule && !strchr(name, '.'))
        tp_hlo_stop(exit, TP_ERR_INPUT, pos, "there is no op %s", name);
    if (!rule || rule->refusal)
        tp_hlo_stop(exit, TP_ERR_UNSUPPORTED, pos, "%s is not supported: %s", name,
                    rule ? rule->refusal : get_rejection_reason(name));
    return rule;
}
