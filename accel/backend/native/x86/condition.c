/* Comparisons, and what reads the flags: bools, selections and checks. */
#include "accel/backend/native/x86/select.h"

/* The condition that holds for (y, x) where this one holds for (x, y). */
static tp_x86_condition swap_operands(tp_x86_condition condition) {
    switch (condition) {
    case TP_CC_B: return TP_CC_A;
    case TP_CC_BE: return TP_CC_AE;
    case TP_CC_L: return TP_CC_G;
    case TP_CC_LE: return TP_CC_GE;
    default: return condition;
    }
}

static tp_x86_condition compare_floats(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x,
                                       tp_vreg y) {
    /* Above and above-or-equal are the conditions that are false for a NaN. */
    tp_x86_binary(s, TP_X86_UCOMISS + (kind == TP_FLOAT64), 16, y, x);
    if (op == TP_OP_LESS || op == TP_OP_LEQ)
        return op == TP_OP_LESS ? TP_CC_A : TP_CC_AE;
    return (x == y ? TP_CC_NP : TP_CC_E_AND_NP) ^ (op == TP_OP_NEQ);
}

static void compare_with_zero(tp_selector *s, unsigned size, tp_vreg x, bool is_equality) {
    bool is_near = is_equality && tp_x86_info(s, x)->def_block + 1 == s->m->blocks.count;
    const tp_instruction *masked = is_near ? tp_x86_match(s, x, TP_X86_AND_IMM) : NULL;
    const tp_instruction *both = is_near ? tp_x86_match(s, x, TP_X86_AND) : NULL;
    if (masked && size >= 4 && masked->size >= size)
        tp_x86_with_immediate(s, TP_X86_TEST_IMM, size, masked->operands[TP_TIED],
                              masked->immediate);
    else if (both && both->size >= size && both->operands[TP_RIGHT])
        tp_x86_binary(s, TP_X86_TEST, size, both->operands[TP_TIED], both->operands[TP_RIGHT]);
    else if (tp_x86_match_load(s, x, size))
        tp_x86_with_immediate(s, TP_X86_CMP_IMM, size, x, 0);
    else
        tp_x86_binary(s, TP_X86_TEST, size, x, x);
}

static tp_x86_condition compare_integers(tp_selector *s, tp_x86_condition condition, unsigned size,
                                         tp_vreg x, tp_vreg y) {
    int32_t immediate;
    if (tp_x86_is_immediate(s, x, size, &immediate) ||
        (!tp_x86_is_immediate(s, y, size, &immediate) && tp_x86_match_load(s, x, size))) {
        tp_vreg first = x;
        x = y;
        y = first;
        condition = swap_operands(condition);
    }
    if (!tp_x86_is_immediate(s, y, size, &immediate))
        tp_x86_binary(s, TP_X86_CMP, size, x, y);
    else if (immediate)
        tp_x86_with_immediate(s, TP_X86_CMP_IMM, size, x, immediate);
    else
        compare_with_zero(s, size, x, (condition | 1) == TP_CC_NE);
    return condition;
}

tp_x86_condition tp_x86_compare(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y) {
    if (tp_kind_is_real(kind))
        return compare_floats(s, op, kind, x, y);
    bool is_signed = tp_kind_is_signed(kind);
    tp_x86_condition condition = op == TP_OP_EQ     ? TP_CC_E
                                 : op == TP_OP_NEQ  ? TP_CC_NE
                                 : op == TP_OP_LESS ? (is_signed ? TP_CC_L : TP_CC_B)
                                                    : (is_signed ? TP_CC_LE : TP_CC_BE);
    return compare_integers(s, condition, tp_kind_get_operation_size(kind), x, y);
}

