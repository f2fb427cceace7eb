/* The directives of file tests, which docs/ssa-text.md lists. */
#ifndef TP_TESTS_FILE_CHECK_H
#define TP_TESTS_FILE_CHECK_H

#include <stddef.h>

enum { TP_MAX_DIRECTIVE_LENGTH = 400 };

/* Copies the rest of the next line that has the directive `name`, and advances *cursor past it. */
bool tp_read_directive(const char **cursor, const char *name, char rest[TP_MAX_DIRECTIVE_LENGTH]);

/* Matches `output` against the CHECK and CHECK-NOT directives of `text`, which starts at
 * `first_line` of `path`. Returns the number of CHECK directives. */
size_t tp_check_output(const char *path, int first_line, const char *text, const char *output);

#endif
