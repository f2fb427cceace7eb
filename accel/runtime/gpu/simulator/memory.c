/* The simulator's memory, and its race detector. */
#include "accel/runtime/gpu/simulator/simulator.h"

#include <stdarg.h>
#include <stdio.h>

/* New memory is full of this, so that a read of it shows in the results. */
enum { UNINITIALIZED_BYTE = 0xd5 };
static constexpr size_t MAX_ALLOCATION_BYTES = (size_t)1 << 30;

int tp_simulator_fail(tp_simulator *simulator, const char *format, ...) {
    char message[sizeof simulator->error];
    va_list args;
    va_start(args, format);
    vsnprintf(message, sizeof message, format, args);
    va_end(args);
    memcpy(simulator->error, message, sizeof message);
    return 1;
}

static void clear_memory(const tp_simulated_memory *memory) {
    memset(memory->bytes, UNINITIALIZED_BYTE, memory->size);
    memset(memory->history, 0, memory->size * sizeof *memory->history);
}

int tp_simulator_allocate(tp_simulator *simulator, size_t size, void **out) {
    /* The history follows the header, which keeps the bytes of two allocations far apart. */
    size_t prefix = sizeof(tp_simulated_memory) + size * sizeof(struct tp_byte_history);
    tp_simulated_memory *memory = size > MAX_ALLOCATION_BYTES
                                      ? NULL
                                      : tp_heap_try_resize(&simulator->ctx->heap, NULL, 1,
                                                           prefix + TP_GPU_BUFFER_ALIGN + size);
    if (!memory)
        return tp_simulator_fail(simulator, "out of memory");
    char *end = (char *)memory + prefix;
    *memory = (tp_simulated_memory){simulator->allocations,
                                    end + (-(uintptr_t)end & (TP_GPU_BUFFER_ALIGN - 1)), size,
                                    (struct tp_byte_history *)(memory + 1)};
    clear_memory(memory);
    simulator->allocations = memory;
    *out = memory->bytes;
    return 0;
}

void tp_simulator_free(tp_simulator *simulator, void *address) {
    for (tp_simulated_memory **link = &simulator->allocations; *link; link = &(*link)->next) {
        tp_simulated_memory *memory = *link;
        if (memory->bytes == address) {
            *link = memory->next;
            tp_heap_free(&simulator->ctx->heap, memory);
            return;
        }
    }
}

tp_simulated_memory *tp_simulator_find_memory(tp_simulator *simulator, uint64_t address,
                                              size_t size) {
    for (tp_simulated_memory *memory = simulator->allocations; memory; memory = memory->next) {
        uint64_t offset = address - (uintptr_t)memory->bytes;
        if (offset <= memory->size && size <= memory->size - offset)
            return memory;
    }
    return NULL;
}

void tp_simulator_reset_memory(tp_simulator *simulator, void *address) {
    clear_memory(tp_simulator_find_memory(simulator, (uintptr_t)address, 0));
}

static bool happens_before(const tp_simulator *simulator, tp_access_record earlier) {
    uint32_t thread = simulator->thread_id, warp = thread / TP_WARP_THREADS;
    if (earlier.interval < simulator->block_start)
        return earlier.interval < simulator->launch_start;
    return earlier.interval < simulator->block_barrier ||
           (earlier.first_thread == thread && earlier.last_thread == thread) ||
           (earlier.interval < simulator->warp_barrier &&
            earlier.first_thread / TP_WARP_THREADS == warp &&
            earlier.last_thread / TP_WARP_THREADS == warp);
}

static int report_race(tp_simulator *simulator, bool writes, const char *earlier_action,
                       tp_access_record earlier) {
    return tp_simulator_fail(
        simulator, "data race: it %s what thread %u of %s block %s", writes ? "writes" : "reads",
        earlier.first_thread == simulator->thread_id ? earlier.last_thread : earlier.first_thread,
        earlier.interval < simulator->block_start ? "another" : "the same", earlier_action);
}

/* A read that is concurrent with the recorded ones is merged with them. */
static void record_read(const tp_simulator *simulator, tp_access_record *read,
                        tp_access_record now) {
    if (happens_before(simulator, *read))
        *read = now;
    else if (read->interval >= simulator->block_start)
        *read = (tp_access_record){
            now.interval,
            read->first_thread < now.first_thread ? read->first_thread : now.first_thread,
            read->last_thread > now.last_thread ? read->last_thread : now.last_thread};
}

int tp_simulator_check_access(tp_simulator *simulator, uint64_t address, size_t size, bool writes) {
    const tp_simulated_memory *memory = tp_simulator_find_memory(simulator, address, size);
    if (!memory || address % size)
        return tp_simulator_fail(simulator, "its %s of %zu bytes is %s", writes ? "store" : "load",
                                 size, memory ? "misaligned" : "out of bounds");
    uint16_t thread = (uint16_t)simulator->thread_id;
    tp_access_record now = {simulator->interval, thread, thread};
    struct tp_byte_history *history = memory->history + (address - (uintptr_t)memory->bytes);
    for (; size--; history++) {
        if (!happens_before(simulator, history->write))
            return report_race(simulator, writes, "writes", history->write);
        if (writes && !happens_before(simulator, history->read))
            return report_race(simulator, writes, "reads", history->read);
        if (writes)
            history->write = now;
        else
            record_read(simulator, &history->read, now);
    }
    return 0;
}
