/* The reader of compiled Go programs, as a library. */
#include <stdio.h>
#include <string.h>

#include <criterion/criterion.h>

#include <tupelo/binary.h>

#include "types/tests/failing.h"

static char path[] = P_tmpdir "/tupelo-binary-XXXXXX";

static void build_program(void) {
    char command[200];
    close(mkstemp(path));
    snprintf(command, sizeof command, "cc -nostdlib -static-pie testdata/binary/program.S -o %s",
             path);
    cr_assert_eq(system(command), 0); // NOLINT(cert-env33-c,bugprone-command-processor)
}

static void remove_program(void) {
    unlink(path);
}

TestSuite(binary, .init = build_program, .fini = remove_program);

static tp_status read_everything(tp_context *ctx, const void *file) {
    tp_binary *binary = tp_binary_open(ctx, file);
    const tp_binary_function *function =
        binary && tp_binary_find_type(binary, "*main.Node")
            ? tp_binary_find_function(binary, "main.Pick[go.shape.int64]")
            : NULL;
    if (function)
        tp_binary_get_signature(binary, function, &(tp_go_signature){});
    return tp_context_status(ctx);
}

Test(binary, survives_allocation_failures) {
    tp_fail_each_allocation("binary", read_everything, path, 100);
}

Test(binary, two_share_a_universe) {
    tp_context *ctx = tp_context_new(NULL);
    tp_binary *first = tp_binary_open(ctx, path), *second = tp_binary_open(ctx, path);
    cr_assert(first && second, "%s", tp_diagnostics_text(ctx));
    const tp_type *a = tp_binary_find_type(first, "main.Node"),
                  *b = tp_binary_find_type(second, "main.Node");
    tp_binary_close(first);
    cr_expect_not(tp_type_identical(a, b));
    cr_expect_eq(tp_type_elem(tp_type_member(a, 1)), a);
    cr_expect_str_eq(tp_type_field(a, 0).tag, "key");
    cr_expect(tp_binary_get_info(second)->is_position_independent);
    tp_context_free(ctx);
}

Test(binary, shapes_survive_export) {
    tp_context *ctx = tp_context_new(NULL);
    tp_binary *binary = tp_binary_open(ctx, path);
    const tp_type *shape = tp_binary_find_type(binary, "struct { go.shape.int64 }");
    cr_expect_null(shape, "a shape cannot be embedded");
    shape = tp_binary_find_type(binary, "func(go.shape.int64) []go.shape.int64");
    cr_assert_not_null(shape, "%s", tp_diagnostics_text(ctx));
    const char *text = tp_type_export(ctx, shape);
    cr_expect_eq(tp_type_parse(ctx, text, strlen(text)), shape, "%s", text);
    tp_context_free(ctx);
}

Test(binary, every_truncation_is_refused) {
    FILE *file = fopen(path, "r");
    cr_assert_eq(fseek(file, 0, SEEK_END), 0);
    for (long size = ftell(file) - 1; size >= 0; size -= 97) {
        tp_context *ctx = tp_context_new(NULL);
        cr_assert_eq(truncate(path, size), 0);
        cr_expect_eq(read_everything(ctx, path), TP_ERR_INPUT, "at size %ld", size);
        tp_context_free(ctx);
    }
    fclose(file);
}
