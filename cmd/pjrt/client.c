/* The client, with its devices and their memories. Device 0 is the CPU, and any GPUs follow it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

const char *const tp_pjrt_memory_kinds[] = {"device", "pinned_host", "unpinned_host"};

tp_context *tp_pjrt_new_context(tp_pjrt_client *client) {
    return tp_context_new(&(tp_context_options){.universe = client->universe});
}

tp_pjrt_worker *tp_pjrt_acquire_worker(tp_pjrt_client *client) {
    pthread_mutex_lock(&client->mutex);
    tp_pjrt_worker *worker = client->idle_workers;
    if (worker)
        client->idle_workers = worker->next;
    pthread_mutex_unlock(&client->mutex);
    if (worker || !(worker = malloc(sizeof *worker)))
        return worker;
    worker->ctx = tp_pjrt_new_context(client);
    if (worker->ctx && tp_execution_new(worker->ctx, &worker->execution) == TP_OK)
        return worker;
    tp_context_free(worker->ctx);
    free(worker);
    return NULL;
}

tp_pjrt_error *tp_pjrt_release_worker(tp_pjrt_client *client, tp_pjrt_worker *worker,
                                      tp_pjrt_error *error) {
    pthread_mutex_lock(&client->mutex);
    worker->next = client->idle_workers;
    client->idle_workers = worker;
    pthread_mutex_unlock(&client->mutex);
    return error;
}

tp_pjrt_client *tp_pjrt_retain_client(tp_pjrt_client *client) {
    atomic_fetch_add_explicit(&client->references, 1, memory_order_relaxed);
    return client;
}

void tp_pjrt_release_client(tp_pjrt_client *client) {
    if (atomic_fetch_sub(&client->references, 1) > 1)
        return;
    for (tp_pjrt_worker *worker = client->idle_workers, *next; worker; worker = next) {
        next = worker->next;
        tp_context_free(worker->ctx);
        free(worker);
    }
    for (int i = 0; i < client->device_count; i++)
        tp_gpu_close(client->devices[i]->gpu);
    tp_universe_free(client->universe);
    pthread_mutex_destroy(&client->mutex);
    free(client);
}

static void add_device(tp_pjrt_client *client, tp_gpu *gpu) {
    int id = client->device_count++;
    tp_pjrt_device *device = client->devices[id] = &client->device_storage[id];
    *device = (tp_pjrt_device){.client = client, .id = id, .gpu = gpu};
    snprintf(device->name, sizeof device->name, "TupeloDevice(id=%d, %s)", id, gpu ? "gpu" : "cpu");
    for (int kind = 0; kind < TP_PJRT_MEMORY_KINDS; kind++) {
        tp_pjrt_memory *memory = client->memories[id * TP_PJRT_MEMORY_KINDS + kind] =
            &device->memories[kind];
        *memory = (tp_pjrt_memory){.device = device, .kind = kind};
        snprintf(memory->name, sizeof memory->name, "TupeloMemory(%d, %s)", id,
                 tp_pjrt_memory_kinds[kind]);
    }
}

static void add_gpus(tp_pjrt_client *client) {
    tp_context *ctx = tp_pjrt_new_context(client);
    tp_gpu_options options = {.kind = client->gpu_kind};
    for (tp_gpu *gpu; ctx && client->device_count < TP_PJRT_MAX_DEVICES &&
                      tp_gpu_open(ctx, &options, &gpu) == TP_OK;
         options.index++)
        add_device(client, gpu);
    tp_context_free(ctx);
}

static bool has_text(const char *text, size_t size, const char *expected) {
    return size == strlen(expected) && !memcmp(text, expected, size);
}

/* `gpu` is "cuda" (the default), "opencl" or "none". `host_callback` is the address of a
 * tp_pjrt_host_callback. Frameworks pass options of their own, so others are ignored. */
static tp_pjrt_error *read_option(tp_pjrt_client *client, const tp_pjrt_named_value *option) {
    if (has_text(option->name, option->name_size, "host_callback") && option->type == TP_PJRT_INT64)
        memcpy(&client->host_callback, &option->int64_value, sizeof client->host_callback);
    if (!has_text(option->name, option->name_size, "gpu"))
        return NULL;
    size_t size = option->type == TP_PJRT_STRING ? option->value_size : 0;
    if (has_text(option->string_value, size, "opencl"))
        client->gpu_kind = TP_DEVICE_OPENCL;
    else if (has_text(option->string_value, size, "none"))
        client->gpu_kind = TP_DEVICE_CPU;
    else if (!has_text(option->string_value, size, "cuda"))
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                            "the option gpu must be cuda, opencl or none");
    return NULL;
}

