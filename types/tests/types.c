/* The library through its public interface. Agreement with Go's compiler is in cmd/tests. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <criterion/criterion.h>

#include <tupelo/abi.h>
#include <tupelo/named.h>

#include "types/tests/failing.h"

static tp_context *ctx;

static void open_context(void) {
    ctx = tp_context_new(NULL);
}

static void close_context(void) {
    tp_context_free(ctx);
}

TestSuite(types, .init = open_context, .fini = close_context);

static const tp_type *parse(const char *text) {
    return tp_type_parse(ctx, text, strlen(text));
}

static void expect_refusal(const void *result, tp_status status, const char *piece) {
    cr_expect_null(result, "%s", piece);
    cr_expect_eq(tp_context_status(ctx), status, "%s", tp_diagnostics_text(ctx));
    cr_expect(strstr(tp_diagnostics_text(ctx), piece), "%s", tp_diagnostics_text(ctx));
    tp_diagnostics_clear(ctx);
}

static tp_layout layout_of(const tp_type *type) {
    tp_layout layout;
    cr_assert_eq(tp_type_layout(ctx, type, &layout), TP_OK, "%s", tp_diagnostics_text(ctx));
    return layout;
}

Test(types, twins_print_apart_and_are_identical) {
    const tp_type *a = parse("map[byte][]any"), *b = parse("map[uint8][]interface {}");
    cr_expect_str_eq(tp_type_string(ctx, a), "map[byte][]any");
    cr_expect_str_eq(tp_type_format(ctx, a, TP_STYLE_LINK, NULL), tp_type_string(ctx, b));
    cr_expect(a != b && tp_type_identical(a, b) && !tp_type_compare(a, b));
    cr_expect_eq(tp_type_hash(a), tp_type_hash(b));
}

Test(types, the_cycle_in_gos_order_is_gone) {
    const tp_type *three =
        parse("type p.Octet uint8\nresults(map[uint8]struct {}, map[p.Octet]int, map[byte]int)");
    const tp_type *all[] = {tp_type_member(three, 0), tp_type_member(three, 1),
                            tp_type_member(three, 2)};
    cr_assert_eq(tp_type_sort(ctx, all, 3), TP_OK);
    cr_expect_str_eq(tp_type_string(ctx, tp_type_results(ctx, all, 3)),
                     "map[p.Octet]int,map[byte]int,map[uint8]struct {}");
}

Test(types, a_type_is_laid_out_when_its_parts_are_defined) {
    const tp_type *outer = parse("type a.Outer struct { x int8; in [2]a.Inner }\na.Outer");
    cr_expect_eq(tp_type_layout(ctx, outer, &(tp_layout){}), TP_ERR_INPUT);
    parse("type a.Inner struct { n int64; back *a.Outer; tail []byte }\nint");
    cr_expect_eq(layout_of(outer).size, 88);
    cr_expect_eq(layout_of(outer).ptrdata, 72);
    uint8_t mask[2];
    tp_type_pointer_mask(ctx, outer, mask, sizeof mask);
    cr_expect(mask[0] == 0x8C && mask[1] == 0x01, "%x %x", mask[0], mask[1]);
}

Test(types, not_in_heap_does_not_depend_on_the_order_of_definition) {
    parse("type internal/runtime/sys.nih struct {}\nint");
    cr_expect_eq(layout_of(parse("type a.X struct { s []a.Y; _ internal/runtime/sys.nih }\ntype "
                                 "a.Y struct { x a.X }\na.X"))
                     .ptrdata,
                 0);
    cr_expect_eq(layout_of(parse("type b.Y struct { x b.X }\ntype b.X struct { s []b.Y; _ "
                                 "internal/runtime/sys.nih }\nb.X"))
                     .ptrdata,
                 0);
    cr_expect(tp_type_not_in_heap(parse("[0]a.Y")));
}

Test(types, invalid_types_are_refused) {
    static const char *const cases[][2] = {
        {"type a.A struct { b a.B }\ntype a.B [1]a.A\nint", "invalid recursive type"},
        {"type a.C struct { p *[1125899906842623]a.C; x int }\nint", "too large"},
        {"type a.D int\ntype a.D uint\nint", "already defined"},
        {"map[[]int]bool", "not comparable"},
        {"chan [65536]byte", "too large"},
        {"[]mem", "SSA-only"},
        {"struct { a int; a int }", "same name"},
        {"interface { m(); m() }", "duplicate method"},
        {"func(int", "1:9: expected )"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        expect_refusal(parse(cases[i][0]), TP_ERR_INPUT, cases[i][1]);
    const tp_type *unsized =
        parse("results(mem, flags, void, invalid, tuple(int, int), results())");
    for (size_t i = 0; i < tp_type_member_count(unsized); i++)
        cr_expect_eq(tp_type_layout(ctx, tp_type_member(unsized, i), &(tp_layout){}), TP_ERR_INPUT);
}

Test(types, depth_and_text_have_limits) {
    const tp_type *deep = parse("int"), *a = deep, *b = parse("uint"), *empty = parse("results()");
    for (int i = 0; i < 10000; i++)
        deep = tp_type_slice(ctx, deep);
    expect_refusal(deep, TP_ERR_LIMIT, "nested more than");
    for (int i = 0; i < 60; i++) {
        a = tp_type_func(ctx, &a, 1, &a, 1, false);
        b = tp_type_func(ctx, &b, 1, &b, 1, false);
        empty = tp_type_tuple(ctx, empty, empty);
    }
    cr_expect_lt(tp_type_compare(a, b), 0);
    cr_expect_eq(layout_of(a).size, 8);
    expect_refusal(tp_type_string(ctx, a), TP_ERR_LIMIT, "longer than");
    expect_refusal(tp_type_string(ctx, empty), TP_ERR_LIMIT, "longer than");
}

Test(types, an_export_carries_a_type_to_another_universe) {
    const char *text = "type q@\"lib/q.v2\".Box·2[int] struct { Box = *q@\"lib/q.v2\".Box·2[int] "
                       "\"\\xff\"; a/b.x chan (<-chan rune) }\n"
                       "tuple(tuple(q@\"lib/q.v2\".Box·2[int], mem), results())";
    cr_expect_str_eq(tp_type_export(ctx, parse(text)), text);
}

Test(types, editions_of_a_package_stay_apart) {
    const tp_type *a = tp_type_declare(ctx, tp_package_new(ctx, "main", NULL), "T", NULL, 0);
    const tp_type *b = tp_type_declare(ctx, tp_package_new(ctx, "main", NULL), "T", NULL, 0);
    cr_expect(tp_type_compare(a, b) < 0 && tp_type_compare(b, a) > 0);
    cr_expect_eq(parse(tp_type_export(ctx, b)), b);
    const tp_package *home = tp_type_package(a);
    cr_expect_lt(tp_type_compare(tp_type_declare(ctx, home, "G", &a, 1),
                                 tp_type_declare(ctx, home, "G", &b, 1)),
                 0);
}

Test(types, methods_come_in_the_compilers_order) {
    const tp_type *named = parse("type a.T int\na.T"), *func = parse("func()");
    tp_method methods[] = {
        {"b", func, NULL, true}, {"a", func, NULL, false}, {"Z", func, NULL, false}};
    cr_assert_eq(tp_type_set_methods(ctx, named, methods, 3), TP_OK);
    cr_expect_str_eq(tp_type_method(named, 0).name, "Z");
    cr_expect(tp_type_method(named, 2).pointer_receiver);
}

Test(types, registers_are_named_piece_by_piece) {
    tp_abi_place places[2];
    tp_abi_frame frame;
    tp_abi_piece pieces[TP_ABI_MAX_PIECES];
    cr_assert_eq(
        tp_abi_assign(ctx, parse("func(int8, struct { f float32; e [1]error })"), places, &frame),
        TP_OK);
    cr_assert_eq(tp_abi_pieces(ctx, &places[1], pieces), TP_OK);
    cr_expect_str_eq(pieces[2].path, ".e[0].data");
    cr_expect_str_eq(pieces[2].register_name,
                     tp_universe_arch(tp_context_universe(ctx))->int_registers[2]);
    cr_expect(pieces[0].is_float && !pieces[1].is_pointer && pieces[2].is_pointer &&
              pieces[2].offset == 16);
}

static const char recursive[] =
    "type a.T struct { next *[2]a.T; by map[string]a.T; f func(a.T) a.G[byte] }\n"
    "type a.G[uint8] interface { M(); a.m(...any) }\n[3]a.T";

static void *make_many(void *universe) {
    tp_context *own = tp_context_new(&(tp_context_options){.universe = universe});
    const tp_type *type = tp_type_parse(own, recursive, strlen(recursive)), *last = type;
    for (int i = 0; i < 20000; i++)
        last = tp_type_tuple(own, tp_type_array(own, type, i), tp_type_array(own, type, i / 2));
    tp_context_free(own);
    return (void *)last;
}

Test(types, threads_share_a_universe) {
    pthread_t threads[4];
    void *made[4];
    for (int i = 0; i < 4; i++)
        pthread_create(&threads[i], NULL, make_many, tp_context_universe(ctx));
    for (int i = 0; i < 4; i++) {
        pthread_join(threads[i], &made[i]);
        cr_expect(made[i] && made[i] == made[0]);
    }
}

static tp_status make_deep(tp_context *own, const void *text) {
    const tp_type *type = tp_type_parse(own, text, strlen(text));
    for (int i = 0; i < 600; i++)
        type = i % 2 ? tp_type_pointer(own, type) : tp_type_array(own, type, 1);
    tp_type_export(own, type);
    return tp_context_status(own);
}

Test(types, any_allocation_can_fail) {
    tp_fail_each_allocation("types", make_deep, recursive, 1000);
}
