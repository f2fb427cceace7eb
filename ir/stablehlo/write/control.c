/* From blocks and phis back to `while` and `if`.
 *
 * A loop must have one way out. What runs before the test of a loop is written three times: in the
 * condition, in the body and after the loop. It is pure, and XLA drops what is not used. */
#include "ir/stablehlo/write/writer.h"

typedef TP_VEC(tp_term) term_list;

static tp_terms terms_of(term_list list) {
    return (tp_terms){list.at, list.count};
}

tp_terms tp_hlo_results_like(const tp_hlo_writer *w, const tp_type *type) {
    term_list like = {};
    for (uint32_t i = 0; i < tp_result_count(type); i++)
        if (!tp_is_mem(tp_result_type(type, i)))
            TP_PUSH(w->arena, &like, {.type = tp_result_type(type, i)});
    return terms_of(like);
}

static void add_value(const tp_hlo_writer *w, term_list *list, tp_value value) {
    tp_terms terms = w->values[tp_skip_copies(w->fn, value).id];
    for (size_t i = 0; i < terms.count; i++)
        TP_PUSH(w->arena, list, terms.at[i]);
}

static tp_terms one(const tp_hlo_writer *w, tp_term term) {
    return (tp_terms){TP_COPY(w->arena, &term, 1), 1};
}

static tp_terms write_call(const tp_hlo_writer *w, tp_terms args) {
    const tp_func *callee = w->node->aux.func;
    uint32_t index = 0;
    while (index < w->out->funcs.count && w->out->funcs.at[index] != callee)
        index++;
    if (!index || !tp_has_body(callee))
        tp_hlo_cannot_write(w, "a call of itself, or of a C function");
    if (index == w->out->funcs.count)
        TP_PUSH(w->arena, &w->out->funcs, callee);
    tp_terms results = tp_hlo_start_op(w, "func.call", tp_hlo_results_like(w, w->node->type), args,
                                       tp_arena_format(w->arena, "callee = @f%u", index));
    tp_hlo_end_op(w, args, results);
    return results;
}

static tp_terms write_value(const tp_hlo_writer *w) {
    const tp_node *node = w->node;
    term_list list = {};
    for (uint32_t i = 0; i < node->arg_count; i++)
        add_value(w, &list, node->args[i]);
    tp_terms args = terms_of(list);
    switch (node->op) {
    case TP_OP_INIT_MEM:
    case TP_OP_POLL:
    case TP_OP_COPY:
    case TP_OP_MAKE_RESULT: return args;
    case TP_OP_ARG: return (tp_terms){w->params.at + node->aux.number, 1};
    case TP_OP_SELECT_N:
        return tp_is_mem(node->type) ? (tp_terms){} : one(w, args.at[node->aux.number]);
    case TP_OP_ZERO:
    case TP_OP_CONST: return one(w, tp_hlo_write_bits(w, node->type, node->aux.bits));
    case TP_OP_CONST_DATA:
        return one(w,
                   tp_hlo_write_data(w, node->type, node->aux.blob->bytes, node->aux.blob->size));
    case TP_OP_CALL:
    case TP_OP_LAUNCH: return write_call(w, args);
    default:
        if (tp_op_is(node->op, TP_ARRAY_OP))
            return tp_hlo_write_array_op(w, args);
        if (!tp_op_is(node->op, TP_ELEMENTWISE))
            tp_hlo_cannot_write(w, tp_arena_format(w->arena, "the op %s", tp_ops[node->op].text));
        return one(w, tp_hlo_write_elementwise(w, args));
    }
}

/* A block, with the values of its phis. */
typedef struct arrival {
    tp_block block;
    tp_terms phis;
} arrival;

static void write_block(tp_hlo_writer *w, arrival at) {
    if (--w->out->blocks_left < 0)
        tp_hlo_cannot_write(w, "control flow that would have to be repeated too often");
    TP_EACH_VALUE(value, w->fn, at.block) {
        w->node = tp_node_of(w->fn, value);
        if (w->node->op != TP_OP_PHI)
            w->values[value.id] = write_value(w);
        else if (!tp_is_mem(w->node->type))
            w->values[value.id] = (tp_terms){at.phis.at++, 1};
    }
}

/* `stop` is where the region that is being written ends, or none. */
static arrival follow(const tp_hlo_writer *w, tp_block from, uint32_t succ, tp_block stop) {
    tp_edge edge = tp_block_of(w->fn, from)->succs[succ];
    if (edge.block.id != stop.id && tp_goes_back(w->cfg, from, edge.block))
        tp_hlo_cannot_write(w, "control flow that is not made of while and if");
    term_list phis = {};
    TP_EACH_PHI(phi, w->fn, edge.block)
        add_value(w, &phis, tp_arg_of(w->fn, phi, edge.index));
    return (arrival){edge.block, terms_of(phis)};
}

static tp_terms control_of(const tp_hlo_writer *w, tp_block block) {
    return w->values[tp_skip_copies(w->fn, tp_block_of(w->fn, block)->control).id];
}

static tp_terms write_until(tp_hlo_writer *w, arrival at, tp_block stop, tp_block pause);

