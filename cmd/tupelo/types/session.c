#include "session.h"

#include <ctype.h>
#include <poll.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

const tp_option tp_target_options[] = {
    {"--arch", "NAME", "the target, as in GOARCH (default: this machine)"},
    {"--os", "NAME", "the target, as in GOOS (default: linux)"},
    {"--tags", "A,B", "build tags"},
    {},
};

const tp_option tp_type_options[] = {
    {"--decls", "FILE.go", "read types in the scope of this file"},
    {"--binary", "FILE", "read a compiled Go program instead of source"},
    {"--json", NULL, "print a JSON array"},
    {"--tsv", NULL, "print a line of tab-separated columns for each item"},
    {},
};

static tp_universe *open_universe(const char *arch) {
    tp_suggestion suggestion = {.typed = arch};
    tp_universe *universe;
    tp_status status = tp_universe_new(suggestion.typed, NULL, &universe);
    if (status == TP_ERR_USAGE) {
        fprintf(stderr, "tupelo: unknown architecture '%s'; the known ones are", suggestion.typed);
        for (size_t i = 0; tp_arch_at(i); i++)
            fprintf(stderr, " %s", tp_arch_at(i)->name);
        fputc('\n', stderr);
    } else if (status != TP_OK) {
        tp_fail("%s", tp_status_text(status));
    }
    return universe;
}

tp_universe *tp_open_universe(const tp_invocation *call) {
    return open_universe(tp_option_text(call, "--arch", NULL));
}

tp_go_options tp_go_options_of(const tp_invocation *call) {
    return (tp_go_options){.os = tp_option_text(call, "--os", NULL),
                           .tags = tp_option_text(call, "--tags", NULL)};
}

static bool choose_output(tp_session *s) {
    static const char *const flags[] = {NULL, "--json", "--tsv", "--header", "--bpftrace"};
    for (tp_output output = TP_AS_JSON; output <= TP_AS_BPFTRACE; output++) {
        if (!tp_option_given(s->call, flags[output]))
            continue;
        if (s->output)
            return !tp_usage_error(s->call, "%s and %s cannot be combined", flags[s->output],
                                   flags[output]);
        s->output = output;
    }
    return true;
}

static tp_universe *open_binary_universe(tp_session *s, const char *path) {
    tp_context *ctx = tp_context_new(NULL);
    const char *arch = ctx ? tp_binary_detect_arch(ctx, path) : NULL;
    if (!arch)
        s->exit_status =
            ctx ? tp_report_status(ctx, tp_context_status(ctx)) : tp_fail("out of memory");
    tp_context_free(ctx);
    return arch ? open_universe(tp_option_text(s->call, "--arch", arch)) : NULL;
}

bool tp_open_session(tp_session *s, const char *binary_path) {
    tp_go_options options = tp_go_options_of(s->call);
    const char *declarations = tp_option_text(s->call, "--decls", NULL);
    s->exit_status = TP_EXIT_FAILED;
    if (!choose_output(s) || !(s->universe = binary_path ? open_binary_universe(s, binary_path)
                                                         : tp_open_universe(s->call)))
        return false;
    s->arch = tp_universe_arch(s->universe);
    if (!(s->ctx = tp_context_new(&(tp_context_options){.universe = s->universe})))
        return !tp_fail("out of memory");
    bool is_open = (s->go = tp_go_new(s->ctx, &options)) &&
                   (!declarations || tp_go_read_declarations(s->go, declarations) == TP_OK) &&
                   (!binary_path || (s->binary = tp_binary_open(s->ctx, binary_path)));
    s->exit_status = is_open ? TP_EXIT_DONE : tp_report_status(s->ctx, tp_context_status(s->ctx));
    return is_open;
}

int tp_close_session(tp_session *s) {
    tdestroy(s->macros, free);
    tp_context_free(s->ctx);
    tp_universe_free(s->universe);
    return s->exit_status;
}

int tp_with_session(const tp_invocation *call, void (*work)(tp_session *)) {
    tp_session s = {.call = call};
    if (tp_open_session(&s, tp_option_text(call, "--binary", NULL))) {
        if (s.output == TP_AS_HEADER)
            printf("/* Go's layouts and registers on %s. Written by tupelo. */\n#pragma once\n",
                   s.arch->name);
        work(&s);
        if (s.output == TP_AS_JSON)
            puts(s.items ? "\n]" : "[]");
    }
    return tp_close_session(&s);
}

