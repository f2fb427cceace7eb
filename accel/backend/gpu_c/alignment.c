/* A GPU faults on a wide load that is not aligned, so the emitter proves which ones are. */
#include "accel/backend/gpu_c/gpu.h"

#include "accel/target/gpu_abi.h"

/* No load needs more than this, which also bounds the rounds. */
static constexpr int MAX_TRAILING_ZEROS = __builtin_ctz(TP_GPU_VECTOR_BYTES);

static int min_int(int a, int b) {
    return a < b ? a : b;
}

static int count_trailing_zeros(uint64_t bits) {
    return __builtin_ctzll(bits | TP_GPU_VECTOR_BYTES);
}

static int compute_trailing_zeros(const tp_func *fn, const uint8_t *known, const tp_node *node) {
    if (!tp_is(node->type, TP_INTEGER_KINDS | TP_POINTER_KINDS))
        return 0;
    int x = node->arg_count ? known[node->args[0].id] : 0,
        y = node->arg_count > 1 ? known[node->args[1].id] : 0;
    switch (node->op) {
    case TP_OP_CONST: return count_trailing_zeros(node->aux.bits);
    case TP_OP_ARG:
        return tp_is_kernel_entry(fn) && tp_is(node->type, TP_POINTER_KINDS) ? MAX_TRAILING_ZEROS
                                                                             : 0;
    case TP_OP_LOCAL: return MAX_TRAILING_ZEROS;
    case TP_OP_COPY:
    case TP_OP_NEG:
    case TP_OP_CONVERT: return x;
    case TP_OP_ADD:
    case TP_OP_SUB:
    case TP_OP_MIN:
    case TP_OP_MAX: return min_int(x, y);
    case TP_OP_MUL: return x + y;
    case TP_OP_AND: return x + y - min_int(x, y);
    case TP_OP_SHL: {
        const tp_node *count = tp_node_of(fn, node->args[1]);
        return count->op == TP_OP_CONST && count->aux.bits < 64 ? x + (int)count->aux.bits : x;
    }
    case TP_OP_COND_SELECT: return min_int(y, known[node->args[2].id]);
    case TP_OP_OFF_PTR: return min_int(x, count_trailing_zeros(node->aux.bits));
    case TP_OP_PTR_INDEX:
        return min_int(x, y + count_trailing_zeros(tp_size_of(tp_elem_of(node->type))));
    case TP_OP_PHI:
        for (uint32_t i = 1; i < node->arg_count; i++)
            x = min_int(x, known[node->args[i].id]);
        return x;
    default: return 0;
    }
}

/* It starts from the best case, so that a counter keeps what its start and its step share. */
uint8_t *tp_c_compute_trailing_zeros(const tp_c_writer *w) {
    const tp_func *fn = w->fn;
    uint8_t *known =
        memset(TP_NEW(w->scratch, uint8_t, fn->node_count), MAX_TRAILING_ZEROS, fn->node_count);
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = 0; i < w->cfg->count; i++) {
            TP_EACH_VALUE(value, fn, w->cfg->order[i]) {
                int zeros = min_int(compute_trailing_zeros(fn, known, tp_node_of(fn, value)),
                                    known[value.id]);
                changed |= zeros != known[value.id];
                known[value.id] = (uint8_t)zeros;
            }
        }
    }
    return known;
}
