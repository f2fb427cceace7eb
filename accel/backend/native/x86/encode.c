/* The encoder: legacy, VEX and EVEX prefixes, ModRM, SIB and immediates. The formats are those of
 * chapter 2 of Intel's Software Developer's Manual, volume 2. */
#include "accel/backend/native/x86/encode.h"

enum {
    FULL = -1,
    HALF = -2,
    QUARTER = -3,
    EIGHTH = -4,
    SIZED = TP_FORM_SIZED,
    VECTOR = TP_FORM_VECTOR,
    VEX = TP_FORM_VEX,
    NO_EVEX = TP_FORM_NO_EVEX,
    W1 = TP_FORM_W1,
    EVEX_W1 = TP_FORM_EVEX_W1,
    L1 = TP_FORM_L1,
    IMM8 = TP_FORM_IMM8,
    IMM32 = TP_FORM_IMM32,
    TIED = TP_FORM_TIED,
    COMMUTES = TP_FORM_COMMUTES,
    CONDITIONAL = TP_FORM_CONDITIONAL,
    BYTE_RM = TP_FORM_BYTE_RM,
    XMM = TP_FORM_XMM,
    WIDE = TP_FORM_WIDE,
    ZMM = TP_FORM_ZMM,
    UNALIGNED = TP_FORM_UNALIGNED,
    MASK_IN_VVVV = TP_FORM_MASK_IN_VVVV,
    MASK_IN_IMM = TP_FORM_MASK_IN_IMM,
    VSIB = TP_FORM_VSIB,
    LOCKED = TP_FORM_LOCKED,
};
#define DIGIT(digit) (TP_FORM_HAS_DIGIT | (digit) << TP_FORM_DIGIT_SHIFT)

const tp_x86_form_info tp_x86_forms[TP_X86_ENCODED_COUNT] = {
    {},
#define TP_FORM(name, operands, level, opcode, memory, flags) \
    {opcode, flags, {(operands)[0], (operands)[1], (operands)[2]}, level, memory},
#include "accel/backend/native/x86/forms.def"
#undef TP_FORM
};

/* The register fields of an instruction, with the hardware's numbers. */
typedef struct fields {
    unsigned reg, vvvv;
    unsigned rm; /* or the base */
    unsigned index;
} fields;

/* Within its class. An absent register gives 0. */
static inline unsigned get_number(unsigned location) {
    return location == TP_NO_REGISTER ? 0
           : location >= TP_K0        ? location - TP_K0
           : location >= TP_XMM0      ? location - TP_XMM0
                                      : location;
}

static inline fields assign_fields(const tp_x86_encoding *e, uint32_t flags) {
    fields f = {};
    bool def_is_rm = !e->has_memory && e->right == TP_NO_REGISTER;
    f.rm = get_number(e->has_memory ? e->base : def_is_rm ? e->def : e->right);
    f.index = e->has_memory ? get_number(e->index) : 0;
    if (flags & TP_FORM_HAS_DIGIT) {
        f.reg = flags >> TP_FORM_DIGIT_SHIFT & 7;
        f.vvvv = get_number(e->def);
    } else if (def_is_rm || e->def == TP_NO_REGISTER) {
        f.reg = get_number(e->left);
        f.vvvv = flags & MASK_IN_VVVV ? get_number(e->mask) : 0;
    } else {
        f.reg = get_number(e->def);
        f.vvvv = get_number(e->left);
    }
    return f;
}

static unsigned get_prefix_code(uint32_t opcode) {
    unsigned prefix = opcode >> 16;
    return prefix == 0x66 ? 1 : prefix == 0xf3 ? 2 : prefix == 0xf2 ? 3 : 0;
}

static unsigned get_map_code(uint32_t opcode) {
    unsigned escape = opcode >> 8 & 0xff;
    return escape == 0x0f ? 1 : escape == 0x38 ? 2 : 3;
}

/* The inverted bits R, X and B, as VEX and EVEX have them. */
static unsigned get_extension_bits(fields f) {
    return ~((f.reg & 8) << 4 | (f.index & 8) << 3 | (f.rm & 8) << 2) & 0xe0;
}

static inline uint8_t *put_legacy_prefixes(uint8_t *out, const tp_x86_encoding *e,
                                           const tp_x86_form_info *info, fields f) {
    unsigned size = info->flags & SIZED ? e->size : 4;
    if (info->flags & LOCKED)
        *out++ = 0xf0;
    if (size == 2)
        *out++ = 0x66;
    if (info->opcode >> 16)
        *out++ = (uint8_t)(info->opcode >> 16);
    unsigned rex = (size == 8 || info->flags & W1) << 3 | (f.reg & 8) >> 1 | (f.index & 8) >> 2 |
                   (f.rm & 8) >> 3;
    /* Without REX, byte registers 4 to 7 are ah to bh. */
    bool has_byte_register =
        (!e->has_memory && f.rm >= 4 && (size == 1 || info->flags & BYTE_RM)) ||
        (size == 1 && f.reg >= 4 && !(info->flags & TP_FORM_HAS_DIGIT));
    if (rex || has_byte_register)
        *out++ = (uint8_t)(0x40 | rex);
    uint8_t escape = (uint8_t)(info->opcode >> 8);
    if (escape)
        *out++ = 0x0f;
    if (escape > 0x0f)
        *out++ = escape;
    return out;
}

