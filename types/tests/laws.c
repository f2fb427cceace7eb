/* Each law catches a fault that is planted for it, and none catches the library. */
#include <string.h>

#include <criterion/criterion.h>

#include <tupelo/generate.h>
#include <tupelo/named.h>

typedef struct trial {
    tp_type_generator *generator;
    tp_type_operations operations;
    const char *law;
} trial;

static bool breaks_law(void *state, const tp_type_case *tried) {
    trial *t = state;
    const char *broken = tp_type_case_check(t->generator, &t->operations, tried);
    return broken && strstr(broken, t->law);
}

/* Returns the length of the shrunk case's text, or zero if no case broke the law. */
static size_t hunt(tp_type_operations operations, const char *law) {
    tp_context *ctx = tp_context_new(NULL);
    trial t = {tp_type_generator_new(ctx, false), operations, law};
    size_t length = 0;
    for (uint64_t seed = 0; seed < 20000 && !length; seed++) {
        tp_type_case tried = tp_type_case_of_seed(seed);
        if (!breaks_law(&t, &tried))
            continue;
        tp_type_case_shrink(&tried, breaks_law, &t);
        cr_expect(breaks_law(&t, &tried));
        for (size_t i = 0; i < TP_CASE_TYPES; i++)
            length += 1 + strlen(tp_type_string(ctx, tp_type_generate(t.generator, tried.choices[i],
                                                                      TP_CASE_CHOICES)));
    }
    tp_context_free(ctx);
    return length;
}

static void expect_caught(tp_type_operations operations, const char *law) {
    size_t length = hunt(operations, law);
    cr_expect(length > 0 && length < 120, "%s: %zu", law, length);
}

static int slices_come_first_both_ways(const tp_type *a, const tp_type *b) {
    int order = tp_type_compare(a, b);
    return order && tp_type_kind(a) == TP_SLICE ? -1 : order;
}

static int kinds_go_round(const tp_type *a, const tp_type *b) {
    int lead = ((int)tp_type_kind(a) + 3 * TP_KIND_COUNT - (int)tp_type_kind(b)) % 3;
    return lead ? 2 * lead - 3 : tp_type_compare(a, b);
}

static int directions_are_ignored(const tp_type *a, const tp_type *b) {
    return tp_type_direction(a) && tp_type_direction(b)
               ? tp_type_compare(tp_type_elem(a), tp_type_elem(b))
               : tp_type_compare(a, b);
}

static bool same_object(const tp_type *a, const tp_type *b) {
    return a == b;
}

static uint32_t hash_of_spelling(const tp_type *type) {
    return tp_type_name(type) ? (uint32_t)strlen(tp_type_name(type)) : tp_type_hash(type);
}

static const tp_type *parse_without_names(tp_context *ctx, const char *text, size_t length) {
    return tp_type_underlying(tp_type_parse(ctx, text, length));
}

static tp_status layout_of_whole_words(tp_context *ctx, const tp_type *type, tp_layout *out) {
    tp_status status = tp_type_layout(ctx, type, out);
    out->ptrdata = out->ptrdata ? out->size : 0;
    return status;
}

Test(laws, hold_for_the_library) {
    cr_expect_eq(hunt((tp_type_operations){}, ""), 0);
}

Test(laws, catch_planted_faults) {
    expect_caught((tp_type_operations){.compare = slices_come_first_both_ways}, "antisymmetric");
    expect_caught((tp_type_operations){.compare = kinds_go_round}, "transitive");
    expect_caught((tp_type_operations){.compare = directions_are_ignored}, "zero exactly");
    expect_caught((tp_type_operations){.identical = same_object}, "zero exactly");
    expect_caught((tp_type_operations){.hash = hash_of_spelling}, "equal hashes");
    expect_caught((tp_type_operations){.parse = parse_without_names}, "parsing");
    expect_caught((tp_type_operations){.layout = layout_of_whole_words}, "layouts");
}
