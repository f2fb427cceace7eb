/* Short names for what the builder does on nearly every line. Only build.h includes this. */
#ifndef TP_GO_SHORTHAND_H
#define TP_GO_SHORTHAND_H

static inline void set_pos(go_builder *g, uint32_t pos) {
    g->pos = pos;
    tp_builder_set_pos(g->b, (tp_pos){pos});
}

static inline go_type *concrete(go_builder *g, go_type *type) {
    if (!type || type->flags & G_INVALID)
        tp_goir_invalid(g->p, g->pos);
    return type->flags & G_GENERIC ? tp_go_substitute(g->c, &g->types, type)
           : go_untyped(type)      ? tp_go_default(g->c, type)
                                   : type;
}

static inline go_type *type_of(go_builder *g, const go_node *node) {
    return concrete(g, node->type);
}

static inline go_type *under(go_builder *g, go_type *type) {
    return go_under(g->c, type);
}

static inline const tp_type *lowered(go_builder *g, go_type *type) {
    return type->lowered && tp_has_storage(type->lowered) ? type->lowered
                                                          : tp_goir_lower(g->p, type, g->pos);
}

static inline const tp_type *basic(go_builder *g, tp_kind kind) {
    return tp_basic(g->ctx, kind);
}

static inline const tp_type *ssa_type(go_builder *g, tp_value value) {
    return tp_type_of(g->job->fn, value);
}

static inline tp_value op1(go_builder *g, tp_op op, tp_value x) {
    return tp_build_unary(g->b, op, x);
}

static inline tp_value op2(go_builder *g, tp_op op, tp_value x, tp_value y) {
    return tp_build_binary(g->b, op, x, y);
}

static inline tp_value choose(go_builder *g, tp_value condition, tp_value yes, tp_value no) {
    return tp_build_ternary(g->b, TP_OP_COND_SELECT, condition, yes, no);
}

static inline tp_value part(go_builder *g, tp_value whole, size_t index) {
    return tp_build_select(g->b, whole, index);
}

#define MAKE(g, type, ...) tp_build_make((g)->b, type, TP_ARGS(__VA_ARGS__))

static inline tp_value pair(go_builder *g, tp_value first, tp_value second) {
    return op2(g, TP_OP_MAKE_TUPLE, first, second);
}

static inline tp_value number(go_builder *g, tp_kind kind, int64_t value) {
    return tp_build_int(g->b, basic(g, kind), value);
}

static inline tp_value number_like(go_builder *g, tp_value like, int64_t value) {
    return tp_build_int(g->b, ssa_type(g, like), value);
}

static inline tp_value zero(go_builder *g, const tp_type *type) {
    return tp_is(type, TP_SCALAR_KINDS) ? tp_build_int(g->b, type, 0)
                                        : tp_build(g->b, TP_OP_ZERO, type, NULL, 0, TP_NO_AUX);
}

static inline tp_value is_nil(go_builder *g, tp_value address) {
    return op2(g, TP_OP_EQ, address, zero(g, ssa_type(g, address)));
}

/* The same bits as another type. */
static inline tp_value retype(go_builder *g, tp_value value, const tp_type *type) {
    return !value.id || tp_same(ssa_type(g, value), type) ? value
                                                          : tp_build_bitcast(g->b, type, value);
}

/* The same number as another type. */
static inline tp_value resize(go_builder *g, tp_value value, const tp_type *type) {
    return !value.id || tp_same(ssa_type(g, value), type) ? value
                                                          : tp_build_convert(g->b, type, value);
}

static inline tp_value untyped_pointer(go_builder *g, tp_value address) {
    return retype(g, address, basic(g, TP_UNSAFE_POINTER));
}

static inline tp_value offset_pointer(go_builder *g, tp_value address, int64_t offset,
                                      const tp_type *elem) {
    return tp_build(g->b, TP_OP_OFF_PTR, tp_type_pointer(g->ctx, elem), &address, 1,
                    (tp_aux){.number = offset});
}

static inline tp_value global_address(go_builder *g, tp_global *global, const tp_type *type) {
    return tp_build(g->b, TP_OP_GLOBAL_ADDR, type, NULL, 0, (tp_aux){.global = global});
}

