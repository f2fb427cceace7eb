/* The table of functions, which is the plugin's only export. */
#include <string.h>

#include "plugin.h"

/* Later versions require functions and fields that the plugin does not have. */
enum { API_MINOR_VERSION = 81 };

#define TP_PJRT(name, ...)
#define TP_PJRT_VOID(name, ...)
#define TP_PJRT_OTHER(name)                                                                     \
    static tp_pjrt_error *reject_##name(void *) {                                               \
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED, "tupelo does not implement PJRT_%s", #name); \
    }
#include <tupelo/pjrt_api.def>
#undef TP_PJRT
#undef TP_PJRT_VOID
#undef TP_PJRT_OTHER

TP_PJRT_DEFINE(Plugin_Initialize) {
    return NULL;
}

/* A framework serializes its programs for the newest version of StableHLO that both sides have. */
TP_PJRT_DEFINE(Plugin_Attributes) {
    static const int64_t current[] = {1, TP_STABLEHLO_MINOR_VERSION, 0}, minimum[] = {0, 9, 0};
#define VERSION(name, numbers)                                                           \
    {sizeof(tp_pjrt_named_value),      NULL, name, sizeof(name) - 1, TP_PJRT_INT64_LIST, \
     {.int64_array_value = (numbers)}, 3}
    static const tp_pjrt_named_value attributes[] = {VERSION("stablehlo_current_version", current),
                                                     VERSION("stablehlo_minimum_version", minimum)};
#undef VERSION
    args->attributes = attributes;
    args->num_attributes = sizeof attributes / sizeof *attributes;
    return NULL;
}

TP_API const tp_pjrt_api *GetPjrtApi(void); // NOLINT(misc-use-internal-linkage)

const tp_pjrt_api *GetPjrtApi(void) { // NOLINT(misc-use-internal-linkage)
    static const tp_pjrt_api api = {
        .struct_size = sizeof api,
        .pjrt_api_version = {.struct_size = sizeof api.pjrt_api_version,
                             .minor_version = API_MINOR_VERSION},
#define TP_PJRT(name, ...) .name = tp_pjrt_##name,
#define TP_PJRT_VOID TP_PJRT
#define TP_PJRT_OTHER(name) .name = reject_##name,
#include <tupelo/pjrt_api.def>
    };
    return &api;
}
