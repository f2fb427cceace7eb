/* Named tensors from .safetensors and .npz files, as the arguments of the parameters they name.
 *
 * Files are mapped. A tensor is used where it lies, unless it is compressed, misaligned,
 * big-endian, column-major or of bools. Writing to it, as a donated argument does, never changes
 * the file. */
#ifndef TUPELO_ARCHIVE_H
#define TUPELO_ARCHIVE_H

#include <tupelo/ssa.h>

/* The entries of one or more files. It belongs to the caller and the context. */
typedef struct tp_archive tp_archive;

/* Whether a path ends in .safetensors or .npz. */
TP_API bool tp_is_archive_path(const char *path);

/* No two entries may have one name. On failure *out is NULL and the reason is in the diagnostics.
 * The files must not be changed while the archive is open. */
TP_API tp_status tp_archive_open(tp_context *ctx, const char *const *paths, size_t path_count,
                                 tp_archive **out);

/* Ends the life of every argument that was bound from it. NULL is ignored. */
TP_API void tp_archive_free(tp_archive *archive);

/* Whether there is an entry for a parameter, and if so its shape. `parameter_name` and `shape` may
 * be NULL. Names match as paths, whose keys may be written a['b'][0], a.b.0 or a/b/0. An entry may
 * leave out the parameter's first key, so params['layer']['w'] takes layer.w. */
TP_API bool tp_archive_find(const tp_archive *archive, const char *parameter_name, tp_ints *shape);

/* Sets each args[i] that is NULL to the entry for parameter i, ready for tp_launch. Fails with a
 * diagnostic that names each entry that is missing, has another type or shape, matches two
 * parameters, or, unless `allow_unused`, matches none. */
TP_API tp_status tp_archive_bind(tp_archive *archive, tp_signature signature, bool allow_unused,
                                 const void *args[]);

#endif
