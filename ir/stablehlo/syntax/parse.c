/* The top of a file: aliases, modules, functions and resources. */
#include <stdlib.h>

#include "ir/stablehlo/bytecode/bytecode.h"
#include "ir/stablehlo/rule.h"
#include "ir/stablehlo/syntax/parser.h"

static tp_hlo_attr parse_optional_dictionary(tp_hlo_parser *p) {
    tp_hlo_attr dictionary = {.kind = TP_HLO_DICTIONARY};
    if (tp_hlo_accept(p, "{"))
        tp_hlo_parse_entries(p, &dictionary, "}");
    return dictionary;
}

/* JAX gives a parameter's name as its location: loc("x"). */
static tp_hlo_attr parse_param_attrs(tp_hlo_parser *p) {
    tp_hlo_attr attrs = parse_optional_dictionary(p);
    const char *location = (tp_hlo_peek(p), p->at);
    if (tp_hlo_accept(p, "loc(") && *p->at == '"') {
        tp_hlo_attr name = tp_hlo_parse_attr(p, false);
        if (*p->at == ')')
            tp_hlo_add_attr(p, &attrs, "jax.arg_info", name);
    }
    p->at = location;
    tp_hlo_skip_location(p);
    return attrs;
}

/* [visibility] @name "(" parameters ")" ["->" results] ["attributes" dictionary] [body] */
static void parse_pretty_func(tp_hlo_parser *p, tp_hlo_func *func) {
    func->is_public =
        tp_hlo_accept(p, "public") || !(tp_hlo_accept(p, "private") || tp_hlo_accept(p, "nested"));
    tp_hlo_expect(p, "@");
    func->name = tp_hlo_name(p);
    tp_hlo_scope scope = tp_hlo_open_scope(p);
    tp_hlo_expect(p, "(");
    TP_HLO_EACH_ITEM(p, ")") {
        tp_hlo_parse_param(p, &scope);
        tp_hlo_add_attr(p, &func->param_attrs, NULL, parse_param_attrs(p));
    }
    if (tp_hlo_accept(p, "->")) {
        if (!tp_hlo_accept(p, "("))
            func->results = tp_hlo_parse_type_list(p);
        else
            TP_HLO_EACH_ITEM(p, ")") {
                TP_PUSH(p->arena, &func->results, tp_hlo_parse_type(p));
                tp_hlo_add_attr(p, &func->result_attrs, NULL, parse_optional_dictionary(p));
            }
    }
    if (tp_hlo_accept(p, "attributes"))
        parse_optional_dictionary(p);
    if (tp_hlo_peek(p) == '{') {
        func->body = tp_hlo_parse_body(p, &scope);
    } else {
        func->body = scope.region;
        tp_hlo_close_scope(p, &scope);
    }
}

/* The generic form of an op without operands or results, up to its regions and after them. */
static tp_hlo_attr parse_generic_start(tp_hlo_parser *p) {
    tp_hlo_expect(p, "(");
    tp_hlo_expect(p, ")");
    if (!tp_hlo_accept(p, "<"))
        return (tp_hlo_attr){.kind = TP_HLO_DICTIONARY};
    tp_hlo_attr properties = parse_optional_dictionary(p);
    tp_hlo_expect(p, ">");
    return properties;
}

static void parse_generic_end(tp_hlo_parser *p, tp_hlo_attr *attrs) {
    if (tp_hlo_accept(p, "{"))
        tp_hlo_parse_entries(p, attrs, "}");
    tp_hlo_expect(p, ":");
    tp_hlo_parse_attr(p, false);
}

static void parse_generic_func(tp_hlo_parser *p, tp_hlo_func *func) {
    tp_hlo_attr attrs = parse_generic_start(p);
    tp_hlo_expect(p, "(");
    const char *body = p->at;
    if (!tp_hlo_accept(p, "{") || !tp_hlo_accept(p, "}")) {
        p->at = body;
        tp_hlo_scope scope = tp_hlo_open_scope(p);
        func->body = tp_hlo_parse_body(p, &scope);
    }
    tp_hlo_expect(p, ")");
    parse_generic_end(p, &attrs);

    const tp_hlo_attr *name = tp_hlo_find_attr(&attrs, "sym_name"), *found;
    const tp_hlo_attr *signature = tp_hlo_find_attr(&attrs, "function_type");
    if (!name || !name->text || !signature || signature->kind != TP_HLO_SIGNATURE)
        TP_HLO_INVALID(p, func->at, "a function needs a sym_name and a function_type");
    func->name = name->text;
    const tp_hlo_type *results = &signature->type[1];
    func->results = (tp_hlo_types){(tp_hlo_type *)results->members, results->count, results->count};
    found = tp_hlo_find_attr(&attrs, "sym_visibility");
    func->is_public = !found || !found->text || !strcmp(found->text, "public");
    if ((found = tp_hlo_find_attr(&attrs, "arg_attrs")))
        func->param_attrs = *found;
    if ((found = tp_hlo_find_attr(&attrs, "res_attrs")))
        func->result_attrs = *found;
}

