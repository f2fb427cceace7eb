/* Choosing a Go program's files, versions and settings. Each expected output is that of `go run`.
 */
#include <criterion/criterion.h>

#include "shell.h"

#define IN_MODULE(name) "unset GOROOT; export GOFLAGS= GOENV=off; cd testdata/go/module/" name "; "
#define IN_SCRATCH(main_text)                                                                \
    "unset GOROOT; export GOFLAGS= GOENV=off; cd $SCRATCH; echo 'module m' >go.mod; printf " \
    "'" main_text "' >m.go; "
#define RUN "tupelo run --device interp . 2>&1"

Test(go_modules, an_unpruned_graph_selects_the_highest_requirement) {
    tp_expect_shell(IN_MODULE("unpruned") RUN, 0, "v1.1.0 v1.1.0\n");
    tp_expect_shell(IN_MODULE("unpruned") "cp -r . $SCRATCH; cd $SCRATCH; "
                                          "echo 'exclude example.com/c v1.1.0' >>go.mod; " RUN,
                    0, "v1.0.0 v1.0.0\n");
    tp_expect_shell(IN_MODULE("unpruned") "cp -r . $SCRATCH; cd $SCRATCH; echo 'require "
                                          "example.com/absent v1.0.0' >>b/go.mod; tupelo run .",
                    1, "example.com/absent@v1.0.0 is not in the module cache");
}

Test(go_modules, gowork_names_the_workspace) {
    tp_expect_shell(
        IN_MODULE(
            "unpruned") "printf 'go 1.26\\nuse %s\\nuse %s/c10\\n' $PWD $PWD >$SCRATCH/w.work; "
                        "GOWORK=$SCRATCH/w.work " RUN,
        0, "v1.0.0 v1.0.0\n");
    tp_expect_shell(IN_MODULE("unpruned") "GOWORK=relative tupelo run .", 1, "absolute path");
}

Test(go_modules, a_vendored_module_has_its_own_language_version) {
    tp_expect_shell(IN_MODULE("old_vendor") RUN, 0, "333\n");
}

Test(go_modules, tags_come_from_goflags_and_go_env) {
    tp_expect_shell(IN_MODULE("purego") RUN, 0, "default\n");
    tp_expect_shell(IN_MODULE("purego") RUN " --tags purego", 0, "purego\n");
    tp_expect_shell(IN_MODULE("purego") "GOFLAGS='-v -tags=x,purego' " RUN, 0, "purego\n");
    tp_expect_shell(IN_MODULE("purego") "echo GOFLAGS=-tags=purego >$SCRATCH/env; "
                                        "GOENV=$SCRATCH/env " RUN,
                    0, "purego\n");
    tp_expect_shell(IN_MODULE("purego") "GOFLAGS=-overlay=x.json tupelo run .", 3, "-overlay");
}

#ifdef __x86_64__
Test(go_modules, reached_assembly_selects_the_portable_variant) {
    tp_expect_shell(IN_MODULE("portable") RUN, 0, "42\n");
    tp_expect_shell(IN_MODULE("assembly") "tupelo run .", 3,
                    "assembly is not supported: this reaches example.test/m/fast.Scale");
}
#endif

Test(go_modules, every_relative_pattern_starts_from_the_working_directory) {
    tp_expect_shell(IN_MODULE("siblings") "tupelo layout --tsv ./a ./b", 0,
                    "example.test/m/a.A\t16\t8\t0\t0,8\nexample.test/m/b.B\t24");
}

#define PANIC_NIL \
    "package main\\nfunc main() { defer func() { println(recover() == nil) }(); panic(nil) }"

Test(go_modules, godebug_follows_go_mod_then_directives_then_the_environment) {
    tp_expect_shell(IN_SCRATCH(PANIC_NIL) "echo 'go 1.20' >>go.mod; " RUN, 0, "true\n");
    tp_expect_shell(IN_SCRATCH(PANIC_NIL) "echo 'go 1.21' >>go.mod; " RUN, 0, "false\n");
    tp_expect_shell(
        IN_SCRATCH(PANIC_NIL) "printf 'go 1.26\\ngodebug default=go1.20' >>go.mod; " RUN, 0,
        "true\n");
    tp_expect_shell(IN_SCRATCH("//go:debug panicnil=0\\n" PANIC_NIL) RUN, 0, "false\n");
    tp_expect_shell(IN_SCRATCH("//go:debug panicnil=0\\n" PANIC_NIL) "GODEBUG=panicnil=1 " RUN, 0,
                    "true\n");
}

#define EMBED(pattern)                                                                            \
    IN_SCRATCH("package main\\n//go:embed " pattern "\\nvar s string\\nfunc main() { println(s) " \
               "}")

Test(go_modules, embedded_files_are_those_of_the_package) {
    tp_expect_shell(EMBED("*.txt") "printf north >a.txt; " RUN, 0, "north\n");
    tp_expect_shell(EMBED("*.txt") "touch a.txt b.txt; tupelo run .", 1, "for one file");
    tp_expect_shell(EMBED("../*") "tupelo run .", 1, "matches no file");
    tp_expect_shell(EMBED("link") "ln -s m.go link; tupelo run .", 1, "matches no file");
}

Test(go_modules, only_pure_unused_initialisers_are_left_out) {
    tp_expect_shell(
        IN_SCRATCH("package main\\nvar f = func() { go main() }\\nvar c = make(chan int)"
                   "\\nvar _ = func() int { println(1); return 0 }()\\nfunc main() {}") RUN,
        0, "1\n");
    tp_expect_shell(
        IN_SCRATCH("package main\\nvar s []int\\nvar x = s[0]\\nfunc main() {}") "tupelo run .", 2,
        "index out of range");
}
