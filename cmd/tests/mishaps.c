/* A source file that an editor or a terminal damaged gets a message that names the cause. */
#include <criterion/criterion.h>
#include <string.h>

#include "shell.h"

static const char go[] = "testdata/examples/extremes.go", ssa[] = "testdata/ssa/host.ssa",
                  mlir[] = "testdata/examples/extrema.mlir";

static void expect_cause(const char *path, const char *filter, const char *cause) {
    const char *suffix = strrchr(path, '.');
    const tp_outcome *outcome =
        tp_shell("%s <%s >$SCRATCH/f%s; tupelo check $SCRATCH/f%s", filter, path, suffix, suffix);
    cr_expect(outcome->status == 1 && strstr(outcome->err, cause), "%s: %s", path, outcome->err);
}

Test(mishaps, carriage_returns_alone) {
    expect_cause(go, "tr '\\n' '\\r'", "its lines end in CR alone");
    expect_cause(ssa, "tr '\\n' '\\r'", "its lines end in CR alone");
}

Test(mishaps, in_every_language) {
    const char *const paths[] = {go, ssa, mlir};
    for (int i = 0; i < 3; i++) {
        expect_cause(paths[i], "iconv -f UTF-8 -t UTF-16", "save it as UTF-8");
        expect_cause(paths[i], "sed 's/func /func\\xC2\\xA0/'", "no-break space");
        expect_cause(paths[i], "sed 's/^/\\x1B[32m/'", "colour code");
    }
}
