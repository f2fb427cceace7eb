/* Reading a module's text, in three rounds: its types, its declarations, and then what refers to
 * those. docs/ssa-text.md has the grammar. */
#include <tupelo/pass.h>

#include "ssa/core/lapack.h"
#include "ssa/core/routine.h"
#include "ssa/text/annotation.h"
#include "ssa/text/mishap.h"
#include "ssa/text/scan.h"
#include "types/text.h"

/* Gaps in the numbering of values cost memory, so a text may leave only so many. */
enum { SPARE_IDS = 1 << 20, SPARE_IDS_A_BYTE = 2 };

/* What is left to read of a function or a global. */
typedef struct rest {
    const char *at;
    tp_func *fn;
    tp_global *global;
    const char *annotated_file;
} rest;

typedef struct parser {
    tp_scanner s;
    tp_arena *scratch;
    TP_VEC(rest) rests;
} parser;

static bool starts_type(tp_scanner *s) {
    return tp_scan_word(s, "type") && tp_scan_peek(s) != '=' && *s->at != ':';
}

static bool read_types(tp_scanner *s) {
    for (s->at = s->source->text; !tp_scan_is_done(s);) {
        if (!starts_type(s))
            tp_scan_skip_line(s);
        else if (!tp_type_read_definition(s->ctx, s->source, &s->at) || !tp_scan_end_line(s))
            return false;
    }
    return true;
}

static const tp_type *scan_stored_type(tp_scanner *s) {
    tp_scan_peek(s);
    const char *start = s->at;
    const tp_type *type = tp_scan_type(s);
    if (!type || tp_is_storable(type))
        return type;
    tp_scan_fail(s, start, "type %s is not defined, or cannot be stored",
                 tp_type_string(s->ctx, type));
    return NULL;
}

static const char *keep_name(parser *p) {
    return tp_arena_string(p->scratch, p->s.name.at, p->s.name.length);
}

/* params = "(" [ param { "," param } ] ")";  param = name type [ "=>" integer ] */
static bool scan_params(parser *p, const tp_param **params, size_t *count) {
    tp_scanner *s = &p->s;
    TP_VEC(tp_param) list = {};
    if (!tp_scan_expect(s, "("))
        return false;
    while (!tp_scan_take(s, ")")) {
        if ((list.count && !tp_scan_expect(s, ",")) || !tp_scan_name(s, "a name, or _"))
            return false;
        tp_param param = {.name = strcmp(s->name.at, "_") ? keep_name(p) : NULL};
        int64_t result = -1;
        if (!(param.type = scan_stored_type(s)) ||
            (tp_scan_take(s, "=>") && !tp_scan_integer(s, &result)))
            return false;
        param.donated_to = result >= -1 && result < UINT32_MAX ? result + 1 : UINT32_MAX;
        TP_PUSH(p->scratch, &list, param);
    }
    *params = list.at;
    *count = list.count;
    return true;
}

static bool same_types(const tp_param *a, const tp_param *b, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (!tp_same(a[i].type, b[i].type))
            return false;
    return true;
}

/* The function of this name that the module has, or else a new one. */
static tp_func *link_func(tp_scanner *s, const char *start, const char *name,
                          tp_signature signature) {
    tp_routine_id routine = tp_routine_named(name);
    tp_func *fn = routine < TP_ROUTINE_COUNT ? tp_routine(s->module, routine)
                                             : tp_module_find(s->module, name);
    if (!fn) {
        fn = tp_func_new(s->module, name, signature);
        if (!fn)
            tp_scan_fail(s, start, "the signature of %s is not valid", name);
        if (tp_is_lapack_routine(name))
            tp_func_bind(fn, tp_lapack_routine(fn->ctx, name, TP_NO_POS));
        return fn;
    }
    tp_signature old = fn->signature;
    if (old.param_count == signature.param_count && old.result_count == signature.result_count &&
        same_types(old.params, signature.params, old.param_count) &&
        same_types(old.results, signature.results, old.result_count))
        return fn;
    tp_scan_fail(s, start, "%s has been declared with other types", name);
    return NULL;
}

