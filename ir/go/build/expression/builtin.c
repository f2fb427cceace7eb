/* Built-in functions. */
#include "ir/go/build/build.h"

static tp_value as_unsigned(go_builder *g, tp_value count) {
    return resize(g, count, basic(g, TP_UINT64));
}

/* Whether so many elements could be allocated, by the limit that Go's run time has. */
static tp_value is_possible(go_builder *g, tp_value count, const tp_type *elem) {
    int64_t word = g->p->go->arch->word_size, most = word == 8 ? INT64_C(1) << 48 : INT32_MAX;
    int64_t limit = tp_size_of(elem) ? most / tp_size_of(elem) : word == 8 ? INT64_MAX : most;
    return op2(g, TP_OP_LEQ, as_unsigned(g, count), number(g, TP_UINT64, limit));
}

static tp_value make(go_builder *g, go_type *made, const go_call *call) {
    go_type *inner = under(g, made);
    const tp_type *type = lowered(g, made), *integer = basic(g, TP_INT);
    tp_value length = call->args.count ? call->args.at[0] : number(g, TP_INT, 0);
    if (inner->kind == TP_MAP)
        return retype(g, tp_goir_make_map(g, inner, length), type);
    const tp_type *elem = lowered(g, go_elem(inner));
    if (inner->kind == TP_CHAN) {
        tp_goir_refuse(g->p, g->pos, "channels are", NULL);
        return retype(g,
                      RUNTIME(g, "makeChannel", number(g, TP_INT, tp_size_of(elem)),
                              resize(g, length, integer)),
                      type);
    }
    tp_value capacity = call->args.at[call->args.count - 1];
    tp_goir_fail_unless(g, is_possible(g, length, elem),
                        "runtime error: makeslice: len out of range");
    if (call->args.count == 2)
        tp_goir_fail_unless(
            g,
            op2(g, TP_OP_AND, is_possible(g, capacity, elem),
                op2(g, TP_OP_LEQ, as_unsigned(g, length), as_unsigned(g, capacity))),
            "runtime error: makeslice: cap out of range");
    return MAKE(g, type,
                allocate(g, tp_type_pointer(g->ctx, elem), bytes_of(g, elem, capacity),
                         tp_build_pointer_map(g->b, elem)),
                resize(g, length, integer), resize(g, capacity, integer));
}

static tp_value append(go_builder *g, const go_call *call, bool spread) {
    go_type *elem = go_elem(under(g, call->types[0]));
    const tp_type *type = lowered(g, elem);
    tp_value slice = call->args.at[0], length = part(g, slice, 1), *items = call->args.at + 1;
    uint32_t count = call->args.count - 1;
    for (uint32_t i = 0; !spread && i < count; i++)
        items[i] = tp_goir_coerce(g, (go_operand){items[i], call->types[i + 1]}, elem);
    tp_value added = spread ? part(g, items[0], 1) : number(g, TP_INT, count),
             total = op2(g, TP_OP_ADD, length, added);
    tp_variable start = variable_of(g, part(g, slice, 0)),
                capacity = variable_of(g, part(g, slice, 2));
    tp_block roomy = begin_if(g, op2(g, TP_OP_LESS, resize(g, part(g, slice, 2), basic(g, TP_UINT)),
                                     resize(g, total, basic(g, TP_UINT))));
    tp_value grown = RUNTIME(g, "growSlice", part(g, slice, 0), length, part(g, slice, 2), total,
                             number(g, TP_INT, tp_size_of(type)), tp_build_pointer_map(g->b, type));
    tp_build_set(g->b, start, retype(g, part(g, grown, 0), tp_type_pointer(g->ctx, type)));
    tp_build_set(g->b, capacity, part(g, grown, 1));
    end_if(g, roomy);
    tp_value first = tp_build_get(g->b, start), end = op2(g, TP_OP_PTR_INDEX, first, length);
    if (spread)
        move_bytes(g, end, part(g, items[0], 0), bytes_of(g, type, added));
    for (uint32_t i = 0; !spread && i < count; i++)
        tp_build_store(g->b, offset_pointer(g, end, i * tp_size_of(type), type), items[i]);
    return MAKE(g, lowered(g, call->types[0]), first, total, tp_build_get(g->b, capacity));
}

static tp_value length_of(go_builder *g, go_type *type, tp_value x, bool capacity) {
    type = under(g, type);
    if (type->kind == TP_POINTER || type->kind == TP_ARRAY)
        return number(g, TP_INT,
                      (type->kind == TP_POINTER ? under(g, go_elem(type)) : type)->length);
    if (type->kind == TP_CHAN)
        tp_goir_refuse(g->p, g->pos, "channels are", NULL);
    if (type->kind == TP_MAP || type->kind == TP_CHAN)
        return RUNTIME(g,
                       type->kind == TP_MAP ? "MapLength"
                       : capacity           ? "channelCapacity"
                                            : "channelLength",
                       x);
    return part(g, x, 1 + capacity);
}

