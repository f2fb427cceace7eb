/* Reading the exact and link styles of types. Every function returns NULL after one diagnostic. */
#include "types/base/unicode.h"
#include "types/store.h"
#include "types/text.h"

typedef struct parser {
    tp_context *ctx;
    const tp_source *source;
    const char *at;
    tp_arena *scratch;
    unsigned depth;
    tp_link_scope *link; /* NULL for the exact style */
} parser;

typedef TP_VEC(const tp_type *) type_list;

typedef struct qualified {
    const tp_package *package; /* NULL if there is no qualifier */
    tp_string name;
} qualified;

static const tp_type *read_type(parser *p);

/* A link name is not among the context's sources. */
static tp_pos get_position(const parser *p, const char *at) {
    return p->link ? TP_NO_POS : tp_source_pos(p->source, at);
}

static void *expected(parser *p, const char *what) {
    tp_error(p->ctx, TP_ERR_INPUT, get_position(p, p->at), "expected %s", what);
    return NULL;
}

static const char *past_blanks(const char *at) {
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

static bool accept(parser *p, const char *token) {
    const char *at = past_blanks(p->at);
    if (strncmp(at, token, strlen(token)) != 0)
        return false;
    p->at = at + strlen(token);
    return true;
}

static bool require(parser *p, const char *token) {
    return accept(p, token) || expected(p, token);
}

static size_t word_length(const parser *p, const char *at) {
    return tp_identifier_length(at, p->source->text + p->source->length);
}

static bool read_number(parser *p, int64_t *value) {
    p->at = past_blanks(p->at);
    if (tp_digit_value(*p->at) > 9)
        return expected(p, "a number");
    for (*value = 0; tp_digit_value(*p->at) <= 9; p->at++)
        if (ckd_mul(value, *value, 10) || ckd_add(value, *value, *p->at - '0'))
            return expected(p, "a smaller number");
    return true;
}

static bool read_string(parser *p, tp_string *value) {
    TP_TEXT(text, &p->ctx->heap);
    if (!tp_read_quoted(&p->at, &text))
        return expected(p, "a valid string");
    *value = (tp_string){tp_arena_string(p->scratch, text.at, text.length), text.length};
    return true;
}

tp_string tp_unescape_path(tp_arena *arena, const char *text, size_t length) {
    char *path = tp_arena_string(arena, text, length), *to = path;
    for (const char *at = path; *at; at++) {
        bool is_escape = *at == '%' && tp_digit_value(at[1]) < 16 && tp_digit_value(at[2]) < 16;
        *to++ = is_escape ? (char)(tp_digit_value(at[1]) * 16 + tp_digit_value(at[2])) : *at;
        at += is_escape ? 2 : 0;
    }
    *to = '\0';
    return (tp_string){path, (size_t)(to - path)};
}

/* A shape's name is a type, so it ends at the first separator outside its own brackets. */
static const char *skip_shape_name(const char *at) {
    for (size_t depth = 0; *at; at++) {
        if (!depth && (strchr(",;)]}", *at) || (*at == ' ' && at[1] && strchr("}\"", at[1]))))
            break;
        depth += (size_t)(!!strchr("([{", *at) - !!strchr(")]}", *at));
        if (*at != '"')
            continue;
        while (at[1] && *++at != '"')
            at += *at == '\\' && at[1];
    }
    return at;
}

/* link_qualified = [ path "." ] word | "go.shape." type */
static bool read_link_qualified(parser *p, qualified *out) {
    const char *start = p->at = past_blanks(p->at), *end = start + strcspn(start, " \t,;<[](){}\"");
    const char *dot = memrchr(start, '.', (size_t)(end - start));
    bool is_shape = !strncmp(start, TP_SHAPE_PACKAGE ".", sizeof TP_SHAPE_PACKAGE);
    dot = is_shape ? start + strlen(TP_SHAPE_PACKAGE) : dot;
    const char *name = dot ? dot + 1 : start;
    p->at = is_shape ? skip_shape_name(name) : name + word_length(p, name);
    if (p->at == name || dot == start)
        return expected(p, "a name or a type");
    *out = (qualified){NULL, {name, (size_t)(p->at - name)}};
    if (dot)
        out->package = p->link->find_package(
            p->link->state, tp_unescape_path(p->scratch, start, (size_t)(dot - start)));
    return !dot || out->package;
}

/* qualified = [ ( word { "/" word } | word "@" string [ "#" number ] ) "." ] word
 * A string stands for the word that names a shape. */
static bool read_qualified(parser *p, qualified *out) {
    if (p->link)
        return read_link_qualified(p, out);
    const char *start = p->at = past_blanks(p->at);
    size_t length = word_length(p, start);
    if (!length)
        return expected(p, "a name or a type");
    *out = (qualified){NULL, {start, length}};
    const char *end = start + length;
    while (*end == '/' && word_length(p, end + 1))
        end += 1 + word_length(p, end + 1);
    if (*end == '@' && end[1] == '"') {
        tp_string path;
        int64_t edition = 0;
        p->at = end + 1;
        if (!read_string(p, &path) || (accept(p, "#") && !read_number(p, &edition)) ||
            !require(p, "."))
            return false;
        out->package = tp_package_for(p->ctx, path.at, tp_arena_string(p->scratch, start, length),
                                      (uint32_t)edition);
    } else if (*end == '.' && word_length(p, end + 1)) {
        p->at = end + 1;
        out->package =
            tp_package_get(p->ctx, tp_arena_string(p->scratch, start, (size_t)(end - start)), NULL);
    } else {
        p->at += length;
        return true;
    }
    if (out->package && out->package->is_shape)
        return read_string(p, &out->name);
    out->name = (tp_string){p->at, word_length(p, p->at)};
    p->at += out->name.length;
    return out->package && (out->name.length || expected(p, "a name"));
}

/* list = [ type { "," type } ] close; the last may follow "..." if `variadic` is given */
static bool read_list(parser *p, const char *close, type_list *list, bool *variadic) {
    if (accept(p, close))
        return true;
    bool last = false;
    do {
        last = variadic && (*variadic = accept(p, "..."));
        const tp_type *type = read_type(p);
        if (!type || (last && !(type = tp_type_slice(p->ctx, type))))
            return false;
        TP_PUSH(p->scratch, list, type);
    } while (!last && accept(p, ","));
    return require(p, close);
}

/* signature = "(" list [ type | "(" list ] */
static const tp_type *read_signature(parser *p) {
    type_list params = {}, results = {};
    bool variadic = false;
    if (!require(p, "(") || !read_list(p, ")", &params, &variadic))
        return NULL;
    const char *next = past_blanks(p->at);
    if (accept(p, "(")) {
        if (!read_list(p, ")", &results, NULL))
            return NULL;
    } else if (*next == '*' || *next == '[' || !strncmp(next, "<-", 2) || word_length(p, next)) {
        TP_PUSH(p->scratch, &results, read_type(p));
    }
    return tp_type_func(p->ctx, params.at, params.count, results.at, results.count, variadic);
}

/* The link style gives an embedded field no name if its type implies it. */
static bool is_implied_field(const parser *p) {
    const char *start = past_blanks(p->at), *next = past_blanks(start + strcspn(start, " ;}"));
    return p->link && (*start == '*' || strchr(";}\"", *next));
}

static bool name_implied_field(parser *p, const tp_type *type, qualified *out) {
    const tp_named *named = tp_named_of(tp_named_of(type) || !tp_elem_of(type) ? type : type->elem);
    if (!named || named->package->is_shape)
        return expected(p, "a field name");
    *out = (qualified){
        named->package->path.length ? named->package : NULL,
        {named->name.at, tp_identifier_length(named->name.at, strchr(named->name.at, 0))}};
    return true;
}

/* struct = "{" [ field { ";" field } ] "}"    field = qualified [ "=" ] type [ string ]
 * interface = "{" [ qualified signature { ";" qualified signature } ] "}" */
static const tp_type *read_members(parser *p, bool is_struct) {
    TP_VEC(const tp_label *) labels = {};
    type_list types = {};
    if (!require(p, "{"))
        return NULL;
    while (!accept(p, "}")) {
        qualified name;
        tp_string tag = {};
        if (types.count && !require(p, ";"))
            return NULL;
        bool is_implied = is_struct && is_implied_field(p);
        if (!is_implied && !read_qualified(p, &name))
            return NULL;
        if (!is_implied && name.package && name.package->is_shape)
            return expected(p, "a field or method name");
        bool embedded = is_implied || (is_struct && accept(p, "="));
        const tp_type *type = is_struct ? read_type(p) : read_signature(p);
        p->at = past_blanks(p->at);
        if (!type || (is_implied && !name_implied_field(p, type, &name)) ||
            (is_struct && *p->at == '"' && !read_string(p, &tag)))
            return NULL;
        TP_PUSH(p->scratch, &labels, tp_label_for(p->ctx, name.package, name.name, tag, embedded));
        TP_PUSH(p->scratch, &types, type);
    }
    return (is_struct ? tp_type_struct_of : tp_type_interface_of)(p->ctx, labels.at, types.at,
                                                                  types.count);
}

static bool is_word(tp_string name, const char *word) {
    return name.length == strlen(word) && !memcmp(name.at, word, name.length);
}

static const tp_type *read_named(parser *p, qualified name) {
    if (is_word(name.package->path, "unsafe") && is_word(name.name, "Pointer"))
        return tp_basic(p->ctx, TP_UNSAFE_POINTER);
    const char *suffix = p->at;
    type_list arguments = {};
    const tp_type *incomplete = p->link ? p->link->incomplete : NULL;
    p->at += tp_scope_suffix_length(suffix);
    if (*p->at == '[' && accept(p, "[")) {
        if (!read_list(p, "]", &arguments, NULL))
            return NULL;
        /* The link style has the suffix after the arguments. */
        suffix = p->link ? p->at : suffix;
        p->at += p->link ? tp_scope_suffix_length(suffix) : 0;
    }
    const tp_type *type =
        tp_type_declare(p->ctx, name.package,
                        tp_arena_format(p->scratch, "%.*s%.*s", (int)name.name.length, name.name.at,
                                        (int)tp_scope_suffix_length(suffix), suffix),
                        arguments.at, arguments.count);
    if (p->link)
        p->link->incomplete = type && !tp_has_storage(type) ? type : incomplete;
    return type;
}

static const tp_type *find_predeclared(const tp_type *const *types, size_t count, tp_string name) {
    for (size_t i = 0; i < count; i++)
        if (types[i] && i != TP_UNSAFE_POINTER && is_word(name, tp_named_of(types[i])->name.at))
            return types[i];
    return NULL;
}

static const tp_type *read_after_word(parser *p, tp_string word) {
    tp_context *ctx = p->ctx;
    const tp_type *found = find_predeclared(ctx->universe->basic, TP_KIND_COUNT, word);
    if (found || (found = find_predeclared(ctx->universe->builtins, TP_ERROR + 1, word)))
        return found;
    if (is_word(word, "func"))
        return read_signature(p);
    if (is_word(word, "struct") || is_word(word, "interface"))
        return read_members(p, *word.at == 's');
    if (is_word(word, "chan")) {
        tp_direction direction = accept(p, "<-") ? TP_SEND : TP_SEND_RECEIVE;
        return tp_type_chan(ctx, read_type(p), direction);
    }
    if (is_word(word, "map")) {
        const tp_type *key = require(p, "[") ? read_type(p) : NULL;
        return key && require(p, "]") ? tp_type_map(ctx, key, read_type(p)) : NULL;
    }
    if (is_word(word, "tuple") || is_word(word, "results")) {
        type_list members = {};
        if (!require(p, "(") || !read_list(p, ")", &members, NULL))
            return NULL;
        if (*word.at == 'r')
            return tp_type_results(ctx, members.at, members.count);
        return members.count == 2 ? tp_type_tuple(ctx, members.at[0], members.at[1])
                                  : expected(p, "two members in a tuple");
    }
    tp_error(ctx, TP_ERR_INPUT, get_position(p, word.at), "unknown type %.*s",
             (int)(word.length > 80 ? 80 : word.length), word.at);
    return NULL;
}

static const tp_type *read_unlimited(parser *p) {
    tp_context *ctx = p->ctx;
    if (accept(p, "*"))
        return tp_type_pointer(ctx, read_type(p));
    if (accept(p, "[")) {
        int64_t length;
        if (accept(p, "]"))
            return tp_type_slice(ctx, read_type(p));
        return read_number(p, &length) && require(p, "]") ? tp_type_array(ctx, read_type(p), length)
                                                          : NULL;
    }
    if (accept(p, "<-"))
        return require(p, "chan") ? tp_type_chan(ctx, read_type(p), TP_RECEIVE) : NULL;
    if (accept(p, "(")) {
        const tp_type *type = read_type(p);
        return type && require(p, ")") ? type : NULL;
    }
    qualified name;
    if (!read_qualified(p, &name))
        return NULL;
    return name.package ? read_named(p, name) : read_after_word(p, name.name);
}

/* Constructors know no positions, so what they report is placed here. */
static void place_reports(parser *p, size_t first, const char *at) {
    for (size_t i = first; i < p->ctx->reports.count; i++)
        if (!p->ctx->reports.at[i].pos.id)
            p->ctx->reports.at[i].pos = get_position(p, at);
}

static const tp_type *read_type(parser *p) {
    const char *start = past_blanks(p->at);
    size_t reports = p->ctx->reports.count;
    const tp_type *type = NULL;
    /* Parentheses around channels nest without making a type deeper. */
    if (++p->depth > 2 * TP_TYPE_MAX_DEPTH)
        tp_error(p->ctx, tp_too_deep.status, TP_NO_POS, "%s", tp_too_deep.message);
    else
        type = read_unlimited(p);
    p->depth--;
    place_reports(p, reports, start);
    return type;
}

const tp_type *tp_type_read(tp_context *ctx, const tp_source *source, const char **at) {
    TP_SCRATCH(scratch, &ctx->heap);
    parser p = {ctx, source, *at, .scratch = &scratch};
    const tp_type *type = read_type(&p);
    *at = p.at;
    return type;
}

const tp_type *tp_type_read_link(tp_context *ctx, const char *text, tp_link_scope *scope) {
    TP_SCRATCH(scratch, &ctx->heap);
    parser p = {ctx, &(tp_source){.text = text, .length = strlen(text)}, text, &scratch,
                .link = scope};
    const tp_type *type = read_type(&p);
    return type && *past_blanks(p.at) ? expected(&p, "the end of the type") : type;
}

const tp_type *tp_type_read_definition(tp_context *ctx, const tp_source *source, const char **at) {
    const char *start = past_blanks(*at);
    size_t reports = ctx->reports.count;
    const tp_type *named = tp_type_read(ctx, source, at);
    const tp_type *underlying = named ? tp_type_read(ctx, source, at) : NULL;
    if (underlying && tp_type_define(ctx, named, underlying) == TP_OK)
        return named;
    place_reports(&(parser){.ctx = ctx, .source = source}, reports, start);
    return NULL;
}

const tp_type *tp_type_parse(tp_context *ctx, const char *text, size_t length) {
    TP_GUARD(ctx, NULL);
    parser p = {.ctx = ctx};
    if (tp_source_add(ctx, "<type>", text, length, &p.source) != TP_OK)
        return NULL;
    for (p.at = p.source->text; p.at += strspn(p.at, " \t\r\n"), accept(&p, "type ");)
        if (!tp_type_read_definition(ctx, p.source, &p.at))
            return NULL;
    const tp_type *type = tp_type_read(ctx, p.source, &p.at);
    p.at += strspn(p.at, " \t\r\n");
    if (type && p.at != p.source->text + p.source->length)
        return expected(&p, "the end of the type");
    return type;
}
