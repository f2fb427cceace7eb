/* Reading a literal as a value of a known type. */
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "ssa/core/eval.h"
#include "ssa/data/data.h"
#include "types/base/unicode.h"

typedef struct reader {
    tp_context *ctx;
    tp_data *data;
    const char *name, *text, *at;
    int depth;
} reader;

static const char spaces[] = " \t\r\n", separators[] = " \t\r\n,]})";

uint64_t tp_parse_float_bits(tp_kind kind, const char *text, const char **end) {
    /* Through a double, a float32 would be rounded twice. */
    return tp_float_bits(kind, kind == TP_FLOAT32 ? tp_parse_float(text, end)
                                                  : tp_parse_double(text, end));
}

bool tp_integer_fits(const tp_type *type, bool negative, uint64_t magnitude) {
    uint64_t largest = UINT64_MAX >> (64 - 8 * tp_size_of(type));
    if (tp_is(type, TP_SIGNED_KINDS))
        return magnitude <= largest / 2 + negative;
    return magnitude <= (negative ? 0 : largest);
}

static bool accept(reader *r, const char *word) {
    r->at += strspn(r->at, spaces);
    bool found = !strncmp(r->at, word, strlen(word));
    r->at += found ? strlen(word) : 0;
    return found;
}

/* A context keeps its sources, so a literal becomes one only when a message needs it. */
static tp_pos position(const reader *r) {
    const tp_source *source;
    return tp_source_add(r->ctx, r->name, r->text, strlen(r->text), &source) == TP_OK
               ? tp_source_pos(source, source->text + source->length - strlen(r->at))
               : TP_NO_POS;
}

static tp_status complain(const reader *r, const char *what, const tp_type *type) {
    return tp_error(r->ctx, TP_ERR_INPUT, position(r), "%s %s", what, tp_type_string(r->ctx, type));
}

static tp_status expected(const reader *r, const tp_type *type) {
    return complain(r, "expected a value of type", type);
}

static tp_status read_integer(reader *r, const tp_type *type, char *to) {
    bool negative = *r->at == '-';
    const char *digits = r->at + (negative || *r->at == '+');
    if (tp_digit_value(*digits) > 9)
        return expected(r, type);
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(digits, &end, (digits[1] | 0x20) == 'x' ? 16 : 10);
    if (!strchr(separators, *end))
        return expected(r, type);
    if (errno || !tp_integer_fits(type, negative, magnitude))
        return complain(r, "the number does not fit in", type);
    tp_word_store(tp_word_kind(type), to, negative ? -magnitude : magnitude);
    r->at = end;
    return TP_OK;
}

/* `ends` are the characters that may follow. */
static tp_status read_float(reader *r, const tp_type *type, tp_kind kind, char *to,
                            const char *ends) {
    const char *end;
    uint64_t bits = tp_parse_float_bits(kind, r->at, &end);
    if (end == r->at || !strchr(ends, *end))
        return expected(r, type);
    if (isinf(tp_float_value(kind, bits)) && tp_digit_value(end[-1]) < 10)
        return complain(r, "the number does not fit in", type);
    tp_word_store(kind, to, bits);
    r->at = end;
    return TP_OK;
}

/* complex = ["("] (float | float "i" | float sign float "i") [")"] */
static tp_status read_complex(reader *r, const tp_type *type, char *to) {
    tp_kind kind = tp_kind_of(type) == TP_COMPLEX64 ? TP_FLOAT32 : TP_FLOAT64;
    size_t half = (size_t)tp_size_of(type) / 2;
    bool bracketed = accept(r, "(");
    TP_TRY(read_float(r, type, kind, to, "+-ij \t\r\n,]})"));
    if (*r->at == '+' || *r->at == '-') {
        TP_TRY(read_float(r, type, kind, to + half, "ij"));
    } else if (*r->at == 'i' || *r->at == 'j') {
        memcpy(to + half, to, half);
        memset(to, 0, half);
    }
    r->at += *r->at == 'i' || *r->at == 'j';
    return (bracketed ? accept(r, ")") : strchr(separators, *r->at) != NULL) ? TP_OK
                                                                             : expected(r, type);
}

static void keep_string(reader *r, char *to, const char *bytes, size_t length) {
    tp_slice_header header = {tp_arena_string(&r->data->arena, bytes, length), (intptr_t)length, 0};
    memcpy(to, &header, offsetof(tp_slice_header, capacity));
}

static tp_status read_string(reader *r, const tp_type *type, char *to) {
    TP_TEXT(value, &r->ctx->heap);
    tp_text_add(&value, "");
    if (*r->at != '"') {
        size_t length = strcspn(r->at, separators);
        if (!length)
            return expected(r, type);
        tp_text_bytes(&value, r->at, length);
        r->at += length;
    } else if (!tp_read_quoted(&r->at, &value)) {
        return expected(r, type);
    }
    keep_string(r, to, value.at, value.length);
    return TP_OK;
}

static tp_status read_value(reader *r, const tp_type *type, char *to);