const tp_type *tp_find_type(tp_session *s, const char *text) {
    return s->binary ? tp_binary_find_type(s->binary, text) : tp_go_type(s->go, text);
}

void tp_answer_each(tp_session *s, bool (*answer)(tp_session *, char *)) {
    for (size_t i = 0; i < s->call->word_count; i++) {
        bool piped = !strcmp(s->call->words[i], "-");
        char *line = piped ? NULL : strdup(s->call->words[i]);
        size_t capacity = 0;
        if (!piped && !line)
            s->exit_status = tp_fail("out of memory");
        else if (!piped && !answer(s, line))
            tp_refuse(s, line);
        for (char *input; piped && (input = tp_next_input_line(&line, &capacity));) {
            if (!answer(s, input))
                tp_refuse(s, input);
            /* Whoever writes the input may be waiting for this answer. */
            if (!poll(&(struct pollfd){fileno(stdin), POLLIN, 0}, 1, 0))
                fflush(stdout);
        }
        free(line);
    }
}

void tp_refuse(tp_session *s, const char *input) {
    tp_status status = tp_context_status(s->ctx) ? tp_context_status(s->ctx) : TP_ERR_INPUT;
    if (s->output != TP_AS_TSV && s->output != TP_AS_JSON) {
        int exit_status = tp_report_status(s->ctx, status);
        s->exit_status = s->exit_status == TP_EXIT_FAILED ? TP_EXIT_FAILED : exit_status;
        return;
    }
    const char *message = tp_diagnostic_at(s->ctx, 0).message;
    tp_begin_item(s, "input", input);
    if (s->output == TP_AS_JSON)
        tp_print_json("error", message);
    else
        printf("\terror: %.*s", (int)strcspn(message, "\t\n"), message);
    tp_end_item(s);
    tp_diagnostics_clear(s->ctx);
    s->exit_status = TP_EXIT_FAILED;
}

void tp_begin_item(tp_session *s, const char *key, const char *input) {
    if (s->output == TP_AS_JSON) {
        printf("%s\n{\"%s\": ", s->items ? "," : "[", key);
        tp_print_json(NULL, input);
    } else if (s->output == TP_AS_TSV) {
        fputs(input, stdout);
    } else if (s->items || s->output == TP_AS_HEADER) {
        putchar('\n');
    }
    s->items++;
}

void tp_end_item(const tp_session *s) {
    fputs(s->output == TP_AS_JSON ? "}" : s->output == TP_AS_TSV ? "\n" : "", stdout);
}

void tp_print_json(const char *key, const char *text) {
    if (key)
        printf(", \"%s\": ", key);
    putchar('"');
    for (; *text; text++) {
        if ((unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            printf("%s%c", *text == '"' || *text == '\\' ? "\\" : "", *text);
    }
    putchar('"');
}

static int order_names(const void *a, const void *b) {
    return strcmp(a, b);
}

void tp_begin_macro(tp_session *s, const char *owner, const char *member, const char *suffix) {
    for (unsigned copy = 1;; copy++) {
        char *name, *to;
        if (asprintf(&name, copy > 1 ? "GO_%s_%s_%s_%u" : "GO_%s_%s_%s", owner, member, suffix,
                     copy) < 0) {
            s->exit_status = tp_fail("out of memory");
            return;
        }
        for (const char *from = to = name; *from; from++)
            if (isalnum((unsigned char)*from) || to[-1] != '_')
                *to++ = isalnum((unsigned char)*from) ? *from : '_';
        to[-(to[-1] == '_')] = '\0';
        char **kept = tsearch(name, &s->macros, order_names);
        bool is_new = !kept || *kept == name;
        if (is_new)
            printf("#define %s ", name);
        if (!kept || *kept != name)
            free(name);
        if (is_new)
            return;
    }
}

const char *tp_shown(tp_context *ctx, const tp_type *type) {
    const char *text = tp_type_format(ctx, type, TP_STYLE_GO, NULL);
    if (!text)
        tp_diagnostics_clear(ctx);
    return text ? text : "(a type too long to print)";
}
