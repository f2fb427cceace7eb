/* Functions of the standard library, and of the run time, that are ops. */
#include "ir/go/build/build.h"
#include "ssa/core/routine.h"

typedef tp_value intrinsic_builder(go_builder *g, const go_call *call, int detail);

static const tp_type *result_type(go_builder *g, const go_call *call) {
    return lowered(g, call->signature->parts[call->signature->split]);
}

static tp_value plain(go_builder *g, const go_call *call, int op) {
    return tp_build(g->b, (tp_op)op, NULL, call->args.at, call->args.count, TP_NO_AUX);
}

static tp_value same_bits(go_builder *g, const go_call *call, int unused) {
    (void)unused;
    return retype(g, call->args.at[0], result_type(g, call));
}

static tp_value count_bits(go_builder *g, const go_call *call, int op) {
    return resize(g, plain(g, call, op), basic(g, TP_INT));
}

static tp_value bit_length(go_builder *g, const go_call *call, int op) {
    return op2(g, TP_OP_SUB,
               number(g, TP_INT, 8 * tp_size_of(lowered(g, call->signature->parts[0]))),
               count_bits(g, call, op));
}

static tp_value rotate(go_builder *g, const go_call *call, int op) {
    return op2(g, (tp_op)op, call->args.at[0], resize(g, call->args.at[1], result_type(g, call)));
}

static tp_value divide_wide(go_builder *g, const go_call *call, int op) {
    tp_value high = call->args.at[0], divisor = call->args.at[2];
    check_that(g, op1(g, TP_OP_NOT, is_nil(g, divisor)), TP_PANIC_DIVIDE);
    check_that(g, op2(g, TP_OP_LESS, high, divisor), TP_PANIC_OVERFLOW);
    return plain(g, call, op);
}

static tp_value alloc(go_builder *g, const go_call *call, int unused) {
    (void)unused;
    return allocate(g, basic(g, TP_UNSAFE_POINTER), call->args.at[0], call->args.at[1]);
}

static tp_value routine(go_builder *g, const go_call *call, int id) {
    return part(g,
                tp_build_call(g->b, tp_routine(g->p->module, (tp_routine_id)id), call->args.at,
                              call->args.count),
                0);
}

static tp_value raise_words(go_builder *g, const go_call *call, int unused) {
    (void)unused;
    tp_build_panic(g->b, call->args.at[0], call->args.at[1], call->args.at[2], call->args.at[3]);
    return TP_NO_VALUE;
}

static tp_value try_deferred(go_builder *g, const go_call *call, int unused) {
    (void)unused;
    tp_aux callee = {
        .func = tp_goir_function(g->p, tp_goir_runtime_member(g->p, "callDeferred"), NULL)};
    return tp_build(g->b, TP_OP_TRY_CALL, NULL, call->args.at, call->args.count, callee);
}

static tp_value reflect(go_builder *g, const go_call *call, int unused) {
    (void)call, (void)unused;
    g->p->reflects = true;
    return TP_NO_VALUE;
}

static tp_value build_mix_key(go_builder *g, const go_call *call, int) {
    return tp_goir_mix_key(g, call->args.at[0],
                           (go_operand){call->args.at[1], call->signature->parts[1]});
}

static tp_value build_default_godebug(go_builder *g, const go_call *, int) {
    return tp_build_string(g->b, g->p->godebug, strlen(g->p->godebug));
}

static tp_value build_godebug_release(go_builder *g, const go_call *, int) {
    return number(g, TP_INT, g->p->godebug_release);
}

