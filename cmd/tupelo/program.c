/* From the command line to a program that is ready to launch. */
#include "program.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <tupelo/go.h>
#include <tupelo/stablehlo.h>

#include "types/session.h"

const tp_option tp_program_options[] = {
    {"--func", "NAME", "the entry; the default is main"},
    {"--shape", "NAME=N", "the length of a symbolic dimension, where no argument gives it"},
    {"--allow-unused", NULL,
     "let .safetensors and .npz files have entries that match no parameter"},
    {"--tags", "A,B", "Go's build tags"},
    {"--reassociate", NULL, "let the float reductions of ordinary loops be reordered"},
    {},
};

const tp_option tp_device_options[] = {
    {"--device", "NAME", "cpu (default), interp, opencl, cuda or pjrt"},
    {"--backend", "NAME", "how the cpu device makes machine code: native (default) or c"},
    {"--device-index", "N", "which GPU or PJRT device of that kind; the default is 0"},
    {"--simulate", NULL, "with cuda: interpret the kernels, and report races and bad accesses"},
    {"--plugin", "PATH", "the PJRT plugin of the pjrt device, such as libtpu.so"},
    {"--threads", "N", "how many threads to use; the default is one for each processor"},
    {"--timeout", "SECONDS", "stop a launch that takes longer"},
    {"--memory-limit", "MIB", "how much the program may allocate; the default is 4096"},
    {"--no-cache", NULL, "neither read nor write compiled code on disk"},
    {"--cache-dir", "DIR", "where compiled code is kept"},
    {},
};

const char *const tp_device_names[] = {[TP_DEVICE_CPU] = "cpu",       [TP_DEVICE_INTERP] = "interp",
                                       [TP_DEVICE_OPENCL] = "opencl", [TP_DEVICE_CUDA] = "cuda",
                                       [TP_DEVICE_PJRT] = "pjrt",     NULL};

enum { MOST_DIMENSIONS = 64, LONGEST_NAME = 64, MOST_THREADS = 1024 };

typedef struct dimensions {
    tp_dimension at[MOST_DIMENSIONS];
    char names[MOST_DIMENSIONS][LONGEST_NAME];
    size_t count;
} dimensions;

/* b=3,t=128 */
static int read_dimensions(const char *option, const char *text, dimensions *list) {
    for (char *end = NULL; !end || *end; text = end + 1) {
        size_t length = strcspn(text, "=,");
        const char *digits = text + length + (text[length] == '=');
        errno = 0;
        int64_t value = strtoll(digits, &end, 10);
        if (!length || length >= LONGEST_NAME || end == digits || errno || value < 0 ||
            (*end && *end != ',') || list->count == MOST_DIMENSIONS)
            return tp_fail("%s takes lengths such as b=3, not '%s'", option, text);
        list->at[list->count] =
            (tp_dimension){memcpy(list->names[list->count], text, length), value};
        list->count++;
    }
    return TP_EXIT_DONE;
}

/* The target of jax.debug.print. The format string stays in Python, so only the operands are shown.
 */
static int32_t print_operands(void *, const tp_custom_buffer *buffers, int32_t operand_count,
                              int32_t, const char *) {
    tp_context *ctx = tp_context_new(NULL);
    bool is_printed = ctx;
    for (int32_t i = 0; is_printed && i < operand_count; i++) {
        const tp_custom_buffer *buffer = &buffers[i];
        const tp_type *type = tp_type_tensor(ctx, tp_type_basic(ctx, (tp_kind)buffer->kind),
                                             buffer->dims, (size_t)buffer->rank);
        const char *text = type ? tp_data_text(ctx, type, buffer->data, NULL) : NULL;
        is_printed = text;
        fprintf(stderr, "%s%s", i ? " " : "", text ?: "");
    }
    fputc('\n', stderr);
    tp_context_free(ctx);
    return !is_printed;
}

