/* The command line of run, bench, dump and devices. */
#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

#include "shell.h"

#define EXTREMA "testdata/examples/extrema.mlir "
#define NUMBERS "'[3, -1, 4, 1.5, -5, 9, 2.5, 6]' "
#define RESULTS "-5\n4\n9\n5\n2.5\n"
#define WRITE(name, text) "echo '" text "' > $SCRATCH/" name "; "
#define DOUBLE                                                                        \
    WRITE("double.mlir",                                                              \
          "func.func @main(%x: tensor<f32> {tf.aliasing_output = 0}) -> tensor<f32> " \
          "{ %0 = stablehlo.add %x, %x : tensor<f32> return %0 : tensor<f32> }")

Test(command, helps) {
    tp_expect_shell("tupelo --help", 0, "  bench ");
    tp_expect_shell("tupelo run --help", 0, "examples:\n  tupelo run");
    tp_expect_shell("tupelo --version", 0, "tupelo " TP_VERSION "\n");
    tp_expect_shell("tupelo rnu", 1, "did you mean 'run'?");
    tp_expect_shell("tupelo run --devcie cpu", 1, "did you mean '--device'?");
    tp_expect_shell("tupelo run " EXTREMA NUMBERS "--device tpu2000", 1, "choose from cpu, interp");
    tp_expect_shell("tupelo run " EXTREMA NUMBERS "--threads", 1, "--threads needs a value");
    tp_expect_shell("tupelo run " EXTREMA NUMBERS "--threads=0", 1, "from 1 to");
    tp_expect_shell("tupelo run " EXTREMA "--func mian", 1, "did you mean 'main'?");
    tp_expect_shell("tupelo dump " EXTREMA "--after lowerd", 1, "did you mean 'lowered'?");
}

Test(run, takes_words_in_any_order) {
    tp_expect_shell("printf '\\n%s\\r\\n' " NUMBERS "| tupelo run - " EXTREMA, 0, RESULTS);
    tp_expect_shell("tupelo run --threads 2 " NUMBERS EXTREMA, 0, RESULTS);
    tp_expect_shell(DOUBLE "tupelo run -3 $SCRATCH/double.mlir --device=interp", 0, "-6\n");
    tp_expect_shell(DOUBLE "tupelo run $SCRATCH/double.mlir -Inf --device=interp", 0, "-Inf\n");
}

Test(run, saves_and_reads_npy_files) {
    tp_expect_shell(DOUBLE "tupelo run " EXTREMA NUMBERS "--out $SCRATCH/a/b && "
                           "tupelo run $SCRATCH/double.mlir $SCRATCH/a/b/2.npy",
                    0, "18\n");
    tp_expect_shell(DOUBLE "tupelo run " EXTREMA NUMBERS "--out $SCRATCH && "
                           "tupelo run $SCRATCH/double.mlir $SCRATCH/1.npy",
                    1, "1.npy holds int32, but the parameter is float32");
    tp_expect_shell("tupelo run " EXTREMA NUMBERS "--out Makefile/results", 1,
                    "cannot write in Makefile/results: Not a directory");
}

Test(run, reads_every_form_that_numpy_writes) {
    tp_expect_shell(WRITE("same.mlir",
                          "!t = tensor<?x3xf32> func.func @main(%x: !t) -> !t { return "
                          "%x : !t }") "for form in v1 v2_fortran v3_big_endian; do "
                                       "tupelo run --device interp $SCRATCH/same.mlir "
                                       "testdata/data/$form.npy; done | uniq -c",
                    0, "3 [[0 1 2] [3 4 5]]\n");
    tp_expect_shell(WRITE("a.npz", "PK archive") "tupelo run " EXTREMA "$SCRATCH/a.npz", 1,
                    "not a .npz file");
}

Test(run, names_the_cause_of_a_failure) {
    tp_expect_shell("tupelo run missing.mlir", 1, "cannot read missing.mlir: No such file");
    tp_expect_shell("tupelo run " EXTREMA "missing.npy", 1, "cannot read missing.npy");
    tp_expect_shell("tupelo run " EXTREMA, 1,
                    "main takes 1 argument, but is given 0\n  [8]float32");
    tp_expect_shell("tupelo run " EXTREMA "'[1, 2]'", 1, "argument 0:1:6: too few values");
    tp_expect_shell(WRITE("a.mlir", "func.func @main() { nonsense }") "tupelo run $SCRATCH/a.mlir",
                    1, "a.mlir:1:21: there is no op");
    tp_expect_shell(
        WRITE("a.mlir", "func.func @main() { stablehlo.infeed }") "tupelo run $SCRATCH/a.mlir", 3,
        "a.mlir:1:21: stablehlo.infeed is not supported");
    tp_expect_shell(
        "TUPELO_BACKEND=c PATH=/nowhere CC= TUPELO_CC= \"$TUPELO\" run --no-cache " EXTREMA NUMBERS,
        1, "C compiler");
}