static bool scan_bytes_count(tp_scanner *s, int64_t *bytes) {
    const char *start = s->at;
    return tp_scan_expect(s, "=") && tp_scan_integer(s, bytes) &&
           (*bytes >= 0 || tp_scan_fail(s, start, "a size cannot be negative"));
}

static bool scan_traits(tp_scanner *s, tp_func *traits) {
    while (!tp_scan_at_line_end(s) && *s->at != '{') {
        int bit = 0;
        while (bit < TP_FUNC_FLAG_COUNT && !tp_scan_word(s, tp_func_flag_words[bit]))
            bit++;
        if (bit < TP_FUNC_FLAG_COUNT)
            traits->flags |= 1u << bit;
        else if (!(tp_scan_word(s, "shared")    ? scan_bytes_count(s, &traits->shared_bytes)
                   : tp_scan_word(s, "scratch") ? scan_bytes_count(s, &traits->scratch_bytes)
                                                : tp_scan_fail(s, s->at, "expected a flag or '{'")))
            return false;
    }
    return true;
}

/* func = "func" name params [ params ] { flag } [ "{" body "}" ] */
static bool declare_func(parser *p) {
    tp_scanner *s = &p->s;
    tp_scan_peek(s);
    const char *start = s->at;
    tp_signature signature = {};
    tp_func traits = {};
    if (!tp_scan_name(s, "the function's name"))
        return false;
    const char *name = keep_name(p);
    if (!scan_params(p, &signature.params, &signature.param_count) ||
        (tp_scan_peek(s) == '(' && !scan_params(p, &signature.results, &signature.result_count)) ||
        !scan_traits(s, &traits))
        return false;
    bool has_body = tp_scan_take(s, "{");
    s->comment = NULL;
    size_t known = s->module->funcs.count;
    tp_func *fn = link_func(s, start, name, signature);
    if (!fn || !tp_scan_end_line(s))
        return false;
    if ((has_body || fn->index >= known) && !fn->native && !tp_has_body(fn)) {
        fn->pos = tp_source_pos(s->source, start);
        fn->flags = traits.flags & ~TP_FUNC_TAKES_CALL;
        fn->shared_bytes = traits.shared_bytes;
        fn->scratch_bytes = traits.scratch_bytes;
    }
    if (!has_body)
        return true;
    TP_PUSH(p->scratch, &p->rests,
            {s->at, fn, NULL, s->comment ? tp_read_file_annotation(fn, s->comment) : NULL});
    while (!tp_scan_is_done(s) && tp_scan_peek(s) != '}')
        tp_scan_skip_line(s);
    tp_scan_skip_line(s);
    return true;
}

/* global = "global" name "<" type ">" [ "readonly" ] [ "{" bytes "}" ] */
static bool declare_global(parser *p) {
    tp_scanner *s = &p->s;
    tp_scan_peek(s);
    const char *start = s->at;
    if (!tp_scan_name(s, "the global's name") || !tp_scan_expect(s, "<"))
        return false;
    const char *name = keep_name(p);
    const tp_type *type = scan_stored_type(s);
    if (!type || !tp_scan_expect(s, ">"))
        return false;
    if (tp_map_get(&s->module->global_names, name, strlen(name)))
        return tp_scan_fail(s, start, "global %s is defined twice", name);
    tp_global *global = tp_global_new(s->module, name, type, tp_scan_word(s, "readonly"));
    tp_aux data = TP_NO_AUX;
    if (tp_scan_peek(s) == '{' && !tp_scan_aux(s, TP_OP_CONST_DATA, type, &data))
        return false;
    if (data.blob && data.blob->size > (uint64_t)tp_size_of(type))
        return tp_scan_fail(s, start, "global %s has more bytes than its type", name);
    global->data = data.blob;
    if (!tp_scan_end_line(s))
        return false;
    TP_PUSH(p->scratch, &p->rests, {s->at, NULL, global, NULL});
    while (tp_scan_word(s, "at"))
        tp_scan_skip_line(s);
    return true;
}

