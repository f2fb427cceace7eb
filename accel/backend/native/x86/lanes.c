/* Between scalars and vectors: broadcasts, single lanes, masked accesses, gathers and scatters. */
#include "accel/backend/native/x86/select.h"

enum { MAX_VECTOR_SIZE = 64, SCRATCH_VECTOR_COUNT = 3 };

static tp_vreg broadcast_boolean(tp_selector *s, unsigned lanes, tp_vreg scalar) {
    int64_t constant;
    if (tp_x86_is_integer(s, scalar, &constant))
        return tp_x86_mask_constant(s, constant ? UINT64_MAX : 0, lanes);
    tp_vreg bits = tp_x86_unary(s, TP_X86_NEG, 8, tp_x86_extend(s, TP_BOOL, scalar));
    if (s->level == TP_X86_AVX512)
        return tp_x86_unary(s, TP_X86_KMOVQ_IN, 8, bits);
    tp_vreg mask =
        tp_x86_broadcast(s, (tp_x86_shape){TP_UINT32, tp_x86_get_max_vector_size(s) / 4}, bits);
    tp_x86_info(s, mask)->lane_size = TP_ANY_LANE_SIZE;
    return mask;
}

tp_vreg tp_x86_broadcast(tp_selector *s, tp_x86_shape shape, tp_vreg scalar) {
    enum { LOW_QUADWORD = 0x44 };
    if (shape.kind == TP_BOOL)
        return broadcast_boolean(s, shape.lanes, scalar);
    unsigned size = tp_shape_get_register_size(shape), lane_size = tp_kind_get_size(shape.kind),
             index = (unsigned)__builtin_ctz(lane_size);
    bool is_general = !tp_kind_is_real(shape.kind);
    uint8_t bytes[64];
    int64_t constant;
    if (is_general ? tp_x86_is_integer(s, scalar, &constant) : tp_x86_get_data(s, scalar, bytes))
        return tp_x86_splat_shape(s, shape,
                                  is_general ? (uint64_t)constant : tp_word_load(TP_UINT64, bytes));
    const tp_instruction *load = tp_x86_match_load(s, scalar, lane_size);
    if (load && tp_x86_has(s, TP_X86_PBROADCASTB))
        return tp_x86_access(s, TP_X86_PBROADCASTB + index, size, tp_x86_get_operand_address(load),
                             0);
    if (is_general && tp_x86_has(s, TP_X86_PBROADCASTB_GENERAL))
        return tp_x86_unary(s, TP_X86_PBROADCASTB_GENERAL + index, size, scalar);
    if (is_general)
        scalar = tp_x86_unary(s, TP_X86_MOVD + (lane_size == 8), 16, scalar);
    if (tp_x86_has(s, TP_X86_PBROADCASTB))
        return tp_x86_unary(s, TP_X86_PBROADCASTB + index, size, scalar);
    for (; index < 2; index++)
        scalar = tp_x86_binary(s, TP_X86_PUNPCKLBW + index, 16, scalar, scalar);
    return tp_x86_with_immediate(s, TP_X86_PSHUFD, 16, scalar, lane_size == 8 ? LOW_QUADWORD : 0);
}

static tp_x86_address get_scratch(tp_selector *s, unsigned index) {
    if (!s->scratch)
        s->scratch = tp_x86_reserve_local(s, SCRATCH_VECTOR_COUNT * MAX_VECTOR_SIZE);
    return tp_address_offset(tp_x86_get_address(s, tp_x86_get_local_address(s, s->scratch)),
                             index * MAX_VECTOR_SIZE);
}

tp_x86_address tp_x86_spill_lanes(tp_selector *s, tp_x86_shape shape, tp_vreg vector,
                                  unsigned index) {
    tp_x86_address address = get_scratch(s, index);
    tp_x86_store(s, shape, address, vector);
    return address;
}

tp_vreg tp_x86_load_lane(tp_selector *s, tp_kind kind, tp_x86_address lanes, unsigned lane) {
    return tp_x86_load(s, (tp_x86_shape){kind, 1},
                       tp_address_offset(lanes, lane * tp_kind_get_size(kind)));
}

tp_vreg tp_x86_extract_lane(tp_selector *s, tp_x86_shape shape, tp_vreg vector, unsigned lane) {
    unsigned lane_size = tp_kind_get_size(shape.kind), stride;
    if (shape.kind == TP_BOOL) {
        tp_vreg bits = tp_x86_mask_to_general(s, vector, shape.lanes, &stride);
        tp_x86_with_immediate(s, TP_X86_BT_IMM, 8, bits, lane * stride);
        return tp_x86_boolean(s, TP_CC_B);
    }
    if (lane && lane_size < 4)
        return tp_x86_load_lane(s, shape.kind, tp_x86_spill_lanes(s, shape, vector, 0), lane);
    vector = tp_x86_shuffle(s, shape, vector, vector, (tp_ints){(int64_t[]){lane}, 1});
    if (tp_kind_is_real(shape.kind))
        return vector;
    return tp_x86_normalize(s, shape.kind,
                            tp_x86_unary(s, TP_X86_MOVD_OUT + (lane_size == 8), 16, vector));
}

