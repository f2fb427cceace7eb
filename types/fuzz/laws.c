/* The laws of types, and the making and shrinking of cases. */
#include <tupelo/abi.h>

#include "types/fuzz/generator.h"

/* SplitMix64. */
static uint64_t next_random(uint64_t *state) {
    uint64_t z = *state += UINT64_C(0x9E3779B97F4A7C15);
    z = (z ^ z >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    z = (z ^ z >> 27) * UINT64_C(0x94D049BB133111EB);
    return z ^ z >> 31;
}

tp_type_case tp_type_case_of_seed(uint64_t seed) {
    tp_type_case made;
    for (size_t t = 0; t < TP_CASE_TYPES; t++) {
        uint64_t how = next_random(&seed);
        bool fresh = !t || how % 8 == 0;
        for (size_t i = 0; i < TP_CASE_CHOICES; i++)
            made.choices[t][i] =
                fresh ? (uint8_t)next_random(&seed) : made.choices[(how >> 3) % t][i];
        /* Most types use only their first few choices. */
        made.choices[t][(how >> 16) % (1 + (how >> 32) % 24)] = (uint8_t)(how >> 56);
    }
    return made;
}

static bool try_change(tp_type_case *trial, tp_type_case changed,
                       bool (*fails)(void *, const tp_type_case *), void *state) {
    bool kept = memcmp(&changed, trial, sizeof changed) < 0 && fails(state, &changed);
    *trial = kept ? changed : *trial;
    return kept;
}

void tp_type_case_shrink(tp_type_case *trial, bool (*fails)(void *, const tp_type_case *),
                         void *state) {
    for (bool progress = true; progress;) {
        progress = false;
        /* Near misses share their choices, so a change is tried on all of them, then on each. */
        for (size_t step = 0; step < (size_t)(TP_CASE_TYPES + 1) * TP_CASE_CHOICES; step++) {
            size_t only = step / TP_CASE_CHOICES, i = step % TP_CASE_CHOICES;
            for (int change = 0; change < 4; change++) {
                tp_type_case changed = *trial;
                for (size_t t = only ? only - 1 : 0; t < (only ? only : TP_CASE_TYPES); t++) {
                    uint8_t *at = &changed.choices[t][i];
                    if (change == 1)
                        memmove(at, at + 1, TP_CASE_CHOICES - i - 1);
                    if (change < 2)
                        memset(change ? at + TP_CASE_CHOICES - i - 1 : at, 0,
                               change ? 1 : TP_CASE_CHOICES - i);
                    else
                        *at = change == 2 ? 0 : *at / 2;
                }
                progress |= try_change(trial, changed, fails, state);
            }
        }
    }
}

typedef struct court {
    tp_context *ctx;
    tp_type_operations on;
} court;

static int sign(int number) {
    return (number > 0) - (number < 0);
}

/* Identity from the specification, with no help from interning. */
static bool same_structure(const tp_type *a, const tp_type *b) {
    if (tp_type_package(a) || tp_type_package(b))
        return a == b;
    bool a_is_error = tp_type_name(a) && tp_arity_of(a),
         b_is_error = tp_type_name(b) && tp_arity_of(b);
    if (a->kind != b->kind || a_is_error != b_is_error || tp_arity_of(a) != tp_arity_of(b) ||
        tp_length_of(a) != tp_length_of(b) || tp_type_direction(a) != tp_type_direction(b) ||
        tp_type_param_count(a) != tp_type_param_count(b) ||
        tp_type_variadic(a) != tp_type_variadic(b))
        return false;
    for (size_t i = 0; i < tp_arity_of(a); i++)
        if (!same_structure(tp_member_of(a, i), tp_member_of(b, i)) ||
            ((a->kind == TP_STRUCT || a->kind == TP_INTERFACE) &&
             tp_labels_of(a)[i] != tp_labels_of(b)[i]))
            return false;
    return (!tp_elem_of(a) || same_structure(a->elem, b->elem)) &&
           (a->kind != TP_MAP || same_structure(tp_key_of(a), tp_key_of(b)));
}

static bool mask_agrees(const court *c, const tp_type *type, int64_t ptrdata) {
    uint8_t mask[64];
    int64_t word = tp_universe_arch(c->ctx->universe)->word_size, end = 0;
    tp_type_pointer_mask(c->ctx, type, mask, sizeof mask);
    for (size_t i = 0; i < 8 * sizeof mask; i++)
        end = mask[i / 8] >> i % 8 & 1 ? (int64_t)(i + 1) * word : end;
    return end == ptrdata || ptrdata > (int64_t)(8 * sizeof mask) * word;
}

static bool layout_holds(const court *c, const tp_type *type) {
    tp_layout whole, part;
    if (!tp_has_storage(type))
        return true;
    if (c->on.layout(c->ctx, type, &whole) != TP_OK || whole.align < 1 ||
        whole.align & (whole.align - 1) || whole.size % whole.align || whole.ptrdata > whole.size ||
        !mask_agrees(c, type, whole.ptrdata))
        return false;
    if (type->kind == TP_ARRAY)
        return c->on.layout(c->ctx, type->elem, &part) == TP_OK && whole.align == part.align &&
               whole.size == part.size * tp_length_of(type);
    int64_t end = 0;
    for (size_t i = 0; type->kind == TP_STRUCT && i < tp_arity_of(type); i++) {
        int64_t offset = tp_offset_of(type, i);
        if (c->on.layout(c->ctx, tp_member_of(type, i), &part) != TP_OK || offset < end ||
            offset - end >= part.align || offset % part.align || part.align > whole.align ||
            (whole.size && offset >= whole.size))
            return false;
        end = offset + part.size;
    }
    return end <= whole.size;
}

static const char *check_one(const court *c, const tp_type *type) {
    size_t length;
    const char *text = tp_type_format(c->ctx, type, TP_STYLE_EXACT, &length);
    if (c->on.parse(c->ctx, text, length) != type)
        return "printing and parsing gives the same type";
    return layout_holds(c, type) ? NULL : "layouts are consistent";
}

static const char *check_pair(const court *c, const tp_type *a, const tp_type *b) {
    int order = sign(c->on.compare(a, b));
    bool same = same_structure(a, b);
    if (order != -sign(c->on.compare(b, a)))
        return "the order is antisymmetric";
    if (c->on.identical(a, b) != same || !order != same)
        return "the order is zero exactly for identical types";
    return same && c->on.hash(a) != c->on.hash(b) ? "identical types have equal hashes" : NULL;
}

const char *tp_type_case_check(tp_type_generator *g, const tp_type_operations *operations,
                               const tp_type_case *trial) {
    TP_GUARD(g->ctx, NULL);
    const tp_type *types[TP_CASE_TYPES];
    for (size_t i = 0; i < TP_CASE_TYPES; i++)
        types[i] = tp_type_generate(g, trial->choices[i], TP_CASE_CHOICES);
    return tp_type_check_laws(g, operations, types);
}

const char *tp_type_check_laws(tp_type_generator *g, const tp_type_operations *operations,
                               const tp_type *const *types) {
    TP_GUARD(g->ctx, NULL);
    tp_type_operations given = operations ? *operations : (tp_type_operations){};
    court c = {g->ctx,
               {given.compare ? given.compare : tp_type_compare,
                given.identical ? given.identical : tp_type_identical,
                given.hash ? given.hash : tp_type_hash, given.parse ? given.parse : tp_type_parse,
                given.layout ? given.layout : tp_type_layout}};
    const char *broken = NULL;
    for (size_t i = 0; i < TP_CASE_TYPES && !broken; i++)
        broken = check_one(&c, types[i]);
    for (size_t i = 0; i < TP_CASE_TYPES && !broken; i++)
        broken = check_pair(&c, types[i], types[(i + 1) % TP_CASE_TYPES]);
    if (broken)
        return broken;
    /* Around a triangle, steps that never go down must all be level; likewise up. */
    int up = 0, down = 0;
    for (size_t i = 0; i < TP_CASE_TYPES; i++) {
        int order = c.on.compare(types[i], types[(i + 1) % TP_CASE_TYPES]);
        up += order < 0, down += order > 0;
    }
    return !up == !down ? NULL : "the order is transitive";
}
