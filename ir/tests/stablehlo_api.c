/* StableHLO from C: custom calls, and symbolic shapes through a launcher. */
#include <criterion/criterion.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/archive.h>
#include <tupelo/launcher.h>
#include <tupelo/stablehlo.h>

#include "types/base/context.h"
#include "types/tests/failing.h"

static tp_context *ctx;

static void start(void) {
    ctx = tp_context_new(NULL);
}

static void end(void) {
    tp_context_free(ctx);
}

TestSuite(stablehlo_api, .init = start, .fini = end);

#define EXPECT_OK(call) cr_assert_eq(call, TP_OK, "%s", tp_diagnostics_text(ctx))

static tp_stablehlo *parsed(const char *text) {
    tp_stablehlo *program;
    EXPECT_OK(tp_stablehlo_parse(ctx, "test.mlir", text, strlen(text), &program));
    return program;
}

/* Scales the elements in the order in which they lie, and fails for a factor of zero. */
static int32_t scale(void *factor, const tp_custom_buffer *buffers, int32_t operands,
                     int32_t results, const char *config) {
    cr_expect(operands == 1 && results == 1 && !strcmp(config, "fast"));
    cr_expect(buffers->rank == 2 && buffers->dims[0] == 3 && buffers->dims[1] == 2 &&
              buffers->kind == TP_INT32);
    for (int i = 0; i < 6; i++)
        ((int32_t *)buffers[1].data)[i] =
            ((const int32_t *)buffers[0].data)[i] * *(int32_t *)factor;
    return !*(int32_t *)factor;
}

Test(stablehlo_api, a_custom_call_gets_its_layouts_and_may_fail) {
    tp_stablehlo *program =
        parsed("func.func @main(%x: tensor<2x3xi32>) -> tensor<6xi32> {\n"
               "  %0 = stablehlo.custom_call @scale(%x) {backend_config = \"fast\",\n"
               "    operand_layouts = [dense<[0, 1]> : tensor<2xindex>]}\n"
               "    : (tensor<2x3xi32>) -> tensor<6xi32>\n"
               "  return %0 : tensor<6xi32>\n"
               "}");
    int32_t factor, in[] = {1, 2, 3, 4, 5, 6};
    tp_load_options options = {.custom_calls = &(tp_custom_call){"scale", scale, &factor},
                               .custom_call_count = 1};
    tp_func *fn;
    EXPECT_OK(tp_stablehlo_import(program, tp_module_new(ctx), &options, &fn));
    tp_stablehlo_free(program);
    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        tp_executable *executable;
        int32_t out[6] = {};
        EXPECT_OK(
            tp_compile(fn, &(tp_compile_options){.device = device, .no_cache = true}, &executable));
        factor = 10;
        EXPECT_OK(tp_launch(executable, (const void *[]){in}, (void *[]){out}));
        cr_expect_arr_eq(out, ((int32_t[]){10, 40, 20, 50, 30, 60}), sizeof out);
        factor = 0;
        cr_expect_eq(tp_launch(executable, (const void *[]){in}, (void *[]){out}), TP_ERR_PANIC);
        cr_expect(strstr(tp_diagnostics_text(ctx), "the custom call scale failed"), "%s",
                  tp_diagnostics_text(ctx));
        tp_diagnostics_clear(ctx);
    }
}

/* Adds one to the first element of its result, and records the operand's in `state`. */
static int32_t increment(void *state, const tp_custom_buffer *buffers, int32_t,
                         int32_t result_count, const char *) {
    int32_t *digits = state;
    *digits = *digits * 10 + *(const int32_t *)buffers[0].data;
    if (result_count)
        ++*(int32_t *)buffers[1].data;
    return 0;
}

Test(stablehlo_api, aliases_start_as_their_operand_and_side_effects_keep_their_order) {
    tp_stablehlo *program = parsed(
        "!v = tensor<2xi32>\n"
        "func.func @main(%x: !v) -> !v {\n"
        "  %limit = stablehlo.constant dense<3> : tensor<i32>\n"
        "  %0 = stablehlo.while(%v = %x) : !v cond {\n"
        "    %zero = arith.constant 0 : index\n"
        "    %first = tensor.extract %v[%zero] : !v\n"
        "    %more = arith.cmpi slt, %first, %limit : i32\n"
        "    stablehlo.return %more : tensor<i1>\n"
        "  } do {\n"
        "    stablehlo.custom_call @f(%limit) {has_side_effect = true} : (tensor<i32>) -> ()\n"
        "    stablehlo.custom_call @f(%limit) {has_side_effect = true} : (tensor<i32>) -> ()\n"
        "    %next = stablehlo.custom_call @f(%v) {has_side_effect = true, output_operand_aliases "
        "=\n"
        "      [#stablehlo.output_operand_alias<output_tuple_indices = [], operand_index = 0,\n"
        "      operand_tuple_indices = []>]} : (!v) -> !v\n"
        "    stablehlo.return %next : !v\n"
        "  }\n"
        "  return %0 : !v\n"
        "}");
    int32_t digits;
    tp_load_options options = {.custom_calls = &(tp_custom_call){"f", increment, &digits},
                               .custom_call_count = 1};
    tp_func *fn;
    EXPECT_OK(tp_stablehlo_import(program, tp_module_new(ctx), &options, &fn));
    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        tp_executable *executable;
        int32_t in[] = {1, 20}, out[2] = {};
        EXPECT_OK(
            tp_compile(fn, &(tp_compile_options){.device = device, .no_cache = true}, &executable));
        digits = 0;
        EXPECT_OK(tp_launch(executable, (const void *[]){in}, (void *[]){out}));
        cr_expect(in[0] == 1 && out[0] == 3 && out[1] == 20);
        cr_expect_eq(digits, 331332);
    }
}

