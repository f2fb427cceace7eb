/* The primitives of MLIR bytecode, and the sections that hold its tables. */
#include <inttypes.h>
#include <stdlib.h>

#include "ir/stablehlo/bytecode/reader.h"

enum { STRINGS, DIALECTS, ENTRIES, ENTRY_SIZES, IR, PROPERTIES = 8, SECTION_COUNT };

/* Shared attributes and types are printed at each use, which must not multiply them without bound.
 */
enum { MIN_TEXT_LIMIT = 16 << 20, MAX_TEXT_LIMIT = 1 << 30, MAX_EXPANSION = 256 };

void tp_bc_fail(const tp_bc_reader *r, tp_status status, const uint8_t *where, const char *format,
                ...) {
    tp_text text = {.heap = r->arena->heap};
    va_list args;
    va_start(args, format);
    tp_text_vformat(&text, format, args);
    va_end(args);
    const char *message = tp_arena_string(r->arena, text.at, text.length);
    tp_text_free(&text);
    tp_hlo_stop(r->exit, status, TP_NO_POS, "%s: at byte %td: %s", r->file->name,
                where - (const uint8_t *)r->file->text, message);
}

tp_bc_span tp_bc_read_bytes(const tp_bc_reader *r, tp_bc_span *span, uint64_t size) {
    if (size > tp_bc_get_size(*span))
        tp_bc_fail(r, TP_ERR_INPUT, span->cursor,
                   "the bytecode is truncated or corrupt: expected %" PRIu64 " bytes, found %zu",
                   size, tp_bc_get_size(*span));
    span->cursor += size;
    return (tp_bc_span){span->cursor - size, span->cursor};
}

uint8_t tp_bc_read_byte(const tp_bc_reader *r, tp_bc_span *span) {
    return *tp_bc_read_bytes(r, span, 1).cursor;
}

/* The trailing zero bits of the first byte count the bytes that follow it. */
uint64_t tp_bc_read_varint(const tp_bc_reader *r, tp_bc_span *span) {
    uint8_t first = tp_bc_read_byte(r, span);
    unsigned count = (unsigned)__builtin_ctz(first | 0x100U);
    uint64_t rest = 0;
    memcpy(&rest, tp_bc_read_bytes(r, span, count).cursor, count);
    return first ? rest << (7 - count) | (unsigned)first >> (count + 1) : rest;
}

int64_t tp_bc_read_signed(const tp_bc_reader *r, tp_bc_span *span) {
    uint64_t zigzag = tp_bc_read_varint(r, span);
    return (int64_t)(zigzag >> 1 ^ -(zigzag & 1));
}

uint32_t tp_bc_read_count(const tp_bc_reader *r, tp_bc_span *span) {
    uint64_t count = tp_bc_read_varint(r, span);
    tp_bc_read_bytes(r, &(tp_bc_span){span->cursor, span->end}, count);
    return (uint32_t)count;
}

uint32_t tp_bc_check_index(const tp_bc_reader *r, const tp_bc_span *span, uint64_t index,
                           uint64_t count) {
    if (index >= count)
        tp_bc_fail(r, TP_ERR_INPUT, span->cursor,
                   "the bytecode is corrupt: index %" PRIu64 " is not below %" PRIu64, index,
                   count);
    return (uint32_t)index;
}

static tp_bc_span get_string(const tp_bc_reader *r, const tp_bc_span *span, uint64_t index) {
    return r->strings.at[tp_bc_check_index(r, span, index, r->strings.count)];
}

tp_bc_span tp_bc_read_string(const tp_bc_reader *r, tp_bc_span *span) {
    return get_string(r, span, tp_bc_read_varint(r, span));
}

/* id, with its top bit set if aligned; size; [alignment; padding]; contents */
tp_bc_span tp_bc_read_section(const tp_bc_reader *r, tp_bc_span *span, int *id) {
    uint8_t header = tp_bc_read_byte(r, span);
    uint64_t size = tp_bc_read_varint(r, span);
    uint64_t alignment = header & 0x80 ? tp_bc_read_varint(r, span) : 1;
    tp_bc_read_bytes(r, span, -(uint64_t)(span->cursor - r->bytecode.cursor) & (alignment - 1));
    *id = (int)tp_bc_check_index(r, span, header & 0x7F, SECTION_COUNT);
    return tp_bc_read_bytes(r, span, size);
}

