/* Parsing statements, declarations and files. */
#include "ir/go/syntax/parser.h"
#include "ssa/text/mishap.h"
#include "types/base/unicode.h"

static go_node *read_statement(go_parser *p);

static void misplaced(go_parser *p, const go_node *node, const char *message) {
    tp_go_syntax_error(p, text_at(p, node->start), "syntax error: %s", message);
}

static go_node *read_names(go_parser *p) {
    go_node *list = NULL, **tail = &list;
    do
        tail = append(tail, tp_go_read_name(p));
    while (accept(p, T_COMMA));
    return list;
}

static bool is_type_element(const go_node *node) {
    while (node->kind == N_PAREN || node->kind == N_BINARY ||
           (node->kind == N_UNARY && node->op != T_TILDE)) {
        if (node->kind == N_BINARY && (node->y->kind >= N_ARRAY_TYPE ||
                                       (node->y->kind == N_UNARY && is_type_element(node->y))))
            return true;
        node = node->x;
    }
    return node->kind >= N_ARRAY_TYPE || node->kind == N_UNARY;
}

/* At the "[" after a type's name. `[P *C]` is an array's length unless it cannot be one. */
static bool starts_type_parameters(go_parser *p) {
    go_parser ahead = *p;
    tp_go_scan(&ahead);
    go_parser at_name = ahead;
    bool found = false;
    if (accept(&ahead, T_NAME)) {
        if (ahead.token == T_MUL || ahead.token == T_LPAREN) {
            ahead = at_name;
            ahead.nesting++;
            go_node *length = tp_go_read_expression(&ahead);
            found = ahead.token == T_COMMA || is_type_element(length) ||
                    (length->kind == N_CALL && length->list && is_type_element(length->list));
        } else {
            go_token next = ahead.token;
            found = next == T_NAME || next == T_COMMA || next == T_TILDE || next == T_LBRACKET ||
                    next == T_ARROW || next >= T_BREAK;
        }
    }
    if (ahead.failed)
        *p = ahead;
    return found;
}

static go_node *read_spec(go_parser *p, go_token keyword, const go_node *previous) {
    go_node *node = begin(p, N_BAD);
    if (keyword == T_IMPORT) {
        node->kind = N_IMPORT;
        node->op = (uint8_t)p->token;
        if (!accept(p, T_DOT) && p->token == T_NAME)
            node->y = tp_go_read_name(p);
        if (p->token != T_STRING)
            tp_go_unexpected(p, "an import path");
        node->x = tp_go_read_expression(p);
        if (node->x->kind != N_LITERAL)
            misplaced(p, node->x, "an import path must be a string");
    } else if (keyword == T_TYPE) {
        node->kind = N_TYPE_DECL;
        node->y = tp_go_read_name(p);
        if (p->token == T_LBRACKET && starts_type_parameters(p) && accept(p, T_LBRACKET))
            node->list = tp_go_read_parameters(p, T_RBRACKET);
        node->flags = accept(p, T_ASSIGN) ? F_ALIAS : 0;
        node->x = tp_go_read_type(p);
    } else {
        node->kind = keyword == T_CONST ? N_CONST_DECL : N_VAR_DECL;
        node->list = read_names(p);
        node->iota = previous ? previous->iota + 1 : 0;
        bool bare = keyword == T_CONST && (p->token == T_SEMICOLON || p->token == T_RPAREN);
        if (!bare && p->token != T_ASSIGN)
            node->x = tp_go_read_type(p);
        if (accept(p, T_ASSIGN))
            node->y = tp_go_read_expressions(p);
        if (bare && previous)
            node->x = previous->x, node->y = previous->y;
    }
    return finish(p, node);
}

/* keyword ( Spec | "(" { Spec ";" } ")" ), as a chain */
static go_node *read_declaration(go_parser *p) {
    go_token keyword = p->token;
    tp_go_scan(p);
    if (!accept(p, T_LPAREN))
        return read_spec(p, keyword, NULL);
    go_node *list = NULL, **tail = &list, *last = NULL;
    for (bool more = p->token != T_RPAREN; more; more = continues(p, T_SEMICOLON, T_RPAREN))
        tail = append(tail, last = read_spec(p, keyword, last));
    expect(p, T_RPAREN);
    return list;
}

