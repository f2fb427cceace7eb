/* The HTML dump in a headless browser, and the profile that it can show. */
#include <criterion/criterion.h>

#include "shell.h"

static void require_browser(void) {
    if (tp_shell("command -v chromium-headless-shell && test $(uname -m) = x86_64")->status)
        cr_skip_test("the test needs x86-64 and `make setup-browser`");
}

/* Runs testdata/page/SCRIPT.js in the page that `command` prints, and checks the title that it
 * sets.
 */
static void expect_title(const char *command, const char *script, const char *expected) {
    require_browser();
    const tp_outcome *outcome =
        tp_shell("{ %s && echo '<script>' && cat testdata/page/%s.js && echo '</script>'; } "
                 ">$SCRATCH/page.html && chromium-headless-shell --no-sandbox "
                 "--disable-background-networking "
                 "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=$SCRATCH/profile "
                 "--window-size=1400,800 --dump-dom file://$SCRATCH/page.html 2>/dev/null | grep "
                 "-m1 '<title>'",
                 command, script);
    cr_expect(strstr(outcome->out, expected), "%s%s", outcome->out, outcome->err);
}

Test(page, a_click_highlights_uses_source_and_assembly) {
    expect_title("tupelo dump testdata/ssa/collatz.ssa --func steps --format html", "click",
                 "columns=3 visible=true source=true uses=2 assembly=true register=true colors=2 "
                 "folded=true");
}

Test(page, fades_dead_values_and_shows_names) {
    expect_title("printf 'package main\\nfunc F(a int) int {\\nb := a * a\\n_ = b\\nreturn a\\n}' "
                 ">$SCRATCH/f.go && tupelo dump $SCRATCH/f.go --func F --format html",
                 "dead", "dead=Mul names=(a),(b)");
}

Test(page, shows_fusion_groups_as_a_graph) {
    expect_title("tupelo dump testdata/page/two_kernels.mlir --format html", "kernels",
                 "nodes=2 edges=1 lines=4,5 kernel 0: Dot; [128][256]float32; reads 98.3 kB, "
                 "writes 131 kB; 4.19 Mop");
}

Test(page, a_large_function_has_only_its_visible_rows_in_the_document) {
    expect_title("{ echo 'package main\nfunc F(x, y int) int {'; seq -f 'x = x*x + y + %g' 1700; "
                 "echo 'return x }'; } >$SCRATCH/f.go && "
                 "tupelo dump $SCRATCH/f.go --func F --format html",
                 "large", "follows=true visible=true small=true");
}

static const char profile_command[] =
    "printf 'package main\\nfunc F() float32 {\\na := make([]float32, 1<<16)\\n"
    "for i := range a {\\na[i] = a[i]*3 + 1\\n}\\nreturn a[7]\\n}' >$SCRATCH/f.go && "
    "tupelo bench $SCRATCH/f.go --func F --profile --threads 1 %s";

Test(profile, counts_the_iterations_of_a_vectorized_loop) {
    const tp_outcome *outcome = tp_shell(profile_command, "--json");
    cr_expect(strstr(outcome->out, "\"runs\": 1, \"bytes\": 524288, \"operations\": 131072, ") &&
                  strstr(outcome->out, "\"ops\": \"Mul Add\"") &&
                  strstr(outcome->out, "f.go\", \"line\": 5}"),
              "%s%s", outcome->out, outcome->err);
}

Test(profile, times_each_fusion_group_and_writes_the_page) {
    const tp_outcome *outcome = tp_shell(
        "echo 'func.func @main(%%x: tensor<f32>) -> tensor<64x64xf32> {\n"
        "%%a = stablehlo.broadcast_in_dim %%x, dims = [] : (tensor<f32>) -> tensor<64x64xf32>\n"
        "%%i = stablehlo.iota dim = 1 : tensor<64x64xf32>\n"
        "%%s = stablehlo.add %%a, %%i : tensor<64x64xf32>\nreturn %%s : tensor<64x64xf32> }' "
        ">$SCRATCH/f.mlir && tupelo bench $SCRATCH/f.mlir 2 --profile -o $SCRATCH/f.html && "
        "grep -c '%% of the launch' $SCRATCH/f.html");
    cr_expect(strstr(outcome->out, " 1   16.4 kB ") && strstr(outcome->out, "f.mlir:2-4 ") &&
                  strstr(outcome->out, "\nother ") && !outcome->status,
              "%s%s", outcome->out, outcome->err);
}

Test(profile, needs_the_cpu_device) {
    cr_expect_eq(tp_shell(profile_command, "--device interp")->status, 3);
}
