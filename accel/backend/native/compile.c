/* Compiling a module: what callers must know of each function, and the phases for each symbol. */
#include "accel/backend/native/debug/debug.h"
#include "accel/backend/native/regalloc/regalloc.h"
#include "accel/backend/native/x86/select.h"
#include "ssa/core/calls.h"
#include "ssa/pass/pass.h"
#include "ssa/run/instance.h"

bool tp_native_supports(const tp_target *target) {
    return target->x86_level;
}

static void set_callee_saved(tp_machine *m) {
    m->callee_saved = tp_register_bit(TP_RBX) | tp_register_bit(TP_RBP) | tp_register_bit(TP_R12) |
                      tp_register_bit(TP_R13) | tp_register_bit(TP_R14);
}

/* Once selection has shown whether the frame must be aligned. */
static void set_allocatable(tp_selector *s) {
    tp_machine *m = s->m;
    TP_EACH(info, m->vregs)
        if (info->size > s->frame.align)
            s->frame.align = info->size;
    s->frame.has_wide_vectors = s->has_vectors && s->level >= TP_X86_AVX2;
    tp_register_set reserved = tp_register_bit(TP_RSP) | tp_register_bit(TP_CONTEXT_REGISTER) |
                               (s->frame.align > 16 ? tp_register_bit(TP_RBP) : 0);
    m->allocatable[TP_CLASS_GENERAL] = (tp_register_bit(TP_XMM0) - 1) & ~reserved;
    m->allocatable[TP_CLASS_VECTOR] = (tp_register_bit(s->level == TP_X86_AVX512 ? 32 : 16) - 1)
                                      << TP_XMM0;
    m->allocatable[TP_CLASS_MASK] = tp_register_bit(TP_SCRATCH_MASK) - tp_register_bit(TP_K0 + 1);
}

static void compile_symbol(tp_native_unit *unit, uint32_t index) {
    TP_SCRATCH(arena, &unit->ctx->heap);
    tp_symbol symbol = unit->symbols.at[index];
    const tp_func *fn = symbol.fn;
    bool has_body = symbol.kind == TP_SYMBOL_FUNCTION && tp_has_body(fn);
    tp_machine m;
    tp_machine_start(&m, &arena, (has_body ? fn->node_count + fn->node_count / 4 : 0) + 16);
    set_callee_saved(&m);
    tp_selector s = {
        unit,          &m, {.align = 16, .checks_stack = symbol.checks_stack, .pos = fn->pos},
        unit->level,   fn, .has_vectors = fn->flags & TP_FUNC_KERNEL,
        .pos = fn->pos};
    if (has_body)
        tp_x86_select_body(&s);
    else
        tp_x86_select_thunk(&s, &symbol);
    if (unit->status != TP_OK)
        return;
    tp_machine_finish(&m);
    set_allocatable(&s);
    tp_allocate_registers(&m);
    const char *error = unit->options.checks_allocation ? tp_check_allocation(&m) : NULL;
    if (error)
        unit->status = tp_error(unit->ctx, TP_ERR_SYSTEM, fn->pos,
                                "wrong register allocation in %s: %s", fn->name, error);
    if (unit->options.records_origins)
        tp_find_vreg_origins(&s);
    if (unit->options.machine_text)
        tp_write_machine(unit, &symbol, &m);

    tp_symbol *known = &unit->symbols.at[index];
    known->can_fail |= s.can_fail;
    known->uses_context |= s.uses_context;
    known->needs_stack_bounds |= s.needs_stack_bounds;
    bool needs_c_entry = known->has_address && known->uses_context && tp_func_has_c_signature(fn);
    tp_x86_emit_function(unit, index, &m, &s.frame,
                         needs_c_entry ? tp_unit_add_symbol(unit, fn, TP_SYMBOL_C_ENTRY) : 0);
}

/* What must be known before any body is selected. Every cycle of calls has a stack check on it. */
static void declare_functions(tp_native_unit *unit, const tp_call_graph *graph) {
    TP_EACH(each, unit->module->funcs) {
        const tp_func *fn = *each;
        const tp_call_node *node = &graph->nodes[fn->index];
        bool checks_stack = node->is_recursive || tp_has_op(fn, TP_OP_CALL_INDIRECT);
        bool takes_call = fn->native && fn->flags & TP_FUNC_TAKES_CALL;
        TP_PUSH(unit->arena, &unit->symbols,
                (tp_symbol){fn, .has_address = node->has_address,
                            .can_fail = checks_stack || takes_call, .checks_stack = checks_stack,
                            .uses_context = checks_stack || takes_call,
                            .needs_stack_bounds = checks_stack || takes_call,
                            .is_parallel = tp_has_op(fn, TP_OP_PARALLEL)});
        unit->has_callbacks |= node->has_address && tp_func_has_c_signature(fn);
    }
}

static void compile_function(tp_native_unit *unit, const tp_call_graph *graph, const tp_func *fn) {
    tp_symbol *symbol = &unit->symbols.at[fn->index];
    TP_EACH(callee, graph->nodes[fn->index].callees) {
        symbol->is_parallel |= unit->symbols.at[(*callee)->index].is_parallel;
        symbol->has_buffers |= unit->symbols.at[(*callee)->index].has_buffers;
    }
    if (symbol->has_buffers && fn->flags & TP_FUNC_BUFFERS)
        unit->status = tp_error(unit->ctx, TP_ERR_UNSUPPORTED, fn->pos,
                                "%s has buffers, and so has a function that it calls", fn->name);
    symbol->has_buffers |= fn->flags & TP_FUNC_BUFFERS;
    if (tp_has_body(fn) || (symbol->has_address && fn->flags & TP_FUNC_TAKES_CALL))
        compile_symbol(unit, fn->index);
}

tp_status tp_native_compile(const tp_func *entry, tp_native_options options, tp_arena *arena,
                            tp_native_unit **out) {
    const tp_module *module = entry->module;
    if (!tp_native_supports(options.target))
        return tp_error(module->ctx, TP_ERR_UNSUPPORTED, TP_NO_POS,
                        "the native back end has no code for the target %s; use the C back end",
                        options.target->name);
    tp_native_unit *unit = *out = TP_NEW(arena, tp_native_unit, 1);
    *unit = (tp_native_unit){module->ctx,
                             arena,
                             module,
                             options,
                             options.target->x86_level,
                             .global_offsets = tp_global_offsets(module, arena)};
    tp_call_graph graph = tp_call_graph_new(module, arena);
    declare_functions(unit, &graph);
    unit->entry_symbol = tp_unit_add_symbol(unit, entry, TP_SYMBOL_LAUNCH_ENTRY);
    for (uint32_t i = 0; i < graph.count && unit->status == TP_OK; i++)
        compile_function(unit, &graph, graph.order[i]);
    for (uint32_t i = graph.count; i < unit->symbols.count && unit->status == TP_OK; i++)
        compile_symbol(unit, i);
    TP_TRY(unit->status);
    tp_unit_link(unit);
    return TP_OK;
}
