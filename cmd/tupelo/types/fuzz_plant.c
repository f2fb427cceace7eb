/* Wrong implementations, with which `tupelo fuzz types --plant` shows that the laws catch them. */
#include "fuzzer.h"

static int compare_without_direction(const tp_type *a, const tp_type *b) {
    return tp_find_deciding_rule(a, b) == TP_BY_DIRECTION ? 0 : tp_type_compare(a, b);
}

static int compare_without_tags(const tp_type *a, const tp_type *b) {
    return tp_find_deciding_rule(a, b) == TP_BY_TAG ? 0 : tp_type_compare(a, b);
}

static int compare_lengths_one_way(const tp_type *a, const tp_type *b) {
    return tp_find_deciding_rule(a, b) == TP_BY_LENGTH ? -1 : tp_type_compare(a, b);
}

static uint32_t hash_address(const tp_type *type) {
    return (uint32_t)(uintptr_t)type;
}

static tp_status lay_out_without_tail(tp_context *ctx, const tp_type *type, tp_layout *out) {
    size_t count = tp_type_kind(type) == TP_STRUCT ? tp_type_member_count(type) : 0;
    tp_layout last;
    tp_status status = tp_type_layout(ctx, type, out);
    if (!status && count && !tp_type_layout(ctx, tp_type_member(type, count - 1), &last))
        out->size = tp_type_offset(type, count - 1) + last.size;
    return status;
}

const tp_planted_bug tp_planted_bugs[] = {
    {"the order ignores the direction of channels", {.compare = compare_without_direction}},
    {"the order ignores struct tags", {.compare = compare_without_tags}},
    {"arrays of different lengths are each less than the other",
     {.compare = compare_lengths_one_way}},
    {"the hash depends on how a type is spelled", {.hash = hash_address}},
    {"a struct has no padding at its end", {.layout = lay_out_without_tail}},
    {},
};
