/* Compiling, saving and loading executables. Each has a context of its own, so any number may be
 * compiled at once. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

/* A saved executable is this, its slots, and what tp_executable_save gives. */
typedef struct saved_header {
    char magic[8];
    uint32_t device_id, param_count, result_count;
} saved_header;

#define MAGIC "tupelo1"

static void release_executable(tp_pjrt_executable *e) {
    if (!e || atomic_fetch_sub(&e->references, 1) > 1)
        return;
    tp_context_free(e->ctx);
    tp_pjrt_release_client(e->device->client);
    free(e->slots);
    free(e->result_types);
    free(e->result_dims);
    free(e->result_ranks);
    free(e->memory_kind_sizes);
    free(e->memory_kinds);
    free(e);
}

static tp_pjrt_executable *new_executable(tp_pjrt_device *device) {
    tp_pjrt_executable *e = malloc(sizeof *e);
    if (!e)
        return NULL;
    *e = (tp_pjrt_executable){.references = 1,
                              .device = device,
                              .mutex = PTHREAD_MUTEX_INITIALIZER,
                              .ctx = tp_pjrt_new_context(tp_pjrt_retain_client(device->client))};
    if (e->ctx)
        return e;
    release_executable(e);
    return NULL;
}

static tp_pjrt_error *allocate_slots(tp_pjrt_executable *e, size_t param_count,
                                     size_t result_count) {
    e->param_count = param_count;
    e->result_count = result_count;
    e->slots = calloc(param_count + result_count + 1, sizeof *e->slots);
    return e->slots ? NULL : tp_pjrt_fail_allocation();
}

static tp_pjrt_error *fill_slot(tp_pjrt_slot *slot, const tp_stablehlo_value *value) {
    slot->type = tp_pjrt_find_type(value->element_type);
    for (int kind = 0; value->memory_kind && kind < TP_PJRT_MEMORY_KINDS; kind++)
        if (!strcmp(value->memory_kind, tp_pjrt_memory_kinds[kind]))
            slot->memory_kind = kind;
    return slot->type ? NULL
                      : tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED,
                                     "a parameter or result of type %s is not supported",
                                     value->element_type);
}

static size_t count_tensors(const tp_pjrt_slot *slots, size_t count) {
    size_t tensor_count = 0;
    for (size_t i = 0; i < count; i++) {
        if ((unsigned)slots[i].memory_kind >= TP_PJRT_MEMORY_KINDS)
            return SIZE_MAX;
        tensor_count += slots[i].type != TP_PJRT_TOKEN;
    }
    return tensor_count;
}

static size_t read_shape(const tp_type *type, int64_t *dims) {
    size_t rank = 0;
    for (; tp_type_kind(type) == TP_ARRAY; type = tp_type_elem(type), rank++)
        if (dims)
            dims[rank] = tp_type_length(type);
    return rank;
}

static tp_pjrt_error *describe_results(tp_pjrt_executable *e) {
    tp_signature signature = tp_executable_signature(e->executable);
    const tp_pjrt_slot *slots = e->slots + e->param_count;
    if (count_tensors(e->slots, e->param_count) != signature.param_count ||
        count_tensors(slots, e->result_count) != signature.result_count)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "the saved executable is corrupt");
    size_t count = e->result_count + 1, dim_count = 1;
    for (size_t i = 0; i < signature.result_count; i++)
        dim_count += read_shape(signature.results[i].type, NULL);
    if (!(e->result_types = calloc(count, sizeof *e->result_types)) ||
        !(e->result_dims = calloc(dim_count, sizeof *e->result_dims)) ||
        !(e->result_ranks = calloc(count, sizeof *e->result_ranks)) ||
        !(e->memory_kinds = calloc(count, sizeof *e->memory_kinds)) ||
        !(e->memory_kind_sizes = calloc(count, sizeof *e->memory_kind_sizes)))
        return tp_pjrt_fail_allocation();
    int64_t *dims = e->result_dims;
    for (size_t i = 0, next = 0; i < e->result_count; i++) {
        e->result_types[i] = slots[i].type;
        e->memory_kinds[i] = tp_pjrt_memory_kinds[slots[i].memory_kind];
        e->memory_kind_sizes[i] = strlen(e->memory_kinds[i]);
        if (slots[i].type != TP_PJRT_TOKEN)
            dims += e->result_ranks[i] = read_shape(signature.results[next++].type, dims);
    }
    return NULL;
}

