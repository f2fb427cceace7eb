/* A bitonic sorting network. Each element carries its original index, which makes the sort stable;
 * and as a network only swaps, a comparator that is no total order still gives a permutation.
 *
 * Rows are padded to a power of two and concatenated, conceptually. All comparisons have the same
 * direction, so the padding never moves and needs no storage. A thread takes eight elements through
 * three stages in registers. Stages within a block run in shared memory; each other round is a
 * launch. */
#include "accel/codegen/gpu/gpu.h"

enum { STAGES = 3, THREAD_ELEMENTS = 1 << STAGES, BANKS = 32 };

/* In each stage, element i of the eight is compared with element i ^ mask. A merge starts mirrored.
 */
typedef struct stages {
    int masks[6];
    bool mirrors;
} stages;

static const stages opening = {{1, 3, 1, 7, 2, 1}, false}, mirroring = {{7, 2, 1}, true},
                    halving = {{4, 2, 1}, false};

typedef struct network {
    const tp_kernel *kernel;
    const tp_output *output;
    uint32_t
        count; /* arrays: the operands, then the positions, which are negative in the padding */
    int64_t length, elements;
    int row_bits, block_bits;

    tp_gpu_kernel_builder *g;
    tp_vector_builder *vb;
    tp_nest nest;
} network;

static tp_value *allocate_element(const network *n) {
    return TP_NEW(n->g->frame.state->arena, tp_value, n->count);
}

static const tp_type *get_array_type(const network *n, uint32_t array) {
    return n->output->targets[array].tensor->element_type;
}

static void order_pair(network *n, tp_value *a, tp_value *b) {
    tp_vector_builder *vb = n->vb;
    tp_value here = a[n->count - 1], there = b[n->count - 1];
    tp_value is_tied_late = tp_lower_binary(
        vb, TP_OP_AND, tp_lower_binary(vb, TP_OP_LESS, there, here),
        tp_lower_unary(vb, TP_OP_NOT, tp_build_comparator(&n->nest, n->output, a, b)));
    tp_value swaps = tp_lower_binary(vb, TP_OP_AND, tp_lower_immediate(vb, TP_OP_NEQ, there, -1),
                                     tp_lower_binary(vb, TP_OP_OR,
                                                     tp_build_comparator(&n->nest, n->output, b, a),
                                                     is_tied_late));
    for (uint32_t i = 0; i < n->count; i++) {
        tp_value first = tp_lower_select(vb, swaps, b[i], a[i]);
        b[i] = tp_lower_select(vb, swaps, a[i], b[i]);
        a[i] = first;
    }
}

/* Where an element of the padded rows lies in memory, and its position in its row or -1. */
static tp_value locate(network *n, tp_value index, tp_value *position) {
    tp_vector_builder *vb = n->vb;
    tp_value within = tp_build_i64_op(vb, TP_OP_AND, index, (INT64_C(1) << n->row_bits) - 1);
    tp_value offset = tp_add_i64(
        vb, tp_scale_i64(vb, tp_build_i64_op(vb, TP_OP_SHR, index, n->row_bits), n->length),
        within);
    tp_value exists =
        tp_lower_binary(vb, TP_OP_AND, tp_build_i64_op(vb, TP_OP_LESS, within, n->length),
                        tp_build_i64_op(vb, TP_OP_LESS, offset, n->elements));
    *position = tp_lower_cast(vb, TP_OP_CONVERT, get_array_type(n, n->count - 1),
                              tp_lower_select(vb, exists, within, tp_build_i64(vb, -1)));
    return offset;
}

static tp_value build_global_address(network *n, const tp_access *array, tp_value offset) {
    return tp_build_element_address(n->vb, n->g->frame.addresses[array->tensor->id], offset, 0);
}

/* The padding loads nothing, since another block may be storing to any real element. */
static tp_value *load_global(network *n, tp_value index, bool is_first) {
    tp_vector_builder *vb = n->vb;
    uint32_t last = n->count - 1;
    tp_value *element = allocate_element(n), position, offset = locate(n, index, &position);
    tp_variable *loaded = TP_NEW(n->g->frame.state->arena, tp_variable, n->count);
    for (uint32_t i = 0; i < n->count; i++)
        loaded[i] = tp_declare_variable(vb, i == last ? position
                                                      : tp_build_zero(vb->b, get_array_type(n, i)));
    tp_block after = tp_begin_if(vb, tp_lower_immediate(vb, TP_OP_NEQ, position, -1));
    for (uint32_t i = 0; i < n->count - is_first; i++) {
        const tp_access *array = is_first ? &n->output->sources[i] : &n->output->targets[i];
        tp_build_set(
            vb->b, loaded[i],
            tp_build_load(vb->b, get_array_type(n, i), build_global_address(n, array, offset)));
    }
    tp_end_if(vb, after);
    for (uint32_t i = 0; i < n->count; i++)
        element[i] = tp_build_get(vb->b, loaded[i]);
    return element;
}

