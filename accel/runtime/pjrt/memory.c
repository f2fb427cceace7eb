/* Allocations, and moving their contents between the host and PJRT buffers. */
#include <search.h>
#include <stdio.h>

#include "accel/runtime/pjrt/pjrt.h"
#include "ssa/core/eval.h"
#include "ssa/core/shape.h"

/* Ranges that overlap compare equal, so a search finds the allocation that holds an address. */
static int compare_ranges(const void *first, const void *second) {
    const tp_pjrt_allocation *a = first, *b = second;
    return ((uintptr_t)a->host >= (uintptr_t)b->host + b->size) -
           ((uintptr_t)b->host >= (uintptr_t)a->host + a->size);
}

static tp_pjrt_allocation *find_allocation(tp_pjrt_state *state, const void *address) {
    tp_pjrt_allocation **found = tfind(&(tp_pjrt_allocation){.host = (char *)address, .size = 1},
                                       &state->allocations, compare_ranges);
    return found ? *found : NULL;
}

int tp_pjrt_allocate(tp_gpu *gpu, size_t size, void **out) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    tp_pjrt_allocation *allocation =
        size < PTRDIFF_MAX
            ? tp_heap_try_resize(&gpu->heap, NULL, 1, sizeof *allocation + size + TP_BUFFER_ALIGN)
            : NULL;
    if (allocation) {
        *allocation = (tp_pjrt_allocation){tp_buffer_in((char *)(allocation + 1)), .size = size};
        if (tsearch(allocation, &state->allocations, compare_ranges)) {
            *out = allocation->host;
            return 0;
        }
    }
    tp_heap_free(&gpu->heap, allocation);
    snprintf(state->error, sizeof state->error, "out of host memory");
    return TP_PJRT_RESOURCE_EXHAUSTED;
}

void tp_pjrt_destroy_buffer(tp_pjrt_state *state, tp_pjrt_buffer *buffer) {
    if (buffer)
        tp_pjrt_take_error(
            state, state->api->Buffer_Destroy(&TP_PJRT_ARGS(Buffer_Destroy, .buffer = buffer)));
}

static void drop_buffer(tp_pjrt_state *state, tp_pjrt_allocation *allocation) {
    tp_pjrt_destroy_buffer(state, allocation->buffer);
    allocation->buffer = NULL;
    allocation->is_host_stale = false;
}

void tp_pjrt_free(tp_gpu *gpu, void *address) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    tp_pjrt_allocation *allocation = find_allocation(state, address);
    if (!allocation)
        return;
    drop_buffer(state, allocation);
    tdelete(allocation, &state->allocations, compare_ranges);
    tp_heap_free(&gpu->heap, allocation);
}

/* A device may keep a buffer in any layout, so row-major order is asked for. */
static int download(tp_pjrt_state *state, tp_pjrt_buffer *buffer, uint32_t rank, void *host,
                    size_t size) {
    int64_t order[TP_MAX_RANK];
    for (uint32_t d = 0; d < rank; d++)
        order[d] = rank - 1 - d;
    tp_pjrt_layout layout = {.struct_size = sizeof layout,
                             .tiled = {.struct_size = sizeof layout.tiled,
                                       .minor_to_major = order,
                                       .minor_to_major_size = rank}};
    auto args = TP_PJRT_ARGS(Buffer_ToHostBuffer, .src = buffer, .host_layout = &layout,
                             .dst = host, .dst_size = size);
    return !size ? 0 : tp_pjrt_take_error(state, state->api->Buffer_ToHostBuffer(&args)) ?: tp_pjrt_await(state, args.event);
}

/* `allocation` may be NULL. */
static int refresh_host(tp_pjrt_state *state, tp_pjrt_allocation *allocation) {
    if (!allocation || !allocation->is_host_stale)
        return 0;
    int error =
        download(state, allocation->buffer, allocation->rank, allocation->host, allocation->size);
    allocation->is_host_stale = error;
    return error;
}

static bool is_whole(const tp_pjrt_allocation *allocation, const void *address, size_t size) {
    return allocation && allocation->host == address && allocation->size == size;
}

/* Makes the host's bytes the only copy, before [address, address + size) is overwritten. */
static int prepare_for_write(tp_pjrt_state *state, void *address, size_t size) {
    tp_pjrt_allocation *allocation = find_allocation(state, address);
    int error = is_whole(allocation, address, size) ? 0 : refresh_host(state, allocation);
    if (allocation && !error)
        drop_buffer(state, allocation);
    return error;
}

int tp_pjrt_copy(tp_gpu *gpu, void *destination, const void *source, size_t size) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    int error = refresh_host(state, find_allocation(state, source))
                    ?: prepare_for_write(state, destination, size);
    if (!error)
        memmove(destination, source, size);
    return error;
}

/* The first row for a kind is the type itself, and later ones are stored in it. */
static tp_pjrt_type get_element_type(const tp_type *type) {
    tp_kind kind = tp_word_kind(tp_leaf_of(type));
#define MATCH(name, number, text, stored_kind) kind == (stored_kind) ? TP_PJRT_##name:
    return TP_PJRT_TYPES(MATCH) TP_PJRT_INVALID;
#undef MATCH
}

static void keep_buffer(tp_pjrt_state *state, tp_pjrt_allocation *allocation, const tp_type *type,
                        tp_pjrt_buffer *buffer) {
    tp_dims shape = tp_shape_of(type);
    drop_buffer(state, allocation);
    allocation->buffer = buffer;
    allocation->type = get_element_type(type);
    allocation->rank = shape.rank;
    memcpy(allocation->dims, shape.at, shape.rank * sizeof *shape.at);
}

int tp_pjrt_get_buffer(tp_pjrt_state *state, const void *address, const tp_type *type,
                       tp_pjrt_buffer **out, bool *is_temporary) {
    tp_pjrt_allocation *allocation = find_allocation(state, address);
    tp_dims shape = tp_shape_of(type);
    *is_temporary = !is_whole(allocation, address, (size_t)tp_size_of(type));
    if (!*is_temporary && allocation->buffer && allocation->type == get_element_type(type) &&
        allocation->rank == shape.rank &&
        !memcmp(allocation->dims, shape.at, shape.rank * sizeof *shape.at)) {
        *out = allocation->buffer;
        return 0;
    }
    auto args = TP_PJRT_ARGS(Client_BufferFromHostBuffer, .client = state->client,
                             .data = address ?: "", .type = get_element_type(type),
                             .dims = shape.at, .num_dims = shape.rank, .device = state->device);
    int error = refresh_host(state, allocation) ?: tp_pjrt_take_error(state, state->api->Client_BufferFromHostBuffer(&args))
                    ?: tp_pjrt_await(state, args.done_with_host_buffer);
    *out = args.buffer;
    *is_temporary |= error != 0;
    if (!*is_temporary)
        keep_buffer(state, allocation, type, args.buffer);
    return error;
}

int tp_pjrt_set_buffer(tp_pjrt_state *state, void *address, const tp_type *type,
                       tp_pjrt_buffer *buffer) {
    tp_pjrt_allocation *allocation = find_allocation(state, address);
    size_t size = (size_t)tp_size_of(type);
    if (is_whole(allocation, address, size)) {
        keep_buffer(state, allocation, type, buffer);
        allocation->is_host_stale = true;
        return 0;
    }
    int error = prepare_for_write(state, address, size)
                    ?: download(state, buffer, tp_rank_of(type), address, size);
    tp_pjrt_destroy_buffer(state, buffer);
    return error;
}
