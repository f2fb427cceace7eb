/* Finding and running the C compiler. No shell is involved. */
#define XXH_INLINE_ALL
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xxhash.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "accel/backend/c/compiler.h"

static const char *const flags[] = {
    "-mtune=generic",            /* gcc's tuning for Zen keeps integers in vector registers */
    "-fexpensive-optimizations", /* without it gcc leaves out vzeroupper before calls */
    "-falign-loops=32", /* a short loop that straddles a fetch block takes up to half as long again
                         */
    "-fPIC",
    "-pipe",
    "-w",
    "-ffp-contract=off",
    "-DTP_CONTRACTION_IS_OFF",
    "-fno-delete-null-pointer-checks", /* as in prelude.h */
    "-fno-math-errno",
    "-fno-trapping-math",
    "-fno-stack-protector",
    "-fno-plt",
};

/* Kernels arrive with their loops and vectors decided. Optimising them harder takes half as long
 * again, and gains a few percent. */
static const char *level_for(const tp_c_program *program) {
    return program->is_all_kernels ? "-O1" : "-O2";
}

enum {
    LONGEST_COMPLAINT = 1500,
    MAX_ARGS = TP_COMPILER_WORDS + TP_LENGTH(flags) + TP_MAX_UNITS + 12
};

bool tp_path_format(char path[PATH_MAX], const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vsnprintf(path, PATH_MAX, format, args);
    va_end(args);
    errno = ENAMETOOLONG;
    return length >= 0 && length < PATH_MAX;
}

bool tp_write_all(int file, const void *bytes, size_t size) {
    for (const char *at = bytes; size;) {
        ssize_t written = write(file, at, size);
        if (written < 0 && errno != EINTR)
            return false;
        at += written > 0 ? written : 0;
        size -= written > 0 ? written : 0;
    }
    return true;
}

static bool is_program(const char *path) {
    struct stat info;
    return !stat(path, &info) && S_ISREG(info.st_mode) && !access(path, X_OK);
}

static bool search_path(const char *name, char path[PATH_MAX]) {
    if (strchr(name, '/'))
        return tp_path_format(path, "%s", name) && is_program(path);
    const char *directories = getenv("PATH");
    for (directories = directories ? directories : "/usr/local/bin:/usr/bin:/bin"; *directories;) {
        int length = (int)strcspn(directories, ":");
        if (length && tp_path_format(path, "%.*s/%s", length, directories, name) &&
            is_program(path))
            return true;
        directories += length + (directories[length] == ':');
    }
    return false;
}

tp_status tp_compiler_find(tp_context *ctx, tp_compiler *compiler) {
    const char *chosen = secure_getenv("TUPELO_CC");
    bool is_chosen = chosen && chosen[strspn(chosen, " \t")];
    compiler->word_count = 0;
    if (tp_path_format(compiler->text, "%s", is_chosen ? chosen : "cc")) {
        const char *separators = is_program(compiler->text) ? "" : " \t";
        char *rest = NULL;
        for (char *word = strtok_r(compiler->text, separators, &rest); word;
             word = strtok_r(NULL, separators, &rest)) {
            if (compiler->word_count == TP_COMPILER_WORDS)
                return tp_error(ctx, TP_ERR_LIMIT, TP_NO_POS, "TUPELO_CC has more than %d words",
                                TP_COMPILER_WORDS);
            compiler->words[compiler->word_count++] = word;
        }
    }
    if (compiler->word_count && search_path(compiler->words[0], compiler->path))
        return TP_OK;
    return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS,
                    "cannot find the C compiler \"%s\"%s; install gcc or clang, name one in "
                    "TUPELO_CC, or use the interp device",
                    is_chosen ? chosen : "cc",
                    is_chosen ? " that TUPELO_CC names" : " on the PATH");
}

static void hash_text(XXH3_state_t *state, const char *text) {
    XXH3_128bits_update(state, text, strlen(text) + 1);
}

static void hash_processor(XXH3_state_t *state) {
#ifdef __x86_64__
    static const unsigned leaves[][2] = {{0, 0}, {1, 0}, {7, 0}, {7, 1}, {13, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < TP_LENGTH(leaves); i++) {
        unsigned words[4] = {};
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[0], &words[1], &words[2], &words[3]);
        if (leaves[i][0] == 1)
            words[1] = 0; /* which core this is */
        XXH3_128bits_update(state, words, sizeof words);
    }
#else
    unsigned long features[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    XXH3_128bits_update(state, features, sizeof features);
#endif
}

tp_code_key tp_hash_c_program(const tp_c_program *program) {
    XXH3_state_t state = {};
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < TP_LENGTH(flags); i++)
        hash_text(&state, flags[i]);
    hash_text(&state, level_for(program));
    hash_processor(&state);
    TP_EACH(unit, program->units)
        hash_text(&state, *unit);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (tp_code_key){hash.low64, hash.high64};
}

