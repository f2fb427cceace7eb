/* Ahead-of-time compilation: lowering a copy of the program, sizing its workspace and saving the
 * files. */
#include "accel/backend/c/aot/aot.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tupelo/lower.h>

#include "accel/target/target.h"
#include "ssa/core/clone.h"
#include "ssa/core/lapack.h"
#include "ssa/core/routine.h"
#include "ssa/pass/pass.h"
#include "ssa/run/instance.h"
#include "types/base/file.h"

enum { DEFAULT_HEAP = 64 << 20, RECURSIVE_FRAMES = 8 << 20, LONGEST_NAME = 40 };
enum { WEIGHTS, SOURCE, HEADER, WRAPPER, FILES };

static const char *const suffixes[FILES] = {".c.bin", ".c", ".h", ".go"};

static const char *path_of(tp_arena *arena, const tp_aot_options *options, const char *directory,
                           int file) {
    return tp_arena_format(arena, "%s/%s%s", directory, options->name, suffixes[file]);
}

tp_status tp_aot_check(tp_context *ctx, const tp_aot_options *options, const char *directory) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    const char *name = options && options->name ? options->name : "";
    if (!tp_aot_is_identifier(name) || *name == '_' || strlen(name) > LONGEST_NAME ||
        (!strncasecmp(name, "tp", 2) && (!name[2] || name[2] == '_')))
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "\"%s\" cannot name generated code: use up to %d letters, digits and "
                        "underscores that start with a letter, and not with tp_",
                        name, LONGEST_NAME);
    for (int file = 0; file < FILES - !options->go_wrapper; file++) {
        const char *path = path_of(&scratch, options, directory, file);
        struct stat about;
        int error = stat(path, &about)       ? (errno == ENOENT ? 0 : errno)
                    : S_ISDIR(about.st_mode) ? EISDIR
                                             : 0;
        if (error || access(directory, W_OK | X_OK))
            return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot write %s: %s", path,
                            strerror(error ? error : errno));
    }
    return TP_OK;
}

/* A function without a body is left for the linker to find. Until then any address stands for it.
 */
static tp_status lower_copy(tp_aot *a, const tp_func *original, tp_module *module) {
    tp_func *entry = tp_func_clone(original, module, false);
    a->entry = entry;
    TP_TRY(tp_module_verify(module));
    TP_TRY(tp_optimize(module, NULL));
    TP_TRY(tp_remove_custom_ops(module, TP_REQUIRE_EXPANSION));
    TP_EACH(fn, module->funcs)
        if (!tp_has_body(*fn) && !(*fn)->native)
            TP_TRY(tp_func_bind(*fn, (void (*)(void))*fn));
    const tp_target *target = a->options.target ? tp_target_find(a->options.target) : NULL;
    if (target && tp_target_is_gpu(target))
        return tp_error(module->ctx, TP_ERR_USAGE, TP_NO_POS, "%s is not a CPU target",
                        target->name);
    tp_lower_options lowering = {.vector_bytes =
                                     a->options.vector_bytes ?: tp_target_get_host()->vector_bytes,
                                 .target = a->options.target,
                                 .reassociate = a->options.reassociate};
    TP_TRY(tp_form_launches(entry, &lowering));
    TP_TRY(tp_lower(entry, &lowering));
    return tp_c_write(entry, (tp_c_options){.most_units = 1, .is_enclosed = true}, a->arena,
                      &a->program);
}

static void make_storage(const tp_aot *a, int64_t *part, uint64_t bytes) {
    if (bytes > INT64_MAX / 2048)
        tp_heap_fail(a->arena->heap);
    if ((int64_t)bytes > *part)
        *part = ((int64_t)bytes + TP_BUFFER_ALIGN - 1) & -TP_BUFFER_ALIGN;
}

static void collect_requirements(tp_aot *a) {
    const tp_module *module = a->entry->module;
    const tp_c_program *program = &a->program;
    a->can_fail = program->can_fail;
    make_storage(a, &a->global_bytes, tp_global_offsets(module, a->arena)[module->globals.count]);
    make_storage(a, &a->frame_bytes,
                 program->frame_bytes +
                     (program->frame_bytes && program->checks_stack ? RECURSIVE_FRAMES : 0));
    TP_EACH(each, module->funcs) {
        const tp_func *fn = *each;
        make_storage(a, &a->shared_bytes, fn->shared_bytes);
        make_storage(a, &a->scratch_bytes, fn->scratch_bytes);
        if (tp_has_op(fn, TP_OP_ALLOC) || fn->flags & TP_FUNC_TAKES_CALL)
            make_storage(a, &a->heap_bytes,
                         a->options.heap_bytes ? a->options.heap_bytes : DEFAULT_HEAP);
        a->needs_lapack |= fn->native && tp_is_lapack_routine(fn->name);
        a->can_fail |= tp_routine_named(fn->name) < TP_ROUTINE_COUNT;
    }
    tp_signature signature = a->entry->signature;
    a->lists[0] = (tp_aot_list){"arg", signature.params, NULL, signature.param_count};
    a->lists[1] = (tp_aot_list){"result", signature.results, NULL, signature.result_count};
    tp_map taken = {};
    /* Results go first, so that they keep their own names. */
    for (int which = 2; which--;) {
        tp_aot_list *list = &a->lists[which];
        list->names = TP_NEW(a->arena, const char *, list->count);
        for (size_t i = 0; i < list->count; i++)
            list->names[i] = tp_aot_parameter_name(
                a, &taken, list->at[i].name, tp_arena_format(a->arena, "%s%zu", list->role, i));
    }
}

