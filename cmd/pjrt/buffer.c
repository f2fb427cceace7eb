/* Buffers: their making, their lifetime and their properties. All are dense and row-major, and an
 * element of fewer than 8 bits takes a byte. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

static const struct {
    const char *name;
    tp_kind kind;
} types[TP_PJRT_TYPE_COUNT] = {
#define ROW(name, number, text, kind) [number] = {text, kind},
    TP_PJRT_TYPES(ROW)
#undef ROW
};

tp_pjrt_type tp_pjrt_find_type(const char *name) {
    tp_pjrt_type type = TP_PJRT_TYPE_COUNT - 1;
    while (type && !(types[type].name && !strcmp(types[type].name, name)))
        type--;
    return type;
}

tp_pjrt_buffer *tp_pjrt_new_buffer(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape) {
    tp_pjrt_buffer *buffer = malloc(sizeof *buffer + shape.count * sizeof *shape.at);
    if (!buffer)
        return NULL;
    *buffer =
        (tp_pjrt_buffer){memory, type, .mutex = PTHREAD_MUTEX_INITIALIZER, .rank = shape.count};
    for (size_t d = 0; d < shape.count; d++)
        buffer->dims[d] = shape.at[d];
    tp_pjrt_retain_client(memory->device->client);
    return buffer;
}

/* The owner of memory that a view wraps. */
typedef struct view {
    void (*release)(void *data, void *state);
    void *data, *state;
} view;

static void release_view(void *state) {
    view *own = state;
    if (own->release)
        own->release(own->data, own->state);
    free(own);
}

static tp_pjrt_error *create_data(tp_context *ctx, tp_pjrt_buffer *buffer, view *wrapped) {
    tp_gpu *gpu = buffer->memory->device->gpu;
    const tp_type *type = buffer->stored_type = tp_type_tensor(
        ctx, tp_type_basic(ctx, types[buffer->type].kind), buffer->dims, buffer->rank);
    buffer->is_view = wrapped;
    return tp_pjrt_convert_status(ctx, !type ? tp_context_status(ctx)
                                       : wrapped
                                           ? tp_buffer_wrap(ctx, gpu, type, wrapped->data,
                                                            release_view, wrapped, &buffer->data)
                                           : tp_buffer_new(ctx, gpu, type, &buffer->data));
}

static tp_pjrt_error *create_buffer(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape,
                                    view *wrapped, tp_pjrt_buffer **out) {
    if ((unsigned)type >= TP_PJRT_TYPE_COUNT || !types[type].name)
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED, "element type %d is not supported", type);
    if (shape.count > TP_MAX_RANK)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "a buffer may have at most %d dimensions",
                            TP_MAX_RANK);
    if (!(*out = tp_pjrt_new_buffer(memory, type, shape)))
        return tp_pjrt_fail_allocation();
    if (type == TP_PJRT_TOKEN)
        return NULL;
    tp_pjrt_client *client = memory->device->client;
    tp_pjrt_worker *worker = tp_pjrt_acquire_worker(client);
    tp_pjrt_error *error =
        worker ? tp_pjrt_release_worker(client, worker, create_data(worker->ctx, *out, wrapped))
               : tp_pjrt_fail_allocation();
    if (error)
        tp_pjrt_free_buffer(*out);
    return error;
}

tp_pjrt_error *tp_pjrt_allocate_buffer(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape,
                                       tp_pjrt_buffer **out) {
    return create_buffer(memory, type, shape, NULL, out);
}

tp_pjrt_error *tp_pjrt_check_layout(const tp_pjrt_layout *layout) {
    bool is_row_major = !layout || (!layout->type && !layout->tiled.num_tiles);
    for (size_t d = 0; layout && is_row_major && d < layout->tiled.minor_to_major_size; d++)
        is_row_major =
            layout->tiled.minor_to_major[d] == (int64_t)(layout->tiled.minor_to_major_size - 1 - d);
    return is_row_major
               ? NULL
               : tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED, "a buffer on the device must be row-major");
}

TP_PJRT_DEFINE(Client_CreateUninitializedBuffer) {
    TP_PJRT_TRY(tp_pjrt_check_layout(args->shape_layout));
    return tp_pjrt_allocate_buffer(args->memory ?: args->device->memories, args->shape_element_type,
                                   (tp_ints){args->shape_dims, args->shape_num_dims},
                                   &args->buffer);
}

TP_PJRT_DEFINE(Client_CreateViewOfDeviceBuffer) {
    TP_PJRT_TRY(tp_pjrt_check_layout(args->layout));
    if (args->element_type == TP_PJRT_TOKEN)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "a token has no memory to view");
    view *wrapped = malloc(sizeof *wrapped);
    if (!wrapped)
        return tp_pjrt_fail_allocation();
    *wrapped =
        (view){args->on_delete_callback, args->device_buffer_ptr, args->on_delete_callback_arg};
    tp_pjrt_error *error =
        create_buffer(args->memory ?: args->device->memories, args->element_type,
                      (tp_ints){args->dims, args->num_dims}, wrapped, &args->buffer);
    if (error)
        free(wrapped);
    return error;
}

