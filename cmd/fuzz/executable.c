/* Saved executables under libFuzzer. The input overwrites a valid file from a chosen offset, and
 * the checksum is repaired, so that the header and the sections are reached. Nothing is run. */
#define XXH_INLINE_ALL
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include <tupelo/runtime.h>
#include <tupelo/text.h>

#include "shared.h"

enum { CHECKSUM_OFFSET = 8, CHECKED_OFFSET = 16, DEVICE_OFFSET = 20 };

static void *saved_bytes;
static size_t saved_size;

int LLVMFuzzerInitialize(int *, char ***) {
    static const char text[] =
        "func f(x int32) (_ int32) {\nb1:\nm = InitMem\nx = Arg <int32> [0]\n"
        "y = Mul <int32> x x\nr = MakeResult y m\nRet r\n}\n";
    static tp_context *ctx;
    ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    tp_executable *executable;
    tp_fuzz_expect_valid(ctx, tp_module_parse(module, "seed", text, strlen(text)));
    tp_fuzz_expect_valid(ctx, tp_compile(tp_module_find(module, "f"),
                                         &(tp_compile_options){.device = TP_DEVICE_INTERP},
                                         &executable));
    tp_fuzz_expect_valid(ctx, tp_executable_save(executable, &saved_bytes, &saved_size));
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size < 2)
        return 0;
    size_t offset = data[0] % saved_size, end = offset + size - 2;
    bool truncates = data[1] & 1;
    size_t file_size = truncates || end > saved_size ? end : saved_size;
    char *file = malloc(file_size + !file_size);
    memcpy(file, saved_bytes, file_size < saved_size ? file_size : saved_size);
    memcpy(file + offset, data + 2, size - 2);
    /* Any other device would load the file's machine code, which is trusted. */
    if (file_size > DEVICE_OFFSET) {
        file[DEVICE_OFFSET] = TP_DEVICE_INTERP;
        uint64_t checksum = XXH3_64bits(file + CHECKED_OFFSET, file_size - CHECKED_OFFSET);
        memcpy(file + CHECKSUM_OFFSET, &checksum, sizeof checksum);
    }
    tp_context *ctx = tp_fuzz_context();
    tp_executable *executable;
    tp_executable_load(ctx, file, file_size, NULL, &executable);
    tp_context_free(ctx);
    free(file);
    return 0;
}
