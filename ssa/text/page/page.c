/* The web page. This file only gathers text as JSON; the scripts beside it lay it out, and put
 * every piece of it into the document as text, never as markup. */
#include "ssa/text/print.h"
#include "types/base/unicode.h"

static const char tp_page_style[] = {
#embed "ssa/text/page/style.css" suffix(, )
    0};
static const char tp_page_script[] = {
#embed "ssa/text/page/model.js" suffix(, )
#embed "ssa/text/page/graph.js" suffix(, )
#embed "ssa/text/page/view.js" suffix(, )
    0};

enum { CONTEXT_LINES = 4, LONGEST_LINE = 400 };

/* A source that values came from, and which of its lines. */
typedef struct shown_source {
    const char *name;
    const tp_source *source; /* NULL if the context has not read it */
    TP_VEC(bool) lines;
} shown_source;

struct tp_page {
    const tp_module *module;
    tp_arena arena;
    const char *title;
    tp_text texts, columns; /* the items of two JSON arrays */
    tp_map text_numbers;    /* a function that a stage leaves alone is kept once */
    tp_map source_indexes;  /* by name; each is 1 + an index into `sources` */
    TP_VEC(shown_source) sources;
};

/* Nothing in it can end the script element that holds it. */
static void add_string(tp_text *out, const char *text, size_t length) {
    tp_text_char(out, '"');
    for (const char *end = text + length; text < end;) {
        int32_t c;
        size_t size = tp_utf8_decode(text, end, &c);
        if (size && c == '\n')
            tp_text_add(out, "\\n");
        else if (!size || c < ' ' || c == '"' || c == '\\' || c == '<')
            tp_text_format(out, "\\u%04x", size ? c : 0xfffd);
        else
            tp_text_bytes(out, text, size);
        text += size ? size : 1;
    }
    tp_text_char(out, '"');
}

static void start_item(tp_text *list, const char *opening, const char *name) {
    tp_text_format(list, "%s%s", list->length ? ",\n" : "", opening);
    add_string(list, name, strlen(name));
}

tp_page *tp_page_new(const tp_module *module, const char *title) {
    if (!module)
        return NULL;
    tp_heap *heap = &module->ctx->heap;
    TP_GUARD(module->ctx, NULL);
    tp_page *page = tp_heap_alloc(heap, 1, sizeof *page);
    *page =
        (tp_page){.module = module, .arena.heap = heap, .texts.heap = heap, .columns.heap = heap};
    page->title = tp_arena_string(&page->arena, title, strlen(title));
    tp_text_add(&page->texts, "");
    tp_text_add(&page->columns, "");
    return page;
}

static uint32_t get_source_index(tp_page *page, const char *file) {
    tp_map_entry *entry = tp_map_entry_for(&page->source_indexes, &page->arena, file, strlen(file));
    if (!entry->number) {
        TP_PUSH(&page->arena, &page->sources, {.name = entry->key});
        entry->number = page->sources.count;
    }
    return (uint32_t)entry->number - 1;
}

static void note_position(tp_page *page, tp_pos pos) {
    tp_context *ctx = page->module->ctx;
    const tp_source *source = tp_source_of(ctx, pos);
    if (!source)
        return;
    uint32_t index = get_source_index(page, source->name);
    shown_source *shown = &page->sources.at[index];
    shown->source = source;
    size_t line = tp_pos_locate(ctx, pos).line;
    TP_EXTEND(&page->arena, &shown->lines, line + CONTEXT_LINES + 1);
    for (size_t near = line > CONTEXT_LINES ? line - CONTEXT_LINES : 1;
         near <= line + CONTEXT_LINES; near++)
        shown->lines.at[near] = true;
}

typedef struct page_printer {
    tp_printer printer;
    tp_page *page;
} page_printer;

static void print_source_index(tp_printer *p, const char *file) {
    tp_text_uint(p->out, get_source_index(((page_printer *)p)->page, file));
}

/* Appends [name, text, the number of values, [[op, function]...]]. */
static void add_function(tp_page *page, const tp_func *fn, const tp_text *text) {
    TP_SCRATCH(scratch, page->arena.heap);
    TP_TEXT(references, page->arena.heap);
    tp_map listed = {};
    size_t value_count = 0;
    tp_text_add(&references, "");
    note_position(page, fn->pos);
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        const tp_func *callee = tp_callee_of(node);
        value_count++;
        note_position(page, node->pos);
        uint32_t key[] = {node->op, callee ? callee->index : 0};
        if (!callee || tp_map_entry_for(&listed, &scratch, key, sizeof key)->number++)
            continue;
        start_item(&references, "[", tp_ops[node->op].text);
        tp_text_char(&references, ',');
        add_string(&references, callee->name, strlen(callee->name));
        tp_text_char(&references, ']');
    }
    TP_EACH_BLOCK(block, fn)
        note_position(page, tp_block_of(fn, block)->pos);
    start_item(&page->texts, "[", fn->name);
    tp_text_char(&page->texts, ',');
    add_string(&page->texts, text->at, text->length);
    tp_text_format(&page->texts, ",%zu,[%s]]", value_count, references.at);
}

