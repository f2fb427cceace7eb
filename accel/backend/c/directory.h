/* A temporary directory that is removed even if the process is killed. */
#ifndef TP_C_DIRECTORY_H
#define TP_C_DIRECTORY_H

#include <limits.h>
#include <sys/types.h>

typedef struct tp_temporary_directory {
    char path[PATH_MAX];
    pid_t cleanup_process; /* or 0; removes the directory when `cleanup_pipe` closes */
    int cleanup_pipe;
} tp_temporary_directory;

/* In $TMPDIR, /tmp or `fallback_parent`, which may be NULL. A failure sets errno. */
bool tp_temporary_directory_create(const char *fallback_parent, tp_temporary_directory *out);

void tp_temporary_directory_remove(const tp_temporary_directory *directory);

#endif
