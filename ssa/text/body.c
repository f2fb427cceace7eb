/* Reading a function's body. A first look at its lines numbers the values and blocks, so that any
 * may be used before its line. If all are named as the printer names them, they keep their numbers.
 */
#include <stdlib.h>
#include <tupelo/builder.h>

#include "ssa/core/custom_op.h"
#include "ssa/core/typing.h"
#include "ssa/text/annotation.h"
#include "ssa/text/scan.h"

typedef struct names {
    const char *what;
    char letter;
    tp_map ids;
    TP_VEC(tp_map_entry *) defined;
} names;

typedef struct body {
    tp_scanner *s;
    tp_func *fn;
    tp_arena *scratch;
    const char *annotated_file;
    names values, blocks;
    tp_block current;       /* none between blocks */
    const char **pred_text; /* by block: where its list of predecessors starts, or NULL */
    TP_VEC(tp_block) order;
    TP_VEC(tp_value) args;
} body;

static bool define_names(body *b) {
    tp_scanner *s = b->s;
    for (const char *first = s->at; !tp_scan_take(s, "}"); tp_scan_skip_line(s)) {
        if (tp_scan_is_done(s))
            return tp_scan_fail(s, first - 1, "the body of %s has no closing '}'", b->fn->name);
        const char *name = s->at;
        size_t length = tp_bare_name_length(name);
        s->at += length;
        names *set = !length                  ? NULL
                     : tp_scan_peek(s) == '=' ? &b->values
                     : *s->at == ':'          ? &b->blocks
                                              : NULL;
        if (!set)
            continue;
        tp_map_entry *entry = tp_map_entry_for(&set->ids, b->scratch, name, length);
        if (entry->number)
            return tp_scan_fail(s, name, "%s %s is defined twice", set->what, entry->key);
        TP_PUSH(b->scratch, &set->defined, entry);
        entry->number = set->defined.count;
    }
    return true;
}

/* The 7 of `v7`, or zero. */
static uint32_t number_in(const names *set, const tp_map_entry *entry) {
    if (entry->key[0] != set->letter || entry->key[1] == '0' || entry->length > 10 ||
        strspn(entry->key + 1, "0123456789") + 1 != entry->length)
        return 0;
    uint32_t number = 0;
    for (const char *digit = entry->key + 1; *digit; digit++)
        number = 10 * number + (*digit - '0');
    return number;
}

/* Returns the highest number. */
static uint32_t choose_numbers(names *set, uint64_t *spare_ids) {
    uint32_t highest = 0;
    bool keeps = set->letter == 'v' || number_in(set, set->defined.at[0]) == TP_ENTRY.id;
    TP_EACH(entry, set->defined) {
        uint32_t number = number_in(set, *entry);
        keeps &= number != 0;
        highest = number > highest ? number : highest;
    }
    if (!keeps || highest - set->defined.count > *spare_ids)
        return set->defined.count;
    *spare_ids -= highest - set->defined.count;
    TP_EACH(entry, set->defined)
        (*entry)->number = number_in(set, *entry);
    return highest;
}

static uint32_t scan_id(body *b, const names *set) {
    tp_scanner *s = b->s;
    tp_scan_peek(s);
    size_t length = tp_bare_name_length(s->at);
    const tp_map_entry *entry = tp_map_find(&set->ids, s->at, length);
    if (!entry)
        return length ? tp_scan_fail(s, s->at, "there is no %s %.*s", set->what, (int)length, s->at)
                      : tp_scan_fail(s, s->at, "expected a %s", set->what);
    s->at += length;
    return (uint32_t)entry->number;
}

/* Reads the comment that ends the line, if the scanner has come to one. */
static void scan_annotation(const body *b, tp_value value, tp_pos pos) {
    if (tp_scan_at_line_end(b->s) && b->s->comment)
        tp_read_annotation(b->fn, value, pos, b->annotated_file, b->s->comment);
}