/* The files of one name. Those whose text is empty are not written. */
typedef struct output {
    tp_aot a;
    tp_text texts[FILES];
} output;

static tp_status save(output *outputs, size_t count, const char *directory) {
    const char **paths = TP_NEW(outputs->a.arena, const char *, count *FILES);
    for (size_t i = 0; i < count * FILES; i++)
        paths[i] = path_of(outputs->a.arena, &outputs[i / FILES].a.options, directory, i % FILES);
    for (size_t i = 0; i < count * FILES; i++) {
        const tp_text *text = &outputs[i / FILES].texts[i % FILES];
        tp_file_part all = {text->at, text->length};
        tp_status status = all.size ? tp_write_parts(outputs->a.ctx, paths[i], &all, 1) : TP_OK;
        if (status == TP_OK)
            continue;
        while (i--)
            if (outputs[i / FILES].texts[i % FILES].length)
                unlink(paths[i]);
        return status;
    }
    return TP_OK;
}

static tp_status compile(output *out, const tp_func *entry, tp_module *module) {
    tp_aot *a = &out->a;
    TP_TRY(lower_copy(a, entry, module));
    collect_requirements(a);
    tp_aot_write_header(a, &out->texts[HEADER]);
    TP_TRY(tp_aot_write_source(a, &out->texts[SOURCE], &out->texts[WEIGHTS]));
    return a->options.go_wrapper ? tp_aot_write_wrapper(a, &out->texts[WRAPPER]) : TP_OK;
}

/* A family has a name for each entry, and a header under the name in `options`. */
static tp_status write_outputs(tp_func *const *entries, size_t count, bool is_family,
                               const tp_aot_options *options, const char *directory) {
    tp_context *ctx = entries[0]->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_TRY(tp_aot_check(ctx, options, directory));
    if (tp_size_of(tp_basic(ctx, TP_UINTPTR)) != 8)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "generated code needs a 64-bit architecture");
    TP_SCRATCH(scratch, &ctx->heap);
    size_t output_count = count + is_family;
    output *outputs = TP_NEW(&scratch, output, output_count);
    for (size_t i = 0; i < output_count; i++) {
        tp_aot *a = &outputs[i].a;
        *a = (tp_aot){
            .ctx = ctx, .arena = &scratch, .options = *options, .family_name = options->name};
        if (is_family && i < count)
            a->options.name = tp_arena_format(&scratch, "%s_%zu", options->name, i);
        TP_TRY(tp_aot_check(ctx, &a->options, directory));
        for (int file = 0; file < FILES; file++)
            outputs[i].texts[file] = (tp_text){.heap = &ctx->heap};
    }
    tp_status status = TP_OK;
    for (size_t i = 0; i < count && status == TP_OK; i++) {
        tp_module *module = tp_module_new(ctx);
        status = compile(&outputs[i], entries[i], module);
        tp_module_free(module);
    }
    if (is_family)
        tp_aot_write_family_header(&outputs[count].a, count, &outputs[count].texts[HEADER]);
    if (status == TP_OK)
        status = save(outputs, output_count, directory);
    for (size_t i = 0; i < output_count * FILES; i++)
        tp_text_free(&outputs[i / FILES].texts[i % FILES]);
    return status;
}

tp_status tp_aot_write(tp_func *entry, const tp_aot_options *options, const char *directory) {
    return entry ? write_outputs(&entry, 1, false, options, directory) : TP_ERR_USAGE;
}

tp_status tp_aot_write_variants(tp_func *const *entries, size_t count,
                                const tp_aot_options *options, const char *directory) {
    if (!entries || !count || !entries[0])
        return TP_ERR_USAGE;
    tp_context *ctx = entries[0]->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    for (size_t i = 0; i < count; i++)
        if (!entries[i] || entries[i]->ctx != ctx)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                            "entries[%zu] is NULL or has another context than entries[0]", i);
    if (options && options->go_wrapper)
        return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS,
                        "a cgo package holds one function, so it cannot have variants");
    return write_outputs(entries, count, true, options, directory);
}
