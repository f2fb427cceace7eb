/* Types as text inside a larger text. docs/types.md has the grammar of the exact style. */
#ifndef TP_TYPES_TEXT_H
#define TP_TYPES_TEXT_H

#include "types/type.h"

/* Adds the type to `out`. Fails, with a diagnostic, past TP_TYPE_MAX_TEXT. Needs a guard. */
tp_status tp_type_write(tp_context *ctx, tp_text *out, const tp_type *type, tp_type_style style);

/* The named types that some types reach, each once, in the order in which they were met. Ready to
 * use once `arena` is set. */
typedef struct tp_named_set {
    tp_arena *arena;
    tp_map seen;
    TP_VEC(const tp_type *) named;
} tp_named_set;

void tp_named_set_add(tp_named_set *set, const tp_type *type);

/* Adds a line `type NAME UNDERLYING` for each defined type of the set. */
tp_status tp_named_set_write(tp_context *ctx, tp_text *out, const tp_named_set *set);

/* Reads a type in the exact style at `*at`, which is in `source`, and moves just past it. A type
 * never spans lines. A name declares its type, so it may come before its definition; once all is
 * read, tp_has_storage says whether a type is complete. NULL after a diagnostic. Needs a guard. */
const tp_type *tp_type_read(tp_context *ctx, const tp_source *source, const char **at);

/* Reads `NAME UNDERLYING`, which follows the word `type`, and defines it. Returns the named type.
 */
const tp_type *tp_type_read_definition(tp_context *ctx, const tp_source *source, const char **at);

/* Where the packages of a link name come from. */
typedef struct tp_link_scope {
    const tp_package *(*find_package)(void *state, tp_string path);
    void *state;
    const tp_type *incomplete; /* set to a named type without a layout, if the text has one */
} tp_link_scope;

/* Reads all of `text` in the link style, and declares the types that it names. NULL after a
 * diagnostic. Needs a guard. */
const tp_type *tp_type_read_link(tp_context *ctx, const char *text, tp_link_scope *scope);

/* Undoes the %2e escapes of a package path in a symbol. */
tp_string tp_unescape_path(tp_arena *arena, const char *text, size_t length);

/* The length of the "·12" that may follow a type's name. */
static inline size_t tp_scope_suffix_length(const char *at) {
    size_t digits = strncmp(at, "·", 2) ? 0 : strspn(at + 2, "0123456789");
    return digits ? digits + 2 : 0;
}

#endif
