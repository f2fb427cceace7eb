/* The matcher of <tupelo/pattern.h>. It is always inlined and fully unrolled, so a pattern that is
 * a constant becomes the few comparisons that one would write by hand. */
#ifndef TP_SSA_MATCH_H
#define TP_SSA_MATCH_H

#include <tupelo/pattern.h>

#include "ssa/core/custom_op.h"
#include "ssa/fold/fold.h"

/* On a TP_PATTERN_OP: its first two arguments may match in either order. */
#define TP_PATTERN_COMMUTED 0x1000000u
/* On a TP_PATTERN_OP: it is from tp_define_op. */
#define TP_PATTERN_CUSTOM 0x2000000u
#define TP_PATTERN_KIND_MASK 0xff0000u

/* A sanitizer's checks keep the unrolled copies from folding, and they then take minutes to
 * compile. */
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer) || \
    __has_feature(undefined_behavior_sanitizer) || !defined(__OPTIMIZE__)
#define TP_MATCHER [[maybe_unused, gnu::noinline]] static
#define TP_UNROLL(count)
#else
#define TP_MATCHER TP_RT_INLINE
#define TP_PRAGMA(text) _Pragma(#text)
#define TP_UNROLL(count) TP_PRAGMA(GCC unroll count) // NOLINT(bugprone-macro-parentheses)
#endif

static inline bool tp_is_integer_constant(const tp_func *fn, tp_value value, int64_t number) {
    uint64_t bits;
    if (!tp_const_bits(fn, value, &bits))
        return false;
    const tp_type *type = tp_leaf_of(tp_type_of(fn, value));
    return bits == (number == 0 || number == 1 ? (uint64_t)number
                                               : tp_wrap(tp_word_kind(type), (uint64_t)number)) &&
           !tp_is(type, TP_FLOAT_KINDS);
}

/* `swaps` has a bit for each TP_PATTERN_COMMUTED, in order. The root's arguments are past copies.
 */
TP_MATCHER bool tp_match_in_order(const tp_func *fn, const tp_node *root, const tp_pattern *pattern,
                                  size_t length, uint32_t swaps, tp_match *match) {
    const tp_node *nodes[TP_MAX_PATTERN_DEPTH];
    uint32_t indexes[TP_MAX_PATTERN_DEPTH], is_swapped[TP_MAX_PATTERN_DEPTH];
    uint32_t depth = 0, captured = 0;
    TP_UNROLL(24)
    for (size_t i = 0; i < length; i++) {
        uint32_t kind = pattern[i] & TP_PATTERN_KIND_MASK, operand = pattern[i] & 0xffff;
        if (kind == TP_PATTERN_END) {
            depth--;
            continue;
        }
        tp_value value = TP_NO_VALUE;
        if (depth) {
            uint32_t index = indexes[depth - 1];
            indexes[depth - 1] += kind != TP_PATTERN_BIND;
            index ^= index < 2 && is_swapped[depth - 1];
            if (index >= nodes[depth - 1]->arg_count)
                return false;
            value = nodes[depth - 1]->args[index];
            value = depth > 1 ? tp_skip_copies(fn, value) : value;
        }
        if (kind == TP_PATTERN_OP) {
            const tp_node *node = depth ? tp_node_of(fn, value) : root;
            if ((pattern[i] & TP_PATTERN_CUSTOM ? tp_get_public_op(node) : node->op) != operand)
                return false;
            nodes[depth] = node;
            indexes[depth] = 0;
            is_swapped[depth++] = pattern[i] & TP_PATTERN_COMMUTED && swaps & 1;
            swaps >>= pattern[i] & TP_PATTERN_COMMUTED ? 1 : 0;
        } else if (kind == TP_PATTERN_INT) {
            if (!tp_is_integer_constant(fn, value, (int16_t)operand))
                return false;
        } else {
            if ((kind == TP_PATTERN_CONST && !tp_const_bits(fn, value, &match->bits[operand])) ||
                (captured >> operand & 1 && match->values[operand].id != value.id))
                return false;
            match->values[operand] = value;
            captured |= 1u << operand;
        }
    }
    return true;
}

TP_MATCHER uint32_t tp_count_pattern_orders(const tp_pattern *pattern, size_t length) {
    uint32_t count = 1;
    TP_UNROLL(24)
    for (size_t i = 0; i < length; i++)
        count <<= pattern[i] & TP_PATTERN_COMMUTED ? 1 : 0;
    return count;
}

TP_MATCHER bool tp_match_node(const tp_func *fn, const tp_node *root, const tp_pattern *pattern,
                              size_t length, tp_match *match) {
    uint32_t order_count = tp_count_pattern_orders(pattern, length);
    TP_UNROLL(4)
    for (uint32_t swaps = 0; swaps < order_count; swaps++)
        if (tp_match_in_order(fn, root, pattern, length, swaps, match))
            return true;
    return false;
}

#endif
