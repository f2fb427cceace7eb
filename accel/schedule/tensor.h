/* Tensors, which are the results of the function's values, and the memory that holds them. */
#ifndef TP_SCHEDULE_TENSOR_H
#define TP_SCHEDULE_TENSOR_H

#include "accel/target/arithmetic.h"
#include "ssa/core/ir.h"

/* A complex array gains a last dimension of 2, and partial results gain a first one. */
enum { TP_MAX_DIMS = TP_MAX_RANK + 2, TP_MAX_REGISTER_LANES = 16 };

typedef struct tp_tensor tp_tensor;
typedef struct tp_kernel tp_kernel;
typedef TP_VEC(tp_tensor *) tp_tensors;

typedef enum tp_storage_kind {
    TP_STORAGE_INLINE,   /* not materialized: each user computes the elements that it needs */
    TP_STORAGE_REGISTER, /* a scalar, or one vector */
    TP_STORAGE_MEMORY,
} tp_storage_kind;

/* Memory that tensors with disjoint live ranges share. */
typedef struct tp_allocation {
    uint32_t id; /* that of the tensor for which it was created */
    enum { TP_IN_WORKSPACE, TP_IN_SCRATCH, TP_IN_ARG, TP_IN_RESULT, TP_IN_BLOB } space;
    uint32_t index; /* of the argument or result */
    const tp_blob *blob;
    int64_t offset, size;
    uint32_t first, last; /* the program points of its live range */
    tp_tensors members;
    struct tp_allocation *swap_peer; /* double buffering: a loop swaps the two addresses */
} tp_allocation;

/* A scalar or an array: one result of a value of the function, or a temporary. */
struct tp_tensor {
    uint32_t id;
    tp_value value;
    uint32_t member; /* the index among the value's results */
    const tp_type *element_type;
    uint32_t rank;
    const int64_t *dims;
    int64_t count;
    tp_storage_kind storage;
    const char *reason; /* why it is materialized */
    const char
        *unfused_reason; /* why a reader is not in its producer's dispatch, if that is known */

    tp_block block;
    tp_kernel *producer; /* NULL for an argument, a constant or a phi */
    TP_VEC(tp_kernel *) readers;
    TP_VEC(tp_kernel *) updaters; /* kernels that start from a copy of it */
    bool escapes;                 /* a phi, a branch, a return or an update uses it whole */
    bool is_uniform;     /* on a GPU: a scalar that depends on no data, which the host keeps */
    bool is_cold;        /* on a CPU: it is unlikely to be in the cache when it is read */
    bool bypasses_cache; /* on a CPU: it is written with streaming stores */
    bool is_tile_local;  /* only one tile of it exists at a time */
    tp_allocation *allocation;
    uint32_t visit; /* the plan's `visit_epoch` when a traversal last saw it */
};

static inline int64_t tp_tensor_count_bytes(const tp_tensor *tensor) {
    return tensor->count * tp_size_of(tensor->element_type);
}

#endif
