/* Go's constants. Numbers are exact rationals, rounded to 512 bits only once they have grown very
 * long. Whether one divides as an integer is decided by its type, which is kept apart. */
#ifndef TP_GO_CONSTANT_H
#define TP_GO_CONSTANT_H

#include <gmp.h>

#include "ir/go/front.h"

typedef enum go_const_kind { C_BOOL, C_STRING, C_SMALL, C_RATIO, C_COMPLEX } go_const_kind;

/* A number that fits is always C_SMALL, and C_COMPLEX has an imaginary part. */
struct go_const {
    go_const_kind kind;
    union {
        int64_t small;    /* also a bool */
        tp_string string; /* not followed by a zero byte */
        mpq_srcptr ratio;
        struct {
            const go_const *real, *imaginary;
        };
    };
};

/* Working storage. GMP owns the numbers' digits, so they must be cleared. */
typedef struct go_arithmetic {
    tp_go *go;
    mpq_t x, y;
    mpz_t quotient, remainder;
    char *joined; /* the last concatenation, which the next may extend in place */
    size_t joined_length, joined_capacity;
} go_arithmetic;

void tp_go_arithmetic_start(go_arithmetic *a, tp_go *go);
void tp_go_arithmetic_end(go_arithmetic *a);

const go_const *tp_go_bool(bool value);
const go_const *tp_go_int(go_arithmetic *a, int64_t value);
const go_const *tp_go_string(go_arithmetic *a, const char *bytes, size_t length);
const go_const *tp_go_complex(go_arithmetic *a, const go_const *real, const go_const *imaginary);
const go_const *tp_go_real(const go_const *x);
const go_const *tp_go_imaginary(const go_const *x);

/* These give NULL for a result that is too large to hold. A divisor must not be zero. */
const go_const *tp_go_literal(go_arithmetic *a, const go_node *literal);
const go_const *tp_go_fold(go_arithmetic *a, go_token op, const go_const *x, const go_const *y,
                           bool integer);
const go_const *tp_go_shift(go_arithmetic *a, go_token op, const go_const *x, uint64_t count);

/* To the nearest float32 or float64; NULL if that is infinite. */
const go_const *tp_go_round(go_arithmetic *a, const go_const *x, bool single);

bool tp_go_holds(go_arithmetic *a, go_token op, const go_const *x, const go_const *y);
bool tp_go_is_integer(const go_const *x);
bool tp_go_fits(const go_const *x, unsigned bits, bool is_signed);
int tp_go_sign(const go_const *x); /* of a complex number, 1 */

/* The low bits of an integer, and the value of a number that has been rounded. */
uint64_t tp_go_bits(const go_const *x);
double tp_go_double(const go_const *x);

/* If not `exact`, long values are cut short. */
void tp_go_write_const(tp_text *out, const go_const *x, bool exact);

#endif
