/* tupelo dump: a program at any stage, in any format. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include <tupelo/lower.h>
#include <tupelo/pass.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "dump.h"

typedef enum stage { BUILT, OPTIMIZED, LAUNCHED, LOWERED, STAGES } stage;

static const char *const stage_names[] = {"built", "optimized", "launched", "lowered"};

typedef struct dump {
    tp_program *program;
    const tp_invocation *call;
    stage last;
    const char *last_pass, *last_phase;
    const char *target; /* or NULL for this CPU */
    bool can_lower;     /* some target has the types of --arch */
    tp_module *kernels; /* of a GPU target */
    tp_func *only;      /* or NULL for the whole module */
    int64_t partitions;
    tp_page *page;       /* or NULL */
    tp_profile *profile; /* for the page, unless it is given `timed_kernels` */
    const tp_kernel_report *timed_kernels;
    FILE *remarks; /* or NULL */
    char *remark_text;
    size_t remark_size;
    bool shows_times;
    size_t binary_size; /* of output that is not text */
} dump;

static char *as_ssa(dump *d) {
    bool on_terminal = !tp_option_given(d->call, "-o") && isatty(STDOUT_FILENO);
    tp_print_options options = {.color = on_terminal,
                                .brief = on_terminal,
                                .positions = tp_option_given(d->call, "--positions"),
                                .annotations = !tp_option_given(d->call, "--bare")};
    if (d->only)
        return tp_func_print(d->only, &options);
    return tp_module_print(tp_option_given(d->call, "--kernels") ? d->kernels : d->program->module,
                           &options);
}

static char *as_stablehlo(dump *d) {
    return tp_stablehlo_write(d->only ? d->only : d->program->entry,
                              &(tp_stablehlo_write_options){(uint32_t)d->partitions});
}

static void write_note(FILE *stream, tp_context *ctx, tp_pos pos, const char *line) {
    tp_location where = tp_pos_locate(ctx, pos);
    if (where.file)
        fprintf(stream, "%s:%u:%u: ", where.file, where.line, where.column);
    fprintf(stream, "%s\n", line);
}

static void explain(void *ctx, tp_pos pos, const char *line) {
    tp_progress(NULL);
    write_note(stdout, ctx, pos, line);
}

static void add_remark(void *state, tp_pos pos, const char *text) {
    const dump *d = state;
    write_note(d->remarks, d->program->ctx, pos, text);
}

static char *get_remarks(dump *d) {
    fflush(d->remarks);
    return d->remark_text;
}

/* The compiler takes the program on from whatever stage it is at. */
static tp_compile_options get_compile_options(const dump *d, tp_device_kind device) {
    bool explains = d->last < LOWERED && tp_option_given(d->call, "--explain");
    return (tp_compile_options){.device = device,
                                .reassociate = tp_option_given(d->call, "--reassociate"),
                                .no_optimize = d->page, /* the code keeps the last stage's ids */
                                .explain = explains ? explain : NULL,
                                .explain_state = d->program->ctx,
                                .target = d->target};
}

static char *as_source(dump *d, tp_device_kind device) {
    char *text = NULL;
    tp_compile_options options = get_compile_options(d, device);
    tp_emit_c(d->program->entry, &options, &text);
    return text;
}

static char *as_assembly(dump *d) {
    char *text = NULL;
    tp_compile_options options = get_compile_options(d, TP_DEVICE_CPU);
    tp_emit_assembly(d->program->entry, &options, &text);
    return text;
}

static char *as_machine_ir(dump *d) {
    char *text = NULL;
    tp_compile_options options = get_compile_options(d, TP_DEVICE_CPU);
    tp_emit_machine_ir(d->program->entry, &options, &text);
    return text;
}

static char *as_object(dump *d) {
    char *bytes = NULL;
    tp_compile_options options = get_compile_options(d, TP_DEVICE_CPU);
    tp_emit_object(d->program->entry, &options, &bytes, &d->binary_size);
    return bytes;
}

static char *as_c(dump *d) {
    return as_source(d, TP_DEVICE_CPU);
}

static char *as_cuda(dump *d) {
    return as_source(d, TP_DEVICE_CUDA);
}

