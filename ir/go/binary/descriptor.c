/* The run-time type descriptors, which reflection and the collector read.
 *
 * A descriptor is a common header, a part that depends on its kind, and for a type with a name or
 * methods an "uncommon" part. Names and method types are offsets from the module's `types`. */
#include "ir/go/binary/binary.h"

enum { HAS_UNCOMMON = 1, HAS_EXTRA_STAR = 2, IS_NAMED = 4 };           /* a descriptor's flags */
enum { NAME_HAS_TAG = 2, NAME_HAS_PACKAGE = 4, NAME_IS_EMBEDDED = 8 }; /* a name's */
enum { KIND_MASK = 31, UNCOMMON_SIZE = 16, METHOD_SIZE = 16, VARIADIC_BIT = 1 << 15 };

typedef struct header {
    tp_kind kind;
    unsigned flags;
    uint64_t name, pointer_type; /* offsets */
    uint64_t body, uncommon;     /* addresses; `uncommon` is zero if absent */
} header;

typedef struct name {
    unsigned flags;
    tp_string text, tag;
    uint64_t end;
} name;

tp_kind tp_binary_convert_kind(uint64_t reflect_kind) {
    static const tp_kind kinds[] = {
        TP_INVALID, TP_BOOL,    TP_INT,           TP_INT8,      TP_INT16,      TP_INT32,
        TP_INT64,   TP_UINT,    TP_UINT8,         TP_UINT16,    TP_UINT32,     TP_UINT64,
        TP_UINTPTR, TP_FLOAT32, TP_FLOAT64,       TP_COMPLEX64, TP_COMPLEX128, TP_ARRAY,
        TP_CHAN,    TP_FUNC,    TP_INTERFACE,     TP_MAP,       TP_POINTER,    TP_SLICE,
        TP_STRING,  TP_STRUCT,  TP_UNSAFE_POINTER};
    return reflect_kind < TP_LENGTH(kinds) ? kinds[reflect_kind] : TP_INVALID;
}

tp_kind tp_descriptor_get_kind(const tp_binary *b, uint64_t address) {
    return tp_binary_convert_kind(
        tp_binary_read(b, address + 2 * (uint64_t)b->arch->word_size + 7, 1) & KIND_MASK);
}

static uint64_t get_body_size(const tp_binary *b, tp_kind kind) {
    uint64_t word = (uint64_t)b->arch->word_size;
    switch (kind) {
    case TP_POINTER:
    case TP_SLICE:
    case TP_FUNC: return word;
    case TP_CHAN: return 2 * word;
    case TP_ARRAY: return 3 * word;
    case TP_STRUCT:
    case TP_INTERFACE: return 4 * word;
    case TP_MAP:
        return b->info.release >= 24 && !strstr(b->info.go_version, "noswissmap") ? 8 * word
                                                                                  : 4 * word + 8;
    default: return 0;
    }
}

static header read_header(const tp_binary *b, uint64_t address) {
    uint64_t word = (uint64_t)b->arch->word_size;
    header h = {.kind = tp_descriptor_get_kind(b, address),
                .flags = (unsigned)tp_binary_read(b, address + 2 * word + 4, 1),
                .name = tp_binary_read(b, address + 4 * word + 8, 4),
                .pointer_type = tp_binary_read(b, address + 4 * word + 12, 4),
                .body = address + 4 * word + 16};
    h.uncommon = h.flags & HAS_UNCOMMON ? h.body + get_body_size(b, h.kind) : 0;
    return h;
}

/* Zero for none, and for what the linker has discarded. */
static uint64_t resolve_offset(const tp_binary *b, uint64_t offset) {
    return offset && offset != UINT32_MAX ? b->module.types + offset : 0;
}

static uint64_t read_offset(const tp_binary *b, uint64_t address) {
    return resolve_offset(b, tp_binary_read(b, address, 4));
}

static tp_string read_counted_text(tp_binary *b, uint64_t *cursor) {
    uint64_t length;
    if (b->info.release >= 17) {
        length = tp_binary_read_varint(b, cursor);
    } else {
        length = tp_binary_read(b, *cursor, 1) << 8 | tp_binary_read(b, *cursor + 1, 1);
        *cursor += 2;
    }
    return tp_binary_read_text(b, cursor, length);
}

