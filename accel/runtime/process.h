/* Process-level services: processor count, threads, fork, the floating-point mode, and stacks. */
#ifndef TP_RUNTIME_PROCESS_H
#define TP_RUNTIME_PROCESS_H

#include <pthread.h>
#include <stdint.h>

/* The processors in the affinity mask, limited by the CPU quota of the process's cgroups. */
uint32_t tp_count_processors(void);

/* The processors that the quotas from `mount`/`cgroup` up to `mount` allow, rounded up, or
 * UINT32_MAX if there is no quota. Reads both cgroup v2's and v1's files. */
uint32_t tp_read_cgroup_quota(const char *mount, const char *cgroup);

/* As pthread_create, with all signals blocked in the new thread. Returns an errno. */
int tp_create_thread(pthread_t *thread, void *(*run)(void *), void *state);

/* One mutex for the runtime's rare operations on shared state. It is safe across fork. */
void tp_lock_process(void);
void tp_unlock_process(void);

/* Counts the forks that led to this process since tp_lock_process was first called. A thread that
 * was created in another generation does not exist. */
uint32_t tp_get_fork_generation(void);

/* Calls a function of three pointers on the stack that ends at `top`. */
void tp_call_on_stack(void *x, const void *y, const void *z, void (*function)(void), char *top);

/* The thread's rounding and subnormal control bits, which are 0 in the default mode. */
#ifdef __x86_64__
enum { TP_MXCSR_MODE_BITS = 0xE040 }; /* FTZ, rounding control and DAZ */

static inline uint64_t tp_get_float_mode(void) {
    return __builtin_ia32_stmxcsr() & TP_MXCSR_MODE_BITS;
}

static inline void tp_set_float_mode(uint64_t mode) {
    __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~TP_MXCSR_MODE_BITS) | (uint32_t)mode);
}
#else
static inline uint64_t tp_get_float_mode(void) {
    uint64_t mode;
    __asm__ volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
}

static inline void tp_set_float_mode(uint64_t mode) {
    __asm__ volatile("msr fpcr, %0" : : "r"(mode));
}
#endif

#endif
