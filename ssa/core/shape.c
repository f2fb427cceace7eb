/* Shapes, and walking over their indices. */
#include "ssa/core/shape.h"

tp_dims tp_dims_filled(uint32_t rank, int64_t number) {
    tp_dims dims = {};
    while (dims.rank < rank)
        tp_dims_push(&dims, number);
    return dims;
}

tp_dims tp_dims_range(int64_t first, int64_t end) {
    tp_dims dims = {};
    while (first < end)
        tp_dims_push(&dims, first++);
    return dims;
}

tp_dims tp_dims_pick(const tp_dims *dims, tp_ints which) {
    tp_dims picked = {};
    for (size_t i = 0; i < which.count; i++)
        tp_dims_push(&picked, dims->at[which.at[i]]);
    return picked;
}

tp_dims tp_dims_outside(uint32_t rank, uint64_t set) {
    tp_dims dims = {};
    for (uint32_t d = 0; d < rank; d++)
        if (!(set >> d & 1))
            tp_dims_push(&dims, d);
    return dims;
}

tp_dims tp_dims_join(tp_dims a, tp_ints b) {
    for (size_t i = 0; i < b.count; i++)
        tp_dims_push(&a, b.at[i]);
    return a;
}

int64_t tp_dims_product(const tp_dims *shape) {
    uint64_t product = 1;
    for (uint32_t d = 0; d < shape->rank; d++)
        product *= (uint64_t)shape->at[d];
    return (int64_t)product;
}

tp_dims tp_row_major_strides(const tp_dims *shape) {
    tp_dims strides = {.rank = shape->rank};
    uint64_t stride = 1;
    for (uint32_t d = shape->rank; d--; stride *= (uint64_t)shape->at[d])
        strides.at[d] = (int64_t)stride;
    return strides;
}

uint64_t tp_dim_set(tp_ints list) {
    uint64_t set = 0;
    for (size_t i = 0; i < list.count; i++)
        set |= UINT64_C(1) << list.at[i];
    return set;
}

bool tp_are_dims(tp_ints list, uint32_t rank) {
    for (size_t i = 0; i < list.count; i++)
        if (list.at[i] < 0 || list.at[i] >= rank)
            return false;
    return (size_t)__builtin_popcountll(tp_dim_set(list)) == list.count;
}

bool tp_ascends(tp_ints list) {
    for (size_t i = 1; i < list.count; i++)
        if (list.at[i - 1] >= list.at[i])
            return false;
    return true;
}

int64_t tp_window_count(int64_t length, int64_t window, int64_t step, int64_t spread) {
    int64_t last;
    if (window < 1 || step < 1 || spread < 1 || ckd_mul(&last, window - 1, spread))
        return -1;
    return last < length ? (length - last - 1) / step + 1 : 0;
}

/* Inlined for each size, so that an element is one move. */
static inline void copy_row(char *to, int64_t to_step, const char *from, int64_t from_step,
                            int64_t length, size_t size) {
    for (int64_t i = 0; i < length; i++)
        memcpy(to + i * to_step * (int64_t)size, from + i * from_step * (int64_t)size, size);
}

void tp_copy_strided(void *to, const tp_dims *to_strides, const void *from,
                     const tp_dims *from_strides, const tp_dims *shape, size_t size) {
    if (!tp_dims_product(shape))
        return;
    tp_dims rows = *shape, index = {};
    int64_t length = 1, to_step = 1, from_step = 1;
    if (rows.rank) {
        length = rows.at[--rows.rank];
        to_step = to_strides->at[rows.rank];
        from_step = from_strides->at[rows.rank];
    }
    do {
        char *target = (char *)to + tp_index_offset(&index, to_strides) * (int64_t)size;
        const char *source =
            (const char *)from + tp_index_offset(&index, from_strides) * (int64_t)size;
        if (to_step == 1 && from_step == 1)
            memcpy(target, source, (size_t)length * size);
        else if (size == 4)
            copy_row(target, to_step, source, from_step, length, 4);
        else if (size == 8)
            copy_row(target, to_step, source, from_step, length, 8);
        else
            copy_row(target, to_step, source, from_step, length, size);
    } while (tp_index_next(&index, &rows));
}
