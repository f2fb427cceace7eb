/* Declaring and defining named types. */
#include <stdlib.h>

#include "types/base/unicode.h"
#include "types/store.h"
#include "types/text.h"

static bool same_declaration(const tp_named *a, const tp_named *b) {
    return a->package == b->package && a->argument_count == b->argument_count &&
           !strcmp(a->name.at, b->name.at) &&
           !memcmp(a->arguments, b->arguments, a->argument_count * sizeof *a->arguments);
}

static void *find_named(tp_universe *universe, void *argument) {
    tp_named *wanted = argument;
    tp_probe probe = tp_probe_start(wanted->as.type.hash);
    for (const tp_type *type; (type = tp_probe_next(universe, &probe));)
        if (tp_named_of(type) && same_declaration(tp_named_of(type), wanted))
            return (void *)type;

    tp_arena *arena = &universe->arena;
    wanted->name.at = tp_arena_string(arena, wanted->name.at, wanted->name.length);
    wanted->arguments = TP_COPY(arena, wanted->arguments, wanted->argument_count);
    if (!tp_store_reserve(universe, sizeof(tp_wait) + sizeof *wanted))
        tp_heap_fail(&universe->heap);
    tp_named *named =
        (tp_named *)((tp_wait *)tp_arena_alloc(arena, 1, sizeof(tp_wait) + sizeof *named) + 1);
    *named = *wanted;
    named->underlying = named->as.type.canonical = &named->as.type;
    tp_store_add(universe, &named->as.type);
    return named;
}

static const tp_type *refuse(tp_context *ctx, tp_status status, const char *message) {
    tp_error(ctx, status, TP_NO_POS, "%s", message);
    return NULL;
}

const tp_type *tp_type_declare(tp_context *ctx, const tp_package *package, const char *name,
                               const tp_type *const *arguments, size_t argument_count) {
    TP_GUARD(ctx, NULL);
    if (!package)
        return NULL;
    size_t length = name ? strlen(name) : 0;
    size_t base = !length || package->is_shape ? length : tp_identifier_length(name, name + length);
    if (!base || (base < length && base + tp_scope_suffix_length(name + base) != length))
        return refuse(ctx, TP_ERR_INPUT, "the name of a type must be an identifier");

    TP_SCRATCH(scratch, &ctx->heap);
    TP_TEXT(full, &ctx->heap);
    const tp_type **canonical = TP_NEW(&scratch, const tp_type *, argument_count);
    uint32_t depth = 0;
    tp_text_bytes(&full, name, base);
    for (size_t i = 0; i < argument_count; i++) {
        if (!arguments[i])
            return NULL;
        canonical[i] = arguments[i]->canonical;
        if (tp_text_depth(canonical[i]) >= depth)
            depth = tp_text_depth(canonical[i]) + 1;
        if (depth > TP_TYPE_MAX_DEPTH)
            return refuse(ctx, tp_too_deep.status, tp_too_deep.message);
        if (canonical[i]->flags & (TP_NO_STORAGE | TP_NOT_IN_HEAP) ||
            canonical[i]->kind == TP_INT128)
            return refuse(ctx, TP_ERR_INPUT, "a type argument cannot be SSA-only or not-in-heap");
        tp_text_char(&full, i ? ',' : '[');
        if (tp_type_write(ctx, &full, canonical[i], TP_STYLE_LINK) != TP_OK)
            return NULL;
        if (full.length > TP_TYPE_MAX_TEXT)
            return refuse(ctx, TP_ERR_LIMIT, "the name of an instance is longer than 4 MiB");
    }
    if (argument_count)
        tp_text_char(&full, ']');
    size_t scope_start = full.length;
    tp_text_add(&full, name + base);

    tp_named wanted = {
        .as.type = {.hash = tp_hash_mix(package->hash, tp_hash_bytes(full.at, full.length)),
                    .kind = TP_INVALID,
                    .align = 1,
                    .flags = TP_NAMED | TP_DECLARED | TP_UNDEFINED | TP_UNSIZED},
        .package = package,
        .name = {full.at, full.length},
        .base_length = base,
        .scope_start = scope_start,
        .argument_count = (uint32_t)argument_count,
        .name_depth = depth,
        .arguments = canonical};
    return tp_with_universe(ctx, find_named, &wanted);
}