static inline tp_value code_address(go_builder *g, tp_func *fn) {
    return tp_build(g->b, TP_OP_FUNC_ADDR, NULL, NULL, 0, (tp_aux){.func = fn});
}

static inline tp_value descriptor(go_builder *g, go_type *type, go_exposure exposure) {
    return global_address(g, tp_goir_descriptor(g->p, type, exposure)->global,
                          basic(g, TP_UNSAFE_POINTER));
}

/* The bytes that `count` values of a type take, as an int64. */
static inline tp_value bytes_of(go_builder *g, const tp_type *type, tp_value count) {
    return op2(g, TP_OP_MUL, resize(g, count, basic(g, TP_INT64)),
               number(g, TP_INT64, tp_size_of(type)));
}

static inline tp_value allocate(go_builder *g, const tp_type *pointer, tp_value bytes,
                                tp_value pointer_map) {
    const tp_type *type =
        tp_type_results(g->ctx, (const tp_type *[]){pointer, basic(g, TP_MEM)}, 2);
    return part(g, tp_build(g->b, TP_OP_ALLOC, type, TP_ARGS(bytes, pointer_map), TP_NO_AUX), 0);
}

/* As in Go, all values without a size are at one address. */
static inline tp_value new_value(go_builder *g, const tp_type *type) {
    return tp_size_of(type)
               ? tp_build_new(g->b, type)
               : global_address(g, tp_goir_nowhere(g->p), tp_type_pointer(g->ctx, type));
}

static inline void move_bytes(go_builder *g, tp_value to, tp_value from, tp_value bytes) {
    tp_build(g->b, TP_OP_MOVE, NULL, TP_ARGS(to, from, bytes), TP_NO_AUX);
}

static inline tp_value zeroed_local(go_builder *g, const tp_type *type) {
    tp_value address = tp_build_local(g->b, type);
    op2(g, TP_OP_CLEAR, address, number(g, TP_INT64, tp_size_of(type)));
    return address;
}

static inline void check_that(go_builder *g, tp_value condition, tp_panic_kind kind) {
    tp_build(g->b, TP_OP_CHECK, NULL, &condition, 1, (tp_aux){.number = kind});
}

static inline go_location at_address(go_type *type, tp_value address) {
    return (go_location){AT_ADDRESS, type, .value = address};
}

static inline go_location at_value(go_type *type, tp_value value) {
    return (go_location){AT_VALUE, type, .value = value};
}

static inline go_operand operand(go_builder *g, go_node *node) {
    return (go_operand){tp_goir_value(g, node), type_of(g, node)};
}

static inline go_operand evaluate(go_builder *g, go_node *node) {
    tp_goir_hoist(g, node);
    return operand(g, node);
}

static inline bool is_blank(const go_builder *g, go_node *node) {
    return go_unparen(node)->kind == N_NAME && go_unparen(node)->name == g->p->go->blank;
}

static inline tp_block new_block(go_builder *g) {
    return tp_builder_new_block(g->b);
}

static inline bool is_reached(const go_builder *g) {
    return tp_builder_block(g->b).id;
}

static inline void jump(go_builder *g, tp_block target) {
    if (is_reached(g))
        tp_build_jump(g->b, target);
}

/* Goes on in a block that has all its predecessors. */
static inline void enter(go_builder *g, tp_block block) {
    tp_builder_seal(g->b, block);
    tp_builder_enter(g->b, block);
}

/* As `enter`, unless nothing leads there. */
static inline bool resume(go_builder *g, tp_block block) {
    bool reached = tp_block_of(g->job->fn, block)->preds.count;
    if (reached)
        enter(g, block);
    return reached;
}

/* Goes on where the condition holds, and returns the block for where it does not. */
static inline tp_block begin_if(go_builder *g, tp_value condition) {
    tp_block yes = new_block(g), no = new_block(g);
    tp_build_branch(g->b, condition, yes, no);
    enter(g, yes);
    return no;
}

static inline void end_if(go_builder *g, tp_block otherwise) {
    jump(g, otherwise);
    enter(g, otherwise);
}

static inline tp_variable variable_of(go_builder *g, tp_value first) {
    tp_variable variable = tp_builder_new_variable(g->b, ssa_type(g, first));
    tp_build_set(g->b, variable, first);
    return variable;
}

#endif
