/* Building and optimising generated functions, beside LLVM's C API.
 *
 * A function has eight int64 variables and a loop around four diamonds. Both sides read the same
 * prepared list of statements. LLVM is given its phis ready made, so it needs no mem2reg; tupelo
 * places its own. Each side's time includes making its context, and neither's includes freeing it.
 */
#include <stdio.h>
#include <stdlib.h>

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <tupelo/builder.h>
#include <tupelo/pass.h>
#include <tupelo/walk.h>

#include "shapes.h"

enum { FUNCTIONS = 2000, VARIABLES = 8, DIAMONDS = 4, RUN = 14, ROUNDS = 9 };
enum { OPERATIONS = DIAMONDS * (3 * RUN + 1) + 2 + VARIABLES - 1 };

/* to = x op y, where y is a constant if it is past the variables. */
typedef struct statement {
    uint8_t op, to, x, y;
} statement;

/* Statements before the branch, in its two arms, and the variables that it compares. */
typedef struct diamond {
    statement runs[3][RUN];
    uint8_t x, y;
} diamond;

static diamond programs[FUNCTIONS][DIAMONDS];

static const tp_op our_ops[] = {TP_OP_ADD, TP_OP_SUB, TP_OP_MUL, TP_OP_AND, TP_OP_OR, TP_OP_XOR};
static const LLVMOpcode their_ops[] = {LLVMAdd, LLVMSub, LLVMMul, LLVMAnd, LLVMOr, LLVMXor};

static void generate(void) {
    uint64_t state = 1;
    for (diamond *d = programs[0]; d < programs[0] + FUNCTIONS * DIAMONDS; d++) {
        for (int i = 0; i < 3 * RUN; i++) {
            statement *s = &d->runs[i / RUN][i % RUN];
            s->op = random_below(&state, 6);
            s->to = random_below(&state, VARIABLES);
            s->x = random_below(&state, VARIABLES);
            s->y = random_below(&state, 4) ? random_below(&state, VARIABLES)
                                           : VARIABLES + random_below(&state, 16);
        }
        d->x = random_below(&state, VARIABLES);
        d->y = random_below(&state, VARIABLES);
    }
}

typedef struct outcome {
    double build, optimize;
    size_t left; /* arithmetic, comparisons, selections and phis */
} outcome;

static void our_run(tp_builder *b, const tp_type *type, const tp_variable *variables,
                    const statement *run) {
    for (const statement *s = run; s < run + RUN; s++) {
        tp_value y = s->y < VARIABLES ? tp_build_get(b, variables[s->y])
                                      : tp_build_int(b, type, s->y - VARIABLES);
        tp_build_set(b, variables[s->to],
                     tp_build_binary(b, our_ops[s->op], tp_build_get(b, variables[s->x]), y));
    }
}

static tp_block our_branch(tp_builder *b, tp_value x, tp_value y, tp_block *otherwise) {
    tp_block then = tp_builder_new_block(b);
    *otherwise = tp_builder_new_block(b);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, x, y), then, *otherwise);
    tp_builder_seal(b, then);
    tp_builder_seal(b, *otherwise);
    return then;
}

static void our_function(tp_func *fn, const tp_type *type, const diamond *diamonds) {
    tp_builder *b = tp_builder_new(fn);
    tp_variable variables[VARIABLES], counter = tp_builder_new_variable(b, type);
    for (int i = 0; i < VARIABLES; i++) {
        variables[i] = tp_builder_new_variable(b, type);
        tp_build_set(b, variables[i], i < 3 ? tp_build_arg(b, i) : tp_build_int(b, type, i));
    }
    tp_block header = tp_builder_new_block(b), after, arms[2];
    tp_build_jump(b, header);
    tp_builder_enter(b, header);
    tp_builder_enter(b, our_branch(b, tp_build_get(b, counter), tp_build_arg(b, 0), &after));
    for (const diamond *d = diamonds; d < diamonds + DIAMONDS; d++) {
        our_run(b, type, variables, d->runs[0]);
        arms[0] = our_branch(b, tp_build_get(b, variables[d->x]), tp_build_get(b, variables[d->y]),
                             &arms[1]);
        tp_block join = tp_builder_new_block(b);
        for (int arm = 0; arm < 2; arm++) {
            tp_builder_enter(b, arms[arm]);
            our_run(b, type, variables, d->runs[1 + arm]);
            tp_build_jump(b, join);
        }
        tp_builder_seal(b, join);
        tp_builder_enter(b, join);
    }
    tp_build_set(b, counter,
                 tp_build_binary(b, TP_OP_ADD, tp_build_get(b, counter), tp_build_int(b, type, 1)));
    tp_build_jump(b, header);
    tp_builder_seal(b, header);
    tp_builder_enter(b, after);
    tp_value sum = tp_build_get(b, variables[0]);
    for (int i = 1; i < VARIABLES; i++)
        sum = tp_build_binary(b, TP_OP_ADD, sum, tp_build_get(b, variables[i]));
    tp_build_return(b, &sum, 1);
    tp_builder_finish(b);
}

