/* Scalar replacement of aggregates. A small stack slot that a loop uses, and whose elements are all
 * at constant offsets, may still be copied, loaded or stored whole. Those accesses are split into
 * one for each word, after which the pass `promote` turns the slot into values. */
#include <tupelo/edit.h>

#include "accel/vectorize/prepare/prepare.h"

/* As many as `promote` takes. */
enum { MAX_WORD_COUNT = 64, MAX_SLOT_BYTES = 8 * MAX_WORD_COUNT };

enum { MAX_PARTIAL_COPY_LENGTH = 16 }; /* each element takes a branch */

typedef struct slot_info {
    bool is_rejected, is_used_in_loop;
    bool has_word_load, has_word_store;
} slot_info;

/* The words of a range of a slot, at offsets from the start of that range. */
typedef struct word_list {
    struct {
        const tp_type *type;
        int64_t offset;
    } words[MAX_WORD_COUNT];
    uint32_t count;
} word_list;

typedef struct splitter {
    tp_pass *p;
    tp_func *fn;
    tp_builder *b;    /* NULL until the first change */
    slot_info *slots; /* by value, for the first `value_count` */
    uint32_t value_count;
} splitter;

/* Adds the words of a `type` at `offset` that lie in [0, size). Fails if one lies partly in it. */
static bool list_words(word_list *list, tp_context *ctx, const tp_type *type, int64_t offset,
                       int64_t size) {
    int64_t end = offset + tp_size_of(type);
    if (end <= 0 || offset >= size || end == offset)
        return true;
    if (tp_is(type, TP_WORD_KINDS)) {
        if (offset < 0 || end > size || list->count == MAX_WORD_COUNT)
            return false;
        list->words[list->count].type = type;
        list->words[list->count++].offset = offset;
        return true;
    }
    bool is_array = tp_is_array(type);
    int64_t part_count = is_array ? tp_length_of(type) : tp_part_count(type), covered = 0;
    for (int64_t i = 0; i < part_count; i++) {
        const tp_type *part = is_array ? tp_elem_of(type) : tp_part_type(ctx, type, i);
        if (!list_words(list, ctx, part, offset + (is_array ? covered : tp_part_offset(type, i)),
                        size))
            return false;
        covered += tp_size_of(part);
    }
    return covered == tp_size_of(type); /* a copy keeps the bytes of padding */
}

static const slot_info *find_promotable_slot(const splitter *s, tp_value address) {
    tp_value base = tp_address_of(s->fn, address).base;
    if (tp_op_of(s->fn, base) != TP_OP_LOCAL || base.id >= s->value_count ||
        tp_size_of(tp_elem_of(tp_type_of(s->fn, base))) > MAX_SLOT_BYTES)
        return NULL;
    const slot_info *slot = &s->slots[base.id];
    return slot->is_used_in_loop && !slot->is_rejected ? slot : NULL;
}

/* Fails unless `address` is in a slot that can be promoted. A `size` of 0 reaches the slot's end.
 */
static bool list_slot_words(const splitter *s, tp_value address, int64_t size, word_list *list) {
    if (!find_promotable_slot(s, address))
        return false;
    tp_address parts = tp_address_of(s->fn, address);
    const tp_type *type = tp_elem_of(tp_type_of(s->fn, parts.base));
    if (parts.offset < 0 || size < 0 || size > tp_size_of(type) - parts.offset)
        return false;
    list->count = 0;
    return list_words(list, s->fn->ctx, type, -parts.offset,
                      size ? size : tp_size_of(type) - parts.offset) &&
           list->count;
}

/* The size of a Move as a count of elements of a size that is a power of two, or none. */
static tp_value find_element_count(const tp_func *fn, tp_value size, int64_t element_size) {
    const tp_node *node = tp_node_of(fn, size);
    uint64_t bits;
    bool is_scaled = (node->op == TP_OP_MUL || node->op == TP_OP_SHL) &&
                     tp_const_bits(fn, node->args[1], &bits) &&
                     bits == (node->op == TP_OP_MUL ? (uint64_t)element_size
                                                    : (uint64_t)__builtin_ctzll(element_size));
    tp_value count = is_scaled ? node->args[0] : element_size == 1 ? size : TP_NO_VALUE;
    bool is_renamed = tp_op_of(fn, count) == TP_OP_CONVERT &&
                      tp_kind_of(tp_type_of(fn, tp_arg_of(fn, count, 0))) == TP_INT;
    return is_renamed ? tp_arg_of(fn, count, 0) : count;
}

