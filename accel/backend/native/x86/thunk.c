/* The small functions through which C enters generated code. Each sets the context register. */
#include "accel/backend/native/x86/select.h"

static const tp_x86_shape word = {TP_UINT64, 1};

static void receive_words(tp_selector *s, tp_vreg *words, uint32_t count) {
    tp_leaves leaves = {};
    for (uint32_t i = 0; i < count; i++)
        tp_x86_push_leaf(s, &leaves, TP_UINT64, 0);
    tp_x86_receive(s, leaves);
    for (uint32_t i = 0; i < count; i++)
        words[i] = leaves.at[i].vreg;
}

static void set_context(tp_selector *s, tp_vreg call) {
    tp_x86_add_instruction(s, TP_X86_SET_CONTEXT, 8, TP_HAS_EFFECT)->operands[TP_LEFT] = call;
    s->frame.sets_context = true;
}

static tp_vreg load_address(tp_selector *s, tp_vreg array, size_t index) {
    return tp_x86_load(s, word,
                       tp_x86_get_address(s, tp_x86_add_offset(s, array, 8 * (int64_t)index)));
}

/* Calls a function without buffers, and returns its results. */
static tp_handle *call_from_arrays(tp_selector *s, const tp_func *fn, tp_vreg args,
                                   tp_vreg results) {
    tp_signature signature = fn->signature;
    tp_handle *values = TP_NEW(s->m->arena, tp_handle, signature.param_count);
    tp_handle *returned = TP_NEW(s->m->arena, tp_handle, signature.result_count);
    for (size_t i = 0; i < signature.param_count; i++)
        values[i] = tp_x86_load_value(s, signature.params[i].type, load_address(s, args, i), true);
    for (size_t i = 0; i < signature.result_count; i++)
        if (tp_x86_is_in_memory(s, signature.results[i].type))
            returned[i] = load_address(s, results, i);
    tp_x86_call_function(s, fn, values, returned, returned);
    return returned;
}

/* void (tp_rt_call *call, const void *const args[], void *const results[]) */
static void select_launch_entry(tp_selector *s, const tp_func *fn) {
    enum { CALL, ARGS, RESULTS, COUNT };
    tp_vreg words[COUNT], activation = 0;
    receive_words(s, words, COUNT);
    if (s->unit->symbols.at[fn->index].uses_context)
        set_context(s, words[CALL]);
    if (s->unit->has_callbacks && !s->unit->options.instance) {
        activation = tp_x86_allocate_local(s, sizeof(tp_activation));
        TP_X86_CALL(s, TP_X86_IMPORT(s, tp_native_push_activation), activation,
                    tp_x86_address_constant(s, TP_MEMORY_CODE, 0), words[CALL]);
    }
    const tp_handle *results = NULL;
    if (fn->flags & TP_FUNC_BUFFERS)
        TP_X86_CALL(s, tp_x86_get_callee(s, fn), words[ARGS], words[RESULTS]);
    else
        results = call_from_arrays(s, fn, words[ARGS], words[RESULTS]);
    if (activation)
        TP_X86_CALL(s, TP_X86_IMPORT(s, tp_native_pop_activation), activation);
    if (results && s->unit->symbols.at[fn->index].can_fail)
        tp_x86_propagate_panic(s);
    for (size_t i = 0; results && i < fn->signature.result_count; i++) {
        const tp_type *type = fn->signature.results[i].type;
        if (!tp_x86_is_in_memory(s, type))
            tp_x86_store_value(s, type, load_address(s, words[RESULTS], i), results[i]);
    }
    tp_x86_return(s, (tp_leaves){});
}

