#include "ir/go/types/constant.h"

#include <stdlib.h>

#include "types/base/unicode.h"

enum {
    PRECISION = 512,
    EXACT_BITS = 8192,          /* of a numerator and denominator together */
    LARGEST_EXPONENT = 1 << 22, /* in bits */
    LONGEST_STRING = 1 << 27,
};

static const go_const zero = {C_SMALL, .small = 0};

void tp_go_arithmetic_start(go_arithmetic *a, tp_go *go) {
    a->go = go;
    mpq_inits(a->x, a->y, NULL);
    mpz_inits(a->quotient, a->remainder, NULL);
}

void tp_go_arithmetic_end(go_arithmetic *a) {
    mpq_clears(a->x, a->y, NULL);
    mpz_clears(a->quotient, a->remainder, NULL);
}

static const go_const *keep(go_arithmetic *a, go_const value) {
    return TP_COPY(a->go->nodes, &value, 1);
}

const go_const *tp_go_bool(bool value) {
    static const go_const both[] = {{C_BOOL, .small = 0}, {C_BOOL, .small = 1}};
    return &both[value];
}

const go_const *tp_go_int(go_arithmetic *a, int64_t value) {
    return value ? keep(a, (go_const){C_SMALL, .small = value}) : &zero;
}

const go_const *tp_go_string(go_arithmetic *a, const char *bytes, size_t length) {
    return keep(a, (go_const){C_STRING, .string = {TP_COPY(a->go->nodes, bytes, length), length}});
}

const go_const *tp_go_complex(go_arithmetic *a, const go_const *real, const go_const *imaginary) {
    if (!real || !imaginary)
        return NULL;
    return tp_go_sign(imaginary)
               ? keep(a, (go_const){C_COMPLEX, .real = real, .imaginary = imaginary})
               : real;
}

const go_const *tp_go_real(const go_const *x) {
    return x->kind == C_COMPLEX ? x->real : x;
}

const go_const *tp_go_imaginary(const go_const *x) {
    return x->kind == C_COMPLEX ? x->imaginary : &zero;
}

static void load(mpq_ptr to, const go_const *x) {
    if (x->kind == C_RATIO)
        mpq_set(to, x->ratio);
    else
        mpq_set_si(to, x->small, 1);
}

static long bit_length(mpz_srcptr z) {
    return (long)mpz_sizeinbase(z, 2);
}

static long magnitude(mpq_srcptr q) {
    return bit_length(mpq_numref(q)) - bit_length(mpq_denref(q));
}

static void scale(mpq_ptr q, long exponent) {
    (exponent < 0 ? mpq_div_2exp : mpq_mul_2exp)(q, q, (mp_bitcnt_t)labs(exponent));
}

/* Rounds a->x to `precision` bits, of which the lowest is worth at least 2^least; ties go to even.
 */
static void round_bits(go_arithmetic *a, long precision, long least) {
    long unit = magnitude(a->x) - precision;
    int sign = mpq_sgn(a->x);
    mpq_abs(a->x, a->x);
    unit = unit < least ? least : unit;
    scale(a->x, -unit);
    for (;; unit++, scale(a->x, -1)) {
        mpz_fdiv_qr(a->quotient, a->remainder, mpq_numref(a->x), mpq_denref(a->x));
        if (bit_length(a->quotient) <= precision)
            break;
    }
    mpz_mul_2exp(a->remainder, a->remainder, 1);
    int half = mpz_cmp(a->remainder, mpq_denref(a->x));
    mpz_add_ui(a->quotient, a->quotient, half > 0 || (!half && mpz_odd_p(a->quotient)));
    mpz_mul_si(a->quotient, a->quotient, sign);
    mpq_set_z(a->x, a->quotient);
    scale(a->x, unit);
}

static void copy_digits(go_arithmetic *a, mpz_ptr to, mpz_srcptr from) {
    mp_size_t size = (mp_size_t)mpz_size(from);
    mpz_roinit_n(to, TP_COPY(a->go->nodes, mpz_limbs_read(from), mpz_size(from)),
                 mpz_sgn(from) < 0 ? -size : size);
}

