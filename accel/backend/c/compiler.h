/* Compiling C with the system's compiler, and loading the result. Paths and processes are held
 * outside the heap, so nothing here jumps to a guard. */
#ifndef TP_ACCEL_BACKEND_C_COMPILER_H
#define TP_ACCEL_BACKEND_C_COMPILER_H

#include <tupelo/launch.h>

#include "accel/backend/c/emit.h"
#include "accel/backend/cache.h"

enum { TP_COMPILER_WORDS = 24, TP_MAX_UNITS = 16 };

typedef struct tp_compiler {
    char path[PATH_MAX];
    char text[PATH_MAX];
    const char *words[TP_COMPILER_WORDS]; /* in `text`: the program, and the user's options */
    size_t word_count;
} tp_compiler;

/* From $TUPELO_CC, or else cc. */
tp_status tp_compiler_find(tp_context *ctx, tp_compiler *compiler);

/* Identifies a program, our compiler options and this processor. */
tp_code_key tp_hash_c_program(const tp_c_program *program);

/* The cache key: the same, and the compiler. */
tp_code_key tp_code_key_of(const tp_compiler *compiler, tp_code_key program_hash);

/* Makes the shared object `output`, with its other files in `directory`. */
tp_status tp_compiler_run(tp_context *ctx, const tp_compiler *compiler, const tp_c_program *program,
                          const char *directory, const char *output);

#endif
