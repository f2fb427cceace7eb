/* Vector loads and stores. The address pattern selects the form: one scalar, one vector, a few
 * vectors and a shuffle, or a gather. No address is accessed that the scalar loop would not access,
 * except between the lanes of one tensor. */
#include "accel/codegen/nest.h"
#include "accel/codegen/vector/interleave.h"

#include <stdlib.h>

/* The addresses of one vector, and its active lanes. */
typedef struct vector_access {
    tp_value start;
    tp_vector_index index;
    uint32_t lanes;
    uint64_t live; /* as far as is known at compile time */
    tp_value mask; /* the run-time mask: a vector, a scalar, or none */
    int64_t count; /* of the tensor's elements */
    bool base_is_in_bounds, bypasses_cache;
    bool is_fully_readable; /* `start` has `count` elements, of a tensor that this dispatch only
                               reads */
    bool may_race; /* on a GPU: other threads write the memory, so inactive lanes load nothing */
} vector_access;

tp_value tp_spill(tp_vector_builder *vb, const tp_tensor *tensor, tp_value contents) {
    const tp_type *type =
        tp_get_vector_type(vb, tensor->element_type, tp_count_register_lanes(tensor));
    tp_value slot =
        tp_build(vb->b, TP_OP_LOCAL, tp_type_pointer(vb->ctx, type), NULL, 0, TP_NO_AUX);
    if (contents.id || tensor->count < tp_count_of(type))
        tp_build_store(vb->b, slot, contents.id ? contents : tp_build_zero(vb->b, type));
    return tp_build(vb->b, TP_OP_OFF_PTR, tp_type_pointer(vb->ctx, tensor->element_type), &slot, 1,
                    TP_NO_AUX);
}

tp_value tp_build_packing_address(tp_nest *nest, const tp_packing *packing) {
    const tp_type *pointer = tp_type_pointer(nest->vb->ctx, packing->access->tensor->element_type);
    return tp_build(nest->vb->b, TP_OP_OFF_PTR, pointer, &nest->frame->scratch, 1,
                    (tp_aux){.number = packing->offset - nest->frame->packing_base});
}

/* Tiles and packed operands are indexed from the tile's origin. */
static void add_from_origin(tp_nest *nest, vector_access *va, const tp_index *index, int var,
                            int64_t stride, tp_unroll_index unroll_index) {
    tp_value origin = nest->frame->origins[var];
    nest->frame->origins[var] = TP_NO_VALUE;
    tp_vector_index_add(nest, &va->index, index, stride, unroll_index);
    nest->frame->origins[var] = origin;
}

static void locate_in_packing(tp_nest *nest, vector_access *va, const tp_packing *packing,
                              tp_unroll_index unroll_index) {
    va->start = tp_build_packing_address(nest, packing);
    for (int var = 0; var < (int)nest->kernel->var_count; var++) {
        const tp_index *index =
            tp_index_var(&nest->frame->state->index_table, var, nest->kernel->extents[var]);
        if (packing->strides[var])
            add_from_origin(nest, va, index, var, packing->strides[var], unroll_index);
    }
}

static void locate_in_tile(tp_nest *nest, vector_access *va, const tp_access *access,
                           tp_unroll_index unroll_index) {
    tp_index_table *index_table = &nest->frame->state->index_table;
    const tp_tensor *tensor = access->tensor;
    const tp_index *untiled[TP_MAX_DIMS];
    int64_t dims[TP_MAX_DIMS], stride = 1;
    tp_get_stored_dims(tensor, dims);
    for (uint32_t d = tensor->rank; d--; stride *= dims[d]) {
        bool tiled = dims[d] != tensor->dims[d];
        untiled[d] = tiled ? tp_index_constant(index_table, 0) : access->indices[d];
        if (tiled)
            add_from_origin(nest, va, access->indices[d], __builtin_ctzll(access->indices[d]->vars),
                            stride, unroll_index);
    }
    tp_vector_index_add(nest, &va->index,
                        tp_index_flatten(index_table, untiled, dims, tensor->rank), 1,
                        unroll_index);
}

static const tp_type *choose_offset_type(const tp_nest *nest, int64_t count) {
    return tp_basic(nest->vb->ctx, count <= INT32_MAX ? TP_INT32 : TP_INT64);
}

