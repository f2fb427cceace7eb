#include "shell.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void read_all(FILE *file, char *text) {
    text[fread(text, 1, TP_MOST_OUTPUT - 1, file)] = '\0';
    while (fgetc(file) != EOF) {
    }
}

const tp_outcome *tp_shell(const char *format, ...) {
    static tp_outcome outcome;
    char *line, *script;
    va_list args;
    va_start(args, format);
    cr_assert_geq(vasprintf(&line, format, args), 0);
    va_end(args);
    FILE *errors = tmpfile();
    cr_assert(errors);
    cr_assert_geq(asprintf(&script,
                           "tupelo() { \"$TUPELO\" \"$@\"; }; SCRATCH=$(mktemp -d); "
                           "trap 'rm -r \"$SCRATCH\"' EXIT; exec 2>/dev/fd/%d; %s",
                           fileno(errors), line),
                  0);
    FILE *output = popen(script, "r"); // NOLINT(bugprone-command-processor)
    cr_assert(output);
    read_all(output, outcome.out);
    int status = pclose(output);
    outcome.status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    read_all(errors, outcome.err);
    fclose(errors);
    free(line);
    free(script);
    return &outcome;
}

/* A number at either end of `piece` must not continue in `text`, so "3" is not found in "13". */
static bool contains_piece(const char *text, const char *piece) {
    size_t length = strlen(piece);
    for (const char *match = text; (match = strstr(match, piece)); match++) {
        bool extends_left = match > text && isdigit((unsigned char)*piece) &&
                            (isdigit((unsigned char)match[-1]) || match[-1] == '-');
        bool extends_right = length && isdigit((unsigned char)piece[length - 1]) &&
                             isdigit((unsigned char)match[length]);
        if (!extends_left && !extends_right)
            return true;
    }
    return false;
}

void tp_expect_shell(const char *line, int status, const char *piece) {
    const tp_outcome *got = tp_shell("%s", line);
    cr_expect(got->status == status && contains_piece(status ? got->err : got->out, piece),
              "%s\nexpected status %d and \"%s\", got status %d and\n%.2000s%.2000s", line, status,
              piece, got->status, got->out, got->err);
}
