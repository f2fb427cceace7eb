"""Measure how cost grows with each kind of input, and how input past a limit is refused.

Every run has 2 GB of address space, and times are the processor's. No C is compiled.
"""

import argparse
import os
import resource
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

Text = Callable[[int], str]
F = "tensor<8xf32>"


def each(n: int, piece: str, gap: str = "\n") -> str:
    """`piece` n times, in which # counts from 1 and ~ from 0."""
    return gap.join(piece.replace("#", str(i + 1)).replace("~", str(i)) for i in range(n))


def go(declarations: str, body: str = "") -> str:
    return f"package main\n{declarations}\nfunc F(x int, s []int) int {{\n{body}\nreturn x }}\n"


def mlir(body: str, result: str, functions: str = "", kind: str = F) -> str:
    main = f"func.func @F(%v0: {F}) -> {kind} {{\n{body}\nreturn {result} : {kind} }}\n"
    return functions + main


def ssa(body: str, result: str = "v0") -> str:
    start = "func F(x int) (_ int) {\nb0:\nm = InitMem <mem>\nv0 = Arg <int> [0]\n"
    return f"{start}{body}\nr = MakeResult <results(int, mem)> {result} m\nRet r\n}}\n"


def mlir_calls(n: int, times: int) -> str:
    calls = each(times, f"%v# = call @f^(%v~) : ({F}) -> {F}")
    function = f"func.func private @f!(%v0: {F}) -> {F} {{\n{calls}\nreturn %v{times} : {F} }}\n"
    last = f"func.func private @f0(%v0: {F}) -> {F} {{ %1 = stablehlo.sine %v0 : {F}\n"
    chain = each(n, function.replace("!", "#").replace("^", "~"))
    return mlir(f"%1 = call @f{n}(%v0) : ({F}) -> {F}", "%1", f"{last}return %1 : {F} }}\n{chain}")


def mlir_chain(n: int, step: str) -> str:
    return mlir(f"%z = stablehlo.constant dense<1.0> : tensor<f32>\n{each(n, step)}", f"%v{n}")


CENTRE = f"""%s# = stablehlo.reduce(%v~ init: %z) applies stablehlo.add across dimensions = [0]
  : ({F}, tensor<f32>) -> tensor<f32>
%b# = stablehlo.broadcast_in_dim %s#, dims = [] : (tensor<f32>) -> {F}
%v# = stablehlo.divide %v~, %b# : {F}"""
WHILE = f"""%v# = stablehlo.while(%a = %v~) : {F} cond {{
%e = stablehlo.slice %a [0:1] : ({F}) -> tensor<1xf32>
%r = stablehlo.reshape %e : (tensor<1xf32>) -> tensor<f32>
%c = stablehlo.compare LT, %r, %z : (tensor<f32>, tensor<f32>) -> tensor<i1>
stablehlo.return %c : tensor<i1> }} do {{
%n = stablehlo.add %a, %v0 : {F}
stablehlo.return %n : {F} }}"""

