/* Every instruction form, at every level and size, with many operands, decoded again by Zydis. */
#include <Zydis/Zydis.h>
#include <criterion/criterion.h>
#include <ctype.h>

#include "accel/backend/native/x86/encode.h"

static const char *const form_names[] = {
    "",
#define TP_FORM(name, ...) #name,
#include "accel/backend/native/x86/forms.def"
#undef TP_FORM
};

typedef struct decoded {
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
} decoded;

static uint64_t random_state = 1;

static unsigned get_random(unsigned limit) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (unsigned)(random_state >> 33) % limit;
}

static uint8_t choose_register(char class, unsigned level) {
    switch (class) {
    case 'g': return (uint8_t)get_random(16);
    case 'v': return (uint8_t)(TP_XMM0 + get_random(level == TP_X86_AVX512 ? 32 : 16));
    case 'k': return (uint8_t)(TP_K0 + 1 + get_random(7));
    default: return TP_NO_REGISTER;
    }
}

static unsigned get_location(ZydisRegister name) {
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    if (name >= ZYDIS_REGISTER_AH && name <= ZYDIS_REGISTER_BH)
        return TP_MAX_REGISTER_COUNT; /* never meant */
    if (name >= ZYDIS_REGISTER_K0 && name <= ZYDIS_REGISTER_K7)
        return TP_K0 + (unsigned)(name - ZYDIS_REGISTER_K0);
    if (whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15)
        return whole - ZYDIS_REGISTER_RAX;
    return whole >= ZYDIS_REGISTER_ZMM0 && whole <= ZYDIS_REGISTER_ZMM31
               ? TP_XMM0 + (unsigned)(whole - ZYDIS_REGISTER_ZMM0)
               : TP_NO_REGISTER;
}

static void choose_address(tp_x86_encoding *e, uint32_t flags) {
    static const int32_t displacements[] = {0,    1,    -4,   64,   127,     128,
                                            -128, 1024, 8128, 8192, -1000000};
    e->has_memory = true;
    e->displacement = displacements[get_random(TP_LENGTH(displacements))];
    if (!(flags & TP_FORM_VSIB) && !get_random(8))
        return;
    e->base = choose_register('g', 0);
    e->index = flags & TP_FORM_VSIB ? choose_register('v', TP_X86_AVX512) : choose_register('g', 0);
    e->scale = (uint8_t)get_random(4);
    if (e->index == TP_RSP || (!(flags & TP_FORM_VSIB) && get_random(2)))
        e->index = TP_NO_REGISTER;
}

static bool takes_mask(tp_x86_form form) {
    return (form >= TP_X86_MOVDQU8 && form <= TP_X86_MOVDQU64_STORE) ||
           (form >= TP_X86_PBLENDMB && form <= TP_X86_PBLENDMQ) ||
           tp_x86_forms[form].flags & TP_FORM_VSIB;
}

static tp_x86_encoding choose_operands(tp_x86_form form, unsigned level, unsigned size) {
    const tp_x86_form_info *info = &tp_x86_forms[form];
    const char *classes = info->operands;
    bool is_sse = info->flags & TP_FORM_VECTOR && level < TP_X86_AVX2;
    tp_x86_encoding e = {form,
                         (uint8_t)size,
                         (uint8_t)get_random(16),
                         choose_register(classes[0], level),
                         choose_register(classes[1], level),
                         choose_register(classes[classes[2] == 'r' ? 0 : 2], level),
                         TP_NO_REGISTER,
                         .base = TP_NO_REGISTER,
                         .index = TP_NO_REGISTER};
    if (is_sse && classes[0] == 'v')
        *(info->flags & TP_FORM_HAS_DIGIT ? &e.right : &e.left) = TP_NO_REGISTER;
    if (classes[2] == 'm' || (info->memory && classes[2] != '-' && get_random(2)))
        choose_address(&e, info->flags);
    e.right = e.has_memory ? TP_NO_REGISTER : e.right;
    if (info->flags & (TP_FORM_MASK_IN_IMM | TP_FORM_MASK_IN_VVVV) || takes_mask(form))
        e.mask = choose_register(takes_mask(form) ? 'k' : 'v', level);
    if (info->flags & TP_FORM_VSIB && e.def == e.index)
        e.def ^= 1;
    e.zeroes = form >= TP_X86_MOVDQU8 && form <= TP_X86_MOVDQU64 && get_random(2);
    e.immediate = info->flags & TP_FORM_IMM32 && size >= 4 && get_random(2)
                      ? 100000 - (int32_t)get_random(200000)
                      : (int32_t)get_random(128);
    return e;
}

