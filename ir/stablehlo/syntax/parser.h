/* The parser reads characters directly: MLIR's tokens depend on where they stand. */
#ifndef TP_HLO_PARSER_H
#define TP_HLO_PARSER_H

#include "ir/stablehlo/syntax/tree.h"

/* A name in scope, and what it hid. */
typedef struct tp_hlo_binding {
    tp_map_entry *entry;
    uint64_t hidden;
} tp_hlo_binding;

typedef struct tp_hlo_parser {
    tp_hlo_exit exit;
    tp_stablehlo *program;
    tp_arena *arena;
    const char *at;
    int depth;
    tp_map aliases, names;
    TP_VEC(tp_hlo_binding) bindings;
    tp_hlo_func *func;
    uint32_t scope_start; /* the first value of the region being read */
} tp_hlo_parser;

#define TP_HLO_STOP_AT(p, status, where, ...) \
    tp_hlo_stop(&(p)->exit, status, tp_source_pos((p)->program->source, where), __VA_ARGS__)
#define TP_HLO_INVALID(p, where, ...) TP_HLO_STOP_AT(p, TP_ERR_INPUT, where, __VA_ARGS__)

/* scan.c. Each of these first skips spaces and comments. */
char tp_hlo_peek(tp_hlo_parser *p);

/* A token that ends in a letter must not be the start of a longer word. */
bool tp_hlo_accept(tp_hlo_parser *p, const char *token);
void tp_hlo_expect(tp_hlo_parser *p, const char *token);
[[noreturn]] void tp_hlo_expected(tp_hlo_parser *p, const char *what);

/* For `while (tp_hlo_next_item(p, "]"))`: steps over a comma, or over the closing bracket. */
bool tp_hlo_next_item(tp_hlo_parser *p, const char *close, bool first);

size_t tp_hlo_word_length(const char *at);

/* A word or a quoted string. */
const char *tp_hlo_name(tp_hlo_parser *p);
int64_t tp_hlo_integer(tp_hlo_parser *p);

/* From an opening bracket, or a quote, to just past its partner. */
void tp_hlo_skip_brackets(tp_hlo_parser *p);
void tp_hlo_skip_location(tp_hlo_parser *p);

/* Counts one more level of nesting; the caller takes it off again. */
void tp_hlo_descend(tp_hlo_parser *p);

#define TP_HLO_EACH_ITEM(p, close) \
    for (bool first_ = true; tp_hlo_next_item(p, close, first_); first_ = false)

/* type.c */
tp_hlo_type tp_hlo_parse_type(tp_hlo_parser *p);

/* "(" types ")", or one type. */
tp_hlo_types tp_hlo_parse_type_list(tp_hlo_parser *p);

/* attribute.c. Only where `typed` may a number be followed by its type. */
tp_hlo_attr tp_hlo_parse_attr(tp_hlo_parser *p, bool typed);
void tp_hlo_parse_entries(tp_hlo_parser *p, tp_hlo_attr *dictionary, const char *close);
tp_hlo_attr tp_hlo_parse_conv_layouts(tp_hlo_parser *p);
void tp_hlo_add_attr(tp_hlo_parser *p, tp_hlo_attr *parent, const char *name, tp_hlo_attr item);

/* operation.c */

/* Starts a region's scope, and gives what tp_hlo_parse_body needs to end it. */
typedef struct tp_hlo_scope {
    tp_hlo_region region;
    uint32_t binding_count, outer_start;
} tp_hlo_scope;

tp_hlo_scope tp_hlo_open_scope(tp_hlo_parser *p);
void tp_hlo_close_scope(tp_hlo_parser *p, const tp_hlo_scope *scope);

/* %name ":" type, or in a declaration only the type. */
void tp_hlo_parse_param(tp_hlo_parser *p, tp_hlo_scope *scope);

/* "{" [label] operations "}", which closes the scope. */
tp_hlo_region tp_hlo_parse_body(tp_hlo_parser *p, tp_hlo_scope *scope);

#endif
