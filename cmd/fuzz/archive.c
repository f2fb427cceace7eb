/* .safetensors and .npz files under libFuzzer. Every byte of a bound entry must be readable. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <tupelo/archive.h>
#include <tupelo/data.h>

#include "shared.h"

static void bind_entry(tp_context *ctx, tp_archive *archive, const char *name) {
    tp_ints shape;
    if (!tp_archive_find(archive, name, &shape))
        return;
    tp_param param = {tp_type_tensor(ctx, tp_type_basic(ctx, TP_FLOAT32), shape.at, shape.count),
                      name, 0};
    const void *arg = NULL;
    bool is_empty = false;
    for (size_t d = 0; d < shape.count; d++)
        is_empty |= !shape.at[d];
    if (param.type &&
        tp_archive_bind(archive, (tp_signature){.params = &param, .param_count = 1}, true, &arg) ==
            TP_OK &&
        !is_empty)
        tp_data_text(ctx, param.type, arg, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *suffix = size && *data == 'P' ? ".npz" : ".safetensors";
    char path[64];
    snprintf(path, sizeof path, P_tmpdir "/tupelo-fuzz-XXXXXX%s", suffix);
    int file = mkstemps(path, (int)strlen(suffix));
    if (file < 0 || write(file, data, size) != (ssize_t)size)
        abort();
    close(file);
    tp_context *ctx = tp_fuzz_context();
    tp_archive *archive;
    if (tp_archive_open(ctx, (const char *[]){path}, 1, &archive) == TP_OK) {
        bind_entry(ctx, archive, "x");
        bind_entry(ctx, archive, "params['bias']");
        bind_entry(ctx, archive, "params['layers'][0]['w']");
    }
    tp_context_free(ctx);
    unlink(path);
    return 0;
}
