/* Control flow as a graph for Graphviz: a box for each block, with its values. */
#include "ssa/core/cfg.h"
#include "ssa/text/print.h"

/* Inside a quoted label, where each line is set flush left. */
static void add_escaped(tp_text *out, const char *text) {
    for (; *text; text++) {
        if (*text == '"' || *text == '\\')
            tp_text_char(out, '\\');
        if ((unsigned char)*text < ' ')
            tp_text_add(out, "\\l");
        else
            tp_text_char(out, *text);
    }
}

static tp_status add_func(tp_text *out, const tp_func *fn) {
    TP_SCRATCH(scratch, out->heap);
    TP_TEXT(label, out->heap);
    tp_printer p = {fn->ctx, &label, {.brief = true}, .status = TP_OK};
    const tp_cfg *cfg = tp_cfg_new(fn, &scratch);
    tp_text_format(out, "    subgraph cluster_%u {\n        label=\"", fn->index);
    add_escaped(out, fn->name);
    tp_text_add(out, "\";\n");
    TP_EACH_BLOCK(block, fn) {
        label.length = 0;
        tp_print_block(&p, fn, block);
        tp_text_format(out, "        f%ub%u [label=\"", fn->index, block.id);
        add_escaped(out, label.at);
        tp_text_add(out, "\"];\n");
        const tp_block_data *data = tp_block_of(fn, block);
        for (uint32_t i = 0; i < data->succ_count; i++)
            tp_text_format(out, "        f%ub%u -> f%ub%u [label=\"%s\"%s];\n", fn->index, block.id,
                           fn->index, data->succs[i].block.id,
                           data->kind == TP_BLOCK_JUMP_TABLE ? tp_arena_format(&scratch, "%u", i)
                           : data->succ_count < 2            ? ""
                           : i                               ? "false"
                                                             : "true",
                           tp_goes_back(cfg, block, data->succs[i].block) ? ", style=dashed" : "");
    }
    tp_text_add(out, "    }\n");
    return p.status;
}

char *tp_module_dot(const tp_module *module, const tp_func *only) {
    if (!module)
        return NULL;
    TP_GUARD(module->ctx, NULL);
    TP_TEXT(out, &module->ctx->heap);
    tp_text_add(&out, "digraph ssa {\n    fontname=monospace;\n"
                      "    node [shape=box, fontname=monospace, fontsize=10];\n"
                      "    edge [fontname=monospace, fontsize=9];\n");
    TP_EACH(fn, module->funcs)
        if ((!only || *fn == only) && tp_has_body(*fn) && add_func(&out, *fn) != TP_OK)
            return NULL;
    tp_text_add(&out, "}\n");
    return tp_text_take(&out);
}
