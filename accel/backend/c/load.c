/* The C back end: from a module to a loaded shared object, through the cache if there is one. */
#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "accel/backend/backend.h"
#include "accel/backend/c/compiler.h"
#include "accel/backend/c/directory.h"

enum { SAVED_UNIT_COUNT = 4 };

static void *open_library(const char *path) {
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

static tp_status report_no_directory(tp_context *ctx) {
    return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot create a temporary directory: %s",
                    strerror(errno));
}

static tp_status check_loaded(tp_context *ctx, const void *library) {
    return library ? TP_OK
                   : tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot load compiled code: %s",
                              dlerror());
}

static tp_status load_bytes(tp_context *ctx, tp_blob bytes, void **library) {
    tp_temporary_directory directory;
    char path[PATH_MAX];
    if (!tp_temporary_directory_create(NULL, &directory))
        return report_no_directory(ctx);
    tp_path_format(path, "%s/tupelo.so", directory.path);
    tp_status status;
    {
        TP_UNGUARDED(&ctx->heap);
        status = tp_write_file(ctx, path, bytes.bytes, bytes.size);
    }
    status = status ?: check_loaded(ctx, *library = open_library(path));
    tp_temporary_directory_remove(&directory);
    return status;
}

/* Gives a saved executable the bytes of the shared object at `path`. */
static tp_status store_library(tp_context *ctx, const char *path, tp_code_key program_hash,
                               tp_precompiled_code *precompiled) {
    if (!precompiled || !precompiled->arena)
        return TP_OK;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    char *bytes;
    size_t size;
    TP_TRY(tp_read_file(ctx, path, SIZE_MAX, &bytes, &size));
    tp_precompiled_store(precompiled, program_hash, (tp_blob){bytes, size});
    tp_heap_free(&ctx->heap, bytes);
    return TP_OK;
}

static tp_status compile_and_load(const tp_backend_request *request, const tp_c_program *program,
                                  void **library) {
    tp_context *ctx = request->entry->ctx;
    tp_code_key program_hash = tp_hash_c_program(program);
    if (tp_precompiled_matches(request->precompiled, program_hash))
        return load_bytes(ctx, request->precompiled->bytes, library);
    tp_compiler compiler;
    char cache[PATH_MAX], entry[PATH_MAX], object[PATH_MAX];
    TP_TRY(tp_compiler_find(ctx, &compiler));
    bool caches = !request->options->no_cache && tp_cache_open(request->options->cache_dir, cache);
    tp_code_key key = tp_code_key_of(&compiler, program_hash);
    *library = caches && tp_cache_find(cache, key, entry) ? open_library(entry) : NULL;
    if (*library)
        return store_library(ctx, entry, program_hash, request->precompiled);

    tp_temporary_directory directory;
    if (!tp_temporary_directory_create(caches ? cache : NULL, &directory))
        return report_no_directory(ctx);
    tp_path_format(object, "%s/tupelo.so", directory.path);
    tp_status status = tp_compiler_run(ctx, &compiler, program, directory.path, object);
    /* The copy that stays is the one whose symbols a debugger can read. */
    if (status == TP_OK && caches && tp_cache_store(cache, key, object, entry))
        *library = open_library(entry);
    status = status ?: check_loaded(ctx, *library = *library ?: open_library(object));
    status = status ?: store_library(ctx, object, program_hash, request->precompiled);
    tp_temporary_directory_remove(&directory);
    return status;
}

static void close_library(tp_code_object *code) {
    if (code->handle)
        dlclose(code->handle);
}

tp_status tp_c_backend_compile(const tp_backend_request *request, tp_code_object *code) {
    tp_context *ctx = request->entry->ctx;
    TP_SCRATCH(scratch, &ctx->heap);
    /* The source text of a saved executable must not depend on the processor count. */
    uint32_t unit_count = request->precompiled ? SAVED_UNIT_COUNT : request->processor_count;
    tp_c_options options = {.most_units = unit_count < TP_MAX_UNITS ? unit_count : TP_MAX_UNITS,
                            .polls = request->options->cancellable,
                            .instance = request->instance};
    tp_c_program program;
    TP_TRY(tp_c_write(request->entry, options, &scratch, &program));
    *code =
        (tp_code_object){.table = TP_COPY(request->arena, program.table.at, program.table.count),
                         .frame_bytes = program.frame_bytes,
                         .stack_bytes = program.stack_bytes,
                         .checks_stack = program.checks_stack,
                         .is_parallel = program.is_parallel,
                         .unload = close_library};
    TP_TRY(compile_and_load(request, &program, &code->handle));
    code->entry = (tp_entry_code *)dlsym(code->handle, "tp_entry");
    code->functions = dlsym(code->handle, "tp_functions");
    return code->entry && code->functions
               ? TP_OK
               : tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS,
                          "the C compiler did not export the program's entry");
}
