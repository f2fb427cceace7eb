/* The Go version and the module list that the linker records. */
#include <stdlib.h>

#include "ir/go/binary/binary.h"

enum { OLDEST_RELEASE = 16 };

static const char magic[] = "\xff Go buildinf:";

/* The header is the magic, the word size, flags, and two pointers to strings. With INLINE_STRINGS
 * the strings follow the header instead. */
enum { FLAGS_OFFSET = 15, POINTERS_OFFSET = 16, HEADER_SIZE = 32, INLINE_STRINGS = 2 };

/* Marks both ends of the module list. */
enum { SENTINEL_SIZE = 16 };

static bool is_header(const tp_binary *b, uint64_t address) {
    const uint8_t *bytes = tp_binary_locate(b, address, HEADER_SIZE);
    return bytes && !memcmp(bytes, magic, sizeof magic - 1);
}

static tp_string read_string(tp_binary *b, uint64_t header, unsigned index, uint64_t *cursor) {
    if (tp_binary_read(b, header + FLAGS_OFFSET, 1) & INLINE_STRINGS) {
        uint64_t length = tp_binary_read_varint(b, cursor);
        return tp_binary_read_text(b, cursor, length);
    }
    uint64_t string = tp_binary_read_word(b, header + POINTERS_OFFSET, index);
    uint64_t bytes = tp_binary_read_word(b, string, 0);
    return tp_binary_read_text(b, &bytes, tp_binary_read_word(b, string, 1));
}

/* Each line is a keyword and its operands, separated by tabs. */
static void parse_modules(tp_binary *b, char *text) {
    TP_VEC(tp_binary_module) modules = {};
    for (char *line; (line = strsep(&text, "\n"));) {
        const char *keyword = strsep(&line, "\t"), *path = strsep(&line, "\t");
        const char *version = line ? strsep(&line, "\t") : "";
        if (path && !strcmp(keyword, "path"))
            b->info.main_package = path;
        else if (path && (!strcmp(keyword, "mod") || !strcmp(keyword, "dep")))
            TP_PUSH(&b->arena, &modules, {path, version, NULL});
        else if (path && !strcmp(keyword, "=>") && modules.count)
            modules.at[modules.count - 1].replacement =
                tp_arena_format(&b->arena, "%s%s%s", path, *version ? " " : "", version);
    }
    b->info.modules = modules.at;
    b->info.module_count = modules.count;
}

tp_status tp_binary_read_build_info(tp_binary *b) {
    uint64_t header = tp_binary_search_data(b, 16, is_header), cursor = header + HEADER_SIZE;
    if (!header)
        return tp_binary_error(b, TP_ERR_INPUT, "not a Go program: it has no build information");
    tp_string version = read_string(b, header, 0, &cursor);
    tp_string modules = read_string(b, header, 1, &cursor);
    b->info.go_version = tp_arena_string(&b->arena, version.at, version.length);
    const char *number = strstr(b->info.go_version, "go1.");
    long release = number ? strtol(number + strlen("go1."), NULL, 10) : 0;
    if (release < OLDEST_RELEASE || release > TP_GO_LATEST_RELEASE)
        return tp_binary_error(b, TP_ERR_UNSUPPORTED,
                               "built by Go version '%.40s'; 1.%d to 1.%d are supported",
                               b->info.go_version, OLDEST_RELEASE, TP_GO_LATEST_RELEASE);
    b->info.release = (int)release;
    if (modules.length > (size_t)2 * SENTINEL_SIZE)
        parse_modules(b, tp_arena_string(&b->arena, modules.at + SENTINEL_SIZE,
                                         modules.length - (size_t)2 * SENTINEL_SIZE));
    return TP_OK;
}
