/* The notation of the built-in rules, for the .c files of this directory:
 *
 *     RULE(CANCEL, SUB(ADD(X, Y), Y), x);
 *
 * The first argument is a row of rules.def, which counts it. If `node` matches the pattern, the
 * enclosing function returns the last argument, built with `b`. In that, and in the condition of a
 * RULE_IF, x, y and z are the values that X, Y and Z matched, and c and d the bits of the constants
 * C and D. Arguments match in the order written, except under EITHER: the folder has already put
 * the lone constant of a commutative op second. */
#ifndef TP_SSA_FOLD_RULE_H
#define TP_SSA_FOLD_RULE_H

#include "ssa/fold/match.h"

#define RULE(name, pattern, result) TP_TRY_RULE(name, true, result, pattern)
#define RULE_IF(name, pattern, condition, result) TP_TRY_RULE(name, condition, result, pattern)

#define TP_TRY_RULE(name, condition, result, ...)                                       \
    do {                                                                                \
        const tp_pattern pattern_[] = {__VA_ARGS__};                                    \
        tp_match match_ = {};                                                           \
        if (tp_match_node(b->fn, node, pattern_, TP_LENGTH(pattern_), &match_)) {       \
            [[maybe_unused]] const tp_value x = match_.values[0], y = match_.values[1], \
                                            z = match_.values[2];                       \
            [[maybe_unused]] const uint64_t c = match_.bits[3], d = match_.bits[4];     \
            if (condition)                                                              \
                return TP_FIRE(name, result);                                           \
        }                                                                               \
    } while (0)

#define X TP_MATCH_ANY(0)
#define Y TP_MATCH_ANY(1)
#define Z TP_MATCH_ANY(2)
#define C TP_MATCH_CONST(3)
#define D TP_MATCH_CONST(4)
#define INT TP_MATCH_INT
// NOLINTNEXTLINE(bugprone-macro-parentheses): it marks the first element of a list
#define EITHER(...) TP_PATTERN_COMMUTED | __VA_ARGS__

/* An op that is known only at run time. The cast shows that the element's other bits are constant.
 */
#define OP(op, ...) TP_MATCH_OP((uint8_t)(op)__VA_OPT__(, ) __VA_ARGS__)
static_assert(TP_OP_COUNT <= 256, "OP casts an op to a byte");

/* The op of `node`. */
#define SAME(...) OP(node->op, __VA_ARGS__)

#define ADD(...) OP(TP_OP_ADD, __VA_ARGS__)
#define SUB(...) OP(TP_OP_SUB, __VA_ARGS__)
#define MUL(...) OP(TP_OP_MUL, __VA_ARGS__)
#define DIV(...) OP(TP_OP_DIV, __VA_ARGS__)
#define MOD(...) OP(TP_OP_MOD, __VA_ARGS__)
#define NEG(...) OP(TP_OP_NEG, __VA_ARGS__)
#define AND(...) OP(TP_OP_AND, __VA_ARGS__)
#define OR(...) OP(TP_OP_OR, __VA_ARGS__)
#define XOR(...) OP(TP_OP_XOR, __VA_ARGS__)
#define NOT(...) OP(TP_OP_NOT, __VA_ARGS__)
#define SHL(...) OP(TP_OP_SHL, __VA_ARGS__)
#define SHR(...) OP(TP_OP_SHR, __VA_ARGS__)
#define EQ(...) OP(TP_OP_EQ, __VA_ARGS__)
#define NEQ(...) OP(TP_OP_NEQ, __VA_ARGS__)
#define LESS(...) OP(TP_OP_LESS, __VA_ARGS__)
#define LEQ(...) OP(TP_OP_LEQ, __VA_ARGS__)
#define COND_SELECT(...) OP(TP_OP_COND_SELECT, __VA_ARGS__)
#define CONVERT(...) OP(TP_OP_CONVERT, __VA_ARGS__)
#define BITCAST(...) OP(TP_OP_BITCAST, __VA_ARGS__)
#define LOAD(...) OP(TP_OP_LOAD, __VA_ARGS__)
#define STORE(...) OP(TP_OP_STORE, __VA_ARGS__)
#define ZERO OP(TP_OP_ZERO)

#endif