/* Makes one of each two neighbours, which have `size` bytes each. */
static tp_vreg join_pair(tp_selector *s, unsigned size, tp_vreg low, tp_vreg high) {
    if (size < 16)
        return tp_x86_binary(s, size == 4 ? TP_X86_PUNPCKLDQ : TP_X86_PUNPCKLQDQ, 16, low, high);
    return tp_x86_build(s, size == 16 ? TP_X86_INSERTF128 : TP_X86_INSERTF64X4, 2 * size, low, high,
                        0, 1);
}

/* Lanes of under 4 bytes are first joined in general registers. */
tp_vreg tp_x86_join_lanes(tp_selector *s, tp_x86_shape shape, tp_vreg *scalars) {
    unsigned size = tp_kind_get_size(shape.kind), count = shape.lanes;
    for (; size < 4 && count > 1; size *= 2, count /= 2) {
        for (unsigned i = 0; i < count / 2; i++) {
            tp_vreg low = tp_x86_normalize(s, tp_kind_get_integer(size, false), scalars[2 * i]);
            tp_vreg high =
                tp_x86_with_immediate(s, TP_X86_SHL_IMM, 4, scalars[2 * i + 1], 8 * size);
            scalars[i] = tp_x86_binary(s, TP_X86_OR, 4, high, low);
        }
    }
    for (unsigned i = 0; i < count; i++)
        if (tp_x86_info(s, scalars[i])->class == TP_CLASS_GENERAL)
            scalars[i] = tp_x86_unary(s, TP_X86_MOVD + (size == 8), 16, scalars[i]);
    for (; count > 1; size *= 2, count /= 2)
        for (unsigned i = 0; i < count / 2; i++)
            scalars[i] = join_pair(s, size, scalars[2 * i], scalars[2 * i + 1]);
    return shape.kind == TP_BOOL ? tp_x86_mask_from_bytes(s, scalars[0], shape.lanes) : scalars[0];
}

/* One of the four ops, with bools as bytes. */
typedef struct lane_access {
    tp_x86_shape shape;
    tp_vreg pointer, value, mask; /* `value` is 0 for a load, and `mask` for a gather */
    tp_vreg offsets;              /* 0 if the lanes are contiguous */
    tp_kind offset_kind;
} lane_access;

static tp_vreg access_with_mask_register(tp_selector *s, const lane_access *a) {
    unsigned index = (unsigned)__builtin_ctz(tp_kind_get_size(a->shape.kind));
    tp_vreg result = tp_x86_access(s, (a->value ? TP_X86_MOVDQU8_STORE : TP_X86_MOVDQU8) + index,
                                   tp_shape_get_register_size(a->shape),
                                   tp_x86_get_address(s, a->pointer), a->value);
    tp_x86_last(s)->operands[TP_MASK] = a->mask;
    tp_x86_last(s)->flags |= a->value ? 0 : TP_X86_ZEROING;
    return result;
}

static tp_vreg access_with_mask_vector(tp_selector *s, const lane_access *a) {
    unsigned lane_size = tp_kind_get_size(a->shape.kind),
             size = tp_shape_get_register_size(a->shape);
    tp_vreg mask = tp_x86_expand_mask(s, a->mask, size / lane_size, lane_size);
    tp_x86_address address = tp_x86_get_address(s, a->pointer);
    if (!a->value)
        return tp_x86_access(s, TP_X86_MASKMOVPS + (lane_size == 8), size, address, mask);
    tp_x86_access(s, TP_X86_MASKMOVPS_STORE + (lane_size == 8), size, address, a->value);
    tp_x86_last(s)->operands[TP_MASK] = mask;
    return 0;
}

/* A narrower gather is no faster than its loads. */
static bool should_use_gather(const tp_selector *s, const lane_access *a) {
    return !a->value && tp_x86_has(s, TP_X86_PGATHERDD) && tp_shape_get_size(a->shape) == 64 &&
           tp_kind_get_size(a->shape.kind) >= 4 &&
           (a->offset_kind == TP_INT32 || tp_kind_bits(a->offset_kind) == 64);
}

static tp_vreg gather(tp_selector *s, const lane_access *a) {
    unsigned lane_size = tp_kind_get_size(a->shape.kind);
    tp_x86_form form = TP_X86_PGATHERDD + (lane_size == 8 ? 2 : 0) + (a->offset_kind != TP_INT32);
    tp_vreg result =
        tp_x86_access(s, form, 64,
                      (tp_x86_address){TP_MEMORY_BASE, (uint8_t)__builtin_ctz(lane_size),
                                       a->pointer, .index = a->offsets},
                      0);
    tp_x86_last(s)->flags |= TP_EARLY_CLOBBER;
    tp_x86_last(s)->registers[TP_MASK] = TP_SCRATCH_MASK;
    return result;
}

