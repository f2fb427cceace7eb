/* Source lines and names in text, and the page that shows them. */
#include <criterion/criterion.h>
#include <stdio.h>

#include <tupelo/pass.h>
#include <tupelo/text.h>

#include "types/tests/failing.h"

static const char program[] = "func square(x int) (_ int) private { // in square.go\nb1:\n"
                              "m = InitMem\nx = Arg [0] // 3 (x)\ny = Mul x x // 4 (y)\n"
                              "r = MakeResult y m\nRet r\n}\n"
                              "func f(n int) (_ int) { // in f.go\nb1:\n"
                              "m = InitMem\nn = Arg [0] // 7 (n)\np = Local <*int> // 8 (&total)\n"
                              "call = Call {square} n m // 9\ns = SelectN [0] call\n"
                              "m1 = SelectN [1] call\nt = Add s n // 10\nm2 = Store p t m1\n"
                              "u = Load p m2\nr = MakeResult u m2\nRet r // 11\n}\n";

static tp_status optimize_and_print(tp_context *ctx, const void *) {
    tp_module *module = tp_module_new(ctx);
    if (tp_module_parse(module, "f.ssa", program, strlen(program)) != TP_OK ||
        tp_optimize(module, NULL) != TP_OK)
        return tp_context_status(ctx);
    const char *text = tp_module_print(module, &(tp_print_options){.annotations = true});
    if (text)
        cr_assert(strstr(text, "[0] // 7 (n, x)\n") && strstr(text, " // square.go:4 (y)\n") &&
                      strstr(text, " // 10 (total)\n") && strstr(text, " // 11\n"),
                  "%s", text);
    tp_page *page = text ? tp_page_new(module, "f") : NULL;
    tp_page_node nodes[] = {{.text = "first"}, {"second", (size_t[]){0}, .input_count = 1}};
    if (tp_page_add_stage(page, "optimized", 0) == TP_OK &&
        tp_page_add_graph(page, "graph", nodes, 2) == TP_OK)
        tp_page_finish(page);
    return tp_context_status(ctx);
}

Test(annotation, follows_inlining_and_promotion_and_survives_failed_allocations) {
    tp_fail_each_allocation("annotations", optimize_and_print, NULL, 200);
}

Test(annotation, other_comments_are_ignored) {
    static const char *const comments[] = {"",       " ",   " (",    " ()",          " (a, )",
                                           " (a,",   "(a)", " 12",   " x (a)",       " (a) b",
                                           " (a b)", " :",  " a:1x", " a:1234567890"};
    tp_context *ctx = tp_context_new(NULL);
    for (size_t i = 0; i < sizeof comments / sizeof *comments; i++) {
        char text[128];
        snprintf(text, sizeof text, "func f() {\nb1:\nm = InitMem //%s\nr = MakeResult m\nRet r\n}",
                 comments[i]);
        tp_module *module = tp_module_new(ctx);
        cr_assert_eq(tp_module_parse(module, "f.ssa", text, strlen(text)), TP_OK);
        const char *printed = tp_module_print(module, &(tp_print_options){.annotations = true});
        cr_expect_null(strstr(printed, "//"), "%s", printed);
    }
    tp_context_free(ctx);
}
