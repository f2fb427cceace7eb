/* The DWARF that Go's linker writes. It lacks struct tags, the methods of interfaces and the
 * direction of channels, which come from the type's descriptor or its name instead. */
#include <dwarf.h>

#include "ir/go/binary/binary.h"

enum {
    DW_AT_go_kind = 0x2900,
    DW_AT_go_key,
    DW_AT_go_elem,
    DW_AT_go_embedded_field,
    DW_AT_go_runtime_type,
    DW_AT_go_package_name,
};

/* An alias of an alias is as long as Go's chains get. */
enum { MAX_ALIAS_CHAIN = 8 };

#define EACH_CHILD(child, parent)                                                          \
    for (Dwarf_Die child, *child##_more = dwarf_child(parent, &(child)) ? NULL : &(child); \
         child##_more; child##_more = dwarf_siblingof(&(child), &(child)) ? NULL : &(child))

static bool has_prefix(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

/* "info" for .debug_info or .zdebug_info; NULL for a section that is not DWARF. */
static const char *get_debug_section_name(const tp_binary *b, Elf_Scn *section, GElf_Shdr *header) {
    size_t names;
    const char *name = gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
                               !elf_getshdrstrndx(b->elf, &names)
                           ? elf_strptr(b->elf, names, header->sh_name)
                           : NULL;
    /* libdw would follow these to other files, or inflate them. */
    if (name && (has_prefix(name, ".gnu_debug") || has_prefix(name, ".gnu.debug")))
        return name;
    return name && (has_prefix(name, ".debug_") || has_prefix(name, ".zdebug_"))
               ? strchr(name, '_') + 1
               : NULL;
}

bool tp_dwarf_is_present(const tp_binary *b) {
    for (Elf_Scn *section = NULL; (section = elf_nextscn(b->elf, section));) {
        const char *name = get_debug_section_name(b, section, &(GElf_Shdr){});
        if (name && !strcmp(name, "info"))
            return true;
    }
    return false;
}

static uint64_t get_uncompressed_size(Elf_Scn *section, const GElf_Shdr *header) {
    GElf_Chdr compression;
    if (header->sh_flags & SHF_COMPRESSED)
        return gelf_getchdr(section, &compression) ? compression.ch_size : 0;
    /* A .zdebug section starts with "ZLIB" and a big-endian size. */
    const Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || data->d_size < 12 || memcmp(data->d_buf, "ZLIB", 4) != 0)
        return header->sh_size;
    uint64_t size;
    memcpy(&size, (const char *)data->d_buf + 4, sizeof size);
    return be64toh(size);
}

/* libdw inflates every section that it knows, so those that are never read are marked empty. */
tp_status tp_dwarf_open(tp_binary *b) {
    static const char *const needed[] = {"info", "abbrev",      "addr",
                                         "str",  "str_offsets", "line_str"};
    if (b->dwarf || !b->info.has_dwarf)
        return TP_OK;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(b->elf, section));) {
        GElf_Shdr header;
        const char *name = get_debug_section_name(b, section, &header);
        bool is_needed = false;
        for (size_t i = 0; name && i < TP_LENGTH(needed); i++)
            is_needed |= !strcmp(name, needed[i]);
        if (is_needed && !tp_binary_charge(b, get_uncompressed_size(section, &header)))
            return tp_binary_error(b, TP_ERR_LIMIT,
                                   ".debug_%s expands to more than %d times the file's size", name,
                                   TP_BINARY_MAX_EXPANSION);
        if (name && !is_needed) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    b->dwarf = dwarf_begin_elf(b->elf, DWARF_C_READ, NULL);
    return b->dwarf ? TP_OK
                    : tp_binary_error(b, TP_ERR_INPUT, "corrupt DWARF: %s", dwarf_errmsg(-1));
}

/* The attributes of one entry, decoded in one pass. */
typedef struct entry {
    Dwarf_Die die;
    const char *name, *package_name;
    tp_kind kind;
    uint64_t size, offset, count, descriptor;
    go_type_ref type, key, elem;
    bool is_embedded, is_result;
} entry;

static uint64_t decode_number(Dwarf_Attribute *attribute) {
    Dwarf_Word number = 0;
    bool flag;
    if (dwarf_whatform(attribute) == DW_FORM_flag)
        return !dwarf_formflag(attribute, &flag) && flag;
    (dwarf_whatform(attribute) == DW_FORM_addr ? dwarf_formaddr : dwarf_formudata)(attribute,
                                                                                   &number);
    return number;
}

static go_type_ref decode_reference(Dwarf_Attribute *attribute) {
    Dwarf_Die target;
    return dwarf_formref_die(attribute, &target) ? GO_DWARF_REF | dwarf_dieoffset(&target) : 0;
}

