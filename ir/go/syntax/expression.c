/* Parsing expressions and types. */
#include "ir/go/syntax/parser.h"

static const uint8_t precedence[T_COUNT] = {
#define TOKEN(name, text, level) level,
#include "ir/go/syntax/tokens.def"
#undef TOKEN
};

static go_node *read_binary(go_parser *p, int above);
static go_node *read_unary(go_parser *p);

static go_node *unexpected(go_parser *p, const char *wanted) {
    tp_go_unexpected(p, wanted);
    return begin(p, N_BAD);
}

go_node *tp_go_read_name(go_parser *p) {
    go_node *node = begin(p, N_NAME);
    node->name = p->token == T_NAME ? p->name : p->go->blank;
    expect(p, T_NAME);
    return finish(p, node);
}

static go_node *read_literal(go_parser *p) {
    go_node *node = begin(p, N_LITERAL);
    node->op = (uint8_t)p->token;
    node->text =
        p->lazy ? tp_arena_string(p->go->nodes, p->start, (size_t)(p->at - p->start)) : p->start;
    tp_go_scan(p);
    return finish(p, node);
}

static go_node *read_nested(go_parser *p) {
    p->nesting++;
    go_node *node = tp_go_read_expression(p);
    p->nesting--;
    return node;
}

static bool starts_type(go_token token) {
    static const bool starts[T_COUNT] = {
        [T_NAME] = true,      [T_MUL] = true,  [T_ARROW] = true, [T_LPAREN] = true,
        [T_LBRACKET] = true,  [T_FUNC] = true, [T_MAP] = true,   [T_STRUCT] = true,
        [T_INTERFACE] = true, [T_CHAN] = true};
    return starts[token];
}

/* TypeName [ "[" Type { "," Type } "]" ], after its first name */
static go_node *read_type_name(go_parser *p, go_node *node) {
    if (p->token == T_DOT) {
        node = extend(p, N_SELECTOR, node);
        tp_go_scan(p);
        node->y = tp_go_read_name(p);
        finish(p, node);
    }
    if (p->token != T_LBRACKET)
        return node;
    node = extend(p, N_INDEX, node);
    tp_go_scan(p);
    go_node **tail = &node->list;
    do
        tail = append(tail, tp_go_read_type(p));
    while (continues(p, T_COMMA, T_RBRACKET));
    expect(p, T_RBRACKET);
    return finish(p, node);
}

/* After a name, tells `name [N]T` from `name[A]` by what follows the brackets. */
static bool name_has_type(go_parser *p) {
    if (p->token != T_LBRACKET)
        return starts_type(p->token) || p->token == T_ELLIPSIS || p->token == T_TILDE;
    go_parser ahead = *p;
    size_t depth = 0;
    do {
        depth += (size_t)(ahead.token == T_LBRACKET) - (ahead.token == T_RBRACKET);
        tp_go_scan(&ahead);
    } while (depth && ahead.token != T_END);
    if (ahead.failed)
        *p = ahead;
    return starts_type(ahead.token);
}

/* TypeElem = [ "~" ] Type { "|" [ "~" ] Type }, perhaps after its first term */
static go_node *read_union(go_parser *p, go_node *left) {
    while (!left || p->token == T_OR) {
        go_node *both = left ? extend(p, N_BINARY, left) : NULL;
        if (both)
            tp_go_scan(p);
        go_node *term = p->token == T_TILDE ? begin(p, N_UNARY) : tp_go_read_type(p);
        if (term->kind == N_UNARY && !term->x) {
            term->op = T_TILDE;
            tp_go_scan(p);
            term->x = tp_go_read_type(p);
            finish(p, term);
        }
        if (both)
            both->op = T_OR, both->y = term;
        left = both ? finish(p, both) : term;
    }
    return left;
}

static go_node *read_parameter_type(go_parser *p, go_token close) {
    if (close == T_RBRACKET)
        return read_union(p, NULL);
    if (p->token != T_ELLIPSIS)
        return tp_go_read_type(p);
    go_node *node = begin(p, N_ELLIPSIS);
    tp_go_scan(p);
    node->x = tp_go_read_type(p);
    return finish(p, node);
}

