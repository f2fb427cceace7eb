/* Running Go. Each .out file is what `go run` printed; no test here needs Go installed. */
#include <criterion/criterion.h>
#include <stdlib.h>

#include "shell.h"

#define PROGRAM(text) "unset GOROOT; cd $SCRATCH; printf '%s\\n' 'package main' '" text "' >m.go; "

static void expect_outputs(const char *device) {
    const tp_outcome *outcome =
        tp_shell("for f in testdata/go/language/*.go; do tupelo run --device %s $f 2>&1 | diff - "
                 "${f%%.go}.out || exit 1; done",
                 device);
    cr_expect_eq(outcome->status, 0, "%s", outcome->out);
}

Test(go, interpreted_programs_print_what_go_prints) {
    expect_outputs("interp");
}

Test(go, compiled_programs_print_what_go_prints) {
    expect_outputs("cpu");
}

Test(go, programs_survive_a_collection_at_every_allocation) {
    setenv("TUPELO_GC_INTERVAL", "1", true);
    expect_outputs("interp");
    expect_outputs("cpu");
}

Test(go, ahead_of_time_code_collects_garbage) {
    tp_expect_shell(
        "f=testdata/go/language/collector; tupelo aot $f.go --name p -o $SCRATCH --heap 1000000 && "
        "echo 'int main(void) { static char workspace[P_WORKSPACE_SIZE]; "
        "return p_run(0, 0, workspace); }' >>$SCRATCH/p.c && "
        "${TUPELO_CC:-cc} -O2 -Wall -Wextra -Werror -DTP_GC_INTERVAL=1 $SCRATCH/p.c -lm -o "
        "$SCRATCH/p && "
        "$SCRATCH/p 2>&1 | diff - $f.out",
        0, "");
}

Test(go, dumped_text_runs_as_its_source_does) {
    const tp_outcome *outcome =
        tp_shell("for f in testdata/go/language/*.go; do for stage in built optimized; do "
                 "tupelo dump $f --after $stage -o $SCRATCH/p.ssa && tupelo run --device interp "
                 "$SCRATCH/p.ssa 2>&1 | "
                 "diff - ${f%%.go}.out || exit 1; done; done");
    cr_expect_eq(outcome->status, 0, "%s%s", outcome->out, outcome->err);
}

Test(go, any_function_can_be_the_entry) {
    tp_expect_shell(
        "tupelo run testdata/examples/stats.go --device interp --func Summary '[3, -1, 4]'", 0,
        "-1\n4\n2\ntrue\n");
    tp_expect_shell(
        "tupelo run testdata/go/language/types.go --device interp --func 'Sum[int]' '[1, 2]'", 0,
        "3\n");
    tp_expect_shell(
        PROGRAM("type N int; var base = f(); func f() N { return 40 }; func (n N) Plus() N { "
                "return n + base }") "tupelo run --device interp m.go --func N.Plus 2",
        0, "42\n");
    tp_expect_shell("tupelo run testdata/examples/stats.go --func Sumary", 1,
                    "did you mean 'Summary'");
    tp_expect_shell("tupelo check --json testdata/examples/stats.go", 0, "\"unsupported\": 0");
}

Test(go, a_closure_is_inlined_into_the_loop_that_calls_it) {
    tp_expect_shell(
        PROGRAM("func each(s []int, f func(int) int) { for i := range s { s[i] = f(s[i]) } "
                "}; func Scale(s []int, k int) { each(s, func(x int) int { return k * x }) "
                "}") "tupelo dump m.go --func Scale >$SCRATCH/f && ! grep "
                     "'Call\\|Alloc' $SCRATCH/f",
        0, "");
}

Test(go, a_panic_has_gos_text_and_a_position) {
    tp_expect_shell(PROGRAM("func main() { s := []int{1}; s[len(s)]++ }") "tupelo run m.go", 2,
                    "m.go:2:31: panic: runtime error: index out of range [1] with length 1");
    tp_expect_shell(
        PROGRAM("type E struct{}; func (E) Error() string { return \"custom\" }; func main() { "
                "defer func() {}(); panic(E{}) }") "tupelo run --device interp m.go",
        2, "m.go:2:101: panic: custom");
    tp_expect_shell(
        PROGRAM("type N int; func main() { panic(N(5)) }") "tupelo run --device interp m.go", 2,
        "panic: main.N(5)");
}

