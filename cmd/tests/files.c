/* Runs each program in testdata/stablehlo as its first lines say:
 *
 *     // run: ARGUMENTS      starts a run
 *     // out: LINE           the lines of its output, in order
 *     // status: N           if that is not 0
 *     // err: TEXT           a piece of its messages
 */
#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "shell.h"

enum { LONGEST_LINE = 2048 };

typedef struct run {
    char arguments[LONGEST_LINE], out[4 * LONGEST_LINE], err[LONGEST_LINE];
    int status;
} run;

/* `command` is a shell line that has the file in $FILE and the arguments after it. */
static void check_run(const char *command, const char *path, const run *wanted) {
    const tp_outcome *got = tp_shell("FILE='%s'; set -- %s; %s", path, wanted->arguments, command);
    cr_expect(got->status == wanted->status && !strcmp(got->out, wanted->out) &&
                  strstr(got->err, wanted->err),
              "%s: %s\nwanted\n%s%s\ngot status %d and\n%s%s", path, wanted->arguments, wanted->out,
              wanted->err, got->status, got->out, got->err);
}

static const char *after(const char *line, const char *key) {
    return strncmp(line, key, strlen(key)) ? NULL : line + strlen(key);
}

static void check_file(const char *command, const char *path) {
    FILE *file = fopen(path, "r");
    cr_assert(file);
    run wanted = {};
    int runs = 0;
    char line[LONGEST_LINE];
    while (fgets(line, sizeof line, file) && after(line, "//")) {
        const char *text;
        line[strcspn(line, "\n")] = '\0';
        if ((text = after(line, "// run:"))) {
            if (runs++)
                check_run(command, path, &wanted);
            wanted = (run){};
            snprintf(wanted.arguments, sizeof wanted.arguments, "%s", text);
        } else if ((text = after(line, "// out: "))) {
            size_t length = strlen(wanted.out);
            snprintf(wanted.out + length, sizeof wanted.out - length, "%s\n", text);
        } else if ((text = after(line, "// err: "))) {
            snprintf(wanted.err, sizeof wanted.err, "%s", text);
        } else if ((text = after(line, "// status: "))) {
            wanted.status = (int)strtol(text, NULL, 10);
        }
    }
    fclose(file);
    cr_assert(runs, "%s has no run", path);
    check_run(command, path, &wanted);
}

static void check_all(const char *command) {
    glob_t found;
    cr_assert_eq(glob("testdata/stablehlo/*.mlir", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        check_file(command, found.gl_pathv[i]);
    globfree(&found);
}

Test(stablehlo_files, compiled) {
    check_all("tupelo run \"$FILE\" \"$@\"");
}

Test(stablehlo_files, interpreted) {
    check_all("tupelo run \"$FILE\" \"$@\" --device interp");
}

/* With a byte-order mark, CRLF, tabs, no last newline and a space in the name. */
Test(stablehlo_files, saved_untidily) {
    check_all("{ printf '\\357\\273\\277'; sed 's/$/\\r/; s/^  /\\t/' \"$FILE\" | head -c -2; } > "
              "\"$SCRATCH/a b.mlir\"; "
              "tupelo run \"$SCRATCH/a b.mlir\" \"$@\" --device interp");
}

Test(stablehlo_files, as_ssa_text) {
    check_all("tupelo dump \"$FILE\" \"$@\" -o \"$SCRATCH/a.ssa\" && tupelo run \"$SCRATCH/a.ssa\" "
              "\"$@\" --device interp");
}

Test(stablehlo_files, as_lowered_text) {
    check_all("tupelo dump \"$FILE\" \"$@\" --after lowered -o \"$SCRATCH/a.ssa\" && tupelo run "
              "\"$SCRATCH/a.ssa\" \"$@\" --device interp");
}
