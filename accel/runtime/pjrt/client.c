/* Loading a PJRT plugin, and opening one of its devices as a tp_gpu. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "accel/runtime/pjrt/pjrt.h"

/* The oldest version in which the structs that are used here have all of their fields. */
enum { MIN_MINOR_VERSION = 54 };

int tp_pjrt_take_error(tp_pjrt_state *state, tp_pjrt_error *error) {
    if (!error)
        return 0;
    auto message = TP_PJRT_ARGS(Error_Message, .error = error);
    auto code = TP_PJRT_ARGS(Error_GetCode, .error = error, .code = TP_PJRT_INTERNAL);
    state->api->Error_Message(&message);
    state->api->Error_GetCode(&code);
    size_t length =
        message.message_size < sizeof state->error ? message.message_size : sizeof state->error - 1;
    snprintf(state->error, sizeof state->error, "%.*s", (int)length, message.message);
    state->api->Error_Destroy(&TP_PJRT_ARGS(Error_Destroy, .error = error));
    return (int)code.code ?: TP_PJRT_INTERNAL;
}

int tp_pjrt_await(tp_pjrt_state *state, tp_pjrt_event *event) {
    if (!event)
        return 0;
    const tp_pjrt_api *api = state->api;
    int error =
        tp_pjrt_take_error(state, api->Event_Await(&TP_PJRT_ARGS(Event_Await, .event = event)));
    return tp_pjrt_take_error(state,
                              api->Event_Destroy(&TP_PJRT_ARGS(Event_Destroy, .event = event)))
               ?: error;
}

/* A plugin may start threads, so it is never unloaded. */
static tp_status load_plugin(tp_context *ctx, const char *path, const tp_pjrt_api **out) {
    path = path ?: secure_getenv("TUPELO_PJRT_PLUGIN");
    if (!path || !*path)
        return tp_error(
            ctx, TP_ERR_DEVICE, TP_NO_POS,
            "no PJRT plugin is named; give its path with --plugin or in TUPELO_PJRT_PLUGIN");
    TP_SCRATCH(scratch, &ctx->heap);
    void *library = dlopen(strchr(path, '/') ? path : tp_arena_format(&scratch, "./%s", path),
                           RTLD_NOW | RTLD_NODELETE);
    if (!library)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS, "cannot load the PJRT plugin: %s",
                        dlerror());
    const tp_pjrt_api *(*get_api)(void) =
        (const tp_pjrt_api *(*)(void))dlsym(library, "GetPjrtApi");
    dlclose(library);
    const tp_pjrt_api *api = get_api ? get_api() : NULL;
    if (!api)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                        "%s is not a PJRT plugin: it has no GetPjrtApi", path);
    tp_pjrt_version version = api->pjrt_api_version;
    if (version.major_version || version.minor_version < MIN_MINOR_VERSION)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                        "%s has version %d.%d of the PJRT C API, expected 0.%d or a later 0.x",
                        path, version.major_version, version.minor_version, MIN_MINOR_VERSION);
    *out = api;
    return TP_OK;
}

static tp_status select_device(tp_context *ctx, tp_gpu *gpu, uint32_t index) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    const tp_pjrt_api *api = state->api;
    auto list = TP_PJRT_ARGS(Client_AddressableDevices, .client = state->client);
    TP_TRY(tp_gpu_check(ctx, gpu, "list its devices",
                        tp_pjrt_take_error(state, api->Client_AddressableDevices(&list))));
    state->device_count = (uint32_t)list.num_addressable_devices;
    if (index >= state->device_count)
        return tp_error(ctx, TP_ERR_DEVICE, TP_NO_POS,
                        "the PJRT plugin has %u devices, so none has index %u", state->device_count,
                        index);
    state->device = list.addressable_devices[index];
    gpu->context = state;
    auto description = TP_PJRT_ARGS(Device_GetDescription, .device = state->device);
    TP_TRY(tp_gpu_check(ctx, gpu, "describe a device",
                        tp_pjrt_take_error(state, api->Device_GetDescription(&description))));
    auto id =
        TP_PJRT_ARGS(DeviceDescription_Id, .device_description = description.device_description);
    auto name = TP_PJRT_ARGS(DeviceDescription_ToString,
                             .device_description = description.device_description);
    TP_TRY(tp_gpu_check(ctx, gpu, "describe a device",
                        tp_pjrt_take_error(state, api->DeviceDescription_Id(&id)
                                                      ?: api->DeviceDescription_ToString(&name))));
    state->device_id = id.id;
    snprintf(gpu->name, sizeof gpu->name, "%.*s", (int)name.to_string_size, name.to_string);
    return TP_OK;
}

