/* Calls, loops, branches, tuples and tokens.
 *
 * A loop or branch becomes a private function of blocks and phis, and its values are the results
 * of one Call. */
#include "ir/stablehlo/import.h"

static void import_call(const tp_importer *m) {
    const tp_hlo_func *callee = tp_hlo_callee(m, tp_hlo_attr_of(m, "0|callee"));
    tp_hlo_set_results(m, tp_hlo_run_func(m, callee, tp_hlo_operands(m)));
}

/* The serialized form of a CHLO op is a composite, whose decomposition is slower than the op. */
static void import_composite(const tp_importer *m) {
    const tp_hlo_attr *name = tp_hlo_attr_of(m, "0|name");
    const tp_hlo_rule *rule = name && name->text && !strncmp(name->text, "chlo.", strlen("chlo."))
                                  ? tp_hlo_find_rule(m->func->program, name->text)
                                  : NULL;
    if (rule && (rule->kinds || !strcmp(rule->name, "chlo.top_k"))) {
        tp_hlo_apply_rule(m, rule);
        return;
    }
    const tp_hlo_func *callee = tp_hlo_callee(m, tp_hlo_attr_of(m, "decomposition"));
    tp_hlo_set_results(m, tp_hlo_run_func(m, callee, tp_hlo_operands(m)));
}

void tp_hlo_import_region(const tp_importer *m) {
    const tp_hlo_region *body = m->op->regions.at;
    tp_hlo_set_results(
        m, tp_hlo_run_region(m, body, body->param_count ? tp_hlo_operands(m) : (tp_hlo_values){}));
}

void tp_hlo_import_identity(const tp_importer *m) {
    tp_hlo_set_results(m, tp_hlo_operands(m));
}

void tp_hlo_import_token(const tp_importer *m) {
    m->out[0] = (tp_hlo_value){};
}

static void import_tuple(const tp_importer *m) {
    m->out[0] = (tp_hlo_value){.count = m->in_count, .members = m->in};
}

static void import_tuple_element(const tp_importer *m) {
    int64_t index = tp_hlo_int(m, "index");
    TP_HLO_REQUIRE(m, index >= 0 && index < m->in->count, "the operand has no such element");
    m->out[0] = m->in->members[index];
}

static void require_same_types(const tp_importer *m, const char *what, tp_hlo_values found,
                               tp_hlo_values wanted) {
    tp_hlo_value a = {.count = found.count, .members = found.at};
    tp_hlo_value b = {.count = wanted.count, .members = wanted.at};
    TP_HLO_REQUIRE(m, tp_hlo_same_type(m, a, b), "%s gives %s, not %s", what, tp_hlo_describe(m, a),
                   tp_hlo_describe(m, b));
}

/* Closes a function and calls it; its results are built like `like`. */
static tp_hlo_values call_closure(tp_hlo_closure *c, tp_hlo_parts args, tp_hlo_values like) {
    const tp_importer *m = c->outer;
    tp_func *fn = tp_hlo_close(c);
    fn->flags |= TP_FUNC_ALWAYS_INLINE;
    TP_EACH(passed, c->trailing)
        TP_PUSH(m->arena, &args, *passed);
    tp_value call = tp_build_call(m->a.b, fn, args.at, args.count);
    return tp_hlo_unflatten(m, like, tp_hlo_results_of(m, call, fn->signature.result_count), 1);
}

static bool is_invariant(const tp_hlo_region *body, uint32_t index) {
    const tp_hlo_op *last = body->ops.at[body->ops.count - 1];
    return index < last->operands.count && last->operands.at[index] == body->first_param + index;
}

/* Of the values of a loop, those that change or those that do not. */
static tp_hlo_values some_of(const tp_importer *m, tp_hlo_values all, bool invariant) {
    tp_hlo_value *some = TP_NEW(m->arena, tp_hlo_value, all.count);
    uint32_t count = 0;
    for (uint32_t i = 0; i < all.count; i++)
        if (is_invariant(&m->op->regions.at[1], i) == invariant)
            some[count++] = all.at[i];
    return (tp_hlo_values){some, count};
}

static tp_hlo_values all_of(const tp_importer *m, tp_hlo_values carried, tp_hlo_values invariant) {
    tp_hlo_value *all = TP_NEW(m->arena, tp_hlo_value, m->in_count);
    for (uint32_t i = 0; i < m->in_count; i++)
        all[i] = is_invariant(&m->op->regions.at[1], i) ? *invariant.at++ : *carried.at++;
    return (tp_hlo_values){all, m->in_count};
}

static tp_value scalar_of(const tp_importer *m, tp_hlo_values values, tp_kind kind) {
    TP_HLO_REQUIRE(m, values.count == 1 && tp_kind_of(tp_type_of(m->a.fn, values.at->re)) == kind,
                   "the condition must be one tensor<%s>", kind == TP_BOOL ? "i1" : "i32");
    return values.at->re;
}

