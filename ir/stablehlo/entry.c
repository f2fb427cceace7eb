/* The public functions: a StableHLO function becomes one of the module's. */
#include <inttypes.h>

#include "ir/stablehlo/import.h"
#include "ir/stablehlo/symbolic.h"

/* Inlining may multiply the ops, but not without bound. */
enum { SPARE_OPS = 400000, BYTES_PER_OP = 4 };

typedef TP_VEC(tp_param) params;

static const tp_hlo_attr *attr_at(const tp_hlo_attr *list, uint32_t index, const char *name) {
    return index < list->items.count ? tp_hlo_find_attr(&list->items.at[index], name) : NULL;
}

static const char *name_at(const tp_hlo_attr *list, uint32_t index, const char *key) {
    const tp_hlo_attr *name = attr_at(list, index, key);
    return name && name->kind == TP_HLO_TEXT && *name->text ? name->text : NULL;
}

/* With symbolic shapes, jax.export wraps the function in a main that passes it the dimensions and
 * then its own arguments. Only the wrapped function's parameters have the user's names. */
static const char *get_param_name(const tp_hlo_func *func, uint32_t index) {
    static const char wrapped_name[] = "_wrapped_jax_export_main";
    const tp_hlo_func *wrapped =
        tp_map_get(&func->program->func_names, wrapped_name, strlen(wrapped_name));
    const char *name = NULL;
    TP_EACH(op, func->body.ops) {
        const tp_hlo_attr *callee = wrapped ? tp_hlo_find_attr(&(*op)->attrs, "0|callee") : NULL;
        if (callee && callee->text && !strcmp(callee->text, wrapped_name))
            for (uint32_t i = 0; i < (*op)->operands.count; i++)
                if ((*op)->operands.at[i] == index)
                    name = name_at(&wrapped->param_attrs, i, "jax.arg_info");
        if (!wrapped)
            break;
    }
    return name ?: name_at(&func->param_attrs, index, "jax.arg_info");
}

static void add_params(const tp_importer *m, const tp_hlo_type *type, const char *name,
                       tp_hlo_binder *binder, params *list) {
    for (uint32_t i = 0; !type->leaf && i < type->count; i++)
        add_params(m, &type->members[i], NULL, binder, list);
    if (!type->leaf)
        return;
    tp_dims shape = tp_hlo_bind_shape(binder, type, name);
    TP_PUSH(m->arena, list, {tp_shaped(m->ctx, tp_hlo_get_storage_type(m, type), &shape), name, 0});
    tp_hlo_check(m);
}

static tp_hlo_value argument(const tp_importer *m, const tp_hlo_type *type, size_t *next) {
    if (type->leaf)
        return tp_hlo_split(m, tp_hlo_decode_elements(m, tp_build_arg(m->a.b, (*next)++), type));
    tp_hlo_value *members = TP_NEW(m->arena, tp_hlo_value, type->count);
    for (uint32_t i = 0; i < type->count; i++)
        members[i] = argument(m, &type->members[i], next);
    return (tp_hlo_value){.count = type->count, .members = members};
}

static void add_results(const tp_importer *m, tp_hlo_value x, const tp_hlo_type *type,
                        const char *name, params *list, tp_hlo_parts *values) {
    for (uint32_t i = 0; i < x.count; i++)
        add_results(m, x.members[i], &type->members[i],
                    tp_arena_format(m->arena, "%s[%u]", name, i), list, values);
    if (!x.re.id)
        return;
    tp_value stored = tp_hlo_encode_elements(m, tp_hlo_join(m, x), type);
    TP_PUSH(m->arena, values, stored);
    TP_PUSH(m->arena, list, {tp_type_of(m->a.fn, stored), name, 0});
}

/* Donation is a permission, so one that cannot be used is dropped. `first_*` give the place of each
 * declared parameter and result among the flattened ones. */
