/* What the commands that take a program share: loading it, compiling it and giving it arguments. */
#ifndef TP_CMD_PROGRAM_H
#define TP_CMD_PROGRAM_H

#include <tupelo/archive.h>
#include <tupelo/data.h>
#include <tupelo/launch.h>
#include <tupelo/load.h>

#include "command.h"

extern const tp_option tp_program_options[], tp_device_options[];
extern const char *const tp_device_names[];

/* A zeroed one is ready to load. Each function gives an exit status, having printed why. */
typedef struct tp_program {
    const tp_invocation *call;
    bool names_values;     /* as in tp_load_options */
    tp_universe *universe; /* of --arch, or NULL */
    tp_context *ctx;
    tp_module *module;
    tp_func *entry;
    const char *variant;   /* lengths such as b=3, beside those of --shape; may be NULL */
    char **files, **words; /* the words that are no files are arguments */
    size_t file_count, word_count;
    char **archive_paths;
    size_t archive_count;
    tp_archive *archive; /* NULL if there are none */

    struct tp_profile *profile; /* for tp_program_compile; may be NULL */
    tp_executable *executable;
    tp_signature signature;
    const void **args;
    void **results;
} tp_program;

/* Reads the files and finds the entry, which unless it is `required` may be missing. */
int tp_program_load(tp_program *program, const tp_invocation *call, bool required);

/* Reads the files again into a new module, as for another `variant`. The old module stays. */
int tp_program_reload(tp_program *program, bool required);

/* A Go function goes by its own name as well as by its package's. */
int tp_program_find(const tp_program *program, const char *name, bool required, tp_func **out);

int tp_read_compile_options(const tp_invocation *call, tp_compile_options *options);

bool tp_is_npy_path(const char *word);

/* Reads the arguments and makes room for the results. A donated argument is its result's room. */
int tp_program_bind(tp_program *program);
int tp_program_compile(tp_program *program);

/* Frees everything, and passes the status on. */
int tp_program_end(tp_program *program, int status);

/* The exit status for a call of the library. */
static inline int tp_program_status(const tp_program *program, tp_status status) {
    return status == TP_OK ? TP_EXIT_DONE : tp_report_status(program->ctx, status);
}

/* Returns from the caller unless the exit status is TP_EXIT_DONE. */
#define TP_STEP(...)               \
    do {                           \
        int step_ = (__VA_ARGS__); \
        if (step_ != TP_EXIT_DONE) \
            return step_;          \
    } while (0)

/* Makes a folder and those above it, and checks that it can be written to. */
int tp_make_folder(const char *path);

#endif