static void parse_func(tp_hlo_parser *p, const char *at) {
    tp_hlo_func *func = p->func = TP_NEW(p->arena, tp_hlo_func, 1);
    *func = (tp_hlo_func){.program = p->program, .at = at};
    if (*at == '"')
        parse_generic_func(p, func);
    else
        parse_pretty_func(p, func);
    tp_map_entry *entry =
        tp_map_entry_for(&p->program->func_names, p->arena, func->name, strlen(func->name));
    if (entry->pointer)
        TP_HLO_INVALID(p, at, "@%s is already defined", func->name);
    entry->pointer = func;
    TP_PUSH(p->arena, &p->program->funcs, func);
}

/* Dictionaries with colons, in which each string is a resource: builtin: { key: "0x..." } */
static void parse_resources(tp_hlo_parser *p, const char *close) {
    tp_hlo_descend(p);
    TP_HLO_EACH_ITEM(p, close) {
        const char *key = tp_hlo_name(p);
        tp_hlo_expect(p, ":");
        if (tp_hlo_accept(p, "{")) {
            parse_resources(p, "}");
        } else if (*p->at == '"') {
            tp_hlo_attr resource = {.at = p->at};
            tp_hlo_skip_brackets(p);
            resource.end = p->at;
            tp_map_entry_for(&p->program->resources, p->arena, key, strlen(key))->pointer =
                TP_COPY(p->arena, &resource, 1);
        } else {
            tp_hlo_parse_attr(p, false);
        }
    }
    p->depth--;
}

/* #name "=" attribute, or !name "=" type. An alias may not be built from others without bound. */
static void parse_alias(tp_hlo_parser *p) {
    size_t length = 1 + tp_hlo_word_length(p->at + 1);
    tp_map_entry *entry = tp_map_entry_for(&p->aliases, p->arena, p->at, length);
    p->at += length;
    tp_hlo_expect(p, "=");
    if (entry->key[0] == '#') {
        tp_hlo_attr attr = tp_hlo_parse_attr(p, true);
        entry->pointer = TP_COPY(p->arena, &attr, 1);
        return;
    }
    const char *at = (tp_hlo_peek(p), p->at);
    tp_hlo_type type = tp_hlo_parse_type(p);
    for (uint32_t i = 0; !type.leaf && i < type.count; i++)
        if (!type.members[i].leaf && type.members[i].count)
            TP_HLO_STOP_AT(p, TP_ERR_UNSUPPORTED, at,
                           "an alias of a nested tuple is not supported");
    entry->pointer = TP_COPY(p->arena, &type, 1);
}

static void parse_item(tp_hlo_parser *p);

static void parse_module(tp_hlo_parser *p, bool generic) {
    tp_hlo_attr attrs = {};
    if (generic) {
        attrs = parse_generic_start(p);
        tp_hlo_expect(p, "(");
    } else {
        if (tp_hlo_accept(p, "@"))
            tp_hlo_name(p);
        if (tp_hlo_accept(p, "attributes"))
            attrs = parse_optional_dictionary(p);
    }
    tp_hlo_expect(p, "{");
    if (tp_hlo_accept(p, "^bb0"))
        tp_hlo_expect(p, ":");
    tp_hlo_descend(p);
    while (!tp_hlo_accept(p, "}"))
        parse_item(p);
    p->depth--;
    if (generic) {
        tp_hlo_expect(p, ")");
        parse_generic_end(p, &attrs);
    }
    for (int i = 0; i < 2; i++) {
        const tp_hlo_attr *count =
            tp_hlo_find_attr(&attrs, i ? "mhlo.num_replicas" : "mhlo.num_partitions");
        p->program->has_several_devices |= count && count->integer > 1;
    }
}

