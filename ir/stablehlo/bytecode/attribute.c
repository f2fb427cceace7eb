/* The attributes and types of the builtin and VHLO dialects. Each starts with a code for its kind.
 *
 * Attributes of other dialects, such as shardings, are printed as `unit`: the importer reads none.
 */
#include <inttypes.h>
#include <math.h>

#include "ir/stablehlo/bytecode/reader.h"

/* The kinds that both dialects have, so that one function prints either. */
typedef enum kind {
    UNKNOWN,
    SIMPLE,
    ARRAY,
    DICTIONARY,
    STRING,
    SYMBOL,
    TYPE,
    BOOLEAN,
    INTEGER,
    FLOAT,
    ELEMENTS,
    DENSE_ARRAY,
    KEYWORD,
    ALIAS,
    ACCURACY,
    NAME_LOCATION,
    COMPLEX,
    FUNCTION,
    TENSOR,
    ENCODED_TENSOR,
    UNRANKED,
    TUPLE,
    FUTURE,
    QUANTIZED,
    QUANTIZED_PER_AXIS,
} kind;

typedef struct encoding {
    kind kind;
    const char *text; /* of a simple one; of a keyword, its values from zero on */
} encoding;

// clang-format off
static const encoding builtin_attributes[] = {
    [0] = {.kind = ARRAY}, [1] = {.kind = DICTIONARY}, [2] = {.kind = STRING}, [3] = {.kind = STRING},
    [4] = {.kind = SYMBOL}, [6] = {.kind = TYPE}, [7] = {SIMPLE, "true"}, [8] = {.kind = INTEGER},
    [9] = {.kind = FLOAT}, [14] = {.kind = NAME_LOCATION}, [17] = {.kind = DENSE_ARRAY},
    [18] = {.kind = ELEMENTS},
};

static const encoding vhlo_attributes[] = {
    [1] = {.kind = ARRAY}, [2] = {.kind = BOOLEAN}, [6] = {.kind = DICTIONARY}, [8] = {.kind = FLOAT},
    [9] = {.kind = INTEGER}, [10] = {.kind = ALIAS}, [14] = {.kind = STRING}, [15] = {.kind = ELEMENTS},
    [17] = {.kind = TYPE}, [20] = {.kind = ACCURACY},
    [3] = {KEYWORD, "EQ NE GE GT LE LT"},
    [4] = {KEYWORD, "NOTYPE FLOAT TOTALORDER SIGNED UNSIGNED WEAKORDER"},
    [5] = {KEYWORD, "0 1 2 3 4"},
    [7] = {KEYWORD, "FFT IFFT RFFT IRFFT"},
    [11] = {KEYWORD, "DEFAULT HIGH HIGHEST"},
    [12] = {KEYWORD, "DEFAULT THREE_FRY PHILOX"},
    [13] = {KEYWORD, "INVALID UNIFORM NORMAL"},
    [16] = {KEYWORD, "INVALID NO_TRANSPOSE TRANSPOSE ADJOINT"},
    [19] = {KEYWORD, "DEFAULT HIGHEST TOLERANCE"},
};

static const encoding builtin_types[] = {
    [0] = {.kind = INTEGER}, [1] = {SIMPLE, "index"}, [2] = {.kind = FUNCTION}, [3] = {SIMPLE, "bf16"},
    [4] = {SIMPLE, "f16"}, [5] = {SIMPLE, "f32"}, [6] = {SIMPLE, "f64"}, [9] = {.kind = COMPLEX},
    [12] = {SIMPLE, "none"}, [13] = {.kind = TENSOR}, [14] = {.kind = ENCODED_TENSOR},
    [15] = {.kind = TUPLE}, [18] = {.kind = UNRANKED},
};

