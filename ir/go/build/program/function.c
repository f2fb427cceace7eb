/* Functions: their variables, closures, returns and deferred calls. */
#include "ir/go/build/build.h"

go_builder tp_goir_open(go_program *p, const go_job *job, tp_arena *arena) {
    const go_object *object = job->object;
    go_builder g = {p,     p->c, p->ctx,    tp_builder_new(job->fn),
                    arena, job,  job->func, .pos = job->fn->pos.id};
    if (!g.b)
        tp_go_give_up(p->go);
    if (object && object->param_count)
        g.types = tp_go_substitution(p->c, object->params, job->args, object->param_count);
    if (g.func)
        g.slots = TP_NEW(arena, go_slot, g.func->local_count + g.func->captures.count);
    return g;
}

void tp_goir_close(go_builder *g) {
    if (tp_builder_finish(g->b) != TP_OK)
        tp_go_give_up(g->p->go);
}

static go_slot *slot_of(go_builder *g, const go_object *variable) {
    if (variable->owner == g->func)
        return &g->slots[variable->index];
    uint32_t i = 0;
    while (g->func->captures.at[i] != variable)
        i++;
    return &g->slots[g->func->local_count + i];
}

/* One that never changes is copied into closures instead. */
static bool is_shared(go_builder *g, const go_object *variable) {
    return variable->addressed ||
           (variable->captured && (variable->assigned || tp_goir_lives_in_memory(lowered(
                                                             g, concrete(g, variable->type)))));
}

go_location tp_goir_variable(go_builder *g, go_object *variable) {
    if (variable->global) {
        tp_global *global = tp_goir_global(g->p, variable);
        return at_address(variable->type, tp_size_of(global->type) ? global_address(g, global, NULL)
                                                                   : new_value(g, global->type));
    }
    go_type *type = concrete(g, variable->type);
    const go_slot *slot = slot_of(g, variable);
    if (slot->in_memory)
        return at_address(type,
                          slot->variable.id ? tp_build_get(g->b, slot->variable) : slot->value);
    return slot->variable.id ? (go_location){AT_VARIABLE, type, .variable = slot->variable}
                             : at_value(type, slot->value);
}

static void name_slot(go_builder *g, const go_object *variable, const go_slot *slot) {
    if (!g->p->names_values || !variable->name || variable->name == g->p->go->blank)
        return;
    const char *name =
        tp_arena_format(g->p->arena, "%s%s", slot->in_memory ? "&" : "", variable->name->text);
    tp_builder_name_value(g->b, slot->value, name);
    if (slot->variable.id)
        tp_builder_name_variable(g->b, slot->variable, name);
}

void tp_goir_declare(go_builder *g, go_object *variable, tp_value value) {
    const tp_type *type = lowered(g, concrete(g, variable->type));
    go_slot *slot = slot_of(g, variable);
    *slot = (go_slot){.in_memory = is_shared(g, variable) || tp_goir_lives_in_memory(type)};
    if (slot->in_memory) {
        slot->value = is_shared(g, variable) ? new_value(g, type)
                      : value.id             ? tp_build_local(g->b, type)
                                             : zeroed_local(g, type);
        if (value.id)
            tp_build_store(g->b, slot->value, value);
    } else {
        slot->value = value.id ? value : zero(g, type);
        if (variable->assigned)
            slot->variable = variable_of(g, slot->value);
    }
    name_slot(g, variable, slot);
}

/* Called before a loop and after each of its iterations, which then have variables of their own. */
void tp_goir_renew(go_builder *g, go_object *variable) {
    go_slot *slot = slot_of(g, variable);
    if (!is_shared(g, variable))
        return;
    if (!slot->variable.id) {
        slot->variable = variable_of(g, slot->value);
        return;
    }
    go_location old = tp_goir_variable(g, variable);
    tp_value fresh = new_value(g, lowered(g, old.type));
    tp_goir_copy(g, at_address(old.type, fresh), old);
    tp_build_set(g->b, slot->variable, fresh);
}

