/* Writing each function once, and dealing them out to units that can be compiled side by side. */
#include "accel/backend/gpu_c/gpu.h"
#include "ssa/pass/pass.h"
#include "ssa/run/instance.h"

static const char tp_c_prelude[] = {
#embed "ssa/include/tupelo/panic.h" suffix(, )
#embed "ssa/rt/scalar.h" suffix(, )
#embed "ssa/rt/call.h" suffix(, )
#embed "accel/backend/c/prelude.h" suffix(, )
    0};

/* These find nothing in kernels, and take a fifth of gcc's time. */
static const char fewer_passes[] =
    "#ifndef __clang__\n"
    "#pragma GCC optimize(\"no-tree-dominator-opts\", \"no-tree-pta\", \"no-tree-dse\", "
    "\"no-dse\")\n"
    "#pragma GCC optimize(\"no-tree-fre\", \"no-tree-ccp\", \"no-tree-loop-ivcanon\")\n"
    "#endif\n";

enum {
    LONGEST_NAME = 60,
    SMALLEST_UNIT = 4 << 10, /* bytes of text that justify a separate compiler process */
    BYTES_A_FRAME = 256,
    BYTES_A_VALUE = 16,
    BYTES_A_KERNEL_VALUE = 128,
};

/* Debuggers and profilers show this. Only letters and digits of the name get through. */
static const char *c_name(tp_c_writer *w, const tp_func *fn) {
    char *name = tp_arena_format(w->arena, "f%.*s_f%u", LONGEST_NAME, fn->name, fn->index);
    for (char *at = name; *at; at++)
        if ((unsigned)((*at | 0x20) - 'a') >= 26 && (unsigned)(*at - '0') >= 10)
            *at = '_';
    return name[1] > '9' && name[1] != '_' ? name + 1 : name;
}

/* What callers need to know before the body is written. Every cycle of calls has a check on it. */
static void collect_uses(tp_c_writer *w, const tp_func *fn) {
    const tp_call_node *node = &w->graph.nodes[fn->index];
    tp_c_func *known = &w->funcs[fn->index];
    /* A GPU's prelude defines what has no body. */
    known->name = w->options.dialect && !tp_has_body(fn) ? fn->name : c_name(w, fn);
    known->prototype = tp_c_prototype(w, fn);
    known->can_fail = known->checks_stack =
        node->is_recursive || tp_has_op(fn, TP_OP_CALL_INDIRECT);
    known->is_parallel = tp_has_op(fn, TP_OP_PARALLEL);
    if (node->has_address && tp_func_has_c_signature(fn)) {
        if (!w->has_callbacks && !w->options.instance)
            tp_text_format(&w->helpers, "%s __thread tp_rt_call *tp_current_call;\n",
                           w->options.is_enclosed ? "static" : "extern TP_HIDDEN");
        w->has_callbacks = true;
        known->c_entry = tp_arena_format(w->arena, "%s_from_c", known->name);
        const char *prototype = tp_c_entry_prototype(w, fn);
        tp_text_format(&w->helpers, "%s;\n", prototype);
    }
    w->program->checks_stack |= known->checks_stack;
    w->program->is_all_kernels &= fn->flags & TP_FUNC_KERNEL || !tp_has_body(fn);
    w->program->is_parallel |= known->is_parallel;
}

static void write_function(tp_c_writer *w, const tp_func *fn) {
    TP_SCRATCH(scratch, &w->ctx->heap);
    tp_c_func *known = &w->funcs[fn->index];
    w->fn = fn;
    w->scratch = &scratch;
    w->indent = 1;
    w->out.length = w->support.length = 0;
    w->local_bytes = w->frame_bytes = 0;
    w->fails = w->uses_globals = w->has_frame = false;
    if (fn->native)
        tp_c_write_native_body(w);
    else if (tp_has_body(fn))
        tp_c_write_body(w);
    known->support = tp_arena_string(w->arena, w->support.at, w->support.length);
    known->body = tp_arena_string(w->arena, w->out.at, w->out.length);
    known->length = w->out.length;
    known->can_fail |= w->fails;
    w->program->frame_bytes += w->frame_bytes;
    w->program->stack_bytes +=
        BYTES_A_FRAME + w->local_bytes +
        (size_t)fn->node_count *
            (fn->flags & TP_FUNC_KERNEL ? BYTES_A_KERNEL_VALUE : BYTES_A_VALUE);
    TP_EACH(callee, w->graph.nodes[fn->index].callees) {
        known->is_parallel |= w->funcs[(*callee)->index].is_parallel;
        known->has_buffers |= w->funcs[(*callee)->index].has_buffers;
    }
    if (known->has_buffers && fn->flags & TP_FUNC_BUFFERS && w->status == TP_OK)
        w->status = tp_error(w->ctx, TP_ERR_UNSUPPORTED, fn->pos,
                             "%s has buffers, and so has a function that it calls", fn->name);
    known->has_buffers |= fn->flags & TP_FUNC_BUFFERS;
    w->fn = NULL;
    w->scratch = w->arena;
}

