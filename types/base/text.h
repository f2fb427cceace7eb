/* Growing text, and numbers as text. Nothing here depends on the host program's locale. */
#ifndef TP_BASE_TEXT_H
#define TP_BASE_TEXT_H

#include <stdarg.h>
#include <string.h>

#include "types/base/heap.h"

/* Ready to use once `heap` is set. Once `at` is not NULL, a zero byte follows the text. */
typedef struct tp_text {
    tp_heap *heap;
    char *at;
    size_t length, capacity;
} tp_text;

void tp_text_free(tp_text *text);

/* Declares text that is freed at the end of the scope. */
#define TP_TEXT(name, heap_) __attribute__((cleanup(tp_text_free))) tp_text name = {.heap = (heap_)}

/* Makes room for `extra` more bytes and a zero byte. */
void tp_text_reserve(tp_text *text, size_t extra);

static inline void tp_text_bytes(tp_text *text, const void *bytes, size_t length) {
    if (text->capacity - text->length <= length)
        tp_text_reserve(text, length);
    if (length)
        memcpy(text->at + text->length, bytes, length);
    text->length += length;
    text->at[text->length] = '\0';
}

static inline void tp_text_add(tp_text *text, const char *string) {
    tp_text_bytes(text, string, strlen(string));
}

static inline void tp_text_char(tp_text *text, char c) {
    tp_text_bytes(text, &c, 1);
}

void tp_text_int(tp_text *text, int64_t value);
void tp_text_uint(tp_text *text, uint64_t value);
void tp_text_format(tp_text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
void tp_text_vformat(tp_text *text, const char *format, va_list args)
    __attribute__((format(printf, 2, 0)));

/* Hands over the bytes, as a block of the heap, and leaves the text empty. */
char *tp_text_take(tp_text *text);

/* strtod and strtof in the C locale. */
double tp_parse_double(const char *text, const char **end);
float tp_parse_float(const char *text, const char **end);

/* Of ASCII letters, in any locale. */
bool tp_same_but_for_case(const char *a, const char *b);

#endif
