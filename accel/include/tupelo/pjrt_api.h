/* OpenXLA's PJRT C API, as far as tupelo's plugin and its `pjrt` device use it.
 *
 * The layouts are those of version 0.123, and the fields have the API's own names. An executable
 * and a loaded one share a type here, as do a device and its description. */
#ifndef TUPELO_PJRT_API_H
#define TUPELO_PJRT_API_H

#include <tupelo/base.h>

typedef struct tp_pjrt_buffer tp_pjrt_buffer;
typedef struct tp_pjrt_client tp_pjrt_client;
typedef struct tp_pjrt_device tp_pjrt_device;
typedef struct tp_pjrt_error tp_pjrt_error;
typedef struct tp_pjrt_event tp_pjrt_event;
typedef struct tp_pjrt_executable tp_pjrt_executable;
typedef struct tp_pjrt_memory tp_pjrt_memory;

typedef enum tp_pjrt_code {
    TP_PJRT_OK,
    TP_PJRT_CANCELLED,
    TP_PJRT_INVALID_ARGUMENT = 3,
    TP_PJRT_RESOURCE_EXHAUSTED = 8,
    TP_PJRT_UNIMPLEMENTED = 12,
    TP_PJRT_INTERNAL = 13
} tp_pjrt_code;

/* name in the API, number, name in StableHLO, the tp_kind that stores it */
#define TP_PJRT_TYPES(X)                            \
    X(PRED, 1, "i1", TP_BOOL)                       \
    X(S8, 2, "i8", TP_INT8)                         \
    X(S16, 3, "i16", TP_INT16)                      \
    X(S32, 4, "i32", TP_INT32)                      \
    X(S64, 5, "i64", TP_INT64)                      \
    X(U8, 6, "ui8", TP_UINT8)                       \
    X(U16, 7, "ui16", TP_UINT16)                    \
    X(U32, 8, "ui32", TP_UINT32)                    \
    X(U64, 9, "ui64", TP_UINT64)                    \
    X(F16, 10, "f16", TP_FLOAT16)                   \
    X(F32, 11, "f32", TP_FLOAT32)                   \
    X(F64, 12, "f64", TP_FLOAT64)                   \
    X(BF16, 13, "bf16", TP_BFLOAT16)                \
    X(C64, 14, "complex<f32>", TP_COMPLEX64)        \
    X(C128, 15, "complex<f64>", TP_COMPLEX128)      \
    X(F8E5M2, 16, "f8E5M2", TP_UINT8)               \
    X(F8E4M3FN, 17, "f8E4M3FN", TP_UINT8)           \
    X(F8E4M3B11FNUZ, 18, "f8E4M3B11FNUZ", TP_UINT8) \
    X(F8E5M2FNUZ, 19, "f8E5M2FNUZ", TP_UINT8)       \
    X(F8E4M3FNUZ, 20, "f8E4M3FNUZ", TP_UINT8)       \
    X(S4, 21, "i4", TP_INT8)                        \
    X(U4, 22, "ui4", TP_UINT8)                      \
    X(TOKEN, 23, "token", TP_BOOL)                  \
    X(S2, 24, "i2", TP_INT8)                        \
    X(U2, 25, "ui2", TP_UINT8)                      \
    X(F8E4M3, 26, "f8E4M3", TP_UINT8)               \
    X(F8E3M4, 27, "f8E3M4", TP_UINT8)               \
    X(F8E8M0FNU, 28, "f8E8M0FNU", TP_UINT8)         \
    X(F4E2M1FN, 29, "f4E2M1FN", TP_UINT8)           \
    X(F6E2M3FN, 32, "f6E2M3FN", TP_UINT8)           \
    X(F6E3M2FN, 33, "f6E3M2FN", TP_UINT8)           \
    X(F8E5M3FNU, 34, "f8E5M3FNU", TP_UINT8)

typedef enum tp_pjrt_type {
    TP_PJRT_INVALID,
#define TP_PJRT_TYPE(name, number, text, kind) TP_PJRT_##name = (number),
    TP_PJRT_TYPES(TP_PJRT_TYPE)
#undef TP_PJRT_TYPE
        TP_PJRT_TYPE_COUNT
} tp_pjrt_type;

typedef enum tp_pjrt_host_semantics { TP_PJRT_COPY_DURING_CALL } tp_pjrt_host_semantics;

typedef enum tp_pjrt_value_type {
    TP_PJRT_STRING,
    TP_PJRT_INT64,
    TP_PJRT_INT64_LIST
} tp_pjrt_value_type;

#define TP_PJRT_HEADER  \
    size_t struct_size; \
    void *extension_start

typedef struct tp_pjrt_named_value {
    TP_PJRT_HEADER;
    const char *name;
    size_t name_size;
    tp_pjrt_value_type type;
    union {
        const char *string_value;
        int64_t int64_value;
        const int64_t *int64_array_value;
    };
    size_t value_size;
} tp_pjrt_named_value;

typedef struct tp_pjrt_program {
    TP_PJRT_HEADER;
    const char *code;
    size_t code_size;
    const char *format;
    size_t format_size;
} tp_pjrt_program;

typedef struct tp_pjrt_tiled_layout {
    TP_PJRT_HEADER;
    const int64_t *minor_to_major;
    size_t minor_to_major_size;
    const int64_t *tile_dims;
    const size_t *tile_dim_sizes;
    size_t num_tiles;
} tp_pjrt_tiled_layout;

typedef struct tp_pjrt_layout {
    TP_PJRT_HEADER;
    tp_pjrt_tiled_layout tiled;
    int type; /* 0 if `tiled` is valid */
} tp_pjrt_layout;

typedef struct tp_pjrt_execute_options {
    TP_PJRT_HEADER;
    void *send_callbacks;
    void *recv_callbacks;
    size_t num_send_ops;
    size_t num_recv_ops;
    int launch_id;
    const int64_t *non_donatable_input_indices;
    size_t num_non_donatable_input_indices;
    void *unused[11]; /* options that tupelo leaves zero */
} tp_pjrt_execute_options;

#define TP_PJRT(name, ...)                 \
    typedef struct tp_pjrt_##name##_args { \
        TP_PJRT_HEADER;                    \
        __VA_ARGS__                        \
    } tp_pjrt_##name##_args;
#define TP_PJRT_VOID TP_PJRT
#define TP_PJRT_OTHER(name)
#include <tupelo/pjrt_api.def>
#undef TP_PJRT
#undef TP_PJRT_VOID
#undef TP_PJRT_OTHER

typedef struct tp_pjrt_version {
    TP_PJRT_HEADER;
    int major_version;
    int minor_version;
} tp_pjrt_version;

/* What a plugin's GetPjrtApi returns. A function returns NULL, or an error that its caller
 * destroys. */
typedef struct tp_pjrt_api {
    TP_PJRT_HEADER;
    tp_pjrt_version pjrt_api_version;
#define TP_PJRT(name, ...) tp_pjrt_error *(*name)(tp_pjrt_##name##_args *);
#define TP_PJRT_VOID(name, ...) void (*name)(tp_pjrt_##name##_args *);
#define TP_PJRT_OTHER(name) tp_pjrt_error *(*(name))(void *);
#include <tupelo/pjrt_api.def>
#undef TP_PJRT
#undef TP_PJRT_VOID
#undef TP_PJRT_OTHER
} tp_pjrt_api;

#endif
