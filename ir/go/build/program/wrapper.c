/* Functions that only pass a call on: func values, method values, the entries of interface tables,
 * and the calls of defer and go statements.
 *
 * A func value points to a record whose first word is code that takes the record and then the
 * arguments. The code in an interface table takes the interface's data word instead. */
#include "ir/go/build/build.h"

#define FORMAT(p, ...) tp_arena_format((p)->arena, __VA_ARGS__)

tp_global *tp_goir_static_closure(go_program *p, tp_func *code) {
    tp_global *global = tp_go_table_get(&p->known, code, NULL);
    if (global)
        return global;
    global = tp_goir_new_global(p, FORMAT(p, "%s.closure", code->name),
                                tp_basic(p->ctx, TP_UNSAFE_POINTER));
    tp_global_add_reloc(global, (tp_reloc){.op = TP_OP_FUNC_ADDR, .target.func = code});
    global->read_only = true;
    return *go_known(p, code, NULL) = global;
}

tp_global *tp_goir_func_value(go_program *p, go_object *function, go_type **args) {
    go_call call = {tp_goir_function(p, function, args), .callee = function,
                    .signature = tp_go_apply(p->c, function, args, function->type)};
    tp_func *wrapper = tp_go_table_get(&p->known, call.fn, function);
    if (!wrapper) {
        wrapper = tp_goir_queue(p, (go_job){JOB_FUNC_VALUE, .call = call},
                                FORMAT(p, "%s.value", call.fn->name),
                                tp_basic(p->ctx, TP_UNSAFE_POINTER), call.signature);
        *go_known(p, call.fn, function) = wrapper;
    }
    return tp_goir_static_closure(p, wrapper);
}

tp_func *tp_goir_method_wrapper(go_program *p, go_job_kind kind, go_type *receiver,
                                go_label label) {
    const go_selection *method = tp_go_lookup(p->c, receiver = receiver->canonical, label);
    const void *key = (const char *)method + kind;
    tp_func *wrapper = tp_go_table_get(&p->known, key, NULL);
    if (wrapper)
        return wrapper;
    const char *name =
        FORMAT(p, "(%.500s).%s.%s", tp_goir_type_name(p, receiver, TP_STYLE_LINK), label.name->text,
               kind == JOB_ITAB_METHOD    ? "itab"
               : kind == JOB_METHOD_VALUE ? "bound"
                                          : "value");
    wrapper = tp_goir_queue(p, (go_job){kind, .receiver = receiver, .label = label}, name,
                            tp_basic(p->ctx, TP_UNSAFE_POINTER),
                            kind == JOB_METHOD_EXPRESSION
                                ? tp_go_with_receiver(p->c, receiver, method->type)
                                : method->type);
    wrapper->pos.id = method->method ? method->method->pos : p->origin;
    return *go_known(p, key, NULL) = wrapper;
}

/* A record holds the link of the list, the func value or code if there is one, and the arguments.
 */
void tp_goir_delay(go_builder *g, go_node *statement) {
    go_node *node = statement->x;
    tp_goir_hoist(g, node->x);
    GO_EACH(arg, node->list)
        tp_goir_hoist(g, arg);
    go_job job = {JOB_DELAYED, .call = node->x->mode == M_BUILTIN ? tp_goir_prepare_builtin(g, node)
                                                                  : tp_goir_prepare(g, node)};
    if (job.call.types)
        job.call.types = TP_COPY(g->p->arena, job.call.types, job.call.args.count);
    tp_value nil = zero(g, basic(g, TP_UNSAFE_POINTER));
    go_location list = statement->kind == N_DEFER ? tp_goir_variable(g, g->func->home->defers)
                                                  : at_value(NULL, nil);
    go_values saved = {};
    TP_PUSH(g->arena, &saved, tp_goir_load(g, list));
    TP_PUSH(g->arena, &saved,
            job.call.closure.id ? job.call.closure
            : job.call.code.id  ? job.call.code
                                : nil);
    TP_EACH(arg, job.call.args)
        TP_PUSH(g->arena, &saved, *arg);
    tp_value record =
        tp_goir_record(g, saved.at, saved.count, statement->kind == N_DEFER, &job.record);
    go_type *signature = tp_go_intern(g->c, &(go_type){TP_FUNC, .count = 1, .split = 1,
                                                       .parts = &g->c->basic[TP_UNSAFE_POINTER]});
    tp_func *code = tp_goir_queue(g->p, job,
                                  tp_arena_format(g->arena, "%.500s.%s", g->job->fn->name,
                                                  statement->kind == N_GO ? "go" : "defer"),
                                  basic(g, TP_UNSAFE_POINTER), signature);
    code->pos.id = node->at;
    tp_goir_set_code(g, record, code);
    if (statement->kind == N_DEFER) {
        tp_goir_store(g, list, untyped_pointer(g, record));
        return;
    }
    if (statement->flags & F_FORK_JOIN) {
        tp_goir_add_task(g->p, job.call.fn, statement->start);
        RUNTIME(g, "runTask", record);
        return;
    }
    tp_goir_refuse(g->p, statement->start, "goroutines are", NULL);
    RUNTIME(g, "startGoroutine", record);
}