/* In `a, b T`, the entries before T were read as types; makes them names. */
static void distribute_types(go_parser *p, go_node *list, bool named) {
    go_node *waiting = list;
    for (go_node *field = list; named && field; field = field->next) {
        for (; field->y && waiting != field->next; waiting = waiting->next) {
            if (waiting == field)
                continue;
            if (waiting->x->kind != N_NAME)
                tp_go_syntax_error(p, text_at(p, waiting->start),
                                   "syntax error: missing parameter name");
            waiting->y = waiting->x;
            waiting->x = field->x;
        }
    }
    if (named && waiting)
        tp_go_syntax_error(p, text_at(p, waiting->start),
                           "syntax error: a parameter needs both a name and a type");
}

/* Parameters and TypeParameters, after the opening bracket */
go_node *tp_go_read_parameters(go_parser *p, go_token close) {
    go_node *list = NULL, **tail = &list;
    bool named = close == T_RBRACKET;
    if (named && p->token == close)
        tp_go_unexpected(p, "a type parameter");
    for (bool more = p->token != close; more; more = continues(p, T_COMMA, close)) {
        go_node *field = begin(p, N_FIELD), *name = p->token == T_NAME ? tp_go_read_name(p) : NULL;
        if (name && !name_has_type(p)) {
            field->x = read_type_name(p, name);
        } else {
            field->y = name;
            field->x = read_parameter_type(p, close);
            named |= name != NULL;
        }
        tail = append(tail, finish(p, field));
    }
    expect(p, close);
    distribute_types(p, list, named);
    return list;
}

/* Signature = Parameters [ Parameters | Type ] */
go_node *tp_go_read_signature(go_parser *p) {
    go_node *node = begin(p, N_FUNC_TYPE);
    expect(p, T_LPAREN);
    node->list = tp_go_read_parameters(p, T_RPAREN);
    if (accept(p, T_LPAREN)) {
        node->y = tp_go_read_parameters(p, T_RPAREN);
    } else if (starts_type(p->token)) {
        node->y = begin(p, N_FIELD);
        node->y->x = tp_go_read_type(p);
        finish(p, node->y);
    }
    return finish(p, node);
}

/* FieldDecl = ( name { "," name } Type | [ "*" ] TypeName ) [ Tag ] */
static go_node *read_fields(go_parser *p) {
    go_node *first = begin(p, N_FIELD), *star = p->token == T_MUL ? begin(p, N_UNARY) : NULL, *type;
    accept(p, T_MUL);
    go_node *name = tp_go_read_name(p);
    if (!star && (p->token == T_COMMA || name_has_type(p))) {
        first->y = name;
        for (go_node *last = first; accept(p, T_COMMA); last->y = tp_go_read_name(p))
            last = last->next = begin(p, N_FIELD);
        type = tp_go_read_type(p);
    } else {
        type = read_type_name(p, name);
        if (star) {
            star->op = T_MUL, star->x = type;
            type = finish(p, star);
        }
    }
    go_node *tag = p->token == T_STRING ? read_literal(p) : NULL;
    GO_EACH(field, first)
        finish(p, field)->x = type, field->tag = tag;
    return first;
}

/* InterfaceElem = name Signature | TypeElem */
static go_node *read_interface_element(go_parser *p) {
    go_node *field = begin(p, N_FIELD), *name = p->token == T_NAME ? tp_go_read_name(p) : NULL;
    if (name && p->token == T_LPAREN) {
        field->y = name;
        field->x = tp_go_read_signature(p);
    } else {
        field->x = read_union(p, name ? read_type_name(p, name) : NULL);
    }
    return finish(p, field);
}

static void read_members(go_parser *p, go_node *node, go_node *(*read)(go_parser *)) {
    go_node **tail = &node->list;
    expect(p, T_LBRACE);
    for (bool more = p->token != T_RBRACE; more; more = continues(p, T_SEMICOLON, T_RBRACE))
        tail = append(tail, read(p));
    expect(p, T_RBRACE);
    /* The type library would refuse it too, but only after each member had been checked. */
    if (go_count(node->list) > TP_TYPE_MAX_MEMBERS) {
        tp_error(p->go->ctx, TP_ERR_LIMIT, (tp_pos){node->start}, "a type has more than %d members",
                 TP_TYPE_MAX_MEMBERS);
        tp_go_give_up(p->go);
    }
}

