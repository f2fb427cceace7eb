/* The constructors of unnamed types. Each describes its type in a recipe, which is looked up by its
 * hash and made only if it is new. */
#include <stdlib.h>

#include "types/store.h"

#define INLINE static inline __attribute__((always_inline))

/* The parts are `head`, then `tail`; for a map, the element and then the key. */
typedef struct recipe {
    tp_kind kind;
    unsigned flags;
    size_t detail;
    int64_t length;
    const tp_type *const *head, *const *tail;
    size_t head_count, count;
    const tp_label *const *labels;
} recipe;

/* What one pass over the parts finds. */
typedef struct summary {
    uint32_t hash;
    bool canonical;
} summary;

static const tp_fault no_memory = {TP_ERR_MEMORY, ""};
static const tp_fault no_storage = {TP_ERR_INPUT, "a Go type cannot hold an SSA-only type"};
static const tp_fault repeated_field = {TP_ERR_INPUT, "two fields of a struct have the same name"};
static const tp_fault not_variadic = {TP_ERR_INPUT,
                                      "the last parameter of a variadic func must be a slice"};

INLINE bool has_elem(tp_kind kind) {
    return TP_ELEM_KINDS >> kind & 1;
}

INLINE const tp_type *part(const recipe *r, size_t i, bool twin) {
    const tp_type *given =
        r->kind != TP_FUNC || i < r->head_count ? r->head[i] : r->tail[i - r->head_count];
    return twin ? given->canonical : given;
}

INLINE bool matches(const tp_type *type, const recipe *r, uint32_t hash, bool twin) {
    if (type->hash != hash || type->kind != r->kind || type->flags & TP_NAMED)
        return false;
    if (has_elem(r->kind))
        return type->elem == part(r, 0, twin) &&
               (r->kind != TP_MAP || tp_key_of(type) == part(r, 1, twin)) &&
               (r->kind != TP_ARRAY || tp_length_of(type) == r->length) &&
               (r->kind != TP_CHAN || type->detail == r->detail);
    if (type->member_count != r->count || type->detail != r->detail ||
        (type->flags & TP_VARIADIC) != r->flags)
        return false;
    for (size_t i = 0; i < r->count; i++)
        if (type->members[i] != part(r, i, twin) ||
            (r->labels && tp_labels_of(type)[i] != r->labels[i]))
            return false;
    return true;
}

INLINE const tp_type *find(const tp_universe *universe, const recipe *r, uint32_t hash, bool twin) {
    tp_probe probe = tp_probe_start(hash);
    const tp_type *type;
    while ((type = tp_probe_next(universe, &probe)) && !matches(type, r, hash, twin))
        continue;
    return type;
}

INLINE size_t node_size(const recipe *r, bool canonical) {
    size_t words = r->kind == TP_MAP                      ? 1
                   : has_elem(r->kind)                    ? 0
                   : canonical && r->kind == TP_STRUCT    ? 3 * r->count
                   : canonical && r->kind == TP_INTERFACE ? 2 * r->count
                                                          : r->count;
    return r->kind == TP_ARRAY ? sizeof(tp_array_type) : sizeof(tp_type) + words * sizeof(int64_t);
}

