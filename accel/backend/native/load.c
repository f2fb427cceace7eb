/* From a unit to executable memory, which is never writable at the same time. */
#include <errno.h>
#include <sys/mman.h>

#include "accel/backend/native/debug/debug.h"

typedef struct loaded_code {
    uint8_t *base;
    size_t size;
    tp_publication *publication;
} loaded_code;

static void unload_code(tp_code_object *code) {
    const loaded_code *loaded = code->handle;
    tp_retract_code(loaded->publication);
    munmap(loaded->base, loaded->size);
}

static void copy_image(const tp_native_unit *unit, uint8_t *base) {
    uint8_t *pool = base + tp_unit_get_pool_start(unit);
    memcpy(base, unit->code.at, unit->code.count);
    if (unit->pool.count)
        memcpy(pool, unit->pool.at, unit->pool.count);
    TP_EACH(offset, unit->code_addresses) {
        uintptr_t address;
        memcpy(&address, pool + *offset, sizeof address);
        address += (uintptr_t)base;
        memcpy(pool + *offset, &address, sizeof address);
    }
}

static tp_status map_image(const tp_native_unit *unit, loaded_code *loaded) {
    size_t size = tp_unit_get_pool_start(unit) + unit->pool.count;
    uint8_t *base =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (base == MAP_FAILED)
        return tp_error(unit->ctx, TP_ERR_MEMORY, TP_NO_POS, "cannot map %zu bytes for code: %s",
                        size, strerror(errno));
    copy_image(unit, base);
    if (mprotect(base, size, PROT_READ | PROT_EXEC)) {
        int error = errno;
        munmap(base, size);
        return tp_error(unit->ctx, error == ENOMEM ? TP_ERR_MEMORY : TP_ERR_SYSTEM, TP_NO_POS,
                        "cannot make memory executable: %s; if this system forbids that, use the "
                        "C back end (TUPELO_BACKEND=c) or the interp device",
                        strerror(error));
    }
    *loaded = (loaded_code){base, .size = size};
    return TP_OK;
}

tp_status tp_native_backend_compile(const tp_backend_request *request, tp_code_object *code) {
    const tp_module *module = request->entry->module;
    const tp_compile_options *options = request->options;
    TP_SCRATCH(scratch, &module->ctx->heap);
    tp_native_unit *unit;
    TP_TRY(tp_native_compile(request->entry,
                             (tp_native_options){request->target, options->cancellable,
                                                 options->debug_info, options->verify_code,
                                                 .instance = request->instance},
                             &scratch, &unit));
    loaded_code *loaded = TP_NEW(request->arena, loaded_code, 1);
    void **functions = TP_NEW(request->arena, void *, module->funcs.count);
    TP_TRY(map_image(unit, loaded));
    *code = (tp_code_object){
        (tp_entry_code *)(loaded->base + unit->symbols.at[unit->entry_symbol].offset),
        functions,
        .direct_offset = TP_POINTER_PREFIX_SIZE,
        .frame_bytes = unit->frame_bytes,
        .stack_bytes = unit->stack_bytes,
        .unload = unload_code,
        .handle = loaded};
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        const tp_symbol *symbol = &unit->symbols.at[i];
        code->checks_stack |= symbol->checks_stack;
        code->is_parallel |= symbol->is_parallel;
        functions[i] = symbol->size ? loaded->base + symbol->offset - TP_POINTER_PREFIX_SIZE
                                    : (void *)symbol->fn->native;
    }
    if (options->debug_info)
        loaded->publication = tp_publish_code(unit, loaded->base, request->arena);
    return options->perf_map ? tp_write_perf_map(unit, loaded->base) : TP_OK;
}