static int decode_attribute(Dwarf_Attribute *attribute, void *argument) {
    entry *e = argument;
    switch (dwarf_whatattr(attribute)) {
    case DW_AT_name: e->name = dwarf_formstring(attribute); break;
    case DW_AT_go_package_name: e->package_name = dwarf_formstring(attribute); break;
    case DW_AT_go_kind: e->kind = tp_binary_convert_kind(decode_number(attribute)); break;
    case DW_AT_byte_size: e->size = decode_number(attribute); break;
    case DW_AT_data_member_location: e->offset = decode_number(attribute); break;
    case DW_AT_count: e->count = decode_number(attribute); break;
    case DW_AT_go_runtime_type: e->descriptor = decode_number(attribute); break;
    case DW_AT_go_embedded_field: e->is_embedded = decode_number(attribute); break;
    case DW_AT_variable_parameter: e->is_result = decode_number(attribute); break;
    case DW_AT_type: e->type = decode_reference(attribute); break;
    case DW_AT_go_key: e->key = decode_reference(attribute); break;
    case DW_AT_go_elem: e->elem = decode_reference(attribute); break;
    default: break;
    }
    return DWARF_CB_OK;
}

/* The entry of an inlined function, or of one of its parameters, inherits from an abstract one. */
static entry decode_entry(Dwarf_Die *die, bool inherits) {
    entry e = {*die, .kind = TP_INVALID};
    Dwarf_Attribute attribute;
    Dwarf_Die origin;
    if (inherits && dwarf_formref_die(dwarf_attr(die, DW_AT_abstract_origin, &attribute), &origin))
        dwarf_getattrs(&origin, decode_attribute, &e, 0);
    dwarf_getattrs(die, decode_attribute, &e, 0);
    e.name = e.name ? e.name : "";
    if (e.kind == TP_INVALID && !strcmp(e.name, "unsafe.Pointer"))
        e.kind = TP_UNSAFE_POINTER;
    /* The linker gives no kind to the pointer types that it makes itself. */
    if (e.kind == TP_INVALID && dwarf_tag(die) == DW_TAG_pointer_type)
        e.kind = TP_POINTER;
    return e;
}

static entry read_entry(const tp_binary *b, go_type_ref ref) {
    Dwarf_Die die;
    return ref && dwarf_offdie(b->dwarf, ref & ~GO_DWARF_REF, &die)
               ? decode_entry(&die, false)
               : (entry){.name = "", .kind = TP_INVALID};
}

/* Zero if the linker discarded it. Some releases record an offset, and others an address. */
static uint64_t find_descriptor(const tp_binary *b, const entry *e) {
    uint64_t candidates[] = {b->module.types + e->descriptor, e->descriptor};
    for (size_t i = 0; e->descriptor && i < TP_LENGTH(candidates); i++)
        if (tp_descriptor_get_kind(b, candidates[i]) == e->kind &&
            (!e->size || tp_binary_read_word(b, candidates[i], 0) == e->size))
            return candidates[i];
    return 0;
}

static bool is_go_unit(Dwarf_Die *unit) {
    return dwarf_tag(unit) == DW_TAG_compile_unit && dwarf_srclang(unit) == DW_LANG_Go;
}

