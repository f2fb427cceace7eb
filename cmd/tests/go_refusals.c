/* Go programs on either side of what is refused. They import from GOROOT, and are skipped without
 * Go. */
#include <criterion/criterion.h>

#include "shell.h"

static void require_go() {
    if (tp_shell("go env GOROOT")->status)
        cr_skip_test("the test needs Go");
}

TestSuite(go_refusals, .init = require_go);

#define RUN(imports, text)                                                                 \
    "cd $SCRATCH; printf '%s\\n' 'package main' 'import (" imports ")' '" text "' >m.go; " \
    "tupelo run --device interp m.go"
#define FORK(text) RUN("\"sync\"", "func main() { var wg sync.WaitGroup; " text " }")

Test(go_refusals, goroutines_that_may_be_unjoined_are_refused) {
    static const char message[] = "goroutines are not supported";
    tp_expect_shell(
        FORK("x := 0; wg.Add(1); go func() { x++; wg.Done() }(); wg.Wait(); println(x)") " 2>&1", 0,
        "1\n");
    tp_expect_shell(FORK("wg.Add(1); go func() { defer wg.Done() }()"), 3, message);
    tp_expect_shell(FORK("wg.Add(1); go func() { wg.Done(); for {} }(); wg.Wait()"), 3, message);
    tp_expect_shell(FORK("go func() { defer wg.Done() }(); wg.Add(1); wg.Wait()"), 3, message);
    tp_expect_shell(FORK("wg.Go(func() {}); if x := 1; x > 0 { return }; wg.Wait()"), 3,
                    "not supported");
    tp_expect_shell(FORK("wg.Add(1); go func() { defer wg.Done() }(); (&wg).Done(); wg.Wait()"), 3,
                    message);
}

Test(go_refusals, goroutines_that_may_block_or_print_are_refused) {
    tp_expect_shell(
        FORK("var m sync.Mutex; m.Lock(); wg.Go(func() { m.Lock() }); m.Unlock(); wg.Wait()"), 3,
        "goroutines that synchronize are not supported: this reaches sync.(*Mutex).Lock");
    tp_expect_shell(
        FORK("var l sync.Locker = new(sync.Mutex); f := l.Lock; wg.Go(func() { f() }); wg.Wait()"),
        3, "goroutines that synchronize");
    tp_expect_shell(FORK("wg.Go(func() { defer println(1) }); wg.Wait()"), 3,
                    "goroutines that print");
    tp_expect_shell(
        FORK("c := make(chan int, 1); wg.Go(func() { defer func() { <-c }() }); c <- 1; wg.Wait()"),
        3, "channels are not supported");
    tp_expect_shell(FORK("c := make(chan int, 1); c <- 1; wg.Go(func() { defer func() { <-c }(); "
                         "<-c }); wg.Wait()"),
                    3, "channels are not supported");
}

Test(go_refusals, a_task_fails_as_a_goroutine_does) {
    tp_expect_shell(FORK("defer func() { recover(); println(0) }(); wg.Go(func() { panic(7) }); "
                         "wg.Wait()") " 2>&1 | grep -v '^ '",
                    0, "m.go:3:100: panic: 7\n");
    tp_expect_shell(
        FORK("c := make(chan int, 0); c <- 1; wg.Go(func() { defer func() { <-c }() }); wg.Wait()"),
        2, "deadlock");
}

/* A toolchain without a C compiler has cgo off, whatever the environment has. */
Test(go_refusals, cgo_is_on_only_if_it_is_for_the_go_command) {
    tp_expect_shell("cd $SCRATCH; unset CGO_ENABLED; echo 'module m' >go.mod; "
                    "echo 'package main; var n = 0; func main() { println(n) }' >m.go; "
                    "printf '//go:build cgo\\n\\npackage main; func init() { n = 1 }' >c.go; "
                    "test \"$(tupelo run --device interp . 2>&1)\" = \"$(go env CGO_ENABLED)\"",
                    0, "");
}

#define PRINT(text) RUN("\"io\"; \"os\"", "func main() { var w io.Writer = os.Stdout; " text " }")

Test(go_refusals, file_methods_are_refused_where_a_file_can_reach_their_call) {
    tp_expect_shell(PRINT("w.(interface{ Sync() error }).Sync()"), 3, "os.(*File).Sync");
    tp_expect_shell(PRINT("switch x := any(w).(type) { case io.Seeker: x.Seek(0, 0) }"), 3,
                    "os.(*File).Seek");
    tp_expect_shell(PRINT("_ = w; io.ReadAll(struct{ *os.File }{os.Stderr})"), 3,
                    "os.(*File).Read");
    tp_expect_shell(PRINT("var x any = io.MultiReader(); io.ReadAll(x.(io.Reader)); if w == "
                          "os.Stdout { w.Write([]byte{65}) }"),
                    0, "A");
}