/* Makes the type in reserved room; with a NULL `canonical`, its canonical twin. */
INLINE const tp_type *make(tp_universe *universe, const recipe *r, uint32_t hash,
                           const tp_type *canonical, const tp_fault **fault) {
    unsigned depth = 0, part_flags = 0;
    bool ssa_only = false;
    for (size_t i = 0; i < r->count; i++) {
        const tp_type *at = part(r, i, false);
        depth = tp_text_depth(at) > depth ? tp_text_depth(at) : depth;
        part_flags |= at->flags;
        ssa_only |= at->kind == TP_INT128;
    }
    if ((ssa_only || part_flags & TP_NO_STORAGE) && r->kind < TP_TUPLE)
        return *fault = &no_storage, NULL;
    if (depth >= TP_TYPE_MAX_DEPTH)
        return *fault = &tp_too_deep, NULL;

    size_t before = part_flags & TP_UNSIZED ? sizeof(tp_wait) : 0;
    size_t bytes = before + node_size(r, !canonical);
    TP_UNPOISON(universe->arena.cursor, bytes);
    tp_type *type = (tp_type *)(universe->arena.cursor + before);
    const tp_type **after = (const tp_type **)(type + 1);
    *type = (tp_type){.canonical = canonical ? canonical : type,
                      .hash = hash,
                      .kind = (uint8_t)r->kind,
                      .flags = r->flags,
                      .depth = depth + 1,
                      .member_count = has_elem(r->kind) ? 0 : r->count,
                      .detail = r->detail};
    if (has_elem(r->kind)) {
        type->elem = part(r, 0, !canonical);
        if (r->kind == TP_MAP)
            after[0] = part(r, 1, !canonical);
        if (r->kind == TP_ARRAY)
            *(tp_array_type *)type = (tp_array_type){*type, r->length, r->length, type->elem};
    } else {
        type->members = after;
        for (size_t i = 0; i < r->count; i++) {
            after[i] = part(r, i, !canonical);
            if (r->labels && !canonical)
                ((const tp_label **)after)[r->count + i] = r->labels[i];
        }
    }

    tp_layout_start(universe->arch, type);
    if (before)
        *tp_wait_of(type) = (tp_wait){};
    const tp_type *blocker = before ? tp_layout_blocker(type) : NULL;
    if (blocker)
        tp_layout_wait(type, blocker);
    else if ((*fault = tp_layout_finish(universe->arch, type)))
        return NULL;
    universe->arena.cursor += bytes;
    universe->arena.left -= bytes;
    tp_store_add(universe, type);
    return type;
}

static bool has_repeated_name(tp_universe *universe, const recipe *r) {
    uint64_t visit = ++universe->label_visit;
    for (size_t i = 0; i < r->count; i++) {
        tp_label *bare = r->labels[i]->bare;
        if (bare->last_seen == visit && !bare->blank)
            return true;
        bare->last_seen = visit;
    }
    return false;
}

INLINE const tp_type *find_or_make(tp_universe *universe, const recipe *r, summary seen,
                                   const tp_fault **fault) {
    const tp_type *type = find(universe, r, seen.hash, false);
    if (type)
        return type;
    if (r->kind == TP_STRUCT && has_repeated_name(universe, r))
        return *fault = &repeated_field, NULL;
    if (!tp_store_reserve(universe, 2 * (sizeof(tp_wait) + node_size(r, true))))
        return *fault = &no_memory, NULL;
    /* The twin is made first, then the type as it was spelled. */
    for (type = seen.canonical ? NULL : find(universe, r, seen.hash, true);;) {
        bool last = seen.canonical || type;
        type = make(universe, r, seen.hash, type, fault);
        if (last || !type)
            return type;
    }
}

static const tp_type *refuse(tp_context *ctx, const tp_fault *fault) {
    if (fault == &no_memory)
        return tp_out_of_memory(ctx);
    tp_error(ctx, fault->status, TP_NO_POS, "%s", fault->message);
    return NULL;
}

INLINE const tp_type *intern(tp_context *ctx, const recipe *r) {
    static const tp_fault too_wide = {TP_ERR_LIMIT, "a type has more than 1000000 members"};
    if (r->count > TP_TYPE_MAX_MEMBERS)
        return refuse(ctx, &too_wide);
    summary seen = {tp_hash_mix(r->kind << 24 ^ r->flags, (uint64_t)r->length + r->detail), true};
    for (size_t i = 0; i < r->count; i++) {
        const tp_type *at = part(r, i, false);
        if (!at || (r->labels && !r->labels[i]))
            return NULL;
        seen.hash =
            tp_hash_mix(seen.hash, at->hash | (r->labels ? (uint64_t)r->labels[i]->hash << 32 : 0));
        seen.canonical &= at->canonical == at;
    }
    tp_universe *universe = ctx->universe;
    const tp_fault *fault = NULL;
    pthread_mutex_lock(&universe->lock);
    const tp_type *type = find_or_make(universe, r, seen, &fault);
    pthread_mutex_unlock(&universe->lock);
    if (type && type->flags & TP_BROKEN) {
        static const tp_fault broken = {TP_ERR_INPUT, "invalid type"};
        fault = &broken;
    }
    return fault ? refuse(ctx, fault) : type;
}

static const tp_type *misuse(tp_context *ctx, const char *message) {
    return refuse(ctx, &(tp_fault){TP_ERR_USAGE, message});
}

