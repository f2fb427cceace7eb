/* Shrinks a group of types by their structure. */
#include <stdlib.h>
#include <string.h>

#include "fuzzer.h"

/* The most candidates in one step, and the most that may come from all pairs of reductions. */
enum { MAX_CANDIDATES = 8000, MAX_PAIRS = 2000 };

typedef struct candidate {
    tp_type_group group;
    uint64_t complexity;
    size_t text_length;
} candidate;

typedef struct shrinker {
    tp_context *ctx;
    size_t width, count;
    candidate current, *candidates;
} shrinker;

static candidate measure(const shrinker *s, tp_type_group group) {
    candidate made = {.group = group};
    for (size_t i = 0; i < s->width; i++) {
        size_t length = 0;
        tp_type_format(s->ctx, group.types[i], TP_STYLE_EXACT, &length);
        made.complexity += tp_type_get_complexity(group.types[i]);
        made.text_length += length;
    }
    return made;
}

/* Every step goes down in this order, so shrinking ends. */
static int compare_candidates(const void *x, const void *y) {
    const candidate *a = x, *b = y;
    int order = (a->complexity > b->complexity) - (a->complexity < b->complexity);
    order = order ? order : (a->text_length > b->text_length) - (a->text_length < b->text_length);
    for (size_t i = 0; !order && i < TP_CASE_TYPES; i++)
        order = tp_type_compare(a->group.types[i], b->group.types[i]);
    return order;
}

static void offer(shrinker *s, tp_type_group group) {
    candidate made = measure(s, group);
    if (s->count < MAX_CANDIDATES && compare_candidates(&made, &s->current) < 0)
        s->candidates[s->count++] = made;
}

/* Near misses fail only while they stay alike, so two types are also reduced together. */
static void offer_reductions(shrinker *s, tp_type_generator *generator) {
    const tp_type *const *lists[TP_CASE_TYPES];
    size_t counts[TP_CASE_TYPES];
    for (size_t t = 0; t < s->width; t++) {
        lists[t] = tp_type_list_reductions(generator, s->current.group.types[t], &counts[t]);
        for (size_t i = 0; i < counts[t]; i++) {
            tp_type_group group = s->current.group;
            group.types[t] = lists[t][i];
            offer(s, group);
        }
    }
    for (size_t t = 0; t < s->width; t++) {
        for (size_t u = 0; u < t; u++) {
            bool tries_all_pairs = counts[t] * counts[u] <= MAX_PAIRS;
            for (size_t i = 0; i < counts[t]; i++) {
                for (size_t j = tries_all_pairs ? 0 : i;
                     j < counts[u] && (tries_all_pairs || j == i); j++) {
                    tp_type_group group = s->current.group;
                    group.types[t] = lists[t][i], group.types[u] = lists[u][j];
                    offer(s, group);
                }
            }
            tp_type_group innermost = s->current.group;
            tp_type_difference(&innermost.types[t], &innermost.types[u]);
            offer(s, innermost);
        }
    }
}

void tp_shrink_group(tp_context *ctx, tp_type_generator *generator, tp_type_group *group,
                     size_t width, tp_find_failure *find_failure, void *state) {
    shrinker s = {ctx, width, .candidates = calloc(MAX_CANDIDATES, sizeof *s.candidates)};
    tp_type_group *groups = s.candidates ? calloc(MAX_CANDIDATES, sizeof *groups) : NULL;
    for (bool has_progress = groups; has_progress;) {
        s.current = measure(&s, *group);
        s.count = 0;
        offer_reductions(&s, generator);
        qsort(s.candidates, s.count, sizeof *s.candidates, compare_candidates);
        size_t count = 0;
        for (size_t i = 0; i < s.count; i++)
            if (!count || memcmp(&groups[count - 1], &s.candidates[i].group, sizeof *groups) != 0)
                groups[count++] = s.candidates[i].group;
        size_t found = count ? find_failure(state, groups, count) : 0;
        if ((has_progress = found < count))
            *group = groups[found];
    }
    free(groups);
    free(s.candidates);
}
