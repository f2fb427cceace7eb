/* The interpreter's loop. Calls take no C stack: frames lie end to end on the instance's own. */
#include "ssa/run/code.h"

typedef uint64_t __attribute__((may_alias)) word;

#define SLOT(field) (*(word *)(frame + step->field))
#define ADDRESS(field) ((char *)(uintptr_t)SLOT(field))

// NOLINTBEGIN(bugprone-macro-parentheses)
#define GO(distance) goto *labels[(step += (distance))->code]
#define NEXT GO(1)
#define BRANCH(condition)     \
    if (condition)            \
        GO((int32_t)step->d); \
    GO((int32_t)step->c)
#define FAIL(kind, x, y)                             \
    do {                                             \
        tp_rt_raise(call, kind, x, y, step->pos.id); \
        goto unwind;                                 \
    } while (0)

#define PLAIN_LABEL(name) &&name,
#define KIND_LABEL(name, kind) &&name##_##kind,

#define QUICK(op, kind)                                                                     \
    op##_##kind : SLOT(d) = tp_kind_in(TP_##kind, TP_FLOAT_KINDS)                           \
                                ? tp_eval_float(TP_OP_##op, TP_##kind, SLOT(a), SLOT(b), 0) \
                                : tp_eval_integer(TP_OP_##op, TP_##kind, SLOT(a), SLOT(b)); \
    NEXT;
#define BY_KIND(unused, kind)                                     \
    WRAP_##kind : SLOT(d) = tp_wrap(TP_##kind, SLOT(a));          \
    NEXT;                                                         \
    LOAD_##kind : SLOT(d) = tp_word_load(TP_##kind, ADDRESS(a));  \
    NEXT;                                                         \
    STORE_##kind : tp_word_store(TP_##kind, ADDRESS(a), SLOT(b)); \
    NEXT;
// NOLINTEND(bugprone-macro-parentheses)

#define DEFINE_ATOMICS(bits)                                                                  \
    static uint64_t apply_atomic_##bits(tp_op op, void *address, uint64_t x, uint64_t y) {    \
        uint##bits##_t *target = address, value = (uint##bits##_t)x;                          \
        if (op == TP_OP_ATOMIC_LOAD)                                                          \
            return __atomic_load_n(target, __ATOMIC_SEQ_CST);                                 \
        if (op == TP_OP_ATOMIC_COMPARE_SWAP)                                                  \
            return __sync_val_compare_and_swap(target, value, (uint##bits##_t)y);             \
        return op == TP_OP_ATOMIC_ADD ? __atomic_fetch_add(target, value, __ATOMIC_SEQ_CST)   \
                                      : __atomic_exchange_n(target, value, __ATOMIC_SEQ_CST); \
    }
DEFINE_ATOMICS(32)
DEFINE_ATOMICS(64)

static inline const tp_step **call_of(char *frame) {
    return &((tp_frame_header *)frame)->call;
}

/* Merging the ends of the cases would leave one indirect jump to predict them all. */
#ifndef __clang__
__attribute__((optimize("no-crossjumping", "no-gcse", "fp-contract=off")))
#endif
void tp_execute(tp_interp *interp, const tp_code *code, char *frame) {
    static const void *const labels[] = {TP_STEPS(PLAIN_LABEL) TP_KIND_STEPS(KIND_LABEL)
                                             TP_QUICK_OPS(KIND_LABEL)};
    tp_rt_call *call = &interp->instance->call;
    const tp_step *step = NULL;
    char *callee_frame = frame;
    // clang-format off
enter:
    if (code->reach > (size_t)(call->frames_end - callee_frame)) {
        tp_rt_raise(call, TP_PANIC_STACK, 0, 0, code->fn->pos.id);
        return;
    }
    frame = callee_frame;
    *call_of(frame) = step;
    if (code->constants_size)
        memcpy(frame + code->constants_at, code->constants, code->constants_size);
    step = code->steps;
    GO(0);

    TP_QUICK_OPS(QUICK)
    TP_FOR_INTEGERS(BY_KIND, )

MOVE: SLOT(d) = SLOT(a); NEXT;
COPY: memmove(frame + step->d, frame + step->a, step->n); NEXT;
ZERO: memset(frame + step->d, 0, step->n); NEXT;
ADDRESS: SLOT(d) = (uintptr_t)(frame + step->a); NEXT;
EVAL: SLOT(d) = tp_eval(step->op, step->to, step->kind, SLOT(a), SLOT(b), SLOT(c)); NEXT;
PAIR: tp_eval_pair(step->op, step->kind, SLOT(a), SLOT(b), SLOT(c), (uint64_t *)&SLOT(d)); NEXT;
CHOOSE: SLOT(d) = SLOT(a) ? SLOT(b) : SLOT(c); NEXT;
CHOOSE_BYTES: memcpy(frame + step->d, frame + (SLOT(a) ? step->b : step->c), step->n); NEXT;
WORKSPACE: SLOT(d) = (uintptr_t)call->workspace; NEXT;
OFFSET: SLOT(d) = SLOT(a) + step->n; NEXT;
INDEX: SLOT(d) = SLOT(a) + SLOT(b) * step->n; NEXT;
GET: SLOT(d) = tp_word_load(step->kind, frame + step->a); NEXT;
PUT: tp_word_store(step->kind, frame + step->d, SLOT(a)); NEXT;
LOAD_BOOL: SLOT(d) = tp_word_load(TP_BOOL, ADDRESS(a)); NEXT;
LOAD_BYTES: if (step->n) memcpy(frame + step->d, ADDRESS(a), step->n); NEXT;
STORE_BYTES: if (step->n) memcpy(ADDRESS(a), frame + step->b, step->n); NEXT;
MOVE_MEMORY: if (SLOT(c)) memmove(ADDRESS(a), ADDRESS(b), SLOT(c)); NEXT;
CLEAR: if (SLOT(b)) memset(ADDRESS(a), 0, SLOT(b)); NEXT;

JUMP: GO((int32_t)step->d);
JUMP_TABLE: GO(1 + (SLOT(a) < step->b ? SLOT(a) : step->b));
IF: BRANCH(SLOT(a));
IF_EQUAL: BRANCH(SLOT(a) == SLOT(b));
IF_LESS: BRANCH((int64_t)SLOT(a) < (int64_t)SLOT(b));
IF_BELOW: BRANCH(SLOT(a) < SLOT(b));

NIL_CHECK: if (!SLOT(a)) FAIL(TP_PANIC_NIL, 0, 0); NEXT;
CHECK: if (!SLOT(a)) FAIL(step->n, 0, 0); NEXT;
POLL: if (tp_rt_is_cancelled(call)) FAIL(TP_PANIC_CANCELLED, 0, 0); NEXT;
    // clang-format on
ALLOC:
    call->frames = frame + step->n;
    SLOT(d) = (uintptr_t)tp_rt_alloc(call, SLOT(a), step->c ? SLOT(b) : TP_RT_ALL_POINTERS);
    if (SLOT(d))
        NEXT;
    FAIL(TP_PANIC_MEMORY, 0, 0);
BOUNDS_CHECK:
    if ((SLOT(a) & step->n) < (SLOT(b) & step->n) || (step->d && !((SLOT(a) ^ SLOT(b)) & step->n)))
        NEXT;
    FAIL(step->c, SLOT(a), SLOT(b));
PANIC:
    tp_rt_raise(call, SLOT(a), SLOT(b), SLOT(c), SLOT(d) ? SLOT(d) : step->pos.id);
    goto unwind;
SLOW:
    tp_execute_slow(step, frame);
    if (call->panic)
        goto unwind;
    NEXT;

ATOMIC: {
    uint64_t old = step->n == 4 ? apply_atomic_32(step->op, ADDRESS(a), SLOT(b), SLOT(c))
                                : apply_atomic_64(step->op, ADDRESS(a), SLOT(b), SLOT(c));
    if (step->op != TP_OP_ATOMIC_STORE)
        SLOT(d) = tp_wrap(step->kind, old);
    NEXT;
}

CALL_POINTER:
    code = tp_map_get(&step->callee->interp->codes_by_address, &SLOT(a), sizeof(word));
    if (code)
        goto call;
    tp_execute_foreign_call(step, frame);
    if (call->panic)
        goto unwind;
    NEXT;
CALL_INDIRECT:
    code = (const tp_code *)ADDRESS(a);
    goto call;
CALL:
TRY_CALL:
    code = step->callee;
call:
    callee_frame = frame + step->c;
    if (step->to) {
        memmove(frame + sizeof(tp_frame_header), callee_frame + sizeof(tp_frame_header),
                sizeof(word) * (step->to - 1u));
        callee_frame = frame;
        step = *call_of(frame);
    }
    goto enter;
RETURN_WORD:
    if (*call_of(frame)) {
        word result = SLOT(a);
        step = *call_of(frame);
        frame -= step->c;
        SLOT(d) = result;
        NEXT;
    }
RETURN: {
    const tp_step *caller = *call_of(frame);
    if (step->n)
        memmove(caller ? frame - caller->c + caller->d : frame, frame + step->a, step->n);
    if (!caller)
        return;
    frame -= (step = caller)->c;
    NEXT;
}

unwind:
    while (tp_rt_can_catch(call->panic) && (step = *call_of(frame))) {
        frame -= step->c;
        if (step->code != TP_STEP_TRY_CALL)
            continue;
        memcpy(frame + step->d, (tp_i64[]){call->panic, call->x, call->y, call->position}, 4 * 8);
        call->panic = TP_PANIC_NONE;
        NEXT;
    }
}