static tp_compile_options get_compile_options(const tp_pjrt_device *device) {
    return (tp_compile_options){.device = device->gpu ? device->client->gpu_kind : TP_DEVICE_CPU,
                                .gpu = device->gpu};
}

static tp_pjrt_error *compile_program(tp_pjrt_executable *e, const tp_pjrt_program *code) {
    tp_context *ctx = e->ctx;
    tp_stablehlo *program;
    tp_stablehlo_signature signature;
    TP_PJRT_TRY(tp_pjrt_convert_status(
        ctx, tp_stablehlo_parse(ctx, "program", code->code, code->code_size, &program)
                 ?: tp_stablehlo_get_signature(program, NULL, &signature)));
    TP_PJRT_TRY(allocate_slots(e, signature.param_count, signature.result_count));
    for (size_t i = 0; i < e->param_count + e->result_count; i++)
        TP_PJRT_TRY(fill_slot(&e->slots[i], i < e->param_count
                                                ? &signature.params[i]
                                                : &signature.results[i - e->param_count]));
    tp_module *module = tp_module_new(ctx);
    if (!module)
        return tp_pjrt_fail_allocation();
    tp_func *entry;
    tp_load_options load = {.custom_calls = &tp_pjrt_python_call,
                            .custom_call_count = e->device->client->host_callback != NULL};
    tp_compile_options options = get_compile_options(e->device);
    tp_status status = tp_stablehlo_import(program, module, &load, &entry);
    tp_stablehlo_free(program);
    status = status ?: tp_compile(entry, &options, &e->executable);
    tp_module_free(module);
    return tp_pjrt_convert_status(ctx, status);
}

static tp_pjrt_error *finish_executable(tp_pjrt_executable *e, tp_pjrt_error *error,
                                        tp_pjrt_executable **out) {
    error = error ?: describe_results(e);
    if (error)
        release_executable(e);
    else
        *out = e;
    return error;
}

TP_PJRT_DEFINE(Client_Compile) {
    const tp_pjrt_program *program = args->program;
    if (program->format_size != strlen("mlir") ||
        memcmp(program->format, "mlir", program->format_size) != 0)
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED, "the program's format must be mlir, not %.*s",
                            (int)program->format_size, program->format);
    tp_pjrt_device *device;
    TP_PJRT_TRY(tp_pjrt_read_device(args->client, args->compile_options, args->compile_options_size,
                                    &device));
    tp_pjrt_executable *e = new_executable(device);
    return e ? finish_executable(e, compile_program(e, program), &args->executable)
             : tp_pjrt_fail_allocation();
}

TP_PJRT_DEFINE(Executable_Serialize) {
    tp_pjrt_executable *e = (tp_pjrt_executable *)args->executable;
    saved_header header = {MAGIC, (uint32_t)e->device->id, (uint32_t)e->param_count,
                           (uint32_t)e->result_count};
    size_t slots_size = (e->param_count + e->result_count) * sizeof *e->slots, code_size = 0;
    void *code = NULL;
    pthread_mutex_lock(&e->mutex);
    tp_pjrt_error *error =
        tp_pjrt_convert_status(e->ctx, tp_executable_save(e->executable, &code, &code_size));
    args->serialized_bytes_size = sizeof header + slots_size + code_size;
    char *bytes = error ? NULL : malloc(args->serialized_bytes_size);
    if (bytes)
        memcpy(mempcpy(mempcpy(bytes, &header, sizeof header), e->slots, slots_size), code,
               code_size);
    tp_release(e->ctx, code);
    pthread_mutex_unlock(&e->mutex);
    args->serialized_bytes = args->serialized_executable = bytes;
    args->serialized_executable_deleter = free;
    return error || bytes ? error : tp_pjrt_fail_allocation();
}

