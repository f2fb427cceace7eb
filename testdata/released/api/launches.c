/* Array functions through the rest of the API: outlining, lowering, launchers and resources,
 * partitions, StableHLO both ways, a custom call, .npy files, AOT, and a GPU if there is one. */
#define _DEFAULT_SOURCE
#include "check.h"
#include <tupelo/aot.h>
#include <tupelo/builder.h>
#include <tupelo/data.h>
#include <tupelo/gpu.h>
#include <tupelo/launcher.h>
#include <tupelo/lower.h>
#include <tupelo/outline.h>
#include <tupelo/partition.h>
#include <tupelo/pass.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>
#include <tupelo/walk.h>
#include <unistd.h>

enum { N = 10 };
static const tp_type *f32, *vector;
static float xs[N] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, ws[N];

/* step(w, rate, x) = (w + rate * x, sum(x)) */
static tp_func *build_step(void) {
    tp_module *module = tp_module_new(ctx);
    tp_param scalars[] = {{.type = f32}, {.type = f32}};
    tp_func *add = tp_func_new(module, "add", (tp_signature){scalars, 2, scalars, 1});
    tp_builder *b = tp_builder_new(add);
    tp_value sum = tp_build_binary(b, TP_OP_ADD, tp_build_arg(b, 0), tp_build_arg(b, 1));
    tp_build_return(b, &sum, 1);
    OK(tp_builder_finish(b));

    tp_param params[] = {{vector, "w", 0}, {f32, "rate", 0}, {vector, "x", 0}};
    tp_param results[] = {{vector, "next", 0}, {f32, "total", 0}};
    tp_func *fn = tp_func_new(module, "step", (tp_signature){params, 3, results, 2});
    b = tp_builder_new(fn);
    tp_value rate = tp_build_arg(b, 1), x = tp_build_arg(b, 2), out[2];
    rate = tp_build(b, TP_OP_BROADCAST, vector, &rate, 1,
                    (tp_aux){.attrs = tp_module_attrs(module, &(tp_attrs){})});
    out[0] =
        tp_build_binary(b, TP_OP_ADD, tp_build_arg(b, 0), tp_build_binary(b, TP_OP_MUL, rate, x));
    const tp_attrs *over = tp_module_attrs(module, &(tp_attrs){add, {{(int64_t[]){0}, 1}}});
    out[1] = tp_build(b, TP_OP_REDUCE, f32, (tp_value[]){x, tp_build_zero(b, f32)}, 2,
                      (tp_aux){.attrs = over});
    tp_build_return(b, out, 2);
    OK(tp_builder_finish(b));
    return fn;
}

static void check_step(tp_func *fn, tp_device_kind device) {
    tp_executable *executable;
    float rate = 2, next[N], total;
    OK(tp_compile(fn, &(tp_compile_options){.device = device, .no_cache = true}, &executable));
    OK(tp_launch(executable, (const void *[]){ws, &rate, xs}, (void *[]){next, &total}));
    CHECK(next[9] == 20 && total == 55);
    tp_executable_free(executable);
}

static void count_line(void *lines, tp_pos, const char *) {
    ++*(int *)lines;
}

static int32_t twice(void *, const tp_custom_buffer *buffers, int32_t, int32_t, const char *) {
    for (int64_t i = 0; i < buffers[0].dims[0]; i++)
        ((float *)buffers[1].data)[i] = 2 * ((float *)buffers[0].data)[i];
    return 0;
}

