/* The constant pool and the symbols of a unit, and linking. */
#include "accel/backend/native/unit.h"

uint32_t tp_unit_reserve_pool(tp_native_unit *unit, size_t size, size_t align) {
    size_t offset = (unit->pool.count + align - 1) & -align;
    if (offset + size > INT32_MAX / 2)
        tp_heap_fail(unit->arena->heap);
    TP_EXTEND(unit->arena, &unit->pool, offset + size);
    return (uint32_t)offset;
}

uint32_t tp_unit_add_constant(tp_native_unit *unit, const void *bytes, size_t size) {
    tp_map_entry *entry = tp_map_entry_for(&unit->pool_offsets, unit->arena, bytes, size);
    if (!entry->number) {
        size_t align = 8;
        while (align < size && align < TP_POOL_ALIGN)
            align *= 2;
        entry->number = 1 + tp_unit_reserve_pool(unit, size ? size : 1, align);
        memcpy(unit->pool.at + entry->number - 1, entry->key, size);
    }
    return (uint32_t)entry->number - 1;
}

uint32_t tp_unit_add_import(tp_native_unit *unit, const void *address, const char *name,
                            const tp_blob *blob) {
    tp_map_entry *entry =
        tp_map_entry_for(&unit->import_offsets, unit->arena, &address, sizeof address);
    if (!entry->number) {
        uint32_t offset = tp_unit_reserve_pool(unit, sizeof address, sizeof address);
        memcpy(unit->pool.at + offset, &address, sizeof address);
        TP_PUSH(unit->arena, &unit->imports, (tp_import){offset, name, blob});
        entry->number = 1 + offset;
    }
    return (uint32_t)entry->number - 1;
}

uint32_t tp_unit_add_symbol(tp_native_unit *unit, const tp_func *fn, tp_symbol_kind kind) {
    TP_PUSH(unit->arena, &unit->symbols, (tp_symbol){fn, .kind = kind});
    return unit->symbols.count - 1;
}

const char *tp_unit_get_symbol_name(const tp_native_unit *unit, const tp_symbol *symbol) {
    static const char *const suffixes[] = {[TP_SYMBOL_FUNCTION] = "",
                                           [TP_SYMBOL_LAUNCH_ENTRY] = ".launch",
                                           [TP_SYMBOL_C_ENTRY] = ".from_c",
                                           [TP_SYMBOL_TASK] = ".task"};
    return tp_arena_format(unit->arena, "%s%s", symbol->fn->name, suffixes[symbol->kind]);
}

void tp_unit_link(tp_native_unit *unit) {
    int64_t pool_start = (int64_t)tp_unit_get_pool_start(unit);
    TP_EACH(relocation, unit->relocations) {
        int64_t target = relocation->target;
        if (relocation->memory == TP_MEMORY_POOL)
            target += pool_start;
        else if (relocation->memory != TP_MEMORY_CODE)
            target = unit->symbols.at[target].offset -
                     (relocation->memory == TP_MEMORY_POINTER ? TP_POINTER_PREFIX_SIZE : 0);
        int32_t distance = (int32_t)(target - relocation->instruction_end);
        memcpy(unit->code.at + relocation->offset, &distance, sizeof distance);
    }
    uint64_t code_size = unit->code.count;
    if (unit->code_size_offset)
        memcpy(unit->pool.at + unit->code_size_offset - 1, &code_size, sizeof code_size);
}