static const encoding vhlo_types[] = {
    [1] = {.kind = COMPLEX}, [8] = {.kind = FUNCTION}, [20] = {.kind = TENSOR},
    [21] = {.kind = ENCODED_TENSOR}, [23] = {.kind = TUPLE}, [24] = {.kind = QUANTIZED},
    [25] = {.kind = UNRANKED}, [30] = {.kind = QUANTIZED_PER_AXIS}, [42] = {.kind = FUTURE},
    [0] = {SIMPLE, "i1"}, [2] = {SIMPLE, "bf16"}, [3] = {SIMPLE, "f16"}, [4] = {SIMPLE, "f32"},
    [5] = {SIMPLE, "f64"}, [6] = {SIMPLE, "f8E4M3FN"}, [7] = {SIMPLE, "f8E5M2"}, [9] = {SIMPLE, "index"},
    [10] = {SIMPLE, "i4"}, [11] = {SIMPLE, "i8"}, [12] = {SIMPLE, "i16"}, [13] = {SIMPLE, "i32"},
    [14] = {SIMPLE, "i64"}, [15] = {SIMPLE, "ui4"}, [16] = {SIMPLE, "ui8"}, [17] = {SIMPLE, "ui16"},
    [18] = {SIMPLE, "ui32"}, [19] = {SIMPLE, "ui64"}, [22] = {SIMPLE, "!stablehlo.token"},
    [26] = {SIMPLE, "!shape.witness"}, [27] = {SIMPLE, "f8E4M3FNUZ"}, [28] = {SIMPLE, "f8E5M2FNUZ"},
    [29] = {SIMPLE, "f8E4M3B11FNUZ"}, [31] = {SIMPLE, "i2"}, [32] = {SIMPLE, "ui2"},
    [33] = {SIMPLE, "none"}, [34] = {SIMPLE, "tf32"}, [35] = {SIMPLE, "f8E4M3"},
    [36] = {SIMPLE, "f8E3M4"}, [37] = {SIMPLE, "f4E2M1FN"}, [38] = {SIMPLE, "f6E2M3FN"},
    [39] = {SIMPLE, "f6E3M2FN"}, [40] = {SIMPLE, "f8E8M0FNU"}, [41] = {SIMPLE, "memref"},
    [43] = {SIMPLE, "f8E5M3FNU"},
};
// clang-format on

static encoding read_code(const tp_bc_reader *r, tp_bc_entry *entry, const encoding *table,
                          size_t count) {
    uint64_t code = entry->is_encoded && entry->dialect != TP_BC_OTHER
                        ? tp_bc_read_varint(r, &entry->bytes)
                        : count;
    return code < count ? table[code] : (encoding){};
}

static encoding read_attribute_code(const tp_bc_reader *r, tp_bc_entry *entry) {
    return entry->dialect == TP_BC_VHLO
               ? read_code(r, entry, vhlo_attributes, TP_LENGTH(vhlo_attributes))
               : read_code(r, entry, builtin_attributes, TP_LENGTH(builtin_attributes));
}

static encoding read_type_code(const tp_bc_reader *r, tp_bc_entry *entry) {
    return entry->dialect == TP_BC_VHLO
               ? read_code(r, entry, vhlo_types, TP_LENGTH(vhlo_types))
               : read_code(r, entry, builtin_types, TP_LENGTH(builtin_types));
}

tp_bc_entry tp_bc_read_attribute(const tp_bc_reader *r, tp_bc_span *span) {
    uint32_t index = tp_bc_check_index(r, span, tp_bc_read_varint(r, span), r->attributes.count);
    return r->attributes.at[index];
}

tp_bc_entry tp_bc_read_type(const tp_bc_reader *r, tp_bc_span *span) {
    uint32_t index = tp_bc_check_index(r, span, tp_bc_read_varint(r, span), r->types.count);
    return r->types.at[index];
}

static tp_bc_span open_attribute(const tp_bc_reader *r, tp_bc_entry attribute, kind expected,
                                 const char *what) {
    if (read_attribute_code(r, &attribute).kind != expected)
        tp_bc_fail(r, TP_ERR_INPUT, attribute.bytes.cursor, "expected %s attribute", what);
    return attribute.bytes;
}

tp_bc_span tp_bc_get_string(const tp_bc_reader *r, tp_bc_entry attribute) {
    tp_bc_span span = open_attribute(r, attribute, STRING, "a string");
    return tp_bc_read_string(r, &span);
}

tp_bc_span tp_bc_get_array(const tp_bc_reader *r, tp_bc_entry attribute) {
    return open_attribute(r, attribute, ARRAY, "an array");
}

tp_bc_span tp_bc_get_dictionary(const tp_bc_reader *r, tp_bc_entry attribute) {
    return open_attribute(r, attribute, DICTIONARY, "a dictionary");
}

tp_bc_span tp_bc_get_function_type(const tp_bc_reader *r, tp_bc_entry attribute) {
    tp_bc_span span = open_attribute(r, attribute, TYPE, "a type");
    tp_bc_entry type = tp_bc_read_type(r, &span);
    if (read_type_code(r, &type).kind != FUNCTION)
        tp_bc_fail(r, TP_ERR_INPUT, type.bytes.cursor, "expected a function type");
    return type.bytes;
}

