/* The calling convention, from both sides.
 *
 * Words and vectors are passed as C passes them and returned bare, or in a struct if there are
 * several. Other arguments are passed by address, and so is the storage for other results, after
 * them. A function with buffers takes two arrays of addresses. */
#include "accel/backend/c/vector.h"

/* How one function's parameters and results are passed. */
typedef struct convention {
    const tp_type *results; /* with mem */
    bool has_vectors;
} convention;

static convention convention_of(const tp_func *fn) {
    return (convention){tp_return_type(fn), fn->flags & TP_FUNC_KERNEL};
}

static bool is_direct(convention c, const tp_type *type) {
    return tp_c_is_word(type) || (c.has_vectors && tp_is_array(type));
}

static const char *passed_type(tp_c_writer *w, convention c, const tp_type *type) {
    return tp_c_is_word(type)   ? tp_c_word_type(type)
           : is_direct(c, type) ? tp_c_vector_type(w, type)
                                : "tp_ptr";
}

static const char *passed(tp_c_writer *w, tp_value value) {
    return tp_c_is_vector(w->fn, tp_type_of(w->fn, value)) ? tp_c_vector_passed(w, value)
                                                           : tp_c_value(w, value);
}

static uint32_t result_count(convention c) {
    return tp_arity_of(c.results) - 1;
}

static uint32_t direct_count(convention c) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < result_count(c); i++)
        count += is_direct(c, tp_member_of(c.results, i));
    return count;
}

static const char *return_type(tp_c_writer *w, convention c) {
    TP_TEXT(fields, &w->ctx->heap);
    const char *type = "void";
    uint32_t count = 0;
    for (uint32_t i = 0; i < result_count(c); i++) {
        if (!is_direct(c, tp_member_of(c.results, i)))
            continue;
        type = passed_type(w, c, tp_member_of(c.results, i));
        tp_text_format(&fields, " %s r%u;", type, count++);
    }
    if (count < 2)
        return type;
    tp_map_entry *entry = tp_map_entry_for(&w->helper_names, w->arena, fields.at, fields.length);
    if (!entry->number) {
        entry->number = w->helper_names.count;
        tp_text_format(&w->helpers, "typedef struct {%s } tp_results%u;\n", fields.at,
                       (unsigned)entry->number);
    }
    return TP_C(w, "tp_results%u", (unsigned)entry->number);
}

/* The expression for the nth of the results that came back in `returned`. */
static const char *direct_result(tp_c_writer *w, uint32_t count, const char *returned, uint32_t n) {
    return count == 1 ? returned : TP_C(w, "%s.r%u", returned, n);
}

const char *tp_c_prototype(tp_c_writer *w, const tp_func *fn) {
    const char *name = w->funcs[fn->index].name;
    if (fn->flags & TP_FUNC_BUFFERS)
        return tp_arena_format(
            w->arena, "void %s(tp_rt_call *call, const void *const args[], void *const results[])",
            name);
    convention c = convention_of(fn);
    TP_TEXT(params, &w->ctx->heap);
    tp_text_add(&params, "tp_rt_call *call");
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_text_format(&params, ", %s a%zu", passed_type(w, c, fn->signature.params[i].type), i);
    for (uint32_t i = 0; i < result_count(c); i++)
        if (!is_direct(c, tp_member_of(c.results, i)))
            tp_text_format(&params, ", tp_ptr r%u", i);
    return tp_arena_format(w->arena, "%s %s(%s)", return_type(w, c), name, params.at);
}

void tp_c_write_return(tp_c_writer *w, tp_value results) {
    convention c = convention_of(w->fn);
    TP_TEXT(list, &w->ctx->heap);
    for (uint32_t i = 0; results.id && i < result_count(c); i++) {
        tp_value result = tp_arg_of(w->fn, results, i);
        if (is_direct(c, tp_type_of(w->fn, result)))
            tp_text_format(&list, "%s%s", list.length ? ", " : "", passed(w, result));
        else
            tp_c_put(w, tp_type_of(w->fn, result), TP_C(w, "r%u", i), tp_c_value(w, result));
    }
    if (w->has_frame)
        tp_c_line(w, "call->frames = frame;");
    if (!direct_count(c))
        tp_c_line(w, "return;");
    else if (results.id && direct_count(c) == 1)
        tp_c_line(w, "return %s;", list.at);
    else
        tp_c_line(w, "return (%s){%s};", return_type(w, c), results.id ? list.at : "0");
}

