/* Scalar integer and bool arithmetic, other than division. */
#include "accel/backend/native/x86/select.h"

static tp_vreg build_sum(tp_selector *s, unsigned size, tp_vreg x, tp_vreg y) {
    for (int side = 0; side < 2; side++) {
        tp_vreg scaled = side ? x : y;
        const tp_instruction *shift = tp_x86_match(s, scaled, TP_X86_SHL_IMM);
        if (!shift || shift->immediate > 3 || shift->size < size ||
            tp_x86_info(s, scaled)->def_block + 1 != s->m->blocks.count)
            continue;
        tp_x86_address sum = {TP_MEMORY_BASE, (uint8_t)shift->immediate, side ? y : x,
                              .index = shift->operands[TP_TIED]};
        return tp_x86_access(s, TP_X86_LEA, size, sum, 0);
    }
    tp_vreg result = tp_x86_binary(s, TP_X86_ADD, size, x, y);
    tp_instruction *add = tp_x86_last(s);
    if (!add->memory) {
        add->form = TP_X86_SUM;
        add->operands[TP_LEFT] = add->operands[TP_TIED];
        add->operands[TP_TIED] = 0;
    }
    return result;
}

/* Each form's variant with an immediate is the next row. */
static tp_vreg build_two_address(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x,
                                 tp_vreg y) {
    int32_t immediate;
    if (tp_x86_is_immediate(s, y, size, &immediate))
        return tp_x86_with_immediate(s, form + 1, size, x, immediate);
    if (tp_x86_forms[form].flags & TP_FORM_COMMUTES && tp_x86_is_immediate(s, x, size, &immediate))
        return tp_x86_with_immediate(s, form + 1, size, y, immediate);
    return tp_x86_binary(s, form, size, x, y);
}

static tp_vreg build_and(tp_selector *s, unsigned size, tp_vreg x, tp_vreg y) {
    int64_t mask;
    if (tp_x86_is_integer(s, y, &mask) && size == 8 && mask == UINT32_MAX)
        return tp_x86_unary(s, TP_X86_MOV, 4, x);
    for (int side = 0; side < 2 && tp_x86_has(s, TP_X86_ANDN); side++) {
        const tp_instruction *inverse = tp_x86_match(s, side ? y : x, TP_X86_NOT);
        if (inverse && inverse->size >= size && !tp_x86_info(s, y)->constant)
            return tp_x86_binary(s, TP_X86_ANDN, size, inverse->operands[TP_TIED], side ? x : y);
    }
    return build_two_address(s, TP_X86_AND, size, x, y);
}

tp_vreg tp_x86_arithmetic(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x, tp_vreg y) {
    int32_t immediate;
    if (form == TP_X86_AND)
        return build_and(s, size, x, y);
    if (form == TP_X86_ADD && tp_x86_is_immediate(s, x, size, &immediate))
        return tp_x86_access(s, TP_X86_LEA, size,
                             (tp_x86_address){TP_MEMORY_BASE, 0, y, 0, immediate}, 0);
    if ((form == TP_X86_ADD || form == TP_X86_SUB) && tp_x86_is_immediate(s, y, size, &immediate) &&
        immediate != INT32_MIN)
        return tp_x86_access(
            s, TP_X86_LEA, size,
            (tp_x86_address){TP_MEMORY_BASE, 0, x, 0, form == TP_X86_ADD ? immediate : -immediate},
            0);
    return form == TP_X86_ADD ? build_sum(s, size, x, y) : build_two_address(s, form, size, x, y);
}

tp_vreg tp_x86_multiply(tp_selector *s, unsigned size, tp_vreg x, tp_vreg y) {
    int64_t factor;
    int32_t immediate;
    if (tp_x86_is_integer(s, x, &factor) && !tp_x86_info(s, y)->constant)
        return tp_x86_multiply(s, size, y, x);
    if (tp_x86_is_integer(s, y, &factor)) {
        uint64_t bits = size == 4 ? (uint32_t)factor : (uint64_t)factor;
        if (bits == 1)
            return x;
        if (__builtin_popcountll(bits) == 1)
            return tp_x86_with_immediate(s, TP_X86_SHL_IMM, size, x, __builtin_ctzll(bits));
        if (bits == 3 || bits == 5 || bits == 9)
            return tp_x86_access(
                s, TP_X86_LEA, size,
                (tp_x86_address){TP_MEMORY_BASE, (uint8_t)__builtin_ctzll(bits - 1), x, .index = x},
                0);
    }
    return tp_x86_is_immediate(s, y, size, &immediate)
               ? tp_x86_with_immediate(s, TP_X86_IMUL_IMM, size, x, immediate)
               : tp_x86_binary(s, TP_X86_IMUL, size, x, y);
}

