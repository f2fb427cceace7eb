/* Running the command under test. */
#ifndef TP_TESTS_SHELL_H
#define TP_TESTS_SHELL_H

enum { TP_MOST_OUTPUT = 1 << 16 };

typedef struct tp_outcome {
    int status;
    char out[TP_MOST_OUTPUT], err[TP_MOST_OUTPUT];
} tp_outcome;

/* Runs a shell line in which `tupelo` is the command and $SCRATCH an empty folder. The outcome
 * lasts until the next call. */
const tp_outcome *tp_shell(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Expects an exit status, and a piece of standard output, or if the status is not 0, of standard
 * error. */
void tp_expect_shell(const char *line, int status, const char *piece);

#endif
