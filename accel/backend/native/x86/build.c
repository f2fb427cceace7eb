/* Adding instructions, constants, addresses, locals and blocks to a machine function. */
#include "accel/backend/native/x86/select.h"

/* Larger objects, and all beyond a total, go on the second stack, which has no guard page to skip.
 */
enum { MAX_LOCAL_SIZE = 8 << 10, MAX_TOTAL_LOCAL_SIZE = 32 << 10, MAX_KERNEL_LOCAL_SIZE = 1 << 28 };

/* Leaves capacity for adding the offsets within an object, or of the frame. */
enum { MAX_DISPLACEMENT = 1 << 29 };

tp_instruction *tp_x86_add_instruction(tp_selector *s, tp_x86_form form, unsigned size,
                                       unsigned flags) {
    tp_machine *m = s->m;
    TP_RESERVE(m->arena, &m->instructions, (size_t)m->instructions.count + 1);
    tp_instruction *instruction = &m->instructions.at[m->instructions.count++];
    *instruction = (tp_instruction){.size = (uint8_t)size,
                                    .form = form,
                                    .flags = (uint16_t)flags,
                                    .pos = s->pos,
                                    .origin = s->origin};
    memset(instruction->registers, TP_NO_REGISTER, sizeof instruction->registers);
    return instruction;
}

static inline tp_vreg add_result(tp_selector *s, tp_x86_form form, unsigned size) {
    const tp_x86_form_info *info = &tp_x86_forms[form];
    switch (info->operands[0]) {
    case 'g': return tp_x86_add_general(s);
    case 'k': return tp_machine_add_vreg(s->m, TP_CLASS_MASK, 8);
    case 'v':
        return tp_machine_add_vreg(s->m, TP_CLASS_VECTOR,
                                   info->flags & TP_FORM_XMM && form != TP_X86_PINSRW ? 8 : size);
    default: return 0;
    }
}

static void set_address(tp_instruction *instruction, tp_x86_address address) {
    instruction->memory = address.memory;
    instruction->scale = address.scale;
    instruction->operands[TP_BASE] = address.base;
    instruction->operands[TP_INDEX] = address.index;
    instruction->displacement = address.displacement;
}

const tp_instruction *tp_x86_match_load(const tp_selector *s, tp_vreg vreg, unsigned size) {
    const tp_vreg_info *info = tp_x86_info(s, vreg);
    if (info->constant || info->def_position < s->last_write ||
        info->def_position >= s->m->instructions.count || info->def_block + 1 != s->m->blocks.count)
        return NULL;
    const tp_instruction *load = &s->m->instructions.at[info->def_position];
    return info->has_one_use && load->flags & TP_X86_IS_PLAIN_LOAD &&
                   load->operands[TP_DEF] == vreg &&
                   tp_x86_get_memory_size(load->form, load->size) >= size
               ? load
               : NULL;
}

static inline void fold_load(tp_selector *s, tp_instruction *instruction) {
    tp_vreg *operands = instruction->operands;
    unsigned size = instruction->fold_size;
    /* SSE faults on an unaligned vector operand. */
    if (!size || (size == 16 && s->level < TP_X86_AVX2))
        return;
    const tp_instruction *load = tp_x86_match_load(s, operands[TP_RIGHT], size);
    if (!load && instruction->flags & TP_IS_COMMUTATIVE) {
        tp_operand_role other = operands[TP_LEFT] ? TP_LEFT : TP_TIED;
        if ((load = tp_x86_match_load(s, operands[other], size)))
            operands[other] = operands[TP_RIGHT];
    }
    if (load) {
        operands[TP_RIGHT] = 0;
        set_address(instruction, tp_x86_get_operand_address(load));
    }
}