Test(go, endless_recursion_runs_out_of_stack) {
    tp_expect_shell(PROGRAM("func main() { main() }") "tupelo run --timeout 20 m.go", 2,
                    "fatal error: stack overflow");
    tp_expect_shell(
        PROGRAM(
            "func f(x int) int { return f(x+1) + 1 }") "tupelo run --timeout 20 m.go --func f 0",
        2, "fatal error: stack overflow");
}

Test(go, generic_instances_have_a_limit) {
    tp_expect_shell(
        PROGRAM("func g0[T any]() {}; func main() { g40[int]() }") "for i in $(seq 40); do j=$((i "
                                                                   "- 1)); "
                                                                   "echo \"func g$i[T any]() { "
                                                                   "g$j[*T](); g$j[[]T]() }\"; "
                                                                   "done >>m.go; tupelo check m.go",
        1, "more than 100000 instances");
}

Test(go, a_wide_struct_has_its_own_and_promoted_fields) {
    tp_expect_shell(
        PROGRAM("type In struct { deep int }; func main() { var w Wide; w.f70, w.deep = 1, 2; "
                "println(w.f1, w.f70, w.In.deep) }") "echo \"type Wide struct { $(seq -f f%g -s , "
                                                     "99) int; In }\" >>m.go; "
                                                     "tupelo run --device interp m.go 2>&1",
        0, "0 1 2\n");
}

Test(go, what_cannot_run_is_refused_only_if_it_is_reached) {
#define CONCURRENT                                                                          \
    PROGRAM(                                                                                \
        "func main() { println(1); spawn() }; func spawn() { go quiet() }; func quiet() { " \
        "println(2) }; func wait(c chan int) { select { case c <- 1: case x := <-c: _ = x } }")
    tp_expect_shell(CONCURRENT "tupelo run m.go", 3, "m.go:2:53: goroutines are not supported");
    tp_expect_shell(CONCURRENT "tupelo run --device interp m.go --func quiet 2>&1", 0, "2\n");
    tp_expect_shell(CONCURRENT "tupelo dump m.go --func wait", 0, "runtime.selectAmong");
    tp_expect_shell(PROGRAM("import \"C\"; func main() { C.puts(nil) }") "tupelo run m.go", 3,
                    "cgo is not supported");
}

Test(go, a_function_without_a_body_is_another_files) {
#define TWICE                                                                                     \
    "printf 'func.func @twice(%%x: tensor<2xf32>) -> tensor<2xf32> {\\n%%y = stablehlo.add %%x, " \
    "%%x : tensor<2xf32>\\nreturn %%y : tensor<2xf32>\\n}\\n' >t.mlir; "
    tp_expect_shell(PROGRAM("func twice(x [2]float32) [2]float32; func main() { "
                            "println(twice([2]float32{1, 2})[1]) }") TWICE
                    "tupelo run m.go t.mlir 2>&1",
                    0, "4\n");
    tp_expect_shell(
        PROGRAM("func twice(x [2]float32) [2]float32; func F(x [2]float32, i int) (y float32) { "
                "defer func() { recover(); y++ }(); y = twice(x)[0]; return twice(x)[i] }") TWICE
        "tupelo run m.go t.mlir --func F '[3, 4]' 2",
        0, "7\n");
    tp_expect_shell(
        PROGRAM("func twice(x [3]float32) [2]float32; func main() { twice([3]float32{}) }") TWICE
        "tupelo run m.go t.mlir",
        1, "other parameters");
}

Test(go, a_file_may_be_saved_in_any_usual_way) {
    tp_expect_shell("printf '\\357\\273\\277package main\\r\\n\\r\\nfunc main() { // "
                    "c\\r\\n\\tprintln(len(`a\\r\\nb`))\\r\\n}' >\"$SCRATCH/m y.GO\"; "
                    "tupelo run --device interp \"$SCRATCH/m y.GO\" 2>&1",
                    0, "3\n");
}
