/* Integer helpers for sizes and trip counts. */
#ifndef TP_TARGET_ARITHMETIC_H
#define TP_TARGET_ARITHMETIC_H

#include <stdint.h>

static inline int64_t tp_ceil_divide(int64_t a, int64_t b) {
    return (a + b - 1) / b;
}

static inline int64_t tp_round_up(int64_t a, int64_t multiple) {
    return tp_ceil_divide(a, multiple) * multiple;
}

static inline int64_t tp_min(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t tp_max(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static inline int64_t tp_round_up_to_power_of_two(int64_t n) {
    return n < 2 ? 1 : INT64_C(1) << (64 - __builtin_clzll((uint64_t)n - 1));
}

static inline int64_t tp_round_down_to_power_of_two(int64_t n) {
    return tp_round_up_to_power_of_two(tp_max(n, 1) + 1) / 2;
}

#endif
