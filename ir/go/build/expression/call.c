/* Calls. One is first prepared, by evaluating its operands, and then invoked; a defer or go
 * statement does those apart. */
#include "ir/go/build/build.h"

go_operand tp_goir_receiver(go_builder *g, go_location from, const go_selection *method) {
    go_location at = tp_goir_walk(g, from, method);
    bool has_pointer = under(g, at.type)->kind == TP_POINTER,
         wants_pointer = method->method && method->method->pointer_receiver;
    if (has_pointer && !wants_pointer)
        at = tp_goir_follow(g, at);
    if (wants_pointer && !has_pointer)
        return (go_operand){tp_goir_address(g, at), tp_go_wrap(g->c, TP_POINTER, at.type, 0)};
    return (go_operand){tp_goir_load(g, at), at.type};
}

static go_call call_method(go_builder *g, go_operand receiver, const go_selection *method) {
    go_call call = {.callee = method->method, .signature = method->type};
    if (method->method) {
        call.fn = tp_goir_function(g->p, method->method, method->holder->parts);
        TP_PUSH(g->arena, &call.args, receiver.value);
        return call;
    }
    const go_type *interface = under(g, receiver.type);
    const tp_type *word = basic(g, TP_UNSAFE_POINTER);
    int64_t index = 0;
    while (!go_same_label(&interface->labels[index], &method->label))
        index++;
    tp_value table = part(g, receiver.value, 0);
    op1(g, TP_OP_NIL_CHECK, table);
    tp_goir_note_called(g->p, receiver.type, method);
    call.code =
        tp_build_load(g->b, word, offset_pointer(g, table, (index + 1) * tp_size_of(word), word));
    TP_PUSH(g->arena, &call.args, part(g, receiver.value, 1));
    return call;
}

go_call tp_goir_prepare_method(go_builder *g, go_location receiver, go_label label) {
    const go_selection *method = tp_go_lookup(g->c, receiver.type, label);
    return call_method(g, tp_goir_receiver(g, receiver, method), method);
}

static tp_value pack(go_builder *g, go_type *slice, const go_operand *items, uint32_t count) {
    go_type *elem = go_elem(slice);
    if (!count)
        return zero(g, lowered(g, slice));
    const tp_type *type = lowered(g, elem);
    tp_value array = new_value(g, lowered(g, tp_go_wrap(g->c, TP_ARRAY, elem, count))),
             length = number(g, TP_INT, count);
    for (uint32_t i = 0; i < count; i++)
        tp_build_store(g->b, offset_pointer(g, array, i * tp_size_of(type), type),
                       tp_goir_coerce(g, items[i], elem));
    return MAKE(g, lowered(g, slice), offset_pointer(g, array, 0, type), length, length);
}

go_call tp_goir_prepare(go_builder *g, go_node *node) {
    go_node *callee = go_unparen(node->x);
    callee = callee->kind == N_INDEX && callee->list->mode == M_TYPE ? tp_go_generic_name(callee)
                                                                     : callee;
    const go_selection *method = callee->kind == N_SELECTOR ? callee->selection : NULL;
    go_call call = {.signature = under(g, type_of(g, node->x))};
    go_operand receiver = {};
    if (method && method->kind == S_METHOD && callee->x->mode != M_TYPE) {
        go_location from = tp_goir_locate(g, callee->x);
        set_pos(g, callee->at);
        method = callee->x->type->flags & G_GENERIC ? tp_go_lookup(g->c, from.type, method->label)
                                                    : method;
        receiver = tp_goir_receiver(g, from, method);
    } else if (!method && (callee->kind == N_NAME || callee->kind == N_SELECTOR) &&
               callee->object->kind == O_FUNC) {
        call.callee = callee->object;
        call.types = tp_goir_type_arguments(g, callee);
    } else if (callee->kind == N_FUNC_LIT) {
        TP_PUSH(g->arena, &call.args,
                untyped_pointer(g, tp_goir_closure(g, callee->func, NULL, &call.fn)));
    } else {
        call.closure = tp_goir_value(g, callee);
    }
    go_operands args = tp_goir_operands(g, node->list);
    set_pos(g, node->at);
    if (receiver.type)
        call = call_method(g, receiver, method);
    else if (call.callee && !call.callee->intrinsic)
        call.fn = tp_goir_function(g->p, call.callee, call.types);
    call.types = NULL;
    go_type *signature = call.signature;
    bool packs = signature->flags & G_VARIADIC && !(node->flags & F_SPREAD);
    for (uint32_t i = 0; i < signature->split; i++)
        TP_PUSH(
            g->arena, &call.args,
            packs && i + 1 == signature->split
                ? pack(g, signature->parts[i], args.count > i ? args.at + i : NULL, args.count - i)
                : tp_goir_coerce(g, args.at[i], signature->parts[i]));
    return call;
}

