/* The text of a type under libFuzzer, for the type library's parser and for Go's. What either
 * accepts must be described without a fault, and read back from its export as the same type. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/go.h>

#include "shared.h"

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    return tp_fuzz_mutate_text(data, size, room, seed, NULL);
}

static void check(tp_context *ctx, const tp_type *type) {
    char *text = type ? tp_type_export(ctx, type) : NULL;
    if (!text)
        return;
    tp_type_layout(ctx, type, &(tp_layout){});
    tp_type_string(ctx, type);
    tp_diagnostics_clear(ctx);
    if (tp_type_parse(ctx, text, strlen(text)) == type || tp_context_status(ctx) == TP_ERR_MEMORY)
        return;
    fprintf(stderr, "%s does not read back\n%s", text, tp_diagnostics_text(ctx));
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_context *ctx = tp_fuzz_context();
    check(ctx, tp_type_parse(ctx, (const char *)data, size));
    tp_diagnostics_clear(ctx);
    tp_go *go = tp_go_new(ctx, &(tp_go_options){.goroot = "/dev/null"});
    if (tp_go_read_declarations(go, "testdata/types/decls.go") != TP_OK)
        abort();
    char *text = strndup((const char *)data, size);
    check(ctx, tp_go_type(go, text));
    tp_go_function(go, text, &(tp_go_signature){});
    tp_diagnostics_text(ctx);
    free(text);
    tp_context_free(ctx);
    return 0;
}
