/* The inside of a resource: a buffer with a lock, and a back buffer for updates that may fail. */
#ifndef TP_RUNTIME_RESOURCE_H
#define TP_RUNTIME_RESOURCE_H

#include <pthread.h>

#include <tupelo/launcher.h>

#include "accel/runtime/buffer.h"

struct tp_resource {
    pthread_rwlock_t lock; /* guards the buffers */
    tp_heap heap;
    tp_buffer *value;
    tp_buffer *back_buffer; /* NULL until an update needs it */
};

/* These need the lock for writing, and change nothing if they fail. */
tp_status tp_resource_move(tp_context *ctx, tp_resource *resource, tp_gpu *gpu);
tp_status tp_resource_add_back_buffer(tp_context *ctx, tp_resource *resource);

#endif
