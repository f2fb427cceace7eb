#include "accel/runtime/operands.h"

tp_operand_ranges tp_list_operand_ranges(tp_signature signature, const char *function_name,
                                         tp_arena *arena) {
    size_t count = signature.param_count + signature.result_count;
    tp_operand_ranges ranges = {function_name, TP_NEW(arena, tp_operand_range, count), 0};
    for (size_t i = 0; i < count; i++) {
        bool is_result = i >= signature.param_count;
        uint32_t index = is_result ? i - signature.param_count : i;
        tp_param param = is_result ? signature.results[index] : signature.params[index];
        if (tp_size_of(param.type))
            ranges.data[ranges.count++] =
                (tp_operand_range){.size = tp_size_of(param.type),
                                   .index = index,
                                   .donated_to = is_result ? 0 : param.donated_to,
                                   .is_result = is_result};
    }
    return ranges;
}

/* Shell's sort, since qsort may allocate, and a launch does not. */
static void sort_ranges(tp_operand_range *ranges, size_t count) {
    for (size_t gap = count; gap > 1;) {
        gap = gap < 5 ? 1 : gap * 5 / 11;
        for (size_t next = gap; next < count; next++) {
            tp_operand_range moved = ranges[next];
            size_t index = next;
            for (; index >= gap && ranges[index - gap].start > moved.start; index -= gap)
                ranges[index] = ranges[index - gap];
            ranges[index] = moved;
        }
    }
}

/* Callers tend to pass the same buffers again, so the ranges seldom need sorting. */
tp_status tp_check_operands(tp_context *ctx, tp_operand_ranges *ranges, const void *const args[],
                            void *const results[]) {
    tp_operand_range *first = ranges->data, *last = first + ranges->count;
    bool is_sorted = true;
    for (tp_operand_range *range = first; range < last; range++) {
        const void *const *addresses = range->is_result ? (const void *const *)results : args;
        range->start = addresses ? (uintptr_t)addresses[range->index] : 0;
        if (!range->start)
            return tp_error(ctx, TP_ERR_USAGE, TP_NO_POS, "%s %u of %s has no buffer",
                            tp_get_operand_role(range->is_result), range->index,
                            ranges->function_name);
        bool is_donated = range->donated_to && results &&
                          (uintptr_t)results[range->donated_to - 1] == range->start;
        range->end = range->start + (is_donated ? 0 : range->size);
        is_sorted &= range == first || range[-1].start <= range->start;
    }
    if (!is_sorted)
        sort_ranges(first, ranges->count);
    const tp_operand_range *furthest = NULL;
    uintptr_t end = 0, results_end = 0;
    for (const tp_operand_range *range = first; range < last; range++) {
        if (range->start < (range->is_result ? end : results_end) && range->end > range->start)
            return tp_error(
                ctx, TP_ERR_USAGE, TP_NO_POS, "the buffer of %s %u of %s overlaps that of %s",
                tp_get_operand_role(range->is_result), range->index, ranges->function_name,
                range->is_result && !furthest->is_result ? "an argument" : "a result");
        if (range->end > end && range->end > range->start)
            end = (furthest = range)->end;
        if (range->is_result)
            results_end = range->end;
    }
    return TP_OK;
}