const tp_type *tp_type_basic(tp_context *ctx, tp_kind kind) {
    if ((unsigned)kind < TP_KIND_COUNT && tp_basic(ctx, kind))
        return tp_basic(ctx, kind);
    return misuse(ctx, "no basic type has this kind");
}

const tp_type *tp_type_builtin(tp_context *ctx, tp_builtin which) {
    return (unsigned)which <= TP_ERROR ? ctx->universe->builtins[which]
                                       : misuse(ctx, "no such builtin type");
}

const tp_type *tp_type_pointer(tp_context *ctx, const tp_type *elem) {
    return intern(ctx, &(recipe){TP_POINTER, .head = &elem, .count = 1});
}

const tp_type *tp_type_slice(tp_context *ctx, const tp_type *elem) {
    return intern(ctx, &(recipe){TP_SLICE, .head = &elem, .count = 1});
}

const tp_type *tp_type_array(tp_context *ctx, const tp_type *elem, int64_t length) {
    if (elem && (length < 0 || (ctx->universe->arch->word_size == 4 && length > INT32_MAX)))
        return refuse(ctx, &(tp_fault){TP_ERR_INPUT, "invalid array length"});
    return intern(ctx, &(recipe){TP_ARRAY, .length = length, .head = &elem, .count = 1});
}

const tp_type *tp_type_tensor(tp_context *ctx, const tp_type *leaf, const int64_t *dims,
                              size_t rank) {
    while (rank && leaf)
        leaf = tp_type_array(ctx, leaf, dims[--rank]);
    return leaf;
}

const tp_type *tp_type_map(tp_context *ctx, const tp_type *key, const tp_type *elem) {
    return intern(ctx, &(recipe){TP_MAP, .head = (const tp_type *[]){elem, key}, .count = 2});
}

const tp_type *tp_type_chan(tp_context *ctx, const tp_type *elem, tp_direction direction) {
    if (direction < TP_RECEIVE || direction > TP_SEND_RECEIVE)
        return misuse(ctx, "no such channel direction");
    return intern(ctx, &(recipe){TP_CHAN, .detail = direction, .head = &elem, .count = 1});
}

const tp_type *tp_type_func(tp_context *ctx, const tp_type *const *params, size_t param_count,
                            const tp_type *const *results, size_t result_count, bool variadic) {
    const tp_type *last = variadic && param_count ? params[param_count - 1] : NULL;
    if (variadic && (!param_count || (last && (tp_named_of(last) || last->kind != TP_SLICE))))
        return refuse(ctx, &not_variadic);
    return intern(ctx, &(recipe){TP_FUNC, variadic ? TP_VARIADIC : 0, param_count, .head = params,
                                 .tail = results, .head_count = param_count,
                                 .count = param_count + result_count});
}

static const tp_type *intern_list(tp_context *ctx, tp_kind kind, const tp_label *const *labels,
                                  const tp_type *const *types, size_t count) {
    if (kind == TP_FUNC || has_elem(kind))
        unreachable();
    return intern(ctx, &(recipe){kind, .head = types, .count = count, .labels = labels});
}

const tp_type *tp_type_tuple(tp_context *ctx, const tp_type *first, const tp_type *second) {
    return intern_list(ctx, TP_TUPLE, NULL, (const tp_type *[]){first, second}, 2);
}

const tp_type *tp_type_results(tp_context *ctx, const tp_type *const *members, size_t count) {
    return intern_list(ctx, TP_RESULTS, NULL, members, count);
}

const tp_type *tp_type_struct_of(tp_context *ctx, const tp_label *const *labels,
                                 const tp_type *const *types, size_t count) {
    if (count && !labels)
        return misuse(ctx, "a struct's fields need labels");
    return intern(ctx, &(recipe){TP_STRUCT, .head = types, .count = count, .labels = labels});
}

typedef struct method {
    const tp_label *label;
    const tp_type *type;
} method;

enum { FEW_METHODS = 16 };

static int order_methods(const void *a, const void *b) {
    return tp_method_order(((const method *)a)->label, ((const method *)b)->label);
}