go_node *tp_go_read_type(go_parser *p) {
    go_check_depth(p->go, position(p, p->start));
    go_token token = p->token;
    if (token == T_NAME)
        return read_type_name(p, tp_go_read_name(p));
    if (!starts_type(token))
        return unexpected(p, "a type");
    go_node *node = begin(p, N_BAD);
    tp_go_scan(p);
    switch (token) {
    case T_FUNC: {
        go_node *signature = tp_go_read_signature(p);
        signature->start = node->start;
        return signature;
    }
    case T_STRUCT:
    case T_INTERFACE:
        node->kind = token == T_STRUCT ? N_STRUCT_TYPE : N_IFACE_TYPE;
        read_members(p, node, token == T_STRUCT ? read_fields : read_interface_element);
        return finish(p, node);
    case T_MUL: node->kind = N_UNARY, node->op = T_MUL; break;
    case T_LPAREN: node->kind = N_PAREN; break;
    case T_ARROW:
        expect(p, T_CHAN);
        node->kind = N_CHAN_TYPE, node->op = TP_RECEIVE;
        break;
    case T_CHAN:
        node->kind = N_CHAN_TYPE, node->op = accept(p, T_ARROW) ? TP_SEND : TP_SEND_RECEIVE;
        break;
    case T_MAP:
        expect(p, T_LBRACKET);
        node->kind = N_MAP_TYPE, node->y = tp_go_read_type(p);
        expect(p, T_RBRACKET);
        break;
    default:
        node->kind = N_ARRAY_TYPE;
        node->y = p->token == T_ELLIPSIS ? begin(p, N_ELLIPSIS) : NULL;
        if (!accept(p, T_ELLIPSIS) && p->token != T_RBRACKET)
            node->y = read_nested(p);
        expect(p, T_RBRACKET);
    }
    node->x = tp_go_read_type(p);
    if (token == T_LPAREN)
        expect(p, T_RPAREN);
    return finish(p, node);
}

static go_node *read_element(go_parser *p) {
    if (p->token != T_LBRACE)
        return tp_go_read_expression(p);
    go_check_depth(p->go, position(p, p->start));
    go_node *node = begin(p, N_COMPOSITE);
    node->list = tp_go_read_elements(p);
    return finish(p, node);
}

/* LiteralValue = "{" { [ Element ":" ] Element "," } "}" */
go_node *tp_go_read_elements(go_parser *p) {
    go_node *list = NULL, **tail = &list;
    expect(p, T_LBRACE);
    p->nesting++;
    for (bool more = p->token != T_RBRACE; more; more = continues(p, T_COMMA, T_RBRACE)) {
        go_node *element = read_element(p);
        if (accept(p, T_COLON)) {
            element = extend(p, N_KEYED, element);
            element->y = read_element(p);
            finish(p, element);
        }
        tail = append(tail, element);
    }
    p->nesting--;
    expect(p, T_RBRACE);
    return list;
}

static go_node *read_operand(go_parser *p) {
    switch (p->token) {
    case T_NAME: return tp_go_read_name(p);
    case T_INT ... T_STRING: return read_literal(p);
    case T_LPAREN: {
        go_node *node = begin(p, N_PAREN);
        tp_go_scan(p);
        node->x = read_nested(p);
        expect(p, T_RPAREN);
        return finish(p, node);
    }
    case T_FUNC: {
        go_node *node = tp_go_read_type(p);
        if (p->token != T_LBRACE)
            return node;
        int outer = p->nesting;
        p->nesting = 0;
        node = extend(p, N_FUNC_LIT, node);
        node->body = tp_go_read_block(p);
        p->nesting = outer;
        return finish(p, node);
    }
    default: return starts_type(p->token) ? tp_go_read_type(p) : unexpected(p, "an expression");
    }
}

/* "[" Expression { "," Type } "]" | "[" [ low ] ":" [ high ] [ ":" max ] "]" */
static void read_index(go_parser *p, go_node *node) {
    go_node *first = p->token == T_COLON ? NULL : read_nested(p);
    if (accept(p, T_COLON)) {
        node->kind = N_SLICE;
        node->y = first;
        if (p->token != T_COLON && p->token != T_RBRACKET)
            node->high = read_nested(p);
        if (p->token == T_COLON && !node->high)
            tp_go_syntax_error(p, p->start, "syntax error: middle index required in 3-index slice");
        if (accept(p, T_COLON))
            node->max = read_nested(p);
    } else {
        for (go_node **tail = append(&node->list, first); continues(p, T_COMMA, T_RBRACKET);)
            tail = append(tail, tp_go_read_type(p));
    }
    expect(p, T_RBRACKET);
}

