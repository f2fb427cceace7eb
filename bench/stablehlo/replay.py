"""Run what record_jax_tests.py saved with `tupelo run`, and compare with XLA's results.

A result that differs is reported with the test that executed its program. The difference need not
be an error: a program may be ill-conditioned, or have several right results.
"""

import argparse
import collections
import pickle
import sys
import tempfile
from pathlib import Path

import numpy as np
import runners
from runners import Array

# As much as sums, iterative solvers and XLA's own approximations need.
TOLERANCE_FACTOR = 16


def to_storage_type(array: Array) -> Array:
    """Narrow integers are passed in a byte each, and narrow floats as their bits."""
    if array.dtype.itemsize > 1 or array.dtype.name in ("bool", "int8", "uint8"):
        return array
    if "int" in array.dtype.name:
        return array.astype(np.uint8 if array.dtype.name.startswith("u") else np.int8)
    return array.view(np.uint8)


def compare_result(actual: Array, expected: Array) -> str | None:
    if expected.dtype.name.startswith("float") and expected.dtype.itemsize == 1:
        actual, expected = (x.view(expected.dtype).astype(np.float32) for x in (actual, expected))
    return runners.difference(actual, to_storage_type(expected), TOLERANCE_FACTOR)


def replay_program(path: Path, options: argparse.Namespace, directory: Path) -> tuple[str, str]:
    """Return a verdict, and its reason."""
    test_name, text, inputs, expected = pickle.loads(path.read_bytes())
    paths = runners.save(directory, text, [to_storage_type(array) for array in inputs])
    try:
        results = runners.run_files(options.tupelo, options.device, paths)
    except runners.Refused as error:
        return "refused", f"{test_name}: {error}"
    except RuntimeError as error:
        return "failed", f"{test_name}: {error}"
    if len(results) != len(expected):
        return "differs", f"{test_name}: {len(results)} results, expected {len(expected)}"
    for index, pair in enumerate(zip(results, expected, strict=True)):
        if difference := compare_result(*pair):
            return "differs", f"{test_name}: result {index}: {difference}"
    return "passed", ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="+")
    parser.add_argument("--tupelo", default="build/tupelo")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--keep", type=Path, help="leave each program and its arguments here")
    options = parser.parse_args()
    verdict_counts: collections.Counter[str] = collections.Counter()
    for path in options.recordings:
        with tempfile.TemporaryDirectory() as scratch, np.errstate(all="ignore"):
            verdict, reason = replay_program(
                path, options, (options.keep or Path(scratch)) / path.stem
            )
        verdict_counts[verdict] += 1
        if reason:
            print(f"{path.stem}: {verdict}: {reason[:400]!r}", flush=True)
    return runners.report_verdicts(verdict_counts)


if __name__ == "__main__":
    sys.exit(main())
