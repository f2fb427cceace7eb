/* x86-64 registers, instruction forms and their encoding. */
#ifndef TP_X86_ENCODE_H
#define TP_X86_ENCODE_H

#include "accel/backend/native/machine.h"

// clang-format off
enum {
    TP_RAX, TP_RCX, TP_RDX, TP_RBX, TP_RSP, TP_RBP, TP_RSI, TP_RDI,
    TP_R8, TP_R9, TP_R10, TP_R11, TP_R12, TP_R13, TP_R14, TP_R15,
    TP_XMM0 = 16,
    TP_K0 = TP_XMM0 + 32,
    TP_CONTEXT_REGISTER = TP_R15,    /* holds the tp_rt_call */
    TP_SCRATCH_MASK = TP_K0 + 7,     /* a gather clears its mask */
};

/* The hardware's codes, and two that need two tests. The negation of each is `code ^ 1`. */
typedef enum tp_x86_condition : uint8_t {
    TP_CC_O, TP_CC_NO, TP_CC_B, TP_CC_AE, TP_CC_E, TP_CC_NE, TP_CC_BE, TP_CC_A,
    TP_CC_S, TP_CC_NS, TP_CC_P, TP_CC_NP, TP_CC_L, TP_CC_GE, TP_CC_LE, TP_CC_G,
    TP_CC_E_AND_NP, TP_CC_NE_OR_P,
} tp_x86_condition;
// clang-format on

/* The microarchitecture levels of the x86-64 psABI. */
enum { TP_X86_SSE2 = 1, TP_X86_SSE4 = 2, TP_X86_AVX2 = 3, TP_X86_AVX512 = 4 };

typedef enum tp_x86_form : uint16_t {
    TP_X86_NONE,
#define TP_FORM(name, ...) TP_X86_##name,
#include "accel/backend/native/x86/forms.def"
#undef TP_FORM
    TP_X86_ENCODED_COUNT,

    /* Pseudo-instructions, which emit.c expands. */
    TP_X86_SUM = TP_X86_ENCODED_COUNT, /* TP_LEFT + TP_RIGHT, by add or lea */
    TP_X86_BOOLEAN,                    /* 1 if the condition holds, else 0 */
    TP_X86_MOVE_IF,                    /* cmov, for a vector register */
    TP_X86_SFENCE,
    TP_X86_SET_CONTEXT, /* from TP_LEFT */
    /* If the condition holds, raises the panic `immediate` with TP_LEFT and TP_RIGHT, or where
     * either is absent with the displacement. `scale` has a bit for each that is signed. */
    TP_X86_TRAP,
    TP_X86_PROPAGATE,  /* returns if a panic is pending */
    TP_X86_PARAMETERS, /* defines those in registers */
    TP_X86_CALL,       /* to the memory operand's address, or through it; without one, to r11 */
    /* Terminators. */
    TP_X86_JUMP,
    TP_X86_BRANCH,     /* to the first successor if the condition holds */
    TP_X86_JUMP_TABLE, /* through the table at the pool offset `immediate` */
    TP_X86_RETURN,
    TP_X86_TAIL_CALL,
    TP_X86_FAIL, /* returns with a panic pending */
} tp_x86_form;

/* The flags of a row. */
enum {
    TP_FORM_SIZED = 1 << 0,  /* on general registers, with the instruction's size */
    TP_FORM_VECTOR = 1 << 1, /* SSE, VEX or EVEX, with the instruction's size as its length */
    TP_FORM_VEX = 1 << 2,    /* always VEX */
    TP_FORM_NO_EVEX = 1 << 3,
    TP_FORM_W1 = 1 << 4,
    TP_FORM_EVEX_W1 = 1 << 5,
    TP_FORM_L1 = 1 << 6,
    TP_FORM_IMM8 = 1 << 7,
    TP_FORM_IMM32 = 1 << 8,
    TP_FORM_TIED = 1 << 9, /* TP_DEF is a source too */
    TP_FORM_COMMUTES = 1 << 10,
    TP_FORM_CONDITIONAL = 1 << 11, /* the condition is added to the opcode */
    TP_FORM_BYTE_RM = 1 << 12,
    TP_FORM_XMM = 1 << 13,  /* only 16 bytes long */
    TP_FORM_WIDE = 1 << 14, /* at least 32 */
    TP_FORM_ZMM = 1 << 15,  /* only 64 */
    TP_FORM_UNALIGNED = 1 << 16,
    TP_FORM_MASK_IN_VVVV = 1 << 17,
    TP_FORM_MASK_IN_IMM = 1 << 18,
    TP_FORM_VSIB = 1 << 19, /* TP_INDEX is a vector */
    TP_FORM_LOCKED = 1 << 20,
    TP_FORM_HAS_DIGIT = 1 << 21, /* the three bits above go in ModRM's reg field */
    TP_FORM_DIGIT_SHIFT = 22,
};

/* Flags of an instruction, beside those of machine.h. */
enum {
    TP_X86_ZEROING = TP_FIRST_TARGET_FLAG,            /* lanes outside TP_MASK become zero */
    TP_X86_IS_PLAIN_LOAD = TP_FIRST_TARGET_FLAG << 1, /* so that its one user may absorb it */
};

typedef struct tp_x86_form_info {
    uint32_t opcode, flags;
    char operands[3];
    uint8_t level;
    int8_t memory; /* bytes, or if negative -1 - log2 of the fraction */
} tp_x86_form_info;

extern const tp_x86_form_info tp_x86_forms[TP_X86_ENCODED_COUNT];

/* The size of the memory operand; 0 if the form has none. */
static inline unsigned tp_x86_get_memory_size(tp_x86_form form, unsigned size) {
    int memory = (int)tp_x86_forms[form].memory;
    return memory < 0 ? size >> (-1 - memory) : (unsigned)memory;
}

/* What to encode. An absent register is TP_NO_REGISTER. */
typedef struct tp_x86_encoding {
    tp_x86_form form;
    uint8_t size, condition;
    uint8_t def, left, right, mask;
    bool has_memory; /* without a base, it is relative to the instruction pointer */
    bool zeroes;
    uint8_t base, index, scale;
    int32_t displacement, immediate;
} tp_x86_encoding;

enum { TP_X86_MAX_INSTRUCTION_SIZE = 15 };

/* Returns the end of the instruction. `*displacement` gets the address of its 4-byte displacement,
 * if it has one. */
uint8_t *tp_x86_encode(uint8_t *out, const tp_x86_encoding *e, unsigned level,
                       uint8_t **displacement);

#endif
