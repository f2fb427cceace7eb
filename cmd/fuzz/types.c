/* The laws of types under libFuzzer. The input is a case's choices. */
#include <stdio.h>
#include <stdlib.h>

#include <tupelo/generate.h>

#include "shared.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_type_case trial = {};
    for (size_t i = 0; i < size && i < sizeof trial; i++)
        trial.choices[i % TP_CASE_TYPES][i / TP_CASE_TYPES] = data[i];
    tp_context *ctx = tp_context_new(NULL);
    const char *broken = tp_type_case_check(tp_type_generator_new(ctx, false), NULL, &trial);
    if (broken) {
        fprintf(stderr, "broken law: %s\n", broken);
        abort();
    }
    tp_context_free(ctx);
    return 0;
}