/* An array's elements or a struct's fields. */
static tp_status read_parts(reader *r, const tp_type *type, char *to) {
    bool is_array = tp_kind_of(type) == TP_ARRAY;
    const char *close = is_array ? "]" : "}";
    int64_t count = is_array ? tp_length_of(type) : tp_arity_of(type);
    if (!accept(r, is_array ? "[" : "{"))
        return expected(r, type);
    for (int64_t i = 0; i < count; i++) {
        if (accept(r, close)) {
            r->at--;
            return complain(r, "too few values for", type);
        }
        const tp_type *part = is_array ? tp_elem_of(type) : tp_member_of(type, (size_t)i);
        TP_TRY(read_value(r, part,
                          to + (is_array ? i * tp_size_of(part) : tp_offset_of(type, (size_t)i))));
        accept(r, ",");
    }
    return accept(r, close)
               ? TP_OK
               : complain(r, *r->at ? "too many values for" : "unclosed value of", type);
}

static tp_status read_slice(reader *r, const tp_type *type, char *to) {
    if (!accept(r, "["))
        return expected(r, type);
    size_t size = (size_t)tp_size_of(tp_elem_of(type));
    TP_TEXT(elements, &r->ctx->heap);
    tp_text_add(&elements, "");
    intptr_t count = 0;
    for (; !accept(r, "]"); count++, elements.length += size) {
        tp_text_reserve(&elements, size);
        TP_TRY(read_value(r, tp_elem_of(type), memset(elements.at + elements.length, 0, size)));
        accept(r, ",");
    }
    tp_slice_header header = {tp_data_room(r->data, count, (int64_t)size), count, count};
    memcpy(header.at, elements.at, elements.length);
    memcpy(to, &header, sizeof header);
    return TP_OK;
}

static tp_status read_pointer(reader *r, const tp_type *type, char *to) {
    char *target = tp_data_room(r->data, tp_size_of(tp_elem_of(type)), 1);
    memcpy(to, &target, sizeof target);
    accept(r, "&");
    return read_value(r, tp_elem_of(type), target);
}

static tp_status read_composite(reader *r, const tp_type *type, char *to) {
    tp_kind kind = tp_kind_of(type);
    if (kind == TP_ARRAY || kind == TP_STRUCT)
        return read_parts(r, type, to);
    if (accept(r, "nil") || accept(r, "<nil>"))
        return TP_OK;
    if (kind == TP_SLICE || kind == TP_POINTER)
        return kind == TP_SLICE ? read_slice(r, type, to) : read_pointer(r, type, to);
    return complain(r, "nil is the only literal of type", type);
}

/* `to` is zeroed. */
static tp_status read_value(reader *r, const tp_type *type, char *to) {
    r->at += strspn(r->at, spaces);
    if (tp_is(type, TP_INTEGER_KINDS))
        return read_integer(r, type, to);
    if (tp_is(type, TP_FLOAT_KINDS))
        return read_float(r, type, tp_kind_of(type), to, separators);
    if (tp_is(type, TP_COMPLEX_KINDS))
        return read_complex(r, type, to);
    if (tp_kind_of(type) == TP_STRING)
        return read_string(r, type, to);
    if (tp_kind_of(type) == TP_BOOL) {
        *to = (char)(accept(r, "true") || accept(r, "True"));
        return *to || accept(r, "false") || accept(r, "False") ? TP_OK : expected(r, type);
    }
    if (r->depth == TP_DEEPEST_VALUE)
        return tp_error(r->ctx, TP_ERR_LIMIT, position(r), "a literal may nest at most %d deep",
                        TP_DEEPEST_VALUE);
    r->depth++;
    tp_status status = read_composite(r, type, to);
    r->depth--;
    return status;
}

static tp_status read_whole(reader *r, const tp_type *type) {
    if (tp_kind_of(type) == TP_STRING && *r->at != '"') {
        keep_string(r, r->data->bytes, r->at, strlen(r->at));
        return TP_OK;
    }
    TP_TRY(read_value(r, type, r->data->bytes));
    r->at += strspn(r->at, spaces);
    return *r->at ? complain(r, "unexpected text after the", type) : TP_OK;
}

tp_status tp_data_parse(tp_context *ctx, const tp_type *type, const char *name, const char *text,
                        tp_data **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    reader r = {.ctx = ctx, .name = name, .text = text, .at = tp_after_byte_order_mark(text)};
    TP_TRY(tp_data_new(ctx, type, &r.data));
    return tp_data_deliver(r.data, read_whole(&r, type), out);
}

tp_status tp_literal_shape(tp_context *ctx, const char *text, tp_ints *out) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    int64_t dims[TP_MAX_RANK] = {};
    /* The first list at each depth is counted; those from `open` on have closed. */
    size_t rank = 0, depth = 0, open = TP_MAX_RANK;
    for (const char *at = tp_after_byte_order_mark(text); *(at += strspn(at, " \t\r\n,"));) {
        if (*at == ']') {
            depth -= depth > 0;
            open = depth < open ? depth : open;
        } else if (depth && depth <= open) {
            dims[depth - 1]++;
        }
        if (*at == '[' && ++depth > rank && open == TP_MAX_RANK && depth <= open)
            rank = depth;
        at += *at == '[' || *at == ']' ? 1 : strcspn(at, " \t\r\n,[]");
    }
    *out = (tp_ints){TP_COPY(&ctx->arena, dims, rank), rank};
    return TP_OK;
}
