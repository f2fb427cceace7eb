/* Events. One is a tp_event, or a constant for work that has completed, as all on the CPU has. */
#include "plugin.h"

tp_pjrt_event *tp_pjrt_get_ready_event(void) {
    static const char ready;
    return (tp_pjrt_event *)&ready;
}

static tp_event *unwrap_event(tp_pjrt_event *event) {
    return event == tp_pjrt_get_ready_event() ? NULL : (tp_event *)event;
}

tp_pjrt_error *tp_pjrt_record_event(tp_pjrt_device *device, tp_pjrt_event **out) {
    *out = tp_pjrt_get_ready_event();
    if (!device->gpu)
        return NULL;
    tp_pjrt_worker *worker = tp_pjrt_acquire_worker(device->client);
    if (!worker)
        return tp_pjrt_fail_allocation();
    tp_event *event = NULL;
    tp_status status = tp_event_record(worker->ctx, device->gpu, &event);
    *out = event ? (tp_pjrt_event *)event : *out;
    return tp_pjrt_release_worker(device->client, worker,
                                  tp_pjrt_convert_status(worker->ctx, status));
}

static tp_pjrt_error *wait_for_event(tp_pjrt_event *event) {
    return tp_pjrt_convert_status(NULL, tp_event_wait(NULL, unwrap_event(event)));
}

TP_PJRT_DEFINE(Event_Destroy) {
    tp_event_free(unwrap_event(args->event));
    return NULL;
}

TP_PJRT_DEFINE(Event_IsReady) {
    args->is_ready = tp_event_is_complete(unwrap_event(args->event));
    return NULL;
}

TP_PJRT_DEFINE(Event_Error) {
    return wait_for_event(args->event);
}

TP_PJRT_DEFINE(Event_Await) {
    return wait_for_event(args->event);
}

/* The plugin has no thread to call back from, so this waits. */
TP_PJRT_DEFINE(Event_OnReady) {
    args->callback(wait_for_event(args->event), args->user_arg);
    return NULL;
}