/* In the text of a mesh, from `start` on, each axis is `"name"=size`. */
static void note_mesh_size(tp_hlo_parser *p, const char *start) {
    for (const char *c = start; (c = memmem(c, (size_t)(p->at - c), "\"=", 2)); c += 2)
        p->program->has_several_devices |= strtoll(c + 2, NULL, 10) > 1;
}

static void parse_item(tp_hlo_parser *p) {
    char c = tp_hlo_peek(p);
    const char *at = p->at;
    if (c == '#' || c == '!') {
        parse_alias(p);
    } else if (tp_hlo_accept(p, "{-#")) {
        parse_resources(p, "#-}");
    } else if (tp_hlo_accept(p, "func.func") || tp_hlo_accept(p, "\"func.func\"")) {
        parse_func(p, at);
    } else if (tp_hlo_accept(p, "module") || tp_hlo_accept(p, "builtin.module") ||
               tp_hlo_accept(p, "\"builtin.module\"")) {
        parse_module(p, c == '"');
    } else if (tp_hlo_accept(p, "\"sdy.mesh\"")) {
        tp_hlo_attr attrs = parse_generic_start(p);
        parse_generic_end(p, &attrs);
        note_mesh_size(p, at);
    } else if (tp_hlo_accept(p, "sdy.mesh")) {
        tp_hlo_parse_attr(p, false);
        tp_hlo_expect(p, "=");
        tp_hlo_parse_attr(p, false);
        parse_optional_dictionary(p);
        note_mesh_size(p, at);
    } else if (tp_hlo_accept(p, "HloModule")) {
        TP_HLO_STOP_AT(p, TP_ERR_UNSUPPORTED, at,
                       "this is XLA's HLO, not StableHLO; print jax.jit(f).lower(...).as_text()");
    } else {
        tp_hlo_expected(p, "a module or a function");
    }
    tp_hlo_skip_location(p);
}

/* Makes the disassembly the program's source. */
static void disassemble(tp_hlo_parser *p, tp_text *text) {
    tp_stablehlo *program = p->program;
    tp_text_add(text, "");
    tp_hlo_disassemble(&p->exit, program, program->source, text);
    const char *name = tp_arena_format(p->arena, "%s (disassembled)", program->source->name);
    if (tp_source_add(program->ctx, name, text->at, text->length, &program->source) != TP_OK)
        _longjmp(p->exit.landing, 1);
}

static bool parse_file(tp_hlo_parser *p, tp_text *disassembly) {
    if (_setjmp(p->exit.landing))
        return false;
    if (tp_hlo_is_binary(p->program->source->text, p->program->source->length))
        disassemble(p, disassembly);
    const tp_source *source = p->program->source;
    p->at = source->text;
    tp_hlo_index_rules(p->program);
    while (tp_hlo_peek(p) || p->at != source->text + source->length)
        parse_item(p);
    if (!p->program->funcs.count)
        TP_HLO_INVALID(p, source->text, "the file has no functions");
    return true;
}

static tp_status parse(tp_context *ctx, const tp_source *source, tp_stablehlo **out) {
    size_t before = tp_diagnostic_count(ctx);
    tp_stablehlo *program = tp_heap_alloc(&ctx->heap, 1, sizeof *program);
    *program = (tp_stablehlo){.ctx = ctx, .arena.heap = &ctx->heap, .source = source};
    tp_hlo_parser p = {.exit.ctx = ctx, .program = program, .arena = &program->arena};
    TP_TEXT(disassembly, &ctx->heap);
    if (!parse_file(&p, &disassembly)) {
        tp_stablehlo_free(program);
        return tp_status_since(ctx, before);
    }
    *out = program;
    return TP_OK;
}

tp_status tp_stablehlo_read(tp_context *ctx, const char *path, tp_stablehlo **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    const tp_source *source;
    TP_TRY(tp_source_read(ctx, path, &source));
    return parse(ctx, source, out);
}

tp_status tp_stablehlo_parse(tp_context *ctx, const char *name, const char *text, size_t length,
                             tp_stablehlo **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    const tp_source *source;
    TP_TRY(tp_source_add(ctx, name, text, length, &source));
    return parse(ctx, source, out);
}

void tp_stablehlo_free(tp_stablehlo *program) {
    if (!program)
        return;
    tp_arena_clear(&program->arena);
    tp_heap_free(&program->ctx->heap, program);
}
