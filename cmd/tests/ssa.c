/* The SSA's own commands and views, and its example. */
#include <criterion/criterion.h>

#include "shell.h"

Test(ssa, fuzzing_finds_nothing) {
    tp_expect_shell("tupelo fuzz ssa --seed 0 --cases 1200 --device interp", 0,
                    "38 of 38 rewrite rules");
    tp_expect_shell("tupelo fuzz ssa --seed 112 --cases 32", 0, "no finding");
    tp_expect_shell("tupelo fuzz ssa --seed 512 --cases 512 --compiled-only", 0, "no finding");
    tp_expect_shell("tupelo fuzz ssa --seed 448 --cases 8", 0, "no finding");
}

Test(ssa, a_planted_rewrite_is_caught_and_shrunk) {
    tp_expect_shell(
        "! tupelo fuzz ssa --seed 11392 --cases 40000 --device interp --plant -o $SCRATCH/f.ssa && "
        "test $(wc -l <$SCRATCH/f.ssa) -lt 60 && tupelo dump $SCRATCH/f.ssa --after built",
        0, " = Div <int");
}

Test(ssa, views) {
    tp_expect_shell("tupelo dump testdata/ssa/host.ssa --format dot", 0,
                    "[label=\"true\", style=dashed]");
    tp_expect_shell("tupelo dump testdata/ssa/host.ssa --times 2>&1 | grep ^prove", 0, " ms ");
    tp_expect_shell("tupelo dump testdata/ssa/host.ssa --func divide --format html", 0,
                    "{\"name\":\"C\"");
}

static const char named_program[] =
    "cd $SCRATCH && printf 'package main\\ntype P struct{ a, b int }\\n"
    "func bump(q *P) { q.b++ }\\nfunc F(s string, n int) int {\\n"
    "var p P\\nfor n > 0 {\\ns = s[1:]\\nn--\\nbump(&p)\\n}\\nreturn len(s) + p.b\\n}' >f.go";

Test(ssa, values_have_source_lines_and_names) {
    const char *text = tp_shell("%s && tupelo dump f.go --func F --only F", named_program)->out;
    const char *expected[] = {"{ // in f.go\n", " // 8 (n)\n", " // 7 (s.len)\n", " // 3 (p.b)\n"};
    for (size_t i = 0; i < sizeof expected / sizeof *expected; i++)
        cr_expect(strstr(text, expected[i]), "no %s in %s", expected[i], text);
    text = tp_shell("%s && tupelo dump f.go --func F --bare", named_program)->out;
    cr_expect(strstr(text, " = Phi") && !strstr(text, "//"), "%s", text);
}

Test(ssa, annotations_parse_back) {
    cr_expect_eq(tp_shell("%s && tupelo dump f.go --func F -o f.ssa && "
                          "tupelo dump f.ssa --after built | cmp - f.ssa",
                          named_program)
                     ->status,
                 0);
}

Test(ssa, dumps_for_another_architecture) {
    const char *command = "cd $SCRATCH && printf 'package main\\nimport \"unsafe\"\\n"
                          "func F() uintptr { return unsafe.Sizeof(\"\") }' >f.go && "
                          "tupelo dump f.go --func F --arch %s";
    cr_expect(strstr(tp_shell(command, "386")->out, "Const <uintptr> [8]"));
    cr_expect(strstr(tp_shell(command, "s390x")->out, "Const <uintptr> [16]"));
    cr_expect_eq(tp_shell(command, "wasm --format html")->status, 0);
    cr_expect_eq(tp_shell(command, "arm64 --format c")->status, 0);
    cr_expect_eq(tp_shell(command, "386 --format c")->status, 3);
    cr_expect_eq(tp_shell(command, "z80")->status, 1);
}

Test(ssa, a_constant_load_has_the_byte_order_of_the_architecture) {
    const char *command =
        "printf 'func f() (_ uint16) {\\nb1:\\nm = InitMem\\np = DataAddr {0x0102}\\n"
        "x = Load <uint16> p m\\nr = MakeResult x m\\nRet r\\n}' >$SCRATCH/f.ssa && "
        "tupelo dump $SCRATCH/f.ssa --arch %s";
    cr_expect(strstr(tp_shell(command, "s390x")->out, "[258]"));
    cr_expect(strstr(tp_shell(command, "amd64")->out, "[513]"));
}

Test(ssa, names_stay_text) {
    const char *program =
        "printf 'func \"</script>*/\"() {\\nb1:\\nm = InitMem\\nr = MakeResult m\\nRet r\\n}' "
        ">$SCRATCH/f.ssa; tupelo dump $SCRATCH/f.ssa --func '</script>*/'";
    cr_expect_str_eq(tp_shell("%s --format html | grep -o '</script>' | wc -l", program)->out,
                     "2\n");
    const tp_outcome *source = tp_shell("%s --format c", program);
    cr_expect(source->status == 0 && *source->out && !strstr(source->out, "</script>"), "%s",
              source->err);
}

/* gcc fuses a product into a sum by default, wherever the processor can. */
Test(ssa, emitted_c_is_clean_and_keeps_the_float_rules) {
    tp_expect_shell(
        "sed -n '/^func f(x float32/,/^}/p' testdata/ssa/running.ssa >$SCRATCH/f.ssa && "
        "tupelo dump $SCRATCH/f.ssa --func f --format c | "
        "cc -O2 -march=native -Wall -Wextra -Werror -S -o $SCRATCH/f.s -x c - && "
        "! grep fmadd $SCRATCH/f.s && grep -c mul $SCRATCH/f.s",
        0, "1");
}

