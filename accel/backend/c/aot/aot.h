/* What the writers of the ahead-of-time files share. Of the input's text, only letters and digits
 * reach them outside a string literal. */
#ifndef TP_ACCEL_AOT_H
#define TP_ACCEL_AOT_H

#include <tupelo/aot.h>

#include "accel/backend/c/emit.h"

/* The parameters or the results, with names that are safe in C, C++ and Go. */
typedef struct tp_aot_list {
    const char *role; /* "arg" or "result" */
    const tp_param *at;
    const char **names;
    size_t count;
} tp_aot_list;

typedef struct tp_aot {
    tp_context *ctx;
    tp_arena *arena;
    tp_aot_options options;
    const char *family_name; /* NAME for a variant NAME_0; otherwise the name itself */
    const tp_func *entry;
    tp_c_program program;
    tp_aot_list lists[2];
    bool needs_lapack, can_fail;
    /* The parts of the workspace, each a multiple of TP_BUFFER_ALIGN. */
    int64_t global_bytes, shared_bytes, scratch_bytes, frame_bytes, heap_bytes;
} tp_aot;

/* names.c */

bool tp_aot_is_identifier(const char *text);

/* An identifier like `requested`, which may be NULL, or else like `fallback`. It is no keyword and
 * is not in `taken`, to which it is added. */
const char *tp_aot_name(tp_aot *a, tp_map *taken, const char *requested, const char *fallback);

/* As tp_aot_name, for a parameter or result, which must not hide a name of the header. */
const char *tp_aot_parameter_name(tp_aot *a, tp_map *taken, const char *preferred,
                                  const char *fallback);

/* Adds text in which @ stands for the name and ` for the name in capitals. */
void tp_aot_add(tp_aot *a, tp_text *out, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Each fills an empty text. */
void tp_aot_write_header(tp_aot *a, tp_text *out);
void tp_aot_write_family_header(tp_aot *a, size_t variant_count, tp_text *out);
tp_status tp_aot_write_source(tp_aot *a, tp_text *out, tp_text *weights);
tp_status tp_aot_write_wrapper(tp_aot *a, tp_text *out);

#endif
