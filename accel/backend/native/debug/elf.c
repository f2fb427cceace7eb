/* A unit as a relocatable ELF object. For a debugger, its sections have the loaded addresses. */
#include <elf.h>

#include "accel/backend/native/debug/debug.h"

static const struct {
    const char *name;
    uint32_t type, align;
    uint64_t flags;
} section_kinds[TP_SECTION_COUNT] = {
    [TP_SECTION_TEXT] = {".text", SHT_PROGBITS, TP_POOL_ALIGN, SHF_ALLOC | SHF_EXECINSTR},
    [TP_SECTION_POOL] = {".data.rel.ro", SHT_PROGBITS, TP_POOL_ALIGN, SHF_ALLOC | SHF_WRITE},
    [TP_SECTION_EH_FRAME] = {".eh_frame", SHT_PROGBITS, 8, SHF_ALLOC},
    [TP_SECTION_DEBUG_ABBREV] = {".debug_abbrev", SHT_PROGBITS, 1, 0},
    [TP_SECTION_DEBUG_INFO] = {".debug_info", SHT_PROGBITS, 1, 0},
    [TP_SECTION_DEBUG_LINE] = {".debug_line", SHT_PROGBITS, 1, 0},
};

typedef struct elf_writer {
    tp_object *object;
    tp_arena *arena;
    tp_bytes file, strings;
    TP_VEC(Elf64_Sym) symbols;
    TP_VEC(Elf64_Shdr) headers;
} elf_writer;

void tp_object_relocate(tp_object *object, tp_section_id section, size_t offset, uint32_t type,
                        uint32_t symbol, int64_t addend) {
    Elf64_Rela relocation = {offset, ELF64_R_INFO(symbol, type), addend};
    tp_bytes_append(object->arena, &object->sections[section].relocations, &relocation,
                    sizeof relocation);
}

static uint32_t add_string(elf_writer *w, const char *text) {
    uint32_t offset = w->strings.count;
    tp_bytes_append(w->arena, &w->strings, text, strlen(text) + 1);
    return offset;
}

static void add_symbol(elf_writer *w, const char *name, unsigned info, unsigned section,
                       uint64_t value, uint64_t size) {
    TP_PUSH(w->arena, &w->symbols,
            (Elf64_Sym){name ? add_string(w, name) : 0, (unsigned char)info, 0,
                        (Elf64_Section)section, value, size});
}

static void add_function_symbols(elf_writer *w, bool are_global) {
    const tp_native_unit *unit = w->object->unit;
    TP_EACH(symbol, unit->symbols)
        if (symbol->size && are_global == !(symbol->fn->flags & TP_FUNC_PRIVATE))
            add_symbol(w, tp_unit_get_symbol_name(unit, symbol),
                       ELF64_ST_INFO(are_global ? STB_GLOBAL : STB_LOCAL, STT_FUNC),
                       TP_SECTION_TEXT, symbol->offset, symbol->size);
}

/* Turns the addresses of this process in the pool into relocations, and the references to the pool
 * too, since a linker may put it anywhere. Large constants are appended to it. */
static void relocate_pool(elf_writer *w) {
    tp_object *object = w->object;
    const tp_native_unit *unit = object->unit;
    tp_bytes *pool = &object->sections[TP_SECTION_POOL].bytes;
    TP_EACH(each, unit->relocations)
        if (each->memory == TP_MEMORY_POOL)
            tp_object_relocate(object, TP_SECTION_TEXT, each->offset, R_X86_64_PC32,
                               TP_SECTION_POOL,
                               (int64_t)each->target - (each->instruction_end - each->offset));
    TP_EACH(offset, unit->code_addresses) {
        int64_t target;
        memcpy(&target, pool->at + *offset, sizeof target);
        tp_object_relocate(object, TP_SECTION_POOL, *offset, R_X86_64_64, TP_SECTION_TEXT, target);
    }
    TP_EACH(import, unit->imports) {
        memset(pool->at + import->offset, 0, sizeof(void *));
        if (import->blob) {
            TP_EXTEND(w->arena, pool, (pool->count + TP_POOL_ALIGN - 1) & -(size_t)TP_POOL_ALIGN);
            tp_object_relocate(object, TP_SECTION_POOL, import->offset, R_X86_64_64,
                               TP_SECTION_POOL, pool->count);
            tp_bytes_append(w->arena, pool, import->blob->bytes, import->blob->size);
        } else {
            tp_object_relocate(object, TP_SECTION_POOL, import->offset, R_X86_64_64,
                               w->symbols.count, 0);
            add_symbol(w, import->name, ELF64_ST_INFO(STB_GLOBAL, STT_NOTYPE), SHN_UNDEF, 0, 0);
        }
    }
}

