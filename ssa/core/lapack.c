#include "ssa/core/lapack.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "types/base/context.h"

static const struct routine {
    const char *stem;
    int letters;
} routines[] = {{"gees_", 2},  {"geev_", 2},  {"gehrd_", 0}, {"geqp3_", 0}, {"geqrf_", 0},
                {"gesdd_", 1}, {"gesvd_", 2}, {"getrf_", 0}, {"gtsv_", 0},  {"gttrf_", 0},
                {"gttrs_", 1}, {"heevd_", 2}, {"hetrd_", 1}, {"orgqr_", 0}, {"ormqr_", 2},
                {"potrf_", 1}, {"syevd_", 2}, {"sytrd_", 1}, {"trsm_", 4},  {"ungqr_", 0},
                {"unmqr_", 2}};

static const struct routine *routine_named(const char *name) {
    for (size_t i = 0; *name && strchr("sdcz", *name) && i < TP_LENGTH(routines); i++)
        if (!strcmp(name + 1, routines[i].stem))
            return &routines[i];
    return NULL;
}

bool tp_is_lapack_routine(const char *name) {
    return routine_named(name);
}

int tp_lapack_letter_count(const char *name) {
    return routine_named(name)->letters;
}

/* The library stays loaded: compiled code may hold its addresses for as long as it likes. The
 * OpenBLAS in SciPy's wheels, which $TUPELO_LAPACK may name, prefixes its symbols. */
tp_native tp_lapack_routine(tp_context *ctx, const char *name, tp_pos pos) {
    void *library =
        dlopen(secure_getenv("TUPELO_LAPACK") ?: "liblapack.so.3", RTLD_NOW | RTLD_NODELETE);
    char prefixed[32];
    snprintf(prefixed, sizeof prefixed, "scipy_%s", name);
    void *address = library ? dlsym(library, prefixed) ?: dlsym(library, name) : NULL;
    if (!address)
        tp_error(ctx, TP_ERR_SYSTEM, pos, "%s needs LAPACK (Debian's libopenblas0): %s", name,
                 dlerror());
    if (library)
        dlclose(library);
    return (tp_native)address;
}
