/* The inside of a compiled Go program.
 *
 * image.c maps the file, and build_info.c and module.c read the runtime's tables. descriptor.c and
 * dwarf.c each describe types as records, which types.c turns into the library's types. */
#ifndef TP_GO_BINARY_H
#define TP_GO_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>

#include <tupelo/abi.h>
#include <tupelo/binary.h>

#include "types/text.h"

/* A descriptor's address, or a DWARF entry's offset with GO_DWARF_REF set. Zero is no type. */
typedef uint64_t go_type_ref;
#define GO_DWARF_REF (UINT64_C(1) << 63)

typedef struct go_segment {
    uint64_t address, offset, size;
    bool is_writable;
} go_segment;

typedef struct go_table {
    uint64_t address, count;
} go_table;

/* From the runtime's moduledata. */
typedef struct go_module_data {
    go_table function_names, compile_units, file_names, pc_values, function_data, function_index;
    go_table text_sections, type_links, itab_links;
    uint64_t text, types;
} go_module_data;

/* What a function has besides its public part. */
typedef struct go_function_detail {
    Dwarf_Off entry; /* zero if DWARF has none */
    bool is_abi0;
} go_function_detail;

typedef enum go_load_state { GO_NOT_LOADED, GO_LOAD_FAILED, GO_LOADED } go_load_state;

struct tp_binary {
    tp_finalizer finalizer;
    tp_context *ctx;
    tp_arena arena;
    const char *path;
    tp_binary_info info;

    uint8_t *bytes;
    size_t size;
    Elf *elf;
    Dwarf *dwarf;
    const tp_arch *arch;
    TP_VEC(go_segment) segments;
    go_module_data module;
    int64_t budget; /* the bytes that reading may still produce */

    go_load_state types_state;
    tp_map packages;      /* by path */
    tp_map types;         /* by go_type_ref */
    tp_map definitions;   /* by named type */
    tp_map dwarf_entries; /* the DWARF entry of a descriptor, by address */
    tp_map homonyms;      /* the descriptors that share a name */
    TP_VEC(const tp_type *) named_types;
    unsigned depth;

    go_load_state functions_state;
    TP_VEC(tp_binary_function) functions;
    go_function_detail *details;
    tp_map functions_by_name;
};

/* image.c */

/* Records "PATH: message". */
tp_status tp_binary_error(tp_binary *b, tp_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

tp_status tp_binary_map(tp_binary *b);
void tp_binary_unmap(tp_binary *b);
void tp_binary_relocate(tp_binary *b);

/* NULL unless the file holds all `size` bytes at that virtual address. */
uint8_t *tp_binary_locate(const tp_binary *b, uint64_t address, uint64_t size);

/* Whether the file holds the whole table. */
bool tp_binary_has_table(const tp_binary *b, go_table table, uint64_t entry_size);

/* An integer of 1, 2, 4 or 8 bytes in the target's byte order; zero if it is outside the file. */
uint64_t tp_binary_read(const tp_binary *b, uint64_t address, uint64_t size);

/* Word `index` of the array at `address`. */
uint64_t tp_binary_read_word(const tp_binary *b, uint64_t address, uint64_t index);

/* These move past what they read. Text is not terminated, and is empty if it is outside the file or
 * over budget. */
uint64_t tp_binary_read_varint(const tp_binary *b, uint64_t *address);
tp_string tp_binary_read_text(tp_binary *b, uint64_t *address, uint64_t length);

/* Takes `bytes` from the budget. False once it is exhausted. */
bool tp_binary_charge(tp_binary *b, uint64_t bytes);

/* The first address in a writable segment, aligned to `step`, that satisfies `matches`; or zero. */
uint64_t tp_binary_search_data(const tp_binary *b, uint64_t step,
                               bool (*matches)(const tp_binary *, uint64_t address));

/* build_info.c, module.c */

tp_status tp_binary_read_build_info(tp_binary *b);
tp_status tp_binary_read_module(tp_binary *b);
tp_status tp_binary_read_function_table(tp_binary *b);

/* Types as the file describes them. */

typedef struct go_member_record {
    tp_string name, tag;
    tp_string package; /* of an unexported name; empty if the file does not say */
    bool is_embedded;
    int64_t offset;
    go_type_ref type;
} go_member_record;

typedef struct go_type_record {
    tp_kind kind;
    int64_t size; /* of a struct */
    int64_t length;
    unsigned direction; /* a tp_direction */
    go_type_ref elem, key;
    TP_VEC(go_member_record) members; /* fields, methods, or parameters and then results */
    size_t param_count;
    bool is_variadic;
    bool has_unknown_methods;
    const char *link_name; /* of an unnamed type, if it says more than the rest of the record */
} go_type_record;

typedef TP_VEC(go_type_ref) go_type_refs;

/* descriptor.c */

/* From Go's reflect.Kind; TP_INVALID if it is none. */
tp_kind tp_binary_convert_kind(uint64_t reflect_kind);
tp_kind tp_descriptor_get_kind(const tp_binary *b, uint64_t address);

/* Adds every descriptor that the runtime's tables reach, and registers their packages. */
void tp_descriptor_list(tp_binary *b, tp_arena *arena, go_type_refs *out);

/* The link name of a named type, without the suffix of a local one; NULL for an unnamed type. */
const char *tp_descriptor_get_name(tp_binary *b, tp_arena *arena, uint64_t address);
bool tp_descriptor_has_methods(const tp_binary *b, uint64_t address);
bool tp_descriptor_describe(tp_binary *b, tp_arena *arena, uint64_t address, go_type_record *out);

/* dwarf.c */

/* Leaves b->dwarf NULL if the file has none. */
tp_status tp_dwarf_open(tp_binary *b);
bool tp_dwarf_is_present(const tp_binary *b);

/* Adds every type's entry, and registers packages and the entries of descriptors. */
void tp_dwarf_list(tp_binary *b, tp_arena *arena, go_type_refs *out);

/* Follows aliases to the entry that describes the type. */
go_type_ref tp_dwarf_resolve(const tp_binary *b, go_type_ref ref);
const char *tp_dwarf_get_name(tp_binary *b, go_type_ref ref);
bool tp_dwarf_describe(tp_binary *b, tp_arena *arena, go_type_ref ref, go_type_record *out);

/* Calls `visit` for each function that has code. */
void tp_dwarf_visit_functions(tp_binary *b, void (*visit)(tp_binary *, uint64_t address,
                                                          const char *name, Dwarf_Off entry));

/* A func record whose members have names. */
bool tp_dwarf_describe_function(tp_binary *b, tp_arena *arena, Dwarf_Off offset,
                                go_type_record *out);

/* types.c */

/* `name` may be empty if it is unknown. */
const tp_package *tp_binary_get_package(tp_binary *b, tp_string path, tp_string name);
tp_status tp_binary_load_types(tp_binary *b);

/* NULL, perhaps after a diagnostic, if the type cannot be read. */
const tp_type *tp_binary_get_type(tp_binary *b, go_type_ref ref);

#endif
