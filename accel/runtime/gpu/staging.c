/* Device copies of the host memory that a vectorized loop accesses. Overlapping ranges share one
 * copy, so that addresses that alias on the host alias on the device. */
#include "accel/runtime/gpu/module.h"

typedef struct address_range {
    uint64_t low, high, offset;
} address_range;

/* Returns the total size of the copies. A range that is merged into a later one is left empty. */
static uint64_t merge_ranges(address_range *ranges, const tp_staged_range *list, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        address_range *range = &ranges[i];
        *range = (address_range){list[i][TP_RANGE_LOW], list[i][TP_RANGE_HIGH], 0};
        for (address_range *other = ranges; other < range; other++) {
            if (other->low >= range->high || range->low >= other->high)
                continue;
            range->low = other->low < range->low ? other->low : range->low;
            range->high = other->high > range->high ? other->high : range->high;
            *other = (address_range){};
        }
    }
    uint64_t size = 0;
    for (address_range *range = ranges; range < ranges + count; range++) {
        range->offset = size + ((range->low - size) & (TP_GPU_VECTOR_BYTES - 1));
        size = range->offset + range->high - range->low;
    }
    return size;
}

static uint64_t translate_address(const tp_gpu_instance *instance, const address_range *ranges,
                                  int64_t count, uint64_t address) {
    while (count > 1 && (address < ranges->low || address >= ranges->high))
        ranges++, count--;
    return (uintptr_t)instance->staging_block + ranges->offset + (address - ranges->low);
}

tp_status tp_gpu_stage_ranges(tp_gpu_instance *instance, tp_staged_range *list, int64_t count) {
    address_range ranges[TP_GPU_MAX_OPERANDS];
    uint64_t size = merge_ranges(ranges, list, count);
    if (size > instance->staging_capacity) {
        tp_gpu_free(instance->gpu, instance->staging_block);
        instance->staging_capacity = 0;
        TP_TRY(tp_gpu_alloc(instance->ctx, instance->gpu, size, &instance->staging_block));
        instance->staging_capacity = size;
    }
    for (const address_range *range = ranges; range < ranges + count; range++)
        TP_TRY(tp_gpu_copy(instance->ctx, instance->gpu,
                           (char *)instance->staging_block + range->offset,
                           (void *)(uintptr_t)range->low, range->high - range->low));
    for (int64_t i = 0; i < count; i++) {
        uint64_t low = list[i][TP_RANGE_LOW],
                 device_low = translate_address(instance, ranges, count, low);
        list[i][TP_RANGE_POINTER] += device_low - low;
        list[i][TP_RANGE_WRITES] = list[i][TP_RANGE_WRITES] ? device_low : 0;
    }
    return TP_OK;
}

tp_status tp_gpu_unstage_ranges(tp_gpu_instance *instance, const tp_staged_range *list,
                                int64_t count) {
    for (; count--; list++) {
        uint64_t low = (*list)[TP_RANGE_LOW], device_low = (*list)[TP_RANGE_WRITES];
        if (device_low)
            TP_TRY(tp_gpu_copy(instance->ctx, instance->gpu, (void *)(uintptr_t)low,
                               (void *)(uintptr_t)device_low, (*list)[TP_RANGE_HIGH] - low));
    }
    return TP_OK;
}