/* SimpleStmt; also a label, and in a for statement a RangeClause */
static go_node *read_simple(go_parser *p, bool in_for) {
    go_node *node = begin(p, N_EXPRESSION);
    if (!in_for || p->token != T_RANGE) {
        node->x = tp_go_read_expressions(p);
        node->op = (uint8_t)p->token;
        node->at = position(p, p->start);
        if (accept(p, T_ASSIGN) || accept(p, T_DEFINE))
            node->kind = N_ASSIGN;
    }
    if (in_for && (!node->x || node->kind == N_ASSIGN) && accept(p, T_RANGE)) {
        node->kind = N_RANGE;
        node->list = node->x;
        node->x = tp_go_read_expression(p);
    } else if (node->kind == N_ASSIGN) {
        node->y = tp_go_read_expressions(p);
    } else if (node->x->next) {
        tp_go_unexpected(p, ":= or = or a comma");
    } else if (accept(p, T_INC) || accept(p, T_DEC)) {
        node->kind = N_UPDATE;
        node->op = node->op == T_INC ? T_ADD : T_SUB;
    } else if (p->token == T_OP_ASSIGN || p->token == T_ARROW) {
        node->kind = p->token == T_ARROW ? N_SEND : N_UPDATE;
        node->op = (uint8_t)p->operator;
        tp_go_scan(p);
        node->y = tp_go_read_expression(p);
    }
    return finish(p, node);
}

static go_node *read_statements(go_parser *p) {
    go_node *list = NULL, **tail = &list;
    while (p->token != T_RBRACE && p->token != T_CASE && p->token != T_DEFAULT &&
           p->token != T_END) {
        tail = append(tail, read_statement(p));
        continues(p, T_SEMICOLON, T_RBRACE);
    }
    return list;
}

go_node *tp_go_read_block(go_parser *p) {
    go_node *node = begin(p, N_BLOCK);
    expect(p, T_LBRACE);
    node->list = read_statements(p);
    expect(p, T_RBRACE);
    return finish(p, node);
}

static go_node *as_expression(go_parser *p, go_node *statement) {
    if (statement && statement->kind != N_EXPRESSION)
        misplaced(p, statement, "cannot use a statement as a value");
    return statement ? statement->x : NULL;
}

/* [ SimpleStmt ";" ] [ SimpleStmt ]: sets the first as `init`, and returns the second. */
static go_node *read_header(go_parser *p, go_node *node) {
    bool in_for = node->kind == N_FOR;
    int outer = p->nesting;
    p->nesting = -1;
    go_node *last = p->token == T_LBRACE || p->token == T_SEMICOLON ? NULL : read_simple(p, in_for);
    if ((!last || last->kind != N_RANGE) && accept(p, T_SEMICOLON)) {
        node->init = last;
        last = p->token == (in_for ? T_SEMICOLON : T_LBRACE) ? NULL : read_simple(p, false);
        if (in_for) {
            expect(p, T_SEMICOLON);
            node->y = p->token == T_LBRACE ? NULL : read_simple(p, false);
            if (node->y && node->y->kind == N_ASSIGN && node->y->op == T_DEFINE)
                misplaced(p, node->y, "cannot declare in the post statement of a for loop");
        }
    }
    p->nesting = outer;
    return last;
}

static void read_if(go_parser *p, go_node *node) {
    node->x = as_expression(p, read_header(p, node));
    if (!node->x)
        tp_go_unexpected(p, "a condition");
    node->body = tp_go_read_block(p);
    if (!accept(p, T_ELSE))
        return;
    if (p->token != T_IF && p->token != T_LBRACE)
        tp_go_unexpected(p, "if or a block");
    node->y = read_statement(p);
}

static void read_cases(go_parser *p, go_node *node) {
    go_node **tail = &node->body;
    expect(p, T_LBRACE);
    while (p->token == T_CASE || p->token == T_DEFAULT) {
        go_node *clause = begin(p, N_CASE);
        if (accept(p, T_DEFAULT))
            clause->flags = F_DEFAULT;
        else if (accept(p, T_CASE))
            clause->list =
                node->kind == N_SELECT ? read_simple(p, false) : tp_go_read_expressions(p);
        expect(p, T_COLON);
        clause->body = read_statements(p);
        tail = append(tail, finish(p, clause));
    }
    expect(p, T_RBRACE);
}