/* Only the values that change go round the loop, so the others stay constant if they are. */
static void import_while(const tp_importer *m) {
    tp_hlo_values carried = some_of(m, tp_hlo_operands(m), false);
    tp_hlo_values invariant = some_of(m, tp_hlo_operands(m), true);
    tp_hlo_parts initial = {}, next = {};
    tp_hlo_flatten(m, carried, &initial);
    uint32_t n = initial.count;
    const tp_type **types = TP_NEW(m->arena, const tp_type *, n);
    for (uint32_t i = 0; i < n; i++)
        types[i] = tp_type_of(m->a.fn, initial.at[i]);
    tp_hlo_closure *c = tp_hlo_open(m, "while", types, n, invariant);
    tp_builder *b = c->m.a.b;

    tp_variable *variables = TP_NEW(m->arena, tp_variable, n);
    tp_value *phis = TP_NEW(m->arena, tp_value, n);
    for (uint32_t i = 0; i < n; i++) {
        variables[i] = tp_builder_new_variable(b, types[i]);
        tp_build_set(b, variables[i], c->params[i]);
    }
    tp_block header = tp_builder_new_block(b);
    tp_build_jump(b, header);
    tp_builder_enter(b, header);
    for (uint32_t i = 0; i < n; i++)
        phis[i] = tp_build_get(b, variables[i]);
    tp_hlo_values current = tp_hlo_unflatten(m, carried, phis, 1);
    tp_hlo_values state = all_of(m, current, c->passed);
    tp_hlo_values condition = tp_hlo_run_region(&c->m, &m->op->regions.at[0], state);
    tp_block done = tp_hlo_branch_on(&c->m, scalar_of(&c->m, condition, TP_BOOL));

    tp_hlo_values stepped = tp_hlo_run_region(&c->m, &m->op->regions.at[1], state);
    require_same_types(&c->m, "the body", stepped, state);
    tp_hlo_flatten(m, some_of(m, stepped, false), &next);
    for (uint32_t i = 0; i < n; i++)
        tp_build_set(b, variables[i], next.at[i]);
    tp_build(b, TP_OP_POLL, NULL, NULL, 0, TP_NO_AUX);
    tp_build_jump(b, header);

    tp_builder_enter(b, done);
    tp_hlo_return(c, current);
    tp_hlo_set_results(m, all_of(m, call_closure(c, initial, carried), invariant));
}

/* Branch k is taken if the selector is k, and the last one otherwise; for `if`, true is first. */
static void import_branches(const tp_importer *m) {
    const tp_hlo_values none = {};
    bool is_if = m->rule->regions == 2;
    uint32_t count = m->op->regions.count;
    TP_HLO_REQUIRE(m, count, "it has no branches");
    tp_node selector =
        *tp_node_of(m->a.fn, scalar_of(m, tp_hlo_operands(m), is_if ? TP_BOOL : TP_INT32));
    if (selector.op == TP_OP_CONST || count == 1) {
        uint64_t k = is_if ? !selector.aux.bits : selector.aux.bits;
        tp_hlo_set_results(
            m, tp_hlo_run_region(m, &m->op->regions.at[k < count ? k : count - 1], none));
        return;
    }
    tp_hlo_closure *c = tp_hlo_open(m, is_if ? "if" : "case", NULL, 0, tp_hlo_operands(m));
    tp_builder *b = c->m.a.b;
    tp_hlo_values first = {};
    for (uint32_t k = 0; k < count; k++) {
        tp_value taken = c->passed.at->re;
        if (!is_if)
            taken = tp_build_binary(b, TP_OP_EQ, taken, tp_build_int(b, selector.type, k));
        tp_block otherwise = k + 1 < count ? tp_hlo_branch_on(&c->m, taken) : TP_NO_BLOCK;
        tp_hlo_values results = tp_hlo_run_region(&c->m, &m->op->regions.at[k], none);
        first = k ? first : results;
        require_same_types(&c->m, "a branch", results, first);
        tp_hlo_return(c, results);
        if (otherwise.id)
            tp_builder_enter(b, otherwise);
    }
    tp_hlo_set_results(m, call_closure(c, (tp_hlo_parts){}, first));
}

enum { ANY = TP_HLO_ANY };

const tp_hlo_rule tp_hlo_control_rules[] = {
    {"return", .form = TP_HLO_RETURN},
    {"func.return", .form = TP_HLO_RETURN},
    {"stablehlo.return", .form = TP_HLO_RETURN},
    {"sdy.return", .form = TP_HLO_RETURN},
    {"call", import_call, ANY, ANY, .forwards_values = true},
    {"func.call", import_call, ANY, ANY, .forwards_values = true},
    {"stablehlo.composite", import_composite, ANY, ANY, .regions = ANY},
    {"stablehlo.while", import_while, ANY, ANY, 2, TP_HLO_WHILE, .forwards_values = true},
    {"stablehlo.if", import_branches, 1, ANY, 2, .forwards_values = true},
    {"stablehlo.case", import_branches, 1, ANY, ANY, .forwards_values = true},
    {"stablehlo.tuple", import_tuple, ANY, .results = 1},
    {"stablehlo.get_tuple_element", import_tuple_element, 1, 1, .form = TP_HLO_ELEMENT},
    {"stablehlo.create_token", tp_hlo_import_token, 0, .results = 1},
    {"stablehlo.after_all", tp_hlo_import_token, ANY, .results = 1},
    {"stablehlo.optimization_barrier", tp_hlo_import_identity, ANY, ANY, .form = TP_HLO_BARRIER},
    {"stablehlo.async_start", tp_hlo_import_region, ANY, ANY, .regions = 1},
    {"stablehlo.async_done", tp_hlo_import_identity, ANY, .results = ANY},
    {"sdy.named_computation", tp_hlo_import_region, ANY, ANY, .regions = 1},
    {},
};
