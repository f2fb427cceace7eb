/* A JIT for a Wasm-like stack language: several results, imports from the host, a table for
 * indirect calls, br_table, linear memory with traps, records, protected calls and timeouts. */
#include "check.h"
#include <tupelo/builder.h>
#include <tupelo/launch.h>
#include <tupelo/pass.h>
#include <tupelo/text.h>

enum { MEMORY_CELLS = 16, TABLE_SIZE = 3 };
static const tp_type *i64, *f64, *code_pointer;
static tp_module *module;
static tp_global *memory, *table;

static int64_t logged;
static void host_log(int64_t x) {
    logged = logged * 10 + x;
}
static double host_scale(int64_t x, double y) {
    return (double)x * y;
}

static tp_func *declare(const char *name, size_t params, size_t results) {
    tp_param numbers[4] = {{.type = i64}, {.type = i64}, {.type = i64}, {.type = i64}};
    tp_func *fn = tp_func_new(module, name, (tp_signature){numbers, params, numbers, results});
    CHECK(fn && tp_func_module(fn) == module);
    return fn;
}

static tp_value element(tp_builder *b, tp_global *global, const tp_type *type, int64_t count,
                        tp_value index) {
    tp_value check[] = {index, tp_build_int(b, i64, count)};
    tp_build(b, TP_OP_BOUNDS_CHECK, NULL, check, 2, (tp_aux){.number = TP_PANIC_INDEX});
    const tp_type *pointer = tp_type_pointer(ctx, tp_type_array(ctx, type, count));
    return tp_build_elem_addr(
        b, tp_build(b, TP_OP_GLOBAL_ADDR, pointer, NULL, 0, (tp_aux){.global = global}), index);
}

/* Words: N, $k (get), =k (set), + - * / % <, Lk (label), jk (jump), ?k (jump if not 0), Tabc
 * (br_table), @name (call), !name (protected call), icall, load, store, trap, ret. The stack is
 * empty at labels. */
static tp_status define(tp_func *fn, const char *source) {
    tp_builder *b = tp_builder_new(fn);
    tp_signature signature = tp_func_signature(fn);
    tp_variable local[8];
    tp_block label[10] = {};
#define LABEL(c) \
    (label[(c) - '0'].id ? label[(c) - '0'] : (label[(c) - '0'] = tp_builder_new_block(b)))
    for (size_t k = 0; k < 8; k++) {
        local[k] = tp_builder_new_variable(b, i64);
        if (k < signature.param_count)
            tp_build_set(b, local[k], tp_build_arg(b, k));
    }
    tp_value stack[32], *top = stack, zero = tp_build_zero(b, i64);
    char word[32];
    for (int at = 0, used; sscanf(source + at, "%31s%n", word, &used) == 1; at += used) {
        tp_builder_set_pos(b, tp_pos_new(ctx, tp_func_name(fn), 1, at + used - strlen(word) + 1));
        const char *symbol = strchr("+-*/%<", *word);
        if (*word >= '0' && *word <= '9') {
            *top++ = tp_build_int(b, i64, atoll(word));
        } else if (symbol) {
            tp_value y = *--top, x = *--top;
            tp_op op = *word == '+'   ? TP_OP_ADD
                       : *word == '-' ? TP_OP_SUB
                       : *word == '*' ? TP_OP_MUL
                       : *word == '/' ? TP_OP_DIV
                       : *word == '%' ? TP_OP_MOD
                                      : TP_OP_LESS;
            if (op == TP_OP_DIV || op == TP_OP_MOD) {
                tp_value ok = tp_build_binary(b, TP_OP_NEQ, y, zero);
                tp_build(b, TP_OP_CHECK, NULL, &ok, 1, (tp_aux){.number = TP_PANIC_DIVIDE});
            }
            *top++ = tp_build_convert(b, i64, tp_build_binary(b, op, x, y));
        } else if (*word == '$') {
            *top++ = tp_build_get(b, local[word[1] - '0']);
        } else if (*word == '=') {
            tp_build_set(b, local[word[1] - '0'], *--top);
        } else if (*word == 'L') {
            if (tp_builder_block(b).id)
                tp_build_jump(b, LABEL(word[1]));
            tp_builder_enter(b, LABEL(word[1]));
        } else if (*word == 'j') {
            tp_build_jump(b, LABEL(word[1]));
        } else if (*word == '?') {
            tp_block rest = tp_builder_new_block(b);
            tp_build_branch(b, tp_build_binary(b, TP_OP_NEQ, *--top, zero), LABEL(word[1]), rest);
            tp_builder_enter(b, rest);
        } else if (*word == 'T') { /* there is no switch block, so a chain of tests */
            tp_value index = *--top;
            for (int k = 1; word[k]; k++) {
                tp_block rest = tp_builder_new_block(b);
                tp_value is = tp_build_binary(b, TP_OP_EQ, index, tp_build_int(b, i64, k - 1));
                tp_build_branch(b, is, LABEL(word[k]), rest);
                tp_builder_enter(b, rest);
            }
        } else if (*word == '@' || *word == '!') {
            tp_func *callee = tp_module_find(module, word + 1);
            if (!callee) {
                tp_builder_abandon(b);
                return TP_ERR_INPUT;
            }
            tp_signature s = tp_func_signature(callee);
            top -= s.param_count;
            tp_value all = *word == '@' ? tp_build_call(b, callee, top, s.param_count)
                                        : tp_build(b, TP_OP_TRY_CALL, NULL, top, s.param_count,
                                                   (tp_aux){.func = callee});
            for (size_t k = 0; k < (*word == '@' ? s.result_count : 2); k++)
                *top++ = tp_build_select(b, all, k);
        } else if (!strcmp(word, "icall")) {
            tp_value code =
                tp_build_load(b, code_pointer, element(b, table, code_pointer, TABLE_SIZE, *--top));
            top -= 2;
            const tp_type *type =
                tp_type_results(ctx, (const tp_type *[]){i64, i64, tp_type_basic(ctx, TP_MEM)}, 3);
            tp_value all = tp_build(b, TP_OP_CALL_INDIRECT, type,
                                    (tp_value[]){code, top[0], top[1]}, 3, (tp_aux){0});
            *top++ = tp_build_select(b, all, 0);
            *top++ = tp_build_select(b, all, 1);
        } else if (!strcmp(word, "load")) {
            top[-1] = tp_build_load(b, i64, element(b, memory, i64, MEMORY_CELLS, top[-1]));
        } else if (!strcmp(word, "store")) {
            top -= 2;
            tp_build_store(b, element(b, memory, i64, MEMORY_CELLS, top[0]), top[1]);
        } else if (!strcmp(word, "trap")) {
            tp_build_panic(b, tp_build_int(b, i64, TP_PANIC_VALUE), *--top, zero, zero);
        } else {
            tp_build_return(b, stack, top - stack);
            top = stack;
        }
    }
    return tp_builder_finish(b);
}