static void donate(const tp_importer *m, params *in, const uint32_t *first_param, params out,
                   const uint32_t *first_result) {
    const tp_hlo_func *func = m->func;
    bool *taken = TP_NEW(m->arena, bool, out.count);
    for (int unnamed = 0; unnamed < 2; unnamed++)
        for (uint32_t i = 0; i < func->body.param_count; i++) {
            const tp_hlo_attr *attr =
                attr_at(&func->param_attrs, i, unnamed ? "jax.buffer_donor" : "tf.aliasing_output");
            if (!attr || !func->values.at[i].leaf || (unnamed && !attr->integer))
                continue;
            TP_HLO_REQUIRE(m, unnamed || (uint64_t)attr->integer < func->results.count,
                           "argument %u is donated to a result that does not exist", i);
            tp_param *param = &in->at[first_param[i]];
            uint32_t end = unnamed ? out.count : first_result[attr->integer + 1];
            for (uint32_t r = unnamed ? 0 : first_result[attr->integer]; r < end; r++)
                if (!param->donated_to && !taken[r] && out.at[r].type == param->type) {
                    param->donated_to = r + 1;
                    taken[r] = true;
                }
        }
}

static tp_func *import_func(tp_hlo_session *session, const tp_hlo_func *func) {
    tp_importer outer = {
        .session = session, .ctx = session->exit.ctx, .arena = &session->arena, .func = func};
    uint32_t count = func->body.param_count;
    uint32_t *first_param = TP_NEW(outer.arena, uint32_t, count);
    tp_hlo_binder binder = {.m = &outer};
    params in = {}, out = {};
    for (uint32_t i = 0; i < count; i++) {
        first_param[i] = in.count;
        add_params(&outer, &func->values.at[i], get_param_name(func, i), &binder, &in);
    }
    TP_HLO_REQUIRE(&outer, !tp_module_find(session->module, func->name),
                   "another file defines a function of this name");
    tp_signature signature = {.params = in.at, .param_count = in.count};
    tp_importer m = tp_hlo_begin_func(&outer, tp_func_new(session->module, func->name, signature));

    tp_hlo_value *args = TP_NEW(m.arena, tp_hlo_value, count);
    for (size_t i = 0, next = 0; i < count; i++)
        args[i] = argument(&m, &func->values.at[i], &next);
    tp_hlo_values results = tp_hlo_run_func(&m, func, (tp_hlo_values){args, count});

    uint32_t *first_result = TP_NEW(m.arena, uint32_t, results.count + 1);
    tp_hlo_parts returned = {};
    for (uint32_t i = 0; i < results.count; i++) {
        const char *name = name_at(&func->result_attrs, i, "jax.result_info");
        if (!name && !results.at[i].re.id) /* the names of a tuple's members keep its shape */
            name = tp_arena_format(m.arena, "result[%u]", i);
        add_results(&m, results.at[i], &func->results.at[i], name, &out, &returned);
        first_result[i + 1] = out.count;
    }
    tp_hlo_check(&m);
    donate(&m, &in, first_param, out, first_result);
    tp_func_set_signature(m.a.fn, (tp_signature){in.at, in.count, out.at, out.count});
    tp_build_return(m.a.b, returned.at, returned.count);
    tp_hlo_end_func(&m);
    return m.a.fn;
}

static tp_status find_entry(const tp_stablehlo *program, const char *entry,
                            const tp_hlo_func **out) {
    const char *name = entry ?: "main";
    *out = tp_map_get(&program->func_names, name, strlen(name));
    return *out ? TP_OK
                : tp_error(program->ctx, TP_ERR_INPUT, TP_NO_POS, "%s has no function @%s",
                           program->source->name, name);
}

static tp_stablehlo_value describe_value(const tp_hlo_type *type, const tp_hlo_attr *attrs,
                                         uint32_t index) {
    return (tp_stablehlo_value){type->leaf    ? tp_hlo_get_stored_element_name(type)
                                : type->count ? "tuple"
                                              : "token",
                                {type->dims, type->leaf ? type->count : 0},
                                name_at(attrs, index, "mhlo.memory_kind")};
}

