/* tp_build_switch. The cases are sorted and merged into ranges, dense runs of ranges become jump
 * tables, and a binary search selects among the resulting clusters. */
#include <stdlib.h>

#include "ssa/core/builder.h"
#include "ssa/core/eval.h"

enum {
    MIN_TABLE_RANGE_COUNT = 8, /* fewer take at most three comparisons, which predict better */
    MAX_TABLE_SPARSITY = 4,    /* entries for each range, on average */
    MAX_LINEAR_CLUSTER_COUNT = 3,
};

/* Keys are ordered as unsigned numbers: a signed value has its sign bit flipped. */
typedef struct case_range {
    uint64_t low, high;
    tp_block target;
    size_t case_index;
} case_range;

/* One range, or several that share a jump table. */
typedef struct cluster {
    const case_range *first, *last;
} cluster;

typedef struct switch_builder {
    tp_builder *b;
    tp_value value;
    const tp_type *type;
    uint64_t sign_bit;
    tp_block otherwise;
} switch_builder;

static int compare_ranges(const void *left, const void *right) {
    const case_range *a = left, *b = right;
    if (a->low != b->low)
        return a->low < b->low ? -1 : 1;
    return a->case_index < b->case_index ? -1 : 1;
}

/* Sorts single-key ranges, drops repeated keys and merges neighbours. Returns the new count. */
static size_t merge_ranges(case_range *ranges, size_t count) {
    qsort(ranges, count, sizeof *ranges, compare_ranges);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        case_range *previous = kept ? &ranges[kept - 1] : NULL;
        if (previous && previous->high == ranges[i].low)
            continue;
        if (previous && previous->high + 1 == ranges[i].low &&
            previous->target.id == ranges[i].target.id)
            previous->high++;
        else
            ranges[kept++] = ranges[i];
    }
    return kept;
}

/* The longest cluster that starts at `first`. */
static cluster find_cluster(const case_range *first, const case_range *end) {
    cluster found = {first, first};
    for (const case_range *last = first; last < end; last++) {
        uint64_t span = last->high - first->low, count = (uint64_t)(last - first) + 1;
        if (span >= TP_MAX_JUMP_TABLE_SIZE - 1 ||
            span >= MAX_TABLE_SPARSITY * (count + MIN_TABLE_RANGE_COUNT))
            break;
        if (count >= MIN_TABLE_RANGE_COUNT && span < MAX_TABLE_SPARSITY * count)
            found.last = last;
    }
    return found;
}

static tp_value build_key(const switch_builder *s, uint64_t key) {
    return tp_build_int(s->b, s->type, (int64_t)(key ^ s->sign_bit));
}

/* The value minus `low`, as a uint64; it is huge if the value is below `low`. */
static tp_value build_offset(const switch_builder *s, uint64_t low) {
    const tp_type *type = tp_basic(s->b->fn->ctx, TP_UINT64);
    return tp_build_binary(s->b, TP_OP_SUB, tp_build_convert(s->b, type, s->value),
                           tp_build_int(s->b, type, (int64_t)(low ^ s->sign_bit)));
}

static void build_cluster(const switch_builder *s, cluster c, tp_block next) {
    tp_builder *b = s->b;
    uint64_t low = c.first->low, span = c.last->high - low;
    if (c.first == c.last) {
        tp_value matches =
            span ? tp_build_binary(b, TP_OP_LEQ, build_offset(s, low),
                                   tp_build_int(b, tp_basic(b->fn->ctx, TP_UINT64), (int64_t)span))
                 : tp_build_binary(b, TP_OP_EQ, s->value, build_key(s, low));
        tp_build_branch(b, matches, c.first->target, next);
        return;
    }
    tp_block *targets = TP_NEW(&b->arena, tp_block, span + 2);
    const case_range *range = c.first;
    for (uint64_t i = 0; i <= span; i++) {
        range += low + i > range->high;
        targets[i] = low + i >= range->low ? range->target : s->otherwise;
    }
    targets[span + 1] = next;
    tp_build_jump_table(b, build_offset(s, low), targets, span + 2);
}

static void enter_sealed(tp_builder *b, tp_block block) {
    tp_builder_seal(b, block);
    tp_builder_enter(b, block);
}

static void build_search(const switch_builder *s, const cluster *clusters, size_t count) {
    tp_builder *b = s->b;
    if (count <= MAX_LINEAR_CLUSTER_COUNT) {
        for (; count > 1; count--) {
            tp_block next = tp_builder_new_block(b);
            build_cluster(s, *clusters++, next);
            enter_sealed(b, next);
        }
        build_cluster(s, *clusters, s->otherwise);
        return;
    }
    size_t half = count / 2;
    tp_block below = tp_builder_new_block(b), above = tp_builder_new_block(b);
    tp_value pivot = build_key(s, clusters[half].first->low);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, s->value, pivot), below, above);
    enter_sealed(b, below);
    build_search(s, clusters, half);
    enter_sealed(b, above);
    build_search(s, clusters + half, count - half);
}

void tp_build_switch(tp_builder *b, tp_value value, const tp_switch_case *cases, size_t case_count,
                     tp_block otherwise) {
    TP_BUILDER_GUARD(b);
    bool is_valid = tp_builder_accepts(b, &value);
    const tp_type *type = is_valid ? tp_type_of(b->fn, value) : NULL;
    if (is_valid && !tp_is(type, TP_INTEGER_KINDS))
        tp_builder_misuse(b, "a switch's value has type %s, expected an integer",
                          tp_type_string(b->fn->ctx, type));
    if (b->status != TP_OK || !case_count) {
        tp_build_jump(b, otherwise);
        return;
    }
    switch_builder s = {b, value, type, (uint64_t)tp_is(type, TP_SIGNED_KINDS) << 63, otherwise};
    case_range *ranges = TP_NEW(&b->arena, case_range, case_count);
    for (size_t i = 0; i < case_count; i++) {
        uint64_t key = tp_wrap(tp_word_kind(type), (uint64_t)cases[i].value) ^ s.sign_bit;
        ranges[i] = (case_range){key, key, cases[i].target, i};
    }
    const case_range *end = ranges + merge_ranges(ranges, case_count);
    TP_VEC(cluster) clusters = {};
    for (const case_range *first = ranges; first < end;) {
        cluster found = find_cluster(first, end);
        TP_PUSH(&b->arena, &clusters, found);
        first = found.last + 1;
    }
    build_search(&s, clusters.at, clusters.count);
}
