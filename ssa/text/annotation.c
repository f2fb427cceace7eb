#include "ssa/text/annotation.h"

#include <stdlib.h>

#include "ssa/core/names.h"

enum { MAX_LINE_DIGIT_COUNT = 9 };

static const char file_prefix[] = " in ";

/* A line of IR text stands for the line that its annotation gives, or for none. */
static tp_location locate_original(const tp_module *module, tp_pos pos) {
    TP_EACH(range, module->parsed_ranges) {
        if (pos.id - range->first.id > range->length)
            continue;
        const tp_location *where = tp_map_get(&module->annotated_lines, &pos, sizeof pos);
        return where ? *where : (tp_location){};
    }
    return tp_pos_locate(module->ctx, pos);
}

const char *tp_find_annotated_file(const tp_func *fn) {
    const char *file = locate_original(fn->module, fn->pos).file;
    TP_EACH_NODE(value, fn)
        if (!file && !tp_op_is(tp_op_of(fn, value), TP_CONSTANT))
            file = locate_original(fn->module, tp_node_of(fn, value)->pos).file;
    return file;
}

static const char *get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

/* Keeps the comment on its line, and its delimiters unambiguous. */
static void print_escaped(tp_text *out, const char *text, const char *delimiters) {
    for (; *text; text++)
        tp_text_char(out, (unsigned char)*text < ' ' || strchr(delimiters, *text) ? '?' : *text);
}

void tp_print_file_annotation(tp_printer *p) {
    if (!p->file)
        return;
    tp_paint(p, TP_COLOR_COMMENT);
    tp_text_format(p->out, " //%s", file_prefix);
    print_escaped(p->out, get_base_name(p->file), "()");
    tp_paint(p, TP_COLOR_PLAIN);
}

static void print_location(tp_printer *p, tp_location where) {
    tp_text_char(p->out, ' ');
    if (p->name_file) {
        p->name_file(p, where.file);
        tp_text_char(p->out, ':');
    } else if (p->options.positions) {
        print_escaped(p->out, where.file, "");
        tp_text_char(p->out, ':');
    } else if (!p->file || strcmp(where.file, p->file) != 0) {
        const char *name = get_base_name(where.file);
        bool is_ambiguous = p->file && !strcmp(name, get_base_name(p->file));
        if (is_ambiguous && name == where.file)
            tp_text_add(p->out, "./");
        print_escaped(p->out, is_ambiguous ? where.file : name, "()");
        tp_text_char(p->out, ':');
    }
    tp_text_uint(p->out, where.line);
}

void tp_print_annotation(tp_printer *p, const tp_func *fn, tp_value value, tp_pos pos) {
    tp_location where = p->options.positions     ? tp_pos_locate(p->ctx, pos)
                        : p->options.annotations ? locate_original(fn->module, pos)
                                                 : (tp_location){};
    const tp_value_name *first = tp_find_value_name(p->names, value);
    if (!where.file && !first)
        return;
    tp_paint(p, TP_COLOR_COMMENT);
    tp_text_add(p->out, " //");
    if (where.file)
        print_location(p, where);
    for (const tp_value_name *named = first;
         named && named < p->names.at + p->names.count && named->value.id == value.id; named++) {
        tp_text_add(p->out, named == first ? " (" : ", ");
        print_escaped(p->out, named->name, "(), ");
    }
    tp_text_add(p->out, first ? ")" : "");
    tp_paint(p, TP_COLOR_PLAIN);
}

static const char *intern_text(tp_module *module, const char *text, size_t length) {
    return tp_map_entry_for(&module->value_names, &module->arena, text, length)->key;
}

static void record_line(tp_module *module, tp_pos pos, const char *file, uint32_t line) {
    tp_location where = {.file = file, .line = line};
    tp_map_entry_for(&module->annotated_lines, &module->arena, &pos, sizeof pos)->pointer =
        TP_COPY(&module->arena, &where, 1);
}

const char *tp_read_file_annotation(tp_func *fn, const char *comment) {
    if (strncmp(comment, file_prefix, strlen(file_prefix)) != 0)
        return NULL;
    comment += strlen(file_prefix);
    const char *file = intern_text(fn->module, comment, strcspn(comment, "\r\n"));
    record_line(fn->module, fn->pos, file, 1);
    return file;
}

/* location = [ file ":" ] line */
static bool read_location(tp_module *module, tp_pos pos, const char *file, const char *text,
                          const char *end) {
    const char *digits = end;
    while (digits > text && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (digits == end || end - digits > MAX_LINE_DIGIT_COUNT ||
        (digits == text ? !file : digits[-1] != ':'))
        return false;
    record_line(module, pos, digits == text ? file : intern_text(module, text, digits - 1 - text),
                (uint32_t)strtoul(digits, NULL, 10));
    return true;
}

/* names = "(" name { ", " name } ")" */
static bool is_name_list(const char *text) {
    do {
        size_t length = strcspn(++text, "(), \r\n");
        if (!length)
            return false;
        text += length;
    } while (*text == ',' && *++text == ' ');
    return *text == ')' && !strcspn(text + 1, "\r\n");
}

/* annotation = [ " " location ] [ " " names ] */
void tp_read_annotation(tp_func *fn, tp_value value, tp_pos pos, const char *file,
                        const char *comment) {
    const char *end = comment + strcspn(comment, "(\r\n");
    bool has_names = *end == '(';
    if (*comment != ' ' || (has_names && (end[-1] != ' ' || !is_name_list(end))))
        return;
    if (end - has_names > comment &&
        !read_location(fn->module, pos, file, comment + 1, end - has_names))
        return;
    for (const char *name = end + 1; has_names && value.id; name += strlen(", ")) {
        size_t length = strcspn(name, ",)");
        tp_add_value_name(fn, value, intern_text(fn->module, name, length));
        name += length;
        if (*name == ')')
            break;
    }
}
