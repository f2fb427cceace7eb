/* The time of each reader, pass and printer on the files given, through the C API, for each value
 * that the program has when it is built. The best of some rounds. There is no peer. */
#include <stdio.h>
#include <string.h>

#include <tupelo/launch.h>
#include <tupelo/load.h>
#include <tupelo/pass.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "bench/ssa/shapes.h"

enum { ROUNDS = 9, MOST_STAGES = 64, MOST_FILES = 8 };

typedef struct table {
    const char *names[MOST_STAGES];
    double round[MOST_STAGES], best[MOST_FILES][MOST_STAGES];
    double last_lap;
} table;

/* A pass that runs several times has one row. */
static tp_status add_time(void *state, const char *name, bool, double seconds) {
    table *t = state;
    int row = 0;
    while (t->names[row] && strcmp(t->names[row], name) != 0)
        row++;
    t->names[row] = name;
    t->round[row] += seconds;
    return TP_OK;
}

static bool lap(table *t, const char *name, bool succeeded) {
    double now = cpu_seconds();
    if (name)
        add_time(t, name, true, now - t->last_lap);
    t->last_lap = now;
    return succeeded;
}

/* Gives the number of values, or 0 after a failure. */
static size_t run_stages(table *t, tp_context *ctx, const char *path) {
    tp_module *module = tp_module_new(ctx), *again = tp_module_new(ctx);
    lap(t, NULL, true);
    if (!lap(t, "read source", !tp_load(module, &path, 1, &(tp_load_options){.entry = "main"})))
        return 0;
    size_t values = tp_module_value_count(module);
    tp_func *entry = tp_module_find(module, "main") ?: tp_module_find(module, "main.main");
    char *text = tp_module_print(module, NULL);
    tp_optimize_options timed = {.observe = add_time, .observe_state = t};
    bool is_done =
        lap(t, "print .ssa", text) &&
        lap(t, "read .ssa", !tp_module_parse(again, path, text, strlen(text))) &&
        lap(t, "verify", !tp_module_verify(module)) && lap(t, NULL, !tp_optimize(module, &timed)) &&
        lap(t, "lower and write C",
            !tp_emit_c(entry, &(tp_compile_options){.no_optimize = true}, &text)) &&
        (!strstr(path, ".mlir") || lap(t, "write StableHLO", tp_stablehlo_write(entry, NULL)));
    return is_done ? values : 0;
}

static bool measure(table *t, const char *path, double *best) {
    for (int round = 0; round < ROUNDS; round++) {
        tp_context *ctx = tp_context_new(NULL);
        memset(t->round, 0, sizeof t->round);
        size_t values = run_stages(t, ctx, path);
        fputs(tp_diagnostics_text(ctx), stderr);
        tp_context_free(ctx);
        if (!values)
            return false;
        for (int row = 0; row < MOST_STAGES; row++)
            if (!round || 1e9 * t->round[row] / (double)values < best[row])
                best[row] = 1e9 * t->round[row] / (double)values;
        if (!round)
            printf("%s: %zu values\n", path, values);
    }
    return true;
}

int main(int argc, char **argv) {
    static table t;
    if (argc < 2 || argc > MOST_FILES + 1) {
        fprintf(stderr, "usage: %s FILE..., of which there are at most %d\n", argv[0], MOST_FILES);
        return 1;
    }
    for (int i = 1; i < argc; i++)
        if (!measure(&t, argv[i], t.best[i - 1]))
            return 1;
    puts("ns a value, for each of those:");
    for (int row = 0; t.names[row]; row++) {
        printf("%-18s", t.names[row]);
        for (int i = 1; i < argc; i++)
            printf("%9.0f", t.best[i - 1][row]);
        putchar('\n');
    }
    return 0;
}