/* The last block that both ways of a branch lead to and that it dominates directly, or `stop`. */
static tp_block join_of(const tp_hlo_writer *w, tp_block block, tp_block stop) {
    const tp_cfg *cfg = w->cfg;
    uint32_t end = cfg->place[block.id] + cfg->size[block.id];
    for (uint32_t place = cfg->place[block.id] + 1; place < end;
         place += cfg->size[cfg->tree[place].id]) {
        uint32_t entries = 0;
        TP_EACH(pred, tp_block_of(w->fn, cfg->tree[place])->preds)
            entries += !tp_goes_back(cfg, pred->block, cfg->tree[place]);
        stop = entries > 1 ? cfg->tree[place] : stop;
    }
    return stop;
}

static arrival write_if(tp_hlo_writer *w, tp_block block, tp_block stop) {
    tp_block join = join_of(w, block, stop);
    term_list like = {};
    TP_EACH_PHI(phi, w->fn, join)
        if (!tp_is_mem(tp_type_of(w->fn, phi)))
            TP_PUSH(w->arena, &like, {.type = tp_type_of(w->fn, phi)});
    tp_terms condition = control_of(w, block);
    tp_terms results = tp_hlo_start_op(
        w, "if", join.id ? terms_of(like) : tp_hlo_results_like(w, w->fn->call_type), condition,
        NULL);
    for (uint32_t way = 0; way < 2; way++) {
        tp_hlo_start_region(w, !way, (tp_terms){});
        tp_hlo_end_region(w, way, write_until(w, follow(w, block, way, join), join, TP_NO_BLOCK));
    }
    tp_hlo_end_op(w, condition, results);
    return (arrival){join, results};
}

/* The one block that leaves a loop, which every round passes; sets *way to its edge that does. */
static tp_block exit_of(const tp_hlo_writer *w, const tp_loop *loop, uint32_t *way) {
    tp_block found = TP_NO_BLOCK;
    uint32_t exits = 0;
    for (uint32_t i = 0; i < loop->block_count; i++) {
        tp_block block = w->nest->blocks[loop->first + i];
        for (uint32_t k = 0; k < tp_block_of(w->fn, block)->succ_count; k++)
            if (!tp_loop_holds(w->nest, loop, tp_block_of(w->fn, block)->succs[k].block)) {
                exits++;
                found = block;
                *way = k;
            }
    }
    bool is_plain = exits == 1 && w->nest->loop_of[found.id] == loop;
    TP_EACH(pred, tp_block_of(w->fn, loop->header)->preds)
        is_plain = is_plain && (!tp_goes_back(w->cfg, pred->block, loop->header) ||
                                tp_dominates(w->cfg, found, pred->block));
    if (!is_plain)
        tp_hlo_cannot_write(w, "a loop that does not have exactly one way out");
    return found;
}

static arrival write_while(tp_hlo_writer *w, arrival at, tp_block stop) {
    uint32_t way = 0;
    tp_block test = exit_of(w, w->nest->loop_of[at.block.id], &way);
    tp_terms results = tp_hlo_start_op(w, "while", at.phis, at.phis, NULL);
    for (int is_body = 0; is_body < 2; is_body++) {
        arrival round = {at.block, tp_hlo_fresh_like(w, at.phis)};
        tp_hlo_start_region(w, !is_body, round.phis);
        write_until(w, round, TP_NO_BLOCK, test);
        tp_terms returned = control_of(w, test);
        if (is_body)
            returned = write_until(w, follow(w, test, !way, at.block), at.block, TP_NO_BLOCK);
        else if (!way)
            returned = one(w, tp_hlo_write_op(w, "not", returned.at->type, returned, NULL));
        tp_hlo_end_region(w, is_body, returned);
    }
    tp_hlo_end_op(w, at.phis, results);
    write_until(w, (arrival){at.block, results}, TP_NO_BLOCK, test);
    return follow(w, test, way, stop);
}

/* Writes up to `stop` and gives its phis, or up to the return and gives the results. With `pause`,
 * it starts inside the loop whose header it is at, and ends with that block's values. */
static tp_terms write_until(tp_hlo_writer *w, arrival at, tp_block stop, tp_block pause) {
    for (bool inside = pause.id; at.block.id != stop.id; inside = false) {
        const tp_loop *loop = w->nest->loop_of[at.block.id];
        if (loop && loop->header.id == at.block.id && !inside) {
            at = write_while(w, at, stop);
            continue;
        }
        write_block(w, at);
        tp_block_kind kind = tp_block_of(w->fn, at.block)->kind;
        if (at.block.id == pause.id || (kind == TP_BLOCK_RET && !stop.id))
            return control_of(w, at.block);
        if (kind != TP_BLOCK_IF && kind != TP_BLOCK_PLAIN)
            tp_hlo_cannot_write(w, "an early return");
        at = kind == TP_BLOCK_IF ? write_if(w, at.block, stop) : follow(w, at.block, 0, stop);
    }
    return at.phis;
}

tp_terms tp_hlo_write_body(tp_hlo_output *out, const tp_func *fn, tp_terms params) {
    tp_hlo_writer w = {
        .out = out, .ctx = fn->ctx, .arena = &out->arena, .fn = fn, .params = params};
    if (!tp_has_body(fn))
        tp_hlo_cannot_write(&w, "no body");
    out->blocks_left += fn->block_count;
    w.cfg = tp_cfg_new(fn, w.arena);
    w.nest = tp_loop_nest_new(fn, w.cfg, w.arena);
    w.values = TP_NEW(w.arena, tp_terms, fn->node_count);
    return write_until(&w, (arrival){.block = TP_ENTRY}, TP_NO_BLOCK, TP_NO_BLOCK);
}
