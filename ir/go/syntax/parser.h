/* What the scanner and the two halves of the parser share.
 *
 * After a syntax error every token reads as the end of the file, so the parser unwinds by itself.
 * It takes up again at the next top-level declaration. */
#ifndef TP_GO_PARSER_H
#define TP_GO_PARSER_H

#include "ir/go/front.h"

typedef struct go_parser {
    tp_go *go;
    const tp_source *source;
    const char *at, *start, *previous_end;
    go_token token, operator; /* `operator` is that of T_OP_ASSIGN */
    go_name *name;
    bool ends_statement; /* a newline here is a semicolon */
    bool failed, lazy;
    int nesting; /* of brackets; -1 in the header of a statement, where { opens the block */
} go_parser;

void tp_go_scan(go_parser *p);

/* At an opening brace: moves past its closing one. */
void tp_go_skip_braces(go_parser *p);

void tp_go_syntax_error(go_parser *p, const char *at, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void tp_go_unexpected(go_parser *p, const char *wanted);

go_node *tp_go_read_name(go_parser *p);
go_node *tp_go_read_expression(go_parser *p);
go_node *tp_go_read_expressions(go_parser *p);
go_node *tp_go_read_type(go_parser *p);
go_node *tp_go_read_parameters(go_parser *p, go_token close);
go_node *tp_go_read_signature(go_parser *p);
go_node *tp_go_read_elements(go_parser *p);
go_node *tp_go_read_block(go_parser *p);

static inline uint32_t position(const go_parser *p, const char *at) {
    return tp_source_pos(p->source, at).id;
}

static inline bool accept(go_parser *p, go_token token) {
    if (p->token != token)
        return false;
    tp_go_scan(p);
    return true;
}

static inline void expect(go_parser *p, go_token token) {
    if (!accept(p, token))
        tp_go_unexpected(p, tp_go_token_text[token]);
}

/* Moves past the separator after an item of a list, and says whether another item follows. */
static inline bool continues(go_parser *p, go_token separator, go_token close) {
    if (p->token != close && !accept(p, separator))
        tp_go_unexpected(p, separator == T_COMMA ? "a comma or the end of the list"
                                                 : "a semicolon or a newline");
    return p->token != close && p->token != T_END;
}

/* A node that starts at the current token. */
static inline go_node *begin(go_parser *p, go_node_kind kind) {
    go_node *node = tp_arena_take(p->go->nodes, 1, sizeof *node);
    uint32_t here = position(p, p->start);
    *node = (go_node){.kind = (uint8_t)kind, .start = here, .end = here, .at = here};
    return node;
}

/* A node that starts with `x` and goes on at the current token. */
static inline go_node *extend(go_parser *p, go_node_kind kind, go_node *x) {
    go_node *node = begin(p, kind);
    node->start = x->start;
    node->x = x;
    return node;
}

static inline go_node *finish(const go_parser *p, go_node *node) {
    node->end = position(p, p->previous_end);
    return node;
}

static inline const char *text_at(const go_parser *p, uint32_t pos) {
    return p->source->text + (pos - p->source->first_pos);
}

/* Links a chain of nodes at `tail`, and returns the new tail. */
static inline go_node **append(go_node **tail, go_node *chain) {
    for (*tail = chain; *tail;)
        tail = &(*tail)->next;
    return tail;
}

#endif