/* The constant for a->x. */
static const go_const *store(go_arithmetic *a) {
    if (magnitude(a->x) > LARGEST_EXPONENT)
        return NULL;
    if (bit_length(mpq_numref(a->x)) + bit_length(mpq_denref(a->x)) > EXACT_BITS)
        round_bits(a, PRECISION, -LARGEST_EXPONENT);
    if (!mpz_cmp_ui(mpq_denref(a->x), 1) && mpz_fits_slong_p(mpq_numref(a->x)))
        return tp_go_int(a, mpz_get_si(mpq_numref(a->x)));
    mpq_ptr ratio = TP_NEW(a->go->nodes, __mpq_struct, 1);
    copy_digits(a, mpq_numref(ratio), mpq_numref(a->x));
    copy_digits(a, mpq_denref(ratio), mpq_denref(a->x));
    return keep(a, (go_const){C_RATIO, .ratio = ratio});
}

static const go_const *read_number(go_arithmetic *a, const char *at, const char *end,
                                   go_token token) {
    char prefix = (char)(*at == '0' && end - at > 1 ? at[1] | 0x20 : 0);
    unsigned base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10;
    at += base == 10 ? 0 : 2;
    base = base == 10 && token == T_INT && *at == '0' ? 8 : base;
    if (end - at > 10000)
        return NULL;

    int64_t small = 0;
    const char *digit = at;
    for (; digit < end && tp_digit_value(*digit) < base && small < INT64_MAX / 16 - 1; digit++)
        small = small * base + tp_digit_value(*digit);
    if (digit == end)
        return tp_go_int(a, small);

    mpz_ptr digits = mpq_numref(a->x);
    long fraction = 0, exponent = 0;
    mpq_set_ui(a->x, 0, 1);
    for (bool point = false; at < end && (*at | 0x20) != (base == 16 ? 'p' : 'e'); at++) {
        point |= *at == '.';
        if (tp_digit_value(*at) < base) {
            mpz_mul_ui(digits, digits, base);
            mpz_add_ui(digits, digits, tp_digit_value(*at));
            fraction += point;
        }
    }
    for (digit = at + 1; digit < end && exponent <= LARGEST_EXPONENT; digit++)
        exponent = tp_digit_value(*digit) < 10 ? exponent * 10 + *digit - '0' : exponent;
    exponent = (at < end && at[1] == '-' ? -exponent : exponent) - fraction * (base == 16 ? 4 : 1);
    if (labs(exponent) > LARGEST_EXPONENT / (base == 16 ? 1 : 4))
        return exponent < 0 || !mpz_sgn(digits) ? &zero : NULL;
    mpq_set_ui(a->y, 1, 1);
    mpz_ui_pow_ui(mpq_numref(a->y), base == 16 ? 2 : 10, (unsigned long)labs(exponent));
    (exponent < 0 ? mpq_div : mpq_mul)(a->x, a->x, a->y);
    return store(a);
}

const go_const *tp_go_literal(go_arithmetic *a, const go_node *literal) {
    const char *at = literal->text, *end = at + (literal->end - literal->start);
    if (literal->op == T_RUNE) {
        int32_t rune = 0xFFFD;
        if (at[1] == '\\')
            rune = tp_read_escape(&(const char *){at + 2}, '\'', &(bool){});
        else
            tp_utf8_decode(at + 1, end, &rune);
        return tp_go_int(a, rune);
    }
    if (literal->op == T_IMAGINARY)
        return tp_go_complex(a, &zero, read_number(a, at, end - 1, T_FLOAT));
    if (literal->op != T_STRING)
        return read_number(a, at, end, literal->op);
    tp_string inside = {at + 1, (size_t)(end - at - 2)};
    if (!memchr(inside.at, *at == '`' ? '\r' : '\\', inside.length))
        return keep(a, (go_const){C_STRING, .string = inside});
    TP_TEXT(value, &a->go->ctx->heap);
    if (*at == '"')
        tp_read_quoted(&at, &value);
    else
        while (++at < end - 1)
            tp_text_bytes(&value, at, *at != '\r');
    return tp_go_string(a, value.at, value.length);
}

