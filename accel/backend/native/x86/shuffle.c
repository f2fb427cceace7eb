/* Shuffles. The lanes to pick become a pattern of bytes, so that one matcher serves every element
 * size, and the strategies are tried from the cheapest to the most general. */
#include "accel/backend/native/x86/select.h"

enum {
    UNDEFINED = -1,
    BLOCK = 16 /* most instructions move bytes only within blocks of this size */
};

typedef struct pattern {
    tp_selector *s;
    int size; /* of the registers */
    tp_vreg sources[2];
    bool is_unary;
    int8_t bytes[64]; /* for each byte of the result, its index in the sources laid end to end */
} pattern;

/* Gives the pattern in units of so many bytes, or returns false if it splits one. */
static bool get_units(const pattern *p, int unit, int8_t *units) {
    memset(units, UNDEFINED, (size_t)(p->size / unit));
    for (int i = 0; i < p->size; i++) {
        if (p->bytes[i] == UNDEFINED)
            continue;
        int8_t *picked = &units[i / unit];
        if (p->bytes[i] % unit != i % unit ||
            (*picked != UNDEFINED && *picked != p->bytes[i] / unit))
            return false;
        *picked = (int8_t)(p->bytes[i] / unit);
    }
    return true;
}

/* Whether byte i of the result may be byte `index` of a source. */
static bool allows(const pattern *p, int i, int source, int index) {
    return p->bytes[i] == UNDEFINED || p->bytes[i] == (p->is_unary ? 0 : source * p->size) + index;
}

static pattern swap_sources(pattern p) {
    tp_vreg first = p.sources[0];
    p.sources[0] = p.sources[1];
    p.sources[1] = first;
    for (int i = 0; i < p.size; i++)
        if (p.bytes[i] != UNDEFINED)
            p.bytes[i] = (int8_t)(p.bytes[i] ^ p.size);
    return p;
}

static tp_vreg build(const pattern *p, tp_x86_form form, int immediate) {
    bool takes_two = tp_x86_forms[form].operands[1] != '-' && tp_x86_forms[form].operands[2] != '-';
    return tp_x86_build(p->s, form, (unsigned)p->size, p->sources[0], takes_two ? p->sources[1] : 0,
                        0, immediate);
}

/* All of a source, or an aligned part of it. */
static tp_vreg try_extraction(const pattern *p) {
    int start = p->bytes[0] == UNDEFINED ? 0 : p->bytes[0], length = 0;
    for (int i = 0; i < p->size; i++) {
        if (!allows(p, i, 0, start + i))
            return 0;
        length = p->bytes[i] == UNDEFINED ? length : i + 1;
    }
    int part = length > BLOCK ? 2 * BLOCK : BLOCK;
    if (!p->is_unary || start % part)
        return 0;
    if (!start)
        return p->sources[0];
    tp_vreg result =
        build(p, part == BLOCK ? TP_X86_EXTRACTF128 : TP_X86_EXTRACTF64X4, start / part);
    tp_x86_info(p->s, result)->size = (uint8_t)part;
    return result;
}

static tp_vreg try_concatenation(const pattern *p) {
    int half = p->size / 2;
    for (int i = 0; i < p->size; i++)
        if (half < BLOCK || !allows(p, i, i / half, i % half))
            return 0;
    return build(p, half == BLOCK ? TP_X86_INSERTF128 : TP_X86_INSERTF64X4, 1);
}

static tp_vreg try_broadcast(const pattern *p) {
    for (int log = 3; log >= 0 && p->is_unary && tp_x86_has(p->s, TP_X86_PBROADCASTB); log--) {
        int i = 0;
        while (i < p->size && allows(p, i, 0, i % (1 << log)))
            i++;
        if (i == p->size)
            return build(p, TP_X86_PBROADCASTB + log, 0);
    }
    return 0;
}

