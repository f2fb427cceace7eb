#include "shared.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/launch.h>
#include <tupelo/lower.h>
#include <tupelo/pass.h>
#include <tupelo/stablehlo.h>

static void *bounded_resize(void *state, void *block, size_t old_size, size_t new_size) {
    (void)state, (void)old_size;
    if (new_size)
        return new_size > 16 << 20 ? NULL : realloc(block, new_size);
    free(block);
    return NULL;
}

tp_context *tp_fuzz_context(void) {
    return tp_context_new(&(tp_context_options){.allocator.resize = bounded_resize});
}

bool tp_fuzz_expect_valid(tp_context *ctx, tp_status status) {
    if (status == TP_ERR_INPUT || status == TP_ERR_USAGE) {
        fputs(tp_diagnostics_text(ctx), stderr);
        abort();
    }
    return status == TP_OK;
}

bool tp_fuzz_optimize(tp_module *module) {
    tp_context *ctx = tp_module_context(module);
    return tp_fuzz_expect_valid(ctx, tp_module_verify(module)) &&
           tp_fuzz_expect_valid(ctx, tp_optimize(module, &(tp_optimize_options){.verify = true}));
}

tp_func *tp_fuzz_import_stablehlo(tp_context *ctx, const uint8_t *data, size_t size) {
    tp_module *module = tp_module_new(ctx);
    tp_load_options options = {.dimensions = &(tp_dimension){"b", 3}, .dimension_count = 1};
    tp_stablehlo *program;
    tp_func *fn;
    if (tp_stablehlo_parse(ctx, "input", (const char *)data, size, &program) != TP_OK ||
        tp_stablehlo_import(program, module, &options, &fn) != TP_OK)
        return NULL;
    return tp_fuzz_optimize(module) ? fn : NULL;
}

void tp_fuzz_lower(tp_func *entry) {
    tp_module *module = tp_func_module(entry);
    tp_context *ctx = tp_module_context(module);
    tp_compile_options options = {.device = TP_DEVICE_INTERP, .no_optimize = true};
    tp_executable *executable;
    char *code;
    tp_diagnostics_clear(ctx);
    tp_fuzz_expect_valid(ctx, tp_compile(entry, &options, &executable));
    tp_diagnostics_clear(ctx);
    if (tp_fuzz_expect_valid(ctx, tp_form_launches(entry, NULL)) &&
        tp_fuzz_expect_valid(ctx, tp_lower(entry, NULL)))
        tp_fuzz_expect_valid(ctx, tp_emit_c(entry, &options, &code));
}

size_t tp_fuzz_replace(uint8_t *data, size_t size, size_t room, size_t at, size_t length,
                       const char *text, size_t text_length) {
    if (size - length + text_length > room)
        return size;
    memmove(data + at + text_length, data + at + length, size - at - length);
    memcpy(data + at, text, text_length);
    return size - length + text_length;
}

typedef struct piece {
    size_t start, end;
} piece;

static piece piece_at(const uint8_t *data, size_t size, size_t at, bool is_line) {
    piece p = {at, at};
    while (p.start && (is_line ? data[p.start - 1] != '\n' : isalnum(data[p.start - 1])))
        p.start--;
    while (p.end < size && (is_line ? data[p.end] != '\n' : isalnum(data[p.end])))
        p.end++;
    return p;
}

size_t tp_fuzz_mutate_text(uint8_t *data, size_t size, size_t room, unsigned seed,
                           const char *word) {
    int choice = rand_r(&seed) % 8;
    if (!size || choice < 2)
        return LLVMFuzzerMutate(data, size, room);
    piece old = piece_at(data, size, rand_r(&seed) % size, choice == 2);
    piece other = piece_at(data, size, rand_r(&seed) % size, choice == 2);
    char copy[256];
    size_t length = other.end - other.start < sizeof copy ? other.end - other.start : 0;
    const char *text = memcpy(copy, data + other.start, length);
    if (choice == 3 && word && old.start < size && !isupper(data[old.start]) == !isupper(*word))
        length = strlen(text = word);
    return tp_fuzz_replace(data, size, room, old.start, old.end - old.start, text, length);
}
