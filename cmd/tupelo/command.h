/* What a subcommand is, and what it is given. */
#ifndef TP_CMD_COMMAND_H
#define TP_CMD_COMMAND_H

#include <tupelo/context.h>

enum { TP_EXIT_DONE, TP_EXIT_FAILED, TP_EXIT_PANICKED, TP_EXIT_UNSUPPORTED };

/* A list of options ends with a zeroed one. */
typedef struct tp_option {
    const char *name;  /* with its dashes */
    const char *value; /* what the help calls its value; NULL for a flag */
    const char *help;
} tp_option;

typedef struct tp_invocation tp_invocation;

enum { TP_OPTION_LISTS = 4 };

typedef struct tp_command {
    const char *name;
    const char *arguments; /* as in "FILE... [ARG...]" */
    const char *summary;
    const char *examples; /* lines, each ended by a newline */
    const tp_option *options[TP_OPTION_LISTS];
    int (*run)(const tp_invocation *call); /* gives the exit status */
} tp_command;

#define TP_COMMAND(name) extern const tp_command tp_##name##_command;
#include "commands.def"
#undef TP_COMMAND

typedef struct tp_setting {
    const tp_option *option;
    const char *value; /* "" for a flag */
} tp_setting;

struct tp_invocation {
    const tp_command *command;
    const char **words; /* the arguments that are not options */
    size_t word_count;
    tp_setting *settings; /* in the order given; an option may repeat */
    size_t setting_count;
};

/* options.c */

/* Sorts `argv` into words and settings, which have room for all of it. False after a message. */
bool tp_parse_options(tp_invocation *call, char *const *argv);

/* The last value given to an option, or `fallback`. */
const char *tp_option_text(const tp_invocation *call, const char *name, const char *fallback);
bool tp_option_given(const tp_invocation *call, const char *name);

/* These leave *out alone if the option is absent, and give false after a message if its value is
 * bad. `choices` ends with NULL. */
bool tp_option_integer(const tp_invocation *call, const char *name, int64_t least, int64_t most,
                       int64_t *out);
bool tp_option_seconds(const tp_invocation *call, const char *name, double *out);
bool tp_option_choice(const tp_invocation *call, const char *name, const char *const *choices,
                      int *out);

/* The next line of standard input that is not blank, or NULL. The buffer is as for getline. */
char *tp_next_input_line(char **buffer, size_t *capacity);

/* progress.c */

double tp_seconds_now(void);

/* Names what is being done, which a terminal shows once that has taken a second. NULL ends it, as
 * any message does. The text must be static. */
void tp_progress(const char *task);

/* report.c */

/* Prints "tupelo: message" and gives TP_EXIT_FAILED. */
int tp_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* As tp_fail, followed by the command's synopsis. */
int tp_usage_error(const tp_invocation *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Prints and clears the context's diagnostics, and gives the exit status for `status`. */
int tp_report_status(tp_context *ctx, tp_status status);

/* Finds what a mistyped word was meant to be: offer each candidate, then read `best`. */
typedef struct tp_suggestion {
    const char *typed;
    const char *best; /* NULL if none is close */
    size_t distance;
} tp_suggestion;

void tp_suggest(tp_suggestion *suggestion, const char *candidate);

/* Prints that there is no such `kind` of thing, with the suggestion if there is one. */
int tp_fail_unknown(const char *kind, const tp_suggestion *suggestion);

#endif
