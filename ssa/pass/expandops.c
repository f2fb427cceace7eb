/* Replacing custom ops. Each distinct instance becomes a function, whose body is its expansion or a
 * call of its `evaluate`, and each use becomes a call of that, which is then inlined. */
#include <tupelo/host.h>

#include "ssa/core/custom_op.h"
#include "ssa/core/edit.h"
#include "ssa/pass/pass.h"

enum { MAX_EXPANSION_DEPTH = 32 };

typedef struct expander {
    tp_module_pass *pass;
    tp_expansion_mode mode;
    tp_map functions; /* by an instance's aux and types */
    TP_VEC(tp_func *) created;
} expander;

/* What a launch needs to evaluate an instance. It lasts as long as the context. */
typedef struct evaluation {
    const tp_op_definition *definition;
    tp_op_instance op;
} evaluation;

static void evaluate_instance(tp_host_call *, void *state, const void *const args[],
                              void *const results[]) {
    const evaluation *e = state;
    e->definition->evaluate(&e->op, args, results);
}

static tp_status bind_evaluation(tp_func *callee, const tp_op_definition *definition,
                                 tp_op_instance op, const tp_map_entry *key) {
    tp_context *ctx = callee->ctx;
    tp_map_entry *entry =
        tp_map_entry_for(&ctx->custom_evaluations, &ctx->arena, key->key, key->length);
    if (!entry->pointer) {
        op.fn = NULL;
        op.args = NULL;
        op.arg_types = TP_COPY(&ctx->arena, op.arg_types, op.arg_count);
        op.result_types = TP_COPY(&ctx->arena, op.result_types, definition->result_count);
        entry->pointer = TP_COPY(&ctx->arena, (&(evaluation){definition, op}), 1);
    }
    return tp_func_bind_host(callee, evaluate_instance, entry->pointer);
}

static tp_status build_expansion(tp_func *callee, const tp_op_definition *definition,
                                 tp_op_instance op, tp_pos pos, tp_arena *scratch) {
    tp_builder *b = tp_builder_new(callee);
    tp_value *args = TP_NEW(scratch, tp_value, op.arg_count), results[TP_MAX_CUSTOM_RESULTS] = {};
    for (size_t i = 0; i < op.arg_count; i++)
        args[i] = tp_build_arg(b, i);
    op.fn = callee;
    op.args = args;
    tp_builder_set_pos(b, pos); /* for diagnostics */
    {
        TP_UNGUARDED(&op.ctx->heap);
        definition->expand(&op, b, results);
    }
    tp_build_return(b, results, definition->result_count);
    tp_status status = tp_builder_finish(b);
    /* Each inlined copy then takes the position of its own use. */
    TP_EACH_NODE(value, callee)
        tp_node_of(callee, value)->pos = TP_NO_POS;
    TP_EACH_BLOCK(block, callee)
        tp_block_of(callee, block)->pos = TP_NO_POS;
    return status;
}

static bool should_evaluate(const expander *e, const tp_op_definition *definition) {
    return e->mode == TP_PREFER_EVALUATION ? definition->evaluate != NULL
                                           : e->mode == TP_PREFER_EXPANSION && !definition->expand;
}

static tp_status expand_function(expander *e, tp_func *fn, int depth);

static tp_status get_callee(expander *e, const tp_func *fn, const tp_node *node, int depth,
                            tp_func **out) {
    tp_arena *scratch = &e->pass->scratch;
    const tp_op_definition *definition = tp_get_definition(fn->ctx, node);
    tp_op_instance op = tp_make_op_instance(fn, node, scratch);
    size_t count = op.arg_count + definition->result_count;
    uint64_t *key = TP_NEW(scratch, uint64_t, count + 1);
    tp_param *params = TP_NEW(scratch, tp_param, count);
    for (size_t i = 0; i < count; i++) {
        params[i].type = i < op.arg_count ? op.arg_types[i] : op.result_types[i - op.arg_count];
        key[i] = (uintptr_t)params[i].type;
    }
    key[count] = node->aux.bits;
    tp_map_entry *entry = tp_map_entry_for(&e->functions, scratch, key, (count + 1) * sizeof *key);
    if ((*out = entry->pointer))
        return TP_OK;
    if (e->mode == TP_REQUIRE_EXPANSION && !definition->expand)
        return tp_error(fn->ctx, TP_ERR_UNSUPPORTED, node->pos,
                        "%s has no expansion, so it can only run in this process",
                        definition->name);
    if (depth == MAX_EXPANSION_DEPTH)
        return tp_error(fn->ctx, TP_ERR_LIMIT, node->pos,
                        "the expansion of %s is nested more than %d deep", definition->name,
                        MAX_EXPANSION_DEPTH);
    tp_func *callee = tp_func_new_private(
        fn->module, definition->name,
        (tp_signature){params, op.arg_count, params + op.arg_count, definition->result_count});
    TP_PUSH(scratch, &e->created, callee);
    TP_TRY(should_evaluate(e, definition)
               ? bind_evaluation(callee, definition, op, entry)
               : build_expansion(callee, definition, op, node->pos, scratch));
    TP_TRY(expand_function(e, callee, depth + 1));
    *out = entry->pointer = callee;
    return TP_OK;
}

