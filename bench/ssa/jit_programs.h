/* The programs of jit.c: functions of two int64 parameters, the second of which points to zeros. */
#ifndef TP_BENCH_JIT_PROGRAMS_H
#define TP_BENCH_JIT_PROGRAMS_H

#include <tupelo/builder.h>

#include "shapes.h"

typedef struct source {
    tp_builder *b;
    tp_func *self, *host;
    const tp_type *word;
    int op_count; /* of build_random */
} source;

#define OP(op, x, y) tp_build_binary(s->b, TP_OP_##op, x, y)
#define INT(number) tp_build_int(s->b, s->word, number)
#define ARG(index) tp_build_arg(s->b, index)
#define GET(variable) tp_build_get(s->b, variable)
#define SET(variable, value) tp_build_set(s->b, variable, value)
#define VARIABLE() tp_builder_new_variable(s->b, s->word)

/* Continues where `condition` holds, and returns the block where it does not. */
static tp_block begin_if(source *s, tp_value condition) {
    tp_block then = tp_builder_new_block(s->b), otherwise = tp_builder_new_block(s->b);
    tp_build_branch(s->b, condition, then, otherwise);
    tp_builder_seal(s->b, then);
    tp_builder_enter(s->b, then);
    return otherwise;
}

static void jump_and_enter(source *s, tp_block target, tp_block next) {
    tp_build_jump(s->b, target);
    tp_builder_seal(s->b, target);
    tp_builder_seal(s->b, next);
    tp_builder_enter(s->b, next);
}

typedef struct loop {
    tp_variable index;
    tp_block header, exit;
} loop;

static loop begin_loop(source *s, tp_value start, tp_value limit) {
    loop l = {VARIABLE(), .header = tp_builder_new_block(s->b)};
    SET(l.index, start);
    tp_build_jump(s->b, l.header);
    tp_builder_enter(s->b, l.header);
    l.exit = begin_if(s, OP(LESS, GET(l.index), limit));
    return l;
}

static void end_loop(source *s, loop l, tp_value step) {
    SET(l.index, OP(ADD, GET(l.index), step));
    jump_and_enter(s, l.header, l.exit);
}

static tp_value call(source *s, tp_func *callee, tp_value x, tp_value y) {
    return tp_build_select(s->b, tp_build_call(s->b, callee, (tp_value[]){x, y}, 2), 0);
}

static tp_value get_element_address(source *s, tp_value index) {
    const tp_type *pointer = tp_type_pointer(tp_module_context(tp_func_module(s->self)), s->word);
    return tp_build_ptr_index(s->b, tp_build_bitcast(s->b, pointer, ARG(1)), index);
}

static tp_value build_fibonacci(source *s) {
    tp_value n = ARG(0);
    tp_block otherwise = begin_if(s, OP(LESS, n, INT(2)));
    tp_build_return(s->b, &n, 1);
    tp_builder_enter(s->b, otherwise);
    tp_value first = call(s, s->self, OP(SUB, n, INT(1)), ARG(1));
    return OP(ADD, first, call(s, s->self, OP(SUB, n, INT(2)), ARG(1)));
}

static tp_value build_hash(source *s) {
    tp_variable hash = VARIABLE();
    loop l = begin_loop(s, INT(0), ARG(0));
    tp_value mixed = OP(MUL, OP(XOR, GET(hash), GET(l.index)), INT(0x100000001b3));
    SET(hash, OP(ADD, mixed, OP(DIV, GET(l.index), INT(7))));
    end_loop(s, l, INT(1));
    return GET(hash);
}

static tp_value build_sieve(source *s) {
    tp_variable count = VARIABLE();
    loop outer = begin_loop(s, INT(2), ARG(0));
    tp_value i = GET(outer.index), mark = tp_build_load(s->b, s->word, get_element_address(s, i));
    tp_block join = begin_if(s, OP(EQ, mark, INT(0)));
    SET(count, OP(ADD, GET(count), INT(1)));
    loop inner = begin_loop(s, OP(ADD, i, i), ARG(0));
    tp_build_store(s->b, get_element_address(s, GET(inner.index)), INT(1));
    end_loop(s, inner, i);
    jump_and_enter(s, join, join);
    end_loop(s, outer, INT(1));
    return GET(count);
}

static tp_value build_host_calls(source *s) {
    tp_variable sum = VARIABLE();
    loop l = begin_loop(s, INT(0), ARG(0));
    SET(sum, call(s, s->host, GET(sum), GET(l.index)));
    end_loop(s, l, INT(1));
    return GET(sum);
}

static const tp_op random_ops[] = {TP_OP_ADD, TP_OP_SUB, TP_OP_MUL, TP_OP_XOR, TP_OP_ADD, TP_OP_OR};

/* Writes 64 opcodes, and interprets them in a cycle. */
static tp_value build_dispatch(source *s) {
    enum { CASE_COUNT = 12 };
    uint64_t state = 1;
    for (int i = 0; i < 64; i++)
        tp_build_store(s->b, get_element_address(s, INT(i)), INT(random_below(&state, CASE_COUNT)));
    tp_variable registers[] = {VARIABLE(), VARIABLE(), VARIABLE()};
    loop l = begin_loop(s, INT(0), ARG(0));
    tp_switch_case cases[CASE_COUNT];
    tp_block join = tp_builder_new_block(s->b);
    for (int i = 0; i < CASE_COUNT; i++)
        cases[i] = (tp_switch_case){i, tp_builder_new_block(s->b)};
    tp_value address = get_element_address(s, OP(AND, GET(l.index), INT(63)));
    tp_build_switch(s->b, tp_build_load(s->b, s->word, address), cases, CASE_COUNT, join);
    for (int i = 0; i < CASE_COUNT; i++) {
        tp_builder_enter(s->b, cases[i].target);
        tp_value operand = OP(ADD, GET(registers[(i + 1) % 3]), INT(i + 1));
        SET(registers[i % 3],
            tp_build_binary(s->b, random_ops[i / 3], GET(registers[i % 3]), operand));
        tp_build_jump(s->b, join);
    }
    tp_builder_enter(s->b, join);
    end_loop(s, l, INT(1));
    return OP(ADD, GET(registers[0]), OP(ADD, GET(registers[1]), GET(registers[2])));
}

/* A loop around random updates of 8 variables, with a branch around every third run of 8. */
static tp_value build_random(source *s) {
    uint64_t state = (uint64_t)s->op_count;
    tp_variable variables[8];
    for (int i = 0; i < 8; i++)
        SET(variables[i] = VARIABLE(), ARG(0));
    loop l = begin_loop(s, INT(0), ARG(0));
    tp_block join = {};
    for (int i = 0; i < s->op_count; i++) {
        tp_variable target = variables[i % 8];
        tp_value operand = GET(variables[(i + 1 + random_below(&state, 7)) % 8]);
        if (i % 24 == 16)
            join = begin_if(s, OP(LESS, GET(target), operand));
        SET(target,
            tp_build_binary(s->b, random_ops[random_below(&state, 6)], GET(target), operand));
        if (join.id && (i % 24 == 23 || i + 1 == s->op_count)) {
            jump_and_enter(s, join, join);
            join = (tp_block){};
        }
    }
    end_loop(s, l, INT(1));
    tp_value sum = GET(variables[0]);
    for (int i = 1; i < 8; i++)
        sum = OP(ADD, sum, GET(variables[i]));
    return sum;
}

static tp_value build_sum(source *s) {
    return OP(ADD, ARG(0), ARG(1));
}

#endif