static const tp_fault *define(tp_universe *universe, tp_named *named, const tp_type *underlying) {
    static const tp_fault undeclared = {TP_ERR_USAGE, "only a declared type can be defined"};
    static const tp_fault undefined = {TP_ERR_INPUT, "its underlying type is not defined"};
    static const tp_fault ssa_only = {TP_ERR_INPUT, "an SSA-only type cannot be named"};
    static const tp_fault conflict = {TP_ERR_INPUT, "already defined as something else"};
    static const tp_fault broken = {TP_ERR_INPUT, "invalid type"};
    unsigned flags = named->as.type.flags;
    if (!(flags & TP_DECLARED))
        return &undeclared;
    if (underlying->flags & TP_UNDEFINED)
        return &undefined;
    if (underlying->flags & TP_NO_STORAGE || underlying->kind == TP_INT128)
        return &ssa_only;
    underlying = tp_underlying_of(underlying);
    if (underlying == universe->builtins[TP_ANY])
        underlying = underlying->canonical;
    if (flags & TP_UNDEFINED)
        return tp_layout_define(universe->arch, named, underlying);
    return !tp_same(named->underlying, underlying) ? &conflict : flags & TP_BROKEN ? &broken : NULL;
}

tp_status tp_type_define(tp_context *ctx, const tp_type *named, const tp_type *underlying) {
    if (!named || !underlying)
        return tp_context_status(ctx) ? tp_context_status(ctx) : TP_ERR_USAGE;
    pthread_mutex_lock(&ctx->universe->lock);
    const tp_fault *fault = define(ctx->universe, (tp_named *)named, underlying);
    const char *name = tp_named_of(named) ? tp_named_of(named)->name.at : "unnamed type";
    pthread_mutex_unlock(&ctx->universe->lock);
    return fault ? tp_error(ctx, fault->status, TP_NO_POS, "%s: %s", name, fault->message) : TP_OK;
}

typedef struct labelled_method {
    const tp_label *label;
    tp_method method;
} labelled_method;

typedef struct method_request {
    tp_named *named;
    const labelled_method *sorted;
    size_t count;
} method_request;

static void *attach_methods(tp_universe *universe, void *argument) {
    const method_request *request = argument;
    if (!request->named->methods) {
        tp_method *methods = TP_NEW(&universe->arena, tp_method, request->count);
        for (size_t i = 0; i < request->count; i++)
            methods[i] = request->sorted[i].method;
        request->named->methods = methods;
        request->named->method_count = (uint32_t)request->count;
    }
    return request->named;
}

static int order_methods(const void *a, const void *b) {
    return tp_method_order(((const labelled_method *)a)->label,
                           ((const labelled_method *)b)->label);
}

tp_status tp_type_set_methods(tp_context *ctx, const tp_type *named, const tp_method *methods,
                              size_t count) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    if (!named || !(named->flags & TP_DECLARED) || count > TP_TYPE_MAX_MEMBERS ||
        tp_is(named, TP_KIND_BIT(TP_INTERFACE) | TP_KIND_BIT(TP_POINTER)))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "this type cannot be given methods");
    TP_SCRATCH(scratch, &ctx->heap);
    labelled_method *sorted = TP_NEW(&scratch, labelled_method, count);
    for (size_t i = 0; i < count; i++) {
        tp_method given = methods[i];
        const tp_label *label =
            tp_label_get(ctx, tp_type_package(named), given.name, NULL, 0, false);
        if (!label || !given.type || given.type->kind != TP_FUNC)
            return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "a method is a name and a func");
        sorted[i] = (labelled_method){
            label, {label->name.at, given.type, label->package->path.at, given.pointer_receiver}};
    }
    qsort(sorted, count, sizeof *sorted, order_methods);
    for (size_t i = 1; i < count; i++)
        if (sorted[i].label == sorted[i - 1].label)
            return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "duplicate method %s",
                            sorted[i].method.name);
    tp_with_universe(ctx, attach_methods, &(method_request){(tp_named *)named, sorted, count});
    return TP_OK;
}

const char *tp_type_name(const tp_type *type) {
    return tp_named_of(type) ? tp_named_of(type)->name.at : NULL;
}

const tp_package *tp_type_package(const tp_type *type) {
    return type->flags & TP_DECLARED ? tp_named_of(type)->package : NULL;
}

const tp_type *tp_type_underlying(const tp_type *type) {
    return tp_underlying_of(type);
}

size_t tp_type_argument_count(const tp_type *type) {
    return tp_named_of(type) ? tp_named_of(type)->argument_count : 0;
}

const tp_type *tp_type_argument(const tp_type *type, size_t index) {
    return index < tp_type_argument_count(type) ? tp_named_of(type)->arguments[index] : NULL;
}
