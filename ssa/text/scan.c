#include "ssa/text/scan.h"

#include "ssa/core/custom_op.h"
#include "ssa/core/eval.h"
#include "ssa/text/mishap.h"
#include "types/base/unicode.h"
#include "types/text.h"

bool tp_scan_fail(tp_scanner *s, const char *at, const char *format, ...) {
    va_list args;
    va_start(args, format);
    tp_report_syntax(s->ctx, s->source, at, format, args);
    va_end(args);
    return false;
}

char tp_scan_peek(tp_scanner *s) {
    while (*s->at == ' ' || *s->at == '\t' || *s->at == '\r')
        s->at++;
    if (s->at[0] == '/' && s->at[1] == '/') {
        s->comment = s->at + 2;
        s->at += strcspn(s->at, "\n");
    }
    return *s->at;
}

bool tp_scan_take(tp_scanner *s, const char *punctuation) {
    if (tp_scan_peek(s) != *punctuation || strncmp(s->at, punctuation, strlen(punctuation)) != 0)
        return false;
    s->at += strlen(punctuation);
    return true;
}

bool tp_scan_word(tp_scanner *s, const char *word) {
    return tp_scan_peek(s) == *word && tp_bare_name_length(s->at) == strlen(word) &&
           tp_scan_take(s, word);
}

bool tp_scan_expect(tp_scanner *s, const char *punctuation) {
    return tp_scan_take(s, punctuation) || tp_scan_fail(s, s->at, "expected '%s'", punctuation);
}

bool tp_scan_at_line_end(tp_scanner *s) {
    return tp_scan_peek(s) == '\n' || tp_scan_is_done(s);
}

void tp_scan_skip_line(tp_scanner *s) {
    const char *end = s->source->text + s->source->length,
               *newline = memchr(s->at, '\n', end - s->at);
    s->at = newline ? newline + 1 : end;
}

bool tp_scan_end_line(tp_scanner *s) {
    if (!tp_scan_at_line_end(s))
        return tp_scan_fail(s, s->at, "expected the end of the line");
    tp_scan_skip_line(s);
    return true;
}

static bool scan_quoted(tp_scanner *s) {
    s->name.length = 0;
    tp_text_add(&s->name, "");
    return tp_read_quoted(&s->at, &s->name) || tp_scan_fail(s, s->at, "malformed string");
}

bool tp_scan_name(tp_scanner *s, const char *what) {
    if (tp_scan_peek(s) == '"') {
        const char *start = s->at;
        return scan_quoted(s) && (strlen(s->name.at) == s->name.length ||
                                  tp_scan_fail(s, start, "a name cannot hold a zero byte"));
    }
    size_t length = tp_bare_name_length(s->at);
    s->name.length = 0;
    tp_text_bytes(&s->name, s->at, length);
    s->at += length;
    return length || tp_scan_fail(s, s->at, "expected %s", what);
}

/* Decimal, or after 0x the bits themselves. */
static bool scan_bits(tp_scanner *s, tp_kind kind, uint64_t *bits) {
    const char *start = s->at;
    bool negative = tp_scan_take(s, "-");
    unsigned base = tp_scan_take(s, "0x") ? 16 : 10;
    const char *digits = s->at;
    bool fits = true;
    for (*bits = 0; tp_digit_value(*s->at) < base; s->at++)
        fits &= !ckd_mul(bits, *bits, base) && !ckd_add(bits, *bits, tp_digit_value(*s->at));
    if (s->at == digits || tp_bare_name_length(s->at))
        return tp_scan_fail(s, start, "expected an integer");
    fits &= *bits <= (negative     ? -tp_get_kind_minimum(kind)
                      : base == 16 ? UINT64_MAX >> (64 - tp_kind_bits(kind))
                                   : tp_get_kind_maximum(kind));
    *bits = tp_wrap(kind, negative ? -*bits : *bits);
    return fits || tp_scan_fail(s, start, "the number does not fit its type");
}

bool tp_scan_integer(tp_scanner *s, int64_t *number) {
    tp_scan_peek(s);
    return scan_bits(s, TP_INT64, (uint64_t *)number);
}

static bool scan_scalar(tp_scanner *s, tp_kind kind, uint64_t *bits) {
    tp_scan_peek(s);
    const char *start = s->at;
    if (kind == TP_BOOL)
        return (*bits = tp_scan_word(s, "true")) || tp_scan_word(s, "false") ||
               tp_scan_fail(s, start, "expected true or false");
    if (!tp_kind_in(kind, TP_FLOAT_KINDS) || !strncmp(start, "0x", 2))
        return scan_bits(s, kind, bits);
    if (*start != '\n')
        *bits = tp_float_bits(kind, kind == TP_FLOAT32 ? tp_parse_float(start, &s->at)
                                                       : tp_parse_double(start, &s->at));
    return s->at != start || tp_scan_fail(s, start, "expected a number");
}

const tp_type *tp_scan_type(tp_scanner *s) {
    tp_scan_peek(s);
    return tp_type_read(s->ctx, s->source, &s->at);
}

tp_op tp_scan_op(tp_scanner *s) {
    tp_scan_peek(s);
    const char *start = s->at;
    if (!tp_scan_name(s, "an op"))
        return TP_OP_INVALID;
    tp_op op = tp_find_op(s->ctx, s->name.at);
    if (!op)
        tp_scan_fail(s, start, "there is no op %s", s->name.at);
    return op;
}

