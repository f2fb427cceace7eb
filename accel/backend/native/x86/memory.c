/* Loads, stores, copies and allocation. */
#include "accel/backend/native/x86/select.h"

/* Copies and clears of up to so many registers are inline. */
enum { MAX_INLINE_CHUNK_COUNT = 8 };

/* Larger blobs stay where they are, and the pool holds their address. */
enum { MAX_POOLED_BLOB_SIZE = 256 };

static tp_vreg load_plain(tp_selector *s, tp_x86_form form, unsigned size, tp_x86_address address) {
    tp_vreg result = tp_x86_access(s, form, size, address, 0);
    tp_x86_last(s)->flags |= TP_X86_IS_PLAIN_LOAD;
    return result;
}

static tp_vreg load_integer(tp_selector *s, unsigned size, bool is_signed, tp_x86_address address) {
    if (size >= 4)
        return load_plain(s, TP_X86_MOV, size, address);
    return load_plain(s, (is_signed ? TP_X86_MOVSX_8 : TP_X86_MOVZX_8) + (size == 2), 4, address);
}

static tp_vreg load_vector(tp_selector *s, unsigned size, tp_x86_address address) {
    if (size == 2)
        return tp_x86_unary(s, TP_X86_MOVD, 16, load_integer(s, 2, false, address));
    return load_plain(s,
                      size == 4   ? TP_X86_MOVSS
                      : size == 8 ? TP_X86_MOVSD
                                  : TP_X86_MOVUPS,
                      size, address);
}

tp_vreg tp_x86_load(tp_selector *s, tp_x86_shape shape, tp_x86_address address) {
    unsigned size = tp_shape_get_size(shape);
    if (shape.lanes > 1 || tp_kind_is_real(shape.kind)) {
        tp_vreg vector = load_vector(s, size, address);
        return shape.kind == TP_BOOL ? tp_x86_mask_from_bytes(s, vector, shape.lanes) : vector;
    }
    if (shape.kind != TP_BOOL)
        return load_integer(s, size, tp_kind_is_signed(shape.kind), address);
    /* Any byte but zero is true. */
    uint32_t last_write = s->last_write;
    tp_x86_access(s, TP_X86_CMP_IMM, 1, address, 0);
    tp_x86_last(s)->flags = TP_SETS_FLAGS;
    s->last_write = last_write;
    return tp_x86_boolean(s, TP_CC_NE);
}

static void store_integer(tp_selector *s, unsigned size, tp_x86_address address, tp_vreg value) {
    int32_t immediate;
    if (tp_x86_is_immediate(s, value, size, &immediate)) {
        tp_x86_access(s, TP_X86_MOV_IMM, size, address, 0);
        tp_x86_last(s)->immediate = immediate;
        return;
    }
    /* The store drops the bits that an extension sets. */
    for (tp_x86_form form = TP_X86_MOVZX_8; size < 4 && form <= TP_X86_MOVSX_16; form++) {
        const tp_instruction *extension = tp_x86_match(s, value, form);
        if (extension && !extension->memory && tp_x86_get_memory_size(form, 4) >= size &&
            tp_x86_info(s, value)->has_one_use)
            value = extension->operands[TP_RIGHT];
    }
    tp_x86_access(s, TP_X86_MOV_STORE, size, address, value);
}

void tp_x86_store(tp_selector *s, tp_x86_shape shape, tp_x86_address address, tp_vreg value) {
    unsigned size = tp_shape_get_size(shape);
    if (shape.lanes == 1 && !tp_kind_is_real(shape.kind)) {
        store_integer(s, size, address, value);
        return;
    }
    if (shape.kind == TP_BOOL)
        value = tp_x86_mask_to_bytes(s, value, shape.lanes);
    if (size == 2)
        store_integer(s, size, address, tp_x86_unary(s, TP_X86_MOVD_OUT, 16, value));
    else
        tp_x86_access(s,
                      size == 4   ? TP_X86_MOVSS_STORE
                      : size == 8 ? TP_X86_MOVSD_STORE
                                  : TP_X86_MOVUPS_STORE,
                      size, address, value);
}

