/* Values on the host: buffers for arguments and results, literals, NumPy files and printing.
 *
 * A call that fails leaves a diagnostic in the context. None depends on the host's locale. */
#ifndef TUPELO_DATA_H
#define TUPELO_DATA_H

#include <tupelo/ssa.h>

/* A value of some type, with whatever its slices, strings and pointers refer to. It belongs to the
 * caller and the context. Its bytes, and a slice's elements, start at a multiple of 64. */
typedef struct tp_data tp_data;

/* The zero value of a type. */
TP_API tp_status tp_data_new(tp_context *ctx, const tp_type *type, tp_data **out);

/* NULL is ignored. */
TP_API void tp_data_free(tp_data *data);

TP_API const tp_type *tp_data_type(const tp_data *data);
TP_API void *tp_data_bytes(const tp_data *data);

/* Reads a literal: 7, -1.5, NaN, true, (1+2i), [[1, 2], [3, 4]] for an array or slice, {1, "a"} for
 * a struct, nil or the thing pointed to for a pointer. Commas are optional, so what tp_data_text
 * prints can be read back. A string by itself needs no quotes. Messages call the text `name`. */
TP_API tp_status tp_data_parse(tp_context *ctx, const tp_type *type, const char *name,
                               const char *text, tp_data **out);

/* Reads a .npy file as `type`: a number or bool, or an array or slice of them, or a pointer to
 * one of these. A struct of numbers of one type is a last dimension. A NULL type takes the file's
 * own. bfloat16 is NumPy's `V2`. */
TP_API tp_status tp_data_read_npy(tp_context *ctx, const tp_type *type, const char *path,
                                  tp_data **out);

/* Writes a value of such a type. The file appears whole or not at all. */
TP_API tp_status tp_data_write_npy(tp_context *ctx, const tp_type *type, const void *bytes,
                                   const char *path);

/* Whether a .npy file can hold values of a type. */
TP_API bool tp_data_fits_npy(const tp_type *type);

/* The shape of an argument, for a function with symbolic dimensions. A literal's is that of its
 * first elements. The list lasts as long as the context. */
TP_API tp_status tp_npy_shape(tp_context *ctx, const char *path, tp_ints *out);
TP_API tp_status tp_literal_shape(tp_context *ctx, const char *text, tp_ints *out);

/* A value as Go's fmt.Print shows it. Free the text with tp_release. NULL on failure. */
TP_API char *tp_data_text(tp_context *ctx, const tp_type *type, const void *bytes, size_t *length);

#endif
