/* Forwarding loads and removing dead stores, with the alias test that both use. Each looks a
 * bounded way along the chain of mem. */
#include "ssa/pass/pass.h"

enum { LONGEST_SEARCH = 48, DEEPEST_PHI = 4, MOST_PENDING = 16 };

/* So many bytes at an address, inside the object that `root` points into. */
typedef struct region {
    tp_address address;
    tp_value root;
    uint64_t size; /* UNKNOWN_SIZE: any */
} region;

#define UNKNOWN_SIZE UINT64_MAX

static region region_at(const tp_func *fn, tp_value pointer, uint64_t size) {
    region r = {tp_address_of(fn, tp_skip_copies(fn, pointer)), TP_NO_VALUE, size};
    r.root = r.address.base;
    for (int steps = 0; steps < 4 && tp_op_of(fn, r.root) == TP_OP_PTR_INDEX; steps++)
        r.root = tp_address_of(fn, tp_operand(fn, r.root, 0)).base;
    return r;
}

/* What a Load reads, or a Store, Move or Clear writes. */
static region region_of(const tp_func *fn, const tp_node *node) {
    uint64_t size;
    if (node->op == TP_OP_LOAD || node->op == TP_OP_STORE)
        size = tp_size_of(node->op == TP_OP_LOAD ? node->type : tp_type_of(fn, node->args[1]));
    else if (!tp_const_bits(fn, tp_skip_copies(fn, node->args[node->arg_count - 2]), &size))
        size = UNKNOWN_SIZE;
    return region_at(fn, node->args[0], size);
}

/* Made by this call of the function, so no argument points to it. */
static bool is_fresh(const tp_func *fn, tp_value root) {
    return tp_is_object(fn, root) && !tp_op_is(tp_op_of(fn, root), TP_CONSTANT);
}

static bool are_disjoint(const tp_func *fn, region a, region b) {
    if (a.address.base.id == b.address.base.id) {
        uint64_t distance = (uint64_t)b.address.offset - (uint64_t)a.address.offset;
        return a.size != UNKNOWN_SIZE && b.size != UNKNOWN_SIZE && distance >= a.size &&
               -distance >= b.size;
    }
    const tp_node *x = tp_node_of(fn, a.root), *y = tp_node_of(fn, b.root);
    if (!tp_is_object(fn, a.root) || !tp_is_object(fn, b.root))
        return (x->op == TP_OP_ARG && is_fresh(fn, b.root)) ||
               (y->op == TP_OP_ARG && is_fresh(fn, a.root));
    if (x->op != y->op)
        return true;
    return x->op == TP_OP_LOCAL      ? a.root.id != b.root.id
           : x->op == TP_OP_SELECT_N ? tp_operand(fn, a.root, 0).id != tp_operand(fn, b.root, 0).id
                                     : x->aux.bits != y->aux.bits;
}

static bool covers(region whole, region part) {
    uint64_t distance = (uint64_t)part.address.offset - (uint64_t)whole.address.offset;
    return whole.address.base.id == part.address.base.id && whole.size != UNKNOWN_SIZE &&
           distance <= whole.size && part.size <= whole.size - distance;
}

static bool writes_region(tp_op op) {
    return op == TP_OP_STORE || op == TP_OP_MOVE || op == TP_OP_CLEAR;
}

typedef struct search {
    const tp_func *fn;
    const tp_cfg *cfg;
    region read;
    bool reads_record;
    int steps_left;
    tp_value open[DEEPEST_PHI]; /* the phis that are being searched */
    int depth;
} search;

static tp_value last_writer(search *s, tp_value mem);

/* The one writer behind all of a phi's arguments, or else the phi. */
static tp_value through_phi(search *s, tp_value phi) {
    for (int i = 0; i < s->depth; i++)
        if (s->open[i].id == phi.id)
            return phi;
    /* Round a loop, one value would stand for two addresses unless it is computed before. */
    tp_block block = tp_node_of(s->fn, phi)->block,
             home = tp_node_of(s->fn, s->read.address.base)->block;
    if (s->depth == DEEPEST_PHI || home.id == block.id || !tp_dominates(s->cfg, home, block))
        return phi;
    s->open[s->depth++] = phi;
    tp_value only = TP_NO_VALUE;
    for (uint32_t i = 0; i < tp_node_of(s->fn, phi)->arg_count && only.id != phi.id; i++) {
        tp_value writer = last_writer(s, tp_arg_of(s->fn, phi, i));
        if (writer.id != phi.id)
            only = !only.id || only.id == writer.id ? writer : phi;
    }
    s->depth--;
    return only.id ? only : phi;
}

static bool is_apart_from(const search *s, tp_value alloc) {
    const tp_func *fn = s->fn;
    tp_value root = s->read.root;
    tp_block home = tp_node_of(fn, root)->block, block = tp_node_of(fn, alloc)->block;
    if (tp_op_of(fn, root) == TP_OP_SELECT_N && tp_operand(fn, root, 0).id == alloc.id)
        return false;
    return tp_is_object(fn, root) || tp_op_of(fn, root) == TP_OP_ARG ||
           (home.id != block.id && tp_dominates(s->cfg, home, block));
}

/* See Alloc in ops.def. */
static bool is_record(const tp_func *fn, tp_value base) {
    const tp_type *type = tp_elem_of(tp_type_of(fn, base));
    return tp_op_of(fn, base) == TP_OP_SELECT_N && tp_is_object(fn, base) && type &&
           tp_kind_of(type) == TP_STRUCT && tp_arity_of(type) &&
           !strcmp(tp_labels_of(type)[0]->tag.at, "tupelo:sealed");
}