/* A later encoding may add a `v` and an element type, and a few instructions were renamed. */
static bool matches_mnemonic(tp_x86_form form, const char *actual) {
    static const char *const renamed[][2] = {
        {"round", "rndscale"}, {"extractf128", "extractf32x4"}, {"insertf128", "insertf32x4"}};
    char expected[32] = {};
    for (size_t i = 0; form_names[form][i] && form_names[form][i] != '_'; i++)
        expected[i] = (char)tolower(form_names[form][i]);
    uint32_t flags = tp_x86_forms[form].flags;
    actual += *actual == 'v';
    for (size_t i = 0; i < TP_LENGTH(renamed); i++) {
        size_t old = strlen(renamed[i][0]), new = strlen(renamed[i][1]);
        if (!strncmp(expected, renamed[i][0], old) && !strncmp(actual, renamed[i][1], new))
            return !strcmp(expected + old, actual + new);
    }
    size_t length = strlen(expected);
    bool is_logic = form >= TP_X86_PAND && form <= TP_X86_PXOR;
    return !strncmp(actual, expected, length) &&
           (!actual[length] || flags & TP_FORM_CONDITIONAL || (is_logic && actual[length] == 'd'));
}

static bool matches_address(const tp_x86_encoding *e, const ZydisDecodedOperand *operand) {
    return get_location(operand->mem.base) == e->base &&
           (e->base != TP_NO_REGISTER || operand->mem.base == ZYDIS_REGISTER_RIP) &&
           get_location(operand->mem.index) == e->index &&
           (e->index == TP_NO_REGISTER || operand->mem.scale == 1 << e->scale) &&
           operand->mem.disp.value == e->displacement &&
           (e->form == TP_X86_LEA || operand->size == 8 * tp_x86_get_memory_size(e->form, e->size));
}

/* The location that an operand must have, by the field that Zydis found it in. */
static unsigned get_expected_location(const tp_x86_encoding *e, ZydisOperandEncoding field) {
    uint32_t flags = tp_x86_forms[e->form].flags;
    bool def_is_rm = !e->has_memory && e->right == TP_NO_REGISTER;
    switch (field) {
    case ZYDIS_OPERAND_ENCODING_MODRM_REG:
        return def_is_rm || e->def == TP_NO_REGISTER ? e->left : e->def;
    case ZYDIS_OPERAND_ENCODING_MODRM_RM: return def_is_rm ? e->def : e->right;
    case ZYDIS_OPERAND_ENCODING_NDSNDD:
        return flags & TP_FORM_HAS_DIGIT      ? e->def
               : flags & TP_FORM_MASK_IN_VVVV ? e->mask
                                              : e->left;
    default: return e->mask == TP_NO_REGISTER ? TP_K0 : e->mask;
    }
}

