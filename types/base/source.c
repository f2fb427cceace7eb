#include "types/base/source.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "types/base/context.h"

/* Positions from here up index the table of places; those below are offsets into sources. */
#define FIRST_PLACE UINT32_C(0xE0000000)

static tp_status too_large(tp_context *ctx, const char *path, size_t limit) {
    return tp_error(ctx, TP_ERR_LIMIT, TP_NO_POS, "%s: larger than the limit of %zu bytes", path,
                    limit);
}

static tp_status unreadable(tp_context *ctx, const char *path) {
    char buffer[128];
    return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot read %s: %s", path,
                    strerror_r(errno, buffer, sizeof buffer));
}

static tp_status read_to_end(tp_context *ctx, int file, const char *path, size_t limit,
                             tp_text *text) {
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    struct stat about;
    if (fstat(file, &about))
        return unreadable(ctx, path);
    if ((uint64_t)about.st_size > limit)
        return too_large(ctx, path, limit);
    for (size_t expected = (size_t)about.st_size + 1;; expected = 1) {
        tp_text_reserve(text, expected);
        ssize_t got = read(file, text->at + text->length, text->capacity - text->length - 1);
        if (got < 0 && errno == EINTR)
            continue;
        if (got <= 0)
            return got ? unreadable(ctx, path) : TP_OK;
        text->length += (size_t)got;
        text->at[text->length] = '\0';
        if (text->length > limit)
            return too_large(ctx, path, limit);
    }
}

tp_status tp_read_file(tp_context *ctx, const char *path, size_t limit, char **bytes,
                       size_t *length) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return unreadable(ctx, path);
    TP_TEXT(text, &ctx->heap);
    tp_status status = read_to_end(ctx, file, path, limit, &text);
    close(file);
    TP_TRY(status);
    *length = text.length;
    *bytes = tp_text_take(&text);
    return TP_OK;
}

static size_t room_left(const tp_context *ctx) {
    uint32_t used = ctx->sources.positions_used;
    return used + 2 < FIRST_PLACE ? FIRST_PLACE - used - 2 : 0;
}

static const tp_source *adopt(tp_context *ctx, const char *name, const char *text, size_t length) {
    size_t mark = (size_t)(tp_after_byte_order_mark(text) - text);
    tp_source *source = TP_NEW(&ctx->arena, tp_source, 1);
    *source = (tp_source){.name = tp_arena_string(&ctx->arena, name, strlen(name)),
                          .text = text + mark,
                          .length = length - mark,
                          .block = text,
                          .first_pos = ctx->sources.positions_used + 1};
    TP_PUSH(&ctx->arena, &ctx->sources.files, source);
    ctx->sources.positions_used += (uint32_t)length + 1;
    return source;
}

tp_status tp_source_read(tp_context *ctx, const char *path, const tp_source **out) {
    char *text = NULL;
    size_t length = 0;
    TP_TRY(tp_read_file(ctx, path, room_left(ctx), &text, &length));
    *out = adopt(ctx, path, text, length);
    return TP_OK;
}

void tp_source_shelve(tp_context *ctx, const tp_source *source) {
    tp_source *own = (tp_source *)source;
    own->hash = tp_hash_bytes(source->text, source->length);
    tp_heap_free(&ctx->heap, source->block);
    own->text = own->block = NULL;
}

bool tp_source_restore(tp_context *ctx, const tp_source *source) {
    tp_source *own = (tp_source *)source;
    char *block = NULL;
    size_t length = 0;
    uint32_t reports = ctx->reports.count;
    if (source->text ||
        tp_read_file(ctx, source->name, source->length + 3, &block, &length) != TP_OK) {
        ctx->reports.count = reports;
        return source->text;
    }
    const char *text = block + (length > source->length ? length - source->length : 0);
    if (length >= source->length && tp_hash_bytes(text, source->length) == source->hash)
        own->text = text, own->block = block;
    else
        tp_heap_free(&ctx->heap, block);
    return source->text;
}

tp_status tp_source_add(tp_context *ctx, const char *name, const char *text, size_t length,
                        const tp_source **out) {
    if (length > room_left(ctx))
        return too_large(ctx, name, room_left(ctx));
    *out = adopt(ctx, name, tp_arena_string(&ctx->arena, text, length), length);
    return TP_OK;
}

const tp_source *tp_source_of(tp_context *ctx, tp_pos pos) {
    const tp_sources *sources = &ctx->sources;
    if (!pos.id || pos.id > sources->positions_used)
        return NULL;
    uint32_t low = 0;
    for (uint32_t high = sources->files.count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(sources->files.at[middle]->first_pos <= pos.id ? &low : &high) = middle;
    }
    return tp_source_restore(ctx, sources->files.at[low]) ? sources->files.at[low] : NULL;
}

bool tp_pos_is_in_library(tp_context *ctx, tp_pos pos) {
    const tp_source *source = tp_source_of(ctx, pos);
    return source && source->is_library;
}

tp_pos tp_pos_new(tp_context *ctx, const char *file, uint32_t line, uint32_t column) {
    TP_GUARD(ctx, TP_NO_POS);
    tp_sources *sources = &ctx->sources;
    if (!file || sources->places.count >= UINT32_MAX - FIRST_PLACE)
        return TP_NO_POS;
    const char *kept =
        tp_map_entry_for(&sources->place_files, &ctx->arena, file, strlen(file))->key;
    TP_PUSH(&ctx->arena, &sources->places, {.file = kept, .line = line, .column = column});
    return (tp_pos){FIRST_PLACE + sources->places.count - 1};
}

static void index_lines(tp_context *ctx, tp_source *source) {
    typeof(source->line_starts) starts = {};
    const char *end = source->text + source->length;
    TP_PUSH(&ctx->arena, &starts, 0);
    for (const char *at = source->text; (at = memchr(at, '\n', (size_t)(end - at)));)
        TP_PUSH(&ctx->arena, &starts, (uint32_t)(++at - source->text));
    source->line_starts = starts;
}

tp_location tp_pos_locate(tp_context *ctx, tp_pos pos) {
    TP_GUARD(ctx, (tp_location){});
    if (pos.id >= FIRST_PLACE && pos.id - FIRST_PLACE < ctx->sources.places.count)
        return ctx->sources.places.at[pos.id - FIRST_PLACE];
    tp_source *source = (tp_source *)tp_source_of(ctx, pos);
    if (!source)
        return (tp_location){};
    if (!source->line_starts.count)
        index_lines(ctx, source);

    const uint32_t *starts = source->line_starts.at;
    uint32_t offset = pos.id - source->first_pos, line = 0, lines = source->line_starts.count;
    for (uint32_t high = lines; high - line > 1;) {
        uint32_t middle = line + (high - line) / 2;
        *(starts[middle] <= offset ? &line : &high) = middle;
    }
    const char *text = source->text + starts[line];
    size_t length = (line + 1 < lines ? starts[line + 1] - 1 : source->length) - starts[line];
    length -= length && text[length - 1] == '\r';
    return (tp_location){source->name, line + 1, offset - starts[line] + 1, text, length};
}
