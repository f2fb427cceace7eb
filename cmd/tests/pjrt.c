/* The PJRT plugin through its table of functions, and the pjrt device. That uses the plugin in
 * $TUPELO_PJRT_PLUGIN, or else tupelo's own. */
#include <criterion/criterion.h>
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/launcher.h>
#include <tupelo/partition.h>
#include <tupelo/pjrt_api.h>
#include <tupelo/runtime.h>
#include <tupelo/stablehlo.h>

#include "shell.h"

static const char accumulate[] =
    "!m = tensor<2x3xf32>\n"
    "func.func @main(%total: !m {tf.aliasing_output = 0 : i32}, %x: !m) -> !m {\n"
    "  %0 = stablehlo.add %total, %x : !m\n"
    "  return %0 : !m\n"
    "}";
static const float values[6] = {1, 2, 3, 4, 5, 6};

static const tp_pjrt_api *api;
static tp_pjrt_client *client;
static tp_pjrt_device *device;
static tp_context *ctx;

#define ARGS(name, ...)                                           \
    (tp_pjrt_##name##_args) {                                     \
        .struct_size = sizeof(tp_pjrt_##name##_args), __VA_ARGS__ \
    }

/* Calls a function that must succeed, and evaluates to its arguments. */
#define CALL(name, ...)                                 \
    ({                                                  \
        auto args_ = ARGS(name, __VA_ARGS__);           \
        cr_assert_null(api->name(&args_), "%s", #name); \
        args_;                                          \
    })

#define EXPECT_OK(call) cr_assert_eq(call, TP_OK, "%s", tp_diagnostics_text(ctx))

static void start(void) {
    char path[PATH_MAX];
    const char *command = getenv("TUPELO");
    cr_assert(command);
    snprintf(path, sizeof path, "%.*s/libtupelo_pjrt.so", (int)(strrchr(command, '/') - command),
             command);
    setenv("TUPELO_PJRT_PLUGIN", path, false);
    void *library = dlopen(path, RTLD_NOW);
    cr_assert(library, "%s", dlerror());
    api = ((const tp_pjrt_api *(*)(void))dlsym(library, "GetPjrtApi"))();
    client = CALL(Client_Create).client;
    device = CALL(Client_LookupDevice, .client = client).device;
    ctx = tp_context_new(NULL);
}

static void finish(void) {
    CALL(Client_Destroy, .client = client);
    tp_context_free(ctx);
}

TestSuite(pjrt, .init = start, .fini = finish);

static void expect_error(tp_pjrt_error *error, tp_pjrt_code code, const char *text) {
    cr_assert(error, "expected an error with '%s'", text);
    auto message = ARGS(Error_Message, .error = error);
    api->Error_Message(&message);
    cr_expect(CALL(Error_GetCode, .error = error).code == code && strstr(message.message, text),
              "%s", message.message);
    api->Error_Destroy(&ARGS(Error_Destroy, .error = error));
}

static tp_pjrt_buffer *upload(const int64_t *strides) {
    return CALL(Client_BufferFromHostBuffer, .client = client, .data = values, .type = TP_PJRT_F32,
                .dims = (int64_t[]){2, 3}, .num_dims = 2, .byte_strides = strides,
                .num_byte_strides = strides ? 2 : 0, .device = device)
        .buffer;
}

static void *get_address(tp_pjrt_buffer *buffer) {
    return CALL(Buffer_OpaqueDeviceMemoryDataPointer, .buffer = buffer).device_memory_ptr;
}

static tp_pjrt_error *compile(const char *text, tp_pjrt_executable **out) {
    tp_pjrt_program program = {
        .code = text, .code_size = strlen(text), .format = "mlir", .format_size = 4};
    auto args = ARGS(Client_Compile, .client = client, .program = &program);
    tp_pjrt_error *error = api->Client_Compile(&args);
    *out = args.executable;
    return error;
}

static tp_pjrt_error *execute(tp_pjrt_executable *executable, tp_pjrt_buffer *total,
                              tp_pjrt_buffer *x, tp_pjrt_buffer **out) {
    return api->LoadedExecutable_Execute(
        &ARGS(LoadedExecutable_Execute, .executable = executable, .num_devices = 1, .num_args = 2,
              .argument_lists = &(tp_pjrt_buffer *const *){(tp_pjrt_buffer *[]){total, x}},
              .output_lists = &out));
}

Test(pjrt, a_saved_executable_donates_only_what_nothing_else_holds) {
    tp_pjrt_executable *compiled;
    cr_assert_null(compile(accumulate, &compiled));
    auto saved = CALL(Executable_Serialize, .executable = compiled);
    CALL(LoadedExecutable_Destroy, .executable = compiled);
    auto load =
        ARGS(Executable_DeserializeAndLoad, .client = client,
             .serialized_executable = saved.serialized_bytes, .serialized_executable_size = 24);
    expect_error(api->Executable_DeserializeAndLoad(&load), TP_PJRT_INVALID_ARGUMENT, "truncated");
    load.serialized_executable_size = saved.serialized_bytes_size;
    cr_assert_null(api->Executable_DeserializeAndLoad(&load));
    saved.serialized_executable_deleter(saved.serialized_executable);

    tp_pjrt_buffer *total = upload(NULL), *transposed = upload((int64_t[]){4, 8}), *copied,
                   *donated;
    void *address = get_address(total);
    CALL(Buffer_IncreaseExternalReferenceCount, .buffer = total);
    cr_assert_null(execute(load.loaded_executable, total, transposed, &copied));
    cr_expect_arr_eq(address, values, sizeof values);
    CALL(Buffer_DecreaseExternalReferenceCount, .buffer = total);
    cr_assert_null(execute(load.loaded_executable, total, copied, &donated));
    cr_expect(get_address(donated) == address &&
              CALL(Buffer_IsDeleted, .buffer = total).is_deleted);
    expect_error(execute(load.loaded_executable, total, copied, &(tp_pjrt_buffer *){}),
                 TP_PJRT_INVALID_ARGUMENT, "deleted or donated");

    float columns[6];
    tp_pjrt_layout layout = {
        .tiled = {.minor_to_major = (int64_t[]){0, 1}, .minor_to_major_size = 2}};
    CALL(Buffer_ToHostBuffer, .src = donated, .host_layout = &layout, .dst = columns,
         .dst_size = sizeof columns);
    cr_expect_arr_eq(columns, ((float[]){3, 10, 7, 14, 11, 18}), sizeof columns);
    tp_pjrt_buffer *buffers[] = {total, transposed, copied, donated};
    for (int i = 0; i < 4; i++)
        CALL(Buffer_Destroy, .buffer = buffers[i]);
    CALL(LoadedExecutable_Destroy, .executable = load.loaded_executable);
}

Test(pjrt, errors_have_a_code_and_a_message) {
    tp_pjrt_executable *executable;
    expect_error(compile("func.func @main() { nonsense }", &executable), TP_PJRT_INVALID_ARGUMENT,
                 "no op nonsense");
    expect_error(api->Client_DmaMap(NULL), TP_PJRT_UNIMPLEMENTED, "PJRT_Client_DmaMap");
    expect_error(api->Client_LookupDevice(&ARGS(Client_LookupDevice, .client = client, .id = 99)),
                 TP_PJRT_INVALID_ARGUMENT, "no device 99");
}

static tp_func *import_accumulate(void) {
    tp_stablehlo *program;
    tp_func *fn;
    EXPECT_OK(tp_stablehlo_parse(ctx, "accumulate", accumulate, strlen(accumulate), &program));
    EXPECT_OK(tp_stablehlo_import(program, tp_module_new(ctx), NULL, &fn));
    return fn;
}

Test(pjrt, the_device_updates_a_resource) {
    tp_func *fn = import_accumulate();
    tp_launcher_options options = {
        {.device = TP_DEVICE_PJRT}, &(tp_operand){TP_OPERAND_RESOURCE, 1}, .operand_count = 1};
    tp_launcher *launcher;
    tp_resource *total;
    float result[6];
    EXPECT_OK(tp_launcher_new(fn, &options, &launcher));
    EXPECT_OK(tp_resource_new(ctx, tp_func_signature(fn).params[0].type, NULL, &total));
    for (int i = 1; i <= 4; i++) {
        EXPECT_OK(tp_launcher_run(launcher, (const void *[]){total, values}, NULL));
        if (i == 2)
            EXPECT_OK(tp_resource_write(total, values));
    }
    EXPECT_OK(tp_resource_read(total, result));
    cr_expect_arr_eq(result, ((float[]){3, 6, 9, 12, 15, 18}), sizeof result);
    tp_resource_free(total);
}

Test(pjrt, the_device_runs_partitions) {
    tp_partition_options options = {
        {.device = TP_DEVICE_PJRT}, 2, (int32_t[]){0, 0}, (int32_t[]){0}};
    tp_partitioned *program;
    float result[6];
    EXPECT_OK(tp_partition(import_accumulate(), &options, &program));
    EXPECT_OK(tp_partitioned_launch(program,
                                    (const void *[]){values, values + 3, values, values + 3},
                                    (void *[]){result, result + 3}));
    cr_expect_arr_eq(result, ((float[]){2, 4, 6, 8, 10, 12}), sizeof result);
}

Test(pjrt, go_reaches_the_device_through_a_linked_model) {
    tp_expect_shell(
        "cd $SCRATCH && echo 'package main; func twice(x [2]float32) [2]float32; func main() { for "
        "i := range 2 { "
        "println(int(twice([2]float32{1, float32(i) + 2})[1])) } }' >m.go && "
        "echo 'func.func @twice(%x: tensor<2xf32>) -> tensor<2xf32> { %y = stablehlo.add %x, %x : "
        "tensor<2xf32> "
        "return %y : tensor<2xf32> }' >t.mlir && tupelo run m.go t.mlir --device pjrt 2>&1",
        0, "4\n6\n");
}

#define EXTREMA \
    "tupelo run testdata/examples/extrema.mlir '[3, -1, 4, 1.5, -5, 9, 2.5, 6]' --device pjrt "

Test(pjrt, a_missing_plugin_is_an_error) {
    tp_expect_shell(EXTREMA, 0, "-5\n4\n9\n5\n2.5\n");
    tp_expect_shell(EXTREMA "--plugin absent.so", 1, "cannot load the PJRT plugin");
    tp_expect_shell(EXTREMA "--plugin $(ldd $TUPELO | awk '/libm.so/ { print $3 }')", 1,
                    "it has no GetPjrtApi");
    tp_expect_shell("unset TUPELO_PJRT_PLUGIN; " EXTREMA, 1, "no PJRT plugin is named");
}

Test(pjrt, extrema_propagate_nan) {
    tp_expect_shell(
        "tupelo run testdata/stablehlo/reduce_nan.mlir --device pjrt '[[NaN, 4, 1, 2, 9], "
        "[3, 8, NaN, 0, 6], [7, 2, 1, 5, NaN], [2, 11, -6, 11, 1]]'",
        0, "[NaN NaN NaN 11]\n[NaN NaN NaN -6]\n");
}

Test(pjrt, fma_rounds_once_whatever_the_plugin_reads) {
    tp_expect_shell("tupelo dump testdata/stablehlo/fma.mlir --format stablehlo", 0,
                    "\"stablehlo.fma\"");
    tp_expect_shell("tupelo run testdata/stablehlo/fma.mlir --device pjrt '[3.0000002, 2]' "
                    "'[3.0000002, 5]' '[-9.000001, 1]' '[1.001, 2]'",
                    0, "[4.768372e-07 11]\n[0.0009775 2]\n");
}
