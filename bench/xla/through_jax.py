"""Time the workloads through jax.jit, on JAX's CPU platform and on tupelo's. Needs the wheel.

The two take turns, and each keeps its best median. XLA gets the best of its tunings.
"""

import argparse
import os
import runpy
import statistics
import sys
import tempfile
from pathlib import Path

import compare
import jax
import numpy as np
from case import Case

ROUND_COUNT = 3


def time_case(name: str, case: Case) -> tuple[float, float]:
    """Check tupelo's results, and return the microseconds of a call on XLA and on tupelo."""
    donated = range(case.donated)
    programs = [
        ("cpu", jax.jit(case.fn, donate_argnums=donated, compiler_options=options or None))
        for options in compare.TUNINGS.values()
    ]
    programs.append(("tupelo", jax.jit(case.fn, donate_argnums=donated)))
    with jax.default_device("cpu"):
        expected = compare.expectations(name, case, programs[0][1])
    with jax.default_device(jax.devices("tupelo")[0]), tempfile.TemporaryDirectory() as directory:
        for index, result in enumerate(
            programs[-1][1](*compare.to_device(case.args, case.donated))
        ):
            assert result.device.platform == "tupelo"
            np.save(Path(directory, f"{index}.npy"), result)
        compare.check(expected, Path(directory))
    best = {"cpu": float("inf"), "tupelo": float("inf")}
    for platform, program in programs * ROUND_COUNT:
        with jax.default_device(jax.devices(platform)[0]):
            best[platform] = min(best[platform], compare.median_us(program, case, 0.05))
    return best["cpu"], best["tupelo"]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workloads", type=Path, default=Path(__file__).with_name("workloads.py"))
    parser.add_argument("--size", choices=compare.SIZES, help="run one size (default: both)")
    options = parser.parse_args()
    compare.keep_freed_memory()
    os.environ["XLA_FLAGS"] = f"{compare.LOOP_FLAG} {os.environ.get('XLA_FLAGS', '')}"
    jax.config.update("jax_platforms", "cpu,tupelo")
    workloads = {w.__name__: w for w in runpy.run_path(str(options.workloads))["WORKLOADS"]}

    def report(name: str, case: Case) -> float:
        with jax.enable_x64(case.x64):
            xla, ours = time_case(name, case)
        print(f"{name:20}{xla:12.1f}{ours:12.1f}{xla / ours:8.2f}", flush=True)
        return xla / ours

    print(f"JAX {jax.__version__:16}{'XLA us':>12}{'tupelo us':>12}{'ratio':>8}")
    report("a trivial call", Case(lambda x: (x + 1,), (np.zeros((), np.float32),)))
    for size in (options.size,) if options.size else compare.SIZES:
        ratios = [report(name, case) for name, case in compare.cases(workloads, size)]
        print(f"{size}: median {statistics.median(ratios):.2f}, worst {min(ratios):.2f}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