tp_status tp_page_add_stage(tp_page *page, const char *name, double seconds) {
    if (!page)
        return TP_ERR_USAGE;
    tp_context *ctx = page->module->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_TEXT(text, &ctx->heap);
    page_printer p = {{ctx,
                       &text,
                       {.positions = true, .brief = true, .annotations = true},
                       .name_file = print_source_index},
                      page};
    start_item(&page->columns, "{\"name\":", name);
    tp_text_format(&page->columns, ",\"us\":%.1f,\"funcs\":[",
                   seconds > 0 && seconds < 1e9 ? 1e6 * seconds : 0);
    TP_EACH(fn, page->module->funcs) {
        text.length = 0;
        tp_print_func(&p.printer, *fn);
        tp_map_entry *entry =
            tp_map_entry_for(&page->text_numbers, &page->arena, text.at, text.length);
        if (!entry->number) {
            entry->number = page->text_numbers.count;
            add_function(page, *fn, &text);
        }
        tp_text_format(&page->columns, "%s%zu", (*fn)->index ? "," : "", (size_t)entry->number - 1);
    }
    tp_text_add(&page->columns, "]}");
    return p.printer.status;
}

tp_status tp_page_add_text(tp_page *page, const char *name, const char *text) {
    if (!page)
        return TP_ERR_USAGE;
    TP_GUARD(page->module->ctx, TP_ERR_MEMORY);
    start_item(&page->columns, "{\"name\":", name);
    tp_text_add(&page->columns, ",\"text\":");
    add_string(&page->columns, text, strlen(text));
    tp_text_char(&page->columns, '}');
    return TP_OK;
}

/* Appends [text, inputs, sources, weight]. */
static void add_node(tp_page *page, tp_text *list, const tp_page_node *node) {
    start_item(list, "[", node->text);
    tp_text_add(list, ",[");
    for (size_t i = 0; i < node->input_count; i++)
        tp_text_format(list, "%s%zu", i ? "," : "", node->inputs[i]);
    tp_text_add(list, "],[");
    const char *separator = "";
    for (size_t i = 0; i < node->position_count; i++) {
        tp_location where = tp_pos_locate(page->module->ctx, node->positions[i]);
        if (!where.file)
            continue;
        tp_text_format(list, "%s\"%u:%u\"", separator, get_source_index(page, where.file),
                       where.line);
        separator = ",";
    }
    tp_text_format(list, "],%.4f]", node->weight > 1 ? 1 : node->weight > 0 ? node->weight : 0);
}

tp_status tp_page_add_graph(tp_page *page, const char *name, const tp_page_node *nodes,
                            size_t node_count) {
    if (!page)
        return TP_ERR_USAGE;
    tp_context *ctx = page->module->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_TEXT(list, &ctx->heap);
    for (const tp_page_node *node = nodes; node != nodes + node_count; node++) {
        bool is_valid = node->text;
        for (size_t i = 0; i < node->input_count; i++)
            is_valid &= node->inputs[i] < node_count;
        if (!is_valid)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                            "node %td has no text, or an input that is not below %zu", node - nodes,
                            node_count);
        add_node(page, &list, node);
    }
    if (!node_count)
        return TP_OK;
    start_item(&page->columns, "{\"name\":", name);
    tp_text_format(&page->columns, ",\"nodes\":[%s]}", list.at);
    return TP_OK;
}

static void add_source(tp_text *list, const shown_source *shown) {
    const char *at = shown->source ? shown->source->text : "";
    const char *end = shown->source ? at + shown->source->length : at;
    start_item(list, "[", shown->name);
    for (uint32_t line = 1; line < shown->lines.count && at < end; line++) {
        const char *newline = memchr(at, '\n', end - at);
        size_t length = (newline ? newline : end) - at;
        if (shown->lines.at[line]) {
            size_t kept = length - (length && at[length - 1] == '\r');
            tp_text_format(list, ",[%u,", line);
            add_string(list, at, kept < LONGEST_LINE ? kept : LONGEST_LINE);
            tp_text_char(list, ']');
        }
        at += length + 1;
    }
    tp_text_char(list, ']');
}

static char *write_page(const tp_page *page) {
    TP_GUARD(page->module->ctx, NULL);
    TP_TEXT(sources, page->arena.heap);
    TP_TEXT(out, page->arena.heap);
    tp_text_add(&sources, "");
    TP_EACH(shown, page->sources)
        add_source(&sources, shown);
    tp_text_format(&out,
                   "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                   "<title>tupelo</title>\n<style>\n%s</style>\n<body>\n"
                   "<noscript>This page needs JavaScript.</noscript>\n"
                   "<script id=\"data\" type=\"application/json\">\n{\"title\":",
                   tp_page_style);
    add_string(&out, page->title, strlen(page->title));
    tp_text_format(&out,
                   ",\n\"sources\":[%s],\n\"texts\":[%s],\n\"columns\":[%s]}\n</script>\n"
                   "<script>\n%s</script>\n</html>\n",
                   sources.at, page->texts.at, page->columns.at, tp_page_script);
    return tp_text_take(&out);
}

char *tp_page_finish(tp_page *page) {
    if (!page)
        return NULL;
    char *text = write_page(page);
    tp_text_free(&page->texts);
    tp_text_free(&page->columns);
    tp_arena_clear(&page->arena);
    tp_heap_free(page->arena.heap, page);
    return text;
}
