/* Constants, and the ops that change an element's type or precision. */
#include <stdlib.h>

#include "ir/stablehlo/ops/math.h"

enum { LARGEST_COPIED = 4096 };

/* A real array, or the one element of a splat. */
typedef struct decoded {
    const tp_type *type;
    const tp_blob *blob;
} decoded;

/* Takes over `bytes`, a block of the heap that holds `count` elements. */
static decoded adopt(const tp_importer *m, const tp_type *type, void *bytes, int64_t count) {
    type = count == tp_count_of(type) ? type : tp_leaf_of(type);
    return (decoded){type,
                     tp_module_adopt_blob(m->session->module, bytes, (size_t)tp_size_of(type))};
}

/* Gives the imaginary parts as a new block, and closes up the real ones. */
static char *separate(const tp_importer *m, char *pairs, int64_t count, size_t size) {
    char *imaginary = tp_heap_resize(&m->ctx->heap, NULL, (size_t)count + 1, size);
    for (size_t i = 0; i < (size_t)count; i++) {
        memcpy(imaginary + i * size, pairs + (2 * i + 1) * size, size);
        memmove(pairs + i * size, pairs + 2 * i * size, size);
    }
    return imaginary;
}

/* A constant's one or two parts. They are decoded once, however often their function is called. */
static const decoded *decoded_parts(const tp_importer *m, const tp_hlo_attr *attr) {
    tp_map_entry *entry = tp_map_entry_for(&m->session->constants, m->arena, &attr, sizeof attr);
    if (entry->pointer)
        return entry->pointer;
    tp_hlo_type stored_type = *attr->type;
    tp_hlo_attr stored = *attr;
    if (tp_hlo_is_raw_constant(attr) || tp_hlo_is_quantized(attr->type))
        stored_type.leaf = tp_hlo_get_storage_type(m, attr->type);
    stored.type = &stored_type;
    attr = &stored;
    int64_t count;
    char *bytes = tp_hlo_decode(&m->session->exit, m->func->program, attr, &count);
    const tp_type *leaf = tp_hlo_part_type(m, attr->type->leaf);
    const tp_type *type = tp_type_tensor(m->ctx, leaf, attr->type->dims, attr->type->count);
    decoded *parts = TP_NEW(m->arena, decoded, 2);
    if (leaf != attr->type->leaf)
        parts[1] = adopt(m, type, separate(m, bytes, count, (size_t)tp_size_of(leaf)), count);
    parts[0] = adopt(m, type, bytes, count);
    return entry->pointer = parts;
}

static tp_value build_part(const tp_importer *m, decoded part, const tp_dims *shape) {
    if (!part.type)
        return TP_NO_VALUE;
    tp_value x =
        part.blob->size > LARGEST_COPIED
            ? tp_build(m->a.b, TP_OP_CONST_DATA, part.type, NULL, 0, (tp_aux){.blob = part.blob})
            : tp_build_data(m->a, part.type, part.blob->bytes);
    return tp_rank_of(part.type) ? x : tp_build_splat(m->a, x, shape);
}

/* In a list of numbers, an emulated float is decimal, or else its bits in hexadecimal. Read as a
 * float32 those are a subnormal number below any of the format's. */
static tp_value decode_constant(const tp_importer *m, tp_value x, const tp_hlo_type *type) {
    if (leaf_is(m, x, TP_INTEGER_KINDS)) {
        TP_HLO_REQUIRE(m, tp_value_leaf(m->a, x) == tp_hlo_get_storage_type(m, type),
                       "its value does not have the result's storage type");
        return tp_hlo_decode_elements(m, x, type);
    }
    TP_HLO_REQUIRE(m, type->emulation->storage->exponent_bits && leaf_kind(m, x) == TP_FLOAT32,
                   "its value does not have the result's type");
    tp_value bits = as_integer(m, x, false);
    return choose(m, at_most_k(m, bits, UINT8_MAX), tp_hlo_decode_elements(m, bits, type),
                  tp_hlo_round_elements(m, x, type));
}