static void sort_methods(method *all, size_t count) {
    if (count > FEW_METHODS) {
        qsort(all, count, sizeof *all, order_methods);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        method moved = all[i];
        size_t j = i;
        for (; j && order_methods(&all[j - 1], &moved) > 0; j--)
            all[j] = all[j - 1];
        all[j] = moved;
    }
}

/* `all`, `names` and `funcs` have room for every method. */
static const tp_type *flatten(tp_context *ctx, const tp_label *const *labels,
                              const tp_type *const *types, size_t count, method *all,
                              const tp_label **names, const tp_type **funcs) {
    size_t total = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        if (labels[i])
            all[total++] = (method){labels[i], types[i]};
    }
    size_t explicit = total;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; !labels[i] && j < types[i]->member_count; j++)
            all[total++] = (method){tp_labels_of(types[i])[j], types[i]->members[j]};
    sort_methods(all, total);
    for (size_t i = 0; i < total; i++) {
        if (kept && names[kept - 1] == all[i].label) {
            if (explicit == total || !tp_same(funcs[kept - 1], all[i].type)) {
                tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "duplicate method %s",
                         all[i].label->name.at);
                return NULL;
            }
            continue;
        }
        names[kept] = all[i].label;
        funcs[kept++] = all[i].type;
    }
    return intern_list(ctx, TP_INTERFACE, names, funcs, kept);
}

const tp_type *tp_type_interface_of(tp_context *ctx, const tp_label *const *labels,
                                    const tp_type *const *types, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        if (!types[i])
            return NULL;
        if (!labels[i] && types[i]->kind != TP_INTERFACE)
            return refuse(ctx,
                          &(tp_fault){TP_ERR_INPUT, "only an interface can be embedded in one"});
        if (labels[i] && (labels[i]->bare != labels[i] || labels[i]->blank ||
                          tp_named_of(types[i]) || types[i]->kind != TP_FUNC))
            return refuse(ctx, &(tp_fault){TP_ERR_INPUT, "a method is a name and an unnamed func"});
        total += labels[i] ? 1 : types[i]->member_count;
    }
    if (total <= FEW_METHODS) {
        method all[FEW_METHODS];
        const tp_label *names[FEW_METHODS];
        const tp_type *funcs[FEW_METHODS];
        return flatten(ctx, labels, types, count, all, names, funcs);
    }
    TP_GUARD(ctx, NULL);
    TP_SCRATCH(scratch, &ctx->heap);
    return flatten(ctx, labels, types, count, TP_NEW(&scratch, method, total),
                   TP_NEW(&scratch, const tp_label *, total),
                   TP_NEW(&scratch, const tp_type *, total));
}

static const tp_label *label_in(tp_context *ctx, tp_field field) {
    const tp_package *package = field.package ? tp_package_get(ctx, field.package, NULL) : NULL;
    if (field.package && !package)
        return NULL;
    return tp_label_get(ctx, package, field.name, field.tag, field.tag_length, field.embedded);
}

const tp_type *tp_type_struct(tp_context *ctx, const tp_field *fields, size_t count) {
    TP_GUARD(ctx, NULL);
    TP_SCRATCH(scratch, &ctx->heap);
    const tp_label **labels = TP_NEW(&scratch, const tp_label *, count);
    const tp_type **types = TP_NEW(&scratch, const tp_type *, count);
    for (size_t i = 0; i < count; i++)
        if (!(types[i] = fields[i].type) || !(labels[i] = label_in(ctx, fields[i])))
            return NULL;
    return tp_type_struct_of(ctx, labels, types, count);
}

const tp_type *tp_type_interface(tp_context *ctx, const tp_method *methods, size_t count,
                                 const tp_type *const *embedded, size_t embedded_count) {
    TP_GUARD(ctx, NULL);
    TP_SCRATCH(scratch, &ctx->heap);
    const tp_label **labels = TP_NEW(&scratch, const tp_label *, count + embedded_count);
    const tp_type **types = TP_NEW(&scratch, const tp_type *, count + embedded_count);
    for (size_t i = 0; i < count; i++) {
        tp_field field = {.name = methods[i].name, .package = methods[i].package};
        if (!(types[i] = methods[i].type) || !(labels[i] = label_in(ctx, field)))
            return NULL;
    }
    for (size_t i = 0; i < embedded_count; i++)
        types[count + i] = embedded[i];
    return tp_type_interface_of(ctx, labels, types, count + embedded_count);
}
