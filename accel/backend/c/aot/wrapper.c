/* NAME.go: a cgo package with one function, which has the entry's results and then an error. */
#include "accel/backend/c/aot/aot.h"
#include "ssa/core/eval.h"

enum { DEEPEST_TYPE = 16 };

typedef struct wrapper {
    tp_aot *a;
    tp_text types; /* a declaration for each struct */
    tp_map spelled, taken;
} wrapper;

static const char *exported(wrapper *w, tp_map *taken, const char *name, const char *fallback) {
    char *capital =
        tp_arena_format(w->a->arena, "%s", tp_aot_name(w->a, &(tp_map){}, name, fallback));
    *capital &= ~0x20;
    return tp_aot_name(w->a, taken, capital, "");
}

/* Of a type without pointers, or NULL if it is too deep. A half is its bits. */
static const char *plain_name(wrapper *w, const tp_type *type, int depth) {
    tp_context *ctx = w->a->ctx;
    if (depth > DEEPEST_TYPE + TP_MAX_RANK)
        return NULL;
    if (tp_is_array(type)) {
        const char *elem = plain_name(w, tp_elem_of(type), depth + 1);
        return elem ? tp_arena_format(w->a->arena, "[%lld]%s", (long long)tp_length_of(type), elem)
                    : NULL;
    }
    if (tp_is(type, TP_SCALAR_KINDS | TP_COMPLEX_KINDS))
        return tp_type_string(
            ctx, tp_basic(ctx, tp_is(type, TP_HALF_KINDS) ? TP_UINT16 : tp_kind_of(type)));
    tp_map_entry *entry = tp_map_entry_for(&w->spelled, w->a->arena, &type, sizeof type);
    if (entry->pointer || tp_kind_of(type) != TP_STRUCT)
        return entry->pointer;
    TP_TEXT(fields, w->types.heap);
    tp_map field_names = {};
    tp_text_add(&fields, "");
    for (uint32_t i = 0; i < tp_arity_of(type); i++) {
        const char *field = plain_name(w, tp_member_of(type, i), depth + 1);
        if (!field)
            return NULL;
        tp_text_format(&fields, "\t%s %s\n",
                       exported(w, &field_names, tp_type_field(type, i).name, "field"), field);
    }
    const char *text = tp_type_string(ctx, type);
    entry->pointer = (void *)exported(
        w, &w->taken, !text || strchr(text, '{') ? NULL : strchr(text, '.'), "record");
    tp_text_format(&w->types, "\ntype %s struct {\n%s}\n", (char *)entry->pointer, fields.at);
    return entry->pointer;
}

/* NULL for a type whose pointers the wrapper cannot pin or copy. */
static const char *type_name(wrapper *w, const tp_type *type) {
    tp_kind kind = tp_kind_of(type);
    if (kind != TP_SLICE && kind != TP_POINTER)
        return kind == TP_STRING ? "string" : plain_name(w, type, 0);
    const char *elem = plain_name(w, tp_elem_of(type), 0);
    return elem ? tp_arena_format(w->a->arena, "%s%s", kind == TP_SLICE ? "[]" : "*", elem) : NULL;
}

/* An array argument is passed by its address, as it may be large. */
static tp_status add_list(wrapper *w, tp_text *out, const tp_aot_list *list) {
    bool is_arg = *list->role == 'a';
    for (size_t i = 0; i < list->count; i++) {
        const tp_type *type = list->at[i].type;
        const char *name = type_name(w, type);
        if (!name || (!is_arg && tp_kind_of(type) == TP_POINTER))
            return tp_error(w->a->ctx, TP_ERR_UNSUPPORTED, w->a->entry->pos,
                            "a Go wrapper cannot pass %s %zu, of type %s",
                            is_arg ? "argument" : "result", i, tp_type_string(w->a->ctx, type));
        tp_text_format(out, "%s%s %s%s", i ? ", " : "", list->names[i],
                       is_arg && tp_is_array(type) ? "*" : "", name);
    }
    return TP_OK;
}

