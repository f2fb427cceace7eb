"""How the native back end's compile time grows, and a Go program's first run beside `go run`."""

import argparse
import resource
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

ROUND_COUNT = 5


def generate_ops(count: int) -> str:
    body = "".join(f"x = x*3 + y; y ^= x >> {i % 7 + 1}\n" for i in range(count // 4))
    return f"func F(x int) int {{ y := x\n{body}return x + y }}"


def generate_branches(count: int) -> str:
    body = "".join(
        f"if x&{i + 1} != 0 {{ x += y / (x|1) }} else {{ y -= x }}\n" for i in range(count)
    )
    return f"func F(x int) int {{ y := x\n{body}return x + y }}"


def generate_cases(count: int) -> str:
    body = "".join(f"case {i}: y = x*{i + 3} + {i}\n" for i in range(count))
    return f"func F(x int) int {{ y := 0\nswitch x {{\n{body}}}\nreturn y }}"


def generate_results(count: int) -> str:
    results = ", ".join(f"x*{i + 2}" for i in range(count))
    return f"func F(x int) ({', '.join(['int'] * count)}) {{ return {results} }}"


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "ops": (generate_ops, 20000),
    "branches": (generate_branches, 1000),
    "switch cases": (generate_cases, 2000),
    "results": (generate_results, 3000),
}
PRINTING_PROGRAM = """package main

import "fmt"

func main() { fmt.Printf("%%d squared is %%v, or %%.2f\\n", %d, []int{1, 4}, 2.5) }
"""


def measure_command(*command: str | Path) -> tuple[float, float]:
    """Return the seconds of processor time, and of elapsed time."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after, elapsed = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter() - start
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, elapsed


def measure_function(tupelo: str, path: Path, source: str) -> float:
    path.write_text(f"package main\n{source}\n")
    command = (tupelo, "run", path, "--func", "F", "5")
    return min(measure_command(*command)[0] for _ in range(ROUND_COUNT))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tupelo", default="build/tupelo")
    tupelo = parser.parse_args().tupelo
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "main.go")
        startup = measure_function(tupelo, path, generate_ops(0))
        for name, (generate, count) in SHAPES.items():
            small, large = (
                measure_function(tupelo, path, generate(n)) - startup for n in (count, 10 * count)
            )
            print(f"{10 * count} {name}: {1e3 * large:.0f} ms, {large / small:.1f} times a tenth")
        elapsed: dict[str, list[float]] = {tupelo: [], "go": []}
        for _ in range(ROUND_COUNT):
            path.write_text(PRINTING_PROGRAM % time.time_ns())
            for program, seconds in elapsed.items():
                seconds.append(measure_command(program, "run", path)[1])
        ours, theirs = (min(seconds) for seconds in elapsed.values())
        print(
            f"first run: go {1e3 * theirs:.0f} ms, tupelo {1e3 * ours:.0f} ms, {theirs / ours:.2f}"
        )


if __name__ == "__main__":
    main()
