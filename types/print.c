/* Types as text: the two styles of Go's compiler, and one that loses nothing. */
#include "types/store.h"
#include "types/text.h"

#include "types/base/unicode.h"

/* A type's parts may be shared, so its text can be far longer than it is. Printing stops once the
 * text has passed `limit`. */
typedef struct printer {
    tp_text *out;
    size_t limit;
} printer;

static void print(printer *p, const tp_type *type, tp_type_style style);

static inline void put_bytes(printer *p, const char *bytes, size_t length) {
    tp_text *out = p->out;
    if (__builtin_expect(out->capacity - out->length <= length, 0))
        tp_text_reserve(out, length);
    char *to = out->at + out->length;
    out->length += length;
    /* Most pieces are a few bytes, for which a call to memcpy costs more than the copy. */
    if (__builtin_constant_p(length) || length > 16) {
        memcpy(to, bytes, length);
    } else if (length >= 8) {
        memcpy(to, bytes, 8), memcpy(to + length - 8, bytes + length - 8, 8);
    } else if (length >= 4) {
        memcpy(to, bytes, 4), memcpy(to + length - 4, bytes + length - 4, 4);
    } else if (length) {
        to[0] = bytes[0], to[length / 2] = bytes[length / 2], to[length - 1] = bytes[length - 1];
    }
}

#define PUT(p, literal) put_bytes(p, literal, sizeof(literal) - 1)

static void put(printer *p, tp_string text) {
    put_bytes(p, text.at, text.length);
}

/* Whether the path alone says what the package is called, and needs no quotes. */
static bool is_plain(const tp_package *package) {
    const char *at = package->path.at, *end = at + package->path.length;
    for (size_t length; (length = tp_identifier_length(at, end)); at += length + 1)
        if (at[length] != '/')
            return !package->edition && !strcmp(at, package->name.at);
    return false;
}

static void print_qualifier(printer *p, const tp_package *package, tp_type_style style) {
    if (!package->path.length || (style == TP_STYLE_GO && package->local))
        return;
    if (style != TP_STYLE_EXACT) {
        put(p, style == TP_STYLE_LINK || package->is_shape ? package->prefix : package->name);
    } else if (is_plain(package)) {
        put(p, package->path);
    } else {
        put(p, package->name);
        PUT(p, "@");
        tp_text_quoted(p->out, package->path.at, package->path.length);
        if (package->edition)
            tp_text_format(p->out, "#%u", package->edition);
    }
    PUT(p, ".");
}

static void print_list(printer *p, const tp_type *const *types, size_t count, tp_type_style style) {
    for (size_t i = 0; i < count; i++) {
        if (i)
            PUT(p, ", ");
        print(p, types[i], style);
    }
}

static void print_named(printer *p, const tp_named *named, tp_type_style style) {
    print_qualifier(p, named->package, style);
    if (style != TP_STYLE_EXACT) {
        put_bytes(p, named->name.at,
                  style == TP_STYLE_LINK ? named->name.length : named->scope_start);
        return;
    }
    if (named->package->is_shape)
        tp_text_quoted(p->out, named->name.at, named->base_length);
    else
        put_bytes(p, named->name.at, named->base_length);
    put_bytes(p, named->name.at + named->scope_start, named->name.length - named->scope_start);
    if (named->argument_count) {
        PUT(p, "[");
        print_list(p, named->arguments, named->argument_count, style);
        PUT(p, "]");
    }
}

static void print_signature(printer *p, const tp_type *func, tp_type_style style) {
    size_t params = tp_param_count_of(func), results = func->member_count - params;
    bool variadic = func->flags & TP_VARIADIC;
    PUT(p, "(");
    print_list(p, func->members, params - variadic, style);
    if (variadic) {
        if (params > 1)
            PUT(p, ", ");
        PUT(p, "...");
        print(p, func->members[params - 1]->elem, style);
    }
    PUT(p, ")");
    if (results == 1) {
        PUT(p, " ");
        print(p, func->members[params], style);
    } else if (results) {
        PUT(p, " (");
        print_list(p, func->members + params, results, style);
        PUT(p, ")");
    }
}

