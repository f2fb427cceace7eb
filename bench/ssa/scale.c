/* How building, verifying and optimising one function grow with its size, and what a launch costs.
 * Memory is the most that the context's allocator held at once. */
#include <stdio.h>
#include <stdlib.h>

#include <tupelo/builder.h>
#include <tupelo/launch.h>
#include <tupelo/pass.h>

#include "shapes.h"

enum { VARIABLES = 8, ROUNDS = 5 };

typedef struct shape {
    tp_builder *b;
    const tp_type *type;
    tp_variable variables[VARIABLES];
    uint64_t random;
} shape;

static tp_value any(shape *s) {
    return tp_build_get(s->b, s->variables[random_below(&s->random, VARIABLES)]);
}

/* Each keeps the variable's old value alive. */
static void statement(shape *s) {
    tp_variable to = s->variables[random_below(&s->random, VARIABLES)];
    tp_value x = any(s), product = tp_build_binary(s->b, TP_OP_MUL, x, any(s));
    tp_build_set(s->b, to, tp_build_binary(s->b, TP_OP_ADD, tp_build_get(s->b, to), product));
}

static void branch(shape *s, tp_block then, tp_block otherwise) {
    statement(s);
    tp_value x = tp_build_get(s->b, s->variables[0]);
    tp_build_set(s->b, s->variables[0], tp_build_binary(s->b, TP_OP_MUL, x, x));
    tp_build_branch(s->b, tp_build_binary(s->b, TP_OP_LESS, x, tp_build_get(s->b, s->variables[1])),
                    then, otherwise);
}

static void enter_sealed(shape *s, tp_block block) {
    tp_builder_seal(s->b, block);
    tp_builder_enter(s->b, block);
}

static void straight(shape *s, int values) {
    for (int i = 0; i < values / 2; i++)
        statement(s);
}

static void diamonds(shape *s, int blocks) {
    for (int i = 0; i < blocks / 3; i++) {
        tp_block arms[] = {tp_builder_new_block(s->b), tp_builder_new_block(s->b)},
                 join = tp_builder_new_block(s->b);
        branch(s, arms[0], arms[1]);
        for (int arm = 0; arm < 2; arm++) {
            enter_sealed(s, arms[arm]);
            statement(s);
            tp_build_jump(s->b, join);
        }
        enter_sealed(s, join);
    }
}

/* Every block may leave for one last block. */
static void ladder(shape *s, int blocks) {
    tp_block last = tp_builder_new_block(s->b);
    for (int i = 0; i < blocks; i++) {
        tp_block next = tp_builder_new_block(s->b);
        branch(s, last, next);
        enter_sealed(s, next);
    }
    tp_build_jump(s->b, last);
    enter_sealed(s, last);
}

/* Loops inside each other, none of them sealed until the end. */
static void nest(shape *s, int blocks) {
    uint32_t innermost = 0;
    for (int i = 0; i < blocks / 2; i++) {
        innermost = tp_builder_new_block(s->b).id;
        tp_build_jump(s->b, (tp_block){innermost});
        tp_builder_enter(s->b, (tp_block){innermost});
    }
    for (int i = 0; i < blocks / 2; i++) {
        tp_block next = tp_builder_new_block(s->b);
        branch(s, (tp_block){innermost - i}, next);
        tp_builder_enter(s->b, next);
    }
}

typedef struct usage {
    size_t now, most;
} usage;

static void *counted_resize(void *state, void *block, size_t old_size, size_t new_size) {
    usage *used = state;
    used->now += new_size - old_size;
    used->most = used->now > used->most ? used->now : used->most;
    if (new_size)
        return realloc(block, new_size);
    free(block);
    return NULL;
}

static void must(tp_context *ctx, tp_status status) {
    if (status == TP_OK)
        return;
    fputs(tp_diagnostics_text(ctx), stderr);
    exit(1);
}

static tp_func *build(tp_context *ctx, void (*body)(shape *, int), int size) {
    shape s = {.type = tp_type_basic(ctx, TP_INT64), .random = 1};
    tp_param params[VARIABLES];
    tp_value results[VARIABLES];
    for (int i = 0; i < VARIABLES; i++)
        params[i] = (tp_param){.type = s.type};
    size_t count = size ? VARIABLES : 2;
    tp_func *fn =
        tp_func_new(tp_module_new(ctx), "f", (tp_signature){params, count, params, count});
    s.b = tp_builder_new(fn);
    for (size_t i = 0; i < count; i++)
        tp_build_set(s.b, s.variables[i] = tp_builder_new_variable(s.b, s.type),
                     tp_build_arg(s.b, i));
    body(&s, size);
    for (size_t i = 0; i < count; i++)
        results[i] = tp_build_get(s.b, s.variables[i]);
    tp_build_return(s.b, results, count);
    must(ctx, tp_builder_finish(s.b));
    return fn;
}

static double measure(void (*body)(shape *, int), int size, double *megabytes) {
    double best = 1e9;
    for (int round = 0; round < ROUNDS; round++) {
        usage used = {};
        tp_context *ctx =
            tp_context_new(&(tp_context_options){.allocator = {counted_resize, &used}});
        double start = cpu_seconds();
        tp_func *fn = build(ctx, body, size);
        must(ctx, tp_func_verify(fn));
        must(ctx, tp_optimize(tp_func_module(fn), NULL));
        double seconds = cpu_seconds() - start;
        best = seconds < best ? seconds : best;
        *megabytes = (double)used.most / 1e6;
        tp_context_free(ctx);
    }
    return best;
}

static void time_launch(void) {
    enum { LAUNCHES = 10000000 };
    tp_context *ctx = tp_context_new(NULL);
    tp_executable *executable;
    must(ctx, tp_compile(build(ctx, straight, 0), NULL, &executable));
    int64_t in[2] = {1, 2}, out[2];
    double start = cpu_seconds();
    for (int i = 0; i < LAUNCHES; i++)
        must(ctx, tp_launch(executable, (const void *[]){in, in + 1}, (void *[]){out, out + 1}));
    printf("a launch with two arguments and two results: %.1f ns\n",
           (cpu_seconds() - start) * 1e9 / LAUNCHES);
    tp_context_free(ctx);
}

int main(void) {
    static const struct {
        const char *name;
        void (*body)(shape *, int);
        int size;
    } shapes[] = {{"1,000,000 values in a block", straight, 1000000},
                  {"100,000 blocks in diamonds", diamonds, 100000},
                  {"100,000 blocks with one exit", ladder, 100000},
                  {"100,000 blocks in nested loops", nest, 100000}};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        double small_memory, memory,
            small = measure(shapes[i].body, shapes[i].size / 10, &small_memory);
        double large = measure(shapes[i].body, shapes[i].size, &memory);
        printf("%-32s %7.1f ms (%4.1f times a tenth of it) %6.1f MB (%4.1f times)\n",
               shapes[i].name, 1e3 * large, large / small, memory, memory / small_memory);
        fflush(stdout);
    }
    time_launch();
    return 0;
}
