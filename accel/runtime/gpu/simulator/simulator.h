/* A CUDA device that interprets kernels, thread by thread, with CUDA's synchronization rules. It
 * reports data races, divergent barriers, and accesses that are misaligned or out of bounds.
 *
 * Blocks run one after another. A block's threads each run up to their next barrier or shuffle; the
 * time between two of those is an interval. Every byte records its last write and read, so a race
 * is found whatever the order in which threads ran. */
#ifndef TP_RUNTIME_GPU_SIMULATOR_H
#define TP_RUNTIME_GPU_SIMULATOR_H

#include <pthread.h>

#include "accel/runtime/gpu/driver.h"

/* Who accessed a byte, and when. A record of several reads has the range of their threads. */
typedef struct tp_access_record {
    uint32_t interval;
    uint16_t first_thread, last_thread;
} tp_access_record;

typedef struct tp_simulated_memory {
    struct tp_simulated_memory *next;
    char *bytes;
    size_t size;
    struct tp_byte_history {
        tp_access_record write, read;
    } *history;
} tp_simulated_memory;

typedef struct tp_simulator {
    tp_context *ctx;
    pthread_mutex_t lock; /* recursive; held while the context is current */
    tp_simulated_memory *allocations;
    char error[256];

    /* The current interval, and the first of the launch, of the block, and since each barrier. */
    uint32_t interval, launch_start, block_start, block_barrier, warp_barrier;
    uint32_t block_id, thread_id;
} tp_simulator;

/* memory.c. A function that returns an int returns 0, or 1 after it has set `error`. */

[[gnu::format(printf, 2, 3)]] int tp_simulator_fail(tp_simulator *simulator, const char *format,
                                                    ...);

int tp_simulator_allocate(tp_simulator *simulator, size_t size, void **out);
void tp_simulator_free(tp_simulator *simulator, void *address);

/* Gives an allocation new, arbitrary contents with no history. */
void tp_simulator_reset_memory(tp_simulator *simulator, void *address);

/* The allocation that holds all `size` bytes at `address`, or NULL. */
tp_simulated_memory *tp_simulator_find_memory(tp_simulator *simulator, uint64_t address,
                                              size_t size);

/* Checks and records the current thread's access to one element. */
int tp_simulator_check_access(tp_simulator *simulator, uint64_t address, size_t size, bool writes);

/* thread.c */

/* A call in progress. Each value has a slot, in which a scalar is a 64-bit word. */
typedef struct tp_simulated_frame {
    const tp_func *fn;
    const struct tp_frame_layout *layout;
    char *slots;
    const uint64_t *args;
    tp_block block;
    tp_value next; /* none at the end of `block` */
    bool has_returned;
} tp_simulated_frame;

const struct tp_frame_layout *tp_lay_out_frame(const tp_func *fn, tp_arena *arena);
tp_simulated_frame tp_allocate_frame(const tp_func *fn, const struct tp_frame_layout *layout,
                                     tp_arena *arena);
void tp_start_frame(tp_simulated_frame *frame, const uint64_t *args);
uint64_t *tp_get_word_slot(const tp_simulated_frame *frame, tp_value value);

/* Runs until the function returns, or until `next` is a call of a barrier or a shuffle. */
int tp_simulator_run_thread(tp_simulator *simulator, tp_simulated_frame *frame);

/* block.c: needs a guard on the simulator's context. */
int tp_simulator_run_grid(tp_simulator *simulator, const tp_func *kernel, const uint64_t *operands,
                          int64_t block_count);

#endif