static tp_value extreme(go_builder *g, const go_call *call) {
    go_operand best = {call->args.at[0], call->types[0]};
    for (uint32_t i = 1; i < call->args.count; i++) {
        go_operand next = {call->args.at[i], best.type};
        if (under(g, best.type)->kind == TP_STRING)
            best.value =
                choose(g, tp_goir_binary(g, call->builtin == B_MIN ? T_LT : T_GT, next, best),
                       next.value, best.value);
        else
            best.value =
                op2(g, call->builtin == B_MIN ? TP_OP_MIN : TP_OP_MAX, best.value, next.value);
    }
    return best.value;
}

static void print(go_builder *g, const go_call *call) {
    for (uint32_t i = 0; i < call->args.count; i++) {
        go_operand x = {call->args.at[i], under(g, call->types[i])};
        const tp_type *type = lowered(g, x.type);
        if (i && call->builtin == B_PRINTLN)
            RUNTIME(g, "printString", tp_build_string(g->b, " ", 1));
        if (tp_is(type, TP_INTEGER_KINDS))
            RUNTIME(g, "printInteger", as_unsigned(g, x.value),
                    number(g, TP_BOOL, tp_is(type, TP_SIGNED_KINDS)));
        else if (tp_is(type, TP_FLOAT_KINDS))
            RUNTIME(g, "printFloat", resize(g, x.value, basic(g, TP_FLOAT64)),
                    number(g, TP_BOOL, tp_size_of(type) == 4));
        else if (tp_is(type, TP_COMPLEX_KINDS))
            RUNTIME(g, "printComplex",
                    tp_goir_convert(g, (go_operand){x.value, call->types[i]},
                                    g->c->basic[TP_COMPLEX128]),
                    number(g, TP_BOOL, tp_size_of(type) == 8));
        else if (tp_kind_of(type) == TP_INTERFACE)
            RUNTIME(g, "printInterface", part(g, x.value, 0), part(g, x.value, 1));
        else if (tp_is(type, KIND(TP_STRUCT) | KIND(TP_ARRAY)))
            tp_error(g->ctx, TP_ERR_INPUT, (tp_pos){g->pos}, "cannot print a struct or an array");
        else
            RUNTIME(g,
                    tp_kind_of(type) == TP_BOOL     ? "printBool"
                    : tp_kind_of(type) == TP_STRING ? "printString"
                    : tp_kind_of(type) == TP_SLICE  ? "printSlice"
                                                    : "printPointer",
                    x.value);
    }
    RUNTIME(g, "endPrint", number(g, TP_BOOL, call->builtin == B_PRINTLN));
}

static void panic(go_builder *g, go_operand x) {
    if (x.type->kind == TP_STRING) {
        tp_goir_raise(g, TP_PANIC_TEXT, x.value);
        return;
    }
    tp_value words = RUNTIME(g, "startPanic", tp_goir_coerce(g, x, g->c->any));
    tp_build_panic(g->b, part(g, words, 0), part(g, words, 1), part(g, words, 2),
                   number(g, TP_INT64, 0));
}

/* Those that may be deferred. */
tp_value tp_goir_invoke_builtin(go_builder *g, const go_call *call) {
    tp_value *args = call->args.at, count;
    go_type *first = call->args.count ? under(g, call->types[0]) : NULL;
    switch (call->builtin) {
    case B_CLEAR:
        if (first->kind == TP_MAP)
            return RUNTIME(g, "mapClear", args[0]);
        return op2(g, TP_OP_CLEAR, part(g, args[0], 0),
                   bytes_of(g, lowered(g, go_elem(first)), part(g, args[0], 1)));
    case B_CLOSE:
        tp_goir_refuse(g->p, g->pos, "channels are", NULL);
        return RUNTIME(g, "closeChannel", args[0]);
    case B_COPY:
        count = op2(g, TP_OP_MIN, part(g, args[0], 1), part(g, args[1], 1));
        move_bytes(g, part(g, args[0], 0), part(g, args[1], 0),
                   bytes_of(g, lowered(g, go_elem(first)), count));
        return count;
    case B_DELETE:
        return tp_goir_call_map(
            g, "delete", first, args[0],
            tp_goir_coerce(g, (go_operand){args[1], call->types[1]}, go_key(first)));
    case B_RECOVER: return RUNTIME(g, "stopPanic", args[0]);
    case B_PANIC: panic(g, (go_operand){args[0], call->types[0]}); break;
    default: print(g, call);
    }
    return TP_NO_VALUE;
}