static bool is_written_by_dispatch(const tp_dispatch *dispatch, const tp_tensor *tensor) {
    TP_EACH(kernel, dispatch->kernels)
        TP_EACH(output, (*kernel)->outputs)
            for (uint32_t i = 0; i < output->count; i++)
                if (output->targets[i].tensor->allocation == tensor->allocation)
                    return tensor->allocation != NULL;
    return false;
}

static void locate(tp_nest *nest, vector_access *va, const tp_access *access,
                   tp_unroll_index unroll_index) {
    *va =
        (vector_access){nest->frame->addresses[access->tensor->id], .count = access->tensor->count};
    va->index.type = choose_offset_type(nest, va->count);
    va->bypasses_cache = access->tensor->bypasses_cache;
    va->base_is_in_bounds = !access->predicate.id && access->flat->constant >= 0;
    for (size_t i = 0; i < access->flat->count; i++)
        va->base_is_in_bounds &= access->flat->terms[i].scale > 0;
    TP_EACH(packing, nest->kernel->schedule.packings) {
        if (packing->access == access && nest->reads_packings) {
            locate_in_packing(nest, va, packing, unroll_index);
            return;
        }
    }
    if (access->tensor->is_tile_local)
        locate_in_tile(nest, va, access, unroll_index);
    else
        tp_vector_index_add(nest, &va->index, access->flat, 1, unroll_index);
    const tp_kernel *producer = access->tensor->producer;
    va->may_race =
        nest->frame->plan->is_gpu && is_written_by_dispatch(nest->kernel->dispatch, access->tensor);
    va->is_fully_readable =
        !va->may_race && (!producer || producer->dispatch != nest->kernel->dispatch);
}

static void restrict_to(tp_nest *nest, vector_access *va, tp_value condition) {
    const tp_node *node = tp_node_of(nest->vb->fn, condition);
    uint64_t live;
    if (node->op == TP_OP_BROADCAST)
        restrict_to(nest, va, node->args[0]);
    else if (node->op == TP_OP_CONST)
        va->live = node->aux.bits ? va->live : 0;
    else if (condition.id && tp_get_constant_mask(nest->vb, condition, &live))
        va->live &= live;
    else if (condition.id)
        va->mask =
            va->mask.id ? tp_lower_binary(nest->vb, TP_OP_AND, va->mask, condition) : condition;
}

static void restrict_to_active_lanes(tp_nest *nest, vector_access *va,
                                     tp_unroll_index unroll_index) {
    bool last = unroll_index.vector + 1 == nest->register_tile.unroll;
    va->lanes = nest->register_tile.lanes;
    va->live = tp_get_all_lanes_mask(last ? nest->register_tile.active : va->lanes);
    restrict_to(nest, va, last ? nest->register_tile.mask : TP_NO_VALUE);
}

static void describe_access(tp_nest *nest, vector_access *va, const tp_access *access,
                            tp_unroll_index unroll_index) {
    locate(nest, va, access, unroll_index);
    va->live = va->lanes = 1;
    if (access->vars & nest->register_tile.vector_vars)
        restrict_to_active_lanes(nest, va, unroll_index);
    restrict_to(nest, va, tp_widen(nest, access->predicate, unroll_index));
}

static tp_value build_mask(tp_vector_builder *vb, const vector_access *va) {
    tp_value known = tp_build_lane_mask(vb, va->live, va->lanes);
    if (!va->mask.id)
        return known;
    return va->live == tp_get_all_lanes_mask(va->lanes)
               ? tp_splat_lanes(vb, va->mask, va->lanes)
               : tp_lower_binary(vb, TP_OP_AND, va->mask, known);
}

static bool is_unmasked(const vector_access *va) {
    return !va->mask.id && va->live == tp_get_all_lanes_mask(va->lanes);
}

tp_value tp_build_active_mask(tp_nest *nest, tp_unroll_index unroll_index) {
    vector_access va = {};
    restrict_to_active_lanes(nest, &va, unroll_index);
    return is_unmasked(&va) ? TP_NO_VALUE : build_mask(nest->vb, &va);
}

/* Whether live lane i is at *first + i*step. */
static bool has_stride(const vector_access *va, int64_t step, int64_t *first) {
    int lowest = __builtin_ctzll(va->live);
    *first = va->index.lanes[lowest] - lowest * step;
    for (uint32_t lane = 0; lane < va->lanes; lane++)
        if (va->live >> lane & 1 && va->index.lanes[lane] != *first + lane * step)
            return false;
    return !va->index.varying.id;
}

/* The unrolled copies of a body share one address and differ by constants. But C forbids an
 * intermediate pointer outside its object, so a constant that might leave it is added as an
 * integer. */
