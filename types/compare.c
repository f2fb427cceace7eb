/* The order of types: that of Go's compiler, applied to canonical twins.
 *
 * Canonical types are identical only if they are the same object, so two that differ are decided
 * here or by the first pair of parts that differ. The comparison follows one path and never returns
 * along it. */
#include "types/type.h"

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static int order_text(tp_string a, tp_string b) {
    size_t shorter = a.length < b.length ? a.length : b.length, i = 0;
    while (i < shorter && a.at[i] == b.at[i])
        i++;
    return i < shorter ? ORDER((uint8_t)a.at[i], (uint8_t)b.at[i]) : ORDER(a.length, b.length);
}

static int order_names(tp_string a, const tp_package *in_a, tp_string b, const tp_package *in_b) {
    if (a.length != b.length)
        return ORDER(a.length, b.length);
    if (in_a == in_b)
        return order_text(a, b);
    if (in_a->prefix.length != in_b->prefix.length)
        return ORDER(in_a->prefix.length, in_b->prefix.length);
    int order = order_text(in_a->prefix, in_b->prefix);
    order = order ? order : order_text(a, b);
    return order ? order : ORDER(in_a->edition, in_b->edition);
}

static int order_labels(const tp_label *a, const tp_label *b) {
    if (a->embedded != b->embedded)
        return ORDER(a->embedded, b->embedded);
    int order = order_text(a->tag, b->tag);
    return order ? order : order_names(a->name, a->package, b->name, b->package);
}

/* Decides, or returns zero and moves to the parts that do. */
static inline int step(const tp_type **left, const tp_type **right) {
    const tp_type *a = *left, *b = *right;
    const tp_type *const *parts_a = a->members, *const *parts_b = b->members;
    if ((a->flags | b->flags) & TP_NAMED) {
        const tp_named *x = tp_named_of(a), *y = tp_named_of(b);
        int order = !x ? -1 : !y ? 1 : order_names(x->name, x->package, y->name, y->package);
        if (order)
            return order;
        /* Arguments from two editions of a package are spelled alike. */
        parts_a = x->arguments, parts_b = y->arguments;
    } else if (tp_is(a, TP_ELEM_KINDS)) {
        if (tp_length_of(a) != tp_length_of(b))
            return ORDER(tp_length_of(a), tp_length_of(b));
        if (a->kind == TP_CHAN && a->detail != b->detail)
            return ORDER(a->detail, b->detail);
        bool by_key = a->kind == TP_MAP && tp_key_of(a) != tp_key_of(b);
        *left = by_key ? tp_key_of(a) : a->elem;
        *right = by_key ? tp_key_of(b) : b->elem;
        return 0;
    } else if (a->kind == TP_STRUCT || a->kind == TP_INTERFACE) {
        size_t count_a = a->member_count, count_b = b->member_count;
        for (size_t i = 0;; i++) {
            if (i == count_a || i == count_b)
                return ORDER(count_a, count_b);
            const void *label_a = parts_a[count_a + i], *label_b = parts_b[count_b + i];
            if (label_a != label_b)
                return order_labels(label_a, label_b);
            if (parts_a[i] != parts_b[i])
                break;
        }
    } else if (a->detail != b->detail) {
        return ORDER(a->detail, b->detail);
    } else if (a->member_count != b->member_count) {
        return ORDER(a->member_count, b->member_count);
    } else if ((a->flags ^ b->flags) & TP_VARIADIC) {
        return a->flags & TP_VARIADIC ? 1 : -1;
    }
    while (*parts_a == *parts_b)
        parts_a++, parts_b++;
    *left = *parts_a, *right = *parts_b;
    return 0;
}

static __attribute__((noinline)) int order_distinct(const tp_type *a, const tp_type *b) {
    int order = 0;
    while (!order)
        order = a->kind != b->kind ? ORDER(a->kind, b->kind) : step(&a, &b);
    return order;
}

int tp_type_compare(const tp_type *a, const tp_type *b) {
    if (a == b)
        return 0;
    if (a->kind != b->kind)
        return ORDER(a->kind, b->kind);
    return tp_same(a, b) ? 0 : order_distinct(a->canonical, b->canonical);
}

void tp_type_difference(const tp_type **a, const tp_type **b) {
    *a = (*a)->canonical, *b = (*b)->canonical;
    while (*a != *b && (*a)->kind == (*b)->kind && !step(a, b))
        continue;
}

/* Which side is taken is a guess that the processor cannot make, so it is chosen by arithmetic. */
static void merge(const tp_type **to, const tp_type *const *a, const tp_type *const *middle,
                  const tp_type *const *end) {
    const tp_type *const *b = middle;
    while (a < middle && b < end) {
        bool second = tp_type_compare(*a, *b) > 0;
        *to++ = *(second ? b : a);
        a += !second, b += second;
    }
    memcpy(to, a < middle ? a : b, (size_t)(middle - a + end - b) * sizeof *to);
}

/* Sorts `from` into `to`; both hold the same types at first. */
static void merge_sort(const tp_type **to, const tp_type **from, size_t count) {
    if (count < 2)
        return;
    merge_sort(from, to, count / 2);
    merge_sort(from + count / 2, to + count / 2, count - count / 2);
    merge(to, from, from + count / 2, from + count);
}

/* Kinds decide first, so a counting pass deals the types into runs that are sorted apart. */
tp_status tp_type_sort(tp_context *ctx, const tp_type **types, size_t count) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    const tp_type **dealt = tp_arena_take(&scratch, count, sizeof *dealt);
    size_t next[TP_KIND_COUNT + 1] = {};
    for (size_t i = 0; i < count; i++)
        next[types[i]->kind + 1]++;
    for (size_t kind = 1; kind < TP_KIND_COUNT; kind++)
        next[kind] += next[kind - 1];
    for (size_t i = 0; i < count; i++)
        dealt[next[types[i]->kind]++] = types[i];
    for (size_t i = 0; i < count; i++)
        types[i] = dealt[i];
    for (size_t kind = 0, start = 0; start < count; start = next[kind++])
        merge_sort(types + start, dealt + start, next[kind] - start);
    return TP_OK;
}