static void write_buffers_call(tp_c_writer *w, const tp_node *node, const char *name) {
    tp_signature signature = node->aux.func->signature;
    TP_TEXT(args, &w->ctx->heap);
    TP_TEXT(results, &w->ctx->heap);
    tp_text_add(&args, "");
    tp_text_add(&results, "");
    for (size_t i = 0; i < signature.param_count; i++) {
        const tp_type *type = signature.params[i].type;
        if (tp_c_is_word(type))
            tp_text_format(&args, "&(%s){%s}, ", tp_c_word_type(type), tp_c_arg(w, node, i));
        else
            tp_text_format(&args, "%s, ", tp_c_arg(w, node, i));
    }
    for (size_t i = 0; i < signature.result_count; i++) {
        const tp_type *type = signature.results[i].type;
        const char *member = TP_C(w, "%s_%zu", name, i);
        if (tp_c_is_word(type))
            tp_c_line(w, "%s %s;", tp_c_word_type(type), member);
        else
            tp_c_declare_storage(w, member, tp_size_of(type));
        tp_text_format(&results, "%s%s, ", tp_c_is_word(type) ? "&" : "", member);
    }
    tp_c_line(w, "%s(call, (const void *[]){%s0}, (void *[]){%s0});",
              tp_c_func_name(w, node->aux.func), args.at, results.at);
}

static const char *native_type(tp_c_writer *w, const tp_type *type) {
    return tp_is_mem(type)                ? "void"
           : tp_is(type, TP_SIGNED_KINDS) ? TP_C(w, "tp_i%d", 8 * (int)tp_size_of(type))
                                          : tp_c_word_type(type);
}

/* Calls C, and gives its result the name `result`. A callback finds its call in tp_current_call. */
static void write_foreign_call(tp_c_writer *w, const tp_type *type, const char *result,
                               const char *callee, const char *types, const char *args) {
    const char *call = TP_C(w, "((%s (*)(%s))%s)(%s)", native_type(w, type),
                            *types ? types : "void", callee, args);
    bool sets_call = w->has_callbacks && !w->options.instance;
    if (sets_call)
        tp_c_line(w, "tp_rt_call *%s_outer = tp_current_call; tp_current_call = call;", result);
    if (tp_is_mem(type))
        tp_c_line(w, "%s;", call);
    else
        tp_c_define(w, tp_c_word_type(type), result, TP_C(w, "(%s)%s", tp_c_word_type(type), call));
    if (sets_call)
        tp_c_line(w, "tp_current_call = %s_outer;", result);
}

static void add_c_argument(tp_c_writer *w, tp_text *types, tp_text *args, const tp_type *type,
                           const char *value) {
    tp_text_format(types, "%s%s", args->length ? ", " : "", native_type(w, type));
    tp_text_format(args, "%s%s", args->length ? ", " : "", value);
}

static void write_pointer_call(tp_c_writer *w, const tp_node *node, const char *name) {
    TP_TEXT(types, &w->ctx->heap);
    TP_TEXT(args, &w->ctx->heap);
    tp_text_add(&types, "");
    tp_text_add(&args, "");
    for (uint32_t i = 1; i + 1 < node->arg_count; i++)
        add_c_argument(w, &types, &args, tp_type_of(w->fn, node->args[i]), tp_c_arg(w, node, i));
    write_foreign_call(w, tp_member_of(node->type, 0), TP_C(w, "%s_0", name), tp_c_arg(w, node, 0),
                       types.at, args.at);
}