void tp_bc_descend(tp_bc_reader *r, const tp_bc_span *span) {
    size_t limit = MIN_TEXT_LIMIT + MAX_EXPANSION * tp_bc_get_size(r->bytecode);
    if (++r->depth > TP_HLO_MAX_DEPTH)
        tp_bc_fail(r, TP_ERR_LIMIT, span->cursor, "nested more than %d deep", TP_HLO_MAX_DEPTH);
    if (r->text->length > limit || r->text->length > MAX_TEXT_LIMIT)
        tp_bc_fail(r, TP_ERR_LIMIT, span->cursor,
                   "as text, the module is larger than 1 GiB or %d times its bytecode",
                   MAX_EXPANSION);
}

/* count; the sizes, last string first; the strings, each with a final zero byte */
static void read_strings(tp_bc_reader *r, tp_bc_span span) {
    TP_EXTEND(r->arena, &r->strings, tp_bc_read_count(r, &span));
    for (uint32_t i = r->strings.count; i--;) {
        uint64_t size = tp_bc_read_varint(r, &span);
        tp_bc_check_index(r, &span, size - 1, tp_bc_get_size(span));
        r->strings.at[i] = (tp_bc_span){span.end - size, span.end - 1};
        span.end -= size;
    }
}

/* The names of dialects and ops are short words, which are printed as they are. */
static const char *copy_name(const tp_bc_reader *r, tp_bc_span name) {
    enum { MAX_NAME_LENGTH = 200 };
    size_t length = tp_bc_get_size(name);
    char *text = tp_arena_string(r->arena, (const char *)name.cursor,
                                 length <= MAX_NAME_LENGTH ? length : 0);
    if (strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-$") !=
        length)
        tp_bc_fail(r, TP_ERR_INPUT, name.cursor, "the name of a dialect or op is malformed");
    return text;
}

static const char *find_property_names(const char *name) {
    static const struct {
        const char *ops, *properties;
    } table[] = {
#define TP_VHLO(ops, properties) {ops, properties},
#include "ir/stablehlo/bytecode/properties.def"
#undef TP_VHLO
    };
    size_t length = strlen(name);
    for (size_t i = 0; length && i < TP_LENGTH(table); i++)
        for (const char *found = table[i].ops; (found = strstr(found, name)); found++)
            if ((found == table[i].ops || found[-1] == ' ') &&
                (!found[length] || found[length] == ' '))
                return table[i].properties;
    return NULL;
}

/* A VHLO op of an unknown version keeps its name, for the parser to reject. */
static tp_bc_op_name translate_op_name(const tp_bc_reader *r, const char *dialect, const char *name,
                                       const uint8_t *where) {
    if (!strcmp(dialect, "stablehlo") || !strcmp(dialect, "func"))
        tp_bc_fail(
            r, TP_ERR_UNSUPPORTED, where,
            "bytecode of the %s dialect has no stable encoding; write text, or a portable artifact "
            "with `stablehlo-translate --serialize --target=current`",
            dialect);
    const char *version = strrchr(name, '_');
    const char *properties = strcmp(dialect, "vhlo") ? NULL : find_property_names(name);
    if (strcmp(dialect, "vhlo") != 0 || !version || (!properties && strcmp(version, "_v1") != 0))
        return (tp_bc_op_name){.text = tp_arena_format(r->arena, "%s.%s", dialect, name)};
    bool is_func = !strcmp(name, "func_v1") || !strcmp(name, "call_v1");
    return (tp_bc_op_name){tp_arena_format(r->arena, "%s.%.*s", is_func ? "func" : "stablehlo",
                                           (int)(version - name), name),
                           properties};
}

typedef TP_VEC(const char *) dialect_names;

/* count; the dialects' names; [count of ops]; groups of (dialect, count, ops' names) */
static dialect_names read_dialects(tp_bc_reader *r, tp_bc_span span) {
    dialect_names names = {};
    for (uint32_t count = tp_bc_read_count(r, &span); count--;) {
        uint64_t word = tp_bc_read_varint(r, &span);
        bool has_flag = r->version >= TP_BC_DIALECT_VERSIONS;
        TP_PUSH(r->arena, &names, copy_name(r, get_string(r, &span, word >> has_flag)));
        if (has_flag && word & 1)
            tp_bc_read_section(r, &span, &(int){});
    }
    if (r->version >= TP_BC_OPTIONAL_LOCATIONS)
        tp_bc_read_varint(r, &span);
    while (tp_bc_get_size(span)) {
        uint32_t dialect = tp_bc_check_index(r, &span, tp_bc_read_varint(r, &span), names.count);
        for (uint32_t count = tp_bc_read_count(r, &span); count--;) {
            uint64_t index = tp_bc_read_varint(r, &span) >> (r->version >= TP_BC_PROPERTIES);
            const char *name = copy_name(r, get_string(r, &span, index));
            TP_PUSH(r->arena, &r->op_names,
                    translate_op_name(r, names.at[dialect], name, span.cursor));
        }
    }
    return names;
}