static uint8_t *put_vex(uint8_t *out, const tp_x86_encoding *e, const tp_x86_form_info *info,
                        fields f) {
    bool w = info->flags & W1 || (info->flags & SIZED && e->size == 8);
    bool is_long = info->flags & L1 || (info->flags & VECTOR && e->size == 32);
    unsigned bits = get_extension_bits(f), map = get_map_code(info->opcode);
    unsigned last = (~f.vvvv & 15) << 3 | (unsigned)is_long << 2 | get_prefix_code(info->opcode);
    if (!w && map == 1 && (bits & 0x60) == 0x60) {
        *out++ = 0xc5;
        *out++ = (uint8_t)((bits & 0x80) | last);
    } else {
        *out++ = 0xc4;
        *out++ = (uint8_t)(bits | map);
        *out++ = (uint8_t)((unsigned)w << 7 | last);
    }
    return out;
}

static uint8_t *put_evex(uint8_t *out, const tp_x86_encoding *e, const tp_x86_form_info *info,
                         fields f) {
    bool w = info->flags & (W1 | EVEX_W1);
    unsigned high_vvvv = (info->flags & VSIB ? f.index : f.vvvv) & 16;
    /* X is the fifth bit of a register in the r/m field. */
    if (!e->has_memory)
        f.index = f.rm >> 1;
    *out++ = 0x62;
    *out++ = (uint8_t)(get_extension_bits(f) | (~f.reg & 16) | get_map_code(info->opcode));
    *out++ = (uint8_t)((unsigned)w << 7 | (~f.vvvv & 15) << 3 | 4 | get_prefix_code(info->opcode));
    *out++ = (uint8_t)((unsigned)e->zeroes << 7 | (unsigned)(e->size / 32) << 5 |
                       (high_vvvv ? 0 : 8) | get_number(e->mask));
    return out;
}

/* EVEX scales a one-byte displacement by `unit`. */
static inline uint8_t *put_address(uint8_t *out, const tp_x86_encoding *e, fields f, unsigned unit,
                                   uint8_t **displacement) {
    unsigned reg = (f.reg & 7) << 3, base = f.rm & 7;
    int32_t scaled = e->displacement >> __builtin_ctz(unit);
    bool is_short = !(e->displacement & (int32_t)(unit - 1)) && scaled == (int8_t)scaled;
    unsigned mod = !e->displacement && base != TP_RBP ? 0x00 : is_short ? 0x40 : 0x80;
    if (e->base == TP_NO_REGISTER) {
        *out++ = (uint8_t)(reg | 5);
        mod = 0x80;
    } else if (e->index != TP_NO_REGISTER || base == TP_RSP) {
        *out++ = (uint8_t)(mod | reg | 4);
        *out++ = (uint8_t)(e->index == TP_NO_REGISTER
                               ? TP_RSP << 3 | base
                               : (unsigned)e->scale << 6 | (f.index & 7) << 3 | base);
    } else {
        *out++ = (uint8_t)(mod | reg | base);
    }
    if (mod == 0x40)
        *out++ = (uint8_t)scaled;
    if (mod != 0x80)
        return out;
    *displacement = out;
    return mempcpy(out, &e->displacement, 4);
}

uint8_t *tp_x86_encode(uint8_t *out, const tp_x86_encoding *e, unsigned level,
                       uint8_t **displacement) {
    const tp_x86_form_info *info = &tp_x86_forms[e->form];
    uint32_t flags = info->flags;
    fields f = assign_fields(e, flags);
    unsigned unit = 1;
    if (!(flags & VEX) && (!(flags & VECTOR) || level < TP_X86_AVX2)) {
        out = put_legacy_prefixes(out, e, info, f);
    } else if (flags & (VEX | NO_EVEX) ||
               (info->level < TP_X86_AVX512 && e->size < 64 && e->mask == TP_NO_REGISTER &&
                (f.reg | f.vvvv | f.rm) < 16)) {
        out = put_vex(out, e, info, f);
    } else {
        out = put_evex(out, e, info, f);
        unit = tp_x86_get_memory_size(e->form, e->size) ?: 1;
    }

    uint8_t opcode = (uint8_t)(info->opcode + (flags & CONDITIONAL ? e->condition : 0));
    unsigned immediate_size = flags & (IMM8 | MASK_IN_IMM) ? 1 : 0;
    if (flags & IMM32)
        immediate_size = e->size < 4 ? e->size : 4;
    /* Byte operations have the opcode below, and two opcodes have a variant with a short immediate.
     */
    if (flags & SIZED && e->size == 1)
        opcode--;
    else if (flags & IMM32 && (opcode == 0x81 || opcode == 0x69) &&
             e->immediate == (int8_t)e->immediate)
        opcode += 2, immediate_size = 1;
    *out++ = opcode;

    if (e->has_memory)
        out = put_address(out, e, f, unit, displacement);
    else
        *out++ = (uint8_t)(0xc0 | (f.reg & 7) << 3 | (f.rm & 7));
    int32_t immediate = flags & MASK_IN_IMM ? (int32_t)get_number(e->mask) << 4 : e->immediate;
    for (unsigned i = 0; i < immediate_size; i++)
        *out++ = (uint8_t)((uint32_t)immediate >> 8 * i);
    return out;
}
