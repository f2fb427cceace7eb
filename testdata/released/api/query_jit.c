/* A query compiler over columns:
 *   SELECT count(*), sum(price * (100 - discount)), min(price), max(price) FROM t WHERE <predicate>
 * with a host callback for LIKE, checked overflow, GROUP BY into a caller's table, and one function
 * added to the module for each query. Every answer is compared with a tree walk. */
#include "check.h"
#include <tupelo/builder.h>
#include <tupelo/launch.h>
#include <tupelo/pass.h>

enum { ROWS = 100003, GROUPS = 8 };
enum column { DATE, QUANTITY, DISCOUNT, PRICE, COLUMNS };
typedef struct table {
    int64_t *column[COLUMNS];
    const char **comment;
    int64_t rows;
} table;
typedef struct totals {
    int64_t count, sum, min, max;
} totals;
typedef struct expr {
    enum { BELOW, AT_LEAST, LIKE, AND, OR, NOT } kind;
    enum column column;
    int64_t number;
    const char *pattern;
    const struct expr *left, *right;
} expr;

static bool like(const char *text, const char *pattern) {
    return strstr(text, pattern) != NULL;
}

static bool holds(const expr *e, const table *t, int64_t row) {
    switch (e->kind) {
    case BELOW: return t->column[e->column][row] < e->number;
    case AT_LEAST: return t->column[e->column][row] >= e->number;
    case LIKE: return like(t->comment[row], e->pattern);
    case AND: return holds(e->left, t, row) && holds(e->right, t, row);
    case OR: return holds(e->left, t, row) || holds(e->right, t, row);
    default: return !holds(e->left, t, row);
    }
}

static const tp_type *i64, *u8p, *boolean, *table_type, *groups_type;
static tp_module *module;
static tp_func *like_fn;

typedef struct row_code {
    tp_builder *b;
    tp_value column[COLUMNS], comment, row;
} row_code;

static tp_value cell(row_code *c, enum column column) {
    return tp_build_load(c->b, i64,
                         tp_build_binary(c->b, TP_OP_PTR_INDEX, c->column[column], c->row));
}

static tp_value predicate(row_code *c, const expr *e) {
    tp_builder *b = c->b;
    switch (e->kind) {
    case BELOW:
        return tp_build_binary(b, TP_OP_LESS, cell(c, e->column), tp_build_int(b, i64, e->number));
    case AT_LEAST:
        return tp_build_binary(b, TP_OP_LEQ, tp_build_int(b, i64, e->number), cell(c, e->column));
    case LIKE: {
        const tp_blob *blob = tp_module_blob(module, e->pattern, strlen(e->pattern) + 1);
        tp_value args[2];
        args[0] = tp_build_load(b, u8p, tp_build_binary(b, TP_OP_PTR_INDEX, c->comment, c->row));
        args[1] = tp_build(b, TP_OP_DATA_ADDR, u8p, NULL, 0, (tp_aux){.blob = blob});
        return tp_build_select(b, tp_build_call(b, like_fn, args, 2), 0);
    }
    case NOT: return tp_build_unary(b, TP_OP_NOT, predicate(c, e->left));
    default: {
        tp_value left = predicate(c, e->left), right = predicate(c, e->right);
        return tp_build_binary(b, e->kind == AND ? TP_OP_AND : TP_OP_OR, left, right);
    }
    }
}

