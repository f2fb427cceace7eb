/* The order of a struct's fields that needs the least memory and the least scanning. */
#include <stdlib.h>
#include <string.h>

#include "session.h"

/* A type's parts may be shared very many times, so searches through them are cut short. */
enum { SEARCH_BUDGET = 10000 };

typedef struct sort_key {
    tp_layout layout;
    bool needs_alignment; /* holds a 64-bit integer, where that is aligned only to a 32-bit word */
    size_t index;
} sort_key;

static bool is_misaligned(const tp_type *type, int64_t offset, int *budget) {
    tp_kind kind = tp_type_kind(type);
    if (--*budget < 0)
        return false;
    for (size_t i = 0; kind == TP_STRUCT && i < tp_type_member_count(type); i++)
        if (is_misaligned(tp_type_member(type, i), offset + tp_type_offset(type, i), budget))
            return true;
    if (kind == TP_ARRAY)
        return tp_type_length(type) && is_misaligned(tp_type_elem(type), offset, budget);
    return (kind == TP_INT64 || kind == TP_UINT64) && offset % 8;
}

bool tp_is_field_misaligned(const tp_type *type, size_t index) {
    return is_misaligned(tp_type_member(type, index), tp_type_offset(type, index),
                         &(int){SEARCH_BUDGET});
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Empty fields, so that none is last; then by alignment; then pointers before all else. */
static int compare_keys(const void *x, const void *y) {
    const sort_key *f = x, *g = y;
    const tp_layout *a = &f->layout, *b = &g->layout;
    int order = ORDER(a->size > 0, b->size > 0);
    order = order ? order : ORDER(g->needs_alignment, f->needs_alignment);
    order = order || !f->needs_alignment ? order : ORDER(a->size % 8, b->size % 8);
    order = order ? order : ORDER(b->align, a->align);
    order = order ? order : ORDER(b->ptrdata > 0, a->ptrdata > 0);
    order = order || !a->ptrdata ? order : ORDER(a->size - a->ptrdata, b->size - b->ptrdata);
    return order ? order : ORDER(f->index, g->index);
}

static bool is_host_layout(const tp_type *type) {
    const tp_package *package = tp_type_package(type);
    return package && !strcmp(tp_package_path(package), "structs") &&
           !strcmp(tp_type_name(type), "HostLayout");
}

static const tp_type *sort_fields(tp_session *s, const tp_type *type, size_t *order) {
    size_t count = tp_type_member_count(type);
    sort_key *keys = calloc(count, sizeof *keys);
    tp_field *fields = keys ? calloc(count, sizeof *fields) : NULL;
    for (size_t i = 0; fields && i < count; i++) {
        const tp_type *member = tp_type_member(type, i);
        keys[i].index = i;
        keys[i].needs_alignment =
            s->arch->word_size == 4 && is_misaligned(member, 4, &(int){SEARCH_BUDGET});
        tp_type_layout(s->ctx, member, &keys[i].layout);
    }
    if (fields)
        qsort(keys, count, sizeof *keys, compare_keys);
    for (size_t i = 0; fields && i < count; i++)
        fields[i] = tp_type_field(type, order[i] = keys[i].index);
    const tp_type *sorted = fields ? tp_type_struct(s->ctx, fields, count) : NULL;
    free(keys);
    free(fields);
    return sorted;
}

bool tp_advise_order(tp_session *s, const tp_type *type, size_t *order, tp_layout *better) {
    size_t count = tp_type_kind(type) == TP_STRUCT ? tp_type_member_count(type) : 0;
    for (size_t i = 0; i < count; i++)
        if (is_host_layout(tp_type_member(type, i)))
            return false;
    const tp_type *sorted = count ? sort_fields(s, type, order) : NULL;
    tp_layout old;
    if (!sorted || tp_type_layout(s->ctx, sorted, better) || tp_type_layout(s->ctx, type, &old))
        return false;
    for (size_t i = 0; i < count; i++)
        if (tp_is_field_misaligned(sorted, i) && !tp_is_field_misaligned(type, order[i]))
            return false;
    return better->size < old.size || (better->size == old.size && better->ptrdata < old.ptrdata);
}
