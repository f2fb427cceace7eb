/* The types that are one step simpler than a given one, for shrinking a finding. */
#include "types/fuzz/generator.h"

/* A declared name hides its structure, so it counts as more than any generated literal. */
enum { DECLARED_WEIGHT = 1000 };

typedef TP_VEC(const tp_type *) type_list;

typedef struct reducer {
    tp_context *ctx;
    tp_arena *arena;
} reducer;

static size_t count_parts(const tp_type *type) {
    return tp_named_of(type)      ? 0
           : type->kind == TP_MAP ? 2
           : tp_elem_of(type)     ? 1
                                  : tp_arity_of(type);
}

static const tp_type *get_part(const tp_type *type, size_t index) {
    return !tp_elem_of(type) ? tp_member_of(type, index) : index ? tp_key_of(type) : type->elem;
}

static bool has_labels(const tp_type *type) {
    return type->kind == TP_STRUCT || type->kind == TP_INTERFACE;
}

uint64_t tp_type_get_complexity(const tp_type *type) {
    uint64_t total = tp_type_package(type) ? DECLARED_WEIGHT : 1;
    for (size_t i = 0; i < tp_type_argument_count(type); i++)
        total += tp_type_get_complexity(tp_type_argument(type, i));
    for (size_t i = 0; i < count_parts(type); i++)
        total += tp_type_get_complexity(get_part(type, i)) +
                 (has_labels(type) && tp_labels_of(type)[i]->bare != tp_labels_of(type)[i]);
    return total;
}

/* `type` with another part at `index`, or for a NULL `part` without that member. `label` is the
 * member's new one, if it has one. NULL if the result is invalid. */
static const tp_type *replace_part(const reducer *r, const tp_type *type, size_t index,
                                   const tp_type *part, const tp_label *label) {
    tp_context *ctx = r->ctx;
    const tp_type **parts = TP_NEW(r->arena, const tp_type *, count_parts(type));
    const tp_label **labels = TP_NEW(r->arena, const tp_label *, count_parts(type));
    size_t count = 0;
    for (size_t i = 0; i < count_parts(type); i++) {
        labels[count] = i == index || !has_labels(type) ? label : tp_labels_of(type)[i];
        count += (parts[count] = i == index ? part : get_part(type, i)) != NULL;
    }
    switch (type->kind) {
    case TP_POINTER: return tp_type_pointer(ctx, part);
    case TP_SLICE: return tp_type_slice(ctx, part);
    case TP_ARRAY: return tp_type_array(ctx, part, tp_length_of(type));
    case TP_CHAN: return tp_type_chan(ctx, part, tp_type_direction(type));
    case TP_MAP: return part ? tp_type_map(ctx, parts[1], parts[0]) : NULL;
    case TP_STRUCT: return tp_type_struct_of(ctx, labels, parts, count);
    case TP_INTERFACE: return tp_type_interface_of(ctx, labels, parts, count);
    case TP_TUPLE: return part ? tp_type_tuple(ctx, parts[0], parts[1]) : NULL;
    case TP_RESULTS: return tp_type_results(ctx, parts, count);
    default: {
        size_t old_params = tp_param_count_of(type),
               params = old_params - (!part && index < old_params);
        return tp_type_func(ctx, parts, params, parts + params, count - params,
                            tp_type_variadic(type) && !(index + 1 == old_params && !part));
    }
    }
}

static void add(const reducer *r, type_list *list, const tp_type *type) {
    if (type)
        TP_PUSH(r->arena, list, type);
}

static void add_relabelled(const reducer *r, type_list *list, const tp_type *type, size_t index) {
    static const char *const names[] = {"a", "b"};
    size_t tag_length = tp_labels_of(type)[index]->tag.length > 0;
    add(r, list,
        replace_part(r, type, index, get_part(type, index), tp_labels_of(type)[index]->bare));
    for (size_t i = 0; i < TP_LENGTH(names); i++)
        add(r, list,
            replace_part(r, type, index, get_part(type, index),
                         tp_label_get(r->ctx, NULL, names[i], "a", tag_length, false)));
}

/* Only the outermost declared types are expanded, since they may be recursive. */
static type_list reduce(const reducer *r, const tp_type *type, bool expands_names) {
    static const tp_kind leaves[] = {TP_INT, TP_INT8, TP_BOOL, TP_STRING};
    tp_context *ctx = r->ctx;
    type_list all = {};
    if (expands_names && tp_named_of(type) && tp_underlying_of(type) != type) {
        all = reduce(r, tp_underlying_of(type), false);
        add(r, &all, tp_underlying_of(type));
    }
    for (size_t i = 0; i < TP_LENGTH(leaves); i++)
        add(r, &all, tp_basic(ctx, leaves[i]));
    add(r, &all, tp_type_struct(ctx, NULL, 0));
    add(r, &all, type->canonical);
    for (int64_t length = 0; !tp_named_of(type) && length < tp_length_of(type) && length < 3;
         length++)
        add(r, &all, tp_type_array(ctx, type->elem, length));
    if (type->kind == TP_CHAN && !tp_named_of(type))
        add(r, &all, tp_type_chan(ctx, type->elem, TP_SEND_RECEIVE));
    if (tp_type_variadic(type) && !tp_named_of(type))
        add(r, &all, tp_type_func(ctx, type->members, tp_param_count_of(type), NULL, 0, false));
    for (size_t i = 0; i < count_parts(type); i++) {
        const tp_type *part = get_part(type, i);
        const tp_label *label = has_labels(type) ? tp_labels_of(type)[i] : NULL;
        add(r, &all, part);
        add(r, &all, replace_part(r, type, i, NULL, label));
        if (label)
            add_relabelled(r, &all, type, i);
        /* An embedded field's name is that of its type. */
        label = label && label->embedded ? label->bare : label;
        type_list simpler = reduce(r, part, expands_names);
        TP_EACH(replacement, simpler)
            add(r, &all, replace_part(r, type, i, *replacement, label));
    }
    return all;
}

const tp_type *const *tp_type_list_reductions(tp_type_generator *g, const tp_type *type,
                                              size_t *count) {
    *count = 0;
    TP_GUARD(g->ctx, NULL);
    TP_SCRATCH(scratch, &g->ctx->heap);
    uint32_t reports = g->ctx->reports.count;
    type_list all = reduce(&(reducer){g->ctx, &scratch}, type, true);
    g->ctx->reports.count = reports;
    const tp_type *const *kept = TP_COPY(&g->ctx->arena, all.at, all.count);
    *count = all.count;
    return kept;
}
