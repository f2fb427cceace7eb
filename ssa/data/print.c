/* Values as Go's fmt package prints them with %v. */
#include "ssa/core/eval.h"
#include "ssa/data/data.h"
#include "ssa/data/float_text.h"

enum { PLAIN_UP_TO = 21 };

static void add_float(tp_text *text, tp_kind kind, const char *bytes, bool with_sign) {
    tp_float_format format = kind == TP_FLOAT64   ? (tp_float_format){53, -1074}
                             : kind == TP_FLOAT32 ? (tp_float_format){24, -149}
                             : kind == TP_FLOAT16 ? (tp_float_format){11, -24}
                                                  : (tp_float_format){8, -133};
    char digits[TP_FLOAT_TEXT_SIZE];
    tp_float_text(digits, tp_float_value(kind, tp_word_load(kind, bytes)), format, PLAIN_UP_TO);
    if (with_sign && digits[0] != '-' && digits[0] != '+')
        tp_text_char(text, '+');
    tp_text_add(text, digits);
}

static void add_value(tp_text *text, const tp_type *type, const char *bytes, bool outermost,
                      int depth);

static void add_elements(tp_text *text, const tp_type *elem, const char *bytes, int64_t count,
                         int depth) {
    tp_text_char(text, '[');
    for (int64_t i = 0; i < count; i++) {
        if (i)
            tp_text_char(text, ' ');
        add_value(text, elem, bytes + i * tp_size_of(elem), false, depth);
    }
    tp_text_char(text, ']');
}

static void add_fields(tp_text *text, const tp_type *type, const char *bytes, int depth) {
    tp_text_char(text, '{');
    for (uint32_t i = 0; i < tp_arity_of(type); i++) {
        if (i)
            tp_text_char(text, ' ');
        add_value(text, tp_member_of(type, i), bytes + tp_offset_of(type, i), false, depth);
    }
    tp_text_char(text, '}');
}

/* Only the outermost pointer is followed, which also keeps clear of cycles. */
static void add_reference(tp_text *text, const tp_type *type, const char *bytes, bool outermost) {
    const uint64_t composite =
        TP_KIND_BIT(TP_ARRAY) | TP_KIND_BIT(TP_SLICE) | TP_KIND_BIT(TP_STRUCT);
    const char *address;
    memcpy(&address, bytes, sizeof address);
    if (!address) {
        tp_text_add(text, tp_kind_of(type) == TP_MAP ? "map[]" : "<nil>");
    } else if (outermost && tp_kind_of(type) == TP_POINTER && tp_is(tp_elem_of(type), composite)) {
        tp_text_char(text, '&');
        add_value(text, tp_elem_of(type), address, false, 1);
    } else {
        tp_text_format(text, "%#tx", (ptrdiff_t)address);
    }
}

static void add_value(tp_text *text, const tp_type *type, const char *bytes, bool outermost,
                      int depth) {
    tp_kind kind = tp_kind_of(type);
    tp_slice_header header = {};
    if (kind == TP_STRING || kind == TP_SLICE)
        memcpy(&header, bytes, (size_t)tp_size_of(type));
    if (++depth > TP_DEEPEST_VALUE) {
        tp_text_add(text, "...");
    } else if (tp_is(type, TP_SIGNED_KINDS)) {
        tp_text_int(text, (int64_t)tp_word_load(tp_word_kind(type), bytes));
    } else if (tp_is(type, TP_UNSIGNED_KINDS)) {
        tp_text_uint(text, tp_word_load(tp_word_kind(type), bytes));
    } else if (tp_is(type, TP_FLOAT_KINDS)) {
        add_float(text, kind, bytes, false);
    } else if (tp_is(type, TP_COMPLEX_KINDS)) {
        tp_kind part = kind == TP_COMPLEX64 ? TP_FLOAT32 : TP_FLOAT64;
        tp_text_char(text, '(');
        add_float(text, part, bytes, false);
        add_float(text, part, bytes + tp_size_of(type) / 2, true);
        tp_text_add(text, "i)");
    } else {
        switch (kind) {
        case TP_BOOL: tp_text_add(text, *bytes ? "true" : "false"); break;
        case TP_STRING: tp_text_bytes(text, header.at, (size_t)header.length); break;
        case TP_SLICE: add_elements(text, tp_elem_of(type), header.at, header.length, depth); break;
        case TP_ARRAY:
            add_elements(text, tp_elem_of(type), bytes, tp_length_of(type), depth);
            break;
        case TP_STRUCT: add_fields(text, type, bytes, depth); break;
        default: add_reference(text, type, bytes, outermost);
        }
    }
}

/* Adds a value to a text as Go's %v. */
static void add_whole_value(tp_text *text, const tp_type *type, const void *bytes) {
    add_value(text, type, bytes, true, 0);
}

char *tp_data_text(tp_context *ctx, const tp_type *type, const void *bytes, size_t *length) {
    TP_GUARD(ctx, NULL);
    tp_layout layout;
    if (tp_type_layout(ctx, type, &layout) != TP_OK)
        return NULL;
    TP_TEXT(text, &ctx->heap);
    tp_text_add(&text, "");
    add_whole_value(&text, type, bytes);
    if (length)
        *length = text.length;
    return tp_text_take(&text);
}
