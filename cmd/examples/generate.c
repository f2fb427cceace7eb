/* Generates text from a language model's published weights and one saved JAX export.
 *
 *     generate step.jaxexport model.safetensors COUNT TOKEN...
 *
 * bench/stablehlo/export_smollm.py writes the export, and prints a prompt's tokens. Its function is
 * step(params, cache, position, token) -> (cache, next token, its text). */
#include <stdio.h>
#include <stdlib.h>

#include <tupelo/archive.h>
#include <tupelo/data.h>
#include <tupelo/launch.h>
#include <tupelo/load.h>

static tp_context *ctx;

static void check(bool succeeded) {
    if (succeeded)
        return;
    fputs(ctx && tp_diagnostic_count(ctx) ? tp_diagnostics_text(ctx)
                                          : "out of memory, or not a model's step function\n",
          stderr);
    exit(1);
}

static void *allocate_zeros(const tp_type *type) {
    tp_data *data;
    check(tp_data_new(ctx, type, &data) == TP_OK);
    return tp_data_bytes(data);
}

int main(int argc, char **argv) {
    if (argc < 5) {
        fputs("usage: generate step.jaxexport model.safetensors COUNT TOKEN...\n", stderr);
        return 1;
    }
    check((ctx = tp_context_new(NULL)));
    tp_module *module = tp_module_new(ctx);
    tp_archive *weights = NULL;
    tp_executable *step = NULL;
    check(tp_load(module, (const char *[]){argv[1]}, 1, NULL) == TP_OK &&
          tp_archive_open(ctx, (const char *[]){argv[2]}, 1, &weights) == TP_OK &&
          tp_compile(tp_module_find(module, "main"), NULL, &step) == TP_OK);

    /* The cache is donated, so it is updated in place. The archive gives the other arguments. */
    tp_signature signature = tp_executable_signature(step);
    size_t count = signature.param_count;
    const void **args = calloc(count, sizeof *args);
    check(args && count >= 3 && signature.result_count == 3);
    int32_t position = 0, token = 0, next = 0;
    char *text = allocate_zeros(signature.results[2].type);
    void *results[] = {allocate_zeros(signature.results[0].type), &next, text};
    args[count - 3] = results[0];
    args[count - 2] = &position;
    args[count - 1] = &token;
    check(tp_archive_bind(weights, signature, false, args) == TP_OK);

    long prompt_length = argc - 4, length = prompt_length + strtol(argv[3], NULL, 10);
    for (; position + 1 < length && position < tp_type_length(signature.results[0].type);
         position++) {
        token = position < prompt_length ? (int32_t)strtol(argv[4 + position], NULL, 10) : next;
        check(tp_launch(step, args, results) == TP_OK);
        if (position + 1 >= prompt_length)
            fputs(text, stdout);
        fflush(stdout);
    }
    putchar('\n');
    free(args);
    tp_context_free(ctx);
    return 0;
}
