/* Turns the records of a binary's types into the library's types.
 *
 * Every named type is declared, and then defined after the types that it holds by value, so that a
 * struct can be checked against the file's offsets as soon as it is built. A type that cannot be
 * read stays undefined and keeps the reason, and the others are unaffected. */
#include <stdlib.h>

#include "ir/go/binary/binary.h"
#include "types/base/unicode.h"

/* Bounds the recursion, far above what programs need. */
enum { MAX_DEPTH = 400 };

typedef struct definition {
    go_type_ref ref;
    bool is_started;
    const char *failure;
} definition;

/* The descriptors that have one name. They do not say which were declared inside functions. */
typedef struct homonyms {
    uint32_t count, with_methods, last_suffix;
} homonyms;

const tp_package *tp_binary_get_package(tp_binary *b, tp_string path, tp_string name) {
    tp_map_entry *entry = tp_map_entry_for(&b->packages, &b->arena, path.at, path.length);
    if (!entry->pointer) {
        const char *copy = tp_arena_string(&b->arena, name.at, name.length);
        bool is_known =
            name.length && tp_identifier_length(copy, copy + name.length) == name.length;
        entry->pointer = (void *)tp_package_new(b->ctx, entry->key, is_known ? copy : NULL);
    }
    return entry->pointer;
}

static const tp_package *find_package(void *state, tp_string path) {
    return tp_binary_get_package(state, path, (tp_string){"", 0});
}

static const tp_type *parse_link_name(tp_binary *b, const char *name) {
    return tp_type_read_link(b->ctx, name, &(tp_link_scope){find_package, .state = b});
}

static definition *find_definition(const tp_binary *b, const tp_type *type) {
    return tp_map_get(&b->definitions, &type, sizeof type);
}

static const tp_type *declare_type(tp_binary *b, go_type_ref ref, const char *name) {
    const tp_type *type = parse_link_name(b, name);
    if (!type || !tp_type_package(type))
        return type;
    homonyms *others = ref & GO_DWARF_REF ? NULL : tp_map_get(&b->homonyms, name, strlen(name));
    /* Only a type at package level can declare methods. */
    bool is_ambiguous = others && others->count > 1 &&
                        (others->with_methods != 1 || !tp_descriptor_has_methods(b, ref));
    for (; type && others && (is_ambiguous || find_definition(b, type)); is_ambiguous = false)
        type = parse_link_name(b, tp_arena_format(&b->arena, "%s·%u", name, ++others->last_suffix));
    if (type && !find_definition(b, type)) {
        definition *made = TP_COPY(&b->arena, &(definition){.ref = ref}, 1);
        tp_map_entry_for(&b->definitions, &b->arena, &type, sizeof type)->pointer = made;
        TP_PUSH(&b->arena, &b->named_types, type);
    }
    return type;
}

static void define_type(tp_binary *b, const tp_type *type);

static const tp_type *get_value_type(tp_binary *b, go_type_ref ref) {
    const tp_type *type = tp_binary_get_type(b, ref);
    const definition *named = type && !tp_has_storage(type) ? find_definition(b, type) : NULL;
    if (named && b->depth < MAX_DEPTH / 2)
        define_type(b, type);
    if (!named || !named->failure)
        return type;
    tp_error(b->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS, "%s", named->failure);
    return NULL;
}

static const tp_label *get_label(tp_binary *b, const go_member_record *member,
                                 const tp_package *owner) {
    tp_string name = member->name;
    /* The compiler's own structs have fields that Go cannot spell. */
    if (!name.length || tp_identifier_length(name.at, name.at + name.length) != name.length)
        name = (tp_string){"_", 1};
    const tp_package *package = member->package.length ? find_package(b, member->package) : owner;
    return tp_label_for(b->ctx, package, name, member->tag, member->is_embedded);
}

static const tp_type *check_layout(tp_binary *b, const tp_type *type,
                                   const go_type_record *record) {
    if (!type || !tp_has_storage(type))
        return type;
    bool matches = tp_size_of(type) == record->size;
    for (size_t i = 0; i < record->members.count; i++)
        matches &= tp_offset_of(type, i) == record->members.at[i].offset;
    if (!matches)
        tp_error(b->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                 "the file's offsets for a struct do not follow Go's layout rules");
    return matches ? type : NULL;
}

