/* A unit as assembly text. Zydis disassembles it, and is opened only here, so that a program that
 * asks for no listing does not need it. */
#include <Zydis/Zydis.h>
#include <stdlib.h>

#include "accel/backend/native/debug/debug.h"
#include "accel/target/library.h"

static_assert(ZYDIS_VERSION_MAJOR(ZYDIS_VERSION) == 4,
              "the soname is built from the minor version");

typedef struct lister {
    const tp_native_unit *unit;
    typeof(&ZydisDisassembleIntel) disassemble;
    tp_text *out;
    bool *is_target; /* by offset: a jump goes there */
    uint32_t next_relocation, next_line, next_origin;
    tp_code_origin origin;
    tp_location location;
} lister;

static bool decode(const lister *l, uint32_t offset, ZydisDisassembledInstruction *decoded) {
    const tp_bytes *code = &l->unit->code;
    return ZYAN_SUCCESS(l->disassemble(ZYDIS_MACHINE_MODE_LONG_64, offset, code->at + offset,
                                       code->count - offset, decoded));
}

/* The offset that a jump within its function goes to, or 0. */
static uint32_t get_jump_target(const ZydisDisassembledInstruction *decoded,
                                const tp_symbol *symbol) {
    const ZydisDecodedOperand *operand = &decoded->operands[0];
    if (operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE || !operand->imm.is_relative ||
        decoded->info.mnemonic == ZYDIS_MNEMONIC_CALL)
        return 0;
    uint64_t target = decoded->runtime_address + decoded->info.length + operand->imm.value.u;
    return target > symbol->offset && target < symbol->offset + symbol->size ? (uint32_t)target : 0;
}

static const char *describe_target(const lister *l, const tp_relocation *relocation) {
    const tp_native_unit *unit = l->unit;
    if (relocation->memory == TP_MEMORY_CODE)
        return ".text";
    if (relocation->memory != TP_MEMORY_POOL)
        return tp_unit_get_symbol_name(unit, &unit->symbols.at[relocation->target]);
    TP_EACH(import, unit->imports)
        if (import->offset == (uint32_t)relocation->target && import->name)
            return tp_arena_format(unit->arena, "%s@got", import->name);
    return tp_arena_format(unit->arena, ".pool+%d", relocation->target);
}

/* Zydis writes the one address in an instruction as 16 hexadecimal digits. */
static void put_with_symbol(const lister *l, const char *text, const char *symbol) {
    enum { ADDRESS_LENGTH = 18 };
    const char *address = strstr(text, "0x");
    if (symbol && address && strlen(address) >= ADDRESS_LENGTH)
        tp_text_format(l->out, "%.*s%s%s", (int)(address - text), text, symbol,
                       address + ADDRESS_LENGTH);
    else
        tp_text_add(l->out, text);
}

static void put_source_line(lister *l, uint32_t offset) {
    const tp_native_unit *unit = l->unit;
    tp_pos pos = {};
    while (l->next_line < unit->lines.count && unit->lines.at[l->next_line].offset <= offset)
        pos = unit->lines.at[l->next_line++].pos;
    tp_write_location_change(l->out, unit->ctx, pos, &l->location);
}

static void put_origin(lister *l, uint32_t offset) {
    const tp_native_unit *unit = l->unit;
    while (l->next_origin < unit->origins.count &&
           unit->origins.at[l->next_origin].offset <= offset)
        l->origin = unit->origins.at[l->next_origin++];
    tp_write_origin(l->out, l->origin.edit, l->origin.origin);
}

static tp_status list_symbol(lister *l, const tp_symbol *symbol) {
    const tp_native_unit *unit = l->unit;
    ZydisDisassembledInstruction decoded;
    uint32_t end = symbol->offset + symbol->size;
    for (uint32_t offset = symbol->offset; offset < end; offset += decoded.info.length) {
        if (!decode(l, offset, &decoded))
            return tp_error(unit->ctx, TP_ERR_SYSTEM, symbol->fn->pos,
                            "cannot disassemble offset %u of %s", offset, symbol->fn->name);
        l->is_target[get_jump_target(&decoded, symbol)] = true;
    }
    tp_text_format(l->out, "%s%s:\n", l->out->length ? "\n" : "",
                   tp_unit_get_symbol_name(unit, symbol));
    l->location = (tp_location){};
    for (uint32_t offset = symbol->offset; offset < end; offset += decoded.info.length) {
        decode(l, offset, &decoded);
        if (offset > symbol->offset && l->is_target[offset])
            tp_text_format(l->out, ".L%x:\n", offset);
        put_source_line(l, offset);
        uint32_t target = get_jump_target(&decoded, symbol);
        const char *name = target ? tp_arena_format(unit->arena, ".L%x", target) : NULL;
        for (; l->next_relocation < unit->relocations.count &&
               unit->relocations.at[l->next_relocation].offset < offset + decoded.info.length;
             l->next_relocation++)
            if (unit->relocations.at[l->next_relocation].offset > offset)
                name = describe_target(l, &unit->relocations.at[l->next_relocation]);
        tp_text_add(l->out, "    ");
        put_with_symbol(l, decoded.info.mnemonic == ZYDIS_MNEMONIC_NOP ? "nop" : decoded.text,
                        name);
        if (decoded.info.mnemonic != ZYDIS_MNEMONIC_NOP)
            put_origin(l, offset);
        tp_text_char(l->out, '\n');
    }
    return TP_OK;
}

static int compare_offsets(const void *a, const void *b) {
    const tp_symbol *x = a, *y = b;
    return (x->offset > y->offset) - (x->offset < y->offset);
}

tp_status tp_native_write_listing(const tp_native_unit *unit, tp_text *out) {
    lister l = {unit, .out = out, TP_NEW(unit->arena, bool, unit->code.count + (size_t)1)};
    const char *library = tp_arena_format(unit->arena, "libZydis.so.4.%u",
                                          (unsigned)ZYDIS_VERSION_MINOR(ZYDIS_VERSION));
    const char *error = tp_bind_library(library, "ZydisDisassembleIntel", &l.disassemble);
    if (error)
        return tp_error(unit->ctx, TP_ERR_SYSTEM, TP_NO_POS,
                        "an assembly listing needs the Zydis library: %s", error);
    tp_symbol *symbols = TP_COPY(unit->arena, unit->symbols.at, unit->symbols.count);
    qsort(symbols, unit->symbols.count, sizeof *symbols, compare_offsets);
    for (uint32_t i = 0; i < unit->symbols.count; i++)
        if (symbols[i].size)
            TP_TRY(list_symbol(&l, &symbols[i]));
    return TP_OK;
}
