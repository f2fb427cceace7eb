#include "types/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closes the file, and gives errno or zero. */
static int fill(int file, const tp_file_part *parts, size_t count) {
    if (file < 0)
        return errno;
    int error = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t done = 0; done < parts[i].size && !error;) {
            ssize_t wrote = write(file, (const char *)parts[i].bytes + done, parts[i].size - done);
            if (wrote >= 0)
                done += (size_t)wrote;
            else if (errno != EINTR)
                error = errno;
        }
    return close(file) && !error ? errno : error;
}

static int replace(tp_context *ctx, const char *path, const tp_file_part *parts, size_t count) {
    TP_TEXT(draft, &ctx->heap);
    int file = -1;
    for (int attempt = 0; file < 0; attempt++) {
        draft.length = 0;
        tp_text_format(&draft, "%s.%d-%d.part", path, (int)gettid(), attempt);
        file = open(draft.at, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (file < 0 && errno != EEXIST)
            return errno;
    }
    int error = fill(file, parts, count);
    if (!error && rename(draft.at, path))
        error = errno;
    if (error)
        unlink(draft.at);
    return error;
}

tp_status tp_write_parts(tp_context *ctx, const char *path, const tp_file_part *parts,
                         size_t count) {
    TP_GUARD(ctx, TP_ERR_MEMORY);
    struct stat about;
    int error = !lstat(path, &about) && !S_ISREG(about.st_mode)
                    ? fill(open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666), parts, count)
                    : replace(ctx, path, parts, count);
    char buffer[128];
    return error ? tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot write %s: %s", path,
                            strerror_r(error, buffer, sizeof buffer))
                 : TP_OK;
}

tp_status tp_write_file(tp_context *ctx, const char *path, const void *bytes, size_t size) {
    return tp_write_parts(ctx, path, &(tp_file_part){bytes, size}, 1);
}
