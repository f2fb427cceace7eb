/* Recording diagnostics, and showing them with their source lines. */
#include "types/base/context.h"

/* Generated sources have lines of megabytes; this much is shown on each side of the caret. */
enum { EXCERPT_REACH = 100 };

const char *tp_status_text(tp_status status) {
    switch (status) {
    case TP_OK: return "ok";
    case TP_ERR_INPUT: return "invalid input";
    case TP_ERR_USAGE: return "invalid use of the API";
    case TP_ERR_UNSUPPORTED: return "not supported";
    case TP_ERR_LIMIT: return "past a limit";
    case TP_ERR_MEMORY: return "out of memory";
    case TP_ERR_SYSTEM: return "system failure";
    case TP_ERR_DEVICE: return "device failure";
    case TP_ERR_PANIC: return "panic";
    case TP_ERR_CANCELLED: return "cancelled";
    }
    return "unknown status";
}

tp_status tp_verror(tp_context *ctx, tp_status status, tp_pos pos, const char *format,
                    va_list args) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    TP_TEXT(text, &ctx->heap);
    tp_text_vformat(&text, format, args);
    tp_report report = {status, pos, tp_arena_string(&ctx->report_arena, text.at, text.length)};
    TP_PUSH(&ctx->report_arena, &ctx->reports, report);
    return status;
}

tp_status tp_error(tp_context *ctx, tp_status status, tp_pos pos, const char *format, ...) {
    va_list args;
    va_start(args, format);
    status = tp_verror(ctx, status, pos, format, args);
    va_end(args);
    return status;
}

tp_status tp_status_since(const tp_context *ctx, size_t count) {
    if (count < ctx->reports.count)
        return ctx->reports.at[count].status;
    return ctx->out_of_memory ? TP_ERR_MEMORY : TP_OK;
}

tp_status tp_context_status(const tp_context *ctx) {
    return tp_status_since(ctx, 0);
}

size_t tp_diagnostic_count(const tp_context *ctx) {
    return (size_t)ctx->reports.count + ctx->out_of_memory;
}

tp_diagnostic tp_diagnostic_at(tp_context *ctx, size_t index) {
    if (index >= ctx->reports.count) {
        tp_status status = index < tp_diagnostic_count(ctx) ? TP_ERR_MEMORY : TP_OK;
        return (tp_diagnostic){.status = status, .message = tp_status_text(status)};
    }
    tp_report report = ctx->reports.at[index];
    return (tp_diagnostic){report.status, tp_pos_locate(ctx, report.pos), report.message};
}

void tp_diagnostics_clear(tp_context *ctx) {
    tp_arena_clear(&ctx->report_arena);
    tp_text_free(&ctx->rendered);
    memset(&ctx->reports, 0, sizeof ctx->reports);
    ctx->out_of_memory = false;
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static void add_excerpt(tp_text *out, tp_location where) {
    size_t caret = where.column - 1 < where.text_length ? where.column - 1 : where.text_length;
    size_t start = caret > EXCERPT_REACH ? caret - EXCERPT_REACH : 0;
    size_t end =
        where.text_length - caret > EXCERPT_REACH ? caret + EXCERPT_REACH : where.text_length;
    while (start < caret && continues_character(where.text[start]))
        start++;
    while (end > caret && end < where.text_length && continues_character(where.text[end]))
        end--;
    tp_text_add(out, "    ");
    for (size_t i = start; i < end; i++) {
        char c = where.text[i];
        tp_text_char(out, (unsigned char)c < ' ' && c != '\t' ? '?' : c);
    }
    tp_text_add(out, "\n    ");
    for (size_t i = start; i < caret; i++)
        if (!continues_character(where.text[i]))
            tp_text_char(out, where.text[i] == '\t' ? '\t' : ' ');
    tp_text_add(out, "^\n");
}

const char *tp_diagnostics_text(tp_context *ctx) {
    TP_GUARD_HERE(ctx, "out of memory\n");
    tp_text *out = &ctx->rendered;
    out->length = 0;
    tp_text_add(out, "");
    for (size_t i = 0; i < tp_diagnostic_count(ctx); i++) {
        tp_diagnostic shown = tp_diagnostic_at(ctx, i);
        if (shown.where.file)
            tp_text_format(out, "%s:%u:%u: ", shown.where.file, shown.where.line,
                           shown.where.column);
        tp_text_format(out, "%s\n", shown.message);
        if (shown.where.text)
            add_excerpt(out, shown.where);
    }
    return out->at;
}