/* attribute count; type count; groups of (dialect, count, sizes with a flag) */
static void read_entries(tp_bc_reader *r, tp_bc_span sizes, tp_bc_span contents,
                         dialect_names names) {
    uint32_t attribute_count = tp_bc_read_count(r, &sizes);
    tp_bc_read_count(r, &sizes);
    while (tp_bc_get_size(sizes)) {
        uint32_t index = tp_bc_check_index(r, &sizes, tp_bc_read_varint(r, &sizes), names.count);
        tp_bc_dialect dialect = !strcmp(names.at[index], "vhlo")      ? TP_BC_VHLO
                                : !strcmp(names.at[index], "builtin") ? TP_BC_BUILTIN
                                                                      : TP_BC_OTHER;
        for (uint32_t count = tp_bc_read_count(r, &sizes); count--;) {
            uint64_t word = tp_bc_read_varint(r, &sizes);
            tp_bc_entry entry = {tp_bc_read_bytes(r, &contents, word >> 1), dialect, word & 1};
            TP_PUSH(r->arena, r->attributes.count < attribute_count ? &r->attributes : &r->types,
                    entry);
        }
    }
}

static void read_properties(tp_bc_reader *r, tp_bc_span span) {
    for (uint32_t count = tp_bc_get_size(span) ? tp_bc_read_count(r, &span) : 0; count--;)
        TP_PUSH(r->arena, &r->properties, tp_bc_read_bytes(r, &span, tp_bc_read_varint(r, &span)));
}

static bool has_magic(tp_bc_span span) {
    return tp_bc_get_size(span) >= strlen(TP_BC_MAGIC) &&
           !memcmp(span.cursor, TP_BC_MAGIC, strlen(TP_BC_MAGIC));
}

bool tp_hlo_is_binary(const void *bytes, size_t size) {
    tp_bc_span file = {bytes, (const uint8_t *)bytes + size};
    return has_magic(file) || has_magic(tp_bc_find_exported_module(file));
}

/* magic; version; producer, with a final zero byte; sections */
void tp_hlo_disassemble(tp_hlo_exit *exit, tp_stablehlo *program, const tp_source *binary,
                        tp_text *text) {
    tp_bc_reader r = {exit, program, &program->arena, binary, .text = text};
    tp_bc_span file = {(const uint8_t *)binary->text,
                       (const uint8_t *)binary->text + binary->length};
    r.bytecode = has_magic(file) ? file : tp_bc_find_exported_module(file);
    if (!has_magic(file))
        tp_bc_read_export(&r, file);
    tp_bc_span span = r.bytecode, sections[SECTION_COUNT];
    tp_bc_read_bytes(&r, &span, strlen(TP_BC_MAGIC));
    r.version = tp_bc_read_varint(&r, &span);
    if (r.version > TP_BC_MAX_VERSION)
        tp_bc_fail(&r, TP_ERR_UNSUPPORTED, span.cursor,
                   "bytecode version %" PRIu64
                   " is newer than %d, which this version of tupelo reads",
                   r.version, TP_BC_MAX_VERSION);
    while (tp_bc_read_byte(&r, &span)) {
    }
    for (int id = 0; id < SECTION_COUNT; id++)
        sections[id] = (tp_bc_span){span.end, span.end};
    while (tp_bc_get_size(span)) {
        int id;
        tp_bc_span section = tp_bc_read_section(&r, &span, &id);
        sections[id] = section;
    }
    read_strings(&r, sections[STRINGS]);
    read_entries(&r, sections[ENTRY_SIZES], sections[ENTRIES],
                 read_dialects(&r, sections[DIALECTS]));
    read_properties(&r, sections[PROPERTIES]);
    tp_bc_print_module(&r, sections[IR]);
}