tp_bc_span tp_bc_get_location_name(const tp_bc_reader *r, tp_bc_entry location) {
    if (read_attribute_code(r, &location).kind != NAME_LOCATION)
        return (tp_bc_span){};
    return tp_bc_get_string(r, tp_bc_read_attribute(r, &location.bytes));
}

bool tp_bc_is_absent(const tp_bc_reader *r, tp_bc_entry attribute) {
    if (read_attribute_code(r, &attribute).kind != TYPE)
        return false;
    tp_bc_entry type = tp_bc_read_type(r, &attribute.bytes);
    encoding code = read_type_code(r, &type);
    return code.kind == SIMPLE && !strcmp(code.text, "none");
}

void tp_bc_print_quoted(tp_bc_reader *r, tp_bc_span string) {
    tp_bc_descend(r, &r->bytecode);
    tp_text_char(r->text, '"');
    for (const uint8_t *c = string.cursor; c < string.end; c++)
        if (*c < ' ' || *c == '"' || *c == '\\' || *c > '~')
            tp_text_format(r->text, "\\%02X", *c);
        else
            tp_text_char(r->text, (char)*c);
    tp_text_char(r->text, '"');
    r->depth--;
}

static void print_double(tp_bc_reader *r, double number) {
    if (isfinite(number))
        tp_text_format(r->text, "%.16e", number);
    else
        tp_text_format(r->text, "0x%08" PRIX64, tp_float_bits(TP_FLOAT32, number));
}

static void print_stored_double(tp_bc_reader *r, tp_bc_span *span) {
    print_double(r, tp_f64_from_bits((uint64_t)tp_bc_read_signed(r, span)));
}

static void print_types(tp_bc_reader *r, tp_bc_span *span, const char *open, const char *close) {
    tp_text_add(r->text, open);
    for (uint32_t i = 0, count = tp_bc_read_count(r, span); i < count; i++) {
        tp_text_add(r->text, i ? ", " : "");
        tp_bc_print_type(r, tp_bc_read_type(r, span));
    }
    tp_text_add(r->text, close);
}

static void print_tensor_type(tp_bc_reader *r, tp_bc_span *span, bool is_ranked) {
    tp_text_add(r->text, is_ranked ? "tensor<" : "tensor<*x");
    for (uint32_t rank = is_ranked ? tp_bc_read_count(r, span) : 0; rank--;) {
        int64_t length = tp_bc_read_signed(r, span);
        if (length < 0)
            tp_text_char(r->text, '?');
        else
            tp_text_int(r->text, length);
        tp_text_char(r->text, 'x');
    }
    tp_bc_print_type(r, tp_bc_read_type(r, span));
    tp_text_char(r->text, '>');
}

/* flags, storage type, expressed type; then scale, zero point, min, max; or per axis: dimension,
 * min, max, scales, zero points. Bit 0 of the flags says that the storage type is signed. */
static void print_quantized_type(tp_bc_reader *r, tp_bc_span *span, bool is_per_axis) {
    bool is_signed = tp_bc_read_varint(r, span) & 1;
    tp_bc_entry storage = tp_bc_read_type(r, span), expressed = tp_bc_read_type(r, span);
    uint64_t dim = is_per_axis ? tp_bc_read_varint(r, span) : 0;
    tp_bc_span scales = *span;
    for (int i = 0; i < 2 && !is_per_axis; i++)
        tp_bc_read_signed(r, span);
    int64_t min = tp_bc_read_signed(r, span), max = tp_bc_read_signed(r, span);
    encoding code = read_type_code(r, &storage);
    const char *name = code.kind == SIMPLE ? code.text : "unknown";
    tp_text_format(r->text, "!quant.uniform<%s%s<%" PRId64 ":%" PRId64 ">:",
                   !is_signed && *name == 'i' ? "u" : "", name, min, max);
    tp_bc_print_type(r, expressed);
    uint32_t count = is_per_axis ? tp_bc_read_count(r, span) : 1;
    if (is_per_axis) {
        tp_text_format(r->text, ":%" PRIu64 ", {", dim);
        scales = *span;
        for (uint32_t i = 0; i <= count; i++)
            tp_bc_read_varint(r, span);
    }
    for (uint32_t i = 0; i < count; i++) {
        tp_text_add(r->text, i || !is_per_axis ? ", " : "");
        print_stored_double(r, &scales);
        tp_text_format(r->text, ":%" PRId64, tp_bc_read_signed(r, is_per_axis ? span : &scales));
    }
    tp_text_add(r->text, is_per_axis ? "}>" : ">");
}