static tp_vreg try_interleaving(const pattern *p) {
    for (int variant = 0; variant < 8; variant++) {
        int log = variant % 4, half = variant / 4 * BLOCK / 2, i = 0;
        for (; i < p->size; i++) {
            int element = i % BLOCK >> log;
            if (!allows(p, i, element % 2,
                        i / BLOCK * BLOCK + half + (element / 2 << log) + i % (1 << log)))
                break;
        }
        if (i == p->size)
            return build(p, TP_X86_PUNPCKLBW + variant, 0);
    }
    return 0;
}

/* pshufd and shufps: each block picks the same four dwords, two from each source. */
static tp_vreg try_block_dwords(const pattern *p) {
    int8_t dwords[16], picks[4] = {UNDEFINED, UNDEFINED, UNDEFINED, UNDEFINED};
    int count = p->size / 4, immediate = 0;
    if (!get_units(p, 4, dwords))
        return 0;
    for (int i = 0; i < count; i++) {
        if (dwords[i] == UNDEFINED)
            continue;
        int pick = dwords[i] - i / 4 * 4 - (!p->is_unary && i % 4 >= 2 ? count : 0);
        if (pick < 0 || pick > 3 || (picks[i % 4] != UNDEFINED && picks[i % 4] != pick))
            return 0;
        picks[i % 4] = (int8_t)pick;
        immediate |= pick << 2 * (i % 4);
    }
    return build(p, p->is_unary ? TP_X86_PSHUFD : TP_X86_SHUFPS, immediate);
}

/* Dword i comes from `y` if bit i is set. */
static tp_vreg blend_dwords(const pattern *p, tp_vreg x, tp_vreg y, uint64_t bits) {
    tp_selector *s = p->s;
    if (s->level == TP_X86_AVX2)
        return tp_x86_build(s, TP_X86_BLENDPS, (unsigned)p->size, x, y, 0, (int64_t)bits);
    tp_x86_shape shape = {TP_UINT32, (unsigned)p->size / 4};
    return tp_x86_blend(s, shape, tp_x86_mask_constant(s, bits, shape.lanes), y, x);
}

static tp_vreg try_blend(const pattern *p) {
    int8_t dwords[16];
    uint64_t bits = 0;
    if (!get_units(p, 4, dwords))
        return 0;
    for (int i = 0; i < p->size / 4; i++) {
        if (dwords[i] != UNDEFINED && dwords[i] % (p->size / 4) != i)
            return 0;
        bits |= (uint64_t)(dwords[i] > i) << i;
    }
    return blend_dwords(p, p->sources[0], p->sources[1], bits);
}

static tp_vreg try_whole_blocks(const pattern *p) {
    int8_t blocks[4];
    int immediate = 0;
    if (p->size == BLOCK || !get_units(p, BLOCK, blocks))
        return 0;
    if (p->s->level == TP_X86_AVX2)
        return build(p, TP_X86_PERM2F128, (blocks[0] & 3) | (blocks[1] & 3) << 4);
    int count = p->size / BLOCK;
    for (int i = 0; i < count; i++) {
        if (blocks[i] != UNDEFINED && !p->is_unary && blocks[i] / count != i / (count / 2))
            return 0;
        immediate |= (blocks[i] & (count - 1)) << i * count / 2;
    }
    return build(p, TP_X86_SHUFF32X4, immediate);
}

/* A run of consecutive dwords that starts in the first source. */
static tp_vreg try_alignment(const pattern *p) {
    int start = (int)p->bytes[0];
    if (start == UNDEFINED || start >= p->size ||
        (p->size > BLOCK && (start % 4 || !tp_x86_has(p->s, TP_X86_ALIGND))) ||
        !tp_x86_has(p->s, TP_X86_PALIGNR))
        return 0;
    for (int i = 0; i < p->size; i++)
        if (!allows(p, i, (start + i) / p->size, (start + i) % p->size))
            return 0;
    return tp_x86_build(p->s, p->size == BLOCK ? TP_X86_PALIGNR : TP_X86_ALIGND, (unsigned)p->size,
                        p->sources[1], p->sources[0], 0, p->size == BLOCK ? start : start / 4);
}