static void import_constant(const tp_importer *m) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, "0|value");
    TP_HLO_REQUIRE(m, attr && (attr->kind == TP_HLO_DENSE || attr->kind == TP_HLO_RESOURCE),
                   "its value must be dense<...> or dense_resource<...>");
    const decoded *parts = decoded_parts(m, attr);
    tp_dims shape = tp_dims_join((tp_dims){}, (tp_ints){attr->type->dims, attr->type->count});
    m->out[0] = tp_hlo_complex(build_part(m, parts[0], &shape), build_part(m, parts[1], &shape));
    if (tp_hlo_declared(m, 0)->emulation)
        m->out->re = decode_constant(m, m->out->re, tp_hlo_declared(m, 0));
}

static void import_constant_like(const tp_importer *m) {
    const tp_hlo_attr *attr = tp_hlo_attr_of(m, "value");
    tp_dims shape = tp_hlo_shape(m, m->in->re);
    const tp_type *leaf = tp_hlo_declared(m, 0)->leaf;
    tp_value x;
    if (attr && attr->kind == TP_HLO_INTEGER)
        x = tp_build_int(m->a.b, leaf, attr->integer);
    else if (attr && !strncmp(attr->at, "0x", 2))
        x = tp_build(m->a.b, TP_OP_CONST, leaf, NULL, 0,
                     (tp_aux){.bits = strtoull(attr->at, NULL, 16)});
    else
        x = tp_build_float(m->a.b, leaf, tp_hlo_float(m, "value"));
    m->out[0] = tp_hlo_of(tp_build_splat(m->a, x, &shape));
}

static void import_iota(const tp_importer *m) {
    tp_dims shape = tp_hlo_result_shape(m, 0);
    const tp_type *leaf = tp_hlo_declared(m, 0)->leaf;
    int64_t dim = tp_hlo_dim(m, tp_hlo_int(m, "dim|iota_dimension"), shape.rank);
    tp_value iota = tp_build_iota(m->a, tp_hlo_part_type(m, leaf), &shape, dim);
    m->out[0] = tp_hlo_convert(m, tp_hlo_of(iota), leaf);
}

/* An emulated result is rounded afterwards. A float64 is rounded here, so that it is rounded once,
 * and a float saturates at the limits of a narrow integer. */
static void import_convert(const tp_importer *m) {
    const tp_hlo_type *type = tp_hlo_declared(m, 0);
    tp_hlo_value x = tp_hlo_tensor(m, 0);
    const tp_hlo_format *format =
        type->emulation && !tp_hlo_is_quantized(type) ? type->emulation->storage : NULL;
    if (format && format->exponent_bits && leaf_bits(m, x.re) == 64) {
        x = tp_hlo_of(tp_hlo_round_to_format(m, converted(m, x.re, TP_FLOAT64), format));
    } else if (format && !format->exponent_bits && leaf_is(m, x.re, TP_FLOAT_KINDS)) {
        int count = 1 << format->bits, min = format->kind == TP_INT8 ? -count / 2 : 0;
        x = tp_hlo_of(minimum_k(m, maximum_k(m, x.re, min), min + count - 1));
    }
    /* Every narrow float is a bfloat16, so it needs no rounding. */
    const tp_hlo_emulation *source = tp_hlo_get_operand_type(m, 0)->emulation;
    if (source && source->storage->exponent_bits && tp_kind_of(type->leaf) == TP_BFLOAT16)
        x.re = bits_as(m, converted(m, shift_right_k(m, as_integer(m, x.re, true), 16), TP_UINT16),
                       TP_BFLOAT16);
    m->out[0] = tp_hlo_convert(m, x, type->leaf);
}