static const go_const *concatenate(go_arithmetic *a, tp_string x, tp_string y) {
    size_t length = x.length + y.length;
    if (length > LONGEST_STRING)
        return NULL;
    if (x.at != a->joined || x.length != a->joined_length || length > a->joined_capacity) {
        a->joined = tp_arena_take(&a->go->arena, a->joined_capacity = length + length / 2, 1);
        memcpy(a->joined, x.at, x.length);
    }
    memcpy(a->joined + x.length, y.at, y.length);
    return keep(a, (go_const){C_STRING, .string = {a->joined, a->joined_length = length}});
}

static bool fold_small(go_token op, int64_t x, int64_t y, bool integer, int64_t *result) {
    switch (op) {
    case T_ADD: return !ckd_add(result, x, y);
    case T_SUB: return !ckd_sub(result, x, y);
    case T_MUL: return !ckd_mul(result, x, y);
    case T_DIV:
    case T_REM:
        if (y == -1 || !integer)
            return false;
        *result = op == T_DIV ? x / y : x % y;
        return true;
    default:
        *result = op == T_AND ? x & y : op == T_OR ? x | y : op == T_XOR ? x ^ y : x & ~y;
        return true;
    }
}

/* a*b op c*d */
static const go_const *products(go_arithmetic *arith, const go_const *a, const go_const *b,
                                go_token op, const go_const *c, const go_const *d) {
    return tp_go_fold(arith, op, tp_go_fold(arith, T_MUL, a, b, false),
                      tp_go_fold(arith, T_MUL, c, d, false), false);
}

static const go_const *fold_complex(go_arithmetic *a, go_token op, const go_const *x,
                                    const go_const *y) {
    const go_const *p = tp_go_real(x), *q = tp_go_imaginary(x), *r = tp_go_real(y),
                   *s = tp_go_imaginary(y);
    if (op == T_MUL)
        return tp_go_complex(a, products(a, p, r, T_SUB, q, s), products(a, q, r, T_ADD, p, s));
    if (op != T_DIV)
        return tp_go_complex(a, tp_go_fold(a, op, p, r, false), tp_go_fold(a, op, q, s, false));
    const go_const *norm = products(a, r, r, T_ADD, s, s);
    if (!norm || !tp_go_sign(norm))
        return NULL;
    return tp_go_complex(a, tp_go_fold(a, T_DIV, products(a, p, r, T_ADD, q, s), norm, false),
                         tp_go_fold(a, T_DIV, products(a, q, r, T_SUB, p, s), norm, false));
}

const go_const *tp_go_fold(go_arithmetic *a, go_token op, const go_const *x, const go_const *y,
                           bool integer) {
    int64_t small;
    if (!x || !y)
        return NULL;
    if (x->kind == C_BOOL)
        return tp_go_bool(op == T_AND_AND ? x->small && y->small : x->small || y->small);
    if (x->kind == C_STRING)
        return concatenate(a, x->string, y->string);
    if (x->kind == C_COMPLEX || y->kind == C_COMPLEX)
        return fold_complex(a, op, x, y);
    if (x->kind == C_SMALL && y->kind == C_SMALL &&
        fold_small(op, x->small, y->small, integer, &small))
        return tp_go_int(a, small);
    load(a->x, x);
    load(a->y, y);
    mpz_ptr m = mpq_numref(a->x), n = mpq_numref(a->y);
    switch (op) {
    case T_ADD: mpq_add(a->x, a->x, a->y); break;
    case T_SUB: mpq_sub(a->x, a->x, a->y); break;
    case T_MUL: mpq_mul(a->x, a->x, a->y); break;
    case T_DIV: integer ? mpz_tdiv_q(m, m, n) : mpq_div(a->x, a->x, a->y); break;
    case T_REM: mpz_tdiv_r(m, m, n); break;
    case T_OR: mpz_ior(m, m, n); break;
    case T_XOR: mpz_xor(m, m, n); break;
    case T_AND_NOT: mpz_com(n, n); [[fallthrough]];
    default: mpz_and(m, m, n);
    }
    return store(a);
}

const go_const *tp_go_shift(go_arithmetic *a, go_token op, const go_const *x, uint64_t count) {
    int64_t small;
    if (x->kind == C_SMALL && op == T_SHR)
        return tp_go_int(a, x->small >> (count < 63 ? count : 63));
    if (x->kind == C_SMALL && count < 63 && !ckd_mul(&small, x->small, INT64_C(1) << count))
        return tp_go_int(a, small);
    load(a->x, x);
    (op == T_SHL ? mpz_mul_2exp : mpz_fdiv_q_2exp)(mpq_numref(a->x), mpq_numref(a->x), count);
    return store(a);
}

