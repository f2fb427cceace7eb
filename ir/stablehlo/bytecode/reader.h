/* The state of the disassembler. The format is that of MLIR's docs/BytecodeFormat.md, versions 0 to
 * 6. Every read is checked against the end of its section, and stops at the first error. */
#ifndef TP_HLO_BYTECODE_READER_H
#define TP_HLO_BYTECODE_READER_H

#include "ir/stablehlo/bytecode/bytecode.h"

/* The bytes that are still to be read. */
typedef struct tp_bc_span {
    const uint8_t *cursor, *end;
} tp_bc_span;

typedef TP_VEC(tp_bc_span) tp_bc_spans;

static inline size_t tp_bc_get_size(tp_bc_span span) {
    return (size_t)(span.end - span.cursor);
}

typedef enum tp_bc_dialect { TP_BC_OTHER, TP_BC_BUILTIN, TP_BC_VHLO } tp_bc_dialect;

/* An attribute or a type. If it is not encoded, its bytes are its text. */
typedef struct tp_bc_entry {
    tp_bc_span bytes;
    tp_bc_dialect dialect;
    bool is_encoded;
} tp_bc_entry;

typedef struct tp_bc_op_name {
    const char *text;       /* as StableHLO has it, without a version */
    const char *properties; /* their names, separated by spaces; NULL if they are not read */
} tp_bc_op_name;

/* A parameter of the exported function. JAX leaves unused ones out of the module. */
typedef struct tp_bc_export_param {
    const char *name, *type;
    bool is_kept;
} tp_bc_export_param;

typedef struct tp_bc_reader {
    tp_hlo_exit *exit;
    tp_stablehlo *program;
    tp_arena *arena;
    const tp_source *file;
    tp_text *text;
    int depth;

    tp_bc_span bytecode;
    uint64_t version;
    tp_bc_spans strings, properties;
    TP_VEC(tp_bc_entry) attributes, types;
    TP_VEC(tp_bc_op_name) op_names;

    /* From a serialized export. */
    TP_VEC(tp_bc_export_param) export_params;
    uint32_t platform_count, platform_index;
} tp_bc_reader;

enum { /* the first version with each feature */
       TP_BC_DIALECT_VERSIONS = 1,
       TP_BC_NESTED_SECTIONS,
       TP_BC_USE_LISTS,
       TP_BC_OPTIONAL_LOCATIONS,
       TP_BC_PROPERTIES,
       TP_BC_MAX_VERSION,
};

#define TP_BC_MAGIC "ML\xEFR"

/* section.c */
[[noreturn]] void tp_bc_fail(const tp_bc_reader *r, tp_status status, const uint8_t *where,
                             const char *format, ...) __attribute__((format(printf, 4, 5)));

tp_bc_span tp_bc_read_bytes(const tp_bc_reader *r, tp_bc_span *span, uint64_t size);
uint8_t tp_bc_read_byte(const tp_bc_reader *r, tp_bc_span *span);
uint64_t tp_bc_read_varint(const tp_bc_reader *r, tp_bc_span *span);
int64_t tp_bc_read_signed(const tp_bc_reader *r, tp_bc_span *span);

/* A count of items that each take at least a byte of `span`. */
uint32_t tp_bc_read_count(const tp_bc_reader *r, tp_bc_span *span);

/* Checks an index into a table of `count` items. `span` is where it was read. */
uint32_t tp_bc_check_index(const tp_bc_reader *r, const tp_bc_span *span, uint64_t index,
                           uint64_t count);
tp_bc_span tp_bc_read_string(const tp_bc_reader *r, tp_bc_span *span);
tp_bc_span tp_bc_read_section(const tp_bc_reader *r, tp_bc_span *span, int *id);

/* Counts a level of nesting, which the caller takes off again, and checks the size of the text. */
void tp_bc_descend(tp_bc_reader *r, const tp_bc_span *span);

/* attribute.c. Each function that takes a span reads an index into a table from it. */
tp_bc_entry tp_bc_read_attribute(const tp_bc_reader *r, tp_bc_span *span);
tp_bc_entry tp_bc_read_type(const tp_bc_reader *r, tp_bc_span *span);
void tp_bc_print_attribute(tp_bc_reader *r, tp_bc_entry attribute);
void tp_bc_print_type(tp_bc_reader *r, tp_bc_entry type);
void tp_bc_print_quoted(tp_bc_reader *r, tp_bc_span string);

/* Whether an attribute is the type `none`, which is how VHLO leaves one out. */
bool tp_bc_is_absent(const tp_bc_reader *r, tp_bc_entry attribute);

/* Each returns the contents of an attribute that must be of that kind: the characters, or a count
 * and then as many indices (for a dictionary, pairs). That of a function type has two such lists.
 */
tp_bc_span tp_bc_get_string(const tp_bc_reader *r, tp_bc_entry attribute);
tp_bc_span tp_bc_get_array(const tp_bc_reader *r, tp_bc_entry attribute);
tp_bc_span tp_bc_get_dictionary(const tp_bc_reader *r, tp_bc_entry attribute);
tp_bc_span tp_bc_get_function_type(const tp_bc_reader *r, tp_bc_entry attribute);

/* The name of a location that is only a name, as JAX gives each parameter; or an empty span. */
tp_bc_span tp_bc_get_location_name(const tp_bc_reader *r, tp_bc_entry location);

/* operation.c: prints the IR section. */
void tp_bc_print_module(tp_bc_reader *r, tp_bc_span section);

/* export.c. The first returns the bytecode in a serialized export, or an empty span if `file` is
 * none. The second reads the export's parameters and platforms. */
tp_bc_span tp_bc_find_exported_module(tp_bc_span file);
void tp_bc_read_export(tp_bc_reader *r, tp_bc_span file);

#endif
