/* tupelo aot: the generated C in a program of its own. */
#include <criterion/criterion.h>

#include "shell.h"

/* x + 0, 1, 2, ... along each row, from a constant that is too large to be text. */
#define WEIGHTS                                                                           \
    "{ echo 'func main(x [40][20000]int32) (_ [40][20000]int32) {'; "                     \
    "printf 'b1:\\nm = InitMem\\nx = Arg [0]\\nw = ConstData <[20000]int32> {[%%s]}\\n' " \
    "\"$(seq -s ' ' 0 19999)\"; "                                                         \
    "printf 'all = Broadcast <[40][20000]int32> {dims=[1]} w\\ny = Add x all\\n'; "       \
    "printf 'r = MakeResult y m\\nRet r\\n}'; } >$SCRATCH/weights.ssa"

Test(aot, modules_link_into_one_program) {
    const tp_outcome *got = tp_shell(
        "set -e; " WEIGHTS "; out=$SCRATCH/a/b; "
        "tupelo aot testdata/examples/extrema.mlir --name extrema -o $out; "
        "tupelo aot $SCRATCH/weights.ssa --name weights -o $out --vector-bytes 16; "
        "tupelo aot testdata/aot/parts.go --func Keep --name parts -o $out --heap 100000 --go; "
        "test -s $out/weights.c.bin; grep -q 'kept ..Point, label string, calls int, err error' "
        "$out/parts.go; "
        "cc -O1 -Wall -Wextra -Werror -I$out testdata/aot/host.c $out/*.c -lm -o $SCRATCH/host; "
        "! command -v c++ >/dev/null || c++ -Wall -Wextra -Werror -fsyntax-only -I$out -x c++ "
        "testdata/aot/host.c; "
        "$SCRATCH/host");
    cr_expect_str_empty(got->err, "%s", got->err);
    cr_expect_str_eq(
        got->out, "-5 4\n20004 7 3\n2 4 one 1\n3 4 two 1\n"
                  "parts.go:12: runtime error: slice bounds out of range [:4] with capacity 3\n");
}

Test(aot, names_stay_names) {
    tp_expect_shell(
        "printf 'func main(\"*/ x; #\" int, int bool, \"a b\" int, a_b int) (\"9\" int) {\\nb1:\\n"
        "m = InitMem\\nx = Arg [0]\\nr = MakeResult x m\\nRet r\\n}' >$SCRATCH/f.ssa && "
        "tupelo aot $SCRATCH/f.ssa --name f -o $SCRATCH && cc -fsyntax-only $SCRATCH/f.c && cat "
        "$SCRATCH/f.h",
        0, "f_call(int64_t x, bool int_, int64_t a_b, int64_t a_b_4, f_results");
    tp_expect_shell("tupelo aot missing.mlir --name 'a;b' -o $SCRATCH", 1,
                    "cannot name generated code");
}

Test(aot, a_bad_output_is_reported_first) {
    tp_expect_shell("tupelo aot missing.mlir --name f -o Makefile", 1, "Not a directory");
    tp_expect_shell("tupelo aot missing.mlir --name f -o Makefile/below", 1, "Not a directory");
    tp_expect_shell("mkdir $SCRATCH/f.h; tupelo aot missing.mlir --name f -o $SCRATCH", 1,
                    "f.h: Is a directory");
    tp_expect_shell("! tupelo aot missing.mlir --name f -o $SCRATCH; ls $SCRATCH | wc -l", 0, "0");
}

Test(aot, names_avoid_macros_and_comments_are_intact) {
    tp_expect_shell("tupelo aot testdata/aot/macros.go --func Clamp --name m -o $SCRATCH && "
                    "cc -std=gnu2x -fsyntax-only $SCRATCH/m.c && cat $SCRATCH/m.h",
                    0, "int64_t URL;");
    tp_expect_shell("tupelo aot testdata/examples/extrema.mlir --name qz -o $SCRATCH && "
                    "! grep 'QZ[^_]' $SCRATCH/qz.h $SCRATCH/qz.c && echo intact",
                    0, "intact");
}

Test(aot, masked_accesses_form_no_pointer_outside_an_array) {
    tp_expect_shell(
        "tupelo aot testdata/aot/padded_window.mlir --name p -o $SCRATCH --vector-bytes 16 && "
        "echo 'int main(void) { static p_args in; static p_results out; static char "
        "workspace[P_WORKSPACE_SIZE]; return p_invoke(&in, &out, workspace, 0); }' >>$SCRATCH/p.c "
        "&& cc -O2 -fsanitize=undefined -fno-sanitize-recover=all $SCRATCH/p.c -lm -o $SCRATCH/p "
        "&& $SCRATCH/p && echo clean",
        0, "clean");
}

Test(aot, a_nan_implies_nothing_about_the_other_operand) {
    tp_expect_shell(
        "for f in AfterMin AfterLessOrGreater; do for flags in -O1 -O2 '-O3 -fno-trapping-math'; "
        "do "
        "tupelo aot testdata/aot/unordered.go --func $f --name u -o $SCRATCH && "
        "echo 'int main(void) { static volatile double zero; double out[2]; u_results r; static "
        "char workspace[U_WORKSPACE_SIZE]; u_call(zero, zero, (u_float64_slice){out, 2, 2}, &r, "
        "workspace); return (int)r.result0; }' >>$SCRATCH/u.c && "
        "cc $flags $SCRATCH/u.c -lm -o $SCRATCH/u; $SCRATCH/u; printf $?; done; done",
        0, "111111");
}

/* The transform of a unit impulse at index 1 is e^(-2 pi i k/n) in each row. */
Test(aot, fourier_transforms_need_no_library) {
    tp_expect_shell(
        "printf 'func main(x [9][262]float32) (y [9][132][1][2]float32) {\\nb1:\\nm = InitMem\\n"
        "x = Arg [0]\\ny = Fft <[9][132][1][2]float32> [0] x\\nr = MakeResult y m\\nRet r\\n}' "
        ">$SCRATCH/f.ssa && tupelo aot $SCRATCH/f.ssa --name f -o $SCRATCH --vector-bytes 16 && "
        "echo 'int printf(const char *, ...); int main(void) { static f_args in; static f_results "
        "out; static char workspace[F_WORKSPACE_SIZE]; in.x[8][1] = 1; f_invoke(&in, &out, "
        "workspace, 0); printf(\"%.4f %.4f\", out.y[8][50][0][0], out.y[8][50][0][1]); }' "
        ">>$SCRATCH/f.c && cc -O1 $SCRATCH/f.c -lm -o $SCRATCH/f && $SCRATCH/f",
        0, "0.3632 -0.9317");
}
