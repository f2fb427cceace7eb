#include "ir/go/generic_call.h"

bool tp_go_insert_dictionary(tp_context *ctx, tp_arena *arena, tp_go_signature *signature,
                             bool is_method) {
    TP_SCRATCH(scratch, &ctx->heap);
    const tp_type *func = signature->type;
    size_t count = tp_arity_of(func) + 1, params = tp_param_count_of(func) + 1;
    /* Since Go 1.20 the receiver comes first. */
    size_t position = is_method && signature->release >= 20 && params > 1;
    const tp_type **types = TP_NEW(&scratch, const tp_type *, count);
    const char **names = TP_NEW(arena, const char *, count);
    for (size_t i = 0, from = 0; i < count; from += i++ != position) {
        types[i] = i == position ? tp_basic(ctx, TP_UNSAFE_POINTER) : tp_member_of(func, from);
        names[i] = i == position ? ".dict" : signature->names[from];
    }
    signature->names = names;
    signature->type =
        tp_type_func(ctx, types, params, types + params, count - params, tp_type_variadic(func));
    return signature->type;
}
