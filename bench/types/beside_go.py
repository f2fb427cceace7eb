#!/usr/bin/env python3
"""Time the type library beside Go's compiler, and with --rows compare answers on fresh types."""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

VECTORS = Path(__file__).resolve().parents[2] / "testdata" / "types"
DECLS = str(VECTORS / "decls.go")


def output(command: list[str], given: str = "") -> str:
    return subprocess.run(
        command, input=given, stdout=subprocess.PIPE, text=True, check=False
    ).stdout


def fastest(commands: list[list[str]], given: str) -> list[dict[str, Any]]:
    """Alternate the programs, and keep each figure's lowest median."""
    best: list[dict[str, Any]] = [{} for _ in commands]
    for _ in range(3):
        for kept, command in zip(best, commands, strict=True):
            for name, figure in json.loads(output(command, given)).items():
                if isinstance(figure, dict):
                    kept[name] = min(
                        figure, kept.get(name, figure), key=lambda f: f["ns_per_op_median"]
                    )
    return best


def whole_run(command: list[str]) -> tuple[float, float]:
    """Milliseconds and peak megabytes."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    return (time.perf_counter() - start) * 1000, usage.ru_maxrss / 1024


def time_both(build: Path) -> None:
    types = "".join(
        row.split("\t")[0] + "\n"
        for row in (VECTORS / "facts-amd64.tsv").read_text().split("\n")[:-1]
    )
    oracle = str(build / "go-oracle")
    go, ours = fastest(
        [[oracle, "bench", "-decls", DECLS], [str(build / "bench" / "types"), DECLS]], types
    )

    def per_type(names: list[str], figure: str) -> float:
        return float(sum(go[name][figure] * go[name]["ops"] for name in names) / types.count("\n"))

    ns = "ns_per_op_median"
    runs = [
        (
            whole_run([oracle, "layout", "std"]),
            whole_run([str(build / "tupelo"), "layout", "--tsv", "std"]),
        )
        for _ in range(5)
    ]
    go_run, our_run = (min(side) for side in zip(*runs, strict=True))
    rows = [
        (
            "construct and first size, ns a type",
            per_type(["construct", "first_size"], ns),
            ours["construct"][ns],
        ),
        (
            "bytes a type",
            per_type(["construct", "first_size"], "bytes_per_op"),
            ours["construct"]["bytes_per_op"],
        ),
        ("sorting, ns a type", per_type(["compare_sort"], ns), ours["sort"][ns]),
        *(
            (f"{name}, ns", go[name][ns], ours[name][ns])
            for name in ("compare_equal", "string", "abi")
        ),
        ("layout std, ms", go_run[0], our_run[0]),
        ("layout std, MB", go_run[1], our_run[1]),
    ]
    print(f"{'':38}{'Go':>9}{'tupelo':>9}{'ratio':>8}")
    for name, theirs, mine in rows:
        print(f"{name:38}{theirs:9.1f}{mine:9.1f}{theirs / mine:7.1f}x")


def compare_rows(build: Path, total: int, seed: int) -> int:
    arches = [row.split("\t")[0] for row in (VECTORS / "arch.tsv").read_text().splitlines()]
    questions = [
        ("types", ["facts"], "type"),
        ("pairs", ["compare", "-canonical"], "compare"),
        ("funcs", ["abi"], "abi"),
    ]
    count = -(-total // (len(arches) * len(questions)))
    compared = different = 0
    for index, arch in enumerate(arches):
        target = ["-arch", arch, "-decls", DECLS]
        for kind, verb, command in questions:
            oracle = str(build / "go-oracle")
            given = output(
                [
                    oracle,
                    "gen",
                    *target,
                    "-kind",
                    kind,
                    "-seed",
                    str(seed + index),
                    "-n",
                    str(count),
                ]
            )
            theirs = output([oracle, *verb, *target], given).split("\n")[:-1]
            ours = output(
                [str(build / "tupelo"), command, "--arch", arch, "--decls", DECLS, "--tsv", "-"],
                given,
            )
            for want, got in zip(theirs, ours.split("\n")[:-1], strict=True):
                compared += 1
                if (
                    want != got
                    and not want.startswith(got + "\t")
                    and not ("\terror: " in want and "\terror: " in got)
                ):
                    different += 1
                    print(f"{arch}\n  Go:     {want}\n  tupelo: {got}")
    print(f"{compared} rows, {different} different")
    return 1 if different or compared < total else 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--rows", type=int, help="compare so many generated rows instead of timing")
    parser.add_argument("--seed", type=int, default=100)
    args = parser.parse_args()
    if args.rows:
        return compare_rows(args.build, args.rows, args.seed)
    time_both(args.build)
    return 0


if __name__ == "__main__":
    sys.exit(main())