enum { GUARD_FRAME_WORDS = 16 };

tp_value tp_goir_record(go_builder *g, const tp_value *values, size_t count, bool deferred,
                        const tp_type **type) {
    const tp_type **types = TP_NEW(g->arena, const tp_type *, count + 1);
    const tp_label **labels = TP_NEW(g->arena, const tp_label *, count + 1);
    for (size_t i = 0; i <= count; i++) {
        types[i] = i ? ssa_type(g, values[i - 1]) : basic(g, TP_UNSAFE_POINTER);
        labels[i] = i ? g->p->blank : g->p->sealed;
    }
    if (!(*type = tp_type_struct_of(g->ctx, labels, types, count + 1)))
        tp_goir_invalid(g->p, g->pos);
    int64_t words = (tp_size_of(*type) + 7) / 8;
    bool in_frame =
        deferred && g->frame.id && !g->may_repeat && g->frame_used + words <= GUARD_FRAME_WORDS;
    tp_value record =
        in_frame ? offset_pointer(g, g->frame, 8 * g->frame_used, *type) : new_value(g, *type);
    g->frame_used += in_frame ? words : 0;
    for (size_t i = 0; i < count; i++)
        tp_build_store(g->b, tp_build_field_addr(g->b, record, i + 1), values[i]);
    return record;
}

void tp_goir_set_code(go_builder *g, tp_value record, tp_func *code) {
    tp_build_store(g->b, tp_build_field_addr(g->b, record, 0), code_address(g, code));
}

tp_value tp_goir_record_field(go_builder *g, tp_value record, size_t index) {
    const tp_type *type = g->job->record;
    return tp_build_load(
        g->b, NULL,
        offset_pointer(g, record, tp_offset_of(type, index + 1), tp_member_of(type, index + 1)));
}

tp_value tp_goir_closure(go_builder *g, go_func *func, go_node *loop, tp_func **code) {
    go_job job = {JOB_BODY, .object = g->job->object, .args = g->job->args, .func = func,
                  .loop = loop};
    go_values captured = {};
    TP_EACH(variable, func->captures) {
        go_location at = tp_goir_variable(g, *variable);
        TP_PUSH(g->arena, &captured, is_shared(g, *variable) ? at.value : tp_goir_load(g, at));
    }
    tp_value record = captured.count ? tp_goir_record(g, captured.at, captured.count,
                                                      func->is_deferred, &job.record)
                                     : TP_NO_VALUE;
    const char *name =
        tp_arena_format(g->arena, "%.500s.%s", g->job->fn->name, loop ? "range" : "func");
    *code = tp_goir_queue(g->p, job, name, basic(g, TP_UNSAFE_POINTER), concrete(g, func->type));
    (*code)->pos.id = func->body->start;
    if (!captured.count)
        return global_address(g, tp_goir_static_closure(g->p, *code), basic(g, TP_UNSAFE_POINTER));
    tp_goir_set_code(g, record, *code);
    return record;
}

void tp_goir_return(go_builder *g) {
    const go_type *type = g->func->type;
    uint32_t count = g->job->kind == JOB_GUARDED ? 0 : go_result_count(type);
    tp_value *results = TP_NEW(g->arena, tp_value, count);
    for (uint32_t i = 0; i < count; i++)
        results[i] = tp_goir_load(g, tp_goir_variable(g, g->func->variables[type->split + i]));
    tp_build_return(g->b, results, count);
}

static void bind_address(go_builder *g, const go_object *variable, tp_value address) {
    *slot_of(g, variable) = (go_slot){address, .in_memory = true};
}

/* The statements go in a function of their own, whose panic is caught here. It is also given where
 * the results and the list of deferred calls are, what recover may stop, and room for records. */