static name read_name(tp_binary *b, uint64_t address) {
    name n = {.text = {"", 0}, .tag = {"", 0}, .end = address + 1};
    if (!address)
        return n;
    n.flags = (unsigned)tp_binary_read(b, address, 1);
    n.text = read_counted_text(b, &n.end);
    if (n.flags & NAME_HAS_TAG)
        n.tag = read_counted_text(b, &n.end);
    return n;
}

/* "http.Request" */
static tp_string read_type_string(tp_binary *b, const header *h) {
    tp_string text = read_name(b, resolve_offset(b, h->name)).text;
    bool skip = h->flags & HAS_EXTRA_STAR && text.length;
    return (tp_string){text.at + skip, text.length - skip};
}

static tp_string read_package_path(tp_binary *b, const header *h) {
    return read_name(b, h->uncommon ? read_offset(b, h->uncommon) : 0).text;
}

const char *tp_descriptor_get_name(tp_binary *b, tp_arena *arena, uint64_t address) {
    header h = read_header(b, address);
    if (!(h.flags & IS_NAMED))
        return NULL;
    tp_string text = read_type_string(b, &h), path = read_package_path(b, &h);
    const char *whole = tp_arena_string(arena, text.at, text.length), *dot = strchr(whole, '.');
    return !dot || !path.length || !strncmp(whole, TP_SHAPE_PACKAGE ".", sizeof TP_SHAPE_PACKAGE)
               ? whole
               : tp_arena_format(arena, "%.*s%s", (int)path.length, path.at, dot);
}

static uint64_t count_methods(const tp_binary *b, const header *h) {
    return h->uncommon ? tp_binary_read(b, h->uncommon + 4, 2) : 0;
}

bool tp_descriptor_has_methods(const tp_binary *b, uint64_t address) {
    header h = read_header(b, address);
    header pointer = h.pointer_type ? read_header(b, resolve_offset(b, h.pointer_type)) : h;
    return count_methods(b, &h) || count_methods(b, &pointer);
}

static bool reserve_members(tp_binary *b, tp_arena *arena, go_table table, uint64_t entry_size,
                            go_type_record *out) {
    if (table.count > TP_TYPE_MAX_MEMBERS || !tp_binary_has_table(b, table, entry_size) ||
        !tp_binary_charge(b, table.count * entry_size))
        return false;
    TP_EXTEND(arena, &out->members, table.count);
    return true;
}

/* The fields of a struct, or the methods of an interface. */
static bool describe_members(tp_binary *b, tp_arena *arena, const header *h, go_type_record *out) {
    bool is_struct = h->kind == TP_STRUCT;
    uint64_t entry_size = is_struct ? 3 * (uint64_t)b->arch->word_size : 8;
    tp_string package = read_name(b, tp_binary_read_word(b, h->body, 0)).text;
    go_table table = {tp_binary_read_word(b, h->body, 1), tp_binary_read_word(b, h->body, 2)};
    if (!reserve_members(b, arena, table, entry_size, out))
        return false;
    uint64_t entry = table.address;
    TP_EACH(member, out->members) {
        name n = read_name(b, is_struct ? tp_binary_read_word(b, entry, 0) : read_offset(b, entry));
        *member = (go_member_record){
            .name = n.text,
            .tag = n.tag,
            .package =
                n.flags & NAME_HAS_PACKAGE ? read_name(b, read_offset(b, n.end)).text : package,
            .type = is_struct ? tp_binary_read_word(b, entry, 1) : read_offset(b, entry + 4)};
        if (is_struct) {
            uint64_t offset = tp_binary_read_word(b, entry, 2);
            bool has_flag_bit = b->info.release < 19;
            member->is_embedded = has_flag_bit ? offset & 1 : n.flags & NAME_IS_EMBEDDED;
            member->offset = (int64_t)(offset >> has_flag_bit);
        }
        entry += entry_size;
    }
    return true;
}

