/* The checker's types as a Go programmer writes them, for messages and for names of functions. */
#include "ir/go/check/check.h"

typedef struct writer {
    tp_text *out;
    const go_package *home;
    size_t limit;
} writer;

static void write_type(const writer *w, const go_type *type);

static void write_list(const writer *w, const char *open, go_type *const *types, uint32_t count,
                       bool variadic, const char *close) {
    tp_text_add(w->out, open);
    for (uint32_t i = 0; i < count && w->out->length < w->limit; i++) {
        bool dots = variadic && i == count - 1;
        tp_text_format(w->out, "%s%s", i ? ", " : "", dots ? "..." : "");
        write_type(w, dots ? go_elem(types[i]) : types[i]);
    }
    tp_text_add(w->out, close);
}

static void write_signature(const writer *w, const go_type *func) {
    uint32_t results = go_result_count(func);
    write_list(w, "(", func->parts, func->split, func->flags & G_VARIADIC, ")");
    if (results)
        write_list(w, results > 1 ? " (" : " ", func->parts + func->split, results, false,
                   results > 1 ? ")" : "");
}

static void write_members(const writer *w, const go_type *type) {
    bool is_struct = type->kind == TP_STRUCT;
    tp_text_add(w->out, is_struct                    ? "struct{"
                        : type->flags & G_COMPARABLE ? "interface{comparable; "
                                                     : "interface{");
    for (uint32_t i = 0; i < type->count && w->out->length < w->limit; i++) {
        const go_label *label = &type->labels[i];
        tp_text_add(w->out, !i ? "" : !is_struct && i > type->split ? " | " : "; ");
        if (label->name && !label->marked)
            tp_text_format(w->out, "%s%s", label->name->text, is_struct ? " " : "");
        tp_text_add(w->out, !label->name && label->marked ? "~" : "");
        (is_struct || !label->name ? write_type : write_signature)(w, type->parts[i]);
    }
    tp_text_char(w->out, '}');
}

static void write_type(const writer *w, const go_type *type) {
    static const char *const untyped[] = {"nil",  "bool",  "string", "int",
                                          "rune", "float", "complex"};
    tp_text *out = w->out;
    const go_object *object = type->object;
    if (out->length >= w->limit) {
        tp_text_add(out, "...");
    } else if (object) {
        if (type->kind == K_NAMED && object->file && object->file->package != w->home)
            tp_text_format(out, "%s.", object->file->package->name->text);
        tp_text_add(out, object->name->text);
        if (type->count > object->implicit_count)
            write_list(w, "[", type->parts + object->implicit_count,
                       type->count - object->implicit_count, false, "]");
    } else if (go_untyped(type)) {
        tp_text_format(out, "untyped %s", untyped[type->kind - K_NIL]);
    } else if (type->lowered && tp_named_of(type->lowered)) {
        tp_text_format(out, "%s%s", type->kind == TP_UNSAFE_POINTER ? "unsafe." : "",
                       tp_type_name(type->lowered));
    } else if (type->kind == TP_FUNC) {
        tp_text_add(out, "func");
        write_signature(w, type);
    } else if (type->kind == TP_TUPLE) {
        write_list(w, "(", type->parts, type->count, false, ")");
    } else if (type->labels) {
        write_members(w, type);
    } else if (type->count) {
        if (type->kind == TP_MAP)
            write_list(w, "map[", &type->parts[1], 1, false, "]");
        else if (type->kind == TP_ARRAY)
            tp_text_format(out, "[%lld]", (long long)type->length);
        else if (type->kind == TP_CHAN)
            tp_text_add(out, type->split == TP_SEND      ? "chan<- "
                             : type->split == TP_RECEIVE ? "<-chan "
                                                         : "chan ");
        else
            tp_text_add(out, type->kind == TP_SLICE ? "[]" : "*");
        write_type(w, go_elem(type));
    } else {
        tp_text_add(out, "invalid type");
    }
}

void tp_go_write_type(tp_text *out, const go_package *home, const go_type *type) {
    write_type(&(writer){out, home, out->length + 300}, type);
}