tp_vreg tp_x86_build(tp_selector *s, tp_x86_form form, unsigned size, tp_vreg x, tp_vreg y,
                     tp_vreg z, int64_t immediate) {
    const tp_x86_form_info *info = &tp_x86_forms[form];
    size = info->flags & TP_FORM_XMM ? 16 : size;
    tp_vreg def = add_result(s, form, size);
    tp_instruction *instruction = tp_x86_add_instruction(
        s, form, size,
        (def ? 0 : TP_SETS_FLAGS) | (info->flags & TP_FORM_COMMUTES ? TP_IS_COMMUTATIVE : 0));
    tp_vreg *operands = instruction->operands;
    operands[TP_DEF] = def;
    instruction->immediate = immediate;
    /* SSE overwrites its first source. */
    bool is_destructive = s->level < TP_X86_AVX2 && info->operands[0] == 'v' &&
                          (info->operands[1] != '-' || info->flags & TP_FORM_HAS_DIGIT);
    if (info->flags & TP_FORM_TIED || is_destructive)
        operands[TP_TIED] = x, x = y, y = z;
    if (info->operands[1] != '-' && !is_destructive)
        operands[TP_LEFT] = x, x = y;
    if (x) {
        operands[TP_RIGHT] = x;
        instruction->fold_size = (uint8_t)tp_x86_get_memory_size(form, size);
        fold_load(s, instruction);
    }
    return def;
}

tp_vreg tp_x86_access(tp_selector *s, tp_x86_form form, unsigned size, tp_x86_address address,
                      tp_vreg x) {
    const tp_x86_form_info *info = &tp_x86_forms[form];
    size = info->flags & TP_FORM_XMM ? 16 : size;
    bool updates = info->operands[0] == 'g' && info->operands[2] == '-';
    tp_vreg def = updates ? 0 : add_result(s, form, size);
    bool writes = !def || (info->flags & TP_FORM_TIED && info->operands[2] == 'm');
    tp_instruction *instruction = tp_x86_add_instruction(s, form, size, writes ? TP_HAS_EFFECT : 0);
    instruction->operands[TP_DEF] = def;
    instruction->operands[info->flags & TP_FORM_TIED ? TP_TIED : TP_LEFT] = x;
    set_address(instruction, address);
    if (writes)
        s->last_write = s->m->instructions.count;
    return def;
}

tp_instruction *tp_x86_add_fixed(tp_selector *s, tp_x86_form form, unsigned size, unsigned flags,
                                 tp_constraints constraints) {
    tp_machine *m = s->m;
    constraints.uses = TP_COPY(m->arena, constraints.uses, constraints.use_count);
    constraints.defs = TP_COPY(m->arena, constraints.defs, constraints.def_count);
    for (uint32_t i = 0; i < constraints.def_count; i++)
        constraints.clobbers |= tp_register_bit(constraints.defs[i].location);
    tp_instruction *instruction = tp_x86_add_instruction(s, form, size, flags | TP_HAS_FIXED);
    instruction->immediate = m->constraints.count;
    TP_PUSH(m->arena, &m->constraints, constraints);
    return instruction;
}

static tp_vreg add_constant(tp_selector *s, tp_constant_kind kind, tp_register_class class,
                            unsigned size, tp_memory_kind memory, int64_t value) {
    tp_vreg vreg = tp_machine_add_vreg(s->m, class, size);
    tp_vreg_info *info = tp_x86_info(s, vreg);
    info->constant = kind;
    info->memory = memory;
    info->value = value;
    info->resident_until = 0;
    s->uses_context |= memory == TP_MEMORY_CONTEXT;
    return vreg;
}

/* Equal constants share a vreg, and so a register. */
static tp_vreg share_constant(tp_selector *s, tp_constant_kind kind, tp_register_class class,
                              unsigned size, tp_memory_kind memory, int32_t displacement) {
    uint64_t key = (uint64_t)(uint32_t)displacement << 32 | size << 24 | (unsigned)kind << 16 |
                   (unsigned)class << 8 | memory;
    tp_map_entry *entry = tp_map_entry_for(&s->constants, s->m->arena, &key, sizeof key);
    if (!entry->number)
        entry->number = add_constant(s, kind, class, size, memory, displacement);
    return (tp_vreg)entry->number;
}

tp_vreg tp_x86_integer(tp_selector *s, int64_t value) {
    return add_constant(s, TP_CONSTANT_INTEGER, TP_CLASS_GENERAL, 8, TP_MEMORY_NONE, value);
}

tp_vreg tp_x86_address_constant(tp_selector *s, tp_memory_kind memory, int32_t displacement) {
    return add_constant(s, TP_CONSTANT_ADDRESS, TP_CLASS_GENERAL, 8, memory, displacement);
}

