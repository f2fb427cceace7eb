/* Opening archives, and binding their entries to parameters. */
#include "ssa/data/archive.h"

enum { MAX_REPORTED_ERRORS = 10 };

static bool has_suffix(const char *path, const char *suffix) {
    const char *dot = strrchr(path, '.');
    return dot && tp_same_but_for_case(dot, suffix);
}

bool tp_is_archive_path(const char *path) {
    return has_suffix(path, ".safetensors") || has_suffix(path, ".npz");
}

static void unmap_files(tp_finalizer *finalizer) {
    tp_archive *archive = (tp_archive *)finalizer;
    TP_EACH(mapping, archive->mappings)
        tp_unmap_file(mapping);
}

void tp_archive_free(tp_archive *archive) {
    if (!archive)
        return;
    tp_finalizer_remove(archive->ctx, &archive->finalizer);
    unmap_files(&archive->finalizer);
    TP_EACH(value, archive->values)
        tp_data_free(*value);
    tp_arena_clear(&archive->arena);
    tp_heap_free(&archive->ctx->heap, archive);
}

/* Writes the keys of a path, each after one zero byte. Returns the length, which is zero if the
 * name is too long. */
static size_t normalize_name(const char *name, char keys[TP_MAX_ENTRY_NAME + 1]) {
    static const char separators[] = "./[]'\"";
    size_t length = 0;
    if (strlen(name) > TP_MAX_ENTRY_NAME)
        return 0;
    while (*(name += strspn(name, separators))) {
        size_t key_length = strcspn(name, separators);
        keys[length++] = '\0';
        memcpy(keys + length, name, key_length);
        length += key_length;
        name += key_length;
    }
    return length;
}

tp_status tp_archive_add(tp_archive *archive, tp_archive_entry entry) {
    tp_context *ctx = archive->ctx;
    char keys[TP_MAX_ENTRY_NAME + 1];
    if (strlen(entry.name) > TP_MAX_ENTRY_NAME || archive->entries.count == TP_MAX_ENTRY_COUNT)
        return tp_error(
            ctx, TP_ERR_LIMIT, TP_NO_POS,
            "%s: an archive may have at most %d entries, with names of at most %d bytes",
            entry.path, TP_MAX_ENTRY_COUNT, TP_MAX_ENTRY_NAME);
    size_t size = (size_t)tp_size_of(entry.header.leaf);
    bool overflows = false;
    for (uint32_t d = 0; d < entry.header.shape.rank; d++)
        overflows |= ckd_mul(&size, size, entry.header.shape.at[d]);
    if (overflows || size != entry.size)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s: entry '%s' has %zu bytes, which does not match its shape and type",
                        entry.path, entry.name, entry.size);
    tp_map_entry *index = tp_map_entry_for(&archive->indices, &archive->arena, keys,
                                           normalize_name(entry.name, keys));
    if (index->number)
        return tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s: entry '%s' has the same name as '%s' of %s", entry.path, entry.name,
                        archive->entries.at[index->number - 1].name,
                        archive->entries.at[index->number - 1].path);
    entry.name = tp_arena_string(&archive->arena, entry.name, strlen(entry.name));
    TP_PUSH(&archive->arena, &archive->entries, entry);
    index->number = archive->entries.count;
    return TP_OK;
}

static tp_status add_file(tp_archive *archive, const char *path) {
    tp_mapping file;
    path = tp_arena_string(&archive->arena, path, strlen(path));
    TP_RESERVE(&archive->arena, &archive->mappings, archive->mappings.count + 1);
    int error = tp_map_file(path, &file);
    char buffer[128];
    if (error)
        return tp_error(archive->ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot read %s: %s", path,
                        strerror_r(error, buffer, sizeof buffer));
    TP_PUSH(&archive->arena, &archive->mappings, file);
    return (has_suffix(path, ".npz") ? tp_read_npz : tp_read_safetensors)(archive, path, file);
}