static const tp_type *build_with_members(tp_binary *b, tp_arena *arena,
                                         const go_type_record *record, const tp_package *owner) {
    size_t count = record->members.count, params = record->param_count;
    const tp_type **types = TP_NEW(arena, const tp_type *, count);
    const tp_label **labels = TP_NEW(arena, const tp_label *, count);
    for (size_t i = 0; i < count; i++) {
        const go_member_record *member = &record->members.at[i];
        types[i] =
            (record->kind == TP_STRUCT ? get_value_type : tp_binary_get_type)(b, member->type);
        if (!types[i] || (record->kind != TP_FUNC && !(labels[i] = get_label(b, member, owner))))
            return NULL;
    }
    if (record->kind == TP_FUNC)
        return tp_type_func(b->ctx, types, params, types + params, count - params,
                            record->is_variadic);
    if (record->kind == TP_STRUCT)
        return check_layout(b, tp_type_struct_of(b->ctx, labels, types, count), record);
    return tp_type_interface_of(b->ctx, labels, types, count);
}

static const tp_type *build_from_parts(tp_binary *b, tp_arena *arena, const go_type_record *record,
                                       const tp_package *owner) {
    tp_context *ctx = b->ctx;
    switch (record->kind) {
    case TP_POINTER: return tp_type_pointer(ctx, tp_binary_get_type(b, record->elem));
    case TP_SLICE: return tp_type_slice(ctx, tp_binary_get_type(b, record->elem));
    case TP_ARRAY: return tp_type_array(ctx, get_value_type(b, record->elem), record->length);
    case TP_CHAN:
        return tp_type_chan(ctx, tp_binary_get_type(b, record->elem),
                            (tp_direction)record->direction);
    case TP_MAP: {
        const tp_type *key = tp_binary_get_type(b, record->key);
        return tp_type_map(ctx, key, tp_binary_get_type(b, record->elem));
    }
    case TP_INTERFACE:
        if (record->has_unknown_methods)
            return parse_link_name(b, "interface { UnknownMethods() }");
        [[fallthrough]];
    case TP_FUNC:
    case TP_STRUCT: return build_with_members(b, arena, record, owner);
    default: return tp_basic(ctx, record->kind);
    }
}

/* The structure of a type, without its name. */
static const tp_type *build_type(tp_binary *b, go_type_ref ref, const tp_package *owner) {
    TP_SCRATCH(scratch, &b->ctx->heap);
    go_type_record record;
    if (b->depth >= MAX_DEPTH || !(ref & GO_DWARF_REF ? tp_dwarf_describe : tp_descriptor_describe)(
                                     b, &scratch, ref, &record))
        return NULL;
    b->depth++;
    const tp_type *type = build_from_parts(b, &scratch, &record, owner);
    b->depth--;
    size_t reports = b->ctx->reports.count;
    const tp_type *spelled = type && record.link_name ? parse_link_name(b, record.link_name) : NULL;
    b->ctx->reports.count = (uint32_t)reports;
    return spelled && tp_has_storage(spelled) && tp_kind_of(spelled) == tp_kind_of(type) &&
                   tp_size_of(spelled) == tp_size_of(type)
               ? spelled
               : type;
}

static void define_type(tp_binary *b, const tp_type *type) {
    definition *named = find_definition(b, type);
    if (named->is_started)
        return;
    named->is_started = true;
    tp_context *ctx = b->ctx;
    uint32_t reports = ctx->reports.count;
    const tp_type *underlying = build_type(b, named->ref, tp_type_package(type));
    if (!underlying || tp_type_define(ctx, type, underlying) != TP_OK)
        named->failure =
            ctx->reports.count == reports
                ? "its description is corrupt"
                : tp_arena_format(&b->arena, "%.200s", ctx->reports.at[reports].message);
    ctx->reports.count = reports;
}

/* Prefers a descriptor's entry in DWARF, which has its full name. */
static go_type_ref resolve_ref(const tp_binary *b, go_type_ref ref) {
    if (ref & GO_DWARF_REF)
        return b->dwarf ? tp_dwarf_resolve(b, ref) : 0;
    const tp_map_entry *entry = tp_map_find(&b->dwarf_entries, &ref, sizeof ref);
    return entry ? entry->number : ref;
}

static const char *get_name(tp_binary *b, tp_arena *arena, go_type_ref ref) {
    return ref & GO_DWARF_REF ? tp_dwarf_get_name(b, ref) : tp_descriptor_get_name(b, arena, ref);
}

