/* Go's types, and the types that only its SSA has.
 *
 * Types are interned in the context's universe, never move, and last as long as it does. A
 * constructor that fails returns NULL and leaves a diagnostic. Given a NULL part it returns NULL
 * silently, so a whole expression needs one check. */
#ifndef TUPELO_TYPES_H
#define TUPELO_TYPES_H

#include <tupelo/context.h>

typedef struct tp_type tp_type;

/* A type past one of these is refused with TP_ERR_LIMIT. */
enum {
    TP_TYPE_MAX_DEPTH = 1000,
    TP_TYPE_MAX_MEMBERS = 1000000,
    TP_TYPE_MAX_TEXT = 1 << 22, /* bytes, when it is printed */
};

/* Go's own kinds come first, in the order in which they sort. */
typedef enum tp_kind {
    TP_INT8,
    TP_UINT8,
    TP_INT16,
    TP_UINT16,
    TP_INT32,
    TP_UINT32,
    TP_INT64,
    TP_UINT64,
    TP_INT,
    TP_UINT,
    TP_UINTPTR,
    TP_COMPLEX64,
    TP_COMPLEX128,
    TP_FLOAT32,
    TP_FLOAT64,
    TP_BOOL,
    TP_POINTER,
    TP_FUNC,
    TP_SLICE,
    TP_ARRAY,
    TP_STRUCT,
    TP_CHAN,
    TP_MAP,
    TP_INTERFACE,
    TP_STRING,
    TP_UNSAFE_POINTER,
    TP_FLOAT16,
    TP_BFLOAT16,
    TP_MEM,
    TP_VOID,
    TP_FLAGS,
    TP_INT128,
    TP_INVALID,
    TP_TUPLE,
    TP_RESULTS,
    TP_KIND_COUNT
} tp_kind;

/* The type of a kind that has no parts: a number, bool, string, unsafe.Pointer or an SSA type. */
TP_API const tp_type *tp_type_basic(tp_context *ctx, tp_kind kind);

TP_API const tp_type *tp_type_pointer(tp_context *ctx, const tp_type *elem);
TP_API const tp_type *tp_type_slice(tp_context *ctx, const tp_type *elem);
TP_API const tp_type *tp_type_array(tp_context *ctx, const tp_type *elem, int64_t length);

TP_API const tp_type *tp_type_map(tp_context *ctx, const tp_type *key, const tp_type *elem);

typedef enum tp_direction { TP_RECEIVE = 1, TP_SEND, TP_SEND_RECEIVE } tp_direction;

TP_API const tp_type *tp_type_chan(tp_context *ctx, const tp_type *elem, tp_direction direction);

/* byte, rune, any and error. The first three print as themselves, and are identical to uint8, int32
 * and interface{}. */
typedef enum tp_builtin { TP_BYTE, TP_RUNE, TP_ANY, TP_ERROR } tp_builtin;

TP_API const tp_type *tp_type_builtin(tp_context *ctx, tp_builtin which);

/* Nested arrays, outermost dimension first: [2][3]float32. Rank 0 gives `leaf` itself. */
TP_API const tp_type *tp_type_tensor(tp_context *ctx, const tp_type *leaf, const int64_t *dims,
                                     size_t rank);

TP_API const tp_type *tp_type_func(tp_context *ctx, const tp_type *const *params,
                                   size_t param_count, const tp_type *const *results,
                                   size_t result_count, bool variadic);

typedef struct tp_field {
    const char *name;
    const tp_type *type;
    const char *package; /* the path that qualifies an unexported name; may be NULL */
    const char *tag;     /* may be NULL, and may hold zero bytes */
    size_t tag_length;
    bool embedded;
} tp_field;

TP_API const tp_type *tp_type_struct(tp_context *ctx, const tp_field *fields, size_t count);

/* A method's type is a func without the receiver. */
typedef struct tp_method {
    const char *name;
    const tp_type *type;
    const char *package; /* as in tp_field */
    bool pointer_receiver;
} tp_method;

/* Methods may come in any order. Embedded interfaces must be defined already. */
TP_API const tp_type *tp_type_interface(tp_context *ctx, const tp_method *methods, size_t count,
                                        const tp_type *const *embedded, size_t embedded_count);

/* The type of an op with two results, and of a call with any number. */
TP_API const tp_type *tp_type_tuple(tp_context *ctx, const tp_type *first, const tp_type *second);
TP_API const tp_type *tp_type_results(tp_context *ctx, const tp_type *const *members, size_t count);