static tp_vreg make_indices(const pattern *p, int unit, const int8_t *units) {
    uint8_t bytes[64] = {};
    for (int i = 0; i < p->size / unit; i++)
        bytes[i * unit] = units[i] == UNDEFINED ? 0 : (uint8_t)units[i];
    return tp_x86_data(p->s, TP_CLASS_VECTOR, bytes, (unsigned)p->size);
}

static tp_vreg try_permutation(const pattern *p) {
    int8_t units[32];
    int unit = get_units(p, 4, units) ? 4 : p->size > BLOCK && get_units(p, 2, units) ? 2 : 0;
    tp_x86_form form = p->is_unary ? (unit == 4 ? TP_X86_PERMD : TP_X86_PERMW)
                                   : (unit == 4 ? TP_X86_PERMT2D : TP_X86_PERMT2W);
    if (!unit || !tp_x86_has(p->s, form))
        return 0;
    tp_vreg indices = make_indices(p, unit, units);
    return p->is_unary ? tp_x86_binary(p->s, form, (unsigned)p->size, indices, p->sources[0])
                       : tp_x86_build(p->s, form, (unsigned)p->size, p->sources[0], indices,
                                      p->sources[1], 0);
}

static tp_vreg select_pattern(pattern p);

/* Puts each source's dwords in place, and blends the two. */
static tp_vreg try_separate_sources(const pattern *p) {
    int8_t dwords[16];
    if (p->is_unary || !get_units(p, 4, dwords))
        return 0;
    tp_vreg placed[2];
    uint64_t bits = 0;
    for (int source = 0; source < 2; source++) {
        pattern part = *p;
        for (int i = 0; i < p->size; i++) {
            if (p->bytes[i] != UNDEFINED && p->bytes[i] / p->size == source)
                bits |= (uint64_t)source << i / 4;
            else
                part.bytes[i] = UNDEFINED;
        }
        placed[source] = select_pattern(part);
    }
    return blend_dwords(p, placed[0], placed[1], bits);
}

/* pshufb stays within blocks, so it runs once for each source and each rotation of its blocks. */
static tp_vreg try_byte_shuffles(const pattern *p) {
    enum { ZERO = 0x80 };
    int count = p->size / BLOCK;
    tp_vreg result = 0;
    for (int variant = 0; variant < 2 * count && tp_x86_has(p->s, TP_X86_PSHUFB); variant++) {
        int source = variant / count, rotation = variant % count;
        pattern rotated = {p->s, p->size, .sources = {p->sources[source], p->sources[source]}};
        uint8_t indices[64];
        bool is_used = false;
        for (int i = 0; i < p->size; i++) {
            int block = (i / BLOCK + rotation) % count;
            bool takes = p->bytes[i] != UNDEFINED && p->bytes[i] / BLOCK == source * count + block;
            indices[i] = takes ? (uint8_t)(p->bytes[i] % BLOCK) : ZERO;
            rotated.bytes[i] = (int8_t)(block * BLOCK + i % BLOCK);
            is_used |= takes;
        }
        if (!is_used)
            continue;
        tp_vreg part =
            tp_x86_binary(p->s, TP_X86_PSHUFB, (unsigned)p->size, select_pattern(rotated),
                          tp_x86_data(p->s, TP_CLASS_VECTOR, indices, (unsigned)p->size));
        result = result ? tp_x86_binary(p->s, TP_X86_POR, (unsigned)p->size, result, part) : part;
    }
    return result;
}

