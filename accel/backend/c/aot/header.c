/* NAME.h: C types for the entry's, its shapes, and typed ways to call it. */
#include "accel/backend/c/aot/aot.h"
#include "ssa/core/eval.h"

static const char tp_aot_interface[] = {
#embed "accel/backend/c/aot/interface.inc" suffix(, )
    0};

static const char tp_aot_types[] = {
#embed "accel/backend/c/aot/types.inc" suffix(, )
    0};

static const char tp_aot_variants[] = {
#embed "accel/backend/c/aot/variants.inc" suffix(, )
    0};

enum { DEEPEST_TYPE = 16 };

typedef struct header {
    tp_aot *a;
    tp_text *out; /* takes each typedef as soon as it is complete */
    tp_map spelled, taken;
} header;

static const char *type_name(header *h, const tp_type *type, int depth);

static void add_member(header *h, tp_text *members, const tp_type *type, const char *name,
                       int depth) {
    if (!tp_size_of(type))
        return;
    tp_text_format(members, "    %s %s", type_name(h, tp_leaf_of(type), depth), name);
    for (; tp_is_array(type); type = tp_elem_of(type))
        tp_text_format(members, "[%lld]", (long long)tp_length_of(type));
    tp_text_add(members, ";\n");
}

/* What is too deep, or is being defined, is left unsaid. */
static const char *pointee_name(header *h, const tp_type *type, int depth) {
    type = type ? tp_canonical_of(tp_leaf_of(type)) : NULL;
    const tp_map_entry *known = tp_map_find(&h->spelled, &type, sizeof type);
    bool is_vague = !type || depth >= DEEPEST_TYPE || !tp_is_storable(type) || !tp_size_of(type);
    return is_vague || (known && !known->pointer) ? "void" : type_name(h, type, depth);
}

static void add_fields(header *h, tp_text *members, const tp_type *type, int depth) {
    tp_map taken = {};
    int64_t end = 0;
    for (uint32_t i = 0; depth < DEEPEST_TYPE && i < tp_arity_of(type); i++) {
        const tp_type *field = tp_member_of(type, i);
        if (!tp_size_of(field))
            continue;
        int64_t gap = tp_offset_of(type, i) - end;
        if (gap >= tp_align_of(field))
            tp_text_format(members, "    char %s[%lld];\n", tp_aot_name(h->a, &taken, NULL, "gap"),
                           (long long)gap);
        add_member(h, members, field,
                   tp_aot_name(h->a, &taken, tp_type_field(type, i).name, "field"), depth);
        end = tp_offset_of(type, i) + tp_size_of(field);
    }
    if (tp_size_of(type) - end >= tp_align_of(type) || !end)
        tp_text_format(
            members, "    uint%d_t %s[%lld];\n", 8 * (int)tp_align_of(type),
            tp_aot_name(h->a, &taken, NULL, "rest"),
            (long long)(tp_size_of(type) ? (tp_size_of(type) - end) / tp_align_of(type) : 1));
}

static const char *define_struct(header *h, const tp_type *type, int depth) {
    TP_TEXT(members, h->out->heap);
    const char *requested = tp_type_string(h->a->ctx, type);
    tp_kind kind = tp_kind_of(type);
    if (kind == TP_STRUCT) {
        add_fields(h, &members, type, depth);
        requested = !requested || strchr(requested, '{') ? "record"
                    : strchr(requested, '.')             ? strchr(requested, '.')
                                                         : requested;
    } else if (kind == TP_SLICE) {
        tp_text_format(&members, "    %s *data;\n    int64_t len, cap;\n",
                       pointee_name(h, tp_elem_of(type), depth));
        requested = tp_arena_format(h->a->arena, "%s slice",
                                    requested && strchr(requested, '.') ? strchr(requested, '.')
                                                                        : requested);
    } else {
        tp_text_add(&members, kind == TP_STRING      ? "    const char *data;\n    int64_t len;\n"
                              : kind == TP_INTERFACE ? "    void *table, *data;\n"
                              : kind == TP_COMPLEX64 ? "    float re, im;\n"
                                                     : "    double re, im;\n");
    }
    const char *name = tp_aot_name(
        h->a, &h->taken, tp_arena_format(h->a->arena, "%s %s", h->a->options.name, requested), "");
    tp_text_format(h->out, "typedef struct %s {\n%s} %s;\n\n", name, members.at, name);
    return name;
}

/* Of a type that is no array. A half is its bits. */
static const char *type_name(header *h, const tp_type *type, int depth) {
    if (tp_is(type, TP_ADDRESS_KINDS))
        return tp_arena_format(
            h->a->arena, "%s *",
            pointee_name(h, tp_kind_of(type) == TP_POINTER ? tp_elem_of(type) : NULL, depth + 1));
    if (tp_is(type, TP_INTEGER_KINDS | TP_HALF_KINDS))
        return tp_arena_format(h->a->arena, "%sint%d_t", tp_is(type, TP_SIGNED_KINDS) ? "" : "u",
                               8 * (int)tp_size_of(type));
    if (tp_is(type, TP_SCALAR_KINDS))
        return tp_kind_of(type) == TP_BOOL ? "bool" : tp_size_of(type) == 4 ? "float" : "double";
    type = tp_canonical_of(type);
    tp_map_entry *entry = tp_map_entry_for(&h->spelled, h->a->arena, &type, sizeof type);
    if (!entry->pointer)
        entry->pointer = (void *)define_struct(h, type, depth + 1);
    return entry->pointer;
}

