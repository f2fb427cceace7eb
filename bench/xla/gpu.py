"""Check and time tupelo beside XLA on one GPU, at sizes that fill it. README.md has the method."""

import argparse
import json
import os
import runpy
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import jax
import jax.numpy as jnp
from batch_timer import time_batches
from case import Case, Size, Workload
from compare import TupeloError, cases, check, export, invoke, lower, to_device

TIMED_SECONDS = 0.2
COPY_BYTES = 1 << 30
TIMEOUT = 120


@dataclass
class Checked:
    name: str
    case: Case
    files: list[Path]
    compiled: jax.stages.Compiled
    least_bytes: int
    failure: str | None = None


def copy_bytes_per_us() -> float:
    source = jax.random.bits(jax.random.key(0), (COPY_BYTES // 4,))
    program = jax.jit(lambda x: (jnp.copy(x),)).lower(source).compile()
    return 2 * COPY_BYTES / time_batches(program, (source,), 0, TIMED_SECONDS)


def run_and_check(options: argparse.Namespace, workload: Workload, scratch: Path) -> Checked:
    size: Size = options.size
    [(name, case)] = cases({workload.__name__: workload}, size)
    files, expected = export(name, case, scratch / name)
    with jax.enable_x64(case.x64):
        compiled = lower(case).compile()
    least = sum(arg.nbytes for arg in case.args) + sum(each.value.nbytes for each in expected)
    checked = Checked(name, case, files, compiled, least)
    out = scratch / name / "out"
    try:
        invoke([options.tupelo, "run", "--device", options.device, *files, "--out", out], TIMEOUT)
        check(expected, out)
    except TupeloError as error:
        checked.failure = str(error)
    return checked


def report(options: argparse.Namespace, checked: Checked, copy_rate: float) -> float | None:
    """Print a workload's row, and give XLA's time over ours if the answer was right."""
    case = checked.case
    with jax.enable_x64(case.x64):
        theirs = time_batches(
            checked.compiled, to_device(case.args, case.donated), case.donated, TIMED_SECONDS
        )
    print(f"{checked.name:<20}{theirs:12.1f}", end="")
    if checked.failure:
        print(f"  FAILED {checked.failure}")
        return None
    bench = [options.tupelo, "bench", "--device", options.device, "--json", *checked.files]
    ours = float(json.loads(invoke(bench, TIMEOUT))["run_us"])
    print(f"{ours:12.1f}{theirs / ours:12.2f}{checked.least_bytes / ours / copy_rate:12.0%}")
    return theirs / ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tupelo", required=True, metavar="PATH", help="the CLI to check and time")
    add("--device", default="cuda", help="tupelo's device")
    add("--workloads", type=Path, default=Path(__file__).with_name("workloads.py"))
    add("--only", action="append", metavar="NAME", help="run this workload (repeatable)")
    add("--size", choices=("small", "large", "gpu"), default="gpu")
    add("--keep", type=Path, metavar="DIR", help="leave the modules and arguments here")
    options = parser.parse_args()

    # tupelo runs in processes of its own, and needs room on the device too.
    os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
    # By default XLA rounds the factors of a float32 product to 10 bits.
    jax.config.update("jax_default_matmul_precision", "highest")
    known: tuple[Workload, ...] = runpy.run_path(str(options.workloads))["WORKLOADS"]
    chosen = [each for each in known if not options.only or each.__name__ in options.only]
    copy_rate = copy_bytes_per_us()
    device = jax.devices()[0].device_kind
    print(f"JAX {jax.__version__} on {device}; a copy moves {copy_rate / 1e3:.0f} GB/s")
    print(f"{'':<20}{'XLA us':>12}{'our us':>12}{'XLA / ours':>12}{'of a copy':>12}")

    with tempfile.TemporaryDirectory(prefix="xla-bench-") as scratch:
        folder = options.keep or Path(scratch)
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            everything = list(pool.map(lambda each: run_and_check(options, each, folder), chosen))
        measured = [report(options, checked, copy_rate) for checked in everything]
    ratios = [ratio for ratio in measured if ratio]
    print(f"{len(ratios)} passed, {len(measured) - len(ratios)} failed")
    if ratios:
        mean, median = statistics.geometric_mean(ratios), statistics.median(ratios)
        print(f"XLA / ours: geometric mean {mean:.2f}, median {median:.2f}")
    return int(len(ratios) < len(measured))


if __name__ == "__main__":
    sys.exit(main())
