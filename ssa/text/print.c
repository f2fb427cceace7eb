#include "ssa/text/print.h"

#include "ssa/core/cfg.h"
#include "ssa/core/custom_op.h"
#include "ssa/core/eval.h"
#include "ssa/core/names.h"
#include "ssa/text/annotation.h"
#include "types/base/unicode.h"
#include "types/text.h"

const char *const tp_func_flag_words[] = {"kernel", "buffers",   "private",  "noinline",
                                          "inline", "takescall", "tailcalls"};
const char *const tp_block_kind_words[] = {"Open", "Plain", "If", "Ret", "Exit", "JumpTable"};
const char *const tp_panic_words[] = {"none",       "index",        "slicelength", "slicecap",
                                      "sliceorder", "slice3length", "slice3cap",   "slice3high",
                                      "slice3low",  "sliceconvert", "nil",         "divide",
                                      "shift",      "overflow"};

enum { MOST_LISTED = 256, BRIEF_BYTES = 48 };

static void print_name(tp_printer *p, const char *name) {
    if (*name && !name[tp_bare_name_length(name)])
        tp_text_add(p->out, name);
    else
        tp_text_quoted(p->out, name, strlen(name));
}

static void print_word(tp_printer *p, tp_color code, const char *word) {
    tp_paint(p, code);
    tp_text_add(p->out, word);
    tp_paint(p, TP_COLOR_PLAIN);
}

static void print_id(tp_printer *p, const char *before, char letter, uint32_t id) {
    tp_text_add(p->out, before);
    tp_paint(p, letter == 'v' ? TP_COLOR_VALUE : TP_COLOR_BLOCK);
    tp_text_char(p->out, letter);
    tp_text_uint(p->out, id);
    tp_paint(p, TP_COLOR_PLAIN);
}

static void print_type(tp_printer *p, const char *before, const tp_type *type, const char *after) {
    tp_text_add(p->out, before);
    tp_paint(p, TP_COLOR_TYPE);
    if (p->status == TP_OK)
        p->status = tp_type_write(p->ctx, p->out, type, TP_STYLE_EXACT);
    tp_paint(p, TP_COLOR_PLAIN);
    tp_text_add(p->out, after);
}

/* The fewest digits that read back; a NaN is its bits. */
static void print_float(tp_text *out, tp_kind kind, uint64_t bits) {
    double value = tp_float_value(kind, bits);
    if (value != value) {
        tp_text_format(out, "0x%llx", (unsigned long long)bits);
        return;
    }
    size_t start = out->length;
    for (int digits = kind == TP_FLOAT64   ? 15
                      : kind == TP_FLOAT32 ? 6
                                           : 3;
         digits <= 17; digits++) {
        out->length = start;
        tp_text_format(out, "%.*g", digits, value);
        const char *end;
        if (tp_float_bits(kind, tp_parse_double(out->at + start, &end)) == bits)
            break;
    }
}

static void print_scalar(tp_text *out, tp_kind kind, uint64_t bits) {
    if (kind == TP_BOOL)
        tp_text_add(out, bits ? "true" : "false");
    else if (tp_kind_in(kind, TP_FLOAT_KINDS))
        print_float(out, kind, bits);
    else if (tp_kind_in(kind, TP_SIGNED_KINDS))
        tp_text_int(out, (int64_t)bits);
    else
        tp_text_uint(out, bits);
}

static void print_bytes(tp_printer *p, const tp_blob *blob) {
    const unsigned char *bytes = blob->bytes;
    size_t size = p->options.brief && blob->size > BRIEF_BYTES ? BRIEF_BYTES : blob->size, odd = 0;
    for (size_t i = 0; i < size; i++)
        odd += bytes[i] < ' ' || bytes[i] > '~';
    if (odd <= 2 + size / 8) {
        tp_text_quoted(p->out, blob->bytes, size);
    } else {
        tp_text_add(p->out, "0x");
        for (size_t i = 0; i < size; i++) {
            char pair[] = {"0123456789abcdef"[bytes[i] >> 4], "0123456789abcdef"[bytes[i] & 15]};
            tp_text_bytes(p->out, pair, 2);
        }
    }
    if (size < blob->size)
        tp_text_format(p->out, "... %zu bytes", blob->size);
}

static void print_data(tp_printer *p, const tp_type *type, const tp_blob *blob) {
    const tp_type *leaf = tp_leaf_of(type);
    if (!tp_is(leaf, TP_SCALAR_KINDS) || blob->size != (uint64_t)tp_size_of(type) ||
        tp_count_of(type) > (p->options.brief ? BRIEF_BYTES : MOST_LISTED)) {
        print_bytes(p, blob);
        return;
    }
    tp_kind kind = tp_word_kind(leaf);
    tp_text_char(p->out, '[');
    for (size_t at = 0; at < blob->size; at += tp_size_of(leaf)) {
        tp_text_add(p->out, at ? " " : "");
        print_scalar(p->out, kind, tp_word_load(kind, (const char *)blob->bytes + at));
    }
    tp_text_char(p->out, ']');
}