static int load_files(tp_program *p, const char *entry, bool inspect, tp_ints *shapes) {
    dimensions list = {};
    for (size_t i = 0; i < p->call->setting_count; i++)
        if (!strcmp(p->call->settings[i].option->name, "--shape"))
            TP_STEP(read_dimensions("--shape", p->call->settings[i].value, &list));
    if (p->variant)
        TP_STEP(read_dimensions("--variant", p->variant, &list));
    for (size_t i = 0; i < p->word_count; i++)
        TP_STEP(tp_program_status(p, (tp_is_npy_path(p->words[i])
                                          ? tp_npy_shape
                                          : tp_literal_shape)(p->ctx, p->words[i], &shapes[i])));
    if (p->archive_count && !p->archive)
        TP_STEP(tp_program_status(p, tp_archive_open(p->ctx, (const char *const *)p->archive_paths,
                                                     p->archive_count, &p->archive)));
    bool is_run = p->call->command == &tp_run_command || p->call->command == &tp_bench_command;
    tp_load_options options = {
        .go = &(tp_go_options){.tags = tp_option_text(p->call, "--tags", NULL)},
        .entry = entry,
        .arg_shapes = shapes,
        .arg_shape_count = p->word_count,
        .dimensions = list.at,
        .dimension_count = list.count,
        .custom_calls = &(tp_custom_call){TP_DEBUG_PRINT_TARGET, print_operands, NULL},
        .custom_call_count = is_run, /* the address of a C function cannot be written out */
        .inspect = inspect,
        .archive = p->archive,
        .names_values = p->names_values};
    tp_progress("reading the program");
    return tp_program_status(
        p, (tp_is_program_path(p->files[0]) ? tp_load : tp_go_load)(
               p->module, (const char *const *)p->files, p->file_count, &options));
}

int tp_program_find(const tp_program *p, const char *name, bool required, tp_func **out) {
    tp_suggestion suggestion = {.typed = name};
    *out = tp_module_find(p->module, name);
    for (size_t i = 0; i < tp_module_func_count(p->module); i++) {
        tp_func *fn = tp_module_func_at(p->module, i);
        const char *own = tp_func_name(fn);
        if (!strncmp(own, "main.", strlen("main.")) && !strcmp(own += strlen("main."), name))
            *out = fn;
        tp_suggest(&suggestion, own);
    }
    return *out || !required ? TP_EXIT_DONE : tp_fail_unknown("function", &suggestion);
}

static bool add_word(char ***list, size_t *count, const char *word) {
    char **longer = realloc(*list, (*count + 1) * sizeof *longer);
    if (!longer)
        return false;
    *list = longer;
    return (longer[(*count)++] = strdup(word));
}

/* Without a file, the first word is a Go package. `-` is a word for each line of standard input. */
static bool sort_words(tp_program *p) {
    const tp_invocation *call = p->call;
    bool has_file = false, added = true;
    for (size_t i = 0; i < call->word_count; i++)
        has_file |= tp_is_program_path(call->words[i]);
    char *buffer = NULL;
    size_t capacity = 0;
    for (size_t i = 0; i < call->word_count && added; i++) {
        const char *word = call->words[i];
        if (!strcmp(word, "-"))
            while (added && (word = tp_next_input_line(&buffer, &capacity)))
                added = add_word(&p->words, &p->word_count, word);
        else if (tp_is_archive_path(word))
            added = add_word(&p->archive_paths, &p->archive_count, word);
        else if (tp_is_program_path(word) || (!i && !has_file && !tp_is_npy_path(word)))
            added = add_word(&p->files, &p->file_count, word);
        else
            added = add_word(&p->words, &p->word_count, word);
    }
    free(buffer);
    return added;
}

int tp_program_load(tp_program *p, const tp_invocation *call, bool required) {
    p->call = call;
    /* A mistyped option is told before any long work. */
    TP_STEP(tp_read_compile_options(call, &(tp_compile_options){}));
    if (tp_option_given(call, "--arch") && !(p->universe = tp_open_universe(call)))
        return TP_EXIT_FAILED;
    p->ctx = tp_context_new(&(tp_context_options){.universe = p->universe});
    if (!p->ctx || !sort_words(p))
        return tp_fail("out of memory");
    if (!p->file_count)
        return tp_usage_error(call, "no .go, .mlir or .ssa file is given, and no Go package");
    return tp_program_reload(p, required);
}