const go_const *tp_go_round(go_arithmetic *a, const go_const *x, bool single) {
    if (x->kind == C_COMPLEX)
        return tp_go_complex(a, tp_go_round(a, x->real, single),
                             tp_go_round(a, x->imaginary, single));
    if (tp_go_fits(x, single ? 24 : 53, true))
        return x;
    load(a->x, x);
    round_bits(a, single ? 24 : 53, single ? -149 : -1074);
    return magnitude(a->x) >= (single ? 128 : 1024) ? NULL : store(a);
}

static int order(go_arithmetic *a, const go_const *x, const go_const *y) {
    if (x->kind == C_STRING) {
        size_t m = x->string.length, n = y->string.length;
        int bytes = memcmp(x->string.at, y->string.at, m < n ? m : n);
        return bytes ? bytes : (m > n) - (m < n);
    }
    if (x->kind == C_COMPLEX || y->kind == C_COMPLEX)
        return order(a, tp_go_real(x), tp_go_real(y)) ||
               order(a, tp_go_imaginary(x), tp_go_imaginary(y));
    if (x->kind != C_RATIO && y->kind != C_RATIO)
        return (x->small > y->small) - (x->small < y->small);
    load(a->x, x);
    load(a->y, y);
    return mpq_cmp(a->x, a->y);
}

bool tp_go_holds(go_arithmetic *a, go_token op, const go_const *x, const go_const *y) {
    int sign = order(a, x, y);
    return sign < 0 ? op == T_NE || op == T_LT || op == T_LE
           : sign   ? op == T_NE || op == T_GT || op == T_GE
                    : op == T_EQ || op == T_LE || op == T_GE;
}

bool tp_go_is_integer(const go_const *x) {
    return x->kind == C_SMALL || (x->kind == C_RATIO && !mpz_cmp_ui(mpq_denref(x->ratio), 1));
}

bool tp_go_fits(const go_const *x, unsigned bits, bool is_signed) {
    if (!tp_go_is_integer(x) || (!is_signed && tp_go_sign(x) < 0))
        return false;
    bits -= is_signed;
    if (x->kind == C_RATIO)
        return bit_length(mpq_numref(x->ratio)) <= (long)bits;
    return bits >= 63 || x->small >> bits == x->small >> 63;
}

int tp_go_sign(const go_const *x) {
    return x->kind == C_RATIO   ? mpq_sgn(x->ratio)
           : x->kind == C_SMALL ? (x->small > 0) - (x->small < 0)
                                : 1;
}

uint64_t tp_go_bits(const go_const *x) {
    return x->kind == C_RATIO ? mpz_get_ui(mpq_numref(x->ratio)) : (uint64_t)x->small;
}

double tp_go_double(const go_const *x) {
    return x->kind == C_RATIO ? mpq_get_d(x->ratio) : (double)x->small;
}

void tp_go_write_const(tp_text *out, const go_const *x, bool exact) {
    switch (x->kind) {
    case C_BOOL: tp_text_add(out, x->small ? "true" : "false"); break;
    case C_SMALL: tp_text_int(out, x->small); break;
    case C_STRING:
        tp_text_quoted(out, x->string.at, exact || x->string.length < 60 ? x->string.length : 60);
        break;
    case C_COMPLEX:
        tp_go_write_const(out, x->real, exact);
        tp_text_add(out, " + ");
        tp_go_write_const(out, x->imaginary, exact);
        tp_text_char(out, 'i');
        break;
    case C_RATIO:
        if (exact || tp_go_fits(x, 256, true)) {
            tp_text_reserve(out, mpz_sizeinbase(mpq_numref(x->ratio), 10) +
                                     mpz_sizeinbase(mpq_denref(x->ratio), 10) + 3);
            out->length += strlen(mpq_get_str(out->at + out->length, 10, x->ratio));
        } else if (labs(magnitude(x->ratio)) < 1000) {
            tp_text_format(out, "%g", mpq_get_d(x->ratio));
        } else {
            tp_text_format(out, "about 2^%ld", magnitude(x->ratio));
        }
    }
}
