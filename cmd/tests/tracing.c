/* What tracers need: compiled programs, the registers that calls use, and struct layout advice. */
#include <string.h>

#include <criterion/criterion.h>

#include "shell.h"

#define BUILD(name, flags) \
    "cc -nostdlib -static " flags " testdata/binary/program.S -o $SCRATCH/" name " && "
#define BINARY " --binary $SCRATCH/p "
#define IN_COPY "cp -r testdata/binary/module $SCRATCH/m && cd $SCRATCH/m && "
#define IN_MODULE "cd testdata/binary/module && "

Test(binaries, give_types_with_and_without_dwarf) {
    tp_expect_shell(BUILD("p", "") "tupelo layout --tsv" BINARY, 0,
                    "example.com/yaml.v3.Pair[map[string]main.Node]\t8\t8\t0\t0\n"
                    "main.Node\t16\t8\t16\t0,8\n");
    tp_expect_shell(BUILD("p", "-s") "tupelo layout --header main" BINARY, 0,
                    "#define GO_main_Node_next_OFFSET 8\n");
    tp_expect_shell(BUILD("p", "-s") "tupelo layout" BINARY, 0, "module example.com/lib v1.2.3\n");
    tp_expect_shell(BUILD("p", "") "tupelo type --fields size,mask '[2]main.Node'" BINARY, 0,
                    "32\t0101\n");
    tp_expect_shell(BUILD("p", "") "tupelo type main.Missing" BINARY, 1,
                    "no type is named main.Missing");
}

Test(binaries, give_functions) {
    tp_expect_shell(
        BUILD("p", "") "tupelo abi --tsv" BINARY "| cut -f1,4", 0,
        "main.Visit\t16\nmain.Pick[go.shape.int64]\t16\nexample.com/yaml%2ev3.Fast\t0\n");
    tp_expect_shell(BUILD("p", "") "tupelo abi --tsv example.com/yaml.v3" BINARY, 0,
                    "%2ev3.Fast\t?");
    tp_expect_shell(BUILD("p", "") "tupelo abi 'main.Pick[go.shape.int64]'" BINARY, 0,
                    "parameters\n  .dict unsafe.Pointer, spilled at 0\n");
    tp_expect_shell(BUILD("p", "-s") "tupelo abi main.Visit" BINARY, 3, "it has no DWARF");
}

Test(binaries, differ) {
    tp_expect_shell(
        BUILD("a", "") BUILD("b", "-s -DPADDED") "tupelo layout --diff $SCRATCH/a $SCRATCH/b", 0,
        "main.Node\n  size 16 -> 24\n  extra: offset (added) -> 8\n"
        "  next: offset 8 -> 16\n");
}

Test(binaries, that_cannot_be_read_are_refused) {
    tp_expect_shell("tupelo layout --binary Makefile", 1, "not an ELF file");
    tp_expect_shell("tupelo layout --binary /bin/sh", 1, "not a Go program");
    tp_expect_shell(BUILD("p", "") "tupelo layout --arch arm" BINARY, 1, "not for arm");
    tp_expect_shell(BUILD("p", "-DVERSION='\"go1.15\"'") "tupelo layout" BINARY, 3, "1.16 to 1.26");
    tp_expect_shell(BUILD("p", "-DNEXT_OFFSET=12") "tupelo layout main" BINARY, 3,
                    "do not follow Go's layout rules");
}

Test(calls, follow_the_compiler) {
    tp_expect_shell(IN_MODULE "tupelo abi --arch amd64 --tsv ./calls.v2", 0,
                    "example.test/m/calls%2ev2.Fast\t@0 @8\t@16\t24\t0\n"
                    "example.test/m/calls%2ev2.Each\tAX@0\t-\t8\t8\n"
                    "example.test/m/calls%2ev2.Each.func1\tAX,BX@0\t-\t16\t16\n"
                    "example.test/m/calls%2ev2.Each.func1.1\tX0@0\t-\t8\t8\n");
#define ABI(name) IN_MODULE "tupelo abi --arch amd64 'example.test/m/calls%2ev2." name "'"
    tp_expect_shell(ABI("Each.func1"), 0, "AX   s.ptr");
    tp_expect_shell(ABI("Pick[*int]"), 0, "Pick[go.shape.*uint8]\n");
    tp_expect_shell(ABI("Show[go.shape.struct { main.a int; main.b bool }]") " --tsv", 0,
                    "AX@0 BX,CX@8");
    tp_expect_shell(ABI("(*Box[int]).Get"), 0, "AX   b\n  .dict unsafe.Pointer, spilled at 8\n");
    tp_expect_shell("mkdir -p $SCRATCH/go/src && echo go1.16.3 >$SCRATCH/go/VERSION && "
                    "GOROOT=$SCRATCH/go tupelo abi --arch amd64 --tsv 'func(int) int'",
                    0, "@0\t@8\t16\t0");
}

