/* Go's tokens, and the table of names. */
#include "ir/go/syntax/parser.h"
#include "ssa/text/mishap.h"
#include "types/base/unicode.h"

const char *const tp_go_token_text[T_COUNT] = {
#define TOKEN(name, text, precedence) text,
#include "ir/go/syntax/tokens.def"
#undef TOKEN
};

static void grow_names(tp_go *go) {
    size_t old = go->name_capacity, capacity = old ? 2 * old : 2048;
    go_name_slot *slots = tp_heap_alloc(&go->ctx->heap, capacity, sizeof *slots);
    for (size_t i = 0; i < old; i++) {
        size_t at = go->names[i].hash;
        while (go->names[i].name && slots[at & (capacity - 1)].name)
            at++;
        if (go->names[i].name)
            slots[at & (capacity - 1)] = go->names[i];
    }
    tp_heap_free(&go->ctx->heap, go->names);
    go->names = slots;
    go->name_capacity = capacity;
}

go_name *tp_go_name(tp_go *go, const char *text, size_t length) {
    if (3 * go->name_count >= 2 * go->name_capacity)
        grow_names(go);
    uint32_t hash = (uint32_t)tp_hash_bytes(text, length);
    for (size_t at = hash;; at++) {
        go_name_slot *slot = &go->names[at & (go->name_capacity - 1)];
        go_name *name = slot->name;
        if (name && slot->hash == hash && name->length == length &&
            !memcmp(name->text, text, length))
            return name;
        if (name)
            continue;
        name = tp_arena_alloc(&go->arena, offsetof(go_name, text) + length + 8, 1);
        memcpy(name->text, text, length);
        name->hash = hash;
        name->length = (uint32_t)length;
        name->token = T_NAME;
        name->exported = tp_is_exported(text, length);
        *slot = (go_name_slot){name, hash};
        go->name_count++;
        return name;
    }
}

void tp_go_add_keywords(tp_go *go) {
    for (go_token token = T_BREAK; token < T_COUNT; token++)
        go_name_of(go, tp_go_token_text[token])->token = (uint8_t)token;
}

void tp_go_syntax_error(go_parser *p, const char *at, const char *format, ...) {
    if (!p->failed) {
        va_list args;
        va_start(args, format);
        tp_report_syntax(p->go->ctx, p->source, at, format, args);
        va_end(args);
    }
    p->failed = true;
    p->token = T_END;
}

void tp_go_unexpected(go_parser *p, const char *wanted) {
    int length = p->at - p->start > 40 ? 40 : (int)(p->at - p->start);
    const char *found = p->token == T_END                             ? "end of input"
                        : p->token == T_SEMICOLON && *p->start != ';' ? "newline"
                                                                      : NULL;
    tp_go_syntax_error(p, p->start, "syntax error: unexpected %.*s, expected %s",
                       found ? (int)strlen(found) : length, found ? found : p->start, wanted);
}

static bool is_word_byte(unsigned char c) {
    static const bool table[256] = {
        ['0' ... '9'] = true, ['A' ... 'Z'] = true, ['_'] = true, ['a' ... 'z'] = true};
    return table[c];
}

static go_token scan_word(go_parser *p) {
    const char *at = p->start;
    while (is_word_byte((unsigned char)*at))
        at++;
    if (*at & 0x80)
        at = p->start + tp_identifier_length(p->start, p->source->text + p->source->length);
    if (at == p->start) {
        tp_go_syntax_error(p, at, "invalid character");
        return T_END;
    }
    p->at = at;
    p->name = tp_go_name(p->go, p->start, (size_t)(at - p->start));
    return p->name->token;
}

/* Moves past digits and underscores, and returns the count of digits. */
static size_t scan_digits(go_parser *p, unsigned base, bool after_prefix, unsigned *largest) {
    size_t count = 0;
    for (unsigned limit = base == 16 ? 16 : 10;; p->at++) {
        unsigned digit = tp_digit_value(*p->at);
        if (digit < limit) {
            count++;
            *largest = digit > *largest ? digit : *largest;
        } else if (*p->at != '_') {
            return count;
        } else if ((!count && !after_prefix) || tp_digit_value(p->at[1]) >= limit) {
            tp_go_syntax_error(p, p->at, "'_' must separate successive digits");
        }
    }
}

static go_token scan_number(go_parser *p) {
    char prefix = (char)(*p->start == '0' ? p->start[1] | 0x20 : 0);
    unsigned base = prefix == 'x' ? 16 : prefix == 'o' ? 8 : prefix == 'b' ? 2 : 10, largest = 0;
    p->at = p->start + (base == 10 ? 0 : 2);
    size_t digits = scan_digits(p, base, base != 10, &largest);
    bool point = *p->at == '.';
    if (point) {
        p->at++;
        digits += scan_digits(p, base, false, &largest);
    }
    bool exponent = (*p->at | 0x20) == (base == 16 ? 'p' : 'e');
    if (exponent) {
        p->at += 1 + (p->at[1] == '+' || p->at[1] == '-');
        if (!scan_digits(p, 10, false, &(unsigned){}))
            tp_go_syntax_error(p, p->at, "exponent has no digits");
    }
    go_token token = *p->at == 'i' ? T_IMAGINARY : point || exponent ? T_FLOAT : T_INT;
    p->at += token == T_IMAGINARY;
    if (!digits)
        tp_go_syntax_error(p, p->start, "number has no digits");
    else if ((point || exponent) && (base < 10 || (base == 16 && !exponent)))
        tp_go_syntax_error(p, p->start, "invalid floating-point literal");
    else if (largest >= (base == 10 && token == T_INT && *p->start == '0' ? 8 : base))
        tp_go_syntax_error(p, p->start, "invalid digit in a literal");
    return token;
}

