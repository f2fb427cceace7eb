/* A work-stealing pool for parallel loops, several of which may run at once.
 *
 * Each worker starts on the task range with its own index, the same from launch to launch so that
 * its data stays in its cache, and then steals from the others. Every other loop of a job runs its
 * ranges in reverse, and so starts with the data that the previous loop left in the cache.
 *
 * The caller is worker 0, and never waits for a thread that has not taken a task. A pool that waits
 * for all of its threads loses a time slice, several milliseconds, in each parallel loop whenever
 * one of them is descheduled. */
#include "accel/runtime/pool.h"

#include <fenv.h>
#include <linux/futex.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "accel/runtime/process.h"

enum {
    CHUNKS_PER_RANGE = 16, /* the granularity of stealing */
    SLOT_COUNT = 32,       /* concurrent loops; a further one runs on its caller's thread */
    SPINS_PER_YIELD = 64,
    YIELDS_BEFORE_SLEEP = 200, /* a few hundred microseconds: enough to see the next loop start */
};

/* A worker may read `job` only between incrementing and decrementing `reader_count`. */
typedef struct job_slot {
    alignas(TP_FALSE_SHARING_BYTES) tp_parallel_job *job;
    uint32_t reader_count;
} job_slot;

/* The fields from `reference_count` on are written under the process lock. */
static struct {
    uint32_t generation; /* a futex, incremented when a job is published */
    uint32_t used_slots; /* a bit set */
    uint32_t sleeper_count;
    bool is_stopping;
    job_slot slots[SLOT_COUNT];

    size_t reference_count;
    uint32_t worker_count, requested_worker_count, fork_generation;
    pthread_t workers[TP_MAX_THREAD_COUNT];
} pool;

#define LOAD(word) __atomic_load_n(word, __ATOMIC_SEQ_CST)
#define STORE(word, value) __atomic_store_n(word, value, __ATOMIC_SEQ_CST)
#define ADD(word, amount) __atomic_fetch_add(word, amount, __ATOMIC_SEQ_CST)

