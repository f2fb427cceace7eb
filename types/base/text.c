#include "types/base/text.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

void tp_text_free(tp_text *text) {
    tp_heap_free(text->heap, text->at);
    *text = (tp_text){.heap = text->heap};
}

void tp_text_reserve(tp_text *text, size_t extra) {
    if (text->capacity - text->length > extra)
        return;
    if (extra > PTRDIFF_MAX / 2 - text->length)
        tp_heap_fail(text->heap);
    size_t capacity = text->length + extra + 1;
    capacity += capacity < 128 ? 128 : text->length;
    text->at = tp_heap_resize(text->heap, text->at, capacity, 1);
    text->capacity = capacity;
    text->at[text->length] = '\0';
}

void tp_text_uint(tp_text *text, uint64_t value) {
    char digits[20];
    size_t start = sizeof digits;
    do
        digits[--start] = (char)('0' + value % 10);
    while (value /= 10);
    tp_text_bytes(text, digits + start, sizeof digits - start);
}

void tp_text_int(tp_text *text, int64_t value) {
    if (value < 0)
        tp_text_char(text, '-');
    tp_text_uint(text, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* The C libraries of Linux answer with a static object, so this cannot fail and needs no freeing.
 */
static locale_t c_locale(void) {
    return newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

__attribute__((format(printf, 2, 0))) static size_t
format_into_room(tp_text *text, const char *format, va_list args) {
    va_list copy;
    va_copy(copy, args);
    locale_t host = uselocale(c_locale());
    int length = vsnprintf(text->at + text->length, text->capacity - text->length, format, copy);
    uselocale(host);
    va_end(copy);
    if (length < 0)
        tp_heap_fail(text->heap);
    return (size_t)length;
}

void tp_text_vformat(tp_text *text, const char *format, va_list args) {
    tp_text_reserve(text, 0);
    size_t length = format_into_room(text, format, args);
    if (length >= text->capacity - text->length) {
        tp_text_reserve(text, length);
        format_into_room(text, format, args);
    }
    text->length += length;
}

void tp_text_format(tp_text *text, const char *format, ...) {
    va_list args;
    va_start(args, format);
    tp_text_vformat(text, format, args);
    va_end(args);
}

char *tp_text_take(tp_text *text) {
    tp_text_reserve(text, 0);
    char *taken = text->at;
    *text = (tp_text){.heap = text->heap};
    return taken;
}

bool tp_same_but_for_case(const char *a, const char *b) {
    return !strcasecmp_l(a, b, c_locale());
}

double tp_parse_double(const char *text, const char **end) {
    return strtod_l(text, (char **)end, c_locale());
}

float tp_parse_float(const char *text, const char **end) {
    return strtof_l(text, (char **)end, c_locale());
}
