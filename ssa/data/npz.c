/* NumPy's .npz format: a zip file of .npy files, which numpy.savez stores and savez_compressed
 * deflates. */
#include <minizip/unzip.h>

#include "ssa/data/archive.h"

enum { MAX_DEFLATE_RATIO = 1032, MAX_READ_SIZE = 1 << 30 };

static tp_status reject_member(tp_context *ctx, const char *path, const char *name) {
    return tp_error(
        ctx, TP_ERR_INPUT, TP_NO_POS,
        "%s: entry '%s' is corrupt, encrypted, or compressed by a method other than deflate", path,
        name);
}

/* The bytes of the open member: where they lie in the file, or else inflated. NULL on failure. */
static char *read_member(tp_archive *archive, unzFile zip, const unz_file_info64 *info,
                         tp_mapping file) {
    uint64_t start = unzGetCurrentFileZStreamPos64(zip), size = info->uncompressed_size;
    if (info->flag & 1 || size / MAX_DEFLATE_RATIO > file.size)
        return NULL;
    if (!info->compression_method)
        return start <= file.size && size <= file.size - start ? file.bytes + start : NULL;
    char *bytes = tp_buffer_in(tp_arena_take(&archive->arena, size + TP_BUFFER_ALIGN, 1));
    for (uint64_t done = 0; done < size;) {
        int count = unzReadCurrentFile(zip, bytes + done,
                                       size - done < MAX_READ_SIZE ? (unsigned)(size - done)
                                                                   : MAX_READ_SIZE);
        if (count <= 0)
            return NULL;
        done += (uint64_t)count;
    }
    return unzCloseCurrentFile(zip) == UNZ_OK ? bytes : NULL;
}

static tp_status add_members(tp_archive *archive, const char *path, unzFile zip, tp_mapping file) {
    tp_context *ctx = archive->ctx;
    TP_GUARD_HERE(ctx, TP_ERR_MEMORY);
    unz_global_info64 whole = {};
    unzGetGlobalInfo64(zip, &whole);
    for (uint64_t i = 0; i < whole.number_entry; i++) {
        char name[TP_MAX_ENTRY_NAME + sizeof ".npy" + 2] = "";
        unz_file_info64 info;
        char *bytes = NULL;
        if ((i ? unzGoToNextFile : unzGoToFirstFile)(zip) != UNZ_OK ||
            unzGetCurrentFileInfo64(zip, &info, name, sizeof name - 1, NULL, 0, NULL, 0) !=
                UNZ_OK ||
            unzOpenCurrentFile(zip) != UNZ_OK || !(bytes = read_member(archive, zip, &info, file)))
            return reject_member(ctx, path, name);
        char *suffix = strrchr(name, '.');
        if (suffix && !strcmp(suffix, ".npy"))
            *suffix = '\0';
        tp_archive_entry entry = {path, .name = name};
        size_t header_size;
        TP_TRY(tp_npy_parse_header(ctx,
                                   tp_arena_format(&archive->arena, "%s: entry '%s'", path, name),
                                   bytes, info.uncompressed_size, &entry.header, &header_size));
        entry.elements = bytes + header_size;
        entry.size = info.uncompressed_size - header_size;
        TP_TRY(tp_archive_add(archive, entry));
    }
    return TP_OK;
}

tp_status tp_read_npz(tp_archive *archive, const char *path, tp_mapping file) {
    unzFile zip = unzOpen64(path);
    if (!zip)
        return tp_error(archive->ctx, TP_ERR_INPUT, TP_NO_POS,
                        "%s: not a .npz file, or a truncated one", path);
    tp_status status = add_members(archive, path, zip, file);
    unzClose(zip);
    return status;
}
