/* What a module holds beside code: global variables, and bindings to C functions. */
#include "ssa/core/ir.h"

tp_global *tp_global_new(tp_module *module, const char *name, const tp_type *type, bool read_only) {
    if (!module || !type)
        return NULL;
    TP_GUARD(module->ctx, NULL);
    tp_map_entry *entry =
        tp_map_entry_for(&module->global_names, &module->arena, name, strlen(name));
    if (entry->pointer || !tp_is_storable(type)) {
        tp_error(module->ctx, TP_ERR_USAGE, TP_NO_POS, "cannot add global %s: %s", name,
                 entry->pointer ? "the name is taken" : "its type cannot be stored");
        return NULL;
    }
    tp_global *global = TP_NEW(&module->arena, tp_global, 1);
    *global = (tp_global){.module = module,
                          .name = entry->key,
                          .index = module->globals.count,
                          .read_only = read_only,
                          .type = type};
    TP_PUSH(&module->arena, &module->globals, global);
    return entry->pointer = global;
}

tp_status tp_global_set_data(tp_global *global, const void *bytes, size_t size) {
    if (!global)
        return TP_ERR_USAGE;
    if (size > (uint64_t)tp_size_of(global->type))
        return tp_error(global->module->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "global %s has no room for %zu bytes", global->name, size);
    global->data = tp_module_blob(global->module, bytes, size);
    return global->data ? TP_OK : TP_ERR_MEMORY;
}

static bool is_own_target(const tp_module *module, tp_reloc reloc) {
    if (!reloc.target.bits)
        return false;
    return reloc.op == TP_OP_GLOBAL_ADDR ? reloc.target.global->module == module
           : reloc.op == TP_OP_FUNC_ADDR ? reloc.target.func->module == module && !reloc.addend
                                         : reloc.op == TP_OP_DATA_ADDR;
}

tp_status tp_global_add_reloc(tp_global *global, tp_reloc reloc) {
    if (!global)
        return TP_ERR_USAGE;
    tp_module *module = global->module;
    TP_GUARD(module->ctx, TP_ERR_MEMORY);
    int64_t word = tp_size_of(tp_basic(module->ctx, TP_UINTPTR));
    if (reloc.offset < 0 || reloc.offset > tp_size_of(global->type) - word ||
        !is_own_target(module, reloc))
        return tp_error(module->ctx, TP_ERR_USAGE, TP_NO_POS,
                        "an address in global %s must lie inside it and refer to its module",
                        global->name);
    TP_PUSH(&module->arena, &global->relocs, reloc);
    return TP_OK;
}

/* The registers and stack words that the parameters of a C function have taken so far. */
typedef struct c_parameters {
    size_t word_count, float_count;
} c_parameters;

static bool is_c_type(const tp_type *type) {
    return tp_is(type, TP_WORD_KINDS & ~TP_HALF_KINDS);
}

static bool add_c_parameter(c_parameters *taken, const tp_type *type) {
    ++*(tp_is(type, TP_FLOAT_KINDS) ? &taken->float_count : &taken->word_count);
    return is_c_type(type) && taken->word_count <= TP_NATIVE_WORDS &&
           taken->float_count <= TP_NATIVE_FLOATS;
}

/* `type` is results that end in mem. */
static bool are_c_results(const tp_type *type) {
    return tp_arity_of(type) == 1 || (tp_arity_of(type) == 2 && is_c_type(tp_member_of(type, 0)));
}

bool tp_func_has_c_signature(const tp_func *fn) {
    c_parameters taken = {.word_count = fn->flags & TP_FUNC_TAKES_CALL ? 1 : 0};
    for (size_t i = 0; i < fn->signature.param_count; i++)
        if (!add_c_parameter(&taken, fn->signature.params[i].type))
            return false;
    return are_c_results(fn->call_type);
}

bool tp_is_c_call(const tp_func *fn, const tp_node *call) {
    c_parameters taken = {};
    for (uint32_t i = 1; i + 1 < call->arg_count; i++)
        if (!add_c_parameter(&taken, tp_type_of(fn, call->args[i])))
            return false;
    return are_c_results(call->type);
}

tp_status tp_func_bind(tp_func *fn, void (*address)(void)) {
    if (!fn)
        return TP_ERR_USAGE;
    const char *fault = tp_has_body(fn) ? "it has a body"
                        : !address      ? "the address is NULL"
                        : !tp_func_has_c_signature(fn)
                            ? "a C function takes at most 24 integers and pointers and 8 floats, "
                              "and returns at most one of them"
                            : NULL;
    if (fault)
        return tp_error(fn->ctx, TP_ERR_USAGE, fn->pos, "cannot bind %s: %s", fn->name, fault);
    fn->native = address;
    return TP_OK;
}