/* Turns a call of a func value into one of its code. */
tp_value tp_goir_code_of(go_builder *g, go_call *call) {
    if (call->closure.id) {
        go_values args = {};
        op1(g, TP_OP_NIL_CHECK, call->closure);
        TP_PUSH(g->arena, &args, untyped_pointer(g, call->closure));
        TP_EACH(arg, call->args)
            TP_PUSH(g->arena, &args, *arg);
        *call = (go_call){.code = tp_build_load(g->b, basic(g, TP_UNSAFE_POINTER), args.at[0]),
                          .signature = call->signature,
                          .args = args};
    }
    bool has_code = call->fn && (!call->callee || call->callee->declaration->body);
    return has_code        ? code_address(g, call->fn)
           : call->code.id ? call->code
                           : zero(g, basic(g, TP_UNSAFE_POINTER));
}

static tp_value call_indirectly(go_builder *g, go_call call) {
    uint32_t results = go_result_count(call.signature);
    const tp_type **types = TP_NEW(g->arena, const tp_type *, results + 1);
    for (uint32_t i = 0; i <= results; i++)
        types[i] = i < results ? lowered(g, call.signature->parts[call.signature->split + i])
                               : basic(g, TP_MEM);
    go_values args = {};
    TP_PUSH(g->arena, &args, tp_goir_code_of(g, &call));
    TP_EACH(arg, call.args)
        TP_PUSH(g->arena, &args, *arg);
    return tp_build(g->b, TP_OP_CALL_INDIRECT, tp_type_results(g->ctx, types, results + 1), args.at,
                    args.count, TP_NO_AUX);
}

tp_value tp_goir_invoke(go_builder *g, go_call call) {
    if (call.callee && call.callee->intrinsic)
        return tp_goir_intrinsic(g, &call);
    for (uint32_t i = 0; call.fn && i < call.args.count; i++)
        call.args.at[i] = retype(g, call.args.at[i], call.fn->signature.params[i].type);
    tp_value results = call.fn ? tp_build_call(g->b, call.fn, call.args.at, call.args.count)
                               : call_indirectly(g, call);
    go_type *signature = call.signature;
    return go_result_count(signature) == 1
               ? retype(g, part(g, results, 0), lowered(g, signature->parts[signature->split]))
               : results;
}

tp_value tp_goir_runtime(go_builder *g, const char *name, const tp_value *args, size_t count) {
    go_object *function = tp_goir_runtime_member(g->p, name);
    go_call call = {tp_goir_function(g->p, function, NULL), .signature = function->type};
    call.args = (go_values){TP_COPY(g->arena, args, count), (uint32_t)count, (uint32_t)count};
    return tp_goir_invoke(g, call);
}

void tp_goir_raise(go_builder *g, int64_t kind, tp_value message) {
    const tp_type *wide = basic(g, TP_INT64);
    tp_value bytes = resize(g, retype(g, part(g, message, 0), basic(g, TP_UINTPTR)), wide);
    tp_build_panic(g->b, number(g, TP_INT64, kind), bytes, resize(g, part(g, message, 1), wide),
                   number(g, TP_INT64, 0));
}

void tp_goir_fail_unless(go_builder *g, tp_value condition, const char *message) {
    tp_block passed = begin_if(g, op1(g, TP_OP_NOT, condition));
    tp_goir_raise(g, GO_RUNTIME_ERROR, tp_build_string(g->b, message, strlen(message)));
    enter(g, passed);
}