tp_x86_condition tp_x86_test(tp_selector *s, tp_vreg boolean) {
    const tp_instruction *set = tp_x86_match(s, boolean, TP_X86_BOOLEAN);
    if (set && set == tp_x86_last(s) &&
        tp_x86_info(s, boolean)->def_block + 1 == s->m->blocks.count)
        return set->condition;
    const tp_vreg_info *info = tp_x86_info(s, boolean);
    const tp_instruction *comparison = set ? set - 1 : NULL;
    bool can_repeat = set && comparison->flags == TP_SETS_FLAGS && !comparison->operands[TP_DEF] &&
                      (comparison->memory ? info->def_position > s->last_write &&
                                                info->def_block + 1 == s->m->blocks.count
                                          : info->def_position >= s->loop_start);
    if (!can_repeat)
        return compare_integers(s, TP_CC_NE, 4, boolean, tp_x86_integer(s, 0));
    tp_instruction copy = *comparison;
    tp_x86_condition condition = set->condition;
    *tp_x86_add_instruction(s, TP_X86_NONE, 0, 0) = copy;
    return condition;
}

tp_vreg tp_x86_boolean(tp_selector *s, tp_x86_condition condition) {
    tp_vreg result = tp_x86_add_general(s);
    tp_instruction *set = tp_x86_add_instruction(s, TP_X86_BOOLEAN, 4, TP_READS_FLAGS);
    set->operands[TP_DEF] = result;
    set->condition = condition;
    return result;
}

tp_vreg tp_x86_choose(tp_selector *s, tp_x86_condition condition, tp_vreg x, tp_vreg y) {
    if (condition == TP_CC_E_AND_NP)
        return tp_x86_choose(s, TP_CC_NE_OR_P, y, x);
    if (condition == TP_CC_NE_OR_P)
        return tp_x86_choose(s, TP_CC_P, x, tp_x86_choose(s, TP_CC_NE, x, y));
    /* The overwritten operand should be the one that is less likely to be needed again. */
    if (tp_x86_info(s, y)->constant && !tp_x86_info(s, x)->constant)
        return tp_x86_choose(s, condition ^ 1, y, x);
    tp_register_class class = tp_x86_info(s, x)->class;
    tp_vreg result = tp_machine_add_vreg(s->m, class, 8);
    tp_instruction *move = tp_x86_add_instruction(
        s, class == TP_CLASS_GENERAL ? TP_X86_CMOV : TP_X86_MOVE_IF, 8, TP_READS_FLAGS);
    move->operands[TP_DEF] = result;
    move->operands[TP_TIED] = y;
    move->operands[TP_RIGHT] = x;
    move->condition = condition;
    move->fold_size = class == TP_CLASS_GENERAL ? 8 : 0;
    return result;
}

void tp_x86_trap(tp_selector *s, tp_x86_condition condition, int64_t kind) {
    tp_instruction *trap =
        tp_x86_add_instruction(s, TP_X86_TRAP, 8, TP_HAS_EFFECT | TP_READS_FLAGS);
    trap->condition = condition;
    trap->immediate = kind;
    s->can_fail = s->uses_context = true;
}

void tp_x86_check_bounds(tp_selector *s, int64_t panic_kind, tp_kind index_kind, tp_vreg index,
                         tp_kind limit_kind, tp_vreg limit) {
    /* The trap needs both values, so neither load is absorbed. */
    uint32_t last_write = s->last_write;
    s->last_write = UINT32_MAX;
    unsigned size = tp_kind_get_size(index_kind);
    tp_x86_condition holds =
        compare_integers(s, panic_kind == TP_PANIC_INDEX ? TP_CC_B : TP_CC_BE, size, index, limit);
    s->last_write = last_write;
    tp_x86_trap(s, holds ^ 1, panic_kind | (tp_kind_is_signed(index_kind) ? 0 : TP_PANIC_UNSIGNED));

    tp_instruction *trap = tp_x86_last(s);
    trap->size = (uint8_t)size;
    trap->scale = (uint8_t)(tp_kind_is_signed(index_kind) | tp_kind_is_signed(limit_kind) << 1);
    trap->fold_size = 8;
    int32_t immediate;
    if (tp_x86_is_immediate(s, limit, 8, &immediate) && immediate >= 0)
        trap->displacement = immediate, limit = 0;
    else if (tp_x86_is_immediate(s, index, 8, &immediate) && immediate >= 0)
        trap->displacement = immediate, index = 0;
    trap->operands[TP_LEFT] = index;
    trap->operands[TP_RIGHT] = limit;
}