static tp_value build_address(tp_vector_builder *vb, const vector_access *va, int64_t offset) {
    int64_t constant = va->index.constant + offset;
    if (va->index.base.id && !va->base_is_in_bounds)
        return tp_build_element_address(
            vb, va->start, tp_build_i64_op(vb, TP_OP_ADD, va->index.base, constant), 0);
    return tp_build_element_address(vb, va->start, va->index.base, constant);
}

static const tp_type *get_loaded_type(tp_vector_builder *vb, const vector_access *va,
                                      uint32_t lanes) {
    return tp_get_vector_type(vb, tp_elem_of(tp_type_of(vb->fn, va->start)), lanes);
}

static tp_value load_if(tp_vector_builder *vb, tp_value condition, const tp_type *type,
                        tp_value address) {
    tp_variable loaded = tp_declare_variable(vb, tp_build_zero(vb->b, type));
    tp_block after = tp_begin_if(vb, condition);
    tp_build_set(vb->b, loaded, tp_build_load(vb->b, type, address));
    tp_end_if(vb, after);
    return tp_build_get(vb->b, loaded);
}

static tp_value load_scalar(tp_vector_builder *vb, const vector_access *va, int64_t offset) {
    tp_value address = build_address(vb, va, offset);
    if (va->mask.id) {
        tp_value is_needed = tp_count_lanes(vb, va->mask) == 1
                                 ? va->mask
                                 : tp_build_unary(vb->b, TP_OP_ANY_LANE, build_mask(vb, va));
        if (va->may_race)
            return load_if(vb, is_needed, get_loaded_type(vb, va, 1), address);
        tp_value index =
            tp_build_i64_op(vb, TP_OP_ADD, va->index.base, va->index.constant + offset);
        address = tp_build_element_address(
            vb, va->start, tp_lower_select(vb, is_needed, index, tp_build_i64(vb, 0)), 0);
    }
    return tp_build_load(vb->b, get_loaded_type(vb, va, 1), address);
}

/* A masked load may be slow or missing. But inactive lanes are harmless while they are in bounds,
 * and a wholly inactive vector can be loaded from the tensor's start. */
static tp_value load_contiguous(tp_vector_builder *vb, const vector_access *va, int64_t first) {
    tp_value address = build_address(vb, va, first);
    const tp_type *type = get_loaded_type(vb, va, va->lanes);
    if (is_unmasked(va))
        return tp_build_load(vb->b, type, address);
    bool is_uniform =
        va->live == tp_get_all_lanes_mask(va->lanes) && tp_count_lanes(vb, va->mask) == 1;
    if (!va->is_fully_readable || va->count < va->lanes ||
        (tp_has_masked_load(vb, type) && !is_uniform))
        return tp_load_masked(vb, type, address, build_mask(vb, va));
    tp_value start = tp_build_i64_op(vb, TP_OP_ADD, va->index.base, va->index.constant + first);
    if (is_uniform)
        return tp_build_load(
            vb->b, type,
            tp_build_element_address(vb, va->start,
                                     tp_lower_select(vb, va->mask, start, tp_build_i64(vb, 0)), 0));
    tp_variable loaded = tp_builder_new_variable(vb->b, type);
    tp_value unsigned_start = tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_UINT64), start);
    tp_block outside =
        tp_begin_if(vb, tp_lower_immediate(vb, TP_OP_LEQ, unsigned_start, va->count - va->lanes));
    tp_build_set(vb->b, loaded, tp_build_load(vb->b, type, address));
    if (outside.id) {
        tp_block after = tp_begin_else(vb, outside);
        tp_build_set(vb->b, loaded,
                     tp_build(vb->b, TP_OP_LOAD_MASKED, type, TP_ARGS(address, build_mask(vb, va)),
                              TP_NO_AUX));
        tp_end_if(vb, after);
    }
    return tp_build_get(vb->b, loaded);
}

static tp_value reverse_lanes(tp_vector_builder *vb, tp_value x) {
    uint32_t lanes = tp_count_lanes(vb, x);
    return tp_build_strided_shuffle(vb, x, x, lanes - 1, -1, lanes);
}

static tp_value load_reversed(tp_vector_builder *vb, vector_access *va, int64_t first) {
    va->mask = reverse_lanes(vb, build_mask(vb, va));
    va->live = tp_get_all_lanes_mask(va->lanes);
    va->base_is_in_bounds = false;
    return reverse_lanes(vb, load_contiguous(vb, va, first + 1 - va->lanes));
}