static void write_plain_call(tp_c_writer *w, tp_value value, const tp_node *node,
                             const char *name) {
    bool is_indirect = node->op == TP_OP_CALL_INDIRECT;
    convention c = is_indirect ? (convention){node->type, false} : convention_of(node->aux.func);
    TP_TEXT(args, &w->ctx->heap);
    TP_TEXT(types, &w->ctx->heap);
    tp_text_add(&args, "call");
    tp_text_add(&types, "tp_rt_call *");
    bool has_arrays = false;
    for (uint32_t i = is_indirect; i + 1 < node->arg_count; i++) {
        const tp_type *type = tp_type_of(w->fn, node->args[i]);
        has_arrays |= tp_is_array(type);
        tp_text_format(&args, ", %s", passed(w, node->args[i]));
        tp_text_format(&types, ", %s", passed_type(w, c, type));
    }
    for (uint32_t i = 0; i < result_count(c); i++) {
        const tp_type *type = tp_member_of(c.results, i);
        has_arrays |= tp_is_array(type);
        if (is_direct(c, type))
            continue;
        tp_c_declare_storage(w, TP_C(w, "%s_%u", name, i), tp_size_of(type));
        tp_text_format(&args, ", %s_%u", name, i);
        tp_text_add(&types, ", tp_ptr");
    }
    if (has_arrays && c.has_vectors != !!(w->fn->flags & TP_FUNC_KERNEL))
        tp_c_refuse(w, value, "only kernels pass each other vectors");

    const char *returned = return_type(w, c);
    const char *callee = is_indirect
                             ? TP_C(w, "((%s (*)(%s))%s)", returned, types.at, tp_c_arg(w, node, 0))
                             : tp_c_func_name(w, node->aux.func);
    uint32_t count = direct_count(c);
    if (count)
        tp_c_define(w, returned, name, TP_C(w, "%s(%s)", callee, args.at));
    else
        tp_c_line(w, "%s(%s);", callee, args.at);
    for (uint32_t i = 0, n = 0; i < result_count(c); i++)
        if (is_direct(c, tp_member_of(c.results, i)))
            tp_c_define(w, passed_type(w, c, tp_member_of(c.results, i)), TP_C(w, "%s_%u", name, i),
                        direct_result(w, count, name, n++));
}

static void pass_failure_on(tp_c_writer *w) {
    w->fails = true;
    tp_c_line(w, "if (TP_UNLIKELY(call->panic)) goto fail;");
}

void tp_c_write_call(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    const tp_func *callee = tp_callee_of(node);
    const char *name = tp_c_value(w, value);
    if (callee && callee->flags & TP_FUNC_BUFFERS)
        write_buffers_call(w, node, name);
    else if (!callee && tp_is_c_call(w->fn, node))
        write_pointer_call(w, node, name);
    else
        write_plain_call(w, value, node, name);
    /* With nothing between it and the return, the C compiler can make it a jump. */
    if (tp_find_tail_call(w->fn, node->block).id == value.id) {
        w->funcs[w->fn->index].can_fail |= !callee || w->funcs[callee->index].can_fail;
        return;
    }
    if (node->op == TP_OP_TRY_CALL) {
        static const char *const fields[] = {"panic", "x", "y", "position"};
        for (size_t i = 0; i < TP_LENGTH(fields); i++)
            tp_c_line(w, "tp_u64 %s_%zu = call->panic ? (tp_u64)call->%s : 0;", name, i, fields[i]);
        tp_c_line(w, "if (tp_rt_can_catch(call->panic)) call->panic = 0;");
    }
    /* Or the C compiler may turn endless recursion into an endless loop, which takes no stack. */
    if (w->funcs[w->fn->index].checks_stack && (!callee || w->funcs[callee->index].checks_stack) &&
        !w->options.dialect)
        tp_c_line(w, "__asm__ volatile(\"\");");
    /* A C function may call back one that fails. */
    if (!callee || w->funcs[callee->index].can_fail ||
        (callee->native && w->has_callbacks && !(w->fn->flags & TP_FUNC_KERNEL)))
        pass_failure_on(w);
}

void tp_c_write_parallel(tp_c_writer *w, tp_value value) {
    const tp_node *node = tp_node_of(w->fn, value);
    const tp_func *task = node->aux.func;
    const tp_c_func *known = &w->funcs[task->index];
    if (known->can_fail || known->is_parallel || known->has_buffers)
        tp_c_refuse(w, value, "its function can fail, has buffers or is parallel itself");
    const char *name = TP_C(w, "%s_task%u", w->funcs[w->fn->index].name, value.id);
    TP_TEXT(values, &w->ctx->heap);
    TP_TEXT(args, &w->ctx->heap);
    tp_text_add(&values, "0");
    tp_text_add(&args, "call, (tp_u64)first, (tp_u64)end, (tp_ptr)scratch");
    tp_text_format(&w->support, "struct %s { char none;", name);
    for (uint32_t i = 1; i + 1 < node->arg_count; i++) {
        const tp_type *type = tp_type_of(w->fn, node->args[i]);
        tp_text_format(&w->support, " %s a%u;", passed_type(w, convention_of(task), type), i);
        tp_text_format(&values, ", %s", passed(w, node->args[i]));
        tp_text_format(&args, ", given->a%u", i);
    }
    tp_text_format(&w->support,
                   " };\nstatic void %s(tp_rt_call *call, const void *shared, tp_i64 first, "
                   "tp_i64 end, void *scratch) {\n    const struct %s *given = shared;\n"
                   "    %s(%s);\n}\n",
                   name, name, tp_c_func_name(w, task), args.at);
    tp_c_line(w, "call->parallel(call, %s, &(struct %s){%s}, (tp_i64)%s);", name, name, values.at,
              tp_c_arg(w, node, 0));
}