go_call tp_goir_prepare_builtin(go_builder *g, go_node *node) {
    go_operands args = tp_goir_operands(g, node->list);
    go_call call = {.builtin = (go_builtin)node->x->object->index};
    if (call.builtin == B_RECOVER)
        TP_PUSH(g->arena, &args,
                {g->panicking.id ? g->panicking : zero(g, basic(g, TP_UNSAFE_POINTER)),
                 g->c->basic[TP_UNSAFE_POINTER]});
    call.types = TP_NEW(g->arena, go_type *, args.count);
    TP_EACH(arg, args) {
        call.types[call.args.count] = arg->type;
        TP_PUSH(g->arena, &call.args, arg->value);
    }
    set_pos(g, node->at);
    return call;
}

static tp_value layout_number(go_builder *g, go_builtin id, go_node *x) {
    const go_selection *field = id == B_OFFSETOF ? x->selection : NULL;
    go_type *whole = type_of(g, field ? x->x : x);
    const tp_type *type =
        lowered(g, field && under(g, whole)->kind == TP_POINTER ? go_elem(under(g, whole)) : whole);
    int64_t value = id == B_SIZEOF ? tp_size_of(type) : id == B_ALIGNOF ? tp_align_of(type) : 0;
    for (uint32_t i = 0; field && i < field->depth && tp_kind_of(type) == TP_STRUCT;
         type = tp_member_of(type, field->path[i++]))
        value += tp_offset_of(type, field->path[i]);
    return number(g, TP_UINTPTR, value);
}

static tp_value from_pointer(go_builder *g, const tp_type *type, tp_value start, tp_value length,
                             const tp_type *elem) {
    bool is_string = tp_kind_of(type) == TP_STRING;
    const char *too_long = is_string ? "runtime error: unsafe.String: len out of range"
                                     : "runtime error: unsafe.Slice: len out of range";
    tp_goir_fail_unless(g, is_possible(g, length, elem), too_long);
    length = resize(g, length, basic(g, TP_INT));
    tp_goir_fail_unless(g, op2(g, TP_OP_OR, op1(g, TP_OP_NOT, is_nil(g, start)), is_nil(g, length)),
                        is_string ? "runtime error: unsafe.String: ptr is nil and len is not zero"
                                  : "runtime error: unsafe.Slice: ptr is nil and len is not zero");
    tp_value to_the_end = op1(g, TP_OP_NEG, retype(g, start, basic(g, TP_UINTPTR)));
    tp_goir_fail_unless(
        g,
        op2(g, TP_OP_LEQ, resize(g, bytes_of(g, elem, length), basic(g, TP_UINTPTR)), to_the_end),
        too_long);
    return tp_build_make(
        g->b, type, (tp_value[]){retype(g, start, tp_type_pointer(g->ctx, elem)), length, length},
        is_string ? 2 : 3);
}

tp_value tp_goir_builtin(go_builder *g, go_node *node) {
    go_builtin id = (go_builtin)node->x->object->index;
    if (id >= B_ALIGNOF && id <= B_SIZEOF)
        return layout_number(g, id, go_unparen(node->list));
    go_call call = tp_goir_prepare_builtin(g, node);
    if (tp_go_builtin_is_statement(id))
        return tp_goir_invoke_builtin(g, &call);
    go_type *type = type_of(g, node);
    tp_value *args = call.args.at, made;
    switch (id) {
    case B_APPEND: return append(g, &call, node->flags & F_SPREAD);
    case B_CAP:
    case B_LEN: return length_of(g, call.types[0], args[0], id == B_CAP);
    case B_COMPLEX: {
        const tp_type *half = tp_part_type(g->ctx, lowered(g, type), 0);
        return MAKE(g, lowered(g, type), retype(g, args[0], half), retype(g, args[1], half));
    }
    case B_MAKE: return make(g, type, &call);
    case B_MAX:
    case B_MIN: return extreme(g, &call);
    case B_NEW:
        made = new_value(g, lowered(g, go_elem(type)));
        if (call.args.count)
            tp_build_store(g->b, made, args[0]);
        return made;
    case B_ADD:
        return untyped_pointer(g, op2(g, TP_OP_PTR_INDEX,
                                      offset_pointer(g, args[0], 0, basic(g, TP_UINT8)),
                                      resize(g, args[1], basic(g, TP_INT))));
    case B_SLICE:
    case B_STRING:
        return from_pointer(g, lowered(g, type), args[0], args[1],
                            lowered(g, id == B_SLICE ? go_elem(type) : g->c->byte));
    default: return part(g, args[0], id == B_IMAG);
    }
}