static void store_global(network *n, tp_value index, const tp_value *element) {
    tp_value position, offset = locate(n, index, &position);
    tp_block after = tp_begin_if(n->vb, tp_lower_immediate(n->vb, TP_OP_NEQ, position, -1));
    for (uint32_t i = 0; i < n->count; i++)
        tp_build_store(n->vb->b, build_global_address(n, &n->output->targets[i], offset),
                       element[i]);
    tp_end_if(n->vb, after);
}

/* Each array is padded by one element in every row of banks, so strides of eight do not conflict.
 */
static int64_t get_shared_offset(const network *n, uint32_t array) {
    int64_t block = INT64_C(1) << n->block_bits, offset = 0;
    for (uint32_t i = 0; i < array; i++)
        offset += tp_round_up((block + block / BANKS) * tp_size_of(get_array_type(n, i)),
                              TP_GPU_VECTOR_BYTES);
    return offset;
}

static tp_value build_shared_address(network *n, uint32_t array, tp_value index) {
    tp_vector_builder *vb = n->vb;
    return tp_build_element_address(
        vb,
        tp_offset_pointer(vb, n->g->shared, get_array_type(n, array), get_shared_offset(n, array)),
        tp_lower_binary(vb, TP_OP_ADD, index, tp_lower_immediate(vb, TP_OP_DIV, index, BANKS)), 0);
}

static tp_value *load_shared(network *n, tp_value index) {
    tp_value *element = allocate_element(n);
    for (uint32_t i = 0; i < n->count; i++)
        element[i] =
            tp_build_load(n->vb->b, get_array_type(n, i), build_shared_address(n, i, index));
    return element;
}

static void store_shared(network *n, tp_value index, const tp_value *element) {
    for (uint32_t i = 0; i < n->count; i++)
        tp_build_store(n->vb->b, build_shared_address(n, i, index), element[i]);
}

/* The thread's elements are 2^shift apart. */
static void generate_round(network *n, const stages *s, tp_value item, tp_value shift,
                           bool is_shared) {
    tp_vector_builder *vb = n->vb;
    shift = tp_lower_cast(vb, TP_OP_CONVERT, tp_get_element_type(vb, item), shift);
    tp_value apart = tp_lower_binary(vb, TP_OP_SHL,
                                     tp_build_int(vb->b, tp_get_element_type(vb, item), 1), shift);
    tp_value low_bits = tp_lower_immediate(vb, TP_OP_SUB, apart, 1),
             low = tp_lower_binary(vb, TP_OP_AND, item, low_bits);
    tp_value high = tp_lower_immediate(vb, TP_OP_MUL, tp_lower_binary(vb, TP_OP_SUB, item, low),
                                       THREAD_ELEMENTS);
    tp_value indexes[THREAD_ELEMENTS], *elements[THREAD_ELEMENTS];
    for (int i = 0; i < THREAD_ELEMENTS; i++) {
        tp_value own = s->mirrors && i >= THREAD_ELEMENTS / 2
                           ? tp_lower_binary(vb, TP_OP_XOR, low, low_bits)
                           : low;
        indexes[i] = tp_lower_binary(vb, TP_OP_ADD, tp_lower_binary(vb, TP_OP_ADD, high, own),
                                     tp_lower_immediate(vb, TP_OP_MUL, apart, i));
        elements[i] = is_shared ? load_shared(n, indexes[i]) : load_global(n, indexes[i], false);
    }
    for (size_t stage = 0; stage < TP_LENGTH(s->masks); stage++)
        for (int i = 0; i < THREAD_ELEMENTS; i++)
            if ((i ^ s->masks[stage]) > i)
                order_pair(n, elements[i], elements[i ^ s->masks[stage]]);
    for (int i = 0; i < THREAD_ELEMENTS; i++)
        (is_shared ? store_shared : store_global)(n, indexes[i], elements[i]);
}

static void generate_shared_round(network *n, const stages *s, tp_value shift) {
    tp_value offset = n->g->thread_id;
    int64_t thread_count = INT64_C(1) << (n->block_bits - STAGES);
    tp_block after =
        tp_begin_if(n->vb, thread_count < TP_BLOCK_THREADS
                               ? tp_lower_immediate(n->vb, TP_OP_LESS, offset, thread_count)
                               : TP_NO_VALUE);
    generate_round(n, s, offset, shift, true);
    tp_end_if(n->vb, after);
    tp_build_barrier(n->vb, TP_BLOCK_THREADS);
}

/* The last `count` stages of a merge. Repeating one that is done changes nothing, so each round can
 * have three. */
static void finish_merge(network *n, tp_value count) {
    tp_vector_builder *vb = n->vb;
    tp_counted_loop done = tp_begin_for_range(vb, count, STAGES);
    tp_value shift =
        tp_build_i64_op(vb, TP_OP_SUB, tp_lower_binary(vb, TP_OP_SUB, count, done.index), STAGES);
    generate_shared_round(n, &halving, tp_build_i64_op(vb, TP_OP_MAX, shift, 0));
    tp_end_loop(vb, done);
}

