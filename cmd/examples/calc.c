/* A small language with several results, compiled through the public API. docs/tutorial.md walks
 * through it.
 *
 *     calc 'divmod(a, b): 2 = a / b, a % b;  main(x) = let q, r = divmod(x, 7) in q + r' 100
 *
 * Without arguments it is a REPL, which compiles each line to machine code and runs it.
 *
 * line       = "def" function | "set" name "=" expression | list
 * program    = function { ";" function }
 * function   = name "(" [ names ] ")" [ ":" number ] "=" list
 * list       = expression { "," expression }
 * expression = "let" names "=" list "in" list | "if" sum "then" expression "else" expression | sum
 * sum        = factors with < = + - * / %, which bind as usual
 * factor     = number | name | name "(" [ list ] ")" | "(" list ")" | "-" factor
 *
 * All numbers are int64. An expression has any number of values, and a list has those of its
 * members. A function says after the colon how many results it has, unless that is one. */
#include <ctype.h>
#include <inttypes.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tupelo/builder.h>
#include <tupelo/jit.h>
#include <tupelo/text.h>

enum { MOST = 32, MOST_NAMES = 256, LONGEST_NAME = 32, DEEPEST = 200 };

typedef struct values {
    tp_value at[MOST];
    size_t count;
} values;

/* A function or a global variable. A later one hides an earlier one of the same name. */
typedef struct definition {
    char name[LONGEST_NAME];
    tp_func *function;
    tp_global *global;
} definition;

typedef struct parser {
    const char *text, *at;
    tp_context *ctx;
    tp_module *module;
    tp_builder *b;
    const tp_type *number;
    char names[MOST_NAMES][LONGEST_NAME]; /* those in scope, the innermost last */
    tp_value meanings[MOST_NAMES];
    size_t name_count, depth;
    definition definitions[MOST_NAMES];
    size_t definition_count;
    jmp_buf on_error;
} parser;

static void need(parser *p, bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "calc: column %d: expected %s\n", (int)(p->at - p->text) + 1, what);
    tp_builder_abandon(p->b);
    longjmp(p->on_error, 1);
}

static bool take(parser *p, const char *token) {
    p->at += strspn(p->at, " \t\r\n");
    size_t length = strlen(token);
    if (strncmp(p->at, token, length) != 0 ||
        (isalpha(*token) && isalnum((unsigned char)p->at[length])))
        return false;
    p->at += length;
    return true;
}

static void read_name(parser *p, char name[LONGEST_NAME]) {
    int length = 0;
    need(p, sscanf(p->at, " %31[a-zA-Z0-9]%n", name, &length) == 1, "a name");
    p->at += length;
}

static size_t read_names(parser *p, char names[MOST][LONGEST_NAME]) {
    size_t count = 0;
    do
        read_name(p, names[count++]);
    while (count < MOST && take(p, ","));
    return count;
}

static void bind(parser *p, const char name[LONGEST_NAME], tp_value value) {
    need(p, p->name_count < MOST_NAMES, "fewer names");
    memcpy(p->names[p->name_count], name, LONGEST_NAME);
    p->meanings[p->name_count++] = value;
}

static definition *add_definition(parser *p, const char name[LONGEST_NAME]) {
    need(p, p->definition_count < MOST_NAMES, "fewer definitions");
    definition *added = &p->definitions[p->definition_count++];
    *added = (definition){};
    memcpy(added->name, name, LONGEST_NAME);
    return added;
}

static definition find_definition(const parser *p, const char *name) {
    for (size_t i = p->definition_count; i--;)
        if (!strcmp(p->definitions[i].name, name))
            return p->definitions[i];
    return (definition){};
}

/* Starts a function, whose name gets a number if the module has it already. */
static tp_func *start_function(parser *p, const char *name, tp_signature signature) {
    char numbered[2 * LONGEST_NAME];
    snprintf(numbered, sizeof numbered, "%s.%zu", name, tp_module_func_count(p->module));
    tp_func *fn =
        tp_func_new(p->module, tp_module_find(p->module, name) ? numbered : name, signature);
    p->b = tp_builder_new(fn);
    p->name_count = p->depth = 0;
    return fn;
}

