/* custom_call: finding the target, among those that are built in and those that the user gives. */
#include <inttypes.h>
#include <stdlib.h>

#include "ir/stablehlo/library/routine.h"

/* The message has {0}, {1}, ... for the operands after the condition. */
static void import_shape_assertion(const tp_importer *m) {
    if (tp_hlo_known_int(m, tp_hlo_real(m, 0)))
        return;
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, "error_message");
    const char *message = "",
               *rest = attr && attr->text ? attr->text : "a shape is not as it must be";
    for (int places = 0; places < 32; places++) {
        const char *open = strchr(rest, '{');
        char *close = NULL;
        uint64_t index = open ? strtoull(open + 1, &close, 10) : 0;
        if (!open || *close != '}' || index >= m->in_count - 1)
            break;
        message = tp_arena_format(m->arena, "%s%.*s%" PRId64, message, (int)(open - rest), rest,
                                  tp_hlo_known_int(m, m->in[1 + index].re));
        rest = close + 1;
    }
    tp_hlo_fail(m, TP_ERR_INPUT, "%s%s", message, rest);
}

tp_dims tp_hlo_read_result_shape(const tp_importer *m, const tp_hlo_value *shapes, uint32_t index) {
    return shapes ? tp_hlo_sizes_from(m, "a shape", tp_hlo_known_ints(m, shapes[index].re),
                                      tp_hlo_declared(m, index)->count)
                  : tp_hlo_declared_shape(m, index);
}

/* jax.lax.empty: any elements will do. */
static void import_allocation(const tp_importer *m) {
    tp_dims shape = tp_hlo_read_result_shape(m, m->op->operands.count ? m->in : NULL, 0);
    tp_value zeros =
        tp_build_splat(m->a, tp_build_int(m->a.b, tp_basic(m->ctx, TP_INT32), 0), &shape);
    m->out[0] = tp_hlo_convert(m, tp_hlo_of(zeros), tp_hlo_declared(m, 0)->leaf);
}

static bool has_prefix(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static const char *why_unknown(const char *target) {
    static const char *const accelerators[] = {"cu_",  "cusolver",   "cusparse",
                                               "hip_", "hipsolver",  "hipsparse",
                                               "tpu_", "mosaic_gpu", "oneapi_"};
    for (size_t i = 0; i < TP_LENGTH(accelerators); i++)
        if (has_prefix(target, accelerators[i]))
            return "it is for a GPU or TPU; export with platforms=['cpu']";
    return "it was not registered";
}

static bool is_python_callback(const char *target) {
    return has_prefix(target, "xla_ffi_python") || has_prefix(target, "xla_python") ||
           has_prefix(target, "xla_ffi_partitioned_python");
}

static const tp_custom_call *find_target(const tp_importer *m, const char *name) {
    const tp_load_options *options = m->session->options;
    for (size_t i = 0; i < options->custom_call_count; i++)
        if (!strcmp(options->custom_calls[i].name, name))
            return &options->custom_calls[i];
    return NULL;
}

static bool has_tensor_result(const tp_importer *m) {
    for (uint32_t i = 0; i < m->out_count; i++)
        if (m->func->values.at[m->op->first_result + i].leaf)
            return true;
    return false;
}

/* "@lapack_sgetrf_ffi" and its siblings share a rule, and "@mhlo.erf" is "chlo.erf". */
static const tp_hlo_rule *find_builtin(const tp_importer *m, const char *name) {
    const tp_stablehlo *program = m->func->program;
    char *key = tp_arena_format(m->arena, "@%s", name);
    size_t prefix = strlen("@lapack_");
    if (has_prefix(key, "@lapack_") && key[prefix] && strchr("sdcz", key[prefix]))
        key[prefix] = '?'; /* the operands' type says the same */
    const tp_hlo_rule *rule = tp_hlo_find_rule(program, key);
    if (!rule && has_prefix(name, "mhlo."))
        rule = tp_hlo_find_rule(program, tp_arena_format(m->arena, "chlo%s", strchr(name, '.')));
    return rule;
}

static void import_custom_call(const tp_importer *m) {
    const tp_hlo_attr *name = tp_hlo_attr_of(m, "0|call_target_name");
    TP_HLO_REQUIRE(m, name && name->text, "it names no target");
    size_t shapes = tp_hlo_ints(m, tp_hlo_attr_of(m, "indices_of_shape_operands")).count;
    TP_HLO_REQUIRE(m, !shapes || (shapes == m->out_count && shapes <= m->in_count),
                   "it needs a shape operand for each result");
    tp_importer own = *m;
    own.in_count -= (uint32_t)shapes;

    const tp_hlo_value *shape_operands = shapes ? m->in + own.in_count : NULL;
    const tp_custom_call *target = find_target(m, name->text);
    if (!target && is_python_callback(name->text) && !has_tensor_result(m))
        target = find_target(m, TP_DEBUG_PRINT_TARGET);
    const tp_hlo_rule *rule = find_builtin(m, name->text);
    if (target)
        tp_hlo_call_target(&own, target, shape_operands);
    else if (is_python_callback(name->text))
        tp_hlo_call_unbound(&own, name->text, shape_operands);
    else if (rule)
        tp_hlo_apply_rule(&own, rule);
    else
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "the target @%s is not built in, and %s", name->text,
                    why_unknown(name->text));
}

const tp_hlo_rule tp_hlo_custom_rules[] = {
    {"stablehlo.custom_call", import_custom_call, TP_HLO_ANY, .results = TP_HLO_ANY},
    {"@shape_assertion", import_shape_assertion, TP_HLO_ANY, .results = 0},
    {"@AllocateBuffer", import_allocation, 0, .results = 1},
    {},
};