const tp_type *tp_binary_get_type(tp_binary *b, go_type_ref ref) {
    const tp_map_entry *known = tp_map_find(&b->types, &ref, sizeof ref);
    if (known || !(ref = resolve_ref(b, ref)) || (known = tp_map_find(&b->types, &ref, sizeof ref)))
        return known ? known->pointer : NULL;
    TP_SCRATCH(scratch, &b->ctx->heap);
    const char *name = get_name(b, &scratch, ref);
    const tp_type *type = name ? declare_type(b, ref, name) : build_type(b, ref, NULL);
    tp_map_entry_for(&b->types, &b->arena, &ref, sizeof ref)->pointer = (void *)type;
    return type;
}

static void count_homonym(tp_binary *b, const char *name, uint64_t address) {
    tp_map_entry *entry = tp_map_entry_for(&b->homonyms, &b->arena, name, strlen(name));
    homonyms *others = entry->pointer ? entry->pointer : TP_NEW(&b->arena, homonyms, 1);
    entry->pointer = others;
    others->count++;
    others->with_methods += tp_descriptor_has_methods(b, address);
}

static int compare_names(const void *x, const void *y) {
    const tp_type *a = *(const tp_type *const *)x, *b = *(const tp_type *const *)y;
    int order = strcmp(tp_package_path(tp_type_package(a)), tp_package_path(tp_type_package(b)));
    return order ? order : strcmp(tp_type_name(a), tp_type_name(b));
}

/* Shapes, and the instances made of them, exist only inside generic code. */
static void sort_source_types(tp_binary *b) {
    uint32_t kept = 0;
    TP_EACH(type, b->named_types)
        if (!tp_type_package(*type)->is_shape && !strstr(tp_type_name(*type), TP_SHAPE_PACKAGE "."))
            b->named_types.at[kept++] = *type;
    if ((b->named_types.count = kept))
        qsort(b->named_types.at, kept, sizeof *b->named_types.at, compare_names);
}

tp_status tp_binary_load_types(tp_binary *b) {
    TP_TRY(tp_dwarf_open(b));
    TP_SCRATCH(scratch, &b->ctx->heap);
    uint32_t reports = b->ctx->reports.count;
    go_type_refs refs = {};
    if (b->dwarf)
        tp_dwarf_list(b, &scratch, &refs);
    uint32_t dwarf_count = refs.count;
    tp_descriptor_list(b, &scratch, &refs);
    for (uint32_t i = dwarf_count; i < refs.count; i++) {
        bool has_dwarf_entry = resolve_ref(b, refs.at[i]) != refs.at[i];
        const char *name = has_dwarf_entry ? NULL : get_name(b, &scratch, refs.at[i]);
        if (name)
            count_homonym(b, name, refs.at[i]);
    }
    /* DWARF's names are exact, so they are taken first. */
    for (uint32_t i = 0; i < dwarf_count; i++)
        if (get_name(b, &scratch, refs.at[i]))
            tp_binary_get_type(b, refs.at[i]);
    TP_EACH(ref, refs) {
        tp_binary_get_type(b, *ref);
        b->ctx->reports.count = reports;
    }
    for (uint32_t i = 0; i < b->named_types.count; i++)
        define_type(b, b->named_types.at[i]);
    sort_source_types(b);
    return TP_OK;
}

const tp_type *tp_binary_find_type(tp_binary *b, const char *text) {
    TP_GUARD(b->ctx, NULL);
    if (tp_binary_list_types(b, &(const tp_type *const *){}, &(size_t){}) != TP_OK)
        return NULL;
    tp_link_scope scope = {find_package, .state = b};
    const tp_type *type = tp_type_read_link(b->ctx, text, &scope);
    if (!type || !scope.incomplete)
        return type;
    const definition *named = find_definition(b, scope.incomplete);
    const char *name = tp_type_format(b->ctx, scope.incomplete, TP_STYLE_LINK, NULL);
    if (name && named)
        tp_binary_error(b, TP_ERR_UNSUPPORTED, "cannot read type %s: %s", name,
                        named->failure ? named->failure : "a type that it holds is unreadable");
    else if (name)
        tp_binary_error(b, TP_ERR_INPUT, "no type is named %s", name);
    return NULL;
}
