/* A library may not handle signals, so a child process removes the directory if its parent dies. */
#include "accel/backend/c/directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accel/backend/c/compiler.h"

/* It has its own process group, which an interrupt from the terminal does not reach. */
static pid_t spawn_cleanup_process(const char *path, int input) {
    const char *args[] = {"sh", "-c", "read -r line; command -p rm -rf -- \"$0\"", path, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    pid_t process;
    if (posix_spawn_file_actions_init(&actions))
        return 0;
    if (posix_spawnattr_init(&attributes) ||
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP) ||
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO) ||
        posix_spawn(&process, "/bin/sh", &actions, &attributes, (char *const *)args, environ))
        process = 0;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return process;
}

bool tp_temporary_directory_create(const char *fallback_parent, tp_temporary_directory *out) {
    const char *parents[] = {secure_getenv("TMPDIR"), "/tmp", fallback_parent};
    for (size_t i = 0; i < TP_LENGTH(parents); i++) {
        if (!parents[i] || !*parents[i] || *parents[i] == '-' ||
            !tp_path_format(out->path, "%s/tupelo-XXXXXX", parents[i]) || !mkdtemp(out->path))
            continue;
        int ends[2] = {-1, -1};
        out->cleanup_process =
            pipe2(ends, O_CLOEXEC) ? 0 : spawn_cleanup_process(out->path, ends[0]);
        out->cleanup_pipe = ends[1];
        if (ends[0] >= 0)
            close(ends[0]);
        return true;
    }
    return false;
}

void tp_temporary_directory_remove(const tp_temporary_directory *directory) {
    DIR *listing = opendir(directory->path);
    for (const struct dirent *item; listing && (item = readdir(listing));)
        unlinkat(dirfd(listing), item->d_name, 0);
    if (listing)
        closedir(listing);
    rmdir(directory->path);
    if (directory->cleanup_process) {
        kill(directory->cleanup_process, SIGKILL);
        while (waitpid(directory->cleanup_process, NULL, 0) < 0 && errno == EINTR) {
        }
    }
    if (directory->cleanup_pipe >= 0)
        close(directory->cleanup_pipe);
}
