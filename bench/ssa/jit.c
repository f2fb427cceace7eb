/* The time to build, optimise and compile a function, and the speed of its code, beside LLVM's ORC
 * at -O2, without the SLP vectorizer, which would take most of its time. LLVM is given the SSA that
 * tupelo's builder made, with its phis placed. Making either JIT is not timed. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <tupelo/analysis.h>
#include <tupelo/jit.h>
#include <tupelo/walk.h>

#include "jit_programs.h"

enum { ROUNDS = 9, MEMORY_WORDS = 1 << 17 };

typedef int64_t compiled_function(int64_t, int64_t);

static void check(bool ok, const char *message) {
    if (!ok) {
        fprintf(stderr, "%s\n", message);
        exit(1);
    }
}

static int64_t add(int64_t x, int64_t y) {
    return x + y;
}

typedef struct translator {
    const tp_func *fn;
    LLVMContextRef ctx;
    LLVMBuilderRef b;
    LLVMTypeRef word, pointer, signature;
    LLVMValueRef function, *values;
    LLVMBasicBlockRef *blocks;
} translator;

static LLVMValueRef translate_value(const translator *t, tp_value_info v) {
    static const int opcodes[TP_OP_COUNT] = {
        [TP_OP_ADD] = LLVMAdd, [TP_OP_SUB] = LLVMSub, [TP_OP_MUL] = LLVMMul, [TP_OP_DIV] = LLVMSDiv,
        [TP_OP_AND] = LLVMAnd, [TP_OP_OR] = LLVMOr,   [TP_OP_XOR] = LLVMXor, [TP_OP_SHL] = LLVMShl};
    LLVMValueRef args[2] = {v.arg_count ? t->values[v.args[0].id] : NULL,
                            v.arg_count > 1 ? t->values[v.args[1].id] : NULL};
    tp_kind kind = tp_type_kind(v.type);
    switch (v.op) {
    case TP_OP_INIT_MEM: return NULL;
    case TP_OP_CONST:
        return LLVMConstInt(kind == TP_BOOL ? LLVMInt1TypeInContext(t->ctx) : t->word, v.aux.bits,
                            false);
    case TP_OP_ARG: return LLVMGetParam(t->function, (unsigned)v.aux.number);
    case TP_OP_PHI: return kind == TP_MEM ? NULL : LLVMBuildPhi(t->b, t->word, "");
    case TP_OP_NEG: return LLVMBuildNeg(t->b, args[0], "");
    case TP_OP_EQ: return LLVMBuildICmp(t->b, LLVMIntEQ, args[0], args[1], "");
    case TP_OP_LESS: return LLVMBuildICmp(t->b, LLVMIntSLT, args[0], args[1], "");
    case TP_OP_LOAD: return LLVMBuildLoad2(t->b, t->word, args[0], "");
    case TP_OP_STORE: return LLVMBuildStore(t->b, args[1], args[0]);
    case TP_OP_PTR_INDEX: return LLVMBuildGEP2(t->b, t->word, args[0], &args[1], 1, "");
    case TP_OP_OFF_PTR:
        args[1] = LLVMConstInt(t->word, v.aux.bits, false);
        return LLVMBuildGEP2(t->b, LLVMInt8TypeInContext(t->ctx), args[0], &args[1], 1, "");
    case TP_OP_BITCAST:
        return kind == TP_POINTER ? LLVMBuildIntToPtr(t->b, args[0], t->pointer, "") : args[0];
    case TP_OP_CONVERT:
    case TP_OP_SELECT_N:
    case TP_OP_MAKE_RESULT: return args[0];
    case TP_OP_CALL:
        LLVMValueRef host = LLVMConstIntToPtr(LLVMConstInt(t->word, (uintptr_t)add, 0), t->pointer);
        return LLVMBuildCall2(t->b, t->signature, v.aux.func == t->fn ? t->function : host, args, 2,
                              "");
    default:
        check(opcodes[v.op], tp_op_name(v.op));
        return LLVMBuildBinOp(t->b, (LLVMOpcode)opcodes[v.op], args[0], args[1], "");
    }
}

static void translate_block(const translator *t, tp_block block) {
    tp_block_info info = tp_block_get(t->fn, block);
    LLVMPositionBuilderAtEnd(t->b, t->blocks[block.id]);
    for (tp_value value = info.first; value.id; value = tp_value_get(t->fn, value).next)
        t->values[value.id] = translate_value(t, tp_value_get(t->fn, value));
    LLVMValueRef control = t->values[info.control.id];
    LLVMBasicBlockRef last =
        t->blocks[tp_block_get_successor(t->fn, block, info.successor_count - 1).id];
    if (info.kind == TP_BLOCK_RET) {
        LLVMBuildRet(t->b, control);
    } else if (info.kind == TP_BLOCK_PLAIN) {
        LLVMBuildBr(t->b, last);
    } else if (info.kind == TP_BLOCK_IF) {
        LLVMBuildCondBr(t->b, control, t->blocks[info.successors[0].id], last);
    } else {
        LLVMValueRef table = LLVMBuildSwitch(t->b, control, last, (unsigned)info.successor_count);
        for (size_t i = 0; i + 1 < info.successor_count; i++)
            LLVMAddCase(table, LLVMConstInt(t->word, i, false),
                        t->blocks[tp_block_get_successor(t->fn, block, i).id]);
    }
}

static void translate_function(const translator *t, tp_blocks order) {
    for (size_t i = 0; i < order.count; i++)
        t->blocks[order.at[i].id] = LLVMAppendBasicBlockInContext(t->ctx, t->function, "");
    for (size_t i = 0; i < order.count; i++)
        translate_block(t, order.at[i]);
    for (tp_value value = {1}; value.id < tp_func_value_limit(t->fn); value.id++) {
        tp_value_info phi = tp_value_get(t->fn, value);
        for (size_t i = 0; phi.op == TP_OP_PHI && t->values[value.id] && i < phi.arg_count; i++)
            LLVMAddIncoming(t->values[value.id], &t->values[phi.args[i].id],
                            &t->blocks[tp_block_predecessor(t->fn, phi.block, i).id], 1);
    }
}

static LLVMOrcLLJITRef orc;
static LLVMTargetMachineRef machine;

static compiled_function *compile_with_llvm(const tp_func *fn, double *seconds) {
    tp_analysis *analysis = tp_analysis_new(fn, false);
    translator t = {fn, LLVMContextCreate(),
                    .values = calloc(tp_func_value_limit(fn), sizeof(LLVMValueRef)),
                    .blocks = calloc(tp_func_block_limit(fn), sizeof(LLVMBasicBlockRef))};
    LLVMContextSetDiscardValueNames(t.ctx, true);
    double start = cpu_seconds();
    LLVMModuleRef module = LLVMModuleCreateWithNameInContext("", t.ctx);
    LLVMSetDataLayout(module, LLVMOrcLLJITGetDataLayoutStr(orc));
    t.b = LLVMCreateBuilderInContext(t.ctx);
    t.word = LLVMInt64TypeInContext(t.ctx);
    t.pointer = LLVMPointerTypeInContext(t.ctx, 0);
    t.signature = LLVMFunctionType(t.word, (LLVMTypeRef[]){t.word, t.word}, 2, false);
    t.function = LLVMAddFunction(module, tp_func_name(fn), t.signature);
    translate_function(&t, tp_analysis_order(analysis));
    LLVMDisposeBuilder(t.b);
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, false);
    check(!LLVMRunPasses(module, "default<O2>", machine, options), "LLVM's passes failed");
    LLVMOrcThreadSafeContextRef owner = LLVMOrcCreateNewThreadSafeContextFromLLVMContext(t.ctx);
    LLVMOrcExecutorAddress address = 0;
    check(!LLVMOrcLLJITAddLLVMIRModule(orc, LLVMOrcLLJITGetMainJITDylib(orc),
                                       LLVMOrcCreateNewThreadSafeModule(module, owner)) &&
              !LLVMOrcLLJITLookup(orc, &address, tp_func_name(fn)),
          "LLVM's JIT failed");
    *seconds = fmin(*seconds, cpu_seconds() - start);
    LLVMOrcDisposeThreadSafeContext(owner);
    LLVMDisposePassBuilderOptions(options);
    tp_analysis_free(analysis);
    free(t.values);
    free(t.blocks);
    return (compiled_function *)address; // NOLINT(performance-no-int-to-ptr)
}

/* tupelo's, then LLVM's. The times are the least of ROUNDS. */
typedef struct measurement {
    compiled_function *functions[2];
    double seconds[2];
} measurement;

