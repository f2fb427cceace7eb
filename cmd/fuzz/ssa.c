/* .ssa text under libFuzzer. What parses must print and parse again, stay valid through the passes,
 * and reach the emitter and the interpreter's translation. It is not run, as it may use any
 * address.
 */
#include <string.h>

#include <tupelo/launch.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>

#include "shared.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return tp_fuzz_mutate_text(data, size, room, seed, tp_op_name(seed % TP_OP_COUNT));
}

static void compile_as_is(tp_func *entry) {
    tp_compile_options options = {.device = TP_DEVICE_INTERP, .no_optimize = true};
    char *code;
    tp_executable *executable;
    tp_compile(entry, &options, &executable);
    tp_emit_c(entry, &options, &code);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_context *ctx = tp_fuzz_context();
    tp_module *module = tp_module_new(ctx);
    if (tp_module_parse(module, "input", (const char *)data, size) == TP_OK) {
        const char *text = tp_module_print(module, &(tp_print_options){.annotations = true});
        if (text)
            tp_fuzz_expect_valid(
                ctx, tp_module_parse(tp_module_new(ctx), "printed", text, strlen(text)));
        for (size_t i = 0; i < tp_module_func_count(module); i++)
            compile_as_is(tp_module_func_at(module, i));
        if (tp_context_status(ctx) != TP_ERR_MEMORY && tp_fuzz_optimize(module) &&
            tp_module_func_count(module))
            tp_fuzz_lower(tp_module_func_at(module, size % tp_module_func_count(module)));
    }
    tp_context_free(ctx);
    return 0;
}
