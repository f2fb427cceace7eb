/* Copies between buffers and the host's arrays, which may have any strides, and between devices. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

static size_t get_size(const tp_pjrt_buffer *buffer) {
    return buffer->data ? tp_buffer_get_size(buffer->data) : 0;
}

/* A host array, of a buffer's shape that is not empty. */
typedef struct host_array {
    char *data;
    const int64_t *strides; /* in bytes; NULL for row-major order */
} host_array;

/* Copies the dimensions from `dim` on, which take `size` bytes at `dense`. */
static void copy_strided(const tp_pjrt_buffer *buffer, size_t dim, char *dense, size_t size,
                         host_array host, bool is_upload) {
    if (dim == buffer->rank) {
        memcpy(is_upload ? dense : host.data, is_upload ? host.data : dense, size);
        return;
    }
    size /= (size_t)buffer->dims[dim];
    for (int64_t i = 0; i < buffer->dims[dim]; i++)
        copy_strided(buffer, dim + 1, dense + (size_t)i * size, size,
                     (host_array){host.data + i * host.strides[dim], host.strides}, is_upload);
}

static bool is_row_major(const tp_pjrt_buffer *buffer, const int64_t *strides) {
    int64_t stride = (int64_t)get_size(buffer);
    for (size_t d = 0; strides && d < buffer->rank; d++)
        if (strides[d] != (stride /= buffer->dims[d]) && buffer->dims[d] > 1)
            return false;
    return true;
}

static tp_pjrt_error *transfer(tp_pjrt_buffer *buffer, host_array host, bool is_upload) {
    size_t size = get_size(buffer);
    if (!size)
        return NULL;
    if (is_row_major(buffer, host.strides))
        return tp_pjrt_convert_status(NULL, is_upload
                                                ? tp_buffer_write(NULL, buffer->data, host.data)
                                                : tp_buffer_read(NULL, buffer->data, host.data));
    if (!tp_buffer_get_gpu(buffer->data)) {
        copy_strided(buffer, 0, tp_buffer_get_data(buffer->data), size, host, is_upload);
        return NULL;
    }
    char *staging = malloc(size);
    if (!staging)
        return tp_pjrt_fail_allocation();
    tp_status status = is_upload ? TP_OK : tp_buffer_read(NULL, buffer->data, staging);
    if (status == TP_OK)
        copy_strided(buffer, 0, staging, size, host, is_upload);
    if (is_upload)
        status = tp_buffer_write(NULL, buffer->data, staging);
    free(staging);
    return tp_pjrt_convert_status(NULL, status);
}

static tp_pjrt_error *upload(tp_pjrt_memory *memory, tp_pjrt_type type, tp_ints shape,
                             host_array host, tp_pjrt_buffer **out) {
    TP_PJRT_TRY(tp_pjrt_allocate_buffer(memory, type, shape, out));
    tp_pjrt_error *error = transfer(*out, host, true);
    if (error)
        tp_pjrt_free_buffer(*out);
    return error;
}

/* Copying at once satisfies each of the API's host buffer semantics. */
TP_PJRT_DEFINE(Client_BufferFromHostBuffer) {
    TP_PJRT_TRY(tp_pjrt_check_layout(args->device_layout));
    if (args->num_byte_strides && args->num_byte_strides != args->num_dims)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "%zu strides are given for %zu dimensions",
                            args->num_byte_strides, args->num_dims);
    args->done_with_host_buffer = tp_pjrt_get_ready_event();
    host_array host = {(char *)args->data, args->num_byte_strides ? args->byte_strides : NULL};
    return upload(args->memory ?: args->device->memories, args->type,
                  (tp_ints){args->dims, args->num_dims}, host, &args->buffer);
}

/* `strides` start as zeros. Returns false unless `layout` is a permutation of the dimensions. */
static bool compute_strides(const tp_pjrt_buffer *buffer, const tp_pjrt_layout *layout,
                            int64_t *strides) {
    int64_t stride = (int64_t)get_size(buffer);
    if (layout->type || layout->tiled.num_tiles ||
        layout->tiled.minor_to_major_size != buffer->rank)
        return false;
    for (size_t i = buffer->rank; stride && i--;) {
        uint64_t dim = (uint64_t)layout->tiled.minor_to_major[i];
        if (dim >= buffer->rank || strides[dim])
            return false;
        strides[dim] = stride /= buffer->dims[dim];
    }
    return true;
}

static tp_pjrt_error *download(tp_pjrt_Buffer_ToHostBuffer_args *args) {
    int64_t strides[TP_MAX_RANK] = {};
    size_t size = get_size(args->src);
    if (!args->dst) {
        args->dst_size = size;
        return NULL;
    }
    if (args->dst_size < size)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                            "dst_size is %zu, but the buffer has %zu bytes", args->dst_size, size);
    if (args->host_layout && !compute_strides(args->src, args->host_layout, strides))
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED,
                            "host_layout must be a permutation of the dimensions");
    args->event = tp_pjrt_get_ready_event();
    return transfer(args->src, (host_array){args->dst, args->host_layout ? strides : NULL}, false);
}

TP_PJRT_DEFINE(Buffer_ToHostBuffer) {
    TP_PJRT_TRY(tp_pjrt_hold_buffer(args->src));
    tp_pjrt_error *error = download(args);
    tp_pjrt_unhold_buffer(args->src);
    return error;
}

static tp_pjrt_error *copy_held_buffer(tp_pjrt_buffer *source, tp_pjrt_memory *memory,
                                       tp_pjrt_buffer **out) {
    tp_ints shape = {source->dims, source->rank};
    if (!get_size(source) || !tp_buffer_get_gpu(source->data))
        return upload(memory, source->type, shape,
                      (host_array){source->data ? tp_buffer_get_data(source->data) : NULL, NULL},
                      out);
    host_array staging = {malloc(get_size(source)), NULL};
    tp_pjrt_error *error = !staging.data ? tp_pjrt_fail_allocation() : transfer(source, staging, false) ?: upload(memory, source->type, shape, staging, out);
    free(staging.data);
    return error;
}

static tp_pjrt_error *copy_buffer(tp_pjrt_buffer *source, tp_pjrt_memory *memory,
                                  tp_pjrt_buffer **out) {
    TP_PJRT_TRY(tp_pjrt_hold_buffer(source));
    tp_pjrt_error *error = copy_held_buffer(source, memory, out);
    tp_pjrt_unhold_buffer(source);
    return error;
}

TP_PJRT_DEFINE(Buffer_CopyToMemory) {
    return copy_buffer(args->buffer, args->dst_memory, &args->dst_buffer);
}

TP_PJRT_DEFINE(Buffer_CopyToDevice) {
    return copy_buffer(args->buffer, args->dst_device->memories, &args->dst_buffer);
}
