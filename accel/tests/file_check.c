#include "accel/tests/file_check.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <stdio.h>

#include "ssa/text/print.h"

/* The names that $a to $z are bound to. */
typedef struct bindings {
    char names[26][16];
} bindings;

bool tp_read_directive(const char **cursor, const char *name, char rest[TP_MAX_DIRECTIVE_LENGTH]) {
    const char *found = strstr(*cursor, name);
    if (!found)
        return false;
    found += strlen(name);
    *cursor = found + strcspn(found, "\n");
    snprintf(rest, TP_MAX_DIRECTIVE_LENGTH, "%.*s", (int)(*cursor - found), found);
    return true;
}

/* Returns the end of a match at the start of `text`, or NULL. */
static const char *match_prefix(bindings *bound, const char *pattern, const char *text) {
    bindings candidate = *bound;
    for (; *pattern; pattern++) {
        if (*pattern != '$') {
            if (*text++ != *pattern)
                return NULL;
            continue;
        }
        char *name = candidate.names[*++pattern - 'a'];
        int length = (int)tp_bare_name_length(text);
        if (!*name && isdigit((unsigned char)text[length > 1]))
            snprintf(name, sizeof *candidate.names, "%.*s", length, text);
        if (!*name || strlen(name) != (size_t)length || strncmp(name, text, length) != 0)
            return NULL;
        text += length;
    }
    *bound = candidate;
    return text;
}

static const char *find_match(bindings *bound, const char *pattern, const char *text) {
    const char *end = NULL;
    for (; *text && !end; text++)
        end = match_prefix(bound, pattern, text);
    return end;
}

size_t tp_check_output(const char *path, int first_line, const char *text, const char *output) {
    char pattern[TP_MAX_DIRECTIVE_LENGTH];
    bindings bound = {};
    size_t check_count = 0;
    const char *rest = output;
    for (const char *cursor = text; tp_read_directive(&cursor, "// CHECK: ", pattern);
         check_count++) {
        rest = find_match(&bound, pattern, rest);
        cr_assert(rest, "%s:%d: expected `%s` after the previous match in\n%s", path, first_line,
                  pattern, output);
    }
    for (const char *cursor = text; tp_read_directive(&cursor, "// CHECK-NOT: ", pattern);)
        cr_expect(!find_match(&bound, pattern, output), "%s:%d: unexpected `%s` in\n%s", path,
                  first_line, pattern, output);
    return check_count;
}
