#include "ssa/data/mapping.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

int tp_map_file(const char *path, tp_mapping *out) {
    *out = (tp_mapping){};
    struct stat status;
    if (stat(path, &status))
        return errno;
    if (!S_ISREG(status.st_mode)) /* opening a pipe would disturb its writer */
        return S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return errno;
    size_t size = (size_t)status.st_size;
    void *bytes =
        size ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, file, 0)
             : NULL;
    int error = bytes == MAP_FAILED ? errno : 0;
    close(file);
    if (!error)
        *out = (tp_mapping){bytes, size};
    return error;
}

void tp_unmap_file(tp_mapping *mapping) {
    if (mapping->bytes)
        munmap(mapping->bytes, mapping->size);
    *mapping = (tp_mapping){};
}