static tp_func *build_query(const expr *where, bool checked, bool grouped) {
    char name[32];
    snprintf(name, sizeof name, "query%zu", tp_module_func_count(module));
    tp_param params[] = {{tp_type_pointer(ctx, table_type), "t", 0},
                         {tp_type_pointer(ctx, groups_type), "groups", 0}};
    tp_param results[] = {{i64, "count", 0}, {i64, "sum", 0}, {i64, "min", 0}, {i64, "max", 0}};
    tp_func *fn = tp_func_new(module, name, (tp_signature){params, 2, results, 4});
    tp_builder *b = tp_builder_new(fn);
    CHECK(b);
    row_code c = {.b = b};
    tp_value t = tp_build_arg(b, 0);
    tp_build(b, TP_OP_NIL_CHECK, NULL, &t, 1, (tp_aux){0});
    for (int k = 0; k < COLUMNS; k++) {
        tp_value at = tp_build_elem_addr(b, tp_build_field_addr(b, t, 0), tp_build_int(b, i64, k));
        c.column[k] = tp_build_load(b, tp_type_pointer(ctx, i64), at);
    }
    c.comment = tp_build_load(b, tp_type_pointer(ctx, u8p), tp_build_field_addr(b, t, 1));
    tp_value rows = tp_build_load(b, i64, tp_build_field_addr(b, t, 2));
    tp_value one = tp_build_int(b, i64, 1);

    tp_variable row = tp_builder_new_variable(b, i64), total[4];
    for (int k = 0; k < 4; k++)
        total[k] = tp_builder_new_variable(b, i64);
    tp_build_set(b, total[2], tp_build_int(b, i64, INT64_MAX));
    tp_build_set(b, total[3], tp_build_int(b, i64, INT64_MIN));
    tp_block head = tp_builder_new_block(b), body = tp_builder_new_block(b),
             hit = tp_builder_new_block(b), next = tp_builder_new_block(b),
             done = tp_builder_new_block(b);
    tp_build_jump(b, head);
    CHECK(tp_builder_block(b).id == 0);
    tp_builder_enter(b, head);
    c.row = tp_build_get(b, row);
    tp_build_branch(b, tp_build_binary(b, TP_OP_LESS, c.row, rows), body, done);
    tp_builder_seal(b, body);
    tp_builder_enter(b, body);
    tp_build_branch(b, predicate(&c, where), hit, next);
    tp_builder_seal(b, hit);

    tp_builder_enter(b, hit);
    tp_value price = cell(&c, PRICE), revenue;
    tp_value rate = tp_build_binary(b, TP_OP_SUB, tp_build_int(b, i64, 100), cell(&c, DISCOUNT));
    if (checked) {
        tp_builder_set_pos(b, tp_pos_new(ctx, "query.sql", 1, 28));
        tp_value pair = tp_build_binary(b, TP_OP_MUL_OVERFLOW, price, rate);
        tp_value fits = tp_build_unary(b, TP_OP_NOT, tp_build_select(b, pair, 1));
        tp_build(b, TP_OP_CHECK, NULL, &fits, 1, (tp_aux){.number = TP_PANIC_OVERFLOW});
        revenue = tp_build_select(b, pair, 0);
    } else {
        revenue = tp_build_binary(b, TP_OP_MUL, price, rate);
    }
    tp_op ops[] = {TP_OP_ADD, TP_OP_ADD, TP_OP_MIN, TP_OP_MAX};
    tp_value terms[] = {one, revenue, price, price};
    for (int k = 0; k < 4; k++)
        tp_build_set(b, total[k], tp_build_binary(b, ops[k], tp_build_get(b, total[k]), terms[k]));
    if (grouped) {
        tp_value key =
            tp_build_binary(b, TP_OP_AND, cell(&c, QUANTITY), tp_build_int(b, i64, GROUPS - 1));
        tp_value slot = tp_build_elem_addr(b, tp_build_arg(b, 1), key);
        tp_build_store(b, slot,
                       tp_build_binary(b, TP_OP_ADD, tp_build_load(b, i64, slot), revenue));
    }
    tp_build_jump(b, next);
    tp_builder_enter(b, next);
    tp_build_set(b, row, tp_build_binary(b, TP_OP_ADD, c.row, one));
    tp_build_jump(b, head);

    tp_builder_enter(b, done);
    tp_value out[4];
    for (int k = 0; k < 4; k++)
        out[k] = tp_build_get(b, total[k]);
    CHECK(tp_builder_type_of(b, out[0]) == i64);
    tp_build_return(b, out, 4);
    OK(tp_builder_finish(b));
    OK(tp_func_verify(fn));
    return fn;
}