/* The shape in which to move `size` bytes inline; no lanes if they are too many. A small object was
 * probably written a word at a time, and a wider load of it would stall. */
static tp_x86_shape choose_chunk(const tp_selector *s, tp_vreg size, int64_t *bytes) {
    unsigned widest = s->has_vectors ? tp_x86_get_max_vector_size(s) : 16;
    if (!tp_x86_is_integer(s, size, bytes) || (uint64_t)*bytes > MAX_INLINE_CHUNK_COUNT * widest)
        return (tp_x86_shape){};
    unsigned chunk = *bytes <= 32 ? 8 : widest;
    while (chunk > 1 && chunk > *bytes)
        chunk /= 2;
    return chunk <= 8 ? (tp_x86_shape){tp_kind_get_integer(chunk, false), 1}
                      : (tp_x86_shape){TP_UINT8, chunk};
}

/* The last chunk overlaps the one before it. */
static int64_t get_chunk_offset(tp_x86_shape chunk, int64_t index, int64_t size) {
    int64_t step = tp_shape_get_size(chunk);
    return (index + 1) * step <= size ? index * step : size - step;
}

void tp_x86_copy_memory(tp_selector *s, tp_vreg to, tp_vreg from, tp_vreg size) {
    int64_t bytes, count = 0;
    tp_x86_shape chunk = choose_chunk(s, size, &bytes);
    if (!chunk.lanes) {
        TP_X86_CALL(s, TP_X86_IMPORT(s, memmove), to, from, size);
        return;
    }
    tp_x86_address source = tp_x86_get_address(s, from), destination = tp_x86_get_address(s, to);
    tp_vreg chunks[MAX_INLINE_CHUNK_COUNT];
    for (; count * tp_shape_get_size(chunk) < bytes; count++)
        chunks[count] =
            tp_x86_load(s, chunk, tp_address_offset(source, get_chunk_offset(chunk, count, bytes)));
    for (int64_t i = 0; i < count; i++)
        tp_x86_store(s, chunk, tp_address_offset(destination, get_chunk_offset(chunk, i, bytes)),
                     chunks[i]);
}

void tp_x86_clear_memory(tp_selector *s, tp_vreg to, tp_vreg size) {
    int64_t bytes;
    tp_x86_shape chunk = choose_chunk(s, size, &bytes);
    tp_vreg zero = chunk.lanes > 1 ? tp_x86_splat_shape(s, chunk, 0) : tp_x86_integer(s, 0);
    if (!chunk.lanes) {
        TP_X86_CALL(s, TP_X86_IMPORT(s, memset), to, zero, size);
        return;
    }
    tp_x86_address destination = tp_x86_get_address(s, to);
    for (int64_t i = 0; i * tp_shape_get_size(chunk) < bytes; i++)
        tp_x86_store(s, chunk, tp_address_offset(destination, get_chunk_offset(chunk, i, bytes)),
                     zero);
}

/* With every atomic store an xchg, a plain load is sequentially consistent. */
tp_vreg tp_x86_select_atomic(tp_selector *s, const tp_node *node) {
    unsigned size = (unsigned)tp_size_of(tp_elem_of(tp_type_of(s->fn, node->args[0])));
    tp_vreg pointer = tp_x86_arg(s, node, 0), old;
    if (node->op == TP_OP_ATOMIC_COMPARE_SWAP) {
        tp_fixed_operand uses[] = {
            {tp_x86_arg(s, node, 1), TP_RAX}, {tp_x86_arg(s, node, 2), TP_RDX}, {pointer, TP_RCX}};
        tp_fixed_operand def = {old = tp_x86_add_general(s), TP_RAX};
        tp_instruction *swap = tp_x86_add_fixed(s, TP_X86_CMPXCHG, size, 0,
                                                (tp_constraints){uses, &def, 3, .def_count = 1});
        swap->memory = TP_MEMORY_BASE;
        swap->registers[TP_BASE] = TP_RCX;
        swap->registers[TP_LEFT] = TP_RDX;
    } else {
        bool loads = node->op == TP_OP_ATOMIC_LOAD;
        old =
            tp_x86_access(s,
                          loads                          ? TP_X86_MOV
                          : node->op == TP_OP_ATOMIC_ADD ? TP_X86_XADD
                                                         : TP_X86_XCHG,
                          size, tp_x86_get_address(s, pointer), loads ? 0 : tp_x86_arg(s, node, 1));
    }
    tp_x86_last(s)->flags |= TP_HAS_EFFECT;
    s->last_write = s->m->instructions.count;
    return old;
}