static void print_label(printer *p, const tp_label *label, tp_type_style style) {
    const tp_package *package = label->package;
    if (!label->exported && !(style == TP_STYLE_EXACT && package->local && !package->edition))
        print_qualifier(p, package, style);
    put(p, label->name);
}

/* Whether an embedded field has the name that its type would give it. */
static bool is_implied(const tp_label *label, const tp_type *type) {
    if (type->kind == TP_POINTER && !tp_named_of(type))
        type = type->elem;
    const tp_named *named = tp_named_of(type);
    return named && (label->exported || label->package == named->package) &&
           !strcmp(label->name.at, named->name.at);
}

static void print_struct(printer *p, const tp_type *type, tp_type_style style) {
    const tp_label *const *labels = tp_labels_of(type);
    PUT(p, "struct {");
    for (size_t i = 0; i < type->member_count && p->out->length <= p->limit; i++) {
        const tp_label *label = labels[i];
        put_bytes(p, &"; "[!i], 2 - !i);
        if (!label->embedded) {
            style == TP_STYLE_REFLECT ? put(p, label->name) : print_label(p, label, style);
            PUT(p, " ");
        } else if (style == TP_STYLE_EXACT ||
                   (style == TP_STYLE_LINK && !is_implied(label, type->members[i]))) {
            print_label(p, label, style);
            PUT(p, " = ");
        }
        print(p, type->members[i], style);
        if (label->tag.length) {
            PUT(p, " ");
            put(p, label->quoted_tag);
        }
    }
    put_bytes(p, &" }"[!type->member_count], 2 - !type->member_count);
}

static void print_interface(printer *p, const tp_type *type, tp_type_style style) {
    const tp_label *const *labels = tp_labels_of(type);
    PUT(p, "interface {");
    for (size_t i = 0; i < type->member_count && p->out->length <= p->limit; i++) {
        /* The compiler keeps the link style for the rest of the interface. */
        if (!labels[i]->exported && style == TP_STYLE_GO)
            style = TP_STYLE_LINK;
        put_bytes(p, &"; "[!i], 2 - !i);
        print_label(p, labels[i], style);
        print_signature(p, type->members[i], style);
    }
    put_bytes(p, &" }"[!type->member_count], 2 - !type->member_count);
}

static void print_chan(printer *p, const tp_type *type, tp_type_style style) {
    const tp_type *elem = type->elem;
    bool wrap = type->detail == TP_SEND_RECEIVE && elem->kind == TP_CHAN && !tp_named_of(elem) &&
                elem->detail == TP_RECEIVE;
    if (type->detail == TP_RECEIVE)
        PUT(p, "<-chan ");
    else if (type->detail == TP_SEND)
        PUT(p, "chan<- ");
    else
        put_bytes(p, "chan (", 5 + wrap);
    print(p, elem, style);
    put_bytes(p, ")", wrap);
}

static void print_members(printer *p, const tp_type *type, tp_type_style style) {
    if (style == TP_STYLE_EXACT) {
        tp_text_add(p->out, type->kind == TP_TUPLE ? "tuple(" : "results(");
        print_list(p, type->members, type->member_count, style);
        PUT(p, ")");
        return;
    }
    /* Nested empty results print nothing, so the work is bounded by lowering the limit too. */
    p->limit -= p->limit && !type->member_count;
    for (size_t i = 0; i < type->member_count; i++) {
        put_bytes(p, ",", i > 0);
        print(p, type->members[i], TP_STYLE_GO);
    }
}

static void print_length(printer *p, uint64_t length) {
    char digits[24], *end = digits + sizeof digits, *at = end;
    *--at = ']';
    do
        *--at = (char)('0' + length % 10);
    while (length /= 10);
    *--at = '[';
    put_bytes(p, at, (size_t)(end - at));
}

