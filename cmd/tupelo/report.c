/* Messages on standard error, and the exit statuses that go with them. */
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "command.h"

__attribute__((format(printf, 1, 0))) static void say(const char *format, va_list args) {
    tp_progress(NULL);
    fputs("tupelo: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
}

int tp_fail(const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    return TP_EXIT_FAILED;
}

int tp_usage_error(const tp_invocation *call, const char *format, ...) {
    va_list args;
    va_start(args, format);
    say(format, args);
    va_end(args);
    const tp_command *command = call->command;
    fprintf(stderr, "usage: tupelo %s %s (--help says more)\n", command->name, command->arguments);
    return TP_EXIT_FAILED;
}

int tp_report_status(tp_context *ctx, tp_status status) {
    tp_progress(NULL);
    fflush(stdout);
    if (tp_diagnostic_count(ctx))
        fputs(tp_diagnostics_text(ctx), stderr);
    else if (status != TP_OK)
        tp_fail("%s", tp_status_text(status));
    tp_diagnostics_clear(ctx);
    switch (status) {
    case TP_OK: return TP_EXIT_DONE;
    case TP_ERR_PANIC: return TP_EXIT_PANICKED;
    case TP_ERR_UNSUPPORTED: return TP_EXIT_UNSUPPORTED;
    default: return TP_EXIT_FAILED;
    }
}

enum { LONGEST_SUGGESTION = 63 };

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* How many letters must be added, dropped, changed or swapped with a neighbour. */
static size_t edit_distance(const char *a, size_t m, const char *b, size_t n) {
    uint8_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (size_t i = 0; i <= m; i++)
        for (size_t j = 0; j <= n; j++) {
            size_t best = i + j;
            if (i && j)
                best = least(least(cost[i - 1][j], cost[i][j - 1]) + 1,
                             cost[i - 1][j - 1] + (size_t)(a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = least(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (uint8_t)best;
        }
    return cost[m][n];
}

void tp_suggest(tp_suggestion *suggestion, const char *candidate) {
    size_t m = strlen(suggestion->typed), n = strlen(candidate);
    if (m > LONGEST_SUGGESTION || n > LONGEST_SUGGESTION)
        return;
    bool is_prefix = m > 2 && !strncmp(candidate, suggestion->typed, m);
    size_t distance = is_prefix ? 1 : edit_distance(suggestion->typed, m, candidate, n);
    if (distance <= 1 + n / 5 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

int tp_fail_unknown(const char *kind, const tp_suggestion *suggestion) {
    if (!suggestion->best)
        return tp_fail("unknown %s '%s'", kind, suggestion->typed);
    return tp_fail("unknown %s '%s'; did you mean '%s'?", kind, suggestion->typed,
                   suggestion->best);
}
