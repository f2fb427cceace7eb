/* Go's syntax tree. The checker writes what it finds into the same nodes. */
#ifndef TP_GO_SYNTAX_H
#define TP_GO_SYNTAX_H

#include <tupelo/go.h>

#include "types/type.h"

typedef struct go_node go_node;
typedef struct go_type go_type;
typedef struct go_object go_object;
typedef struct go_const go_const;
typedef struct go_file go_file;
typedef struct go_package go_package;

typedef enum go_token {
#define TOKEN(name, text, precedence) T_##name,
#include "ir/go/syntax/tokens.def"
#undef TOKEN
    T_COUNT
} go_token;

extern const char *const tp_go_token_text[T_COUNT];

/* An interned identifier, which also holds its innermost binding. */
typedef struct go_name {
    go_object *local, *predeclared;
    uint32_t hash, length;
    uint8_t token;
    bool exported;
    char text[];
} go_name;

/* Beside each kind, the fields that it uses. */
typedef enum go_node_kind {
    N_BAD,
    N_NAME,        /* name */
    N_LITERAL,     /* op, text */
    N_COMPOSITE,   /* x{list}, where x may be absent; or `unread` */
    N_KEYED,       /* x: y */
    N_FUNC_LIT,    /* x body */
    N_PAREN,       /* (x) */
    N_SELECTOR,    /* x.y */
    N_INDEX,       /* x[list] */
    N_SLICE,       /* x[y:high:max] */
    N_ASSERT,      /* x.(y), or x.(type) without y */
    N_CALL,        /* x(list) */
    N_UNARY,       /* op x */
    N_BINARY,      /* x op y */
    N_PART,        /* made by the checker: one of the values of x */
    N_ELLIPSIS,    /* ...x */
    N_ARRAY_TYPE,  /* [y]x, or []x */
    N_MAP_TYPE,    /* map[y]x */
    N_CHAN_TYPE,   /* chan x; op is a tp_direction */
    N_STRUCT_TYPE, /* list */
    N_IFACE_TYPE,  /* list */
    N_FUNC_TYPE,   /* func[type_params](list) y */
    N_FIELD,       /* y x tag, where y may be absent; `a, b T` is two that share x */

    N_BLOCK,       /* list */
    N_EXPRESSION,  /* x */
    N_SEND,        /* x <- y */
    N_ASSIGN,      /* x = y and x := y, both lists, by op */
    N_UPDATE,      /* x op= y; x++ and x-- have no y */
    N_GO,          /* x */
    N_DEFER,       /* x */
    N_RETURN,      /* list */
    N_BRANCH,      /* op y; the checker sets `target` */
    N_LABELED,     /* y: x, where x may be absent */
    N_IF,          /* if init; x body else y */
    N_FOR,         /* for init; x; y body */
    N_RANGE,       /* for list op range x body */
    N_SWITCH,      /* switch init; x { body } */
    N_TYPE_SWITCH, /* switch init; y := x.(type) { body } */
    N_SELECT,      /* select { body } */
    N_CASE,        /* case list: body; in a select, list is a statement */

    N_IMPORT,     /* import y x */
    N_CONST_DECL, /* const list x = y */
    N_VAR_DECL,   /* var list x = y */
    N_TYPE_DECL,  /* type y[list] x */
    N_FUNC_DECL,  /* func (list) y x body; or `unread` */
} go_node_kind;

enum {
    F_UNREAD = 1 << 0,     /* its braces were skipped; `unread` is the opening one */
    F_SPREAD = 1 << 1,     /* a call that ends in ... */
    F_ALIAS = 1 << 2,      /* type A = B */
    F_FORK_JOIN = F_ALIAS, /* any other statement: see build/statement/fork_join.c */
    F_COMMA_OK = 1 << 3,   /* gives a second value */
    F_BROKEN = 1 << 4,     /* a loop, switch or select that a break leaves; a label in use */
    F_DECLARES = 1 << 5,   /* a name that := makes */
    F_DEFAULT = 1 << 6,
    F_JUMPED_TO = F_DEFAULT, /* a label that a goto names */
    F_DEFERRED = F_DEFAULT,  /* the body of a literal that a defer statement calls */
    F_CALLS = 1 << 7,        /* a range whose operand calls or receives */
};

struct go_node {
    uint8_t kind, op, flags;
    uint8_t mode;        /* a go_mode, once checked */
    uint32_t start, end; /* positions */
    union {
        uint32_t at;   /* the position of an operator */
        uint32_t iota; /* of a const */
    };
    go_node *next;
    union {
        go_node *x;
        go_name *name;
        const char *text;
    };
    go_node *y;
    union {
        go_node *list, *init, *high, *tag;
        const struct go_selection *selection;
    };
    union {
        go_node *body, *max, *type_params;
        uint32_t unread;
        go_type **type_arguments; /* of a name or selector that denotes a generic function */
    };
    go_type *type;
    union {
        go_object *object;
        const go_const *value;
        go_node *target;
        struct go_func *func;
        tp_value result; /* the builder's, of what it evaluates early */
    };
};

#define GO_EACH(node, first) for (go_node *node = (first); node; node = node->next) // NOLINT

static inline uint32_t go_count(const go_node *list) {
    uint32_t count = 0;
    for (; list; list = list->next)
        count++;
    return count;
}

static inline go_node *go_unparen(go_node *node) {
    while (node->kind == N_PAREN)
        node = node->x;
    return node;
}

go_name *tp_go_name(tp_go *go, const char *text, size_t length);
void tp_go_add_keywords(tp_go *go);

/* Reads the package clause and the declarations. If `lazy`, leaves out functions' signatures and
 * bodies, and what is inside composite literals. Returns false after diagnostics. */
bool tp_go_parse_file(tp_go *go, go_file *file, bool lazy);

/* The statements of an F_UNREAD function, or the elements of such a literal. */
go_node *tp_go_parse_unread(tp_go *go, const go_file *file, const go_node *node, bool *ok);

/* The `x` of a function that was read lazily. */
go_node *tp_go_parse_signature(tp_go *go, const go_file *file, const go_node *function);

/* The whole source as one expression or type; NULL after a diagnostic. */
go_node *tp_go_parse_expression(tp_go *go, const tp_source *source);

#endif