static void add_section(elf_writer *w, Elf64_Shdr header, const void *bytes, size_t size) {
    TP_EXTEND(w->arena, &w->file, (w->file.count + header.sh_addralign - 1) & -header.sh_addralign);
    header.sh_offset = w->file.count;
    header.sh_size = size;
    tp_bytes_append(w->arena, &w->file, bytes, size);
    TP_PUSH(w->arena, &w->headers, header);
}

static void add_sections(elf_writer *w, uint32_t first_global) {
    const tp_object *object = w->object;
    enum { SYMBOL_TABLE = TP_SECTION_COUNT };
    for (tp_section_id id = TP_SECTION_TEXT; id < TP_SECTION_COUNT; id++) {
        /* A debugger reads the unwind table from the file, and has no use for the pool. */
        bool is_mapped = !object->base || id == TP_SECTION_TEXT;
        add_section(w,
                    (Elf64_Shdr){.sh_name = add_string(w, section_kinds[id].name),
                                 .sh_type = section_kinds[id].type,
                                 .sh_flags = is_mapped ? section_kinds[id].flags : 0,
                                 .sh_addr = id == TP_SECTION_TEXT ? object->base : 0,
                                 .sh_addralign = section_kinds[id].align},
                    object->sections[id].bytes.at, object->sections[id].bytes.count);
    }
    add_section(w,
                (Elf64_Shdr){.sh_name = add_string(w, ".symtab"),
                             .sh_type = SHT_SYMTAB,
                             .sh_info = first_global,
                             .sh_addralign = 8,
                             .sh_entsize = sizeof(Elf64_Sym)},
                w->symbols.at, w->symbols.count * sizeof(Elf64_Sym));
    for (tp_section_id id = TP_SECTION_TEXT; id < TP_SECTION_COUNT; id++) {
        const tp_bytes *relocations = &object->sections[id].relocations;
        if (!relocations->count)
            continue;
        const char *name = tp_arena_format(w->arena, ".rela%s", section_kinds[id].name);
        add_section(w,
                    (Elf64_Shdr){.sh_name = add_string(w, name),
                                 .sh_type = SHT_RELA,
                                 .sh_flags = SHF_INFO_LINK,
                                 .sh_link = SYMBOL_TABLE,
                                 .sh_info = id,
                                 .sh_addralign = 8,
                                 .sh_entsize = sizeof(Elf64_Rela)},
                    relocations->at, relocations->count);
    }
    /* Without this, a linker makes the stack executable. */
    Elf64_Shdr header = {
        .sh_name = add_string(w, ".note.GNU-stack"), .sh_type = SHT_PROGBITS, .sh_addralign = 1};
    add_section(w, header, NULL, 0);
    w->headers.at[SYMBOL_TABLE].sh_link = w->headers.count;
    header.sh_name = add_string(w, ".strtab");
    header.sh_type = SHT_STRTAB;
    add_section(w, header, w->strings.at, w->strings.count);
}

tp_bytes tp_object_write(tp_object *object) {
    const tp_native_unit *unit = object->unit;
    elf_writer w = {object, .arena = object->arena};
    tp_bytes_append(w.arena, &object->sections[TP_SECTION_TEXT].bytes, unit->code.at,
                    unit->code.count);
    tp_object_add_unwind_table(object);
    tp_object_add_debug_info(object);

    add_string(&w, "");
    for (tp_section_id id = TP_SECTION_NULL; id < TP_SECTION_COUNT; id++)
        add_symbol(&w, NULL, id ? ELF64_ST_INFO(STB_LOCAL, STT_SECTION) : 0, id, 0, 0);
    add_function_symbols(&w, false);
    uint32_t first_global = w.symbols.count;
    add_function_symbols(&w, true);
    if (!object->base) {
        tp_bytes_append(w.arena, &object->sections[TP_SECTION_POOL].bytes, unit->pool.at,
                        unit->pool.count);
        relocate_pool(&w);
    }

    TP_EXTEND(w.arena, &w.file, sizeof(Elf64_Ehdr));
    TP_EXTEND(w.arena, &w.headers, 1);
    add_sections(&w, first_global);
    TP_EXTEND(w.arena, &w.file, (w.file.count + 7) & ~(size_t)7);
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_REL,
        .e_machine = EM_X86_64,
        .e_version = EV_CURRENT,
        .e_shoff = w.file.count,
        .e_ehsize = sizeof header,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (Elf64_Half)w.headers.count,
        .e_shstrndx = (Elf64_Half)(w.headers.count - 1)};
    tp_bytes_append(w.arena, &w.file, w.headers.at, w.headers.count * sizeof(Elf64_Shdr));
    memcpy(w.file.at, &header, sizeof header);
    return w.file;
}

tp_blob tp_native_write_object(const tp_native_unit *unit) {
    tp_bytes file = tp_object_write(&(tp_object){unit, .arena = unit->arena});
    return (tp_blob){file.at, file.count};
}
