/* The checker's messages. */
#include <stdlib.h>

#include "ir/go/check/check.h"

enum { MOST_ERRORS = 200, LONGEST_EXCERPT = 80 };

static void write_source(go_checker *c, tp_text *out, const go_node *node) {
    const tp_source *source = tp_source_of(c->go->ctx, (tp_pos){node->start});
    if (!source)
        return;
    const char *text = source->text + (node->start - source->first_pos);
    size_t length = node->end - node->start, shown = strcspn(text, "\r\n");
    shown = shown < length ? shown : length;
    while (shown > LONGEST_EXCERPT || (text[shown] & 0xC0) == 0x80)
        shown = shown > LONGEST_EXCERPT ? LONGEST_EXCERPT : shown - 1;
    tp_text_bytes(out, text, shown);
    tp_text_add(out, shown < length ? "…" : "");
}

static void write_operand(go_checker *c, tp_text *out, const go_node *node) {
    static const char *const modes[] = {[M_VOID] = "no value",
                                        [M_BUILTIN] = "built-in",
                                        [M_TYPE] = "type",
                                        [M_GENERIC_TYPE] = "generic type",
                                        [M_GENERIC_FUNC] = "generic function",
                                        [M_CONST] = "constant",
                                        [M_VARIABLE] = "variable",
                                        [M_MAP_INDEX] = "map element",
                                        [M_COMMA_OK] = "value",
                                        [M_VALUE] = "value"};
    const go_package *home = c->place.file ? c->place.file->package : NULL;
    write_source(c, out, node);
    if (node->type->kind == K_NIL)
        return;
    tp_text_add(out, " (");
    if (go_untyped(node->type)) {
        tp_go_write_type(out, home, node->type);
        tp_text_char(out, ' ');
    }
    tp_text_add(out, modes[node->mode]);
    if (node->mode == M_CONST && node->kind != N_LITERAL) {
        tp_text_char(out, ' ');
        tp_go_write_const(out, node->value, false);
    }
    if (node->mode >= M_CONST && !go_untyped(node->type)) {
        tp_text_add(out, " of type ");
        tp_go_write_type(out, home, node->type);
    }
    tp_text_char(out, ')');
}

static bool is_poisoned(const go_type *type) {
    return type->flags & G_INVALID || (type->underlying && type->underlying->kind == TP_INVALID);
}

/* Returns false if the message is about something already found invalid. */
static bool expand(go_checker *c, tp_text *out, const char *format, va_list args) {
    bool fresh = true;
    for (tp_text_add(out, ""); *format; format++) {
        const go_type *type;
        const go_node *node;
        switch (*format == '%' ? *++format : 0) {
        case 's': tp_text_add(out, va_arg(args, const char *)); break;
        case 'd': tp_text_int(out, va_arg(args, int)); break;
        case 'N': tp_text_add(out, va_arg(args, const go_name *)->text); break;
        case 'E': write_source(c, out, va_arg(args, const go_node *)); break;
        case 'T':
            type = va_arg(args, const go_type *);
            fresh &= !is_poisoned(type);
            tp_go_write_type(out, c->place.file ? c->place.file->package : NULL, type);
            break;
        case 'X':
            node = va_arg(args, const go_node *);
            if ((fresh &= node->mode && !is_poisoned(node->type)))
                write_operand(c, out, node);
            break;
        default: tp_text_char(out, *format);
        }
    }
    return fresh;
}

static void report(go_checker *c, uint32_t pos, const char *format, va_list args) {
    tp_context *ctx = c->go->ctx;
    TP_TEXT(text, &ctx->heap);
    if (expand(c, &text, format, args))
        tp_error(ctx, TP_ERR_INPUT, (tp_pos){pos}, "%s", text.at);
    if (ctx->reports.count - c->go->reports_before >= MOST_ERRORS)
        tp_go_give_up(c->go);
}

void tp_go_error(go_checker *c, uint32_t pos, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(c, pos, format, args);
    va_end(args);
}

bool tp_go_reject(go_checker *c, go_node *node, const char *format, ...) {
    va_list args;
    va_start(args, format);
    report(c, node->start, format, args);
    va_end(args);
    return go_give(node, M_INVALID, c->invalid);
}

const char *tp_go_format(go_checker *c, const char *format, ...) {
    TP_TEXT(text, &c->go->ctx->heap);
    va_list args;
    va_start(args, format);
    expand(c, &text, format, args);
    va_end(args);
    return tp_arena_string(&c->go->arena, text.at, text.length);
}

static int order_reports(const void *x, const void *y) {
    const tp_report *a = x, *b = y;
    return a->pos.id != b->pos.id ? (a->pos.id < b->pos.id ? -1 : 1)
                                  : strcmp(a->message, b->message);
}

void tp_go_sort_reports(tp_context *ctx, size_t count) {
    if (ctx->reports.count <= count + 1)
        return;
    tp_report *all = ctx->reports.at;
    qsort(all + count, ctx->reports.count - count, sizeof *all, order_reports);
    size_t kept = count + 1;
    for (size_t i = kept; i < ctx->reports.count; i++)
        if (order_reports(&all[i], &all[kept - 1]))
            all[kept++] = all[i];
    ctx->reports.count = (uint32_t)kept;
}