static char *as_opencl(dump *d) {
    return as_source(d, TP_DEVICE_OPENCL);
}

static char *as_dot(dump *d) {
    return tp_module_dot(d->program->module, d->only);
}

static tp_status add_kernels(const dump *d) {
    if (d->timed_kernels)
        return tp_add_kernel_graph(d->page, d->timed_kernels);
    tp_kernel_report report;
    tp_status status = tp_read_kernels(&report, d->program->ctx, d->profile)
                           ? tp_add_kernel_graph(d->page, &report)
                           : TP_ERR_MEMORY;
    free(report.rows);
    return status;
}

/* A program that cannot be compiled still has its page, which says why. */
static char *as_html(dump *d) {
    const tp_program *p = d->program;
    if (add_kernels(d) != TP_OK)
        return NULL;
    if (*get_remarks(d))
        tp_page_add_text(d->page, "remarks", d->remark_text);
    if (p->entry && d->can_lower && !tp_option_given(d->call, "--after") &&
        !tp_option_given(d->call, "--passes")) {
        const char *code = as_c(d);
        tp_page_add_text(d->page, "C", code ? code : tp_diagnostics_text(p->ctx));
        if (code && (code = as_machine_ir(d)))
            tp_page_add_text(d->page, "machine IR", code);
        if (code && (code = as_assembly(d)))
            tp_page_add_text(d->page, "assembly", code);
        tp_diagnostics_clear(p->ctx);
    }
    return tp_page_finish(d->page);
}

typedef struct format {
    const char *name;
    char *(*write)(dump *d);
    stage usual;
    bool needs_entry;
} format;

static const format formats[] = {
    {"ssa", as_ssa, OPTIMIZED, false},   {"html", as_html, LOWERED, false},
    {"dot", as_dot, OPTIMIZED, false},   {"c", as_c, BUILT, true},
    {"mir", as_machine_ir, BUILT, true}, {"asm", as_assembly, BUILT, true},
    {"object", as_object, BUILT, true},  {"cuda", as_cuda, BUILT, true},
    {"opencl", as_opencl, BUILT, true},  {"stablehlo", as_stablehlo, OPTIMIZED, true},
};

enum { FORMATS = sizeof formats / sizeof *formats };

static int choose_format(const tp_invocation *call, const format **out) {
    const char *names[FORMATS + 1] = {};
    int chosen = 0;
    for (int i = 0; i < FORMATS; i++)
        names[i] = formats[i].name;
    bool known = tp_option_choice(call, "--format", names, &chosen);
    *out = &formats[chosen];
    return known ? TP_EXIT_DONE : TP_EXIT_FAILED;
}

/* What --explain explains is lowering, which the writers of source code do for their own device. */
static int choose_stage(dump *d, const format *chosen) {
    bool needs_lowering =
        tp_option_given(d->call, "--explain") || tp_option_given(d->call, "--kernels");
    stage usual = needs_lowering && chosen->usual != BUILT ? LOWERED : chosen->usual;
    tp_suggestion suggestion = {.typed = tp_option_text(d->call, "--after", stage_names[usual])};
    for (d->last = BUILT; d->last < STAGES; d->last++) {
        if (!strcmp(suggestion.typed, stage_names[d->last]))
            return TP_EXIT_DONE;
        tp_suggest(&suggestion, stage_names[d->last]);
    }
    d->last = LOWERED;
    for (size_t i = 0; (d->last_phase = tp_lower_get_phase_name(i)); i++) {
        if (!strcmp(suggestion.typed, d->last_phase))
            return TP_EXIT_DONE;
        tp_suggest(&suggestion, d->last_phase);
    }
    d->last = OPTIMIZED;
    for (size_t i = 0; (d->last_pass = tp_pass_at(i).name); i++) {
        if (!strcmp(suggestion.typed, d->last_pass))
            return TP_EXIT_DONE;
        tp_suggest(&suggestion, d->last_pass);
    }
    return tp_fail_unknown("stage", &suggestion);
}