Test(calls, as_bpftrace) {
    tp_expect_shell("tupelo abi --arch amd64 --bpftrace 'func(s string, a [2]int, n int32)'", 0,
                    "    $s_len = (uint64)reg(\"bx\");\n    $a_address = reg(\"sp\") + 8;\n"
                    "    $n = (int32)reg(\"cx\");\n");
    tp_expect_shell("tupelo abi --arch arm --bpftrace 'func(a uint8, b int32)'", 0,
                    "$b = *(int32 *)(reg(\"sp\") + 8);");
}

Test(field_order, advice_keeps_alignment_and_host_layout) {
    tp_expect_shell(IN_MODULE "tupelo layout --arch arm --type Counter .", 0,
                    ": hits, next, a, b, c\n");
    tp_expect_shell("mkdir -p $SCRATCH/src/structs && cd $SCRATCH && "
                    "echo 'package structs; type HostLayout struct{}' >src/structs/s.go && "
                    "echo 'package p; import \"structs\"; "
                    "type T struct{ _ structs.HostLayout; a bool; n int64; b bool }' >p.go && "
                    "tupelo layout --decls p.go >out && grep -c 'another order' out >&2",
                    1, "0\n");
}

Test(field_order, fix_moves_comments_and_tags) {
    const tp_outcome *outcome = tp_shell(IN_COPY "tupelo layout --arch amd64 --fix ./... && "
                                                 "diff structs.go structs.fixed");
    cr_expect_eq(outcome->status, 0, "%s%s", outcome->out, outcome->err);
    tp_expect_shell("rm -rf $SCRATCH/m; " IN_COPY
                    "tupelo layout --arch amd64 --fix ./... | grep -o '[A-Za-z]*: left.*'",
                    0,
                    "Converted: left alone: it is converted from another type\n"
                    "Tested: left alone: structs_test.go may have an unkeyed literal of it\n"
                    "Unkeyed: left alone: it has an unkeyed literal\n");
}

Test(type_fuzzer, shrinks_planted_bugs) {
    const tp_outcome *outcome = tp_shell("tupelo fuzz types --arch amd64 --seed 1 --plant");
    cr_expect_eq(outcome->status, 1);
    const char *smallest[] = {"  <-chan int\n", "  struct { a int \"a\" }\n", "  [0]int\n",
                              "  rune\n", "  struct { b int; a int8 }\n"};
    for (size_t i = 0; i < sizeof smallest / sizeof *smallest; i++)
        cr_expect_not_null(strstr(outcome->out, smallest[i]), "%s in %s", smallest[i],
                           outcome->out);
}

#define AGAINST(filter)                                                                 \
    "echo 'c=$1; [ $c = facts ] && c=type; $TUPELO $c --tsv --decls /dev/fd/3 -" filter \
    "' >$SCRATCH/peer; tupelo fuzz types --seed 1 --cases 200 --against \"sh $SCRATCH/peer\""

Test(type_fuzzer, explains_a_peer) {
    tp_expect_shell(AGAINST("") " --plant >&2", 1, "  input:  chan int\n");
    tp_expect_shell(AGAINST(" | sed \"/^map/s/\\t8\\t/\\t9\\t/\"") " >&2", 1,
                    "column `size`\n  input:  map[int]int\n  ours:   8\n  theirs: 9\n");
    tp_expect_shell(AGAINST(" | cut -f1-3"), 0, "facts: string 200, link 200, size 0,");
    tp_expect_shell("tupelo fuzz types --cases 10 --against 'cat; :'", 1, "answered no column");
    tp_expect_shell("tupelo fuzz types --seconds 0.2 --against 'sleep 100; :'", 1,
                    "did not answer within --seconds");
}