tp_vreg tp_x86_invariant_load(tp_selector *s, tp_memory_kind memory, int32_t displacement) {
    return share_constant(s, TP_CONSTANT_LOAD, TP_CLASS_GENERAL, 8, memory, displacement);
}

tp_vreg tp_x86_data(tp_selector *s, tp_register_class class, const void *bytes, unsigned size) {
    static const uint8_t zeros[64];
    if (!memcmp(bytes, zeros, size))
        return share_constant(s, TP_CONSTANT_ZERO, class, size, TP_MEMORY_NONE, 0);
    return share_constant(s, TP_CONSTANT_LOAD, class, size, TP_MEMORY_POOL,
                          (int32_t)tp_unit_add_constant(s->unit, bytes, size));
}

tp_vreg tp_x86_splat(tp_selector *s, uint64_t bits, unsigned element_size, unsigned size) {
    uint64_t words[8];
    bits &= UINT64_MAX >> (64 - 8 * element_size);
    for (; element_size < 8; element_size *= 2)
        bits |= bits << 8 * element_size;
    for (size_t i = 0; i < TP_LENGTH(words); i++)
        words[i] = bits;
    return tp_x86_data(s, TP_CLASS_VECTOR, words, size);
}

bool tp_x86_get_data(const tp_selector *s, tp_vreg vreg, uint8_t bytes[64]) {
    const tp_vreg_info *info = tp_x86_info(s, vreg);
    if (!info->constant)
        return false;
    memset(bytes, 0, 64);
    if (info->constant == TP_CONSTANT_LOAD)
        memcpy(bytes, s->unit->pool.at + info->value, info->size);
    return true;
}

static bool fits_displacement(int64_t displacement) {
    return displacement > -MAX_DISPLACEMENT && displacement < MAX_DISPLACEMENT;
}

/* Absorbing a sum that was computed outside the loop would keep two registers live for one. */
static const tp_instruction *match_address(const tp_selector *s, tp_vreg vreg) {
    const tp_instruction *lea = tp_x86_match(s, vreg, TP_X86_LEA);
    if (!lea || lea->size != 8 || !fits_displacement(lea->displacement))
        return NULL;
    return !lea->operands[TP_INDEX] || tp_x86_info(s, vreg)->def_position >= s->loop_start ? lea
                                                                                           : NULL;
}

tp_x86_address tp_x86_get_address(tp_selector *s, tp_vreg pointer) {
    const tp_vreg_info *info = tp_x86_info(s, pointer);
    if (info->constant == TP_CONSTANT_ADDRESS && info->memory <= TP_MEMORY_POOL)
        return (tp_x86_address){info->memory, .displacement = (int32_t)info->value};
    const tp_instruction *lea = match_address(s, pointer);
    return lea ? tp_x86_get_operand_address(lea)
               : (tp_x86_address){TP_MEMORY_BASE, .base = pointer};
}

tp_vreg tp_x86_take_address(tp_selector *s, tp_x86_address address) {
    if (!address.index && !address.base)
        return tp_x86_address_constant(s, address.memory, address.displacement);
    if (!address.index && !address.displacement)
        return address.base;
    return tp_x86_access(s, TP_X86_LEA, 8, address, 0);
}

tp_vreg tp_x86_add_offset(tp_selector *s, tp_vreg pointer, int64_t bytes) {
    if (!bytes)
        return pointer;
    tp_x86_address address = tp_x86_get_address(s, pointer);
    if (fits_displacement(bytes) && fits_displacement(bytes + address.displacement))
        return tp_x86_take_address(s, tp_address_offset(address, bytes));
    return tp_x86_arithmetic(s, TP_X86_ADD, 8, pointer, tp_x86_integer(s, bytes));
}

tp_x86_address tp_x86_index_address(tp_selector *s, tp_vreg base, tp_vreg index,
                                    int64_t element_size) {
    int64_t constant, offset = 0;
    if (tp_x86_is_integer(s, index, &constant))
        return tp_x86_get_address(
            s, tp_x86_add_offset(s, base, (int64_t)((uint64_t)constant * (uint64_t)element_size)));
    const tp_instruction *sum = match_address(s, index);
    if (sum && sum->memory == TP_MEMORY_BASE && !sum->operands[TP_INDEX] &&
        fits_displacement(element_size) && fits_displacement(sum->displacement * element_size)) {
        offset = sum->displacement * element_size;
        index = sum->operands[TP_BASE];
    }
    unsigned scale = (unsigned)__builtin_ctzll((uint64_t)element_size | 8);
    if (element_size != INT64_C(1) << scale)
        index = tp_x86_multiply(s, 8, index, tp_x86_integer(s, element_size >> scale));
    tp_x86_address address = tp_x86_get_address(s, base);
    if (address.index || address.memory >= TP_MEMORY_POOL)
        address = (tp_x86_address){TP_MEMORY_BASE, .base = base};
    address.index = index;
    address.scale = (uint8_t)scale;
    return tp_address_offset(address, offset);
}