static tp_status finish_function(parser *p) {
    tp_builder *b = p->b;
    p->b = NULL;
    return tp_builder_finish(b);
}

static values one(tp_value value) {
    return (values){{value}, 1};
}

static tp_value single(parser *p, values given) {
    need(p, given.count == 1, "one value before this");
    return given.at[0];
}

static values list(parser *p);
static values expression(parser *p);

/* A call gives one `results` value, and SelectN reads its members. */
static values call(parser *p, const char *name) {
    tp_func *callee = find_definition(p, name).function;
    need(p, callee, "a function that has been defined");
    values args = {}, results = {.count = tp_func_signature(callee).result_count};
    if (!take(p, ")")) {
        args = list(p);
        need(p, take(p, ")"), "')'");
    }
    tp_value all = tp_build_call(p->b, callee, args.at, args.count);
    for (size_t i = 0; i < results.count; i++)
        results.at[i] = tp_build_select(p->b, all, i);
    return results;
}

static values factor(parser *p) {
    bool negates = false;
    while (take(p, "-"))
        negates = !negates;
    if (negates)
        return one(tp_build_unary(p->b, TP_OP_NEG, single(p, factor(p))));
    if (take(p, "(")) {
        values inner = list(p);
        need(p, take(p, ")"), "')'");
        return inner;
    }
    if (isdigit((unsigned char)*p->at))
        return one(tp_build_int(p->b, p->number, strtoll(p->at, (char **)&p->at, 10)));
    char name[LONGEST_NAME];
    read_name(p, name);
    if (take(p, "("))
        return call(p, name);
    size_t i = p->name_count;
    while (i && strcmp(p->names[i - 1], name) != 0)
        i--;
    if (i)
        return one(p->meanings[i - 1]);
    tp_global *global = find_definition(p, name).global;
    need(p, global, "a name that is in scope");
    return one(tp_build_load(p->b, NULL, tp_build_global_addr(p->b, global)));
}

/* Division is total in the IR, so a language that refuses a zero divisor says so with a check. */
static tp_value apply(parser *p, tp_op op, tp_value x, tp_value y, const char *where) {
    tp_builder_set_pos(p->b, tp_pos_new(p->ctx, "program", 1, (uint32_t)(where - p->text)));
    if (op == TP_OP_DIV || op == TP_OP_MOD) {
        tp_value is_nonzero = tp_build_binary(p->b, TP_OP_NEQ, y, tp_build_zero(p->b, p->number));
        tp_build_check(p->b, is_nonzero, TP_PANIC_DIVIDE);
    }
    return tp_build_convert(p->b, p->number, tp_build_binary(p->b, op, x, y));
}

static values sum(parser *p, int level) {
    static const struct {
        const char *token;
        tp_op op;
        int level;
    } operators[] = {{"<", TP_OP_LESS, 0}, {"=", TP_OP_EQ, 0},  {"+", TP_OP_ADD, 1},
                     {"-", TP_OP_SUB, 1},  {"*", TP_OP_MUL, 2}, {"/", TP_OP_DIV, 2},
                     {"%", TP_OP_MOD, 2}};
    values left = factor(p);
    for (size_t i = 0; i < sizeof operators / sizeof *operators;) {
        if (operators[i].level < level || !take(p, operators[i].token)) {
            i++;
            continue;
        }
        const char *where = p->at;
        tp_value x = single(p, left), y = single(p, sum(p, operators[i].level + 1));
        left = one(apply(p, operators[i].op, x, y, where));
        i = 0;
    }
    return left;
}

