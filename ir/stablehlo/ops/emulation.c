/* Emulated element types: rounding a wider value to one, and converting to and from its bits. All
 * of it is elementwise, so narrow weights are decoded in the kernel that reads them. */
#include "ir/stablehlo/ops/math.h"

static bool has_sign_bit(const tp_hlo_format *format) {
    return format->bits > format->exponent_bits + format->mantissa_bits;
}

/* The bits of exponent and mantissa, all set. */
static int get_magnitude_mask(const tp_hlo_format *format) {
    return (1 << (format->exponent_bits + format->mantissa_bits)) - 1;
}

static double get_max_finite(const tp_hlo_format *format) {
    int steps = 1 << format->mantissa_bits;
    int code =
        get_magnitude_mask(format) -
        (format->nonfinite == TP_HLO_IEEE ? steps : format->nonfinite == TP_HLO_NAN_ALL_ONES);
    return ldexp(1 + (double)(code % steps) / steps, code / steps - format->bias);
}

tp_value tp_hlo_round_mantissa(const tp_importer *m, tp_value x, int dropped_bits) {
    uint64_t unit = UINT64_C(1) << dropped_bits;
    tp_value bits = as_integer(m, x, false);
    tp_value odd = both_k(m, shift_right_k(m, bits, dropped_bits), 1);
    bits = add(m, add(m, bits, odd), integer(m, bits, unit / 2 - 1));
    return bits_as(m, both(m, bits, integer(m, bits, -unit)), leaf_kind(m, x));
}

/* A format without a mantissa has only powers of two: no zero, and ties round up. */
static tp_value round_magnitude(const tp_importer *m, tp_value size, const tp_hlo_format *format) {
    int dropped_bits = (leaf_bits(m, size) == 64 ? 52 : 23) - format->mantissa_bits;
    if (!format->mantissa_bits) {
        tp_value above = bits_as(m, either_k(m, as_integer(m, size, false), 1), leaf_kind(m, size));
        return k_if(
            m, equal_k(m, size, 0), NAN,
            maximum_k(m, tp_hlo_round_mantissa(m, above, dropped_bits), ldexp(1, -format->bias)));
    }
    double min_normal = ldexp(1, 1 - format->bias), shifter = ldexp(min_normal, dropped_bits);
    return choose(m, less_k(m, size, min_normal), sub_k(m, add_k(m, size, shifter), shifter),
                  tp_hlo_round_mantissa(m, size, dropped_bits));
}

tp_value tp_hlo_round_to_format(const tp_importer *m, tp_value x, const tp_hlo_format *format) {
    if (format->bits == tp_kind_bits(format->kind))
        return converted(m, converted(m, x, format->kind), leaf_kind(m, x));
    double max_finite = get_max_finite(format);
    tp_value size = round_magnitude(m, magnitude(m, x), format);
    size = k_if(m, greater_k(m, size, max_finite),
                format->nonfinite == TP_HLO_IEEE         ? INFINITY
                : format->nonfinite == TP_HLO_ALL_FINITE ? max_finite
                                                         : NAN,
                size);
    tp_value result =
        has_sign_bit(format) ? with_sign(m, size, x) : k_if(m, less_k(m, x, 0), NAN, size);
    if (format->nonfinite == TP_HLO_NAN_MINUS_ZERO)
        result = k_if(m, equal_k(m, size, 0), 0, result);
    return choose(m, is_nan(m, x), with_sign(m, constant(m, x, NAN), x), result);
}

/* A format whose finite values are all float16's, times a power of two, has its fields moved there.
 * Conversion from float16 then handles subnormals, and is one instruction on most devices. */
static tp_value decode_through_float16(const tp_importer *m, tp_value code,
                                       const tp_hlo_format *format) {
    enum { MANTISSA_BITS = 10, BIAS = 15, SIGN = 0x8000 };
    int shift = MANTISSA_BITS - format->mantissa_bits;
    tp_value bits = shift_left_k(m, converted(m, code, TP_INT16), 16 - format->bits);
    bits = shift_right_k(m, bits, 16 - format->bits - shift);
    bits = both_k(m, bits, (int16_t)(SIGN | get_magnitude_mask(format) << shift));
    return mul_k(m, converted(m, bits_as(m, bits, TP_FLOAT16), TP_FLOAT32),
                 ldexp(1, BIAS - format->bias));
}

static tp_value decode_finite(const tp_importer *m, tp_value code, const tp_hlo_format *format) {
    int mask = get_magnitude_mask(format), steps = 1 << format->mantissa_bits;
    code = converted(m, code, TP_INT32);
    tp_value low = both_k(m, code, mask);
    tp_value normal =
        shift_left_k(m, add_k(m, low, (127 - format->bias) * steps), 23 - format->mantissa_bits);
    tp_value subnormal = converted(m, low, TP_FLOAT32);
    subnormal = format->mantissa_bits ? mul_k(m, subnormal, ldexp(1, 1 - format->bias) / steps)
                                      : constant(m, subnormal, ldexp(1, -format->bias));
    tp_value x = choose(m, less_k(m, low, steps), subnormal, bits_as(m, normal, TP_FLOAT32));
    return has_sign_bit(format) ? choose(m, greater_k(m, code, mask), negated(m, x), x) : x;
}

