/* What a JIT's author uses, on the native back end, the C back end and the interpreter. */
#include <criterion/criterion.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/prctl.h>

#include <tupelo/builder.h>
#include <tupelo/host.h>
#include <tupelo/jit.h>
#include <tupelo/text.h>

#include "accel/driver/jit/jit.h"
#include "types/tests/failing.h"

static const tp_compile_options configurations[] = {
    {.no_cache = true}, {.device = TP_DEVICE_INTERP}, {.backend = TP_BACKEND_C, .no_cache = true}};

static tp_context *ctx;
static tp_module *module;
static const tp_type *word;

static void start(void) {
    ctx = tp_context_new(NULL);
    module = tp_module_new(ctx);
    word = tp_type_basic(ctx, TP_INT64);
    cr_assert_eq(tp_module_read(module, "testdata/ssa/jit.ssa"), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    tp_func_bind(tp_module_find(module, "qsort"), (void (*)(void))qsort);
}

static void stop(void) {
    tp_context_free(ctx);
}

TestSuite(jit, .init = start, .fini = stop, .timeout = 120);

static tp_jit *open_jit(const tp_compile_options *options) {
    tp_jit *jit;
    cr_assert_eq(tp_jit_new(module, options, &jit), TP_OK, "%s", tp_diagnostics_text(ctx));
    return jit;
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define EACH_CONFIGURATION(options)                          \
    for (const tp_compile_options *options = configurations; \
         options < configurations + TP_LENGTH(configurations); options++)
#define GET(jit, name, result, ...) ((result (*)(__VA_ARGS__))get_function(jit, name))
// NOLINTEND(bugprone-macro-parentheses)

static void (*get_function(tp_jit *jit, const char *name))(void) {
    void (*address)(void);
    cr_assert_eq(tp_jit_get_function(jit, tp_module_find(module, name), &address), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    return address;
}

static void expect_failure(tp_status actual, tp_status expected, const char *message) {
    cr_expect_eq(actual, expected, "status %d: %s", actual, tp_diagnostics_text(ctx));
    cr_expect(strstr(tp_diagnostics_text(ctx), message), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

static tp_func *declare_on_words(const char *name, size_t param_count) {
    tp_param words[] = {{.type = word}, {.type = word}};
    return tp_func_new(module, name, (tp_signature){words, param_count, words, 1});
}

Test(jit, entry_points_share_globals) {
    EACH_CONFIGURATION(options) {
        tp_jit *jit = open_jit(options);
        int64_t *state, result;
        cr_assert_eq(tp_jit_get_global(jit, module->globals.at[0], (void **)&state), TP_OK);
        GET(jit, "set", void, int64_t)(42);
        cr_expect_eq(GET(jit, "get", int64_t, void)(), 42);
        cr_expect_eq((*state)++, 42);
        cr_expect_eq(tp_jit_call(jit, tp_module_find(module, "get"), NULL, (void *[]){&result}),
                     TP_OK);
        cr_expect_eq(result, 43);
        tp_jit_free(jit);
    }
}

Test(jit, a_panic_is_pending_until_it_is_checked) {
    EACH_CONFIGURATION(options) {
        tp_jit *jit = open_jit(options);
        auto quotient = GET(jit, "quotient", int64_t, int64_t, int64_t);
        cr_expect_eq(quotient(7, 0), 0);
        cr_expect_eq(quotient(7, 2), 0);
        expect_failure(tp_jit_check(jit), TP_ERR_PANIC,
                       "jit.ssa:10:5: panic: runtime error: integer divide by zero");
        cr_expect_eq(quotient(7, 2), 4);
        cr_expect_eq(GET(jit, "endless", int64_t, int64_t)(1), 0);
        expect_failure(tp_jit_check(jit), TP_ERR_PANIC, "stack");
        void (*address)(void);
        expect_failure(tp_jit_get_function(jit, tp_module_find(module, "atomics"), &address),
                       TP_ERR_USAGE, "use tp_jit_call");
        tp_jit_free(jit);
    }
}

static void *recurse_endlessly(void *function) {
    return (void *)(intptr_t)((int64_t (*)(int64_t))function)(1);
}

Test(jit, recursion_stops_at_the_end_of_each_threads_stack) {
    tp_jit *jit = open_jit(NULL);
    void *endless = (void *)get_function(jit, "endless");
    recurse_endlessly(endless);
    expect_failure(tp_jit_check(jit), TP_ERR_PANIC, "stack");
    pthread_attr_t small_stack;
    pthread_attr_init(&small_stack);
    pthread_attr_setstacksize(&small_stack, 256 << 10);
    pthread_t thread;
    cr_assert(!pthread_create(&thread, &small_stack, recurse_endlessly, endless) &&
              !pthread_join(thread, NULL));
    expect_failure(tp_jit_check(jit), TP_ERR_PANIC, "stack");
}

Test(jit, a_new_function_compiles_no_earlier_one_again) {
    enum { COUNT = 200 };
    for (const tp_compile_options *options = configurations; options->backend != TP_BACKEND_C;
         options++) {
        tp_jit *jit = open_jit(options);
        tp_func *previous = tp_module_find(module, "get");
        for (int64_t i = 1; i <= COUNT; i++) {
            char name[32];
            snprintf(name, sizeof name, "chain%d.%d", (int)options->device, (int)i);
            tp_func *fn = declare_on_words(name, 0);
            tp_builder *b = tp_builder_new(fn);
            tp_value sum = tp_build_binary(
                b, TP_OP_ADD, tp_build_select(b, tp_build_call(b, previous, NULL, 0), 0),
                tp_build_int(b, word, i));
            tp_build_return(b, &sum, 1);
            cr_assert_eq(tp_builder_finish(b), TP_OK);
            cr_assert_eq(GET(jit, name, int64_t, void)(), i * (i + 1) / 2);
            cr_assert_leq(jit->newest->module->funcs.count, 2);
            previous = fn;
        }
    }
}

static double scale(int8_t x, float y) {
    return x * y;
}

Test(jit, calls_go_through_c_function_pointers_both_ways) {
    EACH_CONFIGURATION(options) {
        tp_jit *jit = open_jit(options);
        cr_expect_eq(GET(jit, "apply", double, void *, int8_t, float)((void *)scale, -3, 1.5f),
                     -4.5);
        int32_t numbers[] = {5, -2, 9, 1};
        GET(jit, "sort", void, void *, int64_t)(numbers, 4);
        cr_expect_arr_eq(numbers, ((int32_t[]){-2, 1, 5, 9}), sizeof numbers);
        cr_expect_geq(GET(jit, "get", int64_t, void)(), 3);
        tp_jit_free(jit);
    }
}

Test(jit, an_executable_does_the_same_during_its_launch) {
    EACH_CONFIGURATION(options) {
        tp_executable *apply, *sort;
        cr_assert(tp_compile(tp_module_find(module, "apply"), options, &apply) == TP_OK &&
                      tp_compile(tp_module_find(module, "sort"), options, &sort) == TP_OK,
                  "%s", tp_diagnostics_text(ctx));
        double product;
        cr_expect_eq(
            tp_launch(apply,
                      (const void *[]){&(void *){(void *)scale}, &(int8_t){-3}, &(float){1.5f}},
                      (void *[]){&product}),
            TP_OK);
        cr_expect_eq(product, -4.5);
        int32_t numbers[] = {5, -2, 9, 1, 0}, *base = numbers;
        cr_expect_eq(tp_launch(sort, (const void *[]){&base, &(int64_t){4}}, NULL), TP_OK);
        cr_expect_arr_eq(numbers, ((int32_t[]){-2, 1, 5, 9, 0}), sizeof numbers);
        expect_failure(tp_launch(sort, (const void *[]){&base, &(int64_t){5}}, NULL), TP_ERR_PANIC,
                       "divide by zero");
    }
}

typedef struct string {
    const char *bytes;
    int64_t length;
} string;

typedef struct sample {
    int8_t tag;
    double weight;
} sample;

/* func(name string, s sample) (greeting string, doubled sample, state int64) */
static void greet(tp_host_call *call, void *jit, const void *const args[], void *const results[]) {
    const string *name = args[0];
    const sample *given = args[1];
    if (!name->length) {
        tp_host_panic(call, "the name is empty");
        return;
    }
    char *bytes = tp_host_allocate(call, (size_t)name->length + 4);
    *(string *)results[0] =
        (string){bytes, sprintf(bytes, "hi %.*s", (int)name->length, name->bytes)};
    *(sample *)results[1] = (sample){(int8_t)(2 * given->tag), 2 * given->weight};
    GET(*(tp_jit **)jit, "set", void, int64_t)(name->length);
    cr_expect_eq(tp_jit_call(*(tp_jit **)jit, tp_module_find(module, "get"), NULL, &results[2]),
                 TP_OK);
}

Test(jit, a_host_function_takes_any_types_and_may_panic_or_call_back) {
    tp_jit *jit;
    tp_field fields[] = {{.name = "Tag", .type = tp_type_basic(ctx, TP_INT8)},
                         {.name = "Weight", .type = tp_type_basic(ctx, TP_FLOAT64)}};
    tp_param operands[] = {{.type = tp_type_basic(ctx, TP_STRING)},
                           {.type = tp_type_struct(ctx, fields, 2)},
                           {.type = word}};
    tp_func *fn = tp_func_new(module, "greet", (tp_signature){operands, 2, operands, 3});
    cr_assert_eq(tp_func_bind_host(fn, greet, &jit), TP_OK, "%s", tp_diagnostics_text(ctx));
    EACH_CONFIGURATION(options) {
        jit = open_jit(options);
        string name = {"world", 5}, greeting;
        sample doubled;
        int64_t state;
        const void *args[] = {&name, &(sample){-4, 1.25}};
        void *results[] = {&greeting, &doubled, &state};
        cr_assert_eq(tp_jit_call(jit, fn, args, results), TP_OK, "%s", tp_diagnostics_text(ctx));
        cr_expect(greeting.length == 8 && !memcmp(greeting.bytes, "hi world", 8));
        cr_expect(doubled.tag == -8 && doubled.weight == 2.5 && state == 5);
        name.length = 0;
        expect_failure(tp_jit_call(jit, fn, args, results), TP_ERR_PANIC,
                       "panic: the name is empty");
        tp_jit_free(jit);
    }
}

Test(jit, globals_keep_objects_from_being_collected) {
    enum { COUNT = 300 };
    setenv("TUPELO_GC_INTERVAL", "7", 1);
    EACH_CONFIGURATION(options) {
        tp_jit *jit = open_jit(options);
        for (int64_t i = 1; i <= COUNT; i++)
            GET(jit, "push", void, int64_t)(i);
        struct node {
            struct node *next;
            int64_t number;
        } **head;
        cr_assert_eq(tp_jit_get_global(jit, module->globals.at[1], (void **)&head), TP_OK);
        int64_t expected = COUNT;
        for (const struct node *node = *head; node && node->number == expected; node = node->next)
            expected--;
        cr_expect_eq(expected, 0);
        tp_jit_free(jit);
    }
}

/* fn(n, sum) = n == 0 ? sum : other(n - 1, sum + step) */
static void define_countdown(tp_func *fn, tp_func *other, int64_t step, bool is_indirect) {
    tp_builder *b = tp_builder_new(fn);
    tp_builder_set_folding(b, false);
    tp_value n = tp_build_arg(b, 0), sum = tp_build_arg(b, 1);
    tp_block done = tp_builder_new_block(b), again = tp_builder_new_block(b);
    tp_builder_set_unlikely(b, done);
    tp_build_branch(b, tp_build_binary(b, TP_OP_EQ, n, tp_build_zero(b, word)), done, again);
    tp_builder_enter(b, done);
    tp_build_return(b, &sum, 1);
    tp_builder_enter(b, again);
    tp_value args[] = {tp_build_binary(b, TP_OP_SUB, n, tp_build_int(b, word, 1)),
                       tp_build_binary(b, TP_OP_ADD, sum, tp_build_int(b, word, step))};
    tp_build_tail_call(
        b, is_indirect ? tp_build_call_indirect(b, tp_build_func_addr(b, other), args, 2, &word, 1)
                       : tp_build_call(b, other, args, 2));
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
}

Test(jit, tail_calls_take_no_stack) {
    tp_func *even = declare_on_words("even", 2), *odd = declare_on_words("odd", 2);
    define_countdown(even, odd, 1, false);
    define_countdown(odd, even, 10, true);
    for (int i = 0; i < 4; i++) {
        tp_compile_options options = configurations[i % 2];
        options.no_optimize = i / 2;
        options.stack_limit = 64 << 10;
        tp_jit *jit = open_jit(&options);
        cr_expect_eq(GET(jit, "even", int64_t, int64_t, int64_t)(1000000, 0), 5500000);
        cr_expect_eq(tp_jit_check(jit), TP_OK, "%s", tp_diagnostics_text(ctx));
    }
    cr_expect_eq(GET(open_jit(&configurations[2]), "even", int64_t, int64_t, int64_t)(100, 0), 550);
}

Test(jit, an_unlikely_block_comes_last) {
    char *text;
    tp_compile_options options = {.target = "x86-64"};
    cr_assert_eq(tp_emit_assembly(tp_module_find(module, "rare"), &options, &text), TP_OK, "%s",
                 tp_diagnostics_text(ctx));
    const char *likely = strstr(text, "mov rax, rdi"), *unlikely = strstr(text, "xor eax, eax");
    cr_expect(likely && unlikely && likely < unlikely, "%s", text);
}

static size_t count_mapped_pages(void) {
    char line[128];
    FILE *file = fopen("/proc/self/statm", "r");
    cr_assert(file && fgets(line, sizeof line, file) && !fclose(file));
    return strtoul(line, NULL, 10);
}

Test(jit, freeing_returns_the_code_memory) {
    if (__has_feature(address_sanitizer))
        cr_skip_test("the sanitizer holds freed memory back");
    enum { WARM_ROUNDS = 100, MAX_GROWTH_PAGES = 64 };
    const char *setting = getenv("TUPELO_ROUNDS");
    long rounds = setting ? strtol(setting, NULL, 10) : 2000;
    size_t pages = 0;
    for (long i = -WARM_ROUNDS; i < rounds; i++) {
        pages = i ? pages : count_mapped_pages();
        tp_jit *jit = open_jit(NULL);
        cr_assert_eq(GET(jit, "quotient", int64_t, int64_t, int64_t)(7, 2), 4);
        tp_jit_free(jit);
    }
    cr_expect_leq(count_mapped_pages(), pages + MAX_GROWTH_PAGES);
}

Test(jit, a_system_without_executable_memory_gets_an_error) {
    enum { SET_MDWE = 65, REFUSE_EXEC_GAIN = 1 }; /* Linux 6.3 */
    if (prctl(SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0))
        cr_skip_test("this kernel cannot forbid executable memory");
    tp_executable *executable;
    expect_failure(tp_compile(tp_module_find(module, "get"),
                              &(tp_compile_options){.backend = TP_BACKEND_NATIVE}, &executable),
                   TP_ERR_SYSTEM, "cannot make memory executable");
}

static void negate_word(tp_host_call *, void *, const void *const args[], void *const results[]) {
    *(int64_t *)results[0] = -*(const int64_t *)args[0];
}

typedef struct session {
    tp_context *ctx;
    tp_module *module;
    tp_jit *jit;
    tp_func *negate;
} session;

/* Each step compiles a batch that refers to the earlier ones. */
static tp_status run_session_step(const session *s, int step) {
    int64_t number = 0, *state;
    void (*address)(void);
    switch (step) {
    case 0: return tp_jit_get_global(s->jit, s->module->globals.at[0], (void **)&state);
    case 1:
        TP_TRY(tp_jit_get_function(s->jit, tp_module_find(s->module, "set"), &address));
        ((void (*)(int64_t))address)(42);
        return TP_OK;
    case 2:
        TP_TRY(tp_jit_call(s->jit, tp_module_find(s->module, "get"), NULL, (void *[]){&number}));
        cr_assert_eq(number, 42);
        return TP_OK;
    case 3:
        TP_TRY(
            tp_jit_call(s->jit, s->negate, (const void *[]){&(int64_t){7}}, (void *[]){&number}));
        cr_assert_eq(number, -7);
        return TP_OK;
    default:
        return tp_jit_call(s->jit, tp_module_find(s->module, "push"), (const void *[]){&number},
                           NULL);
    }
}

/* A step that runs out of memory is tried again, since the JIT must stay usable. */
static tp_status run_session(tp_context *context, const void *options) {
    enum { STEP_COUNT = 5 };
    session s = {context, .module = tp_module_new(context)};
    if (!s.module)
        return TP_ERR_MEMORY;
    TP_TRY(tp_module_read(s.module, "testdata/ssa/jit.ssa"));
    tp_param param = {.type = tp_type_basic(context, TP_INT64)};
    s.negate = tp_func_new(s.module, "negate", (tp_signature){&param, 1, &param, 1});
    TP_TRY(s.negate ? tp_func_bind_host(s.negate, negate_word, NULL) : TP_ERR_MEMORY);
    TP_TRY(tp_jit_new(s.module, options, &s.jit));
    tp_status first_failure = TP_OK;
    for (int step = 0; step < STEP_COUNT; step++) {
        tp_status status = run_session_step(&s, step);
        first_failure = first_failure ?: status;
        if (status == TP_OK)
            continue;
        tp_diagnostics_clear(context);
        TP_TRY(run_session_step(&s, step));
    }
    tp_jit_free(s.jit);
    return first_failure;
}

Test(jit, any_allocation_may_fail) {
    tp_fail_each_allocation("native", run_session, &(tp_compile_options){}, 1000);
    tp_fail_each_allocation("with debug information", run_session,
                            &(tp_compile_options){.debug_info = true}, 200);
    tp_fail_each_allocation("interp", run_session, &configurations[1], 1000);
}