tp_code_key tp_code_key_of(const tp_compiler *compiler, tp_code_key program_hash) {
    XXH3_state_t state = {};
    XXH3_128bits_reset(&state);
    struct stat info = {};
    stat(compiler->path, &info);
    int64_t identity[] = {info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
    XXH3_128bits_update(&state, identity, sizeof identity);
    hash_text(&state, compiler->path);
    for (size_t i = 0; i < compiler->word_count; i++)
        hash_text(&state, compiler->words[i]);
    XXH3_128bits_update(&state, &program_hash, sizeof program_hash);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (tp_code_key){hash.low64, hash.high64};
}

typedef struct job {
    const tp_compiler *compiler;
    const char *level;
    int log, error;
    bool failed;
} job;

/* Returns an errno. The user's options follow ours, so they win, but a wrapper's program leads. */
static int spawn(const job *j, const char *const *extra, size_t extra_count, pid_t *process) {
    const tp_compiler *compiler = j->compiler;
    const char *args[MAX_ARGS] = {};
    size_t count = 0, leading = 1;
    while (leading < compiler->word_count && compiler->words[leading][0] != '-')
        leading++;
    for (size_t i = 0; i < leading; i++)
        args[count++] = compiler->words[i];
    args[count++] = j->level;
    for (size_t i = 0; i < TP_LENGTH(flags); i++)
        args[count++] = flags[i];
    bool has_target = false;
    for (size_t i = leading; i < compiler->word_count; i++) {
        const char *word = args[count++] = compiler->words[i];
        has_target |= !strncmp(word, "-march=", 7) || !strncmp(word, "-mcpu=", 6);
    }
    if (!has_target)
        args[count++] = "-march=native";
    memcpy(args + count, extra, extra_count * sizeof *extra);

    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, j->log, STDOUT_FILENO);
    error = error ? error : posix_spawn_file_actions_adddup2(&actions, j->log, STDERR_FILENO);
    error =
        error ? error
              : posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    error =
        error ? error
              : posix_spawn(process, compiler->path, &actions, NULL, (char *const *)args, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* A host that ignores SIGCHLD leaves no status to read; the output then has to tell. */
static bool succeeds(pid_t process, const char *output) {
    int status = 0;
    while (waitpid(process, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) && !WEXITSTATUS(status) && !access(output, R_OK);
}

static int write_source(const char *path, const char *text) {
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int error = file < 0 || !tp_write_all(file, text, strlen(text)) ? errno : 0;
    return file >= 0 && close(file) && !error ? errno : error;
}

/* `paths` has capacity for two for each unit. */
static void compile_all(job *j, const tp_c_program *program, const char *directory,
                        const char *output, char (*paths)[PATH_MAX]) {
    const char *link[TP_MAX_UNITS + 8] = {"-shared", "-nostartfiles", "-o", output};
    size_t link_count = 4, started = 0, count = program->units.count;
    pid_t processes[TP_MAX_UNITS];
    for (size_t i = 0; i < count && !j->error; i++) {
        char *source = paths[2 * i], *object = paths[2 * i + 1];
        bool named = tp_path_format(source, "%s/%zu.c", directory, i) &&
                     tp_path_format(object, "%s/%zu.o", directory, i);
        j->error = named ? write_source(source, program->units.at[i]) : errno;
        link[link_count++] = count > 1 ? object : source;
        if (count > 1 && !j->error) {
            j->error = spawn(j, (const char *[]){"-c", source, "-o", object}, 4, &processes[i]);
            started += !j->error;
        }
    }
    for (size_t i = 0; i < started; i++)
        j->failed |= !succeeds(processes[i], paths[2 * i + 1]);
    if (j->error || j->failed)
        return;
    /* Reading the default libraries is half of the link, and the host has the C library loaded. */
    link[link_count++] = "-nodefaultlibs";
    link[link_count++] = "-lm";
    link[link_count++] = "-lgcc";
    j->error = spawn(j, link, link_count, &processes[0]);
    j->failed = !j->error && !succeeds(processes[0], output);
}

tp_status tp_compiler_run(tp_context *ctx, const tp_compiler *compiler, const tp_c_program *program,
                          const char *directory, const char *output) {
    char (*paths)[PATH_MAX] =
        tp_heap_try_resize(&ctx->heap, NULL, 2 * program->units.count, PATH_MAX);
    if (!paths)
        return tp_error(ctx, TP_ERR_MEMORY, TP_NO_POS, "%s", tp_status_text(TP_ERR_MEMORY));
    job j = {compiler, level_for(program), .log = -1};
    if (tp_path_format(paths[0], "%s/log", directory))
        j.log = open(paths[0], O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    j.error = j.log < 0 ? errno : 0;
    compile_all(&j, program, directory, output, paths);
    tp_heap_free(&ctx->heap, paths);

    char complaint[LONGEST_COMPLAINT];
    ssize_t length = j.failed ? pread(j.log, complaint, sizeof complaint, 0) : 0;
    while (length > 0 && complaint[length - 1] == '\n')
        length--;
    if (j.log >= 0)
        close(j.log);
    if (j.error)
        return tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "cannot run the C compiler %s in %s: %s",
                        compiler->path, directory, strerror(j.error));
    return j.failed ? tp_error(ctx, TP_ERR_SYSTEM, TP_NO_POS, "the C compiler %s failed%s%.*s",
                               compiler->path, length > 0 ? ":\n" : "",
                               (int)(length > 0 ? length : 0), complaint)
                    : TP_OK;
}
