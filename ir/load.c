/* Hands each file to the front end for its kind. */
#include <tupelo/go.h>
#include <tupelo/load.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "ir/stablehlo/bytecode/bytecode.h"
#include "ssa/core/ir.h"
#include "ssa/data/mapping.h"

typedef struct front_end {
    const char *suffix;
    /* Is given all files of its kind at once, and options that are not NULL. */
    tp_status (*load)(tp_module *module, const char *const *paths, size_t count,
                      const tp_load_options *options);
} front_end;

static tp_status load_ssa(tp_module *module, const char *const *paths, size_t count,
                          const tp_load_options *options) {
    (void)options;
    for (size_t i = 0; i < count; i++)
        TP_TRY(tp_module_read(module, paths[i]));
    return TP_OK;
}

/* Those that can declare a function come after those that may define it. */
static const front_end front_ends[] = {
    {".mlir", tp_stablehlo_load},
    {".mlirbc", tp_stablehlo_load},
    {".ssa", load_ssa},
    {".go", tp_go_load},
};

static const front_end *front_end_for(const char *path) {
    tp_mapping file;
    bool is_binary =
        !tp_map_file(path, &file) && file.size && tp_hlo_is_binary(file.bytes, file.size);
    tp_unmap_file(&file);
    const char *suffix = is_binary ? ".mlir" : strrchr(path, '.');
    for (size_t i = 0; suffix && i < TP_LENGTH(front_ends); i++)
        if (tp_same_but_for_case(suffix, front_ends[i].suffix))
            return &front_ends[i];
    return NULL;
}

bool tp_is_program_path(const char *path) {
    return front_end_for(path);
}

tp_status tp_load(tp_module *module, const char *const *paths, size_t count,
                  const tp_load_options *options) {
    if (!module)
        return TP_ERR_USAGE;
    tp_context *ctx = module->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    for (size_t i = 0; i < count; i++)
        if (!front_end_for(paths[i]))
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                            "%s: not a .go, .mlir or .ssa file, MLIR bytecode or a JAX export",
                            paths[i]);
    TP_SCRATCH(scratch, &ctx->heap);
    const char **own = TP_NEW(&scratch, const char *, count);
    for (const front_end *kind = front_ends; kind < front_ends + TP_LENGTH(front_ends); kind++) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++)
            if (front_end_for(paths[i]) == kind)
                own[found++] = paths[i];
        if (found)
            TP_TRY(kind->load(module, own, found, options ? options : &(tp_load_options){}));
    }
    return TP_OK;
}
