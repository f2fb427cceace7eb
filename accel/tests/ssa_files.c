/* The file tests in testdata/ssa. docs/ssa-text.md lists their directives. */
#include <criterion/criterion.h>
#include <ctype.h>
#include <glob.h>
#include <stdio.h>

#include <tupelo/data.h>
#include <tupelo/launch.h>
#include <tupelo/pass.h>
#include <tupelo/text.h>

#include "accel/tests/file_check.h"
#include "types/base/file.h"

enum { MAX_WORD_COUNT = 12 };

typedef struct file_test {
    const char *path;
    tp_context *ctx;
    char *text; /* of the case; cases are separated by lines of `// -----` */
    int first_line;
} file_test;

/* `f 1 2 -> 3 4`, or `f 1 2 -> a piece of the message` if it fails. */
static void check_call(const file_test *t, tp_module *module, const char *call,
                       tp_compile_options options) {
    char words[TP_MAX_DIRECTIVE_LENGTH], actual[TP_MAX_DIRECTIVE_LENGTH] = "", *rest;
    const char *expected = strstr(call, " -> ") + 4;
    snprintf(words, sizeof words, "%.*s", (int)(expected - call) - 4, call);
    tp_executable *executable;
    cr_assert_eq(
        tp_compile(tp_module_find(module, strtok_r(words, " ", &rest)), &options, &executable),
        TP_OK, "%s: %s", t->path, tp_diagnostics_text(t->ctx));
    tp_signature signature = tp_executable_signature(executable);
    void *args[MAX_WORD_COUNT], *results[MAX_WORD_COUNT];
    tp_data *data;
    for (size_t i = 0; i < signature.param_count; i++) {
        const char *word = strtok_r(NULL, " ", &rest);
        cr_assert_eq(tp_data_parse(t->ctx, signature.params[i].type, "argument", word, &data),
                     TP_OK);
        args[i] = tp_data_bytes(data);
    }
    for (size_t i = 0; i < signature.result_count; i++) {
        cr_assert_eq(tp_data_new(t->ctx, signature.results[i].type, &data), TP_OK);
        results[i] = tp_data_bytes(data);
    }
    bool fails = tp_launch(executable, (const void *const *)args, results) != TP_OK;
    for (size_t i = 0, length; !fails && i < signature.result_count; i++)
        snprintf(actual + strlen(actual), sizeof actual - strlen(actual), "%s%s", i ? " " : "",
                 tp_data_text(t->ctx, signature.results[i].type, results[i], &length));
    const char *message = fails ? tp_diagnostic_at(t->ctx, 0).message : actual;
    cr_expect(fails ? isalpha((unsigned char)*expected) && strstr(message, expected)
                    : !strcmp(actual, expected),
              "%s: %s: device %d gives %s", t->path, call, options.device, message);
    tp_diagnostics_clear(t->ctx);
    tp_executable_free(executable);
}

static void check_calls(const file_test *t, tp_module *module, tp_compile_options options) {
    char line[TP_MAX_DIRECTIVE_LENGTH];
    for (const char *at = t->text; tp_read_directive(&at, "// CALL: ", line);)
        check_call(t, module, line, options);
}

static void check_error(const file_test *t, tp_status status, const char *expected,
                        const char *directive) {
    uint32_t line = 1;
    for (const char *at = t->text; at < directive; at++)
        line += *at == '\n';
    tp_diagnostic first = tp_diagnostic_at(t->ctx, 0);
    cr_expect(status == TP_ERR_INPUT && strstr(first.message, expected) && first.where.line == line,
              "%s:%d: no `%s` in: %s", t->path, t->first_line + line - 1, expected,
              tp_diagnostics_text(t->ctx));
}

static void run_case(file_test *t) {
    char line[TP_MAX_DIRECTIVE_LENGTH];
    const char *at = t->text;
    tp_module *module = tp_module_new(t->ctx), *again = tp_module_new(t->ctx);
    tp_status status = tp_module_parse(module, t->path, t->text, strlen(t->text));
    if (tp_read_directive(&at, "// ERROR: ", line)) {
        check_error(t, status, line, at);
        return;
    }
    cr_assert_eq(status, TP_OK, "case at line %d: %s", t->first_line, tp_diagnostics_text(t->ctx));
    tp_compile_options as_is = {
        .device = TP_DEVICE_INTERP, .no_optimize = true, .stack_limit = 1 << 20};
    check_calls(t, module, as_is);
    if (tp_read_directive(&at, "// RUN: ", line)) {
        tp_optimize_options options = {.passes = strcmp(line, "all") ? line : NULL, .verify = true};
        cr_assert_eq(tp_optimize(module, &options), TP_OK, "%s", tp_diagnostics_text(t->ctx));
        check_calls(t, module, as_is);
    }
    check_calls(t, module, (tp_compile_options){.stack_limit = 1 << 20});
    const char *output = tp_module_print(module, NULL);
    tp_check_output(t->path, t->first_line, t->text, output);
    cr_assert_eq(tp_module_parse(again, "printed", output, strlen(output)), TP_OK, "%s",
                 tp_diagnostics_text(t->ctx));
    cr_expect_str_eq(tp_module_print(again, NULL), output);
}

static void run_files(const char *pattern) {
    glob_t found;
    cr_assert_eq(glob(pattern, 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        tp_context *holder = tp_context_new(NULL);
        char *text;
        size_t length;
        cr_assert_eq(tp_read_file(holder, found.gl_pathv[i], 1 << 20, &text, &length), TP_OK);
        for (int line = 1; text;) {
            file_test t = {found.gl_pathv[i], tp_context_new(NULL), text, line};
            if ((text = strstr(text, "// -----")))
                *text++ = '\0', text += 7;
            for (const char *at = t.text; *at; at++)
                line += *at == '\n';
            run_case(&t);
            tp_context_free(t.ctx);
        }
        tp_context_free(holder);
    }
    globfree(&found);
}

Test(ssa_files, passes) {
    run_files("testdata/ssa/passes/*.ssa");
}

Test(ssa_files, text_and_running) {
    run_files("testdata/ssa/*.ssa");
}
