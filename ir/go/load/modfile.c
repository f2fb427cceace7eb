#include "ir/go/load/modfile.h"

go_directives tp_go_read_directives(tp_go *go, const char *path) {
    go_directives all = {};
    const char *block = NULL, *directory = tp_go_parent(go, path);
    for (const char *cursor = tp_go_read_text(go, path); cursor && *cursor;
         cursor = tp_go_next_line(cursor)) {
        go_directive line = {{block}, block != NULL, directory};
        while (*(cursor += strspn(cursor, " \t\r")) && *cursor != '\n' &&
               strncmp(cursor, "//", 2) != 0) {
            if (*cursor == '(' || *cursor == ')') {
                block = *cursor++ == '(' && line.count ? line.words[0] : NULL;
                continue;
            }
            bool is_quoted = *cursor == '"' || *cursor == '`';
            size_t length = strcspn(cursor += is_quoted, is_quoted ? "\"`\n" : " \t\r\n()");
            if (line.count < TP_LENGTH(line.words))
                line.words[line.count++] = tp_arena_string(&go->arena, cursor, length);
            cursor += length + (is_quoted && cursor[length] && cursor[length] != '\n');
        }
        if (line.count > 1)
            TP_PUSH(&go->arena, &all, line);
    }
    return all;
}

int tp_go_find_language(go_directives lines, int fallback) {
    TP_EACH(line, lines)
        if (tp_go_directive_is(line, "go", 2) && tp_go_parse_release(line->words[1]))
            return tp_go_parse_release(line->words[1]);
    return fallback;
}

/* Compares dot-separated identifiers up to one of `terminators`, and advances past the equal ones.
 * Numbers compare by value and come before words, and a prefix comes first. */
static int compare_identifiers(const char **a, const char **b, const char *terminators) {
    for (;; *a += **a == '.', *b += **b == '.') {
        size_t a_length = strcspn(*a, terminators), b_length = strcspn(*b, terminators);
        if (!a_length || !b_length)
            return (a_length > 0) - (b_length > 0);
        bool a_is_number = strspn(*a, "0123456789") == a_length,
             b_is_number = strspn(*b, "0123456789") == b_length;
        int by_length = (a_length > b_length) - (a_length < b_length);
        int order = a_is_number != b_is_number ? b_is_number - a_is_number
                    : a_is_number && by_length
                        ? by_length
                        : memcmp(*a, *b, by_length < 0 ? a_length : b_length);
        if (order || by_length)
            return order ? order : by_length;
        *a += a_length;
        *b += b_length;
    }
}

int tp_go_compare_versions(const char *a, const char *b) {
    a += *a == 'v';
    b += *b == 'v';
    int order = compare_identifiers(&a, &b, ".-+");
    if (order || *a != '-' || *b != '-')
        return order ? order : (*b == '-') - (*a == '-');
    a++;
    b++;
    return compare_identifiers(&a, &b, ".+");
}
