/* The elements of constants: nested lists of numbers, or their bytes in hexadecimal. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "ir/stablehlo/syntax/tree.h"
#include "ssa/data/data.h"
#include "types/base/unicode.h"

typedef struct decoder {
    tp_hlo_exit *exit;
    const tp_source *source;
    const tp_hlo_type *type;
    const tp_type *part; /* an element, or half of a complex one */
    int64_t count;
    const char *at;
    char *bytes, *next;
} decoder;

[[noreturn]] static void invalid(const decoder *d, const char *fault) {
    tp_heap_free(&d->exit->ctx->heap, d->bytes);
    tp_hlo_stop(d->exit, TP_ERR_INPUT, tp_source_pos(d->source, d->at), "%s", fault);
}

static void allocate(decoder *d, int64_t count) {
    d->count = count;
    d->bytes = d->next = tp_heap_resize(&d->exit->ctx->heap, NULL, (size_t)count + 1,
                                        (size_t)tp_size_of(d->type->leaf));
}

typedef uint8_t digit_vector __attribute__((vector_size(16)));
typedef uint16_t pair_vector __attribute__((vector_size(16)));
typedef uint8_t byte_vector __attribute__((vector_size(8)));

/* Weights run to gigabytes, so this takes sixteen digits at a time. False if one is no digit. */
static bool read_hex(char *to, const char *from, size_t size) {
    digit_vector valid = ~(digit_vector){};
    for (; size >= 8; size -= 8, from += 16, to += 8) {
        digit_vector text;
        memcpy(&text, from, sizeof text);
        digit_vector is_letter = (text | 0x20) - 'a' < 6;
        valid &= is_letter | (text - '0' < 10);
        pair_vector pairs = (pair_vector)((text & 15) + (is_letter & 9));
        byte_vector bytes = __builtin_convertvector(pairs << 4 | pairs >> 8, byte_vector);
        memcpy(to, &bytes, sizeof bytes);
    }
    for (; size; size--, from += 2) {
        unsigned high = tp_digit_value(from[0]), low = tp_digit_value(from[1]);
        valid[0] &= (high | low) < 16;
        *to++ = (char)(high << 4 | low);
    }
    return !memchr(&valid, 0, sizeof valid);
}

/* `size` bytes, or twice as many digits if `is_hex`, hold every element or one for all. Bools may
 * be eight to a byte. */
static void decode_bytes(decoder *d, const char *from, int64_t size, bool is_hex) {
    int64_t total = d->count, width = tp_size_of(d->type->leaf);
    bool is_bool = tp_kind_of(d->part) == TP_BOOL;
    bool packed = is_bool && size != total && size == (total + 7) / 8;
    if (!packed && size != width && size != total * width)
        invalid(d, "the number of bytes does not match the type");
    allocate(d, packed ? total : size / width);
    if (!is_hex)
        memcpy(d->bytes, from, (size_t)size);
    else if (!read_hex(d->bytes, from, (size_t)size))
        invalid(d, "expected only hexadecimal digits");
    for (int64_t i = d->count; is_bool && i--;)
        d->bytes[i] = (char)(packed ? d->bytes[i / 8] >> i % 8 & 1 : d->bytes[i] != 0);
}

/* "0x..." holds `skipped` bytes, and then the elements. */
static void decode_hex(decoder *d, const char *end, int64_t skipped) {
    while (end[-1] != '"')
        end--;
    int64_t digits = end - d->at - 4 - 2 * skipped;
    if (strncmp(d->at, "\"0x", 3) != 0 || digits < 0 || digits % 2)
        invalid(d, "expected \"0x\" and pairs of hexadecimal digits");
    decode_bytes(d, d->at + 3 + 2 * skipped, digits / 2, true);
}

static bool accept(decoder *d, const char *token) {
    d->at += strspn(d->at, " \t\r\n");
    bool found = *d->at == *token && !strncmp(d->at, token, strlen(token));
    d->at += found ? strlen(token) : 0;
    return found;
}