Test(run, stops_at_the_timeout) {
    tp_expect_shell(
        WRITE("a.mlir",
              "func.func @main(%p: tensor<i1>) { %0 = stablehlo.while(%q = %p) : tensor<i1> "
              "cond { stablehlo.return %q : tensor<i1> } do { stablehlo.return %q : tensor<i1> } "
              "return }") "tupelo run $SCRATCH/a.mlir true --timeout 0.05",
        1, "a.mlir:1:");
}

Test(run, links_files) {
    tp_expect_shell(
        WRITE("a.mlir", "func.func private @f() -> tensor<i8> func.func @main() -> tensor<i8> "
                        "{ %0 = call @f() : () -> tensor<i8> return %0 : tensor<i8> }")
            WRITE("b.mlir",
                  "func.func @f() -> tensor<i8> { %0 = stablehlo.constant dense<-7> : tensor<i8> "
                  "return %0 : tensor<i8> }") "tupelo run $SCRATCH/a.mlir $SCRATCH/b.mlir --device "
                                              "interp",
        0, "-7\n");
}

Test(bench, prints_json) {
    const tp_outcome *got = tp_shell("tupelo bench --json " EXTREMA NUMBERS);
    double compile, median, best;
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion)
    cr_assert_eq(sscanf(got->out, "{\"compile_ms\": %lf, \"run_us\": %lf, \"best_us\": %lf",
                        &compile, &median, &best),
                 3, "%s%s", got->out, got->err);
    cr_expect(compile > 0 && best > 0 && best <= median);
}

Test(dump, shows_each_stage_and_format) {
    tp_expect_shell("tupelo dump --after built " EXTREMA, 0, "SelectN");
    tp_expect_shell("tupelo dump --after launched " EXTREMA "| grep -c '= Launch'", 0, "1\n");
    tp_expect_shell("tupelo dump --explain " EXTREMA, 0, "extrema.mlir:");
    tp_expect_shell("tupelo dump --format c -o $SCRATCH/a.c " EXTREMA
                    "&& cc -c $SCRATCH/a.c -o $SCRATCH/a.o && echo compiles",
                    0, "compiles");
    tp_expect_shell("tupelo dump testdata/stablehlo/symbolic.mlir --shape b=21", 0, "[42]int32");
    tp_expect_shell("tupelo dump testdata/stablehlo/symbolic.mlir --shape c=21", 1, "--shape b=");
}

Test(dump, writes_stablehlo) {
    tp_expect_shell("tupelo dump --format stablehlo --partitions 2 " EXTREMA, 0,
                    "tensor<8xf32> {sdy.sharding = #sdy.sharding<@mesh, [{\"parts\"}]>}");
    tp_expect_shell("tupelo dump --format stablehlo --after launched -o $SCRATCH/a.mlir " EXTREMA
                    "&& tupelo run $SCRATCH/a.mlir " NUMBERS,
                    0, RESULTS);
    tp_expect_shell("tupelo dump --format stablehlo -o $SCRATCH/a.mlir "
                    "testdata/stablehlo/control.mlir && tupelo run $SCRATCH/a.mlir 27 0",
                    0, "111\n[54 54]\n");
    tp_expect_shell(
        "tupelo dump --format stablehlo -o $SCRATCH/a.mlir testdata/stablehlo/mixed_precision.mlir"
        " && tupelo run $SCRATCH/a.mlir '[[[256, 1, 1]]]'",
        0, "[[[65537 257]]]\n65538\n");
    tp_expect_shell("tupelo dump --format stablehlo testdata/stablehlo/linear_algebra_lapack.mlir",
                    3, "cannot be written as StableHLO");
}

Test(devices, lists_each) {
    tp_expect_shell("tupelo devices", 0, "cpu     available\ninterp  available\nopencl ");
}

Test(examples, training_copies_no_weights) {
    tp_expect_shell("\"$(dirname \"$TUPELO\")/examples/train\"", 0,
                    "step 1000: loss 0\nw[3][3] = 2.000, b[3] = 1.000\n"
                    "compiled 1, updates in place 2000, swapped 0, copies in the plan 0\n");
}

Test(examples, shared_resources_stay_exact) {
    tp_expect_shell("\"$(dirname \"$TUPELO\")/examples/shared_resources\"", 0, "the books balance");
}