/* Inactive lanes repeat an active one, so they need no mask. */
static void fill_dead_lanes(vector_access *va, int64_t *low, int64_t *high) {
    *low = *high = va->index.lanes[__builtin_ctzll(va->live)];
    for (uint32_t lane = 0; lane < va->lanes; lane++) {
        if (!(va->live >> lane & 1))
            va->index.lanes[lane] = *high;
        *low = tp_min(*low, va->index.lanes[lane]);
        *high = tp_max(*high, va->index.lanes[lane]);
    }
}

static tp_value load_and_shuffle(tp_vector_builder *vb, const vector_access *va, int64_t low,
                                 int64_t high) {
    vector_access chunk = *va;
    chunk.lanes = (uint32_t)tp_min(va->lanes, tp_round_up_to_power_of_two(high - low + 1));
    chunk.live = tp_get_all_lanes_mask((uint32_t)tp_min(chunk.lanes, high - low + 1));
    tp_value result = TP_NO_VALUE;
    for (int64_t next = low; next <= high; next += chunk.lanes) {
        int64_t first = tp_max(tp_min(next, high + 1 - chunk.lanes), low),
                lane_indices[TP_MAX_LANES];
        tp_value loaded = load_contiguous(vb, &chunk, first);
        for (uint32_t lane = 0; lane < va->lanes; lane++) {
            int64_t pick = va->index.lanes[lane] - first;
            lane_indices[lane] = pick >= 0 && pick < chunk.lanes ? pick
                                 : result.id                     ? chunk.lanes + lane
                                                                 : 0;
        }
        result = tp_build_shuffle(vb, loaded, result.id ? result : loaded, lane_indices, va->lanes);
    }
    return result;
}

/* Returns the base address of the offsets. Constant offsets stay constant. */
static tp_value build_offsets(tp_nest *nest, vector_access *va, bool from_start,
                              tp_value *offsets) {
    tp_value start = va->start;
    if (!from_start && !va->index.varying.id) {
        start = build_address(nest->vb, va, 0);
        va->index.base = TP_NO_VALUE;
        va->index.constant = 0;
    }
    *offsets = tp_splat_lanes(nest->vb, tp_build_index_value(nest, &va->index), va->lanes);
    return start;
}

static tp_value load_gathered(tp_nest *nest, vector_access *va) {
    tp_vector_builder *vb = nest->vb;
    bool may_fault = va->mask.id || (va->index.varying.id && !is_unmasked(va));
    tp_value offsets, start = build_offsets(nest, va, may_fault, &offsets);
    const tp_target *target = vb->lowering->target;
    const tp_type *type = get_loaded_type(vb, va, va->lanes);
    /* A table that fits a vector is loaded whole. */
    if (target->has_permute && va->is_fully_readable && start.id == va->start.id &&
        va->count <= va->lanes && tp_size_of(type) == 4 * va->lanes &&
        tp_size_of(type) == target->vector_bytes) {
        tp_value mask =
            tp_build_lane_mask(vb, tp_get_all_lanes_mask((uint32_t)va->count), va->lanes);
        return tp_build_binary(vb->b, TP_OP_PERMUTE,
                               va->count == va->lanes ? tp_build_load(vb->b, type, start)
                                                      : tp_load_masked(vb, type, start, mask),
                               offsets);
    }
    if (may_fault && va->may_race) {
        tp_value lanes[TP_MAX_LANES], mask = build_mask(vb, va);
        for (uint32_t lane = 0; lane < va->lanes; lane++) {
            tp_value offset =
                tp_lower_cast(vb, TP_OP_CONVERT, tp_basic(vb->ctx, TP_INT64),
                              tp_build_strided_shuffle(vb, offsets, offsets, lane, 0, 1));
            lanes[lane] =
                load_if(vb, tp_build_strided_shuffle(vb, mask, mask, lane, 0, 1),
                        get_loaded_type(vb, va, 1), tp_build_element_address(vb, start, offset, 0));
        }
        return tp_build_vector(vb, lanes, va->lanes);
    }
    if (may_fault)
        offsets =
            tp_lower_select(vb, build_mask(vb, va), offsets, tp_build_zero(vb->b, va->index.type));
    return tp_build(vb->b, TP_OP_LOAD_LANES, type, TP_ARGS(start, offsets), TP_NO_AUX);
}

