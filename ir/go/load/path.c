/* File paths. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ir/go/load/load.h"

bool tp_go_is_directory(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISDIR(status.st_mode);
}

bool tp_go_is_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

const char *tp_go_real_path(tp_go *go, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) ? GO_FORMAT(go, "%s", real) : NULL;
}

const char *tp_go_parent(tp_go *go, const char *path) {
    const char *slash = strrchr(path, '/');
    return !slash ? "."
                  : tp_arena_string(&go->arena, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *tp_go_resolve_path(tp_go *go, const char *directory, const char *path) {
    const char *joined = *path == '/' ? path : GO_FORMAT(go, "%s/%s", directory, path);
    const char *real = tp_go_real_path(go, joined);
    return real ? real : joined;
}