tp_status tp_stablehlo_get_signature(tp_stablehlo *program, const char *entry,
                                     tp_stablehlo_signature *out) {
    *out = (tp_stablehlo_signature){};
    if (!program)
        return TP_ERR_USAGE;
    TP_GUARD(program->ctx, TP_ERR_MEMORY);
    const tp_hlo_func *func;
    TP_TRY(find_entry(program, entry, &func));
    uint32_t param_count = func->body.param_count, result_count = func->results.count;
    tp_stablehlo_value *values =
        TP_NEW(&program->arena, tp_stablehlo_value, param_count + result_count);
    for (uint32_t i = 0; i < param_count; i++)
        values[i] = describe_value(&func->values.at[i], &func->param_attrs, i);
    for (uint32_t i = 0; i < result_count; i++)
        values[param_count + i] = describe_value(&func->results.at[i], &func->result_attrs, i);
    *out = (tp_stablehlo_signature){values, param_count, values + param_count, result_count};
    return TP_OK;
}

static bool is_wanted(const tp_hlo_func *func, const char *entry) {
    if (!strcmp(func->name, entry ? entry : "main"))
        return func->body.ops.count;
    for (uint32_t i = 0; i < func->body.param_count; i++)
        if (tp_hlo_is_symbolic(&func->values.at[i]))
            return false;
    return func->is_public && func->body.ops.count;
}

/* Imports `only`, or if that is NULL all that tp_stablehlo_load promises. */
static bool import_all(tp_hlo_session *session, const tp_hlo_func *only, tp_func **out) {
    if (_setjmp(session->exit.landing))
        return false;
    for (size_t i = 0; i < session->program_count; i++) {
        session->ops_left += (int64_t)session->programs[i]->source->length / BYTES_PER_OP;
        TP_EACH(func, session->programs[i]->funcs)
            if (only ? *func == only : is_wanted(*func, session->options->entry))
                *out = import_func(session, *func);
    }
    return true;
}

static tp_status run_session(tp_module *module, const tp_stablehlo *const *programs, size_t count,
                             const tp_load_options *options, const tp_hlo_func *only,
                             tp_func **out) {
    tp_context *ctx = module->ctx;
    tp_hlo_session session = {.exit.ctx = ctx,
                              .module = module,
                              .options = options,
                              .arena.heap = &ctx->heap,
                              .programs = programs,
                              .program_count = count,
                              .earlier_diagnostics = tp_diagnostic_count(ctx),
                              .ops_left = SPARE_OPS};
    if (!import_all(&session, only, out)) {
        *out = NULL;
        while (session.builders.count)
            tp_builder_abandon(session.builders.at[--session.builders.count]);
    }
    tp_arena_clear(&session.arena);
    /* What the builder calls a misuse is here a fault of the text. */
    for (size_t i = session.earlier_diagnostics; i < ctx->reports.count; i++)
        if (ctx->reports.at[i].status == TP_ERR_USAGE)
            ctx->reports.at[i].status = TP_ERR_INPUT;
    return tp_status_since(ctx, session.earlier_diagnostics);
}

tp_status tp_stablehlo_import(const tp_stablehlo *program, tp_module *module,
                              const tp_load_options *options, tp_func **out) {
    *out = NULL;
    if (!program || !module)
        return TP_ERR_USAGE;
    TP_GUARD(module->ctx, TP_ERR_MEMORY);
    const tp_hlo_func *func;
    TP_TRY(find_entry(program, options ? options->entry : NULL, &func));
    return run_session(module, &program, 1, options ? options : &(tp_load_options){}, func, out);
}

tp_status tp_stablehlo_instantiate(void *program, tp_module *module, const tp_ints *shapes,
                                   size_t count, tp_func **out) {
    tp_load_options options = {.arg_shapes = shapes, .arg_shape_count = count};
    return tp_stablehlo_import(program, module, &options, out);
}

tp_status tp_stablehlo_load(tp_module *module, const char *const *paths, size_t count,
                            const tp_load_options *options) {
    tp_context *ctx = module->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    tp_stablehlo **programs = TP_NEW(&scratch, tp_stablehlo *, count);
    tp_status status = TP_OK;
    for (size_t i = 0; i < count && status == TP_OK; i++)
        status = tp_stablehlo_read(ctx, paths[i], &programs[i]);
    if (status == TP_OK)
        status = run_session(module, (const tp_stablehlo *const *)programs, count,
                             options ? options : &(tp_load_options){}, NULL, &(tp_func *){});
    for (size_t i = 0; i < count; i++)
        tp_stablehlo_free(programs[i]);
    return status;
}