/* Matches a Move of `min(length, limit)` elements, which `copy` gives for an array and a slice. */
static bool match_partial_copy(const tp_func *fn, const tp_node *move, int64_t element_size,
                               tp_value *length, uint64_t *limit) {
    const tp_node *count = tp_node_of(fn, find_element_count(fn, move->args[2], element_size));
    if (count->op != TP_OP_MIN || !tp_const_bits(fn, count->args[1], limit) ||
        *limit > MAX_PARTIAL_COPY_LENGTH ||
        tp_find_root_pointer(fn, move->args[0]).id == tp_find_root_pointer(fn, move->args[1]).id)
        return false;
    *length = count->args[0];
    return true;
}

static bool is_splittable_use(const tp_func *fn, const tp_node *user, uint32_t index) {
    if (user->op == TP_OP_MOVE && tp_op_of(fn, user->args[2]) != TP_OP_CONST) {
        const tp_type *element = tp_elem_of(tp_type_of(fn, user->args[index]));
        return element && tp_is(element, TP_SCALAR_KINDS) &&
               match_partial_copy(fn, user, tp_size_of(element), &(tp_value){}, &(uint64_t){});
    }
    return user->op == TP_OP_LOAD || user->op == TP_OP_OFF_PTR || user->op == TP_OP_MOVE ||
           (user->op == TP_OP_STORE && !index) ||
           (user->op == TP_OP_CLEAR && tp_op_of(fn, user->args[1]) == TP_OP_CONST);
}

static void find_slot_uses(splitter *s) {
    const tp_func *fn = s->fn;
    const tp_loop_nest *nest = tp_pass_loops(s->p);
    TP_EACH_NODE(value, fn) {
        const tp_node *node = tp_node_of(fn, value);
        for (uint32_t i = 0; i < node->arg_count; i++) {
            if (!tp_is(tp_type_of(fn, node->args[i]), TP_POINTER_KINDS))
                continue;
            slot_info *slot = &s->slots[tp_address_of(fn, node->args[i]).base.id];
            slot->is_rejected |= !is_splittable_use(fn, node, i);
            slot->is_used_in_loop |= nest->loop_of[node->block.id] != NULL;
            slot->has_word_load |= node->op == TP_OP_LOAD && tp_is(node->type, TP_WORD_KINDS);
            slot->has_word_store |=
                node->op == TP_OP_STORE && tp_is(tp_type_of(fn, node->args[1]), TP_WORD_KINDS);
        }
    }
}

static void insert_before(splitter *s, tp_value value) {
    if (!s->b && !(s->b = tp_builder_edit(s->fn)))
        tp_heap_fail(&s->fn->ctx->heap);
    tp_builder_insert_before(s->b, value);
    tp_builder_set_pos(s->b, tp_node_of(s->fn, value)->pos);
}

static tp_value build_word_address(splitter *s, tp_value start, const word_list *list, uint32_t i) {
    return tp_build(s->b, TP_OP_OFF_PTR, tp_type_pointer(s->fn->ctx, list->words[i].type), &start,
                    1, (tp_aux){.number = list->words[i].offset});
}

/* Loads the words of `from` before `loader`, and stores them to `to` before `storer`. */
static void copy_words(splitter *s, const word_list *list, tp_value from, tp_value loader,
                       tp_value to, tp_value storer) {
    tp_value words[MAX_WORD_COUNT];
    insert_before(s, loader);
    for (uint32_t i = 0; i < list->count; i++)
        words[i] = tp_build_load(s->b, list->words[i].type, build_word_address(s, from, list, i));
    insert_before(s, storer);
    for (uint32_t i = 0; i < list->count; i++)
        tp_build_store(s->b, build_word_address(s, to, list, i), words[i]);
}

