#include "ssa/text/mishap.h"

#include "types/base/context.h"

const char *tp_mishap_at(const char *at) {
    static const char wide[] = "the file is in UTF-16; save it as UTF-8";
    static const struct {
        const char *start, *message;
    } mishaps[] = {{"\xFF\xFE", wide},
                   {"\xFE\xFF", wide},
                   {"\xC2\xA0", "this is a no-break space (U+00A0); write a plain one"},
                   {"\033[", "this is a terminal's colour code; save the text without colours"}};
    for (size_t i = 0; i < TP_LENGTH(mishaps); i++)
        if (!strncmp(at, mishaps[i].start, strlen(mishaps[i].start)))
            return mishaps[i].message;
    return NULL;
}

bool tp_has_only_returns(const tp_source *source) {
    size_t first_line = strcspn(source->text, "\r\n");
    return first_line + 1 < source->length && source->text[first_line] == '\r' &&
           !memchr(source->text, '\n', source->length - 1) && source->text[first_line + 1] != '\n';
}

void tp_report_syntax(tp_context *ctx, const tp_source *source, const char *at, const char *format,
                      va_list args) {
    const char *mishap = tp_mishap_at(at);
    if (mishap)
        tp_error(ctx, TP_ERR_INPUT, tp_source_pos(source, at), "%s", mishap);
    else if (tp_has_only_returns(source))
        tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                 "%s: its lines end in CR alone; save it with LF or CRLF", source->name);
    else
        tp_verror(ctx, TP_ERR_INPUT, tp_source_pos(source, at), format, args);
}
