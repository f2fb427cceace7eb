"""Compares `tupelo abi` with the registers and stack that gdb sees at calls, on amd64.

usage: check_against_gdb.py TUPELO

Generates plain functions, methods, generic functions, generic methods and assembly functions. Each
is called with global variables that hold random bytes.
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

FUNCTION_COUNT = 200

# None has padding, whose bytes a call need not copy.
TYPES = [
    *("int8 uint16 int32 int64 uintptr float32 float64 complex128 string []byte *int any".split()),
    *("[1]int64", "[2]int32", "struct{ a, b int32; f float64 }", "struct{ s string; p *int }"),
]

PRELUDE = """package main
import ("math/rand"; "runtime/debug"; "unsafe")
type Plain struct{ id int }
type Box[T any] struct{ id int }
func fill[T any](p *T) { rand.Read(unsafe.Slice((*byte)(unsafe.Pointer(p)), unsafe.Sizeof(*p))) }
func init() { debug.SetGCPercent(-1) }
"""

GDB_SCRIPT = """
import gdb, json
def read(address, size):
    return bytes(gdb.selected_inferior().read_memory(address, size))
def evaluate(text):
    return int(gdb.parse_and_eval(text)) % 2**64
def read_register(name):
    if name[0] == "X":
        return evaluate(f"$xmm{name[1:]}.v2_int64[0]")
    return evaluate("$" + ("" if name[0] == "R" else "r") + name.lower())
def matches(parameter):
    name, registers = parameter["name"], parameter["registers"]
    if name == ".dict":
        address = read_register(registers[0]["register"])
        return "dict." in gdb.execute(f"info symbol {address}", to_string=True)
    variable = gdb.parse_and_eval(f"'main.global_{name}'")
    expected = read(int(variable.address), variable.type.sizeof)
    if not registers:
        return read(evaluate("$rsp") + 8 + parameter["stack"], len(expected)) == expected
    return all(read_register(r["register"]).to_bytes(8, "little")[:r["size"]]
               == expected[r["offset"]:r["offset"] + r["size"]] for r in registers)
functions = {f["address"]: f for f in json.load(open("functions.json"))}
gdb.execute("set language c")
gdb.execute("handle SIGURG nostop noprint")
for address in functions:
    gdb.Breakpoint(f"*{address}", internal=True).silent = True
gdb.execute("run")
while gdb.selected_inferior().pid:
    function = functions[evaluate("$rip")]
    print("MATCH" if all(map(matches, function["params"])) else "DIFFERENT", function["input"])
    gdb.execute("continue")
"""


def write_program(directory: Path) -> list[str]:
    """Returns an expression that names each function."""
    generator = random.Random(1)
    source, assembly, calls, expressions = [PRELUDE], [], [], []
    for index in range(FUNCTION_COUNT):
        kind = ("plain", "method", "generic", "generic method", "assembly")[index % 5]
        types = generator.choices(TYPES, k=generator.randint(1, 9))
        names = [f"p{index}_{position}" for position in range(len(types))]
        declared = ["T" if "generic" in kind else types[0], *types[1:]]
        parameters = ", ".join(f"{name} {text}" for name, text in zip(names, declared, strict=True))
        source += [f"var global_{name} {text}" for name, text in zip(names, types, strict=True)]
        calls += [f"fill(&global_{name})" for name in names]
        callee = f"F{index}[{types[0]}]" if kind == "generic" else f"F{index}"
        expression = f"main.{callee}"
        head = f"F{index}[T any]" if kind == "generic" else f"F{index}"
        if "method" in kind:
            receiver = "Plain" if kind == "method" else f"Box[{types[0]}]"
            source.append(f"var global_r{index} = &{receiver}{{}}")
            head = f"(r{index} *{'Plain' if kind == 'method' else 'Box[T]'}) F{index}"
            callee, expression = f"global_r{index}.F{index}", f"(*{receiver}).F{index}"
        if kind == "assembly":
            assembly.append(f"TEXT ·F{index}(SB),4,$0\n\tRET\n")
        body = "" if kind == "assembly" else "{}"
        source.append(f"//go:noinline\nfunc {head}({parameters}) {body}")
        calls.append(f"{callee}({', '.join(f'global_{name}' for name in names)})")
        expressions.append(expression)
    (directory / "main.go").write_text("\n".join([*source, "func main() {", *calls, "}\n"]))
    (directory / "main_amd64.s").write_text("".join(assembly))
    (directory / "go.mod").write_text("module calls\ngo 1.26\n")
    return expressions


def run(directory: Path, *command: str) -> str:
    return subprocess.check_output(command, cwd=directory, text=True)


def count_matches(directory: Path, functions: list[dict[str, Any]]) -> int:
    (directory / "functions.json").write_text(json.dumps(functions))
    (directory / "observe.py").write_text(GDB_SCRIPT)
    gdb = ("gdb", "-nx", "-iex", "set auto-load off", "-batch")
    lines = run(directory, *gdb, "-x", "observe.py", "calls").splitlines()
    print(*(line for line in lines if line.startswith("DIFFERENT")), sep="\n", end="")
    return len({line for line in lines if line.startswith("MATCH")})


def main(tupelo: str) -> bool:
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        expressions = write_program(directory)
        run(directory, "go", "build", "-o", "calls", ".")
        abi = (tupelo, "abi", "--json", "--decls", "main.go")
        from_source = json.loads(run(directory, *abi, *expressions))
        symbols = [function["symbol"] for function in from_source]
        from_binary = json.loads(run(directory, *abi, "--binary", "calls", *symbols))
        for function, compiled in zip(from_source, from_binary, strict=True):
            function["address"] = compiled["address"]
        counts = [count_matches(directory, functions) for functions in (from_source, from_binary)]
    print(f"of {FUNCTION_COUNT} calls, {counts[0]} match from source, {counts[1]} from the binary")
    return counts == [FUNCTION_COUNT] * 2


if __name__ == "__main__":
    sys.exit(not main(str(Path(sys.argv[1]).resolve())))