static void print_attrs(tp_printer *p, tp_op op, const tp_attrs *attrs) {
    const char *gap = "", *name = tp_ops[op].list_names;
    if (attrs->func) {
        print_name(p, attrs->func->name);
        gap = " ";
    }
    for (int i = 0; *name; i++) {
        int length = (int)strcspn(name, " ");
        tp_ints list = attrs->lists[i];
        for (size_t k = 0; k < list.count; k++) {
            if (!k)
                tp_text_format(p->out, "%s%.*s=[", gap, length, name);
            tp_text_int(p->out, list.at[k]);
            tp_text_char(p->out, k + 1 < list.count ? ' ' : ']');
            gap = " ";
        }
        name += length + (name[length] == ' ');
    }
}

static void print_aux(tp_printer *p, tp_op op, const tp_type *type, tp_aux aux) {
    tp_aux_kind kind = tp_ops[op].aux;
    bool is_number = kind == TP_AUX_NUMBER || kind == TP_AUX_BITS;
    if (kind == TP_AUX_NONE || (!is_number && !aux.bits))
        return;
    tp_text_add(p->out, is_number ? " [" : " {");
    tp_paint(p, TP_COLOR_AUX);
    if (tp_op_is(op, TP_CHECKS) && aux.bits < TP_LENGTH(tp_panic_words))
        tp_text_add(p->out, tp_panic_words[aux.bits]);
    else if (kind == TP_AUX_BITS && tp_is(type, TP_SCALAR_KINDS))
        print_scalar(p->out, tp_word_kind(type), aux.bits);
    else if (is_number)
        tp_text_int(p->out, aux.number);
    else if (kind == TP_AUX_ATTRS)
        print_attrs(p, op, aux.attrs);
    else if (op == TP_OP_CONST_DATA)
        print_data(p, type, aux.blob);
    else if (kind == TP_AUX_BLOB)
        print_bytes(p, aux.blob);
    else
        print_name(p, kind == TP_AUX_FUNC ? aux.func->name : aux.global->name);
    tp_paint(p, TP_COLOR_PLAIN);
    tp_text_char(p->out, is_number ? ']' : '}');
}

void tp_print_value(tp_printer *p, const tp_func *fn, tp_value value) {
    const tp_node *node = tp_node_of(fn, value);
    print_id(p, "", 'v', value.id);
    tp_text_add(p->out, " = ");
    print_word(p, TP_COLOR_OP, tp_get_op_text(p->ctx, node));
    print_type(p, " <", node->type, ">");
    const tp_op_definition *custom = tp_get_definition(p->ctx, node);
    if (!custom || custom->flags & TP_CUSTOM_IMMEDIATE)
        print_aux(p, node->op, node->type, tp_get_public_aux(node));
    for (uint32_t i = 0; i < node->arg_count; i++)
        print_id(p, " ", 'v', node->args[i].id);
    /* A constant is shared between lines, and a launch stands for those of its whole cluster. */
    bool has_line =
        !tp_op_is(node->op, TP_CONSTANT) && (node->op != TP_OP_LAUNCH || p->options.positions);
    tp_print_annotation(p, fn, value, has_line ? node->pos : TP_NO_POS);
}

static void print_block_end(tp_printer *p, const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    print_word(p, TP_COLOR_OP, tp_block_kind_words[data->kind]);
    if (data->control.id)
        print_id(p, " ", 'v', data->control.id);
    for (uint32_t i = 0; i < data->succ_count; i++)
        print_id(p, i ? " " : " -> ", 'b', data->succs[i].block.id);
    tp_print_annotation(p, fn, TP_NO_VALUE, data->pos);
}

void tp_print_block(tp_printer *p, const tp_func *fn, tp_block block) {
    const tp_block_data *data = tp_block_of(fn, block);
    print_id(p, "", 'b', block.id);
    tp_text_add(p->out, data->is_unlikely ? ": unlikely" : ":");
    for (uint32_t i = 0; i < data->preds.count; i++) {
        tp_edge pred = data->preds.at[i];
        print_id(p, i ? " " : " <- ", 'b', pred.block.id);
        if (tp_block_of(fn, pred.block)->kind == TP_BLOCK_JUMP_TABLE)
            tp_text_format(p->out, "'%u", pred.index);
        else if (pred.index && tp_block_of(fn, pred.block)->succs[0].block.id == block.id)
            tp_text_char(p->out, '\'');
    }
    TP_EACH_VALUE(value, fn, block) {
        tp_text_add(p->out, "\n    ");
        tp_print_value(p, fn, value);
    }
    tp_text_add(p->out, "\n    ");
    print_block_end(p, fn, block);
    tp_text_char(p->out, '\n');
}

static void print_params(tp_printer *p, const tp_param *params, size_t count) {
    tp_text_char(p->out, '(');
    for (size_t i = 0; i < count; i++) {
        tp_text_add(p->out, i ? ", " : "");
        print_name(p, params[i].name ? params[i].name : "_");
        print_type(p, " ", params[i].type, "");
        if (params[i].donated_to)
            tp_text_format(p->out, " => %u", params[i].donated_to - 1);
    }
    tp_text_char(p->out, ')');
}

