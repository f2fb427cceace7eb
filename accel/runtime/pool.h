/* The thread pool that all executables of the process share. Any thread may call these. */
#ifndef TP_RUNTIME_POOL_H
#define TP_RUNTIME_POOL_H

#include <stdint.h>

#include "ssa/rt/routines.h"

enum { TP_MAX_THREAD_COUNT = 1024 };

/* What different threads write is kept this many bytes apart: two cache lines, which prefetchers
 * fetch together. */
enum { TP_FALSE_SHARING_BYTES = 128 };

/* The tasks that one thread starts with. */
typedef struct tp_task_range {
    tp_i64 first, end;
    tp_i64 next_chunk; /* atomic */
    bool has_owner;    /* atomic */
    char padding[TP_FALSE_SHARING_BYTES];
} tp_task_range;

/* A parallel loop. The caller sets the first group of fields, and reuses the job for later loops.
 */
typedef struct tp_parallel_job {
    tp_rt_call *call;
    char *scratch;
    tp_u64 scratch_bytes; /* of each thread */
    uint32_t thread_count;
    tp_task_range *ranges; /* `thread_count` of them */

    tp_rt_task *task;
    const void *shared;
    tp_i64 chunk_size;
    uint32_t range_count;
    bool is_reversed;
} tp_parallel_job;

/* Threads start when a loop first needs them, and are joined when the last reference goes. */
void tp_pool_retain(void);
void tp_pool_release(void);

/* Runs `task` over [0, task_count) on at most `job->thread_count` threads, the caller's included.
 * Needs a reference. If no thread can be created, the caller runs every task. */
void tp_pool_run(tp_parallel_job *job, tp_rt_task *task, const void *shared, tp_i64 task_count);

#endif