static void build_delayed(go_builder *g) {
    go_call call = g->job->call;
    tp_value record = tp_build_arg(g->b, 0);
    if (call.closure.id || call.code.id)
        *(call.closure.id ? &call.closure : &call.code) = tp_goir_record_field(g, record, 1);
    uint32_t count = call.args.count;
    memset(&call.args, 0, sizeof call.args);
    for (uint32_t i = 0; i < count; i++)
        TP_PUSH(g->arena, &call.args, tp_goir_record_field(g, record, i + 2));
    if (call.signature) {
        RUNTIME(g, "offerPanic", tp_build_arg(g->b, 1), tp_goir_code_of(g, &call));
        tp_goir_invoke(g, call);
    } else {
        tp_goir_invoke_builtin(g, &call);
    }
    if (is_reached(g))
        tp_build_return(g->b, NULL, 0);
}

static go_location receiver_of(go_builder *g) {
    go_type *type = g->job->receiver;
    tp_value first = tp_build_arg(g->b, 0);
    int64_t word = g->p->go->arch->word_size, align = tp_align_of(lowered(g, type));
    if (g->job->kind == JOB_METHOD_VALUE)
        return at_address(type,
                          offset_pointer(g, first, align > word ? align : word, lowered(g, type)));
    return at_value(type, g->job->kind == JOB_ITAB_METHOD
                              ? tp_goir_unbox(g, first, type)
                              : tp_build_arg(g->b, g->job->kind != JOB_ENTRY));
}

static go_call prepare_method(go_builder *g) {
    go_location receiver = receiver_of(g);
    const go_selection *method = tp_go_lookup(g->c, receiver.type, g->job->label);
    if (receiver.kind == AT_VALUE && receiver.type->kind == TP_POINTER && !method->depth &&
        !method->method->pointer_receiver) {
        const go_object *base = method->holder->object;
        const char *arguments = base->param_count ? "[...]" : "";
        tp_goir_fail_unless(
            g, op1(g, TP_OP_NOT, is_nil(g, receiver.value)),
            tp_arena_format(g->arena, "value method %s.%s%s.%s called using nil *%s%s pointer",
                            base->file->package->path, base->name->text, arguments,
                            method->label.name->text, base->name->text, arguments));
    }
    return tp_goir_prepare_method(g, receiver, method->label);
}

static bool may_recover(go_builder *g, const go_call *call) {
    go_object *callee = call->callee;
    if (!callee || g->p->alone || callee->file->package->origin == GO_STANDARD)
        return !callee;
    const go_func *func = tp_go_check_function(g->c, callee, &g->p->go->arena);
    return func && func->recovers;
}

void tp_goir_wrapper(go_builder *g) {
    const go_job *job = g->job;
    if (job->kind == JOB_DELAYED) {
        build_delayed(g);
        return;
    }
    if (job->kind == JOB_ENTRY)
        tp_build_call(g->b, g->p->startup, NULL, 0);
    go_call call = job->receiver ? prepare_method(g) : job->call;
    for (size_t i = job->kind == JOB_ENTRY               ? job->receiver != NULL
                    : job->kind == JOB_METHOD_EXPRESSION ? 2
                                                         : 1;
         i < job->fn->signature.param_count; i++)
        TP_PUSH(g->arena, &call.args, tp_build_arg(g->b, i));
    /* To recover, a wrapper is not there: what it calls counts as the deferred function. */
    if (may_recover(g, &call))
        RUNTIME(g, "forwardPanic", code_address(g, job->fn), tp_goir_code_of(g, &call));
    tp_value given = tp_goir_invoke(g, call);
    size_t count = job->fn->signature.result_count;
    tp_value *results = TP_NEW(g->arena, tp_value, count);
    for (size_t i = 0; i < count; i++)
        results[i] =
            retype(g, count == 1 ? given : part(g, given, i), job->fn->signature.results[i].type);
    tp_build_return(g->b, results, count);
}
