/* The interpreter's calls to and from C. The address of a function that C can call is a libffi
 * closure, which runs the interpreter again, on the C stack. */
#include <ffi.h>

#include "ssa/run/code.h"

enum { MAX_CALLBACK_DEPTH = 1000, MAX_PARAM_COUNT = TP_NATIVE_WORDS + TP_NATIVE_FLOATS };

typedef struct tp_closure {
    ffi_closure *writable;
    ffi_cif interface;
    tp_code *code;
    struct tp_closure *next; /* of the instance */
} closure;

static ffi_type *get_ffi_type(const tp_type *type) {
    static ffi_type *const integers[2][4] = {
        {&ffi_type_uint8, &ffi_type_uint16, &ffi_type_uint32, &ffi_type_uint64},
        {&ffi_type_sint8, &ffi_type_sint16, &ffi_type_sint32, &ffi_type_sint64}};
    if (tp_is_mem(type))
        return &ffi_type_void;
    if (tp_is(type, TP_FLOAT_KINDS))
        return tp_size_of(type) == 4 ? &ffi_type_float : &ffi_type_double;
    return integers[tp_is(type, TP_SIGNED_KINDS)][__builtin_ctzll(tp_size_of(type))];
}

void tp_call_foreign(const tp_code *caller, const tp_foreign_call *call) {
    tp_instance *instance = caller->interp->instance;
    tp_rt_call *context = &instance->call;
    ffi_type *types[MAX_PARAM_COUNT];
    void *args[MAX_PARAM_COUNT];
    unsigned count = 0;
    if (call->takes_call) {
        types[count] = &ffi_type_pointer;
        args[count++] = &context;
    }
    /* A slot's low bytes come first, so it is also its narrower value. */
    for (size_t i = 0; i < call->param_count; i++) {
        types[count] = get_ffi_type(call->params[i]);
        args[count++] = call->args + 8 * i;
    }
    ffi_cif interface;
    ffi_arg result = 0;
    ffi_prep_cif(&interface, FFI_DEFAULT_ABI, count, get_ffi_type(call->result_type), types);
    context->frames = call->free_stack;
    {
        TP_UNGUARDED(&instance->module->ctx->heap);
        ffi_call(&interface, call->address, &result, args);
    }
    if (!tp_is_mem(call->result_type))
        tp_word_store(TP_UINT64, call->result, tp_wrap(tp_word_kind(call->result_type), result));
}

static void run_guarded(tp_interp *interp, const tp_func *fn, const void *const args[],
                        void *const results[]) {
    TP_ON_HEAP_FAILURE(&interp->instance->module->ctx->heap, true) {
        tp_rt_raise(&interp->instance->call, TP_PANIC_MEMORY, 0, 0, fn->pos.id);
        return;
    }
    tp_interp_run(interp, fn, args, results);
}

void tp_interp_call_back(tp_interp *interp, const tp_func *fn, const void *const args[],
                         void *const results[]) {
    tp_instance *instance = interp->instance;
    tp_rt_call *call = &instance->call;
    char *frames = call->frames;
    bool is_stack_full =
        instance->attach_stack && (char *)__builtin_frame_address(0) < call->stack_limit;
    if (instance->callback_depth == MAX_CALLBACK_DEPTH || is_stack_full) {
        tp_rt_raise(call, TP_PANIC_STACK, 0, 0, fn->pos.id);
        return;
    }
    instance->callback_depth++;
    run_guarded(interp, fn, args, results);
    instance->callback_depth--;
    call->frames = frames;
}

/* Returns zero after a panic, and does nothing while one is pending. */
static void run_closure(ffi_cif *, void *result, void **args, void *state) {
    const tp_code *code = ((const closure *)state)->code;
    tp_instance *instance = code->interp->instance;
    uint64_t bits = 0;
    if (instance->attach_stack)
        instance->attach_stack(&instance->call);
    if (!instance->call.panic)
        tp_interp_call_back(code->interp, code->fn, (const void *const *)args, (void *[]){&bits});
    const tp_type *type = tp_member_of(code->fn->call_type, 0);
    if (!tp_is_mem(type))
        tp_word_store(tp_kind_of(type) == TP_FLOAT32 ? TP_UINT32 : TP_UINT64, result,
                      tp_wrap(tp_word_kind(type), bits));
}

void tp_instance_free_closures(tp_instance *instance) {
    for (; instance->closures; instance->closures = instance->closures->next)
        ffi_closure_free(instance->closures->writable);
}

/* Where the system allows no closure, the program still runs, but C cannot call into it. */
void *tp_make_function_address(tp_code *code, tp_arena *arena) {
    const tp_func *fn = code->fn;
    tp_interp *interp = code->interp;
    if (fn->native && !(fn->flags & TP_FUNC_TAKES_CALL))
        return (void *)fn->native;
    if (!tp_func_has_c_signature(fn))
        return code;
    closure *made = TP_NEW(arena, closure, 1);
    ffi_type **types = TP_NEW(arena, ffi_type *, fn->signature.param_count);
    for (size_t i = 0; i < fn->signature.param_count; i++)
        types[i] = get_ffi_type(fn->signature.params[i].type);
    ffi_prep_cif(&made->interface, FFI_DEFAULT_ABI, (unsigned)fn->signature.param_count,
                 get_ffi_type(tp_member_of(fn->call_type, 0)), types);
    void *address = code;
    made->code = code;
    made->writable = ffi_closure_alloc(sizeof(ffi_closure), &address);
    if (made->writable) {
        made->next = interp->instance->closures;
        interp->instance->closures = made;
        ffi_prep_closure_loc(made->writable, &made->interface, run_closure, made, address);
    }
    tp_map_entry_for(&interp->codes_by_address, arena, &address, sizeof address)->pointer = code;
    return address;
}
