/* One function run by several devices, each on its own piece of the data. */
#ifndef TUPELO_PARTITION_H
#define TUPELO_PARTITION_H

#include <tupelo/launch.h>

enum { TP_REPLICATED = -1 };

/* How a value lies over the devices. Pieces follow each other along `dim`, and where the length
 * does not divide, the first ones are longer by one. Replicated, each piece is the whole. */
typedef struct tp_placement {
    int32_t dim;
    uint32_t devices;
} tp_placement;

/* The type of a device's piece. NULL on failure. */
TP_API const tp_type *tp_piece_type(tp_context *ctx, const tp_type *whole, tp_placement placement,
                                    uint32_t device);

/* Copy a device's piece out of a whole value, and into it. tp_piece_type must accept the same. */
TP_API void tp_piece_take(const tp_type *type, tp_placement placement, uint32_t device,
                          const void *whole, void *piece);
TP_API void tp_piece_put(const tp_type *type, tp_placement placement, uint32_t device,
                         const void *piece, void *whole);

typedef struct tp_partition_options {
    tp_compile_options compile; /* of each device; by default they share the processors evenly */
    uint32_t devices;
    const int32_t
        *param_dims; /* for each parameter, the dimension that is split or TP_REPLICATED */
    const int32_t *result_dims; /* likewise */
} tp_partition_options;

typedef struct tp_partitioned tp_partitioned;

/* Compiles a function of array ops for several devices. One that cannot be split so is refused with
 * TP_ERR_UNSUPPORTED, and the diagnostic gives the op and the reason. On TP_OK *out belongs to the
 * caller and the context. */
TP_API tp_status tp_partition(tp_func *fn, const tp_partition_options *options,
                              tp_partitioned **out);

/* NULL is ignored. */
TP_API void tp_partitioned_free(tp_partitioned *program);

/* args[i * devices + d] is device d's piece of argument i, and `results` is laid out alike, so a
 * result's pieces can be the next launch's. A result may overlap nothing else. */
TP_API tp_status tp_partitioned_launch(tp_partitioned *program, const void *const args[],
                                       void *const results[]);

/* Stops the launch in progress before its next stage, as its timeout does; or else the next launch.
 * That then fails with TP_ERR_CANCELLED. Any thread may call this. */
TP_API void tp_partitioned_cancel(tp_partitioned *program);

#endif
