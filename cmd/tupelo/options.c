/* The option parser. Options and words come in any order, a value follows its option after a space
 * or `=`, and everything after `--` is a word. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "command.h"

/* `-` is standard input, and -3, -.5 and -Inf are numbers. */
static bool is_option(const char *word) {
    return word[0] == '-' && word[1] && !strchr("0123456789.", word[1]) &&
           strncasecmp(word + 1, "inf", 3) != 0 && strcasecmp(word + 1, "nan") != 0;
}

static const tp_option *find_option(const tp_command *command, const char *word, size_t length) {
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)length, word);
    tp_suggestion suggestion = {.typed = name};
    for (int i = 0; i < TP_OPTION_LISTS && command->options[i]; i++)
        for (const tp_option *option = command->options[i]; option->name; option++) {
            if (!strcmp(option->name, name))
                return option;
            tp_suggest(&suggestion, option->name);
        }
    tp_fail_unknown("option", &suggestion);
    return NULL;
}

bool tp_parse_options(tp_invocation *call, char *const *argv) {
    for (bool only_words = false; *argv; argv++) {
        const char *word = *argv;
        if (only_words || !is_option(word)) {
            call->words[call->word_count++] = word;
            continue;
        }
        if (!strcmp(word, "--")) {
            only_words = true;
            continue;
        }
        size_t length = strcspn(word, "=");
        const tp_option *option = find_option(call->command, word, length);
        if (!option)
            return false;
        const char *value = word[length] ? word + length + 1 : option->value ? *++argv : "";
        if (!value || (word[length] && !option->value)) {
            tp_usage_error(call, "%s %s", option->name, value ? "takes no value" : "needs a value");
            return false;
        }
        call->settings[call->setting_count++] = (tp_setting){option, value};
    }
    return true;
}

const char *tp_option_text(const tp_invocation *call, const char *name, const char *fallback) {
    for (size_t i = call->setting_count; i--;)
        if (!strcmp(call->settings[i].option->name, name))
            return call->settings[i].value;
    return fallback;
}

bool tp_option_given(const tp_invocation *call, const char *name) {
    return tp_option_text(call, name, NULL);
}

bool tp_option_integer(const tp_invocation *call, const char *name, int64_t least, int64_t most,
                       int64_t *out) {
    const char *text = tp_option_text(call, name, NULL);
    if (!text)
        return true;
    char *end;
    errno = 0;
    int64_t value = strtoll(text, &end, 10);
    if (errno || end == text || *end || value < least || value > most) {
        tp_fail("%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", name, least,
                most, text);
        return false;
    }
    *out = value;
    return true;
}

bool tp_option_seconds(const tp_invocation *call, const char *name, double *out) {
    const char *text = tp_option_text(call, name, NULL);
    if (!text)
        return true;
    char *end;
    double value = strtod(text, &end);
    if (*end || !(value > 0 && value < 1e9)) {
        tp_fail("%s takes a positive number of seconds, not '%s'", name, text);
        return false;
    }
    *out = value;
    return true;
}

bool tp_option_choice(const tp_invocation *call, const char *name, const char *const *choices,
                      int *out) {
    tp_suggestion suggestion = {.typed = tp_option_text(call, name, NULL)};
    if (!suggestion.typed)
        return true;
    for (int i = 0; choices[i]; i++) {
        if (!strcmp(choices[i], suggestion.typed)) {
            *out = i;
            return true;
        }
        tp_suggest(&suggestion, choices[i]);
    }
    tp_fail_unknown(name + strspn(name, "-"), &suggestion);
    for (int i = 0; choices[i] && !suggestion.best; i++)
        fprintf(stderr, "%s%s%s", i ? ", " : "choose from ", choices[i],
                choices[i + 1] ? "" : "\n");
    return false;
}

char *tp_next_input_line(char **buffer, size_t *capacity) {
    for (ssize_t length; (length = getline(buffer, capacity, stdin)) > 0;) {
        char *line = *buffer;
        while (length && (line[length - 1] == '\n' || line[length - 1] == '\r'))
            line[--length] = '\0';
        line += strncmp(line, "\xEF\xBB\xBF", 3) ? 0 : 3;
        if (line[strspn(line, " \t")])
            return line;
    }
    return NULL;
}
