/* Vectorized loops give what the interpreter gives for the loops as they were written. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/mman.h>
#include <tupelo/text.h>
#include <unistd.h>

#include "accel/tests/compare.h"
#include "ssa/core/cfg.h"
#include "ssa/core/ir.h"

static const char *const path = "testdata/loops/loops.go";

/* A loop's line ends in a comment, which is a piece of what is said about that line. */
static void check_explanation(tp_context *ctx, const char *explanation) {
    char *text;
    size_t length;
    cr_assert_eq(tp_read_file(ctx, path, SIZE_MAX, &text, &length), TP_OK);
    for (int number = 1; text; number++) {
        char *line = strsep(&text, "\n"), *expected = strstr(line, "{ // "), label[16];
        if (!expected)
            continue;
        snprintf(label, sizeof label, "\n%d: ", number);
        const char *said = strstr(explanation, label),
                   *found = said ? strstr(said, expected + 5) : NULL;
        cr_expect(found && found < strchr(said + 1, '\n'), "line %d is not `%s` in%s", number,
                  expected + 5, explanation);
    }
}

static void check_loops(uint32_t vector_bytes) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *reference = tp_load_for_test(ctx, path, "Run"),
            *fn = tp_load_for_test(ctx, path, "Run");
    tp_text explanation = {.heap = &ctx->heap};
    tp_lower_for_test(fn, vector_bytes, &explanation);
    if (vector_bytes == 64)
        check_explanation(ctx, explanation.at);
    if (vector_bytes == 32)
        tp_expect_same_results(reference, fn, TP_DEVICE_INTERP, 1, false);
    tp_expect_same_results(reference, fn, TP_DEVICE_CPU, vector_bytes / 16, false);
    tp_context_free(ctx);
}

Test(loops, vectors_of_16_bytes) {
    check_loops(16);
}

Test(loops, vectors_of_32_bytes) {
    check_loops(32);
}

Test(loops, vectors_of_64_bytes) {
    check_loops(64);
}

/* `attract` reads points[i].x in its inner loop. */
Test(loops, an_invariant_gather_is_hoisted) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = tp_load_for_test(ctx, path, "attract");
    tp_lower_for_test(fn, 64, NULL);
    int gather_count = 0;
    TP_EACH(kernel, fn->module->funcs) {
        const tp_loop_nest *nest =
            tp_loop_nest_new(*kernel, tp_cfg_new(*kernel, &ctx->arena), &ctx->arena);
        TP_EACH_BLOCK(block, *kernel) {
            TP_EACH_VALUE(value, *kernel, block) {
                if (tp_op_of(*kernel, value) != TP_OP_LOAD_LANES)
                    continue;
                gather_count++;
                cr_expect(!nest->loop_of[block.id]->is_innermost, "v%u", value.id);
            }
        }
    }
    cr_expect(gather_count);
    tp_context_free(ctx);
}

Test(loops, on_a_gpu) {
    tp_context *ctx = tp_context_new(NULL);
    tp_func *fn = tp_load_for_test(ctx, path, "Run");
    tp_device_kind device = tp_gpu_for_test();
    cr_expect(strstr(tp_gpu_plan_for_test(fn, device), "on the GPU when long"));
    tp_expect_same_results(fn, fn, device, 1, false);
    tp_context_free(ctx);
}

/* Returns the index of the first zero below `limit`, with no bounds check. */
static const char find_zero[] = "func find(text *uint8, limit int) (index int) {\n"
                                "entry:\n mem = InitMem\n text = Arg [0]\n limit = Arg [1]\n"
                                " zero = Const <int> [0]\n one = Const <int> [1]\n"
                                " terminator = Const <uint8> [0]\n Plain -> header\n"
                                "header:\n i = Phi <int> zero next\n more = Less i limit\n"
                                " If more -> body done\n"
                                "body:\n address = PtrIndex text i\n byte = Load address mem\n"
                                " next = Add i one\n found = Eq byte terminator\n"
                                " If found -> done header\n"
                                "done:\n results = MakeResult i mem\n Ret results\n}\n";

Test(loops, no_load_goes_past_a_sentinel_behind_a_bare_pointer) {
    enum { LENGTH = 301 };
    size_t page_size = (size_t)getpagesize();
    char *pages =
        mmap(NULL, 2 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    cr_assert_eq(mprotect(pages + page_size, page_size, PROT_NONE), 0);
    struct {
        const char *text;
        int64_t limit;
    } args = {memset(pages + page_size - LENGTH - 1, 'x', LENGTH), INT64_MAX};

    tp_context *ctx = tp_context_new(NULL);
    tp_module *module = tp_module_new(ctx);
    tp_executable *executable;
    int64_t index = -1;
    tp_module_parse(module, "find.ssa", find_zero, strlen(find_zero));
    cr_assert_eq(tp_compile(tp_module_find(module, "find"), NULL, &executable), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    cr_expect_eq(tp_call(executable, &args, &index), TP_OK);
    cr_expect_eq(index, LENGTH);
    tp_context_free(ctx);
    munmap(pages, 2 * page_size);
}
