/* UTF-8, Go's character classes, and Go's quoting of strings. */
#ifndef TP_BASE_UNICODE_H
#define TP_BASE_UNICODE_H

#include "types/base/text.h"

/* Reads one character and returns its length; for invalid bytes, zero. */
size_t tp_utf8_decode(const char *at, const char *end, int32_t *character);
void tp_text_character(tp_text *text, int32_t character);

/* The length of the Go identifier that starts at `at`, or zero. */
size_t tp_identifier_length(const char *at, const char *end);
bool tp_is_exported(const char *name, size_t length);

/* As strconv.Quote. */
void tp_text_quoted(tp_text *text, const char *bytes, size_t length);

/* Reads the escape after a backslash and moves past it; returns -1 if it is invalid. The text must
 * end in a zero byte. `*is_byte` tells \x80 from \u0080. */
int32_t tp_read_escape(const char **at, char quote, bool *is_byte);

/* Adds the value of the "string" at `*at`, and moves past it, or to its fault and returns false. */
bool tp_read_quoted(const char **at, tp_text *value);

/* 16 if `c` is no hexadecimal digit. */
static inline unsigned tp_digit_value(char c) {
    unsigned digit = (unsigned)c - '0', letter = ((unsigned)c | 0x20) - 'a';
    return digit < 10 ? digit : letter < 6 ? letter + 10 : 16;
}

#endif
