/* A unit as other tools see it: a listing, an ELF object, and entries for gdb, perf and the
 * unwinder. */
#ifndef TP_NATIVE_DEBUG_H
#define TP_NATIVE_DEBUG_H

#include "accel/backend/native/unit.h"

typedef enum tp_section_id {
    TP_SECTION_NULL,
    TP_SECTION_TEXT,
    TP_SECTION_POOL,
    TP_SECTION_EH_FRAME,
    TP_SECTION_DEBUG_ABBREV,
    TP_SECTION_DEBUG_INFO,
    TP_SECTION_DEBUG_LINE,
    TP_SECTION_COUNT
} tp_section_id;

typedef struct tp_section {
    tp_bytes bytes;
    tp_bytes relocations; /* Elf64_Rela */
} tp_section;

/* An object file that is being written. Symbol i, for a tp_section_id i, is that section's. */
typedef struct tp_object {
    const tp_native_unit *unit;
    tp_arena *arena;
    uintptr_t base; /* where the code is loaded; 0 if the object is for a linker */
    tp_section sections[TP_SECTION_COUNT];
} tp_object;

static inline void tp_bytes_append(tp_arena *arena, tp_bytes *out, const void *bytes, size_t size) {
    TP_EXTEND(arena, out, out->count + size);
    if (size)
        memcpy(out->at + out->count - size, bytes, size);
}

/* elf.c */

/* Makes the linker add `addend` to a symbol's address, for the field at `offset`. */
void tp_object_relocate(tp_object *object, tp_section_id section, size_t offset, uint32_t type,
                        uint32_t symbol, int64_t addend);

/* Returns the file, and leaves its sections in the object. */
tp_bytes tp_object_write(tp_object *object);

/* dwarf.c */

void tp_object_add_unwind_table(tp_object *object);
void tp_object_add_debug_info(tp_object *object);

/* publish.c */

typedef struct tp_publication tp_publication;

/* Tells gdb and the C++ unwinder about loaded code. The result is in `arena`. */
tp_publication *tp_publish_code(const tp_native_unit *unit, const void *base, tp_arena *arena);

/* NULL is ignored. */
void tp_retract_code(tp_publication *publication);

/* Appends to /tmp/perf-PID.map. */
tp_status tp_write_perf_map(const tp_native_unit *unit, const void *base);

/* machine_text.c */

struct tp_selector;

/* Sets the `vreg_origins` of the selector's machine. */
void tp_find_vreg_origins(const struct tp_selector *s);

/* Appends an allocated function to the `machine_text` of the unit's options. */
void tp_write_machine(const tp_native_unit *unit, const tp_symbol *symbol, const tp_machine *m);

/* A verb, such as "spill". */
const char *tp_describe_edit(const tp_machine *m, const tp_edit *edit);

/* Appends a comment such as `# spill v12`, if there is a verb or an origin. */
void tp_write_origin(tp_text *out, const char *verb, tp_origin origin);

/* Appends a line `# file:line` and updates *current, if `pos` is on another line than that. */
void tp_write_location_change(tp_text *out, tp_context *ctx, tp_pos pos, tp_location *current);

#endif