/* Whether each unit that calls a function has its own copy, which the compiler may inline. */
static bool is_copied(const tp_c_writer *w, const tp_func *fn) {
    const tp_call_node *node = &w->graph.nodes[fn->index];
    return !node->has_address && !node->is_applied && !node->is_recursive &&
           !(fn->flags & TP_FUNC_NO_INLINE) &&
           (fn->native || fn->flags & (TP_FUNC_KERNEL | TP_FUNC_ALWAYS_INLINE));
}

/* Gives each function a bit for each unit that defines it, and returns how many units there are.
 * The largest go first, each to the unit that has least so far. */
static uint32_t assign_units(tp_c_writer *w, const tp_func *entry, uint32_t *defined) {
    uint32_t count = w->graph.count,
             units = w->options.most_units < 32 ? w->options.most_units : 32;
    size_t *weights = TP_NEW(w->arena, size_t, count), total = 0, heaviest = 0, loads[32] = {};
    for (uint32_t i = 0; i < count; i++) {
        const tp_func *fn = w->graph.order[i];
        size_t *weight = &weights[fn->index];
        *weight = w->funcs[fn->index].length;
        TP_EACH(used, w->funcs[fn->index].uses)
            if (is_copied(w, *used) && *weight < UINT32_MAX)
                *weight += weights[(*used)->index];
        if (!is_copied(w, fn)) {
            total += *weight;
            heaviest = *weight > heaviest ? *weight : heaviest;
        }
    }
    while (units > 1 && (total / units < SMALLEST_UNIT || total - heaviest < SMALLEST_UNIT / 2))
        units--;
    for (int magnitude = 64; magnitude--;) {
        for (uint32_t i = 0; i < count; i++) {
            const tp_func *fn = w->graph.order[i];
            if (is_copied(w, fn) || weights[fn->index] >> magnitude != 1)
                continue;
            uint32_t lightest = 0;
            for (uint32_t unit = 1; unit < units; unit++)
                lightest = loads[unit] < loads[lightest] ? unit : lightest;
            loads[lightest] += weights[fn->index];
            defined[fn->index] = 1u << lightest;
        }
    }
    defined[entry->index] |= is_copied(w, entry);
    for (uint32_t i = count; i--;)
        TP_EACH(used, w->funcs[w->graph.order[i]->index].uses)
            if (is_copied(w, *used))
                defined[(*used)->index] |= defined[w->graph.order[i]->index];
    while (units > 1 && !loads[units - 1])
        units--;
    return units;
}

static void write_unit(tp_c_writer *w, uint32_t unit, const uint32_t *defined, const uint32_t *used,
                       const char *exports) {
    TP_TEXT(text, &w->ctx->heap);
    if (w->program->is_all_kernels && !w->options.is_enclosed)
        tp_text_add(&text, fewer_passes);
    tp_text_format(&text, "%s\n%s\n", tp_c_prelude, w->helpers.at);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < w->graph.count; i++) {
            const tp_func *fn = w->graph.order[i];
            const tp_c_func *known = &w->funcs[fn->index];
            if (!((defined[fn->index] | (pass ? 0 : used[fn->index])) >> unit & 1))
                continue;
            if (pass)
                tp_text_format(&text, "\n%s", known->support);
            bool is_shared = used[fn->index] & ~defined[fn->index];
            tp_text_add(&text, is_shared ? "TP_HIDDEN " : "static ");
            if (fn->flags & TP_FUNC_NO_INLINE)
                tp_text_add(&text, "__attribute__((noinline)) ");
            else if (fn->flags & TP_FUNC_ALWAYS_INLINE && is_copied(w, fn))
                tp_text_add(&text, "inline __attribute__((always_inline)) ");
            tp_text_format(&text, pass ? "%s {\n%s}\n" : "%s;\n%.0s", known->prototype,
                           known->body);
        }
    }
    tp_text_add(&text, unit ? "" : exports);
    TP_PUSH(w->arena, &w->program->units, tp_arena_string(w->arena, text.at, text.length));
}