static void build_guard(go_builder *g) {
    go_func *func = g->func;
    go_values args = {};
    for (size_t i = 0; i < g->job->fn->signature.param_count; i++)
        TP_PUSH(g->arena, &args, tp_build_arg(g->b, i));
    for (uint32_t i = func->type->split; i <= func->type->count; i++) {
        go_object *variable = i < func->type->count ? func->variables[i] : func->defers;
        const tp_type *type = lowered(g, concrete(g, variable->type));
        bind_address(g, variable,
                     variable->addressed || variable->escapes ? new_value(g, type)
                                                              : zeroed_local(g, type));
        TP_PUSH(g->arena, &args, slot_of(g, variable)->value);
    }
    TP_PUSH(g->arena, &args, g->panicking.id ? g->panicking : zero(g, basic(g, TP_UNSAFE_POINTER)));
    TP_PUSH(g->arena, &args,
            tp_build_local(g->b, tp_type_array(g->ctx, basic(g, TP_UINT64), GUARD_FRAME_WORDS)));
    tp_param *params = TP_NEW(g->arena, tp_param, args.count);
    for (uint32_t i = 0; i < args.count; i++)
        params[i].type = ssa_type(g, args.at[i]);
    go_job job = *g->job;
    job.kind = JOB_GUARDED;
    job.fn =
        tp_func_new_private(g->p->module, tp_arena_format(g->arena, "%s.guarded", job.fn->name),
                            (tp_signature){.params = params, .param_count = args.count});
    tp_goir_queue(g->p, job, NULL, NULL, NULL)->pos = g->job->fn->pos;

    tp_goir_runtime(g, "enterGuard", NULL, 0);
    tp_value caught =
        tp_build(g->b, TP_OP_TRY_CALL, NULL, args.at, args.count, (tp_aux){.func = job.fn});
    RUNTIME(g, "runDeferred", slot_of(g, func->defers)->value, part(g, caught, 0),
            part(g, caught, 1), part(g, caught, 2), part(g, caught, 3));
    tp_goir_return(g);
}

static void bind_variables(go_builder *g) {
    go_func *func = g->func;
    size_t arg = 0;
    for (uint32_t i = 0; i < func->captures.count; i++)
        g->slots[func->local_count + i] =
            (go_slot){tp_goir_record_field(g, tp_build_arg(g->b, 0), i),
                      .in_memory = is_shared(g, func->captures.at[i])};
    if (func->receiver)
        tp_goir_declare(g, func->receiver, tp_build_arg(g->b, 0));
    if (g->job->loop)
        return;
    arg = func->receiver || func->is_literal;
    for (uint32_t i = 0; i < func->type->count; i++) {
        if (i < func->type->split)
            tp_goir_declare(g, func->variables[i], tp_build_arg(g->b, arg++));
        else if (func->defers)
            bind_address(g, func->variables[i], tp_build_arg(g->b, arg++));
        else if (func->named_results || func->variables[i]->captured)
            tp_goir_declare(g, func->variables[i], TP_NO_VALUE);
    }
    if (func->defers) {
        bind_address(g, func->defers, tp_build_arg(g->b, arg));
        g->panicking = tp_build_arg(g->b, arg + 1);
        g->frame = tp_build_arg(g->b, arg + 2);
    }
}

void tp_goir_body(go_builder *g) {
    go_func *func = g->func;
    if (g->job->kind == JOB_BODY && !(g->job->fn->flags & TP_FUNC_PRIVATE) && g->p->startup)
        tp_build_call(g->b, g->p->startup, NULL, 0);
    if (g->job->kind == JOB_BODY && func->recovers)
        g->panicking = RUNTIME(g, "claimPanic", code_address(g, g->job->fn));
    if (g->job->kind == JOB_BODY && func->defers) {
        build_guard(g);
        return;
    }
    bind_variables(g);
    if (g->job->loop) {
        tp_goir_loop_body(g);
        return;
    }
    tp_goir_statements(g, func->body->list);
    if (!is_reached(g))
        return;
    set_pos(g, func->body->end - 1);
    if (go_result_count(func->type))
        tp_goir_raise(g, TP_PANIC_FATAL, tp_build_string(g->b, "unreachable", 11));
    else
        tp_goir_return(g);
}
