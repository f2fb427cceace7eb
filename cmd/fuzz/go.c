/* Go source under libFuzzer. What the checker accepts must verify, optimise and lower. If it
 * imports nothing, and so not unsafe, its main must also run in the interpreter without a memory
 * error. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tupelo/go.h>
#include <tupelo/launch.h>

#include "shared.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const words[] = {
        "nil",   "any",    "int8", "uint64", "float32", "complex128", "string",      "struct{}",
        "[]int", "[0]int", "_",    "iota",   "0",       "-1",         "(1<<63 - 1)", "func(){}",
        "len",   "append", "new",  "min",    "clear",   "error",      "comparable",  "recover()"};
    return tp_fuzz_mutate_text(data, size, room, seed,
                               words[seed % (sizeof words / sizeof *words)]);
}

static void run(tp_func *main) {
    tp_compile_options options = {.device = TP_DEVICE_INTERP,
                                  .timeout_seconds = 0.01,
                                  .memory_limit = 1 << 20,
                                  .stack_limit = 1 << 18};
    tp_executable *executable;
    if (tp_compile(main, &options, &executable) == TP_OK)
        tp_launch(executable, NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[] = P_tmpdir "/tupelo-fuzz-XXXXXX.go";
    int file = mkstemps(path, strlen(".go"));
    if (write(file, data, size) != (ssize_t)size || close(file))
        abort();
    tp_context *ctx = tp_fuzz_context();
    tp_module *module = tp_module_new(ctx);
    /* With no standard library, all of the time goes to the input. */
    tp_load_options options = {.go = &(tp_go_options){.goroot = "/dev/null"}};
    tp_status status = tp_go_load(module, (const char *[]){path}, 1, &options);
    tp_diagnostics_text(ctx);
    unlink(path);
    if (status == TP_OK && tp_fuzz_optimize(module) && tp_module_func_count(module)) {
        tp_func *main = tp_module_find(module, "main.main");
        if (main && !memmem(data, size, "import", strlen("import")))
            run(main);
        tp_fuzz_lower(main ? main : tp_module_func_at(module, 0));
    }
    tp_context_free(ctx);
    return 0;
}
