/* The shards of a value. */
#include "accel/transform/sharding/sharding.h"

int64_t tp_get_shard_start(int64_t length, uint32_t devices, uint32_t device) {
    int64_t longer = length % devices;
    return length / devices * device + (device < longer ? device : longer);
}

/* Also returns the offset of the shard's first element. */
static tp_dims compute_shard_shape(const tp_type *whole, tp_placement sharding, uint32_t device,
                                   int64_t *first) {
    tp_dims shape = tp_shape_of(whole);
    *first = 0;
    if (sharding.dim == TP_REPLICATED)
        return shape;
    int64_t *length = &shape.at[sharding.dim],
            start = tp_get_shard_start(*length, sharding.devices, device);
    *first = start * tp_row_major_strides(&shape).at[sharding.dim];
    *length = tp_get_shard_start(*length, sharding.devices, device + 1) - start;
    return shape;
}

const tp_type *tp_piece_type(tp_context *ctx, const tp_type *whole, tp_placement sharding,
                             uint32_t device) {
    if (!whole)
        return NULL;
    if (device >= sharding.devices || tp_rank_of(whole) >= TP_MAX_RANK ||
        sharding.dim < TP_REPLICATED || sharding.dim >= (int32_t)tp_rank_of(whole)) {
        tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "%s has no piece %u of %u along dimension %d",
                 tp_type_string(ctx, whole), device, sharding.devices, sharding.dim);
        return NULL;
    }
    tp_dims shape = compute_shard_shape(whole, sharding, device, &(int64_t){});
    return tp_shaped(ctx, tp_leaf_of(whole), &shape);
}

static void copy_shard(const tp_type *type, tp_placement sharding, uint32_t device, char *whole,
                       char *shard, bool into_whole) {
    int64_t first, size = tp_size_of(tp_leaf_of(type));
    tp_dims all = tp_shape_of(type), shape = compute_shard_shape(type, sharding, device, &first);
    tp_dims strides[] = {tp_row_major_strides(&shape), tp_row_major_strides(&all)};
    char *bytes[] = {shard, whole + first * size};
    tp_copy_strided(bytes[into_whole], &strides[into_whole], bytes[!into_whole],
                    &strides[!into_whole], &shape, (size_t)size);
}

void tp_piece_take(const tp_type *type, tp_placement sharding, uint32_t device, const void *whole,
                   void *shard) {
    copy_shard(type, sharding, device, (char *)whole, shard, false);
}

void tp_piece_put(const tp_type *type, tp_placement sharding, uint32_t device, const void *shard,
                  void *whole) {
    copy_shard(type, sharding, device, whole, (char *)shard, true);
}
