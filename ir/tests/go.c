/* The Go front end as a library: its diagnostics, its limits, and running out of memory. */
#include <glob.h>
#include <stdlib.h>

#include <criterion/criterion.h>

#include <tupelo/go.h>

#include "types/base/context.h"
#include "types/tests/failing.h"

static tp_status load(tp_context *ctx, const void *path) {
    tp_module *module = tp_module_new(ctx);
    return module ? tp_go_load(module, (const char *[]){path}, 1, NULL) : TP_ERR_MEMORY;
}

/* Each diagnostic must be on a line that ends in `// ERROR piece`, and each such line must have
 * one. */
Test(go, errors_are_where_the_files_say) {
    glob_t found;
    cr_assert_eq(glob("testdata/go/errors/*.go", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        tp_context *ctx = tp_context_new(NULL);
        cr_expect_eq(load(ctx, found.gl_pathv[i]), TP_ERR_INPUT);
        size_t marks = 0;
        for (const char *at = ctx->sources.files.at[0]->text; (at = strstr(at, "// ERROR ")); at++)
            marks++;
        cr_expect_eq(tp_diagnostic_count(ctx), marks, "%s", tp_diagnostics_text(ctx));
        for (size_t j = 0; j < tp_diagnostic_count(ctx); j++) {
            tp_diagnostic said = tp_diagnostic_at(ctx, j);
            const char *mark = strstr(
                tp_arena_string(&ctx->arena, said.where.text, said.where.text_length), "// ERROR ");
            cr_expect(mark && strstr(said.message, mark + strlen("// ERROR ")), "%s:%u: %s",
                      said.where.file, said.where.line, said.message);
        }
        tp_context_free(ctx);
    }
    globfree(&found);
}

Test(go, deep_nesting_is_refused) {
    static const char *const shapes[][3] = {{"[", "(", ""},
                                            {"[1", "+1", "]int"},
                                            {"", "*", "int"},
                                            {"[len(func(){", "{", ""},
                                            {"", "struct{a ", ""}};
    for (size_t i = 0; i < TP_LENGTH(shapes); i++) {
        tp_context *ctx = tp_context_new(NULL);
        tp_text text = {.heap = &ctx->heap};
        tp_text_add(&text, shapes[i][0]);
        for (int j = 0; j < 2000000; j++)
            tp_text_add(&text, shapes[i][1]);
        tp_text_add(&text, shapes[i][2]);
        tp_go *go = tp_go_new(ctx, &(tp_go_options){.goroot = "testdata"});
        cr_expect_null(tp_go_type(go, text.at));
        cr_expect_eq(tp_context_status(ctx), TP_ERR_LIMIT, "%s", shapes[i][1]);
        cr_expect_not_null(tp_go_type(go, "[]int"));
        tp_context_free(ctx);
    }
}

Test(go, too_many_members_are_refused) {
    tp_context *ctx = tp_context_new(NULL);
    tp_text text = {.heap = &ctx->heap};
    tp_text_add(&text, "struct { _");
    for (int i = 0; i < TP_TYPE_MAX_MEMBERS; i++)
        tp_text_add(&text, ",_");
    tp_text_add(&text, " int }");
    cr_expect_null(tp_go_type(tp_go_new(ctx, NULL), text.at));
    cr_expect_eq(tp_context_status(ctx), TP_ERR_LIMIT);
    tp_context_free(ctx);
}

Test(go, methods_can_be_attached) {
    tp_context *ctx = tp_context_new(NULL);
    tp_go *go = tp_go_new(ctx, NULL);
    cr_assert_eq(tp_go_read_declarations(go, "testdata/go/language/types.go"), TP_OK);
    const tp_type *list = tp_go_type(go, "List[byte]");
    cr_assert_eq(tp_go_attach_methods(go, list), TP_OK);
    cr_expect_str_eq(tp_type_string(ctx, tp_type_method(list, 0).type), "func(uint8) *List[uint8]");
    cr_expect(tp_type_method(list, 0).pointer_receiver);
    tp_context_free(ctx);
}

Test(go, any_allocation_can_fail) {
    tp_fail_each_allocation("order.go", load, "testdata/go/language/order.go", 100);
}