static outcome ours(void) {
    double start = cpu_seconds();
    tp_context *ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    const tp_type *type = tp_type_basic(ctx, TP_INT64);
    tp_param params[] = {{.type = type}, {.type = type}, {.type = type}};
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        our_function(tp_func_new(module, name, (tp_signature){params, 3, params, 1}), type,
                     programs[i]);
    }
    double built = cpu_seconds();
    tp_optimize(module, &(tp_optimize_options){.passes = "deadcode,sccp,rewrite,fuse,deadcode"});
    outcome result = {built - start, cpu_seconds() - built, 0};
    if (tp_module_verify(module) != TP_OK || tp_context_status(ctx) != TP_OK) {
        fputs(tp_diagnostics_text(ctx), stderr);
        exit(1);
    }
    for (int i = 0; i < FUNCTIONS; i++) {
        const tp_func *fn = tp_module_func_at(module, i);
        for (uint32_t id = 1; id < tp_func_value_limit(fn); id++) {
            tp_value_info info = tp_value_get(fn, (tp_value){id});
            result.left += info.arg_count && info.op != TP_OP_MAKE_RESULT;
        }
    }
    tp_context_free(ctx);
    return result;
}

typedef struct their_builder {
    LLVMContextRef ctx;
    LLVMBuilderRef b;
    LLVMTypeRef type;
    LLVMValueRef fn;
} their_builder;

typedef struct their_state {
    LLVMValueRef at[VARIABLES + 1]; /* the last is the loop's counter */
} their_state;

static their_state their_run(const their_builder *t, their_state state, const statement *run) {
    for (const statement *s = run; s < run + RUN; s++) {
        LLVMValueRef y =
            s->y < VARIABLES ? state.at[s->y] : LLVMConstInt(t->type, s->y - VARIABLES, 0);
        state.at[s->to] = LLVMBuildBinOp(t->b, their_ops[s->op], state.at[s->x], y, "");
    }
    return state;
}

static LLVMBasicBlockRef their_block(const their_builder *t) {
    return LLVMAppendBasicBlockInContext(t->ctx, t->fn, "");
}

static their_state their_diamond(const their_builder *t, their_state state, const diamond *d) {
    state = their_run(t, state, d->runs[0]);
    LLVMBasicBlockRef arms[] = {their_block(t), their_block(t)}, join = their_block(t);
    LLVMBuildCondBr(t->b, LLVMBuildICmp(t->b, LLVMIntSLT, state.at[d->x], state.at[d->y], ""),
                    arms[0], arms[1]);
    their_state ends[2];
    for (int arm = 0; arm < 2; arm++) {
        LLVMPositionBuilderAtEnd(t->b, arms[arm]);
        ends[arm] = their_run(t, state, d->runs[1 + arm]);
        LLVMBuildBr(t->b, join);
    }
    LLVMPositionBuilderAtEnd(t->b, join);
    for (int i = 0; i < VARIABLES; i++) {
        state.at[i] =
            ends[0].at[i] == ends[1].at[i] ? ends[0].at[i] : LLVMBuildPhi(t->b, t->type, "");
        if (ends[0].at[i] != ends[1].at[i])
            LLVMAddIncoming(state.at[i], (LLVMValueRef[]){ends[0].at[i], ends[1].at[i]}, arms, 2);
    }
    return state;
}

