/* The unwind table (.eh_frame, as in the Linux Standard Base), and DWARF 4 names and lines. */
#include <elf.h>

#include "accel/backend/native/debug/debug.h"

typedef struct dwarf_writer {
    tp_object *object;
    tp_section_id section;
    tp_bytes *out;
} dwarf_writer;

static dwarf_writer open_section(tp_object *object, tp_section_id section) {
    return (dwarf_writer){object, section, &object->sections[section].bytes};
}

#define PUT(w, ...)                                                         \
    tp_bytes_append((w)->object->arena, (w)->out, (uint8_t[]){__VA_ARGS__}, \
                    sizeof((uint8_t[]){__VA_ARGS__}))

static void put_integer(const dwarf_writer *w, uint64_t value, size_t size) {
    tp_bytes_append(w->object->arena, w->out, &value, size);
}

static void put_string(const dwarf_writer *w, const char *text) {
    tp_bytes_append(w->object->arena, w->out, text, strlen(text) + 1);
}

/* Signed LEB128, which for a value that is not negative is valid unsigned LEB128 too. */
static void put_number(const dwarf_writer *w, int64_t value) {
    for (; value < -64 || value > 63; value >>= 7)
        PUT(w, (uint8_t)(value | 0x80));
    PUT(w, (uint8_t)(value & 0x7f));
}

/* A field that holds the address of an offset in a section. */
static void put_reference(const dwarf_writer *w, tp_section_id target, uint32_t offset,
                          uint32_t type) {
    tp_object *object = w->object;
    if (!object->base)
        tp_object_relocate(object, w->section, w->out->count, type, target, offset);
    put_integer(w, object->base && target == TP_SECTION_TEXT ? object->base + offset : 0,
                type == R_X86_64_64 ? 8 : 4);
}

/* Returns the offset after a length field, which end_record fills. */
static uint32_t begin_record(const dwarf_writer *w) {
    put_integer(w, 0, 4);
    return w->out->count;
}

static void end_record(const dwarf_writer *w, uint32_t start, uint32_t align) {
    TP_EXTEND(w->object->arena, w->out, (w->out->count + align - 1) & -align);
    uint32_t length = w->out->count - start;
    memcpy(w->out->at + start - 4, &length, 4);
}

void tp_object_add_unwind_table(tp_object *object) {
    enum { ABSOLUTE = 0x00, RELATIVE_32 = 0x1b, RETURN_ADDRESS = 16, RSP = 7 };
    enum { CFA_DEF_CFA = 0x0c, CFA_OFFSET = 0x80 };
    const tp_native_unit *unit = object->unit;
    dwarf_writer w = open_section(object, TP_SECTION_EH_FRAME);
    uint32_t start = begin_record(&w);
    put_integer(&w, 0, 4);
    PUT(&w, 1, 'z', 'R', 0, 1); /* version, augmentation, code alignment */
    put_number(&w, -8);         /* data alignment */
    PUT(&w, RETURN_ADDRESS, 1, object->base ? ABSOLUTE : RELATIVE_32);
    PUT(&w, CFA_DEF_CFA, RSP, 8, CFA_OFFSET + RETURN_ADDRESS, 1);
    end_record(&w, start, 8);
    TP_EACH(symbol, unit->symbols) {
        if (!symbol->size)
            continue;
        start = begin_record(&w);
        put_integer(&w, start, 4); /* the distance back to the common entry */
        put_reference(&w, TP_SECTION_TEXT, symbol->offset,
                      object->base ? R_X86_64_64 : R_X86_64_PC32);
        put_integer(&w, symbol->size, object->base ? 8 : 4);
        PUT(&w, 0);
        tp_bytes_append(object->arena, w.out, unit->cfi.at + symbol->first_cfi, symbol->cfi_size);
        end_record(&w, start, 8);
    }
    if (object->base)
        put_integer(&w, 0, 4);
}