tp_x86_address tp_x86_context_field(tp_selector *s, int32_t offset) {
    s->uses_context = true;
    return (tp_x86_address){TP_MEMORY_CONTEXT, .displacement = offset};
}

static int32_t reserve_local(tp_selector *s, int64_t size, uint32_t align) {
    int32_t offset = (s->frame.local_size + (int32_t)align - 1) & -(int32_t)align;
    s->frame.local_size = offset + (int32_t)size;
    s->frame.align = align > s->frame.align ? align : s->frame.align;
    return offset;
}

/* Positive for 1 + an offset in the frame, and negative for -1 - one on the second stack. */
int64_t tp_x86_reserve_local(tp_selector *s, int64_t size) {
    tp_x86_frame *frame = &s->frame;
    size = size ? size : 1;
    int64_t total = frame->local_size + size;
    if (s->has_vectors ? total <= MAX_KERNEL_LOCAL_SIZE
                       : size <= 64 || (size <= MAX_LOCAL_SIZE && total <= MAX_TOTAL_LOCAL_SIZE))
        return 1 + reserve_local(s, size,
                                 s->has_vectors && size >= 64 ? tp_x86_get_max_vector_size(s) : 8);
    if (size > INT64_MAX / 4 - frame->second_size)
        tp_heap_fail(s->m->arena->heap);
    if (!frame->second_size)
        frame->second_base = reserve_local(s, 8, 8);
    s->can_fail = s->uses_context = true;
    int64_t offset = frame->second_size;
    frame->second_size += (size + TP_BUFFER_ALIGN - 1) & -TP_BUFFER_ALIGN;
    return -1 - offset;
}

tp_vreg tp_x86_get_local_address(tp_selector *s, int64_t local) {
    if (local > 0)
        return tp_x86_address_constant(s, TP_MEMORY_LOCAL, (int32_t)local - 1);
    return tp_x86_add_offset(s, tp_x86_invariant_load(s, TP_MEMORY_LOCAL, s->frame.second_base),
                             -1 - local);
}

void tp_x86_jump(tp_selector *s, uint32_t label, const tp_vreg *arguments) {
    tp_x86_add_instruction(s, TP_X86_JUMP, 0, TP_HAS_EFFECT);
    tp_machine_add_edge(s->m, label, arguments, false);
}

tp_x86_diamond tp_x86_begin_unlikely(tp_selector *s, tp_x86_condition condition,
                                     tp_register_class class) {
    tp_machine *m = s->m;
    tp_x86_add_instruction(s, TP_X86_BRANCH, 0, TP_HAS_EFFECT | TP_READS_FLAGS)->condition =
        condition;
    tp_vreg result = tp_machine_add_vreg(m, class, 8);
    uint32_t unlikely = tp_machine_add_label(m, 0, 0), likely = tp_machine_add_label(m, 0, 0);
    tp_machine_add_edge(m, unlikely, NULL, true);
    tp_machine_add_edge(m, likely, NULL, false);
    tp_machine_start_block(m, unlikely, true);
    return (tp_x86_diamond){likely, tp_machine_add_label(m, result, 1), result};
}

void tp_x86_begin_likely(tp_selector *s, tp_x86_diamond diamond, tp_vreg unlikely_value) {
    tp_x86_jump(s, diamond.join, &unlikely_value);
    tp_machine_start_block(s->m, diamond.likely, false);
}

tp_vreg tp_x86_end_diamond(tp_selector *s, tp_x86_diamond diamond, tp_vreg likely_value) {
    tp_x86_jump(s, diamond.join, &likely_value);
    tp_machine_start_block(s->m, diamond.join, false);
    return diamond.result;
}
