#include "accel/runtime/process.h"

#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The frame pointer holds the old stack, so a debugger unwinds through the switch. */
#if defined(__x86_64__)
#define SWITCH_AND_CALL                                                                         \
    "endbr64\n push %rbp\n .cfi_def_cfa_offset 16\n .cfi_offset %rbp, -16\n mov %rsp, %rbp\n"   \
    ".cfi_def_cfa_register %rbp\n mov %r8, %rsp\n call *%rcx\n leave\n .cfi_def_cfa %rsp, 8\n " \
    "ret\n"
#elif defined(__aarch64__)
#define SWITCH_AND_CALL                                                                      \
    "stp x29, x30, [sp, -16]!\n mov x29, sp\n .cfi_def_cfa x29, 16\n .cfi_offset x29, -16\n" \
    ".cfi_offset x30, -8\n mov sp, x4\n blr x3\n mov sp, x29\n ldp x29, x30, [sp], 16\n ret\n"
#else
#error "the CPU device runs on x86-64 and arm64"
#endif

__asm__(".pushsection .text\n .p2align 4\n .global tp_call_on_stack\n .hidden tp_call_on_stack\n"
        ".type tp_call_on_stack, %function\n tp_call_on_stack:\n .cfi_startproc\n" SWITCH_AND_CALL
        ".cfi_endproc\n .size tp_call_on_stack, . - tp_call_on_stack\n .popsection\n");

/* Stores up to two leading numbers of a file, and returns how many it has. */
static int read_numbers(const char *directory, const char *name, long long numbers[2]) {
    char path[PATH_MAX + 32], text[64];
    snprintf(path, sizeof path, "%s/%s", directory, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *cursor = fgets(text, sizeof text, file), *end;
    fclose(file);
    int count = 0;
    for (; cursor && count < 2; count++, cursor = end) {
        numbers[count] = strtoll(cursor, &end, 10);
        if (end == cursor)
            break;
    }
    return count;
}

/* No quota is "max" in cgroup v2, and -1 in v1. */
static uint32_t read_directory_quota(const char *directory) {
    enum { QUOTA, PERIOD };
    long long numbers[3] = {};
    bool has_quota = read_numbers(directory, "cpu.max", numbers) == 2 ||
                     (read_numbers(directory, "cpu.cfs_quota_us", numbers) &&
                      read_numbers(directory, "cpu.cfs_period_us", &numbers[PERIOD]));
    if (!has_quota || numbers[QUOTA] <= 0 || numbers[PERIOD] <= 0)
        return UINT32_MAX;
    long long count = (numbers[QUOTA] - 1) / numbers[PERIOD] + 1;
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX;
}

uint32_t tp_read_cgroup_quota(const char *mount, const char *cgroup) {
    char directory[PATH_MAX];
    snprintf(directory, sizeof directory, "%s%s", mount, cgroup);
    uint32_t min_count = UINT32_MAX;
    for (char *end = directory + strlen(directory); end;
         end = strrchr(directory + strlen(mount), '/')) {
        *end = '\0';
        uint32_t count = read_directory_quota(directory);
        min_count = count < min_count ? count : min_count;
    }
    return min_count;
}

static uint32_t process_quota = UINT32_MAX;

/* A line of /proc/self/cgroup is id:controllers:path, with no controllers for cgroup v2. */
static void read_process_quota(void) {
    FILE *file = fopen("/proc/self/cgroup", "re");
    char line[PATH_MAX];
    while (file && fgets(line, sizeof line, file)) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":"), *cgroup = strsep(&rest, "\n");
        const char *mount = cgroup && !*controllers ? "/sys/fs/cgroup" : NULL;
        while (cgroup && controllers && !mount)
            mount = strcmp(strsep(&controllers, ","), "cpu") ? NULL : "/sys/fs/cgroup/cpu";
        uint32_t count = mount ? tp_read_cgroup_quota(mount, cgroup) : UINT32_MAX;
        process_quota = count < process_quota ? count : process_quota;
    }
    if (file)
        fclose(file);
}

/* The quota is read once, since that costs more than compiling a small function. */
uint32_t tp_count_processors(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_process_quota);
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                : CPU_COUNT(&allowed);
    return count < 1 ? 1 : count < process_quota ? (uint32_t)count : process_quota;
}

int tp_create_thread(pthread_t *thread, void *(*run)(void *), void *state) {
    sigset_t all, previous;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous);
    int error = pthread_create(thread, NULL, run, state);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    return error;
}

static pthread_mutex_t process_mutex = PTHREAD_MUTEX_INITIALIZER;
static uint32_t fork_generation;

static void resume_in_child(void) {
    fork_generation++;
    tp_unlock_process();
}

static void register_fork_handlers(void) {
    pthread_atfork(tp_lock_process, tp_unlock_process, resume_in_child);
}

void tp_lock_process(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_fork_handlers);
    pthread_mutex_lock(&process_mutex);
}

void tp_unlock_process(void) {
    pthread_mutex_unlock(&process_mutex);
}

uint32_t tp_get_fork_generation(void) {
    return fork_generation;
}