# The larger size, and the text. A name ends in the kind of file.
GROWTH: dict[str, tuple[int, Text]] = {
    "statements.go": (100_000, lambda n: go("", each(n, "x = x*3 + #"))),
    "branches.go": (30_000, lambda n: go("", each(n, "if x&# != 0 { x += s[0] }"))),
    "loops.go": (3_000, lambda n: go("", each(n, "for i := range s { s[i] += # }"))),
    "stores.go": (30_000, lambda n: go("", each(n, "s[#] = s[~] + x"))),
    "locals.go": (30_000, lambda n: go("", each(n, "a# := s[0]*#") + "\n" + each(n, "x ^= a#"))),
    "labels.go": (30_000, lambda n: go("", each(n, "if x == # { goto l# }; x++; l#:") + "x++")),
    "closures.go": (10_000, lambda n: go("", each(n, "func() { x += # }()"))),
    "defers.go": (10_000, lambda n: go("", each(n, "defer func() { s[0] += # }()"))),
    "cases.go": (30_000, lambda n: go("", f"switch x {{ {each(n, 'case #: x = s[#]')} }}")),
    "string cases.go": (
        30_000,
        lambda n: go("var k string", "switch k {" + each(n, 'case "k#": x = #') + "}"),
    ),
    "functions.go": (
        30_000,
        lambda n: go(
            "func f0(x int) int { return x }\n" + each(n, "func f#(x int) int { return f~(x)*# }"),
            f"x = f{n}(x)",
        ),
    ),
    "variables.go": (
        30_000,
        lambda n: go("var v0 = len(make([]int, 1))\n" + each(n, "var v# = v~ + 1"), f"x = v{n}"),
    ),
    "constants.go": (100_000, lambda n: go(f"const (c0 = iota\n{each(n, 'c#')})", f"x = c{n}")),
    "fields.go": (
        30_000,
        lambda n: go(f"type T struct {{ {each(n, 'f# int')} }}\nvar t T", each(n, "t.f# = x")),
    ),
    "methods.go": (
        10_000,
        lambda n: go(
            f"type I interface {{ {each(n, 'M#()')} }}\ntype T int\nvar i I\n"
            + each(n, "func (T) M#() {}"),
            "i = T(x)\n" + each(n, "i.M#()"),
        ),
    ),
    "types.go": (
        10_000,
        lambda n: go(
            each(n, "type T# int") + "\nvar v any",
            each(n, "if _, ok := v.(T#); ok { v = T#(x) }"),
        ),
    ),
    "instances.go": (
        10_000,
        lambda n: go(
            "func g[T any]() (n int) { var v []T; return len(v) }", each(n, "x += g[[#]int]()")
        ),
    ),
    "slice literal.go": (
        1_000_000,
        lambda n: go(f"var t = []int{{ {each(n, '#,')} }}", "x = t[x]"),
    ),
    "map literal.go": (
        100_000,
        lambda n: go(f"var t = map[int]int{{ {each(n, '#: ~,')} }}", "x = t[x]"),
    ),
    "ops.mlir": (100_000, lambda n: mlir_chain(n, f"%v# = stablehlo.add %v~, %v0 : {F}")),
    "reductions.mlir": (3_000, lambda n: mlir_chain(n, CENTRE)),
    "loops.mlir": (1_000, lambda n: mlir_chain(n, WHILE)),
    "results.mlir": (
        3_000,
        lambda n: (
            f"func.func @F({each(n, f'%a#: {F}', ',')}) -> ({each(n, F, ',')}) {{\n"
            + each(n, f"%r# = stablehlo.add %a#, %a1 : {F}")
            + f"\nreturn {each(n, '%r#', ',')} : {each(n, F, ',')} }}"
        ),
    ),
    "concatenation.mlir": (
        10_000,
        lambda n: mlir(
            each(n, f"%v# = stablehlo.add %v~, %v0 : {F}")
            + f"\n%r = stablehlo.concatenate {each(n, '%v#', ',')}, dim = 0"
            + f" : ({each(n, F, ',')}) -> tensor<{8 * n}xf32>",
            "%r",
            kind=f"tensor<{8 * n}xf32>",
        ),
    ),
    "constant.mlir": (
        3_000_000,
        lambda n: mlir(
            f"%c = stablehlo.constant dense<[{each(n, '#.5', ',')}]> : tensor<{n}xf32>",
            "%c",
            kind=f"tensor<{n}xf32>",
        ),
    ),
    "values.ssa": (300_000, lambda n: ssa(each(n, "v# = Mul <int> v~ v0"), f"v{n}")),
    "blocks.ssa": (100_000, lambda n: ssa(each(n, "Plain -> b#\nb#:"))),
    "fields.types": (300_000, lambda n: f"struct {{ {each(n, 'F# int', ';')} }}"),
    "methods.types": (100_000, lambda n: f"interface {{ {each(n, 'M#()', ';')} }}"),
    "lines.types": (300_000, lambda n: each(n, "map[string][#]int")),
}

