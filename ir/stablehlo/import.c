/* Running regions and functions, op by op. */
#include "ir/stablehlo/import.h"

tp_pos tp_hlo_pos(const tp_importer *m) {
    return tp_source_pos(m->func->program->source, m->op ? m->op->at : m->func->at);
}

void tp_hlo_check(const tp_importer *m) {
    if (tp_diagnostic_count(m->ctx) > m->session->earlier_diagnostics)
        _longjmp(m->session->exit.landing, 1);
}

void tp_hlo_fail(const tp_importer *m, tp_status status, const char *format, ...) {
    tp_hlo_check(m);
    tp_text text = {.heap = &m->ctx->heap};
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    const char *message = tp_arena_string(m->arena, text.at, text.length);
    tp_text_free(&text);
    tp_hlo_stop(&m->session->exit, status, tp_hlo_pos(m), "%s%s: %s", m->op ? "" : "@",
                m->op ? m->rule->name : m->func->name, message);
}

static void require_count(const tp_importer *m, const char *what, uint32_t count, int wanted) {
    TP_HLO_REQUIRE(m, wanted == TP_HLO_ANY || count == (uint32_t)wanted,
                   "the number of %s is %u, but must be %d", what, count, wanted);
}

static void require_type(const tp_importer *m, const char *what, uint32_t index, tp_hlo_value value,
                         const tp_hlo_type *declared) {
    tp_hlo_type type = tp_hlo_type_of(m, value);
    TP_HLO_REQUIRE(m, tp_hlo_types_agree(&type, declared), "%s %u is a %s, but is declared as %s",
                   what, index, tp_hlo_type_text(m->arena, &type),
                   tp_hlo_type_text(m->arena, declared));
}

void tp_hlo_apply_rule(const tp_importer *m, const tp_hlo_rule *rule) {
    tp_importer own = *m;
    own.rule = rule;
    require_count(&own, "operands", m->in_count, rule->operands);
    require_count(&own, "results", m->out_count, rule->results);
    require_count(&own, "regions", m->op->regions.count, rule->regions);
    TP_HLO_REQUIRE(&own, rule->import, "it cannot stand here");
    rule->import(&own);
    tp_hlo_check(m);
}

static tp_importer importer_for(const tp_importer *m, const tp_hlo_op *op) {
    tp_importer own = *m;
    tp_hlo_value *in = TP_NEW(m->arena, tp_hlo_value, op->operands.count);
    for (uint32_t i = 0; i < op->operands.count; i++)
        in[i] = m->values[op->operands.at[i]];
    own.op = op;
    own.rule = op->rule;
    own.in = in;
    own.in_count = op->operands.count;
    own.out = m->values + op->first_result;
    own.out_count = op->result_count;
    if (++own.depth > TP_HLO_MAX_DEPTH)
        tp_hlo_fail(&own, TP_ERR_LIMIT, "calls and regions nest more than %d deep, or recur",
                    TP_HLO_MAX_DEPTH);
    if (--m->session->ops_left < 0)
        tp_hlo_fail(&own, TP_ERR_LIMIT, "the program is too large once its calls are inlined");
    return own;
}

tp_hlo_values tp_hlo_run_region(const tp_importer *m, const tp_hlo_region *region,
                                tp_hlo_values args) {
    const tp_hlo_type *declared = m->func->values.at;
    require_count(m, "parameters", region->param_count, (int)args.count);
    for (uint32_t i = 0; i < args.count; i++) {
        require_type(m, "parameter", i, args.at[i], &declared[region->first_param + i]);
        m->values[region->first_param + i] = args.at[i];
    }
    for (tp_hlo_op *const *op = region->ops.at;; op++) {
        tp_importer own = importer_for(m, *op);
        if (own.rule->form == TP_HLO_RETURN) {
            tp_builder_set_pos(m->a.b, tp_hlo_pos(m));
            return tp_hlo_operands(&own);
        }
        tp_builder_set_pos(m->a.b, tp_hlo_pos(&own));
        tp_hlo_apply_rule(&own, own.rule);
        for (uint32_t i = 0; i < own.out_count; i++) {
            const tp_hlo_type *type = &declared[(*op)->first_result + i];
            require_type(&own, "result", i, own.out[i], type);
            if (type->emulation && !own.rule->part && !own.rule->forwards_values)
                own.out[i].re = tp_hlo_round_elements(&own, own.out[i].re, type);
        }
    }
}