static tp_func *function(const char *name, size_t params, size_t results, const char *source) {
    tp_func *fn = declare(name, params, results);
    OK(define(fn, source));
    return fn;
}

/* record(n, x) makes struct{n, x, name} in a slot, copies it to the heap, and returns it by value.
 */
typedef struct record {
    int64_t n;
    double x;
    struct {
        const char *at;
        int64_t length;
    } name;
} record;

static tp_func *record_function(void) {
    const tp_type *type = tp_type_parse(ctx, "struct { N int64; X float64; Name string }", 42);
    tp_param params[] = {{.type = i64}, {.type = f64}};
    tp_func *scale = tp_func_new(module, "scale", (tp_signature){params, 2, params + 1, 1});
    OK(tp_func_bind(scale, (void (*)(void))host_scale));
    tp_func *fn =
        tp_func_new(module, "record", (tp_signature){params, 2, &(tp_param){.type = type}, 1});
    tp_builder *b = tp_builder_new(fn);
    tp_value args[] = {tp_build_arg(b, 0), tp_build_arg(b, 1)};
    tp_value scaled = tp_build_select(b, tp_build_call(b, scale, args, 2), 0);
    scaled = tp_build_ternary(b, TP_OP_FMA, scaled, tp_build_float(b, f64, 2),
                              tp_build_float(b, f64, 0.5));
    tp_value slot = tp_build_local(b, type), box = tp_build_new(b, type);
    tp_value bits = tp_build_bitcast(b, i64, args[1]);
    tp_build_store(
        b, slot,
        tp_build_make(b, type, (tp_value[]){bits, scaled, tp_build_string(b, "point", 5)}, 3));
    tp_build(b, TP_OP_MOVE, NULL, (tp_value[]){box, slot, tp_build_int(b, i64, sizeof(record))}, 3,
             (tp_aux){0});
    tp_value whole = tp_build_load(b, type, box);
    tp_build_return(b, &whole, 1);
    OK(tp_builder_finish(b));
    return fn;
}

static tp_compile_options options;
static int64_t out[4];

static tp_status run(const char *name, int64_t x, int64_t y, int64_t z) {
    tp_executable *executable;
    tp_diagnostics_clear(ctx);
    OK(tp_compile(tp_module_find(module, name), &options, &executable));
    tp_status status = tp_launch(executable, (const void *[]){&x, &y, &z},
                                 (void *[]){out, out + 1, out + 2, out + 3});
    tp_executable_free(executable);
    return status;
}