static void move_block(network *n, bool inward, bool is_first) {
    tp_vector_builder *vb = n->vb;
    int64_t block = INT64_C(1) << n->block_bits;
    tp_counted_loop each = tp_begin_for_range(vb, tp_build_i64(vb, block), TP_BLOCK_THREADS);
    tp_value shared_index = tp_lower_binary(
        vb, TP_OP_ADD, n->g->thread_id,
        tp_lower_cast(vb, TP_OP_CONVERT, tp_get_element_type(vb, n->g->thread_id), each.index));
    tp_value global_index =
        tp_add_i64(vb, tp_scale_i64(vb, tp_convert_to_i64(vb, n->g->block_id), block),
                   tp_convert_to_i64(vb, shared_index));
    tp_block after = tp_begin_if(vb, block < TP_BLOCK_THREADS
                                         ? tp_lower_immediate(vb, TP_OP_LESS, shared_index, block)
                                         : TP_NO_VALUE);
    if (inward)
        store_shared(n, shared_index, load_global(n, global_index, is_first));
    else
        store_global(n, global_index, load_shared(n, shared_index));
    tp_end_if(vb, after);
    tp_end_loop(vb, each);
}

static void generate_block(network *n, bool is_first) {
    tp_vector_builder *vb = n->vb;
    move_block(n, true, is_first);
    tp_build_barrier(vb, TP_BLOCK_THREADS);
    if (is_first) {
        generate_shared_round(n, &opening, tp_build_i64(vb, 0));
        int64_t bits = tp_min(n->row_bits, n->block_bits);
        tp_counted_loop merge = tp_begin_for(
            vb, tp_build_i64(vb, 1), tp_build_i64(vb, bits - STAGES + 1), tp_build_i64(vb, 1));
        generate_shared_round(n, &mirroring, merge.index);
        finish_merge(n, merge.index);
        tp_end_loop(vb, merge);
    } else {
        finish_merge(n, tp_build_i64(vb, n->block_bits));
    }
    move_block(n, false, false);
}

typedef enum launch { FIRST_BLOCKS, LATER_BLOCKS, MIRRORING, HALVING, LAUNCHES } launch;

static bool generate_launch(network *n, tp_gpu_kernel_builder *g, tp_codegen_frame *host,
                            tp_tensors tensors, launch kind) {
    if (!tp_begin_dispatch_kernel(g, host, tensors,
                                  kind < MIRRORING ? TP_NO_VALUE : tp_build_i64(host->vb, 0)))
        return false;
    n->vb = &g->vb;
    n->g = g;
    n->nest = tp_begin_scalar_nest(&g->frame, n->kernel);
    if (kind < MIRRORING) {
        generate_block(n, kind == FIRST_BLOCKS);
    } else {
        generate_round(n, kind == MIRRORING ? &mirroring : &halving, tp_build_global_thread_id(g),
                       g->params[tensors.count], false);
    }
    tp_end_gpu_kernel(g, kind < MIRRORING ? get_shared_offset(n, n->count) : 0);
    return true;
}

void tp_generate_gpu_sort(tp_codegen_frame *host, const tp_dispatch *dispatch, tp_tensors tensors) {
    const tp_kernel *kernel = dispatch->kernels.at[0];
    const tp_output *output = kernel->outputs.at;
    const tp_tensor *shape = output->targets->tensor;
    network n = {kernel,        output,
                 output->count, shape->dims[shape->rank - 1],
                 shape->count,  .block_bits = __builtin_ctz(TP_BLOCK_THREADS * THREAD_ELEMENTS)};
    n.row_bits =
        __builtin_ctzll((uint64_t)tp_round_up_to_power_of_two(tp_max(n.length, THREAD_ELEMENTS)));
    while (get_shared_offset(&n, n.count) > TP_SHARED_BYTES)
        n.block_bits--;
    int64_t padded = n.elements / n.length << n.row_bits,
            blocks = tp_ceil_divide(padded, INT64_C(1) << n.block_bits);
    tp_gpu_kernel_builder kernels[LAUNCHES];
    for (launch kind = FIRST_BLOCKS; kind < (n.row_bits > n.block_bits ? LAUNCHES : 1); kind++)
        if (!generate_launch(&n, &kernels[kind], host, tensors, kind))
            return;
    tp_build_kernel_launch(&kernels[FIRST_BLOCKS], blocks);
    for (int bits = n.block_bits + 1; bits <= n.row_bits; bits++) {
        for (int left = bits; left > n.block_bits; left -= STAGES) {
            tp_gpu_kernel_builder *g = &kernels[left == bits ? MIRRORING : HALVING];
            g->operands[tensors.count] = tp_build_i64(host->vb, left - STAGES);
            tp_build_kernel_launch(g, tp_ceil_divide(padded, TP_BLOCK_THREADS * THREAD_ELEMENTS));
        }
        tp_build_kernel_launch(&kernels[LATER_BLOCKS], blocks);
    }
}
