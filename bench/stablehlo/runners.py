"""Running StableHLO text with XLA and with tupelo."""

import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import jax
import jax.extend.backend
import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

REFUSED = 3


class Refused(Exception):
    """tupelo says that it does not support the input."""


def run_xla(text: str, args: Sequence[Array]) -> list[Array]:
    client = jax.extend.backend.get_backend()
    options = jax.extend.backend.get_compile_options(1, 1)
    program = client.compile_and_load(text, client.local_devices()[:1], options)
    results = program.execute_sharded([jax.device_put(np.array(arg)).copy() for arg in args])
    return [np.asarray(shards[0]) for shards in results.disassemble_into_single_device_arrays()]


def invoke(*command: str | Path) -> str:
    done = subprocess.run(command, capture_output=True, text=True, timeout=600, check=False)
    if done.returncode:
        message = f"exit {done.returncode}: {done.stderr.strip()[:400]}"
        raise Refused(message) if done.returncode == REFUSED else RuntimeError(message)
    return done.stdout


def save(folder: Path, text: str, args: Sequence[Array]) -> list[Path]:
    """Write a module and its arguments, and give their paths in that order."""
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / "main.mlir", *(folder / f"a{i}.npy" for i in range(len(args)))]
    paths[0].write_text(text)
    for path, arg in zip(paths[1:], args, strict=True):
        np.save(path, arg.view("V2") if arg.dtype == ml_dtypes.bfloat16 else arg)
    return paths


def run_files(tupelo: str, device: str, paths: Sequence[Path]) -> list[Array]:
    with tempfile.TemporaryDirectory() as out:
        invoke(tupelo, "run", *paths, "--device", device, "--out", out)
        results = [np.load(Path(out, f"{i}.npy")) for i in range(len(list(Path(out).iterdir())))]
    return [r.view(ml_dtypes.bfloat16) if r.dtype.kind == "V" else r for r in results]


def bench_files(tupelo: str, paths: Sequence[Path]) -> dict[str, float]:
    report: dict[str, float] = json.loads(invoke(tupelo, "bench", *paths, "--no-cache", "--json"))
    return report


def difference(got: Array, want: Array, slack: float = 1) -> str | None:
    """How two results differ by more than rounding explains, if they do."""
    if (got.dtype, got.shape) != (want.dtype, want.shape):
        return f"{got.dtype}{got.shape}, expected {want.dtype}{want.shape}"
    if want.dtype.kind in "biu":
        close = got == want
    else:
        tolerance = 32 * slack * float(ml_dtypes.finfo(want.dtype).eps)
        tolerance /= 8 if want.itemsize == 2 else 1
        got, want = got.astype(np.complex128), want.astype(np.complex128)
        # Zeros, which are half of a triangular matrix, say nothing about rounding.
        sizes = np.abs(want[np.isfinite(want) & (want != 0)])
        typical = float(np.median(sizes)) if sizes.size else 0
        close = np.isclose(got, want, tolerance, tolerance * typical, equal_nan=True)
    wrong = np.flatnonzero(~close)
    if not wrong.size:
        return None
    at = wrong[0]
    return f"{wrong.size} of {want.size} differ; [{at}] is {got.flat[at]}, not {want.flat[at]}"


def report_verdicts(verdict_counts: Counter[str]) -> int:
    """Prints the count of each verdict, and returns the exit status: 0 if all passed."""
    print(", ".join(f"{count} {verdict}" for verdict, count in sorted(verdict_counts.items())))
    return 0 if verdict_counts["passed"] == verdict_counts.total() else 1
