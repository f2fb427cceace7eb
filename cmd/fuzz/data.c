/* Literals and .npy files under libFuzzer. What is read must print as text that reads back alike.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tupelo/data.h>

#include "shared.h"

static void check_printing(tp_context *ctx, const tp_data *value) {
    const tp_type *type = tp_data_type(value);
    for (const tp_type *part = type; tp_type_kind(part) == TP_ARRAY; part = tp_type_elem(part))
        if (!tp_type_length(part))
            return; /* an empty array may have any number of brackets */
    const char *text = tp_data_text(ctx, type, tp_data_bytes(value), NULL);
    tp_data *again;
    if (tp_data_parse(ctx, type, "printed", text, &again) == TP_OK &&
        !strcmp(text, tp_data_text(ctx, type, tp_data_bytes(again), NULL)))
        return;
    fprintf(stderr, "%s does not read back\n%s", text, tp_diagnostics_text(ctx));
    abort();
}

static void read_as_npy(tp_context *ctx, const uint8_t *data, size_t size) {
    int file = memfd_create("input", 0);
    char path[64];
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    tp_data *value;
    if (write(file, data, size) == (ssize_t)size &&
        tp_data_read_npy(ctx, NULL, path, &value) == TP_OK)
        check_printing(ctx, value);
    close(file);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const char *const types[] = {"[][]float32", "[2]float16", "bfloat16", "[]complex128",
                                        "*[2]int8",    "[]uint64",   "[]bool"};
    tp_context *ctx = tp_fuzz_context();
    read_as_npy(ctx, data, size);
    char *text = strndup((const char *)data, size);
    tp_data *value;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++)
        if (tp_data_parse(ctx, tp_type_parse(ctx, types[i], strlen(types[i])), "input", text,
                          &value) == TP_OK)
            check_printing(ctx, value);
    const char *record = "struct { A []string; B *string }";
    tp_data_parse(ctx, tp_type_parse(ctx, record, strlen(record)), "input", text, &value);
    tp_literal_shape(ctx, text, &(tp_ints){});
    free(text);
    tp_context_free(ctx);
    return 0;
}