static void add_addresses(tp_text *out, const tp_aot_list *list) {
    bool is_arg = *list->role == 'a';
    tp_text_format(out, "\t%ss := [...]unsafe.Pointer{", list->role);
    for (size_t i = 0; i < list->count; i++)
        tp_text_format(out, "unsafe.Pointer(%s%s), ",
                       is_arg && tp_is_array(list->at[i].type) ? "" : "&", list->names[i]);
    tp_text_format(out, "nil}\n\tfor _, address := range %ss[:%zu] {\n\t\tpins.Pin(address)\n\t}\n",
                   list->role, list->count);
    for (size_t i = 0; is_arg && i < list->count; i++) {
        tp_kind kind = tp_kind_of(list->at[i].type);
        if (kind == TP_SLICE || kind == TP_STRING || kind == TP_POINTER)
            tp_text_format(out, "\tpins.Pin(%s(%s))\n",
                           kind == TP_SLICE    ? "unsafe.SliceData"
                           : kind == TP_STRING ? "unsafe.StringData"
                                               : "unsafe.Pointer",
                           list->names[i]);
    }
}

static tp_status add_function(wrapper *w, tp_text *out) {
    tp_aot *a = w->a;
    const tp_aot_list *results = &a->lists[1];
    tp_aot_add(a, out,
               "\n// Call is safe to use from many goroutines. Slices and strings that it returns "
               "are copies.\nfunc Call(");
    TP_TRY(add_list(w, out, &a->lists[0]));
    tp_text_add(out, ") (");
    TP_TRY(add_list(w, out, results));
    tp_aot_add(a, out,
               "%serr error) {\n\tworkspace := workspaces.Get().(*[]byte)\n\tdefer "
               "workspaces.Put(workspace)\n"
               "\tvar pins runtime.Pinner\n\tdefer pins.Unpin()\n\tvar message C.@_failure\n"
               "\tpins.Pin(&message)\n\tpins.Pin(&(*workspace)[0])\n",
               results->count ? ", " : "");
    add_addresses(out, &a->lists[0]);
    add_addresses(out, results);
    tp_aot_add(a, out,
               "\tif C.@_run_with(&args[0], &results[0], unsafe.Pointer(&(*workspace)[0]), "
               "&C.@_options{failure: &message}) != 0 {\n"
               "\t\terr = errors.New(C.GoString(&message.message[0]))\n\t}\n");
    for (size_t i = 0; i < results->count; i++) {
        const char *name = results->names[i];
        if (tp_kind_of(results->at[i].type) == TP_SLICE)
            tp_text_format(out, "\t%s = append(%s(nil), %s...)\n", name,
                           type_name(w, results->at[i].type), name);
        else if (tp_kind_of(results->at[i].type) == TP_STRING)
            tp_text_format(out, "\t%s = string(append([]byte(nil), %s...))\n", name, name);
    }
    tp_text_add(out, "\treturn\n}\n");
    return TP_OK;
}

tp_status tp_aot_write_wrapper(tp_aot *a, tp_text *out) {
    wrapper w = {.a = a, .types.heap = out->heap};
    tp_aot_name(a, &w.taken, "Call", "");
    for (const tp_aot_list *list = a->lists; list < a->lists + 2; list++)
        for (size_t i = 0; i < list->count; i++)
            tp_map_entry_for(&w.taken, a->arena, list->names[i], strlen(list->names[i]));
    tp_aot_add(a, out,
               "// Code generated by tupelo %s. DO NOT EDIT.\n\npackage %s\n\n"
               "// #cgo LDFLAGS: %s-lm\n// #include \"@.h\"\nimport \"C\"\n\n"
               "import (\n\t\"errors\"\n\t\"runtime\"\n\t\"sync\"\n\t\"unsafe\"\n)\n\n"
               "var workspaces = sync.Pool{New: func() any {\n\tbytes := make([]byte, "
               "C.@_workspace_size())\n"
               "\treturn &bytes\n}}\n",
               tp_version(), tp_aot_name(a, &(tp_map){}, a->options.name, ""),
               a->needs_lapack ? "-llapack " : "");
    tp_status status = add_function(&w, out);
    tp_text_bytes(out, w.types.at, w.types.length);
    tp_text_free(&w.types);
    return status;
}