int tp_program_reload(tp_program *p, bool required) {
    const char *entry = tp_option_text(p->call, "--func", required ? "main" : NULL);
    if (!(p->module = tp_module_new(p->ctx)))
        return tp_fail("out of memory");
    tp_ints *shapes = calloc(p->word_count + 1, sizeof *shapes);
    int status = shapes ? load_files(p, entry, !required, shapes) : tp_fail("out of memory");
    free(shapes);
    return status ? status : tp_program_find(p, entry ? entry : "main", entry, &p->entry);
}

int tp_read_compile_options(const tp_invocation *call, tp_compile_options *options) {
    static const char *const backend_names[] = {"native", "c", NULL};
    int device = TP_DEVICE_CPU, backend = TP_BACKEND_DEFAULT - TP_BACKEND_NATIVE;
    int64_t threads = 0, mebibytes = 0, device_index = 0;
    double seconds = 0;
    if (!tp_option_choice(call, "--device", tp_device_names, &device) ||
        !tp_option_choice(call, "--backend", backend_names, &backend) ||
        !tp_option_integer(call, "--device-index", 0, UINT16_MAX, &device_index) ||
        !tp_option_integer(call, "--threads", 1, MOST_THREADS, &threads) ||
        !tp_option_integer(call, "--memory-limit", 1, INT64_C(1) << 40, &mebibytes) ||
        !tp_option_seconds(call, "--timeout", &seconds))
        return TP_EXIT_FAILED;
    *options = (tp_compile_options){.device = (tp_device_kind)device,
                                    .threads = (uint32_t)threads,
                                    .timeout_seconds = seconds,
                                    .memory_limit = (size_t)mebibytes << 20,
                                    .reassociate = tp_option_given(call, "--reassociate"),
                                    .no_cache = tp_option_given(call, "--no-cache"),
                                    .cache_dir = tp_option_text(call, "--cache-dir", NULL),
                                    .plugin = tp_option_text(call, "--plugin", NULL),
                                    .backend = (tp_backend_kind)(TP_BACKEND_NATIVE + backend),
                                    .device_index = (uint32_t)device_index,
                                    .simulate = tp_option_given(call, "--simulate")};
    return TP_EXIT_DONE;
}

int tp_program_compile(tp_program *p) {
    tp_compile_options options;
    TP_STEP(tp_read_compile_options(p->call, &options));
    options.profile = p->profile;

    tp_progress("compiling");
    TP_STEP(tp_program_status(p, tp_compile(p->entry, &options, &p->executable)));
    tp_progress(NULL);
    return TP_EXIT_DONE;
}

int tp_program_end(tp_program *p, int status) {
    tp_progress(NULL);
    tp_context_free(p->ctx);
    tp_universe_free(p->universe);
    while (p->file_count)
        free(p->files[--p->file_count]);
    while (p->word_count)
        free(p->words[--p->word_count]);
    while (p->archive_count)
        free(p->archive_paths[--p->archive_count]);
    free(p->archive_paths);
    free(p->files);
    free(p->words);
    free(p->args);
    free(p->results);
    return status;
}

int tp_make_folder(const char *path) {
    char *partial = strdup(path);
    if (!partial)
        return tp_fail("out of memory");
    int error = *path ? 0 : ENOENT;
    for (size_t end = 1; !error && path[end - 1]; end++)
        if (path[end] == '/' || !path[end]) {
            partial[end] = '\0';
            error = mkdir(partial, 0777) && errno != EEXIST ? errno : 0;
            partial[end] = path[end];
        }
    free(partial);
    struct stat about;
    if (!error)
        error = stat(path, &about)          ? errno
                : !S_ISDIR(about.st_mode)   ? ENOTDIR
                : access(path, W_OK | X_OK) ? errno
                                            : 0;
    return error ? tp_fail("cannot write in %s: %s", path, strerror(error)) : TP_EXIT_DONE;
}