tp_status tp_archive_open(tp_context *ctx, const char *const *paths, size_t path_count,
                          tp_archive **out) {
    *out = NULL;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    tp_archive *archive = tp_heap_alloc(&ctx->heap, 1, sizeof *archive);
    *archive = (tp_archive){.ctx = ctx, .arena.heap = &ctx->heap};
    tp_finalizer_add(ctx, &archive->finalizer, unmap_files);
    tp_status status = TP_OK;
    for (size_t i = 0; i < path_count && status == TP_OK; i++)
        status = add_file(archive, paths[i]);
    if (status == TP_OK)
        *out = archive;
    else
        tp_archive_free(archive);
    return status;
}

static const tp_archive_entry *find_entry(const tp_archive *archive, const char *parameter_name) {
    char keys[TP_MAX_ENTRY_NAME + 1];
    size_t length = archive && parameter_name ? normalize_name(parameter_name, keys) : 0;
    if (!length)
        return NULL;
    const tp_map_entry *index = tp_map_find(&archive->indices, keys, length);
    const char *second_key = memchr(keys + 1, '\0', length - 1);
    if (!index && second_key)
        index = tp_map_find(&archive->indices, second_key, (size_t)(keys + length - second_key));
    return index && index->number ? &archive->entries.at[index->number - 1] : NULL;
}

bool tp_archive_find(const tp_archive *archive, const char *parameter_name, tp_ints *shape) {
    const tp_archive_entry *entry = find_entry(archive, parameter_name);
    if (entry && shape)
        *shape = tp_dims_list(&entry->header.shape);
    return entry;
}

static void bind_entry(tp_archive *archive, const tp_archive_entry *entry, const tp_type *type,
                       const void **arg) {
    tp_data *value;
    const char *name = tp_arena_format(&archive->arena, "%s: entry '%s'", entry->path, entry->name);
    TP_RESERVE(&archive->arena, &archive->values, archive->values.count + 1);
    if (tp_npy_adopt(archive->ctx, name, &entry->header, entry->elements, type, &value) != TP_OK)
        return;
    TP_PUSH(&archive->arena, &archive->values, value);
    *arg = tp_data_bytes(value);
}

tp_status tp_archive_bind(tp_archive *archive, tp_signature signature, bool allow_unused,
                          const void *args[]) {
    if (!archive)
        return TP_ERR_USAGE;
    tp_context *ctx = archive->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    TP_SCRATCH(scratch, &ctx->heap);
    size_t before = tp_diagnostic_count(ctx), limit = before + MAX_REPORTED_ERRORS;
    const char **users = TP_NEW(&scratch, const char *, archive->entries.count);
    for (size_t i = 0; i < signature.param_count && tp_diagnostic_count(ctx) < limit; i++) {
        const tp_param *param = &signature.params[i];
        if (args[i])
            continue;
        const tp_archive_entry *entry = find_entry(archive, param->name);
        const char **user = entry ? &users[entry - archive->entries.at] : NULL;
        if (!entry)
            tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                     "no entry or argument is given for parameter %zu, %s %s", i,
                     param->name ?: "an unnamed", tp_type_string(ctx, param->type));
        else if (*user)
            tp_error(ctx, TP_ERR_INPUT, TP_NO_POS,
                     "%s: entry '%s' matches both %s and %s; give it the whole name of one",
                     entry->path, entry->name, *user, param->name);
        else
            bind_entry(archive, entry, param->type, &args[i]);
        if (user)
            *user = param->name;
    }
    for (uint32_t i = 0;
         i < archive->entries.count && !allow_unused && tp_diagnostic_count(ctx) < limit; i++)
        if (!users[i])
            tp_error(ctx, TP_ERR_INPUT, TP_NO_POS, "%s: entry '%s' matches no parameter",
                     archive->entries.at[i].path, archive->entries.at[i].name);
    return tp_status_since(ctx, before);
}