/* An integer; or, in hexadecimal, the bits of any number. */
static uint64_t read_bits(decoder *d, bool negative, bool hexadecimal) {
    char *end;
    errno = 0;
    uint64_t magnitude = strtoull(d->at, &end, hexadecimal ? 16 : 10);
    if (tp_digit_value(*d->at) > 9 || *end == '.')
        invalid(d, "expected an integer");
    bool fits = negative ? tp_integer_fits(d->part, true, magnitude)
                         : !(magnitude >> (tp_kind_bits(tp_kind_of(d->part)) - 1) >> 1);
    if (errno || !fits)
        invalid(d, "the number does not fit in the element type");
    d->at = end;
    return negative ? -magnitude : magnitude;
}

static void read_number(decoder *d) {
    tp_kind kind = tp_kind_of(d->part);
    uint64_t bits = kind == TP_BOOL && accept(d, "true");
    if (kind != TP_BOOL || !(bits || accept(d, "false"))) {
        bool negative = accept(d, "-"), hexadecimal = !strncmp(d->at, "0x", 2);
        const char *start = d->at - negative;
        if (hexadecimal || !tp_is(d->part, TP_FLOAT_KINDS))
            bits = read_bits(d, negative, hexadecimal);
        else if (tp_digit_value(*d->at) < 10)
            bits = tp_parse_float_bits(kind, start, &d->at);
        else
            invalid(d, "expected a number");
    }
    tp_word_store(kind, d->next, bits);
    d->next += tp_size_of(d->part);
}

static void expect(decoder *d, const char *token) {
    if (!accept(d, token))
        invalid(d, "the elements do not match the type");
}

static void read_elements(decoder *d, uint32_t dim) {
    if (dim < d->type->count) {
        expect(d, "[");
        for (int64_t i = 0; i < d->type->dims[dim]; i++) {
            if (i)
                expect(d, ",");
            read_elements(d, dim + 1);
        }
        expect(d, "]");
    } else if (d->part == d->type->leaf) {
        read_number(d);
    } else {
        expect(d, "(");
        read_number(d);
        expect(d, ",");
        read_number(d);
        expect(d, ")");
    }
}

static void decode_resource(decoder *d, const tp_stablehlo *program, const char *key) {
    enum { ALIGNMENT_FIELD = 4 };
    const tp_hlo_attr *resource = tp_map_get(&program->resources, key, strlen(key));
    if (!resource)
        invalid(d, "the file does not hold this constant's elements; print the module again "
                   "without eliding large constants");
    if (resource->kind == TP_HLO_BYTES) {
        decode_bytes(d, resource->at, resource->end - resource->at, false);
        return;
    }
    d->at = resource->at;
    decode_hex(d, resource->end, ALIGNMENT_FIELD);
}

bool tp_hlo_is_raw_constant(const tp_hlo_attr *constant) {
    return constant->kind == TP_HLO_RESOURCE ||
           constant->at[strspn(constant->at, " \t\r\n")] == '"';
}

void *tp_hlo_decode(tp_hlo_exit *exit, const tp_stablehlo *program, const tp_hlo_attr *constant,
                    int64_t *count) {
    const tp_hlo_type *type = constant->type;
    decoder d = {exit, program->source, type, type->leaf, .at = constant->at};
    if (tp_is(type->leaf, TP_COMPLEX_KINDS))
        d.part = tp_basic(exit->ctx, tp_size_of(type->leaf) == 8 ? TP_FLOAT32 : TP_FLOAT64);
    const tp_type *whole = tp_type_tensor(exit->ctx, type->leaf, type->dims, type->count);
    if (!whole)
        _longjmp(exit->landing, 1);
    d.count = tp_count_of(whole);
    d.at += strspn(d.at, " \t\r\n");
    if (!d.count) {
        allocate(&d, 0);
    } else if (constant->kind == TP_HLO_RESOURCE) {
        decode_resource(&d, program, constant->text);
    } else if (*d.at == '"') {
        decode_hex(&d, constant->end, 0);
    } else {
        bool is_list = *d.at == '[';
        if (is_list && d.count > constant->end - d.at)
            invalid(&d, "the elements do not match the type");
        allocate(&d, is_list ? d.count : 1);
        read_elements(&d, is_list ? 0 : type->count);
        if (d.at + strspn(d.at, " \t\r\n") < constant->end)
            invalid(&d, "the elements do not match the type");
    }
    *count = d.count;
    return d.bytes;
}