static tp_x86_form get_extension_form(tp_kind kind) {
    return (tp_kind_is_signed(kind) ? TP_X86_MOVSX_8 : TP_X86_MOVZX_8) + (tp_kind_bits(kind) == 16);
}

tp_vreg tp_x86_normalize(tp_selector *s, tp_kind kind, tp_vreg x) {
    int64_t value;
    if (tp_kind_bits(kind) >= 32)
        return x;
    if (tp_x86_is_integer(s, x, &value))
        return tp_x86_integer(s, (int64_t)tp_wrap(kind, (uint64_t)value));
    return tp_x86_unary(s, get_extension_form(kind), 4, x);
}

/* An instruction with a 32-bit result clears the high half. */
static bool is_zero_extended(const tp_selector *s, tp_vreg x) {
    const tp_vreg_info *info = tp_x86_info(s, x);
    if (info->constant || info->def_position >= s->m->instructions.count)
        return false;
    const tp_instruction *def = &s->m->instructions.at[info->def_position];
    return def->operands[TP_DEF] == x && def->size == 4 && def->form != TP_X86_MOVSXD;
}

tp_vreg tp_x86_extend(tp_selector *s, tp_kind kind, tp_vreg x) {
    int64_t value;
    if (tp_kind_bits(kind) == 64)
        return x;
    if (tp_x86_is_integer(s, x, &value))
        return tp_x86_integer(s, (int64_t)tp_wrap(kind, (uint64_t)value));
    if (tp_kind_is_signed(kind))
        return tp_x86_unary(s, TP_X86_MOVSXD, 8, x);
    return is_zero_extended(s, x) ? x : tp_x86_unary(s, TP_X86_MOV, 4, x);
}

/* `form` is one that takes its count in cl. */
static tp_vreg shift_by_register(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x,
                                 tp_vreg count) {
    tp_x86_form flagless = form == TP_X86_SHL_CL   ? TP_X86_SHLX
                           : form == TP_X86_SHR_CL ? TP_X86_SHRX
                           : form == TP_X86_SAR_CL ? TP_X86_SARX
                                                   : TP_X86_NONE;
    if (tp_x86_has(s, flagless))
        return tp_x86_binary(s, flagless, size, count, x);
    tp_fixed_operand uses[] = {{x, TP_RAX}, {count, TP_RCX}}, def = {tp_x86_add_general(s), TP_RAX};
    tp_x86_add_fixed(s, form, size, 0, (tp_constraints){uses, &def, 2, .def_count = 1})
        ->registers[TP_DEF] = TP_RAX;
    return def.vreg;
}

static tp_vreg select_shift(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y) {
    unsigned size = tp_kind_get_operation_size(kind), bits = (unsigned)tp_kind_bits(kind);
    bool keeps_sign = op == TP_OP_SHR && tp_kind_is_signed(kind);
    tp_x86_form form = op == TP_OP_SHL ? TP_X86_SHL_CL : keeps_sign ? TP_X86_SAR_CL : TP_X86_SHR_CL;
    tp_kind count_kind = tp_kind_get_integer(size, false);
    int64_t constant;
    if (tp_x86_is_integer(s, y, &constant)) {
        uint64_t count = tp_wrap(count_kind, (uint64_t)constant);
        if (count >= bits && !keeps_sign)
            return tp_x86_integer(s, 0);
        return count ? tp_x86_with_immediate(s, form + 1, size, x,
                                             count < bits ? (int64_t)count : bits - 1)
                     : x;
    }
    const tp_instruction *masked = tp_x86_match(s, y, TP_X86_AND_IMM);
    if (masked && (uint64_t)masked->immediate < bits)
        return shift_by_register(s, form, size, x,
                                 masked->immediate == 8 * size - 1 ? masked->operands[TP_TIED] : y);
    tp_vreg last = tp_x86_integer(s, bits - 1);
    if (keeps_sign)
        return shift_by_register(s, form, size, x,
                                 tp_x86_select_integer(s, TP_OP_MIN, count_kind, y, last));
    tp_vreg shifted = shift_by_register(s, form, size, x, y), zero = tp_x86_integer(s, 0);
    return tp_x86_choose(s, tp_x86_compare(s, TP_OP_LEQ, count_kind, y, last), shifted, zero);
}

static tp_vreg select_rotation(tp_selector *s, tp_kind kind, tp_vreg x, tp_vreg y) {
    unsigned size = tp_kind_get_size(kind);
    int64_t count;
    if (!tp_x86_is_integer(s, y, &count))
        return shift_by_register(s, TP_X86_ROL_CL, size, x, y);
    count &= 8 * size - 1;
    if (!count)
        return x;
    return size >= 4 && tp_x86_has(s, TP_X86_RORX)
               ? tp_x86_with_immediate(s, TP_X86_RORX, size, x, 8 * size - count)
               : tp_x86_with_immediate(s, TP_X86_ROL_IMM, size, x, count);
}