static tp_value decode_float(const tp_importer *m, tp_value code, const tp_hlo_format *format) {
    bool is_ieee = format->nonfinite == TP_HLO_IEEE;
    if (format->exponent_bits == 5 && is_ieee)
        return decode_through_float16(m, code, format);
    tp_value x =
        (format->exponent_bits < 5 ? decode_through_float16 : decode_finite)(m, code, format);
    if (format->nonfinite == TP_HLO_NAN_MINUS_ZERO)
        return k_if(m, equal_k(m, code, get_magnitude_mask(format) + 1), NAN, x);
    if (format->nonfinite == TP_HLO_ALL_FINITE)
        return x;
    if (!format->mantissa_bits)
        return k_if(m, equal_k(m, code, get_magnitude_mask(format)), NAN, x);
    tp_value size = magnitude(m, x), special = with_sign(m, constant(m, x, NAN), x);
    double max_finite = get_max_finite(format);
    if (is_ieee)
        special = choose(m, equal_k(m, size, ldexp(1, ilogb(max_finite) + 1)),
                         with_sign(m, constant(m, x, INFINITY), x), special);
    return choose(m, greater_k(m, size, max_finite), special, x);
}

/* `x` is a value of the format. */
static tp_value encode_float(const tp_importer *m, tp_value x, const tp_hlo_format *format) {
    int mask = get_magnitude_mask(format), steps = 1 << format->mantissa_bits;
    double min_normal = ldexp(1, 1 - format->bias);
    tp_value size = magnitude(m, x);
    tp_value code =
        sub_k(m, shift_right_k(m, as_integer(m, size, true), 23 - format->mantissa_bits),
              (127 - format->bias) * steps);
    code = choose(m, less_k(m, size, min_normal),
                  converted(m, mul_k(m, size, steps / min_normal), TP_INT32), code);
    if (format->nonfinite == TP_HLO_IEEE)
        code = k_if(m, is_nan(m, x), mask + 1 - 0.5 * steps, minimum_k(m, code, mask + 1 - steps));
    else
        code = k_if(m, is_nan(m, x), mask + (format->nonfinite != TP_HLO_NAN_ALL_ONES), code);
    if (has_sign_bit(format))
        code = choose(m, less_k(m, as_integer(m, x, true), 0), either_k(m, code, mask + 1), code);
    return converted(m, code, TP_UINT8);
}

tp_value tp_hlo_extend_integer(const tp_importer *m, tp_value x, int bits, bool is_signed) {
    int unused = leaf_bits(m, x) - bits;
    tp_value high = shift_left_k(m, as_integer(m, x, is_signed), unused);
    return bits_as(m, shift_right_k(m, high, unused), leaf_kind(m, x));
}

/* The scales or the zero points, in the shape and type of `like`. */
static tp_value build_parameters(const tp_importer *m, const tp_hlo_emulation *emulation,
                                 const double *numbers, tp_value like) {
    if (emulation->dim < 0)
        return constant(m, like, *numbers);
    tp_dims shape = tp_hlo_shape(m, like), list = tp_dims_filled(1, emulation->scale_count);
    const tp_type *type = tp_shaped(m->ctx, tp_basic(m->ctx, TP_FLOAT64), &list);
    tp_hlo_check(m);
    return tp_build_broadcast(m->a,
                              converted(m, tp_build_data(m->a, type, numbers), leaf_kind(m, like)),
                              &shape, (tp_ints){&emulation->dim, 1});
}

static tp_value quantize(const tp_importer *m, tp_value x, const tp_hlo_emulation *emulation) {
    x = add(m, divide(m, x, build_parameters(m, emulation, emulation->scales, x)),
            build_parameters(m, emulation, emulation->zero_points, x));
    x = minimum_k(m, maximum_k(m, x, (double)emulation->min), (double)emulation->max);
    return converted(m, tp_build_unary(m->a.b, TP_OP_ROUND_EVEN, x), emulation->storage->kind);
}

const tp_type *tp_hlo_get_storage_type(const tp_importer *m, const tp_hlo_type *type) {
    if (!type->emulation)
        return type->leaf;
    const tp_hlo_format *format = type->emulation->storage;
    return tp_basic(m->ctx, format->exponent_bits ? TP_UINT8 : format->kind);
}

tp_value tp_hlo_decode_elements(const tp_importer *m, tp_value stored, const tp_hlo_type *type) {
    const tp_hlo_emulation *emulation = type->emulation;
    if (!emulation)
        return stored;
    const tp_hlo_format *format = emulation->storage;
    if (format->exponent_bits)
        return decode_float(m, stored, format);
    tp_value x =
        tp_hlo_extend_integer(m, stored, format->bits, leaf_is(m, stored, TP_SIGNED_KINDS));
    if (!emulation->scale_count)
        return x;
    x = converted(m, x, tp_kind_of(type->leaf));
    return mul(m, sub(m, x, build_parameters(m, emulation, emulation->zero_points, x)),
               build_parameters(m, emulation, emulation->scales, x));
}

tp_value tp_hlo_encode_elements(const tp_importer *m, tp_value x, const tp_hlo_type *type) {
    const tp_hlo_emulation *emulation = type->emulation;
    return !emulation                          ? x
           : emulation->scale_count            ? quantize(m, x, emulation)
           : emulation->storage->exponent_bits ? encode_float(m, x, emulation->storage)
                                               : x;
}

tp_value tp_hlo_round_elements(const tp_importer *m, tp_value x, const tp_hlo_type *type) {
    const tp_hlo_format *format = type->emulation->storage;
    return format->exponent_bits
               ? tp_hlo_round_to_format(m, x, format)
               : tp_hlo_decode_elements(m, tp_hlo_encode_elements(m, x, type), type);
}