static void import_complex(const tp_importer *m) {
    tp_value re = tp_hlo_real(m, 0), im = tp_hlo_real(m, 1);
    TP_HLO_REQUIRE(m,
                   leaf_is(m, re, TP_FLOAT_KINDS & ~TP_HALF_KINDS) &&
                       tp_hlo_same_type(m, m->in[0], m->in[1]),
                   "the parts must be f32 or f64 tensors of one type");
    m->out[0] = tp_hlo_complex(re, im);
}

static void import_real(const tp_importer *m) {
    m->out[0] = tp_hlo_of(tp_hlo_tensor(m, 0).re);
}

static void import_imag(const tp_importer *m) {
    tp_hlo_value x = tp_hlo_tensor(m, 0);
    m->out[0] = tp_hlo_of(x.im.id ? x.im : constant(m, x.re, 0));
}

static tp_kind get_word_kind(int bits) {
    return integer_kind(bits < 8 ? 8 : bits, false);
}

/* Each word becomes `ratio` of `bits` bits along a new last dimension, the low one first. */
static tp_value split_words(const tp_importer *m, tp_value words, int bits, int ratio) {
    tp_dims shape = tp_hlo_shape(m, words), own = tp_dims_range(0, shape.rank);
    tp_dims_push(&shape, ratio);
    tp_value place = tp_build_iota(m->a, tp_value_leaf(m->a, words), &shape, own.rank);
    tp_value copies = tp_build_broadcast(m->a, words, &shape, tp_dims_list(&own));
    words = converted(m, shift_right(m, copies, mul_k(m, place, bits)), get_word_kind(bits));
    return bits < 8 ? both_k(m, words, (1 << bits) - 1) : words;
}

static tp_value merge_words(const tp_importer *m, tp_value words, int bits, int ratio) {
    tp_dims shape = tp_hlo_shape(m, words);
    TP_HLO_REQUIRE(m, shape.rank && shape.at[shape.rank - 1] == ratio,
                   "the last dimension of the operand must be %d", ratio);
    tp_value merged = TP_NO_VALUE;
    for (int i = 0; i < ratio; i++) {
        tp_value word = converted(m, tp_hlo_unstack(m, words, i), get_word_kind(bits * ratio));
        merged = i ? either(m, merged, shift_left_k(m, word, i * bits)) : word;
    }
    return merged;
}

/* Recasts elements of `from` bits as elements of `to` bits, held in the type `leaf`. */
static tp_hlo_value recast_bits(const tp_importer *m, tp_hlo_value x, int from, const tp_type *leaf,
                                int to) {
    if (leaf == tp_hlo_leaf(m, x) && from == to)
        return x;
    if (x.im.id || tp_is(leaf, TP_COMPLEX_KINDS) || tp_kind_of(leaf) == TP_BOOL ||
        leaf_kind(m, x.re) == TP_BOOL)
        tp_hlo_fail(m, TP_ERR_UNSUPPORTED, "the bits of i1 and complex elements cannot be recast");
    TP_HLO_REQUIRE(m, !(from % to) || !(to % from), "%d bits cannot be recast as %d", from, to);
    tp_value words = from < 8 ? both_k(m, x.re, (1 << from) - 1) : x.re;
    words = from == to  ? words
            : from > to ? split_words(m, as_integer(m, words, false), to, from / to)
                        : merge_words(m, as_integer(m, words, false), from, to / from);
    return tp_hlo_of(bits_as(m, words, tp_kind_of(leaf)));
}

tp_hlo_value tp_hlo_bitcast(const tp_importer *m, tp_hlo_value x, const tp_type *leaf) {
    return recast_bits(m, x, 8 * (int)tp_size_of(tp_hlo_leaf(m, x)), leaf,
                       8 * (int)tp_size_of(leaf));
}

static int get_element_bits(const tp_hlo_type *type) {
    return type->emulation ? type->emulation->storage->bits : 8 * (int)tp_size_of(type->leaf);
}

