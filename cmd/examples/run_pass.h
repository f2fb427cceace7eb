/* The driver of the example passes. */
#ifndef RUN_PASS_H
#define RUN_PASS_H

#include <stdio.h>
#include <stdlib.h>

#include <tupelo/launch.h>
#include <tupelo/pass.h>
#include <tupelo/text.h>

/* Takes the arguments FILE.ssa FUNCTION N. Compiles the function, from int64 to int64, with `pass`
 * in the pipeline, and prints its result for N. Returns an exit status. */
static inline int run_pass(int argc, char **argv, tp_user_pass pass) {
    if (argc != 4) {
        fprintf(stderr, "usage: %s FILE.ssa FUNCTION N\n", argv[0]);
        return 2;
    }
    tp_context *ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    tp_compile_options options = {.user_passes = &pass, .user_pass_count = 1};
    tp_executable *executable = NULL;
    int64_t argument = strtoll(argv[3], NULL, 10), result;
    bool ok = tp_module_read(module, argv[1]) == TP_OK &&
              tp_compile(tp_module_find(module, argv[2]), &options, &executable) == TP_OK &&
              tp_launch(executable, (const void *[]){&argument}, (void *[]){&result}) == TP_OK;
    if (ok)
        printf("%lld\n", (long long)result);
    fputs(tp_diagnostics_text(ctx), stderr);
    tp_executable_free(executable);
    tp_context_free(ctx);
    return !ok;
}

#endif