DEEP = 5_000_000
REFUSALS: dict[str, Callable[[], str]] = {
    "parentheses.go": lambda: go("", "x = " + "(" * DEEP + "x" + ")" * DEEP),
    "operators.go": lambda: go("", "x = x" + "+x" * DEEP),
    "blocks.go": lambda: go("", "{" * DEEP + "}" * DEEP),
    "shift.go": lambda: go("const c = 1 << 100000000000"),
    "squares.go": lambda: go("const c0 = 3\n" + each(99, "const c# = c~ * c~")),
    "float.go": lambda: go("const c = 1e999999999999"),
    "digits.go": lambda: go("const c = " + "7" * DEEP),
    "strings.go": lambda: go('const c0 = "a"\n' + each(99, "const c# = c~ + c~"), "x = len(c99)"),
    "array.go": lambda: go("var a [1<<40][1<<40]int", "x = a[x][x]"),
    "global.go": lambda: go("var a [1<<33]byte", "a[x] = 1"),
    "frame.go": lambda: go("", "var a [1<<33]byte; a[x] = 1; x = int(a[x+1])"),
    "instances.go": lambda: go("func g[T any]() { g[*T]() }", "g[int]()"),
    "doubled instances.go": lambda: go(
        "func g0[T any]() {}\n" + each(60, "func g#[T any]() { g~[*T](); g~[[]T]() }"),
        "g60[int]()",
    ),
    "doubled arguments.go": lambda: go(
        "func g0[T any]() {}\n" + each(60, "func g#[T any]() { g~[func(T) T]() }"), "g60[int]()"
    ),
    "doubled types.go": lambda: go(
        "type T0[T any] int\n" + each(60, "type T#[T any] struct { a *T~[*T]; b *T~[[]T] }"),
        "var t T60[int]; println(&t)",
    ),
    "doubled fields.go": lambda: go(
        "type T0 int\n" + each(60, "type T# struct { a, b T~ }"), "var t T60; println(&t)"
    ),
    "attributes.mlir": lambda: "module attributes {a = " + "[" * DEEP + "]" * DEEP + "} {}",
    "regions.mlir": lambda: mlir('"stablehlo.case"() ({' * 100_000, "%v0"),
    "tuples.mlir": lambda: mlir("", "%v0", kind="tuple<" * DEEP + ">" * DEEP),
    "deep calls.mlir": lambda: mlir_calls(1000, 1),
    "doubled calls.mlir": lambda: mlir_calls(60, 2),
    "shape.mlir": lambda: mlir("", "%v0").replace("8x", "4294967296x4294967296x"),
    "constant.mlir": lambda: mlir(
        "%c = stablehlo.constant dense<[1, 2]> : tensor<100000000000xi8>", "%v0"
    ),
    "pointers.ssa": lambda: ssa("v1 = Zero <" + "*" * DEEP + "int>"),
    "global.ssa": lambda: (
        "global g <[8589934592]uint8>\n"
        + ssa("p = GlobalAddr <*int> {g}\nv1 = Load <int> p m", "v1")
    ),
    "pointers.types": lambda: "*" * DEEP + "int",
    "fields.types": lambda: f"struct {{ {each(1_100_000, 'F# int', ';')} }}",
}


class Outcome(NamedTuple):
    status: int
    seconds: float
    message: str


def confine() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9))
    resource.setrlimit(resource.RLIMIT_CPU, (10, 10))


def measure(tupelo: str, name: str, text: str, keep: Path | None) -> Outcome:
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        path = Path(keep or folder, name.replace(" ", "_"))
        path.write_text(text)
        words = ["dump", str(path), "--func", "F", "--format", "c"]
        if path.suffix == ".types":
            words = ["type", "--fields", "size", "-"]
        with path.open() as source:
            child = subprocess.Popen(
                [tupelo, *words],
                stdin=source,
                stdout=subprocess.DEVNULL,
                stderr=errors,
                preexec_fn=confine,
            )
        _, status, usage = os.wait4(child.pid, 0)
        errors.seek(0)
        message = errors.readline().decode(errors="replace").split(": ", 1)[-1].strip()[-90:]
    seconds = usage.ru_utime + usage.ru_stime
    return Outcome(os.waitstatus_to_exitcode(status), seconds, message)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the cases whose names have one of these")
    parser.add_argument("--tupelo", default="build/tupelo")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the inputs")
    args = parser.parse_args()

    def chosen(name: str) -> bool:
        return any(part in name for part in args.names or [""])

    print(f"{'growth':24}{'size':>10}{'s':>7}{'/ tenth':>9}")
    for name, (size, text) in GROWTH.items():
        if chosen(name):
            small, large = (
                measure(args.tupelo, name, text(n), args.keep) for n in (size // 10, size)
            )
            fault = f"status {large.status} {large.message}" if large.status else ""
            ratio = large.seconds / small.seconds
            print(f"{name:24}{size:10}{large.seconds:7.2f}{ratio:9.1f}  {fault}", flush=True)
    print(f"\n{'refusal':24}{'status':>10}{'s':>7}")
    for name, make in REFUSALS.items():
        if chosen(name):
            got = measure(args.tupelo, "past " + name, make(), args.keep)
            print(f"{name:24}{got.status:10}{got.seconds:7.2f}  {got.message}", flush=True)


if __name__ == "__main__":
    main()
