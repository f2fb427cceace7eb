/* Bytecode, serialized exports and named weights. bench/stablehlo/write_samples.py writes the
 * files. */
#include <criterion/criterion.h>

#include "shell.h"

#define RUN "cd testdata/exports && tupelo run --device interp "
#define RESULTS "[[14 26] [16 28]]\n[[14 26] [16 28]]\n"

Test(exports, bytecode_is_recognized_under_any_name) {
    tp_expect_shell("cp testdata/exports/ops.mlirbc $SCRATCH/model && tupelo run $SCRATCH/model "
                    "'[3, -1, 9.5, 2]'",
                    0,
                    "[0 3 6 15.5]\n[-1 2 3 9.5]\n[2 0]\n[29 -0.5 97]\n[6 0 9.5 2]\n[3 -1 7 2]\n");
    tp_expect_shell(
        "head -c 900 testdata/exports/ops.mlirbc > $SCRATCH/cut && tupelo run $SCRATCH/cut", 1,
        "truncated or corrupt");
}

Test(exports, an_export_takes_the_arguments_of_the_python_function) {
    tp_expect_shell(RUN "layer.jaxexport '[10, 20]' '[[1, 2], [3, 4]]' '[7]' 0 '[[1, 1], [0, 2]]'",
                    0, RESULTS);
    tp_expect_shell(RUN "layer.jaxexport --shape b=1", 1,
                    "params['layers'][0]['w'] [2][2]float32\n");
    tp_expect_shell(RUN "layer.jaxexport --shape b=1", 1, "closed-over arrays");
}

Test(exports, entries_are_bound_by_name) {
    tp_expect_shell(RUN "layer.jaxexport layer.safetensors 0 '[[1, 1], [0, 2]]'", 0, RESULTS);
    tp_expect_shell(RUN "layer.jaxexport compressed.npz 0 layer.npz", 0, RESULTS);
    tp_expect_shell(RUN "layer.jaxexport layer.npz extra.safetensors 0 --allow-unused", 0,
                    "[[14 26]]\n");
}

Test(exports, a_bad_entry_is_named) {
    tp_expect_shell(RUN "layer.jaxexport layer.npz extra.safetensors 0", 1,
                    "extra.safetensors: entry 'extra' matches no parameter");
    tp_expect_shell(RUN "layer.jaxexport layer.npz integers.safetensors 0", 1,
                    "entry 'x' holds int32");
    tp_expect_shell(RUN "layer.jaxexport misshapen.safetensors compressed.npz 0", 1,
                    "params['bias'] [2]float32");
    tp_expect_shell(RUN "layer.jaxexport misshapen.safetensors compressed.npz '[1, 2]' 0", 1,
                    "entry 'layers.0.w' has shape (1, 2)");
    tp_expect_shell(RUN "layer.jaxexport layer.npz layer.safetensors", 1, "has the same name as");
    tp_expect_shell(
        "head -c 240 testdata/exports/layer.safetensors > $SCRATCH/cut.safetensors && " RUN
        "layer.jaxexport $SCRATCH/cut.safetensors",
        1, "may be truncated");
}

Test(exports, a_debug_print_shows_its_operands) {
    tp_expect_shell(RUN "debug_print.mlir '[1, 2.5, -4]' 2>&1 --device cpu", 0, "-0.5\n[2 5 -8]\n");
}

Test(exports, ahead_of_time_variants_are_described_and_found_by_shape) {
    tp_expect_shell(
        "tupelo aot testdata/exports/layer.jaxexport --name layer --variant b=1 --variant b=3 "
        "-o $SCRATCH && cc -Wall -Wextra -Werror -I$SCRATCH testdata/aot/variants.c $SCRATCH/*.c "
        "-lm -o $SCRATCH/host && { ! command -v c++ >/dev/null || c++ -Wall -Wextra -Werror "
        "-fsyntax-only -x c++ $SCRATCH/layer.h; } && $SCRATCH/host",
        0,
        "x [1][2]float32 8\n26\nnone\nx [3][2]float32 24\n22\n"
        "params['layers'][0]['w'] [2][2]float32 16\nunused int32 4\n");
}

Test(exports, a_bad_variant_leaves_no_file) {
    tp_expect_shell("tupelo aot testdata/exports/layer.jaxexport --name f --variant b=1 "
                    "--variant b -o $SCRATCH",
                    1, "--variant takes lengths");
    tp_expect_shell("tupelo aot testdata/exports/layer.jaxexport --name f --variant b=1 --go "
                    "-o $SCRATCH",
                    1, "cannot have variants");
    tp_expect_shell("mkdir $SCRATCH/f_1.c; ! tupelo aot testdata/exports/layer.jaxexport --name f "
                    "--variant b=1 --variant b=2 -o $SCRATCH; echo files: $(ls $SCRATCH)",
                    0, "files: f_1.c\n");
}
