/* Floats as Go's %v prints them: the fewest digits that read back as the same number.
 *
 * This needs only the C library, and never writes or reads a decimal point through it, so the
 * locale does not matter. */
#ifndef TP_SSA_FLOAT_TEXT_H
#define TP_SSA_FLOAT_TEXT_H

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The bits of precision of a binary format, and the exponent of its smallest step. */
typedef struct tp_float_format {
    int precision, least_exponent;
} tp_float_format;

enum { TP_FLOAT_TEXT_SIZE = 40 };

static inline int tp_reads_back(unsigned long long digits, int scale, double value,
                                tp_float_format format) {
    char text[TP_FLOAT_TEXT_SIZE];
    snprintf(text, sizeof text, "%llue%d", digits, scale);
    double read = format.precision == 24 ? strtof(text, NULL) : strtod(text, NULL);
    if (format.precision < 24) {
        int step = ilogb(read) + 1 - format.precision;
        step = step < format.least_exponent ? format.least_exponent : step;
        read = ldexp(nearbyint(ldexp(read, -step)), step);
    }
    return read == value;
}

/* `count` digits that, times 10 to the *scale, read back as a positive value; else zero. */
static inline unsigned long long tp_digits_of(double value, int count, tp_float_format format,
                                              int *scale) {
    char text[TP_FLOAT_TEXT_SIZE];
    snprintf(text, sizeof text, "%.*e", count - 1, value);
    unsigned long long digits = 0;
    const char *at = text;
    for (; *at != 'e'; at++)
        if (*at >= '0' && *at <= '9')
            digits = 10 * digits + (unsigned)(*at - '0');
    *scale = (int)strtol(at + 1, NULL, 10) - (count - 1);
    /* At a power of two the gap above is twice that below, so the farther neighbour may serve. */
    return tp_reads_back(digits, *scale, value, format)       ? digits
           : tp_reads_back(digits + 1, *scale, value, format) ? digits + 1
                                                              : 0;
}

/* Uses an exponent from 10 to the `threshold` up: 21 for %v, and 6 for %g. */
static inline void tp_float_text(char out[TP_FLOAT_TEXT_SIZE], double value, tp_float_format format,
                                 int threshold) {
    if (!isfinite(value) || value == 0) {
        const char *negative = value == 0 ? "-0" : "-Inf", *positive = value == 0 ? "0" : "+Inf";
        snprintf(out, TP_FLOAT_TEXT_SIZE, "%s",
                 isnan(value)     ? "NaN"
                 : signbit(value) ? negative
                                  : positive);
        return;
    }
    int fewest = 1, scale;
    for (int most = format.precision * 30103 / 100000 + 2; fewest < most;) {
        int middle = (fewest + most) / 2;
        if (tp_digits_of(fabs(value), middle, format, &scale))
            most = middle;
        else
            fewest = middle + 1;
    }
    unsigned long long number = tp_digits_of(fabs(value), fewest, format, &scale);
    for (; number % 10 == 0; number /= 10)
        scale++;
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%llu", number), exponent = scale + count - 1;
    int plain = exponent >= -4 && exponent < threshold, point = plain ? exponent : 0;
    if (value < 0)
        *out++ = '-';
    for (int i = point < 0 ? point : 0; i < count || i <= point; i++) {
        if (i == point + 1)
            *out++ = '.';
        *out++ = (char)(i >= 0 && i < count ? digits[i] : '0');
    }
    *out = '\0';
    if (!plain)
        snprintf(out, 16, "e%+03d", exponent);
}

#endif
