/* The commands about types, beside the answers of Go's compiler in testdata/types. */
#include <criterion/criterion.h>

#include "shell.h"

#define DECLS " --decls testdata/types/decls.go "
#define IN_APP "cd testdata/go/module/app; export GOMODCACHE=$PWD/../cache CGO_ENABLED=1; "

static void expect_vectors(const char *prefix, const char *command, const char *columns) {
    const tp_outcome *outcome = tp_shell(
        "for f in testdata/types/%s*.tsv; do arch=${f##*-}; [ $arch != $f ] || arch=amd64.tsv\n"
        "cut -f%s $f | tupelo %s --arch ${arch%%.tsv} --tsv -" DECLS
        "| sed 's/error: .*//' >$SCRATCH/got\n"
        "sed 's/error: .*//' $f | diff - $SCRATCH/got && echo same || exit 1; done",
        prefix, columns, command);
    cr_expect(outcome->status == 0 && *outcome->out, "%.2000s%s", outcome->out, outcome->err);
}

Test(type_commands, give_the_answers_of_gos_compiler) {
    expect_vectors("facts", "type", "1");
    expect_vectors("limits", "type", "1");
    expect_vectors("abi", "abi", "1");
    expect_vectors("order", "compare", "1,2");
}

Test(type_commands, print_for_people_and_for_programs) {
    tp_expect_shell("tupelo type --arch amd64 'struct{ a int; e any }'", 0, "pointer mask  001\n");
    tp_expect_shell("tupelo type --arch 386 --fields size,align,ptrdata" DECLS "Counter", 0,
                    "16\t8\t0\n");
    tp_expect_shell("tupelo type --json mem", 0, "\"size\": null");
    tp_expect_shell("printf '\\357\\273\\277int8\\r\\n\\r\\nint16' | tupelo type --fields size -",
                    0, "1\n2\n");
    tp_expect_shell("tupelo compare 'map[string][]byte' 'map[string][]rune'", 0,
                    "first differ at uint8 and int32");
    tp_expect_shell("tupelo abi --arch arm64 'func(s []byte) error'", 0, "R2   s.cap");
    tp_expect_shell("tupelo abi --arch amd64 --header" DECLS "Reader.Read", 0,
                    "#define GO_Reader_Read_arg1_len \"DI\"");
    tp_expect_shell("tupelo layout --arch amd64 --type Padded" DECLS, 0,
                    "would save 8 bytes: b, c, a");
    tp_expect_shell("tupelo layout --arch arm --type Padded" DECLS, 0, "b is misaligned on arm");
    tp_expect_shell("tupelo layout --header" DECLS ">$SCRATCH/go.h && echo '#include \"go.h\"\n"
                    "_Static_assert(GO_p_Point_Y_OFFSET == 4, \"\");' | cc -Werror -I$SCRATCH "
                    "-fsyntax-only -xc -",
                    0, "");
}

Test(type_commands, refuse_bad_input) {
    tp_expect_shell("tupelo type '[]Missing'", 1, "1:3: undefined: Missing");
    tp_expect_shell("tupelo type --arch vax int", 1, "amd64");
    tp_expect_shell("tupelo abi int", 1, "is not a function");
    tp_expect_shell("tupelo type \"$(yes '[]' | head -10000 | tr -d '\\n')int\"", 1, "nested");
    tp_expect_shell("{ echo 'package p; type A0 = int'; for i in $(seq 60); do echo \"type A$i = "
                    "func(A$((i-1))) A$((i-1))\"; done; } "
                    ">$SCRATCH/p.go; tupelo type --decls $SCRATCH/p.go A60",
                    1, "longer than");
}

Test(type_commands, find_packages_as_go_does) {
    tp_expect_shell(IN_APP "tupelo layout --arch amd64 --tsv ./shapes", 0,
                    "example.com/app/shapes.Handle\t4\t4\t0\t\nexample.com/app/"
                    "shapes.Wide\t40\t8\t40\t0,8,16,32\n");
    tp_expect_shell(
        IN_APP "tupelo layout --arch amd64 --tsv --os windows --tags extra example.com/app/sh...",
        0, "shapes.Extra\t3\t1\t0\t\nexample.com/app/shapes.Handle\t8");
    tp_expect_shell(IN_APP "tupelo type --fields size '[2]example.com/app/shapes.Handle'", 0,
                    "8\n");
    tp_expect_shell("tupelo layout --tsv ./testdata/go/module/vendored/...", 0,
                    "example.com/vendored.Twice\t8\t2");
    tp_expect_shell(IN_APP "tupelo layout ./...", 3, "Foreign depends on cgo");
    tp_expect_shell(IN_APP "tupelo layout --tsv ./... | grep -c 'native.Plain.4\\|native.Holder.8'",
                    0, "2");
    tp_expect_shell(IN_APP "tupelo layout example.com/absent", 1, "cannot find package");
    tp_expect_shell(IN_APP "tupelo run --device interp main.go 2>&1", 0,
                    "named shapes main 3 9 true");
}

Test(type_commands, fuzz) {
    tp_expect_shell("tupelo fuzz types --seed 1 --seconds 1", 0, "no finding");
    /* A peer that is tupelo itself, and then one that misspells a type. */
#define PEER(filter)                                                                    \
    "echo 'c=$1; [ $c = facts ] && c=type; $TUPELO $c --tsv --decls /dev/fd/3 -" filter \
    "' >$SCRATCH/peer; "                                                                \
    "tupelo fuzz types --seed 1 --cases 100 --against \"sh $SCRATCH/peer\""
    tp_expect_shell(PEER(""), 0, "no finding");
    tp_expect_shell(PEER(" | sed s/uint8/u8/") " >&2", 1, "--cases 1");
}
