/* Setting the interpreter up, and passing a caller's arguments and results. */
#include "ssa/core/calls.h"
#include "ssa/run/code.h"

tp_status tp_interp_load(tp_instance *instance, const tp_module *module, tp_arena *arena,
                         bool polls, tp_interp **out, void *const **addresses) {
    TP_SCRATCH(scratch, arena->heap);
    tp_interp *interp = *out = TP_NEW(arena, tp_interp, 1);
    *interp = (tp_interp){.instance = instance,
                          .codes = TP_NEW(arena, tp_code, module->funcs.count),
                          .global_offsets = tp_global_offsets(module, arena),
                          .addresses = TP_NEW(arena, void *, module->funcs.count),
                          .polls = polls};
    *addresses = interp->addresses;
    tp_call_graph graph = tp_call_graph_new(module, &scratch);
    for (uint32_t i = 0; i < module->funcs.count; i++) {
        tp_code *code = &interp->codes[i];
        *code = (tp_code){interp, .fn = module->funcs.at[i]};
        if (graph.nodes[i].has_address)
            interp->addresses[i] = tp_make_function_address(code, arena);
        interp->may_recurse |=
            graph.nodes[i].is_recursive || graph.nodes[i].has_address || code->fn->native;
    }
    for (uint32_t i = 0; i < module->funcs.count; i++)
        TP_TRY(tp_translate(interp, &interp->codes[i], arena));
    return TP_OK;
}

tp_status tp_interp_new(tp_instance *instance, tp_arena *arena, size_t stack_limit, bool polls,
                        tp_interp **out) {
    void *const *addresses;
    TP_TRY(tp_interp_load(instance, instance->module, arena, polls, out, &addresses));
    tp_instance_relocate(instance, addresses);
    size_t bytes = (*out)->may_recurse ? stack_limit : 0;
    for (uint32_t i = 0; i < instance->module->funcs.count; i++)
        bytes += (*out)->codes[i].reach;
    return tp_instance_map_frames(instance, bytes);
}

void tp_interp_run(tp_interp *interp, const tp_func *entry, const void *const args[],
                   void *const results[]) {
    tp_signature signature = entry->signature;
    bool by_address = entry->flags & TP_FUNC_BUFFERS;
    tp_rt_call *call = &interp->instance->call;
    bool is_nested = interp->instance->outer_call || interp->instance->callback_depth;
    char *frame = is_nested ? call->frames : interp->instance->stack;
    char *slot = frame + sizeof(tp_frame_header);
    if (interp->codes[entry->index].reach > (size_t)(call->frames_end - frame)) {
        tp_rt_raise(call, TP_PANIC_STACK, 0, 0, entry->pos.id);
        return;
    }
    for (size_t i = 0; i < signature.param_count; i++) {
        const tp_type *type = signature.params[i].type;
        if (by_address)
            tp_word_store(TP_UINT64, slot, (uintptr_t)args[i]);
        else if (tp_is(type, TP_WORD_KINDS))
            tp_word_store(TP_UINT64, slot, tp_word_load(tp_word_kind(type), args[i]));
        else if (tp_size_of(type))
            memcpy(slot, args[i], tp_size_of(type));
        slot += by_address ? 8 : tp_slot_size(type);
    }
    for (size_t i = 0; by_address && i < signature.result_count; i++)
        tp_word_store(TP_UINT64, slot + 8 * i, (uintptr_t)results[i]);

    if (!is_nested) {
        interp->depth = 0;
        call->frames_base = frame;
    }
    tp_execute(interp, &interp->codes[entry->index], frame);
    if (by_address || call->panic)
        return;
    for (size_t i = 0; i < signature.result_count; i++) {
        const tp_type *type = signature.results[i].type;
        if (tp_size_of(type))
            memcpy(results[i], frame, tp_size_of(type));
        frame += tp_slot_size(type);
    }
}
