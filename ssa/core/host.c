/* Host functions of any signature. One gets a body that passes its operands by address. */
#include <tupelo/builder.h>
#include <tupelo/host.h>

#include "ssa/core/ir.h"
#include "ssa/rt/routines.h"

/* Returns an array of the addresses of new slots, which are stored in `slots` too. */
static tp_value build_slots(tp_builder *b, tp_context *ctx, const tp_param *operands, size_t count,
                            tp_value *slots) {
    const tp_type *pointer = tp_basic(ctx, TP_UNSAFE_POINTER);
    tp_value array = tp_build_local(b, tp_type_array(ctx, pointer, (int64_t)count));
    for (size_t i = 0; i < count; i++) {
        slots[i] = tp_build_local(b, operands[i].type);
        tp_value index = tp_build_int(b, tp_basic(ctx, TP_INT64), (int64_t)i);
        tp_build_store(b, tp_build_elem_addr(b, array, index),
                       tp_build_bitcast(b, pointer, slots[i]));
    }
    return tp_build_bitcast(b, pointer, array);
}

tp_status tp_func_bind_host(tp_func *fn, tp_host_function *function, void *user_data) {
    if (!fn)
        return TP_ERR_USAGE;
    tp_context *ctx = fn->ctx;
    TP_GUARD(ctx, TP_ERR_MEMORY);
    if (!function || tp_has_body(fn) || fn->native)
        return tp_error(ctx, TP_ERR_USAGE, fn->pos, "cannot bind %s: %s", fn->name,
                        function ? "it has a body, or is bound" : "the function is NULL");
    TP_SCRATCH(scratch, &ctx->heap);
    tp_param pointer = {.type = tp_basic(ctx, TP_UNSAFE_POINTER)};
    tp_func *callee =
        tp_func_new_private(fn->module, tp_arena_format(&scratch, "%s.host", fn->name),
                            (tp_signature){(tp_param[]){pointer, pointer, pointer}, 3, NULL, 0});
    callee->flags |= TP_FUNC_TAKES_CALL;
    callee->native = (void (*)(void))function;

    tp_signature signature = fn->signature;
    tp_value *args = TP_NEW(&scratch, tp_value, signature.param_count);
    tp_value *results = TP_NEW(&scratch, tp_value, signature.result_count);
    tp_builder *b = tp_builder_new(fn);
    tp_value operands[3];
    operands[0] = tp_build_bitcast(b, pointer.type,
                                   tp_build_int(b, tp_basic(ctx, TP_UINTPTR), (intptr_t)user_data));
    operands[1] = build_slots(b, ctx, signature.params, signature.param_count, args);
    operands[2] = build_slots(b, ctx, signature.results, signature.result_count, results);
    for (size_t i = 0; i < signature.param_count; i++)
        tp_build_store(b, args[i], tp_build_arg(b, i));
    for (size_t i = 0; i < signature.result_count; i++)
        tp_build_store(b, results[i], tp_build_zero(b, signature.results[i].type));
    tp_build_call(b, callee, operands, TP_LENGTH(operands));
    for (size_t i = 0; i < signature.result_count; i++)
        results[i] = tp_build_load(b, NULL, results[i]);
    tp_build_return(b, results, signature.result_count);
    return tp_builder_finish(b);
}

void *tp_host_allocate(tp_host_call *host_call, size_t size) {
    tp_rt_call *call = (tp_rt_call *)host_call;
    void *object = tp_rt_alloc(call, size, TP_RT_ALL_POINTERS);
    if (!object)
        tp_rt_raise(call, TP_PANIC_MEMORY, 0, 0, 0);
    return object;
}

void tp_host_panic(tp_host_call *call, const char *message) {
    size_t length = strlen(message);
    char *copy = tp_host_allocate(call, length + 1);
    if (copy)
        tp_rt_raise((tp_rt_call *)call, TP_PANIC_TEXT, (intptr_t)memcpy(copy, message, length + 1),
                    (tp_i64)length, 0);
}