static void import_bitcast(const tp_importer *m) {
    tp_hlo_value x = tp_hlo_tensor(m, 0);
    const tp_hlo_type *from = tp_hlo_get_operand_type(m, 0), *to = tp_hlo_declared(m, 0);
    x.re = tp_hlo_encode_elements(m, x.re, from);
    x = recast_bits(m, x, get_element_bits(from), tp_hlo_get_storage_type(m, to),
                    get_element_bits(to));
    x.re = tp_hlo_decode_elements(m, x.re, to);
    m->out[0] = x;
}

/* The pretty form is `format = e5m10`. */
static void read_format(const tp_importer *m, int64_t *exponent, int64_t *mantissa) {
    const tp_hlo_attr *format = tp_hlo_attr_of(m, "format");
    if (format && format->text && *format->text == 'e') {
        char *end;
        *exponent = strtoll(format->text + 1, &end, 10);
        *mantissa = *end == 'm' ? strtoll(end + 1, NULL, 10) : -1;
    } else {
        *exponent = tp_hlo_int(m, "exponent_bits");
        *mantissa = tp_hlo_int(m, "mantissa_bits");
    }
    TP_HLO_REQUIRE(m, *exponent >= 1 && *mantissa >= 0, "the format is out of range");
}

/* Rounds to nearest even; past the narrower exponent's range a number is infinite or zero. */
static void import_reduce_precision(const tp_importer *m) {
    tp_value x = tp_hlo_real(m, 0), result = x;
    TP_HLO_REQUIRE(m, leaf_is(m, x, TP_FLOAT_KINDS), "the operand must be of floats");
    tp_kind kind = leaf_kind(m, x);
    int own_exponent = kind == TP_FLOAT64 ? 11 : kind == TP_FLOAT16 ? 5 : 8;
    int64_t exponent, mantissa;
    read_format(m, &exponent, &mantissa);
    int64_t dropped = leaf_bits(m, x) - 1 - own_exponent - mantissa;
    if (dropped > 0)
        result = tp_hlo_round_mantissa(m, x, (int)dropped);
    /* A narrow type keeps its own range, which may exceed IEEE's for as many exponent bits. */
    const tp_hlo_emulation *narrow = tp_hlo_declared(m, 0)->emulation;
    bool is_narrow_float = narrow && narrow->storage->exponent_bits;
    if (exponent < (is_narrow_float ? narrow->storage->exponent_bits : own_exponent)) {
        int bias = (1 << (exponent - 1)) - 1;
        tp_value size = magnitude(m, result);
        size = k_if(m, at_least_k(m, size, ldexp(1, bias + 1)), INFINITY,
                    k_if(m, less_k(m, size, ldexp(1, 1 - bias)), 0, size));
        result = with_sign(m, size, x);
    }
    m->out[0] = tp_hlo_of(choose(m, is_nan(m, x), x, result));
}

const tp_hlo_rule tp_hlo_conversion_rules[] = {
    {"stablehlo.constant", import_constant, 0, 1, .forwards_values = true},
    {"chlo.constant", import_constant, 0, .results = 1},
    {"sdy.constant", import_constant, 0, .results = 1},
    {"chlo.constant_like", import_constant_like, 1, .results = 1},
    {"stablehlo.iota", import_iota, 0, .results = 1},
    {"stablehlo.dynamic_iota", import_iota, 1, .results = 1},
    {"stablehlo.convert", import_convert, 1, .results = 1},
    {"stablehlo.bitcast_convert", import_bitcast, 1, 1, .forwards_values = true},
    {"stablehlo.uniform_quantize", import_convert, 1, .results = 1},
    {"stablehlo.uniform_dequantize", import_convert, 1, .results = 1},
    {"stablehlo.reduce_precision", import_reduce_precision, 1, .results = 1},
    {"stablehlo.complex", import_complex, 2, .results = 1},
    {"stablehlo.real", import_real, 1, .results = 1},
    {"stablehlo.imag", import_imag, 1, .results = 1},
    {},
};