static tp_value extract_from_register(tp_vector_builder *vb, vector_access *va,
                                      tp_value value_register) {
    int64_t lane_indices[TP_MAX_LANES], first;
    for (uint32_t lane = 0; lane < va->lanes; lane++) {
        int64_t pick = va->index.constant + va->index.lanes[lane];
        lane_indices[lane] = tp_max(tp_min(pick, va->count - 1), 0);
    }
    if (!has_stride(va, 0, &first))
        return va->lanes == tp_count_lanes(vb, value_register) && has_stride(va, 1, &first) &&
                       first == -va->index.constant
                   ? value_register
                   : tp_build_shuffle(vb, value_register, value_register, lane_indices, va->lanes);
    return tp_build_shuffle(vb, value_register, value_register,
                            lane_indices + __builtin_ctzll(va->live), 1);
}

static tp_value load_vector(tp_nest *nest, vector_access *va) {
    tp_vector_builder *vb = nest->vb;
    int64_t first, low, high;
    if (has_stride(va, 0, &first))
        return load_scalar(vb, va, first);
    if (has_stride(va, 1, &first))
        return load_contiguous(vb, va, first);
    if (va->mask.id && has_stride(va, -1, &first))
        return load_reversed(vb, va, first);
    fill_dead_lanes(va, &low, &high);
    if (!va->mask.id && !va->index.varying.id &&
        high - low < (int64_t)TP_MAX_SHUFFLED_VECTORS * va->lanes)
        return load_and_shuffle(vb, va, low, high);
    return load_gathered(nest, va);
}

/* On a GPU, shuffles within a thread are free. So each lane of a transpose loads several jammed
 * rows at once. */
static tp_value load_transposed(tp_nest *nest, const tp_access *access,
                                tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    uint32_t width =
        (uint32_t)tp_min(nest->register_tile.jam & -nest->register_tile.jam, TP_MIN_TRANSPOSE_SIDE);
    vector_access va;
    describe_access(nest, &va, access,
                    (tp_unroll_index){unroll_index.row / width * width, unroll_index.vector});
    if (!is_unmasked(&va) || va.index.varying.id)
        return TP_NO_VALUE;
    tp_value lanes[TP_MAX_LANES];
    for (uint32_t lane = 0; lane < va.lanes; lane++) {
        tp_value rows = tp_build_load(vb->b, get_loaded_type(vb, &va, width),
                                      build_address(vb, &va, va.index.lanes[lane]));
        lanes[lane] = tp_build_strided_shuffle(vb, rows, rows, unroll_index.row % width, 0, 1);
    }
    return tp_build_vector(vb, lanes, va.lanes);
}

tp_value tp_load_access(tp_nest *nest, const tp_access *access, tp_unroll_index unroll_index) {
    tp_vector_builder *vb = nest->vb;
    tp_value value_register = nest->frame->registers[access->tensor->id];
    if (access->tensor->count == 1 && value_register.id)
        return value_register;
    int jammed = nest->register_tile.jam_var;
    bool transposes = nest->kernel->schedule.transposes && nest->register_tile.jam % 2 == 0 &&
                      !access->predicate.id && !access->flat->non_affine_vars &&
                      tp_index_get_coefficient(access->flat, jammed) == 1;
    tp_value transposed = transposes ? load_transposed(nest, access, unroll_index) : TP_NO_VALUE;
    if (transposed.id)
        return transposed;
    vector_access va;
    describe_access(nest, &va, access, unroll_index);
    if (!va.live)
        return tp_build_zero(vb->b, access->tensor->element_type);
    if (!va.start.id && !va.index.base.id && !va.index.varying.id)
        return extract_from_register(vb, &va, value_register);
    if (!va.start.id)
        va.start = tp_spill(vb, access->tensor, value_register);
    return load_vector(nest, &va);
}

/* The caller's buffer may have any alignment, and so may its rows. */
static void store_past_cache(tp_vector_builder *vb, tp_value address, tp_value value,
                             int64_t bytes) {
    tp_value bits =
        tp_build(vb->b, TP_OP_BITCAST, tp_basic(vb->ctx, TP_UINTPTR), &address, 1, TP_NO_AUX);
    tp_block unaligned =
        tp_begin_if(vb, tp_lower_immediate(vb, TP_OP_EQ,
                                           tp_lower_immediate(vb, TP_OP_AND, bits, bytes - 1), 0));
    tp_build(vb->b, TP_OP_STORE_STREAM, NULL, TP_ARGS(address, value), TP_NO_AUX);
    tp_block after = tp_begin_else(vb, unaligned);
    tp_build_store(vb->b, address, value);
    tp_end_if(vb, after);
}

