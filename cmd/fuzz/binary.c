/* Compiled Go programs under libFuzzer. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tupelo/binary.h>

#include "shared.h"

static void read_everything(tp_context *ctx, tp_binary *binary) {
    const tp_type *const *types;
    const tp_binary_function *functions;
    size_t count;
    tp_binary_list_types(binary, &types, &count);
    for (size_t i = 0; i < count; i++) {
        tp_type_layout(ctx, types[i], &(tp_layout){});
        tp_release(ctx, tp_type_export(ctx, types[i]));
    }
    tp_binary_find_type(binary, "[]main.Node");
    tp_binary_list_functions(binary, &functions, &count);
    for (size_t i = 0; i < count; i++) {
        if (!tp_binary_find_function(binary, functions[i].name))
            abort();
        tp_binary_get_signature(binary, &functions[i], &(tp_go_signature){});
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char path[32];
    int file = memfd_create("binary", MFD_CLOEXEC);
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    snprintf(path, sizeof path, "/dev/fd/%d", file);
    tp_context *ctx = tp_fuzz_context();
    tp_binary *binary = tp_binary_open(ctx, path);
    if (binary)
        read_everything(ctx, binary);
    tp_context_free(ctx);
    close(file);
    return 0;
}