#define EACH_UNIT(unit, b)                                                                \
    for (Dwarf_CU *unit##_cu = NULL;                                                      \
         !dwarf_get_units((b)->dwarf, unit##_cu, &unit##_cu, NULL, NULL, &(unit), NULL);) \
        if (is_go_unit(&(unit)))

static tp_string read_text(tp_binary *b, const char *text) {
    size_t length = strlen(text);
    return tp_binary_charge(b, length + sizeof(go_type_ref)) ? (tp_string){text, length}
                                                             : (tp_string){"", 0};
}

void tp_dwarf_list(tp_binary *b, tp_arena *arena, go_type_refs *out) {
    Dwarf_Die unit;
    EACH_UNIT(unit, b) {
        entry package = decode_entry(&unit, false);
        if (package.package_name && *package.package_name && *package.name)
            tp_binary_get_package(b, read_text(b, package.name),
                                  read_text(b, package.package_name));
        /* The linker puts every type in a unit of the runtime. */
        if (strcmp(package.name, "runtime") != 0)
            continue;
        EACH_CHILD(child, &unit) {
            if (!dwarf_hasattr(&child, DW_AT_go_kind))
                continue;
            entry e = decode_entry(&child, false);
            go_type_ref ref = GO_DWARF_REF | dwarf_dieoffset(&child);
            uint64_t descriptor = e.kind == TP_INVALID ? 0 : find_descriptor(b, &e);
            if (e.kind != TP_INVALID)
                TP_PUSH(arena, out, ref);
            if (descriptor)
                tp_map_entry_for(&b->dwarf_entries, &b->arena, &descriptor, sizeof descriptor)
                    ->number = ref;
        }
    }
}

go_type_ref tp_dwarf_resolve(const tp_binary *b, go_type_ref ref) {
    for (int i = 0; i < MAX_ALIAS_CHAIN; i++) {
        entry e = read_entry(b, ref);
        if (e.kind != TP_INVALID || !e.type || dwarf_tag(&e.die) != DW_TAG_typedef)
            break;
        ref = e.type;
    }
    return ref;
}

const char *tp_dwarf_get_name(tp_binary *b, go_type_ref ref) {
    /* `noalg.` and `map.` mark types that the compiler makes for itself. */
    static const char *const unnamed[] = {"*",        "[",           "map[",   "chan ",
                                          "chan<-",   "<-",          "noalg.", "func(",
                                          "struct {", "interface {", "map."};
    const char *name = read_text(b, read_entry(b, ref).name).at;
    for (size_t i = 0; i < TP_LENGTH(unnamed); i++)
        if (has_prefix(name, unnamed[i]))
            return NULL;
    return name;
}

static bool add_member(tp_binary *b, tp_arena *arena, const entry *e, go_type_record *out) {
    TP_PUSH(arena, &out->members,
            {.name = read_text(b, e->name),
             .is_embedded = e->is_embedded,
             .offset = (int64_t)e->offset,
             .type = e->type});
    return b->budget >= 0;
}

/* Parameters come before results. The compiler sometimes lists a result twice. */
static bool describe_parameters(tp_binary *b, tp_arena *arena, Dwarf_Die *function,
                                go_type_record *out) {
    tp_map seen = {};
    for (int results = 0; results < 2; results++) {
        out->param_count = out->members.count;
        EACH_CHILD(child, function) {
            int tag = dwarf_tag(&child);
            out->is_variadic |= tag == DW_TAG_unspecified_parameters;
            entry e = tag == DW_TAG_formal_parameter ? decode_entry(&child, true) : (entry){};
            if (!e.name || e.is_result != results ||
                (*e.name && strcmp(e.name, "_") != 0 &&
                 tp_map_entry_for(&seen, arena, e.name, read_text(b, e.name).length)->number++))
                continue;
            if (!add_member(b, arena, &e, out))
                return false;
        }
    }
    return true;
}

static bool describe_struct(tp_binary *b, tp_arena *arena, entry *e, go_type_record *out) {
    EACH_CHILD(child, &e->die) {
        entry field = decode_entry(&child, false);
        if (!add_member(b, arena, &field, out))
            return false;
    }
    return true;
}

bool tp_dwarf_describe(tp_binary *b, tp_arena *arena, go_type_ref ref, go_type_record *out) {
    entry e = read_entry(b, ref);
    uint64_t descriptor = find_descriptor(b, &e);
    if (descriptor)
        return tp_descriptor_describe(b, arena, descriptor, out);
    *out = (go_type_record){e.kind, .size = (int64_t)e.size, .elem = e.elem ? e.elem : e.type,
                            .key = e.key, .direction = TP_SEND_RECEIVE};
    if (has_prefix(e.name, "struct {") || has_prefix(e.name, "interface {") ||
        has_prefix(e.name, "func(") || has_prefix(e.name, "chan<-") || has_prefix(e.name, "<-"))
        out->link_name = read_text(b, e.name).at;
    Dwarf_Die range;
    switch (e.kind) {
    case TP_ARRAY:
        if (dwarf_child(&e.die, &range))
            return false;
        out->length = (int64_t)decode_entry(&range, false).count;
        return true;
    case TP_STRUCT: return describe_struct(b, arena, &e, out);
    case TP_FUNC: return describe_parameters(b, arena, &e.die, out);
    case TP_INTERFACE:
        out->has_unknown_methods = strcmp(read_entry(b, e.type).name, "runtime.eface") != 0;
        return true;
    default: return e.kind != TP_INVALID;
    }
}

void tp_dwarf_visit_functions(tp_binary *b,
                              void (*visit)(tp_binary *, uint64_t, const char *, Dwarf_Off)) {
    Dwarf_Die unit;
    EACH_UNIT(unit, b) {
        EACH_CHILD(child, &unit) {
            Dwarf_Addr address;
            if (dwarf_tag(&child) == DW_TAG_subprogram && !dwarf_lowpc(&child, &address))
                visit(b, address, read_text(b, decode_entry(&child, true).name).at,
                      dwarf_dieoffset(&child));
        }
    }
}

bool tp_dwarf_describe_function(tp_binary *b, tp_arena *arena, Dwarf_Off offset,
                                go_type_record *out) {
    Dwarf_Die die;
    *out = (go_type_record){.kind = TP_FUNC};
    return dwarf_offdie(b->dwarf, offset, &die) && describe_parameters(b, arena, &die, out);
}
