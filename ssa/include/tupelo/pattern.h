/* Patterns of values, and rewrite rules that are made of them. The library's own rules use the same
 * patterns.
 *
 *     static const tp_pattern multiply_add[] = {TP_MATCH_OP(
 *         TP_OP_ADD, TP_MATCH_OP(TP_OP_MUL, TP_MATCH_ANY(0), TP_MATCH_ANY(1)), TP_MATCH_ANY(2))};
 *
 * The arguments of a commutative op match in either order. Copies are looked through. */
#ifndef TUPELO_PATTERN_H
#define TUPELO_PATTERN_H

#include <tupelo/builder.h>

/* A pattern is an array of these, in prefix order. Write it with the macros. */
typedef uint32_t tp_pattern;

enum { TP_MAX_PATTERN_LENGTH = 48, TP_MAX_PATTERN_DEPTH = 8, TP_MAX_CAPTURES = 8 };

#define TP_PATTERN_OP 0x10000u
#define TP_PATTERN_END 0x20000u
#define TP_PATTERN_ANY 0x30000u
#define TP_PATTERN_CONST 0x40000u
#define TP_PATTERN_INT 0x50000u
#define TP_PATTERN_BIND 0x60000u

/* TP_MATCH_OP(op, patterns...): a value of that op, whose first arguments match the patterns. */
#define TP_MATCH_OP(...) TP_PATTERN_OP | __VA_ARGS__, TP_PATTERN_END

/* Any value, which becomes a capture. Where an index recurs, the values must be the same. */
#define TP_MATCH_ANY(index) (TP_PATTERN_ANY | (index))

/* Likewise, for a number or bool constant, or an array that has one in every element. */
#define TP_MATCH_CONST(index) (TP_PATTERN_CONST | (index))

/* An integer or bool constant that equals a number of 16 bits, converted to its type. */
#define TP_MATCH_INT(number) (TP_PATTERN_INT | ((uint32_t)(number) & 0xffffu))

/* TP_MATCH_BIND(index, pattern): also captures the argument that matches the pattern. */
#define TP_MATCH_BIND(index, ...) (TP_PATTERN_BIND | (index)), __VA_ARGS__

typedef struct tp_match {
    const tp_func *fn;
    tp_op op; /* of the root, as are the next two */
    const tp_type *type;
    tp_aux aux;
    tp_value values[TP_MAX_CAPTURES];
    uint64_t bits[TP_MAX_CAPTURES]; /* of a TP_MATCH_CONST, as a Const holds them */
} tp_match;

/* Whether a value matches a pattern of `length` elements. A malformed one leaves a diagnostic. */
TP_API bool tp_match_value(const tp_func *fn, tp_value value, const tp_pattern *pattern,
                           size_t length, tp_match *match);

typedef struct tp_rewrite_rule {
    const char *name;
    const tp_pattern *pattern; /* a TP_MATCH_OP of anything but a Phi or a constant */
    size_t pattern_length;
    /* Returns a value of the root's type that replaces it, or builds nothing and returns none. It
     * may build only pure values, to which the rules apply in turn. */
    tp_value (*rewrite)(void *state, tp_builder *b, const tp_match *match);
    void *state;
} tp_rewrite_rule;

/* Runs the pass `rewrite` on a valid function with more rules, which are tried in order wherever
 * the built-in ones change nothing. Call it from a tp_user_pass. Rules that go on firing on each
 * other's results are TP_ERR_LIMIT. */
TP_API tp_status tp_apply_rules(tp_func *fn, const tp_rewrite_rule *rules, size_t rule_count);

#endif
