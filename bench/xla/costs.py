"""What compare.py leaves out: a warm cache, one thread, a new process, and the work to be done.

Prints JSON, a row for each workload. Small workloads get a new process's time and memory, beside
Python and JAX. Large ones get the operations that XLA counts in them, a loop's body once.
"""

import argparse
import json
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jax
from case import Case
from compare import SIZES, cases, export, invoke, lower

ROUNDS = 2


def process(command: Sequence[str | Path]) -> dict[str, float]:
    """The best time of a command, and the peak memory of it or of a child."""
    runs = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        done = subprocess.run(["time", "-f", "%M", *command], capture_output=True, check=True)
        runs.append((time.perf_counter() - start, int(done.stderr.split()[-1])))
    seconds, kilobytes = min(runs)
    return {"ms": 1e3 * seconds, "mb": kilobytes / 1e3}


def measure(options: argparse.Namespace, name: str, case: Case, folder: Path) -> dict[str, Any]:
    files, expected = export(name, case, folder)
    given: list[str | Path] = [*files, "--cache-dir", folder / "cache"]
    all_threads, one_thread = (
        json.loads(invoke([options.tupelo, "bench", "--json", *given, *more], 60))
        for more in ([], ["--threads", "1"])
    )
    row = {"name": name, "warm_ms": one_thread["compile_ms"]}
    if options.size == "small":
        run = [options.tupelo, "run", *given, "--out", folder]
        peer = [sys.executable, __file__, "--workloads", options.workloads, "--run", name]
        return row | {
            "cold": process([*run, "--no-cache"]),
            "warm": process(run),
            "jax": process(peer),
        }
    with jax.enable_x64(case.x64):
        operations = lower(case).cost_analysis().get("flops", 0)
    moved = sum(array.nbytes for array in (*case.args, *(result.value for result in expected)))
    return row | {
        "best_us": all_threads["best_us"],
        "one_thread_us": one_thread["best_us"],
        "float32_operations": operations * (2 if case.x64 else 1),
        "bytes": moved,
        "footprint": moved - sum(arg.nbytes for arg in case.args[: case.donated]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=Path, default=Path(__file__).with_name("workloads.py"))
    parser.add_argument("--size", choices=SIZES, default="small")
    parser.add_argument("--tupelo", default="build/tupelo")
    parser.add_argument("--run", metavar="NAME", help="only run this workload, once, in JAX")
    options = parser.parse_args()
    jax.config.update("jax_platforms", "cpu")
    known = {w.__name__: w for w in runpy.run_path(str(options.workloads))["WORKLOADS"]}
    if options.run:
        for _, case in cases({options.run: known[options.run]}, options.size):
            with jax.enable_x64(case.x64):
                jax.block_until_ready(jax.jit(case.fn)(*case.args))
        return
    rows = []
    for name, case in cases(known, options.size):
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(options, name, case, Path(folder)))
    print(json.dumps({"workloads": rows}, indent=1))


if __name__ == "__main__":
    main()