static tp_jit *jit;

static measurement compile_both(source *s, tp_value (*build)(source *)) {
    static int function_count;
    measurement m = {.seconds = {INFINITY, INFINITY}};
    tp_module *module = tp_func_module(s->host);
    tp_func *functions[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        char name[16];
        snprintf(name, sizeof name, "f%d", function_count++);
        double start = cpu_seconds();
        s->self = functions[i] = tp_func_new(module, name, tp_func_signature(s->host));
        s->b = tp_builder_new(s->self);
        tp_value result = build(s);
        tp_build_return(s->b, &result, 1);
        void (*address)(void) = NULL;
        bool ok = tp_builder_finish(s->b) == TP_OK &&
                  tp_jit_get_function(jit, s->self, &address) == TP_OK;
        m.seconds[0] = fmin(m.seconds[0], cpu_seconds() - start);
        check(ok, tp_diagnostics_text(tp_module_context(module)));
        m.functions[0] = (compiled_function *)address;
    }
    for (int i = 0; i < ROUNDS && (!i || i * m.seconds[1] < 1); i++)
        m.functions[1] = compile_with_llvm(functions[i], &m.seconds[1]);
    return m;
}

/* Returns the peer's time over tupelo's. */
static double report(const char *name, measurement m) {
    printf("%-22s %10.3f ms %10.3f ms %8.2f\n", name, 1e3 * m.seconds[0], 1e3 * m.seconds[1],
           m.seconds[1] / m.seconds[0]);
    return m.seconds[1] / m.seconds[0];
}