static bool matches_operands(const tp_x86_encoding *e, const decoded *d) {
    const tp_x86_form_info *info = &tp_x86_forms[e->form];
    unsigned count = 0;
    for (const ZydisDecodedOperand *operand = d->operands;
         operand < d->operands + d->instruction.operand_count_visible; operand++) {
        if (operand->visibility != ZYDIS_OPERAND_VISIBILITY_EXPLICIT)
            continue;
        bool matches =
            operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE
                ? (int32_t)operand->imm.value.s == e->immediate
            : operand->type == ZYDIS_OPERAND_TYPE_MEMORY
                ? e->has_memory && matches_address(e, operand)
                : get_location(operand->reg.value) == get_expected_location(e, operand->encoding);
        if (!matches)
            return false;
        count += operand->type != ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                 operand->encoding != ZYDIS_OPERAND_ENCODING_MASK;
    }
    unsigned expected_count = (e->def != TP_NO_REGISTER) + (e->left != TP_NO_REGISTER) +
                              (e->right != TP_NO_REGISTER || e->has_memory) +
                              !!(info->flags & (TP_FORM_MASK_IN_IMM | TP_FORM_MASK_IN_VVVV));
    bool has_size = info->flags & TP_FORM_SIZED ? d->instruction.operand_width == 8 * e->size
                    : info->flags & TP_FORM_VECTOR && d->instruction.avx.vector_length
                        ? d->instruction.avx.vector_length == 8 * e->size
                        : true;
    /* The first operand is the one that is written. */
    bool defines = e->def == TP_NO_REGISTER ||
                   (info->flags & TP_FORM_TIED && info->operands[2] == 'm') ||
                   get_location(d->operands[0].reg.value) == e->def;
    return count == expected_count && has_size && defines &&
           e->zeroes == (d->instruction.avx.mask.mode == ZYDIS_MASK_MODE_ZEROING);
}

static bool has_size(tp_x86_form form, unsigned level, unsigned size) {
    const tp_x86_form_info *info = &tp_x86_forms[form];
    if (info->flags & TP_FORM_SIZED) {
        bool has_narrow = !(info->opcode >> 8) && form != TP_X86_LEA && form != TP_X86_IMUL_IMM;
        return size == 4 || size == 8 || (size < 4 && has_narrow);
    }
    if (!(info->flags & TP_FORM_VECTOR))
        return size == 8;
    unsigned widest = info->flags & TP_FORM_XMM ? 16
                      : level < TP_X86_AVX2     ? 16
                      : level == TP_X86_AVX2    ? 32
                                                : 64;
    return size <= widest && size >= (info->flags & TP_FORM_ZMM    ? 64
                                      : info->flags & TP_FORM_WIDE ? 32
                                                                   : 16);
}

static bool round_trips(const ZydisDecoder *decoder, tp_x86_form form, unsigned level,
                        unsigned size) {
    tp_x86_encoding e = choose_operands(form, level, size);
    uint8_t bytes[TP_X86_MAX_INSTRUCTION_SIZE], *displacement;
    size_t length = (size_t)(tp_x86_encode(bytes, &e, level, &displacement) - bytes);
    decoded d;
    return ZYAN_SUCCESS(
               ZydisDecoderDecodeFull(decoder, bytes, length, &d.instruction, d.operands)) &&
           d.instruction.length == length &&
           matches_mnemonic(form, ZydisMnemonicGetString(d.instruction.mnemonic)) &&
           matches_operands(&e, &d);
}

Test(x86_encoding, every_form_round_trips) {
    enum { CASES_FOR_EACH_SIZE = 100 };
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (tp_x86_form form = TP_X86_NONE + 1; form < TP_X86_ENCODED_COUNT; form++) {
        const tp_x86_form_info *info = &tp_x86_forms[form];
        unsigned last_level = info->flags & TP_FORM_NO_EVEX ? TP_X86_AVX2 : TP_X86_AVX512,
                 tried = 0;
        for (unsigned level = info->level; level <= last_level; level++) {
            for (unsigned size = 1; size <= 64; size *= 2) {
                bool passes = true;
                for (int i = 0; i < CASES_FOR_EACH_SIZE && passes && has_size(form, level, size);
                     i++, tried++)
                    passes = round_trips(&decoder, form, level, size);
                cr_expect(passes, "%s, level %u, size %u", form_names[form], level, size);
            }
        }
        cr_expect(tried, "%s has no valid size", form_names[form]);
    }
}