Test(stablehlo_api, each_shape_compiles_once) {
    tp_stablehlo *program = parsed("func.func @main(%x: tensor<?xi32>) -> tensor<?xi32> {\n"
                                   "  %0 = stablehlo.reverse %x, dims = [0] : tensor<?xi32>\n"
                                   "  return %0 : tensor<?xi32>\n"
                                   "}");
    tp_launcher *launcher;
    EXPECT_OK(tp_launcher_new_symbolic(ctx, tp_stablehlo_instantiate, program, NULL, &launcher));
    int64_t lengths[] = {2, 3, 2};
    for (int i = 0; i < 3; i++) {
        int32_t in[] = {1, 2, 3}, out[3];
        EXPECT_OK(tp_launcher_set_shapes(launcher, &(tp_ints){&lengths[i], 1}, 1));
        EXPECT_OK(tp_launcher_run(launcher, (const void *[]){in}, (void *[]){out}));
        cr_expect_eq(out[0], lengths[i]);
    }
    cr_expect_eq(tp_launcher_count(launcher).compiled, 2);
    EXPECT_OK(tp_launcher_set_shapes(launcher, &(tp_ints){lengths, 2}, 1));
    cr_expect_eq(tp_launcher_prepare(launcher, NULL, NULL), TP_ERR_INPUT);
}

static tp_status import_and_write(tp_context *own, const void *path) {
    tp_module *module = tp_module_new(own);
    tp_load_options options = {.dimensions = &(tp_dimension){"b", 3}, .dimension_count = 1};
    if (module && tp_load(module, (const char *[]){path}, 1, &options) == TP_OK)
        tp_stablehlo_write(tp_module_find(module, "main"), NULL);
    return tp_context_status(own) == TP_ERR_UNSUPPORTED ? TP_OK : tp_context_status(own);
}

Test(stablehlo_api, any_allocation_may_fail) {
    glob_t found;
    cr_assert_eq(glob("testdata/stablehlo/*.mlir", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tp_fail_each_allocation(found.gl_pathv[i], import_and_write, found.gl_pathv[i], 12);
    globfree(&found);
}

#define EXPORTS "testdata/exports/"

static tp_status bind_export(tp_context *own, const void *weights) {
    tp_archive *archive;
    tp_module *module = tp_module_new(own);
    const void *args[5] = {[3] = &(int32_t){}};
    if (module &&
        tp_archive_open(own, (const char *[]){weights, EXPORTS "compressed.npz"}, 2, &archive) ==
            TP_OK &&
        tp_load(module, (const char *[]){EXPORTS "layer.jaxexport"}, 1,
                &(tp_load_options){.archive = archive}) == TP_OK &&
        tp_archive_bind(archive, tp_func_signature(tp_module_find(module, "main")), false, args) ==
            TP_OK) {
        cr_expect_arr_eq(args[1], ((float[]){1, 2, 3, 4}), 4 * sizeof(float));
        tp_archive_free(archive);
    }
    return tp_context_status(own);
}

Test(stablehlo_api, any_allocation_may_fail_for_binary_files) {
    tp_fail_each_allocation("bytecode", import_and_write, EXPORTS "ops.mlirbc", 40);
    tp_fail_each_allocation("safetensors", bind_export, EXPORTS "layer.safetensors", 40);
    tp_fail_each_allocation("npz", bind_export, EXPORTS "layer.npz", 40);
}

Test(stablehlo_api, truncated_or_corrupt_bytecode_gives_a_diagnostic) {
    char *bytes;
    size_t size, rejected = 0;
    EXPECT_OK(tp_read_file(ctx, EXPORTS "layer.jaxexport", SIZE_MAX, &bytes, &size));
    for (size_t i = 0; i < 2 * size; i++) {
        tp_stablehlo *program;
        bytes[i % size] ^= 0x55;
        tp_status status = tp_stablehlo_parse(ctx, "corrupt", bytes, i < size ? i : size, &program);
        bytes[i % size] ^= 0x55;
        cr_assert(status == tp_context_status(ctx) && !program == (status != TP_OK));
        rejected += status != TP_OK;
        tp_stablehlo_free(program);
        tp_diagnostics_clear(ctx);
    }
    cr_expect_gt(rejected, size);
}
