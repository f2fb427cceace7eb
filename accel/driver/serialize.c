/* Saving and loading executables.
 *
 * The bytes are a header, the entry's name, the optimised module as SSA text, and the output of the
 * external compiler, if there was one. Loading parses the text in a new context and compiles it.
 * Saving does exactly the same, so both generate the same source text, whose hash identifies the
 * compiler's output. Where the hash differs, the back end compiles as usual; so the text alone
 * keeps a file valid on other machines and in later releases. */
#define XXH_INLINE_ALL
#include <stdlib.h>
#include <xxhash.h>

#include <tupelo/text.h>

#include "accel/driver/compile.h"
#include "accel/runtime/instance.h"

enum { FORMAT_VERSION = 1 };
enum { REASSOCIATE = 1 << 0, CANCELLABLE = 1 << 1 };

static const char magic[8] = {'\x89', 'T', 'U', 'P', 'E', 'L', 'O', '\n'};

/* Little-endian, as every supported host is. */
typedef struct file_header {
    char magic[8];
    uint64_t checksum; /* XXH3 of all that follows */
    uint32_t format_version;
    uint16_t device, flags;
    uint64_t name_size, text_size, code_size; /* the first two count a terminating zero */
    tp_code_key code_key;
} file_header;

typedef struct saved_program {
    const char *entry_name;
    tp_blob text;
    tp_precompiled_code code;
    tp_executable_load_options options;
} saved_program;

static uint64_t compute_checksum(const char *bytes, size_t size) {
    constexpr size_t start = offsetof(file_header, format_version);
    return XXH3_64bits(bytes + start, size - start);
}

/* The printer ends a value's line with " // file:line", its position in the original source. */
static void restore_positions(tp_module *module) {
    TP_SCRATCH(scratch, &module->ctx->heap);
    TP_EACH(fn, module->funcs) {
        TP_EACH_NODE(value, *fn) {
            tp_node *node = tp_node_of(*fn, value);
            tp_location line = tp_pos_locate(module->ctx, node->pos);
            const char *colon = line.text ? memrchr(line.text, ':', line.text_length) : NULL;
            if (!colon ||
                colon + 1 + strspn(colon + 1, "0123456789") != line.text + line.text_length)
                continue;
            const char *marker = memmem(line.text, (size_t)(colon - line.text), " // ", 4);
            if (marker)
                node->pos = tp_pos_new(module->ctx,
                                       tp_arena_string(&scratch, marker + 4, colon - marker - 4),
                                       (uint32_t)strtoul(colon + 1, NULL, 10), 1);
        }
    }
}

static tp_status bind_functions(tp_module *module, const tp_executable_load_options *options) {
    TP_EACH(fn, module->funcs) {
        if (tp_has_body(*fn) || (*fn)->native || !options->find_function)
            continue;
        tp_c_function address;
        {
            TP_UNGUARDED(&module->ctx->heap);
            address = options->find_function(options->state, (*fn)->name);
        }
        if (address)
            TP_TRY(tp_func_bind(*fn, address));
    }
    return TP_OK;
}

static tp_status parse_and_compile(tp_executable *executable, saved_program *program) {
    tp_context *ctx = executable->module_ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_module *module = tp_module_new(ctx);
    TP_TRY(
        tp_module_parse(module, "saved executable", program->text.bytes, program->text.size - 1));
    restore_positions(module);
    TP_TRY(bind_functions(module, &program->options));
    const tp_func *entry = tp_module_find(module, program->entry_name);
    if (!entry)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "the saved executable has no function %s",
                        program->entry_name);
    program->options.compile.no_optimize = true;
    tp_status status = tp_compile_into(
        executable, &(tp_compile_request){entry, &program->options.compile, &program->code,
                                          .reserves_workspace = !program->code.arena});
    tp_module_free(module);
    return status;
}

/* Needs a guard. */
static tp_status compile_saved_program(tp_context *ctx, saved_program *program,
                                       tp_executable **out) {
    tp_executable *executable = tp_executable_new(ctx);
    tp_context *module_ctx =
        tp_context_new(&(tp_context_options){ctx->universe, ctx->heap.allocator});
    if (module_ctx) {
        executable->module_ctx = module_ctx;
        executable->arena.heap = &module_ctx->heap;
    }
    if (module_ctx && program->code.arena)
        program->code.arena = &executable->arena;
    tp_status status = module_ctx ? parse_and_compile(executable, program) : TP_ERR_MEMORY;
    if (status == TP_OK) {
        *out = executable;
        return TP_OK;
    }
    tp_forward_diagnostics(executable, module_ctx, ctx);
    tp_executable_free(executable);
    return status;
}

