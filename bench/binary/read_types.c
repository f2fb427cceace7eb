/* Reads every type of a Go binary. read_types.go does the same with debug/dwarf. */
#include <stdio.h>

#include <tupelo/binary.h>

int main(int argc, char **argv) {
    tp_context *ctx = tp_context_new(NULL);
    tp_binary *binary = argc == 2 && ctx ? tp_binary_open(ctx, argv[1]) : NULL;
    const tp_type *const *types;
    size_t count;
    bool is_read = binary && tp_binary_list_types(binary, &types, &count) == TP_OK;
    if (is_read)
        printf("%zu named types\n", count);
    else
        fputs(argc == 2 && ctx ? tp_diagnostics_text(ctx) : "usage: read-binary FILE\n", stderr);
    tp_context_free(ctx);
    return !is_read;
}