/* The Python callback is the only C function that the plugin binds. */
static tp_c_function find_function(void *, const char *name) {
    return strstr(name, tp_pjrt_python_call.name) ? (tp_c_function)tp_pjrt_python_call.run : NULL;
}

static tp_pjrt_error *load_saved(tp_pjrt_executable *e, const saved_header *header,
                                 const char *bytes, size_t size) {
    size_t slots_size = ((size_t)header->param_count + header->result_count) * sizeof *e->slots;
    if (slots_size > size)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "the saved executable is truncated");
    TP_PJRT_TRY(allocate_slots(e, header->param_count, header->result_count));
    memcpy(e->slots, bytes, slots_size);
    tp_executable_load_options options = {get_compile_options(e->device),
                                          .find_function = find_function};
    return tp_pjrt_convert_status(e->ctx,
                                  tp_executable_load(e->ctx, bytes + slots_size, size - slots_size,
                                                     &options, &e->executable));
}

TP_PJRT_DEFINE(Executable_DeserializeAndLoad) {
    saved_header header = {};
    if (args->serialized_executable_size >= sizeof header)
        memcpy(&header, args->serialized_executable, sizeof header);
    if (memcmp(header.magic, MAGIC, sizeof header.magic) != 0 ||
        header.device_id >= (uint32_t)args->client->device_count)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                            "this is not an executable that tupelo saved for one of these devices");
    tp_pjrt_executable *e = new_executable(args->client->devices[header.device_id]);
    if (!e)
        return tp_pjrt_fail_allocation();
    return finish_executable(e,
                             load_saved(e, &header, args->serialized_executable + sizeof header,
                                        args->serialized_executable_size - sizeof header),
                             &args->loaded_executable);
}

TP_PJRT_DEFINE(LoadedExecutable_GetExecutable) {
    args->executable = args->loaded_executable;
    args->executable->references++;
    return NULL;
}

TP_PJRT_DEFINE(LoadedExecutable_Destroy) {
    release_executable(args->executable);
    return NULL;
}

TP_PJRT_DEFINE(Executable_Destroy) {
    release_executable(args->executable);
    return NULL;
}

TP_PJRT_DEFINE(LoadedExecutable_Delete) {
    args->executable->is_deleted = true;
    return NULL;
}

// clang-format off
TP_PJRT_GETTER(LoadedExecutable_IsDeleted, args->is_deleted = args->executable->is_deleted)
TP_PJRT_GETTER(LoadedExecutable_AddressableDevices, args->addressable_devices = &args->executable->device,
               args->num_addressable_devices = 1)
TP_PJRT_GETTER(Executable_Name, TP_PJRT_SET_TEXT(executable_name, "main"))
TP_PJRT_GETTER(Executable_NumReplicas, args->num_replicas = 1)
TP_PJRT_GETTER(Executable_NumPartitions, args->num_partitions = 1)
TP_PJRT_GETTER(Executable_NumOutputs, args->num_outputs = args->executable->result_count)
TP_PJRT_GETTER(Executable_OutputElementTypes, args->output_types = args->executable->result_types,
               args->num_output_types = args->executable->result_count)
TP_PJRT_GETTER(Executable_OutputDimensions, args->num_outputs = args->executable->result_count,
               args->dims = args->executable->result_dims, args->dim_sizes = args->executable->result_ranks)
TP_PJRT_GETTER(Executable_OutputMemoryKinds, args->num_outputs = args->executable->result_count,
               args->memory_kinds = args->executable->memory_kinds,
               args->memory_kind_sizes = args->executable->memory_kind_sizes)
// clang-format on