/* Each arm sets the same variables, and the builder places the phis. */
static values choice(parser *p) {
    tp_builder *b = p->b;
    tp_value condition = tp_build_convert(b, tp_type_basic(p->ctx, TP_BOOL), single(p, sum(p, 0)));
    tp_block arms[] = {tp_builder_new_block(b), tp_builder_new_block(b)},
             join = tp_builder_new_block(b);
    tp_variable variables[MOST];
    values results = {};
    tp_build_branch(b, condition, arms[0], arms[1]);
    for (int arm = 0; arm < 2; arm++) {
        need(p, take(p, arm ? "else" : "then"), arm ? "else" : "then");
        tp_builder_enter(b, arms[arm]);
        values given = expression(p);
        need(p, !arm || given.count == results.count, "as many values as the other arm has");
        for (results.count = 0; results.count < given.count; results.count++) {
            if (!arm)
                variables[results.count] = tp_builder_new_variable(b, p->number);
            tp_build_set(b, variables[results.count], given.at[results.count]);
        }
        tp_build_jump(b, join);
    }
    tp_builder_enter(b, join);
    for (size_t i = 0; i < results.count; i++)
        results.at[i] = tp_build_get(b, variables[i]);
    return results;
}

static values let(parser *p) {
    char names[MOST][LONGEST_NAME];
    size_t count = read_names(p, names), outer = p->name_count;
    need(p, take(p, "="), "'='");
    values given = list(p);
    need(p, given.count == count, "as many values as names");
    need(p, take(p, "in"), "in");
    for (size_t i = 0; i < count; i++)
        bind(p, names[i], given.at[i]);
    values results = list(p);
    p->name_count = outer;
    return results;
}

static values expression(parser *p) {
    need(p, ++p->depth < DEEPEST, "less nesting");
    values results = take(p, "let") ? let(p) : take(p, "if") ? choice(p) : sum(p, 0);
    p->depth--;
    return results;
}

static values list(parser *p) {
    values all = {};
    do {
        values more = expression(p);
        need(p, all.count + more.count <= MOST, "fewer values");
        memcpy(all.at + all.count, more.at, more.count * sizeof *more.at);
        all.count += more.count;
    } while (take(p, ","));
    return all;
}

static tp_func *function(parser *p) {
    char name[LONGEST_NAME], names[MOST][LONGEST_NAME];
    tp_param params[MOST], results[MOST];
    read_name(p, name);
    need(p, take(p, "("), "'('");
    size_t count = take(p, ")") ? 0 : read_names(p, names);
    need(p, !count || take(p, ")"), "')'");
    size_t result_count = take(p, ":") ? strtoul(p->at, (char **)&p->at, 10) : 1;
    need(p, result_count <= MOST && take(p, "="), "'='");
    for (size_t i = 0; i < MOST; i++) {
        params[i] = (tp_param){.type = p->number, .name = names[i]};
        results[i] = (tp_param){.type = p->number};
    }
    tp_func *fn = start_function(p, name, (tp_signature){params, count, results, result_count});
    add_definition(p, name)->function = fn;
    while (p->name_count < count)
        bind(p, names[p->name_count], tp_build_arg(p->b, p->name_count));
    values given = list(p);
    tp_build_return(p->b, given.at, given.count);
    return finish_function(p) == TP_OK ? fn : NULL;
}

/* Runs the last function on the remaining arguments, or shows the IR. */
static tp_status run(parser *p, tp_func *entry, int count, char **words) {
    tp_signature signature = tp_func_signature(entry);
    int64_t args[MOST], results[MOST];
    if (count == 1 && !strcmp(*words, "--dump"))
        return fputs(tp_module_print(p->module, NULL), stdout) < 0 ? TP_ERR_SYSTEM : TP_OK;
    need(p, (size_t)count == signature.param_count,
         "an argument for each parameter after the program");
    for (int i = 0; i < count; i++)
        args[i] = strtoll(words[i], NULL, 10);
    tp_executable *executable;
    tp_status status = tp_compile(entry, NULL, &executable);
    if (status == TP_OK)
        status = tp_call(executable, args, results);
    for (size_t i = 0; status == TP_OK && i < signature.result_count; i++)
        printf("%" PRId64 "\n", results[i]);
    return status;
}

