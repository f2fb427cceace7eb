/* Each scalar op against what Go gives (bench/ssa/vectors.go): folded, interpreted and compiled.
 * The first two share their arithmetic, so comparing them with each other would show nothing. */
#include <criterion/criterion.h>
#include <stdio.h>

#include <tupelo/launch.h>
#include <tupelo/walk.h>

#include "ssa/fold/fold.h"

enum { EDGES = 10, MOST_ROWS = 400 };

typedef struct row {
    char name[40];
    tp_op op;
    int member; /* or -1 */
    const tp_type *from, *to;
    uint64_t edges[EDGES], results[EDGES * EDGES];
    bool is_defined[EDGES * EDGES];
} row;

static row rows[MOST_ROWS];

static const tp_type *next_type(tp_context *ctx, char **rest) {
    const char *name = strtok_r(NULL, " ", rest);
    return tp_type_parse(ctx, name, strlen(name));
}

static size_t read_rows(tp_context *ctx) {
    char *text, *lines, *rest;
    size_t length, count = 0;
    uint64_t edges[EDGES] = {};
    cr_assert_eq(tp_read_file(ctx, "testdata/ssa/go-vectors.txt", 1 << 20, &text, &length), TP_OK);
    for (char *line = strtok_r(text, "\n", &lines); line; line = strtok_r(NULL, "\n", &lines)) {
        cr_assert_lt(count, MOST_ROWS);
        row *r = &rows[count];
        snprintf(r->name, sizeof r->name, "%.24s", line);
        char *name = strtok_r(line, " ", &rest), *dot = strchr(name, '.');
        bool is_edges = !strcmp(name, "edges");
        r->from = next_type(ctx, &rest);
        r->to = is_edges ? r->from : next_type(ctx, &rest);
        r->member = dot ? dot[1] - '0' : -1;
        name[strcspn(name, ".")] = '\0';
        for (r->op = 0; !is_edges && strcmp(tp_op_name(r->op), name) != 0;)
            r->op++;
        char *word;
        for (int i = 0; (word = strtok_r(NULL, " ", &rest)); i++) {
            r->is_defined[i] = strcmp(word, "-") != 0;
            (is_edges ? edges : r->results)[i] = strtoull(word, NULL, 16);
        }
        memcpy(r->edges, edges, sizeof edges);
        count += !is_edges;
    }
    return count;
}

static tp_value apply(tp_builder *b, const row *r, const tp_value *args) {
    tp_value result =
        tp_build(b, r->op, r->member < 0 ? r->to : NULL, args, tp_ops[r->op].arity, TP_NO_AUX);
    return r->member < 0 ? result : tp_build_select(b, result, r->member);
}

static void arguments(const row *r, int index, uint64_t args[3]) {
    int i = tp_ops[r->op].arity == 1 ? index % EDGES : index / EDGES, j = index % EDGES;
    memcpy(args, (uint64_t[]){r->edges[i], r->edges[j], r->edges[(i + j) % EDGES]},
           3 * sizeof *args);
}

/* Any NaN is as good as another. */
static void expect(const row *r, int index, uint64_t got) {
    tp_kind kind = tp_word_kind(r->to);
    uint64_t expected = tp_wrap(kind, r->results[index]);
    got = tp_wrap(kind, got);
    bool are_nans = tp_is(r->to, TP_FLOAT_KINDS) &&
                    __builtin_isnan(tp_float_value(kind, expected)) &&
                    __builtin_isnan(tp_float_value(kind, got));
    if (r->is_defined[index] && got != expected && !are_nans)
        cr_expect_fail("%s: case %d is %llx, not %llx", r->name, index, (unsigned long long)got,
                       (unsigned long long)expected);
}

Test(go_vectors, folded) {
    tp_context *ctx = tp_context_new(NULL);
    size_t count = read_rows(ctx);
    cr_assert_gt(count, 300);
    tp_builder *b = tp_builder_new(tp_func_new(tp_module_new(ctx), "f", (tp_signature){}));
    for (const row *r = rows; r < rows + count; r++) {
        for (int index = 0; index < EDGES * EDGES; index++) {
            uint64_t bits[3], got;
            tp_value args[3];
            arguments(r, index, bits);
            for (int i = 0; i < 3; i++)
                args[i] = tp_emit_const(b, r->from, bits[i]);
            if (!tp_const_bits(b->fn, apply(b, r, args), &got))
                cr_assert_fail("%s did not fold", r->name);
            expect(r, index, got);
        }
    }
    tp_context_free(ctx);
}

/* func(cells *[rows][4]uint64) applies each row's op to its first three cells, into the fourth. */
static tp_func *build_all(tp_context *ctx, size_t count) {
    const tp_type *pointer = tp_basic(ctx, TP_UNSAFE_POINTER);
    tp_func *fn = tp_func_new(tp_module_new(ctx), "all",
                              (tp_signature){&(tp_param){.type = pointer}, 1, NULL, 0});
    tp_builder *b = tp_builder_new(fn);
    for (size_t n = 0; n < count; n++) {
        tp_value cells[4];
        for (size_t i = 0; i < 4; i++) {
            cells[i] = tp_emit_offset(b, pointer, tp_build_arg(b, 0), 8 * (4 * n + i));
            cells[i] = i < 3 ? tp_build_load(b, rows[n].from, cells[i]) : cells[i];
        }
        tp_build_store(b, cells[3], apply(b, &rows[n], cells));
    }
    tp_build_return(b, NULL, 0);
    cr_assert_eq(tp_builder_finish(b), TP_OK, "%s", tp_diagnostics_text(ctx));
    return fn;
}

Test(go_vectors, interpreted_and_compiled) {
    static uint64_t cells[MOST_ROWS][4];
    tp_context *ctx = tp_context_new(NULL);
    size_t count = read_rows(ctx);
    tp_func *fn = build_all(ctx, count);
    for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
        tp_executable *executable;
        cr_assert_eq(tp_compile(fn, &(tp_compile_options){.device = device}, &executable), TP_OK,
                     "%s", tp_diagnostics_text(ctx));
        for (int index = 0; index < EDGES * EDGES; index++) {
            for (size_t n = 0; n < count; n++)
                arguments(&rows[n], index, cells[n]);
            cr_assert_eq(tp_call(executable, &(void *){cells}, NULL), TP_OK);
            for (size_t n = 0; n < count; n++)
                expect(&rows[n], index, cells[n][3]);
        }
    }
    tp_context_free(ctx);
}
