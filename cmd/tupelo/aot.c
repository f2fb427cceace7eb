/* tupelo aot: a function as a C file and a header. */
#include <string.h>

#include <tupelo/aot.h>

#include "program.h"

enum { MAX_VARIANTS = 64 };

static int read_options(const tp_invocation *call, tp_aot_options *options) {
    static const char *const widths[] = {"native", "16", "32", "64", NULL};
    int width = 0;
    int64_t heap = 0;
    if (!tp_option_choice(call, "--vector-bytes", widths, &width) ||
        !tp_option_integer(call, "--heap", 1, INT64_C(1) << 44, &heap))
        return TP_EXIT_FAILED;
    *options = (tp_aot_options){.name = tp_option_text(call, "--name", NULL),
                                .vector_bytes = width ? 8u << width : 0,
                                .reassociate = tp_option_given(call, "--reassociate"),
                                .go_wrapper = tp_option_given(call, "--go"),
                                .heap_bytes = (size_t)heap,
                                .target = tp_option_text(call, "--target", NULL)};
    return options->name && tp_option_given(call, "-o")
               ? TP_EXIT_DONE
               : tp_usage_error(call, "aot needs --name and -o");
}

static int check_output(const tp_aot_options *options, const char *folder) {
    TP_STEP(tp_make_folder(folder));
    tp_context *ctx = tp_context_new(NULL);
    if (!ctx)
        return tp_fail("out of memory");
    tp_status status = tp_aot_check(ctx, options, folder);
    int exit_status = status == TP_OK ? TP_EXIT_DONE : tp_report_status(ctx, status);
    tp_context_free(ctx);
    return exit_status;
}

static int load_variants(tp_program *program, const tp_invocation *call, tp_func **entries,
                         size_t *count) {
    for (size_t i = 0; i < call->setting_count; i++) {
        if (strcmp(call->settings[i].option->name, "--variant") != 0)
            continue;
        if (*count == MAX_VARIANTS)
            return tp_usage_error(call, "--variant is given more than %d times", MAX_VARIANTS);
        program->variant = call->settings[i].value;
        TP_STEP(*count ? tp_program_reload(program, true) : tp_program_load(program, call, true));
        entries[(*count)++] = program->entry;
    }
    return *count ? TP_EXIT_DONE : tp_program_load(program, call, true);
}

static int write_files(tp_program *program, const tp_invocation *call) {
    tp_aot_options options;
    const char *folder = tp_option_text(call, "-o", NULL);
    TP_STEP(read_options(call, &options));
    TP_STEP(check_output(&options, folder));
    tp_func *variants[MAX_VARIANTS];
    size_t variant_count = 0;
    TP_STEP(load_variants(program, call, variants, &variant_count));
    tp_progress("compiling");
    tp_status status = variant_count
                           ? tp_aot_write_variants(variants, variant_count, &options, folder)
                           : tp_aot_write(program->entry, &options, folder);
    tp_progress(NULL);
    return tp_program_status(program, status);
}

static int run(const tp_invocation *call) {
    tp_program program = {};
    return tp_program_end(&program, write_files(&program, call));
}

static const tp_option options[] = {
    {"--name", "NAME", "of the files, and the start of each name in the header"},
    {"-o", "DIR", "where the files go"},
    {"--variant", "NAME=N,...", "lengths of symbolic dimensions; repeat it for several shapes"},
    {"--go", NULL, "also write a cgo package"},
    {"--target", "NAME", "plan for a CPU target, such as znver4, with its dot-product extensions"},
    {"--vector-bytes", "N", "plan for vectors of 16, 32 or 64 bytes (default: this processor's)"},
    {"--heap", "BYTES", "the workspace's region for a program that allocates (default: 64 MiB)"},
    {},
};

const tp_command tp_aot_command = {
    .name = "aot",
    .arguments = "FILE... --name NAME -o DIR",
    .summary = "Write a function as C that needs only the C library.",
    .examples = "tupelo aot kalman.mlir --name kalman -o generated\n"
                "tupelo aot stats.go --func Summary --name stats --go -o stats\n",
    .options = {options, tp_program_options},
    .run = run,
};
