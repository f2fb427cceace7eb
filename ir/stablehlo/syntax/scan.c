/* Words, numbers, strings and brackets. */
#include <errno.h>
#include <stdlib.h>

#include "ir/stablehlo/syntax/parser.h"
#include "ssa/text/mishap.h"
#include "types/base/unicode.h"

void tp_hlo_stop(tp_hlo_exit *exit, tp_status status, tp_pos pos, const char *format, ...) {
    va_list args;
    va_start(args, format);
    tp_verror(exit->ctx, status, pos, format, args);
    va_end(args);
    _longjmp(exit->landing, 1);
}

char tp_hlo_peek(tp_hlo_parser *p) {
    for (;;) {
        while (*p->at == ' ' || (*p->at >= '\t' && *p->at <= '\r'))
            p->at++;
        if (p->at[0] != '/' || p->at[1] != '/')
            return *p->at;
        p->at += strcspn(p->at, "\r\n");
    }
}

static bool is_word_character(char c) {
    return (unsigned)(c | 0x20) - 'a' < 26 || (unsigned)c - '0' < 10 || c == '_' || c == '.' ||
           c == '$';
}

size_t tp_hlo_word_length(const char *at) {
    size_t length = 0;
    while (is_word_character(at[length]))
        length++;
    return length;
}

bool tp_hlo_accept(tp_hlo_parser *p, const char *token) {
    if (tp_hlo_peek(p) != *token)
        return false;
    size_t length = strlen(token);
    if (strncmp(p->at, token, length) != 0 ||
        (is_word_character(token[length - 1]) && is_word_character(p->at[length])))
        return false;
    p->at += length;
    return true;
}

void tp_hlo_expected(tp_hlo_parser *p, const char *what) {
    enum { LONGEST_QUOTE = 40 };
    char c = tp_hlo_peek(p);
    if (p->at == p->program->source->text + p->program->source->length)
        TP_HLO_INVALID(p, p->at, "expected %s, found the end of the file", what);
    const char *mishap = tp_mishap_at(p->at);
    if (mishap)
        TP_HLO_INVALID(p, p->at, "%s", mishap);
    if (c <= ' ' || c > '~')
        TP_HLO_INVALID(p, p->at, "expected %s, found the byte 0x%02x", what, (unsigned char)c);
    size_t length = is_word_character(c) || c == '%' ? 1 + tp_hlo_word_length(p->at + 1) : 1;
    TP_HLO_INVALID(p, p->at, "expected %s, found '%.*s'", what,
                   length < LONGEST_QUOTE ? (int)length : LONGEST_QUOTE, p->at);
}

void tp_hlo_expect(tp_hlo_parser *p, const char *token) {
    if (!tp_hlo_accept(p, token))
        tp_hlo_expected(p, tp_arena_format(p->arena, "'%s'", token));
}

bool tp_hlo_next_item(tp_hlo_parser *p, const char *close, bool first) {
    if (tp_hlo_accept(p, close))
        return false;
    if (!first && !tp_hlo_accept(p, ","))
        tp_hlo_expected(p, tp_arena_format(p->arena, "',' or '%s'", close));
    return first || *close != '}' || !tp_hlo_accept(p, close); /* older printers left a comma */
}

static void skip_string(tp_hlo_parser *p) {
    const char *start = p->at;
    for (bool escaped = true; escaped;) {
        p->at = strchr(p->at + 1, '"');
        if (!p->at)
            TP_HLO_INVALID(p, start, "the string is not closed");
        escaped = false;
        for (const char *before = p->at - 1; *before == '\\'; before--)
            escaped = !escaped;
    }
    p->at++;
}

/* An escape is \n, \t, \", \\ or two hexadecimal digits. */
const char *tp_hlo_name(tp_hlo_parser *p) {
    if (tp_hlo_peek(p) != '"') {
        size_t length = tp_hlo_word_length(p->at);
        if (!length)
            tp_hlo_expected(p, "a name");
        p->at += length;
        return tp_arena_string(p->arena, p->at - length, length);
    }
    const char *at = p->at + 1;
    skip_string(p);
    char *text = tp_arena_string(p->arena, at, (size_t)(p->at - 1 - at)), *to = text;
    for (at = text; *at; at++) {
        if (*at != '\\') {
            *to++ = *at;
        } else if (tp_digit_value(*++at) < 16 && tp_digit_value(at[1]) < 16) {
            *to++ = (char)(16 * tp_digit_value(at[0]) + tp_digit_value(at[1]));
            at++;
        } else {
            *to++ = (char)(*at == 'n' ? '\n' : *at == 't' ? '\t' : *at);
        }
    }
    *to = '\0';
    return text;
}

int64_t tp_hlo_integer(tp_hlo_parser *p) {
    tp_hlo_peek(p);
    char *end;
    errno = 0;
    int64_t number = strtoll(p->at, &end, 10);
    if (end == p->at)
        tp_hlo_expected(p, "a whole number");
    if (errno)
        TP_HLO_INVALID(p, p->at, "the number is too large");
    p->at = end;
    return number;
}

void tp_hlo_skip_brackets(tp_hlo_parser *p) {
    tp_hlo_peek(p);
    const char *start = p->at;
    int64_t open = 0;
    do {
        p->at += strcspn(p->at, "\"()[]{}<>");
        if (!*p->at)
            TP_HLO_INVALID(p, start, "this bracket is not closed");
        if (*p->at == '"') {
            skip_string(p);
            continue;
        }
        bool is_operator = *p->at == '>' && (p->at[-1] == '-' || p->at[1] == '=');
        open += is_operator ? 0 : strchr("([{<", *p->at) ? 1 : -1;
        p->at++;
    } while (open > 0);
}

void tp_hlo_skip_location(tp_hlo_parser *p) {
    if (!tp_hlo_accept(p, "loc"))
        return;
    if (tp_hlo_peek(p) != '(')
        tp_hlo_expected(p, "'('");
    tp_hlo_skip_brackets(p);
}

void tp_hlo_descend(tp_hlo_parser *p) {
    if (++p->depth > TP_HLO_MAX_DEPTH)
        TP_HLO_STOP_AT(p, TP_ERR_LIMIT, p->at, "nested more than %d deep", TP_HLO_MAX_DEPTH);
}
