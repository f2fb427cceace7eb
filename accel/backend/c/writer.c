/* Lines, names, constants and storage. */
#include "accel/backend/c/writer.h"

enum {
    LARGEST_SPELLED_BLOB = 256,
    LARGEST_LOCAL = 8 << 10,
    MAX_LOCAL_BYTES = 32 << 10, /* in one function; the rest go on the second stack */
};

static __attribute__((format(printf, 2, 0))) void start_line(tp_c_writer *w, const char *format,
                                                             va_list args) {
    for (int i = 0; i < w->indent; i++)
        tp_text_add(&w->out, "    ");
    tp_text_vformat(&w->out, format, args);
}

void tp_c_line(tp_c_writer *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    start_line(w, format, args);
    va_end(args);
    tp_text_char(&w->out, '\n');
}

void tp_c_open(tp_c_writer *w, const char *format, ...) {
    va_list args;
    va_start(args, format);
    start_line(w, format, args);
    va_end(args);
    tp_text_add(&w->out, w->out.length && w->out.at[w->out.length - 1] != ' ' ? " {\n" : "{\n");
    w->indent++;
}

void tp_c_close(tp_c_writer *w) {
    w->indent--;
    tp_c_line(w, "}");
}

bool tp_c_needs_helper(tp_c_writer *w, const char *name) {
    return !tp_map_entry_for(&w->helper_names, w->arena, name, strlen(name))->number++;
}

void tp_c_refuse(tp_c_writer *w, tp_value value, const char *reason) {
    if (w->status == TP_OK)
        w->status = tp_reject_value(w->fn, value, reason);
}

/* Code that may be cached reads it from the call's table. */
const char *tp_c_host_address(tp_c_writer *w, const void *address) {
    if (w->options.instance)
        return TP_C(w, "(void *)%#zxull", (uintptr_t)address);
    tp_map_entry *entry = tp_map_entry_for(&w->table_places, w->arena, &address, sizeof address);
    if (!entry->number) {
        TP_PUSH(w->arena, &w->program->table, address);
        entry->number = w->program->table.count;
    }
    return TP_C(w, "call->table[%u]", (unsigned)entry->number - 1);
}

void tp_c_quote(tp_text *out, const char *bytes, size_t size) {
    tp_text_char(out, '"');
    for (const char *at = bytes; at < bytes + size; at++) {
        if (*at >= ' ' && *at <= '~' && !strchr("\"\\?", *at))
            tp_text_char(out, *at);
        else
            tp_text_format(out, "\\%03o", (unsigned char)*at);
    }
    tp_text_char(out, '"');
}

const char *tp_c_data(tp_c_writer *w, const tp_blob *blob) {
    if (blob->size > LARGEST_SPELLED_BLOB)
        return TP_C(w, "((tp_ptr)%s)", tp_c_host_address(w, blob->bytes));
    tp_map_entry *entry = tp_map_entry_for(&w->table_places, w->arena, &blob, sizeof blob);
    if (!entry->number) {
        entry->number = w->table_places.count;
        tp_text_format(&w->helpers,
                       "static const char tp_data%u[] __attribute__((aligned(%d), unused)) = ",
                       (unsigned)entry->number, blob->size >= 64 ? 64 : 8);
        tp_c_quote(&w->helpers, blob->bytes, blob->size);
        tp_text_add(&w->helpers, ";\n");
    }
    return TP_C(w, "tp_constant_at(tp_data%u)", (unsigned)entry->number);
}

const char *tp_c_func_name(tp_c_writer *w, const tp_func *fn) {
    if (w->fn)
        TP_PUSH(w->arena, &w->funcs[w->fn->index].uses, fn);
    return w->funcs[fn->index].name;
}

/* The constants that are written where they are used. */
static const char *spelled_in_place(tp_c_writer *w, const tp_node *node) {
    switch (node->op) {
    case TP_OP_CONST: return tp_c_literal(w, tp_word_kind(node->type), node->aux.bits);
    case TP_OP_FUNC_ADDR:
        return TP_C(w, "((tp_ptr)%s)",
                    w->funcs[node->aux.func->index].c_entry ?: tp_c_func_name(w, node->aux.func));
    case TP_OP_GLOBAL_ADDR:
        w->uses_globals = true;
        return TP_C(w, "(globals + %lld)", (long long)w->global_offsets[node->aux.global->index]);
    case TP_OP_ZERO:
        return tp_is(node->type, TP_ADDRESS_KINDS) ? "((tp_ptr)0)"
               : tp_c_is_word(node->type)          ? tp_c_literal(w, tp_word_kind(node->type), 0)
                                                   : NULL;
    default: return NULL;
    }
}

const char *tp_c_value(tp_c_writer *w, tp_value value) {
    const char **name = &w->names[value.id];
    if (!*name)
        *name = spelled_in_place(w, tp_node_of(w->fn, value));
    if (!*name)
        *name = TP_C(w, "v%u", value.id);
    return *name;
}

void tp_c_declare_storage(tp_c_writer *w, const char *name, int64_t size) {
    bool is_kernel = w->fn->flags & TP_FUNC_KERNEL;
    size = size ? size : 1;
    if (is_kernel || (size <= LARGEST_LOCAL && w->local_bytes + size <= MAX_LOCAL_BYTES)) {
        w->local_bytes += size;
        tp_c_line(w, "_Alignas(%d) char %s[%lld];", is_kernel ? TP_BUFFER_ALIGN : 8, name,
                  (long long)size);
        return;
    }
    tp_c_line(w, "tp_ptr %s = frame + %lld;", name, (long long)w->frame_bytes);
    if (size > INT64_MAX / 4 - w->frame_bytes)
        tp_heap_fail(&w->ctx->heap);
    w->frame_bytes += (size + TP_BUFFER_ALIGN - 1) & -TP_BUFFER_ALIGN;
}

void tp_c_fail_if(tp_c_writer *w, const char *condition, int64_t kind, const char *x, const char *y,
                  tp_pos pos) {
    w->fails = true;
    tp_c_line(w, "if (TP_UNLIKELY(%s)) { tp_raise(call, %d, %s, %s, %u); goto fail; }", condition,
              (int)kind, x, y, pos.id);
}

void tp_c_define(tp_c_writer *w, const char *type, const char *name, const char *expression) {
    if (w->options.dialect && w->options.dialect->declares_apart)
        tp_c_line(w, "%s %s; %s = %s;", type, name, name, expression);
    else
        tp_c_line(w, "%s %s = %s;", type, name, expression);
}
