#include "types/base/unicode.h"

#include <utf8proc.h>

static const char escaped[] = "\a\b\f\n\r\t\v\\", escape_letters[] = "abfnrtv\\";

size_t tp_utf8_decode(const char *at, const char *end, int32_t *character) {
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)at, end - at, character);
    return length > 0 ? (size_t)length : 0;
}

void tp_text_character(tp_text *text, int32_t character) {
    uint8_t bytes[4];
    bool valid = character >= 0 && utf8proc_codepoint_valid(character);
    tp_text_bytes(text, bytes, (size_t)utf8proc_encode_char(valid ? character : 0xFFFD, bytes));
}

size_t tp_identifier_length(const char *at, const char *end) {
    const char *start = at;
    for (size_t length; at < end; at += length) {
        int32_t c = (unsigned char)*at;
        length = 1;
        if ((c | 0x20) >= 'a' && (c | 0x20) <= 'z')
            continue;
        if (!(length = tp_utf8_decode(at, end, &c)))
            break;
        utf8proc_category_t class = utf8proc_category(c);
        bool letter = c == '_' || (class >= UTF8PROC_CATEGORY_LU && class <= UTF8PROC_CATEGORY_LO);
        if (!letter && (at == start || class != UTF8PROC_CATEGORY_ND))
            break;
    }
    return (size_t)(at - start);
}

bool tp_is_exported(const char *name, size_t length) {
    int32_t c = (unsigned char)name[0];
    if (c < 0x80)
        return c >= 'A' && c <= 'Z';
    return tp_utf8_decode(name, name + length, &c) && utf8proc_category(c) == UTF8PROC_CATEGORY_LU;
}

/* Letters, marks, numbers, punctuation, symbols and the ASCII space. */
static bool is_printable(int32_t c) {
    utf8proc_category_t class = utf8proc_category(c);
    return c == ' ' || (class >= UTF8PROC_CATEGORY_LU && class <= UTF8PROC_CATEGORY_SO);
}

void tp_text_quoted(tp_text *text, const char *bytes, size_t length) {
    tp_text_char(text, '"');
    for (const char *at = bytes, *end = bytes + length; at < end;) {
        int32_t c;
        size_t size = tp_utf8_decode(at, end, &c);
        const char *special = memchr(escaped, *at, sizeof escaped - 1);
        if (special || *at == '"')
            tp_text_format(text, "\\%c", special ? escape_letters[special - escaped] : '"');
        else if (size && is_printable(c))
            tp_text_bytes(text, at, size);
        else if (size <= 1)
            tp_text_format(text, "\\x%02x", (unsigned char)*at);
        else
            tp_text_format(text, c < 0x10000 ? "\\u%04x" : "\\U%08x", (unsigned)c);
        at += size ? size : 1;
    }
    tp_text_char(text, '"');
}

int32_t tp_read_escape(const char **at, char quote, bool *is_byte) {
    char first = **at;
    const char *letter = memchr(escape_letters, first, sizeof escape_letters - 1);
    *is_byte = first != 'u' && first != 'U';
    if (letter || first == quote) {
        ++*at;
        return letter ? escaped[letter - escape_letters] : quote;
    }
    unsigned digits = first == 'x' ? 2 : first == 'u' ? 4 : first == 'U' ? 8 : 3;
    unsigned base = digits == 3 ? 8 : 16;
    uint32_t value = 0;
    for (*at += base == 16; digits; digits--, ++*at) {
        if (tp_digit_value(**at) >= base)
            return -1;
        value = value * base + tp_digit_value(**at);
    }
    bool valid = *is_byte ? value < 256 : value <= 0x10FFFF && value >> 11 != 0xD800 >> 11;
    return valid ? (int32_t)value : -1;
}

bool tp_read_quoted(const char **at, tp_text *value) {
    for (++*at;;) {
        size_t plain = strcspn(*at, "\"\\\n");
        tp_text_bytes(value, *at, plain);
        *at += plain;
        if (**at != '"' && **at != '\\')
            return false;
        if (*(*at)++ == '"')
            return true;
        bool is_byte;
        int32_t c = tp_read_escape(at, '"', &is_byte);
        if (c < 0)
            return false;
        if (is_byte)
            tp_text_char(value, (char)c);
        else
            tp_text_character(value, c);
    }
}