static go_token scan_quoted(go_parser *p, char quote) {
    size_t characters = 0;
    while (*p->at != quote) {
        bool is_byte;
        if (!*p->at || *p->at == '\n') {
            tp_go_syntax_error(p, p->start, "%s not terminated",
                               quote == '"' ? "string" : "rune literal");
            return T_END;
        }
        characters += (*p->at & 0xC0) != 0x80;
        if (*p->at++ == '\\' && tp_read_escape(&p->at, quote, &is_byte) < 0) {
            tp_go_syntax_error(p, p->at, "invalid escape");
            return T_END;
        }
    }
    p->at++;
    if (quote == '\'' && characters != 1)
        tp_go_syntax_error(p, p->start, "a rune literal must hold one character");
    return quote == '"' ? T_STRING : T_RUNE;
}

/* Moves past `close`, which ends a comment or a raw string. */
static bool scan_until(go_parser *p, const char *close, const char *what) {
    const char *end = strstr(p->at, close);
    if (end)
        p->at = end + strlen(close);
    else
        tp_go_syntax_error(p, p->start, "%s not terminated", what);
    return end;
}

static bool take(go_parser *p, char c) {
    bool found = *p->at == c;
    p->at += found;
    return found;
}

static go_token or_assign(go_parser *p, go_token operator) {
    p->operator = operator;
    return take(p, '=') ? T_OP_ASSIGN : operator;
}

static go_token scan_token(go_parser *p) {
    for (;;) {
        while (*p->at == ' ' || *p->at == '\t')
            p->at++;
        p->start = p->at;
        switch (*p->at++) {
        case '\0': p->at--; return p->ends_statement ? T_SEMICOLON : T_END;
        case '\n':
            if (p->ends_statement)
                return T_SEMICOLON;
            continue;
        case '\r': continue;
        case '/':
            if (take(p, '/')) {
                p->at = strchrnul(p->at, '\n');
                continue;
            }
            if (!take(p, '*'))
                return or_assign(p, T_DIV);
            if (!scan_until(p, "*/", "comment"))
                return T_END;
            if (p->ends_statement && memchr(p->start, '\n', (size_t)(p->at - p->start)))
                return T_SEMICOLON;
            continue;
        case '0' ... '9': return scan_number(p);
        case '"':
        case '\'': return scan_quoted(p, *p->start);
        case '`': return scan_until(p, "`", "string") ? T_STRING : T_END;
        case '.':
            if (tp_digit_value(*p->at) < 10)
                return scan_number(p);
            if (p->at[0] != '.' || p->at[1] != '.')
                return T_DOT;
            p->at += 2;
            return T_ELLIPSIS;
        case '(': return T_LPAREN;
        case ')': return T_RPAREN;
        case '[': return T_LBRACKET;
        case ']': return T_RBRACKET;
        case '{': return T_LBRACE;
        case '}': return T_RBRACE;
        case ',': return T_COMMA;
        case ';': return T_SEMICOLON;
        case '~': return T_TILDE;
        case ':': return take(p, '=') ? T_DEFINE : T_COLON;
        case '=': return take(p, '=') ? T_EQ : T_ASSIGN;
        case '!': return take(p, '=') ? T_NE : T_NOT;
        case '+': return take(p, '+') ? T_INC : or_assign(p, T_ADD);
        case '-': return take(p, '-') ? T_DEC : or_assign(p, T_SUB);
        case '*': return or_assign(p, T_MUL);
        case '%': return or_assign(p, T_REM);
        case '^': return or_assign(p, T_XOR);
        case '|': return take(p, '|') ? T_OR_OR : or_assign(p, T_OR);
        case '&': return take(p, '&') ? T_AND_AND : or_assign(p, take(p, '^') ? T_AND_NOT : T_AND);
        case '>': return take(p, '>') ? or_assign(p, T_SHR) : take(p, '=') ? T_GE : T_GT;
        case '<':
            return take(p, '<')   ? or_assign(p, T_SHL)
                   : take(p, '=') ? T_LE
                   : take(p, '-') ? T_ARROW
                                  : T_LT;
        default: return scan_word(p);
        }
    }
}

void tp_go_scan(go_parser *p) {
    static const bool ends_statement[T_COUNT] = {
        [T_NAME... T_STRING] = true, [T_INC] = true,        [T_DEC] = true,   [T_RPAREN] = true,
        [T_RBRACKET] = true,         [T_RBRACE] = true,     [T_BREAK] = true, [T_CONTINUE] = true,
        [T_RETURN] = true,           [T_FALLTHROUGH] = true};
    if (p->failed)
        return;
    p->previous_end = p->at;
    go_token token = scan_token(p);
    p->token = p->failed ? T_END : token;
    p->ends_statement = ends_statement[token];
}

void tp_go_skip_braces(go_parser *p) {
    const char *at = p->at;
    for (size_t depth = 1; depth && at;) {
        at += strcspn(at, "{}\"'`/");
        char c = *at++;
        if (c == '{' || c == '}') {
            depth += c == '{' ? 1 : (size_t)-1;
        } else if (c == '/') {
            const char *close = *at == '*' ? strstr(at + 1, "*/") : NULL;
            at = *at == '/' ? strchr(at, '\n') : *at != '*' ? at : close ? close + 2 : NULL;
        } else if (c) {
            for (; *at && *at != c; at++)
                at += c != '`' && *at == '\\' && at[1];
            at = *at ? at + 1 : NULL;
        } else {
            at = NULL;
        }
    }
    if (!at) {
        tp_go_syntax_error(p, p->start, "syntax error: this { is never closed");
        return;
    }
    p->at = at;
    p->ends_statement = true;
    tp_go_scan(p);
}