/* Unlocks the buffer, and drops its data if it is deleted and nothing holds it. */
static void unlock_buffer(tp_pjrt_buffer *buffer) {
    tp_buffer *dropped = buffer->is_deleted && !buffer->hold_count ? buffer->data : NULL;
    if (dropped)
        buffer->data = NULL;
    pthread_mutex_unlock(&buffer->mutex);
    tp_buffer_release(dropped);
}

tp_pjrt_error *tp_pjrt_hold_buffer(tp_pjrt_buffer *buffer) {
    pthread_mutex_lock(&buffer->mutex);
    bool is_deleted = buffer->is_deleted;
    buffer->hold_count += !is_deleted;
    unlock_buffer(buffer);
    return is_deleted ? tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "Buffer has been deleted or donated")
                      : NULL;
}

void tp_pjrt_unhold_buffer(tp_pjrt_buffer *buffer) {
    pthread_mutex_lock(&buffer->mutex);
    buffer->hold_count -= buffer->hold_count > 0;
    unlock_buffer(buffer);
}

bool tp_pjrt_donate_buffer(tp_pjrt_buffer *buffer) {
    pthread_mutex_lock(&buffer->mutex);
    bool is_donated = buffer->hold_count == 1 && !buffer->is_view;
    buffer->is_deleted |= is_donated;
    unlock_buffer(buffer);
    return is_donated;
}

void tp_pjrt_free_buffer(tp_pjrt_buffer *buffer) {
    if (!buffer)
        return;
    tp_buffer_release(buffer->data);
    tp_pjrt_release_client(buffer->memory->device->client);
    free(buffer);
}

TP_PJRT_DEFINE(Buffer_Destroy) {
    tp_pjrt_free_buffer(args->buffer);
    return NULL;
}

TP_PJRT_DEFINE(Buffer_Delete) {
    pthread_mutex_lock(&args->buffer->mutex);
    args->buffer->is_deleted = true;
    unlock_buffer(args->buffer);
    return NULL;
}

TP_PJRT_DEFINE(Buffer_IsDeleted) {
    pthread_mutex_lock(&args->buffer->mutex);
    args->is_deleted = args->buffer->is_deleted;
    unlock_buffer(args->buffer);
    return NULL;
}

TP_PJRT_DEFINE(Buffer_IncreaseExternalReferenceCount) {
    return tp_pjrt_hold_buffer(args->buffer);
}

TP_PJRT_DEFINE(Buffer_DecreaseExternalReferenceCount) {
    tp_pjrt_unhold_buffer(args->buffer);
    return NULL;
}

static tp_pjrt_error *get_memory_range(tp_pjrt_buffer *buffer, void **address, size_t *size) {
    TP_PJRT_TRY(tp_pjrt_hold_buffer(buffer));
    *address = buffer->data ? tp_buffer_get_data(buffer->data) : NULL;
    *size = buffer->data ? tp_buffer_get_size(buffer->data) : 0;
    tp_pjrt_unhold_buffer(buffer);
    return NULL;
}

TP_PJRT_DEFINE(Buffer_OpaqueDeviceMemoryDataPointer) {
    return get_memory_range(args->buffer, &args->device_memory_ptr, &(size_t){});
}

TP_PJRT_DEFINE(Buffer_UnsafePointer) {
    void *address = NULL;
    tp_pjrt_error *error = get_memory_range(args->buffer, &address, &(size_t){});
    args->buffer_pointer = (uintptr_t)address;
    return error;
}

TP_PJRT_DEFINE(Buffer_OnDeviceSizeInBytes) {
    return get_memory_range(args->buffer, &(void *){}, &args->on_device_size_in_bytes);
}

TP_PJRT_DEFINE(Buffer_ReadyEvent) {
    return tp_pjrt_record_event(args->buffer->memory->device, &args->event);
}

// clang-format off
TP_PJRT_GETTER(Buffer_ElementType, args->type = args->buffer->type)
TP_PJRT_GETTER(Buffer_Dimensions, args->dims = args->buffer->dims, args->num_dims = args->buffer->rank)
TP_PJRT_GETTER(Buffer_UnpaddedDimensions, args->unpadded_dims = args->buffer->dims,
               args->num_dims = args->buffer->rank)
TP_PJRT_GETTER(Buffer_DynamicDimensionIndices, args->dynamic_dim_indices = NULL, args->num_dynamic_dims = 0)
TP_PJRT_GETTER(Buffer_Device, args->device = args->buffer->memory->device)
TP_PJRT_GETTER(Buffer_Memory, args->memory = args->buffer->memory)
TP_PJRT_GETTER(Buffer_IsOnCpu, args->is_on_cpu = !args->buffer->memory->device->gpu)
// clang-format on