/* In a name, # stands for each of nothing, 8, 16, 32 and 64. */
static const struct intrinsic {
    const char *package, *name;
    intrinsic_builder *build;
    int detail;
} intrinsics[] = {
    {"math", "Sqrt", plain, TP_OP_SQRT},
    {"math", "Abs", plain, TP_OP_ABS},
    {"math", "Copysign", plain, TP_OP_COPYSIGN},
    {"math", "Floor", plain, TP_OP_FLOOR},
    {"math", "Ceil", plain, TP_OP_CEIL},
    {"math", "Trunc", plain, TP_OP_TRUNC},
    {"math", "RoundToEven", plain, TP_OP_ROUND_EVEN},
    {"math", "FMA", plain, TP_OP_FMA},
    {"math", "archExp", plain, TP_OP_EXP},
    {"math", "Float#bits", same_bits, 0},
    {"math", "Float#frombits", same_bits, 0},
    {"math/bits", "LeadingZeros#", count_bits, TP_OP_CLZ},
    {"math/bits", "TrailingZeros#", count_bits, TP_OP_CTZ},
    {"math/bits", "OnesCount#", count_bits, TP_OP_POP_COUNT},
    {"math/bits", "Len#", bit_length, TP_OP_CLZ},
    {"math/bits", "RotateLeft#", rotate, TP_OP_ROTATE_LEFT},
    {"math/bits", "Mul#", plain, TP_OP_MUL_WIDE},
    {"math/bits", "Add#", plain, TP_OP_ADD_CARRY},
    {"math/bits", "Sub#", plain, TP_OP_SUB_BORROW},
    {"math/bits", "Div#", divide_wide, TP_OP_DIV_WIDE},
    {"tupelo/rt", "alloc", alloc, 0},
    {"tupelo/rt", "multiplyWide", plain, TP_OP_MUL_WIDE},
    {"tupelo/rt", "countOnes", count_bits, TP_OP_POP_COUNT},
    {"tupelo/rt", "countTrailingZeros", count_bits, TP_OP_CTZ},
    {"tupelo/rt", "mixKey", build_mix_key, 0},
    {"tupelo/rt", "Move", plain, TP_OP_MOVE},
    {"tupelo/rt", "zero", plain, TP_OP_CLEAR},
    {"tupelo/rt", "compareBytes", routine, TP_ROUTINE_COMPARE},
    {"tupelo/rt", "write", routine, TP_ROUTINE_WRITE},
    {"tupelo/rt", "panicText", routine, TP_ROUTINE_PANIC_TEXT},
    {"tupelo/rt", "getEnv", routine, TP_ROUTINE_GET_ENV},
    {"tupelo/rt", "readFile", routine, TP_ROUTINE_READ_FILE},
    {"tupelo/rt", "ReadClock", routine, TP_ROUTINE_READ_CLOCK},
    {"tupelo/rt", "getDefaultGodebug", build_default_godebug, 0},
    {"tupelo/rt", "GetGodebugRelease", build_godebug_release, 0},
    {"tupelo/rt", "raise", raise_words, 0},
    {"tupelo/rt", "tryDeferred", try_deferred, 0},
    {"tupelo/rt", "Reflect", reflect, 0},
};

void tp_goir_mark_intrinsics(go_checker *c, const go_package *package) {
    static const char *const widths[] = {"", "8", "16", "32", "64"};
    for (size_t i = 0; package->origin == GO_STANDARD && i < TP_LENGTH(intrinsics); i++) {
        const char *name = intrinsics[i].name, *hole = strchrnul(name, '#');
        for (size_t j = 0;
             j < (*hole ? TP_LENGTH(widths) : 1) && !strcmp(intrinsics[i].package, package->path);
             j++) {
            go_name *full =
                go_name_of(c->go, tp_arena_format(&c->go->arena, "%.*s%s%s", (int)(hole - name),
                                                  name, widths[j], hole + (*hole != 0)));
            go_object *function = go_member(c, package, full);
            if (function && function->kind == O_FUNC)
                function->intrinsic = (uint8_t)(i + 1);
        }
    }
}

tp_value tp_goir_intrinsic(go_builder *g, const go_call *call) {
    const struct intrinsic *row = &intrinsics[call->callee->intrinsic - 1];
    return row->build(g, call, row->detail);
}