/* The slot's address goes nowhere else, so the source and the destination do not overlap. */
static bool split_partial_copy(splitter *s, tp_value move) {
    tp_node node = *tp_node_of(s->fn, move);
    word_list list;
    tp_value length;
    uint64_t limit;
    if (!list_slot_words(s, node.args[0], 0, &list) && !list_slot_words(s, node.args[1], 0, &list))
        return false;
    int64_t size = tp_size_of(list.words[0].type);
    bool is_uniform =
        match_partial_copy(s->fn, &node, size, &length, &limit) && limit <= list.count;
    for (uint32_t i = 0; is_uniform && i < limit; i++)
        is_uniform = tp_size_of(list.words[i].type) == size;
    for (uint32_t i = 0; is_uniform && i < limit; i++) {
        insert_before(s, move);
        tp_builder *b = s->b;
        tp_value is_copied =
            tp_build_binary(b, TP_OP_LESS, tp_build_int(b, tp_type_of(s->fn, length), i), length);
        tp_block rest = tp_builder_split_block(b), copy = tp_builder_new_block(b);
        tp_build_branch(b, is_copied, copy, rest);
        tp_builder_enter(b, copy);
        tp_value word =
            tp_build_load(b, list.words[i].type, build_word_address(s, node.args[1], &list, i));
        tp_build_store(b, build_word_address(s, node.args[0], &list, i), word);
        tp_build_jump(b, rest);
    }
    return is_uniform && limit;
}

/* Returns true if it has built the replacement of a Move or a Store. */
static bool split_copy(splitter *s, tp_value copy) {
    tp_node node = *tp_node_of(s->fn, copy), source = *tp_node_of(s->fn, node.args[1]);
    uint64_t size = node.op == TP_OP_STORE ? tp_size_of(source.type) : 0;
    if (node.op == TP_OP_MOVE && !tp_const_bits(s->fn, node.args[2], &size))
        return split_partial_copy(s, copy);
    if (!size ||
        (node.op == TP_OP_STORE && (source.op != TP_OP_LOAD || tp_is(source.type, TP_WORD_KINDS))))
        return false;
    tp_value from = node.op == TP_OP_STORE ? source.args[0] : node.args[1];
    word_list list;
    if (!list_slot_words(s, node.args[0], (int64_t)size, &list) &&
        !list_slot_words(s, from, (int64_t)size, &list))
        return false;
    copy_words(s, &list, from, node.op == TP_OP_STORE ? node.args[1] : copy, node.args[0], copy);
    return true;
}

/* A whole value that is loaded or stored, such as a result, goes through a new slot. That pays only
 * if the words of the old one change, and the new one then does not qualify in its turn. */
static void redirect_to_new_slot(splitter *s, tp_value access) {
    tp_node node = *tp_node_of(s->fn, access);
    tp_value address = node.args[0];
    const tp_type *type = node.op == TP_OP_LOAD ? node.type : tp_type_of(s->fn, node.args[1]);
    const slot_info *slot = find_promotable_slot(s, address);
    word_list list;
    if (!slot || !slot->has_word_load || !slot->has_word_store || tp_is(type, TP_WORD_KINDS) ||
        !tp_size_of(type) || !list_slot_words(s, address, tp_size_of(type), &list))
        return;
    insert_before(s, access);
    tp_value copy = tp_build_local(s->b, type);
    if (node.op == TP_OP_LOAD) {
        copy_words(s, &list, address, access, copy, access);
        tp_node_of(s->fn, access)->args[0] = copy.id ? copy : address;
    } else {
        tp_build_store(s->b, copy, node.args[1]);
        copy_words(s, &list, copy, access, address, access);
        tp_node_forward(s->fn, access, node.args[2]);
    }
}

bool tp_split_aggregate_accesses(tp_pass *p, tp_status *status) {
    tp_func *fn = p->fn;
    if (!tp_has_op(fn, TP_OP_LOCAL))
        return false;
    splitter s = {p, fn, NULL, TP_NEW(&p->scratch, slot_info, fn->node_count), fn->node_count};
    find_slot_uses(&s);
    for (tp_value value = {1}; value.id < s.value_count; value.id++) {
        tp_op op = tp_node_of(fn, value)->block.id ? tp_op_of(fn, value) : TP_OP_INVALID;
        if ((op == TP_OP_MOVE || op == TP_OP_STORE) && split_copy(&s, value))
            tp_node_forward(fn, value, tp_mem_arg(tp_node_of(fn, value)));
    }
    /* Splitting copies leaves dead loads, so the rest waits for the next round. */
    bool has_split_copies = s.b;
    for (tp_value value = {1}; !has_split_copies && value.id < s.value_count; value.id++) {
        tp_op op = tp_node_of(fn, value)->block.id ? tp_op_of(fn, value) : TP_OP_INVALID;
        if (op == TP_OP_LOAD || op == TP_OP_STORE)
            redirect_to_new_slot(&s, value);
    }
    if (!s.b)
        return false;
    tp_func_skip_copies(fn);
    *status = tp_builder_finish(s.b);
    return true;
}