static void store_contiguous(tp_vector_builder *vb, const vector_access *va, int64_t first,
                             tp_value value) {
    tp_value address = build_address(vb, va, first);
    int64_t bytes = tp_size_of(tp_type_of(vb->fn, value));
    if (is_unmasked(va) && va->bypasses_cache && bytes >= vb->lowering->target->vector_bytes)
        store_past_cache(vb, address, value, tp_min(bytes, vb->lowering->target->vector_bytes));
    else if (is_unmasked(va))
        tp_build_store(vb->b, address, value);
    else
        tp_store_masked(vb, address, value, build_mask(vb, va));
}

static void store_vector(tp_nest *nest, vector_access *va, tp_value value) {
    tp_vector_builder *vb = nest->vb;
    if (!va->live)
        return;
    tp_block after = TP_NO_BLOCK;
    if (va->mask.id && tp_count_lanes(vb, va->mask) == 1) {
        after = tp_begin_if(vb, va->mask);
        va->mask = TP_NO_VALUE;
    }
    value = tp_splat_lanes(vb, value, va->lanes);
    int64_t first;
    if (!has_stride(va, 1, &first)) {
        tp_value offsets, start = build_offsets(nest, va, false, &offsets);
        tp_build(vb->b, TP_OP_STORE_LANES, NULL, TP_ARGS(start, offsets, value, build_mask(vb, va)),
                 TP_NO_AUX);
    } else {
        store_contiguous(vb, va, first, value);
    }
    tp_end_if(vb, after);
}

void tp_store_access(tp_nest *nest, const tp_access *access, tp_unroll_index unroll_index,
                     tp_value value) {
    vector_access va;
    describe_access(nest, &va, access, unroll_index);
    store_vector(nest, &va, value);
}

static void describe_strided_access(tp_nest *nest, vector_access *va, tp_value first, int64_t step,
                                    tp_value mask) {
    uint32_t lanes = nest->register_tile.lanes;
    *va = (vector_access){first, .lanes = lanes, .live = tp_get_all_lanes_mask(lanes),
                          .count = llabs(step) * lanes};
    va->index.type = choose_offset_type(nest, va->count);
    for (uint32_t lane = 0; lane < lanes; lane++)
        va->index.lanes[lane] = lane * step;
    restrict_to(nest, va, mask);
}

tp_value tp_load_strided(tp_vector_builder *vb, tp_value first, int64_t step, uint32_t lanes,
                         tp_value mask) {
    tp_nest nest = {.vb = vb, .register_tile.lanes = lanes};
    vector_access va;
    describe_strided_access(&nest, &va, first, step, mask);
    return va.live ? load_vector(&nest, &va) : tp_build_zero(vb->b, get_loaded_type(vb, &va, 1));
}

void tp_store_strided(tp_vector_builder *vb, tp_value first, int64_t step, tp_value value,
                      tp_value mask) {
    tp_nest nest = {.vb = vb, .register_tile.lanes = tp_count_lanes(vb, value)};
    vector_access va;
    describe_strided_access(&nest, &va, first, step, mask);
    store_vector(&nest, &va, value);
}

void tp_store_interleaved(tp_nest *nest, const tp_access *access, const tp_value *rows) {
    tp_vector_builder *vb = nest->vb;
    vector_access va;
    describe_access(nest, &va, access, (tp_unroll_index){});
    uint32_t count = nest->register_tile.jam, elements = count * nest->register_tile.active;
    for (uint32_t first = 0; first < elements; first += va.lanes) {
        tp_value zipped = tp_interleave_rows(vb, rows, count, first, va.lanes);
        va.live = tp_get_all_lanes_mask((uint32_t)tp_min(elements - first, va.lanes));
        store_contiguous(vb, &va, first, zipped);
    }
}

tp_value tp_build_access_address(tp_nest *nest, const tp_access *access) {
    /* An empty tensor has no storage, but a Routine may take one. */
    if (!access->tensor->count)
        return tp_build_zero(nest->vb->b,
                             tp_type_pointer(nest->vb->ctx, access->tensor->element_type));
    vector_access va;
    locate(nest, &va, access, (tp_unroll_index){});
    return build_address(nest->vb, &va, va.index.lanes[0]);
}