static void add_shapes(header *h, const tp_aot_list *list) {
    const char *role = *list->role == 'a' ? "ARG" : "RESULT";
    tp_aot_add(h->a, h->out, "#define `_%s_COUNT %zu\n", role, list->count);
    for (size_t i = 0; i < list->count; i++) {
        int64_t dims[TP_MAX_RANK];
        uint32_t rank = tp_dims_of(list->at[i].type, dims);
        tp_aot_add(h->a, h->out, "#define `_%s%zu_BYTES %lld /* %s */\n", role, i,
                   (long long)tp_size_of(list->at[i].type), list->names[i]);
        for (uint32_t d = 0; d < rank; d++)
            tp_aot_add(h->a, h->out, "#define `_%s%zu_DIM%u %lld\n", role, i, d,
                       (long long)dims[d]);
        if (list->at[i].donated_to)
            tp_aot_add(h->a, h->out, "#define `_%s%zu_DONATED_TO %u\n", role, i,
                       list->at[i].donated_to - 1);
    }
    tp_text_char(h->out, '\n');
}

static void add_string(tp_text *out, const char *text) {
    if (text)
        tp_c_quote(out, text, strlen(text));
    else
        tp_text_add(out, "NULL");
}

/* Each array ends with a zero, since C has no empty ones. */
static void add_table(header *h, const tp_aot_list *list) {
    TP_TEXT(rows, h->out->heap);
    tp_aot_add(h->a, h->out,
               "static inline const @_parameter *@_describe_%ss(void) {\n"
               "    static const int64_t dims[] = {",
               list->role);
    size_t dim_count = 0;
    for (const tp_param *param = list->at; param < list->at + list->count; param++) {
        int64_t dims[TP_MAX_RANK];
        uint32_t rank = tp_dims_of(param->type, dims);
        for (uint32_t d = 0; d < rank; d++)
            tp_text_format(h->out, "%lld, ", (long long)dims[d]);
        tp_text_add(&rows, "        {");
        add_string(&rows, param->name);
        tp_text_add(&rows, ", ");
        add_string(&rows, tp_type_string(h->a->ctx, tp_leaf_of(param->type)));
        tp_text_format(&rows, ", %u, dims + %zu, %lld},\n", rank, dim_count,
                       (long long)tp_size_of(param->type));
        dim_count += rank;
    }
    tp_aot_add(h->a, h->out, "0};\n    static const @_parameter table[] = {\n");
    tp_text_format(
        h->out, "%s        {NULL, NULL, 0, NULL, 0}};\n    (void)dims;\n    return table;\n}\n\n",
        rows.length ? rows.at : "");
}

/* The variants of one function share these types. */
static void add_shared_types(header *h) {
    static const char *const names[] = {"failure", "options", "parameter"};
    tp_aot family = {.options.name = h->a->family_name};
    tp_aot_add(&family, h->out, "#ifndef `_TYPES\n#define `_TYPES\n\n%s\n#endif\n\n", tp_aot_types);
    if (!strcmp(h->a->family_name, h->a->options.name))
        return;
    for (size_t i = 0; i < TP_LENGTH(names); i++)
        tp_aot_add(h->a, h->out, "typedef %s_%s @_%s;\n", h->a->family_name, names[i], names[i]);
    tp_text_char(h->out, '\n');
}

static void add_record(header *h, const tp_aot_list *list) {
    TP_TEXT(members, h->out->heap);
    for (size_t i = 0; i < list->count; i++)
        add_member(h, &members, list->at[i].type, list->names[i], 0);
    tp_aot_add(h->a, h->out, "typedef struct @_%ss {\n%s} @_%ss;\n\n", list->role,
               members.length ? members.at : "    char none;\n", list->role);
}

static void add_accessors(header *h, const tp_aot_list *list, size_t index) {
    const tp_type *type = list->at[index].type;
    const char *leaf = type_name(h, tp_leaf_of(type), 0), *role = list->role;
    tp_aot_add(h->a, h->out, "static inline %s *@_%s%zu_data(@_%ss *all) {\n    return &all->%s",
               leaf, role, index, role, list->names[index]);
    for (uint32_t d = 0; d < tp_rank_of(type); d++)
        tp_text_add(h->out, "[0]");
    tp_aot_add(h->a, h->out, ";\n}\nstatic inline %s *@_%s%zu(@_%ss *all", leaf, role, index, role);
    for (uint32_t d = 0; d < tp_rank_of(type); d++)
        tp_text_format(h->out, ", size_t i%u", d);
    tp_text_format(h->out, ") {\n    return &all->%s", list->names[index]);
    for (uint32_t d = 0; d < tp_rank_of(type); d++)
        tp_text_format(h->out, "[i%u]", d);
    tp_text_add(h->out, ";\n}\n");
}