void tp_c_write_native_body(tp_c_writer *w) {
    const tp_func *fn = w->fn;
    TP_TEXT(types, &w->ctx->heap);
    TP_TEXT(args, &w->ctx->heap);
    w->fails = fn->flags & TP_FUNC_TAKES_CALL;
    tp_text_add(&types, w->fails ? "tp_rt_call *" : "");
    tp_text_add(&args, w->fails ? "call" : "");
    for (size_t i = 0; i < fn->signature.param_count; i++)
        add_c_argument(w, &types, &args, fn->signature.params[i].type, TP_C(w, "a%zu", i));
    write_foreign_call(w, tp_member_of(fn->call_type, 0), "result",
                       tp_c_host_address(w, (const void *)fn->native), types.at, args.at);
    if (fn->signature.result_count)
        tp_c_line(w, "return result;");
}

const char *tp_c_entry_prototype(tp_c_writer *w, const tp_func *fn) {
    TP_TEXT(params, &w->ctx->heap);
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_text_format(&params, "%s%s a%zu", i ? ", " : "",
                       native_type(w, fn->signature.params[i].type), i);
    return TP_C(w, "%s %s %s(%s)", w->options.is_enclosed ? "static" : "TP_HIDDEN",
                native_type(w, tp_member_of(fn->call_type, 0)), w->funcs[fn->index].c_entry,
                params.length ? params.at : "void");
}

/* It returns zero outside a launch, and while a panic is pending. */
void tp_c_write_c_entry_body(tp_c_writer *w, const tp_func *fn) {
    const tp_instance *instance = w->options.instance;
    bool has_result = fn->signature.result_count;
    tp_c_line(w, "tp_rt_call *call = %s;",
              instance ? tp_c_host_address(w, &instance->call) : "tp_current_call");
    tp_c_line(w, "if (!call || call->panic) return%s;", has_result ? " 0" : "");
    if (instance)
        tp_c_line(w, "((void (*)(tp_rt_call *))%s)(call);",
                  tp_c_host_address(w, (const void *)instance->attach_stack));
    TP_TEXT(args, &w->ctx->heap);
    tp_text_add(&args, "call");
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_text_format(&args, ", a%zu", i);
    tp_c_line(w, "%s%s(%s);", has_result ? "return " : "", w->funcs[fn->index].name, args.at);
}

void tp_c_write_entry_body(tp_c_writer *w, const tp_func *entry) {
    const char *name = tp_c_func_name(w, entry);
    if (entry->flags & TP_FUNC_BUFFERS) {
        tp_c_line(w, "%s(call, args, results);", name);
        return;
    }
    convention c = convention_of(entry);
    TP_TEXT(args, &w->ctx->heap);
    tp_text_add(&args, "call");
    for (size_t i = 0; i < entry->signature.param_count; i++) {
        const tp_type *type = entry->signature.params[i].type;
        const char *address = TP_C(w, "(tp_ptr)args[%zu]", i);
        if (tp_c_is_vector(entry, type)) {
            tp_c_line(w, "%s a%zu;", tp_c_vector_type(w, type), i);
            tp_c_put(w, type, TP_C(w, "&a%zu", i), address);
            address = TP_C(w, "a%zu", i);
        }
        tp_text_format(&args, ", %s", tp_c_is_word(type) ? tp_c_load(w, type, address) : address);
    }
    for (uint32_t i = 0; i < result_count(c); i++)
        if (!is_direct(c, tp_member_of(c.results, i)))
            tp_text_format(&args, ", (tp_ptr)results[%u]", i);
    uint32_t count = direct_count(c);
    tp_c_line(w, "%s%s(%s);", count ? TP_C(w, "%s returned = ", return_type(w, c)) : "", name,
              args.at);
    if (count && w->funcs[entry->index].can_fail)
        tp_c_line(w, "if (call->panic) return;");
    for (uint32_t i = 0, n = 0; i < result_count(c); i++) {
        const tp_type *type = tp_member_of(c.results, i);
        if (is_direct(c, type))
            tp_c_put(w, type, TP_C(w, "results[%u]", i),
                     TP_C(w, "%s%s", tp_c_is_word(type) ? "" : "&",
                          direct_result(w, count, "returned", n++)));
    }
}