static tp_vreg move_through_memory(const pattern *p) {
    int8_t units[BLOCK];
    int unit = get_units(p, 2, units) ? 2 : (get_units(p, 1, units), 1), count = BLOCK / unit;
    tp_x86_shape shape = {tp_kind_get_integer((unsigned)unit, false), (unsigned)count};
    tp_x86_address sources[2];
    tp_vreg scalars[BLOCK];
    for (int i = 0; i < 2 - p->is_unary; i++)
        sources[i] = tp_x86_spill_lanes(p->s, shape, p->sources[i], (unsigned)i);
    while (shape.lanes > 2 && units[shape.lanes / 2] == UNDEFINED)
        shape.lanes /= 2;
    for (unsigned i = 0; i < shape.lanes; i++)
        scalars[i] = units[i] == UNDEFINED
                         ? tp_x86_integer(p->s, 0)
                         : tp_x86_load_lane(p->s, shape.kind, sources[units[i] / count],
                                            (unsigned)(units[i] % count));
    return tp_x86_join_lanes(p->s, shape, scalars);
}

/* Drops an unused source, and halves the registers while their high halves do not matter. */
static pattern simplify(pattern p) {
    bool uses[2] = {};
    int extent = 0;
    for (int i = 0; i < p.size; i++) {
        if (p.bytes[i] == UNDEFINED)
            continue;
        uses[p.bytes[i] / p.size] = true;
        extent |= i | p.bytes[i] % p.size;
    }
    p.is_unary = !uses[0] || !uses[1] || p.sources[0] == p.sources[1];
    if (p.is_unary)
        p.sources[0] = p.sources[1] = p.sources[!uses[0]];
    int size = BLOCK;
    while (size <= extent)
        size *= 2;
    for (int i = 0; i < size; i++)
        if (p.bytes[i] >= p.size)
            p.bytes[i] = (int8_t)(p.bytes[i] - p.size + (p.is_unary ? 0 : size));
    p.size = size;
    return p;
}

static tp_vreg select_pattern(pattern p) {
    static tp_vreg (*const strategies[])(const pattern *) = {
        try_extraction,  try_block_dwords,     try_interleaving,  try_concatenation,
        try_blend,       try_whole_blocks,     try_broadcast,     try_alignment,
        try_permutation, try_separate_sources, try_byte_shuffles, move_through_memory};
    p = simplify(p);
    pattern swapped = p.is_unary ? p : swap_sources(p);
    for (size_t i = 0;; i++) {
        tp_vreg result = strategies[i](&p);
        if (!result && !p.is_unary)
            result = strategies[i](&swapped);
        if (result)
            return result;
    }
}

tp_vreg tp_x86_shuffle(tp_selector *s, tp_x86_shape shape, tp_vreg x, tp_vreg y, tp_ints picks) {
    unsigned lanes = shape.lanes > picks.count ? shape.lanes : (unsigned)picks.count;
    unsigned lane_size = tp_kind_get_size(shape.kind);
    if (shape.kind == TP_BOOL) {
        /* Dwords have the most shuffles. */
        while (lane_size < 4 && 2 * lane_size * lanes <= tp_x86_get_max_vector_size(s))
            lane_size *= 2;
        tp_vreg first = tp_x86_expand_mask(s, x, shape.lanes, lane_size);
        y = x == y ? first : tp_x86_expand_mask(s, y, shape.lanes, lane_size);
        x = first;
    }
    pattern p = {s, (int)tp_x86_round_vector_size(lanes * lane_size), .sources = {x, y}};
    memset(p.bytes, UNDEFINED, sizeof p.bytes);
    for (unsigned i = 0; i < picks.count * lane_size; i++) {
        unsigned pick = (unsigned)picks.at[i / lane_size];
        p.bytes[i] = (int8_t)(pick / shape.lanes * (unsigned)p.size +
                              pick % shape.lanes * lane_size + i % lane_size);
    }
    tp_vreg result = select_pattern(p);
    return shape.kind == TP_BOOL
               ? tp_x86_mask_from_lanes(s, result, (unsigned)picks.count, lane_size)
               : result;
}
