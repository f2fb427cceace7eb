/* StableHLO's types: reading, comparing and showing them. */
#include <inttypes.h>

#include "ir/stablehlo/syntax/parser.h"

#define INTEGER(name, kind_, bits_) {name, TP_##kind_, .bits = (bits_)}
#define FLOAT(name, kind, bits, exponent_bits, mantissa_bits, bias, nonfinite) \
    {name, TP_##kind, bits, exponent_bits, mantissa_bits, bias, TP_HLO_##nonfinite}

/* The first row of a kind names it. */
// clang-format off
static const tp_hlo_format formats[] = {
    FLOAT("f32",  FLOAT32,  32, 8,  23, 127,  IEEE),
    FLOAT("f64",  FLOAT64,  64, 11, 52, 1023, IEEE),
    FLOAT("f16",  FLOAT16,  16, 5,  10, 15,   IEEE),
    FLOAT("bf16", BFLOAT16, 16, 8,  7,  127,  IEEE),
    INTEGER("i1", BOOL, 8),
    INTEGER("i32",  INT32,  32), INTEGER("i64",  INT64,  64), INTEGER("i16",  INT16,  16), INTEGER("i8",  INT8,  8),
    INTEGER("ui32", UINT32, 32), INTEGER("ui64", UINT64, 64), INTEGER("ui16", UINT16, 16), INTEGER("ui8", UINT8, 8),
    INTEGER("si32", INT32,  32), INTEGER("si64", INT64,  64), INTEGER("si16", INT16,  16), INTEGER("si8", INT8,  8),
    INTEGER("index", INT64, 64),
    {"complex<f32>", TP_COMPLEX64, .bits = 64},
    {"complex<f64>", TP_COMPLEX128, .bits = 128},

    INTEGER("i4", INT8, 4), INTEGER("si4", INT8, 4), INTEGER("ui4", UINT8, 4),
    INTEGER("i2", INT8, 2), INTEGER("si2", INT8, 2), INTEGER("ui2", UINT8, 2),
    FLOAT("f8E4M3FN",      FLOAT32, 8,  4, 3,  7,   NAN_ALL_ONES),
    FLOAT("f8E5M2",        FLOAT32, 8,  5, 2,  15,  IEEE),
    FLOAT("f8E4M3",        FLOAT32, 8,  4, 3,  7,   IEEE),
    FLOAT("f8E3M4",        FLOAT32, 8,  3, 4,  3,   IEEE),
    FLOAT("f8E4M3FNUZ",    FLOAT32, 8,  4, 3,  8,   NAN_MINUS_ZERO),
    FLOAT("f8E4M3B11FNUZ", FLOAT32, 8,  4, 3,  11,  NAN_MINUS_ZERO),
    FLOAT("f8E5M2FNUZ",    FLOAT32, 8,  5, 2,  16,  NAN_MINUS_ZERO),
    FLOAT("f8E8M0FNU",     FLOAT32, 8,  8, 0,  127, NAN_ALL_ONES),
    FLOAT("f8E5M3FNU",     FLOAT32, 8,  5, 3,  15,  NAN_ALL_ONES),
    FLOAT("f6E2M3FN",      FLOAT32, 6,  2, 3,  1,   ALL_FINITE),
    FLOAT("f6E3M2FN",      FLOAT32, 6,  3, 2,  3,   ALL_FINITE),
    FLOAT("f4E2M1FN",      FLOAT32, 4,  2, 1,  1,   ALL_FINITE),
    FLOAT("tf32",          FLOAT32, 19, 8, 10, 127, IEEE), /* only in a dot's algorithm */
};
// clang-format on

const tp_hlo_format *tp_hlo_find_format(const char *name, size_t length) {
    for (size_t i = 0; i < TP_LENGTH(formats); i++)
        if (!strncmp(formats[i].name, name, length) && !formats[i].name[length])
            return &formats[i];
    return NULL;
}

/* Types that StableHLO has and tupelo has not, by how their names start. */
static const struct {
    const char *start, *what;
} refused[] = {
    {"tf32", "tf32 elements"},
    {"complex<", "complex numbers of 16-bit floats"},
    {"*", "tensors of unknown rank"},
    {"memref", "buffers"},
};

[[noreturn]] static void refuse(tp_hlo_parser *p, const char *expected) {
    for (size_t i = 0; i < TP_LENGTH(refused); i++)
        if (!strncmp(p->at, refused[i].start, strlen(refused[i].start)))
            TP_HLO_STOP_AT(p, TP_ERR_UNSUPPORTED, p->at, "%s are not supported", refused[i].what);
    tp_hlo_expected(p, expected);
}

static double parse_real(tp_hlo_parser *p) {
    const char *start = (tp_hlo_peek(p), p->at);
    double number = tp_parse_double(start, &p->at);
    if (p->at == start)
        tp_hlo_expected(p, "a number");
    return number;
}

/* The quant dialect writes `u8` for `ui8`. */
static const tp_hlo_format *parse_storage_format(tp_hlo_parser *p) {
    const char *start = (tp_hlo_peek(p), p->at), *name = tp_hlo_name(p);
    if (name[0] == 'u' && name[1] != 'i')
        name = tp_arena_format(p->arena, "ui%s", name + 1);
    const tp_hlo_format *format = tp_hlo_find_format(name, strlen(name));
    if (!format || !tp_kind_in(format->kind, TP_INTEGER_KINDS) || format->bits > 32)
        TP_HLO_STOP_AT(p, TP_ERR_UNSUPPORTED, start,
                       "a quantized type must be stored as integers of 2, 4, 8, 16 or 32 bits");
    return format;
}

/* "!quant.uniform<" storage ["<" min ":" max ">"] ":" expressed [":" dim] "," parameters ">", where
 * parameters = scale [":" zero point], or several in braces */
static void parse_quantized(tp_hlo_parser *p, tp_hlo_type *type) {
    const char *start = p->at;
    tp_hlo_emulation own = {parse_storage_format(p), .dim = -1};
    int64_t count = INT64_C(1) << own.storage->bits;
    own.min = tp_kind_in(own.storage->kind, TP_SIGNED_KINDS) ? -count / 2 : 0;
    own.max = own.min + count - 1;
    if (tp_hlo_accept(p, "<")) {
        own.min = tp_hlo_integer(p);
        tp_hlo_expect(p, ":");
        own.max = tp_hlo_integer(p);
        tp_hlo_expect(p, ">");
    }
    tp_hlo_expect(p, ":");
    const char *name = tp_hlo_name(p);
    const tp_hlo_format *expressed = tp_hlo_find_format(name, strlen(name));
    if (!expressed || !expressed->exponent_bits || expressed->bits != tp_kind_bits(expressed->kind))
        TP_HLO_INVALID(p, start, "a quantized type must express f16, bf16, f32 or f64");
    bool is_per_axis = tp_hlo_accept(p, ":");
    own.dim = is_per_axis ? tp_hlo_integer(p) : -1;
    tp_hlo_expect(p, ",");
    if (is_per_axis)
        tp_hlo_expect(p, "{");
    TP_VEC(double) scales = {}, zero_points = {};
    do {
        TP_PUSH(p->arena, &scales, parse_real(p));
        TP_PUSH(p->arena, &zero_points, tp_hlo_accept(p, ":") ? (double)tp_hlo_integer(p) : 0);
    } while (is_per_axis && tp_hlo_next_item(p, "}", false));
    tp_hlo_expect(p, ">");
    if (is_per_axis &&
        (own.dim < 0 || own.dim >= type->count || type->dims[own.dim] != scales.count))
        TP_HLO_INVALID(p, start, "the quantized dimension must have a scale for each index");
    own.scale_count = scales.count;
    own.scales = scales.at;
    own.zero_points = zero_points.at;
    type->leaf = tp_basic(p->exit.ctx, expressed->kind);
    type->emulation = TP_COPY(p->arena, &own, 1);
}

/* Sets the element type of `type`. Returns false if none stands here. */
static bool accept_element_type(tp_hlo_parser *p, tp_hlo_type *type) {
    if (tp_hlo_accept(p, "!quant.uniform<")) {
        parse_quantized(p, type);
        return true;
    }
    for (const tp_hlo_format *format = formats; format < formats + TP_LENGTH(formats) - 1; format++)
        if (tp_hlo_accept(p, format->name)) {
            type->leaf = tp_basic(p->exit.ctx, format->kind);
            if (format->bits < 8 * tp_size_of(type->leaf))
                type->emulation = TP_COPY(p->arena, &(tp_hlo_emulation){.storage = format}, 1);
            return true;
        }
    return false;
}

/* Empty dimensions do not count, so that no product of the others overflows. */
static void check_element_count(tp_hlo_parser *p, const char *start, const tp_hlo_type *type) {
    int64_t size = tp_size_of(type->leaf);
    for (uint32_t d = 0; d < type->count; d++)
        if (type->dims[d] > 0 && (ckd_mul(&size, size, type->dims[d]) || size >= TP_HLO_MAX_BYTES))
            TP_HLO_STOP_AT(p, TP_ERR_LIMIT, start, "a tensor must be smaller than 2^50 bytes");
}

/* tensor = "tensor<" ((number | "?") "x")* element ["," encoding] ">" */
static tp_hlo_type parse_tensor(tp_hlo_parser *p) {
    const char *start = p->at - strlen("tensor");
    tp_hlo_expect(p, "<");
    tp_dims shape = {};
    for (char c; (c = tp_hlo_peek(p)) == '?' || (c >= '0' && c <= '9'); p->at++) {
        if (shape.rank == TP_HLO_MAX_RANK)
            TP_HLO_STOP_AT(p, TP_ERR_LIMIT, p->at, "a tensor may have at most %d dimensions",
                           TP_HLO_MAX_RANK);
        tp_dims_push(&shape, tp_hlo_accept(p, "?") ? TP_HLO_SYMBOLIC : tp_hlo_integer(p));
        if (tp_hlo_peek(p) != 'x')
            tp_hlo_expected(p, "'x'");
    }
    tp_hlo_type type = {.count = shape.rank, .dims = TP_COPY(p->arena, shape.at, shape.rank)};
    if (!accept_element_type(p, &type))
        refuse(p, "an element type");
    check_element_count(p, start, &type);
    if (tp_hlo_accept(p, ","))
        tp_hlo_parse_attr(p, true);
    tp_hlo_expect(p, ">");
    return type;
}

static tp_hlo_types parse_types_until(tp_hlo_parser *p, const char *close) {
    tp_hlo_types types = {};
    tp_hlo_descend(p);
    TP_HLO_EACH_ITEM(p, close)
    TP_PUSH(p->arena, &types, tp_hlo_parse_type(p));
    p->depth--;
    return types;
}

tp_hlo_type tp_hlo_parse_type(tp_hlo_parser *p) {
    if (tp_hlo_accept(p, "tensor"))
        return parse_tensor(p);
    if (tp_hlo_accept(p, "!stablehlo.token") || tp_hlo_accept(p, "!shape.witness"))
        return (tp_hlo_type){};
    if (tp_hlo_accept(p, "!stablehlo.future<")) { /* it is ready at once */
        tp_hlo_types members = parse_types_until(p, ">");
        return members.count == 1 ? *members.at
                                  : (tp_hlo_type){.count = members.count, .members = members.at};
    }
    static const int64_t any_length = TP_HLO_SYMBOLIC;
    tp_hlo_type scalar = {.leaf = tp_basic(p->exit.ctx, TP_INT64), .dims = &any_length};
    scalar.count = tp_hlo_accept(p, "!shape.shape");
    if (scalar.count || tp_hlo_accept(p, "!shape.size") || accept_element_type(p, &scalar))
        return scalar;
    if (tp_hlo_accept(p, "tuple")) {
        tp_hlo_expect(p, "<");
        tp_hlo_types members = parse_types_until(p, ">");
        return (tp_hlo_type){.count = members.count, .members = members.at};
    }
    size_t length = *p->at == '!' ? 1 + tp_hlo_word_length(p->at + 1) : 0;
    const tp_hlo_type *aliased = tp_map_get(&p->aliases, p->at, length);
    if (!aliased)
        refuse(p, "a type");
    p->at += length;
    return *aliased;
}

tp_hlo_types tp_hlo_parse_type_list(tp_hlo_parser *p) {
    if (tp_hlo_accept(p, "("))
        return parse_types_until(p, ")");
    tp_hlo_type type = tp_hlo_parse_type(p);
    return (tp_hlo_types){TP_COPY(p->arena, &type, 1), 1, 1};
}

const char *tp_hlo_element_name(const tp_type *leaf) {
    tp_kind kind = tp_word_kind(leaf);
    for (size_t i = 0; i < TP_LENGTH(formats); i++)
        if (formats[i].kind == kind)
            return formats[i].name;
    return NULL;
}

const char *tp_hlo_get_stored_element_name(const tp_hlo_type *type) {
    return type->emulation ? type->emulation->storage->name : tp_hlo_element_name(type->leaf);
}

static void add_type(tp_text *text, const tp_hlo_type *type) {
    tp_text_add(text, type->leaf ? "tensor<" : "tuple<");
    for (uint32_t i = 0; i < type->count; i++) {
        if (!type->leaf) {
            tp_text_add(text, i ? ", " : "");
            add_type(text, &type->members[i]);
        } else if (type->dims[i] == TP_HLO_SYMBOLIC) {
            tp_text_add(text, "?x");
        } else {
            tp_text_format(text, "%" PRId64 "x", type->dims[i]);
        }
    }
    tp_text_format(text, "%s>", type->leaf ? tp_hlo_get_stored_element_name(type) : "");
}

const char *tp_hlo_type_text(tp_arena *arena, const tp_hlo_type *type) {
    TP_TEXT(text, arena->heap);
    add_type(&text, type);
    return tp_arena_string(arena, text.at, text.length);
}

bool tp_hlo_types_agree(const tp_hlo_type *a, const tp_hlo_type *b) {
    if (a->leaf != b->leaf || a->count != b->count)
        return false;
    for (uint32_t i = 0; i < a->count; i++)
        if (a->leaf ? a->dims[i] != b->dims[i] && a->dims[i] >= 0 && b->dims[i] >= 0
                    : !tp_hlo_types_agree(&a->members[i], &b->members[i]))
            return false;
    return true;
}

bool tp_hlo_is_symbolic(const tp_hlo_type *type) {
    for (uint32_t i = 0; i < type->count; i++)
        if (type->leaf ? type->dims[i] == TP_HLO_SYMBOLIC : tp_hlo_is_symbolic(&type->members[i]))
            return true;
    return false;
}