static void read_switch(go_parser *p, go_node *node) {
    go_node *tag = read_header(p, node), *guard = tag ? tag->x : NULL;
    bool binds = tag && tag->kind == N_ASSIGN && tag->op == T_DEFINE && tag->x->kind == N_NAME &&
                 !tag->x->next && !tag->y->next;
    guard = binds ? tag->y : guard;
    if (guard && guard->kind == N_ASSERT && !guard->y && (binds || tag->kind == N_EXPRESSION)) {
        node->kind = N_TYPE_SWITCH;
        node->x = guard->x;
        node->y = binds ? tag->x : NULL;
    } else {
        node->x = as_expression(p, tag);
    }
    read_cases(p, node);
}

static go_node *read_labeled_or_simple(go_parser *p) {
    go_node *node = read_simple(p, false);
    if (node->kind != N_EXPRESSION || node->x->kind != N_NAME || !accept(p, T_COLON))
        return node;
    node->kind = N_LABELED;
    node->y = node->x;
    node->x = p->token == T_RBRACE ? NULL : read_statement(p);
    /* The specs of a grouped declaration follow the first in the enclosing list. */
    if (node->x)
        node->next = node->x->next, node->x->next = NULL;
    return finish(p, node);
}

static go_node *read_statement(go_parser *p) {
    static const uint8_t kinds[T_COUNT] = {[T_SEMICOLON] = N_BLOCK, [T_GO] = N_GO,
                                           [T_DEFER] = N_DEFER,     [T_RETURN] = N_RETURN,
                                           [T_BREAK] = N_BRANCH,    [T_CONTINUE] = N_BRANCH,
                                           [T_GOTO] = N_BRANCH,     [T_FALLTHROUGH] = N_BRANCH,
                                           [T_IF] = N_IF,           [T_FOR] = N_FOR,
                                           [T_SWITCH] = N_SWITCH,   [T_SELECT] = N_SELECT};
    go_check_depth(p->go, position(p, p->start));
    go_token token = p->token;
    if (token == T_SEMICOLON)
        return NULL;
    if (token == T_LBRACE)
        return tp_go_read_block(p);
    if (token == T_VAR || token == T_CONST || token == T_TYPE)
        return read_declaration(p);
    if (!kinds[token])
        return read_labeled_or_simple(p);
    go_node *node = begin(p, kinds[token]);
    tp_go_scan(p);
    switch (node->kind) {
    case N_GO:
    case N_DEFER:
        node->x = tp_go_read_expression(p);
        if (node->x->kind != N_CALL)
            misplaced(p, node->x,
                      "go and defer need a function call, without parentheses around it");
        break;
    case N_RETURN:
        if (p->token != T_SEMICOLON && p->token != T_RBRACE)
            node->list = tp_go_read_expressions(p);
        break;
    case N_BRANCH:
        node->op = (uint8_t)token;
        if (token == T_GOTO || (token != T_FALLTHROUGH && p->token == T_NAME))
            node->y = tp_go_read_name(p);
        break;
    case N_IF: read_if(p, node); break;
    case N_SWITCH: read_switch(p, node); break;
    case N_SELECT: read_cases(p, node); break;
    default: {
        go_node *clause = read_header(p, node);
        if (clause && clause->kind == N_RANGE)
            clause->start = node->start, node = clause;
        else
            node->x = as_expression(p, clause);
        node->body = tp_go_read_block(p);
    }
    }
    return finish(p, node);
}

static go_node *read_function_type(go_parser *p, bool is_method) {
    go_node *type_params =
        !is_method && accept(p, T_LBRACKET) ? tp_go_read_parameters(p, T_RBRACKET) : NULL;
    go_node *type = tp_go_read_signature(p);
    type->type_params = type_params;
    return type;
}

/* "func" [ Receiver ] name [ TypeParameters ] Signature [ Block ] */
static go_node *read_function(go_parser *p) {
    go_node *node = begin(p, N_FUNC_DECL);
    tp_go_scan(p);
    if (accept(p, T_LPAREN)) {
        node->list = tp_go_read_parameters(p, T_RPAREN);
        if (go_count(node->list) != 1)
            misplaced(p, node, "a method must have one receiver");
    }
    node->y = tp_go_read_name(p);
    node->at = position(p, p->start);
    /* Most signatures are never needed, and together they are most of a package's syntax. */
    TP_SCRATCH(unwanted, &p->go->ctx->heap);
    tp_arena *kept = p->go->nodes;
    p->go->nodes = p->lazy ? &unwanted : kept;
    go_node *type = read_function_type(p, node->list);
    p->go->nodes = kept;
    node->x = p->lazy ? NULL : type;
    if (p->token == T_LBRACE && p->lazy) {
        node->flags = F_UNREAD, node->unread = position(p, p->start);
        tp_go_skip_braces(p);
    } else if (p->token == T_LBRACE) {
        node->body = tp_go_read_block(p);
    }
    return finish(p, node);
}

