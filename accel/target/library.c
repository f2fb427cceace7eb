#include "accel/target/library.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MAX_SYMBOL_LENGTH = 95 };

const char *tp_bind_library(const char *file_name, const char *symbols, void *table) {
    void *library = dlopen(file_name, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        return dlerror();
    for (void **entry = table; *symbols; entry++) {
        char symbol[MAX_SYMBOL_LENGTH + 1];
        int length = (int)strcspn(symbols, " ");
        snprintf(symbol, sizeof symbol, "%.*s", length, symbols);
        symbols += length + (symbols[length] == ' ');
        *entry = dlsym(library, symbol);
        if (!*entry)
            return dlerror();
    }
    return NULL;
}

/* CUDA 13 needs a driver of its own major version (580), and supports sm_75 and later. */
const int *tp_get_cuda_major_versions(int driver_version, uint32_t compute_capability) {
    static const int versions[] = {13, 12, 0};
    return driver_version >= 13000 && compute_capability >= 75 ? versions : versions + 1;
}