int main(void) {
    char folder[] = P_tmpdir "/launches.XXXXXX";
    CHECK(mkdtemp(folder) && chdir(folder) == 0);
    ctx = tp_context_new(NULL);
    f32 = tp_type_basic(ctx, TP_FLOAT32);
    vector = tp_type_array(ctx, f32, N);
    tp_func *step = build_step();
    check_step(step, TP_DEVICE_CPU);

    tp_func *staged = build_step(), *outlined;
    OK(tp_form_launches(staged, NULL));
    tp_origin origin =
        tp_result_origin(staged, tp_result_named(tp_func_signature(staged), "total"));
    CHECK(origin.kind == TP_FROM_LAUNCH && origin.index == 1);
    int lines = 0;
    OK(tp_lower(staged, &(tp_lower_options){
                            .vector_bytes = 16, .explain = count_line, .explain_state = &lines}));
    CHECK(lines > 0);
    check_step(staged, TP_DEVICE_INTERP);
    staged = build_step();
    tp_value product = {1};
    while (tp_value_get(staged, product).op != TP_OP_MUL)
        product.id++;
    OK(tp_outline(staged, &product, 1, NULL, &outlined));
    CHECK(tp_func_signature(outlined).result_count == 1);
    check_step(staged, TP_DEVICE_INTERP);

    tp_operand operands[] = {{TP_OPERAND_RESOURCE, .updated_by = 1}, {.kind = TP_OPERAND_CONSTANT}};
    tp_launcher *launcher;
    tp_resource *weights;
    float rate = 0.5f, total, got[N];
    OK(tp_launcher_new(
        step,
        &(tp_launcher_options){.compile.no_cache = true, .operands = operands, .operand_count = 2},
        &launcher));
    OK(tp_resource_new(ctx, vector, NULL, &weights));
    OK(tp_resource_write(weights, xs));
    const void *in[] = {weights, &rate, xs};
    OK(tp_launcher_prepare(launcher, in, NULL));
    for (int i = 0; i < 4; i++)
        OK(tp_launcher_run(launcher, in, (void *[]){NULL, &total}));
    tp_launcher_cancel(launcher);
    CHECK(tp_launcher_run(launcher, in, (void *[]){NULL, &total}) == TP_ERR_CANCELLED);
    tp_diagnostics_clear(ctx);
    OK(tp_resource_read(weights, got));
    CHECK(got[9] == 30 && total == 55 && tp_launcher_count(launcher).compiled == 1);
    tp_launcher_free(launcher);
    tp_resource_free(weights);

    tp_partitioned *split;
    OK(tp_partition(step,
                    &(tp_partition_options){.compile = {.no_cache = true, .threads = 1},
                                            .devices = 3,
                                            .param_dims = (int32_t[]){0, TP_REPLICATED, 0},
                                            .result_dims = (int32_t[]){0, TP_REPLICATED}},
                    &split));
    tp_placement rows = {0, 3};
    float pieces[3][4], next[3][4], totals[3];
    CHECK(tp_type_length(tp_piece_type(ctx, vector, rows, 0)) == 4);
    for (uint32_t d = 0; d < 3; d++)
        tp_piece_take(vector, rows, d, xs, pieces[d]);
    OK(tp_partitioned_launch(
        split, (const void *[]){ws, ws, ws, &rate, &rate, &rate, pieces[0], pieces[1], pieces[2]},
        (void *[]){next[0], next[1], next[2], totals, totals + 1, totals + 2}));
    for (uint32_t d = 0; d < 3; d++)
        tp_piece_put(vector, rows, d, next[d], got);
    CHECK(got[9] == 5 && totals[2] == 55);
    tp_partitioned_free(split);

    char *text = tp_stablehlo_write(step, NULL);
    CHECK(text);
    OK(tp_write_file(ctx, "step.mlir", text, strlen(text)));
    tp_release(ctx, text);
    tp_stablehlo *program;
    tp_func *imported;
    OK(tp_stablehlo_read(ctx, "step.mlir", &program));
    OK(tp_stablehlo_import(program, tp_module_new(ctx), NULL, &imported));
    tp_stablehlo_free(program);
    check_step(imported, TP_DEVICE_INTERP);
    tp_module *module = tp_module_new(ctx);
    OK(tp_stablehlo_load(module, (const char *[]){"step.mlir"}, 1, NULL));
    text = tp_module_print(module, NULL);
    OK(tp_write_file(ctx, "step.ssa", text, strlen(text)));
    tp_release(ctx, text);
    module = tp_module_new(ctx);
    OK(tp_module_read(module, "step.ssa"));
    check_step(tp_module_find(module, "main"), TP_DEVICE_INTERP);

    static const char symbolic[] =
        "func.func public @main(%x: tensor<?xf32>) -> tensor<?xf32> {\n"
        "  %0 = stablehlo.add %x, %x : tensor<?xf32>\n  return %0 : tensor<?xf32>\n}\n";
    OK(tp_stablehlo_parse(ctx, "symbolic", symbolic, strlen(symbolic), &program));
    OK(tp_launcher_new_symbolic(ctx, tp_stablehlo_instantiate, program,
                                &(tp_launcher_options){.compile.device = TP_DEVICE_INTERP},
                                &launcher));
    tp_ints shape;
    OK(tp_literal_shape(ctx, "[1, 2, 3]", &shape));
    OK(tp_launcher_set_shapes(launcher, &shape, 1));
    OK(tp_launcher_run(launcher, (const void *[]){xs}, (void *[]){got}));
    CHECK(got[2] == 6);

    static const char custom[] =
        "func.func public @main(%x: tensor<10xf32>) -> tensor<10xf32> {\n"
        "  %0 = stablehlo.custom_call @twice(%x) : (tensor<10xf32>) -> tensor<10xf32>\n"
        "  return %0 : tensor<10xf32>\n}\n";
    tp_executable *executable;
    OK(tp_stablehlo_parse(ctx, "custom", custom, strlen(custom), &program));
    OK(tp_stablehlo_import(
        program, tp_module_new(ctx),
        &(tp_load_options){.custom_calls = &(tp_custom_call){"twice", twice, NULL},
                           .custom_call_count = 1},
        &imported));
    OK(tp_compile(imported, &(tp_compile_options){.no_cache = true}, &executable));
    OK(tp_call(executable, xs, got));
    CHECK(got[9] == 20 && !tp_executable_gpu(executable));

    tp_data *data;
    CHECK(tp_data_fits_npy(vector));
    OK(tp_data_write_npy(ctx, vector, xs, "x.npy"));
    OK(tp_npy_shape(ctx, "x.npy", &shape));
    OK(tp_data_read_npy(ctx, NULL, "x.npy", &data));
    CHECK(shape.count == 1 && shape.at[0] == N && tp_data_type(data) == vector);
    text = tp_data_text(ctx, vector, tp_data_bytes(data), NULL);
    SAME(text, "[1 2 3 4 5 6 7 8 9 10]");
    tp_release(ctx, text);
    OK(tp_data_new(ctx, vector, &data));
    CHECK(memcmp(tp_data_bytes(data), ws, sizeof ws) == 0);

    tp_aot_options aot = {.name = "step"};
    OK(tp_aot_check(ctx, &aot, "."));
    OK(tp_aot_write(step, &aot, "."));

    tp_gpu *gpu;
    if (tp_gpu_open(ctx, &(tp_gpu_options){.kind = TP_DEVICE_OPENCL}, &gpu) == TP_OK) {
        void *at[5];
        const void *from[] = {ws, &rate, xs};
        CHECK(*tp_gpu_name(gpu));
        for (int k = 0; k < 5; k++) {
            OK(tp_gpu_alloc(ctx, gpu, sizeof xs, &at[k]));
            if (k < 3)
                OK(tp_gpu_copy(ctx, gpu, at[k], from[k], k == 1 ? sizeof rate : sizeof xs));
        }
        OK(tp_compile(
            step, &(tp_compile_options){.device = TP_DEVICE_OPENCL, .gpu = gpu, .no_cache = true},
            &executable));
        OK(tp_enqueue(executable, (const void *[]){at[0], at[1], at[2]}, at + 3));
        OK(tp_gpu_wait(ctx, gpu));
        OK(tp_gpu_copy(ctx, gpu, got, at[3], sizeof got));
        CHECK(got[9] == 5);
        for (int k = 0; k < 5; k++)
            tp_gpu_free(gpu, at[k]);
        tp_gpu_close(gpu);
    } else {
        CHECK(tp_context_status(ctx) == TP_ERR_DEVICE);
    }

    for (const char **file =
             (const char *[]){"step.mlir", "step.ssa", "x.npy", "step.c", "step.h", NULL};
         *file; file++)
        CHECK(unlink(*file) == 0);
    CHECK(rmdir(folder) == 0);
    tp_context_free(ctx);
}