static void print(printer *p, const tp_type *type, tp_type_style style) {
    for (; p->out->length <= p->limit; type = type->elem) {
        if (type->flags & TP_NAMED && (style == TP_STYLE_LINK || style == TP_STYLE_REFLECT))
            type = type->canonical;
        if (type->flags & TP_NAMED) {
            print_named(p, tp_named_of(type), style);
            return;
        }
        switch (type->kind) {
        case TP_POINTER: PUT(p, "*"); continue;
        case TP_SLICE: PUT(p, "[]"); continue;
        case TP_ARRAY: print_length(p, (uint64_t)tp_length_of(type)); continue;
        case TP_MAP:
            PUT(p, "map[");
            print(p, tp_key_of(type), style);
            PUT(p, "]");
            continue;
        case TP_FUNC:
            PUT(p, "func");
            print_signature(p, type, style);
            return;
        case TP_CHAN: print_chan(p, type, style); return;
        case TP_STRUCT: print_struct(p, type, style); return;
        case TP_INTERFACE: print_interface(p, type, style); return;
        default: print_members(p, type, style); return;
        }
    }
}

tp_status tp_type_write(tp_context *ctx, tp_text *out, const tp_type *type, tp_type_style style) {
    size_t start = out->length;
    printer p = {out, start + TP_TYPE_MAX_TEXT};
    print(&p, type, style);
    bool fits = out->length <= p.limit;
    out->length = fits ? out->length : start;
    tp_text_bytes(out, "", 0);
    return fits ? TP_OK
                : tp_error(ctx, TP_ERR_LIMIT, TP_NO_POS, "a type's text is longer than 4 MiB");
}

const char *tp_type_format(tp_context *ctx, const tp_type *type, tp_type_style style,
                           size_t *length) {
    TP_GUARD(ctx, NULL);
    ctx->type_text.length = 0;
    if (!type || tp_type_write(ctx, &ctx->type_text, type, style) != TP_OK)
        return NULL;
    if (length)
        *length = ctx->type_text.length;
    return ctx->type_text.at;
}

const char *tp_type_string(tp_context *ctx, const tp_type *type) {
    TP_GUARD(ctx, NULL);
    size_t length;
    const char *text = tp_type_format(ctx, type, TP_STYLE_GO, &length);
    return text ? tp_arena_string(&ctx->arena, text, length) : NULL;
}

/* Recurses only as deep as printing does; what a name stands for is visited by the caller. */
static void collect(tp_named_set *set, const tp_type *type) {
    const tp_named *named = tp_named_of(type);
    if (named && !(type->flags & TP_DECLARED))
        return;
    tp_map_entry *entry = tp_map_entry_for(&set->seen, set->arena, &type, sizeof type);
    if (entry->number++)
        return;
    if (named) {
        TP_PUSH(set->arena, &set->named, type);
        for (size_t i = 0; i < named->argument_count; i++)
            collect(set, named->arguments[i]);
        return;
    }
    if (type->kind == TP_MAP)
        collect(set, tp_key_of(type));
    if (tp_elem_of(type))
        collect(set, type->elem);
    for (size_t i = 0; i < type->member_count; i++)
        collect(set, type->members[i]);
}

void tp_named_set_add(tp_named_set *set, const tp_type *type) {
    size_t next = set->named.count;
    for (collect(set, type); next < set->named.count; next++)
        collect(set, tp_underlying_of(set->named.at[next]));
}

tp_status tp_named_set_write(tp_context *ctx, tp_text *out, const tp_named_set *set) {
    TP_EACH(named, set->named) {
        if ((*named)->flags & TP_UNDEFINED)
            continue;
        tp_text_add(out, "type ");
        TP_TRY(tp_type_write(ctx, out, *named, TP_STYLE_EXACT));
        tp_text_char(out, ' ');
        TP_TRY(tp_type_write(ctx, out, tp_underlying_of(*named), TP_STYLE_EXACT));
        tp_text_char(out, '\n');
    }
    return TP_OK;
}

char *tp_type_export(tp_context *ctx, const tp_type *type) {
    TP_GUARD(ctx, NULL);
    if (!type)
        return NULL;
    TP_SCRATCH(scratch, &ctx->heap);
    TP_TEXT(out, &ctx->heap);
    tp_named_set set = {.arena = &scratch};
    tp_named_set_add(&set, type);
    if (tp_named_set_write(ctx, &out, &set) || tp_type_write(ctx, &out, type, TP_STYLE_EXACT))
        return NULL;
    return tp_text_take(&out);
}