static go_parser start_at(tp_go *go, const tp_source *source, const char *at) {
    go_parser p = {.go = go, .source = source, .at = at};
    tp_go_scan(&p);
    return p;
}

static go_parser resume_at(tp_go *go, const go_file *file, uint32_t pos) {
    const tp_source *source = file->source;
    if (!tp_source_restore(go->ctx, source)) {
        if (go->ctx->out_of_memory)
            tp_heap_fail(&go->ctx->heap);
        tp_error(go->ctx, TP_ERR_SYSTEM, TP_NO_POS, "%s changed while it was being read",
                 source->name);
        tp_go_give_up(go);
    }
    return start_at(go, source, source->text + (pos - source->first_pos));
}

static bool is_text(tp_go *go, const tp_source *source) {
    const char *end = source->text + source->length;
    for (const char *at = source->text; at < end;) {
        int32_t c = (unsigned char)*at;
        size_t length = c > 0 && c < 0x80 ? 1 : tp_utf8_decode(at, end, &c);
        if (!length || !c || c == 0xFEFF) {
            const char *fault = !length ? "invalid UTF-8 encoding"
                                : c     ? "invalid byte-order mark"
                                        : "invalid NUL character",
                       *mishap = tp_mishap_at(at);
            tp_error(go->ctx, TP_ERR_INPUT, tp_source_pos(source, at), "%s",
                     mishap ? mishap : fault);
            return false;
        }
        at += length;
    }
    return true;
}

/* The next line that starts a declaration, or NULL. */
static const char *next_declaration(const char *at) {
    while ((at = strchr(at, '\n'))) {
        at++;
        if (!strncmp(at, "func ", 5) || !strncmp(at, "type ", 5) || !strncmp(at, "var ", 4) ||
            !strncmp(at, "const ", 6))
            break;
    }
    return at;
}

bool tp_go_parse_file(tp_go *go, go_file *file, bool lazy) {
    if (!lazy && !is_text(go, file->source))
        return false;
    go_parser p = start_at(go, file->source, file->source->text);
    expect(&p, T_PACKAGE);
    file->package_name = tp_go_read_name(&p);
    continues(&p, T_SEMICOLON, T_END);
    if (p.failed)
        return false;
    go_node **tail = &file->declarations;
    bool valid = true, past_imports = false;
    while (p.token != T_END) {
        p.lazy = lazy;
        past_imports |= p.token != T_IMPORT;
        if (p.token == T_FUNC)
            tail = append(tail, read_function(&p));
        else if (!past_imports || p.token == T_VAR || p.token == T_CONST || p.token == T_TYPE)
            tail = append(tail, read_declaration(&p));
        else
            tp_go_unexpected(&p, "func, type, var or const");
        continues(&p, T_SEMICOLON, T_END);
        for (const char *next; p.failed;) {
            valid = false;
            if (!(next = next_declaration(p.start)))
                break;
            p = start_at(go, file->source, next);
        }
    }
    return valid;
}

go_node *tp_go_parse_unread(tp_go *go, const go_file *file, const go_node *node, bool *ok) {
    go_parser p = resume_at(go, file, node->unread);
    go_node *read = node->kind == N_COMPOSITE ? tp_go_read_elements(&p) : tp_go_read_block(&p);
    *ok = !p.failed;
    return read;
}

go_node *tp_go_parse_signature(tp_go *go, const go_file *file, const go_node *function) {
    go_parser p = resume_at(go, file, function->at);
    return read_function_type(&p, function->list);
}

go_node *tp_go_parse_expression(tp_go *go, const tp_source *source) {
    if (!is_text(go, source))
        return NULL;
    go_parser p = start_at(go, source, source->text);
    go_node *node = tp_go_read_expression(&p);
    accept(&p, T_SEMICOLON);
    if (p.token != T_END)
        tp_go_unexpected(&p, "the end of the type");
    return p.failed ? NULL : node;
}