tp_hlo_values tp_hlo_run_func(const tp_importer *m, const tp_hlo_func *func, tp_hlo_values args) {
    TP_HLO_REQUIRE(m, func->body.ops.count, "@%s is declared, but no file defines it", func->name);
    TP_HLO_REQUIRE(m, args.count == func->body.param_count, "@%s takes %u arguments, not %u",
                   func->name, func->body.param_count, args.count);
    for (uint32_t i = 0; i < args.count; i++)
        require_type(m, "argument", i, args.at[i], &func->values.at[i]);
    tp_importer inner = *m;
    inner.func = func;
    inner.values = TP_NEW(m->arena, tp_hlo_value, func->values.count);
    inner.op = func->body.ops.at[func->body.ops.count - 1];
    inner.rule = inner.op->rule;
    tp_hlo_values results = tp_hlo_run_region(&inner, &func->body, args);
    require_count(&inner, "results", results.count, (int)func->results.count);
    for (uint32_t i = 0; i < results.count; i++)
        require_type(&inner, "result", i, results.at[i], &func->results.at[i]);
    tp_builder_set_pos(m->a.b, tp_hlo_pos(m));
    return results;
}

const tp_hlo_func *tp_hlo_callee(const tp_importer *m, const tp_hlo_attr *symbol) {
    TP_HLO_REQUIRE(m, symbol && symbol->kind == TP_HLO_TEXT, "it names no function");
    size_t length = strlen(symbol->text);
    const tp_hlo_func *func = tp_map_get(&m->func->program->func_names, symbol->text, length);
    TP_HLO_REQUIRE(m, func, "there is no function @%s", symbol->text);
    for (size_t i = 0; i < m->session->program_count && !func->body.ops.count; i++) {
        const tp_hlo_func *other =
            tp_map_get(&m->session->programs[i]->func_names, symbol->text, length);
        func = other && other->is_public ? other : func;
    }
    return func;
}

static const tp_hlo_func *called_computation(const tp_importer *m, uint32_t index) {
    const tp_hlo_attr *list = tp_hlo_attr_of(m, "called_computations");
    return tp_hlo_callee(m, list && index < list->items.count ? &list->items.at[index] : NULL);
}

const tp_hlo_region *tp_hlo_body(const tp_importer *m, uint32_t index) {
    return m->op->regions.count ? &m->op->regions.at[index] : &called_computation(m, index)->body;
}

tp_hlo_values tp_hlo_run_body(const tp_importer *m, uint32_t index, tp_hlo_values args) {
    return m->op->regions.count ? tp_hlo_run_region(m, tp_hlo_body(m, index), args)
                                : tp_hlo_run_func(m, called_computation(m, index), args);
}

void tp_hlo_set_results(const tp_importer *m, tp_hlo_values results) {
    require_count(m, "results", m->out_count, (int)results.count);
    for (uint32_t i = 0; i < results.count; i++)
        m->out[i] = results.at[i];
}

void tp_hlo_by_parts(const tp_importer *m) {
    tp_importer own = *m;
    tp_hlo_value *in = TP_NEW(m->arena, tp_hlo_value, m->in_count);
    own.in = in;
    m->out[0] = (tp_hlo_value){};
    for (int k = 0; k <= (tp_hlo_tensor(m, 0).im.id != 0); k++) {
        for (uint32_t i = 0; i < m->in_count; i++) {
            tp_hlo_value x = tp_hlo_tensor(m, i);
            TP_HLO_REQUIRE(m,
                           !x.im.id == !m->in->im.id ||
                               (!x.im.id && tp_is(tp_value_leaf(m->a, x.re), TP_INTEGER_KINDS)),
                           "it mixes real and complex operands");
            in[i] = tp_hlo_of(k && x.im.id ? x.im : x.re);
        }
        *(k ? &m->out->im : &m->out->re) = m->rule->part(&own);
    }
}