static tp_status run_program(parser *p, int count, char **words) {
    if (setjmp(p->on_error))
        return TP_ERR_INPUT;
    tp_func *last;
    do
        last = function(p);
    while (last && take(p, ";"));
    need(p, !last || !*p->at, "';' or the end");
    return last ? run(p, last, count, words) : TP_ERR_INPUT;
}

/* name "=" expression */
static void assignment(parser *p) {
    char name[LONGEST_NAME], numbered[2 * LONGEST_NAME];
    read_name(p, name);
    need(p, take(p, "="), "'='");
    tp_value value = single(p, expression(p));
    tp_global *global = find_definition(p, name).global;
    snprintf(numbered, sizeof numbered, "%s.%zu", name, tp_module_func_count(p->module));
    if (!global)
        global = add_definition(p, name)->global =
            tp_global_new(p->module, numbered, p->number, false);
    tp_build_store(p->b, tp_build_global_addr(p->b, global), value);
}

/* A line that is no definition becomes the C function `void line(int64_t *results)`. */
static tp_status run_line(parser *p, tp_jit *jit) {
    if (setjmp(p->on_error))
        return TP_ERR_INPUT;
    if (take(p, "def")) {
        tp_func *defined = function(p);
        need(p, take(p, "") && !*p->at, "the end of the line");
        return defined ? TP_OK : TP_ERR_INPUT;
    }
    tp_param pointer = {.type = tp_type_pointer(p->ctx, p->number)};
    tp_func *fn = start_function(p, "line", (tp_signature){&pointer, 1, NULL, 0});
    values shown = {};
    if (take(p, "set"))
        assignment(p);
    else if (*p->at)
        shown = list(p);
    need(p, take(p, "") && !*p->at, "the end of the line");
    for (size_t i = 0; i < shown.count; i++) {
        tp_value index = tp_build_int(p->b, p->number, (int64_t)i);
        tp_build_store(p->b, tp_build_ptr_index(p->b, tp_build_arg(p->b, 0), index), shown.at[i]);
    }
    tp_build_return(p->b, NULL, 0);

    void (*address)(void);
    int64_t results[MOST];
    tp_status status = finish_function(p);
    if (status != TP_OK || (status = tp_jit_get_function(jit, fn, &address)) != TP_OK)
        return status;
    ((void (*)(int64_t *))address)(results);
    status = tp_jit_check(jit);
    for (size_t i = 0; status == TP_OK && i < shown.count; i++)
        printf("%" PRId64 "\n", results[i]);
    return status;
}

/* A line that fails defines nothing. */
static tp_status run_repl(parser *p) {
    tp_jit *jit;
    char *line = NULL;
    tp_status status = tp_jit_new(p->module, NULL, &jit);
    for (size_t capacity = 0; status == TP_OK && getline(&line, &capacity, stdin) >= 0;) {
        size_t definition_count = p->definition_count;
        p->text = p->at = line;
        p->b = NULL;
        if (run_line(p, jit) != TP_OK)
            p->definition_count = definition_count;
        fflush(stdout);
        fputs(tp_diagnostics_text(p->ctx), stderr);
        tp_diagnostics_clear(p->ctx);
    }
    free(line);
    return status;
}

int main(int argc, char **argv) {
    static parser p;
    if (!(p.ctx = tp_context_new(NULL)))
        return 1;
    p.text = p.at = argv[1];
    p.module = tp_module_new(p.ctx);
    p.number = tp_type_basic(p.ctx, TP_INT64);
    tp_status status = argc < 2 ? run_repl(&p) : run_program(&p, argc - 2, argv + 2);
    fputs(tp_diagnostics_text(p.ctx), stderr);
    tp_context_free(p.ctx);
    return status != TP_OK;
}
