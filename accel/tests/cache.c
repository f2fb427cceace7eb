/* Whatever becomes of the code cache, a program gives the right result. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <glob.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "accel/backend/cache.h"
#include "accel/tests/compare.h"

static tp_context *ctx;
static tp_func *divide;
static char directory[] = "/tmp/tupelo-test-XXXXXX", entry[PATH_MAX];

static void start(void) {
    ctx = tp_context_new(NULL);
    divide = tp_load_for_test(ctx, "testdata/ssa/host.ssa", "divide");
    cr_assert(mkdtemp(directory));
}

static void stop(void) {
    tp_context_free(ctx);
    tp_cache_trim(directory, 0);
    rmdir(directory);
}

TestSuite(cache, .init = start, .fini = stop, .timeout = 120);

static bool divides_with(const char *cache) {
    tp_executable *executable;
    int32_t results[4] = {};
    if (tp_compile(divide, &(tp_compile_options){.cache_dir = cache, .backend = TP_BACKEND_C},
                   &executable) == TP_OK)
        tp_call(executable, (int32_t[]){7, 2}, results);
    tp_executable_free(executable);
    return results[0] == 3;
}

/* Counts the cache's files, and gives the path of the first. */
static size_t list(char first[PATH_MAX]) {
    glob_t found;
    tp_path_format(first, "%s/*", directory);
    size_t count = glob(first, 0, NULL, &found) ? 0 : found.gl_pathc;
    if (count)
        tp_path_format(first, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

static struct stat stored(void) {
    struct stat info;
    cr_assert(divides_with(directory));
    cr_assert(list(entry) == 1 && !stat(entry, &info));
    return info;
}

Test(cache, is_reused_and_private) {
    struct stat first = stored();
    cr_expect_eq(stored().st_ino, first.st_ino);
    cr_expect_eq(first.st_mode & 077, 0);
    cr_assert(!unlink(entry) && !chmod(directory, 0777));
    cr_expect(divides_with(directory) && !list(entry));
}

Test(cache, a_damaged_or_misplaced_entry_is_replaced) {
    off_t size = stored().st_size;
    const off_t lengths[] = {0, 16, 3000, size - 1};
    for (size_t i = 0; i < TP_LENGTH(lengths); i++) {
        cr_assert_eq(truncate(entry, lengths[i]), 0);
        cr_expect_eq(stored().st_size, size);
    }
    char other[PATH_MAX];
    tp_executable *executable;
    cr_assert_eq(unlink(entry), 0);
    tp_compile(tp_module_find(tp_func_module(divide), "swap"),
               &(tp_compile_options){.cache_dir = directory, .backend = TP_BACKEND_C}, &executable);
    tp_executable_free(executable);
    cr_assert(list(other) == 1 && !rename(other, entry));
    cr_expect(divides_with(directory));
}

Test(cache, another_compiler_has_its_own_entry) {
    stored();
    setenv("TUPELO_CC", "cc -O1", 1);
    cr_expect(divides_with(directory) && list(entry) == 2);
}

Test(cache, processes_may_race_on_one_entry) {
    constexpr int racers = 6;
    for (int i = 0; i < racers; i++)
        if (!fork())
            _exit(!divides_with(directory));
    for (int i = 0, status; i < racers; i++)
        cr_expect(wait(&status) > 0 && !status);
    stored();
}

Test(cache, what_a_killed_writer_left_is_ignored_and_trimmed) {
    char draft[PATH_MAX];
    off_t size = stored().st_size;
    tp_path_format(draft, "%s.KILLED", entry);
    struct timespec long_ago[] = {{.tv_sec = 1000}, {.tv_sec = 1000}};
    cr_assert(!rename(entry, draft) && !truncate(draft, 3000) &&
              !utimensat(AT_FDCWD, draft, long_ago, 0));
    cr_expect(divides_with(directory) && list(entry) == 2);
    tp_cache_trim(directory, size);
    cr_expect(list(entry) == 1 && strcmp(entry, draft) != 0);
    tp_cache_trim(directory, size - 1);
    cr_expect_eq(list(entry), 0);
}

Test(cache, need_not_be_writable_or_exist) {
    stored();
    cr_assert(!unlink(entry) && !mkdir(entry, 0700));
    cr_expect(divides_with(directory) && list(entry) == 1);
    rmdir(entry);
    cr_expect(divides_with("testdata/ssa/host.ssa/cache"));
    unsetenv("TUPELO_CACHE_DIR"), unsetenv("XDG_CACHE_HOME"), unsetenv("HOME");
    cr_expect(divides_with(NULL));
}