/* A named type has the kind, and the parts, of its underlying type. */
TP_API tp_kind tp_type_kind(const tp_type *type);

/* The element of a pointer, slice, array, channel or map; otherwise NULL. */
TP_API const tp_type *tp_type_elem(const tp_type *type);

/* A map's key, or NULL; a channel's direction, or zero. */
TP_API const tp_type *tp_type_key(const tp_type *type);
TP_API tp_direction tp_type_direction(const tp_type *type);

/* An array's length. Its rank is how deep arrays nest, its leaf the first element that is no
 * array, and its count the number of leaves. Any other type is its own leaf, of rank 0. */
TP_API int64_t tp_type_length(const tp_type *type);
TP_API size_t tp_type_rank(const tp_type *type);
TP_API const tp_type *tp_type_leaf(const tp_type *type);
TP_API int64_t tp_type_count(const tp_type *type);

/* The members of a tuple or results, the types of a struct's fields or of an interface's
 * methods, or a func's parameters and then its results. */
TP_API size_t tp_type_member_count(const tp_type *type);
TP_API const tp_type *tp_type_member(const tp_type *type, size_t index);
TP_API size_t tp_type_param_count(const tp_type *func);
TP_API bool tp_type_variadic(const tp_type *func);

/* The methods of an interface, or those given to tp_type_set_methods, in the compiler's order. */
TP_API size_t tp_type_method_count(const tp_type *type);
TP_API tp_method tp_type_method(const tp_type *type, size_t index);

/* A struct's field, and its offset in bytes. */
TP_API tp_field tp_type_field(const tp_type *type, size_t index);
TP_API int64_t tp_type_offset(const tp_type *type, size_t index);

TP_API bool tp_type_identical(const tp_type *a, const tp_type *b);

/* Negative, zero or positive. A total order, and zero exactly when the types are identical. */
TP_API int tp_type_compare(const tp_type *a, const tp_type *b);

/* Sorts by that order. Identical types keep their places among each other. */
TP_API tp_status tp_type_sort(tp_context *ctx, const tp_type **types, size_t count);

/* Moves two types to the innermost parts of them that decide their order. */
TP_API void tp_type_difference(const tp_type **a, const tp_type **b);

/* Equal for identical types, and the same in every run and universe. */
TP_API uint32_t tp_type_hash(const tp_type *type);

/* Whether == applies, and whether values may not be in the collected heap. */
TP_API bool tp_type_comparable(const tp_type *type);
TP_API bool tp_type_not_in_heap(const tp_type *type);

typedef struct tp_layout {
    int64_t size;
    int64_t align;
    int64_t ptrdata; /* the length of the prefix that holds pointers */
} tp_layout;

/* Fails for a type that has no storage: mem, flags, void, invalid, a tuple or results. */
TP_API tp_status tp_type_layout(tp_context *ctx, const tp_type *type, tp_layout *out);

/* Sets bit i % 8 of mask[i / 8] for each word i that holds a pointer, and clears the rest of the
 * `size` bytes. Words past the mask are left out. Fails as tp_type_layout does. */
TP_API tp_status tp_type_pointer_mask(tp_context *ctx, const tp_type *type, uint8_t *mask,
                                      size_t size);

/* The text that Go's compiler prints. It lasts as long as the context; NULL on failure. */
TP_API const char *tp_type_string(tp_context *ctx, const tp_type *type);

typedef enum tp_type_style {
    TP_STYLE_GO,      /* the compiler's String */
    TP_STYLE_LINK,    /* its LinkString, as in symbol names */
    TP_STYLE_EXACT,   /* loses nothing, and tp_type_parse reads it */
    TP_STYLE_REFLECT, /* what reflect and fmt print */
} tp_type_style;

/* The text lasts until the context next formats a type. NULL on failure. `length` may be NULL. */
TP_API const char *tp_type_format(tp_context *ctx, const tp_type *type, tp_type_style style,
                                  size_t *length);

/* Lines of `type NAME UNDERLYING` for every named type that `type` reaches, then `type` itself:
 * all that another universe needs to parse it. Give the text to tp_release. */
TP_API char *tp_type_export(tp_context *ctx, const tp_type *type);

/* Reads what TP_STYLE_EXACT or tp_type_export wrote. */
TP_API const tp_type *tp_type_parse(tp_context *ctx, const char *text, size_t length);

#endif
