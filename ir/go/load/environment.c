/* What the go command would take from its environment: GOROOT and its release, GOFLAGS, and the
 * build tags that follow from them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ir/go/load/load.h"

static const char *get_nonempty_variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* The first line that `go env NAME` prints, or NULL. */
static const char *run_go_env(tp_go *go, const char *name) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return NULL;
    char answer[PATH_MAX + 1], *argv[] = {"go", "env", (char *)name, NULL};
    pid_t child;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    bool started = !posix_spawnp(&child, "go", &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    size_t length = 0;
    for (ssize_t count; (count = read(ends[0], answer + length, PATH_MAX - length)) > 0 ||
                        (count && errno == EINTR);)
        length += count > 0 ? (size_t)count : 0;
    close(ends[0]);
    while (started && waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    answer[length] = '\0';
    length = strcspn(answer, "\r\n");
    return length ? tp_arena_string(&go->arena, answer, length) : NULL;
}

const char *tp_go_read_text(tp_go *go, const char *path) {
    const tp_source *source;
    if (!tp_go_is_file(path))
        return NULL;
    if (tp_source_read(go->ctx, path, &source) != TP_OK)
        tp_go_give_up(go);
    return source->text;
}

/* The file that `go env -w` writes. */
static const char *read_user_settings(tp_go *go) {
    const char *path = get_nonempty_variable("GOENV"),
               *home_directory = get_nonempty_variable("HOME"),
               *config = get_nonempty_variable("XDG_CONFIG_HOME");
    if (!path && (config || home_directory))
        path = GO_FORMAT(go, config ? "%s/go/env" : "%s/.config/go/env",
                         config ? config : home_directory);
    const char *text = path && strcmp(path, "off") != 0 ? tp_go_read_text(go, path) : NULL;
    return text ? text : "";
}

const char *tp_go_get_setting(tp_go *go, const char *name) {
    const char *value = get_nonempty_variable(name);
    if (value)
        return GO_FORMAT(go, "%s", value);
    if (!go->user_settings)
        go->user_settings = read_user_settings(go);
    size_t length = strlen(name);
    for (const char *line = go->user_settings; *line; line = tp_go_next_line(line))
        if (!strncmp(line, name, length) && line[length] == '=')
            value = line + length + 1;
    return value && (length = strcspn(value, "\r\n")) ? tp_arena_string(&go->arena, value, length)
                                                      : NULL;
}

const char *tp_go_get_flag(tp_go *go, const char *name) {
    const char *flags = tp_go_get_setting(go, "GOFLAGS"), *value = NULL;
    size_t name_length = strlen(name);
    for (size_t length; flags && *(flags += strspn(flags, " \t")); flags += length) {
        char quote[2] = {*flags == '\'' || *flags == '"' ? *flags++ : '\0'};
        length = strcspn(flags, *quote ? quote : " \t");
        const char *word = tp_arena_string(&go->arena, flags, length);
        word += strspn(word, "-");
        if (!strncmp(word, name, name_length) && (!word[name_length] || word[name_length] == '='))
            value = word + name_length + (word[name_length] == '=');
        length += *quote && flags[length];
    }
    return value;
}

const char *tp_go_root(tp_go *go) {
    if (!go->goroot && !go->sought_goroot) {
        const char *setting = tp_go_get_setting(go, "GOROOT");
        go->goroot = setting ? setting : run_go_env(go, "GOROOT");
    }
    go->sought_goroot = true;
    return go->goroot;
}

int tp_go_parse_release(const char *version) {
    version += strncmp(version, "go", 2) ? 0 : 2;
    long release = strncmp(version, "1.", 2) ? 0 : strtol(version + 2, NULL, 10);
    return release > 0 && release < INT_MAX ? (int)release : 0;
}

int tp_go_get_release(tp_go *go) {
    if (go->release)
        return go->release;
    const char *root = tp_go_root(go);
    const char *text = root ? tp_go_read_text(go, GO_FORMAT(go, "%s/VERSION", root)) : NULL;
    int release = text ? tp_go_parse_release(text) : 0;
    if (release && (release < GO_OLDEST_RELEASE || release > GO_LANGUAGE)) {
        tp_error(go->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                 "GOROOT %s is Go 1.%d; only 1.%d to 1.%d are supported", root, release,
                 GO_OLDEST_RELEASE, GO_LANGUAGE);
        tp_go_give_up(go);
    }
    return go->release = release ? release : GO_LANGUAGE;
}

const char *tp_go_get_tags(tp_go *go) {
    static const char *const unsupported_flags[] = {"overlay", "modfile", "race", "msan", "asan"};
    if (go->has_read_flags)
        return go->tags;
    for (size_t i = 0; i < TP_LENGTH(unsupported_flags); i++) {
        const char *value = tp_go_get_flag(go, unsupported_flags[i]);
        if (value && strcmp(value, "false") != 0) {
            tp_error(go->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS, "-%s in GOFLAGS is not supported",
                     unsupported_flags[i]);
            tp_go_give_up(go);
        }
    }
    const char *tags = go->tags ? go->tags : tp_go_get_flag(go, "tags");
    go->has_read_flags = true;
    return go->tags = tags ? tags : "";
}

/* The default depends on how the toolchain was built and on whether its C compiler is installed, so
 * the go command is asked. Few packages need the answer. */
bool tp_go_is_cgo_enabled(tp_go *go) {
    if (!go->cgo_enabled) {
        const char *setting = tp_go_get_setting(go, "CGO_ENABLED");
        setting = setting ? setting : run_go_env(go, "CGO_ENABLED");
        go->cgo_enabled = setting ? setting : "1";
    }
    return strcmp(go->cgo_enabled, "0") != 0;
}

const char *tp_go_get_module_cache(tp_go *go) {
    const char *cache = tp_go_get_setting(go, "GOMODCACHE"),
               *gopath = tp_go_get_setting(go, "GOPATH"),
               *home_directory = get_nonempty_variable("HOME");
    if (cache)
        return cache;
    return gopath ? GO_FORMAT(go, "%.*s/pkg/mod", (int)strcspn(gopath, ":"), gopath)
                  : GO_FORMAT(go, "%s/go/pkg/mod", home_directory ? home_directory : "");
}