/* What the first unit gives to the host. */
static const char *write_exports(tp_c_writer *w, const tp_func *entry, uint32_t *used) {
    w->indent = 0;
    w->out.length = 0;
    const char *linkage = w->options.is_enclosed ? "static __attribute__((unused)) " : "";
    w->program->can_fail = w->funcs[entry->index].can_fail;
    tp_c_open(
        w, "\n%svoid tp_entry(tp_rt_call *call, const void *const args[], void *const results[])",
        linkage);
    tp_c_write_entry_body(w, entry);
    tp_c_close(w);
    used[entry->index] |= 1;
    if (w->has_callbacks && !w->options.is_enclosed && !w->options.instance)
        tp_c_line(w, "\n__thread tp_rt_call *tp_current_call;");
    TP_EACH(fn, entry->module->funcs) {
        if (!w->funcs[(*fn)->index].c_entry)
            continue;
        tp_c_open(w, "\n%s", tp_c_entry_prototype(w, *fn));
        tp_c_write_c_entry_body(w, *fn);
        tp_c_close(w);
    }
    tp_c_open(w, "\n%svoid *const tp_functions[%u] =", linkage, w->graph.count);
    bool any = false;
    for (uint32_t i = 0; i < w->graph.count; i++) {
        if (!w->graph.nodes[i].has_address)
            continue;
        tp_c_line(w, "[%u] = (void *)%s,", i, w->funcs[i].c_entry ?: w->funcs[i].name);
        used[i] |= any = true;
    }
    tp_text_add(&w->out, any ? "};\n" : "    0};\n");
    return w->out.at;
}

static void release(tp_c_writer *w) {
    tp_text_free(&w->helpers);
    tp_text_free(&w->out);
    tp_text_free(&w->support);
}

static tp_status write_module(const tp_module *module, const tp_func *entry, tp_c_options options,
                              tp_arena *arena, tp_c_program *out) {
    *out = (tp_c_program){.is_all_kernels = true};
    __attribute__((cleanup(release))) tp_c_writer w = {
        .ctx = module->ctx,
        .arena = arena,
        .scratch = arena,
        .options = options,
        .program = out,
        .graph = tp_call_graph_new(module, arena),
        .funcs = TP_NEW(arena, tp_c_func, module->funcs.count),
        .global_offsets = tp_global_offsets(module, arena),
        .helpers.heap = arena->heap,
        .out.heap = arena->heap,
        .support.heap = arena->heap,
    };
    tp_text_add(&w.helpers, "");
    TP_EACH(fn, module->funcs)
        collect_uses(&w, *fn);
    for (uint32_t i = 0; i < w.graph.count && w.status == TP_OK; i++)
        write_function(&w, w.graph.order[i]);
    TP_TRY(w.status);
    if (options.dialect) {
        TP_PUSH(arena, &out->units, tp_c_gpu_unit(&w));
        return TP_OK;
    }

    uint32_t *defined = TP_NEW(arena, uint32_t, w.graph.count);
    uint32_t *used = TP_NEW(arena, uint32_t, w.graph.count);
    uint32_t units = assign_units(&w, entry, defined);
    for (uint32_t i = 0; i < w.graph.count; i++)
        TP_EACH(callee, w.funcs[i].uses)
            used[(*callee)->index] |= defined[i];
    const char *exports = write_exports(&w, entry, used);
    for (uint32_t unit = 0; unit < units; unit++)
        write_unit(&w, unit, defined, used, exports);
    return TP_OK;
}

tp_status tp_c_write(const tp_func *entry, tp_c_options options, tp_arena *arena,
                     tp_c_program *out) {
    return write_module(entry->module, entry, options, arena, out);
}

tp_status tp_c_write_kernels(const tp_module *module, const tp_c_dialect *dialect, tp_arena *arena,
                             const char **out) {
    tp_c_program program;
    TP_TRY(write_module(module, NULL, (tp_c_options){.most_units = 1, .dialect = dialect}, arena,
                        &program));
    *out = program.units.at[0];
    return TP_OK;
}
