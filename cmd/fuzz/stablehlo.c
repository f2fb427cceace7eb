/* StableHLO text under libFuzzer. What imports must verify, and still does once it is optimised,
 * written out and lowered. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/stablehlo.h>

#include "shared.h"

static bool is_in_token(uint8_t c, bool number) {
    return number ? isdigit(c) : isalnum(c) || c == '_';
}

/* A number, or a word after `before`, at a random place. */
static size_t find_token(const uint8_t *data, size_t size, int before, unsigned *seed,
                         size_t *length) {
    size_t at = 1 + (size_t)rand_r(seed) % size;
    while (at < size &&
           (before ? data[at - 1] != before : !isdigit(data[at]) || !strchr("<x[ :", data[at - 1])))
        at++;
    for (*length = 0; at + *length < size && is_in_token(data[at + *length], !before);)
        ++*length;
    return at;
}

/* Changing bytes rarely gets past the parser, so this mostly changes a size, a value or an op. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const numbers[] = {"0",
                                          "1",
                                          "2",
                                          "3",
                                          "5",
                                          "-1",
                                          "33",
                                          "4294967296",
                                          "4503599627370495",
                                          "9223372036854775807"};
    if (!size || rand_r(&seed) % 5 == 0)
        return LLVMFuzzerMutate(data, size, room);
    int before = (int[]){0, 0, 0, '%', '%', '.'}[rand_r(&seed) % 6];
    size_t length, other_length, at = find_token(data, size, before, &seed, &length);
    size_t other = find_token(data, size, before, &seed, &other_length);
    char token[64];
    if (before)
        snprintf(token, sizeof token, "%.*s", (int)other_length, (const char *)data + other);
    else
        snprintf(token, sizeof token, "%s",
                 numbers[(size_t)rand_r(&seed) % (sizeof numbers / sizeof *numbers)]);
    return tp_fuzz_replace(data, size, room, at, length, token, strlen(token));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tp_context *ctx = tp_fuzz_context();
    tp_func *fn = tp_fuzz_import_stablehlo(ctx, data, size);
    if (fn) {
        tp_stablehlo_write(fn, &(tp_stablehlo_write_options){.partitions = 2});
        tp_fuzz_lower(fn);
    }
    tp_diagnostics_text(ctx);
    tp_context_free(ctx);
    return 0;
}