/* bytes = string | "0x" { hex hex } | "[" { number } "]" */
static bool scan_bytes(tp_scanner *s, const tp_type *type) {
    if (tp_scan_peek(s) == '"')
        return scan_quoted(s);
    s->name.length = 0;
    tp_text_add(&s->name, "");
    if (tp_scan_take(s, "0x")) {
        for (; tp_digit_value(s->at[0]) < 16 && tp_digit_value(s->at[1]) < 16; s->at += 2)
            tp_text_char(&s->name,
                         (char)(tp_digit_value(s->at[0]) << 4 | tp_digit_value(s->at[1])));
        return true;
    }
    if (!type || !tp_is(tp_leaf_of(type), TP_SCALAR_KINDS) || !tp_scan_take(s, "["))
        return tp_scan_fail(s, s->at,
                            "expected a string, hexadecimal bytes, or numbers of its type");
    while (!tp_scan_take(s, "]")) {
        uint64_t bits = 0;
        if (!scan_scalar(s, tp_word_kind(tp_leaf_of(type)), &bits))
            return false;
        tp_text_bytes(&s->name, &bits, tp_size_of(tp_leaf_of(type)));
        tp_scan_take(s, ",");
    }
    return true;
}

static bool find_func(tp_scanner *s, const char *start, tp_func **fn) {
    *fn = tp_module_find(s->module, s->name.at);
    return *fn || tp_scan_fail(s, start, "there is no function %s", s->name.at);
}

static int list_index(tp_op op, const tp_text *name) {
    const char *at = tp_ops[op].list_names;
    for (int i = 0; *at; i++) {
        size_t length = strcspn(at, " ");
        if (length == name->length && !memcmp(at, name->at, length))
            return i;
        at += length + (at[length] == ' ');
    }
    return -1;
}

/* attrs = [ function ] { name "=" "[" { integer } "]" } */
static bool scan_attrs(tp_scanner *s, tp_op op, tp_aux *aux) {
    TP_SCRATCH(scratch, &s->ctx->heap);
    tp_attrs attrs = {};
    while (tp_scan_peek(s) != '}') {
        const char *start = s->at;
        if (!tp_scan_name(s, "a function, a list or '}'"))
            return false;
        if (!tp_scan_take(s, "=")) {
            if (!find_func(s, start, &attrs.func))
                return false;
            continue;
        }
        int index = list_index(op, &s->name);
        if (index < 0)
            return tp_scan_fail(s, start, "%s has no list %s; it has: %s", tp_ops[op].text,
                                s->name.at, tp_ops[op].list_names);
        TP_VEC(int64_t) list = {};
        if (!tp_scan_expect(s, "["))
            return false;
        for (int64_t number; !tp_scan_take(s, "]"); tp_scan_take(s, ",")) {
            if (!tp_scan_integer(s, &number))
                return false;
            TP_PUSH(&scratch, &list, number);
        }
        attrs.lists[index] = (tp_ints){list.at, list.count};
    }
    aux->attrs = tp_module_attrs(s->module, &attrs);
    return true;
}

static bool scan_number_aux(tp_scanner *s, tp_op op, const tp_type *type, tp_aux *aux) {
    if (op == TP_OP_CONST)
        return type && tp_is(type, TP_SCALAR_KINDS)
                   ? scan_scalar(s, tp_word_kind(type), &aux->bits)
                   : tp_scan_fail(s, s->at, "a Const needs a number or bool type");
    for (size_t kind = 0; tp_op_is(op, TP_CHECKS) && kind < TP_LENGTH(tp_panic_words); kind++)
        if (tp_scan_word(s, tp_panic_words[aux->bits = kind]))
            return true;
    return tp_scan_integer(s, &aux->number);
}

static bool scan_braced_aux(tp_scanner *s, tp_op op, const tp_type *type, tp_aux *aux) {
    tp_scan_peek(s);
    const char *start = s->at;
    switch (tp_ops[op].aux) {
    case TP_AUX_ATTRS: return scan_attrs(s, op, aux);
    case TP_AUX_FUNC: return tp_scan_name(s, "a function") && find_func(s, start, &aux->func);
    case TP_AUX_BLOB:
        return scan_bytes(s, type) &&
               (aux->blob = tp_module_blob(s->module, s->name.at, s->name.length));
    default:
        if (!tp_scan_name(s, "a global"))
            return false;
        aux->global = tp_map_get(&s->module->global_names, s->name.at, s->name.length);
        return aux->global || tp_scan_fail(s, start, "there is no global %s", s->name.at);
    }
}

bool tp_scan_aux(tp_scanner *s, tp_op op, const tp_type *type, tp_aux *aux) {
    const tp_op_definition *custom = tp_get_op_definition(s->ctx, op);
    if (custom && custom->flags & TP_CUSTOM_IMMEDIATE)
        op = TP_OP_CUSTOM;
    tp_aux_kind kind = op < TP_OP_COUNT ? tp_ops[op].aux : TP_AUX_NONE;
    *aux = TP_NO_AUX;
    if (kind == TP_AUX_NONE)
        return true;
    if (kind == TP_AUX_NUMBER || kind == TP_AUX_BITS)
        return tp_scan_expect(s, "[") && scan_number_aux(s, op, type, aux) &&
               tp_scan_expect(s, "]");
    return tp_scan_expect(s, "{") && scan_braced_aux(s, op, type, aux) && tp_scan_expect(s, "}");
}