static tp_vreg call_allocator(tp_selector *s, tp_callee allocator, tp_vreg size,
                              tp_vreg pointer_map) {
    tp_vreg call = tp_x86_take_address(s, tp_x86_context_field(s, 0));
    tp_vreg object = TP_X86_CALL(s, allocator, call, size, pointer_map);
    tp_x86_trap(s, tp_x86_compare(s, TP_OP_EQ, TP_UINT64, object, tp_x86_integer(s, 0)),
                TP_PANIC_MEMORY);
    return object;
}

/* tp_rt_alloc, inline where the size class is known. */
tp_vreg tp_x86_select_alloc(tp_selector *s, tp_vreg size, tp_vreg pointer_map) {
    const tp_x86_shape word = {TP_UINT64, 1};
    int64_t bytes, map;
    s->needs_stack_bounds = true;
    pointer_map = pointer_map ? pointer_map : tp_x86_integer(s, (int64_t)TP_RT_ALL_POINTERS);
    if (!tp_x86_is_integer(s, size, &bytes) || !tp_x86_is_integer(s, pointer_map, &map))
        return call_allocator(s, TP_X86_IMPORT(s, tp_native_allocate), size, pointer_map);
    tp_callee slow_path = {TP_MEMORY_CONTEXT, .displacement = TP_CALL_FIELD(allocate)};
    unsigned class = tp_rt_get_tiny_class((uint64_t)bytes, (uint64_t)map);
    if (!class)
        return call_allocator(s, slow_path, size, pointer_map);

    tp_vreg runs = tp_x86_load(s, word, tp_x86_context_field(s, TP_CALL_FIELD(runs)));
    tp_x86_address run = {TP_MEMORY_BASE, .base = runs,
                          .displacement = (int32_t)(class * sizeof(tp_rt_run))};
    tp_x86_address cursor = tp_address_offset(run, offsetof(tp_rt_run, cursor));
    tp_vreg object = tp_x86_load(s, word, cursor);
    tp_vreg limit = tp_x86_load(s, word, tp_address_offset(run, offsetof(tp_rt_run, limit)));
    tp_x86_info(s, limit)->has_one_use = true;
    tp_x86_diamond diamond = tp_x86_begin_unlikely(
        s, tp_x86_compare(s, TP_OP_EQ, TP_UINT64, object, limit), TP_CLASS_GENERAL);
    tp_x86_begin_likely(s, diamond, call_allocator(s, slow_path, size, pointer_map));
    tp_x86_store(s, word, cursor, tp_x86_add_offset(s, object, (bytes + 7) & ~7));
    return tp_x86_end_diamond(s, diamond, object);
}

tp_vreg tp_x86_blob_address(tp_selector *s, const tp_blob *blob) {
    tp_native_unit *unit = s->unit;
    if (blob->size <= MAX_POOLED_BLOB_SIZE)
        return tp_x86_address_constant(
            s, TP_MEMORY_POOL,
            (int32_t)tp_unit_add_constant(unit, blob->size ? blob->bytes : "", blob->size));
    return tp_x86_invariant_load(s, TP_MEMORY_POOL,
                                 (int32_t)tp_unit_add_import(unit, blob->bytes, NULL, blob));
}