/* Declares `name` as the addresses of a list's members, in a struct or, without one, as parameters.
 */
static void add_addresses(header *h, const tp_aot_list *list, const char *name,
                          const char *record) {
    tp_text_format(h->out, "    %svoid *const %s[] = {", *list->role == 'a' ? "const " : "", name);
    for (size_t i = 0; i < list->count; i++) {
        const tp_type *type = list->at[i].type;
        if (!tp_size_of(type))
            tp_text_add(h->out, "NULL, ");
        else
            tp_text_format(h->out, "%s%s%s, ", !*record && tp_is_array(type) ? "" : "&", record,
                           list->names[i]);
    }
    tp_text_add(h->out, "NULL};\n");
}

static void add_calls(header *h) {
    const tp_aot_list *args = &h->a->lists[0], *results = &h->a->lists[1];
    tp_aot_add(h->a, h->out,
               "\n/* An array is passed as the address of its first element. */\nstatic inline int "
               "@_call(");
    for (size_t i = 0; i < args->count; i++)
        if (tp_size_of(args->at[i].type))
            tp_text_format(h->out, "%s %s%s, ", type_name(h, tp_leaf_of(args->at[i].type), 0),
                           tp_is_array(args->at[i].type) ? "const *" : "", args->names[i]);
    tp_aot_add(h->a, h->out, "@_results *results, void *workspace) {\n    (void)results;\n");
    add_addresses(h, args, "args", "");
    add_addresses(h, results, "result_list", "results->");
    tp_aot_add(
        h->a, h->out,
        "    return @_run(args, result_list, workspace);\n}\n\n"
        "static inline int @_invoke(const @_args *args, @_results *results, void *workspace,\n"
        "    const @_options *options) {\n    (void)args, (void)results;\n");
    add_addresses(h, args, "in", "args->");
    add_addresses(h, results, "out", "results->");
    tp_aot_add(h->a, h->out, "    return @_run_with(in, out, workspace, options);\n}\n");
}

void tp_aot_write_header(tp_aot *a, tp_text *out) {
    static const char *const own_names[] = {
        "args", "results", "options",        "failure",   "run",           "run with",
        "call", "invoke",  "workspace size", "parameter", "describe args", "describe results"};
    header h = {.a = a, .out = out};
    for (size_t i = 0; i < TP_LENGTH(own_names); i++)
        tp_aot_name(a, &h.taken, tp_arena_format(a->arena, "%s %s", a->options.name, own_names[i]),
                    "");
    int64_t fixed =
        TP_BUFFER_ALIGN + a->global_bytes + a->shared_bytes + a->frame_bytes + a->heap_bytes;
    tp_aot_add(a, out,
               "/* Generated by tupelo %s. Compile @.c, and link it with -lm%s. */\n"
               "#ifndef `_H\n#define `_H\n\n#include <stdbool.h>\n#include <stddef.h>\n#include "
               "<stdint.h>\n\n"
               "#ifdef __cplusplus\nextern \"C\" {\n#endif\n\n"
               "#define `_WORKSPACE_SIZE_FOR(threads) ((size_t)%lld + (size_t)%lld * (threads))\n"
               "#define `_WORKSPACE_SIZE `_WORKSPACE_SIZE_FOR(1)\n\n",
               tp_version(), a->needs_lapack ? " and LAPACK" : "", (long long)fixed,
               (long long)a->scratch_bytes);
    for (const tp_aot_list *list = a->lists; list < a->lists + 2; list++) {
        add_shapes(&h, list);
        add_record(&h, list);
    }
    add_shared_types(&h);
    tp_aot_add(a, out, "%s\n", tp_aot_interface);
    for (const tp_aot_list *list = a->lists; list < a->lists + 2; list++)
        add_table(&h, list);
    for (const tp_aot_list *list = a->lists; list < a->lists + 2; list++)
        for (size_t i = 0; i < list->count; i++)
            if (tp_size_of(list->at[i].type))
                add_accessors(&h, list, i);
    add_calls(&h);
    tp_text_add(out, "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n");
}

void tp_aot_write_family_header(tp_aot *a, size_t variant_count, tp_text *out) {
    tp_aot_add(a, out,
               "/* Generated by tupelo %s: one function at several shapes. Compile each @_N.c. */\n"
               "#ifndef `_H\n#define `_H\n\n",
               tp_version());
    for (size_t i = 0; i < variant_count; i++)
        tp_aot_add(a, out, "#include \"@_%zu.h\"\n", i);
    tp_aot_add(a, out, "\n#define `_VARIANT_COUNT %zu\n#define `_VARIANTS(X)", variant_count);
    for (size_t i = 0; i < variant_count; i++)
        tp_aot_add(a, out, " X(@_%zu, `_%zu)", i, i);
    tp_aot_add(a, out, "\n\n%s\n#endif\n", tp_aot_variants);
}