Test(ssa, calc) {
    const char *calc = "$(dirname $TUPELO)/examples/calc 'divmod(a, b): 2 = a / b, a % b; "
                       "fib(n): 2 = if n < 1 then (0, 1) else let a, b = fib(n - 1) in b, a + b; "
                       "main(x, y): 3 = let q, r = divmod(x, y) in -r, fib(q)'";
    cr_expect_str_eq(tp_shell("%s 100 7", calc)->out, "-2\n377\n610\n");
    cr_expect_str_eq(tp_shell("%s 100 0", calc)->err,
                     "program:1:21: panic: runtime error: integer divide by zero\n");
}

Test(ssa, calc_repl_keeps_definitions_and_survives_errors) {
    const tp_outcome *got = tp_shell(
        "printf 'set n = 6\\ndef f(x) = x * n\\nf(7)\\ndef f(x) = (\\n1 / 0\\nset n = n + 1\\n"
        "f(2), n\\ndef f(x) = 0 - x\\nf(3)\\n' | $(dirname $TUPELO)/examples/calc");
    cr_expect_str_eq(got->out, "42\n14\n7\n-3\n");
    cr_expect(strstr(got->err, "expected a name") && strstr(got->err, "divide by zero"), "%s",
              got->err);
}

Test(ssa, example_passes) {
    const char *command = "$(dirname $TUPELO)/examples/%s testdata/ssa/collatz.ssa steps 27";
    cr_expect_str_eq(tp_shell(command, "peel_loops")->out, "peeling 5 blocks of steps\n111\n");
    const char *profile = tp_shell(command, "profile_edges")->out;
    cr_expect(strstr(profile, "111\nb") && strstr(profile, ": 41\n") && strstr(profile, ": 70\n"),
              "%s", profile);
    const char *output = tp_shell("$(dirname $TUPELO)/examples/custom_op testdata/ssa/digits.ssa "
                                  "sum_digits 98765 | grep -o 'Div\\w*\\| Mod\\|^[0-9]*'")
                             ->out;
    cr_expect_str_eq(output, "DivMod\n35\n");
}

/* The stand-in for the C compiler kills its parent. The pipe stays open until the cleanup ends. */
Test(ssa, a_killed_compilation_leaves_no_files) {
    tp_expect_shell("mkdir $SCRATCH/tmp && printf '#!/bin/sh\\nkill $PPID\\n' >$SCRATCH/cc && "
                    "chmod +x $SCRATCH/cc && TMPDIR=$SCRATCH/tmp TUPELO_CC=$SCRATCH/cc $TUPELO run "
                    "testdata/ssa/collatz.ssa --func steps 27 --backend c --no-cache | cat; "
                    "rmdir $SCRATCH/tmp && echo empty",
                    0, "empty");
}

Test(ssa, remarks) {
    const tp_outcome *got = tp_shell(
        "cd $SCRATCH && printf 'package main\\nfunc get(p *int) int { return *p }\\n"
        "func F(a []int, i int) *int {\\nx := a[i]\\ny := get(&x)\\nreturn &y\\n}' >f.go && "
        "tupelo dump f.go --func F --remarks | grep ^f.go | grep -v runtime | cut -d: -f2,4-");
    cr_expect_str_eq(got->out, "5: main.get is inlined into main.F\n"
                               "4: an allocation of 8 bytes does not escape from main.F\n"
                               "5: an allocation escapes from main.F: it is returned\n"
                               "4: a bounds check remains in main.F\n");
}

/* gdb is not needed to build, so the test is skipped without it. */
Test(ssa, gdb_shows_names_lines_and_callers) {
    if (tp_shell("gdb -batch -ex run --args true")->status)
        cr_skip_test("gdb cannot run here");
    const tp_outcome *got =
        tp_shell("ASAN_OPTIONS=detect_leaks=0 TUPELO_BACKEND=native TUPELO_DEBUG_INFO=1 gdb -batch "
                 "-ex 'set breakpoint pending on' "
                 "-ex 'break jit.ssa:10' -ex run -ex bt --args $TUPELO run testdata/ssa/jit.ssa "
                 "--func quotient 7 2");
    cr_expect(strstr(got->out, "#0  divide () at testdata/ssa/jit.ssa:10") &&
                  strstr(got->out, " in quotient () at testdata/ssa/jit.ssa:") &&
                  strstr(got->out, " main ("),
              "%s%s", got->out, got->err);
}

Test(ssa, native_code_as_a_listing_an_object_and_a_perf_map) {
    tp_expect_shell("tupelo dump testdata/ssa/jit.ssa --func quotient --format asm --target x86-64",
                    0, "    call divide  # v");
    tp_expect_shell(
        "tupelo dump testdata/ssa/collatz.ssa --func steps --format mir --target x86-64", 0,
        ":rdi (v2) = PARAMETERS\n");
    tp_expect_shell(
        "tupelo dump testdata/ssa/jit.ssa --func wave --format object --target x86-64 -o "
        "$SCRATCH/f.o && "
        "echo '#include <stdio.h>\ndouble wave(double); int main(void) { printf(\"%.3f\", "
        "wave(2)); }' | "
        "cc -Wl,--fatal-warnings -x c - -x none $SCRATCH/f.o -lm -o $SCRATCH/f && $SCRATCH/f",
        0, "2.273");
    tp_expect_shell("TUPELO_BACKEND=native TUPELO_PERF_MAP=1 sh -c 'echo $$ >$0; exec $TUPELO run "
                    "testdata/ssa/jit.ssa --func wave 2' "
                    "$SCRATCH/pid && map=/tmp/perf-$(cat $SCRATCH/pid).map && cat $map && rm $map",
                    0, " wave\n");
    tp_expect_shell("tupelo dump testdata/ssa/jit.ssa --func wave --format asm --target arm64", 3,
                    "no code for the target arm64");
}