/* Returns the call that now stands for the value. */
static tp_value replace_with_call(tp_builder *b, tp_value value, tp_func *callee) {
    tp_func *fn = b->fn;
    tp_node node = *tp_node_of(fn, value);
    size_t result_count = callee->signature.result_count;
    tp_builder_insert_before(b, value);
    tp_value call = tp_build_call(b, callee, node.args, callee->signature.param_count);
    tp_value results[TP_MAX_CUSTOM_RESULTS], replacement = call;
    if (!call.id)
        return call;
    if (node.op != TP_OP_CUSTOM_WRITE) {
        for (size_t i = 0; i < result_count; i++)
            replacement = results[i] = tp_build_select(b, call, i);
        if (result_count > 1)
            replacement = tp_build_make(b, node.type, results, result_count);
    } else if (!result_count) {
        replacement = b->edit->last_mem;
    }
    tp_node_forward(fn, value, replacement);
    return call;
}

static bool should_replace(const expander *e, const tp_func *fn, tp_value value) {
    const tp_op_definition *definition = tp_get_definition(fn->ctx, tp_node_of(fn, value));
    return definition && (definition->expand || e->mode != TP_ONLY_EXPANSION);
}

static tp_status expand_function(expander *e, tp_func *fn, int depth) {
    static const tp_pass_id cleanup[] = {TP_PASS_rewrite, TP_PASS_deadcode, TP_PASS_fuse};
    bool has_work = false;
    TP_EACH_NODE(value, fn)
        has_work |= should_replace(e, fn, value);
    if (!has_work)
        return TP_OK;
    /* A dead value may follow the return, where no call can go. */
    tp_func_run_passes(fn, (tp_pass_id[]){TP_PASS_deadcode}, 1);
    TP_VEC(struct {
        tp_value value;
        tp_func *callee;
    }) sites = {};
    TP_EACH_BLOCK(block, fn) {
        TP_EACH_VALUE(value, fn, block) {
            tp_func *callee;
            if (!should_replace(e, fn, value))
                continue;
            TP_TRY(get_callee(e, fn, tp_node_of(fn, value), depth, &callee));
            TP_PUSH(&e->pass->scratch, &sites, {value, callee});
        }
    }
    tp_builder *b = tp_builder_edit(fn);
    TP_EACH(site, sites)
        site->value = replace_with_call(b, site->value, site->callee);
    tp_func_skip_copies(fn);
    TP_TRY(tp_builder_finish(b));
    /* Backwards, so that splitting a block at each of its calls moves each value once. */
    for (uint32_t i = sites.count; i--;)
        tp_inline_call(fn, sites.at[i].value);
    tp_func_run_passes(fn, cleanup, TP_LENGTH(cleanup));
    tp_func_skip_copies(fn);
    tp_module_pass_touch(e->pass, fn);
    return TP_OK;
}

static void expand_module(tp_module_pass *p, tp_expansion_mode mode) {
    tp_module *module = p->module;
    if (!module->ctx->custom_ops)
        return;
    expander e = {p, .mode = mode};
    for (uint32_t i = 0, count = module->funcs.count; i < count && p->status == TP_OK; i++)
        p->status = expand_function(&e, module->funcs.at[i], 0);
    bool *keep = memset(TP_NEW(&p->scratch, bool, module->funcs.count), true, module->funcs.count);
    TP_EACH(callee, e.created)
        keep[(*callee)->index] = p->status != TP_OK; /* after a failure, calls may remain */
    tp_module_keep_funcs(module, keep);
}

void tp_pass_expandops(tp_module_pass *p) {
    expand_module(p, TP_ONLY_EXPANSION);
}

tp_status tp_remove_custom_ops(tp_module *module, tp_expansion_mode mode) {
    tp_module_pass p = {module, .scratch.heap = &module->ctx->heap};
    expand_module(&p, mode);
    tp_arena_clear(&p.scratch);
    return p.status;
}
