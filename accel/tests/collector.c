/* The collector in a host: arguments as roots, and many launches under a memory limit. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "accel/tests/compare.h"

typedef struct go_slice {
    void *elements;
    int64_t length, capacity;
} go_slice;

typedef struct go_string {
    const char *bytes;
    int64_t length;
} go_string;

static tp_context *ctx;
static tp_executable *executable;

static void compile(const char *entry, tp_device_kind device) {
    ctx = tp_context_new(NULL);
    tp_compile_options options = {.device = device, .memory_limit = 16 << 20};
    cr_assert_eq(tp_compile(tp_load_for_test(ctx, "testdata/go/host/roots.go", entry), &options,
                            &executable),
                 TP_OK, "%s", tp_diagnostics_text(ctx));
}

static void release(void) {
    tp_executable_free(executable);
    tp_context_free(ctx);
}

/* The host's memory is not on the stack, which the collector would scan anyway. */
static tp_status fill_names(bool is_nested, int64_t garbage_bytes) {
    static go_string names[3];
    static go_slice row = {names, 3, 3}, rows = {&row, 1, 1};
    tp_status status =
        tp_launch(executable, (const void *[]){is_nested ? &rows : &row, &garbage_bytes}, NULL);
    for (int i = 0; status == TP_OK && i < 3; i++)
        cr_assert(!memcmp(names[i].bytes, &"aaabbbccc"[3 * i], 3), "name %d was freed", i);
    return status;
}

Test(collector, the_elements_of_a_slice_argument_are_roots) {
    setenv("TUPELO_GC_INTERVAL", "1", true);
    for (int is_compiled = 0; is_compiled < 2; is_compiled++) {
        for (int is_nested = 0; is_nested < 2; is_nested++) {
            compile(is_nested ? "FillRows" : "Fill",
                    is_compiled ? TP_DEVICE_CPU : TP_DEVICE_INTERP);
            cr_expect_eq(fill_names(is_nested, 10000), TP_OK);
            release();
        }
    }
}

Test(collector, launches_allocate_far_more_than_the_limit) {
    compile("Fill", TP_DEVICE_CPU);
    cr_expect_eq(fill_names(false, 100 << 20), TP_OK);
    for (int launch = 0; launch < 2000; launch++)
        cr_assert_eq(fill_names(false, 50000), TP_OK);
    release();
}

Test(collector, with_nested_arguments_garbage_is_collected_between_launches) {
    compile("FillRows", TP_DEVICE_CPU);
    cr_expect_eq(fill_names(true, 100 << 20), TP_ERR_MEMORY);
    for (int launch = 0; launch < 2000; launch++)
        cr_assert_eq(fill_names(true, 50000), TP_OK);
    release();
}
