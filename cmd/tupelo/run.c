/* tupelo run: one launch, with the results printed or saved. */
#include <limits.h>
#include <stdio.h>

#include "program.h"

static int print_results(const tp_program *p) {
    for (size_t i = 0; i < p->signature.result_count; i++) {
        size_t length;
        char *text = tp_data_text(p->ctx, p->signature.results[i].type, p->results[i], &length);
        if (!text)
            return tp_report_status(p->ctx, TP_ERR_MEMORY);
        fwrite(text, 1, length, stdout);
        putchar('\n');
        tp_release(p->ctx, text);
    }
    return TP_EXIT_DONE;
}

static int save(const tp_program *p, const char *folder, const char *stem, size_t index,
                const tp_type *type, const void *bytes) {
    char path[PATH_MAX];
    if (snprintf(path, sizeof path, "%s/%s%zu.npy", folder, stem, index) >= (int)sizeof path)
        return tp_fail("the path %s is too long", folder);
    return tp_program_status(p, tp_data_write_npy(p->ctx, type, bytes, path));
}

/* What a function writes through a slice is a result too. */
static int save_results(const tp_program *p, const char *folder) {
    for (size_t i = 0; i < p->signature.result_count; i++)
        TP_STEP(save(p, folder, "", i, p->signature.results[i].type, p->results[i]));
    for (size_t i = 0; i < p->signature.param_count; i++) {
        const tp_type *type = p->signature.params[i].type;
        if (tp_type_kind(type) == TP_SLICE && tp_data_fits_npy(type))
            TP_STEP(save(p, folder, "arg", i, type, p->args[i]));
    }
    return TP_EXIT_DONE;
}

static int check_savable(const tp_program *p, const char *folder) {
    tp_signature signature = tp_func_signature(p->entry);
    for (size_t i = 0; i < signature.result_count; i++)
        if (!tp_data_fits_npy(signature.results[i].type))
            return tp_fail("result %zu is a %s, which a .npy file cannot hold; leave out --out", i,
                           tp_type_string(p->ctx, signature.results[i].type));
    return tp_make_folder(folder);
}

/* jemalloc's control function; NULL if the command is linked with another allocator. */
[[gnu::weak]] int mallctl(const char *name, void *old_value, size_t *old_size, void *new_value,
                          size_t new_size);

/* The program may run for long, so the memory that only compiling needed goes back to the system.
 */
static void release_compiler_memory(tp_program *p) {
    p->signature = tp_executable_signature(p->executable);
    tp_module_free(p->module);
    p->module = NULL;
    p->entry = NULL;
    if (mallctl)
        mallctl("arena.4096.purge", NULL, NULL, NULL, 0); /* 4096 is MALLCTL_ARENAS_ALL */
}

static int run_program(tp_program *p, const tp_invocation *call) {
    const char *folder = tp_option_text(call, "--out", NULL);
    TP_STEP(tp_program_load(p, call, true));
    TP_STEP(folder ? check_savable(p, folder) : TP_EXIT_DONE);
    TP_STEP(tp_program_bind(p));
    TP_STEP(tp_program_compile(p));
    release_compiler_memory(p);
    TP_STEP(tp_program_status(p, tp_launch(p->executable, p->args, p->results)));
    return folder ? save_results(p, folder) : print_results(p);
}

static int run(const tp_invocation *call) {
    tp_program program = {};
    return tp_program_end(&program, run_program(&program, call));
}

static const tp_option options[] = {
    {"--out", "DIR", "write the results to DIR/0.npy, DIR/1.npy, ... instead of printing them"},
    {},
};

const tp_command tp_run_command = {
    .name = "run",
    .arguments = "FILE... [ARG...]",
    .summary = "Compile a function and run it on literals, .npy files or named weights.",
    .examples = "tupelo run extrema.mlir '[3, -1, 4, 1.5]'\n"
                "tupelo run model.jaxexport weights.safetensors batch.npy --out results\n"
                "tupelo run stats.go --func MeanAndVariance '[1, 2, 4]'\n",
    .options = {options, tp_program_options, tp_device_options},
    .run = run,
};