static tp_vreg count_bits(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x) {
    unsigned size = tp_kind_get_operation_size(kind);
    int bits = tp_kind_bits(kind);
    tp_x86_form form = op == TP_OP_POP_COUNT ? TP_X86_POPCNT
                       : op == TP_OP_CLZ     ? TP_X86_LZCNT
                                             : TP_X86_TZCNT;
    if (!tp_x86_has(s, form))
        return 0;
    if (bits >= 32)
        return tp_x86_unary(s, form, size, x);
    if (op == TP_OP_CTZ)
        return tp_x86_unary(s, form, 4, tp_x86_with_immediate(s, TP_X86_OR_IMM, 4, x, 1 << bits));
    x = tp_x86_normalize(s, tp_kind_get_integer((unsigned)bits / 8, false), x);
    x = tp_x86_unary(s, form, 4, x);
    return op == TP_OP_CLZ ? tp_x86_with_immediate(s, TP_X86_SUB_IMM, 4, x, 32 - bits) : x;
}

static tp_vreg invert_boolean(tp_selector *s, tp_vreg x) {
    return tp_x86_match(s, x, TP_X86_BOOLEAN) ? tp_x86_boolean(s, tp_x86_test(s, x) ^ 1)
                                              : tp_x86_with_immediate(s, TP_X86_XOR_IMM, 4, x, 1);
}

/* The ops whose result may need its extension restored. */
static tp_vreg select_wrapping(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y) {
    unsigned size = tp_kind_get_operation_size(kind);
    switch (op) {
    case TP_OP_ADD: return tp_x86_arithmetic(s, TP_X86_ADD, size, x, y);
    case TP_OP_SUB: return tp_x86_arithmetic(s, TP_X86_SUB, size, x, y);
    case TP_OP_MUL: return tp_x86_multiply(s, size, x, y);
    case TP_OP_DIV:
    case TP_OP_MOD: return tp_x86_select_division(s, op, kind, x, y);
    case TP_OP_NEG: return tp_x86_unary(s, TP_X86_NEG, size, x);
    case TP_OP_NOT: return tp_x86_unary(s, TP_X86_NOT, size, x);
    case TP_OP_SHL: return select_shift(s, op, kind, x, y);
    case TP_OP_ROTATE_LEFT: return select_rotation(s, kind, x, y);
    default: {
        tp_vreg negated = tp_x86_unary(s, TP_X86_NEG, size, x);
        tp_x86_last(s)->flags |= TP_SETS_FLAGS;
        return tp_x86_choose(s, TP_CC_S, x, negated);
    }
    }
}

tp_vreg tp_x86_select_integer(tp_selector *s, tp_op op, tp_kind kind, tp_vreg x, tp_vreg y) {
    unsigned size = tp_kind_get_operation_size(kind);
    switch (op) {
    case TP_OP_AND: return tp_x86_arithmetic(s, TP_X86_AND, size, x, y);
    case TP_OP_OR: return tp_x86_arithmetic(s, TP_X86_OR, size, x, y);
    case TP_OP_XOR: return tp_x86_arithmetic(s, TP_X86_XOR, size, x, y);
    case TP_OP_SHR: return select_shift(s, op, kind, x, y);
    case TP_OP_MIN:
    case TP_OP_MAX:
        /* Each is read twice. A folded load could see another thread's store in between. */
        tp_x86_info(s, x)->has_one_use = tp_x86_info(s, y)->has_one_use = false;
        return op == TP_OP_MIN ? tp_x86_choose(s, tp_x86_compare(s, TP_OP_LESS, kind, y, x), y, x)
                               : tp_x86_choose(s, tp_x86_compare(s, TP_OP_LESS, kind, x, y), y, x);
    case TP_OP_POP_COUNT:
    case TP_OP_CLZ:
    case TP_OP_CTZ: return count_bits(s, op, kind, x);
    default:
        if (kind == TP_BOOL)
            return invert_boolean(s, x);
        if (op == TP_OP_ABS && !tp_kind_is_signed(kind))
            return x;
        return tp_x86_normalize(s, kind, select_wrapping(s, op, kind, x, y));
    }
}