static bool infer_type(body *b, tp_node *node, const char *start) {
    const char *fault = NULL;
    for (uint32_t i = 0; i < node->arg_count; i++) {
        if (!tp_node_of(b->fn, node->args[i])->block.id)
            fault = "an argument comes later";
        else if (node->op == TP_OP_PHI)
            node->type = tp_type_of(b->fn, node->args[i]);
    }
    if (!node->type && !fault)
        fault = tp_node_fault(b->fn, node);
    return node->type || tp_scan_fail(b->s, start, "cannot tell the type of this %s: %s",
                                      tp_get_op_text(b->fn->ctx, node), fault);
}

/* value = name "=" op [ "<" type ">" ] [ aux ] { name } */
static bool scan_value(body *b) {
    tp_scanner *s = b->s;
    const char *start = s->at;
    tp_value value = {scan_id(b, &b->values)};
    tp_node node = {.pos = tp_source_pos(s->source, start)};
    if (!value.id || !tp_scan_expect(s, "=") || !(node.op = tp_scan_op(s)))
        return false;
    if (tp_scan_take(s, "<") && (!(node.type = tp_scan_type(s)) || !tp_scan_expect(s, ">")))
        return false;
    if (!tp_scan_aux(s, node.op, node.type, &node.aux))
        return false;
    const char *fault = tp_encode_op(s->ctx, &node);
    if (fault)
        return tp_scan_fail(s, start, "%s", fault);
    for (b->args.count = 0; !tp_scan_at_line_end(s);) {
        TP_PUSH(b->scratch, &b->args, {scan_id(b, &b->values)});
        if (!b->args.at[b->args.count - 1].id)
            return false;
    }
    node.arg_count = b->args.count;
    node.args = tp_args_new(b->fn, b->args.at, b->args.count);
    if (!node.type && !infer_type(b, &node, start))
        return false;
    *tp_node_of(b->fn, value) = node;
    tp_node_move(b->fn, value, b->current);
    scan_annotation(b, value, node.pos);
    return true;
}

/* end = "Plain" "->" name | "If" name "->" name name | "Ret" name | "Exit" name
 *     | "JumpTable" name "->" name { name } */
static bool scan_end(body *b) {
    tp_scanner *s = b->s;
    tp_block_data *data = tp_block_of(b->fn, b->current);
    data->pos = tp_source_pos(s->source, s->at);
    for (data->kind = TP_BLOCK_PLAIN; !tp_scan_word(s, tp_block_kind_words[data->kind]);
         data->kind++)
        if (data->kind == TP_BLOCK_JUMP_TABLE)
            return tp_scan_fail(s, s->at, "expected a value, or Plain, If, JumpTable, Ret or Exit");
    if (data->kind != TP_BLOCK_PLAIN && !(data->control.id = scan_id(b, &b->values)))
        return false;
    bool is_table = data->kind == TP_BLOCK_JUMP_TABLE;
    uint32_t min_count = data->kind == TP_BLOCK_IF ? 2 : is_table || data->kind == TP_BLOCK_PLAIN;
    if (min_count && !tp_scan_expect(s, "->"))
        return false;
    TP_VEC(tp_block) targets = {};
    while (targets.count < min_count || (is_table && !tp_scan_at_line_end(s))) {
        if (targets.count == TP_MAX_JUMP_TABLE_SIZE)
            return tp_scan_fail(s, s->at, "a jump table has at most %d targets",
                                TP_MAX_JUMP_TABLE_SIZE);
        tp_block target = {scan_id(b, &b->blocks)};
        if (!target.id)
            return false;
        TP_PUSH(b->scratch, &targets, target);
    }
    tp_block_reserve_succs(b->fn, b->current, targets.count);
    TP_EACH(target, targets)
        data->succs[data->succ_count++] = (tp_edge){*target, UINT32_MAX};
    b->current = TP_NO_BLOCK;
    scan_annotation(b, TP_NO_VALUE, data->pos);
    return true;
}

/* label = name ":" [ "unlikely" ] [ "<-" { name [ "'" [ number ] ] } ] */
static bool scan_label(body *b) {
    tp_scanner *s = b->s;
    if (!(b->current.id = scan_id(b, &b->blocks)) || !tp_scan_expect(s, ":"))
        return false;
    tp_block_of(b->fn, b->current)->removed = false;
    TP_PUSH(b->scratch, &b->order, b->current);
    tp_block_of(b->fn, b->current)->is_unlikely = tp_scan_word(s, "unlikely");
    if (tp_scan_take(s, "<-")) {
        b->pred_text[b->current.id] = s->at;
        s->at += strcspn(s->at, "\n");
    }
    return true;
}