static bool describe_func(tp_binary *b, tp_arena *arena, const header *h, go_type_record *out) {
    uint64_t results = tp_binary_read(b, h->body + 2, 2), word = (uint64_t)b->arch->word_size;
    out->param_count = tp_binary_read(b, h->body, 2);
    out->is_variadic = results & VARIADIC_BIT;
    go_table table = {h->body + word + (h->uncommon ? UNCOMMON_SIZE : 0),
                      out->param_count + results % VARIADIC_BIT};
    if (!reserve_members(b, arena, table, word, out))
        return false;
    for (uint64_t i = 0; i < table.count; i++)
        out->members.at[i].type = tp_binary_read_word(b, table.address, i);
    return true;
}

bool tp_descriptor_describe(tp_binary *b, tp_arena *arena, uint64_t address, go_type_record *out) {
    header h = read_header(b, address);
    *out = (go_type_record){h.kind, .size = (int64_t)tp_binary_read_word(b, address, 0)};
    if (TP_ELEM_KINDS & TP_KIND_BIT(h.kind))
        out->elem = tp_binary_read_word(b, h.body, h.kind == TP_MAP);
    switch (h.kind) {
    case TP_ARRAY: out->length = (int64_t)tp_binary_read_word(b, h.body, 2); return true;
    case TP_CHAN: out->direction = tp_binary_read_word(b, h.body, 1) & TP_SEND_RECEIVE; return true;
    case TP_MAP: out->key = tp_binary_read_word(b, h.body, 0); return true;
    case TP_FUNC: return describe_func(b, arena, &h, out);
    case TP_STRUCT:
    case TP_INTERFACE: return describe_members(b, arena, &h, out);
    default: return h.kind != TP_INVALID;
    }
}

typedef struct walker {
    tp_binary *binary;
    tp_arena *arena;
    tp_map seen;
    go_type_refs *found;
} walker;

static void enqueue(walker *w, uint64_t address) {
    if (address && !(address & GO_DWARF_REF) &&
        tp_descriptor_get_kind(w->binary, address) != TP_INVALID &&
        !tp_map_entry_for(&w->seen, w->arena, &address, sizeof address)->number++)
        TP_PUSH(w->arena, w->found, address);
}

static void visit(walker *w, uint64_t address) {
    tp_binary *b = w->binary;
    TP_SCRATCH(scratch, &b->ctx->heap);
    header h = read_header(b, address);
    if (h.flags & IS_NAMED) {
        tp_string text = read_type_string(b, &h), path = read_package_path(b, &h);
        const char *dot = memchr(text.at, '.', text.length);
        if (dot && path.length)
            tp_binary_get_package(b, path, (tp_string){text.at, (size_t)(dot - text.at)});
    }
    go_type_record record;
    tp_descriptor_describe(b, &scratch, address, &record);
    enqueue(w, record.elem);
    enqueue(w, record.key);
    enqueue(w, resolve_offset(b, h.pointer_type));
    TP_EACH(member, record.members)
        enqueue(w, member->type);
    uint64_t count = count_methods(b, &h);
    uint64_t methods = h.uncommon + (count ? tp_binary_read(b, h.uncommon + 8, 4) : 0);
    for (uint64_t i = 0; i < count && tp_binary_charge(b, METHOD_SIZE); i++)
        enqueue(w, read_offset(b, methods + i * METHOD_SIZE + 4));
}

void tp_descriptor_list(tp_binary *b, tp_arena *arena, go_type_refs *out) {
    const go_module_data *m = &b->module;
    walker w = {b, arena, .found = out};
    uint32_t next = out->count;
    for (uint64_t i = 0; i < m->type_links.count; i++)
        enqueue(&w, read_offset(b, m->type_links.address + 4 * i));
    for (uint64_t i = 0; i < m->itab_links.count; i++) {
        uint64_t itab = tp_binary_read_word(b, m->itab_links.address, i);
        enqueue(&w, tp_binary_read_word(b, itab, 0));
        enqueue(&w, tp_binary_read_word(b, itab, 1));
    }
    for (; next < out->count; next++)
        visit(&w, out->at[next]);
}