static tp_status open_device(tp_context *ctx, tp_gpu *gpu, const tp_gpu_options *options) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    pthread_mutex_init(&state->lock, NULL);
    if (options->sibling) {
        const tp_pjrt_state *other = tp_pjrt_get_state(options->sibling);
        state->client_owner = tp_gpu_retain(options->sibling);
        state->api = other->api;
        state->client = other->client;
        return select_device(ctx, gpu, options->index);
    }
    TP_TRY(load_plugin(ctx, options->plugin, &state->api));
    auto create = TP_PJRT_ARGS(Client_Create);
    int error =
        tp_pjrt_take_error(state, state->api->Plugin_Initialize(&TP_PJRT_ARGS(Plugin_Initialize))
                                      ?: state->api->Client_Create(&create));
    TP_TRY(tp_gpu_check(ctx, gpu, "create a client", error));
    state->client = create.client;
    return select_device(ctx, gpu, options->index);
}

int64_t tp_pjrt_query_stablehlo_version(tp_pjrt_state *state) {
    static const char name[] = "stablehlo_current_version";
    auto args = TP_PJRT_ARGS(Plugin_Attributes);
    if (!state->api->Plugin_Attributes ||
        tp_pjrt_take_error(state, state->api->Plugin_Attributes(&args)))
        return 0;
    for (size_t i = 0; i < args.num_attributes; i++) {
        const tp_pjrt_named_value *value = &args.attributes[i];
        if (value->name_size == strlen(name) && !memcmp(value->name, name, strlen(name)) &&
            value->type == TP_PJRT_INT64_LIST && value->value_size > 1)
            return value->int64_array_value[1];
    }
    return 0;
}

static int synchronize(tp_gpu *gpu) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    tp_pjrt_event *pending = state->pending;
    state->pending = NULL;
    return tp_pjrt_await(state, pending);
}

static void close_device(tp_gpu *gpu) {
    tp_pjrt_state *state = tp_pjrt_get_state(gpu);
    synchronize(gpu);
    while (state->allocations)
        tp_pjrt_free(gpu, (*(tp_pjrt_allocation **)state->allocations)->host);
    if (state->client && !state->client_owner)
        tp_pjrt_take_error(state, state->api->Client_Destroy(
                                      &TP_PJRT_ARGS(Client_Destroy, .client = state->client)));
    tp_gpu_close(state->client_owner);
    pthread_mutex_destroy(&state->lock);
}

static const char *describe_error(const tp_gpu *gpu, int) {
    return tp_pjrt_get_state(gpu)->error;
}

static int lock_state(tp_gpu *gpu) {
    return pthread_mutex_lock(&tp_pjrt_get_state(gpu)->lock);
}

static void unlock_state(tp_gpu *gpu) {
    pthread_mutex_unlock(&tp_pjrt_get_state(gpu)->lock);
}

/* The last launch has the only event, so recording one waits for it. */
static int record_event(tp_gpu *gpu, void **) {
    return synchronize(gpu);
}

static bool is_event_complete(tp_gpu *, void *) {
    return true;
}

static int wait_for_event(tp_gpu *, void *) {
    return 0;
}

const tp_gpu_driver tp_pjrt_driver = {
    .kind = TP_DEVICE_PJRT,
    .name = "the PJRT plugin",
    .state_size = sizeof(tp_pjrt_state),
    .open = open_device,
    .close = close_device,
    .describe_error = describe_error,
    .push_context = lock_state,
    .pop_context = unlock_state,
    .allocate = tp_pjrt_allocate,
    .free = tp_pjrt_free,
    .copy = tp_pjrt_copy,
    .synchronize = synchronize,
    .record_event = record_event,
    .is_event_complete = is_event_complete,
    .wait_for_event = wait_for_event,
};