static bool scan_line(body *b) {
    tp_scanner *s = b->s;
    const char *start = s->at;
    s->at += tp_bare_name_length(start);
    char next = tp_scan_peek(s);
    s->at = start;
    s->comment = NULL;
    if ((next == ':') != !b->current.id)
        return tp_scan_fail(s, start,
                            b->current.id ? "the block before this one has no end"
                                          : "expected the label of a block");
    return next == ':' ? scan_label(b) : next == '=' ? scan_value(b) : scan_end(b);
}

static void link_edge(tp_func *fn, tp_block from, uint32_t index) {
    tp_edge *edge = &tp_block_of(fn, from)->succs[index];
    edge->index = tp_block_of(fn, edge->block)->preds.count;
    TP_PUSH(&fn->arena, &tp_block_of(fn, edge->block)->preds, {from, index});
}

static bool link_listed(body *b, tp_block block) {
    tp_scanner *s = b->s;
    for (s->at = b->pred_text[block.id]; !tp_scan_at_line_end(s);) {
        const char *start = s->at;
        tp_block from = {scan_id(b, &b->blocks)};
        if (!from.id)
            return false;
        const tp_block_data *data = tp_block_of(b->fn, from);
        unsigned long i = tp_scan_take(s, "'");
        if (i && *s->at >= '0' && *s->at <= '9')
            i = strtoul(s->at, (char **)&s->at, 10);
        while (i < data->succ_count &&
               (data->succs[i].block.id != block.id || data->succs[i].index != UINT32_MAX))
            i++;
        if (i >= data->succ_count)
            return tp_scan_fail(s, start, "this block does not lead here");
        link_edge(b->fn, from, (uint32_t)i);
    }
    return true;
}

/* A block with no list has its predecessors in the order of the text. */
static bool link_edges(body *b) {
    TP_EACH(block, b->order)
        if (b->pred_text[block->id] && !link_listed(b, *block))
            return false;
    TP_EACH(block, b->order) {
        const tp_block_data *data = tp_block_of(b->fn, *block);
        for (uint32_t i = 0; i < data->succ_count; i++) {
            const char *list = b->pred_text[data->succs[i].block.id];
            if (data->succs[i].index == UINT32_MAX && list)
                return tp_scan_fail(b->s, list, "a predecessor is missing from this list");
            if (!list)
                link_edge(b->fn, *block, i);
        }
    }
    return true;
}

bool tp_scan_body(tp_scanner *s, tp_func *fn, const char *annotated_file, uint64_t *spare_ids) {
    TP_SCRATCH(scratch, &s->ctx->heap);
    body b = {.s = s,
              .fn = fn,
              .scratch = &scratch,
              .annotated_file = annotated_file,
              .values = {.what = "value", .letter = 'v'},
              .blocks = {.what = "block", .letter = 'b'}};
    const char *first = s->at;
    if (!define_names(&b))
        return false;
    if (!b.blocks.defined.count)
        return tp_scan_fail(s, first, "expected the label of a block");
    tp_func_start_body(fn);
    for (uint32_t count = choose_numbers(&b.values, spare_ids); fn->node_count <= count;)
        tp_node_add(fn, TP_OP_INVALID, fn->nodes[0].type, NULL, 0, TP_NO_AUX, TP_NO_POS);
    for (uint32_t count = choose_numbers(&b.blocks, spare_ids); fn->block_count <= count;) {
        tp_block added = tp_block_add(fn);
        tp_block_of(fn, added)->removed = true;
    }
    b.pred_text = TP_NEW(&scratch, const char *, fn->block_count);

    for (s->at = first; !tp_scan_take(s, "}");)
        if ((!tp_scan_at_line_end(s) && !scan_line(&b)) || !tp_scan_end_line(s))
            return false;
    const char *end = s->at;
    if (b.current.id)
        return tp_scan_fail(s, end - 1, "the last block has no end");
    if (!link_edges(&b))
        return false;
    s->at = end;
    return tp_scan_end_line(s);
}
