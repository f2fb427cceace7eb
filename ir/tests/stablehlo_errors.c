/* Faulty or unsupported StableHLO gives one message, with its place and the right status. */
#include <criterion/criterion.h>
#include <stdio.h>

#include <tupelo/stablehlo.h>

#include "types/base/context.h"

static void expect_fault(const char *text, tp_status wanted, uint32_t line, const char *message) {
    tp_context *ctx = tp_context_new(NULL);
    tp_stablehlo *program;
    tp_func *fn = NULL;
    tp_status status = tp_stablehlo_parse(ctx, "test.mlir", text, strlen(text), &program);
    if (status == TP_OK)
        status = tp_stablehlo_import(program, tp_module_new(ctx), NULL, &fn);
    cr_assert_eq(tp_diagnostic_count(ctx), 1, "%.300s\ngave %s", text, tp_diagnostics_text(ctx));
    tp_diagnostic found = tp_diagnostic_at(ctx, 0);
    cr_expect(!fn && status == wanted && found.where.line == line && strstr(found.message, message),
              "wanted %s, got status %d and %.400s", message, status, tp_diagnostics_text(ctx));
    tp_context_free(ctx);
}

#define V "tensor<4xf32>"

Test(stablehlo_errors, faulty_ops) {
    static const struct {
        const char *op;
        tp_status status;
        const char *message;
    } cases[] = {
        {"stablehlo.frobnicate %x : " V, TP_ERR_UNSUPPORTED, "or newer than StableHLO"},
        {"frobnicate %x : " V, TP_ERR_INPUT, "there is no op frobnicate"},
        {"\"stablehlo.all_gather\"(%x) {replica_groups = dense<[[0, 1]]> : tensor<1x2xi64>} : (" V
         ") -> " V,
         TP_ERR_UNSUPPORTED, "several devices"},
        {"math.exp %x : " V, TP_ERR_UNSUPPORTED, "math.exp is not supported"},
        {"stablehlo.dot_general %x, %x, [%x], contracting_dims = [0] x [0] : " V,
         TP_ERR_UNSUPPORTED, "block scaling"},
        {"stablehlo.iota dim = 0 : tensor<4294967296x4294967296x8xf32>", TP_ERR_LIMIT,
         "smaller than 2^50 bytes"},
        {"stablehlo.uniform_quantize %x : tensor<4x!quant.uniform<i8:f32:0, {1.0, 2.0}>>",
         TP_ERR_INPUT, "a scale for each index"},
        {"stablehlo.custom_call @mine(%x) : (" V ") -> " V, TP_ERR_UNSUPPORTED,
         "@mine is not built in"},
        {"stablehlo.custom_call @cusolver_getrf_ffi(%x) : (" V ") -> " V, TP_ERR_UNSUPPORTED,
         "export with platforms=['cpu']"},
        {"stablehlo.custom_call @SPMDFullToShardShape(%x) : (" V ") -> tensor<2xf32>",
         TP_ERR_UNSUPPORTED, "written for several devices"},
        {"sdy.manual_computation(%x) (%y: tensor<2xf32>) { sdy.return %y : tensor<2xf32> } : (" V
         ") -> " V,
         TP_ERR_UNSUPPORTED, "written for several devices"},
        {"stablehlo.convert %x : (" V ") -> tensor<4xcomplex<f16>>", TP_ERR_UNSUPPORTED,
         "16-bit floats"},
        {"stablehlo.add %x %x : " V, TP_ERR_INPUT, "expected ':' and the types, found '%x'"},
        {"stablehlo.add %x, %y : " V, TP_ERR_INPUT, "%y is not defined"},
        {"stablehlo.add %x, %x#1 : " V, TP_ERR_INPUT, "%x#1 is not defined"},
        {"stablehlo.add %x : " V, TP_ERR_INPUT, "the number of operands is 1, but must be 2"},
        {"stablehlo.add %x, %i : " V, TP_ERR_INPUT, "the operands are a " V " and a tensor<i32>"},
        {"stablehlo.add %x, %x : tensor<5xf32>", TP_ERR_INPUT, "but is declared as tensor<5xf32>"},
        {"stablehlo.abs %x : (tensor<3xf32>) -> " V, TP_ERR_INPUT, "operand 0 is a " V},
        {"stablehlo.not %x : " V, TP_ERR_INPUT, "it is not defined on f32"},
        {"stablehlo.compare UP, %x, %x : " V, TP_ERR_INPUT, "comparison_direction must be"},
        {"stablehlo.reverse %x, dims = [1] : " V, TP_ERR_INPUT, "distinct dimensions below 1"},
        {"stablehlo.reshape %x : (" V ") -> tensor<5xf32>", TP_ERR_INPUT, "shape does not follow"},
        {"stablehlo.slice %x [1:5] : " V, TP_ERR_INPUT, "not within the operand"},
        {"stablehlo.constant dense<[1.0, 2.0]> : " V, TP_ERR_INPUT, "do not match the type"},
        {"stablehlo.constant dense<256> : tensor<i8>", TP_ERR_INPUT, "does not fit"},
        {"stablehlo.constant dense<\"0x0000803G\"> : " V, TP_ERR_INPUT, "only hexadecimal digits"},
        {"stablehlo.constant dense_resource<__elided__> : " V, TP_ERR_INPUT, "without eliding"},
        {"stablehlo.set_dimension_size %x, %i, dim = 0 : " V, TP_ERR_UNSUPPORTED,
         "not from their elements"},
        {"call @other(%x) : (" V ") -> " V, TP_ERR_INPUT, "there is no function @other"},
        {"call @main(%x, %i) : (" V ", tensor<i32>) -> " V, TP_ERR_LIMIT, "or recur"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        char text[512];
        snprintf(text, sizeof text,
                 "func.func @main(%%x: " V ", %%i: tensor<i32>) {\n%%0 = %s\nreturn\n}",
                 cases[i].op);
        expect_fault(text, cases[i].status, 2, cases[i].message);
    }
}

#define F "tensor<f32>"
#define M "tensor<4x4xf32>"
#define ADD(t)                                                                                  \
    "({ ^bb0(%a: " t ", %b: " t "): %c = stablehlo.add %a, %b : " t " stablehlo.return %c : " t \
    " })"

/* Each of these has a plausible meaning that the specification does not give it. */
Test(stablehlo_errors, broken_constraints) {
    static const char *const cases[][2] = {
        {"stablehlo.compare LT, %i, %i, UNSIGNED : tensor<1xi1>",
         "i32 cannot be ordered as UNSIGNED"},
        {"\"stablehlo.reverse\"(%x) : (" V ") -> " V, "needs the attribute dimensions"},
        {"\"stablehlo.reduce\"(%x, %f) " ADD(F) " : (" V ", " F ") -> " V,
         "needs the attribute dimensions"},
        {"\"stablehlo.reduce_window\"(%x, %f) " ADD(F) " : (" V ", " F ") -> " V,
         "window_dimensions has 0 numbers"},
        {"\"stablehlo.reduce\"(%x, %f) " ADD("tensor<i32>") " {dimensions = [0]} : (" V ", " F
                                                            ") -> tensor<i32>",
         "cannot be promoted from f32 to i32"},
        {"\"stablehlo.reduce\"(%x, %f) " ADD("tensor<f16>") " {dimensions = [0]} : (" V ", " F
                                                            ") -> " F,
         "is declared as tensor<f16>"},
        {"\"stablehlo.gather\"(%m, %i) {offset_dims = [1, 0], start_index_map = [0], slice_sizes = "
         "[4, 4]} : (" M ", tensor<1xi32>) -> " M,
         "2 ascending dimensions"},
        {"\"stablehlo.batch_norm_training\"(%m, %o, %o) {epsilon = 0.1, feature_index = 0} : (" M
         ", tensor<1xf32>, tensor<1xf32>) -> (" M ", " V ", " V ")",
         "one element for each feature"},
    };
    for (size_t i = 0; i < TP_LENGTH(cases); i++) {
        char text[1024];
        snprintf(text, sizeof text,
                 "func.func @main(%%x: " V ", %%f: " F ", %%m: " M
                 ", %%o: tensor<1xf32>, %%i: tensor<1xi32>) {\n%s\nreturn\n}",
                 cases[i][0]);
        expect_fault(text, TP_ERR_INPUT, 2, cases[i][1]);
    }
}

Test(stablehlo_errors, faulty_files) {
    expect_fault("ML\xEFR\x0D", TP_ERR_INPUT, 0, "truncated or corrupt");
    expect_fault("ML\xEFR\x0F", TP_ERR_UNSUPPORTED, 0, "bytecode version 7 is newer");
    expect_fault("HloModule m", TP_ERR_UNSUPPORTED, 1, "not StableHLO");
    expect_fault("", TP_ERR_INPUT, 1, "has no functions");
    expect_fault("func.func @other() { return }", TP_ERR_INPUT, 0, "has no function @main");
    expect_fault("module {\nfunc.func @main() {\n", TP_ERR_INPUT, 3, "found the end of the file");
    expect_fault("func.func @main() {\n}", TP_ERR_INPUT, 2, "expected a return");
    expect_fault("func.func @main() -> " V " {\nreturn\n}", TP_ERR_INPUT, 2,
                 "the number of results");
    expect_fault("func.func @main(%x: tensor<?xf32>) { return }", TP_ERR_INPUT, 1, "--shape");
    expect_fault("func.func @main() { return }\nfunc.func @main() { return }", TP_ERR_INPUT, 2,
                 "@main is already defined");
}

#define MESH "sdy.mesh @pair = <[\"i\"=2]>\n"
#define ANY "tensor<?xf32>"

Test(stablehlo_errors, per_shard_code_needs_one_device) {
    expect_fault(MESH "func.func @main(%x: " V ") { %y = tensor.cast %x : " V " to " ANY "\n"
                      "%0 = sdy.manual_computation(%y) (%z: " ANY ") { sdy.return %z : " ANY
                      " } : (" ANY ") -> " ANY " return }",
                 TP_ERR_UNSUPPORTED, 3, "several devices");
    expect_fault("module attributes {mhlo.num_replicas = 2} { func.func @main() {\n"
                 "%0 = stablehlo.replica_id : tensor<ui32> return } }",
                 TP_ERR_UNSUPPORTED, 2, "several devices");
}

Test(stablehlo_errors, limits) {
    char text[8192] = "#deep = ";
    memset(text + strlen(text), '[', 1000);
    expect_fault(text, TP_ERR_LIMIT, 1, "nested more than");

    int length = snprintf(text, sizeof text, "func.func private @f0() { return } ");
    for (int i = 1; i <= 60; i++)
        length += snprintf(
            text + length, sizeof text - (size_t)length,
            "func.func private @f%d() { call @f%d() : () -> () call @f%d() : () -> () return } ", i,
            i - 1, i - 1);
    snprintf(text + length, sizeof text - (size_t)length,
             "func.func @main() { call @f60() : () -> () return }");
    expect_fault(text, TP_ERR_LIMIT, 1, "too large once its calls are inlined");
}