static void their_function(const their_builder *t, const diamond *diamonds) {
    LLVMBasicBlockRef entry = their_block(t), header = their_block(t), body = their_block(t),
                      after = their_block(t);
    LLVMPositionBuilderAtEnd(t->b, entry);
    LLVMBuildBr(t->b, header);
    LLVMPositionBuilderAtEnd(t->b, header);
    their_state phis;
    for (int i = 0; i <= VARIABLES; i++) {
        LLVMValueRef first =
            i < 3 ? LLVMGetParam(t->fn, i) : LLVMConstInt(t->type, i % VARIABLES, 0);
        phis.at[i] = LLVMBuildPhi(t->b, t->type, "");
        LLVMAddIncoming(phis.at[i], &first, &entry, 1);
    }
    LLVMBuildCondBr(t->b,
                    LLVMBuildICmp(t->b, LLVMIntSLT, phis.at[VARIABLES], LLVMGetParam(t->fn, 0), ""),
                    body, after);
    LLVMPositionBuilderAtEnd(t->b, body);
    their_state state = phis;
    for (int i = 0; i < DIAMONDS; i++)
        state = their_diamond(t, state, &diamonds[i]);
    state.at[VARIABLES] = LLVMBuildAdd(t->b, state.at[VARIABLES], LLVMConstInt(t->type, 1, 0), "");
    LLVMBasicBlockRef latch = LLVMGetInsertBlock(t->b);
    LLVMBuildBr(t->b, header);
    for (int i = 0; i <= VARIABLES; i++)
        LLVMAddIncoming(phis.at[i], &state.at[i], &latch, 1);
    LLVMPositionBuilderAtEnd(t->b, after);
    LLVMValueRef sum = phis.at[0];
    for (int i = 1; i < VARIABLES; i++)
        sum = LLVMBuildAdd(t->b, sum, phis.at[i], "");
    LLVMBuildRet(t->b, sum);
}

static outcome theirs(void) {
    double start = cpu_seconds();
    their_builder t = {.ctx = LLVMContextCreate()};
    LLVMContextSetDiscardValueNames(t.ctx, 1);
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("m", t.ctx);
    t.b = LLVMCreateBuilderInContext(t.ctx);
    t.type = LLVMInt64TypeInContext(t.ctx);
    LLVMTypeRef signature = LLVMFunctionType(t.type, (LLVMTypeRef[]){t.type, t.type, t.type}, 3, 0);
    for (int i = 0; i < FUNCTIONS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", i);
        t.fn = LLVMAddFunction(module, name, signature);
        their_function(&t, programs[i]);
    }
    double built = cpu_seconds();
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef error = LLVMRunPasses(module, "sccp,early-cse,simplifycfg,adce", NULL, options);
    outcome result = {built - start, cpu_seconds() - built, 0};
    if (error || LLVMVerifyModule(module, LLVMPrintMessageAction, NULL))
        exit(1);
    for (LLVMValueRef fn = LLVMGetFirstFunction(module); fn; fn = LLVMGetNextFunction(fn))
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(fn); block;
             block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at;
                 at = LLVMGetNextInstruction(at))
                result.left += !LLVMIsATerminatorInst(at);
    LLVMDisposePassBuilderOptions(options);
    LLVMDisposeBuilder(t.b);
    LLVMContextDispose(t.ctx);
    return result;
}

static int by_time(const void *a, const void *b) {
    const outcome *x = a, *y = b;
    return (x->build + x->optimize > y->build + y->optimize) -
           (x->build + x->optimize < y->build + y->optimize);
}

static double report(const char *name, outcome *rounds) {
    qsort(rounds, ROUNDS, sizeof *rounds, by_time);
    outcome median = rounds[ROUNDS / 2];
    double seconds = median.build + median.optimize;
    printf("%-7s build %7.2f ms  passes %7.2f ms  %6.2f M operations/s  %zu left\n", name,
           1e3 * median.build, 1e3 * median.optimize, FUNCTIONS * OPERATIONS / seconds / 1e6,
           median.left);
    return seconds;
}

int main(void) {
    outcome our_rounds[ROUNDS], their_rounds[ROUNDS];
    generate();
    for (int i = 0; i < ROUNDS; i++) {
        our_rounds[i] = ours();
        their_rounds[i] = theirs();
    }
    printf("%d functions of %d operations, median of %d rounds\n", FUNCTIONS, OPERATIONS, ROUNDS);
    double our_time = report("tupelo", our_rounds);
    printf("LLVM's time over ours: %.1f\n", report("LLVM", their_rounds) / our_time);
    return 0;
}