/* A tp_rt_task. */
static void select_task(tp_selector *s, const tp_func *fn) {
    enum { CALL, SHARED, FIRST, END, SCRATCH, COUNT };
    tp_vreg words[COUNT];
    receive_words(s, words, COUNT);
    if (s->unit->symbols.at[fn->index].uses_context)
        set_context(s, words[CALL]);
    tp_leaves args = {};
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_x86_flatten(s, fn->signature.params[i].type, FIRST + i < COUNT ? words[FIRST + i] : 0,
                       &args);
    tp_x86_address next = tp_x86_get_address(s, words[SHARED]);
    for (uint32_t i = COUNT - FIRST; i < args.count; i++) {
        args.at[i].vreg = tp_x86_load(s, args.at[i].shape, next);
        next = tp_address_offset(next, tp_leaf_get_slot_size(&args.at[i]));
    }
    tp_x86_call(s, tp_x86_get_callee(s, fn), args, (tp_leaves){});
    tp_x86_return(s, (tp_leaves){});
}

/* Returns zeros if the condition holds. */
static void fail_if(tp_selector *s, tp_x86_condition condition) {
    tp_x86_diamond diamond = tp_x86_begin_unlikely(s, condition, TP_CLASS_GENERAL);
    tp_x86_add_instruction(s, TP_X86_FAIL, 0, TP_HAS_EFFECT);
    tp_machine_start_block(s->m, diamond.likely, false);
}

/* The bounds are those of the last thread that called. */
static void attach_stack(tp_selector *s, const tp_instance *instance) {
    tp_vreg limit = tp_x86_load(s, word, tp_x86_context_field(s, TP_CALL_FIELD(stack_limit)));
    tp_vreg base = tp_x86_load(s, word, tp_x86_context_field(s, TP_CALL_FIELD(stack_base)));
    tp_vreg frame = tp_x86_address_constant(s, TP_MEMORY_OUTGOING, 0);
    tp_vreg above = tp_x86_boolean(s, tp_x86_compare(s, TP_OP_LESS, TP_UINT64, base, frame));
    tp_vreg below = tp_x86_boolean(s, tp_x86_compare(s, TP_OP_LESS, TP_UINT64, frame, limit));
    tp_x86_diamond diamond = tp_x86_begin_unlikely(
        s, tp_x86_test(s, tp_x86_arithmetic(s, TP_X86_OR, 4, above, below)), TP_CLASS_GENERAL);
    TP_X86_CALL(s, tp_x86_import(s, (void (*)(void))instance->attach_stack, "attach_stack"),
                tp_x86_take_address(s, tp_x86_context_field(s, 0)));
    tp_x86_begin_likely(s, diamond, frame);
    tp_x86_end_diamond(s, diamond, frame);
}

/* Has the function's own signature. It does nothing outside a launch, or while a panic is pending.
 */
static void select_c_entry(tp_selector *s, const tp_func *fn) {
    const tp_instance *instance = s->unit->options.instance;
    tp_vreg call = instance ? tp_x86_integer(s, (intptr_t)&instance->call)
                            : TP_X86_CALL(s, TP_X86_IMPORT(s, tp_native_find_call),
                                          tp_x86_address_constant(s, TP_MEMORY_CODE, 0));
    if (!instance)
        fail_if(s, tp_x86_compare(s, TP_OP_EQ, TP_UINT64, call, tp_x86_integer(s, 0)));
    set_context(s, call);
    tp_x86_propagate_panic(s);
    if (instance && s->unit->symbols.at[fn->index].needs_stack_bounds)
        attach_stack(s, instance);
}

void tp_x86_select_thunk(tp_selector *s, const tp_symbol *symbol) {
    const tp_func *fn = symbol->fn;
    if (symbol->kind == TP_SYMBOL_LAUNCH_ENTRY) {
        select_launch_entry(s, fn);
    } else if (symbol->kind == TP_SYMBOL_TASK) {
        select_task(s, fn);
    } else {
        /* What is left is a C entry, or a bound function whose address is taken. */
        tp_handle *results = TP_NEW(s->m->arena, tp_handle, fn->signature.result_count);
        tp_x86_receive_parameters(s, fn);
        if (symbol->kind == TP_SYMBOL_C_ENTRY)
            select_c_entry(s, fn);
        tp_x86_call_function(s, fn, s->parameters, s->result_addresses, results);
        tp_x86_return_results(s, fn, results);
    }
}