static tp_c_function find_bound_function(void *module, const char *name) {
    const tp_func *fn = tp_module_find(module, name);
    return fn ? fn->native : NULL;
}

/* Returns NULL if there is no memory. */
static char *concatenate_sections(tp_heap *heap, const saved_program *program, size_t *size) {
    const tp_compile_options *options = &program->options.compile;
    file_header header = {.format_version = FORMAT_VERSION,
                          .device = options->device,
                          .flags = options->reassociate * REASSOCIATE |
                                   options->cancellable * CANCELLABLE,
                          .name_size = strlen(program->entry_name) + 1,
                          .text_size = program->text.size,
                          .code_size = program->code.bytes.size,
                          .code_key = program->code.key};
    memcpy(header.magic, magic, sizeof magic);
    *size = sizeof header + header.name_size + header.text_size + header.code_size;
    char *bytes = tp_heap_try_resize(heap, NULL, *size, 1), *cursor = bytes;
    if (!bytes)
        return NULL;
    cursor = mempcpy(cursor, &header, sizeof header);
    cursor = mempcpy(cursor, program->entry_name, header.name_size);
    cursor = mempcpy(cursor, program->text.bytes, header.text_size);
    if (header.code_size)
        memcpy(cursor, program->code.bytes.bytes, header.code_size);
    header.checksum = compute_checksum(bytes, *size);
    return memcpy(bytes, &header, sizeof header);
}

static tp_status save_text(const tp_executable *executable, const char *text, void **bytes,
                           size_t *size) {
    tp_context *ctx = executable->ctx;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    const tp_func *entry = executable->source_entry;
    saved_program program = {entry->name,
                             {text, strlen(text) + 1},
                             {.arena = &ctx->arena},
                             {executable->options, find_bound_function, entry->module}};
    tp_executable *copy = NULL;
    TP_TRY(compile_saved_program(ctx, &program, &copy));
    *bytes = concatenate_sections(&ctx->heap, &program, size);
    tp_executable_free(copy);
    if (!*bytes)
        tp_heap_fail(&ctx->heap);
    return TP_OK;
}

tp_status tp_executable_save(const tp_executable *executable, void **bytes, size_t *size) {
    *bytes = NULL;
    *size = 0;
    if (!executable)
        return TP_ERR_USAGE;
    const tp_module *module = executable->source_entry->module;
    TP_EACH(fn, module->funcs)
        if ((*fn)->native && !strncmp((*fn)->name, "custom.", strlen("custom.")))
            return tp_error(executable->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                            "cannot save %s: the state of %s is an address in this process",
                            executable->entry->name, (*fn)->name);
    char *text = tp_module_print(module, &(tp_print_options){.positions = true});
    if (!text)
        return tp_error(executable->ctx, TP_ERR_MEMORY, TP_NO_POS, "out of memory to print %s",
                        executable->entry->name);
    tp_status status = save_text(executable, text, bytes, size);
    tp_release(module->ctx, text);
    return status;
}

static tp_status read_sections(tp_context *ctx, const char *bytes, size_t size,
                               saved_program *program) {
    file_header header;
    if (size < sizeof header || memcmp(bytes, magic, sizeof magic) != 0)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "the bytes are not a saved executable");
    memcpy(&header, bytes, sizeof header);
    if (header.checksum != compute_checksum(bytes, size))
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                        "the saved executable is truncated or corrupt: its checksum differs");
    if (header.format_version != FORMAT_VERSION)
        return tp_error(ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "the saved executable has format version %u; this release reads %d",
                        header.format_version, FORMAT_VERSION);
    const char *name = bytes + sizeof header;
    size_t rest = size - sizeof header;
    if (!header.name_size || !header.text_size || ckd_sub(&rest, rest, header.name_size) ||
        ckd_sub(&rest, rest, header.text_size) || rest != header.code_size ||
        name[header.name_size - 1])
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                        "the sections of the saved executable do not match its %zu bytes", size);
    program->entry_name = name;
    program->text = (tp_blob){name + header.name_size, header.text_size};
    program->code = (tp_precompiled_code){header.code_key, {bytes + size - rest, rest}, NULL};
    tp_compile_options *options = &program->options.compile;
    options->device = header.device;
    options->reassociate = header.flags & REASSOCIATE;
    options->cancellable = header.flags & CANCELLABLE;
    return TP_OK;
}

tp_status tp_executable_load(tp_context *ctx, const void *bytes, size_t size,
                             const tp_executable_load_options *options, tp_executable **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    saved_program program = {.options = options ? *options : (tp_executable_load_options){}};
    TP_TRY(read_sections(ctx, bytes, size, &program));
    return compile_saved_program(ctx, &program, out);
}
