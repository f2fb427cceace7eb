/* Checking the addresses of a launch's operands. */
#ifndef TP_RUNTIME_OPERANDS_H
#define TP_RUNTIME_OPERANDS_H

#include "ssa/core/ir.h"

/* The address range of an argument or a result that is not empty. */
typedef struct tp_operand_range {
    uintptr_t start, end;
    size_t size;
    uint32_t index;
    uint32_t donated_to;
    bool is_result;
} tp_operand_range;

typedef struct tp_operand_ranges {
    const char *function_name;
    tp_operand_range *data; /* sorted by address, as they were at the previous launch */
    uint32_t count;
} tp_operand_ranges;

/* Needs a guard. */
tp_operand_ranges tp_list_operand_ranges(tp_signature signature, const char *function_name,
                                         tp_arena *arena);

/* Fails with TP_ERR_USAGE if an address is missing, or if a result overlaps another operand other
 * than by donation. */
tp_status tp_check_operands(tp_context *ctx, tp_operand_ranges *ranges, const void *const args[],
                            void *const results[]);

static inline const char *tp_get_operand_role(bool is_result) {
    return is_result ? "result" : "argument";
}

#endif