static void read_arguments(go_parser *p, go_node *call) {
    go_node **tail = &call->list;
    for (bool more = p->token != T_RPAREN; more && !(call->flags & F_SPREAD);
         more = continues(p, T_COMMA, T_RPAREN)) {
        tail = append(tail, read_nested(p));
        if (accept(p, T_ELLIPSIS))
            call->flags |= F_SPREAD;
    }
    expect(p, T_RPAREN);
}

static bool opens_literal(const go_parser *p, go_node *type) {
    switch (type->kind) {
    case N_NAME:
    case N_SELECTOR:
    case N_INDEX: return p->nesting >= 0;
    case N_ARRAY_TYPE:
    case N_MAP_TYPE:
    case N_STRUCT_TYPE: return true;
    default: return false;
    }
}

static go_node *read_primary(go_parser *p) {
    for (go_node *node = read_operand(p);; finish(p, node)) {
        switch (p->token) {
        case T_DOT:
            node = extend(p, N_SELECTOR, node);
            tp_go_scan(p);
            if (!accept(p, T_LPAREN)) {
                node->y = tp_go_read_name(p);
                break;
            }
            node->kind = N_ASSERT;
            node->y = accept(p, T_TYPE) ? NULL : tp_go_read_type(p);
            expect(p, T_RPAREN);
            break;
        case T_LBRACKET:
            node = extend(p, N_INDEX, node);
            tp_go_scan(p);
            read_index(p, node);
            break;
        case T_LPAREN:
            node = extend(p, N_CALL, node);
            tp_go_scan(p);
            read_arguments(p, node);
            break;
        case T_LBRACE:
            if (!opens_literal(p, node))
                return node;
            node = extend(p, N_COMPOSITE, node);
            if (p->lazy) {
                node->flags |= F_UNREAD, node->unread = position(p, p->start);
                tp_go_skip_braces(p);
            } else {
                node->list = tp_go_read_elements(p);
            }
            break;
        default: return node;
        }
    }
}

/* `<-chan T` was read as a receive from `chan T`; the arrow belongs to the type, and pushes each
 * arrow after it one channel further in. */
static go_node *attach_arrow(go_parser *p, go_node *receive) {
    for (go_node *type = receive->x;; type = type->x) {
        if (type->kind != N_CHAN_TYPE || type->op == TP_RECEIVE) {
            tp_go_syntax_error(p, text_at(p, type->start), "syntax error: expected chan after <-");
            break;
        }
        bool pushed = type->op == TP_SEND;
        type->op = TP_RECEIVE;
        if (!pushed)
            break;
    }
    receive->x->start = receive->start;
    return receive->x;
}

static go_node *read_unary(go_parser *p) {
    go_check_depth(p->go, position(p, p->start));
    switch (p->token) {
    case T_ADD:
    case T_SUB:
    case T_NOT:
    case T_XOR:
    case T_MUL:
    case T_AND:
    case T_TILDE:
    case T_ARROW: {
        go_node *node = begin(p, N_UNARY);
        node->op = (uint8_t)p->token;
        tp_go_scan(p);
        node->x = read_unary(p);
        return node->op == T_ARROW && node->x->kind == N_CHAN_TYPE ? attach_arrow(p, node)
                                                                   : finish(p, node);
    }
    default: return read_primary(p);
    }
}

static go_node *read_binary(go_parser *p, int above) {
    go_node *node = read_unary(p);
    while (precedence[p->token] > above) {
        node = extend(p, N_BINARY, node);
        node->op = (uint8_t)p->token;
        tp_go_scan(p);
        node->y = read_binary(p, precedence[node->op]);
        finish(p, node);
    }
    return node;
}

go_node *tp_go_read_expression(go_parser *p) {
    return read_binary(p, 0);
}

go_node *tp_go_read_expressions(go_parser *p) {
    go_node *list = NULL, **tail = &list;
    do
        tail = append(tail, tp_go_read_expression(p));
    while (accept(p, T_COMMA));
    return list;
}
