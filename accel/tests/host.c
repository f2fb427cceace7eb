/* What a process that links the library can count on: memory that runs out, a long life, and a
 * locale of its own. */
#include <glob.h>
#include <locale.h>
#include <malloc.h>
#include <stdio.h>

#include <tupelo/aot.h>
#include <tupelo/data.h>
#include <tupelo/launch.h>
#include <tupelo/load.h>
#include <tupelo/stablehlo.h>
#include <tupelo/text.h>

#include "types/base/context.h"
#include "types/tests/failing.h"

typedef struct program {
    const char *path, *entry, *argument, *first_result;
    tp_compile_options options;
} program;

static const program programs[] = {
    {"testdata/examples/extrema.mlir", "main", "[3, -1, 4, 1.5, -5.5, 9, 2.5, 6]", "-5.5", {}},
    {"testdata/examples/stats.go", "main.Summary", "[3, -1.5, 4]", "-1.5", {}},
    {"testdata/ssa/host.ssa", "allocate", "64", NULL, {}},
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_PROGRAM(p)                                             \
    for (size_t index_ = 0; index_ < TP_LENGTH(programs); index_++) \
        for (program p = programs[index_]; p.options.device <= TP_DEVICE_INTERP; p.options.device++)
// NOLINTEND(bugprone-macro-parentheses)

static tp_status load(tp_context *ctx, const program *p, tp_func **entry) {
    tp_module *module = tp_module_new(ctx);
    TP_TRY(module ? tp_load(module, &p->path, 1, &(tp_load_options){.entry = p->entry})
                  : TP_ERR_MEMORY);
    *entry = tp_module_find(module, p->entry);
    return TP_OK;
}

/* Frees all that it makes, as a host that keeps its context would. */
static tp_status compile_and_launch(tp_func *entry, const program *p) {
    tp_context *ctx = tp_module_context(tp_func_module(entry));
    tp_signature signature = tp_func_signature(entry);
    tp_executable *executable;
    tp_data *argument;
    uint64_t buffer[8];
    TP_TRY(tp_compile(entry, &p->options, &executable));
    TP_TRY(tp_data_parse(ctx, signature.params[0].type, "argument", p->argument, &argument));
    TP_TRY(tp_call(executable, tp_data_bytes(argument), buffer));
    char *text = tp_data_text(ctx, signature.results[0].type, buffer, NULL);
    TP_TRY(text ? TP_OK : TP_ERR_MEMORY);
    if (p->first_result)
        cr_assert_str_eq(text, p->first_result);
    tp_release(ctx, text);
    tp_data_free(argument);
    tp_executable_free(executable);
    return TP_OK;
}

static tp_status run(tp_context *ctx, const void *state) {
    tp_func *entry;
    TP_TRY(load(ctx, state, &entry));
    return compile_and_launch(entry, state);
}

Test(host, any_allocation_of_a_run_can_fail) {
    EACH_PROGRAM(p)
        tp_fail_each_allocation(p.path, run, &p, 300);
}

static tp_status write_c(tp_context *ctx, const void *path) {
    tp_func *entry;
    char *code;
    TP_TRY(load(ctx, &(program){.path = path, .entry = "main"}, &entry));
    return tp_emit_c(entry, NULL, &code);
}

Test(host, any_allocation_of_the_planner_can_fail) {
    glob_t found;
    cr_assert_eq(glob("testdata/kernels/*.mlir", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tp_fail_each_allocation(found.gl_pathv[i], write_c, found.gl_pathv[i], 12);
    globfree(&found);
}

static tp_status write_every_form(tp_context *ctx, const void *directory) {
    tp_func *entry;
    TP_TRY(load(ctx, &programs[0], &entry));
    const tp_module *module = tp_func_module(entry);
    tp_page *page = tp_page_new(module, "main");
    tp_page_add_stage(page, "built", 0);
    if (!tp_page_finish(page) || !tp_module_dot(module, NULL) || !tp_module_print(module, NULL) ||
        !tp_stablehlo_write(entry, NULL))
        return tp_context_status(ctx);
    return tp_aot_write(entry, &(tp_aot_options){.name = "f"}, directory);
}

Test(host, any_allocation_of_a_writer_can_fail) {
    char directory[] = "/tmp/tupelo-test-XXXXXX";
    cr_assert(mkdtemp(directory));
    tp_fail_each_allocation("writers", write_every_form, directory, 300);
    cr_assert(!chdir(directory) && !unlink("f.c") && !unlink("f.h") && !rmdir(directory));
}

typedef struct footprint {
    size_t heap, mappings, files_and_threads;
} footprint;

static footprint measure(void) {
    footprint f = {};
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int c; (c = fgetc(maps)) != EOF;)
        f.mappings += c == '\n';
    fclose(maps);
    glob_t found;
    cr_assert_eq(glob("/proc/self/{fd,task}/*", GLOB_BRACE, NULL, &found), 0);
    f.files_and_threads = found.gl_pathc;
    globfree(&found);
    f.heap = mallinfo2().uordblks;
    return f;
}

/* TUPELO_ROUNDS asks for more of them. */
static void expect_no_growth(const program *p, tp_func *kept) {
    const char *asked = getenv("TUPELO_ROUNDS");
    long rounds = asked ? strtol(asked, NULL, 10) : 100;
    footprint before = {};
    for (long round = -10; round < rounds; round++) {
        before = round ? before : measure();
        tp_context *ctx = kept ? NULL : tp_context_new(NULL);
        cr_assert_eq(kept ? compile_and_launch(kept, p) : run(ctx, p), TP_OK);
        tp_context_free(ctx);
    }
    footprint after = measure();
    /* The C library keeps some freed blocks and stacks, and a joined thread may still be listed. */
    cr_expect(after.heap <= before.heap + (32 << 10) && after.mappings <= before.mappings + 20 &&
                  after.files_and_threads <= before.files_and_threads + 2,
              "%s: %zu bytes, %zu mappings, %zu files and threads became %zu, %zu, %zu", p->path,
              before.heap, before.mappings, before.files_and_threads, after.heap, after.mappings,
              after.files_and_threads);
}

Test(host, contexts_come_and_go_without_growth) {
    EACH_PROGRAM(p) {
        p.options.timeout_seconds = 60; /* for the sake of its thread */
        expect_no_growth(&p, NULL);
    }
}

Test(host, executables_come_and_go_without_growth) {
    EACH_PROGRAM(p) {
        tp_context *ctx = tp_context_new(NULL);
        tp_func *entry;
        cr_assert_eq(load(ctx, &p, &entry), TP_OK);
        expect_no_growth(&p, entry);
        tp_context_free(ctx);
    }
}

static char *text_of(tp_context *ctx, const program *p) {
    tp_func *entry;
    char *code;
    cr_assert(load(ctx, p, &entry) == TP_OK && tp_emit_c(entry, NULL, &code) == TP_OK);
    char *ssa = tp_module_print(tp_func_module(entry), NULL);
    cr_assert_eq(tp_module_parse(tp_module_new(ctx), "printed", ssa, strlen(ssa)), TP_OK);
    return tp_arena_format(&ctx->arena, "%s%s%s", code, ssa, tp_stablehlo_write(entry, NULL) ?: "");
}

/* Turkish has a decimal comma, letters above 127, and an i whose capital is not I. */
Test(host, the_locale_changes_nothing) {
    const program floats = {.path = "testdata/stablehlo/special_functions.mlir", .entry = "main"};
    tp_context *plain = tp_context_new(NULL), *ctx = tp_context_new(NULL);
    const char *expected = text_of(plain, &floats);
    cr_assert(setlocale(LC_ALL, "tr_TR.ISO-8859-9"), "`make test` builds this locale");
    cr_assert_str_eq(localeconv()->decimal_point, ",");
    cr_expect_str_eq(text_of(ctx, &floats), expected);
    cr_expect(tp_is_program_path("MODEL.MLIR"));
    EACH_PROGRAM(p)
        cr_expect_eq(run(ctx, &p), TP_OK, "%s", tp_diagnostics_text(ctx));
    tp_context_free(plain);
    tp_context_free(ctx);
}