/* --arch implies its baseline target, if it has one. */
static int choose_target(dump *d, const format *chosen) {
    const char *arch = tp_option_text(d->call, "--arch", "");
    const char *baseline = !strcmp(arch, "amd64") ? "x86-64" : !strcmp(arch, "arm64") ? arch : NULL;
    d->target = tp_option_text(d->call, "--target", baseline);
    d->can_lower = !*arch || baseline;
    if (!d->can_lower && chosen->write == as_html && !tp_option_given(d->call, "--after"))
        d->last = OPTIMIZED;
    if (d->can_lower || (d->last <= OPTIMIZED && !chosen->needs_entry))
        return TP_EXIT_DONE;
    tp_fail("there is no code generator for %s: its last stage is optimized, as ssa, html or dot",
            arch);
    return TP_EXIT_UNSUPPORTED;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static tp_status note_stage(void *state, const char *name, bool changed, double seconds) {
    const dump *d = state;
    if (d->shows_times) {
        tp_progress(NULL);
        fprintf(stderr, "%-10s %10.3f ms %9zu values%s\n", name, 1e3 * seconds,
                tp_module_value_count(d->program->module), changed ? "" : "  (no change)");
    }
    return d->page ? tp_page_add_stage(d->page, name, seconds) : TP_OK;
}

static tp_status advance(dump *d) {
    const tp_program *p = d->program;
    tp_optimize_options optimize = {.passes = tp_option_text(d->call, "--passes", NULL),
                                    .stop_after = d->last_pass,
                                    .verify = tp_option_given(d->call, "--verify"),
                                    .observe = d->page || d->shows_times ? note_stage : NULL,
                                    .observe_state = d,
                                    .remark = d->remarks ? add_remark : NULL,
                                    .remark_state = d};
    tp_lower_options lower = {.reassociate = tp_option_given(d->call, "--reassociate"),
                              .explain = tp_option_given(d->call, "--explain") ? explain : NULL,
                              .explain_state = p->ctx,
                              .target = d->target,
                              .kernels = d->kernels,
                              .stop_after = d->last_phase,
                              .verify = optimize.verify,
                              .observe = optimize.observe,
                              .observe_state = d,
                              .profile = d->profile};
    if (d->page && !lower.explain) {
        lower.explain = add_remark;
        lower.explain_state = d;
    }
    tp_progress("compiling");
    tp_status status = note_stage(d, stage_names[BUILT], true, 0);
    if (status == TP_OK && d->last >= OPTIMIZED)
        status = tp_optimize(p->module, &optimize);
    for (stage next = LAUNCHED; status == TP_OK && next <= d->last && p->entry; next++) {
        double start = now();
        status = (next == LAUNCHED ? tp_form_launches : tp_lower)(p->entry, &lower);
        if (status == TP_OK && !(next == LOWERED && d->last_phase))
            status = note_stage(d, stage_names[next], true, now() - start);
    }
    tp_progress(NULL);
    return status;
}

static int open_remarks(dump *d) {
    d->remarks = open_memstream(&d->remark_text, &d->remark_size);
    return d->remarks ? TP_EXIT_DONE : tp_fail("out of memory");
}

static void close_remarks(dump *d) {
    if (d->remarks)
        fclose(d->remarks);
    free(d->remark_text);
}

static int start_page(dump *d) {
    const tp_program *p = d->program;
    d->page = tp_page_new(p->module, p->entry ? tp_func_name(p->entry) : d->call->words[0]);
    d->profile = d->timed_kernels ? NULL : tp_profile_new(p->ctx, false);
    return open_remarks(d);
}

static int write_output(const dump *d, const char *text, const char *path) {
    const tp_program *p = d->program;
    if (!text)
        return tp_report_status(p->ctx, tp_context_status(p->ctx) ?: TP_ERR_MEMORY);
    size_t size = d->binary_size ? d->binary_size : strlen(text);
    if (path)
        return tp_program_status(p, tp_write_file(p->ctx, path, text, size));
    fwrite(text, 1, size, stdout);
    return TP_EXIT_DONE;
}

int tp_write_profile_page(tp_program *p, const tp_kernel_report *kernels, const char *path) {
    dump d = {p, p->call, LOWERED, .can_lower = true, .timed_kernels = kernels};
    int status = start_page(&d) ?: tp_program_status(p, advance(&d)) ?: write_output(&d, as_html(&d), path);
    close_remarks(&d);
    return status;
}

static int dump_program(dump *d) {
    tp_program *p = d->program;
    const format *chosen;
    TP_STEP(choose_format(d->call, &chosen));
    TP_STEP(choose_stage(d, chosen));
    if (!tp_option_integer(d->call, "--partitions", 1, 1 << 20, &d->partitions))
        return TP_EXIT_FAILED;
    if (chosen->write == as_object && !tp_option_given(d->call, "-o") && isatty(STDOUT_FILENO))
        return tp_usage_error(d->call, "an object file is not text; give -o FILE");
    if (tp_option_given(d->call, "--kernels") &&
        (!tp_option_given(d->call, "--target") || chosen->write != as_ssa || d->last != LOWERED))
        return tp_usage_error(d->call,
                              "--kernels needs a GPU --target, the ssa format and a lowered stage");
    bool is_page = chosen->write == as_html;
    p->names_values = is_page || chosen->write == as_ssa;
    TP_STEP(tp_program_load(p, d->call, chosen->needs_entry || (d->last >= LAUNCHED && !is_page)));
    TP_STEP(choose_target(d, chosen));
    d->kernels = tp_module_new(p->ctx);
    bool only_remarks = tp_option_given(d->call, "--remarks") && !is_page;
    TP_STEP(is_page ? start_page(d) : only_remarks ? open_remarks(d) : TP_EXIT_DONE);
    if (only_remarks && d->last < OPTIMIZED)
        d->last = OPTIMIZED;
    d->shows_times = tp_option_given(d->call, "--times");
    TP_STEP(tp_program_status(p, advance(d)));
    const char *only = tp_option_text(d->call, "--only", NULL),
               *path = tp_option_text(d->call, "-o", NULL);
    TP_STEP(only ? tp_program_find(p, only, true, &d->only) : TP_EXIT_DONE);
    bool only_explains = tp_option_given(d->call, "--explain") && !path;
    const char *text = only_remarks                              ? get_remarks(d)
                       : only_explains && chosen->usual != BUILT ? ""
                                                                 : chosen->write(d);
    return only_explains && text ? TP_EXIT_DONE : write_output(d, text, path);
}

static int run(const tp_invocation *call) {
    tp_program program = {};
    dump d = {&program, .call = call};
    int status = dump_program(&d);
    close_remarks(&d);
    return tp_program_end(&program, status);
}

static const tp_option options[] = {
    {"--after", "STAGE",
     "built, a pass, optimized (default), launched, a lowering phase or lowered"},
    {"--passes", "A,B", "run just these passes"},
    {"--format", "NAME",
     "ssa (default), html, dot, mir, asm, object, c, cuda, opencl or stablehlo"},
    {"--target", "NAME", "such as x86-64-v3, arm64, sm_90 or opencl; the default is this CPU"},
    {"--arch", "NAME", "the architecture of the types and of Go's files, as in GOARCH"},
    {"--kernels", NULL, "with a GPU target: the lowered kernels, instead of the host code"},
    {"--only", "FUNCTION", "just this function, which may be an outlined cluster"},
    {"--remarks", NULL,
     "say instead what was inlined, what escapes, and which bounds checks remain"},
    {"--explain", NULL, "say what was fused, what was not and why, and name each copy"},
    {"--positions", NULL, "give the whole path with each value's source line"},
    {"--bare", NULL, "leave out the comments with source lines and variables' names"},
    {"--times", NULL, "say on standard error how long each pass took"},
    {"--verify", NULL, "verify the program after each pass"},
    {"--partitions", "N", "with stablehlo: add sharding annotations for N devices"},
    {"-o", "FILE", "write to a file instead of standard output"},
    {},
};

const tp_command tp_dump_command = {
    .name = "dump",
    .arguments = "FILE... [ARG...]",
    .summary = "Print a program's IR at any stage, or the code that it becomes.",
    .examples = "tupelo dump extrema.mlir --after launched\n"
                "tupelo dump model.mlir --shape b=3 --explain\n"
                "tupelo dump model.mlir --format stablehlo --partitions 4 -o sharded.mlir\n",
    .options = {options, tp_program_options},
    .run = run,
};