static bool leaves_record(const search *s, tp_value writer) {
    const tp_node *node = tp_node_of(s->fn, writer);
    return s->reads_record && tp_op_is(node->op, TP_WRITES) &&
           writer.id != tp_operand(s->fn, s->read.root, 0).id &&
           (!writes_region(node->op) || region_of(s->fn, node).root.id != s->read.root.id);
}

/* The latest value on the chain that may have written what is read. */
static tp_value last_writer(search *s, tp_value mem) {
    const tp_func *fn = s->fn;
    for (;;) {
        mem = tp_skip_copies(fn, mem);
        if (tp_op_of(fn, mem) == TP_OP_SELECT_N)
            mem = tp_operand(fn, mem, 0);
        const tp_node *node = tp_node_of(fn, mem);
        if (--s->steps_left < 0)
            return mem;
        if (node->op == TP_OP_PHI)
            return through_phi(s, mem);
        /* An allocation changes no memory that was there before. */
        bool is_other_alloc = node->op == TP_OP_ALLOC && is_apart_from(s, mem);
        if (!tp_op_is(node->op, TP_CHECKS) && node->op != TP_OP_POLL && !is_other_alloc &&
            !leaves_record(s, mem) &&
            !(writes_region(node->op) && are_disjoint(fn, region_of(fn, node), s->read)))
            return mem;
        mem = tp_mem_arg(node);
    }
}

/* What a load gives if the writer tells, or none. */
static tp_value written_value(tp_builder *b, const tp_type *type, region read, tp_value writer) {
    const tp_func *fn = b->fn;
    const tp_node *node = tp_node_of(fn, writer);
    if (tp_is_array(type) && node->op != TP_OP_STORE)
        return TP_NO_VALUE;
    if (node->op == TP_OP_ALLOC)
        return tp_op_of(fn, read.root) == TP_OP_SELECT_N &&
                       tp_operand(fn, read.root, 0).id == writer.id
                   ? tp_emit_zero(b, type)
                   : TP_NO_VALUE;
    if (!writes_region(node->op) || !covers(region_of(fn, node), read))
        return TP_NO_VALUE;
    if (node->op == TP_OP_CLEAR)
        return tp_emit_zero(b, type);
    tp_value stored = tp_operand(fn, writer, 1);
    return node->op == TP_OP_STORE && tp_reads_back_as(tp_type_of(fn, stored), type)
               ? tp_emit_bitcast(b, type, stored)
               : TP_NO_VALUE;
}

void tp_pass_forward(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!tp_has_op(fn, TP_OP_LOAD))
        return;
    const tp_cfg *cfg = tp_pass_cfg(p);
    TP_EDITOR(b, fn);
    tp_map loads = {};
    for (uint32_t i = 0; i < cfg->count; i++) {
        TP_EACH_VALUE(value, fn, cfg->tree[i]) {
            tp_node load = *tp_node_of(fn, value);
            if (load.op != TP_OP_LOAD)
                continue;
            search s = {
                .fn = fn, .cfg = cfg, .read = region_of(fn, &load), .steps_left = LONGEST_SEARCH};
            s.reads_record = is_record(fn, s.read.root);
            tp_value writer = last_writer(&s, load.args[1]);
            tp_edit_before(&b, value);
            tp_value known = written_value(&b, load.type, s.read, writer);
            if (!known.id) {
                uint64_t key[] = {(uint64_t)s.read.address.base.id << 32 | writer.id,
                                  s.read.address.offset, (uintptr_t)tp_canonical_of(load.type)};
                uint64_t *earlier = &tp_map_entry_for(&loads, &p->scratch, key, sizeof key)->number;
                if (*earlier && tp_dominates(cfg, fn->nodes[*earlier].block, load.block))
                    known.id = (uint32_t)*earlier;
                else
                    *earlier = value.id;
            }
            if (known.id)
                tp_pass_replace(p, value, known);
        }
    }
    tp_pass_settle(p);
}

/* The regions that will be written before anything can read them. */
typedef struct pending {
    region at[MOST_PENDING];
    uint32_t count;
} pending;

static void note_read(const tp_func *fn, pending *later, region read) {
    for (uint32_t i = later->count; i--;)
        if (!are_disjoint(fn, later->at[i], read))
            later->at[i] = later->at[--later->count];
}

static bool is_overwritten(const pending *later, region written) {
    for (uint32_t i = 0; i < later->count; i++)
        if (covers(later->at[i], written))
            return true;
    return false;
}

/* A failed check shows memory as it is to whoever catches it, so it reads everything. */
void tp_pass_dse(tp_pass *p) {
    tp_func *fn = p->fn;
    if (!tp_has_op(fn, TP_OP_STORE) && !tp_has_op(fn, TP_OP_CLEAR))
        return;
    tp_pass_cfg(p);
    TP_EACH_BLOCK(block, fn) {
        pending later;
        later.count = 0;
        for (tp_value value = tp_block_of(fn, block)->last, earlier; value.id; value = earlier) {
            const tp_node *node = tp_node_of(fn, value);
            earlier = node->previous;
            if (node->op == TP_OP_LOAD) {
                note_read(fn, &later, region_of(fn, node));
            } else if (writes_region(node->op)) {
                region written = region_of(fn, node);
                if (is_overwritten(&later, written)) {
                    tp_pass_replace(p, value, tp_mem_arg(node));
                    continue;
                }
                if (later.count < MOST_PENDING)
                    later.at[later.count++] = written;
                if (node->op == TP_OP_MOVE)
                    note_read(fn, &later, region_at(fn, node->args[1], written.size));
            } else if (tp_op_is(node->op, TP_READS | TP_WRITES)) {
                later.count = 0;
            }
        }
    }
    tp_pass_settle(p);
}
