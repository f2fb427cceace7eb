/* A program's arguments: literals and .npy files in order, and archives' entries by name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "program.h"

enum { MAX_LISTED_PARAMS = 20 };

bool tp_is_npy_path(const char *word) {
    const char *suffix = strrchr(word, '.');
    return suffix && !strcasecmp(suffix, ".npy");
}

static bool is_positional(const tp_program *p, size_t index) {
    return !tp_archive_find(p->archive, p->signature.params[index].name, NULL);
}

static bool is_stablehlo(const char *path) {
    const char *suffix = strrchr(path, '.');
    return tp_is_program_path(path) &&
           (!suffix || (strcasecmp(suffix, ".go") != 0 && strcasecmp(suffix, ".ssa") != 0));
}

static int report_argument_count(const tp_program *p, size_t count) {
    tp_fail("%s takes %zu argument%s%s, but is given %zu", tp_func_name(p->entry), count,
            count == 1 ? "" : "s", p->archive ? " beside those that the archives name" : "",
            p->word_count);
    for (size_t i = 0, listed = 0; i < p->signature.param_count; i++) {
        const tp_param *param = &p->signature.params[i];
        if (!is_positional(p, i))
            continue;
        if (listed++ == MAX_LISTED_PARAMS) {
            fprintf(stderr, "  and %zu more\n", count - MAX_LISTED_PARAMS);
            break;
        }
        fprintf(stderr, "  %s%s%s\n", param->name ?: "", param->name ? " " : "",
                tp_type_string(p->ctx, param->type) ?: "?");
    }
    if (is_stablehlo(p->files[0]))
        fputs(
            "JAX's lower() adds closed-over arrays as leading arguments and drops unused ones; "
            "jax.export's serialize() does neither: see \"Exporting a function\" in docs/jax.md\n",
            stderr);
    return TP_EXIT_FAILED;
}

static tp_status read_argument(const tp_program *p, size_t index, const tp_type *type,
                               tp_data **out) {
    const char *word = p->words[index];
    char name[32];
    snprintf(name, sizeof name, "argument %zu", index);
    return tp_is_npy_path(word) ? tp_data_read_npy(p->ctx, type, word, out)
                                : tp_data_parse(p->ctx, type, name, word, out);
}

static int bind_arguments(tp_program *p) {
    size_t count = 0;
    for (size_t i = 0; i < p->signature.param_count; i++)
        count += is_positional(p, i);
    if (p->word_count != count)
        return report_argument_count(p, count);
    tp_progress("reading the arguments");
    for (size_t i = 0, next = 0; i < p->signature.param_count; i++) {
        tp_data *data;
        if (!is_positional(p, i))
            continue;
        TP_STEP(tp_program_status(p, read_argument(p, next++, p->signature.params[i].type, &data)));
        p->args[i] = tp_data_bytes(data);
    }
    bool allow_unused = tp_option_given(p->call, "--allow-unused");
    return p->archive ? tp_program_status(
                            p, tp_archive_bind(p->archive, p->signature, allow_unused, p->args))
                      : TP_EXIT_DONE;
}

int tp_program_bind(tp_program *p) {
    tp_signature signature = p->signature = tp_func_signature(p->entry);
    p->args = calloc(signature.param_count + 1, sizeof *p->args);
    p->results = calloc(signature.result_count + 1, sizeof *p->results);
    if (!p->args || !p->results)
        return tp_fail("out of memory");
    TP_STEP(bind_arguments(p));
    for (size_t i = 0; i < signature.param_count; i++)
        if (signature.params[i].donated_to)
            p->results[signature.params[i].donated_to - 1] = (void *)p->args[i];
    for (size_t i = 0; i < signature.result_count; i++)
        if (!p->results[i]) {
            tp_data *data;
            TP_STEP(tp_program_status(p, tp_data_new(p->ctx, signature.results[i].type, &data)));
            p->results[i] = tp_data_bytes(data);
        }
    return TP_EXIT_DONE;
}