TP_PJRT_DEFINE(Client_Create) {
    tp_pjrt_client *client = calloc(1, sizeof *client);
    if (!client)
        return tp_pjrt_fail_allocation();
    client->references = 1;
    client->gpu_kind = TP_DEVICE_CUDA;
    pthread_mutex_init(&client->mutex, NULL);
    tp_pjrt_error *error =
        tp_pjrt_convert_status(NULL, tp_universe_new(NULL, NULL, &client->universe));
    for (size_t i = 0; i < args->num_options && !error; i++)
        error = read_option(client, &args->create_options[i]);
    if (error) {
        tp_pjrt_release_client(client);
        return error;
    }
    add_device(client, NULL);
    if (client->gpu_kind != TP_DEVICE_CPU)
        add_gpus(client);
    args->client = client;
    return NULL;
}

TP_PJRT_DEFINE(Client_Destroy) {
    if (args->client)
        tp_pjrt_release_client(args->client);
    return NULL;
}

static tp_pjrt_error *find_device(tp_pjrt_client *client, int id, tp_pjrt_device **out) {
    if (id < 0 || id >= client->device_count)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT, "there is no device %d", id);
    *out = client->devices[id];
    return NULL;
}

TP_PJRT_DEFINE(Client_LookupDevice) {
    return find_device(args->client, args->id, &args->device);
}

TP_PJRT_DEFINE(Client_LookupAddressableDevice) {
    return find_device(args->client, args->local_hardware_id, &args->addressable_device);
}

TP_PJRT_DEFINE(Client_DefaultDeviceAssignment) {
    if (args->num_replicas != 1 || args->num_partitions != 1 || !args->default_assignment_size)
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED, "a program runs on one device");
    args->default_assignment[0] = 0;
    return NULL;
}

// clang-format off
TP_PJRT_GETTER(Client_PlatformName, TP_PJRT_SET_TEXT(platform_name, "tupelo"))
TP_PJRT_GETTER(Client_PlatformVersion, TP_PJRT_SET_TEXT(platform_version, tp_version()))
TP_PJRT_GETTER(Client_ProcessIndex, args->process_index = 0)
TP_PJRT_GETTER(Client_Devices, args->devices = args->client->devices,
               args->num_devices = (size_t)args->client->device_count)
TP_PJRT_GETTER(Client_AddressableDevices, args->addressable_devices = args->client->devices,
               args->num_addressable_devices = (size_t)args->client->device_count)
TP_PJRT_GETTER(Client_AddressableMemories, args->addressable_memories = args->client->memories,
               args->num_addressable_memories = (size_t)args->client->device_count * TP_PJRT_MEMORY_KINDS)

TP_PJRT_GETTER(DeviceDescription_Id, args->id = args->device_description->id)
TP_PJRT_GETTER(DeviceDescription_ProcessIndex, args->process_index = 0)
TP_PJRT_GETTER(DeviceDescription_Attributes, args->attributes = NULL, args->num_attributes = 0)
TP_PJRT_GETTER(DeviceDescription_Kind, TP_PJRT_SET_TEXT(device_kind,
               args->device_description->gpu ? tp_gpu_name(args->device_description->gpu) : "cpu"))
TP_PJRT_GETTER(DeviceDescription_DebugString, TP_PJRT_SET_TEXT(debug_string, args->device_description->name))
TP_PJRT_GETTER(DeviceDescription_ToString, TP_PJRT_SET_TEXT(to_string, args->device_description->name))
TP_PJRT_GETTER(Device_GetDescription, args->device_description = args->device)
TP_PJRT_GETTER(Device_IsAddressable, args->is_addressable = true)
TP_PJRT_GETTER(Device_LocalHardwareId, args->local_hardware_id = args->device->id)
TP_PJRT_GETTER(Device_DefaultMemory, args->memory = args->device->memories)
TP_PJRT_GETTER(Device_AddressableMemories, args->num_memories = TP_PJRT_MEMORY_KINDS,
               args->memories = args->device->client->memories + args->device->id * TP_PJRT_MEMORY_KINDS)

TP_PJRT_GETTER(Memory_Id, args->id = args->memory->device->id * TP_PJRT_MEMORY_KINDS + args->memory->kind)
TP_PJRT_GETTER(Memory_Kind, TP_PJRT_SET_TEXT(kind, tp_pjrt_memory_kinds[args->memory->kind]))
TP_PJRT_GETTER(Memory_Kind_Id, args->kind_id = args->memory->kind)
TP_PJRT_GETTER(Memory_DebugString, TP_PJRT_SET_TEXT(debug_string, args->memory->name))
TP_PJRT_GETTER(Memory_ToString, TP_PJRT_SET_TEXT(to_string, args->memory->name))
TP_PJRT_GETTER(Memory_AddressableByDevices, args->devices = &args->memory->device, args->num_devices = 1)
// clang-format on