/* reloc = "at" integer op aux [ "[" integer "]" ] */
static bool scan_relocs(tp_scanner *s, tp_global *global) {
    while (tp_scan_word(s, "at")) {
        const char *start = s->at;
        tp_reloc reloc = {};
        if (!tp_scan_integer(s, &reloc.offset) || !(reloc.op = tp_scan_op(s)) ||
            !tp_scan_aux(s, reloc.op, NULL, &reloc.target) ||
            (tp_scan_take(s, "[") &&
             !(tp_scan_integer(s, &reloc.addend) && tp_scan_expect(s, "]"))) ||
            !tp_scan_end_line(s))
            return false;
        if (tp_global_add_reloc(global, reloc) != TP_OK)
            return tp_scan_fail(s, start, "this address is not valid");
    }
    return true;
}

static bool read_declarations(parser *p) {
    tp_scanner *s = &p->s;
    for (s->at = s->source->text; !tp_scan_is_done(s);) {
        if (tp_scan_at_line_end(s) || starts_type(s))
            tp_scan_skip_line(s);
        else if (!(tp_scan_word(s, "func") ? declare_func(p)
                   : tp_scan_word(s, "global")
                       ? declare_global(p)
                       : tp_scan_fail(s, s->at, "expected func, global or type")))
            return false;
    }
    return true;
}

static bool read_all(parser *p) {
    tp_scanner *s = &p->s;
    uint64_t spare_ids = SPARE_IDS + SPARE_IDS_A_BYTE * (uint64_t)s->source->length;
    if (tp_has_only_returns(s->source)) /* a first comment would hide the whole file */
        return tp_scan_fail(s, s->at, "expected a newline");
    if (!read_types(s) || !read_declarations(p))
        return false;
    TP_EACH(item, p->rests) {
        s->at = item->at;
        if (item->fn && (tp_has_body(item->fn) || item->fn->native))
            return tp_scan_fail(s, s->at - 1, "%s already has a body", item->fn->name);
        if (!(item->fn ? tp_scan_body(s, item->fn, item->annotated_file, &spare_ids)
                       : scan_relocs(s, item->global)))
            return false;
    }
    bool is_valid = true;
    TP_EACH(item, p->rests)
        is_valid &= !item->fn || tp_func_verify(item->fn) == TP_OK;
    return is_valid;
}

static tp_status parse(tp_module *module, const tp_source *source) {
    tp_context *ctx = module->ctx;
    TP_SCRATCH(scratch, &ctx->heap);
    size_t earlier = ctx->reports.count;
    parser p = {{ctx, module, source, source->text, {.heap = &ctx->heap}, NULL}, &scratch, {}};
    TP_PUSH(&module->arena, &module->parsed_ranges, {{source->first_pos}, source->length});
    bool succeeded = read_all(&p);
    tp_text_free(&p.s.name);
    return succeeded ? TP_OK : tp_status_since(ctx, earlier);
}

tp_status tp_module_parse(tp_module *module, const char *name, const char *text, size_t length) {
    if (!module)
        return TP_ERR_USAGE;
    TP_GUARD(module->ctx, TP_ERR_MEMORY);
    const tp_source *source;
    TP_TRY(tp_source_add(module->ctx, name, text, length, &source));
    return parse(module, source);
}

tp_status tp_module_read(tp_module *module, const char *path) {
    if (!module)
        return TP_ERR_USAGE;
    TP_GUARD(module->ctx, TP_ERR_MEMORY);
    const tp_source *source;
    TP_TRY(tp_source_read(module->ctx, path, &source));
    return parse(module, source);
}