int main(void) {
    ctx = tp_context_new(NULL);
    module = tp_module_new(ctx);
    CHECK(tp_module_context(module) == ctx);
    i64 = tp_type_basic(ctx, TP_INT64);
    f64 = tp_type_basic(ctx, TP_FLOAT64);
    code_pointer = tp_type_basic(ctx, TP_UNSAFE_POINTER);
    memory = tp_global_new(module, "memory", tp_type_array(ctx, i64, MEMORY_CELLS), false);
    OK(tp_global_set_data(memory, (int64_t[]){7, 8, 9}, 24));
    table = tp_global_new(module, "table", tp_type_array(ctx, code_pointer, TABLE_SIZE), true);
    OK(tp_func_bind(declare("log", 1, 0), (void (*)(void))host_log));

    tp_func *entries[] = {function("divmod", 2, 2, "$0 $1 / $0 $1 % ret"),
                          function("swap", 2, 2, "$1 $0 ret"),
                          function("sumdiff", 2, 2, "$0 $1 + $0 $1 - ret")};
    for (int k = 0; k < TABLE_SIZE; k++)
        OK(tp_global_add_reloc(table, (tp_reloc){8 * k, TP_OP_FUNC_ADDR, {.func = entries[k]}, 0}));
    tp_func_set_inlining(entries[0], TP_INLINE_NEVER);
    function("dispatch", 3, 2, "$0 $1 $2 icall ret");
    function("fib", 1, 1, "$0 2 < ?0 $0 1 - @fib $0 2 - @fib + ret L0 $0 ret");
    function("digits", 1, 1, "L0 $0 10 @divmod @log =0 $1 1 + =1 $0 ?0 $1 ret");
    function("pick", 1, 1, "$0 T0120 99 ret L0 10 ret L1 11 ret L2 12 ret");
    function("poke", 2, 1, "$0 $1 store 0 load 1 load + ret");
    tp_func_make_private(function("throw", 1, 0, "$0 ?0 ret L0 $0 trap"));
    function("pcall", 1, 2, "$0 !throw ret");
    function("spin", 0, 0, "L0 j0");
    function("deep", 1, 1, "$0 1 + @deep $0 @log ret");
    tp_func *make_record = record_function();
    OK(tp_module_verify(module));

    for (options.device = TP_DEVICE_CPU; options.device <= TP_DEVICE_INTERP; options.device++) {
        options = (tp_compile_options){
            .device = options.device, .no_cache = true, .stack_limit = 1 << 20};
        CHECK(run("dispatch", 17, 5, 0) == TP_OK && out[0] == 3 && out[1] == 2);
        CHECK(run("dispatch", 17, 5, 2) == TP_OK && out[0] == 22 && out[1] == 12);
        CHECK(run("dispatch", 17, 5, 3) == TP_ERR_PANIC);
        CHECK(run("dispatch", 17, 0, 0) == TP_ERR_PANIC &&
              strstr(tp_diagnostics_text(ctx), "divmod:1:7"));
        CHECK(run("fib", 20, 0, 0) == TP_OK && out[0] == 6765);
        logged = 0;
        CHECK(run("digits", 1234, 0, 0) == TP_OK && out[0] == 4 && logged == 4321);
        CHECK(run("pick", 2, 0, 0) == TP_OK && out[0] == 12);
        CHECK(run("pick", 4, 0, 0) == TP_OK && out[0] == 99);
        CHECK(run("poke", 1, 100, 0) == TP_OK && out[0] == 107);
        CHECK(run("poke", -1, 0, 0) == TP_ERR_PANIC);
        CHECK(run("pcall", 42, 0, 0) == TP_OK && out[0] == TP_PANIC_VALUE && out[1] == 42);
        CHECK(run("pcall", 0, 0, 0) == TP_OK && out[0] == TP_PANIC_NONE);
        CHECK(run("deep", 0, 0, 0) == TP_ERR_PANIC);

        tp_executable *executable;
        record r;
        OK(tp_compile(make_record, &options, &executable));
        OK(tp_call(executable, &(struct {
                       int64_t n;
                       double x;
                   }){3, 2.0},
                   &r));
        CHECK(r.n == 0x4000000000000000 && r.x == 12.5 && r.name.length == 5 &&
              !memcmp(r.name.at, "point", 5));

        options.cancellable = true;
        OK(tp_compile(tp_module_find(module, "spin"), &options, &executable));
        tp_executable_cancel(executable);
        CHECK(tp_call(executable, NULL, NULL) == TP_ERR_CANCELLED);
        options.timeout_seconds = 0.02;
        CHECK(run("spin", 0, 0, 0) == TP_ERR_CANCELLED);
    }

    /* A mistake in one function is one diagnostic at its place, and the module stays usable. */
    tp_diagnostics_clear(ctx);
    tp_func *wrong = declare("wrong", 1, 1);
    CHECK(define(wrong, "$0 @missing ret") == TP_ERR_INPUT && tp_diagnostic_count(ctx) == 0);
    CHECK(define(wrong, "$0 $0 ret") != TP_OK && tp_diagnostic_count(ctx) == 1);
    CHECK(tp_diagnostic_at(ctx, 0).where.column == 7);
    options = (tp_compile_options){.device = TP_DEVICE_INTERP};
    OK(define(wrong, "$0 @fib ret"));
    CHECK(run("wrong", 10, 0, 0) == TP_OK && out[0] == 55);

    char *text = tp_module_print(module, NULL);
    tp_module *copy = tp_module_new(ctx);
    OK(tp_module_parse(copy, "copy.ssa", text, strlen(text)));
    char *again = tp_module_print(copy, NULL);
    SAME(again, text);
    tp_release(ctx, text);
    tp_release(ctx, again);
    tp_context_free(ctx);
}
