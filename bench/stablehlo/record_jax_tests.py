"""Record the programs that JAX's own tests execute, with their arguments and XLA's results.

Each family of test files runs in a process of its own, in a shuffled order, until it has given its
share of the programs. replay.py runs the recordings with tupelo.
"""

# JAX's private classes have no public types.
# ruff: noqa: ANN401

import argparse
import collections
import hashlib
import os
import pickle
import random
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pytest

FAMILIES = {
    "lax": "lax lax_autodiff lax_control_flow lax_vmap lax_vmap_op",
    "numpy": "lax_numpy lax_numpy_einsum lax_numpy_indexing lax_numpy_operators lax_numpy_reducers "
    "lax_numpy_setops lax_numpy_ufuncs fft polynomial",
    "scipy": "lax_scipy lax_scipy_sparse lax_scipy_special_functions scipy_fft scipy_interpolate "
    "scipy_ndimage scipy_optimize scipy_signal scipy_spatial scipy_stats",
    "linalg": "linalg eigh svd qdwh cholesky_update custom_linear_solve",
    "random": "random random_lax",
}
# Without a limit, nearly all programs are the broadcasts and conversions of eager mode.
MAX_PROGRAMS_PER_OP_SET = 6
MAX_PROGRAM_BYTES = 2 << 20
ENVIRONMENT = {
    "JAX_PLATFORMS": "cpu",
    "JAX_NUM_GENERATED_CASES": "4",
    "JAX_SKIP_SLOW_TESTS": "1",
    "JAX_ENABLE_COMPILATION_CACHE": "0",
    "XLA_FLAGS": "--xla_backend_optimization_level=0 --xla_llvm_disable_expensive_passes=true",
}


class Recorder:
    """A pytest plugin that saves the first execution of each distinct program."""

    def __init__(self, output_directory: Path, program_count: int) -> None:
        self.output_directory = output_directory
        self.remaining_count = program_count
        self.test_name = ""
        self.pending: dict[int, tuple[Any, str]] = {}
        self.op_set_counts: collections.Counter[frozenset[str]] = collections.Counter()

    def pytest_sessionstart(self) -> None:
        from jax._src import compiler
        from jax._src.interpreters import pxla

        compile_module, execute = compiler.backend_compile_and_load, pxla.ExecuteReplicated.__call__

        def compile_and_remember(backend: Any, module: Any, *args: Any, **options: Any) -> Any:
            text = module.operation.get_asm(enable_debug_info=False)
            executable = compile_module(backend, module, *args, **options)
            self.pending[id(executable)] = executable, text
            return executable

        def execute_and_save(runner: Any, *args: Any) -> Any:
            _, text = self.pending.pop(id(runner.xla_executable), (None, None))
            if text is None or runner.has_host_callbacks or runner.ordered_effects or runner.mut:
                return execute(runner, *args)
            kept = [arg for index, arg in enumerate(args) if index in runner.kept_var_idx]
            inputs = copy_arrays(runner.in_handler(kept))
            results = execute(runner, *args)
            self.save_program(text, inputs, copy_arrays(results))
            return results

        compiler.backend_compile_and_load = compile_and_remember
        pxla.ExecuteReplicated.__call__ = execute_and_save

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        random.Random(0).shuffle(items)

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.test_name = item.nodeid
        self.pending.clear()
        if self.remaining_count <= 0:
            pytest.exit("enough programs", returncode=0)

    def save_program(self, text: str, inputs: list[Any], results: list[Any]) -> None:
        op_set = frozenset(re.findall(r"\b(?:stablehlo|chlo)\.\w+|@\w+_ffi\b", text))
        path = self.output_directory / f"{hashlib.sha256(text.encode()).hexdigest()[:12]}.pickle"
        data = pickle.dumps((self.test_name, text, inputs, results))
        is_common = self.op_set_counts[op_set] >= MAX_PROGRAMS_PER_OP_SET
        if not is_common and len(data) <= MAX_PROGRAM_BYTES and not path.exists():
            path.write_bytes(data)
            self.op_set_counts[op_set] += 1
            self.remaining_count -= 1


def copy_arrays(arrays: Sequence[Any]) -> list[Any]:
    """Copy device arrays to NumPy. An array of random keys gives its words."""
    return [np.array(getattr(array, "_base_array", array)._value) for array in arrays]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tests", type=Path, help="the tests/ directory of JAX's source")
    parser.add_argument("output_directory", type=Path)
    parser.add_argument("--count", type=int, default=1000, help="programs from each family")
    parser.add_argument("--family", choices=FAMILIES, help="the default is each in turn")
    options = parser.parse_args()
    if not options.family:
        return max(
            subprocess.call([sys.executable, *sys.argv, "--family", family]) for family in FAMILIES
        )
    os.environ.update(ENVIRONMENT)
    options.output_directory.mkdir(parents=True, exist_ok=True)
    files = [str(options.tests / f"{name}_test.py") for name in FAMILIES[options.family].split()]
    flags = ["-q", "--tb=no", "--noconftest", "--assert=plain", "-p", "no:cacheprovider"]
    pytest.main([*flags, *files], plugins=[Recorder(options.output_directory, options.count)])
    return 0


if __name__ == "__main__":
    sys.exit(main())
