/* MLIR bytecode and serialized JAX exports under libFuzzer. What imports must verify. */
#include "shared.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_context *ctx = tp_fuzz_context();
    tp_fuzz_import_stablehlo(ctx, data, size);
    tp_diagnostics_text(ctx);
    tp_context_free(ctx);
    return 0;
}
