/* The few fields that the plugin reads of XLA's CompileOptionsProto, and writes of its
 * DeviceAssignmentProto. They are in the protocol buffer wire format. */
#include <stdlib.h>
#include <string.h>

#include "plugin.h"

enum { BUILD_OPTIONS = 3 };                                             /* of CompileOptionsProto */
enum { REPLICA_COUNT = 4, PARTITION_COUNT = 5, DEVICE_ASSIGNMENT = 9 }; /* of its build options */
enum { ASSIGNED_REPLICAS = 1, ASSIGNED_COMPUTATIONS, COMPUTATION_DEVICES }; /* of the assignment */
enum { DEVICE_IDS = 1 };
enum { VARINT, FIXED64, DELIMITED, FIXED32 = 5 };

typedef struct message {
    const uint8_t *cursor;
    size_t size;
} message;

static uint64_t read_varint(message *m) {
    uint64_t value = 0;
    for (unsigned shift = 0; m->size; shift += 7) {
        uint8_t byte = (m->size--, *m->cursor++);
        value |= shift < 64 ? (uint64_t)(byte & 0x7F) << shift : 0;
        if (byte < 0x80)
            break;
    }
    return value;
}

/* The bytes of a field's first value, which are none if it is absent. */
static message find_field(message m, uint64_t number) {
    while (m.size) {
        uint64_t tag = read_varint(&m), wire_type = tag & 7;
        uint64_t size = wire_type == DELIMITED ? read_varint(&m)
                        : wire_type == FIXED64 ? 8
                        : wire_type == FIXED32 ? 4
                                               : 0;
        if (wire_type == VARINT) {
            message rest = m;
            read_varint(&rest);
            size = m.size - rest.size;
        }
        if (size > m.size)
            break;
        if (tag >> 3 == number)
            return (message){m.cursor, size};
        m = (message){m.cursor + size, m.size - size};
    }
    return (message){};
}

static uint64_t read_integer_field(message m, uint64_t number) {
    m = find_field(m, number);
    return read_varint(&m);
}

tp_pjrt_error *tp_pjrt_read_device(tp_pjrt_client *client, const char *options, size_t size,
                                   tp_pjrt_device **out) {
    message build = find_field((message){(const uint8_t *)options, size}, BUILD_OPTIONS);
    if (read_integer_field(build, REPLICA_COUNT) > 1 ||
        read_integer_field(build, PARTITION_COUNT) > 1)
        return tp_pjrt_fail(TP_PJRT_UNIMPLEMENTED,
                            "tupelo runs a program on one device, and this one is for several");
    uint64_t id = read_integer_field(
        find_field(find_field(build, DEVICE_ASSIGNMENT), COMPUTATION_DEVICES), DEVICE_IDS);
    if (id >= (uint64_t)client->device_count)
        return tp_pjrt_fail(TP_PJRT_INVALID_ARGUMENT,
                            "the compile options name a device that does not exist");
    *out = client->devices[id];
    return NULL;
}

TP_PJRT_DEFINE(LoadedExecutable_GetDeviceAssignment) {
    const char bytes[] = {ASSIGNED_REPLICAS << 3,
                          1,
                          ASSIGNED_COMPUTATIONS << 3,
                          1,
                          COMPUTATION_DEVICES << 3 | DELIMITED,
                          2,
                          DEVICE_IDS << 3,
                          (char)args->executable->device->id};
    if (!(args->serialized_device_assignment = malloc(sizeof bytes)))
        return tp_pjrt_fail_allocation();
    args->serialized_bytes = memcpy(args->serialized_device_assignment, bytes, sizeof bytes);
    args->serialized_bytes_size = sizeof bytes;
    args->serialized_device_assignment_deleter = free;
    return NULL;
}