static void print_unencoded(tp_bc_reader *r, tp_bc_span span) {
    tp_text_bytes(r->text, span.cursor, strnlen((const char *)span.cursor, tp_bc_get_size(span)));
}

void tp_bc_print_type(tp_bc_reader *r, tp_bc_entry type) {
    tp_bc_span *span = &type.bytes;
    tp_bc_descend(r, span);
    encoding code = read_type_code(r, &type);
    switch (code.kind) {
    case SIMPLE: tp_text_add(r->text, code.text); break;
    case INTEGER: {
        uint64_t word = tp_bc_read_varint(r, span);
        tp_text_format(r->text, "%si%" PRIu64, (word & 3) == 2 ? "u" : "", word >> 2);
        break;
    }
    case COMPLEX:
        tp_text_add(r->text, "complex<");
        tp_bc_print_type(r, tp_bc_read_type(r, span));
        tp_text_char(r->text, '>');
        break;
    case FUNCTION:
        print_types(r, span, "(", ") -> ");
        print_types(r, span, "(", ")");
        break;
    case ENCODED_TENSOR: tp_bc_read_attribute(r, span); [[fallthrough]];
    case TENSOR:
    case UNRANKED: print_tensor_type(r, span, code.kind != UNRANKED); break;
    case TUPLE: print_types(r, span, "tuple<", ">"); break;
    case FUTURE: print_types(r, span, "!stablehlo.future<", ">"); break;
    case QUANTIZED:
    case QUANTIZED_PER_AXIS: print_quantized_type(r, span, code.kind == QUANTIZED_PER_AXIS); break;
    default:
        if (type.is_encoded)
            tp_bc_fail(r, TP_ERR_UNSUPPORTED, span->cursor,
                       "this type is not one of StableHLO " TP_STABLEHLO_VERSION
                       ", which this version of tupelo reads");
        print_unencoded(r, *span);
    }
    r->depth--;
}

/* Prints a type only to look it up. NULL if it is not an element type. */
static const tp_hlo_format *find_format(tp_bc_reader *r, tp_bc_entry type) {
    size_t start = r->text->length;
    tp_bc_print_type(r, type);
    const tp_hlo_format *format = tp_hlo_find_format(r->text->at + start, r->text->length - start);
    r->text->at[r->text->length = start] = '\0';
    return format;
}

/* type; a byte, or if the type is wider a signed varint, of the bits. */
static void print_number(tp_bc_reader *r, tp_bc_span *span) {
    const tp_hlo_format *format = find_format(r, tp_bc_read_type(r, span));
    if (!format) {
        tp_text_add(r->text, "unit");
        return;
    }
    uint64_t bits =
        format->bits <= 8 ? tp_bc_read_byte(r, span) : (uint64_t)tp_bc_read_signed(r, span);
    int unused = format->bits < 64 ? 64 - format->bits : 0;
    if (format->kind == TP_BOOL)
        tp_text_add(r->text, bits ? "true" : "false");
    else if (tp_kind_in(format->kind, TP_SIGNED_KINDS))
        tp_text_int(r->text, (int64_t)(bits << unused) >> unused);
    else if (format->exponent_bits && format->bits == tp_kind_bits(format->kind))
        print_double(r, tp_float_value(format->kind, bits << unused >> unused));
    else
        tp_text_uint(r->text, bits);
}

/* type; the size and bytes of every element, or of one for all. */
static void print_elements(tp_bc_reader *r, tp_bc_span *span) {
    enum { MAX_PRINTED_BYTES = 256 };
    tp_bc_entry type = tp_bc_read_type(r, span);
    tp_bc_span data = tp_bc_read_bytes(r, span, tp_bc_read_varint(r, span));
    if (tp_bc_get_size(data) > MAX_PRINTED_BYTES) {
        const char *key =
            tp_arena_format(r->arena, "byte%td", data.cursor - (const uint8_t *)r->file->text);
        tp_hlo_attr resource = {TP_HLO_BYTES, .at = (const char *)data.cursor,
                                .end = (const char *)data.end};
        tp_map_entry_for(&r->program->resources, r->arena, key, strlen(key))->pointer =
            TP_COPY(r->arena, &resource, 1);
        tp_text_format(r->text, "dense_resource<%s> : ", key);
    } else {
        tp_text_add(r->text, "dense<\"0x");
        for (const uint8_t *byte = data.cursor; byte < data.end; byte++)
            tp_text_bytes(r->text,
                          (char[]){"0123456789ABCDEF"[*byte >> 4], "0123456789ABCDEF"[*byte & 15]},
                          2);
        tp_text_add(r->text, "\"> : ");
    }
    tp_bc_print_type(r, type);
}