static void pause_spin(uint32_t spin_count) {
    if (spin_count % SPINS_PER_YIELD == SPINS_PER_YIELD - 1)
        sched_yield();
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

/* `own_index` also selects the thread's scratch. */
static void run_tasks(const tp_parallel_job *job, uint32_t own_index) {
    char *scratch = job->scratch + own_index * job->scratch_bytes;
    int64_t size = job->chunk_size, chunk;
    for (uint32_t i = 0; i < job->range_count; i++) {
        tp_task_range *range = &job->ranges[(own_index + i) % job->range_count];
        int64_t count = (range->end - range->first + size - 1) / size;
        while (LOAD(&range->next_chunk) < count && (chunk = ADD(&range->next_chunk, 1)) < count) {
            int64_t first = range->first + (job->is_reversed ? count - 1 - chunk : chunk) * size;
            job->task(job->call, job->shared, first,
                      range->end - first > size ? first + size : range->end, scratch);
        }
    }
}

/* Returns false if the job has all of its threads. Range 0 is the caller's. */
static bool join_job(const tp_parallel_job *job, uint32_t worker_index) {
    for (uint32_t i = 0; i + 1 < job->range_count; i++) {
        uint32_t index = 1 + (worker_index + i) % (job->range_count - 1);
        bool *has_owner = &job->ranges[index].has_owner;
        if (!LOAD(has_owner) && !__atomic_exchange_n(has_owner, true, __ATOMIC_SEQ_CST)) {
            run_tasks(job, index);
            return true;
        }
    }
    return false;
}

static bool join_published_jobs(uint32_t worker_index) {
    bool has_joined = false;
    for (uint32_t used = LOAD(&pool.used_slots); used; used &= used - 1) {
        job_slot *slot = &pool.slots[__builtin_ctz(used)];
        ADD(&slot->reader_count, 1);
        const tp_parallel_job *job = LOAD(&slot->job);
        has_joined |= job && join_job(job, worker_index);
        ADD(&slot->reader_count, -1);
    }
    return has_joined;
}

static void *run_worker(void *index) {
    fesetenv(FE_DFL_ENV); /* a thread inherits its creator's mode */
    uint32_t generation = LOAD(&pool.generation) - 1;
    for (uint32_t spin_count = 0; !LOAD(&pool.is_stopping);) {
        uint32_t current = LOAD(&pool.generation);
        if (current != generation) {
            generation = current;
            spin_count = join_published_jobs((uint32_t)(uintptr_t)index) ? 0 : spin_count;
        } else if (spin_count < SPINS_PER_YIELD * YIELDS_BEFORE_SLEEP) {
            pause_spin(spin_count++);
        } else {
            ADD(&pool.sleeper_count, 1);
            syscall(SYS_futex, &pool.generation, FUTEX_WAIT_PRIVATE, generation, NULL, NULL, 0);
            ADD(&pool.sleeper_count, -1);
            spin_count = 0;
        }
    }
    return NULL;
}

static void wake_workers(uint32_t count) {
    ADD(&pool.generation, 1);
    if (LOAD(&pool.sleeper_count))
        syscall(SYS_futex, &pool.generation, FUTEX_WAKE_PRIVATE, count, NULL, NULL, 0);
}

/* The parent's workers and jobs do not exist in a child. Needs the process lock. */
static void reset_after_fork(void) {
    if (pool.fork_generation == tp_get_fork_generation())
        return;
    pool.used_slots = pool.sleeper_count = 0;
    memset(pool.slots, 0, sizeof pool.slots);
    STORE(&pool.worker_count, 0);
    STORE(&pool.requested_worker_count, 0);
    STORE(&pool.fork_generation, tp_get_fork_generation());
}

/* Returns how many of `count` workers exist. A count that could not be reached is not retried. */
static uint32_t start_workers(uint32_t count) {
    if (LOAD(&pool.fork_generation) != tp_get_fork_generation() ||
        LOAD(&pool.requested_worker_count) < count) {
        tp_lock_process();
        reset_after_fork();
        for (uintptr_t i = pool.worker_count;
             i < count && !tp_create_thread(&pool.workers[i], run_worker, (void *)i); i++)
            ADD(&pool.worker_count, 1);
        if (pool.requested_worker_count < count)
            STORE(&pool.requested_worker_count, count);
        tp_unlock_process();
    }
    uint32_t existing = LOAD(&pool.worker_count);
    return existing < count ? existing : count;
}

/* Returns SLOT_COUNT if all are in use. */
static uint32_t reserve_slot(void) {
    uint32_t used = LOAD(&pool.used_slots);
    while (used != UINT32_MAX &&
           !__atomic_compare_exchange_n(&pool.used_slots, &used, used | (used + 1), true,
                                        __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
        continue;
    return used == UINT32_MAX ? SLOT_COUNT : (uint32_t)__builtin_ctz(~used);
}

static void split_tasks(tp_parallel_job *job, int64_t task_count) {
    int64_t size = task_count / job->range_count, remainder = task_count % job->range_count;
    for (int64_t i = 0, first = 0; i < job->range_count; i++) {
        tp_task_range *range = &job->ranges[i];
        range->next_chunk = 0;
        range->has_owner = false;
        range->first = first;
        range->end = first += size + (i < remainder);
    }
    job->chunk_size = (size + CHUNKS_PER_RANGE - 1) / CHUNKS_PER_RANGE;
    job->is_reversed = !job->is_reversed;
}

void tp_pool_run(tp_parallel_job *job, tp_rt_task *task, const void *shared, tp_i64 task_count) {
    if (task_count < 1)
        return;
    uint32_t thread_count = task_count < job->thread_count ? task_count : job->thread_count;
    uint32_t worker_count = thread_count > 1 ? start_workers(thread_count - 1) : 0;
    uint32_t slot_index = worker_count ? reserve_slot() : SLOT_COUNT;
    if (slot_index == SLOT_COUNT) {
        task(job->call, shared, 0, task_count, job->scratch);
        return;
    }
    job->task = task;
    job->shared = shared;
    job->range_count = worker_count + 1;
    split_tasks(job, task_count);
    job_slot *slot = &pool.slots[slot_index];
    STORE(&slot->job, job);
    wake_workers(worker_count);
    run_tasks(job, 0);
    STORE(&slot->job, NULL);
    for (uint32_t spin_count = 0; LOAD(&slot->reader_count); spin_count++)
        pause_spin(spin_count);
    __atomic_fetch_and(&pool.used_slots, ~(1u << slot_index), __ATOMIC_SEQ_CST);
}

void tp_pool_retain(void) {
    tp_lock_process();
    pool.reference_count++;
    tp_unlock_process();
}

void tp_pool_release(void) {
    tp_lock_process();
    reset_after_fork();
    if (!--pool.reference_count) {
        STORE(&pool.is_stopping, true);
        wake_workers(pool.worker_count);
        for (uint32_t i = 0; i < pool.worker_count; i++)
            pthread_join(pool.workers[i], NULL);
        pool.is_stopping = false;
        pool.worker_count = pool.requested_worker_count = 0;
    }
    tp_unlock_process();
}