void tp_print_func(tp_printer *p, const tp_func *fn) {
    print_word(p, TP_COLOR_OP, "func ");
    print_name(p, fn->name);
    print_params(p, fn->signature.params, fn->signature.param_count);
    if (fn->signature.result_count) {
        tp_text_char(p->out, ' ');
        print_params(p, fn->signature.results, fn->signature.result_count);
    }
    for (int bit = 0; bit < TP_FUNC_FLAG_COUNT; bit++)
        if (fn->flags >> bit & 1)
            tp_text_format(p->out, " %s", tp_func_flag_words[bit]);
    if (fn->shared_bytes || fn->scratch_bytes)
        tp_text_format(p->out, " shared=%lld scratch=%lld", (long long)fn->shared_bytes,
                       (long long)fn->scratch_bytes);
    tp_text_add(p->out, tp_has_body(fn) ? " {" : "\n");
    if (!tp_has_body(fn))
        return;
    TP_SCRATCH(scratch, &p->ctx->heap);
    if (p->options.annotations) {
        p->names = tp_resolve_value_names(fn, &scratch);
        p->file = p->options.positions ? NULL : tp_find_annotated_file(fn);
        tp_print_file_annotation(p);
        if (p->name_file)
            tp_print_annotation(p, fn, TP_NO_VALUE, fn->pos);
    }
    tp_text_char(p->out, '\n');
    const tp_cfg *cfg = tp_cfg_new(fn, &scratch);
    for (uint32_t i = 0; i < cfg->count; i++)
        tp_print_block(p, fn, cfg->order[i]);
    TP_EACH_BLOCK(block, fn)
        if (!tp_is_reachable(cfg, block))
            tp_print_block(p, fn, block);
    tp_text_add(p->out, "}\n");
    p->names = (tp_value_names){};
}

static void print_global(tp_printer *p, const tp_global *global) {
    print_word(p, TP_COLOR_OP, "global ");
    print_name(p, global->name);
    print_type(p, " <", global->type, global->read_only ? "> readonly" : ">");
    if (global->data)
        print_aux(p, TP_OP_CONST_DATA, global->type, (tp_aux){.blob = global->data});
    TP_EACH(reloc, global->relocs) {
        tp_text_format(p->out, "\n    at %lld ", (long long)reloc->offset);
        print_word(p, TP_COLOR_OP, tp_ops[reloc->op].text);
        print_aux(p, reloc->op, NULL, reloc->target);
        if (reloc->addend)
            tp_text_format(p->out, " [%lld]", (long long)reloc->addend);
    }
    tp_text_char(p->out, '\n');
}

static void print_named_types(tp_printer *p, const tp_module *module) {
    TP_SCRATCH(scratch, &p->ctx->heap);
    tp_named_set set = {.arena = &scratch};
    TP_EACH(global, module->globals)
        tp_named_set_add(&set, (*global)->type);
    TP_EACH(each, module->funcs) {
        const tp_func *fn = *each;
        tp_named_set_add(&set, fn->call_type);
        for (size_t i = 0; i < fn->signature.param_count; i++)
            tp_named_set_add(&set, fn->signature.params[i].type);
        if (!tp_has_body(fn))
            continue;
        const tp_cfg *cfg = tp_cfg_new(fn, &scratch);
        for (uint32_t i = 0; i < cfg->count; i++)
            TP_EACH_VALUE(value, fn, cfg->order[i])
                tp_named_set_add(&set, tp_type_of(fn, value));
        TP_EACH_BLOCK(block, fn)
            if (!tp_is_reachable(cfg, block))
                TP_EACH_VALUE(value, fn, block)
                    tp_named_set_add(&set, tp_type_of(fn, value));
    }
    p->status = tp_named_set_write(p->ctx, p->out, &set);
}

static tp_printer start(tp_context *ctx, tp_text *out, const tp_print_options *options) {
    tp_text_add(out, "");
    return (tp_printer){ctx, out, options ? *options : (tp_print_options){}, .status = TP_OK};
}

char *tp_module_print(const tp_module *module, const tp_print_options *options) {
    if (!module)
        return NULL;
    TP_GUARD(module->ctx, NULL);
    TP_TEXT(out, &module->ctx->heap);
    tp_printer p = start(module->ctx, &out, options);
    print_named_types(&p, module);
    TP_EACH(global, module->globals)
        print_global(&p, *global);
    TP_EACH(fn, module->funcs) {
        tp_text_add(&out, out.length ? "\n" : "");
        tp_print_func(&p, *fn);
    }
    return p.status == TP_OK ? tp_text_take(&out) : NULL;
}

char *tp_func_print(const tp_func *fn, const tp_print_options *options) {
    if (!fn)
        return NULL;
    TP_GUARD(fn->ctx, NULL);
    TP_TEXT(out, &fn->ctx->heap);
    tp_printer p = start(fn->ctx, &out, options);
    tp_print_func(&p, fn);
    return p.status == TP_OK ? tp_text_take(&out) : NULL;
}