static measurement run_both(measurement m, int64_t argument, int call_count) {
    static int64_t memory[MEMORY_WORDS];
    m.seconds[0] = m.seconds[1] = INFINITY;
    int64_t results[2] = {};
    for (int i = 0; i < 2 * ROUNDS; i++) {
        compiled_function *volatile function = m.functions[i % 2];
        memset(memory, 0, sizeof memory);
        double start = cpu_seconds();
        for (int k = 0; k < call_count; k++)
            results[i % 2] = function(argument, (intptr_t)memory);
        m.seconds[i % 2] = fmin(m.seconds[i % 2], cpu_seconds() - start);
    }
    check(results[0] == results[1], "the results differ");
    return m;
}

static void start_llvm(void) {
    LLVMInitializeNativeTarget();
    LLVMInitializeNativeAsmPrinter();
    LLVMTargetRef target = NULL;
    check(!LLVMOrcCreateLLJIT(&orc, NULL) &&
              !LLVMGetTargetFromTriple(LLVMOrcLLJITGetTripleString(orc), &target, NULL),
          "LLVM has no JIT for this machine");
    machine =
        LLVMCreateTargetMachine(target, LLVMOrcLLJITGetTripleString(orc), LLVMGetHostCPUName(), "",
                                LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelJITDefault);
}

int main(void) {
    static const struct {
        const char *name;
        tp_value (*build)(source *);
        int64_t argument;
    } programs[] = {{"hash loop", build_hash, 5000000},
                    {"sieve", build_sieve, MEMORY_WORDS},
                    {"fibonacci", build_fibonacci, 30},
                    {"host calls", build_host_calls, 5000000},
                    {"dispatch", build_dispatch, 5000000}};
    start_llvm();
    tp_context *ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    source s = {.word = tp_type_basic(ctx, TP_INT64)};
    tp_param params[] = {{.type = s.word}, {.type = s.word}};
    s.host = tp_func_new(module, "add", (tp_signature){params, 2, params, 1});
    tp_func_bind(s.host, (void (*)(void))add);
    check(tp_jit_new(module, NULL, &jit) == TP_OK, "tupelo has no JIT for this machine");

    printf("%-22s %13s %13s %8s\n", "", "tupelo", "LLVM", "ratio");
    double product = 1;
    for (s.op_count = 10; s.op_count <= 10000; s.op_count *= 10) {
        char name[32];
        snprintf(name, sizeof name, "compile %d ops", s.op_count);
        measurement m = compile_both(&s, build_random);
        run_both(m, 3, 1);
        product *= report(name, m);
    }
    printf("geometric mean %.1f\n", pow(product, 0.25));
    product = 1;
    for (size_t i = 0; i < 5; i++)
        product *= report(programs[i].name,
                          run_both(compile_both(&s, programs[i].build), programs[i].argument, 1));
    printf("geometric mean %.2f\n", pow(product, 0.2));
    measurement calls = compile_both(&s, build_sum);
    calls.functions[1] = add;
    report("calls, beside C", run_both(calls, 1, 5000000));
    tp_jit_free(jit);
    tp_context_free(ctx);
    return 0;
}