int main(void) {
    ctx = tp_context_new(NULL);
    module = tp_module_new(ctx);
    i64 = tp_type_basic(ctx, TP_INT64);
    boolean = tp_type_basic(ctx, TP_BOOL);
    u8p = tp_type_pointer(ctx, tp_type_basic(ctx, TP_UINT8));
    groups_type = tp_type_array(ctx, i64, GROUPS);
    table_type = tp_type_struct(
        ctx,
        (tp_field[]){
            {.name = "column", .type = tp_type_array(ctx, tp_type_pointer(ctx, i64), COLUMNS)},
            {.name = "comment", .type = tp_type_pointer(ctx, u8p)},
            {.name = "rows", .type = i64}},
        3);
    CHECK(tp_type_offset(table_type, 2) == offsetof(table, rows));
    like_fn = tp_func_new(module, "like",
                          (tp_signature){(tp_param[]){{.type = u8p}, {.type = u8p}}, 2,
                                         &(tp_param){.type = boolean}, 1});
    OK(tp_func_bind(like_fn, (void (*)(void))like));

    static int64_t cells[COLUMNS][ROWS];
    static const char *comments[ROWS], *words[] = {"special request", "ordinary", "very special"};
    table t = {{cells[0], cells[1], cells[2], cells[3]}, comments, ROWS};
    uint64_t seed = 1;
    for (int row = 0; row < ROWS; row++) {
        for (int k = 0; k < COLUMNS; k++) {
            seed = seed * 6364136223846793005u + 1442695040888963407u;
            cells[k][row] = (int64_t)(seed >> 33) % (int[]){2500, 50, 11, 100000}[k];
        }
        comments[row] = words[(seed >> 40) % 3];
    }
    expr early = {.kind = BELOW, DATE, 1000}, many = {.kind = AT_LEAST, QUANTITY, 24},
         special = {.kind = LIKE, .pattern = "special"}, plain = {.kind = NOT, .left = &special},
         both = {.kind = AND, .left = &early, .right = &many},
         either = {.kind = OR, .left = &both, .right = &plain};
    const expr *queries[] = {&both, &either};

    for (int variant = 0; variant < 8; variant++) {
        const expr *where = queries[variant & 1];
        bool checked = variant & 2, grouped = variant & 4;
        totals want = {0, 0, INT64_MAX, INT64_MIN};
        int64_t want_groups[GROUPS] = {};
        for (int row = 0; row < ROWS; row++) {
            if (!holds(where, &t, row))
                continue;
            int64_t price = cells[PRICE][row], revenue = price * (100 - cells[DISCOUNT][row]);
            want = (totals){want.count + 1, want.sum + revenue, price < want.min ? price : want.min,
                            price > want.max ? price : want.max};
            want_groups[cells[QUANTITY][row] % GROUPS] += grouped ? revenue : 0;
        }
        tp_func *fn = build_query(where, checked, grouped);
        for (tp_device_kind device = TP_DEVICE_CPU; device <= TP_DEVICE_INTERP; device++) {
            tp_executable *query;
            OK(tp_compile(fn, &(tp_compile_options){.device = device, .no_cache = true}, &query));
            CHECK(tp_executable_signature(query).result_count == 4);
            int64_t groups[GROUPS] = {};
            struct {
                table *t;
                int64_t *groups;
            } args = {&t, groups};
            totals got;
            OK(tp_call(query, &args, &got));
            CHECK(memcmp(&got, &want, sizeof got) == 0);
            CHECK(memcmp(groups, want_groups, sizeof groups) == 0);

            if (checked) { /* an overflow is a status with the query's own position */
                int64_t date = 0, quantity = 30, discount = 0, price = INT64_MAX;
                args.t = &(table){{&date, &quantity, &discount, &price}, words, 1};
                CHECK(tp_call(query, &args, &got) == TP_ERR_PANIC && tp_diagnostic_count(ctx) == 1);
                tp_diagnostic d = tp_diagnostic_at(ctx, 0);
                SAME(d.where.file, "query.sql");
                CHECK(d.status == TP_ERR_PANIC && d.where.column == 28);
                tp_diagnostics_clear(ctx);
            }
            args.t = NULL;
            CHECK(tp_call(query, &args, &got) == TP_ERR_PANIC);
            CHECK(tp_context_status(ctx) == TP_ERR_PANIC && *tp_status_text(TP_ERR_PANIC));
            tp_diagnostics_clear(ctx);
            tp_executable_free(query);
        }
    }
    OK(tp_module_verify(module));
    tp_module_free(module);
    tp_context_free(ctx);
}
