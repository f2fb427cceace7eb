/* The runtime's moduledata, and the function table that it leads to. Neither needs a section or a
 * symbol, so both are found in a stripped file. */
#include "ir/go/binary/binary.h"

/* Indices of the words of moduledata that every supported release has in the same position. */
enum { FIRST_TABLE_WORD = 1, TEXT_WORD = 22, TYPES_WORD = 35 };

/* Offsets in a function's record, after its entry address. */
enum { FUNCTION_NAME = 0, FUNCTION_ARGUMENT_SIZE = 4, FUNCTION_FILES = 16, FUNCTION_UNIT = 28 };

/* moduledata starts with a pointer to the function table's header, and then to the names, whose
 * offset the header repeats. */
static bool is_module_data(const tp_binary *b, uint64_t address) {
    int release = b->info.release;
    uint64_t magic = release >= 20 ? 0xFFFFFFF1 : release >= 18 ? 0xFFFFFFF0 : 0xFFFFFFFA;
    uint64_t header = tp_binary_read_word(b, address, 0);
    uint64_t names = tp_binary_read_word(b, address, FIRST_TABLE_WORD) - header;
    return names < 256 && tp_binary_read(b, header, 4) == magic &&
           names == tp_binary_read_word(b, header + 8, release >= 18 ? 3 : 2);
}

/* Reads a slice, and moves past it. */
static go_table read_slice(const tp_binary *b, uint64_t address, uint64_t *word) {
    *word += 3;
    return (go_table){tp_binary_read_word(b, address, *word - 3),
                      tp_binary_read_word(b, address, *word - 2)};
}

/* The width of an entry address, and of an offset in the function index. */
static uint64_t get_index_width(const tp_binary *b) {
    return b->info.release >= 18 ? 4 : (uint64_t)b->arch->word_size;
}

tp_status tp_binary_read_module(tp_binary *b) {
    int release = b->info.release;
    uint64_t word_size = (uint64_t)b->arch->word_size, word = FIRST_TABLE_WORD;
    uint64_t address = tp_binary_search_data(b, word_size, is_module_data);
    if (!address)
        return tp_binary_error(b, TP_ERR_INPUT, "the Go runtime's module data is missing");
    go_module_data *m = &b->module;
    m->function_names = read_slice(b, address, &word);
    m->compile_units = read_slice(b, address, &word);
    m->file_names = read_slice(b, address, &word);
    m->pc_values = read_slice(b, address, &word);
    m->function_data = read_slice(b, address, &word);
    m->function_index = read_slice(b, address, &word);
    m->text = tp_binary_read_word(b, address, TEXT_WORD);
    word = TYPES_WORD + (release >= 20 ? 2 : 0); /* after the coverage counters */
    m->types = tp_binary_read_word(b, address, word);
    word += 2 + (release >= 18 ? 2 : 0) + (release >= 26); /* etypes, rodata, gofunc, epclntab */
    m->text_sections = read_slice(b, address, &word);
    m->type_links = read_slice(b, address, &word);
    m->itab_links = read_slice(b, address, &word);
    enum { MAX_TEXT_SECTIONS = 256 };
    bool is_valid =
        tp_binary_has_table(b, m->function_names, 1) && tp_binary_has_table(b, m->file_names, 1) &&
        tp_binary_has_table(b, m->function_index, 2 * get_index_width(b)) &&
        m->text_sections.count <= MAX_TEXT_SECTIONS && tp_binary_has_table(b, m->type_links, 4) &&
        tp_binary_has_table(b, m->itab_links, word_size);
    return is_valid ? TP_OK
                    : tp_binary_error(b, TP_ERR_INPUT, "the Go runtime's module data is corrupt");
}

/* A terminated string in a table of them; empty if there is none. */
static const char *read_table_string(tp_binary *b, go_table table, uint64_t offset) {
    if (offset >= table.count || b->budget < 0)
        return "";
    const char *text = (const char *)tp_binary_locate(b, table.address, table.count) + offset;
    size_t length = strnlen(text, table.count - offset);
    return tp_binary_charge(b, length) && length < table.count - offset ? text : "";
}

static uint64_t read_entry_address(const tp_binary *b, uint64_t index) {
    const go_module_data *m = &b->module;
    uint64_t width = get_index_width(b);
    uint64_t entry = tp_binary_read(b, m->function_index.address + index * 2 * width, width);
    if (b->info.release < 18)
        return entry;
    /* Large programs have several text sections: a start offset, an end offset and an address. */
    for (uint64_t i = m->text_sections.count; i-- > 1;) {
        uint64_t start = tp_binary_read_word(b, m->text_sections.address, 3 * i);
        if (entry >= start)
            return tp_binary_read_word(b, m->text_sections.address, 3 * i + 2) + entry - start;
    }
    return m->text + entry;
}

/* The file of the first instruction: the first value of a zigzag delta table that starts at -1. */
static const char *read_source_file(tp_binary *b, uint64_t record) {
    const go_module_data *m = &b->module;
    uint64_t table = tp_binary_read(b, record + FUNCTION_FILES, 4);
    uint64_t cursor = m->pc_values.address + table;
    uint64_t index =
        tp_binary_read(b, record + FUNCTION_UNIT, 4) + tp_binary_read_varint(b, &cursor) / 2 - 1;
    return table && index < m->compile_units.count
               ? read_table_string(b, m->file_names,
                                   tp_binary_read(b, m->compile_units.address + 4 * index, 4))
               : "";
}

tp_status tp_binary_read_function_table(tp_binary *b) {
    const go_module_data *m = &b->module;
    uint64_t width = get_index_width(b);
    /* The last entry only marks the end of the text. */
    for (uint64_t i = 0; i + 1 < m->function_index.count; i++) {
        uint64_t record = m->function_data.address + width +
                          tp_binary_read(b, m->function_index.address + (2 * i + 1) * width, width);
        uint64_t address = read_entry_address(b, i), end = read_entry_address(b, i + 1);
        const uint8_t *code = tp_binary_locate(b, address, 0);
        if (!code || end < address)
            return tp_binary_error(b, TP_ERR_INPUT, "the function table is corrupt");
        int32_t argument_size = (int32_t)tp_binary_read(b, record + FUNCTION_ARGUMENT_SIZE, 4);
        const char *file = read_source_file(b, record), *extension = strrchr(file, '.');
        TP_PUSH(&b->arena, &b->functions,
                {.name = read_table_string(b, m->function_names,
                                           tp_binary_read(b, record + FUNCTION_NAME, 4)),
                 .file = file,
                 .address = address,
                 .size = end - address,
                 .file_offset = (uint64_t)(code - b->bytes),
                 .argument_size = argument_size < 0 ? -1 : argument_size,
                 .is_assembly = extension && !strcmp(extension, ".s")});
    }
    return TP_OK;
}
