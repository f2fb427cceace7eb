/* The tupelo command: finds the subcommand and prints the help. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "command.h"

static const tp_command *const commands[] = {
#define TP_COMMAND(name) &tp_##name##_command,
#include "commands.def"
#undef TP_COMMAND
    NULL,
};

static void print_overview(FILE *to) {
    fputs("tupelo: Go's types, a Go-style SSA, and a compiler to fused launches.\n\n"
          "usage: tupelo COMMAND [OPTION...] [ARGUMENT...]\n\n",
          to);
    for (const tp_command *const *command = commands; *command; command++)
        fprintf(to, "  %-9s %s\n", (*command)->name, (*command)->summary);
    fputs("\n'tupelo COMMAND --help' gives its options and examples; --version gives the version.\n"
          "Exit status: 0 done, 1 bad input or a failure, 2 the program panicked, 3 unsupported.\n",
          to);
}

static void print_help(const tp_command *command) {
    printf("usage: tupelo %s %s\n\n%s\n", command->name, command->arguments, command->summary);
    if (command->options[0])
        puts("\noptions:");
    for (int i = 0; i < TP_OPTION_LISTS && command->options[i]; i++)
        for (const tp_option *option = command->options[i]; option->name; option++)
            printf("  %s %-*s %s\n", option->name, 20 - (int)strlen(option->name),
                   option->value ? option->value : "", option->help);
    puts("\nexamples:");
    for (const char *line = command->examples; *line; line = strchr(line, '\n') + 1)
        printf("  %.*s\n", (int)strcspn(line, "\n"), line);
}

static bool asks_for_help(const char *word) {
    return !strcmp(word, "--help") || !strcmp(word, "-h");
}

static const tp_command *find_command(const char *name) {
    tp_suggestion suggestion = {.typed = name};
    for (const tp_command *const *command = commands; *command; command++) {
        if (!strcmp((*command)->name, name))
            return *command;
        tp_suggest(&suggestion, (*command)->name);
    }
    tp_suggest(&suggestion, "--help");
    tp_suggest(&suggestion, "--version");
    tp_fail_unknown("command", &suggestion);
    return NULL;
}

static int run_command(const tp_command *command, size_t argc, char **argv) {
    tp_invocation call = {.command = command,
                          .words = calloc(argc + 1, sizeof *call.words),
                          .settings = calloc(argc + 1, sizeof *call.settings)};
    int status = !call.words || !call.settings    ? tp_fail("out of memory")
                 : !tp_parse_options(&call, argv) ? TP_EXIT_FAILED
                                                  : command->run(&call);
    free(call.words);
    free(call.settings);
    return status;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return TP_EXIT_FAILED;
    }
    if (!strcmp(argv[1], "--version") || !strcmp(argv[1], "version")) {
        printf("tupelo %s\n", tp_version());
        return TP_EXIT_DONE;
    }
    bool help = asks_for_help(argv[1]) || !strcmp(argv[1], "help");
    if (help && argc == 2) {
        print_overview(stdout);
        return TP_EXIT_DONE;
    }
    const tp_command *command = find_command(argv[help ? 2 : 1]);
    if (!command)
        return TP_EXIT_FAILED;
    for (int i = 2; i < argc && strcmp(argv[i], "--") != 0; i++)
        help |= asks_for_help(argv[i]);
    if (!help)
        return run_command(command, (size_t)argc - 2, argv + 2);
    print_help(command);
    return TP_EXIT_DONE;
}

int main(int argc, char **argv) {
    /* OpenBLAS's own threads would compete with a launch's, and make results depend on their
     * number. */
    setenv("OPENBLAS_NUM_THREADS", "1", false);
    int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        return tp_fail("cannot write to standard output: %s", strerror(errno));
    return status;
}