/* Has no branches: a lane that is off reads zeros, or writes to scratch. */
static tp_vreg access_each_lane(tp_selector *s, const lane_access *a) {
    static const uint64_t zero;
    unsigned lanes = a->shape.lanes, lane_size = tp_kind_get_size(a->shape.kind), stride = 1;
    uint64_t known = UINT64_MAX;
    bool is_known = !a->mask || tp_x86_get_mask_bits(s, a->mask, &known);
    tp_vreg bits = is_known ? 0 : tp_x86_mask_to_general(s, a->mask, lanes, &stride), results[64];
    tp_x86_address values = {}, offsets = {};
    if (a->value)
        values = tp_x86_spill_lanes(s, a->shape, a->value, 0);
    if (a->offsets)
        offsets = tp_x86_spill_lanes(s, (tp_x86_shape){a->offset_kind, lanes}, a->offsets, 1);
    tp_vreg dummy = a->value ? tp_x86_take_address(s, get_scratch(s, 2))
                             : tp_x86_blob_address(s, &(tp_blob){&zero, sizeof zero});
    tp_x86_shape scalar = {lane_size >= 4 ? (lane_size == 4 ? TP_FLOAT32 : TP_FLOAT64)
                                          : tp_kind_get_integer(lane_size, false),
                           1};
    for (unsigned lane = 0; lane < lanes; lane++) {
        results[lane] = tp_x86_scalar_constant(s, scalar.kind, 0);
        if (!(known >> lane & 1))
            continue;
        tp_vreg index = a->offsets ? tp_x86_load_lane(s, a->offset_kind, offsets, lane)
                                   : tp_x86_integer(s, lane);
        if (a->offsets)
            tp_x86_info(s, index)->has_one_use = true;
        index = a->offsets ? tp_x86_extend(s, a->offset_kind, index) : index;
        tp_x86_address address = tp_x86_index_address(s, a->pointer, index, lane_size);
        if (bits) {
            tp_vreg element = tp_x86_take_address(s, address);
            tp_x86_with_immediate(s, TP_X86_BT_IMM, 8, bits, lane * stride);
            address = tp_x86_get_address(s, tp_x86_choose(s, TP_CC_B, element, dummy));
        }
        if (a->value)
            tp_x86_store(s, scalar, address, tp_x86_load_lane(s, scalar.kind, values, lane));
        else
            results[lane] = tp_x86_load(s, scalar, address);
    }
    return a->value ? 0 : tp_x86_join_lanes(s, (tp_x86_shape){scalar.kind, lanes}, results);
}

static tp_vreg select_access(tp_selector *s, lane_access a) {
    if (a.offsets)
        return should_use_gather(s, &a) ? gather(s, &a) : access_each_lane(s, &a);
    bool fills_register = tp_shape_get_size(a.shape) >= 16;
    if (s->level == TP_X86_AVX512) {
        if (!fills_register)
            a.mask = tp_x86_select_mask_op(s, TP_OP_AND, a.shape.lanes, a.mask,
                                           tp_x86_mask_constant(s, UINT64_MAX, a.shape.lanes));
        return access_with_mask_register(s, &a);
    }
    return tp_x86_has(s, TP_X86_MASKMOVPS) && fills_register && tp_kind_get_size(a.shape.kind) >= 4
               ? access_with_mask_vector(s, &a)
               : access_each_lane(s, &a);
}

tp_vreg tp_x86_select_lane_access(tp_selector *s, const tp_node *node) {
    bool stores = tp_op_is(node->op, TP_WRITES),
         is_indexed = node->op == TP_OP_LOAD_LANES || node->op == TP_OP_STORE_LANES;
    lane_access a = {
        tp_type_get_shape(stores ? tp_type_of(s->fn, node->args[1 + is_indexed]) : node->type),
        tp_x86_arg(s, node, 0), stores ? tp_x86_arg(s, node, 1 + is_indexed) : 0,
        .mask = node->op == TP_OP_LOAD_LANES ? 0 : tp_x86_arg(s, node, node->arg_count - 2)};
    if (is_indexed) {
        a.offsets = tp_x86_arg(s, node, 1);
        a.offset_kind = tp_type_get_shape(tp_type_of(s->fn, node->args[1])).kind;
    }
    if (a.shape.kind != TP_BOOL)
        return select_access(s, a);
    a.shape.kind = TP_UINT8;
    a.value = stores ? tp_x86_mask_to_bytes(s, a.value, a.shape.lanes) : 0;
    tp_vreg bytes = select_access(s, a);
    return stores ? 0 : tp_x86_mask_from_bytes(s, bytes, a.shape.lanes);
}