static void put_line_header(const dwarf_writer *w, tp_map *files) {
    const tp_native_unit *unit = w->object->unit;
    put_integer(w, 4, 2);
    uint32_t start = begin_record(w);
    /* Instruction size, operations, is_stmt, line base and range, and the standard opcodes' arity.
     */
    PUT(w, 1, 1, 1, 0, 1, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1);
    PUT(w, 0); /* no directories */
    TP_EACH(line, unit->lines) {
        const char *file = tp_pos_locate(unit->ctx, line->pos).file;
        tp_map_entry *entry =
            file && *file ? tp_map_entry_for(files, w->object->arena, file, strlen(file)) : NULL;
        if (entry && !entry->number) {
            entry->number = files->count;
            put_string(w, file);
            PUT(w, 0, 0, 0);
        }
    }
    PUT(w, 0);
    end_record(w, start, 1);
}

static void add_line_table(tp_object *object) {
    enum { COPY = 1, ADVANCE_PC, ADVANCE_LINE, SET_FILE, SET_COLUMN };
    enum { END_SEQUENCE = 1, SET_ADDRESS };
    const tp_native_unit *unit = object->unit;
    dwarf_writer w = open_section(object, TP_SECTION_DEBUG_LINE);
    tp_map files = {};
    uint32_t start = begin_record(&w), offset = 0, line_number = 1;
    put_line_header(&w, &files);
    PUT(&w, 0, 9, SET_ADDRESS);
    put_reference(&w, TP_SECTION_TEXT, 0, R_X86_64_64);
    TP_EACH(line, unit->lines) {
        tp_location where = tp_pos_locate(unit->ctx, line->pos);
        if (!where.file || !*where.file)
            continue;
        const int64_t operations[][2] = {
            {ADVANCE_PC, line->offset - offset},
            {ADVANCE_LINE, (int64_t)where.line - line_number},
            {SET_FILE, (int64_t)tp_map_find(&files, where.file, strlen(where.file))->number},
            {SET_COLUMN, where.column}};
        for (size_t i = 0; i < TP_LENGTH(operations); i++) {
            PUT(&w, (uint8_t)operations[i][0]);
            put_number(&w, operations[i][1]);
        }
        PUT(&w, COPY);
        offset = line->offset;
        line_number = where.line;
    }
    PUT(&w, ADVANCE_PC);
    put_number(&w, unit->code.count - offset);
    PUT(&w, 0, 1, END_SEQUENCE);
    end_record(&w, start, 1);
}

static void put_range(const dwarf_writer *w, const char *name, uint32_t offset, uint32_t size) {
    put_string(w, name);
    put_reference(w, TP_SECTION_TEXT, offset, R_X86_64_64);
    put_integer(w, size, 4);
}

void tp_object_add_debug_info(tp_object *object) {
    enum { UNIT = 1, FUNCTION, TAG_COMPILE_UNIT = 0x11, TAG_SUBPROGRAM = 0x2e };
    enum { AT_NAME = 0x03, AT_STMT_LIST = 0x10, AT_LOW_PC = 0x11, AT_HIGH_PC = 0x12 };
    enum { FORM_ADDR = 0x01, FORM_DATA4 = 0x06, FORM_STRING = 0x08, FORM_SEC_OFFSET = 0x17 };
#define RANGE AT_NAME, FORM_STRING, AT_LOW_PC, FORM_ADDR, AT_HIGH_PC, FORM_DATA4
    const tp_native_unit *unit = object->unit;
    dwarf_writer w = open_section(object, TP_SECTION_DEBUG_ABBREV);
    PUT(&w, UNIT, TAG_COMPILE_UNIT, true, RANGE, AT_STMT_LIST, FORM_SEC_OFFSET, 0, 0);
    PUT(&w, FUNCTION, TAG_SUBPROGRAM, false, RANGE, 0, 0, 0);
#undef RANGE

    w = open_section(object, TP_SECTION_DEBUG_INFO);
    uint32_t start = begin_record(&w);
    put_integer(&w, 4, 2);
    put_reference(&w, TP_SECTION_DEBUG_ABBREV, 0, R_X86_64_32);
    PUT(&w, sizeof(void *), UNIT);
    put_range(&w, "tupelo", 0, unit->code.count);
    put_reference(&w, TP_SECTION_DEBUG_LINE, 0, R_X86_64_32);
    TP_EACH(symbol, unit->symbols) {
        if (!symbol->size)
            continue;
        PUT(&w, FUNCTION);
        put_range(&w, tp_unit_get_symbol_name(unit, symbol), symbol->offset, symbol->size);
    }
    PUT(&w, 0);
    end_record(&w, start, 1);
    add_line_table(object);
}
