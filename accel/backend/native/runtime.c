/* The functions that generated code calls, other than the C library's. */
#include "accel/backend/native/unit.h"
#include "ssa/core/eval.h"

/* A function that C calls back has no argument through which to find its call. */
static thread_local tp_activation *innermost;

void tp_native_push_activation(tp_activation *activation, const void *code, tp_rt_call *call) {
    *activation = (tp_activation){innermost, code, call};
    innermost = activation;
}

void tp_native_pop_activation(const tp_activation *activation) {
    innermost = activation->outer;
}

tp_rt_call *tp_native_find_call(const void *code) {
    const tp_activation *activation = innermost;
    while (activation && activation->code != code)
        activation = activation->outer;
    return activation ? activation->call : NULL;
}

void *tp_native_allocate(tp_rt_call *call, uint64_t size, uint64_t pointer_map) {
    return tp_rt_alloc(call, size, pointer_map);
}

tp_word_pair tp_native_eval_pair(tp_op op, tp_kind kind, uint64_t x, uint64_t y, uint64_t z) {
    uint64_t results[2];
    tp_eval_pair(op, kind, x, y, z, results);
    return (tp_word_pair){results[0], results[1]};
}