/* element type; count; size and bytes */
static void print_dense_array(tp_bc_reader *r, tp_bc_span *span) {
    const tp_hlo_format *format = find_format(r, tp_bc_read_type(r, span));
    tp_bc_read_varint(r, span);
    tp_bc_span data = tp_bc_read_bytes(r, span, tp_bc_read_varint(r, span));
    tp_text_char(r->text, '[');
    while (format && tp_kind_in(format->kind, TP_INTEGER_KINDS) && tp_bc_get_size(data)) {
        tp_bc_span word = tp_bc_read_bytes(r, &data, (uint64_t)tp_kind_bits(format->kind) / 8);
        tp_text_int(r->text, (int64_t)tp_word_load(format->kind, word.cursor));
        tp_text_add(r->text, tp_bc_get_size(data) ? ", " : "");
    }
    tp_text_char(r->text, ']');
}

static void print_keyword(tp_bc_reader *r, tp_bc_span *span, const char *keywords) {
    for (uint64_t value = tp_bc_read_varint(r, span); value--; keywords++)
        if (!(keywords = strchr(keywords, ' ')))
            tp_bc_fail(r, TP_ERR_UNSUPPORTED, span->cursor,
                       "this enum value is newer than StableHLO " TP_STABLEHLO_VERSION);
    tp_text_bytes(r->text, keywords, strcspn(keywords, " "));
}

static void print_integers(tp_bc_reader *r, tp_bc_span *span, const char *prefix) {
    tp_text_format(r->text, "%s = [", prefix);
    for (uint32_t i = 0, count = tp_bc_read_count(r, span); i < count; i++)
        tp_text_format(r->text, "%s%" PRId64, i ? ", " : "", tp_bc_read_signed(r, span));
    tp_text_char(r->text, ']');
}

static void print_items(tp_bc_reader *r, tp_bc_span *span, bool has_names) {
    tp_text_char(r->text, has_names ? '{' : '[');
    for (uint32_t i = 0, count = tp_bc_read_count(r, span); i < count; i++) {
        tp_text_add(r->text, i ? ", " : "");
        if (has_names) {
            tp_bc_print_quoted(r, tp_bc_get_string(r, tp_bc_read_attribute(r, span)));
            tp_text_add(r->text, " = ");
        }
        tp_bc_print_attribute(r, tp_bc_read_attribute(r, span));
    }
    tp_text_char(r->text, has_names ? '}' : ']');
}

void tp_bc_print_attribute(tp_bc_reader *r, tp_bc_entry attribute) {
    tp_bc_span *span = &attribute.bytes;
    tp_bc_descend(r, span);
    encoding code = read_attribute_code(r, &attribute);
    switch (code.kind) {
    case SIMPLE: tp_text_add(r->text, code.text); break;
    case ARRAY:
    case DICTIONARY: print_items(r, span, code.kind == DICTIONARY); break;
    case STRING: tp_bc_print_quoted(r, tp_bc_read_string(r, span)); break;
    case SYMBOL: tp_bc_print_attribute(r, tp_bc_read_attribute(r, span)); break;
    case TYPE: tp_bc_print_type(r, tp_bc_read_type(r, span)); break;
    case BOOLEAN: tp_text_add(r->text, tp_bc_read_varint(r, span) ? "true" : "false"); break;
    case INTEGER:
    case FLOAT: print_number(r, span); break;
    case ELEMENTS: print_elements(r, span); break;
    case DENSE_ARRAY: print_dense_array(r, span); break;
    case KEYWORD: print_keyword(r, span, code.text); break;
    case ALIAS:
        print_integers(r, span, "{output_tuple_indices");
        tp_text_format(r->text, ", operand_index = %" PRId64, tp_bc_read_signed(r, span));
        print_integers(r, span, ", operand_tuple_indices");
        tp_text_char(r->text, '}');
        break;
    case ACCURACY:
        tp_text_add(r->text, "{atol = ");
        print_stored_double(r, span);
        tp_text_add(r->text, ", rtol = ");
        print_stored_double(r, span);
        tp_text_format(r->text, ", ulps = %" PRId64 ", mode = ", tp_bc_read_signed(r, span));
        tp_bc_print_attribute(r, tp_bc_read_attribute(r, span));
        tp_text_char(r->text, '}');
        break;
    default: tp_text_add(r->text, "unit");
    }
    r->depth--;
}