static void select_overflow(tp_selector *s, tp_op op, tp_kind kind, const tp_vreg args[3],
                            tp_vreg results[2]) {
    unsigned size = tp_kind_get_size(kind);
    bool is_signed = tp_kind_is_signed(kind);
    if (op != TP_OP_MUL_OVERFLOW)
        results[0] = build_two_address(s, op == TP_OP_ADD_OVERFLOW ? TP_X86_ADD : TP_X86_SUB, size,
                                       args[0], args[1]);
    else if (is_signed)
        results[0] = tp_x86_binary(s, TP_X86_IMUL, size, args[0], args[1]);
    else
        tp_x86_widening(s, TP_X86_MUL_WIDE, size, 0, args[0], args[1], results);
    tp_x86_last(s)->flags |= TP_SETS_FLAGS;
    results[1] = tp_x86_boolean(s, is_signed ? TP_CC_O : TP_CC_B);
}

static void select_carry(tp_selector *s, tp_op op, unsigned size, const tp_vreg args[3],
                         tp_vreg results[2]) {
    int64_t carry;
    const tp_instruction *chained = tp_x86_match(s, args[2], TP_X86_BOOLEAN);
    bool has_carry = !tp_x86_is_integer(s, args[2], &carry) || carry & 1;
    bool is_in_flags = chained && chained == tp_x86_last(s) && chained->condition == TP_CC_B;
    if (has_carry && !is_in_flags)
        tp_x86_with_immediate(s, TP_X86_BT_IMM, 4, args[2], 0);
    tp_x86_form form = op == TP_OP_ADD_CARRY ? (has_carry ? TP_X86_ADC : TP_X86_ADD)
                                             : (has_carry ? TP_X86_SBB : TP_X86_SUB);
    results[0] = build_two_address(s, form, size, args[0], args[1]);
    tp_x86_last(s)->flags |= TP_SETS_FLAGS | (has_carry ? TP_READS_FLAGS : 0);
    results[1] = tp_x86_boolean(s, TP_CC_B);
}

/* Where the quotient does not fit, it divides by all ones and sets all bits of both results. */
static void select_wide_division(tp_selector *s, tp_kind kind, const tp_vreg args[3],
                                 tp_vreg results[2]) {
    unsigned size = tp_kind_get_size(kind);
    tp_vreg overflows = tp_x86_boolean(s, tp_x86_compare(s, TP_OP_LEQ, kind, args[2], args[0]));
    tp_vreg mask = tp_x86_unary(s, TP_X86_NEG, size, overflows);
    tp_vreg high =
        tp_x86_arithmetic(s, TP_X86_AND, size, tp_x86_unary(s, TP_X86_NOT, size, mask), args[0]);
    tp_vreg divisor = tp_x86_arithmetic(s, TP_X86_OR, size, args[2], mask);
    tp_x86_widening(s, TP_X86_DIV, size, high, args[1], divisor, results);
    for (int i = 0; i < 2; i++)
        results[i] = tp_x86_arithmetic(s, TP_X86_OR, size, results[i], mask);
}

static void evaluate_pair(tp_selector *s, tp_op op, tp_kind kind, const tp_vreg args[3],
                          tp_vreg results[2]) {
    tp_leaves words = {}, returned = {};
    tp_x86_push_leaf(s, &words, TP_UINT64, tp_x86_integer(s, op));
    tp_x86_push_leaf(s, &words, TP_UINT64, tp_x86_integer(s, kind));
    for (int i = 0; i < tp_ops[op].arity; i++)
        tp_x86_push_leaf(s, &words, TP_UINT64, tp_x86_extend(s, kind, args[i]));
    for (int i = 0; i < 2; i++)
        tp_x86_push_leaf(s, &returned, TP_UINT64, 0);
    tp_x86_call(s, TP_X86_IMPORT(s, tp_native_eval_pair), words, returned);
    for (int i = 0; i < 2; i++)
        results[i] = returned.at[i].vreg;
}

void tp_x86_select_pair(tp_selector *s, tp_op op, tp_kind kind, const tp_vreg args[3],
                        tp_vreg results[2]) {
    unsigned size = tp_kind_get_size(kind);
    if (size < 4) {
        evaluate_pair(s, op, kind, args, results);
    } else if (op == TP_OP_MUL_WIDE) {
        tp_vreg halves[2];
        tp_x86_widening(s, tp_kind_is_signed(kind) ? TP_X86_IMUL_WIDE : TP_X86_MUL_WIDE, size, 0,
                        args[0], args[1], halves);
        results[0] = halves[1];
        results[1] = halves[0];
    } else if (op == TP_OP_ADD_CARRY || op == TP_OP_SUB_BORROW) {
        select_carry(s, op, size, args, results);
    } else if (op == TP_OP_DIV_WIDE) {
        select_wide_division(s, kind, args, results);
    } else {
        select_overflow(s, op, kind, args, results);
    }
}
