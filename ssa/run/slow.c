/* The ops that the interpreter runs from their nodes, and its calls to and from C. */
#include "ssa/array/array.h"
#include "ssa/run/code.h"

/* An op that applies a function calls the loop again, on the C stack. */
enum { DEEPEST_REENTRY = 64, TASKS_AT_ONCE = 3 };

typedef struct site {
    tp_interp *interp;
    const tp_code *code;
    const tp_node *node;
    char *frame, *result;
} site;

static uint64_t word_at(const char *slot) {
    return tp_word_load(TP_UINT64, slot);
}

static char *arg_slot(const site *s, uint32_t index) {
    return s->frame + s->code->slots[s->node->args[index].id];
}

static const tp_type *arg_type(const site *s, uint32_t index) {
    return tp_type_of(s->code->fn, s->node->args[index]);
}

/* The frame for a function that an op applies, or NULL after raising a panic. */
static char *frame_for(const site *s, const tp_code *callee) {
    tp_rt_call *call = &s->interp->instance->call;
    char *frame = s->frame + s->code->frame_size;
    if (s->interp->depth < DEEPEST_REENTRY && callee->reach <= (size_t)(call->frames_end - frame))
        return frame;
    tp_rt_raise(call, TP_PANIC_STACK, 0, 0, callee->fn->pos.id);
    return NULL;
}

static bool reenter(const site *s, const tp_code *callee, char *frame) {
    s->interp->depth++;
    tp_execute(s->interp, callee, frame);
    s->interp->depth--;
    return !s->interp->instance->call.panic;
}

static tp_status apply(void *state, const tp_func *fn, const uint64_t *args, uint64_t *results) {
    const site *s = state;
    const tp_code *callee = &s->interp->codes[fn->index];
    char *frame = frame_for(s, callee);
    if (!frame)
        return TP_ERR_PANIC;
    for (size_t i = 0; i < fn->signature.param_count; i++)
        tp_word_store(TP_UINT64, frame + sizeof(tp_frame_header) + 8 * i, args[i]);
    if (!reenter(s, callee, frame))
        return TP_ERR_PANIC;
    for (size_t i = 0; results && i < fn->signature.result_count; i++)
        results[i] = word_at(frame + 8 * i);
    return TP_OK;
}

static void run_array_op(site *s) {
    const tp_node *node = s->node;
    TP_SCRATCH(scratch, &s->interp->instance->module->ctx->heap);
    uint32_t count = tp_result_count(node->type);
    const void **args = TP_NEW(&scratch, const void *, node->arg_count);
    void **results = TP_NEW(&scratch, void *, count);
    for (uint32_t i = 0; i < node->arg_count; i++)
        args[i] = arg_slot(s, i);
    for (uint32_t i = 0; i < count; i++)
        results[i] = i ? (char *)results[i - 1] + tp_slot_size(tp_result_type(node->type, i - 1))
                       : s->result;
    tp_array_eval(s->code->fn, node, &(tp_array_operands){args, results, apply, s, scratch.heap});
    for (uint32_t i = 0; i < count; i++) {
        const tp_type *type = tp_result_type(node->type, i);
        if (tp_is(type, TP_WORD_KINDS))
            tp_word_store(TP_UINT64, results[i], tp_word_load(tp_word_kind(type), results[i]));
    }
}

static void run_lane_access(const site *s) {
    tp_op op = s->node->op;
    bool stores = tp_op_is(op, TP_WRITES);
    bool scattered = op == TP_OP_LOAD_LANES || op == TP_OP_STORE_LANES;
    const tp_type *type = stores ? arg_type(s, 1 + scattered) : s->node->type;
    const tp_type *offsets = tp_leaf_of(arg_type(s, 1));
    const char *mask = op == TP_OP_LOAD_LANES || op == TP_OP_STORE_STREAM
                           ? NULL
                           : arg_slot(s, s->node->arg_count - 2);
    char *lane = stores ? arg_slot(s, 1 + scattered) : s->result;
    uint64_t size = tp_size_of(tp_leaf_of(type));
    for (int64_t i = 0; i < tp_length_of(type); i++, lane += size) {
        uint64_t index = scattered ? tp_word_load(tp_word_kind(offsets),
                                                  arg_slot(s, 1) + i * tp_size_of(offsets))
                                   : (uint64_t)i;
        char *at = (char *)(uintptr_t)(word_at(arg_slot(s, 0)) + index * size);
        if (!mask || mask[i])
            memcpy(stores ? at : lane, stores ? lane : at, size);
        else if (!stores)
            memset(lane, 0, size);
    }
}

/* In a few pieces, the last first, so that a task that depends on its range or order shows. */
static void run_parallel(const site *s) {
    const tp_code *callee = &s->interp->codes[s->node->aux.func->index];
    char *frame = frame_for(s, callee);
    int64_t end = (int64_t)word_at(arg_slot(s, 0)), share = end / TASKS_AT_ONCE + 1;
    for (; frame && end > 0; end -= share) {
        uint64_t range[] = {end > share ? end - share : 0, end,
                            (uintptr_t)s->interp->instance->call.scratch};
        char *at = mempcpy(frame + sizeof(tp_frame_header), range, sizeof range);
        for (uint32_t i = 1; i + 1 < s->node->arg_count; i++)
            at = mempcpy(at, arg_slot(s, i), tp_slot_size(arg_type(s, i)));
        if (!reenter(s, callee, frame))
            return;
    }
}

static void run_bound_function(const site *s) {
    const tp_func *fn = s->code->fn;
    tp_foreign_call call = {fn->native,
                            fn->flags & TP_FUNC_TAKES_CALL,
                            .param_count = fn->signature.param_count,
                            tp_member_of(fn->call_type, 0),
                            s->frame + sizeof(tp_frame_header),
                            s->result,
                            s->frame + s->code->frame_size};
    for (size_t i = 0; i < call.param_count; i++)
        call.params[i] = fn->signature.params[i].type;
    tp_call_foreign(s->code, &call);
}

void tp_execute_foreign_call(const tp_step *step, char *frame) {
    const tp_func *fn = step->callee->fn;
    const tp_node *node = &fn->nodes[step->b];
    char *args = frame + step->c + sizeof(tp_frame_header);
    tp_foreign_call call = {(void (*)(void))(uintptr_t)word_at(frame + step->a),
                            .param_count = node->arg_count - 2,
                            tp_member_of(node->type, 0),
                            args,
                            frame + step->d,
                            args + 8 * (size_t)(node->arg_count - 2)};
    for (size_t i = 0; i < call.param_count; i++)
        call.params[i] = tp_type_of(fn, node->args[i + 1]);
    tp_call_foreign(step->callee, &call);
}

void tp_execute_slow(const tp_step *step, char *frame) {
    const tp_code *code = step->callee;
    site s = {code->interp, code, code->fn->native ? NULL : &code->fn->nodes[step->c], frame,
              frame + step->d};
    if (!s.node)
        run_bound_function(&s);
    else if (s.node->op == TP_OP_PARALLEL)
        run_parallel(&s);
    else if (s.node->op == TP_OP_PREFETCH || s.node->op == TP_OP_STORE_FENCE)
        return;
    else if (tp_op_is(s.node->op, TP_READS | TP_WRITES))
        run_lane_access(&s);
    else
        run_array_op(&s);
}
